(** Proves what the AVX-512 ML-KEM does between its sponges and K-PKE: it pads the long messages,
    expands a key, and encrypts, with G and the PRFs running beside those messages. *)

From Tacit Require Export Code.Avx512.Generic.

(** The kernels of Contracts.v. *)
Class ciphers (p : parameter_set) (fuel : nat) : Prop := {
  is_listed : In p parameter_sets;
  is_enough : (64 < fuel)%nat;
  makes_key : key_contract p fuel;
  encrypts : encrypt_contract p fuel;
  decrypts : decrypt_contract p fuel;
  decodes : decode_contract p;
  checks_modulus : modulus_contract p;
  selects : select_contract p }.

Lemma join_halves_is a b : len a = 32 -> len b = 32 -> join_halves a b = a ++ b.
Proof.
  intros first second. apply (splice_last _ _ _ _ 32); [| assumption ..].
  apply begins_first; [now rewrite first | lia].
Qed.

Lemma halves_fit a b : array_of 32 256 a -> array_of 32 256 b -> array_of 64 256 (a ++ b).
Proof. intros first second. now apply (array_app 32 32). Qed.

Section Encrypting.
  Context {kernels : hashing} (p : parameter_set) (fuel : nat) {contracts : ciphers p fuel}.
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation blocks_of buffer := (slice buffer 0 (408 * k)).
  Notation sampled := (sampled k fuel).
  Notation transposed := (transposed k fuel).

  Lemma sizes : 2 <= k <= 4 /\ 2 <= eta1 p <= 3 /\ 64 <= size /\ 32 + size < 408 * k.
  Proof. destruct (is_listed (fuel := fuel)) as [<- | [<- | [<- | []]]]; now vm_compute. Qed.

  Lemma ciphertext_takes_blocks : takes_blocks k size /\ takes_blocks k (32 + size).
  Proof. destruct (is_listed (fuel := fuel)) as [<- | [<- | [<- | []]]]; now vm_compute. Qed.

  (** * Padding *)

  Definition holds_padded suffix m (buffer : list Z) : Prop :=
    len buffer = 1632 /\ blocks_of buffer = padded 136 suffix m.

  Lemma pad_buffer_holds buffer length suffix m : len buffer = 1632 -> takes_blocks k length ->
    suffix = SHA3_SUFFIX \/ suffix = SHAKE_SUFFIX -> slice buffer 0 length = m ->
    holds_padded suffix m (pad_buffer p buffer length suffix).
  Proof.
    intros room blocks suffixes prefix. pose proof sizes. pose proof blocks as (_ & _ & ?).
    assert (long : len (padded 136 suffix m) = 408 * k).
    { apply len_padded_blocks. subst m. now rewrite len_slice by lia. }
    unfold pad_buffer. rewrite (pad_is _ _ _ _ m); try assumption.
    - split; [rewrite len_splice; lia | now apply slice_splice].
    - apply len_slice; lia.
    - now rewrite slice_of_slice by lia.
  Qed.

  Lemma pad_for_h_holds length m : array_of length 256 m -> takes_blocks k length ->
    holds_padded SHA3_SUFFIX m (pad_for_h p length no_buffer m).
  Proof.
    intros whole blocks. pose proof sizes. pose proof blocks as (_ & _ & ?).
    pose proof (proj1 whole). assert (room : len no_buffer = 1632) by now apply len_filled.
    unfold pad_for_h. rewrite (copy_is length) by (try apply len_slice; (assumption || lia)).
    apply pad_buffer_holds;
      [rewrite len_splice; lia | assumption | now left | now apply slice_splice].
  Qed.

  Lemma pad_for_rejection_holds z c : len z = 32 -> array_of size 256 c ->
    holds_padded SHAKE_SUFFIX (z ++ c) (pad_for_rejection p z c).
  Proof.
    intros z_size whole. pose proof sizes. pose proof (proj1 whole).
    assert (room : len no_buffer = 1632) by now apply len_filled.
    assert (first : begins z 1600 (splice no_buffer 0 z)) by (apply begins_first; lia).
    pose proof (begins_len _ _ _ first). unfold pad_for_rejection. cbv zeta.
    rewrite (copy_is size) by (try apply len_slice; (assumption || lia)).
    apply pad_buffer_holds; [rewrite len_splice; lia | apply ciphertext_takes_blocks | now right |].
    apply (begins_slice _ (1600 - size));
      [apply (begins_splice _ _ _ _ _ _ first) | rewrite len_app]; lia.
  Qed.

  Lemma len_blocks suffix m buffer : holds_padded suffix m buffer ->
    len (blocks_of buffer) = 408 * k.
  Proof. intros [room _]. pose proof sizes. apply len_slice; lia. Qed.

  Lemma finished first second done states : rides first second done states ->
    len first = 0 \/ len first = 408 * k ->
    gives (Wide.sponges_finish fuel states first second done) (rides first second (len first)).
  Proof.
    intros riding long. pose proof sizes. pose proof (is_enough (p := p)).
    apply finish_gives; [assumption | divisions | lia].
  Qed.

  Lemma digest_of w suffix m buffer states : holds_padded suffix m buffer -> 0 <= w < 8 ->
    carries w (blocks_of buffer) (408 * k) states ->
    slice (output w states) 0 32 = state_bytes 32 (hashed 136 suffix m).
  Proof.
    intros holds inside all. apply digest_is; [assumption |].
    now rewrite <- (proj2 holds), (len_blocks _ _ _ holds).
  Qed.

  (** * Keys *)

  Lemma decoded n old a : polynomials_of k old -> array_of n 256 a -> 384 * k <= n ->
    wide_decode_vector k old (slice a 0 (384 * k)) = unpacked k a.
  Proof.
    intros shape whole room. pose proof sizes.
    rewrite (decodes (fuel := fuel)) by (try apply (array_slice n); (assumption || lia)).
    apply tabulate_ext. intros i inside. now rewrite slice_of_slice by lia.
  Qed.

  Lemma decoded_public old dk : polynomials_of k old -> array_of (768 * k + 96) 256 dk ->
    wide_decode_vector k old (slice dk (384 * k) (384 * k)) =
    unpacked k (slice dk (384 * k) (384 * k + 32)).
  Proof.
    intros shape whole. pose proof sizes.
    rewrite <- (decoded (384 * k + 32) old), slice_of_slice, Z.add_0_r;
      try apply (array_slice _ _ _ _ _ whole); (easy || lia).
  Qed.

  Lemma expand_gives a ek : is_table k k a ->
    array_of (384 * k + 32) 256 ek -> gives (expand p fuel a ek) (fun '(a, states, buffer) =>
    are_states 8 states /\ len buffer = 1632 /\ slice (output 7 states) 0 32 = functions_h ek /\
    (sampled (slice ek (384 * k) 32) -> a = transposed (slice ek (384 * k) 32))).
  Proof.
    intros table whole. destruct sizes as [ranks _]. cbv beta delta [expand].
    bind; [exact (pad_for_h_holds _ _ whole (key_takes_blocks k ranks)) |]. intros buffer holds.
    bind; [apply matrix_gives; [assumption | fits | assumption | reflexivity | now left] |].
    intros [[new states] done] [riding entries]. pose proof (len_blocks _ _ _ holds) as long.
    bind; [apply (finished _ _ _ _ riding); now right |]. rewrite long. intros last [valid _ all _].
    result. split; [assumption | split; [apply holds | split; [| assumption]]].
    now rewrite (digest_of 7 _ _ _ _ holds), h_by_blocks by (assumption || apply whole || lia).
  Qed.

  (** * Encryption *)

  Lemma run_prfs_gives r first second states done : array_of 32 256 r ->
    rides first second done states ->
    gives (run_prfs p r first second states done) (fun '(states, done, prfs) =>
      rides first second done states /\ prfs_hold p r 9 (2 * k + 1) 0 0 prfs).
  Proof.
    intros seed riding. pose proof sizes. pose proof (is_listed (fuel := fuel)) as listed.
    pose proof (free_ways_are second) as some. cbv beta delta [run_prfs]. inline.
    remember (free_ways second) as free eqn:ways_free. eapply gives_so.
    - each_round (fun round '(states, done, prfs) => rides first second done states /\
        prfs_hold p r 9 (Z.min (free * round) (2 * k + 1)) 0 0 prfs); [lia | |].
      { split; [assumption |]. rewrite Z.min_l, Z.mul_0_r by lia. now apply prfs_blank. }
      intros round [[s d] prfs] rounds [along outputs]. inline.
      assert (0 <= free * round <= 7) as small by nia. rewrite Z.mul_add_distr_l, Z.mul_1_r.
      revert outputs small. generalize (free * round). intros n outputs small.
      lazymatch goal with |- gives _ ?next =>
        bind; [refine (_ : gives _ next) |] end; [| now intros [[? ?] ?]].
      destruct (Z.ltb_spec n (2 * k + 1)).
      2: { split; [assumption |]. apply (prfs_next p listed _ _ _ _ _ _ _ _ outputs). lia. }
      bind_as (eq (Z.min free (2 * k + 1 - n))); [compare |]. intros count few.
      bind; [apply start_prfs_sets; [apply along | apply seed | lia ..] |]. intros begun ways. bind.
      + each_round (fun block '(states, done, prfs) => rides first second done states /\
          runs_prfs r n 0 count block states /\ prfs_hold p r 9 n count block prfs); [lia | |].
        { split; [apply (rides_beside _ _ _ _ _ _ _ _ along ways); lia |].
          split; [apply runs_started with (3 := ways) |
            apply (prfs_next p listed _ _ _ _ _ _ _ _ outputs)]; lia. }
        intros block [[s' d'] old] blocks (on & running & so_far).
        bind; [exact (step_gives _ _ _ _ on) |]. intros [new later] (next & moved & _). result.
        apply runs_on with (2 := moved) in running; [| lia ..].
        do 2 (split; [assumption |]). apply prfs_kept; (assumption || lia).
      + intros [[s' d'] all] (on & _ & whole). result. split; [assumption |].
        apply (prfs_next p listed _ _ _ _ _ _ _ _ whole). lia.
    - intros [[s d] prfs] [along outputs]. now rewrite Z.min_r in outputs by lia.
  Qed.

  (** The buffer starts with the encryption of [m] to [ek], with the randomness that G gives. *)
  Definition holds_cipher ek m digest : list Z -> Prop :=
    begins (cipher p fuel (public_polynomials k fuel ek) m (slice (functions_g m digest) 32 32))
      (1632 - size).

  Lemma encrypt_beside_gives ek c a m digest states first second done :
    len c = 1632 -> array_of 32 256 m -> array_of 32 256 digest -> rides first second done states ->
    len first = 0 \/ len first = 408 * k ->
    gives (encrypt_beside p fuel c a (unpacked k ek) (m ++ digest) states first second done)
      (fun '(key_and_r, c, states) =>
         key_and_r = functions_g m digest /\ rides first second (len first) states /\
         (a = transposed (slice ek (384 * k) 32) -> holds_cipher ek m digest c)).
  Proof.
    intros room m_fits digest_fits riding long. pose proof sizes. pose proof (free_ways_are second).
    pose proof (is_listed (fuel := fuel)) as listed. pose proof (is_enough (p := p)) as enough.
    pose proof (halves_fit _ _ m_fits digest_fits) as both. cbv beta delta [encrypt_beside].
    bind; [apply (start_one_sets 8 8 72); [apply riding | apply both | easy | lia] |].
    intros begun ways. bind; [apply step_gives, (rides_beside _ _ _ _ _ _ _ _ riding ways); lia |].
    intros [new later] (along & moved & _). bind_as (eq (functions_g m digest)).
    { rewrite output_is, moved, (proj1 (proj2 ways 0 ltac:(lia))), app_nil_r by lia.
      now rewrite g_by_blocks, hashed_short
        by (apply m_fits || apply digest_fits || now rewrite (proj1 both)). }
    intros ? <-. assert (seed : array_of 32 256 (slice (functions_g m digest) 32 32))
      by now apply (array_slice _ _ _ _ _ (g_bytes _ _)).
    bind; [exact (run_prfs_gives _ _ _ _ _ seed along) |]. intros [[s d] prfs] [on outputs].
    bind; [exact (finished _ _ _ _ on long) |]. intros last all. result.
    split; [reflexivity | split; [assumption |]]. intros ->. pose proof (proj1 outputs).
    red. rewrite <- (slice_first m digest 32 (proj1 m_fits)) at 1. apply encrypts; try assumption.
    - now apply public_entries.
    - intros i j row column. unfold Matrix.transposed. rewrite public_polynomial, !inner_tabulate
        by (assumption || lia).
      unfold key_entry. compare.
    - intros j column. rewrite public_polynomial by (assumption || lia). unfold key_entry. compare.
    - apply len_slice; lia.
    - intros j inside. rewrite row_of_slice by lia.
      apply (prfs_give_noise p listed _ seed _ _ _ _ _ _ outputs); lia.
    - intros j inside. rewrite row_of_slice by lia.
      apply (prfs_give_noise p listed _ seed _ _ _ _ _ _ outputs); lia.
  Qed.
End Encrypting.
