(** Defines [lockstep], a tactic that proves [agree] for two functions of the same shape. It unfolds
    each call for which the hint database [agree] has no lemma. *)

From Tacit Require Export Code.Equal.Agreement.

Create HintDb agree discriminated.
#[export] Hint Constants Opaque : agree.

(** How values of a shipped type are related to those of the specification's, if not by [eq]. *)
Class Corresponds (A B : Type) := corresponds : A -> B -> Prop.

Ltac relation_between A B :=
  match constr:((A, B)) with
  | (prod ?A1 ?A2, prod ?B1 ?B2) =>
      let R1 := relation_between A1 B1 in let R2 := relation_between A2 B2 in constr:(both R1 R2)
  | (?A, ?A) => constr:(@eq A)
  | _ => let R := constr:(_ : Corresponds A B) in eval red in R
  end.

Ltac head term := lazymatch term with ?f _ => head f | _ => term end.

Ltac related :=
  lazymatch goal with
  | |- both _ _ _ _ => split; cbn [fst snd]; related
  | _ => solve [auto 2 with agree nocore | reflexivity]
  end.

Ltac relation_of a b :=
  lazymatch type of a with _ -> ?A => lazymatch type of b with _ -> ?B =>
    relation_between A B
  end end.

Ltac take_apart :=
  repeat match goal with
  | pairs : both ?R ?S (?x, ?y) (?x', ?y') |- _ =>
      change (R x x' /\ S y y') in pairs; destruct pairs
  | pairs : both _ _ ?x ?y |- _ => destruct x, y
  | equal : ?x = ?y |- _ => is_var x; is_var y; subst y
  end;
  cbv beta iota.

Ltac lockstep_once :=
  match goal with
  | |- agree _ _ _ => solve [auto 2 with agree nocore]
  | |- agree _ (fun _ => ?a) (fun _ => ?b) => solve [apply agree_value; related]
  | |- agree _ (fun n => let x := ?a in @?f n x) (fun m => let y := ?b in @?g m y) =>
      let A := type of a in let B := type of b in unify A B;
      refine (agree_let_value _ a b f g _ _); [related | intros ? ?; cbv beta]
  | |- agree _ (fun n => let x := @?a n in @?f n x) (fun m => let y := @?b m in @?g m y) =>
      let R := relation_of a b in
      refine (agree_let R _ a b f g _ _); [| intros ? ? ?; take_apart]
  | |- agree _ (fun n => let (x, y) := @?a n in @?f n x y)
               (fun m => let (u, v) := @?b m in @?g m u v) =>
      let R := relation_of a b in
      refine (agree_let_pair R _ a b f g _ _); [| intros ? ? ? ? ?; take_apart]
  | |- agree _ (fun n => if ?c then @?a n else @?b n) (fun m => if ?d then @?f m else @?g m) =>
      refine (agree_if _ c d a b f g _ _ _); [related | |]
  | |- agree _ ?a ?b =>
      let a := eval cbv beta in (a O) in let b := eval cbv beta in (b O) in
      let f := head a in let g := head b in progress cbv beta delta [f g]
  end.

Ltac lockstep := intros; subst; repeat lockstep_once.
