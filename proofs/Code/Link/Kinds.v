(** Proves facts about the parts of lists, and that the tests on kinds in Data.v are sound. *)

From Tacit Require Export Code.Link.Widths.

(** * Lists *)

Lemma Forall_parts {A} (P : A -> Prop) n row :
  Forall P row -> Forall P (firstn n row) /\ Forall P (skipn n row).
Proof. now rewrite <- Forall_app, firstn_skipn. Qed.

Lemma Forall_slice {A} (P : A -> Prop) i n row : Forall P row -> Forall P (Memory.slice i n row).
Proof. intros all. now apply Forall_parts, Forall_parts. Qed.

Lemma Forall_splice {A} (P : A -> Prop) i new row :
  Forall P new -> Forall P row -> Forall P (Memory.splice i new row).
Proof.
  intros fresh old. unfold Memory.splice. rewrite !Forall_app.
  repeat split; try now apply Forall_parts. assumption.
Qed.

Lemma slice_length {A} i n (row : list A) :
  (i + n <= length row -> length (Memory.slice i n row) = n)%nat.
Proof. unfold Memory.slice. rewrite firstn_length, skipn_length. lia. Qed.

Lemma splice_length {A} i (new row : list A) :
  (i + length new <= length row -> length (Memory.splice i new row) = length row)%nat.
Proof. unfold Memory.splice. rewrite !app_length, firstn_length, skipn_length. lia. Qed.

(** A part of a list stands between what comes before it and after it. *)
Lemma split_around {A} i n (row : list A) : (i + n <= length row)%nat ->
  exists a b c, row = a ++ b ++ c /\ length a = i /\ length b = n.
Proof.
  intros inside. exists (firstn i row), (Memory.slice i n row), (skipn n (skipn i row)).
  rewrite slice_length, firstn_length by assumption. unfold Memory.slice. rewrite !firstn_skipn.
  repeat split. lia.
Qed.

Lemma around {A} i n (a b c : list A) : length a = i -> length b = n ->
  Memory.slice i n (a ++ b ++ c) = b /\
  forall new, length new = n -> Memory.splice i new (a ++ b ++ c) = a ++ new ++ c.
Proof.
  assert (halves : forall x y : list A,
            firstn (length x) (x ++ y) = x /\ skipn (length x) (x ++ y) = y).
  { intros x y. rewrite firstn_app, skipn_app, Nat.sub_diag, firstn_all, skipn_all.
    split; [apply app_nil_r | reflexivity]. }
  intros <- <-. unfold Memory.slice, Memory.splice. split.
  - now rewrite (proj2 (halves _ _)), (proj1 (halves _ _)).
  - intros new ->. now rewrite (proj1 (halves _ _)), <- app_length, (app_assoc a b),
      (proj2 (halves _ _)).
Qed.

Lemma part_of_part {A} i n j m (row : list A) : (i + n <= length row)%nat -> (j + m <= n)%nat ->
  Memory.slice j m (Memory.slice i n row) = Memory.slice (i + j) m row /\
  forall new, length new = m ->
    Memory.splice i (Memory.splice j new (Memory.slice i n row)) row =
    Memory.splice (i + j) new row.
Proof.
  intros (a & b & c & -> & start & count)%split_around inside.
  destruct (around _ _ a b c start count) as [-> outer]. rewrite <- count in inside.
  apply split_around in inside as (x & y & z & -> & later & less).
  destruct (around _ _ x y z later less) as [-> inner].
  destruct (around (i + j) m (a ++ x) y (z ++ c)) as [sliced spliced];
    [rewrite app_length; lia | assumption |].
  split; [| intros new same; specialize (spliced new same);
            rewrite inner, outer by (rewrite ?app_length in *; lia)];
    rewrite <- !app_assoc in *; now symmetry.
Qed.

Lemma update_splice {A} (row : list A) i x :
  (Z.to_nat i + 1 <= length row)%nat -> update row i x = splice row i [x].
Proof.
  unfold update, splice. generalize (Z.to_nat i).
  induction row as [| y row IH]; intros [| k] inside; cbn in *; try (lia || reflexivity).
  f_equal. apply IH. lia.
Qed.

Lemma slice_nth {A} (row : list A) i n x default :
  Memory.slice i n row = [x] -> nth i row default = x.
Proof.
  revert row. induction i as [| i IH]; intros [| y row]; try apply IH; destruct n; cbn; congruence.
Qed.

Lemma len_concat {A} (cells : A -> list Z) stride all :
  Forall (fun a => len (cells a) = stride) all -> len (concat (map cells all)) = stride * len all.
Proof.
  unfold len. induction 1; cbn [map concat length]; rewrite ?app_length; unfold len in *; lia.
Qed.

(** * Kinds *)

Lemma same_shape_true s : forall t, same_shape s t = true -> s = t.
Proof.
  induction s as [| a | a s IH]; intros [| b | b t]; try easy.
  - now intros ->%equals_true.
  - now intros [->%equals_true ->%IH]%andb_prop.
Qed.

Lemma copies_to_sound from to d : copies_to from to = true -> has_kind from d ->
  Forall (within (type_of to)) (flat d) /\ shaped (shape_of to) d.
Proof.
  intros [fit <-%same_shape_true]%andb_prop [small formed _]. split; [| assumption].
  revert small. apply Forall_impl. intros z. now apply within_subtype.
Qed.

Lemma subkind_sound narrow wide d : subkind narrow wide = true -> has_kind narrow d ->
  has_kind wide d.
