(** Proves what each lane of a vector instruction's result holds, at any width. Defines when 16-bit
    cells or lanes stand for a polynomial of the specification. *)

From Tacit Require Export Code.Spec.Ring Code.Vector.Arrays.

(** * Lanes of any width *)

Lemma lane_of_zero n i : lane n 0 i = 0.
Proof. unfold lane. now rewrite Z.shiftr_0_l. Qed.

(** This covers broadcasts, blends and most shuffles. *)
Lemma lane_vector n lanes f i :
  0 <= n -> 0 <= i < Z.of_nat lanes -> lane n (vector n lanes f) i = low_bits n (f i).
Proof. apply lane_of_vector. Qed.

Lemma lane_each_lane n lanes f a i : 0 <= n -> 0 <= i < Z.of_nat lanes ->
  lane n (each_lane n lanes f a) i = low_bits n (f (lane n a i)).
Proof. intros some inside. now rewrite each_lane_vector, lane_vector. Qed.

Lemma lane_lanewise n lanes f a b i : 0 <= n -> 0 <= i < Z.of_nat lanes ->
  lane n (lanewise n lanes f a b) i = low_bits n (f (lane n a i) (lane n b i)).
Proof. intros some inside. now rewrite lanewise_vector, lane_vector. Qed.

Lemma lane_on_shorts f a b i :
  0 <= i < 16 -> lane 16 (on_shorts f a b) i = low_bits 16 (f (short a i) (short b i)).
Proof. intros inside. unfold on_shorts. now rewrite lane_lanewise. Qed.

Lemma lane_and n a b i : 0 <= n -> lane n (Z.land a b) i = Z.land (lane n a i) (lane n b i).
Proof. apply bitwise_lane, bitwise_and. Qed.

Lemma lane_or n a b i : 0 <= n -> lane n (Z.lor a b) i = Z.lor (lane n a i) (lane n b i).
Proof. apply bitwise_lane, bitwise_or. Qed.

Lemma lane_xor n a b i : 0 <= n -> lane n (Z.lxor a b) i = Z.lxor (lane n a i) (lane n b i).
Proof. apply bitwise_lane, bitwise_xor. Qed.

(** A lane of [wide] bits is [parts] lanes of [n] bits. *)
Lemma lane_of_lane n parts wide v i j : wide = n * parts -> 0 <= n -> 0 <= j < parts ->
  lane n (lane wide v i) j = lane n v (parts * i + j).
Proof.
  intros -> some inside. apply Z.bits_inj'. intros k placed. rewrite !lane_bit by nia.
  destruct (Z.ltb_spec k n); [| reflexivity].
  destruct (Z.ltb_spec (k + n * j) (n * parts)); [cbn [andb]; f_equal; ring | nia].
Qed.

Lemma lane_within n parts wide v i : wide = n * parts -> 0 <= n -> 0 < parts ->
  lane n v i = lane n (lane wide v (i / parts)) (i mod parts).
Proof.
  intros whole some many. rewrite (lane_of_lane n parts), <- Z.div_mod; try easy; [lia |].
  now apply Z.mod_pos_bound.
Qed.

(** * Signed lanes of 16 bits *)

Notation signed := (signed_bits 16).

Lemma low_16_mod x : low_bits 16 x = x mod 65536.
Proof. now apply Z.land_ones. Qed.

Lemma signed_mod x : signed x = (x + 32768) mod 65536 - 32768.
Proof. unfold signed_bits. now rewrite low_16_mod. Qed.

Lemma signed_range x : -32768 <= signed x < 32768.
Proof. rewrite signed_mod. divisions. Qed.

Lemma signed_small x : -32768 <= x < 32768 -> signed x = x.
Proof. rewrite signed_mod. divisions. Qed.

Lemma signed_low x : signed (low_bits 16 x) = signed x.
Proof. rewrite !signed_mod, low_16_mod. divisions. Qed.

Lemma low_signed x : low_bits 16 (signed x) = low_bits 16 x.
Proof. rewrite signed_mod, !low_16_mod. divisions. Qed.

Lemma signed_modular f a b : modular f -> signed (f (signed a) (signed b)) = signed (f a b).
Proof. intros wraps. now rewrite <- signed_low, <- wraps, !low_signed, wraps, signed_low. Qed.

Lemma short_range v i : -32768 <= short v i < 32768.
Proof. apply signed_range. Qed.

Lemma lane_short v i : lane 16 v i = low_bits 16 (short v i).
Proof. unfold short. now rewrite low_signed, low_bits_lane. Qed.

Lemma short_of_lane v i : short (lane 16 v i) 0 = short v i.
Proof. unfold short. now rewrite lane_0, low_bits_lane. Qed.

Lemma short_vector lanes f i :
  0 <= i < Z.of_nat lanes -> short (vector 16 lanes f) i = signed (f i).
Proof. intros inside. unfold short. now rewrite lane_vector, signed_low. Qed.

Lemma short_lanewise lanes f a b i : 0 <= i < Z.of_nat lanes ->
  short (lanewise 16 lanes f a b) i = signed (f (lane 16 a i) (lane 16 b i)).
