(** Proves that the Gallina of the AVX2 permutations permutes each way as the specification does,
    from what Kernels/Avx2Keccak.v finds about their IR. *)

From Tacit Require Import Code.Kernels.Rounds Code.Vector.Transfer.
From Tacit Require Code.Kernels.Avx2Keccak Generated.MlkemAvx2Link.
From Tacit Require Export Code.Vector.Arrays Code.Vector.Blocks.
From Tacit Require Import Generated.MlkemAvx2Gallina.

Local Transparent keccak_f.

Lemma item_way w states i : item (way w states) i = lane 64 (item states i) w.
Proof.
  with_strategy transparent [item] unfold item, way.
  rewrite <- (map_nth (fun v => lane 64 v w)). unfold lane at 3. now rewrite Z.shiftr_0_l.
Qed.

Lemma permuted_word s i : array_of 25 (2 ^ 64) s -> 0 <= i < 25 ->
  0 <= item (keccak_f s) i < 2 ^ 64.
Proof.
  intros valid inside. unfold keccak_f, as_words. rewrite item_tabulate by assumption.
  change (as_sheets s) with (grid (fun x y => item s (x + 5 * y))).
  rewrite permutation_on_numbers. unfold grid. rewrite inner_tabulate, item_tabulate by divisions.
  refine (permutation_related (fun _ => tt) (fun _ _ => tt) (fun _ _ => tt) (fun _ _ => tt)
            (fun _ => within (Unsigned 64)) _ _ _ _ (fun _ _ => tt) _ _ _ _).
  - easy.
  - intros _ x _ y. apply within_bitwise; cbn [In]; now auto.
  - intros _ x _ y first second. unfold and_not.
    apply within_bitwise; [now left | easy | easy | cbn [within] in *; lia | assumption].
  - intros _ x k _. now apply within_low_bits.
  - intros x y. with_strategy transparent [item] unfold item.
    destruct (nth_in_or_default (Z.to_nat (x + 5 * y)) s 0) as [listed | ->]; [| easy].
    exact (proj1 (Forall_forall _ _) (proj2 valid) _ listed).
Qed.

Lemma array_way ways w states : are_states ways states -> array_of 25 (2 ^ 64) (way w states).
Proof.
  intros [size _]. apply array_by_items; [unfold len, way; now rewrite map_length |].
  intros i _. rewrite item_way. now apply lane_range.
Qed.

(** * Vectors as the states of the specification *)

Definition sheets (ways : Z) (states : list Z) : list (list (list Z)) :=
  tabulate ways (fun w => as_sheets (way w states)).

Definition permuted_ways (ways : Z) (states : list Z) : list Z :=
  read (interleaved (map keccak_keccak_p (sheets ways states))).

Lemma read_interleaved ways state : read (interleaved (tabulate ways state)) =
  tabulate 25 (fun i =>
    from_digits 64 (tabulate ways (fun w => item (inner_array (state w) (i mod 5)) (i / 5)))).
Proof.
  unfold read, interleaved. rewrite map_tabulate. apply tabulate_ext. intros i _.
  now rewrite map_tabulate.
Qed.

Section Ways.
  Variables (ways : Z) (states : list Z).
  Hypotheses (some : 0 <= ways) (valid : are_states ways states).

  Lemma sheets_are_states : Forall is_state (sheets ways states).
  Proof.
    apply Forall_tabulate. intros w _. split; [now apply len_tabulate |].
    apply Forall_tabulate. intros x _. apply array_tabulate; [easy |]. intros y _.
    rewrite item_way. now apply lane_range.
  Qed.

  Lemma sheets_interleaved : read (interleaved (sheets ways states)) = states.
  Proof.
    unfold sheets. rewrite read_interleaved.
    apply (same_items 25); [now apply len_tabulate | apply valid |]. intros i inside.
    rewrite item_tabulate, (tabulate_ext _ _ (lane 64 (item states i))) by
      (try assumption; intros w _; unfold as_sheets;
       rewrite inner_tabulate, item_tabulate, item_way by divisions; do 2 f_equal; divisions).
    rewrite <- (Z2Nat.id ways), <- vector_tabulate, vector_of_lanes, Z2Nat.id by easy.
    apply low_bits_small; [lia | now apply (array_item 25)].
  Qed.

  Lemma each_way_permuted : are_states ways (permuted_ways ways states) /\
    forall w, 0 <= w < ways -> way w (permuted_ways ways states) = keccak_f (way w states).
  Proof.
    unfold permuted_ways, sheets. rewrite map_tabulate, read_interleaved. split.
    - apply array_tabulate; [easy |]. intros i _. set (words := tabulate ways _).
      rewrite <- (len_tabulate ways _ some : len words = ways). now apply from_digits_range.
    - intros w inside. unfold way at 1. rewrite map_tabulate. apply tabulate_ext. intros i placed.
      rewrite lane_from_digits, item_tabulate by lia. apply low_bits_small; [easy |].
      pose proof (permuted_word _ i (array_way _ w _ valid) placed) as small.
      unfold keccak_f, as_words in small. now rewrite item_tabulate in small.
  Qed.
