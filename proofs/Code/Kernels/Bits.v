(** Facts about the low bits, lanes and digits of a number. *)

From Tacit Require Export Code.Facts.

Lemma low_bits_bit n x k : 0 <= n -> Z.testbit (low_bits n x) k = (k <? n) && Z.testbit x k.
Proof. intros some. unfold low_bits. rewrite Z.land_ones by easy. now apply Z.testbit_mod_pow2. Qed.

Lemma shiftl_bit x n k : 0 <= k -> Z.testbit (Z.shiftl x n) k = (n <=? k) && Z.testbit x (k - n).
Proof.
  intros some. rewrite Z.shiftl_spec by easy.
  destruct (Z.leb_spec n k); [reflexivity | apply Z.testbit_neg_r; lia].
Qed.

(** Proves two numbers equal bit by bit, with a case for each side of each boundary. *)
Ltac bit_by_bit :=
  apply Z.bits_inj'; intros ? ?;
  repeat first
    [ rewrite Z.lor_spec | rewrite Z.land_spec | rewrite Z.lxor_spec | rewrite Z.ldiff_spec
    | rewrite Z.bits_0 | rewrite low_bits_bit by lia | rewrite Z.shiftr_spec by lia
    | rewrite shiftl_bit by lia
    | match goal with
      | |- context [?a <=? ?b] => destruct (Z.leb_spec a b)
      | |- context [?a <? ?b] => destruct (Z.ltb_spec a b)
      end; try (exfalso; lia); cbn [andb orb] ];
  rewrite ?orb_false_r; try reflexivity; try (f_equal; lia).

Lemma low_bits_twice n x : low_bits n (low_bits n x) = low_bits n x.
Proof. unfold low_bits. now rewrite <- Z.land_assoc, Z.land_diag. Qed.

Lemma low_bits_range n x : 0 <= n -> 0 <= low_bits n x < 2 ^ n.
Proof. intros some. unfold low_bits. rewrite Z.land_ones by easy. apply Z.mod_pos_bound. lia. Qed.

Lemma low_bits_small n x : 0 <= n -> 0 <= x < 2 ^ n -> low_bits n x = x.
Proof. intros some small. unfold low_bits. rewrite Z.land_ones by easy. now apply Z.mod_small. Qed.

Lemma low_bits_all n x : 0 <= n -> Z.shiftr x n = 0 -> low_bits n x = x.
Proof.
  intros some. rewrite Z.shiftr_div_pow2, Z.div_small_iff by lia. intros small.
  apply low_bits_small; lia.
Qed.

Lemma from_digits_cons n x rest :
  from_digits n (x :: rest) = Z.lor (low_bits n x) (Z.shiftl (from_digits n rest) n).
Proof. reflexivity. Qed.

Lemma from_one_digit n x : from_digits n [x] = low_bits n x.
Proof.
  rewrite from_digits_cons. cbn [from_digits fold_right]. now rewrite Z.shiftl_0_l, Z.lor_0_r.
Qed.

Lemma from_digits_ext {A} n (f g : A -> Z) all :
  (forall x, In x all -> low_bits n (f x) = low_bits n (g x)) ->
  from_digits n (map f all) = from_digits n (map g all).
Proof.
  induction all as [| x rest IH]; intros same; [reflexivity |].
  cbn [map]. rewrite !from_digits_cons, same, IH; auto using in_eq, in_cons.
Qed.

Lemma vector_ext n lanes f g :
  (forall i, 0 <= i -> f i = g i) -> vector n lanes f = vector n lanes g.
Proof. intros same. apply from_digits_ext. intros i _. now rewrite same by lia. Qed.

Lemma lane_0 n x : lane n x 0 = low_bits n x.
Proof. unfold lane. now rewrite Z.mul_0_r. Qed.

Lemma digits_lanes n lanes x :
  0 <= n -> digits n lanes x = map (fun i => lane n x (Z.of_nat i)) (seq 0 lanes).
Proof.
  intros some. revert x. induction lanes as [| lanes IH]; intros x; [reflexivity |].
  cbn [digits seq map]. rewrite lane_0, IH, <- seq_shift, map_map. f_equal.
  apply map_ext. intros i. unfold lane. rewrite Z.shiftr_shiftr by nia. do 2 f_equal. lia.
Qed.

Lemma each_lane_vector n lanes f a :
  0 <= n -> each_lane n lanes f a = vector n lanes (fun i => f (lane n a i)).
Proof. intros some. unfold each_lane. now rewrite digits_lanes, map_map. Qed.

Lemma lanewise_vector n lanes f a b :
  0 <= n -> lanewise n lanes f a b = vector n lanes (fun i => f (lane n a i) (lane n b i)).
Proof.
  intros some. unfold lanewise, vector. rewrite !digits_lanes by easy. f_equal.
  induction (seq 0 lanes) as [| i rest IH]; cbn [map combine]; now rewrite ?IH.
Qed.

Lemma vector_of_lanes n lanes x :
  0 <= n -> vector n lanes (lane n x) = low_bits (n * Z.of_nat lanes) x.
Proof.
  intros some. unfold vector. rewrite <- digits_lanes by easy. revert x.
  induction lanes as [| lanes IH]; intros x.
  - rewrite Z.mul_0_r. symmetry. apply Z.land_0_r.
  - cbn [digits]. rewrite from_digits_cons, IH, Nat2Z.inj_succ, Z.mul_succ_r.
    assert (0 <= n * Z.of_nat lanes) by nia. bit_by_bit.
Qed.

(** [f] works on each bit alone, and makes 0 from two zeros. *)
Definition bitwise (f : Z -> Z -> Z) : Prop :=
  exists g, g false false = false /\
            forall a b k, Z.testbit (f a b) k = g (Z.testbit a k) (Z.testbit b k).

Lemma bitwise_and : bitwise Z.land.
Proof. exists andb. auto using Z.land_spec. Qed.

Lemma bitwise_or : bitwise Z.lor.
Proof. exists orb. auto using Z.lor_spec. Qed.

Lemma bitwise_xor : bitwise Z.lxor.
Proof. exists xorb. auto using Z.lxor_spec. Qed.

Lemma bitwise_and_not : bitwise (fun a b => Z.ldiff b a).
Proof. exists (fun a b => b && negb a). auto using Z.ldiff_spec. Qed.

Lemma bitwise_low_bits f n a b :
  bitwise f -> 0 <= n -> low_bits n (f a b) = f (low_bits n a) (low_bits n b).
Proof.
  intros (g & zero & each) some. apply Z.bits_inj'. intros k _.
  rewrite each, !low_bits_bit, each by easy. now destruct (k <? n).
Qed.

Lemma bitwise_lane f n a b i :
  bitwise f -> 0 <= n -> lane n (f a b) i = f (lane n a i) (lane n b i).
Proof.
  intros simple some. unfold lane. rewrite <- bitwise_low_bits by easy. f_equal.
  destruct simple as (g & zero & each). apply Z.bits_inj'. intros k above.
  now rewrite each, !Z.shiftr_spec, each.
Qed.

(** The low bits of [f]'s result depend only on those of its operands. *)
Definition modular (f : Z -> Z -> Z) : Prop :=
  forall n a b, 0 <= n -> low_bits n (f (low_bits n a) (low_bits n b)) = low_bits n (f a b).

Lemma modular_ring : modular Z.add /\ modular Z.sub /\ modular Z.mul.
Proof.
  repeat split; intros n a b some; unfold low_bits; rewrite !Z.land_ones by easy; symmetry;
    auto using Zplus_mod, Zminus_mod, Zmult_mod.
Qed.
