(** Proves that the AVX2 code copies and pads messages as it should, and what the hashes of one
    state give. Defines [fits], which settles the conditions on sizes. *)

From Tacit Require Code.Equal.KemLayer.
From Tacit Require Export Code.Avx2.Ways Code.Avx2.Keccak Code.Avx2.Generic.

(** * Sizes *)

Lemma numbers p : In p parameter_sets -> let k := rank p in
  2 <= k <= 4 /\ padded_size p = 408 * k /\ 816 * k <= matrix_size p /\
  408 * k - 136 <= ciphertext_size p <= 408 * k - 48.
Proof. intros [<- | [<- | [<- | []]]]; now vm_compute. Qed.

Lemma ciphertext_vectors p : 32 * (ciphertext_size p / 32) = ciphertext_size p.
Proof. unfold ciphertext_size. now rewrite (Z.mul_comm 32 (_ + _)), Z.div_mul, Z.mul_comm. Qed.

(** Keeps only what the hypotheses say of lengths and numbers. *)
Ltac by_sizes :=
  repeat match goal with
  | listed : In _ parameter_sets |- _ => pose proof (numbers _ listed); revert listed
  | whole : array_of _ _ _ |- _ => apply proj1 in whole
  end;
  intros; cbv zeta in *; unfold blank; rewrite ?len_filled, ?len_state_bytes by lia; lia.

Ltac fits :=
  lazymatch goal with
  | |- array_of _ _ (slice _ _ _) => eapply array_slice; fits
  | |- array_of _ _ (functions_g _ _) => apply KemKernels.g_bytes
  | |- array_of _ _ (functions_h _) => apply KemKernels.h_bytes
  | |- array_of _ _ (functions_j _ _) => apply KemKernels.j_bytes
  | |- array_of _ _ (state_bytes _ _) => apply state_bytes_are; lia
  | |- array_of _ _ (filled _ _) => apply array_zeros; fits
  | |- array_of _ _ _ => eassumption
  | |- are_states _ empty_state => apply empty_states; lia
  | |- len (slice _ _ ?n) = ?n => apply len_slice; fits
  | |- context [len (functions_g _ _)] => rewrite len_g; fits
  | |- context [len (functions_h _)] => rewrite len_h; fits
  | |- context [len (slice _ _ _)] => rewrite len_slice; fits
  | |- context [len (splice _ _ _)] => rewrite len_splice; fits
  | |- _ => eassumption || by_sizes
  end.

Lemma array_bytes n a : array_of n 256 a -> bytes a.
Proof. now intros []. Qed.

(** * Copies *)

Lemma vector_copied old a : len old = 32 -> array_of 32 256 a ->
  splice old 0 (digits 8 32 (from_digits 8 (slice a 0 32))) = a.
Proof.
  intros size whole. rewrite slice_whole, digits_from_digits by (easy || apply whole).
  apply splice_whole. fits.
Qed.

Lemma copy_32_is old a : len old = 32 -> array_of 32 256 a -> copy_32 old a = a.
Proof.
  intros size whole. unfold copy_32. cbv zeta.
  rewrite (slice_whole old), (slice_whole a 32), vector_copied by fits. apply splice_whole. fits.
Qed.

Lemma clear_32_is old : len old = 32 -> clear_32 old = blank 32.
Proof.
  intros size. rewrite <- (copy_32_is old (blank 32)); [reflexivity | unfold blank; fits ..].
Qed.

Lemma vectors_copied n start place c (a : list Z) :
  array_of (32 * n) 256 c -> 0 <= start -> start + 32 * n <= len a ->
  (forall i, place i = start + 32 * i) ->
  for_each 0 n (fun i a => splice a (place i) (splice (slice a (place i) 32) 0
    (digits 8 32 (from_digits 8 (slice (slice c (32 * i) 32) 0 32))))) a = splice a start c.
Proof.
  intros whole placed room places. pose proof (len_nonnegative c).
  apply (parts_written 32 start c 0 n place
    (fun i old => splice old 0 (digits 8 32 (from_digits 8 (slice (slice c (32 * i) 32) 0 32)))));
    [fits .. |].
  intros i old inside size. rewrite Z.sub_0_r. split; [apply places | apply vector_copied; fits].
