(** What holds of a run that ends, and of numbers that are within a type. Proves that the operators
    of Data.v are those of the semantics, with a [size_t] of any width from 32 to 64 bits. *)

From Tacit Require Export Code.Facts Code.Link.Conditions.

Fixpoint if_done {A} (r : run A) (P : A -> Prop) : Prop :=
  match r with Done a => P a | Leak _ rest => if_done rest P | _ => True end.

Lemma if_done_ending {A} (r : run A) P a : if_done r P -> ending r = Done a -> P a.
Proof. induction r; cbn; try easy. now intros holds [= <-]. Qed.

Lemma if_done_weaken {A} (r : run A) (P Q : A -> Prop) :
  if_done r P -> (forall a, P a -> Q a) -> if_done r Q.
Proof. induction r; cbn; auto. Qed.

Lemma if_done_bind {A B} (r : run A) (k : A -> run B) P Q :
  if_done r P -> (forall a, P a -> if_done (k a) Q) -> if_done (bind r k) Q.
Proof. induction r; cbn; auto. Qed.

Lemma if_done_require {A} check (r : run A) P :
  (check = true -> if_done r P) -> if_done (require check ;; r) P.
Proof. destruct check; cbn; auto. Qed.

Lemma if_done_defined {A} (o : option A) (P : A -> Prop) :
  (forall a, o = Some a -> P a) -> if_done (defined o) P.
Proof. destruct o; cbn; auto. Qed.

Lemma provided_true check rest : provided check rest -> check = true /\ rest.
Proof. now destruct check. Qed.

Lemma with_some_true {A} (o : option A) next : with_some o next -> exists a, o = Some a /\ next a.
Proof. destruct o; cbn; [eauto | easy]. Qed.

Lemma at_most_true a b : at_most a b = true -> a <= b.
Proof. apply Z.leb_le. Qed.

Lemma below_true a b : below a b = true -> a < b.
Proof. apply Z.ltb_lt. Qed.

Lemma equals_true a b : equals a b = true -> a = b.
Proof. apply Z.eqb_eq. Qed.

Lemma has_zero_unsigned n : has_zero (Unsigned n) = true -> 0 <= n.
Proof. apply Z.leb_le. Qed.

Lemma has_zero_signed n : has_zero (Signed n) = true -> 0 < n.
Proof. apply Z.ltb_lt. Qed.

Lemma is_complement_true op a : is_complement op a = true -> op = WrappingMinus /\ a = Number (-1).
Proof. destruct op; try discriminate. now destruct a as [[| | []] | | | | | | | |]. Qed.

Lemma is_zero_eqb z : (z =? 0) = is_zero z.
Proof. now destruct z. Qed.

Lemma within_subtype narrow wide z : subtype narrow wide = true -> within narrow z -> within wide z.
Proof.
  pose proof (fun a b => Z.pow_le_mono_r 2 a b eq_refl) as grows.
  destruct narrow as [a | a |], wide as [b | b |]; cbn [subtype within]; try lia.
  - intros more%at_most_true%grows. lia.
  - intros more%below_true. specialize (grows a (b - 1)). lia.
  - intros more%at_most_true. specialize (grows (a - 1) (b - 1)). lia.
Qed.

Lemma within_between t a b z : within t a -> within t b -> a <= z <= b -> within t z.
Proof. destruct t; cbn [within]; lia. Qed.

Lemma within_zero t z : within t z -> within t 0.
Proof. destruct t; cbn [within]; lia. Qed.

Lemma within_bool b : within (Unsigned 1) (Z.b2z b).
Proof. now destruct b. Qed.

Lemma within_least z : within (least_type z) z.
Proof.
  assert (bound : forall n, Z.of_N n < 2 ^ Z.of_N (N.size n)).
  { intros n. rewrite <- (N2Z.inj_pow 2). apply N2Z.inj_lt, N.size_gt. }
  destruct z as [| p | p]; [easy | split; [easy | apply (bound (Npos p))] |].
  cbn [least_type within]. rewrite N2Z.inj_succ, Z.sub_1_r, Z.pred_succ.
  specialize (bound (Pos.pred_N p)). rewrite N.pos_pred_spec in *. lia.
Qed.

Lemma table_type_sound zs t : table_type zs = Some t -> Forall (within t) zs.
Proof.
  intros [_ all]%find_some. rewrite forallb_forall in all. apply Forall_forall. intros z listed.
  eapply within_subtype; [apply all, in_map, listed | apply within_least].
Qed.

Lemma low_bits_mod n z : 0 <= n -> low_bits n z = z mod 2 ^ n.
Proof. apply Z.land_ones. Qed.

