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

Definition within_view (a : view) (start n : linear) : search view :=
  let d := seen a in
  demand "a negative index" (fixed 0) start ;;; demand "a negative length" (fixed 0) n ;;;
  demand "an access out of bounds" (plus start n) (count d) ;;;
  yield {| home := home a; from := plus (from a) start;
           seen := {| count := n; leading := None; each := each d;
                      written := map (fun s => (minus (fst s) start, minus (snd s) start))
                                     (written d) |} |}.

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
  intros v [[[([homes placed [_ all _ range] now] & begins & counted)%given _] _] _].
  set (part := slice _ _ _).
  assert (lengths : length part = Z.to_nat k)
    by (unfold part, slice; rewrite firstn_length, skipn_length; lia).
  assert (cell : forall j, nth j part None =
                           if (j <? Z.to_nat k)%nat then nth (Z.to_nat i + j) (cells r) None else
                             None)
    by (intros j; unfold part, slice; now rewrite nth_firstn, nth_skipn).
  clearbody part. split; [split; [| | split |] |]; cbn; evaluate; try easy; try lia.
  - apply Forall_map. revert all. apply Forall_impl. intros s there j inside between.
    cbn [fst snd] in between. evaluate. unfold has. rewrite cell.
    replace (j <? _)%nat with true by lia. apply there; lia.
  - intros j z. rewrite cell. destruct (j <? _)%nat; [apply range | discriminate].
  - intros x [fits equal]%now. unfold size in *. cbn. split; [lia |]. intros j inside.
    rewrite cell. replace (j <? _)%nat with true by lia. rewrite equal by lia. f_equal. lia.
Qed.

(** A word starts anywhere in bytes, or at a known place in wider cells. *)
Definition word_cells (cell_bytes : nat) (start : linear) (bytes : nat) : option (linear * Z) :=
  let each := Z.of_nat cell_bytes in
  if each =? 1 then Some (start, Z.of_nat bytes)
  else i <-? as_number start ;;
       Some (fixed (i / each), (i mod each + Z.of_nat bytes + each - 1) / each).

Definition word_view (a : view) (cell_bytes : nat) (start : linear) (bytes : nat) : search view :=
  w <~ expect "a word at an unknown place" (word_cells cell_bytes start bytes) ;;
  within_view a (fst w) (fixed (snd w)).

Lemma word_view_sound (P : condition) st a r cell_bytes start bytes i :
  (forall v, P v -> shows st a r v /\ eval v start = i) ->
  follows P (word_view a cell_bytes start bytes) (access_word leak r cell_bytes i bytes)
    (fun b w => shows st b (fst w)).
Proof.
  intros given. apply follows_expect. intros w found. apply follows_leak.
  eapply follows_map; [apply (within_view_sound _ st) | now pointwise].
  intros v [shown <-]%given. split; [assumption |]. unfold word_cells in found.
  destruct (Z.eqb_spec (Z.of_nat cell_bytes) 1) as [-> | _]; succeeded; cbn [fst snd].
  - rewrite Z.mod_1_r, !Z.div_1_r, eval_fixed. lia.
  - now apply as_number_sound in Heqo as ->.
Qed.

(** Adds what was written of [n] cells at [start] to what was written before. *)
Definition gained (known : list linear) (start n : linear) (new old : list stretch) :=
  fold_right (fun s all =>
    let (low, high) := (plus start (fst s), plus start (snd s)) in
    if spanned [] all low high then all
    else if entailed known (fixed 0) (fst s) && entailed known (snd s) n then (low, high) :: all
    else all) old new.

Definition overwrite (f : footprint) (s : layout) (a : view) (new : shape) : search layout :=
  x <~ expect "a write to a table" (home a) ;; d <~ expect "an unknown variable" (shape_of s x) ;;
  insist "a write outside the footprint" (writes f x) ;;; known <~ recollect ;;
  yield (set s x [{| count := count d; each := Any;
                     written := gained known (from a) (count new) (written new) (written d);
                     leading := if same (count d) (count new) then leading new else None |}]).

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
  apply (entailed_sound v) in above, below; try assumption. constructor; [| assumption].
  intros i _ between. cbn [fst snd] in between. evaluate. unfold has.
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
  destruct (shape_of_sound _ _ _ _ _ found all) as [whole olds _ _], (now x owned) as [room _].
  unfold size in room. split; [split |].
  - apply depicts_set; [assumption |]. split; cbn [count written leading each]; try easy.
    + now destruct larger as [-> _].
    + apply gained_sound; eauto using has_all_grows. lia.
    + destruct (same _ _) eqn:entire; [apply (same_sound v) in entire | exact I].
      replace (offset r) with 0%nat by lia. unfold splice. rewrite skipn_all2 by lia.
      cbn. now rewrite app_nil_r.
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
