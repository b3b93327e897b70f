(** What holds of a run that ends, and of numbers that fit in so many bits. Proves that the
    operators of Conditions.v are those of the semantics. *)

From Tacit Require Export Code.Facts Code.Link.Conditions.

Fixpoint if_done {A} (r : run A) (P : A -> Prop) : Prop :=
  match r with Done a => P a | Leak _ rest => if_done rest P | _ => True end.

Lemma if_done_ending {A} (r : run A) P a : if_done r P -> ending r = Done a -> P a.
Proof. induction r; cbn; try easy. now intros holds [= <-]. Qed.

Lemma if_done_weaken {A} (r : run A) (P Q : A -> Prop) :
  if_done r P -> (forall a, P a -> Q a) -> if_done r Q.
Proof. induction r; cbn; auto. Qed.

Lemma if_done_bind {A B} (r : run A) (k : A -> run B) P Q :
  if_done r P -> (forall a, P a -> if_done (k a) Q) -> if_done (bind r k) Q.
Proof. induction r; cbn; auto. Qed.

Lemma if_done_require {A} check (r : run A) P :
  (check = true -> if_done r P) -> if_done (require check ;; r) P.
Proof. destruct check; cbn; auto. Qed.

Lemma if_done_defined {A} (o : option A) (P : A -> Prop) :
  (forall a, o = Some a -> P a) -> if_done (defined o) P.
Proof. destruct o; cbn; auto. Qed.

Lemma provided_true check rest : provided check rest -> check = true /\ rest.
Proof. now destruct check. Qed.

Lemma at_most_true a b : at_most a b = true -> a <= b.
Proof. apply Z.leb_le. Qed.

Lemma is_one_true z : is_one z = true -> z = 1.
Proof. now destruct z as [| [] |]. Qed.

Lemma is_minus_one_true a : is_minus_one a = true -> a = Number (-1).
Proof. destruct a as [[| | []] | | | | | | | |]; easy. Qed.

Lemma is_zero_eqb z : (z =? 0) = is_zero z.
Proof. now destruct z. Qed.

(** More than 64 bits is no bound. *)
Definition within (bits z : Z) : Prop := 0 <= z /\ (bits <= 64 -> Z.shiftr z bits = 0).

Lemma within_zero n : within n 0.
Proof. split; [easy | intros _; apply Z.shiftr_0_l]. Qed.

Lemma within_more n m z : within n z -> n <= m -> within m z.
Proof.
  intros [positive small] more. split; [assumption |]. intros bounded.
  replace m with (n + (m - n)) by lia. rewrite <- Z.shiftr_shiftr, small by lia. apply Z.shiftr_0_l.
Qed.

Lemma within_range n z : 0 <= n <= 64 -> within n z <-> 0 <= z < 2 ^ n.
Proof.
  intros bounded. unfold within. rewrite Z.shiftr_div_pow2, Z.div_small_iff by lia. lia.
Qed.

Lemma within_less n y z : within n z -> 0 <= y <= z -> within n y.
Proof.
  intros [_ small] less. split; [lia |]. intros bounded%small. destruct (Z.le_gt_cases 0 n).
  - rewrite Z.shiftr_div_pow2, Z.div_small_iff in * by lia. lia.
  - apply Z.shiftr_eq_0_iff in bounded. pose proof (Z.log2_nonneg z).
    replace y with 0 by lia. apply Z.shiftr_0_l.
Qed.

Lemma low_bits_mod n z : 0 <= n -> low_bits n z = z mod 2 ^ n.
Proof. apply Z.land_ones. Qed.

Lemma within_low_bits n z : 0 <= n <= 64 -> within n (low_bits n z).
Proof. intros bounded. rewrite within_range, low_bits_mod by lia. apply Z.mod_pos_bound. lia. Qed.

Lemma low_bits_within n z : 0 <= n <= 64 -> within n z -> low_bits n z = z.
Proof. intros bounded. rewrite within_range, low_bits_mod by lia. apply Z.mod_small. Qed.

