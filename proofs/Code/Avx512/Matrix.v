(** Proves that the AVX-512 code samples batches of entries, and the whole matrix, as the
    specification does, beside the long messages. One fuel serves for both. *)

From Tacit Require Import Code.Vector.Sampling.
From Tacit Require Export Code.Avx512.Sponges.

(** * When the fuel is enough *)

Definition sampled (k : Z) (fuel : nat) (rho : list Z) : Prop :=
  forall column, 0 <= column < k -> forall row, 0 <= row < k ->
  let all := found (xof_state rho column row) (Z.of_nat fuel) in
  256 <= len all /\ sampling_sample_ntt fuel rho column row = slice all 0 256.

Lemma found_grows s m n : 0 <= m <= n -> len (found s m) <= len (found s n) /\
  forall i, 0 <= i < len (found s m) -> item (found s n) i = item (found s m) i.
Proof.
  intros order. replace n with (m + (n - m)) by lia. unfold found, joined.
  rewrite tabulate_add, concat_app, len_app by lia. split; [unfold len; lia |].
  intros i inside. rewrite item_of_app by lia. compare.
Qed.

Lemma ultimately_sampled k rho : 0 <= k <= 256 -> array_of 32 256 rho -> matrix_exists k rho ->
  ultimately (fun fuel => sampled k fuel rho).
Proof.
  intros few seed ends. destruct (matrix_fills k rho seed few ends) as (limit & some & full).
  apply ultimately_each; [lia |]. intros column across. apply ultimately_each; [lia |].
  intros row down. specialize (full column row limit across down (Z.le_refl _)).
  destruct (full_slot rho column row seed ltac:(lia) ltac:(lia) limit _ some full)
    as (_ & enough & later); [split; [lia | easy] |].
  exists (enough + Z.to_nat limit)%nat. intros fuel large. rewrite later by lia.
  destruct (found_grows (xof_state rho column row) limit (Z.of_nat fuel)) as [longer same]; [lia |].
  split; [lia |]. apply (same_slices 0); try lia. intros i inside. symmetry.
  with_strategy transparent [item] apply same. lia.
Qed.

(** * Batches *)

Definition start_entries k states rho first count :=
  start 4 20 states (Wide.sponges_ways 0 count) rho
    (word_at 8 (slice (inner_array Wide.TAILS k) first 8) 0 64).

