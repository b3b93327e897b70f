(** Proves that the result of each instruction has no more bits than Data.v says. *)

From Tacit Require Export Code.Link.Numbers.

Lemma within_lanes bits n count zs : (length zs <= count)%nat ->
  (0 <=? n) && (n * Z.of_nat count <=? bits) = true -> within (Unsigned bits) (from_digits n zs).
Proof.
  intros few [some%Z.leb_le fit%Z.leb_le]%andb_prop.
  eapply within_subtype; [| now apply within_from_digits]. apply Z.leb_le. unfold len. nia.
Qed.

Lemma within_ldiff n a b :
  0 <= n -> within (Unsigned n) a -> within (Unsigned n) b -> within (Unsigned n) (Z.ldiff a b).
Proof.
  intros some first second. replace (Z.ldiff a b) with (Z.lxor a (Z.land a b)).
  - repeat apply within_bitwise; cbn [In]; auto; try easy; now apply Z.leb_le.
  - apply Z.bits_inj'. intros k _. rewrite Z.lxor_spec, Z.land_spec, Z.ldiff_spec.
    now destruct (Z.testbit a k), (Z.testbit b k).
Qed.

Lemma count_of_ones count z : 0 <= fold_right Z.add 0 (digits 1 count z) <= Z.of_nat count.
Proof.
  revert z. induction count as [| count IH]; intros z; [easy |]. cbn [digits fold_right].
  specialize (IH (Z.shiftr z 1)). pose proof (within_low_bits 1 z) as bit. cbn [within] in bit. lia.
Qed.

Lemma filter_shorter {A} test (a : list A) : (length (filter test a) <= length a)%nat.
Proof. induction a as [| x a IH]; cbn; [| destruct (test x); cbn]; lia. Qed.

Lemma within_bitwise_result i zs : let t := Unsigned (result_bits i) in
  is_bitwise i = true -> Forall (within t) zs -> within t (compute i zs).
Proof.
  intros t simple all.
  assert (operand : forall n, within t (nth n zs 0)).
  { induction all as [| z zs first _ IH]; intros [| n]; cbn [nth]; auto; now destruct i. }
  subst t. destruct i; try discriminate simple; cbv beta iota zeta delta [compute ternary_logic];
    repeat lazymatch goal with
    | |- within _ (nth _ _ _) => apply operand
    | |- within _ (Z.ldiff _ _) => apply within_ldiff; [easy | ..]
    | |- within _ (if ?bit then _ else _) => now destruct bit
    | _ => apply within_bitwise; [cbn [In]; auto | easy | easy | ..]
    end.
Qed.

Lemma within_result i zs : is_bitwise i = false -> within (Unsigned (result_bits i)) (compute i zs).
Proof.
  intros other. destruct i; try discriminate other;
    cbv beta iota zeta delta [compute result_bits on_shorts by_halves lanewise each_lane vector
                              permuted shuffle_bytes interleave message_1 message_2 compressed];
    lazymatch goal with
    | |- within _ 0 => easy
    | |- within _ (fold_right Z.add 0 (digits 1 ?n ?z)) =>
        pose proof (count_of_ones n z); cbn [within]; lia
    | |- context [filter] =>
        eapply within_lanes; [rewrite map_length; apply filter_shorter | reflexivity]
    | |- within _ (from_digits _ _) => eapply within_lanes; [apply le_n | reflexivity]
    | |- within _ (two_rounds _ _ _) =>
        unfold two_rounds; cbn [digits fold_left]; destruct (one_round (_, _) _);
        eapply within_lanes; [apply le_n | reflexivity]
    | _ => eapply within_subtype; [| now apply within_low_bits]; reflexivity
    end.
Qed.
