(** The checker is right about statements and functions, so an export that it accepts takes constant
    time: [no_leaky_exports]. *)

From Tacit Require Export Code.Secrecy.Expressions.

Section Statements.
  Variables (size_bits : Z) (fuel : nat) (callees : list meaning) (summaries : list summary).
  Hypothesis described : Forall2 describes callees summaries.
  Variable public : nat -> Prop.

  Notation clean := (clean public).
  Notation agree := (agree public).
  Notation execute := (execute leak size_bits fuel callees).

  Definition lands (on back : labels) (o1 o2 : outcome) : Prop :=
    fst o1 = fst o2 /\ agree (if fst o1 then back else on) (snd o1) (snd o2).

  (** From stores that agree on [l], [code] has the effect [e]. *)
  Definition has_effect (code : store -> run outcome) (l : labels) (e : effect) : Prop :=
    clean (leaks e) -> forall s1 s2, agree l s1 s2 ->
    alike (lands (onward e) (returned e)) (code s1) (code s2).

  Lemma lands_weaken on back on' back' r1 r2 :
    alike (lands on back) r1 r2 ->
    (forall s1 s2, agree on s1 s2 -> agree on' s1 s2) ->
    (forall s1 s2, agree back s1 s2 -> agree back' s1 s2) -> alike (lands on' back') r1 r2.
  Proof.
    intros runs ? ?. apply (alike_weaken _ _ _ _ runs).
    intros [[] s1] o2 [same agrees]; split; cbn in *; auto.
  Qed.

  Lemma and_then_alike middle on back r1 r2 next1 next2 :
    alike (lands middle back) r1 r2 ->
    (forall s1 s2, agree middle s1 s2 -> alike (lands on back) (next1 s1) (next2 s2)) ->
    alike (lands on back) (and_then r1 next1) (and_then r2 next2).
  Proof.
    intros first rest. unfold and_then. pass. intros [returns s1] [? s2] [same agrees].
    cbn in *. subst. case_eq b; intros ->; [now apply both_done | auto].
  Qed.

  Lemma go_on_alike on back r1 r2 :
    alike (agree on) r1 r2 -> alike (lands on back) (go_on r1) (go_on r2).
  Proof. intros stores. unfold go_on. pass. intros. now apply both_done. Qed.

  (** What [settle] finds covers the labels before the loop, and one round keeps it. *)
  Lemma settle_invariant round tries l e :
    settle round tries l = Some e ->
    (forall s1 s2, agree l s1 s2 -> agree (onward e) s1 s2) /\
    exists once, round (onward e) = Some once /\ returned once = returned e /\
      leaks once = leaks e /\ forall s1 s2, agree (onward once) s1 s2 -> agree (onward e) s1 s2.
  Proof.
    revert l. induction tries as [| tries IH]; intros l; [discriminate |]. cbn.
    destruct (round l) as [once |] eqn:checked; [| discriminate].
    destruct (below (onward once) l) eqn:kept.
    - intros [= <-]. split; [auto |]. exists once. do 3 (split; [easy |]).
      intros s1 s2 agrees. apply (agree_weaken _ _ _ _ _ agrees). intros x. now apply clean_below.
    - intros [covers stable]%IH. split; [| exact stable]. intros. apply covers, agree_join. auto.
  Qed.

  Lemma count_up_alike x round on back :
    (forall s1 s2, agree (set on x []) s1 s2 -> alike (lands on back) (round s1) (round s2)) ->
    forall rounds i s1 s2, agree on s1 s2 ->
    alike (lands on back) (count_up x round rounds i s1) (count_up x round rounds i s2).
  Proof.
    intros once. induction rounds as [| rounds IH]; intros i s1 s2 agrees; cbn.
    - now apply both_done.
    - eapply and_then_alike; [apply once, agree_set, similar_same; assumption | apply IH].
  Qed.

  Lemma repeat_while_alike test round on back :
    (forall s1 s2, agree on s1 s2 -> alike eq (test s1) (test s2)) ->
    (forall s1 s2, agree on s1 s2 -> alike (lands on back) (round s1) (round s2)) ->
    forall rounds s1 s2, agree on s1 s2 ->
    alike (lands on back) (repeat_while test round rounds s1) (repeat_while test round rounds s2).
  Proof.
    intros tests once. induction rounds as [| rounds IH]; intros s1 s2 agrees; cbn; [stopped |].
    pass. intros z ? <-. destruct (z =? 0); [now apply both_done | eapply and_then_alike; eauto].
  Qed.

  Lemma test_alike l s1 s2 e :
    agree l s1 s2 -> clean (test_leaks summaries l e) ->
    alike eq (decide leak (value leak size_bits callees s1 e))
             (decide leak (value leak size_bits callees s2 e)).
  Proof.
    intros agrees [quiet known]%clean_app.
    destruct (syntax_alike size_bits _ _ described _ _ _ _ agrees) as [values _].
    eapply decide_alike; eauto.
  Qed.

  Lemma execute_alike c : forall l e, check summaries c l = Some e -> has_effect (execute c) l e.
  Proof.
    induction c as [| first IHfirst second IHsecond | | x v | p v | p cell_bytes start bytes v | | |
      |
                    | test yes IHyes no IHno | x start stop round IH | test round IH |];
      intros l effect checked quiet s1 s2 agrees; cbn [check Execution.execute] in *;
      destruct (syntax_alike size_bits _ _ described _ _ _ _ agrees) as (values & places & lists);
      try (injection checked as <-; cbn [leaks onward returned] in *; split_clean).
    - (* Skip *) now apply both_done.
    - (* Then *)
      destruct (check summaries first l) as [a |] eqn:one; [| discriminate].
      destruct (check summaries second _) as [b |] eqn:two; [| discriminate].
      injection checked as <-. cbn in *. split_clean.
      apply and_then_alike with (middle := onward a).
      + eapply lands_weaken; [eapply IHfirst; eauto | auto |].
        intros. apply agree_join. now left.
      + intros. eapply lands_weaken; [eapply IHsecond; eauto | auto |].
        intros. apply agree_join. now right.
    - (* Declare *) apply both_done. split; [reflexivity | now apply agree_set, similar_same].
    - (* Assign *)
      pass. intros a b equal. apply both_done. split; [reflexivity |].
      apply agree_set, similar_number; [assumption |]. intros []%clean_union. auto.
    - (* Store *)
      pass. intros r1 r2 regions. pass. intros a b equal%similar_number.
      eapply go_on_alike, write_alike; eauto.
    - (* StoreWord *)
      unfold test_leaks in *. split_clean.
      pass. intros r1 r2 regions. pass. intros i j <-; [| assumption].
      pass access_word_alike. intros w1 w2 [held skipped]. pass. intros a b equal.
      eapply alike_bind; [| intros ? ? new; eapply go_on_alike, write_alike; [eauto ..
      | exact new]].
      apply alike_defined. intros new1 new2 one two. destruct held as (_ & _ & _ & sizes & same).
      split.
      + apply with_word_length in one, two. congruence.
      + intros [?%same <-%equal]%clean_app. congruence.
    - (* Copy *)
      pass. intros r1 r2 targets. pass. intros from1 from2 (_ & _ & _ & new).
      apply alike_require. intros _ _. eapply go_on_alike, write_alike; eauto.
    - (* Clear *)
      pass. intros r1 r2 regions. eapply go_on_alike, write_alike; [eassumption .. |].
      unfold Memory.size. destruct regions as (_ & _ & _ & -> & _). apply similar_same.
    - (* Do *)
      pass. intros a b both. apply alike_require. intros _ _.
      pose proof (twins_agree _ _ _ _ _ _ both). pass call_alike.
      intros. eapply go_on_alike, copy_back_alike; eauto.
    - (* Declassify *)
      apply alike_declassified. intros equal. apply both_done. split; [reflexivity |].
      intros y. cbn [fst snd]. rewrite get_set.
      destruct (Nat.eqb_spec x y) as [<- |]; [rewrite equal; apply similar_same | apply agrees].
    - (* If *)
      destruct (check summaries yes l) as [a |] eqn:one; [| discriminate].
      destruct (check summaries no l) as [b |] eqn:two; [| discriminate].
      injection checked as <-. cbn [leaks onward returned leaking either] in *. split_clean.
      pass test_alike. intros z ? <-.
      destruct (z =? 0); (eapply lands_weaken; [(eapply IHno + eapply IHyes); now eauto | ..]);
        auto using agree_join.
    - (* For *)
      destruct (settle _ _ l) as [loop |] eqn:settled; [| discriminate].
      apply settle_invariant in settled as (covers & once & one & back & leaked & kept).
      injection checked as <-. cbn [leaks onward returned leaking] in *. split_clean.
      pass test_alike. intros i ? <-. pass test_alike. intros n ? <-.
      apply count_up_alike; [| auto]. rewrite <- back, <- leaked in *.
      intros. eapply lands_weaken; [eapply IH | ..]; eauto.
    - (* While *)
      apply settle_invariant in checked as (covers & tested & one & back & leaked & kept).
      destruct (check summaries round _) as [once |] eqn:two; [| discriminate].
      injection one as <-. rewrite <- back, <- leaked in *.
      cbn [leaks onward returned leaking] in *. split_clean. apply repeat_while_alike; [| | auto].
      + intros. eapply test_alike; eauto.
      + intros. eapply lands_weaken; [eapply IH | ..]; eauto.
    - (* Return *) now apply both_done.
  Qed.
End Statements.

Lemma summarise_describes size_bits fuel callees summaries f s :
  Forall2 describes callees summaries -> summarise summaries f = Some s ->
  describes (enter leak size_bits fuel callees f) s.
Proof.
  unfold summarise. intros described.
  destruct (check _ _ _) as [e |] eqn:checked; [intros [= <-] | discriminate].
  intros public s1 s2 inputs [quiet _]%clean_union.
  apply alike_require. intros count1%Nat.eqb_eq count2%Nat.eqb_eq. eapply alike_bind.
  - apply (execute_alike _ _ _ _ described _ _ _ _ checked quiet). intros x.
    destruct (inputs x) as [lengths equal]. split; [assumption |]. unfold get in *.
    destruct (Nat.lt_ge_cases x (parameters f)) as [inside | outside].
    + rewrite (nth_indep _ _ [0%nat]) by now rewrite map_length, seq_length.
      rewrite (map_nth (fun x => [x])), seq_nth by assumption. intros ?%Forall_inv. auto.
    + intros _. now rewrite !nth_overflow by lia.
  - intros [[] final1] o2 [_ agrees]; apply both_done, agree_join; auto.
Qed.

Lemma summarise_all_describes size_bits fuel rest : forall callees summaries all,
  Forall2 describes callees summaries -> summarise_all summaries rest = Some all ->
  Forall2 describes
    (fold_left (fun callees f => callees ++ [enter leak size_bits fuel callees f]) rest callees)
      all.
Proof.
  induction rest as [| f rest IH]; intros callees summaries all described; cbn.
  - now intros [= <-].
  - destruct (summarise summaries f) as [s |] eqn:summarised; [| discriminate].
    apply IH, Forall2_app; eauto using summarise_describes.
Qed.

Lemma public_in_spec e x : public_in e x = true <-> is_public e x.
Proof. unfold public_in, is_public. now destruct (nth_error _ x) as [[] |]. Qed.

Lemma keeps_secrets_sound m all e :
  summarise_all [] (functions m) = Some all -> keeps_secrets all e = true -> constant_time m e.
Proof.
  intros summarised accepted size_bits fuel s1 s2 inputs.
  apply (summarise_all_describes size_bits fuel _ _ _ _ (Forall2_nil _)) in summarised.
  unfold keeps_secrets in accepted. rewrite forallb_forall in accepted.
  setoid_rewrite public_in_spec in accepted.
  apply Forall_forall, (clean_app (is_public e)) in accepted as [quiet outputs%clean_through].
  unfold invoke, call, link. destruct (nth_error _ _) as [callee |] eqn:found; [| stopped].
  eapply alike_weaken; [eapply (Forall2_nth_error _ _ _ _ _ _ summarised found); eassumption |].
  intros a b after x. destruct (after x) as [lengths equal]. split; [assumption |].
  intros is_output. rewrite Forall_forall in outputs. apply equal, outputs, filter_In. split.
  - apply in_seq. rewrite <- (map_length fst). split; [lia | apply nth_error_Some; congruence].
  - now apply public_in_spec.
Qed.

Theorem no_leaky_exports m :
  leaky_exports m = [] -> forall e, In e (exports m) -> constant_time m e.
Proof.
  unfold leaky_exports. intros none e exported.
  destruct (summarise_all _ _) as [all |] eqn:summarised; [| now rewrite none in exported].
  apply (keeps_secrets_sound _ _ _ summarised).
  destruct (keeps_secrets all e) eqn:refused; [easy |].
  destruct (in_nil (a := e)). rewrite <- none. apply filter_In. now rewrite refused.
Qed.

Corollary none_leaks all :
  flat_map (fun m => map name (leaky_exports m)) all = [] ->
  Forall (fun m => Forall (constant_time m) (exports m)) all.
Proof.
  induction all as [| m rest IH]; [constructor |].
  intros [here%map_eq_nil others]%app_eq_nil. constructor; [| auto].
  now apply Forall_forall, no_leaky_exports.
Qed.
