(** What it means for an export to compute what a model says. A model calls a plain Coq function.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Semantics.Execution Code.Spec.Prelude.

(** What a parameter holds: an array of numbers, or of arrays. A scalar is a row of one number. *)
Inductive datum :=
| Row (row : list Z)
| Rows (rows : list (list Z))
| Planes (planes : list (list (list Z)))
| Stacks (stacks : list (list (list (list Z)))).

(** The semantics lays an array of arrays out row by row. *)
Definition flat (d : datum) : list Z :=
  match d with
  | Row row => row
  | Rows rows => concat rows
  | Planes planes => concat (map (@concat Z) planes)
  | Stacks stacks => concat (map (fun planes => concat (map (@concat Z) planes)) stacks)
  end.

(** [stride] is how many cells each element has. *)
Inductive shape := Flat | RowsOf (stride : Z) | ArraysOf (stride : Z) (inner : shape).

(** A parameter's type: that of its numbers, its shape, and how many cells it has unless it is a
    span. A [size_t] is given as [Unsigned 64], which holds it at either width. *)
Record kind := Kind { type_of : integer; shape_of : shape; cells_of : option Z }.

(** [Size] is left for lengths, of which no bound is known. *)
Definition within (t : integer) (z : Z) : Prop :=
  match t with
  | Unsigned bits => 0 <= z < 2 ^ bits
  | Signed bits => - 2 ^ (bits - 1) <= z < 2 ^ (bits - 1)
  | Size => 0 <= z
  end.

Fixpoint shaped (s : shape) (d : datum) : Prop :=
  match s, d with
  | Flat, Row _ => True
  | RowsOf stride, Rows rows => Forall (fun row => len row = stride) rows
  | ArraysOf stride (RowsOf _ as inner), Planes planes =>
      Forall (fun a => len (flat (Rows a)) = stride /\ shaped inner (Rows a)) planes
  | ArraysOf stride (ArraysOf _ (RowsOf _) as inner), Stacks stacks =>
      Forall (fun a => len (flat (Planes a)) = stride /\ shaped inner (Planes a)) stacks
  | _, _ => False
  end.

Record has_kind (k : kind) (d : datum) : Prop := {
  its_type : Forall (within (type_of k)) (flat d);
  its_shape : shaped (shape_of k) d;
  its_cells : forall count, cells_of k = Some count -> len (flat d) = count }.

Definition typed : list kind -> list datum -> Prop := Forall2 has_kind.

(** A cell that was never written reads as zero. *)
Definition read : list cell -> list Z := map (fun c => match c with Some z => z | None => 0 end).

(** The first variables of [s], which are a function's parameters, hold [data]. *)
Definition stores (s : store) (data : list datum) : Prop :=
  forall x d, nth_error data x = Some d -> read (get s x) = flat d.

(** [before fuel arguments expected] says that a function, given [arguments] in its parameters,
    leaves in them something of which [expected] holds. *)
Record model := { kinds : list kind; before : nat -> list datum -> (list datum -> Prop) -> Prop }.

(** With each width of [size_t] that the module may be built for, and with enough fuel, a call that
    ends leaves in its parameters what the model gives. *)
Definition computes (m : module) (e : export) (specified : model) : Prop :=
  forall arguments, typed (kinds specified) arguments ->
  exists enough, forall size_bits fuel given final expected,
    In size_bits (size_widths m) -> (enough <= fuel)%nat ->
    stores given arguments -> before specified fuel arguments expected ->
    ending (invoke leak size_bits fuel m e given) = Done final ->
    exists results, typed (kinds specified) results /\ stores final results /\ expected results.
