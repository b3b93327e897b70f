(** Proves that the rounds on the integer units, with the message schedules of two blocks in vectors
    beside them, are SHA-384's compression function. *)

From Tacit Require Export Code.Schedules.ShaSteps.
From Tacit Require Import Generated.ScheduleSpec Generated.Sha384Avx2Gallina.
From Coq Require Import Btauto.

Ltac open_family :=
  cbv beta iota zeta delta [broad word_bits round_count constants sigma0 sigma1 big_sigma0
    big_sigma1 sha384_sigma0 sha384_sigma1 sha384_big_sigma0 sha384_big_sigma1].

Ltac same_bits :=
  apply Z.bits_inj'; intros ? _; repeat rewrite ?Z.lxor_spec, ?Z.land_spec, ?Z.ldiff_spec; btauto.

Lemma mod8_is n : sha384_mod8 n = n mod 8.
Proof. unfold sha384_mod8. rewrite Z.shiftr_div_pow2 by easy. change (2 ^ 3) with 8. divisions. Qed.

(** * Rounds *)

(** Where the working variables are before round [t]. *)
Definition placed (t : Z) (v : Z -> Z) : list Z := tabulate 8 (fun i => v ((i + t) mod 8)).

Definition changed (v : Z -> Z) (j x k : Z) : Z := if k =? j then x else v k.

Lemma round_is t n v sum : (t - n) mod 8 = 0 ->
  sha384_round (placed t v) (low_bits 64 sum) n = placed (t + 1) (round broad sum v).
Proof.
  intros turn. cbv beta delta [sha384_round].
  assert (read : forall v j, 0 <= j < 8 ->
    item (placed t v) (sha384_mod8 (sha384_mod8 (16 - n) + j)) = v j).
  { intros u j inside. unfold placed. rewrite !mod8_is, item_tabulate by divisions.
    f_equal. divisions. }
  assert (read_first : forall v, item (placed t v) (sha384_mod8 (16 - n)) = v 0).
  { intros u. rewrite <- (read u 0), !mod8_is by easy. f_equal. divisions. }
  assert (write : forall v j x, 0 <= j < 8 ->
    update (placed t v) (sha384_mod8 (sha384_mod8 (16 - n) + j)) x = placed t (changed v j x)).
  { intros u j x inside. unfold placed, changed.
    apply (same_items 8); [rewrite len_update | | intros i below]; rewrite ?len_tabulate; try easy.
    rewrite !mod8_is, item_update, !item_tabulate by (rewrite ?len_tabulate; divisions).
    decide_tests; divisions. }
  repeat lazymatch goal with |- (let x := ?value in @?rest x) = ?result =>
    change (rest value = result); cbv beta;
    repeat first [rewrite read_first | rewrite read by easy | rewrite write by easy];
    repeat match goal with |- context [changed ?u ?j ?x ?k] =>
      tryif constr_eq j k then change (changed u j x k) with x
      else change (changed u j x k) with (u k)
    end
  end.
  clear. apply tabulate_ext. intros i _.
  replace ((i + (t + 1)) mod 8) with (((i + t) mod 8 + 1) mod 8) by divisions.
  generalize ((i + t) mod 8) (Z.mod_pos_bound (i + t) 8 eq_refl). intros j inside.
  replace (Z.lxor (Z.land (Z.lxor (v 5) _) _) _) with (choice (v 4) (v 5) (v 6))
    by (unfold choice; same_bits).
  replace (Z.lxor (Z.land (Z.lxor (v 0) _) _) _) with (majority (v 0) (v 1) (v 2))
    by (unfold majority; same_bits).
  each_of j inside; set (k := _ mod 8); compute in k; subst k.
  all: cbv beta iota zeta delta [changed Z.eqb Pos.eqb round sha384_big_sigma]; open_family.
  all: lazymatch goal with |- low_bits _ _ = _ => same_sum | _ => reflexivity end.
Qed.

Lemma variables_start h W : sha384_working_variables h = placed 0 (working broad h W 0).
Proof.
  unfold sha384_working_variables. cbv zeta. rewrite fill by easy. apply tabulate_ext.
  intros i inside. now rewrite Z.add_0_r, Z.mod_small.
Qed.

Lemma variables_added h W : len h = 8 ->
  sha384_add_variables h (placed 80 (working broad h W 80)) = next_value broad h W.
Proof.
  intros size. with_strategy transparent [next_value] unfold next_value, sha384_add_variables.
  apply (fill_by 0); [assumption |]. intros i a inside _ untouched. cbv zeta. unfold placed.
  rewrite item_tabulate, (untouched : item a i = item h i) by assumption.
  now replace ((i + 80) mod 8) with i by divisions.
Qed.

(** * The vectors *)

Lemma sum_lane a b l : 0 <= l < 4 ->
  lane 64 (compute VPADD_4u64 [a; b]) l = low_bits 64 (lane 64 a l + lane 64 b l).
Proof. now apply (lane_lanewise 64 4). Qed.

Lemma rotated x l n : 0 < n < 64 -> rotate_right 64 (lane 64 x l) n =
  Z.lxor (low_bits 64 (Z.shiftr (lane 64 x l) n)) (low_bits 64 (Z.shiftl (lane 64 x l) (64 - n))).
Proof.
  intros inside. unfold rotate_right, rotate_left, lane. replace (64 - (64 - n)) with n by ring.
  bit_by_bit; now rewrite ?xorb_false_r, ?xorb_false_l.
Qed.

Lemma small_sigma_lane x a b c l : 0 < a < 64 /\ 0 < b < 64 /\ 0 < c < 64 -> 0 <= l < 4 ->
  lane 64 (sha384_small_sigma x a b c) l =
  Z.lxor (Z.lxor (rotate_right 64 (lane 64 x l) a) (rotate_right 64 (lane 64 x l) b))
    (Z.shiftr (lane 64 x l) c).
Proof.
  intros counts inside. cbv beta iota zeta delta [sha384_small_sigma compute nth].
  assert (exact : forall n, 0 < n < 64 -> Instructions.count n = n).
  { intros n small. unfold Instructions.count. rewrite low_bits_small; lia. }
  rewrite !lane_xor, !lane_each_lane, !exact, !rotated by lia.
  replace (low_bits 64 (Z.shiftr (lane 64 x l) c)) with (Z.shiftr (lane 64 x l) c)
    by (unfold lane; bit_by_bit).
  same_bits.
Qed.

(** Words [t] and [t + 1] of the first block, and then of the second. *)
Definition is_pair (x : Z) (W : Z -> Z -> Z) (t : Z) : Prop :=
  forall way j, 0 <= way < 2 -> 0 <= j < 2 -> lane 64 x (2 * way + j) = W way (t + j).

Lemma pair_between a b W t :
  is_pair a W t -> is_pair b W (t + 2) -> is_pair (compute VSHUFPS_256 [a; b; 78]) W (t + 1).
Proof.
  intros first second way j half inside.
  transitivity (lane 64 (if j =? 0 then a else b) (2 * way + (1 - j))).
  - cbv beta iota zeta delta [compute nth by_halves].
    rewrite <- !(lane_of_lane 64 2 128), lane_lanewise, lane_low_bits by lia.
    apply (same_lanes 32 2); [easy | easy | now apply (lane_range 64) .. |]. intros i below.
    rewrite !(lane_of_lane 32 2 64), lane_vector, low_bits_lane by lia.
    set (k := lane 2 78 _). set (test := _ <? 2).
    replace k with (2 * (1 - j) + i) by (each_of j inside; now each_of i below).
    unfold test. decide_tests.
  - destruct (Z.eqb_spec j 0); rewrite ?first, ?second by lia; f_equal; lia.
Qed.

Lemma broadcast_lane x way j : 0 <= way < 2 -> 0 <= j < 2 ->
  lane 64 (compute VPBROADCAST_2u128 [x]) (2 * way + j) = lane 64 x j.
Proof.
  intros half inside. cbv beta iota zeta delta [compute nth].
  now rewrite <- (lane_of_lane 64 2 128), lane_vector, lane_low_bits by lia.
Qed.

Lemma inserted_lane x y way j : 0 <= way < 2 -> 0 <= j < 2 ->
  lane 64 (compute VINSERTI128 [compute VPBROADCAST_2u128 [x]; y; 1]) (2 * way + j) =
  lane 64 (if way =? 0 then x else y) j.
Proof.
  intros half inside. cbv beta iota zeta delta [compute nth].
  rewrite <- (lane_of_lane 64 2 128), !lane_vector, lane_low_bits by lia.
  change (low_bits 1 1) with 1. decide_tests. apply lane_low_bits; lia.
Qed.

Local Opaque compute sha384_round sha384_small_sigma sha384_mod8.

Lemma while_counted {T} (P : Z -> T -> Prop) n fuel test body state :
  0 <= n <= Z.of_nat fuel -> P 0 state -> (forall k s, 0 <= k <= n -> P k s -> test s = (k <? n)) ->
  (forall k s, 0 <= k < n -> P k s -> P (k + 1) (body s)) -> P n (while fuel test body state).
Proof.
  intros ample first tests step.
  enough (rest : forall k s, 0 <= k <= n -> n - k <= Z.of_nat fuel -> P k s ->
    P n (while fuel test body s)) by (apply (rest 0); assumption || lia).
  clear ample first. induction fuel as [| fuel IH]; intros k s inside left holds.
  - now replace n with k by lia.
  - with_strategy transparent [while] cbn [while]. rewrite (tests k) by assumption.
    destruct (Z.ltb_spec k n); [apply (IH (k + 1)); [| | apply step] | replace n with k];
      easy || lia.
Qed.

Section Blocks.
  Variables (W : Z -> Z -> Z) (blocks : Z -> list Z) (fuel : nat).
  Hypothesis schedules : forall way, 0 <= way < 2 -> is_schedule broad (blocks way) (W way).
  Hypothesis ample : 5 <= Z.of_nat fuel.

  (** The ring has the last eight of the first [n] pairs. *)
  Definition has_pairs (n : Z) (w : list Z) : Prop :=
    len w = 8 /\ forall k, 0 <= k -> n - 8 <= k < n -> is_pair (item w (k mod 8)) W (2 * k).

  Definition has_sums (n : Z) (sums : list Z) : Prop :=
    len sums = 160 /\ forall k way j, 0 <= k < n -> 0 <= way < 2 -> 0 <= j < 2 ->
      item sums (4 * k + 2 * way + j) = low_bits 64 (item SHA384_K (2 * k + j) + W way (2 * k + j)).

  Lemma pair_put n w x i : 0 <= n -> i = n mod 8 -> has_pairs n w -> is_pair x W (2 * n) ->
    has_pairs (n + 1) (update w i x).
  Proof.
    intros some -> [size each] new. split; [now rewrite len_update |]. intros k positive recent.
    rewrite item_update by divisions. destruct (Z.eqb_spec (k mod 8) (n mod 8)).
    - now replace k with n by divisions.
    - apply each; divisions.
  Qed.

  Lemma next_pair n w i : 8 <= n < 40 -> i = n mod 8 -> has_pairs n w ->
    is_pair (sha384_next_words w i) W (2 * n).
  Proof.
    intros inside -> [_ each]. cbv beta zeta delta [sha384_next_words]. rewrite !mod8_is.
    assert (earlier : forall d i t, 0 <= d < 8 -> i = (n + d) mod 8 -> t = 2 * (n - 8 + d) ->
      is_pair (item w i) W t).
    { intros d i t below -> ->. replace ((n + d) mod 8) with ((n - 8 + d) mod 8) by divisions.
      apply each; lia. }
    intros way j half below. rewrite !sum_lane, !small_sigma_lane by lia.
    rewrite (pair_between (item w (n mod 8)) _ W (2 * n - 16)),
      (pair_between _ _ W (2 * n - 8)), (earlier 0 (n mod 8) (2 * n - 16)),
      (earlier 7 ((n mod 8 + 7) mod 8) (2 * n - 2)); try assumption; try divisions.
    2: apply (earlier 4); divisions.
    2: apply (earlier 5); divisions.
    2: apply (earlier 0); divisions.
    2: apply (earlier 1); divisions.
    rewrite (proj2 (schedules way half) (2 * n + j)) by (open_family; lia).
    replace (2 * n + j - 2) with (2 * n - 2 + j) by ring.
    replace (2 * n + j - 7) with (2 * n - 8 + 1 + j) by ring.
    replace (2 * n + j - 15) with (2 * n - 16 + 1 + j) by ring.
    replace (2 * n + j - 16) with (2 * n - 16 + j) by ring. open_family. same_sum.
  Qed.

  Lemma sums_put n sums x part i : 0 <= part -> 0 <= i -> n = 8 * part + i -> n < 40 ->
    has_sums n sums -> is_pair x W (2 * n) ->
    has_sums (n + 1) (sha384_put_sums sums x (128 * part) i).
  Proof.
    intros some more position below [size each] new. cbv beta zeta delta [sha384_put_sums].
    rewrite !(low_bits_small 64 (_ * _)), !(low_bits_small 64) by lia.
    split; [rewrite (len_with_word_at 64 (4 * n) 4); lia |]. intros k way j inside half which.
    rewrite (item_with_word_at 64 (4 * n) 4) by lia.
    destruct (Z.leb_spec (4 * n) (4 * k + 2 * way + j)); [| apply each; lia].
    replace k with n in * by lia. rewrite (proj2 (Z.ltb_lt _ _)) by lia. cbn [andb].
    replace (_ - 4 * n) with (2 * way + j) by ring.
    rewrite sum_lane, broadcast_lane, new, (lane_word_at 64 (2 * n) 2) by lia.
    replace sha384_ROUND_CONSTANTS with SHA384_K by reflexivity. same_sum.
  Qed.

  Lemma two_rounds_are h n sums part way i :
    0 <= part -> 0 <= i -> 8 * part + i < n <= 40 -> 0 <= way < 2 -> has_sums n sums ->
    let at_round t := placed t (working broad h (W way) t) in
    sha384_two_rounds (at_round (2 * (8 * part + i))) sums (128 * part) way i =
    at_round (2 * (8 * part + (i + 1))).
  Proof.
    intros some more below half [_ each] at_round. cbv beta zeta delta [sha384_two_rounds].
    replace (2 * (8 * part + (i + 1))) with (2 * (8 * part + i) + 2) by ring.
    apply (for_each_invariant (fun t v => v = at_round (2 * (8 * part + i) + t)));
      [easy | now rewrite Z.add_0_r |].
    intros t v inside ->. rewrite (low_bits_small 64 (2 * _)), (low_bits_small 64 (_ + 8 * t)),
      (low_bits_small 64), (word_at_lane 64 1 (4 * (8 * part + i) + 2 * way + t) 0) by lia.
    rewrite lane_0, each, low_bits_twice by lia. unfold at_round.
    rewrite round_is, (Z.add_assoc _ t), working_succ by divisions. reflexivity.
  Qed.

  Lemma part_is h sums part way : 0 <= part < 5 -> 0 <= way < 2 -> has_sums 40 sums ->
    let at_round t := placed t (working broad h (W way) t) in
    for_each 0 8 (fun i v => sha384_two_rounds v sums (128 * part) way i)
      (at_round (2 * (8 * part + 0))) = at_round (2 * (8 * part + 8)).
  Proof.
    intros some half all at_round.
    apply (for_each_invariant (fun i v => v = at_round (2 * (8 * part + i)))); [easy .. |].
    intros i v inside ->. apply (two_rounds_are h 40); assumption || lia.
  Qed.

  Theorem second_added h sums : len h = 8 -> has_sums 40 sums ->
    sha384_add_second fuel h sums = next_value broad h (W 1).
  Proof using schedules ample.
    intros size all. cbv beta zeta delta [sha384_add_second]. set (loop := while _ _ _ _).
    pose (P part s := s = (let t := 2 * (8 * part + 0) in placed t (working broad h (W 1) t),
                           128 * part)).
    enough (P 5 loop) as -> by now apply variables_added.
    apply (while_counted P); [lia | now rewrite (variables_start h (W 1)) | |]; clear loop.
    - intros k s inside ->. change (low_bits 64 _) with 640. decide_tests.
    - intros k s inside ->. cbv zeta. rewrite part_is by easy.
      change (low_bits 64 sha384_PART) with 128.
      rewrite low_bits_small by lia. unfold P. cbv zeta.
      replace (8 * (k + 1) + 0) with (8 * k + 8) by ring. apply f_equal. ring.
  Qed.

  Theorem first_added h sums : len h = 8 -> len sums = 160 ->
    let (new, sums') := sha384_add_first fuel h sums (blocks 0) (blocks 1) in
    new = next_value broad h (W 0) /\ has_sums 40 sums'.
  Proof.
    intros size room. cbv beta zeta delta [sha384_add_first].
    set (loop := for_each 0 8 _ (_, sums)).
    assert (loaded : has_pairs 8 (fst loop) /\ has_sums 8 (snd loop)).
    { apply (for_each_invariant (fun i s => has_pairs i (fst s) /\ has_sums i (snd s))); [easy | |].
      { split; (split; [easy | lia]). }
      clear loop sums room. intros i [w sums] inside [pairs summed]. cbn [fst snd] in *.
      pose proof (proj1 pairs) as eight. rewrite update_twice, !item_update, !Z.eqb_refl by lia.
      set (x := compute VINSERTI128 _). assert (new : is_pair x W (2 * i)).
      { intros way j half which. unfold x. rewrite inserted_lane by assumption.
        destruct (proj1 (schedules way half) (2 * i + j)) as [same small]; [lia |].
        rewrite <- (low_bits_small 64 (W way _)), same by easy. clear same small.
        each_of way half; cbn [Z.eqb].
        all: now rewrite (word_at_slice 64), lane_from_digits, item_slice by lia. }
      split; [apply pair_put | apply (sums_put i _ _ 0)]; assumption || divisions. }
    clearbody loop. clear sums room. destruct loop as [w sums]. set (loop := while _ _ _ _).
    pose (P n (s : list Z * list Z * list Z) := let '(w, sums, v) := s in
      has_pairs (n + 8) w /\ has_sums (n + 8) sums /\ v =
        placed (2 * n) (working broad h (W 0) (2 * n))).
    enough (last : P (8 * 4 + 0) (fst loop) /\ snd loop = 128 * 4).
    { destruct loop as [[[w' sums'] v] at'], last as [(_ & all & ->) last]. cbn [snd] in last.
      subst at'. rewrite part_is by easy. split; [now apply variables_added | assumption]. }
    apply (while_counted (fun part s => P (8 * part + 0) (fst s) /\ snd s = 128 * part));
      [lia | | |]; clear loop.
    - split; [| reflexivity]. do 2 (split; [apply loaded |]). apply variables_start.
    - intros k [[[w' sums'] v] at'] inside [_ offset]. cbn [snd] in offset.
      change (low_bits 64 _) with 512. decide_tests.
    - clear w sums loaded. intros k [[[w sums] v] at'] inside [before offset].
      cbn [fst snd] in before, offset. subst at'. set (loop := for_each 0 8 _ _).
      enough (last : P (8 * k + 8) loop).
      { destruct loop as [[w' sums'] v']. cbn [fst snd]. change (low_bits 64 sha384_PART) with 128.
        replace (8 * (k + 1) + 0) with (8 * k + 8) by ring. rewrite low_bits_small by lia.
        split; [assumption | ring]. }
      apply (for_each_invariant (fun i => P (8 * k + i))); [easy | assumption |].
      clear loop w sums v before. intros i [[w sums] v] below (pairs & summed & ->).
      pose proof (proj1 pairs) as eight. rewrite item_update, Z.eqb_refl by lia.
      pose proof (next_pair (8 * k + i + 8) w i ltac:(lia) ltac:(divisions) pairs) as new.
      apply (sums_put _ _ (sha384_next_words w i) k (8 + i)) in summed; [| assumption || lia ..].
      unfold P. replace (8 * k + (i + 1) + 8) with (8 * k + i + 8 + 1) by ring.
      split; [apply pair_put; assumption || divisions | split; [assumption |]].
      apply (two_rounds_are h (8 * k + i + 8 + 1)); assumption || lia.
  Qed.
End Blocks.

(** * One, two and three ways *)

Section Ways.
  Variable fuel : nat.
  Hypothesis ample : 5 <= Z.of_nat fuel.

  Lemma one_added h block W : len h = 8 -> is_schedule broad block W ->
    sha384_add_one fuel h block = next_value broad h W.
  Proof.
    intros size schedule. cbv beta zeta delta [sha384_add_one].
    pose proof (first_added (fun _ => W) (fun _ => block) fuel (fun _ _ => schedule) ample h
      (filled 160 0) size eq_refl) as first.
    cbv beta in first. destruct (sha384_add_first _ _ _ _ _). apply first.
  Qed.

  Lemma len_next_value h W : len (next_value broad h W) = 8.
  Proof. now apply next_value_words. Qed.

  Lemma two_added chains blocks h W : has_parts 8 2 chains h ->
    (forall w, 0 <= w < 2 -> is_schedule broad (slice blocks (16 * w) 16) (W w)) ->
    has_parts 8 2 (sha384_add_two fuel chains blocks) (fun w => next_value broad (h w) (W w)).
  Proof.
    intros parts schedules. cbv beta zeta delta [sha384_add_two].
    pose proof (fun w => len_part _ _ _ _ w parts ltac:(easy)) as sizes.
    pose proof (first_added W _ fuel schedules ample (h 0) (filled 160 0) (sizes 0 ltac:(easy))
      eq_refl) as first.
    cbv beta in first. change (16 * 0) with 0 in first. change (16 * 1) with 16 in first.
    rewrite (proj2 parts 0 ltac:(easy) : slice chains 0 8 = _).
    destruct (sha384_add_first _ _ _ _ _) as [new sums], first as [-> all].
    pose proof (parts_written _ _ _ _ 0 _ parts ltac:(easy) (len_next_value (h 0) (W 0))) as once.
    rewrite (proj2 once 1 ltac:(easy) : slice (splice chains 0 _) 8 8 = h 1),
      (second_added W _ fuel schedules) by (assumption || now apply sizes).
    apply (parts_same _ _ _ _ _ (parts_written _ _ _ _ 1 _ once ltac:(easy) (len_next_value _ _))).
    intros w inside. now each_of w inside.
  Qed.

  Lemma own_items a : len a = 8 -> tabulate 8 (fun j => item a j) = a.
  Proof.
    intros size. apply (same_items 8); [now apply len_tabulate | assumption |].
    intros j inside. now rewrite item_tabulate.
  Qed.

  (** A chain is its hash value. *)
  Lemma in_order count rounds :
    (forall chains blocks h W, has_parts 8 count chains h -> len blocks = 16 * count ->
       (forall w, 0 <= w < count -> is_schedule broad (slice blocks (16 * w) 16) (W w)) ->
       has_parts 8 count (rounds chains blocks) (fun w => next_value broad (h w) (W w))) ->
    runs_ways broad (fun j => j) count rounds.
  Proof.
    intros runs chains blocks h W parts size given. eapply parts_same; [apply (runs _ _ h W) |].
    - apply (parts_same _ _ _ _ _ parts). intros w inside. now apply own_items, given.
    - assumption.
    - apply given.
    - intros w _. symmetry. apply own_items, len_next_value.
  Qed.

  Lemma splice_whole (a new : list Z) : len new = len a -> splice a 0 new = new.
  Proof. intros same. apply (splice_last [] a 0 new (len a)); [now apply begins_nil | easy ..]. Qed.

  Theorem broad_runs_1 : runs_ways broad (fun j => j) 1 (sha384_x1_rounds fuel).
  Proof.
    apply in_order. intros chains blocks h W parts _ schedules.
    cbv beta zeta delta [sha384_x1_rounds].
    rewrite (proj2 parts 0 ltac:(easy) : slice chains 0 8 = _), (one_added _ _ (W 0));
      [| now apply (len_part _ _ _ _ _ parts) | now apply (schedules 0)].
    apply (parts_same _ _ _ _ _ (parts_written _ _ _ _ 0 _ parts ltac:(easy) (len_next_value _ _))).
    intros w inside. now each_of w inside.
  Qed.

  Theorem broad_runs_2 : runs_ways broad (fun j => j) 2 (sha384_x2_rounds fuel).
  Proof.
    apply in_order. intros chains blocks h W parts size schedules.
    cbv beta zeta delta [sha384_x2_rounds]. rewrite !slice_whole by (assumption || apply parts).
    pose proof (two_added _ _ _ _ parts schedules) as both.
    now rewrite splice_whole by now rewrite (proj1 both), (proj1 parts).
  Qed.

  Lemma slice_within (a : list Z) n start size : 0 <= start -> 0 <= size ->
    start + size <= n <= len a -> slice (slice a 0 n) start size = slice a start size.
  Proof.
    intros some more fits.
    apply (same_items size); [rewrite !len_slice .. |]; rewrite ?len_slice; try lia.
    intros i inside. now rewrite !item_slice by lia.
  Qed.

  Theorem broad_runs_3 : runs_ways broad (fun j => j) 3 (sha384_x3_rounds fuel).
  Proof.
    apply in_order. intros chains blocks h W [total parts] size schedules.
    cbv beta zeta delta [sha384_x3_rounds]. set (both := sha384_add_two _ _ _).
    assert (has_parts 8 2 both (fun w => next_value broad (h w) (W w))) as [sixteen added].
    { apply two_added; [split; [apply len_slice; lia |] |].
      all: intros w inside; rewrite slice_within by lia; apply parts || apply schedules; lia. }
    clearbody both.
    assert (once : has_parts 8 3 (splice chains 0 both)
      (fun w => if w <? 2 then next_value broad (h w) (W w) else h w)).
    { split; [rewrite len_splice; lia |]. intros w inside.
      destruct (Z.ltb_spec w 2); rewrite <- ?added, <- ?parts by lia.
      all: rewrite !slice_items by (rewrite ?len_splice; lia); apply tabulate_ext.
      all: intros j below; rewrite item_spliced, ?Z.sub_0_r by lia; decide_tests. }
    rewrite (proj2 once 2 ltac:(easy) : slice _ 16 8 = h 2), (one_added _ _ (W 2));
      [| now apply (len_part _ _ _ _ 2 once) | now apply (schedules 2)].
    apply (parts_same _ _ _ _ _ (parts_written _ _ _ _ 2 _ once ltac:(easy) (len_next_value _ _))).
    intros w inside. now each_of w inside.
  Qed.
End Ways.
