(** Turns a function of the IR into the condition under which it computes given lists of numbers.

    Each definition takes what must hold afterwards, and gives what must hold before. It speaks in
    the terms of Spec/Prelude.v, so that it reduces to what extraction/coq/gallina.py prints. That
    leaves out casts that widen, so each number comes with a count of bits that it fits in.

    A [Size] has 64 bits. The condition is [False] for signed numbers, words, instructions, arrays
    of arrays, writes to a part of a part, and a return from a loop. *)

From Tacit Require Export Code.Semantics.Execution Code.Spec.Prelude.

Notation rows := (list (list Z)).
Definition variables := nat -> list Z.

(** A function by the bits of its parameters, and by how it takes their rows to their last rows. *)
Record model := { widths : list Z; before : rows -> (rows -> Prop) -> Prop }.

(** These copies reduce while the operators of [Z] are kept folded. *)
Definition at_most := Eval cbv in Z.leb.
Definition all_ones := Eval cbv in Z.ones.
Definition is_small := Eval cbv in fun bits z => (0 <=? z) && (Z.shiftr z bits =? 0).

Definition is_zero (z : Z) : bool := match z with 0 => true | _ => false end.
Definition is_one (z : Z) : bool := match z with 1 => true | _ => false end.
Definition is_minus_one (e : expr) : bool := match e with Number (-1) => true | _ => false end.
Definition provided (check : bool) (rest : Prop) : Prop := if check then rest else False.

(** The bits of a number of which it is only known that it is not negative. *)
Definition unbounded := 65.

Definition with_bits (zs : list Z) (next : Z -> Prop) : Prop :=
  match find (fun bits => forallb (is_small bits) zs) [1; 8; 16; 32; 64] with
  | Some bits => next bits
  | None => False
  end.

Definition with_width (t : integer) (next : Z -> Prop) : Prop :=
  match t with
  | Unsigned bits => provided (at_most 0 bits && at_most bits 64) (next bits)
  | Size => next 64
  | Signed _ => False
  end.

(** [fit] is whether the first operand is known to fit in [bits], and [both] whether both are. *)
Definition operation op bits (fit both : bool) (a b : Z) (next : Z -> Z -> Prop) : Prop :=
  match op with
  | Plus => next bits (a + b)
  | Minus => next bits (a - b)
  | Times => next bits (a * b)
  | Div => next bits (a / b)
  | Rem => next bits (a mod b)
  | WrappingPlus => next bits (low_bits bits (a + b))
  | WrappingMinus => next bits (low_bits bits (a - b))
  | WrappingTimes => next bits (low_bits bits (a * b))
  | And => provided both (next bits (Z.land a b))
  | Or => provided both (next bits (Z.lor a b))
  | Xor => provided both (next bits (Z.lxor a b))
  | ShiftLeft => next bits (low_bits bits (Z.shiftl a b))
  | ShiftRight => next (if fit then bits else unbounded) (Z.shiftr a b)
  | RotateLeft => next bits (rotate_left bits a b)
  | RotateRight => next bits (rotate_right bits a b)
  | Equal => next 1 (Z.b2z (a =? b))
  | Unequal => next 1 (Z.b2z (negb (a =? b)))
  | Less => next 1 (Z.b2z (a <? b))
  | AtMost => next 1 (Z.b2z (a <=? b))
  | Greater => next 1 (Z.b2z (b <? a))
  | AtLeast => next 1 (Z.b2z (b <=? a))
  end.

(** Where a write to a place goes. *)
Inductive target := Nowhere | All (x : nat) | From (x : nat) (start : Z).

(** A place. If it has one cell, that holds [only]. *)
Record view := { bits_of : Z; row_of : list Z; only : Z; target_of : target }.

Definition scalar (bits z : Z) : view := Build_view bits [z] z Nowhere.

