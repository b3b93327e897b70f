(** Finite maps from positive numbers.  The standard library's take longer to
    load than most lemmas take to prove. *)

From Tacit Require Export Checker.Terms.

Inductive trie (A : Type) := Leaf | Node (even : trie A) (here : option A) (odd : trie A).
Arguments Leaf {A}.
Arguments Node {A}.

Definition get {A} : positive -> trie A -> option A :=
  fix get key t :=
    match t with
    | Leaf => None
    | Node even here odd =>
        match key with xH => here | xO key => get key even | xI key => get key odd end
    end.

Definition set {A} (key : positive) (a : A) : trie A -> trie A :=
  (fix set key t :=
     let '(even, here, odd) :=
       match t with Leaf => (Leaf, None, Leaf) | Node even here odd => (even, here, odd) end in
     match key with
     | xH => Node even (Some a) odd
     | xO key => Node (set key even) here odd
     | xI key => Node even here (set key odd)
     end) key.

(** Every entry of [t] satisfies [Q]. *)
Definition entries {A} (Q : positive -> A -> Prop) (t : trie A) : Prop :=
  forall key a, get key t = Some a -> Q key a.

Lemma get_leaf {A} key : get key (@Leaf A) = None.
Proof. now destruct key. Qed.

Lemma get_set {A} key key' (a : A) t :
  get key' (set key a t) = if Pos.eqb key' key then Some a else get key' t.
Proof.
  unfold set. revert key' t.
  induction key as [key IH | key IH |]; intros [key' | key' |] [|even here odd]; simpl;
    rewrite ?IH, ?get_leaf; reflexivity.
Qed.

Lemma entries_leaf {A} (Q : positive -> A -> Prop) : entries Q Leaf.
Proof. intros key a. now rewrite get_leaf. Qed.

Lemma entries_set {A} (Q : positive -> A -> Prop) key a t :
  Q key a -> entries Q t -> entries Q (set key a t).
Proof.
  intros Ha Ht key' a'. rewrite get_set.
  destruct (Pos.eqb_spec key' key) as [-> | _]; [now intros [= <-] | apply Ht].
Qed.
