(** Defines the layers of the shipped portable ML-KEM and Kyber that lie above its kernels, with the
    parameter set as a variable. Exports.v shows that they are the extracted functions. *)

From Tacit Require Export Code.Spec.Kem Code.Spec.Expansion Code.Equal.Sha3.

Global Opaque Portable.sha3_g Portable.sha3_h Portable.sha3_j Portable.sample_matrix_entry
  Portable.sample_noise_2 Portable.sample_noise_3 Portable.compare_differ Portable.compare_equal
  Portable.ntt_forward Portable.ntt_inverse Portable.ntt_multiply_add
  Portable.poly_add Portable.poly_subtract Portable.poly_scale Portable.poly_reduce
  Portable.serialize_encode_bits Portable.serialize_decode_bits
  Portable.mlkem_modulus_check_2 Portable.mlkem_modulus_check_3 Portable.mlkem_modulus_check_4
  Portable.serialize_compress_and_encode_1 Portable.serialize_decode_and_decompress_1
  Portable.serialize_compress_and_encode_4 Portable.serialize_decode_and_decompress_4
  Portable.serialize_compress_and_encode_5 Portable.serialize_decode_and_decompress_5
  Portable.serialize_compress_and_encode_10 Portable.serialize_decode_and_decompress_10
  Portable.serialize_compress_and_encode_11 Portable.serialize_decode_and_decompress_11.

(** * The kernels that have an instance for each value of a parameter *)

Definition sample_noise (eta : Z) :=
  match eta with 3 => Portable.sample_noise_3 | _ => Portable.sample_noise_2 end.

Definition compress_and_encode (d : Z) :=
  match d with
  | 1 => Portable.serialize_compress_and_encode_1
  | 4 => Portable.serialize_compress_and_encode_4
  | 5 => Portable.serialize_compress_and_encode_5
  | 10 => Portable.serialize_compress_and_encode_10
  | _ => Portable.serialize_compress_and_encode_11
  end.

Definition decode_and_decompress (d : Z) :=
  match d with
  | 1 => Portable.serialize_decode_and_decompress_1
  | 4 => Portable.serialize_decode_and_decompress_4
  | 5 => Portable.serialize_decode_and_decompress_5
  | 10 => Portable.serialize_decode_and_decompress_10
  | _ => Portable.serialize_decode_and_decompress_11
  end.

Definition mlkem_modulus_check (k : Z) :=
  match k with
  | 2 => Portable.mlkem_modulus_check_2
  | 3 => Portable.mlkem_modulus_check_3
  | _ => Portable.mlkem_modulus_check_4
  end.

Notation zeros := (filled 256 0).
Notation no_entries := (filled 0 zeros).

