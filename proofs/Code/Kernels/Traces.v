(** What every checker of a kernel starts from: the trace of a call whose arguments are named lanes,
    a table to keep facts in, and a pass over the equations. *)

From Coq Require Import FMapPositive.
From Tacit Require Export Code.Kernels.Statements Code.Kernels.Simulation.

(** * The trace of a call *)

(** For each argument, for each of its cells, the names of its lanes. *)
Notation layout := (list (list (list Z))).

Definition packed_lanes (c : nat) (unknown : Z -> Z) : layout -> store :=
  map (map (fun xs => Some (from_digits (bits c) (map (word c unknown) xs)))).

Definition after {A B} (first : verdict A) (next : A -> verdict B) : verdict B :=
  match first with Accepted a => next a | Refused reason => Refused reason end.

Definition granted (holds : bool) (reason : string) : verdict unit :=
  if holds then Accepted tt else Refused reason.

Lemma after_accepted {A B} first (next : A -> verdict B) b :
  after first next = Accepted b -> exists a, first = Accepted a /\ next a = Accepted b.
Proof. destruct first; [eauto | discriminate]. Qed.

Lemma granted_true holds reason u : granted holds reason = Accepted u -> holds = true.
Proof. now destruct holds. Qed.

Definition trace_outputs (m : module) (n c : nat) (inputs : layout) : tracing layout :=
  let given := map (map (fun xs => Some (join c (map (named c) xs)))) inputs in
  let output cell :=
    v <~ read_one [cell] ;; expect (lane_names c v) "an output is not whole lanes" in
  final <~ trace_call (routines c (functions m)) n given ;;
  traverse (traverse output) (firstn (length inputs) final).

Lemma trace_outputs_sound unknown m n c inputs :
  yields unknown (trace_outputs m n c inputs)
    (fun outputs => leaves m n (packed_lanes c unknown inputs) (packed_lanes c unknown outputs)).
Proof.
  unfold trace_outputs. set (given := map _ inputs).
  assert (same : packed_lanes c unknown inputs = real_store unknown given).
  { unfold given, real_store, real_row. rewrite map_map. apply map_ext. intros row.
    rewrite map_map. apply map_ext. intros xs. symmetry. apply (f_equal Some), denote_lanes. }
  apply (yields_chain _ _ _ (fun final => forall fuel, (64 < fuel)%nat ->
    ending (call (link leak 64 fuel (functions m)) n (real_store unknown given)) =
    Done (real_store unknown final))).
  - intros t final t' ran solved.
    pose proof (fun fuel enough => routines_sound unknown c fuel enough _ _ _ _ _ _ ran solved)
      as real.
    split; [apply (real 65%nat); lia | intros fuel enough; now apply real].
  - intros final. eapply yields_weaken.
    + apply (yields_traverse _ _ (real_row unknown)
               (map (fun xs => Some (from_digits (bits c) (map (word c unknown) xs))))).
      intros row. apply yields_traverse. intros [v |]; [| discriminate].
      apply (yields_weaken _ _ _ _ (yields_expect _ (lane_names c v) _)).
      intros xs whole. symmetry. now apply (f_equal Some), lane_names_sound.
    + intros outputs results finishes fuel enough. exists (real_store unknown final).
      split; [rewrite same; auto |]. unfold packed_lanes, real_store.
      rewrite map_length, firstn_map. symmetry. exact results.
Qed.

(** * Tables *)

(** Entries are filed under a number that need not tell them apart. *)
Definition table (K V : Type) := PositiveMap.t (list (K * V)).

