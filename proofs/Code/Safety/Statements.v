(** The checker is right about statements and functions: [analyse_predicts]. *)

From Tacit Require Export Code.Safety.Expressions.

Definition reaches (s : option state) (st : store) : Prop :=
  match s with Some s => models s st | None => False end.

Definition lands (e : ends) (o : outcome) : Prop :=
  reaches (if fst o then returned e else onward e) (snd o).

Lemma reaches_merge a b st : reaches a st \/ reaches b st -> reaches (merge a b) st.
Proof. destruct a, b; cbn; try tauto. apply models_hull. Qed.

Lemma lands_either a b o : lands a o \/ lands b o -> lands (either a b) o.
Proof. destruct o as [[] st]; apply reaches_merge. Qed.

Lemma then_maybe_sound (P : outcome -> Prop) first next e r rest :
  then_maybe first next = Some e -> (forall a, first = Some a -> ensures (lands a) r) ->
  (forall o, lands e o -> P o) ->
  (forall s b st, next s = Some b -> models s st -> (forall o, lands b o -> P o) ->
  ensures P (rest st)) ->
  ensures P (and_then r rest).
Proof.
  unfold then_maybe, and_then. destruct first as [a |]; [| discriminate].
  intros done start weaker later. pass. intros [returns st]. unfold lands at 1. cbn [fst snd].
  destruct (onward a) as [s |]; succeeded; destruct returns; try easy; intros landed.
  - apply weaker, lands_either. now left.
  - eapply later; eauto using lands_either.
  - now apply weaker.
Qed.

Definition explores (check : state -> option ends) (code : store -> run outcome) : Prop :=
  forall s e st, check s = Some e -> models s st -> ensures (lands e) (code st).

Lemma each_round_sound x check code rounds :
  explores check code -> forall i,
    explores (each_round x check rounds i) (count_up x code rounds i).
Proof.
  intros once. induction rounds as [| rounds IH]; intros i s e st done all; cbn in *.
  - now succeeded.
  - apply (then_maybe_sound _ _ _ _ _ _ done); [| auto |].
    + intros a first. apply (once _ _ _ first), models_update, allow_number, within_exactly.
      exact all.
    + intros. eapply ensures_weaken; [eapply IH |]; eauto.
Qed.

Lemma until_stable_sound estimate check test code :
  (forall s t st, estimate s = Some t -> models s st ->
     ensures (fun z => within t z /\ (z <> 0 -> forall e, check s = Some e ->
     ensures (lands e) (code st))) (test st)) ->
  forall tries fuel, explores (until_stable estimate check tries) (repeat_while test code fuel).
Proof.
  intros once. induction tries as [| tries IH]; [discriminate |]. intros fuel s e st done.
  cbn [until_stable] in done. destruct (estimate s) as [t |] eqn:estimated; [| discriminate].
  revert st. induction fuel as [| fuel again]; intros st all; [exact I | cbn [repeat_while]].
  pass. intros z [tested round]. destruct (inside t (exactly 0)) eqn:over.
  - apply (inside_sound _ _ _ over) in tested. cbn in tested. replace z with 0 by lia.
    now succeeded.
  - destruct (then_maybe _ _) as [later |] eqn:rest; [injection done as <- | discriminate].
    destruct (Z.eqb_spec z 0) as [-> | holds].
    + destruct (known t) eqn:exact; [| apply lands_either; now left].
      destruct t; cbn in *; succeeded. lia.
    + apply (then_maybe_sound _ _ _ _ _ _ rest); [auto | destruct (known t);
        auto using lands_either |].
      intros next b st' done after weaker. destruct (state_inside next s) eqn:stable.
      * eapply again, models_inside; eauto.
      * eapply ensures_weaken; [eapply IH |]; eauto.
Qed.

Lemma ensures_both {A} (P Q : A -> Prop) r :
  ensures P r -> (forall a, ending r = Done a -> Q a) -> ensures (fun a => P a /\ Q a) r.
Proof. induction r; cbn; auto. Qed.

Lemma ensures_ending {A} (P : A -> Prop) r a : ensures P r -> ending r = Done a -> P a.
Proof. induction r; cbn; try easy. now intros ? [= <-]. Qed.

Lemma ending_bind {A B} (r : run A) (next : A -> run B) b :
  ending (bind r next) = Done b -> exists a, ending r = Done a /\ ending (next a) = Done b.
Proof. induction r; cbn; eauto; discriminate. Qed.

Lemma digits_allowed bits count z :
  allow (repeat (Some (unsigned bits)) count) (map Some (digits bits count z)).
Proof.
  revert z. induction count; cbn [repeat digits map]; auto using allows_number, within_unsigned.
Qed.

