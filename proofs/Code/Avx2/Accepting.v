(** Proves that the AVX2 code appends to a slot those of sixteen candidates that are below q. *)

From Tacit Require Export Code.Vector.Accepting.
From Tacit Require Import Generated.MlkemAvx2Gallina.

Definition twelve_bits (bytes : Z) : Z :=
  compute VPSRL_16u16 [fetch bytes (from_digits 8 (slice (slice UNPACK_12 0 32) 0 32))
                         (word_at 2 (slice LIFT_12 0 16) 0 32); 4].

(** * The instructions *)

Lemma byte_by_halves f a b h j : 0 <= h < 2 -> 0 <= j < 16 ->
  lane 8 (by_halves f a b) (16 * h + j) = lane 8 (f (lane 128 a h) (lane 128 b h)) j.
Proof.
  intros half inside. unfold by_halves.
  now rewrite <- (lane_of_lane 8 16 128), lane_lanewise, lane_low_bits by lia.
Qed.

(** Each half gives its eight bits twice. *)
Lemma below_q_bit v h copy i : 0 <= h < 2 -> 0 <= copy < 2 -> 0 <= i < 8 ->
  lane 16 v (8 * h + i) < 32768 ->
  let good := compute VPCMPGT_16u16 [splat16 Q; v] in
  Z.testbit (compute MOVEMASK_32u8 [compute VPACKSS_16u16 [good; good]]) (16 * h + (8 * copy + i)) =
  (lane 16 v (8 * h + i) <? q).
Proof.
  intros half twice inside small. cbv beta iota zeta delta [splat16 compute nth].
  rewrite from_digits_bit, Z.div_1_r, Z.mod_1_r, item_of_map, item_of_digits, byte_by_halves
    by (rewrite ?len_digits; lia).
  unfold pack_signed.
  rewrite lane_from_digits, item_of_map by (rewrite ?len_app, ?len_digits; lia).
  set (shorts := digits 16 8 _). replace (item (shorts ++ shorts) _) with (item shorts i).
  2: { rewrite item_of_app by lia. change (len shorts) with 8. compare; f_equal; lia. }
  unfold shorts. rewrite item_of_digits, (lane_of_lane 16 8 128), lane_on_shorts by lia.
  rewrite short_vector by lia. unfold short. pose proof (lane_range 16 v (8 * h + i)).
  rewrite (signed_small (lane _ _ _)) by lia. change (signed (low_bits 16 Q)) with q.
  now destruct (_ <? q).
Qed.

Lemma movemask_high v k : 32 <= k -> Z.testbit (compute MOVEMASK_32u8 [v]) k = false.
Proof.
  intros high. cbv beta iota zeta delta [compute nth].
  rewrite from_digits_bit, Z.div_1_r, item_beyond by (change (len _) with 32 || idtac; lia).
  apply Z.bits_0.
Qed.

Lemma order_byte lower upper h j b : 0 <= h < 2 -> 0 <= j < 8 -> 0 <= b < 2 ->
  let offsets := compute VPBLEND_8u32
    [compute VPBROADCAST_4u64 [lower]; compute VPBROADCAST_4u64 [upper]; 240] in
  lane 8 (compute VPOR_256 [compute VPUNPCKL_32u8 [offsets; offsets]; splat16 256])
    (16 * h + (2 * j + b)) = Z.lor (lane 8 (if h =? 0 then lower else upper) j) b.
Proof.
  intros half inside which. cbv beta iota zeta delta [splat16 compute nth].
  rewrite lane_or, byte_by_halves by lia. apply f_equal2.
  - unfold Instructions.interleave. rewrite lane_vector by lia.
    replace (0 + _ / 2) with j by divisions.
    set (both := lane 128 _ h).
    replace (if Z.even _ then _ else _) with both by now destruct Z.even.
    unfold both. rewrite low_bits_lane, (lane_of_lane 8 16 128), (lane_within 8 4 32) by lia.
    rewrite lane_vector, low_bits_lane, <- (lane_within 8 4 32) by divisions.
    replace (Z.testbit 240 _) with (negb (h =? 0)).
    + rewrite (lane_within 8 8 64) by lia. replace ((16 * h + j) mod 8) with j by divisions.
      destruct (h =? 0); cbn [negb]; now rewrite lane_vector, lane_low_bits by divisions.
    + clear both. apply eqb_prop. for_all j inside. for_all h half. by_running.
  - apply Z.eqb_eq. for_all b which. for_all j inside. for_all h half. by_running.
Qed.

