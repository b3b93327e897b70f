(** How far compression moves a coefficient, and how much noise a message's bit survives. Both are
    checked on every number below q. *)

From Tacit Require Export Code.Spec.Encoding.

Definition compress_one d x :=
  ((2 * low_bits 32 (Z.shiftl x d) + Q) / 6658) mod low_bits 32 (Z.shiftl 1 d).
Definition decompress_one d y := Z.shiftr (y * Q + low_bits 32 (Z.shiftl 1 (d - 1))) d.

Lemma compress_each f d :
  conversion_compress f d = tabulate 256 (fun i => compress_one d (item f i)).
Proof. now apply (fill 256 (fun i => compress_one d (item f i))). Qed.

Lemma decompress_each f d :
  conversion_decompress f d = tabulate 256 (fun i => decompress_one d (item f i)).
Proof. now apply (fill 256 (fun i => decompress_one d (item f i))). Qed.

Global Opaque conversion_compress conversion_decompress.

Lemma one_coefficient d x : 1 <= d < 12 -> 0 <= x < q ->
  let y := compress_one d x in let back := decompress_one d y in
  0 <= y < Z.min (2 ^ d) q /\ 0 <= back < q /\ magnitude (back - x) <= (q + 2 ^ d) / 2 ^ (d + 1).
Proof.
  assert (table : all_pass 11 (fun e => let d := e + 1 in
    let limit := Z.min (2 ^ d) q in let error := (q + 2 ^ d) / 2 ^ (d + 1) in
    all_pass q (fun x => let y := compress_one d x in let back := decompress_one d y in
      (0 <=? y) && (y <? limit) && (0 <=? back) && (back <? q) && (magnitude (back - x) <=? error)))
    = true) by vm_cast_no_check (eq_refl true).
  intros width inside. rewrite all_pass_true in table. specialize (table (d - 1) ltac:(lia)).
  cbv zeta in *. rewrite Z.sub_add, all_pass_true in table. specialize (table x inside).
  rewrite !andb_true_iff, !Z.leb_le, !Z.ltb_lt in table. tauto.
Qed.

Section Polynomial.
  Variables (d : Z) (f : list Z) (width : 1 <= d < 12) (valid : is_polynomial f).
  Let each i inside := one_coefficient d (item f i) width (array_item _ _ _ _ valid inside).

  Lemma compress_fits : array_of 256 (Z.min (2 ^ d) q) (conversion_compress f d).
  Proof. rewrite compress_each. apply array_tabulate; [lia |]. intros i inside. now apply each. Qed.

  Lemma decompress_is : is_polynomial (conversion_decompress (conversion_compress f d) d).
  Proof.
    rewrite decompress_each, compress_each. apply array_tabulate; [lia |]. intros i inside.
    rewrite item_tabulate by assumption. now apply each.
  Qed.

  Theorem rounding_is_small :
    Forall (fun x => magnitude x <= (q + 2 ^ d) / 2 ^ (d + 1)) (rounding d f).
  Proof.
    unfold rounding. with_strategy transparent [minus] unfold minus.
    apply Forall_tabulate. intros i inside. rewrite decompress_each, compress_each.
    rewrite !item_tabulate by assumption. unfold magnitude. rewrite Zmod_mod. now apply each.
  Qed.
End Polynomial.

Lemma one_bit b x : 0 <= b < 2 -> 0 <= x < q -> magnitude x < 832 ->
  compress_one 1 ((x + decompress_one 1 b) mod q) = b.
Proof.
  assert (table : all_pass 2 (fun b => all_pass q (fun x =>
    (832 <=? magnitude x) || (compress_one 1 ((x + decompress_one 1 b) mod q) =? b))) = true)
    by vm_cast_no_check (eq_refl true).
  intros bit inside small. rewrite all_pass_true in table. specialize (table b bit).
  rewrite all_pass_true in table. specialize (table x inside).
  rewrite orb_true_iff, Z.leb_le, Z.eqb_eq in table. lia.
Qed.

Definition lifted (m : list Z) := conversion_decompress (conversion_byte_decode m 1) 1.

Theorem message_survives m noise :
  array_of 32 256 m -> is_polynomial noise -> Forall (fun x => magnitude x < 832) noise ->
  encode (conversion_compress (plus noise (lifted m)) 1) 1 = m.
Proof.
  intros bytes valid small. rewrite <- (encode_packed m 1 eq_refl bytes) at 2.
  apply (f_equal (fun f => encode f 1)). rewrite compress_each. apply tabulate_ext. intros i inside.
  assert (bits : forall j, 0 <= packed m 1 j < 2) by (intros j; now apply (packed_range m 1)).
  change (plus ?f ?g) with (tabulate 256 (fun i => (item f i + item g i) mod q)). unfold lifted.
  rewrite decompress_each, decode_small, !item_tabulate; try lia.
  - apply one_bit; [apply bits | now apply (array_item 256) |]. rewrite Forall_forall in small.
    apply small, (nth_In (n := Z.to_nat i) noise 0). destruct valid. unfold len in *. lia.
  - intros j _. specialize (bits j). unfold q. lia.
Qed.
