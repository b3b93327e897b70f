(** The symbolic checker is right about statements and functions: [inline_foretells]. *)

From Tacit Require Export Code.Symbolic.Expressions.

Definition arrives f origin (o : bool * layout) (result : outcome) (v : valuation) : Prop :=
  fst o = fst result /\ tracks f origin (snd o) (snd result) v.

Definition mirrors f (check : layout -> progress) (code : store -> run outcome) : Prop :=
  forall (P : condition) origin s st, (forall v, P v -> tracks f origin s st v) ->
    follows P (check s) (code st) (arrives f origin).

Lemma proceed_sound P f origin m r :
  follows P m r (tracks f origin) -> follows P (proceed m) (go_on r) (arrives f origin).
Proof. intros change. pace change as s st. apply follows_yield. now pointwise. Qed.

Lemma sequence_sound P f origin first r next rest :
  follows P first r (arrives f origin) -> mirrors f next rest ->
  follows P (sequence first next) (and_then r rest) (arrives f origin).
Proof.
  intros start later. pace start as o result.
  apply (follows_fact _ (fst o = fst result)); [now intros v [_ []] | intros <-].
  destruct (fst o); [apply follows_yield; now pointwise | apply later; now intros v [_ []]].
Qed.

Lemma declare_sound (P : condition) f origin s st x d cs :
  (forall v, P v -> tracks f origin s st v /\ describes d cs v) ->
  finds P (declare f s x d) (fun s' => tracks f origin s' (set st x cs)).
Proof.
  intros given. apply follows_insist. intros [? ?]%andb_prop. apply follows_yield.
  intros v [[all kept] new]%given. split; auto using depicts_set, keeps_set.
Qed.

Lemma counted_round_sound (P : condition) f origin x check code i z s st :
  mirrors f check code -> (forall v, P v -> tracks f origin s st v /\ eval v i = z) ->
  follows P (counted_round f x check i s) (code (set st x [Some z])) (arrives f origin).
Proof.
  intros round given. step (declare_sound _ f origin s st x _ [Some z]) as s'.
  - intros v [? ?]%given. auto using describes_number.
  - apply round. now pointwise.
Qed.

Lemma unroll_sound f x check code rounds :
  mirrors f check code ->
  forall i, mirrors f (unroll f x check rounds i) (count_up x code rounds i).
Proof.
  intros round. induction rounds as [| rounds IH]; intros i P origin s st now.
  - apply follows_yield. split; auto.
  - apply sequence_sound; [apply counted_round_sound; auto | apply IH].
Qed.

Definition stayed f origin (result : outcome) : Prop :=
  fst result = false /\ keeps f origin (snd result).

Lemma stays_sound P f origin m r :
  follows P m r (arrives f origin) ->
  follows P (stays m) r (fun s result v => stayed f origin result /\ depicts s (snd result) v).
Proof.
  intros round. eapply follows_last; [exact round |]. intros o result. apply follows_insist.
  intros onward%negb_true_iff. apply follows_yield. intros v [_ [same []]].
  repeat (split; try assumption). congruence.
Qed.

Lemma any_rounds_sound (P : condition) f g origin x check code a b i n s st :
  mirrors (meet f g) check code ->
  (forall v, P v -> tracks f origin s st v /\ eval v a = i /\ eval v b = n) ->
  follows P (any_rounds (meet f g) x check a b s) (count_up x code (Z.to_nat (n - i)) i st)
    (arrives f origin).
Proof.
  intros round given. assert (start : forall v, P v -> depicts s st v) by now intros v [[] _]%given.
  apply follows_aside. intros vouched. apply (follows_result _ (stayed (meet f g) st)).
  - assert (once : forall j now, i <= j < n -> keeps (meet f g) st now ->
                                 ensures (stayed (meet f g) st) (code (set now x [Some j]))).
    { intros j now between kept. apply vouched. step (forget_sound _ _ _ st now) as s'.
      step (finds_fresh _ j) as counter.
      do 2 (step finds_suppose as ?; [pointwise; destruct (given v); evaluate; auto; lia |]).
      eapply follows_weaken; [eapply stays_sound, counted_round_sound; [exact round |] |].
      - pointwise. split; [split |]; eassumption.
      - now pointwise. }
    enough (all : forall rounds j now, i <= j -> rounds = Z.to_nat (n - j) ->
                    keeps (meet f g) st now ->
                    ensures (stayed (meet f g) st) (count_up x code rounds j now))
      by (apply all; auto using keeps_refl, Z.le_refl).
    induction rounds as [| rounds IH]; intros j now above left kept; [now split |].
    eapply ensures_bind; [apply once; [lia | assumption] |].
    intros result [-> later]. apply IH; [lia | lia | assumption].
  - intros [returns final] [onward kept]. step (forget_sound _ _ _ st final) as s'.
    apply follows_yield. intros v [[[_ before] _]%given all].
    split; [easy | split; [assumption | eapply keeps_meet; eassumption]].
