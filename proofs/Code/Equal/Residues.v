(** Defines how the shipped polynomials, whose coefficients are signed and reduced only now and
    then, stand for those of the specification.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Spec.Meaning.

(** 256 coefficients of magnitude at most [bound]. *)
Definition bounded (bound : Z) (f : list Z) : Prop :=
  len f = 256 /\ Forall (fun x => - bound <= x <= bound) f.

Definition residues (f : list Z) : list Z := polynomial (item f).

(** The Montgomery factor is 2¹⁶, and each product is short of it. *)
Definition restored (f : list Z) : list Z := polynomial (fun i => 65536 * item f i).