Definition part_of (v : view) (start count : Z) : view :=
  Build_view (bits_of v) (slice (row_of v) start count) (item (row_of v) start)
             (match target_of v with All x => From x start | _ => Nowhere end).

Fixpoint all_fit (given : list (view * bool)) (bits : list Z) : bool :=
  match given, bits with
  | [], [] => true
  | (v, _) :: given, most :: bits => at_most (bits_of v) most && all_fit given bits
  | _, _ => false
  end.

Definition assign (e : variables) (x : nat) (row : list Z) : variables :=
  fun y => if (x =? y)%nat then row else e y.

Definition merge (kept : list nat) (e others : variables) : variables :=
  fun x => if existsb (Nat.eqb x) kept then e x else others x.

(** Keeps a large [e] from being copied to each of its uses before it is reduced. *)
Definition holds_of (e : variables) (P : variables -> Prop) : Prop := P e.

(** A loop is matched with one of Prelude.v. [state] gives the variables [kept] from its state. *)
Inductive counting (start stop : Z) (e : variables)
    (round : Z -> variables -> (variables -> Prop) -> Prop) (next : variables -> Prop) : Prop :=
| counts T kept (state : T -> variables) step first :
    map e kept = map (state first) kept ->
    (forall i t others, holds_of (merge kept (state t) others) (fun e =>
       round i e (fun after => map after kept = map (state (step i t)) kept))) ->
    (forall others, holds_of (merge kept (state (for_each start stop step first)) others) next) ->
    counting start stop e round next.

Inductive repeating (fuel : nat) (e : variables) (test : variables -> (Z -> Prop) -> Prop)
    (round : variables -> (variables -> Prop) -> Prop) (next : variables -> Prop) : Prop :=
| repeats T kept (state : T -> variables) goes_on step first :
    map e kept = map (state first) kept ->
    (forall t others, holds_of (merge kept (state t) others) (fun e =>
       test e (fun z => negb (is_zero z) = goes_on t))) ->
    (forall t others, holds_of (merge kept (state t) others) (fun e =>
       round e (fun after => map after kept = map (state (step t)) kept))) ->
    (forall others, holds_of (merge kept (state (while fuel goes_on step first)) others) next) ->
    repeating fuel e test round next.

