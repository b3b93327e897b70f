(** Proves that the AVX2 code encodes polynomials, compressed or not, as the specification does. *)

From Tacit Require Export Code.Vector.Writing Code.Avx2.Unpacking.
From Tacit Require Import Generated.MlkemAvx2Gallina.

(** * Lanes *)

Lemma is_lane_splat c l : 0 <= l < 16 -> is_lane (splat16 c) l c.
Proof. intros inside. red. rewrite <- low_bits_twice. exact (is_lane_copy 16 l inside _). Qed.

Lemma canonical_lane v l : 0 <= l < 16 -> lane 16 (canonical v) l = short v l mod q.
Proof.
  intros inside. pose proof (short_range v l) as fits.
  pose proof (is_lane_splat Q l inside) as modulus.
  pose proof (is_lane_splat ONE_QUOTIENT l inside) as quotient.
  unfold canonical, reduce. lane_value inside. rewrite (signed_small (short v l)) by assumption.
  exact (lesser_is_canonical _ fits).
Qed.

(** The estimate of the quotient is so near that its remainder tells how to round. *)
Lemma estimate_rounds x power scale : -32768 <= x < 32768 ->
  Z.abs (scale * 3329 - 65536 * power) <= 1664 ->
  let estimate := x * scale / 65536 in
  estimate - - Z.b2z (1664 <? signed (x * power - estimate * 3329)) =
  (2 * (x * power) + 3329) / 6658.
Proof.
  intros fits near estimate.
  assert (error : Z.abs (x * (scale * 3329 - 65536 * power)) <= 32768 * 1664).
  { rewrite Z.abs_mul. apply Z.mul_le_mono_nonneg; lia. }
  assert (remainder : -832 <= x * power - estimate * 3329 <= 4161) by (unfold estimate; divisions).
  clear error near. clearbody estimate. rewrite signed_small by lia.
  destruct (Z.ltb_spec 1664 (x * power - estimate * 3329)); cbn [Z.b2z]; divisions.
Qed.

Definition is_scale (d scale : Z) : Prop :=
  1 <= d < 12 /\ 0 <= scale < 65536 /\ Z.abs (scale * 3329 - 65536 * 2 ^ d) <= 1664.

Lemma compress_lane d scale v l : is_scale d scale -> 0 <= l < 16 ->
  lane 16 (compress v d scale) l = compress_one d (short v l mod q).
Proof.
  intros (width & fits & near) inside. pose proof (short_range v l) as small.
  pose proof (is_lane_splat Q l inside) as modulus.
  pose proof (is_lane_splat 1664 l inside) as half.
  pose proof (is_lane_splat (Z.shiftr 65535 (16 - d)) l inside) as mask.
  cbv beta zeta delta [compress]. set (estimate := if 32768 <=? scale then _ else _).
  assert (estimated : is_lane estimate l (short v l * scale / 65536)).
  { pose proof (is_lane_splat scale l inside) as scaled. unfold is_lane, estimate.
    destruct (Z.leb_spec 32768 scale); lane_value inside;
      rewrite (signed_small _ small), Z.shiftr_div_pow2 by easy.
    - replace (signed scale) with (scale - 65536) by (rewrite signed_mod; divisions).
      rewrite <- Z.div_add by easy. do 2 f_equal. ring.
    - now rewrite signed_small by lia. }
  clearbody estimate. lane_value inside.
  change 65535 with (Z.ones 16). rewrite Z.shiftr_div_pow2, Z.ones_div_pow2 by lia.
  replace (16 - (16 - d)) with d by lia. rewrite masked_low, compress_any by lia.
  f_equal. now apply estimate_rounds.
Qed.

(** * Stores *)

Definition store_of : Z -> list Z -> Z -> Z -> list Z := ltac:(at_any_width d12_store d12_D).

