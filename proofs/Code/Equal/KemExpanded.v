(** Proves what the shipped functions on expanded keys yield, as KemLayer.v does for the others. *)

From Tacit Require Export Code.Equal.KemLayer.

Lemma entries_decided n a : entries_of n a \/ ~ entries_of n a.
Proof.
  assert (each : forall f, bounded 4096 f \/ ~ bounded 4096 f).
  { intros f. apply Decidable.dec_and; [apply Z.eq_decidable |].
    induction f as [| x f IH]; [now left |]. red. rewrite Forall_cons_iff.
    apply Decidable.dec_and; [red; lia | assumption]. }
  apply Decidable.dec_and; [apply Z.eq_decidable |].
  induction a as [| f a IH]; [now left |]. red. rewrite Forall_cons_iff.
  apply Decidable.dec_and; [apply each | assumption].
Qed.

Section Expanded.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (rounds : nat) (enough : (64 < rounds)%nat).
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation settled := (matrix_settled k rounds).
  Notation public := (public_polynomials k rounds).
  Notation secret := (secret_polynomials k rounds).
  Notation inner_key dk := (slice dk (384 * k) (384 * k + 32)).

  Lemma secret_entries dk : entries_of (k * (k + 2)) (secret dk).
  Proof.
    destruct (public_entries p listed rounds enough (inner_key dk)).
    destruct (unpacked_entries p listed dk). unfold secret_polynomials.
    split; [rewrite len_app; lia | now apply Forall_app].
  Qed.

  (** The entries [first] and then a decoded vector, written over the start of [old]. *)
  Lemma decode_into_begins old first start later n a :
    polynomials_of (start + k + later) old -> entries_of start first -> 0 <= later ->
    array_of n 256 a -> 384 * k <= n ->
    begins (first ++ unpacked k a) later (decode_into p (splice old 0 first) start a).
  Proof.
    intros [total all] [count fitting]%entries_have_room room whole long.
    pose proof (len_nonnegative first). unfold decode_into.
    rewrite (decode_vector_is p listed n); [| | assumption ..].
    - apply (begins_splice _ (k + later)); [apply begins_first; fits | assumption | | assumption].
      unfold unpacked. rewrite len_tabulate; fits.
    - apply (polynomials_slice (start + k + later)); [| fits ..].
      split; [rewrite len_splice; fits | now apply Forall_splice].
  Qed.

  Lemma expand_public_yields old digests ek :
    polynomials_of (k * (k + 1)) old -> array_of (384 * k + 32) 256 ek ->
    (modulus_check k ek = true -> settled (slice ek (384 * k) 32)) ->
    yields (fun fuel => expand_public p fuel old digests ek) (eq
      (if modulus_check k ek then (public ek, functions_h ek, OK)
       else (old, digests, INVALID_ENCAPSULATION_KEY))).
  Proof.
    intros shape whole matrix. cbv beta delta [expand_public].
    rewrite mlkem_modulus_check_is by fits.
    destruct (modulus_check k ek); cbv beta iota delta [negb]; [| now last_value].
    first_call; [apply (unpack_yields p listed rounds); auto |]. intros ? <-.
    first_call; [eapply h_yields; fits |]. intros ? <-. now last_value.
  Qed.

  Lemma expand_secret_yields old digests dk :
    polynomials_of (k * (k + 2)) old -> array_of (768 * k + 96) 256 dk ->
    (hash_check k dk = true -> settled (slice dk (768 * k) 32)) ->
    yields (fun fuel => expand_secret p fuel old digests dk) (eq
      (if hash_check k dk then (secret dk, slice dk (768 * k + 32) 64, OK)
       else (old, digests, INVALID_DECAPSULATION_KEY))).
  Proof.
    intros shape whole matrix. cbv beta delta [expand_secret].
    first_call; [eapply hash_check_yields; fits |]. intros ? <-.
    destruct (hash_check k dk); cbv beta iota delta [negb]; [| now last_value].
    rewrite <- (inner_seed p listed rounds enough dk whole) in matrix.
    first_call; [apply (unpack_yields p listed rounds enough _) with (2 := matrix eq_refl); fits |].
    intros ? <-. last_value. apply (f_equal (fun all => (all, _, _))). symmetry.
    apply (begins_all _ 0); [| reflexivity].
    apply (decode_into_begins _ _ _ _ (768 * k + 96)); [| apply public_entries | ..]; try fits.
    now replace (k * (k + 1) + k + 0) with (k * (k + 2)) by lia.
  Qed.

  Lemma keypair_expanded_yields pk old digests coins :
    len pk = 384 * k + 32 -> polynomials_of (k * (k + 2)) old -> len digests = 64 ->
    array_of 64 256 coins -> settled (slice (functions_g (slice coins 0 32) [k]) 0 32) ->
    yields (fun fuel => keypair_expanded p fuel pk old digests coins) (eq
      (let keys := key_gen p rounds (slice coins 0 32) (slice coins 32 32) in
       (fst keys, secret (snd keys), slice (snd keys) (768 * k + 32) 64))).
  Proof.
    intros pk_size shape room coins_fit matrix. rewrite keys_are by fits.
    unfold key_pair. cbv beta iota delta [keypair_expanded fst snd].
    first_call; [eapply seeds_yield; fits |]. intros ? <-.
    pose proof (g_bytes (slice coins 0 32) [k]) as seeds_fit. set (seeds := functions_g _ _) in *.
    assert (z_fits : array_of 32 256 (slice coins 32 32)) by fits.
    set (z := slice coins 32 32) in *.
    destruct (dk_parts p listed rounds enough seeds seeds_fit z z_fits)
      as (secret_part & public_part & hash_part & z_part).
    pose proof (ek_fits p listed rounds enough seeds seeds_fit) as whole.
    first_call; [apply (key_gen_yields p listed rounds enough seeds seeds_fit (k * k)); fits |].
    intros ? <-. first_call; [eapply h_yields; fits |]. intros ? <-. last_value.
    apply f_equal2; [apply f_equal |].
    - unfold secret_polynomials, public_polynomials.
      rewrite secret_part, public_part, (ek_seed p listed rounds enough seeds seeds_fit).
      symmetry. apply (splice_last _ _ _ _ k).
      + apply (decode_into_begins _ _ _ _ (384 * k + 32)); [| | fits ..].
        * now replace (k * k + k + k) with (k * (k + 2)) by lia.
        * apply entries_tabulate; [fits | intros; apply sample_bounded].
      + unfold unpacked. rewrite len_app, !len_tabulate; fits.
      + apply len_tabulate. fits.
    - rewrite (slice_add _ _ 32 32), hash_part by fits.
      replace (768 * k + 32 + 32) with (768 * k + 64) by lia. rewrite z_part. symmetry.
      apply (splice_last _ _ _ _ 32); [apply begins_first; rewrite ?len_h | apply len_h |]; fits.
  Qed.

  (** * Functions that take an expanded key, whatever key it came from *)

  Lemma enc_expanded_yields ct ss all hash m :
    len ct = size -> entries_of (k * (k + 1)) all -> array_of 32 256 hash -> array_of 32 256 m ->
    yields (fun fuel => enc_expanded p fuel ct ss all hash m)
      (eq (cipher p rounds all m (slice (functions_g m hash) 32 32),
           slice (functions_g m hash) 0 32)).
  Proof.
    intros ct_size entries hash_fits m_fits. cbv beta delta [enc_expanded].
    first_call.
    - apply (encaps_yields p listed rounds enough _ _ all); [now apply gives_entries | fits ..].
    - intros ? <-. now last_value.
  Qed.

  Lemma dec_expanded_settles ss c all digests :
    array_of size 256 c -> entries_of (k * (k + 2)) all -> array_of 64 256 digests ->
    yields (fun fuel => dec_expanded p fuel ss c all digests) (fun _ => True).
  Proof.
    intros c_fits entries digests_fit. cbv beta delta [dec_expanded].
    first_call; [eapply j_yields; fits |]. intros ? <-.
    rewrite (kpke_decrypt_is p listed rounds enough) by (try eapply entries_slice; fits).
    eapply yields_so; [| easy]. eapply (confirm_yields p listed rounds enough).
    - apply gives_entries. eapply entries_slice; fits.
    - fits.
    - apply plain_fits.
    - fits.
    - fits.
  Qed.

  Lemma dec_expanded_yields ss c dk :
    array_of size 256 c -> array_of (768 * k + 96) 256 dk -> hash_check k dk = true ->
    yields (fun fuel => dec_expanded p fuel ss c (secret dk) (slice dk (768 * k + 32) 64))
      (eq (fst (decaps p rounds dk c))).
  Proof.
    intros c_fits whole passes. rewrite (decaps_steps k p (all_follow p listed)), passes.
    pose proof (public_entries p listed rounds enough (inner_key dk)) as entries.
    cbv beta iota delta [dec_expanded secret_polynomials negb fst].
    rewrite slice_first, slice_last by (exact (proj1 entries) || apply len_tabulate; fits).
    rewrite !slice_of_slice, Z.add_0_r by fits.
    replace (768 * k + 32 + 32) with (768 * k + 64) by lia.
    first_call; [eapply j_yields; fits |]. intros ? <-.
    apply confirm_decaps; [fits .. | now apply gives_entries].
  Qed.
End Expanded.
