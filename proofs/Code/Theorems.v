(** All that is proved about the generated C. Semantics/ defines each word of these statements. *)

From Tacit Require Export Code.Semantics.ConstantTime Code.Semantics.Safe Generated.Shipped.
From Tacit Require Code.Secrecy.Alike Code.Checks.Secrecy.
From Tacit Require Code.Checks.PortableSafety Code.Checks.GroupSafety Code.Checks.ScheduleSafety.
From Tacit Require Code.Checks.Avx2Safety Code.Checks.ShaNiSafety.

(** The property holds of these exports of these modules. *)
Definition throughout (property : module -> export -> Prop) : list (module * list export) -> Prop :=
  Forall (fun listed => Forall (property (fst listed)) (snd listed)).

Definition everything : list (module * list export) := map (fun m => (m, exports m)) shipped.

Theorem takes_constant_time : throughout constant_time everything.
Proof. unfold throughout, everything. rewrite Forall_map. exact Checks.Secrecy.all. Qed.

(** So two calls that differ only in secrets, that finish, and that declassify the same values, take
    the same branches and touch the same addresses. *)
Corollary same_trace m e size_bits fuel s1 s2 final1 final2 :
  constant_time m e -> same_public e s1 s2 ->
  let r1 := invoke leak size_bits fuel m e s1 in
  let r2 := invoke leak size_bits fuel m e s2 in
  ending r1 = Done final1 -> ending r2 = Done final2 ->
  declassifications (trace r1) = declassifications (trace r2) ->
  trace r1 = trace r2 /\ same_public e final1 final2.
Proof. intros constant inputs. now apply Alike.alike_traces, constant. Qed.

Definition claimed_safe : list (module * list export) :=
  [ (MlkemPortable.code, PortableSafety.claimed);
    (Groups.code, GroupSafety.claimed);
    (KeySchedules.code, ScheduleSafety.claimed);
    (MlkemAvx2.code, Avx2Safety.claimed);
    (Sha256Shani.code, ShaNiSafety.claimed) ].

Theorem is_safe : throughout safe_everywhere claimed_safe.
Proof.
  exact (Forall_cons (_, _) PortableSafety.all (Forall_cons (_, _) GroupSafety.all
        (Forall_cons (_, _) ScheduleSafety.all (Forall_cons (_, _) Avx2Safety.all
        (Forall_cons (_, _) ShaNiSafety.all (Forall_nil _)))))).
Qed.
