(** What every execution has in common: each step was enabled by the steps before it,
    and each linear premise used up its own earlier conclusion. *)

From Tacit Require Export Checker.Terms.

(** A step's position in the trace, and a position in one of that step's lists. *)
Definition place := (nat * nat)%type.

Definition stands (tr : trace) (part : rule -> list pattern) (p : place) (m : message) : Prop :=
  exists s, nth_error tr (fst p) = Some s /\ nth_error (filled part s) (snd p) = Some m.

Lemma stands_snoc tr s part p m :
  stands (tr ++ [s]) part p m <->
  stands tr part p m \/ (fst p = length tr /\ nth_error (filled part s) (snd p) = Some m).
Proof.
  unfold stands. setoid_rewrite nth_error_snoc. split.
  - intros (s' & [Hs | [Hp ->]] & Hm); eauto.
  - intros [(s' & Hs & Hm) | [Hp Hm]]; eauto.
Qed.

Lemma stands_lt tr part p m : stands tr part p m -> fst p < length tr.
Proof. intros (s & Hs & _). eapply nth_error_lt, Hs. Qed.

Lemma stands_in tr part m : In m (flat_map (filled part) tr) <-> exists p, stands tr part p m.
Proof.
  rewrite in_flat_map. split.
  - intros (s & [i Hi]%In_nth_error & [c Hc]%In_nth_error). now exists (i, c), s.
  - intros (p & s & Hs%nth_error_In & Hm%nth_error_In). eauto.
Qed.

Lemma nth_error_prefix {A} (l : list A) i k a :
  nth_error (firstn i l) k = Some a <-> k < i /\ nth_error l k = Some a.
Proof.
  revert l k. induction i as [|i IH]; intros [|b l] [|k]; simpl;
    rewrite ?IH, <- ?Nat.succ_lt_mono; try easy. intuition auto using Nat.lt_0_succ.
Qed.

Lemma stands_prefix tr i part p m :
  stands (firstn i tr) part p m <-> fst p < i /\ stands tr part p m.
Proof. unfold stands. setoid_rewrite nth_error_prefix. firstorder. Qed.

Lemma NoDup_app_inv {A} (l m : list A) :
  NoDup (l ++ m) -> NoDup l /\ NoDup m /\ forall a, In a l -> ~ In a m.
Proof.
  induction l as [|b l IH]; simpl; [now repeat split; try constructor|].
  intros [Hb (Hl & Hm & Hapart)%IH]%NoDup_cons_iff. rewrite in_app_iff in Hb.
  rewrite NoDup_cons_iff. repeat split; auto. intros a [<- | Ha]; auto.
Qed.

Lemma NoDup_position {A} (l : list A) i j a :
  NoDup l -> nth_error l i = Some a -> nth_error l j = Some a -> i = j.
Proof.
  intros Hl Hi Hj. apply (proj1 (NoDup_nth_error l) Hl); [eauto using nth_error_lt | congruence].
Qed.

Section Execution.
  Variable P : protocol.

  Lemma state_concluded tr state :
    reaches P tr state -> incl state (flat_map (filled conclusions) tr).
  Proof.
    induction 1 as [|tr state n r values rest _ IH _ _ Hperm|tr state m _ IH _]; [easy|..];
      rewrite flat_map_app; simpl; rewrite app_nil_r; [|exact IH].
    apply incl_app; [now apply incl_appr | apply incl_appl].
    intros m Hm. apply IH. rewrite Hperm. apply in_or_app. now right.
  Qed.

  Definition allowed (past : trace) (s : step) : Prop :=
    match s with
    | Fire n r values =>
        enabled P past n r values /\ incl (filled reads s) (flat_map (filled conclusions) past)
    | Deduce m => deduces P past m
    end.

  Lemma step_allowed tr i s : execution P tr -> nth_error tr i = Some s -> allowed (firstn i tr) s.
  Proof.
    assert (Hsnoc : forall tr last, (nth_error tr i = Some s -> allowed (firstn i tr) s) ->
      allowed tr last -> nth_error (tr ++ [last]) i = Some s ->
      allowed (firstn i (tr ++ [last])) s).
    { clear tr. intros tr last IH Hlast [Hi | [-> ->]]%nth_error_snoc; rewrite firstn_app.
      - rewrite (proj2 (Nat.sub_0_le _ _)), app_nil_r; eauto using Nat.lt_le_incl, nth_error_lt.
      - now rewrite Nat.sub_diag, firstn_all, app_nil_r. }
    intros [state Hrun]. induction Hrun as [|tr state n r values rest Hrun IH Hen Hreads _|];
      [now destruct i | apply Hsnoc; auto ..].
    split; [exact Hen | eapply incl_tran; eauto using state_concluded].
  Qed.

  Lemma drawn_once tr p q m : execution P tr -> stands tr draws p m -> stands tr draws q m -> p = q.
  Proof.
    intros [state Hrun].
    induction Hrun as [|tr state n r values rest _ IH Hen _ _|tr state m' _ IH _].
    - now intros H%stands_lt.
    - apply draws_new in Hen. rewrite flat_map_app in Hen. cbn [flat_map] in Hen.
      rewrite app_nil_r in Hen. apply NoDup_app_inv in Hen as (_ & Hnew & Hapart).
      setoid_rewrite stands_in in Hapart.
      intros [Hp | [Hi Hp]]%stands_snoc [Hq | [Hj Hq]]%stands_snoc; auto;
        try solve [destruct (Hapart m); eauto using nth_error_In].
      apply injective_projections; [congruence | eauto using NoDup_position].
    - intros [Hp | [_ Hp]]%stands_snoc [Hq | [_ Hq]]%stands_snoc; auto;
        now destruct (snd p), (snd q).
  Qed.

  (** [source] sends each linear premise to the conclusion that it used up. *)
  Record provenance (tr : trace) (source : place -> place) : Prop := {
    source_earlier : forall p m, stands tr consumes p m ->
      fst (source p) < fst p /\ stands tr conclusions (source p) m;
    source_injective : forall p q m m', stands tr consumes p m -> stands tr consumes q m' ->
      source p = source q -> p = q
  }.

  (** The invariant: [left] names the conclusions that make up the state. *)
  Record labelled (tr : trace) (state : list message) (source : place -> place) (left : list place)
    : Prop := {
    so_far : provenance tr source;
    left_state : Forall2 (stands tr conclusions) left state;
    left_distinct : NoDup left;
    left_unused : forall p m, stands tr consumes p m -> ~ In (source p) left
  }.

  Lemma Forall2_position {A B} (R : A -> B -> Prop) l m i b d :
    Forall2 R l m -> nth_error m i = Some b -> nth_error l i = Some (nth i l d) /\ R (nth i l d) b.
  Proof.
    intro H. revert i. induction H; intros [|i]; simpl; auto; try easy. now intros [= <-].
  Qed.

  Lemma label_conclusions (R : place -> message -> Prop) i facts : forall start,
    (forall c m, nth_error facts c = Some m -> R (i, start + c) m) ->
    Forall2 R (map (pair i) (seq start (length facts))) facts.
  Proof.
    induction facts as [|m facts IH]; intros start H; constructor.
    - rewrite <- (Nat.add_0_r start). now apply H.
    - apply IH. intros c m' Hc. rewrite Nat.add_succ_comm. now apply H.
  Qed.

  Lemma labels_distinct i (left : list place) count : forall start,
    NoDup left -> (forall p, In p left -> fst p < i) ->
    NoDup (map (pair i) (seq start count) ++ left).
  Proof.
    induction count as [|count IH]; intros start Hleft Hold; [exact Hleft|].
    constructor; [|now apply IH].
    intros [(c & [= ->] & [Hc _]%in_seq)%in_map_iff | Hin%Hold]%in_app_or;
      eapply Nat.lt_irrefl; eassumption.
  Qed.

  Lemma labelled_step tr s rest source used left :
    labelled tr (filled consumes s ++ rest) source (used ++ left) ->
    Forall2 (stands tr conclusions) used (filled consumes s) ->
    Forall2 (stands tr conclusions) left rest ->
    labelled (tr ++ [s]) (filled conclusions s ++ rest)
      (fun p => if fst p =? length tr then nth (snd p) used (0, 0) else source p)
      (map (pair (length tr)) (seq 0 (length (filled conclusions s))) ++ left).
  Proof.
    intros [[Hearlier Hinj] _ (Hused1 & Hleft1 & Hapart)%NoDup_app_inv Hunused] Hused Hleft.
    set (source' := fun p : place => if fst p =? length tr then _ else _).
    setoid_rewrite in_app_iff in Hunused.
    assert (Hcases : forall p m, stands (tr ++ [s]) consumes p m ->
      stands tr conclusions (source' p) m /\
      (stands tr consumes p m /\ source' p = source p \/
       fst p = length tr /\ nth_error used (snd p) = Some (source' p))).
    { unfold source'. intros p m [Hp | [Hp Hm]]%stands_snoc.
      - rewrite (proj2 (Nat.eqb_neq _ _)) by (eapply Nat.lt_neq, stands_lt, Hp).
        split; [now apply Hearlier | auto].
      - rewrite Hp, Nat.eqb_refl. destruct (Forall2_position _ _ _ _ _ (0, 0) Hused Hm). auto. }
    clearbody source'. repeat split.
    - apply Hcases in H as [Hm [[Hp ->] | [-> _]]]; [eapply Hearlier, Hp | eapply stands_lt, Hm].
    - apply stands_snoc. left. now apply Hcases.
    - intros p q m m' [_ [[Hp ->] | [Hi Hp]]]%Hcases [_ [[Hq ->] | [Hj Hq]]]%Hcases Heq.
      + eauto.
      + destruct (Hunused _ _ Hp). rewrite Heq. eauto using nth_error_In.
      + destruct (Hunused _ _ Hq). rewrite <- Heq. eauto using nth_error_In.
      + rewrite Heq in Hp. apply injective_projections; [congruence | eauto using NoDup_position].
    - apply Forall2_app.
      + apply label_conclusions. intros c m Hc. apply stands_snoc. now right.
      + clear - Hleft. induction Hleft; constructor; auto. apply stands_snoc. now left.
    - apply labels_distinct; [exact Hleft1|]. clear - Hleft.
      induction Hleft; [easy | intros p [<- | Hp]; eauto using stands_lt].
    - intros p m [Hm%stands_lt Hp]%Hcases [(c & Hc & _)%in_map_iff | Hin]%in_app_or.
      + rewrite <- Hc in Hm. now apply Nat.lt_irrefl in Hm.
      + destruct Hp as [[Hp Heq] | [_ Hp%nth_error_In]]; [|now apply (Hapart _ Hp)].
        rewrite Heq in Hin. apply (Hunused _ _ Hp). now right.
  Qed.

  Theorem provenance_exists tr : execution P tr -> exists source, provenance tr source.
  Proof.
    intros [state Hrun].
    enough (exists source left, labelled tr state source left) as (source & left & []) by eauto.
    induction Hrun as [|tr state n r values rest _ (source & left & IH) _ _ Hperm
                       |tr state m _ (source & left & IH) _].
    - exists (fun p => p), []. split; [split|constructor..|]; intros * H%stands_lt; inversion H.
    - assert (Hflip : forall {A B} (R : A -> B -> Prop) l m,
        Forall2 R l m -> Forall2 (fun b a => R a b) m l) by (induction 1; now constructor).
      destruct IH as [Hprov Hstate Hdistinct Hunused].
      destruct (Permutation_Forall2 Hperm (Hflip _ _ _ _ _ Hstate))
        as (left' & Hleft & Hstate'%Hflip).
      destruct (Forall2_app_inv_r _ _ Hstate') as (used & kept & Hused & Hkept & ->).
      do 2 eexists. apply (labelled_step tr (Fire n r values) rest source used kept); auto.
      split; auto; [now rewrite <- Hleft | intros p m Hp; rewrite <- Hleft; eauto].
    - do 2 eexists. apply (labelled_step tr (Deduce m) state source [] left IH);
        [constructor | apply IH].
  Qed.
End Execution.
