(** Facts about the arrays and loops of Prelude.v, and closed forms of the loops that fill one. *)

From Coq Require Export Lia.
From Tacit Require Export Code.Spec.Meaning.

(** Division and remainder by a literal, for [lia]. *)
Ltac divisions := Z.div_mod_to_equations; lia.

(** * Ranges and loops *)

Lemma count_from_seq start count :
  count_from start count = map (fun n => start + Z.of_nat n) (seq 0 count).
Proof.
  revert start. induction count as [| count IH]; intros start; [reflexivity |].
  cbn [count_from seq map]. rewrite IH, <- seq_shift, map_map. f_equal; [lia |].
  apply map_ext. lia.
Qed.

Lemma in_range i n : In i (range 0 n) <-> 0 <= i < n.
Proof.
  unfold range. rewrite count_from_seq, in_map_iff. split.
  - intros (x & <- & inside%in_seq). lia.
  - exists (Z.to_nat i). rewrite in_seq. lia.
Qed.

Lemma range_succ n : 0 <= n -> range 0 (n + 1) = range 0 n ++ [n].
Proof.
  intros positive. unfold range. replace (Z.to_nat (n + 1 - 0)) with (S (Z.to_nat (n - 0))) by lia.
  rewrite !count_from_seq, seq_S, map_app. cbn [map]. do 2 f_equal. lia.
Qed.

Lemma count_up (P : Z -> Prop) n :
  0 <= n -> P 0 -> (forall i, 0 <= i < n -> P i -> P (i + 1)) -> P n.
Proof.
  intros positive first. pattern n. apply natlike_ind; [easy | | assumption].
  intros i above IH step. apply step; [lia |]. apply IH. intros j below. apply step. lia.
Qed.

Lemma for_each_invariant {T} (P : Z -> T -> Prop) n body state :
  0 <= n -> P 0 state -> (forall i s, 0 <= i < n -> P i s -> P (i + 1) (body i s)) ->
  P n (for_each 0 n body state).
Proof.
  intros positive first step. apply (count_up (fun n => P n (for_each 0 n body state))); auto.
  intros i inside IH. unfold for_each. rewrite range_succ, fold_left_app by lia. now apply step.
Qed.

Lemma for_each_related {T U} (R : T -> U -> Prop) n body body' state state' :
  R state state' -> (forall i s s', 0 <= i < n -> R s s' -> R (body i s) (body' i s')) ->
  R (for_each 0 n body state) (for_each 0 n body' state').
Proof.
  intros first step. unfold for_each. pose proof (fun i => proj1 (in_range i n)) as inside.
  revert state state' first. induction (range 0 n) as [| i rest IH]; cbn in *; auto 7.
Qed.

