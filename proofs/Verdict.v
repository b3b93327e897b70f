(** The four theorems that every verdict is an instance of.  Each turns a computation
    that returns [true] into a statement of Semantics/Formula.v. *)

From Coq Require Import Classical_Prop Sumbool.
From Tacit Require Checker.Induction.
From Tacit Require Export Checker.Laws Search.Strategy Search.Script.

(** Limits on one branch: its protocol steps, and its moves. *)
Definition max_steps : nat := 48.
Definition max_moves : nat := 20 * max_depth.

(** Enough steps for three sessions. *)
Definition first_limit (T : theory) : nat :=
  Nat.min max_steps (Nat.max 16 (3 * length (own_rules (protocol_of T)))).

Definition is_closed {W} (o : outcome W) : bool := match o with Closed => true | _ => false end.

Section Problem.
  (** The search looks for a trace of [T] that satisfies [f]. *)
  Variables (T : theory) (f : formula).
  Let P := protocol_of T.

  Definition search {W} (helpers : list formula) (finish : system -> agenda -> option W) :=
    let L := protocol_laws P in
    let g := all_of (map (normalise true) (helpers ++ restrictions T ++ [f])) in
    fun hopeful persevere limit =>
      refutation L (backwards (guide_for hopeful T f g) limit finish) persevere max_moves blank g.

  (** [helpers] are lemmas that the search may use. *)
  Definition refutes (helpers : list formula) (limit : nat) : bool :=
    negb (buildable P 4%positive) &&&
    is_closed (@search unit helpers (fun _ _ => None) false false limit).

  Definition confirms (s : script) : bool :=
    match replay P s with
    | Some tr =>
        let L := trace_laws tr in
        let facts := whole_log tr in
        every (fun f => is_closed (refutation (W := unit) L on_trace false max_moves blank
                                              (Both facts (normalise false f))))
              (f :: restrictions T)
    | None => false
    end.

  Definition confirmed (s : script) : option {s | confirms s = true} :=
    match sumbool_of_bool (confirms s) with left H => Some (exist _ s H) | right _ => None end.

  (** Each round has a limit on the number of steps, and says whether to persevere. *)
  Definition witness : list (bool * nat) -> option {s | confirms s = true} :=
    let within := search [] (fun sys a => and_then (script_of P sys a) confirmed) in
    fix deepen rounds :=
      match rounds with
      | [] => None
      | (persevere, limit) :: rounds =>
          match within (negb persevere) persevere limit with
          | Found s => Some s
          | Closed => None
          | Abandoned => deepen rounds
          end
      end.

  (** The first branch that stays open is usually a trace, so one dive comes first. *)
  Definition some_trace : bool :=
    let rounds := (false, 4 + first_limit T) :: map (pair true) [4; 8; 12; 24; max_steps] in
    negb (fails (witness rounds)).

  Lemma refutes_sound helpers limit :
    Forall (all_traces T) helpers -> refutes helpers limit = true -> ~ exists_trace T f.
  Proof.
    intros Hhelpers [Hpowers%negb_true_iff Hclosed]%and_true (tr & Htrace & Hf).
    pose proof Htrace as [Hrun Hrestrictions].
    destruct (provenance_exists P tr Hrun) as [source Hsource].
    destruct (search _ _ _ _) eqn:Hsearch; try easy.
    apply (refutation_sound _ _ _ (protocol_laws_valid P _ _ Hrun Hsource Hpowers)) in Hsearch.
    apply Hsearch, holds_all. rewrite Forall_forall in Hhelpers, Hrestrictions.
    intros g [Hg | [Hg | [<- | []]]%in_app_or]%in_app_or; apply normalise_sound; auto.
    now apply Hhelpers.
  Qed.

  Lemma confirms_sound s : confirms s = true -> exists_trace T f.
  Proof.
    unfold confirms. destruct (replay P s) as [tr|] eqn:Hrun; [|easy]. cbv zeta.
    rewrite every_true. intro Hclosed. pose (w := Build_world P tr (fun p => p)).
    assert (Hall : Forall (satisfies tr []) (f :: restrictions T)).
    { apply Forall_forall. intros g Hg%Hclosed. apply NNPP. intro Hfalse.
      destruct (refutation _ _ _ _ _ _) eqn:Hsearch; try easy.
      apply (refutation_sound _ _ w (trace_laws_valid w)) in Hsearch.
      apply Hsearch. split; [apply (whole_log_holds w) | now apply normalise_sound]. }
    apply Forall_cons_iff in Hall as []. exists tr. repeat split; eauto using replay_sound.
  Qed.

  Lemma some_trace_sound : some_trace = true -> exists_trace T f.
  Proof.
    unfold some_trace. destruct (witness _) as [[s Hs]|]; [eauto using confirms_sound | easy].
  Qed.
End Problem.

(** A search that runs away is cut short, to be tried with induction. *)
Definition no_trace (T : theory) (f : formula) (helpers : list formula) : bool :=
  some (fun limit =>
          refutes T f helpers limit |||
          match Induction.earliest f with Some g => refutes T g helpers limit | None => false end)
       [first_limit T; max_steps].

Lemma no_trace_sound T f helpers :
  Forall (all_traces T) helpers -> no_trace T f helpers = true -> ~ exists_trace T f.
Proof.
  intros Hhelpers (limit & _ & [Hf | Hg]%or_true)%some_true; [eauto using refutes_sound|].
  destruct (Induction.earliest f) as [g|] eqn:Hearliest; [|easy]. intros (tr & Htr & Hf).
  apply (refutes_sound _ _ _ _ Hhelpers Hg). exists tr. eauto using Induction.earliest_sound.
Qed.

Theorem all_traces_verified T f helpers :
  Forall (all_traces T) helpers -> no_trace T (Not f) helpers = true -> all_traces T f.
Proof.
  intros Hhelpers Hnone%no_trace_sound tr Htr; [|exact Hhelpers].
  apply NNPP. intro Hf. apply Hnone. now exists tr.
Qed.

Theorem all_traces_falsified T f : some_trace T (Not f) = true -> ~ all_traces T f.
Proof. intros (tr & Htr & Hf)%some_trace_sound Hall. apply Hf, Hall, Htr. Qed.

Theorem exists_trace_verified T f : some_trace T f = true -> exists_trace T f.
Proof. apply some_trace_sound. Qed.

Theorem exists_trace_falsified T f helpers :
  Forall (all_traces T) helpers -> no_trace T f helpers = true -> ~ exists_trace T f.
Proof. apply no_trace_sound. Qed.
