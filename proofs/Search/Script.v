(** From a system with nothing left to explain to a script that [replay] can check. *)

From Tacit Require Export Checker.Replay Search.Order.

(** Gives each unknown that is still free a name of its own.  Public ones start above the
    numbers that a theory's constants get. *)
Fixpoint concrete (fuel : nat) (st : store) (t : unknown) : message :=
  match walk st t, fuel with
  | Var x, _ =>
      match sort_of st x with
      | Only Nonce => Name Nonce x
      | Only Guess | Fresh => Name Guess x
      | _ => Name Public (x + 1000000)
      end
  | Name k n, _ => Name k n
  | App f ts, S fuel => App f (map (concrete fuel st) ts)
  | _, _ => Moment 0
  end.

Record draft := { written : list line; known : list message; heard : list message }.

Section Script.
  Variables (P : protocol) (usages : list usage).

  Definition derive (m : message) (how : recipe) (d : draft) : draft :=
    if member m (known d) then d
    else {| written := Derive m how :: written d; known := m :: known d; heard := heard d |}.

  Definition learn_each (learn : message -> draft -> option draft) ms (d : draft) :=
    fold_left (fun d m => and_then d (learn m)) ms (Some d).

  (** Adds the steps by which the attacker deduces [m].  [path] rules out circles. *)
  Fixpoint learn (fuel : nat) (path : list message) (m : message) (d : draft) : option draft :=
    match fuel with
    | 0 => None
    | S fuel =>
        let call_with how c :=
          match c with
          | App f ms =>
              if buildable P f
              then option_map (derive m how) (learn_each (learn fuel (m :: path)) ms d)
              else None
          | _ => None
          end in
        if member m (known d) then Some d
        else if member m path then None
        else if is_pair m then call_with Built m
        else if has_sort (Only Public) m ||| has_sort (Only Guess) m then Some (derive m Chosen d)
        else if member m (heard d) then Some (derive m Heard d)
        else call_with Built m orelse
             first (fun u => and_then (sides P u) (fun '(l, r) =>
               if member m (parts r) then call_with (Computed u) l else None)) usages
    end.

  Definition run (n : nat) (values : list message) (d : draft) : option draft :=
    and_then (nth_error (rules P) n) (fun r =>
      option_map (fun d => {| written := Run n values :: written d; known := known d;
                              heard := flat_map parts (map (fill values) (outputs r)) ++ heard d |})
                 (learn_each (learn max_depth []) (map (fill values) (needs r)) d)).
End Script.

Definition script_of (P : protocol) (sys : system) (a : agenda) : option script :=
  let st := bound sys in
  let value := concrete max_depth st in
  let usages := flat_map (fun it => match head it with
                                    | Rewritten k => [(k, map value (args it))]
                                    | _ => []
                                    end) (past a) in
  let events := filter (fun it => is_step it ||| is_deduction it) (rev (open a ++ settled a)) in
  let perform d it :=
    and_then d match head it, value (arg 1 it) with
               | Fires n, App _ values => run P usages n values
               | _, m => learn P usages max_depth [] m
               end in
  let in_order roots :=
    match sort_times sys (map (arg 0) roots) with
    | Cycle _ => []
    | Sorted_so_far _ latest_first =>
        flat_map (fun x => filter (fun it => identical st (arg 0 it) (Var x)) events)
                 (rev latest_first)
    end in
  (* Sorting again from the protocol's steps puts the attacker's work just before its use. *)
  let sorted := in_order events in
  option_map (fun d => {| lines := rev (written d); usages := usages |})
    (fold_left perform (in_order (filter is_protocol_step sorted ++ sorted))
               (Some (Build_draft [] [] []))).
