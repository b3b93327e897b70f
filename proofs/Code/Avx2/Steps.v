(** Defines tactics that follow a function one [let] at a time. Proves the rules that they use, and
    what loops that write the parts of an array leave in it. *)

From Tacit Require Export Code.Equal.KemArrays Code.Equal.Filling Code.Vector.Arrays.

Definition gives {A} (x : A) (P : A -> Prop) : Prop := P x.

Lemma gives_let {A B} (a : A) (f : A -> B) (P : A -> Prop) (Q : B -> Prop) :
  gives a P -> (forall x, P x -> gives (f x) Q) -> gives (f a) Q.
Proof. intros first rest. exact (rest a first). Qed.

Lemma gives_equal {A B} (a b : A) (f : A -> B) (Q : B -> Prop) :
  a = b -> gives (f b) Q -> gives (f a) Q.
Proof. now intros ->. Qed.

Lemma gives_is {A} (a b : A) : gives a (fun x => x = b) -> a = b.
Proof. easy. Qed.

Lemma gives_so {A} (a : A) (P Q : A -> Prop) : gives a P -> (forall x, P x -> Q x) -> gives a Q.
Proof. intros holds follows. exact (follows a holds). Qed.

Lemma gives_loop {T} (P : Z -> T -> Prop) n body state : 0 <= n -> P 0 state ->
  (forall i s, 0 <= i < n -> P i s -> gives (body i s) (P (i + 1))) ->
  gives (for_each 0 n body state) (P n).
Proof. apply for_each_invariant. Qed.

(** [P n] holds after [n] rounds. The loop ends, or uses up its fuel. *)
Lemma gives_while {T} (P : Z -> T -> Prop) fuel test body state : P 0 state ->
  (forall n s, 0 <= n -> P n s -> test s = true -> gives (body s) (P (n + 1))) ->
  gives (while fuel test body state)
    (fun s => exists n, P n s /\ (test s = false \/ n = Z.of_nat fuel)).
Proof.
  intros first step. rewrite <- (Z.add_0_l (Z.of_nat fuel)).
  generalize (Z.le_refl 0). revert state first. generalize 0 at 1 3 4.
  with_strategy transparent [while] (induction fuel
    as [| fuel IH]; intros n s current some; cbn [while]).
  - exists n. split; [assumption | lia].
  - destruct (test s) eqn:more; [| exists n; auto].
    replace (n + Z.of_nat (S fuel)) with (n + 1 + Z.of_nat fuel) by lia.
    apply IH; [now apply step | lia].
Qed.

(** * Tactics *)

Ltac enter f := cbv beta delta [f].

(** Substitutes the first [let]. *)
Ltac inline :=
  lazymatch goal with
  | |- gives (let x := ?v in @?f x) ?Q => change (gives (f v) Q); cbv beta iota
  end.

(** Substitutes the leading [let]s of names, numbers and fresh arrays. *)
Ltac inline_values :=
  repeat lazymatch goal with
  | |- gives (let _ := filled _ 0 in _) _ => inline
  | |- gives (let _ := Z0 in _) _ => inline
  | |- gives (let _ := Zpos _ in _) _ => inline
  | |- gives (let _ := ?v in _) _ => is_var v; inline
  end.

Ltac by_first_value rule :=
  inline_values;
  lazymatch goal with
  | |- gives (let x := ?v in @?f x) ?Q => rule v f Q
  | |- gives (let (x, y) := ?v in @?f x y) ?Q =>
      lazymatch type of v with ?T =>
        let g := constr:(fun pair : T => let (x, y) := pair in f x y) in rule v g Q
      end
  end; cbv beta.

(** Leaves two goals: what the first value is like, and then the rest of the function. *)
Tactic Notation "next" uconstr(P) :=
  by_first_value ltac:(fun v f Q => refine (gives_let v f P Q _ _)).

Tactic Notation "call" tactic3(lemma) "as" simple_intropattern(x) simple_intropattern(facts) :=
  by_first_value ltac:(fun v f Q => eapply (gives_let v f _ Q));
  [lemma | cbv beta; intros x facts; cbv beta iota].

(** Replaces the first value by what an equation says that it is. *)
Tactic Notation "equal" tactic3(lemma) :=
  by_first_value ltac:(fun v f Q => eapply (gives_equal v _ f Q)); [lemma | cbv beta iota].

Ltac finish := cbv beta iota zeta delta [gives].

(** * Parts of arrays *)

