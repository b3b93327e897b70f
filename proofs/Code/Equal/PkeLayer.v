(** Proves what the shipped K-PKE gives: the keys of the specification, each row of its ciphertext,
    and its plaintext. [rounds] is the specification's fuel, and [fuel] the shipped code's. *)

From Tacit Require Export Code.Equal.KemKernels.

Lemma numbers p : In p parameter_sets ->
  2 <= rank p <= 4 /\ 2 <= eta1 p <= 3 /\ 10 <= du p <= 11 /\ 4 <= dv p <= 5.
Proof. intros [<- | [<- | [<- | []]]]; cbn; lia. Qed.

(** Arithmetic on lengths and on the numbers of the parameter set. *)
Ltac by_sizes :=
  repeat match goal with
  | listed : In _ parameter_sets |- _ => pose proof (numbers _ listed); revert listed
  | fits : array_of _ _ _ |- _ => apply proj1 in fits
  end;
  intros; unfold is_width, blank, q; rewrite ?len_filled by lia; lia || nia.

(** The side conditions of the lemmas about kernels and layers. *)
Ltac fits :=
  lazymatch goal with
  | |- array_of _ _ (slice _ _ _) => eapply array_slice; fits
  | |- array_of _ _ (functions_g _ _) => apply g_bytes
  | |- array_of _ _ (functions_h _) => apply h_bytes
  | |- array_of _ _ (functions_j _ _) => apply j_bytes
  | |- polynomials_of _ (slice _ _ _) => eapply polynomials_slice; fits
  | |- polynomials_of _ (filled _ _) => apply polynomials_zeros; fits
  | |- len (slice _ _ _) = _ => apply len_slice; fits
  | |- len (functions_j _ _) = _ => apply j_bytes
  | |- _ => eassumption || by_sizes
  end.

Definition entries_of count (a : list (list Z)) : Prop := len a = count /\ Forall (bounded 4096) a.

Lemma entries_tabulate n f :
  0 <= n -> (forall i, 0 <= i < n -> bounded 4096 (f i)) -> entries_of n (tabulate n f).
Proof. split; [now apply len_tabulate | now apply Forall_tabulate]. Qed.

Lemma inner_same k u u' v : (forall j, 0 <= j < k -> u j = u' j) -> inner k u v = inner k u' v.
Proof.
  intros same. apply (for_each_related eq); [reflexivity |]. intros j f g inside <-.
  now rewrite same.
Qed.

Lemma sample_bounded rounds rho i j : bounded 4096 (sampling_sample_ntt rounds rho i j).
Proof. now apply polynomial_holds; [apply sample_is |]. Qed.

Definition row_width p i := if i =? rank p then dv p else du p.

