(** The checker is right about expressions, places and arguments, if it is about the callees. *)

From Tacit Require Export Code.Secrecy.Labels.

Definition describes (callee : meaning) (s : summary) : Prop :=
  forall (public : nat -> Prop) (s1 s2 : store),
    (forall x, length (get s1 x) = length (get s2 x) /\ (public x -> get s1 x = get s2 x)) ->
    clean public (leaked s) -> alike (agree public (final s)) (callee s1) (callee s2).

(** Takes apart every hypothesis that a sum of sources is clean. *)
Ltac split_clean :=
  repeat match goal with
  | both : clean _ (_ ++ _) |- _ => apply clean_app in both as [? ?]
  | both : clean _ (union _ _) |- _ => apply clean_union in both as [? ?]
  end.

(** Passes the first step of two runs, by a hypothesis or a lemma about it. *)
Tactic Notation "pass" := eapply alike_bind; [solve [eauto] |].
Tactic Notation "pass" uconstr(fact) := eapply alike_bind; [solve [eapply fact; eauto] |].

Section Expressions.
  Variables (size_bits : Z) (callees : list meaning) (summaries : list summary).
  Hypothesis described : Forall2 describes callees summaries.
  Variable public : nat -> Prop.

  Notation clean := (clean public).
  Notation agree := (agree public).
  Notation twin := (twin public).
  Notation value := (value leak size_bits callees).
  Notation locate := (locate leak size_bits callees).
  Notation gather := (gather leak size_bits callees).
  Notation flows := (flows summaries).
  Notation flows_into := (flows_into summaries).

  Lemma call_alike f given s1 s2 :
    agree given s1 s2 -> clean (through given (leaked (summary_of summaries f))) ->
    alike (agree (map (through given) (final (summary_of summaries f))))
          (call callees f s1) (call callees f s2).
  Proof.
    intros agrees quiet%clean_through. unfold call.
    destruct (nth_error callees f) as [callee |] eqn:found; [| stopped].
    eapply alike_weaken.
    - eapply (Forall2_nth_error _ _ _ _ _ _ described found); [exact agrees | exact quiet].
    - intros a b after x. rewrite get_map by reflexivity.
      destruct (after x) as [lengths equal]. now split; [| intros ?%clean_through%equal].
  Qed.

  Inductive twins (l : labels) : arguments -> list argument -> list argument -> Prop :=
  | twins_end : twins l End [] []
  | twins_value e rest r1 r2 others1 others2 :
      twin None (flows l e) r1 r2 -> twins l rest others1 others2 ->
      twins l (Value e rest) ((r1, false) :: others1) ((r2, false) :: others2)
  | twins_read p rest r1 r2 others1 others2 :
      twin (root p) (label_of l (root p)) r1 r2 -> twins l rest others1 others2 ->
      twins l (Reads p rest) ((r1, false) :: others1) ((r2, false) :: others2)
  | twins_written p rest r1 r2 others1 others2 :
      twin (root p) (label_of l (root p)) r1 r2 -> twins l rest others1 others2 ->
      twins l (Writes p rest) ((r1, true) :: others1) ((r2, true) :: others2).

  Lemma twins_agree l given a b :
    twins l given a b -> agree (flows_into l given) (passed a) (passed b).
  Proof.
    induction 1 as [| ? ? ? ? ? ? first | ? ? ? ? ? ? first | ? ? ? ? ? ? first];
      [intros x; apply similar_same | apply agree_cons; [apply first | assumption] ..].
  Qed.

  Lemma twins_equal l given a b :
    twins l given a b -> clean (concat (flows_into l given)) -> passed a = passed b.
  Proof.
    induction 1 as [| ? ? ? ? ? ? first | ? ? ? ? ? ? first | ? ? ? ? ? ? first];
      [reflexivity | intros [head tail]%clean_app; cbn; f_equal; [now apply first | auto] ..].
  Qed.

  Lemma copy_back_alike old given a b :
    twins old given a b -> forall l s1 s2 results final1 final2,
    agree l s1 s2 -> agree results final1 final2 ->
    alike (agree (taint_written l given results)) (copy_back s1 a final1) (copy_back s2 b final2).
  Proof.
    induction 1 as [| ? ? ? ? ? ? _ _ IH | ? ? ? ? ? ? _ _ IH | ? ? ? ? ? ? first _ IH];
      intros l s1 s2 results final1 final2 agrees after; cbn [copy_back taint_written].
    - now apply both_done.
    - apply IH; auto using agree_tl.
    - apply IH; auto using agree_tl.
    - rewrite !get_hd. pass write_alike. intros. apply IH; auto using agree_tl.
  Qed.

  Lemma decide_alike from r1 r2 :
    alike (fun a b => clean from -> a = b) r1 r2 -> clean from ->
    alike eq (decide leak r1) (decide leak r2).
  Proof.
    intros values quiet. unfold decide. pass. intros a b <-%(fun equal => equal quiet).
    now apply same_leak, both_done.
  Qed.

  Lemma exposed_equal op from_a from_b (a1 a2 b1 b2 : Z) :
    (clean from_a -> a1 = a2) -> (clean from_b -> b1 = b2) ->
    clean (concat (exposed op from_a from_b)) -> exposed op a1 b1 = exposed op a2 b2.
  Proof. intros ? ?. destruct op; cbn; intros ?; split_clean; repeat f_equal; auto. Qed.

  Variables (l : labels) (s1 s2 : store).
  Hypothesis agrees : agree l s1 s2.

  Lemma syntax_alike :
    (forall e, clean (expr_leaks summaries l e) ->
       alike (fun a b => clean (flows l e) -> a = b) (value s1 e) (value s2 e)) /\
    (forall p, clean (place_leaks summaries l p) ->
       alike (twin (root p) (label_of l (root p))) (locate s1 p) (locate s2 p)) /\
    (forall given, clean (argument_leaks summaries l given) ->
       alike (twins l given) (gather s1 given) (gather s2 given)).
  Proof.
    apply syntax_induction; intros;
      cbn [Execution.value Execution.locate Execution.gather Checker.flows root
           expr_leaks place_leaks argument_leaks] in *;
      fold value locate gather flows flows_into in *; split_clean.
    - (* Number *) now apply both_done.
    - (* Load *)
      pass. intros r1 r2 (_ & _ & _ & _ & equal).
      apply alike_defined. intros a b ? ? ?%equal. congruence.
    - (* LoadWord *)
      pass. intros r1 r2 regions. pass. intros i j <-; [| assumption].
      pass access_word_alike. intros w1 w2 [(_ & _ & _ & _ & equal) skipped].
      apply alike_defined. intros a b ? ? ?%equal. congruence.
    - (* Length *) apply both_done. now destruct (agrees x) as [-> _].
    - (* Binary *)
      pass. intros a1 a2 left. pass. intros b1 b2 right.
      rewrite (exposed_equal op _ _ _ _ _ _ left right) by assumption.
      apply same_leak, alike_defined.
      intros x y ? ? [<-%left <-%right]%clean_app. congruence.
    - (* Cast *) pass. intros x y equal. apply both_done. now intros ->%equal.
    - (* Choice *)
      pass decide_alike. intros z ? <-.
      destruct (z =? 0); (eapply alike_weaken; [now auto |]); intros x y ? []%clean_app; auto.
    - (* Apply *)
      pass. intros a b given. eapply alike_bind.
      + apply alike_defined with (R := fun x y => clean (concat (flows_into l operands)) -> x = y).
        intros x y ? ? ?%(twins_equal _ _ _ _ given). congruence.
      + intros x y equal. apply both_done. now intros ->%equal.
    - (* Call *)
      pass. intros a b both%twins_agree. apply alike_require. intros _ _.
      apply (agree_cons _ [] _ _ _ _ _ (similar_same _ _ [None])) in both. pass call_alike.
      intros final1 final2 after. destruct (after 0%nat) as [_ equal].
      rewrite get_map in equal by reflexivity.
      apply alike_defined. intros x y ? ? ?%equal. congruence.
    - (* Whole *) apply both_done. repeat split; apply agrees.
    - (* Table *) now apply both_done.
    - (* Part *)
      pass. intros r1 r2 regions. pass. intros i j <-; [| assumption].
      pass. intros n m <-; [| assumption]. now apply access_alike.
    - (* End *) apply both_done, twins_end.
    - (* Value *)
      pass. intros x y equal. pass. intros a b others. apply both_done, twins_value; [| assumption].
      now do 3 (split; [reflexivity |]); apply similar_number.
    - (* Reads *) pass. intros. pass. intros. now apply both_done, twins_read.
    - (* Writes *) pass. intros. pass. intros. now apply both_done, twins_written.
  Qed.
End Expressions.
