(** What it means for a function to have a model. Proves the conditions on expressions sound. *)

From Tacit Require Export Code.Link.Access.

Definition leaves (ks : list kind) (next : list datum -> Prop) (final : store) : Prop :=
  exists results, typed ks results /\ stores final results /\ next results.

Definition implements (fuel : nat) (m : model) (f : meaning) : Prop :=
  forall given arguments next,
    typed (kinds m) arguments -> stores given arguments -> before m fuel arguments next ->
    if_done (f given) (leaves (kinds m) next).

Lemma call_implements fuel models callees f m : Forall2 (implements fuel) models callees ->
  nth_error models f = Some m -> implements fuel m (call callees f).
Proof.
  intros linked found. pose proof (Forall2_nth_error _ _ _ _ _ (fun _ => Fault) linked found).
  unfold call. destruct (nth_error callees f) as [g |] eqn:listed; [| easy].
  now rewrite <- (nth_error_nth _ _ (fun _ => Fault) listed).
Qed.

Lemma stores_nil s : stores s [].
Proof. now intros []. Qed.

Lemma stores_cons s d data : stores s (d :: data) <-> read (hd [] s) = flat d /\ stores (tl s) data.
Proof.
  rewrite get_hd. split.
  - intros all. split; [now apply all |]. intros x. rewrite get_tl. apply (all (S x)).
  - intros [first rest] [| x] found; [now intros [= <-] |]. rewrite <- get_tl. apply rest.
Qed.

Lemma only_number_read row z : only_number row = Some z -> read row = [z].
Proof. destruct row as [| c []]; try easy. cbn. now intros ->. Qed.

Lemma with_argument_sound v wanted next :
  has_kind (kind_of v) (datum_of v) -> with_argument v wanted next ->
  exists d, has_kind wanted d /\ flat d = flat (datum_of v) /\ next d.
Proof.
  intros valid. unfold with_argument. destruct (cells_of _) as [[] |] eqn:count.
  2-4: intros [fit rest]%provided_true; eauto using subkind_sound.
  intros (k & d & zeros & empty & [fit rest]%provided_true)%with_zeros_sound.
  exists d. apply valid in count. destruct (flat (datum_of v)); [eauto using subkind_sound | easy].
Qed.

Lemma with_variable_true declared e x next :
  with_variable declared e x next -> exists d, nth x e None = Some d /\ next d.
Proof. unfold with_variable. destruct (shape_of _), (nth x e None) as [[] |]; (easy || eauto). Qed.

