(** A polynomial's residues modulo each X² − γ respect sums and products. So polynomials, compared
    by those residues, obey the laws of a ring. *)

From Coq Require Export Morphisms Setoid.
From Coq Require Zpow_facts.
From Tacit Require Export Code.Spec.Arrays.

(** * Numbers modulo q *)

Variant congruent (a b : Z) : Prop := Congruent (same : a mod q = b mod q).
Infix "==" := congruent (at level 70).

Global Instance congruent_equivalence : Equivalence congruent.
Proof. split; [now split | intros ? ? []; now split | intros ? ? ? [] []; split; congruence]. Qed.

Global Instance add_congruent : Proper (congruent ==> congruent ==> congruent) Z.add.
Proof. intros ? ? [left] ? ? [right]. split. now apply Zplus_eqm. Qed.

Global Instance sub_congruent : Proper (congruent ==> congruent ==> congruent) Z.sub.
Proof. intros ? ? [left] ? ? [right]. split. now apply Zminus_eqm. Qed.

Global Instance mul_congruent : Proper (congruent ==> congruent ==> congruent) Z.mul.
Proof. intros ? ? [left] ? ? [right]. split. now apply Zmult_eqm. Qed.

Lemma reduced a : a mod q == a.
Proof. split. apply Zmod_mod. Qed.

Lemma mod_q_reduced a : ring_mod_q a == a.
Proof. apply reduced. Qed.

Lemma mod_q_range a : 0 <= a mod q < q.
Proof. now apply Z.mod_pos_bound. Qed.

Lemma Q_vanishes : Q == 0.
Proof. now split. Qed.

Lemma equal_congruent a b : a = b -> a == b.
Proof. now intros ->. Qed.

Ltac by_algebra := apply equal_congruent; ring.

Lemma same_mod a b : a == b -> a mod q = b mod q.
Proof. now intros []. Qed.

Lemma congruent_equal a b : a == b -> 0 <= a < q -> 0 <= b < q -> a = b.
Proof. intros [same] ? ?. now rewrite !Z.mod_small in same. Qed.

Lemma sum_congruent n f g : 0 <= n -> (forall i, 0 <= i < n -> f i == g i) -> sum n f == sum n g.
Proof.
  intros positive same. pattern n. apply count_up; [assumption | now apply equal_congruent |].
  intros i inside IH. now rewrite !sum_succ, IH, same by lia.
Qed.

(** * Polynomials *)

Lemma polynomial_is f : is_polynomial (polynomial f).
Proof. apply array_tabulate; [lia |]. intros i _. apply mod_q_range. Qed.

Lemma zero_is : is_polynomial (filled 256 0).
Proof. now apply array_zeros. Qed.

Lemma item_polynomial f i : 0 <= i < 256 -> item (polynomial f) i == f i.
Proof. intros inside. unfold polynomial. rewrite item_tabulate by assumption. apply reduced. Qed.

Lemma same_polynomial f g : is_polynomial f -> is_polynomial g ->
  (forall i, 0 <= i < 256 -> item f i == item g i) -> f = g.
Proof.
  intros first second same. apply (same_items 256); [apply first | apply second |].
  intros i inside. apply congruent_equal; [auto | now apply (array_item 256) ..].
Qed.

Lemma item_plus f g i : 0 <= i < 256 -> item (plus f g) i == item f i + item g i.
Proof. exact (item_polynomial (fun i => item f i + item g i) i). Qed.

Lemma plus_is f g : is_polynomial (plus f g).
Proof. apply polynomial_is. Qed.

Lemma minus_is f g : is_polynomial (minus f g).
Proof. apply polynomial_is. Qed.

Lemma times_is f g : is_polynomial (times f g).
Proof. apply polynomial_is. Qed.

Lemma inner_is k u v : 0 <= k -> is_polynomial (inner k u v).
Proof.
  intros positive. apply (for_each_invariant (fun _ => is_polynomial)); auto using zero_is, plus_is.
Qed.

Create HintDb polynomials discriminated.
Global Hint Constants Opaque : polynomials.
Global Hint Resolve zero_is plus_is minus_is times_is inner_is : polynomials.

Lemma add_is_plus f g : ring_add f g = plus f g.
Proof. now apply (fill 256 (fun i => (item f i + item g i) mod q)). Qed.

Lemma subtract_is_minus f g : ring_subtract f g = minus f g.
Proof.
  etransitivity; [now apply (fill 256 (fun i => (item f i + Q - item g i) mod q)) |].
  apply tabulate_ext. intros i _. apply same_mod. rewrite Q_vanishes. by_algebra.
Qed.

(** * Linear functions of the coefficients *)

Definition weigh (w : Z -> Z) (f : list Z) : Z := sum 256 (fun n => w n * item f n).

Lemma weigh_polynomial w f : weigh w (polynomial f) == sum 256 (fun n => w n * f n).
Proof. apply sum_congruent; [lia |]. intros n inside. now rewrite item_polynomial. Qed.

