(** The terms of a Tamarin model, and what it means that a model follows a key schedule.
    Trusted: this file holds definitions only. *)

From Coq Require Export String List.
Export ListNotations.
Open Scope string_scope.
Open Scope list_scope.

(** A variable stands without its sort: no rule may have two that differ only in that. *)
Inductive term :=
| Var (name : string)
| Constant (text : string)
| Call (function : string) (arguments : list term).

(** A rule as the parser hands it to the prover, with its macros and its [let]s expanded. [messages]
    are the arguments of its facts. One more rule holds the terms of all equations and formulas. *)
Record rule := { title : string; lets : list (string * term); messages : list term }.
Definition model := list rule.

(** A form is a term over the models' names, such as HS. In a rule, each name stands for what the
    rule's [let] makes it, or else for the variable that the rule receives under it. *)
Fixpoint within (r : rule) (form : term) : term :=
  match form with
  | Var name =>
      match find (fun bound => fst bound =? name) (lets r) with Some (_, t) => t | None => form end
  | Constant _ => form
  | Call f arguments => Call f (map (within r) arguments)
  end.

(** Each call of HKDF or HMAC in a term, at any depth. *)
Fixpoint derivations (t : term) : list term :=
  match t with
  | Call f arguments =>
      (if existsb (eqb f) ["extract"; "expand"; "hmac"] then [t] else [])
      ++ flat_map derivations arguments
  | _ => []
  end.

Definition derived_in (r : rule) : list term :=
  flat_map derivations (map snd (lets r) ++ messages r).

(** A schedule lists values, with the name that the models give each, if they give one. A value has
    several forms where the roles come by an input in different ways. *)
Record value := { called : option string; forms : list term }.
Definition schedule := list value.

Definition is_called (name : string) (v : value) : bool :=
  match called v with Some own => own =? name | None => false end.

Definition computes (r : rule) (v : value) (t : term) : Prop :=
  match called v with Some name => In (name, t) (lets r) | None => In t (derived_in r) end.

Record follows (s : schedule) (m : model) : Prop := {
  (** Whatever bears the name of a value is that value. *)
  names_agree : forall r name t, In r m -> In (name, t) (lets r) ->
    existsb (is_called name) s = true ->
    In t (map (within r) (flat_map forms (filter (is_called name) s)));
  (** Each call of HKDF or HMAC, named or not, is one that the schedule makes. *)
  nothing_else : forall r t, In r m -> In t (derived_in r) ->
    In t (map (within r) (flat_map derivations (flat_map forms s)));
  (** Some rule computes each value. *)
  nothing_missing : forall v, In v s ->
    exists r form, In r m /\ In form (forms v) /\ computes r v (within r form) }.
