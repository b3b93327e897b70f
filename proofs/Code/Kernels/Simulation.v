(** Proves the tracer sound: if it accepts a call, then under any solution of its trace the real
    call finishes, with the numbers that the symbols denote. *)

From Tacit Require Export Code.Kernels.Tracer.

Lemma ending_done {A B} (r : run A) (next : A -> run B) a :
  ending r = Done a -> ending (bind r next) = ending (next a).
Proof. induction r; try easy. now intros [= ->]. Qed.

Lemma map_tl {A B} (f : A -> B) all : map f (tl all) = tl (map f all).
Proof. now destruct all. Qed.

Section Simulation.
  Variables (unknown : Z -> Z) (grain fuel : nat).
  Hypothesis enough : (64 < fuel)%nat.
  Notation denote := (denote unknown).
  Notation yields := (yields unknown).

  Definition real_row : symbol_row -> list cell := map (option_map denote).
  Definition real_store : symbol_store -> store := map real_row.
  Definition real_area (r : area) : region :=
    {| owner := home r; offset := start r; cells := real_row (content r) |}.
  Definition real_arguments := map (fun a : area * bool => (real_area (fst a), snd a)).
  Definition real_outcome (o : bool * symbol_store) : outcome := (fst o, real_store (snd o)).

  (** The run finishes, with what [real] makes of the tracer's result. *)
  Definition simulates {A B} (real : A -> B) (m : tracing A) (r : run B) : Prop :=
    yields m (fun a => ending r = Done (real a)).

  (** * Rules *)

  Section Rules.
    Context {A B : Type} (real : A -> B).

    Lemma simulates_give a b : b = real a -> simulates real (give a) (Done b).
    Proof. intros ->. now apply yields_give. Qed.

    Lemma simulates_bind {C D} (first : C -> D) m r next next' :
      simulates first m r -> (forall c, simulates real (next c) (next' (first c))) ->
      simulates real (chain m next) (bind r next').
    Proof.
      intros head rest. apply (yields_chain _ _ _ _ _ head). intros c.
      apply (yields_weaken _ _ _ _ (rest c)). intros a later earlier.
      now rewrite (ending_done _ _ _ earlier).
    Qed.

    Lemma simulates_require holds holds' reason m r : holds' = holds -> simulates real m r ->
      simulates real (_ <~ insist holds reason ;; m) (require holds' ;; r).
    Proof. intros -> rest. apply yields_insist. now intros ->. Qed.

    Lemma simulates_defined found found' reason :
      found' = option_map real found -> simulates real (expect found reason) (defined found').
    Proof. intros ->. destruct found; [now apply yields_give | apply yields_refuse]. Qed.
  End Rules.

  Lemma simulates_settled m r : simulates denote m r -> simulates (fun z => z) (settled m) r.
  Proof.
    intros value. apply (yields_chain _ _ _ _ _ value).
    intros [z | row]; [now apply yields_give | apply yields_refuse].
  Qed.

  Lemma simulates_decide m r :
    simulates denote m r -> simulates (fun z => z) (settled m) (decide leak r).
  Proof.
    intros value%simulates_settled. apply (yields_weaken _ _ _ _ value). intros z ended.
    unfold decide. now rewrite (ending_done _ _ _ ended).
  Qed.

  (** * Memory *)

  Lemma real_length row : length (real_row row) = length row.
  Proof. apply map_length. Qed.

  Lemma real_get s x : get (real_store s) x = real_row (get s x).
  Proof. now apply get_map. Qed.

  Lemma real_set s x row : real_store (set s x row) = set (real_store s) x (real_row row).
  Proof.
    unfold real_store. revert s. induction x as [| x IH]; intros s; cbn [set map].
    - now rewrite map_tl.
    - rewrite IH, map_tl. now destruct s.
  Qed.

  Lemma real_repeat c n : real_row (repeat c n) = repeat (option_map denote c) n.
  Proof. induction n as [| n IH]; [reflexivity | exact (f_equal _ IH)]. Qed.

  Lemma real_numbers row : numbers (real_row row) = option_map (map denote) (all_written row).
  Proof.
    induction row as [| [v |] rest IH]; [reflexivity | | reflexivity].
    cbn. fold (real_row rest). rewrite IH. now destruct (all_written rest).
  Qed.

  Lemma real_apart a b : apart (real_area a) (real_area b) = apart (outline a) (outline b).
  Proof. unfold apart, size. cbn. unfold real_row. now rewrite !map_length. Qed.

  Lemma real_unaliased given :
    unaliased (real_arguments given) = unaliased (map (fun a => (outline (fst a), snd a)) given).
  Proof.
    unfold real_arguments. induction given as [| a rest IH]; [reflexivity |].
    cbn [map unaliased]. rewrite IH. f_equal. clear IH.
    induction rest as [| b rest IH]; [reflexivity |]. cbn [map forallb fst snd] in *.
    now rewrite IH, real_apart.
  Qed.

  Lemma real_passed given : passed (real_arguments given) = real_store (handed given).
  Proof. unfold passed, real_arguments, real_store, handed. now rewrite !map_map. Qed.

  Lemma cut_sound r first count :
    simulates real_area (cut r first count) (access leak (real_area r) first count).
  Proof.
    apply yields_insist. intros [positive inside]%andb_prop. apply yields_give.
    unfold access, narrow, size, real_area, slice, real_row. cbn [cells content].
    now rewrite positive, map_length, inside, skipn_map, firstn_map.
  Qed.

  Lemma cut_word_sound r cell_bytes first bytes :
    simulates (fun w => (real_area (fst w), snd w)) (cut_word r cell_bytes first bytes)
              (access_word leak (real_area r) cell_bytes first bytes).
  Proof.
    refine (simulates_bind _ _ _ _ _ (fun held => Done (held, _)) (cut_sound r _ _) _).
    intros held. now apply simulates_give.
  Qed.

  Lemma overwrite_sound s r new new' : new' = real_row new ->
    simulates real_store (overwrite s r new) (write (real_store s) (real_area r) new').
  Proof.
    intros ->. apply (simulates_bind _ (fun x => x)).
    - apply simulates_defined. cbn. now destruct (home r).
    - intros x. apply simulates_require; [unfold size; cbn; now rewrite !real_length |].
      apply simulates_give. rewrite real_set, real_get. unfold splice, real_row.
      now rewrite !map_app, map_length, firstn_map, skipn_map.
  Qed.

  Lemma read_one_sound row : simulates denote (read_one row) (defined (only_number (real_row row))).
  Proof. destruct row as [| [v |] [|]]; try apply yields_refuse. now apply yields_give. Qed.

  Lemma hand_back_sound given : forall s final, simulates real_store (hand_back s given final)
    (copy_back (real_store s) (real_arguments given) (real_store final)).
  Proof.
    induction given as [| [r written] rest IH]; intros s final; [now apply simulates_give |].
    apply (simulates_bind _ real_store).
    - destruct written; [apply overwrite_sound; now destruct final | now apply simulates_give].
    - intros s'. unfold real_store at 3. rewrite <- map_tl. apply IH.
  Qed.

  Lemma carry_on_sound m r :
    simulates real_store m r -> simulates real_outcome (carry_on m) (go_on r).
  Proof.
    intros changed. apply (simulates_bind _ _ _ _ _ _ changed). intros s. now apply simulates_give.
  Qed.

  (** * Expressions and statements *)

  Lemma cast_sound t v : simulates denote (cast_to t v) (Done (wrap 64 t (denote v))).
  Proof.
    destruct v; [now apply simulates_give |]. destruct t; try apply yields_refuse.
    apply yields_insist. intros whole%Z.eqb_eq. apply simulates_give. now rewrite denote_low, whole.
  Qed.

  Definition steps_alike (m : step) (r : store -> run outcome) : Prop :=
    forall s, simulates real_outcome (m s) (r (real_store s)).

  Lemma followed_by_sound m r next next' : simulates real_outcome m r -> steps_alike next next' ->
    simulates real_outcome (followed_by m next) (and_then r next').
  Proof.
    intros first rest. apply (simulates_bind _ _ _ _ _ _ first).
    intros [[|] s]; [now apply simulates_give | apply rest].
  Qed.

  Lemma for_sound x round round' rounds : steps_alike round round' ->
    forall i, steps_alike (unroll_for x round rounds i) (count_up x round' rounds i).
  Proof.
    intros each. induction rounds as [| rounds IH]; intros i s; [now apply simulates_give |].
    apply followed_by_sound; [| apply IH]. specialize (each (set s x [Some (Known i)])).
    now rewrite real_set in each.
  Qed.

  Lemma while_sound test test' round round' rounds :
    (forall s, simulates (fun z => z) (test s) (test' (real_store s))) ->
    steps_alike round round' -> forall more, (rounds <= more)%nat ->
    steps_alike (unroll_while test round rounds) (repeat_while test' round' more).
  Proof.
    intros tested each.
    induction rounds as [| rounds IH]; intros more fewer s; [apply yields_refuse |].
    destruct more as [| more]; [lia |]. apply (simulates_bind _ _ _ _ _ _ (tested s)). intros z.
    destruct (z =? 0); [now apply simulates_give |].
    apply followed_by_sound, IH; [apply each | lia].
  Qed.

  Definition routines_alike (m : routine) (f : meaning) : Prop :=
    forall s, simulates real_store (m s) (f (real_store s)).

  Section Body.
    Variables (traced : list routine) (callees : list meaning).
    Hypothesis linked : Forall2 routines_alike traced callees.

    Lemma call_sound f : routines_alike (trace_call traced f) (call callees f).
    Proof.
      revert f. induction linked as [| m callee ? ? first others IH]; intros [| f] s;
        [discriminate | discriminate | apply first | now apply IH].
    Qed.

    (** Passes a first part that an induction hypothesis covers. *)
    Ltac by_part IH x :=
      eapply simulates_bind;
      [first [exact IH | exact (simulates_decide _ _ IH) | exact (simulates_settled _ _ IH)] |];
      intros x; cbv beta.

    Lemma expressions_sound s :
      (forall e, simulates denote (trace_value grain traced s e)
                           (value leak 64 callees (real_store s) e)) /\
      (forall p, simulates real_area (trace_place grain traced s p)
                           (locate leak 64 callees (real_store s) p)) /\
      (forall given, simulates real_arguments (trace_arguments grain traced s given)
                               (gather leak 64 callees (real_store s) given)).
    Proof.
      apply syntax_induction.
      - intros z. now apply simulates_give.
      - intros p place. by_part place r. apply read_one_sound.
      - intros p place cell_bytes first offset bytes. by_part place r. by_part offset i.
        by_part (cut_word_sound r cell_bytes i bytes) w.
        eapply yields_chain; [apply yields_expect |]. intros vs. apply yields_give. intros written.
        unfold word_in. cbn [fst snd real_area cells].
        now rewrite real_numbers, written, denote_low, denote_lowered, denote_join.
      - intros x stride. apply simulates_give. now rewrite real_get, real_length.
      - intros op t a first b second. by_part first x. by_part second y.
        eapply yields_weaken; [apply operate_on_sound |]. now intros v ->.
      - intros t a first. by_part first x. apply cast_sound.
      - intros test tested a first b second. by_part tested z. now destruct (z =? 0).
      - intros i operands gathered. by_part gathered given. apply (simulates_bind _ (map denote)).
        + apply simulates_defined. rewrite real_passed, <- real_numbers. f_equal. symmetry.
          apply concat_map.
        + intros vs. eapply yields_weaken; [apply compute_on_sound |]. now intros v ->.
      - intros f arguments gathered. by_part gathered given. apply simulates_require.
        + f_equal. induction given as [| a rest IH]; [reflexivity | exact (f_equal _ IH)].
        + rewrite real_passed. by_part (call_sound f ([None] :: handed given)) final.
          rewrite real_get. apply read_one_sound.
      - intros x. apply simulates_give. now rewrite real_get.
      - intros zs. apply simulates_give. unfold real_area, real_row. cbn. now rewrite map_map.
      - intros base place stride first offset count size. by_part place r. by_part offset i.
        by_part size n. apply cut_sound.
      - now apply simulates_give.
      - intros e first rest others. by_part first v. by_part others given. now apply simulates_give.
      - intros p place rest others. by_part place r. by_part others given. now apply simulates_give.
      - intros p place rest others. by_part place r. by_part others given. now apply simulates_give.
    Qed.

    Lemma statement_sound c :
      steps_alike (trace_statement grain traced c) (execute leak 64 fuel callees c).
    Proof.
      induction c as [| first IH second IH' | x n | x e | p e | p cell_bytes first bytes e | p from
                      | p | f arguments | x | test yes IH no IH' | x first stop round IH
                      | test round IH |];
        intros s; destruct (expressions_sound s) as (values & places & gathered).
      - now apply simulates_give.
      - exact (followed_by_sound _ _ _ _ (IH s) IH').
      - apply simulates_give. unfold real_outcome. cbn [fst snd]. now rewrite real_set, real_repeat.
      - by_part (values e) v. apply simulates_give. unfold real_outcome. cbn [fst snd].
        now rewrite real_set.
      - by_part (places p) r. by_part (values e) v. now apply carry_on_sound, overwrite_sound.
      - by_part (places p) r. by_part (values first) i.
        by_part (cut_word_sound r cell_bytes i bytes) w. by_part (values e) v.
        apply yields_insist. intros whole. unfold with_word. cbn [fst snd real_area cells].
        rewrite real_length, whole. apply carry_on_sound, overwrite_sound. unfold real_row.
        rewrite digits_lanes, !map_map by lia. apply map_ext. intros k. symmetry.
        exact (f_equal Some (denote_part _ _ _ _ _ (Nat2Z.is_nonneg k) eq_refl)).
      - by_part (places p) r. by_part (places from) r'.
        apply simulates_require; [apply real_apart |]. now apply carry_on_sound, overwrite_sound.
      - by_part (places p) r. apply carry_on_sound, overwrite_sound. unfold size.
        cbn [real_area cells]. now rewrite real_repeat, real_length.
      - by_part (gathered arguments) given. apply simulates_require; [apply real_unaliased |].
        rewrite real_passed. by_part (call_sound f (handed given)) final.
        apply carry_on_sound, hand_back_sound.
      - now apply yields_give.
      - by_part (values test) z. now destruct (z =? 0).
      - by_part (values first) i. by_part (values stop) n. now apply for_sound.
      - apply while_sound; [| assumption ..]. intros s'. apply simulates_decide, expressions_sound.
      - now apply simulates_give.
    Qed.

    Lemma function_sound f :
      routines_alike (trace_function grain traced f) (enter leak 64 fuel callees f).
    Proof.
      intros s. apply simulates_require; [unfold real_store; now rewrite map_length |].
      by_part (statement_sound (body f) s) o. now apply simulates_give.
    Qed.
  End Body.

  Theorem routines_sound all f :
    routines_alike (trace_call (routines grain all) f) (call (link leak 64 fuel all) f).
  Proof.
    apply call_sound. unfold routines, link. induction all as [| last rest IH] using rev_ind.
    - constructor.
    - rewrite !fold_left_app. apply Forall2_app; auto using function_sound.
  Qed.
End Simulation.
