(** Proves the lengths and steps of the states of Blocks.v, the bytes and words of a padded message,
    and that adding a block is adding its bytes one by one. *)

From Tacit Require Export Code.Equal.Rejection Code.Vector.Blocks.

(** * Lengths and steps *)

Lemma len_keccak_f s : len (keccak_f s) = 25.
Proof. with_strategy transparent [keccak_f] unfold keccak_f. now apply len_tabulate. Qed.

Lemma len_add_block s block : len (add_block s block) = 25.
Proof. now apply len_tabulate. Qed.

Lemma len_state_bytes count s : 0 <= count -> len (state_bytes count s) = count.
Proof. apply len_tabulate. Qed.

Lemma state_byte_range s i : 0 <= state_byte s i < 256.
Proof. unfold state_byte, lane. rewrite low_bits_mod by lia. now apply Z.mod_pos_bound. Qed.

Lemma state_bytes_are count s : 0 <= count -> array_of count 256 (state_bytes count s).
Proof. intros some. apply array_tabulate; auto using state_byte_range. Qed.

Lemma after_0 s : after 0 s = s.
Proof. apply for_each_none. Qed.

Lemma after_succ n s : 0 <= n -> after (n + 1) s = keccak_f (after n s).
Proof. intros some. unfold after. now rewrite for_each_succ. Qed.

Lemma after_1 s : after 1 s = keccak_f s.
Proof. now rewrite (after_succ 0), after_0. Qed.

Lemma after_keccak_f n s : 0 <= n -> after n (keccak_f s) = after (n + 1) s.
Proof.
  intros some. pattern n. apply count_up; [assumption | now rewrite after_succ, !after_0 |].
  intros i inside IH. now rewrite after_succ, IH, (after_succ (i + 1)) by lia.
Qed.

Lemma absorbed_0 rate blocks : absorbed rate blocks 0 = empty_state.
Proof. apply for_each_none. Qed.

Lemma absorbed_succ rate blocks n : 0 <= n ->
  absorbed rate blocks (n + 1) =
  keccak_f (add_block (absorbed rate blocks n) (slice blocks (rate * n) rate)).
Proof. intros some. unfold absorbed. now rewrite for_each_succ. Qed.

(** * Padding *)

Lemma padded_size rate message : 0 < rate ->
  len message < rate * block_count rate message <= len message + rate.
Proof. unfold block_count. intros some. divisions. Qed.

Lemma len_padded rate suffix message : 0 < rate ->
  len (padded rate suffix message) = rate * block_count rate message.
Proof.
  intros some%(padded_size rate message). pose proof (len_nonnegative message).
  apply len_tabulate. lia.
Qed.

Lemma item_padded rate suffix message i : 0 < rate -> 0 <= i ->
  item (padded rate suffix message) i =
  Z.lxor (if i =? len message then suffix else item message i)
    (if i =? rate * block_count rate message - 1 then 128 else 0).
Proof.
  intros some inside. destruct (Z.lt_ge_cases i (rate * block_count rate message)).
  - unfold padded. now rewrite item_tabulate.
  - pose proof (padded_size rate message some).
    rewrite !item_beyond by (rewrite ?len_padded; lia). compare.
Qed.

Lemma one_block rate message : len message < rate -> block_count rate message = 1.
Proof. intros short. unfold block_count. rewrite Z.div_small; auto using len_nonnegative. Qed.

Lemma hashed_short rate suffix message : len message < rate ->
  hashed rate suffix message = keccak_f (started rate suffix message).
Proof.
  intros short. pose proof (len_nonnegative message). unfold hashed.
  rewrite one_block, (absorbed_succ _ _ 0), absorbed_0, Z.mul_0_r, slice_whole;
    [reflexivity | rewrite len_padded, one_block | ..]; lia.
Qed.

(** * Adding bytes *)

Lemma item_of_slice a start n i : 0 <= start -> 0 <= n -> 0 <= i ->
  item (slice a start n) i = if i <? n then item a (start + i) else 0.
Proof.
  intros placed some inside. destruct (Z.ltb_spec i n); [now apply item_slice |].
  apply item_beyond. pose proof (len_slice_at_most a start n). lia.
Qed.

Lemma item_of_app a b i : 0 <= i ->
  item (a ++ b) i = if i <? len a then item a i else item b (i - len a).
Proof.
  intros inside. destruct (Z.ltb_spec i (len a)); [now apply item_app_left |].
  with_strategy transparent [item] unfold item, len in *. rewrite app_nth2; [f_equal |]; lia.
Qed.

Lemma word_bit a start k : 0 <= start -> 0 <= k ->
  Z.testbit (from_digits 8 (slice a start 8)) k =
  (k <? 64) && Z.testbit (item a (start + k / 8)) (k mod 8).
Proof.
  intros placed some. rewrite from_digits_spec, item_of_slice by divisions.
  destruct (Z.ltb_spec (k / 8) 8), (Z.ltb_spec k 64); rewrite ?Z.bits_0; easy || divisions.
Qed.