Section Bytes.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Notation k := (rank p).

  Lemma row_layout i : 0 <= i <= k -> is_width (row_width p i) /\ row_start p i = 32 * du p * i /\
    row_start p (i + 1) = row_start p i + 32 * row_width p i /\
    0 <= row_start p i /\ row_start p (i + 1) <= ciphertext_size p.
  Proof.
    intros inside. pose proof (numbers p listed).
    unfold is_width, row_start, row_width, ciphertext_size.
    assert (du p = 10 \/ du p = 11) as [-> | ->] by lia; compare.
  Qed.

  Lemma row_ends : row_start p 0 = 0 /\ row_start p (k + 1) = ciphertext_size p.
  Proof. pose proof (numbers p listed). unfold row_start, ciphertext_size. compare; nia. Qed.

  Lemma encode_row_is bound old f g i : len old = 32 * row_width p i -> holds bound f g ->
    bound <= 32767 -> fst (kpke_encode_row p old f (i =? k)) =
    encode (conversion_compress g (row_width p i)) (row_width p i).
  Proof.
    intros size stands room. set (d := row_width p i) in *.
    assert (width : is_width d) by (unfold d, row_width; destruct (i =? k); fits).
    transitivity (fst (encode_prefix d old f)).
    { unfold kpke_encode_row, d, row_width. destruct (i =? k); now destruct encode_prefix. }
    pose proof (compress_and_encode_is d bound old f g width size stands room) as encoded.
    unfold encode_prefix. rewrite slice_whole by assumption.
    destruct compress_and_encode as [new ?].
    cbn [fst] in *. subst new. apply splice_whole. rewrite len_encode; red in width; lia.
  Qed.

  Lemma decode_row_holds old c i : len old = 256 -> array_of (ciphertext_size p) 256 c ->
    0 <= i <= k -> holds 3329 (kpke_decode_row p old c i)
      (decompressed (row_width p i) (slice c (32 * du p * i) (32 * row_width p i))).
  Proof.
    intros size whole inside. pose proof (row_layout i inside) as layout.
    unfold kpke_decode_row, row_width, is_width in *.
    destruct (Z.ltb_spec i k), (Z.eqb_spec i k); try lia;
      rewrite slice_of_slice, Z.add_0_r by lia; apply decode_and_decompress_holds; fits.
  Qed.

  Lemma encode_block_begins f later i old a : 0 <= i < k -> 0 <= later -> is_polynomial (f i) ->
    begins (encoded i 12 f) (384 * (k - i) + later) a -> old = f i ->
    begins (encoded (i + 1) 12 f) (384 * (k - (i + 1)) + later) (encode_block i old a).
  Proof.
    intros inside room valid so_far ->. pose proof (begins_len _ _ _ so_far) as total.
    assert (offset : len (encoded i 12 f) = 384 * i).
    { apply len_joined; [intros j; now apply len_encode | lia]. }
    unfold encode_block, encoded at 1. rewrite encode_12_is, joined_succ by fits.
    apply (begins_splice _ _ _ _ _ _ so_far); rewrite ?len_encode; lia.
  Qed.

  Lemma decode_vector_is n old a : polynomials_of k old -> array_of n 256 a -> 384 * k <= n ->
    kpke_decode_vector p old (slice a 0 (384 * k)) = unpacked k a.
  Proof.
    intros shape whole room. apply (fill_polynomials k (fun i old => Portable.serialize_decode_bits
      old (slice (slice a 0 (384 * k)) (384 * i) 384) 12)); [assumption |].
    intros i f inside size. rewrite slice_of_slice, Z.add_0_l by lia. apply decode_12_is; fits.
  Qed.

  Lemma unpacked_entries a : entries_of k (unpacked k a).
  Proof. apply entries_tabulate; [fits |]. intros i _. exact (proj1 (unpacked_holds _)). Qed.

  Lemma unpacked_encoded f rest : (forall i, is_polynomial (f i)) ->
    unpacked k (encoded k 12 f ++ rest) = tabulate k f.
  Proof.
    intros valid. apply tabulate_ext. intros i inside. unfold encoded.
    rewrite (slice_joined 384) by (assumption || intros j; now apply len_encode).
    apply (same_items 256); [now apply len_tabulate | apply valid |]. intros j below.
    rewrite item_tabulate by assumption. apply packed_encode; [lia | assumption |].
    pose proof (array_item _ _ _ j (valid i) below). unfold q in *. lia.
  Qed.

  Lemma noise_hat_yields old seed n : len old = 256 -> array_of 32 256 seed -> 0 <= n < 256 ->
    yields (fun fuel => kpke_noise_hat p fuel old seed n)
      (fun f => holds_ntt 20808 f (kpke_noise seed n (eta1 p))).
  Proof.
    intros size whole small. cbv beta delta [kpke_noise_hat].
    first_call; [apply noise_yields; fits |]. intros f stands. last_value.
    now apply (forward_holds 3).
  Qed.

  Definition holds_y r y_hat : Prop :=
    forall j, 0 <= j < k -> holds_ntt 20808 (inner_array y_hat j) (kpke_noise r j (eta1 p)).

  Lemma start_encryption_yields r :
    array_of 32 256 r -> yields (fun fuel => kpke_start_encryption p fuel r) (holds_y r).
  Proof.
    intros whole. cbv beta delta [kpke_start_encryption]. eapply yields_so.
    - loop (fun i =>
        partly k (fun j f => holds_ntt 20808 f (kpke_noise r j (eta1 p))) (fun j => j < i));
        [fits | apply partly_none; fits |].
      intros i y_hat inside so_far. pose proof (partly_len _ _ _ _ so_far i inside).
      first_call; [apply noise_hat_yields; fits |]. intros f stands. last_value.
      apply (partly_update _ _ _ _ _ so_far); [assumption | apply stands .. | lia].
    - intros y_hat [_ each] j inside. apply each; lia.
  Qed.
End Bytes.

