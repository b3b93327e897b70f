(** The language of contracts and loop invariants. The checker can [establish] an assertion from
    what it knows, and [introduce] one that holds. *)

From Tacit Require Export Code.Symbolic.Views.

(** [Now] is the number in a variable, and [Was] that on entry to the function or the loop. *)
Inductive quantity := One | Now (x : nat) | Was (x : nat) | LengthOf (x : nat).

(** A sum of multiples. *)
Notation amount := (list (Z * quantity)).

Inductive claim :=
| Ordered (low high : amount)
| Written (x : nat) (low high : amount)
| Sized (x : nat) (n : Z)
| Ranged (x : nat) (r : range).

(** All the claims of one of these cases hold. *)
Notation assertion := (list (list claim)).

Section Meaning.
  Variables old st : store.

  Definition magnitude (q : quantity) : Z :=
    match q with
    | One => 1
    | Now x => first_number (get st x)
    | Was x => first_number (get old x)
    | LengthOf x => Z.of_nat (length (get st x))
    end.

  Fixpoint measure (a : amount) : Z :=
    match a with [] => 0 | (k, q) :: rest => k * magnitude q + measure rest end.

  Definition is_so (c : claim) : Prop :=
    match c with
    | Ordered low high => measure low <= measure high
    | Written x low high => has_between (get st x) (measure low) (measure high)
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
    | Now x => d <-? shape_of s x ;; leading d
    | Was x => d <-? shape_of was x ;; leading d
    | LengthOf x => d <-? shape_of s x ;; Some (count d)
    end.

  Fixpoint express (s : layout) (a : amount) : option linear :=
    match a with
    | [] => Some (fixed 0)
    | (k, q) :: rest => x <-? name_of s q ;; y <-? express s rest ;; Some (plus (times k x) y)
    end.

  Definition proves (known : list linear) (s : layout) (c : claim) : option unit :=
    match c with
    | Ordered low high =>
        a <-? express s low ;; b <-? express s high ;; provided entailed known a b, Some tt
    | Written x low high =>
        d <-? shape_of s x ;; a <-? express s low ;; b <-? express s high ;;
        provided spanned known (written d) a b, Some tt
    | Sized x n =>
        d <-? shape_of s x ;;
        provided entailed known (count d) (fixed n) && entailed known (fixed n) (count d), Some tt
    | Ranged x r => d <-? shape_of s x ;; provided inside (each d) r, Some tt
    end.

  Definition establish (reason : string) (s : layout) (cases : assertion) : search unit :=
    known <~ recollect ;;
    insist reason (existsb (forallb (fun c => if proves known s c then true else false)) cases).

  Definition adopt (s : layout) (c : claim) : search layout :=
    let amount a := expect "a claim about an unknown number" (express s a) in
    let refine x change :=
      d <~ expect "a claim about an unknown variable" (shape_of s x) ;;
      yield (set s x [change d]) in
    match c with
    | Ordered low high => a <~ amount low ;; b <~ amount high ;; suppose a b ;;; yield s
    | Written x low high =>
        a <~ amount low ;; b <~ amount high ;;
        refine x (fun d => Build_shape (count d) ((a, b) :: written d) (leading d) (each d))
    | Sized x n => refine x (fun d => Build_shape (fixed n) (written d) (leading d) (each d))
    | Ranged x r => refine x (fun d => Build_shape (count d) (written d) (leading d) r)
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

  Lemma express_sound s a v :
    depicts was old v -> depicts s st v -> forall b, express s a = Some b ->
    eval v b = measure old st a.
  Proof.
    intros before now. induction a as [| [k q] a IH]; cbn [express measure]; intros b found.
    - now succeeded.
    - destruct (name_of s q) as [x |] eqn:named; succeeded. evaluate. rewrite (IH _ eq_refl).
      do 2 f_equal. destruct q as [| y | y | y]; cbn [name_of magnitude] in *; [now succeeded | ..];
        (destruct (shape_of _ y) eqn:shaped; [| discriminate]);
        eapply shape_of_sound in shaped as [counted _ led _]; try eassumption;
        [now rewrite named in led | now rewrite named in led | now succeeded].
  Qed.

  Lemma proves_sound known s c v :
    proves known s c = Some tt -> hold v known -> depicts was old v -> depicts s st v ->
    is_so old st c.
  Proof.
    intros shown facts before now. pose proof (fun a => express_sound s a v before now) as means.
    destruct c as [low high | x low high | x n | x r]; cbn [proves is_so] in *;
      try (destruct (shape_of s x) eqn:shaped; [| discriminate];
           destruct (shape_of_sound _ _ _ _ _ shaped now) as [counted all _ range]); succeeded.
    - erewrite <- !means by eassumption. eauto using entailed_sound.
    - erewrite <- !means by eassumption. eauto using spanned_sound.
    - rewrite <- counted, <- (eval_fixed v n). apply Z.le_antisymm; eauto using entailed_sound.
    - intros i z ?%range. eauto using inside_sound.
  Qed.

  Lemma establish_sound (P : condition) reason s cases :
    (forall v, P v -> depicts was old v /\ depicts s st v) ->
    finds P (establish reason s cases) (fun _ (_ : valuation) => satisfied old st cases).
  Proof.
    intros given. step finds_recollect as known.
    destruct (existsb _ _) eqn:shown; [| apply follows_refuse]. apply follows_yield.
    intros v [[before now]%given facts]. apply existsb_exists in shown as (claims & listed & all).
    apply Exists_exists. exists claims. split; [assumption |]. rewrite forallb_forall in all.
    apply Forall_forall. intros c one%all.
    destruct (proves known s c) as [[] |] eqn:proved; [| easy].
    eauto using proves_sound.
  Qed.

  Lemma adopt_sound (P : condition) s c :
    is_so old st c -> (forall v, P v -> depicts was old v /\ depicts s st v) ->
    finds P (adopt s c) (fun s' => depicts s' st).
  Proof.
    intros holds given. destruct c as [low high | x low high | x n | x r]; cbn [adopt is_so] in *.
    1-2: apply follows_expect; intros a first; apply follows_expect; intros b second.
    2-4: apply follows_expect; intros d shaped; apply follows_yield; intros v [before now]%given;
      destruct (shape_of_sound _ _ _ _ _ shaped now); apply depicts_refine; try assumption;
      split; try easy.
    - step finds_suppose as ?; [| apply follows_yield; now intros v [?%given _]].
      intros v [before now]%given. now erewrite !(express_sound s) by eassumption.
    - constructor; [cbn [fst snd] | assumption]. now erewrite !(express_sound s) by eassumption.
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
