(** The two hashes of the key schedules. Trusted: this file holds definitions only. *)

Inductive sha2 := SHA256 | SHA384.

Definition by_hash (h : sha2) {A : Type} (for_sha256 for_sha384 : A) : A :=
  match h with SHA256 => for_sha256 | SHA384 => for_sha384 end.
