(** Names the specification's hash and HMAC for either hash, and proves that they are those of
    FIPS 180-4 and RFC 2104 on whole messages. *)

From Tacit Require Export Code.Schedules.Messages.
From Tacit Require Import Generated.ScheduleSpec Code.Equal.Buffering.

(** The specification has a type of states for each hash. *)
Record running := {
  chain : Type; state : Type;
  wrapped : list Z -> chain; compress : chain -> list Z -> chain;
  packed : chain -> list Z -> Z -> state; digest_in : state -> list Z;
  new : state; add : state -> list Z -> state; finish : state -> list Z * state;
  keyed : list Z -> Z -> state }.

Lemma map_in_place (g : Z -> Z) a rest :
  for_each 0 (len a) (fun i b => update b i (g (item b i))) (a ++ rest) = map g a ++ rest.
Proof.
  revert rest. induction a as [| x a IH] using rev_ind; intros rest; [apply for_each_none |].
  rewrite len_app, map_app, <- !app_assoc. change (len [x]) with 1.
  rewrite for_each_succ, IH by apply len_nonnegative.
  assert (inside : 0 <= len a < len (map g a ++ [x] ++ rest)).
  { rewrite !len_app, len_map. unfold len. cbn [length]. lia. }
  pose proof (slice_one _ _ inside) as found. rewrite slice_middle in found by auto using len_map.
  apply (f_equal (hd 0)) in found. cbn [hd] in found.
  rewrite <- found, update_as_splice by assumption. apply splice_middle; auto using len_map.
Qed.

