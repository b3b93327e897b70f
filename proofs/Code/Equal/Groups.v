(** Proves that the shipped key shares of the groups are the specification's. The two have one
    source, and differ only in the names of their records. *)

From Tacit Require Export Code.Spec.Arrays.
From Tacit Require Generated.GroupsGallina.

Module Shares := GroupsGallina.

Definition as_parts (p : Shares.Parts) : Parts := Build_Parts
  (Shares.Parts_size p) (Shares.Parts_kem p) (Shares.Parts_curve p) (Shares.Parts_curve_size p).

Definition as_layout (l : Shares.Layout) : Layout := Build_Layout (Shares.Layout_k l)
  (as_parts (Shares.Layout_client_share l)) (as_parts (Shares.Layout_server_share l))
  (as_parts (Shares.Layout_secret l)).

Lemma with_sizes_equal group k point ecdh :
  as_layout (Shares.groups_with_sizes group k point ecdh) = groups_with_sizes group k point ecdh.
Proof.
  unfold Shares.groups_with_sizes, groups_with_sizes, Shares.groups_parts, groups_parts.
  change Shares.X25519_MLKEM768 with X25519_MLKEM768. now destruct (group =? X25519_MLKEM768).
Qed.

Theorem groups_layout_equal group : as_layout (Shares.groups_layout group) = groups_layout group.
Proof.
  unfold Shares.groups_layout, groups_layout.
  repeat lazymatch goal with |- as_layout (if ?c then _ else _) = (if ?d then _ else _) =>
    change d with c; destruct c
  end; apply with_sizes_equal.
Qed.

(** Proves that a model of the specification's is followed by its namesake. Apart from the layout,
    the two are the same term. *)
Ltac same_groups :=
  exists O; intros ? ? _;
  try (rewrite <- groups_layout_equal; destruct (Shares.groups_layout _) as [? [] [] []]);
  exact (fun condition => condition).
