(** The search loop.  An unproved strategy names a reason, the loop checks it and
    follows each of its cases, and [refutation_sound] shows that if every case ends in
    a contradiction, then the goal that the search began with was false. *)

From Tacit Require Export Checker.System.

(** A goal together with the values of its free variables. *)
Definition closure (V : Type) := (scope V * goal)%type.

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
| Edge (position : nat).

Inductive move (W : Type) :=
| Learn (r : reason)  (* add what [r] gives; a disjunction waits *)
| Split (r : reason)  (* follow each case of what [r] gives *)
| Stop (witness : option W).

Inductive outcome (W : Type) := Closed | Abandoned | Found (witness : W).

Arguments Learn {W}.
Arguments Split {W}.
Arguments Stop {W}.
Arguments Closed {W}.
Arguments Abandoned {W}.
Arguments Found {W}.

Notation "# x" := (Var (0, x)) (at level 1, format "# x").

(** The [count] variables of the block [depth] quantifiers out. *)
Definition block (depth count : nat) : list open_term := map (fun x => Var (depth, x)) (seq 0 count).

Lemma close_block {V} (env : scope V) depth values :
  nth depth env [] = values -> map (close env) (block depth (length values)) = values.
Proof.
  intro Hdepth. unfold block. rewrite map_map. simpl. rewrite Hdepth. clear.
  induction values as [|v values IH]; [reflexivity|]. simpl. now rewrite <- seq_shift, map_map, IH.
Qed.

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
  end.

Fixpoint below (x : positive) (t : unknown) : bool :=
  match t with Var y => Pos.ltb y x | App _ args => every (below x) args | _ => true end.

Section Explore.
  Context {M W : Type} (L : laws) (strategy : M -> system -> M * move W).

  (** Whether to go on with the other cases, in search of a witness, once one is abandoned. *)
  Variable persevere : bool.

  Definition each_case (follow : goal -> outcome W) : goal -> outcome W :=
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

  Fixpoint explore (fuel : nat) (memory : M) (sys : system) : outcome W :=
    match fuel with
    | 0 => Abandoned
    | S fuel =>
        let '(memory, choice) := strategy memory sys in
        match choice with
        | Stop (Some witness) => Found witness
        | Stop None => Abandoned
        | Learn r | Split r =>
            match justify L sys r with
            | None => Abandoned
            | Some (env, g) =>
                if every (every (below (next sys))) env then
                  let sys := forget_news sys in
                  let follow g :=
                    match assume env g sys with
                    | Some sys => explore fuel memory sys
                    | None => Closed
                    end in
                  match choice with Split _ => each_case follow g | _ => follow g end
                else Abandoned
            end
        end
    end.

  Definition refutation (fuel : nat) (memory : M) (g : goal) : outcome W :=
    match assume [] g empty with Some sys => explore fuel memory sys | None => Closed end.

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
    intros [Hst Horder _ Hclaims]. destruct r as [id|id id'|id values|id|position]; simpl;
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
  Qed.

  Lemma below_agree x rho rho' t : agree x rho rho' -> below x t = true -> subst rho' t = subst rho t.
  Proof.
    intro Hagree. induction t as [y| | |f args IH] using term_induction; simpl; auto.
    - intros Hy%Pos.ltb_lt. auto.
    - rewrite every_true. intro Hargs. f_equal. apply map_ext_in. auto.
  Qed.

  Lemma each_case_sound follow values g :
    (forall h, holds w values h -> follow h <> Closed) ->
    holds w values g -> each_case follow g <> Closed.
  Proof.
    intro Hfollow. induction g as [| | | | |g IHg h IHh| | |]; try apply Hfollow. simpl.
    intros [Hg%IHg | Hh%IHh]; destruct (each_case follow g), (each_case follow h), persevere; easy.
  Qed.

  Lemma explore_sound fuel : forall memory F sys,
    consistent w F sys -> explore fuel memory sys <> Closed.
  Proof.
    induction fuel as [|fuel IH]; [easy|]. intros memory F sys [rho Hsys]. simpl.
    destruct (strategy memory sys) as [memory' [r | r | []]]; try easy.
    all: destruct (justify L sys r) as [[env g]|] eqn:Hreason; [|easy].
    all: destruct (every _ env) eqn:Hbelow; [|easy].
    all: apply (justify_sound rho) in Hreason; [|now apply Hsys].
    2: revert Hreason; apply each_case_sound; clear g; intros g Hreason.
    all: destruct (assume_sound w g env (fun rho' => valued rho' env = valued rho env)
                                (valued rho env) (forget_news sys)) as (sys' & -> & Hsys'); eauto.
    all: exists rho; intros rho' Hagree; destruct sys, (Hsys rho' Hagree) as [[] _].
    all: split; [now split|]; apply map_ext_in; intros ts Hts; apply map_ext_in; intros t Ht.
    all: apply (below_agree _ _ _ _ Hagree); revert t Ht; apply every_true.
    all: revert ts Hts; now apply every_true.
  Qed.

  Theorem refutation_sound fuel memory g : refutation fuel memory g = Closed -> ~ holds w [] g.
  Proof.
    unfold refutation. intros Hclosed Hg.
    destruct (assume_sound w g [] (fun _ => True) [] empty) as (sys & Heq & Hsys); auto.
    - exists (fun _ => Moment 0). auto using describes_empty.
    - rewrite Heq in Hclosed. now apply (explore_sound _ _ _ _ Hsys) in Hclosed.
  Qed.
End Explore.
