(** The NTT gives a polynomial's residues, so it turns products into [multiply_ntts], and
    [ntt_inverse] undoes it. Both are run once on linear forms in place of numbers. *)

From Tacit Require Export Code.Spec.Ring.

(** * The loops are a fixed list of butterflies *)

Section Layers.
  Variables (first_i first_len : Z) (test : Z -> bool) (next_i next_len : Z -> Z).

  Definition layers {T} (butterfly : Z -> Z -> Z -> T -> T) (fuel : nat) (f : T) : Z * T * Z :=
    while fuel (fun '(_, _, size) => test size) (fun '(i, f, size) =>
      let '(i, f, _) := while fuel (fun '(_, _, start) => start <? N) (fun '(i, f, start) =>
        let f := for_each start (start + size) (fun j => butterfly j size (item ZETAS i)) f in
        (next_i i, f, start + 2 * size)) (i, f, 0) in
      (i, f, next_len size)) (first_i, f, first_len).
End Layers.

Definition forward {T} butterfly fuel (f : T) : T :=
  let '(_, f, _) := layers 1 128 (Z.leb 2) (fun i => i + 1) (fun n => n / 2) butterfly fuel f in f.

Definition backward {T} butterfly scale fuel (f : T) : T :=
  let '(_, f, _) :=
    layers 127 2 (fun n => n <=? 128) (fun i => i - 1) (fun n => n * 2) butterfly fuel f in
  for_each 0 N scale f.

