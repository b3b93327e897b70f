(** Proves what the AVX-512 functions that clear, start, add to and read the eight sponges do to the
    state in each way. *)

From Tacit Require Export Code.Avx512.Buffers.
From Tacit Require Import Code.Vector.Lanes.
From Tacit Require Export Code.Vector.Arrays.

(** * Words *)

(** Word [i] of way [w] is [f w i]. *)
Definition has_words (f : Z -> Z -> Z) (states : list Z) : Prop :=
  are_states 8 states /\
  forall w i, 0 <= w < 8 -> 0 <= i < 25 -> lane 64 (item states i) w = f w i.

Definition words_of (states : list Z) (w i : Z) : Z := item (way w states) i.

Lemma word_of_way states w i : item (way w states) i = lane 64 (item states i) w.
Proof.
  with_strategy transparent [item] unfold item, way. rewrite <- (lane_of_zero 64 w) at 1.
  apply (map_nth (fun v => lane 64 v w)).
Qed.

Lemma has_own_words states : are_states 8 states -> has_words (words_of states) states.
Proof. split; [assumption |]. intros. symmetry. apply word_of_way. Qed.

Lemma len_way w states : len (way w states) = len states.
Proof. unfold len, way. now rewrite map_length. Qed.

Lemma way_by_words f states w s : has_words f states -> 0 <= w < 8 -> len s = 25 ->
  (forall i, 0 <= i < 25 -> f w i = item s i) -> way w states = s.
Proof.
  intros [[size _] each] inside count same. apply (same_items 25); [now rewrite len_way | easy |].
  intros i below. now rewrite word_of_way, each, same.
Qed.

Lemma has_words_so f g states : has_words f states ->
  (forall w i, 0 <= w < 8 -> 0 <= i < 25 -> f w i = g w i) -> has_words g states.
Proof. intros [valid each] same. split; [assumption |]. intros. now rewrite each, same. Qed.

Definition blend (chosen old new : Z) : Z := compute VPBLENDMQ_512 [chosen; old; new].

Lemma blended f states i chosen new : has_words f states -> 0 <= i < 25 ->
  has_words (fun w j => if (j =? i) && Z.testbit chosen w then lane 64 new w else f w j)
    (update states i (blend chosen (item states i) new)).
Proof.
  intros [valid each] inside.
  change (blend _ _ _)
    with (vector 64 8 (fun w => lane 64 (if Z.testbit chosen w then new else item states i) w)).
  split.
  - apply array_update; [assumption |]. rewrite vector_tabulate. now apply from_digits_range.
  - intros w j ways below. rewrite item_update by (destruct valid; lia).
    destruct (Z.eqb_spec j i) as [-> |]; [| now apply each].
    rewrite lane_of_vector, low_bits_lane by lia. destruct Z.testbit; [easy | now apply each].
Qed.

(** The words from [start] to [stop] of the chosen ways come from [new], given the old vector. *)
Lemma blended_each (new : Z -> Z -> Z) g f states start stop chosen :
  has_words f states -> 0 <= start <= stop -> stop <= 25 -> (forall w i v, 0 <= w < 8 ->
  start <= i < stop -> lane 64 v w = f w i -> lane 64 (new i v) w = g w i) -> has_words (fun w j =>
  if (start <=? j) && (j <? stop) && Z.testbit chosen w then g w j else f w j) (for_each start stop
  (fun i s => update s i (blend chosen (item s i) (new i (item s i)))) states).
Proof.
  intros first some few each.
  apply (gives_loop (fun stop => has_words (fun w j =>
    if (start <=? j) && (j <? stop) && Z.testbit chosen w then g w j else f w j))); [lia | |].
  - apply (has_words_so _ _ _ first). intros w j _ _. compare.
  - intros i s inside so_far. eapply has_words_so; [apply (blended _ _ _ _ _ so_far); lia |].
    intros w j ways below. cbv beta. destruct (Z.eqb_spec j i) as [-> |]; [| compare].
    rewrite each; [compare | easy | easy |]. rewrite (proj2 so_far) by lia. compare.
Qed.

Lemma lane_of_broadcast x w : 0 <= w < 8 ->
  lane 64 (compute VPBROADCAST_8u64 [x]) w = low_bits 64 x.
