(** Defines traces, which say where each bit of a number comes from, and proves a rule for each
    operator from which the shuffles, shifts and products of Instructions.v are built. The tactic
    [follow] applies the rules, and [places] checks that a trace holds given numbers. *)

From Tacit Require Export Code.Equal.Packing Code.Vector.Arrays Code.Vector.Lanes.

(** Statements have a constructor of this name too. *)
Local Notation Clear := Regrouping.Clear.

Definition trace : Type := Z -> origin.

Definition is_clear (o : origin) : bool := match o with Clear => true | _ => false end.

Definition lowered (t : trace) (count : Z) : trace :=
  fun k => if k + count <? 0 then Clear else t (k + count).
Definition narrowed (bits : Z) (t : trace) : trace := fun k => if k <? bits then t k else Clear.
Definition masked (t : trace) (mask : Z) : trace :=
  fun k => if Z.testbit mask k then t k else Clear.
Definition merged (t u : trace) : trace :=
  fun k => match t k, u k with Clear, only | only, Clear => only | _, _ => Mixed end.
Definition provided (test : bool) (t : trace) : trace := if test then t else fun _ => Mixed.

(** What the bits of a lane share is computed once. *)
Definition side_by_side (bits count : Z) (each : Z -> trace) : trace :=
  let all := tabulate count each in
  fun k => let (i, j) := Z.div_eucl k bits in nth (Z.to_nat i) all (fun _ => Clear) j.

(** A sum is followed in its low 32 bits, if it has no carry there. *)
Definition added (t u : trace) : trace :=
  provided (all_pass 32 (fun k => is_clear (t k) || is_clear (u k)))
    (fun k => if k <? 32 then merged t u k else Mixed).

(** These two keep an operand from being copied to each place where it is used. *)
Definition given {A} (x : A) (t : A -> trace) : trace := t x.
Definition applied (f : list Z -> Z) (operands : list Z) : Z := f operands.

(** In each of [count] lanes of [bits] bits, the low [width] bits are number [first + j] of those
    of [to] bits, times [2 ^ lift]. *)
Definition places (bits count width lift to first : Z) (t : trace) : bool :=
  all_pass count (fun j => all_pass width (fun k =>
    let inside := (lift <=? k) && (k <? lift + to) in
    match t (k + bits * j) with
    | Clear => negb inside
    | Copied n => inside && (n =? (first + j) * to + (k - lift))
    | Mixed => false
    end)).

Lemma low_bits_without n m x : 0 <= n <= m ->
  (forall k, n <= k < m -> Z.testbit x k = false) -> low_bits m x = low_bits n x.
Proof. intros order clear. bit_by_bit. apply clear. lia. Qed.

Lemma signed_short n x : 0 <= n < 16 -> (forall k, n <= k < 16 -> Z.testbit x k = false) ->
  signed x = low_bits n x.
Proof.
  intros few clear. rewrite <- signed_low, (low_bits_without n 16) by (assumption || lia).
  pose proof (low_bits_range n x). pose proof (Z.pow_le_mono_r 2 n 15). apply signed_small. lia.
Qed.

