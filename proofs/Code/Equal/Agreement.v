(** Defines [agree], in which shipped functions are compared with the specification.
    Proves a rule for each construct of the extracted functions. *)

From Tacit Require Export Code.Spec.Arrays.

(** With enough fuel, neither value depends on the fuel any more, and the two are related. *)
Definition agree {A B} (R : A -> B -> Prop) (a : nat -> A) (b : nat -> B) : Prop :=
  exists x y enough, R x y /\ forall fuel, (enough <= fuel)%nat -> a fuel = x /\ b fuel = y.

Definition both {A B A' B'} (R : A -> A' -> Prop) (S : B -> B' -> Prop) p p' : Prop :=
  R (fst p) (fst p') /\ S (snd p) (snd p').

Lemma agree_value {A B} (R : A -> B -> Prop) x y : R x y -> agree R (fun _ => x) (fun _ => y).
Proof. now exists x, y, O. Qed.

Lemma agree_let {A B C D} (R : A -> B -> Prop) (S : C -> D -> Prop) a b f g :
  agree R a b -> (forall x y, R x y -> agree S (fun n => f n x) (fun n => g n y)) ->
  agree S (fun n => f n (a n)) (fun n => g n (b n)).
Proof.
  intros (x & y & enough & related & stable) rest.
  destruct (rest x y related) as (u & v & more & result & later).
  exists u, v, (enough + more)%nat. split; [assumption |]. intros fuel large.
  destruct (stable fuel) as [-> ->]; [| apply later]; lia.
Qed.

Lemma agree_let_pair {A B A' B' C D} (R : A * B -> A' * B' -> Prop) (S : C -> D -> Prop) a b f g :
  agree R a b ->
  (forall x y x' y', R (x, y) (x', y') -> agree S (fun n => f n x y) (fun n => g n x' y')) ->
  agree S (fun n => let (x, y) := a n in f n x y) (fun n => let (x, y) := b n in g n x y).
Proof.
  intros first rest. apply (agree_let R S a b
    (fun n p => let (x, y) := p in f n x y) (fun n p => let (x, y) := p in g n x y) first).
  intros [x y] [x' y']. apply rest.
Qed.

Lemma agree_let_value {A C D} (S : C -> D -> Prop) (a b : A) f g :
  a = b -> (forall x, x = a -> agree S (fun n => f n x) (fun n => g n x)) ->
  agree S (fun n => f n a) (fun n => g n b).
Proof. intros <- rest. now apply rest. Qed.

Lemma agree_if {A B} (R : A -> B -> Prop) (c c' : bool) yes no yes' no' :
  c = c' -> agree R yes yes' -> agree R no no' ->
  agree R (fun n => if c then yes n else no n) (fun n => if c' then yes' n else no' n).
Proof. intros <-. now destruct c. Qed.

(** Two loops in step, each round of which uses up some of [left]. *)
Lemma agree_while {T} (P : T -> Prop) (left : T -> Z) test body body' state :
  P state ->
  (forall s, P s -> test s = true ->
     agree (fun t t' => t = t' /\ P t /\ 0 <= left t < left s)
       (fun n => body n s) (fun n => body' n s)) ->
  agree eq (fun n => while n test (body n) state) (fun n => while n test (body' n) state).
Proof.
  intros first step.
  enough (exists x enough, forall n rounds, (enough <= n)%nat -> (enough <= rounds)%nat ->
    while rounds test (body n) state = x /\ while rounds test (body' n) state = x)
    as (x & large & stable) by (exists x, x, large; auto).
  revert first. induction state as [s IH] using (induction_ltof1 _ (fun s => Z.to_nat (left s))).
  intros holds. Local Transparent while. destruct (test s) eqn:goes_on.
  - destruct (step s holds goes_on) as (t & t' & large & (<- & next & less) & stable).
    destruct (IH t) as (x & more & later); [unfold ltof; lia | assumption |].
    exists x, (S (large + more)). intros n [| rounds] ? ?; [lia |]. cbn. rewrite goes_on.
    destruct (stable n) as [-> ->]; [| apply later]; lia.
  - exists s, O. intros n [| rounds] _ _; cbn; now rewrite ?goes_on.
Qed.

(** One loop, each round of which uses up some of [left]. *)
Lemma while_total {T} (P : T -> Prop) (left : T -> Z) test body state :
  P state -> (forall s, P s -> test s = true -> P (body s) /\ 0 <= left (body s) < left s) ->
  exists last enough, P last /\ test last = false /\
    forall fuel, (enough <= fuel)%nat -> while fuel test body state = last.
Proof.
  intros first step. revert first.
  induction state as [s IH] using (induction_ltof1 _ (fun s => Z.to_nat (left s))).
  intros holds. destruct (test s) eqn:goes_on.
  - destruct (step s holds goes_on) as [next less].
    destruct (IH (body s)) as (x & more & final & ended & later); [unfold ltof; lia | easy |].
    exists x, (S more). repeat split; [assumption .. |]. intros [| fuel] ?; [lia |].
    cbn. rewrite goes_on. apply later. lia.
  - exists s, O. repeat split; [assumption .. |]. intros [| fuel] _; cbn; now rewrite ?goes_on.
Qed.
