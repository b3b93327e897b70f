(** Proves that the AVX2 code's sums, differences, factors and inner products are those of the
    specification. The inner product has an instance for each rank, and is written once. *)

From Tacit Require Export Code.Vector.Products.
From Tacit Require Import Generated.MlkemAvx2Gallina.

(** * Arrays that are written vector by vector *)

Notation loaded a i := (word_at 2 (slice a (16 * i) 16) 0 32).
Notation with_vector a i v := (splice a (16 * i) (with_word_at 2 (slice a (16 * i) 16) 0 32 v)).

Section Stored.
  Variables (old : list Z) (P : Z -> Z -> Prop).

  (** The first [n] vectors are written, and each of their cells is as [P] asks for its index. *)
  Definition stored (n : Z) (a : list Z) : Prop :=
    len a = len old /\ (forall k, 16 * n <= k -> item a k = item old k) /\
    forall k, 0 <= k < 16 * n -> 0 <= item a k < 65536 /\ P k (signed (item a k)).

  Lemma stored_next n a v : stored n a -> 0 <= 16 * n <= len old - 16 ->
    (forall l, 0 <= l < 16 -> P (16 * n + l) (short v l)) -> stored (n + 1) (with_vector a n v).
  Proof.
    intros (size & later & earlier) fits each. rewrite (with_word_at_slice 16) by lia.
    pose proof (len_digits 16 (Z.to_nat 16) v) as count.
    split; [rewrite len_splice; lia |]. split; intros k placed.
    - rewrite item_after_splice by lia. apply later. lia.
    - rewrite item_splice by lia. destruct (Z.ltb_spec k (16 * n)); [apply earlier; lia |].
      rewrite item_of_digits by lia. split; [now apply (lane_range 16) |].
      rewrite <- (Zplus_minus (16 * n) k) at 1. apply each. lia.
  Qed.

  (** Each of sixteen rounds writes [each] vectors. *)
  Lemma stored_all each total body : len old = total -> total = 256 * each ->
    (forall i a, 0 <= i < 16 -> stored (each * i) a -> stored (each * i + each) (body i a)) ->
    array_of total 65536 (for_each 0 16 body old) /\
    forall k, 0 <= k < total -> P k (signed (item (for_each 0 16 body old) k)).
  Proof.
    intros size whole step.
    assert (stored (each * 16) (for_each 0 16 body old)) as (same & _ & all).
    { apply (for_each_invariant (fun i => stored (each * i))); [easy | repeat split; lia |].
      intros i a. rewrite Z.mul_add_distr_l, Z.mul_1_r. apply step. }
    split; [apply array_by_items; [lia |] |]; intros k inside; apply all; lia.
  Qed.
End Stored.

Lemma cells_by_vectors bound old g (new : Z -> list Z -> Z) : len old = 256 ->
  (forall i a, 0 <= i < 16 -> (forall k, 16 * i <= k -> item a k = item old k) ->
     lanes_hold 16 bound (new i a) g (16 * i)) ->
  cells_hold bound (for_each 0 16 (fun i a => with_vector a i (new i a)) old) g.
Proof.
  intros size each.
  apply (stored_all old (fun k x => stands bound x (item g k)) 1); [assumption | reflexivity |].
  intros i a inside. rewrite Z.mul_1_l. intros so_far.
  apply stored_next; [assumption | lia | apply each; [assumption | apply so_far]].
Qed.

Lemma loaded_holds bound f g a i : cells_hold bound f g -> 0 <= i < 16 ->
  (forall k, 16 * i <= k -> item a k = item f k) -> lanes_hold 16 bound (loaded a i) g (16 * i).
Proof.
  intros [_ each] below same l inside. rewrite short_of_cells, same by lia. apply each. lia.
Qed.

(** * Sums and differences *)

