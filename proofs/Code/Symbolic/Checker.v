(** Runs a function on symbols, path by path, and refuses anything that might be a fault.

    Lengths and counters are linear forms. A [For] loop with known bounds is run round by round, and
    any other loop once, from whatever its invariant allows. Symbolic/Soundness.v proves it
    right. *)

From Tacit Require Export Code.Symbolic.Assertions.

Notation views := (list (view * bool)).

(** From the arguments of a function to its variables at the end. *)
Definition transformer := layout -> search layout.

Definition shapes (given : views) : layout := map (fun a => [seen (fst a)]) given.

(** An argument that is written shares its variable with no other. *)
Fixpoint separate (given : views) : bool :=
  match given with
  | [] => true
  | a :: rest =>
      forallb (fun b => negb (snd a || snd b) || distinct (fst a) (fst b)) rest && separate rest
  end.

Fixpoint all_readable (given : views) : search unit :=
  match given with [] => yield tt | a :: rest => readable (seen (fst a)) ;;; all_readable rest end.

Definition sole_operand (given : views) : search tracked :=
  match given with [a] => yield (entry (seen (fst a)) 0) | _ => yield None end.

Fixpoint write_back (f : footprint) (s : layout) (given : views) (final : layout) : search layout :=
  match given with
  | [] => yield s
  | (a, true) :: rest =>
      new <~ expect "an unknown output" (shape_of final 0) ;; s <~ overwrite f s a new ;;
      write_back f s rest (tl final)
  | (_, false) :: rest => write_back f s rest (tl final)
  end.

