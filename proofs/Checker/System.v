(** Constraint systems.  [assume] adds a goal to a system, and [assume_sound] shows
    that a system that describes a trace still does when a true goal is added. *)

From Tacit Require Export Checker.Unify Checker.Goal.

Inductive claim :=
| Atom (p : predicate) (args : list unknown)
| Denial (p : predicate) (args : list unknown)
| Later (env : scope positive) (g : goal).  (* a disjunction or a universal *)

Record system := {
  next : positive;  (* no unknown from here on is in use *)
  bound : store;
  order : list (unknown * unknown);
  log : list (channel * unknown * unknown);
  claims : trie claim;
  serial : positive;
  news : list (positive * claim)  (* the claims that the strategy has not seen yet *)
}.

Definition empty : system :=
  {| next := 1; bound := Leaf; order := []; log := []; claims := Leaf; serial := 1; news := [] |}.

Definition with_next x '(Build_system _ st o l c s n) := Build_system x st o l c s n.
Definition with_bound '(Build_system x _ o l c s n) st := Build_system x st o l c s n.
Definition add_order e '(Build_system x st o l c s n) := Build_system x st (e :: o) l c s n.
Definition add_log e '(Build_system x st o l c s n) := Build_system x st o (e :: l) c s n.
Definition forget_news '(Build_system x st o l c s _) := Build_system x st o l c s [].
Definition add_claim new '(Build_system x st o l c s n) :=
  Build_system x st o l (set s new c) (Pos.succ s) ((s, new) :: n).

(** * What a system already shows *)

Definition edges (sys : system) : list (positive * positive) :=
  flat_map (fun '(a, b) => match walk (bound sys) a, walk (bound sys) b with
                           | Var x, Var y => [(x, y)]
                           | _, _ => []
                           end) (order sys).

Definition marked (x : positive) (seen : trie unit) : bool :=
  match get x seen with Some _ => true | None => false end.

(** One pass over the edges, marking what comes after [start]. *)
Fixpoint sweep (start : positive) (es : list (positive * positive)) (seen : trie unit) grew :=
  match es with
  | [] => (seen, grew)
  | (x, y) :: es =>
      if (Pos.eqb x start ||| marked x seen) &&& negb (marked y seen)
      then sweep start es (set y tt seen) true
      else sweep start es seen grew
  end.

Fixpoint reachable (fuel : nat) es (start target : positive) (seen : trie unit) : bool :=
  match fuel with
  | 0 => false
  | S fuel =>
      let '(seen, grew) := sweep start es seen false in
      marked target seen ||| (grew &&& reachable fuel es start target seen)
  end.

Definition precedes (sys : system) (a b : unknown) : bool :=
  match walk (bound sys) a, walk (bound sys) b with
  | Moment i, Moment j => i <? j
  | Var x, Var y => reachable max_depth (edges sys) x y Leaf
  | _, _ => false
  end.

