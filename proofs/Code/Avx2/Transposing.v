(** Proves that the AVX2 code transposes a matrix. Its swaps of sixteen cells are run on their
    places alone. *)

From Tacit Require Export Code.Avx2.Checks.

(** The loops of [transpose]. A slot has room for seventeen vectors. *)
Definition all_swaps {T} (swap : Z -> Z -> T -> T) (k : Z) : T -> T :=
  for_each 1 k (fun row => for_each 0 row (fun column => for_each 0 16 (fun i =>
    swap (17 * (k * row + column) + i) (17 * (k * column + row) + i)))).

Definition swap_cells (x y : Z) (a : list Z) : list Z :=
  let vector m := word_at 2 (slice a (16 * m) 16) 0 32 in
  let store m v b := splice b (16 * m) (with_word_at 2 (slice b (16 * m) 16) 0 32 v) in
  store y (vector x) (store x (vector y) a).

Definition swap_places (x y : Z) (source : Z -> Z) : Z -> Z :=
  fun m => if m =? y then source x else if m =? x then source y else source m.

(** Vector [m] of [b] is vector [source m] of [a], in the cells that had 16 bits. *)
Definition moved (a b : list Z) (source : Z -> Z) : Prop := len b = len a /\
  forall m l, 0 <= m -> 0 <= l < 16 -> 0 <= item a (16 * source m + l) < 65536 ->
  item b (16 * m + l) = item a (16 * source m + l).

Lemma item_stored a x v m l : 0 <= x /\ 16 * x + 16 <= len a -> 0 <= m -> 0 <= l < 16 ->
  item (splice a (16 * x) (digits 16 16 v)) (16 * m + l) =
  if m =? x then lane 16 v l else item a (16 * m + l).
Proof.
  intros fits placed inside. destruct (Z.le_gt_cases m x).
  - rewrite item_splice by (rewrite ?len_digits; lia).
    destruct (Z.ltb_spec (16 * m + l) (16 * x)), (Z.eqb_spec m x) as [-> |]; try lia.
    now rewrite Z.add_simpl_l, item_of_digits.
  - rewrite item_after_splice by (rewrite ?len_digits; lia). destruct (Z.eqb_spec m x); lia.
Qed.

Lemma swap_moves a b source x y :
  0 <= x /\ 16 * x + 16 <= len a -> 0 <= y /\ 16 * y + 16 <= len a ->
  moved a b source -> moved a (swap_cells x y b) (swap_places x y source).
Proof.
  intros first second [size each]. cbv beta zeta delta [swap_cells swap_places].
  rewrite !(with_word_at_slice 16), !(word_at_slice 16) by easy. change (Z.to_nat 16) with 16%nat.
  assert (kept : forall v, len (splice b (16 * x) (digits 16 16 v)) = len a).
  { intros v. rewrite len_splice; rewrite ?len_digits; lia. }
  split; [rewrite len_splice; rewrite ?len_digits, ?kept; lia |]. intros m l placed inside.
  rewrite !item_stored, !lane_from_digits, !item_slice by (rewrite ?kept; lia).
  destruct (m =? y); [| destruct (m =? x)]; intros fits; rewrite each by easy;
    now try apply low_bits_small.
Qed.

Lemma swaps_move k a : 1 <= k -> 272 * (k * k) <= len a ->
  moved a (all_swaps swap_cells k a) (all_swaps swap_places k (fun m => m)).
Proof.
  intros some room. unfold all_swaps.
  assert (from_zero : forall T body (s : T), body 0 s = s ->
    for_each 1 k body s = for_each 0 k body s).
  { intros T body s idle. with_strategy transparent [for_each] unfold for_each, range.
    replace (Z.to_nat (k - 0)) with (S (Z.to_nat (k - 1))) by lia.
    cbn [count_from fold_left]. now rewrite idle. }
  rewrite !from_zero by apply for_each_none. apply for_each_related; [now split |].
  intros row b source rows so_far. apply for_each_related; [assumption |]. clear b source so_far.
  intros column b source columns so_far. apply for_each_related; [assumption |].
  clear b source so_far from_zero. intros i b source inside.
  assert (0 <= k * row + column < k * k /\ 0 <= k * column + row < k * k) by nia.
  apply swap_moves; lia.
Qed.

Lemma swaps_transpose p : In (rank p) [2; 3; 4] -> transposes p (all_swaps swap_cells (rank p)).
Proof.
  intros ranks a size valid. set (k := rank p) in *. clearbody k.
  assert (room : 272 * (k * k) <= len a) by (unfold matrix_slots in size; divisions).
  destruct (swaps_move k a ltac:(cbn [In] in ranks; lia) room) as [kept each].
  split; [assumption |]. intros i j rows columns.
  assert (places : 0 <= k * i + j < k * k /\ 0 <= k * j + i < k * k) by nia.
  specialize (valid _ (proj2 places)). unfold slot in *.
  apply (same_items 256); [apply len_slice; lia | apply valid |]. intros n cell.
  pose proof (array_item _ _ _ _ valid cell) as small. rewrite !item_slice in * by lia.
  assert (source : forall m, 0 <= m < 16 ->
    all_swaps swap_places k (fun m => m) (17 * (k * i + j) + m) = 17 * (k * j + i) + m).
  { clear - ranks rows columns. intros m inside. apply Z.eqb_eq.
    for_all m inside. for_all j columns. for_all i rows. for_all k ranks. by_running. }
  specialize (each (17 * (k * i + j) + n / 16) (n mod 16)). rewrite source in each by divisions.
  assert (split : forall s, 16 * (17 * s + n / 16) + n mod 16 = 272 * s + n) by (intros; divisions).
  rewrite !split in each. unfold q in small. clear - each small cell places. apply each; divisions.
Qed.

Definition transpose_at : Z -> list Z -> list Z :=
  ltac:(at_any_width MlkemAvx2Gallina.mlkem512_transpose MlkemAvx2Gallina.mlkem512_K).

Lemma transpose_swaps k a : transpose_at k a = all_swaps swap_cells k a.
Proof. cbv beta zeta delta [transpose_at all_swaps swap_cells]. Timeout 20 reflexivity. Qed.

Theorem matrix_transposes p code : is_shipped p code -> transposes p (transpose_of code).
Proof.
  intros shipped a.
  assert (In (rank p) [2; 3; 4] /\ transpose_of code = transpose_at (rank p)) as [ranks ->].
  { destruct shipped as [[= <- <-] | [[= <- <-] | [[= <- <-] | []]]];
      (split; [cbn; lia | timeout 20 reflexivity]). }
  rewrite transpose_swaps. now apply swaps_transpose.
Qed.
