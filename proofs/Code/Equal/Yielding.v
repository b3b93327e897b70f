(** Defines [yields], which says what a shipped function gives once it has enough fuel. Proves a
    rule for each construct, and that two functions with one limit are equal in the end. *)

From Tacit Require Export Code.Equal.Agreement.

Definition ultimately (P : nat -> Prop) : Prop :=
  exists enough, forall fuel, (enough <= fuel)%nat -> P fuel.

Lemma ultimately_always (P : nat -> Prop) : (forall fuel, P fuel) -> ultimately P.
Proof. now exists O. Qed.

Lemma ultimately_both (P Q R : nat -> Prop) :
  ultimately P -> ultimately Q -> (forall fuel, P fuel -> Q fuel -> R fuel) -> ultimately R.
Proof.
  intros [enough first] [more second] follows. exists (enough + more)%nat. intros fuel large.
  apply follows; [apply first | apply second]; lia.
Qed.

Lemma ultimately_so (P Q : nat -> Prop) :
  ultimately P -> (forall fuel, P fuel -> Q fuel) -> ultimately Q.
Proof. intros [enough holds] follows. exists enough. auto. Qed.

Lemma ultimately_each n (P : Z -> nat -> Prop) : 0 <= n ->
  (forall i, 0 <= i < n -> ultimately (P i)) ->
  ultimately (fun fuel => forall i, 0 <= i < n -> P i fuel).
Proof.
  intros positive each. pattern n. apply count_up; [assumption | apply ultimately_always; lia |].
  intros i inside IH. apply (ultimately_both _ _ _ IH (each i inside)).
  intros fuel earlier last j below. destruct (Z.eq_dec j i) as [-> |]; [easy | apply earlier; lia].
Qed.

Definition yields {A} (a : nat -> A) (P : A -> Prop) : Prop :=
  exists x, P x /\ ultimately (fun fuel => a fuel = x).

Lemma yields_value {A} (x : A) (P : A -> Prop) : P x -> yields (fun _ => x) P.
Proof. exists x. auto using ultimately_always. Qed.

Lemma yields_let {A B} (a : nat -> A) (f : nat -> A -> B) (P : A -> Prop) (Q : B -> Prop) :
  yields a P -> (forall x, P x -> yields (fun fuel => f fuel x) Q) ->
  yields (fun fuel => f fuel (a fuel)) Q.
Proof.
  intros (x & holds & first) rest. destruct (rest x holds) as (y & result & second).
  exists y. split; [assumption |]. apply (ultimately_both _ _ _ first second). now intros fuel ->.
Qed.

Lemma yields_so {A} (a : nat -> A) (P Q : A -> Prop) :
  yields a P -> (forall x, P x -> Q x) -> yields a Q.
Proof. intros (x & holds & stable) follows. exists x. auto. Qed.

Lemma yields_loop {T} (P : Z -> T -> Prop) n (body : nat -> Z -> T -> T) state :
  0 <= n -> P 0 state ->
  (forall i s, 0 <= i < n -> P i s -> yields (fun fuel => body fuel i s) (P (i + 1))) ->
  yields (fun fuel => for_each 0 n (body fuel) state) (P n).
Proof.
  intros positive first step. pattern n.
  apply count_up; [assumption | now apply (yields_value state) |]. intros i inside IH.
  destruct (yields_let _ (fun fuel => body fuel i) _ _ IH (fun s => step i s inside))
    as (x & holds & stable).
  exists x. split; [assumption |]. apply (ultimately_so _ _ stable). intros fuel <-.
  with_strategy transparent [for_each] unfold for_each. now rewrite range_succ, fold_left_app.
Qed.

Lemma agree_yields {A B} (R : A -> B -> Prop) a y :
  agree R a (fun _ => y) -> yields a (fun x => R x y).
Proof.
  intros (x & y' & enough & related & stable). exists x. split.
  - now destruct (stable enough (le_n _)) as [_ ->].
  - exists enough. now intros fuel [-> _]%stable.
Qed.

Lemma agree_yields_equal {A} a (y : A) : agree eq a (fun _ => y) -> yields a (eq y).
Proof. intros same%agree_yields. now apply (yields_so _ _ _ same). Qed.

(** * Limits *)

Lemma limit_is_reached {A} (a : nat -> A) P :
  yields a P -> ultimately (fun fuel => forall y, yields a (eq y) -> a fuel = y).
Proof.
  intros (x & _ & enough & first). exists enough. intros fuel large y (y' & <- & more & second).
  rewrite <- (second (enough + more)%nat), !first by lia. reflexivity.
Qed.

(** So [b] can be given any large fuel of its own, while [a] is followed step by step. *)
Lemma same_limit {A} (a b : nat -> A) :
  ultimately (fun rounds => yields a (eq (b rounds))) -> ultimately (fun fuel => a fuel = b fuel).
Proof.
  intros limits. pose proof limits as [enough some].
  apply (ultimately_both _ _ _ (limit_is_reached a _ (some enough (le_n _))) limits). auto.
Qed.

(** * Tactics *)

(** Substitutes the leading [let]s that need no fuel: [constr] fails on a value that has it. *)
Ltac skip_values :=
  cbv beta iota;
  repeat lazymatch goal with
  | |- yields (fun fuel => let x := ?v in @?f fuel x) ?Q =>
      let v := constr:(v) in change (yields (fun fuel => f fuel v) Q); cbv beta iota
  end.

(** Leaves two goals: what the first call yields, and then the rest of the function. *)
Ltac first_call :=
  skip_values;
  lazymatch goal with
  | |- yields (fun fuel => let x := @?a fuel in @?f fuel x) ?Q => eapply (yields_let a f _ Q)
  | |- yields (fun fuel => let (x, y) := @?a fuel in @?f fuel x y) ?Q =>
      eapply (yields_let a (fun fuel pair => let (x, y) := pair in f fuel x y) _ Q)
  end; cbv beta.

(** Leaves the three premises of [yields_loop]. *)
Tactic Notation "loop" uconstr(invariant) :=
  lazymatch goal with
  | |- yields (fun fuel => for_each 0 ?n (@?body fuel) ?state) _ =>
      refine (yields_loop invariant n body state _ _ _); cbv beta
  end.

Ltac last_value := cbv beta iota zeta; apply yields_value.
