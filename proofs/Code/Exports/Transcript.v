(** What the exports of a running hash must do. They may lay its state out as they like.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Exports.Calls.
From Tacit Require Import Generated.ScheduleSpec.

Section EachHash.
  (** The specification's functions, the bits of a word, and the bytes of a digest. *)
  Context {state : Type} (first : state) (next : state -> list Z -> state).
  Variables (result : state -> list Z * state) (bits size : Z).

  (** Eight words, a block of sixteen, and a length. *)
  Definition is_state (data : list datum) : Prop :=
    typed [Kind (Unsigned bits) Flat (Some 8); Kind (Unsigned 8) Flat (Some (2 * bits));
           Kind (Unsigned 64) Flat (Some 1)] data.

  (** [start] makes data that stand for the first state, [update] keeps them standing for the
      specification's, and [digest] gives its digest. *)
  Definition runs (suffix : string) m : Prop :=
    let start := export_named m ("transcript_start" ++ suffix) in
    let update := export_named m ("transcript_update" ++ suffix) in
    let digest := export_named m ("transcript_digest" ++ suffix) in
    exists stands_for : list datum -> state -> Prop,
    let holds s final := exists data, stores final data /\ stands_for data s in
    (forall old, is_state old -> ends_with m start old (fun _ => holds first)) /\
    (forall data s count message, stands_for data s -> is_bytes count message ->
       ends_with m update (data ++ [Row message]) (fun _ => holds (next s message))) /\
    (forall data s old, stands_for data s -> is_bytes size old ->
       ends_with m digest (Row old :: data) (fun _ final => stores final [Row (fst (result s))])).

  (** The three exports share one claim. *)
  Definition hash_claims (suffix : string) : claims :=
    map (fun step => (step ++ suffix, fun m _ => runs suffix m)%string)
        ["transcript_start"; "transcript_update"; "transcript_digest"]%string.
End EachHash.

Definition transcript_claims : claims :=
  hash_claims transcript_start_sha256 transcript_update_sha256 transcript_digest_sha256
              32 32 "_sha256" ++
  hash_claims transcript_start_sha384 transcript_update_sha384 transcript_digest_sha384
              64 48 "_sha384".
