(** Checking a concrete run.  [replay_sound] shows that a script that replays is an
    execution, and [trace_laws_valid] lets the search loop evaluate formulas on it. *)

From Coq Require Import Pnat.
From Tacit Require Export Checker.Tableau.

(** Equation number [fst], filled in with the values [snd]. *)
Definition usage := (nat * list message)%type.

(** How the attacker came by a message. *)
Inductive recipe :=
| Chosen
| Heard
| Built
| Computed (u : usage)
| Raised (m x m' : message).  (* m' is m raised to x, or to its inverse *)

Inductive line := Run (n : nat) (values : list message) | Derive (m : message) (how : recipe).

(** [usages] has the equations that the rules' own calls need. *)
Record script := { lines : list line; usages : list usage }.

(** A message, and all that taking pairs apart yields. *)
Fixpoint parts (m : message) : list message :=
  m :: match m with Pair a b => parts a ++ parts b | _ => [] end.

Definition deduced (tr : trace) : list message := flat_map (logged Deductions) tr.

Fixpoint distinct (l : list message) : bool :=
  match l with [] => true | m :: l => negb (member m l) &&& distinct l end.

Fixpoint remove_one (m : message) (state : list message) : option (list message) :=
  match state with
  | [] => None
  | m' :: state =>
      if same_message m m' then Some state else option_map (cons m') (remove_one m state)
  end.

Fixpoint remove_all (ms state : list message) : option (list message) :=
  match ms with [] => Some state | m :: ms => and_then (remove_one m state) (remove_all ms) end.

