(** A trace is a list of equations, each of which names one lane. Defines computations that add to a
    trace, with rules to reason about them, and proves that an ordered trace has a solution. *)

From Tacit Require Export Code.Kernels.Symbols.

Inductive operation :=
| Sum | Difference | Product | RoundedProduct
| BitAnd | BitAndNot | BitOr | BitXor
| Up (places : Z) | Down (places : Z) | Rotate (places : Z).

(** On lanes of [c] bytes. The last three ignore [y]. *)
Definition perform (c : nat) (op : operation) (x y : Z) : Z :=
  match op with
  | Sum => x + y
  | Difference => x - y
  | Product => x * y
  | RoundedProduct => Z.shiftr (signed_bits 16 x * signed_bits 16 y + 16384) 15
  | BitAnd => Z.land x y
  | BitAndNot => Z.ldiff y x
  | BitOr => Z.lor x y
  | BitXor => Z.lxor x y
  | Up places => Z.shiftl x places
  | Down places => Z.shiftr x places
  | Rotate places => rotate_left (bits c) x places
  end.

Inductive operand := Constant (z : Z) | Name (x : Z).

(** A lane is gathered if a shuffle has put it together from parts of others. *)
Inductive formula := Gathered (v : symbol) | Applied (op : operation) (a b : operand).
Record equation := { target : Z; lane_bytes : nat; right_side : formula }.

Definition operand_value (c : nat) (unknown : Z -> Z) (a : operand) : Z :=
  match a with Constant z => low_bits (bits c) z | Name x => word c unknown x end.

Definition evaluate (c : nat) (unknown : Z -> Z) (f : formula) : Z :=
  match f with
  | Gathered v => denote unknown v
  | Applied op a b => perform c op (operand_value c unknown a) (operand_value c unknown b)
  end.

Definition satisfies (unknown : Z -> Z) (e : equation) : Prop :=
  unknown (target e) = evaluate (lane_bytes e) unknown (right_side e).

(** * Solutions *)

Definition mentioned (f : formula) : list Z :=
  let in_operand a := match a with Name x => [x] | Constant _ => [] end in
  match f with Gathered v => names v | Applied _ a b => in_operand a ++ in_operand b end.

(** The targets rise from [first], and each depends only on names below it. *)
Fixpoint ordered (first : Z) (equations : list equation) : bool :=
  match equations with
  | [] => true
  | e :: rest =>
      (first <=? target e) && forallb (fun x => x <? target e) (mentioned (right_side e)) &&
      ordered (target e + 1) rest
  end.

Lemma evaluate_ext c first second f :
  (forall x, In x (mentioned f) -> first x = second x) -> evaluate c first f = evaluate c second f.
Proof.
  destruct f as [v | op a b]; [apply denote_ext |]. intros same.
  destruct a, b; cbn [evaluate operand_value]; unfold word; now rewrite ?same by (cbn; auto).
Qed.

Lemma solvable equations : forall first input, ordered first equations = true ->
  exists unknown, (forall x, x < first -> unknown x = input x) /\
                  Forall (satisfies unknown) equations.
Proof.
  induction equations as [| e rest IH]; intros first input; [now exists input |].
  intros [[above%Z.leb_le earlier]%andb_prop later]%andb_prop. rewrite forallb_forall in earlier.
  destruct (IH _ (fun x => if x <? target e then input x
                           else evaluate (lane_bytes e) input (right_side e)) later)
    as (unknown & kept & solved).
  assert (below : forall x, x < target e -> unknown x = input x).
  { intros x less. rewrite kept by lia. now apply Z.ltb_lt in less as ->. }
  exists unknown. split; [intros; apply below; lia |]. constructor; [| assumption].
  unfold satisfies. rewrite kept, Z.ltb_irrefl by lia. apply evaluate_ext.
  intros x less%earlier%Z.ltb_lt. now rewrite below.
Qed.

(** * Tracing *)

Inductive verdict (A : Type) := Accepted (result : A) | Refused (reason : string).
Arguments Accepted {A}.
Arguments Refused {A}.

