(** Proves that the shipped sums, differences, scalings and products of polynomials are the
    specification's, and how large they can be. *)

From Tacit Require Export Code.Equal.Field Code.Equal.Keccak Code.Spec.Transform.
From Tacit Require Export Code.Equal.Residues.

(** * Bounds *)

Lemma bounded_item bound f i : bounded bound f -> 0 <= i < 256 -> - bound <= item f i <= bound.
Proof.
  intros [size all] inside. rewrite Forall_forall in all. apply all.
  change (In (nth (Z.to_nat i) f 0) f). apply nth_In. unfold len in size. lia.
Qed.

Lemma bounded_by_items bound f :
  len f = 256 -> (forall i, 0 <= i < 256 -> - bound <= item f i <= bound) -> bounded bound f.
Proof.
  intros size all. split; [assumption |]. apply Forall_nth. intros i d below.
  rewrite (nth_indep _ d 0), <- (Nat2Z.id i) by assumption.
  apply (all (Z.of_nat i)). unfold len in size. lia.
Qed.

Lemma item_residues f i : 0 <= i < 256 -> item (residues f) i == item f i.
Proof. apply item_polynomial. Qed.

Lemma item_restored f i : 0 <= i < 256 -> item (restored f) i == 65536 * item f i.
Proof. exact (item_polynomial (fun i => 65536 * item f i) i). Qed.

Lemma polynomial_congruent f g :
  (forall i, 0 <= i < 256 -> f i == g i) -> polynomial f = polynomial g.
Proof. intros same. apply tabulate_ext. intros i inside. now apply same_mod, same. Qed.

(** * Products of numbers *)

Lemma product_is first second bound a b :
  - first <= a <= first -> - second <= b <= second ->
  first < 32768 /\ second < 32768 /\ first * second + 32768 * 3329 < 65536 * (bound + 1) ->
  - bound <= Portable.field_multiply a b <= bound /\ 65536 * Portable.field_multiply a b == a * b.
Proof.
  intros left right (a_fits & b_fits & room).
  destruct (multiply_is_montgomery a b) as (t & small & exact); [lia .. |].
  change (65536 * Portable.field_multiply a b = a * b - t * 3329) in exact. split.
  - assert (product : - (first * second) <= a * b <= first * second) by (clear - left right; nia).
    lia.
  - rewrite exact. change 3329 with Q. rewrite Q_vanishes. by_algebra.
Qed.

(** [x] is the number of least magnitude that is congruent to 2¹⁶ [y]. *)
Definition montgomery (x y : Z) : bool :=
  (-1664 <=? x) && (x <=? 1664) && (x mod q =? (65536 * y) mod q).

Lemma scaling_is a x y : -32767 <= a <= 32767 -> montgomery x y = true ->
  -2497 <= Portable.field_multiply a x <= 2497 /\ Portable.field_multiply a x == a * y.
Proof.
  unfold montgomery. rewrite !andb_true_iff, !Z.leb_le, Z.eqb_eq.
  intros fits [small same%Congruent].
  destruct (product_is 32767 1664 2497 a x) as [bound product]; [lia .. |].
  split; [exact bound |]. assert (inverse : 169 * 65536 == 1) by now split.
  rewrite <- (Z.mul_1_l (Portable.field_multiply a x)), <- (Z.mul_1_l (a * y)), <- inverse.
  rewrite <- Z.mul_assoc, product, same. by_algebra.
Qed.

(** * Each coefficient by itself *)

Lemma each_in_place (new : Z -> Z -> Z) f : len f = 256 ->
  for_each 0 256 (fun i f => update f i (new i (item f i))) f =
  tabulate 256 (fun i => new i (item f i)).
Proof.
  intros size. apply (fill_by 0); [assumption |]. intros i g _ _ untouched.
  change (item g i = item f i) in untouched. now rewrite untouched.
Qed.

Lemma each_in_place_is (new : Z -> Z -> Z) bound f g : len f = 256 ->
  (forall i, 0 <= i < 256 -> - bound <= new i (item f i) <= bound /\ new i (item f i) == g i) ->
  let result := for_each 0 256 (fun i f => update f i (new i (item f i))) f in
  bounded bound result /\ residues result = polynomial g.
Proof.
  intros size each. cbv zeta. rewrite each_in_place by assumption. split.
  - split; [now apply len_tabulate | apply Forall_tabulate, each].
  - apply polynomial_congruent. intros i inside. rewrite item_tabulate by assumption.
    now apply each.
Qed.

Theorem add_is a b f g : bounded a f -> bounded b g ->
  bounded (a + b) (Portable.poly_add f g) /\
  residues (Portable.poly_add f g) = plus (residues f) (residues g).
Proof.
  intros first second.
  apply (each_in_place_is (fun i x => x + item g i) _ f
    (fun i => item (residues f) i + item (residues g) i) (proj1 first)).
  intros i inside. split; [| now rewrite !item_residues].
  pose proof (bounded_item _ _ i first). pose proof (bounded_item _ _ i second). lia.
Qed.

Theorem subtract_is a b f g : bounded a f -> bounded b g ->
  bounded (a + b) (Portable.poly_subtract f g) /\
  residues (Portable.poly_subtract f g) = minus (residues f) (residues g).
Proof.
  intros first second.
  apply (each_in_place_is (fun i x => x - item g i) _ f
    (fun i => item (residues f) i - item (residues g) i) (proj1 first)).
  intros i inside. split; [| now rewrite !item_residues].
  pose proof (bounded_item _ _ i first). pose proof (bounded_item _ _ i second). lia.
Qed.

Lemma scale_is f x y : bounded 32767 f -> montgomery x y = true ->
  bounded 2497 (Portable.poly_scale f x) /\
  residues (Portable.poly_scale f x) = polynomial (fun i => y * item f i).
Proof.
  intros fits factor.
  apply (each_in_place_is (fun _ a => Portable.field_multiply a x) _ f _ (proj1 fits)).
  intros i inside. rewrite (Z.mul_comm y).
  exact (scaling_is _ _ _ (bounded_item _ _ i fits inside) factor).
Qed.

Theorem scale_restores f : bounded 32767 f ->
  bounded 2497 (Portable.poly_scale f Portable.R_SQUARED) /\
  residues (Portable.poly_scale f Portable.R_SQUARED) = restored f.
Proof. intros fits. exact (scale_is f Portable.R_SQUARED 65536 fits eq_refl). Qed.

(** * Products of transforms *)

Lemma gammas i : 0 <= i < 128 -> montgomery (item Portable.GAMMAS i) (gamma i) = true.
Proof. revert i. apply all_pass_true. vm_compute. reflexivity. Qed.

(** Two coefficients a round, to each of which something is added. *)
Lemma added_in_pairs (P : Z -> Z -> Prop) even odd body f : len f = 256 ->
  (forall i g, body i g =
     let g := update g (2 * i) (item g (2 * i) + even i) in
     update g (2 * i + 1) (item g (2 * i + 1) + odd i)) ->
  (forall i, 0 <= i < 128 -> P (2 * i) (even i) /\ P (2 * i + 1) (odd i)) ->
  let g := for_each 0 128 body f in
  len g = 256 /\ forall n, 0 <= n < 256 -> P n (item g n - item f n).
Proof.
  intros size round each g.
  enough (len g = 256 /\ forall n, 0 <= n < 256 ->
    (n < 2 * 128 -> P n (item g n - item f n)) /\ (2 * 128 <= n -> item g n = item f n))
    as [total all] by (split; [assumption | intros n inside; now apply all]).
  apply (for_each_invariant (fun i g => len g = 256 /\ forall n, 0 <= n < 256 ->
    (n < 2 * i -> P n (item g n - item f n)) /\ (2 * i <= n -> item g n = item f n))); clear g.
  - lia.
  - split; [assumption |]. split; lia.
  - intros i g inside [total IH]. rewrite round. cbv zeta. split; [now rewrite !len_update |].
    intros n below. rewrite !item_update by (rewrite ?len_update; lia).
    destruct (Z.eqb_spec (2 * i + 1) (2 * i)); [lia |]. destruct (IH n below) as [done untouched].
    destruct (Z.eqb_spec n (2 * i + 1)) as [-> |]; [| destruct (Z.eqb_spec n (2 * i)) as [-> |]].
    1-2: split; [intros _ | lia]; rewrite untouched, Z.add_simpl_l by lia; now apply each.
    split; intros side; [apply done | apply untouched]; lia.
Qed.

Lemma base_case_is f g i : 0 <= i < 128 ->
  let h := ntt_multiply_ntts (residues f) (residues g) in
  item h (2 * i) ==
    item f (2 * i) * item g (2 * i) + item f (2 * i + 1) * item g (2 * i + 1) * gamma i /\
  item h (2 * i + 1) == item f (2 * i) * item g (2 * i + 1) + item f (2 * i + 1) * item g (2 * i).
Proof.
  intros inside. cbv zeta. rewrite <- (Z.add_0_r (2 * i)) at 1. rewrite !item_multiply by lia.
  unfold base_case, ntt_base_case_multiply. rewrite !item_slice, Z.add_0_r by lia.
  rewrite item_first, item_second. now rewrite !mod_q_reduced, !item_residues by lia.
Qed.

Theorem multiply_add_is a sum f g : bounded a sum -> bounded 4096 f -> bounded 20808 g ->
  bounded (a + 5932) (Portable.ntt_multiply_add sum f g) /\
  restored (Portable.ntt_multiply_add sum f g) =
    plus (restored sum) (ntt_multiply_ntts (residues f) (residues g)).
Proof.
  intros so_far first second.
  pose (P n x :=
    -5932 <= x <= 5932 /\ 65536 * x == item (ntt_multiply_ntts (residues f) (residues g)) n).
  assert (len (Portable.ntt_multiply_add sum f g) = 256 /\ forall n, 0 <= n < 256 ->
    P n (item (Portable.ntt_multiply_add sum f g) n - item sum n)) as [size all].
  { pose (term m n := Portable.field_multiply (item f m) (item g n)).
    assert (terms : forall m n, 0 <= m < 256 -> 0 <= n < 256 ->
      -2966 <= term m n <= 2966 /\ 65536 * term m n == item f m * item g n).
    { intros m n left right.
      apply (product_is 4096 20808 2966); [now apply bounded_item .. | lia]. }
    apply (added_in_pairs P
      (fun i => term (2 * i) (2 * i) +
        Portable.field_multiply (term (2 * i + 1) (2 * i + 1)) (item Portable.GAMMAS i))
      (fun i => term (2 * i) (2 * i + 1) + term (2 * i + 1) (2 * i)) _ sum (proj1 so_far));
      [reflexivity |].
    clearbody term. intros i inside. destruct (base_case_is f g i inside) as [even odd].
    destruct (terms (2 * i) (2 * i)) as [? low], (terms (2 * i + 1) (2 * i + 1)) as [? high],
      (terms (2 * i) (2 * i + 1)) as [? left], (terms (2 * i + 1) (2 * i)) as [? right];
      try lia.
    destruct (scaling_is (term (2 * i + 1) (2 * i + 1)) _ _ ltac:(lia) (gammas i inside))
      as [? twisted].
    split; (split; [lia |]).
    - rewrite even, twisted, <- low, <- high. by_algebra.
    - rewrite odd, <- left, <- right. by_algebra. }
  revert size all. generalize (Portable.ntt_multiply_add sum f g). intros result size all. split.
  - apply bounded_by_items; [assumption |]. intros n inside.
    destruct (all n inside) as [small _]. pose proof (bounded_item _ _ n so_far inside). lia.
  - apply same_polynomial; [apply polynomial_is | apply plus_is |]. intros n inside.
    destruct (all n inside) as [_ added]. rewrite item_plus, !item_restored, <- added by assumption.
    by_algebra.
Qed.
