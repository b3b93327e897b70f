(** Proves what the two kernels that parse blocks share: the lanes that a mask picks are the
    accepted candidates, and a slot stays right when they are appended to it. *)

From Tacit Require Export Code.Vector.Sampling Code.Vector.Tracing.

(** * Candidates *)

Definition candidate (s : list Z) : Z -> Z := packed (state_bytes 168 s) 12.

(** Those that are accepted, of [count] candidates from [first] on. *)
Definition accepted_of (s : list Z) (first count : Z) : list Z :=
  below_q (tabulate count (fun j => candidate s (first + j))).

Lemma candidate_range s i : 0 <= candidate s i < 4096.
Proof. now apply (packed_range _ 12). Qed.

Lemma accepted_of_succ s first n : 0 <= n ->
  accepted_of s first (n + 1) = accepted_of s first n ++ below_q [candidate s (first + n)].
Proof. intros some. unfold accepted_of, below_q. now rewrite tabulate_succ, filter_app. Qed.

Lemma accepted_of_none s first n : n <= 0 -> accepted_of s first n = [].
Proof. now destruct n. Qed.

Lemma accepted_of_more s first n m : 0 <= n -> 0 <= m ->
  accepted_of s first (n + m) = accepted_of s first n ++ accepted_of s (first + n) m.
Proof.
  intros some more. pattern m. apply count_up; [assumption | |].
  - now rewrite Z.add_0_r, (accepted_of_none _ _ 0), app_nil_r.
  - intros j inside IH.
    now rewrite Z.add_assoc, !accepted_of_succ, IH, Z.add_assoc, app_assoc by lia.
Qed.

Lemma accepted_of_few s first n : 0 <= n -> 0 <= len (accepted_of s first n) <= n.
Proof.
  intros some. pattern n. apply count_up; [assumption | easy |]. intros j inside IH.
  rewrite accepted_of_succ, len_app by lia. cbn [below_q filter].
  destruct (_ <? q); [change (len [_]) with 1 | change (len []) with 0]; lia.
Qed.

Lemma accepted_of_all s : accepted_of s 0 112 = below_q (block_candidates s).
Proof. unfold accepted_of. apply f_equal, tabulate_ext. reflexivity. Qed.

(** Word [i] from [first] on of the block in way [w] is that lane of its vector. *)
Definition in_way (w i : Z) : trace :=
  from_lanes 8 8 (fun k => if k / 8 =? w then Some (8 * i + k mod 8) else None).

Lemma traces_way states w first i : len states = 25 -> 0 <= first + i < 21 ->
  traces (state_bytes 168 (way w states)) 8 (8 * first) (item states (first + i)) (in_way w i).
Proof.
  intros size inside. apply traces_lanes; [easy |]. intros k j placed.
  remember (8 * i) as offset. destruct (Z.eqb_spec (k / 8) w) as [<- |]; intros [= <-].
  subst offset. unfold state_bytes. rewrite item_tabulate by divisions. unfold state_byte.
  rewrite low_bits_lane, (lane_within 8 8 64) by lia. apply f_equal2; [| divisions].
  replace ((_ + _) / 8) with (first + i) by divisions.
  with_strategy transparent [item] unfold item, way.
  rewrite <- (lane_of_zero 64 (k / 8)) at 2. symmetry. apply (map_nth (fun v => lane 64 v _)).
Qed.

(** * Masks *)

Definition set_bits (mask n : Z) : list Z := filter (Z.testbit mask) (range 0 n).

Lemma set_bits_succ mask n : 0 <= n ->
  set_bits mask (n + 1) = set_bits mask n ++ if Z.testbit mask n then [n] else [].
Proof. intros some. unfold set_bits. now rewrite range_succ, filter_app. Qed.

Lemma popcount_is mask : compute POPCNT_64 [mask] = len (set_bits mask 64).
Proof.
  change (fold_right Z.add 0 (digits 1 64 mask) = len (set_bits mask 64)).
  rewrite digits_tabulate by easy. change (sum 64 (lane 1 mask) = len (set_bits mask 64)).
  pattern 64. apply count_up; [easy .. |]. intros i inside IH.
  rewrite sum_succ, set_bits_succ, len_app, IH by lia. f_equal. unfold lane.
  rewrite low_bits_mod, Z.mul_1_l, Z.shiftr_div_pow2, Z.pow_1_r, <- (Z.testbit_spec' mask i) by lia.
  now destruct (Z.testbit mask i).
Qed.

(** The mask has a bit for each candidate from [first + low] up to [first + high] that passes. *)
Definition marks (mask : Z) (s : list Z) (first low high : Z) : Prop :=
  forall i, 0 <= i ->
    Z.testbit mask i = (low <=? i) && (i <? high) && (candidate s (first + i) <? q).

Lemma marked mask s first low high n f : marks mask s first low high -> 0 <= low <= high ->
  high <= n -> (forall i, 0 <= i < high -> f i = candidate s (first + i)) ->
  map f (set_bits mask n) = accepted_of s (first + low) (high - low).
Proof.
  intros bits ordered wide same. rewrite <- (Z.min_r n high) by assumption.
  pattern n. apply count_up; [lia | rewrite accepted_of_none by lia; reflexivity |].
  intros i inside IH. rewrite set_bits_succ, map_app, IH, bits by lia.
  destruct (Z.leb_spec low i); [destruct (Z.ltb_spec i high) |]; cbn [andb map].
  - replace (Z.min (i + 1) high - low) with (Z.min i high - low + 1) by lia.
    rewrite accepted_of_succ by lia. replace (first + low + _) with (first + i) by lia.
    cbn [below_q filter]. destruct (_ <? q); cbn [map]; now rewrite ?same by lia.
  - rewrite app_nil_r. f_equal. lia.
  - now rewrite !accepted_of_none by lia.
Qed.

Lemma len_of_map (f : Z -> Z) a : len (map f a) = len a.
Proof. unfold len. now rewrite map_length. Qed.

Lemma marked_count mask s first low high : marks mask s first low high -> 0 <= low <= high ->
  high <= 64 -> compute POPCNT_64 [mask] = len (accepted_of s (first + low) (high - low)).
Proof.
  intros bits ordered wide. rewrite popcount_is.
  rewrite <- (marked _ _ _ _ _ 64 (fun i => candidate s (first + i)) bits) by easy.
  now rewrite len_of_map.
Qed.

Lemma item_of_map (f : Z -> Z) a i : 0 <= i < len a -> item (map f a) i = f (item a i).
Proof.
  with_strategy transparent [item] unfold item, len. intros inside.
  rewrite (nth_indep _ 0 (f 0)) by (rewrite map_length; lia). apply map_nth.
Qed.

(** * Slots *)

Lemma slot_extended so_far new slot slot' count : slot_holds so_far slot count ->
  (forall i, 0 <= i < 256 -> i < count + len new ->
     item slot' i = if i <? count then item slot i else item new (i - count)) ->
  slot_holds (so_far ++ new) slot' (Z.min 256 (count + len new)).
Proof.
  intros [counted kept] written.
  pose proof (len_nonnegative new). pose proof (len_nonnegative so_far).
  split; [rewrite len_app; lia |]. intros i inside. rewrite written, item_of_app by lia.
  compare; [apply kept | f_equal]; lia.
Qed.
