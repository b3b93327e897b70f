(** Proves that each of the 13 exports of the AVX2 ML-KEM and Kyber gives what the specification
    does, for any parameter set, once both have enough fuel. *)

From Tacit Require Export Code.Avx2.Keys Code.Avx2.Operations.

Lemma same_tables {A} n (f g : Z -> list A) :
  tabulate n f = tabulate n g <-> forall i, 0 <= i < n -> f i = g i.
Proof.
  split; [| apply tabulate_ext]. intros same i inside.
  now rewrite <- (inner_tabulate n f), same, inner_tabulate.
Qed.

Lemma same_halves {A} (a b a' b' : list A) :
  len a = len a' -> a ++ b = a' ++ b' <-> a = a' /\ b = b'.
Proof. intros size. split; [now apply same_parts | now intros [-> ->]]. Qed.

Section Exports.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (code : pke_code) (contracts : pke_contracts p code).
  Hypothesis hash_checked : checks_hash check_hash.
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation public_size := (matrix_size p + 272 * k).
  Notation secret_size := (matrix_size p + 544 * k).
  Notation inner_key dk := (slice dk (384 * k) (384 * k + 32)).
  Notation digests_of dk := (slice dk (768 * k + 32) 64).
  Notation seeds_of coins tag := (functions_g (slice coins 0 32) tag).
  Notation keys_of fuel coins := (key_gen p fuel (slice coins 0 32) (slice coins 32 32)).
  Notation steps := (all_follow p listed).

  (** * The layout of expanded keys *)

  Section Expanding.
    Variables (fuel : nat) (ample : (64 < fuel)%nat).

    Lemma public_layout ek key :
      expands p fuel ek (slice key 0 public_size) <->
      public_slots k key = public_polynomials k fuel ek.
    Proof.
      pose proof (small_rank p listed) as ranks. pose proof (matrix_room p fuel ample) as room.
      unfold expands, public_slots, public_polynomials, unpacked.
      rewrite same_halves, !same_tables, !slice_of_slice by (rewrite ?len_tabulate by nia; fits).
      apply Morphisms_Prop.and_iff_morphism; [| apply (vector_moved p fuel ample); nia]. split.
      - intros entries n inside. rewrite <- (matrix_slot p fuel ample) by assumption.
        rewrite (Z.div_mod n k) at 1 by lia. apply entries; [| apply Z.mod_pos_bound; lia].
        split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia.
      - intros entries i j down across. rewrite (matrix_slot p fuel ample), entries by nia.
        now destruct (position k i j across) as [-> ->].
    Qed.

    Lemma secret_layout dk key :
      expands_secret_key p fuel dk key <-> secret_slots k key = secret_polynomials k fuel dk.
    Proof.
      pose proof (small_rank p listed) as ranks. pose proof (matrix_room p fuel ample) as room.
      unfold expands_secret_key, secret_slots, secret_polynomials. rewrite same_halves.
      - apply Morphisms_Prop.and_iff_morphism; [apply public_layout |]. unfold unpacked.
        rewrite same_tables.
        replace public_size with (272 * (matrix_slots k + k)) by (unfold matrix_size; lia).
        apply (vector_moved p fuel ample). nia.
      - unfold public_slots, public_polynomials, unpacked.
        now rewrite !len_app, !len_tabulate by nia.
    Qed.

    Lemma expand_secrets_gives s digests dk :
      len s = 272 * k -> len digests = 64 -> array_of (768 * k + 96) 256 dk ->
      gives (expand_secrets p code s digests dk) (fun '(s, digests) =>
        (len s = 272 * k /\ has_vector p (slice dk 0 (384 * k)) s 0) /\ digests = digests_of dk).
    Proof.
      intros s_size room whole. enter expand_secrets. finish.
      split; [apply (vector_decoded p code contracts); fits |].
      rewrite (copy_32_is (slice digests 0 32)), copy_32_is by fits.
      rewrite <- (halves_written fuel ample digests (digests_of dk)), !slice_of_slice by fits.
      now rewrite Z.add_0_r, <- Z.add_assoc.
    Qed.

    Lemma key_pair_parts seeds z : array_of 64 256 seeds -> array_of 32 256 z ->
      let (ek, dk) := key_pair p fuel seeds z in
      array_of (768 * k + 96) 256 dk /\ inner_key dk = ek /\
      slice ek (384 * k) 32 = slice seeds 0 32 /\ hash_check k dk = true.
    Proof.
      intros whole z_fits. unfold key_pair.
      destruct (key_parts p fuel listed ample seeds (proj1 whole) z (proj1 z_fits))
        as (total & _ & inner & hash).
      split; [apply KemLayer.dk_fits; assumption | split; [assumption | split]].
      - apply KemLayer.ek_seed; assumption.
      - apply (hash_check_iff p listed _ total). red. rewrite inner, hash. reflexivity.
    Qed.

    Lemma generate_expanded_gives ek key digests coins :
      len ek = 384 * k + 32 -> len key = secret_size -> len digests = 64 -> array_of 64 256 coins ->
      sampled k (slice (seeds_of coins [k]) 0 32) fuel ->
      gives (generate_expanded p code fuel ek key digests coins) (fun '(ek, key, digests) =>
        let dk := snd (keys_of fuel coins) in
        (ek = fst (keys_of fuel coins) /\ digests = digests_of dk) /\
        (len key = secret_size /\ expands_secret_key p fuel dk key) /\
        array_of (768 * k + 96) 256 dk /\ hash_check k dk = true).
    Proof.
      intros ek_size key_size room whole matrix. rewrite keys_are by fits. enter generate_expanded.
      call (apply (generate_keys_gives p listed code contracts fuel ample)
        with (tag := [k]); auto; fits)
        as [[pk dk] a] (same & a_size & entries).
      pose proof (key_pair_parts (seeds_of coins [k]) (slice coins 32 32) ltac:(fits) ltac:(fits))
        as parts.
      rewrite <- same in *. destruct parts as (dk_fits & <- & seed & passes).
      rewrite <- seed in entries. clear same seed matrix. pose proof (small_rank p listed) as ranks.
      call (apply (matrix_stored p listed fuel ample); fits) as first (first_size & -> & _).
      destruct (matrix_transposed p code contracts a a_size) as [turned_size turned].
      { intros n inside.
        rewrite (Z.div_mod n k), entries; [apply sample_is | | apply Z.mod_pos_bound | ]; try lia.
        split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia. }
      call (apply (matrix_stored p listed fuel ample); fits) as second (second_size & stored & _).
      call (apply (vector_stored p listed code contracts fuel ample); fits)
        as third (third_size & decoded & kept).
      call (apply expand_secrets_gives; fits) as [s hashes] ([s_size secret] & ->).
      finish. cbn [fst snd]. split; [now split | split; [split; [fits |] | now split]]. split.
      - unfold expands. rewrite slice_outside by fits.
        rewrite !(slice_of_slice third), (slice_of_slice dk _ _ 0), !Z.add_0_r, kept, stored
          by fits.
        split; [| assumption]. intros i j down across. now rewrite turned, entries.
      - now rewrite slice_written by fits.
    Qed.
  End Expanding.

  (** * Enough fuel *)

  Lemma with_fuel (P : nat -> Prop) : (forall fuel, (64 < fuel)%nat -> P fuel) -> ultimately P.
  Proof. now exists 65%nat. Qed.

  (** The matrix of [rho] is sampled if a key [passes] its check. *)
  Lemma if_sampled (passes : bool) rho (P : nat -> Prop) :
    array_of 32 256 rho -> (passes = true -> matrix_exists k rho) ->
    (forall fuel, (64 < fuel)%nat -> (passes = true -> sampled k rho fuel) -> P fuel) ->
    ultimately P.
  Proof.
    intros seed ends holds.
    refine (ultimately_both _ _ _ (with_fuel _ (fun _ ample => ample)) _ holds).
    destruct passes; [| now apply ultimately_always].
    apply (ultimately_so _ _ (ultimately_sampled k rho ltac:(fits) seed (ends eq_refl))). auto.
  Qed.

  Lemma when_sampled d tag (P : nat -> Prop) : matrix_exists k (slice (functions_g d tag) 0 32) ->
    (forall fuel, (64 < fuel)%nat -> sampled k (slice (functions_g d tag) 0 32) fuel -> P fuel) ->
    ultimately P.
  Proof.
    intros ends holds. apply (if_sampled true (slice (functions_g d tag) 0 32)); auto. fits.
  Qed.

  Lemma if_public ek (P : nat -> Prop) : array_of (384 * k + 32) 256 ek ->
    (passes_modulus_check p ek -> matrix_exists k (slice ek (384 * k) 32)) ->
    (forall fuel, (64 < fuel)%nat ->
       (modulus_check k ek = true -> sampled k (slice ek (384 * k) 32) fuel) -> P fuel) ->
    ultimately P.
  Proof. intros whole ends. apply if_sampled; [fits | now rewrite modulus_check_iff]. Qed.

  Lemma if_secret dk (P : nat -> Prop) : array_of (768 * k + 96) 256 dk ->
    (passes_hash_check p dk -> matrix_exists k (slice dk (768 * k) 32)) ->
    (forall fuel, (64 < fuel)%nat ->
       (hash_check k dk = true -> sampled k (slice (inner_key dk) (384 * k) 32) fuel) -> P fuel) ->
    ultimately P.
  Proof.
    intros whole ends. apply if_sampled; [fits |].
    rewrite (hash_check_iff p), slice_of_slice by fits.
    now replace (384 * k + 384 * k) with (768 * k) by lia.
  Qed.

  (** * ML-KEM and Kyber *)

  Theorem keypair_is_specified pk sk coins :
    len pk = 384 * k + 32 -> len sk = 768 * k + 96 -> array_of 64 256 coins ->
    matrix_exists k (slice (seeds_of coins [k]) 0 32) ->
    ultimately (fun fuel => keypair p code fuel pk sk coins = keys_of fuel coins).
  Proof.
    intros pk_size sk_size whole ends. apply (when_sampled _ _ _ ends). intros fuel ample matrix.
    rewrite keys_are by fits. apply gives_is. enter keypair.
    call (apply (generate_keys_gives p listed code contracts fuel ample)
      with (tag := [k]); auto; fits)
      as [[ek dk] a] [same _]. exact same.
  Qed.

  Theorem kyber_keypair_is_specified pk sk coins :
    len pk = 384 * k + 32 -> len sk = 768 * k + 96 -> array_of 64 256 coins ->
    matrix_exists k (slice (seeds_of coins []) 0 32) ->
    ultimately (fun fuel => kyber_keypair p code fuel pk sk coins =
      kyber_key_gen p fuel (slice coins 0 32) (slice coins 32 32)).
  Proof.
    intros pk_size sk_size whole ends. apply (when_sampled _ _ _ ends). intros fuel ample matrix.
    rewrite kyber_keys_are by fits. apply gives_is. enter kyber_keypair.
    call (apply (generate_keys_gives p listed code contracts fuel ample)
      with (tag := []); auto; fits)
      as [[ek dk] a] [same _]. exact same.
  Qed.

  Theorem public_key_is_specified pk coins : len pk = 384 * k + 32 -> array_of 64 256 coins ->
    matrix_exists k (slice (seeds_of coins [k]) 0 32) ->
    ultimately (fun fuel => public_key_of_seed p code fuel pk coins = fst (keys_of fuel coins)).
  Proof.
    intros pk_size whole ends. apply (when_sampled _ _ _ ends). intros fuel ample matrix.
    rewrite keys_are by fits. apply gives_is. enter public_key_of_seed.
    rewrite (slice_whole pk), (slice_whole coins 64) by fits.
    call (apply (generate_keys_gives p listed code contracts fuel ample)
      with (tag := [k]); auto; fits)
      as [[ek dk] a] [same _].
    pose proof (key_pair_parts fuel ample (seeds_of coins [k]) (slice coins 32 32) ltac:(fits)
      ltac:(fits)) as parts.
    rewrite <- same in *. destruct parts as (dk_fits & <- & _). apply splice_whole. cbn [fst]. fits.
  Qed.

  Section Encapsulating.
    Variables (ct ss ek coins : list Z).
    Hypotheses (ct_size : len ct = size) (ss_size : len ss = 32).
    Hypotheses (whole : array_of (384 * k + 32) 256 ek) (coins_fit : array_of 32 256 coins).
    Hypothesis ends : passes_modulus_check p ek -> matrix_exists k (slice ek (384 * k) 32).

    Theorem enc_is_specified :
      ultimately (fun fuel => enc p code fuel ct ss ek coins = encaps p fuel ek coins).
    Proof.
      apply (if_public ek _ whole ends). intros fuel ample matrix. unfold enc.
      rewrite (slice_whole ct), (slice_whole ss), (slice_whole ek), (slice_whole coins) by fits.
      rewrite encapsulate_is, (encaps_steps k p steps) by assumption.
      destruct (negb _); cbv beta iota zeta;
        rewrite !splice_whole by (rewrite ?len_encrypt by assumption; fits); reflexivity.
    Qed.

    Theorem kyber_enc_is_specified :
      ultimately (fun fuel => kyber_enc p code fuel ct ss ek coins = kyber_encaps p fuel ek coins).
    Proof.
      apply (if_public ek _ whole ends). intros fuel ample matrix. unfold kyber_enc.
      rewrite kyber_encapsulate_is by assumption. now destruct (kyber_encaps _ _ _ _) as [[? ?] ?].
    Qed.
  End Encapsulating.

  Section Decapsulating.
    Variables (ss c dk : list Z).
    Hypotheses (ss_size : len ss = 32) (c_fits : array_of size 256 c).
    Hypothesis whole : array_of (768 * k + 96) 256 dk.
    Hypothesis ends : passes_hash_check p dk -> matrix_exists k (slice dk (768 * k) 32).

    Theorem dec_is_specified :
      ultimately (fun fuel => dec p code fuel ss c dk = decaps p fuel dk c).
    Proof.
      apply (if_secret dk _ whole ends). intros fuel ample matrix. unfold dec.
      rewrite decapsulate_is by assumption. now destruct (decaps _ _ _ _).
    Qed.

    Theorem kyber_dec_is_specified :
      ultimately (fun fuel => kyber_dec p code fuel ss c dk = kyber_decaps p fuel dk c).
    Proof.
      apply (if_secret dk _ whole ends). intros fuel ample matrix. unfold kyber_dec.
      rewrite kyber_decapsulate_is by assumption. now destruct (kyber_decaps _ _ _ _).
    Qed.
  End Decapsulating.

  Theorem dec_seed_is_specified ss c coins :
    len ss = 32 -> array_of size 256 c -> array_of 64 256 coins ->
    matrix_exists k (slice (seeds_of coins [k]) 0 32) ->
    ultimately (fun fuel =>
      dec_seed p code fuel ss c coins = fst (decaps p fuel (snd (keys_of fuel coins)) c)).
  Proof.
    intros ss_size c_fits whole ends. apply (when_sampled _ _ _ ends). intros fuel ample matrix.
    apply gives_is. enter dec_seed. rewrite (slice_whole coins 64) by fits.
    call (apply generate_expanded_gives; fits)
      as [[ek key] digests] ([_ ->] & [room expanded] & dk_fits & passes).
    finish. rewrite (decaps_steps k p steps), passes. apply decapsulate_expanded_is; assumption.
  Qed.

  (** * Expanded keys *)

  Theorem expand_public_is_specified old digests ek :
    len old = public_size -> len digests = 32 -> array_of (384 * k + 32) 256 ek ->
    (passes_modulus_check p ek -> matrix_exists k (slice ek (384 * k) 32)) ->
    ultimately (fun fuel => gives (expand_public p code fuel old digests ek)
    (fun '(cells, h, status) =>
      (passes_modulus_check p ek ->
       public_slots k cells = public_polynomials k fuel ek /\ h = functions_h ek /\ status = OK) /\
      (~ passes_modulus_check p ek ->
       cells = old /\ h = digests /\ status = INVALID_ENCAPSULATION_KEY))).
  Proof.
    intros old_size room whole ends. apply (if_public ek _ whole ends). intros fuel ample matrix.
    enter expand_public. equal (now apply (modulus_checked p code contracts)).
    pose proof (modulus_check_iff p ek whole) as decides.
    destruct (modulus_check k ek); cbv beta iota delta [Z.eqb];
      [| finish; split; [now intros ?%decides | auto]].
    rewrite (slice_whole old), (slice_whole digests), (slice_whole ek (_ + 32)) by fits.
    pose proof (expand_key_gives p listed code contracts fuel ample old digests ek old_size room
      whole) as result.
    destruct (expand_key _ _ _ _ _ _) as [key h], result as (key_size & -> & expanded). finish.
    split; [intros _ | intros fails; now destruct fails; apply decides].
    rewrite !splice_whole, <- public_layout, slice_whole by fits. auto.
  Qed.

  Theorem expand_secret_is_specified old digests dk :
    len old = secret_size -> len digests = 64 -> array_of (768 * k + 96) 256 dk ->
    (passes_hash_check p dk -> matrix_exists k (slice dk (768 * k) 32)) ->
    ultimately (fun fuel => gives (expand_secret p code fuel old digests dk)
    (fun '(cells, h, status) =>
      (passes_hash_check p dk ->
       secret_slots k cells = secret_polynomials k fuel dk /\ h = digests_of dk /\ status = OK) /\
      (~ passes_hash_check p dk -> status = INVALID_DECAPSULATION_KEY))).
  Proof.
    intros old_size room whole ends. apply (if_secret dk _ whole ends). intros fuel ample matrix.
    enter expand_secret. equal (apply copy_32_is; fits).
    call (apply (expand_secrets_gives fuel ample); fits) as [s hashes] ([s_size secret] & ->).
    inline.
    call (apply (expand_key_gives p listed code contracts fuel ample); fits)
      as [key h] (key_size & -> & expanded).
    finish. rewrite hash_checked by fits. fold (hash_check k dk).
    rewrite <- (hash_check_iff p listed dk (proj1 whole)), <- secret_layout by assumption.
    destruct (hash_check k dk); split; try easy. intros _. split; [| now split]. split.
    - rewrite slice_splice by assumption. auto.
    - now rewrite slice_outside, slice_written by fits.
  Qed.

  Theorem keypair_expanded_is_specified pk old digests coins :
    len pk = 384 * k + 32 -> len old = secret_size -> len digests = 64 -> array_of 64 256 coins ->
    matrix_exists k (slice (seeds_of coins [k]) 0 32) ->
    ultimately (fun fuel => gives (keypair_expanded p code fuel pk old digests coins)
    (fun '(ek, cells, h) =>
      secret_slots k cells = secret_polynomials k fuel (snd (keys_of fuel coins)) /\
      ek = fst (keys_of fuel coins) /\ h = digests_of (snd (keys_of fuel coins)))).
  Proof.
    intros pk_size old_size room whole ends. apply (when_sampled _ _ _ ends).
    intros fuel ample matrix.
    enter keypair_expanded.
    rewrite (slice_whole pk), (slice_whole old), (slice_whole digests), (slice_whole coins 64)
      by fits.
    call (apply generate_expanded_gives; fits)
      as [[ek key] h] ([same ->] & [key_size expanded] & dk_fits & _).
    assert (ek_size : len ek = 384 * k + 32).
    { rewrite same, keys_are by fits. apply (key_sizes p fuel listed ample), len_g. }
    finish. rewrite !splice_whole, <- secret_layout by fits. auto.
  Qed.

  Theorem enc_expanded_is_specified ct ss cells digests coins :
    len ct = size -> len ss = 32 -> len cells = public_size -> array_of 32 256 coins ->
    ultimately (fun fuel => forall ek, array_of (384 * k + 32) 256 ek ->
    passes_modulus_check p ek ->
      public_slots k cells = public_polynomials k fuel ek -> digests = functions_h ek ->
      enc_expanded p code fuel ct ss cells digests coins = fst (encaps p fuel ek coins)).
  Proof.
    intros ct_size ss_size room coins_fit. apply with_fuel.
    intros fuel ample ek whole passes%modulus_check_iff expanded%public_layout ->;
      [| assumption ..].
    unfold enc_expanded. rewrite (slice_whole (functions_h ek)), (slice_whole coins) by fits.
    rewrite encapsulate_expanded_is, (encaps_steps k p steps), passes by fits.
    cbv beta iota zeta delta [encapsulated negb fst].
    rewrite !splice_whole by (rewrite ?len_encrypt by assumption; fits). reflexivity.
  Qed.

  Theorem dec_expanded_is_specified ss c cells digests :
    len ss = 32 -> array_of size 256 c -> len cells = secret_size ->
    ultimately (fun fuel => forall dk, array_of (768 * k + 96) 256 dk -> passes_hash_check p dk ->
      secret_slots k cells = secret_polynomials k fuel dk -> digests = digests_of dk ->
      dec_expanded p code fuel ss c cells digests = fst (decaps p fuel dk c)).
  Proof.
    intros ss_size c_fits room. apply with_fuel.
    intros fuel ample dk whole passes%(hash_check_iff p) expanded%secret_layout ->; [| fits ..].
    unfold dec_expanded.
    rewrite (slice_whole ss), (slice_whole c), (slice_whole cells), (slice_whole (digests_of dk))
      by fits.
    rewrite decapsulate_expanded_is, (decaps_steps k p steps), passes by assumption.
    apply splice_whole. rewrite ss_size. apply decapsulated_fits; fits.
  Qed.
End Exports.