(** [t] is [s] with each byte [f j] added at its place [j]. *)
Definition adds (s : list Z) (f : Z -> Z) (t : list Z) : Prop :=
  len t = 25 /\ forall i k, 0 <= i < 25 -> 0 <= k -> Z.testbit (item t i) k =
    xorb (Z.testbit (item s i) k) ((k <? 64) && Z.testbit (f (8 * i + k / 8)) (k mod 8)).

Lemma adds_nothing s : len s = 25 -> adds s (fun _ => 0) s.
Proof. split; [assumption |]. intros i k _ _. now rewrite Z.bits_0, andb_false_r, xorb_false_r. Qed.

Lemma adds_same s f g t : adds s f t -> (forall j, 0 <= j -> f j = g j) -> adds s g t.
Proof.
  intros [size bits] same. split; [assumption |]. intros i k inside some.
  rewrite <- same by divisions. now apply bits.
Qed.

Lemma adds_block s block t : adds s (item block) t -> t = add_block s block.
Proof.
  intros [size bits]. apply (same_items 25); [assumption | apply len_add_block |].
  intros i inside. apply Z.bits_inj'. intros k some. unfold add_block.
  now rewrite bits, item_tabulate, Z.lxor_spec, word_bit by lia.
Qed.

Lemma adds_byte s f t p x : adds s f t -> 0 <= p < 200 -> 0 <= x < 256 ->
  adds s (fun j => Z.lxor (f j) (if j =? p then x else 0)) (add_byte t p x).
Proof.
  intros [size bits] place byte. unfold add_byte. split; [now rewrite len_update |].
  intros i k inside some. rewrite item_update, Z.lxor_spec by divisions.
  destruct (Z.eqb_spec i (p / 8)) as [here | other].
  - rewrite <- here, Z.lxor_spec, bits, low_bits_spec, Z.shiftl_spec, xorb_assoc by lia. f_equal.
    destruct (Z.ltb_spec k 64); [cbn [andb]; f_equal | reflexivity].
    destruct (Z.eqb_spec (8 * i + k / 8) p); [f_equal; divisions |].
    rewrite Z.bits_0, <- (Z.mod_small x (2 ^ 8) byte).
    destruct (Z.lt_ge_cases k (8 * (p mod 8)));
      [apply Z.testbit_neg_r; lia | apply Z.mod_pow2_bits_high; divisions].
  - rewrite bits by assumption. destruct (Z.ltb_spec k 64); [| reflexivity].
    destruct (Z.eqb_spec (8 * i + k / 8) p); [divisions | now rewrite Z.bits_0, xorb_false_r].
Qed.

(** The words of a message of one block: [k] whole ones, and then one that ends with the suffix. *)
Theorem started_words k r rate suffix head tail :
  len head = 8 * k -> len tail < 8 -> rate = 8 * r -> k < r <= 25 ->
  started rate suffix (head ++ tail) = tabulate 25 (fun i => Z.lxor
    (if i <? k then from_digits 8 (slice head (8 * i) 8)
     else if i =? k then from_digits 8 (tail ++ [suffix]) else 0)
    (if i =? r - 1 then 2 ^ 63 else 0)).
Proof.
  intros whole short -> fits. pose proof (len_nonnegative head). pose proof (len_nonnegative tail).
  apply tabulate_ext. intros i inside. unfold empty_state. rewrite item_zeros, Z.lxor_0_l.
  apply Z.bits_inj'. intros b some. pose proof (Z.div_mod b 8) as parts.
  pose proof (Z.mod_pos_bound b 8) as low.
  rewrite word_bit, item_padded, one_block, !Z.lxor_spec, len_app by (rewrite ?len_app; lia).
  replace (_ && xorb _ _) with (xorb
    ((b <? 64) && Z.testbit (item (head ++ tail ++ [suffix]) (8 * i + b / 8)) (b mod 8))
    ((b <? 64) && Z.testbit (if 8 * i + b / 8 =? 8 * r * 1 - 1 then 128 else 0) (b mod 8))).
  - f_equal.
    + rewrite item_of_app by lia. destruct (Z.ltb_spec i k); [rewrite word_bit by lia; compare |].
      destruct (Z.ltb_spec (8 * i + b / 8) (len head)); [lia |].
      destruct (Z.eqb_spec i k); [rewrite from_digits_spec by lia |].
      * replace (8 * i + b / 8 - len head) with (b / 8) by lia. compare.
        now rewrite item_beyond, Z.bits_0 by (rewrite len_app; change (len [suffix]) with 1; lia).
      * rewrite item_beyond by (rewrite len_app; change (len [suffix]) with 1; lia).
        now rewrite !Z.bits_0, andb_false_r.
    + change 128 with (2 ^ 7). compare; rewrite ?Z.bits_0, ?Z.pow2_bits_eqb by lia; compare.
  - destruct (b <? 64); [cbn [andb]; do 2 f_equal | reflexivity].
    rewrite app_assoc, item_of_app, len_app by lia. compare.
    + now replace (_ - _) with 0 by lia.
    + rewrite !item_beyond; [reflexivity | rewrite len_app | change (len [suffix]) with 1]; lia.
Qed.