Qed.

Lemma slice_zeros n start count : 0 <= start -> 0 <= count -> start + count <= n ->
  slice (filled n 0) start count = filled count 0.
Proof.
  intros. apply (same_items count); [fits .. |]. intros i inside.
  now rewrite item_slice, !item_zeros.
Qed.

Lemma words_cleared low high (a : list Z) : 0 <= low <= high -> 8 * high <= len a ->
  for_each low high (fun i a => splice a (8 * i) (splice (slice a (8 * i) 8) 0 (digits 8 8 0))) a =
  splice a (8 * low) (filled (8 * (high - low)) 0).
Proof.
  intros ordered room.
  apply (parts_written 8 _ _ low high (fun i => 8 * i) (fun _ old => splice old 0 (digits 8 8 0)));
    [fits .. |].
  intros i old inside size. split; [lia |]. rewrite slice_zeros by lia. now apply splice_whole.
Qed.

(** * Padding *)

(** The bytes of [a], once zeros, the suffix and the last byte are written. *)
Lemma item_of_padding a zeros count start suffix last i :
  0 <= zeros -> 0 <= count -> zeros + count = len a -> 0 <= start < last -> last < len a ->
  0 <= suffix < 256 -> 0 <= i ->
  item (update (update (splice a zeros (filled count 0)) start (low_bits 8 suffix)) last 128) i =
  if i =? last then 128 else if i =? start then suffix else if i <? zeros then item a i else 0.
Proof.
  intros. rewrite !item_update, item_spliced, item_zeros, len_filled, low_bits_small
    by (rewrite ?len_update; fits).
  compare. apply item_beyond. lia.
Qed.

Lemma add_block_same s a b :
  (forall i, 0 <= i -> item a i = item b i) -> add_block s a = add_block s b.
Proof.
  intros same. apply tabulate_ext. intros i inside. f_equal. apply Z.bits_inj'. intros k some.
  now rewrite !word_bit, same by divisions.
Qed.

(** Adding [block] to an empty state starts a sponge on [message]. *)
Definition is_block rate suffix message block : Prop :=
  len block = 136 /\ keccak_f (add_block empty_state block) = hashed rate suffix message.

Lemma short_block_gives block head tail rest n suffix rate :
  len block = 136 -> array_of 32 256 head -> array_of n 256 rest -> n <= 32 ->
  tail = rest ++ filled (32 - n) 0 -> 0 <= suffix < 256 -> rate = 72 \/ rate = 136 ->
  gives (short_block block head tail n suffix rate) (is_block rate suffix (head ++ rest)).
Proof.
  intros size head_fits rest_fits short ending small rates.
  pose proof (len_nonnegative rest) as positive.
  assert (tail_fits : array_of 32 256 tail).
  { subst tail. apply (KemKernels.array_app n (32 - n)); fits. }
  assert (total : len (head ++ rest) = 32 + n) by (rewrite len_app; fits).
  apply proj1 in rest_fits. unfold short_block, gives. cbv zeta.
  rewrite (slice_whole head), (vector_copied _ head), (slice_whole tail), vector_copied by fits.
  apply proj1 in head_fits, tail_fits. set (both := splice _ 32 tail).
  assert (room : len both = 136) by (unfold both; fits). rewrite words_cleared by lia.
  split; [rewrite !len_update; fits |]. rewrite hashed_short by lia. f_equal.
  apply add_block_same. intros i some.
  rewrite item_padded, one_block, total, item_of_padding by lia. unfold both.
  rewrite !item_spliced, item_of_app, head_fits, tail_fits, Z.sub_0_r by fits.
  pose proof (item_beyond rest (i - 32)) as beyond. rewrite rest_fits in *. subst tail.
  replace (rate * 1) with rate by lia. clear - beyond rest_fits rates short some positive.
  destruct (Z.eqb_spec i (rate - 1)); [compare; now rewrite beyond by lia |]. rewrite Z.lxor_0_r.
  destruct (i =? 32 + n); [reflexivity |]. destruct (Z.ltb_spec i 32); [compare |].
  rewrite item_of_app, item_zeros, rest_fits by lia.
  destruct (Z.ltb_spec (i - 32) n); [| rewrite beyond by lia]; compare.
