(** Proves that the rounds with SHA-NI are SHA-256's compression function, on any number of ways. *)

From Tacit Require Export Code.Schedules.ShaSteps.
From Tacit Require Import Generated.ScheduleSpec Generated.Sha256ShaniGallina.

(** A chain is the vectors ABEF and CDGH, each with its first word highest. *)
Definition ni_order (j : Z) : Z :=
  match j with 0 => 5 | 1 => 4 | 2 => 1 | 3 => 0 | 4 => 7 | 5 => 6 | 6 => 3 | _ => 2 end.

(** The four words of [x] are those of [f] from [start] on. *)
Definition quad (x : Z) (f : Z -> Z) (start : Z) : Prop :=
  forall j, 0 <= j < 4 -> lane 32 x j = f (start + j).

Definition halves (abef cdgh : Z) (v : Z -> Z) : Prop :=
  quad abef (fun j => v (ni_order j)) 0 /\ quad cdgh (fun j => v (ni_order j)) 4.

Lemma four_words a b c d f start :
  low_bits 32 a = f (start + 0) -> low_bits 32 b = f (start + 1) ->
  low_bits 32 c = f (start + 2) -> low_bits 32 d = f (start + 3) ->
  quad (from_digits 32 [a; b; c; d]) f start.
Proof. intros ? ? ? ? j inside. rewrite lane_from_digits by lia. each_of j inside; assumption. Qed.

Ltac open_family :=
  cbv beta iota zeta delta [narrow word_bits round_count constants sigma0 sigma1 big_sigma0
    big_sigma1 sha256_sigma0 sha256_sigma1 sha256_big_sigma0 sha256_big_sigma1 rotate_right].

(** * Rounds *)

Lemma one_round_is abef cdgh v sum sum' : halves abef cdgh v -> congruent 32 sum sum' ->
  let (abef', cdgh') := one_round (abef, cdgh) sum in halves abef' cdgh' (round narrow sum' v).
Proof.
  intros [upper lower] same. cbv beta iota zeta delta [one_round].
  split; apply four_words; rewrite ?low_bits_lane, ?upper, ?lower by easy.
  all: cbv beta iota zeta delta [round choice majority]; open_family.
  all: cbn [ni_order Z.add Pos.add Pos.succ]; try reflexivity.
  all: rewrite ?(Z.add_comm (_ + sum)), ?(Z.add_comm (_ + sum')), !Z.add_assoc.
  all: now apply congruent_sum.
Qed.

(** After two rounds c, d, g, h are the old a, b, e, f. *)
Lemma two_rounds_are abef cdgh v sums first second : halves abef cdgh v ->
  congruent 32 (lane 32 sums 0) first -> congruent 32 (lane 32 sums 1) second ->
  halves (compute SHA256RNDS2 [cdgh; abef; sums]) abef (round narrow second (round narrow first v)).
Proof.
  intros before low high. split.
  - cbv beta iota zeta delta [compute nth two_rounds].
    change (digits 32 2 sums) with [lane 32 sums 0; lane 32 sums 1]. cbn [fold_left].
    pose proof (one_round_is _ _ _ _ _ before low) as once.
    destruct (one_round (abef, cdgh) _) as [x y].
    pose proof (one_round_is _ _ _ _ _ once high) as twice.
    destruct (one_round (x, y) _). apply twice.
  - intros j inside. rewrite (proj1 before) by assumption. now each_of j inside.
Qed.

Lemma constants_are t : 0 <= t < 16 ->
  quad (word_at 4 (slice ROUND_CONSTANTS (4 * t) 4) 0 16) (item K) (4 * t).
Proof.
  intros inside j below. apply Z.eqb_eq. revert j below. apply all_pass_true.
  revert t inside. apply all_pass_true. vm_cast_no_check (eq_refl true).
Qed.

Lemma four_rounds_are abef cdgh h W t words : 0 <= t < 16 -> quad words W (4 * t) ->
  halves abef cdgh (working narrow h W (4 * t)) ->
  let sums := compute VPADD_4u32 [words; word_at 4 (slice ROUND_CONSTANTS (4 * t) 4) 0 16] in
  let cdgh' := compute SHA256RNDS2 [cdgh; abef; sums] in
  halves (compute SHA256RNDS2 [abef; cdgh'; compute VPSHUFD_128 [sums; 14]]) cdgh'
    (working narrow h W (4 * (t + 1))).
Proof.
  intros inside scheduled before sums.
  assert (added : forall j n, 0 <= j < 4 -> n = 4 * t + j ->
    congruent 32 (lane 32 sums j) (item (constants narrow) n + W n)).
  { intros j n below ->. unfold sums. cbv beta iota zeta delta [compute nth congruent].
    rewrite lane_lanewise, scheduled, constants_are by easy. open_family. same_sum. }
  clearbody sums. replace (4 * (t + 1)) with (4 * t + 1 + 1 + 1 + 1) by ring.
  rewrite !working_succ by lia.
  apply two_rounds_are; [apply two_rounds_are; [assumption | apply added; lia ..] | ..].
  all: cbv beta iota zeta delta [compute nth]; rewrite lane_vector, low_bits_lane by easy.
  - apply (added 2); lia.
  - apply (added 3); lia.
Qed.

(** * The message schedule *)

Lemma two_quads a b W t j : quad a W t -> quad b W (t + 4) -> 0 <= j < 8 ->
  lane 32 (from_digits 128 [a; b]) j = W (t + j).
Proof.
  intros low high inside.
  rewrite (lane_within 32 4 128), lane_from_digits, lane_low_bits by divisions.
  assert (j / 4 = 0 \/ j / 4 = 1) as [half | half] by divisions.
  all: rewrite half, ?item_first, ?item_second, ?low, ?high by divisions; f_equal; divisions.
Qed.

Lemma next_words_are block W t w16 w12 w8 w4 : is_schedule narrow block W -> 0 <= t <= 44 ->
  quad w16 W t -> quad w12 W (t + 4) -> quad w8 W (t + 8) -> quad w4 W (t + 8 + 4) ->
  quad (next_words w16 w12 w8 w4) W (t + 16).
Proof.
  intros [_ later] inside first second third fourth. cbv beta zeta delta [next_words].
  set (sums := compute VPADD_4u32 _).
  assert (next : forall j n, 0 <= j < 4 -> n = t + 14 + j ->
    low_bits 32 (lane 32 sums j + sha256_sigma1 (W n)) = W (t + 16 + j)).
  { intros j n below ->. rewrite (later (t + 16 + j)) by (open_family; lia).
    unfold sums. cbv beta iota zeta delta [compute nth message_1].
    rewrite lane_lanewise, lane_vector, lane_low_bits by lia.
    replace (lane 32 (Z.shiftr _ _) j) with (lane 32 (from_digits 128 [w8; w4]) (j + 1))
      by (unfold lane; rewrite Z.shiftr_shiftr by lia; do 2 f_equal; ring).
    rewrite (two_quads _ _ _ _ _ first second), (two_quads _ _ _ _ _ third fourth), first by lia.
    replace (t + 16 + j - 2) with (t + 14 + j) by ring.
    replace (t + 16 + j - 7) with (t + 8 + (j + 1)) by ring.
    replace (t + 16 + j - 15) with (t + (j + 1)) by ring.
    replace (t + 16 + j - 16) with (t + j) by ring. open_family. same_sum. }
  clearbody sums. revert next. open_family. intros next.
  cbv beta iota zeta delta [compute nth message_2]. rewrite !fourth by easy.
  rewrite (next 0), (next 1) by lia.
  apply four_words; [rewrite <- (next 0 (t + 14)) by lia | rewrite <- (next 1 (t + 15))
    by lia | ..].
  all: rewrite low_bits_twice; try reflexivity; apply next; lia.
Qed.

Lemma place_is way t : place way t = 4 * way + t mod 4.
Proof. unfold place. rewrite Z.shiftr_div_pow2 by easy. change (2 ^ 2) with 4. divisions. Qed.

(** * Several ways *)

Local Opaque compute next_words place.

(** The code, with variables in place of the number of ways and of its two local arrays. *)
Definition ni_rounds : Z -> list Z -> list Z -> list Z -> list Z -> list Z := ltac:(
  let body := eval red in x2_rounds in
  lazymatch eval pattern x2_WAYS, (filled 4 0), (filled 8 0) in body with
  | ?general _ _ _ => exact general
  end).

Lemma read_quad a i : quad (word_at 4 (slice a (4 * i) 4) 0 16)
  (fun k => low_bits 32 (item (slice a (4 * i) 4) k)) 0.
Proof. intros j inside. now rewrite (word_at_slice 32), lane_from_digits by lia. Qed.

Lemma last_additions count state chains : 0 <= count -> len state = count ->
  len chains = 4 * count ->
  snd (for_each 0 count (fun i '(state, chains) =>
    let state := update state i
      (compute VPADD_4u32 [item state i; word_at 4 (slice chains (4 * i) 4) 0 16]) in
    (state, splice chains (4 * i) (with_word_at 4 (slice chains (4 * i) 4) 0 16 (item state i))))
    (state, chains)) =
  tabulate (4 * count) (fun k =>
    low_bits 32 (item chains k + lane 32 (item state (k / 4)) (k mod 4))).
Proof.
  intros some size total. set (new := fun k => low_bits 32 _). set (loop := for_each _ _ _ _).
  pose (P i (s : list Z * list Z) := len (fst s) = count /\ len (snd s) = 4 * count /\
    (forall k, i <= k -> item (fst s) k = item state k) /\
    forall k, 0 <= k -> item (snd s) k = if k <? 4 * i then new k else item chains k).
  enough (P count loop) as (_ & whole & _ & each).
  { apply settled_table. split; [assumption |]. intros k inside. rewrite each by lia.
    decide_tests. }
  apply (for_each_invariant P); [assumption | repeat split; try easy; intros; decide_tests |].
  clear loop. intros i [s a] inside (vectors & words & kept & each). unfold P. cbn [fst snd] in *.
  rewrite (with_word_at_slice 32), item_update, Z.eqb_refl, len_update, len_splice
    by (rewrite ?len_digits; lia).
  do 2 (split; [assumption |]). split; intros k placed.
  - rewrite item_update by lia. decide_tests. apply kept. lia.
  - rewrite item_spliced, len_digits, each by (rewrite ?len_digits; lia). decide_tests.
    with_strategy transparent [compute] cbv beta iota zeta delta [compute nth].
    rewrite item_of_digits, lane_lanewise, read_quad, item_slice, kept, each by lia. decide_tests.
    unfold new. replace (k / 4) with i by divisions.
    replace (k mod 4) with (k - 4 * i) by divisions.
    replace (4 * i + _) with k by ring. same_sum.
Qed.

Theorem ni_runs count : 0 <= count ->
  runs_ways narrow ni_order count (ni_rounds count (filled (2 * count) 0) (filled (4 * count) 0)).
Proof.
  intros some chains blocks h W [size parts] total given.
  assert (cells : forall way j, 0 <= way < count -> 0 <= j < 8 ->
    item chains (8 * way + j) = item (h way) (ni_order j) /\ 0 <= ni_order j < 8).
  { intros way j inside below. rewrite <- (item_slice _ _ 8), parts, item_tabulate by lia.
    split; [reflexivity | now each_of j below]. }
  cbv beta zeta delta [ni_rounds]. rewrite fill by lia. set (loop := for_each 0 16 _ _).
  (* Way [way] has had [4 * done way] rounds. *)
  pose (P (done : Z -> Z) (s : Z * list Z * list Z) := let '(_, w, state) := s in
    len w = 4 * count /\ len state = 2 * count /\ forall way, 0 <= way < count ->
    halves (item state (2 * way)) (item state (2 * way + 1))
      (working narrow (h way) (W way) (4 * done way)) /\
    forall k, 0 <= k -> done way - 4 <= k < done way ->
      quad (item w (4 * way + k mod 4)) (W way) (4 * k)).
  assert (same : forall done done' s,
    P done s -> (forall way, 0 <= way < count -> done way = done' way) -> P done' s).
  { intros done done' [[x w] state] (? & ? & each) equal. do 2 (split; [assumption |]).
    intros way inside. rewrite <- equal; auto. }
  enough (last : P (fun _ => 16) loop).
  { destruct loop as [[x w] state], last as (_ & vectors & each).
    pose proof (last_additions (2 * count) state chains ltac:(lia) vectors ltac:(lia)) as added.
    cbv zeta in added. destruct (for_each 0 (2 * count) _ _) as [left new]. cbn [snd] in added.
    subst new. split; [rewrite len_tabulate; lia |]. intros way inside.
    rewrite slice_items by (rewrite ?len_tabulate; lia). apply tabulate_ext. intros j below.
    destruct (cells way j inside below) as [cell placed], (each way inside) as [[low high] _].
    with_strategy transparent [next_value] unfold next_value.
    rewrite !item_tabulate, cell by lia. do 2 apply f_equal. destruct (Z.lt_ge_cases j 4).
    - replace ((8 * way + j) / 4) with (2 * way) by divisions. rewrite low by divisions.
      do 2 apply f_equal. divisions.
    - replace ((8 * way + j) / 4) with (2 * way + 1) by divisions. rewrite high by divisions.
      do 2 apply f_equal. divisions. }
  apply (for_each_invariant (fun t => P (fun _ => t))); [easy | |]; clear loop.
  { split; [apply len_filled; lia | split; [apply len_tabulate; lia |]]. intros way inside.
    split; [| lia]. change (working _ _ _ _) with (item (h way)). rewrite !item_tabulate by lia.
    split; intros j below; rewrite read_quad, item_slice by lia.
    1: replace (4 * _ + _) with (8 * way + (0 + j)) by ring.
    2: replace (4 * _ + _) with (8 * way + (4 + j)) by ring.
    all: edestruct (cells way) as [-> placed]; [lia .. |].
    all: apply low_bits_small; [easy | now apply (array_item _ _ _ _ (proj1 (given way inside)))]. }
  clear cells parts size. intros t [[x w] state] step before. set (loop := for_each 0 count _ _).
  enough (last : P (fun way => if way <? count then t + 1 else t) loop).
  { destruct loop as [[? ?] ?]. apply (same _ _ _ last). intros way inside. decide_tests. }
  apply (for_each_invariant (fun n => P (fun way => if way <? n then t + 1 else t))); [easy | |].
  { apply (same _ _ _ before). intros way inside. decide_tests. }
  clear loop x w state before same. intros n [[x w] state] inside (ring & vectors & each).
  destruct (each n inside) as [before kept]. rewrite Z.ltb_irrefl in before, kept.
  destruct (given n inside) as [_ schedule]. clear given. set (words := if t <? 4 then _ else _).
  assert (scheduled : quad words (W n) (4 * t)).
  { unfold words. clear words each before. rewrite !place_is. destruct (Z.ltb_spec t 4).
    - intros j below. destruct (proj1 schedule (4 * t + j)) as [loaded small]; [lia |].
      rewrite <- (low_bits_small 32 (W n _)), loaded, read_quad, !item_slice by (easy || divisions).
      do 2 apply f_equal. divisions.
    - assert (earlier : forall i j k, 0 <= i < 4 -> j = t + i -> k = 4 * (t - 4 + i) ->
        quad (item w (4 * n + j mod 4)) (W n) k).
      { intros i j k below -> ->. replace ((t + i) mod 4) with ((t - 4 + i) mod 4) by divisions.
        apply kept; lia. }
      replace (4 * t) with (4 * t - 16 + 16) by ring. apply (next_words_are _ _ _ _ _ _ _ schedule);
        [| apply (earlier 0) | apply (earlier 1) | apply (earlier 2) | apply (earlier 3)]; lia. }
  clearbody words. rewrite place_is, !item_update, Z.eqb_refl by lia.
  rewrite (proj2 (Z.eqb_neq (2 * n) _)) by lia. unfold P. rewrite !len_update.
  do 2 (split; [assumption |]). intros way placed. specialize (each way placed).
  pose proof (four_rounds_are _ _ _ _ _ _ step scheduled before) as after. cbv zeta in after.
  revert after. generalize (compute SHA256RNDS2 [item state (2 * n + 1); item state (2 * n);
    compute VPADD_4u32 [words; word_at 4 (slice ROUND_CONSTANTS (4 * t) 4) 0 16]]).
  intros cdgh. generalize (compute SHA256RNDS2). intros rounds after. clear before schedule. split.
  - rewrite !item_update by (rewrite ?len_update; lia). destruct (Z.eq_dec way n) as [-> |].
    + now rewrite !Z.eqb_refl, (proj2 (Z.eqb_neq _ _)), (proj2 (Z.ltb_lt _ _)) by lia.
    + rewrite !(proj2 (Z.eqb_neq _ _)) by lia.
      replace (way <? n + 1) with (way <? n) by decide_tests. apply each.
  - intros k positive. rewrite item_update by divisions. destruct (Z.eq_dec way n) as [-> |].
    + rewrite (proj2 (Z.ltb_lt _ _)) by lia. intros recent.
      destruct (Z.eqb_spec (4 * n + k mod 4) (4 * n + t mod 4)).
      * now replace k with t by divisions.
      * apply kept; divisions.
    + rewrite (proj2 (Z.eqb_neq _ _)) by divisions.
      replace (way <? n + 1) with (way <? n) by decide_tests. now apply each.
Qed.

(** Fails at once if the code for [count] ways is not that for two. *)
Ltac by_ways code ways :=
  let count := eval red in ways in
  let states := eval compute in (2 * count) in
  let rings := eval compute in (4 * count) in
  let general := eval cbv beta delta [ni_rounds] in
    (ni_rounds ways (filled states 0) (filled rings 0)) in
  let body := eval red in code in
  constr_eq general body; exact (ni_runs count ltac:(easy)).

Theorem ni_runs_1 : runs_ways narrow ni_order 1 x1_rounds.
Proof. by_ways x1_rounds x1_WAYS. Qed.

Theorem ni_runs_2 : runs_ways narrow ni_order 2 x2_rounds.
Proof. by_ways x2_rounds x2_WAYS. Qed.

Theorem ni_runs_3 : runs_ways narrow ni_order 3 x3_rounds.
Proof. by_ways x3_rounds x3_WAYS. Qed.
