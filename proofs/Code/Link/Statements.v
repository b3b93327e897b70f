(** Proves the conditions on statements sound, and so that a function that [matches] a model
    implements it. *)

From Tacit Require Export Code.Link.Expressions.

Lemma read_length row : length (read row) = length row.
Proof. apply map_length. Qed.

Lemma read_repeat c z n : read [c] = [z] -> read (repeat c n) = repeat z n.
Proof. intros [= <-]. induction n; cbn; f_equal; assumption. Qed.

Lemma zeros_within n count : Forall (within n) (repeat 0 count).
Proof. induction count; cbn; auto using within_zero. Qed.

Lemma update_splice (row : list Z) i z :
  (Z.to_nat i + 1 <= length row)%nat -> update row i z = splice row i [z].
Proof.
  unfold update, splice. generalize (Z.to_nat i).
  induction row as [| y row IH]; intros [| k] inside; cbn in *; try (lia || reflexivity).
  f_equal. apply IH. lia.
Qed.

Definition same_lengths (s t : store) : Prop := forall x, length (get t x) = length (get s x).

Section Statements.
  Variables (fuel : nat) (models : list model) (callees : list meaning) (bits : nat -> Z).
  Hypothesis linked : Forall2 implements models callees.
  Notation holds := (holds bits).

  Lemma holds_assign s e x row new n : holds s e -> read row = new ->
    Forall (within n) new -> n <= bits x -> holds (set s x row) (assign e x new).
  Proof.
    intros related same small fit y. rewrite get_set. unfold assign.
    destruct (Nat.eqb_spec x y) as [<- |]; [| apply related]. split; [assumption |].
    revert small. apply Forall_impl. eauto using within_more.
  Qed.

  Lemma holds_merge s e kept e' :
    holds s e -> map e kept = map e' kept -> holds s (merge kept e' e).
  Proof.
    intros related same x. unfold merge. destruct (existsb _ _) eqn:found; [| apply related].
    apply existsb_exists in found as (y & listed & <-%Nat.eqb_eq).
    rewrite <- (ext_in_map same _ listed). apply related.
  Qed.

  Lemma write_sound changed s0 s e r t n cs next :
    holds s e -> same_lengths s0 s -> goes_to s0 r t -> Forall (within n) (read cs) ->
    (forall row i, (Z.to_nat i + length cs <= length row)%nat ->
       changed row i = splice row i (read cs)) ->
    before_write bits changed e t n (read cs) next ->
    if_done (write s r cs) (fun s => same_lengths s0 s /\ exists e, holds s e /\ next e).
  Proof.
    intros related lengths aim small spliced condition. unfold write.
    destruct t as [| x | x i]; [easy | ..]; destruct aim as (-> & start & extent);
      apply provided_true in condition as [fit%at_most_true rest]; cbn [defined bind];
      apply if_done_require; intros exact%Nat.eqb_eq; rewrite <- lengths in extent;
      unfold Memory.splice; split.
    1, 3: intros y; rewrite get_set; destruct (Nat.eqb_spec x y) as [<- |]; [| apply lengths];
      rewrite <- lengths, !app_length, firstn_length, skipn_length; lia.
    all: eexists; split; [| exact rest]; rewrite start.
    - rewrite skipn_all2, app_nil_r by lia. now apply (holds_assign _ _ _ _ _ n).
    - destruct (related x) as [same old].
      rewrite spliced by (rewrite <- same, read_length; lia). unfold splice.
      apply (holds_assign _ _ _ _ _ (bits x)); [assumption | | | lia].
      + rewrite <- same, read_length. unfold read. now rewrite !map_app, firstn_map, skipn_map.
      + rewrite !Forall_app. repeat split; try now apply Forall_parts.
        revert small. apply Forall_impl. eauto using within_more.
  Qed.

  Lemma copies_sound s0 given vs next : show_all s0 given vs -> forall s e ns final,
    holds s e -> same_lengths s0 s -> typed ns (first_rows (length ns) final) ->
    before_copies bits e vs ns (first_rows (length ns) final) next ->
    if_done (copy_back s given final) (fun s => exists e, holds s e /\ next e).
  Proof.
    induction 1 as [| [r w] [v w'] ? ? [[_ _ _ aim] same] _ IH];
      intros s e ns final related lengths small condition; [now exists e |].
    cbn [fst snd] in *. subst w'. destruct ns as [| n ns]; [now destruct w |].
    inversion small. destruct w; [| now apply (IH s e ns)]. eapply if_done_bind.
    - eapply write_sound; [eassumption .. | | exact condition]. reflexivity.
    - intros s' (kept & e' & now_related & rest). now apply (IH s' e' ns).
  Qed.

  Definition ends (returned next : variables -> Prop) (o : outcome) : Prop :=
    exists e, holds (snd o) e /\ if fst o then returned e else next e.

  Lemma then_sound first second (returned between : variables -> Prop) (P : outcome -> Prop) :
    if_done first (ends returned between) ->
    (forall s e, holds s e -> returned e -> P (true, s)) ->
    (forall s e, holds s e -> between e -> if_done (second s) P) ->
    if_done (and_then first second) P.
  Proof.
    intros done early later. eapply if_done_bind; [exact done |].
    intros [[] s] (e & related & rest); cbn in *; eauto.
  Qed.

  Lemma store_sound changed s e r t n cs returned next :
    holds s e -> goes_to s r t -> Forall (within n) (read cs) ->
    before_write bits changed e t n (read cs) next ->
    (forall row i, (Z.to_nat i + length cs <= length row)%nat ->
       changed row i = splice row i (read cs)) ->
    if_done (go_on (write s r cs)) (ends returned next).
  Proof.
    intros related aim small condition spliced. eapply if_done_bind.
    - now apply (write_sound changed s s e r t n cs next).
    - intros s' [_ rest]. exact rest.
  Qed.

  Lemma decide_sound s e a next : holds s e -> before_value models bits e a next ->
    if_done (decide leak (value leak 64 callees s a)) (fun z => exists n, within n z /\ next n z).
  Proof.
    intros related condition. eapply if_done_bind; [| intros z rest; exact rest].
    now apply (expressions_sound _ _ _ linked _ _ related).
  Qed.

  Lemma statement_sound c : forall s e returned next,
    holds s e -> before_statement fuel models bits c e returned next ->
    if_done (execute leak 64 fuel callees c s) (ends returned next).
  Proof.
    induction c as [| c1 IH1 c2 IH2 | x n | x a | p a | p cell_bytes start bytes a
                    | to from | p | f given | x | test yes IH1 no IH2
                    | x start stop round IH | test round IH |];
      intros s e returned next related condition; try (now exists e); try easy;
      destruct (expressions_sound _ _ _ linked _ _ related) as (values & places & arguments);
      cbn [execute before_statement] in *.
    - eapply then_sound; [eapply IH1; eassumption | | eauto]. intros s' e'. now exists e'.
    - eexists. split; [| exact condition].
      replace (if is_one n then _ else _) with (filled n 0) by now destruct n as [| [] |].
      apply (holds_assign _ _ _ _ _ (bits x)); [easy | now apply read_repeat | | easy].
      apply zeros_within.
    - eapply if_done_bind; [apply values, condition |].
      intros z (n & small & [fit%at_most_true rest]%provided_true). eexists. split; [| exact rest].
      apply (holds_assign _ _ _ _ _ n); auto.
    - eapply if_done_bind; [apply places, condition |]. intros r (v & [_ _ _ aim] & later).
      eapply if_done_bind; [apply values, later |]. intros z (n & small & rest).
      eapply store_sound; [eassumption | eassumption | | exact rest |]; cbn [read map]; auto.
      intros row i. apply update_splice.
    - eapply if_done_bind; [apply places, condition |]. intros r (v & [_ _ _ aim] & later).
      eapply if_done_bind; [apply places, later |]. intros q (w & [row small _ _] & rest).
      apply if_done_require. intros _. rewrite <- row in *.
      eapply store_sound; [eassumption .. | reflexivity].
    - eapply if_done_bind; [apply places, condition |]. intros r (v & [row _ _ aim] & rest).
      unfold filled, len in rest. rewrite Nat2Z.id, <- row, read_length in rest.
      rewrite <- (read_repeat (Some 0) 0) in rest by reflexivity.
      eapply store_sound; [eassumption | eassumption | | exact rest | reflexivity].
      rewrite (read_repeat _ 0) by reflexivity. apply zeros_within.
    - eapply if_done_bind; [apply arguments, condition |]. intros rs (vs & shown & later).
      apply if_done_require. intros _.
      eapply if_done_bind; [exact (call_sound _ _ linked _ _ _ _ _ shown later) |].
      intros final (ns & small & rest). eapply if_done_bind; [| intros s' done; exact done].
      now apply (copies_sound s rs vs next shown s e ns).
    - eapply if_done_bind; [eapply decide_sound; eassumption |]. intros z (n & _ & rest).
      rewrite is_zero_eqb. destruct (is_zero z); eauto.
    - eapply if_done_bind; [eapply decide_sound; eassumption |]. intros i (m & [low _] & later).
      eapply if_done_bind; [eapply decide_sound; eassumption |].
      intros b (n & high & [fit%at_most_true loop]%provided_true).
      destruct loop as [T kept state step t same rounds rest].
      unfold holds_of, for_each, range in rounds, rest.
      assert (inside : Z.of_nat (Z.to_nat (b - i)) <= Z.max 0 (b - i)) by lia.
      clear condition later values places arguments. revert inside rest.
      generalize (Z.to_nat (b - i)). intros count. revert s e i t low related same.
      induction count as [| count IHc]; intros s e i t low related same inside rest;
        pose proof (holds_merge _ _ _ _ related same) as merged.
      + eexists. split; [exact merged | apply rest].
      + cbn [count_up]. eapply then_sound; [eapply IH; [| apply (rounds i t e)] | easy |].
        * apply (holds_assign _ _ _ _ _ n); auto. constructor; [| constructor].
          apply (within_less _ _ _ high). lia.
        * intros s' e' now_related now_same. apply (IHc s' e' _ (step i t)); (assumption || lia).
    - destruct condition as [T kept state goes_on step t same tests rounds rest].
      unfold holds_of in *. clear values places arguments.
      revert rest. generalize fuel at 1 3. intros count.
      revert s e t related same. induction count as [| count IHc]; [easy |].
      intros s e t related same rest. pose proof (holds_merge _ _ _ _ related same) as merged.
      cbn [repeat_while while] in *.
      eapply if_done_bind; [eapply decide_sound; [exact merged | apply tests] |].
      intros z (n & _ & tested). rewrite <- tested in rest. rewrite is_zero_eqb.
      destruct (is_zero z).
      + eexists. split; [exact merged | apply rest].
      + eapply then_sound; [eapply IH; [exact merged | apply rounds] | easy |].
        intros s' e' now_related now_same. now apply (IHc s' e' (step t)).
  Qed.
End Statements.

Lemma first_rows_seq count s : first_rows count s = map (fun x => read (get s x)) (seq 0 count).
Proof.
  revert s. induction count as [| count IH]; intros s; [reflexivity |]. cbn [first_rows seq map].
  rewrite IH, get_hd, <- seq_shift, map_map. f_equal. apply map_ext. intros x. now rewrite get_tl.
Qed.

Theorem matches_implements fuel models callees f m locals :
  Forall2 implements models callees -> matches fuel models f m locals ->
  implements m (enter leak 64 fuel callees f).
Proof.
  intros linked matching given next small condition%matching. apply if_done_require. intros _.
  eapply if_done_bind; [eapply statement_sound; [exact linked | | exact condition] |].
  - intros x. split; [now rewrite (get_map read) |]. clear - small. revert x.
    induction small as [| n row ns rest first _ IH]; intros x; [now rewrite get_nil |].
    destruct x; [exact first | apply IH].
  - intros [returned s] (e & related & rest). cbn [if_done fst snd] in *. split.
    + assert (all : forall x, Forall (within (nth x (widths m ++ locals) 0)) (read (get s x))).
      { intros x. now destruct (related x) as [->]. }
      clear - all. revert s all. induction (widths m) as [| n ns IH]; intros s all; constructor.
      * rewrite get_hd. apply (all O).
      * apply IH. intros x. rewrite get_tl. apply (all (S x)).
    + rewrite first_rows_seq, (map_ext _ e) by apply related. now destruct returned.
Qed.

(** Each function, from that of number [i], matches its model, given the models before it. *)
Fixpoint all_match fuel (all : list model) (i : nat) (fs : list function) (ms : list model) :=
  match fs, ms with
  | [], [] => True
  | f :: fs, m :: ms =>
      (exists locals, matches fuel (firstn i all) f m locals) /\ all_match fuel all (S i) fs ms
  | _, _ => False
  end.

Theorem link_sound fuel fs ms :
  all_match fuel ms 0 fs ms -> Forall2 implements ms (link leak 64 fuel fs).
Proof.
  enough (from : forall earlier callees, Forall2 implements earlier callees ->
            all_match fuel (earlier ++ ms) (length earlier) fs ms ->
            Forall2 implements (earlier ++ ms)
              (fold_left (fun callees f => callees ++ [enter leak 64 fuel callees f]) fs callees))
    by now apply (from [] []).
  revert ms. induction fs as [| f fs IH]; intros [| m ms] earlier callees linked; try easy.
  - now rewrite app_nil_r.
  - intros [[locals first] rest].
    rewrite firstn_app, Nat.sub_diag, firstn_all, firstn_O, app_nil_r in first.
    change (m :: ms) with ([m] ++ ms) in *. rewrite app_assoc in *. apply IH.
    + apply Forall2_app; eauto using matches_implements.
    + now rewrite app_length, Nat.add_1_r.
Qed.
