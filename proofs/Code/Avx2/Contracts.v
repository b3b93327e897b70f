(** Defines what the AVX2 KEM needs of the functions that run no permutation, in the terms of the
    specification. An output may hold anything before. [rounds] is the specification's fuel. *)

From Tacit Require Export Code.Spec.Kem Code.Exports.Slots.
From Tacit Require Generated.MlkemAvx2Gallina.

(** The functions of one parameter set. *)
Record pke_code := {
  decode_vector_of : list Z -> list Z -> list Z;
  transpose_of : list Z -> list Z;
  make_secret_of : list Z -> list Z -> list Z -> list Z * list Z;
  make_public_row_of : list Z -> list Z -> list Z -> list Z -> Z -> list Z;
  encrypt_of : list Z -> list Z -> list Z -> list Z -> list Z;
  decrypt_of : list Z -> list Z -> list Z -> list Z;
  check_modulus_of : list Z -> Z;
  select_key_of : list Z -> list Z -> list Z -> list Z -> list Z -> list Z }.

Section Shipped.
  Import MlkemAvx2Gallina.

  Definition pke_512 := Build_pke_code mlkem512_decode_vector mlkem512_transpose
    mlkem512_make_secret mlkem512_make_public_row mlkem512_encrypt mlkem512_decrypt
    mlkem512_check_modulus mlkem512_select_key.
  Definition pke_768 := Build_pke_code mlkem768_decode_vector mlkem768_transpose
    mlkem768_make_secret mlkem768_make_public_row mlkem768_encrypt mlkem768_decrypt
    mlkem768_check_modulus mlkem768_select_key.
  Definition pke_1024 := Build_pke_code mlkem1024_decode_vector mlkem1024_transpose
    mlkem1024_make_secret mlkem1024_make_public_row mlkem1024_encrypt mlkem1024_decrypt
    mlkem1024_check_modulus mlkem1024_select_key.
End Shipped.

Definition checks_hash (check : list Z -> list Z -> Z) : Prop :=
  forall computed stored, array_of 32 256 computed -> array_of 32 256 stored ->
  check computed stored = if internal_equal computed stored then 0 else 2.

Section EachParameterSet.
  Variable p : parameter_set.
  Notation k := (rank p).
  Notation size := (ciphertext_size p).

  Definition prf_blocks : Z := 64 * eta1 p / 136 + 1.
  Definition prf_bytes : Z := 136 * prf_blocks.
  Definition noise_size : Z := (2 * k + 1) * prf_bytes.

  (** Output number [b] in [noise] is as good as PRF(seed, b), for a noise of [eta]. *)
  Definition has_noise seed noise (eta b : Z) : Prop :=
    let bytes := slice noise (prf_bytes * b) (64 * eta) in
    array_of (64 * eta) 256 bytes /\ sampling_sample_poly_cbd bytes eta = kpke_noise seed b eta.

  (** The slots from [first] on hold ByteDecode₁₂ of [bytes], without its reduction mod q. *)
  Definition has_vector bytes cells (first : Z) : Prop :=
    forall i, 0 <= i < k ->
    slot cells (first + i) = tabulate 256 (packed (slice bytes (384 * i) 384) 12).

  Definition decodes_vector (decode_vector : list Z -> list Z -> list Z) : Prop :=
    forall f bytes, len f = 272 * k -> array_of (384 * k) 256 bytes ->
    len (decode_vector f bytes) = 272 * k /\ has_vector bytes (decode_vector f bytes) 0.

  Definition transposes (transpose : list Z -> list Z) : Prop :=
    forall a, len a = 272 * matrix_slots k ->
    (forall n, 0 <= n < k * k -> is_polynomial (slot a n)) ->
    len (transpose a) = len a /\
    forall i j, 0 <= i < k -> 0 <= j < k -> slot (transpose a) (k * i + j) = slot a (k * j + i).

  (** The rows of t come one by one, while the matrix and the noise are still being written. *)
  Definition makes_keys (make_secret : list Z -> list Z -> list Z -> list Z * list Z)
      (make_public_row : list Z -> list Z -> list Z -> list Z -> Z -> list Z) : Prop :=
    forall rounds seeds dk_pke s early, (64 < rounds)%nat ->
    len dk_pke = 384 * k -> len s = 512 * k -> len early = noise_size ->
    (forall b, 0 <= b < k -> has_noise (slice seeds 32 32) early (eta1 p) b) ->
    fst (make_secret dk_pke s early) = secret_key rounds k (eta1 p) seeds /\
    forall bytes a noise i, 0 <= i < k ->
      len bytes = 384 -> len a = 272 * matrix_slots k -> len noise = noise_size ->
      has_noise (slice seeds 32 32) noise (eta1 p) (k + i) ->
      (forall j, 0 <= j < k ->
         slot a (k * i + j) = sampling_sample_ntt rounds (slice seeds 0 32) j i) ->
      make_public_row bytes a (snd (make_secret dk_pke s early)) noise i =
      encode (ntt_ntt rounds (public rounds k (eta1 p) seeds i)) 12.

  (** The key need not pass the modulus check. *)
  Definition encrypts (encrypt : list Z -> list Z -> list Z -> list Z -> list Z) : Prop :=
    forall rounds c key m noise ek r, (64 < rounds)%nat ->
    len c = size -> len key = 272 * (matrix_slots k + k) -> array_of 32 256 m ->
    len noise = noise_size -> array_of (384 * k + 32) 256 ek ->
    (forall i j, 0 <= i < k -> 0 <= j < k ->
       slot key (k * i + j) = sampling_sample_ntt rounds (slice ek (384 * k) 32) i j) ->
    has_vector ek key (matrix_slots k) ->
    (forall b, 0 <= b < k -> has_noise r noise (eta1 p) b) ->
    (forall b, k <= b <= 2 * k -> has_noise r noise 2 b) ->
    encrypt c key m noise = encrypt_into p rounds (blank size) ek m r.

  Definition decrypts (decrypt_code : list Z -> list Z -> list Z -> list Z) : Prop :=
    forall rounds m s c dk_pke, (64 < rounds)%nat ->
    len m = 32 -> len s = 272 * k -> array_of size 256 c -> array_of (384 * k) 256 dk_pke ->
    has_vector dk_pke s 0 -> decrypt_code m s c = decrypt p rounds dk_pke c.

  Definition checks_modulus (check : list Z -> Z) : Prop :=
    forall ek, array_of (384 * k + 32) 256 ek -> check ek = if modulus_check k ek then 0 else 1.

  Definition selects_key (select : list Z -> list Z -> list Z -> list Z -> list Z -> list Z) :=
    forall key accepted rejected c again, len key = 32 ->
    array_of 32 256 accepted -> array_of 32 256 rejected ->
    array_of size 256 c -> array_of size 256 again ->
    select key accepted rejected c again = if internal_equal c again then accepted else rejected.

  Record pke_contracts (code : pke_code) : Prop := {
    vector_decoded : decodes_vector (decode_vector_of code);
    matrix_transposed : transposes (transpose_of code);
    keys_made : makes_keys (make_secret_of code) (make_public_row_of code);
    message_encrypted : encrypts (encrypt_of code);
    message_decrypted : decrypts (decrypt_of code);
    modulus_checked : checks_modulus (check_modulus_of code);
    key_selected : selects_key (select_key_of code) }.
End EachParameterSet.
