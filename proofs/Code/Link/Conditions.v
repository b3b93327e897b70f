(** Turns a function of the IR into the condition under which it computes given lists of numbers.

    Each definition takes what must hold afterwards, and gives what must hold before. It speaks in
    the terms of Spec/Prelude.v, so that it reduces to what extraction/coq/gallina.py prints. That
    leaves out casts that widen, so each number comes with a type that it is [within].

    The condition is [False] for whatever depends on the width of a [Size]: an operator that wraps
    one, and a cast to one of what may not fit in 32 bits. It is also [False] for instructions, for
    words of anything but bytes, and for a return from a loop. *)

From Tacit Require Export Code.Link.Specified.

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

(** * Arrays *)

Definition rows_of (d : datum) : list (list Z) := match d with Rows rows => rows | _ => [] end.
Definition stride_of (s : shape) : Z := match s with Flat => 1 | RowsOf stride => stride end.
Definition has_stride (s : shape) (n : Z) : bool := equals (stride_of s) n && below 0 n.

(** Whether the one may be copied over the other, if they are equally long. *)
Definition copies_to (from to : kind) : bool :=
  subtype (type_of from) (type_of to) &&
  match shape_of from, shape_of to with
  | Flat, Flat => true
  | RowsOf a, RowsOf b => equals a b
  | _, _ => false
  end.

Definition subkind (narrow wide : kind) : bool :=
  copies_to narrow wide &&
  match cells_of narrow, cells_of wide with
  | _, None => true
  | Some a, Some b => equals a b
  | None, Some _ => false
  end.

Definition scalar_kind (t : integer) : kind := Kind t Flat (Some 1).

(** [count] cells of zeros. *)
Definition with_zeros (s : shape) (count : Z) (next : kind -> datum -> Prop) : Prop :=
  let k := Kind (Unsigned 0) s (Some count) in
  provided (at_most 0 count)
    match s with
    | Flat => next k (Row (if is_one count then [0] else filled count 0))
    | RowsOf stride =>
        let rows := quotient count stride in
        provided (below 0 stride && equals (product stride rows) count)
                 (next k (Rows (filled rows (filled stride 0))))
    end.

(** A part of an array. The IR indexes an array of arrays by taking a part whose count is 1. *)
Inductive part := SomeCells | OneRow | SomeRows (stride : Z).

Definition part_by (s : shape) (count : option Z) : part :=
  match s, count with
  | Flat, _ => SomeCells
  | RowsOf _, Some 1 => OneRow
  | RowsOf stride, _ => SomeRows stride
  end.

Definition part_shape (p : part) : shape := match p with SomeRows n => RowsOf n | _ => Flat end.

Definition cut (p : part) (start count : Z) (d : datum) : datum :=
  match p with
  | SomeCells => Row (slice (flat d) start count)
  | OneRow => Row (inner_array (rows_of d) start)
  | SomeRows _ => Rows (slice (rows_of d) start count)
  end.

(** [single] is whether [new] is a scalar. *)
Definition paste (p : part) (start : Z) (single : bool) (new d : datum) : datum :=
  match p with
  | SomeCells => Row (if single then update (flat d) start (hd 0 (flat new))
                      else splice (flat d) start (flat new))
  | OneRow => Rows (update (rows_of d) start (flat new))
  | SomeRows _ => Rows (splice (rows_of d) start (rows_of new))
  end.

(** Where a write to a place goes: a variable, and how to read and replace that part of it. *)
Record target :=
  { variable : nat; fetch : datum -> datum; put : bool -> datum -> datum -> datum }.

Definition inside (p : part) (start count : Z) (t : target) : target := {|
  variable := variable t;
  fetch d := cut p start count (fetch t d);
  put single new d := put t false (paste p start single new (fetch t d)) d |}.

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

Definition with_word_of (v : view) cell_bytes start bytes (next : view -> Prop) : Prop :=
  match shape_of (kind_of v), cell_bytes with
  | Flat, 1%nat => next (part_of v start (Z.of_nat bytes) (Some (Z.of_nat bytes)))
  | _, _ => False
  end.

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

(** * Variables and loops *)

(** [None] is not declared yet. *)
Definition variables := nat -> option datum.

Definition assign (e : variables) (x : nat) (d : datum) : variables :=
  fun y => if (x =? y)%nat then Some d else e y.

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

(** * Expressions and statements *)

