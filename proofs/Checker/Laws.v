(** The backward steps: what each atom implies about the execution around it.
    [protocol_laws_valid] shows that they hold in every execution of the protocol. *)

From Tacit Require Export Checker.Tableau.

(** [#x] is variable [x] of the innermost block, and [^x] and [^^x] lie one and two
    blocks further out.  A law starts with one block: the arguments of its atom. *)
Notation "^ x" := (Var (1, x)) (at level 1, format "^ x").
Notation "^^ x" := (Var (2, x)) (at level 1, format "^^ x").

Definition all_needed (time : open_term) (ts : list open_term) : goal :=
  all_of (map (fun t => Yes Needs [time; t]) ts).

(** Rule [n] fires at [time], with the block [depth] as its values. *)
Definition firing (n : nat) (r : rule) (depth : nat) (time : open_term) : goal :=
  Both (all_of (map (fun '(x, s) => Yes (HasSort s) [Var (depth, x)])
                    (filter (fun '(_, s) => negb (within Any s)) (numbered 0 (sorts r)))))
       (Yes (Fires n) [time; Tuple (block depth (length (sorts r)))]).

(** What a step asks for and does.  Its values are the inner block, and its time is [^0]. *)
Definition fires_law (r : rule) : goal :=
  let placed p part :=
    all_of (map (fun '(c, t) => Yes p [^0; inner t; Moment c]) (numbered 0 part)) in
  let timed p part := all_of (map (fun t => Yes p [^0; inner t]) part) in
  all_of [
    Yes (HasSort Time) [^0];
    placed Draws (draws r);
    timed (Logged Actions true) (actions r);
    timed Needs (needs r);
    all_of (map (fun b => Yes Computes [inner (call b); inner (result b)]) (bindings r));
    all_of (map (fun p => Yes Raises (map inner [radix p; exponent p; raised p])) (raisings r));
    timed Reads (reads r);
    placed Consumes (consumes r)].

Definition halves_law : goal := all_needed #0 [#1; #2].

Definition needs_law : goal :=
  Choose 1 (Both (Yes (Logged Deductions false) [#0; ^1]) (Yes Earlier [#0; ^0])).

(** The attacker knows a message that is no power, or digs out one that is, and raises it. *)
Definition raised_law : goal :=
  let seed s how :=
    Choose 1 (all_of [Yes (HasSort s) [#0]; Yes how [^0; #0]; Yes Blinds [^0; #0; ^1]]) in
  Either (seed Plain Needs) (seed Power Dug).

(** [g], with the sort of the message [#1] put in front of each of its cases. *)
Fixpoint sorted_cases (s : sort) (g : goal) : goal :=
  match g with
  | Either g h => Either (sorted_cases s g) (sorted_cases s h)
  | _ => Both (Yes (HasSort s) [#1]) g
  end.

Section Laws.
  Variable P : protocol.

  (** One case for each entry of [part] in each rule. *)
  Definition over_rules (part : rule -> list pattern) (f : nat -> rule -> nat -> pattern -> goal) :=
    one_of (flat_map (fun '(n, r) => map (fun '(c, t) => f n r c t) (numbered 0 (part r)))
                     (numbered 0 (rules P))).

  (** Any number of cases for each equation.  [f] gets the note that the equation was used. *)
  Definition over_equations (f : equation -> goal -> list goal) : goal :=
    one_of (flat_map (fun '(k, e) => f e (Yes (Rewritten k) (block 0 (width e))))
                     (numbered 0 (equations P))).

  Definition action_law : goal :=
    over_rules actions (fun n r _ t => Case (length (sorts r)) #1 t (firing n r 0 ^0)).

  Definition premise_law (link : nat -> goal) : goal :=
    over_rules conclusions (fun n r c t =>
      Case (length (sorts r)) #1 t
        (Choose 1 (all_of [firing n r 1 #0; Yes Earlier [#0; ^^0]; link c]))).

  Definition consumes_law : goal := premise_law (fun c => Yes Feeds [#0; Moment c; ^^0; ^^2]).
  Definition reads_law : goal := premise_law (fun _ => Always).

  Definition built_law : goal :=
    one_of (map (fun '(f, arity) =>
                   Case arity #1 (App f (map Var (seq 0 arity))) (all_needed ^0 (block 0 arity)))
                ((1%positive, 2) :: public_functions P)).

  Definition output_law : goal :=
    over_rules outputs (fun n r _ t =>
      Choose 1 (Choose (length (sorts r))
        (all_of [firing n r 0 ^0; Yes Earlier [^0; ^^0]; Yes Opens [^0; ^^0; inner t; ^^1]]))).

  Definition result_law : goal :=
    over_equations (fun e note =>
      let arguments := match lhs e with App _ args => args | _ => [] end in
      let callable := match lhs e with App f _ => buildable P f | _ => true end in
      if callable &&& negb (shrinks e) then
        [Choose (width e) (all_of [note; all_needed ^0 (map inner arguments);
                                   Yes Opens [Moment 0; ^0; inner (rhs e); ^1]])]
      else []).

  Definition dug_law : goal := Either output_law result_law.

  Definition plain_law : goal :=
    one_of [Yes (HasSort (Only Public)) [#1]; Yes (HasSort (Only Guess)) [#1];
            output_law; built_law; result_law].

  Definition deduction_law : goal :=
    if diffie_hellman P then Either (sorted_cases Power raised_law) (sorted_cases Plain plain_law)
    else plain_law.

  Definition opens_law : goal :=
    let go_on t := Yes Opens [^0; ^1; t; ^3] in
    one_of [
      Yes Same [#2; #3];
      Case 2 #2 (Pair (Var 0) (Var 1)) (go_on #0);
      Case 2 #2 (Pair (Var 0) (Var 1)) (go_on #1);
      over_equations (fun e note =>
        map (fun o => Case (width e) #2 (sealed o)
                        (all_of [note; all_needed ^1 (map inner (keys o)); go_on (inner (rhs e))]))
            (openings P e));
      if diffie_hellman P then
        Both (Yes (HasSort Power) [#2])
             (Choose 1 (all_of [Yes (HasSort Plain) [#0]; Yes Blinds [^1; ^2; #0]; go_on #0]))
      else Never].

  Definition computes_law : goal :=
    Either
      (over_equations (fun e note =>
         [Case (width e) #0 (lhs e) (Both note (Yes Same [^1; inner (rhs e)]))]))
      (Both (Yes Same [#1; #0])
            (all_of (map (fun e => Every (width e) (No Same [^0; inner (lhs e)])) (equations P)))).

  (** What two atoms imply together.  The first one's arguments are the inner block. *)
  Definition combined_law (p p' : predicate) : goal :=
    let forces equal then_equal :=
      Either (No Same equal) (Yes Same then_equal) in
    match p, p' with
    | Fires n, Fires n' => if n =? n' then forces [#0; ^0] [#1; ^1] else No Same [#0; ^0]
    | Draws, Draws => forces [#1; ^1] [Pair #0 #2; Pair ^0 ^2]
    | Feeds, Feeds =>
        Both (forces [Pair #0 #1; Pair ^0 ^1] [Pair #2 #3; Pair ^2 ^3])
             (forces [Pair #2 #3; Pair ^2 ^3] [Pair #0 #1; Pair ^0 ^1])
    | Logged Deductions _, Logged Deductions _ =>
        Both (forces [#0; ^0] [#1; ^1]) (forces [#1; ^1] [#0; ^0])
    | Logged Deductions _, Fires _ => No Same [#0; ^0]
    | Opens, Logged Deductions _ => Either (No Same [#2; ^1]) (No Earlier [^0; #0])
    | _, _ => Always
    end.

  (** The [let]s build each law once for the whole search. *)
  Definition protocol_laws : laws :=
    let fires := map fires_law (rules P) in
    let action := action_law in
    let consumed := consumes_law in
    let read := reads_law in
    let deduction := deduction_law in
    let dug := dug_law in
    let opened := opens_law in
    let computed := computes_law in
    {| unfold_atom p args :=
         match p, args with
         | Fires n, [time; App _ values] => ([values; [time]], nth n fires Always)
         | (Needs | Logged Deductions _), [time; Pair a b] => ([[time; a; b]], halves_law)
         | Needs, _ => ([args], needs_law)
         | Logged Deductions _, _ => ([args], deduction)
         | Logged Actions _, _ => ([args], action)
         | Consumes, _ => ([args], consumed)
         | Reads, _ => ([args], read)
         | Dug, _ => ([args], dug)
         | Opens, _ => ([args], opened)
         | Computes, _ => ([args], computed)
         | _, _ => ([], Always)
         end;
       combine_atoms := combined_law |}.

  (** * Validity *)

  Variables (tr : trace) (source : place -> place).
  Hypotheses (Hrun : execution P tr) (Hsource : provenance tr source).
  Hypothesis Hpowers : buildable P 4%positive = false.
  Let w := {| protocol_in := P; trace_in := tr; source_in := source |}.

  Lemma fired i n r values :
    nth_error tr i = Some (Fire n r values) -> enabled P (firstn i tr) n r values.
  Proof. intro Hi. apply (step_allowed P _ _ _ Hrun Hi). Qed.

  Lemma all_needed_valid env time j ts :
    close env time = Moment j -> Forall (known_before tr j) (map (close env) ts) ->
    holds w env (all_needed time ts).
  Proof.
    rewrite Forall_map, Forall_forall. intros Htime Hts. apply holds_all. intros t Ht.
    simpl. rewrite Htime. constructor. now apply Hts.
  Qed.

  Lemma patterns_needed values env time j ps :
    close (values :: env) time = Moment j ->
    Forall (fun p => known_before tr j (fill values p)) ps ->
    holds w (values :: env) (all_needed time (map inner ps)).
  Proof.
    intros Htime Hps. apply (all_needed_valid _ _ j _ Htime). rewrite !Forall_map.
    revert Hps. apply Forall_impl. intro p. now rewrite close_inner.
  Qed.

  Lemma firing_valid env depth time i n r values :
    nth_error tr i = Some (Fire n r values) -> nth depth env [] = values ->
    close env time = Moment i -> holds w env (firing n r depth time).
  Proof.
    intros Hi Hdepth Htime. pose proof (well_sorted _ _ _ _ _ (fired _ _ _ _ Hi)) as Hsorts. split.
    - apply holds_all. intros [x s] [Hx%in_numbered _]%filter_In. simpl. constructor.
      rewrite Hdepth. clear - Hsorts Hx. revert x Hx.
      induction Hsorts; intros [|index]; simpl; auto; congruence.
    - cbn [holds map]. change (close env (Tuple ?ts)) with (Tuple (map (close env) ts)).
      rewrite Htime, (Forall2_same_length _ _ _ Hsorts), close_block by exact Hdepth.
      econstructor. exact Hi.
  Qed.

  Lemma over_rules_valid env part f i c m : stands tr part (i, c) m ->
    (forall n r values t, nth_error tr i = Some (Fire n r values) ->
       length values = length (sorts r) -> m = fill values t -> holds w env (f n r c t)) ->
    holds w env (over_rules part f).
  Proof.
    intros ([n r values|] & Hi & Hm) Hf; simpl in *; [|now destruct c].
    rewrite nth_error_map in Hm. destruct (nth_error (part r) c) as [t|] eqn:Ht; [|easy].
    injection Hm as <-. destruct (fired _ _ _ _ Hi) as [Hrule Hsorts%Forall2_same_length _ _ _ _].
    apply (holds_one _ _ (f n r c t)); [|eauto]. apply in_flat_map. exists (n, r).
    rewrite in_numbered, in_map_iff. split; [exact Hrule|]. exists (c, t). now rewrite in_numbered.
  Qed.

  Lemma over_equations_valid env f e : In e (equations P) ->
    (forall note, (forall env', holds w env' note) -> Exists (holds w env) (f e note)) ->
    holds w env (over_equations f).
  Proof.
    intros [k Hk%in_numbered]%In_nth_error Hf.
    destruct (proj1 (Exists_exists _ _) (Hf (Yes (Rewritten k) (block 0 (width e)))
                                            (fun _ => means_rewritten _ _ _))) as (g & Hin & Hg).
    apply (holds_one _ _ g); [|exact Hg]. apply in_flat_map. now exists (k, e).
  Qed.

  Lemma fires_valid i n r values :
    nth_error tr i = Some (Fire n r values) -> holds w [values; [Moment i]] (fires_law r).
  Proof.
    intro Hi. destruct (step_allowed P _ _ _ Hrun Hi) as [[_ _ _ Hneeds Hcalls Hraised] Hreads].
    rewrite Forall_forall in Hneeds, Hcalls, Hraised.
    assert (Hstands : forall part c t, In (c, t) (numbered 0 (part r)) ->
                                       stands tr part (i, c) (fill values t)).
    { intros part c t Ht%in_numbered. exists (Fire n r values). simpl. auto using map_nth_error. }
    repeat split; try apply holds_all; [now constructor|..].
    - intros [c t] Ht. simpl. rewrite close_inner. constructor. auto.
    - intros t Ht. simpl. rewrite close_inner. econstructor; [exact Hi | now apply in_map].
    - intros t Ht. simpl. rewrite close_inner. constructor. now apply knows_prefix, Hneeds.
    - intros b Hb. simpl. rewrite !close_inner. constructor. now apply Hcalls.
    - intros p Hp. simpl. rewrite !close_inner. constructor. now apply Hraised.
    - intros t Ht. simpl. rewrite close_inner.
      apply (in_map (fill values)), Hreads, stands_in in Ht as [[k c] [Hk Hc]%stands_prefix].
      econstructor; eassumption.
    - intros [c t] Ht. simpl. rewrite close_inner. constructor. auto.
  Qed.

  Lemma halves_valid j a b :
    known_before tr j a /\ known_before tr j b -> holds w [[Moment j; a; b]] halves_law.
  Proof. intros []. apply (all_needed_valid _ _ j); simpl; auto. Qed.

  Lemma needs_valid j m : known_before tr j m -> holds w [[Moment j; m]] needs_law.
  Proof.
    intros (k & Hk & Hm). exists [Moment k]. simpl. repeat split; econstructor; simpl; eauto.
    now left.
  Qed.

  Lemma action_valid i s m :
    nth_error tr i = Some s -> In m (filled actions s) -> holds w [[Moment i; m]] action_law.
  Proof.
    intros Hi [c Hc]%In_nth_error. apply (over_rules_valid _ _ _ i c m); [now exists s|].
    intros n r values t Hfire Hlength ->. exists values. eauto 6 using firing_valid.
  Qed.

  Lemma premise_valid link i k c m more : k < i -> stands tr conclusions (k, c) m ->
    (forall values, holds w [[Moment k]; values; Moment i :: m :: more] (link c)) ->
    holds w [Moment i :: m :: more] (premise_law link).
  Proof.
    intros Hk Hm Hlink. apply (over_rules_valid _ _ _ _ _ _ Hm).
    intros n r values t Hfire Hlength Ht. exists values. do 2 (split; [assumption|]).
    exists [Moment k]. split; [reflexivity|]. split; [eapply firing_valid; eauto|].
    repeat split; [now constructor | apply Hlink].
  Qed.

  Lemma built_valid j f args :
    In (f, length args) ((1%positive, 2) :: public_functions P) ->
    Forall (known_before tr j) args ->
    holds w [[Moment j; App f args]] built_law.
  Proof.
    intros Hf Hargs. apply (holds_some _ _ _ _ _ Hf). exists args. repeat split.
    - simpl. f_equal. rewrite <- (close_block [args] 0 args) at 1 by reflexivity.
      unfold block. now rewrite !map_map.
    - apply (all_needed_valid _ _ j); [reflexivity | now rewrite close_block].
  Qed.

  Lemma dug_valid j m : dug_out P tr j m -> holds w [[Moment j; m]] dug_law.
  Proof.
    intros (i & u & [c u' Hi Hu | e values f args -> He Hshrinks Hwidth Hlhs Hf Hargs] & Hopens).
    - left. apply (over_rules_valid _ _ _ _ _ _ Hu). intros n r values t Hfire Hlength ->.
      exists [Moment i]. split; [reflexivity|]. exists values. split; [assumption|].
      split; [eapply firing_valid; eauto|]. simpl. rewrite close_inner. now repeat constructor.
    - right. apply (over_equations_valid _ _ e He). intros note Hnote. rewrite Hshrinks.
      replace (match lhs e with App f _ => buildable P f | _ => true end) with true.
      + left. exists values. repeat split; auto.
        * apply (patterns_needed _ _ _ j); [reflexivity|]. destruct (lhs e); auto.
          injection Hlhs as _ <-. now rewrite Forall_map in Hargs.
        * simpl. rewrite close_inner. now constructor.
      + destruct (lhs e); auto. injection Hlhs as -> _. symmetry. eapply public_buildable, Hf.
  Qed.

  Lemma plain_valid j m : origin P tr j m ->
    (diffie_hellman P = true -> has_sort Power m = false) -> holds w [[Moment j; m]] plain_law.
  Proof.
    cbn [plain_law one_of fold_right holds].
    intros [n | n | a b Ha Hb | f args Hf Hargs | u [Hu | Hu]%dug_valid | u v Hdh Hv] Hplain;
      auto 6.
    - left. now constructor.
    - right. left. now constructor.
    - do 3 right. left. apply built_valid; simpl; auto.
    - do 3 right. left. apply built_valid; simpl; auto.
    - now rewrite Hplain in Hv.
  Qed.

  Lemma sorted_cases_valid s j m g :
    has_sort s m = true -> holds w [[j; m]] g -> holds w [[j; m]] (sorted_cases s g).
  Proof. intros Hm%(means_sort w). induction g; simpl; tauto. Qed.

  Lemma deduction_valid j m :
    nth_error tr j = Some (Deduce m) -> holds w [[Moment j; m]] deduction_law.
  Proof.
    intros Hm%(deduction_origin P _ Hrun Hpowers). unfold deduction_law.
    destruct (diffie_hellman P) eqn:Hdh; [|apply plain_valid; congruence].
    destruct (has_sort Power m) eqn:Hsort; [left | right]; apply sorted_cases_valid; auto.
    - destruct (power_origin _ _ Hpowers _ _ Hm Hsort) as (u & [[] | []] & Hu); [left | right];
        exists [u]; repeat split; now constructor.
    - now rewrite plain_or_power, Hsort.
    - now apply plain_valid.
  Qed.

  Lemma opens_valid i j u m : opens P tr i j u m -> holds w [[Moment i; Moment j; u; m]] opens_law.
  Proof.
    intros [m' _ | u' v m' _ [a b | a b | e o values He Ho Hwidth Hkeys | a b Hdh Ha Hb Hab]
                             Hrest].
    - left. constructor.
    - right. left. exists [a; b]. repeat split. now constructor.
    - do 2 right. left. exists [a; b]. repeat split. now constructor.
    - do 3 right. left. apply (over_equations_valid _ _ e He). intros note Hnote.
      apply Exists_map, Exists_exists. exists o. split; [exact Ho|]. exists values.
      repeat split; auto; [now apply (patterns_needed _ _ _ j)|].
      simpl. rewrite close_inner. now constructor.
    - do 4 right. left. rewrite Hdh. split; [|exists [b]; repeat split]; now constructor.
  Qed.

  Lemma computes_valid m m' : computes P m m' -> holds w [[m; m']] computes_law.
  Proof.
    intros [(e & He & values & Hwidth & -> & ->) | [Hstuck ->]]; [left | right].
    - apply (over_equations_valid _ _ e He). intros note Hnote. left. exists values.
      repeat split; auto. simpl. rewrite close_inner. constructor.
    - split; [constructor|]. apply holds_all. intros e He values Hwidth. simpl.
      rewrite close_inner, same_iff. intro Hm. apply (Hstuck e (fill values (rhs e)) He).
      now exists values.
  Qed.

  Lemma forces_valid a b c d :
    (a = b -> c = d) -> ~ means w Same [a; b] \/ means w Same [c; d].
  Proof.
    rewrite !same_iff, <- (same_message_true a b). destruct (same_message a b); auto.
  Qed.

  Lemma combined_valid p args p' args' :
    means w p args -> means w p' args' -> holds w [args; args'] (combined_law p p').
  Proof.
    assert (Hdeduce : forall s m, In m (logged Deductions s) -> s = Deduce m).
    { intros [|m'] m; [easy | now intros [-> | []]]. }
    destruct 1 as [| | |[] e i s m Hi Hm|i n r values Hi|i p m Hm| |k c i p m Hm Hk| |
        |i j u m Hm| | | | |];
      try easy;
      destruct 1 as [| | |[] e' i' s' m' Hi' Hm'|i' n' r' values' Hi'|i' p' m' Hm'|
                     |k' c' i' p' m' Hm' Hk'| | | | | | | |];
      try easy; try apply Hdeduce in Hm as ->; try apply Hdeduce in Hm' as ->; simpl in *.
    - split; apply forces_valid; [congruence|]. intros <-. f_equal. eapply deduced_once; eauto.
    - rewrite same_iff. congruence.
    - destruct (Nat.eqb_spec n n'); simpl; [apply forces_valid | rewrite same_iff]; congruence.
    - apply forces_valid. intros <-. now injection (drawn_once P _ _ _ _ Hrun Hm Hm') as -> ->.
    - split; apply forces_valid; [|congruence]. intros [= <- <-]. rewrite <- Hk' in Hk.
      now injection (source_injective _ _ Hsource _ _ _ _ Hm Hm' Hk) as -> ->.
    - rewrite same_iff, <- same_message_true. destruct (same_message u m') eqn:Hsame; auto.
      apply same_message_true in Hsame as <-. right. inversion 1; subst.
      assert (known_before tr i u) by now exists i'. now destruct Hm.
  Qed.

  Theorem protocol_laws_valid : valid w protocol_laws.
  Proof.
    split; [|exact combined_valid]. intros rho p args Hp.
    assert (Hpair : forall (A : Type) (Q : A -> Prop) (t : unknown) paired other,
      (forall a b, t = Pair a b -> Q (paired a b)) -> Q other ->
      Q match t with Pair a b => paired a b | _ => other end).
    { intros A Q [| | |[| |] [|a [|b []]]]; auto. }
    set (Q := fun c : closure positive => holds w (valued rho (fst c)) (snd c)).
    change (Q (unfold_atom protocol_laws p args)).
    remember (map (subst rho) args) as values eqn:Hargs.
    assert (Hplain : forall g, holds w [values] g -> Q ([args], g)) by now subst.
    destruct Hp as [| | |[] e i s m Hi Hm|i n r vs Hi| |i p m Hm| |i k c m Hk Hm|j m Hm
        |i j u m Hm|m m' Hm| |j m Hm| |];
      cbn [unfold_atom protocol_laws]; try exact I.
    - eapply Hplain, action_valid; eassumption.
    - destruct s; [easy|]. destruct Hm as [-> | []]. destruct args as [|time [|t []]]; try easy.
      apply Hpair; [|now apply Hplain, deduction_valid].
      intros a b ->. injection Hargs as Htime ->. red. cbn [fst snd valued map]. rewrite <- Htime.
      now apply halves_valid, (halves_first P).
    - destruct args as [|time [|[| | |f ts] []]]; try exact I. injection Hargs as Htime _ ->.
      red. cbn [fst snd valued map]. rewrite <- Htime.
      erewrite nth_error_nth; [eapply fires_valid, Hi|]. eapply map_nth_error, is_rule, fired, Hi.
    - destruct (source_earlier _ _ Hsource _ _ Hm) as [Hk Hc].
      destruct (source (i, p)) as [k c] eqn:Hfeeds. eapply Hplain, premise_valid; eauto.
      intro values. econstructor; eassumption.
    - eapply Hplain, premise_valid; eauto. easy.
    - destruct args as [|time [|t []]]; try easy. apply Hpair; [|now apply Hplain, needs_valid].
      intros a b ->. injection Hargs as Htime ->. red. cbn [fst snd valued map]. rewrite <- Htime.
      now apply halves_valid, (halves_known P).
    - now apply Hplain, opens_valid.
    - now apply Hplain, computes_valid.
    - now apply Hplain, dug_valid.
  Qed.
End Laws.
