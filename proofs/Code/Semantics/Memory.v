(** A function's variables, and the parts of them that places stand for. There are no pointers.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Semantics.Run.

(** Each variable's cells. *)
Notation store := (list (list cell)).

Definition get {A} (rows : list (list A)) (x : nat) : list A := nth x rows [].

Fixpoint set {A} (rows : list (list A)) (x : nat) (row : list A) : list (list A) :=
  match x with
  | O => row :: tl rows
  | S x => hd [] rows :: set (tl rows) x row
  end.

Definition slice {A} (offset count : nat) (row : list A) : list A :=
  firstn count (skipn offset row).

Definition splice {A} (offset : nat) (new row : list A) : list A :=
  firstn offset row ++ new ++ skipn (offset + length new) row.

(** Where some cells are, and what they hold. A table has no owner. *)
Record region := { owner : option nat; offset : nat; cells : list cell }.

Definition size (r : region) : nat := length (cells r).

(** An access must stay within the array that it indexes, and not only within its variable. *)
Definition narrow (r : region) (start count : nat) : run region :=
  require (start + count <=? size r)%nat ;;
  Done {| owner := owner r; offset := offset r + start; cells := slice start count (cells r) |}.

Definition apart (a b : region) : bool :=
  match owner a, owner b with
  | Some x, Some y =>
      negb (x =? y) || (offset a + size a <=? offset b) || (offset b + size b <=? offset a)
  | _, _ => true
  end%nat.

Definition write (s : store) (r : region) (new : list cell) : run store :=
  x <- defined (owner r) ;;
  require (length new =? size r)%nat ;;
  Done (set s x (splice (offset r) new (get s x))).

(** Reading a cell that was never written is an error. Copying one is not. *)
Fixpoint numbers (row : list cell) : option (list Z) :=
  match row with
  | [] => Some []
  | Some z :: rest => option_map (cons z) (numbers rest)
  | None :: _ => None
  end.

Definition only_number (row : list cell) : option Z :=
  match row with [c] => c | _ => None end.

(** A word of [bytes] bytes that starts [skipped] bytes into some cells. *)
Section Word.
  Variables cell_bytes skipped bytes : nat.

  Let cell_bits := 8 * Z.of_nat cell_bytes.
  Let shift := 8 * Z.of_nat skipped.
  Let bits := 8 * Z.of_nat bytes.

  Definition word_in (row : list cell) : option Z :=
    option_map (fun zs => low_bits bits (Z.shiftr (from_digits cell_bits zs) shift)) (numbers row).

  (** Cells that the word fills only in part must have been written before. *)
  Definition with_word (row : list cell) (word : Z) : option (list cell) :=
    let as_cells z := map Some (digits cell_bits (length row) z) in
    let others zs := Z.ldiff (from_digits cell_bits zs) (Z.shiftl (Z.ones bits) shift) in
    if (cell_bytes * length row =? bytes)%nat then Some (as_cells word)
    else option_map (fun zs => as_cells (Z.lor (others zs) (Z.shiftl (low_bits bits word) shift)))
                    (numbers row).
End Word.
