(** Proves that the exports of each parameter set are those of Generic.v. *)

From Tacit Require Export Code.Avx2.Generic.

Definition generic_exports p code :=
  (keypair p code, enc p code, dec p code, public_key_of_seed p code, dec_seed p code,
   expand_public p code, expand_secret p code, keypair_expanded p code, enc_expanded p code,
   dec_expanded p code, kyber_keypair p code, kyber_enc p code, kyber_dec p code).

(** This is quick when the two sides agree. When they differ, Coq would try to run them. *)
Ltac same_text := match goal with |- ?shipped = _ => exact_no_check (eq_refl shipped) end.

Lemma shipped_512 :
  (mlkem512_keypair, mlkem512_enc, mlkem512_dec, mlkem512_public_key, mlkem512_dec_seed,
   mlkem512_expand_public, mlkem512_expand_secret, mlkem512_keypair_expanded,
   mlkem512_enc_expanded, mlkem512_dec_expanded, mlkem512_kyber_keypair, mlkem512_kyber_enc,
   mlkem512_kyber_dec) =
  generic_exports ml_kem_512 pke_512.
Proof. same_text. Timeout 30 Qed.

Lemma shipped_768 :
  (mlkem768_keypair, mlkem768_enc, mlkem768_dec, mlkem768_public_key, mlkem768_dec_seed,
   mlkem768_expand_public, mlkem768_expand_secret, mlkem768_keypair_expanded,
   mlkem768_enc_expanded, mlkem768_dec_expanded, mlkem768_kyber_keypair, mlkem768_kyber_enc,
   mlkem768_kyber_dec) =
  generic_exports ml_kem_768 pke_768.
Proof. same_text. Timeout 30 Qed.

Lemma shipped_1024 :
  (mlkem1024_keypair, mlkem1024_enc, mlkem1024_dec, mlkem1024_public_key, mlkem1024_dec_seed,
   mlkem1024_expand_public, mlkem1024_expand_secret, mlkem1024_keypair_expanded,
   mlkem1024_enc_expanded, mlkem1024_dec_expanded, mlkem1024_kyber_keypair, mlkem1024_kyber_enc,
   mlkem1024_kyber_dec) =
  generic_exports ml_kem_1024 pke_1024.
Proof. same_text. Timeout 30 Qed.
