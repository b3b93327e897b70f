(** What labels say about two stores, once it is fixed which parameters are public. *)

From Tacit Require Export Code.Secrecy.Checker Code.Secrecy.Alike.

Section Labels.
  Variable public : nat -> Prop.

  Definition clean : sources -> Prop := Forall public.

  Definition similar (from : sources) (a b : list cell) : Prop :=
    length a = length b /\ (clean from -> a = b).

  Definition agree (l : labels) (s1 s2 : store) : Prop :=
    forall x, similar (get l x) (get s1 x) (get s2 x).

  (** The same cells of the variable [x]. *)
  Definition twin (x : option nat) (from : sources) (r1 r2 : region) : Prop :=
    owner r1 = x /\ owner r2 = x /\ offset r1 = offset r2 /\ similar from (cells r1) (cells r2).

  Lemma clean_app a b : clean (a ++ b) <-> clean a /\ clean b.
  Proof. apply Forall_app. Qed.

  Lemma clean_union a b : clean (union a b) <-> clean a /\ clean b.
  Proof.
    rewrite <- clean_app. unfold clean, union. rewrite !Forall_forall.
    now setoid_rewrite nodup_In.
  Qed.

  Lemma clean_through given inner :
    clean (through given inner) <-> Forall (fun x => clean (get given x)) inner.
  Proof. apply Forall_flat_map. Qed.

  Lemma clean_join a b x : clean (get (join a b) x) -> clean (get a x) /\ clean (get b x).
  Proof.
    revert b x. induction a as [| first rest IH]; intros b x.
    - rewrite get_nil. now split; [constructor |].
    - destruct x as [| x].
      + rewrite <- (get_hd b). apply clean_union.
      + rewrite <- (get_tl b). apply IH.
  Qed.

  Lemma clean_below a b x : below a b = true -> clean (get b x) -> clean (get a x).
  Proof.
    revert b x. induction a as [| first rest IH]; intros b x.
    - rewrite get_nil. constructor.
    - intros [head tail]%andb_prop. destruct x as [| x].
      + rewrite <- (get_hd b). apply incl_Forall. intros y member.
        rewrite forallb_forall in head.
        now apply head, existsb_exists in member as (z & found & ->%Nat.eqb_eq).
      + rewrite <- (get_tl b). now apply IH.
  Qed.

  Lemma similar_same from a : similar from a a.
  Proof. now split. Qed.

  Lemma similar_number from a b : (clean from -> a = b) -> similar from [Some a] [Some b].
  Proof. intros equal. split; [reflexivity | now intros ->%equal]. Qed.

  Lemma agree_weaken a b s1 s2 :
    agree a s1 s2 -> (forall x, clean (get b x) -> clean (get a x)) -> agree b s1 s2.
  Proof. intros agrees implies x. destruct (agrees x). split; auto. Qed.

  Lemma agree_join a b s1 s2 : agree a s1 s2 \/ agree b s1 s2 -> agree (join a b) s1 s2.
  Proof. intros [agrees | agrees]; apply (agree_weaken _ _ _ _ agrees), clean_join. Qed.

  Lemma agree_set l s1 s2 x from a b :
    agree l s1 s2 -> similar from a b -> agree (set l x from) (set s1 x a) (set s2 x b).
  Proof. intros agrees new y. rewrite !get_set. now case Nat.eqb. Qed.

  Lemma agree_cons from l a b s1 s2 :
    similar from a b -> agree l s1 s2 -> agree (from :: l) (a :: s1) (b :: s2).
  Proof. intros first rest [| x]; [apply first | apply rest]. Qed.

  Lemma agree_tl l s1 s2 : agree l s1 s2 -> agree (tl l) (tl s1) (tl s2).
  Proof. intros agrees x. rewrite !get_tl. apply agrees. Qed.

  Lemma access_alike x from r1 r2 start count :
    twin x from r1 r2 ->
    alike (twin x from) (access leak r1 start count) (access leak r2 start count).
  Proof.
    intros (owner1 & owner2 & offsets & lengths & equal). unfold access, narrow.
    rewrite owner1, owner2, offsets. apply same_leak.
    do 2 (apply alike_require; intros _ _). apply both_done. repeat split; cbn.
    - unfold slice. now rewrite !firstn_length, !skipn_length, lengths.
    - now intros ->%equal.
  Qed.

  Lemma access_word_alike x from r1 r2 cell_bytes start bytes :
    twin x from r1 r2 ->
    alike (fun w1 w2 => twin x from (fst w1) (fst w2) /\ snd w1 = snd w2)
          (access_word leak r1 cell_bytes start bytes) (access_word leak r2 cell_bytes start bytes).
  Proof.
    intros twins. apply same_leak. eapply alike_bind; [apply access_alike, twins |].
    intros held1 held2 held. now apply both_done.
  Qed.

  Lemma write_alike l s1 s2 x old from r1 r2 new1 new2 :
    agree l s1 s2 -> twin x old r1 r2 -> similar from new1 new2 ->
    alike (agree (taint l x from)) (write s1 r1 new1) (write s2 r2 new2).
  Proof.
    intros agrees (owner1 & owner2 & offsets & _) [lengths equal]. unfold write.
    rewrite owner1, owner2, offsets. destruct x as [x |]; [cbn [defined bind] | stopped].
    apply alike_require. intros _ _. apply both_done, agree_set; [assumption |].
    destruct (agrees x) as [sizes same]. split.
    - unfold splice. now rewrite !app_length, !firstn_length, !skipn_length, lengths, sizes.
    - now intros [->%equal ->%same]%clean_union.
  Qed.
End Labels.
