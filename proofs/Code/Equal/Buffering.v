(** Defines SHA-2's buffering by blocks, as shipped, and by bytes, as specified, for any block size
    and compression function. Proves that the first simulates the second. *)

From Tacit Require Export Code.Equal.Agreement Code.Equal.Parts.

(** Two buffers hold the same bytes after a message's last whole block. *)
Definition same_pending (size length : Z) (block block' : list Z) : Prop :=
  len block = size /\ len block' = size /\
  forall i, 0 <= i < length mod size -> item block i = item block' i.

Section Buffering.
  Context {C C' : Type} (same : C -> C' -> Prop) (size : Z).
  Variables (compress : C -> list Z -> C) (compress' : C' -> list Z -> C') (message : list Z).
  Hypothesis positive : 0 < size.
  Hypothesis compress_same : forall c c' b, same c c' -> same (compress c b) (compress' c' b).

  Definition absorb_round '(chain, block, length, done) :=
    let held := length mod size in
    let count := if size - held <? len message - done then size - held else len message - done in
    let '(chain, block) :=
      if count =? size then (compress chain (slice message done count), block)
      else
        let block := splice block held (slice message done count) in
        (if held + count =? size then compress chain block else chain, block) in
    (chain, block, length + count, done + count).

  Definition parse_byte i '(block, length, chain) :=
    let block := update block (length mod size) (item message i) in
    (block, length + 1, if length mod size =? size - 1 then compress' chain block else chain).

  Lemma position_after length n :
    0 <= n -> length mod size + n <= size ->
    (length + n) mod size = if length mod size + n =? size then 0 else length mod size + n.
  Proof.
    intros some fits. pose proof (Z.mod_pos_bound length size positive) as held.
    rewrite <- Zplus_mod_idemp_l. destruct (Z.eqb_spec (length mod size + n) size) as [-> | short].
    - apply Z_mod_same_full.
    - apply Z.mod_small. lia.
  Qed.

  Lemma parse_within_block first done block length chain count :
    for_each 0 done parse_byte first = (block, length, chain) -> len block = size ->
    0 <= done -> 0 <= count -> length mod size + count <= size ->
    exists new, len new = size /\
      (forall i, 0 <= i < length mod size + count -> item new i =
         if i <? length mod size then item block i
         else item message (done + (i - length mod size))) /\
      for_each 0 (done + count) parse_byte first =
        (new, length + count,
         if length mod size + count =? size then compress' chain new else chain).
  Proof.
    intros so_far whole started some. pose proof (Z.mod_pos_bound length size positive) as held.
    pattern count. apply count_up; [assumption | |].
    - intros _. exists block. rewrite !Z.add_0_r. split; [assumption |]. split.
      + intros i inside. now destruct (Z.ltb_spec i (length mod size)); [| lia].
      + now destruct (Z.eqb_spec (length mod size) size); [lia |].
    - intros n inside IH fits. destruct IH as (new & total & bytes & state); [lia |].
      exists (update new (length mod size + n) (item message (done + n))).
      split; [now rewrite len_update |]. split.
      + intros i below. rewrite item_update by lia.
        destruct (Z.eqb_spec i (length mod size + n)) as [-> | earlier]; [| apply bytes; lia].
        destruct (Z.ltb_spec (length mod size + n) (length mod size)); [| f_equal]; lia.
      + rewrite !Z.add_assoc, for_each_succ, state by lia. unfold parse_byte.
        rewrite position_after by lia. destruct (Z.eqb_spec (length mod size + n) size); [lia |].
        destruct (Z.eqb_spec (length mod size + n) (size - 1)),
          (Z.eqb_spec (length mod size + n + 1) size); (reflexivity || lia).
  Qed.

  Definition simulates first '(chain, block, length, done) : Prop :=
    0 <= done <= len message /\ exists block' chain',
      for_each 0 done parse_byte first = (block', length, chain') /\
      same chain chain' /\ same_pending size length block block'.

  Lemma round_simulates first state : simulates first state -> snd state < len message ->
    simulates first (absorb_round state) /\ snd state < snd (absorb_round state) <= len message.
  Proof.
    destruct state as [[[chain block] length] done]. cbn [snd].
    intros (inside & block' & chain' & so_far & chains & whole & whole' & pending) more.
    pose proof (Z.mod_pos_bound length size positive) as held. unfold absorb_round.
    set (count := if _ <? _ then _ else _).
    assert (fits : 0 < count <= len message - done /\ length mod size + count <= size).
    { subst count. destruct (Z.ltb_spec (size - length mod size) (len message - done)); lia. }
    clearbody count.
    destruct (parse_within_block _ _ _ _ _ count so_far) as (new & total & bytes & state);
      [lia .. |].
    assert (part : len (slice message done count) = count) by (apply len_slice; lia).
    pose proof (position_after length count ltac:(lia) ltac:(lia)) as position.
    destruct (Z.eqb_spec count size) as [direct | buffered]; cbn [snd simulates].
    - split; [| lia]. split; [lia |]. do 2 eexists. split; [exact state |].
      destruct (Z.eqb_spec (length mod size + count) size); [| lia]. split.
      + replace (slice message done count) with new; [now apply compress_same |].
        apply (same_items size); [lia .. |]. intros i below. rewrite bytes, item_slice by lia.
        destruct (Z.ltb_spec i (length mod size)); [| f_equal]; lia.
      + repeat split; [assumption .. | lia].
    - split; [| lia]. split; [lia |]. do 2 eexists. split; [exact state |].
      set (written := splice _ _ _).
      assert (total' : len written = size) by (unfold written; rewrite len_splice; lia).
      assert (equal : forall i, 0 <= i < length mod size + count -> item written i = item new i).
      { intros i below. unfold written. rewrite bytes, item_splice by lia.
        destruct (Z.ltb_spec i (length mod size)); [apply pending | apply item_slice]; lia. }
      destruct (Z.eqb_spec (length mod size + count) size) as [full | short].
      + rewrite full in equal. rewrite (same_items size written new) by assumption.
        repeat split; auto.
      + repeat split; auto. now rewrite position.
  Qed.

  Theorem absorb_simulates_parse chain chain' block block' length :
    same chain chain' -> same_pending size length block block' ->
    agree (fun '(c, b, l, _) '(b', l', c') => same c c' /\ l = l' /\ same_pending size l b b')
      (fun fuel => while fuel (fun '(_, _, _, done) => done <? len message) absorb_round
                     (chain, block, length, 0))
      (fun _ => for_each 0 (len message) parse_byte (block', length, chain')).
  Proof.
    intros chains pending.
    destruct (while_total (simulates (block', length, chain')) (fun s => len message - snd s)
      (fun '(_, _, _, done) => done <? len message) absorb_round (chain, block, length, 0))
      as ([[[c b] l] done] & large & (inside & b' & c' & state & related) & ended & stable).
    - split; [pose proof (len_nonnegative message); lia |]. now exists block', chain'.
    - intros s holds more. destruct (round_simulates _ s holds); [| split; [assumption | lia]].
      destruct s as [[[c b] l] done]. now apply Z.ltb_lt.
    - apply Z.ltb_ge in ended. replace done with (len message) in state by lia.
      exists (c, b, l, done), (b', l, c'), large. split; [tauto | auto].
  Qed.
End Buffering.