Section Statements.
  Variables (size_bits : Z) (fuel : nat) (analyses : list analysis) (callees : list meaning).
  Hypothesis predicted : Forall2 predicts analyses callees.

  Notation value := (value leak size_bits callees).
  Notation execute := (execute leak size_bits fuel callees).

  Lemma assume_sound s st test :
    models s st -> forall z, ending (value st test) = Done z -> z <> 0 ->
    models (assume size_bits analyses test s) st.
  Proof.
    intros all. destruct (syntax_sound size_bits _ _ predicted _ _ all) as [values _].
    induction test as [| | | | op t left _ limit _ | | first _ second IH last _ | |];
      intros result tested holds; try exact all; cbn [assume].
    - destruct op; try exact all. destruct left as [| [x | |] | | | | | | |]; try exact all.
      destruct (lookup s x) as [[| [[| low high] |] []] |] eqn:found; try exact all.
      destruct (bounds _ _ s limit) as [[| least most] |] eqn:bounded; try exact all.
      destruct (sole_sound [_] _ _ eq_refl (all _ _ found)) as (v & holds_v & ?).
      apply models_narrowed; [assumption |]. cbn in tested. rewrite holds_v in *. cbn in tested.
      apply ending_bind in tested as (y & limited & [= <-]).
      apply (ensures_ending _ _ _ (values _ _ bounded)) in limited.
      apply allow_number. cbn in *. destruct (Z.ltb_spec v y); [lia | easy].
    - destruct last as [[| |] | | | | | | | |]; try exact all.
      cbn in tested. apply ending_bind in tested as (y & _ & tested).
      destruct (y =? 0); [now injection tested as <- | eauto].
  Qed.

  Lemma changed_sound s e r :
    changed s = Some e -> (forall s', s = Some s' -> ensures (models s') r) ->
    ensures (lands e) (go_on r).
  Proof. destruct s; intros [= <-] ?. unfold go_on. pass. now intros. Qed.

  Lemma explore_sound c : explores (explore size_bits analyses c) (execute c).
  Proof.
    induction c as [| one IHone two IHtwo | | | | p cell_bytes start bytes v | | | |
                    | test yes IHyes no IHno | x start stop round IH | test round IH |];
      intros s result st done all; cbn [explore Execution.execute] in *;
      destruct (syntax_sound size_bits _ _ predicted _ _ all) as (values & places & lists);
      succeeded.
    - (* Skip *) exact all.
    - (* Then *)
      apply (then_maybe_sound _ _ _ _ _ _ done); eauto.
      intros. eapply ensures_weaken; [eapply IHtwo |]; eauto.
    - (* Declare *) now apply models_update, allow_repeats.
    - (* Assign *) pass. intros z ?%allow_number. now apply models_update.
    - (* Store *)
      pass. intros q ?. pass. intros z ?%allow_number. eauto using changed_sound, put_sound.
    - (* StoreWord *)
      pass. intros q ?. pass. intros i ?. pass word_part_sound. intros w covered. pass. intros z _.
      pose proof covered as (_ & _ & old). unfold with_word. rewrite <- (allow_length _ _ old).
      destruct (_ =? bytes)%nat; [| apply all_written_sound in old as [zs ->]; [| assumption]];
        cbn [option_map defined bind]; eauto using changed_sound, put_sound, digits_allowed.
    - (* Copy *)
      pass. intros to ?. pass. intros from covered.
      apply ensures_require; [eauto using surely_apart_sound |].
      destruct covered as (_ & _ & ?). eauto using changed_sound, put_sound.
    - (* Clear *)
      pass. intros q covered. pose proof covered as (_ & _ & lengths%allow_length).
      unfold Memory.size. rewrite <- lengths. apply (changed_sound _ _ _ done). intros.
      eapply put_sound; eauto using allow_repeats, allows_number, within_exactly.
    - (* Do *)
      pass. intros actual covered. apply ensures_require; [eauto using surely_unaliased_sound |].
      destruct (rows_sound _ _ covered). pass call_sound. eauto using changed_sound, put_back_sound.
    - (* Declassify *) exact all.
    - (* If *)
      pass decide_sound. intros z tested. destruct (known _) eqn:exact.
      + rewrite (known_sound _ _ _ exact tested). destruct (_ =? 0); eauto.
      + succeeded. destruct (z =? 0); (eapply ensures_weaken; [now eauto |]);
          auto using lands_either.
    - (* For *)
      pass decide_sound. intros i from. eapply known_sound in from as ->; [| eassumption].
      pass decide_sound. intros n to. eapply known_sound in to as ->; [| eassumption].
      eapply each_round_sound; eauto.
    - (* While *)
      eapply until_stable_sound; [| eassumption ..]. clear - predicted IH.
      intros s t st bounded all.
      apply decide_sound, ensures_both;
        [now apply (syntax_sound size_bits _ _ predicted _ _ all) |].
      intros z tested holds e done. eapply IH, assume_sound; eauto.
    - (* Return *) exact all.
  Qed.

  Lemma analyse_predicts f :
    predicts (analyse size_bits analyses f) (enter leak size_bits fuel callees f).
  Proof.
    unfold analyse, enter. intros given final st done all. succeeded.
    apply ensures_require; [reflexivity |]. pass explore_sound. intros o landed.
    change (reaches (Some final) (snd o)). rewrite <- done. apply reaches_merge.
    destruct o as [[] ?]; auto.
  Qed.
End Statements.
