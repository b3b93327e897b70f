(** The search loop.  An unproved strategy names a reason, the loop checks it and
    follows each of its cases, and [refutation_sound] shows that if every case ends in
    a contradiction, then the goal that the search began with was false. *)

From Tacit Require Export Checker.Powers.

(** Valid steps, by what they start from: one atom, or two. *)
Record laws := {
  unfold_atom : predicate -> list unknown -> closure positive;
  combine_atoms : predicate -> predicate -> goal
}.

Record valid (w : world) (L : laws) : Prop := {
  unfold_valid : forall rho p args, means w p (map (subst rho) args) ->
    holds w (valued rho (fst (unfold_atom L p args))) (snd (unfold_atom L p args));
  combine_valid : forall p args p' args', means w p args -> means w p' args' ->
    holds w [args; args'] (combine_atoms L p p')
}.

Inductive reason :=
| Unfold (claim : positive)
| Combine (claim claim' : positive)
| Instance (claim : positive) (values : list unknown)
| Recall (claim : positive)
| Edge (position : nat)
| Along (route : path).

Inductive move (M W : Type) :=
| Learn (r : reason)  (* add what [r] gives; a disjunction waits *)
| Split (r : reason)  (* follow each case of what [r] gives *)
| Probe (memory : M)  (* see first whether the search closes when it starts from [memory] *)
| Stop (witness : option W).

Inductive outcome (W : Type) := Closed | Abandoned | Found (witness : W).

Arguments Learn {M W}.
Arguments Split {M W}.
Arguments Probe {M W}.
Arguments Stop {M W}.
Arguments Closed {W}.
Arguments Abandoned {W}.
Arguments Found {W}.

Definition not_earlier : goal :=
  one_of [Yes Earlier [#1; #0]; Yes Same [#0; #1]; No (HasSort Time) [#0]; No (HasSort Time) [#1]].

Definition justify (L : laws) (sys : system) (r : reason) : option (closure positive) :=
  let claim id := get id (claims sys) in
  match r with
  | Unfold id =>
      match claim id with
      | Some (Atom p args) => Some (unfold_atom L p (map (walk (bound sys)) args))
      | Some (Denial Earlier [a; b]) => Some ([[a; b]], not_earlier)
      | _ => None
      end
  | Combine id id' =>
      match claim id, claim id' with
      | Some (Atom p args), Some (Atom p' args') => Some ([args; args'], combine_atoms L p p')
      | _, _ => None
      end
  | Instance id values =>
      match claim id with
      | Some (Later env (Every count g)) =>
          if length values =? count then Some (values :: env, g) else None
      | _ => None
      end
  | Recall id =>
      match claim id with
      | Some (Later env g) => Some (env, g)
      | Some (Denial p args) => Some ([args], No p (block 0 (length args)))
      | _ => None
      end
  | Edge position =>
      option_map (fun '(a, b) => ([[a; b]], Either (Yes Earlier [#0; #1]) Never))
                 (nth_error (order sys) position)
  | Along route => along sys route
  end.

Fixpoint below (x : positive) (t : unknown) : bool :=
  match t with Var y => Pos.ltb y x | App _ args => every (below x) args | _ => true end.

Section Explore.
  Context {M W : Type} (L : laws) (strategy : M -> system -> M * move M W).

  (** With [persevere], the other cases are searched for a witness after one is abandoned. *)
  Definition each_case (persevere : bool) (follow : goal -> outcome W) : goal -> outcome W :=
    fix each_case g :=
      match g with
      | Either g h =>
          match each_case g with
          | Closed => each_case h
          | Found witness => Found witness
          | Abandoned =>
              if persevere then match each_case h with Closed => Abandoned | other => other end
              else Abandoned
          end
      | _ => follow g
      end.

  Definition take (persevere split : bool) (go_on : system -> outcome W) sys (r : reason) :=
    match justify L sys r with
    | Some (env, g) =>
        if every (every (below (next sys))) env then
          let follow g := match assume env g sys with Some sys => go_on sys | None => Closed end in
          if split then each_case persevere follow g else follow g
        else Abandoned
    | None => Abandoned
    end.

  Fixpoint explore (fuel : nat) (persevere : bool) (memory : M) (sys : system) : outcome W :=
    match fuel with
    | 0 => Abandoned
    | S fuel =>
        let '(memory, choice) := strategy memory sys in
        let sys := forget_news sys in
        match choice with
        | Learn r => take persevere false (explore fuel persevere memory) sys r
        | Split r => take persevere true (explore fuel persevere memory) sys r
        | Probe trial =>
            match explore fuel false trial sys with
            | Closed => Closed
            | _ => explore fuel persevere memory sys
            end
        | Stop (Some witness) => Found witness
        | Stop None => Abandoned
        end
    end.

  Definition refutation (persevere : bool) (fuel : nat) (memory : M) (g : goal) : outcome W :=
    match assume [] g empty with Some sys => explore fuel persevere memory sys | None => Closed end.

  Variable w : world.
  Hypothesis Hlaws : valid w L.

  Lemma not_earlier_sound a b : ~ means w Earlier [a; b] -> holds w [[a; b]] not_earlier.
  Proof.
    intro Hab. simpl. rewrite !sort_iff, same_iff.
    destruct a as [| |i|], b as [| |j|]; simpl; auto 6.
    destruct (Nat.lt_trichotomy i j) as [Hlt | [-> | Hlt]]; auto using means_earlier.
    destruct Hab. now constructor.
  Qed.

  Lemma justify_sound rho sys r env g :
    describes w rho sys -> justify L sys r = Some (env, g) -> holds w (valued rho env) g.
  Proof.
    intro Hsys. pose proof Hsys as [Hst Horder _ Hclaims].
    destruct r as [id|id id'|id values|id|position|route]; simpl;
      try (destruct (get id _) as [[p args|p args|env' g']|] eqn:Hid; try easy;
           apply Hclaims in Hid; simpl in Hid).
    - intros [= Heq]. rewrite <- (map_ext _ _ (fun t => walk_sound rho _ t Hst)), <- map_map in Hid.
      apply (unfold_valid _ _ Hlaws) in Hid. now rewrite Heq in Hid.
    - destruct p, args as [|a [|b []]]; try easy. intros [= <- <-]. now apply not_earlier_sound.
    - destruct (get id' _) as [[p' args'| |]|] eqn:Hid'; try easy. apply Hclaims in Hid'.
      intros [= <- <-]. now apply (combine_valid _ _ Hlaws).
    - destruct g' as [| | | | | | |count g'|]; try easy.
      destruct (Nat.eqb_spec (length values) count); [|easy].
      intros [= <- <-]. apply Hid. now rewrite map_length.
    - intros [= <- <-]. simpl. now rewrite <- (map_length (subst rho) args), close_block.
    - now intros [= <- <-].
    - destruct (nth_error _ _) as [[a b]|] eqn:Hedge; [|easy]. intros [= <- <-].
      left. eapply earlier_iff, Horder, nth_error_In, Hedge.
    - now apply along_sound.
  Qed.

  Lemma below_agree x rho rho' t :
    agree x rho rho' -> below x t = true -> subst rho' t = subst rho t.
  Proof.
    intro Hagree. induction t as [y| | |f args IH] using term_induction; simpl; auto.
    - intros Hy%Pos.ltb_lt. auto.
    - rewrite every_true. intro Hargs. f_equal. apply map_ext_in. auto.
  Qed.

  Lemma each_case_sound persevere follow values g :
    (forall h, holds w values h -> follow h <> Closed) ->
    holds w values g -> each_case persevere follow g <> Closed.
  Proof.
    intro Hfollow. induction g as [| | | | |g IHg h IHh| | |]; try apply Hfollow. simpl.
    intros [Hg%IHg | Hh%IHh];
      destruct (each_case _ follow g), (each_case _ follow h), persevere; easy.
  Qed.

  Definition alive (sys : system) : Prop := exists F, consistent w F sys.

  Lemma take_sound persevere split go_on sys r :
    (forall sys', alive sys' -> go_on sys' <> Closed) ->
    alive sys -> take persevere split go_on sys r <> Closed.
  Proof.
    intros Hgo (F & rho & Hsys). unfold take.
    destruct (justify L sys r) as [[env g]|] eqn:Hreason; [|easy].
    destruct (every _ env) eqn:Hbelow; [|easy].
    apply (justify_sound rho) in Hreason; [|now apply Hsys].
    set (same_env rho' := valued rho' env = valued rho env).
    assert (Hstable : consistent w same_env sys).
    { exists rho. intros rho' Hagree. split; [now apply Hsys|].
      apply map_ext_in. intros ts Hts. apply map_ext_in. intros t Ht.
      apply (below_agree _ _ _ _ Hagree). rewrite every_true in Hbelow.
      now apply (proj1 (every_true _ _) (Hbelow _ Hts)). }
    assert (Hfollow : forall h, holds w (valued rho env) h ->
      match assume env h sys with Some sys' => go_on sys' | None => Closed end <> Closed).
    { intros h Hh. destruct (assume_sound w h env same_env _ sys (fun _ H => H) Hh Hstable)
        as (sys' & -> & Hsys'). apply Hgo. now exists same_env. }
    destruct split; [eapply each_case_sound|]; eauto.
  Qed.

  Lemma explore_sound fuel : forall persevere memory sys,
    alive sys -> explore fuel persevere memory sys <> Closed.
  Proof.
    induction fuel as [|fuel IH]; [easy|]. intros persevere memory sys [F Hsys]. cbn [explore].
    assert (Halive : alive (forget_news sys)).
    { exists F. destruct sys. apply (possible_mono _ _ _ Hsys). now intros rho [[] HF]. }
    destruct (strategy memory sys) as [memory' [r | r | trial | []]]; try easy;
      try apply take_sound; auto.
    pose proof (IH false trial _ Halive). destruct (explore fuel false _ _); auto.
  Qed.

  Theorem refutation_sound persevere fuel memory g :
    refutation persevere fuel memory g = Closed -> ~ holds w [] g.
  Proof.
    unfold refutation. intros Hclosed Hg.
    destruct (assume_sound w g [] (fun _ => True) [] empty) as (sys & Heq & Hsys); auto.
    - exists (fun _ => Moment 0). auto using describes_empty.
    - rewrite Heq in Hclosed. revert Hclosed. apply explore_sound. red. eauto.
  Qed.
End Explore.
