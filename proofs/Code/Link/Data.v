(** Defines what Conditions.v asks of operators, instructions and the parts of arrays. Each
    definition takes what must hold of the result, and gives what must hold before. *)

From Tacit Require Export Code.Link.Words Code.Link.Specified.

(** These copies reduce while the operators of [Z] are kept folded. *)
Definition at_most := Eval cbv in Z.leb.
Definition below := Eval cbv in Z.ltb.
Definition equals := Eval cbv in Z.eqb.
Definition product := Eval cbv in Z.mul.
Definition quotient := Eval cbv in Z.div.
Definition all_ones := Eval cbv in Z.ones.

Definition is_zero (z : Z) : bool := match z with 0 => true | _ => false end.
Definition is_one (z : Z) : bool := match z with 1 => true | _ => false end.
Definition literal (a : expr) : option Z := match a with Number z => Some z | _ => None end.
Definition provided (check : bool) (rest : Prop) : Prop := if check then rest else False.

Definition with_some {A} (o : option A) (next : A -> Prop) : Prop :=
  match o with Some a => next a | None => False end.

(** * Numbers *)

Definition subtype (narrow wide : integer) : bool :=
  match narrow, wide with
  | Unsigned a, Unsigned b | Signed a, Signed b => at_most a b
  | Unsigned a, Signed b => below a b
  | Unsigned _, Size | Size, Size => true
  | _, _ => false
  end.

Definition least_type (z : Z) : integer :=
  match z with
  | Zneg p => Signed (Z.of_N (N.succ (N.size (Pos.pred_N p))))
  | _ => Unsigned (Z.of_N (N.size (Z.to_N z)))
  end.

Definition table_type (zs : list Z) : option integer :=
  let types := map least_type zs in
  find (fun wide => forallb (fun t => subtype t wide) types)
       (map Unsigned [1; 7; 8; 15; 16; 31; 32; 63; 64] ++ map Signed [8; 16; 32; 64]).

(** What a type of the IR is within, on every platform. *)
Definition widest (t : integer) : integer := match t with Size => Unsigned 64 | _ => t end.

Definition with_wrapped (t : integer) (z : Z) (next : integer -> Z -> Prop) : Prop :=
  match t with
  | Unsigned bits => next t (low_bits bits z)
  | Signed bits => next t (signed_bits bits z)
  | Size => False
  end.

(** [ta] and [tb] are the types that [a] and [b] are within. *)
Definition operation op (t ta tb : integer) (a b : Z) (next : integer -> Z -> Prop) : Prop :=
  let of_both wide u z := provided (subtype ta wide && subtype tb wide) (next u z) in
  let rotated f := match t with Unsigned bits => next t (f bits a b) | _ => False end in
  match op with
  | Plus => next (widest t) (a + b)
  | Minus => next (widest t) (a - b)
  | Times => next (widest t) (a * b)
  | Div => of_both Size (widest t) (a / b)
  (** A remainder is below its divisor, which may let it be cast to a [Size]. *)
  | Rem => of_both Size (match t with Size => widest t | _ => tb end) (a mod b)
  | WrappingPlus => with_wrapped t (a + b) next
  | WrappingMinus => with_wrapped t (a - b) next
  | WrappingTimes => with_wrapped t (a * b) next
  | And => of_both (widest t) (widest t) (Z.land a b)
  | Or => of_both (widest t) (widest t) (Z.lor a b)
  | Xor => of_both (widest t) (widest t) (Z.lxor a b)
  | ShiftLeft => with_wrapped t (Z.shiftl a b) next
  | ShiftRight => next (if subtype ta (widest t) then widest t else ta) (Z.shiftr a b)
  | RotateLeft => rotated rotate_left
  | RotateRight => rotated rotate_right
  | Equal => next (Unsigned 1) (Z.b2z (a =? b))
  | Unequal => next (Unsigned 1) (Z.b2z (negb (a =? b)))
  | Less => next (Unsigned 1) (Z.b2z (a <? b))
  | AtMost => next (Unsigned 1) (Z.b2z (a <=? b))
  | Greater => next (Unsigned 1) (Z.b2z (b <? a))
  | AtLeast => next (Unsigned 1) (Z.b2z (b <=? a))
  end.

Definition is_complement (op : operator) (a : expr) : bool :=
  match op, a with WrappingMinus, Number (-1) => true | _, _ => false end.

Definition complement (t ta : integer) (a : Z) (next : integer -> Z -> Prop) : Prop :=
  provided (subtype ta t)
    match t with
    | Unsigned bits => next t (all_ones bits - a)
    | Signed _ => next t (-1 - a)
    | Size => False
    end.

Definition cast (t ta : integer) (a : Z) (next : integer -> Z -> Prop) : Prop :=
  if subtype ta (match t with Size => Unsigned 32 | _ => t end) then next (widest t) a
  else with_wrapped t a next.

Definition has_zero (t : integer) : bool := subtype (Unsigned 0) t.

(** * Instructions *)

