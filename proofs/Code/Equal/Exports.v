(** Proves that each of the 13 exports of the shipped portable ML-KEM and Kyber gives what the
    specification does, for each parameter set, once both have enough fuel. *)

From Tacit Require Export Code.Equal.KemExpanded.

(** Each takes fuel, then the old contents of its outputs, and then its inputs. *)
Record shipped_set := {
  shipped_keypair : nat -> list Z -> list Z -> list Z -> list Z * list Z;
  shipped_enc : nat -> list Z -> list Z -> list Z -> list Z -> list Z * list Z * Z;
  shipped_dec : nat -> list Z -> list Z -> list Z -> list Z * Z;
  shipped_public_key : nat -> list Z -> list Z -> list Z;
  shipped_dec_seed : nat -> list Z -> list Z -> list Z -> list Z;
  shipped_expand_public : nat -> list (list Z) -> list Z -> list Z -> list (list Z) * list Z * Z;
  shipped_expand_secret : nat -> list (list Z) -> list Z -> list Z -> list (list Z) * list Z * Z;
  shipped_keypair_expanded :
    nat -> list Z -> list (list Z) -> list Z -> list Z -> list Z * list (list Z) * list Z;
  shipped_enc_expanded :
    nat -> list Z -> list Z -> list (list Z) -> list Z -> list Z -> list Z * list Z;
  shipped_dec_expanded : nat -> list Z -> list Z -> list (list Z) -> list Z -> list Z;
  shipped_kyber_keypair : nat -> list Z -> list Z -> list Z -> list Z * list Z;
  shipped_kyber_enc : nat -> list Z -> list Z -> list Z -> list Z -> list Z * list Z * Z;
  shipped_kyber_dec : nat -> list Z -> list Z -> list Z -> list Z * Z }.

Definition shipped_512 := Build_shipped_set
  Portable.mlkem_keypair_2 Portable.mlkem_enc_2 Portable.mlkem_dec_2 Portable.mlkem_public_key_2
  Portable.mlkem_dec_seed_2 Portable.expanded_expand_public_2 Portable.expanded_expand_secret_2
  Portable.expanded_keypair_expanded_2 Portable.expanded_enc_expanded_2
  Portable.expanded_dec_expanded_2 Portable.kyber_keypair_2 Portable.kyber_enc_2
  Portable.kyber_dec_2.

Definition shipped_768 := Build_shipped_set
  Portable.mlkem_keypair_3 Portable.mlkem_enc_3 Portable.mlkem_dec_3 Portable.mlkem_public_key_3
  Portable.mlkem_dec_seed_3 Portable.expanded_expand_public_3 Portable.expanded_expand_secret_3
  Portable.expanded_keypair_expanded_3 Portable.expanded_enc_expanded_3
  Portable.expanded_dec_expanded_3 Portable.kyber_keypair_3 Portable.kyber_enc_3
  Portable.kyber_dec_3.

Definition shipped_1024 := Build_shipped_set
  Portable.mlkem_keypair_4 Portable.mlkem_enc_4 Portable.mlkem_dec_4 Portable.mlkem_public_key_4
  Portable.mlkem_dec_seed_4 Portable.expanded_expand_public_4 Portable.expanded_expand_secret_4
  Portable.expanded_keypair_expanded_4 Portable.expanded_enc_expanded_4
  Portable.expanded_dec_expanded_4 Portable.kyber_keypair_4 Portable.kyber_enc_4
  Portable.kyber_dec_4.

Definition shipped_sets :=
  [(shipped_512, ml_kem_512); (shipped_768, ml_kem_768); (shipped_1024, ml_kem_1024)].

Definition generic_set p := {|
  shipped_keypair fuel := tagged_keypair p fuel [rank p];
  shipped_enc := mlkem_enc p;
  shipped_dec := mlkem_dec p;
  shipped_public_key := mlkem_public_key p;
  shipped_dec_seed := mlkem_dec_seed p;
  shipped_expand_public := expand_public p;
  shipped_expand_secret := expand_secret p;
  shipped_keypair_expanded := keypair_expanded p;
  shipped_enc_expanded := enc_expanded p;
  shipped_dec_expanded := dec_expanded p;
  shipped_kyber_keypair fuel := tagged_keypair p fuel [];
  shipped_kyber_enc := kyber_enc p;
  shipped_kyber_dec := kyber_dec p |}.

