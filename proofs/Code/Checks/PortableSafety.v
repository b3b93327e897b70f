(** Runs the safety checker on portable ML-KEM and Kyber. *)

From Tacit Require Import Code.Safety.Soundness Code.Checks.Claims.
From Tacit Require Import Generated.MlkemPortable Generated.MlkemPortableHints.

Definition claimed : list export := fixed_lengths code.

Lemma safe_32 : Forall (safe 32 code) claimed.
Proof. apply (all_safe_sound _ _ hints). vm_cast_no_check (eq_refl true). Qed.

Lemma safe_64 : Forall (safe 64 code) claimed.
Proof. apply (all_safe_sound _ _ hints). vm_cast_no_check (eq_refl true). Qed.

Lemma all : Forall (safe_everywhere code) claimed.
Proof.
  apply on_each_width. repeat (constructor; [first [exact safe_32 | exact safe_64] |]). constructor.
Qed.
