(** Multiset rewriting against a Dolev-Yao attacker, for any number of steps.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Semantics.Power.

(** * Theories *)

(** An equation is read from left to right.  It has [width] variables. *)
Record equation := { width : nat; lhs : pattern; rhs : pattern }.

(** Each call of a function that an equation can rewrite is named: [result]
    stands for the normal form of [call] everywhere else in the rule. *)
Record binding := { result : pattern; call : pattern }.

(** So is each exponentiation: [raised] stands for [radix] ^ [exponent]. *)
Record raising := { raised : pattern; radix : pattern; exponent : pattern }.

Record rule := {
  sorts : list sort;          (* one for each variable *)
  draws : list pattern;       (* Fr premises *)
  needs : list pattern;       (* what the attacker must know: see [send] *)
  consumes : list pattern;    (* linear premises, In among them *)
  reads : list pattern;       (* persistent premises *)
  bindings : list binding;
  raisings : list raising;
  actions : list pattern;
  conclusions : list pattern; (* linear and persistent, without Out *)
  outputs : list pattern      (* Out conclusions *)
}.

Record protocol := {
  public_functions : list (symbol * nat);  (* with their arities *)
  equations : list equation;
  diffie_hellman : bool;
  own_rules : list rule
}.

(** Symbols 2 and 3 are the facts In and K.  The attacker feeds a message to
    the protocol by one more rule, which every protocol has. *)
Definition send : rule := {|
  sorts := [Any]; draws := []; needs := [Var 0]; consumes := []; reads := [];
  bindings := []; raisings := []; outputs := [];
  actions := [App 3%positive [Var 0]];
  conclusions := [App 2%positive [Var 0]] |}.

Definition rules (P : protocol) : list rule := send :: own_rules P.

(** * Computing with messages

    The arguments of a call are normal forms, and so is the right side of an
    equation once it is filled in.  One step at the root therefore normalises a
    call.  If no equation fits, the call stays as an opaque value. *)

Definition rewrites (e : equation) (m m' : message) : Prop :=
  exists values,
    length values = width e /\ m = fill values (lhs e) /\ m' = fill values (rhs e).

Definition irreducible (P : protocol) (m : message) : Prop :=
  forall e m', In e (equations P) -> ~ rewrites e m m'.

Definition computes (P : protocol) (m m' : message) : Prop :=
  (exists e, In e (equations P) /\ rewrites e m m') \/ (irreducible P m /\ m' = m).

(** * Traces *)

Inductive step :=
| Fire (n : nat) (r : rule) (values : list message)  (* r is rule number n *)
| Deduce (m : message).                              (* the action KU(m) *)

Definition trace := list step.

Definition filled (part : rule -> list pattern) (s : step) : list message :=
  match s with
  | Fire _ r values => map (fill values) (part r)
  | Deduce _ => []
  end.

(** * The attacker *)

Definition knows (tr : trace) (m : message) : Prop := In (Deduce m) tr.

Inductive obtains (P : protocol) (tr : trace) : message -> Prop :=
| obtains_public n : obtains P tr (Name Public n)
| obtains_guess n : obtains P tr (Name Guess n)
| obtains_output m : In m (flat_map (filled outputs) tr) -> obtains P tr m
| obtains_pair a b : knows tr a -> knows tr b -> obtains P tr (Pair a b)
| obtains_left a b : obtains P tr (Pair a b) -> obtains P tr a
| obtains_right a b : obtains P tr (Pair a b) -> obtains P tr b
| obtains_call f args m :
    In (f, length args) (public_functions P) -> Forall (knows tr) args ->
    computes P (App f args) m -> obtains P tr m
| obtains_power u x m :
    diffie_hellman P = true -> knows tr u -> knows tr x ->
    raises u x m \/ raises m x u -> obtains P tr m.

(** The attacker deduces a message once, and a pair only after its halves.
    Neither limits what it can learn: they fix the order of the KU actions. *)
Definition deduces (P : protocol) (tr : trace) (m : message) : Prop :=
  obtains P tr m /\ ~ knows tr m /\ forall a b, m = Pair a b -> knows tr a /\ knows tr b.

(** * Executions *)

Record enabled (P : protocol) (tr : trace) (n : nat) (r : rule) (values : list message)
  : Prop := {
  is_rule : nth_error (rules P) n = Some r;
  well_sorted : Forall2 (fun s m => has_sort s m = true) (sorts r) values;
  draws_new : NoDup (flat_map (filled draws) (tr ++ [Fire n r values]));
  needs_known : Forall (fun t => knows tr (fill values t)) (needs r);
  calls_computed :
    Forall (fun b => computes P (fill values (call b)) (fill values (result b))) (bindings r);
  powers_computed :
    Forall (fun p => raises (fill values (radix p)) (fill values (exponent p))
                            (fill values (raised p))) (raisings r)
}.

(** [reaches P tr state]: running [tr] leaves the multiset of facts [state]. *)
Inductive reaches (P : protocol) : trace -> list message -> Prop :=
| reaches_start : reaches P [] []
| reaches_fire tr state n r values rest :
    reaches P tr state ->
    enabled P tr n r values ->
    incl (map (fill values) (reads r)) state ->
    Permutation state (map (fill values) (consumes r) ++ rest) ->
    reaches P (tr ++ [Fire n r values]) (map (fill values) (conclusions r) ++ rest)
| reaches_deduce tr state m :
    reaches P tr state -> deduces P tr m -> reaches P (tr ++ [Deduce m]) state.

Definition execution (P : protocol) (tr : trace) : Prop := exists state, reaches P tr state.
