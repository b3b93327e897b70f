(** Ranges of numbers, and an estimate of each operator that also rules out its errors:
    [estimate_sound]. *)

From Coq Require Export ZifyBool.
From Tacit Require Export Code.Facts.

Inductive range := Any | Between (low high : Z).

Definition within (r : range) (z : Z) : Prop :=
  match r with Any => True | Between low high => low <= z <= high end.

Definition exactly (z : Z) : range := Between z z.

Definition known (r : range) : option Z :=
  match r with Between low high => if low =? high then Some low else None | Any => None end.

Definition hull (a b : range) : range :=
  match a, b with
  | Between l1 h1, Between l2 h2 => Between (Z.min l1 l2) (Z.max h1 h2)
  | _, _ => Any
  end.

Definition inside (a b : range) : bool :=
  match a, b with
  | _, Any => true
  | Any, _ => false
  | Between l1 h1, Between l2 h2 => (l2 <=? l1) && (h1 <=? h2)
  end.

Definition unsigned (bits : Z) : range := if 0 <=? bits then Between 0 (Z.ones bits) else Any.

Notation "x <-? first ;; rest" := (match first with Some x => rest | None => None end)
  (at level 61, first at next level, right associativity).
Notation "'provided' holds , rest" := (if holds then rest else None)
  (at level 61, holds at level 200, right associativity).

(** Takes apart every hypothesis that a chain of such steps succeeded. *)
Ltac succeeded :=
  repeat match goal with
  | found : Some _ = Some _ |- _ => injection found as found; try subst
  | found : None = Some _ |- _ => discriminate found
  | found : match ?step with Some _ => _ | None => None end = Some _ |- _ =>
      destruct step eqn:?; [| discriminate found]
  | found : (if ?step then _ else None) = Some _ |- _ =>
      destruct step eqn:?; [| discriminate found]
  | both : _ && _ = true |- _ => apply andb_prop in both as [? ?]
  end.

Lemma within_exactly z : within (exactly z) z.
Proof. cbn. lia. Qed.

Lemma known_sound r z x : known r = Some z -> within r x -> x = z.
Proof. destruct r; cbn; intros; succeeded. lia. Qed.

Lemma within_hull a b z : within a z \/ within b z -> within (hull a b) z.
Proof. destruct a, b; cbn; lia. Qed.

Lemma inside_sound a b z : inside a b = true -> within a z -> within b z.
Proof. destruct a, b; cbn; lia. Qed.

Lemma within_unsigned bits z : within (unsigned bits) (low_bits bits z).
Proof.
  unfold unsigned, low_bits. destruct (Z.leb_spec 0 bits); [cbn [within] | exact I].
  rewrite Z.land_ones, Z.ones_equiv by assumption.
  pose proof (Z.mod_pos_bound z (2 ^ bits)). lia.
Qed.

(** And, or and exclusive or keep their operands between two powers of two. *)
Definition bitwise (a b : range) : range :=
  match hull a b with
  | Between low high =>
      let top := 2 ^ Z.log2_up (Z.max (high + 1) (- low)) in
      Between (if 0 <=? low then 0 else - top) (top - 1)
  | Any => Any
  end.

Lemma bitwise_sound f a b x y :
  In f [Z.land; Z.lor; Z.lxor] -> within a x -> within b y -> within (bitwise a b) (f x y).
Proof.
  intros operator left right. unfold bitwise.
  pose proof (within_hull a b x (or_introl left)) as for_x.
  pose proof (within_hull a b y (or_intror right)) as for_y.
  destruct (hull a b) as [| low high]; [exact I | cbn [within] in *].
  set (most := Z.max _ _). pose proof (Z.log2_up_nonneg most).
  assert (most <= 2 ^ Z.log2_up most) by (apply Z.log2_up_le_pow2; lia).
  set (k := Z.log2_up most) in *.
  assert (signs : forall z, - 2 ^ k <= z < 2 ^ k -> Z.shiftr z k = if 0 <=? z then 0 else -1).
  { intros z ?. rewrite Z.shiftr_div_pow2 by assumption. symmetry. destruct (Z.leb_spec 0 z).
    - apply Z.div_unique with z; lia.
    - apply Z.div_unique with (z + 2 ^ k); lia. }
  assert (sign : Z.shiftr (f x y) k = 0 \/ low < 0 /\ Z.shiftr (f x y) k = -1).
  { destruct operator as [<- | [<- | [<- | []]]];
      rewrite ?Z.shiftr_land, ?Z.shiftr_lor, ?Z.shiftr_lxor, !signs by lia;
      destruct (Z.leb_spec 0 x), (Z.leb_spec 0 y); cbn; lia. }
  rewrite Z.shiftr_div_pow2 in sign by assumption.
  pose proof (Z.div_mod (f x y) (2 ^ k)). pose proof (Z.mod_pos_bound (f x y) (2 ^ k)).
  destruct (Z.leb_spec 0 low), sign as [quotient | [? quotient]]; rewrite quotient in *; lia.
