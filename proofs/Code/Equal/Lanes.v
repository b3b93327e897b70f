(** Proves that adding or reading whole lanes of a sponge is adding or reading their bytes. *)

From Tacit Require Export Code.Equal.Keccak.

Definition add_byte (lanes : list Z) (i byte : Z) : list Z :=
  update lanes (i / 8) (Z.lxor (item lanes (i / 8)) (low_bits 64 (Z.shiftl byte (8 * (i mod 8))))).

Definition byte_of (lanes : list Z) (i : Z) : Z :=
  low_bits 8 (Z.shiftr (item lanes (i / 8)) (8 * (i mod 8))).

Definition bytes (a : list Z) : Prop := Forall (fun x => 0 <= x < 256) a.

Lemma byte_high a i k : bytes a -> 0 <= i < len a -> 8 <= k -> Z.testbit (item a i) k = false.
Proof.
  intros all inside high.
  rewrite <- (Z.mod_small _ (2 ^ 8) (array_item _ _ a i (conj eq_refl all) inside)).
  apply Z.mod_pow2_bits_high. lia.
Qed.

Local Transparent item.

Lemma from_digits_spec a k :
  0 <= k -> Z.testbit (from_digits 8 a) k = Z.testbit (item a (k / 8)) (k mod 8).
Proof.
  revert k. induction a as [| first rest IH]; intros k some.
  - rewrite item_beyond by (change (len []) with 0; divisions). now rewrite !Z.bits_0.
  - change (from_digits 8 (first :: rest))
      with (Z.lor (low_bits 8 first) (Z.shiftl (from_digits 8 rest) 8)).
    rewrite Z.lor_spec, low_bits_spec, Z.shiftl_spec by lia. destruct (Z.ltb_spec k 8).
    + now rewrite Z.div_small, Z.mod_small, (Z.testbit_neg_r _ (k - 8)), orb_false_r by lia.
    + rewrite IH by lia. unfold item.
      replace (Z.to_nat (k / 8)) with (S (Z.to_nat ((k - 8) / 8))) by divisions.
      cbn [andb orb nth]. f_equal. divisions.
Qed.

Lemma item_digits n x j :
  0 <= j < Z.of_nat n -> item (digits 8 n x) j = low_bits 8 (Z.shiftr x (8 * j)).
Proof.
  revert x j. induction n as [| n IH]; intros x j inside; [lia |].
  destruct (Z.eq_dec j 0) as [-> | later]; [reflexivity |].
  replace (8 * j) with (8 + 8 * (j - 1)) by lia. rewrite <- Z.shiftr_shiftr, <- IH by lia.
  unfold item. now replace (Z.to_nat j) with (S (Z.to_nat (j - 1))) by lia.
Qed.

Local Opaque item.

Lemma add_word message start w : bytes message -> 0 <= start -> start + 8 <= len message ->
  for_each 0 8 (fun j w => Z.lxor w (low_bits 64 (Z.shiftl (item message (start + j)) (8 * j)))) w =
  Z.lxor w (from_digits 8 (slice message start 8)).
Proof.
  intros all some fits. apply Z.bits_inj'. intros k positive.
  transitivity (xorb (Z.testbit w k)
    ((k / 8 <? 8) && Z.testbit (item message (start + k / 8)) (k mod 8))).
  - apply (for_each_invariant (fun n v => Z.testbit v k = xorb (Z.testbit w k)
      ((k / 8 <? n) && Z.testbit (item message (start + k / 8)) (k mod 8)))); [lia | |].
    + destruct (Z.ltb_spec (k / 8) 0); [divisions | now rewrite xorb_false_r].
    + intros j v inside IH. rewrite Z.lxor_spec, IH, xorb_assoc, low_bits_spec by lia.
      rewrite Z.shiftl_spec by lia. f_equal.
      destruct (Z.ltb_spec (k / 8) j), (Z.ltb_spec (k / 8) (j + 1)); try lia.
      * now rewrite (Z.testbit_neg_r _ (k - _)), andb_false_r, xorb_false_r by divisions.
      * destruct (Z.ltb_spec k 64); [| divisions]. rewrite xorb_false_l. cbn [andb].
        f_equal; [f_equal |]; divisions.
      * now rewrite (byte_high _ _ (k - _)), andb_false_r by (assumption || divisions).
  - rewrite Z.lxor_spec, from_digits_spec by assumption. f_equal. destruct (Z.ltb_spec (k / 8) 8).
    + now rewrite item_slice by divisions.
    + now rewrite (item_beyond (slice _ _ _)), Z.bits_0 by (rewrite len_slice; lia).
Qed.

