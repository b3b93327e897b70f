(** A search through every path of some code, and the rules by which it [follows] a real run.

    A path has its symbols and facts about them. The real run gives each symbol a value when the
    search makes it, and picks the path whose facts those values satisfy. *)

From Tacit Require Export Code.Safety.Statements Code.Symbolic.Linear.

Record path := { unused : positive; facts : list linear }.

Inductive verdict := Accepted | Refused (reason : string).

(** It hands each of its results, with that result's path, to what comes next. *)
Definition search (A : Type) : Type := path -> (A -> path -> verdict) -> verdict.

Definition yield {A} (a : A) : search A := fun p next => next a p.
Definition refuse {A} (reason : string) : search A := fun _ _ => Refused reason.
Definition impossible {A} : search A := fun _ _ => Accepted.

Definition chain {A B} (first : search A) (rest : A -> search B) : search B :=
  fun p next => first p (fun a p => rest a p next).

Notation "x <~ first ;; rest" := (chain first (fun x => rest))
  (at level 61, first at next level, right associativity).
Notation "first ;;; rest" := (chain first (fun _ => rest)) (at level 61, right associativity).

Definition both {A} (one other : search A) : search A :=
  fun p next => match one p next with Accepted => other p next | refusal => refusal end.

Definition fresh : search linear :=
  fun p next => next (symbol (unused p)) {| unused := Pos.succ (unused p); facts := facts p |}.

(** Goes on with [a <= b], unless that cannot be. *)
Definition suppose (a b : linear) : search unit := fun p next =>
  match learn (minus b a) (facts p) with
  | Some more => next tt {| unused := unused p; facts := more |}
  | None => Accepted
  end.

Definition recollect : search (list linear) := fun p next => next (facts p) p.

(** Runs a search to its end, and then goes on from where that started. *)
Definition aside {A} (side : search A) : search unit := fun p next =>
  match side p (fun _ _ => Accepted) with Accepted => next tt p | refusal => refusal end.

Definition decided {A} (whole : search A) : verdict :=
  whole {| unused := 1; facts := [] |} (fun _ _ => Accepted).

Definition insist (reason : string) (holds : bool) : search unit :=
  if holds then yield tt else refuse reason.

Definition expect {A} (reason : string) (a : option A) : search A :=
  match a with Some a => yield a | None => refuse reason end.

Definition demand (reason : string) (a b : linear) : search unit :=
  known <~ recollect ;; insist reason (entailed known a b).

Notation condition := (valuation -> Prop).

Definition agree (p : path) (v w : valuation) : Prop :=
  forall x, (x < unused p)%positive -> v x = w x.

(** With these values for the path's symbols, whatever the values of later ones. *)
Definition settled (p : path) (v : valuation) (P : condition) : Prop :=
  forall w, agree p v w -> hold w (facts p) /\ P w.

(** If the search is accepted then the run has no fault, and one of the paths describes it. *)
Definition follows {A B} (P : condition) (m : search A) (r : run B) (Q : A -> B -> condition) :=
  forall p next v, m p next = Accepted -> settled p v P ->
    ensures (fun b => exists a q w, next a q = Accepted /\ settled q w (fun u => P u /\ Q a b u)) r.

(** A step of the search that has none in the run. *)
Notation finds P m Q := (follows P m (Done tt) (fun a _ => Q a)).

Lemma settled_here p v P : settled p v P -> P v.
Proof. intros all. now apply all. Qed.

Lemma settled_weaken p v (P Q : condition) :
  settled p v P -> (forall w, P w -> Q w) -> settled p v Q.
Proof. intros all weaker w [? ?]%all. auto. Qed.

Section Rules.
  Context {A B : Type} (P : condition).
  Implicit Types (Q : A -> B -> condition) (m : search A) (r : run B).

  Lemma follows_yield a b Q : (forall v, P v -> Q a b v) -> follows P (yield a) (Done b) Q.
  Proof. intros holds p next v accepted now. exists a, p, v. eauto using settled_weaken. Qed.

  Lemma follows_refuse reason r Q : follows P (refuse reason) r Q.
  Proof. discriminate. Qed.

  Lemma follows_fact (fact : Prop) m r Q :
    (forall v, P v -> fact) -> (fact -> follows P m r Q) -> follows P m r Q.
  Proof.
    intros holds rest p next v accepted now.
    exact (rest (holds v (settled_here _ _ _ now)) p next v accepted now).
  Qed.

  Lemma follows_weaken Q R m r :
    follows P m r Q -> (forall a b v, P v -> Q a b v -> R a b v : Prop) -> follows P m r R.
  Proof.
    intros strong weaker p next v accepted now. eapply ensures_weaken; [now eauto |].
    intros b (a & q & w & later & there). exists a, q, w. split; [assumption |].
    apply (settled_weaken _ _ _ _ there). intuition.
  Qed.

  Lemma follows_both one other r Q :
    follows P one r Q \/ follows P other r Q -> follows P (both one other) r Q.
  Proof.
    unfold both. intros either p next v. destruct (one p next) eqn:first; [| discriminate].
    destruct either; eauto.
  Qed.

  Lemma follows_leak e m r Q : follows P m r Q -> follows P m (Leak e r) Q.
  Proof. easy. Qed.

  Lemma follows_likewise m r r' Q :
    follows P m r Q -> (forall S, ensures S r -> ensures S r') -> follows P m r' Q.
  Proof. intros all alike p next v accepted now. eapply alike, all; eassumption. Qed.

  Lemma follows_result (S : B -> Prop) m r Q :
    ensures S r -> (forall b, S b -> follows P m (Done b) Q) -> follows P m r Q.
  Proof.
    intros start later p next v accepted now. apply (ensures_weaken _ _ _ start).
    intros b holds. exact (later b holds p next v accepted now).
  Qed.

  Lemma follows_ending m r Q b :
    follows P m r Q -> ending r = Done b -> finds P m (fun a => Q a b).
  Proof.
    intros all ended p next v accepted now.
    exact (ensures_ending _ _ _ (all p next v accepted now) ended).
  Qed.

  Lemma follows_done m b Q : finds P m (fun a => Q a b) -> follows P m (Done b) Q.
  Proof. easy. Qed.
End Rules.

Lemma follows_bind {A B C D} P (m : search A) (r : run B) Q (k : A -> search C) rest R :
  follows P m r Q -> (forall a b, follows (fun v => P v /\ Q a b v) (k a) (rest b : run D) R) ->
  follows P (chain m k) (bind r rest) R.
Proof.
  intros first later p next v accepted now.
  eapply ensures_bind; [exact (first _ _ _ accepted now) |].
  intros b (a & q & w & further & there). eapply ensures_weaken; [eapply later; eassumption |].
  intros d (c & q' & u & last & finally). exists c, q', u. split; [assumption |].
  apply (settled_weaken _ _ _ _ finally). tauto.
Qed.

Lemma follows_step {A C D} P (m : search A) Q (k : A -> search C) (r : run D) R :
  finds P m Q -> (forall a, follows (fun v => P v /\ Q a v) (k a) r R) -> follows P (chain m k) r R.
Proof. intros first later. now apply (follows_bind _ _ _ _ _ (fun _ => r) _ first). Qed.

(** The run has a last step of its own. *)
Lemma follows_map {A B C} P (m : search A) (r : run B) Q (f : B -> C) R :
  follows P m r Q -> (forall a b v, P v -> Q a b v -> R a (f b) v : Prop) ->
  follows P m (b <- r ;; Done (f b)) R.
Proof.
  intros strong weaker p next v accepted now.
  eapply ensures_bind; [exact (follows_weaken _ _ _ _ _ strong weaker _ _ _ accepted now) | easy].
Qed.

(** The search has a last step of its own. *)
Lemma follows_last {A B C} P (m : search A) (r : run B) Q (k : A -> search C) R :
  follows P m r Q -> (forall a b, follows (fun v => P v /\ Q a b v) (k a) (Done b) R) ->
  follows P (chain m k) r R.
Proof.
  intros first later p next v accepted now.
  pose proof (follows_bind _ _ _ _ _ Done _ first later p next v accepted now) as all.
  clear - all. induction r; cbn in *; auto.
Qed.

Lemma follows_insist {A B} P reason holds (m : search A) (r : run B) Q :
  (holds = true -> follows P m r Q) -> follows P (insist reason holds ;;; m) r Q.
Proof. destruct holds; [intros rest; now apply rest | discriminate]. Qed.

Lemma follows_expect {A B C} P reason (c : option C) (k : C -> search A) (r : run B) Q :
  (forall found, c = Some found -> follows P (k found) r Q) ->
  follows P (chain (expect reason c) k) r Q.
Proof. destruct c; [intros rest; now apply rest | discriminate]. Qed.

Lemma finds_fresh P z : finds P fresh (fun a v => eval v a = z).
Proof.
  intros p next v accepted now.
  eexists _, _, (fun x => if (x =? unused p)%positive then z else v x).
  split; [exact accepted |]. intros w later. unfold agree in later. cbn [unused facts] in *.
  destruct (now w) as [known holds]; [| repeat split; try assumption].
  - intros x older. rewrite <- later by lia. destruct (Pos.eqb_spec x (unused p)); [lia | easy].
  - unfold eval. cbn [symbol terms constant total]. rewrite <- later, Pos.eqb_refl; lia.
Qed.

Lemma finds_suppose (P : condition) a b :
  (forall v, P v -> eval v a <= eval v b) -> finds P (suppose a b) (fun _ _ => True).
Proof.
  unfold suppose. intros holds p next v accepted now.
  assert (learnt : forall w, agree p v w ->
                   exists more, learn (minus b a) (facts p) = Some more /\ hold w more).
  { intros w [known ?%holds]%now. apply learn_sound; [evaluate; lia | assumption]. }
  destruct (learnt v) as (more & found & _); [easy |]. rewrite found in *.
  eexists _, _, v. split; [exact accepted |]. intros w later.
  destruct (learnt w later) as (? & [= <-] & ?), (now w later). auto.
Qed.

Lemma finds_recollect P : finds P recollect (fun known v => hold v known).
Proof.
  intros p next v accepted now. exists (facts p), p, v. split; [assumption |]. intros w ?%now.
  tauto.
Qed.

Lemma finds_demand P reason a b : finds P (demand reason a b) (fun _ v => eval v a <= eval v b).
Proof.
  eapply follows_step; [apply finds_recollect |]. intros known.
  destruct (entailed known a b) eqn:shown; [| apply follows_refuse].
  apply follows_yield. intros v [_ all]. eauto using entailed_sound.
Qed.

(** What an accepted search shows of each run that it follows. *)
Definition vouches {A} (P : condition) (m : search A) : Prop :=
  forall B (r : run B) (S : B -> Prop), follows P m r (fun _ b _ => S b) -> ensures S r.

Lemma accepted_vouches {A} P (m : search A) p v :
  m p (fun _ _ => Accepted) = Accepted -> settled p v P -> vouches P m.
Proof.
  intros accepted now B r S all. eapply ensures_weaken; [eapply all; eassumption |].
  now intros b (a & q & w & _ & [_ ?]%settled_here).
Qed.

Lemma decided_vouches {A} (m : search A) : decided m = Accepted -> vouches (fun _ => True) m.
Proof.
  intros accepted. apply (accepted_vouches _ _ _ (fun _ => 0) accepted). repeat constructor.
Qed.

Lemma follows_aside {A B C} P (side : search C) (m : search A) (r : run B) Q :
  (vouches P side -> follows P m r Q) -> follows P (aside side ;;; m) r Q.
Proof.
  unfold chain, aside. intros rest p next v. destruct (side p _) eqn:accepted; [| discriminate].
  intros later now. eapply rest; eauto using accepted_vouches.
Qed.

Global Opaque follows.

(** Takes one valuation, with each thing that the steps so far say about it. *)
Ltac unpack := cbv beta in *; repeat match goal with all : _ /\ _ |- _ => destruct all end.
Ltac pointwise := intros; unpack.

(** A step of the search alone, or of the search and the run, by a lemma about it. *)
Tactic Notation "step" uconstr(rule) "as" simple_intropattern(a) :=
  eapply follows_step; [eapply rule; try solve [pointwise; eauto] | intros a].
Tactic Notation "pace" uconstr(rule) "as" simple_intropattern(a) simple_intropattern(b) :=
  eapply follows_bind; [eapply rule; try solve [pointwise; eauto] | intros a b].
(** Something about the run that follows from the steps so far. *)
Tactic Notation "note" constr(fact) "as" simple_intropattern(name) :=
  apply (follows_fact _ fact); [pointwise | intros name].