Qed.

Lemma repeat_while_invariant (invariant : store -> Prop) test code :
  (forall st, invariant st ->
     ensures (fun o => fst o = false /\ invariant (snd o))
       (z <- test st ;; if z =? 0 then Done (false, st) else code st)) ->
  forall fuel st, invariant st ->
  ensures (fun o => fst o = false /\ invariant (snd o) /\ ending (test (snd o)) = Done 0)
    (repeat_while test code fuel st).
Proof.
  intros once. induction fuel as [| fuel IH]; intros st holds; [exact I | cbn [repeat_while]].
  specialize (once st holds).
  assert (tested : ensures (fun z => z <> 0 -> ensures (fun o => fst o = false /\ invariant (snd o))
                                                       (code st)) (test st)).
  { induction (test st) as [z | | |]; cbn in *; auto. now destruct (Z.eqb_spec z 0). }
  eapply ensures_bind; [apply (ensures_both _ (fun z => ending (test st) = Done z) _ tested);
    auto |].
  intros z [round ended]. destruct (Z.eqb_spec z 0) as [-> | more]; [easy |].
  eapply ensures_bind; [now apply round |]. intros o [-> later]. now apply IH.
Qed.

Lemma by_invariant_sound (P : condition) f g origin invariant fails test check code fuel s st :
  mirrors (meet f g) check code ->
  (forall (P : condition) s st, (forall v, P v -> depicts s st v) ->
     follows P (fails s) (test st) (fun zero z _ => zero = (z =? 0))) ->
  (forall v, P v -> tracks f origin s st v) ->
  follows P (by_invariant (meet f g) invariant fails check s) (repeat_while test code fuel st)
    (arrives f origin).
Proof.
  intros round tests given.
  assert (start : forall v, P v -> depicts s st v) by now intros v []%given.
  step (establish_sound s st st) as ?. note (satisfied st st invariant) as entry; [assumption |].
  apply follows_aside. intros vouched. eapply follows_result.
  - apply (repeat_while_invariant (fun now =>
    keeps (meet f g) st now /\ satisfied st now invariant));
      [| split; [apply keeps_refl | assumption]].
    intros now [kept holds]. apply vouched. step (resume_sound s st now) as s'.
    pace tests as over z. note (over = (z =? 0)) as <-; [assumption |].
    destruct over; [now apply follows_yield |].
    eapply follows_last; [eapply stays_sound, round; pointwise; split; eassumption |].
    intros next result. apply follows_done. eapply follows_weaken.
    + apply (establish_sound s st (snd result)). pointwise. auto.
    + unfold stayed. now pointwise.
  - intros [returns final] (onward & [kept holds] & ended). step (resume_sound s st final) as s'.
    eapply follows_step; [refine (follows_ending _ _ _ _ _ (tests _ _ _ _) ended); now pointwise |].
    intros over. note (over = true) as ->; [assumption |]. apply follows_yield.
    intros v [[[[_ before]%given _] all] _].
    split; [easy | split; [assumption | eapply keeps_meet; eassumption]].
Qed.

Lemma fill_sound (P : condition) f origin s st a r n first zs :
  (forall v, P v -> tracks f origin s st v /\ shows st a r v /\ eval v n = Z.of_nat (length zs) /\
                    stands first (number_at (map Some zs) 0) v) ->
  follows P (fill f s a n first) (go_on (write st r (map Some zs))) (arrives f origin).
Proof.
  intros given. do 2 step finds_demand as ?. apply proceed_sound.
  eapply follows_weaken; [apply (overwrite_sound _ f origin) | now pointwise].
  intros v [[(now & shown & counted & led)%given few] many].
  pose proof (its_count _ _ _ (its_cells _ _ _ _ shown)). pose proof (complete_numbers zs).
  split; [| split; [| split]]; try assumption.
  - apply describes_full; [now rewrite map_length | assumption | assumption].
  - apply grows_complete; [rewrite map_length; lia | assumption].
Qed.