Qed.

Lemma pair_block_gives block a b suffix rate :
  len block = 136 -> array_of 32 256 a -> array_of 32 256 b ->
  0 <= suffix < 256 -> rate = 72 \/ rate = 136 ->
  gives (short_block block a b 32 suffix rate) (is_block rate suffix (a ++ b)).
Proof. intros. apply short_block_gives; try easy. symmetry. apply app_nil_r. Qed.

Lemma block_of_g_gives block m h : len block = 136 -> array_of 32 256 m -> array_of 32 256 h ->
  gives (block_of_g block m h) (fun block =>
    len block = 136 /\ state_bytes 64 (keccak_f (add_block empty_state block)) = functions_g m h).
Proof.
  intros size first second.
  destruct (pair_block_gives block m h 6 72) as [fitting same]; auto; [lia |].
  split; [exact fitting |]. rewrite g_by_blocks by (eapply array_bytes; eassumption). f_equal.
  exact same.
Qed.

Lemma absorbed_state blocks n : 0 <= n -> are_states 1 (absorbed 136 blocks n).
Proof.
  intros some. apply (for_each_invariant (fun _ => are_states 1)); [assumption | fits |].
  intros i s _ valid. now apply permuted_state, block_added.
Qed.

Global Opaque short_block state_bytes add_block absorbed hashed padded after prf_state xof_state.

(** * Hashes of one block *)

Section OneBlock.
  Variables (fuel : nat) (ample : (64 < fuel)%nat).

  Lemma halves_written (old new : list Z) : len old = 64 -> len new = 64 ->
    splice (splice old 0 (slice new 0 32)) 32 (slice new 32 32) = new.
  Proof.
    intros size whole. rewrite (splice_last (slice new 0 32) _ _ _ 32); [| apply begins_first | ..];
      [| fits ..].
    change 32 with (0 + 32) at 2. now rewrite <- slice_add, slice_whole.
  Qed.

  Lemma hash_block_is output block : len output = 64 -> len block = 136 ->
    hash_block fuel output block = state_bytes 64 (keccak_f (add_block empty_state block)).
  Proof.
    intros size room. unfold hash_block. cbv zeta.
    rewrite clear_x1_is, (slice_whole block), absorb_x1_is, one_permuted
      by (try apply block_added; fits).
    rewrite (squeeze_x1_is _ _ 0), squeeze_x1_is by fits. apply halves_written; fits.
  Qed.

  Lemma split_seed_is seeds d k tag : len seeds = 64 -> array_of 32 256 d ->
    k = 0 /\ tag = [] \/ 0 < k < 256 /\ tag = [k] -> split_seed fuel seeds d k = functions_g d tag.
  Proof.
    intros size whole which. apply gives_is.
    assert (tag_fits : array_of (len tag) 256 tag).
    { split; [reflexivity |]. destruct which as [[_ ->] | [? ->]]; repeat constructor; lia. }
    enter split_seed. equal (now apply clear_32_is).
    next (fun pair => is_block 72 6 (d ++ tag) (fst pair)).
    - destruct (Z.eqb_spec k 0), which as [[? ->] | [small ->]]; try lia.
      + call (apply (short_block_gives _ _ _ []); auto; easy) as block fitting. exact fitting.
      + rewrite low_bits_small by lia. inline.
        call (apply (short_block_gives _ _ _ [k]); auto; easy) as block fitting. exact fitting.
    - intros [block tail] [room same]. finish. cbn [fst] in same.
      now rewrite hash_block_is, same, g_by_blocks
        by (eassumption || eapply array_bytes; eassumption).
  Qed.

  Lemma hash_coins_is m coins :
    len m = 32 -> array_of 32 256 coins -> hash_coins fuel m coins = functions_h coins.
  Proof.
    intros size whole. apply gives_is. enter hash_coins. equal (now apply clear_32_is).
    call (apply (short_block_gives _ _ _ []); auto; easy) as block [room same].
    equal (now apply hash_block_is). finish. rewrite same, first_bytes, copy_32_is by fits.
    now rewrite app_nil_r, h_by_blocks by apply whole.
  Qed.

  Lemma derive_key_is key h :
    array_of 32 256 key -> array_of 32 256 h -> derive_key fuel key h = functions_j key h.
  Proof.
    intros first second. apply gives_is. enter derive_key.
    call (apply pair_block_gives; auto; easy) as block [room same].
    equal (now apply hash_block_is). finish. rewrite same, first_bytes, copy_32_is by fits.
    now rewrite j_by_blocks by (apply first || apply second).
  Qed.
