(** Proves that label.jinc writes an HkdfLabel into a text, and computes HKDF-Expand-Label there. *)

From Tacit Require Export Code.Schedules.Hmac.

Notation TEXT := (DIGEST + BLOCK + 537).

(** A label of the protocols is [n] letters, and then dots. *)
Definition spells (label : list Z) (n : Z) (letters : list Z) : Prop :=
  opens 16 letters label /\ len letters = n.

Lemma header_is_put old size n : 9 <= len old -> 0 <= n <= 255 ->
  Ni.put_header old size n = splice old 0 (header size n).
Proof.
  intros room small. unfold Ni.put_header, header. cbv zeta.
  rewrite (low_bits_small 64) by lia. do 9 (destruct old as [| ? old]; [now destruct room |]).
  reflexivity.
Qed.

Section Writing.
  Context {S : setting}.

  (** The text holds [info], after room for a digest. *)
  Definition labelled (info text : list Z) : Prop :=
    exists room, len room = DIGEST /\ opens TEXT (room ++ info) text.

  Definition leaves (info : list Z) (result : list Z * Z) : Prop :=
    exists text, result = (text, DIGEST + len info) /\ labelled info text.

  Lemma label_at_is : LABEL_AT = DIGEST + 9.
  Proof. computed. Qed.

  Theorem label_is_put text size label n letters : is_bytes TEXT text -> spells label n letters ->
    leaves (header size (len letters) ++ letters) (put_label text size label n).
  Proof.
    intros array [spelled <-]. pose proof (opens_len _ _ _ spelled) as short.
    unfold_code put_label. unfold Ni.put_start, Ni.HEADER. cbv zeta. rewrite label_at_is. unwrap.
    rewrite header_is_put, (slice_whole label), bytes_return, splice_more, splice_within by side.
    destruct (opens_any _ _ DIGEST array) as (room & size' & so_far); [side |].
    eexists. split; [f_equal; side |]. exists room. split; [assumption |].
    apply (opens_splice_part _ _ _ _ 25); [assumption | | side ..]. split; [side |].
    destruct spelled as (_ & dots & ->). exists dots. apply app_assoc.
  Qed.

  Theorem counted_label_is_put text size label letters :
    is_bytes TEXT text -> opens 256 (len letters :: letters) label ->
    leaves (header size (len letters) ++ letters) (put_counted_label text size label).
  Proof.
    intros array counted. pose proof (opens_len _ _ _ counted) as short. rewrite len_cons in short.
    unfold_code put_counted_label. cbv zeta. rewrite label_at_is.
    replace (item label 0) with (len letters) by now destruct counted as (_ & rest & ->).
    set (copied := for_each _ _ _ _).
    assert (exists n, copied = splice text (DIGEST + 8) (slice label 0 n) /\ 0 <= n <= 16 * 16 /\
                      (n = 16 * 16 \/ len letters < n)) as (n & -> & inside & enough).
    { apply (for_each_invariant (fun i a => exists n,
        a = splice text (DIGEST + 8) (slice label 0 n) /\
        0 <= n <= 16 * i /\ (n = 16 * i \/ len letters < n))); [easy | |].
      - exists 0. rewrite slice_none, splice_none. split; [easy | lia].
      - intros i ? early (n & -> & inside & enough). unwrap.
        destruct (Z.leb_spec (16 * i) (len letters)); [| exists n; split; [easy | lia]].
        exists (n + 16). replace (16 * i) with n by lia.
        rewrite bytes_return, splice_more, (slice_more label 0) by side. split; [easy | lia]. }
    destruct (opens_any _ _ (DIGEST + 8) array) as (first & size' & so_far); [side |].
    apply (opens_splice _ _ _ (DIGEST + 8) (slice label 0 n)) in so_far; [| side ..].
    revert so_far. generalize (splice text (DIGEST + 8) (slice label 0 n)). intros next so_far.
    rewrite <- (Zplus_minus (1 + len letters) n), <- slice_more, (opens_first _ _ _ _ counted)
      in so_far by side.
    destruct (cut first DIGEST) as (room & old & -> & size''); [side |]. rewrite len_app in size'.
    rewrite header_is_put, splice_within by side. unwrap. eexists. split; [f_equal; side |].
    exists room. split; [assumption |]. apply (opens_over _ _ (old ++ [len letters])); [| side ..].
    rewrite app_assoc in so_far. apply opens_less in so_far. now rewrite <- !app_assoc in *.
  Qed.

  Lemma byte_is_put info text x : labelled info text -> byte x -> len info <= 514 ->
    labelled (info ++ [x]) (update text (DIGEST + len info) x).
  Proof.
    intros (room & size & so_far) small short. exists room. split; [assumption |].
    rewrite app_assoc. apply opens_update; side.
  Qed.

  Lemma part_is_put info text part start : labelled info text -> bytes part ->
    start = DIGEST + len info -> len info + len part <= 514 ->
    labelled (info ++ part) (splice text start part).
  Proof.
    intros (room & size & so_far) small -> short. exists room. split; [assumption |].
    rewrite app_assoc. apply opens_splice; side.
  Qed.

  Lemma labelled_array info text : labelled info text -> is_bytes TEXT text.
  Proof. now intros (room & _ & array & _). Qed.

  Theorem context_is_put info text context :
    labelled info text -> len info <= 258 -> bytes context -> len context <= 255 ->
    leaves (info ++ len context :: context) (put_context text (DIGEST + len info) context).
  Proof.
    intros so_far short small fits. unfold_code put_context. cbv zeta.
    rewrite (low_bits_small 64 (len _)), minimum_is, Z.min_l, (low_bits_small 8) by side. unwrap.
    apply (byte_is_put _ _ (len context)) in so_far; [| side ..]. revert so_far.
    generalize (update text (DIGEST + len info) (len context)). clear text. intros text so_far.
    pose proof (labelled_array _ _ so_far) as array.
    loop_with (fun k '(a, done) =>
      a = splice text (DIGEST + len info + 1) (slice context 0 done) /\ k <= done).
    - now rewrite slice_none, splice_none.
    - intros k [a done] some [-> late] more%Z.ltb_lt. split; [lia |]. unwrap. split; [| side].
      assert (len (splice text (DIGEST + len info + 1) (slice context 0 done)) = TEXT)
        by (rewrite len_splice; side).
      now rewrite span_is_read, Z.sub_0_r, splice_within, splice_more, (slice_more context 0)
        by side.
    - intros k [a done] (some & [-> late] & ended%Z.ltb_ge). rewrite slice_all by assumption.
      eexists. split; [f_equal; side |]. rewrite (app_assoc info [_] context : _ ++ _ :: _ = _).
      apply part_is_put; side.
  Qed.

  Theorem digest_is_put info text digest :
    labelled info text -> len info <= 258 -> is_bytes DIGEST digest ->
    leaves (info ++ len digest :: digest) (put_digest text (DIGEST + len info) digest).
  Proof.
    intros so_far short array. pose proof (labelled_array _ _ so_far) as full.
    unfold_code put_digest. cbv zeta. rewrite (low_bits_small 8), (proj1 array) by side. unwrap.
    rewrite digest_is_copied by side. eexists. split; [f_equal; side |].
    rewrite (app_assoc info [_] digest : _ ++ _ :: _ = _).
    apply part_is_put; [apply byte_is_put | ..]; side.
  Qed.
End Writing.

Section Expanding.
  Context {S : setting} {C : contracts}.
  Variables (key info : list Z).
  Hypotheses (key_bytes : bytes key) (info_bytes : bytes info) (short : len info <= 514).
  Notation T := (T key info).

  (** The text is ready for T(n + 1). *)
  Definition ready (n : Z) (text : list Z) : Prop :=
    if n =? 0 then labelled info text else opens TEXT ((T n ++ info) ++ [n]) text.

  Theorem next_block_is old text n done :
    len old = DIGEST -> ready n text -> 0 <= n < 255 -> (done = 0 <-> n = 0) ->
    exists next, next_block old (prepared key) text (DIGEST + len info) done = (T (n + 1), next) /\
                 labelled (info ++ [n + 1]) next.
  Proof.
    intros size so_far few begun. unfold_code next_block. cbv zeta. unwrap.
    set (first := if done =? 0 then _ else _).
    assert (exists skipped next, first = (len skipped, next) /\ len skipped + len (T n) = DIGEST /\
              opens TEXT ((skipped ++ T n ++ info) ++ [n]) next)
      as (skipped & next & -> & room & kept).
    { subst first. unfold ready in so_far. destruct (Z.eqb_spec done 0), (Z.eqb_spec n 0); try lia.
      - subst n. destruct so_far as (room & size' & so_far). exists room. eexists.
        rewrite T_first, size', app_nil_l. split; [reflexivity |].
        split; [side | apply opens_update; side].
      - exists [], text. split; [reflexivity |]. split; [| assumption].
        apply (T_is_digest key info key_bytes info_bytes). lia. }
    clear so_far begun. replace (item next _) with n.
    2: { apply (f_equal (hd 0) (x := [n]) (y := [_])). rewrite <- slice_one by side.
         symmetry. apply (opens_slice _ _ _ _ _ _ kept); side. }
    rewrite (low_bits_small 8), inner_chain, chain_after_copied by side. unwrap.
    apply opens_less, (opens_update _ _ _ (DIGEST + len info) (n + 1)) in kept; [| side ..].
    revert kept. generalize (update next (DIGEST + len info) (n + 1)). clear next. intros next kept.
    pose proof (inner_is_bytes key key_bytes) as first.
    set (m := inner_start key ++ T n ++ info ++ [n + 1]).
    assert (total : len m = DIGEST + len info + 1 + BLOCK - len skipped) by (subst m; side).
    rewrite <- total. set (full := splice next _ _).
    assert (filled : opens TEXT (((skipped ++ T n ++ info) ++ [n + 1]) ++ padding (len m)) full)
      by (apply (opens_splice_part _ _ _ _ (BLOCK + 16)); [| apply pad_is | ..]; side).
    clearbody full. clear kept.
    loop_with (fun k '(chain, start, hashed) => exists w,
      chain = chain_after w /\ hashed = len m - len w + BLOCK /\
      start = len skipped + len w - BLOCK /\
      k + BLOCK <= len w < len m + BLOCK - FITTING /\ located TEXT m w full start).
    - exists (inner_start key). do 4 (split; [side |]). split; [now apply inner_is_whole |].
      exists skipped, (T n ++ info ++ [n + 1] ++ padding (len m)). split; [reflexivity |].
      unfold padded. generalize (padding (len m)) filled. unfold m. intros tail.
      now rewrite <- !app_assoc.
    - clear filled. intros k [[chain start] hashed] some (w & -> & -> & counted & near & placed)
        long%Z.ltb_lt. split; [side |]. pose proof (proj1 placed) as blocks.
      apply located_block in placed as [array later]; [| lia]. unwrap.
      exists (w ++ slice full start BLOCK). rewrite len_app, (proj1 array).
      split; [now apply block_is_added |]. do 3 (split; [side |]). assumption.
    - intros k [[chain start] hashed] (_ & (w & -> & -> & _ & near & placed) & ended%Z.ltb_ge).
      apply located_last in placed; [| lia]. rewrite (one_tag key key_bytes _ _ _ _ size placed).
      rewrite T_next by lia. exists full. split; [reflexivity |]. exists (skipped ++ T n).
      split; [side |]. apply opens_less in filled. now rewrite <- !app_assoc in *.
  Qed.

  Theorem text_is_expanded size old text :
    is_bytes size old -> size <= 255 * DIGEST -> labelled info text ->
    exists spoiled, expand_text old (prepared key) text (DIGEST + len info) =
                    (expanded key info size, spoiled) /\ is_bytes TEXT spoiled.
  Proof.
    intros array few first. unfold_code expand_text. cbv zeta. unwrap.
    loop_with (fun n '(t, text, out, done) =>
      len t = DIGEST /\ ready n text /\ expanding key info size n done out).
    - split; [side |]. split; [exact first | now apply expanding_starts].
    - clear array first. intros n [[[t next] out] done] some (digest & kept & so_far) more%Z.ltb_lt.
      destruct (expanding_bounds _ _ _ _ _ _ so_far) as ([total _] & started & begun & early).
      rewrite total, low_bits_small in more by side. specialize (early more). split; [lia |].
      destruct (next_block_is t next n done) as (later & -> & room & size' & counted); [easy .. |].
      pose proof (T_is_digest key info key_bytes info_bytes (n + 1) ltac:(lia)) as block. unwrap.
      rewrite span_is_written, digest_is_copied, total by side.
      split; [side |]. split; [| now apply expanding_goes_on].
      unfold ready. destruct (Z.eqb_spec (n + 1) 0); [lia |]. rewrite <- app_assoc.
      apply (opens_over _ [] room); [exact counted | side ..].
    - intros n [[[t next] out] done] (_ & (_ & kept & so_far) & ended%Z.ltb_ge).
      destruct (expanding_bounds _ _ _ _ _ _ so_far) as ([total _] & _).
      rewrite total, low_bits_small in ended by side. exists next. split.
      + f_equal. apply (expanding_ends _ _ key_bytes info_bytes _ _ _ _ so_far). lia.
      + unfold ready in kept. destruct (n =? 0); [now apply labelled_array in kept | apply kept].
  Qed.
End Expanding.

(** * For a text that holds a whole HkdfLabel *)

Section Labelled.
  Context {S : setting} {C : contracts}.
  Variables (key letters context text : list Z).
  Hypotheses (key_bytes : bytes key) (label_bytes : bytes letters) (context_bytes : bytes context).
  Hypotheses (short_label : len letters <= 249) (short_context : len context <= 255).

  Let info_bytes := bytes_hkdf_label letters context label_bytes context_bytes short_context.

  Theorem label_is_expanded old (info := hkdf_label (len old) letters context) :
    bytes old -> len old <= 255 * DIGEST -> labelled info text ->
    exists spoiled, expand_text old (prepared key) text (DIGEST + len info) =
                    (expand_label old key letters context, spoiled) /\ is_bytes TEXT spoiled.
  Proof.
    intros array%is_bytes_len few so_far.
    rewrite (expand_label_is key letters context) with (size := len old) by assumption.
    apply text_is_expanded; [easy | apply info_bytes | subst info; side | easy ..].
  Qed.

  Theorem label_is_derived old (info := hkdf_label DIGEST letters context) :
    len old = DIGEST -> labelled info text ->
    exists spoiled, next_block old (prepared key) text (DIGEST + len info) 0 =
                    (derived key letters context, spoiled) /\ is_bytes TEXT spoiled.
  Proof.
    intros size so_far.
    destruct (next_block_is key info key_bytes (info_bytes _) ltac:(subst info; side) old text 0 0)
      as (next & -> & array%labelled_array); [easy .. |].
    rewrite derived_is, T_next, T_first by easy. eauto.
  Qed.
End Labelled.
