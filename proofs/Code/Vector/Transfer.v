(** Carries what Kernels/ proves of a function of the IR over to its Gallina, through the link. *)

From Tacit Require Export Code.Link.Statements Code.Kernels.Statements.

(** * Finding a function's number. The functions that it calls tell it from the others. *)

Fixpoint called (c : statement) : list nat :=
  match c with
  | Then a b | If _ a b => called a ++ called b
  | For _ _ _ round | While _ round => called round
  | Do f _ => [f]
  | _ => []
  end.

Definition candidates (m : module) (f : function) : list nat :=
  filter (fun n => match nth_error (functions m) n with
                   | Some g => if list_eq_dec Nat.eq_dec (called (body f)) (called (body g))
                               then true else false
                   | None => false
                   end) (seq 0 (length (functions m))).

Lemma among_candidates m f n : nth_error (functions m) n = Some f -> In n (candidates m f).
Proof.
  intros found. apply filter_In. rewrite found. split; [| now destruct list_eq_dec].
  apply in_seq. split; [lia |]. apply nth_error_Some. congruence.
Qed.

(** * From the IR to the Gallina *)

(** Whatever the kernel [turns] its arguments into is what the model gives. *)
Definition gives (shipped : model) (turns : store -> store -> Prop) : Prop :=
  forall given left, turns given left -> forall fuel arguments results, (64 < fuel)%nat ->
    before shipped fuel arguments (eq results) -> typed (kinds shipped) arguments ->
    map read given = map flat arguments -> length left = length given ->
    map flat results = map read left.

Lemma stores_rows data : forall s,
  length data = length s -> stores s data <-> map flat data = map read s.
Proof.
  induction data as [| d data IH]; intros [| row s] size; try discriminate.
  - split; auto using stores_nil.
  - rewrite stores_cons, IH by now injection size. cbn [hd tl map]. intuition congruence.
Qed.

Lemma stores_prefix data : forall s, stores s data -> stores (firstn (length data) s) data.
Proof.
  induction data as [| d data IH]; intros [| row s]; auto using stores_nil.
  cbn [length firstn]. rewrite !stores_cons. cbn [hd tl]. intuition.
Qed.

Lemma typed_length ks data : typed ks data -> length data = length ks.
Proof. induction 1; cbn; congruence. Qed.

Theorem transfer m models f property n shipped :
  is_linked m models -> kernel m f property -> In 64 (size_widths m) -> candidates m f = [n] ->
  nth_error models n = Some shipped -> exists turns, property turns /\ gives shipped turns.
Proof.
  intros linked (k & listed%among_candidates & holds) built only found.
  rewrite only in listed. destruct listed as [<- | []]. eexists. split; [exact holds |].
  intros given left runs fuel arguments results enough condition valid same size.
  assert (count : length arguments = length given)
    by now rewrite <- (map_length flat), <- same, map_length.
  destruct (runs fuel enough) as (final & ended & <-).
  pose proof (call_implements _ _ _ _ _ (linked _ fuel built) found given _ (eq results)
                              valid) as callee.
  destruct (if_done_ending _ _ _ (callee (proj2 (stores_rows _ _ count) (eq_sym same)) condition)
              ended) as (? & fitting & stored%stores_prefix & <-).
  apply typed_length in valid, fitting. replace (length given) with (length results) in * by lia.
  now apply stores_rows.
Qed.

(** Names the relation that [kernel] is about, and the two facts of it. *)
Tactic Notation "transfer" constr(linked) constr(kernel) "as" simple_intropattern(facts) :=
  lazymatch type of linked with is_linked _ ?models =>
  lazymatch type of kernel with _ ?m ?f _ =>
    let all := eval red in models in
    lazymatch eval vm_compute in (candidates m f) with [?n] =>
    lazymatch eval cbv beta iota delta [nth_error] in (nth_error all n) with Some ?shipped =>
      destruct (transfer _ _ _ _ n shipped linked kernel) as facts;
        [now left | now vm_compute | reflexivity |]
    end end
  end end.

Lemma row_kind bits count a :
  array_of count (2 ^ bits) a -> has_kind (Kind (Unsigned bits) Flat (Some count)) (Row a).
Proof. intros [size small]. split; [assumption | exact I | now intros ? [= <-]]. Qed.
