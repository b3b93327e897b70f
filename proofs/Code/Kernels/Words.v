(** Gives each 64-bit lane of a trace a normal form: the exclusive or of a constant and a set of
    names. A rotation or a conjunction of such forms goes by the first name that was found to hold
    it, so equal forms mean equal words. Proves this sound. *)

From Tacit Require Export Code.Kernels.Traces.

(** The names are kept in falling order. *)
Definition xors : Type := Z * list Z.

Fixpoint cancel (xs : list Z) : list Z -> list Z :=
  fix against ys :=
    match xs, ys with
    | [], _ => ys
    | _, [] => xs
    | x :: xs', y :: ys' =>
        match x ?= y with
        | Eq => cancel xs' ys'
        | Gt => x :: cancel xs' ys
        | Lt => y :: against ys'
        end
    end.

Definition xor (a b : xors) : xors := (Z.lxor (fst a) (fst b), cancel (snd a) (snd b)).
Definition all_set : Z := 18446744073709551615.
Definition flip : xors -> xors := xor (all_set, []).
Definition same_xors (a b : xors) : bool := (fst a =? fst b) && pairwise Z.eqb (snd a) (snd b).
Definition latest (a : xors) : Z := hd 0 (snd a).

(** What gets a name of its own. *)
Inductive node := Rotated (a : xors) (places : Z) | Both (a b : xors).

Definition node_hash (n : node) : Z :=
  match n with Rotated a _ => latest a | Both a b => Z.max (latest a) (latest b) end.

Definition same_node (m n : node) : bool :=
  match m, n with
  | Rotated a j, Rotated b k => (j =? k) && same_xors a b
  | Both a b, Both c d => same_xors a c && same_xors b d || same_xors a d && same_xors b c
  | _, _ => false
  end.

Definition find_node (nodes : table node Z) (n : node) : option xors :=
  option_map (fun x => (0, [x])) (look_up nodes (node_hash n) (same_node n)).

(** Shifts are halves of rotations. *)
Inductive term := Xors (a : xors) | Node (n : node) | Shifted (up : bool) (a : xors) (places : Z).

Section Checker.
  Variable facts : table Z term.

  Definition term_of (a : operand) : option term :=
    match a with Constant z => Some (Xors (low_bits 64 z, [])) | Name x => recall facts x end.

  Definition on_xors (op : operation) (a b : xors) : option term :=
    match op with
    | BitXor => Some (Xors (xor a b))
    | BitAnd => Some (Node (Both a b))
    | BitAndNot => Some (Node (Both (flip a) b))
    | Difference => if same_xors a (all_set, []) then Some (Xors (flip b)) else None
    | Sum => if same_xors a b then Some (Shifted true a 1) else None
    | Up places => Some (Shifted true a places)
    | Down places => Some (Shifted false a places)
    | Rotate places => Some (Node (Rotated a places))
    | _ => None
    end.

  Definition rotation (a : xors) (up : Z) (b : xors) (down : Z) : option term :=
    if same_xors a b && (down =? 64 - up) then Some (Node (Rotated a up)) else None.

  Definition on_terms (op : operation) (s t : term) : option term :=
    match s, t, op with
    | Xors a, Xors b, _ => on_xors op a b
    | Shifted true a up, Shifted false b down, BitOr
    | Shifted false b down, Shifted true a up, BitOr => rotation a up b down
    | _, _, _ => None
    end.

  (** The lane is some other one, from its byte [i] round to the one before. *)
  Definition byte_rotation (v : symbol) : option term :=
    match lowest v with
    | Byte x i =>
        let turned := low 8 (lowered i (join 8 [named 8 x; named 8 x])) in
        match recall facts x, (i <? 8)%nat, symbol_eq_dec v turned with
        | Some (Xors a), true, left _ => Some (Node (Rotated a (64 - bits i)))
        | _, _, _ => None
        end
    | Literal _ => None
    end.

  Definition classify (f : formula) : option term :=
    match f with
    | Gathered v => byte_rotation v
    | Applied op a b =>
        match term_of a, term_of b with Some s, Some t => on_terms op s t | _, _ => None end
    end.
End Checker.

Definition learn_word (known : table Z term * table node Z) (x : Z) (f : formula) :=
  let '(facts, nodes) := known in
  match classify facts f with
  | Some (Node n) =>
      Accepted match find_node nodes n with
               | Some a => (record facts x (Xors a), nodes)
               | None => (record facts x (Xors (0, [x])), file_under nodes (node_hash n) n x)
               end
  | Some t => Accepted (record facts x t, nodes)
  | None => Refused "a step is no exclusive or, conjunction or rotation"
  end.

(** * Words *)

