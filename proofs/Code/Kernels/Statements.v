(** What it means for a vector kernel to be the NTT, its inverse, or Keccak-p[1600, 24].
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Equal.Residues Code.Semantics.Execution.

(** A call of function [n] on the arguments [given] finishes, and leaves [result] in them. *)
Definition leaves (m : module) (n : nat) (given result : store) : Prop :=
  forall fuel, (64 < fuel)%nat -> exists final,
    ending (call (link leak 64 fuel (functions m)) n given) = Done final /\
    firstn (length given) final = result.

(** The module has the function, and its calls have the property. *)
Definition kernel (m : module) (f : function) (property : (store -> store -> Prop) -> Prop) :=
  exists n, nth_error (functions m) n = Some f /\ property (leaves m n).

(** * The NTT *)

(** Cell [i] holds coefficient [i], in two's complement. *)
Definition shorts (f : list Z) : list cell := map (fun x => Some (low_bits 16 x)) f.

(** From coefficients of size at most [before], the kernel gives ones of size at most [after].
    Modulo q, they are [scale] times those of the specification. *)
Definition transforms (specified : nat -> list Z -> list Z) (scale before after : Z)
    (turns : store -> store -> Prop) : Prop :=
  forall f, bounded before f -> exists g,
    turns [shorts f] [shorts g] /\ bounded after g /\
    forall fuel, (64 < fuel)%nat ->
      residues g = polynomial (fun i => scale * item (specified fuel (residues f)) i).

(** * Keccak *)

(** The specification's state is five columns of five words. *)
Definition is_state (a : list (list Z)) : Prop := len a = 5 /\ Forall (array_of 5 (2 ^ 64)) a.

(** Cell x + 5y holds word (x, y) of each state, with that of the first state lowest. *)
Definition interleaved (states : list (list (list Z))) : list cell :=
  tabulate 25 (fun i =>
    Some (from_digits 64 (map (fun a => item (inner_array a (i mod 5)) (i / 5)) states))).

(** [ways] says how many states each argument holds. The kernel permutes every one. *)
Definition permutes (ways : list nat) (turns : store -> store -> Prop) : Prop :=
  forall states, map (@length _) states = ways -> Forall (Forall is_state) states ->
    turns (map interleaved states) (map interleaved (map (map keccak_keccak_p) states)).
