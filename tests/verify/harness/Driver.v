(** Runs exports for the tests. A cell comes and goes as machine integers, which Coq reads and
    prints far faster than a [Z]: the digits of its number plus [bias], or none if it is blank. *)

From Coq Require Uint63.
From Tacit Require Export Code.Semantics.Execution.

Definition bias : Z := 2 ^ 63.

Definition decode (word : list Uint63.int) : cell :=
  match word with [] => None | _ => Some (from_digits 60 (map Uint63.to_Z word) - bias) end.

Definition encode (c : cell) : list Uint63.int :=
  match c with
  | Some z => map Uint63.of_Z (digits 60 (S (Z.to_nat (Z.log2 (z + bias) / 60))) (z + bias))
  | None => []
  end.

Definition by_name note size_bits (m : module) (wanted : string) rows : run store :=
  match find (fun e => String.eqb (name e) wanted) (exports m) with
  | Some e => invoke note size_bits 1000 m e (map (map decode) rows)
  | None => Unfinished
  end.

(** How the call ends, with its arguments as they are then. *)
Definition result size_bits m wanted rows :=
  final <- by_name (fun _ => Done tt) size_bits m wanted rows ;;
  Done (map (map encode) (firstn (length rows) final)).

Definition leaked size_bits m wanted rows : list event :=
  trace (by_name leak size_bits m wanted rows).
