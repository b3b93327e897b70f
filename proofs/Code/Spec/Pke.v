(** K-PKE in terms of the ring: what its keys and ciphertexts encode, and that decryption finds the
    message plus the noise. The loops here take k as a variable; Kem.v shows that they are those
    of each extracted function. *)

From Tacit Require Export Code.Spec.Transform Code.Spec.Compression Code.Spec.Sampling.

Add Ring polynomials : ring_laws (setoid alike_equivalence ring_respects).

Global Hint Resolve noise_is sample_is ntt_is ntt_represents inverse_represents : polynomials.
Global Hint Extern 1 (_ <= _) => lia : polynomials.

Section Pke.
  Variables (fuel : nat) (k eta du dv : Z).
  Notation ntt := (ntt_ntt fuel).
  Notation ntt_inverse := (ntt_ntt_inverse fuel).
  Notation compress := conversion_compress.
  Notation decompress := conversion_decompress.
  Notation decode := conversion_byte_decode.

  (** * The loops *)

  Definition dot (u v : list (list Z)) := for_each 0 k (fun j z =>
    ring_add z (ntt_multiply_ntts (inner_array u j) (inner_array v j))) (filled 256 0).

  Definition no_vector := filled k (filled 256 0).
  Definition set_to (f : Z -> list Z) i vector := update vector i (f i).
  Definition vector f := for_each 0 k (set_to f) no_vector.

  Definition by_rows (entry : Z -> Z -> list Z) blank := for_each 0 k (fun i =>
    for_each 0 k (fun j a =>
      update a i (update (inner_array a i) j (entry (low_bits 8 j) (low_bits 8 i)))))
    (filled k (filled k blank)).

  Definition by_columns (entry : Z -> Z -> list Z) blank := for_each 0 k (fun i =>
    for_each 0 k (fun j a =>
      update a j (update (inner_array a j) i (entry (low_bits 8 j) (low_bits 8 i)))))
    (filled k (filled k blank)).

  Definition put d (f : Z -> list Z) i bytes :=
    splice bytes (32 * d * i) (conversion_byte_encode (slice bytes (32 * d * i) (32 * d)) (f i) d).
  Definition take d bytes i := decode (slice bytes (32 * d * i) (32 * d)) d.

  Definition pke_key_gen ek dk seeds :=
    let a_hat := by_rows (sampling_sample_ntt fuel (slice seeds 0 32)) (filled 256 0) in
    let '(s_hat, e_hat) := for_each 0 k (fun i '(s_hat, e_hat) =>
      (set_to (fun i => ntt (kpke_noise (slice seeds 32 32) i eta)) i s_hat,
       set_to (fun i => ntt (kpke_noise (slice seeds 32 32) (k + i) eta)) i e_hat))
      (no_vector, no_vector) in
    let '(ek, dk) := for_each 0 k (fun i '(ek, dk) =>
      (put 12 (fun i => ring_add (dot (inner_array a_hat i) s_hat) (inner_array e_hat i)) i ek,
       put 12 (inner_array s_hat) i dk)) (ek, dk) in
    (splice ek (384 * k) (slice seeds 0 32), dk).

  Definition pke_encrypt c ek m r :=
    let a_hat := by_columns (sampling_sample_ntt fuel (slice ek (384 * k) 32)) (filled 256 0) in
    let y_hat := vector (fun i => ntt (kpke_noise r i eta)) in
    let u i := ring_add (ntt_inverse (dot (inner_array a_hat i) y_hat)) (kpke_noise r (k + i) 2) in
    let c := for_each 0 k (put du (fun i => compress (u i) du)) c in
    let v := ring_add (ring_add (ntt_inverse (dot (vector (take 12 ek)) y_hat))
      (kpke_noise r (2 * k) 2)) (lifted m) in
    splice c (32 * du * k)
      (conversion_byte_encode (slice c (32 * du * k) (32 * dv)) (compress v dv) dv).

  Definition pke_decrypt dk c :=
    let '(u_hat, s_hat) := for_each 0 k (fun i '(u_hat, s_hat) =>
      (set_to (fun i => ntt (decompress (take du c i) du)) i u_hat, set_to (take 12 dk) i s_hat))
      (no_vector, no_vector) in
    let v := decompress (decode (slice c (32 * du * k) (32 * dv)) dv) dv in
    let w := ring_subtract v (ntt_inverse (dot s_hat u_hat)) in
    conversion_byte_encode (filled 32 0) (compress w 1) 1.

  Hypotheses (enough : (64 < fuel)%nat) (ranks : k = 2 \/ k = 3 \/ k = 4).
  Hypotheses (du_fits : 1 <= du < 12) (dv_fits : 1 <= dv < 12).

  Lemma vector_is f : for_each 0 k (set_to f) no_vector = tabulate k f.
  Proof. apply fill. lia. Qed.

  Lemma by_rows_is entry blank :
    by_rows entry blank = tabulate k (fun i => tabulate k (fun j => entry j i)).
  Proof. unfold by_rows. destruct ranks as [-> | [-> | ->]]; now vm_compute. Qed.

  Lemma by_columns_is entry blank :
    by_columns entry blank = tabulate k (fun i => tabulate k (entry i)).
  Proof. unfold by_columns. destruct ranks as [-> | [-> | ->]]; now vm_compute. Qed.

  Lemma dot_represents u_hat v_hat u v :
    (forall j, 0 <= j < k -> represents (u_hat j) (u j)) ->
    (forall j, 0 <= j < k -> represents (v_hat j) (v j)) ->
    represents (dot (tabulate k u_hat) (tabulate k v_hat)) (inner k u v).
  Proof.
    intros first second. apply (for_each_related represents); [apply represents_zero |].
    intros j z_hat z inside IH. rewrite add_is_plus, !inner_tabulate by assumption.
    apply represents_plus, represents_times; auto.
  Qed.

  Lemma inverse_dot u_hat v_hat u v :
    (forall j, 0 <= j < k -> represents (u_hat j) (u j)) ->
    (forall j, 0 <= j < k -> represents (v_hat j) (v j)) ->
    ntt_inverse (dot (tabulate k u_hat) (tabulate k v_hat)) = inner k u v.
  Proof.
    intros first second.
    apply represents_inverse; [assumption | now apply dot_represents | apply inner_is; lia].
  Qed.

  Definition encoded d (f : Z -> list Z) := joined k (fun i => encode (f i) d).

  Lemma len_encoded d f : 0 < d -> len (encoded d f) = 32 * d * k.
  Proof. intros positive. apply len_joined; [intros i; now apply len_encode | lia]. Qed.

  Lemma put_all d f g later bytes : 0 < d -> 0 <= later -> len bytes = 32 * d * k + later ->
    (forall i, 0 <= i < k -> f i = g i) ->
    begins (encoded d g) later (for_each 0 k (put d f) bytes).
  Proof.
    intros positive room size same.
    apply (fill_parts (32 * d) _ (fun i => len_encode (g i) d positive) k later
      (fun i old => conversion_byte_encode old (f i) d)); try lia.
    intros i old inside fits. rewrite same by assumption. now apply encode_into.
  Qed.

  Lemma slice_encoded d f rest i : 0 < d -> 0 <= i < k ->
    slice (encoded d f ++ rest) (32 * d * i) (32 * d) = encode (f i) d.
  Proof.
    intros positive. exact (slice_joined _ _ (fun i => len_encode (f i) d positive) k rest i).
  Qed.

  Lemma take_encoded d f rest i : 1 <= d <= 12 -> 0 <= i < k ->
    array_of 256 (Z.min (2 ^ d) q) (f i) -> take d (encoded d f ++ rest) i = f i.
  Proof.
    intros width inside fits. unfold take. rewrite slice_encoded by lia. now apply decode_encode.
  Qed.

  Lemma take_represents f rest i : 0 <= i < k -> is_polynomial (f i) ->
    represents (take 12 (encoded 12 (fun i => ntt (f i)) ++ rest) i) (f i).
  Proof.
    intros inside valid. rewrite take_encoded; [now apply ntt_represents | lia | assumption |].
    now apply ntt_is.
  Qed.

  (** * The algorithms in the ring *)

  Definition matrix_a rho i j := ntt_inverse (sampling_sample_ntt fuel rho j i).
  Definition secret seeds i := kpke_noise (slice seeds 32 32) i eta.
  Definition public seeds i :=
    plus (inner k (matrix_a (slice seeds 0 32) i) (secret seeds)) (secret seeds (k + i)).
  Definition vector_u rho r i :=
    plus (inner k (fun j => matrix_a rho j i) (fun j => kpke_noise r j eta))
         (kpke_noise r (k + i) 2).
  Definition scalar_v t m r :=
    plus (plus (inner k t (fun j => kpke_noise r j eta)) (kpke_noise r (2 * k) 2)) (lifted m).

  Definition public_key seeds := encoded 12 (fun i => ntt (public seeds i)) ++ slice seeds 0 32.
  Definition secret_key seeds := encoded 12 (fun i => ntt (secret seeds i)).
  Definition ciphertext u v := encoded du (fun i => compress (u i) du) ++ encode (compress v dv) dv.

  Lemma key_gen_is ek dk seeds : len ek = 384 * k + 32 -> len dk = 384 * k -> len seeds = 64 ->
    pke_key_gen ek dk seeds = (public_key seeds, secret_key seeds).
  Proof.
    intros ek_size dk_size seeds_size. unfold pke_key_gen. cbv zeta.
    rewrite for_each_pair, for_each_pair, !vector_is, by_rows_is. apply f_equal2.
    - apply (splice_last _ _ _ _ 32); [| now apply len_encoded | apply len_slice; lia].
      apply put_all; try lia. intros i inside. rewrite !inner_tabulate, add_is_plus by assumption.
      apply (represents_unique _ _ (public seeds i) (public seeds i)); [| | apply residues_own].
      + apply represents_plus; [apply dot_represents |]; unfold matrix_a, secret;
          auto with polynomials.
      + now apply ntt_represents, plus_is.
    - apply (begins_all _ 0); [| reflexivity]. apply put_all; try lia.
      intros i inside. now rewrite inner_tabulate.
  Qed.

  Lemma encrypt_is c ek m r t : len c = 32 * (du * k + dv) ->
    (forall i, 0 <= i < k -> represents (take 12 ek i) (t i)) ->
    pke_encrypt c ek m r = ciphertext (vector_u (slice ek (384 * k) 32) r) (scalar_v t m r).
  Proof.
    intros size key. unfold pke_encrypt, vector. cbv zeta.
    rewrite !vector_is, by_columns_is. set (partly := for_each 0 k _ c).
    assert (so_far : begins
      (encoded du (fun i => compress (vector_u (slice ek (384 * k) 32) r i) du)) (32 * dv) partly).
    { apply put_all; try lia. intros i inside. rewrite inner_tabulate, add_is_plus by assumption.
      unfold vector_u, matrix_a. erewrite inverse_dot; [reflexivity | |];
        cbv beta; auto with polynomials. }
    clearbody partly. pose proof (begins_len _ _ _ so_far) as total.
    rewrite len_encoded in total by lia.
    rewrite encode_into by (apply len_slice; nia).
    rewrite (splice_last _ _ _ _ _ so_far) by ((apply len_encoded || apply len_encode); lia).
    rewrite !add_is_plus, (inverse_dot _ _ t (fun j => kpke_noise r j eta)); auto with polynomials.
  Qed.

  Lemma encrypt_to_any_key c ek m r : len c = 32 * (du * k + dv) ->
    pke_encrypt c ek m r = ciphertext (vector_u (slice ek (384 * k) 32) r)
      (scalar_v (fun i => ntt_inverse (take 12 ek i)) m r).
  Proof.
    intros size. apply (encrypt_is _ _ _ _ _ size). intros i _.
    exact (inverse_represents _ enough (take 12 ek i) (decode_is _ 12 ltac:(lia))).
  Qed.

  Lemma len_ciphertext u v : len (ciphertext u v) = 32 * (du * k + dv).
  Proof. unfold ciphertext. rewrite len_app, len_encoded, len_encode; lia. Qed.

  Definition rounded d f := decompress (compress f d) d.

  Lemma decrypt_is seeds u v : (forall i, is_polynomial (u i)) -> is_polynomial v ->
    pke_decrypt (secret_key seeds) (ciphertext u v) = encode
      (compress (minus (rounded dv v) (inner k (secret seeds) (fun i => rounded du (u i)))) 1) 1.
  Proof.
    intros u_valid v_valid. unfold pke_decrypt, ciphertext. rewrite for_each_pair. cbv zeta.
    rewrite !vector_is, encode_into, subtract_is_minus by now apply len_filled.
    rewrite slice_last by ((apply len_encoded || apply len_encode); lia).
    rewrite decode_encode by (try apply compress_fits; assumption || lia).
    rewrite (inverse_dot _ _ (secret seeds) (fun i => rounded du (u i))); [reflexivity | |].
    - intros j inside. rewrite <- (app_nil_r (secret_key seeds)).
      now apply take_represents, noise_is.
    - intros j inside. rewrite take_encoded by (try apply compress_fits; auto; lia).
      now apply ntt_represents, decompress_is.
  Qed.

  (** The matrix cancels, whatever [u'] and [v'] arrive in place of [u] and [v]. *)
  Lemma cancellation a s e y e1 e2 mu u' v' :
    let t i := plus (inner k (a i) s) (e i) in
    let u i := plus (inner k (fun j => a j i) y) (e1 i) in
    let v := plus (plus (inner k t y) e2) mu in
    minus v' (inner k s u') =
    plus (minus (plus (plus (inner k e y) e2) (minus v' v))
                (inner k s (fun i => plus (e1 i) (minus (u' i) (u i))))) mu.
  Proof.
    apply alike_equal; [apply minus_is | apply plus_is |]. unfold inner.
    destruct ranks as [-> | [-> | ->]];
      with_strategy transparent [for_each] unfold for_each;
      set (indices := range 0 _); vm_compute in indices; subst indices; cbn [fold_left]; ring.
  Qed.

  Definition pke_noise seeds m r :=
    let y j := kpke_noise r j eta in
    minus (plus (plus (inner k (fun i => secret seeds (k + i)) y) (kpke_noise r (2 * k) 2))
                (rounding dv (scalar_v (public seeds) m r)))
          (inner k (secret seeds) (fun i =>
             plus (kpke_noise r (k + i) 2) (rounding du (vector_u (slice seeds 0 32) r i)))).

  Theorem decrypt_encrypt c seeds m r :
    len c = 32 * (du * k + dv) -> len seeds = 64 -> array_of 32 256 m ->
    Forall (fun x => magnitude x < 832) (pke_noise seeds m r) ->
    pke_decrypt (secret_key seeds) (pke_encrypt c (public_key seeds) m r) = m.
  Proof.
    intros size seeds_size bytes small.
    rewrite (encrypt_is _ _ _ _ (public seeds) size)
      by (intros i inside; now apply take_represents, plus_is).
    unfold public_key. rewrite slice_last by ((apply len_encoded || apply len_slice); lia).
    rewrite decrypt_is by (intros; apply plus_is).
    etransitivity; [| exact (message_survives m (pke_noise seeds m r) bytes (minus_is _ _) small)].
    apply (f_equal (fun w => encode (compress w 1) 1)).
    exact (cancellation (matrix_a (slice seeds 0 32)) (secret seeds) (fun i => secret seeds (k + i))
      (fun j => kpke_noise r j eta) (fun i => kpke_noise r (k + i) 2) (kpke_noise r (2 * k) 2)
      (lifted m) _ _).
  Qed.
End Pke.

Global Opaque pke_key_gen pke_encrypt pke_decrypt ciphertext.
