(** Which open goal to take next. *)

From Tacit Require Export Search.Guards Search.Paths.

(** What the ranking needs to know about the problem as a whole. *)
Record guide := {
  subject : protocol;
  first_derived : positive;  (* the claims before this one stand in the problem itself *)
  hopeful : bool;  (* the search expects a trace, so probing a deduction would seldom pay *)
  all_actions : list pattern;
  all_conclusions : list pattern;
  watches_deductions : bool  (* a formula may speak of any KU action, so none is skipped *)
}.

Fixpoint denies_deduction (g : goal) : bool :=
  match g with
  | No (Logged Deductions _) _ => true
  | Both g h | Either g h => denies_deduction g ||| denies_deduction h
  | Choose _ g | Every _ g => denies_deduction g
  | _ => false
  end.

Definition guide_for (hopeful : bool) (T : theory) (f : formula) (problem : goal) : guide :=
  {| subject := protocol_of T;
     first_derived := match assume [] problem empty with Some sys => serial sys | None => 1 end;
     hopeful := hopeful;
     all_actions := flat_map actions (rules (protocol_of T));
     all_conclusions := flat_map conclusions (rules (protocol_of T));
     watches_deductions :=
       some (fun f => denies_deduction (normalise true f)) (f :: restrictions T) |}.

Inductive target :=
| Explain (it : item)
| Expect (it : item)       (* all that is left looks easy: see first whether it is a trace *)
| Try (it : item)          (* probe this deduction *)
| Survey (it : item)       (* probe all that was put off, up to this premise *)
| Guess_chain (it : item)  (* a chain from a message of unknown shape *)
| Decide (c : pending)
| Compare (it : item).     (* two time points, of which one is not before the other *)

Definition is_free (st : store) (t : unknown) : bool :=
  match walk st t with Var x => within Plain (sort_of st x) | _ => false end.

(** A need that the attacker can always meet. *)
Definition evident (G : guide) (st : store) (it : item) : bool :=
  match head it with
  | Needs => negb (watches_deductions G) &&& surely_sorted st (Only Public) (arg 1 it)
  | _ => false
  end.

Definition is_chain (it : item) : bool := match head it with Opens => true | _ => false end.

Definition is_action (it : item) : bool :=
  match head it with Logged Actions _ => true | _ => false end.

Definition is_comparison (it : item) : bool := match head it with Earlier => true | _ => false end.

Definition is_premise (it : item) : bool :=
  match head it with Consumes | Reads => true | _ => false end.

(** A chain from a message of known shape, or from the result of an exponentiation. *)
Definition openable (st : store) (links : list item) (it : item) : bool :=
  is_chain it &&&
  (negb (is_free st (arg 2 it)) |||
   some (fun link => negb (is_blinding link) &&& identical st (arg 2 link) (arg 2 it)) links).

(** A premise or a call that will give a chain the shape that it waits for. *)
Definition unblocks (st : store) (chains : list item) (it : item) : bool :=
  match head it with
  | Consumes | Reads | Computes =>
      some (fun chain => match name_of st (arg 2 chain) with
                         | Some x => occurs max_depth st x (arg 1 it)
                         | None => false
                         end &&& identical st (arg 0 it) (arg 0 chain)) chains
  | _ => false
  end.

(** A goal with one case, which adds no protocol step. *)
Definition routine (st : store) (it : item) : bool :=
  match head it with
  | Needs | Dug | Fires 0 => true
  | Consumes => match arg 1 it with App 2%positive _ => true | _ => false end
  | Logged Deductions _ => is_pair (walk st (arg 1 it))
  | _ => false
  end.

(** Whether [g] holds as things stand, so that it needs no attention yet. *)
Fixpoint dormant (sys : system) book (env : scope positive) (g : goal) : bool :=
  match g with
  | No Earlier _ => false
  | No p ts => negb (shown_true sys p (map (close env) ts))
  | Both g h => dormant sys book env g &&& dormant sys book env h
  | Either g h => dormant sys book env g ||| dormant sys book env h
  | Every count g =>
      every (fun values => dormant sys book (values :: env) g) (instances sys book env count g)
  | _ => false
  end.

Definition max_repeats : nat := 10.

