(** Proves that the AVX2 sampler fills the slots of the matrix with its entries, one permutation at
    a time, whatever rides in the last way and however many blocks an entry takes. *)

From Tacit Require Export Code.Avx2.Parsing Code.Vector.Sampling Code.Avx2.Hashing.

(** With this fuel, the specification finds each entry, and so do six groups of ways in turn. *)
Definition sampled (k : Z) (rho : list Z) (fuel : nat) : Prop :=
  exists limit, 0 < limit /\ 7 * limit <= Z.of_nat fuel /\
  forall column row, 0 <= column < k -> 0 <= row < k ->
    (forall n, limit <= n -> 256 <= len (found (xof_state rho column row) n)) /\
    forall f, is_entry rho column row f -> f = sampling_sample_ntt fuel rho column row.

Lemma ultimately_sampled k rho :
  0 <= k <= 256 -> array_of 32 256 rho -> matrix_exists k rho -> ultimately (sampled k rho).
Proof.
  intros ranks seed ends. destruct (matrix_fills k rho seed ranks ends) as (limit & some & fills).
  assert (settles : ultimately (fun fuel => forall column, 0 <= column < k -> forall row,
    0 <= row < k -> forall f, is_entry rho column row f ->
    f = sampling_sample_ntt fuel rho column row)).
  { apply ultimately_each; [lia |]. intros column across.
    apply ultimately_each; [lia |]. intros row down.
    pose proof (fills column row limit across down (Z.le_refl _)) as full.
    destruct (full_slot rho column row seed ltac:(lia) ltac:(lia) limit _ some full) as [_ stable];
      [split; [lia | reflexivity] |].
    apply (ultimately_so _ _ (limit_is_reached _ (fun _ => True) (ex_intro _ _ (conj I stable)))).
    intros fuel only f [_ reached]. symmetry. apply only. now exists f. }
  destruct settles as [enough same]. exists (enough + Z.to_nat (7 * (limit + 1)))%nat.
  intros fuel large. exists (limit + 1). do 2 (split; [lia |]). intros column row across down.
  split; [intros n ?; apply fills | apply same]; lia.
Qed.

Lemma few_found s n : 0 <= n -> len (found s n) <= 112 * n.
Proof.
  intros some. pattern n. apply count_up; [assumption | now rewrite found_0 |].
  intros i inside IH. rewrite found_succ, len_app by lia.
  assert (fewer : forall a, len (below_q a) <= len a).
  { unfold len, below_q.
    induction a as [| x a]; cbn [filter]; [| destruct (x <? q)]; cbn [length]; lia. }
  specialize (fewer (block_candidates (after (i + 1) s))).
  unfold block_candidates in fewer at 2. rewrite len_tabulate in fewer; lia.
Qed.

(** The code for three ways and for four differs only in its mask. *)
Definition start_entries (mask : list Z) :=
  ltac:(let body := eval red in three_start_entries in
        let body := replaced body (tt, (three_SAMPLING_WAYS, mask)) in exact body).
Definition start_matrix (mask : list Z) :=
  ltac:(let body := eval red in three_start_matrix in
        let body := replaced body (tt, (three_start_entries, start_entries mask)) in exact body).

