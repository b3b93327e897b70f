(** All that is proved about the generated C. Semantics/ defines each word of these statements. *)

From Tacit Require Export Code.Semantics.ConstantTime Code.Semantics.Safe Generated.Shipped.
From Tacit Require Code.Secrecy.Alike Code.Checks.Secrecy.
From Tacit Require Code.Checks.PortableSafety Code.Checks.GroupSafety Code.Checks.ScheduleSafety.
From Tacit Require Code.Checks.Avx2Safety Code.Checks.Avx512Safety Code.Checks.ShaNiSafety.
From Tacit Require Code.Checks.Sha384Safety.
From Tacit Require Code.Composed.Kem Code.Composed.Schedules Generated.GroupComposition.
From Tacit Require Code.Composed.Avx512 Code.Composed.Avx2 Code.Composed.JasminSchedules.
From Tacit Require Code.Kernels.Avx2Ntt Code.Kernels.Avx2Keccak.
From Tacit Require Code.Models.Check Generated.ScheduleInstances.

(** The property holds of every export of every module. *)
Definition throughout (property : module -> export -> Prop) : Prop :=
  Forall (fun m => Forall (property m) (exports m)) shipped.

Theorem takes_constant_time : throughout constant_time.
Proof. exact Checks.Secrecy.all. Qed.

(** So two calls that differ only in secrets, that finish, and that declassify the same values, take
    the same branches and touch the same addresses. *)
Corollary same_trace m e size_bits fuel s1 s2 final1 final2 :
  constant_time m e -> same_public e s1 s2 ->
  let r1 := invoke leak size_bits fuel m e s1 in
  let r2 := invoke leak size_bits fuel m e s2 in
  ending r1 = Done final1 -> ending r2 = Done final2 ->
  declassifications (trace r1) = declassifications (trace r2) ->
  trace r1 = trace r2 /\ same_public e final1 final2.
Proof. intros constant inputs. now apply Alike.alike_traces, constant. Qed.

Theorem is_safe : throughout safe_everywhere.
Proof.
  exact (Forall_cons _ PortableSafety.all (Forall_cons _ GroupSafety.all
        (Forall_cons _ ScheduleSafety.all (Forall_cons _ Avx512Safety.all
        (Forall_cons _ Avx2Safety.all (Forall_cons _ ShaNiSafety.all
        (Forall_cons _ Sha384Safety.all (Forall_nil _)))))))).
Qed.

(** Each export leaves what hacspec/spec gives. Exports/ states that for ML-KEM, the running
    transcript and the Jasmin key schedules. Any other export [computes] its namesake
    (Link/Specified.v). *)
Definition specified : Calls.claims :=
  Exports.Kem.kem_claims ++ GroupComposition.namesakes ++
  (Transcript.transcript_claims ++ ScheduleComposition.namesakes) ++
  KemAvx512.avx512_claims ++ KemAvx2.avx2_claims ++
  Exports.JasminSchedules.jasmin_schedule_claims.

Theorem equals_the_specification : throughout (Calls.meets specified).
Proof.
  unfold throughout, shipped, specified.
  repeat lazymatch goal with |- Forall _ (_ :: _) => apply Forall_cons end; [.. | apply Forall_nil].
  - apply Rules.meets_left, Composed.Kem.all.
  - apply Rules.meets_right, Rules.meets_left, Rules.all_meet; [exact GroupComposition.all | easy].
  - do 2 apply Rules.meets_right. apply Rules.meets_left, Schedules.all.
  - do 3 apply Rules.meets_right. apply Rules.meets_left, Composed.Avx512.all.
  - do 4 apply Rules.meets_right. apply Rules.meets_left, Composed.Avx2.all.
  - do 5 apply Rules.meets_right. exact Composed.JasminSchedules.sha256_all.
  - do 5 apply Rules.meets_right. exact Composed.JasminSchedules.sha384_all.
Qed.

(** * The vector kernels. Kernels/Statements.v defines each word of these statements. *)

Section Kernels.
  Import Kernels.Statements Generated.MlkemAvx2.

  Theorem avx2_ntt_is_specified :
    kernel code function_ntt (transforms ntt_ntt 1 3328 18298) /\
    kernel code function_inverse_ntt (transforms ntt_ntt_inverse 128 2963 15656).
  Proof. exact (conj Avx2Ntt.forward Avx2Ntt.inverse). Qed.

  Theorem avx2_keccak_is_specified :
    kernel code function_permute_x1 (permutes [1]%nat) /\
    kernel code function_permute_x4 (permutes [4]%nat) /\
    kernel code function_permute_x5 (permutes [4; 1]%nat).
  Proof. exact (conj Avx2Keccak.one_way (conj Avx2Keccak.four_ways Avx2Keccak.five_ways)). Qed.
End Kernels.

