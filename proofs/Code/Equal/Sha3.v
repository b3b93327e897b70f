(** Defines when a shipped sponge stands for one of the specification's. Proves that absorbing
    and squeezing keep them so, and that the shipped hashes are the specification's. *)

From Tacit Require Export Code.Equal.Sponge.

Definition same_sponge (s : Portable.Sponge) (s' : Sponge) : Prop :=
  stores 0 (Portable.Sponge_lanes s) (Sponge_state s') /\
  Portable.Sponge_rate s = Sponge_rate s' /\ Portable.Sponge_position s = Sponge_position s'.

Definition made_room (s : Sponge) : Sponge :=
  if Sponge_position s =? Sponge_rate s then sponge_next_block s else s.

(** The shipped sponge puts off the permutation that follows the padding. *)
Definition same_output s s' : Prop :=
  same_sponge (Portable.sponge_make_room s) (made_room s') /\
  has_room (Portable.sponge_make_room s).

Definition same_input s s' : Prop := same_sponge s s' /\ has_room s.

Lemma stores_len lanes state : stores 0 lanes state -> len lanes = 25.
Proof. intros [size _]. unfold len. now rewrite size. Qed.

Lemma stores_lane lanes state i : stores 0 lanes state -> 0 <= i < 200 ->
  flipped false (item lanes (i / 8)) (item (inner_array state ((i / 8) mod 5)) (i / 40)).
Proof.
  intros (_ & _ & all) inside. rewrite every_spec in all. specialize (all (i / 8)).
  rewrite Z.bits_0 in all. replace (i / 40) with (i / 8 / 5) by divisions. apply all. divisions.
Qed.

Local Transparent update inner_array.

Lemma shape_update (state : list (list Z)) x y v :
  map (@length Z) (update state x (update (inner_array state x) y v)) = map (@length Z) state.
Proof.
  unfold update at 1, inner_array. generalize (Z.to_nat x).
  induction state as [| row rest IH]; intros [| n]; cbn [update_nth map nth]; f_equal; auto.
  apply Nat2Z.inj, (len_update row).
Qed.

Lemma add_byte_same s s' i byte : same_sponge s s' -> 0 <= i < 200 ->
  same_sponge (Portable.sponge_add_byte s i byte) (sponge_add_byte s' i byte).
Proof.
  destruct s as [lanes rate position], s' as [state rate' position']. intros [stored rest] inside.
  split; [| exact rest]. clear rest. unfold Portable.sponge_add_byte, sponge_add_byte.
  cbn [Portable.Sponge_lanes Sponge_state] in *.
  pose proof (stores_lane _ _ _ stored inside) as old. pose proof (stores_len _ _ stored) as size.
  destruct stored as (count & shape & all). rewrite every_spec in all.
  assert (rows : length state = 5%nat) by now rewrite <- (map_length (@length Z)), shape.
  assert (row : forall x, 0 <= x < 5 -> len (inner_array state x) = 5).
  { intros x below. unfold len, inner_array. rewrite <- (map_nth (@length Z)), shape.
    rewrite (nth_indep _ _ 5%nat), nth_repeat; [reflexivity | rewrite repeat_length; lia]. }
  split; [apply Nat2Z.inj; fold (@len Z); exact (eq_trans (len_update _ _ _) size) |].
  split; [now rewrite shape_update |].
  apply every_spec. intros j below. specialize (all j below). unfold lane in *.
  rewrite Z.bits_0 in *. rewrite item_update by divisions. unfold inner_array at 1.
  rewrite nth_update by (unfold len; divisions). fold (inner_array state (j mod 5)).
  destruct (Z.eqb_spec (j mod 5) ((i / 8) mod 5)) as [column | other].
  - rewrite item_update by (rewrite ?row; divisions).
    destruct (Z.eqb_spec j (i / 8)), (Z.eqb_spec (j / 5) (i / 40)); try (exfalso; divisions).
    + apply (flipped_xor false false); [assumption | apply flipped_same, word_low_bits].
    + now rewrite <- column.
  - destruct (Z.eqb_spec j (i / 8)); [congruence | assumption].
Qed.

Local Opaque update inner_array.

Lemma make_room_same lanes state rate position :
  stores 0 lanes state -> 0 < rate < 200 -> 0 <= position <= rate ->
  same_input (Portable.sponge_make_room (Portable.Build_Sponge lanes rate position))
    (made_room (Build_Sponge state rate position)).
Proof.
  intros stored sane inside. unfold Portable.sponge_make_room, made_room, sponge_next_block.
  cbn [Portable.Sponge_position Portable.Sponge_rate Sponge_position Sponge_rate].
  destruct (Z.eqb_spec position rate); [apply permute_stores in stored |];
    unfold same_input, same_sponge, has_room;
    cbn [Portable.Sponge_position Portable.Sponge_rate Portable.Sponge_lanes
         Sponge_position Sponge_rate Sponge_state];
    (split; [split; [exact stored | now split] | split; [exact (stores_len _ _ stored) | lia]]).
Qed.

Ltac open_sponges s s' related :=
  destruct s as [lanes rate position], s' as [state rate' position'];
  destruct related as ((stored & rates & positions) & _ & room & small);
  cbn [Portable.Sponge_position Portable.Sponge_rate Portable.Sponge_lanes
       Sponge_position Sponge_rate Sponge_state] in stored, rates, positions, room, small;
  subst rate' position'.

Lemma absorb_agrees s s' message : same_input s s' -> bytes message ->
  agree same_input (fun fuel => Portable.sponge_absorb fuel s message)
    (fun _ => sponge_absorb s' message).
Proof.
  intros first all. unfold sponge_absorb. set (step := fun (i : Z) (self : Sponge) => _).
  assert (steps : forall n,
    same_input (for_each 0 n (absorb_byte message) s) (for_each 0 n step s')).
  { intros n. apply for_each_related; [assumption |]. intros i t t' _ related.
    open_sponges t t' related.
    destruct (add_byte_same (Portable.Build_Sponge lanes rate position)
      (Build_Sponge state rate position) position (item message i)) as [added _];
      [now split | lia |].
    refine (make_room_same _ _ rate (position + 1) added _ _); lia. }
  destruct (absorb_by_bytes s message all) as [large stable]; [intros n _; apply steps |].
  do 2 eexists. exists large. split; [apply (steps (len message)) | auto].
Qed.

Theorem take_agrees rate capacity first second suffix :
  rate = (1600 - capacity) / 8 -> 0 < rate < 200 -> bytes first -> bytes second ->
  agree same_output
    (fun fuel => Portable.sponge_take fuel (Portable.sponge_new rate) first second suffix)
    (fun _ => functions_absorbed capacity first second suffix).
Proof.
  intros rates sane some more.
  assert (empty : same_input (Portable.sponge_new rate) (sponge_new capacity)).
  { split; [split; [| now split] | split; [reflexivity | cbn; lia]].
    change (stores 0 (filled 25 0) (filled 5 (filled 5 0))). do 2 (split; [reflexivity |]).
    repeat (apply conj; [now apply (flipped_same 0), word_in_range |]). exact I. }
  destruct (absorb_agrees _ _ _ empty some) as (t & t' & large & half & stable).
  destruct (absorb_agrees _ _ _ half more) as (s & s' & larger & related & later).
  eexists _, _, (large + larger)%nat. split; cycle 1.
  - intros fuel enough. unfold Portable.sponge_take, functions_absorbed.
    destruct (stable fuel) as [-> ->]; [lia |]. destruct (later fuel) as [-> ->]; [lia |].
    split; reflexivity.
  - clear - related. open_sponges s s' related.
    assert (same : same_sponge (Portable.Build_Sponge lanes rate position)
      (Build_Sponge state rate position)) by now split.
    apply (add_byte_same _ _ position suffix), (add_byte_same _ _ (rate - 1) 128) in same;
      [| lia ..].
    pose proof (make_room_same _ _ rate rate (proj1 same) ltac:(lia) ltac:(lia)) as permuted.
    unfold same_output, made_room in *. cbn [Sponge_position Sponge_rate] in permuted.
    rewrite Z.eqb_refl in permuted.
    change (Sponge_position (sponge_pad _ _) =? _) with (0 =? rate).
    destruct (Z.eqb_spec 0 rate); [lia | exact permuted].
Qed.

Theorem squeeze_agrees s s' output : same_output s s' ->
  agree (both same_output eq) (fun fuel => Portable.sponge_squeeze fuel s output)
    (fun _ => sponge_squeeze s' output).
Proof.
  intros first. unfold sponge_squeeze. set (step := fun (i : Z) '(_, _) => _ : Sponge * list Z).
  assert (steps : forall n, both same_output eq
    (for_each 0 n squeeze_byte (s, output)) (for_each 0 n step (s', output))).
  { intros n. apply for_each_related; [now split |]. intros i [t a] [t' a'] _ [related equal].
    cbn [fst snd] in related, equal. subst a'. unfold squeeze_byte, step. fold (made_room t').
    red in related. set (u := Portable.sponge_make_room t) in *. set (u' := made_room t') in *.
    clearbody u u'. open_sponges u u' related. split.
    - refine (make_room_same _ _ rate (position + 1) stored _ _); lia.
    - cbn [snd Portable.Sponge_lanes Portable.Sponge_position]. unfold byte_of.
      now rewrite (flipped_equal _ _ (stores_lane _ _ position stored ltac:(lia))). }
  destruct (squeeze_by_bytes s output) as [large stable]; [intros n _; apply steps |].
  do 2 eexists. exists large. split; [apply (steps (len output)) |].
  intros fuel enough. split; [auto | now destruct (for_each _ _ step _)].
Qed.

Theorem hash_agrees output rate capacity suffix first second :
  rate = (1600 - capacity) / 8 -> 0 < rate < 200 -> bytes first -> bytes second ->
  agree eq (fun fuel => Portable.sha3_hash fuel output rate suffix first second)
    (fun _ => let (_, a) := sponge_squeeze (functions_absorbed capacity first second suffix) output
              in a).
Proof.
  intros rates sane some more.
  refine (agree_let _ eq _ _ (fun n s => let (_, a) := Portable.sponge_squeeze n s output in a)
    (fun _ s => let (_, a) := sponge_squeeze s output in a)
    (take_agrees _ _ _ _ suffix rates sane some more) _).
  intros s s' related.
  refine (agree_let_pair _ eq _ _ (fun _ _ a => a) (fun _ _ a => a)
    (squeeze_agrees _ _ output related) _).
  intros t a t' a' [_ equal]. now apply agree_value.
Qed.

Theorem g_agrees a b : bytes a -> bytes b ->
  agree eq (fun fuel => Portable.sha3_g fuel a b) (fun _ => functions_g a b).
Proof.
  exact (hash_agrees (filled 64 0) 72 1024 SHA3_SUFFIX a b eq_refl (conj eq_refl eq_refl)).
Qed.

Theorem j_agrees z c : bytes z -> bytes c ->
  agree eq (fun fuel => Portable.sha3_j fuel z c) (fun _ => functions_j z c).
Proof.
  exact (hash_agrees (filled 32 0) 136 512 SHAKE_SUFFIX z c eq_refl (conj eq_refl eq_refl)).
Qed.

Theorem h_agrees s : bytes s ->
  agree eq (fun fuel => Portable.sha3_h fuel s) (fun _ => functions_h s).
Proof.
  intros all. pose proof (hash_agrees (filled 32 0) 136 512 SHA3_SUFFIX s (filled 0 0)
    eq_refl (conj eq_refl eq_refl) all (Forall_nil _)) as hashed.
  unfold functions_absorbed in hashed.
  assert (nothing : forall t, sponge_absorb t (filled 0 0) = t) by reflexivity.
  rewrite nothing in hashed. exact hashed.
Qed.
