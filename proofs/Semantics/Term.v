(** Terms, messages and sorts.  Trusted: this file holds definitions only. *)

From Coq Require Export List BinPos.
Export ListNotations.

(** Function symbols, fact symbols and names are numbered. *)
Definition symbol := positive.

Inductive kind :=
| Public  (* a constant such as 'hello', or a value of a variable such as $A *)
| Nonce   (* a fresh name that a rule draws with Fr *)
| Guess.  (* a fresh name that the attacker draws *)

(** A fact is written like a function application.  A [Moment] is a position in
    a trace: it is the value of a variable such as #i, and is never sent. *)
Inductive term (V : Type) :=
| Var (x : V)
| Name (k : kind) (n : positive)
| Moment (i : nat)
| App (f : symbol) (args : list (term V)).

Arguments Var {V}.
Arguments Name {V}.
Arguments Moment {V}.
Arguments App {V}.

Definition subst {V W} (s : V -> term W) : term V -> term W :=
  fix subst t :=
    match t with
    | Var x => s x
    | Name k n => Name k n
    | Moment i => Moment i
    | App f args => App f (map subst args)
    end.

(** Symbol 1 is the pair <a, b>. *)
Notation Pair a b := (App 1%positive [a; b]) (only parsing).

(** A list of values as one term. *)
Notation Tuple values := (App 1%positive values) (only parsing).

(** A message has no variables. *)
Notation message := (term Empty_set).

(** The variables of a rule or an equation are numbered from 0, and a list of
    values fills them in. *)
Notation pattern := (term nat).

Definition fill {V} (values : list (term V)) : pattern -> term V :=
  subst (fun x => nth x values (Moment 0)).

Inductive sort :=
| Any
| Power  (* symbol 4: see Power.v *)
| Plain  (* all that is no power *)
| Fresh
| Only (k : kind)
| Time.

Definition has_sort {V} (s : sort) (t : term V) : bool :=
  match s, t with
  | Power, App f _ => Pos.eqb f 4
  | Plain, App f _ => negb (Pos.eqb f 4)
  | (Any | Plain), _
  | Fresh, Name (Nonce | Guess) _
  | Only Public, Name Public _
  | Only Nonce, Name Nonce _
  | Only Guess, Name Guess _
  | Time, Moment _ => true
  | _, _ => false
  end.
