(** Defines the stream of bytes that a sponge gives, and the candidates in it that are accepted.
    Proves that the specification's SampleNTT gives the first 256 of those, if there are so many. *)

From Tacit Require Export Code.Spec.Sampling Code.Spec.Expansion.
From Tacit Require Export Code.Equal.Sha3 Code.Equal.Filling Code.Equal.Yielding.

(** A loop each round of which raises [k], and which stops by the time that [k] is [limit]. *)
Lemma yields_while {T} (P : Z -> T -> Prop) limit test (body : nat -> T -> T) state :
  P 0 state ->
  (forall k s, 0 <= k -> P k s -> test s = true ->
     k < limit /\ yields (fun fuel => body fuel s) (P (k + 1))) ->
  yields (fun fuel => while fuel test (body fuel) state)
    (fun s => exists k, 0 <= k /\ P k s /\ test s = false).
Proof.
  intros first step.
  enough (ends : forall k s, 0 <= k -> P k s -> exists last,
    (exists k, 0 <= k /\ P k last /\ test last = false) /\ ultimately (fun fuel =>
      forall more, (fuel <= more)%nat -> while fuel test (body more) s = last)).
  { destruct (ends 0 state) as (last & final & stable); [easy .. |]. exists last.
    split; [assumption |]. apply (ultimately_so _ _ stable). auto. }
  intros k. induction k as [k IH] using (induction_ltof1 _ (fun k => Z.to_nat (limit - k))).
  intros s positive holds. destruct (test s) eqn:goes_on.
  - destruct (step k s positive holds goes_on) as (below & t & next & enough & stable).
    destruct (IH (k + 1)) with (s := t) as (last & final & longer & later);
      [unfold ltof; lia | lia | assumption |].
    exists last. split; [assumption |]. exists (S (enough + longer)).
    intros [| fuel] large more larger; [lia |]. with_strategy transparent [while] cbn [while].
    rewrite goes_on, stable by lia. apply later; lia.
  - exists s. split; [now exists k |]. apply ultimately_always. intros [| fuel] more _; [easy |].
    with_strategy transparent [while] cbn [while]. now rewrite goes_on.
Qed.

(** * Arrays that hold the start of a list *)

Definition offered (x : Z) (l : list Z) : list Z := if x <? q then l ++ [x] else l.

Lemma len_offered x l : len (offered x l) = len l + Z.b2z (x <? q).
Proof. unfold offered. destruct (x <? q); [apply len_app | symmetry; apply Z.add_0_r]. Qed.

Lemma item_app_left a b i : 0 <= i < len a -> item (a ++ b) i = item a i.
Proof. unfold len. intros inside. apply (app_nth1 a b 0 (n := Z.to_nat i)). lia. Qed.

(** [a] has [size] elements, and starts as [l] does, up to the 256th. *)
Definition keeps (size : Z) (l a : list Z) : Prop :=
  len a = size /\ forall i, 0 <= i < 256 -> i < len l -> item a i = item l i.

Lemma keeps_nothing size : 0 <= size -> keeps size [] (filled size 0).
Proof. split; [now apply len_filled | change (len []) with 0; lia]. Qed.

Lemma keeps_full size l a x : keeps size l a -> 256 <= len l -> keeps size (offered x l) a.
Proof.
  intros [total same] full. split; [assumption |]. intros i inside _. unfold offered.
  destruct (x <? q); rewrite ?item_app_left; try apply same; lia.
Qed.

(** A candidate may be stored even if it is rejected. *)
Lemma keeps_stored size l a x :
  keeps size l a -> len l < size -> keeps size (offered x l) (update a (len l) x).
Proof.
  intros [total same] room. split; [now rewrite len_update |]. intros i inside.
  pose proof (len_nonnegative l) as some. rewrite len_offered, item_update by lia. unfold offered.
  destruct (x <? q), (Z.eqb_spec i (len l)) as [-> |]; cbn [Z.b2z]; intros below.
  - symmetry. change (nth (Z.to_nat (Z.of_nat (length l))) (l ++ [x]) 0 = x).
    rewrite Nat2Z.id. apply nth_middle.
  - rewrite item_app_left; [apply same |]; lia.
  - lia.
  - apply same; lia.
Qed.

(** What Algorithm 7 does with a candidate. *)
Lemma keeps_tested l a j x : keeps 256 l a -> j = Z.min 256 (len l) ->
  let next := if (x <? Q) && (j <? N) then (update a j x, j + 1) else (a, j) in
  keeps 256 (offered x l) (fst next) /\ snd next = Z.min 256 (len (offered x l)).
Proof.
  intros kept count. cbv zeta. rewrite len_offered. change Q with q. unfold N.
  destruct (x <? q) eqn:passes; [destruct (Z.ltb_spec j 256) |]; cbn [andb fst snd Z.b2z].
  all: split; [| lia].
  - replace j with (len l) by lia. apply keeps_stored; [assumption | lia].
  - apply keeps_full; [assumption | lia].
  - unfold offered. now rewrite passes.
Qed.

(** * Twelve bits at a time *)

Lemma from_two_bytes a : len a = 2 -> 0 <= item a 0 < 256 -> 0 <= item a 1 < 256 ->
  from_digits 8 a = item a 0 + 256 * item a 1.
Proof.
  destruct a as [| x [| y [| z a]]]; try (unfold len; cbn [length]; lia).
  rewrite item_first, item_second. intros _ low high. cbn [from_digits fold_right].
  rewrite Z.shiftl_0_l, Z.lor_0_r, (low_bits_mod 8 y), Z.mod_small by lia.
  assert (apart : Z.land (low_bits 8 x) (Z.shiftl y 8) = 0).
  { apply Z.bits_inj'. intros k positive. rewrite Z.land_spec, low_bits_spec, Z.bits_0 by lia.
    destruct (Z.ltb_spec k 8); [rewrite Z.shiftl_spec_low, andb_false_r |]; easy. }
  rewrite <- Z.lxor_lor, <- Z.add_nocarry_lxor by assumption.
  rewrite low_bits_mod, Z.mod_small, Z.shiftl_mul_pow2; lia.
Qed.

Lemma packed_pair a k : (forall j, 0 <= j < 3 -> 0 <= item a (3 * k + j) < 256) ->
  packed a 12 (2 * k) = (item a (3 * k + 0) + 256 * item a (3 * k + 1)) mod 4096 /\
  packed a 12 (2 * k + 1) = (item a (3 * k + 1) + 256 * item a (3 * k + 2)) / 16.
Proof.
  intros small.
  assert (bits : forall j t, 0 <= j < 2 -> 0 <= t < 16 ->
    Z.testbit (item a (3 * k + j) + 256 * item a (3 * k + (j + 1))) t =
    bit_at a (8 * (3 * k + j) + t)).
  { intros j t inside below.
    pose proof (from_two_bytes [item a (3 * k + j); item a (3 * k + (j + 1))] eq_refl) as word.
    rewrite item_first, item_second in word.
    rewrite <- word, from_digits_spec by (try apply small; lia). unfold bit_at.
    f_equal; [| divisions]. assert (t / 8 = 0 \/ t / 8 = 1) as [which | which] by divisions.
    all: rewrite which, ?item_first, ?item_second; f_equal; divisions. }
  pose proof (small 1) as middle. pose proof (small 2) as last.
  split; (apply (same_low_bits 12); [lia | now apply packed_range | divisions |]).
  all: intros t below; rewrite packed_bit by assumption.
  - rewrite (Z.mod_pow2_bits_low _ 12), (bits 0) by lia. f_equal. lia.
  - rewrite (Z.div_pow2_bits _ 4), (bits 1) by lia. f_equal. lia.
Qed.

(** * The stream *)

Section Stream.
  Variable fresh : Sponge.

  (** The sponge once it has given [n] bytes, and the byte that it gives next. *)
  Definition drained (n : Z) : Sponge := for_each 0 n (fun _ s =>
    let s := made_room s in Build_Sponge (Sponge_state s) (Sponge_rate s) (Sponge_position s + 1))
    fresh.
  Definition stream_byte (n : Z) : Z :=
    let s := made_room (drained n) in sponge_byte s (Sponge_position s).

  Lemma stream_byte_range n : 0 <= stream_byte n < 256.
  Proof.
    unfold stream_byte, sponge_byte. rewrite low_bits_mod by lia. now apply Z.mod_pos_bound.
  Qed.

  Lemma squeeze_drained n count output : 0 <= n -> len output = count ->
    sponge_squeeze (drained n) output =
    (drained (n + count), tabulate count (fun i => stream_byte (n + i))).
  Proof.
    intros positive size. with_strategy transparent [sponge_squeeze] unfold sponge_squeeze.
    rewrite size. set (loop := for_each _ _ _ _).
    pose (P i (state : Sponge * list Z) := fst state = drained (n + i) /\
      settled (fun k x => x = stream_byte (n + k)) count i (snd state)).
    enough (P count loop) as [<- <-%settled_table] by now destruct loop.
    apply (for_each_invariant P); [rewrite <- size; apply len_nonnegative | |].
    - split; [now rewrite Z.add_0_r | split; [assumption | lia]].
    - intros i [s a] inside [same [total earlier]]. cbn [fst snd] in *. subst s. split.
      + rewrite Z.add_assoc. symmetry. unfold drained. now rewrite for_each_succ by lia.
      + cbn [snd]. split; [now rewrite len_update |]. intros k below. rewrite item_update by lia.
        destruct (Z.eqb_spec k i) as [-> |]; [reflexivity | apply earlier; lia].
  Qed.

  (** d₁ and d₂ in round [k] of Algorithm 7. *)
  Definition first_candidate k :=
    (stream_byte (3 * k + 0) + 256 * stream_byte (3 * k + 1)) mod 4096.
  Definition second_candidate k :=
    (stream_byte (3 * k + 1) + 256 * stream_byte (3 * k + 2)) / 16.

  Definition accepted (rounds : Z) : list Z :=
    for_each 0 rounds (fun k l => offered (second_candidate k) (offered (first_candidate k) l)) [].

  Lemma accepted_succ k : 0 <= k ->
    accepted (k + 1) = offered (second_candidate k) (offered (first_candidate k) (accepted k)).
  Proof. intros positive. unfold accepted. now rewrite for_each_succ. Qed.

  Lemma accepted_grows k later :
    0 <= k <= later -> exists rest, accepted later = accepted k ++ rest.
  Proof.
    intros ordered. rewrite <- (Zplus_minus k later). pattern (later - k).
    apply count_up; [lia | exists []; now rewrite Z.add_0_r, app_nil_r |].
    intros i inside [rest IH]. rewrite Z.add_assoc, accepted_succ, IH by lia. unfold offered.
    destruct (_ <? q), (_ <? q); rewrite <- ?app_assoc; eauto.
  Qed.

  Lemma accepted_is_filter count : 0 <= count ->
    accepted count = filter (fun x => x <? q)
      (tabulate (2 * count) (packed (snd (sponge_squeeze fresh (blank (3 * count)))) 12)).
  Proof.
    intros positive. change fresh with (drained 0) at 1.
    rewrite (squeeze_drained 0 (3 * count)) by (try apply len_filled; lia). cbn [snd].
    set (a := tabulate (3 * count) _). pattern count. apply count_up; [assumption | reflexivity |].
    intros k inside IH. replace (2 * (k + 1)) with (2 * k + 1 + 1) by ring.
    rewrite accepted_succ, !tabulate_succ, !filter_app, <- IH by lia.
    destruct (packed_pair a k) as [-> ->]; unfold a.
    - intros j below. rewrite item_tabulate by lia. apply stream_byte_range.
    - rewrite !item_tabulate, !Z.add_0_l by lia. fold (first_candidate k) (second_candidate k).
      unfold offered. cbn [filter].
      destruct (first_candidate k <? q), (second_candidate k <? q); now rewrite ?app_nil_r.
  Qed.

  Variables (count : Z) (positive : 0 <= count) (suffices : 256 <= len (accepted count)).

  Lemma short_of_count k : len (accepted k) < 256 -> k < count.
  Proof.
    intros short. apply Z.nle_gt. intros beyond. destruct (accepted_grows count k) as [rest more].
    - lia.
    - rewrite more, len_app in short. pose proof (len_nonnegative rest). lia.
  Qed.

  (** It makes no difference in which round sampling stops. *)
  Lemma kept_at_last size k a : 0 <= k -> 256 <= size -> 256 <= len (accepted k) ->
    keeps size (accepted k) a -> slice (accepted count) 0 256 = slice a 0 256.
  Proof.
    intros some room full [total same]. apply (same_items 256); [apply len_slice; lia .. |].
    intros i inside. rewrite !item_slice, Z.add_0_l, same by lia.
    destruct (Z.le_ge_cases k count).
    - destruct (accepted_grows k count) as [rest ->]; rewrite ?item_app_left; lia.
    - destruct (accepted_grows count k) as [rest ->]; rewrite ?item_app_left; lia.
  Qed.
End Stream.

Global Opaque drained stream_byte accepted.

(** * Algorithm 7 *)

Lemma sample_ntt_yields rho column row count (xof := functions_xof rho column row) :
  0 <= count -> 256 <= len (accepted xof count) ->
  yields (fun fuel => sampling_sample_ntt fuel rho column row)
    (eq (slice (accepted xof count) 0 256)).
Proof.
  intros positive suffices.
  with_strategy transparent [sampling_sample_ntt] cbv beta delta [sampling_sample_ntt].
  fold xof. clearbody xof. first_call.
  - apply (yields_while (fun k '(ctx, a, j) => ctx = drained xof (3 * k) /\
      keeps 256 (accepted xof k) a /\ j = Z.min 256 (len (accepted xof k))) count _ (fun _ => _)).
    { split; [reflexivity | split; [now apply keeps_nothing | reflexivity]]. }
    intros k [[ctx a] j] some (-> & kept & so_far) goes_on.
    assert (short : j < 256) by now apply Z.ltb_lt.
    split; [apply (short_of_count xof count positive suffices); lia |]. apply yields_value.
    cbv zeta. rewrite (squeeze_drained xof (3 * k) 3), !item_tabulate, accepted_succ by easy || lia.
    pose proof (stream_byte_range xof (3 * k + 0)) as low.
    replace (_ + 256 * (_ mod 16)) with (first_candidate xof k)
      by (unfold first_candidate; clear - low; divisions).
    replace (_ / 16 + _) with (second_candidate xof k)
      by (unfold second_candidate; clear; divisions).
    pose proof (keeps_tested _ _ _ (first_candidate xof k) kept so_far) as half. cbv zeta in half.
    rewrite goes_on, andb_true_r in half. destruct (if _ <? Q then _ else _) as [a' j'].
    pose proof (keeps_tested _ _ _ (second_candidate xof k) (proj1 half) (proj2 half)) as whole.
    cbv zeta in whole. cbn [fst snd] in whole. destruct (if _ && _ then _ else _) as [a'' j''].
    split; [f_equal; ring | exact whole].
  - intros [[ctx a] j] (k & some & (_ & kept & so_far) & ended%Z.ltb_ge). last_value.
    rewrite <- (slice_whole a 256 (proj1 kept)). unfold N in ended.
    apply (kept_at_last xof count positive suffices 256 k); assumption || lia.
Qed.

Theorem sample_ntt_is_first_accepted rho column row count :
  let below_q := filter (fun x => x <? q) (candidates rho column row count) in
  0 <= count -> 256 <= len below_q ->
  ultimately (fun fuel => sampling_sample_ntt fuel rho column row = slice below_q 0 256).
Proof.
  unfold candidates. intros positive. rewrite <- accepted_is_filter by assumption. intros suffices.
  now destruct (sample_ntt_yields rho column row count positive suffices) as (a & <- & stable).
Qed.
