(** Proves that an export [computes] a model, if its function is linked to one that agrees with
    it. *)

From Tacit Require Export Code.Link.Statements.
From Tacit Require Import Code.Equal.Agreement.

Definition follows (specified shipped : model) : Prop :=
  forall arguments, typed (kinds specified) arguments ->
  exists enough, forall fuel next, (enough <= fuel)%nat ->
    before specified fuel arguments next -> before shipped fuel arguments next.

Lemma computes_by_link m models : is_linked m models ->
  forall e specified shipped, follows specified shipped ->
  nth_error models (number e) = Some shipped -> kinds specified = kinds shipped ->
  computes m e specified.
Proof.
  intros linked e specified shipped following found same arguments valid.
  destruct (following _ valid) as [enough later]. exists enough. rewrite same in *.
  intros size_bits fuel given final expected built large stored condition%(later _ _ large).
  exact (if_done_ending _ _ _
           (call_implements _ _ _ _ _ (linked _ fuel built) found _ _ _ valid stored condition)).
Qed.

(** Closes the cases in which the arguments do not have the shape that the model asks for. *)
Ltac misshapen :=
  cbv beta iota;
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
