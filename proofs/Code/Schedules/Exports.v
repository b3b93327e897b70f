(** Proves what each function of exports.jinc gives, under the hypotheses of its claim and in their
    order. *)

From Tacit Require Export Code.Schedules.States.
From Tacit Require Import Generated.ScheduleSpec.

(** Restates each hypothesis of a claim in the terms of these proofs. *)
Ltac hypotheses :=
  intros;
  repeat match goal with
  | given : is_digest _ ?a |- _ => change (is_bytes DIGEST a) in given
  | given : is_block _ ?a |- _ => change (is_bytes BLOCK a) in given
  | given : is_words _ _ _ |- _ => apply proj1 in given
  | given : is_input _ |- _ => unfold is_input in given
  | given : is_output _ ?a |- _ => change (up_to (255 * DIGEST) a) in given
  | given : up_to _ _ |- _ => destruct given as [?%bytes_of ?]
  | given : is_at _ _ _ |- _ => apply -> is_at_is in given; destruct given as [? ->]
  | given : is_past _ _ _ |- _ => apply -> is_past_is in given; destruct given as (? & ? & ->)
  | given : has_hashed _ _ _ _ |- _ => apply -> has_hashed_is in given; destruct given as [-> ?]
  end.

Ltac export name := hypotheses; unfold_code name; cbv zeta.

