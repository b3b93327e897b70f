(** What the strategy remembers about a branch.  Nothing in Search/ is proved or trusted:
    a mistake here can cost a verdict, and cannot give a wrong one. *)

From Tacit Require Export Checker.Tableau.

Record item := { id : positive; head : predicate; args : list unknown }.

Definition arg (n : nat) (it : item) : unknown := nth n (args it) (Moment 0).

(** A disjunction or a universal, with the values that a universal has been given. *)
Record pending :=
  { label : positive; context : scope positive; body : goal; tried : list (list unknown) }.

(** A probe asks whether one deduction is impossible on its own. *)
Record probing := {
  since : option (positive * nat);  (* in a probe: its first claim, and its bound on the effort *)
  survivors : list positive         (* the goals that a probe could not refute *)
}.

Record agenda := {
  queue : list reason;  (* to be learnt before anything else *)
  open : list item;     (* atoms that still want an explanation, newest first *)
  settled : list item;  (* atoms that may merge: steps, fresh names, edges and deductions *)
  past : list item;     (* the other atoms that are explained *)
  links : list item;    (* the atoms about powers that the others do not imply *)
  denials : list item;
  choices : list pending;
  universals : list pending;
  guesses : nat;        (* blind splits so far; they count as effort *)
  probes : probing
}.

Definition blank : agenda := Build_agenda [] [] [] [] [] [] [] [] 0 (Build_probing None []).

Definition with_queue q '(Build_agenda _ o s e l d c u g p) := Build_agenda q o s e l d c u g p.
Definition on_open f '(Build_agenda q o s e l d c u g p) := Build_agenda q (f o) s e l d c u g p.
Definition on_settled f '(Build_agenda q o s e l d c u g p) := Build_agenda q o (f s) e l d c u g p.
Definition on_past f '(Build_agenda q o s e l d c u g p) := Build_agenda q o s (f e) l d c u g p.
Definition on_links f '(Build_agenda q o s e l d c u g p) := Build_agenda q o s e (f l) d c u g p.
Definition on_denials f '(Build_agenda q o s e l d c u g p) := Build_agenda q o s e l (f d) c u g p.
Definition on_choices f '(Build_agenda q o s e l d c u g p) := Build_agenda q o s e l d (f c) u g p.
Definition on_universals f '(Build_agenda q o s e l d c u g p) :=
  Build_agenda q o s e l d c (f u) g p.
Definition guessed '(Build_agenda q o s e l d c u g p) := Build_agenda q o s e l d c u (S g) p.
Definition with_probes p '(Build_agenda q o s e l d c u g _) := Build_agenda q o s e l d c u g p.

Definition without (gone : item) : list item -> list item :=
  fix without l :=
    match l with
    | [] => []
    | it :: l => if Pos.eqb (id it) (id gone) then l else it :: without l
    end.

Definition discard (it : item) : agenda -> agenda := on_open (without it).

Definition keep (it : item) : agenda -> agenda :=
  match head it with
  | Fires _ | Draws | Feeds | Logged Deductions _ => on_settled (cons it)
  | Needs | Opens | Dug | Logged Actions false => fun a => a
  | _ => on_past (cons it)
  end.

Definition settle (it : item) (a : agenda) : agenda := keep it (discard it a).
Definition forget (it : item) (a : agenda) : agenda := on_settled (without it) (discard it a).

(** "No values make this call match that left side", where the function differs. *)
Definition void (st : store) (env : scope positive) (g : goal) : bool :=
  match g with
  | No Same [Var (S d, x); App f _] =>
      match walk st (close env (Var (d, x))) with App f' _ => negb (Pos.eqb f f') | _ => false end
  | _ => false
  end.

Definition file (st : store) '((n, c) : positive * claim) : agenda -> agenda :=
  match c with
  | Atom ((Logged _ true | Draws | Feeds | Rewritten _) as p) ts => keep (Build_item n p ts)
  | Atom ((Raises | Blinds) as p) ts => on_links (cons (Build_item n p ts))
  | Atom p ts => on_open (cons (Build_item n p ts))
  | Denial p ts => on_denials (cons (Build_item n p ts))
  | Later env (Every _ g as u) =>
      if void st env g then fun a => a else on_universals (cons (Build_pending n env u []))
  | Later env g => on_choices (cons (Build_pending n env g []))
  end.

Definition file_news (sys : system) (a : agenda) : agenda :=
  fold_right (file (bound sys)) a (news sys).

Definition first {A B} (f : A -> option B) : list A -> option B :=
  fix first l :=
    match l with [] => None | a :: l => match f a with None => first l | found => found end end.

Definition as_list {A} (o : option A) : list A := match o with Some a => [a] | None => [] end.

(** The first of two options; the second is computed only when it is wanted. *)
Notation "a 'orelse' b" := (match a with None => b | found => found end)
  (at level 80, right associativity).

Definition is_step (it : item) : bool := match head it with Fires _ => true | _ => false end.

Definition is_protocol_step (it : item) : bool :=
  match head it with Fires (S _) => true | _ => false end.

Definition is_deduction (it : item) : bool :=
  match head it with Logged Deductions _ => true | _ => false end.

(** The unknown that [t] stands for, if it is one. *)
Definition name_of (st : store) (t : unknown) : option positive :=
  match walk st t with Var x => Some x | _ => None end.