Proof. intros inside. now apply (lane_of_vector 64 8 (fun _ => x)). Qed.

Lemma lane_of_word message i w : 0 <= w < 8 -> 0 <= i -> 8 * i + 8 <= len message ->
  lane 64 (Wide.sponges_word message i) w = from_digits 8 (slice message (8 * i) 8).
Proof.
  intros inside some room. assert (size : len (slice message (8 * i) 8) = 8) by now apply len_slice;
    lia.
  unfold Wide.sponges_word. rewrite lane_of_broadcast, slice_whole by assumption.
  apply low_bits_small; [lia |]. pose proof (from_digits_range 8 (slice message (8 * i) 8))
    as small.
  rewrite size in small. now apply small.
Qed.

Lemma ways_bit first count w : 0 <= first -> 0 <= count -> first + count <= 8 -> 0 <= w < 8 ->
  Z.testbit (Wide.sponges_ways first count) w = (first <=? w) && (w <? first + count).
Proof.
  intros some many few inside. unfold Wide.sponges_ways.
  rewrite (low_bits_small 32 (Z.shiftl 1 count)).
  - change (Z.shiftl 1 count - 1) with (Z.ones count).
    rewrite !low_bits_bit, Z.shiftl_spec, Z.testbit_ones by lia. compare.
  - lia.
  - rewrite Z.shiftl_1_l. split; [lia | apply Z.pow_lt_mono_r; lia].
Qed.

(** * Changes to some ways *)

(** The [count] ways from [first] on hold [fresh w], and the others are as they were. *)
Definition sets_ways (first count : Z) (fresh : Z -> list Z) (old new : list Z) : Prop :=
  are_states 8 new /\ forall w, 0 <= w < 8 ->
    (first <= w < first + count -> way w new = fresh w) /\
    (w < first \/ first + count <= w -> way w new = way w old).

Lemma sets_by_words first count fresh old f new : are_states 8 old ->
  has_words f new -> (forall w, len (fresh w) = 25) -> (forall w i, 0 <= w < 8 -> 0 <= i < 25 ->
  f w i = if (first <=? w) && (w <? first + count) then item (fresh w) i else words_of old w i) ->
  sets_ways first count fresh old new.
Proof.
  intros [size _] words sizes same. split; [apply words |]. intros w inside.
  split; intros where_; (apply (way_by_words _ _ _ _ words inside); [now rewrite ?len_way |]);
    intros i below; rewrite same by assumption; compare.
Qed.

Lemma no_states : are_states 8 (filled 25 0).
Proof. now apply array_zeros. Qed.

Lemma clear_is states : len states = 25 -> Wide.sponges_clear states = filled 25 0.
Proof. intros size. now apply (fill_by 0 25 _ (fun _ => 0)). Qed.

Lemma way_of_none w : way w (filled 25 0) = empty_state.
Proof.
  apply (same_items 25); [now rewrite len_way | easy |]. intros i _. unfold empty_state.
  now rewrite word_of_way, item_zeros, lane_of_zero.
Qed.

Lemma clear_first_sets states : are_states 8 states ->
  sets_ways 7 1 (fun _ => empty_state) states (Wide.sponges_clear_first states).
Proof.
  intros valid. eapply sets_by_words; [assumption | | easy |].
  - apply (blended_each (fun _ _ => 0) (fun _ _ => 0) _ _ 0 25 _ (has_own_words _ valid));
      [lia .. | intros; apply lane_of_zero].
  - intros w i inside below. cbv beta. unfold empty_state, Wide.FIRST.
    rewrite ways_bit, item_zeros by lia. compare.
Qed.

Lemma absorb_sets states first block : are_states 8 states -> 0 <= first < 8 -> len block = 136 ->
  sets_ways first 1 (fun w => add_block (way w states) block) states
    (Wide.sponges_absorb states first block).
Proof.
  intros valid some size. eapply sets_by_words; [assumption | | now intros; apply len_tabulate |].
  - apply (blended_each (fun i v => Z.lxor v (Wide.sponges_word block i))
      (fun w i => Z.lxor (words_of states w i) (from_digits 8 (slice block (8 * i) 8)))
      _ _ 0 17 _ (has_own_words _ valid)); [lia .. |].
    intros w i v inside below <-. now rewrite lane_xor, lane_of_word by lia.
  - intros w i inside below. cbv beta. unfold add_block. rewrite ways_bit, item_tabulate by lia.
    compare. with_strategy transparent [slice] unfold slice.
    rewrite skipn_all2 by (unfold len in size; lia). now rewrite Z.lxor_0_r.
