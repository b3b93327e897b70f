(** A symbol is a known number, or a row of bytes of named unknowns. Defines how to cut and join
    symbols, and proves what number each result denotes. Widths are counted in bytes. *)

From Tacit Require Export Code.Kernels.Bits.

Inductive byte := Literal (z : Z) | Byte (name : Z) (index : nat).
Inductive symbol := Known (z : Z) | Bytes (lowest_first : list byte).

Definition bits (bytes : nat) : Z := 8 * Z.of_nat bytes.

Lemma bits_nonnegative c : 0 <= bits c.
Proof. unfold bits. lia. Qed.
Global Hint Resolve bits_nonnegative : core.

(** [unknown] gives each name its number. *)
Definition byte_value (unknown : Z -> Z) (b : byte) : Z :=
  match b with Literal z => z | Byte x i => Z.shiftr (unknown x) (bits i) end.

Definition denote (unknown : Z -> Z) (v : symbol) : Z :=
  match v with Known z => z | Bytes row => from_digits 8 (map (byte_value unknown) row) end.

Definition names (v : symbol) : list Z :=
  match v with
  | Known _ => []
  | Bytes row => flat_map (fun b => match b with Byte x _ => [x] | Literal _ => [] end) row
  end.

Lemma denote_ext first second v :
  (forall x, In x (names v) -> first x = second x) -> denote first v = denote second v.
Proof.
  destruct v as [z | row]; [reflexivity |]. intros same. apply from_digits_ext.
  intros [z | x i] listed; [reflexivity |]. cbn [byte_value]. rewrite same; [reflexivity |].
  apply in_flat_map. exists (Byte x i). auto using in_eq.
Qed.

Definition symbol_eq_dec (a b : symbol) : {a = b} + {a <> b}.
Proof.
  decide equality; [apply Z.eq_dec | apply list_eq_dec].
  decide equality; auto using Z.eq_dec, Nat.eq_dec.
Defined.

Definition pack (row : list byte) : symbol :=
  if forallb (fun b => match b with Literal _ => true | Byte _ _ => false end) row
  then Known (denote (fun _ => 0) (Bytes row)) else Bytes row.

Definition lowered (c : nat) (v : symbol) : symbol :=
  match v with Known z => Known (Z.shiftr z (bits c)) | Bytes row => Bytes (skipn c row) end.

Definition raised (c : nat) (v : symbol) : symbol :=
  match v with
  | Known z => Known (Z.shiftl z (bits c))
  | Bytes row => Bytes (repeat (Literal 0) c ++ row)
  end.

Definition lowest (v : symbol) : byte :=
  match v with Known z => Literal (low_bits 8 z) | Bytes row => hd (Literal 0) row end.

Fixpoint bytes_of (c : nat) (v : symbol) : list byte :=
  match c with O => [] | S c => lowest v :: bytes_of c (lowered 1 v) end.

(** These four are [from_digits], [low_bits], [lane] and [vector]. *)
Definition join (c : nat) (lanes : list symbol) : symbol := pack (flat_map (bytes_of c) lanes).
Definition low (c : nat) (v : symbol) : symbol := join c [v].
Definition part (c : nat) (v : symbol) (i : Z) : symbol := low c (lowered (c * Z.to_nat i) v).
Definition assemble (c lanes : nat) (f : Z -> symbol) : symbol :=
  join c (map (fun i => f (Z.of_nat i)) (seq 0 lanes)).

Definition fits_in (c : nat) (v : symbol) : bool :=
  match lowered c v with Known 0 | Bytes [] => true | _ => false end.

(** The low [c] bytes of an unknown. *)
Definition word (c : nat) (unknown : Z -> Z) (x : Z) : Z := low_bits (bits c) (unknown x).
Definition named (c : nat) (x : Z) : symbol := Bytes (map (Byte x) (seq 0 c)).

