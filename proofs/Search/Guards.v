(** Finding the values at which a universal has something to say: those that make all
    of its guards true in the system. *)

From Tacit Require Export Search.Agenda.

Definition assignment := list (nat * unknown).

Fixpoint lookup (x : nat) (s : assignment) : option unknown :=
  match s with [] => None | (y, t) :: s => if x =? y then Some t else lookup x s end.

Definition values_of (count : nat) (s : assignment) : list unknown :=
  map (fun x => match lookup x s with Some t => t | None => Moment 0 end) (seq 0 count).

Fixpoint assigned (s : assignment) (t : open_term) : bool :=
  match t with
  | Var (0, x) => negb (fails (lookup x s))
  | App _ ts => every (assigned s) ts
  | _ => true
  end.

Fixpoint cases (g : goal) : list goal :=
  match g with Either g h => cases g ++ cases h | _ => [g] end.

(** Where [logbook] files a message: actions by their fact, and deductions all together. *)
Definition heading {V} (c : channel) (m : term V) : positive :=
  match c, m with Actions, App f _ => f | _, _ => 1%positive end.

Definition entries_under (key : positive) (book : trie (list item)) : list item :=
  match get key book with Some l => l | None => [] end.

(** What the system logs, with nothing twice. *)
Definition logbook (st : store) (a : agenda) : trie (list item) :=
  let enter book it :=
    match head it with
    | Logged Actions _ =>
        let key := heading Actions (arg 1 it) in
        let known := entries_under key book in
        if some (fun other => every2 (identical st) (args it) (args other)) known then book
        else set key (it :: known) book
    | Logged Deductions _ => set 1 (it :: entries_under 1 book) book
    | _ => book
    end in
  fold_left enter (open a) (fold_left enter (settled a) (fold_left enter (past a) Leaf)).

Section Guards.
  Variables (sys : system) (book : trie (list item)) (env : scope positive) (count : nat).
  Let st := bound sys.

  Fixpoint matches (p : open_term) (t : unknown) (s : assignment) : option assignment :=
    match p with
    | Var (0, x) =>
        match lookup x s with
        | Some u => if identical st t u then Some s else None
        | None => Some ((x, t) :: s)
        end
    | Var (S d, x) => if identical st t (close env (Var (d, x))) then Some s else None
    | App f ps =>
        match walk st t with
        | App g ts =>
            if Pos.eqb f g then
              (fix each ps ts s :=
                 match ps, ts with
                 | p :: ps, t :: ts =>
                     match matches p t s with Some s => each ps ts s | None => None end
                 | _, _ => Some s
                 end) ps ts s
            else None
        | _ => None
        end
    | _ => if same_atom p (walk st t) then Some s else None
    end.

  Definition by_action (found : list assignment) (guard : goal) : list assignment :=
    match guard, found with
    | No (Logged c _) [time; m], _ :: _ =>
        let entries := entries_under (heading c m) book in
        flat_map (fun s => flat_map (fun it =>
          as_list (and_then (matches time (arg 0 it) s) (matches m (arg 1 it)))) entries) found
    | _, _ => found
    end.

  Definition by_equality (found : list assignment) (guard : goal) : list assignment :=
    match guard with
    | No Same [t; u] =>
        flat_map (fun s =>
          let against p known := as_list (matches p (close (values_of count s :: env) known) s) in
          if assigned s t then against u t else if assigned s u then against t u else [s]) found
    | _ => found
    end.

  Definition meeting (guards : list goal) : list (list unknown) :=
    map (values_of count) (fold_left by_equality guards (fold_left by_action guards [[]])).

  Definition instances (g : goal) : list (list unknown) := meeting (cases g).
End Guards.

(** The guards of an existential, in the form that they have in a universal. *)
Fixpoint denied_parts (g : goal) : list goal :=
  match g with Both g h => denied_parts g ++ denied_parts h | Yes p ts => [No p ts] | _ => [] end.

(** Whether the system already shows [g]. *)
Fixpoint satisfied (sys : system) book (env : scope positive) (g : goal) : bool :=
  match g with
  | Always => true
  | Yes p ts => shown_true sys p (map (close env) ts)
  | No p ts => shown_false sys p (map (close env) ts)
  | Both g h => satisfied sys book env g &&& satisfied sys book env h
  | Either g h => satisfied sys book env g ||| satisfied sys book env h
  | Choose count g =>
      some (fun values => satisfied sys book (values :: env) g)
           (meeting sys book env count (denied_parts g))
  | _ => false
  end.

(** From the end, where formulas usually have their time points: those differ soonest. *)
Fixpoint same_values (st : store) (ts us : list unknown) : bool :=
  match ts, us with
  | t :: ts, u :: us => same_values st ts us &&& identical st t u
  | _, _ => true
  end.

(** The instances of [u] that have not been tried. *)
Definition untried (sys : system) book (u : pending) : list (list unknown) :=
  match body u with
  | Every count g =>
      fold_left (fun fresh values =>
                   let seen := some (same_values (bound sys) values) in
                   if seen (tried u) ||| seen fresh then fresh else values :: fresh)
                (instances sys book (context u) count g) []
  | _ => []
  end.
