(** Inputs that meet the hypotheses of Statements.v, so that its properties are not empty. *)

From Tacit Require Import Code.Spec.Arrays Code.Kernels.Statements.

(** Coefficients that reach the bound on both sides. *)
Lemma extreme_coefficients size :
  0 <= size -> bounded size (tabulate 256 (fun i => if Z.even i then size else - size)).
Proof.
  intros some. split; [now apply len_tabulate |]. apply Forall_tabulate. intros i _.
  destruct (Z.even i); lia.
Qed.

(** Any 25 words make a state. *)
Lemma any_words (word : Z -> Z -> Z) :
  is_state (tabulate 5 (fun x => tabulate 5 (fun y => word x y mod 2 ^ 64))).
Proof.
  split; [now apply len_tabulate |]. apply Forall_tabulate. intros x _.
  apply array_tabulate; [easy |]. intros y _. now apply Z.mod_pos_bound.
Qed.

(** However many states each argument holds, some arguments fit. *)
Lemma states_for ways :
  exists states, map (@length _) states = ways /\ Forall (Forall is_state) states.
Proof.
  pose proof (any_words (fun x y => x + 5 * y)) as valid. set (a := tabulate _ _) in valid.
  exists (map (repeat a) ways). split.
  - rewrite map_map. erewrite map_ext; [apply map_id | apply repeat_length].
  - apply Forall_map, Forall_forall. intros k _. apply Forall_forall. now intros ? ->%repeat_spec.
Qed.
