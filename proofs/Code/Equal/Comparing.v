(** Proves that the shipped comparison of two strings, which has no branch, tells whether they are
    equal, and that the shipped modulus check is the specification's. *)

From Tacit Require Export Code.Spec.Kem Code.Equal.Packing.

Lemma below_succ (P : Z -> Prop) n : 0 <= n ->
  (forall i, 0 <= i < n + 1 -> P i) <-> (forall i, 0 <= i < n -> P i) /\ P n.
Proof.
  intros some. split.
  - intros all. split; [intros i below |]; apply all; lia.
  - intros [earlier last] i below. destruct (Z.eq_dec i n) as [-> |]; [easy | apply earlier; lia].
Qed.

(** * Strings *)

(** [x] is a word that is zero just if [same] holds. *)
Definition tells (x : Z) (same : Prop) : Prop := word x /\ (x = 0 <-> same).

Lemma tells_xor x y : word x -> word y -> tells (Z.lxor x y) (x = y).
Proof.
  intros first second. split; [| apply Z.lxor_eq_0_iff]. intros k high.
  now rewrite Z.lxor_spec, first, second.
Qed.

Lemma tells_or x y (A B C : Prop) : tells x A -> tells y B -> (A /\ B <-> C) -> tells (Z.lor x y) C.
Proof.
  intros [first zero] [second zero'] joint. split; [| rewrite Z.lor_eq_0_iff; tauto].
  intros k high. now rewrite Z.lor_spec, first, second.
Qed.

Lemma tells_words a b : array_of 8 256 a -> array_of 8 256 b ->
  tells (Z.lxor (from_digits 8 a) (from_digits 8 b)) (forall j, 0 <= j < 8 -> item a j = item b j).
Proof.
  assert (fits : forall c, array_of 8 256 c -> word (from_digits 8 c)).
  { intros c [size _] k high. now rewrite from_digits_spec, item_beyond, Z.bits_0 by divisions. }
  intros first second. destruct (tells_xor _ _ (fits a first) (fits b second)) as [small zero].
  split; [assumption |]. rewrite zero. split.
  - intros same j inside.
    apply (same_low_bits 8); [lia | now apply (array_item 8 256) .. |]. intros k bit.
    rewrite <- !(stream_at _ 8 j k) by assumption. unfold stream.
    now rewrite <- !from_digits_spec, same by lia.
  - intros same. f_equal. apply (same_items 8); [apply first | apply second | assumption].
Qed.

Lemma folded_is_zero x : word x -> low_bits 32 (Z.lor x (Z.shiftr x 32)) = 0 <-> x = 0.
Proof.
  intros fits%word_in_range. unfold low_bits.
  rewrite Z.land_lor_distr_l, Z.lor_eq_0_iff, !Z.land_ones, Z.shiftr_div_pow2 by lia. divisions.
Qed.

Section Strings.
  Variables (a b : list Z) (first : bytes a) (second : bytes b) (size : len a = len b).

  Let same_until n := forall k, 0 <= k < n -> item a k = item b k.
  Let valid : array_of (len a) 256 a := conj eq_refl first.
  Let valid' : array_of (len a) 256 b := conj (eq_sym size) second.

  Lemma next_word n x : 0 <= n -> n + 8 <= len a -> tells x (same_until n) ->
    tells (Z.lor x (Z.lxor (from_digits 8 (slice a n 8)) (from_digits 8 (slice b n 8))))
      (same_until (n + 8)).
  Proof.
    intros placed fits so_far. eapply tells_or; [eassumption | |].
    - apply tells_words; apply (array_slice (len a)); (assumption || lia).
    - split.
      + intros [earlier last] k inside. destruct (Z.lt_ge_cases k n); [apply earlier; lia |].
        rewrite <- (Zplus_minus n k), <- !(item_slice _ n 8) by lia. apply last. lia.
      + intros all. split; intros k inside; rewrite ?item_slice by lia; apply all; lia.
  Qed.

  Lemma next_byte n x : 0 <= n < len a -> tells x (same_until n) ->
    tells (Z.lor x (Z.lxor (item a n) (item b n))) (same_until (n + 1)).
  Proof.
    intros inside so_far. eapply tells_or; [eassumption | |].
    - apply tells_xor; intros k high; apply byte_high; (assumption || lia).
    - symmetry. now apply (below_succ (fun k => item a k = item b k)).
  Qed.

  Theorem differ_is :
    (a = b -> Portable.compare_differ a b = 0) /\ (a <> b -> Portable.compare_differ a b = 255).
  Proof.
    pose proof (len_nonnegative a) as some. cbv beta zeta delta [Portable.compare_differ].
    set (difference := for_each _ (len a) _ _).
    assert (tells difference (same_until (len a))) as [fits zero].
    { apply (for_each_between (fun n x => tells x (same_until n))); [divisions | |].
      - apply (for_each_invariant (fun n x => tells x (same_until (n * 8)))); [divisions | |].
        + split; [now apply word_in_range |]. split; [intros _ k; lia | reflexivity].
        + intros i x inside. rewrite !(slice_whole (slice _ _ _)) by (apply len_slice; divisions).
          rewrite Z.mul_add_distr_r, (Z.mul_comm i). apply next_word; divisions.
      - intros i x inside. apply next_byte. divisions. }
    clearbody difference. rewrite <- folded_is_zero in zero by assumption.
    set (folded := low_bits 32 (Z.lor _ _)) in *.
    assert (small : 0 <= folded < 2 ^ 32) by (unfold folded; rewrite low_bits_mod; divisions).
    clearbody folded. split.
    - intros same. rewrite (proj2 zero); [reflexivity |]. intros k _. now rewrite same.
    - intros different. assert (nonzero : folded <> 0).
      { contradict different. apply (same_items (len a)); [easy | easy | now apply zero]. }
      rewrite (low_bits_mod 64), Z.shiftr_div_pow2 by lia.
      now replace (_ / 2 ^ 32) with (2 ^ 32 - 1) by (clear - small nonzero; divisions).
  Qed.

  Theorem equal_is : Portable.compare_equal a b = internal_equal a b.
  Proof.
    apply eq_true_iff_eq. rewrite equal_iff by assumption.
    cbv beta zeta delta [Portable.compare_equal]. rewrite Z.eqb_eq.
    destruct differ_is as [same different], (list_eq_dec Z.eq_dec a b) as [equal | unequal].
    - tauto.
    - now rewrite different.
  Qed.
End Strings.

(** * The modulus check *)

Lemma signs_tell t_hat signs : array_of 256 4096 t_hat ->
  Z.shiftr (for_each 0 256 (fun j signs => Z.lor signs (3328 - item t_hat j)) signs) 15 = 0 <->
  Z.shiftr signs 15 = 0 /\ forall j, 0 <= j < 256 -> item t_hat j < q.
Proof.
  intros valid. apply (for_each_invariant (fun n s => Z.shiftr s 15 = 0 <->
    Z.shiftr signs 15 = 0 /\ forall j, 0 <= j < n -> item t_hat j < q)); [lia | intuition lia |].
  intros i s inside IH. pose proof (array_item _ _ _ _ valid inside) as fits.
  assert (sign : Z.shiftr (3328 - item t_hat i) 15 = 0 <-> item t_hat i < q).
  { clear - fits. rewrite Z.shiftr_div_pow2 by lia. unfold q. divisions. }
  rewrite Z.shiftr_lor, Z.lor_eq_0_iff, IH, sign, (below_succ _ i) by lia. tauto.
Qed.

Lemma modulus_check_is k ek : 0 <= k -> array_of (384 * k + 32) 256 ek ->
  (let '(_, signs) := for_each 0 k (fun i '(t_hat, signs) =>
     let t_hat := Portable.serialize_decode_bits t_hat (slice ek (384 * i) 384) 12 in
     (t_hat, for_each 0 256 (fun j signs => Z.lor signs (3328 - item t_hat j)) signs))
     (filled 256 0, 0) in
   Z.shiftr signs 15 =? 0) = modulus_check k ek.
Proof.
  intros some valid. apply eq_true_iff_eq. unfold modulus_check. rewrite all_pass_true.
  set (passes n := forall i, 0 <= i < n -> block_passes (slice ek (384 * i) 384) = true).
  set (P n (s : list Z * Z) := len (fst s) = 256 /\ (Z.shiftr (snd s) 15 = 0 <-> passes n)).
  set (loop := for_each 0 k _ _).
  enough (P k loop) as [_ verdict] by (destruct loop; now rewrite Z.eqb_eq).
  apply for_each_invariant; [assumption | |].
  - split; [now apply len_filled |]. split; [intros _ i; lia | reflexivity].
  - intros i [t_hat signs] inside [size IH]. unfold P, passes in *. cbn [fst snd] in *.
    assert (block : array_of 384 256 (slice ek (384 * i) 384))
      by (apply (array_slice _ _ _ _ _ valid); lia).
    rewrite decode_bits_is by (assumption || (cbn [In]; lia)). split; [now apply len_tabulate |].
    rewrite signs_tell by (apply array_tabulate; [lia | intros; now apply (packed_range _ 12)]).
    rewrite IH, (below_succ _ i), block_passes_iff, encode_decode by (apply block || lia).
    apply and_iff_compat_l. split; intros all j below; specialize (all j below);
      now rewrite item_tabulate in *.
Qed.

Local Opaque Portable.serialize_decode_bits.

(** These are instant when the code has the shape above. When not, Coq would try to run it. *)
Theorem modulus_check_2_is ek :
  array_of (384 * 2 + 32) 256 ek -> Portable.mlkem_modulus_check_2 ek = kem_modulus_check_2 ek.
Proof. Timeout 20 exact (modulus_check_is 2 ek ltac:(lia)). Qed.

Theorem modulus_check_3_is ek :
  array_of (384 * 3 + 32) 256 ek -> Portable.mlkem_modulus_check_3 ek = kem_modulus_check_3 ek.
Proof. Timeout 20 exact (modulus_check_is 3 ek ltac:(lia)). Qed.

Theorem modulus_check_4_is ek :
  array_of (384 * 4 + 32) 256 ek -> Portable.mlkem_modulus_check_4 ek = kem_modulus_check_4 ek.
Proof. Timeout 20 exact (modulus_check_is 4 ek ltac:(lia)). Qed.
