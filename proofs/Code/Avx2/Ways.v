(** Proves what clearing, absorbing, restarting and squeezing do to each way of the states. *)

From Tacit Require Export Code.Vector.Hashes Code.Avx2.Steps Generated.MlkemAvx2Gallina.

(** * Words *)

Definition narrow (n x : Z) : Prop := forall k, n <= k -> Z.testbit x k = false.

Lemma narrow_iff n x : 0 <= n -> narrow n x <-> 0 <= x < 2 ^ n.
Proof.
  intros some. split.
  - intros high. enough (low_bits n x = x) as <- by now apply low_bits_range.
    bit_by_bit. now rewrite high.
  - intros small k high. rewrite <- (low_bits_small n x), low_bits_bit by lia. compare.
Qed.

Lemma state_narrow ways states i :
  0 <= ways -> are_states ways states -> 0 <= i < 25 -> narrow (64 * ways) (item states i).
Proof. intros some valid inside. apply narrow_iff; [lia | now apply (array_item 25)]. Qed.

Lemma states_by_words ways f : 0 <= ways ->
  (forall i, 0 <= i < 25 -> narrow (64 * ways) (f i)) -> are_states ways (tabulate 25 f).
Proof.
  intros some each. apply array_tabulate; [lia |]. intros i ?%each. apply narrow_iff; [lia | easy].
Qed.

Lemma word_narrow a start : narrow 64 (from_digits 8 (slice a start 8)).
Proof.
  intros k high. rewrite from_digits_bit, item_beyond; [apply Z.bits_0 | | lia ..].
  pose proof (len_slice_at_most a start 8). divisions.
Qed.

Lemma lane_broadcast x w :
  0 <= w < 4 -> narrow 64 x -> lane 64 (compute VPBROADCAST_4u64 [x]) w = x.
Proof.
  intros inside small%narrow_iff; [| lia].
  change (compute _ _) with (vector 64 4 (fun _ => x)). rewrite lane_of_vector by lia.
  now apply low_bits_small.
Qed.

Lemma item_way w states i : item (way w states) i = lane 64 (item states i) w.
Proof.
  with_strategy transparent [item] unfold item, way.
  rewrite <- (map_nth (fun v => lane 64 v w)). f_equal. unfold lane. now rewrite Z.shiftr_0_l.
Qed.

Lemma way_by_words w f s : len s = 25 ->
  (forall i, 0 <= i < 25 -> lane 64 (f i) w = item s i) -> way w (tabulate 25 f) = s.
Proof.
  intros size each. unfold way. rewrite map_tabulate.
  apply (same_items 25); [now apply len_tabulate | assumption |].
  intros i inside. rewrite item_tabulate; auto.
Qed.

Lemma len_way w states : len (way w states) = len states.
Proof. unfold len, way. now rewrite map_length. Qed.

(** * Masks *)

Definition among (low high w : Z) : bool := (low <=? w) && (w <? high).

Lemma among_in low high w : low <= w < high -> among low high w = true.
Proof. unfold among. intros inside. compare. Qed.

Lemma among_below low high w : w < low -> among low high w = false.
Proof. unfold among. intros below. compare. Qed.

(** The mask is all ones in the ways from [low] up to [high], and zero elsewhere. *)
Definition chooses (low high mask : Z) : Prop :=
  narrow 256 mask /\
  forall w, 0 <= w < 4 -> lane 64 mask w = if among low high w then Z.ones 64 else 0.

Definition loaded (table : list Z) : Z := word_at 8 (slice table 0 4) 0 32.

Lemma masks : chooses 0 4 (loaded ALL_WAYS) /\ chooses 3 4 (loaded LAST_WAY) /\
  chooses 0 3 (loaded three_SAMPLING_WAYS) /\ chooses 0 4 (loaded four_SAMPLING_WAYS).
Proof.
  repeat apply conj; try (apply narrow_iff; now vm_compute);
    intros w inside; apply Z.eqb_eq; revert w inside; apply all_pass_true; now vm_compute.
Qed.

Lemma lane_masked low high mask x w : chooses low high mask -> 0 <= w < 4 ->
  lane 64 (Z.land x mask) w = (if among low high w then lane 64 x w else 0) /\
  lane 64 (Z.ldiff x mask) w = (if among low high w then 0 else lane 64 x w).
