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
  eapply (traced_numbers a 0 d 16 0).
  - cbv beta zeta delta [load_of unpack fetch]. follow.
  - cbn [In] in listed. lia.
  - for_all i inside. for_all d listed. by_running.
Qed.

(** The sampler's candidates. The halves of [v] overlap by eight of the 24 bytes. *)
Theorem twelve_bits v a s first l :
  (forall k, 0 <= k < 32 -> lane 8 v k = item a (s + if k <? 16 then k else k - 8)) ->
  2 * s = 3 * first -> 0 <= l < 16 ->
  lane 16 (compute VPSRL_16u16 [fetch v (from_digits 8 (slice (slice UNPACK_12 0 32) 0 32))
                                  (word_at 2 (slice LIFT_12 0 16) 0 32); 4]) l =
  packed a 12 (first + l).
Proof.
  intros each aligned. rewrite <- (Z.add_0_r first).
  assert (input : traces a 8 s v (from_lanes 8 8
    (fun k => if k <? 32 then Some (if k <? 16 then k else k - 8) else None))).
  { apply traces_lanes; [easy |]. intros k j placed. destruct (Z.ltb_spec k 32); intros [= <-].
    now rewrite <- each, low_bits_lane. }
  eapply (traced_numbers a s); [cbv beta zeta delta [fetch]; follow | lia | by_running].
Qed.