Definition result_bits (i : instruction) : Z :=
  match i with
  | POPCNT_64 => 7
  | BSWAP_32 | MOVEMASK_32u8 | VPCMPLTU_32u16 => 32
  | BSWAP_64 | VPEXTR_64 => 64
  | lower_half | MOVV_64 | set0_128 | SHA256MSG1 | SHA256MSG2 | SHA256RNDS2 | VEXTRACTI128
  | VPADD_4u32 | VPALIGNR_128 | VPANDN_128 | VPAND_128 | VPOR_128 | VPSHUFB_128 | VPSHUFD_128
  | VPUNPCKH_2u64 | VPUNPCKL_2u64 | VPXOR_128 => 128
  | VPADD_32u16 | VPAND_512 | VPBLENDMQ_512 | VPBROADCAST_32u16 | VPBROADCAST_8u64
  | VPCOMPRESSW_512 | VPDPWSSD_512 | VPERMB_512 | VPERMT2D_512 | VPERMT2W_512 | VPMINU_32u16
  | VPMULHRS_32u16 | VPMULH_32u16 | VPMULL_32u16 | VPMULTISHIFTQB_512 | VPROL_8u64 | VPSLLV_16u32
  | VPSUB_32u16 | VPTERNLOG_512 | VPXOR_512 => 512
  | _ => 256
  end.

(** These give a result as wide as their operands. *)
Definition is_bitwise (i : instruction) : bool :=
  match i with
  | VPAND_128 | VPAND_256 | VPAND_512 | VPANDN_128 | VPANDN_256 | VPOR_128 | VPOR_256
  | VPXOR_128 | VPXOR_256 | VPXOR_512 | VPTERNLOG_512 => true
  | _ => false
  end.

(** * Arrays *)

Definition stride_of (s : shape) : Z :=
  match s with Flat => 1 | RowsOf stride | ArraysOf stride _ => stride end.
Definition inner_of (s : shape) : shape := match s with ArraysOf _ inner => inner | _ => Flat end.
Definition has_stride (s : shape) (n : Z) : bool := equals (stride_of s) n && below 0 n.

Definition elements_in (d : datum) : Z :=
  match d with Row a => len a | Rows a => len a | Planes a => len a | Stacks a => len a end.

Fixpoint same_shape (s t : shape) : bool :=
  match s, t with
  | Flat, Flat => true
  | RowsOf a, RowsOf b => equals a b
  | ArraysOf a s, ArraysOf b t => equals a b && same_shape s t
  | _, _ => false
  end.

(** Whether the one may be copied over the other, if they are equally long. *)
Definition copies_to (from to : kind) : bool :=
  subtype (type_of from) (type_of to) && same_shape (shape_of from) (shape_of to).

Definition subkind (narrow wide : kind) : bool :=
  copies_to narrow wide &&
  match cells_of narrow, cells_of wide with
  | _, None => true
  | Some a, Some b => equals a b
  | None, Some _ => false
  end.

Definition scalar_kind (t : integer) : kind := Kind t Flat (Some 1).

(** How many elements of [stride] cells make up [count] cells. *)
Definition with_elements (stride count : Z) (next : Z -> Prop) : Prop :=
  let n := quotient count stride in
  provided (below 0 stride && equals (product stride n) count) (next n).

(** [count] cells of zeros. *)
Definition with_zeros (s : shape) (count : Z) (next : kind -> datum -> Prop) : Prop :=
  let k := Kind (Unsigned 0) s (Some count) in
  provided (at_most 0 count)
    match s with
    | Flat => next k (Row (if is_one count then [0] else filled count 0))
    | RowsOf stride =>
        with_elements stride count (fun n => next k (Rows (filled n (filled stride 0))))
    | ArraysOf outer (RowsOf stride) =>
        with_elements outer count (fun n => with_elements stride outer (fun rows =>
          next k (Planes (filled n (filled rows (filled stride 0))))))
    | _ => False
    end.

Definition has_cells (count : Z) (d : datum) : bool := equals (Z.of_nat (length (flat d))) count.

Fixpoint is_shaped (s : shape) (d : datum) : bool :=
  match s, d with
  | Flat, Row _ => true
  | RowsOf stride, Rows rows => forallb (fun a => has_cells stride (Row a)) rows
  | ArraysOf stride (RowsOf _ as inner), Planes planes =>
      forallb (fun a => has_cells stride (Rows a) && is_shaped inner (Rows a)) planes
  | ArraysOf stride (ArraysOf _ (RowsOf _) as inner), Stacks stacks =>
      forallb (fun a => has_cells stride (Planes a) && is_shaped inner (Planes a)) stacks
  | _, _ => false
  end.

Fixpoint same_numbers (a b : list Z) : bool :=
  match a, b with
  | [], [] => true
  | x :: a, y :: b => equals x y && same_numbers a b
  | _, _ => false
  end.

Definition is_table (zs : list Z) (k : kind) (d : datum) : bool :=
  same_numbers (flat d) zs && forallb (fun z => subtype (least_type z) (type_of k)) zs &&
  is_shaped (shape_of k) d && match cells_of k with Some n => has_cells n d | None => true end.

