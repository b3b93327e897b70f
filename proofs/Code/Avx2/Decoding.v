(** Proves that the AVX2 code makes the specification's polynomials from bytes: those of keys,
    ciphertexts and messages, and noise. *)

From Tacit Require Export Code.Avx2.Encoding.
From Tacit Require Import Generated.MlkemAvx2Gallina.

Local Opaque unpack.

(** * Keys and ciphertexts *)

Theorem decode_12_unpacks old a : len old = 256 -> decode_12 old a = tabulate 256 (packed a 12).
Proof.
  intros size. cbv beta zeta delta [decode_12].
  by_cells cells_are.
  intros i. refine (load_is 12 a i _). cbn [In]. lia.
Qed.

Definition decompresses (d : Z) (code : list Z -> list Z -> list Z) : Prop :=
  forall old a, len old = 256 -> cells_hold 3328 (code old a) (decompressed d a).

Lemma loop_decompresses d : In d [4; 5; 10; 11] ->
  decompresses d (fun old a => for_each 0 16 (fun i f => splice f (16 * i)
    (with_word_at 2 (slice f (16 * i) 16) 0 32 (decompress (load_of d a i) d))) old).
Proof.
  intros listed old a size. cbn [In] in listed.
  by_cells cells_held.
  intros i round. apply lanes_decompressed; [red; lia | lia |]. intros l inside.
  pose proof (is_lane_splat Q l inside) as modulus.
  assert (loaded : is_lane (load_of d a i) l (packed a d (16 * i + l))).
  { red. rewrite <- low_bits_lane. f_equal. apply load_is; [cbn [In]; lia | assumption ..]. }
  revert loaded. generalize (load_of d a i). intros v loaded.
  unfold decompress. lane_value inside. reflexivity.
Qed.

Local Opaque compute decompress.

(** This is instant when the code has the shape above. When not, Coq would try to run it. *)
Local Ltac at_width :=
  lazymatch goal with |- decompresses ?d _ =>
    timeout 20 refine (loop_decompresses d _); cbn [In]; lia
  end.

Theorem u_512_decompresses : decompresses 10 mlkem512_du_decode.
Proof. at_width. Qed.

Theorem v_512_decompresses : decompresses 4 mlkem512_dv_decode.
Proof. at_width. Qed.

Theorem u_768_decompresses : decompresses 10 mlkem768_du_decode.
Proof. at_width. Qed.

Theorem v_768_decompresses : decompresses 4 mlkem768_dv_decode.
Proof. at_width. Qed.

Theorem u_1024_decompresses : decompresses 11 mlkem1024_du_decode.
Proof. at_width. Qed.

Theorem v_1024_decompresses : decompresses 5 mlkem1024_dv_decode.
Proof. at_width. Qed.

Local Transparent compute.

(** * Messages *)

Lemma plus_swapped f g : plus f g = plus g f.
Proof.
  with_strategy transparent [plus polynomial] unfold plus, polynomial.
  apply tabulate_ext. intros n _. now rewrite Z.add_comm.
Qed.

Theorem add_message_holds bound f g m : cells_hold bound f g -> bound + 3328 < 32768 ->
  cells_hold (bound + 3328) (add_message f m) (plus g (decompressed 1 m)).
Proof.
  intros held room. cbv beta zeta delta [add_message]. set (bits := word_at 2 (slice BITS _ _) _ _).
  lazymatch goal with |- context [for_each _ _ (fun i _ => splice _ _
    (with_word_at _ _ _ _ (compute VPADD_16u16 [@?v i; _])))] =>
    apply (cells_held 16 16 32 (fun i old => compute VPADD_16u16 [v i; word_at 2 old 0 32]));
      [easy | apply held | cbv beta]
  end.
  intros i round. set (chosen := compute VPAND_256 [_; bits]).
  rewrite plus_swapped, Z.add_comm.
  apply (lanes_hold_plus 16); [| apply word_holds; [assumption |] |]; [| lia ..].
  apply lanes_decompressed; [now left | lia |]. intros l inside. change (0 <= l < 16) in inside.
  assert (one_bit : is_lane chosen l (packed m 1 (16 * i + l) * 2 ^ l)).
  { pose proof (traces_bytes m) as input. red. rewrite <- low_bits_lane. f_equal.
    rewrite <- 2 low_bits_lane, <- (lane_0 16 (lane _ _ _)), <- (Z.add_0_r (16 * i + l)).
    subst chosen. eapply (places_is_right m 8 0 16 1 16 l 1 0 (16 * i + l)); [follow | | lia ..].
    for_all l inside. for_all i round. by_running. }
  pose proof (is_lane_splat 1665 l inside) as half. clearbody chosen. lane_value inside.
  pose proof (packed_range m 1 (16 * i + l) ltac:(easy)) as fits. clear one_bit half.
  revert fits. generalize (packed m 1 (16 * i + l)). intros bit fits.
  apply Z.eqb_eq. for_all bit fits. for_all l inside. by_running.
