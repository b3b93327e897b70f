(** Defines inner products of NTTs, and the factors from which the vector code computes them. Proves
    what Barrett's and Montgomery's reductions give, and what a sum of products of lanes holds. *)

From Tacit Require Export Code.Spec.Transform Code.Vector.Lanes.
From Tacit Require Code.Kernels.Coefficients.

(** * Polynomials *)

Definition scaled (c : Z) (g : list Z) : list Z := polynomial (fun n => c * item g n).

(** 1 / 128 modulo q, by which Algorithm 10 of FIPS 203 multiplies last. *)
Definition inverse_scale : Z := 3303.

(** uᵀv, for vectors of [k] NTTs. *)
Definition products (k : Z) (u v : Z -> list Z) : list Z :=
  for_each 0 k (fun j total => plus total (ntt_multiply_ntts (u j) (v j))) (filled 256 0).

(** For each pair (b₀, b₁) of [g], half 0 has (b₀, γ b₁) and half 1 has (b₁, b₀), times 2¹⁶ [c]. *)
Definition twist (n : Z) : Z := if n mod 2 =? 0 then 1 else gamma (n / 2).
Definition partner (n : Z) : Z := n + 1 - 2 * (n mod 2).
Definition factor_half (c half : Z) (g : list Z) : list Z := polynomial (fun n =>
  if half =? 0 then item g n * (65536 * c) * twist n else item g (partner n) * (65536 * c)).

Lemma partner_within i l : partner (2 * i + l) = 2 * i + partner l.
Proof. unfold partner. divisions. Qed.

Lemma item_scaled c g n : 0 <= n < 256 -> item (scaled c g) n == c * item g n.
Proof. exact (item_polynomial (fun n => c * item g n) n). Qed.

Lemma scaled_once g : is_polynomial g -> scaled 1 g = g.
Proof.
  intros valid. apply same_polynomial; [apply polynomial_is | assumption |].
  intros n inside. rewrite item_scaled by assumption. by_algebra.
Qed.

Lemma products_represent k u_hat v_hat u v : 0 <= k ->
  (forall j, 0 <= j < k -> represents (u_hat j) (u j) /\ represents (v_hat j) (v j)) ->
  represents (products k u_hat v_hat) (inner k u v).
Proof.
  intros some each. apply (for_each_related represents); [exact represents_zero |].
  intros j f g [first second]%each so_far. now apply represents_plus, represents_times.
Qed.

Lemma products_is k u v : 0 <= k -> is_polynomial (products k u v).
Proof.
  intros some. apply (for_each_invariant (fun _ => is_polynomial)); auto using zero_is, plus_is.
Qed.

Lemma product_by_factor c f g half p : 0 <= half < 2 -> 0 <= p < 128 ->
  item f (2 * p) * item (factor_half c half g) (2 * p) +
  item f (2 * p + 1) * item (factor_half c half g) (2 * p + 1) ==
  65536 * c * item (ntt_multiply_ntts f g) (2 * p + half).
Proof.
  intros which inside. unfold factor_half. rewrite item_multiply, !item_polynomial by lia.
  unfold base_case, ntt_base_case_multiply, twist, partner. rewrite !item_slice, Z.add_0_r by lia.
  replace ((2 * p) mod 2) with 0 by divisions. replace ((2 * p + 1) mod 2) with 1 by divisions.
  replace ((2 * p + 1) / 2) with p by divisions.
  replace (2 * p + 1 - 2 * 0) with (2 * p + 1) by ring.
  replace (2 * p + 1 + 1 - 2 * 1) with (2 * p) by ring.
  assert (half = 0 \/ half = 1) as [-> | ->] by lia; cbn [Z.eqb];
    rewrite ?item_first, ?item_second, !mod_q_reduced; by_algebra.
Qed.

(** * Lanes that come from cells or bytes *)

Lemma short_of_cells a start count bytes l : bytes = 2 * count -> 0 <= start -> 0 <= l < count ->
  short (word_at 2 (slice a start count) 0 bytes) l = signed (item a (start + l)).
Proof.
  intros whole placed inside. unfold short.
  now rewrite (word_at_slice 16), lane_from_digits, signed_low, item_slice by lia.
Qed.

Lemma short_by_bytes u l v m : 0 <= l -> 0 <= m ->
  (forall k, 0 <= k < 2 -> lane 8 u (2 * l + k) = lane 8 v (2 * m + k)) -> short u l = short v m.
Proof.
  intros first second same. unfold short. f_equal.
  apply (same_lanes 8 2); [easy | easy | now apply (lane_range 16) .. |].
  intros k which. rewrite !(lane_of_lane 8 2) by easy. now apply same.
Qed.

(** * Reductions *)

Lemma product_range a b x y : - a <= x <= a -> - b <= y <= b -> - (a * b) <= x * y <= a * b.
Proof. nia. Qed.

Lemma stands_signed bound x y : stands bound x y -> bound < 32768 -> stands bound (signed x) y.
Proof. intros [small same] fits. now rewrite signed_small by lia. Qed.

Lemma signed_wraps x : exists k, signed x = x + 65536 * k.
Proof. exists (- ((x + 32768) / 65536)). rewrite signed_mod. divisions. Qed.

Lemma signed_difference x y : signed (signed x - signed y) = signed (x - y).
Proof. apply (signed_modular Z.sub), modular_ring. Qed.

Lemma signed_product x y : signed (signed x * signed y) = signed (x * y).
Proof. apply (signed_modular Z.mul), modular_ring. Qed.

