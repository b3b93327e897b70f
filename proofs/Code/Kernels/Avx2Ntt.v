(** Checks the NTT and its inverse in AVX2, with the bounds that jasmin/mlkem/ntt.jinc states. *)

From Tacit Require Import Code.Kernels.Ntt Generated.MlkemAvx2.

Theorem forward : kernel code function_ntt (transforms ntt_ntt 1 3328 18298).
Proof. check_kernel check_forward_sound. Qed.

Theorem inverse : kernel code function_inverse_ntt (transforms ntt_ntt_inverse 128 2963 15656).
Proof. check_kernel check_inverse_sound. Qed.
