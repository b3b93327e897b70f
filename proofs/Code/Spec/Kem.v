(** The key checks, implicit rejection, and that decapsulation finds the encapsulated secret. *)

From Tacit Require Export Code.Spec.Pke.

Lemma equal_iff a b : len a = len b -> internal_equal a b = true <-> a = b.
Proof.
  intros size. change (internal_equal a b) with (all_pass (len a) (fun i => item a i =? item b i)).
  rewrite all_pass_true. setoid_rewrite Z.eqb_eq. split; [now apply same_items | now intros ->].
Qed.

Global Opaque internal_equal.

Definition block_passes (block : list Z) := internal_equal
  (conversion_byte_encode (filled 384 0) (conversion_byte_decode block 12) 12) block.
Definition modulus_check k ek := all_pass k (fun i => block_passes (slice ek (384 * i) 384)).
Definition hash_check k dk :=
  internal_equal (functions_h (slice dk (384 * k) (384 * k + 32))) (slice dk (768 * k + 32) 32).

Lemma block_passes_iff block : len block = 384 ->
  block_passes block = true <-> encode (conversion_byte_decode block 12) 12 = block.
Proof.
  intros size. unfold block_passes. rewrite encode_into by now apply len_filled.
  apply equal_iff. now rewrite len_encode.
Qed.

(** Algorithm 16, line 3. *)
Definition completed k dk ek z :=
  splice (splice (splice dk (384 * k) ek) (768 * k + 32) (functions_h ek)) (768 * k + 64) z.

Lemma completed_is k dk dk_pke ek z : begins dk_pke (384 * k + 96) dk ->
  len dk_pke = 384 * k -> len ek = 384 * k + 32 -> len z = 32 ->
  completed k dk ek z = dk_pke ++ ek ++ functions_h ek ++ z.
Proof.
  intros so_far dk_size ek_size z_size. pose proof (len_h ek) as h_size. rewrite !app_assoc.
  apply (splice_last _ _ _ _ 32); [| rewrite !len_app; lia | assumption].
  apply (begins_splice _ 64); [| rewrite len_app | |]; try lia.
  apply (begins_splice _ _ _ _ _ _ so_far); lia.
Qed.

(** Algorithm 18, given the K̄ of line 7. *)
Definition decaps_or p fuel dk c (key_bar : list Z) :=
  let '(key, again) := reencryption p fuel dk c in
  let kept := slice (splice (filled 1568 0) 0 again) 0 (ciphertext_size p) in
  if negb (internal_equal c kept) then key_bar else key.

(** The extracted functions of a parameter set, with its numbers as variables. *)
Record follows (k : Z) (p : parameter_set) : Prop := {
  ranks : k = 2 \/ k = 3 \/ k = 4;
  du_fits : 1 <= du p < 12;
  dv_fits : 1 <= dv p < 12;
  encrypt_loops fuel c ek m r :
    encrypt_into p fuel c ek m r = pke_encrypt fuel k (eta1 p) (du p) (dv p) c ek m r;
  decrypt_loops fuel dk c : decrypt p fuel dk c = pke_decrypt fuel k (du p) (dv p) dk c;
  key_gen_steps fuel ek dk d z : key_gen_into p fuel ek dk d z =
    let '(ek, dk_pke) :=
      let '(ek, dk_pke) :=
        pke_key_gen fuel k (eta1 p) ek (slice dk 0 (384 * k)) (functions_g d [k]) in (ek, dk_pke) in
    (ek, completed k (splice dk 0 dk_pke) ek z);
  encaps_steps fuel ek m : encaps p fuel ek m =
    if negb (modulus_check k ek)
    then (blank (ciphertext_size p), blank 32, INVALID_ENCAPSULATION_KEY)
    else
      let key_and_r := functions_g m (functions_h ek) in
      (encrypt_into p fuel (blank (ciphertext_size p)) ek m (slice key_and_r 32 32),
       slice key_and_r 0 32, OK);
  decaps_steps fuel dk c : decaps p fuel dk c =
    if negb (hash_check k dk) then (blank 32, INVALID_DECAPSULATION_KEY)
    else (decaps_or p fuel dk c (functions_j (slice dk (768 * k + 64) 32) c), OK);
  kyber_key_gen_steps fuel ek dk d z : kyber_key_gen_into p fuel ek dk d z =
    let '(ek, dk_pke) :=
      pke_key_gen fuel k (eta1 p) ek (slice dk 0 (384 * k)) (functions_g d (filled 0 0)) in
    (ek, completed k (splice dk 0 dk_pke) ek z);
  kyber_encaps_steps fuel ek coins : kyber_encaps p fuel ek coins =
    let '(c, key, status) := encaps p fuel ek (functions_h coins) in
    (c, if status =? OK then functions_j key (functions_h c) else key, status);
  kyber_decaps_steps fuel dk c : kyber_decaps p fuel dk c =
    if negb (hash_check k dk) then (blank 32, INVALID_DECAPSULATION_KEY)
    else (functions_j (decaps_or p fuel dk c (slice dk (768 * k + 64) 32)) (functions_h c), OK)
}.