(** This is quick when the two sides agree. When they differ, Coq would try to run them. *)
Lemma all_generic s p : In (s, p) shipped_sets -> s = generic_set p /\ In p parameter_sets.
Proof.
  intros paired. split; [| exact (in_map snd _ _ paired)].
  destruct paired as [same | [same | [same | []]]]; apply pair_equal_spec in same as [<- <-];
    match goal with |- ?extracted = _ => exact_no_check (eq_refl extracted) end.
Timeout 60 Qed.

Lemma by_verdict {A} (passes : bool) (yes no : A) (result := if passes then yes else no) :
  (passes = true -> result = yes) /\ (passes <> true -> result = no).
Proof. now destruct passes. Qed.

Section Limits.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Notation k := (rank p).

  Lemma ultimately_large : ultimately (fun rounds => (64 < rounds)%nat).
  Proof. now exists 65%nat. Qed.

  (** The matrix of [rho] is sampled if a key [passes] its check. *)
  Lemma same_if_sampled {A} (passes : bool) rho (a b : nat -> A) :
    array_of 32 256 rho -> (passes = true -> matrix_exists k rho) ->
    (forall rounds, (64 < rounds)%nat -> (passes = true -> matrix_settled k rounds rho) ->
       yields a (eq (b rounds))) ->
    ultimately (fun fuel => a fuel = b fuel).
  Proof.
    intros whole ends limits. apply same_limit.
    refine (ultimately_both _ _ _ ultimately_large _ limits).
    destruct passes; [| now apply ultimately_always].
    apply (ultimately_so _ _ (matrix_settles k rho ltac:(fits) whole (ends eq_refl))). auto.
  Qed.

  Lemma same_when_sampled {A} seeds (a b : nat -> A) :
    array_of 64 256 seeds -> matrix_exists k (slice seeds 0 32) ->
    (forall rounds, (64 < rounds)%nat -> matrix_settled k rounds (slice seeds 0 32) ->
       yields a (eq (b rounds))) ->
    ultimately (fun fuel => a fuel = b fuel).
  Proof. intros whole ends limits. apply (same_if_sampled true (slice seeds 0 32)); auto; fits. Qed.

  (** [a] takes the polynomials [all], and has a limit if they are a key's entries. *)
  Lemma same_on_entries {A} n all (a : nat -> A) P : (entries_of n all -> yields a P) ->
    ultimately (fun fuel =>
      (64 < fuel)%nat /\ forall y, entries_of n all -> yields a (eq y) -> a fuel = y).
  Proof.
    intros limit. destruct (entries_decided n all) as [entries | other].
    - apply (ultimately_both _ _ _ ultimately_large (limit_is_reached a P (limit entries))). auto.
    - apply (ultimately_so _ _ ultimately_large). tauto.
  Qed.
End Limits.

Section Exports.
  Variables (s : shipped_set) (p : parameter_set) (paired : In (s, p) shipped_sets).
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation d_of coins := (slice coins 0 32).
  Notation z_of coins := (slice coins 32 32).
  Notation rho_of coins tag := (slice (functions_g (d_of coins) tag) 0 32).

  Ltac generically :=
    destruct (all_generic s p paired) as [same listed]; rewrite same; clear same;
    cbv beta iota delta [generic_set
      shipped_keypair shipped_enc shipped_dec shipped_public_key shipped_dec_seed
      shipped_expand_public shipped_expand_secret shipped_keypair_expanded shipped_enc_expanded
      shipped_dec_expanded shipped_kyber_keypair shipped_kyber_enc shipped_kyber_dec].

  (** * ML-KEM *)

  Theorem keypair_is_specified pk sk coins :
    len pk = 384 * k + 32 -> len sk = 768 * k + 96 -> array_of 64 256 coins ->
    matrix_exists k (rho_of coins [k]) ->
    ultimately (fun fuel =>
      shipped_keypair s fuel pk sk coins = key_gen p fuel (d_of coins) (z_of coins)).
  Proof.
    generically. intros pk_size sk_size whole ends.
    apply (same_when_sampled p listed _ _ _ (g_bytes _ _) ends). intros rounds enough matrix.
    rewrite keys_are by fits. apply tagged_keypair_yields with (n := 1); auto using rank_fits.
  Qed.

  Theorem public_key_is_specified pk coins :
    len pk = 384 * k + 32 -> array_of 64 256 coins -> matrix_exists k (rho_of coins [k]) ->
    ultimately (fun fuel =>
      shipped_public_key s fuel pk coins = fst (key_gen p fuel (d_of coins) (z_of coins))).
  Proof.
    generically. intros pk_size whole ends.
    apply (same_when_sampled p listed _ _ _ (g_bytes _ _) ends). intros rounds enough matrix.
    apply public_key_yields; fits.
  Qed.

  Theorem enc_is_specified ct ss ek m :
    len ct = size -> array_of (384 * k + 32) 256 ek -> array_of 32 256 m ->
    (passes_modulus_check p ek -> matrix_exists k (slice ek (384 * k) 32)) ->
    ultimately (fun fuel => shipped_enc s fuel ct ss ek m = encaps p fuel ek m).
  Proof.
    generically. intros ct_size whole m_fits ends. rewrite <- modulus_check_iff in ends by fits.
    refine (same_if_sampled p listed _ _ _ _ _ ends _); [fits |]. intros rounds enough matrix.
    apply enc_yields; fits.
  Qed.

  Theorem dec_is_specified ss c dk :
    array_of size 256 c -> array_of (768 * k + 96) 256 dk ->
    (passes_hash_check p dk -> matrix_exists k (slice dk (768 * k) 32)) ->
    ultimately (fun fuel => shipped_dec s fuel ss c dk = decaps p fuel dk c).
  Proof.
    generically. intros c_fits whole ends. rewrite <- hash_check_iff in ends by fits.
    refine (same_if_sampled p listed _ _ _ _ _ ends _); [fits |]. intros rounds enough matrix.
    apply dec_yields; fits.
  Qed.

  Theorem dec_seed_is_specified ss c coins :
    array_of size 256 c -> array_of 64 256 coins -> matrix_exists k (rho_of coins [k]) ->
    ultimately (fun fuel => shipped_dec_seed s fuel ss c coins =
      fst (decaps p fuel (snd (key_gen p fuel (d_of coins) (z_of coins))) c)).
  Proof.
    generically. intros c_fits whole ends.
    apply (same_when_sampled p listed _ _ _ (g_bytes _ _) ends). intros rounds enough matrix.
    apply dec_seed_yields; fits.
  Qed.

  (** * Expanded keys *)

  Theorem expand_public_is_specified polynomials digests ek :
    polynomials_of (k * (k + 1)) polynomials -> array_of (384 * k + 32) 256 ek ->
    (passes_modulus_check p ek -> matrix_exists k (slice ek (384 * k) 32)) ->
    ultimately (fun fuel =>
      (passes_modulus_check p ek -> shipped_expand_public s fuel polynomials digests ek =
         (public_polynomials k fuel ek, functions_h ek, OK)) /\
      (~ passes_modulus_check p ek -> shipped_expand_public s fuel polynomials digests ek =
         (polynomials, digests, INVALID_ENCAPSULATION_KEY))).
  Proof.
    generically. intros shape whole ends. rewrite <- modulus_check_iff in ends by fits.
    eapply ultimately_so.
    - refine (same_if_sampled p listed _ _ _ _ _ ends (fun rounds enough =>
        expand_public_yields p listed rounds enough polynomials digests ek shape whole)). fits.
    - cbv beta. intros fuel ->. rewrite <- modulus_check_iff by fits. apply by_verdict.
  Qed.

  Theorem expand_secret_is_specified polynomials digests dk :
    polynomials_of (k * (k + 2)) polynomials -> array_of (768 * k + 96) 256 dk ->
    (passes_hash_check p dk -> matrix_exists k (slice dk (768 * k) 32)) ->
    ultimately (fun fuel =>
      (passes_hash_check p dk -> shipped_expand_secret s fuel polynomials digests dk =
         (secret_polynomials k fuel dk, slice dk (768 * k + 32) 64, OK)) /\
      (~ passes_hash_check p dk -> shipped_expand_secret s fuel polynomials digests dk =
         (polynomials, digests, INVALID_DECAPSULATION_KEY))).
  Proof.
    generically. intros shape whole ends. rewrite <- hash_check_iff in ends by fits.
    eapply ultimately_so.
    - refine (same_if_sampled p listed _ _ _ _ _ ends (fun rounds enough =>
        expand_secret_yields p listed rounds enough polynomials digests dk shape whole)). fits.
    - cbv beta. intros fuel ->. rewrite <- hash_check_iff by fits. apply by_verdict.
  Qed.

  Theorem keypair_expanded_is_specified pk polynomials digests coins :
    len pk = 384 * k + 32 -> polynomials_of (k * (k + 2)) polynomials -> len digests = 64 ->
    array_of 64 256 coins -> matrix_exists k (rho_of coins [k]) ->
    ultimately (fun fuel => shipped_keypair_expanded s fuel pk polynomials digests coins =
      let keys := key_gen p fuel (d_of coins) (z_of coins) in
      (fst keys, secret_polynomials k fuel (snd keys), slice (snd keys) (768 * k + 32) 64)).
  Proof.
    generically. intros pk_size shape room whole ends.
    apply (same_when_sampled p listed _ _ _ (g_bytes _ _) ends). intros rounds enough matrix.
    apply keypair_expanded_yields; fits.
  Qed.

  (** In these two, the fuel that is enough does not depend on the key that was expanded. *)
  Theorem enc_expanded_is_specified ct ss polynomials digests m :
    len ct = size -> array_of 32 256 digests -> array_of 32 256 m ->
    ultimately (fun fuel => forall ek,
      array_of (384 * k + 32) 256 ek -> passes_modulus_check p ek ->
      polynomials = public_polynomials k fuel ek -> digests = functions_h ek ->
      shipped_enc_expanded s fuel ct ss polynomials digests m = fst (encaps p fuel ek m)).
  Proof.
    generically. intros ct_size hash_fits m_fits.
    pose proof (fun rounds enough entries => enc_expanded_yields p listed rounds enough
      ct ss polynomials digests m ct_size entries hash_fits m_fits) as limits.
    apply (ultimately_so _ _ (same_on_entries _ _ _ _ (limits 65%nat (le_n _)))).
    intros fuel [enough reached] ek whole passes%modulus_check_iff -> ->; [| assumption].
    pose proof (public_entries p listed fuel enough ek) as entries.
    rewrite encaps_is by assumption. exact (reached _ entries (limits fuel enough entries)).
  Qed.

  Theorem dec_expanded_is_specified ss c polynomials digests :
    array_of size 256 c -> array_of 64 256 digests ->
    ultimately (fun fuel => forall dk,
      array_of (768 * k + 96) 256 dk -> passes_hash_check p dk ->
      polynomials = secret_polynomials k fuel dk -> digests = slice dk (768 * k + 32) 64 ->
      shipped_dec_expanded s fuel ss c polynomials digests = fst (decaps p fuel dk c)).
  Proof.
    generically. intros c_fits digests_fit.
    apply (ultimately_so _ _ (same_on_entries _ _ _ _ (fun entries => dec_expanded_settles
      p listed 65 (le_n _) ss c polynomials digests c_fits entries digests_fit))).
    intros fuel [enough reached] dk whole passes%hash_check_iff -> ->; [| fits ..].
    apply reached; [now apply secret_entries | now apply dec_expanded_yields].
  Qed.

  (** * Kyber *)

  Theorem kyber_keypair_is_specified pk sk coins :
    len pk = 384 * k + 32 -> len sk = 768 * k + 96 -> array_of 64 256 coins ->
    matrix_exists k (rho_of coins []) ->
    ultimately (fun fuel =>
      shipped_kyber_keypair s fuel pk sk coins = kyber_key_gen p fuel (d_of coins) (z_of coins)).
  Proof.
    generically. intros pk_size sk_size whole ends.
    apply (same_when_sampled p listed _ _ _ (g_bytes _ _) ends). intros rounds enough matrix.
    rewrite kyber_keys_are by fits. apply tagged_keypair_yields with (n := 0); try assumption.
    now split.
  Qed.

  Theorem kyber_enc_is_specified ct ss ek coins :
    len ct = size -> array_of (384 * k + 32) 256 ek -> array_of 32 256 coins ->
    (passes_modulus_check p ek -> matrix_exists k (slice ek (384 * k) 32)) ->
    ultimately (fun fuel => shipped_kyber_enc s fuel ct ss ek coins = kyber_encaps p fuel ek coins).
  Proof.
    generically. intros ct_size whole coins_fit ends. rewrite <- modulus_check_iff in ends by fits.
    refine (same_if_sampled p listed _ _ _ _ _ ends _); [fits |]. intros rounds enough matrix.
    apply kyber_enc_yields; fits.
  Qed.

  Theorem kyber_dec_is_specified ss c dk :
    array_of size 256 c -> array_of (768 * k + 96) 256 dk ->
    (passes_hash_check p dk -> matrix_exists k (slice dk (768 * k) 32)) ->
    ultimately (fun fuel => shipped_kyber_dec s fuel ss c dk = kyber_decaps p fuel dk c).
  Proof.
    generically. intros c_fits whole ends. rewrite <- hash_check_iff in ends by fits.
    refine (same_if_sampled p listed _ _ _ _ _ ends _); [fits |]. intros rounds enough matrix.
    apply kyber_dec_yields; fits.
  Qed.
End Exports.
