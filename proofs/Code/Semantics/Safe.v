(** What it means for an export to be safe.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Semantics.Execution.

Definition is_a (size_bits : Z) (t : integer) (c : cell) : Prop :=
  exists z, c = Some z /\ wrap size_bits t z = z.

(** A [size_t] holds the length of a span, and no object has 2 ^ 63 bytes. *)
Definition longest (size_bits : Z) : Z := 2 ^ Z.min size_bits 63 - 1.

Definition spans (size_bits : Z) (given : store) (size : extent) (row : list cell) : Prop :=
  let count := Z.of_nat (length row) in
  count <= longest size_bits /\
  match size with
  | AnyLength => True
  | UpTo most => count <= most
  | AsLongAs other => length row = length (get given other)
  | CountedBy other => get given other = [Some count]
  end.

(** [row] is one of the arguments [given]. *)
Definition fits (size_bits : Z) (given : store) (allowed : contents) (row : list cell) : Prop :=
  match allowed with
  | Blank size => length row = Z.to_nat size
  | Filled t size => length row = Z.to_nat size /\ Forall (is_a size_bits t) row
  | BlankSpan size => spans size_bits given size row
  | Span t size => spans size_bits given size row /\ Forall (is_a size_bits t) row
  | Start part whole =>
      exists start m n, row = [Some start] /\ get given part = [Some m] /\
                        get given whole = [Some n] /\ 0 <= start <= n - m
  end.

(** No call that its signature allows ever faults. So it makes no access out of bounds, reads
    nothing unwritten, has no overflow, bad shift or division by zero, and passes no overlapping
    output. This does not say that its [While] loops end. *)
Definition safe (size_bits : Z) (m : module) (e : export) : Prop :=
  forall fuel given, Forall2 (fits size_bits given) (map snd (signature e)) given ->
    ending (invoke leak size_bits fuel m e given) <> Fault.

Definition safe_everywhere (m : module) (e : export) : Prop :=
  Forall (fun size_bits => safe size_bits m e) (size_widths m).
