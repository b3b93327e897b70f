(** Runs instructions and operators on symbols. One that computes adds an equation for each lane.
    Proves that the result denotes what the semantics gives. *)

From Tacit Require Export Code.Kernels.Equations Code.Kernels.Shuffles.

Definition known (v : symbol) : tracing Z :=
  match v with Known z => give z | Bytes _ => refuse "a test, index or count depends on data" end.

Definition as_operand (c : nat) (v : symbol) : tracing operand :=
  match v, lane_names c v with
  | Known z, _ => give (Constant z)
  | _, Some [x] => give (Name x)
  | _, _ => x <~ emit c (Gathered v) ;; give (Name x)
  end.

Definition across (c lanes : nat) (op : operation) (a b : symbol) : tracing symbol :=
  xs <~ traverse (fun i => x <~ as_operand c (part c a (Z.of_nat i)) ;;
                           y <~ as_operand c (part c b (Z.of_nat i)) ;;
                           emit c (Applied op x y)) (seq 0 lanes) ;;
  give (join c (map (named c) xs)).

(** The models of bitwise operations drop no bits, so the operands must not be too wide. *)
Definition across_bits (c lanes : nat) (op : operation) (a b : symbol) : tracing symbol :=
  _ <~ insist (fits_in (c * lanes) a && fits_in (c * lanes) b) "an operand is too wide" ;;
  across c lanes op a b.

Definition operate_across (op : operator) (n : Z) (a b : symbol) : tracing symbol :=
  let c := Z.to_nat (n / 8) in
  let rotate leftwards :=
    k <~ known b ;; _ <~ insist ((0 <=? k) && (k <? n) && fits_in c a) "a bad rotation" ;;
    across c 1 (Rotate (leftwards k)) a b in
  _ <~ insist (bits c =? n) "a type is not of whole bytes" ;;
  match op with
  | WrappingPlus => across c 1 Sum a b
  | WrappingMinus => across c 1 Difference a b
  | WrappingTimes => across c 1 Product a b
  | And => across_bits c 1 BitAnd a b
  | Or => across_bits c 1 BitOr a b
  | Xor => across_bits c 1 BitXor a b
  | RotateLeft => rotate (fun k => k)
  | RotateRight => rotate (fun k => n - k)
  | _ => refuse "an operator has no rule"
  end.

Definition operate_on (op : operator) (t : integer) (a b : symbol) : tracing symbol :=
  match a, b, t with
  | Known x, Known y, _ => z <~ expect (operate 64 op t x y) "an operator faults" ;; give (Known z)
  | _, _, Unsigned n => operate_across op n a b
  | _, _, _ => refuse "an operator has no rule"
  end.

Section Grain.
  (** The bytes in a lane of the kernel. Bitwise instructions are cut into such lanes, and a shift
      of other lanes by whole bytes is taken as a shuffle. *)
  Variable grain : nat.

  Definition shift (c lanes : nat) (op : Z -> operation) (move : nat -> symbol -> symbol) a b :=
    k <~ known b ;;
    let bytes := Z.to_nat (count k / 8) in
    if negb (c =? grain)%nat && (bits bytes =? count k)
    then give (assemble c lanes (fun i => move bytes (part c a i)))
    else across c lanes (op (count k)) a (Known 0).

  Definition calculate (i : instruction) : symbol -> symbol -> tracing symbol :=
    match i with
    | VPADD_16u16 => across 2 16 Sum
    | VPADD_4u32 => across 4 4 Sum
    | VPADD_8u32 => across 4 8 Sum
    | VPADD_4u64 => across 8 4 Sum
    | VPSUB_16u16 => across 2 16 Difference
    | VPMULL_16u16 => across 2 16 Product
    | VPMULHRS_16u16 => across 2 16 RoundedProduct
    | VPAND_128 => across_bits grain (16 / grain) BitAnd
    | VPAND_256 => across_bits grain (32 / grain) BitAnd
    | VPANDN_128 => across_bits grain (16 / grain) BitAndNot
    | VPANDN_256 => across_bits grain (32 / grain) BitAndNot
    | VPOR_128 => across_bits grain (16 / grain) BitOr
    | VPOR_256 => across_bits grain (32 / grain) BitOr
    | VPXOR_128 => across_bits grain (16 / grain) BitXor
    | VPXOR_256 => across_bits grain (32 / grain) BitXor
    | VPSLL_16u16 => shift 2 16 Up raised
    | VPSLL_8u32 => shift 4 8 Up raised
    | VPSLL_4u64 => shift 8 4 Up raised
    | VPSRL_16u16 => shift 2 16 Down lowered
    | VPSRL_8u32 => shift 4 8 Down lowered
    | VPSRL_4u64 => shift 8 4 Down lowered
    | _ => fun _ _ => refuse "an instruction has no rule"
    end.

  Definition compute_on (i : instruction) (operands : list symbol) : tracing symbol :=
    if forallb (fun v => match v with Known _ => true | Bytes _ => false end) operands
    then give (Known (compute i (map (denote (fun _ => 0)) operands)))
    else match shuffle i operands with
         | Some v => give v
         | None => calculate i (operand_at operands 0) (operand_at operands 1)
         end.
