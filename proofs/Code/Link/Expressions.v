(** What it means for a function to have a model. Proves the conditions on expressions sound. *)

From Tacit Require Export Code.Link.Numbers.

(** A cell that was never written reads as zero. *)
Definition read : list cell -> list Z := map (fun c => match c with Some z => z | None => 0 end).

Fixpoint first_rows (count : nat) (s : store) : rows :=
  match count with O => [] | S count => read (hd [] s) :: first_rows count (tl s) end.

Definition typed : list Z -> rows -> Prop := Forall2 (fun n => Forall (within n)).

Definition implements (m : model) (f : meaning) : Prop :=
  forall given next, typed (widths m) (map read given) -> before m (map read given) next ->
    if_done (f given) (fun s =>
      let final := first_rows (length (widths m)) s in typed (widths m) final /\ next final).

Definition goes_to (s : store) (r : region) (t : target) : Prop :=
  match t with
  | Nowhere => True
  | All x => owner r = Some x /\ offset r = O /\ size r = length (get s x)
  | From x i =>
      owner r = Some x /\ offset r = Z.to_nat i /\ (offset r + size r <= length (get s x))%nat
  end.

Record shows (s : store) (r : region) (v : view) : Prop := {
  same_row : read (cells r) = row_of v;
  row_within : Forall (within (bits_of v)) (row_of v);
  same_only : forall z, row_of v = [z] -> only v = z;
  same_target : goes_to s r (target_of v) }.

Definition show_all s : list argument -> list (view * bool) -> Prop :=
  Forall2 (fun a v => shows s (fst a) (fst v) /\ snd a = snd v).

Lemma Forall_parts {A} (P : A -> Prop) n row :
  Forall P row -> Forall P (firstn n row) /\ Forall P (skipn n row).
Proof. now rewrite <- Forall_app, firstn_skipn. Qed.

Lemma only_number_read row z : only_number row = Some z -> read row = [z].
Proof. destruct row as [| c []]; try easy. cbn. now intros ->. Qed.

Lemma shows_scalar s n c z :
  read [c] = [z] -> within n z -> shows s (Build_region None 0 [c]) (scalar n z).
Proof. split; cbn; auto. now intros y [= ->]. Qed.

Lemma shows_part s r v i n :
  shows s r v -> if_done (access leak r i n) (fun part => shows s part (part_of v i n)).
Proof.
  intros [row small _ aim]. unfold access, narrow. cbn [leak bind if_done].
  apply if_done_require. intros _. apply if_done_require. intros inside%Nat.leb_le.
  split; cbn; unfold slice, Memory.slice.
  - unfold read. now rewrite <- firstn_map, <- skipn_map, <- row.
  - now apply Forall_parts, Forall_parts.
  - intros z. unfold item. generalize (row_of v). clear.
    induction (Z.to_nat i) as [| k IH]; intros [| y rest]; cbn; auto;
      destruct (Z.to_nat n); cbn; congruence.
  - destruct (target_of v); try easy. destruct aim as (owned & start & whole).
    unfold goes_to, size in *. cbn. rewrite firstn_length. repeat split; [assumption | lia ..].
Qed.

