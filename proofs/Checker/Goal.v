(** The checker's own language: formulas in negation normal form, over predicates that
    can speak of the inside of an execution.  [normalise] takes a trace formula there. *)

From Coq Require Import Classical_Prop.
From Tacit Require Export Checker.Origin.

Inductive channel := Actions | Deductions.

(** [means] below gives each predicate's arguments. *)
Inductive predicate :=
| Same
| HasSort (s : sort)
| Earlier
| Logged (c : channel) (explained : bool)  (* the flag only guides the search *)
| Fires (n : nat)
| Draws
| Consumes
| Feeds
| Reads
| Needs
| Opens
| Computes
| Rewritten (e : nat)  (* says nothing: it notes a use of an equation, for a later replay *)
| Dug
| Raises
| Blinds.

Inductive goal :=
| Always
| Never
| Yes (p : predicate) (args : list open_term)
| No (p : predicate) (args : list open_term)
| Both (g h : goal)
| Either (g h : goal)
| Choose (count : nat) (g : goal)
| Every (count : nat) (g : goal)
| Case (count : nat) (subject : open_term) (shape : pattern) (g : goal).

Definition all_of : list goal -> goal := fold_right Both Always.
Definition one_of : list goal -> goal := fold_right Either Never.

(** A goal together with the values of its free variables. *)
Definition closure (V : Type) := (scope V * goal)%type.

Notation "# x" := (Var (0, x)) (at level 1, format "# x").

(** The [count] variables of the block [depth] quantifiers out. *)
Definition block (depth count : nat) : list open_term :=
  map (fun x => Var (depth, x)) (seq 0 count).

Lemma close_block {V} (env : scope V) depth values :
  nth depth env [] = values -> map (close env) (block depth (length values)) = values.
Proof.
  intro Hdepth. unfold block. rewrite map_map. simpl. rewrite Hdepth. clear.
  induction values as [|v values IH]; [reflexivity|]. simpl. now rewrite <- seq_shift, map_map, IH.
Qed.

Record world := { protocol_in : protocol; trace_in : trace; source_in : place -> place }.

Definition logged (c : channel) (s : step) : list message :=
  match c, s with
  | Actions, _ => filled actions s
  | Deductions, Deduce m => [m]
  | Deductions, Fire _ _ _ => []
  end.

(** [Either], nested to the right. *)
Fixpoint either (g h : goal) : goal :=
  match g with Either g g' => Either g (either g' h) | _ => Either g h end.

Fixpoint normalise (positive : bool) (f : formula) : goal :=
  let atom := if positive then Yes else No in
  match f with
  | Falsum => if positive then Never else Always
  | Action fact time => atom (Logged Actions false) [time; fact]
  | Deduced m time => atom (Logged Deductions false) [time; m]
  | Before i j => atom Earlier [i; j]
  | Equal t u => atom Same [t; u]
  | Sorted s t => atom (HasSort s) [t]
  | Not f => normalise (negb positive) f
  | And f g => (if positive then Both else either) (normalise positive f) (normalise positive g)
  | Or f g => (if positive then either else Both) (normalise positive f) (normalise positive g)
  | Exist count f => (if positive then Choose else Every) count (normalise positive f)
  end.