End Ways.

Local Opaque keccak_f.

Lemma only_way s : are_states 1 s -> way 0 s = s.
Proof.
  intros [_ small]. rewrite <- map_id. apply map_ext_Forall. revert small. apply Forall_impl.
  intros x. rewrite lane_0. now apply low_bits_small.
Qed.

Lemma one_way_permuted s : are_states 1 s -> permuted_ways 1 s = keccak_f s.
Proof.
  intros valid. destruct (each_way_permuted 1 s) as [fits same]; [easy .. |].
  now rewrite <- (only_way _ fits), same, only_way.
Qed.

Lemma permuted_state s : are_states 1 s -> are_states 1 (keccak_f s).
Proof. intros valid. rewrite <- one_way_permuted by assumption. now apply each_way_permuted. Qed.

(** * The three kernels *)

(** Each argument is a count of ways, and its vectors. *)
Lemma permutation_carried shipped turns fuel (all : list (Z * list Z)) results :
  gives shipped turns -> permutes (map (fun a => Z.to_nat (fst a)) all) turns -> (64 < fuel)%nat ->
  kinds shipped = map (fun a => Kind (Unsigned (64 * fst a)) Flat (Some 25)) all ->
  before shipped fuel (map (fun a => Row (snd a)) all) (eq results) ->
  Forall (fun a => 0 <= fst a /\ are_states (fst a) (snd a)) all ->
  map flat results = map (fun a => permuted_ways (fst a) (snd a)) all.
Proof.
  intros carried kernel enough kind model valid.
  specialize (kernel (map (fun a => sheets (fst a) (snd a)) all)). rewrite !map_map in kernel.
  erewrite (carried _ _ (kernel _ _) fuel _ results enough model); rewrite ?map_map, ?map_length;
    try reflexivity.
  - rewrite kind. clear - valid. induction valid; constructor; [now apply row_kind | assumption].
  - apply map_ext_Forall. revert valid. apply Forall_impl. intros a [some fits].
    now apply sheets_interleaved.
  Unshelve.
  + apply map_ext_Forall. revert valid. apply Forall_impl. intros a [some _].
    rewrite <- (len_tabulate (fst a) _ some : len (sheets _ (snd a)) = _) at 2.
    symmetry. apply Nat2Z.id.
  + apply Forall_map, Forall_forall. intros a _. apply sheets_are_states.
Qed.

Local Opaque permute_x1 permute_x4 permute_x5 permuted_ways.

Section Kernels.
  Variable fuel : nat.
  Hypothesis enough : (64 < fuel)%nat.

  Theorem one_permuted s : are_states 1 s -> permute_x1 fuel s = keccak_f s.
  Proof.
    intros valid. rewrite <- one_way_permuted by assumption.
    transfer MlkemAvx2Link.linked Avx2Keccak.one_way as (turns & kernel & carried).
    assert (map flat [Row (permute_x1 fuel s)] = [permuted_ways 1 s]) as [= same]; [| exact same].
    apply (permutation_carried _ _ fuel [(1, s)] _ carried kernel enough);
      [reflexivity .. | now repeat apply Forall_cons].
  Qed.

  Lemma four_permuted_ways states :
    are_states 4 states -> permute_x4 fuel states = permuted_ways 4 states.
  Proof.
    intros valid.
    transfer MlkemAvx2Link.linked Avx2Keccak.four_ways as (turns & kernel & carried).
    assert (map flat [Row (permute_x4 fuel states)] = [permuted_ways 4 states]) as [= same];
      [| exact same].
    apply (permutation_carried _ _ fuel [(4, states)] _ carried kernel enough);
      [reflexivity .. | now repeat apply Forall_cons].
  Qed.

  Theorem four_permuted : permutes_ways 4 (permute_x4 fuel).
  Proof. intros states valid. rewrite four_permuted_ways by easy. now apply each_way_permuted. Qed.

  Theorem five_permuted states s : are_states 4 states -> are_states 1 s ->
    permute_x5 fuel states s = (permute_x4 fuel states, keccak_f s).
  Proof.
    intros four one. rewrite four_permuted_ways, <- one_way_permuted by assumption.
    transfer MlkemAvx2Link.linked Avx2Keccak.five_ways as (turns & kernel & carried).
    destruct (permute_x5 fuel states s) as [many single] eqn:result.
    assert (map flat [Row many; Row single] = [permuted_ways 4 states; permuted_ways 1 s])
      as [= -> ->]; [| reflexivity].
    apply (permutation_carried _ _ fuel [(4, states); (1, s)] _ carried kernel enough);
      [reflexivity | | now repeat apply Forall_cons].
    cbn [before MlkemAvx2Link.model_permute_x5 map snd]. now rewrite result.
  Qed.
End Kernels.