Section Pke.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (rounds : nat) (enough : (64 < rounds)%nat).
  Notation k := (rank p).
  Notation eta := (eta1 p).
  Notation ntt := (ntt_ntt rounds).
  Notation sample := (sampling_sample_ntt rounds).

  (** The element of the ring whose NTT a shipped polynomial holds. *)
  Definition source f := ntt_ntt_inverse rounds (residues f).

  Lemma holds_source f : bounded 4096 f -> holds_ntt 4096 f (source f).
  Proof. split; [assumption |]. apply (inverse_represents _ enough), polynomial_is. Qed.

  Lemma source_sample rho i j : source (sample rho j i) = matrix_a rounds rho i j.
  Proof.
    unfold source. now destruct (polynomial_holds q _ (sample_is rounds rho j i)) as [_ ->].
  Qed.

  Lemma source_unpacked a j : 0 <= j < k ->
    source (inner_array (unpacked k a) j) = ntt_ntt_inverse rounds (take 12 a j).
  Proof.
    intros inside. unfold source, unpacked. rewrite inner_tabulate by assumption.
    apply f_equal. exact (proj2 (unpacked_holds (slice a (384 * j) 384))).
  Qed.

  (** * Key generation *)

  Definition matrix_entry rho n := sample rho (n / k) (n mod k).

  Section KeyGen.
    Variables (seeds : list Z) (whole : array_of 64 256 seeds).
    Variables (count : Z) (none_or_all : count = 0 \/ count = k * k).
    Notation rho := (slice seeds 0 32).
    Notation s := (secret eta seeds).
    Notation s_hat := (tabulate k (fun i => ntt (s i))).
    Hypothesis settled : matrix_settled k rounds rho.

    (** Aᵀ is kept column by column. *)
    Definition keeps i j := partly count (fun n => eq (matrix_entry rho n))
      (fun n => n mod k < i \/ n mod k = i /\ n / k < j).

    Lemma keeps_more i j kept : 0 <= i < k -> 0 <= j < k -> keeps i j kept -> keeps i (j + 1)
      (if negb (len kept =? 0) then update kept (k * j + i) (sample rho j i) else kept).
    Proof.
      intros row column so_far. rewrite (proj1 (proj1 so_far)).
      destruct (Z.eqb_spec count 0); [apply (partly_so _ _ _ _ _ so_far); lia |].
      apply (partly_update _ _ _ _ _ so_far); [nia | apply sample_is | |].
      - unfold matrix_entry. now destruct (position k j i row) as [-> ->].
      - intros m _ other. pose proof (Z.div_mod m k). destruct (Z.eq_dec (m / k) j); nia.
    Qed.

    Lemma key_gen_row_yields i term kept : 0 <= i < k -> len term = 256 -> keeps i 0 kept ->
      yields (fun fuel => key_gen_row p fuel rho s_hat i term kept) (fun '(term, t_hat, kept) =>
        len term = 256 /\ sums k (matrix_a rounds rho i) s t_hat /\ keeps i k kept).
    Proof.
      intros row size first. cbv beta delta [key_gen_row]. loop (fun j '(term, t_hat, kept) =>
        len term = 256 /\ sums j (matrix_a rounds rho i) s t_hat /\ keeps i j kept);
        [lia | auto using sums_nothing |].
      intros j [[old t_hat] kept'] column (old_size & total & so_far).
      first_call; [now apply settled |]. intros ? <-. last_value.
      split; [apply sample_is | split; [| now apply keeps_more]].
      apply sums_more; [assumption | lia | |].
      - rewrite <- source_sample. apply holds_source, sample_bounded.
      - rewrite inner_tabulate by assumption.
        destruct (polynomial_holds 20808 (ntt (s j))) as [small same];
          [apply (ntt_is _ enough), noise_is | easy |].
        split; [assumption |]. rewrite same. apply (ntt_represents _ enough), noise_is.
    Qed.

    Lemma key_gen_yields ek kept : len ek = 384 * k + 32 -> polynomials_of count kept ->
      yields (fun fuel => kpke_key_gen p fuel ek (filled k zeros) kept seeds)
        (eq (public_key rounds k eta seeds, s_hat, tabulate count (matrix_entry rho))).
    Proof.
      intros size shape. cbv beta delta [kpke_key_gen]. first_call.
      { loop (fun i => partly k (fun j => eq (ntt (s j))) (fun j => j < i));
          [fits | apply partly_none; fits |].
        intros i old inside so_far. pose proof (partly_len _ _ _ _ so_far i inside).
        first_call; [apply noise_hat_yields; fits |]. intros f stands. last_value.
        rewrite inner_update, update_twice by now rewrite (proj1 (proj1 so_far)).
        rewrite (reduce_holds rounds _ _ _ enough stands) by (apply noise_is || lia).
        apply (partly_update _ _ _ _ _ so_far); [assumption | | reflexivity | lia].
        apply (ntt_is _ enough), noise_is. }
      intros ? <-%partly_all; [| lia]. set (t_hat i := ntt (public rounds k eta seeds i)).
      assert (remainder : forall n, 0 <= n mod k < k) by (intros; apply Z.mod_pos_bound; fits).
      assert (quotient : forall n, 0 <= n < count -> 0 <= n / k < k).
      { split; [apply Z.div_pos | apply Z.div_lt_upper_bound]; fits. }
      first_call.
      { loop (fun i '(term, kept, ek) => len term = 256 /\ keeps i 0 kept /\
          begins (encoded i 12 t_hat) (384 * (k - i) + 32) ek); [fits | |].
        { split; [fits | split; [| apply begins_nil; lia]]. apply partly_none; [assumption |].
          intros n inside%quotient. specialize (remainder n). lia. }
        intros i [[term kept'] ek'] row (term_size & so_far & written).
        first_call; [now apply key_gen_row_yields |].
        intros [[old sum] more] (old_size & total & column).
        first_call; [apply noise_hat_yields; fits |]. intros e stands. last_value.
        split; [apply stands | split].
        - apply (partly_so _ _ _ _ _ column). intros n inside%quotient. lia.
        - apply encode_block_begins; try fits; [apply (ntt_is _ enough), plus_is |].
          apply (reduce_holds _ (2497 + 20808)); [assumption | | lia | apply plus_is].
          apply add_holds_ntt; [apply scale_holds; fits | exact stands]. }
      intros [[term all] ek'] (_ & kept_all & written). last_value.
      apply partly_all in kept_all as <-; [| intros n _; left; apply remainder].
      rewrite (splice_last _ _ _ _ _ written); [reflexivity | | rewrite len_slice; fits].
      apply len_joined; [intros j; now apply len_encode | fits].
    Qed.
  End KeyGen.

  (** * An encapsulation key's entries *)

  Definition key_entry ek i j :=
    if i <? k then sample (slice ek (384 * k) 32) i j else inner_array (unpacked k ek) j.

  Lemma public_polynomials_are ek :
    public_polynomials k rounds ek =
    tabulate (k * (k + 1)) (fun n => key_entry ek (n / k) (n mod k)).
  Proof.
    rewrite Z.mul_add_distr_l, Z.mul_1_r, tabulate_add by fits.
    unfold public_polynomials, key_entry.
    apply f_equal2; apply tabulate_ext; intros n inside.
    - now rewrite (proj2 (Z.ltb_lt _ _)) by (apply Z.div_lt_upper_bound; fits).
    - destruct (position k k n inside) as [-> ->]. unfold unpacked.
      now rewrite Z.ltb_irrefl, inner_tabulate.
  Qed.

  Lemma public_polynomial ek i j : 0 <= i <= k -> 0 <= j < k ->
    inner_array (public_polynomials k rounds ek) (k * i + j) = key_entry ek i j.
  Proof.
    intros row column. rewrite public_polynomials_are, inner_tabulate by nia.
    now destruct (position k i j column) as [-> ->].
  Qed.

  Lemma public_entries ek : entries_of (k * (k + 1)) (public_polynomials k rounds ek).
  Proof.
    destruct (unpacked_entries p listed ek) as [size all]. split.
    - rewrite public_polynomials_are. apply len_tabulate. fits.
    - apply Forall_app. split; [apply Forall_tabulate; intros; apply sample_bounded | assumption].
  Qed.

  Section Key.
    Variables (ek : list Z) (whole : array_of (384 * k + 32) 256 ek).
    Hypothesis settled : matrix_settled k rounds (slice ek (384 * k) 32).

    Lemma key_entry_yields old i j : len old = 256 -> 0 <= i <= k -> 0 <= j < k ->
      yields (fun fuel => kpke_key_entry p fuel old ek i j)
        (eq (inner_array (public_polynomials k rounds ek) (k * i + j))).
    Proof.
      intros size row column. rewrite public_polynomial by assumption.
      unfold kpke_key_entry, key_entry. destruct (Z.ltb_spec i k); [apply settled; lia |].
      last_value. unfold unpacked. now rewrite inner_tabulate, decode_12_is by fits.
    Qed.

    Lemma unpack_yields old : polynomials_of (k * (k + 1)) old ->
      yields (fun fuel => expanded_unpack p fuel old ek) (eq (public_polynomials k rounds ek)).
    Proof.
      intros shape. destruct (public_entries ek) as [size all].
      set (up_to last := partly (k * (k + 1))
        (fun n => eq (key_entry ek (n / k) (n mod k))) (fun n => n < last)).
      cbv beta delta [expanded_unpack]. eapply yields_so.
      - loop (fun i => up_to (k * i)); [fits | apply partly_none; fits |].
        intros i first row earlier. rewrite Z.mul_add_distr_l, Z.mul_1_r.
        loop (fun j => up_to (k * i + j)); [fits | now rewrite Z.add_0_r |].
        intros j entries column so_far. assert (inside : 0 <= k * i + j < k * (k + 1)) by nia.
        first_call; [apply key_entry_yields; [apply (partly_len _ _ _ _ so_far) | ..]; lia |].
        intros ? <-. last_value. apply (partly_update _ _ _ _ _ so_far); [assumption | | | lia].
        + apply (Forall_inner _ _ _ all). lia.
        + now rewrite public_polynomials_are, inner_tabulate.
      - intros entries done. rewrite public_polynomials_are. apply (partly_all _ _ _ _ done). lia.
    Qed.
  End Key.

  (** * Encryption *)

  (** [all] are the entries of the key, which is given either as [entries] or as [ek]. *)
  Definition gives_key ek entries all : Prop :=
    entries_of (k * (k + 1)) all /\
    (entries = all \/
     len entries = 0 /\ array_of (384 * k + 32) 256 ek /\
     matrix_settled k rounds (slice ek (384 * k) 32) /\ all = public_polynomials k rounds ek).

  Definition row_polynomial all m r i :=
    let u := plus (inner k (fun j => source (inner_array all (k * i + j)))
                           (fun j => kpke_noise r j eta)) (kpke_noise r (k + i) 2) in
    if i =? k then plus u (lifted m) else u.

  Definition row_bytes all m r i :=
    encode (conversion_compress (row_polynomial all m r i) (row_width p i)) (row_width p i).

  Lemma row_fits all m r i : array_of (32 * row_width p i) 256 (row_bytes all m r i).
  Proof. apply encode_bytes. unfold row_width. destruct (i =? k); fits. Qed.

  Lemma encrypt_row_yields old i ek entries all y_hat m r :
    gives_key ek entries all -> holds_y p r y_hat -> array_of 32 256 m -> array_of 32 256 r ->
    0 <= i <= k -> len old = 32 * row_width p i ->
    yields (fun fuel => kpke_encrypt_row p fuel old i ek entries y_hat m r)
      (eq (row_bytes all m r i)).
  Proof.
    intros [[count small] given] y_holds m_fits r_fits row size.
    set (a j := source (inner_array all (k * i + j))). set (y j := kpke_noise r j eta).
    cbv beta delta [kpke_encrypt_row]. first_call.
    { loop (fun j '(term, sum) => len term = 256 /\ sums j a y sum);
        [lia | split; [fits | apply sums_nothing] |].
      intros j [term sum] column [term_size total].
      assert (entry : bounded 4096 (inner_array all (k * i + j)))
        by (apply (Forall_inner _ _ _ small); nia).
      pose proof (sums_more j a y _ _ _ total (proj1 column) (holds_source _ entry)
        (y_holds j column)) as more.
      destruct given as [-> | (-> & whole & settled & ->)].
      - rewrite (proj2 (Z.eqb_neq _ _)) by nia. now last_value.
      - cbn [Z.eqb]. rewrite slice_whole by fits.
        apply (yields_let _ (fun _ f => (f, Portable.ntt_multiply_add sum f (inner_array y_hat j)))
          _ _ (key_entry_yields ek whole settled term i j term_size row column)).
        intros ? <-. last_value. split; [apply entry | exact more]. }
    intros [term sum] [term_size total]. first_call; [apply noise_yields; fits |].
    intros e e_holds. last_value.
    pose proof (add_holds _ _ _ _ _ _ (inverse_holds _ _ _ _ total ltac:(fits)) e_holds) as u_holds.
    set (last := if i =? k then _ : list Z * list Z else _).
    assert (stands :
      exists bound, holds bound (snd last) (row_polynomial all m r i) /\ bound <= 32767).
    { unfold last, row_polynomial. destruct (i =? k); eexists; (split; cbn [snd]).
      - apply (add_holds _ 3329 _ _ _ _ u_holds), (decode_and_decompress_holds 1);
          [fits | apply e_holds | fits].
      - lia.
      - exact u_holds.
      - lia. }
    destruct last as [? f], stands as (bound & stands & room).
    symmetry. exact (encode_row_is p listed bound old f _ i size stands room).
  Qed.

  Definition cipher all m r := joined (k + 1) (row_bytes all m r).

  Lemma cipher_is ek m r :
    cipher (public_polynomials k rounds ek) m r =
    encrypt_into p rounds (blank (ciphertext_size p)) ek m r.
  Proof.
    rewrite (encrypt_loops k p (all_follow p listed)), encrypt_to_any_key
      by (unfold ciphertext_size; fits).
    with_strategy transparent [ciphertext] unfold ciphertext.
    unfold cipher. rewrite joined_succ by fits.
    unfold encoded, joined, row_bytes, row_polynomial, row_width.
    apply f_equal2.
    - apply f_equal, tabulate_ext. intros i row. rewrite (proj2 (Z.eqb_neq i k)) by lia.
      erewrite inner_same; [reflexivity |]. intros j column.
      rewrite public_polynomial by lia. unfold key_entry.
      rewrite (proj2 (Z.ltb_lt i k)) by lia. apply source_sample.
    - rewrite Z.eqb_refl, Z.add_diag. erewrite inner_same; [reflexivity |]. intros j column.
      rewrite public_polynomial by lia. unfold key_entry. rewrite Z.ltb_irrefl.
      now apply source_unpacked.
  Qed.

  (** * Decryption *)

  Definition plain s_hat c :=
    let v := decompressed (dv p) (slice c (32 * du p * k) (32 * dv p)) in
    let u i := decompressed (du p) (slice c (32 * du p * i) (32 * du p)) in
    encode (conversion_compress (minus v (inner k (fun j => source (inner_array s_hat j)) u)) 1) 1.

  Lemma plain_fits s_hat c : array_of 32 256 (plain s_hat c).
  Proof. now apply (encode_bytes _ 1). Qed.

  Lemma kpke_decrypt_is s_hat c : entries_of k s_hat -> array_of (ciphertext_size p) 256 c ->
    kpke_decrypt p s_hat c = plain s_hat c.
  Proof.
    intros [count small] whole. unfold kpke_decrypt, plain.
    set (s := fun j => source _). set (u := fun i => decompressed _ _).
    set (loop := for_each _ _ _ _).
    assert (total : len (fst loop) = 256 /\ sums k s u (snd loop)).
    { apply (for_each_invariant (fun i state => len (fst state) = 256 /\ sums i s u (snd state)));
        [fits | split; [reflexivity | apply sums_nothing] |].
      intros i [term sum] inside [size so_far]. cbn [fst snd] in *.
      pose proof (decode_row_holds p listed term c i size whole ltac:(lia)) as row.
      unfold row_width in row. rewrite (proj2 (Z.eqb_neq i k)) in row by lia.
      apply forward_holds in row; [| lia]. split; [apply row |].
      apply sums_more; [assumption | lia | | exact row].
      apply holds_source, (Forall_inner _ _ _ small). lia. }
    destruct loop as [term sum], total as [size total].
    pose proof (decode_row_holds p listed term c k size whole ltac:(fits)) as row.
    unfold row_width in row. rewrite Z.eqb_refl in row.
    apply (compress_and_encode_is 1 (3329 + 4994)); [fits | fits | | lia].
    apply subtract_holds; [exact row | apply inverse_holds; fits].
  Qed.

  Lemma plain_is dk c : plain (unpacked k dk) c = decrypt p rounds (slice dk 0 (384 * k)) c.
  Proof.
    rewrite (decrypt_loops k p (all_follow p listed)).
    with_strategy transparent [pke_decrypt] unfold pke_decrypt.
    rewrite for_each_pair, !(vector_is rounds), encode_into, subtract_is_minus by fits.
    unfold plain. apply (f_equal (fun w => encode (conversion_compress (minus _ w) 1) 1)).
    symmetry. apply inverse_dot; [fits .. | |]; intros j inside; cbv beta.
    - rewrite source_unpacked by assumption. unfold take.
      rewrite slice_of_slice by lia. apply (inverse_represents _ enough), decode_is. lia.
    - apply (ntt_represents _ enough), decompressed_is. fits.
  Qed.
End Pke.