Qed.

(** And with a mask that is not negative. *)
Definition masked (mask : range) : option range :=
  match mask with Between low high => provided 0 <=? low, Some (Between 0 high) | Any => None end.

Lemma masked_sound mask r x y : masked mask = Some r -> within mask y -> within r (Z.land x y).
Proof.
  destruct mask; cbn; intros; succeeded. cbn. enough (0 <= Z.land x y <= y) by lia.
  apply Z.ldiff_le; [lia |]. apply Z.bits_inj'. intros i _.
  rewrite Z.ldiff_spec, Z.land_spec, Z.bits_0. now destruct (Z.testbit x i), (Z.testbit y i).
Qed.

Definition corners (f : Z -> Z -> Z) (a b : range) : range :=
  match a, b with
  | Between l1 h1, Between l2 h2 =>
      let '(p, q, r, s) := (f l1 l2, f l1 h2, f h1 l2, f h1 h2) in
      Between (Z.min (Z.min p q) (Z.min r s)) (Z.max (Z.max p q) (Z.max r s))
  | _, _ => Any
  end.

Lemma corners_sound f a b x y :
  In f [Z.add; Z.sub; Z.mul] -> within a x -> within b y -> within (corners f a b) (f x y).
Proof.
  destruct a as [| l1 h1], b as [| l2 h2]; try easy. cbn [corners within].
  intros [<- | [<- | [<- | []]]] left right; [lia .. |].
  assert (l1 * y <= x * y <= h1 * y \/ h1 * y <= x * y <= l1 * y)
    by (clear right; destruct (Z.le_ge_cases 0 y); [left | right]; nia).
  assert (ends : forall z, z * l2 <= z * y <= z * h2 \/ z * h2 <= z * y <= z * l2)
    by (clear - right; intros z; destruct (Z.le_ge_cases 0 z); [left | right]; nia).
  pose proof (ends l1). pose proof (ends h1). lia.
Qed.