Lemma shuffled_short v order h j from : 0 <= h < 2 -> 0 <= j < 8 -> 0 <= from < 8 ->
  (forall b, 0 <= b < 2 -> lane 8 order (16 * h + (2 * j + b)) = 2 * from + b) ->
  lane 16 (compute VPSHUFB_256 [v; order]) (8 * h + j) = lane 16 v (8 * h + from).
Proof.
  intros half inside source indices. cbv beta iota zeta delta [compute nth].
  apply (same_lanes 8 2); [easy | easy | now apply (lane_range 16) .. |]. intros b which.
  rewrite !(lane_of_lane 8 2 16) by lia.
  replace (2 * (8 * h + j) + b) with (16 * h + (2 * j + b)) by ring.
  rewrite byte_by_halves by lia. unfold shuffle_bytes.
  rewrite lane_each_lane, (lane_of_lane 8 16 128 order), indices by lia.
  rewrite <- (low_bits_small 4 (2 * from + b)) at 1 by lia. rewrite low_bits_bit by easy.
  cbn [Z.ltb Z.compare Pos.compare Pos.compare_cont andb].
  rewrite low_bits_lane, low_bits_small, (lane_of_lane 8 16 128) by lia. f_equal. ring.
Qed.

Lemma lower_short v j : 0 <= j < 8 -> lane 16 (compute lower_half [v]) j = lane 16 v (8 * 0 + j).
Proof. intros inside. apply lane_low_bits; lia. Qed.

Lemma upper_short v j :
  0 <= j < 8 -> lane 16 (compute VEXTRACTI128 [v; 1]) j = lane 16 v (8 * 1 + j).
Proof. intros inside. apply (lane_of_lane 16 8 128 v 1); lia. Qed.

(** Entry [mask] lists twice the place of each set bit. *)
Lemma offsets_are mask j b : 0 <= mask < 256 -> 0 <= j < len (set_bits mask 8) -> 0 <= b < 2 ->
  0 <= item (set_bits mask 8) j < 8 /\
  Z.lor (lane 8 (item SET_BIT_OFFSETS mask) j) b = 2 * item (set_bits mask 8) j + b.
Proof.
  intros byte inside which. rewrite <- Z.leb_le, <- Z.ltb_lt, <- Z.eqb_eq, <- !andb_true_iff.
  for_all b which. for_all j inside. for_all mask byte. by_running.
Qed.

Local Opaque compute splat16.

(** * The kernel *)

Lemma marks_byte mask s first : marks mask s first 0 8 -> 0 <= mask < 256.
Proof.
  intros bits. replace mask with (low_bits 8 mask); [now apply (low_bits_range 8) |].
  bit_by_bit. rewrite bits by assumption. compare.
Qed.

(** Half [h] is moved by the table's entry for its mask. *)
Lemma half_accepted v order h mask s first j :
  0 <= h < 2 -> lanes_are 16 v (candidate s) first -> marks mask s (first + 8 * h) 0 8 ->
  (forall j b, 0 <= j < 8 -> 0 <= b < 2 ->
     lane 8 order (16 * h + (2 * j + b)) = Z.lor (lane 8 (item SET_BIT_OFFSETS mask) j) b) ->
  0 <= j < len (accepted_of s (first + 8 * h) 8) ->
  lane 16 (compute VPSHUFB_256 [v; order]) (8 * h + j) = item (accepted_of s (first + 8 * h) 8) j.
Proof.
  intros half candidates bits indices inside.
  assert (few : j < 8) by (pose proof (accepted_of_few s (first + 8 * h) 8); lia).
  assert (picked : map (fun i => lane 16 v (8 * h + i)) (set_bits mask 8) =
                   accepted_of s (first + 8 * h) 8).
  { rewrite (marked _ _ _ _ _ _ _ bits), Z.add_0_r; [easy .. |]. intros i below.
    now rewrite candidates, Z.add_assoc by lia. }
  rewrite <- picked in *. rewrite len_of_map in inside.
  pose proof (fun b => offsets_are mask j b (marks_byte _ _ _ bits) inside) as entry.
  rewrite item_of_map by assumption. apply shuffled_short; [lia | lia | now apply (entry 0) |].
  intros b which. rewrite indices by lia. now apply entry.
Qed.

Theorem accept_appends ways slots w count bytes so_far s first :
  len slots = 272 * ways -> 0 <= w < ways -> ways <= 4 ->
  slot_holds so_far (slice slots (272 * w) 256) count ->
  lanes_are 16 (twelve_bits bytes) (candidate s) first ->
  let (slots', count') := three_accept slots w count bytes in
  len slots' = 272 * ways /\
  slot_holds (so_far ++ accepted_of s first 16) (slice slots' (272 * w) 256) count' /\
  forall other, 0 <= other < ways -> other <> w ->
    slice slots' (272 * other) 256 = slice slots (272 * other) 256.
