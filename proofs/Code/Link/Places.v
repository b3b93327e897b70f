(** Proves that the parts that Conditions.v takes of an array, or of an array of arrays, are the
    regions that the semantics takes of its flat row. *)

From Tacit Require Export Code.Link.Numbers.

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

Lemma len_concat stride rows :
  shaped (RowsOf stride) (Rows rows) -> len (concat rows) = stride * len rows.
Proof. unfold len. induction 1; cbn [concat length]; rewrite ?app_length; unfold len in *; lia. Qed.

(** * Kinds *)

Lemma copies_to_sound from to d : copies_to from to = true -> has_kind from d ->
  Forall (within (type_of to)) (flat d) /\ shaped (shape_of to) d.
Proof.
  intros [fit same]%andb_prop [small formed _]. split.
  - revert small. apply Forall_impl. intros z. now apply within_subtype.
  - destruct (shape_of from), (shape_of to); try easy. now apply equals_true in same as <-.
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

Lemma with_zeros_sound s count next : with_zeros s count next ->
  exists k d, has_kind k d /\ flat d = filled count 0 /\ next k d.
Proof.
  intros [positive%at_most_true rest]%provided_true.
  enough (exists d, shaped s d /\ flat d = filled count 0 /\
                    next (Kind (Unsigned 0) s (Some count)) d) as (d & formed & zeros & holds).
  { eexists _, d. split; [| eauto]. apply (zeros_have_kind _ _ count); try easy.
    now intros c [= <-]. }
  destruct s as [| stride].
  - eexists. split; [| split; [| exact rest]]; [easy | now destruct count as [| [] |]].
  - apply provided_true in rest as [[wide%below_true exact%equals_true]%andb_prop rest].
    eexists. split; [| split; [| exact rest]]; unfold filled.
    + apply Forall_repeat. unfold len. rewrite repeat_length. lia.
    + revert exact. generalize (quotient count stride). intros rows exact.
      change (stride * rows = count) in exact.
      replace (Z.to_nat count) with (Z.to_nat rows * Z.to_nat stride)%nat by nia. clear.
      cbn [flat]. induction (Z.to_nat rows) as [| n IH]; cbn; now rewrite ?repeat_app, ?IH.
Qed.

Lemma has_stride_true s n : has_stride s n = true -> stride_of s = n /\ 0 < n.
Proof. now intros [same%equals_true positive%below_true]%andb_prop. Qed.

(** * Parts *)

(** In [d], [fetch] reads and [put] replaces the [count] cells from [start]. *)
Record focuses (outer inner : shape) (start count : nat) fetch put (d : datum) : Prop := {
  fetched_shape : shaped inner (fetch d);
  fetched : flat (fetch d) = Memory.slice start count (flat d);
  replaced : forall single new,
    shaped inner new -> length (flat new) = count -> (single = true -> count = 1%nat) ->
    shaped outer (put single new d) /\
    flat (put single new d) = Memory.splice start (flat new) (flat d) }.

Lemma focuses_rows stride i n rows : 0 < stride -> 0 <= i -> 0 <= n ->
  shaped (RowsOf stride) (Rows rows) ->
  (Z.to_nat (stride * i) + Z.to_nat (stride * n) <= length (concat rows))%nat ->
  (Z.to_nat i + Z.to_nat n <= length rows)%nat /\
  focuses (RowsOf stride) (RowsOf stride) (Z.to_nat (stride * i)) (Z.to_nat (stride * n))
          (cut (SomeRows stride) i n) (paste (SomeRows stride) i) (Rows rows).
Proof.
  intros wide from some formed inside. pose proof (len_concat stride) as sizes. unfold len in sizes.
  assert (fits : (Z.to_nat i + Z.to_nat n <= length rows)%nat) by (apply sizes in formed; nia).
  split; [assumption |]. apply split_around in fits as (a & b & c & -> & start & count).
  destruct (around _ _ a b c start count) as [sliced spliced].
  pose proof formed as (first%sizes & (middle%sizes & _)%Forall_app)%Forall_app.
  destruct (around (Z.to_nat (stride * i)) (Z.to_nat (stride * n)) (concat a) (concat b) (concat c))
    as [flat_sliced flat_spliced]; [nia .. |].
  split; cbn [cut paste rows_of flat].
  - now apply Forall_slice.
  - rewrite !concat_app, flat_sliced. exact (f_equal _ sliced).
  - intros _ [| new] fresh size _; [easy |]. split; [now apply Forall_splice |].
    cbn [flat rows_of] in *. rewrite !concat_app, flat_spliced, <- !concat_app by assumption.
    f_equal. apply spliced. apply sizes in fresh. nia.
