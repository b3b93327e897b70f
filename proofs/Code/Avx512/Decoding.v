(** Proves that the AVX-512 code makes the specification's polynomials from bytes: those of keys,
    ciphertexts and messages, and noise. *)

From Tacit Require Export Code.Vector.Writing.
From Tacit Require Import Generated.MlkemAvx512Gallina.

(** Follows the bits of a [fetch] from [a], whose length [size] gives. *)
Local Ltac fetched a size :=
  pose proof (traces_bytes a) as input;
  cbv beta zeta delta [serialize_fetch_1 serialize_fetch_4 serialize_fetch_5 serialize_fetch_6
    serialize_fetch_10 serialize_fetch_11 serialize_fetch_12 serialize_split_1 serialize_split_4
    serialize_split_5 serialize_split_6 serialize_split_10 serialize_split_11 serialize_split_12];
  rewrite size; follow.

(** * Keys *)

Theorem decode_unpacks old a :
  len old = 256 -> len a = 384 -> serialize_decode old a = tabulate 256 (packed a 12).
Proof.
  intros room size. cbv beta zeta delta [serialize_decode].
  by_cells cells_are. intros i round.
  eapply (traced_numbers a 0 12 32 0 (32 * i)); [fetched a size | easy |].
  for_all i round. by_running.
Qed.

(** * Ciphertexts and messages *)

Definition decompresses (d size : Z) (code : list Z -> Z -> Z) : Prop :=
  forall a i, len a = size -> 0 <= i < 8 ->
  lanes_hold 32 3328 (code a i) (decompressed d a) (32 * i).

Lemma fraction_decompresses d a i x t : is_width d -> 0 <= i < 8 ->
  traces a 8 0 x t -> places 16 32 16 (15 - d) d (32 * i) t = true ->
  lanes_hold 32 3328 (compute VPMULHRS_32u16 [x; compute VPBROADCAST_32u16 [Q]])
    (decompressed d a) (32 * i).
Proof.
  intros listed round each checked. apply lanes_decompressed; [assumption | lia |]. intros l inside.
  assert (fraction : is_lane x l (packed a d (32 * i + l) * 2 ^ (15 - d))).
  { red. rewrite <- 2 low_bits_lane. f_equal. red in listed.
    apply (places_is_right a 8 0 _ _ _ _ _ 0 _ x t each checked); lia. }
  lane_value inside. reflexivity.
Qed.

Local Ltac by_fraction :=
  intros a i size round;
  lazymatch goal with |- lanes_hold _ _ (?code a i) _ _ => cbv beta zeta delta [code] end;
  simple eapply fraction_decompresses;
    [red; lia | assumption | fetched a size | for_all i round; by_running].

Lemma decompress_1_holds : decompresses 1 64 serialize_decompress_1.
Proof. by_fraction. Qed.

Lemma decompress_4_holds : decompresses 4 128 serialize_decompress_4.
Proof. by_fraction. Qed.

Lemma decompress_5_holds : decompresses 5 160 serialize_decompress_5.
Proof. by_fraction. Qed.

Lemma decompress_10_holds : decompresses 10 320 serialize_decompress_10.
Proof. by_fraction. Qed.

Lemma decompress_11_holds : decompresses 11 352 serialize_decompress_11.
Proof. by_fraction. Qed.

(** The message is the first half of [m]. *)
Theorem message_holds m i : len m = 64 -> 0 <= i < 8 ->
  lanes_hold 32 3328 (serialize_decompress_1 m i) (decompressed 1 (slice m 0 32)) (32 * i).
Proof.
  replace (decompressed 1 (slice m 0 32)) with (decompressed 1 m); [apply decompress_1_holds |].
  unfold decompressed. rewrite !decode_packed by easy. f_equal. apply tabulate_ext.
  intros n inside. now rewrite packed_front by lia.
Qed.

Lemma vectors_written bound old v g : len old = 8 ->
  (forall i, 0 <= i < 8 -> lanes_hold 32 bound (v i) g (32 * i)) ->
  vectors_hold bound (for_each 0 8 (fun i f => update f i (v i)) old) g.
