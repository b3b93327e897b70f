(** Proves what the AVX-512 sponges compute: the hash of one block in any way, and the hashes of up
    to two long messages that ride along in the last ways, whatever the other ways do meanwhile. *)

From Tacit Require Export Code.Vector.Hashes Code.Avx512.Ways.

(** The kernels that this file and the next ones rest on. *)
Class hashing : Prop := {
  permutes : permutes_ways 8 Wide.keccak_permute;
  parses : parses_batch Wide.sample_parse }.

(** * Messages of one block *)

Lemma start_sets words last rate suffix first count states message tails (tail : Z -> list Z) :
  are_states 8 states -> len message = 8 * words ->
  rate = 8 * (last + 1) /\ words <= last < 25 /\ 0 <= first /\ 0 <= count /\ first + count <= 8 ->
  (forall w, first <= w < first + count ->
     len (tail w) < 8 /\ lane 64 tails w = from_digits 8 (tail w ++ [suffix])) ->
  sets_ways first count (fun w => started rate suffix (message ++ tail w)) states
    (start words last states (Wide.sponges_ways first count) message tails).
Proof.
  intros valid size numbers own. pose proof (len_nonnegative message).
  eapply sets_by_words; [assumption | apply start_has_words; (assumption || lia) | |].
  - intros w. apply len_add_block.
  - intros w i inside below. cbv beta. rewrite ways_bit by lia.
    destruct (_ && _) eqn:chosen; [| reflexivity]. destruct (own w) as [short ->]; [lia |].
    now rewrite (started_words words (last + 1)), item_tabulate, Z.add_simpl_r by lia.
Qed.

Definition start_one words last suffix states message tail :=
  start words last states 1 message (compute VPBROADCAST_8u64 [from_digits 8 (tail ++ [suffix])]).

Lemma start_one_sets words last rate suffix states message tail :
  are_states 8 states -> len message = 8 * words -> len tail < 8 ->
  rate = 8 * (last + 1) /\ words <= last < 25 ->
  sets_ways 0 1 (fun _ => started rate suffix (message ++ tail)) states
    (start_one words last suffix states message tail).
Proof.
  intros valid size short numbers.
  apply (start_sets words last rate suffix 0 1 _ _ _ (fun _ => tail)); [easy | easy | lia |].
  intros w first. split; [assumption |]. rewrite lane_of_broadcast by lia.
  apply low_bits_small; [lia |]. pose proof (from_digits_range 8 (tail ++ [suffix])) as small.
  rewrite len_app in small. change (len [suffix]) with 1 in small.
  pose proof (Z.pow_le_mono_r 2 (8 * (len tail + 1)) 64). lia.
Qed.

Lemma first_half s : slice (state_bytes 64 s) 0 32 = state_bytes 32 s.
Proof.
  unfold state_bytes. rewrite (tabulate_add 32 32) by lia. now apply slice_first, len_tabulate.
Qed.

Definition hash words last suffix message tail := output 0 (Wide.keccak_permute
  (start_one words last suffix (Wide.sponges_clear (filled 25 0)) message tail)).

Lemma hash_is {kernels : hashing} words last rate suffix message tail :
  len message = 8 * words -> len tail < 8 -> rate = 8 * (last + 1) /\ words <= last < 25 ->
  hash words last suffix message tail = state_bytes 64 (hashed rate suffix (message ++ tail)).
Proof.
  intros size short numbers. unfold hash. rewrite clear_is, output_is by easy.
  destruct (start_one_sets _ _ _ suffix _ _ _ no_states size short numbers) as [valid ways].
  rewrite (proj2 (permutes _ valid)), (proj1 (ways 0 ltac:(lia))), hashed_short;
    [reflexivity | rewrite len_app | ..]; lia.
Qed.

(** * Long messages *)

Definition carries (w : Z) (blocks : list Z) (done : Z) (states : list Z) : Prop :=
  0 < len blocks -> way w states = absorbed 136 blocks (done / 136).

(** The first [done] bytes of each long message that is not empty are absorbed. *)
Record rides (first second : list Z) (done : Z) (states : list Z) : Prop := {
  rides_in : are_states 8 states;
  rides_level : (len second = 0 \/ len second = len first) /\
                0 <= done <= len first /\ done mod 136 = 0;
  rides_first : carries 7 first done states;
  rides_second : carries 6 second done states }.

(** How many ways are free for other use. *)
Definition free_ways (second : list Z) : Z := if len second =? 0 then 7 else 6.

Definition advances (count : Z) (old new : list Z) : Prop :=
  forall w, 0 <= w < count -> way w new = keccak_f (way w old).

Lemma free_ways_are second : 6 <= free_ways second <= 7.
Proof. unfold free_ways. compare. Qed.

Lemma rides_fresh first second : len second = 0 \/ len second = len first ->
  rides first second 0 (filled 25 0).
