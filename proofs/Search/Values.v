(** Concrete values for the unknowns of a system that has nothing left to explain. *)

From Tacit Require Export Checker.Replay Search.Paths.

(** Gives each unknown that is still free a name of its own.  Public ones start above the
    numbers that a theory's constants get. *)
Fixpoint concrete (fuel : nat) (st : store) (t : unknown) : message :=
  match walk st t, fuel with
  | Var x, _ =>
      match sort_of st x with
      | Only Nonce => Name Nonce x
      | Only Guess | Fresh => Name Guess x
      | _ => Name Public (x + 1000000)
      end
  | Name k n, _ => Name k n
  | App f ts, S fuel => App f (map (concrete fuel st) ts)
  | _, _ => Moment 0
  end.

Fixpoint insert (x : message) (l : list message) : list message :=
  match l with
  | y :: rest => if Pos.leb (rank x) (rank y) then x :: l else y :: insert x rest
  | [] => [x]
  end.

(** [m] raised to [x], or with [up] false to its inverse. *)
Definition raise (up : bool) (m x : message) : message :=
  let put here there :=
    match remove_one x there with Some rest => (here, rest) | None => (insert x here, there) end in
  if up then let '(ups, downs) := put (ups_of m) (downs_of m) in power (base m) ups downs
  else let '(downs, ups) := put (downs_of m) (ups_of m) in power (base m) ups downs.

Definition signed (ups downs : list message) : list (bool * message) :=
  map (pair true) ups ++ map (pair false) downs.

Definition raise_all : list (bool * message) -> message -> message :=
  fold_left (fun m '(up, x) => raise up m x).

(** The exponents that lead from [u] to [v]. *)
Definition difference (u v : message) : list (bool * message) :=
  let quotient := raise_all (signed (downs_of u) (ups_of u)) v in
  signed (ups_of quotient) (downs_of quotient).

Section Powers.
  Variables (sys : system) (a : agenda).

  Definition unsolved (st : store) (t : unknown) : option positive :=
    and_then (name_of st t) (fun x => if within Power (sort_of st x) then Some x else None).

  (** Where the attacker may raise, it does, by a name of its own: no two values then coincide. *)
  Definition propagate_value (st : store) (e : edge) : option store :=
    match unsolved st (from e), unsolved st (to e) with
    | None, Some x =>
        let value := concrete max_depth st in
        let blinding := if exact e then [] else [Name Guess x] in
        let exponents := signed (blinding ++ map value (ups e)) (map value (downs e)) in
        Some (set x (Bound (ground (raise_all exponents (value (from e))))) st)
    | _, _ => None
    end.

  (** Failing that, a public name for one unknown; best for one that the attacker must know. *)
  Definition choose_value (st : store) (edges : list edge) : option store :=
    let ends := map from edges in
    let deduced t := some (fun it => is_deduction it &&& identical st (arg 1 it) t) (open a) in
    option_map (fun x => set x (Free Plain) st) (first (unsolved st) (filter deduced ends ++ ends)).

  Definition with_powers : store :=
    let '(exact_ones, others) := partition exact (map snd (steps sys (links a))) in
    let edges := exact_ones ++ others in
    let advance st := first (propagate_value st) edges orelse choose_value st edges in
    Nat.iter (length edges) (fun st => match advance st with Some st => st | None => st end)
             (bound sys).
End Powers.
