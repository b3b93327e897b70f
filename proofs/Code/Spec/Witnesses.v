(** The hypotheses of the theorems about the specification can be met, on ML-KEM-512's vector. *)

From Tacit Require Import Code.Spec.Kem Code.Spec.Vectors Generated.Published.
Import mlkem512.

Lemma all_by_running (P : Z -> Prop) (test : Z -> bool) a :
  (forall x, test x = true -> P x) -> forallb test a = true -> Forall P a.
Proof. rewrite forallb_forall, Forall_forall. auto. Qed.

Ltac array_by_running bound :=
  split; [by_running | apply (all_by_running _ (fun x => (0 <=? x) && (x <? bound)))];
  [intros x; now rewrite andb_true_iff, Z.leb_le, Z.ltb_lt | by_running].

Example small_noise : len z = 32 /\ array_of 32 256 msg /\ noise_is_small ml_kem_512 fuel d z msg.
Proof.
  split; [reflexivity | split; [array_by_running 256 |]].
  apply (all_by_running _ (fun x => magnitude x <? 832)); [intros x; apply Z.ltb_lt | by_running].
Qed.

Example failed_reencryption :
  len sk = 768 * 2 + 96 /\ len ct_n = ciphertext_size ml_kem_512 /\
  passes_hash_check ml_kem_512 sk /\ ct_n <> snd (reencryption ml_kem_512 fuel sk ct_n).
Proof.
  split; [| split; [| split]]; [unfold passes_hash_check; by_running .. |].
  assert (differ : forall a b,
    (if list_eq_dec Z.eq_dec a b then true else false) = false -> a <> b).
  { intros a b. now destruct list_eq_dec. }
  apply differ. by_running.
Qed.

Example good_encapsulation_key :
  array_of (384 * 2 + 32) 256 pk /\ passes_modulus_check ml_kem_512 pk.
Proof.
  split; [array_by_running 256 |]. intros i inside. apply Z.ltb_lt. revert i inside.
  apply all_pass_true. by_running.
Qed.

(** Its last coefficient is q itself. *)
Example bad_encapsulation_key (ek := splice pk 765 [0; 16; 208]) :
  array_of (384 * 2 + 32) 256 ek /\ ~ passes_modulus_check ml_kem_512 ek.
Proof.
  split; [array_by_running 256 |]. intros passes. apply (Z.lt_irrefl q).
  replace q with (packed ek 12 511) at 1 by by_running. now apply passes.
Qed.

Example bad_decapsulation_key (dk := update sk 1599 (255 - item sk 1599)) :
  len dk = 768 * 2 + 96 /\ ~ passes_hash_check ml_kem_512 dk.
Proof. split; [by_running | now vm_compute]. Qed.