Section Statements.
  Variables (size_bits : Z) (fuel : nat) (transformers : list transformer) (callees : list meaning).
  Hypothesis foretold : Forall2 foretells transformers callees.
  Variable invariant : assertion.

  Lemma walk_sound c :
    forall f, mirrors f (walk size_bits transformers invariant c f)
                        (execute leak size_bits fuel callees c).
  Proof.
    induction c as [| one IHone two IHtwo | x n | x e | p e | p cell_bytes start bytes e
                    | target source | p | g arguments | x
                    | test yes IHyes no IHno | x start stop round IH | test round IH |];
      intros f P origin s st now; cbn [walk execute];
      destruct (reckon_look_survey size_bits _ _ foretold s st) as (values & places & lists);
      assert (depicted : forall v, P v -> depicts s st v) by now intros v []%now.
    - (* Skip *) apply follows_yield. split; auto.
    - (* Then *) apply sequence_sound; [now apply IHone | apply IHtwo].
    - (* Declare *)
      apply (proceed_sound _ _ _ _ (Done _)), follows_done, declare_sound. intros v ?%now.
      split; [assumption |]. apply describes_blank. rewrite repeat_length, eval_fixed. lia.
    - (* Assign *)
      pace values as a z. apply follows_expect. intros d found. apply follows_insist.
      intros [allowed one]%andb_prop. apply follows_yield. intros v [[all kept]%now value].
      split; [reflexivity | split; cbn [snd]]; [auto using depicts_set, describes_number |].
      apply keeps_set; [assumption | assumption | right].
      apply grows_complete, (complete_numbers [z]).
      destruct (shape_of_sound _ _ _ _ _ found all) as [counted _ _ _].
      rewrite (same_sound _ _ _ one), eval_fixed in counted. cbn. lia.
    - (* Store *)
      pace places as a r. pace values as x z. apply (fill_sound _ _ _ _ _ _ _ _ _ [z]).
      pointwise. auto.
    - (* StoreWord *)
      pace places as a r. pace_index values as i j. pace (word_view_sound _ st) as w held.
      pace values as x z. apply follows_insist. intros whole.
      assert (counted : forall v, shows st w (fst held) v ->
                                  eval v (count (seen w)) = Z.of_nat (length (cells (fst held))))
        by now intros v [_ _ [] _].
      unfold with_word. note ((cell_bytes * length (cells (fst held)))%nat = bytes) as ->.
      { apply (same_sound v) in whole. evaluate. rewrite counted in whole by assumption. lia. }
      rewrite Nat.eqb_refl. apply fill_sound. pointwise. rewrite digits_length. cbn [stands]. auto.
    - (* Copy *)
      pace places as a r. pace places as b q. apply follows_insist. intros different.
      note (apart r q = true) as ->; [eauto using distinct_apart |].
      step (readable_sound _ _ (cells q)) as ?; [now intros v [_ []] |].
      note (exists zs, cells q = map Some zs) as [zs numbers]; [now apply numbers_complete |].
      rewrite numbers. apply fill_sound. intros v [[[?%now ?] [_ _ described _]] _].
      pose proof (entry_sound _ _ 0 _ described). destruct described as [counted _ _ _].
      rewrite numbers, ?map_length in *. auto.
    - (* Clear *)
      pace places as a r. replace (repeat _ _) with (map Some (repeat 0 (size r)))
        by (induction (size r); cbn; congruence).
      apply proceed_sound.
      eapply follows_weaken; [apply (overwrite_sound _ f origin) | now pointwise].
      intros v [?%now shown]. pose proof shown as [_ _ [counted _ _ _] _].
      do 2 (split; [assumption |]). split; [now apply describes_cleared |].
      apply grows_complete; [now rewrite map_length, repeat_length | apply complete_numbers].
    - (* Do *)
      pace lists as given actual. apply follows_insist. intros alone.
      note (unaliased actual = true) as ->; [eauto using separate_sound |]. cbn [require bind].
      pace (transform_sound _ _ foretold) as final results; [pointwise; eauto using shapes_sound |].
      apply (follows_fact _ (keeps (of_function (length (passed actual))) (passed actual) results));
        [now intros v [_ []] | intros kept].
      apply proceed_sound, write_back_sound; [assumption | now pointwise | |].
      + intros v [[?%now _] []]. auto.
      + intros x parameter. apply kept, Nat.leb_gt. unfold passed. now rewrite map_length.
    - (* Declassify *) apply follows_leak, follows_yield. split; auto.
    - (* If *)
      pace (test_sound _ _ _ (values test _ depicted)) as zero z.
      note (zero = (z =? 0)) as <-; [assumption |].
      destruct zero; [apply IHno | apply IHyes]; pointwise; auto.
    - (* For *)
      pace_index values as a i. pace_index values as b n.
      destruct (as_number a) as [i' |] eqn:first; [destruct (as_number b) as [n' |] eqn:second |].
      2-3: apply any_rounds_sound; [apply IH | pointwise; auto].
      apply as_number_sound in first as ->, second as ->.
      note (i' = i /\ n' = n) as [-> ->]; [now split |].
      apply unroll_sound; [apply IH | pointwise; auto].
    - (* While *)
      apply by_invariant_sound; [apply IH | | assumption]. intros P' s' st' all.
      now apply test_sound, reckon_look_survey.
    - (* Return *) apply follows_yield. split; auto.
  Qed.

  Lemma inline_foretells g :
    foretells (inline size_bits transformers invariant g) (enter leak size_bits fuel callees g).
  Proof.
    intros P s st given. unfold inline, enter.
    note (length s = length st) as ->; [now apply (given v) |].
    apply follows_insist. intros ->. cbn [require bind].
    pace (walk_sound _ _ _ st) as o result.
    - intros v [all _]%given. split; [assumption | apply keeps_refl].
    - apply follows_yield. now intros v [_ []].
  Qed.
End Statements.
