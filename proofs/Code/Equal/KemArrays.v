(** Proves facts about parts of arrays, and about arrays of polynomials that are being filled. *)

From Tacit Require Export Code.Equal.Yielding Code.Equal.Lanes.

Definition polynomials_of (count : Z) (a : list (list Z)) : Prop :=
  len a = count /\ Forall (fun f => len f = 256) a.

Local Transparent slice splice update inner_array filled.

Section Arrays.
  Context {A : Type}.
  Implicit Types (a b : list A) (P : A -> Prop).

  Lemma Forall_halves P n a : Forall P a -> Forall P (firstn n a) /\ Forall P (skipn n a).
  Proof. now rewrite <- Forall_app, firstn_skipn. Qed.

  Lemma Forall_slice P a start n : Forall P a -> Forall P (slice a start n).
  Proof. intros all. now apply Forall_halves, Forall_halves. Qed.

  Lemma Forall_splice P a start b : Forall P a -> Forall P b -> Forall P (splice a start b).
  Proof.
    intros old new. unfold splice. rewrite !Forall_app.
    repeat split; try easy; now apply Forall_halves.
  Qed.

  Lemma Forall_update P a i x : Forall P a -> P x -> Forall P (update a i x).
  Proof.
    intros all new. unfold update. generalize (Z.to_nat i). induction all; intros [| n]; cbn; auto.
  Qed.

  Lemma Forall_filled P n x : P x -> Forall P (filled n x).
  Proof. intros holds. apply Forall_forall. now intros y ->%repeat_spec. Qed.

  Lemma skipn_add m n a : skipn (m + n) a = skipn n (skipn m a).
  Proof. revert a. induction m; intros [| x a]; cbn; now rewrite ?skipn_nil. Qed.

  Lemma slice_of_slice a start n offset count : 0 <= start -> 0 <= offset -> 0 <= count ->
    offset + count <= n -> slice (slice a start n) offset count = slice a (start + offset) count.
  Proof.
    intros. unfold slice. rewrite Z2Nat.inj_add, skipn_add, skipn_firstn_comm, firstn_firstn by lia.
    f_equal. lia.
  Qed.

  Lemma slice_add a start m n : 0 <= start -> 0 <= m -> 0 <= n ->
    slice a start (m + n) = slice a start m ++ slice a (start + m) n.
  Proof.
    intros. unfold slice. rewrite !Z2Nat.inj_add, skipn_add by lia.
    generalize (skipn (Z.to_nat start) a).
    induction (Z.to_nat m) as [| m' IH]; intros [| x b]; cbn; now rewrite ?firstn_nil, ?IH.
  Qed.

  Lemma splice_whole a b : len b = len a -> splice a 0 b = b.
  Proof. now apply (splice_last [] _ _ _ _ (begins_nil a _ eq_refl)). Qed.

  Lemma begins_first a b later : len a = len b + later -> 0 <= later ->
    begins b later (splice a 0 b).
  Proof. now apply (begins_splice [] _ _ _ _ _ (begins_nil a _ eq_refl)). Qed.

  Lemma same_parts a b a' b' : len a = len a' -> a ++ b = a' ++ b' -> a = a' /\ b = b'.
  Proof.
    intros size same. assert (a = a') as <-; [| now apply app_inv_head in same].
    now rewrite <- (slice_first a b _ size), same, slice_first.
  Qed.

  Lemma tabulate_add m n (f : Z -> A) : 0 <= m -> 0 <= n ->
    tabulate (m + n) f = tabulate m f ++ tabulate n (fun i => f (m + i)).
  Proof.
    intros first second. pattern n. apply count_up; [assumption | |].
    - now rewrite Z.add_0_r, app_nil_r.
    - intros i inside IH. now rewrite Z.add_assoc, !tabulate_succ, IH, app_assoc by lia.
  Qed.
End Arrays.

Lemma Forall_inner (P : list Z -> Prop) a i : Forall P a -> 0 <= i < len a -> P (inner_array a i).
Proof. rewrite Forall_forall. intros all inside. apply all, nth_In. unfold len in *. lia. Qed.

Lemma polynomials_zeros n : 0 <= n -> polynomials_of n (filled n (filled 256 0)).
Proof. split; [now apply len_filled | now apply Forall_filled]. Qed.

Lemma polynomials_slice n a start count : polynomials_of n a ->
  0 <= start -> 0 <= count -> start + count <= n -> polynomials_of count (slice a start count).
Proof. intros [<- all]. split; [now apply len_slice | now apply Forall_slice]. Qed.

Lemma fill_polynomials n (new : Z -> list Z -> list Z) f a : polynomials_of n a ->
  (forall i old, 0 <= i < n -> len old = 256 -> new i old = f i) ->
  for_each 0 n (fun i a => update a i (new i (inner_array a i))) a = tabulate n f.
Proof.
  intros [size all] each. apply (fill_by []); [assumption |]. intros i b inside _ same.
  unfold inner_array. rewrite same, each; [easy .. | apply (Forall_inner _ _ _ all); lia].
Qed.

(** Each of [n] polynomials that is [done] has the property [P]. *)
Definition partly n (P : Z -> list Z -> Prop) (done : Z -> Prop) a : Prop :=
  polynomials_of n a /\ forall j, 0 <= j < n -> done j -> P j (inner_array a j).

Section Partly.
  Variables (n : Z) (P : Z -> list Z -> Prop) (done later : Z -> Prop) (a : list (list Z)).

  Lemma partly_none : polynomials_of n a -> (forall j, 0 <= j < n -> ~ done j) -> partly n P done a.
  Proof. intros shape none. split; [assumption |]. now intros j inside%none. Qed.

  Hypothesis so_far : partly n P done a.

  Lemma partly_len i : 0 <= i < n -> len (inner_array a i) = 256.
  Proof. destruct so_far as [[<- all] _]. now apply (Forall_inner _ _ _ all). Qed.

  Lemma partly_so : (forall j, 0 <= j < n -> later j -> done j) -> partly n P later a.
  Proof. destruct so_far. split; auto. Qed.

  Lemma partly_update i f : 0 <= i < n -> len f = 256 -> P i f ->
    (forall j, 0 <= j < n -> j <> i -> later j -> done j) -> partly n P later (update a i f).
  Proof.
    destruct so_far as [[size all] old]. intros inside fits new others. split.
    - split; [now rewrite len_update | now apply Forall_update].
    - intros j below now. unfold inner_array. rewrite nth_update by lia.
      destruct (Z.eqb_spec j i) as [-> |]; [assumption | apply old; auto].
  Qed.
End Partly.

Lemma partly_all n f done a : partly n (fun j => eq (f j)) done a ->
  (forall j, 0 <= j < n -> done j) -> tabulate n f = a.
Proof.
  intros [[<- _] each] all. pose proof (len_tabulate _ f (len_nonnegative a)) as size.
  apply (same_elements []); [assumption |]. rewrite size. intros i inside.
  rewrite nth_tabulate by assumption. apply each; auto.
Qed.

Lemma inner_update (a : list (list Z)) i f : 0 <= i < len a -> inner_array (update a i f) i = f.
Proof. intros inside. unfold inner_array. now rewrite nth_update, Z.eqb_refl. Qed.

(** Row [i] and column [j] of a table of [k] columns. *)
Lemma position k i j : 0 <= j < k -> (k * i + j) / k = i /\ (k * i + j) mod k = j.
Proof.
  split; symmetry; [apply (Z.div_unique_pos _ _ _ j) | apply (Z.mod_unique_pos _ _ i)]; easy.
Qed.
