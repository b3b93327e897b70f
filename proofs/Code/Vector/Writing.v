(** Proves what loops leave in an array that they write a vector at a time: the cells of a
    polynomial, or its encoding. *)

From Tacit Require Export Code.Vector.Rounding.

Lemma splice_over (a : list Z) start n bits count x : n = Z.of_nat count ->
  splice (slice a start n) 0 (digits bits count x) = digits bits count x.
Proof.
  intros ->. with_strategy transparent [slice splice] unfold slice, splice.
  cbn [Z.to_nat firstn app Nat.add]. rewrite skipn_all2; [apply app_nil_r |].
  rewrite digits_length, Nat2Z.id. apply firstn_le_length.
Qed.

(** The word may overlap what is settled, and only its first digits need be good. *)
Lemma settled_by_word (P : Z -> Z -> Prop) total n n' start bits count x a : settled P total n a ->
  0 <= bits /\ 0 <= start <= n /\ n' <= start + Z.of_nat count <= total ->
  (forall j, 0 <= j < n' - start -> P (start + j) (lane bits x j)) ->
  settled P total n' (splice a start (digits bits count x)).
Proof.
  intros [size earlier] fits each. split; [rewrite len_splice; rewrite ?len_digits; lia |].
  intros k below. rewrite item_splice by (rewrite ?len_digits; lia).
  destruct (Z.ltb_spec k start); [apply earlier; lia |].
  rewrite item_of_digits, <- (Zplus_minus start k) at 1 by lia. apply each. lia.
Qed.

(** * Cells *)

Section Cells.
  (** Round [i] writes [v i old], where [old] is what it replaces. *)
  Variables (n rounds size : Z) (v : Z -> list Z -> Z) (f : list Z).
  Hypotheses (whole : 0 < n /\ n * rounds = 256 /\ size = 2 * n) (room : len f = 256).

  Let result := for_each 0 rounds (fun i f =>
    splice f (n * i) (with_word_at 2 (slice f (n * i) n) 0 size (v i (slice f (n * i) n)))) f.

  Lemma cells_written (P : Z -> Z -> Prop) :
    (forall i l, 0 <= i < rounds -> 0 <= l < n ->
       P (n * i + l) (lane 16 (v i (slice f (n * i) n)) l)) ->
    settled P 256 256 result.
  Proof.
    intros each. replace 256 with (n * rounds) at 2 by lia.
    apply (for_each_invariant (fun i b => settled P 256 (n * i) b /\
      forall k, n * i <= k -> item b k = item f k)); [nia | repeat split; lia |].
    intros i b inside [so_far later]. pose proof (proj1 so_far) as length.
    assert (placed : 0 <= n * i /\ n * i + n <= 256) by nia.
    rewrite (with_word_at_slice 16) by lia. replace (slice b (n * i) n) with (slice f (n * i) n).
    - split.
      + apply (settled_by_word _ _ _ _ _ _ _ _ _ so_far); [lia |]. intros l within. apply each; lia.
      + intros k after. rewrite item_after_splice by (rewrite ?len_digits; lia). apply later. lia.
    - rewrite !slice_items by lia. apply tabulate_ext. intros j within. symmetry. apply later. lia.
  Qed.

  Lemma cells_are number :
    (forall i, 0 <= i < rounds -> lanes_are n (v i (slice f (n * i) n)) number (n * i)) ->
    result = tabulate 256 number.
  Proof. intros each. apply settled_table, cells_written. intros i l inside. now apply each. Qed.

  Lemma cells_held bound g :
    (forall i, 0 <= i < rounds -> lanes_hold n bound (v i (slice f (n * i) n)) g (n * i)) ->
    cells_hold bound result g.
  Proof.
    intros each.
    destruct (cells_written (fun k x => 0 <= x < 65536 /\ stands bound (signed x) (item g k)))
      as [length all].
    - intros i l inside within. split; [now apply (lane_range 16) | now apply each].
    - split; [apply array_by_items; [assumption |] |]; intros k inside; now apply all.
  Qed.
End Cells.

(** Applies one of these rules to the goal's loop, whose vectors do not depend on the old cells. *)
Ltac by_cells rule :=
  lazymatch goal with
  |- context [for_each 0 ?rounds
        (fun i f => splice f (?n * i) (with_word_at 2 _ 0 ?size (@?v i))) _] =>
      apply (rule n rounds size (fun i _ => v i)); [easy | assumption |]; cbv beta
  end.

Lemma word_holds bound f g start : cells_hold bound f g -> 0 <= start /\ start + 16 <= 256 ->
  lanes_hold 16 bound (word_at 2 (slice f start 16) 0 32) g start.
Proof.
  intros [_ each] placed l inside. unfold short.
  rewrite (word_at_slice 16), lane_from_digits, item_slice, signed_low by lia. apply each. lia.
Qed.

(** * Bytes *)

(** The first [n] of the [total] bytes are those of the encoding of [g] at width [d]. *)
Definition encodes (g : list Z) (d total n : Z) : list Z -> Prop :=
  settled (fun k x => x = regrouped g d 8 k) total n.

Lemma encodes_all g d a : 0 < d -> encodes g d (32 * d) (32 * d) a -> a = encode g d.
Proof. intros some all. rewrite encode_regroups by assumption. now apply settled_table. Qed.

Lemma encodes_start g d total n a : 0 < d -> 0 <= n <= 32 * d -> n <= total ->
  encodes g d total n a -> begins (slice (encode g d) 0 n) (total - n) a.
Proof.
  intros some part fits [size each]. exists (skipn (Z.to_nat n) a).
  split; [| unfold len in *; rewrite skipn_length; lia].
  replace (slice (encode g d) 0 n) with (slice a 0 n).
  - symmetry. with_strategy transparent [slice] apply firstn_skipn.
  - rewrite !slice_items, encode_regroups by (rewrite ?len_encode; lia). apply tabulate_ext.
    intros k inside. now rewrite item_tabulate, each by lia.
Qed.

Lemma encodes_by_rounds g d total step rounds body a : 0 <= rounds -> len a = total ->
  (forall i b, 0 <= i < rounds -> encodes g d total (step * i) b ->
     encodes g d total (step * i + step) (body i b)) ->
  encodes g d total (step * rounds) (for_each 0 rounds body a).
Proof.
  intros some size each.
  apply (for_each_invariant (fun i => encodes g d total (step * i))); [easy | split; lia |].
  intros i b. rewrite Z.mul_add_distr_l, Z.mul_1_r. apply each.
Qed.

(** The inputs of the trace start at number [start], and so at byte [base]. *)
Lemma encodes_by_word g d total start base first good n n' place count x t a :
  traces g d start x t -> encodes g d total n a ->
  start * d = base * 8 /\ place = base + first /\ 0 <= place <= n /\ n' = place + good /\
  n' <= place + Z.of_nat count <= total ->
  places 8 good 8 0 8 first t = true -> encodes g d total n' (splice a place (digits 8 count x)).
Proof.
  intros each so_far (aligned & -> & fits) checked.
  apply (settled_by_word _ _ _ _ _ _ _ _ _ so_far); [lia |]. intros j inside.
  apply (traced_bytes g d start good base first x t each aligned checked). lia.
Qed.
