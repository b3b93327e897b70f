(** The order in which the search takes its steps: first all that needs no case split,
    then the open goal that is most likely to fail. *)

From Tacit Require Export Search.Order Search.Guards Search.Rank.

(** The protocol steps that a probe may add. *)
Definition probe_depth : nat := 10.

Section Strategy.
  Context {W : Type}.

  Definition decision := option (agenda * move agenda W).

  (** Two atoms about the same thing.  A law for a deduction and a step takes them in that order. *)
  Definition merge (a : agenda) '((kept, dropped) : item * item) : agenda * move agenda W :=
    (forget dropped a,
     Learn (if is_step kept then Combine (id dropped) (id kept)
            else Combine (id kept) (id dropped))).

  Fixpoint collision (key : item -> option positive) (seen : trie item) (l : list item) :=
    match l with
    | [] => None
    | it :: l =>
        match key it with
        | None => collision key seen l
        | Some k => match get k seen with
                    | Some other => Some (other, it)
                    | None => collision key (set k it seen) l
                    end
        end
    end.

  Section Branch.
    Variables (sys : system) (a : agenda).
    Let st := bound sys.

    (** Two atoms about one step, one fresh name or one linear fact. *)
    Definition merge_steps : decision :=
      let place n it :=
        match head it, arg (S n) it with
        | Feeds, Moment c => option_map (fun x => Nat.iter c xO (xI x)) (name_of st (arg n it))
        | _, _ => None
        end in
      let time it := if is_step it ||| is_deduction it then name_of st (arg 0 it) else None in
      let drawn it := match head it with Draws => name_of st (arg 1 it) | _ => None end in
      option_map (merge a)
        (collision time Leaf (settled a ++ open a) orelse
         first (fun key => collision key Leaf (settled a)) [drawn; place 0; place 2]).

    (** Two deductions of one message. *)
    Definition merge_deductions : decision :=
      let fix scan seen l :=
        match l with
        | [] => None
        | it :: l =>
            match find (fun other => identical st (arg 1 other) (arg 1 it)) seen with
            | Some other => Some (merge a (other, it))
            | None => scan (it :: seen) l
            end
        end in
      scan (filter is_deduction (settled a)) (filter is_deduction (open a)).

    Definition find_cycle : decision :=
      match sort_times sys (map snd (order sys)) with
      | Cycle position => Some (a, Learn (Edge position))
      | _ => None
      end.

    Definition find_denied : decision :=
      first (fun it =>
          if shown_true sys (head it) (args it) then Some (a, Learn (Recall (id it))) else None)
            (denials a).

    (** A chain through a message that the attacker knew before the output. *)
    Definition find_echo : decision :=
      first (fun chain =>
        match head chain with
        | Opens =>
            first (fun known =>
              if is_deduction known &&& identical st (arg 1 known) (arg 2 chain)
                 &&& precedes sys (arg 0 known) (arg 0 chain)
              then Some (a, Learn (Combine (id chain) (id known))) else None) (open a ++ settled a)
        | _ => None
        end) (open a).

    (** Once a closed path has been followed, one of its atoms says nothing more. *)
    Definition close_path (among : list trail) : decision :=
      first (fun '(route, e) =>
        if closed sys e then
          option_map (fun it => (keep it (on_links (without it) a), Split (Along route)))
                     (weakest sys a route)
        else None) among.

    Definition solve_power (among : list trail) : decision :=
      option_map (fun route => (a, Learn (Along route))) (solvable sys among).

    Definition drop_choice (c : pending) : agenda :=
      on_choices (filter (fun c' => negb (Pos.eqb (label c) (label c')))) a.

    Definition find_unit : decision :=
      first (fun c =>
        match filter (fun g => negb (refuted sys (context c) g)) (cases (body c)) with
        | [] | [_] => Some (drop_choice c, Learn (Recall (label c)))
        | _ => None
        end) (choices a).

    Definition instantiate (book : trie (list item)) : decision :=
      let found := map (fun u => (u, untried sys book u)) (universals a) in
      match flat_map (fun '(u, fresh) => map (Instance (label u)) fresh) found with
      | [] => None
      | r :: more =>
          let noted '(u, fresh) :=
            Build_pending (label u) (context u) (body u) (fresh ++ tried u) in
          Some (with_queue more (on_universals (fun _ => map noted found) a), Learn r)
      end.

    Definition unfold_first (wanted : item -> bool) : decision :=
      option_map (fun it => (settle it a, Split (Unfold (id it)))) (find wanted (open a)).

    Definition dequeue : decision :=
      match queue a with
      | Unfold n :: more => Some (with_queue more a, Split (Unfold n))
      | r :: more => Some (with_queue more a, Learn r)
      | [] => None
      end.

    Definition effort : nat := guesses a + length (filter is_protocol_step (settled a)).

    Definition probe (it : item) (start : positive) (trial : agenda) : agenda * move agenda W :=
      let '(Build_probing outer tried) := probes a in
      let bound := match outer with Some (_, bound) => bound | None => probe_depth + effort end in
      (with_probes (Build_probing outer (id it :: tried)) a,
       Probe (with_probes (Build_probing (Some (start, bound)) []) trial)).

    Definition pursue (t : target) : agenda * move agenda W :=
      match t with
      | Explain it | Expect it => (settle it a, Split (Unfold (id it)))
      | Try it => probe it (serial sys) (with_queue [Unfold (id it)] (settle it a))
      | Survey it => probe it 1 (on_open (filter (fun it => negb (is_deduction it))) a)
      | Guess_chain it => (guessed (discard it a), Split (Unfold (id it)))
      | Decide c => (drop_choice c, Split (Recall (label c)))
      | Compare it => (on_denials (without it) a, Split (Unfold (id it)))
      end.
  End Branch.

  (** Drops the disjunctions that already hold, and the goals that another atom has met. *)
  Definition tidy (sys : system) book (a : agenda) : agenda :=
    let repeats it other :=
      match head it, head other with
      | Logged Actions _, Logged Actions _
      | Consumes, Consumes | Reads, Reads | Computes, Computes =>
          every2 (identical (bound sys)) (args it) (args other)
      | _, _ => false
      end in
    on_choices (filter (fun c => negb (satisfied sys book (context c) (body c))))
      (on_open (filter (fun it => is_deduction it ||| negb (some (repeats it) (past a)))) a).

  (** What follows from the formulas alone. *)
  Definition propagate (sys : system) book (a : agenda) : decision :=
    find_cycle sys a orelse find_denied sys a orelse find_unit sys a orelse instantiate sys a book.

  Definition or_else_stop (d : decision) : agenda * move agenda W :=
    match d with Some d => d | None => (blank, Stop None) end.

  (** For a search through all executions, as far as [limit] protocol steps.  [finish] is
      given each system that has nothing left to explain. *)
  Definition backwards (G : guide) (limit : nat) (finish : system -> agenda -> option W)
             (a : agenda) (sys : system) : agenda * move agenda W :=
    let st := bound sys in
    let a := on_open (filter (fun it => negb (evident G st it))) (file_news sys a) in
    or_else_stop (
      dequeue a orelse
      close_path sys a (steps sys (filter is_blinding (links a))) orelse
      unfold_first a (openable st (links a)) orelse
      unfold_first a (routine st) orelse
      unfold_first a (unblocks st (filter is_chain (open a))) orelse
      merge_steps sys a orelse
      unfold_first a is_step orelse
      let trails := all_trails sys (links a) in
      close_path sys a trails orelse
      solve_power sys a trails orelse
      merge_deductions sys a orelse
      find_echo sys a orelse
      let book := logbook st a in
      let a := tidy sys book a in
      propagate sys book a orelse
      let probing := since (probes a) in
      if match probing with Some (_, bound) => bound | None => limit end <? effort a then None
      else match best_target G sys a book trails, probing with
           | Some (Expect _ as t), _ =>
               option_map (fun found => (a, Stop (Some found))) (finish sys a) orelse
               Some (pursue sys a t)
           | Some t, _ => Some (pursue sys a t)
           | None, None => Some (a, Stop (finish sys a))
           | None, Some _ => None
           end).

  (** For evaluating a formula on one trace. *)
  Definition on_trace (a : agenda) (sys : system) : agenda * move agenda W :=
    let a := file_news sys a in
    or_else_stop (
      dequeue a orelse
      find_denied sys a orelse
      unfold_first a (fun _ => true) orelse
      let book := logbook (bound sys) a in
      let a := tidy sys book a in
      propagate sys book a orelse
      option_map (fun c => pursue sys a (Decide c)) (hd_error (choices a))).
End Strategy.