End OneBlock.

(** * Keys and ciphertexts *)

Section Messages.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Notation k := (rank p).
  Notation size := (ciphertext_size p).

  (** The message takes 3k blocks. *)
  Definition is_long (m : list Z) : Prop := 408 * k - 136 <= len m <= 408 * k - 2.

  Lemma long_blocks m : is_long m -> block_count 136 m = 3 * k.
  Proof. unfold is_long, block_count. divisions. Qed.

  Lemma len_long suffix m : is_long m -> len (padded 136 suffix m) = padded_size p.
  Proof. intros long. rewrite len_padded, long_blocks; fits. Qed.

  Lemma item_long suffix m i : is_long m -> 0 <= i < len m ->
    item (padded 136 suffix m) i = item m i.
  Proof.
    intros long inside. rewrite item_padded, long_blocks by (assumption || lia). red in long.
    compare. apply Z.lxor_0_r.
  Qed.

  Lemma slice_long suffix m start n : is_long m -> 0 <= start -> 0 <= n -> start + n <= len m ->
    slice (padded 136 suffix m) start n = slice m start n.
  Proof.
    intros long placed some room. pose proof (len_long suffix m long). pose proof long as bounds.
    red in bounds. apply (same_items n); [fits .. |]. intros i inside.
    now rewrite !item_slice, item_long by (assumption || lia).
  Qed.

  Lemma copy_key_is old ek : len old = 384 * k + 32 -> array_of (384 * k + 32) 256 ek ->
    copy_key p old ek = ek.
  Proof.
    intros room whole. unfold copy_key. cbv zeta.
    rewrite (vectors_copied _ 0 (fun i => 32 * i)); [apply splice_whole; fits | | fits .. | easy].
    now replace (32 * _) with (384 * k + 32) by lia.
  Qed.

  (** Only the length of [m] matters here. *)
  Lemma pad_gives m message vectors suffix :
    is_long m -> len m = 32 * vectors -> len message = padded_size p -> 0 <= suffix < 256 ->
    gives (pad p message vectors suffix) (fun new => len new = padded_size p /\ forall i, 0 <= i ->
      item new i = item (if i <? len m then message else padded 136 suffix m) i).
  Proof.
    intros long total room small. pose proof long as bounds. red in bounds.
    destruct (numbers p listed) as (ranks & whole & _). unfold pad, gives. cbv zeta.
    rewrite words_cleared by lia. split; [rewrite !len_update; fits |]. intros i some.
    rewrite item_of_padding by lia. destruct (Z.ltb_spec i (len m)); [compare |].
    rewrite item_padded, long_blocks, (item_beyond m) by (assumption || lia).
    compare. now rewrite Z.lxor_0_r.
  Qed.

  Lemma pad_is m message vectors suffix :
    is_long m -> len m = 32 * vectors -> len message = padded_size p -> 0 <= suffix < 256 ->
    slice message 0 (len m) = m -> pad p message vectors suffix = padded 136 suffix m.
  Proof.
    intros long total room small held.
    destruct (pad_gives m message vectors suffix) as [same items]; [assumption .. |].
    apply (same_items (padded_size p)); [assumption | now apply len_long |].
    intros i inside. rewrite items by lia. destruct (Z.ltb_spec i (len m)); [| reflexivity].
    rewrite item_long by (assumption || lia). rewrite <- held. now rewrite item_slice by lia.
  Qed.

  Lemma key_is_long ek : len ek = 384 * k + 32 -> is_long ek.
  Proof. unfold is_long. fits. Qed.

  Lemma pad_key_is message ek : len message = padded_size p -> array_of (384 * k + 32) 256 ek ->
    pad_key p message ek = padded 136 6 ek.
  Proof.
    intros room whole. unfold pad_key. cbv zeta. rewrite (slice_whole ek), copy_key_is by fits.
    apply pad_is; [apply key_is_long; fits | fits | fits | easy | now apply slice_splice].
  Qed.

  Lemma pad_ciphertext_is first message c vectors suffix :
    len message = padded_size p -> array_of size 256 c -> 0 <= vectors <= 1 -> 0 <= suffix < 256 ->
    slice message 0 (32 * vectors) = first ->
    pad_ciphertext p message c vectors suffix = padded 136 suffix (first ++ c).
  Proof.
    intros room whole few small <-. pose proof (ciphertext_vectors p) as exact.
    unfold pad_ciphertext. cbv zeta. set (count := size / 32) in *. clearbody count.
    rewrite (vectors_copied _ (32 * vectors) (fun i => 32 * (vectors + i)));
      [| now rewrite exact | fits .. | lia].
    assert (total : len (slice message 0 (32 * vectors) ++ c) = 32 * vectors + size)
      by (rewrite len_app; fits).
    apply pad_is; unfold is_long; rewrite ?total; [fits .. |].
    now rewrite slice_add, slice_outside, slice_written by fits.
  Qed.

  Lemma pad_for_rejection_is message z c :
    len message = padded_size p -> array_of 32 256 z -> array_of size 256 c ->
    pad_for_rejection p message z c = padded 136 31 (z ++ c).
  Proof.
    intros room z_fits whole. unfold pad_for_rejection. cbv zeta. rewrite copy_32_is by fits.
    apply pad_ciphertext_is; [fits | assumption | easy | easy | apply slice_splice; fits].
  Qed.

  Variables (fuel : nat) (ample : (64 < fuel)%nat).

  (** One more block of a message, before its permutation. *)
  Lemma block_absorbed message n start : len message = padded_size p -> 0 <= n < 3 * k ->
    start = 136 * n ->
    gives (absorb_x1 (absorbed 136 message n) (slice message start 136))
      (fun s => are_states 1 s /\ keccak_f s = absorbed 136 message (n + 1)).
  Proof.
    intros room inside ->. pose proof (absorbed_state message n (proj1 inside)) as valid.
    red. rewrite absorb_x1_is, absorbed_succ by fits. auto using block_added.
  Qed.

  Lemma absorb_rest_is message n start : len message = padded_size p -> 0 <= n <= 3 * k ->
    start = 136 * n ->
    absorb_rest p fuel (absorbed 136 message n) message start = absorbed 136 message (3 * k).
  Proof.
    intros room inside ->. destruct (numbers p listed) as (ranks & whole & _).
    apply gives_is. enter absorb_rest.
    rewrite !(low_bits_small 64) by lia. inline.
    call (apply (gives_while (fun i '(s, start) =>
      n + i <= 3 * k /\ start = 136 * (n + i) /\ s = absorbed 136 message (n + i))))
      as [s start] (i & (bound & -> & ->) & ended).
    - rewrite Z.add_0_r. now split.
    - intros i [s start] some (_ & -> & ->) more%Z.ltb_lt.
      call (apply block_absorbed; lia) as s [valid same]. finish.
      rewrite one_permuted, same, low_bits_small, Z.add_assoc by (assumption || lia).
      repeat split; lia.
    - finish. f_equal. rewrite Z.ltb_ge in ended. lia.
  Qed.

  Lemma digest_is output suffix m : len output = 32 -> is_long m ->
    squeeze_x1 output (absorbed 136 (padded 136 suffix m) (3 * k)) 0 =
    state_bytes 32 (hashed 136 suffix m).
  Proof.
    intros room long. with_strategy transparent [hashed] unfold hashed.
    now rewrite squeeze_x1_is, first_bytes, long_blocks by auto.
  Qed.
End Messages.
