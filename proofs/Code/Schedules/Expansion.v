(** Defines the blocks T(n) of HKDF-Expand, the invariant of any loop that writes them out, and the
    HkdfLabel. Proves that the specification computes them. *)

From Tacit Require Export Code.Schedules.Specification.
From Tacit Require Import Generated.ScheduleSpec.

(** RFC 8446, 7.1. *)
Definition header (size label_size : Z) : list Z :=
  [low_bits 8 (Z.shiftr size 8); low_bits 8 size; low_bits 8 (label_size + 6)] ++ TEXT_TLS13.

Definition hkdf_label (size : Z) (label context : list Z) : list Z :=
  (header size (len label) ++ label) ++ len context :: context.

Lemma len_header size n : len (header size n) = 9.
Proof. reflexivity. Qed.

Lemma bytes_header size n : bytes (header size n).
Proof. apply bytes_app; [auto with bytes | now apply bytes_by_test]. Qed.

Lemma len_hkdf_label size label context :
  len (hkdf_label size label context) = 10 + len label + len context.
Proof. unfold hkdf_label. rewrite !len_app, len_cons, len_header. lia. Qed.

#[export] Hint Resolve len_header len_hkdf_label : lengths.
#[export] Hint Resolve bytes_header : bytes.

Section Names.
  Context {S : setting}.

  Definition hkdf : list Z -> list Z -> list Z -> list Z :=
    either (hkdf_expand_sha256 fuel) (hkdf_expand_sha384 fuel).

  Definition expand_label : list Z -> list Z -> list Z -> list Z -> list Z :=
    either (hkdf_expand_label_sha256 fuel) (hkdf_expand_label_sha384 fuel).

  (** One digest of output. *)
  Definition derived : list Z -> list Z -> list Z -> list Z :=
    either (sha256_expand_label fuel) (sha384_expand_label fuel).

  Section Blocks.
    Variables (key info : list Z).

    Definition T (n : Z) : list Z := for_each 0 n (fun i t => hmac key (t ++ info ++ [i + 1])) [].

    Definition produced (n : Z) : list Z := joined n (fun i => T (i + 1)).

    Definition expanded (size : Z) : list Z :=
      slice (produced ((size + DIGEST - 1) / DIGEST)) 0 size.

    (** [n] blocks, which are [done] bytes, have gone to an output of [size] bytes. *)
    Definition expanding (size n done : Z) (out : list Z) : Prop :=
      0 <= n /\ done = DIGEST * n /\ done < size + DIGEST /\ size <= 255 * DIGEST /\
      opens size (slice (produced n) 0 size) out.
  End Blocks.

  Definition specified_round (key info : list Z) '(n, t, okm, done) :=
    let inner := keyed specified key IPAD in
    let inner := if 1 <? n + 1 then add specified inner t else inner in
    let t := end_hmac key (add specified (add specified inner info) [n + 1]) in
    let count := if DIGEST <? len okm - done then DIGEST else len okm - done in
    (n + 1, t, splice okm done (slice t 0 count), done + count).
End Names.

Local Strategy expand [hkdf specified specified_round end_hmac keyed add finish fst].
Local Opaque sha256_update sha384_update hmac_keyed_sha256 hmac_keyed_sha384 sha2_pad_sha256
  sha2_pad_sha384 chain256_digest chain384_digest.