Section Conditions.
  Variables (fuel : nat) (models : list model) (declared : nat -> kind).

  Definition before_call f given (next : list kind -> list datum -> Prop) : Prop :=
    with_some (nth_error models f) (fun m =>
      with_arguments given (kinds m) (fun data => before m fuel data (next (kinds m)))).

  (** [next] gets to know the shape even where [e] is unknown, which keeps its normal form small. *)
  Definition with_variable (e : variables) (x : nat) (next : datum -> Prop) : Prop :=
    match shape_of (declared x), e x with
    | Flat, Some (Row row) => next (Row row)
    | RowsOf _, Some (Rows rows) => next (Rows rows)
    | _, _ => False
    end.

  Fixpoint before_value (e : variables) (a : expr) (next : integer -> Z -> Prop) : Prop :=
    match a with
    | Number z => next (least_type z) z
    | Load p => before_place e p (fun v => next (type_of (kind_of v)) (only v))
    | LoadWord p cell_bytes start bytes =>
        before_place e p (fun v => before_value e start (fun _ i =>
          with_word_of v cell_bytes i bytes (fun w =>
            next (Unsigned (product 8 (Z.of_nat bytes))) (from_digits 8 (flat (datum_of w))))))
    | Length x stride =>
        provided (has_stride (shape_of (declared x)) stride) (with_variable e x (fun d =>
          next Size match d with Row row => len row | Rows rows => len rows end))
    | Binary op t a b =>
        provided (has_zero t)
          (if is_complement op a then before_value e b (fun tb y => complement t tb y next)
           else before_value e a (fun ta x =>
                  before_value e b (fun tb y => operation op t ta tb x y next)))
    | Cast t a => provided (has_zero t) (before_value e a (fun ta x => cast t ta x next))
    | Choice test a b =>
        before_value e test (fun _ z =>
          if is_zero z then before_value e b next else before_value e a next)
    | Call f given =>
        before_arguments e given (fun vs =>
          before_call f ((scalar (Unsigned 0) 0, true) :: vs) (fun ks final =>
            match ks, final with
            | k :: _, d :: _ => next (type_of k) (hd 0 (flat d))
            | _, _ => False
            end))
    | Apply _ _ => False
    end

  with before_place (e : variables) (p : place) (next : view -> Prop) : Prop :=
    match p with
    | Whole x =>
        with_variable e x (fun d =>
          next (whole (declared x) d (Some (Build_target x (fun d => d) (fun _ new _ => new)))))
    | Table zs =>
        with_some (table_type zs) (fun t =>
          next (whole (Kind t Flat (Some (Z.of_nat (length zs)))) (Row zs) None))
    | Part base stride start count =>
        before_place e base (fun v =>
          provided (has_stride (shape_of (kind_of v)) stride)
            (before_value e start (fun _ i =>
               before_value e count (fun _ n => next (part_of v i n (literal count))))))
    end

  with before_arguments (e : variables) (given : arguments) (next : list (view * bool) -> Prop) :=
    match given with
    | End => next []
    | Value a rest =>
        before_value e a (fun t z =>
          before_arguments e rest (fun vs => next ((scalar t z, false) :: vs)))
    | Reads p rest =>
        before_place e p (fun v => before_arguments e rest (fun vs => next ((v, false) :: vs)))
    | Writes p rest =>
        before_place e p (fun v => before_arguments e rest (fun vs => next ((v, true) :: vs)))
    end.

  Definition before_assign e x (next : variables -> Prop) (k : kind) (d : datum) : Prop :=
    provided (subkind k (declared x)) (next (assign e x d)).

  Definition before_write single e v (next : variables -> Prop) (k : kind) (new : datum) : Prop :=
    provided (copies_to k (kind_of v))
      (with_some (target_of v) (fun t => with_variable e (variable t) (fun old =>
         next (assign e (variable t) (put t single new old))))).

  Fixpoint before_copies e (given : list (view * bool)) ks (final : list datum) next : Prop :=
    match given, ks, final with
    | [], _, _ => next e
    | (v, true) :: given, k :: ks, new :: final =>
        before_write false e v (fun e => before_copies e given ks final next) k new
    | (_, false) :: given, _ :: ks, _ :: final => before_copies e given ks final next
    | _, _, _ => False
    end.

  Definition with_cleared (v : view) (next : kind -> datum -> Prop) : Prop :=
    match cells_of (kind_of v) with
    | Some count => with_zeros (shape_of (kind_of v)) count next
    | None => next (Kind (Unsigned 0) Flat None) (Row (filled (len (flat (datum_of v))) 0))
    end.

  Fixpoint before_statement (c : statement) e (returned next : variables -> Prop) : Prop :=
    match c with
    | Skip | Declassify _ => next e
    | Then first second =>
        before_statement first e returned (fun e => before_statement second e returned next)
    | Declare x count => with_zeros (shape_of (declared x)) count (before_assign e x next)
    | Assign x a => before_value e a (fun t z => before_assign e x next (scalar_kind t) (Row [z]))
    | Store p a =>
        before_place e p (fun v => before_value e a (fun t z =>
          before_write true e v next (scalar_kind t) (Row [z])))
    | StoreWord p cell_bytes start bytes a =>
        before_place e p (fun v => before_value e start (fun _ i =>
          with_word_of v cell_bytes i bytes (fun w => before_value e a (fun _ z =>
            before_write false e w next (Kind (Unsigned 8) Flat None) (Row (digits 8 bytes z))))))
    | Copy to from =>
        before_place e to (fun v => before_place e from (fun w =>
          before_write false e v next (kind_of w) (datum_of w)))
    | Clear p => before_place e p (fun v => with_cleared v (before_write false e v next))
    | Do f given =>
        before_arguments e given (fun vs =>
          before_call f vs (fun ks final => before_copies e vs ks final next))
    | If test yes no =>
        before_value e test (fun _ z =>
          if is_zero z then before_statement no e returned next
          else before_statement yes e returned next)
    | For x start stop round =>
        before_value e start (fun ta a => before_value e stop (fun tb b =>
          provided (subkind (scalar_kind ta) (declared x) && subkind (scalar_kind tb) (declared x))
            (counting a b e
               (fun i e => before_statement round (assign e x (Row [i])) (fun _ => False)) next)))
    | While test round =>
        repeating fuel e (fun e next => before_value e test (fun _ => next))
                  (fun e => before_statement round e (fun _ => False)) next
    | Return => returned e
    end.
End Conditions.

Fixpoint with_variables (xs : list nat) (next : list datum -> Prop) (e : variables) : Prop :=
  match xs with
  | [] => next []
  | x :: xs => with_some (e x) (fun d => with_variables xs (fun ds => next (d :: ds)) e)
  end.

(** What is left to prove of a function, given the kinds of its other variables. *)
Definition matches (models : list model) (f : function) (m : model) (locals : list kind) : Prop :=
  forall fuel given next, before m fuel given next ->
    let last := with_variables (seq 0 (length (kinds m))) next in
    let all := kinds m ++ locals in
    before_statement fuel models (fun x => nth x all (scalar_kind Size)) (body f) (nth_error given)
                     last last.
