(** Defines what the layers above need of those AVX-512 functions of K-PKE and ML-KEM that run no
    permutation. [rounds] is the specification's fuel. This file holds definitions only. *)

From Tacit Require Export Code.Equal.KemExpanded Code.Link.Words.
From Tacit Require Generated.MlkemAvx512Gallina.

Module Wide := MlkemAvx512Gallina.

(** * The functions that have an instance for each rank *)

Definition by_rank {A} (two three four : A) (k : Z) : A :=
  match k with 2 => two | 3 => three | _ => four end.

Definition wide_noise_hat :=
  by_rank Wide.kpke_noise_hat_2 Wide.kpke_noise_hat_3 Wide.kpke_noise_hat_4.
Definition wide_prepare := by_rank Wide.kpke_prepare_2 Wide.kpke_prepare_3 Wide.kpke_prepare_4.
Definition wide_public_row :=
  by_rank Wide.kpke_public_row_2 Wide.kpke_public_row_3 Wide.kpke_public_row_4.
Definition wide_encrypt := by_rank Wide.kpke_encrypt_2 Wide.kpke_encrypt_3 Wide.kpke_encrypt_4.
Definition wide_decrypt := by_rank Wide.kpke_decrypt_2 Wide.kpke_decrypt_3 Wide.kpke_decrypt_4.
Definition wide_decode_vector :=
  by_rank Wide.kpke_decode_vector_2 Wide.kpke_decode_vector_3 Wide.kpke_decode_vector_4.
Definition wide_modulus_check :=
  by_rank Wide.mlkem_modulus_check_2 Wide.mlkem_modulus_check_3 Wide.mlkem_modulus_check_4.
Definition wide_select := by_rank Wide.mlkem_select_2 Wide.mlkem_select_3 Wide.mlkem_select_4.

(** The room for a PRF's output starts with bytes that give the noise [f]. *)
Definition gives_noise (eta : Z) (prf f : list Z) : Prop :=
  array_of 256 256 prf /\ sampling_sample_poly_cbd (slice prf 0 (64 * eta)) eta = f.

Section Contracts.
  Variables (p : parameter_set) (rounds : nat).
  Notation k := (rank p).
  Notation size := (ciphertext_size p).

  (** * Key generation *)

  (** [transformed vectors f]: the vectors hold the NTT of the noise [f].
      [prepared factors s]: the factors stand for the [k] polynomials [s j], unscaled. *)
  Record makes_keys (transformed : list Z -> list Z -> Prop)
                    (prepared : list (list (list Z)) -> (Z -> list Z) -> Prop) : Prop := {
    noise_transformed n prfs f : len prfs = n ->
      (forall j, 0 <= j < n -> gives_noise (eta1 p) (inner_array prfs j) (f j)) ->
      let noise := wide_noise_hat k (filled n (filled 8 0)) prfs in
      len noise = n /\ forall j, 0 <= j < n -> transformed (inner_array noise j) (f j);

    secret_prepared noise s : (forall j, 0 <= j < k -> transformed (inner_array noise j) (s j)) ->
      prepared (wide_prepare k (filled k (filled 2 (filled 8 0))) noise Wide.UNSCALED) s;

    secret_encoded old vectors f : len old = 432 -> is_polynomial f -> transformed vectors f ->
      begins (encode (ntt_ntt rounds f) 12) 48 (Wide.kpke_encode old vectors);

    (** Only the first [32 * count] coefficients of each entry are known. *)
    row_encoded old entries factors vectors count a_hat a s e : len old = 432 -> 0 <= count <= 8 ->
      (forall j, 0 <= j < k -> represents (a_hat j) (a j) /\ len (inner_array entries j) = 288 /\
         slice (inner_array entries j) 0 (32 * count) = slice (a_hat j) 0 (32 * count)) ->
      prepared factors s -> transformed vectors e ->
      begins (slice (encode (ntt_ntt rounds (plus (inner k a s) e)) 12) 0 (48 * count))
        (432 - 48 * count) (wide_public_row k old entries factors vectors count) }.

  Definition key_contract : Prop := exists transformed prepared, makes_keys transformed prepared.

  (** * Encryption and decryption *)

  (** [all] are the entries of Âᵀ, row by row, and then t̂. The message is the first half of [m]. *)
  Definition encrypt_contract : Prop := forall old a t_hat all prfs m r,
    len old = 1632 -> entries_of (k * (k + 1)) all ->
    (forall i j, 0 <= i < k -> 0 <= j < k ->
       inner_array (inner_array a i) j = inner_array all (k * i + j)) ->
    (forall j, 0 <= j < k -> inner_array t_hat j = inner_array all (k * k + j)) ->
    len prfs = 2 * k + 1 ->
    (forall j, 0 <= j < k -> gives_noise (eta1 p) (inner_array prfs j) (kpke_noise r j (eta1 p))) ->
    (forall j, k <= j <= 2 * k -> gives_noise 2 (inner_array prfs j) (kpke_noise r j 2)) ->
    array_of 64 256 m ->
    begins (cipher p rounds all (slice m 0 32) r) (1632 - size) (wide_encrypt k old a t_hat prfs m).

  Definition decrypt_contract : Prop := forall old s_hat c,
    len old = 32 -> entries_of k s_hat -> array_of size 256 c ->
    wide_decrypt k old s_hat c = plain p rounds s_hat c.

  (** * Bytes *)

  Definition decode_contract : Prop := forall old bytes,
    polynomials_of k old -> array_of (384 * k) 256 bytes ->
    wide_decode_vector k old bytes = unpacked k bytes.

  Definition modulus_contract : Prop := forall ek, array_of (384 * k + 32) 256 ek ->
    wide_modulus_check k (unpacked k ek) = modulus_check k ek.

  (** Junk follows the second ciphertext. *)
  Definition select_contract : Prop := forall old c again junk accepted rejected,
    len old = 32 -> array_of size 256 c -> array_of size 256 again ->
    array_of 32 256 accepted -> array_of 32 256 rejected ->
    wide_select k old c (again ++ junk) accepted rejected =
    if internal_equal c again then accepted else rejected.
End Contracts.