Section Expansion.
  Context {S : setting}.
  Variables (key info : list Z).
  Hypotheses (key_bytes : bytes key) (info_bytes : bytes info).
  Notation T := (T key info).
  Notation expanding := (expanding key info).

  Lemma T_first : T 0 = [].
  Proof. apply for_each_none. Qed.

  Lemma T_next n : 0 <= n -> T (n + 1) = hmac key (T n ++ info ++ [n + 1]).
  Proof. intros some. unfold Expansion.T. now rewrite for_each_succ. Qed.

  Lemma T_is_bytes n : 0 <= n <= 255 -> is_bytes (if n =? 0 then 0 else DIGEST) (T n).
  Proof.
    intros [some few]. pattern n. apply count_up; [assumption | now rewrite T_first |].
    intros i inside IH. rewrite T_next by lia. destruct (Z.eqb_spec (i + 1) 0); [lia |].
    apply hmac_is_bytes; side.
  Qed.

  Lemma T_is_digest n : 0 < n <= 255 -> is_bytes DIGEST (T n).
  Proof.
    intros inside. generalize (T_is_bytes n ltac:(lia)). now destruct (Z.eqb_spec n 0); [lia |].
  Qed.

  Lemma len_produced n : 0 <= n <= 255 -> len (produced key info n) = DIGEST * n.
  Proof.
    intros [some few]. pattern n. apply count_up; [assumption | now rewrite Z.mul_0_r |].
    intros i inside IH. unfold produced in *.
    rewrite joined_succ, len_app, IH, (proj1 (T_is_digest (i + 1) ltac:(lia))); lia.
  Qed.

  Lemma expanding_starts size out :
    is_bytes size out -> size <= 255 * DIGEST -> expanding size 0 0 out.
  Proof.
    intros array short. do 4 (split; [arith |]). rewrite slice_all by (rewrite len_produced; arith).
    now apply opens_nil.
  Qed.

  Lemma expanding_bounds size n done out : expanding size n done out ->
    is_bytes size out /\ 0 <= done /\ (done = 0 <-> n = 0) /\ (done < size -> 0 <= n < 255).
  Proof.
    intros (some & -> & near & short & array & _). assert (0 < DIGEST) by arith.
    split; [assumption | nia].
  Qed.

  Lemma expanding_goes_on size n done out : expanding size n done out -> done < size ->
    expanding size (n + 1) (done + DIGEST) (splice out done (slice (T (n + 1)) 0 (size - done))).
  Proof.
    intros so_far more. destruct (expanding_bounds _ _ _ _ so_far) as (_ & started & _ & few).
    destruct so_far as (some & exact & near & short & so_far). do 4 (split; [lia |]).
    pose proof (T_is_digest (n + 1) ltac:(lia)) as block.
    pose proof (len_produced n ltac:(lia)) as total. rewrite <- exact in total. clear exact.
    rewrite slice_all in so_far by lia. unfold produced in *. rewrite joined_succ by lia.
    set (earlier := joined n _) in *.
    replace (slice (earlier ++ _) 0 size) with (earlier ++ slice (T (n + 1)) 0 (size - done)).
    - apply opens_splice; side.
    - with_strategy transparent [slice] unfold slice. cbn [Z.to_nat skipn]. unfold len in total.
      rewrite firstn_app, (firstn_all2 earlier) by lia. do 2 f_equal. lia.
  Qed.

  Lemma expanding_ends size n done out :
    expanding size n done out -> size <= done -> out = expanded key info size.
  Proof.
    intros (some & -> & near & short & so_far) ended. unfold expanded.
    rewrite <- (Z.div_unique _ _ n (size + DIGEST - 1 - DIGEST * n)) by lia.
    apply (opens_all _ _ _ so_far). assert (0 < DIGEST /\ 0 <= size) by arith.
    apply len_slice; [| | rewrite len_produced]; nia.
  Qed.

  Lemma expanded_short size : 0 <= size <= DIGEST ->
    expanded key info size = slice (hmac key (info ++ [1])) 0 size.
  Proof.
    intros short. destruct (Z.eq_dec size 0) as [-> | some]; [reflexivity |]. unfold expanded.
    rewrite <- (Z.div_unique _ _ (0 + 1) (size - 1)) by lia. unfold produced.
    now rewrite joined_succ, T_next, T_first.
  Qed.

  Theorem hkdf_is size old : is_bytes size old -> size <= 255 * DIGEST ->
    hkdf old key info = expanded key info size.
  Proof.
    intros array short. transitivity (let '(_, _, okm, _) :=
      while fuel (fun '(_, _, okm, done) => done <? len okm) (specified_round key info)
        (0, filled DIGEST 0, old, 0) in okm); [for_each_hash; reflexivity |].
    loop_with (fun k '(n, t, okm, written) => n = k /\ (k <> 0 -> t = T k) /\
      exists done, written = Z.min done size /\ expanding size k done okm).
    - split; [| split]; [easy .. |]. exists 0. split; [arith | now apply expanding_starts].
    - intros k [[[n t] okm] written] some (-> & last & done & -> & so_far) more%Z.ltb_lt.
      destruct (expanding_bounds _ _ _ _ so_far) as ([total _] & started & _ & few).
      unfold specified_round. rewrite total, Z.min_l by lia. split; [lia |].
      replace (end_hmac key _) with (T (k + 1)).
      + split; [| split]; [easy .. |]. exists (done + DIGEST).
        pose proof (proj1 (T_is_digest (k + 1) ltac:(lia))) as block.
        replace (if DIGEST <? _ then _ else _) with (Z.min (len (T (k + 1)) - 0) (size - done))
          by (destruct (Z.ltb_spec DIGEST (size - done)); lia).
        split; [lia |]. rewrite slice_least by easy. apply expanding_goes_on; [assumption | lia].
      + pose proof (T_is_bytes k ltac:(lia)) as earlier. rewrite T_next, hmac_is by side.
        symmetry. apply end_hmac_is; [assumption |]. rewrite !app_assoc.
        do 2 (apply add_stands; [| side]). pose proof (keyed_stands key IPAD key_bytes) as first.
        destruct (Z.ltb_spec 1 (k + 1)).
        * rewrite last by lia. apply add_stands; [now apply first | side].
        * replace k with 0 by lia. rewrite T_first, app_nil_r. now apply first.
    - intros k [[[n t] okm] written] (_ & (_ & _ & done & -> & so_far) & ended%Z.ltb_ge).
      destruct (expanding_bounds _ _ _ _ so_far) as ([total _] & _).
      apply (expanding_ends _ _ _ _ so_far). lia.
  Qed.
End Expansion.

Section Labels.
  Context {S : setting}.
  Variables (key label context : list Z).
  Hypotheses (key_bytes : bytes key) (label_bytes : bytes label) (context_bytes : bytes context).
  Hypotheses (short_label : len label <= 249) (short_context : len context <= 255).

  Lemma bytes_hkdf_label size : bytes (hkdf_label size label context).
  Proof using label_bytes context_bytes short_context S. unfold hkdf_label. side. Qed.

  Theorem expand_label_is size old : is_bytes size old -> size <= 255 * DIGEST ->
    expand_label old key label context = expanded key (hkdf_label size label context) size.
  Proof.
    intros array short. rewrite <- (hkdf_is _ _ key_bytes (bytes_hkdf_label size) size old) by easy.
    transitivity (hkdf old key (slice (splice (update (splice
      (header (len old) (6 + len label - 6) ++ filled 505 0) 9 label)
      (9 + len label) (low_bits 8 (len context))) (9 + len label + 1) context)
      0 (9 + len label + 1 + len context))).
    - unfold header. rewrite Z.sub_add. for_each_hash; reflexivity.
    - f_equal. rewrite Z.add_simpl_l, (proj1 array), low_bits_small by arith.
      apply (opens_first 514); [| arith]. unfold hkdf_label.
      rewrite (app_assoc _ [_] context : _ ++ _ :: _ = _).
      apply opens_splice; [apply opens_update; [apply opens_splice | ..] | ..]; try side.
      split; [side | eauto].
  Qed.

  Theorem derived_is : derived key label context =
    hmac key (hkdf_label DIGEST label context ++ [1]).
  Proof.
    transitivity (expand_label (filled DIGEST 0) key label context); [for_each_hash; reflexivity |].
    pose proof (bytes_hkdf_label DIGEST). rewrite (expand_label_is DIGEST), expanded_short by side.
    apply slice_whole, hmac_is_bytes; side.
  Qed.

  Lemma derived_is_bytes : is_bytes DIGEST (derived key label context).
  Proof. pose proof (bytes_hkdf_label DIGEST). rewrite derived_is. apply hmac_is_bytes; side. Qed.
End Labels.