Proof. intros inside. now rewrite lanewise_vector, short_vector. Qed.

Lemma short_on_shorts f a b i :
  0 <= i < 16 -> short (on_shorts f a b) i = signed (f (short a i) (short b i)).
Proof. intros inside. unfold on_shorts. now rewrite short_lanewise. Qed.

Section Ring.
  Variables (lanes : nat) (a b i : Z) (inside : 0 <= i < Z.of_nat lanes).

  Let short_modular f :
    modular f -> short (lanewise 16 lanes f a b) i = signed (f (short a i) (short b i)).
  Proof. intros wraps. rewrite short_lanewise by easy. symmetry. now apply signed_modular. Qed.

  Lemma short_add : short (lanewise 16 lanes Z.add a b) i = signed (short a i + short b i).
  Proof. apply short_modular, modular_ring. Qed.

  Lemma short_sub : short (lanewise 16 lanes Z.sub a b) i = signed (short a i - short b i).
  Proof. apply short_modular, modular_ring. Qed.

  Lemma short_mul : short (lanewise 16 lanes Z.mul a b) i = signed (short a i * short b i).
  Proof. apply short_modular, modular_ring. Qed.
End Ring.

(** * What cells and lanes stand for *)

(** [x] is at most [bound] in size, and is congruent to [y]. *)
Definition stands (bound x y : Z) : Prop := - bound <= x <= bound /\ x == y.

(** The [count] lanes of [v] stand for the coefficients of [g] from [start] on. *)
Definition lanes_hold (count bound v : Z) (g : list Z) (start : Z) : Prop :=
  forall l, 0 <= l < count -> stands bound (short v l) (item g (start + l)).

(** The [count] cells of [a] from [start] on stand for the first coefficients of [g]. A cell may
    hold its number signed or unsigned, and the others may hold anything. *)
Definition cells_from (start count bound : Z) (a g : list Z) : Prop :=
  start + count <= len a /\
  forall n, 0 <= n < count -> stands bound (signed (item a (start + n))) (item g n).

(** A polynomial of the AVX2 code: 256 unsigned cells. *)
Definition cells_hold (bound : Z) (a g : list Z) : Prop :=
  array_of 256 65536 a /\ forall n, 0 <= n < 256 -> stands bound (signed (item a n)) (item g n).

(** A polynomial of the AVX-512 code: eight vectors. *)
Definition vectors_hold (bound : Z) (f g : list Z) : Prop :=
  len f = 8 /\ forall i, 0 <= i < 8 -> lanes_hold 32 bound (item f i) g (32 * i).

Lemma stands_more a b x y : stands a x y -> a <= b -> stands b x y.
Proof. intros [small same] more. split; [lia | assumption]. Qed.

Lemma stands_congruent bound x y z : stands bound x y -> y == z -> stands bound x z.
Proof. intros [small same] next. split; [assumption | now rewrite same]. Qed.

Lemma stands_sum a b x y x' y' : stands a x x' -> stands b y y' -> a + b < 32768 ->
  stands (a + b) (signed (x + y)) (x' + y').
Proof.
  intros [? first] [? second] fits. rewrite signed_small by lia.
  split; [lia | now rewrite first, second].
Qed.

Lemma stands_difference a b x y x' y' : stands a x x' -> stands b y y' -> a + b < 32768 ->
  stands (a + b) (signed (x - y)) (x' - y').
Proof.
  intros [? first] [? second] fits. rewrite signed_small by lia.
  split; [lia | now rewrite first, second].
Qed.

Lemma cells_hold_more a b f g : cells_hold a f g -> a <= b -> cells_hold b f g.
Proof. intros [shape each] more. split; eauto using stands_more. Qed.

Lemma vectors_hold_more a b f g : vectors_hold a f g -> a <= b -> vectors_hold b f g.
Proof.
  intros [shape each] more. split; [assumption |]. intros i inside l within.
  now apply (stands_more a); [apply each |].
Qed.

Lemma item_minus f g i : 0 <= i < 256 -> item (minus f g) i == item f i - item g i.
Proof. exact (item_polynomial (fun i => item f i - item g i) i). Qed.

Section Sums.
  Variables (lanes : nat) (a b u v : Z) (f g : list Z) (start : Z).
  Let count := Z.of_nat lanes.
  Hypotheses (first : lanes_hold count a u f start) (second : lanes_hold count b v g start).
  Hypothesis fits : a + b < 32768 /\ 0 <= start /\ start + count <= 256.

  Lemma lanes_hold_plus : lanes_hold count (a + b) (lanewise 16 lanes Z.add u v) (plus f g) start.
  Proof.
    intros l inside. rewrite short_add by assumption.
    eapply stands_congruent; [apply stands_sum; now auto | symmetry; apply item_plus; lia].
  Qed.

  Lemma lanes_hold_minus : lanes_hold count (a + b) (lanewise 16 lanes Z.sub u v) (minus f g) start.
  Proof.
    intros l inside. rewrite short_sub by assumption.
    eapply stands_congruent; [apply stands_difference; now auto | symmetry; apply item_minus; lia].
  Qed.
End Sums.
