(** Proves what the specification's H, J, G, PRF and XOF are in the terms of Blocks.v. *)

From Tacit Require Export Code.Vector.Padding.

(** * The specification's sponge *)

Lemma stores_converted s a : stores 0 s a -> as_words a = s /\ as_sheets s = a.
Proof.
  intros stored. assert (words : as_words a = s).
  { apply (same_items 25); [now apply len_tabulate | exact (stores_len _ _ stored) |].
    destruct stored as (_ & _ & all). rewrite every_spec in all. intros i inside.
    specialize (all i inside). rewrite Z.bits_0 in all. unfold as_words.
    now rewrite item_tabulate, (flipped_equal _ _ all). }
  split; [assumption |]. rewrite <- words. clear words. revert stored. name_lanes s a.
  intros _. vm_compute. reflexivity.
Qed.

Definition sponge_at (rate : Z) (s : list Z) (position : Z) : Sponge -> Prop :=
  same_sponge (Portable.Build_Sponge s rate position).

Lemma sponge_at_next rate s position sponge :
  sponge_at rate s position sponge -> sponge_at rate (keccak_f s) 0 (sponge_next_block sponge).
Proof.
  destruct sponge as [a rate' position']. intros (stored & rates & _). unfold sponge_next_block.
  split; [| now split]. cbn [Portable.Sponge_lanes Sponge_state] in *.
  with_strategy transparent [keccak_f] unfold keccak_f.
  rewrite (proj2 (stores_converted _ _ stored)). apply permute_stores in stored.
  now rewrite (proj1 (stores_converted _ _ stored)).
Qed.

Lemma sponge_at_added rate s position sponge p x :
  sponge_at rate s position sponge -> 0 <= p < 200 ->
  sponge_at rate (add_byte s p x) position (sponge_add_byte sponge p x).
Proof. exact (add_byte_same _ sponge p x). Qed.

(** One place on from byte [n], which may be the first place of the next block. *)
Lemma sponge_at_moved rate s n sponge : 0 < rate -> sponge_at rate s (n mod rate) sponge ->
  let moved := made_room
    (Build_Sponge (Sponge_state sponge) (Sponge_rate sponge) (Sponge_position sponge + 1)) in
  (n + 1) / rate = n / rate /\ (n + 1) mod rate = n mod rate + 1 /\
    sponge_at rate s ((n + 1) mod rate) moved \/
  (n + 1) / rate = n / rate + 1 /\ (n + 1) mod rate = 0 /\ n mod rate + 1 = rate /\
    sponge_at rate (keccak_f s) ((n + 1) mod rate) moved.
Proof.
  destruct sponge as [a rate' position]. intros some (stored & rates & positions).
  cbn [Portable.Sponge_rate Portable.Sponge_position Sponge_rate Sponge_position] in *.
  subst rate' position. unfold made_room. cbn [Sponge_state Sponge_rate Sponge_position].
  pose proof (Z.div_mod n rate) as parts. pose proof (Z.mod_pos_bound n rate) as low.
  destruct (Z.eqb_spec (n mod rate + 1) rate) as [last | within]; [right | left].
  - rewrite <- (Z.div_unique_pos (n + 1) rate (n / rate + 1) 0),
      <- (Z.mod_unique_pos (n + 1) rate (n / rate + 1) 0) by lia.
    do 3 (split; [lia |]). apply (sponge_at_next rate s (n mod rate + 1)). now split.
  - rewrite <- (Z.div_unique_pos (n + 1) rate (n / rate) (n mod rate + 1)),
      <- (Z.mod_unique_pos (n + 1) rate (n / rate) (n mod rate + 1)) by lia.
    do 2 (split; [lia |]). now split.
Qed.

Section Absorbing.
  Variables (rate suffix : Z) (message : list Z).
  Hypotheses (sane : 0 < rate < 200) (all : bytes message) (small : 0 <= suffix < 256).

  Let blocks := padded rate suffix message.

  (** The sponge has taken the first [n] bytes. *)
  Let fed n sponge := exists t, sponge_at rate t (n mod rate) sponge /\
    adds (absorbed rate blocks (n / rate))
      (fun j => if j <? n mod rate then item message (rate * (n / rate) + j) else 0) t.

  Lemma fed_more n part sponge : 0 <= n -> n + len part <= len message ->
    (forall i, 0 <= i < len part -> item part i = item message (n + i)) ->
    fed n sponge -> fed (n + len part) (sponge_absorb sponge part).
  Proof.
    intros some fits same first. with_strategy transparent [sponge_absorb] unfold sponge_absorb.
    apply (for_each_invariant (fun i => fed (n + i)));
      [apply len_nonnegative | now rewrite Z.add_0_r |].
    intros i s inside (t & related & added). rewrite same, Z.add_assoc by assumption.
    assert (place : 0 <= n + i < len message) by lia. revert related added place.
    generalize (n + i). clear - sane all. intros n related added place.
    pose proof (Z.div_mod n rate) as parts. pose proof (Z.mod_pos_bound n rate) as low.
    pose proof (Z.div_pos n rate) as some. rewrite <- (proj2 (proj2 related)).
    cbn [Portable.Sponge_position].
    apply (sponge_at_added _ _ _ _ (n mod rate) (item message n)) in related; [| lia].
    apply (adds_byte _ _ _ (n mod rate) (item message n)) in added;
      [| lia | now apply (array_item (len message))].
    apply (adds_same _ _ (fun j => if j <? n mod rate + 1
      then item message (rate * (n / rate) + j) else 0)) in added.
    2: { intros j _. compare; rewrite ?Z.lxor_0_r, ?Z.lxor_0_l; f_equal. lia. }
    destruct (sponge_at_moved _ _ _ _ (proj1 sane) related)
      as [(block & position & moved) | (block & position & last & moved)].
    all: eexists; split; [exact moved | rewrite block, position].
    { exact added. }
    apply (adds_same _ _ (item (slice blocks (rate * (n / rate)) rate))), adds_block in added.
    - rewrite absorbed_succ, added by lia. apply (adds_same _ (fun _ => 0)).
      + apply adds_nothing, len_keccak_f.
      + intros j inside. compare.
    - intros j inside. unfold blocks.
      pose proof (padded_size rate message).
      assert (0 <= rate * (n / rate)) by (apply Z.mul_nonneg_nonneg; lia).
      rewrite item_of_slice, item_padded by lia. compare. now rewrite Z.lxor_0_r.
  Qed.

  Lemma fed_all sponge : fed (len message) sponge ->
    sponge_at rate (hashed rate suffix message) 0 (sponge_pad sponge suffix).
  Proof.
    intros (t & related & added). with_strategy transparent [sponge_pad] unfold sponge_pad.
    pose proof (len_nonnegative message) as some. pose proof (Z.div_pos _ rate some) as whole.
    pose proof (Z.div_mod (len message) rate) as parts.
    pose proof (Z.mod_pos_bound (len message) rate) as low. cbv zeta.
    change (Sponge_rate (sponge_add_byte sponge _ _)) with (Sponge_rate sponge).
    rewrite <- (proj2 (proj2 related)), <- (proj1 (proj2 related)).
    unfold hashed, block_count. rewrite absorbed_succ by lia. eapply sponge_at_next.
    erewrite <- adds_block; [apply sponge_at_added; [apply sponge_at_added; [exact related |] |] |].
    all: cbn [Portable.Sponge_rate Portable.Sponge_position]; try lia.
    eapply adds_same; [apply adds_byte; [apply adds_byte; [exact added | ..] | ..]; lia |].
    assert (0 <= rate * (len message / rate)) by (apply Z.mul_nonneg_nonneg; lia).
    intros j inside. cbv beta. rewrite item_of_slice, item_padded by lia. unfold block_count.
    compare; rewrite ?Z.lxor_0_r; try reflexivity; now rewrite item_beyond by lia.
  Qed.

  Theorem absorbed_by_blocks capacity first second :
    rate = (1600 - capacity) / 8 -> message = first ++ second ->
    sponge_at rate (hashed rate suffix message) 0 (functions_absorbed capacity first second suffix).
  Proof.
    intros rates parts. with_strategy transparent [functions_absorbed] unfold functions_absorbed.
    pose proof (len_nonnegative first). pose proof (len_nonnegative second).
    assert (size : len message = len first + len second) by (rewrite parts; apply len_app).
    apply fed_all. rewrite size.
    apply fed_more; [lia | lia | | apply (fed_more 0); [lia | lia | |]].
    1, 2: intros i inside; rewrite parts, item_of_app by lia; compare; f_equal; lia.
    exists empty_state. rewrite Z.mod_0_l, Z.div_0_l, absorbed_0 by lia. split.
    - split; [| now split]. change (stores 0 (filled 25 0) (filled 5 (filled 5 0))).
      do 2 (split; [reflexivity |]).
      repeat (apply conj; [now apply (flipped_same 0), word_in_range |]). exact I.
    - eapply adds_same; [now apply adds_nothing |]. intros j inside. cbv beta. compare.
  Qed.
End Absorbing.

Theorem stream_by_blocks rate s sponge n : 0 < rate < 200 -> sponge_at rate s 0 sponge -> 0 <= n ->
  stream_byte sponge n = state_byte (after (n / rate) s) (n mod rate).
Proof.
  intros sane first some.
  assert (related :
    sponge_at rate (after (n / rate) s) (n mod rate) (made_room (drained sponge n))).
  { with_strategy transparent [drained] unfold drained.
    apply (for_each_invariant (fun i t =>
      sponge_at rate (after (i / rate) s) (i mod rate) (made_room t))).
    - assumption.
    - rewrite Z.div_0_l, Z.mod_0_l, after_0 by lia. unfold made_room.
      rewrite <- (proj2 (proj2 first)), <- (proj1 (proj2 first)).
      cbn [Portable.Sponge_rate Portable.Sponge_position]. compare. exact first.
    - intros i t inside IH. destruct (sponge_at_moved _ _ _ _ (proj1 sane) IH)
        as [(-> & _ & moved) | (-> & _ & _ & moved)]; [exact moved |].
      rewrite after_succ by (apply Z.div_pos; lia). exact moved. }
  with_strategy transparent [stream_byte] unfold stream_byte. cbv zeta.
  destruct related as (stored & _ & <-). pose proof (Z.mod_pos_bound n rate) as low.
  cbn [Portable.Sponge_lanes Portable.Sponge_position] in *. unfold state_byte.
  now rewrite (flipped_equal _ _ (stores_lane _ _ (n mod rate) stored ltac:(lia))).
Qed.

Lemma squeezed_by_blocks rate capacity first second suffix output :
  rate = (1600 - capacity) / 8 -> 0 < rate < 200 -> 0 <= suffix < 256 ->
  bytes first -> bytes second ->
  snd (sponge_squeeze (functions_absorbed capacity first second suffix) output) =
  tabulate (len output) (fun n =>
    state_byte (after (n / rate) (hashed rate suffix (first ++ second))) (n mod rate)).
Proof.
  intros rates sane small some more. set (sponge := functions_absorbed _ _ _ _).
  replace sponge with (drained sponge 0)
    by with_strategy transparent [drained] apply for_each_none.
  rewrite (squeeze_drained sponge 0 (len output)) by easy. apply tabulate_ext. intros n inside.
  apply stream_by_blocks; [assumption | | lia].
  apply absorbed_by_blocks; try easy. now apply Forall_app.
Qed.

Lemma digest_by_blocks rate capacity first second suffix n :
  rate = (1600 - capacity) / 8 -> 0 < n <= rate /\ rate < 200 /\ 0 <= suffix < 256 ->
  bytes first -> bytes second ->
  snd (sponge_squeeze (functions_absorbed capacity first second suffix) (filled n 0)) =
  state_bytes n (hashed rate suffix (first ++ second)).
Proof.
  intros rates sane some more.
  rewrite (squeezed_by_blocks rate), len_filled by (assumption || lia).
  apply tabulate_ext. intros i inside. now rewrite Z.div_small, Z.mod_small, after_0 by lia.
Qed.

(** * The hashes. Kyber's KDF is J. *)

Theorem g_by_blocks a b : bytes a -> bytes b ->
  functions_g a b = state_bytes 64 (hashed 72 SHA3_SUFFIX (a ++ b)).
Proof.
  intros some more. rewrite <- (digest_by_blocks 72 1024) by (assumption || now compute).
  with_strategy transparent [functions_g] reflexivity.
Qed.

Theorem j_by_blocks a b : bytes a -> bytes b ->
  functions_j a b = state_bytes 32 (hashed 136 SHAKE_SUFFIX (a ++ b)).
Proof.
  intros some more. rewrite <- (digest_by_blocks 136 512) by (assumption || now compute).
  with_strategy transparent [functions_j] reflexivity.
Qed.

Theorem h_by_blocks m : bytes m -> functions_h m = state_bytes 32 (hashed 136 SHA3_SUFFIX m).
Proof.
  intros all. rewrite <- (app_nil_r m) at 2.
  rewrite <- (digest_by_blocks 136 512) by (assumption || apply Forall_nil || now compute).
  with_strategy transparent [functions_absorbed] unfold functions_absorbed.
  assert (nothing : forall t, sponge_absorb t [] = t) by reflexivity.
  cbv zeta. rewrite nothing. with_strategy transparent [functions_h] reflexivity.
Qed.

(** The first two blocks of output of a PRF. *)
Definition prf_blocks (seed : list Z) (n : Z) : list Z :=
  state_bytes 136 (after 1 (prf_state seed n)) ++ state_bytes 136 (after 2 (prf_state seed n)).

Lemma len_prf_blocks seed n : len (prf_blocks seed n) = 272.
Proof. unfold prf_blocks. now rewrite len_app, !len_state_bytes. Qed.

Theorem prf_by_blocks output seed n : array_of 32 256 seed -> 0 <= n < 256 -> len output <= 272 ->
  functions_prf output seed n = slice (prf_blocks seed n) 0 (len output).
Proof.
  intros [size all] small short. pose proof (len_nonnegative output) as some.
  change (functions_prf _ _ _)
    with (snd (sponge_squeeze (functions_absorbed 512 seed [n] SHAKE_SUFFIX) output)).
  rewrite (squeezed_by_blocks 136); [| easy .. | now constructor].
  rewrite hashed_short, slice_items by (rewrite ?len_prf_blocks, ?len_app, ?size; easy).
  apply tabulate_ext. intros i inside. unfold prf_blocks, prf_state.
  rewrite after_keccak_f, item_of_app, len_state_bytes by divisions. unfold state_bytes.
  destruct (Z.ltb_spec (0 + i) 136); rewrite item_tabulate by lia.
  all: apply f_equal2; [apply f_equal2; [| reflexivity] |]; divisions.
Qed.

Theorem noise_by_blocks seed n eta : array_of 32 256 seed -> 0 <= n < 256 -> 0 <= eta <= 3 ->
  kpke_noise seed n eta = sampling_sample_poly_cbd (slice (prf_blocks seed n) 0 (64 * eta)) eta.
Proof.
  intros valid small few. with_strategy transparent [kpke_noise] unfold kpke_noise. cbv zeta.
  assert (size : len (slice (filled 192 0) 0 (64 * eta)) = 64 * eta)
    by (apply len_slice; rewrite ?len_filled; lia).
  rewrite low_bits_mod, Z.mod_small, prf_by_blocks, size by (assumption || lia).
  rewrite slice_splice; [reflexivity | apply len_slice; rewrite ?len_prf_blocks; lia].
Qed.

Theorem xof_by_blocks rho column row b i :
  array_of 32 256 rho -> 0 <= column < 256 -> 0 <= row < 256 -> 0 <= b -> 0 <= i < 168 ->
  stream_byte (functions_xof rho column row) (168 * b + i) =
  state_byte (after (b + 1) (xof_state rho column row)) i.
Proof.
  intros [size all] across down some inside.
  rewrite (stream_by_blocks 168 (hashed 168 SHAKE_SUFFIX (rho ++ [column; row]))); [| lia | | lia].
  - rewrite hashed_short, after_keccak_f by (divisions || now rewrite len_app, size).
    apply f_equal2; [apply f_equal2; [| reflexivity] |]; divisions.
  - apply (absorbed_by_blocks 168 SHAKE_SUFFIX); try easy. apply Forall_app. now repeat constructor.
Qed.
