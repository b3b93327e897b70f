(** Proves the conditions on statements sound, and so that a function that [matches] a model
    implements it. *)

From Tacit Require Export Code.Link.Expressions.

Lemma read_repeat c z n : read [c] = [z] -> read (repeat c n) = repeat z n.
Proof. intros [= <-]. induction n; cbn; f_equal; assumption. Qed.

Definition same_lengths (s t : store) : Prop := forall x, length (get t x) = length (get s x).

Lemma with_cleared_sound v next : has_kind (kind_of v) (datum_of v) -> with_cleared v next ->
  exists k d, has_kind k d /\ flat d = filled (len (flat (datum_of v))) 0 /\ next k d.
Proof.
  intros [_ _ count]. unfold with_cleared. destruct (cells_of _).
  - rewrite (count _ eq_refl). apply with_zeros_sound.
  - intros rest. eexists _, _. split; [| split; [| exact rest]]; [| reflexivity].
    now apply (zeros_have_kind _ _ (len (flat (datum_of v)))).
Qed.

Section Statements.
  Variables (size_bits : Z) (fuel : nat) (models : list model) (callees : list meaning).
  Variable declared : nat -> kind.
  Hypotheses (platform : 32 <= size_bits <= 64) (linked : Forall2 (implements fuel) models callees).
  Notation holds := (holds declared).

  Lemma holds_assign s e x row d : holds s e -> read row = flat d -> has_kind (declared x) d ->
    holds (set s x row) (assign e x d).
  Proof.
    intros related same valid y. rewrite get_set. unfold assign.
    destruct (Nat.eqb_spec x y) as [<- |]; [now intros ? [= <-] | apply related].
  Qed.

  Lemma holds_merge s e kept e' :
    holds s e -> map e kept = map e' kept -> holds s (merge kept e' e).
  Proof.
    intros related same x. unfold merge. destruct (existsb _ _) eqn:found; [| apply related].
    apply existsb_exists in found as (y & listed & <-%Nat.eqb_eq).
    rewrite <- (ext_in_map same _ listed). apply related.
  Qed.

  Lemma write_sound single s0 s e r v k new cs next :
    holds s e -> same_lengths s0 s -> shows declared s0 r v -> has_kind k new ->
    read cs = flat new -> (single = true -> length cs = 1%nat) ->
    before_write declared single e v next k new ->
    if_done (write s r cs) (fun s => same_lengths s0 s /\ exists e, holds s e /\ next e).
  Proof.
    intros related lengths [_ _ _ aim] valid same one [copies condition]%provided_true.
    destruct (copies_to_sound _ _ _ copies valid) as [small formed].
    apply with_some_true in condition as (t & (owned & type & fits & focus)%aim & condition).
    apply with_variable_true in condition as (old & [row [all shape count]]%related & rest).
    unfold write. rewrite owned. cbn [defined bind]. apply if_done_require. intros exact%Nat.eqb_eq.
    rewrite <- lengths in fits, focus.
    assert (total : length (flat old) = length (get s (variable t)))
      by now rewrite <- row, read_length.
    assert (part : length (flat new) = size r) by now rewrite <- same, read_length.
    destruct (replaced _ _ _ _ _ _ _ (focus old shape total) single new formed part)
      as [kept spliced]; [now rewrite <- exact |].
    split.
    - intros y. rewrite get_set. destruct (Nat.eqb_spec (variable t) y) as [<- |]; [| easy].
      rewrite splice_length by lia. apply lengths.
    - eexists. split; [| exact rest]. apply holds_assign; [assumption | | split]; rewrite ?spliced.
      + rewrite <- same, <- row. unfold Memory.splice, read.
        now rewrite !map_app, firstn_map, skipn_map, map_length.
      + apply Forall_splice; [now rewrite <- type | assumption].
      + assumption.
      + unfold len. rewrite splice_length by lia. exact count.
  Qed.

  Lemma copies_sound s0 given vs next : show_all declared s0 given vs -> forall s e ks final,
    holds s e -> same_lengths s0 s ->
    leaves ks (fun new => before_copies declared e vs ks new next) final ->
    if_done (copy_back s given final) (fun s => exists e, holds s e /\ next e).
  Proof.
    induction 1 as [| [r w] [v w'] ? ? [shown same] _ IH];
      intros s e ks final related lengths (results & valid & stored & condition); [now exists e |].
    cbn [fst snd] in *. subst w'. destruct valid as [| k new ks results]; [now destruct w |].
    apply stores_cons in stored as [first stored]. destruct w.
    - eapply if_done_bind;
        [eapply (write_sound false); [eassumption .. | easy | exact condition] |].
      intros s' (kept & e' & now_related & rest). apply (IH s' e' ks); [easy .. |].
      now exists results.
    - apply (IH s e ks); [easy .. |]. now exists results.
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

  Lemma store_sound single s e r v k new cs returned next :
    holds s e -> shows declared s r v -> before_write declared single e v next k new ->
    has_kind k new -> read cs = flat new -> (single = true -> length cs = 1%nat) ->
    if_done (go_on (write s r cs)) (ends returned next).
  Proof.
    intros related shown condition valid same one. eapply if_done_bind.
    - now apply (write_sound single s s e r v k new cs next).
    - intros s' [_ rest]. exact rest.
  Qed.

  Lemma assign_sound s e x k d row returned next :
    holds s e -> before_assign declared e x next k d -> has_kind k d -> read row = flat d ->
    ends returned next (false, set s x row).
  Proof.
    intros related [fit rest]%provided_true valid same. eexists. split; [| exact rest].
    apply holds_assign; eauto using subkind_sound.
  Qed.

  Lemma decide_sound s e a next : holds s e -> before_value fuel models declared e a next ->
    if_done (decide leak (value leak size_bits callees s a)) (yields next).
  Proof.
    intros related condition. eapply if_done_bind; [| intros z rest; exact rest].
    now apply (expressions_sound _ _ _ _ _ platform linked _ _ related).
  Qed.

  Lemma counter_has_kind ta tb k a b i : within ta a -> within tb b ->
    subkind (scalar_kind ta) k && subkind (scalar_kind tb) k = true -> a <= i <= b ->
    has_kind k (Row [i]).
  Proof.
    intros low%scalar_has_kind high%scalar_has_kind [first second]%andb_prop between.
    destruct (subkind_sound _ _ _ first low) as [least%Forall_inv formed count].
    destruct (subkind_sound _ _ _ second high) as [most%Forall_inv _ _].
    split; [| now destruct (shape_of k) | exact count].
    constructor; [now apply (within_between _ a b) | constructor].
  Qed.

  Lemma statement_sound c : forall s e returned next,
    holds s e -> before_statement fuel models declared c e returned next ->
    if_done (execute leak size_bits fuel callees c s) (ends returned next).
  Proof.
    induction c as [| c1 IH1 c2 IH2 | x n | x a | p a | p cell_bytes start bytes a
                    | to from | p | f given | x | test yes IH1 no IH2
                    | x start stop round IH | test round IH |];
      intros s e returned next related condition; try (now exists e);
      destruct (expressions_sound _ _ _ _ _ platform linked _ _ related)
        as (values & places & arguments);
      cbn [execute before_statement] in *.
    - eapply then_sound; [eapply IH1; eassumption | | eauto]. intros s' e'. now exists e'.
    - apply with_zeros_sound in condition as (k & d & valid & zeros & rest).
      apply (assign_sound _ _ _ _ _ _ _ _ related rest valid). rewrite zeros. now apply read_repeat.
    - eapply if_done_bind; [apply values, condition |]. intros z (t & small%scalar_has_kind & rest).
      now apply (assign_sound _ _ _ _ _ _ _ _ related rest).
    - eapply if_done_bind; [apply places, condition |]. intros r (v & shown & later).
      eapply if_done_bind; [apply values, later |]. intros z (t & small%scalar_has_kind & rest).
      now apply (store_sound _ _ _ _ _ _ _ _ _ _ related shown rest).
    - eapply if_done_bind; [apply places, condition |]. intros r (v & shown & later).
      eapply if_done_bind; [apply values, later |]. intros i (_ & _ & last).
      destruct (shows_word _ _ _ _ _ _ _ _ shown last) as [-> word].
      eapply if_done_bind; [exact word |]. intros held (_ & count & w & found & stored).
      eapply if_done_bind; [apply values, stored |]. intros z (_ & _ & rest).
      unfold with_word, size in *. rewrite Nat.mul_1_l, count, Nat.eqb_refl.
      apply (store_sound _ _ _ _ _ _ _ _ _ _ related found rest); [| apply read_written | easy].
      split; [apply within_digits | easy ..].
    - eapply if_done_bind; [apply places, condition |]. intros r (v & shown & later).
      eapply if_done_bind; [apply places, later |]. intros q (w & [row valid _ _] & rest).
      apply if_done_require. intros _.
      now apply (store_sound _ _ _ _ _ _ _ _ _ _ related shown rest).
    - eapply if_done_bind; [apply places, condition |]. intros r (v & shown & later).
      apply with_cleared_sound in later as (k & d & valid & zeros & rest); [| apply shown].
      apply (store_sound _ _ _ _ _ _ _ _ _ _ related shown rest valid); [| easy].
      unfold filled, len in zeros.
      rewrite zeros, Nat2Z.id, <- (same_row _ _ _ _ shown), read_length.
      now apply read_repeat.
    - eapply if_done_bind; [apply arguments, condition |]. intros rs (vs & shown & later).
      apply if_done_require. intros _.
      eapply if_done_bind; [eapply call_sound; eassumption |].
      intros final (ks & rest). eapply if_done_bind; [| intros s' done; exact done].
      now apply (copies_sound s rs vs next shown s e ks).
    - eapply if_done_bind; [eapply decide_sound; eassumption |]. intros z (t & _ & rest).
      rewrite is_zero_eqb. destruct (is_zero z); eauto.
    - eapply if_done_bind; [eapply decide_sound; eassumption |]. intros i (ta & low & later).
      eapply if_done_bind; [eapply decide_sound; eassumption |].
      intros b (tb & high & [fit loop]%provided_true).
      destruct loop as [T kept state step t same rounds rest].
      unfold holds_of, for_each, range in rounds, rest.
      assert (counter : forall j, i <= j < i + Z.of_nat (Z.to_nat (b - i)) ->
                                  has_kind (declared x) (Row [j]))
        by (intros j between; apply (counter_has_kind _ _ _ _ _ _ low high fit); lia).
      clear condition later values places arguments low. revert counter rest.
      generalize (Z.to_nat (b - i)). intros count. revert s e i t related same.
      induction count as [| count IHc]; intros s e i t related same counter rest;
        pose proof (holds_merge _ _ _ _ related same) as merged.
      + eexists. split; [exact merged | apply rest].
      + cbn [count_up]. eapply then_sound; [eapply IH; [| apply (rounds i t e)] | easy |].
        * apply holds_assign; [easy .. | apply counter; lia].
        * intros s' e' now_related now_same. apply (IHc s' e' _ (step i t)); try assumption.
          intros j between. apply counter. lia.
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

Lemma with_variables_sound declared s e : holds declared s e -> forall xs next,
  with_variables xs next e -> leaves (map declared xs) next (map (get s) xs).
Proof.
  intros related. induction xs as [| x xs IH]; intros next.
  - exists []. repeat split; [constructor | apply stores_nil | assumption].
  - intros (d & [row valid]%related & (ds & others & stored & rest)%IH)%with_some_true.
    exists (d :: ds). repeat split; [now constructor | now apply stores_cons | assumption].
Qed.

Lemma nth_all {A} (first later : list A) default :
  map (fun x => nth x (first ++ later) default) (seq 0 (length first)) = first.
Proof.
  induction first as [| a first IH]; [easy |]. cbn [length seq map].
  rewrite <- seq_shift, map_map. cbn. now rewrite IH.
Qed.

Lemma stores_first count : forall s data, length data = count ->
  stores (map (get s) (seq 0 count)) data -> stores s data.
Proof.
  intros s data <- stored x d found. rewrite <- (stored x d found).
  assert (x < length data)%nat by (apply nth_error_Some; congruence). unfold get at 2.
  now rewrite (nth_indep _ _ (get s 0)), map_nth, seq_nth by now rewrite ?map_length, ?seq_length.
Qed.

Theorem matches_implements size_bits fuel models callees f m locals :
  32 <= size_bits <= 64 -> Forall2 (implements fuel) models callees -> matches models f m locals ->
  implements fuel m (enter leak size_bits fuel callees f).
Proof.
  intros platform linked matching given arguments next valid stored condition%matching.
  apply if_done_require. intros _.
  eapply if_done_bind;
    [eapply statement_sound; [exact platform | exact linked | | exact condition] |].
  - intros x d found. split; [now apply stored |]. clear - valid found. revert x found.
    induction valid as [| k ? ? ? first _ IH]; intros [| x]; try easy; [| apply IH].
    now intros [= <-].
  - intros [returned s] (e & related & rest). cbn [if_done fst snd] in *.
    destruct (with_variables_sound _ _ _ related (seq 0 (length (kinds m))) next)
      as (results & all & first & last); [now destruct returned |].
    rewrite nth_all in all. exists results. repeat split; [assumption | | assumption].
    revert first. apply stores_first. clear - all. induction all; cbn; congruence.
Qed.

(** Each function, from that of number [i], matches its model, given the models before it. *)
Fixpoint all_match (all : list model) (i : nat) (fs : list function) (ms : list model) :=
  match fs, ms with
  | [], [] => True
  | f :: fs, m :: ms =>
      (exists locals, matches (firstn i all) f m locals) /\ all_match all (S i) fs ms
  | _, _ => False
  end.

(** Each function of a module implements its model, wherever the module may be built. *)
Definition is_linked (m : module) (models : list model) : Prop :=
  forall size_bits fuel, In size_bits (size_widths m) ->
    Forall2 (implements fuel) models (link leak size_bits fuel (functions m)).

Theorem link_sound m ms : forallb (fun n => (32 <=? n) && (n <=? 64)) (size_widths m) = true ->
  all_match ms 0 (functions m) ms -> is_linked m ms.
Proof.
  rewrite forallb_forall. intros widths matching size_bits fuel built%widths.
  assert (platform : 32 <= size_bits <= 64) by lia. revert matching.
  generalize (functions m). intros fs.
  enough (from : forall earlier callees, Forall2 (implements fuel) earlier callees ->
            all_match (earlier ++ ms) (length earlier) fs ms ->
            Forall2 (implements fuel) (earlier ++ ms)
              (fold_left (fun callees f => callees ++ [enter leak size_bits fuel callees f])
                         fs callees))
    by now apply (from [] []).
  revert ms. induction fs as [| f fs IH]; intros [| first ms] earlier callees linked; try easy.
  - now rewrite app_nil_r.
  - intros [[locals matching] rest].
    rewrite firstn_app, Nat.sub_diag, firstn_all, firstn_O, app_nil_r in matching.
    change (first :: ms) with ([first] ++ ms) in *. rewrite app_assoc in *. apply IH.
    + apply Forall2_app; eauto using matches_implements.
    + now rewrite app_length, Nat.add_1_r.
Qed.
