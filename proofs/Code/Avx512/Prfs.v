(** Proves that the AVX-512 code starts the PRF in some ways, and keeps from each block of output
    the bytes that noise needs. *)

From Tacit Require Export Code.Avx512.Sponges.

Lemma start_prfs_sets states seed n first count : are_states 8 states -> len seed = 32 ->
  0 <= n <= 8 -> 0 <= first -> 0 <= count -> first + count <= 8 ->
  sets_ways first count (fun w => prf_state seed (n + w - first)) states
    (Wide.sample_start_prfs states seed n first count).
Proof.
  intros valid size counter some many few. cbv beta zeta delta [Wide.sample_start_prfs prf_state].
  change Wide.sponges_start_4_136 with (start 4 16).
  apply (start_sets 4 16 136 SHAKE_SUFFIX first count states seed _ (fun w => [n + w - first]));
    [assumption .. | lia |].
  intros w inside. split; [easy |].
  rewrite (word_at_slice 64), lane_from_digits, item_slice by lia.
  replace (8 + n - first + w) with (8 + (n + w - first)) by lia.
  assert (counters : 0 <= n + w - first < 16) by lia. apply Z.eqb_eq.
  revert counters. generalize (n + w - first). apply all_pass_true. now vm_compute.
Qed.

(** * Keeping output *)

(** Each of [count] outputs is right up to byte [known]. *)
Definition outputs_hold (count known : Z) (models : Z -> list Z) (outputs : list (list Z)) : Prop :=
  len outputs = count /\ forall j, 0 <= j < count ->
    array_of 256 256 (inner_array outputs j) /\
    forall i, 0 <= i < known -> item (inner_array outputs j) i = item (models j) i.

Lemma squeeze_holds count known models outputs offset states word first :
  outputs_hold count known models outputs -> 0 <= offset <= known -> offset <= 192 -> 0 <= word ->
  0 <= first -> first + count <= 8 ->
  (forall j i, 0 <= j < count -> 0 <= i < 64 ->
     item (models j) (offset + i) = state_byte (way (first + j) states) (8 * word + i)) ->
  outputs_hold count (offset + 64) models
    (Wide.sample_squeeze outputs offset (slice states word 8) first).
Proof.
  intros [size old] placed room some started few source. unfold Wide.sample_squeeze. cbv zeta.
  set (new := for_each _ _ _ _).
  assert (done : len new = count /\ forall j, 0 <= j < count -> inner_array new j =
    if first + j <? 8 then splice (inner_array outputs j) offset
      (tabulate 64 (fun i => state_byte (way (first + j) states) (8 * word + i)))
    else inner_array outputs j).
  { pattern 8 at 1, new. apply for_each_invariant; [lia | split; [easy | intros; compare] |].
    intros w a inside [long each]. rewrite long, transposed_bytes by lia.
    destruct (_ && _) eqn:chosen.
    - split; [now rewrite len_update |]. intros j below. rewrite row_updated, !each by lia.
      replace (first + (w - first)) with w by lia. rewrite Z.ltb_irrefl.
      destruct (Z.eqb_spec j (w - first)) as [-> |]; [| compare].
      replace (first + (w - first)) with w by lia. destruct (old (w - first) below) as [[? _] _].
      rewrite stored_over by (try apply len_tabulate; lia). compare.
    - split; [assumption |]. intros j below. rewrite each by assumption. compare. }
  destruct done as [long each]. split; [assumption |]. intros j below.
  rewrite each, (proj2 (Z.ltb_lt _ _)) by lia. destruct (old j below) as [whole same]. split.
  - apply (array_spliced _ 64); [assumption | | lia ..].
    apply array_tabulate; [lia | intros; apply state_byte_range].
  - intros i inside. pose proof (proj1 whole).
    rewrite item_spliced; rewrite ?len_tabulate; try lia. compare; [| apply same; lia].
    rewrite item_tabulate, <- source by lia. f_equal. lia.
Qed.

Definition keep_prfs :=
  by_rank Wide.sample_keep_prfs_2 Wide.sample_keep_prfs_3 Wide.sample_keep_prfs_4.

Lemma item_prf_blocks seed n b i : 0 <= b < 2 -> 0 <= i < 136 ->
  item (prf_blocks seed n) (136 * b + i) = state_byte (after (b + 1) (prf_state seed n)) i.
Proof.
  intros blocks inside. unfold prf_blocks. rewrite item_of_app, len_state_bytes by lia.
  unfold state_bytes. assert (b = 0 \/ b = 1) as [-> | ->] by lia; compare;
    rewrite item_tabulate by lia; f_equal; lia.
Qed.

