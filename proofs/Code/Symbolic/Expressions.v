(** The symbolic checker is right about expressions, places and arguments, if it is about the
    callees: [reckon_look_survey]. *)

From Tacit Require Export Code.Symbolic.Checker.

Definition foretells (g : transformer) (callee : meaning) : Prop :=
  forall (P : condition) s st, (forall v, P v -> depicts s st v /\ length s = length st) ->
    follows P (g s) (callee st) (tracks (of_function (length st)) st).

Definition show_all (st : store) (given : views) (actual : list argument) (v : valuation) : Prop :=
  Forall2 (fun a r => shows st (fst a) (fst r) v /\ snd a = snd r) given actual.

Lemma shapes_sound st given actual v :
  show_all st given actual v ->
  depicts (shapes given) (passed actual) v /\ length (shapes given) = length (passed actual).
Proof.
  induction 1 as [| a r given actual [[_ _ here _] _] _ [rest lengths]]; split; cbn;
    auto using depicts_nil, depicts_cons.
Qed.

Lemma same_outputs st given actual v :
  show_all st given actual v -> existsb snd actual = existsb snd given.
Proof. induction 1 as [| ? ? ? ? [_ same] _ IH]; cbn; [| now rewrite same, IH]; reflexivity. Qed.

Lemma separate_sound st given actual v :
  show_all st given actual v -> separate given = true -> unaliased actual = true.
Proof.
  induction 1 as [| a r given actual [here written] others IH]; [easy |].
  intros [head tail]%andb_prop. cbn. rewrite (IH tail), andb_true_r. clear IH tail.
  induction others as [| b q given actual [there also] _ IH]; [easy |].
  apply andb_prop in head as [head tail]. cbn. rewrite (IH tail), andb_true_r, <- written, <- also.
  destruct (negb _); [easy |]. eapply distinct_apart; eauto.
Qed.

Lemma show_all_cons (P : condition) st a given actual :
  (forall v, P v -> show_all st (a :: given) actual v) -> forall v, P v ->
  exists r rest, actual = (r, snd a) :: rest /\
                 forall w, P w -> shows st (fst a) r w /\ show_all st given rest w.
Proof.
  intros all v one%all. inversion one as [| ? [r ?] ? rest [_ flag] _]. cbn in flag. subst.
  exists r, rest. split; [reflexivity |]. intros w other%all. inversion_clear other. tauto.
Qed.