Section Exports.
  Context {S : setting} {C : contracts}.
  Notation l := (layout_of chosen).
  Notation is_digest := (is_digest chosen).
  Notation is_output := (is_output chosen).
  Notation is_words := (is_words chosen).

  (** * The running hash, and the primitives *)

  Theorem transcript_starts chain buffer : is_words 8 chain -> is_block chosen buffer ->
    exists next, transcript_start chain buffer = next /\ has_hashed l (fst next) (snd next) [].
  Proof.
    export transcript_start. rewrite initial_is, chain_after_copied, block_is_cleared by side.
    eexists. split; [reflexivity |]. apply has_hashed_is. split; [reflexivity |].
    apply buffers_whole; [apply whole_nil | cbn [snd]; side].
  Qed.

  Theorem transcript_updates chain buffer message earlier :
    has_hashed l chain buffer earlier -> is_input (concat earlier) -> is_input message ->
    exists next, transcript_update chain buffer (len (concat earlier)) message = next /\
                 has_hashed l (fst next) (snd next) (earlier ++ [message]).
  Proof.
    export transcript_update.
    destruct (text_is_added (concat earlier) buffer (len (concat earlier)) message)
      as (next & -> & kept); [side .. |].
    eexists. split; [reflexivity |]. apply has_hashed_is. rewrite concat_app. cbn [concat].
    rewrite app_nil_r. exact (conj eq_refl kept).
  Qed.

  Theorem transcript_digests old chain buffer messages :
    is_digest old -> has_hashed l chain buffer messages -> is_input (concat messages) ->
    transcript_digest old chain buffer (len (concat messages)) = digest_after chosen messages.
  Proof.
    export transcript_digest. rewrite chain_after_copied, digest_after_is by side.
    now destruct (hash_is_ended old (concat messages) buffer) as [spoiled ->]; [side .. |].
  Qed.

  Theorem hash_digest_is old message : is_digest old -> is_input message ->
    hash_digest old message = sha message.
  Proof. export hash_digest. apply hash_is; side. Qed.

  Theorem hmac_mac_is old key text : is_digest old -> is_input key -> is_input text ->
    hmac_mac old key text = hmac key text.
  Proof. export hmac_mac. now rewrite prepare_span_is, mac_is by side. Qed.

  Theorem hkdf_expand_is old key info : is_output old -> is_digest key -> is_input info ->
    hkdf_expand old key info = hkdf old key info.
  Proof. export hkdf_expand. rewrite prepare_is by side. apply expand_is with (len old); side. Qed.

  (** * Labels and contexts of any length *)

  Lemma counted_opens label counted : is_counted label counted ->
    bytes label /\ len label <= 249 /\ opens 256 (len label :: label) counted.
  Proof.
    intros (short & array & parts). pose proof (conj array parts : opens 256 (_ :: label) _) as all.
    split; [| split; assumption]. apply opens_bytes in all. now inversion all.
  Qed.

  Theorem hkdf_expand_label_is old secret counted context label :
    is_output old -> is_digest secret -> is_counted label counted -> up_to 255 context ->
    hkdf_expand_label old secret counted context = expand_label old secret label context.
  Proof.
    intros ? ? (small & short & given)%counted_opens. export hkdf_expand_label. unwrap.
    destruct (counted_label_is_put (filled TEXT 0) (len old) _ _ ltac:(side) given)
      as (text & -> & begun).
    destruct (context_is_put _ _ context begun) as (full & -> & labelled); [side .. |].
    rewrite prepare_is by side. fold (hkdf_label (len old) label context) in *.
    now destruct (label_is_expanded secret label context full) with (old := old)
      as (spoiled & -> & _); [side .. |].
  Qed.

  Theorem resumption_psk_is old secret nonce : is_digest old -> is_digest secret ->
    up_to 255 nonce ->
    tls13_resumption_psk old secret nonce = derived secret TEXT_RESUMPTION nonce.
  Proof.
    export tls13_resumption_psk. unwrap.
    assert (named : spells Ni.RESUMPTION 10 TEXT_RESUMPTION) by spelled.
    destruct (label_is_put (filled TEXT 0) DIGEST _ _ _ ltac:(side) named) as (text & -> & begun).
    destruct named as [letters size].
    destruct (context_is_put _ _ nonce begun) as (full & -> & labelled); [side .. |].
    rewrite prepare_is by side. fold (hkdf_label DIGEST TEXT_RESUMPTION nonce) in *.
    now destruct (label_is_derived secret TEXT_RESUMPTION nonce full) with (old := old)
      as (spoiled & -> & _); [side .. |].
  Qed.

  Theorem exporter_is old secret counted context label :
    is_output old -> is_digest secret -> is_counted label counted -> is_input context ->
    tls13_exporter old secret counted context =
    expand_label old (derived secret label (sha [])) TEXT_EXPORTER (sha context).
  Proof.
    intros ? ? (small & short & given)%counted_opens. export tls13_exporter. unwrap.
    pose proof empty_hash_is_bytes as empty. rewrite empty_hash_is, (prepare_is secret) by side.
    destruct (counted_label_is_put (filled TEXT 0) DIGEST _ _ ltac:(side) given)
      as (text & -> & begun).
    destruct (digest_is_put _ _ (sha []) begun) as (full & -> & labelled); [side .. |].
    fold (hkdf_label DIGEST label (sha [])) in *.
    destruct (label_is_derived secret label (sha []) full) with (old := filled DIGEST 0)
      as (spoiled & -> & array); [side .. |].
    assert (next : is_bytes DIGEST (derived secret label (sha [])))
      by (apply derived_is_bytes; side).
    pose proof (sha_is_bytes context ltac:(side)) as digest. rewrite prepare_is, hash_is by side.
    assert (named : spells Ni.EXPORTER 8 TEXT_EXPORTER) by spelled. clear text full begun labelled.
    destruct (label_is_put spoiled (len old) _ _ _ array named) as (text & -> & begun).
    destruct named as [letters size].
    destruct (digest_is_put _ _ (sha context) begun) as (full & -> & labelled); [side .. |].
    fold (hkdf_label (len old) TEXT_EXPORTER (sha context)) in *.
    now destruct (label_is_expanded (derived secret label (sha [])) TEXT_EXPORTER
      (sha context) full)
      with (old := old) as (last & -> & _); [side .. |].
  Qed.

  (** * Steps from a secret that the caller holds *)

  Theorem tls13_finished_is old key transcript :
    is_digest old -> is_digest key -> is_digest transcript ->
    tls13_finished old key transcript = hmac (derived key TEXT_FINISHED []) transcript.
  Proof. export tls13_finished. apply finished_is; side. Qed.

  Theorem next_traffic_secret_is old secret : is_digest old -> is_digest secret ->
    tls13_next_traffic_secret old secret = derived secret TEXT_TRAFFIC_UPD [].
  Proof.
    export tls13_next_traffic_secret. rewrite prepare_is by side. apply key_is_derived; spelled.
  Qed.

  Theorem traffic_keys_are key iv secret : is_output key -> is_output iv -> is_digest secret ->
    steps_traffic_keys key iv secret =
    (expand_label key secret TEXT_KEY [], expand_label iv secret TEXT_IV []).
  Proof.
    export steps_traffic_keys. unwrap.
    destruct (Z.leb_spec (if len key <? len iv then len iv else len key) DIGEST) as [short | _].
    - now rewrite short_keys_are by (destruct (Z.ltb_spec (len key) (len iv)); side).
    - now rewrite long_keys_are by side.
  Qed.

  Theorem semistatic_verify_is old shared transcript :
    is_digest old -> is_input shared -> is_digest transcript ->
    steps_semistatic_verify old shared transcript =
    hmac (derived (hmac zeros shared) TEXT_FINISHED []) transcript.
  Proof.
    export steps_semistatic_verify. pose proof zeros_is_digest.
    rewrite zero_salt_is, mac_is by side. apply finished_is; [| apply hmac_is_bytes |]; side.
  Qed.

  (** * Steps that replace the state *)

  Notation next_secret secret shared := (hmac (derived secret TEXT_DERIVED (sha [])) shared).

  Lemma extracted_is_prepared old salt shared :
    len old = 16 -> is_bytes DIGEST salt -> bytes shared ->
    exists next, prepare old (hmac salt shared) = next /\ is_at l next (hmac salt shared).
  Proof.
    intros size array small. pose proof (hmac_is_bytes salt shared ltac:(side) small) as secret.
    eexists. split; [apply prepare_is; side | now apply is_at_is].
  Qed.

  Theorem early_secret_is old key : is_words 16 old -> is_input key ->
    exists next, tls13_early_secret old key = next /\ is_at l next (hmac zeros key).
  Proof.
    export tls13_early_secret. pose proof zeros_is_digest. rewrite zero_salt_is, mac_is by side.
    apply extracted_is_prepared; side.
  Qed.

  Theorem master_secret_is state secret : is_past l state secret ->
    exists next, tls13_master_secret state = next /\ is_at l next (next_secret secret zeros).
  Proof.
    export tls13_master_secret. pose proof zeros_is_digest. rewrite block_is_cleared by side.
    edestruct (mac_digest_is (derived secret TEXT_DERIVED (sha []))) with (digest := zeros)
      (old := filled DIGEST 0) (block := filled BLOCK 0) as [spoiled ->];
      [side .. | | apply extracted_is_prepared; side].
    split; [side |]. exists (filled (BLOCK - DIGEST) 0). unfold zeros.
    rewrite filled_app by side. f_equal. lia.
  Qed.

  Theorem mutual_master_secret_is state shared secret : is_past l state secret -> is_input shared ->
    exists next, kemtls_mutual_master_secret state shared = next /\
                 is_at l next (next_secret secret shared).
  Proof.
    export kemtls_mutual_master_secret. rewrite mac_is by side. apply extracted_is_prepared; side.
  Qed.

  (** Both traffic secrets of the stage that [secret] starts, and a state that is past it. *)
  Definition enters (secret client server transcript : list Z) result : Prop :=
    exists next, result = (derived secret client transcript, derived secret server transcript,
      next) /\
                 is_past l next secret.

  Lemma enters_with client server old spent salt shared transcript label label' n a b :
    len client = DIGEST -> len server = DIGEST -> len old = 16 -> len spent = DIGEST ->
    bytes salt -> bytes shared -> len shared < 2 ^ 63 -> is_bytes DIGEST transcript ->
    names DIGEST DIGEST label n a -> names DIGEST DIGEST label' n b ->
    enters (hmac salt shared) a b transcript
      (let '(client, server, state) := enter_stage client server old
         (mac spent (prepared salt) shared) transcript label label' n in
       (client, server, state)).
  Proof.
    intros. pose proof (hmac_is_bytes salt shared ltac:(side) ltac:(side)) as secret.
    rewrite mac_is, stage_is_entered with (a := a) (b := b) by side. eexists.
    split; [reflexivity |].
    apply is_past_is. split; [side |]. split; [apply salt_is_bytes; side | reflexivity].
  Qed.

  Theorem handshake_is client server state shared transcript secret :
    is_digest client -> is_digest server -> is_at l state secret -> is_input shared ->
    is_digest transcript ->
    enters (next_secret secret shared) TEXT_C_HS_TRAFFIC TEXT_S_HS_TRAFFIC transcript
      (steps_handshake client server state shared transcript).
  Proof.
    export steps_handshake. pose proof empty_hash_is_bytes. pose proof derived_is_named.
    pose proof (salt_is_bytes secret ltac:(side)).
    rewrite empty_hash_is, secret_is_derived with (letters := TEXT_DERIVED), prepare_is by side.
    apply enters_with; spelled.
  Qed.

  Theorem kemtls_handshake_is client server state shared transcript (unused : list Z) :
    is_digest client -> is_digest server -> is_words 16 state -> is_input shared ->
    is_digest transcript ->
    enters (next_secret (hmac zeros zeros) shared) TEXT_C_HS_TRAFFIC TEXT_S_HS_TRAFFIC transcript
      (steps_kemtls_handshake client server state shared transcript).
  Proof.
    export steps_kemtls_handshake. pose proof (proj2 zeros_is_digest) as small.
    pose proof (hmac_is_bytes _ _ small small) as early. pose proof (salt_is_bytes _ (proj2 early)).
    rewrite salt_without_psk_is, salt_after_is by side. apply enters_with; spelled.
  Qed.

  Theorem kemtls_authenticate_is client server state shared transcript secret :
    is_digest client -> is_digest server -> is_past l state secret -> is_input shared ->
    is_digest transcript ->
    enters (next_secret secret shared) TEXT_C_AHS_TRAFFIC TEXT_S_AHS_TRAFFIC transcript
      (steps_kemtls_authenticate client server state shared transcript).
  Proof. export steps_kemtls_authenticate. apply enters_with; spelled. Qed.

  (** * Values from the state *)

  Definition derives_by (f : list Z -> list Z -> list Z -> list Z) specified : Prop :=
    forall old state transcript secret,
    is_digest old -> is_at l state secret -> is_digest transcript ->
    f old state transcript = specified secret transcript.

  Notation binding letters :=
    (fun secret => hmac (derived (derived secret letters (sha [])) TEXT_FINISHED [])).
  Notation deriving letters := (fun secret => derived secret letters).
  Notation verifying letters := (fun secret => hmac (derived secret letters [])).

  Theorem external_binder_is : derives_by steps_external_binder (binding TEXT_EXT_BINDER).
  Proof. red. export steps_external_binder. apply binder_is; spelled. Qed.

  Theorem resumption_binder_is : derives_by steps_resumption_binder (binding TEXT_RES_BINDER).
  Proof. red. export steps_resumption_binder. apply binder_is; spelled. Qed.

  Theorem early_traffic_secret_is : derives_by pdk_early_traffic_secret (deriving TEXT_EARLY_DATA).
  Proof. red. export pdk_early_traffic_secret. apply secret_is_derived; spelled. Qed.

  Theorem resumption_master_secret_is :
    derives_by tls13_resumption_master_secret (deriving TEXT_RES_MASTER).
  Proof. red. export tls13_resumption_master_secret. apply secret_is_derived; spelled. Qed.

  Theorem client_finished_is : derives_by kemtls_client_finished (verifying TEXT_C_FINISHED).
  Proof. red. export kemtls_client_finished. apply verify_data_is; spelled. Qed.

  Theorem server_finished_is : derives_by kemtls_server_finished (verifying TEXT_S_FINISHED).
  Proof. red. export kemtls_server_finished. apply verify_data_is; spelled. Qed.

  Theorem client_application_is :
    derives_by kemtls_client_application_traffic_secret (deriving TEXT_C_AP_TRAFFIC).
  Proof.
    red. export kemtls_client_application_traffic_secret. apply secret_is_derived; spelled.
  Qed.

  Theorem server_application_is :
    derives_by kemtls_server_application_traffic_secret (deriving TEXT_S_AP_TRAFFIC).
  Proof.
    red. export kemtls_server_application_traffic_secret. apply secret_is_derived; spelled.
  Qed.

  (** A block of Derive-Secret for a short label, and its tag. *)
  Lemma short_secret key label n letters transcript :
    bytes key -> names DIGEST DIGEST label n letters -> n <= 12 -> is_bytes DIGEST transcript ->
    exists block text, writes (fun old => secret_block old label n transcript) block /\
      ends (inner_start key ++ text) (inner_start key) block /\
      hmac key text = derived key letters transcript.
  Proof.
    intros small named short array. do 2 eexists.
    split; [exact (secret_block_gives _ _ _ _ named array) |].
    apply names_secret in named as [spelled _].
    split; [apply first_block_ends | symmetry; apply derived_is]; side.
  Qed.

  Theorem early_is client exporter state transcript secret :
    is_digest client -> is_digest exporter -> is_at l state secret -> is_digest transcript ->
    steps_early client exporter state transcript =
    (derived secret TEXT_C_E_TRAFFIC transcript, derived secret TEXT_E_EXP_MASTER transcript).
  Proof.
    export steps_early. assert (small : bytes secret) by side.
    destruct (short_secret secret Ni.C_E_TRAFFIC 11 TEXT_C_E_TRAFFIC transcript)
      as (x & a & first & one & <-); [spelled .. |].
    destruct (short_secret secret Ni.E_EXP_MASTER 12 TEXT_E_EXP_MASTER transcript)
      as (y & b & second & two & <-); [spelled .. |].
    rewrite (two_blocks first second), (two_tags _ small _ _ _ _ one two).
    apply (tag_is_bytes _ small) in one, two. now rewrite split_is by side.
  Qed.

  Theorem application_is client server exporter state transcript secret :
    is_digest client -> is_digest server -> is_digest exporter -> is_at l state secret ->
    is_digest transcript ->
    steps_application client server exporter state transcript =
    (derived secret TEXT_C_AP_TRAFFIC transcript, derived secret TEXT_S_AP_TRAFFIC transcript,
     derived secret TEXT_EXP_MASTER transcript).
  Proof.
    export steps_application. assert (small : bytes secret) by side.
    destruct (short_secret secret Ni.C_AP_TRAFFIC 12 TEXT_C_AP_TRAFFIC transcript)
      as (x & a & first & one & <-); [spelled .. |].
    destruct (short_secret secret Ni.S_AP_TRAFFIC 12 TEXT_S_AP_TRAFFIC transcript)
      as (y & b & second & two & <-); [spelled .. |].
    destruct (short_secret secret Ni.EXP_MASTER 10 TEXT_EXP_MASTER transcript)
      as (z & c & third & three & <-); [spelled .. |].
    rewrite (three_blocks first second third), (three_tags _ small _ _ _ _ _ _ one two three).
    apply (tag_is_bytes _ small) in one, two, three.
    now rewrite app_assoc, slice_first, slice_last, split_is, digest_is_copied by side.
  Qed.
End Exports.
