(** Proves that the AVX-512 K-PKE makes the specification's keys, ciphertexts and plaintexts. Its
    functions are written once, with the parameter set as a variable. *)

From Tacit Require Export Code.Avx512.Contracts.
From Tacit Require Import Code.Avx512.Encoding Code.Vector.Pke Code.Avx512.Rows.
From Tacit Require Import Code.Avx512.Ntt Code.Avx512.Products.
From Tacit Require Import Generated.MlkemAvx512Gallina.

Local Opaque ntt_forward ntt_inverse ntt_prepare sample_binomial_4 sample_binomial_6
  serialize_decompress_1 serialize_put_12 field_canonical field_compress_1.

Section Pke.
  Variables (p : parameter_set) (binomial : list Z -> Z -> Z).
  Variables (encode_u encode_v : list Z -> list Z -> list Z -> list Z).
  Variables decode_u decode_v : list Z -> list Z -> list Z.
  Notation k := (rank p).
  Notation blank_factors := (filled k (filled 2 (filled 8 0))).

  (** * The code *)

  Definition noise_code (rows prfs : list (list Z)) :=
    ntt_forward (for_each 0 (len prfs) (fun n => for_each 0 8 (fun i rows =>
      update rows n (update (inner_array rows n) i (binomial (inner_array prfs n) i)))) rows).

  Definition public_row_code bytes entries s_hat e_hat count :=
    for_each 0 count (fun i bytes => serialize_put_12 bytes i
      (field_canonical (compute VPADD_32u16 [product_of k entries s_hat i; item e_hat i]))) bytes.

  Definition encode_rows_code c (rows prfs : list (list Z)) :=
    let c := for_each 0 k (fun i c => splice c (32 * du p * i) (encode_u
      (slice c (32 * du p * i) (32 * du p + 48)) (inner_array rows i) (inner_array prfs i))) c in
    splice c (32 * du p * k) (encode_v
      (slice c (32 * du p * k) (32 * dv p + 48)) (inner_array rows k) (inner_array prfs k)).

  Definition encrypt_code c (a : list (list (list Z))) t_hat prfs m :=
    let y := splice (blanks 5) 0 (noise_code (slice (blanks 5) 0 k) (slice prfs 0 k)) in
    let y_hat := prepare_of k blank_factors y FOR_INVERSE in
    let u_hat := for_each 0 k (fun i rows =>
      update rows i (inner_product_of k (inner_array rows i) (inner_array a i) y_hat)) y in
    let hats := update u_hat k (inner_product_of k (inner_array u_hat k) t_hat y_hat) in
    let sums := splice hats 0 (ntt_inverse (slice hats 0 (k + 1))) in
    let rows := for_each 0 8 (fun i rows => update rows k (update (inner_array rows k) i
      (compute VPADD_32u16 [item (inner_array rows k) i; serialize_decompress_1 m i]))) sums in
    encode_rows_code c (slice rows 0 (k + 1)) (slice prfs k (k + 1)).

  Definition decrypt_code m s_hat c :=
    let u := ntt_forward (for_each 0 k (fun i u =>
      update u i (decode_u (inner_array u i) (slice c (32 * du p * i) (32 * du p)))) (blanks k)) in
    let v := decode_v (filled 8 0) (slice c (32 * du p * k) (32 * dv p)) in
    let u_hat := prepare_of k blank_factors u FOR_INVERSE in
    let hats := update u 0 (inner_product_of k (inner_array u 0) s_hat u_hat) in
    let sums := splice hats 0 (ntt_inverse (slice hats 0 1)) in
    for_each 0 8 (fun i m => splice m (4 * i) (splice (slice m (4 * i) 4) 0
      (digits 8 4 (compute VPCMPLTU_32u16
        [0; field_compress_1 (compute VPSUB_32u16 [item v i; item (inner_array sums 0) i])])))) m.

  (** * Its parts *)

  Variable rounds : nat.
  Hypotheses (listed : In p parameter_sets) (enough : (64 < rounds)%nat).
  Hypothesis sampled : samples (eta1 p) binomial.
  Let ranges := PkeLayer.numbers p listed.
  Notation ntt := (ntt_ntt rounds).

  Definition transformed (vectors f : list Z) : Prop :=
    is_polynomial f /\ vectors_hold 20808 vectors (ntt f).

  Definition prepared (c : Z) (factors : list (list (list Z))) (v : Z -> list Z) : Prop :=
    forall j, 0 <= j < k ->
    is_polynomial (v j) /\ factor_holds c (inner_array factors j) (ntt (v j)).

  Lemma noise_holds n rows prfs f : has_room n rows -> len prfs = n ->
    (forall j, 0 <= j < n -> gives_noise (eta1 p) (inner_array prfs j) (f j)) ->
    len (noise_code rows prfs) = n /\
    forall j, 0 <= j < n -> transformed (inner_array (noise_code rows prfs) j) (f j).
  Proof.
    intros room size given. unfold noise_code. pose proof (len_nonnegative prfs) as some.
    rewrite size in *. rewrite (rows_written n _ (fun j =>
      for_each 0 8 (fun i row => update row i (binomial (inner_array prfs j) i))));
      [| apply room |].
    2: { intros j now inside same. apply (within_row (fun i row => update row i _)). lia. }
    split; [now rewrite len_forward, len_tabulate |]. intros j inside.
    destruct (given j inside) as [[bytes _] <-].
    assert (valid : is_polynomial (sampling_sample_poly_cbd
      (slice (inner_array prfs j) 0 (64 * eta1 p)) (eta1 p))).
    { rewrite cbd_is by lia. apply polynomial_is. }
    split; [assumption |]. apply forward_holds; [| rewrite len_tabulate | |]; try assumption.
    rewrite inner_tabulate by assumption. apply (vectors_hold_more 3); [| easy].
    apply vectors_written; [now apply (room_of_row n) |]. intros i below. apply sampled; lia.
  Qed.

  Lemma prepare_transformed scale c rows v : is_scale scale c ->
    (forall j, 0 <= j < k -> transformed (inner_array rows j) (v j)) ->
    prepared c (prepare_of k blank_factors rows scale) v.
  Proof.
    intros factor each j inside. destruct (each j inside) as [valid held].
    split; [assumption | now apply (prepare_of_holds _ 20808)].
  Qed.

  (** The vectors are ready for [ntt_inverse], which will give [g]. *)
  Definition before_inverse (vectors g : list Z) : Prop := exists g_hat,
    is_polynomial g_hat /\ vectors_hold 4095 vectors (scaled inverse_scale g_hat) /\
    ntt_ntt_inverse rounds g_hat = g.

  Lemma product_ready old entries f factors v : len old = 8 -> prepared inverse_scale factors v ->
    (forall j, 0 <= j < k -> inner_array entries j = f j /\ bounded 4096 (f j)) ->
    before_inverse (inner_product_of k old entries factors)
      (inner k (fun j => source rounds (f j)) v).
  Proof.
    intros size ready each.
    exists (products k (fun j => Residues.residues (f j)) (fun j => ntt (v j))).
    split; [apply products_is; lia | split].
    - apply (vectors_hold_more 2962); [| easy].
      apply inner_product_holds; [lia | apply ready | assumption |]. intros j inside.
      destruct (each j inside) as [-> small]. pose proof (proj1 small) as whole.
      apply whole_entry; [assumption | lia | now apply slice_whole].
    - apply inverse_of_products; [assumption | lia | apply ready].
  Qed.

  Lemma inverted rows n i g : 0 <= i < n -> n <= len rows ->
    before_inverse (inner_array rows i) g ->
    vectors_hold 4994 (inner_array (splice rows 0 (ntt_inverse (slice rows 0 n))) i) g.
  Proof.
    intros inside fits (g_hat & valid & held & <-).
    rewrite inner_splice by (rewrite len_inverse, len_slice; lia).
    apply inverse_holds; [assumption | rewrite len_slice; lia | assumption |].
    now rewrite inner_slice.
  Qed.

  (** * Key generation *)

  Lemma code_makes_keys : wide_noise_hat k = noise_code -> wide_prepare k = prepare_of k ->
    wide_public_row k = public_row_code -> key_contract p rounds.
  Proof.
    intros noise_is prepare_is row_is. exists transformed, (prepared 1).
    split; rewrite ?noise_is, ?prepare_is, ?row_is; clear noise_is prepare_is row_is.
    - intros n prfs f size. apply noise_holds; [| assumption].
      apply room_of_blanks. rewrite <- size. apply len_nonnegative.
    - intros noise s. apply prepare_transformed, unscaled_is.
    - intros old vectors f size valid [_ held].
      apply (kpke_encode_encodes 20808); [assumption .. | now apply ntt_is].
    - intros old entries factors vectors count a_hat a s e size few each ready [valid [_ noise]].
      apply (vectors_encode (2962 + 20808));
        [assumption | apply (ntt_is _ enough), plus_is | assumption |].
      intros i below. rewrite <- products_and_noise with (a_hat := a_hat);
        [| assumption | lia | apply ready | apply each | assumption].
      apply (lanes_hold_plus 32); [| apply noise; lia | lia].
      apply product_holds with (count := 32 * count); [lia | apply ready | lia | lia |].
      intros j inside. destruct (each j inside) as ([entry _] & room & same).
      apply (entry_cells _ _ _ (a_hat j)); [now apply polynomial_holds | lia .. | assumption].
  Qed.

  (** * Encryption *)

  Lemma message_added bound f g m : vectors_hold bound f g -> bound + 3328 < 32768 -> len m = 64 ->
    vectors_hold (bound + 3328) (for_each 0 8 (fun i f =>
      update f i (compute VPADD_32u16 [item f i; serialize_decompress_1 m i])) f)
      (plus g (decompressed 1 (slice m 0 32))).
  Proof.
    intros [size held] fits whole.
    rewrite (fill_by 0 8 _ (fun i => compute VPADD_32u16 [item f i; serialize_decompress_1 m i]));
      [| assumption |].
    - split; [now apply len_tabulate |]. intros i below. rewrite item_tabulate by assumption.
      apply (lanes_hold_plus 32); [now apply held | now apply message_holds | lia].
    - intros i now _ _ untouched. change (item now i = item f i) in untouched.
      now rewrite untouched.
  Qed.

  Lemma rows_encoded c rows prfs all m r :
    encodes_row (du p) encode_u -> encodes_row (dv p) encode_v -> len c = 1632 ->
    (forall i, 0 <= i <= k -> gives_noise 2 (inner_array prfs i) (kpke_noise r (k + i) 2)) ->
    (forall i, 0 <= i < k ->
       vectors_hold 4994 (inner_array rows i) (row_product p rounds all r i)) ->
    vectors_hold (4994 + 3328) (inner_array rows k)
      (plus (row_product p rounds all r k) (decompressed 1 m)) ->
    begins (cipher p rounds all m r) (1632 - ciphertext_size p) (encode_rows_code c rows prfs).
  Proof.
    intros encodes_u encodes_v size noises u v. unfold encode_rows_code.
    set (bytes := for_each _ _ _ _).
    assert (written : reaches 1632 (row_bytes p rounds all m r) k (32 * du p * k) bytes).
    { apply (for_each_invariant (fun i =>
        reaches 1632 (row_bytes p rounds all m r) i (32 * du p * i)));
        [lia | now apply reaches_none |].
      intros i old inside so_far. pose proof (proj1 so_far) as total.
      destruct (noises i) as [[room _] noise]; [lia |].
      apply (reaches_next _ _ _ _ _ 48);
        [assumption | lia | | rewrite row_of_u, len_encode; lia | nia].
      rewrite row_of_u, <- noise by lia.
      apply (encodes_u 4994); [apply len_slice; nia | now apply u | lia | lia]. }
    clearbody bytes. pose proof (proj1 written) as total.
    destruct (noises k) as [[room _] noise]; [lia |]. cbv zeta.
    apply (reaches_next _ _ _ _ _ 48 _ _ written); unfold ciphertext_size;
      [lia | | rewrite row_of_v, len_encode; lia | nia].
    rewrite row_of_v. set (sum := row_product _ _ _ _ _) in *. set (e := kpke_noise _ _ _) in *.
    replace (plus (plus sum e) (decompressed 1 m)) with (plus (plus sum (decompressed 1 m)) e).
    - rewrite <- noise.
      apply (encodes_v (4994 + 3328)); [apply len_slice; nia | assumption | lia ..].
    - generalize sum, e, (decompressed 1 m). clear. intros f g h.
      apply same_polynomial; [apply plus_is .. |]. intros n inside.
      rewrite !item_plus by assumption. by_algebra.
  Qed.

  Lemma code_encrypts : encodes_row (du p) encode_u -> encodes_row (dv p) encode_v ->
    wide_encrypt k = encrypt_code -> encrypt_contract p rounds.
  Proof.
    intros encodes_u encodes_v same c a t_hat all prfs m r size [count small] matrix vector
      outputs first_noise later_noise [whole _].
    rewrite same. clear same. cbv beta delta [encrypt_code].
    destruct (noise_holds k (slice (blanks 5) 0 k) (slice prfs 0 k)
      (fun j => kpke_noise r j (eta1 p))) as [noises held].
    { split; [apply len_slice; rewrite ?len_filled; lia | now apply Forall_slice, Forall_filled]. }
    { apply len_slice; lia. }
    { intros j inside. rewrite inner_slice by lia. now apply first_noise. }
    revert noises held. generalize (noise_code (slice (blanks 5) 0 k) (slice prfs 0 k)).
    intros noise noises held. cbv zeta. set (y := splice (blanks 5) 0 noise).
    assert (room : has_room 5 y).
    { split; [unfold y; rewrite len_splice; rewrite ?len_filled; lia |].
      apply Forall_splice; [now apply Forall_filled |].
      eapply (room_of_rows k 20808); [assumption | intros j inside; apply (held j inside)]. }
    set (y_hat := prepare_of _ _ _ _).
    assert (ready : prepared inverse_scale y_hat (fun j => kpke_noise r j (eta1 p))).
    { apply prepare_transformed; [apply for_inverse_is |]. intros j inside. unfold y.
      rewrite inner_splice by lia. now apply held. }
    clearbody y y_hat. clear noise noises held.
    pose (done i rows := has_room 5 rows /\ forall j, 0 <= j < i ->
      before_inverse (inner_array rows j) (row_product p rounds all r j)).
    assert (next : forall i entries rows, 0 <= i <= k -> done i rows ->
      (forall j, 0 <= j < k -> inner_array entries j = inner_array all (k * i + j)) ->
      done (i + 1) (update rows i (inner_product_of k (inner_array rows i) entries y_hat))).
    { intros i entries rows inside [fits earlier] given. set (new := inner_product_of _ _ _ _).
      assert (row : before_inverse new (row_product p rounds all r i)).
      { apply (product_ready _ _ (fun j => inner_array all (k * i + j)));
          [apply (room_of_row 5); easy || lia | assumption |].
        intros j column. split; [now apply given | apply (Forall_inner _ _ _ small); nia]. }
      clearbody new. destruct fits as [five each]. split.
      - split; [now rewrite len_update | apply Forall_update; [assumption |]].
        now destruct row as (_ & _ & [? _] & _).
      - intros j below. rewrite inner_updated by lia.
        destruct (Z.eqb_spec j i) as [-> |]; [assumption | apply earlier; lia]. }
    set (hats := update _ k (inner_product_of _ _ _ _)).
    assert (done (k + 1) hats) as [[five _] rows].
    { apply next; [lia | | assumption].
      apply (for_each_invariant done); [lia | split; [easy | lia] |].
      intros i rows inside so_far. apply next; [lia | assumption | auto]. }
    clearbody hats. clear done next. set (sums := splice hats 0 _).
    assert (total : len sums = 5).
    { unfold sums. rewrite len_splice; rewrite ?len_inverse, ?len_slice; lia. }
    assert (held : forall i, 0 <= i <= k ->
      vectors_hold 4994 (inner_array sums i) (row_product p rounds all r i)).
    { intros i inside. apply inverted; [lia | lia | apply rows; lia]. }
    clearbody sums. rewrite (within_row (fun i f =>
      update f i (compute VPADD_32u16 [item f i; serialize_decompress_1 m i]))) by lia.
    apply rows_encoded; [assumption .. | | |].
    - intros i inside. rewrite inner_slice by lia. apply later_noise. lia.
    - intros i inside. rewrite inner_slice, Z.add_0_l, inner_updated by lia.
      rewrite (proj2 (Z.eqb_neq i k)) by lia. apply held. lia.
    - rewrite inner_slice, Z.add_0_l, inner_update by lia.
      apply message_added; [apply held; lia | reflexivity | assumption].
  Qed.

  (** * Decryption *)

  Lemma code_decrypts : decodes_row (du p) decode_u -> decodes_row (dv p) decode_v ->
    wide_decrypt k = decrypt_code -> decrypt_contract p rounds.
  Proof.
    intros decodes_u decodes_v same m s_hat c room [count small] [size _].
    rewrite same. clear same. unfold decrypt_code, plain, ciphertext_size in *.
    rewrite (rows_written k _ (fun i row => decode_u row (slice c (32 * du p * i) (32 * du p))));
      [| apply len_filled; lia | reflexivity].
    set (u := fun i => decompressed _ _). set (rows := ntt_forward _).
    assert (total : len rows = k) by (unfold rows; rewrite len_forward; apply len_tabulate; lia).
    assert (held : forall j, 0 <= j < k -> transformed (inner_array rows j) (u j)).
    { intros j inside. assert (valid : is_polynomial (u j)) by (apply decompressed_is; red; lia).
      split; [assumption |].
      apply forward_holds; [| rewrite len_tabulate by lia | |]; try assumption.
      rewrite inner_tabulate by assumption. apply (vectors_hold_more 3328); [| easy].
      apply decodes_u; [apply (room_of_row k); [apply room_of_blanks |] | apply len_slice]; nia. }
    clearbody rows. cbv zeta.
    apply (message_encodes (3328 + 4994)); [assumption | apply minus_is | easy |]. intros i below.
    apply (lanes_hold_minus 32); [| | lia].
    - apply decodes_v; [reflexivity | apply len_slice; nia | assumption].
    - apply inverted; [lia | rewrite len_update; lia | | assumption]. rewrite inner_update by lia.
      apply (product_ready _ _ (inner_array s_hat));
        [apply (held 0); lia | now apply prepare_transformed; [apply for_inverse_is |] |].
      intros j column. split; [reflexivity | apply (Forall_inner _ _ _ small); lia].
  Qed.
