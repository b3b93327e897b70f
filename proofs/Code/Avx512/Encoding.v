(** Proves that the AVX-512 code encodes polynomials, compressed or not, as the specification does.
    Junk follows the bytes that it writes. *)

From Tacit Require Export Code.Avx512.Decoding.
From Tacit Require Import Generated.MlkemAvx512Gallina.

(** * Lanes *)

Lemma is_lane_shrink v l : 0 <= l < 32 -> is_lane (field_shrink v) l (shrunk (short v l)).
Proof.
  intros inside. unfold is_lane, field_shrink. lane_value inside.
  now rewrite (signed_small _ (short_range v l)).
Qed.

Lemma canonical_lane v l : 0 <= l < 32 -> lane 16 (field_canonical v) l = short v l mod q.
Proof.
  intros inside. pose proof (is_lane_shrink v l inside) as small.
  unfold field_canonical. lane_value inside. exact (lesser_is_canonical _ (short_range v l)).
Qed.

(** The fractional part of x / q, rounded to [d] bits. *)
Definition rounded (d x : Z) : Z :=
  let fraction := signed (x * RECIPROCAL_HIGH + Z.shiftr (x * RECIPROCAL_LOW) 16) in
  low_bits 16 (Z.land (Z.shiftr (fraction * 2 ^ (d - 1) + 16384) 15) (Z.ones d)).

Lemma narrow_rounds d x :
  In d [1; 4; 5] -> -32768 <= x < 32768 -> rounded d x = compress_one d (x mod q).
Proof.
  intros listed fits. cbn [In] in listed. unfold rounded.
  rewrite masked_low, compress_any, signed_mod, !Z.shiftr_div_pow2, (Z.mod_eq _ 65536) by lia.
  set (whole := x * _ + _). set (turns := _ / 65536).
  rewrite <- (Z_mod_plus_full _ turns), <- Z.div_add by easy. f_equal.
  transitivity ((whole * 2 ^ (d - 1) + 16384) / 2 ^ 15).
  - clearbody turns whole. f_equal. destruct listed as [<- | [<- | [<- | []]]]; lia.
  - clear turns. unfold whole, RECIPROCAL_HIGH, RECIPROCAL_LOW. clear whole.
    destruct listed as [<- | [<- | [<- | []]]]; divisions.
Qed.

