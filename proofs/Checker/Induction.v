(** Induction over time.  If a lemma has a counterexample, it has an earliest one, so the
    search may assume that there is none before it: [earliest_sound]. *)

From Coq Require Import Classical_Prop Wf_nat.
From Tacit Require Export Checker.Terms.

(** * Formulas that see only their own quantifiers *)

Fixpoint term_within (depth : nat) (t : open_term) : bool :=
  match t with Var (d, _) =>
      d <? depth | App _ args => every (term_within depth) args | _ => true end.

Fixpoint scoped (depth : nat) (f : formula) : bool :=
  match f with
  | Falsum => true
  | Action t u | Deduced t u | Before t u | Equal t u => term_within depth t &&& term_within depth u
  | Sorted _ t => term_within depth t
  | Not f => scoped depth f
  | And f g | Or f g => scoped depth f &&& scoped depth g
  | Exist _ f => scoped (S depth) f
  end.

Lemma close_within (env more : scope Empty_set) t :
  term_within (length env) t = true -> close (env ++ more) t = close env t.
Proof.
  induction t as [[d x]| | |f args IH] using term_induction; simpl; auto.
  - intros Hd%Nat.ltb_lt. now rewrite app_nth1.
  - rewrite every_true. intro Hargs. f_equal. apply map_ext_in. auto.
Qed.

Lemma satisfies_scoped tr more f : forall env,
  scoped (length env) f = true -> satisfies tr (env ++ more) f <-> satisfies tr env f.
Proof.
  induction f as [| | | | | |f IH|f IHf g IHg|f IHf g IHg|count f IH]; intro env; simpl;
    try (intros [Ht Hu]%and_true; now rewrite ?(close_within _ _ _ Ht), ?(close_within _ _ _ Hu),
                                             ?(IHf _ Ht), ?(IHg _ Hu)).
  - easy.
  - intro Ht. now rewrite close_within.
  - intro Hf. now rewrite IH.
  - intro Hf. split; intros (values & Hcount & H); exists values;
      (split; [exact Hcount | now apply (IH (values :: env))]).
Qed.

(** * The earliest counterexample *)

(** One way to satisfy a formula: [Exist count body], which happens at the variable [clock]. *)
Record way := { count : nat; body : formula; clock : nat }.

(** The time of the first action.  Any variable would be sound. *)
Fixpoint first_clock (f : formula) : option nat :=
  match f with
  | Action _ (Var (0, x)) | Deduced _ (Var (0, x)) => Some x
  | Not f => first_clock f
  | And f g | Or f g => match first_clock f with None => first_clock g | found => found end
  | _ => None
  end.

(** The ways to satisfy [f], or to violate it, if it is made of nothing else. *)
Fixpoint ways (positive : bool) (f : formula) : option (list way) :=
  match positive, f with
  | _, Not f => ways (negb positive) f
  | true, Or f g | false, And f g =>
      match ways positive f, ways positive g with Some l, Some m => Some (l ++ m) | _, _ => None end
  | true, Exist count body =>
      if scoped 1 body then option_map (fun x => [Build_way count body x]) (first_clock body)
      else None
  | _, _ => None
  end.

Definition earliest_of (l : list way) : formula :=
  let any f := fold_right (fun v => Or (f v)) Falsum l in
  any (fun v => Exist (count v) (And (body v) (Not (
    any (fun u => Exist (count u) (And (body u) (Before (Var (0, clock u)) (Var
      (1, clock v))))))))).

Definition earliest (f : formula) : option formula := option_map earliest_of (ways true f).

Section Soundness.
  Variable tr : trace.

  Lemma satisfies_any env (f : way -> formula) l :
    satisfies tr env (fold_right (fun v => Or (f v)) Falsum l) <->
    exists v, In v l /\ satisfies tr env (f v).
  Proof.
    rewrite <- Exists_exists. induction l as [|v l IH]; simpl.
    - now rewrite Exists_nil.
    - now rewrite Exists_cons, IH.
  Qed.

  Lemma ways_sound f : forall positive l, ways positive f = Some l ->
    Forall (fun v => scoped 1 (body v) = true) l /\
    ((if positive then satisfies tr [] f else ~ satisfies tr [] f) ->
     Exists (fun v => satisfies tr [] (Exist (count v) (body v))) l).
  Proof.
    induction f as [| | | | | |f IH|f IHf g IHg|f IHf g IHg|n f _]; intros [] l; try easy;
      cbn [ways].
    1, 2: intros [Hscoped Hsome]%IH; simpl in *; destruct (classic (satisfies tr [] f)); tauto.
    1, 2: destruct (ways _ f) as [lf|] eqn:Hf; [|easy];
      destruct (ways _ g) as [lg|] eqn:Hg; [|easy];
      intros [= <-]; apply IHf in Hf; apply IHg in Hg; rewrite Forall_app, Exists_app;
      simpl in *; destruct (classic (satisfies tr [] f)); tauto.
    destruct (scoped 1 f) eqn:Hf, (first_clock f); try easy. intros [= <-]. split; auto.
  Qed.

  Theorem earliest_sound f g : earliest f = Some g -> satisfies tr [] f -> satisfies tr [] g.
  Proof.
    unfold earliest. destruct (ways true f) as [l|] eqn:Hways; [|easy]. intros [= <-] Hf.
    apply ways_sound in Hways as [Hscoped Hsome]. rewrite Forall_forall in Hscoped.
    apply Hsome, Exists_exists in Hf as (v & Hv & values & Hcount & Hbody). clear Hsome.
    pose (time v (values : list message) :=
            match nth (clock v) values (Moment 0) with Moment i => i | _ => 0 end).
    remember (time v values) as i eqn:Hi. revert v values Hv Hcount Hbody Hi.
    induction i as [i IH] using lt_wf_ind. intros v values Hv Hcount Hbody ->.
    apply NNPP. intro Hnone. apply Hnone, satisfies_any. exists v. split; [exact Hv|].
    exists values. repeat split; auto.
    intros (u & Hu & others & Hcount' & Hbody' & a & b & Ha & Hb & Hab)%satisfies_any.
    apply (satisfies_scoped tr [values] _ [others] (Hscoped _ Hu)) in Hbody'.
    simpl in Ha, Hb. apply Hnone, (IH a) with u others; auto; unfold time.
    - now rewrite Hb.
    - now rewrite Ha.
  Qed.
End Soundness.