Section Sums.
  Variables (a b : Z) (f f' g g' : list Z).
  Hypotheses (first : cells_hold a f f') (second : cells_hold b g g') (fits : a + b < 32768).

  Theorem add_holds : cells_hold (a + b) (add f g) (plus f' g').
  Proof.
    apply (cells_by_vectors _ _ _ (fun i f => compute VPADD_16u16 [loaded f i; loaded g i]));
      [apply first |].
    intros i h inside same. apply (lanes_hold_plus 16); [eapply loaded_holds; eauto .. | lia].
  Qed.

  Theorem subtract_from_holds : cells_hold (b + a) (subtract_from f g) (minus g' f').
  Proof.
    apply (cells_by_vectors _ _ _ (fun i f => compute VPSUB_16u16 [loaded g i; loaded f i]));
      [apply first |].
    intros i h inside same. apply (lanes_hold_minus 16); [eapply loaded_holds; eauto .. | lia].
  Qed.
End Sums.

(** * Each lane *)

Section Lane.
  Variables (l : Z) (inside : 0 <= l < 16).

  Lemma short_splat x : short (splat16 x) l = signed x.
  Proof. rewrite <- (signed_low x). now apply (short_vector 16 (fun _ => low_bits 16 x)). Qed.

  Lemma short_multiply a factor : short (multiply a factor) l =
    signed (barrett (short a l) (short (item factor 0) l) (short (item factor 1) l)).
  Proof.
    unfold multiply. cbn [compute nth].
    rewrite short_sub, !short_mul, short_on_shorts, short_splat by assumption.
    now rewrite signed_product, signed_difference.
  Qed.

  (** The mask 170 takes the odd lanes from the second operand. *)
  Lemma short_alternating a b :
    short (compute VPBLEND_16u16 [a; b; 170]) l = short (if l mod 2 =? 0 then a else b) l.
  Proof.
    cbn [compute nth]. rewrite short_vector by assumption.
    replace (Z.testbit 170 (l mod 8)) with (negb (l mod 2 =? 0)); [now destruct (l mod 2 =? 0) |].
    apply eqb_prop. revert l inside. apply all_pass_true. vm_compute. reflexivity.
  Qed.

  Lemma short_swapped b :
    short (compute VPSHUFB_256 [b; word_at 2 (slice SWAP_PAIRS 0 16) 0 32]) l = short b (partner l).
  Proof.
    pose proof (Z.mod_pos_bound l 2) as bit. pose proof (Z.mod_le l 2) as less.
    apply short_by_bytes; [lia | unfold partner; lia |]. clear bit less. intros k which.
    set (order := word_at _ _ _ _). set (n := 2 * l + k).
    assert (index : let i := lane 8 (lane 128 order (n / 16)) (n mod 16) in
      negb (Z.testbit i 7) && (16 * (n / 16) + low_bits 4 i =? 2 * partner l + k) = true).
    { subst n order. revert k which. apply all_pass_true. revert l inside. apply all_pass_true.
      vm_compute. reflexivity. }
    apply andb_true_iff in index as [kept%negb_true_iff <-%Z.eqb_eq].
    assert (placed : 0 <= n < 32) by lia. clearbody order n. cbn [compute nth].
    unfold by_halves, shuffle_bytes. rewrite (lane_within 8 16 128) at 1 by easy.
    rewrite lane_lanewise, lane_low_bits, lane_each_lane, kept, low_bits_lane
      by (clear - placed; divisions).
    apply lane_of_lane; [easy .. | now apply (low_bits_range 4)].
  Qed.
End Lane.

Lemma short_montgomery even odd m half x : 0 <= m < 8 -> 0 <= half < 2 ->
  lane 32 (if half =? 0 then even else odd) m = low_bits 32 x ->
  short (montgomery even odd) (2 * m + half) = signed (montgomery_of x).
Proof.
  intros inside side [low high]%halves_of_wide. unfold montgomery. cbv zeta.
  set (lows := compute VPBLEND_16u16 [even; _; _]). set (highs := compute VPBLEND_16u16 _).
  assert (short lows (2 * m + half) = signed x /\
    short highs (2 * m + half) = signed (Z.shiftr x 16)) as [lower upper].
  { unfold lows, highs. rewrite !short_alternating, <- low, <- high by lia.
    replace ((2 * m + half) mod 2) with half by divisions.
    assert (half = 0 \/ half = 1) as [-> | ->] by lia; cbn [Z.eqb compute nth]; split; try easy.
    all: rewrite <- !short_of_wide, lane_each_lane by lia; change (count 16) with 16.
    all: generalize (lane 32 even m), (lane 32 odd m); intros a b; unfold short, lane; f_equal.
    all: clear; bit_by_bit. }
  clearbody lows highs. cbn [compute nth].
  rewrite short_sub, short_on_shorts, short_mul, !short_splat, lower, upper by lia.
  now rewrite signed_product, signed_difference.