Qed.

Lemma focuses_part s fixed i n d : let stride := stride_of s in let p := part_by s fixed in
  0 < stride -> 0 <= i -> 0 <= n -> (forall c, fixed = Some c -> n = c) -> shaped s d ->
  (Z.to_nat (stride * i) + Z.to_nat (stride * n) <= length (flat d))%nat ->
  focuses s (part_shape p) (Z.to_nat (stride * i)) (Z.to_nat (stride * n))
          (cut p i n) (paste p i) d.
Proof.
  intros stride p wide from some literal formed inside. subst stride p.
  destruct s as [| stride], d as [row | rows]; try easy; cbn [stride_of flat] in *.
  - rewrite !Z.mul_1_l in *. split; [easy .. |]. intros [|] new _ size one; [| easy].
    split; [easy |]. rewrite one in * by easy. cbn [part_by paste flat].
    destruct (flat new) as [| z []]; [easy | now apply update_splice | easy].
  - destruct (focuses_rows stride i n rows wide from some formed inside) as [fits several].
    destruct fixed as [[| [] |] |]; try exact several.
    rewrite (literal 1 eq_refl) in *. destruct several as [_ sliced spliced].
    cbn [part_by part_shape cut paste rows_of flat] in *. split; cbn [cut paste rows_of flat].
    + easy.
    + rewrite <- sliced. pose proof (slice_length _ _ _ fits) as one. unfold inner_array.
      change (slice rows i 1) with (Memory.slice (Z.to_nat i) (Z.to_nat 1) rows).
      destruct (Memory.slice (Z.to_nat i) _ rows) as [| row []] eqn:found; try discriminate one.
      rewrite (slice_nth _ _ _ _ _ found). symmetry. apply app_nil_r.
    + intros _ new _ size _. rewrite update_splice by assumption.
      specialize (spliced false (Rows [flat new])). cbn [flat rows_of concat] in spliced.
      rewrite app_nil_r in spliced. apply spliced; [| easy ..].
      constructor; [unfold len; lia | constructor].
Qed.

Lemma focuses_inside outer middle inner i n j m t p start count d :
  (i + n <= length (flat d))%nat -> (j + m <= n)%nat ->
  focuses outer middle i n (fetch t) (put t) d ->
  focuses middle inner j m (cut p start count) (paste p start) (fetch t d) ->
  let part := inside p start count t in focuses outer inner (i + j) m (fetch part) (put part) d.
Proof.
  intros fits less [_ first first_put] [formed second second_put].
  destruct (part_of_part _ _ _ _ _ fits less) as [sliced spliced]. rewrite first in *.
  split; cbn [inside fetch put]; [assumption | congruence |].
  intros single new fresh size one. destruct (second_put single new fresh size one) as [kept same].
  rewrite <- spliced, <- same by assumption. apply first_put; [assumption | | easy].
  rewrite same, splice_length; rewrite slice_length; lia.
Qed.

(** * Views *)

Lemma read_length row : length (read row) = length row.
Proof. apply map_length. Qed.

