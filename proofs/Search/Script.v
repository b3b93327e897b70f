(** From a system with nothing left to explain to a script that [replay] can check. *)

From Tacit Require Export Checker.Replay Search.Order Search.Values.

Record draft := { written : list line; known : list message; heard : list message }.

Section Script.
  Variables (P : protocol) (usages : list usage) (blindings : list (message * message)).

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
        let raise_by sofar '(up, x) :=
          and_then sofar (fun '(u, d) =>
            let r := raise up u x in
            option_map (fun d => (r, derive (if is_pair r then m else r) (Raised u x r) d))
                       (learn fuel (m :: path) x d)) in
        let blind '(u, v) :=
          if member m (parts v) then
            and_then (learn fuel (m :: path) u d) (fun d =>
              option_map snd (fold_left raise_by (difference u v) (Some (u, d))))
          else None in
        if member m (known d) then Some d
        else if member m path then None
        else if is_pair m then call_with Built m
        else if has_sort (Only Public) m ||| has_sort (Only Guess) m then Some (derive m Chosen d)
        else if member m (heard d) then Some (derive m Heard d)
        else call_with Built m orelse
             first (fun u => and_then (sides P u) (fun '(l, r) =>
               if member m (parts r) then call_with (Computed u) l else None)) usages orelse
             first blind blindings
    end.

  Definition run (n : nat) (values : list message) (d : draft) : option draft :=
    and_then (nth_error (rules P) n) (fun r =>
      option_map (fun d => {| written := Run n values :: written d; known := known d;
                              heard := flat_map parts (map (fill values) (outputs r)) ++ heard d |})
                 (learn_each (learn max_depth []) (map (fill values) (needs r)) d)).
End Script.

Definition script_of (P : protocol) (sys : system) (a : agenda) : option script :=
  let st := bound sys in
  let value := concrete max_depth (with_powers sys a) in
  let blindings := map (fun it => (value (arg 1 it), value (arg 2 it)))
                       (filter is_blinding (links a ++ past a)) in
  let usages := flat_map (fun it => match head it with
                                    | Rewritten k => [(k, map value (args it))]
                                    | _ => []
                                    end) (past a) in
  let events := filter (fun it => is_step it ||| is_deduction it) (rev (open a ++ settled a)) in
  let perform d it :=
    and_then d match head it, value (arg 1 it) with
               | Fires n, App _ values => run P usages blindings n values
               | _, m => learn P usages blindings max_depth [] m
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
