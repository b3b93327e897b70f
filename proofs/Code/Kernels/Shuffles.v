(** Runs each instruction that only moves bytes on symbols, if its control is known. Proves that the
    result denotes what the instruction's model gives. *)

From Tacit Require Export Code.Kernels.Symbols.

Definition controlled (control : symbol) (f : Z -> symbol) : option symbol :=
  match control with Known z => Some (f z) | Bytes _ => None end.

Definition in_halves (f : symbol -> symbol -> symbol) (a b : symbol) : symbol :=
  assemble 16 2 (fun i => f (part 16 a i) (part 16 b i)).

Definition pick_bytes (a : symbol) (order : Z) : symbol :=
  assemble 1 16 (fun i =>
    let index := lane 8 order i in
    if Z.testbit index 7 then Known 0 else part 1 a (low_bits 4 index)).

Definition alternate (c lanes : nat) (first : Z) (a b : symbol) : symbol :=
  assemble c lanes (fun i => part c (if Z.even i then a else b) (first + i / 2)).

Definition operand_at (operands : list symbol) (n : nat) : symbol := nth n operands (Known 0).

Definition shuffle (i : instruction) (operands : list symbol) : option symbol :=
  let a := operand_at operands 0 in
  let b := operand_at operands 1 in
  let c := operand_at operands 2 in
  match i with
  | MOVV_64 => Some (low 8 a)
  | lower_half => Some (low 16 a)
  | VPEXTR_64 => controlled b (fun b => part 8 a (low_bits 1 b))
  | VEXTRACTI128 => controlled b (fun b => part 16 a (low_bits 1 b))
  | VINSERTI128 =>
      controlled c (fun c => assemble 16 2 (fun i => if i =? low_bits 1 c then b else part 16 a i))
  | VPBROADCAST_16u16 => Some (assemble 2 16 (fun _ => a))
  | VPBROADCAST_8u32 => Some (assemble 4 8 (fun _ => a))
  | VPBROADCAST_4u64 => Some (assemble 8 4 (fun _ => a))
  | VPBROADCAST_2u128 => Some (assemble 16 2 (fun _ => a))
  | VPSHUFB_128 => controlled b (pick_bytes a)
  | VPSHUFB_256 =>
      controlled b (fun b => assemble 16 2 (fun i => pick_bytes (part 16 a i) (lane 128 b i)))
  | VPUNPCKL_32u8 => Some (in_halves (alternate 1 16 0) a b)
  | VPUNPCKL_8u32 => Some (in_halves (alternate 4 4 0) a b)
  | VPUNPCKH_8u32 => Some (in_halves (alternate 4 4 2) a b)
  | VPUNPCKL_2u64 => Some (alternate 8 2 0 a b)
  | VPUNPCKH_2u64 => Some (alternate 8 2 1 a b)
  | VPUNPCKL_4u64 => Some (in_halves (alternate 8 2 0) a b)
  | VPUNPCKH_4u64 => Some (in_halves (alternate 8 2 1) a b)
  | VPBLEND_16u16 => controlled c (fun c =>
      assemble 2 16 (fun i => part 2 (if Z.testbit c (i mod 8) then b else a) i))
  | VPBLEND_8u32 =>
      controlled c (fun c => assemble 4 8 (fun i => part 4 (if Z.testbit c i then b else a) i))
  | VPSHUFD_128 => controlled b (fun b => assemble 4 4 (fun i => part 4 a (lane 2 b i)))
  | VPERMQ => controlled b (fun b => assemble 8 4 (fun i => part 8 a (lane 2 b i)))
  | VSHUFPS_256 => controlled c (fun c =>
      in_halves (fun x y => assemble 4 4 (fun i => part 4 (if i <? 2 then x else y) (lane 2 c i)))
                a b)
  | VPERM2I128 => controlled c (fun c => assemble 16 2 (fun i =>
      let choice := lane 4 c i in
      if Z.testbit choice 3 then Known 0
      else part 16 (if Z.testbit choice 1 then b else a) (low_bits 1 choice)))
  | _ => None
  end.

Section Soundness.
  Variable unknown : Z -> Z.
  Notation denote := (denote unknown).

  Lemma controlled_sound control f v :
    controlled control f = Some v -> v = f (denote control).
  Proof. destruct control; [now intros [= <-] | discriminate]. Qed.

  Lemma denote_if (test : bool) a b x y :
    denote a = x -> denote b = y -> denote (if test then a else b) = if test then x else y.
  Proof. now destruct test. Qed.

  (** Goes down the symbol and the model together. *)
  Ltac mirror :=
    cbv beta zeta delta [in_halves pick_bytes alternate by_halves shuffle_bytes interleave
                         choose_half];
    lazymatch goal with
    | |- _ = lanewise _ _ _ _ _ => rewrite lanewise_vector by easy; mirror
    | |- _ = each_lane _ _ _ _ => rewrite each_lane_vector by easy; mirror
    | |- denote (assemble ?c _ _) = _ => apply (denote_assemble _ c); intros ? ?; mirror
    | |- denote (part ?c _ _) = _ =>
        apply (denote_part _ c); [(now apply low_bits_range) || (Z.div_mod_to_equations; lia) |];
        mirror
    | |- denote (low ?c _) = _ => apply (denote_low _ c)
    | |- denote (if _ then _ else _) = _ => apply denote_if; mirror
    | |- _ => reflexivity
    end.

  Lemma denote_operand operands n : nth n (map denote operands) 0 = denote (operand_at operands n).
  Proof. exact (map_nth denote operands (Known 0) n). Qed.

  Theorem shuffle_sound i operands v :
    shuffle i operands = Some v -> denote v = compute i (map denote operands).
  Proof.
    destruct i; cbv beta iota zeta delta [shuffle]; try discriminate.
    all: intros ->%controlled_sound || intros [= <-].
    all: cbv beta iota zeta delta [compute]; rewrite !denote_operand; mirror.
  Qed.
End Soundness.
