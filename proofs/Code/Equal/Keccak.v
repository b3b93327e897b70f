(** Defines when 25 shipped lanes, some of them complemented, store a state of the specification.
    Proves that the shipped permutation is Keccak-p[1600, 24], by running a round symbolically. *)

From Tacit Require Export Code.Equal.Parts.
From Tacit Require Generated.MlkemPortableGallina.

Module Portable := MlkemPortableGallina.

(** * Words of 64 bits *)

Definition word (x : Z) : Prop := forall k, 64 <= k -> Z.testbit x k = false.

Lemma word_in_range x : word x <-> 0 <= x < 2 ^ 64.
Proof.
  split.
  - intros high. replace x with (x mod 2 ^ 64); [now apply Z.mod_pos_bound |].
    apply Z.bits_inj'. intros k _. destruct (Z.lt_ge_cases k 64).
    + now apply Z.mod_pow2_bits_low.
    + rewrite Z.mod_pow2_bits_high, high; (reflexivity || lia).
  - intros inside k high. rewrite <- (Z.mod_small _ _ inside). apply Z.mod_pow2_bits_high. lia.
Qed.

Lemma low_bits_spec n x k : 0 <= n -> Z.testbit (low_bits n x) k = (k <? n) && Z.testbit x k.
Proof. intros some. unfold low_bits. rewrite Z.land_ones by easy. now apply Z.testbit_mod_pow2. Qed.

Lemma word_low_bits x : word (low_bits 64 x).
Proof. intros k high. rewrite low_bits_spec by lia. now destruct (Z.ltb_spec k 64); [lia |]. Qed.

(** [x] is the word [y], or its complement if [flip]. *)
Definition flipped (flip : bool) (x y : Z) : Prop :=
  word x /\ word y /\ forall k, 0 <= k < 64 -> Z.testbit x k = xorb flip (Z.testbit y k).

Lemma flipped_same x : word x -> flipped false x x.
Proof. intros fits. do 2 (split; [assumption |]). intros k _. now rewrite xorb_false_l. Qed.

Lemma flipped_equal x y : flipped false x y -> x = y.
Proof.
  intros (first & second & bits). apply Z.bits_inj'. intros k some. destruct (Z.lt_ge_cases k 64).
  - now rewrite bits, xorb_false_l.
  - now rewrite first, second.
Qed.

Lemma flipped_as f g x y : flipped f x y -> f = g -> flipped g x y.
Proof. now intros ? <-. Qed.

Lemma flipped_xor f g x y x' y' :
  flipped f x y -> flipped g x' y' -> flipped (xorb f g) (Z.lxor x x') (Z.lxor y y').
Proof.
  intros (wx & wy & bits) (wx' & wy' & bits'). repeat split; intros k inside; rewrite !Z.lxor_spec.
  - now rewrite wx, wx'.
  - now rewrite wy, wy'.
  - rewrite bits, bits' by assumption. now destruct f, g, (Z.testbit y k), (Z.testbit y' k).
Qed.

Lemma flipped_mask f x y bits lane : flipped f x y ->
  Portable.keccak_mask bits lane = (if Z.testbit bits lane then Z.ones 64 else 0) ->
  flipped (xorb f (Z.testbit bits lane)) (Z.lxor x (Portable.keccak_mask bits lane)) y.
Proof.
  intros first ->. rewrite <- (Z.lxor_0_r y). apply flipped_xor; [assumption |].
  destruct (Z.testbit bits lane); [| now apply flipped_same, word_in_range].
  repeat split; [now apply word_in_range .. |]. intros k inside.
  now rewrite Z.ones_spec_low, Z.bits_0.
Qed.

Lemma flipped_rotate f x y n : flipped f x y -> (0 <=? n) && (n <? 64) = true ->
  flipped f (rotate_left 64 x n) (rotate_left 64 y n).
Proof.
  intros (wx & wy & bits) [some%Z.leb_le less%Z.ltb_lt]%andb_prop.
  repeat split; [apply word_low_bits .. |]. intros k inside. unfold rotate_left.
  rewrite !low_bits_spec, !Z.lor_spec, !Z.shiftl_spec, !Z.shiftr_spec by lia.
  destruct (Z.ltb_spec k 64); [| lia]. destruct (Z.lt_ge_cases k n).
  - rewrite !(Z.testbit_neg_r _ (k - n)) by lia. apply bits. lia.
  - rewrite (wx (k + _)), (wy (k + _)), !orb_false_r by lia. apply bits. lia.
Qed.

Lemma flipped_chi x y x' y' : flipped false x y -> flipped false x' y' ->
  flipped false (Z.land (18446744073709551615 - x) x') (Z.land (18446744073709551615 - y) y').
Proof.
  intros <-%flipped_equal second. rewrite <- (flipped_equal _ _ second). apply flipped_same.
  intros k high. now rewrite Z.land_spec, (proj1 second), andb_false_r.
Qed.

(** Follows two expressions down to their lanes, and finds out whether one is flipped. *)
Ltac follow :=
  lazymatch goal with
  | |- flipped _ (Z.lxor _ (Portable.keccak_mask _ _)) _ =>
      eapply flipped_mask; [follow | reflexivity]
  | |- flipped _ (Z.lxor _ _) _ => eapply flipped_xor; follow
  | |- flipped _ (rotate_left _ _ _) _ => eapply flipped_rotate; [follow | reflexivity]
  | |- flipped _ (Z.land _ _) _ => eapply flipped_chi; (eapply flipped_as; [follow | reflexivity])
  | lane : flipped _ ?x _ |- flipped _ ?x _ => exact lane
  end.