Section Traces.
  (** The inputs are the numbers of [a] from [start] on, which have [from] bits each. *)
  Variables (a : list Z) (from start : Z).

  Definition traces (x : Z) (t : trace) : Prop := forall k, 0 <= k ->
    match t k with
    | Clear => Z.testbit x k = false
    | Copied n => Z.testbit x k = stream a from (start * from + n)
    | Mixed => True
    end.

  Lemma clear_bit x t k : traces x t -> 0 <= k -> is_clear (t k) = true -> Z.testbit x k = false.
  Proof. intros each placed. specialize (each k placed). now destruct (t k). Qed.

  (** * Operators *)

  Lemma traces_zero : traces 0 (fun _ => Clear).
  Proof. intros k _. apply Z.bits_0. Qed.

  Lemma traces_provided test x t : (test = true -> traces x t) -> traces x (provided test t).
  Proof. destruct test; [auto | now intros _ k]. Qed.

  Lemma traces_if (test : bool) x y t u :
    traces x t -> traces y u -> traces (if test then x else y) (if test then t else u).
  Proof. now destruct test. Qed.

  Lemma traces_shiftr x t n : traces x t -> traces (Z.shiftr x n) (lowered t n).
  Proof.
    intros each k placed. unfold lowered. rewrite Z.shiftr_spec by assumption.
    destruct (Z.ltb_spec (k + n) 0); [now apply Z.testbit_neg_r | now apply each].
  Qed.

  Lemma traces_shiftl x t n : traces x t -> traces (Z.shiftl x n) (lowered t (- n)).
  Proof. rewrite <- Z.shiftr_opp_r. apply traces_shiftr. Qed.

  Lemma traces_low_bits n x t :
    (0 <=? n) = true -> traces x t -> traces (low_bits n x) (narrowed n t).
  Proof.
    intros some%Z.leb_le each k placed. unfold narrowed. rewrite low_bits_bit by assumption.
    destruct (k <? n); [now apply each | reflexivity].
  Qed.

  Lemma traces_lane n x t i :
    (0 <=? n) = true -> traces x t -> traces (lane n x i) (narrowed n (lowered t (n * i))).
  Proof. intros some each. now apply traces_low_bits, traces_shiftr. Qed.

  Lemma traces_and x t mask : traces x t -> traces (Z.land x mask) (masked t mask).
  Proof.
    intros each k placed. unfold masked. rewrite Z.land_spec.
    destruct (Z.testbit mask k); [rewrite andb_true_r; now apply each | apply andb_false_r].
  Qed.

  Lemma traces_or x y t u : traces x t -> traces y u -> traces (Z.lor x y) (merged t u).
  Proof.
    intros left right k placed. specialize (left k placed). specialize (right k placed).
    unfold merged. rewrite Z.lor_spec.
    destruct (t k), (u k); now rewrite ?left, ?right, ?orb_false_r.
  Qed.

  Lemma traces_xor x y t u : traces x t -> traces y u -> traces (Z.lxor x y) (merged t u).
  Proof.
    intros left right k placed. specialize (left k placed). specialize (right k placed).
    unfold merged. rewrite Z.lxor_spec.
    destruct (t k), (u k); now rewrite ?left, ?right, ?xorb_false_r, ?xorb_false_l.
  Qed.

  Lemma traces_add x y t u : traces x t -> traces y u -> traces (x + y) (added t u).
  Proof.
    intros left right. apply traces_provided. rewrite all_pass_true. intros apart k placed.
    destruct (Z.ltb_spec k 32) as [low |]; [| exact I].
    assert (same : low_bits 32 (x + y) = low_bits 32 (Z.lxor x y)).
    { rewrite <- (proj1 modular_ring), Z.add_nocarry_lxor; [bit_by_bit | | easy].
      apply Z.bits_inj'. intros j some. rewrite Z.land_spec, Z.bits_0, !low_bits_bit by easy.
      destruct (Z.ltb_spec j 32); [| reflexivity].
      destruct (orb_prop _ _ (apart j ltac:(lia))) as [clear | clear].
      - now rewrite (clear_bit x t).
      - now rewrite (clear_bit y u), andb_false_r. }
    rewrite <- (Z.mod_pow2_bits_low _ 32), <- low_bits_mod, same, low_bits_mod by easy.
    rewrite Z.mod_pow2_bits_low by assumption. now apply traces_xor.
  Qed.

  Lemma traces_mul x t c :
    traces x t -> traces (x * c) (provided (c =? 2 ^ Z.log2 c) (lowered t (- Z.log2 c))).
  Proof.
    intros each. apply traces_provided. intros power%Z.eqb_eq. rewrite power at 1.
    rewrite <- Z.shiftl_mul_pow2 by apply Z.log2_nonneg. now apply traces_shiftl.
  Qed.

  Lemma traces_signed x t :
    traces x t -> traces (signed x) (provided (is_clear (t 15)) (narrowed 15 t)).
  Proof.
    intros each. apply traces_provided. intros clear.
    rewrite (signed_short 15); [now apply traces_low_bits | easy |].
    intros k top. replace k with 15 by lia. now apply (clear_bit x t).
  Qed.

  Lemma traces_saturated x t : traces x t -> traces (Z.max (-128) (Z.min 127 (signed x)))
    (provided (all_pass 9 (fun k => is_clear (t (7 + k)))) (narrowed 7 t)).
  Proof.
    intros each. apply traces_provided. rewrite all_pass_true. intros clear.
    rewrite (signed_short 7); [| easy |].
    - pose proof (low_bits_range 7 x). rewrite Z.min_r, Z.max_r by lia. now apply traces_low_bits.
    - intros k high. apply (clear_bit x t); [easy | lia |].
      rewrite <- (Zplus_minus 7 k). apply clear. lia.
  Qed.

  (** * Vectors *)

  Lemma traces_vector n lanes f t : (0 <? n) = true -> (forall i, traces (f i) (t i)) ->
    traces (vector n lanes f) (side_by_side n (Z.of_nat lanes) t).
  Proof.
    intros some%Z.ltb_lt each k placed. rewrite vector_tabulate, from_digits_bit by assumption.
    pose proof (Z.div_pos k n placed some) as index. pose proof (Z.mod_pos_bound k n some) as bit.
    unfold side_by_side, Z.div, Z.modulo in *. destruct (Z.div_eucl k n) as [i j].
    destruct (Z.lt_ge_cases i (Z.of_nat lanes)).
    - rewrite item_tabulate, nth_tabulate by easy. now apply each.
    - rewrite item_beyond, nth_overflow; [apply Z.bits_0 | | rewrite len_tabulate; lia].
      pose proof (len_tabulate (Z.of_nat lanes) t). unfold len in *. lia.
  Qed.

  Lemma traces_digits m n lanes f x t : (0 <=? n) = true ->
    traces (vector m lanes (fun i => f (lane n x i))) t ->
    traces (from_digits m (map f (digits n lanes x))) t.
  Proof. intros some%Z.leb_le. now rewrite digits_lanes, map_map. Qed.

  Lemma traces_lanewise n lanes f x y t : (0 <=? n) = true ->
    traces (vector n lanes (fun i => f (lane n x i) (lane n y i))) t ->
    traces (lanewise n lanes f x y) t.
  Proof. intros some%Z.leb_le. now rewrite lanewise_vector. Qed.

  Lemma traces_widened m n lanes x t :
    traces (from_digits m (map (fun y => y) (digits n lanes x))) t ->
    traces (from_digits m (digits n lanes x)) t.
  Proof. now rewrite map_id. Qed.

  Lemma traces_packed x y t :
    traces (vector 8 16 (fun i => Z.max (-128) (Z.min 127 (signed
      (if i <? 8 then lane 16 x i else lane 16 y (i - 8)))))) t -> traces (pack_signed x y) t.
  Proof. unfold pack_signed. now rewrite !digits_lanes. Qed.

  Lemma traces_slice b t first count : traces (from_digits 8 b) t ->
    traces (from_digits 8 (slice b first count))
      (provided ((0 <=? first) && (0 <=? count)) (narrowed (8 * count) (lowered t (8 * first)))).
  Proof.
    intros each. apply traces_provided. intros [placed%Z.leb_le some%Z.leb_le]%andb_prop.
    replace (from_digits _ _) with (low_bits (8 * count) (Z.shiftr (from_digits 8 b) (8 * first))).
    { apply traces_low_bits; [apply Z.leb_le; lia | now apply traces_shiftr]. }
    bit_by_bit; rewrite !from_digits_bit by lia.
    - rewrite item_slice by divisions. f_equal; [f_equal |]; divisions.
    - pose proof (len_slice_at_most b first count some).
      now rewrite item_beyond, Z.bits_0 by divisions.
  Qed.

  Lemma traces_compute i operands t :
    traces (applied (compute i) operands) t -> traces (compute i operands) t.
  Proof. exact (fun each => each). Qed.

  Lemma traced_operand f x rest t u : traces x t ->
    (forall y s, traces y s -> traces (applied (fun others => f (y :: others)) rest) (u s)) ->
    traces (applied f (x :: rest)) (given t u).
  Proof. intros each later. exact (later x t each). Qed.

  Lemma fixed_operand f x rest u :
    (forall y, traces (applied (fun others => f (y :: others)) rest) (u y)) ->
    traces (applied f (x :: rest)) (given x u).
  Proof. intros later. exact (later x). Qed.

  (** * Inputs and outputs *)

  (** Lane [l] is input [j] if [input l] is [Some j]. *)
  Definition from_lanes (bits : Z) (input : Z -> option Z) : trace := fun k =>
    let (l, b) := Z.div_eucl k bits in
    match input l with
    | Some j => if b <? from then Copied (j * from + b) else Clear
    | None => Mixed
    end.

  Lemma traces_lanes bits input v : 0 < from <= bits ->
    (forall l j, 0 <= l -> input l = Some j ->
       lane bits v l = low_bits from (item a (start + j))) ->
    traces v (from_lanes bits input).
  Proof.
    intros fits each k placed. pose proof (Z.div_pos k bits placed ltac:(lia)) as index.
    pose proof (Z.mod_pos_bound k bits ltac:(lia)) as bit. pose proof (Z.div_mod k bits) as split.
    unfold from_lanes, Z.div, Z.modulo in *. destruct (Z.div_eucl k bits) as [l b].
    specialize (each l). destruct (input l) as [j |]; [| exact I].
    replace (Z.testbit v k) with (Z.testbit (lane bits v l) b).
    - rewrite (each j), low_bits_bit by (easy || lia). destruct (Z.ltb_spec b from); [| easy].
      rewrite <- (stream_at a from) by lia. cbn [andb]. f_equal. lia.
    - rewrite lane_bit, (proj2 (Z.ltb_lt b bits)) by lia. cbn [andb]. f_equal. lia.
  Qed.

  Theorem places_is_right bits count width lift to base first x t :
    traces x t -> places bits count width lift to first t = true ->
    0 <= lift /\ 0 <= to /\ lift + to <= width <= bits /\ start * from = base * to ->
    forall j, 0 <= j < count ->
    low_bits width (lane bits x j) = regrouped a from to (base + first + j) * 2 ^ lift.
  Proof.
    intros each checked (raised & some & fits & aligned) j inside. unfold places in checked.
    rewrite all_pass_true in checked. specialize (checked j inside).
    rewrite all_pass_true in checked. rewrite <- Z.shiftl_mul_pow2 by assumption.
    destruct (from_bits (fun k => stream a from ((base + first + j) * to + k)) to some)
      as [small spelled]. fold (regrouped a from to (base + first + j)) in small, spelled.
    rewrite <- (low_bits_small _ _ some small). apply Z.bits_inj'. intros k placed.
    rewrite shiftl_bit, !low_bits_bit, lane_bit by lia.
    specialize (checked k). specialize (each (k + bits * j) ltac:(nia)). cbv zeta in checked.
    destruct (Z.ltb_spec k width).
    - specialize (checked ltac:(lia)). rewrite (proj2 (Z.ltb_lt k bits)) by lia.
      destruct (t _) as [| n |], (Z.leb_spec lift k), (Z.ltb_spec k (lift + to)); try discriminate;
        rewrite each; destruct (Z.ltb_spec (k - lift) to); try reflexivity; try lia.
      apply Z.eqb_eq in checked. rewrite spelled by lia. cbn [andb]. f_equal. lia.
    - now rewrite (proj2 (Z.ltb_ge (k - lift) to)), andb_false_r by lia.
  Qed.
