(** Proves the claims of Exports/KemAvx2.v about the AVX2 code: its link, then its equality. *)

From Tacit Require Import Code.Avx2.Exports Code.Avx2.Shipped Code.Composed.Rules.
From Tacit Require Import Code.Exports.KemAvx2.
From Tacit Require Code.Avx2.Checks Code.Avx2.Pke Generated.MlkemAvx2 Generated.MlkemAvx2Link.

Lemma slots_kind count cells a :
  is_slots count a -> cells = 272 * count ->
  has_kind (Kind (Unsigned 16) Flat (Some cells)) (Row a).
Proof. intros [size small] ->. split; [assumption | exact I | now intros ? [= <-]]. Qed.

(** An expanded key is the second parameter of each export that makes one. *)
Lemma second_is_slots count cells first others given a rest :
  typed (first :: Kind (Unsigned 16) Flat (Some cells) :: others) (given :: Row a :: rest) ->
  cells = 272 * count -> is_slots count a.
Proof.
  intros all ->. inversion_clear all as [| ? ? ? ? _ later].
  inversion_clear later as [| ? ? ? ? [small _ size] _]. split; [now apply size | assumption].
Qed.

Ltac well_typed :=
  repeat apply Forall2_cons; try apply Forall2_nil;
  lazymatch goal with
  | |- has_kind _ (Row [0]) => now apply unwritten_kind
  | fact : is_bytes _ ?a |- has_kind _ (Row ?a) => exact (bytes_kind _ _ fact)
  | fact : is_slots _ ?a |- has_kind _ (Row ?a) => exact (slots_kind _ _ _ fact eq_refl)
  end.

Ltac hypothesis :=
  lazymatch goal with
  | fact : _ _ ?a |- len ?a = _ => exact (proj1 fact)
  | fact : is_bytes _ ?a |- array_of _ _ ?a => exact fact
  | fact : coins_sample _ _ _ |- matrix_exists _ _ => exact fact
  | fact : ek_samples _ _ |- _ -> _ => exact fact
  | fact : dk_samples _ _ |- _ -> _ => exact fact
  end.

(** Applies a theorem or a function to each argument but the status. *)
Ltac applied f arguments :=
  lazymatch arguments with
  | [] => f
  | Row [0] :: ?rest => applied f rest
  | Row ?a :: ?rest => applied constr:(f a) rest
  end.

(** Leaves the claim to be drawn from what the theorem says of the results. *)
Ltac compose p code f theorem :=
  red; intros;
  lazymatch goal with same : ?shipped = f p code |- ends_with _ _ ?arguments _ =>
    by_link MlkemAvx2Link.linked; [well_typed |];
    pattern shipped; refine (eq_ind_r _ _ same); cbv beta;
    let specified := applied theorem arguments in
    eapply ultimately_so; [apply specified; hypothesis |];
    let fuel := fresh "fuel" in let result := fresh "result" in
    intros fuel; cbv beta delta [gives keys];
    let call := applied constr:(f p code fuel) arguments in
    generalize call; intros result;
    repeat match goal with pair : prod _ _ |- _ => destruct pair end
  end.

(** The results are the specification's. *)
Ltac outright := let stored := fresh "stored" in intros <- ? _ stored; first_of stored.

Ltac slots_left fitting layout stored :=
  eexists; split; [apply (second_is_slots _ _ _ _ _ _ _ fitting); exact eq_refl |];
  split; [exact layout | first_of stored].

(** They depend on a check of the key. *)
Ltac by_check :=
  let yes := fresh "yes" in let no := fresh "no" in let layout := fresh "layout" in
  let fitting := fresh "fitting" in let stored := fresh "stored" in
  intros [yes no] ? fitting stored; split;
  [ intros (layout & <- & <-)%yes; slots_left fitting layout stored
  | first [intros (<- & <- & <-)%no | intros <-%no]; first_of stored ].

Ltac keys_expanded :=
  let layout := fresh "layout" in let fitting := fresh "fitting" in let stored := fresh "stored" in
  lazymatch goal with |- context [key_gen ?p ?fuel ?d ?z] =>
    generalize (key_gen p fuel d z); intros [? ?]; cbv beta iota delta [fst snd]
  end;
  intros (layout & <- & <-) ? fitting stored; slots_left fitting layout stored.

(** They are the specification's for any key that expands to the one given. *)
Ltac by_expansion :=
  let stored := fresh "stored" in let same := fresh "same" in let key := fresh "key" in
  intros same ? _ stored key ? ? ? ?; rewrite <- (same key) by assumption; first_of stored.

Ltac uphold p listed code shipped contracts :=
  let same := fresh "same" in
  pose proof shipped as same; repeat (apply pair_equal_spec in same as [same ?]);
  let unchecked f theorem := compose p code f constr:(theorem p listed code contracts) in
  let checked f theorem :=
    compose p code f constr:(theorem p listed code contracts Avx2.Checks.hash_checked) in
  repeat apply Forall_cons; try apply Forall_nil; cbv beta iota delta [fst snd];
  [ unchecked keypair keypair_is_specified; outright
  | unchecked enc enc_is_specified; outright
  | checked dec dec_is_specified; outright
  | unchecked public_key_of_seed public_key_is_specified; outright
  | unchecked dec_seed dec_seed_is_specified; outright
  | unchecked expand_public expand_public_is_specified; by_check
  | checked expand_secret expand_secret_is_specified; by_check
  | unchecked keypair_expanded keypair_expanded_is_specified; keys_expanded
  | unchecked enc_expanded enc_expanded_is_specified; by_expansion
  | unchecked dec_expanded dec_expanded_is_specified; by_expansion
  | unchecked kyber_keypair kyber_keypair_is_specified; outright
  | unchecked kyber_enc kyber_enc_is_specified; outright
  | checked kyber_dec kyber_dec_is_specified; outright ].

Lemma upheld_512 : upheld (avx2_set_claims ml_kem_512 "mlkem512_") MlkemAvx2.code.
Proof.
  assert (listed : In ml_kem_512 parameter_sets) by (left; reflexivity).
  uphold ml_kem_512 listed pke_512 shipped_512 Avx2.Pke.contracts_512.
Qed.

Lemma upheld_768 : upheld (avx2_set_claims ml_kem_768 "mlkem768_") MlkemAvx2.code.
Proof.
  assert (listed : In ml_kem_768 parameter_sets) by (right; left; reflexivity).
  uphold ml_kem_768 listed pke_768 shipped_768 Avx2.Pke.contracts_768.
Qed.

Lemma upheld_1024 : upheld (avx2_set_claims ml_kem_1024 "mlkem1024_") MlkemAvx2.code.
Proof.
  assert (listed : In ml_kem_1024 parameter_sets) by (do 2 right; left; reflexivity).
  uphold ml_kem_1024 listed pke_1024 shipped_1024 Avx2.Pke.contracts_1024.
Qed.

Theorem all : Forall (meets avx2_claims MlkemAvx2.code) (exports MlkemAvx2.code).
Proof.
  apply all_meet; [| now split]. apply Forall_app. split; [exact upheld_512 |].
  apply Forall_app. exact (conj upheld_768 upheld_1024).
Qed.
