(** Proves that the AVX-512 NTT and its inverse are the specification's, on any number of
    polynomials. Each step of the code is followed on a bound and a term for every lane, and the
    terms at the end are compared with the specification's. *)

From Tacit Require Export Code.Vector.Butterflies Code.Avx512.Multiplying.
From Tacit Require Import Generated.MlkemAvx512Gallina.

(** * The steps, on what is known of each lane *)

Definition fact := option (Z * term).
Definition fact_at (v : list fact) (l : Z) : fact := nth (Z.to_nat l) v None.

Definition combined (operator : term -> term -> term) (u v : list fact) : list fact :=
  tabulate 32 (fun l =>
    match fact_at u l, fact_at v l with
    | Some (a, s), Some (b, t) => if a + b <? 32768 then Some (a + b, operator s t) else None
    | _, _ => None
    end).

Definition twiddled (v : list fact) (twiddles : list (list Z)) : list fact :=
  let b := word_at 2 (inner_array twiddles 0) 0 64 in
  let b_over_q := word_at 2 (inner_array twiddles 1) 0 64 in
  tabulate 32 (fun l =>
    let z := (169 * short b l) mod q in
    match fact_at v l, is_twiddle (short b l) (short b_over_q l) z with
    | Some (_, t), true => Some (2497, Multiplied t z)
    | _, _ => None
    end).

Definition shrunk (v : list fact) : list fact :=
  tabulate 32 (fun l => match fact_at v l with Some (_, t) => Some (2189, t) | None => None end).

Definition picked (u : list fact) (indices : Z) (v : list fact) : list fact :=
  tabulate 32 (fun l =>
    let n := 2 * (lane 32 indices (l / 2) mod 32) + l mod 2 in
    if n <? 32 then fact_at u n else fact_at v (n - 32)).

Definition after_butterfly f layer i :=
  let t := twiddled (inner_array f (i + 4)) (inner_array (inner_array FORWARD layer) i) in
  let f := update f (i + 4) (combined Subtracted (inner_array f i) t) in
  update f i (combined Added (inner_array f i) t).

Definition after_inverse_butterfly f layer i :=
  let sum := combined Added (inner_array f i) (inner_array f (i + 4)) in
  let difference := combined Subtracted (inner_array f (i + 4)) (inner_array f i) in
  let f := update f (i + 4) (twiddled difference (inner_array (inner_array BACKWARD layer) i)) in
  update f i (if (layer =? 4) || (layer =? 1) then shrunk sum else sum).

Definition after_permuting f i (indices : list (list Z)) :=
  let part n := picked (inner_array f i) (word_at 4 (inner_array indices n) 0 64) in
  let f := update f i (part 0 (inner_array f (i + 4))) in
  update f (i + 4) (part 1 (inner_array f (i + 4))).

Definition after_cycle (f : list (list fact)) a b c :=
  let last := inner_array f c in
  let f := update f c (inner_array f b) in
  update (update f b (inner_array f a)) a last.

Definition at_first (bound : Z) : list (list fact) :=
  tabulate 8 (fun i => tabulate 32 (fun l => Some (bound, Input (32 * i + l)))).

Definition ends_as (bound : Z) (terms : list term) (f : list (list fact)) : bool :=
  (len f =? 8) && all_pass 8 (fun i => all_pass 32 (fun l =>
    match fact_at (inner_array f i) l with
    | Some (size, t) => (size <=? bound) && same_term t (term_at terms (32 * i + l))
    | None => false
    end)).

(** * Each step is followed rightly *)

Section Steps.
  Variable input : list Z.

  Definition lane_known (x : Z) (known : fact) : Prop :=
    match known with Some (bound, t) => stands bound x (worth input t) | None => True end.
  Definition vector_known (v : Z) (known : list fact) : Prop :=
    forall l, 0 <= l < 32 -> lane_known (short v l) (fact_at known l).
  Definition all_known : list Z -> list (list fact) -> Prop := Forall2 vector_known.

  Lemma item_known f known i : all_known f known -> vector_known (item f i) (inner_array known i).
  Proof.
    intros all. refine (related_nth _ _ _ 0 [] _ all _). intros l _. unfold fact_at.
    now destruct (Z.to_nat l).
  Qed.

  Lemma table_known v known : (forall l, 0 <= l < 32 -> lane_known (short v l) (known l)) ->
    vector_known v (tabulate 32 known).
  Proof. intros each l inside. unfold fact_at. rewrite nth_tabulate; auto. Qed.

  Lemma combined_known a b u v : vector_known a u -> vector_known b v ->
    vector_known (compute VPADD_32u16 [a; b]) (combined Added u v) /\
    vector_known (compute VPSUB_32u16 [a; b]) (combined Subtracted u v).
  Proof.
    intros first second. cbn [compute nth]. split; apply table_known; intros l inside.
    all: specialize (first l inside); specialize (second l inside).
    all: destruct (fact_at u l) as [[m s] |], (fact_at v l) as [[n t] |]; try exact I.
    all: destruct (Z.ltb_spec (m + n) 32768); [| exact I].
    - rewrite short_add by assumption. now apply stands_sum.
    - rewrite short_sub by assumption. now apply stands_difference.
  Qed.

  Lemma twiddled_known a v twiddles :
    vector_known a v -> vector_known (ntt_twiddle a twiddles) (twiddled v twiddles).
  Proof.
    intros each. apply table_known. intros l inside. specialize (each l inside). cbv zeta.
    destruct (fact_at v l) as [[size t] |]; [| exact I].
    destruct is_twiddle eqn:checked; [| exact I].
    exact (multiply_stands l inside a _ _ _ _ (proj2 each) checked).
  Qed.

  Lemma shrunk_known a v : vector_known a v -> vector_known (field_shrink a) (shrunk v).
  Proof.
    intros each. apply table_known. intros l inside. specialize (each l inside).
    destruct (fact_at v l) as [[size t] |]; [| exact I]. now apply shrink_stands, each.
  Qed.

  Lemma picked_known a indices b u v : vector_known a u -> vector_known b v ->
    vector_known (compute VPERMT2D_512 [a; indices; b]) (picked u indices v).
  Proof.
    intros first second. apply table_known. intros l inside.
    rewrite short_permuted_pairs by assumption. set (n := 2 * _ + _). cbv zeta.
    assert (placed : 0 <= n < 64) by (unfold n; divisions). rewrite short_of_pair by assumption.
    destruct (Z.ltb_spec n 32); [apply first | apply second]; lia.
  Qed.

  Ltac by_parts :=
    cbv zeta; repeat lazymatch goal with
    | |- _ (update _ _ _) _ => apply related_update
    | |- vector_known (item _ _) _ => apply item_known
    | |- vector_known (ntt_twiddle _ _) _ => apply twiddled_known
    | |- vector_known (field_shrink _) _ => apply shrunk_known
    | |- vector_known _ (combined Added _ _) => refine (proj1 (combined_known _ _ _ _ _ _))
    | |- vector_known _ (combined Subtracted _ _) => refine (proj2 (combined_known _ _ _ _ _ _))
    | |- vector_known _ (picked _ _ _) => apply picked_known
    | |- vector_known (if ?test then _ else _) _ => destruct test
    | |- _ => assumption
    end.

  Lemma butterfly_known f known layer i :
    all_known f known -> all_known (ntt_butterfly f layer i) (after_butterfly known layer i).
  Proof. intros all. unfold ntt_butterfly, after_butterfly. by_parts. Qed.

  Lemma inverse_butterfly_known f known layer i : all_known f known ->
    all_known (ntt_inverse_butterfly f layer i) (after_inverse_butterfly known layer i).
  Proof. intros all. unfold ntt_inverse_butterfly, after_inverse_butterfly. by_parts. Qed.

  Lemma permuting_known f known i indices : all_known f known ->
    all_known (shuffle_permute_pair f i indices) (after_permuting known i indices).
  Proof. intros all. unfold shuffle_permute_pair, after_permuting. by_parts. Qed.

  Lemma cycle_known f known a b c :
    all_known f known -> all_known (shuffle_cycle f a b c) (after_cycle known a b c).
  Proof. intros all. unfold shuffle_cycle, after_cycle. by_parts. Qed.

  Lemma copy_known old f known : len old = 8 -> all_known f known ->
    all_known (shuffle_copy old f) (tabulate 8 (inner_array known)).
  Proof.
    intros size all. unfold shuffle_copy. cbv zeta. rewrite (fill_by 0 8 _ (item f)) by easy.
    apply related_tables. intros i _. now apply item_known.
  Qed.

  Lemma known_at_first bound f : vectors_hold bound f input -> all_known f (at_first bound).
  Proof.
    intros [size each]. rewrite <- (table_of_items 8 f size). apply related_tables.
    intros i inside. apply table_known. exact (each i inside).
  Qed.

  Lemma known_at_last c g bound terms result f known :
    (forall n, 0 <= n < 256 -> item input n == c * item g n) ->
    (forall n, 0 <= n < 256 -> item result n == c * worth g (term_at terms n)) ->
    all_known f known -> ends_as bound terms known = true -> vectors_hold bound f result.
  Proof.
    intros given wanted all [size%Z.eqb_eq checked]%andb_true_iff.
    split; [now rewrite (related_len _ _ _ all) |]. intros i inside l within.
    rewrite all_pass_true in checked. specialize (checked i inside).
    rewrite all_pass_true in checked. specialize (checked l within).
    pose proof (item_known _ _ i all l within) as held.
    destruct (fact_at _ l) as [[reached t] |]; [| discriminate].
    apply andb_true_iff in checked as [small%Z.leb_le same].
    apply (stands_congruent _ _ _ _ (stands_more _ _ _ _ held small)).
    rewrite wanted by lia. now apply same_term_sound.
  Qed.
End Steps.

(** * Any number of polynomials *)

Definition alone (one : list (list Z) -> list (list Z)) (f : list Z) := inner_array (one [f]) 0.

Definition in_twos (one two : list (list Z) -> list (list Z)) (all : list (list Z)) :=
  let count := len all in
  let all := for_each 0 (count / 2) (fun n all =>
    splice all (2 * n) (two (slice all (2 * n) 2))) all in
  if count mod 2 =? 1
  then splice all (count - 1) (one (slice all (count - 1) (len all - (count - 1)))) else all.

Lemma len_map {A B} (h : A -> B) a : len (map h a) = len a.
Proof. unfold len. now rewrite map_length. Qed.

Lemma splice_middle {A} (a b c new : list A) start :
  len a = start -> len b = len new -> splice (a ++ b ++ c) start new = a ++ new ++ c.
Proof.
  intros <- same%Nat2Z.inj. with_strategy transparent [splice] unfold splice, len.
  rewrite Nat2Z.id, <- same. f_equal.
  - rewrite firstn_app, firstn_all, Nat.sub_diag. apply app_nil_r.
  - now rewrite app_assoc, <- app_length, skipn_app, skipn_all, Nat.sub_diag.
Qed.

Lemma in_twos_map one two all :
  (forall f g, one [f] = [alone one f] /\ two [f; g] = [alone one f; alone one g]) ->
  in_twos one two all = map (alone one) all.
Proof.
  generalize (alone one). intros h each. unfold in_twos. cbv zeta. set (pairs := for_each _ _ _ _).
  pose proof (len_nonnegative all) as some.
  assert (exists done rest, all = done ++ rest /\ len done = 2 * (len all / 2) /\
    pairs = map h done ++ rest) as (done & rest & whole & size & ->).
  { unfold pairs. apply (for_each_invariant (fun n now => exists done rest,
      all = done ++ rest /\ len done = 2 * n /\ now = map h done ++ rest));
      [divisions | now exists [], all |].
    intros n now inside (done & rest & -> & size & ->). rewrite len_app in inside.
    destruct rest as [| f [| g rest]]; [unfold len in *; cbn [length] in *; divisions .. |].
    exists (done ++ [f; g]), rest. rewrite map_app, <- !app_assoc, len_app.
    split; [reflexivity | split; [change (len [f; g]) with 2; lia |]].
    change (f :: g :: rest) with ([f; g] ++ rest).
    rewrite slice_middle, (proj2 (each f g)), splice_middle; now rewrite ?len_map. }
  rewrite whole, !len_app, len_map, map_app in *. clear whole.
  destruct (Z.eqb_spec ((len done + len rest) mod 2) 1), rest as [| f [| g rest]];
    try (exfalso; unfold len in *; cbn [length] in *; divisions); [| reflexivity].
  change (len [f]) with 1. rewrite slice_last, (proj1 (each f f)) by (rewrite ?len_map; cbn; lia).
  apply (splice_middle _ [f] []); [rewrite len_map; lia | reflexivity].
Qed.

Ltac for_any_steps :=
  cbv beta delta [alone ntt_forward_layers_1 ntt_forward_layers_2 ntt_inverse_layers_1
    ntt_inverse_layers_2];
  generalize ntt_butterfly, ntt_inverse_butterfly, shuffle_zip, shuffle_unzip, shuffle_riffle,
    shuffle_unriffle, shuffle_copy.

Lemma forward_each all : ntt_forward all = map (alone ntt_forward_layers_1) all.
Proof. apply (in_twos_map _ ntt_forward_layers_2). for_any_steps. now vm_compute. Qed.

Lemma inverse_each all : ntt_inverse all = map (alone ntt_inverse_layers_1) all.
Proof. apply (in_twos_map _ ntt_inverse_layers_2). for_any_steps. now vm_compute. Qed.

(** * One polynomial *)

(** Unrolls the loops while the steps are variables, and then follows the steps one by one. *)
Ltac follow :=
  cbv beta delta [alone ntt_forward_layers_1 ntt_inverse_layers_1];
  lazymatch goal with
  | |- all_known _ ?code _ =>
      lazymatch eval pattern ntt_butterfly, ntt_inverse_butterfly, shuffle_zip, shuffle_unzip,
        shuffle_riffle, shuffle_unriffle, shuffle_copy in code with
      | ?loops _ _ _ _ _ _ _ =>
          let steps := eval vm_compute in loops in
          refine (eq_ind steps (fun run => all_known _ (run ntt_butterfly ntt_inverse_butterfly
            shuffle_zip shuffle_unzip shuffle_riffle shuffle_unriffle shuffle_copy) _) _ loops
            (eq_refl steps <: steps = loops))
      end
  end;
  cbv beta delta [shuffle_zip shuffle_unzip shuffle_riffle shuffle_unriffle] zeta;
  repeat lazymatch goal with
  | |- all_known _ (ntt_butterfly _ _ _) _ => simple eapply butterfly_known
  | |- all_known _ (ntt_inverse_butterfly _ _ _) _ => simple eapply inverse_butterfly_known
  | |- all_known _ (shuffle_permute_pair _ _ _) _ => simple eapply permuting_known
  | |- all_known _ (shuffle_cycle _ _ _ _) _ => simple eapply cycle_known
  | |- all_known _ (shuffle_copy _ _) _ => simple eapply copy_known; [assumption || reflexivity |]
  | |- _ => simple eapply known_at_first; eassumption
  end.

Lemma inner_map (h : list Z -> list Z) all n :
  0 <= n < len all -> inner_array (map h all) n = h (inner_array all n).
Proof.
  intros inside. with_strategy transparent [inner_array] unfold inner_array.
  rewrite <- (map_nth h). apply nth_indep. rewrite map_length. unfold len in inside. lia.
Qed.

Theorem len_forward all : len (ntt_forward all) = len all.
Proof. now rewrite forward_each, len_map. Qed.

Theorem len_inverse all : len (ntt_inverse all) = len all.
Proof. now rewrite inverse_each, len_map. Qed.

Section Transforms.
  Variables (fuel : nat) (all : list (list Z)) (n : Z) (g : list Z).
  Hypotheses (enough : (64 < fuel)%nat) (inside : 0 <= n < len all) (valid : is_polynomial g).

  Theorem forward_holds : vectors_hold 3329 (inner_array all n) g ->
    vectors_hold 20808 (inner_array (ntt_forward all) n) (ntt_ntt fuel g).
  Proof.
    rewrite forward_each, inner_map by assumption. generalize (inner_array all n).
    intros f held. pose proof (proj1 held) as size.
    eapply (known_at_last g 1 g _ forward_terms); [| | follow | vm_compute; reflexivity].
    - intros m _. now rewrite Z.mul_1_l.
    - intros m _. rewrite Z.mul_1_l. exact (ntt_by_terms g valid fuel enough m).
  Qed.

  Theorem inverse_holds : vectors_hold 4095 (inner_array all n) (scaled inverse_scale g) ->
    vectors_hold 4994 (inner_array (ntt_inverse all) n) (ntt_ntt_inverse fuel g).
  Proof.
    rewrite inverse_each, inner_map by assumption. generalize (inner_array all n).
    intros f held. pose proof (proj1 held) as size.
    eapply (known_at_last _ inverse_scale g _ inverse_terms);
      [apply item_scaled | now apply inverse_by_terms | follow | vm_compute; reflexivity].
  Qed.
End Transforms.
