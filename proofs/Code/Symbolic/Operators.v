(** The IR's operators on linear forms: [calculate_sound]. A comparison splits the path. What is not
    linear is left to the ranges of Safety/Ranges.v. *)

From Tacit Require Export Code.Symbolic.Paths.

(** [None] is a number that the checker does not keep track of. *)
Notation tracked := (option linear).

Definition stands (a : tracked) (z : Z) (v : valuation) : Prop :=
  match a with Some a => eval v a = z | None => True end.

Definition some_number (r : range) : search tracked :=
  match r with
  | Between low high =>
      a <~ fresh ;; suppose (fixed low) a ;;; suppose a (fixed high) ;;; yield (Some a)
  | Any => yield None
  end.

Definition at_most (a b : linear) : search bool :=
  both (suppose a b ;;; yield true) (suppose (after b) a ;;; yield false).

Definition equal (a b : linear) : search bool :=
  below <~ at_most a b ;; if below then at_most b a else yield false.

Definition truth (f : bool -> bool) (test : search bool) : search tracked :=
  holds <~ test ;; yield (Some (fixed (Z.b2z (f holds)))).

Definition is_zero (a : tracked) : search bool :=
  match a with Some a => equal a (fixed 0) | None => both (yield true) (yield false) end.

(** Rounded down. *)
Definition quotient (a : linear) (d : Z) : search linear :=
  insist "a division by zero" (0 <? d) ;;; q <~ fresh ;;
  suppose (times d q) a ;;; suppose (after a) (times d (after q)) ;;; yield q.

(** Rounded towards zero, as in C. *)
Definition truncated (a : linear) (d : Z) : search linear :=
  demand "a negative dividend" (fixed 0) a ;;; quotient a d.

(** How many elements of [stride] cells there are in so many cells. *)
Definition elements (cells : linear) (stride : Z) : search linear :=
  match as_number cells with
  | Some n => yield (fixed (n / stride))
  | None => if stride =? 1 then yield cells else quotient cells stride
  end.

(** A mask leaves no more than there was. *)
Definition masked (a : linear) : search tracked :=
  known <~ recollect ;;
  if entailed known (fixed 0) a
  then c <~ fresh ;; suppose (fixed 0) c ;;; suppose c a ;;; yield (Some c)
  else yield None.

Definition as_range (a : tracked) : range :=
  match (a <-? a ;; as_number a) with Some z => exactly z | None => Any end.

Definition in_range (known : list linear) (r : range) (a : linear) : bool :=
  match r with
  | Between low high => entailed known (fixed low) a && entailed known a (fixed high)
  | Any => false
  end.

Definition product (a b : linear) : option linear :=
  match as_number a with
  | Some k => Some (times k b)
  | None => k <-? as_number b ;; Some (times k a)
  end.

Lemma in_range_sound known r a v : in_range known r a = true -> hold v known -> within r (eval v a).
Proof.
  destruct r; [easy |]. intros [above below]%andb_prop all.
  exact (conj (entailed_sound _ _ _ _ above all) (entailed_sound _ _ _ _ below all)).
Qed.

Lemma product_sound a b c v : product a b = Some c -> eval v c = eval v a * eval v b.
Proof.
  unfold product. destruct (as_number a) eqn:first; [| destruct (as_number b) eqn:second];
    intros [= <-]; [apply as_number_sound in first as -> | apply as_number_sound in second as ->];
    evaluate; ring.
Qed.

Lemma or_above x y : 0 <= x -> 0 <= y -> x <= Z.lor x y.
Proof.
  intros left right. apply Z.ldiff_le; [now apply Z.lor_nonneg |]. apply Z.bits_inj'. intros i _.
  rewrite Z.ldiff_spec, Z.lor_spec, Z.bits_0. now destruct (Z.testbit x i).
Qed.

Lemma some_number_sound P r z : within r z -> finds P (some_number r) (fun a => stands a z).
Proof.
  destruct r as [| low high]; cbn [within]; intros between; [now apply follows_yield |].
  step (finds_fresh _ z) as a.
  step finds_suppose as ?; [pointwise; evaluate; lia |].
  step finds_suppose as ?; [pointwise; evaluate; lia |]. apply follows_yield. now pointwise.
