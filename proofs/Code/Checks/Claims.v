(** Ways to join theorems about the safety of exports. *)

From Tacit Require Export Code.Semantics.Safe.

Definition has_span (e : export) : bool :=
  existsb (fun p => match snd p with BlankSpan _ | Span _ _ => true | _ => false end) (signature e).

Lemma by_cases (test : export -> bool) (property : export -> Prop) all :
  Forall property (filter test all) -> Forall property (filter (fun e => negb (test e)) all) ->
  Forall property all.
Proof.
  rewrite !Forall_forall. intros some others e listed.
  destruct (test e) eqn:tested; [apply some | apply others]; apply filter_In; now rewrite tested.
Qed.

Lemma on_each_width m claimed :
  Forall (fun size_bits => Forall (safe size_bits m) claimed) (size_widths m) ->
  Forall (safe_everywhere m) claimed.
Proof.
  intros each. apply Forall_forall. intros e listed. revert each. apply Forall_impl.
  intros size_bits all. rewrite Forall_forall in all. auto.
Qed.