Qed.

Lemma rests_by_blend old new first count : are_states 8 old -> are_states 8 new ->
  0 <= first -> 0 <= count -> first + count <= 8 ->
  sets_ways first count (fun w => way w old) new (for_each 0 25 (fun i s =>
    update s i (blend (Wide.sponges_ways first count) (item s i) (item old i))) new).
Proof.
  intros [size _] valid ? ? ?. eapply sets_by_words; [assumption | | now intros; rewrite len_way |].
  - apply (blended_each (fun i _ => item old i) (words_of old) _ _ 0 25 _ (has_own_words _ valid));
      [lia .. | symmetry; apply word_of_way].
  - intros w i inside below. cbv beta. rewrite ways_bit by lia. compare.
Qed.

(** * Starting on a message of one block *)

Definition start (words last : Z) states chosen message tails :=
  let states := for_each 0 words (fun i states =>
    update states i (blend chosen (item states i) (Wide.sponges_word message i))) states in
  let states := update states words (blend chosen (item states words) tails) in
  let states := for_each (words + 1) 25 (fun i states =>
    update states i (blend chosen (item states i) 0)) states in
  Wide.sponges_add states last chosen (compute VPBROADCAST_8u64 [2 ^ 63]).

Lemma start_has_words words last states chosen message tails : are_states 8 states ->
  0 <= words <= last -> last < 25 -> len message = 8 * words ->
  gives (start words last states chosen message tails) (has_words (fun w i =>
    if Z.testbit chosen w then
      Z.lxor (if i <? words then from_digits 8 (slice message (8 * i) 8)
              else if i =? words then lane 64 tails w else 0) (if i =? last then 2 ^ 63 else 0)
    else words_of states w i)).
Proof.
  intros valid few room size. cbv beta delta [start]. bind.
  { apply (blended_each (fun i _ => Wide.sponges_word message i)
      (fun _ i => from_digits 8 (slice message (8 * i) 8)) _ _ 0 words _ (has_own_words _ valid));
      [lia .. | intros; apply lane_of_word; lia]. }
  intros shared first. bind; [apply (blended _ _ _ _ _ first); lia |]. intros own second. bind.
  { apply (blended_each (fun _ _ => 0) (fun _ _ => 0) _ _ _ _ _ second);
      [lia .. | intros; apply lane_of_zero]. }
  intros zeroed third. eapply has_words_so; [apply (blended _ _ last _ _ third); lia |].
  intros w i inside below. cbv beta.
  change (compute VPXOR_512 [?a; ?b]) with (Z.lxor a b).
  rewrite lane_xor, lane_of_broadcast, (proj2 third) by lia. change (low_bits 64 _) with (2 ^ 63).
  destruct (Z.testbit chosen w); rewrite ?andb_false_r, ?andb_true_r; [| reflexivity].
  destruct (Z.eqb_spec i last) as [-> |]; rewrite ?Z.lxor_0_r; compare.
Qed.

(** * Reading *)

Definition zip (half a b : Z) : Z :=
  compute VPERMT2D_512 [a; word_at 4 (inner_array Wide.ZIP_64 half) 0 64; b].

Definition shuffled (f : list Z) : list Z :=
  tabulate 8 (fun v => zip (v mod 2) (item f (v / 2)) (item f (v / 2 + 4))).

Lemma transpose_shuffles from : Wide.shuffle_transpose (filled 8 0) from =
  shuffled (shuffled (shuffled (tabulate 8 (item from)))).
Proof.
  unfold Wide.shuffle_transpose, Wide.shuffle_copy. rewrite (fill 8 (item from)) by lia.
  cbv zeta. change 3 with (0 + 1 + 1 + 1). rewrite !for_each_succ, for_each_none by lia.
  assert (round : forall g, Wide.shuffle_riffle (for_each 0 4 (fun i f =>
    Wide.shuffle_permute_pair f i Wide.ZIP_64) (tabulate 8 g)) = shuffled (tabulate 8 g)).
  { intros g. unfold Wide.shuffle_permute_pair, shuffled, zip.
    generalize compute word_at Wide.ZIP_64. intros. now vm_compute. }
  rewrite round. unfold shuffled at 1. rewrite round. unfold shuffled at 1. now rewrite round.