(** * States *)

Definition lane (state : list (list Z)) (i : Z) : Z := item (inner_array state (i mod 5)) (i / 5).

(** A conjunction, which computes. *)
Definition every (n : Z) (P : Z -> Prop) : Prop :=
  fold_right (fun i rest => P i /\ rest) True (range 0 n).

Lemma every_spec n P : every n P <-> forall i, 0 <= i < n -> P i.
Proof.
  setoid_rewrite <- in_range. rewrite <- Forall_forall. symmetry. apply Forall_fold_right.
Qed.

(** Lane [i] is complemented if bit [i] of [flips] is set. *)
Definition stores (flips : Z) (lanes : list Z) (state : list (list Z)) : Prop :=
  length lanes = 25%nat /\ map (@length Z) state = repeat 5%nat 5 /\
  every 25 (fun i => flipped (Z.testbit flips i) (item lanes i) (lane state i)).

Ltac name_elements a size :=
  repeat (destruct a as [| ? a]; [discriminate size |]); destruct a; [| discriminate size].

Ltac name_lanes lanes state :=
  let size := fresh in let shape := fresh in
  intros (size & shape & all); revert all; name_elements lanes size; name_elements state shape;
  injection shape; clear size shape;
  repeat lazymatch goal with |- length ?a = _ -> _ =>
    intros size; name_elements a size; clear size
  end.

Lemma abstractly {A} (x : A) (P : A -> Prop) : (forall y, y = x -> P y) -> P x.
Proof. auto. Qed.

(** Unlike [remember], it leaves no definition in the proof for the kernel to unfold. *)
Ltac hold x :=
  pattern x; lazymatch goal with |- ?P _ => refine (abstractly x P _) end; intros ? ?; cbv beta.

(** Runs the loops with the operations on words held abstract, and compares each lane. *)
Ltac compare_lanes :=
  cbv beta delta [stores];
  hold flipped; hold Z.lxor; hold Z.land; hold rotate_left; hold Z.sub; hold Portable.keccak_mask;
  vm_compute; subst;
  intros all; repeat lazymatch type of all with _ /\ _ => destruct all as [? all] end;
  do 2 (split; [reflexivity |]);
  repeat (apply conj; [eapply flipped_as; [follow | reflexivity] |]); exact I.

Lemma complement_in lanes state :
  stores 0 lanes state -> stores Portable.FLIP (Portable.keccak_complement lanes) state.
Proof. name_lanes lanes state. cbv beta delta [Portable.keccak_complement]. compare_lanes. Qed.

Lemma complement_out lanes state :
  stores Portable.FLIP lanes state -> stores 0 (Portable.keccak_complement lanes) state.
Proof. name_lanes lanes state. cbv beta delta [Portable.keccak_complement]. compare_lanes. Qed.

Definition add_constant (a : list (list Z)) (constant : Z) : list (list Z) :=
  update a 0 (update (inner_array a 0) 0 (Z.lxor (item (inner_array a 0) 0) constant)).

(** Coq should compare these with their bodies by unfolding them, before anything else. *)
Local Strategy expand
  [stores add_constant Portable.keccak_round keccak_theta keccak_rho keccak_pi keccak_chi].

Lemma round_stores other lanes state constant :
  length other = 25%nat -> word constant -> stores Portable.FLIP lanes state ->
  stores Portable.FLIP (Portable.keccak_round other lanes constant)
    (let a := keccak_theta state in let a := keccak_rho a in let a := keccak_pi a in
     let a := keccak_chi a in add_constant a constant).
Proof.
  intros room fits%flipped_same. name_elements other room. clear room.
  name_lanes lanes state.
  cbv beta delta [Portable.keccak_round add_constant keccak_chi keccak_pi keccak_rho keccak_theta].
  compare_lanes.
Qed.

Lemma round_constant i : 0 <= i < 24 -> word (item ROUND_CONSTANTS i).
Proof.
  intros inside. apply word_in_range, (array_item 24); [| assumption].
  split; [reflexivity |]. now repeat constructor.
Qed.

Theorem permute_stores lanes state :
  stores 0 lanes state -> stores 0 (Portable.keccak_permute lanes) (keccak_keccak_p state).
Proof.
  intros first%complement_in. unfold Portable.keccak_permute, keccak_keccak_p.
  change Portable.ROUND_CONSTANTS with ROUND_CONSTANTS. change ROUNDS with (2 * 12).
  set (rounds := for_each 0 12 _ _). set (round := fun i a => keccak_iota _ i).
  enough (length (fst rounds) = 25%nat /\
          stores Portable.FLIP (snd rounds) (for_each 0 (2 * 12) round state)) as [_ last]
    by (destruct rounds; now apply complement_out).
  apply (for_each_invariant (fun i s => length (fst s) = 25%nat /\
    stores Portable.FLIP (snd s) (for_each 0 (2 * i) round state))); [lia | |].
  - split; [reflexivity | exact first].
  - intros i [other current] inside [room so_far]. cbn [fst snd] in *.
    replace (2 * (i + 1)) with (2 * i + 1 + 1) by lia. rewrite !for_each_succ by lia.
    pose proof (round_stores _ _ _ _ room (round_constant (2 * i) ltac:(lia)) so_far) as half.
    split; [exact (proj1 half) |].
    exact (round_stores _ _ _ _ (proj1 so_far) (round_constant (2 * i + 1) ltac:(lia)) half).
Qed.
