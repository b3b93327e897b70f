(** The hash functions give bytes, as many as they should, and the samplers give polynomials. *)

From Tacit Require Export Code.Spec.Encoding.

Lemma squeeze_bytes n sponge output :
  array_of n 256 output -> array_of n 256 (snd (sponge_squeeze sponge output)).
Proof.
  intros valid. unfold sponge_squeeze. set (loop := for_each _ _ _ _).
  enough (array_of n 256 (snd loop)) by now destruct loop.
  apply (for_each_invariant (fun _ state => array_of n 256 (snd state)));
    [apply len_nonnegative | assumption |].
  intros i [self bytes] _ IH. apply array_update; [exact IH |].
  unfold sponge_byte. rewrite low_bits_mod by lia. now apply Z.mod_pos_bound.
Qed.

Global Opaque sponge_squeeze sponge_absorb sponge_pad functions_absorbed.

Lemma squeezed n sponge : 0 <= n ->
  array_of n 256 (let '(_, output) := sponge_squeeze sponge (filled n 0) in output).
Proof. intros positive. now apply squeeze_bytes, array_zeros. Qed.

Lemma len_g a b : len (functions_g a b) = 64.
Proof. unfold functions_g. now apply (squeezed 64). Qed.

Lemma len_h s : len (functions_h s) = 32.
Proof. unfold functions_h, sha3_sha3_32, sha3_keccak_c. now apply (squeezed 32). Qed.

Lemma noise_is seed n eta : is_polynomial (kpke_noise seed n eta).
Proof.
  unfold kpke_noise, sampling_sample_poly_cbd.
  apply (for_each_invariant (fun _ => is_polynomial)); [easy | apply zero_is |].
  intros i f _ IH. destruct (for_each 0 eta _ _).
  apply array_update; [exact IH | apply mod_q_range].
Qed.

Lemma sample_is fuel rho j i : is_polynomial (sampling_sample_ntt fuel rho j i).
Proof.
  unfold sampling_sample_ntt. cbv zeta. set (loop := while _ _ _ _).
  enough (is_polynomial (snd (fst loop))) by now destruct loop as [[? ?] ?].
  apply (while_invariant (fun state => is_polynomial (snd (fst state)))); [apply zero_is |].
  clear loop. intros [[ctx a_hat] n] IH. cbn [fst snd] in IH.
  pose proof (squeezed 3 ctx ltac:(lia)) as bytes. destruct (sponge_squeeze _ _) as [later c].
  pose proof (array_item _ _ _ 0 bytes) as c0. pose proof (array_item _ _ _ 1 bytes) as c1.
  pose proof (array_item _ _ _ 2 bytes) as c2.
  destruct (Z.ltb_spec (item c 0 + 256 * (item c 1 mod 16)) Q),
    (Z.ltb_spec (item c 1 / 16 + 16 * item c 2) Q); cbn [andb]; try destruct (_ <? N);
    cbn [fst snd]; repeat apply array_update; try exact IH; (split; [divisions | assumption]).
Qed.

Global Opaque functions_g functions_h functions_j kpke_noise sampling_sample_ntt.
