(** Ways to say which exports of a module a theorem is about. *)

From Tacit Require Export Code.Semantics.Safe.

Definition fixed_lengths (m : module) : list export :=
  let is_fixed allowed := match allowed with Span _ => false | _ => true end in
  filter (fun e => forallb is_fixed (map snd (signature e))) (exports m).

(** Those whose name holds this text, and the others. *)
Definition mentions (text : string) (e : export) : bool :=
  if index 0 text (name e) then true else false.
Definition with_name (text : string) : list export -> list export := filter (mentions text).
Definition without (text : string) : list export -> list export :=
  filter (fun e => negb (mentions text e)).

Lemma on_each_width m claimed :
  Forall (fun size_bits => Forall (safe size_bits m) claimed) (size_widths m) ->
  Forall (safe_everywhere m) claimed.
Proof.
  intros each. apply Forall_forall. intros e listed. revert each. apply Forall_impl.
  intros size_bits all. rewrite Forall_forall in all. auto.
Qed.
