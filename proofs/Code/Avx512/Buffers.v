(** Defines [gives], by which a function is followed one binding at a time. Proves rules for loops,
    and what a part of an array holds after another part is written. *)

From Tacit Require Export Code.Avx512.Contracts Code.Vector.Arrays Code.Vector.Blocks.

(** * Following a function *)

Definition gives {A} (x : A) (P : A -> Prop) : Prop := P x.

Lemma gives_let {A B} (x : A) (f : A -> B) (P : A -> Prop) (Q : B -> Prop) :
  gives x P -> (forall y, P y -> gives (f y) Q) -> gives (f x) Q.
Proof. auto. Qed.

Lemma gives_so {A} (x : A) (P Q : A -> Prop) : gives x P -> (forall y, P y -> Q y) -> gives x Q.
Proof. exact (gives_let x (fun y => y) P Q). Qed.

Lemma gives_value {A} (x : A) (P : A -> Prop) : P x -> gives x P.
Proof. easy. Qed.

Local Transparent for_each while.

Lemma gives_loop {T} (P : Z -> T -> Prop) start stop body state : start <= stop -> P start state ->
  (forall i s, start <= i < stop -> P i s -> gives (body i s) (P (i + 1))) ->
  gives (for_each start stop body state) (P stop).
Proof.
  unfold for_each, range. intros some.
  assert (count : stop = start + Z.of_nat (Z.to_nat (stop - start))) by lia. clear some.
  revert count. generalize (Z.to_nat (stop - start)). intros n. revert start state.
  induction n as [| n IH]; intros start state count first step.
  - now replace stop with start by lia.
  - apply IH; [lia | apply step; [lia | assumption] |]. intros i s inside. apply step. lia.
Qed.

(** The loop ends by its test, or else it makes [fuel] rounds. *)
Lemma gives_while {T} (P : Z -> T -> Prop) fuel test body n state : P n state ->
  (forall n s, P n s -> test s = true -> gives (body s) (P (n + 1))) ->
  gives (while fuel test body state) (fun s => exists m, P m s /\
    (test s = false \/ m = n + Z.of_nat fuel)).
Proof.
  intros first step. revert n state first. induction fuel as [| fuel IH]; intros n state first.
  - exists n. split; [assumption | lia].
  - cbn [while]. destruct (test state) eqn:again; [| exists n; auto].
    destruct (IH _ _ (step _ _ first again)) as (m & last & ended). exists m. intuition lia.
Qed.

Local Opaque for_each while.

(** Substitutes the first binding. *)
Ltac inline :=
  cbv beta iota;
  lazymatch goal with
  | |- gives (let x := ?v in @?f x) ?Q => change (gives (f v) Q); cbv beta iota
  end.

(** Leaves two goals: what the first binding gives, and then the rest of the function. *)
Ltac bind :=
  cbv beta iota;
  lazymatch goal with
  | |- gives (let x := ?v in @?f x) ?Q => refine (gives_let v f _ Q _ _)
  | |- gives (let (x, y) := ?v in @?f x y) ?Q =>
      refine (gives_let v (fun pair => let (x, y) := pair in f x y) _ Q _ _)
  end; shelve_unifiable; cbv beta.

(** The first binding has the property [P], which is left to prove. *)
Tactic Notation "bind_as" uconstr(P) := bind; [refine (gives_value _ P _); cbv beta |].

(** Leaves the three premises of [gives_loop]. *)
Tactic Notation "each_round" uconstr(invariant) :=
  lazymatch goal with
  | |- gives (for_each ?start ?stop ?body ?state) _ =>
      refine (gives_loop invariant start stop body state _ _ _); cbv beta
  end.

Ltac result := cbv beta iota zeta; apply gives_value.

(** * Parts of arrays *)

Local Transparent slice splice filled inner_array item.

