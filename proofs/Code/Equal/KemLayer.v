(** Proves that the shipped ML-KEM and Kyber yield what the specification gives with a fuel of
    [rounds], if the matrix is whole by then. *)

From Tacit Require Export Code.Equal.PkeLayer.

Lemma select_is reject fresh key f : len key = 32 -> len f = 32 ->
  (forall i, 0 <= i < 32 ->
     Z.lxor (item fresh i) (Z.land reject (Z.lxor (item fresh i) (item key i))) = item f i) ->
  select reject fresh key = f.
Proof.
  intros key_size size each. unfold select. rewrite (fill_by 0 32 _ (item f)); [| assumption |].
  - apply (same_items 32); [now apply len_tabulate | assumption | apply item_tabulate].
  - intros i b inside _ same. rewrite <- each by assumption.
    with_strategy transparent [item] unfold item. now rewrite same.
Qed.

Lemma select_fresh fresh key : len fresh = 64 -> len key = 32 ->
  select 0 fresh key = slice fresh 0 32.
Proof.
  intros fresh_size key_size. apply select_is; [fits .. |]. intros i inside.
  now rewrite Z.land_0_l, Z.lxor_0_r, item_slice.
Qed.

Lemma select_old fresh key :
  array_of 64 256 fresh -> array_of 32 256 key -> select 255 fresh key = key.
Proof.
  intros [fresh_size fresh_bytes] [key_size key_bytes]. apply select_is; [assumption .. |].
  intros i inside. apply Z.bits_inj'. intros n positive. change 255 with (Z.ones 8).
  rewrite Z.lxor_spec, Z.land_spec, Z.lxor_spec, Z.testbit_ones_nonneg by lia.
  destruct (Z.ltb_spec n 8); [now do 2 destruct Z.testbit |].
  now rewrite !byte_high by (assumption || lia).
Qed.

Lemma entries_slice n a start count : entries_of n a ->
  0 <= start -> 0 <= count -> start + count <= n -> entries_of count (slice a start count).
Proof. intros [<- all]. split; [now apply len_slice | now apply Forall_slice]. Qed.

Lemma entries_have_room n a : entries_of n a -> polynomials_of n a.
Proof.
  intros [size all]. split; [assumption |]. revert all. apply Forall_impl. now intros f [].
Qed.

Lemma rank_fits p : In p parameter_sets -> array_of 1 256 [rank p].
Proof. intros listed. split; [reflexivity | repeat constructor; fits]. Qed.