Proof.
  intros [copies same]%andb_prop valid. destruct (copies_to_sound _ _ _ copies valid).
  split; [assumption .. |]. intros count fixed. rewrite fixed in same. apply valid.
  destruct (cells_of narrow); [| easy]. now apply equals_true in same as <-.
Qed.

Lemma scalar_has_kind t z : within t z <-> has_kind (scalar_kind t) (Row [z]).
Proof.
  split; [| now intros [small%Forall_inv _ _]]. split; cbn; auto. now intros count [= <-].
Qed.

Lemma Forall_repeat {A} (P : A -> Prop) x n : P x -> Forall P (repeat x n).
Proof. intros holds. induction n; cbn; auto. Qed.

Lemma zeros_have_kind s count n d : shaped s d -> flat d = filled n 0 ->
  (forall c, count = Some c -> 0 <= n /\ c = n) -> has_kind (Kind (Unsigned 0) s count) d.
Proof.
  intros formed zeros fixed. split; [| assumption |]; rewrite zeros; [now apply Forall_repeat |].
  intros c [positive ->]%fixed. unfold len, filled. rewrite repeat_length. lia.
Qed.

Lemma with_elements_true stride count next : 0 <= count -> with_elements stride count next ->
  exists n, 0 < stride /\ concat (filled n (filled stride 0)) = filled count 0 /\ next n.
Proof.
  intros some [[wide%below_true exact%equals_true]%andb_prop rest]%provided_true.
  eexists. split; [assumption | split; [| exact rest]]. revert exact. unfold filled.
  generalize (quotient count stride). intros n exact. change (stride * n = count) in exact.
  replace (Z.to_nat count) with (Z.to_nat n * Z.to_nat stride)%nat by nia. clear.
  induction (Z.to_nat n) as [| k IH]; cbn; now rewrite ?repeat_app, ?IH.
Qed.

Lemma with_zeros_sound s count next : with_zeros s count next ->
  exists k d, has_kind k d /\ flat d = filled count 0 /\ next k d.
Proof.
  intros [positive%at_most_true rest]%provided_true.
  enough (exists d, shaped s d /\ flat d = filled count 0 /\
                    next (Kind (Unsigned 0) s (Some count)) d) as (d & formed & zeros & holds).
  { eexists _, d. split; [| eauto]. apply (zeros_have_kind _ _ count); try easy.
    now intros c [= <-]. }
  assert (size : forall n, 0 < n -> len (filled n 0) = n)
    by (intros n; unfold len, filled; rewrite repeat_length; lia).
  destruct s as [| stride | outer [| stride |]]; try easy.
  - eexists. split; [| split; [| exact rest]]; [easy | now destruct count as [| [] |]].
  - apply with_elements_true in rest as (n & wide & zeros & rest); [| assumption].
    eexists. split; [| split; [| exact rest]]; [now apply Forall_repeat, size | exact zeros].
  - apply with_elements_true in rest as (n & wide & zeros & rest); [| assumption].
    apply with_elements_true in rest as (rows & inner & plane & rest); [| lia].
    eexists. split; [| split; [| exact rest]].
    + apply Forall_repeat. cbn [flat]. rewrite plane.
      split; [| apply Forall_repeat]; now apply size.
    + rewrite <- zeros, <- plane. apply (f_equal (@concat Z)). unfold filled. clear.
      induction (Z.to_nat n); cbn [repeat map]; congruence.
Qed.

Lemma is_shaped_true s : forall d, is_shaped s d = true -> shaped s d.
Proof.
  induction s as [| stride | stride inner IH]; intros d; [now destruct d | |].
  - destruct d; try easy. intros all. apply Forall_forall. intros row listed.
    exact (equals_true _ _ (proj1 (forallb_forall _ _) all _ listed)).
  - destruct inner as [| | ? []], d; try easy; intros all; apply Forall_forall;
      intros a [size%equals_true formed]%(proj1 (forallb_forall _ _) all)%andb_prop;
      (split; [exact size |]); [exact (IH (Rows a) formed) | exact (IH (Planes a) formed)].
Qed.

Lemma same_numbers_true a : forall b, same_numbers a b = true -> a = b.
Proof.
  induction a as [| x a IH]; intros [| y b]; try easy. now intros [->%equals_true ->%IH]%andb_prop.
Qed.

Lemma is_table_true zs k d : is_table zs k d = true -> has_kind k d /\ flat d = zs.
Proof.
  intros [[[<-%same_numbers_true small]%andb_prop formed%is_shaped_true]%andb_prop count]%andb_prop.
  repeat split; [| assumption |].
  - apply Forall_forall. intros z fit%(proj1 (forallb_forall _ _) small).
    exact (within_subtype _ _ _ fit (within_least z)).
  - intros n fixed. rewrite fixed in count. now apply equals_true.
Qed.

Lemma with_table_sound tables zs next :
  with_table tables zs next -> exists k d, (has_kind k d /\ flat d = zs) /\ next k d.
Proof.
  unfold with_table. destruct (find _ tables) as [t |] eqn:found.
  - apply find_some in found as [_ <-%same_numbers_true].
    pose proof (is_table_true _ _ _ (table_checked t)). eauto.
  - intros (t & small%table_type_sound & rest)%with_some_true.
    eexists _, _. split; [| exact rest]. repeat split; [assumption | now intros count [= <-]].
Qed.

Lemma has_stride_true s n : has_stride s n = true -> stride_of s = n /\ 0 < n.
Proof. now intros [same%equals_true positive%below_true]%andb_prop. Qed.
