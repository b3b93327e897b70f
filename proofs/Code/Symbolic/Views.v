(** Regions whose offset and length are linear forms: taking a part of one, and writing to one. *)

From Tacit Require Export Code.Symbolic.Shapes.

Record view := { home : option nat; from : linear; seen : shape }.

(** The region holds what its variable now does. *)
Definition current (st : store) (r : region) : Prop :=
  forall x, owner r = Some x ->
    (offset r + size r <= length (get st x))%nat /\
    forall i, (i < size r)%nat -> nth i (cells r) None = nth (offset r + i) (get st x) None.

Record shows (st : store) (a : view) (r : region) (v : valuation) : Prop := {
  its_home : home a = owner r;
  its_offset : eval v (from a) = Z.of_nat (offset r);
  its_cells : describes (seen a) (cells r) v;
  its_variable : current st r }.

Definition loose (d : shape) : view := {| home := None; from := fixed 0; seen := d |}.

Lemma shows_loose st d cs v :
  describes d cs v -> shows st (loose d) {| owner := None; offset := 0; cells := cs |} v.
Proof. now split. Qed.

Lemma nth_skipn {A} (row : list A) start i d : nth i (skipn start row) d = nth (start + i) row d.
Proof.
  revert row. induction start as [| start IH]; intros [| a row]; cbn; auto. now destruct i.
Qed.

Lemma nth_firstn {A} (row : list A) n i d :
  nth i (firstn n row) d = if (i <? n)%nat then nth i row d else d.
Proof.
  revert row i. induction n as [| n IH]; intros [| a row] [| i]; try easy; [| exact (IH row i)].
  now destruct (_ <? _)%nat.
Qed.

Lemma nth_splice {A} (row new : list A) start i d :
  (start + length new <= length row)%nat ->
  nth i (splice start new row) d =
  if (start <=? i)%nat && (i <? start + length new)%nat then nth (i - start) new d else nth i row d.
Proof.
  intros room. unfold splice. assert (before : length (firstn start row) = start)
    by (rewrite firstn_length; lia).
  destruct (Nat.leb_spec start i); cbn [andb].
  - rewrite app_nth2, before by lia. destruct (Nat.ltb_spec i (start + length new)).
    + apply app_nth1. lia.
    + rewrite app_nth2, nth_skipn by lia. f_equal. lia.
  - rewrite app_nth1, nth_firstn by lia. now replace (i <? start)%nat with true by lia.
Qed.

Definition moved (by_ : linear) (s : stretch) : stretch :=
  {| guard := guard s; since := plus by_ (since s); until := plus by_ (until s) |}.

(** The entries from [low] up to [high], at an index that is larger by [shift]. *)
Definition some_entries (low high shift : linear) (all : list (Z * linear)) : list (Z * linear) :=
  match as_number low, as_number high, as_number shift with
  | Some low, Some high, Some shift =>
      map (fun e => (fst e + shift, snd e))
          (filter (fun e => (low <=? fst e) && (fst e <? high)) all)
  | _, _, _ => []
  end.

Lemma some_entries_sound low high shift all old new v :
  lists v old all -> 0 <= eval v low -> 0 <= eval v low + eval v shift ->
  (forall i j, eval v low <= Z.of_nat i < eval v high -> Z.of_nat j = Z.of_nat i + eval v shift ->
               nth j new None = nth i old None) ->
  lists v new (some_entries low high shift all).
Proof.
  unfold some_entries, lists. intros before natural still equal.
  destruct (as_number low) eqn:first, (as_number high) eqn:second, (as_number shift) eqn:third;
    try constructor.
  apply as_number_sound in first as ->, second as ->, third as ->. rewrite !eval_fixed in *.
  apply Forall_map, Forall_forall. intros [k a] [listed inside]%filter_In.
  rewrite Forall_forall in before. apply before in listed. cbn [fst snd] in *. rewrite listed.
  unfold number_at. rewrite (equal (Z.to_nat k) (Z.to_nat (k + _))) by lia.
  now destruct (Z.ltb_spec k 0), (Z.ltb_spec (k + z1) 0); try lia.
Qed.

Definition within_view (a : view) (start n : linear) : search view :=
  let (d, back) := (seen a, times (-1) start) in
  demand "a negative index" (fixed 0) start ;;; demand "a negative length" (fixed 0) n ;;;
  demand "an access out of bounds" (plus start n) (count d) ;;;
  yield {| home := home a; from := plus (from a) start;
           seen := {| count := n; written := map (moved back) (written d); each := each d;
                      entries := some_entries start (plus start n) back (entries d) |} |}.

Lemma within_view_sound (P : condition) st a r start n i k :
  (forall v, P v -> shows st a r v /\ eval v start = i /\ eval v n = k) ->
  follows P (within_view a start n) (access leak r i k)
    (fun b q v => shows st b q v /\ Z.of_nat (size q) = k).
