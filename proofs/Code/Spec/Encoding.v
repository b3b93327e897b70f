(** ByteEncode and ByteDecode, bit by bit, and that each undoes the other. *)

From Tacit Require Export Code.Spec.Ring.

(** * Bits *)

Lemma low_bits_mod bits z : 0 <= bits -> low_bits bits z = z mod 2 ^ bits.
Proof. apply Z.land_ones. Qed.

Lemma land_one z : Z.land z 1 = Z.b2z (Z.testbit z 0).
Proof. rewrite Z.bit0_mod. now apply (Z.land_ones z 1). Qed.

Lemma shifted_bit bits t j :
  0 <= j < bits -> low_bits bits (Z.shiftl (Z.b2z t) j) = Z.b2z t * 2 ^ j.
Proof.
  intros inside. rewrite low_bits_mod, Z.shiftl_mul_pow2 by lia. apply Z.mod_small.
  assert (0 < 2 ^ j < 2 ^ bits) by (split; [apply Z.pow_pos_nonneg | apply Z.pow_lt_mono_r]; lia).
  destruct t; cbn [Z.b2z]; lia.
Qed.

Lemma same_low_bits d x y : 0 <= d -> 0 <= x < 2 ^ d -> 0 <= y < 2 ^ d ->
  (forall j, 0 <= j < d -> Z.testbit x j = Z.testbit y j) -> x = y.
Proof.
  intros positive first second same.
  rewrite <- (Z.mod_small _ _ first), <- (Z.mod_small _ _ second).
  apply Z.bits_inj'. intros j above. rewrite !Z.testbit_mod_pow2 by assumption.
  destruct (Z.ltb_spec j d); [now rewrite same | reflexivity].
Qed.

Lemma from_bits (t : Z -> bool) d : 0 <= d ->
  let x := sum d (fun j => Z.b2z (t j) * 2 ^ j) in
  0 <= x < 2 ^ d /\ forall j, 0 <= j < d -> Z.testbit x j = t j.
Proof.
  intros positive. pattern d. apply count_up; cbv zeta; [assumption | now split; [| lia] |].
  intros n inside [bounds bits]. rewrite sum_succ, Z.pow_add_r by lia. split.
  - destruct (t n); cbn [Z.b2z]; lia.
  - intros j below. destruct (Z.eq_dec j n) as [-> | lower].
    + apply Z.b2z_inj. rewrite Z.testbit_spec', Z.div_add, Z.div_small by lia. now destruct (t n).
    + rewrite <- (Z.mod_pow2_bits_low _ n), Z_mod_plus_full, Z.mod_small by lia. apply bits. lia.
Qed.

Lemma packed_range bytes d i : 0 <= d -> 0 <= packed bytes d i < 2 ^ d.
Proof. intros positive. now apply (from_bits (fun j => bit_at bytes (i * d + j))). Qed.

Lemma packed_bit bytes d i j :
  0 <= j < d -> Z.testbit (packed bytes d i) j = bit_at bytes (i * d + j).
Proof. intros inside. apply (from_bits (fun j => bit_at bytes (i * d + j))); lia. Qed.

(** Bit [n] of the numbers of [f], each of [d] bits, laid end to end. *)
Definition stream (f : list Z) (d n : Z) : bool := Z.testbit (item f (n / d)) (n mod d).

Lemma stream_at f d i j : 0 <= j < d -> stream f d (i * d + j) = Z.testbit (item f i) j.
Proof.
  intros inside. unfold stream.
  now rewrite Z.add_comm, Z.div_add, Z_mod_plus_full, Z.div_small, Z.mod_small by lia.
Qed.

(** * ByteEncode *)

(** The bytes hold the first [n] bits of the stream, and zeros. *)
Definition written f d n bytes := len bytes = 32 * d /\ forall k b, 0 <= k -> 0 <= b ->
  Z.testbit (item bytes k) b = (b <? 8) && (8 * k + b <? n) && stream f d (8 * k + b).

Lemma write_bit f d n bytes : 0 <= n < 256 * d -> written f d n bytes ->
  written f d (n + 1) (update bytes (n / 8)
    (Z.lor (item bytes (n / 8)) (low_bits 8 (Z.shiftl (Z.b2z (stream f d n)) (n mod 8))))).
