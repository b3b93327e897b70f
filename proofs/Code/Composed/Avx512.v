(** Proves the claims of Exports/KemAvx512.v about the AVX-512 code: its exports are linked to the
    models of Avx512Models.v, and its permutation and its parser meet their contracts. *)

From Tacit Require Import Code.Composed.Avx512Models.
From Tacit Require Code.Avx512.Keccak Code.Avx512.Parsing.
From Tacit Require Generated.MlkemAvx512 Generated.MlkemAvx512Link.

Local Instance kernels : hashing :=
  Build_hashing Avx512.Keccak.eight_permuted Avx512.Parsing.batch_parses.

(** This is quick when the two sides agree. When they differ, Coq would try to run them. *)
Lemma all_upheld p suffix :
  In (p, suffix) [(ml_kem_512, "_2"); (ml_kem_768, "_3"); (ml_kem_1024, "_4")]%string ->
  upheld (avx512_set_claims p suffix) MlkemAvx512.code.
Proof.
  intros paired. apply (set_upheld _ _ _ _ (in_map fst _ _ paired) MlkemAvx512Link.linked).
  destruct paired as [same | [same | [same | []]]]; apply pair_equal_spec in same as [<- <-];
    match goal with |- ?extracted = _ => exact_no_check (eq_refl extracted) end.
Timeout 60 Qed.

Theorem all : Forall (meets avx512_claims MlkemAvx512.code) (exports MlkemAvx512.code).
Proof.
  apply all_meet; [| now split].
  apply Forall_app. split; [| apply Forall_app; split]; apply all_upheld; auto using in_eq, in_cons.
Qed.
