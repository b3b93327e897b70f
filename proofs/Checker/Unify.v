(** Sorted unification over a store of bindings.  Each operation is proved to keep
    every valuation that it should keep; one that runs out of fuel learns less. *)

From Tacit Require Export Checker.Trie.

(** A term over the search's unknowns, and its value under a valuation. *)
Notation unknown := (term positive).
Definition valuation := positive -> message.

Inductive entry := Free (s : sort) | Bound (t : unknown).
Definition store := trie entry.

Definition fits (rho : valuation) : store -> Prop :=
  entries (fun x e => match e with
                      | Free s => has_sort s (rho x) = true
                      | Bound t => rho x = subst rho t
                      end).

(** The deepest term that the operations below look through. *)
Definition max_depth : nat := Eval compute in 1000.

Fixpoint walk_within (fuel : nat) (st : store) (t : unknown) : unknown :=
  match t, fuel with
  | Var x, S fuel => match get x st with Some (Bound u) => walk_within fuel st u | _ => t end
  | _, _ => t
  end.

(** Follows bindings until the root of the term is known. *)
Definition walk (st : store) (t : unknown) : unknown :=
  match t with Var _ => walk_within max_depth st t | _ => t end.

Definition sort_of (st : store) (x : positive) : sort :=
  match get x st with Some (Free s) => s | _ => Any end.

(** Sorts form a tree: two of them are nested or disjoint. *)
Definition within (s s' : sort) : bool :=
  match s, s' with
  | _, Any | Power, Power | (Plain | Fresh | Only _ | Time), Plain
  | Time, Time | (Fresh | Only (Nonce | Guess)), Fresh => true
  | Only k, Only k' => same_kind k k'
  | _, _ => false
  end.

Definition surely_sorted (st : store) (s : sort) (t : unknown) : bool :=
  match walk st t with Var x => within (sort_of st x) s | t => has_sort s t end.

Definition constrain (s : sort) (t : unknown) (st : store) : option store :=
  match walk st t with
  | Var x =>
      let s' := sort_of st x in
      if within s' s then Some st else if within s s' then Some (set x (Free s) st) else None
  | t => if has_sort s t then Some st else None
  end.

Fixpoint occurs (fuel : nat) (st : store) (x : positive) (t : unknown) : bool :=
  match fuel, walk st t with
  | _, Var y => Pos.eqb x y
  | S fuel, App _ args => some (occurs fuel st x) args
  | _, _ => false
  end.

Definition bind (x : positive) (t : unknown) (st : store) : option store :=
  if match t with App _ args => some (occurs max_depth st x) args | _ => false end then None
  else option_map (set x (Bound t)) (constrain (sort_of st x) t st).

Definition each2 (f : unknown -> unknown -> store -> option store) :=
  fix each2 ts us st :=
    match ts, us with
    | [], [] => Some st
    | t :: ts, u :: us => match f t u st with Some st => each2 ts us st | None => None end
    | _, _ => None
    end.

Fixpoint unify_within (fuel : nat) (t u : unknown) (st : store) : option store :=
  match fuel with
  | 0 => Some st
  | S fuel =>
      match walk st t, walk st u with
      | Var x as t, Var y as u =>
          match Pos.compare x y with Eq => Some st | Gt => bind x u st | Lt => bind y t st end
      | Var x, t | t, Var x => bind x t st
      | App f ts, App g us => if Pos.eqb f g then each2 (unify_within fuel) ts us st else None
      | t, u => if same_atom t u then Some st else None
      end
  end.

Definition unify := unify_within max_depth.

Fixpoint identical_within (fuel : nat) (st : store) (t u : unknown) : bool :=
  match fuel, walk st t, walk st u with
  | _, Var x, Var y => Pos.eqb x y
  | S fuel, App f ts, App g us => Pos.eqb f g &&& every2 (identical_within fuel st) ts us
  | _, t, u => same_atom t u
  end.

Definition identical := identical_within max_depth.

(** A quick test, before any variable is made: could [p] be filled in to give [t]? *)
Fixpoint resembles (st : store) (p : pattern) (t : unknown) : bool :=
  match p with
  | Var _ => true
  | _ =>
      match p, walk st t with
      | _, Var x => has_sort (sort_of st x) p
      | App f ps, App g ts => Pos.eqb f g &&& every2 (resembles st) ps ts
      | _, t => same_atom p t
      end
  end.

Lemma within_sound {V} s s' (m : term V) :
  within s s' = true -> has_sort s m = true -> has_sort s' m = true.
Proof. now destruct s as [| | | |[]|], s' as [| | | |[]|], m as [|[]| |]. Qed.

Lemma sorts_nest {V} s s' (m : term V) :
  has_sort s m = true -> has_sort s' m = true -> within s s' = false -> within s' s = true.
Proof.
  destruct s as [| | | |[]|], s' as [| | | |[]|], m as [|[]| |f args]; try easy;
    cbn [has_sort]; now destruct (Pos.eqb f 4).
Qed.

Section Soundness.
  Variable rho : valuation.
  Notation value := (subst rho).

  (** [result] is a store that [rho] still fits. *)
  Definition keeps (result : option store) : Prop := exists st, result = Some st /\ fits rho st.

  Lemma keeps_some st : fits rho st -> keeps (Some st).
  Proof. now exists st. Qed.

  Lemma walk_sound st t : fits rho st -> value (walk st t) = value t.
  Proof.
    intro Hst. assert (H : forall fuel t, value (walk_within fuel st t) = value t).
    { induction fuel as [|fuel IH]; intros [x| | |]; simpl; auto.
      destruct (get x st) as [[s|u]|] eqn:Hx; auto. rewrite IH. symmetry. apply (Hst _ _ Hx). }
    destruct t; auto. apply H.
  Qed.

  Opaque walk max_depth.

  Lemma sort_of_sound st x : fits rho st -> has_sort (sort_of st x) (rho x) = true.
  Proof.
    intro Hst. unfold sort_of. destruct (get x st) as [[s|u]|] eqn:Hx; auto. apply (Hst _ _ Hx).
  Qed.

  Lemma surely_sorted_sound st s t :
    fits rho st -> surely_sorted st s t = true -> has_sort s (value t) = true.
  Proof.
    intro Hst. rewrite <- (walk_sound st t Hst). unfold surely_sorted.
    destruct (walk st t) as [x| | |]; auto.
    intro Hs. apply (within_sound _ _ _ Hs), sort_of_sound, Hst.
  Qed.

  Lemma constrain_sound s t st :
    fits rho st -> has_sort s (value t) = true -> keeps (constrain s t st).
  Proof.
    intro Hst. rewrite <- (walk_sound st t Hst). unfold constrain.
    destruct (walk st t) as [x|k n|i|f args]; intro Hs;
      try (replace (has_sort s _) with true; now apply keeps_some).
    cbv zeta. destruct (within (sort_of st x) s) eqn:Hwithin; [now apply keeps_some|].
    rewrite (sorts_nest _ _ _ (sort_of_sound st x Hst) Hs Hwithin).
    now apply keeps_some, entries_set.
  Qed.

  Lemma occurs_sound st x : fits rho st ->
    forall fuel t, occurs fuel st x t = true -> size (rho x) <= size (value t).
  Proof.
    intro Hst. induction fuel as [|fuel IH]; intro t; rewrite <- (walk_sound st t Hst);
      cbn [occurs]; destruct (walk st t) as [y| | |f args]; try easy;
      try (intros ->%Pos.eqb_eq; apply le_n).
    intros (a & Hin & Ha)%some_true. apply (Nat.le_trans _ _ _ (IH a Ha)).
    apply Nat.lt_le_incl, size_argument, in_map, Hin.
  Qed.

  Lemma bind_sound x t st : fits rho st -> rho x = value t -> keeps (bind x t st).
  Proof.
    intros Hst Hx. unfold bind. destruct (match t with App _ _ => _ | _ => _ end) eqn:Hoccurs.
    - destruct t as [| | |f args]; try easy.
      apply some_true in Hoccurs as (a & Hin & Ha%(occurs_sound st x Hst)).
      rewrite Hx in Ha. apply Nat.le_ngt in Ha. destruct Ha. apply size_argument, in_map, Hin.
    - destruct (constrain_sound (sort_of st x) t st Hst) as (st' & -> & Hst').
      + rewrite <- Hx. now apply sort_of_sound.
      + now apply keeps_some, entries_set.
  Qed.

  Lemma unify_sound t u st : fits rho st -> value t = value u -> keeps (unify t u st).
  Proof.
    unfold unify. generalize max_depth as fuel. intro fuel. revert t u st.
    induction fuel as [|fuel IH]; intros t u st Hst; [intros _; now apply keeps_some|].
    rewrite <- (walk_sound st t Hst), <- (walk_sound st u Hst). cbn [unify_within].
    destruct (walk st t) as [x|k n|i|f ts], (walk st u) as [y|k' n'|j|g us]; intro Heq;
      try discriminate; try now apply bind_sound.
    - destruct (Pos.compare x y); [now apply keeps_some | now apply bind_sound ..].
    - injection Heq as -> ->. rewrite (proj2 (same_atom_true _ _)); eauto using keeps_some.
    - injection Heq as ->. rewrite (proj2 (same_atom_true _ _)); eauto using keeps_some.
    - injection Heq as -> Hargs. rewrite Pos.eqb_refl. clear t u. revert us st Hst Hargs.
      induction ts as [|t ts IHts]; intros [|u us] st Hst [=]; simpl; [now apply keeps_some|].
      destruct (IH t u st) as (st' & -> & Hst'); auto.
  Qed.

  Lemma identical_sound st t u : fits rho st -> identical st t u = true -> value t = value u.
  Proof.
    intro Hst. unfold identical. generalize max_depth as fuel. intro fuel. revert t u.
    assert (Hatom : forall t u, same_atom t u = true -> value t = value u).
    { now intros t u [(k & n & -> & ->) | (i & -> & ->)]%same_atom_true. }
    induction fuel as [|fuel IH]; intros t u;
      rewrite <- (walk_sound st t Hst), <- (walk_sound st u Hst); cbn [identical_within];
      destruct (walk st t) as [x| | |f ts], (walk st u) as [y| | |g us];
      try apply Hatom; try now intros ->%Pos.eqb_eq.
    intros [->%Pos.eqb_eq Hargs%every2_true]%and_true. simpl. f_equal.
    induction Hargs; simpl; f_equal; auto.
  Qed.

  Lemma resembles_sound st values p : fits rho st ->
    forall t, value t = fill values p -> resembles st p t = true.
  Proof.
    intro Hst. induction p as [x|k n|i|f ps IH] using term_induction; [easy|..]; intro t;
      rewrite <- (walk_sound st t Hst); cbn [resembles];
      destruct (walk st t) as [y|k' n'|j|g ts]; simpl subst; intro Heq; try discriminate;
      try (pose proof (sort_of_sound st y Hst) as Hy; rewrite Heq in Hy; exact Hy).
    - injection Heq as -> ->. apply same_atom_true. eauto.
    - injection Heq as ->. apply same_atom_true. eauto.
    - injection Heq as -> Hargs. rewrite Pos.eqb_refl. clear t. revert ts Hargs.
      induction ps as [|p ps IHps]; intros [|t ts] [=]; simpl in *; auto.
      rewrite IH; auto.
  Qed.
End Soundness.

#[global] Opaque walk max_depth unify identical.
