(** Proves, for both hashes, what the code of chain.jinc does with the words of chains, digests and
    blocks, and that the rounds are the specification's step on the bytes that their words spell. *)

From Tacit Require Export Code.Schedules.Contracts Code.Schedules.ShaNi Code.Schedules.Sha384.
From Tacit Require Import Generated.ScheduleSpec.

(** Arithmetic on the sizes, for each hash. *)
Ltac by_sizes :=
  cbv beta delta [WORD VECTOR_WORDS BLOCK_VECTORS DIGEST_VECTORS DIGEST BLOCK Ni.DIGEST Ni.BLOCK
    Sha384Avx2Gallina.sha384_DIGEST Sha384Avx2Gallina.sha384_BLOCK] in *;
  destruct chosen; cbv beta iota delta [by_hash] in *; divisions.

Ltac for_both_hashes S := generalize S; clear; intros [[] ? ?].

(** Runs a test on each [i] that [inside] allows. *)
Ltac run_on i inside :=
  revert i inside;
  lazymatch goal with
  | |- forall i, 0 <= i < ?n -> @?test i = true => refine (proj1 (all_pass_true n test) _)
  end; cbv beta.

Lemma settled_splice P total start part a : 0 <= start -> start + len part <= total ->
  settled P total start a -> (forall j, 0 <= j < len part -> P (start + j) (item part j)) ->
  settled P total (start + len part) (splice a start part).
Proof.
  intros placed fits [size earlier] each. pose proof (len_nonnegative part).
  split; [rewrite len_splice; lia |]. intros k below. rewrite item_splice by lia.
  destruct (Z.ltb_spec k start); [apply earlier; lia |].
  rewrite <- (Zplus_minus start k) at 1. apply each. lia.
Qed.

(** [a] has the first [n] elements of [target]. *)
Definition copies (target : list Z) : Z -> list Z -> Prop :=
  settled (fun k x => x = item target k) (len target).

Lemma copies_all target n a : copies target n a -> n = len target -> a = target.
Proof. intros [size each] ->. now apply (same_items (len target)). Qed.

Lemma bytes_stored target start a v : 0 <= start -> start + 16 <= len target ->
  copies target start a -> (forall b, 0 <= b < 16 -> lane 8 v b = item target (start + b)) ->
  copies target (start + 16) (splice a start (digits 8 16 v)).
Proof.
  intros placed fits before each. apply (settled_splice _ _ start (digits 8 16 v)); try assumption.
  rewrite len_digits. intros b inside. rewrite item_of_digits by lia. now apply each.
Qed.

Lemma words_copied each words n copy original :
  0 < each /\ 0 <= words /\ 0 <= n /\ 16 = each * words /\ words * n = 8 ->
  len copy = 8 -> array_of 8 (2 ^ (8 * each)) original ->
  for_each 0 n (fun i copy => splice copy (words * i) (with_word_at each
    (slice copy (words * i) words) 0 16
      (word_at each (slice original (words * i) words) 0 16))) copy
  = original.
Proof.
  intros sizes size valid. pose proof (proj1 valid) as eight.
  apply (copies_all _ (words * n)); [| lia].
  apply (for_each_invariant (fun i => copies original (words * i))); [easy | split; lia |].
  intros i a inside before. assert (fits : 0 <= words * i /\ words * i + words <= 8) by nia.
  rewrite (with_word_at_slice (8 * each)), (word_at_slice (8 * each)), digits_from_digits
    by (rewrite ?Z2Nat.id; try apply (array_slice 8); easy || lia).
  assert (part : len (slice original (words * i) words) = words) by (apply len_slice; lia).
  replace (words * (i + 1)) with (words * i + len (slice original (words * i) words)) by lia.
  apply settled_splice; try (assumption || lia). intros j below. apply item_slice; lia.
Qed.

Lemma finite_choice {A} (default : A) (P : Z -> A -> Prop) n : 0 <= n ->
  (forall w, 0 <= w < n -> exists x, P w x) -> exists f, forall w, 0 <= w < n -> P w (f w).
Proof.
  intros some each. pattern n. apply count_up; [assumption | exists (fun _ => default); lia |].
  intros i inside [f IH]. destruct (each i inside) as [x new].
  exists (fun w => if w =? i then x else f w). intros w below.
  destruct (Z.eqb_spec w i) as [-> |]; [assumption | apply IH; lia].
Qed.

Section Terms.
  Context {S : setting}.

  Definition chosen_family : family := either narrow broad.
  Definition chosen_order : Z -> Z := either ni_order (fun j => j).

  Definition spelled (words block : list Z) : Prop :=
    forall t, 0 <= t < 16 -> spells WORD (item block) t (item words t).

  Definition runs (count : Z) (rounds : list Z -> list Z -> list Z) : Prop :=
    forall chains blocks (h block : Z -> list Z),
      has_parts 8 count chains (fun w => chain_of (h w)) -> len blocks = 16 * count ->
      (forall w, 0 <= w < count -> is_value (h w) /\
        spelled (slice blocks (16 * w) 16) (block w)) ->
      has_parts 8 count (rounds chains blocks) (fun w => chain_of (step (h w) (block w))).

  (** Where byte [b] is in a vector of words. *)
  Definition swap (b : Z) : Z := WORD * (b / WORD) + (WORD - 1 - b mod WORD).

  (** The words of [v] spell the sixteen bytes of [f] from [start] on. *)
  Definition vector_spells (v : Z) (f : Z -> Z) (start : Z) : Prop :=
    forall b, 0 <= b < 16 -> lane 8 v (swap b) = f (start + b).
End Terms.

Section Words.
  Context {S : setting}.

  (** * Hash values *)

  Lemma value_words h : is_value h = array_of 8 (2 ^ word_bits chosen_family) h.
  Proof. revert h. now for_both_hashes S. Qed.

  Lemma chain_in_order h : chain_of h = tabulate 8 (fun j => item h (chosen_order j)).
  Proof. revert h. now for_both_hashes S. Qed.

  Lemma chain_words h : is_value h -> array_of 8 (2 ^ (8 * WORD)) (chain_of h).
  Proof.
    intros valid. rewrite chain_in_order. apply array_tabulate; [easy |]. intros j inside.
    apply (array_item 8 _ h _ valid). unfold chosen_order. destruct chosen; [| assumption].
    now each_of j inside.
  Qed.

  Lemma chain_length h : len (chain_of h) = 8.
  Proof. rewrite chain_in_order. now apply len_tabulate. Qed.

  Lemma first_is_value : is_value first_value.
  Proof. for_both_hashes S; now repeat constructor. Qed.

  Theorem step_gives_value h block : is_value h -> is_value (step h block).
  Proof.
    intros [size _]. revert h block size. for_both_hashes S; intros h block size.
    all: cbv beta iota zeta delta [step by_hash chosen chain256_compress chain384_compress].
    all: set (loop := for_each 0 _ (fun _ '(_, _) => _) _); clearbody loop.
    all: destruct loop as [[[[[[[v7 v6] v5] v4] v3] v2] v1] v0].
    all: rewrite (added_variables _ _ _ h (item [v0; v1; v2; v3; v4; v5; v6; v7])) by easy.
    all: apply array_tabulate; [easy |]; intros j _.
    - now apply (low_bits_range 32).
    - now apply (low_bits_range 64).
  Qed.

  Theorem chain_copied copy h : len copy = 8 -> is_value h ->
    copy_chain copy (chain_of h) = chain_of h.
  Proof.
    intros size valid%chain_words. revert size valid. generalize (chain_of h). revert copy.
    for_both_hashes S; intros copy original size valid.
    - now apply (words_copied 4 4 2).
    - now apply (words_copied 8 2 4).
  Qed.

  (** * The rounds *)

  Lemma runs_by_words count rounds : 0 <= count ->
    runs_ways chosen_family chosen_order count rounds -> runs count rounds.
  Proof.
    intros some right chains blocks h block parts size given.
    assert (steps : steps_as chosen_family WORD step).
    { for_both_hashes S; [exact narrow_steps | exact broad_steps]. }
    destruct (finite_choice (fun _ : Z => 0) (fun w W =>
      is_schedule chosen_family (slice blocks (16 * w) 16) W /\
      step (h w) (block w) = next_value chosen_family (h w) W) count some) as [W each].
    { intros w inside. apply steps; rewrite <- ?value_words; now apply given. }
    eapply parts_same; [apply (right chains blocks h W) |].
    - apply (parts_same _ _ _ _ _ parts). intros w _. apply chain_in_order.
    - assumption.
    - intros w inside. rewrite <- value_words. split; [now apply given | now apply each].
    - intros w inside. now rewrite chain_in_order, (proj2 (each w inside)).
  Qed.

  Theorem rounds_run : runs 1 x1_rounds /\ runs 2 x2_rounds /\ runs 3 x3_rounds.
  Proof.
    split; [| split]; (apply runs_by_words; [easy |]); generalize S; clear;
      intros [[] rounds enough].
    - exact ni_runs_1.
    - apply (broad_runs_1 rounds). lia.
    - exact ni_runs_2.
    - apply (broad_runs_2 rounds). lia.
    - exact ni_runs_3.
    - apply (broad_runs_3 rounds). lia.
  Qed.

  (** * Vectors of words *)

  Lemma swap_is b : 0 <= b < 16 -> 0 <= swap b < 16 /\ swap (swap b) = b.
  Proof. unfold swap. intros inside. by_sizes. Qed.

  Lemma big_endian_byte v b : 0 <= b < 16 -> lane 8 (big_endian v) b = lane 8 v (swap b).
  Proof.
    intros inside. unfold_code big_endian. cbv beta iota zeta delta [compute nth shuffle_bytes].
    rewrite lane_each_lane by easy. set (index := lane 8 (from_digits _ _) b).
    assert (known : negb (Z.testbit index 7) && (low_bits 4 index =? swap b) = true).
    { unfold index. clear - inside. run_on b inside. for_both_hashes S; vm_compute; reflexivity. }
    apply andb_prop in known as [->%negb_true_iff ->%Z.eqb_eq]. apply low_bits_lane.
  Qed.

  Lemma bytes_loaded count text start :
    array_of count 256 text -> 0 <= start -> start + 16 <= count ->
    vector_spells (big_endian (from_digits 8 (slice text start 16))) (item text) start.
  Proof.
    intros valid placed fits b inside. destruct (swap_is b inside) as [within twice].
    rewrite big_endian_byte, twice, lane_from_digits, item_slice by easy.
    apply low_bits_small; [easy | apply (array_item _ _ _ _ valid); lia].
  Qed.

  Lemma vector_stored f total i a v : 0 <= i -> VECTOR_WORDS * (i + 1) <= total ->
    settled (spells WORD f) total (VECTOR_WORDS * i) a -> vector_spells v f (16 * i) ->
    settled (spells WORD f) total (VECTOR_WORDS * (i + 1)) (splice a (VECTOR_WORDS * i)
      (with_word_at BLOCK_VECTORS (slice a (VECTOR_WORDS * i) VECTOR_WORDS) 0 16 v)).
  Proof.
    intros some fits before each. rewrite (with_word_at_slice (8 * WORD)) by (clear; by_sizes).
    assert (positive : 0 < WORD /\ 0 < VECTOR_WORDS) by (clear; by_sizes).
    set (part := digits _ _ _).
    assert (size : len part = VECTOR_WORDS) by (unfold part; rewrite len_digits; lia).
    replace (VECTOR_WORDS * (i + 1)) with (VECTOR_WORDS * i + len part) by lia.
    apply settled_splice; [nia | lia | assumption |]. rewrite size. intros j inside.
    unfold part. rewrite item_of_digits by lia. split; [apply lane_range; lia |]. intros b below.
    rewrite (lane_of_lane 8 WORD) by lia.
    replace (WORD * j + (WORD - 1 - b)) with (swap (WORD * j + b))
      by (clear - below; unfold swap; by_sizes).
    rewrite each by (clear - inside below; by_sizes). apply f_equal. clear. by_sizes.
  Qed.

  Lemma spelled_part f count blocks w block : 0 <= w < count ->
    settled (spells WORD f) (16 * count) (16 * count) blocks ->
    (forall k, 0 <= k < BLOCK -> f (BLOCK * w + k) = item block k) ->
    spelled (slice blocks (16 * w) 16) block.
  Proof.
    intros inside [_ each] same t below. rewrite item_slice by lia.
    destruct (each (16 * w + t)) as [small bytes]; [lia |]. split; [assumption |]. intros b which.
    rewrite bytes, <- same by (assumption || clear - below which; by_sizes).
    apply f_equal. clear. by_sizes.
  Qed.

  (** * Digests *)

  Lemma digest_bytes h :
    digest_of h = tabulate DIGEST (fun k => lane 8 (item h (k / WORD)) (WORD - 1 - k mod WORD)).
  Proof.
    revert h. for_both_hashes S; intros h.
    all: cbv beta iota zeta delta [digest_of WORD by_hash chosen chain256_digest chain384_digest].
    all: rewrite fill
      by easy; apply tabulate_ext; intros k _; unfold lane; do 2 apply f_equal; ring.
  Qed.

  Lemma digest_length h : len (digest_of h) = DIGEST.
  Proof. rewrite digest_bytes. apply len_tabulate. clear. by_sizes. Qed.

  Lemma digest_word h i j : 0 <= i < DIGEST_VECTORS -> 0 <= j < VECTOR_WORDS ->
    lane (8 * WORD) (digest_words (chain_of h) i) j =
    low_bits (8 * WORD) (item h (VECTOR_WORDS * i + j)).
  Proof.
    rewrite chain_in_order. revert h i j. for_both_hashes S; intros h i j.
    all: cbv beta iota zeta delta
      [digest_words chosen_order WORD VECTOR_WORDS DIGEST_VECTORS by_hash
      chosen Ni.digest_words Sha384Avx2Gallina.sha384_digest_words compute nth].
    all: intros inside below.
    - change (8 * 4) with 32. rewrite lane_vector, low_bits_lane, !(word_at_slice 32) by easy.
      replace (lane 2 27 j) with (3 - j) by now each_of j below.
      assert (words : forall first a b k, 0 <= k < 4 ->
        lane 32 (Instructions.interleave 64 2 first a b) k =
        lane 32 (if k <? 2 then a else b) (2 * first + k mod 2)).
      { clear. intros first a b k inside. unfold Instructions.interleave.
        rewrite (lane_within 32 2 64), lane_vector, low_bits_lane, (lane_of_lane 32 2 64)
          by divisions.
        replace (first + _) with first by divisions. now each_of k inside. }
      destruct (Z.eqb_spec i 0); rewrite words by lia; destruct (Z.ltb_spec (3 - j) 2).
      all: rewrite lane_from_digits, item_slice, item_tabulate by divisions.
      all: do 2 apply f_equal; each_of i inside; each_of j below; reflexivity || lia.
    - change (8 * 8) with 64.
      now rewrite (word_at_slice 64), lane_from_digits, item_slice, item_tabulate by lia.
  Qed.

  Lemma digest_vector h i : 0 <= i < DIGEST_VECTORS ->
    vector_spells (digest_words (chain_of h) i) (item (digest_of h)) (16 * i).
  Proof.
    intros inside b below. unfold swap.
    rewrite <- (lane_of_lane 8 WORD (8 * WORD)), digest_word, lane_low_bits, digest_bytes,
      item_tabulate
      by by_sizes.
    apply f_equal2; [apply f_equal |]; by_sizes.
  Qed.

  Lemma padding_vector i : 0 <= i < BLOCK_VECTORS - DIGEST_VECTORS ->
    vector_spells
      (word_at BLOCK_VECTORS (slice DIGEST_PADDING (VECTOR_WORDS * i) VECTOR_WORDS) 0 16)
      (item digest_padding) (16 * i).
  Proof.
    intros inside b below. apply Z.eqb_eq. run_on b below. run_on i inside.
    for_both_hashes S; vm_compute; reflexivity.
  Qed.

  Lemma padding_length : len digest_padding = BLOCK - DIGEST.
  Proof. now for_both_hashes S. Qed.

  Theorem digest_stored old h : len old = DIGEST -> store_digest old (chain_of h) = digest_of h.
  Proof.
    intros size. pose proof (digest_length h) as total. unfold_code store_digest. cbv zeta.
    apply (copies_all _ (16 * DIGEST_VECTORS)); [| by_sizes].
    apply (for_each_invariant (fun i => copies (digest_of h) (16 * i))); [by_sizes | split; lia |].
    intros i a inside before. rewrite Z.mul_add_distr_l.
    apply bytes_stored; [lia | clear before; by_sizes | assumption |]. intros b below.
    rewrite big_endian_byte by assumption. now apply digest_vector.
  Qed.

  Lemma item_joined (a b : list Z) k : 0 <= k ->
    item (a ++ b) k = if k <? len a then item a k else item b (k - len a).
  Proof.
    intros some. with_strategy transparent [item] unfold item, len.
    destruct (Z.ltb_spec k (Z.of_nat (length a))); [apply app_nth1 | rewrite app_nth2; [f_equal |]];
      lia.
  Qed.

  Theorem padding_put block : len block = BLOCK ->
    put_padding block = slice block 0 DIGEST ++ digest_padding.
  Proof.
    intros size.
    assert (first : len (slice block 0 DIGEST) = DIGEST) by (apply len_slice; by_sizes).
    set (target := _ ++ _).
    assert (total : len target = BLOCK) by (unfold target; rewrite len_app, padding_length; lia).
    apply (copies_all _ (DIGEST + 16 * (BLOCK_VECTORS - DIGEST_VECTORS)));
      [| rewrite total; clear; by_sizes].
    apply (for_each_invariant (fun i => copies target (DIGEST + 16 * i))); [clear; by_sizes | |].
    - split; [lia |]. intros k inside. unfold target. rewrite item_joined, first by lia.
      decide_tests. now rewrite item_slice by lia.
    - intros i a inside before. rewrite Z.mul_add_distr_l, Z.add_assoc.
      assert (fits : 0 <= DIGEST /\ DIGEST + 16 * i + 16 <= BLOCK) by (clear - inside; by_sizes).
      apply bytes_stored; [lia | lia | assumption |]. intros b below. unfold target.
      rewrite big_endian_byte, padding_vector, item_joined, first by (assumption || lia).
      decide_tests. f_equal. ring.
  Qed.

  Theorem outer_spelled old h : len old = 16 ->
    settled (spells WORD (item (digest_of h ++ digest_padding))) 16 16
      (outer_block old (chain_of h)).
  Proof.
    intros size. unfold_code outer_block. cbv zeta. set (f := item (_ ++ _)).
    pose (P i (s : Z * list Z) := settled (spells WORD f) 16 (VECTOR_WORDS * i) (snd s)).
    set (loop := for_each 0 DIGEST_VECTORS _ _). assert (half : P DIGEST_VECTORS loop).
    { apply (for_each_invariant P); [clear; by_sizes | split; [assumption | lia] |]. clear loop.
      intros i [x a] inside before.
      assert (fits : 16 * i + 16 <= DIGEST) by (clear - inside; by_sizes).
      apply vector_stored; [lia | clear - inside; by_sizes | assumption |]. intros b below.
      unfold f.
      rewrite digest_vector, item_joined, digest_length by (assumption || lia). decide_tests. }
    clearbody loop. destruct loop as [x first]. set (loop := for_each _ _ _ _).
    enough (whole : P (DIGEST_VECTORS + (BLOCK_VECTORS - DIGEST_VECTORS)) loop).
    { destruct loop. unfold P in whole.
      now replace (VECTOR_WORDS * _) with 16 in whole by (clear; by_sizes). }
    apply (for_each_invariant (fun i => P (DIGEST_VECTORS + i)));
      [clear; by_sizes | now rewrite Z.add_0_r |].
    clear loop x first half. intros i [x a] inside before. rewrite Z.add_assoc.
    assert (digest : 0 <= DIGEST_VECTORS /\ DIGEST = 16 * DIGEST_VECTORS) by (clear; by_sizes).
    apply vector_stored; [lia | clear - inside; by_sizes | assumption |]. intros b below. unfold f.
    rewrite padding_vector, item_joined, digest_length by (assumption || lia). decide_tests.
    f_equal. lia.
  Qed.
End Words.
