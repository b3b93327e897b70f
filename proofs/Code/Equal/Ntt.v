(** Proves that the shipped NTT and its inverse are the specification's, and how large their results
    can be. Both sides run the same butterflies in the same order, so they are compared in step. *)

From Tacit Require Export Code.Equal.Polynomials.

Lemma for_each_in_step {T U} (R : Z -> T -> U -> Prop) n body body' state state' :
  0 <= n -> R 0 state state' ->
  (forall i s s', 0 <= i < n -> R i s s' -> R (i + 1) (body i s) (body' i s')) ->
  R n (for_each 0 n body state) (for_each 0 n body' state').
Proof.
  intros positive first step. pattern n. apply count_up; [assumption | exact first |].
  intros i inside IH. rewrite !for_each_succ by lia. now apply step.
Qed.

(** * Layers *)

(** The butterflies between coefficients [size] apart. Each block has a twiddle factor. *)
Definition layer {T} (butterfly : Z -> Z -> Z -> T -> T) zeta (size blocks : Z) : T -> T :=
  for_each 0 blocks (fun block =>
    for_each 0 size (fun j => butterfly (2 * size * block + j) size (zeta block))).

Definition forward_layer {T} butterfly size blocks : T -> T :=
  layer butterfly (fun block => item ZETAS (blocks + block)) size blocks.

Definition inverse_layer {T} butterfly size blocks : T -> T :=
  layer butterfly (fun block => item ZETAS (2 * blocks - 1 - block)) size blocks.

Lemma forward_layers {T} butterfly (f : T) : replay butterfly forward_log f =
  let next := forward_layer butterfly in
  next 2 64 (next 4 32 (next 8 16 (next 16 8 (next 32 4 (next 64 2 (next 128 1 f)))))).
Proof. vm_compute. reflexivity. Qed.

Lemma inverse_layers {T} butterfly (f : T) : replay butterfly backward_log f =
  let next := inverse_layer butterfly in
  next 128 1 (next 64 2 (next 32 4 (next 16 8 (next 8 16 (next 4 32 (next 2 64 f)))))).
Proof. vm_compute. reflexivity. Qed.

(** The butterfly at [j] and [j + size] puts there what [low] and [high] make of the two. *)
Definition crosses butterfly (low high : Z -> Z -> Z -> Z) : Prop :=
  forall j size zeta f, len f = 256 -> 0 <= j < j + size -> j + size < 256 ->
    let a := item f j in let b := item f (j + size) in
    butterfly j size zeta f = update (update f j (low zeta a b)) (j + size) (high zeta a b).

Lemma spread_crosses : crosses spread
  (fun zeta a b => ring_mod_q (a + ring_mod_q (b * zeta)))
  (fun zeta a b => ring_mod_q (a + Q - ring_mod_q (b * zeta))).
Proof.
  intros j size zeta f total inside below. unfold spread. cbv zeta.
  apply (same_items 256); [now rewrite !len_update .. |]. intros n within.
  rewrite !item_update by (rewrite ?len_update; lia).
  destruct (Z.eqb_spec j (j + size)), (Z.eqb_spec n j), (Z.eqb_spec n (j + size));
    reflexivity || lia.
Qed.

Lemma gather_crosses : crosses gather
  (fun _ a b => ring_mod_q (a + b)) (fun zeta a b => ring_mod_q ((b + Q - a) * zeta)).
Proof.
  intros j size zeta f total inside below. unfold gather. cbv zeta. rewrite item_update by lia.
  destruct (Z.eqb_spec (j + size) j); [lia | reflexivity].
Qed.

(** A layer as the shipped code runs it. *)
Definition shipped_layer (low high : Z -> Z -> Z -> Z) size blocks : list Z -> list Z :=
  for_each 0 blocks (fun block => for_each 0 size (fun j f =>
    let a := item f (2 * size * block + j) in let b := item f (2 * size * block + size + j) in
    update (update f (2 * size * block + j) (low block a b))
      (2 * size * block + size + j) (high block a b))).

Definition itemwise (R : Z -> Z -> Prop) (f g : list Z) : Prop :=
  len f = 256 /\ len g = 256 /\ forall n, 0 <= n < 256 -> R (item f n) (item g n).

