(** What the Gallina of vector code has besides Spec/Prelude.v: instructions, and words of [bytes]
    bytes that start [offset] bytes into an array whose cells have [each] bytes. *)

From Tacit Require Export Code.Semantics.Instructions Code.Spec.Prelude.

Section Word.
  Variables (each : Z) (a : list Z) (offset bytes : Z).

  Let count := (offset mod each + bytes + each - 1) / each.
  Let held := from_digits (8 * each) (slice a (offset / each) count).
  Let shift := 8 * (offset mod each).

  Definition word_at : Z := low_bits (8 * bytes) (Z.shiftr held shift).

  Definition with_word_at (word : Z) : list Z :=
    let others := Z.ldiff held (Z.shiftl (Z.ones (8 * bytes)) shift) in
    let new := if each * count =? bytes then word
               else Z.lor others (Z.shiftl (low_bits (8 * bytes) word) shift) in
    splice a (offset / each) (digits (8 * each) (Z.to_nat count) new).
End Word.
