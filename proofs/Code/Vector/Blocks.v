(** Defines sponges a block at a time, on states of 25 words that lie in the ways of 25 vectors;
    rejection sampling in those terms; and the contracts of the kernels that permute and parse. *)

From Tacit Require Export Code.Spec.Arrays Code.Link.Words.

(** * States. Word x + 5y is lane (x, y) of FIPS 202. *)

Definition empty_state : list Z := filled 25 0.

Definition as_sheets (s : list Z) : list (list Z) :=
  tabulate 5 (fun x => tabulate 5 (fun y => item s (x + 5 * y))).
Definition as_words (a : list (list Z)) : list Z :=
  tabulate 25 (fun i => item (inner_array a (i mod 5)) (i / 5)).

Definition keccak_f (s : list Z) : list Z := as_words (keccak_keccak_p (as_sheets s)).

(** The state after [n] permutations. *)
Definition after (n : Z) (s : list Z) : list Z := for_each 0 n (fun _ => keccak_f) s.

Definition state_byte (s : list Z) (i : Z) : Z := lane 8 (item s (i / 8)) (i mod 8).
Definition state_bytes (count : Z) (s : list Z) : list Z := tabulate count (state_byte s).

(** * Ways *)

Definition way (w : Z) (states : list Z) : list Z := map (fun v => lane 64 v w) states.

(** 25 vectors of [ways] words. *)
Definition are_states (ways : Z) : list Z -> Prop := array_of 25 (2 ^ (64 * ways)).

Definition permutes_ways (ways : Z) (permute : list Z -> list Z) : Prop :=
  forall states, are_states ways states ->
    are_states ways (permute states) /\
    forall w, 0 <= w < ways -> way w (permute states) = keccak_f (way w states).

(** * Absorbing *)

(** Past the end of the block, this adds zeros. *)
Definition add_block (s block : list Z) : list Z :=
  tabulate 25 (fun i => Z.lxor (item s i) (from_digits 8 (slice block (8 * i) 8))).

Definition block_count (rate : Z) (message : list Z) : Z := len message / rate + 1.

Definition padded (rate suffix : Z) (message : list Z) : list Z :=
  let size := rate * block_count rate message in
  tabulate size (fun i =>
    Z.lxor (if i =? len message then suffix else item message i)
      (if i =? size - 1 then 128 else 0)).

(** The state once the first [n] blocks are added, each followed by a permutation. *)
Definition absorbed (rate : Z) (blocks : list Z) (n : Z) : list Z :=
  for_each 0 n (fun b s => keccak_f (add_block s (slice blocks (rate * b) rate))) empty_state.

(** The state that holds the first block of output. *)
Definition hashed (rate suffix : Z) (message : list Z) : list Z :=
  absorbed rate (padded rate suffix message) (block_count rate message).

(** The state of a message of one block, before any permutation. *)
Definition started (rate suffix : Z) (message : list Z) : list Z :=
  add_block empty_state (padded rate suffix message).

Definition prf_state (seed : list Z) (n : Z) : list Z := started 136 SHAKE_SUFFIX (seed ++ [n]).
Definition xof_state (rho : list Z) (column row : Z) : list Z :=
  started 168 SHAKE_SUFFIX (rho ++ [column; row]).

(** * Rejection sampling *)

Definition below_q : list Z -> list Z := filter (fun x => x <? q).

Definition block_candidates (s : list Z) : list Z := tabulate 112 (packed (state_bytes 168 s) 12).

(** What is accepted from the first [n] blocks of output of a state that is [started]. *)
Definition found (s : list Z) (n : Z) : list Z :=
  joined n (fun b => below_q (block_candidates (after (b + 1) s))).

(** The slot starts with the [count] numbers that are kept of those accepted so far. *)
Definition slot_holds (so_far slot : list Z) (count : Z) : Prop :=
  count = Z.min 256 (len so_far) /\ forall i, 0 <= i < count -> item slot i = item so_far i.

(** AVX2: the slots lie 272 apart, and the counts are the first of 13 numbers. *)
Definition parses_blocks (ways : Z) (parse : list Z -> list Z -> list Z -> list Z * list Z) :=
  forall slots sampler states (so_far : Z -> list Z),
    len slots = 272 * ways -> len sampler = 13 -> len states = 25 ->
    (forall w, 0 <= w < ways ->
       slot_holds (so_far w) (slice slots (272 * w) 256) (item sampler w)) ->
    let (slots', sampler') := parse slots sampler states in
    len slots' = 272 * ways /\ len sampler' = 13 /\
    (forall i, ways <= i -> item sampler' i = item sampler i) /\
    forall w, 0 <= w < ways ->
      slot_holds (so_far w ++ below_q (block_candidates (way w states)))
        (slice slots' (272 * w) 256) (item sampler' w).

Definition are_slots (slots : list (list Z)) : Prop :=
  len slots = 6 /\ forall w, 0 <= w < 6 -> len (inner_array slots w) = 288.

(** AVX-512: there are six slots, of which the first [ways] are in use. *)
Definition parses_batch
    (parse : list (list Z) -> list Z -> list Z -> Z -> list (list Z) * list Z) :=
  forall slots counts states ways (so_far : Z -> list Z),
    are_slots slots -> len counts = 6 -> len states = 25 -> 0 <= ways <= 6 ->
    (forall w, 0 <= w < ways -> slot_holds (so_far w) (inner_array slots w) (item counts w)) ->
    let (slots', counts') := parse slots counts states ways in
    are_slots slots' /\ len counts' = 6 /\
    (forall w, ways <= w ->
       inner_array slots' w = inner_array slots w /\ item counts' w = item counts w) /\
    forall w, 0 <= w < ways ->
      slot_holds (so_far w ++ below_q (block_candidates (way w states)))
        (inner_array slots' w) (item counts' w).

(** Coq should never run a permutation to compare two terms. *)
Global Opaque keccak_f.
