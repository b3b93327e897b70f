(** Proves what the derivations of derive.jinc and the steps of steps.jinc give, in terms of the
    specification's HMAC and HKDF-Expand-Label. *)

From Tacit Require Export Code.Schedules.Derive Code.Schedules.Label.
From Tacit Require Import Generated.ScheduleSpec.

(** Proves that a label has its letters, or that its template is right. *)
Ltac spelled :=
  lazymatch goal with
  | |- spells _ _ _ =>
      split; [split; [split; [| apply bytes_by_test] | eexists] |]; reflexivity
  | |- names _ _ _ _ _ =>
      split; [split; [| apply bytes_by_test]; reflexivity |];
      split; [now for_each_hash | computed]
  | _ => side
  end.

Section Tables.
  Context {S : setting}.

  Lemma empty_hash_is : EMPTY_HASH = sha [].
  Proof. computed. Qed.

  Lemma empty_hash_is_bytes : is_bytes DIGEST (sha []).
  Proof. apply sha_is_bytes, bytes_nil. Qed.

  Lemma derived_is_named : names DIGEST DIGEST Ni.DERIVED 7 TEXT_DERIVED.
  Proof. spelled. Qed.

  Lemma short_label_is : SHORT_LABEL = FITTING - DIGEST - 11.
  Proof. computed. Qed.

  (** A text that is one byte too long for a block has its length in a second. *)
  Lemma second_block : let last := put_bits (filled BLOCK 0) (FITTING + 1) in
    let all := 1 :: padding (BLOCK + (FITTING + 1)) in
    is_bytes BLOCK last /\ all = slice all 0 (BLOCK - FITTING) ++ last.
  Proof. split; [split; [| apply bytes_by_test] |]; computed. Qed.

  Lemma short_templates label n letters :
    forallb (fun size => if list_eq_dec Z.eq_dec (template (filled BLOCK 0) size label n 0)
                                                 (first_block size letters []) then true else false)
            (range 0 (DIGEST + 1)) = true ->
    is_bytes n letters -> n <= 13 -> forall size, 0 <= size <= DIGEST ->
      names size 0 label n letters.
  Proof.
    rewrite forallb_forall. intros all array short size inside. split; [assumption |].
    split; [cbn; side |]. specialize (all size). rewrite in_range in all.
    specialize (all ltac:(lia)).
    now destruct (list_eq_dec _ _ _).
  Qed.
End Tables.

Section Deriving.
  Context {S : setting} {C : contracts}.
  Variable key : list Z.
  Hypothesis key_bytes : bytes key.

  Lemma first_block_ends size letters context : bytes letters -> bytes context ->
    len letters + len context + 11 <= FITTING ->
    ends (inner_start key ++ hkdf_label size letters context ++ [1]) (inner_start key)
      (first_block size letters context).
  Proof.
    intros small all short. rewrite first_block_is_all by assumption.
    apply block_of_ends; [assumption | unfold hkdf_label |]; side.
  Qed.

  Lemma second_block_ends size letters context : bytes letters -> len letters <= 13 ->
    is_bytes DIGEST context -> len letters + DIGEST + 10 = FITTING ->
    ends (inner_start key ++ hkdf_label size letters context ++ [1])
      (inner_start key ++ first_block size letters context)
        (put_bits (filled BLOCK 0) (FITTING + 1)).
  Proof.
    intros small short array long. destruct second_block as [last parts].
    pose proof (inner_is_bytes key key_bytes) as first.
    split; [apply whole_block; [now apply inner_is_whole | apply first_block_is_bytes; side] |].
    split; [assumption |]. unfold padded, first_block. cbv zeta.
    replace (10 + len letters + len context) with FITTING by side.
    rewrite <- !app_assoc, <- parts. do 2 f_equal. cbn [app]. do 2 f_equal. clear parts. side.
  Qed.

  Lemma block_is_derived old letters context : len old = DIGEST -> bytes letters -> bytes context ->
    len letters + len context + 11 <= FITTING ->
    mac_block old (prepared key) (first_block DIGEST letters context) = derived key letters context.
  Proof.
    intros size small all short. rewrite first_block_is_all, derived_is by side.
    apply mac_block_is; [| | unfold hkdf_label |]; side.
  Qed.

  Theorem key_is_derived old label n letters : len old = DIGEST -> names DIGEST 0 label n letters ->
    derive_key old (prepared key) label n = derived key letters [].
  Proof.
    intros size (array & [_ short] & right). unfold_code derive_key. cbv zeta. unwrap.
    rewrite right.
    change (filled 0 0) with (@nil Z). clear right.
    assert (is_bytes BLOCK (first_block DIGEST letters [])) by (apply first_block_is_bytes; side).
    now rewrite (vectors_copied _ BLOCK), splice_all, block_is_derived by side.
  Qed.

  Theorem secret_is_derived old label n letters transcript :
    len old = DIGEST -> names DIGEST DIGEST label n letters -> n <= 12 ->
      is_bytes DIGEST transcript ->
    derive_secret old (prepared key) label n transcript = derived key letters transcript.
  Proof.
    intros size named short array. unfold_code derive_secret. cbv zeta.
    rewrite (proj2 (secret_block_gives _ _ _ _ named array)) by side.
    apply names_secret in named as [spelled _]. apply block_is_derived; side.
  Qed.

  (** * Two and three tags at a time *)

  Notation first := (chain_after (inner_start key)).

  Lemma ways_begin ways : 0 <= ways ->
    for_each 0 ways (fun way inner => splice inner (8 * way)
      (copy_chain (slice inner (8 * way) 8) (slice (prepared key) 0 8))) (filled (8 * ways) 0) =
    joined ways (fun _ => first).
  Proof.
    intros some. rewrite inner_chain. apply (begins_all _ 0); [| reflexivity].
    apply (fill_parts 8 _ (fun _ => len_chain_after _) _ _ (fun _ old => copy_chain old first));
      [side .. |].
    intros _ old _. apply chain_after_copied.
  Qed.

  Lemma three_begin : x3_begin (filled 24 0) (prepared key) = first ++ first ++ first.
  Proof. unfold_code x3_begin. rewrite <- (app_nil_r first) at 3. now apply (ways_begin 3). Qed.

  Theorem two_tags a b x y : ends (inner_start key ++ a) (inner_start key) x ->
    ends (inner_start key ++ b) (inner_start key) y ->
    x2_mac_blocks (filled (2 * DIGEST) 0) (prepared key) (x ++ y) = hmac key a ++ hmac key b.
  Proof.
    intros one two. unfold_code x2_mac_blocks. unfold_code x2_begin. cbv zeta.
    rewrite (ways_begin 2 ltac:(easy) : for_each 0 Ni.x2_WAYS _ (filled 16 0) =
      first ++ first ++ []).
    pose proof (tag_is_bytes key key_bytes _ _ _ one).
    pose proof (tag_is_bytes key key_bytes _ _ _ two).
    generalize (tags_are key key_bytes _ _ x2_finishes
      [(a, (inner_start key, x)); (b, (inner_start key, y))] (filled (2 * DIGEST) 0)).
    cbn [flat_map fst snd]. pose proof (proj1 (proj2 one)). pose proof (proj1 (proj2 two)).
    rewrite !app_nil_r, (slice_whole (filled _ _)), (slice_whole (x ++ y)) by side.
    intros ->; [apply splice_all; side | reflexivity | side | auto].
  Qed.

  Lemma three_finish a b c u v w x y z : ends (inner_start key ++ a) u x ->
    ends (inner_start key ++ b) v y -> ends (inner_start key ++ c) w z ->
    splice (filled (3 * DIGEST) 0) 0 (x3_finish (slice (filled (3 * DIGEST) 0) 0 (3 * DIGEST))
      (chain_after u ++ chain_after v ++ chain_after w) (slice (prepared key) 8 8)
      (slice (x ++ y ++ z) 0 (3 * BLOCK))) = hmac key a ++ hmac key b ++ hmac key c.
  Proof.
    intros one two three. pose proof (tag_is_bytes key key_bytes _ _ _ one).
    pose proof (tag_is_bytes key key_bytes _ _ _ two).
    pose proof (tag_is_bytes key key_bytes _ _ _ three).
    generalize (tags_are key key_bytes _ _ x3_finishes
      [(a, (u, x)); (b, (v, y)); (c, (w, z))] (filled (3 * DIGEST) 0)).
    cbn [flat_map fst snd]. pose proof (proj1 (proj2 one)). pose proof (proj1 (proj2 two)).
    pose proof (proj1 (proj2 three)).
    rewrite !app_nil_r, (slice_whole (filled _ _)), (slice_whole (x ++ _)) by side.
    intros ->; [apply splice_all; side | reflexivity | side | auto].
  Qed.

  Lemma three_tags a b c x y z : ends (inner_start key ++ a) (inner_start key) x ->
    ends (inner_start key ++ b) (inner_start key) y ->
      ends (inner_start key ++ c) (inner_start key) z ->
    x3_mac_blocks (filled (3 * DIGEST) 0) (prepared key) (x ++ y ++ z) =
    hmac key a ++ hmac key b ++ hmac key c.
  Proof. unfold_code x3_mac_blocks. cbv zeta. rewrite three_begin. apply three_finish. Qed.

  Lemma two_are_added x y : is_bytes BLOCK x -> is_bytes BLOCK y ->
    x2_compress (first ++ first) (x ++ y) =
    chain_after (inner_start key ++ x) ++ chain_after (inner_start key ++ y).
  Proof.
    intros one two. pose proof (inner_is_whole key key_bytes) as blocks.
    generalize (x2_compresses [(value_after (inner_start key), x);
      (value_after (inner_start key), y)]).
    unfold chains_of, chain_after. cbn [flat_map fst snd].
    rewrite !app_nil_r, !value_after_block by side. intros same. apply same.
    pose proof (value_after_is_value (inner_start key)). split; [reflexivity | auto].
  Qed.

  Lemma length_is_put before old after start : len before = start -> len old = BLOCK ->
    let cleared := splice (before ++ old ++ after) start
                     (clear_block (slice (before ++ old ++ after) start BLOCK)) in
    splice cleared start (put_bits (slice cleared start BLOCK) (FITTING + 1)) =
    before ++ put_bits (filled BLOCK 0) (FITTING + 1) ++ after.
  Proof.
    intros placed size. destruct second_block as [array _]. cbv zeta.
    now rewrite slice_middle, block_is_cleared, splice_middle, slice_middle, splice_middle by side.
  Qed.

  Theorem three_are_derived n a b c transcript context :
    is_bytes n a -> is_bytes n b -> n <= 13 -> is_bytes 7 c ->
    is_bytes DIGEST transcript -> is_bytes DIGEST context ->
    exists spoiled, mac_three (filled (3 * DIGEST) 0) (prepared key)
      (first_block DIGEST a transcript ++ first_block DIGEST b transcript ++
        first_block DIGEST c context)
      n = (derived key a transcript ++ derived key b transcript ++ derived key c context, spoiled).
  Proof.
    intros one two short three array array'. unfold_code mac_three. cbv zeta.
    rewrite three_begin, short_label_is, !derived_is by side.
    pose proof (first_block_ends DIGEST c context ltac:(side) ltac:(side) ltac:(side)) as third.
    destruct (Z.ltb_spec (FITTING - DIGEST - 11) n); eexists; f_equal.
    - assert (x : is_bytes BLOCK (first_block DIGEST a transcript))
        by (apply first_block_is_bytes; side).
      assert (y : is_bytes BLOCK (first_block DIGEST b transcript))
        by (apply first_block_is_bytes; side).
      rewrite (app_assoc first), (slice_first (first ++ first)) by side.
      rewrite (app_assoc (first_block _ a _)) at 1. rewrite slice_first, two_are_added by side.
      rewrite (splice_first (first ++ first)), <- app_assoc by side.
      change (for_each 0 2 ?body ?state) with (body 1 (body 0 state)). cbv beta.
      destruct second_block as [last _].
      pose proof (length_is_put [] (first_block DIGEST a transcript)) as put. cbn [app] in put.
      rewrite put, length_is_put by side.
      apply three_finish; [apply second_block_ends; side .. | exact third].
    - apply three_finish; [apply first_block_ends; side .. | exact third].
  Qed.
End Deriving.

Section Steps.
  Context {S : setting} {C : contracts}.

  Lemma secret_is_bytes key label n letters size c context :
    bytes key -> names size c label n letters -> bytes context -> len context <= DIGEST ->
    is_bytes DIGEST (derived key letters context).
  Proof. intros small (array & [_ short] & _) all fits. apply derived_is_bytes; side. Qed.

  Lemma salt_is_bytes key : bytes key -> is_bytes DIGEST (derived key TEXT_DERIVED (sha [])).
  Proof.
    intros small. pose proof empty_hash_is_bytes.
    apply (secret_is_bytes _ _ _ _ _ _ _ small derived_is_named); side.
  Qed.

  Lemma split_is old old' a b : len old = DIGEST -> len old' = DIGEST ->
    is_bytes DIGEST a -> is_bytes DIGEST b -> Shared.split old old' (a ++ b) = (a, b).
  Proof.
    intros size size' one two. unfold_code Shared.split. cbv zeta.
    now rewrite slice_first, slice_last, !digest_is_copied by side.
  Qed.

  Theorem verify_data_is old key label n letters transcript :
    len old = DIGEST -> bytes key -> names DIGEST 0 label n letters -> is_bytes DIGEST transcript ->
    verify_data old (prepared key) label n transcript = hmac (derived key letters []) transcript.
  Proof.
    intros size small named array. unfold_code verify_data. cbv zeta.
    pose proof (secret_is_bytes key _ _ _ _ _ [] small named bytes_nil ltac:(side)) as secret.
    rewrite (key_is_derived key small _ _ _ letters), prepare_is, digest_is_copied by side.
    edestruct (mac_digest_is _ (proj2 secret) old transcript) as [spoiled ->];
      [side .. | | reflexivity].
    apply (opens_splice _ []); [apply opens_nil | ..]; side.
  Qed.

  Theorem finished_is old key transcript :
    len old = DIGEST -> is_bytes DIGEST key -> is_bytes DIGEST transcript ->
    finished_under old key transcript = hmac (derived key TEXT_FINISHED []) transcript.
  Proof.
    intros size secret array. unfold_code finished_under. cbv zeta. rewrite prepare_is by side.
    apply verify_data_is; spelled.
  Qed.

  Theorem binder_is old key label letters transcript :
    len old = DIGEST -> bytes key -> names DIGEST DIGEST label 10 letters ->
      is_bytes DIGEST transcript ->
    binder old (prepared key) label transcript =
    hmac (derived (derived key letters (sha [])) TEXT_FINISHED []) transcript.
  Proof.
    intros size small named array. unfold_code binder. cbv zeta. pose proof empty_hash_is_bytes.
    rewrite empty_hash_is, (secret_is_derived key small _ _ _ letters) by side.
    apply finished_is; [| apply (secret_is_bytes _ _ _ _ _ _ _ small named) |]; side.
  Qed.

  Theorem stage_is_entered client server old key transcript label label' n a b :
    len client = DIGEST -> len server = DIGEST -> len old = 16 -> is_bytes DIGEST key ->
    is_bytes DIGEST transcript -> names DIGEST DIGEST label n a -> names DIGEST DIGEST label' n b ->
    enter_stage client server old key transcript label label' n =
    (derived key a transcript, derived key b transcript,
      prepared (derived key TEXT_DERIVED (sha []))).
  Proof.
    intros size size' words secret array one two. unfold_code enter_stage. cbv zeta.
    pose proof empty_hash_is_bytes as empty. pose proof derived_is_named as three.
    rewrite empty_hash_is, (prepare_is key), (three_blocks (secret_block_gives _ _ _ _ one array)
      (secret_block_gives _ _ _ _ two array) (secret_block_gives _ _ _ _ three empty)) by side.
    apply names_secret in one as [one short], two as [two _], three as [three _].
    destruct (three_are_derived key (proj2 secret) n a b TEXT_DERIVED transcript (sha []))
      as [spoiled ->]; [side .. |].
    assert (is_bytes DIGEST (derived key a transcript)) by (apply derived_is_bytes; side).
    assert (is_bytes DIGEST (derived key b transcript)) by (apply derived_is_bytes; side).
    pose proof (salt_is_bytes key (proj2 secret)).
    now rewrite app_assoc, slice_first, slice_last, split_is, prepare_is by side.
  Qed.

  (** * Traffic keys *)

  Lemma short_key_is_written old key letters : bytes old -> len old <= DIGEST -> bytes key ->
    bytes letters -> len letters <= 13 ->
    write_span old 0 (hmac key (hkdf_label (len old) letters [] ++ [1])) =
    expand_label old key letters [].
  Proof.
    intros array short small all fits.
    assert (is_bytes DIGEST (hmac key (hkdf_label (len old) letters [] ++ [1])))
      by (apply hmac_is_bytes; [| unfold hkdf_label]; side).
    rewrite (expand_label_is key letters []) with (size := len old) by side.
    now rewrite expanded_short, span_is_written, Z.sub_0_r, splice_all by side.
  Qed.

  Theorem short_keys_are key iv secret : bytes key -> bytes iv -> len key <= DIGEST ->
    len iv <= DIGEST -> is_bytes DIGEST secret ->
    short_traffic_keys key iv secret =
    (expand_label key secret TEXT_KEY [], expand_label iv secret TEXT_IV []).
  Proof.
    intros small small' short short' array. unfold_code short_traffic_keys. cbv zeta. unwrap.
    assert (one : is_bytes 3 TEXT_KEY) by now split; [| apply bytes_by_test].
    assert (two : is_bytes 2 TEXT_IV) by now split; [| apply bytes_by_test].
    assert (named : names (len key) 0 Ni.KEY 3 TEXT_KEY)
      by (apply short_templates; [computed | side ..]).
    assert (named' : names (len iv) 0 Ni.IV 2 TEXT_IV)
      by (apply short_templates; [computed | side ..]).
    rewrite (two_blocks (template_gives _ _ _ _ _ named ltac:(side))
                        (template_gives _ _ _ _ _ named' ltac:(side))), prepare_is by side.
    change (filled 0 0) with (@nil Z).
    pose proof (first_block_ends secret (proj2 array) (len key) TEXT_KEY []
      ltac:(side) bytes_nil ltac:(side)) as first.
    pose proof (first_block_ends secret (proj2 array) (len iv) TEXT_IV []
      ltac:(side) bytes_nil ltac:(side)) as second.
    rewrite (two_tags secret (proj2 array) _ _ _ _ first second).
    apply (tag_is_bytes _ (proj2 array)) in first, second.
    now rewrite slice_first, slice_last, !short_key_is_written by side.
  Qed.

  Lemma key_is_expanded old key text label n letters : bytes old -> len old <= 255 * DIGEST ->
    bytes key -> is_bytes TEXT text -> spells label n letters ->
    exists spoiled, expand_key old (prepared key) text label n =
                    (expand_label old key letters [], spoiled) /\ is_bytes TEXT spoiled.
  Proof.
    intros all few small array named. unfold_code expand_key. cbv zeta. unwrap.
    destruct (label_is_put text (len old) _ _ _ array named) as (next & -> & so_far).
    destruct named as [named _]. pose proof (opens_len _ _ _ named) as short.
    apply (byte_is_put _ _ 0) in so_far; [| side ..]. unwrap.
    replace (DIGEST + _ + 1) with (DIGEST + len (hkdf_label (len old) letters [])) by side.
    edestruct (label_is_expanded key letters []) as (spoiled & -> & kept);
      [..| exact so_far | eauto];
      side.
  Qed.

  Theorem long_keys_are key iv secret : bytes key -> bytes iv -> len key <= 255 * DIGEST ->
    len iv <= 255 * DIGEST -> is_bytes DIGEST secret ->
    long_traffic_keys key iv secret =
    (expand_label key secret TEXT_KEY [], expand_label iv secret TEXT_IV []).
  Proof.
    intros small small' few few' array. unfold_code long_traffic_keys. cbv zeta.
    rewrite prepare_is by side.
    destruct (key_is_expanded key secret (filled TEXT 0) Ni.KEY 3 TEXT_KEY) as (text & -> & kept);
      [spelled .. |].
    now destruct (key_is_expanded iv secret text Ni.IV 2 TEXT_IV) as (last & -> & _);
      [spelled .. |].
  Qed.
End Steps.