Section Expressions.
  Variables (models : list model) (callees : list meaning) (bits : nat -> Z).
  Hypothesis linked : Forall2 implements models callees.

  Definition holds (s : store) (e : variables) : Prop :=
    forall x, read (get s x) = e x /\ Forall (within (bits x)) (e x).

  Lemma call_sound s f given vs next : show_all s given vs -> before_call models f vs next ->
    if_done (call callees f (passed given)) (fun s => exists ns,
      let final := first_rows (length ns) s in typed ns final /\ next ns final).
  Proof.
    intros shown. unfold before_call, call.
    destruct (nth_error models f) as [m |] eqn:found; [| easy].
    intros [fit condition]%provided_true.
    pose proof (Forall2_nth_error _ _ _ _ _ (fun _ => Fault) linked found) as callee.
    destruct (nth_error callees f) as [g |] eqn:listed; [| easy].
    erewrite nth_error_nth in callee by eassumption.
    assert (same : map read (passed given) = map (fun a => row_of (fst a)) vs).
    { clear - shown. induction shown as [| a v ? ? [[row] _] _ IH]; cbn; [easy |].
      f_equal; assumption. }
    eapply if_done_weaken;
      [apply callee; rewrite same; [| eassumption] | intros t rest; now exists (widths m)].
    clear - shown fit. revert fit. generalize (widths m).
    induction shown as [| a [v w] ? ? [[_ small] _] _ IH]; intros [| n ns]; try easy.
    - constructor.
    - intros [more%at_most_true rest]%andb_prop. constructor; [| now apply IH].
      revert small. apply Forall_impl. eauto using within_more.
  Qed.

  Variables (s : store) (e : variables).
  Hypothesis related : holds s e.

  Lemma expressions_sound :
    (forall a next, before_value models bits e a next ->
       if_done (value leak 64 callees s a) (fun z => exists n, within n z /\ next n z)) /\
    (forall p next, before_place models bits e p next ->
       if_done (locate leak 64 callees s p) (fun r => exists v, shows s r v /\ next v)) /\
    (forall given next, before_arguments models bits e given next ->
       if_done (gather leak 64 callees s given) (fun rs => exists vs, show_all s rs vs /\ next vs)).
  Proof.
    apply syntax_induction; try easy.
    - intros z next (n & small%Forall_inv & rest)%with_bits_sound. now exists n.
    - intros p IH next condition. eapply if_done_bind; [apply IH, condition |].
      intros r (v & [row small one _] & rest). apply if_done_defined.
      intros z found%only_number_read. rewrite row in found.
      rewrite found in small. cbn in rest. rewrite (one _ found) in rest.
      apply Forall_inv in small. eauto.
    - intros x stride next [->%is_one_true rest]%provided_true. exists unbounded.
      rewrite <- (proj1 (related x)) in rest. unfold len, read in rest. rewrite map_length in rest.
      rewrite Z.div_1_r. split; [unfold within, unbounded; lia | assumption].
    - intros op t a IHa b IHb next (bounded & wraps & condition)%with_width_sound.
      destruct (is_minus_one a) eqn:minus.
      + apply is_minus_one_true in minus as ->. destruct op; try easy.
        eapply (if_done_bind (value leak 64 callees s b)); [apply IHb, condition |].
        intros y (n & small & [fit%at_most_true rest]%provided_true). exists (width 64 t).
        rewrite wraps. split; [now apply within_low_bits |].
        rewrite complement; eauto using within_more.
      + eapply if_done_bind; [apply IHa, condition |]. intros x (na & first & later).
        eapply if_done_bind; [apply IHb, later |]. intros y (nb & second & rest).
        apply if_done_defined. intros z computed.
        exact (operation_sound _ _ _ _ _ _ _ _ _ eq_refl bounded wraps first second computed rest).
    - intros t a IH next (bounded & wraps & condition)%with_width_sound.
      eapply if_done_bind; [apply IH, condition |]. intros x (n & small & rest).
      exists (width 64 t). rewrite wraps. split; [now apply within_low_bits |].
      destruct (at_most n _) eqn:fit; [| assumption].
      rewrite low_bits_within; eauto using within_more, at_most_true.
    - intros test IH a IHa b IHb next condition. eapply if_done_bind.
      + eapply if_done_bind; [apply IH, condition | intros z rest; exact rest].
      + intros z (n & _ & rest). rewrite is_zero_eqb. destruct (is_zero z); auto.
    - intros f given IH next condition. eapply if_done_bind; [apply IH, condition |].
      intros rs (vs & shown & later). apply if_done_require. intros _. eapply if_done_bind.
      + eapply (call_sound s f ((Build_region None 0 [None], true) :: rs)); [| exact later].
        constructor; [split; [apply shows_scalar, within_zero |] |]; easy.
      + intros final ([| n ns] & small & rest); [easy |]. apply if_done_defined.
        intros z found%only_number_read. cbn [length first_rows] in small, rest.
        rewrite get_hd, found in small, rest. inversion small as [| ? ? ? ? first].
        apply Forall_inv in first. eauto.
    - intros x next rest. eexists. split; [| exact rest].
      split; cbn; try apply related; [now intros z -> | easy].
    - intros zs next (n & small & rest)%with_bits_sound. eexists. split; [| exact rest].
      split; cbn; try easy; [| now intros z ->]. unfold read. rewrite map_map. apply map_id.
    - intros p IH stride a IHa b IHb next [->%is_one_true condition]%provided_true.
      eapply if_done_bind; [apply IH, condition |]. intros r (v & shown & later).
      eapply if_done_bind; [apply IHa, later |]. intros i (_ & _ & last).
      eapply if_done_bind; [apply IHb, last |]. intros n (_ & _ & rest). rewrite !Z.mul_1_l.
      eapply if_done_weaken; [apply shows_part, shown |]. intros part found.
      now exists (part_of v i n).
    - intros next rest. exists []. split; [constructor | assumption].
    - intros a IH others IHo next condition. eapply if_done_bind; [apply IH, condition |].
      intros z (n & small & later). eapply if_done_bind; [apply IHo, later |].
      intros rs (vs & shown & rest). eexists. split; [| exact rest].
      constructor; [split; [apply shows_scalar |] |]; easy.
    - intros p IH others IHo next condition. eapply if_done_bind; [apply IH, condition |].
      intros r (v & first & later). eapply if_done_bind; [apply IHo, later |].
      intros rs (vs & shown & rest). eexists. split; [| exact rest]. now constructor.
    - intros p IH others IHo next condition. eapply if_done_bind; [apply IH, condition |].
      intros r (v & first & later). eapply if_done_bind; [apply IHo, later |].
      intros rs (vs & shown & rest). eexists. split; [| exact rest]. now constructor.
  Qed.
End Expressions.
