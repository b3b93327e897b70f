(** The extractor's IR, as extraction/coq/ prints it.
    Trusted: this file holds definitions only.

    A variable is a row of cells, which each hold one number. A scalar has one cell, an array of
    arrays is laid out row by row, and each member of a record is a variable of its own. Variables
    and functions go by number. *)

From Coq Require Export String.
From Tacit Require Export Code.Semantics.Integers Code.Semantics.Instructions.

Inductive expr :=
| Number (z : Z)
(** The number in a place of one cell. *)
| Load (p : place)
(** The little-endian word of [bytes] bytes at byte [offset] of cells of [cell_bytes] each. *)
| LoadWord (p : place) (cell_bytes : nat) (offset : expr) (bytes : nat)
(** How many elements of [stride] cells a variable has. *)
| Length (x : nat) (stride : Z)
| Binary (op : operator) (t : integer) (a b : expr)
| Cast (t : integer) (a : expr)
(** [a] unless [test] is 0, and otherwise [b]. *)
| Choice (test a b : expr)
| Apply (i : instruction) (operands : arguments)
(** A call that writes no argument. The callee's variable 0 is its result. *)
| Call (f : nat) (given : arguments)

with place :=
| Whole (x : nat)
| Table (numbers : list Z)
(** [count] elements of [stride] cells, from element [start]. *)
| Part (base : place) (stride : Z) (start count : expr)

with arguments :=
| End
| Value (e : expr) (rest : arguments)
| Reads (p : place) (rest : arguments)
| Writes (p : place) (rest : arguments).

Inductive statement :=
| Skip
| Then (first second : statement)
(** Makes a variable of so many cells, none of them written yet. *)
| Declare (x : nat) (size : Z)
| Assign (x : nat) (e : expr)
| Store (p : place) (e : expr)
| StoreWord (p : place) (cell_bytes : nat) (offset : expr) (bytes : nat) (e : expr)
| Copy (target source : place)
| Clear (p : place)
| Do (f : nat) (given : arguments)
| Declassify (x : nat)
| If (test : expr) (yes no : statement)
| For (x : nat) (start stop : expr) (body : statement)
| While (test : expr) (body : statement)
| Return.

Definition block : list statement -> statement := fold_right Then Skip.

(** Its first variables are its parameters. It may call the functions that stand before it. *)
Record function := { parameters : nat; body : statement }.

Inductive secrecy := Public | Secret.

(** How many cells a span has. Other parameters go by number. *)
Inductive extent :=
| AnyLength
| UpTo (most : Z)
| AsLongAs (other : nat)
(** The number that another parameter holds. *)
| CountedBy (other : nat).

(** What a caller may pass for a parameter. *)
Inductive contents :=
(** So many cells that it need not have written. *)
| Blank (size : Z)
(** So many numbers of a type. *)
| Filled (t : integer) (size : Z)
(** The same two, of a length that the caller chooses. *)
| BlankSpan (size : extent)
| Span (t : integer) (size : extent)
(** Where a part starts in a whole. Two other parameters hold their lengths. *)
| Start (part whole : nat).

(** A function that the hand-written C calls. A parameter is as secret on exit as on entry. *)
Record export := { name : string; number : nat; signature : list (secrecy * contents) }.

(** One generated C file, with the widths of [size_t] that it may be built for. *)
Record module :=
  { file : string; size_widths : list Z; functions : list function; exports : list export }.
