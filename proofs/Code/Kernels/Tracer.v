(** Runs the IR on symbols, as Semantics/Execution.v runs it on numbers. Every test, index and bound
    must be known, so loops unroll and calls go inline, and what is left is a trace. *)

From Tacit Require Export Code.Kernels.Arithmetic.

Notation symbol_row := (list (option symbol)).
Notation symbol_store := (list symbol_row).

Record area := { home : option nat; start : nat; content : symbol_row }.

(** The region without its numbers, which is enough to tell whether two overlap. *)
Definition outline (r : area) : region :=
  {| owner := home r; offset := start r; cells := map (fun _ => None) (content r) |}.

Definition cut (r : area) (first count : Z) : tracing area :=
  let '(i, n) := (Z.to_nat first, Z.to_nat count) in
  _ <~ insist ((0 <=? first) && (0 <=? count) && (i + n <=? length (content r))%nat)
              "an access is out of bounds" ;;
  give {| home := home r; start := start r + i; content := slice i n (content r) |}.

Definition cut_word (r : area) (cell_bytes : nat) (first : Z) (bytes : nat) :=
  let each := Z.of_nat cell_bytes in
  held <~ cut r (first / each) ((first mod each + Z.of_nat bytes + each - 1) / each) ;;
  give (held, Z.to_nat (first mod each)).

Definition overwrite (s : symbol_store) (r : area) (new : symbol_row) : tracing symbol_store :=
  x <~ expect (home r) "a table is written" ;;
  _ <~ insist (length new =? length (content r))%nat "two sizes differ" ;;
  give (set s x (splice (start r) new (get s x))).

Fixpoint all_written (row : symbol_row) : option (list symbol) :=
  match row with
  | [] => Some []
  | Some v :: rest => option_map (cons v) (all_written rest)
  | None :: _ => None
  end.

Definition read_all (row : symbol_row) := expect (all_written row) "an unwritten cell is read".

Definition read_one (row : symbol_row) : tracing symbol :=
  match row with [Some v] => give v | _ => refuse "an unwritten cell is read" end.

Definition cast_to (t : integer) (v : symbol) : tracing symbol :=
  match v, t with
  | Known z, _ => give (Known (wrap 64 t z))
  | _, Unsigned n =>
      let c := Z.to_nat (n / 8) in
      _ <~ insist (bits c =? n) "a type is not of whole bytes" ;; give (low c v)
  | _, _ => refuse "a cast has no rule"
  end.

Definition handed (given : list (area * bool)) : symbol_store :=
  map (fun a => content (fst a)) given.

Fixpoint hand_back (s : symbol_store) (given : list (area * bool)) (final : symbol_store) :=
  match given with
  | [] => give s
  | (r, written) :: rest =>
      s' <~ (if written then overwrite s r (hd [] final) else give s) ;;
      hand_back s' rest (tl final)
  end.

Notation step := (symbol_store -> tracing (bool * symbol_store)).
Notation routine := (symbol_store -> tracing symbol_store).

Definition followed_by (first : tracing (bool * symbol_store)) (next : step) :=
  o <~ first ;; if fst o then give o else next (snd o).

Fixpoint unroll_for (x : nat) (round : step) (rounds : nat) (i : Z) (s : symbol_store) :=
  match rounds with
  | O => give (false, s)
  | S rounds => followed_by (round (set s x [Some (Known i)])) (unroll_for x round rounds (i + 1))
  end.

Fixpoint unroll_while (test : symbol_store -> tracing Z) (round : step) (fuel : nat) s :=
  match fuel with
  | O => refuse "a loop goes on for too long"
  | S fuel =>
      z <~ test s ;;
      if z =? 0 then give (false, s) else followed_by (round s) (unroll_while test round fuel)
  end.

Definition settled (m : tracing symbol) : tracing Z := v <~ m ;; known v.
Definition carry_on (changed : tracing symbol_store) := s <~ changed ;; give (false, s).

