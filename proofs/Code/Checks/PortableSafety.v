(** Runs the safety checkers on portable ML-KEM and Kyber: the symbolic one where there are spans,
    and elsewhere that on ranges, which can bound the arithmetic. *)

From Tacit Require Import Code.Safety.Soundness Code.Symbolic.Soundness Code.Checks.Claims.
From Tacit Require Import Generated.MlkemPortable.
From Tacit Require Import Generated.MlkemPortableHints Generated.MlkemPortableContracts.

Lemma safe_32 : Forall (safe 32 code) (exports code).
Proof.
  apply (by_cases has_span).
  - apply (no_refusals_sound _ _ annotations). vm_compute. reflexivity.
  - apply (all_safe_sound _ _ hints). vm_cast_no_check (eq_refl true).
Qed.

Lemma safe_64 : Forall (safe 64 code) (exports code).
Proof.
  apply (by_cases has_span).
  - apply (no_refusals_sound _ _ annotations). vm_compute. reflexivity.
  - apply (all_safe_sound _ _ hints). vm_cast_no_check (eq_refl true).
Qed.

Lemma all : Forall (safe_everywhere code) (exports code).
Proof.
  apply on_each_width. exact (Forall_cons 32 safe_32 (Forall_cons 64 safe_64 (Forall_nil _))).
Qed.
