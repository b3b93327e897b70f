(** Turns a function of the IR into the condition under which it computes given lists of numbers.

    Each definition takes what must hold afterwards, and gives what must hold before. It speaks in
    the terms of Spec/Prelude.v, so that it reduces to what extraction/coq/gallina.py prints. That
    leaves out casts that widen, so each number comes with a type that it is [within].

    The condition is [False] for whatever depends on the width of a [Size]: an operator that wraps
    one, and a cast to one of what may not fit in 32 bits. It is also [False] for a return from a
    [While] loop. *)

From Tacit Require Export Code.Link.Data.

(** * Variables and loops *)

(** [None] is not declared yet. *)
Definition variables := list (option datum).

Definition assign (e : variables) (x : nat) (d : datum) : variables := update_nth e x (Some d).

Definition without (own : list nat) (e : variables) : variables :=
  fold_right (fun x e => update_nth e x None) e own.

(** Inductive, so that it does not reduce before [e] is known. *)
Inductive but_for (own : list nat) (e expected : variables) : Prop :=
| is_but_for : without own e = expected -> but_for own e expected.

(** A loop is matched with one of Prelude.v. [state] gives the variables from its state, but for
    the loop's [own]. *)
Inductive counting (start stop : Z) (e : variables)
    (round : Z -> variables -> (variables -> Prop) -> Prop) (next : variables -> Prop) : Prop :=
| counts T own (state : T -> variables) step first :
    but_for own e (state first) ->
    (forall i t, round i (state t) (fun after => but_for own after (state (step i t)))) ->
    next (state (for_each start stop step first)) ->
    counting start stop e round next.

(** A loop that may return. It changes nothing until a round finds something. *)
Inductive searching (start stop : Z) (e : variables)
    (round : Z -> variables -> (variables -> Prop) -> (variables -> Prop) -> Prop)
    (returned next : variables -> Prop) : Prop :=
| searches T own (found : T -> variables) step :
    (forall i, round i (without own e)
       (fun after => with_some (step i) (fun t => but_for own after (found t)))
       (fun after => if step i then False else but_for own after (without own e))) ->
    match first_result start stop step with
    | Some t => returned (found t)
    | None => next (without own e)
    end ->
    searching start stop e round returned next.

Fixpoint may_return (c : statement) : bool :=
  match c with
  | Then a b | If _ a b => may_return a || may_return b
  | For _ _ _ round | While _ round => may_return round
  | Return => true
  | _ => false
  end.

Inductive repeating (fuel : nat) (e : variables) (test : variables -> (Z -> Prop) -> Prop)
    (round : variables -> (variables -> Prop) -> Prop) (next : variables -> Prop) : Prop :=
| repeats T own (state : T -> variables) goes_on step first :
    but_for own e (state first) ->
    (forall t, test (state t) (fun z => negb (is_zero z) = goes_on t)) ->
    (forall t, round (state t) (fun after => but_for own after (state (step t)))) ->
    next (state (while fuel goes_on step first)) ->
    repeating fuel e test round next.

Definition branches (c : statement) : bool :=
  match c with If _ _ _ | For _ _ _ _ | While _ _ => true | _ => false end.

(** * Expressions and statements *)

(** What must hold of the variables before a statement, given what must hold if it returns and if
    it runs through. *)
Definition condition :=
  statement -> variables -> (variables -> Prop) -> (variables -> Prop) -> Prop.

Section Conditions.
  Variables (fuel : nat) (models : list model) (tables : list table).
  Variable declared : nat -> kind.

  Definition kinds_of (f : nat) : list kind :=
    match nth_error models f with Some m => kinds m | None => [] end.

  (** Whether a part of one element is [wanted] as an array, and not as that element. *)
  Definition keeps_shape (s wanted : shape) (count : expr) : bool :=
    match s, count with
    | (RowsOf _ | ArraysOf _ _), Number 1 => same_shape s wanted
    | _, _ => false
    end.

  Definition before_call f given (next : list kind -> list datum -> Prop) : Prop :=
    with_some (nth_error models f) (fun m =>
      with_arguments given (kinds m) (fun data => before m fuel data (next (kinds m)))).

  Definition with_variable (e : variables) (x : nat) (next : datum -> Prop) : Prop :=
    match shape_of (declared x), nth x e None with
    | Flat, Some (Row row) => next (Row row)
    | RowsOf _, Some (Rows rows) => next (Rows rows)
    | ArraysOf _ _, Some (Planes planes) => next (Planes planes)
    | _, _ => False
    end.

  Fixpoint before_value (e : variables) (a : expr) (next : integer -> Z -> Prop) : Prop :=
    match a with
    | Number z => next (least_type z) z
    | Load p => before_place e Flat p (fun v => next (type_of (kind_of v)) (only v))
    | LoadWord p cell_bytes start bytes =>
        before_place e Flat p (fun v =>
          provided (has_words v cell_bytes) (before_value e start (fun _ i =>
            next (of_bytes bytes) (word_of cell_bytes (flat (datum_of v)) i bytes))))
    | Length x stride =>
        provided (has_stride (shape_of (declared x)) stride)
                 (with_variable e x (fun d => next Size (elements_in d)))
    | Binary op t a b =>
        provided (has_zero t)
          (if is_complement op a then before_value e b (fun tb y => complement t tb y next)
           else before_value e a (fun ta x =>
                  before_value e b (fun tb y => operation op t ta tb x y next)))
    | Cast t a => provided (has_zero t) (before_value e a (fun ta x => cast t ta x next))
    | Choice test a b =>
        before_value e test (fun _ z =>
          if is_zero z then before_value e b next else before_value e a next)
    | Call f given =>
        before_arguments e (tl (kinds_of f)) given (fun vs =>
          before_call f ((scalar (Unsigned 0) 0, true) :: vs) (fun ks final =>
            match ks, final with
            | k :: _, d :: _ => next (type_of k) (hd 0 (flat d))
            | _, _ => False
            end))
    | Apply i operands =>
        let t := Unsigned (result_bits i) in
        let fits v := subtype (type_of (kind_of (fst v))) t in
        before_arguments e [] operands (fun vs =>
          provided (negb (is_bitwise i) || forallb fits vs)
                   (next t (compute i (flat_map (fun v => flat (datum_of (fst v))) vs))))
    end

  with before_place (e : variables) (wanted : shape) (p : place) (next : view -> Prop) : Prop :=
    match p with
    | Whole x =>
        with_variable e x (fun d =>
          next (whole (declared x) d (Some (Build_target x (fun d => d) (fun _ new _ => new)))))
    | Table zs => with_table tables zs (fun k d => next (whole k d None))
    | Part base stride start count =>
        before_place e Flat base (fun v =>
          let s := shape_of (kind_of v) in
          provided (has_stride s stride)
            (before_value e start (fun _ i => before_value e count (fun _ n =>
               next (part_of v i n (if keeps_shape s wanted count then None else literal count))))))
    end

  with before_arguments (e : variables) (wanted : list kind) (given : arguments)
                        (next : list (view * bool) -> Prop) : Prop :=
    let s := match wanted with k :: _ => shape_of k | [] => Flat end in
    let others rest first := before_arguments e (tl wanted) rest (fun vs => next (first :: vs)) in
    match given with
    | End => next []
    | Value a rest => before_value e a (fun t z => others rest (scalar t z, false))
    | Reads p rest => before_place e s p (fun v => others rest (v, false))
    | Writes p rest => before_place e s p (fun v => others rest (v, true))
    end.

  Definition before_assign e x (next : variables -> Prop) (k : kind) (d : datum) : Prop :=
    provided (subkind k (declared x)) (next (assign e x d)).

  Definition before_write single e v (next : variables -> Prop) (k : kind) (new : datum) : Prop :=
    provided (copies_to k (kind_of v))
      (with_some (target_of v) (fun t => with_variable e (variable t) (fun old =>
         next (assign e (variable t) (put t single new old))))).

  Fixpoint before_copies e (given : list (view * bool)) ks (final : list datum) next : Prop :=
    match given, ks, final with
    | [], _, _ => next e
    | (v, true) :: given, k :: ks, new :: final =>
        before_write false e v (fun e => before_copies e given ks final next) k new
    | (_, false) :: given, _ :: ks, _ :: final => before_copies e given ks final next
    | _, _, _ => False
    end.

  Definition with_cleared (v : view) (next : kind -> datum -> Prop) : Prop :=
    match cells_of (kind_of v) with
    | Some count => with_zeros (shape_of (kind_of v)) count next
    | None => next (Kind (Unsigned 0) Flat None) (Row (filled (len (flat (datum_of v))) 0))
    end.

  (** Stands for the condition of a loop's round, and of what follows a branch or a loop. Reduction
      stops at it, so it never runs on unknown variables, nor copies the rest of a function. *)
  Variable later : condition.

  Fixpoint before_statement (c : statement) e (returned next : variables -> Prop) : Prop :=
    match c with
    | Skip | Declassify _ => next e
    | Then first second =>
        before_statement first e returned (fun e =>
          if branches first then later second e returned next
          else before_statement second e returned next)
    | Declare x count => with_zeros (shape_of (declared x)) count (before_assign e x next)
    | Assign x a => before_value e a (fun t z => before_assign e x next (scalar_kind t) (Row [z]))
    | Store p a =>
        before_place e Flat p (fun v => before_value e a (fun t z =>
          before_write true e v next (scalar_kind t) (Row [z])))
    | StoreWord p cell_bytes start bytes a =>
        before_place e Flat p (fun v =>
          let t := type_of (kind_of v) in
          provided (has_words v cell_bytes && subtype (of_bytes cell_bytes) t)
            (before_value e start (fun _ i => before_value e a (fun _ z =>
               before_write false e v next (Kind t Flat None)
                 (Row (with_word_of cell_bytes (flat (datum_of v)) i bytes z))))))
    | Copy to from =>
        before_place e Flat to (fun v => before_place e Flat from (fun w =>
          before_write false e v next (kind_of w) (datum_of w)))
    | Clear p => before_place e Flat p (fun v => with_cleared v (before_write false e v next))
    | Do f given =>
        before_arguments e (kinds_of f) given (fun vs =>
          before_call f vs (fun ks final => before_copies e vs ks final next))
    | If test yes no =>
        before_value e test (fun _ z =>
          if is_zero z then before_statement no e returned next
          else before_statement yes e returned next)
    | For x start stop round =>
        before_value e start (fun ta a => before_value e stop (fun tb b =>
          provided (subkind (scalar_kind ta) (declared x) && subkind (scalar_kind tb) (declared x))
            (let each i e := later round (assign e x (Row [i])) in
             if may_return round then searching a b e each returned next
             else counting a b e (fun i e => each i e (fun _ => False)) next)))
    | While test round =>
        repeating fuel e (fun e next => before_value e test (fun _ => next))
                  (fun e => later round e (fun _ => False)) next
    | Return => returned e
    end.

  Definition unfolds : Prop :=
    forall c e returned next, before_statement c e returned next -> later c e returned next.
End Conditions.

Fixpoint with_variables (count : nat) (next : list datum -> Prop) (e : variables) : Prop :=
  match count, e with
  | O, _ => next []
  | S count, Some d :: e => with_variables count (fun ds => next (d :: ds)) e
  | _, _ => False
  end.

(** What is left to prove of a function, given its tables and the kinds of its other variables. *)
Definition matches (models : list model) (f : function) (m : model) tables locals : Prop :=
  forall fuel later given next,
    unfolds fuel models tables (fun x => nth x (kinds m ++ locals) (scalar_kind Size)) later ->
    typed (kinds m) given -> before m fuel given next ->
    let last := with_variables (length (kinds m)) next in
    later (body f) (map Some given ++ repeat None (length locals)) last last.