Lemma in_deduced tr m : In m (deduced tr) <-> knows tr m.
Proof.
  unfold deduced. rewrite in_flat_map. split; [|exists (Deduce m); simpl; auto].
  intros ([|m'] & Hs & Hm); [easy | now destruct Hm as [<- | []]].
Qed.

Lemma distinct_sound l : distinct l = true -> NoDup l.
Proof.
  induction l as [|m l IH]; [constructor|]. intros [Hm%negb_true_iff Hl]%and_true.
  constructor; auto. rewrite <- member_true. congruence.
Qed.

Lemma remove_one_sound m state : forall rest,
  remove_one m state = Some rest -> Permutation state (m :: rest).
Proof.
  induction state as [|m' state IH]; [easy|]. simpl. intro rest.
  destruct (same_message m m') eqn:Hsame.
  - apply same_message_true in Hsame as <-. now intros [= <-].
  - destruct (remove_one m state) as [rest'|]; [|easy]. intros [= <-].
    rewrite (IH rest' eq_refl). apply perm_swap.
Qed.

Lemma remove_all_sound ms : forall state rest,
  remove_all ms state = Some rest -> Permutation state (ms ++ rest).
Proof.
  induction ms as [|m ms IH]; simpl; intros state rest; [now intros [= <-]|].
  destruct (remove_one m state) eqn:Hm; [|easy]. intros Hrest%IH.
  rewrite (remove_one_sound _ _ _ Hm). now constructor.
Qed.

Definition is_normal (m : message) : bool :=
  reduced (base m) (ups_of m) (downs_of m)
  &&& same_message m (power (base m) (ups_of m) (downs_of m)).

Definition is_raised (m x m' : message) : bool :=
  has_sort Fresh x &&& is_normal m &&& is_normal m' &&& same_message (base m') (base m) &&&
  match remove_all (x :: ups_of m ++ downs_of m') (ups_of m' ++ downs_of m) with
  | Some [] => true
  | _ => false
  end.

Lemma is_raised_sound m x m' : is_raised m x m' = true -> raises m x m'.
Proof.
  unfold is_raised, is_normal. rewrite !and_true, !same_message_true.
  intros [[[[Hx [Hm Em]] [Hm' Em']] Hbase] Hsame]. rewrite Hbase in Hm', Em'. rewrite Em, Em'.
  constructor; auto. destruct (remove_all _ _) as [[]|] eqn:Hrest; try easy.
  now rewrite (remove_all_sound _ _ _ Hrest), app_nil_r.
Qed.

Section Replay.
  Variable P : protocol.

  (** Both sides of a usage. *)
  Definition sides '((k, values) : usage) : option (message * message) :=
    and_then (nth_error (equations P) k) (fun e =>
      if length values =? width e then Some (fill values (lhs e), fill values (rhs e)) else None).

  Definition stuck (m : message) : bool :=
    every (fun e =>
        fails (unify (ground m) (subst (fun x => Var (Pos.of_succ_nat x)) (lhs e)) Leaf))
          (equations P).

  Definition evaluates (usages : list usage) (m m' : message) : bool :=
    (same_message m' m &&& stuck m) |||
    some (fun u => match sides u with
                   | Some (l, r) => same_message m l &&& same_message m' r
                   | None => false
                   end) usages.

  Definition can_call (known : list message) (m : message) : bool :=
    match m with
    | App f args =>
        some (fun '(g, arity) => Pos.eqb f g &&& (length args =? arity)) (public_functions P)
        &&& every (fun a => member a known) args
    | _ => false
    end.

  Definition can_obtain (tr : trace) (known : list message) (m : message) (how : recipe) : bool :=
    match how with
    | Chosen => has_sort (Only Public) m ||| has_sort (Only Guess) m
    | Heard => member m (flat_map parts (flat_map (filled outputs) tr))
    | Built => can_call known m &&& stuck m
    | Computed u =>
        match sides u with
        | Some (l, r) => can_call known l &&& member m (parts r)
        | None => false
        end
    | Raised u x r =>
        diffie_hellman P &&& member u known &&& member x known &&& member m (parts r)
        &&& (is_raised u x r ||| is_raised r x u)
    end.

  Definition can_deduce (tr : trace) (m : message) (how : recipe) : bool :=
    let known := deduced tr in
    negb (member m known) &&&
    if is_pair m then every (fun half => member half known) (arguments m)
    else can_obtain tr known m how.

  Definition can_fire (usages : list usage) (tr : trace) state n (r : rule) values : bool :=
    every2 has_sort (sorts r) values
    &&& distinct (flat_map (filled draws) (tr ++ [Fire n r values]))
    &&& every (fun t => member (fill values t) (deduced tr)) (needs r)
    &&& every (fun b => evaluates usages (fill values (call b)) (fill values (result b)))
              (bindings r)
    &&& every (fun p => is_raised (fill values (radix p)) (fill values (exponent p))
                                  (fill values (raised p))) (raisings r)
    &&& every (fun m => member m state) (map (fill values) (reads r)).

  Fixpoint replay_from (usages : list usage) (tr : trace) (state : list message)
    (todo : list line) :=
    match todo with
    | [] => Some tr
    | Derive m how :: todo =>
        if can_deduce tr m how then replay_from usages (tr ++ [Deduce m]) state todo else None
    | Run n values :: todo =>
        and_then (nth_error (rules P) n) (fun r =>
        and_then (remove_all (map (fill values) (consumes r)) state) (fun rest =>
          if can_fire usages tr state n r values
          then replay_from usages (tr ++ [Fire n r values])
                           (map (fill values) (conclusions r) ++ rest) todo
          else None))
    end.

  Definition replay (s : script) : option trace := replay_from (usages s) [] [] (lines s).

  Lemma sides_sound u l r : sides u = Some (l, r) -> computes P l r.
  Proof.
    destruct u as [k values]. simpl. destruct (nth_error _ k) as [e|] eqn:He; [|easy]. simpl.
    destruct (Nat.eqb_spec (length values) (width e)); [|easy]. intros [= <- <-].
    left. exists e. split; [eapply nth_error_In, He | now exists values].
  Qed.

  Lemma stuck_sound m : stuck m = true -> computes P m m.
  Proof.
    unfold stuck. rewrite every_true. intro Hstuck. right. split; [|reflexivity].
    intros e m' He%Hstuck (values & _ & Hm & _). revert He.
    set (rho x := nth (pred (Pos.to_nat x)) values (Moment 0)). set (t := subst _ (lhs e)).
    destruct (unify_sound rho (ground m) t Leaf) as (st & -> & _); [apply entries_leaf| |easy].
    rewrite subst_ground, Hm. symmetry. apply subst_subst. intro x.
    unfold rho. simpl. now rewrite SuccNat2Pos.pred_id.
  Qed.

  Lemma evaluates_sound usages m m' : evaluates usages m m' = true -> computes P m m'.
  Proof.
    intros [[->%same_message_true Hstuck]%and_true | (u & _ & Hu)%some_true]%or_true.
    - now apply stuck_sound.
    - destruct (sides u) as [[l r]|] eqn:Hsides; [|easy].
      apply and_true in Hu as [->%same_message_true ->%same_message_true].
      eapply sides_sound, Hsides.
  Qed.

  Lemma obtains_parts tr m u : obtains P tr u -> In m (parts u) -> obtains P tr m.
  Proof.
    induction u as [| | |f args IH] using term_induction; intros Hu [<- | Hm]; try easy.
    destruct f, args as [|a [|b []]]; try easy.
    apply in_app_or in Hm as [Hm | Hm]; [apply (IH a) | apply (IH b)]; simpl; eauto using obtains.
  Qed.

  Lemma can_call_sound tr m m' :
    can_call (deduced tr) m = true -> computes P m m' -> obtains P tr m'.
  Proof.
    destruct m as [| | |f args]; try easy.
    intros [([g n] & Hin & [->%Pos.eqb_eq <-%Nat.eqb_eq]%and_true)%some_true Hargs]%and_true.
    apply obtains_call; [exact Hin|]. rewrite every_true in Hargs.
    apply Forall_forall. intros a Ha. now apply in_deduced, member_true, Hargs.
  Qed.

  Lemma can_obtain_sound tr m how : can_obtain tr (deduced tr) m how = true -> obtains P tr m.
  Proof.
    destruct how as [| | |u|u x r]; cbn [can_obtain].
    - destruct m as [|[]| |]; try easy; constructor.
    - intros (u & Hu & Hm)%member_true%in_flat_map. eauto using obtains_parts, obtains.
    - intros []%and_true. eauto using can_call_sound, stuck_sound.
    - destruct (sides u) as [[l r]|] eqn:Hsides; [|easy]. intros [Hl Hm%member_true]%and_true.
      eauto using obtains_parts, can_call_sound, sides_sound.
    - rewrite !and_true, or_true, !member_true, !in_deduced. intros [[[[Hdh Hu] Hx] Hm] Hr].
      apply (obtains_parts _ _ r), Hm. apply (obtains_power _ _ u x);
        intuition auto using is_raised_sound.
  Qed.

  Lemma can_deduce_sound tr m how : can_deduce tr m how = true -> deduces P tr m.
  Proof.
    intros [Hnew%negb_true_iff Hhow]%and_true.
    assert (Hknows : forall m, member m (deduced tr) = true <-> knows tr m)
      by (intro; now rewrite member_true, in_deduced).
    assert (Hunknown : ~ knows tr m) by (rewrite <- Hknows; congruence).
    destruct (is_pair m) eqn:Hpair.
    - destruct m as [| | |[| |] [|a [|b []]]]; try easy.
      apply and_true in Hhow as [Ha%Hknows [Hb%Hknows _]%and_true].
      split; [now constructor|]. split; [exact Hunknown | now intros a' b' [= <- <-]].
    - split; [eapply can_obtain_sound, Hhow|]. split; [exact Hunknown | now intros a b ->].
  Qed.

  Theorem replay_sound s tr : replay s = Some tr -> execution P tr.
  Proof.
    unfold replay. generalize (reaches_start P).
    generalize (@nil step) as past, (@nil message) as state.
    induction (lines s) as [|[n values | m how] todo IH]; intros past state Hrun; cbn [replay_from].
    - intros [= <-]. now exists state.
    - destruct (nth_error (rules P) n) as [r|] eqn:Hr; [|easy]. cbn [and_then].
      destruct (remove_all _ _) as [rest|] eqn:Hrest; [|easy]. cbn [and_then].
      destruct (can_fire _ _ _ _ _ _) eqn:Hfire; [|easy]. apply IH.
      unfold can_fire in Hfire. rewrite !and_true, !every_true, every2_true in Hfire.
      destruct Hfire as [[[[[Hsorts Hdraws] Hneeds] Hcalls] Hraised] Hreads].
      apply (reaches_fire _ _ state); auto using remove_all_sound.
      + split; auto using distinct_sound; apply Forall_forall.
        * intros t Ht. now apply in_deduced, member_true, Hneeds.
        * intros b Hb. eapply evaluates_sound, Hcalls, Hb.
        * intros p Hp. now apply is_raised_sound, Hraised.
      + intros m Hm. now apply member_true, Hreads.
    - destruct (can_deduce past m how) eqn:Hm; [|easy].
      eauto using reaches_deduce, can_deduce_sound.
  Qed.
End Replay.

(** * Formulas on a given trace

    The log is asserted in full, and an action can only be one of its entries. *)

Definition log_of (c : channel) (tr : trace) : list (nat * message) :=
  flat_map (fun '(i, s) => map (pair i) (logged c s)) (numbered 0 tr).

Lemma in_log_of c tr i m :
  In (i, m) (log_of c tr) <-> exists s, nth_error tr i = Some s /\ In m (logged c s).
Proof.
  unfold log_of. rewrite in_flat_map. split.
  - intros ([k s] & Hs%in_numbered & (m' & [= -> ->] & Hm)%in_map_iff). eauto.
  - intros (s & Hs%in_numbered & Hm). exists (i, s). auto using in_map.
Qed.

Definition whole_log (tr : trace) : goal :=
  let whole c :=
    all_of (map (fun '(i, m) => Yes (Logged c true) [Moment i; ground m]) (log_of c tr)) in
  Both (whole Actions) (whole Deductions).

Definition trace_laws (tr : trace) : laws :=
  let law c :=
    one_of (map (fun '(i, m) => Case 0 #1 (ground m) (Yes Same [Var (1, 0); Moment i]))
                (log_of c tr)) in
  let action := law Actions in
  let deduction := law Deductions in
  {| unfold_atom p args :=
       match p with
       | Logged Actions _ => ([args], action)
       | Logged Deductions _ => ([args], deduction)
       | _ => ([], Always)
       end;
     combine_atoms _ _ := Always |}.

Lemma whole_log_holds w : holds w [] (whole_log (trace_in w)).
Proof.
  split; apply holds_all; intros [i m] (s & Hs & Hm)%in_log_of; simpl;
    unfold close; rewrite subst_ground; econstructor; eassumption.
Qed.

Theorem trace_laws_valid w : valid w (trace_laws (trace_in w)).
Proof.
  split; [|easy]. intros rho p args Hp.
  destruct p as [| | |c e| | | | | | | | | | | |]; try exact I.
  inversion Hp as [| | |c' e' i s m Hs Hm Hc Hargs| | | | | | | | | | | |].
  assert (Hin : In (i, m) (log_of c (trace_in w))) by (apply in_log_of; eauto).
  destruct c; cbn [unfold_atom trace_laws fst snd valued map]; rewrite <- Hargs.
  all: apply (holds_some _ _ _ _ _ Hin); exists []; unfold fill; rewrite subst_ground.
  all: repeat constructor.
Qed.