Section Meaning.
  Variable w : world.
  Let P := protocol_in w.
  Let tr := trace_in w.

  Inductive means : predicate -> list message -> Prop :=
  | means_same m : means Same [m; m]
  | means_sort s m : has_sort s m = true -> means (HasSort s) [m]
  | means_earlier i j : i < j -> means Earlier [Moment i; Moment j]
  | means_logged c explained i s m :
      nth_error tr i = Some s -> In m (logged c s) -> means (Logged c explained) [Moment i; m]
  | means_fires i n r values :
      nth_error tr i = Some (Fire n r values) -> means (Fires n) [Moment i; Tuple values]
  | means_draws i p m : stands tr draws (i, p) m -> means Draws [Moment i; m; Moment p]
  | means_consumes i p m : stands tr consumes (i, p) m -> means Consumes [Moment i; m; Moment p]
  | means_feeds k c i p m :
      stands tr consumes (i, p) m -> source_in w (i, p) = (k, c) ->
      means Feeds [Moment k; Moment c; Moment i; Moment p]
  | means_reads i k c m : k < i -> stands tr conclusions (k, c) m -> means Reads [Moment i; m]
  | means_needs j m : known_before tr j m -> means Needs [Moment j; m]
  | means_opens i j u m : opens P tr i j u m -> means Opens [Moment i; Moment j; u; m]
  | means_computes m m' : computes P m m' -> means Computes [m; m']
  | means_rewritten e values : means (Rewritten e) values
  | means_dug j m : dug_out P tr j m -> means Dug [Moment j; m]
  | means_raises m x m' : raises m x m' -> means Raises [m; x; m']
  | means_blinds j m m' : blinds tr j m m' -> means Blinds [Moment j; m; m'].

  Fixpoint holds (env : scope Empty_set) (g : goal) : Prop :=
    match g with
    | Always => True
    | Never => False
    | Yes p args => means p (map (close env) args)
    | No p args => ~ means p (map (close env) args)
    | Both g h => holds env g /\ holds env h
    | Either g h => holds env g \/ holds env h
    | Choose count g => exists values, length values = count /\ holds (values :: env) g
    | Every count g => forall values, length values = count -> holds (values :: env) g
    | Case count subject shape g =>
        exists values,
          length values = count /\ close env subject = fill values shape /\ holds (values :: env) g
    end.

  Lemma holds_all {A} env (f : A -> goal) l :
    (forall a, In a l -> holds env (f a)) -> holds env (all_of (map f l)).
  Proof. induction l; simpl; auto. Qed.

  Lemma holds_exists env l : Exists (holds env) l -> holds env (one_of l).
  Proof. induction 1; simpl; auto. Qed.

  Lemma holds_one env g l : In g l -> holds env g -> holds env (one_of l).
  Proof. intros. apply holds_exists, Exists_exists. eauto. Qed.

  Lemma holds_some {A} env (f : A -> goal) l a :
    In a l -> holds env (f a) -> holds env (one_of (map f l)).
  Proof. intro Ha. now apply holds_one, in_map. Qed.

  Lemma holds_either env g h : holds env g \/ holds env h -> holds env (either g h).
  Proof. induction g; simpl; tauto. Qed.

  Lemma same_iff a b : means Same [a; b] <-> a = b.
  Proof. split; [now inversion 1 | intros ->; constructor]. Qed.

  Lemma sort_iff s m : means (HasSort s) [m] <-> has_sort s m = true.
  Proof. split; [now inversion 1 | apply means_sort]. Qed.

  Lemma earlier_iff a b : means Earlier [a; b] <-> earlier a b.
  Proof. split; [inversion 1; red; eauto | intros (i & j & -> & -> & H); now constructor]. Qed.

  Lemma logged_iff c explained time m :
    means (Logged c explained) [time; m] <-> exists s, step_at tr time s /\ In m (logged c s).
  Proof.
    unfold step_at. split; [inversion 1; eauto | intros (s & (i & -> & Hs) & Hm)].
    econstructor; eauto.
  Qed.

  Lemma deduced_iff explained time m :
    means (Logged Deductions explained) [time; m] <-> step_at tr time (Deduce m).
  Proof.
    rewrite logged_iff. split; [|exists (Deduce m); simpl; auto].
    intros ([|m'] & Hs & Hm); [easy | now destruct Hm as [<- | []]].
  Qed.

  Lemma normalise_sound f : forall env,
    (satisfies tr env f -> holds env (normalise true f)) /\
    (~ satisfies tr env f -> holds env (normalise false f)).
  Proof.
    induction f as [| | | | | |f IH|f IHf g IHg|f IHf g IHg|count f IH]; intro env; simpl.
    - tauto.
    - now rewrite logged_iff.
    - now rewrite deduced_iff.
    - now rewrite earlier_iff.
    - now rewrite same_iff.
    - now rewrite sort_iff.
    - destruct (IH env), (classic (satisfies tr env f)); intuition.
    - destruct (IHf env), (IHg env), (classic (satisfies tr env f));
        intuition auto using holds_either.
    - destruct (IHf env), (IHg env). intuition auto using holds_either.
    - split.
      + intros (values & Hcount & Hf%IH). eauto.
      + intros Hnone values Hcount. apply IH. eauto.
  Qed.
End Meaning.
