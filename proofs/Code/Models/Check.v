(** Each bundled Tamarin model follows its key schedule. If one does not, Coq's error names the
    first such model and a place where it departs. *)

From Tacit Require Import Code.Models.Correspondence Code.Models.Checker Generated.Models.

Definition departures_of (listed : string * model) : list (string * departure) :=
  map (pair (fst listed)) (departures (schedule_of (fst listed)) (snd listed)).

Lemma none_departs : hd_error (flat_map departures_of bundled) = None.
Proof. vm_compute. reflexivity. Qed.

Lemma all_are_bundled :
  flat_map (fun name => unless (existsb (eqb name) (map fst bundled)) name) (map fst schedules)
  = [].
Proof. vm_compute. reflexivity. Qed.

Theorem all : follow_their_schedules bundled.
Proof.
  split.
  - intros name listed. apply (no_complaint _ _ _ _ all_are_bundled) in listed.
    now apply existsb_exists in listed as (found & is_bundled & ->%eqb_eq).
  - intros name m listed. apply departures_sound, (map_eq_nil (pair name)).
    apply (none_at_all departures_of bundled (name, m)); [| exact listed].
    pose proof none_departs as none. now destruct (flat_map departures_of bundled).
Qed.
