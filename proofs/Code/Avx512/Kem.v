(** Proves that the AVX-512 ML-KEM and Kyber give what the specification does, with any fuel that is
    enough to sample the matrix. *)

From Tacit Require Export Code.Avx512.Encrypting.

Lemma second_half_first (a b : list Z) : len a = 32 -> len b = 32 ->
  let half := splice (filled 64 0) 32 b in len (slice half 0 32) = 32 /\ splice half 0 a = a ++ b.
Proof.
  intros first second half. replace half with (filled 32 0 ++ b).
  - rewrite slice_first by reflexivity. split; [reflexivity |].
    with_strategy transparent [splice] unfold splice.
    now replace (length a) with 32%nat by (unfold len in first; lia).
  - symmetry. apply (splice_last _ _ _ _ 32); [now exists (filled 32 0) | easy ..].
Qed.

Section Kem.
  Context {kernels : hashing} (p : parameter_set) (fuel : nat) {contracts : ciphers p fuel}.
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation sampled := (sampled k fuel).
  Notation transposed := (transposed k fuel).
  Notation inner_key dk := (slice dk (384 * k) (384 * k + 32)).
  Notation listed := (is_listed (p := p) (fuel := fuel)).
  Notation enough := (is_enough (p := p) (fuel := fuel)).
  Notation steps := (all_follow p listed).

  Let numbers := sizes p fuel.
  Let ranks := proj1 numbers.

  (** * Encapsulation *)

  Lemma encapsulate_gives ek c m states buffer : modulus_check k ek = true -> len c = size ->
    array_of 32 256 m -> are_states 8 states -> len buffer = 1632 ->
    gives (encapsulate p fuel c (transposed (slice ek (384 * k) 32)) (unpacked k ek)
    (functions_h ek) m states buffer) (fun '(c, key, _, _) => (c, key, OK) = encaps p fuel ek m).
  Proof.
    intros passes c_size m_fits valid room. rewrite (encaps_is p listed fuel enough) by assumption.
    cbv beta delta [encapsulate]. rewrite join_halves_is by (apply m_fits || apply len_h).
    bind; [apply (encrypt_beside_gives p fuel); auto using h_bytes, rides_nothing |].
    intros [[key_and_r new] last] (-> & _ & written). result.
    pose proof (fun all r => cipher_fits p listed fuel enough all m r) as whole.
    now rewrite (begins_slice _ _ _ _ (written eq_refl)), (copy_is size)
      by (assumption || apply whole || lia).
  Qed.

  Theorem enc_is ct ss ek m : len ct = size -> array_of (384 * k + 32) 256 ek ->
    array_of 32 256 m -> (modulus_check k ek = true -> sampled (slice ek (384 * k) 32)) ->
    gives (wide_enc p fuel ct ss ek m) (eq (encaps p fuel ek m)).
  Proof.
    intros ct_size whole m_fits settled. cbv beta delta [wide_enc].
    rewrite (decoded p fuel _ _ _ (polynomials_zeros k ltac:(lia)) whole) by lia. inline.
    rewrite (checks_modulus (fuel := fuel)) by assumption.
    destruct (modulus_check k ek) eqn:passes; cbv beta iota delta [negb].
    - bind; [apply (expand_gives p fuel); [apply blank_table; lia | assumption] |].
      intros [[a states] buffer] (valid & room & -> & ->); [| auto].
      bind; [now apply encapsulate_gives |]. now intros [[[c key] ?] ?] <-.
    - result. now rewrite (encaps_steps k p steps), passes.
  Qed.

  Lemma derive_is key digest : array_of 32 256 key -> array_of 32 256 digest ->
    derive key digest = functions_j key digest.
  Proof.
    intros first second. unfold derive. rewrite join_halves_is by (apply first || apply second).
    rewrite (hash_is 8 16 136), first_half, app_nil_r, j_by_blocks;
      [reflexivity | apply first | apply second | now apply halves_fit | easy | lia].
  Qed.

  Lemma hash_ciphertext_is c : array_of size 256 c ->
    slice (hash_ciphertext p fuel c) 0 32 = functions_h c.
  Proof.
    intros whole.
    pose proof (pad_for_h_holds p fuel _ _ whole (proj1 (ciphertext_takes_blocks p fuel))) as holds.
    pose proof (len_blocks p fuel _ _ _ holds) as long. unfold hash_ciphertext.
    rewrite clear_is, h_by_blocks by (reflexivity || apply whole).
    apply (digest_of p fuel 7 _ _ _ _ holds); [lia |]. rewrite <- long at 2.
    apply (finished p fuel); [apply rides_fresh; now left | now right].
  Qed.

  Theorem kyber_enc_is ct ss ek coins :
    len ct = size -> array_of (384 * k + 32) 256 ek -> array_of 32 256 coins ->
    (modulus_check k ek = true -> sampled (slice ek (384 * k) 32)) ->
    gives (wide_kyber_enc p fuel ct ss ek coins) (eq (kyber_encaps p fuel ek coins)).
  Proof.
    intros ct_size whole coins_fit settled. rewrite (kyber_encaps_steps k p steps).
    cbv beta delta [wide_kyber_enc].
    rewrite (hash_is 4 16 136), first_half, app_nil_r, <- h_by_blocks by (apply coins_fit || easy).
    rewrite <- (enc_is ct ss ek _ ct_size whole (h_bytes coins) settled).
    destruct (modulus_check k ek) eqn:passes.
    - rewrite (encaps_is p listed fuel enough) by assumption. result.
      rewrite hash_ciphertext_is, derive_is; [reflexivity | | apply h_bytes |].
      + now apply (array_slice _ _ _ _ _ (g_bytes _ _)).
      + apply (cipher_fits p listed fuel enough).
    - rewrite (encaps_steps k p steps), passes. cbv beta iota delta [negb].
      change (INVALID_ENCAPSULATION_KEY =? OK) with false. now result.
  Qed.

  (** * Decapsulation *)

  Section Dec.
    Variables (dk : list Z) (whole : array_of (768 * k + 96) 256 dk).
    Variables (c : list Z) (c_fits : array_of size 256 c).
    Notation digest := (slice dk (768 * k + 32) 32).
    Notation z := (slice dk (768 * k + 64) 32).
    Notation rho := (slice dk (768 * k) 32).
    Notation m := (plain p fuel (unpacked k dk) c).

    Let part start n : 0 <= start -> 0 <= n -> start + n <= 768 * k + 96 ->
      array_of n 256 (slice dk start n) := array_slice _ _ _ start n whole.

    Lemma decrypted old : len old = 32 -> wide_decrypt k old (unpacked k dk) c = m.
    Proof.
      intros room. apply decrypts; [assumption | apply (unpacked_entries p listed) | assumption].
    Qed.

    Lemma selected key again rejected : holds_cipher p fuel (inner_key dk) m digest again ->
      len key = 32 -> array_of 32 256 rejected ->
      wide_select k key c again (slice (functions_g m digest) 0 32) rejected =
      decaps_or p fuel dk c rejected.
    Proof.
      intros (junk & -> & _) room fitting. rewrite (decaps_or_is p fuel listed enough).
      unfold reencryption.
      rewrite <- (plain_is p listed fuel enough dk c), <- (cipher_is p listed fuel enough).
      apply (selects (fuel := fuel)); try assumption; [apply (cipher_fits p listed fuel enough) |].
      now apply (array_slice _ _ _ _ _ (g_bytes _ _)).
    Qed.

    Lemma reencrypt_gives suffix message buffer : holds_padded p suffix message buffer ->
      gives (reencrypt p fuel buffer dk c) (fun '(again, digests, is_valid) =>
        is_valid = hash_check k dk /\ slice digests 0 32 = slice (functions_g m digest) 0 32 /\
        slice digests 32 32 = state_bytes 32 (hashed 136 suffix message) /\
        (sampled rho -> holds_cipher p fuel (inner_key dk) m digest again)).
    Proof.
      intros second. cbv beta delta [reencrypt].
      rewrite (decoded p fuel _ _ _ (polynomials_zeros k ltac:(lia)) whole) by lia. inline.
      pose proof (plain_fits p fuel (unpacked k dk) c) as m_fits.
      rewrite decrypted, join_halves_is by (reflexivity || apply m_fits || apply part; lia). inline.
      bind; [apply (pad_for_h_holds p fuel); [apply part; lia | now apply key_takes_blocks] |].
      intros ek first. pose proof (len_blocks p fuel _ _ _ first) as long.
      rewrite (decoded_public p fuel)
        by (assumption || apply entries_have_room, (unpacked_entries p listed)).
      inline. bind.
      { apply matrix_gives; [assumption | apply part; lia | apply blank_table; lia | reflexivity |].
        right. now rewrite (len_blocks p fuel _ _ _ second). }
      intros [[a states] done] [riding entries]. bind.
      { apply (encrypt_beside_gives p fuel);
          [now apply len_filled | assumption | apply part; lia | assumption | now right]. }
      rewrite long, (inner_seed p listed fuel enough dk whole).
      intros [[key_and_r again] last] (-> & [_ _ one two] & written). result.
      apply (digest_of p fuel 7 _ _ _ _ first) in one as ->; [| lia].
      apply (digest_of p fuel 6 _ _ _ _ second) in two as ->; [| lia].
      pose proof (len_g m digest). pose proof (len_state_bytes 32 (hashed 136 suffix message)).
      split; [| split; [apply slice_beside; lia | split; [apply slice_written; lia | auto]]].
      rewrite <- h_by_blocks, slice_last by (apply m_fits || apply part; lia).
      apply (compare_equal_is 32); [apply h_bytes | apply part; lia].
    Qed.

    Lemma decapsulate_is key : len key = 32 -> hash_check k dk = true ->
      gives (decapsulate p fuel key c (transposed rho) (unpacked k (inner_key dk)) (unpacked k dk)
               (slice dk (768 * k + 32) 64)) (eq (fst (decaps p fuel dk c))).
    Proof.
      intros room passes. rewrite (decaps_steps k p steps), passes.
      cbv beta iota delta [decapsulate negb fst].
      rewrite !(slice_of_slice dk), (Z.add_0_r (768 * k + 32)), (clear_is (filled 25 0) eq_refl)
        by lia.
      replace (768 * k + 32 + 32) with (768 * k + 64) by lia.
      bind; [apply (pad_for_rejection_holds p fuel); [apply part; lia | assumption] |].
      intros buffer holds. pose proof (plain_fits p fuel (unpacked k dk) c) as m_fits.
      assert (digest_fits : array_of 32 256 digest) by (apply part; lia).
      destruct (second_half_first m digest (proj1 m_fits) (proj1 digest_fits)) as [blank both].
      inline. rewrite (decrypted _ blank), both. inline.
      pose proof (len_blocks p fuel _ _ _ holds) as long.
      bind; [apply (encrypt_beside_gives p fuel); auto using rides_fresh |].
      rewrite long, (inner_seed p listed fuel enough dk whole).
      intros [[key_and_r again] last] (-> & [_ _ one _] & written). result.
      apply (digest_of p fuel 7 _ _ _ _ holds) in one as ->; [| lia].
      rewrite <- j_by_blocks by (apply c_fits || (apply part; lia)).
      symmetry. apply selected; auto using j_bytes.
    Qed.

    Variables (ss : list Z) (room : len ss = 32).
    Hypothesis settled : hash_check k dk = true -> sampled rho.

    Theorem dec_is : gives (wide_dec p fuel ss c dk) (eq (decaps p fuel dk c)).
    Proof.
      rewrite (decaps_steps k p steps). cbv beta delta [wide_dec].
      assert (z_fits : array_of 32 256 z) by (apply part; lia).
      bind; [exact
        (reencrypt_gives _ _ _ (pad_for_rejection_holds p fuel _ _ (proj1 z_fits) c_fits)) |].
      intros [[again digests] is_valid] (-> & -> & -> & written).
      destruct (hash_check k dk); [| reflexivity]. result.
      rewrite <- j_by_blocks by (apply z_fits || apply c_fits).
      now rewrite selected by auto using j_bytes.
    Qed.

    Theorem kyber_dec_is : gives (wide_kyber_dec p fuel ss c dk) (eq (kyber_decaps p fuel dk c)).
    Proof.
      rewrite (kyber_decaps_steps k p steps). cbv beta delta [wide_kyber_dec].
      assert (z_fits : array_of 32 256 z) by (apply part; lia). bind.
      { eapply reencrypt_gives, (pad_for_h_holds p fuel _ _ c_fits),
          (ciphertext_takes_blocks p fuel). }
      intros [[again digests] is_valid] (-> & -> & -> & written).
      destruct (hash_check k dk); [| reflexivity]. result.
      rewrite <- (h_by_blocks c (proj2 c_fits)),
        (selected _ _ _ (written (settled eq_refl)) room z_fits).
      rewrite derive_is; [reflexivity | | apply h_bytes].
      rewrite (decaps_or_is p fuel listed enough).
      unfold reencryption. destruct internal_equal; [| assumption].
      apply (array_slice _ _ _ _ _ (g_bytes _ _)); lia.
    Qed.
  End Dec.

  Lemma decode_vectors_is old dk : is_table k 2 old -> array_of (768 * k + 96) 256 dk ->
    decode_vectors p old dk = [unpacked k (inner_key dk); unpacked k dk].
  Proof.
    intros [count rows] whole. unfold decode_vectors. cbv zeta. rewrite row_updated by lia.
    cbn [Z.eqb]. rewrite (decoded_public p fuel), (decoded p fuel (768 * k + 96))
      by (assumption || apply rows || idtac; lia).
    destruct old as [| t [| s [| ? ?]]];
      (reflexivity || (unfold len in count; cbn [length] in count; lia)).
  Qed.

  (** * Key generation *)

  Section Keys.
    Variables (tag coins : list Z) (tag_fits : bytes tag /\ len tag < 8).
    Hypothesis coins_fit : array_of 64 256 coins.
    Notation seeds := (functions_g (slice coins 0 32) tag).
    Notation z := (slice coins 32 32).
    Notation keys := (key_pair p fuel seeds z).
    Hypothesis settled : sampled (slice seeds 0 32).

    Let z_fits : array_of 32 256 z.
    Proof. now apply (array_slice 64). Qed.

    Lemma key_seeds_are : key_seeds tag coins = seeds.
    Proof.
      destruct (array_slice _ _ _ 0 32 coins_fit), tag_fits; try lia.
      unfold key_seeds. now rewrite (hash_is 4 8 72), g_by_blocks.
    Qed.

    Lemma made_fits : array_of (768 * k + 96) 256 (snd keys).
    Proof. exact (dk_fits p listed fuel enough _ (g_bytes _ _) _ z_fits). Qed.

    Lemma made_parts : inner_key (snd keys) = fst keys /\ slice (snd keys) (768 * k) 32 =
      slice seeds 0 32 /\ slice (snd keys) (768 * k + 64) 32 = z /\ hash_check k (snd keys) = true.
    Proof.
      destruct (dk_parts p listed fuel enough seeds (g_bytes _ _) _ z_fits)
        as (_ & public & digest & last).
      split; [exact public | split; [| split; [exact last |]]].
      - rewrite <- (inner_seed p listed fuel enough _ made_fits),
          <- (ek_seed p listed fuel enough _ (g_bytes _ _)).
        exact (f_equal (fun ek => slice ek (384 * k) 32) public).
      - apply (hash_check_iff p listed _ (proj1 made_fits)).
        exact (eq_trans (f_equal functions_h public) (eq_sym digest)).
    Qed.

    (** Either there is no room for Aᵀ, or it is kept. *)
    Definition has_room (keeping : bool) kept := if keeping then is_table k k kept else kept = [].

    Lemma key_gen_gives hashes keeping old kept : len old = 768 * k + 96 -> has_room keeping kept ->
      gives (wide_key_gen p fuel (key_seeds tag coins) hashes old kept) (fun '(dk, kept) =>
        len dk = 768 * k + 96 /\ inner_key dk = fst keys /\
        (hashes = true -> splice dk (768 * k + 64) z = snd keys) /\
        (keeping = true -> kept = transposed (slice (snd keys) (768 * k) 32))).
    Proof.
      intros room space.
      destruct (makes_key (p := p) (fuel := fuel)) as (transformed & prepared & makes).
      destruct made_parts as (<- & -> & last & _), made_fits as [total _]. rewrite key_seeds_are.
      eapply gives_so.
      - apply (key_gen_made p fuel seeds hashes listed enough z
          (g_bytes _ _) z_fits settled _ _ makes keeping); [assumption |].
        destruct keeping; [| exact space]. red. rewrite Z.mul_0_r. now apply keeps_none.
      - intros [dk a] [so_far columns]. change (whole_key p fuel seeds z) with (snd keys) in so_far.
        split; [rewrite <- total; apply so_far | split; [| split; intros ->]].
        + apply (agrees_slice _ _ _ _ _ so_far); destruct hashes; lia.
        + rewrite <- last at 1. apply (agrees_wholly (768 * k + 96)); [| lia].
          apply (agrees_copied _ _ _ _ _ _ so_far); lia.
        + now apply keeps_all with (2 := columns).
    Qed.

    Lemma ek_copied pk : len pk = 384 * k + 32 -> Wide.sponges_copy pk (fst keys) = fst keys.
    Proof.
      intros room. apply (copy_is _ _ _ room (ek_fits p listed fuel enough _ (g_bytes _ _))). lia.
    Qed.

    Lemma make_keys_gives keeping pk sk kept : len pk = 384 * k + 32 -> len sk = 768 * k + 96 ->
      has_room keeping kept -> gives (make_keys p fuel pk sk kept (key_seeds tag coins) z)
      (fun '(ek, dk, kept) => ek = fst keys /\ dk = snd keys /\
      (keeping = true -> kept = transposed (slice dk (768 * k) 32))).
    Proof.
      intros pk_size sk_size space. cbv beta delta [make_keys].
      bind; [exact (key_gen_gives true _ _ _ sk_size space) |].
      intros [dk a] (_ & -> & -> & columns); [| reflexivity]. result. now rewrite ek_copied.
    Qed.

    Lemma keypair_gives pk sk : len pk = 384 * k + 32 -> len sk = 768 * k + 96 ->
      gives (wide_keypair p fuel tag pk sk coins) (eq keys).
    Proof.
      intros pk_size sk_size. cbv beta delta [wide_keypair].
      bind; [exact (make_keys_gives false _ _ _ pk_size sk_size eq_refl) |].
      intros [[ek dk] a] (-> & -> & _). result. apply surjective_pairing.
    Qed.
  End Keys.

  Lemma rank_tag : bytes [k] /\ len [k] < 8.
  Proof. split; [apply (rank_fits p listed) | easy]. Qed.

  Lemma len_key_room : len (slice (filled 3168 0) 0 (768 * k + 96)) = 768 * k + 96.
  Proof. apply len_slice; rewrite ?len_filled; lia. Qed.

  Section Coins.
    Variables (coins : list Z) (coins_fit : array_of 64 256 coins).
    Notation d := (slice coins 0 32).
    Notation z := (slice coins 32 32).
    Notation keys := (key_gen p fuel d z).

    Let z_size : len z = 32.
    Proof. now apply (array_slice _ _ _ 32 32 coins_fit). Qed.

    Theorem kyber_keypair_is pk sk : len pk = 384 * k + 32 -> len sk = 768 * k + 96 ->
      sampled (slice (functions_g d []) 0 32) ->
      gives (wide_keypair p fuel [] pk sk coins) (eq (kyber_key_gen p fuel d z)).
    Proof.
      intros. rewrite (kyber_keys_are p fuel listed enough) by assumption.
      apply keypair_gives; [split; [constructor | easy] | assumption ..].
    Qed.

    Hypothesis settled : sampled (slice (functions_g d [k]) 0 32).

    Theorem keypair_is pk sk : len pk = 384 * k + 32 -> len sk = 768 * k + 96 ->
      gives (wide_keypair p fuel [k] pk sk coins) (eq keys).
    Proof.
      rewrite (keys_are p fuel listed enough) by assumption. now apply (keypair_gives _ _ rank_tag).
    Qed.

    Theorem public_key_is pk : len pk = 384 * k + 32 ->
      gives (wide_public_key p fuel pk coins) (eq (fst keys)).
    Proof.
      intros room. rewrite (keys_are p fuel listed enough) by assumption.
      cbv beta delta [wide_public_key].
      bind; [exact
        (key_gen_gives _ _ rank_tag coins_fit settled false false _ _ len_key_room eq_refl) |].
      intros [dk a] (long & public & _). result. now rewrite slice_splice, public, ek_copied.
    Qed.

    Theorem dec_seed_is ss c : len ss = 32 -> array_of size 256 c ->
      gives (wide_dec_seed p fuel ss c coins) (eq (fst (decaps p fuel (snd keys) c))).
    Proof.
      intros room c_fits. rewrite (keys_are p fuel listed enough) by assumption.
      pose proof (made_fits [k] coins rank_tag coins_fit) as whole. cbv beta delta [wide_dec_seed].
      bind.
      { apply (key_gen_gives _ _ rank_tag coins_fit settled true true _ _ len_key_room).
        apply blank_table; lia. }
      intros [dk a] (long & _ & complete & ->); [| reflexivity]. inline.
      rewrite (slice_splice _ dk), complete, slice_splice by (easy || apply whole). inline.
      rewrite decode_vectors_is by (assumption || apply blank_table; lia).
      apply decapsulate_is; try assumption. apply (made_parts _ _ rank_tag coins_fit).
    Qed.
  End Coins.
End Kem.
