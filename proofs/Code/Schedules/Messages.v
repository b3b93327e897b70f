(** Defines the hash value after a message, its padding, and when a buffer holds its last bytes.
    Proves how each changes as the message grows. *)

From Tacit Require Export Code.Schedules.Prefixes.
From Tacit Require Import Generated.ScheduleSpec.

(** Coq should never run a compression function on symbols. *)
Global Opaque step chain256_compress chain384_compress.

Section Definitions.
  Context {S : setting}.

  (** After the whole blocks of [m]. *)
  Definition value_after (m : list Z) : list Z :=
    for_each 0 (len m / BLOCK) (fun i h => step h (slice m (BLOCK * i) BLOCK)) first_value.

  Definition chain_after (m : list Z) : list Z := chain_of (value_after m).

  (** How many bytes follow them. *)
  Definition held (m : list Z) : Z := len m mod BLOCK.

  Definition whole (m : list Z) : Prop := held m = 0 /\ bytes m.

  Definition buffers (m buffer : list Z) : Prop :=
    exists w rest, m = w ++ rest /\ whole w /\ len rest < BLOCK /\ opens BLOCK rest buffer.

  (** FIPS 180-4, 5.1, for a message of [n] bytes. *)
  Definition spare (n : Z) : Z := (FITTING - n) mod BLOCK.

  Definition padding (n : Z) : list Z :=
    (128 :: filled (spare n + LENGTH - 8) 0) ++ rev (digits 8 8 (low_bits 64 (Z.shiftl n 3))).

  Definition padded (m : list Z) : list Z := m ++ padding (len m).

  (** The padded message is whole blocks and a last one. *)
  Definition ends (m w last : list Z) : Prop :=
    whole w /\ is_bytes BLOCK last /\ padded m = w ++ last.

  Lemma len_chain_of h : len (chain_of h) = 8.
  Proof. now destruct S as [[] ? ?]. Qed.

  Lemma len_chain_after m : len (chain_after m) = 8.
  Proof. apply len_chain_of. Qed.

  Lemma spare_range n : 0 <= spare n < BLOCK.
  Proof. apply Z.mod_pos_bound. arith. Qed.

  Lemma held_range m : 0 <= held m < BLOCK.
  Proof. apply Z.mod_pos_bound. arith. Qed.

  Lemma len_padding n : len (padding n) = spare n + LENGTH + 1.
  Proof.
    pose proof (spare_range n). unfold padding. rewrite len_app.
    unfold len at 2. rewrite rev_length, digits_length. arith.
  Qed.

  Lemma bytes_padding n : bytes (padding n).
  Proof. apply bytes_app; [side | apply Forall_rev, bytes_digits]. Qed.

  Lemma digest_is_bytes h : is_bytes DIGEST (digest_of h).
  Proof.
    unfold digest_of, chain256_digest, chain384_digest. cbv zeta. rewrite !fill by easy.
    destruct S as [[] ? ?]; (apply (array_tabulate _ 256); [easy |]); intros; apply byte_low_bits.
  Qed.

  Lemma whole_bytes m : whole m -> bytes m.
  Proof. now intros [_ all]. Qed.
End Definitions.

#[export] Hint Resolve len_chain_of len_chain_after len_padding : lengths.
#[export] Hint Resolve bytes_padding : bytes.
#[export] Hint Extern 1 (bytes ?a) =>
  match goal with blocks : whole a |- _ => exact (whole_bytes _ blocks) end : bytes.