Lemma flipped_word x : all_set - low_bits 64 x = Z.lxor all_set (low_bits 64 x).
Proof.
  change all_set with (low_bits 64 (-1)).
  rewrite Z.sub_nocarry_ldiff; bit_by_bit; rewrite Z.bits_m1 by easy; now destruct (Z.testbit x _).
Qed.

Lemma and_not_word x y :
  Z.ldiff (low_bits 64 y) (low_bits 64 x) = Z.land (Z.lxor all_set (low_bits 64 x)) (low_bits 64 y).
Proof.
  change all_set with (low_bits 64 (-1)). bit_by_bit. rewrite Z.bits_m1 by easy.
  now destruct (Z.testbit x _), (Z.testbit y _).
Qed.

Lemma rotation_by_shifts x k :
  low_bits 64 (Z.lor (low_bits 64 (Z.shiftl x k)) (low_bits 64 (Z.shiftr x (64 - k)))) =
  rotate_left 64 x k.
Proof.
  unfold rotate_left. now rewrite <- (bitwise_low_bits _ _ _ _ bitwise_or), low_bits_twice.
Qed.

Lemma rotation_by_copies x k : 0 <= k < 64 ->
  low_bits 64 (Z.shiftr (from_digits 64 [low_bits 64 x; low_bits 64 x]) k) =
  rotate_left 64 (low_bits 64 x) (64 - k).
Proof.
  intros inside. rewrite from_digits_cons, from_one_digit, !low_bits_twice. unfold rotate_left.
  bit_by_bit.
Qed.

(** * Soundness *)