Qed.

(** * Factors *)

(** A product with this factor is one with [c] times [g]. Its vectors alternate halves. *)
Definition factor_cell (c : Z) (g : list Z) (k x : Z) : Prop :=
  stands 2595 x (item (factor_half c (k / 16 mod 2) g) (16 * (k / 32) + k mod 16)).

Definition factor_holds (c : Z) (factor g : list Z) : Prop :=
  array_of 512 65536 factor /\ forall k, 0 <= k < 512 -> factor_cell c g k (signed (item factor k)).

Lemma factor_cell_at c g i half l x : 0 <= half < 2 -> 0 <= l < 16 ->
  factor_cell c g (16 * (2 * i + half) + l) x <->
  stands 2595 x (item (factor_half c half g) (16 * i + l)).
Proof.
  intros side inside. unfold factor_cell. set (k := 16 * _ + l).
  replace (k / 16 mod 2) with half by (unfold k; divisions).
  now replace (16 * (k / 32) + k mod 16) with (16 * i + l) by (unfold k; divisions).
Qed.

Definition is_scale (scale quotient c : Z) : Prop :=
  barrett_bound 18298 (signed scale) (signed quotient) <= 2595 /\ signed scale == 65536 * c.

Lemma plain_scale_is : is_scale PLAIN_SCALE PLAIN_QUOTIENT 1.
Proof. now repeat split. Qed.

Lemma inverse_scale_is : is_scale INVERSE_SCALE INVERSE_QUOTIENT inverse_scale.
Proof. now repeat split. Qed.

Lemma twist_stands b y i l : 0 <= i < 16 -> 0 <= l < 16 -> stands 2595 (short b l) y ->
  let gammas := several_zetas (60 + 4 * i) (word_at 2 (slice GAMMA_ORDER 0 16) 0 32) in
  let signs := word_at 2 (slice GAMMA_SIGNS 0 16) 0 32 in
  stands 2595
    (short (compute VPBLEND_16u16 [b; compute VPSIGN_16u16 [multiply b gammas; signs]; 170]) l)
    (y * twist (16 * i + l)).
Proof.
  intros below inside held gammas signs. rewrite short_alternating by assumption.
  pose (fits i gammas signs := all_pass 16 (fun l => let zeta := short (item gammas 0) l in
    (barrett_bound 2595 zeta (short (item gammas 1) l) <=? 2595) &&
    ((Z.sgn (short signs l) * zeta) mod q =? gamma ((16 * i + l) / 2) mod q))).
  assert (table : fits i gammas signs = true).
  { subst gammas signs. revert i below. apply all_pass_true. vm_compute. reflexivity. }
  unfold fits in table. rewrite all_pass_true in table. specialize (table l inside).
  clearbody gammas signs. apply andb_true_iff in table as [small%Z.leb_le same%Z.eqb_eq%Congruent].
  unfold twist. replace ((16 * i + l) mod 2) with (l mod 2) by divisions.
  destruct (l mod 2 =? 0); [now rewrite Z.mul_1_r |]. cbn [compute nth].
  rewrite short_on_shorts, short_multiply by assumption. apply stands_signed; [| easy].
  destruct (barrett_stands _ _ _ _ _ _ held (conj small eq_refl)) as [bound product]. split.
  - destruct (short signs l); cbn [Z.sgn]; lia.
  - rewrite product, <- same. by_algebra.
Qed.

Theorem prepare_holds old f g scale quotient c :
  is_scale scale quotient c -> len old = 512 -> cells_hold 18298 f g ->
  factor_holds c (prepare old f (splat16 scale) (splat16 quotient)) g.
