(** Analyses a module. A function is analysed anew at each call, unless a summary covers the call.
    Hints say what to summarise. They are not trusted: a bad one can only lose a proof. *)

From Tacit Require Export Code.Safety.Checker.

(** Some arguments. With [exhausted], the range of that scalar is run one value at a time. That
    finds the
    bounds of a reduction, which ranges alone miss. *)
Record hint := { typical : list (Z * option range); exhausted : option nat }.

Definition spread (size : Z * option range) : option row :=
  Some (repeat (snd size) (Z.to_nat (fst size))).

(** The hull of the results for each of 2 ^ [depth] values of [x], from [low]. *)
Fixpoint exhaust (run : state -> option state) (s : state) (x depth : nat) (low : Z) :
  option state :=
  match depth with
  | O => run (update s x (Some [Some (exactly low)]))
  | S depth =>
      a <-? exhaust run s x depth low ;;
      b <-? exhaust run s x depth (low + 2 ^ Z.of_nat depth) ;; Some (state_hull a b)
  end.

Definition follow (f : analysis) (h : hint) : list (nat * state * state) :=
  let given := map spread (typical h) in
  let run := f (length given) in
  let final :=
    match exhausted h with
    | None => run given
    | Some x =>
        match lookup given x with
        | Some [Some (Between low high)] =>
            exhaust run given x (Z.to_nat (Z.log2_up (high - low + 1))) low
        | _ => None
        end
    end in
  match final with Some final => [(length given, given, final)] | None => [] end.

Fixpoint recall (summaries : list (nat * state * state)) (f : analysis) : analysis :=
  fun count given =>
  match summaries with
  | [] => f count given
  | (n, widest, final) :: rest =>
      if (count =? n)%nat && state_inside given widest then Some final else recall rest f count
        given
  end.

Section Platform.
  Variable size_bits : Z.

  Fixpoint analyse_all (callees : list analysis) (rest : list function) (hints :
    list (list hint)) :=
    match rest with
    | [] => callees
    | f :: rest =>
        let plain := analyse size_bits callees f in
        analyse_all (callees ++ [recall (flat_map (follow plain) (hd [] hints)) plain]) rest (tl
          hints)
    end.

  Fixpoint widest (signature : list contents) : option state :=
    match signature with
    | [] => Some []
    | Blank size :: rest => others <-? widest rest ;; Some (spread (size, None) :: others)
    | Filled t size :: rest =>
        others <-? widest rest ;; Some (spread (size, Some (type_range size_bits t)) :: others)
    | _ => None
    end.

  Definition never_faults (all : list analysis) (e : export) : bool :=
    if (given <-? widest (map snd (signature e)) ;; analyse_call all (number e) given) then true
    else false.

  Definition all_safe (m : module) (hints : Z -> list (list hint)) (claimed : list export) : bool :=
    forallb (never_faults (analyse_all [] (functions m) (hints size_bits))) claimed.
End Platform.
