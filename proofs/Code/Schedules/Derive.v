(** Proves that the blocks of derive.jinc hold the padded HkdfLabel of a short label, and that its
    functions give HKDF-Expand-Label. Each label's template is run. *)

From Tacit Require Export Code.Schedules.Hmac.

Lemma item_app a b k : 0 <= k -> item (a ++ b) k =
  if k <? len a then item a k else item b (k - len a).
Proof.
  intros some. with_strategy transparent [item] unfold item, len.
  destruct (Z.ltb_spec k (Z.of_nat (length a))); [apply app_nth1 | rewrite app_nth2; f_equal]; lia.
Qed.

Lemma context_within size letters context after : hkdf_label size letters context ++ after =
  ((header size (len letters) ++ letters) ++ [len context]) ++ context ++ after.
Proof. unfold hkdf_label. generalize (header size (len letters) ++ letters). intros before.
  now rewrite <- !app_assoc.
Qed.

(** * Moving a transcript into place *)

Lemma slide_item p : 0 <= p < 48 ->
  item Ni.SLIDE p = if (16 <=? p) && (p <? 32) then p - 16 else 128.
Proof.
  intros inside. now rewrite <-
    (item_tabulate 48 (fun p => if _ && (p <? 32) then p - 16 else _) p).
Qed.

Lemma lane_slid text start p j : bytes text -> 0 <= start -> 0 <= p <= 32 -> 0 <= j < 16 ->
  lane 8 (compute VPSHUFB_128 [from_digits 8 (slice text start 16);
                               from_digits 8 (slice Ni.SLIDE p 16)]) j =
  if (16 <=? p + j) && (p + j <? 32) then item text (start + (p + j - 16)) else 0.
Proof.
  intros small placed window inside. cbn [compute nth]. unfold shuffle_bytes, each_lane.
  rewrite lane_from_digits, digits_tabulate, map_tabulate, item_tabulate by easy.
  rewrite (lane_from_digits 8 (slice Ni.SLIDE _ _)), item_slice, slide_item by lia.
  destruct (_ && _) eqn:shown; [| reflexivity].
  rewrite (low_bits_small 8 (_ - 16)), <- (low_bits_small 4 (_ - 16)), low_bits_bit at 1 by lia.
  cbn [Z.ltb Z.compare Pos.compare Pos.compare_cont andb].
  rewrite (low_bits_small 8 (_ - 16)), (low_bits_small 4), lane_from_digits, item_slice by lia.
  rewrite low_bits_twice. now apply low_bits_small, byte_item.
Qed.

Section Blocks.
  Context {S : setting}.

  (** The first block of the text of T(1). *)
  Definition first_block (size : Z) (letters context : list Z) : list Z :=
    let n := 10 + len letters + len context in
    hkdf_label size letters context ++ slice (1 :: padding (BLOCK + (n + 1))) 0 (BLOCK - n).

  (** A label has these [n] letters, and its template is right for these sizes. *)
  Definition names (size context_size : Z) (label : list Z) (n : Z) (letters : list Z) : Prop :=
    is_bytes n letters /\ (if context_size =? 0 then 0 else 7) <= n <= 13 /\
    template (filled BLOCK 0) size label n context_size =
    first_block size letters (filled context_size 0).

  Definition writes (make : list Z -> list Z) (block : list Z) : Prop :=
    len block = BLOCK /\ forall old, len old = BLOCK -> make old = block.
End Blocks.

Section Derive.
  Context {S : setting}.

  Lemma spare_in_block n : 0 <= n <= FITTING -> spare (BLOCK + n) = FITTING - n.
  Proof.
    intros short. rewrite (spare_after (filled BLOCK 0)); [| apply block_is_whole |]; side.
  Qed.

  Lemma first_block_is_bytes size letters context :
    bytes letters -> bytes context -> len letters <= 13 -> len context <= DIGEST ->
    is_bytes BLOCK (first_block size letters context).
  Proof.
    intros small all short fits. unfold first_block, hkdf_label. cbv zeta.
    set (n := 10 + _ + _ + 1). pose proof (spare_in_block n) as exact.
    assert (long : n = FITTING + 1 -> spare (BLOCK + n) = BLOCK - 1).
    { intros over. symmetry. apply Z.mod_unique with (-2); arith. }
    subst n. side.
  Qed.

  Lemma first_block_is_all size letters context : len letters + len context + 11 <= FITTING ->
    first_block size letters context = block_of (hkdf_label size letters context ++ [1]).
  Proof.
    intros short. unfold first_block, block_of. cbv zeta.
    rewrite len_app, len_hkdf_label, <- app_assoc, slice_all; [reflexivity |].
    rewrite len_cons, len_padding, spare_in_block; side.
  Qed.

  Lemma template_gives size c label n letters : names size c label n letters -> 0 <= c <= DIGEST ->
    writes (fun old => template old size label n c) (first_block size letters (filled c 0)).
  Proof.
    intros (array & [_ short] & right) fits. split; [apply first_block_is_bytes; side |].
    intros old full. rewrite <- right. clear right. unfold_code template. cbv zeta.
    now rewrite !block_is_cleared by side.
  Qed.

  Section Sliding.
    Variables (transcript : list Z) (shift : Z).
    Hypotheses (array : is_bytes DIGEST transcript) (near : 0 <= shift <= 16).

    Definition slide (i side : Z) '((part, vector) : Z * Z) :=
      let '(part, vector) :=
        if side <=? i then
          let '(part, vector) :=
            if i - side <? DIGEST_VECTORS then
              let part := compute VPSHUFB_128
                [from_digits 8 (slice transcript (16 * (i - side)) 16);
                 from_digits 8 (slice Ni.SLIDE (16 * side - shift) 16)] in
              (part, compute VPOR_128 [vector; part])
            else (part, vector) in
          (part, vector)
        else (part, vector) in
      (part, vector).

    (** Byte [k] of a block that holds only the transcript. *)
    Let shown (k : Z) : Z := if k <? 16 + shift then 0 else item transcript (k - (16 + shift)).

    Lemma lane_slide i side state j : 1 <= side <= 2 -> 0 <= j < 16 ->
      lane 8 (snd (slide i side state)) j =
      Z.lor (lane 8 (snd state) j)
        (if (16 <=? 16 * side - shift + j) && (16 * side - shift + j <? 32)
         then shown (16 * i + j) else 0).
    Proof.
      intros sides inside. destruct state as [part vector]. unfold slide, shown.
      set (window := _ && _). assert (within : window = true -> 16 <= 16 * side - shift + j < 32)
        by now intros [?%Z.leb_le ?%Z.ltb_lt]%andb_prop.
      destruct (Z.leb_spec side i); [destruct (Z.ltb_spec (i - side) DIGEST_VECTORS) |]; cbn [snd].
      - change (compute VPOR_128 [?a; ?b]) with (Z.lor a b).
        assert (lane_or : forall a b, lane 8 (Z.lor a b) j = Z.lor (lane 8 a j) (lane 8 b j))
          by (intros; unfold lane, low_bits; now rewrite Z.shiftr_lor, Z.land_lor_distr_l).
        rewrite lane_or, lane_slid by side. fold window. clearbody window. f_equal.
        destruct window; [| easy].
        destruct (Z.ltb_spec (16 * i + j) (16 + shift)); [| f_equal]; lia.
      - clearbody window. destruct window; [rewrite item_beyond by side; destruct (_ <? _) |];
          now rewrite Z.lor_0_r.
      - clearbody window.
        destruct window; [destruct (Z.ltb_spec (16 * i + j) (16 + shift)); [| lia] |];
          now rewrite Z.lor_0_r.
    Qed.

    Lemma vector_is_slid before after i part :
      len before = 16 + shift -> is_bytes BLOCK (before ++ filled DIGEST 0 ++ after) ->
      0 <= i < BLOCK_VECTORS ->
      digits 8 16 (snd (for_each 1 3 (slide i)
        (part, from_digits 8 (slice (before ++ filled DIGEST 0 ++ after) (16 * i) 16)))) =
      slice (before ++ transcript ++ after) (16 * i) 16.
    Proof.
      intros placed [total all] early. apply (same_items 16); [reflexivity | |].
      { rewrite !len_app, len_filled in total by side. side. }
      intros j inside. change (for_each 1 3 ?body ?state) with (body 2 (body 1 state)).
      rewrite item_of_digits, !lane_slide by easy. cbn [snd].
      rewrite lane_from_digits, !item_slice, low_bits_small by (lia || now apply byte_item).
      transitivity (Z.lor (item (before ++ filled DIGEST 0 ++ after) (16 * i + j))
        (shown (16 * i + j))).
      - rewrite (proj2 (Z.ltb_lt (16 * 1 - _ + _) _)), (proj2 (Z.leb_le _ (16 * 2 - _ + _))) by lia.
        destruct (Z.leb_spec 16 (16 * 1 - shift + j)), (Z.ltb_spec (16 * 2 - shift + j) 32);
          cbn [andb]; rewrite ?Z.lor_0_r; (reflexivity || lia).
      - unfold shown. rewrite !(item_app before), placed by lia.
        destruct (Z.ltb_spec (16 * i + j) (16 + shift)); [apply Z.lor_0_r |].
        rewrite !item_app, len_filled, (proj1 array), item_zeros by side.
        destruct (Z.ltb_spec (16 * i + j - (16 + shift)) DIGEST); [reflexivity |].
        rewrite (item_beyond transcript) by side. apply Z.lor_0_r.
    Qed.
  End Sliding.

  Lemma names_secret label n letters : names DIGEST DIGEST label n letters ->
    is_bytes n letters /\ 7 <= n <= 13.
  Proof. intros (array & inside & _). now rewrite (proj2 (Z.eqb_neq _ _)) in inside by side. Qed.

  Theorem secret_block_gives label n letters transcript :
    names DIGEST DIGEST label n letters -> is_bytes DIGEST transcript ->
    writes (fun old => secret_block old label n transcript) (first_block DIGEST letters transcript).
  Proof.
    intros named array. destruct (names_secret _ _ _ named) as [spelled inside].
    pose proof (first_block_is_bytes DIGEST letters (filled DIGEST 0) ltac:(side) ltac:(side)
      ltac:(side) ltac:(side)) as fixed.
    assert (full : len (first_block DIGEST letters transcript) = BLOCK)
      by (apply first_block_is_bytes; side).
    split; [assumption |]. intros old size. unfold_code secret_block. cbv zeta. unwrap.
    rewrite (proj2 (proj2 named)). clear named.
    rewrite <- (splice_all old (first_block DIGEST letters transcript)) by lia.
    erewrite <- (vectors_written BLOCK_VECTORS); [| side | side | reflexivity].
    apply (for_each_related (fun (s : Z * list Z) b => (let (_, a) := s in a) = b)); [easy |].
    intros i [part a] ? early <-.
    revert fixed. unfold first_block, Ni.HEADER. cbv zeta.
    rewrite !context_within, len_filled, (proj1 array) by side. intros fixed.
    rewrite <- (vector_is_slid transcript (9 + n + 1 - 16) array) with (part := part) by side.
    set (slid := for_each 1 3 (slide _ _ _) _). change (for_each 1 3 _ _) with slid.
    now destruct slid.
  Qed.

  (** * Blocks side by side *)

  Lemma blocks_are_put count make make' a b : writes make a -> writes make' b -> 2 <= count ->
    let first := splice (filled (count * BLOCK) 0) 0
      (make (slice (filled (count * BLOCK) 0) 0 BLOCK)) in
    splice first BLOCK (make' (slice first BLOCK BLOCK)) =
      splice (filled (count * BLOCK) 0) 0 (a ++ b).
  Proof.
    intros [size made] [size' made'] many.
    assert (2 * BLOCK <= count * BLOCK) by (pose proof sizes; nia).
    cbv zeta. rewrite made, made', splice_more; [reflexivity | ..];
      rewrite ?len_of_slice, ?len_splice; side.
  Qed.

  Lemma two_blocks {make make' a b} : writes make a -> writes make' b ->
    let first := splice (filled (2 * BLOCK) 0) 0 (make (slice (filled (2 * BLOCK) 0) 0 BLOCK)) in
    splice first BLOCK (make' (slice first BLOCK BLOCK)) = a ++ b.
  Proof.
    intros first second. cbv zeta. rewrite (blocks_are_put 2 _ _ _ _ first second) by easy.
    destruct first, second. apply splice_all. side.
  Qed.

  Lemma three_blocks {make make' make'' a b c} : writes make a -> writes make' b ->
    writes make'' c ->
    let first := splice (filled (3 * BLOCK) 0) 0 (make (slice (filled (3 * BLOCK) 0) 0 BLOCK)) in
    let second := splice first BLOCK (make' (slice first BLOCK BLOCK)) in
    splice second (2 * BLOCK) (make'' (slice second (2 * BLOCK) BLOCK)) = a ++ b ++ c.
  Proof.
    intros first second [size made]. cbv zeta.
    rewrite (blocks_are_put 3 _ _ _ _ first second) by easy.
    destruct first, second. rewrite made, splice_more, splice_all, app_assoc; [reflexivity | ..];
      rewrite ?len_of_slice, ?len_splice; side.
  Qed.
End Derive.
