(** Defines the tactic [lane_value], which finds what 16-bit arithmetic leaves in a lane. Proves the
    facts about reduction, compression and decompression that both vector paths use. *)

From Tacit Require Export Code.Equal.KemKernels Code.Equal.Noise Code.Vector.Tracing.

(** * One lane, modulo 2¹⁶ *)

Definition is_lane (v l x : Z) : Prop := lane 16 v l = low_bits 16 x.

Lemma is_lane_short v l : is_lane v l (short v l).
Proof. apply lane_short. Qed.

Lemma is_lane_and a b l x y : is_lane a l x -> is_lane b l y -> is_lane (Z.land a b) l (Z.land x y).
Proof.
  unfold is_lane. intros left right.
  now rewrite lane_and, left, right, (bitwise_low_bits _ _ _ _ bitwise_and).
Qed.

Section Rules.
  Variables (lanes : nat) (l : Z) (inside : 0 <= l < Z.of_nat lanes).

  Lemma is_lane_copy c : is_lane (vector 16 lanes (fun _ => c)) l c.
  Proof. now apply lane_vector. Qed.

  Lemma is_lane_any f a b x y : is_lane a l x -> is_lane b l y ->
    is_lane (lanewise 16 lanes f a b) l (f (low_bits 16 x) (low_bits 16 y)).
  Proof. unfold is_lane. intros left right. now rewrite lane_lanewise, left, right. Qed.

  Lemma is_lane_ring f a b x y : modular f -> is_lane a l x -> is_lane b l y ->
    is_lane (lanewise 16 lanes f a b) l (f x y).
  Proof. intros wraps left right. red. rewrite <- wraps by easy. now apply is_lane_any. Qed.

  Lemma is_lane_raised n a x : 0 <= n < 16 -> is_lane a l x ->
    is_lane (each_lane 16 lanes (fun y => Z.shiftl y (Instructions.count n)) a) l (x * 2 ^ n).
  Proof.
    unfold is_lane, Instructions.count. intros few known.
    rewrite lane_each_lane, known, (low_bits_small 64), Z.min_r, Z.shiftl_mul_pow2 by lia.
    rewrite !low_16_mod. apply Zmult_mod_idemp_l.
  Qed.
End Rules.

Lemma short_low x : short (low_bits 16 x) 0 = signed x.
Proof. unfold short. now rewrite lane_0, !signed_low. Qed.

Ltac by_lane_rules inside :=
  lazymatch goal with
  | known : is_lane ?v _ _ |- is_lane ?v _ _ => exact known
  | |- is_lane ?v _ _ =>
      lazymatch v with
      | Z.land _ _ => simple eapply is_lane_and; by_lane_rules inside
      | vector 16 ?n _ => simple eapply (is_lane_copy n _ inside)
      | lanewise 16 ?n ?f _ _ =>
          lazymatch f with
          | Z.add => simple eapply (is_lane_ring n _ inside f); [exact (proj1 modular_ring) | ..]
          | Z.sub => simple eapply (is_lane_ring n _ inside f); [apply modular_ring | ..]
          | Z.mul => simple eapply (is_lane_ring n _ inside f); [apply modular_ring | ..]
          | _ => refine (is_lane_any n _ inside f _ _ _ _ _ _)
          end; by_lane_rules inside
      | each_lane 16 ?n _ _ =>
          simple eapply (is_lane_raised n _ inside); [lia | by_lane_rules inside]
      | _ => simple apply is_lane_short
      end
  end.

(** Rewrites the first [lane 16 v l] of the goal, where [inside] bounds [l]. *)
Ltac lane_value inside :=
  cbv beta iota zeta delta [compute nth on_shorts];
  lazymatch goal with |- lane 16 ?v ?l = _ =>
    refine (eq_trans (_ : is_lane v l _) _); [by_lane_rules inside |]
  end;
  cbv beta; rewrite ?short_low, ?signed_low.

(** * Reduction *)

Definition shrunk (x : Z) : Z := x - Z.shiftr (x * 10 + 16384) 15 * 3329.

Lemma shrunk_mod x : shrunk x mod q = x mod q.
Proof. unfold shrunk. rewrite <- Z.add_opp_r, <- Z.mul_opp_l. apply Z_mod_plus_full. Qed.

Lemma shrunk_size x : 62 * Z.abs (shrunk x) <= 103200 + Z.abs x.
Proof. unfold shrunk. rewrite Z.shiftr_div_pow2 by easy. divisions. Qed.

Lemma lesser_is_canonical x : -32768 <= x < 32768 ->
  low_bits 16 (Z.min (low_bits 16 (shrunk x)) (low_bits 16 (shrunk x + 3329))) = x mod q.
Proof.
  intros fits. rewrite <- shrunk_mod. assert (small : -3329 < shrunk x < 3329).
  { pose proof (shrunk_size x). lia. }
  revert small. generalize (shrunk x). clear. intros y small. unfold q.
  rewrite (low_bits_small 16 (y + 3329)), (low_16_mod y), low_bits_small by divisions. divisions.
Qed.

(** * Compression *)

Lemma width_power d : 1 <= d < 12 -> 2 <= 2 ^ d <= 2048.
Proof.
  intros width. split; [apply (Z.pow_le_mono_r 2 1) | apply (Z.pow_le_mono_r 2 d 11)]; lia.
Qed.

(** Adding q to [x] adds [2 ^ d] to the quotient. *)
Lemma compress_any d x :
  1 <= d < 12 -> compress_one d (x mod q) = (2 * (x * 2 ^ d) + 3329) / 6658 mod 2 ^ d.
