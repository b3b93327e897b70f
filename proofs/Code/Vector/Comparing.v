(** Proves the facts about loops that gather a verdict which the checks of both vector paths use. *)

From Tacit Require Export Code.Equal.Comparing Code.Vector.Writing.

Lemma for_each_good {T} (good : T -> Prop) (passes : Z -> Prop) n body state : 0 <= n ->
  (forall i s, 0 <= i < n -> good (body i s) <-> good s /\ passes i) ->
  good (for_each 0 n body state) <-> good state /\ forall i, 0 <= i < n -> passes i.
Proof.
  intros some step.
  apply (for_each_invariant (fun n s => good s <-> good state /\ forall i, 0 <= i < n -> passes i)).
  - assumption.
  - intuition lia.
  - intros i s inside IH. rewrite step, IH, below_succ by easy. tauto.
Qed.

Lemma by_vectors (P : Z -> Prop) lanes rounds : 0 < lanes -> lanes * rounds = 256 ->
  (forall i, 0 <= i < rounds -> forall l, 0 <= l < lanes -> P (lanes * i + l)) <->
  forall n, 0 <= n < 256 -> P n.
Proof.
  intros some whole. split; [| intros all i round l inside; apply all; nia].
  intros all n inside. rewrite (Z.div_mod n lanes) by lia. apply all; [| now apply Z.mod_pos_bound].
  split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia.
Qed.

Lemma zero_vector n lanes f : 0 <= n ->
  vector n lanes f = 0 <-> forall i, 0 <= i < Z.of_nat lanes -> low_bits n (f i) = 0.
Proof.
  intros some. split.
  - intros zero i inside. now rewrite <- (lane_vector n lanes), zero, lane_of_zero.
  - intros all. transitivity (vector n lanes (lane n 0)); [| now rewrite vector_of_lanes].
    apply from_digits_ext. intros i inside%in_seq. now rewrite lane_of_zero, all by lia.
Qed.

Lemma modulus_check_numbers k ek : array_of (384 * k + 32) 256 ek ->
  modulus_check k ek = true <->
  forall i, 0 <= i < k -> forall n, 0 <= n < 256 -> packed (slice ek (384 * i) 384) 12 n < q.
Proof.
  intros valid. unfold modulus_check. rewrite all_pass_true.
  enough (forall i, 0 <= i < k -> block_passes (slice ek (384 * i) 384) = true <->
    forall n, 0 <= n < 256 -> packed (slice ek (384 * i) 384) 12 n < q) as each.
  { split; intros all i inside; apply each; auto. }
  intros i inside.
  pose proof (array_slice _ _ _ (384 * i) 384 valid ltac:(lia) ltac:(lia) ltac:(lia)) as block.
  now rewrite block_passes_iff, encode_decode by (apply block || lia).
Qed.

(** * Strings *)

Lemma slice_twice (a : list Z) start n : slice (slice a start n) 0 n = slice a start n.
Proof.
  with_strategy transparent [slice] unfold slice. cbn [Z.to_nat skipn].
  now rewrite firstn_firstn, Nat.min_id.
Qed.

(** The first [size] bytes of [x] are zero. *)
Definition is_blank (size x : Z) : Prop := forall j, 0 <= j < size -> lane 8 x j = 0.

Lemma word_byte n a b start size j : array_of n 256 a -> 0 <= start /\ start + size <= n ->
  0 <= j < size -> lane 8 (from_digits 8 (slice (a ++ b) start size)) j = item a (start + j).
Proof.
  intros valid placed inside. rewrite lane_from_digits, item_slice by lia.
  rewrite <- (Z.add_0_l (start + j)), <- (item_slice _ 0 n), slice_first by (apply valid || lia).
  apply low_bits_small; [easy |]. apply (array_item _ _ _ _ valid). lia.
Qed.

(** The words have [size] bytes, and the last may overlap the one before. *)
Theorem differences_tell total size rounds start step a b junk :
  array_of total 256 a -> array_of total 256 b -> 0 < size <= total /\ total <= size * rounds ->
  (forall i, 0 <= i < rounds -> start i = Z.min (size * i) (total - size)) ->
  (forall d x y j, 0 <= j < size -> lane 8 (step d x y) j = lane 8 (Z.lor d (Z.lxor x y)) j) ->
  is_blank size (for_each 0 rounds (fun i d => step d (from_digits 8 (slice a (start i) size))
    (from_digits 8 (slice (b ++ junk) (start i) size))) 0) <-> internal_equal a b = true.
Proof.
  intros first second cover starts steps. rewrite equal_iff by (destruct first, second; lia).
  rewrite (for_each_good (is_blank size)
    (fun i => forall j, 0 <= j < size -> item a (start i + j) = item b (start i + j))); [| nia |].
  - split; [| intros ->; split; [intros j _; apply lane_of_zero | reflexivity]].
    intros [_ same]. apply (same_items total); [apply first | apply second |]. intros n inside.
    pose proof (Z.div_mod n size ltac:(lia)). pose proof (Z.mod_pos_bound n size ltac:(lia)).
    assert (round : 0 <= n / size < rounds) by nia. specialize (starts _ round).
    rewrite <- (Zplus_minus (start (n / size)) n). apply same; lia.
  - intros i d round. assert (placed : 0 <= start i /\ start i + size <= total).
    { rewrite starts by assumption. nia. }
    rewrite <- (app_nil_r a) at 1. set (next := step _ _ _).
    enough (forall j, 0 <= j < size ->
      lane 8 next j = 0 <-> lane 8 d j = 0 /\ item a (start i + j) = item b (start i + j)) as each.
    { split; [intros all; split | intros [old new]]; intros j inside; apply (each j inside); auto. }
    intros j inside. unfold next. rewrite steps, lane_or, lane_xor, !(word_byte total) by easy.
    now rewrite Z.lor_eq_0_iff, Z.lxor_eq_0_iff.
Qed.
