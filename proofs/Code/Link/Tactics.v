(** The tactic that proves that a function [matches] the model made from its Gallina.

    Both reduce to the same calls, tests and loops in the same order. So it takes them in turn, and
    forgets all about each but its result. The callees' Gallina must be opaque. *)

From Tacit Require Export Code.Link.Statements.

(** Two loops are compared by their parts, and never by running them. *)
Global Opaque for_each while.

Ltac reduce :=
  cbv - [Z.add Z.sub Z.mul Z.div Z.modulo Z.land Z.lor Z.lxor Z.shiftl Z.shiftr Z.eqb Z.ltb Z.leb
         low_bits signed_bits rotate_left rotate_right digits from_digits
         len filled item inner_array update slice splice for_each while] in *.

(** Where the two spell a short array or a truth value differently. *)
Ltac respell :=
  change (filled 1 0) with [0] in *; change (1 - 0) with 1 in *; change (1 - 1) with 0 in *;
  repeat match goal with
  | |- context [update [?old] 0 ?new] => change (update [old] 0 new) with [new]
  | |- context [update (update (filled 2 0) 0 ?a) 1 ?b] =>
      change (update (update (filled 2 0) 0 a) 1 b) with [a; b]
  end.

Ltac split_records :=
  repeat match goal with x : ?T |- _ =>
    lazymatch T with
    | Z => fail | positive => fail | nat => fail | bool => fail | list _ => fail
    | _ -> _ => fail | variables => fail
    | _ => lazymatch type of T with Prop => fail | _ => destruct x end
    end
  end.

Ltac forget term := let result := fresh "result" in set (result := term) in *; clearbody result.

Ltac split_innermost term :=
  lazymatch term with
  | match ?inner with _ => _ end => split_innermost inner
  | 1 - ?truth => split_innermost truth
  | _ => destruct term; split_records; reduce
  end.

Ltac start_round := repeat match goal with fact : _ |- _ => clear fact end; intros.

(** Finds the Gallina's loop. [state] puts its state into the variables. *)
Ltac loop kept state :=
  let count a b e step first :=
    refine (counts a b e _ _ _ kept (state e) step first _ _ _);
    [reflexivity | start_round | intro; forget (for_each a b step first)] in
  let go_on fuel e test step first :=
    refine (repeats fuel e _ _ _ _ kept (state e) test step first _ _ _ _);
    [reflexivity | start_round | start_round | intro; forget (while fuel test step first)] in
  multimatch goal with
  | _ : context [for_each ?a ?b ?step ?first] |- counting ?a ?b ?e _ _ => count a b e step first
  | |- counting ?a ?b ?e _ ?next =>
      multimatch next with context [for_each a b ?step ?first] => count a b e step first end
  | _ : context [while _ ?test ?step ?first] |- repeating ?n ?e _ _ _ => go_on n e test step first
  | |- repeating ?n ?e _ _ ?next =>
      multimatch next with context [while _ ?test ?step ?first] => go_on n e test step first end
  end.

Ltac follow loops :=
  lazymatch goal with
  | |- match ?term with _ => _ end =>
      first [progress respell; reduce | split_innermost term]; follow loops
  | |- match ?term with _ => _ end = _ => split_innermost term; follow loops
  | |- _ = _ => reflexivity
  | |- counting _ _ _ _ _ => solve [loops tt; split_records; reduce; follow loops]
  | |- repeating _ _ _ _ _ => solve [loops tt; split_records; reduce; follow loops]
  | expected : ?next _ |- ?next _ => exact expected
  end.

Ltac take_arguments expected :=
  repeat lazymatch type of expected with
  | match ?given with [] => _ | _ :: _ => _ end => destruct given; cbv beta iota in expected
  | match ?given with Row _ => _ | Rows _ => _ end => destruct given; cbv beta iota in expected
  | False => destruct expected
  end.

(** [loops] tries [loop] with the state of each of the function's loops. Where the two sides differ,
    comparing them may never end, so the time is limited, to many times what any function needs. *)
Ltac link_by loops :=
  let expected := fresh "expected" in
  lazymatch goal with |- matches _ ?function _ _ =>
    first [ timeout 120 solve [ intros ? ? ? expected; hnf in expected; take_arguments expected;
                                reduce; respell; follow loops ]
          | fail 1 function "was not shown to compute its Gallina" ]
  end.