(** A table of the IR, which is flat, and the constant of the Gallina that has its numbers. *)
Record table := {
  table_numbers : list Z; table_kind : kind; table_datum : datum;
  table_checked : is_table table_numbers table_kind table_datum = true }.

(** A table that is not among [tables] stands for itself. *)
Definition with_table (tables : list table) (zs : list Z) (next : kind -> datum -> Prop) : Prop :=
  match find (fun t => same_numbers (table_numbers t) zs) tables with
  | Some t => next (table_kind t) (table_datum t)
  | None =>
      with_some (table_type zs) (fun t => next (Kind t Flat (Some (Z.of_nat (length zs)))) (Row zs))
  end.

(** A part of an array. The IR indexes an array of arrays by taking a part whose count is 1. *)
Inductive part := SomeCells | OneArray (s : shape) | SomeArrays (s : shape).

Definition part_by (s : shape) (count : option Z) : part :=
  match s, count with
  | Flat, _ => SomeCells
  | _, Some 1 => OneArray (inner_of s)
  | _, _ => SomeArrays s
  end.

Definition part_shape (p : part) : shape :=
  match p with SomeCells => Flat | OneArray s | SomeArrays s => s end.

Definition cut (p : part) (start count : Z) (d : datum) : datum :=
  match p, d with
  | OneArray _, Rows a => Row (inner_array a start)
  | OneArray _, Planes a => Rows (inner_array a start)
  | OneArray _, Stacks a => Planes (inner_array a start)
  | _, Row a => Row (slice a start count)
  | _, Rows a => Rows (slice a start count)
  | _, Planes a => Planes (slice a start count)
  | _, Stacks a => Stacks (slice a start count)
  end.

(** [single] is whether [new] is a scalar. *)
Definition paste (start : Z) (single : bool) (new d : datum) : datum :=
  match d, new with
  | Row a, Row b => Row (if single then update a start (hd 0 b) else splice a start b)
  | Rows a, Row b => Rows (update a start b)
  | Rows a, Rows b => Rows (splice a start b)
  | Planes a, Rows b => Planes (update a start b)
  | Planes a, Planes b => Planes (splice a start b)
  | Stacks a, Planes b => Stacks (update a start b)
  | Stacks a, Stacks b => Stacks (splice a start b)
  | _, _ => d
  end.

(** Where a write to a place goes: a variable, and how to read and replace that part of it. *)
Record target :=
  { variable : nat; fetch : datum -> datum; put : bool -> datum -> datum -> datum }.

Definition inside (p : part) (start count : Z) (t : target) : target := {|
  variable := variable t;
  fetch d := cut p start count (fetch t d);
  put single new d := put t false (paste start single new (fetch t d)) d |}.

(** A place. If it has one cell, that holds [only]. *)
Record view := View { kind_of : kind; datum_of : datum; only : Z; target_of : option target }.

Definition whole (k : kind) (d : datum) : option target -> view := View k d (hd 0 (flat d)).
Definition scalar (t : integer) (z : Z) : view := whole (scalar_kind t) (Row [z]) None.

(** [fixed] is [count], if that is a literal. *)
Definition part_of (v : view) (start count : Z) (fixed : option Z) : view :=
  let s := shape_of (kind_of v) in
  let p := part_by s fixed in
  let d := cut p start count (datum_of v) in
  View (Kind (type_of (kind_of v)) (part_shape p) (option_map (product (stride_of s)) fixed)) d
       (match p with SomeCells => item (flat (datum_of v)) start | _ => hd 0 (flat d) end)
       (option_map (inside p start count) (target_of v)).

(** A word of bytes is spelled without [word_at]. *)
Definition word_of (each : nat) (a : list Z) (start : Z) (bytes : nat) : Z :=
  match each with
  | 1%nat => from_digits 8 (slice a start (Z.of_nat bytes))
  | _ => word_at (Z.of_nat each) a start (Z.of_nat bytes)
  end.

Definition with_word_of (each : nat) (a : list Z) (start : Z) (bytes : nat) (word : Z) : list Z :=
  match each with
  | 1%nat => splice a start (digits 8 bytes word)
  | _ => with_word_at (Z.of_nat each) a start (Z.of_nat bytes) word
  end.

Definition of_bytes (count : nat) : integer := Unsigned (product 8 (Z.of_nat count)).
Definition has_words (v : view) (each : nat) : bool :=
  same_shape (shape_of (kind_of v)) Flat && below 0 (Z.of_nat each).

(** The IR passes the same empty table for an array of any shape. *)
Definition with_argument (v : view) (wanted : kind) (next : datum -> Prop) : Prop :=
  let pass k d := provided (subkind k wanted) (next d) in
  match cells_of (kind_of v) with
  | Some 0 => with_zeros (shape_of wanted) 0 pass
  | _ => pass (kind_of v) (datum_of v)
  end.

Fixpoint with_arguments (given : list (view * bool)) wanted (next : list datum -> Prop) : Prop :=
  match given, wanted with
  | [], [] => next []
  | (v, _) :: given, k :: wanted =>
      with_argument v k (fun d => with_arguments given wanted (fun ds => next (d :: ds)))
  | _, _ => False
  end.