End Grain.

Section Soundness.
  Variable unknown : Z -> Z.
  Notation denote := (denote unknown).
  Notation yields := (yields unknown).

  Lemma yields_known {A} v (next : Z -> tracing A) P :
    yields (next (denote v)) P -> yields (z <~ known v ;; next z) P.
  Proof. now destruct v. Qed.

  Lemma as_operand_sound c v :
    yields (as_operand c v) (fun a => operand_value c unknown a = low_bits (bits c) (denote v)).
  Proof.
    assert (gathered : yields (x <~ emit c (Gathered v) ;; give (Name x))
                         (fun a => operand_value c unknown a = low_bits (bits c) (denote v))).
    { eapply yields_chain; [apply yields_emit |]. intros x. apply yields_give.
      exact (fun same => f_equal _ same). }
    unfold as_operand. destruct v as [z | row]; [now apply yields_give |].
    destruct (lane_names _ _) as [[| x [|]] |] eqn:whole; try exact gathered.
    apply yields_give. rewrite (lane_names_sound _ _ _ _ whole). cbn [map operand_value].
    unfold word. now rewrite from_one_digit, !low_bits_twice.
  Qed.

  Lemma across_sound c lanes op a b : yields (across c lanes op a b)
    (fun v => denote v = lanewise (bits c) lanes (perform c op) (denote a) (denote b)).
  Proof.
    rewrite lanewise_vector by easy. eapply yields_chain.
    - apply (yields_traverse _ _ (fun i => perform c op (lane (bits c) (denote a) (Z.of_nat i))
                                             (lane (bits c) (denote b) (Z.of_nat i))) unknown).
      intros i. do 2 (eapply yields_chain; [apply as_operand_sound | intros ?]).
      eapply yields_weaken; [apply yields_emit |]. cbn [evaluate]. intros x -> -> ->.
      rewrite !(denote_part _ _ _ _ _ (Nat2Z.is_nonneg i) eq_refl). unfold lane.
      now rewrite !low_bits_twice.
    - intros xs. apply yields_give. unfold vector. intros <-. rewrite denote_lanes.
      apply from_digits_ext. intros x _. apply low_bits_twice.
  Qed.

  Lemma across_bits_sound c lanes op a b : bitwise (perform c op) ->
    yields (across_bits c lanes op a b) (fun v => denote v = perform c op (denote a) (denote b)).
  Proof.
    intros simple. apply yields_insist. intros [first second]%andb_prop.
    eapply yields_weaken; [apply across_sound |]. intros v ->. rewrite lanewise_vector by easy.
    rewrite (vector_ext _ _ _ (lane (bits c) (perform c op (denote a) (denote b))))
      by (intros; symmetry; now apply bitwise_lane).
    rewrite vector_of_lanes by easy.
    replace (bits c * Z.of_nat lanes) with (bits (c * lanes)) by (unfold bits; lia).
    now rewrite bitwise_low_bits, !fits_in_sound.
  Qed.

  Local Hint Resolve bitwise_and bitwise_and_not bitwise_or bitwise_xor : core.

  Lemma across_one_sound c op a b (P : symbol -> Prop) :
    (forall v, denote v = low_bits (bits c) (perform c op (low_bits (bits c) (denote a))
                                                          (low_bits (bits c) (denote b))) -> P v) ->
    yields (across c 1 op a b) P.
  Proof.
    intros holds. eapply yields_weaken; [apply across_sound |]. intros v same. apply holds.
    rewrite same. apply from_one_digit.
  Qed.

  Lemma operate_across_sound op n a b : yields (operate_across op n a b)
    (fun v => operate 64 op (Unsigned n) (denote a) (denote b) = Some (denote v)).
  Proof.
    unfold operate_across. generalize (Z.to_nat (n / 8)).
    intros c. apply yields_insist. intros <-%Z.eqb_eq. destruct modular_ring as (add & sub & mul).
    destruct op; try apply yields_refuse; cbn [operate wrap width].
    1-3: apply across_one_sound; intros v ->; cbn [perform]; now rewrite ?add, ?sub, ?mul.
    1-3: eapply yields_weaken; [apply across_bits_sound; cbv [perform]; auto | now intros v ->].
    all: apply yields_known, yields_insist; intros [-> narrow]%andb_prop; apply across_one_sound.
    all: intros v ->; rewrite (fits_in_sound _ _ _ narrow); symmetry; apply f_equal, low_bits_twice.
  Qed.

  Theorem operate_on_sound op t a b :
    yields (operate_on op t a b) (fun v => operate 64 op t (denote a) (denote b) = Some (denote v)).
  Proof.
    destruct a, b; [| destruct t; (apply operate_across_sound || apply yields_refuse) ..].
    eapply yields_chain; [apply yields_expect |]. intros ?. now apply yields_give.
  Qed.

  Lemma shift_sound grain c lanes op move (f : Z -> Z -> Z) a b :
    (forall k x y, perform c (op k) x y = f x k) ->
    (forall k v, denote (move k v) = f (denote v) (bits k)) ->
    yields (shift grain c lanes op move a b)
      (fun v => denote v = each_lane (bits c) lanes (fun x => f x (count (denote b))) (denote a)).
  Proof.
    intros computed moved. apply yields_known. rewrite each_lane_vector by easy. cbv zeta.
    destruct (_ && _) eqn:whole.
    - apply andb_prop in whole as [_ whole%Z.eqb_eq]. apply yields_give, denote_assemble.
      intros i some. now rewrite moved, whole, (denote_part _ _ _ _ _ some eq_refl).
    - eapply yields_weaken; [apply across_sound |]. intros v ->. rewrite lanewise_vector by easy.
      apply vector_ext. intros i _. apply computed.
  Qed.

  Lemma calculate_sound grain i operands :
    yields (calculate grain i (operand_at operands 0) (operand_at operands 1))
           (fun v => denote v = compute i (map denote operands)).
  Proof.
    unfold compute. rewrite !denote_operand.
    destruct i; cbv beta iota zeta delta [calculate];
    lazymatch goal with
    | |- yields (refuse _) _ => apply yields_refuse
    | |- yields (across ?c ?n ?op ?a ?b) _ => exact (across_sound c n op a b)
    | |- yields (across_bits ?c ?n ?op _ _) _ => apply (across_bits_sound c n op); cbv [perform]
    | |- yields (shift _ ?c _ Up _ _ _) _ => apply (shift_sound _ c _ _ _ Z.shiftl)
    | |- yields (shift _ ?c _ Down _ _ _) _ => apply (shift_sound _ c _ _ _ Z.shiftr)
    end; auto using denote_raised, denote_lowered.
  Qed.

  Theorem compute_on_sound grain i operands :
    yields (compute_on grain i operands) (fun v => denote v = compute i (map denote operands)).
  Proof.
    unfold compute_on. destruct (forallb _ operands) eqn:all_known.
    - apply yields_give, (f_equal (compute i)), map_ext_in. rewrite forallb_forall in all_known.
      now intros [z | row] ?%all_known.
    - destruct shuffle eqn:moved; [now apply yields_give, shuffle_sound | apply calculate_sound].
  Qed.
End Soundness.
