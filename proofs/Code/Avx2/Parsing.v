(** Proves that the AVX2 code appends to each slot what is accepted of the block in its way. *)

From Tacit Require Export Code.Avx2.Accepting.
From Tacit Require Import Generated.MlkemAvx2Gallina.

(** The code for three ways, with a variable in place of that number. *)
Definition parse_ways : Z -> list Z -> list Z -> list Z -> list Z * list Z := ltac:(
  let body := eval red in three_parse_blocks in
  lazymatch eval pattern three_WAYS in body with ?general _ => exact general end).

(** The four counts after [n] turns. *)
Definition turned (n : Z) (counts : Z -> Z) : Z * Z * Z * Z :=
  (counts (n mod 4), counts ((n + 1) mod 4), counts ((n + 2) mod 4), counts ((n + 3) mod 4)).

Lemma one_turn n counts a b c d new : 0 <= n < 4 -> (a, b, c, d) = turned n counts ->
  a = counts n /\ (b, c, d, new) = turned (n + 1) (fun w => if w =? n then new else counts w) /\
  (b, c, d, a) = turned (n + 1) counts.
Proof.
  intros inside. assert (n = 0 \/ n = 1 \/ n = 2 \/ n = 3) as [-> | [-> | [-> | ->]]] by lia.
  all: now intros [= -> -> -> ->].
Qed.

