(** Sorting the time points of a system, or finding an edge on a cycle. *)

From Tacit Require Export Search.Agenda.

Inductive sorting :=
| Cycle (position : nat)
| Sorted_so_far (marks : trie bool) (latest_first : list positive).

(** For each time point, those directly before it, with the position of each edge. *)
Fixpoint predecessors (st : store) (position : nat) (order : list (unknown * unknown)) graph
  : nat + trie (list (positive * nat)) :=
  match order with
  | [] => inr graph
  | (a, b) :: order =>
      match walk st a, walk st b with
      | Var x, Var y =>
          let known := match get y graph with Some l => l | None => [] end in
          predecessors st (S position) order (set y ((x, position) :: known) graph)
      | Moment i, Moment j =>
          if i <? j then predecessors st (S position) order graph else inl position
      | _, _ => predecessors st (S position) order graph
      end
  end.

(** Depth first.  A point is marked [false] while it is on the path, and [true] after. *)
Fixpoint visit (fuel : nat) graph (s : sorting) (edge : positive * nat) : sorting :=
  match fuel, s with
  | S fuel, Sorted_so_far marks done =>
      let '(x, position) := edge in
      match get x marks with
      | Some true => s
      | Some false => Cycle position
      | None =>
          let before := match get x graph with Some l => l | None => [] end in
          match fold_left (visit fuel graph) before (Sorted_so_far (set x false marks) done) with
          | Sorted_so_far marks done => Sorted_so_far (set x true marks) (x :: done)
          | cycle => cycle
          end
      end
  | _, _ => s
  end.

(** Sorts [times] and all that lies before them. *)
Definition sort_times (sys : system) (times : list unknown) : sorting :=
  match predecessors (bound sys) 0 (order sys) Leaf with
  | inl position => Cycle position
  | inr graph =>
      fold_left (fun s t => match name_of (bound sys) t with
                            | Some x => visit max_depth graph s (x, 0)
                            | None => s
                            end) times (Sorted_so_far Leaf [])
  end.
