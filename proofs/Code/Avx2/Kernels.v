(** Proves of the Gallina of the AVX2 NTT and its inverse what Kernels/Avx2Ntt.v finds about their
    IR. *)

From Tacit Require Import Code.Vector.Transfer.
From Tacit Require Code.Kernels.Avx2Ntt Generated.MlkemAvx2Link.

(** If the one argument is 256 unsigned numbers, [code] gives what is left in it. *)
Definition left_by (code : list Z -> list Z) (given left : store) : Prop :=
  forall a, array_of 256 65536 a -> given = [map Some a] -> left = [map Some (code a)].

Lemma transform_carried shipped code turns specified scale before after :
  kinds shipped = [Kind (Unsigned 16) Flat (Some 256)] ->
  (forall fuel a, Specified.before shipped fuel [Row a] (eq [Row (code a)])) ->
  gives shipped turns -> transforms specified scale before after turns ->
  transforms specified scale before after (left_by code).
Proof.
  intros kind model carried kernel f small. destruct (kernel f small) as (g & runs & rest).
  exists g. split; [| exact rest]. intros a valid same. rewrite same in runs.
  assert (map flat [Row (code a)] = map read [shorts g]) as [= ->].
  { apply (carried _ _ runs 65%nat [Row a]); [lia | apply model | | | reflexivity].
    - rewrite kind. constructor; [now apply (row_kind 16) | constructor].
    - cbn [map]. now rewrite read_written. }
  unfold shorts, read. now rewrite !map_map.
Qed.

Theorem forward_carried : transforms ntt_ntt 1 3328 18298 (left_by MlkemAvx2Gallina.ntt).
Proof.
  transfer MlkemAvx2Link.linked Avx2Ntt.forward as (turns & kernel & carried).
  revert carried kernel. now apply transform_carried.
Qed.

Theorem inverse_carried :
  transforms ntt_ntt_inverse 128 2963 15656 (left_by MlkemAvx2Gallina.inverse_ntt).
Proof.
  transfer MlkemAvx2Link.linked Avx2Ntt.inverse as (turns & kernel & carried).
  revert carried kernel. now apply transform_carried.
Qed.