(** The names of a symbol's lanes, if each lane is the low [c] bytes of one unknown. *)
Definition lane_names (c : nat) (v : symbol) : option (list Z) :=
  let row := match v with Bytes row => row | Known _ => [] end in
  let xs := flat_map (fun b => match b with Byte x O => [x] | _ => [] end) row in
  if symbol_eq_dec (join c (map (named c) xs)) v then Some xs else None.

Section Denotation.
  Variable unknown : Z -> Z.
  Notation denote := (denote unknown).

  Lemma denote_cons b row : denote (Bytes (b :: row)) =
    Z.lor (low_bits 8 (byte_value unknown b)) (Z.shiftl (denote (Bytes row)) 8).
  Proof. reflexivity. Qed.

  Lemma denote_pack row : denote (pack row) = denote (Bytes row).
  Proof.
    unfold pack. destruct (forallb _ row) eqn:literal; [| reflexivity].
    rewrite forallb_forall in literal. apply from_digits_ext. now intros [z | x i] ?%literal.
  Qed.

  Lemma denote_lowered c v : denote (lowered c v) = Z.shiftr (denote v) (bits c).
  Proof.
    destruct v as [z | row]; [reflexivity |]. cbn [lowered]. revert row.
    induction c as [| c IH]; intros [| b row]; try (symmetry; apply Z.shiftr_0_l); [easy |].
    cbn [skipn]. rewrite IH, denote_cons. unfold bits. bit_by_bit.
  Qed.

  Lemma denote_raised c v : denote (raised c v) = Z.shiftl (denote v) (bits c).
  Proof.
    destruct v as [z | row]; [reflexivity |]. cbn [raised].
    induction c as [| c IH]; [reflexivity |]. cbn [repeat app].
    rewrite denote_cons, IH. cbn [byte_value]. unfold bits. bit_by_bit.
  Qed.

  Lemma lowest_value v : low_bits 8 (byte_value unknown (lowest v)) = low_bits 8 (denote v).
  Proof.
    destruct v as [z | [| b row]]; [apply low_bits_twice | reflexivity |].
    rewrite denote_cons. cbn [lowest hd]. bit_by_bit.
  Qed.

  Lemma denote_bytes_of c v rest : denote (Bytes (bytes_of c v ++ rest)) =
    Z.lor (low_bits (bits c) (denote v)) (Z.shiftl (denote (Bytes rest)) (bits c)).
  Proof.
    revert v. induction c as [| c IH]; intros v; cbn [bytes_of app].
    - unfold bits. bit_by_bit.
    - rewrite denote_cons, IH, lowest_value, denote_lowered. unfold bits. bit_by_bit.
  Qed.

  Lemma denote_join c lanes : denote (join c lanes) = from_digits (bits c) (map denote lanes).
  Proof.
    unfold join. rewrite denote_pack. induction lanes as [| v rest IH]; [reflexivity |].
    cbn [flat_map map]. now rewrite denote_bytes_of, IH.
  Qed.

  Lemma denote_low c v : denote (low c v) = low_bits (bits c) (denote v).
  Proof. unfold low. rewrite denote_join. apply from_one_digit. Qed.

  Lemma denote_part c v z i : 0 <= i -> denote v = z -> denote (part c v i) = lane (bits c) z i.
  Proof.
    intros some <-. unfold part, lane. rewrite denote_low, denote_lowered. unfold bits.
    do 2 f_equal. lia.
  Qed.

  Lemma denote_assemble c lanes f g : (forall i, 0 <= i -> denote (f i) = g i) ->
    denote (assemble c lanes f) = vector (bits c) lanes g.
  Proof.
    intros same. unfold assemble. rewrite denote_join, map_map. exact (vector_ext _ _ _ _ same).
  Qed.

  Lemma fits_in_sound c v : fits_in c v = true -> low_bits (bits c) (denote v) = denote v.
  Proof.
    unfold fits_in. intros nothing. apply low_bits_all; [easy |]. rewrite <- denote_lowered.
    now destruct (lowered c v) as [[] | []].
  Qed.

  Lemma denote_named c x : denote (named c x) = word c unknown x.
  Proof.
    unfold word, bits. rewrite <- vector_of_lanes by easy. cbn [named Symbols.denote].
    rewrite map_map. apply from_digits_ext. intros i _. symmetry. apply low_bits_twice.
  Qed.

  Lemma denote_lanes c xs :
    denote (join c (map (named c) xs)) = from_digits (bits c) (map (word c unknown) xs).
  Proof. now rewrite denote_join, map_map, (map_ext _ _ (denote_named c)). Qed.

  Lemma lane_names_sound c v xs :
    lane_names c v = Some xs -> denote v = from_digits (bits c) (map (word c unknown) xs).
  Proof.
    unfold lane_names. destruct symbol_eq_dec as [same |]; [| easy]. intros [= <-].
    now rewrite <- denote_lanes, same.
  Qed.
End Denotation.