End Traces.

Lemma traces_bytes a : traces a 8 0 (from_digits 8 a) Copied.
Proof. intros k placed. now apply from_digits_bit. Qed.

(** * Following an expression *)

Ltac is_traced x :=
  match goal with
  | _ : traces _ _ _ (from_digits 8 ?b) _ |- _ => lazymatch x with context [b] => idtac end
  | _ : traces _ _ _ ?y _ |- _ => lazymatch x with context [y] => idtac end
  | _ => constr_eq x 0
  end.

(** Proves [traces a from start x ?t], where [x] is made of instructions, of variables that have a
    trace among the hypotheses, and of constants. Masks and factors must be second operands. *)
Ltac follow :=
  cbv beta;
  lazymatch goal with |- traces _ _ _ ?x _ =>
    lazymatch x with
    | 0 => apply traces_zero
    | compute _ _ => simple eapply traces_compute; follow
    | applied _ (?y :: _) =>
        tryif is_traced y
        then refine (traced_operand _ _ _ _ _ _ _ (fun s => _) _ _); [follow | intros ? ? ?; follow]
        else refine (fixed_operand _ _ _ _ _ _ (fun c => _) _); intro; follow
    | applied _ [] =>
        cbv beta iota zeta delta [applied compute nth by_halves shuffle_bytes permuted bytes_at
                                  each_lane short]; follow
    | if _ then _ else _ => simple eapply traces_if; follow
    | Z.shiftr _ _ => simple eapply traces_shiftr; follow
    | Z.shiftl _ _ => simple eapply traces_shiftl; follow
    | low_bits _ _ => simple eapply traces_low_bits; [reflexivity | follow]
    | lane _ _ _ => simple eapply traces_lane; [reflexivity | follow]
    | Z.land _ _ => simple eapply traces_and; follow
    | Z.lor _ _ => simple eapply traces_or; follow
    | Z.lxor _ _ => simple eapply traces_xor; follow
    | _ + _ => simple eapply traces_add; follow
    | _ * _ => simple eapply traces_mul; follow
    | signed _ => simple eapply traces_signed; follow
    | Z.max _ _ => simple eapply traces_saturated; follow
    | vector _ _ _ =>
        refine (traces_vector _ _ _ _ _ _ (fun i => _) _ _); [reflexivity | intro; follow]
    | lanewise _ _ _ _ _ => simple eapply traces_lanewise; [reflexivity | follow]
    | pack_signed _ _ => simple eapply traces_packed; follow
    | from_digits _ (map _ _) => simple eapply traces_digits; [reflexivity | follow]
    | from_digits _ (digits _ _ _) => simple eapply traces_widened; follow
    | from_digits _ (slice _ _ _) => simple eapply traces_slice; follow
    | from_digits _ (_ :: _) => unfold from_digits, fold_right; follow
    | _ => lazymatch goal with known : traces _ _ _ x _ |- _ => exact known end
    end
  end.

