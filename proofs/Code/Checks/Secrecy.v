(** Runs the secrecy checker on every module. *)

From Tacit Require Import Code.Secrecy.Soundness Generated.Shipped.

Lemma all : Forall (fun m => Forall (constant_time m) (exports m)) shipped.
Proof. apply none_leaks. vm_compute. reflexivity. Qed.