Qed.

(** * Noise *)

(** Each byte of a 16-bit lane picks a byte from its half of the table. *)
Definition looked_up (table l : Z) : Z -> Z :=
  each_lane 8 2 (fun i =>
    if Z.testbit i 7 then 0 else lane 8 (lane 128 table (l / 8)) (low_bits 4 i)).

Lemma is_lane_shuffle table v l : 0 <= l < 16 ->
  is_lane (compute VPSHUFB_256 [table; v]) l (looked_up table l (lane 16 v l)).
Proof.
  intros inside. apply (same_lanes 8 2);
    [easy | easy | now apply lane_range | now apply low_bits_range |].
  intros j byte. cbv beta iota zeta delta [compute nth by_halves shuffle_bytes looked_up].
  rewrite lane_low_bits, lane_each_lane, !(lane_of_lane 8 2 16) by lia.
  rewrite (lane_within 8 16 128), lane_lanewise, lane_low_bits, lane_each_lane by divisions.
  rewrite <- (lane_within 8 16 128 v) by easy.
  now replace ((2 * l + j) / 16) with (l / 8) by divisions.
Qed.

Lemma lane_difference a b l : 0 <= l < 16 ->
  lane 16 (compute VPSUB_16u16 [a; b]) l = low_bits 16 (lane 16 a l - lane 16 b l).
Proof. now apply (lane_lanewise 16 16). Qed.

Theorem sample_cbd_2_holds old a :
  len old = 256 -> cells_hold 3 (sample_cbd_2 old a) (sampling_sample_poly_cbd a 2).
Proof.
  intros size. cbv beta zeta delta [sample_cbd_2].
  by_cells cells_held. intros i round.
  set (nibbles := compute VPAND_256 _).
  assert (unpacked : lanes_are 16 nibbles (packed a 4) (16 * i)).
  { pose proof (traces_bytes a) as input.
    subst nibbles. eapply (traced_numbers a 0 4 16 0 (16 * i)); [follow | easy |].
    for_all i round. by_running. }
  apply lanes_centered; [easy | lia |]. intros l inside. apply counts_to_true.
  rewrite lane_difference, is_lane_shuffle, unpacked by assumption.
  pose proof (packed_range a 4 (16 * i + l) ltac:(easy)) as fits. change (2 * 2) with 4.
  revert fits. generalize (packed a 4 (16 * i + l)). intros x fits.
  for_all x fits. for_all l inside. by_running.
Qed.

Theorem sample_cbd_3_holds old a :
  len old = 256 -> cells_hold 3 (sample_cbd_3 old a) (sampling_sample_poly_cbd a 3).
Proof.
  intros size. cbv beta zeta delta [sample_cbd_3].
  by_cells cells_held. intros i round.
  assert (unpacked : lanes_are 16 (d6_load a i) (packed a 6) (16 * i)).
  { refine (load_is 6 a i _ round). cbn [In]. lia. }
  revert unpacked. generalize (d6_load a i). intros v unpacked.
  apply lanes_centered; [easy | lia |]. intros l inside. apply counts_to_true.
  rewrite lane_difference, !is_lane_shuffle by assumption. cbv beta iota zeta delta [compute nth].
  rewrite lane_and, lane_each_lane, is_lane_splat, unpacked by easy.
  pose proof (packed_range a 6 (16 * i + l) ltac:(easy)) as fits. change (2 * 3) with 6.
  revert fits. generalize (packed a 6 (16 * i + l)). intros x fits.
  for_all x fits. for_all l inside. by_running.
Qed.
