(** Proves the claims of Exports/JasminSchedules.v about both Jasmin programs: the link of each
    export, then its equality. *)

From Tacit Require Import Code.Composed.Rules Code.Schedules.Exports.
From Tacit Require Code.Schedules.ShaContracts Generated.Sha256ShaniLink Generated.Sha384Avx2Link.

(** * Arguments have the types of their parameters *)

Lemma words_kind h count a :
  is_words h count a -> has_kind (Kind (Unsigned (by_hash h 32 64)) Flat (Some count)) (Row a).
Proof. intros [size small]. split; [assumption | exact I | now intros ? [= <-]]. Qed.

Lemma length_kind a : is_input a -> has_kind (Kind (Unsigned 64) Flat (Some 1)) (Row [len a]).
Proof.
  intros [_ short]. pose proof (len_nonnegative a). split; [| exact I | now intros ? [= <-]].
  constructor; [cbn [type_of within]; lia | constructor].
Qed.

Lemma ample_exists : exists enough, 2 ^ 64 <= Z.of_nat enough.
Proof. generalize (2 ^ 64). intros least. exists (Z.to_nat least). lia. Qed.

Lemma with_ample_fuel (P : nat -> Prop) :
  (forall enough, 2 ^ 64 <= Z.of_nat enough -> P enough) -> ultimately P.
Proof.
  intros holds. destruct ample_exists as [least large]. exists least. intros. apply holds. lia.
Qed.

Lemma states_are_typed h :
  (forall state secret, is_at (layout_of h) state secret -> is_words h 16 state) /\
  (forall state secret, is_past (layout_of h) state secret -> is_words h 16 state) /\
  (forall chain buffer messages,
     has_hashed (layout_of h) chain buffer messages -> is_words h 8 chain /\ is_block h buffer).
Proof.
  destruct ample_exists as [enough large]. pose (S := Build_setting h enough large).
  pose (C := @ShaContracts.all S).
  exact (conj (@at_is_words S C) (conj (@past_is_words S C) (@hashed_is_typed S C))).
Qed.

Ltac well_typed h :=
  let typed := constr:(states_are_typed h) in
  repeat apply Forall2_cons; try apply Forall2_nil;
  lazymatch goal with
  | fact : is_input ?a |- has_kind _ (Row [len ?a]) => exact (length_kind _ fact)
  | fact : is_words _ _ ?a |- has_kind _ (Row ?a) => exact (words_kind _ _ _ fact)
  | fact : is_at _ ?a _ |- has_kind _ (Row ?a) => exact (words_kind _ _ _ (proj1 typed _ _ fact))
  | fact : is_past _ ?a _ |- has_kind _ (Row ?a) =>
      exact (words_kind _ _ _ (proj1 (proj2 typed) _ _ fact))
  | fact : has_hashed _ ?a _ _ |- has_kind _ (Row ?a) =>
      exact (words_kind _ _ _ (proj1 (proj2 (proj2 typed) _ _ _ fact)))
  | fact : has_hashed _ _ ?a _ |- has_kind _ (Row ?a) =>
      exact (bytes_kind _ _ (proj2 (proj2 (proj2 typed) _ _ _ fact)))
  | fact : is_counted _ ?a |- has_kind _ (Row ?a) => exact (bytes_kind _ _ (proj1 (proj2 fact)))
  | fact : _ ?a |- has_kind (Kind _ _ None) (Row ?a) => exact (span_kind _ _ (proj1 fact))
  | fact : _ ?a |- has_kind _ (Row ?a) => exact (bytes_kind _ _ fact)
  end.

(** * From a theorem about the Gallina to a claim *)

