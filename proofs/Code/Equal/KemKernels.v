(** Says what each kernel of the shipped ML-KEM does to the element of the ring that its arguments
    stand for, whatever the width or η. The layers above use the kernels through this file alone. *)

From Tacit Require Export Code.Equal.KemGeneric Code.Equal.KemArrays.
From Tacit Require Import Code.Equal.Comparing Code.Equal.Compressing Code.Equal.Noise.
From Tacit Require Import Code.Equal.Matrix Code.Equal.Ntt.
From Tacit Require Export Code.Equal.Residues.

(** * Bytes *)

Section Hashes.
  Transparent functions_g functions_j functions_h.

  Lemma g_bytes a b : array_of 64 256 (functions_g a b).
  Proof. unfold functions_g. now apply (squeezed 64). Qed.

  Lemma j_bytes z c : array_of 32 256 (functions_j z c).
  Proof. unfold functions_j. now apply (squeezed 32). Qed.

  Lemma h_bytes s : array_of 32 256 (functions_h s).
  Proof. unfold functions_h, sha3_sha3_32, sha3_keccak_c. now apply (squeezed 32). Qed.

  Opaque functions_g functions_j functions_h.
End Hashes.

Lemma g_yields m n a b : array_of m 256 a -> array_of n 256 b ->
  yields (fun fuel => Portable.sha3_g fuel a b) (eq (functions_g a b)).
Proof. intros [_ first] [_ second]. now apply agree_yields_equal, g_agrees. Qed.

Lemma j_yields m n z c : array_of m 256 z -> array_of n 256 c ->
  yields (fun fuel => Portable.sha3_j fuel z c) (eq (functions_j z c)).
Proof. intros [_ first] [_ second]. now apply agree_yields_equal, j_agrees. Qed.

Lemma h_yields n s : array_of n 256 s ->
  yields (fun fuel => Portable.sha3_h fuel s) (eq (functions_h s)).
Proof. intros [_ all]. now apply agree_yields_equal, h_agrees. Qed.

Lemma array_app m n total bound a b :
  array_of m bound a -> array_of n bound b -> total = m + n -> array_of total bound (a ++ b).
Proof. intros [<- first] [<- second] ->. split; [apply len_app | now apply Forall_app]. Qed.

Lemma differ_decides n a b : array_of n 256 a -> array_of n 256 b ->
  a = b /\ Portable.compare_differ a b = 0 \/ a <> b /\ Portable.compare_differ a b = 255.
Proof.
  intros [<- first] [size second]. destruct (differ_is a b first second (eq_sym size)).
  destruct (list_eq_dec Z.eq_dec a b); auto.
Qed.

Lemma compare_equal_is n a b : array_of n 256 a -> array_of n 256 b ->
  Portable.compare_equal a b = internal_equal a b.
Proof. intros [<- first] [size second]. now apply equal_is. Qed.

Lemma mlkem_modulus_check_is k ek : k = 2 \/ k = 3 \/ k = 4 -> array_of (384 * k + 32) 256 ek ->
  mlkem_modulus_check k ek = modulus_check k ek.
Proof.
  intros [-> | [-> | ->]];
    [exact (modulus_check_2_is ek) | exact (modulus_check_3_is ek) | exact (modulus_check_4_is ek)].
Qed.

(** * What a shipped polynomial stands for *)

Definition holds bound f g : Prop := bounded bound f /\ residues f = g.
Definition holds_ntt bound f g : Prop := bounded bound f /\ represents (residues f) g.

(** The NTT of the first [count] terms of uᵀv, short of the Montgomery factor. *)
Definition sums count u v f : Prop :=
  bounded (5932 * count) f /\ represents (restored f) (inner count u v).

Lemma bounded_more a b f : bounded a f -> a <= b -> bounded b f.
Proof. intros [size all] more. split; [assumption |]. revert all. apply Forall_impl. lia. Qed.

Lemma polynomial_holds bound f : is_polynomial f -> q <= bound -> holds bound f f.
Proof.
  intros valid room. split.
  - destruct valid as [size all]. split; [assumption |]. revert all. apply Forall_impl. lia.
  - apply same_polynomial; [apply polynomial_is | assumption | apply item_polynomial].
Qed.

