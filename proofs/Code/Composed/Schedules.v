(** Proves the claims of Exports/Transcript.v about the portable code, and joins them with those
    about its other hashes and key schedules. *)

From Tacit Require Import Code.Composed.Rules Code.Exports.Transcript.
From Tacit Require Import Generated.ScheduleEqualities Generated.KeySchedulesLink.
From Tacit Require Generated.KeySchedules Generated.ScheduleComposition.

Lemma typed_app kinds more data others :
  typed (kinds ++ more) (data ++ others) -> length kinds = length data -> typed kinds data.
Proof.
  revert data. induction kinds as [| k kinds IH]; intros [| d data] valid [=]; constructor;
    inversion valid; [| apply IH]; assumption.
Qed.

Lemma agree_ultimately {A B} (R : A -> B -> Prop) a y :
  agree R a (fun _ => y) -> ultimately (fun fuel => R (a fuel) y).
Proof.
  intros (x & y' & enough & related & stable). exists enough. now intros fuel [-> ->]%stable.
Qed.

(** [pack] makes a shipped state of its three parts, which [same] relates to the specification's. *)
Ltac run bits pack same starts updates digests :=
  exists (fun data s => is_state bits data /\ exists hash block length,
            data = [Row hash; Row block; Row [length]] /\ same (pack hash block length) s);
  let take_results :=
    let fuel := fresh "fuel" in
    intros fuel; cbv beta;
    lazymatch goal with |- _ ?call _ -> _ => generalize call end in
  let stands :=
    let related := fresh "kept" in let valid := fresh "fitting" in let stored := fresh "stored" in
    take_results; intros [[?] ? ?] related ? valid stored;
    eexists [_; _; _]; split; [first_of stored |];
    split; [exact (typed_app [_; _; _] _ [_; _; _] _ valid eq_refl) |];
    do 3 eexists; exact (conj eq_refl related) in
  split; [| split];
  [ intros old valid; by_link linked; [exact valid |];
    repeat match goal with
    | all : is_state _ _ |- _ => hnf in all
    | all : Forall2 _ _ _ |- _ => inversion all; clear all; subst
    | one : has_kind _ ?d |- _ => is_var d; destruct d; [| destruct (its_shape _ _ one) ..]
    end;
    apply (ultimately_so _ _ (agree_ultimately _ _ _ starts)); stands
  | intros ? s count message (valid & hash & block & length & -> & related) given;
    cbn [app]; by_link linked;
    [exact (Forall2_app valid (Forall2_cons _ _ (span_kind _ _ given) (Forall2_nil _))) |];
    apply (ultimately_so _ _ (agree_ultimately _ _ _ (updates _ message _ related))); stands
  | intros ? s old (valid & hash & block & length & -> & related) blank; by_link linked;
    [exact (Forall2_cons _ _ (bytes_kind _ _ blank) valid) |];
    apply (ultimately_so _ _ (agree_ultimately _ _ _ (digests _ _ related))); take_results;
    intros [digest [[?] ? ?]] [<- _] ? _ stored; first_of stored ].

Lemma transcripts : upheld transcript_claims KeySchedules.code.
Proof.
  apply Forall_app. split; apply Forall_map, Forall_forall; intros step _;
    cbv beta iota delta [snd].
  - run 32 (fun hash => Shipped.Build_Sha256 (Shipped.Build_Chain256 hash)) same_sha256
      transcript_start_sha256_agrees transcript_update_sha256_agrees
      transcript_digest_sha256_agrees.
  - run 64 (fun hash => Shipped.Build_Sha384 (Shipped.Build_Chain384 hash)) same_sha384
      transcript_start_sha384_agrees transcript_update_sha384_agrees
      transcript_digest_sha384_agrees.
Qed.

Theorem all : Forall (meets (transcript_claims ++ ScheduleComposition.namesakes) KeySchedules.code)
                     (exports KeySchedules.code).
Proof.
  apply all_meet; [| split; vm_compute; reflexivity].
  apply Forall_app. exact (conj transcripts ScheduleComposition.all).
Qed.