Lemma weigh_mix w c u d v f :
  (forall n, 0 <= n < 256 -> w n == c * u n + d * v n) ->
  weigh w f == c * weigh u f + d * weigh v f.
Proof.
  intros mixed. unfold weigh. rewrite <- !sum_scale, <- sum_add. apply sum_congruent; [lia |].
  intros n inside. rewrite mixed by assumption. by_algebra.
Qed.

Lemma weigh_single w i f :
  0 <= i < 256 -> (forall j, 0 <= j < 256 -> j <> i -> w j = 0) -> weigh w f = w i * item f i.
Proof.
  intros inside others. apply (sum_single 256 i (fun n => w n * item f n)); [assumption |].
  intros j below other. now rewrite others.
Qed.

Lemma weigh_zero w : weigh w (filled 256 0) = 0.
Proof.
  unfold weigh. rewrite (sum_single 256 0); intros; rewrite ?item_zeros; lia.
Qed.

Lemma weigh_one w : weigh w [1] = w 0.
Proof.
  unfold weigh. rewrite (sum_single 256 0); [apply Z.mul_1_r | lia |].
  intros j inside other. rewrite item_beyond; [lia | cbn; lia].
Qed.

Lemma weigh_plus w f g : weigh w (plus f g) == weigh w f + weigh w g.
Proof.
  unfold plus. rewrite weigh_polynomial. unfold weigh. rewrite <- sum_add.
  apply equal_congruent, sum_ext. lia.
Qed.

Lemma weigh_minus w f g : weigh w (minus f g) == weigh w f - weigh w g.
Proof.
  unfold minus. rewrite weigh_polynomial. apply equal_congruent, Z.add_move_r. unfold weigh.
  rewrite <- sum_add. apply sum_ext. lia.
Qed.

Section Negacyclic.
  Variables (w : Z -> Z) (wraps : forall n, 0 <= n -> w (256 + n) == -1 * w n).

  Lemma weigh_shifted g i : 0 <= i < 256 ->
    sum 256 (fun n => w n * if i <=? n then item g (n - i) else - item g (256 + n - i))
    == weigh (fun j => w (i + j)) g.
  Proof.
    intros inside. unfold weigh.
    pose proof (sum_split i (256 - i)) as left. rewrite Zplus_minus in left.
    pose proof (sum_split (256 - i) i) as right. rewrite Z.sub_add in right.
    rewrite left at 1 by lia. rewrite right, Z.add_comm by lia.
    apply add_congruent; apply sum_congruent; try lia.
    - intros j below. destruct (Z.leb_spec i (i + j)); [| lia]. now rewrite Z.add_simpl_l.
    - intros j below. destruct (Z.leb_spec i j); [lia |].
      replace (i + (256 - i + j)) with (256 + j) by lia.
      replace (256 - i + j) with (256 + j - i) by lia. rewrite wraps by lia. by_algebra.
  Qed.

  Lemma weigh_times f g : weigh w (times f g) == weigh (fun i => weigh (fun j => w (i + j)) g) f.
  Proof.
    unfold times. rewrite weigh_polynomial.
    erewrite sum_ext by (intros; symmetry; apply sum_scale). rewrite sum_swap.
    apply sum_congruent; [lia |]. intros i inside.
    rewrite <- weigh_shifted, Z.mul_comm, <- sum_scale by assumption.
    apply equal_congruent, sum_ext. intros n _. ring.
  Qed.
End Negacyclic.

(** * Residues modulo X² − γ *)

(** The weight of Xⁿ, when 1 weighs [a] and X weighs [b]. *)
Definition weight (gamma a b n : Z) : Z := (if n mod 2 =? 0 then a else b) * gamma ^ (n / 2).

Lemma weight_add gamma a b i j : 0 <= i -> 0 <= j ->
  weight gamma a b (i + j) =
  weight gamma 1 0 i * weight gamma a b j + weight gamma 0 1 i * weight gamma b (gamma * a) j.
Proof.
  intros first second. unfold weight.
  destruct (Z.eqb_spec (i mod 2) 0), (Z.eqb_spec (j mod 2) 0), (Z.eqb_spec ((i + j) mod 2) 0);
    try (exfalso; divisions).
  1-3: replace ((i + j) / 2) with (i / 2 + j / 2) by divisions.
  4: replace ((i + j) / 2) with (i / 2 + j / 2 + 1) by divisions.
  all: rewrite !Z.pow_add_r by divisions; ring.
Qed.

Definition gamma (i : Z) : Z := item GAMMAS i.
Definition even_part (i : Z) := weigh (weight (gamma i) 1 0).
Definition odd_part (i : Z) := weigh (weight (gamma i) 0 1).

Lemma gamma_is_root i : 0 <= i < 128 -> gamma i ^ 128 == -1.
Proof.
  intros inside. split. rewrite <- Zpow_facts.Zpow_mod_correct by easy. apply Z.eqb_eq.
  revert i inside. apply all_pass_true. now vm_compute.
Qed.