Lemma add_lanes message done first count lanes :
  bytes message -> 0 <= done -> 0 <= first -> 0 <= count ->
  done + 8 * count <= len message -> first + count <= len lanes ->
  for_each 0 (8 * count) (fun j l => add_byte l (8 * first + j) (item message (done + j))) lanes =
  for_each 0 count (fun i l => update l (first + i) (Z.lxor (item l (first + i))
    (from_digits 8 (slice (slice message (done + 8 * i) 8) 0 8)))) lanes.
Proof.
  intros all started placed some fits room. pattern count. apply count_up; [easy .. |].
  intros i inside IH. rewrite (for_each_succ i), <- IH by lia. clear IH.
  set (step := fun j l => add_byte l _ _). set (l := for_each 0 (8 * i) step lanes).
  assert (size : len l = len lanes).
  { apply (for_each_invariant (fun _ l => len l = len lanes)); [lia | reflexivity |].
    intros j a _ <-. apply len_update. }
  rewrite slice_whole, <- add_word by (try apply len_slice; (assumption || lia)).
  set (add := fun j w => Z.lxor w _). replace (8 * (i + 1)) with (8 * i + (7 + 1)) by lia.
  apply (count_up (fun n => for_each 0 (8 * i + (n + 1)) step lanes =
    update l (first + i) (for_each 0 (n + 1) add (item l (first + i)))) 7); [lia | |].
  - rewrite Z.add_assoc, !for_each_succ, for_each_none, Z.add_0_r by lia. fold l.
    unfold step, add, add_byte. replace ((8 * first + 8 * i) / 8) with (first + i) by divisions.
    replace ((8 * first + 8 * i) mod 8) with 0 by divisions. now rewrite Z.add_0_r.
  - intros n below IH. rewrite Z.add_assoc, for_each_succ, IH, (for_each_succ (n + 1)) by lia.
    unfold step, add_byte.
    replace ((8 * first + (8 * i + (n + 1))) / 8) with (first + i) by divisions.
    replace ((8 * first + (8 * i + (n + 1))) mod 8) with (n + 1) by divisions.
    now rewrite update_twice, item_update, Z.eqb_refl, (Z.add_assoc done) by lia.
Qed.

(** [new] is [old] with [count] elements from [start] replaced by values of [f]. *)
Definition written (old : list Z) (start count : Z) (f : Z -> Z) (new : list Z) : Prop :=
  len new = len old /\ forall i, 0 <= i ->
    item new i = if (start <=? i) && (i <? start + count) then f (i - start) else item old i.

Ltac compare :=
  repeat match goal with
  | |- context [?a <=? ?b] => destruct (Z.leb_spec a b)
  | |- context [?a <? ?b] => destruct (Z.ltb_spec a b)
  | |- context [?a =? ?b] => destruct (Z.eqb_spec a b)
  end; cbn [andb]; try (reflexivity || lia).

Lemma written_nothing a start f : written a start 0 f a.
Proof. split; [reflexivity |]. intros i _. compare. Qed.

Lemma read_lanes output done first count lanes :
  0 <= done -> 0 <= count -> done + 8 * count <= len output ->
  for_each 0 (8 * count) (fun j a => update a (done + j) (byte_of lanes (8 * first + j))) output =
  for_each 0 count (fun i a => splice a (done + 8 * i)
    (splice (slice a (done + 8 * i) 8) 0 (digits 8 8 (item lanes (first + i))))) output.
Proof.
  intros started some fits. set (f j := byte_of lanes (8 * first + j)).
  set (a := for_each _ _ _ _). set (b := for_each _ _ _ _).
  assert (bytewise : written output done (8 * count) f a).
  { apply (for_each_invariant (fun n => written output done n f)); [lia | apply written_nothing |].
    intros j c inside [size IH]. split; [now rewrite len_update |]. intros i positive.
    rewrite item_update, IH by lia. compare. unfold f. f_equal. lia. }
  assert (lanewise : written output done (8 * count) f b).
  { apply (for_each_invariant (fun n => written output done (8 * n) f));
      [lia | apply written_nothing |].
    intros j c inside [size IH]. set (part := digits _ _ _).
    assert (eight : len part = 8) by reflexivity.
    rewrite (splice_last [] (slice _ _ _) 0 part 8)
      by (try apply begins_nil, len_slice; easy || lia).
    cbn [app]. split; [rewrite len_splice; lia |]. intros i positive.
    destruct (Z.lt_ge_cases i (done + 8 * j + 8)).
    - rewrite item_splice, IH by lia. compare. unfold part, f, byte_of. rewrite item_digits by lia.
      do 2 f_equal; f_equal; divisions.
    - rewrite item_after_splice, IH by lia. compare. }
  destruct bytewise as [size items], lanewise as [size' items'].
  apply (same_items (len output)); [assumption .. |]. intros i inside. now rewrite items, items'.
Qed.
