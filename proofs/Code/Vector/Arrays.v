(** Proves what the lanes of a number are, and what reading or writing a word of an array does when
    the word is some whole cells, or a lane of one cell. *)

From Tacit Require Export Code.Link.Words Code.Kernels.Bits Code.Equal.Parts.

Local Transparent tabulate.

(** * Lanes and digits *)

Lemma lane_bit n x i k :
  0 <= n -> 0 <= k -> Z.testbit (lane n x i) k = (k <? n) && Z.testbit x (k + n * i).
Proof. intros some bit. unfold lane. now rewrite low_bits_bit, Z.shiftr_spec. Qed.

Lemma lane_range n x i : 0 <= n -> 0 <= lane n x i < 2 ^ n.
Proof. apply low_bits_range. Qed.

Lemma low_bits_lane n x i : low_bits n (lane n x i) = lane n x i.
Proof. apply low_bits_twice. Qed.

Lemma lane_low_bits n m x i : 0 <= n -> 0 <= i -> n * (i + 1) <= m ->
  lane n (low_bits m x) i = lane n x i.
Proof. intros some placed inside. assert (0 <= n * i) by nia. unfold lane. bit_by_bit. Qed.

Lemma lane_of_lane n m parts x i j : 0 <= n -> m = n * parts -> 0 <= i -> 0 <= j < parts ->
  lane n (lane m x i) j = lane n x (parts * i + j).
Proof.
  intros some -> placed inside. unfold lane at 2. rewrite lane_low_bits by nia. unfold lane.
  rewrite Z.shiftr_shiftr by nia. do 2 f_equal. lia.
Qed.

Lemma len_digits n count x : len (digits n count x) = Z.of_nat count.
Proof. unfold len. now rewrite digits_length. Qed.

Lemma digits_tabulate n count x : 0 <= n -> digits n count x = tabulate (Z.of_nat count) (lane n x).
Proof.
  intros some. unfold tabulate, range.
  now rewrite digits_lanes, count_from_seq, Z.sub_0_r, Nat2Z.id, map_map.
Qed.

Lemma vector_tabulate n count f : vector n count f = from_digits n (tabulate (Z.of_nat count) f).
Proof. unfold tabulate, range. now rewrite count_from_seq, Z.sub_0_r, Nat2Z.id, map_map. Qed.

Lemma item_of_digits n count x i :
  0 <= n -> 0 <= i < Z.of_nat count -> item (digits n count x) i = lane n x i.
Proof. intros some inside. now rewrite digits_tabulate, item_tabulate. Qed.

Lemma array_digits n count x : 0 <= n -> array_of (Z.of_nat count) (2 ^ n) (digits n count x).
Proof.
  intros some. rewrite digits_tabulate by easy. apply array_tabulate; [lia |].
  intros i _. now apply lane_range.
Qed.

Lemma from_digits_range n a : 0 <= n -> 0 <= from_digits n a < 2 ^ (n * len a).
Proof.
  intros some. enough (low_bits (n * len a) (from_digits n a) = from_digits n a) as <-.
  { apply low_bits_range. unfold len. nia. }
  induction a as [| x a IH]; [reflexivity |]. rewrite from_digits_cons, <- IH.
  replace (n * len (x :: a)) with (n * len a + n) by (unfold len; cbn [length]; lia).
  assert (0 <= n * len a) by (unfold len; nia). bit_by_bit.
Qed.

Lemma lane_from_digits n a i :
  0 <= n -> 0 <= i -> lane n (from_digits n a) i = low_bits n (item a i).
Proof.
  intros some. with_strategy transparent [item] unfold item. revert i.
  induction a as [| x a IH]; intros i placed.
  - unfold lane. rewrite Z.shiftr_0_l. now destruct (Z.to_nat i).
  - rewrite from_digits_cons. destruct (Z.eq_dec i 0) as [-> | later].
    + rewrite lane_0. cbn [Z.to_nat nth]. bit_by_bit.
    + replace (Z.to_nat i) with (S (Z.to_nat (i - 1))) by lia. cbn [nth]. rewrite <- IH by lia.
      assert (n <= n * i) by nia. unfold lane. bit_by_bit.
Qed.

Lemma from_digits_bit n a k :
  0 < n -> 0 <= k -> Z.testbit (from_digits n a) k = Z.testbit (item a (k / n)) (k mod n).
Proof.
  intros some bit. pose proof (Z.mod_pos_bound k n some) as within.
  pose proof (lane_from_digits n a (k / n) ltac:(lia) (Z.div_pos _ _ bit some)) as same.
  apply (f_equal (fun x => Z.testbit x (k mod n))) in same.
  rewrite lane_bit, low_bits_bit, Z.add_comm, <- Z.div_mod in same by lia.
  now destruct (Z.ltb_spec (k mod n) n); [| lia].
Qed.

Lemma lane_of_vector n count f i :
  0 <= n -> 0 <= i < Z.of_nat count -> lane n (vector n count f) i = low_bits n (f i).
Proof. intros some inside. now rewrite vector_tabulate, lane_from_digits, item_tabulate. Qed.

Lemma from_digits_digits n count x :
  0 <= n -> from_digits n (digits n count x) = low_bits (n * Z.of_nat count) x.
Proof. intros some. now rewrite <- vector_of_lanes, digits_lanes. Qed.

Lemma digits_from_digits n count a :
  0 <= n -> array_of (Z.of_nat count) (2 ^ n) a -> digits n count (from_digits n a) = a.
Proof.
  intros some all. apply (same_items (Z.of_nat count)); [apply len_digits | apply all |].
  intros i inside. rewrite item_of_digits, lane_from_digits by lia.
  apply low_bits_small; [easy | now apply (array_item _ _ _ _ all)].