(** The state is the next name, and the equations so far with the latest first. *)
Definition tracing (A : Type) := Z * list equation -> verdict (A * (Z * list equation)).

Definition give {A} (a : A) : tracing A := fun t => Accepted (a, t).
Definition refuse {A} (reason : string) : tracing A := fun _ => Refused reason.
Definition chain {A B} (first : tracing A) (next : A -> tracing B) : tracing B :=
  fun t => match first t with Accepted (a, t) => next a t | Refused reason => Refused reason end.

Notation "x <~ first ;; rest" := (chain first (fun x => rest))
  (at level 61, first at next level, right associativity).

Definition insist (holds : bool) (reason : string) : tracing unit :=
  if holds then give tt else refuse reason.

Definition expect {A} (found : option A) (reason : string) : tracing A :=
  match found with Some a => give a | None => refuse reason end.

Fixpoint traverse {A B} (f : A -> tracing B) (all : list A) : tracing (list B) :=
  match all with
  | [] => give []
  | a :: rest => b <~ f a ;; others <~ traverse f rest ;; give (b :: others)
  end.

Definition emit (c : nat) (f : formula) : tracing Z := fun '(x, equations) =>
  Accepted (x, (x + 1, {| target := x; lane_bytes := c; right_side := f |} :: equations)).

Section Rules.
  Variable unknown : Z -> Z.

  (** If [unknown] solves the trace that is left, the result has the property. *)
  Definition yields {A} (m : tracing A) (P : A -> Prop) : Prop :=
    forall before a after, m before = Accepted (a, after) ->
      Forall (satisfies unknown) (snd after) -> Forall (satisfies unknown) (snd before) /\ P a.

  Lemma yields_give {A} (a : A) (P : A -> Prop) : P a -> yields (give a) P.
  Proof. now intros holds ? ? ? [= <- <-]. Qed.

  Lemma yields_refuse {A} reason (P : A -> Prop) : yields (refuse reason) P.
  Proof. discriminate. Qed.

  Lemma yields_weaken {A} m (P Q : A -> Prop) : yields m P -> (forall a, P a -> Q a) -> yields m Q.
  Proof. intros first weaker t a t' ran solved. destruct (first _ _ _ ran solved). auto. Qed.

  (** The first part's property holds only under a solution, so the second is proved without it. *)
  Lemma yields_chain {A B} m (next : A -> tracing B) P (Q : B -> Prop) :
    yields m P -> (forall a, yields (next a) (fun b => P a -> Q b)) -> yields (chain m next) Q.
  Proof.
    intros first second t b t'. unfold chain. destruct (m t) as [[a middle] |] eqn:ran; [| easy].
    intros went_on solved. destruct (second _ _ _ _ went_on solved) as [so_far implied].
    destruct (first _ _ _ ran so_far). auto.
  Qed.

  Lemma yields_insist {A} holds reason m (P : A -> Prop) :
    (holds = true -> yields m P) -> yields (_ <~ insist holds reason ;; m) P.
  Proof. destruct holds; [intros rest; now apply rest | discriminate]. Qed.

  Lemma yields_expect {A} found reason : yields (expect found reason) (fun a : A => found = Some a).
  Proof. destruct found; [now apply yields_give | apply yields_refuse]. Qed.

  Lemma yields_traverse {A B C} (f : A -> tracing B) (g : A -> C) (h : B -> C) all :
    (forall a, yields (f a) (fun b => h b = g a)) ->
    yields (traverse f all) (fun results => map h results = map g all).
  Proof.
    intros each. induction all as [| a rest IH]; [now apply yields_give |].
    apply (yields_chain _ _ _ _ (each a)). intros b. apply (yields_chain _ _ _ _ IH). intros others.
    apply yields_give. cbn [map]. congruence.
  Qed.

  Lemma yields_emit c f : yields (emit c f) (fun x => unknown x = evaluate c unknown f).
  Proof. intros [x equations] ? ? [= <- <-] solved. now inversion solved. Qed.
End Rules.
