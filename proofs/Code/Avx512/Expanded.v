(** Proves what the AVX-512 functions on expanded keys give. They take the polynomials of a key as a
    table with rows of k, where the specification has one list. *)

From Tacit Require Export Code.Avx512.Kem.

(** * Tables *)

Lemma table_rows k n a : is_table k n a <-> len a = n /\ Forall (polynomials_of k) a.
Proof.
  unfold is_table. with_strategy transparent [inner_array] unfold inner_array.
  split; intros [<- rows]; (split; [reflexivity |]).
  - apply Forall_nth. intros i d below. rewrite (nth_indep _ d []), <- (Nat2Z.id i) by assumption.
    apply rows. unfold len. lia.
  - intros i inside. apply Forall_nth; [assumption | unfold len in inside; lia].
Qed.

Lemma table_slice k n a start count : is_table k n a ->
  0 <= start -> 0 <= count -> start + count <= n -> is_table k count (slice a start count).
Proof.
  rewrite !table_rows. intros [<- rows]. split; [now apply len_slice | now apply Forall_slice].
Qed.

Lemma table_exists k n all : 0 <= k -> 0 <= n -> polynomials_of (k * n) all ->
  exists a, is_table k n a /\ concat a = all.
Proof.
  intros some many shape. exists (tabulate n (fun i => slice all (k * i) k)). split.
  - split; [now apply len_tabulate |]. intros i inside. rewrite inner_tabulate by assumption.
    apply (polynomials_slice _ _ _ _ shape); nia.
  - transitivity (slice all 0 (k * n)); [| apply slice_whole, shape].
    pattern n. apply count_up; [assumption | now rewrite Z.mul_0_r |]. intros i inside IH.
    rewrite tabulate_succ, concat_app, IH, Z.mul_add_distr_l, Z.mul_1_r, slice_add by nia.
    cbn [concat]. now rewrite app_nil_r.
Qed.

Lemma same_tables k n a b : is_table k n a -> is_table k n b -> concat a = concat b -> a = b.
Proof.
  rewrite !table_rows. intros [<- first] [size%Nat2Z.inj second]. revert b size second.
  induction first as [| row a [long _] _ IH]; intros b size second;
    destruct second as [| other c [count _] rest]; try easy.
  cbn [concat]. intros [<- same]%same_parts; [| congruence]. f_equal. apply IH; auto.
Qed.

Lemma splice_front {A} (old a : list A) n later : len a = n -> len old = n + later -> 0 <= later ->
  splice old 0 a = a ++ slice old n later.
Proof.
  intros <- size some. with_strategy transparent [splice slice] unfold splice, slice, len in *.
  rewrite Nat2Z.id, (firstn_all2 (skipn _ _)); [reflexivity | rewrite skipn_length; lia].
Qed.