Proof.
  intros width. pose proof (width_power d width) as power. pose proof (mod_q_range x) as small.
  unfold compress_one, Q, q in *. rewrite !Z.shiftl_mul_pow2, !low_bits_small, Z.mul_1_l by nia.
  rewrite <- (Z_mod_plus_full _ (x / 3329)), <- Z.div_add, (Z.mod_eq x) by easy.
  do 2 f_equal. ring.
Qed.

Lemma masked_low d x : 0 <= d <= 16 -> low_bits 16 (Z.land x (Z.ones d)) = x mod 2 ^ d.
Proof. intros width. rewrite <- low_bits_mod by lia. fold (low_bits d x). bit_by_bit. Qed.

Lemma compressed_fit d g :
  1 <= d < 12 -> is_polynomial g -> array_of 256 (2 ^ d) (conversion_compress g d).
Proof.
  intros width valid. destruct (compress_fits d g width valid) as [size fits].
  split; [assumption |]. revert fits. apply Forall_impl. lia.
Qed.

Lemma polynomial_fits g : is_polynomial g -> array_of 256 (2 ^ 12) g.
Proof. intros [size all]. split; [assumption |]. revert all. apply Forall_impl. unfold q. lia. Qed.

Section Residues.
  Variables (count bound v w start : Z) (g : list Z).
  Hypotheses (held : lanes_hold count bound v g start) (valid : is_polynomial g).
  Hypothesis placed : 0 <= start /\ start + count <= 256.

  Lemma lane_residue l : 0 <= l < count -> short v l mod q = item g (start + l).
  Proof.
    intros inside. destruct (held l inside) as [_ [->]].
    apply Z.mod_small, (array_item _ _ _ _ valid). lia.
  Qed.

  Lemma lanes_canonical :
    (forall l, 0 <= l < count -> lane 16 w l = short v l mod q) -> lanes_are count w (item g) start.
  Proof. intros each l inside. now rewrite each, lane_residue. Qed.

  Lemma lanes_compressed d :
    (forall l, 0 <= l < count -> - bound <= short v l <= bound ->
       lane 16 w l = compress_one d (short v l mod q)) ->
    lanes_are count w (item (conversion_compress g d)) start.
  Proof.
    intros each l inside. rewrite compress_each, item_tabulate, <- lane_residue by lia.
    now apply each, held.
  Qed.
End Residues.

(** * Decompression *)

Lemma product_decompresses d y : 1 <= d < 12 -> 0 <= y < 2 ^ d ->
  Z.shiftr (signed (y * 2 ^ (15 - d)) * 3329 + 16384) 15 = decompress_one d y.
Proof.
  intros width fits. pose proof (width_power d width) as power.
  assert (whole : 2 ^ d * 2 ^ (15 - d) = 32768) by now rewrite <- Z.pow_add_r, Zplus_minus by lia.
  assert (half : 2 ^ d = 2 * 2 ^ (d - 1)) by (rewrite <- Z.pow_succ_r by lia; f_equal; lia).
  unfold decompress_one, Q. rewrite Z.shiftl_1_l, !Z.shiftr_div_pow2, low_bits_small by lia.
  rewrite signed_small, <- (Z.div_mul_cancel_r _ (2 ^ d) (2 ^ (15 - d))) by nia. f_equal; nia.
Qed.

Lemma lanes_decompressed count w d a start : is_width d -> 0 <= start /\ start + count <= 256 ->
  (forall l, 0 <= l < count -> lane 16 w l =
     low_bits 16 (Z.shiftr (signed (packed a d (start + l) * 2 ^ (15 - d)) * 3329 + 16384) 15)) ->
  lanes_hold count 3328 w (decompressed d a) start.
Proof.
  intros listed placed each l inside. assert (width : 1 <= d < 12) by (red in listed; lia).
  pose proof (packed_range a d (start + l) ltac:(lia)) as fits.
  pose proof (width_power d width) as power.
  pose proof (array_item _ _ _ (start + l) (decompressed_is d a listed) ltac:(lia)) as small.
  enough (lane 16 w l = low_bits 16 (item (decompressed d a) (start + l))) as same.
  { unfold short, q in *. rewrite same, signed_low, signed_small by lia. split; [lia | easy]. }
  unfold decompressed. rewrite each, product_decompresses, decompress_each, decode_packed by lia.
  unfold polynomial. now rewrite !item_tabulate, Z.mod_small by (unfold q; lia).
Qed.

(** * Noise *)

Lemma lanes_centered count w eta a start : 0 <= eta -> 0 <= start /\ start + count <= 256 ->
  (forall l, 0 <= l < count ->
     short w l = centered eta (packed a (2 * eta) (start + l)) /\ -3 <= short w l <= 3) ->
  lanes_hold count 3 w (sampling_sample_poly_cbd a eta) start.
Proof.
  intros some placed each l inside. destruct (each l inside) as [same small].
  split; [assumption |]. now rewrite cbd_is, item_polynomial, same by lia.
Qed.

(** What a table must give for the number [x]. *)
Definition counts_to (eta x entry : Z) : bool :=
  let y := signed entry in (y =? centered eta x) && (Z.abs y <=? 3).

Lemma counts_to_true eta x w l : counts_to eta x (lane 16 w l) = true ->
  short w l = centered eta x /\ -3 <= short w l <= 3.
Proof. unfold short. intros [same%Z.eqb_eq small%Z.leb_le]%andb_prop. lia. Qed.
