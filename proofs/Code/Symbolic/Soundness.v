(** Contracts hold, so an export that the symbolic checker does not refuse is safe:
    [no_refusals_sound]. *)

From Tacit Require Export Code.Symbolic.Contracts Code.Symbolic.Statements.

Lemma any_arguments_sound st : forall P,
  finds P (any_arguments (length st)) (fun s v => depicts s st v /\ length s = length st).
Proof.
  induction st as [| cs st IH]; intros P; cbn [length any_arguments].
  - apply follows_yield. auto using depicts_nil.
  - step IH as others. step (finds_fresh _ (Z.of_nat (length cs))) as cells.
    step (finds_fresh _ (number_at cs 0)) as first. apply follows_yield. pointwise.
    split; [| cbn; congruence]. apply depicts_cons; [| assumption]. now repeat constructor.
Qed.

Lemma honours_sound g callee c st :
  foretells g callee -> honours g (length st) c = Accepted -> Forall (is_so st st) (requires c) ->
  ensures (fun final => keeps (of_function (length st)) st final /\ satisfied st final (promises c))
    (callee st).
Proof.
  intros right vouched%decided_vouches required. apply vouched.
  step (any_arguments_sound st) as any. step (adopt_all_sound any st st) as given.
  apply follows_insist. intros lengths%Nat.eqb_eq.
  eapply follows_last; [apply right; now pointwise |]. intros final results.
  apply follows_done. eapply follows_weaken.
  - apply (establish_sound given st results). now intros v [[_ ?] []].
  - now intros _ _ v [_ []].
Qed.

Lemma by_contract_foretells g callee n c :
  foretells g callee -> honours g n c = Accepted -> foretells (by_contract n c) callee.
Proof.
  intros right honoured P s st given. apply follows_insist. intros <-%Nat.eqb_eq.
  note (length s = length st) as lengths; [now apply (given v) |]. rewrite lengths in *.
  step (establish_sound s st st) as ?; [now intros v ?%given |].
  apply (follows_fact _ (Forall (is_so st st) (requires c))).
  { now intros v [_ [? | ?%Exists_nil]%Exists_cons]. }
  intros required. eapply follows_result; [eapply honours_sound; eassumption |].
  intros final [kept promised]. apply follows_done. eapply follows_weaken.
  - apply (resume_sound s st final); try assumption. now intros v [?%given _].
  - now split.
Qed.

Lemma summarise_all_foretells size_bits fuel rest : forall transformers callees annotations,
  Forall2 foretells transformers callees ->
  Forall2 foretells (summarise_all size_bits transformers rest annotations)
    (fold_left (fun callees g => callees ++ [enter leak size_bits fuel callees g]) rest callees).
Proof.
  induction rest as [| g rest IH]; intros transformers callees annotations foretold; [assumption |].
  apply IH, Forall2_app; [assumption |]. constructor; [| constructor]. unfold summarise.
  destruct (its_contract _) as [c |]; [destruct (honours _ _ _) eqn:honoured |].
  - eapply by_contract_foretells; [| exact honoured]. now apply inline_foretells.
  - intros P s st _. apply follows_refuse.
  - now apply inline_foretells.
Qed.

Lemma number_alone z : number_at [Some z] 0 = z.
Proof. reflexivity. Qed.

Section Signature.
  Variables (size_bits : Z) (st : store).

  Lemma about_span_sound x size :
    spans size_bits st size (get st x) -> Forall (is_so st st) (about_span size_bits x size).
  Proof.
    intros [bounded exact]. destruct size; repeat constructor; cbn [is_so measure magnitude];
      rewrite ?exact; rewrite ?number_alone; lia.
  Qed.

  Lemma typed_cells t cs :
    Forall (is_a size_bits t) cs -> complete cs /\ ranged (type_range size_bits t) cs.
  Proof.
    rewrite Forall_nth. intros typed. split.
    - intros i inside. unfold has. now destruct (typed i None inside) as (z & -> & _).
    - intros i z there. destruct (typed i None) as (y & same & fitting).
      + apply has_inside. unfold has. now rewrite there.
      + unfold cell in *. rewrite there in same. injection same as ->.
        rewrite <- fitting. apply within_type.
  Qed.

  Lemma about_cells_sound x t :
    Forall (is_a size_bits t) (get st x) -> Forall (is_so st st) (about_cells size_bits x t).
  Proof.
    intros [all range]%typed_cells. repeat constructor; [intros _ i ? _; auto | assumption].
  Qed.

  Lemma about_sound x allowed :
    fits size_bits st allowed (get st x) -> Forall (is_so st st) (about size_bits x allowed).
  Proof.
    destruct allowed as [size | t size | size | t size | part whole]; cbn [fits about].
    - repeat constructor. cbn. lia.
    - intros [lengths typed]. constructor; [cbn; lia |]. apply Forall_app.
      split; [now apply about_cells_sound |].
      destruct (Z.ltb_spec 0 size); [| constructor].
      assert (between : within (type_range size_bits t) (number_at (get st x) 0)).
      { destruct typed as [| c cs (z & -> & <-) _]; [cbn in lengths; lia | apply within_type]. }
      destruct (type_range _ _); repeat constructor; cbn [is_so measure magnitude within] in *; lia.
    - apply about_span_sound.
    - intros [? ?]. apply Forall_app. auto using about_span_sound, about_cells_sound.
    - intros (start & m & n & here & first & second & between).
      repeat constructor; cbn [is_so measure magnitude]; rewrite here, ?first, ?second;
        rewrite ?number_alone; cbn [length]; try lia.
      intros _ i inside _. now apply (complete_numbers [start]).
  Qed.

  Lemma about_all_sound signature rows :
    Forall2 (fits size_bits st) signature rows -> forall x,
    (forall y, get rows y = get st (x + y)) ->
    Forall (is_so st st) (about_all size_bits x signature).
  Proof.
    induction 1 as [| allowed cs signature rows here _ IH]; intros x placed; [constructor |].
    apply Forall_app. split.
    - apply about_sound. now rewrite <- (Nat.add_0_r x), <- placed.
    - apply IH. intros y. rewrite Nat.add_succ_comm. apply (placed (S y)).
  Qed.
End Signature.

Theorem no_refusals_sound size_bits m annotations claimed :
  refusals size_bits m annotations claimed = [] -> Forall (safe size_bits m) claimed.
Proof.
  unfold refusals. induction claimed as [| e claimed IH]; [constructor | cbn [flat_map]].
  destruct (judge _ _ e) eqn:accepted; [| discriminate]. intros rest. constructor; [| auto].
  intros fuel st allowed. unfold judge in accepted.
  assert (lengths : length (signature e) = length st).
  { rewrite <- (map_length snd). revert allowed. generalize (fits size_bits st).
    clear. induction 1; cbn; congruence. }
  rewrite lengths in accepted.
  apply (honours_sound _ (invoke leak size_bits fuel m e)) in accepted.
  - clear - accepted. now induction (invoke _ _ _ _ _ _); cbn in *; auto.
  - apply transform_sound, summarise_all_foretells. constructor.
  - now apply (about_all_sound _ _ _ _ allowed).
Qed.
