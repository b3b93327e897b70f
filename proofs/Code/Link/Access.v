(** Proves that the semantics reads and writes a word as [word_of] and [with_word_of] do. *)

From Tacit Require Export Code.Link.Places.

Lemma numbers_read row zs : numbers row = Some zs -> read row = zs.
Proof.
  revert zs. induction row as [| [z |] row IH]; cbn; [congruence | | easy].
  destruct (numbers row); [| easy]. intros zs [= <-]. f_equal. now apply IH.
Qed.

Lemma read_written zs : read (map Some zs) = zs.
Proof. unfold read. rewrite map_map. apply map_id. Qed.

Lemma read_app a b : read (a ++ b) = read a ++ read b.
Proof. apply map_app. Qed.

Lemma read_slice i n row : read (Memory.slice i n row) = Memory.slice i n (read row).
Proof. unfold read, Memory.slice. now rewrite skipn_map, firstn_map. Qed.

Lemma read_splice i new row :
  read (Memory.splice i new row) = Memory.splice i (read new) (read row).
Proof. unfold Memory.splice, read. now rewrite !map_app, firstn_map, skipn_map, map_length. Qed.

Lemma word_of_is each a i bytes :
  word_of each a i bytes = word_at (Z.of_nat each) a i (Z.of_nat bytes).
Proof.
  destruct each as [| []]; try reflexivity. unfold word_of, word_at. change (Z.of_nat 1) with 1.
  rewrite Z.mod_1_r, !Z.div_1_r, Z.add_simpl_r. symmetry. apply low_bits_within.
  apply (within_lanes _ _ bytes); [| lia]. unfold slice. rewrite firstn_length. lia.
Qed.

Lemma with_word_of_is each a i bytes word :
  with_word_of each a i bytes word = with_word_at (Z.of_nat each) a i (Z.of_nat bytes) word.
Proof.
  destruct each as [| []]; try reflexivity. unfold with_word_at. change (Z.of_nat 1) with 1.
  now rewrite Z.mod_1_r, !Z.div_1_r, Z.add_simpl_r, Z.add_0_l, Z.mul_1_l, Z.eqb_refl, Nat2Z.id.
Qed.

Lemma within_word each a i bytes : within (of_bytes bytes) (word_of each a i bytes).
Proof. rewrite word_of_is. apply within_low_bits. lia. Qed.

Lemma within_with_word t each a i bytes word : subtype (of_bytes each) t = true ->
  Forall (within t) a -> Forall (within t) (with_word_of each a i bytes word).
Proof.
  intros fit old. rewrite with_word_of_is. apply Forall_splice; [| assumption].
  eapply Forall_impl; [| apply within_digits; lia]. intros z. now apply within_subtype.
Qed.

Section Word.
  Variables (r : region) (each : nat) (i : Z) (bytes : nat).
  Hypothesis wide : 0 < Z.of_nat each.
  Notation start := (Z.to_nat (i / Z.of_nat each)).
  Notation count := ((i mod Z.of_nat each + Z.of_nat bytes + Z.of_nat each - 1) / Z.of_nat each).
  Notation held := (Memory.slice start (Z.to_nat count) (cells r)).

  Lemma access_word_done (P : region * nat -> Prop) :
    (forall skipped, Z.of_nat skipped = i mod Z.of_nat each -> 0 <= count ->
       (start + Z.to_nat count <= size r)%nat ->
       P (Build_region (owner r) (offset r + start) held, skipped)) ->
    if_done (access_word leak r each i bytes) P.
  Proof.
    intros holds. unfold access_word, access, narrow. cbn [leak bind if_done].
    destruct (_ && _) eqn:placed; [| easy]. destruct (_ <=? _)%nat eqn:fits; [| easy].
    apply andb_prop in placed as [_ some%Z.leb_le]. apply Nat.leb_le in fits.
    now apply holds; [apply Z2Nat.id, Z.mod_pos_bound | ..].
  Qed.

  Lemma word_loaded : if_done (access_word leak r each i bytes) (fun w => forall z,
    word_in each (snd w) bytes (cells (fst w)) = Some z ->
    z = word_of each (read (cells r)) i bytes).
  Proof.
    apply access_word_done. intros skipped same _ _ z. unfold word_in. cbn [fst snd cells].
    destruct (numbers _) as [zs |] eqn:found; [| easy]. apply numbers_read in found as <-.
    rewrite word_of_is, read_slice, same. now intros [= <-].
  Qed.

  (** To write the cells of the word is to write the whole region. *)
  Lemma word_stored : if_done (access_word leak r each i bytes) (fun w => forall z new,
    with_word each (snd w) bytes (cells (fst w)) z = Some new ->
    exists all, read all = with_word_of each (read (cells r)) i bytes z /\
      forall declared s k t, goes_to declared s r k t -> write s (fst w) new = write s r all).
  Proof.
    apply access_word_done. intros skipped same some fits z new made. cbn [fst snd cells] in *.
    pose proof (with_word_length _ _ _ _ _ _ made) as kept.
    pose proof (slice_length _ _ _ fits) as cells_held. rewrite cells_held in kept.
    exists (Memory.splice start new (cells r)). split.
    - rewrite read_splice, with_word_of_is. apply (f_equal (fun x => Memory.splice _ x _)).
      revert made. unfold with_word. rewrite cells_held, same. generalize dependent count. intros n.
      destruct (Nat.eqb_spec (each * Z.to_nat n) bytes),
               (Z.eqb_spec (Z.of_nat each * n) (Z.of_nat bytes)); try nia; intros some _ _ _.
      + intros [= <-]. apply read_written.
      + destruct (numbers _) as [zs |] eqn:found; [| easy]. apply numbers_read in found as <-.
        rewrite read_slice. intros [= <-]. apply read_written.
    - intros declared s k t (owned & _ & bounded & now_held & _). unfold write, size in *.
      cbn [owner offset cells]. rewrite owned, cells_held, splice_length, kept, !Nat.eqb_refl
        by now rewrite kept.
      cbn [defined require bind]. rewrite now_held.
      now rewrite (proj2 (part_of_part _ _ _ _ _ bounded fits)).
  Qed.
End Word.