Section Matrix.
  Variables (k ways transposed : Z) (rho : list Z).
  Hypothesis shape : 2 <= k <= 4 /\ (ways = 3 \/ ways = 4 /\ k <> 3) /\ 0 <= transposed <= 1.
  Hypothesis seed : array_of 32 256 rho.

  Definition column_of n := if transposed =? 0 then n mod k else n / k.
  Definition row_of n := if transposed =? 0 then n / k else n mod k.
  Notation source n := (xof_state rho (column_of n) (row_of n)).

  Lemma indices n bound : 0 <= n < k * bound -> k <= bound ->
    0 <= column_of n < bound /\ 0 <= row_of n < bound.
  Proof.
    intros inside wide. pose proof (Z.mod_pos_bound n k). pose proof (Z.div_pos n k).
    pose proof (Z.div_lt_upper_bound n k bound). unfold column_of, row_of.
    destruct (transposed =? 0); lia.
  Qed.

  (** * Starting *)

  Definition settings : list Z :=
    [0; 0; 0; 0; 0; k; 256 / k + 1; 256 - 255 * transposed; 1 + 255 * transposed].

  Definition set_up (finished : Z) (sampler : list Z) : Prop :=
    len sampler = 13 /\ item sampler 4 = finished /\ forall i, 5 <= i < 13 ->
      item sampler i = if i <? 9 then item settings i else lane 64 (from_digits 8 rho) (i - 9).

  Lemma start_entries_gives mask finished states sampler :
    chooses 0 ways (loaded mask) -> 0 <= finished < 20 -> are_states 4 states ->
    set_up finished sampler ->
    gives (start_entries mask states sampler) (fun '(new, sampler) =>
      renewed 0 ways (fun w => source (finished + w)) states new /\
      set_up finished sampler /\ forall w, 0 <= w < 4 -> item sampler w = 0).
  Proof.
    intros chosen few valid (size & count & items). enter start_entries.
    cbv delta [FINISHED RECIPROCAL RANK ROW_WEIGHT COLUMN_WEIGHT]. rewrite count, !items by lia.
    assert (stored : word_at 8 sampler (8 * RHO) 32 = from_digits 8 rho).
    { rewrite (word_at_cells 64 9 4), slice_items by (unfold RHO; lia).
      pose proof (from_digits_range 8 rho ltac:(lia)) as small. rewrite (proj1 seed) in small.
      rewrite <- (low_bits_small (64 * Z.of_nat 4) _ ltac:(lia) small).
      rewrite <- from_digits_digits, digits_tabulate by lia.
      f_equal. apply tabulate_ext. intros j inside. rewrite items by lia. compare. f_equal. lia. }
    rewrite stored. do 14 inline. next (fun tails => forall w, 0 <= w < 4 ->
      lane 64 tails w = from_digits 8 [column_of (finished + w); row_of (finished + w); 31]).
    { lazymatch goal with |- gives ?x _ => set (tails := x) end. intros w inside. apply Z.eqb_eq.
      revert w inside. apply all_pass_true. revert tails. clear - shape few. revert finished few.
      apply all_pass_true. unfold settings, column_of, row_of.
      assert (k = 2 \/ k = 3 \/ k = 4) as [-> | [-> | ->]] by lia;
        (assert (transposed = 0 \/ transposed = 1) as [-> | ->] by lia);
        vm_cast_no_check (eq_refl true). }
    intros tails ends. do 2 inline.
    equal (rewrite digits_from_digits, !(splice_whole _ rho) by (exact seed || fits); reflexivity).
    call (apply (restart_ways_gives _ _ _ _ _ valid 0 ways
      (fun w => [column_of (finished + w); row_of (finished + w)]));
      [exact chosen | fits | now right |])
      as new fresh.
    { intros w inside _. split; [reflexivity | now apply ends]. }
    finish. rewrite (first_updated 4 13 (fun _ _ => 0)) by lia. split; [exact fresh |].
    repeat split; intros; rewrite ?item_tabulate
      by lia; try assumption; [rewrite <- items by lia |]; compare.
  Qed.

  (** * The invariant *)

  Definition fills (limit : Z) : Prop :=
    0 < limit /\ forall n m, 0 <= n < k * k -> limit <= m -> 256 <= len (found (source n) m).

  (** After [steps] permutations, [groups] groups of ways are finished, and the next has parsed
      [blocks] blocks. Entries past the matrix need never end, so they bound nothing. *)
  Definition timely (steps groups blocks : Z) : Prop :=
    0 <= groups /\ 0 <= blocks /\ ways * groups < k * k + ways /\ 3 * groups + blocks <= steps /\
    forall limit, fills limit ->
      (ways * groups < k * k -> steps <= limit * groups + blocks) /\
      (ways * groups + ways <= k * k -> blocks < limit).

  Definition has_entry a n : Prop := is_entry rho (column_of n) (row_of n) (slot a n).

  Definition sampling (steps : Z) (a states sampler : list Z) : Prop :=
    exists groups blocks, let first := ways * groups in
    timely steps groups blocks /\ len a = 272 * matrix_slots k /\ set_up first sampler /\
    (forall n, 0 <= n < first -> has_entry a n) /\
    forall w, 0 <= w < ways -> way w states = after blocks (source (first + w)) /\
      slot_holds (found (source (first + w)) blocks) (slot a (first + w)) (item sampler w).

  Lemma room_for groups : 0 <= groups -> ways * groups < k * k ->
    0 <= ways * groups < 16 /\ groups <= 5 /\ ways * groups + ways <= matrix_slots k.
  Proof.
    assert (k = 2 \/ k = 3 \/ k = 4) as [-> | [-> | ->]] by lia;
      (assert (ways = 3 \/ ways = 4) as [-> | ->] by lia); unfold matrix_slots; divisions.
  Qed.

  Lemma group_started steps groups a old states sampler :
    timely steps groups 0 -> len a = 272 * matrix_slots k ->
    (forall n, 0 <= n < ways * groups -> has_entry a n) ->
    renewed 0 ways (fun w => source (ways * groups + w)) old states /\
    set_up (ways * groups) sampler /\ (forall w, 0 <= w < 4 -> item sampler w = 0) ->
    sampling steps a states sampler /\ are_states 4 states /\
    (ways = 3 -> way 3 states = way 3 old).
  Proof.
    intros time size earlier ([valid each] & set & counts). split; [| split; [assumption |]].
    - exists groups, 0. do 4 (split; [assumption |]). intros w inside.
      rewrite each, counts, found_0, after_0, among_in by lia. auto using slot_holds_nothing.
    - intros three. now rewrite each, three by lia.
  Qed.

  Lemma start_matrix_gives mask a states :
    chooses 0 ways (loaded mask) -> len a = 272 * matrix_slots k -> len states = 25 ->
    gives (start_matrix mask states rho k (256 / k + 1) transposed) (fun '(sampler, states) =>
      sampling 0 a states sampler /\ are_states 4 states /\
      (ways = 3 -> way 3 states = empty_state)).
  Proof.
    intros chosen room size. enter start_matrix. rewrite !(slice_whole rho) by fits.
    assert (0 <= 256 / k <= 256) by (split; [apply Z.div_pos | apply Z.div_le_upper_bound]; lia).
    rewrite !(low_bits_small 64) by lia. do 7 inline. next (set_up (ways * 0)).
    { red. rewrite (with_word_at_cells 64 9 4), Z.mul_0_r by easy. do 2 (split; [reflexivity |]).
      intros i inside.
      assert (i = 5 \/ i = 6 \/ i = 7 \/ i = 8 \/ 9 <= i) as [-> | [-> | [-> | [-> | ?]]]]
        by lia; [reflexivity .. |].
      rewrite !item_update, item_spliced, item_of_digits, len_digits by (easy || lia).
      unfold FINISHED, RECIPROCAL, RANK, ROW_WEIGHT, COLUMN_WEIGHT. compare. }
    intros sampler set. equal (now apply clear_x4_is).
    call (apply (start_entries_gives mask (ways * 0)); fits) as [new counts] begun. finish.
    rewrite <- (empty_way 3). apply (group_started 0 0); [| assumption | lia | assumption].
    unfold timely, fills. repeat split; nia.
  Qed.

  (** * One step *)

  Lemma entry_found a n blocks : 0 <= n < 20 -> 0 <= blocks -> 272 * n + 256 <= len a ->
    slot_holds (found (source n) blocks) (slot a n) 256 -> has_entry a n.
  Proof.
    intros few some room full. destruct (indices n 256) as [across down]; [lia .. |].
    assert (size : len (slot a n) = 256) by (unfold slot; fits).
    red. rewrite <- (slice_whole _ _ size). apply (full_slot _ _ _ seed across down blocks); auto.
    lia.
  Qed.

  Lemma continue_matrix_gives steps a old states sampler :
    sampling steps a old sampler -> item sampler 4 < k * k -> are_states 4 states ->
    (forall w, 0 <= w < ways -> way w states = keccak_f (way w old)) ->
    gives (continue_matrix a states sampler ways) (fun '(a, new, sampler) =>
      sampling (steps + 1) a new sampler /\ are_states 4 new /\
      (ways = 3 -> way 3 new = way 3 states)).
  Proof.
    intros (groups & blocks & time & size & (cells & count & items) & earlier & going).
    rewrite count. intros unfinished valid permuted.
    destruct time as (some & parsed & _ & slow & bounded).
    destruct (room_for groups some unfinished) as (few & _ & room).
    remember (ways * groups) as first eqn:product. enter continue_matrix.
    cbv delta [FINISHED SLOT MlkemAvx2Gallina.N]. do 2 inline.
    rewrite count, (low_bits_small 64 272), (low_bits_small 64 (first * 272)) by lia.
    next (fun '(new, sampler) => len new = len a /\ set_up first sampler /\
      (forall n, 0 <= n < first -> has_entry new n) /\ forall w, 0 <= w < ways ->
      slot_holds (found (source (first + w)) (blocks + 1)) (slot new (first + w)) (item sampler w)).
    { pose (parse := if ways =? 3 then three_parse_blocks else four_parse_blocks).
      assert (parses : parses_blocks ways parse).
      { unfold parse. assert (ways = 3 \/ ways = 4) as [-> | ->] by lia;
          [exact three_parses | exact four_parses]. }
      lazymatch goal with |- gives ?x _ =>
        replace x with (let (part, sampler) :=
        parse (slice a (first * 272) (272 * ways)) sampler states in
                        (splice a (first * 272) part, sampler))
          by (unfold parse; assert (ways = 3 \/ ways = 4) as [-> | ->] by lia; reflexivity)
      end.
      clearbody parse.
      specialize (parses (slice a (first * 272) (272 * ways)) sampler states
        (fun w => found (source (first + w)) blocks)).
      destruct (parse _ sampler states) as [part counts].
      destruct parses as (total & still & kept & more); [fits | assumption | apply valid | |].
      { intros w inside. rewrite slice_of_slice by lia.
        replace (first * 272 + 272 * w) with (272 * (first + w)) by lia. now apply going. }
      finish. split; [fits |]. split; [| split].
      - split; [assumption |]. split; [| intros i inside]; rewrite kept by lia; auto.
      - intros n inside. unfold has_entry, slot. rewrite slice_outside by lia. now apply earlier.
      - intros w inside. unfold slot. rewrite slice_inside, found_succ, after_succ by lia.
        replace (272 * (first + w) - first * 272) with (272 * w) by lia.
        rewrite <- (proj1 (going w inside)), <- permuted by assumption. now apply more. }
    clear cells count items earlier. intros [new counts] (same & set & earlier & holding).
    cbv beta iota. pose proof (fun w inside => slot_count _ _ _ (holding w inside)) as ranges.
    do 3 inline.
    next (fun total => (total = ways * 256 -> forall w, 0 <= w < ways -> item counts w = 256) /\
      ((forall w, 0 <= w < ways -> item counts w = 256) -> total = ways * 256)).
    { clear - shape ranges. finish.
      pose proof (ranges 0). pose proof (ranges 1). pose proof (ranges 2). specialize (ranges 3).
      rewrite (low_bits_small 64 (_ + item counts 1)), (low_bits_small 64 (_ + item counts 2))
        by lia.
      assert (cases : forall w, 0 <= w < 4 -> w = 0 \/ w = 1 \/ w = 2 \/ w = 3) by (clear; lia).
      destruct (Z.eqb_spec ways 4); [rewrite low_bits_small by lia |];
        (split; [intros ? w inside; destruct (cases w) as [-> | [-> | [-> | ->]]]; lia |
                 intros all; rewrite !all; lia]). }
    intros total [all_full not_all]. rewrite (low_bits_small 64 (ways * 256)) by lia.
    destruct (Z.eqb_spec total (ways * 256)) as [done | lacking].
    - (* The group is full, and the next one starts. *)
      specialize (all_full done). clear not_all ranges going permuted.
      destruct set as (cells & count & items).
      rewrite count, (low_bits_small 64 ways), (low_bits_small 64 (first + ways)) by lia. cbv zeta.
      pose (mask := if ways =? 3 then three_SAMPLING_WAYS else four_SAMPLING_WAYS).
      assert (chosen : chooses 0 ways (loaded mask)).
      { unfold mask. assert (ways = 3 \/ ways = 4) as [-> | ->] by lia; apply masks. }
      set (later := update counts 4 _).
      assert (begun : set_up (ways * (groups + 1)) later).
      { unfold later. split; [now rewrite len_update |].
        split; [| intros i inside; rewrite <- items by assumption]; rewrite item_update
          by lia; compare. }
      apply (start_entries_gives mask _ states) in begun; [| assumption | lia | assumption].
      lazymatch goal with |- context [if ways =? 3 then ?x else ?y] =>
        replace (if ways =? 3 then x else y)
          with (let (s, t) := start_entries mask states later in (s, t))
          by (unfold mask; now destruct (ways =? 3))
      end.
      destruct (start_entries mask states later) as [fresh next]. finish.
      apply (group_started _ (groups + 1)); [| lia | | exact begun].
      + destruct (holding 0) as [kept _]; [lia |]. rewrite all_full in kept by lia.
        pose proof (few_found (source (first + 0)) (blocks + 1)).
        do 4 (split; [lia |]). intros limit enough. specialize (bounded limit enough).
        apply proj1 in enough. lia.
      + intros n inside. destruct (Z.lt_ge_cases n first); [apply earlier; lia |].
        apply (entry_found _ _ (blocks + 1)); [lia .. |]. specialize (holding (n - first)).
        rewrite all_full, Zplus_minus in holding by lia. apply holding. lia.
    - (* Some way is short, so it has not reached the limit if its entry is in the matrix. *)
      finish. split; [| auto]. exists groups, (blocks + 1). cbv zeta. rewrite <- product. split.
      + unfold timely. rewrite <- product. do 4 (split; [lia |]). intros limit enough.
        specialize (bounded limit enough). split; [lia |]. intros real.
        apply Z.nle_gt. intros late. apply lacking, not_all. intros w inside.
        destruct (holding w inside) as [-> _]. apply Z.min_l, enough; lia.
      + split; [lia |]. do 2 (split; [assumption |]). intros w inside. split; [| auto].
        now rewrite permuted, after_succ, (proj1 (going w inside)).
  Qed.

  (** * What the invariant says *)

  Lemma sampling_sizes steps a states sampler : sampling steps a states sampler ->
    len a = 272 * matrix_slots k /\ 0 <= item sampler 4 < 20 /\ 0 <= steps /\
    (ways = 3 -> item sampler 4 <= steps).
  Proof. intros (groups & blocks & (? & ? & ? & ? & _) & ? & (_ & -> & _) & _). nia. Qed.

  Definition is_sampled (fuel : nat) a n : Prop :=
    slot a n = sampling_sample_ntt fuel rho (column_of n) (row_of n).

  Lemma entry_sampled fuel steps a states sampler n :
    sampling steps a states sampler -> sampled k rho fuel -> 0 <= n < k * k ->
    n < item sampler 4 \/ Z.of_nat fuel <= steps -> is_sampled fuel a n.
  Proof.
    intros (groups & blocks & (some & parsed & _ & _ & bounded) & size & (_ & -> & _) & earlier &
      going).
    intros (limit & positive & large & each) inside reached.
    assert (enough : fills limit).
    { split; [assumption |]. intros i m real. apply each; now apply indices. }
    apply each; [now apply indices .. |].
    destruct (Z.lt_ge_cases n (ways * groups)) as [| later]; [apply earlier; lia |].
    destruct (room_for groups some) as (few & five & room); [lia |].
    destruct (bounded limit enough) as [soon last]. assert (limit <= blocks) by (clear last; nia).
    destruct (going (n - ways * groups)) as [_ holding]; [lia |]. rewrite Zplus_minus in holding.
    apply (entry_found _ _ blocks); [lia .. |].
    rewrite (proj1 holding), Z.min_l in holding; [assumption | now apply enough].
  Qed.
