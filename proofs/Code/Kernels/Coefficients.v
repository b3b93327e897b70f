(** Finds, for each 16-bit lane of a trace, a bound on its size and the linear form in the inputs
    that it is congruent to. It knows sums, differences and Barrett products. Proves it sound. *)

From Tacit Require Export Code.Spec.Transform Code.Kernels.Traces.

(** The last three are steps of a multiplication of the lane [a]. *)
Inductive coefficient :=
| Residue (size : Z) (form : list Z)
| Multiple (a factor : Z)
| Estimate (a quotient : Z)
| Excess (a quotient : Z).

Definition residue (size : Z) (form : list Z) : verdict coefficient :=
  if size <? 32768 then Accepted (Residue size form) else Refused "a lane may overflow".

(** The estimate is off by at most a half for its rounding, and by the quotient's error for each
    unit of the operand. *)
Definition barrett_bound (size factor quotient : Z) : Z :=
  (size * Z.abs (32768 * factor - q * quotient) + q * 16384) / 32768.

Definition unknown_step {A} : verdict A := Refused "a step is not linear modulo q".

Section Checker.
  Variable facts : table Z coefficient.

  Definition scaled (op : operation) (a z : Z) : verdict coefficient :=
    let z := signed_bits 16 (low_bits 16 z) in
    match op, recall facts a with
    | RoundedProduct, _ => Accepted (Estimate a z)
    | Product, Some (Estimate b quotient) =>
        if z =? q then Accepted (Excess b quotient) else unknown_step
    | Product, _ => Accepted (Multiple a z)
    | _, _ => unknown_step
    end.

  Definition barrett (a factor b quotient : Z) : verdict coefficient :=
    match a =? b, recall facts a with
    | true, Some (Residue size form) =>
        residue (barrett_bound size factor quotient) (mix [] factor form)
    | _, _ => unknown_step
    end.

  Definition combined (op : operation) (x y : Z) : verdict coefficient :=
    match op, recall facts x, recall facts y with
    | Sum, Some (Residue m u), Some (Residue n v) => residue (m + n) (mix u 1 v)
    | Difference, Some (Residue m u), Some (Residue n v) => residue (m + n) (mix u (-1) v)
    | Difference, Some (Residue _ _), Some (Excess b quotient) => barrett x 1 b quotient
    | Difference, Some (Multiple a factor), Some (Excess b quotient) => barrett a factor b quotient
    | _, _, _ => unknown_step
    end.

  Definition learn_coefficient (x : Z) (f : formula) : verdict (table Z coefficient) :=
    after match f with
          | Applied op (Name a) (Constant z) | Applied op (Constant z) (Name a) => scaled op a z
          | Applied op (Name a) (Name b) => combined op a b
          | _ => unknown_step
          end (fun fact => Accepted (record facts x fact)).
End Checker.

(** * Arithmetic *)

Lemma low_16 z : low_bits 16 z = z mod 65536.
Proof. now apply Z.land_ones. Qed.

Lemma signed_16 z : signed_bits 16 z = (z + 32768) mod 65536 - 32768.
Proof. unfold signed_bits. now rewrite low_16. Qed.

Lemma low_of_signed z : low_bits 16 (signed_bits 16 z) = low_bits 16 z.
Proof. rewrite signed_16, !low_16. divisions. Qed.

Lemma signed_of_low z : Z.abs z < 32768 -> signed_bits 16 (low_bits 16 z) = z.
Proof. rewrite signed_16, low_16. divisions. Qed.

Definition estimate (a quotient : Z) : Z := Z.shiftr (a * quotient + 16384) 15.

Lemma barrett_is_bounded a size factor quotient : Z.abs a <= size ->
  Z.abs (a * factor - estimate a quotient * q) <= barrett_bound size factor quotient.
Proof.
  intros small. unfold estimate, barrett_bound, q. rewrite Z.shiftr_div_pow2 by easy.
  change (2 ^ 15) with 32768. set (error := 32768 * factor - _).
  assert (product : Z.abs (a * error) <= size * Z.abs error).
  { rewrite Z.abs_mul. apply Z.mul_le_mono_nonneg_r; lia. }
  replace (a * error) with (32768 * (a * factor) - 3329 * (a * quotient)) in product
    by (unfold error; ring).
  divisions.
Qed.

(** * Soundness *)

Local Opaque low_bits signed_bits.

