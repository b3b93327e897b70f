(** Defines the shipped sponge's steps a byte at a time. Proves that its loops over whole lanes do
    the same as those steps. *)

From Tacit Require Export Code.Equal.Agreement Code.Equal.Lanes.
Import MlkemPortableGallina.

Definition absorb_byte (message : list Z) (i : Z) (s : Sponge) : Sponge :=
  sponge_make_room (Build_Sponge (add_byte (Sponge_lanes s) (Sponge_position s) (item message i))
    (Sponge_rate s) (Sponge_position s + 1)).

Definition squeeze_byte (i : Z) '(s, output) : Sponge * list Z :=
  let s := sponge_make_room s in
  (Build_Sponge (Sponge_lanes s) (Sponge_rate s) (Sponge_position s + 1),
   update output i (byte_of (Sponge_lanes s) (Sponge_position s))).

Definition has_room (s : Sponge) : Prop :=
  len (Sponge_lanes s) = 25 /\ 0 <= Sponge_position s < Sponge_rate s /\ Sponge_rate s < 200.

Lemma room_left lanes rate position : position < rate ->
  sponge_make_room (Build_Sponge lanes rate position) = Build_Sponge lanes rate position.
Proof.
  intros less. unfold sponge_make_room. cbn [Sponge_position Sponge_rate].
  now destruct (Z.eqb_spec position rate); [lia |].
Qed.

Lemma whole_lanes_fit lanes rate position n count :
  count = sponge_whole_lanes (Build_Sponge lanes rate position) n -> count <> 0 ->
  0 < n -> position < rate ->
  position = 8 * (position / 8) /\ 0 < count /\ 8 * count <= n /\ position + 8 * count <= rate.
Proof.
  unfold sponge_whole_lanes. cbn [Sponge_position Sponge_rate].
  destruct (Z.eqb_spec (position mod 8) 0), (Z.ltb_spec n (rate - position)); cbn [negb];
    intros; divisions.
Qed.

Lemma absorb_within_block message first done lanes rate position n :
  for_each 0 done (absorb_byte message) first = Build_Sponge lanes rate position ->
  0 <= done -> position < rate -> 0 <= n -> position + n <= rate ->
  for_each 0 (done + n) (absorb_byte message) first = sponge_make_room (Build_Sponge
    (for_each 0 n (fun j l => add_byte l (position + j) (item message (done + j))) lanes)
    rate (position + n)).
Proof.
  intros so_far started less some. pattern n. apply count_up; [assumption | |].
  - intros _. now rewrite !Z.add_0_r, for_each_none, room_left.
  - intros j inside IH fits. rewrite !Z.add_assoc, !for_each_succ, IH by lia.
    now rewrite (room_left _ _ (position + j)) by lia.
Qed.

Theorem absorb_by_bytes first message : bytes message ->
  (forall n, 0 <= n -> has_room (for_each 0 n (absorb_byte message) first)) ->
  exists enough, forall fuel, (enough <= fuel)%nat ->
    sponge_absorb fuel first message = for_each 0 (len message) (absorb_byte message) first.
Proof.
  intros all rooms. unfold sponge_absorb.
  set (test := fun '(_, done) => done <? len message). set (round := fun '(_, _) => _ : Sponge * Z).
  destruct (while_total
    (fun s => 0 <= snd s <= len message /\ for_each 0 (snd s) (absorb_byte message) first = fst s)
    (fun s => len message - snd s) test round (first, 0))
    as ([last done] & large & [inside state] & ended%Z.ltb_ge & stable).
  - split; [pose proof (len_nonnegative message); cbn [snd]; lia | apply for_each_none].
  - intros [[lanes rate position] done] [inside so_far] more%Z.ltb_lt. cbn [fst snd] in *.
    destruct (rooms done) as (size & room & small); [lia |]. rewrite so_far in size, room, small.
    cbn [Sponge_lanes Sponge_rate Sponge_position] in size, room, small. unfold round.
    remember (sponge_whole_lanes _ _) as count eqn:whole.
    destruct (Z.eqb_spec count 0) as [none | some]; cbn [fst snd].
    + repeat split; try lia. now rewrite for_each_succ, so_far by lia.
    + destruct (whole_lanes_fit _ _ _ _ _ whole some) as (aligned & fits); [lia .. |].
      repeat split; try lia. rewrite (absorb_within_block _ _ _ _ _ _ _ so_far) by lia.
      f_equal. cbn [Sponge_position]. set (l := position / 8) in *. clearbody l. subst position.
      rewrite add_lanes by (assumption || lia).
      apply (for_each_related (fun a s => Build_Sponge a rate (8 * l + 8 * count) =
        Build_Sponge (Sponge_lanes s) (Sponge_rate s) (Sponge_position s + 8 * count))); [easy |].
      generalize (8 * l + 8 * count). intros after. generalize (8 * count).
      intros gain i a s _ [= -> -> ->]. reflexivity.
  - exists large. intros fuel ->%stable. cbn [fst snd] in *. rewrite <- state. f_equal. lia.