Lemma item_spliced a start part i : 0 <= start <= len a -> 0 <= i ->
  item (splice a start part) i =
  if (start <=? i) && (i <? start + len part) then item part (i - start) else item a i.
Proof.
  intros placed some. destruct (Z.ltb_spec i (start + len part)).
  - rewrite item_splice by lia. compare.
  - rewrite andb_false_r. now apply item_after_splice.
Qed.

Lemma slice_inside (a part : list Z) start at' n :
  0 <= start -> start + len part <= len a -> start <= at' -> 0 <= n ->
  at' + n <= start + len part ->
  slice (splice a start part) at' n = slice part (at' - start) n.
Proof.
  intros. apply (same_items n); [apply len_slice; rewrite ?len_splice; lia .. |].
  intros i inside. rewrite !item_slice, item_spliced by lia. compare. f_equal. lia.
Qed.

Lemma slice_written (a part : list Z) start n :
  0 <= start -> start + n <= len a -> len part = n -> slice (splice a start part) start n = part.
Proof.
  intros placed fits size. pose proof (len_nonnegative part).
  rewrite slice_inside, Z.sub_diag by lia. now apply slice_whole.
Qed.

Lemma slice_outside (a part : list Z) start at' n :
  0 <= start -> start + len part <= len a -> 0 <= at' -> 0 <= n -> at' + n <= len a ->
  at' + n <= start \/ start + len part <= at' ->
  slice (splice a start part) at' n = slice a at' n.
Proof.
  intros. pose proof (len_nonnegative part).
  apply (same_items n); [apply len_slice; rewrite ?len_splice; lia .. |].
  intros i inside. rewrite !item_slice, item_spliced by lia. compare.
Qed.

(** Round [i] writes [part i] at [place i]. The parts make up [new]. *)
Lemma parts_written size start new low high place part (a : list Z) :
  0 < size -> low <= high -> 0 <= start -> len new = size * (high - low) ->
  start + len new <= len a ->
  (forall i old, low <= i < high -> len old = size ->
     place i = start + size * (i - low) /\ part i old = slice new (size * (i - low)) size) ->
  for_each low high (fun i a => splice a (place i) (part i (slice a (place i) size))) a =
  splice a start new.
Proof.
  intros some ordered placed total room each. set (result := for_each _ _ _ _).
  pose (P i := written a start (size * (i - low)) (item new)).
  enough (P high result) as [same items].
  { apply (same_items (len a)); [assumption | now apply len_splice |].
    intros i inside. pose proof (len_nonnegative new).
    now rewrite items, item_spliced, total by lia. }
  apply for_each_between; [assumption | |].
  - unfold P. rewrite Z.sub_diag, Z.mul_0_r. apply written_nothing.
  - intros i b inside [same items]. unfold P.
    assert (bounds : 0 <= size * (i - low) /\ size * (i - low) + size <= len new) by nia.
    replace (size * (i + 1 - low)) with (size * (i - low) + size) by lia.
    destruct (each i (filled size 0) inside) as [-> _]; [apply len_filled; lia |].
    rewrite (fun fits => proj2 (each i _ inside fits)) by (apply len_slice; lia).
    set (done := size * (i - low)) in *. clearbody done. clear each total P result.
    assert (fits : len (slice new done size) = size) by (apply len_slice; lia).
    split; [rewrite len_splice; lia |]. intros j positive.
    rewrite item_spliced, items, fits by lia. compare. rewrite item_slice by lia. f_equal. lia.
Qed.

Lemma overwritten {A} (a b : list A) n : len a = n -> len b = n -> splice a 0 b = b.
Proof. intros <-. apply splice_whole. Qed.

Lemma first_updated n total (g : Z -> Z -> Z) a : 0 <= n <= total -> len a = total ->
  for_each 0 n (fun i a => update a i (g i (item a i))) a =
  tabulate total (fun i => if i <? n then g i (item a i) else item a i).
Proof.
  intros inside size. set (result := for_each _ _ _ _).
  enough (written a 0 n (fun i => g i (item a i)) result) as [same items].
  { apply (same_items total); [lia | apply len_tabulate; lia |]. intros i below.
    rewrite items, item_tabulate, Z.sub_0_r by lia. compare. }
  apply (for_each_invariant (fun n => written a 0 n _)); [lia | apply written_nothing |].
  intros i b below [same items]. split; [now rewrite len_update |]. intros j some.
  rewrite item_update, !items, !Z.sub_0_r by lia. compare. now subst.
Qed.
