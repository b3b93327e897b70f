(** Finds which parameters of a function reach what it leaks, and which reach each variable.

    A function is analysed once, whoever calls it. Its branches are among its leaks, so a flow
    through a branch needs no tracking. Secrecy/Soundness.v proves the checker right. *)

From Tacit Require Export Code.Semantics.Execution.

(** Some parameters, by number. *)
Notation sources := (list nat).
(** For each variable, those that its contents may depend on. *)
Notation labels := (list sources).

Record summary := { leaked : sources; final : labels }.

Definition union (a b : sources) : sources := nodup Nat.eq_dec (a ++ b).
Arguments union : simpl never.

Fixpoint join (a b : labels) : labels :=
  match a with
  | [] => b
  | first :: rest => union first (hd [] b) :: join rest (tl b)
  end.

Fixpoint below (a b : labels) : bool :=
  match a with
  | [] => true
  | first :: rest => forallb (fun x => existsb (Nat.eqb x) (hd [] b)) first && below rest (tl b)
  end.

(** From a callee's parameters to its caller's. *)
Definition through (given : labels) (inner : sources) : sources := flat_map (get given) inner.

Fixpoint root (p : place) : option nat :=
  match p with Whole x => Some x | Table _ => None | Part base _ _ _ => root base end.

Definition label_of (l : labels) (x : option nat) : sources :=
  match x with Some x => get l x | None => [] end.

(** After a write to part of a variable. *)
Definition taint (l : labels) (x : option nat) (new : sources) : labels :=
  match x with Some x => set l x (union new (get l x)) | None => l end.

Fixpoint taint_written (l : labels) (given : arguments) (results : labels) : labels :=
  match given with
  | End => l
  | Value _ rest | Reads _ rest => taint_written l rest (tl results)
  | Writes p rest => taint_written (taint l (root p) (hd [] results)) rest (tl results)
  end.

(** The labels when a statement goes on and when it returns, and what it leaks. *)
Record effect := { onward : labels; returned : labels; leaks : sources }.

Definition either (a b : effect) : effect :=
  {| onward := join (onward a) (onward b); returned := join (returned a) (returned b);
     leaks := union (leaks a) (leaks b) |}.

Definition leaking (more : sources) (e : effect) : effect :=
  {| onward := onward e; returned := returned e; leaks := more ++ leaks e |}.

(** Widens the labels until a round of the loop keeps them. *)
Fixpoint settle (round : labels -> option effect) (tries : nat) (l : labels) : option effect :=
  match tries, round l with
  | S tries, Some e =>
      if below (onward e) l then Some {| onward := l; returned := returned e; leaks := leaks e |}
      else settle round tries (join l (onward e))
  | _, _ => None
  end.

