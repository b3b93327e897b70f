(** Proves that the AVX2 K-PKE makes the specification's keys, ciphertexts and plaintexts. Its
    functions are written once, with the parameter set as a variable. *)

From Tacit Require Export Code.Avx2.Contracts.
From Tacit Require Import Code.Avx2.Decoding Code.Avx2.Transposing Code.Vector.Pke Code.Avx2.Ntt.
From Tacit Require Import Generated.MlkemAvx2Gallina.

Local Opaque ntt inverse_ntt prepare add subtract_from add_message sample_cbd_2 sample_cbd_3
  encode_12 encode_1 splat16.

Section Pke.
  Variables (p : parameter_set) (encode_u encode_v decode_u decode_v : list Z -> list Z -> list Z).
  Notation k := (rank p).

  (** * The code *)

  Definition sample_eta1_of f noise b :=
    if eta1 p =? 3 then sample_cbd_3 f (slice noise (prf_bytes p * b) 192)
    else sample_cbd_2 f (slice noise (prf_bytes p * b) 128).

  Definition secret_code dk_pke s noise :=
    let '(f, dk_pke, s) := for_each 0 k (fun i '(f, dk_pke, s) =>
      let f := ntt (sample_eta1_of f noise i) in
      (f, splice dk_pke (384 * i) (encode_12 (slice dk_pke (384 * i) 384) f),
       splice s (512 * i)
         (prepare (slice s (512 * i) 512) f (splat16 PLAIN_SCALE) (splat16 PLAIN_QUOTIENT))))
      (filled 256 0, dk_pke, s) in
    (dk_pke, s).

  Definition public_row_code bytes a s noise i :=
    encode_12 bytes (add (inner_product_of k (filled 256 0) (slice a (272 * k * i) (272 * k)) s)
      (ntt (sample_eta1_of (filled 256 0) noise (k + i)))).

  (** The loop that makes the factors of y or of u, each from what [next] writes. *)
  Definition transformed (next : Z -> list Z -> list Z) :=
    for_each 0 k (fun i '(f, y) =>
      let '(new, f) := transform (slice y (512 * i) 512) (next i f) in
      (f, splice y (512 * i) new)) (filled 256 0, filled (512 * k) 0).

  Definition noisy_product_of f row y noise :=
    add (inverse_ntt (inner_product_of k f row y)) (sample_cbd_2 (filled 256 0) noise).

  Definition encrypt_code c key m noise :=
    let '(f, y) := transformed (fun i f => sample_eta1_of f noise i) in
    let '(f, c) := for_each 0 k (fun i '(f, c) =>
      let f := noisy_product_of f (slice key (272 * k * i) (272 * k)) y
        (slice noise (prf_bytes p * (k + i)) 128) in
      (f, splice c (32 * du p * i) (encode_u (slice c (32 * du p * i) (32 * du p)) f))) (f, c) in
    let f := noisy_product_of f (slice key (272 * matrix_slots k) (272 * k)) y
      (slice noise (prf_bytes p * (k + k)) 128) in
    splice c (32 * du p * k) (encode_v (slice c (32 * du p * k) (32 * dv p)) (add_message f m)).

  Definition decrypt_code m s c :=
    let '(f, u) := transformed (fun i f => decode_u f (slice c (32 * du p * i) (32 * du p))) in
    encode_1 m (subtract_from (inverse_ntt (inner_product_of k f (slice s 0 (272 * k)) u))
      (decode_v (filled 256 0) (slice c (32 * du p * k) (32 * dv p)))).

  (** * Its parts *)

  Hypothesis listed : In p parameter_sets.
  Let ranges := PkeLayer.numbers p listed.

  Let slots : k * k <= matrix_slots k.
  Proof. unfold matrix_slots. clear. divisions. Qed.

  Let cells_len bound f g (held : cells_hold bound f g) : len f = 256 := proj1 (proj1 held).

  Lemma sample_holds seed noise b old : len old = 256 -> has_noise p seed noise (eta1 p) b ->
    cells_hold 3328 (sample_eta1_of old noise b) (kpke_noise seed b (eta1 p)).
  Proof.
    intros size [_ <-]. apply (cells_hold_more 3); [| easy]. unfold sample_eta1_of.
    assert (eta1 p = 2 \/ eta1 p = 3) as [-> | ->] by lia.
    - now apply sample_cbd_2_holds.
    - now apply sample_cbd_3_holds.
  Qed.

  (** The first [i] factors of [y] are those of [v]. *)
  Definition prepared_to (c : Z) (v : Z -> list Z) (i : Z) (y : list Z) : Prop :=
    len y = 512 * k /\ forall j, 0 <= j < i -> factor_holds c (slice y (512 * j) 512) (v j).

  Lemma prepared_next scale quotient c v i y f :
    is_scale scale quotient c -> prepared_to c v i y -> 0 <= i < k -> cells_hold 18298 f (v i) ->
    prepared_to c v (i + 1) (splice y (512 * i)
      (prepare (slice y (512 * i) 512) f (splat16 scale) (splat16 quotient))).
  Proof.
    intros factor [size earlier] inside held. set (new := prepare _ _ _ _).
    assert (ready : factor_holds c new (v i)).
    { apply prepare_holds; [assumption | apply len_slice; lia | assumption]. }
    clearbody new. pose proof (proj1 (proj1 ready)) as room.
    assert (total : len (splice y (512 * i) new) = 512 * k) by (rewrite len_splice; lia).
    split; [assumption |]. intros j below.
    replace (slice _ _ _) with (if j <? i then slice y (512 * j) 512 else new).
    - destruct (Z.ltb_spec j i); [apply earlier; lia | now replace j with i by lia].
    - apply (same_items 512); [destruct (j <? i); rewrite ?len_slice; lia | apply len_slice; lia |].
      intros n within. rewrite item_slice, item_splice by lia.
      destruct (Z.ltb_spec j i), (Z.ltb_spec (512 * j + n) (512 * i)); try lia.
      + apply item_slice; lia.
      + f_equal. lia.
  Qed.

  (** The [k] slots of [a] from [first] on are the entries [f]. *)
  Lemma row_cells a first f : 0 <= first -> 272 * (first + k) <= len a ->
    (forall j, 0 <= j < k -> slot a (first + j) = f j /\ bounded 4096 (f j)) ->
    forall j, 0 <= j < k ->
    cells_from (272 * j) 256 4096 (slice a (272 * first) (272 * k)) (Residues.residues (f j)).
  Proof.
    intros placed fits each j inside. destruct (each j inside) as [same small].
    apply whole_entry; [assumption | rewrite len_slice; lia |].
    now rewrite slice_of_slice, <- Z.mul_add_distr_l by lia.
  Qed.

  Section Rounds.
    Variables (rounds : nat) (enough : (64 < rounds)%nat).
    Variables (v : Z -> list Z) (valid : forall j, is_polynomial (v j)).
    Notation v_hat := (fun j => ntt_ntt rounds (v j)).

    Lemma transformed_holds next :
      (forall i old, 0 <= i < k -> len old = 256 -> cells_hold 3328 (next i old) (v i)) ->
      len (fst (transformed next)) = 256 /\
      prepared_to inverse_scale v_hat k (snd (transformed next)).
    Proof.
      intros each. apply (for_each_invariant (fun i state =>
        len (fst state) = 256 /\ prepared_to inverse_scale v_hat i (snd state))); [lia | |].
      { split; [reflexivity | split; [apply len_filled |]; lia]. }
      intros i [f y] inside [size so_far]. unfold transform. cbn [fst snd] in *.
      pose proof (forward_holds _ _ _ enough (valid i) (each i f inside size)) as held.
      split; [exact (cells_len _ _ _ held) |].
      exact (prepared_next _ _ _ _ _ _ _ inverse_scale_is so_far inside held).
    Qed.

    Lemma product_holds old a first f y : len old = 256 -> prepared_to inverse_scale v_hat k y ->
      0 <= first -> 272 * (first + k) <= len a ->
      (forall j, 0 <= j < k -> slot a (first + j) = f j /\ bounded 4096 (f j)) ->
      cells_hold 15656 (inverse_ntt (inner_product_of k old (slice a (272 * first) (272 * k)) y))
        (inner k (fun j => source rounds (f j)) v).
    Proof.
      intros size [_ factors] placed fits entries. rewrite <- inverse_of_products by (auto; lia).
      apply inverse_holds; [assumption | apply products_is; lia |].
      apply (cells_hold_more 2962); [| easy].
      apply inner_product_holds; [lia | assumption | now apply row_cells | assumption].
    Qed.
  End Rounds.

  (** * Key generation *)

  Lemma code_makes_keys : makes_keys p secret_code public_row_code.
  Proof.
    intros rounds seeds dk_pke s early enough key_size size _ noises.
    set (s_hat := fun j => ntt_ntt rounds (secret (eta1 p) seeds j)).
    assert (made : forall b old noise, len old = 256 ->
      has_noise p (slice seeds 32 32) noise (eta1 p) b ->
      cells_hold 18298 (ntt (sample_eta1_of old noise b)) (s_hat b)).
    { intros b old noise room given.
      apply forward_holds; [assumption | apply noise_is | now apply sample_holds]. }
    unfold secret_code. set (loop := for_each _ _ _ _).
    assert (ends : let '(f, dk, y) := loop in len f = 256 /\
      reaches (384 * k) (fun i => encode (s_hat i) 12) k (384 * k) dk /\ prepared_to 1 s_hat k y).
    { apply (for_each_invariant (fun i '(f, dk, y) => len f = 256 /\
        reaches (384 * k) (fun i => encode (s_hat i) 12) i (384 * i) dk /\
        prepared_to 1 s_hat i y)); [lia | |].
      { split; [reflexivity | split; [now apply reaches_none | split; lia]]. }
      intros i [[f dk] y] inside (room & written & so_far). pose proof (proj1 written) as total.
      specialize (made i f early room (noises i inside)). cbv zeta.
      split; [exact (cells_len _ _ _ made) | split].
      - rewrite (encode_12_encodes _ (slice dk (384 * i) 384) _ _ ltac:(apply len_slice; lia) made)
          by apply (ntt_is _ enough), noise_is.
        apply (reaches_exactly _ (fun i => encode (s_hat i) 12));
          [assumption | lia | rewrite len_encode; lia | lia].
      - exact (prepared_next _ _ _ _ _ _ _ plain_scale_is so_far inside made). }
    destruct loop as [[f dk] y], ends as (_ & written & _ & factors). cbn [fst snd].
    split; [exact (reaches_all _ _ _ _ _ written eq_refl) |].
    intros bytes a noise i row room whole _ given entries. unfold public_row_code, public.
    apply (encode_12_encodes (2962 + 18298)); [assumption | | apply (ntt_is _ enough), plus_is].
    rewrite <- (products_and_noise rounds k _ enough) with
      (a_hat := fun j => Residues.residues (sampling_sample_ntt rounds (slice seeds 0 32) j i));
      [| lia | intros; apply noise_is | | apply noise_is].
    - apply add_holds; [| now apply made | easy]. rewrite <- Z.mul_assoc.
      apply inner_product_holds; [lia | reflexivity | | exact factors].
      apply (row_cells a (k * i) (fun j => sampling_sample_ntt rounds _ j i)); [nia | nia |].
      intros j column. split; [now apply entries | apply sample_bounded].
    - intros j _. rewrite <- source_sample. apply (inverse_represents _ enough), polynomial_is.
  Qed.

  (** * Encryption and decryption *)

  Lemma code_encrypts :
    compresses (du p) encode_u -> compresses (dv p) encode_v -> encrypts p encrypt_code.
  Proof.
    intros encodes_u encodes_v rounds c key m noise ek r enough size whole _ _ _ matrix vector
      first_noise later_noise.
    rewrite <- (cipher_is p listed rounds enough). set (all := public_polynomials k rounds ek).
    destruct (transformed_holds rounds enough (fun j => kpke_noise r j (eta1 p))
      (fun j => noise_is _ _ _) (fun i f => sample_eta1_of f noise i)) as [room factors].
    { intros i old inside room. apply sample_holds; auto. }
    unfold encrypt_code. destruct (transformed _) as [f y]. cbn [fst snd] in *.
    assert (rows : forall i first old, 0 <= i <= k -> len old = 256 ->
      first = (if i <? k then k * i else matrix_slots k) ->
      cells_hold (15656 + 3) (noisy_product_of old (slice key (272 * first) (272 * k)) y
          (slice noise (prf_bytes p * (k + i)) 128))
        (plus (row_product p rounds all r i) (kpke_noise r (k + i) 2))).
    { intros i first old row fits placed. apply add_holds; [| | easy].
      - apply (product_holds rounds enough _ (fun j => noise_is _ _ _) old key first
          (fun j => inner_array all (k * i + j))); [assumption .. | | |].
        1-2: destruct (Z.ltb_spec i k); nia.
        intros j column. destruct (public_entries p listed rounds enough ek) as [count small].
        split; [| apply (Forall_inner _ _ _ small); nia]. unfold all.
        rewrite public_polynomial, placed by assumption. unfold key_entry, unpacked.
        destruct (Z.ltb_spec i k); [apply matrix; lia | rewrite inner_tabulate; auto].
      - destruct (later_noise (k + i)) as [_ <-]; [lia | now apply sample_cbd_2_holds]. }
    unfold ciphertext_size in size. set (loop := for_each _ _ _ _).
    assert (ends : len (fst loop) = 256 /\
      reaches (len c) (row_bytes p rounds all m r) k (32 * du p * k) (snd loop)).
    { apply (for_each_invariant (fun i state => len (fst state) = 256 /\
        reaches (len c) (row_bytes p rounds all m r) i (32 * du p * i) (snd state)));
        [lia | split; [assumption | now apply reaches_none] |].
      intros i [old bytes] inside [fits written]. cbn [fst snd] in *. rewrite <- (Z.mul_assoc 272).
      pose proof (rows i (k * i) old ltac:(lia) fits) as row. pose proof (proj1 written) as total.
      rewrite (proj2 (Z.ltb_lt i k)) in row by lia. specialize (row eq_refl).
      split; [exact (cells_len _ _ _ row) |].
      rewrite (encodes_u _ (slice bytes (32 * du p * i) (32 * du p)) _ _
        ltac:(apply len_slice; nia) row (plus_is _ _)), <- (row_of_u p rounds all m r i) by lia.
      apply reaches_exactly; [assumption | lia | rewrite row_of_u, len_encode; lia | nia]. }
    destruct loop as [old bytes], ends as [fits written]. cbn [fst snd] in *.
    pose proof (rows k (matrix_slots k) old ltac:(lia) fits) as row. rewrite Z.ltb_irrefl in row.
    pose proof (add_message_holds _ _ _ m (row eq_refl) eq_refl) as last.
    pose proof (proj1 written) as total.
    rewrite (encodes_v _ (slice bytes (32 * du p * k) (32 * dv p)) _ _
      ltac:(apply len_slice; nia) last (plus_is _ _)), <- (row_of_v p rounds all m r).
    apply (reaches_all (len c) _ _ (len c)); [| reflexivity].
    apply reaches_exactly; [assumption | lia | rewrite row_of_v, len_encode; lia | lia].
  Qed.

  Lemma code_decrypts :
    decompresses (du p) decode_u -> decompresses (dv p) decode_v -> decrypts p decrypt_code.
  Proof.
    intros decodes_u decodes_v rounds m s c dk_pke enough room whole _ [size _] vector.
    rewrite <- (slice_whole dk_pke _ size), <- (plain_is p listed rounds enough).
    set (u := fun i => decompressed (du p) (slice c (32 * du p * i) (32 * du p))).
    assert (valid : forall i, is_polynomial (u i)) by (intros; apply decompressed_is; red; lia).
    destruct (transformed_holds rounds enough u valid
      (fun i f => decode_u f (slice c (32 * du p * i) (32 * du p)))) as [fits factors].
    { intros i old _. apply decodes_u. }
    unfold decrypt_code. destruct (transformed _) as [f y]. cbn [fst snd] in *.
    apply (message_compresses (3328 + 15656)); [assumption | | apply minus_is].
    apply subtract_from_holds; [| now apply decodes_v | easy].
    apply (product_holds rounds enough u valid f s 0); [assumption | assumption | lia | lia |].
    intros j column. unfold unpacked. rewrite inner_tabulate by assumption.
    split; [now apply vector | apply unpacked_holds].
  Qed.
End Pke.

(** * The extracted functions *)

Lemma code_keeps_contracts p code encode_u encode_v decode_u decode_v :
  compresses (du p) encode_u -> compresses (dv p) encode_v ->
  decompresses (du p) decode_u -> decompresses (dv p) decode_v -> is_shipped p code ->
  make_secret_of code = secret_code p -> make_public_row_of code = public_row_code p ->
  encrypt_of code = encrypt_code p encode_u encode_v ->
  decrypt_of code = decrypt_code p decode_u decode_v -> pke_contracts p code.
Proof.
  intros encodes_u encodes_v decodes_u decodes_v shipped secret row encryption decryption.
  pose proof (in_map fst _ _ shipped : In p parameter_sets) as listed. split.
  - exact (vector_decodes p code shipped).
  - exact (matrix_transposes p code shipped).
  - rewrite secret, row. now apply code_makes_keys.
  - rewrite encryption. now apply code_encrypts.
  - rewrite decryption. now apply code_decrypts.
  - exact (modulus_checks p code shipped).
  - exact (key_selects p code shipped).
Qed.

(** This is instant when the code has the shape above. When not, Coq would try to run it. *)
Local Ltac same_code := timeout 20 reflexivity.

Theorem contracts_512 : pke_contracts ml_kem_512 pke_512.
Proof.
  apply (code_keeps_contracts ml_kem_512 _ _ _ _ _ u_512_compresses v_512_compresses
    u_512_decompresses v_512_decompresses); [now left | same_code ..].
Qed.

Theorem contracts_768 : pke_contracts ml_kem_768 pke_768.
Proof.
  apply (code_keeps_contracts ml_kem_768 _ _ _ _ _ u_768_compresses v_768_compresses
    u_768_decompresses v_768_decompresses); [now right; left | same_code ..].
Qed.

Theorem contracts_1024 : pke_contracts ml_kem_1024 pke_1024.
Proof.
  apply (code_keeps_contracts ml_kem_1024 _ _ _ _ _ u_1024_compresses v_1024_compresses
    u_1024_decompresses v_1024_decompresses); [now do 2 right; left | same_code ..].
Qed.
