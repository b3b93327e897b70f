(** Proves the contracts of the AVX2 functions that decode and check keys, and choose the secret. *)

From Tacit Require Export Code.Avx2.Contracts Code.Vector.Comparing Code.Avx2.Decoding.
From Tacit Require Import Generated.MlkemAvx2Gallina.

Local Strategy 10 [compute].
Local Opaque unpack.

(** * Decoding a vector *)

Lemma slots_decoded k f bytes : 0 <= k -> len f = 272 * k ->
  let result := for_each 0 k (fun i f => splice f (272 * i)
    (decode_12 (slice f (272 * i) 256) (slice bytes (384 * i) 384))) f in
  len result = 272 * k /\
  forall i, 0 <= i < k -> slot result i = tabulate 256 (packed (slice bytes (384 * i) 384) 12).
Proof.
  intros some size. apply (for_each_invariant (fun n f => len f = 272 * k /\ forall i, 0 <= i < n ->
    slot f i = tabulate 256 (packed (slice bytes (384 * i) 384) 12))); [easy | split; lia |].
  intros n a round [length earlier]. rewrite decode_12_unpacks by (apply len_slice; lia).
  set (part := tabulate 256 _). assert (whole : len part = 256) by now apply len_tabulate.
  assert (kept : len (splice a (272 * n) part) = 272 * k) by (rewrite len_splice; lia).
  split; [assumption |]. intros i inside. unfold slot in *.
  apply (same_items 256); [apply len_slice; lia | now apply len_tabulate |]. intros j cell.
  rewrite item_slice, item_splice by lia. destruct (Z.ltb_spec (272 * i + j) (272 * n)).
  - now rewrite <- earlier, item_slice by lia.
  - replace i with n by lia. now rewrite Z.add_simpl_l.
Qed.

(** * The modulus check *)

Lemma no_sign_set v (test : Z -> bool) :
  (forall l, 0 <= l < 16 -> lane 16 v l = low_bits 16 (- Z.b2z (test l))) ->
  compute MOVEMASK_32u8 [v] = 0 <-> forall l, 0 <= l < 16 -> test l = false.
Proof.
  intros each. cbv beta iota zeta delta [compute nth]. rewrite digits_lanes, map_map by easy.
  rewrite (zero_vector 1 32 (fun k => Z.shiftr (lane 8 v k) 7)) by easy.
  assert (signs : forall k, 0 <= k < 32 ->
    low_bits 1 (Z.shiftr (lane 8 v k) 7) = Z.b2z (test (k / 2))).
  { intros k byte. rewrite (lane_within 8 2 16), each by divisions.
    assert (k mod 2 = 0 \/ k mod 2 = 1) as [-> | ->] by divisions; now destruct (test _). }
  split.
  - intros all l inside. apply Z.b2z_inj. rewrite <- (Z.div_mul l 2), <- signs by lia.
    apply all. lia.
  - intros all k byte. now rewrite signs, all by divisions.
Qed.

Lemma find_unreduced_tells a :
  find_unreduced a = 0 <-> forall n, 0 <= n < 256 -> packed a 12 n < q.
Proof.
  cbv beta zeta delta [find_unreduced]. set (largest := for_each _ _ _ _).
  rewrite (no_sign_set _ (fun l => 3328 <? short largest l)); cycle 1.
  { clearbody largest. intros l inside. pose proof (is_lane_splat (Q - 1) l inside) as limit.
    lane_value inside. now rewrite (signed_small _ (short_range largest l)). }
  setoid_rewrite Z.ltb_ge. rewrite <- (by_vectors _ 16 16) by easy. unfold largest.
  rewrite (for_each_good (fun v => forall l, 0 <= l < 16 -> short v l <= 3328)
    (fun i => forall l, 0 <= l < 16 -> packed a 12 (16 * i + l) < q)); [| easy |].
  - split; [tauto |]. split; [| assumption]. intros l _. unfold short. now rewrite lane_of_zero.
  - clear largest. intros i v round.
    assert (loaded : lanes_are 16 (d12_load a i) (packed a 12) (16 * i)).
    { refine (load_is 12 a i _ round). cbn [In]. lia. }
    revert loaded. generalize (d12_load a i). intros w loaded.
    enough (forall l, 0 <= l < 16 -> short (compute VPMAXS_16u16 [v; w]) l <= 3328 <->
      short v l <= 3328 /\ packed a 12 (16 * i + l) < q) as each.
    { split; [intros all; split | intros [old new]]; intros l inside; apply (each l inside); auto. }
    intros l inside. cbv beta iota zeta delta [compute nth]. rewrite short_on_shorts by assumption.
    pose proof (packed_range a 12 (16 * i + l) ltac:(easy)). pose proof (short_range v l).
    unfold short at 2. rewrite loaded, (signed_small (packed _ _ _)), signed_small by lia.
    unfold q. lia.
Qed.

Definition check_modulus_at : Z -> list Z -> Z :=
  ltac:(at_any_width mlkem512_check_modulus mlkem512_K).

Lemma check_modulus_checks p : 0 <= rank p -> checks_modulus p (check_modulus_at (rank p)).
Proof.
  intros some ek valid. cbv beta zeta delta [check_modulus_at POLY_BYTES].
  set (status := for_each _ _ _ _).
  enough (status = 0 <-> modulus_check (rank p) ek = true) as tells.
  { rewrite <- Z.eqb_eq in tells. rewrite <- (eq_true_iff_eq _ _ tells).
    now destruct (Z.eqb_spec status 0). }
  rewrite modulus_check_numbers by assumption. unfold status.
  rewrite (for_each_good (fun status => status = 0)
    (fun i => forall n, 0 <= n < 256 -> packed (slice ek (384 * i) 384) 12 n < q));
    [tauto | easy |].
  intros i s _. now rewrite Z.lor_eq_0_iff, find_unreduced_tells.
