(** Proves that the parts that Data.v takes of an array, or of an array of arrays, are the
    regions that the semantics takes of its flat row. *)

From Tacit Require Export Code.Link.Kinds.

(** * Parts *)

(** In [d], [fetch] reads and [put] replaces the [count] cells from [start]. *)
Record focuses (outer inner : shape) (start count : nat) fetch put (d : datum) : Prop := {
  fetched_shape : shaped inner (fetch d);
  fetched : flat (fetch d) = Memory.slice start count (flat d);
  replaced : forall single new,
    shaped inner new -> length (flat new) = count -> (single = true -> count = 1%nat) ->
    shaped outer (put single new d) /\
    flat (put single new d) = Memory.splice start (flat new) (flat d) }.

(** [many] makes the arrays of shape [s], and [one] makes their elements. *)
Record nests {A} (s : shape) (many : list (list A) -> datum) (one : list A -> datum) : Prop := {
  flat_many all : flat (many all) = concat (map (fun a => flat (one a)) all);
  shaped_many all : shaped s (many all) <->
    Forall (fun a => len (flat (one a)) = stride_of s /\ shaped (inner_of s) (one a)) all;
  only_many d : shaped s d -> exists all, d = many all;
  only_one d : shaped (inner_of s) d -> exists a, d = one a;
  count_many all : elements_in (many all) = len all;
  cut_many all i n : cut (SomeArrays s) i n (many all) = many (slice all i n);
  cut_one all i n : cut (OneArray (inner_of s)) i n (many all) = one (inner_array all i);
  paste_many all i single new : paste i single (many new) (many all) = many (splice all i new);
  paste_one all i single new : paste i single (one new) (many all) = many (update all i new) }.

Lemma nesting s d : shaped s d ->
  (s = Flat /\ exists row, d = Row row) \/
  (s <> Flat /\ exists A many one all, @nests A s many one /\ d = many all).
Proof.
  destruct s as [| stride | stride [| ? | ? []]], d as [row | all | all | all]; try easy; intros _;
    [eauto | right; (split; [easy |]) ..];
    [exists _, Rows, Row, all | exists _, Planes, Rows, all | exists _, Stacks, Planes, all];
    (split; [split |]); try easy; try (intros []; (easy || eauto); fail); clear all; intros all.
  - cbn [flat]. now rewrite map_id.
  - split; apply Forall_impl; easy.
Qed.

Section Nested.
  Context {A s many one} (nested : @nests A s many one).
  Notation stride := (stride_of s).

  Lemma len_many all : shaped s (many all) -> len (flat (many all)) = stride * len all.
  Proof.
    intros [sizes _]%nested%Forall_and_inv. rewrite (flat_many _ _ _ nested). now apply len_concat.
  Qed.

  Variables (i n : Z) (all : list (list A)).
  Hypotheses (wide : 0 < stride) (from : 0 <= i) (some : 0 <= n) (formed : shaped s (many all)).
  Notation start := (Z.to_nat (stride * i)).
  Notation count := (Z.to_nat (stride * n)).
  Hypothesis inside : (start + count <= length (flat (many all)))%nat.

  Let fits : (Z.to_nat i + Z.to_nat n <= length all)%nat.
  Proof. pose proof (len_many _ formed) as size. unfold len in size. nia. Qed.

  Lemma focuses_many : focuses s s start count (cut (SomeArrays s) i n) (paste i) (many all).
  Proof.
    pose proof len_many as sizes. unfold len in sizes. pose proof formed as each%nested.
    destruct (split_around _ _ _ fits) as (a & b & c & whole & before & between).
    destruct (around _ _ a b c before between) as [sliced spliced]. rewrite <- whole in *.
    assert (parts : forall x, flat (many (a ++ x ++ c)) =
                              flat (many a) ++ flat (many x) ++ flat (many c))
      by (intros x; now rewrite !(flat_many _ _ _ nested), !map_app, !concat_app).
    pose proof each as apart. rewrite whole in apart.
    apply Forall_app in apart as (first%nested%sizes & (middle%nested%sizes & _)%Forall_app).
    destruct (around start count (flat (many a)) (flat (many b)) (flat (many c)))
      as [flat_sliced flat_spliced]; [nia .. |].
    rewrite <- parts, <- whole in flat_sliced, flat_spliced.
    split; rewrite ?(cut_many _ _ _ nested).
    - now apply nested, Forall_slice.
    - now rewrite flat_sliced, <- sliced.
    - intros single d fresh size _. destruct (only_many _ _ _ nested _ fresh) as [new ->].
      rewrite (paste_many _ _ _ nested). split.
      + apply nested, Forall_splice; [now apply nested | assumption].
      + rewrite flat_spliced, <- parts, <- spliced by (apply sizes in fresh; nia). reflexivity.
  Qed.

  Lemma focuses_one : n = 1 ->
    focuses s (inner_of s) start count (cut (OneArray (inner_of s)) i n) (paste i) (many all).
  Proof.
    intros single. destruct focuses_many as [kept sliced spliced].
    assert (alone : forall a, flat (many [a]) = flat (one a))
      by (intros a; rewrite (flat_many _ _ _ nested); apply app_nil_r).
    assert (found : slice all i n = [inner_array all i]).
    { pose proof (slice_length _ _ _ fits) as size. rewrite single in *. unfold inner_array.
      change (slice all i 1) with (Memory.slice (Z.to_nat i) (Z.to_nat 1) all).
      destruct (Memory.slice (Z.to_nat i) _ all) as [| a []] eqn:part; try discriminate size.
      now rewrite (slice_nth _ _ _ _ _ part). }
    rewrite (cut_many _ _ _ nested), found in kept, sliced.
    split; rewrite ?(cut_one _ _ _ nested).
    - now apply nested, Forall_inv in kept.
    - now rewrite <- alone.
    - intros flag d fresh size _. destruct (only_one _ _ _ nested _ fresh) as [new ->].
      rewrite (paste_one _ _ _ nested), update_splice by lia.
      rewrite <- (paste_many _ _ _ nested _ _ false).
      rewrite <- alone in size |- *. apply spliced; [| easy ..].
      apply nested. rewrite alone in size. repeat constructor; [unfold len; lia | assumption].
  Qed.
