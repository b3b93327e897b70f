(** How the IR runs, and what it leaks.
    Trusted: this file holds definitions only.

    Arguments are copied in, and those that are written are copied back. C passes addresses instead.
    That is the same, since it is a fault here for a written argument to overlap another. *)

From Tacit Require Export Code.Semantics.Syntax Code.Semantics.Memory.
From Coq Require Export List.

(** From a function's arguments to its variables at the end. *)
Definition meaning := store -> run store.

(** An argument, and whether the callee writes it. *)
Definition argument : Type := region * bool.

Definition passed (given : list argument) : store := map (fun a => cells (fst a)) given.

Fixpoint unaliased (given : list argument) : bool :=
  match given with
  | [] => true
  | a :: rest =>
      forallb (fun b => negb (snd a || snd b) || apart (fst a) (fst b)) rest && unaliased rest
  end.

Fixpoint copy_back (s : store) (given : list argument) (final : store) : run store :=
  match given with
  | [] => Done s
  | (r, written) :: rest =>
      s' <- (if written then write s r (hd [] final) else Done s) ;; copy_back s' rest (tl final)
  end.

(** How a statement ends: whether it returned, and the variables. *)
Definition outcome : Type := bool * store.

Definition and_then (first : run outcome) (next : store -> run outcome) : run outcome :=
  o <- first ;; if fst o then Done o else next (snd o).

Fixpoint count_up (x : nat) (round : store -> run outcome) (rounds : nat) (i : Z) (s : store) :=
  match rounds with
  | O => Done (false, s)
  | S rounds => and_then (round (set s x [Some i])) (count_up x round rounds (i + 1))
  end.

Fixpoint repeat_while (test : store -> run Z) (round : store -> run outcome) (fuel : nat) s :=
  match fuel with
  | O => Unfinished
  | S fuel =>
      z <- test s ;;
      if z =? 0 then Done (false, s) else and_then (round s) (repeat_while test round fuel)
  end.

Section Execution.
  (** The theorems take [leak] for [note]. Tests drop the events, to save memory. *)
  Variable note : event -> run unit.
  Variable size_bits : Z.
  (** The most rounds of any one [While] loop. *)
  Variable fuel : nat.

  Definition decide (value : run Z) : run Z := z <- value ;; note (Decision z) ;; Done z.

  Definition access (r : region) (start count : Z) : run region :=
    note (Address (owner r) (offset r + Z.to_nat start) (Z.to_nat count)) ;;
    require ((0 <=? start) && (0 <=? count)) ;;
    narrow r (Z.to_nat start) (Z.to_nat count).

  (** The cells that hold any of a word's bytes, and how many bytes come before the word in them. *)
  Definition access_word (r : region) (cell_bytes : nat) (start : Z) (bytes : nat) :=
    let each := Z.of_nat cell_bytes in
    note (Operands [start]) ;;
    held <- access r (start / each) ((start mod each + Z.of_nat bytes + each - 1) / each) ;;
    Done (held, Z.to_nat (start mod each)).

  Section Body.
    Variable callees : list meaning.

    Definition call (f : nat) (given : store) : run store :=
      callee <- defined (nth_error callees f) ;; callee given.

    Fixpoint value (s : store) (e : expr) : run Z :=
      match e with
      | Number z => Done z
      | Load p => r <- locate s p ;; defined (only_number (cells r))
      | LoadWord p cell_bytes start bytes =>
          r <- locate s p ;; i <- value s start ;; w <- access_word r cell_bytes i bytes ;;
          defined (word_in cell_bytes (snd w) bytes (cells (fst w)))
      | Length x stride => Done (Z.of_nat (length (get s x)) / stride)
      | Binary op t a b =>
          x <- value s a ;; y <- value s b ;; note (Operands (exposed op x y)) ;;
          defined (operate size_bits op t x y)
      | Cast t a => x <- value s a ;; Done (wrap size_bits t x)
      | Choice test a b => z <- decide (value s test) ;; if z =? 0 then value s b else value s a
      | Apply i operands =>
          given <- gather s operands ;; zs <- defined (numbers (concat (passed given))) ;;
          Done (compute i zs)
      | Call f arguments =>
          given <- gather s arguments ;; require (negb (existsb snd given)) ;;
          final <- call f ([None] :: passed given) ;; defined (only_number (get final 0))
      end

    with locate (s : store) (p : place) : run region :=
      match p with
      | Whole x => Done {| owner := Some x; offset := 0; cells := get s x |}
      | Table zs => Done {| owner := None; offset := 0; cells := map Some zs |}
      | Part base stride start count =>
          r <- locate s base ;; i <- value s start ;; n <- value s count ;;
          access r (stride * i) (stride * n)
      end

    with gather (s : store) (given : arguments) : run (list argument) :=
      match given with
      | End => Done []
      | Value e rest =>
          z <- value s e ;; others <- gather s rest ;;
          Done (({| owner := None; offset := 0; cells := [Some z] |}, false) :: others)
      | Reads p rest => r <- locate s p ;; others <- gather s rest ;; Done ((r, false) :: others)
      | Writes p rest => r <- locate s p ;; others <- gather s rest ;; Done ((r, true) :: others)
      end.

    Definition go_on (changed : run store) : run outcome := s <- changed ;; Done (false, s).

    Fixpoint execute (c : statement) (s : store) : run outcome :=
      match c with
      | Skip => Done (false, s)
      | Then first second => and_then (execute first s) (execute second)
      | Declare x n => Done (false, set s x (repeat None (Z.to_nat n)))
      | Assign x e => z <- value s e ;; Done (false, set s x [Some z])
      | Store p e => r <- locate s p ;; z <- value s e ;; go_on (write s r [Some z])
      | StoreWord p cell_bytes start bytes e =>
          r <- locate s p ;; i <- value s start ;; w <- access_word r cell_bytes i bytes ;;
          z <- value s e ;; new <- defined (with_word cell_bytes (snd w) bytes (cells (fst w)) z) ;;
          go_on (write s (fst w) new)
      | Copy target source =>
          r <- locate s target ;; from <- locate s source ;; require (apart r from) ;;
          go_on (write s r (cells from))
      | Clear p => r <- locate s p ;; go_on (write s r (repeat (Some 0) (size r)))
      | Do f arguments =>
          given <- gather s arguments ;; require (unaliased given) ;;
          final <- call f (passed given) ;; go_on (copy_back s given final)
      | Declassify x => note (Declassified (get s x)) ;; Done (false, s)
      | If test yes no =>
          z <- decide (value s test) ;; if z =? 0 then execute no s else execute yes s
      | For x start stop round =>
          i <- decide (value s start) ;; n <- decide (value s stop) ;;
          count_up x (execute round) (Z.to_nat (n - i)) i s
      | While test round => repeat_while (fun s => decide (value s test)) (execute round) fuel s
      | Return => Done (true, s)
      end.

    Definition enter (f : function) : meaning := fun given =>
      require (length given =? parameters f)%nat ;; o <- execute (body f) given ;; Done (snd o).
  End Body.

  Definition link (all : list function) : list meaning :=
    fold_left (fun callees f => callees ++ [enter callees f]) all [].

  Definition invoke (m : module) (e : export) : meaning := call (link (functions m)) (number e).
End Execution.
