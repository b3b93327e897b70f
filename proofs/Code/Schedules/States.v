(** Defines the layout of the Jasmin code's states: which chains stand for a message or a secret.
    Proves that it does not depend on the fuel, and that the tables of salts are such states. *)

From Tacit Require Export Code.Schedules.Steps Code.Exports.JasminSchedules.
From Tacit Require Import Generated.ScheduleSpec.

Section Salt.
  Context {S : setting}.

  (** Derive-Secret(secret, "derived", ""), in a form that needs no fuel. *)
  Definition salt_after (secret : list Z) : list Z :=
    hmac secret (hkdf_label DIGEST TEXT_DERIVED (sha []) ++ [1]).

  Definition zeros : list Z := filled DIGEST 0.

  Definition hashing (chain buffer m : list Z) : Prop := chain = chain_after m /\ buffers m buffer.

  Definition preparing (state key : list Z) : Prop := is_bytes DIGEST key /\ state = prepared key.
End Salt.

Definition layout_of (h : sha2) : layout := {|
  has_hashed chain buffer messages :=
    forall S : setting, chosen = h -> hashing chain buffer (concat messages);
  is_at state secret := forall S : setting, chosen = h -> preparing state secret;
  is_past state secret :=
    forall S : setting, chosen = h -> bytes secret /\ preparing state (salt_after secret) |}.

Lemma fuel_is_unused (S S' : setting) : @chosen S' = @chosen S ->
  @hashing S' = @hashing S /\ @preparing S' = @preparing S /\ @salt_after S' = @salt_after S.
Proof.
  destruct S as [h ? ?], S' as [h' ? ?]. intros same. change (h' = h) in same. subst h'.
  with_strategy transparent [step] (repeat split).
Qed.

Section States.
  Context {S : setting} {C : contracts}.
  Notation l := (layout_of chosen).

  Lemma salt_after_is secret : bytes secret -> salt_after secret =
    derived secret TEXT_DERIVED (sha []).
  Proof.
    intros small. pose proof empty_hash_is_bytes.
    destruct (names_secret _ _ _ derived_is_named) as [spelled _]. now rewrite derived_is by side.
  Qed.

  Lemma has_hashed_is chain buffer messages :
    has_hashed l chain buffer messages <-> hashing chain buffer (concat messages).
  Proof. split; [auto | now intros holds S' (-> & _)%(fuel_is_unused S)]. Qed.

  Lemma is_at_is state secret : is_at l state secret <-> preparing state secret.
  Proof. split; [auto | now intros holds S' (_ & -> & _)%(fuel_is_unused S)]. Qed.

  Lemma is_past_is state secret : is_past l state secret <->
    bytes secret /\ preparing state (derived secret TEXT_DERIVED (sha [])).
  Proof.
    split.
    - intros holds. destruct (holds S eq_refl) as [small salt]. now rewrite <- salt_after_is.
    - intros [small salt] S' (_ & -> & ->)%(fuel_is_unused S). now rewrite salt_after_is.
  Qed.

  Lemma zeros_is_digest : is_bytes DIGEST zeros.
  Proof. unfold zeros. side. Qed.

  Lemma zero_salt_is : ZERO_SALT = prepared zeros.
  Proof. computed. Qed.

  Lemma salt_without_psk_is : SALT_WITHOUT_PSK = prepared (salt_after (hmac zeros zeros)).
  Proof. computed. Qed.

  (** * States have the types of their parameters *)

  Lemma chain_is_words m : is_words chosen 8 (chain_after m).
  Proof.
    split; [apply len_chain_after |]. apply Forall_map, Forall_forall. intros i _.
    destruct (value_after_is_value m) as [_ all]. revert all. generalize (value_after m).
    intros h all.
    replace (either 32 64) with (8 * WORD) by computed.
    with_strategy transparent [item] unfold item.
    destruct (nth_in_or_default (Z.to_nat i) h 0) as [listed | ->]; [| now for_each_hash].
    exact (proj1 (Forall_forall _ _) all _ listed).
  Qed.

  Lemma prepared_is_words key : is_words chosen 16 (prepared key).
  Proof. split; [apply len_prepared | apply Forall_app; split; apply chain_is_words]. Qed.

  Lemma at_is_words state secret : is_at l state secret -> is_words chosen 16 state.
  Proof. rewrite is_at_is. intros [_ ->]. apply prepared_is_words. Qed.

  Lemma past_is_words state secret : is_past l state secret -> is_words chosen 16 state.
  Proof. rewrite is_past_is. intros (_ & _ & ->). apply prepared_is_words. Qed.

  Lemma hashed_is_typed chain buffer messages :
    has_hashed l chain buffer messages -> is_words chosen 8 chain /\ is_block chosen buffer.
  Proof.
    rewrite has_hashed_is. intros [-> array%buffers_array].
    split; [apply chain_is_words | exact array].
  Qed.

  (** * The specification's running hash *)

  Lemma digest_after_is messages : bytes (concat messages) ->
    digest_after chosen messages = sha (concat messages).
  Proof.
    intros all. rewrite <- (finish_is_sha _ (fold_left (add specified) messages (new specified))).
    - for_each_hash; reflexivity.
    - induction messages as [| last earlier IH] using rev_ind; [apply new_stands |].
      rewrite concat_app, fold_left_app in *. cbn [concat fold_left] in *. rewrite app_nil_r in *.
      apply Forall_app in all as [first more]. apply add_stands; auto.
  Qed.
End States.
