(** Proves that the Gallina of the AVX2 NTT and of its inverse gives the specification's result,
    from what Kernels/Avx2Ntt.v finds about their IR. *)

From Tacit Require Export Code.Vector.Butterflies Code.Avx2.Products.
From Tacit Require Code.Avx2.Kernels.
From Tacit Require Import Generated.MlkemAvx2Gallina.

(** The signed numbers that unsigned cells hold. *)
Definition coefficients (cells : list Z) : list Z := tabulate 256 (fun n => signed (item cells n)).

Lemma kernel_holds specified scale before after (code : list Z -> list Z) fuel f g result :
  Statements.transforms specified scale before after (Kernels.left_by code) ->
  (64 < fuel)%nat -> after < 32768 -> is_polynomial g -> cells_hold before f g ->
  (forall n, 0 <= n < 256 -> scale * item (specified fuel g) n == item result n) ->
  cells_hold after (code f) result.
Proof.
  intros kernel enough fits valid [shape held] wanted.
  destruct (kernel (coefficients f)) as (h & runs & [size small] & same).
  { split; [now apply len_tabulate | apply Forall_tabulate, held]. }
  replace (Residues.residues (coefficients f)) with g in same.
  2: { apply same_polynomial; [assumption | apply polynomial_is |]. intros n inside.
       unfold Residues.residues, coefficients. rewrite item_polynomial, item_tabulate by assumption.
       symmetry. now apply held. }
  assert (cells : code f = tabulate 256 (fun n => low_bits 16 (item h n))).
  { assert ([Statements.shorts h] = [map Some (code f)]) as [= given].
    { apply runs; [assumption |]. f_equal. rewrite <- (table_of_items 256 f) at 2 by apply shape.
      unfold Statements.shorts, coefficients. rewrite !map_tabulate. apply tabulate_ext.
      intros n inside. rewrite low_signed, low_bits_small; [easy .. |].
      now apply (array_item 256). }
    apply (f_equal (map (fun cell => match cell with Some x => x | None => 0 end))) in given.
    unfold Statements.shorts in given. rewrite !map_map, map_id in given.
    now rewrite <- given, <- map_tabulate, table_of_items. }
  rewrite cells. split; [apply array_tabulate; [easy | intros; now apply (low_bits_range 16)] |].
  intros n inside. rewrite item_tabulate, signed_low by assumption.
  apply stands_signed; [split | assumption].
  - rewrite Forall_forall in small. apply small, (@nth_In _ (Z.to_nat n) h 0).
    unfold len in size. lia.
  - rewrite <- wanted, <- (item_polynomial (item h)) by assumption.
    fold (Residues.residues h). now rewrite (same fuel), item_polynomial.
Qed.

Section Transforms.
  Variables (fuel : nat) (f g : list Z).
  Hypotheses (enough : (64 < fuel)%nat) (valid : is_polynomial g).

  Theorem forward_holds : cells_hold 3328 f g -> cells_hold 18298 (ntt f) (ntt_ntt fuel g).
  Proof.
    intros held. apply (kernel_holds _ _ _ _ _ fuel f g _ Kernels.forward_carried); [easy .. |].
    intros n _. now rewrite Z.mul_1_l.
  Qed.

  Theorem inverse_holds : cells_hold 2963 f (scaled inverse_scale g) ->
    cells_hold 15656 (inverse_ntt f) (ntt_ntt_inverse fuel g).
  Proof.
    intros held.
    apply (kernel_holds _ _ _ _ _ fuel f _ _ Kernels.inverse_carried enough eq_refl
             (polynomial_is _) held).
    intros n inside. fold (scaled inverse_scale g).
    rewrite (inverse_is_linear fuel inverse_scale g n enough valid inside), Z.mul_assoc.
    assert (cancels : 128 * inverse_scale == 1) by now split. now rewrite cancels, Z.mul_1_l.
  Qed.
End Transforms.
