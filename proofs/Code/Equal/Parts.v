(** Proves the length and the elements of an array after a part of it is written. *)

From Tacit Require Export Code.Spec.Arrays.

Local Transparent splice slice item for_each.

Lemma len_slice_at_most {A} (a : list A) start n : 0 <= n -> len (slice a start n) <= n.
Proof. unfold len, slice. rewrite firstn_length. lia. Qed.

Lemma len_splice {A} (a part : list A) start :
  0 <= start -> start + len part <= len a -> len (splice a start part) = len a.
Proof. unfold len, splice. rewrite !app_length, firstn_length, skipn_length. lia. Qed.

Lemma item_splice a part start i : 0 <= start <= len a -> 0 <= i < start + len part ->
  item (splice a start part) i = if i <? start then item a i else item part (i - start).
Proof.
  unfold len, splice, item. intros inside below. destruct (Z.ltb_spec i start).
  - rewrite <- (firstn_skipn (Z.to_nat start) a) at 3.
    now rewrite !app_nth1 by (rewrite firstn_length; lia).
  - rewrite app_nth2, app_nth1; rewrite firstn_length; [f_equal | ..]; lia.
Qed.

Lemma for_each_none {T} body (state : T) : for_each 0 0 body state = state.
Proof. reflexivity. Qed.

Lemma for_each_succ {T} n body (state : T) :
  0 <= n -> for_each 0 (n + 1) body state = body n (for_each 0 n body state).
Proof. intros positive. unfold for_each. now rewrite range_succ, fold_left_app. Qed.

Lemma item_after_splice a part start i :
  0 <= start <= len a -> start + len part <= i -> item (splice a start part) i = item a i.
Proof.
  unfold len, splice, item. intros inside after. rewrite app_assoc.
  set (n := (Z.to_nat start + length part)%nat).
  rewrite app_nth2, app_length, firstn_length_le by (rewrite ?app_length, ?firstn_length; lia).
  fold n. assert (beyond : (n <= Z.to_nat i)%nat) by lia. revert beyond. generalize (Z.to_nat i).
  clearbody n. clear. revert a.
  induction n as [| n IH]; intros a k beyond; [now rewrite Nat.sub_0_r |].
  destruct k as [| k]; [lia |]. destruct a; [now destruct (_ - _)%nat | cbn; apply IH; lia].
Qed.