Section Soundness.
  (** The forms are in the coefficients of [input]. *)
  Variables (unknown : Z -> Z) (input : list Z).
  Notation word := (word 2 unknown).

  Definition signed_lane (x : Z) : Z := signed_bits 16 (word x).

  Definition describes (w : Z) (fact : coefficient) : Prop :=
    match fact with
    | Residue size form =>
        Z.abs (signed_bits 16 w) <= size /\ signed_bits 16 w == Transform.value input form
    | Multiple a factor => w = low_bits 16 (signed_lane a * factor)
    | Estimate a quotient => w = low_bits 16 (estimate (signed_lane a) quotient)
    | Excess a quotient => w = low_bits 16 (estimate (signed_lane a) quotient * q)
    end.

  Definition all_described : table Z coefficient -> Prop :=
    all_entries (fun x => describes (word x)).

  Lemma word_signed x : word x = low_bits 16 (signed_lane x).
  Proof. unfold signed_lane. rewrite low_of_signed. symmetry. apply low_bits_twice. Qed.

  Lemma residue_sound size form fact z : residue size form = Accepted fact ->
    Z.abs z <= size -> z == Transform.value input form -> describes (low_bits 16 z) fact.
  Proof.
    unfold residue. destruct (Z.ltb_spec size 32768); [| easy]. intros [= <-] small same.
    cbn [describes]. now rewrite signed_of_low by lia.
  Qed.

  Variable facts : table Z coefficient.
  Hypothesis described : all_described facts.

  (** Takes each case of what is known of a name, with what that says of it. *)
  Ltac recalled x fact :=
    pose proof (fun v => recall_sound _ facts x v described) as fact;
    destruct (recall facts x) as [[] |]; try discriminate;
    try (specialize (fact _ eq_refl); cbn [describes] in fact).

  Lemma scaled_sound op a z fact : scaled facts op a z = Accepted fact ->
    describes (low_bits 16 (perform 2 op (word a) (low_bits 16 z))) fact /\
    forall x y, perform 2 op x y = perform 2 op y x.
  Proof.
    unfold scaled. destruct op; try discriminate; cbn [perform].
    - set (factor := signed_bits 16 _).
      replace (low_bits 16 z) with (low_bits 16 factor)
        by (unfold factor; now rewrite low_of_signed, low_bits_twice).
      clearbody factor. destruct modular_ring as (_ & _ & mul).
      intros found. split; [revert found | apply Z.mul_comm]. recalled a about_a.
      1-2, 4-5: intros [= <-]; cbn [describes]; now rewrite (word_signed a), mul by lia.
      destruct (Z.eqb_spec factor q) as [-> |]; [| easy]. intros [= <-]. cbn [describes].
      now rewrite about_a, mul by lia.
    - intros [= <-]. split; [reflexivity | intros; now rewrite Z.mul_comm].
  Qed.

  Lemma barrett_sound a factor b quotient fact :
    barrett facts a factor b quotient = Accepted fact ->
    describes (low_bits 16 (signed_lane a * factor - estimate (signed_lane b) quotient * q)) fact.
  Proof.
    unfold barrett. destruct (Z.eqb_spec a b) as [<- |]; [| easy]. recalled a about_a.
    destruct about_a as [small same]. intros found.
    apply (residue_sound _ _ _ _ found); [now apply barrett_is_bounded |].
    rewrite value_mix, value_nil, <- same. change q with Q. rewrite Q_vanishes.
    unfold signed_lane. by_algebra.
  Qed.

  Lemma combined_sound op x y fact : combined facts op x y = Accepted fact ->
    describes (low_bits 16 (perform 2 op (word x) (word y))) fact.
  Proof.
    destruct modular_ring as (add & sub & _). unfold combined.
    destruct op; try discriminate; cbn [perform]; recalled x about_x; recalled y about_y.
    all: intros found.
    1-2: rewrite (word_signed x), (word_signed y), ?add, ?sub by easy; unfold signed_lane;
      destruct about_x as [? about_x], about_y as [? about_y]; apply (residue_sound _ _ _ _ found);
      [lia | rewrite value_mix, <- about_x, <- about_y; by_algebra].
    - rewrite (word_signed x), about_y, sub, <- (Z.mul_1_r (signed_lane x)) by easy.
      now apply barrett_sound.
    - rewrite about_x, about_y, sub by easy. now apply barrett_sound.
  Qed.

  Theorem learn_coefficient_sound x f facts' :
    word x = low_bits (bits 2) (evaluate 2 unknown f) ->
    learn_coefficient facts x f = Accepted facts' -> all_described facts'.
  Proof.
    intros defined (fact & found & [= <-])%after_accepted. apply all_filed; [assumption |].
    rewrite defined. destruct f as [| op [z | a] [z' | b]]; try discriminate.
    - apply scaled_sound in found as [holds swapped]. cbn [evaluate]. now rewrite swapped.
    - now apply scaled_sound.
    - now apply combined_sound.
  Qed.
End Soundness.
