(** Proves that the shipped noise is SamplePolyCBD of the PRF. Its way of counting the ones in both
    halves of a number at once is tried on every number of 2η bits. *)

From Tacit Require Export Code.Spec.Sampling Code.Equal.Packing Code.Equal.Sha3.

(** The ones among the first [eta] bits of [x], less those among the next [eta]. *)
Definition centered (eta x : Z) : Z :=
  sum eta (fun j => Z.b2z (Z.testbit x j)) - sum eta (fun j => Z.b2z (Z.testbit x (eta + j))).

Lemma sum_loop n term : 0 <= n -> for_each 0 n (fun j total => total + term j) 0 = sum n term.
Proof.
  intros some. apply (for_each_invariant (fun j total => total = sum j term)); [easy .. |].
  intros j total inside ->. now rewrite sum_succ.
Qed.

Lemma cbd_is a eta : 0 <= eta ->
  sampling_sample_poly_cbd a eta = polynomial (fun i => centered eta (packed a (2 * eta) i)).
Proof.
  intros some. apply (fill_by 0 256); [now apply len_filled |]. intros i f _ _ _. cbv zeta.
  rewrite (for_each_pair eta (fun j x => x + _) (fun j y => y + _)), !sum_loop by assumption.
  apply f_equal, same_mod. change Q with 3329.
  assert (bit : forall j, 0 <= j < 2 * eta ->
    conversion_bit a (2 * i * eta + j) = Z.b2z (Z.testbit (packed a (2 * eta) i) j)).
  { intros j inside. unfold conversion_bit. rewrite land_one, Z.shiftr_spec, packed_bit by lia.
    now replace (i * (2 * eta)) with (2 * i * eta) by ring. }
  rewrite Q_vanishes, Z.add_0_r. apply equal_congruent. unfold centered.
  f_equal; apply sum_ext; intros j inside; rewrite <- ?Z.add_assoc; apply bit; lia.
Qed.

(** * Counting *)

Definition counted (eta mask x : Z) : Z :=
  let counts := for_each 0 eta (fun j counts => counts + Z.land (Z.shiftr x j) mask) 0 in
  Z.land counts 3 - Z.shiftr counts eta.

(** The mask never reaches past [2 * eta] bits, and the count is right for all values of those. *)
Definition counts_right (eta mask : Z) : bool :=
  all_pass eta (fun j => Z.land (Z.shiftr (Z.ones (2 * eta)) j) mask =? mask) &&
  all_pass (2 ^ (2 * eta)) (fun x =>
    (counted eta mask x =? centered eta x) && (Z.abs (centered eta x) <=? 3)).

Lemma counted_is eta mask x : 0 <= eta -> counts_right eta mask = true ->
  counted eta mask x = centered eta (low_bits (2 * eta) x) /\ -3 <= counted eta mask x <= 3.
Proof.
  intros some [reach table]%andb_prop. rewrite all_pass_true in reach, table.
  replace (counted eta mask x) with (counted eta mask (low_bits (2 * eta) x)).
  - specialize (table (low_bits (2 * eta) x)). rewrite andb_true_iff, Z.eqb_eq, Z.leb_le in table.
    destruct table as [-> small]; [| lia]. rewrite low_bits_mod by lia. apply Z.mod_pos_bound. lia.
  - unfold counted. apply (f_equal (fun counts => Z.land counts 3 - Z.shiftr counts eta)).
    apply for_each_related; [reflexivity |]. intros j counts _ inside <-. unfold low_bits.
    now rewrite Z.shiftr_land, <- Z.land_assoc, (proj1 (Z.eqb_eq _ _) (reach j inside)).
Qed.

(** * Noise *)

Lemma slice_zeros total n : 0 <= n <= total -> slice (filled total 0) 0 n = filled n 0.
Proof.
  intros fits. apply (same_items n); [apply len_slice | apply len_filled |];
    rewrite ?len_filled; try lia.
  intros i inside. now rewrite item_slice, !item_zeros.
Qed.

Lemma array_splice total n bound a part :
  array_of total bound a -> array_of n bound part -> n <= total ->
  array_of total bound (splice a 0 part).
Proof.
  intros [<- all] [<- new] fits. split; [apply len_splice; lia |].
  rewrite <- (firstn_skipn (length part) a), Forall_app in all.
  with_strategy transparent [splice] unfold splice. now apply (proj2 (Forall_app _ part _)).
Qed.

