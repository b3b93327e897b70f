(** Rejection sampling ends for each entry of the matrix in ML-KEM-512's published vector. *)

From Tacit Require Import Code.Spec.Arrays Code.Spec.Expansion Generated.Published.

Example sampled_matrix : matrix_exists 2 (slice mlkem512.pk 768 32).
Proof.
  intros column row across down. exists 180. split; [lia |]. apply Z.leb_le.
  revert row down. apply all_pass_true. revert column across. apply all_pass_true.
  vm_cast_no_check (eq_refl true).
Qed.