Lemma weigh_parts i a b f : weigh (weight (gamma i) a b) f == a * even_part i f + b * odd_part i f.
Proof. apply weigh_mix. intros n _. unfold weight. destruct (_ =? _); by_algebra. Qed.

Lemma residue_times i a b f g : 0 <= i < 128 ->
  weigh (weight (gamma i) a b) (times f g) ==
  (a * even_part i g + b * odd_part i g) * even_part i f
  + (b * even_part i g + gamma i * a * odd_part i g) * odd_part i f.
Proof.
  intros inside. rewrite weigh_times.
  - apply weigh_mix. intros n above. rewrite <- !weigh_parts, !(Z.mul_comm (weigh _ _)).
    apply weigh_mix. intros j below. now rewrite weight_add by lia.
  - intros n above. rewrite weight_add by lia.
    change (weight (gamma i) 1 0 256) with (1 * gamma i ^ 128).
    change (weight (gamma i) 0 1 256) with 0. rewrite gamma_is_root by assumption. by_algebra.
Qed.

Lemma even_times i f g : 0 <= i < 128 ->
  even_part i (times f g) == even_part i f * even_part i g + odd_part i f * odd_part i g * gamma i.
Proof. intros inside. unfold even_part at 1. rewrite residue_times by assumption. by_algebra. Qed.

Lemma odd_times i f g : 0 <= i < 128 ->
  odd_part i (times f g) == even_part i f * odd_part i g + odd_part i f * even_part i g.
Proof. intros inside. unfold odd_part at 1. rewrite residue_times by assumption. by_algebra. Qed.

Global Opaque weigh times plus minus ring_add ring_subtract.

(** * The ring *)

(** The residues of [f] are [even] + [odd] X. *)
Definition residues (f : list Z) (even odd : Z -> Z) : Prop :=
  forall i, 0 <= i < 128 -> even_part i f == even i /\ odd_part i f == odd i.

Definition alike (f g : list Z) : Prop :=
  residues f (fun i => even_part i g) (fun i => odd_part i g).

Section Residues.
  Variables (f g : list Z) (a b c d : Z -> Z) (first : residues f a b) (second : residues g c d).

  Lemma residues_plus : residues (plus f g) (fun i => a i + c i) (fun i => b i + d i).
  Proof.
    intros i inside. destruct (first i inside) as [<- <-], (second i inside) as [<- <-].
    split; apply weigh_plus.
  Qed.

  Lemma residues_minus : residues (minus f g) (fun i => a i - c i) (fun i => b i - d i).
  Proof.
    intros i inside. destruct (first i inside) as [<- <-], (second i inside) as [<- <-].
    split; apply weigh_minus.
  Qed.

  Lemma residues_times : residues (times f g)
    (fun i => a i * c i + b i * d i * gamma i) (fun i => a i * d i + b i * c i).
  Proof.
    intros i inside. destruct (first i inside) as [<- <-], (second i inside) as [<- <-].
    split; [now apply even_times | now apply odd_times].
  Qed.

  Lemma residues_alike : (forall i, a i = c i /\ b i = d i) -> alike f g.
  Proof.
    intros same i inside. destruct (first i inside) as [-> ->], (second i inside) as [-> ->].
    now destruct (same i) as [-> ->].
  Qed.
End Residues.

Lemma residues_zero : residues (filled 256 0) (fun _ => 0) (fun _ => 0).
Proof. intros i _. split; apply equal_congruent, weigh_zero. Qed.

Lemma residues_one : residues [1] (fun _ => 1) (fun _ => 0).
Proof. intros i _. split; apply equal_congruent; exact (weigh_one _). Qed.

Lemma residues_own f : residues f (fun i => even_part i f) (fun i => odd_part i f).
Proof. now split. Qed.

Lemma alike_equivalence : Equivalence alike.
Proof.
  split.
  - exact residues_own.
  - intros f g same i inside. split; symmetry; now apply same.
  - intros f g h first second i inside. destruct (first i inside) as [-> ->]. now apply second.
Qed.

Ltac find_residues :=
  lazymatch goal with
  | |- residues (plus _ _) _ _ => eapply residues_plus; find_residues
  | |- residues (minus _ _) _ _ => eapply residues_minus; find_residues
  | |- residues (times _ _) _ _ => eapply residues_times; find_residues
  | |- residues (filled 256 0) _ _ => exact residues_zero
  | |- residues [1] _ _ => exact residues_one
  | _ : alike ?f _ |- residues ?f _ _ => unfold alike in *; eassumption
  | |- residues ?f _ _ => exact (residues_own f)
  end.

Ltac by_residues :=
  eapply residues_alike; [find_residues | find_residues | cbv beta; split; ring].

Lemma ring_laws :
  ring_theory (filled 256 0) [1] plus times minus (minus (filled 256 0)) alike.
Proof. split; intros; by_residues. Qed.

Lemma ring_respects : ring_eq_ext plus times (minus (filled 256 0)) alike.
Proof. split; repeat (intros ? ? ?; try by_residues). Qed.