Section Growing.
  Context {S : setting}.

  Let positive : 0 < BLOCK.
  Proof. arith. Qed.

  Lemma low_bits_held n : Z.land n (low_bits 64 (BLOCK - 1)) = n mod BLOCK.
  Proof. destruct S as [[] ? ?]; [apply (Z.land_ones n 6) | apply (Z.land_ones n 7)]; easy. Qed.

  Lemma wrapped_mod n : low_bits 64 n mod BLOCK = n mod BLOCK.
  Proof.
    rewrite <- !low_bits_held. unfold low_bits at 1. rewrite <- Z.land_assoc. f_equal. computed.
  Qed.

  Lemma whole_nil : whole [].
  Proof. split; [apply Zmod_0_l | constructor]. Qed.

  Lemma held_after w rest : whole w -> held (w ++ rest) = len rest mod BLOCK.
  Proof. unfold whole, held. intros [none _]. now rewrite len_app, <- Zplus_mod_idemp_l, none. Qed.

  Lemma held_rest w rest : whole w -> len rest < BLOCK -> held (w ++ rest) = len rest.
  Proof. intros blocks short. rewrite held_after by assumption. apply Z.mod_small. arith. Qed.

  Lemma whole_block w block : whole w -> is_bytes BLOCK block -> whole (w ++ block).
  Proof.
    intros blocks array. split; [| side].
    rewrite held_after, (proj1 array) by assumption. apply Z_mod_same_full.
  Qed.

  Lemma block_is_whole block : is_bytes BLOCK block -> whole block.
  Proof. exact (whole_block [] block whole_nil). Qed.

  Lemma spare_after w n : whole w -> FITTING - BLOCK < n - len w <= FITTING ->
    spare n = FITTING - (n - len w).
  Proof.
    intros [exact%Z_div_exact_full_2 _] near; [| lia].
    symmetry. apply Z.mod_unique with (- (len w / BLOCK)); lia.
  Qed.

  Lemma value_after_nil : value_after [] = first_value.
  Proof. unfold value_after. now rewrite Zdiv_0_l, for_each_none. Qed.

  Lemma first_blocks w rest : whole w ->
    for_each 0 (len w / BLOCK) (fun i h => step h (slice (w ++ rest) (BLOCK * i) BLOCK))
      first_value = value_after w.
  Proof.
    intros [exact%Z_div_exact_full_2 _]; [| lia]. apply (for_each_related eq); [reflexivity |].
    intros i h ? inside <-. f_equal.
    destruct (cut_twice w (BLOCK * i) BLOCK) as (a & b & c & -> & start & size); [nia .. |].
    now rewrite <- !app_assoc, !slice_middle.
  Qed.

  Lemma value_after_rest w rest : whole w -> len rest < BLOCK ->
    value_after (w ++ rest) = value_after w.
  Proof.
    intros blocks short. rewrite <- (first_blocks w rest blocks). unfold value_after. f_equal.
    destruct blocks as [exact%Z_div_exact_full_2 _]; [| lia]. pose proof (len_nonnegative rest).
    symmetry. rewrite len_app. apply Z.div_unique with (len rest); lia.
  Qed.

  Lemma value_after_block w block : whole w -> len block = BLOCK ->
    value_after (w ++ block) = step (value_after w) block.
  Proof.
    intros blocks size. rewrite <- (first_blocks w block blocks). unfold value_after.
    destruct blocks as [exact%Z_div_exact_full_2 _]; [| lia]. pose proof (len_nonnegative w).
    rewrite len_app, size, <- (Z.div_unique _ BLOCK (len w / BLOCK + 1) 0), for_each_succ by nia.
    now rewrite slice_last.
  Qed.

  Lemma buffers_whole w buffer : whole w -> is_bytes BLOCK buffer -> buffers w buffer.
  Proof. intros blocks array%opens_nil. exists w, []. now rewrite app_nil_r. Qed.

  Lemma buffers_array m buffer : buffers m buffer -> is_bytes BLOCK buffer.
  Proof. now intros (w & rest & _ & _ & _ & array & _). Qed.

  Lemma buffers_bytes m buffer : buffers m buffer -> bytes m.
  Proof. intros (w & rest & -> & blocks & _ & so_far). side. Qed.

  (** Bytes that fit the buffer, which they may fill. *)
  Lemma buffers_more m buffer part :
    buffers m buffer -> bytes part -> held m + len part <= BLOCK ->
    let next := splice buffer (held m) part in
    buffers (m ++ part) next /\
    if held m + len part =? BLOCK
    then whole (m ++ part) /\ value_after (m ++ part) = step (value_after m) next
    else value_after (m ++ part) = value_after m.
  Proof.
    intros (w & rest & -> & blocks & short & so_far) small.
    rewrite held_rest, (value_after_rest w rest), <- app_assoc, <- len_app by assumption.
    intros fits next. assert (longer : opens BLOCK (rest ++ part) next).
    { rewrite len_app in fits. now apply opens_splice. }
    clearbody next. destruct (Z.eqb_spec (len (rest ++ part)) BLOCK) as [full | room].
    - rewrite <- (opens_all _ _ _ longer full). apply opens_array in longer.
      pose proof (whole_block _ _ blocks longer).
      split; [now apply buffers_whole | split; [easy | apply value_after_block, longer; easy]].
    - split; [exists w, (rest ++ part) | apply value_after_rest]; intuition lia.
  Qed.

  Lemma buffers_byte m buffer x : buffers m buffer -> byte x ->
    let next := update buffer (held m) x in
    buffers (m ++ [x]) next /\
    value_after (m ++ [x]) = if held m =? BLOCK - 1 then step (value_after m) next
                             else value_after m.
  Proof.
    intros so_far small. pose proof (held_range m). pose proof (buffers_array _ _ so_far).
    rewrite update_as_splice by arith.
    destruct (buffers_more m buffer [x]) as [kept value]; [side .. |]. split; [exact kept |].
    change (len [x]) with 1 in value.
    destruct (Z.eqb_spec (held m + 1) BLOCK), (Z.eqb_spec (held m) (BLOCK - 1));
      [apply value | lia | lia | exact value].
  Qed.

  (** * A padded message in an array, of which [w] has been hashed and the rest is at [start] *)

  Definition located (n : Z) (m w a : list Z) (start : Z) : Prop :=
    whole w /\ exists skipped rest,
      len skipped = start /\ padded m = w ++ rest /\ opens n (skipped ++ rest) a.

  Lemma located_block n m w a start : located n m w a start -> FITTING < len m - len w ->
    is_bytes BLOCK (slice a start BLOCK) /\
    located n m (w ++ slice a start BLOCK) a (start + BLOCK).
  Proof.
    intros (blocks & skipped & rest & placed & parts & so_far) long.
    pose proof (f_equal len parts) as total. unfold padded in total.
    rewrite !len_app, len_padding in total. pose proof (spare_range (len m)).
    destruct (cut rest BLOCK) as (block & later & -> & size); [arith |].
    rewrite app_assoc in so_far, parts. pose proof (opens_less _ _ _ _ so_far) as first.
    rewrite (opens_slice _ _ _ _ _ _ first placed size).
    apply opens_bytes, Forall_app in first. assert (array : is_bytes BLOCK block) by now split.
    split; [assumption |]. split; [now apply whole_block |].
    exists (skipped ++ block), later. now rewrite len_app, placed, size.
  Qed.

  Lemma located_last n m w a start :
    located n m w a start -> FITTING - BLOCK < len m - len w <= FITTING ->
    ends m w (slice a start BLOCK).
  Proof.
    intros (blocks & skipped & rest & placed & parts & so_far) near.
    pose proof (f_equal len parts) as total. unfold padded in total.
    rewrite !len_app, len_padding, (spare_after w) in total by assumption.
    assert (size : len rest = BLOCK) by arith.
    rewrite (opens_slice _ _ _ _ _ _ so_far placed size).
    apply opens_bytes, Forall_app in so_far. now split; [| split; [split |]].
  Qed.

  Lemma ends_value m w last : ends m w last -> value_after (padded m) = step (value_after w) last.
  Proof. intros (blocks & [size _] & ->). now apply value_after_block. Qed.

  Lemma ends_bytes m w last : ends m w last -> bytes m.
  Proof.
    intros (blocks & array & parts). apply (Forall_app _ m (padding (len m))).
    fold (padded m). rewrite parts. apply bytes_app; side.
  Qed.

  (** A text that fits one block with its padding. *)
  Lemma ends_short w text : whole w -> bytes text -> len text <= FITTING ->
    ends (w ++ text) w (text ++ padding (len w + len text)).
  Proof.
    intros blocks small short. split; [assumption |]. split; [split; [| apply bytes_app; side] |].
    - rewrite len_app, len_padding, (spare_after w) by side. arith.
    - unfold padded. now rewrite len_app, app_assoc.
  Qed.

  Lemma padding_of_digest : padding (BLOCK + DIGEST) = digest_padding.
  Proof. computed. Qed.
End Growing.
