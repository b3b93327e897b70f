(** Summaries hold, so an export that the checker accepts is safe: [all_safe_sound]. *)

From Tacit Require Export Code.Semantics.Safe Code.Safety.Summaries Code.Safety.Statements.

Lemma exhaust_sound (check : state -> option state) r s st x z :
  (forall given final, check given = Some final -> models given st -> ensures (models final) r) ->
  models s st -> get st x = [Some z] ->
  forall depth low final, exhaust check s x depth low = Some final ->
  low <= z < low + 2 ^ Z.of_nat depth -> ensures (models final) r.
Proof.
  intros once all holds. induction depth as [| depth IH]; intros low final done between.
  - apply (once _ _ done), models_narrowed; [assumption |]. rewrite holds.
    apply allow_number. cbn in *. lia.
  - cbn [exhaust] in done. rewrite Nat2Z.inj_succ, Z.pow_succ_r in between by lia.
    destruct (exhaust _ _ _ _ low) eqn:lower; [| discriminate].
    destruct (exhaust _ _ _ _ (low + _)) eqn:upper; [injection done as <- | discriminate].
    destruct (Z.lt_ge_cases z (low + 2 ^ Z.of_nat depth)).
    + eapply ensures_weaken; [apply (IH _ _ lower); lia | auto using models_hull].
    + eapply ensures_weaken; [apply (IH _ _ upper); lia | auto using models_hull].
Qed.

Definition holds_for (callee : meaning) (summary : nat * state * state) : Prop :=
  let '(count, given, final) := summary in
  forall st, length st = count -> models given st -> ensures (models final) (callee st).

Lemma follow_sound f callee h : predicts f callee -> Forall (holds_for callee) (follow f h).
Proof.
  unfold follow. intros right. set (given := map spread (typical h)).
  destruct (match exhausted h with Some _ => _ | None => _ end) as [final |] eqn:done;
    repeat constructor.
  intros st lengths all. rewrite <- lengths in done. destruct (exhausted h) as [x |]; [| eauto].
  destruct (lookup given x) as [[| [[| low high] |] []] |] eqn:found; try discriminate.
  destruct (sole_sound [_] _ _ eq_refl (all _ _ found)) as (z & holds & between). cbn in between.
  eapply exhaust_sound; [| exact all | exact holds | exact done |]; [eauto |].
  rewrite Z2Nat.id by apply Z.log2_up_nonneg.
  enough (high - low + 1 <= 2 ^ Z.log2_up (high - low + 1)) by lia. apply Z.log2_up_le_pow2; lia.
Qed.

Lemma recall_predicts summaries f callee :
  Forall (holds_for callee) summaries -> predicts f callee -> predicts (recall summaries f) callee.
Proof.
  intros all plain. induction all as [| [[count widest] result] rest here _ IH]; [exact plain |].
  intros given final st. cbn [recall]. destruct (_ && _) eqn:covered; [| apply IH].
  apply andb_prop in covered as [?%Nat.eqb_eq ?]. intros [= <-] ?. eauto using models_inside.
Qed.

Lemma analyse_all_predicts size_bits fuel rest : forall analyses callees hints,
  Forall2 predicts analyses callees ->
  Forall2 predicts (analyse_all size_bits analyses rest hints)
    (fold_left (fun callees f => callees ++ [enter leak size_bits fuel callees f]) rest callees).
Proof.
  induction rest as [| f rest IH]; intros analyses callees hints predicted; [assumption | cbn].
  apply IH, Forall2_app; [assumption |]. repeat constructor.
  pose proof (analyse_predicts size_bits fuel _ _ predicted f).
  apply recall_predicts; [| assumption]. apply Forall_flat_map, Forall_forall.
  auto using follow_sound.
Qed.

Lemma widest_sound size_bits all signature st :
  Forall2 (fits size_bits all) signature st ->
  forall given, widest size_bits signature = Some given ->
  models given st /\ length given = length st.
Proof.
  induction 1 as [| allowed cs signature st here _ IH]; intros given done; cbn [widest] in done.
  - succeeded. auto using models_nil.
  - destruct allowed; succeeded; destruct (IH _ eq_refl); (split; [| cbn; congruence]);
      (apply models_cons; [apply allow_repeat | assumption]); try apply here.
    + now apply Forall_forall.
    + destruct here as [_ typed]. revert typed. apply Forall_impl.
      intros c (z & -> & <-). apply allows_number, within_type.
Qed.

Theorem all_safe_sound size_bits m hints claimed :
  all_safe size_bits m hints claimed = true -> Forall (safe size_bits m) claimed.
Proof.
  unfold all_safe. rewrite forallb_forall, Forall_forall.
  intros each e accepted%each fuel st allowed. clear each. unfold never_faults in accepted.
  destruct (widest _ _) as [given |] eqn:start; [| discriminate].
  destruct (analyse_call _ _ _) as [final |] eqn:done; [| discriminate].
  destruct (widest_sound _ _ _ _ allowed _ start) as [all lengths].
  assert (ensured : ensures (models final) (invoke leak size_bits fuel m e st)).
  { eapply call_sound; eauto. apply analyse_all_predicts. constructor. }
  now induction (invoke _ _ _ _ _ _); cbn in *; auto.
Qed.
