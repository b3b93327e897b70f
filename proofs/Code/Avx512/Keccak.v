(** Proves that the AVX-512 permutation permutes each of its eight ways as the specification does,
    by running a round symbolically and following each word of one way. *)

From Coq Require Import Btauto.
From Tacit Require Import Code.Kernels.Rounds.
From Tacit Require Code.Equal.Keccak.
From Tacit Require Export Code.Vector.Arrays Code.Vector.Blocks.
From Tacit Require Generated.MlkemAvx512Gallina.

Module Wide := MlkemAvx512Gallina.

(** * Ternary logic *)

Lemma ternary_bit a b c table k : 0 <= k ->
  Z.testbit (compute VPTERNLOG_512 [a; b; c; table]) k =
  (k <? 512) && Z.testbit table
    (4 * Z.b2z (Z.testbit a k) + 2 * Z.b2z (Z.testbit b k) + Z.b2z (Z.testbit c k)).
Proof.
  intros placed. cbv beta iota zeta delta [compute nth ternary_logic].
  assert (row : forall set : bool,
            Z.testbit (if set then Z.ones 512 else 0) k = (k <? 512) && set).
  { intros [|]; [now rewrite Z.testbit_ones_nonneg, andb_true_r |].
    now rewrite Z.bits_0, andb_false_r. }
  repeat rewrite ?Z.lor_spec, ?Z.land_spec, ?Z.ldiff_spec. rewrite !row.
  destruct (Z.testbit a k), (Z.testbit b k), (Z.testbit c k); cbn - [Z.testbit Z.ltb]; btauto.
Qed.

Lemma ternary_range a b c table : 0 <= compute VPTERNLOG_512 [a; b; c; table] < 2 ^ 512.
Proof.
  set (v := compute _ _). enough (low_bits 512 v = v) as <- by now apply low_bits_range.
  apply Z.bits_inj'. intros k placed. subst v. rewrite low_bits_bit, ternary_bit by easy.
  now destruct (k <? 512).
Qed.

Lemma copied n from to : len from = n -> len to = n ->
  for_each 0 n (fun i a => update a i (item from i)) to = from.
Proof.
  intros size room. rewrite (fill_by 0 n _ (item from)) by easy.
  apply (same_items n); [apply len_tabulate; subst; apply len_nonnegative | assumption |].
  intros i. apply item_tabulate.
Qed.

Definition column_parity (word : Z -> Z) (x : Z) : Z :=
  Z.lxor (Z.lxor (Z.lxor (Z.lxor (word x) (word (x + 5))) (word (x + 10))) (word (x + 15)))
         (word (x + 20)).

Lemma parities_listed c a :
  length c = 5%nat -> Wide.keccak_parities c a = tabulate 5 (Wide.keccak_parity a).
Proof.
  intros size. Equal.Keccak.name_elements c size. cbv beta delta [Wide.keccak_parities].
  generalize (Wide.keccak_parity a). now vm_compute.
Qed.

