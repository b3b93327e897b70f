(** What the checker's rows, states and areas say about cells, stores and regions. *)

From Tacit Require Export Code.Safety.Checker.

(** The run has no fault, and if it finishes, its result has the property. *)
Fixpoint ensures {A} (property : A -> Prop) (r : run A) : Prop :=
  match r with
  | Done a => property a
  | Fault => False
  | Unfinished => True
  | Leak _ rest => ensures property rest
  end.

Lemma ensures_bind {A B} (P : A -> Prop) (Q : B -> Prop) r next :
  ensures P r -> (forall a, P a -> ensures Q (next a)) -> ensures Q (bind r next).
Proof. induction r; cbn; auto. Qed.

Lemma ensures_weaken {A} (P Q : A -> Prop) r : ensures P r -> (forall a, P a -> Q a) -> ensures Q r.
Proof. induction r; cbn; auto. Qed.

Lemma ensures_require {A} (P : A -> Prop) b r :
  b = true -> ensures P r -> ensures P (require b ;; r).
Proof. now intros ->. Qed.

Definition allows (a : option range) (c : cell) : Prop :=
  match a with Some r => gives r c | None => True end.

Notation allow := (Forall2 allows).

Definition models (s : state) (st : store) : Prop :=
  forall x r, lookup s x = Some r -> allow r (get st x).

Definition covers (a : area) (r : region) : Prop :=
  variable a = owner r /\ (first a <= offset r <= last a)%nat /\ allow (held a) (cells r).

Lemma allows_number r z : within r z -> allows (Some r) (Some z).
Proof. now exists z. Qed.

Lemma allow_number r z : within r z -> allow [Some r] [Some z].
Proof. intros ?. repeat constructor. now apply allows_number. Qed.

Lemma allow_length r cs : allow r cs -> length r = length cs.
Proof. induction 1; cbn; congruence. Qed.

Lemma allow_firstn n r cs : allow r cs -> allow (firstn n r) (firstn n cs).
Proof. intros all. revert n. induction all; intros [| n]; cbn; auto. Qed.

Lemma allow_skipn n r cs : allow r cs -> allow (skipn n r) (skipn n cs).
Proof. intros all. revert n. induction all; intros [| n]; cbn; auto. Qed.

Lemma allow_repeat a n cs : Forall (allows a) cs -> length cs = n -> allow (repeat a n) cs.
Proof. intros all <-. induction all; cbn; auto. Qed.

Lemma allow_repeats a c n : allows a c -> allow (repeat a n) (repeat c n).
Proof. induction n; cbn; auto. Qed.

Lemma allows_hull a b c : allows a c \/ allows b c -> allows (cell_hull a b) c.
Proof.
  destruct a, b; try easy. intros [(z & -> & ?) | (z & -> & ?)];
    apply allows_number, within_hull; auto.
Qed.

Lemma allows_blur r cs : allow r cs -> Forall (allows (blur r)) cs.
Proof.
  unfold blur. generalize (hd None r). intros seed.
  induction 1 as [| a c r cs here _ IH]; constructor; cbn [fold_right].
  - apply allows_hull. auto.
  - revert IH. apply Forall_impl. auto using allows_hull.
Qed.

Lemma sole_sound r a cs : sole r = Some a -> allow r cs -> exists z, cs = [Some z] /\ within a z.
Proof.
  destruct r as [| c []]; try discriminate. cbn. intros -> all.
  inversion_clear all as [| ? ? ? ? here rest]. inversion_clear rest.
  destruct here as (z & -> & ?). eauto.
Qed.

Lemma all_written_sound r cs :
  all_written r = true -> allow r cs -> exists zs, numbers cs = Some zs.
Proof.
  intros written all. induction all as [| [a |] c r cs here _ IH]; [now eexists | | discriminate].
  destruct here as (z & -> & _), (IH written) as [zs rest]. cbn. rewrite rest. now eexists.
Qed.

Lemma lookup_tl s x : lookup (tl s) x = lookup s (S x).
Proof. now destruct s, x. Qed.

Lemma lookup_update s x new y :
  lookup (update s x new) y = if (x =? y)%nat then new else lookup s y.
Proof.
  revert s y. induction x as [| x IH]; intros s [| y].
  - reflexivity.
  - apply lookup_tl.
  - now destruct s.
  - rewrite <- (lookup_tl s). apply IH.
Qed.

Lemma models_update s st x r cs :
  models s st -> allow r cs -> models (update s x (Some r)) (set st x cs).
Proof.
  intros old new y found. rewrite lookup_update, get_set.
  destruct (x =? y)%nat; [now intros [= <-] | apply old].
Qed.

Lemma models_narrowed s st x r :
  models s st -> allow r (get st x) -> models (update s x (Some r)) st.
Proof.
  intros old new y found. rewrite lookup_update.
  destruct (Nat.eqb_spec x y) as [<- |]; [now intros [= <-] | apply old].
Qed.

Lemma models_nil st : models [] st.
Proof. now intros [| x]. Qed.

Lemma models_cons r s cs st : allow r cs -> models s st -> models (Some r :: s) (cs :: st).
Proof. intros here rest [| x] found; [now intros [= <-] | apply rest]. Qed.

Lemma models_tl s st : models s st -> models (tl s) (tl st).
Proof. intros all x r. rewrite lookup_tl, get_tl. apply all. Qed.

Lemma allow_hull a b cs :
  length a = length b -> allow a cs \/ allow b cs -> allow (map2 cell_hull a b) cs.
Proof.
  revert b cs. induction a as [| x a IH]; intros [| y b] cs [=] [all | all];
    inversion_clear all; cbn; auto using allows_hull.
Qed.

Lemma lookup_hull a b x : lookup (state_hull a b) x = row_hull (lookup a x) (lookup b x).
Proof.
  revert b x. induction a as [| r a IH]; intros b x; [now destruct x |]. destruct b as [| q b].
  - destruct (lookup (r :: a) x); now destruct x.
  - destruct x as [| x]; [reflexivity | exact (IH b x)].
Qed.

Lemma models_hull a b st : models a st \/ models b st -> models (state_hull a b) st.
Proof.
  intros one x r. rewrite lookup_hull. unfold row_hull. intros ?. succeeded.
  apply allow_hull; [now apply Nat.eqb_eq | destruct one; auto].
Qed.

Lemma allow_inside a b cs : all2 cell_inside a b = true -> allow a cs -> allow b cs.
Proof.
  intros wider all. revert b wider.
  induction all as [| x c a cs here _ IH]; intros [| y b]; try discriminate; [constructor |].
  intros [head tail]%andb_prop. constructor; [| auto]. destruct x, y; try easy.
  destruct here as (z & -> & ?). eauto using allows_number, inside_sound.
Qed.

Lemma models_inside a b st : state_inside a b = true -> models a st -> models b st.
Proof.
  revert a st. induction b as [| q b IH]; intros a st; [auto using models_nil |].
  intros [head tail]%andb_prop all [| x] r found.
  - cbn in found. subst q. destruct a as [| [narrow |] a]; try discriminate.
    apply (allow_inside _ _ _ head). now apply all.
  - rewrite <- get_tl. apply (IH _ _ tail (models_tl _ _ all)), found.
Qed.

Lemma part_sound a start count b r i :
  part a start count = Some b -> covers a r -> within start i ->
  ensures (covers b) (access leak r i count).
Proof.
  destruct start as [| low high]; cbn [part within]; intros ? (owned & placed & all) ?; succeeded.
  pose proof (allow_length _ _ all) as lengths. unfold access, narrow, Memory.size.
  cbn [leak bind ensures]. do 2 (apply ensures_require; [lia |]).
  repeat split; cbn; try lia; [assumption |]. unfold slice. destruct (Z.eqb_spec low high).
  - replace i with low by lia. now apply allow_firstn, allow_skipn.
  - apply allow_repeat; [| rewrite firstn_length, skipn_length; lia]. apply allows_blur in all.
    rewrite <- (firstn_skipn (Z.to_nat i)) in all. apply Forall_app in all as [_ all].
    rewrite <- (firstn_skipn (Z.to_nat count)) in all. now apply Forall_app in all.
Qed.

Lemma word_part_sound a cell_bytes start bytes b r i :
  word_part a cell_bytes start bytes = Some b -> covers a r -> within start i ->
  ensures (fun w => covers b (fst w)) (access_word leak r cell_bytes i bytes).
Proof.
  unfold word_part. destruct (known start) eqn:exact; [| discriminate].
  intros ? ? ->%(known_sound _ _ _ exact). unfold access_word. cbn [leak bind ensures].
  eapply ensures_bind; [eapply part_sound; eauto using within_exactly | now intros].
Qed.

Lemma surely_apart_sound a b r q :
  surely_apart a b = true -> covers a r -> covers b q -> apart r q = true.
Proof.
  unfold surely_apart, apart, Memory.size.
  intros ? (<- & ? & <-%allow_length) (<- & ? & <-%allow_length).
  destruct (variable a), (variable b); lia.
Qed.

Lemma allow_anywhere any old cs :
  allow old cs -> forall offset new, Forall (allows any) new ->
  (offset + length new <= length cs)%nat ->
  allow (map (cell_hull any) old) (splice offset new cs).
Proof.
  induction 1 as [| a c old cs here _ IH]; intros [| offset] new all room; cbn [map length] in *.
  - destruct new; [constructor | cbn in room; lia].
  - lia.
  - destruct all as [| n new]; (constructor; [auto using allows_hull |]).
    + apply (IH 0%nat []); [constructor | cbn; lia].
    + apply (IH 0%nat new); [assumption | cbn in *; lia].
  - constructor; [auto using allows_hull | apply IH; [assumption | lia]].
Qed.

Lemma put_sound s a new s' st r cs :
  put s a new = Some s' -> models s st -> covers a r -> allow new cs ->
  ensures (models s') (write st r cs).
Proof.
  unfold put, write, Memory.size. intros done all (<- & placed & sizes%allow_length) values.
  destruct (variable a) as [x |]; [| discriminate].
  destruct (lookup s x) as [old |] eqn:found; [apply all in found | discriminate]. succeeded.
  pose proof (allow_length _ _ values) as lengths. pose proof (allow_length _ _ found).
  cbn [defined bind]. apply ensures_require; [lia |]. apply models_update; [assumption |].
  destruct (Nat.eqb_spec (first a) (last a)).
  - replace (first a) with (offset r) by lia. unfold splice. rewrite lengths.
    auto using Forall2_app, allow_firstn, allow_skipn.
  - apply allow_anywhere; [assumption | now apply allows_blur | lia].
Qed.
