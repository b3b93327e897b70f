(** Defines when a polynomial is an entry of the matrix. Proves that a full slot holds its entry,
    and that each slot is full after enough blocks if SampleNTT ends. *)

From Tacit Require Export Code.Vector.Hashes.

Lemma found_0 s : found s 0 = [].
Proof. reflexivity. Qed.

Lemma found_succ s n : 0 <= n ->
  found s (n + 1) = found s n ++ below_q (block_candidates (after (n + 1) s)).
Proof. intros some. unfold found. now rewrite joined_succ. Qed.

Lemma slot_holds_nothing slot : slot_holds [] slot 0.
Proof. split; [reflexivity | lia]. Qed.

Lemma slot_count so_far slot count : slot_holds so_far slot count -> 0 <= count <= 256.
Proof. intros [-> _]. pose proof (len_nonnegative so_far). lia. Qed.

(** [f] is what SampleNTT gives, with any large enough fuel. *)
Definition is_entry (rho : list Z) (column row : Z) (f : list Z) : Prop :=
  is_polynomial f /\ ultimately (fun fuel => sampling_sample_ntt fuel rho column row = f).

Section Entry.
  Variables (rho : list Z) (column row : Z).
  Hypotheses (seed : array_of 32 256 rho) (across : 0 <= column < 256) (down : 0 <= row < 256).

  Lemma found_is_accepted n : 0 <= n ->
    found (xof_state rho column row) n = accepted (functions_xof rho column row) (56 * n).
  Proof.
    intros some. pose proof (fun b i => xof_by_blocks rho column row b i seed across down) as same.
    revert same. generalize (functions_xof rho column row) (xof_state rho column row).
    intros xof s same. pattern n. apply count_up; [assumption | reflexivity |].
    intros b inside IH. rewrite found_succ, IH, Z.mul_add_distr_l by lia. clear IH.
    unfold block_candidates, below_q. change 112 with (2 * 56). change (56 * 1) with 56.
    set (first := 56 * b). pattern 56. apply count_up; [lia | |].
    - rewrite Z.add_0_r. apply app_nil_r.
    - intros k below IH. replace (2 * (k + 1)) with (2 * k + 1 + 1) by ring.
      rewrite Z.add_assoc, accepted_succ, !tabulate_succ, !filter_app, <- IH by lia. clear IH.
      destruct (packed_pair (state_bytes 168 (after (b + 1) s)) k) as [-> ->]; unfold state_bytes.
      { intros j third. rewrite item_tabulate by lia. apply state_byte_range. }
      rewrite !item_tabulate, <- !same, !Z.add_assoc by lia.
      replace (168 * b + 3 * k) with (3 * (first + k)) by lia.
      fold (first_candidate xof (first + k)) (second_candidate xof (first + k)).
      unfold offered. cbn [filter].
      destruct (first_candidate _ _ <? q), (second_candidate _ _ <? q);
        now rewrite ?app_nil_r, <- ?app_assoc.
  Qed.

  Theorem full_slot n slot : 0 <= n -> 256 <= len slot ->
    slot_holds (found (xof_state rho column row) n) slot 256 ->
    is_entry rho column row (slice slot 0 256).
  Proof.
    intros some room. rewrite found_is_accepted by assumption. intros [full same].
    destruct (sample_ntt_yields rho column row (56 * n)) as (f & first & stable); [lia .. |].
    replace (slice slot 0 256) with f.
    - split; [| assumption]. destruct stable as [enough stable].
      rewrite <- (stable enough (le_n _)). apply sample_is.
    - subst f. apply (same_items 256); [apply len_slice; lia .. |]. intros i inside.
      now rewrite !item_slice, same by lia.
  Qed.

  Lemma entry_fills count n : 0 <= count <= n ->
    256 <= len (below_q (candidates rho column row count)) ->
    256 <= len (found (xof_state rho column row) n).
  Proof.
    intros ordered. unfold below_q, candidates.
    rewrite <- accepted_is_filter, found_is_accepted by lia.
    destruct (accepted_grows (functions_xof rho column row) count (56 * n)) as [rest ->]; [lia |].
    rewrite len_app. pose proof (len_nonnegative rest). lia.
  Qed.
End Entry.

(** One number of blocks is enough for every entry, so it bounds the rounds of a loop. *)
Theorem matrix_fills k rho : array_of 32 256 rho -> 0 <= k <= 256 -> matrix_exists k rho ->
  exists limit, 0 <= limit /\ forall column row n, 0 <= column < k -> 0 <= row < k -> limit <= n ->
    256 <= len (found (xof_state rho column row) n).
Proof.
  intros seed rank ends.
  destruct (ultimately_each k (fun column n => forall row, 0 <= row < k ->
    256 <= len (found (xof_state rho column row) (Z.of_nat n)))) as [limit enough]; [lia | |].
  - intros column across. apply (ultimately_each k (fun row n => _)); [lia |]. intros row down.
    destruct (ends column row across down) as (count & some & suffices). exists (Z.to_nat count).
    intros n large. apply entry_fills with count; assumption || lia.
  - exists (Z.of_nat limit). split; [lia |]. intros column row n across down large.
    rewrite <- (Z2Nat.id n) by lia. apply enough; lia.
Qed.
