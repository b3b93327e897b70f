(** Proves that the AVX-512 code appends to each slot what is accepted of the block in its way. *)

From Tacit Require Export Code.Vector.Accepting.
From Tacit Require Import Generated.MlkemAvx512Gallina.

Definition twelve_bits (bytes : Z) : Z :=
  compute VPAND_512 [serialize_split_12 bytes 0; compute VPBROADCAST_32u16 [4095]].

(** Three words hold sixteen candidates. *)
Lemma spread_candidates states w third : len states = 25 -> 0 <= w < 6 -> 0 <= third <= 5 ->
  lanes_are 32 (twelve_bits (shuffle_spread (slice states (3 * third) 6) w))
    (candidate (way w states)) (16 * third + 0).
Proof.
  intros size inside placed.
  assert (words : every 6 (fun i => traces (state_bytes 168 (way w states)) 8 (8 * (3 * third))
    (item (slice states (3 * third) 6) i) (in_way w i))).
  { apply every_spec. intros i below. rewrite item_slice by lia. apply traces_way; lia. }
  revert words. generalize (slice states (3 * third) 6). intros from.
  cbv beta delta [every]. change (range 0 6) with [0; 1; 2; 3; 4; 5].
  intros (? & ? & ? & ? & ? & ? & _). eapply (traced_numbers _ (8 * (3 * third))).
  - cbv beta zeta delta [twelve_bits serialize_split_12 shuffle_spread]. follow.
  - lia.
  - clear - inside. for_all w inside. by_running.
Qed.

Lemma below_q_bit v i : 0 <= i ->
  Z.testbit (compute VPCMPLTU_32u16 [v; compute VPBROADCAST_32u16 [Q]]) i =
  (i <? 32) && (lane 16 v i <? q).
Proof.
  intros some. cbv beta iota zeta delta [compute nth].
  rewrite (vector_tabulate 1), from_digits_bit, Z.div_1_r, Z.mod_1_r by easy.
  destruct (Z.ltb_spec i 32).
  - rewrite item_tabulate, lane_vector by lia. apply Z.b2z_bit0.
  - now rewrite item_beyond by (rewrite len_tabulate; lia).
Qed.

Lemma compress_is mask v :
  compute VPCOMPRESSW_512 [mask; v] = from_digits 16 (map (lane 16 v) (set_bits mask 32)).
Proof.
  cbv beta iota zeta delta [compute nth compressed set_bits]. do 3 apply f_equal. reflexivity.
Qed.

Local Opaque compute.

(** The mask [fresh] leaves out the first [old] lanes. *)
Lemma accept_appends so_far slot count bytes s first old fresh :
  len slot = 288 -> slot_holds so_far slot count ->
  lanes_are 32 (twelve_bits bytes) (candidate s) first -> 0 <= old <= 32 ->
  (forall i, 0 <= i < 32 -> Z.testbit fresh i = (old <=? i)) ->
  let (slot', count') := sample_accept slot count bytes fresh in
  len slot' = 288 /\ slot_holds (so_far ++ accepted_of s (first + old) (32 - old)) slot' count'.
Proof.
  intros size holds candidates few window. pose proof (slot_count _ _ _ holds) as counted.
  cbv beta zeta delta [sample_accept]. fold (twelve_bits bytes). revert candidates.
  generalize (twelve_bits bytes). intros v candidates. set (good := Z.land _ fresh).
  assert (bits : marks good s first old 32).
  { intros i some. unfold good. rewrite Z.land_spec, below_q_bit by assumption.
    destruct (Z.ltb_spec i 32); [| now rewrite andb_false_r].
    rewrite window, candidates, andb_true_r by easy. apply andb_comm. }
  clearbody good. rewrite (with_word_at_slice 16), compress_is by lia.
  rewrite (marked_count _ _ _ _ _ bits) by lia.
  pose proof (marked _ _ _ _ _ 32 _ bits few ltac:(lia) candidates) as picked.
  pose proof (accepted_of_few s (first + old) (32 - old)) as at_most.
  revert picked at_most. generalize (set_bits good 32) (accepted_of s (first + old) (32 - old)).
  intros kept new picked at_most. rewrite picked.
  split; [rewrite len_splice; rewrite ?len_digits; lia |].
  replace (if _ <? N then _ else _) with (Z.min 256 (count + len new)) by (unfold N; compare).
  apply (slot_extended _ _ _ _ _ holds). intros i inside below.
  rewrite item_splice by (rewrite ?len_digits; lia). destruct (Z.ltb_spec i count); [reflexivity |].
  rewrite item_of_digits, lane_from_digits by lia. subst new. rewrite len_of_map in below.
  rewrite item_of_map by lia. apply low_bits_lane.