Qed.

(** A place is a vector, and one of its lanes of 32 bits. *)
Definition at_place (f : list Z) (place : Z * Z) : Z := lane 32 (item f (fst place)) (snd place).

Definition origin (place : Z * Z) : Z * Z :=
  let (v, l) := place in
  let index := lane 32 (word_at 4 (inner_array Wide.ZIP_64 (v mod 2)) 0 64) l mod 32 in
  (v / 2 + 4 * (index / 16), index mod 16).

Definition is_place (place : Z * Z) : Prop := 0 <= fst place < 8 /\ 0 <= snd place < 16.

Lemma origin_is_place place : is_place place -> is_place (origin place).
Proof.
  destruct place. unfold is_place, origin. generalize (lane 32). cbn [fst snd]. intros. divisions.
Qed.

Lemma shuffled_at f place : is_place place ->
  at_place (shuffled f) place = at_place f (origin place).
Proof.
  destruct place as [v l]. unfold is_place, at_place, shuffled, origin. cbn [fst snd].
  intros [vectors lanes]. rewrite item_tabulate by assumption. unfold zip.
  change (compute _ [?a; ?indices; ?b]) with (permuted 32 16 32 (from_digits 512 [a; b]) indices).
  unfold permuted. rewrite lane_each_lane, low_bits_lane by lia. generalize (lane 32 (word_at 4
    (inner_array Wide.ZIP_64 (v mod 2)) 0 64) l). intros index.
  rewrite (lane_within 32 16 512), lane_from_digits, lane_low_bits by divisions.
  assert (index mod 32 / 16 = 0 \/ index mod 32 / 16 = 1) as [-> | ->] by divisions;
    now rewrite ?Z.add_0_r.
Qed.

Lemma transposed_at from w l : 0 <= w < 8 -> 0 <= l < 16 ->
  lane 32 (item (Wide.shuffle_transpose (filled 8 0) from) w) l =
  lane 32 (item from (l / 2)) (2 * w + l mod 2).
Proof.
  intros ways lanes. assert (place : is_place (w, l)) by now split.
  assert (moved : (let (v, m) := origin (origin (origin (w, l))) in
    (v =? l / 2) && (m =? 2 * w + l mod 2)) = true).
  { clear place. revert l lanes. apply all_pass_true. revert w ways. apply all_pass_true.
    vm_cast_no_check (eq_refl true). }
  rewrite transpose_shuffles. change (lane 32 (item ?f w) l) with (at_place f (w, l)).
  rewrite !shuffled_at by auto using origin_is_place. destruct (origin _) as [v m].
  apply andb_prop in moved as [->%Z.eqb_eq ->%Z.eqb_eq]. unfold at_place. cbn [fst snd].
  now rewrite item_tabulate by divisions.
Qed.

(** Eight words of one way, as bytes. *)
Lemma transposed_bytes states first w : 0 <= first -> 0 <= w < 8 ->
  digits 8 64 (item (Wide.shuffle_transpose (filled 8 0) (slice states first 8)) w) =
  tabulate 64 (fun i => state_byte (way w states) (8 * first + i)).
Proof.
  intros some ways. rewrite digits_tabulate by lia. apply tabulate_ext. intros i inside.
  unfold state_byte. rewrite word_of_way, (lane_within 8 4 32), transposed_at, item_slice
    by divisions.
  rewrite (lane_of_lane 8 32 4), (lane_of_lane 8 64 8) by divisions.
  f_equal; [f_equal |]; divisions.
Qed.

Definition output (w : Z) states := splice (filled 64 0) 0
  (digits 8 64 (item (Wide.shuffle_transpose (filled 8 0) (slice states 0 8)) w)).

Lemma output_is w states : 0 <= w < 8 -> output w states = state_bytes 64 (way w states).
Proof.
  intros inside. unfold output. rewrite transposed_bytes by lia.
  now rewrite splice_whole by now rewrite len_tabulate.
Qed.
