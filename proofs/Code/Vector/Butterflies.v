(** Writes each coefficient of the specification's NTT, and of its inverse, as a term in the inputs.
    Code that runs the same butterflies gives the same terms, in whatever order it runs them. *)

From Tacit Require Export Code.Vector.Products.

Inductive term :=
| Nothing
| Input (n : Z)
| Added (a b : term)
| Subtracted (a b : term)
| Multiplied (a : term) (z : Z).

Fixpoint worth (g : list Z) (t : term) : Z :=
  match t with
  | Nothing => 0
  | Input n => item g n
  | Added a b => worth g a + worth g b
  | Subtracted a b => worth g a - worth g b
  | Multiplied a z => worth g a * z
  end.

Fixpoint same_term (s t : term) : bool :=
  match s, t with
  | Input m, Input n => (m =? n) && (0 <=? n) && (n <? 256)
  | Added a b, Added c d | Subtracted a b, Subtracted c d => same_term a c && same_term b d
  | Multiplied a y, Multiplied b z => (y =? z) && same_term a b
  | _, _ => false
  end.

Lemma same_term_sound c f g s t : same_term s t = true ->
  (forall n, 0 <= n < 256 -> item f n == c * item g n) -> worth f s == c * worth g t.
Proof.
  intros same each. revert t same.
  induction s as [| m | a left b right | a left b right | a left y]; intros []; try discriminate;
    cbn [same_term worth]; rewrite !andb_true_iff, ?Z.eqb_eq, ?Z.leb_le, ?Z.ltb_lt.
  - intros [[-> ?] ?]. now apply each.
  - intros [->%left ->%right]. by_algebra.
  - intros [->%left ->%right]. by_algebra.
  - intros [-> ->%left]. by_algebra.
Qed.

(** * Arrays that are related element by element *)

Section Related.
  Context {A B : Type} (R : A -> B -> Prop).

  Lemma related_nth a b x y i : Forall2 R a b -> R x y -> R (nth i a x) (nth i b y).
  Proof. intros all default. revert i. induction all; intros [| i]; cbn; auto. Qed.

  Lemma related_update a b i x y :
    Forall2 R a b -> R x y -> Forall2 R (update a i x) (update b i y).
  Proof.
    intros all new. with_strategy transparent [update] unfold update. generalize (Z.to_nat i).
    induction all; intros [| n]; cbn; auto.
  Qed.

  Lemma related_tables n f g :
    (forall i, 0 <= i < n -> R (f i) (g i)) -> Forall2 R (tabulate n f) (tabulate n g).
  Proof.
    setoid_rewrite <- in_range. with_strategy transparent [tabulate] unfold tabulate.
    induction (range 0 n); cbn; auto.
  Qed.

  Lemma related_len a b : Forall2 R a b -> len a = len b.
  Proof. unfold len. induction 1; cbn [length]; lia. Qed.
End Related.

Lemma table_of_items n a : len a = n -> tabulate n (item a) = a.
Proof.
  intros <-. apply (same_items (len a)); [apply len_tabulate, len_nonnegative | reflexivity |].
  apply item_tabulate.
Qed.