Definition barrett (a z quotient : Z) : Z := a * z - Z.shiftr (a * quotient + 16384) 15 * q.
Notation barrett_bound := Coefficients.barrett_bound.

Lemma barrett_stands size bound a y z quotient : stands size a y ->
  barrett_bound size z quotient <= bound < 32768 ->
  stands bound (signed (barrett a z quotient)) (y * z).
Proof.
  intros [small same] room. apply stands_signed; [split | lia].
  - apply Z.abs_le. etransitivity; [apply (Coefficients.barrett_is_bounded a size) |]; lia.
  - unfold barrett. generalize (Z.shiftr (a * quotient + 16384) 15). intros estimate.
    change q with Q. rewrite Q_vanishes, same. by_algebra.
Qed.

(** 62209 is 1 / q modulo 2¹⁶. *)
Definition montgomery_of (x : Z) : Z := Z.shiftr x 16 - Z.shiftr (signed (x * 62209) * q) 16.

Lemma montgomery_stands size bound x y : stands size x (65536 * y) ->
  size + 32768 * q < 65536 * (bound + 1) -> bound < 32768 ->
  stands bound (signed (montgomery_of x)) y.
Proof.
  intros [small same] room fits. apply stands_signed; [| assumption].
  pose proof (signed_range (x * 62209)) as range.
  assert (exact : 65536 * montgomery_of x = x - signed (x * 62209) * q).
  { unfold montgomery_of, q. destruct (signed_wraps (x * 62209)) as [k ->].
    rewrite !Z.shiftr_div_pow2 by easy. change (2 ^ 16) with 65536. clear. divisions. }
  revert range exact. generalize (signed (x * 62209)), (montgomery_of x). intros t r range exact.
  split; [unfold q in *; lia |]. assert (inverse : 169 * 65536 == 1) by now split.
  rewrite <- (Z.mul_1_l r), <- (Z.mul_1_l y), <- inverse, <- Z.mul_assoc, exact.
  change q with Q. rewrite Q_vanishes, same. by_algebra.
Qed.

(** * Sums of products in lanes of 32 bits *)

Lemma short_of_wide v m half : 0 <= half < 2 -> short (lane 32 v m) half = short v (2 * m + half).
Proof. intros which. unfold short. now rewrite (lane_of_lane 16 2). Qed.

Lemma halves_of_wide v m x : lane 32 v m = low_bits 32 x ->
  short v (2 * m + 0) = signed x /\ short v (2 * m + 1) = signed (Z.shiftr x 16).
Proof.
  intros held. rewrite <- !short_of_wide, held by lia. unfold short.
  rewrite !lane_low_bits by lia. unfold lane. now rewrite !signed_low.
Qed.

Definition accumulated (lanes : nat) (k : Z) (a b : Z -> Z) : Z :=
  for_each 0 k (fun j total => lanewise 32 lanes Z.add total
    (lanewise 32 lanes (fun x y => short x 0 * short y 0 + short x 1 * short y 1) (a j) (b j))) 0.

Section Accumulated.
  Variables (lanes : nat) (k c half first : Z) (a b : Z -> Z) (u v : Z -> list Z).
  Let pairs := Z.of_nat lanes.
  Hypotheses (few : 0 <= k <= 4) (which : 0 <= half < 2) (placed : 0 <= first <= 128 - pairs).
  Hypothesis operands : forall j, 0 <= j < k ->
    lanes_hold (2 * pairs) 4096 (a j) (u j) (2 * first) /\
    lanes_hold (2 * pairs) 2595 (b j) (factor_half c half (v j)) (2 * first).

  Lemma accumulated_stands m : 0 <= m < pairs -> exists x,
    lane 32 (accumulated lanes k a b) m = low_bits 32 x /\
    stands 2962 (signed (montgomery_of x))
      (item (scaled c (products k u v)) (2 * first + (2 * m + half))).
  Proof.
    intros inside. replace (2 * first + (2 * m + half)) with (2 * (first + m) + half) by ring.
    enough (exists x, lane 32 (accumulated lanes k a b) m = low_bits 32 x /\
      stands (k * 2 * (4096 * 2595)) x
        (65536 * (c * item (products k u v) (2 * (first + m) + half)))) as (x & held & total).
    { exists x. split; [assumption |].
      eapply stands_congruent; [| symmetry; apply item_scaled; lia].
      apply (montgomery_stands _ _ _ _ total); unfold q; lia. }
    pattern k. apply count_up; [lia | |].
    { exists 0. split; [apply lane_of_zero |]. split; [lia |].
      unfold products. rewrite for_each_none, item_zeros. by_algebra. }
    intros j below (x & held & small & same). destruct (operands j below) as [left right].
    destruct (left (2 * m + 0)) as [a0 a0_same], (left (2 * m + 1)) as [a1 a1_same],
      (right (2 * m + 0)) as [b0 b0_same], (right (2 * m + 1)) as [b1 b1_same]; try lia.
    unfold accumulated, products in *. rewrite !for_each_succ by lia.
    rewrite !lane_lanewise, held, !short_of_wide, (proj1 modular_ring) by (assumption || lia).
    eexists. split; [reflexivity | split].
    - pose proof (product_range _ _ _ _ a0 b0). pose proof (product_range _ _ _ _ a1 b1). lia.
    - rewrite item_plus, a0_same, a1_same, b0_same, b1_same, same by lia.
      replace (2 * first + (2 * m + 0)) with (2 * (first + m)) by ring.
      replace (2 * first + (2 * m + 1)) with (2 * (first + m) + 1) by ring.
      rewrite product_by_factor by lia. by_algebra.
  Qed.
End Accumulated.
