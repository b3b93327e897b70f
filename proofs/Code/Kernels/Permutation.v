(** Checks that a kernel permutes each of its states: runs the specification on the normal forms of
    the kernel's trace, and compares the results. Proves the check sound. *)

From Tacit Require Export Code.Kernels.Rounds Code.Kernels.Words.

(** Word (x, y) of state [s] has the name 25 s + x + 5 y. *)
Definition name_of (s : nat) (x y : Z) : Z := 25 * Z.of_nat s + (x + 5 * y).

(** The numbers of the states that each argument holds. *)
Fixpoint numbered (first : nat) (ways : list nat) : list (list nat) :=
  match ways with [] => [] | k :: rest => seq first k :: numbered (first + k) rest end.

Definition with_both (f : xors -> xors -> option xors) (a b : option xors) : option xors :=
  match a, b with Some a, Some b => f a b | _, _ => None end.

(** A word is [None] from the first rotation or conjunction that the kernel has not computed. *)
Definition specified_forms (nodes : table node Z) (s : nat) : Z -> Z -> option xors :=
  permutation_on (fun z => Some (z, []))
    (with_both (fun a b => Some (xor a b)))
    (with_both (fun a b => find_node nodes (Both (flip a) b)))
    (fun a k => match a with
                | Some a => if k =? 0 then Some a else find_node nodes (Rotated a k)
                | None => None
                end)
    (fun x y => Some (0, [name_of s x y])).

Definition check_argument (known : table Z term * table node Z) cells (states : list nat) : bool :=
  let results := map (specified_forms (snd known)) states in
  pairwise (fun lanes i => pairwise (fun x result =>
    match recall (fst known) x, result (i mod 5) (i / 5) with
    | Some (Xors a), Some b => same_xors a b
    | _, _ => false
    end) lanes results) cells (range 0 25).

Definition input_names (states : list nat) : list (list Z) :=
  map (fun i => map (fun s => name_of s (i mod 5) (i / 5)) states) (range 0 25).

Definition check_permutation (m : module) (n : nat) (ways : list nat) : verdict unit :=
  let states := numbered 0 ways in
  let first := 25 * Z.of_nat (list_sum ways) in
  let initial := (record_all (fun x => Xors (0, [x])) (range 0 first), no_entries) in
  after (analyse 8 learn_word m n first (map input_names states) initial) (fun '(outputs, known) =>
  granted (pairwise (check_argument known) outputs states) "an output is not the specification's").

(** * Soundness *)

Lemma pairwise_mapped {A B C} test (f : B -> C) (xs : list A) ys :
  pairwise test xs (map f ys) = pairwise (fun x y => test x (f y)) xs ys.
Proof. revert ys. induction xs as [| x xs IH]; intros [| y ys]; cbn; now rewrite ?IH. Qed.

Lemma grid_item a i :
  0 <= i < 25 -> item (inner_array (grid a) (i mod 5)) (i / 5) = a (i mod 5) (i / 5).
Proof. intros inside. unfold grid. now rewrite inner_tabulate, item_tabulate by divisions. Qed.

Section Soundness.
  Variable unknown : Z -> Z.

  Definition words_of (s : nat) (x y : Z) : Z := word 8 unknown (name_of s x y).
  Definition stands_for (form : option xors) (z : Z) : Prop :=
    forall a, form = Some a -> total unknown a = z.

  Lemma specified_forms_sound nodes s x y : true_nodes unknown nodes ->
    stands_for (specified_forms nodes s x y)
               (permutation_on (fun z => z) Z.lxor and_not (rotate_left 64) (words_of s) x y).
  Proof.
    intros all. apply permutation_related with (related := stands_for); clear x y.
    - intros z small ? [= <-]. rewrite total_constant. now apply low_bits_small.
    - intros [a |] x [b |] y first second ? [= <-]. now rewrite total_xor, (first a), (second b).
    - intros [a |] x [b |] y first second ? found; try discriminate.
      rewrite (find_node_sound _ _ _ _ all found). cbn [node_value].
      now rewrite total_flip, (first a), (second b).
    - intros [a |] x k first b; [| discriminate]. rewrite <- (first a eq_refl).
      destruct (Z.eqb_spec k 0) as [-> |]; [| now apply find_node_sound].
      intros [= <-]. unfold rotate_left, total. rewrite Z.shiftl_0_r. bit_by_bit.
    - intros x y ? [= <-]. apply total_name.
  Qed.

  Notation packed := (map (fun xs => Some (from_digits (bits 8) (map (word 8 unknown) xs)))).
  Local Transparent tabulate.

  Lemma inputs_interleaved states :
    packed (input_names states) = interleaved (map (fun s => grid (words_of s)) states).
  Proof.
    unfold input_names. rewrite map_map. apply map_ext_in. intros i inside%in_range.
    rewrite !map_map. apply f_equal, (f_equal (from_digits 64)), map_ext. intros s.
    now rewrite grid_item.
  Qed.

  Lemma outputs_interleaved known cells states :
    true_words unknown known -> check_argument known cells states = true ->
    packed cells = interleaved (map (fun s => keccak_keccak_p (grid (words_of s))) states).
  Proof.
    intros [facts nodes]. apply pairwise_map. intros lanes i inside%in_range.
    rewrite pairwise_mapped, map_map. intros same. apply f_equal, (f_equal (from_digits 64)).
    revert same. apply pairwise_map. intros x s _.
    destruct (recall (fst known) x) as [[a | |] |] eqn:fact; try discriminate.
    destruct specified_forms as [b |] eqn:form; [| discriminate]. intros ->%same_xors_sound.
    rewrite permutation_on_numbers, grid_item, (recall_sound _ _ _ _ facts fact) by assumption.
    exact (specified_forms_sound _ _ _ _ nodes _ form).
  Qed.
End Soundness.

Lemma numbered_nth {A} (default : A) groups : forall before,
  map (map (fun s => nth s (before ++ concat groups) default))
      (numbered (length before) (map (@length A) groups)) = groups.
Proof.
  induction groups as [| group rest IH]; intros before; [reflexivity |]. cbn [map numbered concat].
  f_equal; [| now rewrite <- app_length, app_assoc].
  clear IH. revert before. induction group as [| a group IH]; intros before; [reflexivity |].
  cbn [length seq map app]. rewrite nth_middle. f_equal.
  specialize (IH (before ++ [a])). now rewrite last_length, <- app_assoc in IH.
Qed.

Lemma numbered_below ways : forall first group s,
  In group (numbered first ways) -> In s group -> (s < first + list_sum ways)%nat.
Proof.
  induction ways as [| k rest IH]; intros first group s; [easy |].
  change (list_sum (k :: rest)) with (k + list_sum rest)%nat. intros [<- | later] listed.
  - apply in_seq in listed. lia.
  - specialize (IH _ _ _ later listed). lia.
Qed.

Local Transparent inner_array.

Lemma state_is_grid a words : is_state a ->
  (forall x y, 0 <= x < 5 -> 0 <= y < 5 -> words x y = low_bits 64 (item (inner_array a x) y)) ->
  grid words = a.
Proof.
  intros [size columns] same. unfold grid. apply (same_elements []); rewrite len_tabulate; try easy.
  intros x inside. rewrite nth_tabulate by assumption.
  assert (column : array_of 5 (2 ^ 64) (inner_array a x)).
  { rewrite Forall_forall in columns. apply columns, nth_In. unfold len in size. lia. }
  apply (same_items 5); [now apply len_tabulate | apply column |]. intros y below.
  rewrite item_tabulate, same by assumption. now apply low_bits_small, (array_item 5).
Qed.

Local Opaque inner_array.

Theorem check_permutation_sound m n ways :
  check_permutation m n ways = Accepted tt -> permutes ways (leaves m n).
Proof.
  intros ([outputs known] & analysed & same%granted_true)%after_accepted states <- valid.
  set (state s := nth s (concat states) []).
  set (input x := item (inner_array (state (Z.to_nat (x / 25))) (x mod 5)) (x mod 25 / 5)).
  destruct (analyse_sound _ _ _ _ _ _ _ _ _ input analysed) as (unknown & kept & runs & learnt).
  clear analysed. set (numbers := numbered 0 _) in *.
  assert (given : map (map (fun s => grid (words_of unknown s))) numbers = states).
  { rewrite <- (numbered_nth [] states []). apply map_ext_in. intros group listed.
    apply map_ext_in. intros s below%(numbered_below _ _ _ _ listed). cbn [length] in below.
    apply state_is_grid.
    - apply Forall_concat in valid. rewrite Forall_forall in valid. apply valid, nth_In.
      replace (length _) with (list_sum (map (@length _) states)); [assumption |].
      clear. induction states as [| group rest IH]; cbn; [| rewrite app_length, <- IH]; reflexivity.
    - intros x y column row. unfold words_of, word, name_of. rewrite kept by lia. unfold input.
      replace (Z.to_nat _) with s by divisions. apply (f_equal (low_bits 64)).
      f_equal; [f_equal |]; divisions. }
  assert (known_true : true_words unknown known).
  { apply learnt; [apply learn_word_sound |]. split; [| apply all_of_none].
    apply all_recorded. intros x _. symmetry. apply total_name. }
  unfold packed_lanes in runs. rewrite map_map, (map_ext _ _ (inputs_interleaved unknown)) in runs.
  rewrite (pairwise_map _ _ _ _ _
             (fun cells s _ => outputs_interleaved _ _ cells s known_true) same) in runs.
  rewrite <- given, !map_map. erewrite (map_ext (fun x => interleaved (map keccak_keccak_p _)));
    [exact runs | intros group; now rewrite map_map].
Qed.