(** A guess at the footprint of a loop's body. The checker holds the body to it. *)
Fixpoint lies_in (x : nat) (p : place) : bool :=
  match p with Whole y => (x =? y)%nat | Table _ => false | Part base _ _ _ => lies_in x base end.

Fixpoint passes_out (x : nat) (given : arguments) : bool :=
  match given with
  | End => false
  | Value _ rest | Reads _ rest => passes_out x rest
  | Writes p rest => lies_in x p || passes_out x rest
  end.

Fixpoint may_declare (c : statement) (x : nat) : bool :=
  match c with
  | Then a b | If _ a b => may_declare a x || may_declare b x
  | Declare y _ => (x =? y)%nat
  | For y _ _ round => (x =? y)%nat || may_declare round x
  | While _ round => may_declare round x
  | _ => false
  end.

Fixpoint may_write (c : statement) (x : nat) : bool :=
  match c with
  | Then a b | If _ a b => may_write a x || may_write b x
  | Declare y _ | Assign y _ => (x =? y)%nat
  | Store p _ | StoreWord p _ _ _ _ | Copy p _ | Clear p => lies_in x p
  | Do _ given => passes_out x given
  | For y _ _ round => (x =? y)%nat || may_write round x
  | While _ round => may_write round x
  | _ => false
  end.

Definition narrowed (f : footprint) (c : statement) : footprint :=
  meet f {| writes := may_write c; declares := may_declare c |}.

(** Whether a statement returned, and the variables. *)
Notation progress := (search (bool * layout)).

Definition proceed (m : search layout) : progress := s <~ m ;; yield (false, s).

Definition sequence (first : progress) (next : layout -> progress) : progress :=
  o <~ first ;; if fst o then yield o else next (snd o).

Definition declare (f : footprint) (s : layout) (x : nat) (d : shape) : search layout :=
  insist "a parameter made anew" (writes f x && declares f x) ;;; yield (set s x [d]).

Definition counted_round f x (round : layout -> progress) (i : linear) (s : layout) : progress :=
  s <~ declare f s x (full (fixed 1) (Some i)) ;; round s.

Fixpoint unroll f x (round : layout -> progress) (rounds : nat) (i : Z) (s : layout) : progress :=
  match rounds with
  | O => yield (false, s)
  | S rounds => sequence (counted_round f x round (fixed i) s) (unroll f x round rounds (i + 1))
  end.

Definition stays (round : progress) : search layout :=
  o <~ round ;; insist "a return from a loop" (negb (fst o)) ;;; yield (snd o).

Definition any_rounds f x (round : layout -> progress) (start stop : linear) s : progress :=
  aside (now <~ forget f 0 s ;; i <~ fresh ;; suppose start i ;;; suppose (after i) stop ;;;
         stays (counted_round f x round i now)) ;;;
  proceed (forget f 0 s).

Definition by_invariant f invariant (fails : layout -> search bool) round s : progress :=
  establish s "an invariant on entry" s invariant ;;;
  aside (now <~ resume s f invariant ;; over <~ fails now ;;
         if over then yield tt
         else next <~ stays (round now) ;;
              establish s "an invariant after a round" next invariant) ;;;
  now <~ resume s f invariant ;; over <~ fails now ;;
  if over then yield (false, now) else impossible.

Definition index (a : search tracked) : search linear := a <~ a ;; expect "an unknown index" a.

Section Body.
  Variables (size_bits : Z) (callees : list transformer).

  Definition transform (g : nat) (given : layout) : search layout :=
    callee <~ expect "an unknown function" (nth_error callees g) ;; callee given.

  Fixpoint reckon (s : layout) (e : expr) : search tracked :=
    match e with
    | Number z => yield (Some (fixed z))
    | Load p => a <~ look s p ;; read (seen a)
    | LoadWord p cell_bytes start bytes =>
        a <~ look s p ;; i <~ index (reckon s start) ;; w <~ word_view a cell_bytes i bytes ;;
        readable (seen w) ;;; yield None
    | Length x stride =>
        d <~ expect "an unknown variable" (shape_of s x) ;;
        n <~ elements (count d) stride ;; yield (Some n)
    | Binary op t a b => x <~ reckon s a ;; y <~ reckon s b ;; calculate size_bits op t x y
    | Cast t a =>
        x <~ reckon s a ;; match x with Some x => wrapped size_bits t x | None => yield None end
    | Choice test a b =>
        zero <~ chain (reckon s test) is_zero ;; if zero then reckon s b else reckon s a
    | Apply i operands =>
        given <~ survey s operands ;; all_readable given ;;; result_of i (sole_operand given)
    | Call g arguments =>
        given <~ survey s arguments ;; insist "a write in a value" (negb (existsb snd given)) ;;;
        final <~ transform g ([blank (fixed 1)] :: shapes given) ;;
        d <~ expect "an unknown result" (shape_of final 0) ;; read d
    end

  with look (s : layout) (p : place) : search view :=
    match p with
    | Whole x =>
        d <~ expect "an unknown variable" (shape_of s x) ;;
        yield {| home := Some x; from := fixed 0; seen := d |}
    | Table zs => yield (loose (full (fixed (Z.of_nat (length zs))) (Some (fixed (hd 0 zs)))))
    | Part base stride start n =>
        a <~ look s base ;; i <~ index (reckon s start) ;; k <~ index (reckon s n) ;;
        within_view a (times stride i) (times stride k)
    end

  with survey (s : layout) (given : arguments) : search views :=
    match given with
    | End => yield []
    | Value e rest =>
        x <~ reckon s e ;; others <~ survey s rest ;;
        yield ((loose (full (fixed 1) x), false) :: others)
    | Reads p rest => a <~ look s p ;; others <~ survey s rest ;; yield ((a, false) :: others)
    | Writes p rest => a <~ look s p ;; others <~ survey s rest ;; yield ((a, true) :: others)
    end.

  Definition fails (test : expr) (s : layout) : search bool := chain (reckon s test) is_zero.

  (** Writes all of a region. *)
  Definition fill (f : footprint) (s : layout) (a : view) (n : linear) (first : tracked) :
    progress :=
    demand "too few cells" (count (seen a)) n ;;; demand "too many cells" n (count (seen a)) ;;;
    proceed (overwrite f s a (full n first)).

  (** It is for each [While] loop of the function. *)
  Variable invariant : assertion.

  Fixpoint walk (c : statement) (f : footprint) (s : layout) : progress :=
    match c with
    | Skip | Declassify _ => yield (false, s)
    | Then first second => sequence (walk first f s) (walk second f)
    | Declare x n => proceed (declare f s x (blank (fixed (Z.max 0 n))))
    | Assign x e =>
        a <~ reckon s e ;; d <~ expect "an unknown variable" (shape_of s x) ;;
        insist "no scalar" (writes f x && same (count d) (fixed 1)) ;;;
        yield (false, set s x [full (fixed 1) a])
    | Store p e => a <~ look s p ;; x <~ reckon s e ;; fill f s a (fixed 1) x
    | StoreWord p cell_bytes start bytes e =>
        a <~ look s p ;; i <~ index (reckon s start) ;; w <~ word_view a cell_bytes i bytes ;;
        reckon s e ;;;
        insist "a part of a cell"
          (same (times (Z.of_nat cell_bytes) (count (seen w))) (fixed (Z.of_nat bytes))) ;;;
        fill f s w (count (seen w)) None
    | Copy target source =>
        a <~ look s target ;; b <~ look s source ;; insist "an overlap" (distinct a b) ;;;
        readable (seen b) ;;; fill f s a (count (seen b)) (entry (seen b) 0)
    | Clear p => a <~ look s p ;; proceed (overwrite f s a (cleared (count (seen a))))
    | Do g arguments =>
        given <~ survey s arguments ;; insist "an overlap" (separate given) ;;;
        final <~ transform g (shapes given) ;; proceed (write_back f s given final)
    | If test yes no => zero <~ fails test s ;; if zero then walk no f s else walk yes f s
    | For x start stop round =>
        a <~ index (reckon s start) ;; b <~ index (reckon s stop) ;;
        match as_number a, as_number b with
        | Some i, Some n => unroll f x (walk round f) (Z.to_nat (n - i)) i s
        | _, _ => any_rounds (narrowed f c) x (walk round (narrowed f c)) a b s
        end
    | While test round =>
        by_invariant (narrowed f c) invariant (fails test) (walk round (narrowed f c)) s
    | Return => yield (true, s)
    end.

  Definition inline (g : function) : transformer := fun given =>
    insist "a wrong number of arguments" (length given =? parameters g)%nat ;;;
    o <~ walk (body g) (of_function (length given)) given ;; yield (snd o).
End Body.