(** Proves a goal [test = true] for each [i] that [inside] allows, by running the test. *)
Ltac for_all i inside :=
  revert i inside;
  lazymatch goal with
  | |- forall i, 0 <= i < ?n -> @?test i = true => refine (proj1 (all_pass_true n test) _)
  | |- forall i, In i ?all -> @?test i = true => refine (proj1 (forallb_forall test all) _)
  end; cbv beta.

Ltac by_running := vm_cast_no_check (eq_refl true).

(** * Numbers in 16-bit lanes *)

Definition lanes_are (count v : Z) (number : Z -> Z) (start : Z) : Prop :=
  forall l, 0 <= l < count -> lane 16 v l = number (start + l).

Lemma traced_numbers a start d count base first x t :
  traces a 8 start x t -> 0 <= d <= 16 /\ start * 8 = base * d ->
  places 16 count 16 0 d first t = true -> lanes_are count x (packed a d) (base + first).
Proof.
  intros each fits checked l inside. rewrite <- low_bits_lane, <- Z.mul_1_r.
  apply (places_is_right a 8 start 16 count 16 0 d base first x t each checked); lia.
Qed.

(** The trace of [count] numbers, one in each lane. *)
Definition in_lanes (d count first : Z) : trace :=
  from_lanes d 16 (fun l => if l <? count then Some (first + l) else None).

Lemma traces_numbers g d count start first v : 0 < d <= 16 -> array_of 256 (2 ^ d) g ->
  lanes_are count v (item g) (start + first) -> traces g d start v (in_lanes d count first).
Proof.
  intros width valid each. apply traces_lanes; [assumption |]. intros l j placed.
  destruct (Z.ltb_spec l count); intros [= <-]. rewrite each, Z.add_assoc by lia.
  symmetry. apply low_bits_small; [| apply (any_item _ _ _ _ valid)]; lia.
Qed.

Lemma traced_bytes g d start count base first x t :
  traces g d start x t -> start * d = base * 8 -> places 8 count 8 0 8 first t = true ->
  forall j, 0 <= j < count -> lane 8 x j = regrouped g d 8 (base + first + j).
Proof.
  intros each aligned checked j inside. rewrite <- low_bits_lane, <- Z.mul_1_r.
  apply (places_is_right g d start 8 count 8 0 8 base first x t each checked); lia.
Qed.
