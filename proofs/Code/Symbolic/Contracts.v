(** Checks a module. A function is run anew at each call, unless it has a contract, which is checked
    once. Contracts and invariants are not trusted: a bad one can only lose a proof. *)

From Tacit Require Export Code.Semantics.Safe Code.Symbolic.Checker.

Record contract := { requires : list claim; promises : assertion }.

Record annotation := { its_contract : option contract; its_invariant : assertion }.

Definition unannotated : annotation := {| its_contract := None; its_invariant := [[]] |}.

Fixpoint any_arguments (n : nat) : search layout :=
  match n with
  | O => yield []
  | S n =>
      others <~ any_arguments n ;; cells <~ fresh ;; first <~ fresh ;;
      yield ([renamed first (blank cells)] :: others)
  end.

Definition honours (g : transformer) (n : nat) (c : contract) : verdict :=
  decided (any <~ any_arguments n ;; given <~ adopt_all any any (requires c) ;;
           insist "a claim about no argument" (length given =? n)%nat ;;; final <~ g given ;;
           establish given "a contract's promise" final (promises c)).

Definition by_contract (n : nat) (c : contract) : transformer := fun given =>
  insist "a wrong number of arguments" (length given =? n)%nat ;;;
  establish given "what a contract requires" given [requires c] ;;;
  resume given (of_function n) (promises c).

Section Platform.
  Variable size_bits : Z.

  Definition summarise (callees : list transformer) (g : function) (a : annotation) : transformer :=
    let plain := inline size_bits callees (its_invariant a) g in
    match its_contract a with
    | None => plain
    | Some c =>
        match honours plain (parameters g) c with
        | Accepted => by_contract (parameters g) c
        | Refused reason => fun _ => refuse reason
        end
    end.

  Fixpoint summarise_all (callees : list transformer) (rest : list function) annotations :=
    match rest with
    | [] => callees
    | g :: rest =>
        summarise_all (callees ++ [summarise callees g (hd unannotated annotations)]) rest
                      (tl annotations)
    end.

  (** What a signature says about parameter [x], as claims. *)
  Definition about_span (x : nat) (size : extent) : list claim :=
    let cells := [(1, LengthOf x)] in
    let equal other := [Ordered cells [(1, other)]; Ordered [(1, other)] cells] in
    Ordered [] cells :: Ordered cells [(longest size_bits, One)] ::
    match size with
    | AnyLength => []
    | UpTo most => [Ordered cells [(most, One)]]
    | AsLongAs other => equal (LengthOf other)
    | CountedBy other => equal (Now other 0)
    end.

  Definition about_cells (x : nat) (t : integer) : list claim :=
    [Written x [] [] [(1, LengthOf x)]; Ranged x (type_range size_bits t)].

  Definition about_first (x : nat) (r : range) : list claim :=
    match r with
    | Between low high =>
        [Ordered [(low, One)] [(1, Now x 0)]; Ordered [(1, Now x 0)] [(high, One)]]
    | Any => []
    end.

  Definition about (x : nat) (allowed : contents) : list claim :=
    match allowed with
    | Blank size => [Sized x (Z.max 0 size)]
    | Filled t size =>
        Sized x (Z.max 0 size) :: about_cells x t ++
        if 0 <? size then about_first x (type_range size_bits t) else []
    | BlankSpan size => about_span x size
    | Span t size => about_span x size ++ about_cells x t
    | Start part whole =>
        [Sized x 1; Written x [] [] [(1, One)]; Ordered [] [(1, Now x 0)];
         Ordered [(1, Now x 0); (1, Now part 0)] [(1, Now whole 0)]]
    end.

  Fixpoint about_all (x : nat) (signature : list contents) : list claim :=
    match signature with [] => [] | allowed :: rest => about x allowed ++ about_all (S x) rest end.

  Definition judge (all : list transformer) (e : export) : verdict :=
    honours (transform all (number e)) (length (signature e))
            {| requires := about_all 0 (map snd (signature e)); promises := [[]] |}.

  (** The exports that are not shown to be safe, each with the reason. *)
  Definition refusals (m : module) (annotations : Z -> list annotation) (claimed : list export) :=
    let all := summarise_all [] (functions m) (annotations size_bits) in
    flat_map (fun e => match judge all e with Accepted => [] | Refused why => [(name e, why)] end)
             claimed.
End Platform.
