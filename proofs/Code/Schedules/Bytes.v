(** Proves what the copies of bytes.jinc do. *)

From Tacit Require Export Code.Schedules.Prefixes.

Section Bytes.
  Context {S : setting}.

  (** * Whole vectors *)

  Lemma vectors_written count (part : Z -> list Z) new a :
    len new = 16 * count -> len new <= len a ->
    (forall i, 0 <= i < count -> part i = slice new (16 * i) 16) ->
    for_each 0 count (fun i a => splice a (16 * i) (part i)) a = splice a 0 new.
  Proof.
    intros size fits each. rewrite <- (slice_whole new _ size).
    apply (for_each_invariant (fun i b => b = splice a 0 (slice new 0 (16 * i)))).
    - arith.
    - now rewrite slice_none, splice_none.
    - intros i ? inside ->. rewrite each, splice_more, (slice_more new 0) by side. do 2 f_equal.
      lia.
  Qed.

  Lemma vectors_copied count n text a : is_bytes n text -> n = 16 * count -> n <= len a ->
    for_each 0 count (fun i a =>
      splice a (16 * i) (digits 8 16 (from_digits 8 (slice text (16 * i) 16)))) a = splice a 0 text.
  Proof.
    intros array size fits. apply vectors_written; [side .. |]. intros i inside.
    apply bytes_return; side.
  Qed.

  Lemma vectors_cleared count a : len a = 16 * count ->
    for_each 0 count (fun i a => splice a (16 * i) (digits 8 16 (compute set0_128 []))) a =
    filled (len a) 0.
  Proof.
    intros size. rewrite (vectors_written _ _ (filled (len a) 0)); [apply splice_all | ..];
      [side .. |].
    intros i inside. replace (len a) with (16 * i + (16 + (len a - 16 * i - 16))) by lia.
    now rewrite <- !filled_app, slice_middle by side.
  Qed.

  Theorem block_is_cleared block : len block = BLOCK -> clear_block block = filled BLOCK 0.
  Proof.
    intros size. unfold_code clear_block. cbv zeta. now rewrite vectors_cleared, size by side.
  Qed.

  Theorem digest_is_copied old digest :
    len old = DIGEST -> is_bytes DIGEST digest -> copy_digest old digest = digest.
  Proof.
    intros size array. unfold_code copy_digest. cbv zeta.
    rewrite (vectors_copied _ DIGEST), splice_all by side. reflexivity.
  Qed.

  (** * Spans, by vectors, then by words, then by bytes *)

  Section Span.
    Variables (text a : list Z) (first start total : Z).
    Hypothesis small : bytes text.
    Hypothesis fits : 0 <= first /\ 0 <= start /\ 0 <= total /\
      first + total <= len text < 2 ^ 63 /\ start + total <= len a < 2 ^ 63.

    Let copied (n : Z) : list Z := splice a start (slice text first n).
    Let copying (n : Z) := (copied n, first + n, start + n, total - n).

    Let copied_more n k : 0 <= n -> 0 <= k -> n + k <= total ->
      splice (copied n) (start + n) (slice text (first + n) k) = copied (n + k).
    Proof. intros some more inside. unfold copied. now rewrite splice_more, slice_more by side. Qed.

    Definition copy_step (size : Z) (_ : Z) '(a, source, target, remaining) :=
      let '(a, source, target, remaining) :=
        if size <=? remaining
        then (splice a target (digits 8 (Z.to_nat size) (from_digits 8 (slice text source size))),
              low_bits 64 (source + size), low_bits 64 (target + size),
              low_bits 64 (remaining - size))
        else (a, source, target, remaining) in
      (a, source, target, remaining).

    Let steps size rounds n : 0 < size -> 0 <= rounds -> 0 <= n <= total ->
      total - n < size * (rounds + 1) ->
      exists more, for_each 0 rounds (copy_step size) (copying n) = copying more /\
                   0 <= more <= total /\ total - more < size.
    Proof.
      intros positive some inside near.
      destruct (for_each_invariant (fun i s => exists more, s = copying more /\
        0 <= more <= total /\
        total - more < size * (rounds - i + 1)) rounds (copy_step size) (copying n))
        as (more & after & bounds); [easy | exists n; split; [easy | lia] | |].
      - intros i ? early (more & -> & within & close). unfold copy_step, copying.
        destruct (Z.leb_spec size (total - more)); [| exists more; split; [easy | nia]].
        exists (more + size). split; [| lia]. clear near close. unwrap.
        rewrite bytes_return, copied_more by side. now rewrite !Z.add_assoc, Z.sub_add_distr.
      - exists more. split; [assumption | lia].
    Qed.

    Lemma span_is_copied vectors (put : Z -> Z -> list Z -> list Z) : total <= 16 * vectors ->
      (forall source target b, 0 <= source < len text -> 0 <= target < len b ->
         put source target b = splice b target [item text source]) ->
      (let '(b, source, target, remaining) :=
         for_each 0 vectors (copy_step 16) (a, first, start, total) in
       let '(b, source, target, remaining) :=
         for_each 0 3 (copy_step 4) (b, source, target, remaining) in
       for_each 0 3 (fun i b =>
         if low_bits 64 i <? remaining
         then put (low_bits 64 (source + low_bits 64 i)) (low_bits 64 (target + low_bits 64 i)) b
         else b) b) = splice a start (slice text first total).
    Proof.
      intros enough single. replace (a, first, start, total) with (copying 0)
        by (unfold copying, copied; now rewrite slice_none, splice_none, !Z.add_0_r, Z.sub_0_r).
      destruct (steps 16 vectors 0) as (n & -> & inside & near); [lia .. |].
      destruct (steps 4 3 n) as (k & ran & within & close); [lia .. |].
      unfold copying in *. rewrite ran. clear ran. fold (copied total).
      replace (copied total) with (copied (Z.min (k + 3) total)) by (f_equal; lia).
      apply (for_each_invariant (fun i b => b = copied (Z.min (k + i) total)));
        [easy | f_equal; lia |].
      intros i ? early ->. unwrap. destruct (Z.ltb_spec i (total - k)); [| f_equal; lia].
      rewrite !Z.min_l, single, <- slice_one, <- !Z.add_assoc, copied_more, Z.add_assoc;
        [reflexivity | try lia ..].
      unfold copied. rewrite len_splice; side.
    Qed.
  End Span.

  Lemma minimum_is a b : Ni.minimum a b = Z.min a b.
  Proof. unfold Ni.minimum. destruct (Z.ltb_spec b a); lia. Qed.

  Theorem span_is_read block start text first :
    len block = BLOCK -> bytes text -> 0 <= start <= BLOCK -> 0 <= first <= len text ->
    len text < 2 ^ 63 ->
    read_span block start text first = splice block start (slice text first (BLOCK - start)).
  Proof.
    intros size small placed inside short. unfold_code read_span. cbv zeta. unwrap.
    rewrite <- (slice_least text first (BLOCK - start)) by side.
    change (if ?b <? ?a then ?b else ?a) with (Ni.minimum a b). rewrite minimum_is.
    apply (span_is_copied text block first start _ small) with (vectors := BLOCK_VECTORS)
      (put := fun source target b => update b target (from_digits 8 (slice text source 1)));
      [side .. |].
    intros source target b readable writable.
    rewrite slice_one, from_one_digit, low_bits_small, update_as_splice;
      [reflexivity | try side ..].
    now apply byte_item.
  Qed.

  Theorem span_is_written out first digest :
    is_bytes DIGEST digest -> 0 <= first <= len out -> len out < 2 ^ 63 ->
    write_span out first digest = splice out first (slice digest 0 (len out - first)).
  Proof.
    intros array inside short. unfold_code write_span. cbv zeta. unwrap.
    rewrite <- (slice_least digest 0 (len out - first)), minimum_is, Z.min_comm by side.
    rewrite (proj1 array), Z.sub_0_r.
    apply (span_is_copied digest out 0 first _ (proj2 array)) with (vectors := DIGEST_VECTORS)
      (put := fun source target b => splice b target (digits 8 1 (item digest source)));
      [side .. |].
    intros source target b _ _. cbn [digits]. rewrite low_bits_small; [easy .. |].
    apply byte_item, array.
  Qed.
End Bytes.