Section Layer.
  Variables (before after : Z -> Z -> Prop) (size : Z).

  (** The blocks below [start] are done, and so are [j] butterflies of the next. *)
  Let partly start j f g := len f = 256 /\ len g = 256 /\ forall n, 0 <= n < 256 ->
    let done := n < start + j \/ start + size <= n < start + size + j in
    (done -> after (item f n) (item g n)) /\ (~ done -> before (item f n) (item g n)).

  Lemma layer_in_step butterfly low high low' high' zeta blocks f g :
    crosses butterfly low' high' -> 0 < size -> 2 * size * blocks = 256 ->
    (forall block a b a' b', 0 <= block < blocks -> before a a' -> before b b' ->
       after (low block a b) (low' (zeta block) a' b') /\
       after (high block a b) (high' (zeta block) a' b')) ->
    itemwise before f g ->
    itemwise after (shipped_layer low high size blocks f) (layer butterfly zeta size blocks g).
  Proof.
    intros crossing positive whole step first.
    enough (partly (2 * size * blocks) 0
      (shipped_layer low high size blocks f) (layer butterfly zeta size blocks g))
      as (left & right & all).
    { do 2 (split; [assumption |]). intros n inside. apply (all n inside). lia. }
    apply (for_each_in_step (fun block => partly (2 * size * block) 0)); [nia | |].
    { destruct first as (left & right & all). do 2 (split; [assumption |]).
      intros n inside. split; [lia | auto]. }
    clear f g first. intros block f g inside so_far.
    assert (room : 0 <= 2 * size * block <= 256 - 2 * size) by nia. clear whole.
    replace (2 * size * (block + 1)) with (2 * size * block + 2 * size) by ring.
    revert room so_far. generalize (2 * size * block). intros start room so_far.
    assert (next : forall f g, partly start size f g -> partly (start + 2 * size) 0 f g).
    { intros f' g' (left & right & all). do 2 (split; [assumption |]).
      intros n within. split; intros side; apply (all n within); lia. }
    apply next, (for_each_in_step (partly start)); [lia | assumption |].
    clear f g so_far next. intros j f g below (left & right & all). rewrite crossing by lia.
    replace (start + j + size) with (start + size + j) by ring.
    destruct (step block (item f (start + j)) (item f (start + size + j))
      (item g (start + j)) (item g (start + size + j)) inside) as [lower upper];
      [apply all; lia .. |].
    do 2 (split; [now rewrite !len_update |]). intros n within. cbv zeta.
    rewrite !item_update by (rewrite ?len_update; lia).
    destruct (Z.eqb_spec n (start + size + j)); [| destruct (Z.eqb_spec n (start + j))].
    1-2: split; [intros _; assumption | lia].
    split; intros side; apply (all n within); lia.
  Qed.
End Layer.

(** * The shipped layers *)