End Nested.

Lemma len_flat s d : shaped s d -> len (flat d) = stride_of s * elements_in d.
Proof.
  intros formed.
  destruct (nesting _ _ formed) as [[-> [row ->]] | (_ & ? & ? & ? & ? & nested & ->)].
  - symmetry. apply Z.mul_1_l.
  - now rewrite (len_many nested), (count_many _ _ _ nested).
Qed.

Lemma focuses_part s fixed i n d : let stride := stride_of s in let p := part_by s fixed in
  0 < stride -> 0 <= i -> 0 <= n -> (forall c, fixed = Some c -> n = c) -> shaped s d ->
  (Z.to_nat (stride * i) + Z.to_nat (stride * n) <= length (flat d))%nat ->
  focuses s (part_shape p) (Z.to_nat (stride * i)) (Z.to_nat (stride * n)) (cut p i n) (paste i) d.
Proof.
  intros stride p wide from some literal formed inside. subst stride p.
  destruct (nesting _ _ formed) as [[-> [row ->]] | (deep & ? & ? & ? & all & nested & ->)].
  - cbn [stride_of flat] in *. rewrite !Z.mul_1_l in *. split; [easy .. |].
    intros [|] [new | | |] fresh size one; try easy.
    split; [easy |]. rewrite one in * by easy. cbn [paste flat] in *.
    destruct new as [| z []]; [easy | now apply update_splice | easy].
  - pose proof (focuses_many nested i n all wide from some formed inside) as several.
    pose proof (focuses_one nested i n all wide from some formed inside) as single.
    destruct s; [easy | ..]; destruct fixed as [[| [] |] |];
      (exact several || exact (single (literal 1 eq_refl))).
Qed.

Lemma focuses_inside outer middle inner i n j m t p start count d :
  (i + n <= length (flat d))%nat -> (j + m <= n)%nat ->
  focuses outer middle i n (fetch t) (put t) d ->
  focuses middle inner j m (cut p start count) (paste start) (fetch t d) ->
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

  Definition goes_to (r : region) (k : kind) (t : target) : Prop :=
    let x := variable t in
    owner r = Some x /\ type_of k = type_of (declared x) /\
    (offset r + size r <= length (get s x))%nat /\
    cells r = Memory.slice (offset r) (size r) (get s x) /\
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
    unfold size. cbn. split; [symmetry; apply firstn_all |].
    intros old formed <-. split; [assumption | symmetry; apply firstn_all |].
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
    - intros z. destruct (part_by _ _) eqn:by_cells; [| now intros -> ..].
      destruct (shape_of (kind_of v)), (datum_of v); try easy;
        [apply slice_nth | destruct fixed as [[| [] |] |]; discriminate ..].
    - destruct (target_of v) as [t |]; [| easy]. intros ? [= <-].
      destruct (aim t eq_refl) as (owned & same & bounded & held & outer).
      unfold goes_to, size in *.
      cbn [owner offset cells type_of shape_of].
      change (variable (inside _ _ _ t)) with (variable t).
      rewrite slice_length by assumption. do 3 (split; [assumption || lia |]).
      split; [rewrite held at 1; now apply part_of_part |].
      intros d valid length. specialize (outer d valid length).
      eapply focuses_inside; [| | exact outer |]; [lia .. |]. apply part; [apply outer |].
      rewrite (fetched _ _ _ _ _ _ _ outer), slice_length; lia.
  Qed.
End Views.
