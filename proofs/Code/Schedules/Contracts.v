(** What the shared code needs of the functions that work on words: those of chain.jinc and
    ways.jinc, and three places in stream.jinc and hmac.jinc. This file holds definitions only. *)

From Tacit Require Export Code.Schedules.Shared Code.Exports.Calls.
From Tacit Require Import Generated.ScheduleSpec.

Section Contracts.
  Context {S : setting}.

  (** * The specification's hash values, as eight words *)

  Definition is_value (h : list Z) : Prop :=
    len h = 8 /\ Forall (fun word => 0 <= word < 2 ^ (8 * WORD)) h.

  Definition first_value : list Z := either INITIAL_HASH SHA384_INITIAL_HASH.

  Definition step (h block : list Z) : list Z :=
    either (Chain256_hash (chain256_compress (Build_Chain256 h) block))
           (Chain384_hash (chain384_compress (Build_Chain384 h) block)).

  Definition digest_of (h : list Z) : list Z :=
    either (chain256_digest (Build_Chain256 h)) (chain384_digest (Build_Chain384 h)).

  (** The chain that stands for a hash value. *)
  Definition chain_of (h : list Z) : list Z :=
    map (item h) (either [5; 4; 1; 0; 7; 6; 3; 2] [0; 1; 2; 3; 4; 5; 6; 7]).

  (** The padding of a message of one block and one digest. *)
  Definition digest_padding : list Z :=
    128 :: filled (BLOCK - DIGEST - 3) 0 ++ either [3; 0] [5; 128].

  Definition masked (mask : Z) (key : list Z) : list Z := map (fun byte => Z.lxor byte mask) key.

  (** * Several at a time. A way is a hash value and its next block. *)

  Definition are_ways (count : Z) (ways : list (list Z * list Z)) : Prop :=
    len ways = count /\ Forall (fun way => is_value (fst way) /\ is_bytes BLOCK (snd way)) ways.

  Definition chains_of (ways : list (list Z * list Z)) : list Z :=
    flat_map (fun way => chain_of (fst way)) ways.

  Definition compresses (count : Z) (compress : list Z -> list Z -> list Z) : Prop :=
    forall ways, are_ways count ways ->
    compress (chains_of ways) (flat_map snd ways) =
    flat_map (fun way => chain_of (step (fst way) (snd way))) ways.

  Definition tag_of (outer inner : list Z) : list Z :=
    digest_of (step outer (digest_of inner ++ digest_padding)).

  Definition finishes (count : Z) (finish : list Z -> list Z -> list Z -> list Z -> list Z) :=
    forall tags outer ways, len tags = count * DIGEST -> is_value outer -> are_ways count ways ->
    finish tags (chains_of ways) (chain_of outer) (flat_map snd ways) =
    flat_map (fun way => tag_of outer (step (fst way) (snd way))) ways.

  (** * Two loops, as [unfold_code] shows them: it calls the bytes of a word [BLOCK_VECTORS] too. *)

  (** In [absorb]. *)
  Definition load_words (block text : list Z) (taken : Z) : list Z :=
    for_each 0 BLOCK_VECTORS (fun i block =>
      splice block (VECTOR_WORDS * i)
        (with_word_at BLOCK_VECTORS (slice block (VECTOR_WORDS * i) VECTOR_WORDS) 0 16
          (big_endian (from_digits 8
            (slice text (low_bits 64 (taken + low_bits 64 (16 * i))) 16)))))
      block.

  (** In [mac_digest]. *)
  Definition put_padding (block : list Z) : list Z :=
    for_each 0 (BLOCK_VECTORS - DIGEST_VECTORS) (fun i block =>
      splice block (DIGEST + 16 * i) (digits 8 16 (big_endian
        (word_at BLOCK_VECTORS (slice DIGEST_PADDING (VECTOR_WORDS * i) VECTOR_WORDS) 0 16))))
      block.

  Class contracts : Prop := {
    step_is_value h block : is_value h -> is_value (step h block);
    initial_is_first : INITIAL = chain_of first_value;
    chain_is_copied copy h : len copy = 8 -> is_value h ->
      copy_chain copy (chain_of h) = chain_of h;
    digest_is_stored old h : len old = DIGEST -> is_value h ->
      store_digest old (chain_of h) = digest_of h;
    x1_compresses : compresses 1 x1_compress;
    x2_compresses : compresses 2 x2_compress;
    x1_finishes : finishes 1 x1_finish;
    x2_finishes : finishes 2 x2_finish;
    x3_finishes : finishes 3 x3_finish;
    words_are_loaded old count text taken h :
      len old = 16 -> is_bytes count text -> 0 <= taken -> taken + BLOCK <= count < 2 ^ 63 ->
      is_value h ->
      len (load_words old text taken) = 16 /\
      x1_rounds (chain_of h) (load_words old text taken) =
      chain_of (step h (slice text taken BLOCK));
    padding_is_put block : len block = BLOCK ->
      put_padding block = slice block 0 DIGEST ++ digest_padding;
    block_is_prepared old low high :
      len old = 16 -> is_bytes DIGEST low -> is_bytes (BLOCK - DIGEST) high ->
      prepare_block old low high =
      chain_of (step first_value (masked IPAD (low ++ high))) ++
      chain_of (step first_value (masked OPAD (low ++ high))) }.
End Contracts.
