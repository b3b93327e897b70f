(** What the exports of jasmin/sha256.jazz and jasmin/sha384.jazz must do. Each is compared with
    every portable function in whose place extraction/c/api_*.h calls it.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Exports.Calls Code.Exports.Hashes.
From Tacit Require Import Generated.ScheduleSpec.

(** The code may lay its states out as it likes. One layout serves all exports, so what one leaves
    is what the next assumes. Three exports make a state from nothing, so it is not an empty one:
    [transcript_start], [tls13_early_secret] and [steps_kemtls_handshake]. *)
Record layout := {
  (** A chain and a buffer are the running hash of these messages. *)
  has_hashed : list Z -> list Z -> list (list Z) -> Prop;
  (** A schedule's state stands for this Early Secret or Master Secret. *)
  is_at : list Z -> list Z -> Prop;
  (** It is past this secret, and serves only to enter the next stage. *)
  is_past : list Z -> list Z -> Prop }.

Section EachHash.
  Variable h : sha2.
  Notation either := (by_hash h).

  (** * Arguments, within the limits that the hand-written C ensures *)

  Definition is_digest : list Z -> Prop := is_bytes (either 32 48).
  Definition is_block : list Z -> Prop := is_bytes (either 64 128).
  Definition is_words (count : Z) (a : list Z) : Prop :=
    len a = count /\ Forall (within (Unsigned (either 32 64))) a.

  Definition up_to (limit : Z) (a : list Z) : Prop := is_bytes (len a) a /\ len a <= limit.
  Definition is_input : list Z -> Prop := up_to (2 ^ 63 - 1).
  Definition is_output : list Z -> Prop := up_to (255 * either 32 48).

  (** A label comes after its length, in 256 bytes. *)
  Definition is_counted (label counted : list Z) : Prop :=
    len label <= 249 /\ is_bytes 256 counted /\ exists rest, counted = len label :: label ++ rest.

  (** * Shapes of claims *)

  Section Shapes.
    Variable l : layout.

    (** A call leaves these in its first parameters. *)
    Definition gives (arguments : list (list Z)) (results : nat -> list (list Z)) m e : Prop :=
      ends_with m e (map Row arguments) (fun fuel final => stores final (map Row (results fuel))).

    (** And after them a state, of which [holds] is true. *)
    Definition gives_state arguments (results : nat -> list (list Z)) holds m e : Prop :=
      ends_with m e (map Row arguments) (fun fuel final =>
        exists state, stores final (map Row (results fuel ++ [state])) /\ holds fuel state).

    Definition gives_hash arguments (messages : list (list Z)) m e : Prop :=
      ends_with m e (map Row arguments) (fun _ final => exists chain buffer,
        stores final [Row chain; Row buffer] /\ has_hashed l chain buffer messages).

    Definition authenticates specified m e : Prop := forall old key text,
      is_digest old -> is_input key -> is_input text ->
      gives [old; key; text] (fun _ => [specified key text]) m e.

    Definition expands_label (is_context : list Z -> Prop) specified m e : Prop :=
      forall old secret counted context label,
      is_output old -> is_digest secret -> is_counted label counted -> is_context context ->
      gives [old; secret; counted; context]
        (fun fuel => [specified fuel old secret label context]) m e.

    Definition starts specified m e : Prop := forall old key, is_words 16 old -> is_input key ->
      gives_state [old; key] (fun _ => []) (fun _ state => is_at l state (specified key)) m e.

    Definition derives specified m e : Prop := forall old state transcript secret,
      is_digest old -> is_at l state secret -> is_digest transcript ->
      gives [old; state; transcript] (fun fuel => [specified fuel secret transcript; state]) m e.

    (** [before] says what the state must be for the specification's [secret]. *)
    Definition exchanges (before : list Z -> list Z -> Prop)
        (specified : nat -> _ -> _ -> _ -> _ -> _ -> list Z * list Z * list Z) m e : Prop :=
      forall client server state shared transcript secret,
      is_digest client -> is_digest server -> before state secret -> is_input shared ->
      is_digest transcript ->
      let result fuel := specified fuel client server secret shared transcript in
      gives_state [client; server; state; shared; transcript]
        (fun fuel => [fst (fst (result fuel)); snd (fst (result fuel))])
        (fun fuel state => is_past l state (snd (result fuel))) m e.

    Definition reaches_master specified m e : Prop := forall state secret, is_past l state secret ->
      gives_state [state] (fun _ => []) (fun fuel next => is_at l next (specified fuel secret)) m e.

    Definition mixes_master specified m e : Prop := forall state shared secret,
      is_past l state secret -> is_input shared ->
      gives_state [state; shared] (fun _ => [])
        (fun fuel next => is_at l next (specified fuel secret shared)) m e.
  End Shapes.

  Definition digest_after (messages : list (list Z)) : list Z := either
    (fst (transcript_digest_sha256
            (fold_left transcript_update_sha256 messages transcript_start_sha256)))
    (fst (transcript_digest_sha384
            (fold_left transcript_update_sha384 messages transcript_start_sha384))).

  (** * The claims. A name may have several. *)

  Let named (short : string) (claim : module -> export -> Prop) := (short, claim).

  Definition claims_with (l : layout) : claims := [
    named "transcript_start" (fun m e => forall chain buffer,
       is_words 8 chain -> is_block buffer -> gives_hash l [chain; buffer] [] m e);
    named "transcript_update" (fun m e => forall chain buffer message earlier,
       has_hashed l chain buffer earlier -> is_input (concat earlier) -> is_input message ->
       gives_hash l [chain; buffer; [len (concat earlier)]; message] (earlier ++ [message]) m e);
    named "transcript_digest" (fun m e => forall old chain buffer messages,
       is_digest old -> has_hashed l chain buffer messages -> is_input (concat messages) ->
       gives [old; chain; buffer; [len (concat messages)]]
         (fun _ => [digest_after messages; chain; buffer]) m e);
    named "hash_digest" (fun m e => forall old message, is_digest old -> is_input message ->
       gives [old; message] (fun _ => [either hash_digest_sha256 hash_digest_sha384 message]) m e);
    named "hmac_mac" (authenticates (either hmac_mac_sha256 hmac_mac_sha384));
    named "hmac_mac" (authenticates (either hkdf_extract_sha256 hkdf_extract_sha384));
    named "hkdf_expand" (fun m e => forall old key info,
       is_output old -> is_digest key -> is_input info -> gives [old; key; info]
         (fun fuel => [either hkdf_expand_sha256 hkdf_expand_sha384 fuel old key info]) m e);
    named "hkdf_expand_label" (expands_label (up_to 255)
       (either hkdf_expand_label_sha256 hkdf_expand_label_sha384));
    named "tls13_exporter" (expands_label is_input
       (either tls13_exporter_sha256 tls13_exporter_sha384));
    named "tls13_finished" (fun m e => forall old key transcript,
       is_digest old -> is_digest key -> is_digest transcript -> gives [old; key; transcript]
         (fun fuel => [either tls13_finished_sha256 tls13_finished_sha384 fuel key transcript])
         m e);
    named "tls13_next_traffic_secret" (fun m e => forall old secret,
       is_digest old -> is_digest secret -> gives [old; secret] (fun fuel =>
         [either tls13_next_traffic_secret_sha256 tls13_next_traffic_secret_sha384 fuel secret])
       m e);
    named "tls13_resumption_psk" (fun m e => forall old secret nonce,
       is_digest old -> is_digest secret -> up_to 255 nonce ->
       gives [old; secret; nonce] (fun fuel =>
         [either tls13_resumption_psk_sha256 tls13_resumption_psk_sha384 fuel secret nonce]) m e);
    named "steps_traffic_keys" (fun m e => forall key iv secret,
       is_output key -> is_output iv -> is_digest secret -> gives [key; iv; secret] (fun fuel =>
         let both := either steps_traffic_keys_sha256 steps_traffic_keys_sha384
                       fuel key iv secret in
         [fst both; snd both]) m e);
    named "steps_semistatic_verify" (fun m e => forall old shared transcript,
       is_digest old -> is_input shared -> is_digest transcript -> gives [old; shared; transcript]
         (fun fuel => [either steps_semistatic_verify_sha256 steps_semistatic_verify_sha384
                         fuel shared transcript]) m e);
    named "tls13_early_secret" (starts l
       (either tls13_early_secret_sha256 tls13_early_secret_sha384));
    named "tls13_early_secret" (starts l (either pdk_early_secret_sha256 pdk_early_secret_sha384));
    named "steps_handshake" (exchanges l (is_at l)
       (either steps_handshake_sha256 steps_handshake_sha384));
    named "steps_kemtls_handshake" (exchanges l (fun old _ => is_words 16 old)
       (either steps_kemtls_handshake_sha256 steps_kemtls_handshake_sha384));
    named "steps_kemtls_authenticate" (exchanges l (is_past l)
       (either steps_kemtls_authenticate_sha256 steps_kemtls_authenticate_sha384));
    named "tls13_master_secret" (reaches_master l
       (either tls13_master_secret_sha256 tls13_master_secret_sha384));
    named "tls13_master_secret" (reaches_master l
       (either kemtls_master_secret_sha256 kemtls_master_secret_sha384));
    named "tls13_master_secret" (reaches_master l
       (either pdk_master_secret_sha256 pdk_master_secret_sha384));
    named "kemtls_mutual_master_secret" (mixes_master l
       (either kemtls_mutual_master_secret_sha256 kemtls_mutual_master_secret_sha384));
    named "kemtls_mutual_master_secret" (mixes_master l
       (either pdk_mutual_master_secret_sha256 pdk_mutual_master_secret_sha384));
    named "kemtls_mutual_master_secret" (mixes_master l
       (either semistatic_mixed_master_secret_sha256 semistatic_mixed_master_secret_sha384));
    named "steps_external_binder" (derives l
       (either steps_external_binder_sha256 steps_external_binder_sha384));
    named "steps_resumption_binder" (derives l
       (either steps_resumption_binder_sha256 steps_resumption_binder_sha384));
    named "pdk_early_traffic_secret" (derives l
       (either pdk_early_traffic_secret_sha256 pdk_early_traffic_secret_sha384));
    named "tls13_resumption_master_secret" (derives l
       (either tls13_resumption_master_secret_sha256 tls13_resumption_master_secret_sha384));
    named "kemtls_client_finished" (derives l
       (either kemtls_client_finished_sha256 kemtls_client_finished_sha384));
    named "kemtls_server_finished" (derives l
       (either kemtls_server_finished_sha256 kemtls_server_finished_sha384));
    named "kemtls_client_application_traffic_secret" (derives l
       (either kemtls_client_application_traffic_secret_sha256
               kemtls_client_application_traffic_secret_sha384));
    named "kemtls_server_application_traffic_secret" (derives l
       (either kemtls_server_application_traffic_secret_sha256
               kemtls_server_application_traffic_secret_sha384));
    named "steps_early" (fun m e => forall client exporter state transcript secret,
       is_digest client -> is_digest exporter -> is_at l state secret -> is_digest transcript ->
       gives [client; exporter; state; transcript] (fun fuel =>
         let both := either steps_early_sha256 steps_early_sha384
                       fuel client exporter secret transcript in
         [fst both; snd both; state]) m e);
    named "steps_application" (fun m e => forall client server exporter state transcript secret,
       is_digest client -> is_digest server -> is_digest exporter -> is_at l state secret ->
       is_digest transcript -> gives [client; server; exporter; state; transcript] (fun fuel =>
         let all := either steps_application_sha256 steps_application_sha384
                      fuel client server exporter secret transcript in
         [fst (fst all); snd (fst all); snd all; state]) m e) ].

  (** SHA-384's exports are in a namespace. *)
  Definition full_name (short : string) : string := (either "" "sha384_" ++ short)%string.

  Definition has_layout (m : module) : Prop := exists l,
    Forall (fun claim => snd claim m (export_named m (full_name (fst claim)))) (claims_with l).

  (** The exports share that one claim. *)
  Definition schedule_claims : claims :=
    map (fun claim => (full_name (fst claim), fun m _ => has_layout m))
        (claims_with (Build_layout (fun _ _ _ => False) (fun _ _ => False) (fun _ _ => False))).
End EachHash.

Definition jasmin_schedule_claims : claims := schedule_claims SHA256 ++ schedule_claims SHA384.
