(** What it means for an export to take constant time.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Semantics.Execution.

(** Two runs leak the same events in the same order, and if both finish, their results are related.
    Only two things release them from that: they declassify different values, or one stops short. *)
Inductive alike {A} (related : A -> A -> Prop) : run A -> run A -> Prop :=
| both_done a b : related a b -> alike related (Done a) (Done b)
| same_leak e r1 r2 : alike related r1 r2 -> alike related (Leak e r1) (Leak e r2)
| told_apart a b r1 r2 :
    a <> b -> alike related (Leak (Declassified a) r1) (Leak (Declassified b) r2)
| one_stops r1 r2 : In Fault [r1; r2] \/ In Unfinished [r1; r2] -> alike related r1 r2.

Definition is_public (e : export) (x : nat) : Prop :=
  nth_error (map fst (signature e)) x = Some Public.

(** All lengths are public. *)
Definition same_public (e : export) (s1 s2 : store) : Prop :=
  forall x, length (get s1 x) = length (get s2 x) /\ (is_public e x -> get s1 x = get s2 x).

(** For any two calls that differ only in their secrets. *)
Definition constant_time (m : module) (e : export) : Prop :=
  forall size_bits fuel s1 s2, same_public e s1 s2 ->
    alike (same_public e) (invoke leak size_bits fuel m e s1) (invoke leak size_bits fuel m e s2).

Definition declassifications : list event -> list (list cell) :=
  flat_map (fun e => match e with Declassified cells => [cells] | _ => [] end).
