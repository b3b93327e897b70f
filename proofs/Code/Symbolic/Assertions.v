(** The language of contracts and loop invariants. The checker can [establish] an assertion from
    what it knows, and [introduce] one that holds. *)

From Tacit Require Export Code.Symbolic.Views.

(** [Now] is the number at an index, and [Was] that on entry to the function or the loop. *)
Inductive quantity := One | Now (x : nat) (k : Z) | Was (x : nat) (k : Z) | LengthOf (x : nat).

(** A sum of multiples. *)
Notation amount := (list (Z * quantity)).

Inductive claim :=
| Ordered (low high : amount)
(** Unless [condition] is negative. *)
| Written (x : nat) (condition low high : amount)
(** Other claims may speak of an index other than 0 only after this one. *)
| Multiple (x : nat) (k d : Z)
| Sized (x : nat) (n : Z)
| Ranged (x : nat) (r : range).

(** All the claims of one of these cases hold. *)
Notation assertion := (list (list claim)).

Section Meaning.
  Variables old st : store.

  Definition magnitude (q : quantity) : Z :=
    match q with
    | One => 1
    | Now x k => number_at (get st x) k
    | Was x k => number_at (get old x) k
    | LengthOf x => Z.of_nat (length (get st x))
    end.

  Fixpoint measure (a : amount) : Z :=
    match a with [] => 0 | (k, q) :: rest => k * magnitude q + measure rest end.

  Definition is_so (c : claim) : Prop :=
    match c with
    | Ordered low high => measure low <= measure high
    | Written x condition low high =>
        0 <= measure condition -> has_between (get st x) (measure low) (measure high)
    | Multiple x k d => (d | number_at (get st x) k)
    | Sized x n => Z.of_nat (length (get st x)) = n
    | Ranged x r => ranged r (get st x)
    end.

  Definition satisfied : assertion -> Prop := Exists (Forall is_so).
End Meaning.

