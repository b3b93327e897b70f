(** Defines the compression function of SHA-2 on words, for either width, and what code that runs
    it on several blocks must give. Proves that the specification's two functions are that one. *)

From Tacit Require Export Code.Equal.Filling Code.Vector.Lanes.
From Tacit Require Import Generated.ScheduleSpec.

(** * Sums of words *)

Definition congruent (n x y : Z) : Prop := low_bits n x = low_bits n y.

Lemma congruent_sum n x y x' y' :
  0 <= n -> congruent n x x' -> congruent n y y' -> congruent n (x + y) (x' + y').
Proof.
  unfold congruent. intros some first second.
  now rewrite <- (proj1 modular_ring), first, second, (proj1 modular_ring).
Qed.

Lemma congruent_low n x y : congruent n x y -> congruent n (low_bits n x) y.
Proof. unfold congruent. now rewrite low_bits_twice. Qed.

Lemma congruent_by n x y x' y' :
  congruent n x x' -> congruent n y y' -> x' = y' -> low_bits n x = low_bits n y.
Proof. unfold congruent. congruence. Qed.

Ltac drop_reductions :=
  lazymatch goal with
  | |- congruent _ (_ + _) _ => eapply congruent_sum; [easy | drop_reductions ..]
  | |- congruent _ (low_bits _ _) _ => apply congruent_low; drop_reductions
  | |- congruent ?n ?x _ => exact (eq_refl (low_bits n x))
  end.

(** Two sums have the same terms, however they are grouped and reduced. *)
Ltac same_sum := eapply congruent_by; [drop_reductions | drop_reductions | ring].

(** Splits on a number that [inside] puts between 0 and a small bound. *)
Ltac each_of i inside :=
  apply in_range in inside; vm_compute in inside;
  repeat (destruct inside as [inside | inside]; [subst i |]); [.. | destruct inside].

(** * Arrays of equal parts *)

Definition has_parts (size count : Z) (a : list Z) (part : Z -> list Z) : Prop :=
  len a = size * count /\ forall w, 0 <= w < count -> slice a (size * w) size = part w.

Lemma item_spliced a part start i : 0 <= start -> start + len part <= len a -> 0 <= i ->
  item (splice a start part) i =
  if (start <=? i) && (i <? start + len part) then item part (i - start) else item a i.
Proof.
  intros placed fits some. pose proof (len_nonnegative part).
  destruct (Z.ltb_spec i (start + len part)).
  - rewrite item_splice, Z.leb_antisym by lia. now destruct (i <? start).
  - rewrite andb_false_r. apply item_after_splice; lia.
Qed.

Ltac decide_tests :=
  repeat match goal with
  | |- context [?a <=? ?b] => destruct (Z.leb_spec a b)
  | |- context [?a <? ?b] => destruct (Z.ltb_spec a b)
  | |- context [?a =? ?b] => destruct (Z.eqb_spec a b)
  end; cbn [andb]; try (reflexivity || lia).

Lemma parts_same size count a f g :
  has_parts size count a f -> (forall w, 0 <= w < count -> f w = g w) -> has_parts size count a g.
Proof. intros [total each] same. split; [assumption |]. intros w inside. rewrite each; auto. Qed.

Lemma parts_written size count a f n new : has_parts size count a f -> 0 <= n < count ->
  len new = size ->
  has_parts size count (splice a (size * n) new) (fun w => if w =? n then new else f w).
Proof.
  intros [total each] inside whole. pose proof (len_nonnegative new) as some.
  assert (same : len (splice a (size * n) new) = len a) by (apply len_splice; nia).
  split; [congruence |]. intros w placed. rewrite <- each by assumption.
  destruct (Z.eqb_spec w n) as [-> | other].
  all: apply (same_items size); try assumption; try (apply len_slice; nia).
  all: intros i below; rewrite !item_slice, item_spliced by nia; decide_tests; try nia.
  f_equal. lia.
Qed.

Lemma len_part size count a f w : has_parts size count a f -> 0 <= size -> 0 <= w < count ->
  len (f w) = size.
Proof. intros [total each] some inside. rewrite <- each by assumption. apply len_slice; nia. Qed.

(** * The compression function (FIPS 180-4, 6.2.2 and 6.4.2) *)

Record family := {
  word_bits : Z; round_count : Z; constants : list Z;
  sigma0 : Z -> Z; sigma1 : Z -> Z; big_sigma0 : Z -> Z; big_sigma1 : Z -> Z }.

Definition narrow := Build_family 32 64 K
  sha256_sigma0 sha256_sigma1 sha256_big_sigma0 sha256_big_sigma1.
Definition broad := Build_family 64 80 SHA384_K
  sha384_sigma0 sha384_sigma1 sha384_big_sigma0 sha384_big_sigma1.

Definition choice (x y z : Z) : Z := Z.lxor (Z.land x y) (Z.ldiff z x).
Definition majority (x y z : Z) : Z := Z.lxor (Z.lxor (Z.land x y) (Z.land x z)) (Z.land y z).

Section Family.
  Variable F : family.
  Notation low := (low_bits (word_bits F)).
  Notation is_word x := (0 <= x < 2 ^ word_bits F).

  Definition is_schedule (block : list Z) (W : Z -> Z) : Prop :=
    (forall t, 0 <= t < 16 -> W t = item block t /\ is_word (W t)) /\
    forall t, 16 <= t < round_count F ->
      W t = low (sigma1 F (W (t - 2)) + W (t - 7) + sigma0 F (W (t - 15)) + W (t - 16)).

  (** The working variables a to h are [v 0] to [v 7], and [sum] is K(t) + W(t). *)
  Definition round (sum : Z) (v : Z -> Z) (j : Z) : Z :=
    let t1 := v 7 + big_sigma1 F (v 4) + choice (v 4) (v 5) (v 6) + sum in
    match j with
    | 0 => low (t1 + (big_sigma0 F (v 0) + majority (v 0) (v 1) (v 2)))
    | 4 => low (v 3 + t1)
    | 1 => v 0 | 2 => v 1 | 3 => v 2 | 5 => v 4 | 6 => v 5 | _ => v 6
    end.

  Definition working (h : list Z) (W : Z -> Z) (n : Z) : Z -> Z :=
    for_each 0 n (fun t => round (item (constants F) t + W t)) (item h).

  Definition next_value (h : list Z) (W : Z -> Z) : list Z :=
    tabulate 8 (fun j => low (item h j + working h W (round_count F) j)).

  (** Word [j] of a chain is word [order j] of its hash value. *)
  Definition runs_ways (order : Z -> Z) (count : Z) (rounds : list Z -> list Z -> list Z) : Prop :=
    forall chains blocks (h : Z -> list Z) (W : Z -> Z -> Z),
      has_parts 8 count chains (fun w => tabulate 8 (fun j => item (h w) (order j))) ->
      len blocks = 16 * count ->
      (forall w, 0 <= w < count ->
         array_of 8 (2 ^ word_bits F) (h w) /\ is_schedule (slice blocks (16 * w) 16) (W w)) ->
      has_parts 8 count (rounds chains blocks)
        (fun w => tabulate 8 (fun j => item (next_value (h w) (W w)) (order j))).

  Lemma working_succ h W t : 0 <= t ->
    working h W (t + 1) = round (item (constants F) t + W t) (working h W t).
  Proof. intros some. unfold working. now rewrite for_each_succ. Qed.

  Hypotheses (wide : 0 <= word_bits F) (long : 16 <= round_count F).

  Lemma next_value_words h W : array_of 8 (2 ^ word_bits F) (next_value h W).
  Proof. apply array_tabulate; [easy |]. intros j _. now apply low_bits_range. Qed.

  Lemma working_words h W n : array_of 8 (2 ^ word_bits F) h -> 0 <= n ->
    forall j, 0 <= j < 8 -> is_word (working h W n j).
  Proof.
    intros first some. pattern n.
    apply count_up; [assumption | exact (fun j => array_item _ _ h j first) |].
    intros t inside IH j below. rewrite working_succ by lia.
    each_of j below; now apply low_bits_range || apply IH.
  Qed.

  (** * The loops of the specification *)

  Lemma schedule_loop block first word :
    len first = round_count F ->
    (forall t, 0 <= t < 16 -> word t = item block t /\ is_word (item block t)) ->
    is_schedule block (item (for_each 16 (round_count F) (fun t w => update w t
      (low (low (low (sigma1 F (item w (t - 2)) + item w (t - 7)) + sigma0 F (item w (t - 15))) +
            item w (t - 16))))
      (for_each 0 16 (fun t w => update w t (word t)) first))).
  Proof.
    intros size loaded. set (start := for_each 0 16 _ _).
    assert (begun : settled (fun t x => x = word t) (round_count F) 16 start).
    { apply (settled_by_updates _ _ 0 0 16); [lia .. | split; [assumption | lia] | reflexivity]. }
    clearbody start. set (last := for_each _ _ _ _).
    pose (P n w := settled (fun t x => x = word t) (round_count F) 16 w /\
      forall t, 16 <= t < n -> item w t = low (sigma1 F (item w (t - 2)) + item w (t - 7) +
                                               sigma0 F (item w (t - 15)) + item w (t - 16))).
    enough (P (round_count F) last) as [[_ kept] later].
    { split; [| assumption]. intros t inside. rewrite kept by assumption.
      now destruct (loaded t inside) as [-> ?]. }
    apply (for_each_between P); [assumption | split; [assumption | lia] |]. clear last.
    intros n w inside [[total kept] IH]. split; [split; [now rewrite len_update |] |].
    all: intros t below; rewrite !item_update by lia.
    - destruct (Z.eqb_spec t n); [lia | auto].
    - rewrite !(proj2 (Z.eqb_neq (t - _) n)) by lia.
      destruct (Z.eqb_spec t n) as [-> |]; [same_sum | apply IH; lia].
  Qed.

  Lemma rounds_loop value W : array_of 8 (2 ^ word_bits F) value ->
    let variables v := (v 7, v 6, v 5, v 4, v 3, v 2, v 1, v 0) in
    for_each 0 (round_count F) (fun t '(h, g, f, e, d, c, b, a) =>
      let t1 := low (low (low (low (h + big_sigma1 F e) +
        Z.lxor (Z.land e f) (Z.land (Z.ones (word_bits F) - e) g)) + item (constants F) t) + W t) in
      (g, f, e, low (d + t1), c, b, a, low (t1 + low (big_sigma0 F a + majority a b c))))
      (variables (item value)) = variables (working value W (round_count F)).
  Proof.
    intros first. cbv beta zeta. set (body := fun t '(_, _) => _).
    apply (for_each_invariant (fun n s => let v := working value W n in
      s = (v 7, v 6, v 5, v 4, v 3, v 2, v 1, v 0))); [lia | reflexivity |].
    intros t s inside ->. cbv zeta. rewrite working_succ by lia.
    pose proof (working_words value W t first (proj1 inside)) as words. revert words.
    generalize (working value W t). intros v words. cbv beta iota zeta delta [body round choice].
    replace (Z.land (_ - v 4) (v 6)) with (Z.ldiff (v 6) (v 4)).
    { repeat apply (f_equal2 pair); same_sum || reflexivity. }
    rewrite <- (low_bits_small _ (v 4) wide), <- (low_bits_small _ (v 6) wide) by now apply words.
    rewrite Z.sub_nocarry_ldiff; apply Z.bits_inj'; intros k some; unfold low_bits.
    all: rewrite ?Z.bits_0; repeat rewrite ?Z.ldiff_spec, ?Z.land_spec.
    all: now destruct (Z.testbit (v 4) k), (Z.testbit (v 6) k), (Z.testbit (Z.ones _) k).
  Qed.
End Family.

(** * The specification *)

(** [x] is word [t] of the bytes [f], which has [size] of them, the first highest. *)
Definition spells (size : Z) (f : Z -> Z) (t x : Z) : Prop :=
  0 <= x < 2 ^ (8 * size) /\ forall b, 0 <= b < size -> lane 8 x (size - 1 - b) = f (size * t + b).

Definition steps_as (F : family) (size : Z) (step : list Z -> list Z -> list Z) : Prop :=
  forall h block words, array_of 8 (2 ^ word_bits F) h ->
    (forall t, 0 <= t < 16 -> spells size (item block) t (item words t)) ->
    exists W, is_schedule F words W /\ step h block = next_value F h W.

Lemma added_variables {C} (build : list Z -> C) (value : C -> list Z) n h v :
  (forall a, value (build a) = a) -> len h = 8 ->
  value (for_each 0 8 (fun i c => build (update (value c) i (low_bits n (item (value c) i +
    item [v 0; v 1; v 2; v 3; v 4; v 5; v 6; v 7] i)))) (build h)) =
  tabulate 8 (fun j => low_bits n (item h j + v j)).
Proof.
  intros inverse size. change [v 0; v 1; v 2; v 3; v 4; v 5; v 6; v 7] with (tabulate 8 v).
  rewrite <- (fill_by 0 8 (fun i a => update a i (low_bits n (item a i + v i)))
    (fun j => low_bits n (item h j + v j)) h size).
  - apply (for_each_related (fun c a => value c = a)); [apply inverse |].
    intros i c a inside ->. now rewrite inverse, item_tabulate.
  - intros i a _ _ untouched. with_strategy transparent [item] unfold item. now rewrite untouched.
Qed.

(** Follows either function of the specification, given its schedule. *)
Ltac follow_rounds F build value h valid :=
  let loop := fresh "loop" in
  lazymatch goal with |- _ = next_value _ _ ?W =>
    set (loop := for_each 0 _ (fun _ '(_, _) => _) _);
    rewrite (rounds_loop F ltac:(easy) ltac:(easy) h W valid : loop = _);
    exact (added_variables build value _ h _ (fun _ => eq_refl) (proj1 valid))
  end.

Theorem narrow_steps :
  steps_as narrow 4 (fun h block => Chain256_hash (chain256_compress (Build_Chain256 h) block)).
Proof.
  intros h block words valid spelled. cbv beta zeta delta [chain256_compress].
  set (w := for_each 16 _ _ _). exists (item w). split.
  - apply (schedule_loop narrow); [easy .. |]. clear w. intros t inside.
    destruct (spelled t inside) as [small each]. split; [| assumption].
    rewrite !item_slice, <- !each by lia. apply (low_bits_small 32) in small; [| easy].
    rewrite <- small at 5. generalize (item words t). clear. intros x. unfold lane. bit_by_bit.
  - clearbody w. follow_rounds narrow Build_Chain256 Chain256_hash h valid.
Qed.

Theorem broad_steps :
  steps_as broad 8 (fun h block => Chain384_hash (chain384_compress (Build_Chain384 h) block)).
Proof.
  intros h block words valid spelled. cbv beta zeta delta [chain384_compress].
  set (w := for_each 16 _ _ _). exists (item w). split.
  - apply (schedule_loop broad); [easy .. |]. clear w. intros t inside.
    destruct (spelled t inside) as [small each]. split; [| assumption].
    rewrite <- (low_bits_small 64 (item words t)) by easy. revert each.
    generalize (item words t). clear. intros x each.
    transitivity (low_bits 64 (Z.shiftl (Z.shiftr x (64 - 8 * 8)) (64 - 8 * 8))); [| reflexivity].
    apply (for_each_invariant (fun n y =>
      y = low_bits 64 (Z.shiftl (Z.shiftr x (64 - 8 * n)) (64 - 8 * n)))); [easy | bit_by_bit |].
    intros n y inside ->. rewrite <- each by assumption. clear each. unfold lane. bit_by_bit.
  - clearbody w. follow_rounds broad Build_Chain384 Chain384_hash h valid.
Qed.

Global Opaque working next_value.
