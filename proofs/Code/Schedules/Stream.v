(** Proves that stream.jinc keeps a chain and a buffer for the message so far, and gives
    its hash. *)

From Tacit Require Export Code.Schedules.Specification Code.Schedules.Bytes.

Section Stream.
  Context {S : setting} {C : contracts}.

  Lemma first_is_value : is_value first_value.
  Proof. for_each_hash; (split; [reflexivity | now repeat constructor]). Qed.

  Lemma value_after_is_value m : is_value (value_after m).
  Proof.
    apply (for_each_invariant (fun _ => is_value));
      [apply Z.div_pos; arith | exact first_is_value |].
    intros i h _. apply step_is_value.
  Qed.

  Lemma initial_is : INITIAL = chain_after [].
  Proof. unfold chain_after. rewrite value_after_nil. exact initial_is_first. Qed.

  Lemma chain_after_copied old m : len old = 8 -> copy_chain old (chain_after m) = chain_after m.
  Proof. intros size. apply chain_is_copied; [assumption | apply value_after_is_value]. Qed.

  Lemma block_is_stepped m block : is_bytes BLOCK block ->
    x1_compress (chain_after m) block = chain_of (step (value_after m) block).
  Proof.
    intros array. generalize (x1_compresses [(value_after m, block)]). unfold chains_of.
    cbn [flat_map fst snd]. rewrite !app_nil_r. intros same. apply same.
    split; [reflexivity |]. constructor;
      [exact (conj (value_after_is_value m) array) | constructor].
  Qed.

  Lemma block_is_added w block : whole w -> is_bytes BLOCK block ->
    x1_compress (chain_after w) block = chain_after (w ++ block).
  Proof.
    intros blocks array. rewrite block_is_stepped by assumption. unfold chain_after.
    now rewrite value_after_block by side.
  Qed.

  Theorem pad_is old n : len old = BLOCK + 16 -> opens (BLOCK + 16) (padding n) (pad old n).
  Proof.
    intros size. unfold_code pad. cbv zeta. rewrite vectors_cleared, size by side.
    rewrite low_bits_held, wrapped_mod, (low_bits_small 64 FITTING) by side. fold (spare n).
    pose proof (spare_range n) as small. unfold padding.
    generalize (low_bits 64 (Z.shiftl n 3)). intros bits. unwrap.
    change (compute BSWAP_64 [bits]) with (from_digits 8 (rev (digits 8 8 bits))).
    assert (array : is_bytes 8 (rev (digits 8 8 bits)))
      by (split; [reflexivity | apply Forall_rev, bytes_digits]).
    revert array. generalize (rev (digits 8 8 bits)). intros length array.
    rewrite bytes_return by side. apply opens_splice; [| side ..].
    replace (BLOCK + 16) with (1 + (spare n + LENGTH - 8 + (BLOCK + 23 - spare n - LENGTH))) at 2
      by lia.
    rewrite <- (filled_app 1), <- (filled_app (_ - 8)), update_as_splice, splice_first by side.
    split; [side | now eexists].
  Qed.

  Theorem text_is_absorbed m buffer text : buffers m buffer -> bytes text -> len text < 2 ^ 63 ->
    exists next, absorb (chain_after m) buffer (len m) text = (chain_after (m ++ text), next) /\
                 buffers (m ++ text) next.
  Proof.
    intros so_far small short. unfold_code absorb. cbv zeta. rewrite low_bits_held. fold (held m).
    pose proof (held_range m) as used. pose proof (buffers_array _ _ so_far) as array.
    pose (upto taken := m ++ slice text 0 taken). unwrap. set (first := if negb _ then _ else _).
    assert (exists filled taken, first = (filled, taken, chain_after (upto taken)) /\ 0 <= taken /\
              buffers (upto taken) filled /\ (taken < len text -> whole (upto taken)))
      as (next & taken & -> & some & kept & aligned).
    { subst first upto. cbv beta. destruct (Z.eqb_spec (held m) 0) as [none | begun]; cbn [negb].
      - exists buffer, 0. rewrite slice_none, app_nil_r.
        pose proof (buffers_bytes _ _ so_far). now repeat split.
      - rewrite span_is_read by side.
        destruct (buffers_more m buffer (slice text 0 (BLOCK - held m))) as [kept value];
          [side .. |].
        set (next := splice buffer _ _) in *. exists next, (BLOCK - held m).
        pose proof (buffers_array _ _ kept) as full. rewrite len_of_slice in value.
        destruct (Z.leb_spec (BLOCK - held m) (len text)).
        + rewrite (proj2 (Z.eqb_eq _ _)) in value by lia. destruct value as [blocks value].
          rewrite !slice_whole, block_is_stepped, splice_all, <- value by side.
          split; [reflexivity |]. split; [lia | now split].
        + rewrite (proj2 (Z.eqb_neq _ _)) in value by lia. unfold chain_after. rewrite value.
          split; [reflexivity |]. split; [lia | split; [assumption | lia]]. }
    clear so_far used array. destruct (Z.ltb_spec taken (len text)) as [more | ended].
    2: { exists next. unfold upto in *. now rewrite slice_all in * by assumption. }
    rewrite chain_after_copied by side. unwrap.
    loop_with (fun k '(block, chain, at', remaining) =>
      chain = chain_after (upto at') /\ remaining = len text - at' /\
      len block = 16 /\ k <= at' <= len text /\ whole (upto at')).
    - do 4 (split; [side |]). auto.
    - clear aligned kept. intros k [[[block chain] at'] remaining] started
        (-> & -> & size & inside & blocks) long%Z.leb_le. split; [lia |].
      fold (load_words block text at').
      destruct (words_are_loaded block (len text) text at' (value_after (upto at')))
        as [loaded stepped]; [side .. | apply value_after_is_value |].
      unfold chain_after. rewrite stepped. unwrap. unfold upto in *.
      rewrite <- slice_more, app_assoc, Z.add_0_l, (value_after_block (m ++ _)) by side.
      do 4 (split; [side |]). apply whole_block; side.
    - intros k [[[block chain] at'] remaining]
        (started & (-> & -> & size & inside & blocks) & ended%Z.leb_gt).
      apply buffers_array in kept. rewrite chain_after_copied, span_is_read, Z.sub_0_r by side.
      destruct (buffers_more (upto at') next (slice text at' BLOCK)) as [after value];
        [now apply buffers_whole | side | rewrite (proj1 blocks); side |].
      rewrite (proj1 blocks), (proj2 (Z.eqb_neq _ _)) in * by arith. unfold chain_after.
      rewrite <- value. unfold upto in *.
      rewrite <- app_assoc, (slice_more text 0), slice_all in * by arith. eauto.
  Qed.

  Theorem text_is_added m buffer hashed text :
    buffers m buffer -> hashed = len m -> bytes text -> len text < 2 ^ 63 ->
    exists next, extend (chain_after m) buffer hashed text = (chain_after (m ++ text), next) /\
                 buffers (m ++ text) next.
  Proof.
    intros so_far -> small short. unfold_code extend. cbv zeta.
    pose proof (buffers_array _ _ so_far) as array. rewrite !slice_whole by side.
    destruct (text_is_absorbed m buffer text) as (next & -> & kept); [assumption .. |].
    pose proof (buffers_array _ _ kept) as full. rewrite !splice_all by side. eauto.
  Qed.

  Theorem stream_is_closed m buffer : buffers m buffer ->
    exists w tail last,
      close (chain_after m) (filled (2 * BLOCK + 16) 0) buffer (len m) =
        (chain_after w, tail, last) /\
      ends m w (slice tail last BLOCK).
  Proof.
    intros (w & rest & -> & blocks & short & so_far). unfold_code close. cbv zeta.
    rewrite low_bits_held. fold (held (w ++ rest)).
    rewrite held_rest, (vectors_copied _ BLOCK) by (exact (opens_array _ _ _ so_far) || side).
    unfold chain_after at 1 2 3. rewrite value_after_rest by assumption. fold (chain_after w).
    set (tail := splice (splice _ 0 buffer) _ _).
    assert (placed : located (2 * BLOCK + 16) (w ++ rest) w tail 0).
    { assert (copied : opens (2 * BLOCK + 16) ([] ++ rest)
        (splice (filled (2 * BLOCK + 16) 0) 0 buffer))
        by (apply (opens_splice_part _ _ _ _ BLOCK); [apply opens_nil | ..]; side).
      split; [assumption |]. exists [], (rest ++ padding (len (w ++ rest))).
      split; [reflexivity |]. split; [apply eq_sym, app_assoc |].
      apply (opens_splice_part _ rest _ _ (BLOCK + 16)); [exact copied | apply pad_is | ..]; side. }
    clearbody tail. unwrap. destruct (Z.ltb_spec FITTING (len rest)).
    - apply located_block in placed as [array later]; [| side].
      rewrite (slice_whole (chain_after w)), block_is_added, splice_all by side.
      do 3 eexists. split; [reflexivity |]. apply (located_last _ _ _ _ _ later). side.
    - do 3 eexists. split; [reflexivity |]. apply (located_last _ _ _ _ _ placed). side.
  Qed.

  Theorem hash_is_ended old m buffer : len old = DIGEST -> buffers m buffer ->
    exists spoiled, end_hash old (chain_after m) buffer (len m) = (sha m, spoiled).
  Proof.
    intros size so_far. unfold_code end_hash. cbv zeta.
    destruct (stream_is_closed m buffer so_far) as (w & tail & last & -> & ending).
    rewrite sha_is, (ends_value _ _ _ ending) by exact (ends_bytes _ _ _ ending).
    destruct ending as (_ & array & _).
    rewrite (slice_whole (chain_after w)), block_is_stepped, splice_all, digest_is_stored;
      [eauto | side || apply step_is_value, value_after_is_value ..].
  Qed.

  Theorem hash_is old text : len old = DIGEST -> bytes text -> len text < 2 ^ 63 ->
    hash old text = sha text.
  Proof.
    intros size small short. unfold_code hash. cbv zeta.
    rewrite initial_is, chain_after_copied, block_is_cleared by side.
    destruct (text_is_added [] (filled BLOCK 0) 0 text) as (next & -> & kept);
      [apply buffers_whole; [apply whole_nil | side] | easy .. |].
    cbn [app] in *. unwrap. now destruct (hash_is_ended old text next size kept) as [spoiled ->].
  Qed.
End Stream.