(** * The specification's terms *)

Definition term_at (terms : list term) (n : Z) : term := nth (Z.to_nat n) terms Nothing.

Definition spread_terms j size zeta f :=
  let t := Multiplied (term_at f (j + size)) zeta in
  let f := update f (j + size) (Subtracted (term_at f j) t) in
  update f j (Added (term_at f j) t).

Definition gather_terms j size zeta f :=
  let t := term_at f j in
  let f := update f j (Added t (term_at f (j + size))) in
  update f (j + size) (Multiplied (Subtracted (term_at f (j + size)) t) zeta).

Definition forward_terms := replay spread_terms forward_log (tabulate 256 Input).
Definition inverse_terms := replay gather_terms backward_log (tabulate 256 Input).

Section Terms.
  Variables (g : list Z) (valid : is_polynomial g) (fuel : nat) (enough : (64 < fuel)%nat).
  Let written := Forall2 (fun x t => x == worth g t).

  Let written_item f terms n : written f terms -> item f n == worth g (term_at terms n).
  Proof. intros all. exact (related_nth _ _ _ 0 Nothing _ all (reflexivity 0)). Qed.

  Let stored_twice i j x s (y : list Z -> Z) (t : list term -> term) f terms : written f terms ->
    x == worth g s -> (forall h u, written h u -> y h == worth g (t u)) ->
    written (update (update f i (ring_mod_q x)) j (ring_mod_q (y (update f i (ring_mod_q x)))))
      (update (update terms i s) j (t (update terms i s))).
  Proof.
    intros all first second. assert (next : written (update f i (ring_mod_q x)) (update terms i s)).
    { apply related_update; [assumption | now rewrite mod_q_reduced]. }
    apply related_update; [assumption |]. rewrite mod_q_reduced. now apply second.
  Qed.

  Let replayed on_numbers on_terms log :
    (forall j size zeta f terms,
       written f terms -> written (on_numbers j size zeta f) (on_terms j size zeta terms)) ->
    written (replay on_numbers log g) (replay on_terms log (tabulate 256 Input)).
  Proof.
    intros step. with_strategy transparent [replay] unfold replay.
    induction log as [| [[j size] zeta] rest IH]; [| now apply step]. cbn [fold_right].
    rewrite <- (table_of_items 256 g) at 1 by apply valid. now apply related_tables.
  Qed.

  Theorem ntt_by_terms n : item (ntt_ntt fuel g) n == worth g (term_at forward_terms n).
  Proof.
    rewrite ntt_loops, forward_replays by assumption. apply written_item, replayed.
    intros j size zeta f terms so_far. unfold spread, spread_terms. cbv zeta.
    apply (stored_twice _ _ _ _ (fun h => item h j + _) (fun u => Added (term_at u j) _));
      [assumption | | intros h u next].
    all: cbn [worth]; rewrite !mod_q_reduced, ?Q_vanishes, <- !written_item by eassumption.
    all: by_algebra.
  Qed.

  Theorem inverse_by_terms n : 0 <= n < 256 ->
    item (ntt_ntt_inverse fuel g) n == inverse_scale * worth g (term_at inverse_terms n).
  Proof.
    intros inside. rewrite ntt_inverse_loops, backward_replays by assumption.
    assert (all : written (replay Transform.gather backward_log g) inverse_terms).
    { apply replayed. intros j size zeta f terms so_far.
      unfold Transform.gather, gather_terms. cbv zeta.
      apply (stored_twice _ _ _ _ (fun h => (item h _ + Q - _) * zeta)
        (fun u => Multiplied (Subtracted (term_at u _) _) zeta)); [assumption | | intros h u next].
      all: cbn [worth]; rewrite ?Q_vanishes, <- !written_item by eassumption; by_algebra. }
    rewrite <- (written_item _ _ n all). apply related_len in all.
    rewrite (eq_refl 256 <: len inverse_terms = 256) in all.
    revert all. generalize (replay Transform.gather backward_log g). intros f size.
    rewrite (fill_by 0 N shrink (fun j => ring_mod_q (item f j * 3303))); [| assumption |].
    - rewrite item_tabulate, mod_q_reduced by assumption. unfold inverse_scale. by_algebra.
    - intros j h _ _ untouched. change (item h j = item f j) in untouched.
      unfold shrink. now rewrite untouched.
  Qed.
End Terms.

Lemma inverse_is_linear fuel c g n : (64 < fuel)%nat -> is_polynomial g -> 0 <= n < 256 ->
  item (ntt_ntt_inverse fuel (scaled c g)) n == c * item (ntt_ntt_inverse fuel g) n.
Proof.
  intros enough valid inside.
  etransitivity; [exact (inverse_by_terms _ (polynomial_is _) fuel enough n inside) |].
  rewrite (inverse_by_terms g valid fuel enough n inside). fold (scaled c g).
  assert (closed : same_term (term_at inverse_terms n) (term_at inverse_terms n) = true).
  { revert n inside. apply all_pass_true. vm_compute. reflexivity. }
  rewrite (same_term_sound c _ g _ _ closed) by apply item_scaled. by_algebra.
Qed.

Global Opaque forward_terms inverse_terms.