(** * The link to the models. Each key schedule is one definition, over abstract primitives. *)

(** With HKDF over SHA-256 or SHA-384, it is the function that the C computes. *)
Theorem schedules_give_the_bytes fuel : ScheduleInstances.are_specified fuel.
Proof. exact (ScheduleInstances.all fuel). Qed.

(** With terms, it is what the Tamarin models derive, as Models/Correspondence.v names them. *)
Theorem schedules_give_the_terms : Correspondence.follow_their_schedules Models.bundled.
Proof. exact Check.all. Qed.

(** * What the specification means. Spec/Meaning.v defines each word of these statements. *)

From Tacit Require Import Code.Spec.Meaning.
From Tacit Require Code.Spec.Kem.

Theorem ntt_multiplies fuel f g : (64 < fuel)%nat -> is_polynomial f -> is_polynomial g ->
  ntt_ntt_inverse fuel (ntt_multiply_ntts (ntt_ntt fuel f) (ntt_ntt fuel g)) = times f g.
Proof. intros enough. exact (Transform.ntt_multiplies fuel enough f g). Qed.

Theorem ntt_is_inverted fuel f : (64 < fuel)%nat -> is_polynomial f ->
  ntt_ntt_inverse fuel (ntt_ntt fuel f) = f /\ ntt_ntt fuel (ntt_ntt_inverse fuel f) = f.
Proof.
  intros enough valid.
  exact (conj (Transform.inverse_of_ntt _ enough f valid)
              (Transform.ntt_of_inverse _ enough f valid)).
Qed.

Theorem decoding_undoes_encoding f d : 1 <= d <= 12 -> array_of 256 (Z.min (2 ^ d) q) f ->
  conversion_byte_decode (conversion_byte_encode (blank (32 * d)) f d) d = f.
Proof. exact (Encoding.decode_encode f d). Qed.

(** Unless [d] is 12, every packed number is below q. *)
Theorem encoding_undoes_decoding bytes d : 1 <= d <= 12 -> array_of (32 * d) 256 bytes ->
  conversion_byte_encode (blank (32 * d)) (conversion_byte_decode bytes d) d = bytes <->
  forall i, 0 <= i < 256 -> packed bytes d i < q.
Proof. exact (Encoding.encode_decode bytes d). Qed.

(** The bound is q / 2ᵈ⁺¹, rounded. *)
Theorem compression_error_is_bounded d f : 1 <= d < 12 -> is_polynomial f ->
  Forall (fun x => magnitude x <= (q + 2 ^ d) / 2 ^ (d + 1)) (rounding d f).
Proof. exact (Compression.rounding_is_small d f). Qed.

Section EachParameterSet.
  Variables (p : parameter_set) (fuel : nat).
  Hypotheses (listed : In p parameter_sets) (enough : (64 < fuel)%nat).
  Notation k := (rank p).

  Theorem decapsulation_finds_the_secret d z m :
    len z = 32 -> array_of 32 256 m -> noise_is_small p fuel d z m ->
    exists c key, encaps p fuel (fst (key_gen p fuel d z)) m = (c, key, OK) /\
                  decaps p fuel (snd (key_gen p fuel d z)) c = (key, OK).
  Proof. intros size. exact (Kem.decaps_encaps p fuel listed enough d z size m). Qed.

  (** A ciphertext that fails re-encryption yields J(z ‖ c). *)
  Theorem rejection_is_implicit dk c key again :
    len dk = 768 * k + 96 -> len c = ciphertext_size p -> passes_hash_check p dk ->
    reencryption p fuel dk c = (key, again) ->
    (c = again -> decaps p fuel dk c = (key, OK)) /\
    (c <> again -> decaps p fuel dk c = (functions_j (slice dk (768 * k + 64) 32) c, OK)).
  Proof. exact (Kem.decaps_compares p fuel listed enough dk c key again). Qed.

  (** FIPS 203, 7.2 and 7.3. The lengths that their type checks ask for are hypotheses. *)
  Theorem modulus_check_is_exact ek m : array_of (384 * k + 32) 256 ek ->
    (passes_modulus_check p ek -> snd (encaps p fuel ek m) = OK) /\
    (~ passes_modulus_check p ek ->
     encaps p fuel ek m = (blank (ciphertext_size p), blank 32, INVALID_ENCAPSULATION_KEY)).
  Proof. exact (Kem.encaps_checks p fuel listed ek m). Qed.

  Theorem hash_check_is_exact dk c : len dk = 768 * k + 96 ->
    (passes_hash_check p dk -> snd (decaps p fuel dk c) = OK) /\
    (~ passes_hash_check p dk -> decaps p fuel dk c = (blank 32, INVALID_DECAPSULATION_KEY)).
  Proof. exact (Kem.decaps_checks p fuel listed dk c). Qed.
End EachParameterSet.
