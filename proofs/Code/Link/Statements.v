(** Proves the conditions on statements sound, and so that a function that [matches] a model
    implements it. *)

From Tacit Require Export Code.Link.Expressions.

Lemma read_repeat c z n : read [c] = [z] -> read (repeat c n) = repeat z n.
Proof. intros [= <-]. induction n; cbn; f_equal; assumption. Qed.

Lemma nth_updated {A} (e : list (option A)) x new y a : nth y (update_nth e x new) None = Some a ->
  if (x =? y)%nat then new = Some a else nth y e None = Some a.
Proof.
  revert x y. induction e as [| old e IH]; intros [| x] [| y]; try easy. exact (IH x y).
Qed.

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
  Variables (tables : list table) (declared : nat -> kind).
  Hypotheses (platform : 32 <= size_bits <= 64) (linked : Forall2 (implements fuel) models callees).
  Notation holds := (holds declared).

  Lemma holds_assign s e x row d : holds s e -> read row = flat d -> has_kind (declared x) d ->
    holds (set s x row) (assign e x d).
  Proof.
    intros related same valid y other found%nth_updated. rewrite get_set.
    destruct (Nat.eqb_spec x y) as [<- |]; [now injection found as <- | now apply related].
  Qed.

  Lemma holds_without s own e : holds s e -> holds s (without own e).
  Proof.
    intros related. induction own as [| x own IH]; [assumption |].
    intros y d found%nth_updated. destruct (x =? y)%nat; [easy | now apply IH].
  Qed.

  Lemma holds_but_for s own e expected : holds s e -> but_for own e expected -> holds s expected.
  Proof. intros related [<-]. now apply holds_without. Qed.

  Lemma write_sound single s0 s e r v k new cs next :
    holds s e -> same_lengths s0 s -> shows declared s0 r v -> has_kind k new ->
    read cs = flat new -> (single = true -> length cs = 1%nat) ->
    before_write declared single e v next k new ->
    if_done (write s r cs) (fun s => same_lengths s0 s /\ exists e, holds s e /\ next e).
  Proof.
    intros related lengths [_ _ _ aim] valid same one [copies condition]%provided_true.
    destruct (copies_to_sound _ _ _ copies valid) as [small formed].
    apply with_some_true in condition as (t & (owned & type & fits & _ & focus)%aim & condition).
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
      + now rewrite read_splice, same, row.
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

  Lemma decide_sound s e a next : holds s e -> before_value fuel models tables declared e a next ->
    if_done (decide leak (value leak size_bits callees s a)) (yields next).
  Proof.
    intros related condition. eapply if_done_bind; [| intros z rest; exact rest].
    now apply (expressions_sound _ _ _ _ tables _ platform linked _ _ related).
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

  Definition sound : condition := fun c e returned next =>
    forall s, holds s e -> if_done (execute leak size_bits fuel callees c s) (ends returned next).

  Section Loops.
    Variables (x : nat) (round : statement) (i b : Z) (returned next : variables -> Prop).
    Notation loop := (count_up x (execute leak size_bits fuel callees round) (Z.to_nat (b - i)) i).
    Hypothesis counter :
      forall j, i <= j < i + Z.of_nat (Z.to_nat (b - i)) -> has_kind (declared x) (Row [j]).

    Lemma counting_sound s e : holds s e ->
      counting i b e (fun j e => sound round (assign e x (Row [j])) (fun _ => False)) next ->
      if_done (loop s) (ends returned next).
    Proof.
      intros before [T own state step t same rounds rest].
      pose proof (holds_but_for _ _ _ _ before same) as related.
      unfold for_each, range in rest. clear before same. revert counter rest.
      generalize (Z.to_nat (b - i)). intros count. generalize i. revert s t related.
      induction count as [| count IH]; intros s t related j counts rest; [now exists (state t) |].
      cbn [count_up]. eapply then_sound; [apply (rounds j t) | easy |].
      - apply holds_assign; [easy .. | apply counts; lia].
      - intros s' e' now_related same.
        apply (IH s' (step j t)); [exact (holds_but_for _ _ _ _ now_related same) | | exact rest].
        intros k between. apply counts. lia.
    Qed.

    Lemma searching_sound s e : holds s e ->
      searching i b e (fun j e => sound round (assign e x (Row [j]))) returned next ->
      if_done (loop s) (ends returned next).
    Proof.
      intros related [T own found step rounds rest]. apply (holds_without _ own) in related.
      unfold first_result, range in rest. revert counter rest.
      generalize (Z.to_nat (b - i)). intros count. generalize i. revert s related.
      induction count as [| count IH]; intros s related j counts rest;
        [now exists (without own e) |].
      cbn [count_up count_from fold_right] in *. eapply then_sound; [apply (rounds j) | |].
      - apply holds_assign; [easy .. | apply counts; lia].
      - intros s' e' now_related (t & hit & same)%with_some_true. rewrite hit in rest.
        exists (found t). split; [exact (holds_but_for _ _ _ _ now_related same) | exact rest].
      - intros s' e' now_related same. cbv beta in same. destruct (step j); [easy |].
        apply IH; [exact (holds_but_for _ _ _ _ now_related same) | | exact rest].
        intros k between. apply counts. lia.
    Qed.
  End Loops.

  Lemma statement_sound : unfolds fuel models tables declared sound.
  Proof.
    intros c.
    induction c as [| c1 IH1 c2 IH2 | x n | x a | p a | p cell_bytes start bytes a
                    | to from | p | f given | x | test yes IH1 no IH2
                    | x start stop round _ | test round _ |];
      intros e returned next condition s related; try (now exists e);
      destruct (expressions_sound _ _ _ _ tables _ platform linked _ _ related)
        as (values & places & arguments);
      cbn [execute before_statement] in *.
    - eapply then_sound; [eapply IH1; eassumption | intros s' e'; now exists e' |].
      intros s' e' now_related rest. cbv beta in rest.
      destruct (branches c1); [now apply rest | now apply (IH2 e')].
    - apply with_zeros_sound in condition as (k & d & valid & zeros & rest).
      apply (assign_sound _ _ _ _ _ _ _ _ related rest valid). rewrite zeros. now apply read_repeat.
    - eapply if_done_bind; [apply values, condition |]. intros z (t & small%scalar_has_kind & rest).
      now apply (assign_sound _ _ _ _ _ _ _ _ related rest).
    - eapply if_done_bind; [eapply places, condition |]. intros r (v & shown & later).
      eapply if_done_bind; [apply values, later |]. intros z (t & small%scalar_has_kind & rest).
      now apply (store_sound _ _ _ _ _ _ _ _ _ _ related shown rest).
    - eapply if_done_bind; [eapply places, condition |].
      intros r (v & shown & [[[_ wide%below_true]%andb_prop fit]%andb_prop later]%provided_true).
      eapply if_done_bind; [apply values, later |]. intros i (_ & _ & last).
      eapply if_done_bind; [now apply word_stored |]. intros held stored.
      eapply if_done_bind; [apply values, last |]. intros z (_ & _ & rest).
      destruct (with_word _ _ _ _ z) as [new |] eqn:made; [| easy].
      destruct (stored _ _ made) as (all & same & whole). rewrite (same_row _ _ _ _ shown) in same.
      pose proof rest as [_ (t & aim%shown & _)%with_some_true]%provided_true.
      cbn [defined bind]. rewrite (whole _ _ _ _ aim).
      apply (store_sound _ _ _ _ _ _ _ _ _ _ related shown rest); [| easy ..].
      split; [apply within_with_word, shown; assumption | easy ..].
    - eapply if_done_bind; [eapply places, condition |]. intros r (v & shown & later).
      eapply if_done_bind; [eapply places, later |]. intros q (w & [row valid _ _] & rest).
      apply if_done_require. intros _.
      now apply (store_sound _ _ _ _ _ _ _ _ _ _ related shown rest).
    - eapply if_done_bind; [eapply places, condition |]. intros r (v & shown & later).
      apply with_cleared_sound in later as (k & d & valid & zeros & rest); [| apply shown].
      apply (store_sound _ _ _ _ _ _ _ _ _ _ related shown rest valid); [| easy].
      unfold filled, len in zeros.
      rewrite zeros, Nat2Z.id, <- (same_row _ _ _ _ shown), read_length.
      now apply read_repeat.
    - eapply if_done_bind; [eapply arguments, condition |]. intros rs (vs & shown & later).
      apply if_done_require. intros _.
      eapply if_done_bind; [eapply call_sound; eassumption |].
      intros final (ks & rest). eapply if_done_bind; [| intros s' done; exact done].
      now apply (copies_sound s rs vs next shown s e ks).
    - eapply if_done_bind; [eapply decide_sound; eassumption |]. intros z (t & _ & rest).
      rewrite is_zero_eqb. destruct (is_zero z); [now apply (IH2 e) | now apply (IH1 e)].
    - eapply if_done_bind; [eapply decide_sound; eassumption |]. intros i (ta & low & later).
      eapply if_done_bind; [eapply decide_sound; eassumption |].
      intros b (tb & high & [fit loop]%provided_true).
      assert (counter : forall j, i <= j < i + Z.of_nat (Z.to_nat (b - i)) ->
                                  has_kind (declared x) (Row [j]))
        by (intros j between; apply (counter_has_kind _ _ _ _ _ _ low high fit); lia).
      cbv zeta in loop.
      destruct (may_return round); [eapply searching_sound | eapply counting_sound]; eassumption.
    - destruct condition as [T own state goes_on step t same tests rounds rest].
      apply (holds_but_for _ _ _ _ related) in same. clear values places arguments related.
      revert rest. generalize fuel at 1 3. intros count.
      revert s t same. induction count as [| count IH]; [easy |].
      intros s t related rest. cbn [repeat_while while] in *.
      eapply if_done_bind; [eapply decide_sound; [exact related | apply tests] |].
      intros z (n & _ & tested). rewrite <- tested in rest. rewrite is_zero_eqb.
      destruct (is_zero z); [now exists (state t) |].
      eapply then_sound; [now apply (rounds t) | easy |].
      intros s' e' now_related same. exact (IH s' _ (holds_but_for _ _ _ _ now_related same) rest).
  Qed.
End Statements.

Lemma with_variables_sound ks : forall locals default s e next,
  holds (fun x => nth x (ks ++ locals) default) s e -> with_variables (length ks) next e ->
  leaves ks next s.
Proof.
  induction ks as [| k ks IH]; intros locals default s e next related.
  - exists []. repeat split; [constructor | apply stores_nil | assumption].
  - destruct e as [| [d |] e]; try easy. destruct (related O d eq_refl) as [row valid].
    intros (ds & others & stored & rest)%(IH locals default (tl s)).
    + exists (d :: ds). repeat split; [now constructor | | assumption].
      apply stores_cons. now rewrite get_hd.
    + intros x. rewrite get_tl. apply (related (S x)).
Qed.

Lemma holds_arguments ks locals default s arguments count : typed ks arguments ->
  stores s arguments ->
  holds (fun x => nth x (ks ++ locals) default) s (map Some arguments ++ repeat None count).
Proof.
  intros valid. revert s. induction valid as [| k d ks data first _ IH]; intros s stored x found.
  - cbn [map app]. now rewrite nth_repeat.
  - apply stores_cons in stored as [row others]. destruct x as [| x].
    + rewrite <- get_hd. now intros [= <-].
    + rewrite <- get_tl. now apply IH.
Qed.

Theorem matches_implements size_bits fuel models callees f m tables locals :
  32 <= size_bits <= 64 -> Forall2 (implements fuel) models callees ->
  matches models f m tables locals -> implements fuel m (enter leak size_bits fuel callees f).
Proof.
  intros platform linked matching given arguments next valid stored condition.
  apply if_done_require. intros _. eapply if_done_bind.
  - apply (matching _ _ _ _ (statement_sound _ _ _ _ _ _ platform linked) valid condition).
    now apply holds_arguments.
  - intros [returned s] (e & related & rest). apply (with_variables_sound _ _ _ _ _ _ related).
    now destruct returned.
Qed.

(** The two models give the same, on arguments of their kinds. *)
Definition refines (m other : model) : Prop :=
  kinds m = kinds other /\
  forall fuel given next, typed (kinds m) given -> before m fuel given next ->
    before other fuel given next.

Lemma matches_refined m other models f tables locals :
  refines m other -> matches models f other tables locals -> matches models f m tables locals.
Proof.
  unfold matches. intros [<- implies] matching fuel later given next step valid condition.
  now apply (matching fuel), implies.
Qed.

(** Each function, from that of number [i], matches its model, given the models before it. *)
Fixpoint all_match (all : list model) (i : nat) (fs : list function) (ms : list model) :=
  match fs, ms with
  | [], [] => True
  | f :: fs, m :: ms =>
      (exists tables locals, matches (firstn i all) f m tables locals) /\ all_match all (S i) fs ms
  | _, _ => False
  end.

(** The same of those from number [i] on. It keeps a long module's lists out of the proof. *)
Definition match_from (m : module) (all : list model) (i : nat) : Prop :=
  all_match all i (skipn i (functions m)) (skipn i all).

Lemma match_next m all i f model tables locals : matches (firstn i all) f model tables locals ->
  (nth_error (functions m) i, nth_error all i) = (Some f, Some model) ->
  match_from m all (S i) -> match_from m all i.
Proof.
  assert (first : forall A n (xs : list A) x,
            nth_error xs n = Some x -> skipn n xs = x :: skipn (S n) xs).
  { induction n as [| n IH]; intros [| y xs] x; try easy; [now intros [= ->] | apply IH]. }
  intros matching [= function%first found%first] rest. unfold match_from. rewrite function, found.
  split; [eauto | exact rest].
Qed.

(** Each function of a module implements its model, wherever the module may be built. *)
Definition is_linked (m : module) (models : list model) : Prop :=
  forall size_bits fuel, In size_bits (size_widths m) ->
    Forall2 (implements fuel) models (link leak size_bits fuel (functions m)).

Theorem link_sound m ms : forallb (fun n => (32 <=? n) && (n <=? 64)) (size_widths m) = true ->
  match_from m ms 0 -> is_linked m ms.
Proof.
  rewrite forallb_forall. intros widths matching size_bits fuel built%widths.
  assert (platform : 32 <= size_bits <= 64) by lia. revert matching.
  unfold match_from. cbn [skipn]. generalize (functions m). intros fs.
  enough (from : forall earlier callees, Forall2 (implements fuel) earlier callees ->
            all_match (earlier ++ ms) (length earlier) fs ms ->
            Forall2 (implements fuel) (earlier ++ ms)
              (fold_left (fun callees f => callees ++ [enter leak size_bits fuel callees f])
                         fs callees))
    by now apply (from [] []).
  revert ms. induction fs as [| f fs IH]; intros [| first ms] earlier callees linked; try easy.
  - now rewrite app_nil_r.
  - intros [(tables & locals & matching) rest].
    rewrite firstn_app, Nat.sub_diag, firstn_all, firstn_O, app_nil_r in matching.
    change (first :: ms) with ([first] ++ ms) in *. rewrite app_assoc in *. apply IH.
    + apply Forall2_app; eauto using matches_implements.
    + now rewrite app_length, Nat.add_1_r.
Qed.
