(** What the checker knows of a row of cells, and of a store, and how that outlasts a change. *)

From Tacit Require Export Code.Symbolic.Operators.

(** Cells that are written, unless the [guard] is negative. The ends may lie outside the row. *)
Record stretch := { guard : linear; since : linear; until : linear }.

Definition surely (low high : linear) : stretch :=
  {| guard := fixed 0; since := low; until := high |}.

(** [entries] has the numbers at some indices. *)
Record shape :=
  { count : linear; written : list stretch; entries : list (Z * linear); each : range }.

Definition entry (d : shape) (k : Z) : tracked :=
  option_map snd (List.find (fun e => fst e =? k) (entries d)).

Definition has (cs : list cell) (i : nat) : Prop := nth i cs None <> None.

Definition has_between (cs : list cell) (low high : Z) : Prop :=
  forall i, (i < length cs)%nat -> low <= Z.of_nat i < high -> has cs i.

Definition complete (cs : list cell) : Prop := forall i, (i < length cs)%nat -> has cs i.

Definition has_stretch (v : valuation) (cs : list cell) (s : stretch) : Prop :=
  0 <= eval v (guard s) -> has_between cs (eval v (since s)) (eval v (until s)).

Definition has_all (v : valuation) (cs : list cell) : list stretch -> Prop :=
  Forall (has_stretch v cs).

Definition number_at (cs : list cell) (k : Z) : Z :=
  if k <? 0 then 0 else match nth (Z.to_nat k) cs None with Some z => z | None => 0 end.

Definition lists (v : valuation) (cs : list cell) : list (Z * linear) -> Prop :=
  Forall (fun e => eval v (snd e) = number_at cs (fst e)).

Definition ranged (r : range) (cs : list cell) : Prop :=
  forall i z, nth i cs None = Some z -> within r z.

Record describes (d : shape) (cs : list cell) (v : valuation) : Prop := {
  its_count : eval v (count d) = Z.of_nat (length cs);
  its_written : has_all v cs (written d);
  its_entries : lists v cs (entries d);
  its_range : ranged (each d) cs }.

Definition blank (n : linear) : shape :=
  {| count := n; written := []; entries := []; each := Any |}.

Definition full (n : linear) (first : tracked) : shape :=
  {| count := n; written := [surely (fixed 0) n]; each := Any;
     entries := match first with Some a => [(0, a)] | None => [] end |}.

(** Only the first few cells get entries, which is enough for an array of counters. *)
Definition cleared (n : linear) : shape :=
  {| count := n; written := [surely (fixed 0) n]; each := Any;
     entries := map (fun k => (k, fixed 0)) [0; 1; 2; 3; 4; 5; 6; 7] |}.

Lemma entry_sound d cs k v : describes d cs v -> stands (entry d k) (number_at cs k) v.
Proof.
  unfold entry. intros [_ _ all _]. destruct (List.find _ _) as [e |] eqn:found; [| exact I].
  apply find_some in found as [listed <-%Z.eqb_eq]. exact (proj1 (Forall_forall _ _) all e listed).
Qed.

Lemma describes_blank n cs v : eval v n = Z.of_nat (length cs) -> describes (blank n) cs v.
Proof. now repeat constructor. Qed.

Lemma describes_full n first cs v :
  eval v n = Z.of_nat (length cs) -> complete cs -> stands first (number_at cs 0) v ->
  describes (full n first) cs v.
Proof.
  intros counted all led. split; [assumption | | | easy].
  - repeat constructor. intros _ i inside _. auto.
  - destruct first; now repeat constructor.
Qed.

Lemma complete_numbers zs : complete (map Some zs).
Proof.
  unfold complete, has. induction zs as [| z zs IH]; intros [| i]; cbn; try easy.
  intros inside. apply IH. lia.
Qed.

Lemma describes_cleared n size v :
  eval v n = Z.of_nat size -> describes (cleared n) (map Some (repeat 0 size)) v.
Proof.
  intros counted. split; [now rewrite map_length, repeat_length | | | easy].
  - repeat constructor. intros _ i inside _. now apply complete_numbers.
  - apply Forall_map, Forall_forall. intros k _. unfold number_at. cbn [fst snd].
    destruct (k <? 0); [reflexivity |]. generalize (Z.to_nat k). clear counted.
    induction size as [| size IH]; intros [| i]; try reflexivity. apply IH.
