(** Defines [settled], the invariant of a loop that writes an array from its front to its back.
    Proves a rule for each way in which the shipped code does so. *)

From Tacit Require Export Code.Equal.Parts.

Lemma for_each_between {T} (P : Z -> T -> Prop) low high body state :
  low <= high -> P low state -> (forall i s, low <= i < high -> P i s -> P (i + 1) (body i s)) ->
  P high (for_each low high body state).
Proof.
  intros ordered. with_strategy transparent [for_each] unfold for_each, range.
  remember (Z.to_nat (high - low)) as rounds eqn:left. revert low state ordered left.
  induction rounds as [| rounds IH]; intros low state ordered left first step.
  - now replace high with low by lia.
  - apply IH; [lia | lia | apply step; [lia | assumption] |]. intros i s inside. apply step. lia.
Qed.

Lemma slice_items a start n : 0 <= start -> 0 <= n -> start + n <= len a ->
  slice a start n = tabulate n (fun j => item a (start + j)).
Proof.
  intros placed some fits. apply (same_items n); [now apply len_slice | now apply len_tabulate |].
  intros j inside. now rewrite item_slice, item_tabulate.
Qed.

Lemma in_place n g a : len a = n ->
  for_each 0 n (fun i a => update a i (g (item a i))) a = tabulate n (fun i => g (item a i)).
Proof.
  intros size. apply (fill_by 0); [assumption |]. intros i b _ _ untouched.
  with_strategy transparent [item] unfold item. now rewrite untouched.
Qed.

Section Settled.
  Variables (P : Z -> Z -> Prop) (total : Z).

  (** Each of the first [n] elements is as [P] asks for its index. *)
  Definition settled (n : Z) (a : list Z) : Prop :=
    len a = total /\ forall k, 0 <= k < n -> P k (item a k).

  Lemma settled_by_updates start low high x a :
    0 <= start + low -> low <= high -> start + high <= total -> settled (start + low) a ->
    (forall j, low <= j < high -> P (start + j) (x j)) ->
    settled (start + high) (for_each low high (fun j a => update a (start + j) (x j)) a).
  Proof.
    intros placed ordered fits first each.
    apply (for_each_between (fun j => settled (start + j))); [assumption .. |].
    intros j b inside [size earlier]. split; [now rewrite len_update |]. intros k below.
    rewrite item_update by lia.
    destruct (Z.eqb_spec k (start + j)) as [-> | other]; [now apply each | apply earlier; lia].
  Qed.

  Lemma settled_by_copy start n part a :
    0 <= start -> start + n <= total -> len part = n -> settled start a ->
    (forall j, 0 <= j < n -> P (start + j) (item part j)) ->
    settled (start + n) (splice a start (splice (slice a start n) 0 part)).
  Proof.
    intros placed fits whole [size earlier] each. pose proof (len_nonnegative part) as some.
    rewrite (splice_last [] (slice a start n) 0 part n)
      by (try apply begins_nil, len_slice; easy || lia).
    cbn [app]. split; [rewrite len_splice; lia |]. intros k below. rewrite item_splice by lia.
    destruct (Z.ltb_spec k start); [apply earlier; lia |].
    rewrite <- (Zplus_minus start k) at 1. apply each. lia.
  Qed.

  Lemma settled_by_blocks size n body a : 0 <= n -> total = size * n -> len a = total ->
    (forall i b, 0 <= i < n -> settled (size * i) b -> settled (size * i + size) (body i b)) ->
    settled total (for_each 0 n body a).
  Proof.
    intros some whole length step. rewrite whole.
    apply (for_each_invariant (fun i => settled (size * i))); [assumption | split; [easy | lia] |].
    intros i b. rewrite Z.mul_add_distr_l, Z.mul_1_r. apply step.
  Qed.
End Settled.

Lemma settled_table n f a : settled (fun k x => x = f k) n n a -> a = tabulate n f.
Proof.
  intros [<- each]. apply (same_items (len a)); [easy | apply len_tabulate, len_nonnegative |].
  intros k inside. rewrite item_tabulate; auto.
Qed.
