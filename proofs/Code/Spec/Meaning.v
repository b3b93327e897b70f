(** The mathematics in which Theorems.v says what the specification means, after FIPS 203.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Spec.Prelude Generated.KemSpec.

Definition q : Z := 3329.

Definition tabulate {A} (count : Z) (f : Z -> A) : list A := map f (range 0 count).
Definition sum (count : Z) (f : Z -> Z) : Z := fold_right Z.add 0 (tabulate count f).

(** [count] numbers, each in [0..bound]. *)
Definition array_of (count bound : Z) (a : list Z) : Prop :=
  len a = count /\ Forall (fun x => 0 <= x < bound) a.

(** The absolute value of [x] mod± q. *)
Definition magnitude (x : Z) : Z := Z.min (x mod q) (q - x mod q).

(** Number [i] of those of [d] bits that are packed in [bytes], lowest bit first. *)
Definition bit_at (bytes : list Z) (n : Z) : bool := Z.testbit (item bytes (n / 8)) (n mod 8).
Definition packed (bytes : list Z) (d i : Z) : Z :=
  sum d (fun j => Z.b2z (bit_at bytes (i * d + j)) * 2 ^ j).

(** * The ring Z_q[X]/(X^256 + 1). A polynomial is its coefficients, lowest first. *)

Definition is_polynomial : list Z -> Prop := array_of 256 q.
Definition polynomial (coefficient : Z -> Z) := tabulate 256 (fun i => coefficient i mod q).

Definition plus (f g : list Z) := polynomial (fun i => item f i + item g i).
Definition minus (f g : list Z) := polynomial (fun i => item f i - item g i).
Definition times (f g : list Z) := polynomial (fun n => sum 256 (fun i =>
  item f i * if i <=? n then item g (n - i) else - item g (256 + n - i))).

(** uᵀv, for vectors of [k] polynomials. *)
Definition inner (k : Z) (u v : Z -> list Z) : list Z :=
  for_each 0 k (fun j total => plus total (times (u j) (v j))) (filled 256 0).

(** * The parameter sets (Table 2), each with its extracted functions, given blank outputs *)

Definition blank (count : Z) : list Z := filled count 0.

Record parameter_set := {
  rank : Z; eta1 : Z; du : Z; dv : Z;
  key_gen_into : nat -> list Z -> list Z -> list Z -> list Z -> list Z * list Z;
  encaps_into : nat -> list Z -> list Z -> list Z -> list Z -> list Z * list Z * Z;
  decaps_into : nat -> list Z -> list Z -> list Z -> list Z * Z;
  encrypt_into : nat -> list Z -> list Z -> list Z -> list Z -> list Z;
  decrypt : nat -> list Z -> list Z -> list Z;
  kyber_key_gen_into : nat -> list Z -> list Z -> list Z -> list Z -> list Z * list Z;
  kyber_encaps_into : nat -> list Z -> list Z -> list Z -> list Z -> list Z * list Z * Z;
  kyber_decaps_into : nat -> list Z -> list Z -> list Z -> list Z * Z }.

Definition ml_kem_512 := Build_parameter_set 2 3 10 4
  internal_key_gen_2 kem_encaps_2 kem_decaps_2 kpke_encrypt_2 kpke_decrypt_2
  kyber_key_gen_2 kyber_encaps_2 kyber_decaps_2.
Definition ml_kem_768 := Build_parameter_set 3 2 10 4
  internal_key_gen_3 kem_encaps_3 kem_decaps_3 kpke_encrypt_3 kpke_decrypt_3
  kyber_key_gen_3 kyber_encaps_3 kyber_decaps_3.
Definition ml_kem_1024 := Build_parameter_set 4 2 11 5
  internal_key_gen_4 kem_encaps_4 kem_decaps_4 kpke_encrypt_4 kpke_decrypt_4
  kyber_key_gen_4 kyber_encaps_4 kyber_decaps_4.
Definition parameter_sets := [ml_kem_512; ml_kem_768; ml_kem_1024].

Section Scheme.
  (** [fuel] bounds the rounds of each [while]. The NTT's need 64. SampleNTT's have no bound, so no
      theorem says that it ends: they hold however early or late it is cut short. *)
  Variables (p : parameter_set) (fuel : nat).
  Let k := rank p.

  Definition ciphertext_size := 32 * (du p * k + dv p).

  Definition key_gen d z := key_gen_into p fuel (blank (384 * k + 32)) (blank (768 * k + 96)) d z.
  Definition encaps ek m := encaps_into p fuel (blank ciphertext_size) (blank 32) ek m.
  Definition decaps dk c := decaps_into p fuel (blank 32) dk c.

  Definition kyber_key_gen d z :=
    kyber_key_gen_into p fuel (blank (384 * k + 32)) (blank (768 * k + 96)) d z.
  Definition kyber_encaps ek coins :=
    kyber_encaps_into p fuel (blank ciphertext_size) (blank 32) ek coins.
  Definition kyber_decaps dk c := kyber_decaps_into p fuel (blank 32) dk c.

  Definition passes_modulus_check ek := forall i, 0 <= i < 256 * k -> packed ek 12 i < q.
  Definition passes_hash_check dk :=
    functions_h (slice dk (384 * k) (384 * k + 32)) = slice dk (768 * k + 32) 32.

  (** K' and c' of Algorithm 18. *)
  Definition reencryption dk c : list Z * list Z :=
    let m := decrypt p fuel (slice dk 0 (384 * k)) c in
    let key_and_r := functions_g m (slice dk (768 * k + 32) 32) in
    let ek := slice dk (384 * k) (384 * k + 32) in
    (slice key_and_r 0 32,
     encrypt_into p fuel (blank ciphertext_size) ek m (slice key_and_r 32 32)).

  (** What compression to [d] bits adds to a polynomial. *)
  Definition rounding d f := minus (conversion_decompress (conversion_compress f d) d) f.

  (** eᵀy + e₂ + rounding of v − sᵀ(e₁ + rounding of u), when [m] is encapsulated to the key that
      comes from [d] and [z]. The names are those of Algorithms 13 and 14. *)
  Definition noise d z m : list Z :=
    let seeds := functions_g d [k] in
    let r := slice (functions_g m (functions_h (fst (key_gen d z)))) 32 32 in
    let A i j := ntt_ntt_inverse fuel (sampling_sample_ntt fuel (slice seeds 0 32) j i) in
    let s i := kpke_noise (slice seeds 32 32) i (eta1 p) in
    let e i := kpke_noise (slice seeds 32 32) (k + i) (eta1 p) in
    let y i := kpke_noise r i (eta1 p) in
    let e1 i := kpke_noise r (k + i) 2 in
    let e2 := kpke_noise r (2 * k) 2 in
    let t i := plus (inner k (A i) s) (e i) in
    let u i := plus (inner k (fun j => A j i) y) (e1 i) in
    let v := plus (plus (inner k t y) e2) (conversion_decompress (conversion_byte_decode m 1) 1) in
    minus (plus (plus (inner k e y) e2) (rounding (dv p) v))
          (inner k s (fun i => plus (e1 i) (rounding (du p) (u i)))).

  (** 832 is q / 4, rounded. *)
  Definition noise_is_small d z m := Forall (fun x => magnitude x < 832) (noise d z m).
End Scheme.