Qed.

Lemma numbers_complete cs : complete cs -> exists zs, cs = map Some zs.
Proof.
  induction cs as [| c cs IH]; intros all; [now exists [] |].
  destruct IH as [zs ->]; [intros i inside; apply (all (S i)); cbn; lia |].
  destruct c as [z |]; [now exists (z :: zs) |]. destruct (all 0%nat); cbn; [lia | easy].
Qed.

Lemma numbers_map zs : numbers (map Some zs) = Some zs.
Proof. induction zs as [| z zs IH]; cbn; [| rewrite IH]; reflexivity. Qed.

Lemma describes_number a z v : stands a z v -> describes (full (fixed 1) a) [Some z] v.
Proof. intros value. apply describes_full; [easy | apply (complete_numbers [z]) | easy]. Qed.

Definition starts_by (known : list linear) (point : linear) (s : stretch) : bool :=
  if entailed [] (until s) point then false
  else if entailed known (since s) point then entailed known (fixed 0) (guard s) else false.

(** Whether stretches join up from one of the points [reached] to [goal]. *)
Fixpoint joined (known : list linear) (tries : nat) reached (left : list stretch) goal : bool :=
  match tries, reached with
  | S tries, point :: others =>
      if entailed known goal point then true
      else let (near, far) := partition (starts_by known point) left in
           joined known tries (map until near ++ others) far goal
  | _, _ => false
  end.

Definition spanned (known : list linear) (all : list stretch) (low high : linear) : bool :=
  joined known (S (length all)) [low] all high.

Lemma spanned_sound known all low high cs v :
  spanned known all low high = true -> hold v known -> has_all v cs all ->
  has_between cs (eval v low) (eval v high).
Proof.
  unfold spanned, has_all. intros shown facts. revert shown.
  assert (start : Forall (fun p => has_between cs (eval v low) (eval v p)) [low])
    by (repeat constructor; intros i; lia).
  revert start. generalize [low], (S (length all)). intros reached tries. revert reached all.
  induction tries as [| tries IH]; [discriminate |].
  intros reached left [| point others here there]; [discriminate |]. cbn [joined].
  destruct (entailed known high point) eqn:arrived.
  - intros _ _ i inside between. apply (entailed_sound v) in arrived; [apply here; lia | easy].
  - destruct (partition _ left) as [near far] eqn:parted. intros shown given.
    enough (Forall (fun p => has_between cs (eval v low) (eval v p)) (map until near) /\
            has_all v cs far) as [further rest]
      by (refine (IH _ _ _ shown rest); now apply Forall_app).
    clear shown. revert near far parted. induction given as [| s left one _ more]; cbn [partition].
    + intros ? ? [= <- <-]. repeat constructor.
    + destruct (partition _ left) as [near far], (more _ _ eq_refl).
      destruct (starts_by known point s) eqn:usable; intros ? ? [= <- <-];
        repeat constructor; try assumption.
      unfold starts_by in usable. destruct (entailed [] _ _); [discriminate |].
      apply andb_prop in usable as [touches guarded].
      apply (entailed_sound v) in touches, guarded; try assumption.
      specialize (one guarded). intros i inside between.
      destruct (Z.lt_ge_cases (Z.of_nat i) (eval v point)); [apply here | apply one]; lia.
Qed.

(** One stretch from others, by cases on the guard of one that starts where it does. *)
Definition implied (known : list linear) (all : list stretch) (s : stretch) : bool :=
  let test known := spanned known all (since s) (until s) in
  assuming (guard s) (fun known =>
    match List.find (fun old => same (since old) (since s)) all with
    | Some old =>
        let quick known := if spanned known [old] (since s) (until s) then true else test known in
        assuming (guard old) quick known && assuming (minus (fixed (-1)) (guard old)) test known
    | None => test known
    end) known.

Lemma implied_sound known all s cs v :
  implied known all s = true -> hold v known -> has_all v cs all -> has_stretch v cs s.