Section Platform.
  Variable size_bits : Z.

  Definition type_range (t : integer) : range :=
    match t with
    | Signed bits => if 0 <? bits then Between (- 2 ^ (bits - 1)) (2 ^ (bits - 1) - 1) else Any
    | _ => unsigned (width size_bits t)
    end.

  Definition in_type (t : integer) (r : range) : bool :=
    match type_range t with Any => false | whole => inside r whole end.

  Lemma signed_bits_spec bits z :
    0 < bits -> signed_bits bits z = (z + 2 ^ (bits - 1)) mod (2 * 2 ^ (bits - 1)) - 2 ^ (bits - 1).
  Proof.
    intros ?. unfold signed_bits, low_bits.
    now rewrite Z.shiftl_1_l, Z.land_ones, <- Z.pow_succ_r, Z.sub_1_r, Z.succ_pred by lia.
  Qed.

  Lemma within_type t z : within (type_range t) (wrap size_bits t z).
  Proof.
    destruct t as [bits | bits |]; try apply within_unsigned. cbn [type_range wrap].
    destruct (Z.ltb_spec 0 bits); [cbn [within] | exact I]. rewrite signed_bits_spec by assumption.
    pose proof (Z.mod_pos_bound (z + 2 ^ (bits - 1)) (2 * 2 ^ (bits - 1))). lia.
  Qed.

  Lemma in_type_sound t r z : in_type t r = true -> within r z -> wrap size_bits t z = z.
  Proof.
    unfold in_type. destruct (type_range t) as [| low high] eqn:whole; [discriminate |].
    intros fits ?%(inside_sound _ _ _ fits). cbn [within] in *.
    assert (plain : forall bits, unsigned bits = Between low high -> low_bits bits z = z).
    { unfold unsigned, low_bits. intros bits. destruct (Z.leb_spec 0 bits); intros [= <- <-].
      rewrite Z.land_ones, Z.ones_equiv in * by assumption. apply Z.mod_small. lia. }
    destruct t as [bits | bits |]; try now apply plain. cbn [type_range wrap] in *.
    destruct (Z.ltb_spec 0 bits); [injection whole as <- <- | discriminate].
    rewrite signed_bits_spec, Z.mod_small; lia.
  Qed.

  Definition cast (t : integer) (r : range) : range := if in_type t r then r else type_range t.

  Lemma cast_sound t r z : within r z -> within (cast t r) (wrap size_bits t z).
  Proof.
    unfold cast. intros ?. destruct (in_type t r) eqn:fits; [| apply within_type].
    now rewrite (in_type_sound _ _ _ fits).
  Qed.

  Definition roughly (op : operator) (t : integer) (a b : range) : option range :=
    let fitting r := provided in_type t r, Some r in
    let shifted r := provided inside b (Between 0 (width size_bits t - 1)), Some r in
    match op with
    | Plus => fitting (corners Z.add a b)
    | Minus => fitting (corners Z.sub a b)
    | Times => fitting (corners Z.mul a b)
    | Div | Rem => r <-? masked a ;; d <-? known b ;; provided 0 <? d, fitting r
    | WrappingPlus | WrappingMinus | WrappingTimes => Some (type_range t)
    | And =>
        match masked b, masked a with
        | Some r, _ | None, Some r => Some r
        | None, None => Some (bitwise a b)
        end
    | Or | Xor => Some (bitwise a b)
    | ShiftLeft => shifted (type_range t)
    | ShiftRight =>
        shifted match a, known b with
                | Between low high, Some count => Between (Z.shiftr low count) (Z.shiftr high count)
                | _, _ => Any
                end
    | RotateLeft | RotateRight => shifted (unsigned (width size_bits t))
    | Equal | Unequal | Less | AtMost | Greater | AtLeast => Some (Between 0 1)
    end.

  Definition gives (r : range) (result : option Z) : Prop :=
    exists z, result = Some z /\ within r z.

  Lemma gives_exactly t r z :
    in_type t r = true -> within r z -> gives r (if wrap size_bits t z =? z then Some z else None).
  Proof. intros fits ?. exists z. now rewrite (in_type_sound _ _ _ fits), Z.eqb_refl. Qed.

  Lemma gives_shifted bits b y r z :
    inside b (Between 0 (bits - 1)) = true -> within b y -> (0 <= y -> within r z) ->
    gives r (if (0 <=? y) && (y <? bits) then Some z else None).
  Proof.
    intros counts ?%(inside_sound _ _ _ counts) ?. cbn [within] in *. exists z.
    replace (_ && _) with true by lia. intuition.
  Qed.

  Lemma roughly_sound op t a b r x y :
    roughly op t a b = Some r -> within a x -> within b y -> gives r (operate size_bits op t x y).
  Proof.
    intros estimated left right.
    assert (truth : forall c, gives (Between 0 1) (Some (Z.b2z c)))
      by (intros []; eexists; now split).
    destruct op; cbn [roughly operate] in *; succeeded; try apply truth.
    1-3: (* Plus, Minus, Times *) apply gives_exactly, corners_sound; cbn; auto.
    1-2: (* Div, Rem *) apply (known_sound _ _ _ Heqo0) in right as ->;
      replace (z =? 0) with false by lia; apply gives_exactly; [assumption |];
      destruct a; cbn in Heqo; succeeded; cbn in *.
    - rewrite Z.quot_div_nonneg by lia. pose proof (Z.div_pos x z).
      pose proof (Z.div_le_upper_bound x z x). nia.
    - pose proof (Z.rem_le x z). pose proof (Z.rem_nonneg x z). lia.
    - eexists. split; [reflexivity | apply within_type].
    - eexists. split; [reflexivity | apply within_type].
    - eexists. split; [reflexivity | apply within_type].
    - eexists. split; [reflexivity |].
      destruct (masked b) eqn:?; [| destruct (masked a) eqn:?]; succeeded.
      + eauto using masked_sound.
      + rewrite Z.land_comm. eauto using masked_sound.
      + apply bitwise_sound; cbn; auto.
    - eexists. split; [reflexivity | apply bitwise_sound; cbn; auto].
    - eexists. split; [reflexivity | apply bitwise_sound; cbn; auto].
    - eapply gives_shifted; eauto using within_type.
    - eapply gives_shifted; eauto. intros ?. destruct a; [exact I |].
      destruct (known b) eqn:count; [| exact I]. apply (known_sound _ _ _ count) in right as ->.
      cbn [within] in *. rewrite !Z.shiftr_div_pow2 by assumption. split; apply Z.div_le_mono; lia.
    - eapply gives_shifted; eauto. intros _. apply within_unsigned.
    - eapply gives_shifted; eauto. intros _. apply within_unsigned.
  Qed.

  (** Known operands give a known result, so that counters and constants stay exact. *)
  Definition estimate (op : operator) (t : integer) (a b : range) : option range :=
    match known a, known b with
    | Some x, Some y => option_map exactly (operate size_bits op t x y)
    | _, _ => roughly op t a b
    end.

  Lemma estimate_sound op t a b r x y :
    estimate op t a b = Some r -> within a x -> within b y -> gives r (operate size_bits op t x y).
  Proof.
    unfold estimate. destruct (known a) eqn:first, (known b) eqn:second; try apply roughly_sound.
    intros estimated ->%(known_sound _ _ _ first) ->%(known_sound _ _ _ second).
    destruct (operate _ _ _ _ _) as [result |]; [injection estimated as <- | discriminate].
    exists result. auto using within_exactly.
  Qed.
End Platform.
