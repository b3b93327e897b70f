(** Proves that the AVX-512 code finds the numbers of each width that are packed in bytes. *)

From Tacit Require Export Code.Vector.Tracing.
From Tacit Require Import Generated.MlkemAvx512Gallina.

(** The sampler's candidates. Each 64-bit lane of [v] starts with six of the bytes. *)
Theorem twelve_bits v a s first l :
  (forall k, 0 <= k < 64 -> k mod 8 < 6 -> lane 8 v k = item a (s + 6 * (k / 8) + k mod 8)) ->
  2 * s = 3 * first -> 0 <= l < 32 ->
  lane 16 (compute VPAND_512 [serialize_split_12 v 0; compute VPBROADCAST_32u16 [4095]]) l =
  packed a 12 (first + l).
Proof.
  intros each aligned. rewrite <- (Z.add_0_r first).
  assert (input : traces a 8 s v (from_lanes 8 8
    (fun k => if (k <? 64) && (k mod 8 <? 6) then Some (6 * (k / 8) + k mod 8) else None))).
  { apply traces_lanes; [easy |]. intros k j placed. remember (6 * (k / 8)) as whole.
    destruct (Z.ltb_spec k 64), (Z.ltb_spec (k mod 8) 6); intros [= <-]. subst whole.
    now rewrite Z.add_assoc, <- each, low_bits_lane. }
  eapply (traced_numbers a s); [unfold serialize_split_12; follow | lia | by_running].
Qed.