Section Soundness.
  Variable unknown : Z -> Z.
  Notation word := (word 8 unknown).

  Definition xor_of : list Z -> Z := fold_right (fun x => Z.lxor (unknown x)) 0.
  Definition total (a : xors) : Z := low_bits 64 (Z.lxor (fst a) (xor_of (snd a))).

  Definition node_value (n : node) : Z :=
    match n with
    | Rotated a places => rotate_left 64 (total a) places
    | Both a b => Z.land (total a) (total b)
    end.

  Definition term_value (t : term) : Z :=
    match t with
    | Xors a => total a
    | Node n => node_value n
    | Shifted up a places => low_bits 64 ((if up then Z.shiftl else Z.shiftr) (total a) places)
    end.

  Definition true_facts : table Z term -> Prop := all_entries (fun x t => word x = term_value t).
  Definition true_nodes : table node Z -> Prop := all_entries (fun n x => word x = node_value n).

  Ltac by_parity :=
    apply Z.bits_inj; intros k; rewrite !Z.lxor_spec;
    now repeat match goal with |- context [Z.testbit ?z k] => destruct (Z.testbit z k) end.

  Lemma xor_of_cancel xs : forall ys, xor_of (cancel xs ys) = Z.lxor (xor_of xs) (xor_of ys).
  Proof.
    assert (first : forall x xs, xor_of (x :: xs) = Z.lxor (unknown x) (xor_of xs)) by easy.
    induction xs as [| x xs IH]; intros ys; [now destruct ys |].
    induction ys as [| y ys IH']; [symmetry; apply Z.lxor_0_r |].
    change (cancel (x :: xs) (y :: ys)) with
      match x ?= y with
      | Eq => cancel xs ys | Gt => x :: cancel xs (y :: ys) | Lt => y :: cancel (x :: xs) ys
      end.
    destruct (Z.compare_spec x y) as [-> | |]; rewrite ?first, ?IH', ?IH, ?first; by_parity.
  Qed.

  Lemma total_xor a b : total (xor a b) = Z.lxor (total a) (total b).
  Proof.
    unfold total, xor. cbn [fst snd].
    rewrite xor_of_cancel, <- (bitwise_low_bits _ _ _ _ bitwise_xor) by easy. f_equal. by_parity.
  Qed.

  Lemma total_constant z : total (z, []) = low_bits 64 z.
  Proof. apply (f_equal (low_bits 64)), Z.lxor_0_r. Qed.

  Lemma total_name x : total (0, [x]) = word x.
  Proof. apply (f_equal (low_bits 64)), (Z.lxor_0_r (unknown x)). Qed.

  Lemma total_flip a : total (flip a) = all_set - total a.
  Proof. unfold flip. rewrite total_xor. symmetry. apply flipped_word. Qed.

  Lemma total_is_word a : low_bits 64 (total a) = total a.
  Proof. apply low_bits_twice. Qed.

  Lemma same_xors_sound a b : same_xors a b = true -> a = b.
  Proof. intros [?%Z.eqb_eq ?%same_numbers]%andb_prop. now apply injective_projections. Qed.

  Lemma find_node_sound nodes n a :
    true_nodes nodes -> find_node nodes n = Some a -> total a = node_value n.
  Proof.
    intros all. unfold find_node. destruct look_up as [x |] eqn:found; [| easy]. intros [= <-].
    rewrite total_name. destruct (look_up_sound _ _ _ _ _ all found) as (m & same & ->).
    destruct n, m; try discriminate.
    - now apply andb_prop in same as [->%Z.eqb_eq ->%same_xors_sound].
    - apply orb_prop in same as [same | same];
        apply andb_prop in same as [->%same_xors_sound ->%same_xors_sound];
        [easy | apply Z.land_comm].
  Qed.

  Lemma on_xors_sound op a b t :
    on_xors op a b = Some t -> low_bits 64 (perform 8 op (total a) (total b)) = term_value t.
  Proof.
    destruct op; cbn [on_xors perform]; try discriminate.
    1-2: destruct same_xors eqn:same; [apply same_xors_sound in same as -> | discriminate].
    all: intros [= <-]; cbn [term_value node_value]; try reflexivity.
    - rewrite Z.shiftl_mul_pow2 by easy. f_equal. lia.
    - change (total (all_set, [])) with all_set. now rewrite <- total_flip, total_is_word.
    - now rewrite (bitwise_low_bits _ _ _ _ bitwise_and), !total_is_word.
    - rewrite (bitwise_low_bits _ _ _ _ bitwise_and_not), and_not_word, !total_is_word by easy.
      unfold flip. now rewrite total_xor.
    - now rewrite <- total_xor, total_is_word.
    - apply low_bits_twice.
  Qed.

  Lemma rotation_sound a up b down t : rotation a up b down = Some t ->
    low_bits 64 (Z.lor (term_value (Shifted true a up)) (term_value (Shifted false b down))) =
    term_value t.
  Proof.
    unfold rotation. destruct (_ && _) eqn:halves; [| easy]. intros [= <-].
    apply andb_prop in halves as [->%same_xors_sound ->%Z.eqb_eq]. apply rotation_by_shifts.
  Qed.

  Lemma on_terms_sound op s t u : on_terms op s t = Some u ->
    low_bits 64 (perform 8 op (term_value s) (term_value t)) = term_value u.
  Proof.
    destruct s as [a | | [|] a j], t as [b | | [|] b k]; try discriminate;
      [apply on_xors_sound | ..].
    all: destruct op; try discriminate; cbn [perform].
    - apply rotation_sound.
    - rewrite Z.lor_comm. apply rotation_sound.
  Qed.

  Lemma classify_sound facts f t : true_facts facts ->
    classify facts f = Some t -> low_bits 64 (evaluate 8 unknown f) = term_value t.
  Proof.
    intros all. destruct f as [v | op a b]; cbn [classify evaluate].
    - unfold byte_rotation. destruct (lowest v) as [| x i]; [easy |]. cbv zeta.
      destruct (recall facts x) as [[a | |] |] eqn:fact; try discriminate.
      destruct (Nat.ltb_spec i 8); [| easy]. destruct symbol_eq_dec as [-> |]; [| easy].
      intros [= <-]. rewrite denote_low, denote_lowered, (denote_lanes _ 8 [x; x]), low_bits_twice.
      apply (recall_sound _ _ _ _ all) in fact. cbn [term_value node_value] in *. rewrite <- fact.
      apply rotation_by_copies. unfold bits. lia.
    - assert (operands : forall a s, term_of facts a = Some s ->
                                     operand_value 8 unknown a = term_value s).
      { intros [z | x] s; [| apply (recall_sound _ _ _ _ all)]. intros [= <-]. cbn [term_value].
        now rewrite total_constant, low_bits_twice. }
      destruct (term_of facts a) eqn:first, (term_of facts b) eqn:second; try discriminate.
      rewrite (operands _ _ first), (operands _ _ second). apply on_terms_sound.
  Qed.

  Definition true_words known : Prop := true_facts (fst known) /\ true_nodes (snd known).

  Theorem learn_word_sound known x f known' :
    true_words known -> word x = low_bits (bits 8) (evaluate 8 unknown f) ->
    learn_word known x f = Accepted known' -> true_words known'.
  Proof.
    destruct known as [facts nodes]. intros [old_facts old_nodes] defined. cbn [learn_word].
    destruct (classify facts f) as [t |] eqn:found; [| easy].
    apply classify_sound in found; [| assumption]. apply (eq_trans defined) in found.
    destruct t as [a | n | up a k]; [| destruct (find_node nodes n) eqn:seen |]; intros [= <-];
      split; try apply all_filed; try assumption; cbn [term_value].
    - now rewrite (find_node_sound _ _ _ old_nodes seen).
    - now rewrite total_name.
  Qed.
End Soundness.
