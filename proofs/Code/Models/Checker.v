(** Lists the places where a model departs from a key schedule, and proves that a model with none
    follows it. *)

From Coq Require Import Bool.
From Tacit Require Import Code.Models.Terms.

Fixpoint same (a b : term) : bool :=
  match a, b with
  | Var x, Var y | Constant x, Constant y => x =? y
  | Call f xs, Call g ys =>
      (fix all xs ys :=
         match xs, ys with
         | [], [] => f =? g
         | x :: xs, y :: ys => if same x y then all xs ys else false
         | _, _ => false
         end) xs ys
  | _, _ => false
  end.

Lemma same_sound : forall a b, same a b = true -> a = b.
Proof.
  fix on_term 1. intros [x | x | f xs] [y | y | g ys]; try discriminate; cbn.
  - now intros ->%String.eqb_eq.
  - now intros ->%String.eqb_eq.
  - revert ys. induction xs as [| x xs on_rest]; intros [| y ys]; try discriminate.
    + now intros ->%String.eqb_eq.
    + destruct (same x y) eqn:first; [| discriminate].
      apply on_term in first as <-. now intros [= -> ->]%on_rest.
Qed.

Definition among (t : term) : list term -> bool := existsb (same t).

Lemma among_sound t ts : among t ts = true -> In t ts.
Proof. now intros (other & listed & ->%same_sound)%existsb_exists. Qed.

Inductive departure :=
| Differs (rule name : string)
| Unspecified (rule : string) (call : term)
| Missing (v : value).

Definition unless {A} (fine : bool) (complaint : A) : list A := if fine then [] else [complaint].

Lemma no_complaint {A B} (fine : A -> bool) (complaint : A -> B) l x :
  flat_map (fun x => unless (fine x) (complaint x)) l = [] -> In x l -> fine x = true.
Proof.
  intros none listed. destruct (fine x) eqn:verdict; [reflexivity |].
  destruct (@in_nil _ (complaint x)). rewrite <- none. apply in_flat_map.
  exists x. rewrite verdict. cbn. auto.
Qed.

Lemma none_at_all {A B} (f : A -> list B) l x : flat_map f l = [] -> In x l -> f x = [].
Proof.
  induction l as [| first rest on_rest]; [contradiction |].
  intros [here later]%app_eq_nil [<- | listed]; auto.
Qed.

Section Departures.
  Variables (s : schedule) (m : model).

  Definition agrees (r : rule) '(name, t) : bool :=
    negb (existsb (is_called name) s)
    || among t (map (within r) (flat_map forms (filter (is_called name) s))).

  Definition differing (r : rule) : list departure :=
    flat_map (fun bound => unless (agrees r bound) (Differs (title r) (fst bound))) (lets r).

  Definition unspecified (r : rule) : list departure :=
    let specified := map (within r) (flat_map derivations (flat_map forms s)) in
    flat_map (fun t => unless (among t specified) (Unspecified (title r) t)) (derived_in r).

  Definition has (r : rule) (v : value) (t : term) : bool :=
    match called v with
    | Some name => existsb (fun bound => (name =? fst bound) && same t (snd bound)) (lets r)
    | None => among t (derived_in r)
    end.

  Definition is_computed (v : value) : bool :=
    existsb (fun r => existsb (fun form => has r v (within r form)) (forms v)) m.

  Definition departures : list departure :=
    flat_map differing m ++ flat_map unspecified m
    ++ flat_map (fun v => unless (is_computed v) (Missing v)) s.

  Lemma has_sound r v t : has r v t = true -> computes r v t.
  Proof.
    unfold has, computes. destruct (called v) as [name |]; [| apply among_sound].
    now intros ([own u] & listed & [->%String.eqb_eq ->%same_sound]%andb_prop)%existsb_exists.
  Qed.

  Theorem departures_sound : departures = [] -> follows s m.
  Proof.
    intros [names [calls values]%app_eq_nil]%app_eq_nil. split.
    - intros r name t in_model bound known.
      pose proof (no_complaint _ _ _ _ (none_at_all _ _ _ names in_model) bound) as fine.
      cbn in fine. rewrite known in fine. now apply among_sound.
    - intros r t in_model derived. apply among_sound.
      exact (no_complaint _ _ _ _ (none_at_all _ _ _ calls in_model) derived).
    - intros v listed. apply (no_complaint _ _ _ _ values) in listed.
      apply existsb_exists in listed as (r & in_model & (form & known & found)%existsb_exists).
      exists r, form. auto using has_sound.
  Qed.
End Departures.
