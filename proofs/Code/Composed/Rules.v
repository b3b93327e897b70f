(** Proves what a call of a linked export leaves behind, from what its model gives, and that claims
    which are upheld cover a module. *)

From Tacit Require Export Code.Exports.Calls Code.Link.Following Code.Equal.Yielding.

Lemma ends_by_link m models e shipped arguments (after : nat -> store -> Prop) :
  is_linked m models -> nth_error models (number e) = Some shipped ->
  typed (kinds shipped) arguments ->
  ultimately (fun fuel => before shipped fuel arguments (fun results =>
    forall final, typed (kinds shipped) results -> stores final results -> after fuel final)) ->
  ends_with m e arguments after.
Proof.
  intros linked found valid [enough later]. exists enough.
  intros size_bits fuel given final built large stored ended.
  pose proof (call_implements _ _ _ _ _ (linked _ fuel built) found) as callee.
  destruct (if_done_ending _ _ _ (callee _ _ _ valid stored (later _ large)) ended)
    as (results & fitting & left & holds).
  now apply holds.
Qed.

(** Leaves two goals: that the arguments have their types, and what the export's Gallina gives. *)
Ltac by_link linked :=
  lazymatch type of linked with is_linked _ ?models =>
  lazymatch goal with |- ends_with _ ?e _ _ =>
    let n := eval vm_compute in (number e) in
    let all := eval red in models in
    lazymatch eval cbv beta iota delta [nth_error] in (nth_error all n) with Some ?shipped =>
      apply (ends_by_link _ _ _ shipped _ _ linked); [reflexivity | ..];
      cbv beta iota delta [shipped kinds before]
    end
  end end.

Lemma stores_first count s data : stores s data -> stores s (firstn count data).
Proof.
  intros stored x d found. apply stored. rewrite <- (firstn_skipn count data).
  rewrite nth_error_app1; [assumption |]. apply nth_error_Some. congruence.
Qed.

Ltac first_of stored :=
  lazymatch goal with |- stores _ ?data => exact (stores_first (length data) _ _ stored) end.

Lemma bytes_kind count a :
  is_bytes count a -> has_kind (Kind (Unsigned 8) Flat (Some count)) (Row a).
Proof. intros [size small]. split; [assumption | exact I | now intros ? [= <-]]. Qed.

Lemma span_kind count a : is_bytes count a -> has_kind (Kind (Unsigned 8) Flat None) (Row a).
Proof. now intros [_ small]. Qed.

Lemma unwritten_kind bits : 0 <= bits -> has_kind (Kind (Unsigned bits) Flat (Some 1)) (Row [0]).
Proof.
  intros positive. split; [| exact I | now intros ? [= <-]].
  constructor; [cbn; lia | constructor].
Qed.

Lemma meets_left all more m es : Forall (meets all m) es -> Forall (meets (all ++ more) m) es.
Proof. apply Forall_impl. intros e (claim & ? & ?). exists claim. auto using in_or_app. Qed.

Lemma meets_right all more m es : Forall (meets more m) es -> Forall (meets (all ++ more) m) es.
Proof. apply Forall_impl. intros e (claim & ? & ?). exists claim. auto using in_or_app. Qed.

Definition upheld (all : claims) (m : module) : Prop :=
  Forall (fun named => snd named m (export_named m (fst named))) all.

(** Names are distinct, and each has a claim. *)
Definition covers (all : claims) (m : module) : Prop :=
  map (fun e => export_named m (name e)) (exports m) = exports m /\
  forallb (fun e => existsb (String.eqb (name e)) (map fst all)) (exports m) = true.

Lemma all_meet all m : upheld all m -> covers all m -> Forall (meets all m) (exports m).
Proof.
  intros holds [distinct named]. apply Forall_forall. intros e exported.
  apply forallb_forall with (x := e), existsb_exists in named; [| assumption].
  destruct named as (? & ([wanted claim] & <- & listed)%in_map_iff & same%String.eqb_eq).
  cbn [fst] in same. subst wanted. exists claim. split; [assumption |].
  rewrite <- (map_id (exports m)) in distinct at 2.
  rewrite <- (ext_in_map distinct e exported).
  exact (proj1 (Forall_forall _ _) holds _ listed).
Qed.