Section Expressions.
  Variables (size_bits : Z) (fuel : nat) (models : list model) (callees : list meaning).
  Variables (tables : list table) (declared : nat -> kind).
  Hypotheses (platform : 32 <= size_bits <= 64) (linked : Forall2 (implements fuel) models callees).

  Definition holds (s : store) (e : variables) : Prop :=
    forall x d, nth x e None = Some d -> read (get s x) = flat d /\ has_kind (declared x) d.

  Definition show_all s : list argument -> list (view * bool) -> Prop :=
    Forall2 (fun a v => shows declared s (fst a) (fst v) /\ snd a = snd v).

  Lemma with_arguments_sound s given vs : show_all s given vs -> forall wanted next,
    with_arguments vs wanted next -> leaves wanted next (passed given).
  Proof.
    induction 1 as [| a [v w] ? ? [[row valid _ _] _] _ IH]; intros [| k wanted] next; try easy.
    - exists []. repeat split; [constructor | apply stores_nil | assumption].
    - intros (d & first & same & (ds & others & stored & rest)%IH)%with_argument_sound; [| easy].
      exists (d :: ds). repeat split; [now constructor | | assumption].
      apply stores_cons. now rewrite same.
  Qed.

  Lemma call_sound s f given vs next : show_all s given vs -> before_call fuel models f vs next ->
    if_done (call callees f (passed given)) (fun final => exists ks, leaves ks (next ks) final).
  Proof.
    intros shown (m & found & condition)%with_some_true.
    apply (with_arguments_sound _ _ _ shown) in condition as (data & valid & stored & rest).
    eapply if_done_weaken; [eapply call_implements; eassumption | eauto].
  Qed.

  Lemma operands_sound s given vs t : show_all s given vs ->
    let zs := read (concat (passed given)) in
    zs = flat_map (fun v => flat (datum_of (fst v))) vs /\
    (forallb (fun v => subtype (type_of (kind_of (fst v))) t) vs = true -> Forall (within t) zs).
  Proof.
    induction 1 as [| a v ? ? [[row [small _ _] _ _] _] _ [same others]];
      [now repeat constructor |].
    cbn [passed map concat flat_map forallb]. rewrite read_app, row.
    split; [now f_equal |]. intros [fit rest%others]%andb_prop. apply Forall_app.
    split; [| assumption]. revert small. apply Forall_impl. intros z. now apply within_subtype.
  Qed.

  Lemma shows_scalar s t c z : read [c] = [z] -> within t z ->
    shows declared s (Build_region None 0 [c]) (scalar t z).
  Proof. intros same small%scalar_has_kind. now apply shows_unowned. Qed.

  Lemma literal_sound s a P : if_done (value leak size_bits callees s a) P ->
    if_done (value leak size_bits callees s a) (fun z =>
      P z /\ forall c, literal a = Some c -> z = c).
  Proof.
    intros done. destruct (literal a) eqn:found; [| now apply (if_done_weaken _ _ _ done)].
    destruct a; try discriminate. split; [assumption | cbn in found; congruence].
  Qed.

  Variables (s : store) (e : variables).
  Hypothesis related : holds s e.

  Lemma expressions_sound :
    (forall a next, before_value fuel models tables declared e a next ->
       if_done (value leak size_bits callees s a) (yields next)) /\
    (forall p wanted next, before_place fuel models tables declared e wanted p next ->
       if_done (locate leak size_bits callees s p) (fun r =>
         exists v, shows declared s r v /\ next v)) /\
    (forall given wanted next, before_arguments fuel models tables declared e wanted given next ->
       if_done (gather leak size_bits callees s given) (fun rs =>
         exists vs, show_all s rs vs /\ next vs)).
  Proof.
    apply syntax_induction; try easy.
    - intros z next rest. exists (least_type z). auto using within_least.
    - intros p IH next condition. eapply if_done_bind; [eapply IH, condition |].
      intros r (v & [row [small _ _] one _] & rest). apply if_done_defined.
      intros z found%only_number_read. rewrite row in found.
      rewrite found in small. cbn in rest. rewrite (one _ found) in rest.
      apply Forall_inv in small. eexists. eauto.
    - intros p IH cell_bytes start IHs bytes next condition.
      eapply if_done_bind; [eapply IH, condition |].
      intros r (v & [row _ _ _] & [[_ wide%below_true]%andb_prop later]%provided_true).
      eapply if_done_bind; [apply IHs, later |]. intros i (_ & _ & rest).
      eapply if_done_bind; [now apply word_loaded |]. intros held loaded.
      apply if_done_defined. intros z ->%loaded. rewrite row.
      eexists. split; [apply within_word | exact rest].
    - intros x stride next [[<- wide]%has_stride_true condition]%provided_true.
      apply with_variable_true in condition as (d & [row [_ formed _]]%related & rest).
      cbn [value if_done]. rewrite <- read_length, row. fold (len (flat d)).
      rewrite (len_flat _ _ formed), Z.mul_comm, Z.div_mul by lia.
      exists Size. split; [destruct d; apply Nat2Z.is_nonneg | assumption].
    - intros op t a IHa b IHb next [valid condition]%provided_true.
      destruct (is_complement op a) eqn:minus.
      + apply is_complement_true in minus as [-> ->].
        eapply (if_done_bind (value leak size_bits callees s b)); [apply IHb, condition |].
        intros y (tb & small & rest). now apply (complement_sound _ platform t tb).
      + eapply if_done_bind; [apply IHa, condition |]. intros x (ta & first & later).
        eapply if_done_bind; [apply IHb, later |]. intros y (tb & second & rest).
        apply if_done_defined. intros z computed.
        exact (operation_sound _ platform _ _ _ _ _ _ _ _ valid first second computed rest).
    - intros t a IH next [valid condition]%provided_true.
      eapply if_done_bind; [eapply IH, condition |]. intros x (ta & small & rest).
      now apply (cast_sound _ platform t ta).
    - intros test IH a IHa b IHb next condition. eapply if_done_bind.
      + eapply if_done_bind; [apply IH, condition | intros z rest; exact rest].
      + intros z (t & _ & rest). rewrite is_zero_eqb. destruct (is_zero z); auto.
    - intros i operands IH next condition. eapply if_done_bind; [eapply IH, condition |].
      intros rs (vs & shown & [narrow rest]%provided_true).
      destruct (operands_sound _ _ _ (Unsigned (result_bits i)) shown) as [same small].
      rewrite <- same in rest. destruct (numbers _) as [zs |] eqn:found; [| easy].
      apply numbers_read in found as <-. eexists. split; [| exact rest].
      destruct (is_bitwise i) eqn:simple; auto using within_bitwise_result, within_result.
    - intros f given IH next condition. eapply if_done_bind; [eapply IH, condition |].
      intros rs (vs & shown & later). apply if_done_require. intros _. eapply if_done_bind.
      + eapply (call_sound s f ((Build_region None 0 [None], true) :: rs)); [| exact later].
        constructor; [split; [apply shows_scalar |] |]; easy.
      + intros final (ks & results & [| k d ? ? [small _ _] _] & stored & rest); [easy |].
        apply if_done_defined. intros z found%only_number_read.
        rewrite (stored O d eq_refl) in found. rewrite found in small, rest.
        apply Forall_inv in small. eexists. eauto.
    - intros x wanted next (d & [row valid]%related & rest)%with_variable_true.
      eexists. split; [| exact rest]. now apply shows_variable.
    - intros zs wanted next (k & d & [valid <-] & rest)%with_table_sound.
      eexists. split; [| exact rest]. apply shows_unowned; [apply read_written | assumption].
    - intros p IH stride a IHa b IHb wanted next condition.
      eapply if_done_bind; [eapply IH, condition |].
      intros r (v & shown & [strided later]%provided_true).
      eapply if_done_bind; [apply IHa, later |]. intros i (_ & _ & last).
      eapply if_done_bind; [apply literal_sound, IHb, last |]. intros n [(_ & _ & rest) fixed].
      eapply if_done_weaken; [| intros part found; eexists; split; [exact found | exact rest]].
      apply shows_part; [assumption .. | now destruct (keeps_shape _ _ _)].
    - intros wanted next rest. exists []. split; [constructor | assumption].
    - intros a IH others IHo wanted next condition. eapply if_done_bind; [eapply IH, condition |].
      intros z (t & small & later). eapply if_done_bind; [eapply IHo, later |].
      intros rs (vs & shown & rest). eexists. split; [| exact rest].
      constructor; [split; [apply shows_scalar |] |]; easy.
    - intros p IH others IHo wanted next condition. eapply if_done_bind; [eapply IH, condition |].
      intros r (v & first & later). eapply if_done_bind; [eapply IHo, later |].
      intros rs (vs & shown & rest). eexists. split; [| exact rest]. now constructor.
    - intros p IH others IHo wanted next condition. eapply if_done_bind; [eapply IH, condition |].
      intros r (v & first & later). eapply if_done_bind; [eapply IHo, later |].
      intros rs (vs & shown & rest). eexists. split; [| exact rest]. now constructor.
  Qed.
End Expressions.
