(** Reasoning about Diffie-Hellman.  Each atom about a power is an edge between two unknowns.
    [along] joins edges to a path and says what its ends must satisfy: [along_sound]. *)

From Coq Require Import Classical_Prop.
From Tacit Require Export Checker.System.

(** [to] is [from] raised to [ups], to the inverses of [downs], and to any names that the
    attacker knows before one of [times].  Without [times], the edge is exact. *)
Record edge := {
  times : list unknown; from : unknown; to : unknown; ups : list unknown; downs : list unknown
}.

(** The claims to follow, each forwards or backwards. *)
Definition path := list (positive * bool).

Definition flip (e : edge) : edge := Build_edge (times e) (to e) (from e) (downs e) (ups e).

Definition append (e f : edge) : edge :=
  Build_edge (times e ++ times f) (from e) (to f) (ups e ++ ups f) (downs e ++ downs f).

(** Each element, with the others. *)
Fixpoint picks {A} (l : list A) : list (A * list A) :=
  match l with [] => [] | a :: l => (a, l) :: map (fun '(b, m) => (b, a :: m)) (picks l) end.

Section Edges.
  Variable sys : system.
  Let st := bound sys.

  Definition plain : unknown -> bool := surely_sorted st Plain.

  (** An edge to g^x goes on to g. *)
  Definition peel (e : edge) : edge :=
    match walk st (to e) with
    | App _ [b; App _ [x]; _] as t =>
        if plain b &&& surely_sorted st Fresh x &&& identical st t (power b [x] [])
        then append e (Build_edge [] (to e) b [] [x]) else e
    | _ => e
    end.

  Definition edge_of (p : predicate) (args : list unknown) : option edge :=
    option_map (fun e => flip (peel (flip (peel e))))
      match p, args with
      | Raises, [m; x; m'] => Some (Build_edge [] m m' [x] [])
      | Blinds, [time; m; m'] => Some (Build_edge [time] m m' [] [])
      | _, _ => None
      end.

  Definition join (e f : edge) : option edge :=
    if identical st (to e) (from f) then Some (append e f) else None.

  Fixpoint follow (route : path) : option edge :=
    match route with
    | [] => None
    | (id, forwards) :: route =>
        match get id (claims sys) with
        | Some (Atom p args) =>
            and_then (edge_of p args) (fun e =>
              let e := if forwards then e else flip e in
              match route with [] => Some e | _ => and_then (follow route) (join e) end)
        | _ => None
        end
    end.

  (** Strikes out one name that stands on both sides, and so on. *)
  Fixpoint cancel_within (fuel : nat) (e : edge) : edge :=
    match fuel, find (fun '((x, _), (y, _)) => identical st x y)
                     (list_prod (picks (ups e)) (picks (downs e))) with
    | S fuel, Some ((_, ups), (_, downs)) =>
        cancel_within fuel (Build_edge (times e) (from e) (to e) ups downs)
    | _, _ => e
    end.

  Definition cancel (e : edge) : edge := cancel_within (length (ups e)) e.

  Definition add_time (t : unknown) (kept : list unknown) : list unknown :=
    if some (fun u => identical st t u ||| precedes sys t u) kept then kept else t :: kept.

  (** What is known before one time is known before a later one. *)
  Definition latest (e : edge) : edge :=
    let sift := fold_right add_time [] in
    Build_edge (sift (rev (sift (times e)))) (from e) (to e) (ups e) (downs e).

  Definition closed (e : edge) : bool :=
    identical st (from e) (to e) ||| (plain (from e) &&& plain (to e)).

  (** What an exact edge shows its end to be, if that can be written as a term. *)
  Definition solved (e : edge) : option unknown :=
    match times e, ups e, downs e with
    | [], [], [] => Some (from e)
    | [], [x], [] => if plain (from e) then Some (power (from e) [x] []) else None
    | _, _, _ => None
    end.
End Edges.

Definition or_known (times : list open_term) (x : open_term) (cases : list goal) : list goal :=
  flat_map (fun time => map (Both (Yes Needs [time; x])) cases) times.

(** The ways to balance two lists: each name is one from the other side, or is known. *)
Fixpoint balance (times ups downs : list open_term) : list goal :=
  match ups with
  | [] => fold_right (or_known times) [Always] downs
  | x :: ups =>
      flat_map (fun '(y, downs) => map (Both (Yes Same [x; y])) (balance times ups downs))
               (picks downs)
      ++ or_known times x (balance times ups downs)
  end.

Definition consequence (sys : system) (e : edge) : option (closure positive) :=
  if closed sys e then
    let at_depth n (l : list unknown) := block n (length l) in
    Some ([[from e; to e]; times e; ups e; downs e],
          one_of (map (Both (Yes Same [#0; #1]))
                      (balance (at_depth 1 (times e)) (at_depth 2 (ups e)) (at_depth 3 (downs e)))))
  else option_map (fun t => ([[t; to e]], Yes Same [#0; #1])) (solved sys e).

Definition along (sys : system) (route : path) : option (closure positive) :=
  and_then (follow sys route) (fun e => consequence sys (latest sys (cancel sys e))).

(** * Soundness *)

Lemma picks_sound {A} (l : list A) : forall a m, In (a, m) (picks l) -> Permutation l (a :: m).
Proof.
  induction l as [|b l IH]; [easy|].
  intros a m [[= <- <-] | ([c rest] & [= <- <-] & ->%IH)%in_map_iff]; auto using perm_swap.
Qed.

Lemma picks_complete {A} (l : list A) a : In a l -> exists m, In (a, m) (picks l).
Proof.
  induction l as [|b l IH]; [easy|]. intros [-> | [m Hm]%IH]; [exists l; now left|].
  exists (b :: m). right. apply in_map_iff. now exists (a, m).
Qed.

Section Soundness.
  Variable w : world.

  Definition excused (times : list message) (x : message) : Prop :=
    Exists (fun time => means w Needs [time; x]) times.

  Section Balance.
    Variables (env : scope Empty_set) (moments : list open_term).
    Notation values := (map (close env)).
    Notation known := (excused (values moments)).

    Lemma both_sound g cases :
      holds w env g -> Exists (holds w env) cases -> Exists (holds w env) (map (Both g) cases).
    Proof. intro Hg. rewrite Exists_map. apply Exists_impl. now split. Qed.

    Lemma or_known_sound x cases : known (close env x) ->
      Exists (holds w env) cases -> Exists (holds w env) (or_known moments x cases).
    Proof.
      unfold excused. rewrite Exists_map. intros Hx Hcases. apply Exists_flat_map. revert Hx.
      apply Exists_impl. intros time Hx. now apply both_sound.
    Qed.

    Lemma known_dropped x l m : known x -> balanced known (x :: l) m -> balanced known l m.
    Proof. intros Hx H y Hy Hnew. rewrite <- H, count_other; congruence. Qed.

    Lemma balance_sound l : forall m,
      Forall (fun x => fresh x) (values l) -> Forall (fun x => fresh x) (values m) ->
      balanced known (values l) (values m) -> Exists (holds w env) (balance moments l m).
    Proof.
      induction l as [|x l IH]; cbn [balance map].
      - intros m _. induction m as [|y m IH]; [now left|]. intros [Hy Hm]%Forall_cons_iff H.
        assert (Hknown : known (close env y)).
        { apply NNPP. intros Hnew%(H _ Hy). cbn [map] in Hnew. now rewrite count_here in Hnew. }
        apply or_known_sound, (IH Hm); [exact Hknown|]. intros z Hz Hnew.
        rewrite (H z Hz Hnew). apply count_other; congruence.
      - intros m [Hx Hl]%Forall_cons_iff Hm H. apply Exists_app.
        destruct (classic (known (close env x))) as [Hknown | Hnew];
          [right; eauto using or_known_sound, known_dropped | left].
        pose proof (eq_sym (H _ Hx Hnew)) as Hfound. rewrite count_here in Hfound.
        apply (count_found _ _ _ Hx), in_map_iff in Hfound
          as (y & Hxy & [rest Hrest]%picks_complete).
        apply Exists_flat_map, Exists_exists. exists (y, rest). split; [exact Hrest|].
        apply picks_sound, (Permutation_map (close env)) in Hrest. cbn [map] in Hrest.
        rewrite Hxy in Hrest. apply both_sound, IH; [now apply same_iff | exact Hl |..].
        + rewrite Hrest in Hm. now inversion Hm.
        + intros z Hz Hnew'. apply (count_cancel _ (close env x)).
          rewrite (H z Hz Hnew'). now apply count_permutation.
    Qed.
  End Balance.

  Variables (rho : valuation) (sys : system).
  Hypothesis Hsys : describes w rho sys.
  Let Hst := bound_true _ _ _ Hsys.
  Notation value := (subst rho).

  Record true_edge (e : edge) : Prop := {
    ends_related : related (excused (map value (times e))) (value (from e)) (value (to e))
                           (map value (ups e)) (map value (downs e));
    ups_fresh : Forall (fun x => fresh x) (map value (ups e));
    downs_fresh : Forall (fun x => fresh x) (map value (downs e));
    ends_normal : times e = [] -> normal (value (from e)) /\ normal (value (to e))
  }.

  Lemma flip_sound e : true_edge e -> true_edge (flip e).
  Proof. intros []. split; simpl; auto using related_sym. tauto. Qed.

  Lemma append_sound e f :
    value (to e) = value (from f) -> true_edge e -> true_edge f -> true_edge (append e f).
  Proof.
    intros Hmeet [He ? ? ?] [Hf ? ? ?]. rewrite Hmeet in He.
    split; simpl; rewrite ?map_app, ?Forall_app; auto; [|intros []%app_eq_nil; tauto].
    eapply related_trans; (eapply related_weaken; [|eassumption]); intros x Hx; apply Exists_app;
      auto.
  Qed.

  Lemma raises_edge m x m' :
    raises (value m) (value x) (value m') -> true_edge (Build_edge [] m m' [x] []).
  Proof. intros (? & ? & ?)%(raises_related (excused [])). split; simpl; auto. Qed.

  Lemma simple_power b x : plain sys b = true -> fresh (value x) ->
    raises (value b) (value x) (value (power b [x] [])).
  Proof. intros Hb%(surely_sorted_sound rho _ _ _ Hst). now apply raises_plain. Qed.

  Lemma peel_sound e : true_edge e -> true_edge (peel sys e).
  Proof.
    intro He. unfold peel. pose proof (walk_sound rho _ (to e) Hst) as Hwalk.
    destruct (walk _ _) as [| | |f [|b [|[| | |g [|x []]] [|c []]]]]; try exact He.
    destruct (plain sys b) eqn:Hb, (surely_sorted (bound sys) Fresh x) eqn:Hx; try exact He.
    destruct (identical _ _ _) eqn:Ht; [|exact He].
    apply (surely_sorted_sound rho _ _ _ Hst) in Hx. apply (identical_sound rho _ _ _ Hst) in Ht.
    apply append_sound; auto. apply (flip_sound (Build_edge [] b (to e) [x] [])), raises_edge.
    rewrite <- Hwalk, Ht. now apply simple_power.
  Qed.

  Lemma edge_of_sound p args e :
    means w p (map value args) -> edge_of sys p args = Some e -> true_edge e.
  Proof.
    unfold edge_of. intro Hp.
    destruct p; try easy; destruct args as [|a [|b [|c []]]]; try easy; intros [= <-];
      apply flip_sound, peel_sound, flip_sound, peel_sound; inversion Hp.
    - now apply raises_edge.
    - split; simpl; try easy. eapply related_weaken; [|eassumption].
      intros x Hx. left. replace (value a) with (@Moment Empty_set j). now constructor.
  Qed.

  Lemma follow_sound route : forall e, follow sys route = Some e -> true_edge e.
  Proof.
    induction route as [|[id forwards] route IH]; [easy|]. intro e. cbn [follow].
    destruct (get id _) as [[p args| |]|] eqn:Hid; try easy. apply (claims_true _ _ _ Hsys) in Hid.
    destruct (edge_of sys p args) as [f|] eqn:Hf; [|easy]. apply (edge_of_sound _ _ _ Hid) in Hf.
    assert (Hfirst : true_edge (if forwards then f else flip f))
      by (destruct forwards; auto using flip_sound).
    cbn [and_then]. destruct route; [now intros [= <-]|]. destruct (follow sys _) as [g|]; [|easy].
    unfold join. simpl. destruct (identical _ _ _) eqn:Hmeet; [|easy]. intros [= <-].
    eauto using append_sound, identical_sound.
  Qed.

  Lemma cancel_sound e : true_edge e -> true_edge (cancel sys e).
  Proof.
    unfold cancel. generalize (length (ups e)) as fuel. intro fuel. revert e.
    induction fuel as [|fuel IH]; [easy|]. intros e He. cbn [cancel_within].
    destruct (find _ _) as [[[x l] [y m]]|] eqn:Hfound; [|exact He].
    apply find_some in Hfound as [[Hl%picks_sound Hm%picks_sound]%in_prod_iff Hxy].
    apply (Permutation_map value) in Hl, Hm. cbn [map] in Hl, Hm.
    rewrite <- (identical_sound rho _ _ _ Hst Hxy) in Hm. destruct He as [He Hups Hdowns Hnormal].
    rewrite Hl in Hups. rewrite Hm in Hdowns.
    apply IH. split; simpl; eauto using related_cancel, Forall_inv_tail.
  Qed.

  Lemma sift_sound x l :
    excused (map value l) x -> excused (map value (fold_right (add_time sys) [] l)) x.
  Proof.
    unfold excused. rewrite !Exists_map. induction l as [|t l IH]; [easy|]. cbn [fold_right].
    unfold add_time at 1. destruct (some _ _) eqn:Hlater; intros [Ht | Hl]%Exists_cons; auto.
    apply some_true in Hlater as (u & Hu & Hlater%or_true). apply Exists_exists. exists u.
    split; [exact Hu|]. destruct Hlater as [<-%(identical_sound rho _ _ _ Hst) | Hlt]; [exact Ht|].
    destruct (precedes_sound w rho sys Hsys _ _ Hlt) as (i & j & Hi & -> & Hij%Nat.lt_le_incl).
    rewrite Hi in Ht. inversion Ht. constructor. eauto using known_later.
  Qed.

  Lemma sift_empty l : fold_right (add_time sys) [] l = [] -> l = [].
  Proof.
    destruct l as [|t l]; [easy|]. cbn [fold_right]. unfold add_time at 1.
    destruct (fold_right _ _ l); [easy | now destruct (some _ _)].
  Qed.

  Lemma latest_sound e : true_edge e -> true_edge (latest sys e).
  Proof.
    intros [He ? ? Hnormal]. split; simpl; auto.
    - revert He. apply related_weaken. intros x Hx%sift_sound. apply sift_sound.
      rewrite map_rev. now apply Exists_rev.
    - intros Hnil%sift_empty%(f_equal (@rev _)). rewrite rev_involutive in Hnil.
      now apply Hnormal, sift_empty.
  Qed.

  Lemma exact_equal e :
    true_edge e -> times e = [] -> ups e = downs e -> value (from e) = value (to e).
  Proof.
    intros [[Hbase He] _ _ Hnormal] Htimes Hsame. destruct (Hnormal Htimes).
    apply related_equal; auto. split; [exact Hbase|]. intros x Hx _. rewrite Htimes, Hsame in He.
    generalize (He x Hx (proj1 (Exists_nil _))). rewrite !app_nil_r, !app_assoc, !count_app.
    apply Nat.add_cancel_r.
  Qed.

  Lemma solved_sound e t : true_edge e -> solved sys e = Some t -> value t = value (to e).
  Proof.
    intro He. destruct e as [[] m m' [|x []] []]; try easy; unfold solved; simpl.
    - intros [= <-]. apply (exact_equal _ He); simpl; auto.
    - destruct (plain sys m) eqn:Hm; [|easy]. intros [= <-].
      pose proof (raises_edge _ _ _ (simple_power m x Hm (Forall_inv (ups_fresh _ He)))) as Hpower.
      apply flip_sound in Hpower. eapply append_sound in He; [| |exact Hpower]; [|reflexivity].
      now apply (exact_equal _ He).
  Qed.

  Theorem along_sound route env g : along sys route = Some (env, g) -> holds w (valued rho env) g.
  Proof.
    unfold along. destruct (follow sys route) as [e|] eqn:He; [|easy].
    apply follow_sound, cancel_sound, latest_sound in He. cbn [and_then]. revert He.
    generalize (latest sys (cancel sys e)). clear e. intros e He. unfold consequence.
    destruct (closed sys e) eqn:Hclosed.
    - intros [= <- <-]. destruct He as [[Hsame Hbalanced]%related_closed Hups Hdowns _].
      + apply holds_exists, both_sound; [now apply same_iff|].
        apply balance_sound;
          now rewrite <- !(map_length value (_ e)), !close_block by reflexivity.
      + apply or_true in Hclosed as [| []%and_true];
          eauto 6 using identical_sound, surely_sorted_sound.
    - destruct (solved sys e) as [t|] eqn:Ht; [|easy]. intros [= <- <-].
      now apply same_iff, solved_sound.
  Qed.
End Soundness.