Qed.

Theorem batch_parses : parses_batch sample_parse.
Proof.
  intros slots counts states ways so_far shaped six size few first.
  (* Way [w] has read [read w] candidates. *)
  pose (P (read : Z -> Z) (state : list (list Z) * list Z) := let (slots', counts') := state in
    are_slots slots' /\ len counts' = 6 /\
    (forall w, ways <= w ->
       inner_array slots' w = inner_array slots w /\ item counts' w = item counts w) /\
    forall w, 0 <= w < ways -> slot_holds (so_far w ++ accepted_of (way w states) 0 (read w))
      (inner_array slots' w) (item counts' w)).
  assert (same : forall read read' state,
    P read state -> (forall w, 0 <= w < ways -> read w = read' w) -> P read' state).
  { intros read read' [a b] (? & ? & ? & each) equal. do 3 (split; [assumption |]).
    intros w inside. rewrite <- equal; auto. }
  cbv beta delta [sample_parse BATCH]. set (loop := for_each 0 4 _ _).
  enough (all : P (fun _ => Z.min 112 (32 * 4)) loop).
  { destruct loop, all as (? & ? & ? & each). do 3 (split; [assumption |]). intros w inside.
    rewrite <- accepted_of_all. now apply each. }
  apply (for_each_invariant (fun group => P (fun _ => Z.min 112 (32 * group)))); [easy | |].
  { do 3 (split; [easy |]). intros w inside. rewrite accepted_of_none, app_nil_r; auto. easy. }
  clear loop first shaped six. intros group [a b] groups before. cbv zeta.
  replace (if 6 * group <? 15 then _ else _) with (3 * Z.min (2 * group) 5) by compare.
  rewrite fill by easy. set (fresh := if group <? 3 then _ else _).
  assert (window : forall i, 0 <= i < 32 -> Z.testbit fresh i = (16 * (group / 3) <=? i)).
  { clear - groups. intros i inside. apply eqb_prop. unfold fresh. clear fresh.
    for_all i inside. for_all group groups. by_running. }
  clearbody fresh. set (loop := for_each 0 6 _ _).
  pose (read n w := Z.min 112 (32 * if w <? n then group + 1 else group)).
  enough (all : P (read 6) loop).
  { destruct loop. apply (same _ _ _ all). intros w inside. unfold read. compare. }
  apply (for_each_invariant (fun n => P (read n))); [easy | |].
  { apply (same _ _ _ before). intros w inside. unfold read. compare. }
  clear loop a b before. intros n [a b] inside holds. destruct (Z.ltb_spec n ways) as [used |].
  2: { apply (same _ _ _ holds). intros w below. unfold read. compare. }
  destruct holds as ([rows sizes] & six & others & each). rewrite item_tabulate by assumption.
  pose proof (accept_appends _ _ _ _ _ _ (16 * (group / 3)) fresh (sizes n inside)
    (each n ltac:(lia)) (spread_candidates states n (Z.min (2 * group) 5) size inside ltac:(lia))
    ltac:(divisions) window) as appended.
  destruct (sample_accept _ _ _ _) as [slot count], appended as [room grown].
  assert (slot_at : forall w, 0 <= w ->
    inner_array (update a n slot) w = if w =? n then slot else inner_array a w).
  { intros w some. with_strategy transparent [inner_array] apply nth_update; lia. }
  split; [split | split; [| split]]; rewrite ?len_update; try assumption.
  all: intros w placed; rewrite slot_at, ?item_update by lia; destruct (Z.eqb_spec w n) as [-> |].
  all: auto; try lia.
  - assert (read n n = 32 * group /\ read (n + 1) n = 32 * group + (32 - 16 * (group / 3)))
      as [earlier ->] by (unfold read; clear - groups; compare; divisions).
    rewrite earlier in grown. rewrite accepted_of_more, app_assoc by (clear - groups; divisions).
    now replace (_ + 0 + _) with (0 + 32 * group) in grown by (clear - groups; divisions).
  - replace (read (n + 1) w) with (read n w) by (unfold read; compare). now apply each.
Qed.
