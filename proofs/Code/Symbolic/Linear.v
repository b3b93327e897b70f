(** Linear forms over symbols, and a prover for inequalities between them: [entailed_sound].

    The prover is Fourier-Motzkin elimination, one fact at a time. A new fact is combined with those
    that bound its newest symbol from the other side. *)

From Tacit Require Export Code.Safety.Ranges.

Notation valuation := (positive -> Z).

(** Symbols with their coefficients, newest first. Only the prover's strength needs that order. *)
Record linear := { terms : list (positive * Z); constant : Z }.

Fixpoint total (v : valuation) (ts : list (positive * Z)) : Z :=
  match ts with [] => 0 | (x, c) :: rest => c * v x + total v rest end.

Definition eval (v : valuation) (a : linear) : Z := total v (terms a) + constant a.

Fixpoint add_terms (a : list (positive * Z)) : list (positive * Z) -> list (positive * Z) :=
  match a with
  | [] => fun b => b
  | (x, c) :: older =>
      fix onto b :=
        match b with
        | [] => a
        | (y, d) :: rest =>
            match (x ?= y)%positive with
            | Gt => (x, c) :: add_terms older b
            | Lt => (y, d) :: onto rest
            | Eq => if c + d =? 0 then add_terms older rest else (x, c + d) :: add_terms older rest
            end
        end
  end.

Definition fixed (z : Z) : linear := {| terms := []; constant := z |}.
Definition symbol (x : positive) : linear := {| terms := [(x, 1)]; constant := 0 |}.

Definition plus (a b : linear) : linear :=
  {| terms := add_terms (terms a) (terms b); constant := constant a + constant b |}.

Definition times (k : Z) (a : linear) : linear :=
  if k =? 0 then fixed 0
  else {| terms := map (fun t => (fst t, k * snd t)) (terms a); constant := k * constant a |}.

Definition minus (a b : linear) : linear := plus a (times (-1) b).
Definition after (a : linear) : linear := plus a (fixed 1).

Definition as_number (a : linear) : option Z := if terms a then Some (constant a) else None.
Definition same (a b : linear) : bool :=
  match as_number (minus a b) with Some 0 => true | _ => false end.

Lemma total_add v a b : total v (add_terms a b) = total v a + total v b.
Proof.
  revert b. induction a as [| [x c] a older]; [reflexivity |].
  induction b as [| [y d] b rest]; [cbn; ring |]. cbn [add_terms] in *.
  destruct (Pos.compare_spec x y) as [-> | _ | _]; [destruct (Z.eqb_spec (c + d) 0) | |];
    cbn [total] in *; rewrite ?older, ?rest; cbn [total]; nia.
Qed.

Lemma eval_fixed v z : eval v (fixed z) = z.
Proof. reflexivity. Qed.

Lemma eval_plus v a b : eval v (plus a b) = eval v a + eval v b.
Proof. unfold eval. cbn. rewrite total_add. ring. Qed.

Lemma eval_times v k a : eval v (times k a) = k * eval v a.
Proof.
  unfold times, eval. destruct (Z.eqb_spec k 0) as [-> | _]; [reflexivity | cbn].
  induction (terms a) as [| [x c] ts IH]; cbn; lia.
Qed.

Lemma eval_minus v a b : eval v (minus a b) = eval v a - eval v b.
Proof. unfold minus. rewrite eval_plus, eval_times. ring. Qed.

Lemma eval_after v a : eval v (after a) = eval v a + 1.
Proof. apply eval_plus. Qed.

Ltac evaluate :=
  repeat first [ rewrite eval_minus in * | rewrite eval_after in * | rewrite eval_plus in *
               | rewrite eval_times in * | rewrite eval_fixed in * ].

Lemma as_number_sound a z : as_number a = Some z -> a = fixed z.
Proof. now destruct a as [[|] c]; intros [= <-]. Qed.

Lemma same_sound v a b : same a b = true -> eval v a = eval v b.
Proof.
  unfold same. destruct (as_number _) as [[| |] |] eqn:zero; try discriminate. intros _.
  apply as_number_sound, (f_equal (eval v)) in zero. evaluate. lia.
Qed.

(** [a / d] rounded down, if [d] divides each coefficient. *)
Definition divided (d : Z) (a : linear) : option linear :=
  provided (0 <? d) && forallb (fun t => snd t mod d =? 0) (terms a),
  Some {| terms := map (fun t => (fst t, snd t / d)) (terms a); constant := constant a / d |}.

Lemma divided_sound v d a q :
  divided d a = Some q -> 0 < d /\ eval v a = d * eval v q + constant a mod d.
Proof.
  unfold divided. destruct (_ && _) eqn:exact; intros [= <-].
  apply andb_prop in exact as [positive%Z.ltb_lt all]. split; [assumption |]. unfold eval. cbn.
  rewrite (Z.div_mod (constant a) d) at 1 by lia.
  induction (terms a) as [| [x c] ts IH]; cbn in *; [ring |].
  apply andb_prop in all as [here%Z.eqb_eq rest%IH]. apply Z.div_exact in here; [| lia].
  rewrite here at 1. lia.
Qed.

(** A fact is a form that is not negative. *)
Definition hold (v : valuation) : list linear -> Prop := Forall (fun f => 0 <= eval v f).

Fixpoint same_terms (a b : list (positive * Z)) : bool :=
  match a, b with
  | (x, c) :: a, (y, d) :: b =>
      if (x =? y)%positive then if c =? d then same_terms a b else false else false
  | [], [] => true
  | _, _ => false
  end.

Definition subsumed (f g : linear) : bool :=
  if same_terms (terms f) (terms g) then constant g <=? constant f else false.

(** The least value of some terms, by the facts that bound one symbol each. The newest is best. *)
Fixpoint least_total (facts : list linear) (ts : list (positive * Z)) : option Z :=
  match ts with
  | [] => Some 0
  | (x, c) :: rest =>
      bound <-? List.find (fun f => same_terms (terms f) [(x, Z.sgn c)]) facts ;;
      others <-? least_total facts rest ;; Some (others - Z.abs c * constant bound)
  end.

(** To drop a fact is always sound. To keep these would make the list grow exponentially. *)
Definition redundant (f : linear) (facts : list linear) : bool :=
  if match least_total facts (terms f) with Some z => 0 <=? z + constant f | None => false end
  then true else existsb (subsumed f) facts.

(** What follows from two facts without their newest symbol. *)
Definition eliminate (f g : linear) : option linear :=
  match terms f, terms g with
  | (x, c) :: _, (y, d) :: _ =>
      provided (x =? y)%positive, provided c * d <? 0,
      Some (plus (times (Z.abs d) f) (times (Z.abs c) g))
  | _, _ => None
  end.

(** Symbols are whole numbers, so [2 x >= 1] is [x >= 1]. *)
Definition tightened (f : linear) : linear :=
  let d := fold_right (fun t => Z.gcd (snd t)) 0 (terms f) in
  if d =? 1 then f else match divided d f with Some q => q | None => f end.

Lemma tightened_sound v f : 0 <= eval v f -> 0 <= eval v (tightened f).
Proof.
  unfold tightened. generalize (fold_right (fun t => Z.gcd (snd t)) 0 (terms f)). intros d natural.
  destruct (d =? 1); [assumption |]. destruct (divided d f) eqn:exact; [| assumption].
  apply (divided_sound v) in exact as [positive sum].
  pose proof (Z.mod_pos_bound (constant f) d). nia.
Qed.

(** [None] is a contradiction. *)
Fixpoint saturate (depth : nat) (f : linear) (facts : list linear) : option (list linear) :=
  match depth, as_number f with
  | O, _ => Some facts
  | _, Some z => provided 0 <=? z, Some facts
  | S depth, None =>
      let combine g so_far :=
        match eliminate f g with
        | Some h => more <-? so_far ;; saturate depth (tightened h) more
        | None => so_far
        end
      in if redundant f facts then Some facts
         else fold_right combine (Some (f :: facts)) facts
  end.

Definition learn (f : linear) : list linear -> option (list linear) := saturate 100 (tightened f).

Lemma eliminate_sound v f g h :
  eliminate f g = Some h -> 0 <= eval v f -> 0 <= eval v g -> 0 <= eval v h.
Proof.
  unfold eliminate. destruct (terms f) as [| [x c] ?], (terms g) as [| [y d] ?]; intros; succeeded.
  evaluate. apply Z.add_nonneg_nonneg; apply Z.mul_nonneg_nonneg; auto using Z.abs_nonneg.
Qed.

Lemma learn_sound v f facts :
  0 <= eval v f -> hold v facts -> exists more, learn f facts = Some more /\ hold v more.
Proof.
  unfold learn. intros new%tightened_sound. revert facts new. generalize (tightened f). clear f.
  generalize 100%nat as depth.
  induction depth as [| depth IH]; intros f facts new old; cbn [saturate]; [now eauto |].
  destruct (as_number f) as [z |] eqn:number.
  - apply as_number_sound in number as ->. evaluate. replace (0 <=? z) with true by lia. eauto.
  - destruct (redundant _ _); [now eauto |].
    assert (start : hold v (f :: facts)) by now constructor.
    revert start. generalize (f :: facts). intros first start.
    induction old as [| g rest here _ (more & so_far & all)]; cbn [fold_right]; [now eauto |].
    rewrite so_far. destruct (eliminate f g) eqn:step; eauto using eliminate_sound, tightened_sound.
Qed.

(** The facts show that [a <= b]. *)
Definition entailed (facts : list linear) (a b : linear) : bool :=
  let denial := minus a (after b) in
  match as_number denial with
  | Some z => z <? 0
  | None => if learn denial facts then false else true
  end.

Lemma entailed_sound v facts a b :
  entailed facts a b = true -> hold v facts -> eval v a <= eval v b.
Proof.
  unfold entailed. intros shown all. destruct (as_number _) eqn:number.
  - apply as_number_sound, (f_equal (eval v)) in number. evaluate. lia.
  - apply Z.nlt_ge. intros denial.
    destruct (learn_sound v (minus a (after b)) facts) as (more & learnt & _);
      [evaluate; lia | assumption | now rewrite learnt in shown].
Qed.

(** A test passes with one more fact, unless that fact cannot be. *)
Definition assuming (f : linear) (test : list linear -> bool) (facts : list linear) : bool :=
  match learn f facts with Some more => test more | None => true end.

Lemma assuming_sound v f test facts :
  assuming f test facts = true -> hold v facts -> 0 <= eval v f ->
  exists more, test more = true /\ hold v more.
Proof.
  unfold assuming. intros passed old new.
  destruct (learn_sound v f facts new old) as (more & learnt & all). rewrite learnt in passed.
  eauto.
Qed.

Global Opaque learn.
