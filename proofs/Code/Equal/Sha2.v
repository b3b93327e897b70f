(** Defines when a shipped state of SHA-256 or SHA-384 stands for one of the specification's.
    Proves that the first states are so related, that updates keep them so, and that related states
    give one digest. *)

From Tacit Require Export Code.Equal.Buffering Code.Equal.Lockstep.
From Tacit Require Generated.KeySchedulesGallina Generated.ScheduleSpec.

Module Shipped := KeySchedulesGallina.
Module Specified := ScheduleSpec.

(** The two functions have one source, and differ only in the record that holds the hash value. *)
Ltac compare_compression same :=
  intros chains;
  lazymatch goal with |- _ (?f _ _) (?g _ _) => unfold f, g end;
  rewrite <- chains;
  lazymatch goal with |- _ (let (_, _) := ?rounds in _) (let (_, _) := ?rounds' in _) =>
    change rounds' with rounds; destruct rounds as [[[[[[[? ?] ?] ?] ?] ?] ?] ?]
  end;
  apply (for_each_related same); [assumption |];
  let words := fresh "words" in intros ? [?] [?] _ words; red in words; cbn in words; now subst.

(** Replaces the loop in the goal by what [equation] says that it gives. *)
Ltac finish_with equation :=
  lazymatch type of equation with ?loop = _ =>
    match goal with
    | |- context [while ?fuel ?test ?body ?state] => change (while fuel test body state) with loop
    | |- context [for_each 0 ?n ?body ?state] => change (for_each 0 n body state) with loop
    end
  end;
  now rewrite equation.

(** * SHA-256 *)

Definition same_chain256 c c' := Shipped.Chain256_hash c = Specified.Chain256_hash c'.

Definition same_sha256 (s : Shipped.Sha256) (s' : Specified.Sha256) : Prop :=
  same_chain256 (Shipped.Sha256_chain s) (Specified.Sha256_chain s') /\
  Shipped.Sha256_length s = Specified.Sha256_length s' /\
  same_pending 64 (Shipped.Sha256_length s) (Shipped.Sha256_block s) (Specified.Sha256_block s').

#[export] Instance sha256_corresponds : Corresponds _ _ := same_sha256.

Lemma sha256_compress c c' block : same_chain256 c c' ->
  same_chain256 (Shipped.chain256_compress c block) (Specified.chain256_compress c' block).
Proof. compare_compression same_chain256. Qed.

Lemma sha256_new : same_sha256 Shipped.sha256_new Specified.sha256_new.
Proof. now repeat split. Qed.

Lemma sha256_update s s' message message' : same_sha256 s s' -> message = message' ->
  agree same_sha256 (fun fuel => Shipped.sha256_update fuel s message)
    (fun _ => Specified.sha256_update s' message').
Proof.
  intros (chains & lengths & pending) <-.
  destruct (absorb_simulates_parse _ 64 _ _ message eq_refl sha256_compress _ _ _ _ _
    chains pending) as ([[[c b] l] done] & [[b' l'] c'] & large & related & stable).
  exists (Shipped.Build_Sha256 c b l), (Specified.Build_Sha256 c' b' l'), large.
  split; [exact related |]. intros fuel [absorbed parsed]%stable. split.
  - unfold Shipped.sha256_update, Shipped.sha2_absorb_chain256. finish_with absorbed.
  - unfold Specified.sha256_update, Specified.sha2_parse_chain256. rewrite <- lengths.
    finish_with parsed.
Qed.

Lemma sha256_length s s' : same_sha256 s s' -> Shipped.Sha256_length s = Specified.Sha256_length s'.
Proof. now intros (_ & lengths & _). Qed.

Lemma sha256_digest s s' : same_sha256 s s' ->
  Shipped.chain256_digest (Shipped.Sha256_chain s) =
  Specified.chain256_digest (Specified.Sha256_chain s').
Proof. intros [chains _]. unfold Shipped.chain256_digest. now rewrite chains. Qed.

#[export] Hint Resolve sha256_new sha256_length sha256_digest : agree.
#[export] Hint Extern 1 (agree _ (fun _ => Shipped.sha256_update _ _ _) _) =>
  apply sha256_update; related : agree.

(** * SHA-384 *)

Definition same_chain384 c c' := Shipped.Chain384_hash c = Specified.Chain384_hash c'.

Definition same_sha384 (s : Shipped.Sha384) (s' : Specified.Sha384) : Prop :=
  same_chain384 (Shipped.Sha384_chain s) (Specified.Sha384_chain s') /\
  Shipped.Sha384_length s = Specified.Sha384_length s' /\
  same_pending 128 (Shipped.Sha384_length s) (Shipped.Sha384_block s) (Specified.Sha384_block s').

#[export] Instance sha384_corresponds : Corresponds _ _ := same_sha384.

Lemma sha384_compress c c' block : same_chain384 c c' ->
  same_chain384 (Shipped.chain384_compress c block) (Specified.chain384_compress c' block).
Proof. compare_compression same_chain384. Qed.

Lemma sha384_new : same_sha384 Shipped.sha384_new Specified.sha384_new.
Proof. now repeat split. Qed.

Lemma sha384_update s s' message message' : same_sha384 s s' -> message = message' ->
  agree same_sha384 (fun fuel => Shipped.sha384_update fuel s message)
    (fun _ => Specified.sha384_update s' message').
Proof.
  intros (chains & lengths & pending) <-.
  destruct (absorb_simulates_parse _ 128 _ _ message eq_refl sha384_compress _ _ _ _ _
    chains pending) as ([[[c b] l] done] & [[b' l'] c'] & large & related & stable).
  exists (Shipped.Build_Sha384 c b l), (Specified.Build_Sha384 c' b' l'), large.
  split; [exact related |]. intros fuel [absorbed parsed]%stable. split.
  - unfold Shipped.sha384_update, Shipped.sha2_absorb_chain384. finish_with absorbed.
  - unfold Specified.sha384_update, Specified.sha2_parse_chain384. rewrite <- lengths.
    finish_with parsed.
Qed.

Lemma sha384_length s s' : same_sha384 s s' -> Shipped.Sha384_length s = Specified.Sha384_length s'.
Proof. now intros (_ & lengths & _). Qed.

Lemma sha384_digest s s' : same_sha384 s s' ->
  Shipped.chain384_digest (Shipped.Sha384_chain s) =
  Specified.chain384_digest (Specified.Sha384_chain s').
Proof. intros [chains _]. unfold Shipped.chain384_digest. now rewrite chains. Qed.

#[export] Hint Resolve sha384_new sha384_length sha384_digest : agree.
#[export] Hint Extern 1 (agree _ (fun _ => Shipped.sha384_update _ _ _) _) =>
  apply sha384_update; related : agree.