Proof.
  intros size inside few holds. pose proof (slot_count _ _ _ holds) as counted.
  cbv beta zeta delta [three_accept SLOT N]. fold (twelve_bits bytes).
  generalize (twelve_bits bytes). intros v candidates. set (bits := compute MOVEMASK_32u8 _).
  assert (small : forall i, 0 <= i < 16 -> lane 16 v i < 32768).
  { intros i below. rewrite candidates by assumption.
    pose proof (candidate_range s (first + i)). lia. }
  assert (lower : marks (low_bits 8 bits) s (first + 8 * 0) 0 8).
  { intros i some. rewrite low_bits_bit by easy. destruct (Z.leb_spec 0 i); [| lia].
    destruct (Z.ltb_spec i 8); [cbn [andb] | reflexivity].
    rewrite <- Z.add_assoc, <- candidates by lia. apply (below_q_bit v 0 0); try apply small; lia. }
  assert (upper : marks (Z.shiftr bits 24) s (first + 8 * 1) 0 8).
  { intros i some. rewrite Z.shiftr_spec by easy. destruct (Z.leb_spec 0 i); [| lia].
    destruct (Z.ltb_spec i 8); [cbn [andb] | apply movemask_high; lia].
    replace (i + 24) with (16 * 1 + (8 * 1 + i)) by ring.
    rewrite <- Z.add_assoc, <- candidates by lia. apply below_q_bit; try apply small; lia. }
  clearbody bits. clear small.
  rewrite (marked_count _ _ _ _ _ lower), (marked_count _ _ _ _ _ upper) by easy.
  rewrite !(Z.add_0_r (_ + _)). change (8 - 0) with 8. set (order := compute VPOR_256 _).
  pose proof (fun j => half_accepted v order 0 _ s first j ltac:(easy) candidates lower
    (fun j b => order_byte _ _ 0 j b ltac:(easy))) as front.
  pose proof (fun j => half_accepted v order 1 _ s first j ltac:(easy) candidates upper
    (fun j b => order_byte _ _ 1 j b ltac:(easy))) as back.
  replace (accepted_of s first 16)
    with (accepted_of s (first + 8 * 0) 8 ++ accepted_of s (first + 8 * 1) 8)
    by (rewrite Z.add_0_r; symmetry; now apply (accepted_of_more s first 8 8)).
  pose proof (accepted_of_few s (first + 8 * 0) 8 ltac:(easy)) as front_few.
  pose proof (accepted_of_few s (first + 8 * 1) 8 ltac:(easy)) as back_few.
  revert front back front_few back_few. clear candidates lower upper.
  generalize (accepted_of s (first + 8 * 0) 8) (accepted_of s (first + 8 * 1) 8)
    (compute VPSHUFB_256 [v; order]).
  clear order. intros low high moved front back front_few back_few.
  rewrite (low_bits_small 64 (count + len low)), (low_bits_small 64 (count + len low + _)),
    !(low_bits_small 64 (_ * _)), !(low_bits_small 64) by lia.
  set (once := with_word_at 2 slots _ _ _). set (twice := with_word_at 2 once _ _ _).
  assert (size' : len once = len slots) by (apply (len_with_word_at 16 (272 * w + count) 8); lia).
  assert (size'' : len twice = len once)
    by (apply (len_with_word_at 16 (272 * w + count + len low) 8); lia).
  pose proof (item_with_word_at 16 (272 * w + count) 8 2 slots) as first_store.
  pose proof (item_with_word_at 16 (272 * w + count + len low) 8 2 once) as second_store.
  split; [congruence | split].
  - replace (if 256 <? _ then _ else _) with (Z.min 256 (count + len (low ++ high)))
      by (rewrite len_app; compare).
    apply (slot_extended _ _ _ _ _ holds). rewrite len_app. intros i placed below.
    rewrite !item_slice by lia. unfold twice. rewrite second_store by lia.
    unfold once. rewrite first_store by lia. clear first_store second_store size' size'' twice once.
    destruct (Z.ltb_spec i count); [compare |]. rewrite item_of_app by lia.
    destruct (Z.ltb_spec (i - count) (len low)).
    + rewrite <- front by lia. compare. rewrite lower_short by lia. f_equal. lia.
    + rewrite <- back by lia. compare; rewrite upper_short by lia; f_equal; lia.
  - intros other placed apart. apply (same_items 256); [apply len_slice; lia .. |].
    intros i below. rewrite !item_slice by lia. unfold twice. rewrite second_store by lia.
    unfold once. rewrite first_store by lia. compare.
Qed.