Section Batches.
  Context {kernels : hashing}.
  Variables (k : Z) (ranks : 2 <= k <= 4) (fuel : nat) (rho : list Z) (seed : array_of 32 256 rho).

  (** The entries of A are numbered row by row. *)
  Definition entry_state n := xof_state rho (n mod k) (n / k).
  Definition entry n := sampling_sample_ntt fuel rho (n mod k) (n / k).

  Lemma start_entries_sets states first count : are_states 8 states ->
    0 <= first -> 0 <= count <= 6 -> first + count <= k * k ->
    sets_ways 0 count (fun w => entry_state (first + w)) states
      (start_entries k states rho first count).
  Proof.
    intros valid some few room.
    apply (start_sets 4 20 168 SHAKE_SUFFIX 0 count _ _ _
      (fun w => [(first + w) mod k; (first + w) / k])); [assumption | apply seed | lia |].
    intros w inside. split; [easy |].
    rewrite (word_at_slice 64), lane_from_digits, item_slice by lia.
    assert (entries : 0 <= first + w < k * k) by lia. apply Z.eqb_eq.
    revert entries. generalize (first + w). apply all_pass_true.
    assert (k = 2 \/ k = 3 \/ k = 4) as [-> | [-> | ->]] by lia; now vm_compute.
  Qed.

  Section Batch.
    Variables (first count : Z) (batch : 0 <= first /\ 0 <= count <= 6 /\ first + count <= k * k).

    (** The first [count] ways have each given [n] blocks, and these are parsed. *)
    Definition samples n states slots counts : Prop :=
      0 <= n /\ are_slots slots /\ len counts = 6 /\ forall w, 0 <= w < count ->
        way w states = after n (entry_state (first + w)) /\
        slot_holds (found (entry_state (first + w)) n) (inner_array slots w) (item counts w).

    (** Each slot starts with [goal] coefficients of its entry. *)
    Definition reach goal slots : Prop := forall w, 0 <= w < count ->
      len (inner_array slots w) = 288 /\
      slice (inner_array slots w) 0 goal = slice (entry (first + w)) 0 goal.

    Lemma samples_begin old states slots : are_slots slots ->
      sets_ways 0 count (fun w => entry_state (first + w)) old states ->
      samples 0 states slots (filled 6 0).
    Proof.
      intros shape [_ ways]. repeat (split; [easy |]). intros w inside.
      rewrite after_0, found_0, item_zeros. split; [apply ways; lia | apply slot_holds_nothing].
    Qed.

    Lemma samples_beside n old slots counts start others fresh new : samples n old slots counts ->
      sets_ways start others fresh old new -> count <= start -> samples n new slots counts.
    Proof.
      intros (? & ? & ? & each) [_ ways] apart. repeat (split; [assumption |]). intros w inside.
      rewrite (proj2 (ways w ltac:(lia))) by lia. now apply each.
    Qed.

    Lemma parse_gives n old new slots counts free : samples n old slots counts ->
      are_states 8 new -> advances free old new -> count <= free ->
      gives (Wide.sample_parse slots counts new count) (fun '(slots', counts') =>
        samples (n + 1) new slots' counts' /\
        forall w, count <= w -> inner_array slots' w = inner_array slots w).
    Proof.
      intros (some & shape & size & each) [words _] moved room.
      pose proof (parses slots counts new count (fun w => found (entry_state (first + w)) n)
        shape size words ltac:(lia) (fun w inside => proj2 (each w inside))) as parsed.
      destruct Wide.sample_parse as [slots' counts'], parsed as (shape' & size' & others & more).
      split; [| now intros w [same _]%others]. split; [lia |]. repeat (split; [assumption |]).
      intros w inside. assert (state : way w new = after (n + 1) (entry_state (first + w))).
      { now rewrite moved, after_succ, (proj1 (each w inside)) by lia. }
      split; [assumption |]. rewrite found_succ, <- state by assumption. now apply more.
    Qed.

    Lemma falls_short_not counts goal : Wide.sample_falls_short counts count goal = false ->
      forall w, 0 <= w < count -> goal <= item counts w.
    Proof.
      unfold Wide.sample_falls_short, first_result. intros none w inside%in_range.
      induction (range 0 count) as [| i rest IH]; [easy |]. cbn [fold_right] in none.
      destruct (Z.ltb_spec (item counts i) goal), inside as [<- | later]; now auto.
    Qed.

    Lemma samples_reach n states slots counts goal : sampled k fuel rho ->
      samples n states slots counts -> 0 <= goal <= 256 ->
      Wide.sample_falls_short counts count goal = false \/ Z.of_nat fuel <= n -> reach goal slots.
    Proof.
      intros enough (some & [_ sizes] & _ & each) small ended w inside.
      assert (size : len (inner_array slots w) = 288) by (apply sizes; lia). split; [assumption |].
      destruct (each w inside) as (_ & kept & same). unfold entry, entry_state in *.
      destruct (enough ((first + w) mod k) (Z.mod_pos_bound _ k ltac:(lia)) ((first + w) / k))
        as [full ->]; [split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia |].
      set (s := xof_state _ _ _) in *. clearbody s.
      pose proof (found_grows s n (Z.of_nat fuel)) as more.
      pose proof (found_grows s (Z.of_nat fuel) n) as fewer.
      assert (goal <= item counts w).
      { destruct ended as [none | late]; [now apply falls_short_not | destruct fewer; lia]. }
      rewrite slice_of_slice by lia. apply (same_items goal); [apply len_slice; lia .. |].
      intros i below. rewrite !item_slice, same by lia.
      destruct (Z.le_ge_cases n (Z.of_nat fuel)); [symmetry; apply more | apply fewer]; lia.
    Qed.

    Lemma fill_gives n states slots counts goal one two done :
      samples n states slots counts -> rides one two done states -> 0 <= goal <= 256 ->
      gives (Wide.sample_fill fuel slots counts count goal states one two done)
        (fun '(slots, counts, states, done) => rides one two done states /\
           (exists n, samples n states slots counts) /\ (sampled k fuel rho -> reach goal slots)).
    Proof.
      intros sampling riding small. cbv beta delta [Wide.sample_fill]. inline. bind.
      - apply (gives_while (fun n '(states, done, slots, counts) =>
          samples n states slots counts /\ rides one two done states) _ _ _ n); [now split |].
        intros m [[[s d] sl] c] [so_far along] _. bind; [exact (step_gives _ _ _ _ along) |].
        intros [new later] (next & moved & _). pose proof (free_ways_are two).
        bind; [apply (parse_gives _ _ _ _ _ _ so_far (rides_in _ _ _ _ next) moved); lia |].
        intros [slots' counts'] [more _]. now split.
      - intros [[[s d] sl] c] (m & [last along] & ended). result.
        split; [assumption | split; [now exists m |]]. intros enough.
        apply (samples_reach _ _ _ _ _ enough last small).
        destruct sampling, ended; auto with zarith.
    Qed.
  End Batch.

  (** * Tables of [k] by [k] polynomials *)

  Definition is_table (n : Z) (a : list (list (list Z))) : Prop :=
    len a = n /\ forall i, 0 <= i < n -> polynomials_of k (inner_array a i).

  Definition transposed : list (list (list Z)) :=
    tabulate k (fun column => tabulate k (sampling_sample_ntt fuel rho column)).

  (** The first [n] entries of A are in their places in its transpose. *)
  Definition keeps_entries n a : Prop := is_table k a /\
    forall column row, 0 <= column < k -> 0 <= row < k -> k * row + column < n ->
      inner_array (inner_array a column) row = sampling_sample_ntt fuel rho column row.

  Lemma blank_table n : 0 <= n -> is_table n (filled n (filled k (filled 256 0))).
  Proof.
    split; [now apply len_filled |]. intros i inside. rewrite row_of_filled by assumption.
    apply polynomials_zeros. lia.
  Qed.

  Lemma keeps_none a : is_table k a -> keeps_entries 0 a.
  Proof. split; [assumption | nia]. Qed.

  Lemma keeps_all n a : keeps_entries n a -> k * k <= n -> a = transposed.
  Proof.
    intros [[size rows] each] all. unfold transposed.
    apply (same_rows k); [assumption | apply len_tabulate; lia |]. intros column across.
    rewrite inner_tabulate by assumption.
    apply (same_rows k); [now apply rows | apply len_tabulate; lia |]. intros row down.
    rewrite inner_tabulate by assumption. apply each; nia.
  Qed.

  Definition keep_entry (a : list (list (list Z))) column row (slot : list Z) :=
    update a column (update (inner_array a column) row
      (Wide.sample_copy_polynomial (inner_array (inner_array a column) row) (slice slot 0 256))).

  Lemma keeps_next n a column row slot : keeps_entries n a -> n = k * row + column ->
    0 <= column < k -> 0 <= row < k -> slice slot 0 256 = slice (entry n) 0 256 ->
    keeps_entries (n + 1) (keep_entry a column row slot).
  Proof.
    intros [[size rows] each] -> across down. unfold keep_entry, entry. intros ->.
    destruct (position k row column across) as [-> ->], (rows column across) as [count sizes].
    pose proof (sample_is fuel rho column row) as valid.
    rewrite slice_whole, copy_polynomial_is
      by (apply valid || apply (Forall_inner _ _ _ sizes); lia).
    split; [split; [now rewrite len_update |] |].
    - intros i inside. rewrite row_updated by lia. destruct (i =? column); [| now apply rows].
      split; [now rewrite len_update | apply Forall_update; [assumption | apply valid]].
    - intros i j columns rows' earlier. rewrite row_updated by lia.
      destruct (Z.eqb_spec i column) as [-> |].
      + rewrite row_updated by lia. destruct (Z.eqb_spec j row) as [-> |]; [easy | apply each; nia].
      + apply each; [assumption .. |]. destruct (Z.lt_total j row) as [| [-> |]]; nia.
  Qed.

  (** * The matrix *)

  Definition wide_matrix a states one two :=
    let states := Wide.sponges_clear states in
    let '(states, _, done, a) := for_each 0 (k - 1) (fun batch '(states, slots, done, a) =>
      let count := if 6 <? k * k - 6 * batch then 6 else k * k - 6 * batch in
      let states := start_entries k states rho (6 * batch) count in
      let '(slots, _, states, done) :=
        Wide.sample_fill fuel slots (filled 6 0) count 256 states one two done in
      let a := for_each 0 count (fun w a =>
        let row := (6 * batch + w) * (256 / k + 1) / 256 in
        keep_entry a (6 * batch + w - k * row) row (inner_array slots w)) a in
      (states, slots, done, a)) (states, filled 6 (filled 288 0), 0, a) in
    (a, states, done).

  Lemma blank_slots : are_slots (filled 6 (filled 288 0)).
  Proof. split; [reflexivity |]. intros w inside. now rewrite row_of_filled. Qed.

  Lemma matrix_gives a states one two : is_table k a -> len states = 25 ->
    len two = 0 \/ len two = len one ->
    gives (wide_matrix a states one two) (fun '(a, states, done) =>
      rides one two done states /\ (sampled k fuel rho -> a = transposed)).
  Proof.
    intros table size level. assert (each_rank : k = 2 \/ k = 3 \/ k = 4) by lia.
    cbv beta delta [wide_matrix]. rewrite clear_is by assumption. inline. bind.
    - each_round (fun batch '(states, slots, done, a) => rides one two done states /\
        are_slots slots /\ (sampled k fuel rho -> keeps_entries (Z.min (k * k) (6 * batch)) a));
        [lia | rewrite Z.min_r by nia; auto using rides_fresh, blank_slots, keeps_none |].
      intros batch [[[s slots] done] old] inside (riding & shape & kept).
      assert (remaining : 6 * batch < k * k) by (destruct each_rank as [-> | [-> | ->]]; lia).
      bind_as (eq (Z.min 6 (k * k - 6 * batch))); [compare |]. intros count few.
      assert (numbers : 0 <= 6 * batch /\ 0 <= count <= 6 /\ 6 * batch + count <= k * k) by lia.
      bind; [apply start_entries_sets; [apply riding | lia ..] |]. intros started ways.
      pose proof (free_ways_are two). bind.
      { apply (fill_gives _ _ numbers 0);
          [exact (samples_begin _ _ numbers _ _ _ shape ways) | | lia].
        apply (rides_beside _ _ _ _ _ _ _ _ riding ways). lia. }
      intros [[[slots' counts] s'] done'] (riding' & (n & _ & shape' & _) & full). result.
      split; [assumption | split; [assumption |]]. intros enough.
      replace (Z.min _ _) with (6 * batch + count) by lia.
      apply (for_each_invariant (fun w => keeps_entries (6 * batch + w))); [lia | |].
      + rewrite Z.min_r in kept by lia. rewrite Z.add_0_r. auto.
      + intros w b ways' so_far. rewrite Z.add_assoc.
        assert (0 <= 6 * batch + w < k * k) as entries by lia.
        assert (division : (6 * batch + w) * (256 / k + 1) / 256 = (6 * batch + w) / k).
        { apply Z.eqb_eq. revert entries. generalize (6 * batch + w). apply all_pass_true.
          destruct each_rank as [-> | [-> | ->]]; now vm_compute. }
        rewrite division, <- Z.mod_eq by lia.
        apply (keeps_next _ _ _ _ _ so_far); [apply Z.div_mod | apply Z.mod_pos_bound |
          split; [apply Z.div_pos | apply Z.div_lt_upper_bound] | apply (full enough)]; lia.
    - intros [[[s slots] done] new] (riding & _ & kept). result. split; [assumption |].
      intros enough%kept. apply (keeps_all _ _ enough). destruct each_rank as [-> | [-> | ->]]; lia.
  Qed.
End Batches.
