(** Defines the AVX-512 K-PKE.KeyGen with the parameter set as a variable, and proves that it writes
    the specification's key, however the steps of sampling and of H(ek) fall. *)

From Tacit Require Export Code.Avx512.KeyRows.

Section KeyGen.
  Variables (p : parameter_set) (fuel : nat) (seeds : list Z) (hashes : bool).
  Notation k := (rank p).
  Notation rho := (slice seeds 0 32).
  Notation sigma := (slice seeds 32 32).
  Notation blocks := (eta1 p - 1).

  (** The entries of the first batch, the ways beside them, and the noise that those give. *)
  Definition first_entries := if k =? 4 then k else 2 * k.
  Notation entries := first_entries.
  Notation spare := (8 - entries).
  Notation early := (spare * (2 / blocks)).

  Definition first_steps :=
    for_each 0 2 (fun step '(states, prfs, slots, counts) =>
      let n := spare * (step / blocks) in
      let states :=
        if step mod blocks =? 0 then Wide.sample_start_prfs states sigma n entries spare
        else states in
      let states := Wide.keccak_permute states in
      let prfs :=
        splice prfs n (keep_prfs k (slice prfs n spare) states entries (step mod blocks)) in
      let '(slots, counts) := Wide.sample_parse slots counts states entries in
      (states, prfs, slots, counts))
    (start_entries k (Wide.sponges_clear (filled 25 0)) rho 0 entries, filled 8 (filled 256 0),
     filled 6 (filled 288 0), filled 6 0).

  (** Goes as far as the first row of t, and then on with [rest], which depends on k. *)
  Definition first_row {R} dk kept
      (rest : _ -> _ -> _ -> list Z -> _ -> _ -> _ -> _ -> Z -> R) : R :=
    let '(states, prfs, slots, counts) := first_steps in
    let '(slots, counts, states, done) :=
      Wide.sample_fill fuel slots counts entries 96 states [] [] 0 in
    let noise := splice (filled 8 (filled 8 0)) 0
      (wide_noise_hat k (slice (filled 8 (filled 8 0)) 0 early) (slice prfs 0 early)) in
    let s_hat := wide_prepare k (filled k (filled 2 (filled 8 0))) noise Wide.UNSCALED in
    let dk := for_each 0 k (fun i dk =>
      splice dk (384 * i) (Wide.kpke_encode (slice dk (384 * i) 432) (inner_array noise i))) dk in
    let dk := splice dk (384 * (k + 0)) (wide_public_row k
      (slice dk (384 * (k + 0)) 432) slots s_hat (inner_array noise (k + 0)) 3) in
    let states := Wide.sponges_clear_first states in
    let '(slots, counts, states, done) :=
      Wide.sample_fill fuel slots counts entries 256 states (slice dk (384 * k) 144) [] done in
    let '(dk, kept) := finish_row p s_hat 0 dk kept slots (inner_array noise (k + 0)) in
    rest states prfs slots counts noise s_hat dk kept done.

  Definition last_steps dk (kept : list (list (list Z))) states done :=
    let '(dk, _) := finish_key p fuel seeds dk states done hashes in (dk, kept).

  Definition later_rows first states slots (counts : list Z) noise s_hat dk kept done :=
    let '(_, states, _, done, dk, kept) :=
      for_each first k (fun row '(_, states, slots, done, dk, kept) =>
        let states := start_entries k states rho (k * row) k in
        let '(slots, counts, states, done) := Wide.sample_fill fuel slots (filled 6 0) k 256 states
          (slice dk (384 * k) (384 * row)) [] done in
        let '(dk, kept) := finish_row p s_hat row dk kept slots (inner_array noise (k + row)) in
        (counts, states, slots, done, dk, kept)) (counts, states, slots, done, dk, kept) in
    last_steps dk kept states done.

  (** The rest of e runs beside the first step of the last row. *)
  Definition rows_of_three states prfs slots noise s_hat dk kept done :=
    let states := start_entries k states rho (k * 2) k in
    let states := Wide.sample_start_prfs states sigma 4 3 2 in
    let '(states, done) := Wide.sponges_step states (slice dk (384 * k) 384) [] done in
    let prfs := splice prfs 4 (keep_prfs k (slice prfs 4 2) states 3 0) in
    let '(slots, counts) := Wide.sample_parse slots (filled 6 0) states k in
    let noise := splice noise 4 (wide_noise_hat k (slice noise 4 2) (slice prfs 4 2)) in
    let '(dk, kept) :=
      finish_row p s_hat 1 dk kept (slice slots k (6 - k)) (inner_array noise (k + 1)) in
    let '(_, _, states, done, dk, kept) :=
      for_each 2 3 (fun row '(slots, counts, states, done, dk, kept) =>
        let '(slots, counts, states, done) := Wide.sample_fill fuel slots counts k 256 states
          (slice dk (384 * k) (384 * row)) [] done in
        let '(dk, kept) := finish_row p s_hat row dk kept slots (inner_array noise (k + row)) in
        (slots, counts, states, done, dk, kept)) (slots, counts, states, done, dk, kept) in
    last_steps dk kept states done.

  Definition wide_key_gen dk kept :=
    first_row dk kept (fun states prfs slots counts noise s_hat dk kept done =>
      if k =? 3 then rows_of_three states prfs slots noise s_hat dk kept done
      else if k =? 4 then later_rows 1 states slots counts noise s_hat dk kept done
      else
        let '(dk, kept) :=
          finish_row p s_hat 1 dk kept (slice slots k (6 - k)) (inner_array noise (k + 1)) in
        later_rows 2 states slots counts noise s_hat dk kept done).

  Context {kernels : hashing}.
  Variables (listed : In p parameter_sets) (enough : (64 < fuel)%nat).
  Variables (z : list Z) (seeds_fit : array_of 64 256 seeds) (z_fits : array_of 32 256 z).
  Hypothesis settled : sampled k fuel rho.
  Notation key := (whole_key p fuel seeds z).
  Notation hashes_key := (hashes_key p fuel seeds z).
  Notation keeps_rows := (keeps_rows p fuel seeds).
  Notation reach := (reach k fuel rho).
  Notation samples := (samples k rho).
  Notation prfs_hold := (prfs_hold p sigma 8).

  Let ranks : 2 <= k <= 4 := small_rank p listed.
  Let rho_fits : array_of 32 256 rho.
  Proof. fits. Qed.
  Let sigma_fits : array_of 32 256 sigma.
  Proof. fits. Qed.
  Let key_size : len key = 768 * k + 96.
  Proof. now apply len_whole_key. Qed.

  Lemma layout : k = 2 /\ eta1 p = 3 /\ entries = 4 /\ early = 4 \/ k = 3 /\ eta1 p = 2 /\
    entries = 6 /\ early = 4 \/ k = 4 /\ eta1 p = 2 /\ entries = 4 /\ early = 8.
  Proof. unfold first_entries. destruct listed as [<- | [<- | [<- | []]]]; cbn; tauto. Qed.

  Let first_batch : 0 <= 0 /\ 0 <= entries <= 6 /\ 0 + entries <= k * k.
  Proof. destruct layout as [(-> & _ & -> & _) | [(-> & _ & -> & _) | (-> & _ & -> & _)]]; lia. Qed.

  Lemma first_steps_give : gives first_steps (fun '(states, prfs, slots, counts) =>
    are_states 8 states /\ samples 0 entries 2 states slots counts /\ prfs_hold early spare 0 prfs).
  Proof.
    assert (two_ways : blocks = 1 \/ blocks = 2) by (pose proof layout; lia).
    cbv beta delta [first_steps]. eapply gives_so.
    - each_round (fun step '(states, prfs, slots, counts) =>
        are_states 8 states /\ samples 0 entries step states slots counts /\
        prfs_hold (spare * (step / blocks)) spare (step mod blocks) prfs /\ (step mod blocks <> 0 ->
        runs_prfs sigma (spare * (step / blocks)) entries spare (step mod blocks) states));
        [lia | |].
      + rewrite clear_is, Zdiv_0_l, Zmod_0_l, Z.mul_0_r by easy.
        assert (ways := start_entries_sets k ranks rho rho_fits _ 0 entries no_states
          ltac:(lia) ltac:(lia) ltac:(lia)).
        split; [apply ways | split; [| split; [now apply prfs_blank | easy]]].
        exact (samples_begin _ _ _ _ first_batch _ _ _ blank_slots ways).
      + intros step [[[states prfs] slots] counts] steps (valid & sampling & outputs & running).
        inline.
        assert (next : 0 <= step mod blocks < blocks /\ 0 <= spare * (step / blocks) <= entries /\
          (spare * ((step + 1) / blocks) = spare * (step / blocks) /\
           (step + 1) mod blocks = step mod blocks + 1 \/
           spare * ((step + 1) / blocks) = spare * (step / blocks) + spare /\
           (step + 1) mod blocks = 0 /\ step mod blocks + 1 = blocks)).
        { assert (entries = 4 \/ entries = 6) as few by (pose proof layout; lia).
          clear - few steps two_ways. destruct few as [-> | ->], two_ways as [-> | ->]; divisions. }
        revert outputs running next. generalize (spare * (step / blocks)) (step mod blocks)
          (spare * ((step + 1) / blocks)) ((step + 1) mod blocks).
        intros n block later further outputs running next.
        bind_as (fun states => are_states 8 states /\ samples 0 entries step states slots counts /\
          runs_prfs sigma n entries spare block states).
        { destruct (Z.eqb_spec block 0) as [-> |]; [| now auto].
          assert (ways := start_prfs_sets states sigma n entries spare valid (proj1 sigma_fits)
            ltac:(lia) ltac:(lia) ltac:(lia) ltac:(lia)).
          split; [apply ways | split; [| apply runs_started with (3 := ways); lia]].
          now apply (samples_beside _ _ _ _ first_batch _ _ _ _ _ _ _ _ sampling ways). }
        intros begun (valid' & sampling' & running').
        bind_as (fun new => are_states 8 new /\ advances 8 begun new);
          [exact (permutes _ valid') |].
        intros new [valid'' moved]. apply (runs_on _ _ _ _ _ _ new 8) with (2 := moved) in running';
          [| lia ..].
        bind; [apply (prfs_kept p listed _ _ _ _ _ _ _ _ outputs running'); lia |].
        intros kept more.
        bind; [apply parse_gives with (2 := sampling') (4 := moved); (assumption || lia) |].
        intros [slots' counts'] [parsed _]. result. do 2 (split; [assumption |]).
        destruct next as (_ & _ & [[-> ->] | (-> & -> & last)]); [now split |].
        split; [apply (prfs_next p listed _ _ _ _ _ _ _ _ more); lia | easy].
    - intros [[[states prfs] slots] counts] (valid & sampling & outputs & _).
      do 2 (split; [assumption |]). apply (prfs_next p listed _ _ _ _ _ _ _ _ outputs). lia.
  Qed.

  Variables (transformed : list Z -> list Z -> Prop).
  Variables (prepared : list (list (list Z)) -> (Z -> list Z) -> Prop).
  Variables (makes : makes_keys p fuel transformed prepared) (keeping : bool).
  Notation has_noise := (has_noise p seeds transformed).
  Notation here lemma := (lemma p listed fuel enough seeds z seeds_fit z_fits) (only parsing).
  Notation finishes factors ready :=
    (here finish_row_gives _ _ makes _ factors _ _ ready) (only parsing).
  Notation is_secret s_hat := (prepared s_hat (secret (eta1 p) seeds)).

  (** Fills a batch while [n] bytes of ek are known. *)
  Lemma fill_beside first count n known blocks_done dk states slots counts done :
    0 <= first /\ 0 <= count <= 6 /\ first + count <= k * k ->
    samples first count blocks_done states slots counts -> hashes_key n done states ->
    agrees known key dk -> 0 <= n /\ 384 * k + n <= known <= 768 * k ->
    gives (Wide.sample_fill fuel slots counts count 256 states (slice dk (384 * k) n) [] done)
      (fun '(slots, _, states, done) =>
         hashes_key n done states /\ are_slots slots /\ reach first count 256 slots).
  Proof.
    intros batch sampling riding so_far room. rewrite (agrees_slice _ _ _ _ _ so_far) by lia.
    eapply gives_so;
      [apply (fill_gives k ranks fuel rho _ _ batch) with (1 := sampling) (2 := riding); lia |].
    intros [[[new ?] ?] ?] (along & (? & _ & shape & _) & full). auto.
  Qed.

  Lemma first_row_gives {R} dk kept rest (Q : R -> Prop) :
    len dk = 768 * k + 96 -> keeps_rows keeping 0 kept ->
    (forall states prfs slots counts noise s_hat dk kept done,
       hashes_key 384 done states -> prfs_hold early spare 0 prfs -> are_slots slots ->
       reach 0 entries 256 slots -> has_noise early noise -> is_secret s_hat ->
       agrees (384 * (k + 1)) key dk -> keeps_rows keeping 1 kept ->
       gives (rest states prfs slots counts noise s_hat dk kept done) Q) ->
    gives (first_row dk kept rest) Q.
  Proof.
    intros size none continues. cbv beta delta [first_row].
    assert (amounts : k < early <= 8 /\ k <= entries) by (pose proof layout; lia).
    pose proof first_steps_give as steps. revert continues amounts steps. generalize early.
    intros count continues amounts steps.
    assert (top : forall goal slots, reach 0 entries goal slots -> reach (k * 0) k goal slots).
    { intros goal slots all w inside. rewrite Z.mul_0_r. apply all. lia. }
    bind; [exact steps |]. intros [[[states prfs] slots] counts] (valid & sampling & outputs). bind.
    { apply (fill_gives k ranks fuel rho _ _ first_batch) with (1 := sampling); [| lia].
      now apply rides_nothing. }
    intros [[[heads counts'] states'] done] (idle & [n sampling'] & partly).
    assert (done = 0) as -> by (pose proof (rides_level _ _ _ _ idle) as level; cbn in level; lia).
    bind_as (has_noise count).
    { apply (here more_noise _ _ makes 0 count _ _ _ (no_noise p fuel enough _ _) outputs); lia. }
    intros noise ready.
    bind_as (fun s_hat => is_secret s_hat).
    { apply (secret_prepared _ _ _ _ makes). intros j inside. apply ready. lia. }
    intros s_hat factors.
    bind; [apply (here secret_written _ _ makes _ _ _ ready); lia |]. intros with_s secret_part.
    replace (384 * k) with (384 * (k + 0)) in secret_part by lia.
    bind_as (agrees (384 * (k + 0) + 48 * 3) key).
    { apply (here row_written _ _ makes _ factors _ _ ready); [lia | assumption | lia | auto]. }
    intros with_head head. bind; [exact (clear_first_sets _ (rides_in _ _ _ _ idle)) |].
    intros cleared ways. bind.
    { apply (fill_beside 0 entries 144 _ n) with (4 := head); [assumption | | | lia].
      - apply (samples_beside _ _ _ _ first_batch _ _ _ _ _ _ _ _ sampling' ways). lia.
      - destruct ways as [valid' ways]. split; [assumption | | intros _; apply ways; lia | easy].
        rewrite len_slice by lia. split; [now left | easy]. }
    intros [[[full ?] states''] done] (riding & shape & whole). bind.
    { apply (finishes factors ready) with (keeping := keeping); [lia | | assumption | auto].
      split; [apply head | intros; apply head; lia]. }
    intros [dk' kept'] [written columns]. apply continues; try assumption.
    eapply (here hashes_further); [eassumption | lia ..].
  Qed.

  Definition made '(dk, kept) : Prop :=
    agrees (768 * k + if hashes then 64 else 32) key dk /\ keeps_rows keeping k kept.

  Lemma last_steps_give dk kept states done : agrees (384 * (k + k)) key dk ->
    keeps_rows keeping k kept -> hashes_key (384 * k) done states ->
    gives (last_steps dk kept states done) made.
  Proof.
    intros written columns riding. cbv beta delta [last_steps].
    bind; [exact (here finish_key_gives _ _ _ _ written riding) |]. intros [new ?] whole. now split.
  Qed.

  Lemma row_started row n states slots done : 0 <= row < k -> hashes_key n done states ->
    are_slots slots -> gives (start_entries k states rho (k * row) k) (fun states =>
      samples (k * row) k 0 states slots (filled 6 0) /\ hashes_key n done states).
  Proof.
    intros inside riding shape. eapply gives_so.
    - apply (start_entries_sets k ranks rho rho_fits); [apply riding | nia ..].
    - intros new ways. split; [apply samples_begin with (3 := ways); [nia | assumption] |].
      apply (rides_beside _ _ _ _ _ _ _ _ riding ways). cbn. lia.
  Qed.

  Lemma later_rows_give first n states slots counts noise s_hat dk kept done :
    0 < first <= k /\ 2 * k <= n -> hashes_key (384 * first) done states -> are_slots slots ->
    has_noise n noise -> is_secret s_hat -> agrees (384 * (k + first)) key dk ->
    keeps_rows keeping first kept ->
    gives (later_rows first states slots counts noise s_hat dk kept done) made.
  Proof.
    intros some riding shape ready factors written columns. cbv beta delta [later_rows]. bind.
    - each_round (fun row '(_, states, slots, done, dk, kept) =>
        hashes_key (384 * row) done states /\ are_slots slots /\ agrees (384 * (k + row)) key dk /\
        keeps_rows keeping row kept); [lia | easy |].
      clear riding shape written columns.
      intros row [[[[[? s] sl] d] old] a] inside (riding & shape & written & columns).
      bind; [apply row_started with (2 := riding) (3 := shape); lia |].
      intros begun [sampling along].
      bind; [apply fill_beside with (2 := sampling) (3 := along) (4 := written); nia |].
      intros [[[full ?] s'] d'] (riding' & shape' & whole).
      bind; [apply (finishes factors ready) with (3 := columns); (assumption || lia) |].
      intros [dk' kept'] more. result.
      split; [eapply (here hashes_further); [eassumption | lia ..] | now split].
    - intros [[[[[? s] sl] d] new] a] (? & _ & ? & ?). now apply last_steps_give.
  Qed.

  Lemma second_row slots later : entries = 2 * k -> reach 0 entries 256 slots ->
    (forall w, k <= w -> inner_array later w = inner_array slots w) ->
    reach (k * 1) k 256 (slice later k (6 - k)).
  Proof.
    intros two all same w inside. rewrite row_of_slice, same, Z.mul_1_r by lia. apply all. lia.
  Qed.

  Lemma rows_of_three_give states prfs slots noise s_hat dk kept done : k = 3 ->
    hashes_key 384 done states -> prfs_hold early spare 0 prfs -> are_slots slots ->
    reach 0 entries 256 slots -> has_noise early noise -> is_secret s_hat ->
    agrees (384 * (k + 1)) key dk -> keeps_rows keeping 1 kept ->
    gives (rows_of_three states prfs slots noise s_hat dk kept done) made.
  Proof.
    intros three. assert (early = 4 /\ entries = 2 * k /\ eta1 p = 2) as (-> & two & eta)
      by (pose proof layout; lia).
    intros riding outputs shape whole ready factors written columns.
    assert (batch : 0 <= k * 2 /\ 0 <= k <= 6 /\ k * 2 + k <= k * k) by nia.
    cbv beta delta [rows_of_three]. rewrite (agrees_slice _ _ _ _ _ written) by lia.
    bind; [apply row_started with (2 := riding) (3 := shape); lia |]. intros begun [sampling along].
    bind; [apply start_prfs_sets; [apply along | apply sigma_fits | lia ..] |]. intros both ways.
    apply samples_beside with (1 := batch) (3 := ways) in sampling; [| lia].
    bind; [now apply step_gives, (rides_beside _ _ _ _ _ _ _ _ along ways) |].
    intros [new later] (riding' & moved & _). change (free_ways []) with 7 in moved.
    bind_as (prfs_hold (4 + 2) 0 0).
    { apply (prfs_next p listed _ _ 4 2 (0 + 1)); [| lia]. apply prfs_kept; try (assumption || lia).
      - apply (prfs_next p listed _ _ _ _ _ _ _ _ outputs). lia.
      - apply runs_on with (2 := moved); [apply runs_started with (3 := ways) | ..]; lia. }
    intros prfs' outputs'.
    bind;
      [apply parse_gives with (2 := sampling) (4 := moved); [assumption | apply riding' | lia] |].
    intros [slots' counts] [parsed untouched].
    bind_as (has_noise (4 + 2));
      [apply (here more_noise _ _ makes _ _ _ _ _ ready outputs'); lia |].
    intros noise' ready'.
    bind; [apply (finishes factors ready') with (3 := columns);
      [lia | assumption | now apply (second_row slots)] |].
    intros [dk' kept'] [written' columns']. bind.
    - each_round (fun row '(slots, counts, states, done, dk, kept) => (row = 2 ->
        samples (k * 2) k (0 + 1) states slots counts) /\ hashes_key (384 * row) done states /\
        agrees (384 * (k + row)) key dk /\ keeps_rows keeping row kept); [lia | |].
      { split; [easy | split; [eapply (here hashes_further); [eassumption | lia ..] | now split]]. }
      intros row [[[[[sl c] s] d] old] a] inside. replace row with 2 by lia.
      intros (last & on & so_far & earlier).
      bind; [apply fill_beside with (2 := last eq_refl) (3 := on) (4 := so_far); lia |].
      intros [[[full ?] s'] d'] (? & ? & ?).
      bind; [apply (finishes factors ready') with (3 := earlier); (assumption || lia) |].
      intros [dk'' kept''] more. result.
      split; [lia | split; [eapply (here hashes_further); [eassumption | lia ..] | exact more]].
    - intros [[[[[? ?] s] d] final] a] (_ & all). rewrite <- three in all.
      now apply last_steps_give.
  Qed.

  Lemma key_gen_made dk kept : len dk = 768 * k + 96 -> keeps_rows keeping 0 kept ->
    gives (wide_key_gen dk kept) made.
  Proof.
    intros size none. apply first_row_gives; [assumption .. |].
    intros states prfs slots counts noise s_hat dk' kept' done riding outputs shape whole ready
      factors written columns. pose proof layout as cases.
    destruct (Z.eqb_spec k 3); [now apply rows_of_three_give |].
    destruct (Z.eqb_spec k 4); [apply (later_rows_give 1 early); (assumption || lia) |].
    bind; [apply (finishes factors ready) with (3 := columns);
      [lia | assumption | apply (second_row slots); (trivial || lia)] |].
    intros [dk'' kept''] [more all]. apply (later_rows_give 2 early); try assumption; [lia |].
    eapply (here hashes_further); [eassumption | lia ..].
  Qed.
End KeyGen.