Proof.
  intros [_ each] inside. specialize (each w inside).
  split; apply Z.bits_inj'; intros k some; apply (f_equal (fun z => Z.testbit z k)) in each;
    destruct (among low high w);
    rewrite ?lane_bit, ?Z.land_spec, ?Z.ldiff_spec, ?Z.bits_0, ?Z.testbit_ones_nonneg in * by lia;
    destruct (k <? 64); try reflexivity; cbn [andb] in *; rewrite each;
    now destruct (Z.testbit x _).
Qed.

Lemma lane_lor x y w : lane 64 (Z.lor x y) w = Z.lor (lane 64 x w) (lane 64 y w).
Proof. unfold lane. bit_by_bit. Qed.

(** * Clearing and absorbing *)

Lemma empty_states ways : 0 <= ways -> are_states ways empty_state.
Proof. intros some. apply array_zeros; lia. Qed.

Lemma empty_way w : way w empty_state = empty_state.
Proof.
  apply (same_items 25); [reflexivity .. |]. intros i _. unfold empty_state.
  rewrite item_way, item_zeros. unfold lane. now rewrite Z.shiftr_0_l.
Qed.

Lemma clear_x1_is s : len s = 25 -> clear_x1 s = empty_state.
Proof. intros size. now apply (fill_by 0 25 _ (fun _ => 0)). Qed.

Lemma clear_x4_is states : len states = 25 -> clear_x4 states = empty_state.
Proof. exact (clear_x1_is states). Qed.

Lemma word_of_block block i : len block = 136 -> 0 <= i ->
  from_digits 8 (slice block (8 * i) 8) =
  if i <? 17 then from_digits 8 (slice (slice block (8 * i) 8) 0 8) else 0.
Proof.
  intros size some. destruct (Z.ltb_spec i 17).
  - now rewrite slice_of_slice, Z.add_0_r by lia.
  - apply Z.bits_inj'. intros k bit.
    now rewrite word_bit, item_beyond, !Z.bits_0, andb_false_r by divisions.
Qed.

Lemma absorb_x1_is s block : are_states 1 s -> len block = 136 ->
  absorb_x1 s block = add_block s block.
Proof.
  intros [count _] size. unfold absorb_x1. cbv zeta.
  rewrite (first_updated 17 25 (fun i x =>
    Z.lxor x (from_digits 8 (slice (slice block (8 * i) 8) 0 8))))
    by lia.
  apply tabulate_ext. intros i inside. rewrite (word_of_block block i) by lia.
  destruct (i <? 17); [reflexivity | now rewrite Z.lxor_0_r].
Qed.

Lemma block_added s block : are_states 1 s -> are_states 1 (add_block s block).
Proof.
  intros valid. apply states_by_words; [lia |]. intros i inside k high.
  now rewrite Z.lxor_spec, (state_narrow 1 s i), word_narrow by (assumption || lia).
Qed.

(** [new] is [old], but for the ways from [low] up to [high], which hold [fresh]. *)
Definition renewed low high (fresh : Z -> list Z) (old new : list Z) : Prop :=
  are_states 4 new /\
  forall w, 0 <= w < 4 -> way w new = if among low high w then fresh w else way w old.

Lemma absorb_last_way_gives states block : are_states 4 states -> len block = 136 ->
  gives (absorb_last_way states block) (renewed 3 4 (fun w => add_block (way w states) block)
  states).
Proof.
  intros valid size. destruct masks as (_ & last & _). unfold absorb_last_way, gives. cbv zeta.
  pose (word i := from_digits 8 (slice (slice block (8 * i) 8) 0 8)).
  change (for_each 0 17 _ states) with (for_each 0 17 (fun i a => update a i
    (Z.lxor (Z.land (compute VPBROADCAST_4u64 [word i]) (loaded LAST_WAY)) (item a i))) states).
  rewrite (first_updated 17 25 (fun i => Z.lxor (Z.land (compute _ [word i]) _)))
    by (lia || apply valid).
  split.
  - apply states_by_words; [lia |]. intros i inside k high.
    destruct (i <? 17); rewrite ?Z.lxor_spec, ?Z.land_spec, ?(proj1 last), ?andb_false_r by lia;
      now rewrite (state_narrow 4 states i).
  - intros w inside. apply way_by_words.
    { destruct (among 3 4 w); [apply len_add_block | rewrite len_way; apply valid]. }
    intros i below.
    assert (lanes : forall x y, lane 64 (Z.lxor x y) w = Z.lxor (lane 64 y w) (lane 64 x w)).
    { intros x y. rewrite Z.lxor_comm. unfold lane. bit_by_bit. }
    pose proof (fun x => proj1 (lane_masked _ _ _ x w last inside)) as masked.
    destruct (among 3 4 w); unfold add_block;
      rewrite ?item_tabulate, ?(word_of_block block i), item_way by lia;
      destruct (i <? 17); rewrite ?lanes, ?masked, ?Z.lxor_0_r; try reflexivity.
    now rewrite lane_broadcast by (assumption || apply word_narrow).
