(** Proves what the shipped arithmetic mod q computes: the Montgomery product by algebra, and the
    reductions, compression and decompression on each of their inputs. *)

From Tacit Require Export Code.Spec.Compression.
From Tacit Require Import Generated.MlkemPortableGallina.

Lemma signed_16 x : signed_bits 16 x = (x + 32768) mod 65536 - 32768.
Proof. unfold signed_bits, low_bits. now rewrite Z.land_ones. Qed.

Lemma high_product_exact a b : -32768 <= a < 32768 -> -32768 <= b < 32768 ->
  field_high_product a b = a * b / 65536.
Proof.
  intros first second. unfold field_high_product. rewrite signed_16, Z.shiftr_div_pow2 by easy.
  assert (product : -1073741824 <= a * b <= 1073741824) by nia.
  change (2 ^ 16) with 65536. divisions.
Qed.

Theorem multiply_is_montgomery a b : -32768 <= a < 32768 -> -32768 <= b < 32768 ->
  exists t, -32768 <= t < 32768 /\ 65536 * field_multiply a b = a * b - t * q.
Proof.
  intros first second. unfold field_multiply, q. change FIELD_Q with 3329.
  set (t := signed_bits 16 _). exists t.
  assert (wrapped : forall x, exists k, signed_bits 16 x = x + 65536 * k).
  { intros x. exists (- ((x + 32768) / 65536)). rewrite signed_16. divisions. }
  assert (small : -32768 <= t < 32768) by (unfold t; rewrite signed_16; divisions).
  assert (exists k, t * 3329 = a * b + k * 65536) as [k cancels].
  { unfold t. destruct (wrapped (b * Q_INVERSE)) as [i ->].
    destruct (wrapped (a * (b * Q_INVERSE + 65536 * i))) as [j ->].
    exists (3329 * (a * i + j) - 169 * a * b). unfold Q_INVERSE. ring. }
  rewrite !high_product_exact, cancels, Z.div_add; lia.
Qed.

Theorem reductions_are_exact a : -32768 <= a < 32768 ->
  field_reduce a field_opaque_zero = (a + 1664) mod q - 1664 /\
  field_canonical a field_opaque_zero = a mod q.
Proof.
  assert (table : all_pass 256 (fun high => all_pass 256 (fun low =>
    let a := 256 * high + low - 32768 in
    (field_reduce a 0 =? (a + 1664) mod q - 1664) && (field_canonical a 0 =? a mod q))) = true)
    by vm_cast_no_check (eq_refl true).
  intros inside. rewrite all_pass_true in table.
  specialize (table (a / 256 + 128) ltac:(divisions)). rewrite all_pass_true in table.
  specialize (table (a mod 256) ltac:(divisions)). cbv zeta in table.
  replace (256 * (a / 256 + 128) + a mod 256 - 32768) with a in table by divisions.
  now rewrite andb_true_iff, !Z.eqb_eq in table.
Qed.

Definition compression_factor (d : Z) : Z := (2 ^ (d + 12) + q / 2) / q.

Theorem compress_is_exact d x : 1 <= d < 12 -> 0 <= x < q ->
  field_compress x d (compression_factor d) field_opaque_zero = compress_one d x.
Proof.
  assert (table : all_pass 11 (fun e => let d := e + 1 in let factor := compression_factor d in
    all_pass q (fun x => field_compress x d factor field_opaque_zero =? compress_one d x)) = true)
    by vm_cast_no_check (eq_refl true).
  intros width inside. rewrite all_pass_true in table. specialize (table (d - 1) ltac:(lia)).
  cbv zeta in table. rewrite Z.sub_add, all_pass_true in table. now apply Z.eqb_eq, table.
Qed.

Theorem decompress_is_exact d y : 1 <= d < 12 -> 0 <= y < 2 ^ d ->
  field_decompress y d field_opaque_zero = decompress_one d y.
Proof.
  assert (table : all_pass 11 (fun e => all_pass (2 ^ (e + 1)) (fun y =>
    field_decompress y (e + 1) field_opaque_zero =? decompress_one (e + 1) y)) = true)
    by vm_cast_no_check (eq_refl true).
  intros width inside. rewrite all_pass_true in table. specialize (table (d - 1) ltac:(lia)).
  rewrite Z.sub_add, all_pass_true in table. now apply Z.eqb_eq, table.
Qed.
