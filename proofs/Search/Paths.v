(** Finding the paths of Checker/Powers.v that have something to say. *)

From Tacit Require Export Search.Agenda.

(** A path, and the edge that it adds up to. *)
Definition trail := (path * edge)%type.

Definition exact (e : edge) : bool := match times e with [] => true | _ => false end.

Definition is_blinding (it : item) : bool := match head it with Blinds => true | _ => false end.

Definition on_route (route : path) (n : positive) : bool := some (fun '(m, _) => Pos.eqb n m) route.

Section Paths.
  Variable sys : system.
  Let st := bound sys.

  (** Each atom on its own, in both directions. *)
  Definition steps : list item -> list trail :=
    flat_map (fun it =>
      match edge_of sys (head it) (args it) with
      | Some e => [([(id it, true)], e); ([(id it, false)], flip e)]
      | None => []
      end).

  Definition chain '((route, e) : trail) '((more, f) : trail) : list trail :=
    match join sys e f with
    | Some joined =>
        if some (fun '(n, _) => on_route route n) more then [] else [(route ++ more, joined)]
    | None => []
    end.

  Fixpoint lengthen (fuel : nat) (single found : list trail) : list trail :=
    match fuel, found with
    | S fuel, _ :: _ =>
        let longer t := if plain sys (to (snd t)) then [] else flat_map (chain t) single in
        if some (fun '(_, e) => closed sys e) found then found
        else found ++ lengthen fuel single (flat_map longer found)
    | _, _ => found
    end.

  (** The paths that pass through no base, shortest first, as far as the first closed ones. *)
  Definition all_trails (atoms : list item) : list trail :=
    let single := steps atoms in lengthen (length atoms) single single.

  (** A path that makes two unknowns equal, such as g^xy and g^yx, or gives one a shape. *)
  Definition solvable (trails : list trail) : option path :=
    let sure := filter (fun '(_, e) => exact e) trails in
    let inwards := filter (fun '(_, e) => plain sys (to e)) sure in
    let outwards := filter (fun '(_, e) => plain sys (from e)) sure in
    let across := flat_map (fun t => flat_map (chain t) outwards) inwards in
    first (fun '(route, e) => option_map (fun _ => route) (solved sys (cancel sys e)))
          (sure ++ across).

  (** The atom of a closed path that says least: one with the latest time, if any has a time. *)
  Definition weakest (a : agenda) (route : path) : option item :=
    let atoms := filter (fun it => on_route route (id it)) (links a) in
    let timed := filter is_blinding atoms in
    let before it other :=
      negb (Pos.eqb (id it) (id other)) &&& precedes sys (arg 0 it) (arg 0 other) in
    find (fun it => negb (some (before it) timed)) timed orelse hd_error atoms.
End Paths.