Qed.

(** * Restarting *)

Section Restarting.
  Variables (states : list Z) (chosen : Z) (seed : list Z) (tails rate : Z).
  Hypothesis valid : are_states 4 states.

  Let word i :=
    if i <? 4 then compute VPBROADCAST_4u64 [from_digits 8 (slice (slice seed (8 * i) 8) 0 8)]
    else if i =? 4 then tails else if 8 * i + 8 =? rate then loaded FINAL_WORDS else 0.
  Let merged i x := Z.lor (Z.ldiff x chosen) (Z.land (word i) chosen).

  Lemma restart_ways_is :
    restart_ways states chosen seed tails rate = tabulate 25 (fun i => merged i (item states i)).
  Proof.
    transitivity (for_each 0 25 (fun i a => update a i (merged i (item a i))) states).
    - unfold restart_ways. cbv zeta. set (loop := for_each 0 25 _ (_, _)).
      set (plain := for_each 0 25 _ states). enough (snd loop = plain) by now destruct loop.
      apply (for_each_related (fun pair a => snd pair = a)); [reflexivity |].
      intros i [fresh a] ? _ <-. unfold merged, word.
      destruct (i <? 4); [reflexivity |]. rewrite (Z.land_comm _ chosen).
      destruct (i =? 4); [reflexivity |]. destruct (_ =? rate); [reflexivity |].
      now rewrite Z.land_0_r, Z.lor_0_r.
    - rewrite (first_updated 25 25) by (lia || apply valid). apply tabulate_ext.
      intros i inside. compare.
  Qed.

  Lemma restart_ways_gives low high (tail : Z -> list Z) :
    chooses low high chosen -> len seed = 32 -> rate = 136 \/ rate = 168 ->
    (forall w, 0 <= w < 4 -> among low high w = true ->
       len (tail w) < 8 /\ lane 64 tails w = from_digits 8 (tail w ++ [31])) ->
    gives (restart_ways states chosen seed tails rate)
      (renewed low high (fun w => started rate 31 (seed ++ tail w)) states).
  Proof.
    intros mask size rates ends. unfold gives. rewrite restart_ways_is. unfold merged. split.
    - apply states_by_words; [lia |]. intros i inside k above.
      now rewrite Z.lor_spec, Z.ldiff_spec, Z.land_spec, (proj1 mask), (state_narrow 4 states i),
        !andb_false_r by (assumption || lia).
    - intros w inside. specialize (ends w inside). apply way_by_words.
      { destruct (among low high w); [apply len_add_block | rewrite len_way; apply valid]. }
      intros i below. rewrite lane_lor, (proj1 (lane_masked _ _ _ _ w mask inside)).
      rewrite (proj2 (lane_masked _ _ _ _ w mask inside)).
      destruct (among low high w); [| now rewrite Z.lor_0_r, item_way].
      destruct (ends eq_refl) as [short last].
      rewrite (started_words 4 (rate / 8)), item_tabulate, Z.lor_0_l by (assumption || divisions).
      assert (final : lane 64 (loaded FINAL_WORDS) w = 2 ^ 63).
      { apply Z.eqb_eq. clear - inside. revert w inside. apply all_pass_true. now vm_compute. }
      unfold word. destruct (Z.ltb_spec i 4), (Z.eqb_spec i 4), (Z.eqb_spec (8 * i + 8) rate),
        (Z.eqb_spec i (rate / 8 - 1)); try (exfalso; divisions); rewrite ?Z.lxor_0_r;
        try assumption.
      + now rewrite lane_broadcast, slice_of_slice, Z.add_0_r by (lia || apply word_narrow).
      + unfold lane. now rewrite Z.shiftr_0_l.
  Qed.
End Restarting.

