(** What it means for an export to compute what a model says. Proves it of a linked function whose
    model agrees with that one. *)

From Tacit Require Export Code.Link.Statements.
From Tacit Require Import Code.Equal.Agreement.

(** With a 64-bit [size_t] and enough fuel, a call that ends leaves in its parameters what the model
    gives. The arguments hold numbers of their types. A cell never written counts as zero. *)
Definition computes (m : module) (e : export) (specified : nat -> model) : Prop :=
  forall given, exists enough, forall fuel final expected, (enough <= fuel)%nat ->
    let bits := widths (specified fuel) in
    typed bits (map read given) -> before (specified fuel) (map read given) expected ->
    ending (invoke leak 64 fuel m e given) = Done final ->
    expected (first_rows (length bits) final).

Definition follows (specified shipped : nat -> model) : Prop :=
  forall given, exists enough, forall fuel next, (enough <= fuel)%nat ->
    before (specified fuel) given next -> before (shipped fuel) given next.

Lemma computes_by_link m (models : nat -> list model) :
  (forall fuel, Forall2 implements (models fuel) (link leak 64 fuel (functions m))) ->
  forall e specified shipped, follows specified shipped ->
  (forall fuel, nth_error (models fuel) (number e) = Some (shipped fuel)) ->
  (forall fuel, widths (specified fuel) = widths (shipped fuel)) -> computes m e specified.
Proof.
  intros linked e specified shipped following found same given.
  destruct (following (map read given)) as [enough later]. exists enough.
  intros fuel final expected large. cbv zeta. rewrite same.
  intros small condition%(later _ _ large).
  pose proof (Forall2_nth_error _ _ _ _ _ (fun _ => Fault) (linked fuel) (found fuel)) as callee.
  unfold invoke, call. destruct (nth_error (link _ _ _ _) _) as [f |] eqn:listed; [| easy].
  erewrite nth_error_nth in callee by eassumption. intros ended.
  exact (proj2 (if_done_ending _ _ _ (callee _ _ small condition) ended)).
Qed.

(** Closes the cases in which the arguments do not have the shape that the model asks for. *)
Ltac misshapen :=
  lazymatch goal with
  | |- exists _, forall _ _, _ -> False -> _ => exists O; intros ? ? _ []
  | _ => idtac
  end.

Ltac follows_by agreement :=
  let x := fresh "x" in let y := fresh "y" in let related := fresh "related" in
  let enough := fresh "enough" in let stable := fresh "stable" in
  destruct agreement as (x & y & enough & related & stable);
  assert (x = y) as <- by (clear stable; unfold both in related;
                           repeat apply injective_projections; apply related);
  exists enough; intros ? ? [-> ->]%stable; exact (fun condition => condition).
