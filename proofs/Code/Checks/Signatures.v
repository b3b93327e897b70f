(** Every signature allows some call, so no export is safe for want of one: [all_callable]. *)

From Tacit Require Import Code.Semantics.Safe Generated.Shipped.
From Coq Require Import Lia ZifyBool.

Definition callable (size_bits : Z) (e : export) : Prop :=
  exists given, Forall2 (fits size_bits given) (map snd (signature e)) given.

(** Zeros, and empty spans. *)
Definition least (allowed : contents) : list cell :=
  match allowed with
  | Blank size | Filled _ size => repeat (Some 0) (Z.to_nat size)
  | BlankSpan _ | Span _ _ => []
  | Start _ _ => [Some 0]
  end.

Definition is_zero (row : list cell) : bool := match row with [Some 0] => true | _ => false end.

Definition may_be_empty (given : store) (size : extent) : bool :=
  match size with
  | AnyLength => true
  | UpTo most => 0 <=? most
  | AsLongAs other => (0 =? length (get given other))%nat
  | CountedBy other => is_zero (get given other)
  end.

Definition admits (size_bits : Z) (given : store) (allowed : contents) : bool :=
  match allowed with
  | Blank _ => true
  | Filled t _ => wrap size_bits t 0 =? 0
  | BlankSpan size | Span _ size => (0 <=? longest size_bits) && may_be_empty given size
  | Start part whole => is_zero (get given part) && is_zero (get given whole)
  end.

Definition admits_least (size_bits : Z) (e : export) : bool :=
  let all := map snd (signature e) in forallb (admits size_bits (map least all)) all.

Lemma is_zero_sound row : is_zero row = true -> row = [Some 0].
Proof. now destruct row as [| [[| |] |] [|]]. Qed.

Lemma admits_sound size_bits given allowed :
  admits size_bits given allowed = true -> fits size_bits given allowed (least allowed).
Proof.
  assert (empty : forall size, (0 <=? longest size_bits) && may_be_empty given size = true ->
                               spans size_bits given size []).
  { intros size [short may]%andb_prop. split; [now apply Z.leb_le |].
    destruct size; cbn [may_be_empty length] in *; auto using is_zero_sound; lia. }
  destruct allowed; cbn [admits fits least]; auto using repeat_length.
  - intros zero%Z.eqb_eq. split; [apply repeat_length |].
    apply Forall_forall. intros c ->%repeat_spec. now exists 0.
  - intros [?%is_zero_sound ?%is_zero_sound]%andb_prop. now exists 0, 0, 0.
Qed.

Lemma admits_least_sound size_bits e : admits_least size_bits e = true -> callable size_bits e.
Proof.
  unfold admits_least, callable. set (all := map snd (signature e)). intros each.
  exists (map least all). revert each. generalize (map least all) at 1 2. intros given.
  induction all as [| allowed all IH]; [constructor |].
  intros [?%admits_sound ?]%andb_prop. constructor; auto.
Qed.

Theorem all_callable m size_bits e :
  In m shipped -> In size_bits (size_widths m) -> In e (exports m) -> callable size_bits e.
Proof.
  assert (all : forallb (fun m => forallb (fun w => forallb (admits_least w) (exports m))
                                          (size_widths m)) shipped = true)
    by (vm_compute; reflexivity).
  revert all. generalize shipped. intros modules all listed built exported.
  apply admits_least_sound. revert e exported. apply forallb_forall.
  revert size_bits built. apply forallb_forall. revert m listed. now apply forallb_forall.
Qed.
