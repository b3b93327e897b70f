(** The arithmetic of powers.  [related] says that two messages differ by given exponents,
    apart from some excused ones.  It composes, and it determines a normal message. *)

From Tacit Require Export Checker.Terms.

(** * Taking a power apart *)

Definition arguments {V} (t : term V) : list (term V) :=
  match t with App _ args => args | _ => [] end.

Definition layer (n : nat) (m : message) : message := nth n (arguments m) m.

Definition base (m : message) : message := if has_sort Power m then layer 0 m else m.
Definition ups_of (m : message) := if has_sort Power m then arguments (layer 1 m) else [].
Definition downs_of (m : message) := if has_sort Power m then arguments (layer 2 m) else [].

Definition normal (m : message) : Prop :=
  reduced (base m) (ups_of m) (downs_of m) = true /\ m = power (base m) (ups_of m) (downs_of m).

Lemma plain_or_power {V} (t : term V) : has_sort Plain t = negb (has_sort Power t).
Proof. now destruct t. Qed.

Lemma plain_parts m : has_sort Plain m = true -> base m = m /\ ups_of m = [] /\ downs_of m = [].
Proof. unfold base, ups_of, downs_of. rewrite plain_or_power. now intros ->%negb_true_iff. Qed.

Lemma power_parts b ups downs : reduced b ups downs = true ->
  let m := power b ups downs in base m = b /\ ups_of m = ups /\ downs_of m = downs.
Proof.
  unfold reduced. rewrite !andb_true_iff. intros [[[Hb _] _] _].
  destruct ups, downs; try easy. now apply plain_parts.
Qed.

Lemma power_normal b ups downs : reduced b ups downs = true -> normal (power b ups downs).
Proof. intro H. red. now destruct (power_parts _ _ _ H) as (-> & -> & ->). Qed.

(** * Counting exponents *)

Notation fresh x := (has_sort Fresh x = true).

Definition count (x : message) (l : list message) : nat :=
  length (filter (fun y => Pos.eqb (rank x) (rank y)) l).

Lemma same_rank x y : fresh x -> rank x = rank y -> x = y.
Proof. destruct x as [|[]| |], y as [|[]| |]; simpl; congruence. Qed.

Lemma count_app x l m : count x (l ++ m) = count x l + count x m.
Proof. unfold count. now rewrite filter_app, app_length. Qed.

Lemma count_here x l : count x (x :: l) = S (count x l).
Proof. unfold count. simpl. now rewrite Pos.eqb_refl. Qed.

Lemma count_other x y l : fresh x -> x <> y -> count x (y :: l) = count x l.
Proof.
  intros Hx Hxy. unfold count. simpl.
  destruct (Pos.eqb_spec (rank x) (rank y)); [destruct Hxy|]; auto using same_rank.
Qed.

Lemma count_found x l n : fresh x -> count x l = S n -> In x l.
Proof.
  unfold count. intro Hx. destruct (filter _ l) as [|y rest] eqn:Hl; [easy|]. intros _.
  assert (Hy : In y (y :: rest)) by now left. rewrite <- Hl in Hy.
  now apply filter_In in Hy as [Hy <-%Pos.eqb_eq%(same_rank _ _ Hx)].
Qed.

Lemma count_permutation x l m : Permutation l m -> count x l = count x m.
Proof.
  unfold count. induction 1; simpl; repeat destruct (Pos.eqb _ _); simpl; congruence.
Qed.

Lemma count_cancel x y l m : count x (y :: l) = count x (y :: m) -> count x l = count x m.
Proof. unfold count. simpl. destruct (Pos.eqb _ _); simpl; congruence. Qed.

Lemma ascending_cons x l : ascending (x :: l) = true ->
  fresh x /\ (forall y, In y (x :: l) -> (rank x <= rank y)%positive) /\ ascending l = true.
Proof.
  cbn [ascending]. rewrite !andb_true_iff, forallb_forall. intros [[Hx Hle] Hl].
  repeat split; auto. intros y [<- | Hy]; [apply Pos.le_refl | now apply Pos.leb_le, Hle].
Qed.

Lemma ascending_unique l : forall m, ascending l = true -> ascending m = true ->
  (forall x, fresh x -> count x l = count x m) -> l = m.