Lemma start_prf_gives low high (n : Z -> Z) states seed chosen counters :
  are_states 4 states -> len seed = 32 -> chooses low high chosen ->
  (forall w, 0 <= w < 4 -> lane 64 counters w = n w /\ 0 <= n w < 256) ->
  gives (start_prf states seed chosen counters)
    (renewed low high (fun w => prf_state seed (n w)) states).
Proof.
  intros valid size mask each.
  apply (restart_ways_gives _ _ _ _ _ valid low high (fun w => [n w])); auto.
  intros w inside _. split; [reflexivity |]. destruct (each w inside) as [counter small].
  change (compute VPOR_256 [?x; ?y]) with (Z.lor x y). unfold splat64. cbv zeta.
  rewrite lane_lor, counter, lane_broadcast by (assumption || now apply narrow_iff).
  cbn [app]. now rewrite from_digits_cons, (low_bits_small 8), Z.lor_comm by easy.
Qed.

(** * Squeezing *)

Lemma word_bytes s n i : 0 <= i -> 8 * i + 8 <= n ->
  digits 8 8 (item s i) = slice (state_bytes n s) (8 * i) 8.
Proof.
  intros some room.
  apply (same_items 8); [reflexivity | apply len_slice; rewrite ?len_state_bytes; lia |].
  intros j inside. unfold state_bytes, state_byte.
  rewrite item_of_digits, item_slice, item_tabulate by lia. f_equal; [f_equal |]; divisions.
Qed.

Lemma words_squeezed n count first s word (output : list Z) :
  0 <= first -> 0 <= count -> 8 * (first + count) <= n -> len output = 8 * count ->
  (forall i, 0 <= i < count -> word i = item s (first + i)) ->
  for_each 0 count (fun i a =>
    splice a (8 * i) (splice (slice a (8 * i) 8) 0 (digits 8 8 (word i)))) output =
  slice (state_bytes n s) (8 * first) (8 * count).
Proof.
  intros placed some room size each. set (new := slice _ (8 * first) _).
  assert (total : len new = 8 * count) by (apply len_slice; rewrite ?len_state_bytes; lia).
  rewrite (parts_written 8 0 new 0 count (fun i => 8 * i)
    (fun i old => splice old 0 (digits 8 8 (word i)))); try lia.
  - apply splice_whole. lia.
  - intros i old inside fits. split; [lia |]. unfold new.
    rewrite splice_whole, each, (word_bytes s n), slice_of_slice by (rewrite ?fits; easy || lia).
    f_equal. lia.
Qed.

Lemma squeeze_way_is output states first : len output = 32 -> 0 <= first <= 4 ->
  squeeze_way output states 3 first = slice (state_bytes 64 (way 3 states)) (8 * first) 32.
Proof.
  intros size inside. apply (words_squeezed 64 4); try lia.
  intros i below. rewrite item_way. apply (word_at_lane 64 4); lia.
Qed.

Lemma squeeze_prf_is block states w : len block = 136 -> 0 <= w < 4 ->
  squeeze_prf block states w = state_bytes 136 (way w states).
Proof.
  intros size inside. rewrite <- (slice_whole (state_bytes _ _) 136) by now apply len_state_bytes.
  apply (words_squeezed 136 17 0); try lia. intros i below.
  rewrite item_way, (low_bits_small 64 (4 * i)), low_bits_small by lia.
  apply (word_at_lane 64 4); lia.
Qed.

Lemma squeeze_x1_is output s first : len output = 32 -> first = 0 \/ first = 32 ->
  squeeze_x1 output s first = slice (state_bytes 64 s) first 32.
Proof.
  intros size which. unfold squeeze_x1. cbv zeta.
  rewrite slice_whole, !(overwritten output _ 32) by (try rewrite (overwritten output _ 32); easy).
  apply (same_items 32); [reflexivity | apply len_slice; rewrite ?len_state_bytes; lia |].
  intros j inside. unfold state_bytes, state_byte.
  rewrite item_of_digits, item_slice, item_tabulate by lia.
  rewrite (Z.div_mod j 8) at 1 by lia. rewrite <- (lane_of_lane 8 64 8) by divisions.
  rewrite (lane_word_at 64 (first / 8) 4), lane_low_bits by divisions.
  f_equal; [f_equal |]; divisions.
Qed.

Lemma first_bytes s : slice (state_bytes 64 s) 0 32 = state_bytes 32 s.
Proof. unfold state_bytes. rewrite (tabulate_add 32 32) by lia. now apply slice_first. Qed.