Section Layers.
  Variables (p : parameter_set) (fuel : nat).
  Notation k := (rank p).
  Notation size := (ciphertext_size p).

  (** * kpke.rs *)

  Definition kpke_noise_hat f seed n :=
    let f := sample_noise (eta1 p) fuel f seed n in Portable.ntt_forward f.

  Definition encode_block i f bytes := splice bytes (384 * i)
    (Portable.serialize_encode_bits (slice bytes (384 * i) 384) f 12).

  Definition key_gen_row rho s_hat i term kept := for_each 0 k (fun j '(term, t_hat, kept) =>
    let term := Portable.sample_matrix_entry fuel term rho i j in
    (term, Portable.ntt_multiply_add t_hat term (inner_array s_hat j),
     if negb (len kept =? 0) then update kept (k * j + i) term else kept)) (term, zeros, kept).

  Definition kpke_key_gen ek s_hat kept seeds :=
    let s_hat := for_each 0 k (fun i s_hat =>
      let f := kpke_noise_hat (inner_array s_hat i) (slice seeds 32 32) i in
      let s_hat := update s_hat i f in
      update s_hat i (Portable.poly_reduce (inner_array s_hat i))) s_hat in
    let '(_, kept, ek) := for_each 0 k (fun i '(term, kept, ek) =>
      let '(term, t_hat, kept) := key_gen_row (slice seeds 0 32) s_hat i term kept in
      let term := kpke_noise_hat term (slice seeds 32 32) (k + i) in
      let t_hat := Portable.poly_add (Portable.poly_scale t_hat Portable.R_SQUARED) term in
      (term, kept, encode_block i (Portable.poly_reduce t_hat) ek)) (zeros, kept, ek) in
    (splice ek (384 * k) (slice seeds 0 32), s_hat, kept).

  Definition kpke_decode_vector vector bytes := for_each 0 k (fun i vector => update vector i
    (Portable.serialize_decode_bits (inner_array vector i) (slice bytes (384 * i) 384) 12)) vector.

  Definition kpke_key_entry entry ek i j :=
    if i <? k then Portable.sample_matrix_entry fuel entry (slice ek (384 * k) 32) j i
    else Portable.serialize_decode_bits entry (slice ek (384 * j) 384) 12.

  Definition kpke_start_encryption r := for_each 0 k (fun i y_hat =>
    let f := kpke_noise_hat (inner_array y_hat i) r i in update y_hat i f) (filled k zeros).

  Definition row_start i := if 32 * du p * i <? size then 32 * du p * i else size.

  Definition encode_prefix d row f :=
    let '(new, f) := compress_and_encode d (slice row 0 (32 * d)) f in (splice row 0 new, f).

  Definition kpke_encode_row row f (is_v : bool) :=
    let '(row, f) := if is_v then encode_prefix (dv p) row f else encode_prefix (du p) row f in
    (row, f).

  Definition kpke_encrypt_row row i ek entries y_hat m r :=
    let '(term, sum) := for_each 0 k (fun j '(term, sum) =>
      let '(term, sum) :=
        if len entries =? 0 then
          let term := kpke_key_entry term (slice ek 0 (384 * k + 32)) i j in
          (term, Portable.ntt_multiply_add sum term (inner_array y_hat j))
        else (term, Portable.ntt_multiply_add sum (inner_array entries (k * i + j))
                      (inner_array y_hat j)) in
      (term, sum)) (zeros, zeros) in
    let term := sample_noise 2 fuel term r (k + i) in
    let sum := Portable.poly_add (Portable.ntt_inverse sum) term in
    let '(_, sum) :=
      if i =? k
      then let term := decode_and_decompress 1 term m in (term, Portable.poly_add sum term)
      else (term, sum) in
    let '(row, _) := kpke_encode_row row sum (i =? k) in row.

  Definition kpke_decode_row f c i :=
    let row := slice c (32 * du p * i) (size - 32 * du p * i) in
    if i <? k then decode_and_decompress (du p) f (slice row 0 (32 * du p))
    else decode_and_decompress (dv p) f (slice row 0 (32 * dv p)).

  Definition kpke_decrypt s_hat c :=
    let '(term, sum) := for_each 0 k (fun i '(term, sum) =>
      let term := Portable.ntt_forward (kpke_decode_row term c i) in
      (term, Portable.ntt_multiply_add sum (inner_array s_hat i) term)) (zeros, zeros) in
    let w := Portable.poly_subtract (kpke_decode_row term c k) (Portable.ntt_inverse sum) in
    let '(m, _) := compress_and_encode 1 (filled 32 0) w in m.

  (** * mlkem.rs *)

  Definition mlkem_hash_check dk :=
    let test := Portable.sha3_h fuel (slice dk (384 * k) (384 * k + 32)) in
    Portable.compare_equal test (slice dk (768 * k + 32) 32).

  Definition mlkem_key_gen ek dk seeds z :=
    let '(ek, s_hat, _) := kpke_key_gen ek (filled k zeros) no_entries seeds in
    let dk := for_each 0 k (fun i => encode_block i (inner_array s_hat i)) dk in
    let hash := Portable.sha3_h fuel ek in
    (ek, splice (splice (splice dk (384 * k) ek) (768 * k + 32) hash) (768 * k + 64) z).

  Definition mlkem_encaps c ek entries hash m :=
    let key_and_r := Portable.sha3_g fuel m hash in
    let y_hat := kpke_start_encryption (slice key_and_r 32 32) in
    let c := for_each 0 (k + 1) (fun i c =>
      let row := kpke_encrypt_row (slice c (row_start i) (row_start (i + 1) - row_start i))
        i ek entries y_hat m (slice key_and_r 32 32) in
      splice c (row_start i) row) c in
    (c, slice key_and_r 0 32).

  Definition select reject fresh key := for_each 0 32 (fun i key =>
    update key i (Z.lxor (item fresh i) (Z.land reject (Z.lxor (item fresh i) (item key i))))) key.

  Definition mlkem_confirm key c ek entries hash m :=
    let key_and_r := Portable.sha3_g fuel m hash in
    let y_hat := kpke_start_encryption (slice key_and_r 32 32) in
    let '(_, reject) := for_each 0 (k + 1) (fun i '(largest, reject) =>
      let count := row_start (i + 1) - row_start i in
      let row :=
        kpke_encrypt_row (slice largest 0 count) i ek entries y_hat m (slice key_and_r 32 32) in
      let largest := splice largest 0 row in
      (largest, Z.lor reject
        (Portable.compare_differ (slice c (row_start i) count) (slice largest 0 count))))
      (filled 352 0, 0) in
    select reject key_and_r key.

  Definition mlkem_decaps key dk c :=
    let passes := mlkem_hash_check dk in
    if negb passes then (blank 32, INVALID_DECAPSULATION_KEY)
    else
      let m := kpke_decrypt (kpke_decode_vector (filled k zeros) (slice dk 0 (384 * k))) c in
      let key := mlkem_confirm key c (slice dk (384 * k) (384 * k + 32)) no_entries
        (slice dk (768 * k + 32) 32) m in
      (key, OK).

  (** G takes d and then [tag], which is k in ML-KEM and nothing in Kyber. *)
  Definition tagged_keypair tag pk sk coins :=
    let seeds := Portable.sha3_g fuel (slice coins 0 32) tag in
    let '(pk, sk) := mlkem_key_gen pk sk seeds (slice coins 32 32) in (pk, sk).

  Definition mlkem_enc ct (ss : list Z) pk coins :=
    if negb (mlkem_modulus_check k pk) then (blank size, blank 32, INVALID_ENCAPSULATION_KEY)
    else
      let hash := Portable.sha3_h fuel pk in
      let '(ct, ss) := mlkem_encaps ct pk no_entries hash coins in (ct, ss, OK).

  Definition mlkem_dec (ss : list Z) ct sk :=
    let ss := Portable.sha3_j fuel (slice sk (768 * k + 64) 32) ct in
    let '(ss, status) := mlkem_decaps ss sk ct in (ss, status).

  Definition mlkem_public_key pk seed :=
    let seeds := Portable.sha3_g fuel (slice seed 0 32) [k] in
    let '(pk, _, _) := kpke_key_gen pk (filled k zeros) no_entries seeds in pk.

  Definition mlkem_decrypt_from_seed ek seed c :=
    let seeds := Portable.sha3_g fuel (slice seed 0 32) [k] in
    let '(ek, s_hat, _) := kpke_key_gen ek (filled k zeros) no_entries seeds in
    (kpke_decrypt s_hat c, ek).

  Definition mlkem_dec_seed (ss : list Z) ct seed :=
    let '(m, ek) := mlkem_decrypt_from_seed (slice (filled 1568 0) 0 (384 * k + 32)) seed ct in
    let ek := slice (splice (filled 1568 0) 0 ek) 0 (384 * k + 32) in
    let ss := Portable.sha3_j fuel (slice seed 32 32) ct in
    let hash := Portable.sha3_h fuel ek in
    mlkem_confirm ss ct ek no_entries hash m.

  (** * expanded.rs *)

  Definition expanded_unpack entries ek := for_each 0 (k + 1) (fun i entries =>
    for_each 0 k (fun j entries =>
      let entry := kpke_key_entry (inner_array entries (k * i + j)) ek i j in
      update entries (k * i + j) entry) entries) entries.

  Definition expand_public polynomials digests pk :=
    if negb (mlkem_modulus_check k pk) then (polynomials, digests, INVALID_ENCAPSULATION_KEY)
    else
      let polynomials := expanded_unpack polynomials pk in
      let digests := Portable.sha3_h fuel pk in
      (polynomials, digests, OK).

  Definition decode_into polynomials start bytes := splice polynomials start
    (kpke_decode_vector (slice polynomials start k) (slice bytes 0 (384 * k))).

  Definition expand_secret polynomials digests sk :=
    let passes := mlkem_hash_check sk in
    if negb passes then (polynomials, digests, INVALID_DECAPSULATION_KEY)
    else
      let entries :=
        expanded_unpack (slice polynomials 0 (k * (k + 1))) (slice sk (384 * k) (384 * k + 32)) in
      (decode_into (splice polynomials 0 entries) (k * (k + 1)) sk, slice sk (768 * k + 32) 64, OK).

  Definition keypair_expanded pk polynomials digests coins :=
    let seeds := Portable.sha3_g fuel (slice coins 0 32) [k] in
    let '(pk, s_hat, kept) :=
      kpke_key_gen pk (filled k zeros) (slice polynomials 0 (k * k)) seeds in
    let hash := Portable.sha3_h fuel pk in
    (pk, splice (decode_into (splice polynomials 0 kept) (k * k) pk) (k * (k + 1)) s_hat,
     splice (splice digests 0 hash) 32 (slice coins 32 32)).

  Definition enc_expanded ct (ss : list Z) polynomials digests coins :=
    let '(ct, ss) := mlkem_encaps ct (filled 0 0) polynomials digests coins in (ct, ss).

  Definition dec_expanded (ss : list Z) ct polynomials digests :=
    let ss := Portable.sha3_j fuel (slice digests 32 32) ct in
    mlkem_confirm ss ct (filled 0 0) (slice polynomials 0 (k * (k + 1))) (slice digests 0 32)
      (kpke_decrypt (slice polynomials (k * (k + 1)) k) ct).

  (** * kyber.rs *)

  Definition kyber_kdf status ss ct :=
    if status =? OK then let hash := Portable.sha3_h fuel ct in Portable.sha3_j fuel ss hash
    else ss.

  Definition kyber_enc ct ss pk coins :=
    let m := Portable.sha3_h fuel coins in
    let '(ct, ss, status) := mlkem_enc ct ss pk m in
    let ss := kyber_kdf status ss ct in (ct, ss, status).

  Definition kyber_dec (ss : list Z) ct sk :=
    let '(ss, status) := mlkem_decaps (slice sk (768 * k + 64) 32) sk ct in
    let ss := kyber_kdf status ss ct in (ss, status).
End Layers.
