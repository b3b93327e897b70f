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

Definition quotient (a : linear) (d : Z) : search linear :=
  insist "a division by zero" (0 <? d) ;;; demand "a negative dividend" (fixed 0) a ;;;
  q <~ fresh ;; suppose (times d q) a ;;; suppose (after a) (times d (after q)) ;;;
  suppose (fixed 0) q ;;; yield q.

Definition as_range (a : tracked) : range :=
  match (a <-? a ;; as_number a) with Some z => exactly z | None => Any end.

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
  (forall v, P v -> eval v a = x) ->
  finds P (quotient a d) (fun q v => d <> 0 /\ eval v q = Z.quot x d).
Proof.
  intros value. apply follows_insist. intros positive. step finds_demand as ?.
  note (0 <= x) as natural; [now rewrite <- (value v) |].
  pose proof (Z.quot_rem' x d). pose proof (Z.rem_bound_pos x d). pose proof (Z.quot_pos x d).
  step (finds_fresh _ (Z.quot x d)) as q.
  do 3 (step finds_suppose as ?; [pointwise; evaluate; rewrite ?(value v) by assumption; nia |]).
  apply follows_yield. pointwise. lia.
Qed.

Lemma as_range_sound a z v : stands a z v -> within (as_range a) z.
Proof.
  unfold as_range. destruct a as [a |]; [| easy]. destruct (as_number a) eqn:number; [| easy].
  apply as_number_sound in number as ->. intros <-. apply within_exactly.
Qed.

Section Platform.
  Variable size_bits : Z.

  Definition has_type (known : list linear) (t : integer) (a : linear) : bool :=
    match type_range size_bits t with
    | Between low high => entailed known (fixed low) a && entailed known a (fixed high)
    | Any => false
    end.

  Definition checked (t : integer) (a : linear) : search tracked :=
    known <~ recollect ;; insist "an overflow" (has_type known t a) ;;; yield (Some a).

  Definition wrapped (t : integer) (a : linear) : search tracked :=
    known <~ recollect ;;
    if has_type known t a then yield (Some a) else some_number (type_range size_bits t).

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
    | Times =>
        match as_number a with
        | Some k => Some (checked t (times k b))
        | None => k <-? as_number b ;; Some (checked t (times k a))
        end
    | Div => d <-? as_number b ;; Some (q <~ quotient a d ;; checked t q)
    | Rem => d <-? as_number b ;; Some (q <~ quotient a d ;; checked t (minus a (times d q)))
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
    unfold has_type. destruct (type_range _ _) as [| low high] eqn:whole; [discriminate |].
    intros [above below]%andb_prop all. apply (in_type_sound _ _ (Between low high)).
    - unfold in_type. rewrite whole. cbn. lia.
    - exact (conj (entailed_sound _ _ _ _ above all) (entailed_sound _ _ _ _ below all)).
  Qed.

  Lemma checked_sound (P : condition) t a z :
    (forall v, P v -> eval v a = z) ->
    follows P (checked t a) (defined (if wrap size_bits t z =? z then Some z else None)) stands.
  Proof.
    intros value. step finds_recollect as known. apply follows_insist. intros typed.
    note (wrap size_bits t z = z) as ->; [rewrite <- (value v); eauto using has_type_sound |].
    rewrite Z.eqb_refl. apply follows_yield. pointwise. now apply value.
  Qed.

  Lemma wrapped_sound (P : condition) t a z :
    (forall v, P v -> eval v a = z) -> follows P (wrapped t a) (Done (wrap size_bits t z)) stands.
  Proof.
    intros value. step finds_recollect as known. destruct (has_type _ _ _) eqn:typed.
    - apply follows_yield. intros v [<-%value all]. symmetry. eauto using has_type_sound.
    - apply follows_done, some_number_sound, within_type.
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
    destruct op; cbn [linearly operate] in *; succeeded.
    4-5: (* Div, Rem *)
      apply as_number_sound in Heqo as ->;
      step (quotient_sound _ _ _ x) as q; [now intros v ?%values |];
      (note (z = y /\ (y =? 0) = false) as [-> ->]; [destruct (values v); evaluate; auto; lia |]);
      apply checked_sound; intros v [?%values ?]; evaluate; pose proof (Z.quot_rem' x y); nia.
    1-2: (* Plus, Minus *) apply checked_sound; intros v ?%values; evaluate; lia.
    2-3: (* WrappingPlus, WrappingMinus *) apply wrapped_sound; intros v ?%values; evaluate; lia.
    2-3: (* Equal, Unequal *) eapply truth_sound; [apply equal_sound, values | reflexivity].
    2-5: (* the orders *)
      eapply truth_sound; [apply at_most_sound; first [exact values | exact swapped] |];
      unfold id; lia.
    (* Times *)
    destruct (as_number a) eqn:first; [| destruct (as_number b) eqn:second]; succeeded.
    - apply as_number_sound in first as ->. apply checked_sound. intros v [<- <-]%values.
      now evaluate.
    - apply as_number_sound in second as ->. apply checked_sound. intros v [<- <-]%values.
      evaluate. ring.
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
