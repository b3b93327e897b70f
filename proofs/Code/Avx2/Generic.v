(** Defines the AVX2 KEM for any parameter set, by putting variables for the numbers in the code of
    ML-KEM-768, where no two sizes are equal. Shipped.v shows that this is the code of each set. *)

From Tacit Require Export Generated.MlkemAvx2Gallina Code.Avx2.Contracts.

Definition padded_size (p : parameter_set) : Z := 408 * rank p.
Definition matrix_size (p : parameter_set) : Z := 272 * matrix_slots (rank p).
Definition noise_steps (p : parameter_set) : Z := (2 * rank p + 4) / 4.
Definition generating_ways (p : parameter_set) : Z := 4 - rank p mod 2.
Definition prf_steps (p : parameter_set) : Z := 2 * rank p * prf_blocks p.

(** [term] with each [old] in turn replaced by its [new], for a nest of pairs [(old, new)]. *)
Ltac replaced term pairs :=
  lazymatch pairs with
  | tt => term
  | (?earlier, (?old, ?new)) =>
      let term := replaced term earlier in
      lazymatch eval pattern old in term with ?f _ => eval cbv beta in (f new) end
  end.

(** It has the same text in each set. *)
Definition continue_matrix := Eval cbv delta [mlkem768_continue_matrix] in mlkem768_continue_matrix.

