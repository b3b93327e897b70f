(** Runs a function on ranges of numbers, and gives up at anything that might be a fault.

    Lengths and the bounds of [For] loops must be known, and each loop is run round by round. So it
    needs no invariants, and takes no argument of unknown length. Safety/Soundness.v proves it
    right. *)

From Tacit Require Export Code.Safety.Ranges.

(** A cell holds a number in a range, or with [None] may not have been written. *)
Notation row := (list (option range)).
(** Each variable's cells. [None] says nothing of a variable, not even its length. *)
Notation state := (list (option row)).

Definition lookup (s : state) (x : nat) : option row := nth x s None.

Fixpoint update (s : state) (x : nat) (new : option row) : state :=
  match x with O => new :: tl s | S x => hd None s :: update (tl s) x new end.

Fixpoint map2 {A} (f : A -> A -> A) (xs ys : list A) : list A :=
  match xs, ys with x :: xs, y :: ys => f x y :: map2 f xs ys | _, _ => [] end.

Fixpoint all2 {A B} (f : A -> B -> bool) (xs : list A) (ys : list B) : bool :=
  match xs, ys with
  | x :: xs, y :: ys => f x y && all2 f xs ys
  | [], [] => true
  | _, _ => false
  end.

Definition cell_hull (a b : option range) : option range := x <-? a ;; y <-? b ;; Some (hull x y).

Definition row_hull (a b : option row) : option row :=
  x <-? a ;; y <-? b ;; provided (length x =? length y)%nat, Some (map2 cell_hull x y).

Definition state_hull : state -> state -> state := map2 row_hull.

Definition cell_inside (a b : option range) : bool :=
  match a, b with _, None => true | Some x, Some y => inside x y | None, _ => false end.

Definition row_inside (a b : option row) : bool :=
  match a, b with _, None => true | Some x, Some y => all2 cell_inside x y | None, _ => false end.

Fixpoint state_inside (a b : state) : bool :=
  match b with
  | [] => true
  | first :: rest => row_inside (hd None a) first && state_inside (tl a) rest
  end.

(** What any one cell of a row may hold. *)
Definition blur (r : row) : option range := fold_right cell_hull (hd None r) r.

Definition all_written : row -> bool := forallb (fun c : option range => if c then true else false).
Definition sole (r : row) : option range := match r with [c] => c | _ => None end.

(** A region whose offset is from [first] to [last]. *)
Record area := { variable : option nat; first : nat; last : nat; held : row }.

Definition part (a : area) (start : range) (count : Z) : option area :=
  match start with
  | Between low high =>
      provided (0 <=? low) && (0 <=? count) && (high + count <=? Z.of_nat (length (held a))),
      Some {| variable := variable a;
              first := first a + Z.to_nat low;
              last := last a + Z.to_nat high;
              held := if low =? high then slice (Z.to_nat low) (Z.to_nat count) (held a)
                      else repeat (blur (held a)) (Z.to_nat count) |}
  | Any => None
  end.

Definition word_part (a : area) (cell_bytes : nat) (start : range) (bytes : nat) : option area :=
  let each := Z.of_nat cell_bytes in
  i <-? known start ;;
  part a (exactly (i / each)) ((i mod each + Z.of_nat bytes + each - 1) / each).

Definition surely_apart (a b : area) : bool :=
  match variable a, variable b with
  | Some x, Some y =>
      negb (x =? y) || (last a + length (held a) <=? first b) ||
        (last b + length (held b) <=? first a)
  | _, _ => true
  end%nat.

(** Where the offset is not known, any cell of the variable may get any of the new values. *)
Definition put (s : state) (a : area) (new : row) : option state :=
  x <-? variable a ;; old <-? lookup s x ;;
  provided ((length new =? length (held a)) && (last a + length new <=? length old))%nat,
  Some (update s x (Some (if (first a =? last a)%nat then splice (first a) new old
                          else map (cell_hull (blur new)) old))).

Notation areas := (list (area * bool)).

Definition rows (given : areas) : state := map (fun a => Some (held (fst a))) given.

Fixpoint surely_unaliased (given : areas) : bool :=
  match given with
  | [] => true
  | a :: rest =>
      forallb (fun b => negb (snd a || snd b) || surely_apart (fst a) (fst b)) rest &&
      surely_unaliased rest
  end.

Fixpoint put_back (s : state) (given : areas) (final : state) : option state :=
  match given with
  | [] => Some s
  | (a, written) :: rest =>
      s' <-? (if written then new <-? hd None final ;; put s a new else Some s) ;;
      put_back s' rest (tl final)
  end.

(** The states in which a statement may go on and may return. [None] is for one that it cannot. *)
Record ends := { onward : option state; returned : option state }.

Definition merge (a b : option state) : option state :=
  match a, b with Some x, Some y => Some (state_hull x y) | None, c | c, None => c end.

Definition either (a b : ends) : ends :=
  {| onward := merge (onward a) (onward b); returned := merge (returned a) (returned b) |}.

Definition goes_on (s : state) : ends := {| onward := Some s; returned := None |}.

Definition then_maybe (first : option ends) (next : state -> option ends) : option ends :=
  a <-? first ;;
  match onward a with
  | Some s => b <-? next s ;; Some (either {| onward := None; returned := returned a |} b)
  | None => Some a
  end.

Fixpoint each_round (x : nat) (round : state -> option ends) (rounds : nat) (i : Z) (s : state) :=
  match rounds with
  | O => Some (goes_on s)
  | S rounds =>
      then_maybe (round (update s x (Some [Some (exactly i)]))) (each_round x round rounds (i + 1))
  end.

(** Runs rounds until the test must fail, or a round leads to nothing new. *)
Fixpoint until_stable (test : state -> option range) (round : state -> option ends) tries s :=
  match tries with
  | O => None
  | S tries =>
      t <-? test s ;;
      if inside t (exactly 0) then Some (goes_on s)
      else
        later <-? then_maybe (round s) (fun next =>
          if state_inside next s then Some {| onward := None; returned := None |}
          else until_stable test round tries next) ;;
        Some (if known t then later else either (goes_on s) later)
  end.

(** From the arguments of a function to its variables at the end, with their number. *)
Definition analysis := nat -> state -> option state.

Section Body.
  Variables (size_bits : Z) (callees : list analysis).

  Definition analyse_call (f : nat) (given : state) : option state :=
    callee <-? nth_error callees f ;; callee (length given) given.

  Fixpoint bounds (s : state) (e : expr) : option range :=
    match e with
    | Number z => Some (exactly z)
    | Load p => a <-? find s p ;; sole (held a)
    | LoadWord p cell_bytes start bytes =>
        a <-? find s p ;; i <-? bounds s start ;; w <-? word_part a cell_bytes i bytes ;;
        provided all_written (held w), Some (unsigned (8 * Z.of_nat bytes))
    | Length x stride => r <-? lookup s x ;; Some (exactly (Z.of_nat (length r) / stride))
    | Binary op t a b => x <-? bounds s a ;; y <-? bounds s b ;; estimate size_bits op t x y
    | Cast t a =>
        x <-? bounds s a ;;
        Some match known x with Some z => exactly (wrap size_bits t z) | _ => cast size_bits t x end
    | Choice test a b =>
        t <-? bounds s test ;;
        match known t with
        | Some z => if z =? 0 then bounds s b else bounds s a
        | None => x <-? bounds s a ;; y <-? bounds s b ;; Some (hull x y)
        end
    | Apply _ operands =>
        given <-? collect s operands ;;
        provided forallb (fun a => all_written (held (fst a))) given, Some Any
    | Call f arguments =>
        given <-? collect s arguments ;; provided negb (existsb snd given),
        final <-? analyse_call f (Some [None] :: rows given) ;; r <-? lookup final 0 ;; sole r
    end

  with find (s : state) (p : place) : option area :=
    match p with
    | Whole x => r <-? lookup s x ;; Some {| variable := Some x; first := 0; last := 0; held := r |}
    | Table zs =>
        Some {| variable := None; first := 0; last := 0;
          held := map (fun z => Some (exactly z)) zs |}
    | Part base stride start count =>
        a <-? find s base ;; i <-? bounds s start ;; counts <-? bounds s count ;;
        n <-? known counts ;;
        part a (corners Z.mul (exactly stride) i) (stride * n)
    end

  with collect (s : state) (given : arguments) : option areas :=
    match given with
    | End => Some []
    | Value e rest =>
        r <-? bounds s e ;; others <-? collect s rest ;;
        Some (({| variable := None; first := 0; last := 0; held := [Some r] |}, false) :: others)
    | Reads p rest => a <-? find s p ;; others <-? collect s rest ;; Some ((a, false) :: others)
    | Writes p rest => a <-? find s p ;; others <-? collect s rest ;; Some ((a, true) :: others)
    end.

  (** What a test that holds tells about a variable: [x < limit], perhaps after an [&&]. *)
  Fixpoint assume (test : expr) (s : state) : state :=
    match test with
    | Choice _ second (Number 0) => assume second s
    | Binary Less _ (Load (Whole x)) limit =>
        match lookup s x, bounds s limit with
        | Some [Some (Between low high)], Some (Between _ most) =>
            update s x (Some [Some (Between low (Z.min high (most - 1)))])
        | _, _ => s
        end
    | _ => s
    end.

  Definition most_rounds : nat := 2000.

  Definition changed (s : option state) : option ends := option_map goes_on s.

  Fixpoint explore (c : statement) (s : state) : option ends :=
    match c with
    | Skip | Declassify _ => Some (goes_on s)
    | Then first second => then_maybe (explore first s) (explore second)
    | Declare x n => Some (goes_on (update s x (Some (repeat None (Z.to_nat n)))))
    | Assign x e => r <-? bounds s e ;; Some (goes_on (update s x (Some [Some r])))
    | Store p e => a <-? find s p ;; r <-? bounds s e ;; changed (put s a [Some r])
    | StoreWord p cell_bytes start bytes e =>
        a <-? find s p ;; i <-? bounds s start ;; w <-? word_part a cell_bytes i bytes ;;
        _r <-? bounds s e ;;
        provided (cell_bytes * length (held w) =? bytes)%nat || all_written (held w),
        changed (put s w (repeat (Some (unsigned (8 * Z.of_nat cell_bytes))) (length (held w))))
    | Copy target source =>
        a <-? find s target ;; from <-? find s source ;; provided surely_apart a from,
        changed (put s a (held from))
    | Clear p => a <-? find s p ;; changed (put s a (repeat (Some (exactly 0)) (length (held a))))
    | Do f arguments =>
        given <-? collect s arguments ;; provided surely_unaliased given,
        final <-? analyse_call f (rows given) ;; changed (put_back s given final)
    | If test yes no =>
        t <-? bounds s test ;;
        match known t with
        | Some z => if z =? 0 then explore no s else explore yes s
        | None => a <-? explore yes s ;; b <-? explore no s ;; Some (either a b)
        end
    | For x start stop round =>
        from <-? bounds s start ;; to <-? bounds s stop ;; i <-? known from ;; n <-? known to ;;
        each_round x (explore round) (Z.to_nat (n - i)) i s
    | While test round =>
        until_stable (fun s => bounds s test) (fun s => explore round (assume test s)) most_rounds s
    | Return => Some {| onward := None; returned := Some s |}
    end.

  Definition analyse (f : function) : analysis := fun count given =>
    provided (count =? parameters f)%nat, e <-? explore (body f) given ;;
    merge (onward e) (returned e).
End Body.
