(** What each export of ML-KEM and Kyber must leave in its parameters, in the words of Meaning.v and
    Expansion.v. Outputs may hold anything before. A status comes first, and starts unwritten.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Exports.Calls Code.Spec.Expansion.

Definition is_polynomials (count : Z) (a : list (list Z)) : Prop :=
  len a = count /\ Forall (fun f => len f = 256 /\ Forall (within (Signed 16)) f) a.

Section EachParameterSet.
  Variable p : parameter_set.
  Notation k := (rank p).
  Notation is_ek := (is_bytes (384 * k + 32)).
  Notation is_dk := (is_bytes (768 * k + 96)).
  Notation is_ciphertext := (is_bytes (ciphertext_size p)).
  Notation digests_of dk := (slice dk (768 * k + 32) 64).

  (** Rejection sampling ends for the ρ of these coins, or of a key that passes its check. *)
  Definition coins_sample suffix coins :=
    matrix_exists k (slice (functions_g (slice coins 0 32) suffix) 0 32).
  Definition ek_samples ek := passes_modulus_check p ek -> matrix_exists k (slice ek (384 * k) 32).
  Definition dk_samples dk := passes_hash_check p dk -> matrix_exists k (slice dk (768 * k) 32).

  Definition keys fuel coins := key_gen p fuel (slice coins 0 32) (slice coins 32 32).

  (** * For both ML-KEM and Kyber *)

  Definition generates suffix (specified : nat -> list Z -> list Z -> list Z * list Z) m e :=
    forall pk sk coins, is_ek pk -> is_dk sk -> is_bytes 64 coins -> coins_sample suffix coins ->
    ends_with m e [Row pk; Row sk; Row coins] (fun fuel final =>
      let '(ek, dk) := specified fuel (slice coins 0 32) (slice coins 32 32) in
      stores final [Row ek; Row dk]).

  Definition encapsulates (specified : nat -> list Z -> list Z -> list Z * list Z * Z) m e :=
    forall ct ss ek coins,
    is_ciphertext ct -> is_bytes 32 ss -> is_ek ek -> is_bytes 32 coins -> ek_samples ek ->
    ends_with m e [Row [0]; Row ct; Row ss; Row ek; Row coins] (fun fuel final =>
      let '(c, key, status) := specified fuel ek coins in
      stores final [Row [status]; Row c; Row key]).

  Definition decapsulates (specified : nat -> list Z -> list Z -> list Z * Z) m e :=
    forall ss c dk, is_bytes 32 ss -> is_ciphertext c -> is_dk dk -> dk_samples dk ->
    ends_with m e [Row [0]; Row ss; Row c; Row dk] (fun fuel final =>
      let '(key, status) := specified fuel dk c in stores final [Row [status]; Row key]).

  (** * Secret keys as seeds *)

  Definition generates_public m e :=
    forall pk coins, is_ek pk -> is_bytes 64 coins -> coins_sample [k] coins ->
    ends_with m e [Row pk; Row coins] (fun fuel final =>
      stores final [Row (fst (keys fuel coins))]).

  Definition decapsulates_by_seed m e :=
    forall ss c coins,
    is_bytes 32 ss -> is_ciphertext c -> is_bytes 64 coins -> coins_sample [k] coins ->
    ends_with m e [Row ss; Row c; Row coins] (fun fuel final =>
      stores final [Row (fst (decaps p fuel (snd (keys fuel coins)) c))]).

  (** * Expanded keys *)

  Definition expands_public m e :=
    forall old digests ek,
    is_polynomials (k * (k + 1)) old -> is_bytes 32 digests -> is_ek ek -> ek_samples ek ->
    ends_with m e [Row [0]; Rows old; Row digests; Row ek] (fun fuel final =>
      (passes_modulus_check p ek ->
       stores final [Row [OK]; Rows (public_polynomials k fuel ek); Row (functions_h ek)]) /\
      (~ passes_modulus_check p ek ->
       stores final [Row [INVALID_ENCAPSULATION_KEY]; Rows old; Row digests])).

  Definition expands_secret m e :=
    forall old digests dk,
    is_polynomials (k * (k + 2)) old -> is_bytes 64 digests -> is_dk dk -> dk_samples dk ->
    ends_with m e [Row [0]; Rows old; Row digests; Row dk] (fun fuel final =>
      (passes_hash_check p dk ->
       stores final [Row [OK]; Rows (secret_polynomials k fuel dk); Row (digests_of dk)]) /\
      (~ passes_hash_check p dk ->
       stores final [Row [INVALID_DECAPSULATION_KEY]; Rows old; Row digests])).

  Definition generates_expanded m e :=
    forall pk old digests coins, is_ek pk -> is_polynomials (k * (k + 2)) old ->
    is_bytes 64 digests -> is_bytes 64 coins -> coins_sample [k] coins ->
    ends_with m e [Row pk; Rows old; Row digests; Row coins] (fun fuel final =>
      let '(ek, dk) := keys fuel coins in
      stores final [Row ek; Rows (secret_polynomials k fuel dk); Row (digests_of dk)]).

  Definition encapsulates_expanded m e :=
    forall ct ss polynomials digests coins, is_ciphertext ct -> is_bytes 32 ss ->
    is_polynomials (k * (k + 1)) polynomials -> is_bytes 32 digests -> is_bytes 32 coins ->
    ends_with m e [Row ct; Row ss; Rows polynomials; Row digests; Row coins] (fun fuel final =>
      forall ek, is_ek ek -> passes_modulus_check p ek ->
      polynomials = public_polynomials k fuel ek -> digests = functions_h ek ->
      let '(c, key) := fst (encaps p fuel ek coins) in stores final [Row c; Row key]).

  Definition decapsulates_expanded m e :=
    forall ss c polynomials digests, is_bytes 32 ss -> is_ciphertext c ->
    is_polynomials (k * (k + 2)) polynomials -> is_bytes 64 digests ->
    ends_with m e [Row ss; Row c; Rows polynomials; Row digests] (fun fuel final =>
      forall dk, is_dk dk -> passes_hash_check p dk ->
      polynomials = secret_polynomials k fuel dk -> digests = digests_of dk ->
      stores final [Row (fst (decaps p fuel dk c))]).

  Definition set_claims (suffix : string) : claims :=
    map (fun named => (fst named ++ suffix, snd named)%string)
      [ ("mlkem_keypair", generates [k] (key_gen p));
        ("mlkem_enc", encapsulates (encaps p));
        ("mlkem_dec", decapsulates (decaps p));
        ("mlkem_public_key", generates_public);
        ("mlkem_dec_seed", decapsulates_by_seed);
        ("expanded_expand_public", expands_public);
        ("expanded_expand_secret", expands_secret);
        ("expanded_keypair_expanded", generates_expanded);
        ("expanded_enc_expanded", encapsulates_expanded);
        ("expanded_dec_expanded", decapsulates_expanded);
        ("kyber_keypair", generates [] (kyber_key_gen p));
        ("kyber_enc", encapsulates (kyber_encaps p));
        ("kyber_dec", decapsulates (kyber_decaps p)) ]%string.
End EachParameterSet.

Definition compares m e :=
  forall count a b, is_bytes count a -> is_bytes count b ->
  ends_with m e [Row [0]; Row a; Row b] (fun _ final =>
    (a = b -> stores final [Row [1]]) /\ (a <> b -> stores final [Row [0]])).

Definition kem_claims : claims :=
  ("compare_equal"%string, compares) ::
  set_claims ml_kem_512 "_2" ++ set_claims ml_kem_768 "_3" ++ set_claims ml_kem_1024 "_4".
