(** Proves the claims of Exports/Kem.v about the portable code: its link, then its equality. *)

From Tacit Require Import Code.Equal.Exports Code.Equal.Comparing Code.Composed.Rules.
From Tacit Require Import Code.Exports.Kem Generated.MlkemPortableLink.
From Tacit Require Generated.MlkemPortable.

Lemma polynomials_kind count cells a : is_polynomials count a -> cells = 256 * count ->
  has_kind (Kind (Signed 16) (RowsOf 256) (Some cells)) (Rows a).
Proof.
  intros [<- [sizes small]%Forall_and_inv] ->. split; [now apply Forall_concat | assumption |].
  intros ? [= <-]. clear small. change (len (concat a) = 256 * len a).
  induction sizes as [| f a size _ IH]; [reflexivity |].
  unfold len in *. cbn [concat length]. rewrite app_length. lia.
Qed.

Lemma polynomials_shape count a : is_polynomials count a -> polynomials_of count a.
Proof. now intros [size [sizes _]%Forall_and_inv]. Qed.

Ltac well_typed :=
  repeat apply Forall2_cons; try apply Forall2_nil;
  lazymatch goal with
  | |- has_kind _ (Row [0]) => now apply unwritten_kind
  | fact : is_bytes _ ?a |- has_kind _ (Row ?a) =>
      exact (bytes_kind _ _ fact) || exact (span_kind _ _ fact)
  | fact : is_polynomials _ ?a |- has_kind _ (Rows ?a) => now apply (polynomials_kind _ _ _ fact)
  end.

(** Applies a theorem or a function to each argument but the status. *)
Ltac applied f arguments :=
  lazymatch arguments with
  | [] => f
  | Row [0] :: ?rest => applied f rest
  | _ ?a :: ?rest => applied constr:(f a) rest
  end.

Ltac hypothesis :=
  lazymatch goal with
  | fact : is_bytes _ ?a |- len ?a = _ => exact (proj1 fact)
  | fact : is_bytes _ ?a |- array_of _ _ ?a => exact fact
  | fact : is_polynomials _ ?a |- polynomials_of _ ?a => exact (polynomials_shape _ _ fact)
  | fact : coins_sample _ _ _ |- matrix_exists _ _ => exact fact
  | fact : ek_samples _ _ |- _ -> _ => exact fact
  | fact : dk_samples _ _ |- _ -> _ => exact fact
  end.

(** Names the results of the shipped function [f], and forgets where they came from. *)
Ltac forget_call s f fuel arguments :=
  let call := applied constr:(f s fuel) arguments in
  let unfolded := eval cbv beta iota delta [f s] in call in
  let result := fresh "result" in
  change unfolded with call; generalize call; intros result;
  repeat match goal with pair : prod _ _ |- _ => destruct pair end.

Ltac compose s p paired f theorem :=
  red; intros;
  lazymatch goal with |- ends_with _ _ ?arguments _ =>
    by_link linked; [well_typed |];
    let specified := applied constr:(theorem s p paired) arguments in
    eapply ultimately_so; [apply specified; hypothesis |];
    let fuel := fresh "fuel" in intros fuel; cbv beta; forget_call s f fuel arguments
  end.

(** The results are the specification's. *)
Ltac outright :=
  let stored := fresh "stored" in
  cbv beta delta [keys]; intros <- ? _ stored; first_of stored.

(** They depend on a check of the key. *)
Ltac by_check :=
  let stored := fresh "stored" in let yes := fresh "yes" in let no := fresh "no" in
  intros [yes no] ? _ stored;
  split; [intros [[<- <-]%pair_equal_spec <-]%yes%pair_equal_spec |
          intros [[<- <-]%pair_equal_spec <-]%no%pair_equal_spec]; first_of stored.

(** They are the specification's for any key that expands to the one given. *)
Ltac by_expansion :=
  let stored := fresh "stored" in let same := fresh "same" in let key := fresh "key" in
  intros same ? _ stored key ? ? ? ?; rewrite <- (same key) by assumption; first_of stored.

Ltac keys_expanded :=
  let stored := fresh "stored" in
  cbv beta zeta delta [keys]; generalize_keys; intros [[<- <-]%pair_equal_spec <-]%pair_equal_spec;
  intros ? _ stored; first_of stored
with generalize_keys :=
  lazymatch goal with |- context [key_gen ?p ?fuel ?d ?z] =>
    generalize (key_gen p fuel d z); intros [? ?]; cbv beta iota delta [fst snd]
  end.

Ltac uphold s p paired :=
  let by_theorem f theorem := compose s p paired f theorem in
  repeat apply Forall_cons; try apply Forall_nil; cbv beta iota delta [fst snd];
  [ by_theorem shipped_keypair keypair_is_specified; outright
  | by_theorem shipped_enc enc_is_specified; outright
  | by_theorem shipped_dec dec_is_specified; outright
  | by_theorem shipped_public_key public_key_is_specified; outright
  | by_theorem shipped_dec_seed dec_seed_is_specified; outright
  | by_theorem shipped_expand_public expand_public_is_specified; by_check
  | by_theorem shipped_expand_secret expand_secret_is_specified; by_check
  | by_theorem shipped_keypair_expanded keypair_expanded_is_specified; keys_expanded
  | by_theorem shipped_enc_expanded enc_expanded_is_specified; by_expansion
  | by_theorem shipped_dec_expanded dec_expanded_is_specified; by_expansion
  | by_theorem shipped_kyber_keypair kyber_keypair_is_specified; outright
  | by_theorem shipped_kyber_enc kyber_enc_is_specified; outright
  | by_theorem shipped_kyber_dec kyber_dec_is_specified; outright ].

Lemma upheld_512 : upheld (set_claims ml_kem_512 "_2") MlkemPortable.code.
Proof.
  assert (paired : In (shipped_512, ml_kem_512) shipped_sets) by (left; reflexivity).
  uphold shipped_512 ml_kem_512 paired.
Qed.

Lemma upheld_768 : upheld (set_claims ml_kem_768 "_3") MlkemPortable.code.
Proof.
  assert (paired : In (shipped_768, ml_kem_768) shipped_sets) by (right; left; reflexivity).
  uphold shipped_768 ml_kem_768 paired.
Qed.

Lemma upheld_1024 : upheld (set_claims ml_kem_1024 "_4") MlkemPortable.code.
Proof.
  assert (paired : In (shipped_1024, ml_kem_1024) shipped_sets) by (do 2 right; left; reflexivity).
  uphold shipped_1024 ml_kem_1024 paired.
Qed.

Lemma comparison : compares MlkemPortable.code (export_named MlkemPortable.code "compare_equal").
Proof.
  intros count a b first second. by_link linked; [well_typed |].
  apply ultimately_always. intros _ final _ stored. destruct first, second.
  rewrite equal_is in stored by (assumption || congruence).
  pose proof (equal_iff a b ltac:(congruence)) as decided.
  destruct (internal_equal a b); split; intros verdict; first_of stored || intuition congruence.
Qed.

Theorem all : Forall (meets kem_claims MlkemPortable.code) (exports MlkemPortable.code).
Proof.
  apply all_meet; [| now split].
  apply Forall_cons; [exact comparison |]. apply Forall_app. split; [exact upheld_512 |].
  apply Forall_app. exact (conj upheld_768 upheld_1024).
Qed.
