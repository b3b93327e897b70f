(** Proves the contracts of the AVX-512 functions that decode and check keys, and choose the
    secret. *)

From Tacit Require Export Code.Avx512.Contracts Code.Vector.Comparing Code.Avx512.Decoding.
From Tacit Require Import Generated.MlkemAvx512Gallina.

Local Strategy 10 [compute].

(** * Decoding a vector *)

Lemma vector_unpacks k old bytes : polynomials_of k old -> array_of (384 * k) 256 bytes ->
  for_each 0 k (fun i a =>
    update a i (serialize_decode (inner_array a i) (slice bytes (384 * i) 384))) old =
  unpacked k bytes.
Proof.
  intros room [size _].
  apply (fill_polynomials k (fun i f => serialize_decode f (slice bytes (384 * i) 384)));
    [assumption |].
  intros i f inside length. apply decode_unpacks; [assumption | apply len_slice; lia].
Qed.

(** * The modulus check *)

Definition below_q (f : list Z) : Z -> Z :=
  for_each 0 8 (fun i mask => Z.land mask (compute VPCMPLTU_32u16
    [word_at 2 (slice f (32 * i) 32) 0 64; compute VPBROADCAST_32u16 [Q]])).

Definition is_full (mask : Z) : Prop := forall l, 0 <= l < 32 -> Z.testbit mask l = true.

Lemma below_q_tells a mask : is_full (below_q (tabulate 256 (packed a 12)) mask) <->
  is_full mask /\ forall n, 0 <= n < 256 -> packed a 12 n < q.
Proof.
  rewrite <- (by_vectors _ 32 8) by easy. apply (for_each_good is_full); [easy |].
  clear mask. intros i mask round. set (next := Z.land _ _).
  enough (forall l, 0 <= l < 32 ->
    Z.testbit next l = true <-> Z.testbit mask l = true /\ packed a 12 (32 * i + l) < q) as each.
  { split; [intros all; split | intros [old new]]; intros l inside; apply (each l inside); auto. }
  intros l inside. unfold next. cbv beta iota zeta delta [compute nth].
  rewrite Z.land_spec, vector_tabulate, from_digits_bit, Z.div_1_r, Z.mod_1_r by easy.
  rewrite item_tabulate, Z.b2z_bit0, lane_vector, (word_at_slice 16), lane_from_digits by easy.
  pose proof (packed_range a 12 (32 * i + l) ltac:(easy)) as fits.
  rewrite item_slice, item_tabulate, low_bits_small by lia. now rewrite andb_true_iff, Z.ltb_lt.
Qed.

Lemma masks_tell k ek : 0 <= k -> array_of (384 * k + 32) 256 ek ->
  (for_each 0 k (fun j => below_q (inner_array (unpacked k ek) j)) (Z.ones 32) =? Z.ones 32) =
  modulus_check k ek.
Proof.
  intros some valid. apply eq_true_iff_eq. rewrite Z.eqb_eq, modulus_check_numbers by assumption.
  set (mask := for_each _ _ _ _). assert (ones : is_full (Z.ones 32)) by exact (Z.ones_spec_low 32).
  assert (fits : low_bits 32 mask = mask).
  { apply (for_each_invariant (fun _ x => low_bits 32 x = x)); [easy .. |]. intros j x _ small.
    apply (for_each_invariant (fun _ x => low_bits 32 x = x)); [easy .. |]. intros i y _ <-.
    generalize (compute VPCMPLTU_32u16). intros compare. bit_by_bit. }
  transitivity (is_full mask).
  - split; [now intros -> |]. intros all. rewrite <- fits at 1.
    apply (same_low_bits 32); [easy | now apply low_bits_range | easy |].
    intros l inside. now rewrite fits, all, ones.
  - unfold mask. rewrite (for_each_good is_full
      (fun j => forall n, 0 <= n < 256 -> packed (slice ek (384 * j) 384) 12 n < q));
      [tauto | easy |].
    intros j x inside. unfold unpacked. rewrite inner_tabulate by assumption. apply below_q_tells.
Qed.

(** * Choosing the secret *)

Lemma gathers_differences d x y j : 0 <= j < 64 ->
  lane 8 (compute VPTERNLOG_512 [d; x; y; 246]) j = lane 8 (Z.lor d (Z.lxor x y)) j.
Proof.
  intros byte. apply Z.bits_inj'. intros k placed. rewrite !lane_bit by easy.
  destruct (Z.ltb_spec k 8); [cbn [andb] | reflexivity].
  pose proof (Z.ones_spec_low 512 (k + 8 * j) ltac:(lia)) as ones.
  cbv beta iota zeta delta [compute nth ternary_logic]. revert ones.
  generalize (Z.ones 512) (k + 8 * j). intros all n ones.
  repeat match goal with |- context [Z.testbit 246 ?i] =>
    let bit := eval cbv in (Z.testbit 246 i) in change (Z.testbit 246 i) with bit
  end. cbv iota.
  repeat rewrite ?Z.lor_spec, ?Z.land_spec, ?Z.ldiff_spec. rewrite Z.lxor_spec, Z.bits_0, ones.
  now destruct (Z.testbit d n), (Z.testbit x n), (Z.testbit y n).