Section Names.
  Context {S : setting}.

  Definition sha : list Z -> list Z := either hash_digest_sha256 hash_digest_sha384.
  Definition hmac : list Z -> list Z -> list Z := either hmac_mac_sha256 hmac_mac_sha384.

  Definition specified : running := either
    (Build_running _ _ Build_Chain256 chain256_compress Build_Sha256
       (fun s => chain256_digest (Sha256_chain s)) sha256_new sha256_update sha256_finish
       hmac_keyed_sha256)
    (Build_running _ _ Build_Chain384 chain384_compress Build_Sha384
       (fun s => chain384_digest (Sha384_chain s)) sha384_new sha384_update sha384_finish
       hmac_keyed_sha384).

  Notation R := specified.

  Definition written_padding (n : Z) : list Z :=
    let count := LENGTH + 1 + low_bits 64 (0 - low_bits 64 (n + (LENGTH + 1))) mod BLOCK in
    slice (for_each 0 8 (fun i padding =>
             update padding (count - 1 - i) (lane 8 (low_bits 64 (Z.shiftl n 3)) i))
             (update (filled 144 0) 0 128)) 0 count.

  Definition short_key (key : list Z) : list Z := if BLOCK <? len key then sha key else key.

  Definition key_block (key : list Z) : list Z :=
    short_key key ++ filled (BLOCK - len (short_key key)) 0.

  Definition inner_start (key : list Z) : list Z := masked IPAD (key_block key).
  Definition outer_start (key : list Z) : list Z := masked OPAD (key_block key).

  (** RFC 2104's steps 3 to 7, from the inner hash. *)
  Definition end_hmac (key : list Z) (inner : state R) : list Z :=
    fst (finish R (add R (keyed R key OPAD) (fst (finish R inner)))).
End Names.

Section Specification.
  Context {S : setting}.
  Notation R := specified.

  Definition stands (m : list Z) (s : state R) : Prop :=
    exists block, s = packed R (wrapped R (value_after m)) block (len m) /\ buffers m block.

  Lemma new_stands : stands [] (new R).
  Proof.
    exists (filled BLOCK 0). split; [| apply buffers_whole; [apply whole_nil | side]].
    rewrite value_after_nil. for_each_hash; reflexivity.
  Qed.

  Lemma compress_steps h block : compress R (wrapped R h) block = wrapped R (step h block).
  Proof.
    with_strategy transparent [step] unfold step.
    for_each_hash; cbn [specified by_hash chosen compress wrapped];
      [now destruct chain256_compress | now destruct chain384_compress].
  Qed.

  Lemma add_parses c block n more : add R (packed R c block n) more =
    let '(block, n, c) :=
      for_each 0 (len more) (parse_byte BLOCK (compress R) more) (block, n, c) in
    packed R c block n.
  Proof.
    revert c. generalize S. intros [[] ? ?] c; cbn [specified by_hash chosen add compress packed];
      unfold sha256_update, sha384_update, sha2_parse_chain256, sha2_parse_chain384;
      set (loop := for_each _ _ (parse_byte _ _ _) _);
      change (for_each 0 (len more) _ _) with loop; now destruct loop as [[? ?] ?].
  Qed.

  Lemma add_stands m s more : stands m s -> bytes more -> stands (m ++ more) (add R s more).
  Proof.
    intros (block & -> & so_far) small. rewrite add_parses.
    set (loop := for_each _ _ _ _).
    enough (exists next, let m := m ++ slice more 0 (len more) in
              loop = (next, len m, wrapped R (value_after m)) /\ buffers m next) as (next & after).
    { rewrite slice_whole in after by reflexivity. destruct after as [-> kept]. now exists next. }
    apply (for_each_invariant (fun i loop => exists next, let m := m ++ slice more 0 i in
             loop = (next, len m, wrapped R (value_after m)) /\ buffers m next)); cbv zeta.
    - apply len_nonnegative.
    - exists block. now rewrite slice_none, app_nil_r.
    - intros i ? inside (next & -> & kept).
      rewrite <- slice_more, slice_one, app_assoc by lia. cbn [Z.add].
      destruct (buffers_byte _ _ (item more i) kept) as [longer ->]; [side |].
      eexists. split; [| exact longer]. unfold parse_byte, held.
      rewrite (len_app _ [_]), compress_steps. now destruct (_ =? _).
  Qed.

  Lemma written_padding_is n : written_padding n = padding n.
  Proof.
    unfold written_padding, padding. generalize (low_bits 64 (Z.shiftl n 3)). intros bits.
    replace (_ mod BLOCK) with (spare n).
    2: { rewrite wrapped_mod, <- Zminus_mod_idemp_r, wrapped_mod, Zminus_mod_idemp_r.
         unfold spare. rewrite <- (Z_mod_plus_full (0 - _) 1). f_equal. arith. }
    pose proof (spare_range n) as small. cbv zeta. set (count := LENGTH + 1 + spare n).
    assert (fits : 9 <= count <= 144) by (subst count; arith).
    replace (spare n + LENGTH - 8) with (count - 1 - 8) by lia. clearbody count.
    rewrite digits_tabulate by easy. change (Z.of_nat 8) with 8.
    pose (after i := (128 :: filled (count - 1 - i) 0) ++ rev (tabulate i (lane 8 bits))).
    assert (size : forall i, 0 <= i <= 8 -> len (after i) = count).
    { intros i inside. unfold after. rewrite len_app. unfold len at 2. rewrite rev_length.
      fold (len (tabulate i (lane 8 bits))). rewrite len_tabulate; arith. }
    replace (for_each _ _ _ _) with (after 8 ++ filled (144 - count) 0);
      [now apply slice_first, size |].
    apply (for_each_invariant (fun i a => after i ++ filled (144 - count) 0 = a)); [easy | |].
    - unfold after. change (rev _) with (@nil Z). rewrite app_nil_r, <- app_comm_cons.
      rewrite filled_app by lia. now replace (_ + _) with 143 by lia.
    - intros i ? inside <-. rewrite update_as_splice by (rewrite len_app, size; arith).
      unfold after. replace (count - 1 - i) with (count - 1 - (i + 1) + 1) at 1 by lia.
      rewrite tabulate_succ, rev_app_distr, <- filled_app, app_comm_cons, <- !app_assoc by lia.
      symmetry. apply splice_middle; [arith | reflexivity].
  Qed.

  Lemma finish_gives m s : stands m s -> fst (finish R s) = digest_of (value_after (padded m)).
  Proof.
    intros standing. transitivity (digest_in R (add R s (written_padding (len m)))).
    - destruct standing as (block & -> & _). generalize (value_after m) (len m). intros h n.
      for_each_hash; reflexivity.
    - rewrite written_padding_is. unfold padded.
      destruct (add_stands _ _ _ standing (bytes_padding (len m))) as (block & -> & _).
      generalize (value_after (m ++ padding (len m))) (len (m ++ padding (len m))). intros h n.
      for_each_hash; reflexivity.
  Qed.

  Theorem sha_is m : bytes m -> sha m = digest_of (value_after (padded m)).
  Proof.
    intros small. rewrite <- (finish_gives m _ (add_stands _ _ _ new_stands small)).
    for_each_hash; reflexivity.
  Qed.

  Lemma sha_is_bytes m : bytes m -> is_bytes DIGEST (sha m).
  Proof. intros small. rewrite sha_is by assumption. apply digest_is_bytes. Qed.

  Lemma finish_is_sha m s : stands m s -> fst (finish R s) = sha m.
  Proof.
    intros standing. rewrite (finish_gives m), sha_is; [reflexivity | | assumption].
    now destruct standing as (block & _ & small%buffers_bytes).
  Qed.

  (** * HMAC *)

  Lemma short_key_fits key : bytes key -> bytes (short_key key) /\ len (short_key key) <= BLOCK.
  Proof.
    intros small. pose proof (sha_is_bytes key small). unfold short_key.
    destruct (Z.ltb_spec BLOCK (len key)); split; side.
  Qed.

  Lemma key_block_is_bytes key : bytes key -> is_bytes BLOCK (key_block key).
  Proof. intros [small fits]%short_key_fits. unfold key_block. side. Qed.

  Lemma key_block_is_spliced key : bytes key ->
    key_block key = splice (filled BLOCK 0) 0 (short_key key).
  Proof.
    intros [_ short]%short_key_fits. rewrite <- (Zplus_minus (len (short_key key)) BLOCK) at 1.
    now rewrite <- filled_app, splice_first by side.
  Qed.

  Lemma masked_is_bytes n mask a : byte mask -> is_bytes n a -> is_bytes n (masked mask a).
  Proof.
    intros small [size all]. split; [now rewrite <- size; apply len_map |].
    apply Forall_map. revert all. apply Forall_impl. intros x fits.
    rewrite <- (low_bits_small 8 x), <- (low_bits_small 8 mask) by easy.
    replace (Z.lxor _ _) with (low_bits 8 (Z.lxor x mask)) by bit_by_bit. apply byte_low_bits.
  Qed.

  Lemma inner_is_bytes key : bytes key -> is_bytes BLOCK (inner_start key).
  Proof. intros array%key_block_is_bytes. now apply masked_is_bytes. Qed.

  Lemma outer_is_bytes key : bytes key -> is_bytes BLOCK (outer_start key).
  Proof. intros array%key_block_is_bytes. now apply masked_is_bytes. Qed.

  Lemma keyed_stands key mask : bytes key -> byte mask ->
    stands (masked mask (key_block key)) (keyed R key mask).
  Proof.
    intros small fits. pose proof (key_block_is_bytes key small) as array.
    replace (keyed R key mask) with (add R (new R) (slice
      (for_each 0 BLOCK (fun i block => update block i (Z.lxor (item block i) mask))
         (if BLOCK <? len key then splice (filled 128 0) 0 (sha key)
          else splice (filled 128 0) 0 key)) 0 BLOCK)) by (for_each_hash; reflexivity).
    replace (if BLOCK <? len key then _ else _) with (key_block key ++ filled (128 - BLOCK) 0).
    - rewrite <- (proj1 array) at 1. rewrite (map_in_place (fun x => Z.lxor x mask)).
      rewrite slice_first by (rewrite len_map; apply array).
      apply (add_stands [] _ _ new_stands), (masked_is_bytes _ _ _ fits array).
    - transitivity (splice (filled 128 0) 0 (short_key key));
        [| unfold short_key; now destruct (_ <? _)].
      apply short_key_fits in small as [_ short]. unfold key_block. clear array.
      replace 128 with (len (short_key key) + (BLOCK - len (short_key key) + (128 - BLOCK))) at 2
        by lia.
      rewrite <- !filled_app, splice_first, app_assoc by arith. reflexivity.
  Qed.

  Lemma end_hmac_is key m s : bytes key -> stands m s ->
    end_hmac key s = sha (outer_start key ++ sha m).
  Proof.
    intros small standing. unfold end_hmac. rewrite (finish_is_sha m s standing).
    apply finish_is_sha, add_stands; [now apply keyed_stands |].
    destruct standing as (block & _ & all%buffers_bytes). now apply sha_is_bytes.
  Qed.

  Theorem hmac_is key text : bytes key -> bytes text ->
    hmac key text = sha (outer_start key ++ sha (inner_start key ++ text)).
  Proof.
    intros small all. rewrite <- (end_hmac_is key _ (add R (keyed R key IPAD) text) small).
    - for_each_hash; reflexivity.
    - now apply add_stands; [apply keyed_stands |].
  Qed.

  Lemma hmac_is_bytes key text : bytes key -> bytes text -> is_bytes DIGEST (hmac key text).
  Proof.
    intros small all. pose proof (inner_is_bytes key small). pose proof (outer_is_bytes key small).
    rewrite hmac_is by assumption.
    assert (is_bytes DIGEST (sha (inner_start key ++ text))) by (apply sha_is_bytes; side).
    apply sha_is_bytes. side.
  Qed.
End Specification.