Section Conditions.
  Variables (fuel : nat) (models : list model) (bits : nat -> Z).

  Definition before_call f (given : list (view * bool)) (next : list Z -> rows -> Prop) : Prop :=
    match nth_error models f with
    | Some m => provided (all_fit given (widths m))
                         (before m (map (fun a => row_of (fst a)) given) (next (widths m)))
    | None => False
    end.

  Fixpoint before_value (e : variables) (a : expr) (next : Z -> Z -> Prop) : Prop :=
    match a with
    | Number z => with_bits [z] (fun n => next n z)
    | Load p => before_place e p (fun v => next (bits_of v) (only v))
    | Length x stride => provided (is_one stride) (next unbounded (len (e x)))
    | Binary op t a b =>
        with_width t (fun n =>
          if is_minus_one a then
            provided (match op with WrappingMinus => true | _ => false end)
              (before_value e b (fun nb y => provided (at_most nb n) (next n (all_ones n - y))))
          else before_value e a (fun na x => before_value e b (fun nb y =>
                 operation op n (at_most na n) (at_most na n && at_most nb n) x y next)))
    | Cast t a =>
        with_width t (fun n =>
          before_value e a (fun na x => next n (if at_most na n then x else low_bits n x)))
    | Choice test a b =>
        before_value e test (fun _ z =>
          if is_zero z then before_value e b next else before_value e a next)
    | Call f given =>
        before_arguments e given (fun vs =>
          before_call f ((scalar 0 0, true) :: vs) (fun ns final =>
            match ns, final with n :: _, row :: _ => next n (hd 0 row) | _, _ => False end))
    | LoadWord _ _ _ _ | Apply _ _ => False
    end

  with before_place (e : variables) (p : place) (next : view -> Prop) : Prop :=
    match p with
    | Whole x => next (Build_view (bits x) (e x) (hd 0 (e x)) (All x))
    | Table zs => with_bits zs (fun n => next (Build_view n zs (hd 0 zs) Nowhere))
    | Part base stride start count =>
        provided (is_one stride) (before_place e base (fun v =>
          before_value e start (fun _ i => before_value e count (fun _ n => next (part_of v i n)))))
    end

  with before_arguments (e : variables) (given : arguments) (next : list (view * bool) -> Prop) :=
    match given with
    | End => next []
    | Value a rest =>
        before_value e a (fun n z =>
          before_arguments e rest (fun vs => next ((scalar n z, false) :: vs)))
    | Reads p rest =>
        before_place e p (fun v => before_arguments e rest (fun vs => next ((v, false) :: vs)))
    | Writes p rest =>
        before_place e p (fun v => before_arguments e rest (fun vs => next ((v, true) :: vs)))
    end.

  (** [changed] gives a row after [new] is written into it from some start. *)
  Definition before_write (changed : list Z -> Z -> list Z) e t n new (next : variables -> Prop) :=
    match t with
    | All x => provided (at_most n (bits x)) (next (assign e x new))
    | From x start => provided (at_most n (bits x)) (next (assign e x (changed (e x) start)))
    | Nowhere => False
    end.

  Definition before_copy e t n new := before_write (fun row i => splice row i new) e t n new.

  Fixpoint before_copies e (given : list (view * bool)) ns (final : rows) next : Prop :=
    match given, ns, final with
    | [], _, _ => next e
    | (v, true) :: given, n :: ns, new :: final =>
        before_copy e (target_of v) n new (fun e => before_copies e given ns final next)
    | (_, false) :: given, _ :: ns, _ :: final => before_copies e given ns final next
    | _, _, _ => False
    end.

  Fixpoint before_statement (c : statement) e (returned next : variables -> Prop) : Prop :=
    match c with
    | Skip | Declassify _ => next e
    | Then first second =>
        before_statement first e returned (fun e => before_statement second e returned next)
    | Declare x n => next (assign e x (if is_one n then [0] else filled n 0))
    | Assign x a =>
        before_value e a (fun n z => provided (at_most n (bits x)) (next (assign e x [z])))
    | Store p a =>
        before_place e p (fun v => before_value e a (fun n z =>
          before_write (fun row i => update row i z) e (target_of v) n [z] next))
    | Copy to from =>
        before_place e to (fun v => before_place e from (fun w =>
          before_copy e (target_of v) (bits_of w) (row_of w) next))
    | Clear p =>
        before_place e p (fun v => before_copy e (target_of v) 0 (filled (len (row_of v)) 0) next)
    | Do f given =>
        before_arguments e given (fun vs =>
          before_call f vs (fun ns final => before_copies e vs ns final next))
    | If test yes no =>
        before_value e test (fun _ z =>
          if is_zero z then before_statement no e returned next
          else before_statement yes e returned next)
    | For x start stop round =>
        before_value e start (fun _ a => before_value e stop (fun n b =>
          provided (at_most n (bits x))
            (counting a b e (fun i e => before_statement round (assign e x [i]) (fun _ => False))
                      next)))
    | While test round =>
        repeating fuel e (fun e next => before_value e test (fun _ => next))
                  (fun e => before_statement round e (fun _ => False)) next
    | Return => returned e
    | StoreWord _ _ _ _ _ => False
    end.
End Conditions.

(** What is left to prove of a function, given the bits of its other variables. *)
Definition matches fuel (models : list model) (f : function) (m : model) (locals : list Z) : Prop :=
  forall given next, before m given next ->
    let last (e : variables) := next (map e (seq 0 (length (widths m)))) in
    before_statement fuel models (fun x => nth x (widths m ++ locals) 0) (body f) (get given)
                     last last.
