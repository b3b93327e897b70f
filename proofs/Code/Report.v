(** What `make verify` prints. An export gets into a column only beside the theorem that covers it.
    *)

From Tacit Require Import Code.Theorems.
Open Scope string_scope.

Definition column {property covered} (title : string) (_ : throughout property covered) :=
  flat_map (fun listed => map (fun e => (title, file (fst listed), name e)) (snd listed)) covered.

Definition exported :=
  flat_map (fun m => map (fun e => ("export", file m, name e)) (exports m)) shipped.

Definition table := (exported ++ column "constant time" takes_constant_time ++ column "safe"
  is_safe)%list.

Set Printing Depth 1000000.
Redirect "table" Eval vm_compute in table.
Definition audited := (table, same_trace).
Redirect "axioms" Print Assumptions audited.
