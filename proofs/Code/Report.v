(** What `make verify` prints. A column can be made only from the theorem that covers it. *)

From Tacit Require Import Code.Theorems Code.Checks.Signatures.
From Tacit Require Code.Spec.Vectors Code.Spec.Witnesses Code.Spec.Sampled Code.Kernels.Witnesses.
Open Scope string_scope.

Definition listed (title : string) :=
  flat_map (fun m => map (fun e => (title, file m, name e)) (exports m)) shipped.

Definition column {property} (title : string) (_ : throughout property) := listed title.

Definition table :=
  (listed "export" ++ column "constant time" takes_constant_time ++ column "safe" is_safe ++
   column "equals the specification" equals_the_specification)%list.

Set Printing Depth 1000000.
Redirect "table" Eval vm_compute in table.

(** The other theorems, published vectors, and inputs that meet the hypotheses. *)
Import Vectors Spec.Witnesses Sampled Kernels.Witnesses.
Definition theorems :=
  (avx2_ntt_is_specified, avx2_keccak_is_specified,
   schedules_give_the_bytes, schedules_give_the_terms,
   ntt_multiplies, ntt_is_inverted, decoding_undoes_encoding, encoding_undoes_decoding,
   compression_error_is_bounded, decapsulation_finds_the_secret, rejection_is_implicit,
   modulus_check_is_exact, hash_check_is_exact, Rejection.sample_ntt_is_first_accepted).
Definition vectors :=
  (ml_kem_512_vector, ml_kem_768_vector, ml_kem_1024_vector, sha3_vectors, sha2_vectors,
   hmac_vectors, hkdf_vector, rfc8448_trace).
Definition witnesses :=
  (small_noise, failed_reencryption, good_encapsulation_key, bad_encapsulation_key,
   bad_decapsulation_key, sampled_matrix, extreme_coefficients, any_words, states_for,
   all_callable).
Redirect "theorems" Print theorems.
Redirect "vectors" Print vectors.
Redirect "witnesses" Print witnesses.

Definition audited := (table, same_trace, theorems, vectors, witnesses).
Redirect "axioms" Print Assumptions audited.