Qed.

Lemma same_lanes n count x y : 0 <= n -> 0 <= count ->
  0 <= x < 2 ^ (n * count) -> 0 <= y < 2 ^ (n * count) ->
  (forall i, 0 <= i < count -> lane n x i = lane n y i) -> x = y.
Proof.
  intros some many first second same.
  rewrite <- (low_bits_small (n * count) x), <- (low_bits_small (n * count) y) by (easy || nia).
  rewrite <- (Z2Nat.id count), <- !vector_of_lanes, !vector_tabulate, Z2Nat.id by easy.
  f_equal. now apply tabulate_ext.
Qed.

(** * A word that is [count] whole cells of [bits] bits, from cell [start] *)

Section Cells.
  Variables (bits start count each : Z) (a : list Z) (offset bytes : Z).
  Hypothesis whole : 0 < each /\ 0 <= count /\ bits = 8 * each /\
                     offset = each * start /\ bytes = each * count.

  Let placed :
    offset / each = start /\ offset mod each = 0 /\ (0 + bytes + each - 1) / each = count.
  Proof.
    destruct whole as (some & _ & _ & -> & ->). repeat split; symmetry.
    - apply Z.div_unique with 0; lia.
    - apply Z.mod_unique with start; lia.
    - apply Z.div_unique with (each - 1); lia.
  Qed.

  Lemma word_at_cells : word_at each a offset bytes = from_digits bits (slice a start count).
  Proof.
    unfold word_at. destruct placed as (-> & -> & ->), whole as (some & many & -> & _ & ->).
    apply low_bits_small; [nia |]. change (Z.shiftr ?x (8 * 0)) with x.
    pose proof (from_digits_range (8 * each) (slice a start count)).
    pose proof (len_slice_at_most a start count many).
    pose proof (Z.pow_le_mono_r 2 (8 * each * len (slice a start count)) (8 * (each * count))). nia.
  Qed.

  Lemma with_word_at_cells word :
    with_word_at each a offset bytes word = splice a start (digits bits (Z.to_nat count) word).
  Proof.
    unfold with_word_at. destruct placed as (-> & -> & ->), whole as (_ & _ & -> & _ & ->).
    now rewrite Z.eqb_refl.
  Qed.

  Lemma lane_word_at i : 0 <= start -> 0 <= i < count ->
    lane bits (word_at each a offset bytes) i = low_bits bits (item a (start + i)).
  Proof. intros first inside. now rewrite word_at_cells, lane_from_digits, item_slice by lia. Qed.

  Lemma len_with_word_at word :
    0 <= start -> start + count <= len a -> len (with_word_at each a offset bytes word) = len a.
  Proof. intros first last. rewrite with_word_at_cells, len_splice; rewrite ?len_digits; lia. Qed.

  Lemma item_with_word_at word i : 0 <= start -> start + count <= len a -> 0 <= i ->
    item (with_word_at each a offset bytes word) i =
    if (start <=? i) && (i <? start + count) then lane bits word (i - start) else item a i.
  Proof.
    intros first last some. rewrite with_word_at_cells. destruct (Z.ltb_spec i (start + count)).
    - rewrite item_splice, Z.leb_antisym by (rewrite ?len_digits; lia).
      destruct (Z.ltb_spec i start); [reflexivity | apply item_of_digits; lia].
    - rewrite andb_false_r. apply item_after_splice; rewrite ?len_digits; lia.
  Qed.
End Cells.

(** * A word that is all of a part of an array *)

Section Part.
  Variables (bits each : Z) (a : list Z) (start count bytes : Z).
  Hypothesis whole : 0 < each /\ 0 <= count /\ bits = 8 * each /\ bytes = each * count.

  Local Transparent slice splice.

  Lemma word_at_slice :
    word_at each (slice a start count) 0 bytes = from_digits bits (slice a start count).
  Proof.
    rewrite (word_at_cells bits 0 count) by lia. unfold slice. cbn [Z.to_nat skipn].
    now rewrite firstn_firstn, Nat.min_id.
  Qed.

  Lemma with_word_at_slice word :
    with_word_at each (slice a start count) 0 bytes word = digits bits (Z.to_nat count) word.
  Proof.
    rewrite (with_word_at_cells bits 0 count) by lia. unfold splice. cbn [Z.to_nat firstn app].
    rewrite skipn_all2; [apply app_nil_r |]. rewrite digits_length. apply firstn_le_length.
  Qed.
End Part.

(** * A word that is lane [way] of cell [i], which has [ways] lanes of [bits] bits *)

Lemma word_at_lane bits ways i way each a offset bytes :
  0 < bytes /\ bits = 8 * bytes /\ each = bytes * ways /\ offset = bytes * (ways * i + way) ->
  0 <= i -> 0 <= way < ways -> word_at each a offset bytes = lane bits (item a i) way.
Proof.
  intros (some & -> & -> & ->) placed inside. unfold word_at.
  rewrite <- (Z.mod_unique _ _ i (bytes * way)), <- (Z.div_unique _ _ i (bytes * way)) by nia.
  rewrite <- (Z.div_unique _ _ 1 (bytes * way + bytes - 1)), (Z.mul_assoc 8 bytes way) by nia.
  fold (lane (8 * bytes) (from_digits (8 * (bytes * ways)) (slice a i 1)) way).
  rewrite <- (lane_low_bits _ (8 * (bytes * ways))), <- lane_0, lane_from_digits by nia.
  now rewrite item_slice, Z.add_0_r, lane_low_bits by nia.
Qed.