Proof.
  intros [small factor] size held. unfold prepare. cbv zeta.
  apply (stored_all old (factor_cell c g) 2); [assumption | reflexivity |].
  intros i a below so_far. set (b := multiply (loaded f i) _).
  assert (scaled_up : forall l, 0 <= l < 16 ->
    stands 2595 (short b l) (item g (16 * i + l) * (65536 * c))).
  { intros l inside. unfold b. rewrite short_multiply by assumption.
    change (item (update (update _ 0 ?x) 1 _) 0) with x. change (item (update _ 1 ?y) 1) with y.
    rewrite !short_splat by assumption. eapply stands_congruent; [| now rewrite <- factor].
    apply (barrett_stands 18298); [now apply (loaded_holds _ f) | easy]. }
  clearbody b. replace (2 * i + 2) with (2 * i + 1 + 1) by ring.
  apply stored_next; [apply stored_next; [assumption | lia |] | lia |]; intros l inside.
  1: rewrite <- (Z.add_0_r (2 * i)).
  all: apply factor_cell_at; [easy .. |].
  all: eapply stands_congruent; [| symmetry; apply item_polynomial; lia]; cbn [Z.eqb].
  - apply twist_stands; auto.
  - rewrite short_swapped by assumption. replace (16 * i) with (2 * (8 * i)) by ring.
    rewrite partner_within, (Z.mul_assoc 2). apply scaled_up. unfold partner. divisions.
Qed.

(** * Inner products *)

Definition inner_product_of (k : Z) (h f prepared : list Z) : list Z :=
  for_each 0 16 (fun i h =>
    let '(even, odd) := for_each 0 k (fun j '(even, odd) =>
      let term n := compute VPMADDWD_256 [loaded f (17 * j + i); loaded prepared n] in
      (compute VPADD_8u32 [even; term (32 * j + 2 * i)],
       compute VPADD_8u32 [odd; term (32 * j + 2 * i + 1)])) (0, 0) in
    with_vector h i (montgomery even odd)) h.

Theorem inner_product_holds k c h f prepared u v : 0 <= k <= 4 -> len h = 256 ->
  (forall j, 0 <= j < k -> cells_from (272 * j) 256 4096 f (u j)) ->
  (forall j, 0 <= j < k -> factor_holds c (slice prepared (512 * j) 512) (v j)) ->
  cells_hold 2962 (inner_product_of k h f prepared) (scaled c (products k u v)).
Proof.
  intros few size entries factors.
  pose (total i half := accumulated 8 k (fun j => loaded f (17 * j + i))
    (fun j => loaded prepared (32 * j + 2 * i + half))).
  replace (inner_product_of k h f prepared)
    with (for_each 0 16 (fun i h => with_vector h i (montgomery (total i 0) (total i 1))) h).
  2: { apply (for_each_related eq); [reflexivity |]. intros i a ? _ <-. cbv zeta.
       replace (for_each 0 k _ (0, 0)) with (total i 0, total i 1); [reflexivity |].
       unfold total, accumulated. rewrite <- for_each_pair. cbn [compute nth].
       apply (for_each_related eq); [reflexivity |]. intros j [even odd] ? _ <-.
       rewrite Z.add_0_r. reflexivity. }
  apply (cells_by_vectors _ _ _ (fun i _ => montgomery (total i 0) (total i 1))); [assumption |].
  intros i _ below _ l inside.
  assert (exists m half, l = 2 * m + half /\ 0 <= m < 8 /\ 0 <= half < 2)
    as (m & half & -> & pair & side) by (exists (l / 2), (l mod 2); divisions).
  assert (exists x, lane 32 (total i half) m = low_bits 32 x /\ stands 2962
    (signed (montgomery_of x)) (item (scaled c (products k u v)) (2 * (8 * i) + (2 * m + half))))
    as (x & held & result).
  { apply accumulated_stands; try lia. intros j listed. rewrite Z.mul_assoc.
    split; intros l within; change (2 * 8) with 16; rewrite short_of_cells by lia.
    - replace (16 * (17 * j + i) + l) with (272 * j + (16 * i + l)) by ring. apply entries; lia.
    - apply factor_cell_at; [lia .. |].
      replace (16 * (32 * j + 2 * i + half) + l) with (512 * j + (16 * (2 * i + half) + l)) by ring.
      rewrite <- (item_slice _ _ 512) by lia. apply factors; lia. }
  rewrite Z.mul_assoc in result. clearbody total.
  rewrite (short_montgomery _ _ m half x); [exact result | assumption .. |].
  now assert (half = 0 \/ half = 1) as [-> | ->] by lia.
Qed.