Proof.
  intros level. pose proof (len_nonnegative first).
  split; [exact no_states | now split | intros _; apply way_of_none ..].
Qed.

Lemma rides_nothing states : are_states 8 states -> rides [] [] 0 states.
Proof. intros valid. split; [assumption | split; [now left | easy] | easy ..]. Qed.

Lemma rides_beside first second done old start count fresh new : rides first second done old ->
  sets_ways start count fresh old new -> start + count <= free_ways second ->
  rides first second done new.
Proof.
  intros [_ level one two] [valid ways] room. pose proof (free_ways_are second).
  split; [assumption .. | |]; intros some.
  - rewrite (proj2 (ways 7 ltac:(lia))) by lia. now apply one.
  - rewrite (proj2 (ways 6 ltac:(lia))); [now apply two |]. revert room. unfold free_ways. compare.
Qed.

(** More of the message becomes known. *)
Lemma rides_longer first longer done states : rides first [] done states ->
  0 < len first <= len longer -> slice longer 0 (len first) = first -> rides longer [] done states.
Proof.
  intros [valid level one _] sizes prefix. split; [assumption | now auto with zarith | | easy].
  intros _. rewrite one by lia. apply (for_each_related eq); [reflexivity |].
  intros b s ? inside <-. now rewrite <- prefix, slice_of_slice by divisions.
Qed.