Qed.

Lemma at_most_sound (P : condition) a b x y :
  (forall v, P v -> eval v a = x /\ eval v b = y) ->
  finds P (at_most a b) (fun holds (_ : valuation) => holds = (x <=? y)).
Proof.
  intros values. apply follows_both. destruct (Z.leb_spec x y); [left | right];
    (step finds_suppose as ?; [intros v ?%values; evaluate; lia | now apply follows_yield]).
Qed.

Lemma equal_sound (P : condition) a b x y :
  (forall v, P v -> eval v a = x /\ eval v b = y) ->
  finds P (equal a b) (fun holds (_ : valuation) => holds = (x =? y)).
Proof.
  intros values. step (at_most_sound _ _ _ x y) as [|].
  - eapply follows_weaken; [apply (at_most_sound _ _ _ y x) |].
    + intros v [?%values _]. tauto.
    + pointwise. lia.
  - apply follows_yield. pointwise. lia.
Qed.

Lemma truth_sound P f test holds z :
  finds P test (fun b (_ : valuation) => b = holds) -> f holds = z ->
  follows P (truth f test) (Done (Z.b2z z)) stands.
Proof.
  intros tested <-. step tested as b. apply follows_yield. now intros v [_ ->].
Qed.

Lemma is_zero_sound (P : condition) a z :
  (forall v, P v -> stands a z v) -> finds P (is_zero a) (fun b (_ : valuation) => b = (z =? 0)).
Proof.
  intros value. destruct a; [apply equal_sound; intros v ?%value; now split |].
  apply follows_both. destruct (z =? 0); [left | right]; now apply follows_yield.
Qed.

Lemma quotient_sound (P : condition) a d x :
  (forall v, P v -> eval v a = x) -> finds P (quotient a d) (fun q v => 0 < d /\ eval v q = x / d).
Proof.
  intros value. apply follows_insist. intros positive.
  pose proof (Z.div_mod x d). pose proof (Z.mod_pos_bound x d). step (finds_fresh _ (x / d)) as q.
  do 2 (step finds_suppose as ?; [pointwise; evaluate; rewrite (value v) by assumption; nia |]).
  apply follows_yield. pointwise. lia.
Qed.

Lemma truncated_sound (P : condition) a d x :
  (forall v, P v -> eval v a = x) ->
  finds P (truncated a d) (fun q v => d <> 0 /\ eval v q = Z.quot x d).
Proof.
  intros value. step finds_demand as ?.
  eapply follows_weaken; [apply (quotient_sound _ _ _ x); pointwise; auto |].
  intros q _ v [<-%value natural] [positive ->]. evaluate. rewrite Z.quot_div_nonneg; lia.
Qed.

Lemma elements_sound (P : condition) cells stride n :
  (forall v, P v -> eval v cells = n) ->
  finds P (elements cells stride) (fun q v => eval v q = n / stride).
Proof.
  intros value. unfold elements. destruct (as_number cells) eqn:number.
  - apply as_number_sound in number as ->. apply follows_yield. now intros v <-%value.
  - destruct (Z.eqb_spec stride 1) as [-> | _].
    + apply follows_yield. now rewrite Z.div_1_r.
    + eapply follows_weaken; [apply quotient_sound, value | now pointwise].
Qed.

Lemma and_below x y : 0 <= x -> 0 <= Z.land x y <= x.
Proof.
  intros natural. apply Z.ldiff_le; [assumption |]. apply Z.bits_inj'. intros i _.
  rewrite Z.ldiff_spec, Z.land_spec, Z.bits_0. now destruct (Z.testbit x i), (Z.testbit y i).
Qed.

Lemma masked_sound (P : condition) a x y :
  (forall v, P v -> eval v a = x) -> follows P (masked a) (Done (Z.land x y)) stands.