Section Prfs.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (seed : list Z) (whole : array_of 32 256 seed) (total : Z).
  Notation k := (rank p).
  Notation eta := (eta1 p).

  Lemma keep_holds count n outputs states first block :
    outputs_hold count (136 * block) (fun j => prf_blocks seed (n + j)) outputs ->
    0 <= block < eta - 1 -> 0 <= first -> first + count <= 8 -> (forall j, 0 <= j < count ->
    way (first + j) states = after (block + 1) (prf_state seed (n + j))) ->
    exists known, Z.min (64 * eta) (136 * (block + 1)) <= known /\ outputs_hold count known
    (fun j => prf_blocks seed (n + j)) (keep_prfs k outputs states first block).
  Proof.
    intros so_far blocks some few ways. pose proof (PkeLayer.numbers p listed).
    assert (more : forall known old offset word,
      outputs_hold count known (fun j => prf_blocks seed (n + j)) old ->
      offset = 136 * block + 8 * word /\ offset <= known /\ offset <= 192 /\ 0 <= word <= 9 ->
      outputs_hold count (offset + 64) (fun j => prf_blocks seed (n + j))
        (Wide.sample_squeeze old offset (slice states word 8) first)).
    { intros known old offset word earlier (-> & ?).
      apply (squeeze_holds _ known); try (easy || lia).
      intros j i below inside. rewrite ways, <- item_prf_blocks by lia. f_equal. lia. }
    assert (block = 0 \/ block = 1) as [-> | ->] by lia.
    - pose proof (more _ _ 64 8 (more _ _ 0 0 so_far ltac:(lia)) ltac:(lia)) as most.
      destruct listed as [<- | [<- | [<- | []]]]; [| now exists (64 + 64) ..].
      exists (72 + 64). split; [easy |]. apply (more _ _ 72 9 most). lia.
    - exists (136 + 64). split; [lia |]. pose proof (more _ _ 136 0 so_far ltac:(lia)) as last.
      destruct listed as [<- | [<- | [<- | []]]]; exact last.
  Qed.

  (** The outputs before [n] are whole, and the next [count] have [blocks] blocks. *)
  Definition prfs_hold (n count blocks : Z) (prfs : list (list Z)) : Prop :=
    len prfs = total /\ forall j, 0 <= j < total ->
      array_of 256 256 (inner_array prfs j) /\
      forall i, 0 <= i < 64 * eta -> j < n \/ j < n + count /\ i < 136 * blocks ->
        item (inner_array prfs j) i = item (prf_blocks seed j) i.

  Lemma prfs_blank count : 0 <= total -> prfs_hold 0 count 0 (filled total (filled 256 0)).
  Proof.
    split; [now apply len_filled |]. intros j inside. rewrite row_of_filled by assumption.
    split; [now apply array_zeros | lia].
  Qed.

  Lemma prfs_next n count blocks prfs later more : prfs_hold n count blocks prfs ->
    later <= n \/ later <= n + count /\ eta - 1 <= blocks -> prfs_hold later more 0 prfs.
  Proof.
    intros [size each] done. pose proof (PkeLayer.numbers p listed). split; [assumption |].
    intros j inside. destruct (each j inside) as [bytes same]. split; [assumption |].
    intros i needed earlier. apply same; lia.
  Qed.

  (** The PRFs from [n] on run in [count] ways from [first] on, and have given [blocks] blocks. *)
  Definition runs_prfs (n first count blocks : Z) (states : list Z) : Prop :=
    forall j, 0 <= j < count -> way (first + j) states = after blocks (prf_state seed (n + j)).

  Lemma runs_started n first count old new : 0 <= first -> first + count <= 8 ->
    sets_ways first count (fun w => prf_state seed (n + w - first)) old new ->
    runs_prfs n first count 0 new.
  Proof.
    intros some few [_ ways] j inside.
    rewrite after_0, (proj1 (ways (first + j) ltac:(lia))) by lia. apply f_equal. lia.
  Qed.

  Lemma runs_on n first count blocks old new free : runs_prfs n first count blocks old ->
    advances free old new -> 0 <= first -> first + count <= free -> 0 <= blocks ->
    runs_prfs n first count (blocks + 1) new.
  Proof. intros running moved ? ? ? j inside. now rewrite moved, running, after_succ by lia. Qed.

  Lemma prfs_kept n first count block prfs states : prfs_hold n count block prfs ->
    runs_prfs n first count (block + 1) states -> 0 <= block < eta - 1 -> 0 <= n /\ 0 <= count /\
    n + count <= total /\ 0 <= first /\ first + count <= 8 -> prfs_hold n count (block + 1)
    (splice prfs n (keep_prfs k (slice prfs n count) states first block)).
  Proof.
    intros [size each] running blocks room. pose proof (PkeLayer.numbers p listed).
    destruct (keep_holds count n (slice prfs n count) states first block)
      as (known & enough & long & new); try (assumption || lia).
    { split; [apply len_slice; lia |]. intros j inside. rewrite row_of_slice by lia.
      destruct (each (n + j)) as [bytes same]; [lia |]. split; [assumption |]. intros.
      apply same; lia. }
    split; [rewrite len_splice; lia |]. intros j inside. rewrite row_spliced, long by lia.
    destruct (_ && _) eqn:chosen.
    - destruct (new (j - n)) as [bytes same]; [lia |]. split; [assumption |]. intros.
      rewrite same, Zplus_minus by lia. reflexivity.
    - destruct (each j inside) as [bytes same]. split; [assumption |]. intros. apply same; lia.
  Qed.

  Lemma prfs_give_noise n count prfs j small : prfs_hold n count 0 prfs ->
    0 <= j < n -> n <= total <= 256 -> 0 <= small <= eta ->
    gives_noise small (inner_array prfs j) (kpke_noise seed j small).
  Proof.
    intros [_ each] inside room width. pose proof (PkeLayer.numbers p listed).
    destruct (each j) as [bytes same]; [lia |]. split; [assumption |].
    rewrite noise_by_blocks by (assumption || lia). f_equal. destruct bytes.
    apply (same_items (64 * small)); try (apply len_slice; rewrite ?len_prf_blocks; lia).
    intros i below. rewrite !item_slice by lia. apply same; lia.
  Qed.
End Prfs.
