(** Which open goal to take next. *)

From Tacit Require Export Search.Agenda.

(** What the ranking needs to know about the problem as a whole. *)
Record guide := {
  subject : protocol;
  watches_deductions : bool  (* a formula may speak of any KU action, so none is skipped *)
}.

Inductive target :=
| Explain (it : item)
| Guess_chain (it : item)  (* a chain from a message of unknown shape *)
| Decide (c : pending)
| Compare (it : item).     (* two time points, of which one is not before the other *)

Definition is_free (st : store) (t : unknown) : bool :=
  match walk st t with Var x => within Any (sort_of st x) | _ => false end.

(** A need that the attacker can always meet. *)
Definition evident (G : guide) (st : store) (it : item) : bool :=
  match head it with
  | Needs => negb (watches_deductions G) &&& surely_sorted st (Only Public) (arg 1 it)
  | _ => false
  end.

Definition openable (st : store) (it : item) : bool :=
  match head it with Opens => negb (is_free st (arg 2 it)) | _ => false end.

(** A goal with one case, which adds no protocol step. *)
Definition routine (st : store) (it : item) : bool :=
  match head it with
  | Needs | Fires 0 => true
  | Consumes => match arg 1 it with App 2%positive _ => true | _ => false end
  | Logged Deductions _ => is_pair (walk st (arg 1 it))
  | _ => false
  end.

Section Rank.
  Variables (G : guide) (sys : system) (a : agenda).
  Let st := bound sys.

  (** The size of [t], and whether it holds anything that the attacker may lack. *)
  Fixpoint weigh (fuel : nat) (t : unknown) (acc : positive * bool) : positive * bool :=
    let '(n, secret) := acc in
    match fuel, walk st t with
    | S fuel, App f ts =>
        fold_left (fun acc t => weigh fuel t acc) ts (Pos.succ n, secret ||| negb (buildable (subject G) f))
    | _, Var x => (Pos.succ n, secret ||| within (sort_of st x) Fresh)
    | _, _ => (Pos.succ n, secret)
    end.

  Local Open Scope positive_scope.

  (** Lower ranks go first. *)
  Definition rank (it : item) : option (positive * target) :=
    match head it with
    | Consumes | Reads => Some (1, Explain it)
    | Logged Actions _ => Some (2, Explain it)
    | Logged Deductions _ =>
        let m := arg 1 it in
        if is_free st m ||| surely_sorted st (Only Public) m ||| surely_sorted st (Only Guess) m then None
        else let '(n, secret) := weigh max_depth m (1, false) in
             Some (if secret then 10 + n else 200000 + n, Explain it)
    | Computes =>
        let decided := match arg 0 it with App _ ts => negb (some (is_free st) ts) | _ => true end in
        Some (if decided ||| negb (is_free st (arg 1 it)) then 3 else 100000, Explain it)
    | Opens => Some (400000, Guess_chain it)
    | _ => None
    end.

  Definition best_target : option target :=
    let better best candidate :=
      match best, candidate with
      | Some (r, _), Some (r', _) => if r' <? r then candidate else best
      | None, _ => candidate
      | _, None => best
      end in
    let compare it := match head it with Earlier => Some (5, Compare it) | _ => None end in
    option_map snd
      (fold_left better (map rank (open a) ++ map (fun c => Some (4, Decide c)) (choices a)
                         ++ map compare (denials a)) None).
End Rank.