Section Steps.
  Context {kernels : hashing}.

  Lemma permute_but_sets states first count : are_states 8 states ->
    0 <= first -> 0 <= count -> first + count <= 8 ->
    sets_ways first count (fun w => way w states) (Wide.keccak_permute states)
      (Wide.sponges_permute_but states (Wide.sponges_ways first count)).
  Proof.
    intros valid. unfold Wide.sponges_permute_but. rewrite (fill 25 (item states)) by lia.
    replace (tabulate 25 (item states)) with states.
    - apply rests_by_blend; [assumption | now apply permutes].
    - apply (same_items 25); [apply valid | now apply len_tabulate |].
      intros. now rewrite item_tabulate.
  Qed.

  Lemma step_gives first second done states : rides first second done states ->
    gives (Wide.sponges_step states first second done) (fun '(new, later) =>
      rides first second later new /\ advances (free_ways second) states new /\
      (done + 136 <= len first -> later = done + 136)).
  Proof.
    intros [valid level one two]. pose proof (len_nonnegative second) as some.
    cbv beta delta [Wide.sponges_step Wide.RATE_256 Wide.FIRST Wide.SECOND]. inline.
    destruct (Z.leb_spec (done + 136) (len first)) as [more | none].
    - assert (next : (done + 136) / 136 = done / 136 + 1 /\ 136 * (done / 136) = done /\
        0 <= done / 136 /\ (done + 136) mod 136 = 0) by divisions.
      destruct next as (next & offset & ? & ?).
      bind; [apply absorb_sets; [assumption | lia | apply len_slice; lia] |].
      intros added [valid' ways]. bind_as (sets_ways 6 (7 - free_ways second)
        (fun w => add_block (way w added) (slice second done 136)) added).
      { unfold free_ways. compare.
        - apply absorb_sets; [assumption | lia | apply len_slice; lia].
        - split; [assumption |]. intros w _. split; [lia | reflexivity]. }
      intros both [[valid'' permuted]%permutes ways']. result.
      pose proof (free_ways_are second). split; [split; [assumption | lia | |] | split; [| easy]].
      + intros _. rewrite permuted, (proj2 (ways' 7 ltac:(lia))), (proj1 (ways 7 ltac:(lia)))
          by lia.
        now rewrite next, absorbed_succ, offset, one by lia.
      + intros two_ride. assert (free_ways second = 6) by (unfold free_ways; compare).
        rewrite permuted, (proj1 (ways' 6 ltac:(lia))), (proj2 (ways 6 ltac:(lia))) by lia.
        now rewrite next, absorbed_succ, offset, two by lia.
      + intros w free.
        now rewrite permuted, (proj2 (ways' w ltac:(lia))), (proj2 (ways w ltac:(lia))) by lia.
    - destruct (permutes _ valid) as [valid' permuted].
      bind_as (fun new => exists count, (0 < len first -> count = 8 - free_ways second) /\
        count <= 8 - free_ways second /\
        sets_ways (8 - count) count (fun w => way w states) (Wide.keccak_permute states) new).
      { unfold free_ways. compare; [exists 0 | exists 1 | exists 2]; (split; [| split]); try lia.
        - split; [assumption |]. intros w _. split; [lia | reflexivity].
        - now apply (permute_but_sets _ 7 1).
        - now apply (permute_but_sets _ 6 2). }
      intros new (count & resting & few & valid'' & ways). result.
      pose proof (free_ways_are second). split; [split; [assumption .. | |] | split; [| lia]].
      + intros ?. rewrite (proj1 (ways 7 ltac:(lia))) by lia. now apply one.
      + intros ?. assert (free_ways second = 6) by (unfold free_ways; compare).
        rewrite (proj1 (ways 6 ltac:(lia))) by lia. now apply two.
      + intros w free. now rewrite (proj2 (ways w ltac:(lia))), permuted by lia.
  Qed.

  Lemma finish_gives fuel first second done states : rides first second done states ->
    len first mod 136 = 0 -> len first <= 136 * Z.of_nat fuel ->
    gives (Wide.sponges_finish fuel states first second done) (rides first second (len first)).
  Proof.
    intros riding whole enough. cbv beta delta [Wide.sponges_finish Wide.RATE_256]. inline. bind.
    - apply (gives_while (fun n '(states, done) => rides first second done states /\
        136 * n <= done) _ _ _ 0); [split; [assumption | apply riding] |].
      intros n [s d] [so_far count] more%Z.leb_le. bind; [exact (step_gives _ _ _ _ so_far) |].
      intros [new later] (next & _ & moved). result. split; [assumption | lia].
    - intros [s d] (n & [last count] & ended). result. rewrite Z.leb_gt in ended.
      pose proof (rides_level _ _ _ _ last). now replace (len first) with d by divisions.
  Qed.
End Steps.

(** * Padding *)

Definition pad (k : Z) message (length suffix : Z) :=
  for_each (length / 8) (51 * k) (fun i message =>
    let padding := if 8 * i =? length then Z.lor 0 suffix else 0 in
    let padding := if 8 * i =? 408 * k - 8 then Z.lor padding (2 ^ 63) else padding in
    splice message (8 * i) (splice (slice message (8 * i) 8) 0 (digits 8 8 padding))) message.

(** A message of this length is whole words, and has 3k blocks once it is padded. *)
Definition takes_blocks (k length : Z) : Prop :=
  0 < k /\ length mod 8 = 0 /\ 408 * k - 136 <= length < 408 * k.

Lemma len_padded_blocks k suffix m : takes_blocks k (len m) -> len (padded 136 suffix m) = 408 * k.
Proof. unfold takes_blocks. rewrite len_padded by lia. unfold block_count. divisions. Qed.

Lemma pad_is k message length suffix m : len message = 408 * k -> takes_blocks k length ->
  suffix = SHA3_SUFFIX \/ suffix = SHAKE_SUFFIX -> slice message 0 length = m ->
  pad k message length suffix = padded 136 suffix m.
Proof.
  intros size blocks suffixes prefix. pose proof blocks as (? & words & ?).
  assert (long : len m = length) by (subst m; apply len_slice; lia).
  rewrite <- long in blocks. pose proof (len_padded_blocks k suffix m blocks) as total.
  assert (each : forall i, 0 <= i -> item (padded 136 suffix m) i =
    Z.lxor (if i =? length then suffix else item m i) (if i =? 408 * k - 1 then 128 else 0)).
  { intros i some. now rewrite item_padded, <- (len_padded _ suffix), total, long. }
  assert (exact : 8 * (length / 8) = length) by divisions. clear words blocks.
  apply (agrees_wholly (8 * (51 * k))); [| lia].
  apply (gives_loop (fun i => agrees (8 * i) (padded 136 suffix m))); [lia | |].
  - split; [lia |]. intros i inside. rewrite each, <- prefix, item_slice by lia. compare.
    now rewrite Z.lxor_0_r.
  - intros i a inside so_far. pose proof (proj1 so_far). result.
    rewrite stored_over by (reflexivity || lia).
    replace (digits 8 8 _) with (slice (padded 136 suffix m) (8 * i) 8);
      [apply (agrees_copied _ _ _ _ _ _ so_far); lia |].
    apply (same_items 8); [apply len_slice; lia | reflexivity |]. intros j below.
    rewrite item_slice, each, (item_beyond m) by lia.
    replace (8 * i + j =? length) with ((8 * i =? length) && (j =? 0)) by compare.
    replace (8 * i + j =? 408 * k - 1) with ((8 * i =? 408 * k - 8) && (j =? 7)) by compare.
    apply Z.eqb_eq. revert j below. apply all_pass_true.
    destruct (8 * i =? length), (8 * i =? 408 * k - 8), suffixes as [-> | ->]; now vm_compute.
Qed.

Lemma digest_is w suffix m states : 0 <= w < 8 ->
  carries w (padded 136 suffix m) (len (padded 136 suffix m)) states ->
  slice (output w states) 0 32 = state_bytes 32 (hashed 136 suffix m).
Proof.
  intros inside all. pose proof (padded_size 136 m). pose proof (len_nonnegative m).
  rewrite output_is, first_half, all; rewrite ?len_padded; try lia.
  now rewrite Z.mul_comm, Z.div_mul.
Qed.