Section Kem.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (rounds : nat) (enough : (64 < rounds)%nat).
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation settled := (matrix_settled k rounds).
  Notation cipher := (cipher p rounds).
  Notation plain := (plain p rounds).
  Notation row_bytes := (row_bytes p rounds).
  Notation gives_key := (gives_key p rounds).
  Notation public := (public_polynomials k rounds).
  Notation inner_key dk := (slice dk (384 * k) (384 * k + 32)).
  Notation steps := (all_follow p listed).

  Lemma gives_bytes ek : array_of (384 * k + 32) 256 ek -> settled (slice ek (384 * k) 32) ->
    gives_key ek no_entries (public ek).
  Proof. intros whole matrix. split; [apply public_entries; fits | right; auto]. Qed.

  Lemma gives_entries ek all : entries_of (k * (k + 1)) all -> gives_key ek all all.
  Proof. split; auto. Qed.

  (** * Ciphertexts, a row at a time *)

  Lemma rows_fit all m r n : 0 <= n <= k + 1 ->
    array_of (row_start p n) 256 (joined n (row_bytes all m r)).
  Proof.
    intros inside. pattern n. apply count_up; [lia | |].
    - rewrite (proj1 (row_ends p listed)). split; [reflexivity | constructor].
    - intros i row IH. rewrite joined_succ by lia.
      eapply array_app; [exact IH | apply row_fits; fits | apply (row_layout p listed); lia].
  Qed.

  Lemma cipher_fits all m r : array_of size 256 (cipher all m r).
  Proof. rewrite <- (proj2 (row_ends p listed)). apply rows_fit. fits. Qed.

  Section Encryption.
    Variables (ek : list Z) (entries all : list (list Z)) (given : gives_key ek entries all).
    Variables (hash m : list Z) (hash_fits : array_of 32 256 hash) (m_fits : array_of 32 256 m).
    Notation fresh := (slice (functions_g m hash) 0 32).
    Notation r := (slice (functions_g m hash) 32 32).

    Lemma encaps_yields c : len c = size ->
      yields (fun fuel => mlkem_encaps p fuel c ek entries hash m) (eq (cipher all m r, fresh)).
    Proof.
      intros whole. destruct (row_ends p listed) as [first last]. cbv beta delta [mlkem_encaps].
      first_call; [eapply g_yields; fits |]. intros ? <-.
      first_call; [apply start_encryption_yields; fits |]. intros y_hat y_holds. first_call.
      - loop (fun i => begins (joined i (row_bytes all m r)) (size - row_start p i));
          [fits | apply begins_nil; lia |].
        intros i old row so_far. pose proof (begins_len _ _ _ so_far) as total.
        destruct (rows_fit all m r i) as [offset _]; [lia |].
        destruct (row_layout p listed i) as (width & _ & next & bounds); [lia |]. red in width.
        first_call; [eapply encrypt_row_yields; try fits; rewrite len_slice; lia |].
        intros ? <-. last_value. rewrite joined_succ by lia.
        apply (begins_splice _ _ _ _ _ _ so_far);
          rewrite ?(proj1 (row_fits p listed _ enough _ _ _ _)); lia.
      - intros ? ->%begins_all; [| lia]. now last_value.
    Qed.

    Lemma confirm_yields key c : array_of 32 256 key -> array_of size 256 c ->
      yields (fun fuel => mlkem_confirm p fuel key c ek entries hash m)
        (eq (if internal_equal c (cipher all m r) then fresh else key)).
    Proof.
      intros key_fits whole. destruct (row_ends p listed) as [first last].
      cbv beta delta [mlkem_confirm]. first_call; [eapply g_yields; fits |]. intros ? <-.
      first_call; [apply start_encryption_yields; fits |]. intros y_hat y_holds.
      set (same i := slice c 0 (row_start p i) = joined i (row_bytes all m r)). first_call.
      - loop (fun i '(largest, reject) =>
          len largest = 352 /\ (same i /\ reject = 0 \/ ~ same i /\ reject = 255)); [fits | |].
        { split; [fits | left]. unfold same. now rewrite first. }
        intros i [largest reject] row [room so_far].
        destruct (rows_fit all m r i) as [offset _]; [lia |].
        destruct (row_layout p listed i) as (width & _ & next & bounds); [lia |]. red in width.
        pose proof (row_fits p listed rounds enough all m r i) as again.
        replace (row_start p (i + 1) - row_start p i) with (32 * row_width p i) by lia.
        first_call; [eapply encrypt_row_yields; fits |]. intros ? <-. last_value.
        rewrite slice_splice, len_splice by fits. split; [assumption |].
        set (part := slice c (row_start p i) _).
        assert (both : same (i + 1) <-> same i /\ part = row_bytes all m r i).
        { unfold same. rewrite next, slice_add, joined_succ, Z.add_0_l by lia.
          split; [apply same_parts; rewrite offset; fits | now intros [-> <-]]. }
        rewrite both.
        destruct (differ_decides _ part _ ltac:(unfold part; fits) again) as [[? ->] | [? ->]],
          so_far as [[? ->] | [? ->]]; cbn; tauto.
      - intros [largest reject] [_ verdict]. last_value. unfold same in verdict.
        rewrite last, slice_whole in verdict by fits.
        pose proof (equal_iff c (cipher all m r)) as equal.
        rewrite (proj1 whole), (proj1 (cipher_fits _ _ _)) in equal. specialize (equal eq_refl).
        destruct verdict as [[->%equal ->] | [differs ->]].
        + symmetry. apply select_fresh; [apply len_g | fits].
        + rewrite select_old by fits.
          destruct internal_equal; [now destruct differs; apply equal | easy].
    Qed.
  End Encryption.

  (** * Encapsulation *)

  Lemma encaps_is ek m : modulus_check k ek = true ->
    encaps p rounds ek m = let key_and_r := functions_g m (functions_h ek) in
    (cipher (public ek) m (slice key_and_r 32 32), slice key_and_r 0 32, OK).
  Proof.
    intros passes. cbv zeta. now rewrite (encaps_steps k p steps), passes, cipher_is.
  Qed.

  Section Enc.
    Variables (ct ss ek : list Z) (ct_size : len ct = size).
    Hypothesis whole : array_of (384 * k + 32) 256 ek.
    Hypothesis matrix : modulus_check k ek = true -> settled (slice ek (384 * k) 32).

    Lemma enc_yields m : array_of 32 256 m ->
      yields (fun fuel => mlkem_enc p fuel ct ss ek m) (eq (encaps p rounds ek m)).
    Proof.
      intros m_fits. cbv beta delta [mlkem_enc]. rewrite mlkem_modulus_check_is by fits.
      destruct (modulus_check k ek) eqn:passes; cbv beta iota delta [negb].
      - first_call; [eapply h_yields; fits |]. intros ? <-.
        first_call; [apply (encaps_yields _ _ _ (gives_bytes ek whole (matrix eq_refl))); fits |].
        intros ? <-. last_value. now apply encaps_is.
      - last_value. now rewrite (encaps_steps k p steps), passes.
    Qed.
  End Enc.

  Lemma kdf_yields status ss ct : (status = OK -> array_of 32 256 ss /\ array_of size 256 ct) ->
    yields (fun fuel => kyber_kdf fuel status ss ct)
      (eq (if status =? OK then functions_j ss (functions_h ct) else ss)).
  Proof.
    intros valid. cbv beta delta [kyber_kdf].
    destruct (Z.eqb_spec status OK) as [[key_fits whole]%valid |]; [| now last_value].
    first_call; [eapply h_yields; fits |]. intros ? <-. eapply j_yields; fits.
  Qed.

  Lemma kyber_enc_yields ct ss ek coins :
    len ct = size -> array_of (384 * k + 32) 256 ek -> array_of 32 256 coins ->
    (modulus_check k ek = true -> settled (slice ek (384 * k) 32)) ->
    yields (fun fuel => kyber_enc p fuel ct ss ek coins) (eq (kyber_encaps p rounds ek coins)).
  Proof.
    intros ct_size whole coins_fit matrix. rewrite (kyber_encaps_steps k p steps).
    cbv beta delta [kyber_enc]. first_call; [eapply h_yields; fits |]. intros ? <-.
    first_call; [apply enc_yields; fits |]. intros ? <-.
    destruct (encaps p rounds ek _) as [[c key] status] eqn:result.
    first_call; [apply kdf_yields | intros ? <-; now last_value].
    intros ->. destruct (modulus_check k ek) eqn:passes.
    - rewrite encaps_is in result by assumption. cbv zeta in result.
      apply pair_equal_spec in result as [[<- <-]%pair_equal_spec _].
      split; [fits | apply cipher_fits].
    - rewrite (encaps_steps k p steps), passes in result. discriminate (f_equal snd result).
  Qed.

  (** * Decapsulation *)

  Section Dec.
    Variables (dk : list Z) (whole : array_of (768 * k + 96) 256 dk).
    Notation hash := (slice dk (768 * k + 32) 32).

    Lemma hash_check_yields :
      yields (fun fuel => mlkem_hash_check p fuel dk) (eq (hash_check k dk)).
    Proof.
      cbv beta delta [mlkem_hash_check]. first_call; [eapply h_yields; fits |]. intros ? <-.
      last_value. symmetry. apply (compare_equal_is 32); fits.
    Qed.

    Lemma inner_seed : slice (inner_key dk) (384 * k) 32 = slice dk (768 * k) 32.
    Proof. rewrite slice_of_slice by fits. f_equal. lia. Qed.

    Variables (c : list Z) (c_fits : array_of size 256 c).

    Lemma confirm_decaps key ek entries :
      array_of 32 256 key -> gives_key ek entries (public (inner_key dk)) ->
      yields
        (fun fuel => mlkem_confirm p fuel key c ek entries hash (kpke_decrypt p (unpacked k dk) c))
        (eq (decaps_or p rounds dk c key)).
    Proof.
      intros key_fits given. rewrite decaps_or_is by assumption. unfold reencryption.
      rewrite <- (plain_is p listed rounds enough dk c), <- cipher_is by fits.
      rewrite (kpke_decrypt_is p listed rounds enough) by (try apply unpacked_entries; fits).
      apply confirm_yields; try fits. apply plain_fits.
    Qed.

    Hypothesis matrix : hash_check k dk = true -> settled (slice dk (768 * k) 32).

    Lemma decaps_yields key : array_of 32 256 key ->
      yields (fun fuel => mlkem_decaps p fuel key dk c) (eq
        (if negb (hash_check k dk) then (blank 32, INVALID_DECAPSULATION_KEY)
         else (decaps_or p rounds dk c key, OK))).
    Proof.
      intros key_fits. cbv beta delta [mlkem_decaps]. first_call; [apply hash_check_yields |].
      intros ? <-. destruct (hash_check k dk); cbv beta iota delta [negb]; [| now last_value].
      rewrite (decode_vector_is p listed (768 * k + 96)) by fits.
      first_call; [apply confirm_decaps, gives_bytes; [fits .. |] | intros ? <-; now last_value].
      rewrite inner_seed. now apply matrix.
    Qed.

    Lemma dec_yields ss : yields (fun fuel => mlkem_dec p fuel ss c dk) (eq (decaps p rounds dk c)).
    Proof.
      cbv beta delta [mlkem_dec]. first_call; [eapply j_yields; fits |]. intros ? <-.
      first_call; [apply decaps_yields; fits |]. rewrite <- (decaps_steps k p steps).
      intros [key status] ->. now last_value.
    Qed.

    Lemma kyber_dec_yields ss :
      yields (fun fuel => kyber_dec p fuel ss c dk) (eq (kyber_decaps p rounds dk c)).
    Proof.
      rewrite (kyber_decaps_steps k p steps). cbv beta delta [kyber_dec].
      first_call; [apply decaps_yields; fits |]. intros ? <-. destruct (negb _).
      - first_call; [now apply kdf_yields | intros ? <-; now last_value].
      - first_call; [apply kdf_yields | intros ? <-; now last_value].
        split; [| assumption]. rewrite decaps_or_is by assumption. unfold reencryption.
        destruct internal_equal; fits.
    Qed.
  End Dec.

  (** * Key generation *)

  Section Keys.
    Variables (seeds : list Z) (seeds_fit : array_of 64 256 seeds).
    Notation s_hat i := (ntt_ntt rounds (secret (eta1 p) seeds i)).
    Notation ek := (public_key rounds k (eta1 p) seeds).

    Lemma encoded_fits f : array_of (384 * k) 256 (encoded k 12 f).
    Proof.
      split; [apply len_joined; [intros i; now apply len_encode | fits] |].
      apply Forall_concat, Forall_tabulate. intros i _. now apply encode_bytes.
    Qed.

    Lemma ek_fits : array_of (384 * k + 32) 256 ek.
    Proof. eapply array_app; [apply encoded_fits | fits | reflexivity]. Qed.

    Lemma ek_seed : slice ek (384 * k) 32 = slice seeds 0 32.
    Proof. apply slice_last; [apply encoded_fits | fits]. Qed.

    Lemma public_key_made pk : len pk = 384 * k + 32 -> settled (slice seeds 0 32) ->
      yields (fun fuel => kpke_key_gen p fuel pk (filled k zeros) no_entries seeds)
        (eq (ek, tabulate k (fun i => s_hat i), [])).
    Proof.
      intros pk_size matrix. apply (key_gen_yields p listed rounds enough seeds seeds_fit 0); fits.
    Qed.

    Variables (z : list Z) (z_fits : array_of 32 256 z).
    Notation dk := (secret_key rounds k (eta1 p) seeds ++ ek ++ functions_h ek ++ z).

    Lemma dk_fits : array_of (768 * k + 96) 256 dk.
    Proof.
      apply (array_app (384 * k) (384 * k + 96)); [apply encoded_fits | | lia].
      apply (array_app _ 64 _ _ _ _ ek_fits); [| lia]. apply (array_app 32 32); fits.
    Qed.

    Lemma dk_parts : unpacked k dk = tabulate k (fun i => s_hat i) /\ inner_key dk = ek /\
      slice dk (768 * k + 32) 32 = functions_h ek /\ slice dk (768 * k + 64) 32 = z.
    Proof.
      destruct (key_parts p rounds listed enough seeds (proj1 seeds_fit) z (proj1 z_fits))
        as (_ & _ & public_part & hash_part).
      split; [| split; [exact public_part | split; [exact hash_part |]]].
      - apply unpacked_encoded; try fits. intros i. apply (ntt_is _ enough), noise_is.
      - rewrite !app_assoc. apply slice_last; [| fits]. unfold secret_key.
        rewrite !len_app, len_h, (proj1 ek_fits), (proj1 (encoded_fits _)). lia.
    Qed.

    Lemma key_pair_made pk sk : len pk = 384 * k + 32 -> len sk = 768 * k + 96 ->
      settled (slice seeds 0 32) ->
      yields (fun fuel => mlkem_key_gen p fuel pk sk seeds z) (eq (key_pair p rounds seeds z)).
    Proof.
      intros pk_size sk_size matrix. cbv beta delta [mlkem_key_gen].
      first_call; [now apply public_key_made |]. intros ? <-.
      first_call; [exact (h_yields _ _ ek_fits) |]. intros ? <-. last_value.
      apply (f_equal (pair ek)). symmetry.
      apply (completed_is k); [| apply encoded_fits | apply ek_fits | fits].
      replace (384 * k + 96) with (384 * (k - k) + (384 * k + 96)) by lia.
      apply (for_each_invariant (fun i =>
        begins (encoded i 12 (fun i => s_hat i)) (384 * (k - i) + (384 * k + 96))));
        [fits | apply begins_nil; lia |].
      intros i old inside so_far. rewrite inner_tabulate by assumption.
      apply encode_block_begins; try fits; [apply (ntt_is _ enough), noise_is | reflexivity].
    Qed.
  End Keys.

  Section Coins.
    Variables (coins : list Z) (coins_fit : array_of 64 256 coins).
    Notation d := (slice coins 0 32).
    Notation z := (slice coins 32 32).

    Lemma tagged_keypair_yields n tag pk sk : array_of n 256 tag ->
      len pk = 384 * k + 32 -> len sk = 768 * k + 96 -> settled (slice (functions_g d tag) 0 32) ->
      yields (fun fuel => tagged_keypair p fuel tag pk sk coins)
        (eq (key_pair p rounds (functions_g d tag) z)).
    Proof.
      intros tag_fits pk_size sk_size matrix. cbv beta delta [tagged_keypair].
      first_call; [eapply g_yields; fits |]. intros ? <-.
      first_call; [apply key_pair_made; fits |]. intros [ek dk] ->. now last_value.
    Qed.

    Notation seeds := (functions_g d [k]).
    Notation keys := (key_gen p rounds d z).

    Lemma seeds_yield : yields (fun fuel => Portable.sha3_g fuel d [k]) (eq seeds).
    Proof. apply (g_yields 32 1); [fits | now apply rank_fits]. Qed.

    Hypothesis matrix : settled (slice seeds 0 32).

    Lemma public_key_yields pk : len pk = 384 * k + 32 ->
      yields (fun fuel => mlkem_public_key p fuel pk coins) (eq (fst keys)).
    Proof.
      intros pk_size. rewrite keys_are by fits. cbv beta delta [mlkem_public_key].
      first_call; [apply seeds_yield |]. intros ? <-.
      first_call; [eapply public_key_made; fits |]. intros ? <-. now last_value.
    Qed.

    Lemma dec_seed_yields ss c : array_of size 256 c ->
      yields (fun fuel => mlkem_dec_seed p fuel ss c coins)
        (eq (fst (decaps p rounds (snd keys) c))).
    Proof.
      intros c_fits. rewrite keys_are by fits. unfold key_pair. cbn [snd].
      assert (z_fits : array_of 32 256 z) by fits. pose proof (g_bytes d [k]) as seeds_fit.
      destruct (dk_parts seeds seeds_fit z z_fits)
        as (secret_part & public_part & hash_part & z_part).
      pose proof (dk_fits seeds seeds_fit z z_fits) as whole.
      pose proof (ek_fits seeds seeds_fit) as ek_whole.
      set (ek := public_key _ _ _ _) in *. set (dk := _ ++ _) in *.
      rewrite (decaps_steps k p steps), (proj2 (hash_check_iff p listed dk (proj1 whole))), z_part
        by (red; now rewrite public_part, hash_part).
      cbv beta iota delta [mlkem_dec_seed negb fst]. first_call.
      - cbv beta delta [mlkem_decrypt_from_seed]. first_call; [apply seeds_yield |]. intros ? <-.
        first_call; [eapply public_key_made; fits |]. intros ? <-. rewrite <- secret_part.
        exact (yields_value _ (eq (kpke_decrypt p (unpacked k dk) c, ek)) eq_refl).
      - intros ? <-. skip_values. rewrite slice_splice by fits.
        first_call; [eapply j_yields; fits |]. intros ? <-.
        first_call; [eapply h_yields; fits |]. intros ? <-. rewrite <- hash_part.
        apply confirm_decaps; [fits .. |]. rewrite public_part. apply gives_bytes; [assumption |].
        unfold ek. now rewrite ek_seed.
    Qed.
  End Coins.
End Kem.
