(** Defines the prepared form of a key. Proves that hmac.jinc makes it and computes HMAC from it,
    and that hkdf.jinc computes HKDF-Expand. *)

From Tacit Require Export Code.Schedules.Stream Code.Schedules.Expansion.

Section Prepared.
  Context {S : setting}.

  Definition prepared (key : list Z) : list Z :=
    chain_after (inner_start key) ++ chain_after (outer_start key).

  (** A short text as the block that follows the key's. *)
  Definition block_of (text : list Z) : list Z := text ++ padding (BLOCK + len text).

  Lemma len_prepared key : len (prepared key) = 16.
  Proof. unfold prepared. side. Qed.

  Lemma inner_chain key : slice (prepared key) 0 8 = chain_after (inner_start key).
  Proof. apply slice_first, len_chain_after. Qed.

  Lemma outer_chain key : slice (prepared key) 8 8 = chain_after (outer_start key).
  Proof. apply slice_last; apply len_chain_after. Qed.
End Prepared.

#[export] Hint Resolve len_prepared : lengths.

Section Hmac.
  Context {S : setting} {C : contracts}.
  Variable key : list Z.
  Hypothesis key_bytes : bytes key.

  Lemma inner_is_whole : whole (inner_start key).
  Proof. now apply block_is_whole, inner_is_bytes. Qed.

  Lemma key_block_is_prepared old low high : len old = 16 -> len low = DIGEST ->
    low ++ high = key_block key -> prepare_block old low high = prepared key.
  Proof.
    intros size first parts. pose proof (key_block_is_bytes key key_bytes) as [total all].
    rewrite <- parts in total, all. rewrite len_app in total. apply Forall_app in all.
    rewrite block_is_prepared, parts, <- value_after_nil;
      [| assumption | split; [lia | apply all] ..].
    rewrite <- !value_after_block; [reflexivity | ..];
      (apply whole_nil || (unfold masked; rewrite len_map; now apply key_block_is_bytes)).
  Qed.

  Theorem prepare_is old : len old = 16 -> len key = DIGEST -> prepare old key = prepared key.
  Proof.
    intros size digest. unfold_code prepare. cbv zeta.
    rewrite key_block_is_prepared; [apply splice_all; side | side | side |].
    unfold key_block, short_key. destruct (Z.ltb_spec BLOCK (len key)); [exfalso; arith |].
    rewrite slice_whole, digest by assumption. f_equal. computed.
  Qed.

  Theorem prepare_span_is : len key < 2 ^ 63 -> prepare_span (filled 16 0) key = prepared key.
  Proof.
    intros short. unfold_code prepare_span. cbv zeta. rewrite block_is_cleared by side. unwrap.
    pose proof (key_block_is_bytes key key_bytes) as array.
    replace (if BLOCK <? len key then _ else _) with (key_block key).
    - rewrite key_block_is_prepared; [apply splice_all; side | side | side |].
      rewrite (slice_more _ 0), slice_whole by side. reflexivity.
    - rewrite key_block_is_spliced by assumption. unfold short_key.
      destruct (Z.ltb_spec BLOCK (len key)).
      + now rewrite hash_is by side.
      + now rewrite span_is_read, slice_all by side.
  Qed.

  (** * Tags *)

  Definition tagging (way : list Z * (list Z * list Z)) : Prop :=
    ends (inner_start key ++ fst way) (fst (snd way)) (snd (snd way)).

  Lemma block_of_ends text : bytes text -> len text <= FITTING ->
    ends (inner_start key ++ text) (inner_start key) (block_of text).
  Proof.
    intros small short. unfold block_of. rewrite <- (proj1 (inner_is_bytes key key_bytes)) at 1.
    now apply ends_short; [apply inner_is_whole | ..].
  Qed.

  Lemma tag_is text w last : ends (inner_start key ++ text) w last ->
    tag_of (value_after (outer_start key)) (step (value_after w) last) = hmac key text.
  Proof.
    intros ending. pose proof (ends_bytes _ _ _ ending) as all. unfold tag_of.
    rewrite <- (ends_value _ _ _ ending), <- sha_is, hmac_is
      by (assumption || now apply Forall_app in all).
    apply sha_is_bytes in all. revert all. generalize (sha (inner_start key ++ text)).
    intros digest array. pose proof (outer_is_bytes key key_bytes) as outer.
    rewrite sha_is, (ends_value _ _ _ (ends_short _ digest (block_is_whole _ outer)
      ltac:(side) ltac:(side))) by side.
    now rewrite (proj1 outer), (proj1 array), padding_of_digest.
  Qed.

  Lemma tag_is_bytes text w last :
    ends (inner_start key ++ text) w last -> is_bytes DIGEST (hmac key text).
  Proof. intros [_ all]%ends_bytes%Forall_app. now apply hmac_is_bytes. Qed.

  (** Each way is a text, the whole blocks that have been hashed, and the last block. *)
  Lemma tags_are count finish : finishes count finish ->
    forall ways old, len ways = count -> len old = count * DIGEST -> Forall tagging ways ->
    finish old (flat_map (fun way => chain_after (fst (snd way))) ways) (slice (prepared key) 8 8)
      (flat_map (fun way => snd (snd way)) ways) = flat_map (fun way => hmac key (fst way)) ways.
  Proof.
    intros contract ways old many size all. rewrite outer_chain.
    specialize (contract old (value_after (outer_start key))
      (map (fun way => (value_after (fst (snd way)), snd (snd way))) ways)).
    unfold chains_of in contract. rewrite !flat_map_concat_map, !map_map in *. cbn [fst snd] in *.
    unfold chain_after. rewrite contract; [| assumption | apply value_after_is_value |].
    - f_equal. apply map_ext_Forall. revert all. apply Forall_impl. intros way. apply tag_is.
    - split; [now rewrite len_map |]. apply Forall_map. revert all. apply Forall_impl.
      intros way (_ & array & _). exact (conj (value_after_is_value _) array).
  Qed.

  Lemma one_tag old text w last : len old = DIGEST -> ends (inner_start key ++ text) w last ->
    splice old 0 (x1_finish (slice old 0 DIGEST) (chain_after w) (slice (prepared key) 8 8) last) =
    hmac key text.
  Proof.
    intros size ending. generalize (tags_are _ _ x1_finishes [(text, (w, last))] old).
    cbn [flat_map fst snd]. rewrite !app_nil_r, (slice_whole old) by assumption.
    intros ->; [| reflexivity | lia | now constructor].
    apply tag_is_bytes in ending. apply splice_all. side.
  Qed.

  Theorem mac_block_is old text : len old = DIGEST -> bytes text -> len text <= FITTING ->
    mac_block old (prepared key) (block_of text) = hmac key text.
  Proof.
    intros size small short. unfold_code mac_block. cbv zeta.
    pose proof (block_of_ends text small short) as ending.
    rewrite inner_chain, (slice_whole (block_of text)) by apply ending. now apply one_tag.
  Qed.

  Theorem mac_digest_is old digest block :
    len old = DIGEST -> len digest = DIGEST -> opens BLOCK digest block ->
    exists spoiled, mac_digest old (prepared key) block = (hmac key digest, spoiled).
  Proof.
    intros size full so_far. unfold_code mac_digest. cbv zeta. fold (put_padding block).
    rewrite padding_is_put, (opens_first _ _ _ _ so_far), <- padding_of_digest, <- full by side.
    fold (block_of digest). rewrite mac_block_is by side. eauto.
  Qed.

  Theorem mac_is_ended old text buffer hashed : len old = DIGEST ->
    buffers (inner_start key ++ text) buffer -> hashed = BLOCK + len text ->
    exists w, end_mac old (prepared key) (chain_after (inner_start key ++ text)) buffer hashed =
              (hmac key text, chain_after w).
  Proof.
    intros size so_far counted. unfold_code end_mac. cbv zeta.
    destruct (stream_is_closed _ _ so_far) as (w & tail & last & closed & ending).
    rewrite len_app, (proj1 (inner_is_bytes key key_bytes)), <- counted in closed.
    rewrite closed, (slice_whole (chain_after w)), (one_tag _ text) by side. eauto.
  Qed.

  Theorem mac_is old text : len old = DIGEST -> bytes text -> len text < 2 ^ 63 ->
    mac old (prepared key) text = hmac key text.
  Proof.
    intros size small short. unfold_code mac. cbv zeta. unwrap.
    destruct (Z.eqb_spec (len text) DIGEST) as [digest | other].
    - rewrite (vectors_copied _ DIGEST) by side.
      edestruct (mac_digest_is old text) as [spoiled ->]; [assumption .. | | reflexivity].
      apply (opens_splice _ []); [apply opens_nil | ..]; side.
    - rewrite inner_chain, chain_after_copied, block_is_cleared by side.
      pose proof (inner_is_bytes key key_bytes) as first.
      destruct (text_is_added (inner_start key) (filled BLOCK 0) BLOCK text) as (next & -> & kept);
        [apply buffers_whole; [apply inner_is_whole | side] | side .. |].
      now edestruct (mac_is_ended old text next) as [w ->]; [| | apply Z.add_comm |].
  Qed.

  (** * HKDF-Expand *)

  Theorem expand_is size old info : is_bytes size old -> size <= 255 * DIGEST ->
    bytes info -> len info < 2 ^ 63 -> expand old (prepared key) info = hkdf old key info.
  Proof.
    intros array few small short. rewrite (hkdf_is key info key_bytes small size) by assumption.
    unfold_code expand. cbv zeta. rewrite block_is_cleared, inner_chain by side.
    unwrap. pose proof (inner_is_bytes key key_bytes) as first.
    loop_with (fun n '(chain, buffer, counter, t, okm, done) =>
      counter = n /\ len chain = 8 /\ is_bytes BLOCK buffer /\ len t = DIGEST /\
      (n <> 0 -> t = T key info n) /\ expanding key info size n done okm).
    - do 4 (split; [side |]). split; [easy | now apply expanding_starts].
    - clear array. intros n [[[[[chain buffer] counter] t] okm] done] some
        (-> & words & array & digest & last & so_far) more%Z.ltb_lt.
      destruct (expanding_bounds _ _ _ _ _ _ so_far) as ([total _] & started & begun & early).
      rewrite total, low_bits_small in more by side. specialize (early more). split; [lia |].
      pose proof (T_is_bytes key info key_bytes small n ltac:(lia)) as earlier.
      rewrite chain_after_copied by assumption. set (start := if negb _ then _ else _).
      assert (exists next, start = (next, BLOCK + len (T key info n)) /\
        len (T key info n) <= DIGEST /\
                buffers (inner_start key ++ T key info n) next) as (next & -> & part & kept).
      { subst start. destruct (Z.eqb_spec done 0), (Z.eqb_spec n 0); try lia; cbn [negb].
        - subst n. rewrite T_first, app_nil_r, Z.add_0_r. exists buffer.
          split; [easy |]. split; [side | now apply buffers_whole; [apply inner_is_whole |]].
        - rewrite last, digest_is_copied, (proj1 earlier) by side. eexists.
          split; [reflexivity |]. split; [lia |]. exists (inner_start key), (T key info n).
          split; [easy |]. split; [apply inner_is_whole |]. split; [side |].
          apply (opens_splice _ []); [apply opens_nil | ..]; side. }
      clear last begun earlier array. unfold chain_after at 1.
      rewrite <- (value_after_rest _ (T key info n) inner_is_whole) by side.
      fold (chain_after (inner_start key ++ T key info n)).
      edestruct (text_is_added _ next (BLOCK + len (T key info n)) info kept)
        as (longer & -> & added);
        [side .. |].
      rewrite (low_bits_small 8), <- (low_bits_small 64 (BLOCK - 1)), low_bits_held by side. unwrap.
      destruct (buffers_byte _ _ (n + 1) added) as [counted value]; [side |].
      unfold held in counted, value. rewrite !len_app, (proj1 first) in counted, value.
      set (final := update longer _ _) in *.
      replace (if _ =? BLOCK - 1 then _ else _)
        with (chain_after (((inner_start key ++ T key info n) ++ info) ++ [n + 1])).
      2: { rewrite block_is_stepped by exact (buffers_array _ _ counted). unfold chain_after.
           rewrite value. now destruct (_ =? _). }
      clear value. rewrite <- !app_assoc in *.
      destruct (mac_is_ended t _ final (BLOCK + len (T key info n) + len info + 1) digest counted)
        as [w ->]; [side |].
      pose proof (T_is_digest key info key_bytes small (n + 1) ltac:(lia)) as block.
      rewrite <- T_next, span_is_written, total by side.
      split; [easy |]. split; [side |]. split; [exact (buffers_array _ _ counted) |].
      split; [side |]. split; [easy | now apply expanding_goes_on].
    - intros n [[[[[chain buffer] counter] t] okm] done]
        (_ & (_ & _ & _ & _ & _ & so_far) & ended%Z.ltb_ge).
      destruct (expanding_bounds _ _ _ _ _ _ so_far) as ([total _] & _).
      rewrite total, low_bits_small in ended by side.
      apply (expanding_ends _ _ key_bytes small _ _ _ _ so_far). lia.
  Qed.
End Hmac.
