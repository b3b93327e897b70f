(** Proves that AVX2 key expansion, encapsulation and decapsulation give what the specification
    does, although their hashes ride beside the matrix and the noise. *)

From Tacit Require Export Code.Avx2.Matrix Code.Avx2.Prfs.

Lemma slot_of_slice cells first count n : 0 <= first -> 0 <= n -> 272 * n + 256 <= count ->
  slot (slice cells (272 * first) count) n = slot cells (first + n).
Proof. intros. unfold slot. rewrite slice_of_slice by lia. f_equal. lia. Qed.

Section Operations.
  Variables (p : parameter_set) (listed : In p parameter_sets).
  Variables (code : pke_code) (contracts : pke_contracts p code).
  Hypothesis hash_checked : checks_hash check_hash.
  Variables (fuel : nat) (ample : (64 < fuel)%nat).
  Notation k := (rank p).
  Notation size := (ciphertext_size p).
  Notation matrix_of key := (slice key 0 (matrix_size p)).
  Notation vector_of key := (slice key (matrix_size p) (272 * k)).
  Notation inner_key dk := (slice dk (384 * k) (384 * k + 32)).

  Lemma cipher_fits ek m r : array_of size 256 (encrypt_into p fuel (blank size) ek m r).
  Proof. rewrite <- PkeLayer.cipher_is by assumption. now apply KemLayer.cipher_fits. Qed.

  Lemma plain_fits dk c : array_of 32 256 (decrypt p fuel (slice dk 0 (384 * k)) c).
  Proof. rewrite <- PkeLayer.plain_is by assumption. now apply PkeLayer.plain_fits. Qed.

  (** * Expanded keys *)

  Definition expands ek key : Prop :=
    has_matrix p fuel (slice ek (384 * k) 32) (matrix_of key) /\
    has_vector p (slice ek 0 (384 * k)) (vector_of key) 0.

  Lemma matrix_room : k * k <= matrix_slots k.
  Proof. unfold matrix_slots. divisions. Qed.

  Lemma matrix_slot key n : 0 <= n < k * k -> slot (matrix_of key) n = slot key n.
  Proof.
    intros inside. pose proof matrix_room. apply (slot_of_slice _ 0); unfold matrix_size; lia.
  Qed.

  Lemma vector_moved bytes key first : 0 <= first ->
    has_vector p (slice bytes 0 (384 * k)) (slice key (272 * first) (272 * k)) 0 <->
    has_vector p bytes key first.
  Proof.
    intros some. split; intros each i inside; specialize (each i inside);
      now rewrite slot_of_slice, slice_of_slice in * by lia.
  Qed.

  Lemma vector_stored key start bytes :
    0 <= start -> start + 272 * k <= len key -> array_of (384 * k) 256 bytes ->
    gives (splice key start (decode_vector_of code (slice key start (272 * k)) bytes)) (fun new =>
      len new = len key /\ has_vector p bytes (slice new start (272 * k)) 0 /\
      forall count, 0 <= count <= start -> slice new 0 count = slice key 0 count).
  Proof.
    intros placed room whole.
    destruct (vector_decoded p code contracts (slice key start (272 * k)) bytes) as [total decoded];
      [fits .. |].
    red. rewrite slice_written by fits. split; [fits | split; [assumption |]].
    intros count before. apply slice_outside; fits.
  Qed.

  Lemma matrix_stored (key a : list Z) :
    matrix_size p + 272 * k <= len key -> len a = matrix_size p ->
    gives (splice key 0 a) (fun new =>
      len new = len key /\ matrix_of new = a /\ vector_of new = vector_of key).
  Proof.
    intros room total. split; [fits | split; [now apply slice_splice | apply slice_outside; fits]].
  Qed.

  Lemma beside_size rho message n a states sampler :
    beside p rho message n a states sampler -> len a = matrix_size p.
  Proof.
    intros [so_far _]. apply (sampling_sizes _ _ _ _ (three_ways p listed) _ _ _ _ so_far).
  Qed.

  Lemma key_hashed h ek states rho a sampler : len h = 32 -> array_of (384 * k + 32) 256 ek ->
    beside p rho (padded 136 6 ek) (3 * k) a states sampler ->
    squeeze_way h states 3 0 = functions_h ek.
  Proof.
    intros room whole (_ & _ & last).
    rewrite squeeze_way_is, last, h_by_blocks by (easy || apply whole).
    with_strategy transparent [hashed] unfold hashed.
    rewrite (long_blocks p) by (apply key_is_long; fits). apply first_bytes.
  Qed.

  Lemma expand_key_gives key h ek :
    len key = matrix_size p + 272 * k -> len h = 32 -> array_of (384 * k + 32) 256 ek ->
    gives (expand_key p code fuel key h ek) (fun '(key, h) =>
      len key = matrix_size p + 272 * k /\ h = functions_h ek /\
      (sampled k (slice ek (384 * k) 32) fuel -> expands ek key)).
  Proof.
    intros key_size h_size whole. enter expand_key. equal (apply (pad_key_is p); fits).
    assert (seed : array_of 32 256 (slice ek (384 * k) 32)) by fits.
    assert (total : len (padded 136 6 ek) = padded_size p) by (apply len_long, key_is_long; fits).
    rewrite !(low_bits_small 64) by fits.
    call (apply vector_stored; fits) as first (same & decoded & _).
    call (apply (start_beside p listed _ seed (padded 136 6 ek) (matrix_of first)); fits)
      as [sampler states] begun.
    call (apply (gives_while (fun n '(states, key, sampler, start) =>
      (n <= 3 * k /\ start = 136 * n /\ len key = len first) /\ vector_of key = vector_of first /\
      beside p (slice ek (384 * k) 32) (padded 136 6 ek) n (matrix_of key) states sampler)))
      as [[[last part] counts] start] (n & ((bound & -> & room) & kept & so_far) & ended).
    - split; [fits | auto].
    - intros n [[[old part] counts] start] some ((_ & -> & room) & kept & so_far) more%Z.ltb_lt.
      call (apply absorb_last_way_gives; [apply so_far | fits]) as added fresh. inline.
      call (eapply (continue_beside p listed fuel ample _ seed _ n);
        [exact so_far | fits | reflexivity | exact fresh]) as [[a later] next] further.
      pose proof (beside_size _ _ _ _ _ _ further) as a_size.
      call (apply matrix_stored; fits) as new (still & stored & untouched). finish.
      rewrite stored, untouched, low_bits_small by fits. split; [fits | auto].
    - rewrite Z.ltb_ge in ended. replace n with (3 * k) in so_far by fits.
      equal (eapply key_hashed; eassumption).
      call (eapply (finish_matrix_gives p listed fuel ample _ seed); apply so_far)
        as [[a ?] ?] (a_size & _ & entries).
      call (apply matrix_stored; fits) as new (still & stored & untouched).
      split; [lia | split; [reflexivity |]]. unfold expands. rewrite stored, untouched, kept. auto.
  Qed.

  (** * Encapsulation *)

  Lemma encrypt_is c key m states noise ek r : len c = size -> len key = matrix_size p + 272 * k ->
    array_of 32 256 m -> array_of 32 256 r -> array_of (384 * k + 32) 256 ek -> expands ek key ->
    noisy p r (noise_steps p) states noise ->
    encrypt_of code c key m noise = encrypt_into p fuel (blank size) ek m r.
  Proof.
    intros c_size key_size m_fits r_fits whole [entries decoded] ended.
    destruct (noisy_end p listed fuel ample r r_fits _ _ ended) as (noise_size & first & second).
    apply (message_encrypted p code contracts); try assumption;
      [unfold matrix_size in key_size; lia | |].
    - intros i j down across. rewrite <- matrix_slot by nia. now apply entries.
    - apply vector_moved; [pose proof matrix_room; nia | assumption].
  Qed.

  Definition encapsulated ek m : list Z * list Z :=
    let key_and_r := functions_g m (functions_h ek) in
    (encrypt_into p fuel (blank size) ek m (slice key_and_r 32 32), slice key_and_r 0 32).

  Lemma encapsulate_expanded_is c secret key ek m :
    len c = size -> len secret = 32 -> len key = matrix_size p + 272 * k -> array_of 32 256 m ->
    array_of (384 * k + 32) 256 ek -> expands ek key ->
    encapsulate_expanded p code fuel c secret key (functions_h ek) m = encapsulated ek m.
  Proof.
    intros c_size secret_size key_size m_fits whole expanded. apply gives_is.
    enter encapsulate_expanded. call (apply block_of_g_gives; fits) as block [room same].
    equal (rewrite hash_block_is by fits; exact same). equal (now apply clear_x4_is).
    assert (r_fits : array_of 32 256 (slice (functions_g m (functions_h ek)) 32 32)) by fits.
    set (r := slice _ 32 32) in *. pose proof (noise_steps_few p listed).
    call (apply (gives_loop (fun step '(states, noise) => noisy p r step states noise)))
      as [states noise] ended.
    - lia.
    - eapply noisy_start; fits.
    - intros step [states noise] inside so_far.
      call (eapply (noise_step p listed fuel ample r r_fits); eassumption) as begun [_ more].
      exact more.
    - finish. unfold encapsulated. now rewrite copy_32_is, (encrypt_is _ _ _ states _ ek r) by fits.
  Qed.

  Lemma encapsulate_is c secret ek m :
    len c = size -> len secret = 32 -> array_of (384 * k + 32) 256 ek -> array_of 32 256 m ->
    (modulus_check k ek = true -> sampled k (slice ek (384 * k) 32) fuel) ->
    encapsulate p code fuel c secret ek m = encaps p fuel ek m.
  Proof.
    intros c_size secret_size whole m_fits matrix. apply gives_is. enter encapsulate.
    equal (now apply (modulus_checked p code contracts)).
    next (fun all => all = encaps p fuel ek m); [| now intros [[? ?] ?]].
    rewrite (encaps_steps k p (all_follow p listed)).
    destruct (modulus_check k ek); cbv beta iota delta [Z.eqb negb].
    - rewrite (slice_whole ek), (slice_whole c), (slice_whole secret), (slice_whole m) by fits.
      call (apply expand_key_gives; fits) as [key h] (key_size & -> & expanded).
      equal (apply encapsulate_expanded_is; auto). unfold encapsulated. finish.
      rewrite (splice_whole c), (splice_whole secret) by (rewrite ?len_encrypt by assumption; fits).
      reflexivity.
    - pose proof (ciphertext_vectors p). set (count := size / 32) in *. clearbody count. finish.
      rewrite clear_32_is by assumption.
      rewrite (parts_written 32 0 (blank size) 0 count (fun i => 32 * i) (fun _ => clear_32));
        [now rewrite splice_whole by fits | fits .. |].
      intros i old inside room. split; [lia |]. unfold blank.
      now rewrite slice_zeros, clear_32_is by lia.
  Qed.

  Lemma ciphertext_is_long first c : len first <= 32 -> len c = size -> is_long p (first ++ c).
  Proof. intros short total. pose proof (len_nonnegative first). red. rewrite len_app. fits. Qed.

  Lemma kyber_encapsulate_is c secret ek coins :
    len c = size -> len secret = 32 -> array_of (384 * k + 32) 256 ek -> array_of 32 256 coins ->
    (modulus_check k ek = true -> sampled k (slice ek (384 * k) 32) fuel) ->
    kyber_encapsulate p code fuel c secret ek coins = kyber_encaps p fuel ek coins.
  Proof.
    intros c_size secret_size whole coins_fit matrix. apply gives_is. enter kyber_encapsulate.
    equal (now apply hash_coins_is). rewrite encapsulate_is by fits.
    rewrite (kyber_encaps_steps k p (all_follow p listed)),
      (encaps_steps k p (all_follow p listed)).
    destruct (negb _); [now finish |]. cbv beta iota zeta delta [OK Z.eqb gives].
    set (key_and_r := functions_g _ _).
    assert (derived : array_of 64 256 key_and_r) by apply KemKernels.g_bytes.
    pose proof (cipher_fits ek (functions_h coins) (slice key_and_r 32 32)) as fitting.
    set (cipher := encrypt_into _ _ _ _ _ _) in *. clearbody cipher key_and_r.
    assert (long : is_long p cipher) by (apply (ciphertext_is_long []); [easy | fits]).
    rewrite (pad_ciphertext_is p listed []), clear_x1_is by (fits || easy). cbn [app].
    rewrite <- (absorbed_0 136 (padded 136 MlkemAvx2Gallina.SHA3_SUFFIX cipher)).
    rewrite (absorb_rest_is p listed fuel ample), digest_is
      by (try apply len_long; fits).
    now rewrite derive_key_is, h_by_blocks by (apply fitting || fits).
  Qed.

  (** * Decapsulation *)

  Section Decapsulation.
    Variables (c dk : list Z).
    Hypotheses (c_fits : array_of size 256 c) (whole : array_of (768 * k + 96) 256 dk).
    Notation rho := (slice (inner_key dk) (384 * k) 32).
    Notation plain := (decrypt p fuel (slice dk 0 (384 * k)) c).
    Notation key_and_r := (functions_g plain (slice dk (768 * k + 32) 32)).
    Notation z := (slice dk (768 * k + 64) 32).

    Lemma reencrypt_gives again hashes suffix m :
      len again = size -> len hashes = 64 -> is_long p m ->
      gives (reencrypt p code fuel again hashes (padded 136 suffix m) c dk)
      (fun '(again, hashes, status) =>
        status = (if hash_check k dk then 0 else 2) /\ slice hashes 0 32 = slice key_and_r 0 32 /\
        slice hashes 32 32 = state_bytes 32 (hashed 136 suffix m) /\
        (sampled k rho fuel ->
         again = encrypt_into p fuel (blank size) (inner_key dk) plain (slice key_and_r 32 32))).
    Proof.
      intros again_size hashes_size long.
      pose proof (len_long p listed suffix m long) as message_size.
      assert (ek_fits : array_of (384 * k + 32) 256 (inner_key dk)) by fits.
      assert (seed : array_of 32 256 rho) by fits.
      assert (ek_long : is_long p (inner_key dk)) by (apply key_is_long; fits).
      pose proof (len_long p listed 6 _ ek_long) as total. pose proof (plain_fits dk c) as m_fits.
      enter reencrypt. rewrite !(low_bits_small 64), (slice_whole c) by fits.
      call (apply vector_stored; fits) as secret (secret_size & decoded & _).
      rewrite len_filled in secret_size by fits.
      equal (apply (message_decrypted p code contracts fuel _ _ _ (slice dk 0 (384 * k))); fits).
      clear decoded. call (apply vector_stored; fits) as first (same & decoded & _).
      equal (apply (pad_key_is p); fits). equal (apply copy_32_is; fits).
      rewrite (slice_long p listed 6 _ (384 * k) 32) by fits.
      call (apply (start_beside p listed _ seed (padded 136 6 (inner_key dk)) (matrix_of first));
        fits) as [sampler states] begun.
      call (apply block_of_g_gives; fits) as block [block_size derived].
      equal (now apply clear_x1_is). equal (apply absorb_x1_is; fits).
      call (apply absorb_last_way_gives; [apply begun | fits]) as added fresh.
      equal (apply five_permuted; [assumption | apply fresh | apply block_added; fits]).
      call (eapply (continue_beside p listed fuel ample _ seed _ 0 _ _ _ 0);
        [exact begun | fits | reflexivity | exact fresh]) as [[a second] counts] further.
      pose proof (beside_size _ _ _ _ _ _ further) as a_size.
      call (apply matrix_stored; fits) as key (key_size & <- & untouched).
      do 2 (equal (rewrite squeeze_x1_is by fits; apply (f_equal (fun a => slice a _ 32) derived))).
      clear derived. equal (apply clear_x1_is, len_keccak_f).
      rewrite <- (absorbed_0 136 (padded 136 suffix m)).
      call (apply (block_absorbed p listed fuel ample); fits) as fifth pending.
      clear block block_size added fresh begun states sampler a_size.
      call (apply (gives_while (fun n '(states, fifth, new, sampler, start) =>
        (1 + n <= 3 * k /\ start = 136 * (1 + n) /\ len new = len key) /\
        vector_of new = vector_of key /\
        (are_states 1 fifth /\ keccak_f fifth = absorbed 136 (padded 136 suffix m) (1 + n)) /\
        beside p rho (padded 136 6 (inner_key dk)) (1 + n) (matrix_of new) states sampler)))
        as [[[[last waiting] part] counted] start]
        (n & ((bound & -> & room) & kept & behind & so_far) & ended).
      - split; [fits | auto].
      - intros n [[[[old waiting] part] counted] start] some.
        intros ((_ & -> & room) & kept & [valid behind] & so_far) more%Z.ltb_lt.
        call (apply absorb_last_way_gives; [apply so_far | fits]) as added fresh.
        equal (apply five_permuted; [assumption | apply fresh | assumption]). rewrite behind.
        call (eapply (continue_beside p listed fuel ample _ seed _ (1 + n));
          [exact so_far | fits | reflexivity | exact fresh]) as [[a later] next] onward.
        pose proof (beside_size _ _ _ _ _ _ onward) as a_size.
        call (apply matrix_stored; fits) as new (still & stored & unchanged).
        call (apply (block_absorbed p listed fuel ample); fits) as added' following. finish.
        rewrite stored, unchanged, low_bits_small, Z.add_assoc by fits. split; [fits | auto].
      - rewrite Z.ltb_ge in ended. replace (1 + n) with (3 * k) in so_far, behind by fits.
        clear ended bound pending further. equal (eapply key_hashed; [| | eassumption]; fits).
        call (eapply (finish_matrix_gives p listed fuel ample _ seed); apply so_far)
          as [[a states] ?] (a_size & valid & entries).
        call (apply matrix_stored; fits) as new (still & stored & unchanged).
        assert (r_fits : array_of 32 256 (slice key_and_r 32 32)) by fits.
        pose proof (noise_steps_few p listed) as few.
        call (apply (gives_loop (fun step '(states, fifth, noise) =>
          noisy p (slice key_and_r 32 32) step states noise /\
          fifth = if step =? 0 then waiting else keccak_f waiting)))
          as [[used digest] noise] [made ->].
        + lia.
        + split; [eapply noisy_start; fits | reflexivity].
        + intros step [[old ?] noise] inside [earlier ->].
          call (eapply (noise_step p listed fuel ample _ r_fits); eassumption)
            as begun [fitting more].
          destruct (Z.eqb_spec (step + 1) 0); [lia |].
          destruct (step =? 0); [rewrite five_permuted by (assumption || apply behind) |];
            now split.
        + destruct (Z.eqb_spec (noise_steps p) 0); [lia |]. finish.
          rewrite copy_32_is, (proj2 behind), digest_is by fits.
          split; [apply hash_checked; fits |]. split; [| split; [apply slice_written; fits |]].
          * rewrite slice_outside by fits. apply slice_splice. fits.
          * intros enough. apply (encrypt_is _ _ _ used); [fits .. | | assumption].
            unfold expands.
            rewrite stored, unchanged, kept, untouched, (slice_of_slice dk _ _ 0), Z.add_0_r
              by fits.
            auto.
    Qed.

    Lemma key_selected_is secret rejected : len secret = 32 -> array_of 32 256 rejected ->
      select_key_of code secret (slice key_and_r 0 32) rejected c
        (encrypt_into p fuel (blank size) (inner_key dk) plain (slice key_and_r 32 32)) =
      decaps_or p fuel dk c rejected.
    Proof.
      intros room fitting. rewrite decaps_or_is by assumption.
      apply (key_selected p code contracts); [fits .. | apply cipher_fits].
    Qed.

    Lemma decapsulated_fits rejected :
      array_of 32 256 rejected -> array_of 32 256 (decaps_or p fuel dk c rejected).
    Proof.
      intros fitting. rewrite decaps_or_is by assumption. cbv beta iota zeta delta [reencryption].
      destruct internal_equal; fits.
    Qed.

    Lemma rejection_hashed : state_bytes 32 (hashed 136 31 (z ++ c)) = functions_j z c.
    Proof. symmetry. apply j_by_blocks; [apply (array_bytes 32); fits | apply c_fits]. Qed.

    Lemma decapsulate_is secret : len secret = 32 ->
      (hash_check k dk = true -> sampled k rho fuel) ->
      decapsulate p code fuel secret c dk = decaps p fuel dk c.
    Proof.
      intros room matrix. apply gives_is. enter decapsulate.
      equal (apply (pad_for_rejection_is p); fits).
      rewrite (slice_whole c), (slice_whole dk (768 * k + 96)) by fits.
      call (apply reencrypt_gives; [| | apply ciphertext_is_long]; fits)
        as [[again hashes] status] (-> & -> & -> & same).
      rewrite (decaps_steps k p (all_follow p listed)).
      destruct (hash_check k dk); cbv beta iota zeta delta [gives Z.eqb negb];
        [| now rewrite clear_32_is].
      now rewrite same, rejection_hashed, key_selected_is by (auto; fits).
    Qed.

    Lemma kyber_decapsulate_is secret :
      len secret = 32 -> (hash_check k dk = true -> sampled k rho fuel) ->
      kyber_decapsulate p code fuel secret c dk = kyber_decaps p fuel dk c.
    Proof.
      intros room matrix. apply gives_is. enter kyber_decapsulate.
      equal (apply (pad_ciphertext_is p listed []); fits || easy).
      rewrite (slice_whole c), (slice_whole dk (768 * k + 96)) by fits.
      call (apply reencrypt_gives; [| | apply ciphertext_is_long]; fits || easy)
        as [[again hashes] status] (-> & -> & -> & same).
      rewrite (kyber_decaps_steps k p (all_follow p listed)).
      destruct (hash_check k dk); cbv beta iota zeta delta [gives Z.eqb negb app];
        [| now rewrite clear_32_is].
      rewrite same, key_selected_is, derive_key_is, h_by_blocks; try (apply c_fits || now auto);
        try fits.
      apply decapsulated_fits. fits.
    Qed.

    Definition expands_secret_key key : Prop :=
      expands (inner_key dk) (slice key 0 (matrix_size p + 272 * k)) /\
      has_vector p (slice dk 0 (384 * k)) (slice key (matrix_size p + 272 * k) (272 * k)) 0.

    Lemma decapsulate_expanded_is secret key :
      len secret = 32 -> len key = matrix_size p + 544 * k -> expands_secret_key key ->
      decapsulate_expanded p code fuel secret c key (slice dk (768 * k + 32) 64) =
      decaps_or p fuel dk c (functions_j z c).
    Proof.
      intros room key_size [expanded decoded]. pose proof (plain_fits dk c) as m_fits.
      pose proof (noise_steps_few p listed) as few. apply gives_is. enter decapsulate_expanded.
      rewrite !(slice_of_slice dk (768 * k + 32)), Z.add_0_r, (slice_whole c) by fits.
      replace (768 * k + 32 + 32) with (768 * k + 64) by lia.
      assert (long : is_long p (z ++ c)) by (apply ciphertext_is_long; fits).
      pose proof (len_long p listed 31 _ long) as total.
      equal (apply (pad_for_rejection_is p); fits).
      equal (apply (message_decrypted p code contracts fuel _ _ _ (slice dk 0 (384 * k))); fits).
      call (apply block_of_g_gives; fits) as block [block_size derived].
      equal (now apply clear_x4_is).
      call (apply absorb_last_way_gives; fits) as added [valid fresh].
      equal (rewrite clear_x1_is by reflexivity; symmetry;
        apply (absorbed_0 136 (padded 136 31 (z ++ c)))).
      call (apply (block_absorbed p listed fuel ample); fits) as fifth [fine first].
      equal (now apply five_permuted).
      destruct (four_permuted fuel ample added valid) as [still permuted].
      assert (last : state_bytes 64 (way 3 (permute_x4 fuel added)) = key_and_r).
      { rewrite permuted, fresh, among_in, empty_way by lia. exact derived. }
      do 2 (equal (rewrite squeeze_way_is, last by fits; reflexivity)).
      change (8 * 0) with 0. change (8 * 4) with 32. clear derived last fresh permuted.
      assert (r_fits : array_of 32 256 (slice key_and_r 32 32)) by fits.
      call (apply (gives_loop (fun step '(states, fifth, noise) =>
        noisy p (slice key_and_r 32 32) step states noise /\
        fifth = absorbed 136 (padded 136 31 (z ++ c)) (step + 1)))) as [[used ?] noise] [made ->].
      - lia.
      - split; [eapply noisy_start; fits | exact first].
      - intros step [[old ?] noise] inside [earlier ->].
        call (eapply (noise_step p listed fuel ample _ r_fits); eassumption)
          as begun [fitting more].
        call (apply (block_absorbed p listed fuel ample); fits) as next [ready following].
        equal (now apply five_permuted). now split.
      - finish. rewrite low_bits_small, (absorb_rest_is p listed fuel ample), digest_is by fits.
        rewrite rejection_hashed, (encrypt_is _ _ _ used _ (inner_key dk) (slice key_and_r 32 32))
          by fits.
        apply key_selected_is; fits.
    Qed.
  End Decapsulation.
End Operations.