Qed.

Lemma differ_is_portable : compare_differ = Portable.compare_differ.
Proof.
  with_strategy transparent [Portable.compare_differ]
    unfold compare_differ, Portable.compare_differ.
  Timeout 20 reflexivity.
Qed.

Local Opaque compare_differ.

Lemma selects size rounds last old c again junk accepted rejected :
  64 <= size <= 64 * rounds /\ last = size - 64 ->
  len old = 32 -> array_of size 256 c -> array_of size 256 again ->
  array_of 32 256 accepted -> array_of 32 256 rejected ->
  let start i := if 64 * i <? last then 64 * i else last in
  let word a i := from_digits 8 (slice (slice a (start i) 64) 0 64) in
  let difference := for_each 0 rounds (fun i d =>
    compute VPTERNLOG_512 [d; word c i; word (again ++ junk) i; 246]) 0 in
  let reject := compare_differ (splice (filled 64 0) 0 (digits 8 64 difference)) (filled 64 0) in
  for_each 0 32 (fun i key => update key i (Z.lxor (item accepted i)
    (Z.land reject (Z.lxor (item accepted i) (item rejected i))))) old =
  if internal_equal c again then accepted else rejected.
Proof.
  intros cover room first second good bad start word difference reject.
  assert (tells : is_blank 64 difference <-> internal_equal c again = true).
  { unfold difference, word.
    erewrite (for_each_related eq rounds) by (intros; subst; now rewrite ?slice_twice).
    apply (differences_tell size 64 rounds start
      (fun d x y => compute VPTERNLOG_512 [d; x; y; 246]));
      [assumption | assumption | lia | | apply gathers_differences].
    intros i _. unfold start. destruct (Z.ltb_spec (64 * i) last); lia. }
  clearbody difference. clear start word.
  assert (blank : digits 8 64 difference = filled 64 0 <-> is_blank 64 difference).
  { split; [intros same j byte; rewrite <- (item_of_digits 8 64), same by lia; apply item_zeros |].
    intros all. apply (same_items 64); [apply len_digits | now apply len_filled |].
    intros j byte. now rewrite item_of_digits, all, item_zeros. }
  assert (verdict : reject = if internal_equal c again then 0 else 255).
  { unfold reject. rewrite (splice_last [] _ 0 _ 64);
      [| now apply begins_nil, len_filled | easy | apply len_digits].
    rewrite app_nil_l, differ_is_portable.
    destruct (differ_decides 64 _ _ (array_digits 8 64 difference ltac:(easy))
      (array_zeros 64 256 ltac:(easy) eq_refl)) as [[same ->] | [other ->]].
    - apply blank, tells in same. rewrite same. reflexivity.
    - destruct (internal_equal c again); [contradict other; apply blank, tells |]; reflexivity. }
  clearbody reject. clear blank tells.
  erewrite (fill_by 0 32) by (assumption || reflexivity). subst reject.
  apply (same_items 32);
    [now apply len_tabulate | destruct (internal_equal _ _); [apply good | apply bad] |].
  intros i byte. rewrite item_tabulate by assumption.
  destruct (internal_equal c again); [apply Z.lxor_0_r |].
  rewrite Z.land_comm. change (Z.land ?x 255) with (low_bits 8 x).
  rewrite (bitwise_low_bits _ _ _ _ bitwise_xor), !low_bits_small
    by (easy || now apply (array_item 32 256)).
  now rewrite <- Z.lxor_assoc, Z.lxor_nilpotent.
Qed.

(** * The parameter sets *)

Local Opaque serialize_decode compute word_at.

Section Shipped.
  Variables (p : parameter_set) (listed : In p parameter_sets).

  Ltac each_set := destruct listed as [<- | [<- | [<- | []]]].

  Theorem vector_decodes : decode_contract p.
  Proof. pose proof (vector_unpacks (rank p)) as unpacks. each_set; timeout 20 exact unpacks. Qed.

  Theorem modulus_checks : modulus_contract p.
  Proof.
    intros ek. pose proof (masks_tell (rank p) ek) as tells.
    each_set; timeout 20 exact (tells ltac:(easy)).
  Qed.

  Theorem key_selects : select_contract p.
  Proof.
    intros old c again junk accepted rejected. set (size := ciphertext_size p).
    pose proof (selects size ((size + 63) / 64) (size - 64) old c again junk accepted rejected)
      as chooses.
    subst size. each_set; timeout 20 exact (chooses ltac:(now vm_compute)).
  Qed.
End Shipped.
