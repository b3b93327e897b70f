(** Induction, substitution, size and equality for terms, and a few facts about lists. *)

From Coq Require Export PeanoNat.
From Tacit Require Export Semantics.Formula.

(** The virtual machine evaluates both arguments of [andb] and [orb], so every
    test that runs uses the lazy [&&&] and [|||]. *)
#[global] Open Scope lazy_bool_scope.

Lemma and_true (a b : bool) : a &&& b = true <-> a = true /\ b = true.
Proof. apply andb_true_iff. Qed.

Lemma or_true (a b : bool) : a ||| b = true <-> a = true \/ b = true.
Proof. apply orb_true_iff. Qed.

(** * Lists *)

Definition some {A} (p : A -> bool) : list A -> bool :=
  fix some l := match l with [] => false | a :: l => p a ||| some l end.

Definition every {A} (p : A -> bool) : list A -> bool :=
  fix every l := match l with [] => true | a :: l => p a &&& every l end.

Definition every2 {A B} (p : A -> B -> bool) : list A -> list B -> bool :=
  fix every2 l m :=
    match l, m with
    | [], [] => true
    | a :: l, b :: m => p a b &&& every2 l m
    | _, _ => false
    end.

Lemma some_true {A} (p : A -> bool) l : some p l = true <-> exists a, In a l /\ p a = true.
Proof. apply existsb_exists. Qed.

Lemma every_true {A} (p : A -> bool) l : every p l = true <-> forall a, In a l -> p a = true.
Proof. apply forallb_forall. Qed.

Lemma every2_true {A B} (p : A -> B -> bool) l m :
  every2 p l m = true <-> Forall2 (fun a b => p a b = true) l m.
Proof.
  revert m. induction l as [|a l IH]; intros [|b m]; simpl;
    try (split; intro H; solve [constructor | inversion H]).
  rewrite and_true, IH. split; [intros []; now constructor | now inversion 1].
Qed.

Lemma Forall2_same_length {A B} (R : A -> B -> Prop) l m : Forall2 R l m -> length l = length m.
Proof. induction 1; simpl; congruence. Qed.

Definition numbered {A} : nat -> list A -> list (nat * A) :=
  fix numbered n l := match l with [] => [] | a :: l => (n, a) :: numbered (S n) l end.

Lemma in_numbered {A} (l : list A) n a : In (n, a) (numbered 0 l) <-> nth_error l n = Some a.
Proof.
  enough (H : forall k, In (n, a) (numbered k l) <-> exists i, n = k + i /\ nth_error l i = Some a).
  { rewrite H. split; [now intros (i & -> & Hi) | now exists n]. }
  induction l as [|b l IH]; intro k; simpl.
  - split; [easy | now intros ([] & _ & Hi)].
  - rewrite IH. split.
    + intros [[= -> ->] | (i & -> & Hi)]; [exists 0 | exists (S i)]; simpl; auto.
    + intros ([|i] & -> & Hi); simpl in Hi; [left; rewrite Nat.add_0_r; congruence|].
      right. exists i. now rewrite Nat.add_succ_r.
Qed.

Lemma nth_error_snoc {A} (l : list A) a i b :
  nth_error (l ++ [a]) i = Some b <-> nth_error l i = Some b \/ (i = length l /\ b = a).
Proof.
  revert i. induction l as [|c l IH]; intros [|i]; simpl; try rewrite IH;
    try (destruct i; simpl); intuition congruence.
Qed.

Lemma nth_error_lt {A} (l : list A) i a : nth_error l i = Some a -> i < length l.
Proof. intro H. apply nth_error_Some. congruence. Qed.

(** * Terms *)

Lemma term_induction {V} (Q : term V -> Prop) :
  (forall x, Q (Var x)) -> (forall k n, Q (Name k n)) -> (forall i, Q (Moment i)) ->
  (forall f args, (forall a, In a args -> Q a) -> Q (App f args)) ->
  forall t, Q t.
Proof.
  intros Hvar Hname Hmoment Happ. fix IH 1. intros [x | k n | i | f args];
    [apply Hvar | apply Hname | apply Hmoment | apply Happ].
  apply Forall_forall. induction args; constructor; [apply IH | assumption].
Qed.

