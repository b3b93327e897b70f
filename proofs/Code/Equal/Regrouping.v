(** Defines [regrouped]: the numbers of one width that the bits of numbers of another width spell.
    Proves sound a checker that traces each bit of an expression of shifts, masks and ors back to
    the inputs, and defines [trace_bits], which runs it on a goal. *)

From Tacit Require Export Code.Spec.Encoding Code.Equal.Lanes.

(** Number [i] of those of [to] bits, in the numbers of [a], which have [from] bits each. *)
Definition regrouped (a : list Z) (from to i : Z) : Z :=
  sum to (fun k => Z.b2z (stream a from (i * to + k)) * 2 ^ k).

Lemma regrouped_is a from to i x : 0 <= to -> 0 <= x < 2 ^ to ->
  (forall k, 0 <= k < to -> Z.testbit x k = stream a from (i * to + k)) ->
  x = regrouped a from to i.
Proof.
  intros positive fits same.
  destruct (from_bits (fun k => stream a from (i * to + k)) to positive) as [bounds bits].
  apply (same_low_bits to); [assumption .. |]. intros k inside.
  unfold regrouped. now rewrite same, bits.
Qed.

Lemma any_item n bound a i : array_of n bound a -> 0 < bound -> 0 <= item a i < bound.
Proof.
  intros [_ all] room. rewrite Forall_forall in all. with_strategy transparent [item] unfold item.
  destruct (nth_in_or_default (Z.to_nat i) a 0) as [inside | ->]; [now apply all | lia].
Qed.

Lemma signed_bits_low n x k : 0 <= k < n -> Z.testbit (signed_bits n x) k = Z.testbit x k.
Proof.
  intros inside. rewrite <- (Z.mod_pow2_bits_low _ n), <- (Z.mod_pow2_bits_low x n) by lia.
  unfold signed_bits. now rewrite low_bits_mod, Zminus_mod_idemp_l, Z.add_simpl_r by lia.
Qed.

(** * The checker *)

Inductive wiring :=
| Nothing
| Input (j : Z)
| Merged (t u : wiring)
| Masked (t : wiring) (mask : Z)
| Raised (t : wiring) (count : Z)
| Lowered (t : wiring) (count : Z)
| Narrowed (bits : Z) (t : wiring).

(** A bit is zero, or is bit [n] of the inputs laid end to end, or is not known. *)
Variant origin := Clear | Copied (n : Z) | Mixed.