Definition logged (j size zeta : Z) := cons (j, size, zeta).
Definition replay {T} (butterfly : Z -> Z -> Z -> T -> T) (log : list (Z * Z * Z)) (f : T) : T :=
  fold_right (fun '(j, size, zeta) => butterfly j size zeta) f log.

Definition forward_log := forward logged 65 [].
Definition backward_log := backward logged (fun _ log => log) 65 [].

Lemma forward_replays {T} butterfly fuel (f : T) :
  (64 < fuel)%nat -> forward butterfly fuel f = replay butterfly forward_log f.
Proof.
  intros enough. replace fuel with (65 + (fuel - 65))%nat by lia. generalize (fuel - 65)%nat.
  intros more. now vm_compute.
Qed.

Lemma backward_replays {T} butterfly scale fuel (f : T) : (64 < fuel)%nat ->
  backward butterfly scale fuel f = for_each 0 N scale (replay butterfly backward_log f).
Proof.
  intros enough. replace fuel with (65 + (fuel - 65))%nat by lia. generalize (fuel - 65)%nat.
  intros more. now vm_compute.
Qed.

Lemma replay_commutes {T U} (h : T -> U) on_t on_u log f :
  (forall j size zeta f, on_u j size zeta (h f) = h (on_t j size zeta f)) ->
  replay on_u log (h f) = h (replay on_t log f).
Proof.
  intros step. induction log as [| [[j size] zeta] log IH]; [reflexivity |].
  cbn. rewrite <- step. now f_equal.
Qed.

Global Opaque forward_log backward_log replay.

Definition spread j size zeta f :=
  let t := ring_mod_q (item f (j + size) * zeta) in
  let f := update f (j + size) (ring_mod_q (item f j + Q - t)) in
  update f j (ring_mod_q (item f j + t)).

Definition gather j size zeta f :=
  let t := item f j in
  let f := update f j (ring_mod_q (t + item f (j + size))) in
  update f (j + size) (ring_mod_q ((item f (j + size) + Q - t) * zeta)).

Definition shrink j f := update f j (ring_mod_q (item f j * 3303)).

Lemma ntt_loops fuel f : ntt_ntt fuel f = forward spread fuel f.
Proof. reflexivity. Qed.

Lemma ntt_inverse_loops fuel f : ntt_ntt_inverse fuel f = backward gather shrink fuel f.
Proof. reflexivity. Qed.

(** * Linear forms *)

(** [u + c v]. A form's missing coefficients are zero. *)
Fixpoint mix (u : list Z) (c : Z) (v : list Z) : list Z :=
  match u with
  | [] => map (fun b => (c * b) mod q) v
  | a :: rest => (a + c * hd 0 v) mod q :: mix rest c (tl v)
  end.

Definition value (x form : list Z) : Z := weigh (item form) x mod q.

Section Items.
  Transparent item inner_array update.

  Lemma item_mix u c v n : item (mix u c v) n == 1 * item u n + c * item v n.
  Proof.
    unfold item. generalize (Z.to_nat n). clear n. intros n. revert u v.
    induction n as [| n IH]; intros [| a u] [| b v]; cbn [mix map nth hd tl];
      rewrite ?reduced, ?IH; try by_algebra.
    - rewrite (IH [] v). destruct n; cbn [nth]; by_algebra.
    - destruct n; cbn [nth]; by_algebra.
  Qed.

  Lemma value_nil x : value x [] = 0.
  Proof.
    apply (same_mod _ 0). rewrite (weigh_mix _ 0 id 0 id); [reflexivity |].
    intros n inside. now rewrite item_beyond by (cbn; lia).
  Qed.

  Lemma item_values x forms j : item (map (value x) forms) j = value x (inner_array forms j).
  Proof. unfold item. rewrite <- (value_nil x). apply map_nth. Qed.

  Lemma update_values x forms j form v :
    v == value x form ->
    update (map (value x) forms) j (ring_mod_q v) = map (value x) (update forms j form).
  Proof.
    intros same. replace (ring_mod_q v) with (value x form).
    - unfold update. generalize (Z.to_nat j).
      induction forms as [| first rest IH]; intros [| n]; cbn [map update_nth]; now rewrite ?IH.
    - apply same_mod. rewrite same. symmetry. apply reduced.
  Qed.

  Opaque item inner_array update.
End Items.

Lemma value_mix x u c v : value x (mix u c v) == value x u + c * value x v.
Proof.
  unfold value. rewrite !reduced, (weigh_mix _ 1 (item u) c (item v)); [by_algebra |].
  intros n _. apply item_mix.
Qed.

Definition spread_forms j size zeta (f : list (list Z)) :=
  let high := inner_array f (j + size) in
  let f := update f (j + size) (mix (inner_array f j) (- zeta) high) in
  update f j (mix (inner_array f j) zeta high).

Definition gather_forms j size zeta (f : list (list Z)) :=
  let t := inner_array f j in
  let f := update f j (mix t 1 (inner_array f (j + size))) in
  update f (j + size) (mix [] zeta (mix (inner_array f (j + size)) (-1) t)).

Definition shrink_forms j (f : list (list Z)) := update f j (mix [] 3303 (inner_array f j)).

Definition ntt_forms := replay spread_forms forward_log.
Definition inverse_forms f := for_each 0 N shrink_forms (replay gather_forms backward_log f).

Ltac same_value :=
  rewrite ?item_values, ?value_mix, ?value_nil, ?mod_q_reduced, ?Q_vanishes; by_algebra.

Lemma ntt_values fuel x forms :
  (64 < fuel)%nat -> ntt_ntt fuel (map (value x) forms) = map (value x) (ntt_forms forms).
Proof.
  intros enough. rewrite ntt_loops, forward_replays by assumption. apply replay_commutes.
  intros j size zeta f. unfold spread, spread_forms.
  rewrite (update_values x f (j + size)
    (mix (inner_array f j) (- zeta) (inner_array f (j + size)))) by same_value.
  apply update_values. same_value.
Qed.

Lemma inverse_values fuel x forms : (64 < fuel)%nat ->
  ntt_ntt_inverse fuel (map (value x) forms) = map (value x) (inverse_forms forms).
Proof.
  intros enough. rewrite ntt_inverse_loops, backward_replays by assumption.
  apply (for_each_related (fun f forms => f = map (value x) forms)).
  - apply replay_commutes. intros j size zeta f. unfold gather, gather_forms.
    rewrite (update_values x f j (mix (inner_array f j) 1 (inner_array f (j + size))))
      by same_value.
    apply update_values. same_value.
  - intros j ? f _ ->. apply update_values. same_value.
Qed.

(** * The matrices *)

Definition identity := tabulate 256 (fun i => tabulate 256 (fun j => Z.b2z (j =? i))).

Fixpoint weights (count : nat) (gamma a b : Z) : list Z :=
  match count with O => [] | S rest => a :: weights rest gamma b ((gamma * a) mod q) end.

Definition matrix := tabulate 256 (fun n => weights 256 (gamma (n / 2)) (1 - n mod 2) (n mod 2)).

Lemma matrices :
  ntt_forms identity = matrix /\ inverse_forms matrix = identity /\
  ntt_forms (inverse_forms identity) = identity /\ len (inverse_forms identity) = 256.
Proof.
  assert (decide : forall a b : list (list Z),
    (if list_eq_dec (list_eq_dec Z.eq_dec) a b then true else false) = true -> a = b).
  { intros a b. now destruct list_eq_dec. }
  split; [| split; [| split]]; [apply decide; vm_cast_no_check (eq_refl true) .. |].
  vm_cast_no_check (eq_refl 256).
Qed.

Lemma identity_values f : is_polynomial f -> map (value f) identity = f.
Proof.
  intros valid. unfold identity. rewrite map_tabulate.
  apply same_polynomial; [apply polynomial_is | assumption |]. intros i inside.
  rewrite item_tabulate by assumption. unfold value. rewrite reduced, (weigh_single _ i).
  - rewrite item_tabulate, Z.eqb_refl by assumption. cbn [Z.b2z]. by_algebra.
  - assumption.
  - intros j below other%Z.eqb_neq. now rewrite item_tabulate, other.
Qed.

Lemma values_is x forms : len forms = 256 -> is_polynomial (map (value x) forms).
Proof.
  intros size. split; [unfold len in *; now rewrite map_length |].
  apply Forall_map, Forall_forall. intros form _. apply mod_q_range.
Qed.

Lemma nth_weights count gamma a b n :
  (n < count)%nat -> nth n (weights count gamma a b) 0 == weight gamma a b (Z.of_nat n).
Proof.
  revert a b n. induction count as [| count IH]; intros a b [| n] below; try lia.
  - symmetry. apply equal_congruent, Z.mul_1_r.
  - cbn [weights nth]. rewrite IH, Nat2Z.inj_succ, <- Z.add_1_l, weight_add by lia.
    change (weight gamma 1 0 1) with 0. change (weight gamma 0 1 1) with 1.
    unfold weight. destruct (_ =? _); rewrite ?reduced; by_algebra.
Qed.

Lemma value_weights f i a b :
  value f (weights 256 (gamma i) a b) == a * even_part i f + b * odd_part i f.
Proof.
  unfold value. rewrite reduced. apply weigh_mix. intros n inside.
  change (item ?form n) with (nth (Z.to_nat n) form 0).
  rewrite nth_weights, Z2Nat.id by lia. unfold weight. destruct (_ =? _); by_algebra.
Qed.

Global Opaque ntt_forms inverse_forms identity weights.

(** * The theorems *)

(** [f_hat] holds the residues of [f]. *)
Definition represents (f_hat f : list Z) : Prop :=
  is_polynomial f_hat /\
  residues f (fun i => item f_hat (2 * i)) (fun i => item f_hat (2 * i + 1)).

Lemma represents_unique f_hat g_hat f g :
  represents f_hat f -> represents g_hat g -> alike f g -> f_hat = g_hat.
Proof.
  intros [f_valid first] [g_valid second] same. apply same_polynomial; try assumption.
  intros n inside. assert (half : 0 <= n / 2 < 128) by divisions.
  destruct (first _ half) as [f0 f1], (second _ half) as [g0 g1], (same _ half) as [even odd].
  assert (n = 2 * (n / 2) \/ n = 2 * (n / 2) + 1) as [-> | ->] by divisions.
  - now rewrite <- f0, <- g0.
  - now rewrite <- f1, <- g1.
Qed.

Lemma represents_plus f_hat g_hat f g :
  represents f_hat f -> represents g_hat g -> represents (plus f_hat g_hat) (plus f g).
Proof.
  intros [_ first] [_ second]. split; [apply plus_is |]. intros i inside.
  rewrite !item_plus by lia. exact (residues_plus _ _ _ _ _ _ first second i inside).
Qed.

Lemma represents_zero : represents (filled 256 0) (filled 256 0).
Proof. split; [apply zero_is |]. intros i inside. rewrite !item_zeros. now apply residues_zero. Qed.

Definition base_case f g i :=
  ntt_base_case_multiply (item (slice f (2 * i) 2) 0) (item (slice f (2 * i) 2) 1)
    (item (slice g (2 * i) 2) 0) (item (slice g (2 * i) 2) 1) (gamma i).

Lemma multiply_pairs f g : ntt_multiply_ntts f g = joined 128 (base_case f g).
Proof.
  apply (begins_all _ 0); [| reflexivity].
  now apply (fill_parts 2 (base_case f g) (fun _ => eq_refl) 128 0 (fun i _ => base_case f g i)).
Qed.

Lemma item_multiply f g i b : 0 <= i < 128 -> 0 <= b < 2 ->
  item (ntt_multiply_ntts f g) (2 * i + b) = item (base_case f g i) b.
Proof.
  intros inside bit. rewrite multiply_pairs, <- (item_slice _ _ 2) by lia.
  now rewrite <- (app_nil_r (joined _ _)), (slice_joined 2).
Qed.

Lemma represents_times f_hat g_hat f g : represents f_hat f -> represents g_hat g ->
  represents (ntt_multiply_ntts f_hat g_hat) (times f g).
Proof.
  intros [_ first] [_ second]. split.
  - rewrite multiply_pairs. split; [now apply (len_joined 2) |].
    apply Forall_concat, Forall_tabulate. intros i _.
    repeat (apply Forall_cons; [apply mod_q_range |]). apply Forall_nil.
  - intros i inside. destruct (residues_times _ _ _ _ _ _ first second i inside) as [-> ->].
    rewrite <- (Z.add_0_r (2 * i)) at 5. rewrite !item_multiply by lia.
    unfold base_case, ntt_base_case_multiply. rewrite !item_slice, Z.add_0_r by lia.
    rewrite item_first, item_second. now rewrite !mod_q_reduced.
Qed.

Section Fuel.
  Variables (fuel : nat) (enough : (64 < fuel)%nat).
  Notation ntt := (ntt_ntt fuel).
  Notation ntt_inverse := (ntt_ntt_inverse fuel).

  Lemma ntt_matrix f : is_polynomial f -> ntt f = map (value f) matrix.
  Proof.
    intros valid. rewrite <- (identity_values f valid) at 1. rewrite ntt_values by assumption.
    now rewrite (proj1 matrices).
  Qed.

  Lemma ntt_represents f : is_polynomial f -> represents (ntt f) f.
  Proof.
    intros valid. rewrite ntt_matrix by assumption. unfold matrix. split.
    - now apply values_is, len_tabulate.
    - intros i inside. rewrite !item_values, !inner_tabulate, !value_weights by lia.
      replace (2 * i / 2) with i by divisions. replace ((2 * i + 1) / 2) with i by divisions.
      replace ((2 * i) mod 2) with 0 by divisions.
      replace ((2 * i + 1) mod 2) with 1 by divisions. split; by_algebra.
  Qed.

  Lemma ntt_is f : is_polynomial f -> is_polynomial (ntt f).
  Proof. intros valid. apply (ntt_represents f valid). Qed.

  Lemma inverse_is f : is_polynomial f -> is_polynomial (ntt_inverse f).
  Proof.
    intros valid. rewrite <- (identity_values f valid), inverse_values by assumption.
    apply values_is, matrices.
  Qed.

  Theorem inverse_of_ntt f : is_polynomial f -> ntt_inverse (ntt f) = f.
  Proof.
    intros valid. rewrite ntt_matrix, inverse_values by assumption.
    rewrite (proj1 (proj2 matrices)). now apply identity_values.
  Qed.

  Theorem ntt_of_inverse f : is_polynomial f -> ntt (ntt_inverse f) = f.
  Proof.
    intros valid. rewrite <- (identity_values f valid) at 1.
    rewrite inverse_values, ntt_values by assumption.
    rewrite (proj1 (proj2 (proj2 matrices))). now apply identity_values.
  Qed.

  Lemma inverse_represents f_hat : is_polynomial f_hat -> represents f_hat (ntt_inverse f_hat).
  Proof.
    intros valid. rewrite <- (ntt_of_inverse f_hat valid) at 1.
    now apply ntt_represents, inverse_is.
  Qed.

  Lemma represents_inverse f_hat f : represents f_hat f -> is_polynomial f -> ntt_inverse f_hat = f.
  Proof.
    intros holds valid.
    rewrite (represents_unique _ _ _ _ holds (ntt_represents f valid) (residues_own f)).
    now apply inverse_of_ntt.
  Qed.

  Theorem ntt_multiplies f g : is_polynomial f -> is_polynomial g ->
    ntt_inverse (ntt_multiply_ntts (ntt f) (ntt g)) = times f g.
  Proof.
    intros first second. apply represents_inverse; [| apply times_is].
    apply represents_times; now apply ntt_represents.
  Qed.
End Fuel.

Lemma alike_equal f g : is_polynomial f -> is_polynomial g -> alike f g -> f = g.
Proof.
  intros first second same. assert (enough : (64 < 65)%nat) by lia.
  rewrite <- (inverse_of_ntt _ enough f), <- (inverse_of_ntt _ enough g) by assumption.
  apply f_equal, (represents_unique _ _ f g); [now apply ntt_represents .. | assumption].
Qed.

Global Opaque ntt_ntt ntt_ntt_inverse ntt_multiply_ntts.