Section Body.
  Variable callees : list summary.

  Definition summary_of (f : nat) : summary := nth f callees {| leaked := []; final := [] |}.

  Fixpoint flows (l : labels) (e : expr) : sources :=
    match e with
    | Number _ | Length _ _ => []
    | Load p | LoadWord p _ _ _ => label_of l (root p)
    | Binary _ _ a b | Choice _ a b => flows l a ++ flows l b
    | Cast _ a => flows l a
    | Apply _ operands => concat (flows_into l operands)
    | Call f given => through ([] :: flows_into l given) (get (final (summary_of f)) 0)
    end

  with flows_into (l : labels) (given : arguments) : labels :=
    match given with
    | End => []
    | Value e rest => flows l e :: flows_into l rest
    | Reads p rest | Writes p rest => label_of l (root p) :: flows_into l rest
    end.

  Fixpoint expr_leaks (l : labels) (e : expr) : sources :=
    match e with
    | Number _ | Length _ _ => []
    | Load p => place_leaks l p
    | LoadWord p _ start _ => place_leaks l p ++ expr_leaks l start ++ flows l start
    | Binary op _ a b =>
        expr_leaks l a ++ expr_leaks l b ++ concat (exposed op (flows l a) (flows l b))
    | Cast _ a => expr_leaks l a
    | Choice test a b => (expr_leaks l test ++ flows l test) ++ expr_leaks l a ++ expr_leaks l b
    | Apply _ operands => argument_leaks l operands
    | Call f given =>
        argument_leaks l given ++ through ([] :: flows_into l given) (leaked (summary_of f))
    end

  with place_leaks (l : labels) (p : place) : sources :=
    match p with
    | Whole _ | Table _ => []
    | Part base _ start count =>
        place_leaks l base ++ expr_leaks l start ++ flows l start ++
        expr_leaks l count ++ flows l count
    end

  with argument_leaks (l : labels) (given : arguments) : sources :=
    match given with
    | End => []
    | Value e rest => expr_leaks l e ++ argument_leaks l rest
    | Reads p rest | Writes p rest => place_leaks l p ++ argument_leaks l rest
    end.

  Definition test_leaks (l : labels) (e : expr) : sources := expr_leaks l e ++ flows l e.

  Definition step (l : labels) (leaked : sources) : option effect :=
    Some {| onward := l; returned := []; leaks := leaked |}.

  Definition most_tries : nat := 64.

  Fixpoint check (c : statement) (l : labels) : option effect :=
    match c with
    | Skip => step l []
    | Then first second =>
        match check first l with
        | Some a =>
            option_map (either {| onward := []; returned := returned a; leaks := leaks a |})
                       (check second (onward a))
        | None => None
        end
    | Declare x _ | Declassify x => step (set l x []) []
    | Assign x e => step (set l x (union (flows l e) [])) (expr_leaks l e)
    | Store p e => step (taint l (root p) (flows l e)) (place_leaks l p ++ expr_leaks l e)
    | StoreWord p _ start _ e =>
        step (taint l (root p) (label_of l (root p) ++ flows l e))
             (place_leaks l p ++ test_leaks l start ++ expr_leaks l e)
    | Copy target source =>
        step (taint l (root target) (label_of l (root source)))
             (place_leaks l target ++ place_leaks l source)
    | Clear p => step (taint l (root p) []) (place_leaks l p)
    | Do f given =>
        let outward := through (flows_into l given) in
        step (taint_written l given (map outward (final (summary_of f))))
             (argument_leaks l given ++ outward (leaked (summary_of f)))
    | If test yes no =>
        match check yes l, check no l with
        | Some a, Some b => Some (leaking (test_leaks l test) (either a b))
        | _, _ => None
        end
    | For x start stop round =>
        option_map (leaking (test_leaks l start ++ test_leaks l stop))
                   (settle (fun l => check round (set l x [])) most_tries l)
    | While test round =>
        settle (fun l => option_map (leaking (test_leaks l test)) (check round l)) most_tries l
    | Return => Some {| onward := []; returned := l; leaks := [] |}
    end.

  Definition summarise (f : function) : option summary :=
    option_map (fun e => {| leaked := union (leaks e) []; final := join (onward e) (returned e) |})
               (check (body f) (map (fun x => [x]) (seq 0 (parameters f)))).
End Body.

Fixpoint summarise_all (callees : list summary) (rest : list function) : option (list summary) :=
  match rest with
  | [] => Some callees
  | f :: rest =>
      match summarise callees f with
      | Some s => summarise_all (callees ++ [s]) rest
      | None => None
      end
  end.

Definition public_in (e : export) (x : nat) : bool :=
  match nth_error (map fst (signature e)) x with Some Public => true | _ => false end.

(** No secret is leaked, and none reaches a public parameter. *)
Definition keeps_secrets (all : list summary) (e : export) : bool :=
  let s := summary_of all (number e) in
  let outputs := filter (public_in e) (seq 0 (length (signature e))) in
  forallb (public_in e) (leaked s ++ through (final s) outputs).

(** The exports that it cannot show to take constant time. *)
Definition leaky_exports (m : module) : list export :=
  match summarise_all [] (functions m) with
  | Some all => filter (fun e => negb (keeps_secrets all e)) (exports m)
  | None => exports m
  end.