(** Splits the real arguments as the checker's are split. *)
Tactic Notation "first_argument" constr(all) "as" simple_intropattern(parts) :=
  eapply follows_fact; [exact (show_all_cons _ _ _ _ _ all) | intros parts].

Lemma all_readable_sound st given : forall (P : condition) actual,
  (forall v, P v -> show_all st given actual v) ->
  finds P (all_readable given)
    (fun _ (_ : valuation) => exists zs, concat (passed actual) = map Some zs).
Proof.
  induction given as [| a given IH]; intros P actual all; cbn [all_readable].
  - apply follows_yield. intros v none%all. inversion none. now exists [].
  - first_argument all as (r & rest & -> & parts).
    step (readable_sound _ _ (cells r)) as ?; [now intros v [[] _]%parts |].
    eapply follows_weaken; [apply (IH _ rest); now intros v [?%parts _] |].
    intros _ _ v [_ [xs first]%numbers_complete] [ys others]. exists (xs ++ ys).
    now rewrite map_app, <- first, <- others.
Qed.

Lemma sole_operand_sound (P : condition) st given actual zs :
  concat (passed actual) = map Some zs -> (forall v, P v -> show_all st given actual v) ->
  finds P (sole_operand given) (fun a => stands a (nth 0 zs 0)).
Proof.
  intros numbers all. destruct given as [| a [|]]; apply follows_yield; try easy.
  intros v one%all. revert numbers. inversion_clear one as [| ? r ? ? [[_ _ described _] _] none].
  inversion_clear none. cbn [passed map concat]. rewrite app_nil_r. intros numbers.
  apply (entry_sound _ _ 0) in described. rewrite numbers in described. now destruct zs.
Qed.

Lemma write_back_sound f origin given : separate given = true ->
  forall (P : condition) s st actual final results,
  (forall v, P v -> show_all st given actual v) ->
  (forall v, P v -> tracks f origin s st v /\ depicts final results v) ->
  (forall x, (x < length actual)%nat -> grows (get (passed actual) x) (get results x)) ->
  follows P (write_back f s given final) (copy_back st actual results) (tracks f origin).
Proof.
  induction given as [| [a output] given IH];
    intros alone P s st actual final results all now grown.
  - note (actual = []) as ->; [assert (none : show_all st [] actual v) by auto;
    now inversion none |].
    apply follows_yield. now intros v ?%now.
  - first_argument all as (r & rest & -> & parts). apply andb_prop in alone as [head tail].
    assert (later : forall x, (x < length rest)%nat ->
                              grows (get (passed rest) x) (get (tl results) x))
      by (intros x ?; rewrite get_tl; apply (grown (S x)); now apply -> Nat.succ_lt_mono).
    cbn [write_back copy_back fst snd] in *. destruct output.
    + apply follows_expect. intros new found. pace (overwrite_sound _ f origin) as s' st'.
      { intros v holds. destruct (now v holds), (parts v holds). rewrite get_hd.
        split; [| split; [| split]]; eauto using shape_of_sound. apply (grown 0%nat). cbn. lia. }
      apply IH; try assumption; [| intros v [[_ ?]%now [? _]]; auto using depicts_tl].
      intros v [[here others]%parts [_ untouched]]. clear - head here others untouched.
      induction others as [| b q given rest [there flag] _ IH]; constructor;
        apply andb_prop in head as [one more]; [split; [| assumption] | now apply IH].
      exact (shows_elsewhere _ _ _ _ _ _ _ one here untouched there).
    + apply IH; try assumption; [now intros v ?%parts | intros v [? ?]%now; auto using depicts_tl].
Qed.

Lemma index_sound P m (r : run Z) :
  follows P m r stands -> follows P (index m) r (fun a z v => eval v a = z).
Proof.
  intros value. eapply follows_last; [exact value |].
  intros [a |] z; [apply follows_yield; now pointwise | apply follows_refuse].
Qed.

Lemma follows_decide {A} P (m : search A) r Q : follows P m r Q -> follows P m (decide leak r) Q.
Proof. intros all. apply (follows_likewise _ _ _ _ _ all). intros S. apply decide_sound. Qed.

Tactic Notation "pace_index" uconstr(rule) "as" simple_intropattern(a) simple_intropattern(b) :=
  eapply follows_bind;
    [lazymatch goal with |- follows _ _ (decide _ _) _ => apply follows_decide | _ => idtac end;
     eapply index_sound, rule; solve [pointwise; eauto] | intros a b].

Lemma test_sound P m (r : run Z) :
  follows P m r stands ->
  follows P (chain m is_zero) (decide leak r) (fun zero z _ => zero = (z =? 0)).
Proof.
  intros value. eapply follows_decide, follows_last; [exact value |].
  intros a z. apply follows_done, is_zero_sound. now pointwise.
Qed.

Section Expressions.
  Variables (size_bits : Z) (transformers : list transformer) (callees : list meaning).
  Hypothesis foretold : Forall2 foretells transformers callees.

  Notation value := (value leak size_bits callees).
  Notation locate := (locate leak size_bits callees).
  Notation gather := (gather leak size_bits callees).
  Notation reckon := (reckon size_bits transformers).
  Notation look := (look size_bits transformers).
  Notation survey := (survey size_bits transformers).

  Lemma transform_sound g : foretells (transform transformers g) (call callees g).
  Proof.
    intros P s st given. apply follows_expect. intros callee found. unfold call. revert g found.
    pose proof foretold as each. clear foretold.
    induction each as [| ? ? ? ? here _ IH]; intros [| g]; try discriminate; [| apply IH].
    intros [= <-]. now apply here.
  Qed.

  Variables (s : layout) (st : store).

  Lemma reckon_look_survey :
    (forall e (P : condition), (forall v, P v -> depicts s st v) ->
       follows P (reckon s e) (value st e) stands) /\
    (forall p (P : condition), (forall v, P v -> depicts s st v) ->
       follows P (look s p) (locate st p) (shows st)) /\
    (forall given (P : condition), (forall v, P v -> depicts s st v) ->
       follows P (survey s given) (gather st given) (show_all st)).
  Proof.
    apply syntax_induction;
      cbn [Execution.value Execution.locate Execution.gather
           Checker.reckon Checker.look Checker.survey]; fold value locate gather reckon look survey.
    - (* Number *) intros z P _. now apply follows_yield.
    - (* Load *) intros p place P now. pace place as a r. apply read_sound. now intros v [_ []].
    - (* LoadWord *)
      intros p place cell_bytes start offset bytes P now. pace place as a r.
      pace_index offset as i z. pace (word_view_sound _ st) as w held.
      step (readable_sound _ _ (cells (fst held))) as ?; [now intros v [_ []] |].
      note (exists zs, cells (fst held) = map Some zs) as [zs ->]; [now apply numbers_complete |].
      unfold word_in. rewrite numbers_map. now apply follows_yield.
    - (* Length *)
      intros x stride P now. apply follows_expect. intros d found.
      step (elements_sound _ _ _ (Z.of_nat (length (get st x)))) as n.
      { intros v all%now. apply (shape_of_sound _ _ _ _ _ found all). }
      apply follows_yield. now pointwise.
    - (* Binary *)
      intros op t a left b right P now. pace left as x i. pace right as y j.
      apply follows_leak, calculate_sound. now pointwise.
    - (* Cast *)
      intros t a inner P now. pace inner as [x |] z; [| now apply follows_yield].
      apply wrapped_sound. now pointwise.
    - (* Choice *)
      intros test tested a yes b no P now. pace (test_sound _ _ _ (tested _ now)) as zero z.
      note (zero = (z =? 0)) as <-; [assumption |].
      destruct zero; [apply no | apply yes]; pointwise; auto.
    - (* Apply *)
      intros i operands list P now. pace list as given actual.
      step (all_readable_sound st _ _ actual) as ?.
      note (exists zs, concat (passed actual) = map Some zs) as [zs all]; [assumption |].
      rewrite all, numbers_map. apply result_of_sound, (sole_operand_sound _ st _ actual _ all).
      now pointwise.
    - (* Call *)
      intros g arguments list P now. pace list as given actual. apply follows_insist. intros pure.
      note (existsb snd actual = existsb snd given) as ->; [eauto using same_outputs |].
      rewrite pure. cbn [require bind]. pace transform_sound as final results.
      { intros v [_ [all lengths]%shapes_sound]. split; [| cbn; now f_equal].
        apply depicts_cons; [now apply describes_blank | assumption]. }
      apply follows_expect. intros d found. apply read_sound. intros v [_ [all _]].
      eauto using shape_of_sound.
    - (* Whole *)
      intros x P now. apply follows_expect. intros d found. apply follows_yield. intros v all%now.
      split; cbn; eauto using shape_of_sound. now intros y [= <-].
    - (* Table *)
      intros zs P _. apply follows_yield. intros v _.
      apply shows_loose, describes_full; [now rewrite map_length | apply complete_numbers |].
      now destruct zs.
    - (* Part *)
      intros base place stride start offset n counted P now. pace place as a r.
      pace_index offset as i z. pace_index counted as k y.
      eapply follows_weaken; [apply (within_view_sound _ st) | now pointwise].
      intros v [[[_ shown] <-] <-]. now evaluate.
    - (* End *) intros P _. apply follows_yield. constructor.
    - (* Value *)
      intros e first rest list P now. pace first as x z. pace list as others actual.
      apply follows_yield. pointwise. constructor; cbn; auto using shows_loose, describes_number.
    - (* Reads *)
      intros p place rest list P now. pace place as a r. pace list as others actual.
      apply follows_yield. pointwise. now constructor.
    - (* Writes *)
      intros p place rest list P now. pace place as a r. pace list as others actual.
      apply follows_yield. pointwise. now constructor.
  Qed.
End Expressions.