(** Puts what [same] says of a shared name in the place of the call of this program's function. *)
Ltac put_result same :=
  lazymatch type of same with ?shared = ?result =>
    let rec head t := lazymatch t with ?f _ => head f | _ => t end in
    let name := head shared in
    let call := eval cbv beta iota delta [name by_hash chosen fuel] in shared in
    pattern call; refine (@eq_ind_r _ result _ _ call same); clear same
  end.

(** The state that is left, or the chain and the buffer, are what [holds] is about. *)
Ltac conclude holds :=
  let stored := fresh "stored" in
  cbv beta iota zeta; intros ? _ stored;
  lazymatch goal with
  | |- exists _ _, _ => do 2 eexists; split; [first_of stored | exact holds]
  | |- exists _, _ => eexists; split; [cbn [app map]; first_of stored | exact holds]
  | |- _ => cbn [map]; first_of stored
  end.

(** A theorem has the hypotheses of its claim, in their order. *)
Ltac compose h linked theorem :=
  let rec given applied :=
    lazymatch goal with
    | |- forall _, _ =>
        let x := fresh "x" in intros x;
        given constr:(fun enough large => applied enough large x)
    | |- _ =>
        let enough := fresh "enough" in let large := fresh "large" in
        let same := fresh "same" in let holds := fresh "holds" in
        cbv beta zeta delta [gives gives_state gives_hash]; cbn [map];
        by_link linked; [well_typed h |]; apply with_ample_fuel; intros enough large;
        pose proof (applied enough large) as same;
        lazymatch type of same with
        | _ = _ => put_result same; conclude I
        | _ => let next := fresh "next" in
               destruct same as (next & same & holds); put_result same;
               lazymatch type of next with prod _ _ => destruct next | _ => idtac end;
               conclude holds
        end
    end in
  given constr:(fun enough large => theorem _ (@ShaContracts.all (Build_setting h enough large))).

Ltac uphold h linked :=
  let by_ theorem := compose h linked theorem in
  exists (layout_of h); repeat apply Forall_cons; try apply Forall_nil;
  cbv beta iota zeta delta [fst snd authenticates expands_label starts derives exchanges
                            reaches_master mixes_master];
  [ by_ @transcript_starts | by_ @transcript_updates | by_ @transcript_digests
  | by_ @hash_digest_is | by_ @hmac_mac_is | by_ @hmac_mac_is | by_ @hkdf_expand_is
  | by_ @hkdf_expand_label_is | by_ @exporter_is | by_ @tls13_finished_is
  | by_ @next_traffic_secret_is | by_ @resumption_psk_is | by_ @traffic_keys_are
  | by_ @semistatic_verify_is | by_ @early_secret_is | by_ @early_secret_is
  | by_ @handshake_is | by_ @kemtls_handshake_is | by_ @kemtls_authenticate_is
  | by_ @master_secret_is | by_ @master_secret_is | by_ @master_secret_is
  | by_ @mutual_master_secret_is | by_ @mutual_master_secret_is | by_ @mutual_master_secret_is
  | by_ @external_binder_is | by_ @resumption_binder_is | by_ @early_traffic_secret_is
  | by_ @resumption_master_secret_is | by_ @client_finished_is | by_ @server_finished_is
  | by_ @client_application_is | by_ @server_application_is | by_ @early_is
  | by_ @application_is ].

Lemma sha256_has_layout : has_layout SHA256 Sha256Shani.code.
Proof. uphold SHA256 Sha256ShaniLink.linked. Qed.

Lemma sha384_has_layout : has_layout SHA384 Sha384Avx2.code.
Proof. uphold SHA384 Sha384Avx2Link.linked. Qed.

Lemma layout_upholds h m : has_layout h m -> upheld (schedule_claims h) m.
Proof. intros holds. apply Forall_map, Forall_forall. intros claim _. exact holds. Qed.

Theorem sha256_all :
  Forall (meets jasmin_schedule_claims Sha256Shani.code) (exports Sha256Shani.code).
Proof. apply meets_left, all_meet; [apply layout_upholds, sha256_has_layout | now split]. Qed.

Theorem sha384_all :
  Forall (meets jasmin_schedule_claims Sha384Avx2.code) (exports Sha384Avx2.code).
Proof. apply meets_right, all_meet; [apply layout_upholds, sha384_has_layout | now split]. Qed.