Proof.
  intros given. do 3 step finds_demand as ?.
  note (0 <= i /\ 0 <= k /\ i + k <= Z.of_nat (length (cells r))) as room.
  { destruct (given v) as ([_ _ [? _ _ _] _] & ? & ?); [assumption |]. evaluate. lia. }
  unfold access, narrow, size. replace (_ && _) with true by lia.
  replace (_ <=? _)%nat with true by lia. apply follows_leak, follows_yield.
  intros v [[[([homes placed [_ all known range] now] & begins & counted)%given _] _] _].
  set (part := slice _ _ _).
  assert (lengths : length part = Z.to_nat k)
    by (unfold part, slice; rewrite firstn_length, skipn_length; lia).
  assert (cell : forall j, nth j part None =
                           if (j <? Z.to_nat k)%nat then nth (Z.to_nat i + j) (cells r) None else
                             None)
    by (intros j; unfold part, slice; now rewrite nth_firstn, nth_skipn).
  clearbody part. split; [split; [| | split |] |];
    cbn [home from seen count written entries each owner offset cells]; evaluate; try easy; try lia.
  - apply Forall_map. revert all. apply Forall_impl. intros s there guarded j inside between.
    specialize (there guarded). cbn [moved since until] in between. evaluate. unfold has.
    rewrite cell.
    replace (j <? _)%nat with true by lia. apply there; lia.
  - apply (some_entries_sound _ _ _ _ (cells r)); evaluate; [assumption | lia | lia |].
    intros outer inner between shifted. rewrite cell. replace (inner <? _)%nat with true by lia.
    f_equal. lia.
  - intros j z. rewrite cell. destruct (j <? _)%nat; [apply range | discriminate].
  - intros x [fits equal]%now. unfold size in *. cbn. split; [lia |]. intros j inside.
    rewrite cell. replace (j <? _)%nat with true by lia. rewrite equal by lia. f_equal. lia.
Qed.

(** It must be known how far into a cell a word starts. *)
Definition word_view (a : view) (cell_bytes : nat) (start : linear) (bytes : nat) : search view :=
  let each := Z.of_nat cell_bytes in
  first <~ expect "a word at an unknown place" (divided each start) ;;
  within_view a first (fixed ((constant start mod each + Z.of_nat bytes + each - 1) / each)).

Lemma word_view_sound (P : condition) st a r cell_bytes start bytes i :
  (forall v, P v -> shows st a r v /\ eval v start = i) ->
  follows P (word_view a cell_bytes start bytes) (access_word leak r cell_bytes i bytes)
    (fun b w => shows st b (fst w)).
Proof.
  intros given. apply follows_expect. intros w found. apply follows_leak.
  eapply follows_map; [apply (within_view_sound _ st) | now pointwise].
  intros v [shown <-]%given. split; [assumption |].
  apply (divided_sound v) in found as [positive sum].
  pose proof (Z.mod_pos_bound (constant start) _ positive) as rest.
  rewrite <- (Z.div_unique_pos _ _ _ _ rest sum), <- (Z.mod_unique_pos _ _ _ _ rest sum). easy.
Qed.

(** A stretch that goes on from the latest one joins it, which keeps the lists short. *)
Definition extended (s : stretch) (all : list stretch) : list stretch :=
  match all with
  | latest :: rest =>
      if same (until latest) (since s) && same (guard latest) (guard s) &&
         entailed [] (fixed 0) (since latest) && entailed [] (since s) (until s)
      then {| guard := guard s; since := since latest; until := until s |} :: rest
      else s :: all
  | [] => [s]
  end.

Lemma extended_sound v cs s all : has_all v cs (s :: all) -> has_all v cs (extended s all).
Proof.
  intros given. destruct all as [| latest rest]; [assumption | cbn [extended]].
  destruct (_ && _) eqn:touching; [| assumption].
  apply andb_prop in touching as [[[meets alike]%andb_prop _]%andb_prop _].
  apply (same_sound v) in meets, alike.
  apply Forall_cons_iff in given as [new [old others]%Forall_cons_iff]. constructor; [| assumption].
  intros guarded i inside between. cbn [guard since until] in *.
  destruct (Z.lt_ge_cases (Z.of_nat i) (eval v (since s))); [apply old | apply new]; lia.
Qed.

(** Adds what was written of [n] cells at [start] to what was written before. *)
Definition gained (known : list linear) (start n : linear) (new old : list stretch) :=
  fold_right (fun s all =>
    let outer := moved start s in
    if spanned [] all (since outer) (until outer) then all
    else if entailed known (fixed 0) (since s) && entailed known (until s) n then extended outer all
    else all) old new.

Definition replaced (start : linear) (old new : shape) : list (Z * linear) :=
  some_entries (fixed 0) (count new) start (entries new) ++
  some_entries (fixed 0) start (fixed 0) (entries old) ++
  some_entries (plus start (count new)) (count old) (fixed 0) (entries old).