Proof.
  intros inside [size bits]. split; [now rewrite len_update |]. intros k b byte bit.
  rewrite item_update, shifted_bit by divisions.
  assert (new : forall t, Z.testbit (Z.b2z t * 2 ^ (n mod 8)) b = t && (n mod 8 =? b)).
  { intros [|]; [| apply Z.bits_0]. rewrite Z.mul_1_l. apply Z.pow2_bits_eqb. divisions. }
  destruct (Z.eqb_spec k (n / 8)) as [same | other].
  - rewrite Z.lor_spec, new, <- same, bits by assumption.
    destruct (Z.eqb_spec (n mod 8) b), (Z.ltb_spec b 8), (Z.ltb_spec (8 * k + b) n),
      (Z.ltb_spec (8 * k + b) (n + 1)); try (exfalso; divisions);
      rewrite ?andb_false_r, ?orb_false_r, ?andb_true_r; try reflexivity.
    now replace (8 * k + b) with n by divisions.
  - rewrite bits by assumption.
    destruct (Z.ltb_spec b 8), (Z.ltb_spec (8 * k + b) n), (Z.ltb_spec (8 * k + b) (n + 1));
      reflexivity || exfalso; divisions.
Qed.

Definition encode (f : list Z) (d : Z) : list Z := conversion_byte_encode (blank (32 * d)) f d.

Lemma encode_into old f d : len old = 32 * d -> conversion_byte_encode old f d = encode f d.
Proof.
  intros size. unfold encode, conversion_byte_encode, blank.
  rewrite len_filled, size; [reflexivity |]. rewrite <- size. apply len_nonnegative.
Qed.

Lemma encode_written f d : 0 < d -> written f d (256 * d) (encode f d).
Proof.
  intros positive. unfold encode, conversion_byte_encode, blank. rewrite len_filled by lia.
  apply (for_each_invariant (fun i => written f d (i * d)) 256); [lia | |].
  - split; [apply len_filled; lia |]. intros k b byte bit. rewrite item_zeros, Z.bits_0.
    destruct (Z.ltb_spec (8 * k + b) (0 * d)); [lia | now rewrite andb_false_r].
  - intros i bytes inside so_far. replace ((i + 1) * d) with (i * d + d) by lia.
    apply (for_each_invariant (fun j => written f d (i * d + j))); [lia | now rewrite Z.add_0_r |].
    intros j before below IH. rewrite land_one, (low_bits_mod 8 (Z.shiftr _ _)) by lia.
    rewrite Z.mod_pow2_bits_low, Z.shiftr_spec, Z.add_0_l, <- (stream_at f d i j) by lia.
    rewrite Z.add_assoc. apply write_bit; [nia | assumption].
Qed.

Lemma len_encode f d : 0 < d -> len (encode f d) = 32 * d.
Proof. intros positive. now apply encode_written. Qed.

Lemma encode_bytes f d : 0 < d -> array_of (32 * d) 256 (encode f d).
Proof.
  intros positive. destruct (encode_written f d positive) as [size bits].
  apply array_by_items; [assumption |]. intros k inside.
  replace (item (encode f d) k) with (item (encode f d) k mod 2 ^ 8); [now apply Z.mod_pos_bound |].
  apply Z.bits_inj'. intros b above. rewrite Z.testbit_mod_pow2, bits by lia. now destruct (b <? 8).
Qed.

Lemma encode_bit f d n : 0 <= n < 256 * d -> bit_at (encode f d) n = stream f d n.
Proof.
  intros inside. destruct (encode_written f d) as [_ bits]; [lia |]. unfold bit_at.
  rewrite bits, <- Z.div_mod by divisions.
  now rewrite !(proj2 (Z.ltb_lt _ _)) by divisions.
Qed.

Lemma packed_encode f d i :
  0 < d -> 0 <= i < 256 -> 0 <= item f i < 2 ^ d -> packed (encode f d) d i = item f i.
Proof.
  intros positive inside fits. apply (same_low_bits d); [lia | apply packed_range; lia | easy |].
  intros j below. now rewrite packed_bit, encode_bit, stream_at by nia.
Qed.

Lemma encode_packed bytes d :
  0 < d -> array_of (32 * d) 256 bytes -> encode (tabulate 256 (packed bytes d)) d = bytes.
