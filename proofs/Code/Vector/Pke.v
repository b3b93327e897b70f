(** Proves what K-PKE on both vector paths shares: that its products of NTTs are those of the ring,
    that a key's entries may be multiplied, and what a buffer holds that is written part by part. *)

From Tacit Require Export Code.Equal.PkeLayer Code.Vector.Products.

(** * Products *)

Section Products.
  Variables (rounds : nat) (k : Z) (v : Z -> list Z).
  Hypotheses (enough : (64 < rounds)%nat) (some : 0 <= k).
  Hypothesis valid : forall j, 0 <= j < k -> is_polynomial (v j).
  Notation ntt := (ntt_ntt rounds).

  Lemma inverse_of_products f :
    ntt_ntt_inverse rounds (products k (fun j => Residues.residues (f j)) (fun j => ntt (v j))) =
    inner k (fun j => source rounds (f j)) v.
  Proof.
    apply (represents_inverse _ enough); [| now apply inner_is].
    apply products_represent; [assumption |]. intros j inside.
    split; [apply (inverse_represents _ enough), polynomial_is | now apply ntt_represents, valid].
  Qed.

  Lemma products_and_noise a_hat a e :
    (forall j, 0 <= j < k -> represents (a_hat j) (a j)) -> is_polynomial e ->
    plus (scaled 1 (products k a_hat (fun j => ntt (v j)))) (ntt e) = ntt (plus (inner k a v) e).
  Proof.
    intros entries noise. rewrite scaled_once by now apply products_is.
    apply (represents_unique _ _ (plus (inner k a v) e) (plus (inner k a v) e));
      [| apply (ntt_represents _ enough), plus_is | apply residues_own].
    apply represents_plus; [apply products_represent; [assumption |] | now apply ntt_represents].
    intros j inside. split; [now apply entries | now apply ntt_represents, valid].
  Qed.
End Products.

(** * Entries *)

Lemma entry_cells start count a f g : holds 4096 f g -> 0 <= start -> 0 <= count <= 256 ->
  start + count <= len a -> slice a start count = slice f 0 count ->
  cells_from start count 4096 a g.
Proof.
  intros [small <-] placed few fits same. split; [assumption |]. intros n inside.
  rewrite <- (item_slice a start count), same, item_slice by lia. apply stands_signed; [| easy].
  split; [apply (Polynomials.bounded_item _ _ _ small) | symmetry; apply item_polynomial]; lia.
Qed.

Lemma whole_entry start a f : bounded 4096 f -> 0 <= start <= len a - 256 ->
  slice a start 256 = f -> cells_from start 256 4096 a (Residues.residues f).
Proof.
  intros small placed same. apply (entry_cells _ _ _ f); [now split | lia .. |].
  now rewrite (slice_whole f) by apply small.
Qed.

(** * Buffers *)

Section Buffer.
  Variables (total : Z) (part : Z -> list Z).

  (** The first [i] parts are written, and end at [start]. *)
  Definition reaches (i start : Z) (a : list Z) : Prop :=
    len a = total /\ begins (joined i part) (total - start) a.

  Lemma reaches_none size a : len a = total -> reaches 0 (size * 0) a.
  Proof. split; [assumption | apply begins_nil; lia]. Qed.

  (** Junk may follow the part. *)
  Lemma reaches_next i start next junk new a : reaches i start a -> 0 <= i ->
    begins (part i) junk new -> next = start + len (part i) -> next + junk <= total ->
    reaches (i + 1) next (splice a start new).
  Proof.
    intros [size so_far] placed (after & -> & <-) -> fits.
    pose proof (begins_len _ _ _ so_far) as whole.
    destruct (begins_splice _ _ _ start (part i ++ after) (total - start - len (part i ++ after))
      so_far) as (rest & -> & left); rewrite ?len_app in *; try lia.
    split; [rewrite !len_app; lia |]. exists (after ++ rest).
    rewrite joined_succ, <- !app_assoc, len_app by assumption. split; [reflexivity | lia].
  Qed.

  Lemma reaches_exactly i start next a : reaches i start a -> 0 <= i ->
    next = start + len (part i) -> next <= total -> reaches (i + 1) next (splice a start (part i)).
  Proof.
    intros so_far placed size fits. apply (reaches_next _ _ _ 0); try easy; [| lia].
    exists []. now rewrite app_nil_r.
  Qed.

  Lemma reaches_all i start a : reaches i start a -> start = total -> a = joined i part.
  Proof. intros [_ all] ->. apply (begins_all _ _ _ all). lia. Qed.
End Buffer.

Section Rows.
  Variables (p : parameter_set) (rounds : nat) (all : list (list Z)) (m r : list Z).
  Notation k := (rank p).

  (** Row [i] of the ciphertext, before noise is added. *)
  Definition row_product (i : Z) : list Z :=
    inner k (fun j => source rounds (inner_array all (k * i + j)))
      (fun j => kpke_noise r j (eta1 p)).

  Lemma row_of_u i : i < k -> row_bytes p rounds all m r i =
    encode (conversion_compress (plus (row_product i) (kpke_noise r (k + i) 2)) (du p)) (du p).
  Proof.
    intros below. unfold row_bytes, row_polynomial, row_width.
    now rewrite (proj2 (Z.eqb_neq i k)) by lia.
  Qed.

  Lemma row_of_v : row_bytes p rounds all m r k = encode (conversion_compress
    (plus (plus (row_product k) (kpke_noise r (k + k) 2)) (decompressed 1 m)) (dv p)) (dv p).
  Proof. unfold row_bytes, row_polynomial, row_width. now rewrite Z.eqb_refl. Qed.
End Rows.
