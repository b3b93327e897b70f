(** Diffie-Hellman: the free abelian group on the fresh names acts on messages.
    Trusted: this file holds definitions only. *)

From Coq Require Export Bool Permutation.
From Tacit Require Export Semantics.Term.

(** The message [b], raised to each of [ups] and to the inverse of each of [downs]. *)
Definition power {V} (b : term V) (ups downs : list (term V)) : term V :=
  match ups, downs with
  | [], [] => b
  | _, _ => App 4%positive [b; Tuple ups; Tuple downs]
  end.

(** Each fresh name has a rank of its own. *)
Definition rank (x : message) : positive :=
  match x with Name Nonce n => xO n | Name Guess n => xI n | _ => xH end.

Fixpoint ascending (exponents : list message) : bool :=
  match exponents with
  | [] => true
  | x :: rest =>
      has_sort Fresh x && forallb (fun y => Pos.leb (rank x) (rank y)) rest && ascending rest
  end.

(** The one way to write a power: on a base that is none, in order, with nothing to cancel. *)
Definition reduced (b : message) (ups downs : list message) : bool :=
  has_sort Plain b && ascending ups && ascending downs &&
  forallb (fun x => forallb (fun y => negb (Pos.eqb (rank x) (rank y))) downs) ups.

(** [raises m x m']: m ^ x = m'. *)
Inductive raises : message -> message -> message -> Prop :=
| raises_by x b ups downs ups' downs' :
    has_sort Fresh x = true -> reduced b ups downs = true -> reduced b ups' downs' = true ->
    Permutation (ups' ++ downs) (x :: ups ++ downs') ->
    raises (power b ups downs) x (power b ups' downs').
