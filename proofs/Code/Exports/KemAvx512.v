(** What each export of the AVX-512 ML-KEM and Kyber must leave in its parameters. These are the
    claims of Kem.v, but for a key that fails its check while it is expanded: its polynomials may
    then hold anything, and the caller wipes them.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Exports.Kem.

Section EachParameterSet.
  Variable p : parameter_set.
  Notation k := (rank p).

  Definition expands_public_in_place m e :=
    forall old digests ek, is_polynomials (k * (k + 1)) old -> is_bytes 32 digests ->
    is_bytes (384 * k + 32) ek -> ek_samples p ek ->
    ends_with m e [Row [0]; Rows old; Row digests; Row ek] (fun fuel final =>
      (passes_modulus_check p ek ->
       stores final [Row [OK]; Rows (public_polynomials k fuel ek); Row (functions_h ek)]) /\
      (~ passes_modulus_check p ek -> stores final [Row [INVALID_ENCAPSULATION_KEY]])).

  Definition expands_secret_in_place m e :=
    forall old digests dk, is_polynomials (k * (k + 2)) old -> is_bytes 64 digests ->
    is_bytes (768 * k + 96) dk -> dk_samples p dk ->
    ends_with m e [Row [0]; Rows old; Row digests; Row dk] (fun fuel final =>
      (passes_hash_check p dk -> stores final
         [Row [OK]; Rows (secret_polynomials k fuel dk); Row (slice dk (768 * k + 32) 64)]) /\
      (~ passes_hash_check p dk -> stores final [Row [INVALID_DECAPSULATION_KEY]])).

  Definition avx512_set_claims (suffix : string) : claims :=
    map (fun named => (fst named ++ suffix, snd named)%string)
      [ ("mlkem_keypair", generates p [k] (key_gen p));
        ("mlkem_enc", encapsulates p (encaps p));
        ("mlkem_dec", decapsulates p (decaps p));
        ("mlkem_public_key", generates_public p);
        ("mlkem_dec_seed", decapsulates_by_seed p);
        ("expanded_expand_public", expands_public_in_place);
        ("expanded_expand_secret", expands_secret_in_place);
        ("expanded_keypair_expanded", generates_expanded p);
        ("expanded_enc_expanded", encapsulates_expanded p);
        ("expanded_dec_expanded", decapsulates_expanded p);
        ("kyber_keypair", generates p [] (kyber_key_gen p));
        ("kyber_enc", encapsulates p (kyber_encaps p));
        ("kyber_dec", decapsulates p (kyber_decaps p)) ]%string.
End EachParameterSet.

Definition avx512_claims : claims :=
  avx512_set_claims ml_kem_512 "_2" ++ avx512_set_claims ml_kem_768 "_3" ++
  avx512_set_claims ml_kem_1024 "_4".
