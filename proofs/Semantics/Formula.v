(** Trace formulas, and what it means for a lemma to hold.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Semantics.Execution.

(** A quantifier binds a block of variables.  [Var (d, x)] is variable [x] of
    the block [d] quantifiers further out. *)
Notation open_term := (term (nat * nat)).

Definition scope (V : Type) := list (list (term V)).

Definition close {V} (env : scope V) : open_term -> term V :=
  subst (fun '(d, x) => nth x (nth d env []) (Moment 0)).

Inductive formula :=
| Falsum
| Action (fact time : open_term)  (* Fact(...) @ #i, K among them *)
| Deduced (m time : open_term)    (* KU(m) @ #i *)
| Before (i j : open_term)
| Equal (t u : open_term)
| Sorted (s : sort) (t : open_term)
| Not (f : formula)
| And (f g : formula)
| Or (f g : formula)
| Exist (count : nat) (f : formula).

Definition Implies f g := Or (Not f) g.
Definition All count f := Not (Exist count (Not f)).

Definition step_at (tr : trace) (time : message) (s : step) : Prop :=
  exists i, time = Moment i /\ nth_error tr i = Some s.

Definition earlier (a b : message) : Prop :=
  exists i j, a = Moment i /\ b = Moment j /\ i < j.

Fixpoint satisfies (tr : trace) (env : scope Empty_set) (f : formula) : Prop :=
  match f with
  | Falsum => False
  | Action fact time =>
      exists s, step_at tr (close env time) s /\ In (close env fact) (filled actions s)
  | Deduced m time => step_at tr (close env time) (Deduce (close env m))
  | Before i j => earlier (close env i) (close env j)
  | Equal t u => close env t = close env u
  | Sorted s t => has_sort s (close env t) = true
  | Not f => ~ satisfies tr env f
  | And f g => satisfies tr env f /\ satisfies tr env g
  | Or f g => satisfies tr env f \/ satisfies tr env g
  | Exist count f => exists values, length values = count /\ satisfies tr (values :: env) f
  end.

Record theory := { protocol_of : protocol; restrictions : list formula }.

Definition trace_of (T : theory) (tr : trace) : Prop :=
  execution (protocol_of T) tr /\ Forall (satisfies tr []) (restrictions T).

(** The two kinds of lemma.  `verified` is a proof of one of these, and
    `falsified` is a proof of its negation. *)

Definition all_traces (T : theory) (f : formula) : Prop :=
  forall tr, trace_of T tr -> satisfies tr [] f.

Definition exists_trace (T : theory) (f : formula) : Prop :=
  exists tr, trace_of T tr /\ satisfies tr [] f.
