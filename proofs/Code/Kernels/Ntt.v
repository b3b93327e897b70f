(** Checks that a kernel is the NTT or its inverse, by comparing the linear form of each output with
    that of the specification. Proves the check sound. *)

From Tacit Require Export Code.Kernels.Coefficients.

Definition check_transform (forms : list (list Z)) (m : module) (n : nat)
    (scale before limit : Z) :=
  let inputs := range 0 256 in
  let initial := record_all (fun x => Residue before (inner_array identity x)) inputs in
  after (granted (before <? 32768) "an input does not fit") (fun _ =>
  after (analyse 2 learn_coefficient m n 256 [map (fun x => [x]) inputs] initial)
    (fun '(outputs, facts) =>
      let xs := concat (concat outputs) in
      let small x :=
        match recall facts x with Some (Residue size _) => size <=? limit | _ => false end in
      let expected x form :=
        match recall facts x with
        | Some (Residue _ found) => pairwise Z.eqb found (mix [] scale form)
        | _ => false
        end in
      after (granted (pairwise (pairwise (pairwise Z.eqb)) outputs [map (fun x => [x]) xs])
                     "a cell is not one coefficient") (fun _ =>
      after (granted (pairwise expected xs forms) "an output is not the specification's") (fun _ =>
      granted (forallb small xs) "an output may be too large")))).

Lemma same_layout (a b : layout) : pairwise (pairwise (pairwise Z.eqb)) a b = true -> a = b.
Proof. apply pairwise_equal, pairwise_equal, same_numbers. Qed.

Lemma packed_shorts unknown xs :
  packed_lanes 2 unknown [map (fun x => [x]) xs] = [shorts (map (signed_lane unknown) xs)].
Proof.
  unfold packed_lanes, shorts. cbn [map]. rewrite !map_map. f_equal. apply map_ext. intros x.
  cbn [map]. rewrite from_one_digit. unfold signed_lane. now rewrite low_of_signed.
Qed.

Local Transparent item tabulate.

Lemma all_items f : len f = 256 -> map (item f) (range 0 256) = f.
Proof.
  intros size. apply (same_items 256); [now apply (len_tabulate 256) | assumption |].
  apply (item_tabulate 256).
Qed.

Lemma bounded_item bound f i : bounded bound f -> 0 <= i < 256 -> Z.abs (item f i) <= bound.
Proof.
  intros [size all] inside. rewrite Forall_forall in all. apply Z.abs_le, all, nth_In.
  unfold len in size. lia.
Qed.

Lemma scaled_polynomial scale f : len f = 256 ->
  polynomial (fun i => scale * item f i) = map (fun x => (scale * x) mod q) f.
Proof. intros size. rewrite <- (all_items f size) at 1. now rewrite map_map. Qed.

Lemma residues_map f : len f = 256 -> Residues.residues f = map (fun x => x mod q) f.
Proof. intros size. rewrite <- (all_items f size) at 2. now rewrite map_map. Qed.

Local Opaque item tabulate.

Section Soundness.
  Variables (specified : nat -> list Z -> list Z) (forms : list (list Z)).
  Hypothesis linear : forall fuel f, (64 < fuel)%nat -> is_polynomial f ->
    specified fuel f = map (Transform.value f) forms.
  Hypothesis square : len forms = 256.

  Theorem check_transform_sound m n scale before limit :
    check_transform forms m n scale before limit = Accepted tt ->
    transforms specified scale before limit (leaves m n).
  Proof.
    intros (_ & narrow%granted_true%Z.ltb_lt & rest)%after_accepted f valid.
    apply after_accepted in rest as ([outputs facts] & analysed & rest).
    cbv zeta in rest. revert rest. generalize (concat (concat outputs)). intros xs rest.
    apply after_accepted in rest as (_ & ->%granted_true%same_layout & rest).
    apply after_accepted in rest as (_ & expected%granted_true & small%granted_true).
    destruct (analyse_sound _ _ _ _ _ _ _ _ _ (item f) analysed)
      as (unknown & kept & runs & learnt).
    clear analysed. set (input := Residues.residues f).
    assert (inputs : forall x, 0 <= x < 256 -> signed_lane unknown x = item f x).
    { intros x inside. unfold signed_lane, word. rewrite kept by lia. apply signed_of_low.
      pose proof (bounded_item _ _ _ valid inside). lia. }
    assert (described : all_described unknown input facts).
    { apply learnt; [intros t x ? t' so_far; now apply learn_coefficient_sound |].
      apply all_recorded. intros x inside%in_range. cbn [describes]. fold (signed_lane unknown x).
      rewrite inputs, <- item_values, identity_values by (assumption || apply polynomial_is).
      split; [now apply bounded_item | symmetry; now apply item_polynomial]. }
    assert (outputs : map (fun x => signed_lane unknown x mod q) xs =
                      map (fun form => (scale * Transform.value input form) mod q) forms).
    { revert expected. apply pairwise_map. intros x form _.
      destruct (recall facts x) as [[size found | | |] |] eqn:fact; try discriminate.
      intros ->%same_numbers. apply same_mod.
      destruct (recall_sound _ _ _ _ described fact) as [_ same]. unfold signed_lane.
      now rewrite same, value_mix, value_nil. }
    assert (size : len (map (signed_lane unknown) xs) = 256).
    { apply (f_equal (@length Z)) in outputs. unfold len in *. rewrite !map_length in *. lia. }
    exists (map (signed_lane unknown) xs). repeat split.
    - rewrite !packed_shorts, (map_ext_in _ (item f)), all_items in runs;
        [assumption | apply valid |].
      intros x inside%in_range. auto.
    - assumption.
    - apply Forall_map, Forall_forall. intros x listed. rewrite forallb_forall in small.
      specialize (small x listed). destruct (recall facts x) as [[] |] eqn:fact; try discriminate.
      destruct (recall_sound _ _ _ _ described fact) as [bound _]. apply Z.leb_le in small.
      unfold signed_lane. lia.
    - intros fuel enough. rewrite linear by (assumption || apply polynomial_is).
      rewrite residues_map, scaled_polynomial, !map_map; [assumption | | assumption].
      unfold len. now rewrite map_length.
  Qed.
End Soundness.

Definition check_forward := check_transform matrix.
Definition check_inverse := check_transform (inverse_forms identity).

Theorem check_forward_sound m n scale before limit :
  check_forward m n scale before limit = Accepted tt ->
  transforms ntt_ntt scale before limit (leaves m n).
Proof.
  apply check_transform_sound; [| now apply len_tabulate].
  intros fuel f enough. now apply ntt_matrix.
Qed.

Theorem check_inverse_sound m n scale before limit :
  check_inverse m n scale before limit = Accepted tt ->
  transforms ntt_ntt_inverse scale before limit (leaves m n).
Proof.
  apply check_transform_sound; [| apply matrices]. intros fuel f enough valid.
  now rewrite <- (inverse_values fuel), identity_values.
Qed.