Section Checker.
  Variables (a : list Z) (from start : Z).

  Fixpoint wired (t : wiring) : Z :=
    match t with
    | Nothing => 0
    | Input j => item a (start + j)
    | Merged t u => Z.lor (wired t) (wired u)
    | Masked t mask => Z.land (wired t) mask
    | Raised t count => Z.shiftl (wired t) count
    | Lowered t count => Z.shiftr (wired t) count
    | Narrowed bits t => signed_bits bits (wired t)
    end.

  Fixpoint traced (t : wiring) (k : Z) : origin :=
    if k <? 0 then Clear else
    match t with
    | Nothing => Clear
    | Input j => if k <? from then Copied (j * from + k) else Clear
    | Merged t u =>
        match traced t k, traced u k with Clear, only | only, Clear => only | _, _ => Mixed end
    | Masked t mask => if Z.testbit mask k then traced t k else Clear
    | Raised t count => traced t (k - count)
    | Lowered t count => traced t (k + count)
    | Narrowed bits t => if k <? bits then traced t k else Mixed
    end.

  (** [t] is number [j] of those of [to] bits in the inputs, and has no other bit set. *)
  Definition spells (to j : Z) (t : wiring) : bool :=
    match t with Masked _ mask => mask =? Z.ones to | _ => false end &&
    all_pass to (fun k => match traced t k with Copied n => n =? j * to + k | _ => false end).

  Variables (count : Z) (valid : array_of count (2 ^ from) a) (positive : 0 <= from).

  Lemma traced_is_right t : forall k,
    match traced t k with
    | Clear => Z.testbit (wired t) k = false
    | Copied n => Z.testbit (wired t) k = stream a from (start * from + n)
    | Mixed => True
    end.
  Proof.
    induction t as [| j | t IH u IH' | t IH mask | t IH n | t IH n | bits t IH]; intros k;
      cbn [traced wired]; (destruct (Z.ltb_spec k 0); [now apply Z.testbit_neg_r |]).
    - apply Z.bits_0.
    - destruct (Z.ltb_spec k from).
      + rewrite <- (stream_at a from) by lia. f_equal. lia.
      + rewrite <- (Z.mod_small _ _ (any_item _ _ _ _ valid ltac:(lia))).
        apply Z.mod_pow2_bits_high. lia.
    - specialize (IH k). specialize (IH' k). rewrite Z.lor_spec.
      destruct (traced t k), (traced u k); now rewrite ?IH, ?IH', ?orb_false_r.
    - rewrite Z.land_spec. destruct (Z.testbit mask k); [| apply andb_false_r].
      rewrite andb_true_r. apply IH.
    - rewrite Z.shiftl_spec by assumption. apply IH.
    - rewrite Z.shiftr_spec by assumption. apply IH.
    - destruct (Z.ltb_spec k bits); [| exact I]. rewrite signed_bits_low by lia. apply IH.
  Qed.

  Theorem spells_is_right to first : 0 <= to -> start * from = first * to ->
    forall j t, spells to j t = true -> wired t = regrouped a from to (first + j).
  Proof.
    intros some aligned j t [masked bits]%andb_prop. apply regrouped_is; [assumption | |].
    - destruct t; try discriminate. apply Z.eqb_eq in masked as ->. cbn [wired].
      rewrite Z.land_ones by assumption. apply Z.mod_pos_bound. lia.
    - intros k inside. rewrite all_pass_true in bits. specialize (bits k inside).
      pose proof (traced_is_right t k) as right. destruct (traced t k); try discriminate.
      apply Z.eqb_eq in bits as ->. rewrite right. f_equal. lia.
  Qed.
End Checker.

(** * Running it *)

Ltac wiring_of x :=
  lazymatch x with
  | 0 => constr:(Nothing)
  | Z.lor ?x ?y => let t := wiring_of x in let u := wiring_of y in constr:(Merged t u)
  | Z.land ?x ?mask => let t := wiring_of x in constr:(Masked t mask)
  | Z.shiftl ?x ?count => let t := wiring_of x in constr:(Raised t count)
  | Z.shiftr ?x ?count => let t := wiring_of x in constr:(Lowered t count)
  | signed_bits ?bits ?x => let t := wiring_of x in constr:(Narrowed bits t)
  | _ (_ ?j) => constr:(Input j)
  end.

Lemma each_index (P : Z -> Prop) low high :
  Forall P (range low high) -> forall j, low <= j < high -> P j.
Proof.
  rewrite Forall_forall. intros all j inside. apply all. unfold range.
  rewrite count_from_seq, in_map_iff. exists (Z.to_nat (j - low)). rewrite in_seq. lia.
Qed.

(** Proves [forall j, low <= j < high -> x = regrouped a from to (first + j)], with literal bounds
    and widths, where [x] depends only on [j] and on numbers [item a (start + _)], and [valid] says
    that those have [from] bits. Coq must be set to unfold loops and arrays, and no bit operator. *)
Ltac trace_bits valid start :=
  lazymatch goal with |- forall j, _ -> _ = regrouped ?a ?from ?to (?first + j) =>
    pose proof (spells_is_right a from start _ valid ltac:(lia) to first ltac:(lia) ltac:(lia))
      as checked;
    set (input := item a); set (place := Z.add start);
    lazymatch goal with |- forall j, ?low <= j < ?high -> @?P j =>
      refine (each_index P low high _); let all := eval vm_compute in (range low high) in
      change (range low high) with all
    end;
    repeat apply Forall_cons; [.. | apply Forall_nil]; cbv beta;
    lazymatch goal with |- ?x = regrouped _ _ _ (_ + ?j) =>
      let x := eval cbv -[input place Z.ones signed_bits] in x in
      let t := wiring_of x in
      refine (checked j t _); vm_compute; reflexivity
    end
  end.