Section EachParameterSet.
  Variables (p : parameter_set) (code : pke_code).
  Notation k := (rank p).

  Tactic Notation "generic" constr(shipped) constr(callees) :=
    let body := eval red in shipped in
    let body := replaced body (tt,
      (34, ciphertext_size p / 32), (37, 12 * k + 1), (153, 51 * k), (816, 272 * k),
      (952, noise_size p), (1088, ciphertext_size p), (1152, 384 * k), (1184, 384 * k + 32),
      (1224, padded_size p), (1536, 512 * k), (2400, 768 * k + 96), (2448, matrix_size p),
      (3264, matrix_size p + 272 * k), (4080, matrix_size p + 544 * k),
      (mlkem768_K, k), (mlkem768_VECTOR_BYTES, 384 * k), (mlkem768_DK_EK, 384 * k),
      (mlkem768_DK_H, 768 * k + 32), (mlkem768_DK_Z, 768 * k + 64),
      (mlkem768_PADDED_BYTES, padded_size p), (mlkem768_MATRIX_SIZE, matrix_size p),
      (mlkem768_PUBLIC_SIZE, matrix_size p + 272 * k), (mlkem768_K_RECIPROCAL, 256 / k + 1),
      (mlkem768_PRF_BLOCKS, prf_blocks p), (mlkem768_PRF_BYTES, prf_bytes p),
      (mlkem768_NOISE_STEPS, noise_steps p), (mlkem768_GENERATING_WAYS, generating_ways p),
      (mlkem768_PRF_STEPS, prf_steps p),
      (mlkem768_decode_vector, decode_vector_of code), (mlkem768_transpose, transpose_of code),
      (mlkem768_make_secret, make_secret_of code),
      (mlkem768_make_public_row, make_public_row_of code),
      (mlkem768_encrypt, encrypt_of code), (mlkem768_decrypt, decrypt_of code),
      (mlkem768_check_modulus, check_modulus_of code), (mlkem768_select_key, select_key_of code),
      (mlkem768_continue_matrix, continue_matrix)) in
    let body := replaced body callees in
    let body := eval cbv delta [RATE POLY_BYTES FINISHED] in body in
    exact body.

  Definition finish_matrix := ltac:(generic mlkem768_finish_matrix tt).
  Definition start_noise := ltac:(generic mlkem768_start_noise tt).
  Definition finish_noise := ltac:(generic mlkem768_finish_noise tt).
  Definition generate_noise := ltac:(generic mlkem768_generate_noise
    (tt, (1, k / 2), (mlkem768_start_noise, start_noise))).
  Definition copy_key := ltac:(generic mlkem768_copy_key tt).
  Definition pad := ltac:(generic mlkem768_pad tt).
  Definition absorb_rest := ltac:(generic mlkem768_absorb_rest tt).
  Definition shortfall := ltac:(generic mlkem768_shortfall tt).
  Definition expand_secrets := ltac:(generic mlkem768_expand_secrets tt).

  Notation copies := (tt, (mlkem768_copy_key, copy_key), (mlkem768_pad, pad)) (only parsing).

  Definition pad_key := ltac:(generic mlkem768_pad_key copies).
  Definition pad_ciphertext := ltac:(generic mlkem768_pad_ciphertext copies).
  Definition pad_for_rejection := ltac:(generic mlkem768_pad_for_rejection
    (tt, (mlkem768_pad_ciphertext, pad_ciphertext))).

  Notation parts := (copies,
    (mlkem768_finish_matrix, finish_matrix), (mlkem768_start_noise, start_noise),
    (mlkem768_finish_noise, finish_noise), (mlkem768_generate_noise, generate_noise),
    (mlkem768_absorb_rest, absorb_rest), (mlkem768_shortfall, shortfall),
    (mlkem768_expand_secrets, expand_secrets), (mlkem768_pad_key, pad_key),
    (mlkem768_pad_ciphertext, pad_ciphertext), (mlkem768_pad_for_rejection, pad_for_rejection))
    (only parsing).

  Definition generate := ltac:(generic mlkem768_generate parts).
  Definition generate_keys := ltac:(generic mlkem768_generate_keys
    (copies, (mlkem768_generate, generate))).
  Definition generate_expanded := ltac:(generic mlkem768_generate_expanded
    (parts, (mlkem768_generate_keys, generate_keys))).
  Definition expand_key := ltac:(generic mlkem768_expand_key parts).
  Definition encapsulate_expanded := ltac:(generic mlkem768_encapsulate_expanded parts).
  Definition encapsulate := ltac:(generic mlkem768_encapsulate
    (tt, (mlkem768_expand_key, expand_key), (mlkem768_encapsulate_expanded, encapsulate_expanded))).
  Definition reencrypt := ltac:(generic mlkem768_reencrypt parts).
  Definition decapsulate := ltac:(generic mlkem768_decapsulate
    (parts, (mlkem768_reencrypt, reencrypt))).
  Definition decapsulate_expanded := ltac:(generic mlkem768_decapsulate_expanded parts).
  Definition kyber_encapsulate := ltac:(generic mlkem768_kyber_encapsulate
    (parts, (mlkem768_encapsulate, encapsulate))).
  Definition kyber_decapsulate := ltac:(generic mlkem768_kyber_decapsulate
    (parts, (mlkem768_reencrypt, reencrypt))).

  Notation operations := (tt,
    (mlkem768_expand_secrets, expand_secrets), (mlkem768_generate_keys, generate_keys),
    (mlkem768_generate_expanded, generate_expanded), (mlkem768_expand_key, expand_key),
    (mlkem768_encapsulate_expanded, encapsulate_expanded), (mlkem768_encapsulate, encapsulate),
    (mlkem768_decapsulate, decapsulate), (mlkem768_decapsulate_expanded, decapsulate_expanded),
    (mlkem768_kyber_encapsulate, kyber_encapsulate),
    (mlkem768_kyber_decapsulate, kyber_decapsulate)) (only parsing).

  Definition keypair := ltac:(generic mlkem768_keypair operations).
  Definition enc := ltac:(generic mlkem768_enc operations).
  Definition dec := ltac:(generic mlkem768_dec operations).
  Definition expand_public := ltac:(generic mlkem768_expand_public operations).
  Definition expand_secret := ltac:(generic mlkem768_expand_secret operations).
  Definition keypair_expanded := ltac:(generic mlkem768_keypair_expanded operations).
  Definition enc_expanded := ltac:(generic mlkem768_enc_expanded operations).
  Definition dec_expanded := ltac:(generic mlkem768_dec_expanded operations).
  Definition public_key_of_seed := ltac:(generic mlkem768_public_key operations).
  Definition dec_seed := ltac:(generic mlkem768_dec_seed operations).
  Definition kyber_keypair := ltac:(generic mlkem768_kyber_keypair operations).
  Definition kyber_enc := ltac:(generic mlkem768_kyber_enc operations).
  Definition kyber_dec := ltac:(generic mlkem768_kyber_dec operations).
End EachParameterSet.
