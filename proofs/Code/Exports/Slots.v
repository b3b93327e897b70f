(** Where the AVX2 code keeps polynomials in a flat array of 16-bit cells.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Spec.Expansion.

(** Sixteen cells that mean nothing follow each polynomial. *)
Definition slot (cells : list Z) (n : Z) : list Z := slice cells (272 * n) 256.

(** A matrix has room for a multiple of three entries. Those past the last mean nothing. *)
Definition matrix_slots (k : Z) : Z := (k * k + 2) / 3 * 3.

(** The polynomials of an expanded key: the matrix, and then one vector or two. *)
Definition public_slots (k : Z) cells : list (list Z) :=
  tabulate (k * k) (slot cells) ++ tabulate k (fun i => slot cells (matrix_slots k + i)).

Definition secret_slots (k : Z) cells : list (list Z) :=
  public_slots k cells ++ tabulate k (fun i => slot cells (matrix_slots k + k + i)).
