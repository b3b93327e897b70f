(** Proves how the AVX-512 key generation writes a decapsulation key: the secret, each row of t, and
    then ρ and the hash, with junk after each until the next covers it. *)

From Tacit Require Export Code.Avx512.Matrix Code.Avx512.Prfs.

Lemma padded_starts suffix m : slice (padded 136 suffix m) 0 (len m) = m.
Proof.
  pose proof (padded_size 136 m). pose proof (len_nonnegative m).
  apply (same_items (len m)); [apply len_slice; rewrite ?len_padded; lia | reflexivity |].
  intros i inside. rewrite item_slice, item_padded by lia. compare. apply Z.lxor_0_r.
Qed.

Lemma key_takes_blocks k : 2 <= k <= 4 -> takes_blocks k (384 * k + 32).
Proof. unfold takes_blocks. divisions. Qed.

Section Rows.
  Context {kernels : hashing}.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (fuel : nat) (enough : (64 < fuel)%nat).
  Variables (seeds z : list Z) (seeds_fit : array_of 64 256 seeds) (z_fits : array_of 32 256 z).
  Notation k := (rank p).
  Notation rho := (slice seeds 0 32).
  Notation s := (secret (eta1 p) seeds).
  Notation ek := (public_key fuel k (eta1 p) seeds).

  Let ranks : 2 <= k <= 4 := small_rank p listed.

  (** * The parts of the key *)

  Definition whole_key := snd (key_pair p fuel seeds z).

  Lemma len_whole_key : len whole_key = 768 * k + 96.
  Proof. now apply dk_fits. Qed.

  Lemma key_public : slice whole_key (384 * k) (384 * k + 32) = ek.
  Proof. now apply dk_parts. Qed.

  Lemma key_secret i : 0 <= i < k -> slice whole_key (384 * i) 384 = encode (ntt_ntt fuel (s i)) 12.
  Proof.
    apply (slice_joined 384 (fun i => encode (ntt_ntt fuel (s i)) 12)). intros.
    now apply len_encode.
  Qed.

  Lemma key_row i : 0 <= i < k ->
    slice whole_key (384 * (k + i)) 384 = encode (ntt_ntt fuel (public fuel k (eta1 p) seeds i)) 12.
  Proof.
    intros inside. rewrite Z.mul_add_distr_l, <- (slice_of_slice _ _ (384 * k + 32)), key_public
      by lia.
    apply (slice_joined 384 (fun i => encode (ntt_ntt fuel (public fuel k (eta1 p) seeds i)) 12));
      [intros; now apply len_encode | assumption].
  Qed.

  (** * The hash, as far as it has come *)

  Definition hashes_key count := rides (slice whole_key (384 * k) count) [].

  Lemma hashes_further m n done states : hashes_key m done states ->
    0 < m <= n -> n <= 384 * k + 32 -> hashes_key n done states.
  Proof.
    intros riding more room. pose proof len_whole_key.
    apply (rides_longer _ _ _ _ riding); rewrite !len_slice by lia; [lia |].
    now rewrite slice_of_slice, Z.add_0_r by lia.
  Qed.

  Definition finish_key (dk : list Z) states done (hashes : bool) :=
    let dk := splice dk (768 * k) rho in
    if hashes then
      let dk := splice dk (384 * k)
        (pad k (slice dk (384 * k) (408 * k)) (384 * k + 32) SHA3_SUFFIX) in
      let states := Wide.sponges_finish fuel states (slice dk (384 * k) (408 * k)) [] done in
      (splice dk (768 * k + 32) (slice (output 7 states) 0 32), states)
    else (dk, states).

  Lemma finish_key_gives dk states done hashes :
    agrees (384 * (k + k)) whole_key dk -> hashes_key (384 * k) done states ->
    gives (finish_key dk states done hashes) (fun '(dk, _) =>
      agrees (768 * k + if hashes then 64 else 32) whole_key dk).
  Proof.
    intros rows riding. pose proof len_whole_key as total. cbv beta delta [finish_key].
    bind_as (agrees (768 * k + 32) whole_key).
    { rewrite <- (ek_seed p listed fuel enough seeds seeds_fit), <- key_public, slice_of_slice
        by lia.
      replace (384 * k + 384 * k) with (768 * k) by lia.
      apply (agrees_copied _ _ _ _ _ _ rows); lia. }
    intros seeded so_far. destruct hashes; [| exact so_far]. pose proof (proj1 so_far) as size.
    destruct (ek_fits p listed fuel enough seeds seeds_fit) as [ek_size ek_bytes].
    pose proof (key_takes_blocks k ranks) as blocks.
    assert (long : len (padded 136 SHA3_SUFFIX ek) = 408 * k)
      by (apply len_padded_blocks; now rewrite ek_size).
    rewrite (pad_is _ _ _ _ ek); [| apply len_slice; lia | assumption | now left |].
    2: now rewrite slice_of_slice, Z.add_0_r, (agrees_slice _ _ _ _ _ so_far), key_public by lia.
    inline. rewrite slice_written by lia. bind.
    - apply finish_gives; rewrite ?long; [| divisions | lia].
      apply (hashes_further _ (384 * k + 32)) in riding; [| lia ..]. red in riding.
      rewrite key_public in riding.
      apply (rides_longer _ _ _ _ riding); [lia | apply padded_starts].
    - intros last [_ _ all _]. result. rewrite (digest_is 7 _ _ _ ltac:(lia) all), <- h_by_blocks
        by easy.
      replace (functions_h ek) with (slice whole_key (768 * k + 32) 32) by now apply dk_parts.
      apply (agrees_copied (768 * k + 32)); [| lia ..].
      apply (agrees_further _ _ _ _ (len ek) (len (padded 136 SHA3_SUFFIX ek) - len ek) _ _ so_far);
        [| lia ..].
      rewrite ek_size, key_public, <- (padded_starts SHA3_SUFFIX ek) at 1.
      apply slice_begins. lia.
  Qed.

  (** * Noise *)

  Variables (transformed : list Z -> list Z -> Prop).
  Variables (prepared : list (list (list Z)) -> (Z -> list Z) -> Prop).
  Hypothesis makes : makes_keys p fuel transformed prepared.

  (** The first [n] polynomials of s and e are transformed. *)
  Definition has_noise n (noise : list (list Z)) : Prop :=
    len noise = 8 /\ slice noise n (8 - n) = filled (8 - n) (filled 8 0) /\
    forall j, 0 <= j < n -> transformed (inner_array noise j) (s j).

  Lemma no_noise : has_noise 0 (filled 8 (filled 8 0)).
  Proof. split; [| split]; [reflexivity .. | lia]. Qed.

  Lemma more_noise n count others noise prfs : has_noise n noise ->
    prfs_hold p (slice seeds 32 32) 8 (n + count) others 0 prfs ->
    0 <= n -> 0 <= count -> n + count <= 8 -> has_noise (n + count)
      (splice noise n (wide_noise_hat k (slice noise n count) (slice prfs n count))).
  Proof.
    intros (size & blank & old) outputs some many room. pose proof (proj1 outputs).
    assert (unwritten : forall start m, n <= start -> 0 <= m -> start + m <= 8 ->
      slice noise start m = filled m (filled 8 0)).
    { intros start m ? ? ?. rewrite <- (slice_filled (8 - n) _ (start - n)), <- blank by lia.
      now rewrite slice_of_slice, Zplus_minus by lia. }
    rewrite unwritten by lia.
    destruct (noise_transformed _ _ _ _ makes count (slice prfs n count) (fun j => s (n + j)))
      as [long new]; [apply len_slice; lia | |].
    { intros j inside. pose proof (PkeLayer.numbers p listed). rewrite row_of_slice by lia.
      apply (prfs_give_noise p listed (slice seeds 32 32)) with (2 := outputs); fits. }
    split; [rewrite len_splice; lia | split].
    - rewrite slice_beside by lia. apply unwritten; lia.
    - intros j inside. rewrite row_spliced, long by lia. compare; [| apply old; lia].
      rewrite <- (Zplus_minus n j) at 2. apply new. lia.
  Qed.

  (** * Rows *)

  Lemma secret_written n noise dk : has_noise n noise -> k <= n -> len dk = 768 * k + 96 ->
    agrees (384 * k) whole_key (for_each 0 k (fun i dk =>
      splice dk (384 * i) (Wide.kpke_encode (slice dk (384 * i) 432) (inner_array noise i))) dk).
  Proof.
    intros (_ & _ & each) many size. pose proof len_whole_key.
    apply (for_each_invariant (fun i => agrees (384 * i) whole_key));
      [lia | apply agrees_nowhere; lia |].
    intros i a inside so_far. pose proof (proj1 so_far).
    apply (agrees_further _ _ _ _ 384 48 _ _ so_far); [| lia ..]. rewrite key_secret by assumption.
    apply (secret_encoded _ _ _ _ makes); [apply len_slice | apply noise_is | apply each]; lia.
  Qed.

  Section Row.
    Variables (s_hat : list (list (list Z))) (factors : prepared s_hat s).
    Variables (n : Z) (noise : list (list Z)) (ready : has_noise n noise).
    Variables (row : Z) (inside : 0 <= row < k /\ k + row < n).

    Lemma row_written count dk slots : agrees (384 * (k + row)) whole_key dk -> 0 <= count <= 8 ->
      reach k fuel rho (k * row) k (32 * count) slots ->
      agrees (384 * (k + row) + 48 * count) whole_key (splice dk (384 * (k + row))
        (wide_public_row k (slice dk (384 * (k + row)) 432) slots s_hat
           (inner_array noise (k + row)) count)).
    Proof.
      intros so_far few entries. pose proof len_whole_key. pose proof (proj1 so_far).
      apply (agrees_further _ _ _ _ (48 * count) (432 - 48 * count) _ _ so_far); [| lia ..].
      rewrite <- (Z.add_0_r (384 * _)), <- (slice_of_slice _ _ 384), key_row at 1 by lia.
      apply (row_encoded _ _ _ _ makes _ _ _ _ _ (fun j => sampling_sample_ntt fuel rho j row));
        [apply len_slice; lia | assumption | | assumption | apply ready; lia].
      intros j column. split; [apply (inverse_represents _ enough), sample_is |].
      specialize (entries j column). unfold entry in entries.
      now destruct (position k row j column) as [-> ->] in entries.
    Qed.

    (** Aᵀ is kept, or else there is no room for it. *)
    Definition keeps_rows (keeping : bool) count kept : Prop :=
      if keeping then keeps_entries k fuel rho (k * count) kept else kept = [].

    Definition finish_row (dk : list Z) kept slots e_hat :=
      (splice dk (384 * (k + row))
         (wide_public_row k (slice dk (384 * (k + row)) 432) slots s_hat e_hat 8),
       for_each 0 (len kept) (fun column kept =>
         keep_entry kept column row (inner_array slots column)) kept).

    Lemma finish_row_gives keeping dk kept slots : agrees (384 * (k + row)) whole_key dk ->
      keeps_rows keeping row kept -> reach k fuel rho (k * row) k 256 slots ->
      gives (finish_row dk kept slots (inner_array noise (k + row))) (fun '(dk, kept) =>
        agrees (384 * (k + (row + 1))) whole_key dk /\ keeps_rows keeping (row + 1) kept).
    Proof.
      intros so_far old entries. split.
      - replace (384 * (k + (row + 1))) with (384 * (k + row) + 48 * 8) by lia.
        now apply row_written.
      - destruct keeping; cbn [keeps_rows] in *; [| now subst kept].
        rewrite (proj1 (proj1 old)), Z.mul_add_distr_l, Z.mul_1_r.
        apply (for_each_invariant (fun j => keeps_entries k fuel rho (k * row + j)));
          [lia | now rewrite Z.add_0_r |].
        intros j a column earlier. rewrite Z.add_assoc.
        apply keeps_next; [assumption | assumption | reflexivity | lia | lia | now apply entries].
    Qed.
  End Row.
End Rows.