Section Ways.
  Variables (ways : Z) (sampler states : list Z) (so_far : Z -> list Z).

  (** Way [w] has read [read w] runs of sixteen candidates, and the counts have had [n] turns. *)
  Definition parsed (n : Z) (read : Z -> Z) (slots : list Z) (held : Z * Z * Z * Z) : Prop :=
    exists counts, held = turned n counts /\ len slots = 272 * ways /\
      (forall w, ways <= w -> counts w = item sampler w) /\
      forall w, 0 <= w < ways ->
        slot_holds (so_far w ++ accepted_of (way w states) 0 (16 * read w))
          (slice slots (272 * w) 256) (counts w).

  Lemma parsed_same n read read' slots held : parsed n read slots held ->
    (forall w, 0 <= w < ways -> read w = read' w) -> parsed n read' slots held.
  Proof.
    intros (counts & ? & ? & ? & each) equal. exists counts. do 3 (split; [assumption |]).
    intros w inside. rewrite <- equal; auto.
  Qed.

  Lemma parsed_more n i slots a b c d bytes : 0 <= n < ways -> ways <= 4 -> 0 <= i ->
    parsed n (fun w => if w <? n then i + 1 else i) slots (a, b, c, d) ->
    lanes_are 16 (twelve_bits bytes) (candidate (way n states)) (16 * i + 0) ->
    let (slots', new) := three_accept slots n a bytes in
    parsed (n + 1) (fun w => if w <? n + 1 then i + 1 else i) slots' (b, c, d, new).
  Proof.
    intros inside few some (counts & held & size & others & each) candidates.
    pose proof (fun new => one_turn n counts a b c d new ltac:(lia) held) as turn.
    pose proof (accept_appends _ _ _ _ _ _ _ _ size inside few (each n inside) candidates) as done.
    rewrite <- (proj1 (turn 0)), Z.ltb_irrefl in done.
    destruct (three_accept _ _ _ _) as [slots' new], done as (size' & grown & kept).
    eexists. split; [apply turn | split; [assumption | split]]; intros w placed; cbv beta.
    - destruct (Z.eqb_spec w n); [lia | auto].
    - specialize (each w placed). destruct (Z.eqb_spec w n) as [-> | other].
      + rewrite (proj2 (Z.ltb_lt _ _)), Z.mul_add_distr_l, accepted_of_more, app_assoc by lia.
        now rewrite Z.add_0_r in grown.
      + rewrite kept by assumption. now replace (w <? n + 1) with (w <? n) by compare.
  Qed.
End Ways.

Theorem parses_any ways : 0 <= ways <= 4 -> parses_blocks ways (parse_ways ways).
Proof.
  intros few slots sampler states so_far size thirteen all first.
  cbv beta zeta delta [parse_ways]. set (loop := for_each 0 7 _ _).
  pose (P i (state : list Z * list Z * Z * Z * Z * Z) :=
    let '(groups, slots, a, b, c, d) := state in
    len groups = 4 /\ parsed ways sampler states so_far 0 (fun _ => i) slots (a, b, c, d)).
  enough (P 7 loop) as last.
  { destruct loop as [[[[[groups slots'] a] b] c] d].
    destruct last as (_ & counts & [= -> -> -> ->] & size' & others & each).
    set (new := update _ 3 _).
    assert (items : forall i, 0 <= i -> item new i = if i <? 4 then counts i else item sampler i).
    { intros i some. unfold new. rewrite !item_update by (rewrite ?len_update; lia).
      compare; now subst i. }
    split; [assumption | split; [unfold new; now rewrite !len_update | split]].
    all: intros w inside; rewrite items by lia; compare; auto.
    all: rewrite <- accepted_of_all; now apply each. }
  apply (for_each_invariant P); [easy | |].
  { split; [reflexivity |]. exists (item sampler). do 3 (split; [easy |]). intros w inside.
    rewrite accepted_of_none, app_nil_r by easy. now apply first. }
  clear loop slots size first. intros i [[[[[old slots] a] b] c] d] inside [four before].
  set (groups := update _ 3 _).
  assert (size : len groups = 4) by (unfold groups; now rewrite !len_update).
  assert (candidates : forall w, 0 <= w < 4 ->
    lanes_are 16 (twelve_bits (item groups w)) (candidate (way w states)) (16 * i + 0)).
  { clear - all inside four. intros w placed.
    pose proof (traces_way states w (3 * i) 0 all ltac:(lia)) as a. rewrite Z.add_0_r in a.
    pose proof (traces_way states w (3 * i) 1 all ltac:(lia)) as b.
    pose proof (traces_way states w (3 * i) 2 all ltac:(lia)) as c.
    assert (stale : traces (state_bytes 168 (way w states)) 8 (8 * (3 * i)) (item old w)
      (fun _ => Mixed)) by easy.
    eassert (shuffled : traces (state_bytes 168 (way w states)) 8 (8 * (3 * i)) (item groups w) _).
    { unfold groups. rewrite !item_update by (rewrite ?len_update; lia).
      cbv beta iota zeta delta [compute nth by_halves Instructions.interleave choose_half].
      follow. }
    eapply (traced_numbers _ (8 * (3 * i))).
    - cbv beta zeta delta [twelve_bits fetch]. follow.
    - lia.
    - clear - placed. for_all w placed. by_running. }
  clearbody groups. set (loop := for_each 0 ways _ _).
  assert (used : let '(slots, a, b, c, d) := loop in parsed ways sampler states so_far ways
    (fun w => if w <? ways then i + 1 else i) slots (a, b, c, d)).
  { apply (for_each_invariant (fun n '(slots, a, b, c, d) => parsed ways sampler states so_far n
      (fun w => if w <? n then i + 1 else i) slots (a, b, c, d))); [lia | |].
    - apply (parsed_same _ _ _ _ _ _ _ _ _ before). intros w placed. compare.
    - intros n [[[[slots' a'] b'] c'] d'] placed holds.
      apply parsed_more with (bytes := item groups n) in holds; [| lia .. | apply candidates; lia].
      now destruct (three_accept _ _ _ _). }
  clearbody loop. clear slots a b c d before. destruct loop as [[[[slots a] b] c] d].
  apply parsed_same with (read' := fun _ => i + 1) in used; [| intros w placed; compare].
  destruct used as (counts & -> & rest). set (loop := for_each ways 4 _ _).
  assert (idle : loop = turned 4 counts).
  { apply (for_each_between (fun n held => held = turned n counts)); [easy .. |].
    intros n [[[a' b'] c'] d'] placed held. apply (one_turn n _ _ _ _ _ 0); [lia | assumption]. }
  rewrite idle. split; [assumption | now exists counts].
Qed.

Theorem three_parses : parses_blocks 3 three_parse_blocks.
Proof. now apply (parses_any 3). Qed.

Theorem four_parses : parses_blocks 4 four_parse_blocks.
Proof.
  let three := eval cbv beta delta [parse_ways three_accept] in (parse_ways four_WAYS) in
  let four := eval cbv beta delta [four_parse_blocks four_accept] in four_parse_blocks in
  constr_eq three four.
  now apply (parses_any 4).
Qed.