Definition overwrite (f : footprint) (s : layout) (a : view) (new : shape) : search layout :=
  x <~ expect "a write to a table" (home a) ;; d <~ expect "an unknown variable" (shape_of s x) ;;
  insist "a write outside the footprint" (writes f x) ;;; known <~ recollect ;;
  yield (set s x [{| count := count d; each := Any;
                     written := gained known (from a) (count new) (written new) (written d);
                     entries := replaced (from a) d new |}]).

Lemma splice_grows st r x cs :
  current st r -> owner r = Some x -> grows (cells r) cs ->
  grows (get st x) (splice (offset r) cs (get st x)).
Proof.
  intros now [room equal]%now [lengths more]. unfold size in *. split.
  - unfold splice. rewrite !app_length, firstn_length, skipn_length. lia.
  - intros i there. unfold has. rewrite nth_splice by lia.
    destruct (_ && _) eqn:inside; [| assumption]. apply more. unfold has. rewrite equal by lia.
    now replace (offset r + (i - offset r))%nat with i by lia.
Qed.

Lemma gained_sound known start n new old v at_ cs row :
  hold v known -> eval v start = Z.of_nat at_ -> eval v n = Z.of_nat (length cs) ->
  (at_ + length cs <= length row)%nat -> has_all v cs new -> has_all v (splice at_ cs row) old ->
  has_all v (splice at_ cs row) (gained known start n new old).
Proof.
  intros facts begins counted room all before.
  induction all as [| s new here _ IH]; [assumption |]. cbn [gained fold_right].
  destruct (spanned _ _ _ _); [assumption |]. destruct (_ && _) eqn:inside; [| assumption].
  apply andb_prop in inside as [above below].
  apply (entailed_sound v) in above, below; try assumption.
  apply extended_sound. constructor; [| assumption].
  intros guarded i _ between. specialize (here guarded). cbn [moved since until] in between.
  evaluate. unfold has.
  rewrite nth_splice by assumption. replace (_ && _) with true by lia. apply here; lia.
Qed.

(** The layout is right, and the code has kept to its footprint since the store was [origin]. *)
Record tracks (f : footprint) (origin : store) (s : layout) (st : store) (v : valuation) : Prop :=
  { its_layout : depicts s st v; its_footprint : keeps f origin st }.

Lemma overwrite_sound (P : condition) f origin s st a r new cs :
  (forall v, P v ->
     tracks f origin s st v /\ shows st a r v /\ describes new cs v /\ grows (cells r) cs) ->
  follows P (overwrite f s a new) (write st r cs)
    (fun s' st' v => tracks f origin s' st' v /\ forall y, owner r <> Some y ->
    get st' y = get st y).
Proof.
  intros given. apply follows_expect. intros x homed. apply follows_expect. intros d found.
  apply follows_insist. intros allowed.
  note (owner r = Some x /\ grows (cells r) cs) as [owned grown].
  { destruct (given v) as (_ & [<- _ _ _] & _ & ?); auto. }
  step finds_recollect as known. pose proof grown as [lengths _]. unfold write, size.
  rewrite owned, lengths, Nat.eqb_refl. apply follows_yield.
  intros v [([all kept] & [_ placed _ now] & [counted news led _] & _)%given facts].
  pose proof (splice_grows _ _ _ _ now owned grown) as larger.
  destruct (shape_of_sound _ _ _ _ _ found all) as [whole olds before _], (now x owned) as [room _].
  unfold size in room. split; [split |].
  - apply depicts_set; [assumption |]. split; cbn [count written entries each]; try easy.
    + now destruct larger as [-> _].
    + apply gained_sound; eauto using has_all_grows. lia.
    + apply Forall_app. split; [| apply Forall_app; split].
      all: eapply some_entries_sound; [eassumption | | |]; evaluate; try lia.
      all: intros i j between shifted; unfold cell in *; rewrite nth_splice by lia.
      all: destruct (_ && _) eqn:inside; f_equal; lia.
  - apply keeps_set; auto.
  - intros y other. rewrite get_set. destruct (Nat.eqb_spec x y); congruence.
Qed.

Definition distinct (a b : view) : bool :=
  match home a, home b with Some x, Some y => negb (x =? y)%nat | _, _ => true end.

Lemma distinct_apart st a b r q v :
  distinct a b = true -> shows st a r v -> shows st b q v -> apart r q = true.
Proof.
  unfold distinct, apart. intros different [<- _ _ _] [<- _ _ _].
  destruct (home a), (home b); try easy. now rewrite different.
Qed.

Lemma shows_elsewhere st st' a b r q v :
  distinct a b = true -> shows st a r v -> (forall y, owner r <> Some y -> get st' y = get st y) ->
  shows st b q v -> shows st' b q v.
Proof.
  unfold distinct. intros different [first _ _ _] untouched [second ? ? now].
  split; try assumption. intros y owned. rewrite untouched; [now apply now |].
  intros also. now rewrite first, second, owned, also, Nat.eqb_refl in different.
Qed.
