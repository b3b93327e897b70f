(** Where the attacker's knowledge comes from.  The theorem [deduction_origin] says
    that a deduced message is a name of its own, or was built from parts that it knew,
    or was dug out of an output along a chain of messages that it did not yet know, or is
    a power of such a message by exponents that it knew. *)

From Coq Require Import Wf_nat.
From Tacit Require Export Checker.Provenance Checker.Exponents.

(** * The ways in which an equation opens a message

    [sdec(senc(m, k), k) = m] opens [senc(m, k)] for an attacker that has the key [k]. *)

Record opening := { sealed : pattern; keys : list pattern }.

Fixpoint contains (goal p : pattern) : bool :=
  same_pattern p goal |||
  match p with App _ args => has_sort Plain p &&& some (contains goal) args | _ => false end.

Definition is_pair {V} (t : term V) : bool := match t with Pair _ _ => true | _ => false end.

Definition buildable (P : protocol) (f : symbol) : bool :=
  Pos.eqb f 1 ||| some (fun '(g, _) => Pos.eqb f g) (public_functions P).

Lemma public_buildable P f n : In (f, n) (public_functions P) -> buildable P f = true.
Proof.
  intro Hf. apply or_true. right. apply some_true. exists (f, n). now rewrite Pos.eqb_refl.
Qed.

(** The openings strictly inside [p], on the path to the first occurrence of [goal]. *)
Fixpoint openings_below (P : protocol) (goal : pattern) (known : list pattern) (p : pattern) :=
  match p with
  | App f args =>
      if negb (buildable P f) then [] else
      (fix along before after :=
         match after with
         | [] => []
         | a :: after =>
             if same_pattern a goal then []
             else if contains goal a then
               let known := before ++ after in
               (if is_pair a then [] else [{| sealed := a; keys := known |}])
                 ++ openings_below P goal known a
             else along (a :: before) after
         end) known args
  | _ => []
  end.

Definition openings (P : protocol) (e : equation) : list opening :=
  openings_below P (rhs e) [] (lhs e).

(** Whether the right side is a proper subterm of the left side. *)
Definition shrinks (e : equation) : bool :=
  match lhs e with App _ args => some (contains (rhs e)) args | _ => false end.

Section Origin.
  Variables (P : protocol) (tr : trace).
  Hypotheses (Hrun : execution P tr) (Hpowers : buildable P 4%positive = false).

  Definition known_before (j : nat) (m : message) : Prop :=
    exists k, k < j /\ nth_error tr k = Some (Deduce m).

  Lemma knows_prefix j m : knows (firstn j tr) m <-> known_before j m.
  Proof.
    split.
    - intros [k Hk%nth_error_prefix]%In_nth_error. now exists k.
    - intros [k Hk%nth_error_prefix]. eapply nth_error_In, Hk.
  Qed.

  Lemma known_later i j m : i <= j -> known_before i m -> known_before j m.
  Proof. intros Hij (k & Hk & Hm). exists k. eauto using Nat.lt_le_trans. Qed.

  Lemma deduced_once i j m :
    nth_error tr i = Some (Deduce m) -> nth_error tr j = Some (Deduce m) -> i = j.
  Proof.
    assert (Hfirst : forall i j, nth_error tr i = Some (Deduce m) ->
                                 nth_error tr j = Some (Deduce m) -> j <= i).
    { intros a b Ha (_ & Hnew & _)%(step_allowed P); [|exact Hrun].
      apply Nat.le_ngt. intro Hlt. apply Hnew, knows_prefix. now exists a. }
    intros Hi Hj. apply Nat.le_antisymm; auto.
  Qed.

  Lemma halves_first j a b :
    nth_error tr j = Some (Deduce (Pair a b)) -> known_before j a /\ known_before j b.
  Proof.
    intros (_ & _ & Hpair)%(step_allowed P); [|exact Hrun]. rewrite <- !knows_prefix. auto.
  Qed.

  Lemma halves_known j a b : known_before j (Pair a b) -> known_before j a /\ known_before j b.
  Proof. intros (k & Hk%Nat.lt_le_incl & []%halves_first). eauto using known_later. Qed.

  (** [v] is [u], raised to names that are known before step [j] and to their inverses. *)
  Definition blinds (j : nat) (u v : message) : Prop := related (known_before j) u v [] [].

  Lemma blinds_later i j u v : i <= j -> blinds i u v -> blinds j u v.
  Proof. intro Hij. apply related_weaken. eauto using known_later. Qed.

  (** One link of a chain, with keys that are known before step [j]. *)
  Inductive yields (j : nat) : message -> message -> Prop :=
  | yields_left a b : yields j (Pair a b) a
  | yields_right a b : yields j (Pair a b) b
  | yields_open e o values :
      In e (equations P) -> In o (openings P e) -> length values = width e ->
      Forall (fun key => known_before j (fill values key)) (keys o) ->
      yields j (fill values (sealed o)) (fill values (rhs e))
  | yields_base u v :
      diffie_hellman P = true -> has_sort Power u = true -> has_sort Plain v = true ->
      blinds j u v -> yields j u v.

  (** A chain from [u] to [m], no link of which was known before step [i]. *)
  Inductive opens (i j : nat) : message -> message -> Prop :=
  | opens_done m : ~ known_before i m -> opens i j m m
  | opens_step u v m : ~ known_before i u -> yields j u v -> opens i j v m -> opens i j u m.

  Lemma opens_later i j j' u m : j <= j' -> opens i j u m -> opens i j' u m.
  Proof.
    intro Hj. induction 1 as [|u v m Hu Hstep _ IH]; [now constructor|].
    apply (opens_step _ _ _ v); auto.
    destruct Hstep; constructor; eauto using blinds_later.
    eapply Forall_impl; [|eassumption]. eauto using known_later.
  Qed.

  Lemma opens_further i j u v m :
    opens i j u v -> yields j v m -> ~ known_before i m -> opens i j u m.
  Proof. induction 1; eauto using opens. Qed.

  (** A chain starts at an output of step [i], or at the result of an equation that
      does more than take a message apart. *)
  Inductive starts (i j : nat) : message -> Prop :=
  | starts_output c u : i < j -> stands tr outputs (i, c) u -> starts i j u
  | starts_result e values f args :
      i = 0 -> In e (equations P) -> shrinks e = false -> length values = width e ->
      fill values (lhs e) = App f args -> In (f, length args) (public_functions P) ->
      Forall (known_before j) args -> starts i j (fill values (rhs e)).

  Definition dug_out (j : nat) (m : message) : Prop :=
    exists i u, starts i j u /\ opens i j u m.

  Lemma dug_later j j' m : j <= j' -> dug_out j m -> dug_out j' m.
  Proof.
    intros Hj (i & u & Hstart & Hopens). exists i, u. split; [|eauto using opens_later].
    destruct Hstart; [eapply starts_output | eapply starts_result];
      eauto using Nat.lt_le_trans, Forall_impl, known_later.
  Qed.

  Lemma dug_further j v m : dug_out j v -> yields j v m -> ~ known_before j m -> dug_out j m.
  Proof.
    intros (i & u & Hstart & Hopens) Hyields Hm. exists i, u. split; [exact Hstart|].
    eapply opens_further; eauto. contradict Hm. revert Hm. apply known_later.
    destruct Hstart; [now apply Nat.lt_le_incl | subst; apply Nat.le_0_l].
  Qed.

  (** What the attacker starts from when it raises. *)
  Definition seed (j : nat) (u : message) : Prop :=
    (has_sort Plain u = true /\ known_before j u) \/ (has_sort Power u = true /\ dug_out j u).

  Inductive origin (j : nat) : message -> Prop :=
  | origin_public n : origin j (Name Public n)
  | origin_guess n : origin j (Name Guess n)
  | origin_pair a b : known_before j a -> known_before j b -> origin j (Pair a b)
  | origin_built f args :
      In (f, length args) (public_functions P) -> Forall (known_before j) args ->
      origin j (App f args)
  | origin_dug m : dug_out j m -> origin j m
  | origin_raised u m :
      diffie_hellman P = true -> has_sort Power m = true -> seed j u -> blinds j u m -> origin j m.

  Lemma power_origin j m :
    origin j m -> has_sort Power m = true -> exists u, seed j u /\ blinds j u m.
  Proof.
    intros [| | |f args Hf%public_buildable _|m' Hdug|] Hm; try easy; eauto.
    - apply Pos.eqb_eq in Hm. congruence.
    - exists m'. split; [now right | apply related_refl].
  Qed.

  Section OneStep.
    Variable j : nat.
    Hypothesis Hearlier : forall k m, k < j -> nth_error tr k = Some (Deduce m) -> origin k m.

    Lemma known_application f args :
      has_sort Plain (App f args : message) = true -> known_before j (App f args) ->
      (buildable P f = true /\ Forall (known_before j) args) \/
      (is_pair (App f args) = false /\ dug_out j (App f args)).
    Proof.
      rewrite plain_or_power. intros Hplain%negb_true_iff Hknown.
      destruct (is_pair (App f args)) eqn:Hpair.
      - destruct f, args as [|a [|b []]]; try easy. left.
        destruct (halves_known _ _ _ Hknown). auto.
      - destruct Hknown as (k & Hk & Hm). apply (Hearlier _ _ Hk) in Hm. apply Nat.lt_le_incl in Hk.
        inversion Hm; subst; [easy | left | right | congruence];
          eauto using Forall_impl, known_later, dug_later, public_buildable.
    Qed.

    (** Walk down the left side of [e] towards its right side.  The attacker built the
        outer layers itself; the first layer that it did not build is one that it opens. *)
    Lemma descend e values : In e (equations P) -> length values = width e ->
      let known p := known_before j (fill values p) in
      ~ known (rhs e) ->
      forall p f args given, p = App f args -> buildable P f = true ->
        some (contains (rhs e)) args = true ->
        Forall known given -> Forall known args ->
        incl (openings_below P (rhs e) given p) (openings P e) -> dug_out j (fill values (rhs e)).
    Proof.
      intros He Hwidth known Hnew p.
      induction p as [| | |f args IH] using term_induction; try easy.
      intros f' args' given [= <- <-] Hf. cbn [openings_below]. rewrite Hf. cbn [negb].
      clear Hf. revert given.
      induction args as [|a args IHargs]; [easy|].
      intros given Hinside Hgiven [Ha Hargs]%Forall_cons_iff.
      destruct (same_pattern a (rhs e)) eqn:Hsame.
      { apply same_pattern_true in Hsame. now subst a. }
      simpl in Hinside. destruct (contains (rhs e) a) eqn:Hcontains;
        [|apply IHargs; auto; intros b Hb; apply IH; now right].
      intros [Hhere Hbelow]%incl_app_inv.
      assert (Hkeys : Forall known (given ++ args)) by now apply Forall_app.
      destruct a as [| | |g parts]; cbn [contains] in Hcontains; rewrite Hsame in Hcontains;
        try easy.
      apply and_true in Hcontains as [Hplain Hcontains].
      destruct (known_application g _ Hplain Ha) as [[Hg Hparts] | [Hpair Hdug]].
      - rewrite Forall_map in Hparts. now apply (IH _ (or_introl eq_refl) g parts (given ++ args)).
      - replace (is_pair (App g parts)) with false in Hhere
          by now destruct g, parts as [|? [|? []]].
        apply (dug_further _ _ _ Hdug); [|exact Hnew].
        apply (yields_open j e {| sealed := App g parts; keys := given ++ args |}); auto.
        apply Hhere. now left.
    Qed.

    Lemma half_origin a b m :
      (~ known_before j (Pair a b) -> origin j (Pair a b)) ->
      m = a \/ m = b -> ~ known_before j m -> origin j m.
    Proof.
      intros Hpair Hhalf Hnew.
      assert (Hhalves : ~ (known_before j a /\ known_before j b)) by (intuition congruence).
      specialize (Hpair (fun H => Hhalves (halves_known _ _ _ H))).
      inversion Hpair as [| | |f args _ Hargs|u Hdug|]; subst; try easy.
      - tauto.
      - rewrite !Forall_cons_iff in Hargs. tauto.
      - apply origin_dug, (dug_further _ _ _ Hdug); auto. destruct Hhalf; subst; constructor.
    Qed.

    Lemma known_seed m : known_before j m -> exists u, seed j u /\ blinds j u m.
    Proof.
      intro Hknown. destruct (has_sort Power m) eqn:Hm.
      - destruct Hknown as (k & Hk & Hstep).
        destruct (power_origin k m (Hearlier _ _ Hk Hstep) Hm) as (u & Hu & Hblinds).
        apply Nat.lt_le_incl in Hk. exists u. unfold seed in *.
        intuition eauto using known_later, dug_later, blinds_later.
      - exists m. split; [left; now rewrite plain_or_power, Hm | apply related_refl].
    Qed.

    Lemma raised_origin v m : diffie_hellman P = true ->
      known_before j v -> blinds j v m -> ~ known_before j m -> origin j m.
    Proof.
      intros Hdh (u & Hu & Huv)%known_seed Hvm Hnew.
      pose proof (related_trans _ _ _ _ _ _ _ _ Huv Hvm) as Hum.
      destruct (has_sort Power m) eqn:Hm; [now apply (origin_raised _ u)|].
      assert (Hplain : has_sort Plain m = true) by now rewrite plain_or_power, Hm.
      destruct Hu as [[Hu Hknown] | [Hu Hdug]].
      - apply related_closed in Hum as [-> _]; tauto.
      - eauto using origin_dug, dug_further, yields_base.
    Qed.

    Lemma obtained_origin m : obtains P (firstn j tr) m -> ~ known_before j m -> origin j m.
    Proof.
      induction 1 as [n | n | m Hout | a b Ha Hb | a b _ IH | a b _ IH | f args m Hf Hargs Hcall
                     | u x m Hdh Hu%knows_prefix Hx%knows_prefix Hraises];
        intro Hnew.
      - constructor.
      - constructor.
      - apply stands_in in Hout as [[i c] [Hi Hout]%stands_prefix].
        apply origin_dug. exists i, m. split; [econstructor; eauto | constructor].
        contradict Hnew. revert Hnew. now apply known_later, Nat.lt_le_incl.
      - constructor; now apply knows_prefix.
      - eapply half_origin; eauto.
      - eapply half_origin; eauto.
      - apply (Forall_impl _ (fun m => proj1 (knows_prefix j m))) in Hargs.
        destruct Hcall as [(e & He & values & Hwidth & Hlhs & ->) | [_ ->]]; [|now constructor].
        apply origin_dug. destruct (shrinks e) eqn:Hshrinks.
        + unfold shrinks in Hshrinks. destruct (lhs e) as [| | |g parts] eqn:Hparts; try easy.
          injection Hlhs as -> ->. rewrite Forall_map in Hargs.
          apply (descend e values He Hwidth Hnew _ g parts [] Hparts);
            eauto using incl_refl, public_buildable.
        + exists 0, (fill values (rhs e)). split; [eapply starts_result; eauto | constructor].
          now intros (k & Hk & _).
      - apply (raised_origin u); auto.
        destruct Hraises as [[H _]%(raises_related (known_before j)) |
                             [H _]%(raises_related (known_before j))];
          apply (related_excuse _ _ _ _ Hx) in H; [exact H | now apply related_sym].
    Qed.
  End OneStep.

  Theorem deduction_origin j m : nth_error tr j = Some (Deduce m) -> origin j m.
  Proof.
    revert m. induction j as [j IH] using lt_wf_ind.
    intros m (Hobtains & Hnew & _)%(step_allowed P); [|exact Hrun].
    rewrite knows_prefix in Hnew. apply obtained_origin; auto.
  Qed.
End Origin.