Lemma for_each_pair {T U} n (f : Z -> T -> T) (g : Z -> U -> U) a b :
  for_each 0 n (fun i '(a, b) => (f i a, g i b)) (a, b) = (for_each 0 n f a, for_each 0 n g b).
Proof. unfold for_each. revert a b. induction (range 0 n); cbn; auto. Qed.

Lemma while_invariant {T} (P : T -> Prop) fuel test body state :
  P state -> (forall s, P s -> P (body s)) -> P (while fuel test body state).
Proof.
  intros first step. revert state first.
  induction fuel as [| fuel IH]; intros state first; cbn; [| destruct (test state)]; auto.
Qed.

(** A loop that returns false at the first failure, before a final true. *)
Definition all_pass (n : Z) (passes : Z -> bool) : bool :=
  match first_result 0 n (fun i => if negb (passes i) then Some false else None) with
  | Some found => found
  | None => true
  end.

Lemma all_pass_true n passes : all_pass n passes = true <-> forall i, 0 <= i < n -> passes i = true.
Proof.
  replace (all_pass n passes) with (forallb passes (range 0 n)).
  - rewrite forallb_forall. now setoid_rewrite in_range.
  - unfold all_pass, first_result. induction (range 0 n) as [| i rest IH]; [reflexivity |].
    cbn. now destruct (passes i).
Qed.

(** * Lengths *)

Lemma len_nonnegative {A} (a : list A) : 0 <= len a.
Proof. unfold len. lia. Qed.

Lemma len_app {A} (a b : list A) : len (a ++ b) = len a + len b.
Proof. unfold len. rewrite app_length. lia. Qed.

Lemma len_filled {A} n (x : A) : 0 <= n -> len (filled n x) = n.
Proof. unfold len, filled. rewrite repeat_length. lia. Qed.

Lemma len_tabulate {A} n (f : Z -> A) : 0 <= n -> len (tabulate n f) = n.
Proof. unfold len, tabulate, range. rewrite count_from_seq, !map_length, seq_length. lia. Qed.

Lemma len_update {A} (a : list A) i x : len (update a i x) = len a.
Proof.
  unfold len, update. f_equal. generalize (Z.to_nat i).
  induction a as [| first rest IH]; intros [| n]; cbn; auto.
Qed.

Lemma len_slice {A} (a : list A) start n :
  0 <= start -> 0 <= n -> start + n <= len a -> len (slice a start n) = n.
Proof. unfold len, slice. rewrite firstn_length, skipn_length. lia. Qed.

(** * Elements *)

Lemma tabulate_succ {A} n (f : Z -> A) : 0 <= n -> tabulate (n + 1) f = tabulate n f ++ [f n].
Proof. intros positive. unfold tabulate. now rewrite range_succ, map_app. Qed.

Lemma tabulate_ext {A} n (f g : Z -> A) :
  (forall i, 0 <= i < n -> f i = g i) -> tabulate n f = tabulate n g.
Proof. intros same. apply map_ext_in. intros i inside%in_range. auto. Qed.

Lemma map_tabulate {A B} (g : A -> B) n f : map g (tabulate n f) = tabulate n (fun i => g (f i)).
Proof. apply map_map. Qed.

Lemma Forall_tabulate {A} (P : A -> Prop) n f :
  (forall i, 0 <= i < n -> P (f i)) -> Forall P (tabulate n f).
Proof. intros all. apply Forall_map, Forall_forall. intros i inside%in_range. auto. Qed.

Lemma nth_tabulate {A} n (f : Z -> A) i d : 0 <= i < n -> nth (Z.to_nat i) (tabulate n f) d = f i.
Proof.
  intros inside. unfold tabulate, range. rewrite count_from_seq, map_map.
  erewrite nth_indep by (rewrite map_length, seq_length; lia).
  rewrite (map_nth _ _ O), seq_nth by lia. f_equal. lia.
Qed.

Lemma item_tabulate n f i : 0 <= i < n -> item (tabulate n f) i = f i.
Proof. apply nth_tabulate. Qed.

Lemma inner_tabulate {A} n (f : Z -> list A) i : 0 <= i < n -> inner_array (tabulate n f) i = f i.
Proof. apply nth_tabulate. Qed.

Lemma nth_update {A} (a : list A) i x j d : 0 <= i < len a -> 0 <= j ->
  nth (Z.to_nat j) (update a i x) d = if j =? i then x else nth (Z.to_nat j) a d.
Proof.
  unfold len, update. intros inside positive.
  replace (j =? i) with (Z.to_nat j =? Z.to_nat i)%nat
    by (destruct (Z.eqb_spec j i); [apply Nat.eqb_eq | apply Nat.eqb_neq]; lia).
  assert (below : (Z.to_nat i < length a)%nat) by lia. clear inside.
  revert below. generalize (Z.to_nat i) (Z.to_nat j).
  induction a as [| first rest IH]; intros [| n] [| m] below; cbn in *; try (lia || reflexivity).
  apply IH. lia.
Qed.

Lemma item_update a i x j :
  0 <= i < len a -> 0 <= j -> item (update a i x) j = if j =? i then x else item a j.
Proof. apply nth_update. Qed.

Lemma update_twice {A} (a : list A) i x y : update (update a i x) i y = update a i y.
Proof.
  unfold update. generalize (Z.to_nat i).
  induction a as [| first rest IH]; intros [| n]; cbn; now rewrite ?IH.
Qed.

Lemma item_zeros n i : item (filled n 0) i = 0.
Proof. apply nth_repeat. Qed.

Lemma item_first x a : item (x :: a) 0 = x.
Proof. reflexivity. Qed.

Lemma item_second x y a : item (x :: y :: a) 1 = y.
Proof. reflexivity. Qed.

Lemma item_beyond a i : len a <= i -> item a i = 0.
Proof. unfold len. intros beyond. apply nth_overflow. lia. Qed.

Lemma item_slice a start n i :
  0 <= start -> 0 <= i < n -> item (slice a start n) i = item a (start + i).
Proof.
  intros positive inside. unfold item, slice. rewrite Z2Nat.inj_add by lia.
  assert (below : (Z.to_nat i < Z.to_nat n)%nat) by lia.
  revert a below. generalize (Z.to_nat i) (Z.to_nat n).
  induction (Z.to_nat start) as [| skipped IH].
  - intros j. induction j as [| j IH]; intros [| m] [| x a] below; try easy. apply IH. lia.
  - intros j m [| x a] below; [now destruct m, j | now apply IH].
Qed.

Lemma same_elements {A} (d : A) a b : len a = len b ->
  (forall i, 0 <= i < len a -> nth (Z.to_nat i) a d = nth (Z.to_nat i) b d) -> a = b.
Proof.
  unfold len. intros lengths same. apply (nth_ext _ _ d d); [lia |].
  intros n below. rewrite <- (Nat2Z.id n). apply same. lia.
Qed.

Lemma same_items n a b :
  len a = n -> len b = n -> (forall i, 0 <= i < n -> item a i = item b i) -> a = b.
Proof. intros <- lengths. now apply same_elements. Qed.

Lemma array_item n bound a i : array_of n bound a -> 0 <= i < n -> 0 <= item a i < bound.
Proof.
  intros [<- all] inside. rewrite Forall_forall in all. apply all, nth_In. unfold len in *. lia.
Qed.

Lemma array_by_items n bound a :
  len a = n -> (forall i, 0 <= i < n -> 0 <= item a i < bound) -> array_of n bound a.
Proof.
  intros <- all. split; [reflexivity |]. apply Forall_nth. intros i d below.
  rewrite (nth_indep _ d 0), <- (Nat2Z.id i) by assumption. apply all. unfold len. lia.
Qed.

Lemma array_tabulate n bound f :
  0 <= n -> (forall i, 0 <= i < n -> 0 <= f i < bound) -> array_of n bound (tabulate n f).
Proof.
  intros positive all. apply array_by_items; [now apply len_tabulate |].
  intros i inside. rewrite item_tabulate; auto.
Qed.

Lemma array_zeros n bound : 0 <= n -> 0 < bound -> array_of n bound (filled n 0).
Proof.
  intros positive room. apply array_by_items; [now apply len_filled |].
  intros i _. now rewrite item_zeros.
Qed.

Lemma array_update n bound a i x :
  array_of n bound a -> 0 <= x < bound -> array_of n bound (update a i x).
Proof.
  intros [<- all] fits. split; [apply len_update |]. unfold update. generalize (Z.to_nat i).
  induction all; intros [| n]; cbn; auto.
Qed.

Lemma array_slice n bound a start count : array_of n bound a ->
  0 <= start -> 0 <= count -> start + count <= n -> array_of count bound (slice a start count).
Proof.
  intros array positive some inside. apply array_by_items.
  - destruct array. apply len_slice; lia.
  - intros i below. rewrite item_slice by lia. apply (array_item n); [assumption | lia].
Qed.

(** * Parts *)

Lemma slice_first {A} (a b : list A) n : len a = n -> slice (a ++ b) 0 n = a.
Proof.
  intros <-. unfold slice, len. cbn [Z.to_nat skipn].
  now rewrite Nat2Z.id, firstn_app, Nat.sub_diag, firstn_all, app_nil_r.
Qed.

Lemma slice_whole {A} (a : list A) n : len a = n -> slice a 0 n = a.
Proof. rewrite <- (app_nil_r a) at 2. apply slice_first. Qed.

Lemma slice_middle {A} (a b c : list A) start n :
  len a = start -> len b = n -> slice (a ++ b ++ c) start n = b.
Proof.
  intros <- size. unfold slice, len. rewrite Nat2Z.id, skipn_app, skipn_all, Nat.sub_diag.
  now apply slice_first.
Qed.

Lemma slice_last {A} (a b : list A) start n :
  len a = start -> len b = n -> slice (a ++ b) start n = b.
Proof. rewrite <- (app_nil_r b) at 2. apply slice_middle. Qed.

Lemma slice_splice {A} (a part : list A) n : len part = n -> slice (splice a 0 part) 0 n = part.
Proof. exact (slice_first part _ n). Qed.

(** The array is [first] and then [count] elements that are yet to be written. *)
Definition begins {A} (first : list A) (count : Z) (a : list A) : Prop :=
  exists rest, a = first ++ rest /\ len rest = count.

Lemma begins_nil {A} (a : list A) n : len a = n -> begins [] n a.
Proof. now exists a. Qed.

Lemma begins_len {A} first n (a : list A) : begins first n a -> len a = len first + n.
Proof. intros (rest & -> & <-). apply len_app. Qed.

Lemma begins_all {A} first n (a : list A) : begins first n a -> n = 0 -> a = first.
Proof. intros ([| x rest] & -> & <-); [now rewrite app_nil_r | discriminate]. Qed.

Lemma begins_splice {A} first n (a : list A) start part later :
  begins first n a -> len first = start -> n = len part + later -> 0 <= later ->
  begins (first ++ part) later (splice a start part).
Proof.
  intros (rest & -> & <-) <- size room. exists (skipn (length part) rest). unfold len in *. split.
  - unfold splice. rewrite Nat2Z.id, firstn_app, firstn_all, Nat.sub_diag, skipn_app.
    rewrite skipn_all2, app_nil_r, <- app_assoc by lia. cbn. do 3 f_equal. lia.
  - rewrite skipn_length. lia.
Qed.

Lemma splice_last {A} first (a : list A) start part n :
  begins first n a -> len first = start -> len part = n -> splice a start part = first ++ part.
Proof.
  intros so_far offset size. apply (begins_all _ 0); [| reflexivity].
  apply (begins_splice _ n); auto; lia.
Qed.

Definition joined {A} (n : Z) (part : Z -> list A) : list A := concat (tabulate n part).

Lemma joined_succ {A} n (part : Z -> list A) :
  0 <= n -> joined (n + 1) part = joined n part ++ part n.
Proof.
  intros positive. unfold joined. rewrite tabulate_succ, concat_app by assumption.
  cbn. now rewrite app_nil_r.
Qed.

Section Parts.
  Context {A : Type} (size : Z) (part : Z -> list A) (sizes : forall i, len (part i) = size).

  Lemma len_joined n : 0 <= n -> len (joined n part) = size * n.
  Proof.
    intros positive. pattern n. apply count_up; [assumption | now rewrite Z.mul_0_r |].
    intros i inside IH. rewrite joined_succ, len_app, sizes; lia.
  Qed.

  Lemma slice_joined n rest i :
    0 <= i < n -> slice (joined n part ++ rest) (size * i) size = part i.
  Proof.
    intros inside. assert (positive : 0 <= n) by lia. revert rest inside.
    pattern n. apply count_up; [assumption | lia |].
    intros j below IH rest inside. rewrite joined_succ, <- app_assoc by lia.
    destruct (Z.eq_dec i j) as [-> | earlier].
    - apply slice_middle; [apply len_joined; lia | apply sizes].
    - apply IH. lia.
  Qed.

  Lemma fill_parts n later (new : Z -> list A -> list A) a :
    0 <= n -> 0 <= later -> len a = size * n + later ->
    (forall i old, 0 <= i < n -> len old = size -> new i old = part i) ->
    begins (joined n part) later
      (for_each 0 n (fun i a => splice a (size * i) (new i (slice a (size * i) size))) a).
  Proof.
    intros positive room whole same. replace later with (size * (n - n) + later) by lia.
    pose proof (len_nonnegative (part 0)) as some. rewrite sizes in some.
    apply (for_each_invariant (fun i => begins (joined i part) (size * (n - i) + later))).
    - assumption.
    - apply begins_nil. lia.
    - intros i b inside IH. pose proof (begins_len _ _ _ IH) as total.
      rewrite len_joined in total by lia. rewrite joined_succ, same by (try apply len_slice; nia).
      apply (begins_splice _ _ _ _ _ _ IH); [apply len_joined | rewrite sizes |]; nia.
  Qed.
End Parts.

(** * Loops that set each element in turn *)

Lemma fill_by {A} (d : A) n body f a : len a = n ->
  (forall i b, 0 <= i < n -> len b = n -> nth (Z.to_nat i) b d = nth (Z.to_nat i) a d ->
     body i b = update b i (f i)) ->
  for_each 0 n body a = tabulate n f.
Proof.
  intros size step. pose proof (len_nonnegative a) as positive.
  destruct (for_each_invariant (fun i b => len b = n /\ forall j, 0 <= j ->
    nth (Z.to_nat j) b d = if j <? i then f j else nth (Z.to_nat j) a d) n body a) as [total all].
  - lia.
  - split; [assumption |]. intros j above. now destruct (Z.ltb_spec j 0); [lia |].
  - intros i b inside [total IH]. rewrite step, len_update; [| easy | easy |].
    + split; [assumption |]. intros j above. rewrite nth_update, IH by lia.
      destruct (Z.eqb_spec j i), (Z.ltb_spec j i), (Z.ltb_spec j (i + 1)); try lia; now subst.
    + now rewrite IH, Z.ltb_irrefl.
  - apply (same_elements d); [rewrite len_tabulate; lia |]. intros i inside.
    rewrite all, nth_tabulate by lia. now destruct (Z.ltb_spec i n); [| lia].
Qed.

Lemma fill {A} n f (x : A) :
  0 <= n -> for_each 0 n (fun i a => update a i (f i)) (filled n x) = tabulate n f.
Proof. intros positive. apply (fill_by x); [now apply len_filled | reflexivity]. Qed.

(** * Sums *)

Lemma sum_succ n f : 0 <= n -> sum (n + 1) f = sum n f + f n.
Proof.
  intros positive. unfold sum. rewrite tabulate_succ by assumption.
  induction (tabulate n f); cbn [app fold_right]; lia.
Qed.

Lemma sum_ext n f g : (forall i, 0 <= i < n -> f i = g i) -> sum n f = sum n g.
Proof. intros same. unfold sum. f_equal. now apply tabulate_ext. Qed.

Lemma sum_add n f g : sum n (fun i => f i + g i) = sum n f + sum n g.
Proof. unfold sum, tabulate. induction (range 0 n); cbn [map fold_right]; lia. Qed.

Lemma sum_scale n c f : sum n (fun i => c * f i) = c * sum n f.
Proof. unfold sum, tabulate. induction (range 0 n); cbn [map fold_right]; lia. Qed.

Lemma sum_swap n m (f : Z -> Z -> Z) :
  sum n (fun i => sum m (f i)) = sum m (fun j => sum n (fun i => f i j)).
Proof.
  unfold sum at 1 4, tabulate. induction (range 0 n) as [| i rest IH]; cbn [map fold_right].
  - symmetry. exact (sum_scale m 0 (fun _ => 0)).
  - now rewrite sum_add, IH.
Qed.

Lemma sum_split n m f : 0 <= n -> 0 <= m -> sum (n + m) f = sum n f + sum m (fun j => f (n + j)).
Proof.
  intros first second. pattern m. apply count_up; [assumption | now rewrite !Z.add_0_r |].
  intros j inside IH. rewrite Z.add_assoc, !sum_succ; lia.
Qed.

Lemma sum_single n i f :
  0 <= i < n -> (forall j, 0 <= j < n -> j <> i -> f j = 0) -> sum n f = f i.
Proof.
  intros inside others. replace n with (i + 1 + (n - i - 1)) by lia.
  rewrite sum_split, sum_succ by lia.
  rewrite (sum_ext i _ (fun j => 0 * j)), (sum_ext (n - i - 1) _ (fun j => 0 * j)), !sum_scale;
    [lia | intros; apply others; lia ..].
Qed.

(** Coq should compare two loops by their parts, and never by running them. *)
Global Opaque for_each while tabulate sum filled slice splice update item inner_array.