Proof.
  intros value. step finds_recollect as known.
  destruct (entailed _ _ _) eqn:shown; [| now apply follows_yield].
  note (0 <= x) as between%(and_below x y).
  { rewrite <- (value v) by assumption. now apply (entailed_sound v) in shown. }
  step (finds_fresh _ (Z.land x y)) as c.
  do 2 (step finds_suppose as ?; [pointwise; evaluate; rewrite ?(value v) by assumption; lia |]).
  apply follows_yield. now pointwise.
Qed.

Lemma as_range_sound a z v : stands a z v -> within (as_range a) z.
Proof.
  unfold as_range. destruct a as [a |]; [| easy]. destruct (as_number a) eqn:number; [| easy].
  apply as_number_sound in number as ->. intros <-. apply within_exactly.
Qed.

Section Platform.
  Variable size_bits : Z.

  Definition has_type (known : list linear) (t : integer) : linear -> bool :=
    in_range known (type_range size_bits t).

  Definition checked (t : integer) (a : linear) : search tracked :=
    known <~ recollect ;; insist "an overflow" (has_type known t a) ;;; yield (Some a).

  (** A number that wraps at most once stays linear, on a path of its own. *)
  Definition wrapped (t : integer) (a : linear) : search tracked :=
    known <~ recollect ;;
    let period := fixed (2 ^ width size_bits t) in
    let attempt b := known <~ recollect ;;
      if has_type known t b then yield (Some b) else some_number (type_range size_bits t) in
    match type_range size_bits t with
    | Between low high =>
        if entailed known (minus (fixed low) period) a &&
           entailed known a (plus (fixed high) period)
        then above <~ at_most (fixed low) a ;; below <~ at_most a (fixed high) ;;
             attempt (if above then if below then a else minus a period else plus a period)
        else attempt a
    | Any => yield None
    end.

  (** Of unsigned numbers. The path splits on its top bit, which tells of theirs. *)
  Definition or_of (t : integer) (a b : linear) : search tracked :=
    known <~ recollect ;;
    let whole := unsigned (width size_bits t) in
    if in_range known whole a && in_range known whole b then
      r <~ some_number (bitwise whole whole) ;;
      match r with
      | Some c =>
          suppose a c ;;; suppose b c ;;; at_most (fixed (2 ^ (width size_bits t - 1))) c ;;;
          yield r
      | None => yield r
      end
    else yield None.

  Definition by_ranges (op : operator) (t : integer) (a b : tracked) : search tracked :=
    r <~ expect "an operand of unknown size" (estimate size_bits op t (as_range a) (as_range b)) ;;
    match known r with
    | Some z => yield (Some (fixed z))
    | None => some_number match op with And => r | _ => Any end
    end.

  Definition linearly (op : operator) (t : integer) (a b : linear) : option (search tracked) :=
    match op with
    | Plus => Some (checked t (plus a b))
    | Minus => Some (checked t (minus a b))
    | Times => option_map (checked t) (product a b)
    | WrappingTimes => option_map (wrapped t) (product a b)
    | And => if as_number a then None else if as_number b then None else Some (masked a)
    | Or => Some (or_of t a b)
    | ShiftRight =>
        k <-? as_number b ;; provided (0 <=? k) && (k <? width size_bits t),
        Some (q <~ quotient a (2 ^ k) ;; yield (Some q))
    | Div => d <-? as_number b ;; Some (q <~ truncated a d ;; checked t q)
    | Rem => d <-? as_number b ;; Some (q <~ truncated a d ;; checked t (minus a (times d q)))
    | WrappingPlus => Some (wrapped t (plus a b))
    | WrappingMinus => Some (wrapped t (minus a b))
    | Equal => Some (truth id (equal a b))
    | Unequal => Some (truth negb (equal a b))
    | Less => Some (truth negb (at_most b a))
    | AtMost => Some (truth id (at_most a b))
    | Greater => Some (truth negb (at_most a b))
    | AtLeast => Some (truth id (at_most b a))
    | _ => None
    end.

  Definition calculate (op : operator) (t : integer) (a b : tracked) : search tracked :=
    let is_constant x y := if as_number x then if as_number y then true else false else false in
    match (x <-? a ;; y <-? b ;; if is_constant x y then None else linearly op t x y) with
    | Some result => result
    | None => by_ranges op t a b
    end.

  Lemma has_type_sound known t a v :
    has_type known t a = true -> hold v known -> wrap size_bits t (eval v a) = eval v a.
  Proof.
    intros typed all. apply (in_type_sound _ _ (type_range size_bits t)).
    - unfold in_type, has_type in *. destruct (type_range _ _); [easy | cbn; lia].
    - eapply in_range_sound; eassumption.
  Qed.

  Lemma checked_sound (P : condition) t a z :
    (forall v, P v -> eval v a = z) ->
    follows P (checked t a) (defined (if wrap size_bits t z =? z then Some z else None)) stands.
  Proof.
    intros value. step finds_recollect as known. apply follows_insist. intros typed.
    note (wrap size_bits t z = z) as ->; [rewrite <- (value v); eauto using has_type_sound |].
    rewrite Z.eqb_refl. apply follows_yield. pointwise. now apply value.
  Qed.

  Lemma wrap_periodic t low high z k :
    type_range size_bits t = Between low high ->
    wrap size_bits t (z + k * 2 ^ width size_bits t) = wrap size_bits t z.
  Proof.
    assert (plain : forall bits y, 0 <= bits -> low_bits bits (y + k * 2 ^ bits) = low_bits bits y).
    { intros bits y ?. unfold low_bits. rewrite !Z.land_ones by assumption. apply Z_mod_plus_full. }
    destruct t as [bits | bits |]; cbn [type_range wrap width]; unfold unsigned, signed_bits.
    - destruct (Z.leb_spec 0 bits); [auto | discriminate].
    - destruct (Z.ltb_spec 0 bits); [intros _ | discriminate].
      now rewrite Z.add_shuffle0, plain by lia.
    - destruct (Z.leb_spec 0 size_bits); [auto | discriminate].
  Qed.

  Lemma wrapped_sound (P : condition) t a z :
    (forall v, P v -> eval v a = z) -> follows P (wrapped t a) (Done (wrap size_bits t z)) stands.
  Proof.
    intros value. step finds_recollect as known.
    assert (attempt : forall (Q : condition) b,
      (forall v, Q v -> wrap size_bits t (eval v b) = wrap size_bits t z) ->
      follows Q (known <~ recollect ;; if has_type known t b then yield (Some b)
                                       else some_number (type_range size_bits t))
        (Done (wrap size_bits t z)) stands).
    { intros Q b congruent. step finds_recollect as more. destruct (has_type _ _ _) eqn:typed.
      - apply follows_yield. intros v [<-%congruent all]. symmetry. eauto using has_type_sound.
      - apply follows_done, some_number_sound, within_type. }
    cbv zeta. destruct (type_range size_bits t) as [| low high] eqn:whole;
      [now apply follows_yield |].
    destruct (_ && _); [| apply attempt; now intros v [->%value _]].
    step (at_most_sound _ _ _ low z) as above. step (at_most_sound _ _ _ z high) as below.
    apply attempt. intros v [[[exact%value _] _] _].
    destruct above; [destruct below |]; evaluate; rewrite exact; [reflexivity | |].
    - rewrite <- (wrap_periodic _ _ _ z (-1) whole). f_equal; ring.
    - rewrite <- (wrap_periodic _ _ _ z 1 whole). f_equal; ring.
  Qed.

  Lemma or_of_sound (P : condition) t a b x y :
    (forall v, P v -> eval v a = x /\ eval v b = y) ->
    follows P (or_of t a b) (Done (Z.lor x y)) stands.
  Proof.
    intros values. step finds_recollect as known. cbv zeta. set (whole := unsigned _).
    destruct (_ && _) eqn:typed;
      [apply andb_prop in typed as [left right] | now apply follows_yield].
    note (within whole x /\ within whole y) as [first second].
    { destruct (values v) as [<- <-]; eauto using in_range_sound. }
    assert (natural : 0 <= x /\ 0 <= y).
    { unfold whole, unsigned in *. destruct (0 <=? _); [cbn [within] in *; lia | discriminate]. }
    pose proof (or_above x y) as above. pose proof (or_above y x) as also.
    rewrite Z.lor_comm in also.
    step (some_number_sound _ _ (Z.lor x y)) as [c |];
      [apply bitwise_sound; cbn; auto | cbn [stands] | now apply follows_yield].
    do 2 (step finds_suppose as ?; [pointwise; destruct (values v); auto; lia |]).
    step (at_most_sound _ _ _ (2 ^ (width size_bits t - 1)) (Z.lor x y)) as top.
    apply follows_yield. now pointwise.
  Qed.

  Lemma by_ranges_sound (P : condition) op t a b x y :
    (forall v, P v -> stands a x v /\ stands b y v) ->
    follows P (by_ranges op t a b) (defined (operate size_bits op t x y)) stands.
  Proof.
    intros values. apply follows_expect. intros r estimated.
    note (gives r (operate size_bits op t x y)) as (z & -> & between).
    { destruct (values v); eauto using estimate_sound, as_range_sound. }
    destruct (known r) eqn:exact.
    - apply follows_yield. now rewrite (known_sound _ _ _ exact between).
    - apply follows_done, some_number_sound. now destruct op.
  Qed.

  Lemma linearly_sound (P : condition) op t a b x y m :
    linearly op t a b = Some m -> (forall v, P v -> eval v a = x /\ eval v b = y) ->
    follows P m (defined (operate size_bits op t x y)) stands.
  Proof.
    intros chosen values. assert (swapped : forall v, P v -> eval v b = y /\ eval v a = x)
      by (intros v ?%values; tauto).
    assert (multiplied : forall c v, product a b = Some c -> P v -> eval v c = x * y)
      by (intros c v ? [<- <-]%values; now apply product_sound).
    destruct op; cbn [linearly operate] in *; unfold option_map in chosen; succeeded.
    4-5: (* Div, Rem *)
      apply as_number_sound in Heqo as ->;
      step (truncated_sound _ _ _ x) as q; [now intros v ?%values |];
      (note (z = y /\ (y =? 0) = false) as [-> ->]; [destruct (values v); evaluate; auto; lia |]);
      apply checked_sound; intros v [?%values ?]; evaluate; pose proof (Z.quot_rem' x y); nia.
    1-2: (* Plus, Minus *) apply checked_sound; intros v ?%values; evaluate; lia.
    2-3: (* WrappingPlus, WrappingMinus *) apply wrapped_sound; intros v ?%values; evaluate; lia.
    6-7: (* Equal, Unequal *) eapply truth_sound; [apply equal_sound, values | reflexivity].
    6-9: (* the orders *)
      eapply truth_sound; [apply at_most_sound; first [exact values | exact swapped] |];
      unfold id; lia.
    - (* Times *) apply checked_sound. auto.
    - (* WrappingTimes *) apply wrapped_sound. auto.
    - (* And *)
      destruct (as_number a), (as_number b); try discriminate. injection chosen as <-.
      apply masked_sound. now intros v ?%values.
    - (* Or *) now apply or_of_sound.
    - (* ShiftRight *)
      apply as_number_sound in Heqo as ->. note (z = y) as ->; [now apply (values v) |].
      replace (_ && _) with true by lia.
      step (quotient_sound _ _ _ x) as q; [now intros v ?%values |].
      apply follows_yield. pointwise. now rewrite Z.shiftr_div_pow2 by lia.
  Qed.

  Lemma calculate_sound (P : condition) op t a b x y :
    (forall v, P v -> stands a x v /\ stands b y v) ->
    follows P (calculate op t a b) (defined (operate size_bits op t x y)) stands.
  Proof.
    intros values. unfold calculate. destruct a as [a |], b as [b |]; try now apply by_ranges_sound.
    destruct (if as_number a then _ else false); [now apply by_ranges_sound |].
    destruct (linearly op t a b) eqn:chosen; [| now apply by_ranges_sound].
    now apply (linearly_sound _ _ _ _ _ _ _ _ chosen).
  Qed.
End Platform.

(** The instructions whose results serve as indices. [operand] finds the only operand. *)
Definition result_of (i : instruction) (operand : search tracked) : search tracked :=
  match i with
  | MOVEMASK_32u8 | VPCMPLTU_32u16 => some_number (Between 0 (2 ^ 32 - 1))
  | POPCNT_64 =>
      a <~ operand ;; known <~ recollect ;;
      let has_only bits a := in_range known (Between 0 (2 ^ Z.of_nat bits - 1)) a in
      some_number match (a <-? a ;; List.find (fun bits => has_only bits a) [8; 32]%nat) with
                  | Some bits => Between 0 (Z.of_nat bits)
                  | None => Any
                  end
  | _ => yield None
  end.

Lemma from_bits_range bits : 0 <= from_digits 1 bits < 2 ^ Z.of_nat (length bits).
Proof.
  induction bits as [| bit bits IH]; [cbn; lia |]. cbn [length].
  change (from_digits 1 (bit :: bits))
    with (Z.lor (low_bits 1 bit) (Z.shiftl (from_digits 1 bits) 1)).
  rewrite Nat2Z.inj_succ, Z.pow_succ_r by lia. pose proof (within_unsigned 1 bit) as lowest.
  change (0 <= low_bits 1 bit <= 1) in lowest.
  revert IH. generalize (2 ^ Z.of_nat (length bits)), (from_digits 1 bits). intros top rest below.
  enough (Z.lor (low_bits 1 bit) (Z.shiftl rest 1) = low_bits 1 bit + 2 * rest) by lia.
  assert (low_bits 1 bit = 0 \/ low_bits 1 bit = 1) as [-> | ->] by lia; now destruct rest; try lia.
Qed.

Lemma few_bits_set n : forall bits z,
  0 <= z < 2 ^ Z.of_nat bits -> 0 <= fold_right Z.add 0 (digits 1 n z) <= Z.of_nat bits.
Proof.
  induction n as [| n IH]; intros bits z small; cbn [digits fold_right]; [lia |].
  destruct bits as [| bits].
  - replace z with 0 by lia. exact (IH 0%nat 0 ltac:(lia)).
  - pose proof (within_unsigned 1 z) as lowest. change (0 <= low_bits 1 z <= 1) in lowest.
    rewrite Nat2Z.inj_succ, Z.pow_succ_r in small by lia.
    enough (0 <= Z.shiftr z 1 < 2 ^ Z.of_nat bits) as rest%IH by lia.
    rewrite Z.shiftr_div_pow2 by lia. split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia.
Qed.

Lemma mask_sound P bits :
  length bits = 32%nat ->
  follows P (some_number (Between 0 (2 ^ 32 - 1))) (Done (from_digits 1 bits)) stands.
Proof.
  intros lanes. apply follows_done, some_number_sound. pose proof (from_bits_range bits) as all.
  rewrite lanes in all. cbn [within]. lia.
Qed.

Lemma result_of_sound P i operand zs :
  finds P operand (fun a => stands a (nth 0 zs 0)) ->
  follows P (result_of i operand) (Done (compute i zs)) stands.
Proof.
  intros first. destruct i; try (apply follows_yield; constructor).
  - apply mask_sound. now rewrite map_length, digits_length.
  - step first as a. step finds_recollect as known. cbv zeta.
    destruct a as [a |]; [destruct (List.find _ _) as [bits |] eqn:found |];
      try now apply follows_yield.
    apply find_some in found as [_ fits].
    note (within (Between 0 (2 ^ Z.of_nat bits - 1)) (nth 0 zs 0)) as small.
    { replace (nth 0 zs 0) with (eval v a) by assumption. eauto using in_range_sound. }
    apply follows_done, some_number_sound, few_bits_set. cbn [within] in small. lia.
  - apply mask_sound. now rewrite map_length, seq_length.
Qed.
