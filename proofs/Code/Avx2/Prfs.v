(** Proves that the AVX2 code leaves the outputs of the PRFs where K-PKE reads them. *)

From Tacit Require Export Code.Avx2.Hashing.

Section Noise.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (fuel : nat) (ample : (64 < fuel)%nat) (seed : list Z) (whole : array_of 32 256 seed).
  Notation k := (rank p).
  Notation each := (prf_blocks p).

  Lemma noise_numbers :
    k = 2 /\ eta1 p = 3 /\ each = 2 \/ k = 3 /\ eta1 p = 2 /\ each = 1 \/
    k = 4 /\ eta1 p = 2 /\ each = 1.
  Proof. destruct listed as [<- | [<- | [<- | []]]]; vm_compute; tauto. Qed.

  Ltac each_set :=
    unfold noise_size, prf_bytes, noise_steps, prf_steps in *;
    let ranks := fresh in let etas := fresh in let blocks := fresh in
    destruct noise_numbers
    as [(ranks & etas & blocks) | [(ranks & etas & blocks) | (ranks & etas & blocks)]];
    rewrite ?ranks, ?etas, ?blocks in *.

  (** The state from which block [x] of the array is squeezed. *)
  Definition stage (x : Z) : list Z := after (x mod each + 1) (prf_state seed (x / each)).

  Lemma stage_is n b : 0 <= b < each -> stage (each * n + b) = after (b + 1) (prf_state seed n).
  Proof. intros inside. unfold stage. now destruct (position each n b inside) as [-> ->]. Qed.

  Lemma first_stage n : stage (each * n) = keccak_f (prf_state seed n).
  Proof.
    rewrite <- after_1. replace (each * n) with (each * n + 0) by lia.
    apply (stage_is n 0). each_set; lia.
  Qed.

  Definition has_blocks (done : Z -> Prop) (noise : list Z) : Prop :=
    len noise = noise_size p /\ forall x, 0 <= x -> 136 * x + 136 <= noise_size p -> done x ->
      slice noise (136 * x) 136 = state_bytes 136 (stage x).

  Lemma blocks_so (done later : Z -> Prop) noise : has_blocks done noise ->
    (forall x, 0 <= x -> 136 * x + 136 <= noise_size p -> later x -> done x) ->
    has_blocks later noise.
  Proof. intros [size all] fewer. split; auto. Qed.

  Lemma no_blocks (done : Z -> Prop) noise :
    len noise = noise_size p -> (forall x, 0 <= x -> ~ done x) -> has_blocks done noise.
  Proof. intros size none. split; [assumption |]. now intros x ?%none. Qed.

  Lemma block_squeezed (done later : Z -> Prop) x noise start states w :
    has_blocks done noise -> 0 <= w < 4 -> way w states = stage x ->
    start = 136 * x -> 0 <= start <= noise_size p - 136 ->
    (forall y, later y -> y <> x -> done y) ->
    has_blocks later (splice noise start (squeeze_prf (slice noise start 136) states w)).
  Proof.
    intros [size all] inside state -> room others. rewrite squeeze_prf_is, state by fits.
    split; [fits |]. intros y some within written. destruct (Z.eq_dec y x) as [-> | other].
    - apply slice_written; fits.
    - rewrite slice_outside by fits. auto.
  Qed.

  Lemma noise_found (done : Z -> Prop) noise eta n : has_blocks done noise -> 0 <= n <= 2 * k ->
    eta = 2 \/ eta = eta1 p -> done (each * n) -> (eta = 3 -> done (each * n + 1)) ->
    has_noise p seed noise eta n.
  Proof.
    intros [size all] inside etas first second. red. cbv zeta.
    assert (bounds : 0 <= each * n /\ 0 < each /\ 136 * (each * n) + 136 * each <= noise_size p /\
      n < 256 /\ (eta = 2 \/ eta = 3 /\ each = 2)) by (clear - listed inside etas; each_set; lia).
    enough (slice noise (prf_bytes p * n) (64 * eta) = slice (Hashes.prf_blocks seed n)
      0 (64 * eta)) as ->.
    { split; [| symmetry; apply noise_by_blocks; fits].
      apply (array_slice 272); [apply (KemKernels.array_app 136 136); fits | lia ..]. }
    replace (prf_bytes p * n) with (136 * (each * n)) by (unfold prf_bytes; lia).
    apply all in first; [| lia ..]. rewrite first_stage in first.
    unfold Hashes.prf_blocks. rewrite after_1, <- first.
    destruct bounds as (? & ? & ? & _ & [-> | [-> ?]]).
    - rewrite <- (slice_of_slice (_ ++ _) 0 136 0), slice_first, slice_of_slice by fits. f_equal.
      lia.
    - specialize (second eq_refl). apply all in second; [| lia ..].
      rewrite stage_is in second by lia.
      change (1 + 1) with 2 in second. rewrite <- second, Z.mul_add_distr_l, <- slice_add by lia.
      rewrite slice_of_slice by lia. f_equal. lia.
  Qed.

  (** * Steps *)

  Lemma start_noise_gives states step : are_states 4 states -> 0 <= step < 3 ->
    gives (start_noise p states seed step)
      (if step * (each - 1) =? 0 then renewed 0 4 (fun w => prf_state seed (4 * step + w)) states
       else renewed 3 4 (fun _ => prf_state seed (4 * step)) states).
  Proof.
    intros valid few. enter start_noise. do 2 inline.
    destruct (_ =? 0); cbv beta iota zeta; (apply start_prf_gives; [fits | fits | apply masks |]);
      intros w inside; (split; [| lia]); apply Z.eqb_eq; clear - few inside;
      revert w inside; apply all_pass_true; revert step few; apply all_pass_true; now vm_compute.
  Qed.

  (** The block of the array that a way gives in a step of encryption. *)
  Definition block_in (step w : Z) : Z :=
    if step * (each - 1) =? 0 then each * (4 * step + w) else if w <? 3 then each * w + 1
    else each * 4.

  Definition given_before (step ways x : Z) : Prop :=
    exists s w, 0 <= s /\ 0 <= w < 4 /\ 4 * s + w < 4 * step + ways /\ x = block_in s w.

  Definition noisy (step : Z) (states noise : list Z) : Prop :=
    are_states 4 states /\ has_blocks (given_before step 0) noise /\
    (0 < step -> forall w, 0 <= w < 4 -> way w states = stage (block_in (step - 1) w)).

  Lemma noisy_start states : are_states 4 states -> noisy 0 states (filled (noise_size p) 0).
  Proof.
    intros valid. split; [assumption | split; [| easy]].
    apply no_blocks; [apply len_filled; each_set; lia |]. intros x _ (s & w & ?). lia.
  Qed.

  Lemma noise_steps_few : 2 <= noise_steps p <= 3.
  Proof. each_set; now vm_compute. Qed.

  Lemma finish_noise_gives noise states step :
    0 <= step -> has_blocks (given_before step 0) noise ->
    (forall w, 0 <= w < 4 -> way w states = stage (block_in step w)) ->
    has_blocks (given_before (step + 1) 0) (finish_noise p noise states step).
  Proof.
    intros some so_far ways.
    change (gives (finish_noise p noise states step) (has_blocks (given_before (step + 1) 0))).
    enter finish_noise.
    call (apply (gives_loop (fun w pair => has_blocks (given_before step w) (snd pair)));
      [easy | assumption |])
      as [start new] all.
    - intros w [start old] inside earlier. cbn [snd] in earlier.
      assert (others : forall y, given_before step (w + 1) y -> y <> block_in step w ->
        given_before step w y).
      { intros y (s & v & ? & ? & ? & ->) other. exists s, v. repeat split; try lia.
        apply Z.nle_gt. intros ?. apply other. f_equal; lia. }
      assert (sizes : 0 < each /\ noise_size p = prf_bytes p * 2 * k + 136 * each)
        by (each_set; lia).
      next (fun start => start = 136 * block_in step w /\ 0 <= start).
      { unfold block_in, prf_bytes. destruct (_ =? 0); [| destruct (w <? 3)]; finish; nia. }
      intros place [placed positive]. finish. cbn [snd]. rewrite low_bits_small by lia.
      destruct (Z.leb_spec place (prf_bytes p * 2 * k)) as [| beyond].
      + apply (block_squeezed _ _ (block_in step w) _ _ _ _ earlier); auto. lia.
      + apply (blocks_so _ _ _ earlier). intros x _ room given. apply (others x given).
        intros ->. revert placed room beyond. clear - listed inside some. unfold block_in.
        each_set; compare.
    - apply (blocks_so _ _ _ all). intros x _ _ (s & w & ?). exists s, w. lia.
  Qed.

  Lemma noise_step step states noise : 0 <= step < noise_steps p -> noisy step states noise ->
    gives (start_noise p states seed step) (fun begun => are_states 4 begun /\
      noisy (step + 1) (permute_x4 fuel begun) (finish_noise p noise (permute_x4 fuel begun) step)).
  Proof.
    intros inside (valid & so_far & before). pose proof noise_steps_few.
    eapply gives_so; [apply start_noise_gives; assumption || lia |]. intros begun fresh.
    assert (fitting : are_states 4 begun) by (destruct (_ =? 0); apply fresh).
    destruct (four_permuted fuel ample begun fitting) as [still permuted].
    enough (ways : forall w, 0 <= w < 4 -> way w (permute_x4 fuel begun) = stage (block_in step w)).
    { do 2 (split; [assumption |]). rewrite Z.add_simpl_r. split; [| auto].
      now apply finish_noise_gives. }
    intros w within. rewrite permuted by assumption. unfold block_in.
    destruct (Z.eqb_spec (step * (each - 1)) 0) as [_ | second]; rewrite (proj2 fresh w within).
    - now rewrite first_stage, among_in.
    - assert (step = 1 /\ each = 2) as [-> two]
        by (clear - listed inside second; each_set; divisions).
      destruct (Z.ltb_spec w 3).
      + rewrite stage_is, after_succ, before by lia.
        change (block_in (1 - 1) w) with (each * (0 + w)).
        rewrite among_below, first_stage by lia. apply f_equal. symmetry. apply after_1.
      + now rewrite first_stage, among_in by lia.
  Qed.

  Lemma noisy_end states noise : noisy (noise_steps p) states noise ->
    len noise = noise_size p /\ (forall n, 0 <= n < k -> has_noise p seed noise (eta1 p) n) /\
    forall n, k <= n <= 2 * k -> has_noise p seed noise 2 n.
  Proof.
    intros (_ & all & _). split; [apply all |].
    assert (first : forall n, 0 <= n <= 2 * k -> given_before (noise_steps p) 0 (each * n)).
    { intros n inside. exists (n / 4), (if (each =? 2) && (n =? 4) then 3 else n mod 4).
      clear - listed inside. destruct (Z.eqb_spec each 2), (Z.eqb_spec n 4); cbn [andb];
        unfold block_in; each_set; compare; divisions. }
    pose proof (small_rank p listed).
    split; intros n inside; apply (noise_found _ _ _ _ all); auto with zarith; [| easy].
    intros three. exists 1, n. clear - listed inside three. unfold block_in.
    each_set; compare; divisions.
  Qed.

  (** * Key generation *)

  Lemma generate_noise_gives states : k <> 3 -> len states = 25 ->
    gives (generate_noise p fuel (filled (noise_size p) 0) states seed)
      (fun '(noise, states) => has_blocks (fun x => x < prf_steps p) noise /\ len states = 25).
  Proof.
    intros even size. enter generate_noise. equal (now apply clear_x4_is).
    assert (sizes : 0 < each /\ 0 <= k / 2 <= 2 /\ (k / 2 = 1 \/ each = 1) /\
      prf_steps p = each * (4 * (k / 2)) /\ 136 * prf_steps p <= noise_size p)
      by (clear - listed even; each_set; divisions).
    call (apply (gives_loop (fun step '(states, noise) =>
      are_states 4 states /\ has_blocks (fun x => x < each * (4 * step)) noise)))
      as [last noise] [valid all]; [lia | | |].
    - split; [fits | apply no_blocks; [apply len_filled |]; lia].
    - intros step [old noise] inside [valid earlier].
      call (apply start_noise_gives; assumption || lia) as begun fresh.
      replace (step * (each - 1)) with 0 in fresh by nia. destruct fresh as [fitting fresh].
      pose (done block ways x := x < each * (4 * step) \/ exists w b, 0 <= w < 4 /\ 0 <= b /\
        4 * b + w < 4 * block + ways /\ x = each * (4 * step + w) + b).
      call (apply (gives_loop (fun block '(states, noise) => are_states 4 states /\
        has_blocks (done block 0) noise /\
        forall w, 0 <= w < 4 -> way w states = after block (prf_state seed (4 * step + w)))))
        as [later new] (still & all & _); [lia | | |].
      + split; [assumption | split].
        * apply (blocks_so _ _ _ earlier). intros x _ _ [| (w & b & ?)]; lia.
        * intros w within. now rewrite fresh, after_0, among_in.
      + intros block [before part] below (fine & so_far & ways). inline.
        destruct (four_permuted fuel ample before fine) as [still permuted].
        assert (later : forall w, 0 <= w < 4 ->
          way w (permute_x4 fuel before) = after (block + 1) (prf_state seed (4 * step + w))).
        { intros w within. now rewrite permuted, ways, after_succ. }
        call (apply (gives_loop (fun w => has_blocks (done block w))); [easy | assumption |])
          as new all.
        * intros w some within written. finish. rewrite low_bits_small by lia.
          apply (block_squeezed _ _ (each * (4 * step + w) + block) _ _ _ _ written within).
          -- now rewrite stage_is, later.
          -- unfold prf_bytes. lia.
          -- unfold prf_bytes. clear - sizes inside within below. nia.
          -- intros y [| (v & b & ? & ? & ? & ->)] other; [now left | right]. exists v, b.
             repeat split; try lia. apply Z.nle_gt. intros ?. apply other. repeat f_equal; lia.
        * split; [assumption | split; [| assumption]]. apply (blocks_so _ _ _ all).
          intros x _ _ [| (w & b & ?)]; [now left | right]. exists w, b. lia.
      + split; [assumption |]. apply (blocks_so _ _ _ all). intros x _ _ below.
        destruct (Z.lt_ge_cases x (each * (4 * step))) as [| above]; [now left | right].
        exists (x / each - 4 * step), (x mod each). clear - listed below above. each_set; divisions.
    - split; [| apply valid]. apply (blocks_so _ _ _ all). lia.
  Qed.
End Noise.