Qed.

(** * Comparisons *)

Lemma is_zero_tells x (test : bool) : (is_blank 32 x <-> test = true) ->
  is_zero x = if test then Z.ones 256 else 0.
Proof.
  intros tells. set (zero i := lane 64 x i =? 0).
  replace test with (zero 0 && zero 1 && zero 2 && zero 3).
  - cbv beta zeta delta [is_zero]. set (mask := compute VPCMPEQ_4u64 _).
    replace mask with (from_digits 64 (map (fun b => - Z.b2z b) [zero 0; zero 1; zero 2; zero 3])).
    + clear. destruct (zero 0), (zero 1), (zero 2), (zero 3); vm_compute; reflexivity.
    + unfold mask. cbv beta iota zeta delta [compute nth]. now rewrite lanewise_vector.
  - apply eq_true_iff_eq. rewrite <- tells. unfold is_blank.
    transitivity (low_bits 256 x = 0); [symmetry |].
    + rewrite <- (vector_of_lanes 64 4), zero_vector by easy. setoid_rewrite low_bits_lane.
      unfold zero. rewrite !andb_true_iff, !Z.eqb_eq. split; [intros all; now rewrite !all |].
      intros all i inside.
      assert (i = 0 \/ i = 1 \/ i = 2 \/ i = 3) as [-> | [-> | [-> | ->]]] by lia; apply all.
    + rewrite <- (vector_of_lanes 8 32), zero_vector by easy. now setoid_rewrite low_bits_lane.
Qed.

Lemma differences_decide total rounds a b :
  array_of total 256 a -> array_of total 256 b -> 0 < rounds /\ total = 32 * rounds ->
  is_zero (for_each 0 rounds (fun i d => Z.lor d (Z.lxor (from_digits 8 (slice a (32 * i) 32))
    (from_digits 8 (slice b (32 * i) 32)))) 0) = if internal_equal a b then Z.ones 256 else 0.
Proof.
  intros first second whole. apply is_zero_tells.
  rewrite <- (differences_tell total 32 rounds (Z.mul 32)
    (fun d x y => Z.lor d (Z.lxor x y)) a b [])
    by (assumption || reflexivity || lia).
  now rewrite app_nil_r.
Qed.

Theorem hash_checked : checks_hash check_hash.
Proof.
  intros a b first second. cbv beta zeta delta [check_hash]. rewrite !slice_twice.
  pose proof (differences_decide 32 1 a b first second ltac:(easy)) as decides.
  rewrite (for_each_succ 0), for_each_none, Z.lor_0_l, Z.mul_0_r in decides by easy.
  change (compute VPXOR_256 [?x; ?y]) with (Z.lxor x y). rewrite decides.
  now destruct (internal_equal a b); vm_compute.
Qed.

Definition select_key_at : Z -> list Z -> list Z -> list Z -> list Z -> list Z -> list Z :=
  ltac:(at_any_width mlkem512_select_key 24).

Lemma select_key_selects p rounds :
  0 < rounds /\ ciphertext_size p = 32 * rounds -> selects_key p (select_key_at rounds).
Proof.
  intros whole key accepted rejected c again room good bad first second.
  cbv beta iota zeta delta [select_key_at compute nth]. rewrite splice_over by reflexivity.
  rewrite (splice_last [] key 0 _ 32) by (apply len_digits || now try apply begins_nil). cbn [app].
  erewrite (for_each_related eq rounds) by (intros; subst; now rewrite ?slice_twice).
  rewrite (differences_decide _ _ _ _ first second whole).
  rewrite !slice_twice, !slice_whole by (apply good || apply bad).
  assert (fits : forall a, array_of 32 256 a -> low_bits 256 (from_digits 8 a) = from_digits 8 a).
  { intros a [size _]. apply low_bits_small; [easy |]. pose proof (from_digits_range 8 a) as small.
    rewrite size in small. now apply small. }
  destruct (internal_equal c again).
  - rewrite Z.land_comm, <- (fits rejected), Z.ldiff_land by assumption. unfold low_bits in *.
    rewrite <- Z.land_assoc, Z.land_lnot_diag, Z.land_0_r, Z.lor_0_l, fits by assumption.
    now apply digits_from_digits.
  - rewrite Z.ldiff_0_r, Z.land_0_l, Z.lor_0_r. now apply digits_from_digits.
Qed.

(** * The parameter sets *)

Definition is_shipped (p : parameter_set) (code : pke_code) : Prop :=
  In (p, code) [(ml_kem_512, pke_512); (ml_kem_768, pke_768); (ml_kem_1024, pke_1024)].

Local Opaque decode_12 find_unreduced is_zero compute.

Section Shipped.
  Variables (p : parameter_set) (code : pke_code) (shipped : is_shipped p code).

  Ltac each_set := destruct shipped as [[= <- <-] | [[= <- <-] | [[= <- <-] | []]]].

  Theorem vector_decodes : decodes_vector p (decode_vector_of code).
  Proof.
    intros f bytes size _. pose proof (slots_decoded (rank p) f bytes) as decodes.
    each_set; timeout 20 exact (decodes ltac:(easy) size).
  Qed.

  Theorem modulus_checks : checks_modulus p (check_modulus_of code).
  Proof.
    pose proof (check_modulus_checks p) as checks. each_set; timeout 20 exact (checks ltac:(easy)).
  Qed.

  Theorem key_selects : selects_key p (select_key_of code).
  Proof.
    pose proof (select_key_selects p (ciphertext_size p / 32)) as selects.
    each_set; timeout 20 exact (selects ltac:(easy)).
  Qed.
End Shipped.