Section Checking.
  Variable was : layout.

  Definition name_of (s : layout) (q : quantity) : option linear :=
    match q with
    | One => Some (fixed 1)
    | Now x k => d <-? shape_of s x ;; entry d k
    | Was x k => d <-? shape_of was x ;; entry d k
    | LengthOf x => d <-? shape_of s x ;; Some (count d)
    end.

  Fixpoint express (s : layout) (a : amount) : option linear :=
    match a with
    | [] => Some (fixed 0)
    | (k, q) :: rest => x <-? name_of s q ;; y <-? express s rest ;; Some (plus (times k x) y)
    end.

  Definition express_stretch (s : layout) (condition low high : amount) : option stretch :=
    g <-? express s condition ;; a <-? express s low ;; b <-? express s high ;;
    Some {| guard := g; since := a; until := b |}.

  Definition proves (known : list linear) (s : layout) (c : claim) : option unit :=
    match c with
    | Ordered low high =>
        a <-? express s low ;; b <-? express s high ;; provided entailed known a b, Some tt
    | Written x condition low high =>
        d <-? shape_of s x ;; new <-? express_stretch s condition low high ;;
        provided implied known (written d) new, Some tt
    | Multiple x k factor =>
        a <-? name_of s (Now x k) ;; q <-? divided factor a ;;
        provided constant a mod factor =? 0, Some tt
    | Sized x n =>
        d <-? shape_of s x ;;
        provided entailed known (count d) (fixed n) && entailed known (fixed n) (count d), Some tt
    | Ranged x r => d <-? shape_of s x ;; provided inside (each d) r, Some tt
    end.

  Fixpoint proves_all (known : list linear) (s : layout) (claims : list claim) : bool :=
    match claims with
    | [] => true
    | c :: rest => if proves known s c then proves_all known s rest else false
    end.

  Definition establish (reason : string) (s : layout) (cases : assertion) : search unit :=
    known <~ recollect ;;
    insist reason (if List.find (proves_all known s) cases then true else false).

  Definition adopt (s : layout) (c : claim) : search layout :=
    let amount a := expect "a claim about an unknown number" (express s a) in
    let refine x change :=
      d <~ expect "a claim about an unknown variable" (shape_of s x) ;;
      yield (set s x [change d]) in
    match c with
    | Ordered low high => a <~ amount low ;; b <~ amount high ;; suppose a b ;;; yield s
    | Written x condition low high =>
        new <~ expect "a claim about an unknown number" (express_stretch s condition low high) ;;
        refine x (fun d => Build_shape (count d) (new :: written d) (entries d) (each d))
    | Multiple x k factor =>
        q <~ fresh ;;
        refine x (fun d =>
          Build_shape (count d) (written d) ((k, times factor q) :: entries d) (each d))
    | Sized x n => refine x (fun d => Build_shape (fixed n) (written d) (entries d) (each d))
    | Ranged x r => refine x (fun d => Build_shape (count d) (written d) (entries d) r)
    end.

  Fixpoint adopt_all (s : layout) (claims : list claim) : search layout :=
    match claims with [] => yield s | c :: rest => s <~ adopt s c ;; adopt_all s rest end.

  Fixpoint introduce (s : layout) (cases : assertion) : search layout :=
    match cases with
    | [] => impossible
    | claims :: others => both (adopt_all s claims) (introduce s others)
    end.

  (** Any store that code with this footprint may lead to, and that satisfies the assertion. *)
  Definition resume (f : footprint) (cases : assertion) : search layout :=
    s <~ forget f 0 was ;; introduce s cases.

  Variables old st : store.

  Section Valuation.
    Variables (s : layout) (v : valuation).
    Hypotheses (before : depicts was old v) (now : depicts s st v).

    Lemma name_of_sound q a : name_of s q = Some a -> eval v a = magnitude old st q.
    Proof.
      destruct q as [| x k | x k | x]; cbn [name_of magnitude]; [now intros [= <-] | | |];
        (destruct (shape_of _ x) eqn:shaped; [| discriminate]); intros named.
      1-2: eapply shape_of_sound, (entry_sound _ _ k) in shaped; [| eassumption];
        now rewrite named in shaped.
      injection named as <-. apply (shape_of_sound _ _ _ _ _ shaped now).
    Qed.

    Lemma express_sound a : forall b, express s a = Some b -> eval v b = measure old st a.
    Proof.
      induction a as [| [k q] a IH]; cbn [express measure]; intros b found; [now succeeded |].
      destruct (name_of s q) as [x |] eqn:named; succeeded. evaluate.
      now rewrite (IH _ eq_refl), (name_of_sound _ _ named).
    Qed.

    Lemma express_stretch_sound x condition low high new :
      express_stretch s condition low high = Some new ->
      has_stretch v (get st x) new <-> is_so old st (Written x condition low high).
    Proof.
      unfold express_stretch, has_stretch. intros found. succeeded. cbn [guard since until is_so].
      now erewrite !express_sound by eassumption.
    Qed.

    Lemma proves_sound known c : proves known s c = Some tt -> hold v known -> is_so old st c.
    Proof.
      intros shown facts.
      destruct c as [low high | x condition low high | x k factor | x n | x r]; cbn [proves] in *.
      2, 4, 5: destruct (shape_of s x) eqn:shaped; [| discriminate];
        destruct (shape_of_sound _ _ _ _ _ shaped now) as [counted all _ range].
      - succeeded. cbn [is_so]. erewrite <- !express_sound by eassumption.
        eauto using entailed_sound.
      - succeeded. eapply express_stretch_sound; eauto using implied_sound.
      - succeeded. cbn [is_so]. rewrite <- counted, <- (eval_fixed v n).
        apply Z.le_antisymm; eauto using entailed_sound.
      - succeeded. intros i z ?%range. eauto using inside_sound.
      - destruct (name_of _ _) as [a |] eqn:named; [apply name_of_sound in named | discriminate].
        destruct (divided _ _) as [q |] eqn:exact;
          [apply (divided_sound v) in exact | discriminate].
        succeeded. exists (eval v q). cbn [magnitude] in named. lia.
    Qed.
  End Valuation.

  Lemma establish_sound (P : condition) reason s cases :
    (forall v, P v -> depicts was old v /\ depicts s st v) ->
    finds P (establish reason s cases) (fun _ (_ : valuation) => satisfied old st cases).
  Proof.
    intros given. step finds_recollect as known.
    destruct (List.find _ _) as [claims |] eqn:shown; [| apply follows_refuse]. apply follows_yield.
    intros v [[before now]%given facts]. apply find_some in shown as [listed all].
    apply Exists_exists. exists claims. split; [assumption |]. clear listed.
    induction claims as [| c claims IH]; [constructor | cbn [proves_all] in all].
    destruct (proves known s c) as [[] |] eqn:proved; [| easy]. eauto using proves_sound.
  Qed.

  Lemma adopt_sound (P : condition) s c :
    is_so old st c -> (forall v, P v -> depicts was old v /\ depicts s st v) ->
    finds P (adopt s c) (fun s' => depicts s' st).
  Proof.
    intros holds given.
    destruct c as [low high | x condition low high | x k factor | x n | x r]; cbn [adopt].
    4-5: apply follows_expect; intros d shaped; apply follows_yield; intros v [_ now]%given;
      destruct (shape_of_sound _ _ _ _ _ shaped now); apply depicts_refine; try assumption;
      now split.
    - apply follows_expect. intros a first. apply follows_expect. intros b second.
      step finds_suppose as ?; [| apply follows_yield; now intros v [?%given _]].
      intros v [before now]%given. now erewrite !(express_sound s) by eassumption.
    - apply follows_expect. intros new expressed. apply follows_expect. intros d shaped.
      apply follows_yield. intros v [before now]%given. apply depicts_refine; [assumption |].
      destruct (shape_of_sound _ _ _ _ _ shaped now). split; try assumption.
      constructor; [| assumption]. eapply express_stretch_sound; eassumption.
    - destruct holds as [z multiple]. step (finds_fresh _ z) as q. apply follows_expect.
      intros d shaped. apply follows_yield. intros v [[_ now]%given named].
      apply depicts_refine; [assumption |]. destruct (shape_of_sound _ _ _ _ _ shaped now).
      split; try assumption. constructor; [cbn [fst snd]; evaluate; lia | assumption].
  Qed.

  Lemma adopt_all_sound claims : Forall (is_so old st) claims -> forall (P : condition) s,
    (forall v, P v -> depicts was old v /\ depicts s st v) ->
    finds P (adopt_all s claims) (fun s' => depicts s' st).
  Proof.
    induction 1 as [| c claims here _ IH]; intros P s given; cbn [adopt_all].
    - apply follows_yield. now intros v ?%given.
    - step adopt_sound as s'. apply IH. now intros v [?%given ?].
  Qed.

  Lemma resume_sound (P : condition) f cases :
    keeps f old st -> satisfied old st cases -> (forall v, P v -> depicts was old v) ->
    finds P (resume f cases) (fun s' => depicts s' st).
  Proof.
    intros kept holds given. step (forget_sound _ _ _ old st) as s.
    induction holds as [claims others here | claims others _ IH]; apply follows_both; [left | auto].
    apply adopt_all_sound; [assumption | pointwise; auto].
  Qed.
End Checking.