End Pke.

(** * The extracted functions *)

Local Opaque kpke_encode_row_4 kpke_encode_row_5 kpke_encode_row_10 kpke_encode_row_11
  kpke_decode_row_4 kpke_decode_row_5 kpke_decode_row_10 kpke_decode_row_11.

(** This is instant when the code has the shape above. When not, Coq would try to run it. *)
Local Ltac same_code := timeout 20 reflexivity.

Section Contracts.
  Variables (p : parameter_set) (rounds : nat).
  Hypotheses (listed : In p parameter_sets) (enough : (64 < rounds)%nat).

  Let binomial := if eta1 p =? 3 then sample_binomial_6 else sample_binomial_4.

  Let sampled : samples (eta1 p) binomial.
  Proof.
    unfold binomial. destruct listed as [<- | [<- | [<- | []]]];
      [exact binomial_6_samples | exact binomial_4_samples ..].
  Qed.

  Theorem keys_are_made : key_contract p rounds.
  Proof.
    apply (code_makes_keys p binomial); [assumption .. | | |]; unfold binomial.
    all: destruct listed as [<- | [<- | [<- | []]]]; same_code.
  Qed.

  Theorem messages_are_encrypted : encrypt_contract p rounds.
  Proof.
    pose proof (fun u v => code_encrypts p binomial u v rounds listed enough sampled) as general.
    unfold binomial in general. destruct listed as [<- | [<- | [<- | []]]].
    1-2: apply (general _ _ row_10_encodes row_4_encodes); same_code.
    apply (general _ _ row_11_encodes row_5_encodes). same_code.
  Qed.

  Theorem messages_are_decrypted : decrypt_contract p rounds.
  Proof.
    pose proof (fun u v => code_decrypts p u v rounds listed enough) as general.
    destruct listed as [<- | [<- | [<- | []]]].
    1-2: apply (general _ _ row_10_decodes row_4_decodes); same_code.
    apply (general _ _ row_11_decodes row_5_decodes). same_code.
  Qed.
End Contracts.