Proof.
  intros size each. rewrite (fill_by 0 8 _ v) by easy. split; [now apply len_tabulate |].
  intros i inside. rewrite item_tabulate; auto.
Qed.

Definition decodes_row (d : Z) (code : list Z -> list Z -> list Z) : Prop :=
  forall old a, len old = 8 -> len a = 32 * d -> vectors_hold 3328 (code old a) (decompressed d a).

Lemma loop_decodes_row d code : decompresses d (32 * d) code ->
  decodes_row d (fun old a => for_each 0 8 (fun i f => update f i (code a i)) old).
Proof. intros each old a room size. apply vectors_written; auto. Qed.

Theorem row_4_decodes : decodes_row 4 kpke_decode_row_4.
Proof. Timeout 20 exact (loop_decodes_row 4 _ decompress_4_holds). Qed.

Theorem row_5_decodes : decodes_row 5 kpke_decode_row_5.
Proof. Timeout 20 exact (loop_decodes_row 5 _ decompress_5_holds). Qed.

Theorem row_10_decodes : decodes_row 10 kpke_decode_row_10.
Proof. Timeout 20 exact (loop_decodes_row 10 _ decompress_10_holds). Qed.

Theorem row_11_decodes : decodes_row 11 kpke_decode_row_11.
Proof. Timeout 20 exact (loop_decodes_row 11 _ decompress_11_holds). Qed.

(** * Noise *)

Definition samples (eta : Z) (code : list Z -> Z -> Z) : Prop :=
  forall prf i, 64 * eta <= len prf -> 0 <= i < 8 ->
  lanes_hold 32 3 (code prf i) (sampling_sample_poly_cbd (slice prf 0 (64 * eta)) eta) (32 * i).

(** The bits of an index above its [2 * eta] are junk, which the table must ignore. *)
Lemma table_samples eta a i lower upper x t : 0 <= eta <= 3 -> 0 <= i < 8 ->
  traces a 8 0 x t -> places 16 32 (2 * eta) 0 (2 * eta) (32 * i) t = true ->
  (let table := from_digits 512 [lower; upper] in
   all_pass 64 (fun n => counts_to eta (low_bits (2 * eta) n) (lane 16 table n))) = true ->
  lanes_hold 32 3 (compute VPERMT2W_512 [lower; x; upper])
    (sampling_sample_poly_cbd a eta) (32 * i).
Proof.
  intros few round each checked table. cbv zeta in table. rewrite all_pass_true in table.
  apply lanes_centered; [lia .. |]. intros l inside. apply counts_to_true.
  cbv beta iota zeta delta [compute nth permuted]. rewrite lane_each_lane, low_bits_lane by easy.
  replace (packed a (2 * eta) (32 * i + l)) with (low_bits (2 * eta) (lane 16 x l mod 64)).
  - now apply table, Z.mod_pos_bound.
  - transitivity (low_bits (2 * eta) (lane 16 x l));
      [rewrite <- (low_bits_mod 6); [bit_by_bit | easy] |].
    rewrite <- Z.mul_1_r. apply (places_is_right a 8 0 _ _ _ _ _ 0 _ x t each checked); lia.
Qed.

Local Ltac by_table :=
  intros prf i long round;
  lazymatch goal with |- lanes_hold _ _ (?code prf i) (_ (slice _ _ ?count) _) _ =>
    cbv beta zeta delta [code]; let n := eval cbv in count in change count with n in *;
    pose proof (len_slice prf 0 n ltac:(easy) ltac:(easy) long) as whole;
    revert whole; generalize (slice prf 0 n)
  end;
  intros a size;
  simple eapply table_samples;
    [easy | assumption | fetched a size | for_all i round; by_running | by_running].

Theorem binomial_4_samples : samples 2 sample_binomial_4.
Proof. by_table. Qed.

Theorem binomial_6_samples : samples 3 sample_binomial_6.
Proof. by_table. Qed.