Proof.
  intros shown facts given guarded.
  destruct (assuming_sound v _ _ _ shown facts guarded) as (more & cases & further).
  destruct (List.find _ all) as [old |] eqn:found; [| eauto using spanned_sound].
  apply andb_prop in cases as [holds fails]. destruct (Z.le_gt_cases 0 (eval v (guard old))).
  - destruct (assuming_sound v _ _ _ holds) as (most & passed & still); try assumption.
    destruct (spanned most [old] _ _) eqn:alone; [| eauto using spanned_sound].
    apply (spanned_sound _ _ _ _ _ _ alone still). apply find_some in found as [listed _].
    constructor; [exact (proj1 (Forall_forall _ _) given old listed) | constructor].
  - destruct (assuming_sound v _ _ _ fails) as (? & ? & ?); eauto using spanned_sound. evaluate.
    lia.
Qed.

Definition readable (d : shape) : search unit :=
  known <~ recollect ;;
  insist "a read of what may be unwritten" (spanned known (written d) (fixed 0) (count d)).

Lemma readable_sound (P : condition) d cs :
  (forall v, P v -> describes d cs v) ->
  finds P (readable d) (fun _ (_ : valuation) => complete cs).
Proof.
  intros described. step finds_recollect as known.
  destruct (spanned _ _ _ _) eqn:shown; [| apply follows_refuse].
  apply follows_yield. intros v [[counted all _ _]%described facts] i inside.
  apply (spanned_sound _ _ _ _ _ _ shown facts all); evaluate; lia.
Qed.

(** The number in a row of one cell. *)
Definition read (d : shape) : search tracked :=
  insist "a read of many cells" (same (count d) (fixed 1)) ;;; readable d ;;;
  match entry d 0 with Some a => yield (Some a) | None => some_number (each d) end.

Lemma read_sound (P : condition) d cs :
  (forall v, P v -> describes d cs v) -> follows P (read d) (defined (only_number cs)) stands.
Proof.
  intros described. apply follows_insist. intros one. step (readable_sound _ _ cs) as ?.
  note (exists z, cs = [Some z] /\ within (each d) z) as (z & -> & between).
  { destruct (described v) as [counted _ _ range]; [assumption |].
    rewrite (same_sound _ _ _ one), eval_fixed in counted.
    destruct (numbers_complete cs) as [[| z [|]] ->]; [assumption | easy | | cbn in counted; lia].
    exists z. split; [reflexivity | now apply (range 0%nat)]. }
  destruct (entry d 0) eqn:led; [| now apply follows_done, some_number_sound].
  apply follows_yield. intros v [value%described%(entry_sound _ _ 0) _]. now rewrite led in value.
Qed.

(** Each variable has one shape, or none if nothing is known of it. *)
Notation layout := (list (list shape)).

Definition depicts (s : layout) (st : store) (v : valuation) : Prop :=
  forall x d, In d (get s x) -> describes d (get st x) v.

Definition shape_of (s : layout) (x : nat) : option shape := hd_error (get s x).

Lemma shape_of_sound s x d st v :
  shape_of s x = Some d -> depicts s st v -> describes d (get st x) v.
Proof.
  unfold shape_of. intros found all. apply all. destruct (get s x); [easy |].
  injection found as ->. now left.
Qed.

Lemma depicts_set s st x d cs v :
  depicts s st v -> describes d cs v -> depicts (set s x [d]) (set st x cs) v.
Proof.
  intros old new y e. rewrite !get_set. destruct (x =? y)%nat; [now intros [<- | []] | apply old].
Qed.

Lemma depicts_refine s st x d v :
  depicts s st v -> describes d (get st x) v -> depicts (set s x [d]) st v.
Proof.
  intros old new y e. rewrite get_set.
  destruct (Nat.eqb_spec x y) as [<- |]; [now intros [<- | []] | apply old].
Qed.

Lemma depicts_nil st v : depicts [] st v.
Proof. intros x d. now rewrite get_nil. Qed.

Lemma depicts_cons d s cs st v :
  describes d cs v -> depicts s st v -> depicts ([d] :: s) (cs :: st) v.
Proof. intros here rest [| x] e; [now intros [<- | []] | apply rest]. Qed.

Lemma depicts_tl s st v : depicts s st v -> depicts (tl s) (tl st) v.
Proof. intros all x d. rewrite !get_tl. apply all. Qed.

Definition grows (old new : list cell) : Prop :=
  length new = length old /\ forall i, has old i -> has new i.