Lemma add_holds a b f f' g g' :
  holds a f f' -> holds b g g' -> holds (a + b) (Portable.poly_add f g) (plus f' g').
Proof. intros [first <-] [second <-]. now apply add_is. Qed.

Lemma subtract_holds a b f f' g g' :
  holds a f f' -> holds b g g' -> holds (a + b) (Portable.poly_subtract f g) (minus f' g').
Proof. intros [first <-] [second <-]. now apply subtract_is. Qed.

Lemma add_holds_ntt a b f f' g g' :
  holds_ntt a f f' -> holds_ntt b g g' -> holds_ntt (a + b) (Portable.poly_add f g) (plus f' g').
Proof.
  intros [first ?] [second ?]. destruct (add_is _ _ _ _ first second) as [small total].
  split; [assumption |]. rewrite total. now apply represents_plus.
Qed.

Lemma forward_holds bound f g :
  holds bound f g -> bound <= 3329 -> holds_ntt 20808 (Portable.ntt_forward f) g.
Proof.
  intros [small <-] room. destruct (forward_is 65 f) as [large same]; eauto using bounded_more.
  split; [assumption |]. rewrite same. apply ntt_represents; [lia | apply polynomial_is].
Qed.

Lemma reduce_holds rounds bound f g : (64 < rounds)%nat -> holds_ntt bound f g -> bound <= 32767 ->
  is_polynomial g -> Portable.poly_reduce f = ntt_ntt rounds g.
Proof.
  intros enough [small stands] room valid. rewrite reduce_is by eauto using bounded_more.
  apply (represents_unique _ _ g g); [assumption | now apply ntt_represents | apply residues_own].
Qed.

Lemma sums_nothing u v : sums 0 u v zeros.
Proof.
  split; [split; [now apply len_filled | now apply Forall_filled] |].
  replace (restored zeros) with zeros; [exact represents_zero |].
  apply same_polynomial; [apply zero_is | apply polynomial_is |]. intros i inside.
  unfold restored. now rewrite item_polynomial, item_zeros.
Qed.

Lemma sums_more j u v sum f g : sums j u v sum -> 0 <= j ->
  holds_ntt 4096 f (u j) -> holds_ntt 20808 g (v j) ->
  sums (j + 1) u v (Portable.ntt_multiply_add sum f g).
Proof.
  intros [so_far ?] positive [first ?] [second ?].
  destruct (multiply_add_is _ _ _ _ so_far first second) as [small total].
  split; [apply (bounded_more _ _ _ small); lia |].
  unfold inner. rewrite total, for_each_succ by assumption.
  now apply represents_plus, represents_times.
Qed.

Section Sums.
  Variables (k : Z) (u v : Z -> list Z) (sum : list Z) (whole : sums k u v sum) (few : 0 <= k <= 4).

  Lemma sum_fits : bounded 32767 sum.
  Proof. apply (bounded_more _ _ _ (proj1 whole)). lia. Qed.

  Lemma inverse_holds : holds 4994 (Portable.ntt_inverse sum) (inner k u v).
  Proof.
    destruct (inverse_is 65 sum (le_n _) sum_fits) as [small same]. split; [assumption |].
    rewrite same. apply represents_inverse; [lia | exact (proj2 whole) | apply inner_is; lia].
  Qed.

  Lemma scale_holds : holds_ntt 2497 (Portable.poly_scale sum Portable.R_SQUARED) (inner k u v).
  Proof.
    destruct (scale_restores sum sum_fits) as [small same]. split; [assumption |].
    rewrite same. exact (proj2 whole).
  Qed.
End Sums.

(** * Encoding *)

Definition is_width (d : Z) : Prop := d = 1 \/ d = 4 \/ d = 5 \/ d = 10 \/ d = 11.

Lemma encode_12_is old f :
  len old = 384 -> is_polynomial f -> Portable.serialize_encode_bits old f 12 = encode f 12.
Proof.
  intros size [count all]. apply (encode_bits_is 12); [cbn; tauto | assumption |].
  split; [assumption |]. revert all. apply Forall_impl. unfold q. lia.
Qed.

Lemma decode_12_is old block : len old = 256 -> array_of 384 256 block ->
  Portable.serialize_decode_bits old block 12 = tabulate 256 (packed block 12).
