(** The tactic that proves that a function [matches] the model made from its Gallina.

    Both reduce to the same calls, tests and loops in the same order. So it takes them in turn, and
    forgets all about each but its result. The callees' Gallina must be opaque. *)

From Tacit Require Export Code.Link.Statements.

(** Two loops are compared by their parts, and never by running them. *)
Global Opaque for_each while.

(** Marks the hypothesis that has the Gallina. *)
Definition expecting (P : Prop) : Prop := P.

Declare Reduction to_gallina :=
  cbv - [Z.add Z.sub Z.mul Z.div Z.modulo Z.land Z.lor Z.lxor Z.shiftl Z.shiftr Z.eqb Z.ltb Z.leb
         low_bits signed_bits rotate_left rotate_right digits from_digits
         len filled item inner_array update slice splice for_each while first_result
         compute word_at with_word_at expecting].

Ltac reduce_goal :=
  lazymatch goal with |- ?P => let Q := eval to_gallina in P in change_no_check Q end.

Ltac reduce :=
  reduce_goal;
  try lazymatch goal with expected : expecting ?P |- _ =>
    let Q := eval to_gallina in P in change_no_check (expecting Q) in expected
  end.

(** Where the two spell a short array or a truth value differently. *)
Ltac respell :=
  change (filled 1 0) with [0] in *; change (1 - 0) with 1 in *; change (1 - 1) with 0 in *;
  repeat match goal with
  | |- context [update [?old] 0 ?new] => change (update [old] 0 new) with [new]
  | |- context [update (update (filled 2 0) 0 ?a) 1 ?b] =>
      change (update (update (filled 2 0) 0 a) 1 b) with [a; b]
  end.

Ltac is_number z := lazymatch z with Z0 => idtac | Zpos _ => idtac | Zneg _ => idtac end.
Ltac evaluate term := let value := eval cbv in term in change term with value in *.

(** The Gallina wraps a constant that is cast, where the condition sees that it fits. *)
Ltac wrap_constants :=
  repeat match goal with
  | _ : context [low_bits ?bits ?z] |- _ => is_number z; evaluate (low_bits bits z)
  | _ : context [signed_bits ?bits ?z] |- _ => is_number z; evaluate (signed_bits bits z)
  | |- context [low_bits ?bits ?z] => is_number z; evaluate (low_bits bits z)
  end.

Ltac split_records :=
  repeat match goal with x : ?T |- _ =>
    lazymatch T with
    | Z => fail | positive => fail | nat => fail | bool => fail | list _ => fail
    | _ -> _ => fail | _ = _ => fail | condition => fail
    | expecting _ => fail | unfolds _ _ _ _ _ => fail
    | _ => destruct x
    end
  end.

Ltac forget term := let result := fresh "result" in set (result := term) in *; clearbody result.

(** A test of two constants has only one case. *)
Ltac split_test test :=
  let known := fresh "known" in
  destruct test eqn:known;
  try lazymatch test with _ ?a ?b => is_number a; is_number b; discriminate known end; reduce.

(** A test that has been made is gone from the Gallina, but may yet come again in the code. *)
Ltac recall_tests :=
  repeat match goal with known : ?test = _ |- context [?test] => rewrite known; reduce_goal end.

Ltac split_innermost term :=
  lazymatch term with
  | match ?inner with _ => _ end => split_innermost inner
  | 1 - ?truth => split_innermost truth
  | _ =? _ => split_test term
  | _ <? _ => split_test term
  | _ <=? _ => split_test term
  | _ => destruct term; split_records; reduce
  end.

Ltac start_round :=
  try lazymatch goal with expected : expecting _ |- _ => clear expected end; intros.

Ltac same_variables := apply is_but_for; reduce_goal; reflexivity.

(** Finds the Gallina's loop. [state] puts its state into the variables. *)
Ltac loop own state :=
  let count a b e step first :=
    refine (counts a b e _ _ _ own (state (without own e)) step first _ _ _);
    [same_variables | start_round | forget (for_each a b step first)] in
  let go_on fuel e test step first :=
    refine (repeats fuel e _ _ _ _ own (state (without own e)) test step first _ _ _ _);
    [same_variables | start_round | start_round | forget (while fuel test step first)] in
  multimatch goal with
  | _ : context [for_each ?a ?b ?step ?first] |- counting ?a ?b ?e _ _ => count a b e step first
  | |- counting ?a ?b ?e _ ?next =>
      multimatch next with context [for_each a b ?step ?first] => count a b e step first end
  | _ : context [while _ ?test ?step ?first] |- repeating ?n ?e _ _ _ => go_on n e test step first
  | |- repeating ?n ?e _ _ ?next =>
      multimatch next with context [while _ ?test ?step ?first] => go_on n e test step first end
  end.

(** [found] puts what the Gallina's loop finds into the variables. *)
Ltac search own found :=
  multimatch goal with
  | _ : context [first_result ?a ?b ?step] |- searching ?a ?b ?e _ _ _ =>
      refine (searches a b e _ _ _ _ own (found (without own e)) step _ _);
      [start_round | forget (first_result a b step)]
  end.

Ltac follow loops :=
  lazymatch goal with
  | |- match ?term with _ => _ end =>
      first [progress respell; wrap_constants; reduce | split_innermost term]; follow loops
  | |- match ?term with _ => _ end = _ => split_innermost term; follow loops
  | |- _ = _ => reflexivity
  | |- but_for _ _ _ => same_variables
  | |- counting _ _ _ _ _ => follow_loop loops
  | |- repeating _ _ _ _ _ => follow_loop loops
  | |- searching _ _ _ _ _ _ => follow_loop loops
  | step : unfolds _ _ _ _ ?later |- ?later ?c ?e ?returned ?next =>
      refine (step c e returned next _); reduce_goal; recall_tests; follow loops
  | expected : expecting (?next _) |- ?next _ => exact expected
  end
with follow_loop loops := solve [loops tt; split_records; reduce; recall_tests; follow loops].

Ltac take_arguments expected :=
  repeat lazymatch type of expected with
  | match ?given with _ => _ end =>
      is_var given; lazymatch type of given with list _ => idtac | datum => idtac end;
      destruct given; cbv beta iota in expected
  | False => destruct expected
  end.

Ltac start :=
  let expected := fresh "expected" in
  intros ? ? ? ? ? _ expected; hnf in expected; take_arguments expected;
  lazymatch type of expected with ?P => change (expecting P) in expected end;
  reduce; respell; wrap_constants.

(** The Gallina starts an output from zeros, and the code from what the caller had there. This
    proves that it makes no difference, by running both on the cells of each of [outputs]. *)
Ltac overwrites outputs :=
  let valid := fresh "valid" in let expected := fresh "expected" in let size := fresh "size" in
  let rec name_cells outputs :=
    lazymatch outputs with
    | [] => idtac
    | ?x :: ?rest =>
        pose proof (its_cells _ _ (Forall2_nth_error _ _ _ x _ (Row []) valid eq_refl) _ eq_refl)
          as size;
        apply (f_equal Z.to_nat) in size; unfold len in size; rewrite Nat2Z.id in size;
        cbn [nth flat] in size;
        lazymatch type of size with length ?a = _ =>
          repeat (destruct a as [| ? a]; [discriminate size |]); destruct a; [| discriminate size]
        end;
        clear size; name_cells rest
    end in
  split; [reflexivity |]; intros ? ? ? valid expected; hnf in expected; take_arguments expected;
  name_cells outputs; timeout 20 (with_strategy transparent [for_each] exact expected).

(** [loops] tries [loop] with the state of each of the function's loops. Where the two sides differ,
    comparing them may never end, so the time is limited, to many times what any function needs. *)
Ltac link_by loops :=
  lazymatch goal with |- matches _ ?function _ _ _ =>
    first [ timeout 120 solve [start; follow loops]
          | fail 1 function "was not shown to compute its Gallina" ]
  end.

Ltac link_next lemma := refine (match_next _ _ _ _ _ _ _ lemma _ _); [exact eq_refl |].