Lemma within_low_bits n z : 0 <= n -> within (Unsigned n) (low_bits n z).
Proof. intros positive. rewrite low_bits_mod by lia. apply Z.mod_pos_bound. lia. Qed.

Lemma low_bits_within n z : within (Unsigned n) z -> low_bits n z = z.
Proof.
  cbn. intros small. pose proof (Z.pow_neg_r 2 n). rewrite low_bits_mod by lia.
  now apply Z.mod_small.
Qed.

(** A number is within a type if only its sign is left of it, after a shift by the type's bits. *)
Lemma shifted_out n z q : 0 <= n -> Z.shiftr z n = q <-> 2 ^ n * q <= z < 2 ^ n * (q + 1).
Proof.
  intros positive. rewrite Z.shiftr_div_pow2 by lia. assert (0 < 2 ^ n) by lia.
  generalize dependent (2 ^ n). intros d ?. Z.div_mod_to_equations. nia.
Qed.

Lemma within_bitwise f t a b : In f [Z.land; Z.lor; Z.lxor] -> has_zero t = true -> t <> Size ->
  within t a -> within t b -> within t (f a b).
Proof.
  intros listed valid sized.
  assert (commutes : forall n, Z.shiftr (f a b) n = f (Z.shiftr a n) (Z.shiftr b n)).
  { destruct listed as [<- | [<- | [<- | []]]];
      [apply Z.shiftr_land | apply Z.shiftr_lor | apply Z.shiftr_lxor]. }
  destruct t as [n | n |];
    [apply has_zero_unsigned in valid | apply has_zero_signed in valid | easy].
  - assert (top : forall z, within (Unsigned n) z <-> Z.shiftr z n = 0)
      by (intros z; rewrite shifted_out; cbn [within]; lia).
    rewrite !top, commutes. intros -> ->. now destruct listed as [<- | [<- | [<- | []]]].
  - assert (top : forall z, within (Signed n) z <->
                            Z.shiftr z (n - 1) = 0 \/ Z.shiftr z (n - 1) = -1)
      by (intros z; rewrite !shifted_out; cbn [within]; lia).
    rewrite !top, commutes.
    intros [-> | ->] [-> | ->]; destruct listed as [<- | [<- | [<- | []]]]; auto.
Qed.

Lemma within_shiftr t z n : 0 <= n -> within t z -> within t (Z.shiftr z n).
Proof.
  intros positive small. pose proof (within_zero _ _ small) as zero.
  pose proof (proj1 (shifted_out n z _ positive) eq_refl) as near. assert (0 < 2 ^ n) by lia.
  destruct (Z.le_gt_cases 0 z); [apply (within_between t 0 z) | apply (within_between t z 0)];
    (assumption || nia).
Qed.

Lemma within_from_digits n zs : 0 <= n -> within (Unsigned (n * len zs)) (from_digits n zs).
Proof.
  intros some. induction zs as [| z zs IH]; [now rewrite Z.mul_0_r |].
  unfold len in *. cbn [length from_digits fold_right].
  fold (from_digits n zs). rewrite Nat2Z.inj_succ, Z.mul_succ_r.
  assert (0 <= n * Z.of_nat (length zs)) by nia.
  apply within_bitwise; [cbn; auto | apply Z.leb_le; lia | easy | |].
  - apply (within_subtype (Unsigned n)); [apply Z.leb_le; lia | now apply within_low_bits].
  - cbn [within] in *. rewrite Z.shiftl_mul_pow2, Z.pow_add_r; nia.
Qed.

Lemma within_digits n count z : 0 <= n -> Forall (within (Unsigned n)) (digits n count z).
Proof. intros some. revert z. induction count; constructor; [now apply within_low_bits | easy]. Qed.

Definition yields (next : integer -> Z -> Prop) (z : Z) : Prop := exists t, within t z /\ next t z.

Section Platform.
  Variable size_bits : Z.
  Hypothesis platform : 32 <= size_bits <= 64.
  Notation wrap := (wrap size_bits).

  Lemma signed_bits_shift n z : 0 < n ->
    signed_bits n z = low_bits n (z + 2 ^ (n - 1)) - 2 ^ (n - 1) /\ 2 ^ n = 2 * 2 ^ (n - 1).
  Proof.
    intros positive. unfold signed_bits. rewrite Z.shiftl_1_l, <- Z.pow_succ_r by lia.
    split; f_equal. lia.
  Qed.

  Lemma within_wrap t z : has_zero t = true -> within (widest t) (wrap t z).
  Proof.
    destruct t as [n | n |].
    - intros valid%has_zero_unsigned. now apply within_low_bits.
    - intros valid%has_zero_signed. destruct (signed_bits_shift n z valid) as [shifted double].
      pose proof (within_low_bits n (z + 2 ^ (n - 1))). cbn [Integers.wrap widest within] in *. lia.
    - intros _. apply (within_subtype (Unsigned size_bits));
        [now apply Z.leb_le | apply within_low_bits; cbn; lia].
  Qed.

  Lemma wrap_within t z : has_zero t = true ->
    within (match t with Size => Unsigned 32 | _ => t end) z -> wrap t z = z.
  Proof.
    destruct t as [n | n |].
    - intros _. apply low_bits_within.
    - intros valid%has_zero_signed small.
      destruct (signed_bits_shift n z valid) as [shifted double].
      rewrite low_bits_within in shifted; cbn [Integers.wrap within] in *; lia.
    - intros _ small. apply low_bits_within. revert small. now apply within_subtype, Z.leb_le.
  Qed.

  Lemma wrapped_sound t z next : has_zero t = true -> with_wrapped t z next ->
    yields next (wrap t z).
  Proof.
    intros valid rest. exists (widest t). split; [now apply within_wrap | now destruct t].
  Qed.

  Lemma cast_sound t ta a next : has_zero t = true -> within ta a -> cast t ta a next ->
    yields next (wrap t a).
  Proof.
    intros valid small. unfold cast. destruct (subtype ta _) eqn:fit; [| now apply wrapped_sound].
    intros rest. exists (widest t). split; [now apply within_wrap |].
    rewrite wrap_within; eauto using within_subtype.
  Qed.

  Lemma complement_sound t ta a next : has_zero t = true -> within ta a -> complement t ta a next ->
    yields next (wrap t (-1 - a)).
  Proof.
    intros valid small [fit rest]%provided_true. apply (within_subtype _ _ _ fit) in small.
    exists (widest t). split; [now apply within_wrap |]. destruct t as [n | n |]; [| | easy].
    - replace (wrap _ _) with (all_ones n - a); [assumption |]. apply has_zero_unsigned in valid.
      change all_ones with Z.ones. cbn [Integers.wrap width within] in *.
      rewrite low_bits_mod, Z.ones_equiv by lia. apply (Z.mod_unique _ _ (-1)); lia.
    - rewrite wrap_within; [assumption .. |]. cbn [within] in *. lia.
  Qed.

  Lemma operation_sound op t ta tb a b z next :
    has_zero t = true -> within ta a -> within tb b -> operate size_bits op t a b = Some z ->
    operation op t ta tb a b next -> yields next z.
  Proof.
    intros valid first second. unfold operate.
    assert (exact : forall y, (if wrap t y =? y then Some y else None) = Some z ->
                              y = z /\ within (widest t) z).
    { intros y. destruct (Z.eqb_spec (wrap t y) y) as [kept |]; [| easy].
      intros [= <-]. split; [| rewrite <- kept; apply within_wrap]; easy. }
    assert (both : forall wide P, provided (subtype ta wide && subtype tb wide) P ->
                                  within wide a /\ within wide b /\ P).
    { intros wide P [[left right]%andb_prop rest]%provided_true. eauto using within_subtype. }
    destruct op; cbn [operation].
    1-3: intros [-> small]%exact rest; now exists (widest t).
    1-2: destruct (Z.eqb_spec b 0); [easy |]; intros [<- small]%exact (left & right & rest)%both;
      cbn [within] in left, right; rewrite ?Z.quot_div_nonneg, ?Z.rem_mod_nonneg in * by lia.
    { now exists (widest t). }
    { eexists. split; [| exact rest]. pose proof (Z.mod_pos_bound a b).
      destruct t; [| | assumption]; apply (within_between _ 0 b); eauto using within_zero; lia. }
    7-10: destruct (Z.leb_spec 0 b); [destruct (b <? _) |]; [| easy ..].
    all: intros [= <-]; try (now apply wrapped_sound);
      try (intros rest; exists (Unsigned 1); split; [apply within_bool | exact rest]).
    1-3: intros (left & right & rest)%both; exists (widest t); split; [| assumption];
      apply within_bitwise; [cbn; auto | now destruct t | now destruct t | assumption ..].
    2-3: destruct t as [n | |]; [| easy ..]; intros rest; exists (Unsigned n);
      split; [now apply within_low_bits, has_zero_unsigned | exact rest].
    intros rest. eexists. split; [| exact rest]. apply within_shiftr; [assumption |].
    destruct (subtype ta _) eqn:fit; eauto using within_subtype.
  Qed.
End Platform.