Section Tables.
  Context {K V : Type}.

  Definition no_entries : table K V := PositiveMap.empty _.

  Definition bucket (t : table K V) (p : positive) : list (K * V) :=
    match PositiveMap.find p t with Some entries => entries | None => [] end.

  Definition file_under (t : table K V) (hash : Z) (key : K) (v : V) : table K V :=
    PositiveMap.add (Z.to_pos hash) ((key, v) :: bucket t (Z.to_pos hash)) t.

  Definition look_up (t : table K V) (hash : Z) (matches : K -> bool) : option V :=
    option_map snd (find (fun entry => matches (fst entry)) (bucket t (Z.to_pos hash))).

  Definition all_entries (P : K -> V -> Prop) (t : table K V) : Prop :=
    forall p key v, In (key, v) (bucket t p) -> P key v.

  Lemma all_of_none P : all_entries P no_entries.
  Proof. intros p key v. unfold bucket, no_entries. now rewrite PositiveMap.gempty. Qed.

  Lemma all_filed (P : K -> V -> Prop) t hash key v :
    all_entries P t -> P key v -> all_entries P (file_under t hash key v).
  Proof.
    intros old new p key' v'. unfold file_under, bucket at 1.
    destruct (Pos.eq_dec p (Z.to_pos hash)) as [-> | other].
    - rewrite PositiveMap.gss. intros [[= <- <-] | listed]; eauto.
    - rewrite PositiveMap.gso by assumption. apply old.
  Qed.

  Lemma look_up_sound P t hash matches v : all_entries P t -> look_up t hash matches = Some v ->
    exists key, matches key = true /\ P key v.
  Proof.
    intros all. unfold look_up. destruct find as [[key v'] |] eqn:found; [| easy].
    apply find_some in found as [listed matched]. intros [= <-]. eauto.
  Qed.
End Tables.

(** A fact for each name. *)
Definition record {V} (t : table Z V) (x : Z) (v : V) := file_under t x x v.
Definition recall {V} (t : table Z V) (x : Z) : option V := look_up t x (Z.eqb x).

Lemma recall_sound {V} P t x (v : V) : all_entries P t -> recall t x = Some v -> P x v.
Proof.
  intros all found. now destruct (look_up_sound _ _ _ _ _ all found) as (? & <-%Z.eqb_eq & ?).
Qed.

Definition record_all {V} (fact : Z -> V) : list Z -> table Z V :=
  fold_right (fun x t => record t x (fact x)) no_entries.

Lemma all_recorded {V} (P : Z -> V -> Prop) fact xs :
  (forall x, In x xs -> P x (fact x)) -> all_entries P (record_all fact xs).
Proof.
  induction xs as [| x rest IH]; intros all; [apply all_of_none |].
  apply all_filed; auto using in_eq, in_cons.
Qed.

(** * A pass over the equations *)

Section Analysis.
  (** A checker has lanes of [c] bytes, and learns from one equation at a time. *)
  Context {T : Type} (c : nat) (learn : T -> Z -> formula -> verdict T).

  Fixpoint learn_all (equations : list equation) (t : T) : verdict T :=
    match equations with
    | [] => Accepted t
    | e :: rest =>
        if (lane_bytes e =? c)%nat then after (learn t (target e) (right_side e)) (learn_all rest)
        else Refused "a lane has another width"
    end.

  (** The names below [first] are those of the inputs. Gives those of the outputs. *)
  Definition analyse (m : module) (n : nat) (first : Z) (inputs : layout) (initial : T) :=
    after (trace_outputs m n c inputs (first, [])) (fun '(outputs, (_, latest_first)) =>
    let equations := rev_append latest_first [] in
    after (granted (ordered first equations) "a name is used too early") (fun _ =>
    after (learn_all equations initial) (fun final => Accepted (outputs, final)))).

  Theorem analyse_sound m n first inputs initial outputs final input :
    analyse m n first inputs initial = Accepted (outputs, final) ->
    exists unknown, (forall x, x < first -> unknown x = input x) /\
      leaves m n (packed_lanes c unknown inputs) (packed_lanes c unknown outputs) /\
      forall true_of : T -> Prop,
        (forall t x f t', true_of t ->
           word c unknown x = low_bits (bits c) (evaluate c unknown f) ->
           learn t x f = Accepted t' -> true_of t') ->
        true_of initial -> true_of final.
  Proof.
    intros ([? [next latest_first]] & traced & rest)%after_accepted.
    apply after_accepted in rest as (_ & in_order%granted_true & rest).
    apply after_accepted in rest as (? & learnt & [= -> ->]).
    destruct (solvable _ _ input in_order) as (unknown & kept & solved).
    exists unknown. split; [assumption |]. split.
    - apply (trace_outputs_sound _ _ _ _ _ _ _ _ traced). rewrite <- rev_alt in solved.
      apply Forall_rev in solved. now rewrite rev_involutive in solved.
    - intros true_of keeps. clear in_order. revert initial learnt.
      induction solved as [| e rest holds _ IH]; intros t; [now intros [= <-] |].
      cbn [learn_all]. destruct (Nat.eqb_spec (lane_bytes e) c) as [same |]; [| easy].
      intros (t' & one & others)%after_accepted so_far. apply (IH t' others).
      apply (keeps _ _ _ _ so_far) in one; [assumption |]. unfold word. now rewrite holds, same.
  Qed.
End Analysis.

(** * Comparing outputs *)

Fixpoint pairwise {A B} (test : A -> B -> bool) (xs : list A) (ys : list B) : bool :=
  match xs, ys with
  | [], [] => true
  | x :: xs, y :: ys => test x y && pairwise test xs ys
  | _, _ => false
  end.

Lemma pairwise_map {A B C} test (f : A -> C) (g : B -> C) xs ys :
  (forall x y, In y ys -> test x y = true -> f x = g y) ->
  pairwise test xs ys = true -> map f xs = map g ys.
Proof.
  revert ys. induction xs as [| x xs IH]; intros [| y ys] sound; try easy.
  intros [first rest]%andb_prop. cbn [map]. f_equal; auto using in_eq, in_cons.
Qed.

Lemma pairwise_equal {A} (test : A -> A -> bool) : (forall x y, test x y = true -> x = y) ->
  forall xs ys, pairwise test xs ys = true -> xs = ys.
Proof.
  intros sound xs ys same. rewrite <- (map_id xs), <- (map_id ys). revert same.
  apply pairwise_map. auto.
Qed.

Lemma same_numbers xs ys : pairwise Z.eqb xs ys = true -> xs = ys.
Proof. apply pairwise_equal, Z.eqb_eq. Qed.

(** * Running a checker *)

(** Proves [kernel m f property] by a checker whose soundness is [sound]. It finds the function by
    its name, and says why if the checker refuses it. *)
Ltac check_kernel sound :=
  lazymatch goal with |- kernel ?m ?f _ =>
    let rec position all :=
      lazymatch all with
      | f :: _ => constr:(O)
      | _ :: ?rest => let n := position rest in constr:(S n)
      end in
    let all := eval hnf in (functions m) in
    let n := position all in
    exists n; split; [reflexivity | apply sound];
    lazymatch goal with |- ?check = ?accepted =>
      first [ abstract (vm_cast_no_check (eq_refl accepted))
            | let why := eval vm_compute in check in fail 1 f why ]
    end
  end.