Section Arrays.
  Context {A : Type}.
  Implicit Types (a part : list A).

  Lemma nth_of_slice a start n i d : 0 <= start -> 0 <= i < n ->
    nth (Z.to_nat i) (slice a start n) d = nth (Z.to_nat (start + i)) a d.
  Proof.
    intros some inside. unfold slice. rewrite Z2Nat.inj_add by lia.
    assert (below : (Z.to_nat i < Z.to_nat n)%nat) by lia.
    revert a below. generalize (Z.to_nat i) (Z.to_nat n).
    induction (Z.to_nat start) as [| skipped IH].
    - intros j. induction j as [| j IH]; intros [| m] [| x a] below; try easy. apply IH. lia.
    - intros j m [| x a] below; [now destruct m, j | now apply IH].
  Qed.

  Lemma nth_of_splice a start part i d : 0 <= start -> start + len part <= len a -> 0 <= i ->
    nth (Z.to_nat i) (splice a start part) d =
    if (start <=? i) && (i <? start + len part) then nth (Z.to_nat (i - start)) part d
    else nth (Z.to_nat i) a d.
  Proof.
    unfold len, splice. intros some room placed. compare.
    - rewrite app_nth2, app_nth1; rewrite firstn_length; [f_equal | ..]; lia.
    - rewrite <- (firstn_skipn (Z.to_nat start + length part) a) at 3.
      rewrite !app_nth2; rewrite ?firstn_length; [f_equal | ..]; lia.
    - rewrite <- (firstn_skipn (Z.to_nat start) a) at 3.
      now rewrite !app_nth1 by (rewrite firstn_length; lia).
  Qed.

  Lemma same_slices (d : A) a b start other n : 0 <= start -> 0 <= other -> 0 <= n ->
    start + n <= len a -> other + n <= len b ->
    (forall i, 0 <= i < n -> nth (Z.to_nat (start + i)) a d = nth (Z.to_nat (other + i)) b d) ->
    slice a start n = slice b other n.
  Proof.
    intros ? ? ? ? ? same. apply (same_elements d); rewrite !len_slice by lia; [reflexivity |].
    intros i inside. rewrite !nth_of_slice by lia. now apply same.
  Qed.

  Lemma slice_written a start part n : 0 <= start <= len a -> len part = n ->
    slice (splice a start part) start n = part.
  Proof. intros room. apply slice_middle. unfold len in *. rewrite firstn_length. lia. Qed.

  Lemma slice_beside a start part other n : 0 <= start -> start + len part <= len a ->
    0 <= other -> 0 <= n -> other + n <= len a -> other + n <= start \/ start + len part <= other ->
    slice (splice a start part) other n = slice a other n.
  Proof.
    intros. destruct part as [| d rest] eqn:some.
    { unfold splice. cbn [length app]. now rewrite Nat.add_0_r, firstn_skipn. }
    rewrite <- some in *. apply (same_slices d); rewrite ?len_splice; try lia.
    intros i inside. rewrite nth_of_splice by lia. compare.
  Qed.

  Lemma slice_filled n (x : A) start count : 0 <= start -> 0 <= count -> start + count <= n ->
    slice (filled n x) start count = filled count x.
  Proof.
    intros. replace n with (start + (count + (n - start - count))) by lia.
    unfold filled at 1. rewrite !Z2Nat.inj_add, !repeat_app by lia.
    apply slice_middle; now apply len_filled.
  Qed.

  Lemma begins_slice first n a count : begins first n a -> len first = count ->
    slice a 0 count = first.
  Proof. intros (rest & -> & _). apply slice_first. Qed.

  Lemma slice_begins a count : 0 <= count <= len a -> begins (slice a 0 count) (len a - count) a.
  Proof.
    intros room. exists (skipn (Z.to_nat count) a). split; [symmetry; apply firstn_skipn |].
    unfold len in *. rewrite skipn_length. lia.
  Qed.
End Arrays.

Lemma item_spliced a start part i : 0 <= start -> start + len part <= len a -> 0 <= i ->
  item (splice a start part) i =
  if (start <=? i) && (i <? start + len part) then item part (i - start) else item a i.
Proof. apply nth_of_splice. Qed.

Section Rows.
  Context {A : Type}.
  Implicit Types (a part : list (list A)).

  Lemma row_spliced a start part i : 0 <= start -> start + len part <= len a -> 0 <= i ->
    inner_array (splice a start part) i =
    if (start <=? i) && (i <? start + len part) then inner_array part (i - start)
    else inner_array a i.
  Proof. apply nth_of_splice. Qed.

  Lemma row_of_slice a start n i : 0 <= start -> 0 <= i < n ->
    inner_array (slice a start n) i = inner_array a (start + i).
  Proof. apply nth_of_slice. Qed.

  Lemma row_updated a i x j : 0 <= i < len a -> 0 <= j ->
    inner_array (update a i x) j = if j =? i then x else inner_array a j.
  Proof. apply nth_update. Qed.

  Lemma row_of_filled n (x : list A) i : 0 <= i < n -> inner_array (filled n x) i = x.
  Proof.
    intros inside. apply (repeat_spec (Z.to_nat n)), nth_In. unfold filled.
    rewrite repeat_length. lia.
  Qed.

  Lemma same_rows n a b : len a = n -> len b = n ->
    (forall i, 0 <= i < n -> inner_array a i = inner_array b i) -> a = b.
  Proof. intros <- size. now apply same_elements. Qed.
End Rows.

Local Opaque slice splice filled inner_array item.

