(** The integer types of the extractor's IR, and its operators on them.
    Trusted: this file holds definitions only. *)

From Coq Require Export Bool List ZArith.
Export ListNotations.
Open Scope Z_scope.

(** A truth value is [Unsigned 1], and a vector is one unsigned number with lane 0 lowest. *)
Inductive integer := Unsigned (bits : Z) | Signed (bits : Z) | Size.

Inductive operator :=
| Plus | Minus | Times | Div | Rem
| WrappingPlus | WrappingMinus | WrappingTimes
| And | Or | Xor
| ShiftLeft | ShiftRight | RotateLeft | RotateRight
| Equal | Unequal | Less | AtMost | Greater | AtLeast.

(** [z mod 2 ^ bits], and the number of least size that is congruent to it. *)
Definition low_bits (bits z : Z) : Z := Z.land z (Z.ones bits).
Definition signed_bits (bits z : Z) : Z :=
  let half := Z.shiftl 1 (bits - 1) in low_bits bits (z + half) - half.

Definition rotate_left (bits z count : Z) : Z :=
  low_bits bits (Z.lor (Z.shiftl z count) (Z.shiftr z (bits - count))).

(** A number as [count] digits of [bits] bits, lowest first, and back. *)
Fixpoint digits (bits : Z) (count : nat) (z : Z) : list Z :=
  match count with
  | O => []
  | S rest => low_bits bits z :: digits bits rest (Z.shiftr z bits)
  end.

Definition from_digits (bits : Z) : list Z -> Z :=
  fold_right (fun digit rest => Z.lor (low_bits bits digit) (Z.shiftl rest bits)) 0.

Section Platform.
  (** The width of [size_t]. *)
  Variable size_bits : Z.

  Definition width (t : integer) : Z :=
    match t with Unsigned bits | Signed bits => bits | Size => size_bits end.

  (** The number of the type that is congruent to [z]. *)
  Definition wrap (t : integer) (z : Z) : Z :=
    match t with Signed bits => signed_bits bits z | _ => low_bits (width t) z end.

  (** [None] is an error: an overflow, a division by zero, or a shift by the width or more.
      An overflow is one in unsigned types too, unless the operator wraps. *)
  Definition operate (op : operator) (t : integer) (a b : Z) : option Z :=
    let exactly z := if wrap t z =? z then Some z else None in
    let divided z := if b =? 0 then None else exactly z in
    let shifted f := if (0 <=? b) && (b <? width t) then Some (f b) else None in
    match op with
    | Plus => exactly (a + b)
    | Minus => exactly (a - b)
    | Times => exactly (a * b)
    | Div => divided (Z.quot a b)
    | Rem => divided (Z.rem a b)
    | WrappingPlus => Some (wrap t (a + b))
    | WrappingMinus => Some (wrap t (a - b))
    | WrappingTimes => Some (wrap t (a * b))
    | And => Some (Z.land a b)
    | Or => Some (Z.lor a b)
    | Xor => Some (Z.lxor a b)
    | ShiftLeft => shifted (fun count => wrap t (Z.shiftl a count))
    | ShiftRight => shifted (Z.shiftr a)
    | RotateLeft => shifted (rotate_left (width t) a)
    | RotateRight => shifted (fun count => rotate_left (width t) a (width t - count))
    | Equal => Some (Z.b2z (a =? b))
    | Unequal => Some (Z.b2z (negb (a =? b)))
    | Less => Some (Z.b2z (a <? b))
    | AtMost => Some (Z.b2z (a <=? b))
    | Greater => Some (Z.b2z (b <? a))
    | AtLeast => Some (Z.b2z (b <=? a))
    end.
End Platform.

(** The operands that an operator may leak. A compiler may turn any comparison into a branch. *)
Definition exposed {A} (op : operator) (a b : A) : list A :=
  match op with
  | Plus | Minus | Times | WrappingPlus | WrappingMinus | WrappingTimes | And | Or | Xor => []
  | ShiftLeft | ShiftRight | RotateLeft | RotateRight => [b]
  | Div | Rem | Equal | Unequal | Less | AtMost | Greater | AtLeast => [a; b]
  end.