Lemma has_inside cs i : has cs i -> (i < length cs)%nat.
Proof. intros there. apply Nat.nle_gt. intros outside. now apply there, nth_overflow. Qed.

Lemma grows_complete old new : length new = length old -> complete new -> grows old new.
Proof. intros lengths all. split; [assumption |]. intros i ?%has_inside. apply all. lia. Qed.

Lemma has_all_grows v old new all : grows old new -> has_all v old all -> has_all v new all.
Proof.
  intros [lengths more]. apply Forall_impl. intros s before guarded i inside between.
  apply more, before; lia.
Qed.

(** The variables that some code may write at all, and those that it may make anew. *)
Record footprint := { writes : nat -> bool; declares : nat -> bool }.

Definition keeps (f : footprint) (old new : store) : Prop := forall x,
  (writes f x = false -> get new x = get old x) /\
  (declares f x = false -> grows (get old x) (get new x)).

Definition of_function (parameters : nat) : footprint :=
  {| writes := fun _ => true; declares := Nat.leb parameters |}.

Definition meet (f g : footprint) : footprint :=
  {| writes := fun x => writes f x && writes g x;
     declares := fun x => declares f x && declares g x |}.

Lemma keeps_refl f st : keeps f st st.
Proof. now repeat split. Qed.

Lemma grows_trans a b c : grows a b -> grows b c -> grows a c.
Proof. intros [? ?] [? ?]. split; [congruence | auto]. Qed.

Lemma keeps_meet f g a b c : keeps f a b -> keeps (meet f g) b c -> keeps f a c.
Proof.
  intros first second x. destruct (first x) as [equal grown], (second x) as [still further].
  cbn in still, further. split; intros untouched; rewrite untouched in *.
  - now rewrite still, equal.
  - eauto using grows_trans.
Qed.

Lemma keeps_set f origin st x cs :
  keeps f origin st -> writes f x = true -> declares f x = true \/ grows (get st x) cs ->
  keeps f origin (set st x cs).
Proof.
  intros before allowed change y. rewrite get_set.
  destruct (Nat.eqb_spec x y) as [<- |]; [| apply before]. split; [congruence |]. intros kept.
  destruct change; [congruence |]. eapply grows_trans; [now apply before | assumption].
Qed.

Definition renamed (first : linear) (d : shape) : shape :=
  {| count := count d; written := written d; entries := [(0, first)]; each := Any |}.

(** What is left of the shapes of the variables from [x] on, after code with this footprint. *)
Fixpoint forget (f : footprint) (x : nat) (s : layout) : search layout :=
  match s with
  | [] => yield []
  | ds :: rest =>
      others <~ forget f (S x) rest ;; first <~ fresh ;;
      yield ((if declares f x then [] else if writes f x then map (renamed first) ds else ds)
             :: others)
  end.

Lemma forget_sound (P : condition) f s old new :
  keeps f old new -> (forall v, P v -> depicts s old v) ->
  finds P (forget f 0 s) (fun s' => depicts s' new).
Proof.
  intros kept. set (from x (s : layout) st v :=
    forall y d, In d (get s y) -> describes d (get st (x + y)) v).
  change ((forall v, P v -> from 0%nat s old v) ->
          finds P (forget f 0 s) (fun s' => from 0%nat s' new)).
  generalize 0%nat. induction s as [| ds s IH]; intros x before; cbn [forget].
  - apply follows_yield. intros v _ y d. now rewrite get_nil.
  - step IH as others.
    { intros v all%before y d. rewrite Nat.add_succ_comm. apply (all (S y)). }
    step (finds_fresh _ (number_at (get new x) 0)) as first.
    apply follows_yield. intros v [[all%before rest] named] [| y] d.
    + specialize (all 0%nat). rewrite Nat.add_0_r in *. destruct (kept x) as [equal grown].
      cbn [get nth] in *. destruct (declares f x); [easy |].
      destruct (writes f x); [| rewrite equal by reflexivity; apply all].
      intros (e & <- & [counted ? _ _]%all)%in_map_iff. specialize (grown eq_refl).
      split; cbn [renamed count written entries each]; try easy;
        [now destruct grown as [-> _] | eauto using has_all_grows | now repeat constructor].
    + rewrite <- Nat.add_succ_comm. apply rest.
Qed.