Lemma array_spliced n count bound a start part : array_of n bound a -> array_of count bound part ->
  0 <= start -> start + count <= n -> array_of n bound (splice a start part).
Proof.
  intros [<- old] [<- new] some room. split; [now apply len_splice | now apply Forall_splice].
Qed.

(** * Copies in whole vectors *)

Lemma stored_over a start (part : list Z) n : len part = n -> 0 <= start -> start + n <= len a ->
  splice a start (splice (slice a start n) 0 part) = splice a start part.
Proof.
  intros size some room. pose proof (len_nonnegative part).
  now rewrite (splice_whole (slice _ _ _)) by (rewrite len_slice; lia).
Qed.

(** The first [count] elements of [a], which is as long as [model], are those of [model]. *)
Definition agrees (count : Z) (model a : list Z) : Prop :=
  len a = len model /\ forall i, 0 <= i < count -> item a i = item model i.

Lemma agrees_nowhere model a : len a = len model -> agrees 0 model a.
Proof. split; [assumption | lia]. Qed.

Lemma agrees_wholly count model a : agrees count model a -> len model <= count -> a = model.
Proof. intros [size same] all. apply (same_items (len model)); auto with zarith. Qed.

Lemma agrees_slice count model a start n : agrees count model a ->
  0 <= start -> 0 <= n -> start + n <= count <= len model -> slice a start n = slice model start n.
Proof.
  intros [size same] ? ? ?. apply (same_slices 0); try lia. intros i inside.
  apply (same (start + i)). lia.
Qed.

(** [new] is right for [n] elements, and junk may follow. *)
Lemma agrees_further count model a start n junk new total : agrees count model a ->
  begins (slice model start n) junk new -> 0 <= start <= count -> 0 <= n -> 0 <= junk ->
  start + n + junk <= len model -> total <= start + n -> agrees total model (splice a start new).
Proof.
  intros [size same] written ? ? ? ? ?. pose proof (begins_len _ _ _ written) as long.
  rewrite len_slice in long by lia. split; [rewrite len_splice; lia |]. intros i inside.
  rewrite item_spliced by lia. compare; [| apply same; lia].
  apply (begins_slice _ _ _ n) in written; [| apply len_slice; lia].
  rewrite <- (Z.add_0_l (i - start)), <- (item_slice new 0 n), written, item_slice by lia.
  f_equal. lia.
Qed.

Lemma agrees_copied count model a start n total : agrees count model a ->
  0 <= start <= count -> 0 <= n -> total <= start + n <= len model ->
  agrees total model (splice a start (slice model start n)).
Proof.
  intros so_far ? ? ?. apply (agrees_further _ _ _ _ n 0 _ _ so_far); try lia.
  exists []. now rewrite app_nil_r.
Qed.

Lemma copy_is n old from : len old = n -> array_of n 256 from -> 64 <= n ->
  Wide.sponges_copy old from = from.
Proof.
  intros size whole long. pose proof (proj1 whole) as from_size.
  assert (step : forall count start a, agrees count from a -> 0 <= start <= count ->
    start + 64 <= n -> agrees (start + 64) from (splice a start (splice (slice a start 64) 0
      (digits 8 64 (from_digits 8 (slice (slice from start 64) 0 64)))))).
  { intros count start a so_far placed room. pose proof (proj1 so_far).
    rewrite (slice_whole (slice _ _ _)), digits_from_digits, stored_over
      by (try apply len_slice; try apply (array_slice n); (assumption || lia)).
    apply (agrees_copied count); (assumption || lia). }
  apply (agrees_wholly (n - 64 + 64)); [| lia]. unfold Wide.sponges_copy. rewrite from_size.
  apply (step (64 * (n / 64))); [| divisions | lia].
  apply (for_each_invariant (fun i => agrees (64 * i) from));
    [divisions | apply agrees_nowhere; lia |].
  intros i a inside so_far. rewrite Z.mul_add_distr_l. apply (step _ _ _ so_far); divisions.
Qed.

Lemma copy_polynomial_is old f : len old = 256 -> is_polynomial f ->
  Wide.sample_copy_polynomial old f = f.
Proof.
  intros size [count small]. assert (cells : array_of 256 (2 ^ 16) f).
  { split; [assumption |]. revert small. apply Forall_impl. unfold q. lia. }
  apply (agrees_wholly (32 * 8)); [| lia].
  apply (for_each_invariant (fun i => agrees (32 * i) f)); [lia | apply agrees_nowhere; lia |].
  intros i a inside so_far. cbv zeta.
  rewrite (with_word_at_slice 16), (word_at_slice 16), digits_from_digits
    by (try apply (array_slice 256); (assumption || lia)).
  apply (agrees_copied _ _ _ _ _ _ so_far); lia.
Qed.
