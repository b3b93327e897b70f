(** Proves that the shipped code reduces, compresses and decompresses polynomials as the
    specification does. Each width must pass the factor that Field.v tries on every residue. *)

From Tacit Require Export Code.Equal.Field Code.Equal.Packing.

Theorem reduce_is f : bounded 32767 f -> Portable.poly_reduce f = residues f.
Proof.
  intros [size small]. cbv beta zeta delta [Portable.poly_reduce Portable.N].
  rewrite (in_place 256 (fun x => Portable.field_canonical x _)) by assumption.
  apply tabulate_ext. intros i inside. apply reductions_are_exact.
  enough (-32767 <= item f i <= 32767) by lia. rewrite Forall_forall in small.
  apply small, (nth_In (n := Z.to_nat i) f 0). unfold len in size. lia.
Qed.

Lemma poly_compress_is d f : 1 <= d < 12 -> bounded 32767 f ->
  Portable.poly_compress f d (compression_factor d) = conversion_compress (residues f) d.
Proof.
  intros width small. cbv beta zeta delta [Portable.poly_compress Portable.N].
  rewrite reduce_is, compress_each by assumption.
  rewrite (in_place 256 (fun x => Portable.field_compress x d _ _)) by apply polynomial_is.
  apply tabulate_ext. intros i inside. apply compress_is_exact; [assumption |].
  apply (array_item 256); [apply polynomial_is | assumption].
Qed.

Lemma poly_decompress_is d f : 1 <= d < 12 -> array_of 256 (2 ^ d) f ->
  Portable.poly_decompress f d = conversion_decompress f d.
Proof.
  intros width valid. cbv beta zeta delta [Portable.poly_decompress Portable.N].
  rewrite (in_place 256 (fun y => Portable.field_decompress y d _)), decompress_each by apply valid.
  apply tabulate_ext. intros i inside. apply decompress_is_exact; [assumption |].
  now apply (array_item 256).
Qed.

Lemma compress_and_encode_is d factor old f :
  In d [1; 4; 5; 10; 11] -> factor = compression_factor d -> len old = 32 * d -> bounded 32767 f ->
  Portable.serialize_encode_bits old (Portable.poly_compress f d factor) d =
  conversion_byte_encode (blank (32 * d)) (conversion_compress (residues f) d) d.
Proof.
  intros listed -> size small. cbn [In] in listed. assert (width : 1 <= d < 12) by lia.
  rewrite poly_compress_is by assumption. apply encode_bits_is; [cbn [In]; lia | assumption |].
  destruct (compress_fits d (residues f) width (polynomial_is _)) as [length fits].
  split; [assumption |]. eapply Forall_impl; [| exact fits]. cbv beta. lia.
Qed.

Lemma decode_and_decompress_is d old a :
  In d [1; 4; 5; 10; 11] -> len old = 256 -> array_of (32 * d) 256 a ->
  Portable.poly_decompress (Portable.serialize_decode_bits old a d) d =
  conversion_decompress (conversion_byte_decode a d) d.
Proof.
  intros listed size valid. cbn [In] in listed. assert (width : 1 <= d < 12) by lia.
  pose proof (fun i => packed_range a d i ltac:(lia)) as fits.
  pose proof (Z.pow_le_mono_r 2 d 11 eq_refl ltac:(lia)) as below_q.
  rewrite decode_bits_is, decode_small; [| lia | | cbn [In]; lia | assumption ..].
  - apply poly_decompress_is; [assumption | now apply array_tabulate].
  - intros i _. specialize (fits i). unfold q. lia.
Qed.

(** * The widths of the parameter sets *)

Local Opaque Portable.serialize_encode_bits Portable.serialize_decode_bits
  Portable.poly_compress Portable.poly_decompress.

(** These match the unfolded code by its text. Given another width, Coq would try to run it. *)
Local Ltac unfolded := lazymatch goal with |- _ -> _ -> ?code = _ => eval cbv in code end.

Local Ltac compresses d :=
  lazymatch unfolded with
  | Portable.serialize_encode_bits ?old (Portable.poly_compress ?f ?d' ?factor) ?d'' =>
      constr_eq d d'; constr_eq d d'';
      exact (compress_and_encode_is d factor old f ltac:(cbn; tauto) eq_refl)
  end.

Local Ltac decompresses d :=
  lazymatch unfolded with
  | Portable.poly_decompress (Portable.serialize_decode_bits ?old ?a ?d') ?d'' =>
      constr_eq d d'; constr_eq d d'';
      exact (decode_and_decompress_is d old a ltac:(cbn; tauto))
  end.

Theorem compress_and_encode_1_is old f : len old = 32 * 1 -> bounded 32767 f ->
  fst (Portable.serialize_compress_and_encode_1 old f) =
  conversion_byte_encode (blank (32 * 1)) (conversion_compress (residues f) 1) 1.
Proof. compresses 1. Qed.

Theorem compress_and_encode_4_is old f : len old = 32 * 4 -> bounded 32767 f ->
  fst (Portable.serialize_compress_and_encode_4 old f) =
  conversion_byte_encode (blank (32 * 4)) (conversion_compress (residues f) 4) 4.
Proof. compresses 4. Qed.

Theorem compress_and_encode_5_is old f : len old = 32 * 5 -> bounded 32767 f ->
  fst (Portable.serialize_compress_and_encode_5 old f) =
  conversion_byte_encode (blank (32 * 5)) (conversion_compress (residues f) 5) 5.
Proof. compresses 5. Qed.

Theorem compress_and_encode_10_is old f : len old = 32 * 10 -> bounded 32767 f ->
  fst (Portable.serialize_compress_and_encode_10 old f) =
  conversion_byte_encode (blank (32 * 10)) (conversion_compress (residues f) 10) 10.
Proof. compresses 10. Qed.

Theorem compress_and_encode_11_is old f : len old = 32 * 11 -> bounded 32767 f ->
  fst (Portable.serialize_compress_and_encode_11 old f) =
  conversion_byte_encode (blank (32 * 11)) (conversion_compress (residues f) 11) 11.
Proof. compresses 11. Qed.

Theorem decode_and_decompress_1_is old a : len old = 256 -> array_of (32 * 1) 256 a ->
  Portable.serialize_decode_and_decompress_1 old a =
  conversion_decompress (conversion_byte_decode a 1) 1.
Proof. decompresses 1. Qed.

Theorem decode_and_decompress_4_is old a : len old = 256 -> array_of (32 * 4) 256 a ->
  Portable.serialize_decode_and_decompress_4 old a =
  conversion_decompress (conversion_byte_decode a 4) 4.
Proof. decompresses 4. Qed.

Theorem decode_and_decompress_5_is old a : len old = 256 -> array_of (32 * 5) 256 a ->
  Portable.serialize_decode_and_decompress_5 old a =
  conversion_decompress (conversion_byte_decode a 5) 5.
Proof. decompresses 5. Qed.

Theorem decode_and_decompress_10_is old a : len old = 256 -> array_of (32 * 10) 256 a ->
  Portable.serialize_decode_and_decompress_10 old a =
  conversion_decompress (conversion_byte_decode a 10) 10.
Proof. decompresses 10. Qed.

Theorem decode_and_decompress_11_is old a : len old = 256 -> array_of (32 * 11) 256 a ->
  Portable.serialize_decode_and_decompress_11 old a =
  conversion_decompress (conversion_byte_decode a 11) 11.
Proof. decompresses 11. Qed.