End Matrix.

(** * The transposed matrix in three ways *)

Section Transposed.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (fuel : nat) (ample : (64 < fuel)%nat) (rho : list Z) (seed : array_of 32 256 rho).
  Notation k := (rank p).
  Notation sampling := (sampling k 3 1 rho).

  Lemma three_ways : 2 <= k <= 4 /\ (3 = 3 \/ 3 = 4 /\ k <> 3) /\ 0 <= 1 <= 1.
  Proof. clear - listed. fits. Qed.

  Definition has_matrix (a : list Z) : Prop :=
    forall i j, 0 <= i < k -> 0 <= j < k -> slot a (k * i + j) = sampling_sample_ntt fuel rho i j.

  (** The last way has absorbed [n] blocks of [message]. *)
  Definition beside (message : list Z) (n : Z) (a states sampler : list Z) : Prop :=
    sampling n a states sampler /\ are_states 4 states /\ way 3 states = absorbed 136 message n.

  Lemma start_beside message a states : len a = matrix_size p -> len states = 25 ->
    gives (three_start_matrix states rho k (256 / k + 1) 1)
      (fun '(sampler, states) => beside message 0 a states sampler).
  Proof.
    intros room size.
    eapply gives_so; [apply (start_matrix_gives k 3 1 rho three_ways seed three_SAMPLING_WAYS a);
      auto; apply masks |].
    intros [sampler new] (begun & valid & empty). split; auto.
  Qed.

  (** The matrix takes three steps for each group, so it outlasts the 3k blocks of a key. *)
  Lemma continue_beside message n a states sampler start added :
    beside message n a states sampler -> n < 3 * k -> start = 136 * n ->
    renewed 3 4 (fun w => add_block (way w states) (slice message start 136)) states added ->
    gives (continue_matrix a (permute_x4 fuel added) sampler 3)
      (fun '(a, states, sampler) => beside message (n + 1) a states sampler).
  Proof.
    intros (so_far & _ & last) short -> [valid each].
    destruct (four_permuted fuel ample added valid) as [still permuted].
    destruct (sampling_sizes _ _ _ _ three_ways _ _ _ _ so_far) as (_ & _ & some & _).
    eapply gives_so; [apply (continue_matrix_gives k 3 1 rho three_ways seed _ _ _ _ _ so_far) |].
    - destruct so_far as (groups & blocks & (_ & ? & _ & ? & _) & _ & (_ & -> & _) & _).
      assert (k = 2 \/ k = 3 \/ k = 4) as [ranks | [ranks | ranks]] by fits;
        rewrite ranks in *; lia.
    - assumption.
    - intros w inside. now rewrite permuted, each, among_below by lia.
    - intros [[new later] counts] (more & fitting & kept). do 2 (split; [assumption |]).
      rewrite kept, permuted, each, absorbed_succ, <- last by lia. reflexivity.
  Qed.

  Lemma finish_matrix_gives steps a states sampler :
    sampling steps a states sampler -> are_states 4 states ->
    gives (finish_matrix p fuel a states sampler) (fun '(a, states, _) =>
      len a = matrix_size p /\ are_states 4 states /\ (sampled k rho fuel -> has_matrix a)).
  Proof.
    intros begun fitting. pose proof three_ways as shape. enter finish_matrix.
    destruct (sampling_sizes _ _ _ _ shape _ _ _ _ begun) as (_ & _ & some & _).
    rewrite low_bits_small by nia.
    call (apply (gives_while (fun n '(states, a, sampler) =>
      sampling (steps + n) a states sampler /\ are_states 4 states)))
      as [[last full] counts] (n & [so_far valid] & ended).
    - now rewrite Z.add_0_r.
    - intros n [[old part] counts] _ [so_far valid] unfinished%Z.ltb_lt. inline.
      destruct (four_permuted fuel ample old valid) as [still permuted].
      call (apply (continue_matrix_gives k 3 1 rho shape seed _ _ _ _ _ so_far unfinished still))
        as [[new later] next] (more & kept & _); [intros; apply permuted; lia |].
      finish. now rewrite Z.add_assoc.
    - finish. split; [apply (sampling_sizes _ _ _ _ shape _ _ _ _ so_far) | split; [assumption |]].
      intros enough i j down across. rewrite Z.ltb_ge in ended.
      rewrite (entry_sampled k 3 1 rho shape seed fuel _ _ _ _ _ so_far enough) by nia.
      unfold column_of, row_of. now destruct (position k i j across) as [-> ->].
  Qed.
End Transposed.
