(** Proves that the AVX-512 code's factors and inner products are those of the specification.
    The functions that have an instance for each rank are written once, with the rank as [k]. *)

From Tacit Require Export Code.Avx512.Multiplying.
From Tacit Require Import Generated.MlkemAvx512Gallina.

(** * Factors *)

(** A product with this factor is one with [c] times [g]. *)
Definition factor_holds (c : Z) (factor : list (list Z)) (g : list Z) : Prop :=
  forall half, 0 <= half < 2 -> vectors_hold 2497 (inner_array factor half) (factor_half c half g).

Definition is_scale (scale c : Z) : Prop :=
  is_twiddle (signed scale) (signed (signed (scale * Q_INVERSE))) (65536 * c) = true.

Lemma unscaled_is : is_scale UNSCALED 1.
Proof. reflexivity. Qed.

Lemma for_inverse_is : is_scale FOR_INVERSE inverse_scale.
Proof. reflexivity. Qed.

Lemma short_swapped b l : 0 <= l < 32 ->
  short (compute VPERMB_512 [from_digits 8 (slice SWAP 0 64); b]) l = short b (partner l).
Proof.
  intros inside. apply short_by_bytes; [lia | unfold partner; divisions |]. intros k which.
  cbn [compute nth]. unfold permuted. rewrite lane_each_lane, low_bits_lane by lia.
  apply f_equal, Z.eqb_eq. revert k which. apply all_pass_true.
  revert l inside. apply all_pass_true. vm_compute. reflexivity.
Qed.

Lemma twist_stands b y i l : 0 <= i < 8 -> 0 <= l < 32 -> short b l == y ->
  stands 2497 (short (ntt_twiddle b (inner_array ONES_AND_GAMMAS i)) l) (y * twist (32 * i + l)).
Proof.
  intros below inside same. unfold ntt_twiddle. apply (multiply_stands l inside b _ _ y _ same).
  clear same.
  revert l inside. apply all_pass_true. revert i below. apply all_pass_true.
  vm_compute. reflexivity.
Qed.

Theorem prepare_holds bound f g scale c : is_scale scale c -> vectors_hold bound f g ->
  factor_holds c (ntt_prepare (filled 2 (filled 8 0)) f scale) g.
Proof.
  intros factor [_ held]. unfold ntt_prepare. cbv zeta.
  pose (b i := field_multiply (item f i) (compute VPBROADCAST_32u16 [scale])
    (compute VPBROADCAST_32u16 [signed (scale * Q_INVERSE)])).
  assert (scaled_up : forall i l, 0 <= i < 8 -> 0 <= l < 32 ->
    stands 2497 (short (b i) l) (item g (32 * i + l) * (65536 * c))).
  { intros i l below inside. apply (multiply_stands l inside); [now apply held |].
    now rewrite !short_broadcast. }
  replace (for_each 0 8 _ _) with
    [tabulate 8 (fun i => ntt_twiddle (b i) (inner_array ONES_AND_GAMMAS i));
     tabulate 8 (fun i => compute VPERMB_512 [from_digits 8 (slice SWAP 0 64); b i])].
  2: { unfold b. generalize field_multiply, ntt_twiddle, compute, (item f), ONES_AND_GAMMAS,
         (from_digits 8 (slice SWAP 0 64)), (signed (scale * Q_INVERSE)). now vm_compute. }
  clearbody b. intros half which. assert (half = 0 \/ half = 1) as [-> | ->] by lia.
  1: change (inner_array [?x; _] 0) with x. 2: change (inner_array [_; ?y] 1) with y.
  all: split; [now apply len_tabulate |]; intros i below l inside; rewrite item_tabulate by easy.
  all: eapply stands_congruent; [| symmetry; apply item_polynomial; lia]; cbn [Z.eqb].
  - now apply twist_stands, scaled_up.
  - rewrite short_swapped by assumption. replace (32 * i) with (2 * (16 * i)) by ring.
    rewrite partner_within, (Z.mul_assoc 2).
    apply scaled_up; [assumption | unfold partner; divisions].
Qed.

(** [kpke_prepare]. *)
Definition prepare_of (k : Z) (factors : list (list (list Z))) (vector : list (list Z)) scale :=
  for_each 0 k (fun i factors =>
    update factors i (ntt_prepare (inner_array factors i) (inner_array vector i) scale)) factors.

Theorem prepare_of_holds k bound vector g scale c j : is_scale scale c -> 0 <= j < k ->
  vectors_hold bound (inner_array vector j) g ->
  factor_holds c (inner_array (prepare_of k (filled k (filled 2 (filled 8 0))) vector scale) j) g.
Proof.
  intros factor inside held. unfold prepare_of.
  rewrite (fill_by [] k _ (fun i =>
    ntt_prepare (filled 2 (filled 8 0)) (inner_array vector i) scale)).
  - rewrite inner_tabulate by assumption. now apply (prepare_holds bound).
  - apply len_filled. lia.
  - intros i factors below _ untouched.
    replace (inner_array factors i) with (filled 2 (filled 8 0)); [reflexivity |].
    symmetry. etransitivity; [exact untouched |]. apply (repeat_spec (Z.to_nat k)), nth_In.
    with_strategy transparent [filled] unfold filled. rewrite repeat_length. lia.