Lemma first_of_either {A} (test : bool) (x y : Z) (s t : A) :
  (let '(first, _) := if test then (x, s) else (y, t) in first) = if test then x else y.
Proof. now destruct test. Qed.

(** Follows one of the words that [store_of] writes, from its last to its first. *)
Local Ltac stores d i first good :=
  eapply (encodes_by_word _ d _ (16 * i) (2 * d * i) first good);
    [follow | | | by_running].

Lemma store_encodes d g i v a : In d [4; 5; 10; 11; 12] -> array_of 256 (2 ^ d) g -> 0 <= i < 16 ->
  lanes_are 16 v (item g) (16 * i) -> encodes g d (32 * d) (2 * d * i) a ->
  encodes g d (32 * d) (2 * d * i + 2 * d) (store_of d a i v).
Proof.
  intros listed valid inside numbers so_far. rewrite <- (Z.add_0_r (16 * i)) in numbers.
  apply (traces_numbers g d) in numbers; [| cbn [In] in listed; lia | assumption].
  eassert (packed : traces g d (16 * i) (pack v d) _).
  { cbv beta zeta delta [pack]. rewrite first_of_either. follow. }
  clear numbers valid. unfold store_of. revert packed. generalize (pack v d). intros w packed.
  destruct listed as [<- | [<- | [<- | [<- | [<- | []]]]]];
    cbv beta iota zeta delta [Z.leb Z.ltb Z.compare Pos.compare Pos.compare_cont];
    lazymatch goal with |- encodes _ ?d _ _ _ =>
      lazymatch eval cbv in (8 <=? d, 4 <? d) with
      | (true, _) =>
          stores d i (2 * d - 8) 8; [stores d i d 8; [stores d i 0 d; [exact so_far |] |] |]
      | (_, true) => stores d i (2 * d - 8) 8; [stores d i 0 8; [exact so_far |] |]
      | _ => stores d i 0 8; [exact so_far |]
      end
    end; clear - inside; repeat split; lia.
Qed.

Lemma stores_encode d g v old : In d [4; 5; 10; 11; 12] -> array_of 256 (2 ^ d) g ->
  len old = 32 * d -> (forall i, 0 <= i < 16 -> lanes_are 16 (v i) (item g) (16 * i)) ->
  for_each 0 16 (fun i a => store_of d a i (v i)) old = encode g d.
Proof.
  intros listed valid size each. apply encodes_all; [cbn [In] in listed; lia |].
  replace (32 * d) with (2 * d * 16) at 2 by lia. apply encodes_by_rounds; [easy .. |].
  intros i a inside. apply store_encodes; auto.
Qed.

(** * Polynomials *)

Local Opaque compute pack compress canonical.

Theorem encode_12_encodes bound old f g :
  len old = 384 -> cells_hold bound f g -> is_polynomial g -> encode_12 old f = encode g 12.
Proof.
  intros size held valid. refine (stores_encode 12 g (fun i => canonical _) old _ _ size _);
    [cbn [In]; lia | now apply polynomial_fits |].
  intros i inside. eapply lanes_canonical; [apply (word_holds _ _ _ _ held) | easy | |]; [lia .. |].
  apply canonical_lane.
Qed.

Lemma word_compressed d scale bound f g start :
  is_scale d scale -> cells_hold bound f g -> is_polynomial g -> 0 <= start /\ start + 16 <= 256 ->
  lanes_are 16 (compress (word_at 2 (slice f start 16) 0 32) d scale)
    (item (conversion_compress g d)) start.
Proof.
  intros scaled held valid placed.
  apply (lanes_compressed _ _ _ _ _ _ (word_holds _ _ _ _ held placed) valid placed).
  intros l inside _. now apply compress_lane.
Qed.

Definition compresses (d : Z) (code : list Z -> list Z -> list Z) : Prop :=
  forall bound old f g, len old = 32 * d -> cells_hold bound f g -> is_polynomial g ->
  code old f = encode (conversion_compress g d) d.

Lemma loop_compresses d scale : In d [4; 5; 10; 11; 12] -> is_scale d scale ->
  compresses d (fun old f => for_each 0 16 (fun i a =>
    store_of d a i (compress (word_at 2 (slice f (16 * i) 16) 0 32) d scale)) old).
Proof.
  intros listed scaled bound old f g size held valid.
  apply stores_encode; [easy | now apply compressed_fit; [apply scaled |] | easy |].
  intros i inside. apply (word_compressed _ _ bound); (assumption || lia).
Qed.

(** This is instant when the code has the shape above. When not, Coq would try to run it. *)
Local Ltac at_scale scale :=
  lazymatch goal with |- compresses ?d _ =>
    timeout 20 refine (loop_compresses d scale _ _); [cbn [In]; lia | now vm_compute]
  end.

Theorem u_512_compresses : compresses 10 mlkem512_du_encode.
Proof. at_scale mlkem512_du_SCALE. Qed.

Theorem v_512_compresses : compresses 4 mlkem512_dv_encode.
Proof. at_scale mlkem512_dv_SCALE. Qed.

Theorem u_768_compresses : compresses 10 mlkem768_du_encode.
Proof. at_scale mlkem768_du_SCALE. Qed.

Theorem v_768_compresses : compresses 4 mlkem768_dv_encode.
Proof. at_scale mlkem768_dv_SCALE. Qed.

Theorem u_1024_compresses : compresses 11 mlkem1024_du_encode.
Proof. at_scale mlkem1024_du_SCALE. Qed.

Theorem v_1024_compresses : compresses 5 mlkem1024_dv_encode.
Proof. at_scale mlkem1024_dv_SCALE. Qed.

Local Transparent compute.

Theorem message_compresses : compresses 1 encode_1.
Proof.
  intros bound old f g size held valid. apply encodes_all; [easy |].
  assert (scaled : is_scale 1 SCALE_1) by now vm_compute.
  pose proof (compressed_fit 1 g ltac:(easy) valid) as fits.
  cbv beta zeta delta [encode_1]. apply (encodes_by_rounds _ 1 _ 4 8); [easy .. |].
  intros i a inside so_far. rewrite splice_over by reflexivity.
  set (first := compress _ _ _). set (second := compress _ _ _).
  assert (lower : traces (conversion_compress g 1) 1 (16 * (2 * i)) first (in_lanes 1 16 0)).
  { apply traces_numbers; [easy .. |]. rewrite Z.add_0_r.
    apply (word_compressed _ _ bound); (assumption || lia). }
  assert (upper : traces (conversion_compress g 1) 1 (16 * (2 * i)) second (in_lanes 1 16 16)).
  { apply traces_numbers; [easy .. |]. replace (16 * (2 * i) + 16) with (16 * (2 * i + 1)) by lia.
    apply (word_compressed _ _ bound); (assumption || lia). }
  clearbody first second.
  eapply (encodes_by_word _ 1 _ (16 * (2 * i)) (4 * i) 0 4);
    [follow | exact so_far | lia | by_running].
Qed.
