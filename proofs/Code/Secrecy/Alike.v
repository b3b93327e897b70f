(** How [alike] passes through the steps of a run, and what it says about whole traces. *)

From Tacit Require Export Code.Semantics.ConstantTime Code.Facts.

Ltac stopped := apply one_stops; cbn; tauto.

Lemma alike_bind {A B} (R : A -> A -> Prop) (Q : B -> B -> Prop) r1 r2 next1 next2 :
  alike R r1 r2 -> (forall a b, R a b -> alike Q (next1 a) (next2 b)) ->
  alike Q (bind r1 next1) (bind r2 next2).
Proof.
  intros first rest. induction first as [a b related | | | r1 r2 stops]; cbn.
  - now apply rest.
  - now apply same_leak.
  - now apply told_apart.
  - destruct stops as [[-> | [-> | []]] | [-> | [-> | []]]]; stopped.
Qed.

Lemma alike_weaken {A} (R Q : A -> A -> Prop) r1 r2 :
  alike R r1 r2 -> (forall a b, R a b -> Q a b) -> alike Q r1 r2.
Proof.
  intros related implies.
  induction related; [apply both_done | apply same_leak | apply told_apart | apply one_stops]; auto.
Qed.

Lemma alike_require {A} (R : A -> A -> Prop) b1 b2 r1 r2 :
  (b1 = true -> b2 = true -> alike R r1 r2) -> alike R (require b1 ;; r1) (require b2 ;; r2).
Proof. intros rest. destruct b1, b2; [now apply rest | stopped ..]. Qed.

Lemma alike_defined {A} (R : A -> A -> Prop) o1 o2 :
  (forall a b, o1 = Some a -> o2 = Some b -> R a b) -> alike R (defined o1) (defined o2).
Proof. intros related. destruct o1, o2; [now apply both_done, related | stopped ..]. Qed.

Lemma alike_declassified {A} (R : A -> A -> Prop) a b r1 r2 :
  (a = b -> alike R r1 r2) -> alike R (Leak (Declassified a) r1) (Leak (Declassified b) r2).
Proof.
  intros rest. assert (decided : {a = b} + {a <> b}) by repeat decide equality.
  destruct decided as [<- | different]; [now apply same_leak, rest | now apply told_apart].
Qed.

(** Runs that finish and declassify the same values have the same trace. *)
Lemma alike_traces {A} (R : A -> A -> Prop) r1 r2 a b :
  alike R r1 r2 -> ending r1 = Done a -> ending r2 = Done b ->
  declassifications (trace r1) = declassifications (trace r2) -> trace r1 = trace r2 /\ R a b.
Proof.
  induction 1 as [? ? related | e r1 r2 _ IH | ? ? ? ? different | r1 r2 stops]; cbn.
  - now intros [= <-] [= <-].
  - intros ends1 ends2 same%app_inv_head. now destruct (IH ends1 ends2 same) as [-> related].
  - now intros _ _ [= same].
  - now destruct stops as [[-> | [-> | []]] | [-> | [-> | []]]].
Qed.
