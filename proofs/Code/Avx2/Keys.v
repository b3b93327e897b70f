(** Proves that AVX2 key generation gives the keys of the specification, in whatever order the
    matrix, the noise and the hash of the key come to an end. *)

From Tacit Require Export Code.Avx2.Matrix Code.Avx2.Prfs.

Section Generation.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (code : pke_code) (contracts : pke_contracts p code).
  Variables (fuel : nat) (ample : (64 < fuel)%nat).
  Notation k := (rank p).
  Notation each := (prf_blocks p).
  Notation ways := (generating_ways p).

  Lemma generating_numbers :
    (k = 3 /\ ways = 3 /\ each = 1 /\ prf_steps p = 6 /\ noise_size p = 952) \/
    (k <> 3 /\ ways = 4 /\ prf_steps p = 8).
  Proof. destruct listed as [<- | [<- | [<- | []]]]; [right | left | right]; now vm_compute. Qed.

  Lemma generating_shape : 2 <= k <= 4 /\ (ways = 3 \/ ways = 4 /\ k <> 3) /\ 0 <= 0 <= 1.
  Proof. pose proof generating_numbers. fits. Qed.

  Lemma shortfall_is sampler steps row :
    0 <= item sampler 4 < 20 -> 0 <= steps < 9 -> 0 <= row < k ->
    (signed_bits 64 (shortfall p sampler steps row) <? signed_bits 64 0) =
    (item sampler 4 <? k * (row + 1)) || (steps <? each * (k + row + 1)).
  Proof.
    unfold shortfall. generalize (item sampler 4). intros finished few early inside.
    apply eqb_prop. revert row inside. apply all_pass_true. revert steps early. apply all_pass_true.
    revert finished few. apply all_pass_true.
    destruct listed as [<- | [<- | [<- | []]]]; vm_cast_no_check (eq_refl true).
  Qed.

  Section Seeds.
    Variables (seeds : list Z) (whole : array_of 64 256 seeds).
    Notation rho := (slice seeds 0 32).
    Notation sigma := (slice seeds 32 32).
    Notation ek := (public_key fuel k (eta1 p) seeds).
    Notation dk_pke := (secret_key fuel k (eta1 p) seeds).
    Notation blocks := (padded 136 6 ek).
    Hypothesis matrix : sampled k rho fuel.

    Lemma ek_fits : array_of (384 * k + 32) 256 ek.
    Proof. now apply KemLayer.ek_fits. Qed.

    Lemma ek_seed : slice ek (384 * k) 32 = rho.
    Proof. now apply KemLayer.ek_seed. Qed.

    Lemma ek_is_long : is_long p ek.
    Proof. apply key_is_long, ek_fits. assumption. Qed.

    (** The padded key, but for its polynomials from [row] on. *)
    Definition has_rows (row : Z) (message : list Z) : Prop :=
      len message = padded_size p /\
      forall i, 0 <= i -> i < 384 * row \/ 384 * k <= i -> item message i = item blocks i.

    Lemma no_rows :
      has_rows 0 (pad p (splice (filled (padded_size p) 0) (384 * k) rho) (12 * k + 1) 6).
    Proof.
      pose proof ek_fits as [size _]. pose proof ek_is_long as long.
      destruct (pad_gives p listed ek (splice (filled (padded_size p) 0) (384 * k) rho) (12 * k + 1)
        6)
        as [total items]; [fits .. |].
      split; [assumption |]. intros i some after. rewrite items by assumption.
      destruct (Z.ltb_spec i (len ek)); [| reflexivity].
      rewrite (item_long p), item_spliced, len_slice, <- ek_seed, item_slice by fits.
      rewrite Zplus_minus. compare.
    Qed.

    Lemma row_stored row message : 0 <= row < k -> has_rows row message ->
      has_rows (row + 1) (splice message (384 * row)
        (encode (ntt_ntt fuel (public fuel k (eta1 p) seeds row)) 12)).
    Proof.
      intros inside [total items]. pose proof ek_fits as [size _]. pose proof ek_is_long as long.
      pose (part i := encode (ntt_ntt fuel (public fuel k (eta1 p) seeds i)) 12). fold (part row).
      rewrite <- (slice_joined 384 part (fun i => len_encode _ 12 eq_refl) k rho row inside).
      change (joined k part ++ rho) with ek.
      split; [fits |]. intros i some known. rewrite item_spliced, len_slice by fits.
      compare; [| apply items; lia ..]. now rewrite item_slice, Zplus_minus, (item_long p) by fits.
    Qed.

    (** The matrix has had [n] permutations. The hash has not gone past the rows before [row]. *)
    Definition running n row states hashed hash noise steps a sampler : Prop :=
      sampling k ways 0 rho n a states sampler /\ are_states 4 states /\
      has_blocks p sigma (fun x => x < steps) noise /\
      (steps = prf_steps p \/ k = 3 /\ steps = n /\ n < 6) /\
      exists done, 0 <= done /\ hashed = 136 * done /\ hashed <= 384 * row /\
        hash = absorbed 136 blocks done.

    Definition makes_rows (s : list Z) : Prop :=
      forall bytes a noise i, 0 <= i < k ->
      len bytes = 384 -> len a = matrix_size p -> len noise = noise_size p ->
      has_noise p sigma noise (eta1 p) (k + i) ->
      (forall j, 0 <= j < k -> slot a (k * i + j) = sampling_sample_ntt fuel rho j i) ->
      make_public_row_of code bytes a s noise i =
      encode (ntt_ntt fuel (public fuel k (eta1 p) seeds i)) 12.

    Lemma rows_sampled n a states sampler rows : sampling k ways 0 rho n a states sampler ->
      k * rows <= item sampler 4 \/ Z.of_nat fuel <= n -> rows <= k ->
      forall i j, 0 <= i < rows -> 0 <= j < k ->
      slot a (k * i + j) = sampling_sample_ntt fuel rho j i.
    Proof.
      intros so_far reached few i j down across.
      rewrite (entry_sampled k ways 0 rho generating_shape ltac:(fits) fuel _ _ _ _ _ so_far matrix)
        by (clear - reached few down across; nia).
      unfold column_of, row_of. now destruct (position k i j across) as [-> ->].
    Qed.

    Lemma noise_ready steps noise row n : has_blocks p sigma (fun x => x < steps) noise ->
      each * (k + row + 1) <= steps -> 0 <= n <= k + row -> row < k ->
      has_noise p sigma noise (eta1 p) n.
    Proof.
      intros all enough inside below.
      apply (noise_found p listed fuel ample sigma ltac:(fits) _ _ _ _ all); [lia | now right | ..];
        destruct (noise_numbers p listed)
        as [(_ & ? & blocks) | [(_ & ? & blocks) | (_ & ? & blocks)]];
        rewrite blocks in *; lia.
    Qed.

    Lemma generate_gives dk a : len dk = 768 * k + 96 -> len a = matrix_size p ->
      gives (generate p code fuel dk a seeds) (fun '(new, a) =>
        new = dk_pke ++ ek ++ functions_h ek ++ slice dk (768 * k + 64) 32 /\
        len a = matrix_size p /\
        forall i j, 0 <= i < k -> 0 <= j < k ->
        slot a (k * i + j) = sampling_sample_ntt fuel rho j i).
    Proof.
      intros dk_size a_size. pose proof generating_numbers as cases.
      pose proof generating_shape as shape.
      assert (rho_fits : array_of 32 256 rho) by fits.
      assert (sigma_fits : array_of 32 256 sigma) by fits.
      pose proof (len_long p listed 6 ek ek_is_long) as blocks_size.
      enter generate. equal (apply copy_32_is; fits). rewrite (copy_32_is (slice _ _ _)) by fits.
      inline. next (has_rows 0); [exact no_rows |]. intros padding rows.
      next (fun '(noise, states, steps, sampler) =>
        running 0 0 states 0 empty_state noise steps a sampler).
      { assert (hash : exists done, 0 <= done /\ 0 = 136 * done /\ 0 <= 384 * 0 /\
          empty_state = absorbed 136 blocks done) by (exists 0; now rewrite absorbed_0).
        destruct (Z.eqb_spec ways 4) as [four | three].
        - equal (apply copy_32_is; fits).
          call (apply (generate_noise_gives p listed fuel ample sigma sigma_fits); [lia | easy])
            as [noise used] [all size]. rewrite low_bits_small by lia. inline.
          change four_start_matrix with (start_matrix four_SAMPLING_WAYS).
          call (apply (start_matrix_gives k ways 0 rho shape rho_fits _ a);
            [rewrite four; apply masks | assumption ..])
            as [sampler states] (begun & valid & _).
          finish. red. auto 6.
        - change three_start_matrix with (start_matrix three_SAMPLING_WAYS).
          call (apply (start_matrix_gives k ways 0 rho shape rho_fits _ a);
                [replace ways with 3 by lia; apply masks | easy ..])
            as [sampler states] (begun & valid & _).
          finish. do 2 (split; [assumption |]). split; [| split; [lia | assumption]].
          apply no_blocks; [apply len_filled |]; lia. }
      intros [[[noise states] steps] sampler] begun. cbv beta iota. equal (now apply clear_x1_is).
      rewrite (low_bits_small 64 (prf_steps p)), (low_bits_small 64 136),
        (low_bits_small 64 (k * k))
        by (clear - cases shape; nia).
      call (apply (gives_loop
        (fun row '(states, _, hashed, hash, noise, steps, a, sampler, new, s, message) =>
        (exists n, running n row states hashed hash noise steps a sampler /\
           (k * row <= item sampler 4 \/ Z.of_nat fuel <= n)) /\ has_rows row message /\
        if row =? 0 then new = dk /\ len s = 512 * k
        else new = splice dk 0 dk_pke /\ makes_rows s)))
        as [[[[[[[[[[last start] hashed] hash] all] count] full] counts] new] s] message] ended.
      { lia. }
      { split; [| split; [assumption | split; [reflexivity | apply len_filled; lia]]].
        exists 0. split; [assumption | left].
        destruct (sampling_sizes _ _ _ _ shape _ _ _ _ (proj1 begun)). lia. }
      - (* One row of t. *)
        clear noise states steps sampler begun padding rows a a_size.
        intros row [[[[[[[[[[states start] hashed] hash] noise] steps] a] sampler] new] s] message].
        intros inside ((first & begun & _) & rows & secret). inline.
        destruct (sampling_sizes _ _ _ _ shape _ _ _ _ (proj1 begun)) as (_ & _ & some & _).
        assert (lacks : forall n states hashed hash noise steps a sampler,
          running n row states hashed hash noise steps a sampler ->
          (signed_bits 64 (shortfall p sampler steps row) <? signed_bits 64 0) =
          (item sampler 4 <? k * (row + 1)) || (steps <? each * (k + row + 1))).
        { intros * (so_far & _ & _ & counted & _).
          destruct (sampling_sizes _ _ _ _ shape _ _ _ _ so_far) as (_ & ? & ? & _).
          apply shortfall_is; lia. }
        assert (spans : each * (k + row + 1) <= prf_steps p /\ k * (row + 1) <= k * k).
        { unfold prf_steps. pose proof (noise_numbers p listed) as numbers. clear - numbers inside.
          nia. }
        call (apply (gives_while
          (fun n '(states, _, hashed, hash, noise, steps, a, sampler, lacking) =>
          running (first + n) row states hashed hash noise steps a sampler /\
          lacking = shortfall p sampler steps row)))
          as [[[[[[[[last place] taken] digest] all] count] part] counts] lacking]
          (n & [current ->] & ended).
        + now rewrite Z.add_0_r.
        + (* One permutation, for the last way's PRF, the hash and the matrix. *)
          clear states start hashed hash noise steps a sampler begun secret.
          intros n [[[[[[[[states start] hashed] hash] noise] steps] a] sampler] ?] _ [current ->].
          rewrite (lacks _ _ _ _ _ _ _ _ current), orb_true_iff, !Z.ltb_lt. intros lacking.
          clear lacks.
          destruct current
            as (so_far & valid & made & counted & done & positive & -> & behind & ->).
          destruct (sampling_sizes _ _ _ _ shape _ _ _ _ so_far) as (_ & _ & begun & slow).
          assert (unfinished : item sampler 4 < k * k)
            by (clear - lacking counted cases spans slow; nia).
          clear lacking slow spans.
          next (fun '(_, new) => are_states 4 new /\
            (forall w, 0 <= w < ways -> way w new = way w states) /\
            (steps < prf_steps p -> way 3 new = prf_state sigma steps)).
          { destruct (Z.ltb_spec steps (prf_steps p)); [| finish; split; [| split]; easy || lia].
            replace each with 1 by lia. change (low_bits 64 (1 - 1)) with 0. rewrite Z.land_0_r.
            inline. change (0 =? 0) with true. cbv beta iota.
            next (renewed 3 4 (fun _ => prf_state sigma steps) states).
            - cbv zeta. apply start_prf_gives; [assumption | fits | apply masks |]. intros w within.
              assert (few : 0 <= steps < 6) by lia. split; [| lia]. apply Z.eqb_eq.
              clear - within few.
              revert w within. apply all_pass_true. revert steps few. apply all_pass_true.
              now vm_compute.
            - intros fresh [fitting same].
              split; [assumption | split; [| intros _; now rewrite same]].
              intros w within. now rewrite same, among_below by lia. }
          intros [block fresh] (fitting & same & prf). cbv beta iota.
          destruct (four_permuted fuel ample fresh fitting) as [still permuted].
          do 2 inline.
          rewrite !(low_bits_small 64 (_ + 136)), (low_bits_small 64 (384 * row)) by lia.
          next (fun '(hash, new, hashed) => new = permute_x4 fuel fresh /\ exists done,
            0 <= done /\ hashed = 136 * done /\ hashed <= 384 * row /\
            hash = absorbed 136 blocks done).
          { destruct (Z.leb_spec (136 * done + 136) (384 * row)); [| finish; eauto 6].
            replace (slice message (136 * done) 136) with (slice blocks (136 * done) 136).
            2: { destruct rows as [total items]. apply (same_items 136); [fits .. |].
                 intros i below. rewrite !item_slice, items by lia. reflexivity. }
            call (apply (block_absorbed p listed fuel ample); lia) as added [fine absorbs].
            equal (now apply five_permuted). split; [reflexivity |]. exists (done + 1).
            repeat split; assumption || lia. }
          intros [[hash ?] hashed] [-> hashing]. cbv beta iota.
          next (fun '(_, noise, later) => has_blocks p sigma (fun x => x < later) noise /\
            (later = prf_steps p \/ k = 3 /\ later = first + n + 1 /\ first + n + 1 < 6)).
          { destruct (Z.ltb_spec steps (prf_steps p)) as [early |]; finish;
              [| split; [assumption | lia]].
            rewrite !(low_bits_small 64) by lia. split; [| lia].
            apply (block_squeezed p listed fuel ample sigma sigma_fits _ _ steps _ _ _ _ made);
              try lia.
            rewrite permuted, prf by lia. unfold stage. replace each with 1 by lia.
            rewrite Z.mod_1_r, Z.div_1_r. symmetry. apply after_1. }
          intros [[place more] later] [grown recounted]. cbv beta iota.
          rewrite (proj2 (Z.ltb_lt _ _) unfinished).
          next (fun '(a, states, sampler) =>
            sampling k ways 0 rho (first + n + 1) a states sampler /\ are_states 4 states).
          { call (apply (continue_matrix_gives _ _ _ _ shape rho_fits _ _ _ _ _
              so_far unfinished still))
              as [[part next] counts] (further & kept & _); [| now split].
            intros w within. now rewrite permuted, same by lia. }
          intros [[part next] counts] [further kept]. finish. rewrite Z.add_assoc. unfold running.
          auto 6.
        + (* The row has its entries and its noise, even if the loop used up its fuel. *)
          rewrite (lacks _ _ _ _ _ _ _ _ current), orb_false_iff, !Z.ltb_ge in ended.
          clear lacks begun.
          destruct current as (so_far & valid & made & counted & done & hashing).
          destruct (sampling_sizes _ _ _ _ shape _ _ _ _ so_far) as (room & _).
          assert (reached : k * (row + 1) <= item counts 4 \/ Z.of_nat fuel <= first + n) by lia.
          assert (enough : each * (k + row + 1) <= count) by lia.
          next (fun '(new, s) => new = splice dk 0 dk_pke /\ makes_rows s).
          { destruct (row =? 0); [| exact secret]. destruct secret as [-> s_size].
            destruct (keys_made p code contracts fuel seeds (slice dk 0 (384 * k)) s all)
              as [encoded makes];
              [fits | fits | fits | apply made |
               intros b ?; apply (noise_ready _ _ _ _ made enough); lia |].
            destruct (make_secret_of _ _ _ _). cbn [fst snd] in encoded, makes. rewrite encoded.
            now split. }
          intros [key prepared] [-> makes]. finish. split; [| split].
          * exists (first + n). split; [| assumption]. do 4 (split; [assumption |]). exists done.
            repeat split; try apply hashing. lia.
          * rewrite makes;
              [now apply row_stored | assumption | destruct rows; fits | fits | apply made | |].
            -- apply (noise_ready _ _ _ _ made enough); lia.
            -- intros j. apply (rows_sampled _ _ _ _ _ so_far reached); lia.
          * destruct (Z.eqb_spec (row + 1) 0); [lia | now split].
      - (* The rest of the hash. *)
        destruct ended as ((n & last_step & reached) & [total items] & secret).
        destruct last_step as (so_far & _ & _ & _ & done & positive & -> & behind & ->).
        destruct (Z.eqb_spec k 0); [lia |]. destruct secret as [-> _].
        replace message with blocks
          by (apply (same_items (padded_size p));
          [assumption .. | intros i ?; symmetry; apply items; lia]).
        inline. equal (apply (absorb_rest_is p listed fuel ample); lia).
        pose proof ek_fits as fitting. pose proof ek_is_long as long.
        destruct (key_sizes p fuel listed ample seeds (proj1 whole)) as [secret_size _].
        clear begun rows items total cases. finish.
        rewrite (slice_long p), (slice_whole ek), (copy_key_is p), digest_is by fits.
        change 6 with KemSpec.SHA3_SUFFIX at 1. rewrite <- h_by_blocks by apply fitting.
        split; [| split; [apply (sampling_sizes _ _ _ _ shape _ _ _ _ so_far) |
                          now apply (rows_sampled _ _ _ _ _ so_far reached)]].
        set (h := functions_h ek). assert (h_size : len h = 32) by apply len_h.
        set (key := splice _ _ h).
        assert (begins ((dk_pke ++ ek) ++ h) 32 key) as (rest & parts & rest_size).
        { apply (begins_splice _ 64); [| rewrite len_app; fits | lia ..].
          apply (begins_splice _ (384 * k + 96)); [apply begins_first | ..]; fits. }
        replace (slice dk (768 * k + 64) 32) with (slice key (768 * k + 64) 32)
          by (unfold key; now rewrite !slice_outside by fits).
        rewrite parts, slice_last, <- !app_assoc by (rewrite ?len_app; fits). reflexivity.
    Qed.
  End Seeds.

  Lemma generate_keys_gives ek dk a coins rank tag :
    len ek = 384 * k + 32 -> len dk = 768 * k + 96 -> len a = matrix_size p ->
    array_of 64 256 coins ->
    rank = 0 /\ tag = [] \/ rank = k /\ tag = [k] ->
    let seeds := functions_g (slice coins 0 32) tag in sampled k (slice seeds 0 32) fuel ->
    gives (generate_keys p code fuel ek dk a coins rank) (fun '(keys, a) =>
      keys = key_pair p fuel seeds (slice coins 32 32) /\ len a = matrix_size p /\
      forall i j, 0 <= i < k -> 0 <= j < k ->
        slot a (k * i + j) = sampling_sample_ntt fuel (slice seeds 0 32) j i).
  Proof.
    intros ek_size dk_size a_size whole which seeds matrix. pose proof (small_rank p listed).
    assert (seeds_fit : array_of 64 256 seeds) by (unfold seeds; fits).
    enter generate_keys. rewrite copy_32_is by fits. do 2 inline.
    equal (apply (split_seed_is fuel ample _ _ _ tag);
      [fits .. | destruct which as [| [-> ->]]; auto with zarith]).
    fold seeds. clearbody seeds.
    call (apply generate_gives; fits) as [new full] (-> & entries). finish. split; [| assumption].
    rewrite slice_written by fits. pose proof (ek_fits seeds seeds_fit) as fitting.
    destruct (key_parts p fuel listed ample seeds (proj1 seeds_fit) (slice coins 32 32))
      as (_ & _ & -> & _); [fits |].
    now rewrite (copy_key_is p), splice_whole by fits.
  Qed.
End Generation.