Lemma packed_front a n d i :
  0 <= i -> (i + 1) * d <= 8 * n -> packed (slice a 0 n) d i = packed a d i.
Proof.
  intros some fits. apply sum_ext. intros j inside. unfold bit_at.
  assert (within : 0 <= i * d + j < 8 * n) by nia. now rewrite item_slice by divisions.
Qed.

(** [spread] puts each [2 * eta] bits of a buffer at the low end of a coefficient. *)
Lemma noise_agrees eta mask (spread : list Z -> list Z) seed n :
  0 <= eta <= 3 -> counts_right eta mask = true -> array_of 32 256 seed ->
  (forall a, array_of 193 256 a ->
     settled (fun i x => low_bits (2 * eta) x = packed a (2 * eta) i) 256 256 (spread a)) ->
  agree (fun f g => bounded 3 f /\ residues f = g)
    (fun fuel => for_each 0 256 (fun i f => update f i (counted eta mask (item f i)))
       (spread (splice (filled 193 0) 0 (Portable.sha3_hash fuel
          (slice (filled 193 0) 0 (64 * eta)) 136 SHAKE_SUFFIX seed [low_bits 8 n]))))
    (fun _ => kpke_noise seed n eta).
Proof.
  intros width right [_ seeded] spreads. with_strategy transparent [kpke_noise] unfold kpke_noise.
  rewrite !slice_zeros by lia. cbv zeta.
  assert (index : bytes [low_bits 8 n]).
  { constructor; [| constructor]. rewrite low_bits_mod by lia. now apply Z.mod_pos_bound. }
  destruct (hash_agrees (filled (64 * eta) 0) 136 512 SHAKE_SUFFIX seed _ eq_refl
    (conj eq_refl eq_refl) seeded index) as (a & _ & large & <- & stable).
  assert (output : functions_prf (filled (64 * eta) 0) seed (low_bits 8 n) = a)
    by exact (proj2 (stable large (le_n _))).
  assert (valid : array_of (64 * eta) 256 a) by (rewrite <- output; apply squeezed; lia).
  do 2 eexists. exists large. split; cycle 1.
  - intros fuel [-> _]%stable. rewrite output, slice_splice, cbd_is by (apply valid || lia).
    split; reflexivity.
  - destruct (spreads (splice (filled 193 0) 0 a)) as [size low].
    { apply (array_splice _ (64 * eta)); [now apply array_zeros | assumption | lia]. }
    rewrite in_place by assumption. split; [split |].
    + now apply len_tabulate.
    + apply Forall_tabulate. intros i _. now apply counted_is.
    + rewrite residues_tabulate. apply tabulate_ext. intros i inside.
      rewrite (proj1 (counted_is eta mask _ (proj1 width) right)), low by assumption.
      rewrite <- (packed_front _ (64 * eta)), slice_splice by (apply valid || nia). reflexivity.
Qed.

Local Opaque Portable.sha3_hash Portable.serialize_decode_bits Portable.sample_spread_sixes.

(** These are instant when the code has the shape above. When not, Coq would try to run it. *)
Theorem noise_2_agrees old seed n : len old = 256 -> array_of 32 256 seed -> 0 <= n < 256 ->
  agree (fun f g => bounded 3 f /\ residues f = g)
    (fun fuel => Portable.sample_noise_2 fuel old seed n) (fun _ => kpke_noise seed n 2).
Proof.
  intros size seeded _.
  Timeout 20 refine (noise_agrees 2 5
    (fun a => Portable.serialize_decode_bits old (slice a 0 128) 4) seed n _ _ seeded _);
    [lia | now vm_compute |].
  intros a valid. rewrite decode_bits_is;
    [| cbn; tauto | assumption | apply (array_slice _ _ _ 0 128 valid); lia].
  split; [now apply len_tabulate |]. intros i inside.
  rewrite item_tabulate, packed_front, low_bits_mod by lia. now apply Z.mod_small, packed_range.
Qed.

Theorem noise_3_agrees old seed n : len old = 256 -> array_of 32 256 seed -> 0 <= n < 256 ->
  agree (fun f g => bounded 3 f /\ residues f = g)
    (fun fuel => Portable.sample_noise_3 fuel old seed n) (fun _ => kpke_noise seed n 3).
Proof.
  intros size seeded _.
  Timeout 20 refine (noise_agrees 3 9 (Portable.sample_spread_sixes old) seed n _ _ seeded _);
    [lia | now vm_compute |].
  intros a. now apply spread_sixes_is.
Qed.
