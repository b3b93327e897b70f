(** Proves facts about arrays of polynomials that are eight vectors each, and about the loops that
    write them. *)

From Tacit Require Export Code.Equal.KemArrays Code.Vector.Lanes.

Notation blanks n := (filled n (filled 8 0)).

Definition has_room (n : Z) (rows : list (list Z)) : Prop :=
  len rows = n /\ Forall (fun row => len row = 8) rows.

Lemma room_of_row n rows i : has_room n rows -> 0 <= i < n -> len (inner_array rows i) = 8.
Proof. intros [<- all]. apply (Forall_inner _ _ _ all). Qed.

Lemma room_of_blanks n : 0 <= n -> has_room n (blanks n).
Proof. split; [now apply len_filled | now apply Forall_filled]. Qed.

Section Rows.
  Local Transparent inner_array slice splice update.
  Implicit Type rows : list (list Z).

  Lemma inner_slice rows start n i :
    0 <= start -> 0 <= i < n -> inner_array (slice rows start n) i = inner_array rows (start + i).
  Proof.
    intros placed inside. unfold inner_array, slice. rewrite Z2Nat.inj_add by lia.
    assert (below : (Z.to_nat i < Z.to_nat n)%nat) by lia. revert rows below.
    generalize (Z.to_nat i), (Z.to_nat n). induction (Z.to_nat start) as [| s IH].
    - cbn [skipn Nat.add]. intros j. induction j as [| j IH]; intros [| m] [| row rows] below;
        try (reflexivity || lia). apply IH. lia.
    - intros j m [| row rows] below; [now destruct m, j | now apply IH].
  Qed.

  Lemma inner_splice rows part i :
    0 <= i < len part -> inner_array (splice rows 0 part) i = inner_array part i.
  Proof. unfold len, inner_array, splice. intros inside. apply (app_nth1 part). lia. Qed.

  Lemma update_same rows i : update rows i (inner_array rows i) = rows.
  Proof.
    unfold update, inner_array. generalize (Z.to_nat i).
    induction rows as [| row rows IH]; intros [| n]; cbn; now rewrite ?IH.
  Qed.

  Local Opaque inner_array slice splice update.
End Rows.

Lemma inner_updated (rows : list (list Z)) i row j : 0 <= i < len rows -> 0 <= j ->
  inner_array (update rows i row) j = if j =? i then row else inner_array rows j.
Proof. exact (nth_update rows i row j []). Qed.

Lemma within_row (step : Z -> list Z -> list Z) rows n : 0 <= n < len rows ->
  for_each 0 8 (fun i rows => update rows n (step i (inner_array rows n))) rows =
  update rows n (for_each 0 8 step (inner_array rows n)).
Proof.
  intros inside. apply (for_each_related (fun all row => all = update rows n row)).
  - now rewrite update_same.
  - intros i ? row _ ->. now rewrite inner_update, update_twice.
Qed.

(** Round [i] replaces row [i] by [new i] of it. *)
Lemma rows_written n body (new : Z -> list Z -> list Z) rows : len rows = n ->
  (forall i now, 0 <= i < n -> len now = n ->
     body i now = update now i (new i (inner_array now i))) ->
  for_each 0 n body rows = tabulate n (fun i => new i (inner_array rows i)).
Proof.
  intros size step. apply (fill_by []); [assumption |]. intros i now inside same untouched.
  rewrite step by assumption. do 2 f_equal. exact untouched.
Qed.

Lemma room_of_rows n bound rows g : len rows = n ->
  (forall j, 0 <= j < n -> vectors_hold bound (inner_array rows j) (g j)) -> has_room n rows.
Proof.
  intros size each. split; [assumption |]. apply Forall_nth. intros j default below.
  rewrite (nth_indep _ _ []), <- (Nat2Z.id j) by assumption.
  apply (each (Z.of_nat j)). unfold len in size. lia.
Qed.
