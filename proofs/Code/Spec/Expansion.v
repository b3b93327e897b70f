(** When rejection sampling ends, and what an expanded key holds. FIPS 203 has no words for either.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Spec.Meaning.

(** The first [count] pairs of twelve-bit numbers in SHAKE128(ρ ‖ column ‖ row). *)
Definition candidates rho column row (count : Z) : list Z :=
  let stream := snd (sponge_squeeze (functions_xof rho column row) (blank (3 * count))) in
  tabulate (2 * count) (packed stream 12).

(** SampleNTT ends if 256 of its candidates are below q. No proof is known that they always are. *)
Definition sampling_ends rho column row : Prop :=
  exists count,
    0 <= count /\ 256 <= len (filter (fun x => x <? q) (candidates rho column row count)).

Definition matrix_exists (k : Z) rho : Prop :=
  forall column row, 0 <= column < k -> 0 <= row < k -> sampling_ends rho column row.

(** ByteDecode₁₂ of [k] polynomials, without its reduction mod q. *)
Definition unpacked (k : Z) bytes : list (list Z) :=
  tabulate k (fun i => tabulate 256 (packed (slice bytes (384 * i) 384) 12)).

(** Âᵀ, row by row, and then t̂. *)
Definition public_polynomials (k : Z) (fuel : nat) ek : list (list Z) :=
  tabulate (k * k) (fun n => sampling_sample_ntt fuel (slice ek (384 * k) 32) (n / k) (n mod k)) ++
  unpacked k ek.

(** Those of the encapsulation key within, and then ŝ. *)
Definition secret_polynomials (k : Z) (fuel : nat) dk : list (list Z) :=
  public_polynomials k fuel (slice dk (384 * k) (384 * k + 32)) ++ unpacked k dk.
