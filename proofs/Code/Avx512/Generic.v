(** Defines the layers of the AVX-512 ML-KEM and Kyber that lie above K-PKE, with the parameter set
    as a variable. Composed/Avx512.v shows that they are the extracted functions. *)

From Tacit Require Export Code.Avx512.KeyGen.

Notation no_buffer := (filled 1632 0).

Section Layers.
  Variables (p : parameter_set) (fuel : nat).
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation no_vector := (filled k (filled 256 0)).
  Notation blocks_of buffer := (slice buffer 0 (408 * k)).
  Notation inner_key dk := (slice dk (384 * k) (384 * k + 32)).

  (** * mlkem.rs *)

  Definition pad_buffer buffer length suffix :=
    splice buffer 0 (pad k (blocks_of buffer) length suffix).

  Definition pad_for_h length buffer m :=
    pad_buffer (splice buffer 0 (Wide.sponges_copy (slice buffer 0 length) m)) length SHA3_SUFFIX.

  Definition pad_for_rejection z c :=
    let buffer := splice no_buffer 0 z in
    pad_buffer (splice buffer 32 (Wide.sponges_copy (slice buffer 32 size) c))
      (32 + size) SHAKE_SUFFIX.

  Definition decode_vectors vectors dk :=
    let vectors := update vectors 0
      (wide_decode_vector k (inner_array vectors 0) (slice dk (384 * k) (384 * k))) in
    update vectors 1 (wide_decode_vector k (inner_array vectors 1) (slice dk 0 (384 * k))).

  (** G takes d and then [tag], which is k in ML-KEM and nothing in Kyber. *)
  Definition key_seeds tag coins := hash 4 8 SHA3_SUFFIX (slice coins 0 32) tag.

  Definition make_keys ek dk kept seeds z :=
    let '(dk, kept) := wide_key_gen p fuel seeds true dk kept in
    (Wide.sponges_copy ek (inner_key dk), splice dk (768 * k + 64) z, kept).

  Definition run_prfs r first second states done :=
    let free := free_ways second in
    for_each 0 2 (fun round '(states, done, prfs) =>
      let n := free * round in
      let '(states, done, prfs) :=
        if n <? 2 * k + 1 then
          let count := if free <? 2 * k + 1 - n then free else 2 * k + 1 - n in
          let states := Wide.sample_start_prfs states r n 0 count in
          let '(states, done, prfs) := for_each 0 (eta1 p - 1) (fun block '(states, done, prfs) =>
            let '(states, done) := Wide.sponges_step states first second done in
            (states, done, splice prfs n (keep_prfs k (slice prfs n count) states 0 block)))
            (states, done, prfs) in
          (states, done, prfs)
        else (states, done, prfs) in
      (states, done, prfs)) (states, done, filled 9 (filled 256 0)).

  Definition encrypt_beside c a t_hat m_and_hash states first second done :=
    let states := start_one 8 8 SHA3_SUFFIX states m_and_hash [] in
    let '(states, done) := Wide.sponges_step states first second done in
    let key_and_r := output 0 states in
    let '(states, done, prfs) := run_prfs (slice key_and_r 32 32) first second states done in
    let states := Wide.sponges_finish fuel states first second done in
    (key_and_r, wide_encrypt k c a t_hat (slice prfs 0 (2 * k + 1)) m_and_hash, states).

  Definition join_halves (a b : list Z) := splice (splice (filled 64 0) 0 a) 32 b.

  Definition encapsulate c a t_hat digest m states buffer :=
    let '(key_and_r, buffer, states) :=
      encrypt_beside buffer a t_hat (join_halves m digest) states [] [] 0 in
    (Wide.sponges_copy c (slice buffer 0 size), slice key_and_r 0 32, states, buffer).

  Definition expand a ek :=
    let buffer := pad_for_h (384 * k + 32) no_buffer ek in
    let '(a, states, done) :=
      wide_matrix k fuel (slice ek (384 * k) 32) a (filled 25 0) (blocks_of buffer) [] in
    let states := Wide.sponges_finish fuel states (blocks_of buffer) [] done in
    (a, states, buffer).

  Definition reencrypt message dk c :=
    let s_hat := wide_decode_vector k no_vector (slice dk 0 (384 * k)) in
    let m_and_hash := join_halves (wide_decrypt k (slice (filled 64 0) 0 32) s_hat c)
      (slice dk (768 * k + 32) 32) in
    let ek := pad_for_h (384 * k + 32) no_buffer (inner_key dk) in
    let t_hat := wide_decode_vector k s_hat (slice dk (384 * k) (384 * k)) in
    let '(a, states, done) := wide_matrix k fuel (slice dk (768 * k) 32) (filled k no_vector)
      (filled 25 0) (blocks_of ek) (blocks_of message) in
    let '(key_and_r, again, states) :=
      encrypt_beside no_buffer a t_hat m_and_hash states (blocks_of ek) (blocks_of message) done in
    (again, splice key_and_r 32 (slice (output 6 states) 0 32),
     Portable.compare_equal (slice (output 7 states) 0 32) (slice m_and_hash 32 32)).

  Definition decapsulate key c a t_hat s_hat digests :=
    let buffer := pad_for_rejection (slice digests 32 32) c in
    let m_and_hash := splice (filled 64 0) 32 (slice digests 0 32) in
    let m_and_hash := splice m_and_hash 0 (wide_decrypt k (slice m_and_hash 0 32) s_hat c) in
    let '(accepted, again, states) := encrypt_beside no_buffer a t_hat m_and_hash
      (Wide.sponges_clear (filled 25 0)) (blocks_of buffer) [] 0 in
    wide_select k key c again (slice accepted 0 32) (slice (output 7 states) 0 32).

  Definition wide_keypair tag pk sk coins :=
    let '(pk, sk, _) := make_keys pk sk [] (key_seeds tag coins) (slice coins 32 32) in (pk, sk).

  Definition wide_enc ct (ss : list Z) pk coins :=
    let t_hat := wide_decode_vector k no_vector (slice pk 0 (384 * k)) in
    if negb (wide_modulus_check k t_hat) then (blank size, blank 32, INVALID_ENCAPSULATION_KEY)
    else
      let '(a, states, buffer) := expand (filled k no_vector) pk in
      let '(ct, ss, _, _) :=
        encapsulate ct a t_hat (slice (output 7 states) 0 32) coins states buffer in
      (ct, ss, OK).

  Definition wide_dec ss ct sk :=
    let '(again, digests, is_valid) :=
      reencrypt (pad_for_rejection (slice sk (768 * k + 64) 32) ct) sk ct in
    if negb is_valid then (blank 32, INVALID_DECAPSULATION_KEY)
    else (wide_select k ss ct again (slice digests 0 32) (slice digests 32 32), OK).

  (** The secret key lies at the start of room for the largest. *)
  Notation largest := (filled 3168 0).
  Notation key_of room := (slice room 0 (768 * k + 96)).

  Definition wide_public_key pk seed :=
    let '(dk, _) := wide_key_gen p fuel (key_seeds [k] seed) false (key_of largest) [] in
    Wide.sponges_copy pk (inner_key (key_of (splice largest 0 dk))).

  Definition wide_dec_seed ss ct seed :=
    let '(dk, a) :=
      wide_key_gen p fuel (key_seeds [k] seed) true (key_of largest) (filled k no_vector) in
    let room := splice largest 0 dk in
    let dk := key_of (splice room 0 (splice (key_of room) (768 * k + 64) (slice seed 32 32))) in
    let vectors := decode_vectors (filled 2 no_vector) dk in
    decapsulate ss ct a (inner_array vectors 0) (inner_array vectors 1)
      (slice dk (768 * k + 32) 64).

  (** * expanded.rs *)

  Definition unpack a ek := let '(a, states, _) := expand a ek in (output 7 states, a).

  Definition with_vectors old a dk :=
    let polynomials := splice old 0 a in
    splice polynomials k (decode_vectors (slice polynomials k 2) dk).

  Definition wide_expand_public polynomials digests pk :=
    let polynomials := update polynomials k
      (wide_decode_vector k (inner_array polynomials k) (slice pk 0 (384 * k))) in
    if negb (wide_modulus_check k (inner_array polynomials k))
    then (polynomials, digests, INVALID_ENCAPSULATION_KEY)
    else
      let '(digest, a) := unpack (slice polynomials 0 k) pk in
      (splice polynomials 0 a, slice digest 0 32, OK).

  Definition wide_expand_secret polynomials digests sk :=
    let '(digest, a) := unpack (slice polynomials 0 k) (inner_key sk) in
    if negb (Portable.compare_equal (slice digest 0 32) (slice sk (768 * k + 32) 32))
    then (splice polynomials 0 a, digests, INVALID_DECAPSULATION_KEY)
    else (with_vectors polynomials a sk, slice sk (768 * k + 32) 64, OK).

  Definition wide_keypair_expanded pk polynomials (digests : list Z) coins :=
    let '(pk, dk, a) := make_keys pk (key_of largest) (slice polynomials 0 k)
      (key_seeds [k] coins) (slice coins 32 32) in
    let dk := key_of (splice largest 0 dk) in
    (pk, with_vectors polynomials a dk, slice dk (768 * k + 32) 64).

  Definition wide_enc_expanded ct (ss : list Z) polynomials digests coins :=
    let '(ct, ss, _, _) := encapsulate ct (slice polynomials 0 k) (inner_array polynomials k)
      digests coins (Wide.sponges_clear (filled 25 0)) no_buffer in
    (ct, ss).

  Definition wide_dec_expanded ss ct polynomials digests :=
    decapsulate ss ct (slice polynomials 0 k) (inner_array polynomials k)
      (inner_array polynomials (k + 1)) digests.

  (** * kyber.rs *)

  Definition derive key digest := slice (hash 8 16 SHAKE_SUFFIX (join_halves key digest) []) 0 32.

  Definition hash_ciphertext c := output 7 (Wide.sponges_finish fuel
    (Wide.sponges_clear (filled 25 0)) (blocks_of (pad_for_h size no_buffer c)) [] 0).

  Definition wide_kyber_enc ct ss pk coins :=
    let '(ct, ss, status) := wide_enc ct ss pk (slice (hash 4 16 SHA3_SUFFIX coins []) 0 32) in
    (ct, if status =? OK then derive ss (slice (hash_ciphertext ct) 0 32) else ss, status).

  Definition wide_kyber_dec ss ct sk :=
    let '(again, digests, is_valid) := reencrypt (pad_for_h size no_buffer ct) sk ct in
    if negb is_valid then (blank 32, INVALID_DECAPSULATION_KEY)
    else (derive (wide_select k ss ct again (slice digests 0 32) (slice sk (768 * k + 64) 32))
            (slice digests 32 32), OK).
End Layers.
