(** What it means for an export to be safe.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Semantics.Execution.

Definition is_a (size_bits : Z) (t : integer) (c : cell) : Prop :=
  exists z, c = Some z /\ wrap size_bits t z = z.

Definition fits (size_bits : Z) (allowed : contents) (row : list cell) : Prop :=
  match allowed with
  | Blank size => length row = Z.to_nat size
  | Filled t size => length row = Z.to_nat size /\ Forall (is_a size_bits t) row
  | Span t => Forall (is_a size_bits t) row
  end.

(** No call that its signature allows ever faults. So it makes no access out of bounds, reads
    nothing
    unwritten, has no overflow, bad shift or division by zero, and passes no overlapping output.
    This does not say that its [While] loops end. *)
Definition safe (size_bits : Z) (m : module) (e : export) : Prop :=
  forall fuel given, Forall2 (fits size_bits) (map snd (signature e)) given ->
    ending (invoke leak size_bits fuel m e given) <> Fault.

Definition safe_everywhere (m : module) (e : export) : Prop :=
  Forall (fun size_bits => safe size_bits m e) (size_widths m).