Qed.

(** * Inner products *)

(** [ntt_product], for entries of any length. *)
Definition product_of (k : Z) (f : list (list Z)) (g : list (list (list Z))) (i : Z) : Z :=
  let '(even, odd) := for_each 0 k (fun j '(even, odd) =>
    let a := word_at 2 (slice (inner_array f j) (32 * i) 32) 0 64 in
    (compute VPDPWSSD_512 [even; a; item (inner_array (inner_array g j) 0) i],
     compute VPDPWSSD_512 [odd; a; item (inner_array (inner_array g j) 1) i])) (0, 0) in
  let half n := compute VPERMT2W_512 [even; word_at 2 (inner_array HALVES n) 0 64; odd] in
  field_montgomery (half 1) (compute VPMULL_32u16 [half 0; compute VPBROADCAST_32u16 [Q_INVERSE]]).

(** [ntt_inner_product]. *)
Definition inner_product_of (k : Z) (sum : list Z) f g : list Z :=
  for_each 0 8 (fun i sum => update sum i (product_of k f g i)) sum.

Lemma short_halves even odd n m half : 0 <= n < 2 -> 0 <= m < 16 -> 0 <= half < 2 ->
  short (compute VPERMT2W_512 [even; word_at 2 (inner_array HALVES n) 0 64; odd]) (2 * m + half) =
  short (if half =? 0 then even else odd) (2 * m + n).
Proof.
  intros which inside side. rewrite short_permuted_words by lia.
  replace (_ mod 64) with (32 * half + 2 * m + n).
  - rewrite short_of_pair by lia.
    destruct (Z.eqb_spec half 0), (Z.ltb_spec (32 * half + 2 * m + n) 32); try lia; f_equal; lia.
  - apply Z.eqb_eq. revert half side. apply all_pass_true. revert m inside. apply all_pass_true.
    revert n which. apply all_pass_true. vm_compute. reflexivity.
Qed.

Section Products.
  Variables (k c : Z) (f : list (list Z)) (g : list (list (list Z))) (u v : Z -> list Z).
  Hypothesis few : 0 <= k <= 4.
  Hypothesis factors : forall j, 0 <= j < k -> factor_holds c (inner_array g j) (v j).

  (** Only the first [count] cells of each entry need to be known. *)
  Theorem product_holds count i : 0 <= i < 8 -> 32 * (i + 1) <= count ->
    (forall j, 0 <= j < k -> cells_from 0 count 4096 (inner_array f j) (u j)) ->
    lanes_hold 32 2962 (product_of k f g i) (scaled c (products k u v)) (32 * i).
  Proof.
    intros below covered entries l inside.
    assert (exists m half, l = 2 * m + half /\ 0 <= m < 16 /\ 0 <= half < 2)
      as (m & half & -> & pair & side) by (exists (l / 2), (l mod 2); divisions).
    pose (total half := accumulated 16 k
      (fun j => word_at 2 (slice (inner_array f j) (32 * i) 32) 0 64)
      (fun j => item (inner_array (inner_array g j) half) i)).
    assert (exists x, lane 32 (total half) m = low_bits 32 x /\ stands 2962
      (signed (montgomery_of x)) (item (scaled c (products k u v)) (2 * (16 * i) + (2 * m + half))))
      as (x & [low high]%halves_of_wide & result).
    { unfold total. apply (accumulated_stands 16 k c half (16 * i)); [lia .. | | lia].
      intros j listed. rewrite Z.mul_assoc.
      split; intros l within; change (2 * 16) with 32.
      - rewrite short_of_cells by lia. apply (proj2 (entries j listed) (32 * i + l)). lia.
      - apply (stands_more 2497); [now apply factors | easy]. }
    rewrite (Z.mul_assoc 2) in result. unfold product_of. cbv zeta.
    replace (for_each 0 k _ _) with (total 0, total 1) by (symmetry; apply for_each_pair).
    clearbody total.
    assert (chosen : (if half =? 0 then total 0 else total 1) = total half).
    { now assert (half = 0 \/ half = 1) as [-> | ->] by lia. }
    rewrite (short_montgomery _ inside _ _ x); [exact result | |].
    - now rewrite short_halves, chosen.
    - rewrite short_low_product, short_broadcast, short_halves, chosen, low by easy.
      exact (signed_product x 62209).
  Qed.

  Theorem inner_product_holds sum : len sum = 8 ->
    (forall j, 0 <= j < k -> cells_from 0 256 4096 (inner_array f j) (u j)) ->
    vectors_hold 2962 (inner_product_of k sum f g) (scaled c (products k u v)).
  Proof.
    intros size entries. unfold inner_product_of.
    rewrite (fill_by 0 8 _ (product_of k f g)); [| assumption | reflexivity].
    split; [now apply len_tabulate |]. intros i below. rewrite item_tabulate by assumption.
    apply (product_holds 256); [assumption | lia | assumption].
  Qed.
End Products.
