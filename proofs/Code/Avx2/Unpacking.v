(** Proves that the AVX2 code finds the numbers of each width that are packed in bytes. *)

From Tacit Require Export Code.Vector.Tracing.
From Tacit Require Import Generated.MlkemAvx2Gallina.

(** The function [code], with a variable in place of the constant [width]. *)
Ltac at_any_width code width :=
  let body := eval red in code in
  lazymatch eval pattern width in body with ?general _ => exact general end.

Definition load_of : Z -> list Z -> Z -> Z := ltac:(at_any_width d12_load d12_D).

Theorem load_is d a i : In d [4; 5; 6; 10; 11; 12] -> 0 <= i < 16 ->
  lanes_are 16 (load_of d a i) (packed a d) (16 * i).
Proof.
  intros listed inside. pose proof (traces_bytes a) as input.
  eapply (traced_numbers a 0 d 16 0 (16 * i)).
  - cbv beta zeta delta [load_of unpack fetch]. follow.
  - cbn [In] in listed. lia.
  - for_all i inside. for_all d listed. by_running.
Qed.