Section Body.
  Variables (grain : nat) (callees : list routine).

  Definition trace_call (f : nat) : routine := fun given =>
    callee <~ expect (nth_error callees f) "a function is missing" ;; callee given.

  Fixpoint trace_value (s : symbol_store) (e : expr) : tracing symbol :=
    match e with
    | Number z => give (Known z)
    | Load p => r <~ trace_place s p ;; read_one (content r)
    | LoadWord p cell_bytes first bytes =>
        r <~ trace_place s p ;; i <~ settled (trace_value s first) ;;
        w <~ cut_word r cell_bytes i bytes ;; vs <~ read_all (content (fst w)) ;;
        give (low bytes (lowered (snd w) (join cell_bytes vs)))
    | Length x stride => give (Known (Z.of_nat (length (get s x)) / stride))
    | Binary op t a b => x <~ trace_value s a ;; y <~ trace_value s b ;; operate_on op t x y
    | Cast t a => x <~ trace_value s a ;; cast_to t x
    | Choice test a b =>
        z <~ settled (trace_value s test) ;; if z =? 0 then trace_value s b else trace_value s a
    | Apply i operands =>
        given <~ trace_arguments s operands ;; vs <~ read_all (concat (handed given)) ;;
        compute_on grain i vs
    | Call f arguments =>
        given <~ trace_arguments s arguments ;;
        _ <~ insist (negb (existsb snd given)) "an expression writes" ;;
        final <~ trace_call f ([None] :: handed given) ;; read_one (get final 0)
    end

  with trace_place (s : symbol_store) (p : place) : tracing area :=
    match p with
    | Whole x => give {| home := Some x; start := 0; content := get s x |}
    | Table zs => give {| home := None; start := 0; content := map (fun z => Some (Known z)) zs |}
    | Part base stride first count =>
        r <~ trace_place s base ;; i <~ settled (trace_value s first) ;;
        n <~ settled (trace_value s count) ;; cut r (stride * i) (stride * n)
    end

  with trace_arguments (s : symbol_store) (given : arguments) : tracing (list (area * bool)) :=
    match given with
    | End => give []
    | Value e rest =>
        v <~ trace_value s e ;; others <~ trace_arguments s rest ;;
        give (({| home := None; start := 0; content := [Some v] |}, false) :: others)
    | Reads p rest =>
        r <~ trace_place s p ;; others <~ trace_arguments s rest ;; give ((r, false) :: others)
    | Writes p rest =>
        r <~ trace_place s p ;; others <~ trace_arguments s rest ;; give ((r, true) :: others)
    end.

  Fixpoint trace_statement (c : statement) (s : symbol_store) : tracing (bool * symbol_store) :=
    match c with
    | Skip | Declassify _ => give (false, s)
    | Then first second => followed_by (trace_statement first s) (trace_statement second)
    | Declare x n => give (false, set s x (repeat None (Z.to_nat n)))
    | Assign x e => v <~ trace_value s e ;; give (false, set s x [Some v])
    | Store p e => r <~ trace_place s p ;; v <~ trace_value s e ;; carry_on (overwrite s r [Some v])
    | StoreWord p cell_bytes first bytes e =>
        r <~ trace_place s p ;; i <~ settled (trace_value s first) ;;
        w <~ cut_word r cell_bytes i bytes ;; v <~ trace_value s e ;;
        let n := length (content (fst w)) in
        _ <~ insist (cell_bytes * n =? bytes)%nat "a word fills part of a cell" ;;
        carry_on (overwrite s (fst w) (map (fun i => Some (part cell_bytes v (Z.of_nat i)))
                                           (seq 0 n)))
    | Copy target source =>
        r <~ trace_place s target ;; from <~ trace_place s source ;;
        _ <~ insist (apart (outline r) (outline from)) "a copy overlaps" ;;
        carry_on (overwrite s r (content from))
    | Clear p =>
        r <~ trace_place s p ;;
        carry_on (overwrite s r (repeat (Some (Known 0)) (length (content r))))
    | Do f arguments =>
        given <~ trace_arguments s arguments ;;
        _ <~ insist (unaliased (map (fun a => (outline (fst a), snd a)) given))
                    "arguments overlap" ;;
        final <~ trace_call f (handed given) ;; carry_on (hand_back s given final)
    | If test yes no =>
        z <~ settled (trace_value s test) ;;
        if z =? 0 then trace_statement no s else trace_statement yes s
    | For x first stop round =>
        i <~ settled (trace_value s first) ;; n <~ settled (trace_value s stop) ;;
        unroll_for x (trace_statement round) (Z.to_nat (n - i)) i s
    | While test round =>
        unroll_while (fun s => settled (trace_value s test)) (trace_statement round) 65 s
    | Return => give (true, s)
    end.

  Definition trace_function (f : function) : routine := fun given =>
    _ <~ insist (length given =? parameters f)%nat "the wrong number of arguments" ;;
    o <~ trace_statement (body f) given ;; give (snd o).
End Body.

Definition routines (grain : nat) (all : list function) : list routine :=
  fold_left (fun callees f => callees ++ [trace_function grain callees f]) all [].