Qed.

Lemma squeeze_within_block first done s output lanes rate position n :
  for_each 0 done squeeze_byte first = (s, output) ->
  sponge_make_room s = Build_Sponge lanes rate position ->
  0 <= done -> 0 < n -> position + n <= rate ->
  for_each 0 (done + n) squeeze_byte first = (Build_Sponge lanes rate (position + n),
    for_each 0 n (fun j a => update a (done + j) (byte_of lanes (position + j))) output).
Proof.
  intros so_far ready started some. replace n with (n - 1 + 1) by lia.
  pattern (n - 1). apply count_up; [lia | |].
  - intros _. rewrite Z.add_assoc, !for_each_succ, for_each_none, !Z.add_0_r, so_far by lia.
    unfold squeeze_byte. now rewrite ready.
  - intros j inside IH fits. rewrite Z.add_assoc, for_each_succ, IH, (for_each_succ (j + 1)) by lia.
    unfold squeeze_byte. now rewrite room_left, (Z.add_assoc _ (j + 1)) by lia.
Qed.

Theorem squeeze_by_bytes first output :
  (forall n, 0 <= n ->
     has_room (sponge_make_room (fst (for_each 0 n squeeze_byte (first, output))))) ->
  exists enough, forall fuel, (enough <= fuel)%nat ->
    sponge_squeeze fuel first output = for_each 0 (len output) squeeze_byte (first, output).
Proof.
  intros rooms. unfold sponge_squeeze.
  assert (sizes : forall n, 0 <= n ->
    len (snd (for_each 0 n squeeze_byte (first, output))) = len output).
  { intros n some. apply (for_each_invariant (fun _ s => len (snd s) = len output)); [easy .. |].
    intros i [s a] _ <-. apply len_update. }
  set (test := fun '(_, a, done) => done <? len a).
  set (round := fun '(_, _, _) => _ : Sponge * list Z * Z).
  destruct (while_total
    (fun s => 0 <= snd s <= len output /\ for_each 0 (snd s) squeeze_byte (first, output) = fst s)
    (fun s => len output - snd s) test round (first, output, 0))
    as ([[last a] done] & large & [inside state] & ended%Z.ltb_ge & stable).
  - split; [pose proof (len_nonnegative output); cbn [snd]; lia | apply for_each_none].
  - intros [[s a] done] [inside so_far] more%Z.ltb_lt. cbn [fst snd] in *.
    specialize (rooms done (proj1 inside)). specialize (sizes done (proj1 inside)).
    rewrite so_far in rooms, sizes. cbn [fst snd] in rooms, sizes. unfold round.
    destruct (sponge_make_room s) as [lanes rate position] eqn:ready.
    destruct rooms as (_ & room & _). cbn [Sponge_lanes Sponge_rate Sponge_position] in *.
    remember (sponge_whole_lanes _ _) as count eqn:whole.
    destruct (Z.eqb_spec count 0) as [none | some]; cbn [fst snd].
    + repeat split; try lia. rewrite for_each_succ, so_far by lia.
      unfold squeeze_byte. now rewrite ready.
    + destruct (whole_lanes_fit _ _ _ _ _ whole some) as (aligned & fits); [lia .. |].
      repeat split; try lia. rewrite (squeeze_within_block _ _ _ _ _ _ _ _ so_far ready) by lia.
      f_equal. set (l := position / 8) in *. clearbody l. subst position. apply read_lanes; lia.
  - exists large. intros fuel ->%stable. cbn [fst snd] in *.
    specialize (sizes done (proj1 inside)). rewrite state in sizes. cbn [snd] in sizes.
    rewrite <- state. f_equal. lia.
Qed.
