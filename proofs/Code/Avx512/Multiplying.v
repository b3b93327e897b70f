(** Proves what each lane holds after the AVX-512 code multiplies or reduces modulo q, and after it
    permutes the lanes of two vectors. *)

From Tacit Require Export Code.Vector.Products.
From Tacit Require Import Generated.MlkemAvx512Gallina.

Section Lane.
  Variables (l : Z) (inside : 0 <= l < 32).

  Lemma short_broadcast x : short (compute VPBROADCAST_32u16 [x]) l = signed x.
  Proof. now apply (short_vector 32 (fun _ => x)). Qed.

  Lemma short_low_product a b :
    short (compute VPMULL_32u16 [a; b]) l = signed (short a l * short b l).
  Proof. now apply (short_mul 32). Qed.

  Lemma short_high_product a b :
    short (compute VPMULH_32u16 [a; b]) l = signed (Z.shiftr (short a l * short b l) 16).
  Proof. cbn [compute nth]. now rewrite short_lanewise, !short_of_lane. Qed.

  Lemma short_montgomery high quotient x :
    short high l = signed (Z.shiftr x 16) -> short quotient l = signed (x * 62209) ->
    short (field_montgomery high quotient) l = signed (montgomery_of x).
  Proof.
    intros upper lower. unfold field_montgomery. etransitivity; [now apply (short_sub 32) |].
    cbn [nth]. now rewrite short_high_product, short_broadcast, upper, lower, signed_difference.
  Qed.

  (** [b] is small and congruent to 2¹⁶ [z], and [b_over_q] is b / q modulo 2¹⁶. *)
  Definition is_twiddle (b b_over_q z : Z) : bool :=
    (Z.abs b <=? 1664) && (b_over_q =? signed (b * 62209)) && (b mod q =? (65536 * z) mod q).

  Lemma multiply_stands a b b_over_q y z :
    short a l == y -> is_twiddle (short b l) (short b_over_q l) z = true ->
    stands 2497 (short (field_multiply a b b_over_q) l) (y * z).
  Proof.
    unfold is_twiddle, field_multiply. rewrite !andb_true_iff, Z.leb_le, !Z.eqb_eq.
    intros same [[small divided] factor%Congruent].
    rewrite (short_montgomery _ _ (short a l * short b l)); [| apply short_high_product |].
    - apply (montgomery_stands (32768 * 1664)); [split | easy ..].
      + pose proof (short_range a l). apply product_range; lia.
      + rewrite same, factor. by_algebra.
    - rewrite short_low_product, divided, <- Z.mul_assoc, <- (signed_product (short a l) (_ * _)).
      now rewrite (signed_small (short a l)) by apply short_range.
  Qed.

  Lemma shrink_stands a y : short a l == y -> stands 2189 (short (field_shrink a) l) y.
  Proof.
    intros same. pose proof (short_range a l) as fits.
    replace (short (field_shrink a) l) with (signed (barrett (short a l) 1 10)).
    { rewrite <- (Z.mul_1_r y). apply (barrett_stands 32768); [split; [lia | assumption] | easy]. }
    symmetry. unfold field_shrink. etransitivity; [now apply (short_sub 32) |]. cbn [nth].
    rewrite short_low_product, short_broadcast. unfold compute at 1. cbn [nth].
    rewrite short_lanewise, !short_of_lane, short_broadcast, signed_product by assumption.
    rewrite <- (signed_small (short a l)) at 1 by assumption.
    unfold barrett. now rewrite signed_difference, Z.mul_1_r.
  Qed.
End Lane.

Global Opaque field_multiply field_montgomery.

(** * Permutations *)

Lemma short_of_pair a b n : 0 <= n < 64 ->
  short (from_digits 512 [a; b]) n = if n <? 32 then short a n else short b (n - 32).
Proof.
  intros inside. unfold short. rewrite (lane_within 16 32 512) by lia.
  rewrite lane_from_digits, lane_low_bits by divisions. destruct (Z.ltb_spec n 32).
  - now rewrite Z.div_small, Z.mod_small by lia.
  - replace (n / 32) with 1 by divisions. now replace (n mod 32) with (n - 32) by divisions.
Qed.

Lemma short_permuted_words a indices b l : 0 <= l < 32 ->
  short (compute VPERMT2W_512 [a; indices; b]) l =
  short (from_digits 512 [a; b]) (lane 16 indices l mod 64).
Proof.
  intros inside. cbn [compute nth]. unfold short, permuted.
  now rewrite lane_each_lane, low_bits_lane.
Qed.

Lemma short_permuted_pairs a indices b l : 0 <= l < 32 ->
  short (compute VPERMT2D_512 [a; indices; b]) l =
  short (from_digits 512 [a; b]) (2 * (lane 32 indices (l / 2) mod 32) + l mod 2).
Proof.
  intros inside. cbn [compute nth]. unfold short at 1, permuted.
  rewrite (lane_within 16 2 32), lane_each_lane, low_bits_lane by divisions.
  apply short_of_wide. divisions.
Qed.