Proof. apply (decode_bits_is 12). cbn. tauto. Qed.

Lemma unpacked_holds block :
  holds 4096 (tabulate 256 (packed block 12)) (conversion_byte_decode block 12).
Proof. split; [apply decode_bounded | apply decode_residues]. Qed.

Lemma compress_and_encode_is d bound old f g :
  is_width d -> len old = 32 * d -> holds bound f g -> bound <= 32767 ->
  fst (compress_and_encode d old f) = encode (conversion_compress g d) d.
Proof.
  intros width size [small <-] room. apply (bounded_more _ 32767) in small; [| assumption].
  destruct width as [-> | [-> | [-> | [-> | ->]]]].
  - exact (compress_and_encode_1_is old f size small).
  - exact (compress_and_encode_4_is old f size small).
  - exact (compress_and_encode_5_is old f size small).
  - exact (compress_and_encode_10_is old f size small).
  - exact (compress_and_encode_11_is old f size small).
Qed.

Definition decompressed d a := conversion_decompress (conversion_byte_decode a d) d.

Lemma decompressed_is d a : is_width d -> is_polynomial (decompressed d a).
Proof.
  intros width. unfold decompressed. rewrite decompress_each, decode_packed by (red in width; lia).
  apply array_tabulate; [lia |]. intros i inside. unfold polynomial, decompress_one.
  pose proof (packed_range a d i) as small. rewrite item_tabulate by assumption.
  destruct width as [-> | [-> | [-> | [-> | ->]]]]; rewrite Z.shiftr_div_pow2 by lia;
    set (half := low_bits _ _); vm_compute in half; unfold half, Q, q; divisions.
Qed.

Lemma decode_and_decompress_holds d old a : is_width d -> len old = 256 ->
  array_of (32 * d) 256 a -> holds 3329 (decode_and_decompress d old a) (decompressed d a).
Proof.
  intros width size fits. replace (decode_and_decompress d old a) with (decompressed d a).
  { now apply polynomial_holds; [apply decompressed_is |]. }
  symmetry. destruct width as [-> | [-> | [-> | [-> | ->]]]].
  - exact (decode_and_decompress_1_is old a size fits).
  - exact (decode_and_decompress_4_is old a size fits).
  - exact (decode_and_decompress_5_is old a size fits).
  - exact (decode_and_decompress_10_is old a size fits).
  - exact (decode_and_decompress_11_is old a size fits).
Qed.

(** * Sampling *)

Lemma noise_yields eta old seed n :
  eta = 2 \/ eta = 3 -> len old = 256 -> array_of 32 256 seed -> 0 <= n < 256 ->
  yields (fun fuel => sample_noise eta fuel old seed n)
    (fun f => holds 3 f (kpke_noise seed n eta)).
Proof.
  intros [-> | ->] size fits small; apply (agree_yields (holds 3)).
  - exact (noise_2_agrees old seed n size fits small).
  - exact (noise_3_agrees old seed n size fits small).
Qed.

(** The shipped sampler gives the matrix that the specification has after [rounds] rounds. *)
Definition matrix_settled k rounds rho : Prop :=
  forall column, 0 <= column < k -> forall row, 0 <= row < k -> forall old, len old = 256 ->
  yields (fun fuel => Portable.sample_matrix_entry fuel old rho row column)
    (eq (sampling_sample_ntt rounds rho column row)).

Lemma matrix_settles k rho : 0 <= k <= 256 -> array_of 32 256 rho -> matrix_exists k rho ->
  ultimately (fun rounds => matrix_settled k rounds rho).
Proof.
  intros few fits ends. apply ultimately_each; [lia |]. intros column columns.
  apply ultimately_each; [lia |]. intros row rows.
  pose proof (fun old size => matrix_entry_agrees old rho row column size fits
    ltac:(lia) ltac:(lia) (ends column row columns rows)) as agrees.
  destruct (agrees zeros eq_refl) as (entry & ? & enough & <- & settled).
  exists enough. intros rounds large old size.
  destruct (agrees old size) as (result & ? & more & <- & stable). exists result. split.
  - destruct (settled rounds large) as [_ ->], (settled (enough + more)%nat) as [_ <-]; [lia |].
    apply stable. lia.
  - exists more. now intros fuel [-> _]%stable.
Qed.