Definition same_channel (c c' : channel) : bool :=
  match c, c' with Actions, Actions | Deductions, Deductions => true | _, _ => false end.

Definition fails {A} (result : option A) : bool := if result then false else true.

Definition shown_true (sys : system) (p : predicate) (args : list unknown) : bool :=
  let st := bound sys in
  match p, args with
  | Same, [t; u] => identical st t u
  | HasSort s, [t] => surely_sorted st s t
  | Earlier, [a; b] => precedes sys a b
  | Logged c _, [time; m] =>
      some (fun '(c', time', m') => same_channel c c' &&& identical st time time'
                                    &&& identical st m m') (log sys)
  | _, _ => false
  end.

Definition shown_false (sys : system) (p : predicate) (args : list unknown) : bool :=
  let st := bound sys in
  match p, args with
  | Same, [t; u] => fails (unify t u st)
  | HasSort s, [t] => fails (constrain s t st)
  | Earlier, [a; b] => identical st a b ||| precedes sys b a
  | _, _ => false
  end.

Fixpoint refuted (sys : system) (env : scope positive) (g : goal) : bool :=
  match g with
  | Never => true
  | Yes p args => shown_false sys p (map (close env) args)
  | No p args => shown_true sys p (map (close env) args)
  | Both g h => refuted sys env g ||| refuted sys env h
  | Either g h => refuted sys env g &&& refuted sys env h
  | Case _ subject shape _ => negb (resembles (bound sys) shape (close env subject))
  | Always | Choose _ _ | Every _ _ => false
  end.

(** * Adding to a system *)

Definition assert (p : predicate) (args : list unknown) (sys : system) : option system :=
  match p, args with
  | Same, [t; u] => option_map (with_bound sys) (unify t u (bound sys))
  | HasSort s, [t] => option_map (with_bound sys) (constrain s t (bound sys))
  | Earlier, [a; b] => Some (add_order (a, b) sys)
  | Logged c _, [time; m] =>
      option_map (with_bound (add_log (c, time, m) (add_claim (Atom p args) sys)))
                 (constrain Time time (bound sys))
  | _, _ => Some (add_claim (Atom p args) sys)
  end.

Fixpoint allocate (count : nat) (x : positive) : list unknown * positive :=
  match count with
  | 0 => ([], x)
  | S count => let '(xs, x') := allocate count (Pos.succ x) in (Var x :: xs, x')
  end.

Definition and_then {A B} (result : option A) (f : A -> option B) : option B :=
  match result with Some a => f a | None => None end.

Fixpoint assume (env : scope positive) (g : goal) (sys : system) : option system :=
  match g with
  | Always => Some sys
  | Never => None
  | Yes p args => assert p (map (close env) args) sys
  | No p args =>
      let args := map (close env) args in
      if shown_true sys p args then None else Some (add_claim (Denial p args) sys)
  | Both g h => and_then (assume env g sys) (assume env h)
  | Either g' h =>
      if refuted sys env g' then assume env h sys
      else if refuted sys env h then assume env g' sys
      else Some (add_claim (Later env g) sys)
  | Choose count g =>
      let '(xs, x) := allocate count (next sys) in assume (xs :: env) g (with_next x sys)
  | Every _ _ => Some (add_claim (Later env g) sys)
  | Case count subject shape g' =>
      if refuted sys env g then None else
      let '(xs, x) := allocate count (next sys) in
      and_then (assert Same [close env subject; fill xs shape] (with_next x sys))
               (assume (xs :: env) g')
  end.

(** * Soundness *)

Definition valued (rho : valuation) : scope positive -> scope Empty_set := map (map (subst rho)).

Lemma close_all rho env args :
  map (subst rho) (map (close env) args) = map (close (valued rho env)) args.
Proof. rewrite map_map. apply map_ext. intro t. apply subst_close. Qed.

Definition agree (x : positive) (rho rho' : valuation) : Prop :=
  forall y, (y < x)%positive -> rho' y = rho y.

(** Some values for the unknowns below [x] make [Q] true, whatever the others become. *)
Definition possible (x : positive) (Q : valuation -> Prop) : Prop :=
  exists rho, forall rho', agree x rho rho' -> Q rho'.

Lemma possible_mono x (Q Q' : valuation -> Prop) :
  possible x Q -> (forall rho, Q rho -> Q' rho) -> possible x Q'.
Proof. intros [rho H] Hmono. exists rho. auto. Qed.

Lemma possible_instance x Q : possible x Q -> exists rho, Q rho.
Proof. intros [rho H]. exists rho. now apply H. Qed.

Lemma allocate_possible values : forall x Q xs x',
  allocate (length values) x = (xs, x') -> possible x Q ->
  possible x' (fun rho => Q rho /\ map (subst rho) xs = values).
Proof.
  induction values as [|m values IH]; simpl; intros x Q xs x'.
  - intros [= <- <-] HQ. now apply (possible_mono _ _ _ HQ).
  - destruct (allocate _ _) as [ys y] eqn:Hrest. intros [= <- <-] [rho HQ].
    eapply possible_mono; [apply (IH _ (fun rho => Q rho /\ rho x = m) _ _ Hrest)|].
    + exists (fun z => if Pos.eqb z x then m else rho z). intros rho' Hagree. split.
      * apply HQ. intros z Hz. rewrite Hagree by now apply Pos.lt_lt_succ.
        destruct (Pos.eqb_spec z x) as [-> | _]; [now apply Pos.lt_irrefl in Hz | reflexivity].
      * now rewrite Hagree, Pos.eqb_refl by apply Pos.lt_succ_diag_r.
    + now intros rho' [[HQ' <-] <-].
Qed.

Lemma earlier_trans a b c : earlier a b -> earlier b c -> earlier a c.
Proof.
  intros (i & j & -> & -> & Hij) (j' & k & [= <-] & -> & Hjk). exists i, k.
  eauto using Nat.lt_trans.
Qed.

Lemma earlier_irrefl a : ~ earlier a a.
Proof. intros (i & j & -> & [= <-] & H). now apply Nat.lt_irrefl in H. Qed.

Section Soundness.
  Variable w : world.

  Definition true_claim (rho : valuation) (c : claim) : Prop :=
    match c with
    | Atom p args => means w p (map (subst rho) args)
    | Denial p args => ~ means w p (map (subst rho) args)
    | Later env g => holds w (valued rho env) g
    end.

  Record describes (rho : valuation) (sys : system) : Prop := {
    bound_true : fits rho (bound sys);
    order_true : forall a b, In (a, b) (order sys) -> earlier (subst rho a) (subst rho b);
    log_true : forall c time m explained, In (c, time, m) (log sys) ->
      means w (Logged c explained) [subst rho time; subst rho m];
    claims_true : entries (fun _ => true_claim rho) (claims sys)
  }.

  Lemma describes_empty rho : describes rho empty.
  Proof. split; try easy; apply entries_leaf. Qed.

  Section Pointwise.
    Variables (rho : valuation) (sys : system).
    Hypothesis Hsys : describes rho sys.
    Let Hst := bound_true _ _ Hsys.

    Lemma edges_true x y : In (x, y) (edges sys) -> earlier (rho x) (rho y).
    Proof.
      intros ([a b] & Hab%(order_true _ _ Hsys) & Hin)%in_flat_map.
      rewrite <- (walk_sound _ _ a Hst), <- (walk_sound _ _ b Hst) in Hab.
      destruct (walk _ a), (walk _ b); try easy. now destruct Hin as [[= <- <-] | []].
    Qed.

    Let after start : trie unit -> Prop := entries (fun y _ => earlier (rho start) (rho y)).

    Lemma marked_after start seen y :
      after start seen -> marked y seen = true -> earlier (rho start) (rho y).
    Proof. unfold marked. intro Hseen. destruct (get y seen) eqn:Hy; [eauto | easy]. Qed.

    Lemma sweep_sound start es : incl es (edges sys) ->
      forall seen grew, after start seen -> after start (fst (sweep start es seen grew)).
    Proof.
      induction es as [|[x y] es IH]; [easy|].
      intros [Hxy%edges_true Hes]%incl_cons_inv seen grew Hseen. simpl.
      destruct ((Pos.eqb x start ||| marked x seen) &&& _) eqn:Hstep; apply IH; auto.
      apply entries_set; [|exact Hseen].
      apply and_true in Hstep as [[->%Pos.eqb_eq | Hx]%or_true _];
        eauto using earlier_trans, marked_after.
    Qed.

    Lemma precedes_sound a b : precedes sys a b = true -> earlier (subst rho a) (subst rho b).
    Proof.
      rewrite <- (walk_sound _ _ a Hst), <- (walk_sound _ _ b Hst). unfold precedes.
      destruct (walk _ a) as [x| |i|], (walk _ b) as [y| |j|]; try easy;
        [|intros Hij%Nat.ltb_lt; now exists i, j].
      assert (Hseen : after x Leaf) by apply entries_leaf. revert Hseen. generalize (@Leaf unit).
      induction max_depth as [|fuel IH]; [easy|]. intros seen Hseen. simpl.
      apply (sweep_sound x _ (incl_refl _) _ false) in Hseen. destruct (sweep _ _ _ _).
      intros [Hy | [_ Hmore]%and_true]%or_true; eauto using marked_after.
    Qed.

    Lemma shown_true_sound p args :
      shown_true sys p args = true -> means w p (map (subst rho) args).
    Proof.
      destruct p as [|s| |c e| | | | | | | | | | | |], args as [|t [|u []]]; try easy; simpl.
      - rewrite same_iff. apply identical_sound, Hst.
      - rewrite sort_iff. apply surely_sorted_sound, Hst.
      - rewrite earlier_iff. apply precedes_sound.
      - intros ([[c' time] m] & Hin & [[Hc Htime]%and_true Hm]%and_true)%some_true.
        rewrite (identical_sound _ _ _ _ Hst Hm), (identical_sound _ _ _ _ Hst Htime).
        apply (log_true _ _ Hsys). now destruct c, c'.
    Qed.

    Lemma shown_false_sound p args :
      means w p (map (subst rho) args) -> shown_false sys p args = false.
    Proof.
      destruct p, args as [|t [|u []]]; try easy; simpl.
      - intros H%same_iff. now destruct (unify_sound _ _ _ _ Hst H) as (st & -> & _).
      - intros H%sort_iff. now destruct (constrain_sound _ _ _ _ Hst H) as (st & -> & _).
      - intros H%earlier_iff. apply not_true_is_false.
        intros [Heq%(identical_sound _ _ _ _ Hst) | Hlt%precedes_sound]%or_true;
          [rewrite Heq in H|];
          eapply earlier_irrefl; eauto using earlier_trans.
    Qed.

    Lemma refuted_sound env g : holds w (valued rho env) g -> refuted sys env g = false.
    Proof.
      induction g as [| | | |g IHg h IHh|g IHg h IHh| | |]; simpl; rewrite <- ?close_all; try easy.
      - apply shown_false_sound.
      - intro Hno. apply not_true_is_false. now intros H%shown_true_sound.
      - intros [->%IHg ->%IHh]. reflexivity.
      - intros [->%IHg | ->%IHh]; [reflexivity | now destruct (refuted _ _ g)].
      - intros (values & _ & Heq & _).
        rewrite (resembles_sound rho _ values); auto. now rewrite subst_close.
    Qed.

    Lemma add_claim_sound c : true_claim rho c -> describes rho (add_claim c sys).
    Proof. intro Hc. destruct Hsys, sys. split; auto. now apply entries_set. Qed.

    Lemma assert_sound p args : means w p (map (subst rho) args) ->
      exists sys', assert p args sys = Some sys' /\ next sys' = next sys /\ describes rho sys'.
    Proof.
      intro Hp. pose proof (add_claim_sound (Atom p args) Hp) as Hadded.
      pose proof Hst as Hfits. clear Hst after. destruct Hsys, sys.
      destruct p, args as [|t [|u []]]; try (eexists; now split); cbn [assert map] in *.
      - apply same_iff, (unify_sound _ _ _ _ Hfits) in Hp as (st & -> & Hst). now eexists.
      - apply sort_iff, (constrain_sound _ _ _ _ Hfits) in Hp as (st & -> & Hst). now eexists.
      - apply earlier_iff in Hp. eexists. repeat split; auto. intros a b [[= <- <-] | Hin]; auto.
      - destruct (constrain_sound rho Time t _ Hfits) as (st & -> & Hst); [now inversion Hp|].
        destruct Hadded. eexists. repeat split; auto.
        intros c' time m e [[= <- <- <-] | Hin]; auto. now rewrite logged_iff in *.
    Qed.
  End Pointwise.

  (** [F] carries what is known of the unknowns besides the system itself. *)
  Definition consistent (F : valuation -> Prop) (sys : system) : Prop :=
    possible (next sys) (fun rho => describes rho sys /\ F rho).

  Definition survives (F : valuation -> Prop) (result : option system) : Prop :=
    exists sys, result = Some sys /\ consistent F sys.

  Lemma assert_survives (F : valuation -> Prop) p args sys : consistent F sys ->
    (forall rho, F rho -> means w p (map (subst rho) args)) -> survives F (assert p args sys).
  Proof.
    intros Hsys Hp. destruct (possible_instance _ _ Hsys) as (rho & Hrho & HF).
    destruct (assert_sound rho sys Hrho p args (Hp _ HF)) as (sys' & Heq & Hnext & _).
    exists sys'. split; [exact Heq|]. red. rewrite Hnext.
    apply (possible_mono _ _ _ Hsys). intros rho' [Hrho' HF'].
    destruct (assert_sound rho' sys Hrho' p args (Hp _ HF')) as (sys'' & Heq' & _ & Hsys'').
    split; congruence.
  Qed.

  Lemma claim_survives (F : valuation -> Prop) c sys : consistent F sys ->
    (forall rho, F rho -> true_claim rho c) -> survives F (Some (add_claim c sys)).
  Proof.
    intros Hsys Hc. eexists. split; [reflexivity|]. red.
    replace (next (add_claim c sys)) with (next sys) by now destruct sys.
    apply (possible_mono _ _ _ Hsys). intros rho []. auto using add_claim_sound.
  Qed.

  Lemma allocate_consistent F sys values xs x :
    allocate (length values) (next sys) = (xs, x) -> consistent F sys ->
    consistent (fun rho => F rho /\ map (subst rho) xs = values) (with_next x sys).
  Proof.
    intros Hxs Hsys. destruct sys.
    apply (possible_mono _ _ _ (allocate_possible _ _ _ _ _ Hxs Hsys)).
    now intros rho [[[] HF] Hrho].
  Qed.

  Lemma survives_weaken (F G : valuation -> Prop) result :
    survives (fun rho => F rho /\ G rho) result -> survives F result.
  Proof.
    intros (sys & -> & Hsys). exists sys. split; [reflexivity|].
    apply (possible_mono _ _ _ Hsys). tauto.
  Qed.

  Theorem assume_sound g : forall env (F : valuation -> Prop) values sys,
    (forall rho, F rho -> valued rho env = values) -> holds w values g ->
    consistent F sys -> survives F (assume env g sys).
  Proof.
    induction g as [| |p args|p args|g IHg h IHh|g IHg h IHh|count g IH|count g _
        |count subject shape g IH];
      intros env F values sys Henv Hg Hsys;
      destruct (possible_instance _ _ Hsys) as (rho & Hrho & Hvalues%Henv);
      pose proof (refuted_sound rho sys Hrho env) as Hrefuted; rewrite Hvalues in Hrefuted;
      cbn [assume].
    - now exists sys.
    - easy.
    - apply assert_survives; [exact Hsys|]. intros rho' HF. now rewrite close_all, Henv.
    - cbv zeta. rewrite (Hrefuted _ Hg : shown_true _ _ _ = _).
      apply claim_survives; [exact Hsys|]. intros rho' HF. simpl. now rewrite close_all, Henv.
    - destruct Hg as [Hg Hh]. destruct (IHg env F values sys) as (sys' & -> & Hsys'); simpl; eauto.
    - destruct (refuted sys env g) eqn:Hleft; [|destruct (refuted sys env h) eqn:Hright].
      + destruct Hg as [Hg%Hrefuted | Hh]; [congruence | eauto].
      + destruct Hg as [Hg | Hh%Hrefuted]; [eauto | congruence].
      + apply claim_survives; [exact Hsys|]. intros rho' HF. red. now rewrite Henv.
    - destruct Hg as (block & <- & Hg). destruct (allocate _ _) as [xs x] eqn:Hxs.
      eapply survives_weaken, IH; [|exact Hg | apply (allocate_consistent _ _ _ _ _ Hxs Hsys)].
      now intros rho' [<-%Henv <-].
    - apply claim_survives; [exact Hsys|]. intros rho' HF. red. now rewrite Henv.
    - rewrite (Hrefuted _ Hg). destruct Hg as (block & <- & Heq & Hg).
      destruct (allocate _ _) as [xs x] eqn:Hxs. apply (allocate_consistent F _ _ _ _ Hxs) in Hsys.
      destruct (assert_survives _ Same [close env subject; fill xs shape] _ Hsys)
        as (sys' & -> & Hsys').
      + intros rho' [<-%Henv <-]. apply same_iff. now rewrite subst_close, subst_fill.
      + eapply survives_weaken, IH; [|exact Hg | exact Hsys']. now intros rho' [<-%Henv <-].
  Qed.
End Soundness.
