(** Runs the symbolic safety checker on the code with SHA-NI. *)

From Tacit Require Import Code.Symbolic.Soundness Code.Checks.Claims.
From Tacit Require Import Generated.Sha256Shani Generated.Sha256ShaniContracts.

Lemma safe_64 : Forall (safe 64 code) (exports code).
Proof. apply (no_refusals_sound _ _ annotations). vm_compute. reflexivity. Qed.

Lemma all : Forall (safe_everywhere code) (exports code).
Proof. apply on_each_width. exact (Forall_cons 64 safe_64 (Forall_nil _)). Qed.
