(** Proves that the shipped loops that pack and unpack numbers of d bits are ByteEncode and
    ByteDecode, but for the reduction mod q. The checker of Regrouping.v follows their bits. *)

From Tacit Require Export Code.Equal.Filling Code.Equal.Regrouping Code.Equal.Residues.

Lemma encode_regroups f d : 0 < d -> encode f d = tabulate (32 * d) (regrouped f d 8).
Proof.
  intros positive. apply settled_table. split; [now apply len_encode |]. intros k inside.
  apply regrouped_is; [lia | exact (array_item _ _ _ _ (encode_bytes f d positive) inside) |].
  intros b bit. rewrite <- (stream_at _ 8 k b) by assumption. apply encode_bit. lia.
Qed.

Lemma packed_regroups a d : packed a d = regrouped a 8 d.
Proof. reflexivity. Qed.

Section Loops.
  Local Strategy 1 [for_each tabulate filled slice update item].
  Local Opaque Z.lor Z.land Z.shiftl Z.shiftr signed_bits.

  Theorem encode_bits_is d old f :
    In d [1; 4; 5; 10; 11; 12] -> len old = 32 * d -> array_of 256 (2 ^ d) f ->
    Portable.serialize_encode_bits old f d = conversion_byte_encode (blank (32 * d)) f d.
  Proof.
    intros listed size valid. assert (width : 1 <= d <= 12) by (cbn in listed; lia).
    rewrite encode_into, encode_regroups by (try apply len_filled; lia).
    apply settled_table. cbv beta zeta delta [Portable.serialize_encode_bits].
    apply (settled_by_blocks _ _ d); [lia .. |]. intros i b inside so_far.
    assert (room : 0 <= d * i /\ d * i + d <= 32 * d) by nia.
    apply settled_by_updates; [divisions .. | |].
    - destruct (Z.leb_spec 8 d); [| now replace (d * i + d / 8 * 8) with (d * i) by divisions].
      replace (d / 8 * 8) with 8 by divisions.
      apply settled_by_copy; [lia | lia | reflexivity | assumption |].
      repeat destruct listed as [<- | listed]; [try (exfalso; lia); trace_bits valid (8 * i) .. |].
      contradiction.
    - repeat destruct listed as [<- | listed]; [trace_bits valid (8 * i) .. | contradiction].
  Qed.

  Theorem decode_bits_is d old a :
    In d [1; 4; 5; 10; 11; 12] -> len old = 256 -> array_of (32 * d) 256 a ->
    Portable.serialize_decode_bits old a d = tabulate 256 (packed a d).
  Proof.
    intros listed size valid. pose proof (proj1 valid) as length. rewrite packed_regroups.
    apply settled_table. cbv beta zeta delta [Portable.serialize_decode_bits].
    apply (settled_by_blocks _ _ 8); [lia .. |]. intros i b inside so_far.
    apply settled_by_updates; [lia .. | now rewrite Z.add_0_r |].
    repeat destruct listed as [<- | listed]; [.. | contradiction];
      lazymatch goal with |- context [slice a ?start 8] =>
        try rewrite (slice_items a) by lia; trace_bits valid start
      end.
  Qed.

  Theorem spread_sixes_is old a : len old = 256 -> array_of 193 256 a ->
    settled (fun i x => low_bits 6 x = packed a 6 i) 256 256 (Portable.sample_spread_sixes old a).
  Proof.
    intros size valid. pose proof (proj1 valid) as length. rewrite packed_regroups.
    cbv beta zeta delta [Portable.sample_spread_sixes].
    apply (settled_by_blocks _ _ 4); [lia .. |]. intros i b inside so_far.
    apply settled_by_updates; [lia .. | now rewrite Z.add_0_r |].
    rewrite (slice_items a) by lia. trace_bits valid (3 * i).
  Qed.
End Loops.

Theorem decode_bounded a : bounded 4096 (tabulate 256 (packed a 12)).
Proof.
  split; [now apply len_tabulate |]. apply Forall_tabulate. intros i _.
  pose proof (packed_range a 12 i) as fits. lia.
Qed.

Lemma residues_tabulate f : residues (tabulate 256 f) = polynomial f.
Proof. apply tabulate_ext. intros i inside. now rewrite item_tabulate. Qed.

Theorem decode_residues a : residues (tabulate 256 (packed a 12)) = conversion_byte_decode a 12.
Proof. rewrite decode_packed by lia. apply residues_tabulate. Qed.