(** This is instant when the two sides agree. When they differ, Coq would try to run them. *)
Lemma all_follow p : In p parameter_sets -> follows (rank p) p.
Proof.
  intros [<- | [<- | [<- | []]]]; (split; [cbn; lia | cbn; lia | cbn; lia | intros ..]);
    match goal with |- ?extracted = _ => exact_no_check (eq_refl extracted) end.
Timeout 60 Qed.

Section Kem.
  Variables (p : parameter_set) (fuel : nat) (listed : In p parameter_sets).
  Notation k := (rank p).
  Let steps := all_follow p listed.

  Lemma small_rank : 2 <= k <= 4.
  Proof. pose proof (ranks k p steps). lia. Qed.

  (** * The key checks *)

  Lemma modulus_check_iff ek :
    array_of (384 * k + 32) 256 ek -> modulus_check k ek = true <-> passes_modulus_check p ek.
  Proof.
    intros bytes. unfold modulus_check. rewrite all_pass_true.
    assert (each : forall i, 0 <= i < k -> block_passes (slice ek (384 * i) 384) = true <->
      forall j, 0 <= j < 256 -> packed (slice ek (384 * i) 384) 12 j < q).
    { intros i inside. assert (block : array_of 384 256 (slice ek (384 * i) 384))
        by (apply (array_slice _ _ _ _ _ bytes); lia).
      rewrite block_passes_iff by apply block. apply encode_decode; [lia | exact block]. }
    split.
    - intros all n inside. assert (block : 0 <= n / 256 < k) by divisions.
      rewrite (Z.div_mod n 256), <- packed_slice by divisions.
      apply (proj1 (each _ block) (all _ block)). divisions.
    - intros all i inside. apply (each i inside). intros j below.
      rewrite packed_slice by lia. apply all. lia.
  Qed.

  Lemma hash_check_iff dk :
    len dk = 768 * k + 96 -> hash_check k dk = true <-> passes_hash_check p dk.
  Proof. intros size. pose proof small_rank. apply equal_iff. rewrite len_h, len_slice; lia. Qed.

  Theorem encaps_checks ek m : array_of (384 * k + 32) 256 ek ->
    (passes_modulus_check p ek -> snd (encaps p fuel ek m) = OK) /\
    (~ passes_modulus_check p ek ->
     encaps p fuel ek m = (blank (ciphertext_size p), blank 32, INVALID_ENCAPSULATION_KEY)).
  Proof.
    intros bytes. rewrite <- modulus_check_iff, (encaps_steps k p steps) by assumption.
    destruct (modulus_check k ek); split; intros verdict;
      [reflexivity | now destruct verdict | discriminate verdict | reflexivity].
  Qed.

  Theorem decaps_checks dk c : len dk = 768 * k + 96 ->
    (passes_hash_check p dk -> snd (decaps p fuel dk c) = OK) /\
    (~ passes_hash_check p dk -> decaps p fuel dk c = (blank 32, INVALID_DECAPSULATION_KEY)).
  Proof.
    intros size. rewrite <- hash_check_iff, (decaps_steps k p steps) by assumption.
    destruct (hash_check k dk); split; intros verdict;
      [reflexivity | now destruct verdict | discriminate verdict | reflexivity].
  Qed.

  (** * Decapsulation *)

  Hypothesis enough : (64 < fuel)%nat.

  Lemma size_fits : 0 <= ciphertext_size p <= 1568.
  Proof. destruct listed as [<- | [<- | [<- | []]]]; now vm_compute. Qed.

  Lemma len_blank : len (blank (ciphertext_size p)) = 32 * (du p * k + dv p).
  Proof. apply len_filled, size_fits. Qed.

  Lemma len_encrypt ek m r :
    len (encrypt_into p fuel (blank (ciphertext_size p)) ek m r) = ciphertext_size p.
  Proof.
    destruct steps as [ranks du_fits dv_fits encrypt _ _ _ _ _ _ _].
    rewrite encrypt, encrypt_to_any_key by (assumption || exact len_blank).
    now apply (len_ciphertext fuel).
  Qed.

  Lemma decaps_or_is dk c key_bar : decaps_or p fuel dk c key_bar =
    let '(key, again) := reencryption p fuel dk c in
    if internal_equal c again then key else key_bar.
  Proof.
    unfold decaps_or, reencryption. rewrite slice_splice by apply len_encrypt. apply if_negb.
  Qed.

  Theorem decaps_compares dk c key again :
    len dk = 768 * k + 96 -> len c = ciphertext_size p -> passes_hash_check p dk ->
    reencryption p fuel dk c = (key, again) ->
    (c = again -> decaps p fuel dk c = (key, OK)) /\
    (c <> again -> decaps p fuel dk c = (functions_j (slice dk (768 * k + 64) 32) c, OK)).
  Proof.
    intros dk_size c_size passes%hash_check_iff result; [| assumption].
    assert (size : len again = ciphertext_size p).
    { rewrite <- (f_equal snd result : _ = again). apply len_encrypt. }
    rewrite (decaps_steps k p steps), passes, decaps_or_is, result.
    rewrite <- (equal_iff c again) by congruence.
    destruct (internal_equal c again); split; intros verdict;
      [reflexivity | now destruct verdict | discriminate verdict | reflexivity].
  Qed.

  (** * The keys that come from ρ ‖ σ *)

  Section Seeds.
    Variables (seeds : list Z) (seeds_size : len seeds = 64).
    Notation ek := (public_key fuel k (eta1 p) seeds).
    Notation dk_pke := (secret_key fuel k (eta1 p) seeds).

    Lemma key_sizes : len dk_pke = 384 * k /\ len ek = 384 * k + 32.
    Proof.
      pose proof small_rank. unfold secret_key, public_key, encoded.
      rewrite len_app, len_slice, !(len_joined 384); try lia; intros i; now apply len_encode.
    Qed.

    Lemma honest_key_passes : modulus_check k ek = true.
    Proof.
      apply all_pass_true. intros i inside. unfold public_key, encoded.
      rewrite (slice_joined 384) by (assumption || intros j; now apply len_encode).
      apply block_passes_iff; [now apply len_encode |].
      rewrite decode_encode; [reflexivity | lia |]. apply (ntt_is _ enough), plus_is.
    Qed.

    Lemma pke_keys_are :
      pke_key_gen fuel k (eta1 p) (blank (384 * k + 32))
        (slice (blank (768 * k + 96)) 0 (384 * k)) seeds = (ek, dk_pke).
    Proof.
      destruct steps as [ranks du_fits dv_fits _ _ _ _ _ _ _ _]. unfold blank.
      apply key_gen_is; try assumption; [| apply len_slice]; rewrite ?len_filled; lia.
    Qed.

    Variables (z : list Z) (z_size : len z = 32).
    Notation dk := (dk_pke ++ ek ++ functions_h ek ++ z).

    Lemma key_completed : completed k (splice (blank (768 * k + 96)) 0 dk_pke) ek z = dk.
    Proof.
      destruct key_sizes as [dk_size ek_size]. pose proof small_rank.
      apply completed_is; [| assumption ..].
      apply (begins_splice [] (768 * k + 96));
        [apply begins_nil, len_filled | reflexivity | ..]; lia.
    Qed.

    Lemma key_parts : len dk = 768 * k + 96 /\ slice dk 0 (384 * k) = dk_pke /\
      slice dk (384 * k) (384 * k + 32) = ek /\ slice dk (768 * k + 32) 32 = functions_h ek.
    Proof.
      destruct key_sizes as [dk_size ek_size]. pose proof (len_h ek) as h_size.
      split; [| split; [| split]].
      - rewrite !len_app. lia.
      - now apply slice_first.
      - now apply slice_middle.
      - rewrite (app_assoc dk_pke). apply slice_middle; [rewrite len_app; lia | assumption].
    Qed.
  End Seeds.

  Definition key_pair seeds z :=
    let ek := public_key fuel k (eta1 p) seeds in
    (ek, secret_key fuel k (eta1 p) seeds ++ ek ++ functions_h ek ++ z).

  Lemma keys_are d z : len z = 32 -> key_gen p fuel d z = key_pair (functions_g d [k]) z.
  Proof.
    intros size. unfold key_gen.
    now rewrite (key_gen_steps k p steps), pke_keys_are, key_completed by auto using len_g.
  Qed.

  Lemma kyber_keys_are d z : len z = 32 -> kyber_key_gen p fuel d z = key_pair (functions_g d []) z.
  Proof.
    intros size. unfold kyber_key_gen.
    now rewrite (kyber_key_gen_steps k p steps), pke_keys_are, key_completed by auto using len_g.
  Qed.

  Section Keys.
    Variables (d z : list Z) (z_size : len z = 32).
    Notation seeds := (functions_g d [k]).
    Notation ek := (public_key fuel k (eta1 p) seeds).
    Notation dk_pke := (secret_key fuel k (eta1 p) seeds).
    Notation dk := (dk_pke ++ ek ++ functions_h ek ++ z).

    Lemma noise_is_pke_noise m : noise p fuel d z m =
      pke_noise fuel k (eta1 p) (du p) (dv p) seeds m
        (slice (functions_g m (functions_h ek)) 32 32).
    Proof. unfold noise. rewrite keys_are by assumption. reflexivity. Qed.

    Theorem decaps_encaps m : array_of 32 256 m -> noise_is_small p fuel d z m ->
      exists c key, encaps p fuel (fst (key_gen p fuel d z)) m = (c, key, OK) /\
                    decaps p fuel (snd (key_gen p fuel d z)) c = (key, OK).
    Proof.
      unfold noise_is_small. rewrite noise_is_pke_noise, keys_are by assumption.
      unfold key_pair. cbn [fst snd]. intros bytes small.
      destruct (key_parts seeds (len_g _ _) z z_size)
        as (size & secret_part & public_part & hash_part).
      set (key_and_r := functions_g m (functions_h ek)) in *.
      set (c := encrypt_into p fuel (blank (ciphertext_size p)) ek m (slice key_and_r 32 32)).
      exists c, (slice key_and_r 0 32). split.
      { rewrite (encaps_steps k p steps), honest_key_passes. reflexivity. }
      assert (recovered : decrypt p fuel dk_pke c = m).
      { destruct steps as [ranks du_fits dv_fits encrypt decrypt _ _ _ _ _ _]. unfold c.
        rewrite decrypt, encrypt.
        apply decrypt_encrypt; assumption || exact len_blank || apply len_g. }
      refine (proj1 (decaps_compares dk c _ c size (len_encrypt _ _ _) _ _) eq_refl).
      - unfold passes_hash_check. now rewrite public_part, hash_part.
      - unfold reencryption. rewrite secret_part, public_part, hash_part, recovered. reflexivity.
    Qed.
  End Keys.
End Kem.
