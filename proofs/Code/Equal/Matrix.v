(** Proves that the shipped sampler of the matrix, which squeezes whole blocks and stores every
    candidate, gives what SampleNTT does whenever that ends. *)

From Tacit Require Export Code.Equal.Rejection Code.Equal.Field.

Section Sampler.
  Variable xof : Sponge.

  Let holds k (state : list Z * Z) :=
    keeps 272 (accepted xof k) (fst state) /\ snd state = len (accepted xof k).

  Let block b := tabulate 168 (fun i => stream_byte xof (168 * b + i)).

  Lemma two_bytes_of_block b start j : 0 <= start <= 165 -> 0 <= j <= 1 ->
    from_digits 8 (slice (slice (slice (block b) start 3) j 2) 0 2) =
    stream_byte xof (168 * b + start + j) + 256 * stream_byte xof (168 * b + start + (j + 1)).
  Proof.
    intros inside which. unfold block. rewrite from_two_bytes.
    2: repeat (try lia; rewrite len_slice); rewrite len_tabulate; lia.
    all: rewrite !item_slice, !item_tabulate by lia; try apply stream_byte_range.
    f_equal; [| apply f_equal]; apply f_equal; ring.
  Qed.

  (** The shipped code on one pair of candidates. *)
  Lemma pair_stored b start k a n : 0 <= start <= 165 -> 0 <= k -> 168 * b + start = 3 * k ->
    holds k (a, n) -> n <= 270 ->
    let c := slice (block b) start 3 in
    let d1 := Z.land (from_digits 8 (slice (slice c 0 2) 0 2)) 4095 in
    let d2 := Z.shiftr (from_digits 8 (slice (slice c 1 2) 0 2)) 4 in
    let half := n + Z.b2z (d1 <? Portable.Q) in
    let whole := half + Z.b2z (d2 <? Portable.Q) in
    holds (k + 1) (update (update a n (signed_bits 16 d1)) half (signed_bits 16 d2), whole) /\
    whole <= n + 2.
  Proof.
    intros inside positive place [kept so_far] room c d1 d2. cbn [fst snd] in kept, so_far.
    assert (d1 = first_candidate xof k) as ->.
    { unfold d1, c. rewrite two_bytes_of_block, place by lia. now apply (Z.land_ones _ 12). }
    assert (d2 = second_candidate xof k) as ->.
    { unfold d2, c. rewrite two_bytes_of_block, place by lia. now apply (Z.shiftr_div_pow2 _ 4). }
    assert (exact : forall x, 0 <= x < 4096 -> signed_bits 16 x = x).
    { clear. intros x small. rewrite signed_16. divisions. }
    pose proof (stream_byte_range xof (3 * k + 1)) as middle.
    pose proof (stream_byte_range xof (3 * k + 2)) as last.
    rewrite !exact by (unfold first_candidate, second_candidate; clear - middle last; divisions).
    assert (bit : forall t, Z.b2z t <= 1) by now intros [].
    pose proof (bit (first_candidate xof k <? q)). pose proof (bit (second_candidate xof k <? q)).
    change Portable.Q with q. cbv zeta. split; [| lia]. unfold holds. cbn [fst snd].
    rewrite accepted_succ, so_far, <- !len_offered by assumption. split; [| reflexivity].
    apply keeps_stored; [apply keeps_stored; [assumption |] | rewrite len_offered]; lia.
  Qed.

  Lemma matrix_entry_yields old rho row column count :
    xof = functions_xof rho column row -> bytes rho -> 0 <= row < 256 -> 0 <= column < 256 ->
    0 <= count -> 256 <= len (accepted xof count) ->
    yields (fun fuel => Portable.sample_matrix_entry fuel old rho row column)
      (eq (slice (accepted xof count) 0 256)).
  Proof.
    intros absorbed seed row_fits column_fits positive suffices.
    cbv beta delta [Portable.sample_matrix_entry Portable.N Portable.RATE_128]. first_call.
    { rewrite !low_bits_mod, !Z.mod_small by lia.
      eapply (agree_yields same_output), (take_agrees 168 256);
        [easy .. | now repeat constructor]. }
    intros first related. change (same_output first (functions_xof rho column row)) in related.
    rewrite <- absorbed in related. clear absorbed seed row_fits column_fits. first_call.
    - (* After [b] blocks. Only the last can be cut short. *)
      apply (yields_while (fun b '(s, old, a, n) =>
        same_output s (drained xof (168 * b)) /\ len old = 168 /\
        exists k, 0 <= k /\ holds k (a, n) /\ (n < 256 -> k = 56 * b)) count).
      { split; [exact related | split; [now apply len_filled |]]. exists 0.
        split; [easy | split; [split; [now apply keeps_nothing | reflexivity] | easy]]. }
      clear old first related.
      intros b [[[s old] a] n] some (related & size & k & _ & so_far & place) short%Z.ltb_lt.
      rewrite (place short) in so_far. clear k place. split.
      { enough (56 * b < count) by lia. apply (short_of_count xof count positive suffices).
        now rewrite <- (proj2 so_far). }
      first_call; [exact (agree_yields _ _ _ (squeeze_agrees _ _ old related)) |].
      rewrite (squeeze_drained xof _ 168) by lia. fold (block b).
      intros [next squeezed] [later same]. cbn [fst snd] in later, same. subst squeezed. first_call.
      + (* After [r] runs of eight pairs. *)
        apply (yields_while (fun r '(a, n, start) =>
          start = 24 * r /\ r <= 7 /\ holds (56 * b + 8 * r) (a, n)) 7 _ (fun _ => _)).
        { rewrite Z.add_0_r. now split. }
        clear a n so_far short.
        intros r [[a n] start] runs (-> & _ & so_far) [within%Z.ltb_lt short%Z.ltb_lt]%andb_prop.
        split; [lia |]. apply yields_value. set (loop := for_each 0 8 _ _).
        pose (P i state := holds (56 * b + 8 * r + i) state /\ snd state <= n + 2 * i).
        enough (P 8 loop) as [stored _].
        { destruct loop. do 2 (split; [lia |]). now rewrite Z.mul_add_distr_l, Z.add_assoc. }
        apply (for_each_invariant P); [lia | split; [now rewrite Z.add_0_r | cbn [snd]; lia] |].
        clear loop. intros i [a' n'] inside [stored few]. cbn [snd] in few.
        destruct (pair_stored b (24 * r + 3 * i) (56 * b + 8 * r + i) a' n') as [more growth];
          [assumption || lia .. |].
        split; [rewrite Z.add_assoc; exact more | cbn [snd]; lia].
      + intros [[a' n'] start] (r & runs & (-> & within & stored) & ended). last_value.
        split; [now rewrite Z.mul_add_distr_l | split; [now apply len_tabulate |]].
        exists (56 * b + 8 * r). split; [lia | split; [assumption |]].
        rewrite andb_false_iff, !Z.ltb_ge in ended. lia.
    - intros [[[s last] a] n] (b & _ & (_ & _ & k & some & [kept so_far] & _) & ended%Z.ltb_ge).
      last_value. cbn [fst snd] in kept, so_far.
      apply (kept_at_last xof count positive suffices 272 k); assumption || lia.
  Qed.
End Sampler.

Theorem matrix_entry_agrees old rho row column :
  len old = 256 -> array_of 32 256 rho -> 0 <= row < 256 -> 0 <= column < 256 ->
  sampling_ends rho column row ->
  agree eq (fun fuel => Portable.sample_matrix_entry fuel old rho row column)
    (fun fuel => sampling_sample_ntt fuel rho column row).
Proof.
  intros _ [_ seed] row_fits column_fits (count & positive & suffices).
  unfold candidates in suffices. rewrite <- accepted_is_filter in suffices by assumption.
  destruct (matrix_entry_yields _ old rho row column count eq_refl) as (a & <- & shipped);
    [assumption .. |].
  destruct (sample_ntt_yields rho column row count positive suffices) as (a & <- & specified).
  destruct (ultimately_both _ _ _ shipped specified (fun _ => @conj _ _)) as [enough stable].
  do 2 eexists. exists enough. split; [reflexivity | exact stable].
Qed.
