(** What a call of an export leaves behind. Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Link.Specified.

(** With each width of [size_t] that the module may be built for, and with enough fuel, [after]
    holds of the parameters whenever a call on these arguments ends. *)
Definition ends_with (m : module) (e : export) arguments (after : nat -> store -> Prop) : Prop :=
  exists enough, forall size_bits fuel given final,
    In size_bits (size_widths m) -> (enough <= fuel)%nat -> stores given arguments ->
    ending (invoke leak size_bits fuel m e given) = Done final -> after fuel final.

Definition is_bytes (count : Z) (a : list Z) : Prop :=
  len a = count /\ Forall (within (Unsigned 8)) a.

Definition export_named (m : module) (wanted : string) : export :=
  hd (Build_export "" 0 []) (filter (fun e => String.eqb (name e) wanted) (exports m)).

(** What is claimed of some exports, by name. *)
Definition claims : Type := list (string * (module -> export -> Prop)).

Definition meets (all : claims) (m : module) (e : export) : Prop :=
  exists claim, In (name e, claim) all /\ claim m e.
