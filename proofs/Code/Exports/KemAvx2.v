(** What each export of the AVX2 ML-KEM and Kyber must leave in its parameters. The claims are those
    of Kem.v, but for expanded keys, which lie in the slots of Slots.v.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Exports.Kem Code.Exports.Slots.

(** Room for [count] slots. *)
Definition is_slots (count : Z) (cells : list Z) : Prop :=
  len cells = 272 * count /\ Forall (within (Unsigned 16)) cells.

Section EachParameterSet.
  Variable p : parameter_set.
  Notation k := (rank p).
  Notation is_ek := (is_bytes (384 * k + 32)).
  Notation is_dk := (is_bytes (768 * k + 96)).
  Notation is_ciphertext := (is_bytes (ciphertext_size p)).
  Notation is_public := (is_slots (matrix_slots k + k)).
  Notation is_secret := (is_slots (matrix_slots k + 2 * k)).
  Notation digests_of dk := (slice dk (768 * k + 32) 64).

  Definition expands_public_slots m e :=
    forall old digests ek, is_public old -> is_bytes 32 digests -> is_ek ek -> ek_samples p ek ->
    ends_with m e [Row [0]; Row old; Row digests; Row ek] (fun fuel final =>
      (passes_modulus_check p ek ->
       exists cells, is_public cells /\ public_slots k cells = public_polynomials k fuel ek /\
       stores final [Row [OK]; Row cells; Row (functions_h ek)]) /\
      (~ passes_modulus_check p ek ->
       stores final [Row [INVALID_ENCAPSULATION_KEY]; Row old; Row digests])).

  (** After a failure, the caller wipes the outputs. *)
  Definition expands_secret_slots m e :=
    forall old digests dk, is_secret old -> is_bytes 64 digests -> is_dk dk -> dk_samples p dk ->
    ends_with m e [Row [0]; Row old; Row digests; Row dk] (fun fuel final =>
      (passes_hash_check p dk ->
       exists cells, is_secret cells /\ secret_slots k cells = secret_polynomials k fuel dk /\
       stores final [Row [OK]; Row cells; Row (digests_of dk)]) /\
      (~ passes_hash_check p dk -> stores final [Row [INVALID_DECAPSULATION_KEY]])).

  Definition generates_slots m e :=
    forall pk old digests coins, is_ek pk -> is_secret old ->
    is_bytes 64 digests -> is_bytes 64 coins -> coins_sample p [k] coins ->
    ends_with m e [Row pk; Row old; Row digests; Row coins] (fun fuel final =>
      let '(ek, dk) := keys p fuel coins in
      exists cells, is_secret cells /\ secret_slots k cells = secret_polynomials k fuel dk /\
      stores final [Row ek; Row cells; Row (digests_of dk)]).

  Definition encapsulates_slots m e :=
    forall ct ss cells digests coins, is_ciphertext ct -> is_bytes 32 ss ->
    is_public cells -> is_bytes 32 digests -> is_bytes 32 coins ->
    ends_with m e [Row ct; Row ss; Row cells; Row digests; Row coins] (fun fuel final =>
      forall ek, is_ek ek -> passes_modulus_check p ek ->
      public_slots k cells = public_polynomials k fuel ek -> digests = functions_h ek ->
      let '(c, key) := fst (encaps p fuel ek coins) in stores final [Row c; Row key]).

  Definition decapsulates_slots m e :=
    forall ss c cells digests, is_bytes 32 ss -> is_ciphertext c ->
    is_secret cells -> is_bytes 64 digests ->
    ends_with m e [Row ss; Row c; Row cells; Row digests] (fun fuel final =>
      forall dk, is_dk dk -> passes_hash_check p dk ->
      secret_slots k cells = secret_polynomials k fuel dk -> digests = digests_of dk ->
      stores final [Row (fst (decaps p fuel dk c))]).

  Definition avx2_set_claims (prefix : string) : claims :=
    map (fun named => (prefix ++ fst named, snd named)%string)
      [ ("keypair", generates p [k] (key_gen p));
        ("enc", encapsulates p (encaps p));
        ("dec", decapsulates p (decaps p));
        ("public_key", generates_public p);
        ("dec_seed", decapsulates_by_seed p);
        ("expand_public", expands_public_slots);
        ("expand_secret", expands_secret_slots);
        ("keypair_expanded", generates_slots);
        ("enc_expanded", encapsulates_slots);
        ("dec_expanded", decapsulates_slots);
        ("kyber_keypair", generates p [] (kyber_key_gen p));
        ("kyber_enc", encapsulates p (kyber_encaps p));
        ("kyber_dec", decapsulates p (kyber_decaps p)) ]%string.
End EachParameterSet.

Definition avx2_claims : claims :=
  avx2_set_claims ml_kem_512 "mlkem512_" ++ avx2_set_claims ml_kem_768 "mlkem768_" ++
  avx2_set_claims ml_kem_1024 "mlkem1024_".
