(** A run: what it leaks, in order, and how it ends.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Semantics.Integers.

(** [None] has not been written. *)
Definition cell := option Z.

Inductive event :=
(** The outcome of a test, or a bound of a loop. *)
| Decision (z : Z)
(** Some cells of a variable, or with [None] of a table. *)
| Address (owner : option nat) (offset count : nat)
(** Operands of what may take a varying time. *)
| Operands (numbers : list Z)
(** What the code itself gives out as public. *)
| Declassified (cells : list cell).

Inductive run (A : Type) :=
| Done (result : A)
(** An error, after which the C has no meaning. *)
| Fault
(** A [While] loop took more rounds than it was given. *)
| Unfinished
| Leak (e : event) (rest : run A).
Arguments Done {A}.
Arguments Fault {A}.
Arguments Unfinished {A}.
Arguments Leak {A}.

Fixpoint bind {A B} (first : run A) (next : A -> run B) : run B :=
  match first with
  | Done a => next a
  | Fault => Fault
  | Unfinished => Unfinished
  | Leak e rest => Leak e (bind rest next)
  end.

Notation "x <- first ;; rest" := (bind first (fun x => rest))
  (at level 61, first at next level, right associativity).
Notation "first ;; rest" := (bind first (fun _ => rest)) (at level 61, right associativity).

Definition leak (e : event) : run unit := Leak e (Done tt).
Definition require (holds : bool) : run unit := if holds then Done tt else Fault.
Definition defined {A} (a : option A) : run A := match a with Some a => Done a | None => Fault end.

Fixpoint trace {A} (r : run A) : list event :=
  match r with Leak e rest => e :: trace rest | _ => [] end.

(** The run without its leaks. *)
Fixpoint ending {A} (r : run A) : run A := match r with Leak _ rest => ending rest | _ => r end.