(** A shipped coefficient [x] is [scale] times the specification's [y]. *)
Definition stands_for (scale bound x y : Z) : Prop := - bound <= x <= bound /\ x == scale * y.

Lemma zetas i : 0 <= i < 128 -> montgomery (item Portable.ZETAS i) (item ZETAS i) = true.
Proof. revert i. apply all_pass_true. vm_compute. reflexivity. Qed.

Lemma forward_layer_is bound size blocks f g :
  0 < size /\ blocks <= 64 /\ 2 * size * blocks = 256 /\ bound <= 32767 ->
  itemwise (stands_for 1 (bound - 2497)) f g ->
  itemwise (stands_for 1 bound)
    (Portable.ntt_forward_layer f size blocks) (forward_layer spread size blocks g).
Proof.
  intros (positive & few & whole & fits).
  pose (t block b := Portable.field_multiply b (item Portable.ZETAS (blocks + block))).
  apply (layer_in_step _ _ size spread (fun block a b => a + t block b)
    (fun block a b => a - t block b) _ _ _ blocks f g spread_crosses positive whole).
  intros block a b a' b' inside [a_small a_same] [b_small b_same].
  destruct (scaling_is b _ _ ltac:(lia) (zetas (blocks + block) ltac:(lia))) as [small same].
  unfold t. split; (split; [lia |]).
  all: rewrite same, a_same, b_same, !mod_q_reduced, ?Q_vanishes; by_algebra.
Qed.

Lemma barrett_is a : -32767 <= a <= 32767 ->
  let x := Portable.field_reduce a Portable.field_opaque_zero in -1664 <= x <= 1664 /\ x == a.
Proof.
  intros fits x. replace x with ((a + 1664) mod q - 1664).
  - split; [unfold q; divisions | rewrite reduced; by_algebra].
  - symmetry. apply reductions_are_exact. lia.
Qed.

Lemma inverse_layer_is scale before bound size blocks (reduces : bool) f g :
  0 < size /\ blocks <= 64 /\ 2 * size * blocks = 256 /\
  2 * before <= (if reduces then 32767 else bound) /\ 2497 <= bound <= 32767 ->
  itemwise (stands_for scale before) f g ->
  itemwise (stands_for scale bound)
    (Portable.ntt_inverse_layer f size blocks reduces) (inverse_layer gather size blocks g).
Proof.
  intros (positive & few & whole & doubled & fits).
  apply (layer_in_step _ _ size gather
    (fun _ a b =>
       if reduces then Portable.field_reduce (a + b) Portable.field_opaque_zero else a + b)
    (fun block a b =>
       Portable.field_multiply (b - a) (item Portable.ZETAS (2 * blocks - 1 - block)))
    _ _ _ blocks f g gather_crosses positive whole).
  intros block a b a' b' inside [a_small a_same] [b_small b_same].
  assert (room : 2 * before <= 32767) by (destruct reduces; lia). split.
  - destruct (barrett_is (a + b)) as [small same]; [lia |].
    destruct reduces; (split; [lia |]); rewrite ?same, a_same, b_same, mod_q_reduced; by_algebra.
  - destruct (scaling_is (b - a) _ _ ltac:(lia) (zetas (2 * blocks - 1 - block) ltac:(lia)))
      as [small same].
    split; [lia |]. rewrite same, a_same, b_same, mod_q_reduced, Q_vanishes. by_algebra.
Qed.

Local Opaque Portable.ntt_forward_layer Portable.ntt_inverse_layer forward_layer inverse_layer.

(** * The transforms *)

Lemma stands_for_is scale bound f g : itemwise (stands_for scale bound) f g ->
  bounded bound f /\ residues f = polynomial (fun i => item g i * scale).
Proof.
  intros (size & _ & all). split.
  - apply bounded_by_items; [assumption | apply all].
  - apply polynomial_congruent. intros i inside. rewrite Z.mul_comm. now apply all.
Qed.

Theorem forward_is fuel f : (64 < fuel)%nat -> bounded 3329 f ->
  bounded 20808 (Portable.ntt_forward f) /\
  residues (Portable.ntt_forward f) = ntt_ntt fuel (residues f).
Proof.
  intros enough small.
  assert (itemwise (stands_for 1 20808) (Portable.ntt_forward f) (ntt_ntt fuel (residues f)))
    as [bound ->]%stands_for_is.
  { rewrite ntt_loops, forward_replays, forward_layers by assumption.
    cbv beta zeta delta [Portable.ntt_forward]. do 7 (apply forward_layer_is; [lia |]).
    split; [apply small | split; [apply polynomial_is |]]. intros n inside.
    split; [exact (bounded_item _ _ n small inside) | rewrite item_residues by easy; by_algebra]. }
  split; [exact bound |].
  apply same_polynomial; [apply polynomial_is | apply (ntt_is _ enough), polynomial_is |].
  intros i inside. rewrite item_polynomial by assumption. by_algebra.
Qed.

(** The specification multiplies by 3303, which is 1 / 128, last, and the shipped code first. *)
Theorem inverse_is fuel f : (64 < fuel)%nat -> bounded 32767 f ->
  bounded 4994 (Portable.ntt_inverse f) /\
  residues (Portable.ntt_inverse f) = ntt_ntt_inverse fuel (restored f).
Proof.
  intros enough fits. rewrite ntt_inverse_loops, backward_replays by assumption.
  assert (related : itemwise (stands_for 3303 4994)
    (Portable.ntt_inverse f) (replay gather backward_log (restored f))).
  { rewrite inverse_layers. cbv beta zeta delta [Portable.ntt_inverse].
    apply (inverse_layer_is _ 2497); [lia |].
    do 2 (apply (inverse_layer_is _ 9988); [lia |]; apply (inverse_layer_is _ 4994); [lia |];
      apply (inverse_layer_is _ 2497); [lia |]).
    destruct (scale_is f Portable.INVERSE_SCALE (3303 * 65536) fits eq_refl) as [small scaled].
    split; [apply small | split; [apply polynomial_is |]]. intros n inside.
    split; [exact (bounded_item _ _ n small inside) |].
    rewrite <- item_residues, scaled, item_polynomial, item_restored by assumption. by_algebra. }
  destruct (stands_for_is _ _ _ _ related) as [bound ->]. split; [exact bound |].
  symmetry. exact (each_in_place (fun _ x => (x * 3303) mod q) _ (proj1 (proj2 related))).
Qed.