Lemma subst_subst {U V W} (s : U -> term V) (s' : V -> term W) s'' t :
  (forall x, subst s' (s x) = s'' x) -> subst s' (subst s t) = subst s'' t.
Proof.
  intro H. induction t as [| | |f args IH] using term_induction; simpl; auto.
  f_equal. rewrite map_map. now apply map_ext_in.
Qed.

Lemma subst_fill {V W} (s : V -> term W) values p :
  subst s (fill values p) = fill (map (subst s) values) p.
Proof. apply subst_subst. intro x. symmetry. apply (map_nth (subst s) values (Moment 0)). Qed.

Lemma subst_close {V W} (s : V -> term W) env t :
  subst s (close env t) = close (map (map (subst s)) env) t.
Proof.
  apply subst_subst. intros [d x].
  rewrite (map_nth (map (subst s)) env []). symmetry. apply (map_nth (subst s) _ (Moment 0)).
Qed.

(** A pattern as a term over the innermost block of variables. *)
Definition inner : pattern -> open_term := subst (fun x => Var (0, x)).

Lemma close_inner {V} (values : list (term V)) env p :
  close (values :: env) (inner p) = fill values p.
Proof. now apply subst_subst. Qed.

(** A message as a term over any variables. *)
Definition ground {V} : message -> term V := subst (fun x : Empty_set => match x with end).

Lemma subst_ground {V} (s : V -> message) m : subst s (ground m) = m.
Proof.
  induction m as [[]| | |f args IH] using term_induction; simpl; auto.
  f_equal. rewrite map_map, <- map_id. now apply map_ext_in.
Qed.

Fixpoint size {V} (t : term V) : nat :=
  match t with App _ args => S (list_sum (map size args)) | _ => 1 end.

Lemma size_argument {V} f (args : list (term V)) a : In a args -> size a < size (App f args).
Proof.
  intro Hin. simpl. apply Nat.lt_succ_r. induction args as [|b args IH]; [easy|].
  destruct Hin as [-> | Hin]; simpl; [apply Nat.le_add_r|].
  rewrite Nat.add_comm. eapply Nat.le_trans; [apply (IH Hin) | apply Nat.le_add_r].
Qed.

Definition same_kind (k k' : kind) : bool :=
  match k, k' with Public, Public | Nonce, Nonce | Guess, Guess => true | _, _ => false end.

Lemma same_kind_true k k' : same_kind k k' = true <-> k = k'.
Proof. now destruct k, k'. Qed.

(** Whether two terms are the same name or the same moment. *)
Definition same_atom {V W} (t : term V) (u : term W) : bool :=
  match t, u with
  | Name k n, Name k' n' => same_kind k k' &&& Pos.eqb n n'
  | Moment i, Moment j => Nat.eqb i j
  | _, _ => false
  end.

Lemma same_atom_true {V W} (t : term V) (u : term W) :
  same_atom t u = true <->
  (exists k n, t = Name k n /\ u = Name k n) \/ (exists i, t = Moment i /\ u = Moment i).
Proof.
  split.
  - destruct t, u; simpl; try easy.
    + rewrite and_true, same_kind_true, Pos.eqb_eq. intros [-> ->]. eauto.
    + rewrite Nat.eqb_eq. intros ->. eauto.
  - intros [(k & n & -> & ->) | (i & -> & ->)]; simpl; [|apply Nat.eqb_refl].
    now rewrite and_true, same_kind_true, Pos.eqb_eq.
Qed.

Definition same_term {V} (same_var : V -> V -> bool) : term V -> term V -> bool :=
  fix same t u :=
    match t, u with
    | Var x, Var y => same_var x y
    | App f ts, App g us => Pos.eqb f g &&& every2 same ts us
    | _, _ => same_atom t u
    end.

Lemma same_term_true {V} (same_var : V -> V -> bool) :
  (forall x y, same_var x y = true <-> x = y) ->
  forall t u, same_term same_var t u = true <-> t = u.
Proof.
  intros Hvar t. induction t as [x|k n|i|f ts IH] using term_induction;
    intros [y|k' n'|j|g us]; simpl; try easy.
  - rewrite Hvar. split; congruence.
  - rewrite and_true, same_kind_true, Pos.eqb_eq. intuition congruence.
  - rewrite Nat.eqb_eq. split; congruence.
  - enough (Hargs : every2 (same_term same_var) ts us = true <-> ts = us).
    { rewrite and_true, Pos.eqb_eq, Hargs. intuition congruence. }
    revert us. induction ts as [|t ts IHts]; intros [|u us]; simpl in *; try easy.
    rewrite and_true, IH, IHts by auto. intuition congruence.
Qed.

Definition same_message : message -> message -> bool := same_term (fun _ _ => true).

Lemma same_message_true m m' : same_message m m' = true <-> m = m'.
Proof. apply same_term_true. intros []. Qed.

Definition same_pattern : pattern -> pattern -> bool := same_term Nat.eqb.

Lemma same_pattern_true p q : same_pattern p q = true <-> p = q.
Proof. apply same_term_true, Nat.eqb_eq. Qed.

Definition member (m : message) : list message -> bool := some (same_message m).

Lemma member_true m l : member m l = true <-> In m l.
Proof.
  unfold member. rewrite some_true. setoid_rewrite same_message_true.
  split; [now intros (a & Hin & ->) | eauto].
Qed.
