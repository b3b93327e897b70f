(** Runs the safety checker on ML-KEM with AVX2. *)

From Tacit Require Import Code.Safety.Soundness Code.Checks.Claims.
From Tacit Require Import Generated.MlkemAvx2 Generated.MlkemAvx2Hints.

(** Encapsulation and decapsulation with an expanded key, which sample no matrix. *)
Definition claimed : list export := with_name "c_expanded" (exports code).

Lemma safe_64 : Forall (safe 64 code) claimed.
Proof. apply (all_safe_sound _ _ hints). vm_cast_no_check (eq_refl true). Qed.

Lemma all : Forall (safe_everywhere code) claimed.
Proof.
  apply on_each_width. repeat (constructor; [exact safe_64 |]). constructor.
Qed.
