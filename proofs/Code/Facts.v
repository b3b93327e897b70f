(** Facts about the semantics' lists, and induction over its expressions. *)

From Coq Require Export Lia.
From Tacit Require Export Code.Semantics.Execution.

Scheme expr_induction := Induction for expr Sort Prop
with place_induction := Induction for place Sort Prop
with arguments_induction := Induction for arguments Sort Prop.
Combined Scheme syntax_induction from expr_induction, place_induction, arguments_induction.

Lemma get_nil {A} x : @get A [] x = [].
Proof. now destruct x. Qed.

Lemma get_hd {A} (rows : list (list A)) : hd [] rows = get rows 0.
Proof. now destruct rows. Qed.

Lemma get_tl {A} (rows : list (list A)) x : get (tl rows) x = get rows (S x).
Proof. destruct rows; [apply get_nil | reflexivity]. Qed.

Lemma get_set {A} (rows : list (list A)) x row y :
  get (set rows x row) y = if (x =? y)%nat then row else get rows y.
Proof.
  revert rows y. induction x as [| x IH]; intros rows [| y].
  - reflexivity.
  - apply get_tl.
  - apply get_hd.
  - rewrite <- (get_tl rows). apply IH.
Qed.

Lemma get_map {A B} (f : list A -> list B) rows x :
  f [] = [] -> get (map f rows) x = f (get rows x).
Proof. intros empty. unfold get. rewrite <- empty at 1. apply map_nth. Qed.

Lemma digits_length bits count z : length (digits bits count z) = count.
Proof. revert z. induction count as [| count IH]; intros z; cbn; [| rewrite IH]; reflexivity. Qed.

Lemma with_word_length cell_bytes skipped bytes row word new :
  with_word cell_bytes skipped bytes row word = Some new -> length new = length row.
Proof.
  unfold with_word. destruct (_ =? _)%nat; [| destruct (numbers row); [| discriminate]];
    intros [= <-]; now rewrite map_length, digits_length.
Qed.

Lemma Forall2_nth_error {A B} (related : A -> B -> Prop) xs ys i x default :
  Forall2 related xs ys -> nth_error xs i = Some x -> related x (nth i ys default).
Proof.
  intros all. revert i. induction all as [| ? ? ? ? first _ IH]; intros [| i]; try discriminate.
  - now intros [= <-].
  - apply IH.
Qed.