Section Expanded.
  Context {kernels : hashing} (p : parameter_set) (fuel : nat) {contracts : ciphers p fuel}.
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation sampled := (sampled k fuel).
  Notation transposed := (transposed k fuel).
  Notation inner_key dk := (slice dk (384 * k) (384 * k + 32)).
  Notation listed := (is_listed (p := p) (fuel := fuel)).
  Notation enough := (is_enough (p := p) (fuel := fuel)).

  Let ranks := proj1 (sizes p fuel).

  Lemma len_transposed rho : len (transposed rho) = k.
  Proof. apply len_tabulate. lia. Qed.

  Lemma table_after rho n vectors : len vectors = n -> Forall
    (fun v => exists a, v = unpacked k a) vectors -> is_table k (k + n) (transposed rho ++ vectors).
  Proof.
    intros <- all. apply table_rows. split; [now rewrite len_app, len_transposed |].
    apply Forall_app. split.
    - apply Forall_tabulate. intros i _. apply entries_have_room, entries_tabulate; [lia |].
      intros. apply sample_bounded.
    - revert all. apply Forall_impl. intros v [a ->].
      apply entries_have_room, (unpacked_entries p listed).
  Qed.

  Lemma public_table ek :
    concat (transposed (slice ek (384 * k) 32) ++ [unpacked k ek]) = public_polynomials k fuel ek.
  Proof.
    rewrite concat_app. cbn [concat]. rewrite app_nil_r. apply (f_equal (fun a => a ++ _)).
    unfold Matrix.transposed. generalize (sampling_sample_ntt fuel (slice ek (384 * k) 32)).
    intros f. assert (k = 2 \/ k = 3 \/ k = 4) as [-> | [-> | ->]] by lia; now vm_compute.
  Qed.

  Lemma secret_table dk : array_of (768 * k + 96) 256 dk ->
    concat (transposed (slice dk (768 * k) 32) ++ [unpacked k (inner_key dk); unpacked k dk]) =
    secret_polynomials k fuel dk.
  Proof.
    intros whole. unfold secret_polynomials.
    rewrite <- public_table, (inner_seed p listed fuel enough dk whole), !concat_app. cbn [concat].
    now rewrite !app_nil_r, app_assoc.
  Qed.

  (** * Expanding *)

  Lemma unpack_gives a ek : is_table k k a -> array_of (384 * k + 32) 256 ek ->
    gives (unpack p fuel a ek) (fun '(digest, a) => slice digest 0 32 = functions_h ek /\
      (sampled (slice ek (384 * k) 32) -> a = transposed (slice ek (384 * k) 32))).
  Proof.
    intros table whole. cbv beta delta [unpack].
    bind; [exact (expand_gives p fuel _ _ table whole) |].
    intros [[new states] buffer] (_ & _ & both). exact both.
  Qed.

  Theorem expand_public_gives old digests ek :
    is_table k (k + 1) old -> array_of (384 * k + 32) 256 ek ->
    (modulus_check k ek = true -> sampled (slice ek (384 * k) 32)) ->
    gives (wide_expand_public p fuel old digests ek) (fun '(table, digests, status) =>
      if modulus_check k ek
      then concat table = public_polynomials k fuel ek /\ digests = functions_h ek /\ status = OK
      else status = INVALID_ENCAPSULATION_KEY).
  Proof.
    intros [count rows] whole settled. cbv beta delta [wide_expand_public].
    rewrite (decoded p fuel _ _ _ (rows k ltac:(lia)) whole) by lia. inline.
    rewrite row_updated, Z.eqb_refl, (checks_modulus (fuel := fuel)) by (assumption || lia).
    destruct (modulus_check k ek); cbv beta iota delta [negb]; [| reflexivity]. bind.
    - apply unpack_gives; [| assumption]. split; [apply len_slice; rewrite ?len_update; lia |].
      intros i inside. rewrite row_of_slice, row_updated by lia. compare. apply rows. lia.
    - intros [digest a] [-> ->]; [| auto]. result. split; [| now split].
      rewrite <- public_table, (splice_front _ _ k 1)
        by (rewrite ?len_update, ?len_transposed; lia).
      do 2 apply f_equal. apply (same_rows 1); [apply len_slice; rewrite ?len_update; lia | easy |].
      intros i inside. replace i with 0 by lia. rewrite row_of_slice, row_updated by lia. compare.
  Qed.

  Lemma with_vectors_is old dk : is_table k (k + 2) old -> array_of (768 * k + 96) 256 dk ->
    concat (with_vectors p old (transposed (slice dk (768 * k) 32)) dk) =
    secret_polynomials k fuel dk.
  Proof.
    intros table whole. rewrite <- secret_table by assumption. apply f_equal. unfold with_vectors.
    assert (rest : is_table k 2 (slice old k 2)) by (apply (table_slice _ _ _ _ _ table); lia).
    rewrite (splice_front _ _ k 2), slice_last, (decode_vectors_is p fuel)
      by (assumption || apply len_transposed || apply table || apply rest || lia).
    apply (splice_last _ _ _ _ 2); [exists (slice old k 2); split; [easy | apply rest] | | easy].
    apply len_transposed.
  Qed.

  Theorem expand_secret_gives old digests dk : is_table k (k + 2) old ->
    array_of (768 * k + 96) 256 dk -> (hash_check k dk = true -> sampled (slice dk (768 * k) 32)) ->
    gives (wide_expand_secret p fuel old digests dk) (fun '(table, digests, status) =>
      if hash_check k dk
      then concat table = secret_polynomials k fuel dk /\ digests = slice dk (768 * k + 32) 64 /\
           status = OK
      else status = INVALID_DECAPSULATION_KEY).
  Proof.
    intros table whole settled. cbv beta delta [wide_expand_secret]. bind.
    - apply unpack_gives;
        [apply (table_slice _ _ _ _ _ table) | apply (array_slice _ _ _ _ _ whole)]; lia.
    - rewrite (inner_seed p listed fuel enough dk whole). intros [digest a] [-> entries].
      rewrite (compare_equal_is 32 _ _ (h_bytes _)) by (apply (array_slice _ _ _ _ _ whole); lia).
      fold (hash_check k dk). destruct (hash_check k dk); cbv beta iota delta [negb];
        [| reflexivity].
      rewrite entries by auto. split; [now apply with_vectors_is | now split].
  Qed.

  Theorem keypair_expanded_gives pk old digests coins :
    len pk = 384 * k + 32 -> is_table k (k + 2) old ->
    array_of 64 256 coins -> sampled (slice (functions_g (slice coins 0 32) [k]) 0 32) ->
    gives (wide_keypair_expanded p fuel pk old digests coins) (fun '(ek, table, digests) =>
      let keys := key_gen p fuel (slice coins 0 32) (slice coins 32 32) in
      ek = fst keys /\ concat table = secret_polynomials k fuel (snd keys) /\
      digests = slice (snd keys) (768 * k + 32) 64).
  Proof.
    intros room table coins_fit settled.
    rewrite (keys_are p fuel listed enough) by now apply (array_slice _ _ _ 32 32 coins_fit).
    pose proof (made_fits p fuel [k] coins (rank_tag p fuel) coins_fit) as whole.
    cbv beta delta [wide_keypair_expanded]. bind.
    - apply (make_keys_gives p fuel _ _ (rank_tag p fuel) coins_fit settled true _ _ _ room
        (len_key_room p fuel)).
      apply (table_slice _ _ _ _ _ table); lia.
    - intros [[ek dk] a] (-> & -> & ->); [| reflexivity]. result.
      rewrite slice_splice by apply whole. now rewrite with_vectors_is.
  Qed.

  (** * Using an expanded key *)

  Lemma row_after rho vectors i : 0 <= i ->
    inner_array (transposed rho ++ vectors) (k + i) = inner_array vectors i.
  Proof.
    intros some. pose proof (len_transposed rho) as count.
    with_strategy transparent [inner_array] unfold inner_array, len in *. rewrite app_nth2 by lia.
    f_equal. lia.
  Qed.

  Theorem enc_expanded_is ct ss table ek m : len ct = size -> is_table k (k + 1) table ->
    array_of 32 256 m -> modulus_check k ek = true -> concat table = public_polynomials k fuel ek ->
    gives (wide_enc_expanded p fuel ct ss table (functions_h ek) m) (eq (fst (encaps p fuel ek m))).
  Proof.
    intros room shape m_fits passes. rewrite <- public_table.
    intros ->%(same_tables _ _ _ _ shape); [| apply table_after; eauto].
    cbv beta delta [wide_enc_expanded].
    rewrite slice_first, clear_is by (apply len_transposed || reflexivity).
    pose proof (fun rho vectors => row_after rho vectors 0 (Z.le_refl _)) as first.
    rewrite Z.add_0_r in first. rewrite first. bind.
    - exact (encapsulate_gives p fuel ek _ _ _ no_buffer passes room m_fits no_states eq_refl).
    - now intros [[[c key] ?] ?] <-.
  Qed.

  Theorem dec_expanded_is ss c table dk : len ss = 32 ->
    array_of size 256 c -> is_table k (k + 2) table -> array_of (768 * k + 96) 256 dk ->
    hash_check k dk = true -> concat table = secret_polynomials k fuel dk ->
    gives (wide_dec_expanded p fuel ss c table (slice dk (768 * k + 32) 64))
    (eq (fst (decaps p fuel dk c))).
  Proof.
    intros room c_fits shape whole passes. rewrite <- secret_table by assumption.
    intros ->%(same_tables _ _ _ _ shape); [| apply table_after; eauto].
    cbv beta delta [wide_dec_expanded].
    pose proof (fun rho vectors => row_after rho vectors 0 (Z.le_refl _)) as first.
    rewrite Z.add_0_r in first.
    rewrite slice_first, first, row_after by (apply len_transposed || lia).
    exact (decapsulate_is p fuel dk whole c c_fits ss room passes).
  Qed.
End Expanded.
