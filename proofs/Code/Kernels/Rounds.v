(** Writes the specification's permutation over any kind of word. Proves that on numbers it is
    Keccak-p[1600, 24], and that it keeps any relation which the operations on words keep. *)

From Tacit Require Export Code.Spec.Arrays.

(** [f], with five of its values computed once. *)
Definition cached {T} (f : Z -> T) : Z -> T :=
  let '(a, b, c, d, e) := (f 0, f 1, f 2, f 3, f 4) in
  fun i => match i with 0 => a | 1 => b | 2 => c | 3 => d | 4 => e | _ => f i end.

Lemma cached_same {T} (f : Z -> T) i : cached f i = f i.
Proof. now destruct i as [| [[] | [| [] |] |] |]. Qed.

Section Generic.
  Context {T : Type} (constant : Z -> T) (xor and_not : T -> T -> T) (rotate : T -> Z -> T).

  Definition round_on (a : Z -> Z -> T) (round_constant : Z) : Z -> Z -> T :=
    let c := cached (fun x => xor (xor (xor (xor (a x 0) (a x 1)) (a x 2)) (a x 3)) (a x 4)) in
    let d := cached (fun x => xor (c ((x + 4) mod 5)) (rotate (c ((x + 1) mod 5)) 1)) in
    let b := cached (fun x => cached (fun y =>
      let column := (x + 3 * y) mod 5 in
      rotate (xor (a column x) (d column)) (item RHO_OFFSETS (column + 5 * x)))) in
    cached (fun x => cached (fun y =>
      let mixed := xor (b x y) (and_not (b ((x + 1) mod 5) y) (b ((x + 2) mod 5) y)) in
      if (x =? 0) && (y =? 0) then xor mixed (constant round_constant) else mixed)).

  Definition permutation_on : (Z -> Z -> T) -> Z -> Z -> T :=
    for_each 0 ROUNDS (fun round a => round_on a (item ROUND_CONSTANTS round)).
End Generic.

Definition and_not (a b : Z) : Z := Z.land (18446744073709551615 - a) b.
Definition grid (a : Z -> Z -> Z) : list (list Z) := tabulate 5 (fun x => tabulate 5 (a x)).

(** Coq should compare these with their bodies by unfolding them, before anything else. *)
Local Strategy expand
  [keccak_keccak_p permutation_on keccak_theta keccak_rho keccak_pi keccak_chi keccak_iota].

Lemma round_on_numbers a round :
  (let b := keccak_theta (grid a) in let b := keccak_rho b in let b := keccak_pi b in
   let b := keccak_chi b in keccak_iota b round) =
  grid (round_on (fun z => z) Z.lxor and_not (rotate_left 64) a (item ROUND_CONSTANTS round)).
Proof.
  cbv beta delta [keccak_iota keccak_chi keccak_pi keccak_rho keccak_theta and_not].
  generalize (item ROUND_CONSTANTS round) Z.lxor Z.land Z.sub rotate_left. intros.
  now vm_compute.
Qed.

Theorem permutation_on_numbers a :
  keccak_keccak_p (grid a) = grid (permutation_on (fun z => z) Z.lxor and_not (rotate_left 64) a).
Proof.
  apply (for_each_related (fun state a => state = grid a)); [reflexivity |].
  intros round ? b _ ->. exact (round_on_numbers b round).
Qed.

Section Related.
  Context {T : Type} (constant : Z -> T) (xor mask : T -> T -> T) (rotate : T -> Z -> T).
  Variable related : T -> Z -> Prop.
  Hypothesis constants : forall z, 0 <= z < 2 ^ 64 -> related (constant z) z.
  Hypothesis xors : forall a x b y, related a x -> related b y -> related (xor a b) (Z.lxor x y).
  Hypothesis masks : forall a x b y, related a x -> related b y -> related (mask a b) (and_not x y).
  Hypothesis rotations : forall a x k, related a x -> related (rotate a k) (rotate_left 64 x k).

  Theorem permutation_related a a' : (forall x y, related (a x y) (a' x y)) -> forall x y,
    related (permutation_on constant xor mask rotate a x y)
            (permutation_on (fun z => z) Z.lxor and_not (rotate_left 64) a' x y).
  Proof.
    intros first. apply (for_each_related (fun a a' => forall x y, related (a x y) (a' x y)));
      [assumption |].
    intros round b b' inside so_far x y.
    assert (word : 0 <= item ROUND_CONSTANTS round < 2 ^ 64).
    { apply (array_item 24); [| assumption]. split; [reflexivity |]. now repeat constructor. }
    unfold round_on. rewrite !cached_same. destruct (_ && _); auto 20.
  Qed.
End Related.