(** Here the reciprocal's error is too large for an argument by bounds, so each number is tried. *)
Lemma broad_rounds d x :
  In d [10; 11] -> -2052 <= x <= 2052 -> rounded d x = compress_one d (x mod q).
Proof.
  intros listed fits. rewrite <- (Z.add_simpl_r x 2052).
  assert (inside : 0 <= x + 2052 < 4105) by lia. revert inside. generalize (x + 2052).
  intros n inside. apply Z.eqb_eq. for_all n inside. for_all d listed. by_running.
Qed.

Definition compresses (d limit : Z) (code : Z -> Z) : Prop :=
  forall bound v g i, lanes_hold 32 bound v g (32 * i) -> bound <= limit -> is_polynomial g ->
  0 <= i < 8 -> lanes_are 32 (code v) (item (conversion_compress g d)) (32 * i).

Local Ltac each_lane :=
  intros bound v g i held room valid round;
  apply (lanes_compressed _ _ _ _ _ _ held valid); [lia |]; intros l inside small;
  pose proof (is_lane_shrink v l inside) as shrinks; pose proof (shrunk_size (short v l)) as size;
  lazymatch goal with |- lane _ (?code v) _ = _ => cbv beta zeta delta [code] end;
  lane_value inside.

Local Ltac narrow :=
  each_lane;
  lazymatch goal with |- _ = compress_one ?d (?x mod q) =>
    rewrite (signed_small x), <- narrow_rounds by (cbn [In]; lia)
  end;
  timeout 20 reflexivity.

Local Ltac broad :=
  each_lane; rewrite <- shrunk_mod;
  lazymatch goal with |- _ = compress_one ?d (?x mod q) =>
    rewrite (signed_small x), <- broad_rounds by (cbn [In]; lia)
  end;
  timeout 20 reflexivity.

Lemma compress_1_is : compresses 1 32767 field_compress_1.
Proof. narrow. Qed.

Lemma compress_4_is : compresses 4 32767 field_compress_4.
Proof. narrow. Qed.

Lemma compress_5_is : compresses 5 32767 field_compress_5.
Proof. narrow. Qed.

Lemma compress_10_is : compresses 10 24003 field_compress_10.
Proof. broad. Qed.

Lemma compress_11_is : compresses 11 24003 field_compress_11.
Proof. broad. Qed.

(** * Stores *)

Definition puts (d : Z) (code : list Z -> Z -> Z -> list Z) : Prop :=
  forall g i v a, array_of 256 (2 ^ d) g -> 0 <= i < 8 -> lanes_are 32 v (item g) (32 * i) ->
  encodes g d (32 * d + 48) (4 * d * i) a ->
  encodes g d (32 * d + 48) (4 * d * i + 4 * d) (code a i v).

Local Ltac by_word :=
  intros g i v a valid round numbers so_far; rewrite <- (Z.add_0_r (32 * i)) in numbers;
  lazymatch goal with |- encodes g ?d _ _ (?code a i v) =>
    apply (traces_numbers g d) in numbers; [| easy ..];
    cbv beta zeta delta [code]; rewrite splice_over by reflexivity;
    eapply (encodes_by_word g d _ (32 * i) (4 * d * i) 0 (4 * d));
      [follow | exact so_far | clear - round; lia | by_running]
  end.

Lemma put_4_puts : puts 4 serialize_put_4.
Proof. by_word. Qed.

Lemma put_5_puts : puts 5 serialize_put_5.
Proof. by_word. Qed.

Lemma put_10_puts : puts 10 serialize_put_10.
Proof. by_word. Qed.

Lemma put_11_puts : puts 11 serialize_put_11.
Proof. by_word. Qed.

Lemma put_12_puts : puts 12 serialize_put_12.
Proof. by_word. Qed.

Lemma puts_encode d put count g v old : puts d put -> 0 < d -> 0 <= count <= 8 ->
  array_of 256 (2 ^ d) g -> len old = 32 * d + 48 ->
  (forall i, 0 <= i < count -> lanes_are 32 (v i) (item g) (32 * i)) ->
  begins (slice (encode g d) 0 (4 * d * count)) (32 * d + 48 - 4 * d * count)
    (for_each 0 count (fun i a => put a i (v i)) old).
Proof.
  intros step some few valid size each. apply encodes_start; [nia .. |].
  apply encodes_by_rounds; [easy .. |]. intros i a inside. apply step; auto. lia.
Qed.

(** * Polynomials *)

(** The loop of [public_row], which may stop early. *)
Theorem vectors_encode bound count g v old : 0 <= count <= 8 -> is_polynomial g -> len old = 432 ->
  (forall i, 0 <= i < count -> lanes_hold 32 bound (v i) g (32 * i)) ->
  begins (slice (encode g 12) 0 (48 * count)) (432 - 48 * count)
    (for_each 0 count (fun i a => serialize_put_12 a i (field_canonical (v i))) old).
Proof.
  intros few valid size each.
  apply (puts_encode 12 _ count g (fun i => field_canonical (v i)) old put_12_puts);
    [easy | easy | now apply polynomial_fits | easy |].
  intros i inside. apply (lanes_canonical _ _ _ _ _ _ (each i inside) valid); [lia |].
  apply canonical_lane.
Qed.

Theorem kpke_encode_encodes bound old f g : len old = 432 -> vectors_hold bound f g ->
  is_polynomial g -> begins (encode g 12) 48 (kpke_encode old f).
Proof.
  intros size [_ each] valid. rewrite <- (slice_whole (encode g 12) 384) by now apply len_encode.
  now apply (vectors_encode bound 8 g (item f)).
Qed.

Definition encodes_row (d : Z) (code : list Z -> list Z -> list Z -> list Z) : Prop :=
  forall bound old f g prf, len old = 32 * d + 48 -> vectors_hold bound f g -> bound <= 24000 ->
  128 <= len prf ->
  begins (encode (conversion_compress (plus g (sampling_sample_poly_cbd (slice prf 0 128) 2)) d) d)
    48 (code old f prf).

Lemma loop_encodes_row d limit put compress : puts d put -> compresses d limit compress ->
  1 <= d < 12 /\ 24003 <= limit ->
  encodes_row d (fun old f prf => for_each 0 8 (fun i a =>
    put a i (compress (compute VPADD_32u16 [item f i; sample_binomial_4 prf i]))) old).
Proof.
  intros step rounds [width wide] bound old f g prf size [_ each] room long.
  rewrite <- (slice_whole (encode _ d) (4 * d * 8)) by (rewrite len_encode; lia).
  replace 48 with (32 * d + 48 - 4 * d * 8) by lia.
  apply (puts_encode d put 8 _ (fun i => compress _));
    [easy | lia | easy | apply compressed_fit; [easy | apply plus_is] | easy |].
  intros i round. apply (rounds (bound + 3)); [| lia | apply plus_is | assumption].
  apply (lanes_hold_plus 32); [now apply each | now apply binomial_4_samples | lia].
Qed.

Theorem row_4_encodes : encodes_row 4 kpke_encode_row_4.
Proof. Timeout 20 exact (loop_encodes_row _ _ _ _ put_4_puts compress_4_is ltac:(easy)). Qed.

Theorem row_5_encodes : encodes_row 5 kpke_encode_row_5.
Proof. Timeout 20 exact (loop_encodes_row _ _ _ _ put_5_puts compress_5_is ltac:(easy)). Qed.

Theorem row_10_encodes : encodes_row 10 kpke_encode_row_10.
Proof. Timeout 20 exact (loop_encodes_row _ _ _ _ put_10_puts compress_10_is ltac:(easy)). Qed.

Theorem row_11_encodes : encodes_row 11 kpke_encode_row_11.
Proof. Timeout 20 exact (loop_encodes_row _ _ _ _ put_11_puts compress_11_is ltac:(easy)). Qed.

(** The last loop of [decrypt]. *)
Theorem message_encodes bound g v old : len old = 32 -> is_polynomial g -> bound <= 32767 ->
  (forall i, 0 <= i < 8 -> lanes_hold 32 bound (v i) g (32 * i)) ->
  for_each 0 8 (fun i m => splice m (4 * i) (splice (slice m (4 * i) 4) 0
    (digits 8 4 (compute VPCMPLTU_32u16 [0; field_compress_1 (v i)])))) old =
  encode (conversion_compress g 1) 1.
Proof.
  intros size valid room each. apply encodes_all; [easy |].
  pose proof (compressed_fit 1 g ltac:(easy) valid) as fits.
  apply (encodes_by_rounds _ 1 _ 4 8); [easy .. |]. intros i a round so_far.
  pose proof (compress_1_is _ _ _ _ (each i round) room valid round) as bits.
  rewrite splice_over by reflexivity.
  revert bits. generalize (field_compress_1 (v i)). intros w bits.
  replace (compute VPCMPLTU_32u16 [0; w]) with (vector 1 32 (lane 16 w)).
  - rewrite <- (Z.add_0_r (32 * i)) in bits. apply (traces_numbers _ 1) in bits; [| easy ..].
    eapply (encodes_by_word _ 1 _ (32 * i) (4 * i) 0 4); [follow | exact so_far | lia | by_running].
  - cbv beta iota zeta delta [compute nth]. rewrite !vector_tabulate. f_equal. apply tabulate_ext.
    intros l inside. rewrite lane_of_zero, bits by assumption.
    pose proof (any_item _ _ _ (32 * i + l) fits eq_refl) as bit.
    destruct (Z.ltb_spec 0 (item (conversion_compress g 1) (32 * i + l))); cbn [Z.b2z]; lia.
Qed.
