(** Checks the permutations of jasmin/keccak/: of one state, of four, and of four beside one. *)

From Tacit Require Import Code.Kernels.Permutation Generated.MlkemAvx2.

Theorem one_way : kernel code function_permute_x1 (permutes [1%nat]).
Proof. check_kernel check_permutation_sound. Qed.

Theorem four_ways : kernel code function_permute_x4 (permutes [4%nat]).
Proof. check_kernel check_permutation_sound. Qed.

Theorem five_ways : kernel code function_permute_x5 (permutes [4; 1]%nat).
Proof. check_kernel check_permutation_sound. Qed.
