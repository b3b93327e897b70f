(** Proves the contracts of Contracts.v: the code of ways.jinc, for any number of ways, and the
    places in stream.jinc and hmac.jinc that work on words. *)

From Tacit Require Export Code.Schedules.ShaWords.
From Tacit Require Import Generated.ScheduleSpec.

(** * Arrays of equal parts *)

Lemma own_parts size count a : len a = size * count ->
  has_parts size count a (fun w => slice a (size * w) size).
Proof. now split. Qed.

Lemma parts_unique size count a b f : 0 < size ->
  has_parts size count a f -> has_parts size count b f -> a = b.
Proof.
  intros some [total first] [total' second]. apply (same_items (size * count)); [assumption .. |].
  intros k inside. pose proof (Z.mod_pos_bound k size some) as low.
  assert (placed : 0 <= k / size < count).
  { split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; lia. }
  rewrite (Z.div_mod k size), <- !(item_slice _ _ size), first, second by (assumption || nia).
  reflexivity.
Qed.

Lemma parts_joined {A} size (f : A -> list Z) all default : 0 <= size ->
  Forall (fun x => len (f x) = size) all ->
  has_parts size (len all) (flat_map f all) (fun w => f (nth (Z.to_nat w) all default)).
Proof.
  intros some. induction 1 as [| x rest whole _ [total IH]].
  - split; change (@len A []) with 0; [now rewrite Z.mul_0_r | lia].
  - replace (len (x :: rest)) with (len rest + 1) by (unfold len; cbn [length]; lia).
    cbn [flat_map]. split; [rewrite len_app; lia |]. intros w inside.
    destruct (Z.eq_dec w 0) as [-> | later]; [rewrite Z.mul_0_r; now apply slice_first |].
    replace (Z.to_nat w) with (S (Z.to_nat (w - 1))) by lia. cbn [nth]. rewrite <- IH by lia.
    rewrite !slice_items by (rewrite ?len_app; nia). apply tabulate_ext. intros j below.
    rewrite item_joined by nia.
    destruct (Z.ltb_spec (size * w + j) (len (f x))); [nia | f_equal; lia].
Qed.

Definition upto (n : Z) (new old : Z -> list Z) (w : Z) : list Z := if w <? n then new w else old w.

Lemma upto_none size count a new old : has_parts size count a old ->
  has_parts size count a (upto 0 new old).
Proof.
  intros parts. apply (parts_same _ _ _ _ _ parts). intros w inside. unfold upto. decide_tests.
Qed.

Lemma upto_all size count a new old : has_parts size count a (upto count new old) ->
  has_parts size count a new.
Proof.
  intros parts. apply (parts_same _ _ _ _ _ parts). intros w inside. unfold upto. decide_tests.
Qed.

Lemma upto_next size count a new old n :
  has_parts size count a (upto n new old) -> 0 <= n < count ->
  slice a (size * n) size = old n /\
  (len (new n) = size -> has_parts size count (splice a (size * n) (new n)) (upto (n + 1) new old)).
Proof.
  intros parts inside. split; [rewrite (proj2 parts) by assumption; unfold upto; decide_tests |].
  intros whole. apply (parts_same _ _ _ _ _ (parts_written _ _ _ _ _ _ parts inside whole)).
  intros w _. unfold upto. decide_tests. now subst.
Qed.

Lemma parts_loop size count (write : Z -> list Z -> list Z) new a :
  0 <= size -> 0 <= count -> len a = size * count ->
  (forall w old, 0 <= w < count -> len old = size -> write w old = new w /\ len (new w) = size) ->
  has_parts size count
    (for_each 0 count (fun w a => splice a (size * w) (write w (slice a (size * w) size))) a) new.
Proof.
  intros wide some first%own_parts each. set (old := fun w => slice a _ _) in first.
  apply upto_all with old.
  apply (for_each_invariant (fun n b => has_parts size count b (upto n new old)));
    [assumption | apply upto_none, first |].
  intros n b inside before. destruct (upto_next _ _ _ _ _ _ before inside) as [-> next].
  destruct (each n _ inside (len_part _ _ _ _ _ first wide inside)) as [-> whole]. auto.
Qed.

Lemma bytes_are_small count a : is_bytes count a -> array_of count 256 a.
Proof.
  intros [size all]. split; [assumption |]. revert all. apply Forall_impl. intros x.
  unfold within. cbn. lia.
Qed.

Section Ways.
  Context {S : setting}.

  (** * Adding blocks of bytes *)

  Definition adds (count : Z) (add : list Z -> list Z -> list Z) : Prop :=
    forall chains bytes (h block : Z -> list Z),
      has_parts 8 count chains (fun w => chain_of (h w)) -> has_parts BLOCK count bytes block ->
      array_of (BLOCK * count) 256 bytes -> (forall w, 0 <= w < count -> is_value (h w)) ->
      has_parts 8 count (add chains bytes) (fun w => chain_of (step (h w) (block w))).

  Lemma words_loaded f total n (read : Z -> Z) old : 0 <= n -> total = VECTOR_WORDS * n ->
    len old = total -> (forall i, 0 <= i < n -> vector_spells (read i) f (16 * i)) ->
    settled (spells WORD f) total total (for_each 0 n (fun i a => splice a (VECTOR_WORDS * i)
      (with_word_at BLOCK_VECTORS (slice a (VECTOR_WORDS * i) VECTOR_WORDS) 0 16 (read i))) old).
  Proof.
    intros some whole size each. rewrite whole at 2.
    apply (for_each_invariant (fun i => settled (spells WORD f) total (VECTOR_WORDS * i)));
      [assumption | split; lia |].
    intros i a inside before. apply vector_stored; [lia | clear - inside whole; by_sizes | auto ..].
  Qed.

  Lemma blocks_added count rounds n total :
    runs count rounds -> 0 <= count -> n = count * BLOCK_VECTORS -> total = 16 * count ->
    adds count (fun chains bytes => rounds chains (for_each 0 n (fun i a =>
      splice a (VECTOR_WORDS * i)
        (with_word_at BLOCK_VECTORS (slice a (VECTOR_WORDS * i) VECTOR_WORDS)
        0 16 (big_endian (from_digits 8 (slice bytes (16 * i) 16))))) (filled total 0))).
  Proof.
    intros right some -> -> chains bytes h block parts blocks valid values.
    set (words := for_each _ _ _ _).
    assert (loaded : settled (spells WORD (item bytes)) (16 * count) (16 * count) words).
    { apply words_loaded; [clear - some; by_sizes | clear; by_sizes | apply len_filled; lia |].
      intros i inside. apply (bytes_loaded _ _ _ valid); clear - inside; by_sizes. }
    apply right; [assumption | apply loaded |]. intros w inside. split; [auto |].
    apply (spelled_part _ _ _ _ _ inside loaded). intros k below.
    rewrite <- (proj2 blocks w inside), item_slice by (assumption || nia). reflexivity.
  Qed.

  Theorem all_add : adds 1 x1_add_blocks /\ adds 2 x2_add_blocks /\ adds 3 x3_add_blocks.
  Proof.
    destruct rounds_run as (one & two & three).
    split; [| split];
      [unfold_code x1_add_blocks | unfold_code x2_add_blocks | unfold_code x3_add_blocks].
    all: apply blocks_added; assumption || lia.
  Qed.

  (** * Lists of ways *)

  Definition way_at (ways : list (list Z * list Z)) (w : Z) := nth (Z.to_nat w) ways ([], []).

  Lemma ways_added count add ways : adds count add -> are_ways count ways ->
    has_parts 8 count (chains_of ways) (fun w => chain_of (fst (way_at ways w))) /\
    (forall w, 0 <= w < count -> is_value (fst (way_at ways w))) /\
    has_parts 8 count (add (chains_of ways) (flat_map snd ways))
      (fun w => chain_of (step (fst (way_at ways w)) (snd (way_at ways w)))).
  Proof.
    intros right [<- all].
    assert (chains :
      has_parts 8 (len ways) (chains_of ways) (fun w => chain_of (fst (way_at ways w)))).
    { apply (parts_joined 8 (fun way => chain_of (fst way))); [easy |].
      apply Forall_forall. intros way _. apply chain_length. }
    assert (values : forall w, 0 <= w < len ways -> is_value (fst (way_at ways w))).
    { intros w inside. rewrite Forall_nth in all. apply all. unfold len in inside. lia. }
    assert (blocks : has_parts BLOCK (len ways) (flat_map snd ways) (fun w => snd (way_at ways w))).
    { apply parts_joined; [clear; by_sizes |]. revert all. apply Forall_impl.
      now intros way (_ & ? & _). }
    do 2 (split; [assumption |]). apply right; try assumption. split; [apply blocks |].
    apply Forall_flat_map. revert all. apply Forall_impl. now intros way [_ [_ ?]%bytes_are_small].
  Qed.

  Lemma compresses_by_adding count add : adds count add -> compresses count add.
  Proof.
    intros right ways valid. destruct (ways_added _ _ _ right valid) as (_ & _ & added).
    apply (parts_unique 8 _ _ _ _ eq_refl added). rewrite <- (proj1 valid).
    apply (parts_joined 8 (fun way => chain_of (step (fst way) (snd way)))); [easy |].
    apply Forall_forall. intros way _. apply chain_length.
  Qed.

  (** * Tags *)

  Lemma outer_started count outer (inner : Z -> list Z) blocks chains :
    0 <= count -> is_value outer -> len blocks = 16 * count ->
    has_parts 8 count chains (fun w => chain_of (inner w)) ->
    let (blocks', chains') := for_each 0 count (fun w '(blocks, chains) =>
      (splice blocks (16 * w) (outer_block (slice blocks (16 * w) 16) (slice chains (8 * w) 8)),
       splice chains (8 * w) (copy_chain (slice chains (8 * w) 8) (chain_of outer)))) (blocks,
         chains) in
    has_parts 8 count chains' (fun _ => chain_of outer) /\ len blocks' = 16 * count /\
    forall w, 0 <= w < count ->
      spelled (slice blocks' (16 * w) 16) (digest_of (inner w) ++ digest_padding).
  Proof.
    intros some valid old%own_parts parts. set (loop := for_each _ _ _ _).
    pose proof (fun w inside =>
      outer_spelled _ (inner w) (len_part _ _ _ _ w old ltac:(easy) inside))
      as spelling.
    pose (P n (s : list Z * list Z) :=
      has_parts 16 count (fst s) (upto n (fun w =>
        outer_block (slice blocks (16 * w) 16) (chain_of (inner w))) (fun w =>
          slice blocks (16 * w) 16)) /\
      has_parts 8 count (snd s) (upto n (fun _ => chain_of outer) (fun w => chain_of (inner w)))).
    enough (P count loop) as [[size each]%upto_all copied%upto_all].
    { destruct loop. do 2 (split; [assumption |]). intros w inside. cbn [fst] in each.
      rewrite each by assumption. exact (proj2 (spelling w inside)). }
    apply (for_each_invariant P); [assumption | split; now apply upto_none |]. clear loop.
    intros n [b c] inside [words chained]. cbn [fst snd] in words, chained.
    destruct (upto_next _ _ _ _ _ _ words inside) as [-> next_block].
    destruct (upto_next _ _ _ _ _ _ chained inside) as [-> next_chain].
    rewrite chain_copied by (assumption || apply chain_length).
    split; [apply next_block, (spelling n inside) | apply next_chain, chain_length].
  Qed.

  Lemma tags_finished count add rounds words total :
    adds count add -> runs count rounds -> 0 <= count -> words = 8 * count -> total = 16 * count ->
    finishes count (fun tags inner outer last =>
      let chains := for_each 0 count (fun w chains => splice chains (8 * w)
        (copy_chain (slice chains (8 * w) 8) (slice inner (8 * w) 8))) (filled words 0) in
      let (blocks, chains) := for_each 0 count (fun w '(blocks, chains) =>
        (splice blocks (16 * w) (outer_block (slice blocks (16 * w) 16) (slice chains (8 * w) 8)),
         splice chains (8 * w) (copy_chain (slice chains (8 * w) 8) outer)))
        (filled total 0, add chains last) in
      for_each 0 count (fun w tags => splice tags (DIGEST * w)
        (store_digest (slice tags (DIGEST * w) DIGEST)
          (slice (rounds chains blocks) (8 * w) 8))) tags).
  Proof.
    intros adding running some -> -> tags outer ways size value valid.
    destruct (ways_added _ _ _ adding valid) as (parts & values & added).
    cbv zeta. set (copy := for_each 0 count _ (filled _ _)). replace copy with (chains_of ways).
    2: { apply (parts_unique 8 _ _ _ _ eq_refl parts).
         apply (parts_loop 8 count (fun w old =>
           copy_chain old (slice (chains_of ways) (8 * w) 8)));
           [easy | easy | apply len_filled; lia |].
         intros w old inside eight. rewrite (proj2 parts) by assumption.
         split; [apply chain_copied; auto | apply chain_length]. }
    clear copy. apply (outer_started count outer _ (filled (16 * count) 0)) in added;
      [| assumption || apply len_filled; lia ..].
    destruct (for_each 0 count _ (_, _)) as [blocks chains], added as (started & room & spelling).
    pose proof (running _ _ (fun _ => outer) _ started room
      (fun w inside => conj value (spelling w inside))) as [_ last].
    assert (wide : 0 < DIGEST) by (clear; by_sizes). eapply (parts_unique DIGEST count _ _ _ wide).
    2: { rewrite <- (proj1 valid). apply parts_joined with (default := ([], [])); [lia |].
         apply Forall_forall. intros way _. apply digest_length. }
    apply (parts_loop DIGEST count (fun w old =>
      store_digest old (slice (rounds chains blocks) (8 * w) 8)));
      [lia .. |].
    intros w old inside whole. rewrite last by assumption.
    split; [now apply digest_stored | apply digest_length].
  Qed.

  (** * A block of a stream, and the two blocks of a key *)

  Theorem stream_loaded old count text taken h :
    len old = 16 -> is_bytes count text -> 0 <= taken -> taken + BLOCK <= count < 2 ^ 63 ->
    is_value h ->
    len (load_words old text taken) = 16 /\
    x1_rounds (chain_of h) (load_words old text taken) = chain_of (step h (slice text taken BLOCK)).
  Proof.
    intros size valid%bytes_are_small placed fits value.
    assert (loaded : settled (spells WORD (fun k => item text (taken + k))) 16 16
      (load_words old text taken)).
    { apply words_loaded; [clear; by_sizes .. | assumption |]. intros i inside b below.
      assert (room : 16 * i + 16 <= BLOCK) by (clear - inside; by_sizes).
      rewrite (low_bits_small 64 (16 * i)), low_bits_small, Z.add_assoc by lia.
      apply (bytes_loaded _ _ _ valid); lia. }
    split; [apply loaded |].
    destruct (proj1 rounds_run (chain_of h) (load_words old text taken) (fun _ => h)
      (fun _ => slice text taken BLOCK)) as [eight new]; [| apply loaded | |].
    - split; [apply chain_length |]. intros w inside. each_of w inside.
      apply slice_whole, chain_length.
    - intros w inside. split; [assumption |]. apply (spelled_part _ 1 _ _ _ inside loaded).
      intros k below. rewrite item_slice by assumption. apply f_equal. nia.
    - rewrite <- (new 0) by easy. symmetry. now apply slice_whole.
  Qed.

  Definition pad_of (w : Z) : Z := nth (Z.to_nat w) [IPAD; OPAD] 0.

  Lemma pad_byte w b : 0 <= w < 2 -> 0 <= b < 16 ->
    lane 8 (word_at 4 (slice Ni.PADS (4 * w) 4) 0 16) b = pad_of w.
  Proof. intros inside below. apply Z.eqb_eq. run_on b below. run_on w inside. now vm_compute. Qed.

  Lemma initial_chain : INITIAL = chain_of first_value.
  Proof. for_both_hashes S; vm_compute; reflexivity. Qed.

  Theorem key_prepared old low high :
    len old = 16 -> is_bytes DIGEST low -> is_bytes (BLOCK - DIGEST) high ->
    prepare_block old low high =
    chain_of (step first_value (masked IPAD (low ++ high))) ++
    chain_of (step first_value (masked OPAD (low ++ high))).
  Proof.
    intros room%(own_parts 8 2) first%bytes_are_small second%bytes_are_small.
    unfold_code prepare_block. cbv zeta. set (loop := for_each 0 2 _ _).
    pose (f k := Z.lxor (item (low ++ high) (k mod BLOCK)) (pad_of (k / BLOCK))).
    pose (P n (s : list Z * Z * list Z) := let '(keyed, _, blocks) := s in
      has_parts 8 2 keyed (upto n (fun _ => chain_of first_value) (fun w => slice old (8 * w) 8)) /\
      settled (spells WORD f) 32 (16 * n) blocks).
    assert (bytes : forall w k, 0 <= k < BLOCK ->
      f (BLOCK * w + k) = Z.lxor (item (low ++ high) k) (pad_of w)).
    { clear. intros w k inside. unfold f. apply f_equal2; apply f_equal; clear f; by_sizes. }
    clearbody f. assert (last : P 2 loop).
    { apply (for_each_invariant P); [easy | split; [now apply upto_none | split; [easy | lia]] |].
      clear loop. intros w [[keyed x] blocks] inside [parts before].
      destruct (upto_next _ _ _ _ _ _ parts inside) as [-> next].
      rewrite initial_chain, chain_copied
        by (apply first_is_value || now apply (len_part _ _ _ _ _ room)).
      set (loop := for_each _ _ _ _).
      pose (Q i (s : Z * list Z) :=
        settled (spells WORD f) 32 (VECTOR_WORDS * (BLOCK_VECTORS * w + i)) (snd s)).
      enough (whole : Q BLOCK_VECTORS loop).
      { destruct loop. split; [apply next, chain_length |].
        now replace (16 * (w + 1)) with (VECTOR_WORDS * (BLOCK_VECTORS * w + BLOCK_VECTORS))
          by (clear; by_sizes). }
      apply (for_each_invariant Q); [clear; by_sizes | |].
      { unfold Q. now replace (VECTOR_WORDS * _) with (16 * w) by (clear; by_sizes). }
      clear loop x blocks before. intros i [x blocks] below before. unfold Q. rewrite Z.add_assoc.
      apply vector_stored; [clear - inside below; by_sizes .. | assumption |]. intros b which.
      replace (16 * _ + b) with (BLOCK * w + (16 * i + b)) by (clear; by_sizes).
      cbv beta iota zeta delta [compute nth].
      assert (sizes : DIGEST = 16 * DIGEST_VECTORS /\ BLOCK = 16 * BLOCK_VECTORS)
        by (clear; by_sizes).
      rewrite bytes, lane_xor, pad_byte, item_joined, (proj1 first)
        by (apply swap_is || idtac; lia).
      apply (f_equal2 Z.lxor); [| reflexivity]. decide_tests.
      - apply (bytes_loaded _ _ _ first); lia.
      - rewrite (bytes_loaded _ _ _ second) by lia. apply f_equal. ring. }
    clearbody loop. destruct loop as [[keyed x] blocks], last as [parts%upto_all loaded].
    rewrite <- (app_nil_r (chain_of (step _ (masked OPAD _)))).
    pose (keyed_by mask := chain_of (step first_value (masked mask (low ++ high)))).
    apply (parts_unique 8 2 _ _ (fun w => keyed_by (pad_of w))); [easy | |].
    - apply (proj1 (proj2 rounds_run) _ _ (fun _ => first_value)); [assumption | apply loaded |].
      intros w inside. split; [apply first_is_value |].
      apply (spelled_part _ 2 _ _ _ inside loaded). intros k below. rewrite bytes by assumption.
      unfold masked. with_strategy transparent [item] unfold item.
      rewrite (nth_indep (map _ _) 0 (Z.lxor 0 (pad_of w))), (map_nth (fun x => Z.lxor x _));
        [easy |].
      rewrite map_length, app_length. destruct first as [? _], second as [? _]. unfold len in *.
      lia.
    - apply (parts_joined 8 keyed_by [IPAD; OPAD]); [easy |].
      repeat constructor; apply chain_length.
  Qed.

  #[export] Instance all : contracts.
  Proof.
    destruct rounds_run as (runs_1 & runs_2 & runs_3), all_add as (adds_1 & adds_2 & adds_3). split.
    - exact step_gives_value.
    - exact initial_chain.
    - exact chain_copied.
    - intros old h size _. now apply digest_stored.
    - unfold_code x1_compress. now apply compresses_by_adding.
    - unfold_code x2_compress. now apply compresses_by_adding.
    - unfold_code x1_finish. now apply (tags_finished 1 x1_add_blocks x1_rounds 8 16).
    - unfold_code x2_finish. now apply (tags_finished 2 x2_add_blocks x2_rounds 16 32).
    - unfold_code x3_finish. now apply (tags_finished 3 x3_add_blocks x3_rounds 24 48).
    - exact stream_loaded.
    - exact padding_put.
    - exact key_prepared.
  Qed.
End Ways.