Section Way.
  Variable w : Z.
  Hypothesis inside : 0 <= w < 8.

  Definition word (v : Z) : Z := lane 64 v w.

  Lemma ternary_word a b c table k : 0 <= k ->
    Z.testbit (word (compute VPTERNLOG_512 [a; b; c; table])) k =
    (k <? 64) && Z.testbit table (4 * Z.b2z (Z.testbit (word a) k) +
                                  2 * Z.b2z (Z.testbit (word b) k) + Z.b2z (Z.testbit (word c) k)).
  Proof.
    intros placed. unfold word. rewrite !lane_bit, ternary_bit by lia.
    destruct (Z.ltb_spec k 64); [| reflexivity]. now rewrite (proj2 (Z.ltb_lt _ 512)) by lia.
  Qed.

  Lemma word_of_three a b c :
    word (compute VPTERNLOG_512 [a; b; c; 150]) = Z.lxor (Z.lxor (word a) (word b)) (word c).
  Proof.
    apply Z.bits_inj'. intros k placed. rewrite ternary_word, !Z.lxor_spec by assumption.
    unfold word. rewrite !lane_bit by lia.
    now destruct (k <? 64), (Z.testbit a _), (Z.testbit b _), (Z.testbit c _).
  Qed.

  Lemma word_of_chi a b c x y z : word a = x -> word b = y -> word c = z ->
    word (compute VPTERNLOG_512 [a; b; c; 210]) = Z.lxor x (and_not y z).
  Proof.
    intros <- <- <-. unfold and_not. change 18446744073709551615 with (Z.ones 64).
    rewrite Z.sub_nocarry_ldiff.
    - apply Z.bits_inj'. intros k placed.
      rewrite ternary_word, Z.lxor_spec, Z.land_spec, Z.ldiff_spec, Z.testbit_ones_nonneg by easy.
      unfold word. rewrite !lane_bit by lia.
      now destruct (k <? 64), (Z.testbit a _), (Z.testbit b _), (Z.testbit c _).
    - apply Z.bits_inj'. intros k placed. unfold word.
      rewrite Z.ldiff_spec, Z.testbit_ones_nonneg, lane_bit, Z.bits_0 by easy. btauto.
  Qed.

  Lemma word_of_xor a b x y :
    word a = x -> word b = y -> word (compute VPXOR_512 [a; b]) = Z.lxor x y.
  Proof. intros <- <-. now apply (bitwise_lane Z.lxor); [apply bitwise_xor |]. Qed.

  (** The round constant goes in before χ. *)
  Lemma word_of_iota a k b c x y z constant : word a = x -> word b = y -> word c = z ->
    word k = constant -> word (compute VPTERNLOG_512 [compute VPXOR_512 [a; k]; b; c; 210]) =
                         Z.lxor (Z.lxor x (and_not y z)) constant.
  Proof.
    intros first second third last.
    rewrite (word_of_chi _ _ _ _ _ _ (word_of_xor _ _ _ _ first last) second third).
    now rewrite !Z.lxor_assoc, (Z.lxor_comm constant).
  Qed.

  Lemma word_of_rotation a x n :
    n mod 64 = n -> word a = x -> word (compute VPROL_8u64 [a; n]) = rotate_left 64 x n.
  Proof.
    intros small <-. cbv beta iota zeta delta [compute nth word].
    rewrite each_lane_vector, lane_of_vector, small by easy. apply low_bits_twice.
  Qed.

  Lemma word_unrotated a x : word a = x -> word a = rotate_left 64 x 0.
  Proof. intros <-. unfold word, lane, rotate_left. rewrite Z.shiftl_0_r. bit_by_bit. Qed.

  Lemma word_of_parity a x :
    word (Wide.keccak_parity a x) = column_parity (fun i => word (item a i)) x.
  Proof.
    unfold Wide.keccak_parity, column_parity. rewrite !word_of_three.
    apply Z.bits_inj'. intros k _. rewrite !Z.lxor_spec. btauto.
  Qed.

  Ltac follow :=
    lazymatch goal with
    | |- word (compute VPTERNLOG_512 _) = Z.lxor _ (and_not _ _) => simple apply word_of_chi; follow
    | |- word (compute VPTERNLOG_512 _) = _ => simple apply word_of_iota; follow
    | |- _ = rotate_left 64 _ 0 => simple apply word_unrotated; follow
    | |- word (compute VPROL_8u64 _) = _ => simple apply word_of_rotation; [reflexivity | follow]
    | |- word (compute VPXOR_512 _) = _ => simple apply word_of_xor; follow
    | |- ?same = ?same => reflexivity
    | known : ?claim |- ?claim => exact known
    end.

  Local Opaque compute.
  Local Strategy expand [Wide.keccak_round].

  Lemma round_of_way a c iota : length a = 25%nat -> length c = 5%nat ->
    map word c = tabulate 5 (column_parity (fun i => word (item a i))) ->
    let e := Wide.keccak_round (filled 25 0) a c iota in
    length e = 25%nat /\ Forall (fun v => 0 <= v < 2 ^ 512) e /\
    as_sheets (map word e) =
    grid (round_on (fun z => z) Z.lxor and_not (rotate_left 64)
                   (fun x y => item (map word a) (x + 5 * y)) (word iota)).
  Proof.
    intros size room. Equal.Keccak.name_elements a size. Equal.Keccak.name_elements c room.
    clear size room. cbv beta delta [Wide.keccak_round Wide.keccak_chi column_parity].
    Equal.Keccak.hold (fun v => 0 <= v < 2 ^ 512). Equal.Keccak.hold compute.
    Equal.Keccak.hold word. Equal.Keccak.hold Z.lxor. Equal.Keccak.hold and_not.
    Equal.Keccak.hold rotate_left. vm_compute. subst. intros [=]. split; [reflexivity | split].
    - repeat (apply Forall_cons; [apply ternary_range |]). constructor.
    - repeat lazymatch goal with |- _ :: _ = _ => apply (f_equal2 cons) end;
        (lazymatch goal with |- [] = [] => reflexivity | _ => follow end).
  Qed.

  Lemma constant_of_way i : 0 <= i < 24 ->
    word (word_at 8 (inner_array Wide.IOTA i) 0 64) = item ROUND_CONSTANTS i.
  Proof.
    intros round. apply Z.eqb_eq. unfold word. revert inside. generalize w. apply all_pass_true.
    revert i round. apply all_pass_true. now vm_compute.
  Qed.

  Lemma permuted_way states : are_states 8 states ->
    let result := Wide.keccak_permute states in
    are_states 8 result /\ as_sheets (way w result) = keccak_keccak_p (as_sheets (way w states)).
  Proof.
    intros valid. cbv beta zeta delta [Wide.keccak_permute].
    rewrite (copied 25 states), parities_listed by (reflexivity || apply valid).
    change Wide.ROUNDS with 24. set (rounds := for_each 0 24 _ _).
    set (holds := fun (s : list Z * list Z) sheets => are_states 8 (fst s) /\
                    snd s = tabulate 5 (Wide.keccak_parity (fst s)) /\
                    as_sheets (way w (fst s)) = sheets).
    enough (holds rounds (keccak_keccak_p (as_sheets (way w states)))) as (fits & _ & same).
    { destruct rounds as [a c]. cbn [fst] in fits, same.
      rewrite (copied 25 a states (proj1 fits) (proj1 valid)). exact (conj fits same). }
    apply (for_each_related holds); [exact (conj valid (conj eq_refl eq_refl)) |].
    subst holds. clear rounds.
    intros i [a c] ? round ([size _] & parities & <-). cbn [fst snd] in *. subst c.
    destruct (round_of_way a (tabulate 5 (Wide.keccak_parity a))
                           (word_at 8 (inner_array Wide.IOTA i) 0 64)) as (count & small & same).
    - unfold len in size. lia.
    - reflexivity.
    - rewrite map_tabulate. apply tabulate_ext. intros x _. apply word_of_parity.
    - set (e := Wide.keccak_round _ _ _ _) in *. clearbody e.
      assert (len e = 25) by (unfold len; lia).
      rewrite (copied 25 e a), parities_listed by (assumption || reflexivity). cbn [fst snd].
      split; [split; assumption | split; [reflexivity |]].
      rewrite constant_of_way in same by assumption.
      exact (eq_trans same (eq_sym (round_on_numbers _ i))).
  Qed.
End Way.

Local Transparent keccak_f.

Theorem eight_permuted : permutes_ways 8 Wide.keccak_permute.
Proof.
  intros states valid. split; [exact (proj1 (permuted_way 0 ltac:(lia) states valid)) |].
  intros w inside.
  destruct (permuted_way w inside states valid) as [[size _] same]. unfold keccak_f.
  rewrite <- same. apply (same_items 25); [unfold len, way; now rewrite map_length | reflexivity |].
  intros i placed. unfold as_words, as_sheets.
  rewrite item_tabulate, inner_tabulate, item_tabulate by divisions. f_equal. divisions.
Qed.