Lemma complement n z : 0 <= n <= 64 -> within n z -> low_bits n (-1 - z) = all_ones n - z.
Proof.
  intros bounded. change all_ones with Z.ones.
  rewrite within_range, low_bits_mod, Z.ones_equiv by lia. intros small.
  symmetry. apply (Z.mod_unique _ _ (-1)); lia.
Qed.

Lemma within_bool b : within 1 (Z.b2z b).
Proof. now destruct b. Qed.

Lemma with_bits_sound zs next : with_bits zs next -> exists n, Forall (within n) zs /\ next n.
Proof.
  unfold with_bits. destruct (find _ _) as [n |] eqn:found; [| easy].
  apply find_some in found as [_ all]. exists n. split; [| assumption].
  apply Forall_forall. intros z listed. rewrite forallb_forall in all. apply all in listed.
  change ((0 <=? z) && (Z.shiftr z n =? 0) = true) in listed.
  now apply andb_prop in listed as [positive%Z.leb_le small%Z.eqb_eq].
Qed.

Lemma with_width_sound t next : with_width t next ->
  0 <= width 64 t <= 64 /\ (forall z, wrap 64 t z = low_bits (width 64 t) z) /\ next (width 64 t).
Proof.
  destruct t; [| easy ..].
  now intros [[low%at_most_true high%at_most_true]%andb_prop rest]%provided_true.
Qed.

Lemma operation_sound op t n na nb a b z next :
  n = width 64 t -> 0 <= n <= 64 -> (forall z, wrap 64 t z = low_bits n z) ->
  within na a -> within nb b -> operate 64 op t a b = Some z ->
  operation op n (at_most na n) (at_most na n && at_most nb n) a b next ->
  exists m, within m z /\ next m z.
Proof.
  intros same bounded wraps first second. unfold operate. rewrite <- same.
  assert (exact : forall y, (if wrap 64 t y =? y then Some y else None) = Some z ->
                            next n y -> exists m, within m z /\ next m z).
  { intros y. rewrite wraps. destruct (Z.eqb_spec (low_bits n y) y) as [kept |]; [| easy].
    intros [= <-] holds. exists n. split; [rewrite <- kept; now apply within_low_bits | easy]. }
  pose proof (fun z => within_low_bits n z bounded) as wrapped.
  assert (both : forall P, provided (at_most na n && at_most nb n) P ->
                           (0 <= a /\ 0 <= b) /\ Z.shiftr a n = 0 /\ Z.shiftr b n = 0 /\ P).
  { intros P [[left%at_most_true right%at_most_true]%andb_prop rest]%provided_true.
    destruct (within_more _ _ _ first left), (within_more _ _ _ second right). tauto. }
  pose proof (proj1 first) as positive_a. pose proof (proj1 second) as positive_b.
  destruct op; cbn [operation]; try apply exact.
  1-2: destruct (Z.eqb_spec b 0); [easy |];
    rewrite ?Z.quot_div_nonneg, ?Z.rem_mod_nonneg by lia; apply exact.
  7-10: destruct ((0 <=? b) && (b <? n)); [| easy].
  all: rewrite ?wraps; intros [= <-] holds; eauto using within_bool.
  1-3: apply both in holds as (_ & left & right & holds); exists n; repeat split; [| | assumption].
  - apply Z.land_nonneg. lia.
  - now rewrite Z.shiftr_land, left, right.
  - now apply Z.lor_nonneg.
  - now rewrite Z.shiftr_lor, left, right.
  - now apply Z.lxor_nonneg.
  - now rewrite Z.shiftr_lxor, left, right.
  - eexists. split; [| exact holds]. split; [now apply Z.shiftr_nonneg |].
    destruct (at_most na n) eqn:fit; [apply at_most_true in fit | easy].
    rewrite Z.shiftr_shiftr by lia. intros _.
    rewrite Z.add_comm, <- Z.shiftr_shiftr, (proj2 (within_more _ _ _ first fit)) by lia.
    apply Z.shiftr_0_l.
Qed.
