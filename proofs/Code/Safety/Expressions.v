(** The checker is right about expressions, places and arguments, if it is about the callees. *)

From Tacit Require Export Code.Safety.States.

Definition predicts (a : analysis) (callee : meaning) : Prop :=
  forall given final st,
    a (length st) given = Some final -> models given st -> ensures (models final) (callee st).

(** Passes the first step of a run, by a hypothesis or a lemma about it. *)
Tactic Notation "pass" := eapply ensures_bind; [solve [eauto] |].
Tactic Notation "pass" uconstr(fact) := eapply ensures_bind; [solve [eapply fact; eauto] |].

Notation cover_all := (Forall2 (fun (a : area * bool) (r :
  argument) => covers (fst a) (fst r) /\ snd a = snd r)).

Lemma rows_sound given actual :
  cover_all given actual -> models (rows given) (passed actual) /\
  length (rows given) = length (passed actual).
Proof.
  induction 1 as [| a r given actual [(_ & _ & here) _] _ [rest lengths]]; split; cbn;
    auto using models_nil, models_cons.
Qed.

Lemma same_written given actual : cover_all given actual -> existsb snd actual = existsb snd given.
Proof. induction 1 as [| ? ? ? ? [_ same] _ IH]; cbn; [| now rewrite same, IH]; reflexivity. Qed.

Lemma operands_written given actual :
  cover_all given actual -> forallb (fun a => all_written (held (fst a))) given = true ->
  exists zs, numbers (concat (passed actual)) = Some zs.
Proof.
  intros all written. apply (all_written_sound (flat_map (fun a => held (fst a)) given)).
  - clear all. unfold all_written in *. induction given; cbn in *; [easy |].
    rewrite forallb_app. succeeded. auto using andb_true_intro.
  - clear written. induction all as [| ? ? ? ? [(_ & _ & here) _]]; cbn; auto using Forall2_app.
Qed.

Lemma surely_unaliased_sound given actual :
  cover_all given actual -> surely_unaliased given = true -> unaliased actual = true.
Proof.
  induction 1 as [| a r given actual [here written] others IH]; [easy |].
  intros [head tail]%andb_prop. cbn. rewrite (IH tail), andb_true_r. clear IH tail.
  induction others as [| b q given actual [there also] _ IH]; [easy |].
  apply andb_prop in head as [head tail]. cbn. rewrite (IH tail), andb_true_r, <- written, <- also.
  destruct (negb _); [easy |]. eapply surely_apart_sound; eauto.
Qed.

Lemma put_back_sound given actual :
  cover_all given actual -> forall s final s' st results,
  put_back s given final = Some s' -> models s st -> models final results ->
  ensures (models s') (copy_back st actual results).
Proof.
  induction 1 as [| [a written] [r ?] given actual [here same] _ IH];
    intros s final s' st results done all after; cbn [put_back copy_back fst snd] in *.
  - now succeeded.
  - subst written. destruct b; succeeded; [| cbn [bind]; eauto using models_tl].
    eapply ensures_bind; [| eauto using models_tl].
    eapply put_sound; eauto. rewrite get_hd. apply after. now destruct final.
Qed.

Section Expressions.
  Variables (size_bits : Z) (analyses : list analysis) (callees : list meaning).
  Hypothesis predicted : Forall2 predicts analyses callees.

  Notation value := (value leak size_bits callees).
  Notation locate := (locate leak size_bits callees).
  Notation gather := (gather leak size_bits callees).
  Notation bounds := (bounds size_bits analyses).
  Notation find := (find size_bits analyses).
  Notation collect := (collect size_bits analyses).

  Lemma call_sound f given final st :
    analyse_call analyses f given = Some final -> models given st -> length given = length st ->
    ensures (models final) (call callees f st).
  Proof.
    unfold analyse_call, call. intros done all lengths. rewrite lengths in done. revert f done.
    clear lengths. pose proof predicted as each. clear predicted.
    induction each as [| a callee ? ? here _ IH]; intros [| f]; try discriminate; cbn.
    - intros done. now apply (here given).
    - apply IH.
  Qed.

  Lemma decide_sound (P : Z -> Prop) r : ensures P r -> ensures P (decide leak r).
  Proof. intros ?. unfold decide. pass. now intros. Qed.

  Variables (s : state) (st : store).
  Hypothesis modelled : models s st.

  Lemma syntax_sound :
    (forall e r, bounds s e = Some r -> ensures (within r) (value st e)) /\
    (forall p a, find s p = Some a -> ensures (covers a) (locate st p)) /\
    (forall given a, collect s given = Some a -> ensures (cover_all a) (gather st given)).
  Proof.
    apply syntax_induction; intros;
      cbn [Execution.value Execution.locate Execution.gather
           Checker.bounds Checker.find Checker.collect] in *;
      fold value locate gather bounds find collect in *; succeeded.
    - (* Number *) apply within_exactly.
    - (* Load *)
      pass. intros q (_ & _ & all). now eapply sole_sound in all as (z & -> & ?); [| eassumption].
    - (* LoadWord *)
      pass. intros q ?. pass. intros i ?. pass word_part_sound. intros w (_ & _ & all).
      unfold word_in. apply all_written_sound in all as [zs ->]; [apply within_unsigned |
        assumption].
    - (* Length *) erewrite allow_length by eauto. apply within_exactly.
    - (* Binary *)
      pass. intros x left. pass. intros y right. cbn [leak bind ensures].
      now edestruct estimate_sound as (z & -> & ?); [eassumption | exact left | exact right |].
    - (* Cast *)
      pass. intros x inner. cbn [ensures]. destruct (known _) eqn:exact; [| now apply cast_sound].
      rewrite (known_sound _ _ _ exact inner). apply within_exactly.
    - (* Choice *)
      pass decide_sound. intros z tested. destruct (known _) eqn:exact.
      + rewrite (known_sound _ _ _ exact tested). destruct (_ =? 0); auto.
      + succeeded. destruct (z =? 0); (eapply ensures_weaken; [now eauto |]);
          auto using within_hull.
    - (* Apply *)
      pass. intros actual all. now apply operands_written in all as [zs ->].
    - (* Call *)
      pass. intros actual all. rewrite (same_written _ _ all).
      apply ensures_require; [assumption |].
      apply rows_sound in all as [all lengths]. eapply ensures_bind.
      + eapply call_sound; [eassumption | | cbn; now f_equal].
        apply models_cons; [now repeat constructor | assumption].
      + intros results after. now edestruct sole_sound as (z & -> & ?); [eassumption | eauto |].
    - (* Whole *) repeat split; cbn; auto.
    - (* Table *)
      repeat split; cbn; auto. induction numbers; cbn; auto using allows_number, within_exactly.
    - (* Part *)
      pass. intros q ?. pass. intros i ?. pass. intros n counted.
      eapply known_sound in counted as ->; [| eassumption].
      eapply part_sound, corners_sound; eauto using within_exactly. cbn. auto.
    - (* End *) constructor.
    - (* Value *)
      pass. intros z ?%allow_number. pass. intros. now constructor.
    - (* Reads *) pass. intros. pass. intros. now constructor.
    - (* Writes *) pass. intros. pass. intros. now constructor.
  Qed.
End Expressions.