Proof.
  induction l as [|x l IH]; intros [|y m]; [reflexivity|..].
  - intros _ [Hy _]%ascending_cons H. specialize (H y Hy). now rewrite count_here in H.
  - intros [Hx _]%ascending_cons _ H. specialize (H x Hx). now rewrite count_here in H.
  - intros (Hx & Hleast & Hl)%ascending_cons (Hy & Hleast' & Hm)%ascending_cons H.
    assert (x = y) as <-.
    { apply (same_rank _ _ Hx), Pos.le_antisym; [apply Hleast | apply Hleast']; eapply count_found;
        auto; [rewrite H | rewrite <- H]; auto using count_here. }
    f_equal. apply IH; eauto using count_cancel.
Qed.

Lemma reduced_parts b ups downs : reduced b ups downs = true ->
  ascending ups = true /\ ascending downs = true /\
  forall x, fresh x -> count x ups = 0 \/ count x downs = 0.
Proof.
  unfold reduced. rewrite !andb_true_iff, forallb_forall. intros [[[_ Hups] Hdowns] Hapart].
  repeat split; auto. intros x Hx.
  destruct (count x ups) eqn:Hup; auto. destruct (count x downs) eqn:Hdown; auto.
  apply (count_found _ _ _ Hx) in Hup, Hdown. apply Hapart in Hup. rewrite forallb_forall in Hup.
  apply Hup in Hdown. now rewrite Pos.eqb_refl in Hdown.
Qed.

(** * Messages that differ by exponents *)

(** Closes an equation between two sums of the same distinct terms. *)
Ltac same_summands :=
  rewrite <- ?Nat.add_assoc;
  repeat match goal with
         | |- ?a + _ = _ => rewrite ?(Nat.add_comm _ a), ?(Nat.add_shuffle3 _ a); f_equal
         end.

(** Each name that is not excused stands as often in [ups] as in [downs]. *)
Definition balanced (excused : message -> Prop) (ups downs : list message) : Prop :=
  forall x, fresh x -> ~ excused x -> count x ups = count x downs.

(** [v] is [u] raised to [ups], to the inverses of [downs], and to any excused names. *)
Definition related (excused : message -> Prop) (u v : message) (ups downs : list message) :=
  base u = base v /\
  balanced excused (ups_of u ++ downs_of v ++ ups) (ups_of v ++ downs_of u ++ downs).

Section Related.
  Variable excused : message -> Prop.

  Lemma related_refl u : related excused u u [] [].
  Proof. now split. Qed.

  Lemma related_sym u v ups downs : related excused u v ups downs -> related excused v u downs ups.
  Proof. intros [Hbase H]. split; [easy|]. intros x Hx Hnew. symmetry. now apply H. Qed.

  Lemma related_trans u v w ups downs ups' downs' :
    related excused u v ups downs -> related excused v w ups' downs' ->
    related excused u w (ups ++ ups') (downs ++ downs').
  Proof.
    intros [Hbase H] [Hbase' H']. split; [congruence|]. intros x Hx Hnew.
    generalize (f_equal2 Nat.add (H x Hx Hnew) (H' x Hx Hnew)). rewrite !count_app. intro Hsum.
    apply (Nat.add_cancel_l _ _ (count x (ups_of v) + count x (downs_of v))).
    etransitivity; [|etransitivity; [exact Hsum|]]; same_summands.
  Qed.

  Lemma related_weaken (more : message -> Prop) u v ups downs :
    (forall x, excused x -> more x) -> related excused u v ups downs -> related more u v ups downs.
  Proof. intros Hmore [Hbase H]. split; [easy|]. intros x Hx Hnew. auto. Qed.

  Lemma related_excuse u v x : excused x -> related excused u v [x] [] -> related excused u v [] [].
  Proof.
    intros Hx [Hbase H]. split; [easy|]. intros y Hy Hnew.
    rewrite <- H, !count_app, (count_other y x); congruence.
  Qed.

  Lemma related_cancel u v x ups downs ups' downs' :
    Permutation ups (x :: ups') -> Permutation downs (x :: downs') ->
    related excused u v ups downs -> related excused u v ups' downs'.
  Proof.
    intros Hups Hdowns [Hbase H]. split; [easy|]. intros y Hy Hnew. apply (count_cancel _ x).
    etransitivity; [|etransitivity; [exact (H y Hy Hnew)|]]; apply count_permutation;
      rewrite ?Hups, ?Hdowns, !app_assoc; auto using Permutation_middle, Permutation_sym.
  Qed.

  (** A relation that starts and ends at one message, or at two that are no powers. *)
  Lemma related_closed u v ups downs :
    u = v \/ (has_sort Plain u = true /\ has_sort Plain v = true) ->
    related excused u v ups downs -> u = v /\ balanced excused ups downs.
  Proof.
    intros Hends [Hbase H]. assert (u = v) as <-.
    { destruct Hends as [| [[Hu _]%plain_parts [Hv _]%plain_parts]]; congruence. }
    split; [reflexivity|]. intros x Hx Hnew. specialize (H x Hx Hnew).
    now rewrite !count_app, !Nat.add_cancel_l in H.
  Qed.

  Lemma raises_related m x m' :
    raises m x m' -> related excused m m' [x] [] /\ fresh x /\ normal m /\ normal m'.
  Proof.
    intros [y b ups downs ups' downs' Hy H H' Hperm]. split; [|auto using power_normal]. red.
    destruct (power_parts _ _ _ H) as (-> & -> & ->), (power_parts _ _ _ H') as (-> & -> & ->).
    split; [reflexivity|]. intros z _ _. apply count_permutation.
    now rewrite app_nil_r, Hperm, app_assoc, <- Permutation_cons_append.
  Qed.
End Related.

Lemma raises_plain b x : has_sort Plain b = true -> fresh x -> raises b x (power b [x] []).
Proof.
  intros Hb Hx. apply (raises_by x b [] []); unfold reduced; cbn [ascending]; now rewrite ?Hb, ?Hx.
Qed.

Theorem related_equal u v : normal u -> normal v -> related (fun _ => False) u v [] [] -> u = v.
Proof.
  intros [(Hups & Hdowns & Hu)%reduced_parts Eu] [(Hups' & Hdowns' & Hv)%reduced_parts Ev] [Hb H].
  assert (Hcounts : forall x, fresh x ->
    count x (ups_of u) = count x (ups_of v) /\ count x (downs_of u) = count x (downs_of v)).
  { intros x Hx. generalize (H x Hx id). rewrite !app_nil_r, !count_app.
    destruct (Hu x Hx) as [-> | ->], (Hv x Hx) as [-> | ->]; rewrite ?Nat.add_0_r; simpl; auto.
    - now intros [-> ->]%eq_sym%Nat.eq_add_0.
    - now intros [-> ->]%Nat.eq_add_0. }
  rewrite Eu, Ev. f_equal; [exact Hb | apply ascending_unique; auto; apply Hcounts ..].
Qed.