Section Views.
  Variables (declared : nat -> kind) (s : store).

  (** This speaks only of the lengths in [s], so it still holds after a write. *)
  Definition goes_to (r : region) (k : kind) (t : target) : Prop :=
    let x := variable t in
    owner r = Some x /\ type_of k = type_of (declared x) /\
    (offset r + size r <= length (get s x))%nat /\
    forall d, shaped (shape_of (declared x)) d -> length (flat d) = length (get s x) ->
      focuses (shape_of (declared x)) (shape_of k) (offset r) (size r) (fetch t) (put t) d.

  Record shows (r : region) (v : view) : Prop := {
    same_row : read (cells r) = flat (datum_of v);
    same_kind : has_kind (kind_of v) (datum_of v);
    same_only : forall z, flat (datum_of v) = [z] -> only v = z;
    same_target : forall t, target_of v = Some t -> goes_to r (kind_of v) t }.

  Lemma shows_unowned r k d : read (cells r) = flat d -> has_kind k d -> shows r (whole k d None).
  Proof. split; cbn; try easy. now intros z ->. Qed.

  Lemma shows_variable x d : read (get s x) = flat d -> has_kind (declared x) d ->
    shows (Build_region (Some x) 0 (get s x))
          (whole (declared x) d (Some (Build_target x (fun d => d) (fun _ new _ => new)))).
  Proof.
    split; cbn; try easy; [now intros z -> |]. intros t [= <-]. do 3 (split; [easy |]).
    unfold size. cbn. intros old formed <-. split; [assumption | symmetry; apply firstn_all |].
    intros _ new fresh size _. unfold Memory.splice. cbn. now rewrite size, skipn_all, app_nil_r.
  Qed.

  Lemma shows_part r v stride i n fixed : shows r v ->
    has_stride (shape_of (kind_of v)) stride = true -> (forall c, fixed = Some c -> n = c) ->
    if_done (access leak r (stride * i) (stride * n))
            (fun part => shows part (part_of v i n fixed)).
  Proof.
    intros [row [small formed _] _ aim] [<- wide]%has_stride_true literal.
    unfold access, narrow. cbn [leak bind if_done]. apply if_done_require.
    intros [from%Z.leb_le some%Z.leb_le]%andb_prop. apply if_done_require. intros fits%Nat.leb_le.
    pose proof (fun d => focuses_part _ fixed i n d wide ltac:(nia) ltac:(nia) literal) as part.
    assert (total : length (flat (datum_of v)) = size r) by now rewrite <- row, read_length.
    destruct (part _ formed) as [shape sliced _]; [lia |].
    split; cbn [part_of cells kind_of datum_of only target_of].
    - rewrite sliced, <- row. unfold read, Memory.slice. now rewrite skipn_map, firstn_map.
    - split; [rewrite sliced; now apply Forall_slice | assumption |]. cbn [cells_of].
      destruct fixed as [c |]; [| easy]. intros count [= <-]. unfold len.
      rewrite sliced, slice_length, <- (literal c) by (lia || easy). now apply Z2Nat.id.
    - intros z. destruct (part_by _ _); [apply slice_nth | now intros -> ..].
    - destruct (target_of v) as [t |]; [| easy]. intros ? [= <-].
      destruct (aim t eq_refl) as (owned & same & bounded & outer). unfold goes_to, size in *.
      cbn [owner offset cells type_of shape_of].
      change (variable (inside _ _ _ t)) with (variable t).
      rewrite slice_length by assumption. do 3 (split; [assumption || lia |]).
      intros d valid length. specialize (outer d valid length).
      eapply focuses_inside; [| | exact outer |]; [lia .. |]. apply part; [apply outer |].
      rewrite (fetched _ _ _ _ _ _ _ outer), slice_length; lia.
  Qed.

  Lemma shows_word r v cell_bytes i bytes next :
    shows r v -> with_word_of v cell_bytes i bytes next ->
    cell_bytes = 1%nat /\
    if_done (access_word leak r 1 i bytes) (fun held =>
      snd held = O /\ size (fst held) = bytes /\ exists w, shows (fst held) w /\ next w).
  Proof.
    intros shown. unfold with_word_of. destruct (shape_of _) eqn:form; [| easy].
    destruct cell_bytes as [| []]; try easy. intros rest. split; [easy |].
    unfold access_word. change (Z.of_nat 1) with 1. rewrite Z.mod_1_r, !Z.div_1_r.
    replace (0 + _ + 1 - 1) with (1 * Z.of_nat bytes) by lia.
    cbn [leak bind if_done]. rewrite <- (Z.mul_1_l i). eapply if_done_bind.
    - apply (shows_part r v 1 i _ (Some (Z.of_nat bytes)) shown); [now rewrite form | congruence].
    - intros part found. repeat split; [| eexists; split; [exact found | exact rest]].
      destruct found as [row [_ _ count] _ _].
      specialize (count _ eq_refl). unfold len in count. rewrite <- row, read_length, form in count.
      change (product _ ?n) with (1 * n) in count. unfold size. cbn [fst]. lia.
  Qed.
End Views.