Proof.
  intros positive valid. apply (same_items (32 * d)); [now apply len_encode | apply valid |].
  intros k inside. apply (same_low_bits 8); [lia | | exact (array_item _ _ _ _ valid inside) |].
  - exact (array_item _ _ _ _ (encode_bytes _ d positive) inside).
  - intros b bit. rewrite <- !(stream_at _ 8 k b) by assumption.
    change (stream ?a 8) with (bit_at a).
    rewrite encode_bit by lia. unfold stream. rewrite item_tabulate, packed_bit.
    + now rewrite (Z.mul_comm _ d), <- Z.div_mod by lia.
    + now apply Z.mod_pos_bound.
    + split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia.
Qed.

(** * ByteDecode *)

Lemma accumulate n i term a : 0 <= n -> 0 <= i < len a -> item a i = 0 ->
  for_each 0 n (fun j a => update a i (item a i + term j)) a = update a i (sum n term).
Proof.
  intros positive inside empty.
  apply (for_each_invariant (fun j b => b = update a i (sum j term))); [assumption | |].
  - apply (same_items (len a)); [reflexivity | apply len_update |]. intros j below.
    rewrite item_update by lia. now destruct (Z.eqb_spec j i) as [-> |].
  - intros j b below ->. now rewrite update_twice, item_update, Z.eqb_refl, sum_succ by lia.
Qed.

Lemma decode_packed bytes d :
  0 <= d <= 12 -> conversion_byte_decode bytes d = polynomial (packed bytes d).
Proof.
  intros width. apply (fill_by 0 256); [now apply len_filled |]. intros i f inside size empty.
  cbv zeta. rewrite (accumulate d i); [| lia | lia | rewrite <- (item_zeros 256 i); exact empty].
  rewrite update_twice, item_update, Z.eqb_refl by lia.
  apply f_equal, (f_equal ring_mod_q), sum_ext.
  intros j below. unfold conversion_bit. rewrite land_one, Z.shiftr_spec, shifted_bit by lia.
  reflexivity.
Qed.

Lemma decode_is bytes d : 0 <= d <= 12 -> is_polynomial (conversion_byte_decode bytes d).
Proof. intros width. rewrite decode_packed by assumption. apply polynomial_is. Qed.

Global Opaque encode conversion_byte_encode conversion_byte_decode.

(** * Round trips *)

Theorem decode_encode f d :
  1 <= d <= 12 -> array_of 256 (Z.min (2 ^ d) q) f -> conversion_byte_decode (encode f d) d = f.
Proof.
  intros width valid. rewrite decode_packed by lia.
  apply (same_items 256); [now apply len_tabulate | apply valid |]. intros i inside.
  pose proof (array_item _ _ _ _ valid inside) as fits. unfold polynomial.
  rewrite item_tabulate, packed_encode by lia. apply Z.mod_small. lia.
Qed.

Lemma decode_small bytes d : 0 <= d <= 12 -> (forall i, 0 <= i < 256 -> packed bytes d i < q) ->
  conversion_byte_decode bytes d = tabulate 256 (packed bytes d).
Proof.
  intros width small. rewrite decode_packed by assumption. apply tabulate_ext. intros i inside.
  apply Z.mod_small. split; [apply packed_range; lia | auto].
Qed.

Theorem encode_decode bytes d : 1 <= d <= 12 -> array_of (32 * d) 256 bytes ->
  encode (conversion_byte_decode bytes d) d = bytes <->
  forall i, 0 <= i < 256 -> packed bytes d i < q.
Proof.
  intros width valid. split.
  - intros same i inside. rewrite <- same, packed_encode; [| lia | assumption |].
    + apply (array_item 256); [apply decode_is; lia | assumption].
    + rewrite decode_packed by lia. unfold polynomial. rewrite item_tabulate by assumption.
      pose proof (packed_range bytes d i). unfold q. divisions.
  - intros small. rewrite decode_small by (assumption || lia). apply encode_packed; [lia | easy].
Qed.

Lemma packed_slice bytes block i :
  0 <= block -> 0 <= i < 256 ->
  packed (slice bytes (384 * block) 384) 12 i = packed bytes 12 (256 * block + i).
Proof.
  intros positive inside. apply sum_ext. intros j below. unfold bit_at.
  rewrite item_slice by divisions. do 3 f_equal; [f_equal |]; divisions.
Qed.