Section Rank.
  Variables (G : guide) (sys : system) (a : agenda) (book : trie (list item)) (trails : list trail).
  Let st := bound sys.

  Definition leads (t : unknown) (wanted : edge -> bool) : bool :=
    some (fun '(_, e) => identical st (from e) t &&& wanted e) trails.

  (** A given power of a given base, such as g^xy. *)
  Definition anchored (t : unknown) : bool := leads t (fun e => exact e &&& plain sys (to e)).

  (** The attacker cannot choose [t] freely: it depends on a base, or on another choice. *)
  Definition tied (t : unknown) : bool :=
    leads t (fun e => plain sys (to e) |||
                      some (fun it => is_deduction it &&& identical st (arg 1 it) (to e))
                           (open a ++ settled a)).

  Fixpoint halves (fuel : nat) (t : unknown) (found : list unknown) : list unknown :=
    match fuel, walk st t with
    | S fuel, Pair a b => halves fuel a (halves fuel b found)
    | _, Name _ _ => found
    | _, t => t :: found
    end.

  (** What the steps so far send in the clear. *)
  Definition in_the_clear : list unknown :=
    fold_right (fun it found =>
      match head it, arg 1 it with
      | Fires n, App _ values =>
          fold_right (fun p => halves max_depth (fill values p)) found
                     (outputs (nth n (rules (subject G)) send))
      | _, _ => found
      end) [] (settled a).

  (** What the attacker has been shown to know, at some time. *)
  Definition learnt : list unknown :=
    filter (fun m => negb (is_pair m))
           (map (fun it => walk st (arg 1 it)) (filter is_deduction (settled a))).

  Fixpoint easy (fuel : nat) (given : list unknown) (t : unknown) : bool :=
    match fuel, walk st t with
    | S fuel, Pair a b => easy fuel given a &&& easy fuel given b
    | S fuel, App f ts as t =>
        (buildable (subject G) f &&& every (easy fuel given) ts) ||| some (identical st t) given
    | _, Var x as t =>
        negb (within (sort_of st x) (Only Nonce) ||| anchored t) ||| some (identical st t) given
    | _, _ => true
    end.

  Fixpoint weigh (fuel : nat) (n : positive) (t : unknown) : positive :=
    match fuel, walk st t with
    | S fuel, App _ ts => fold_left (weigh fuel) ts (Pos.succ n)
    | _, _ => Pos.succ n
    end.

  Definition least (weight : item -> positive) (l : list item) : option item :=
    match l with
    | [it] => Some it
    | _ => option_map snd (fold_left (fun best it =>
             let n := weight it in
             match best with
             | Some (n', _) => if Pos.ltb n n' then Some (n, it) else best
             | None => Some (n, it)
             end) l None)
    end.

  Definition lightest : list item -> option item := least (fun it => weigh max_depth 1 (arg 1 it)).

  (** One more than the number of patterns that could explain [it]. *)
  Definition sources (patterns : list pattern) (it : item) : positive :=
    fold_left (fun n p => if resembles st p (arg 1 it) then Pos.succ n else n) patterns 1%positive.

  (** A deduction that the attacker cannot meet by picking a name. *)
  Definition wanting (it : item) : bool :=
    let m := arg 1 it in
    is_deduction it &&&
    if is_free st m then negb (plain sys m) &&& tied m
    else negb (surely_sorted st (Only Public) m ||| surely_sorted st (Only Guess) m).

  Definition is_call (it : item) : bool := match head it with Computes => true | _ => false end.

  (** A call whose result is given, or which an equation already fits. *)
  Definition decided (it : item) : bool :=
    is_call it &&&
    (negb (is_free st (arg 1 it)) |||
     some (fun e => negb (fails (matches sys [] (inner (lhs e)) (arg 0 it) [])))
          (equations (subject G))).

  Fixpoint speaks_of_events (g : goal) : bool :=
    match g with
    | Yes (Logged _ _ | Earlier) _ | No (Logged _ _) _ => true
    | Both g h | Either g h => speaks_of_events g ||| speaks_of_events h
    | Choose _ g | Every _ g => speaks_of_events g
    | _ => false
    end.

  (** A fresh name that is wanted before the step that draws it. *)
  Definition premature (it : item) : bool :=
    is_deduction it &&& surely_sorted st (Only Nonce) (arg 1 it) &&&
    some (fun draw => match head draw with
                      | Draws => identical st (arg 1 draw) (arg 1 it)
                        &&& precedes sys (arg 0 it) (arg 0 draw)
                      | _ => false
                      end) (settled a).

  (** One rule offers several facts that fit, so the premise is a disjunction in disguise. *)
  Definition is_menu (it : item) : bool :=
    some (fun r => Pos.ltb 2 (sources (conclusions r) it)) (own_rules (subject G)).

  (** A persistent premise that is about no drawn name may come from any session. *)
  Definition is_vague (it : item) : bool :=
    match head it with
    | Reads => negb (some (surely_sorted st (Only Nonce)) (arguments (arg 1 it)))
    | _ => false
    end.

  (** Any other premise, unless so many steps supply its kind that it may be a loop. *)
  Definition is_state (it : item) : bool :=
    let supplies step :=
      match head step with
      | Fires n => Pos.ltb 1 (sources (conclusions (nth n (rules (subject G)) send)) it)
      | _ => false
      end in
    is_premise it &&& negb (is_vague it ||| is_menu it) &&&
    (length (filter supplies (settled a)) <? max_repeats).

  (** The goals that give the system its shape. *)
  Definition structural : option target :=
    let explain wanted := option_map Explain (find wanted (open a)) in
    explain (fun it => is_premise it &&& Pos.leb (sources (all_conclusions G) it) 2) orelse
    explain decided orelse
    explain is_state orelse
    option_map Explain
      (least (sources (all_actions G))
             (filter is_action (open a))) orelse
    option_map Compare (find is_comparison (denials a)).

  Definition urgent (c : pending) : bool :=
    (Pos.ltb (label c) (first_derived G) &&& speaks_of_events (body c))
    ||| negb (dormant sys book (context c) (body c)).

  (** The oldest disjunction of a kind that needs attention. *)
  Definition choice (about_events : bool) : option target :=
    option_map Decide
      (find (fun c => Bool.eqb about_events (speaks_of_events (body c)) &&& urgent c)
            (rev (choices a))).

  (** Whether the wanted message waits for an exponentiation. *)
  Definition unsettled (it : item) : bool :=
    some (fun link => match name_of st (arg 2 link), name_of st (arg 0 link), head link with
                      | Some x, Some _, Raises => occurs max_depth st x (arg 1 it)
                      | _, _, _ => false
                      end) (links a).

  (** The attacker's choice of a base comes before what is raised from it. *)
  Definition next_light (light : list item) : option target :=
    let '(waiting, ready) := partition unsettled light in
    option_map Explain (find (fun it => is_free st (arg 1 it)) ready orelse lightest waiting) orelse
    option_map Expect (lightest ready).

  (** The splits that multiply the work, and seldom end it. *)
  Definition costly (start : positive) : option target :=
    let premises := filter (fun it => Pos.leb start (id it) &&& is_premise it) (open a) in
    option_map Explain (find is_call (open a) orelse least (sources (all_conclusions G)) premises)
    orelse choice false.

  Definition is_unprobed (it : item) : bool := negb (some (Pos.eqb (id it)) (survivors (probes a))).

  (** What was put off may close the branch alone, and deductions may never end. *)
  Definition survey : option target :=
    match find is_premise (open a) with
    | Some it => if is_unprobed it then Some (Survey it) else None
    | None => None
    end.

  (** One impossible deduction closes the branch, and explaining the others first would only
      multiply the cases.  So when several look hard, each is probed on its own. *)
  Definition best_target : option target :=
    structural orelse
    match since (probes a) with
    | None => option_map Explain (find premature (open a)) orelse choice true orelse survey
    | Some _ => None
    end orelse
    let start := match since (probes a) with Some (start, _) => start | None => 1%positive end in
    let goals := filter (fun it => Pos.leb start (id it) &&& wanting it) (open a) in
    let public := match goals with [] => [] | _ => in_the_clear end in
    let given := learnt ++ public in
    let '(light, hard) := partition (fun it => easy max_depth given (arg 1 it)) goals in
    let unprobed := filter is_unprobed hard in
    match hard, (if hopeful G then None else lightest unprobed), since (probes a) with
    | [it], Some _, _ => Some (Explain it)
    | _, Some it, _ => Some (Try it)
    | [], None, Some _ => costly start
    | _, None, Some _ => None
    | _, None, None =>
        option_map Explain (lightest hard) orelse
        (* What the attacker has learnt, it may not have learnt in time. *)
        option_map Explain
          (lightest (filter (fun it => negb (easy max_depth public (arg 1 it))) light)) orelse
        costly start orelse
        next_light light orelse
        option_map Guess_chain (find is_chain (open a))
    end.
End Rank.
