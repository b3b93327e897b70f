(** Defines [opens], which says how an array of bytes starts, and proves how reads and writes keep
    it. Defines the tactics that settle bounds for both hashes at once, and a rule for loops. *)

From Tacit Require Export Code.Schedules.Contracts Code.Vector.Arrays.

(** * Parts of arrays *)

Section Parts.
  Context {A : Type}.
  Implicit Types (a part : list A).
  Local Transparent slice splice update filled.

  Lemma len_cons x a : len (x :: a) = 1 + len a.
  Proof. apply (len_app [x]). Qed.

  Lemma len_of_slice a start n :
    len (slice a start n) = Z.max 0 (Z.min n (len a - Z.max 0 start)).
  Proof. unfold len, slice. rewrite firstn_length, skipn_length. lia. Qed.

  Lemma cut a n : 0 <= n <= len a -> exists first rest, a = first ++ rest /\ len first = n.
  Proof.
    intros inside. exists (firstn (Z.to_nat n) a), (skipn (Z.to_nat n) a).
    unfold len in *. rewrite firstn_skipn, firstn_length. split; [reflexivity | lia].
  Qed.

  Lemma filled_app n k (x : A) : 0 <= n -> 0 <= k -> filled n x ++ filled k x = filled (n + k) x.
  Proof. intros some more. unfold filled. now rewrite Z2Nat.inj_add, repeat_app. Qed.

  Lemma slice_none a start : slice a start 0 = [].
  Proof. reflexivity. Qed.

  Lemma slice_all a n : len a <= n -> slice a 0 n = a.
  Proof. unfold len. intros long. apply firstn_all2. cbn. lia. Qed.

  Lemma slice_more a start n k : 0 <= start -> 0 <= n -> 0 <= k ->
    slice a start n ++ slice a (start + n) k = slice a start (n + k).
  Proof.
    intros placed some more. unfold slice. rewrite !Z2Nat.inj_add by assumption.
    revert a. induction (Z.to_nat start) as [| skipped IH].
    - cbn [skipn Nat.add]. induction (Z.to_nat n) as [| taken IH]; intros [| x a]; cbn;
        now rewrite ?IH, ?firstn_nil.
    - intros [| x a]; cbn; now rewrite ?IH, ?firstn_nil.
  Qed.

  Lemma slice_least a start n : 0 <= start ->
    slice a start (Z.min (len a - start) n) = slice a start n.
  Proof.
    unfold len, slice. intros placed. destruct (Z.min_spec (Z.of_nat (length a) - start) n)
      as [[short ->] | [_ ->]]; [| reflexivity].
    now rewrite !firstn_all2 by (rewrite skipn_length; lia).
  Qed.

  Lemma splice_after first rest start part : len first = start ->
    splice (first ++ rest) start part = first ++ part ++ skipn (length part) rest.
  Proof.
    intros <-. unfold splice, len. rewrite Nat2Z.id, firstn_app, firstn_all, Nat.sub_diag.
    rewrite skipn_app, skipn_all2, app_nil_r by lia. cbn. do 3 f_equal. lia.
  Qed.

  Lemma splice_middle first old rest start part : len first = start -> len part = len old ->
    splice (first ++ old ++ rest) start part = first ++ part ++ rest.
  Proof.
    intros placed same%Nat2Z.inj. rewrite splice_after, same by assumption.
    now rewrite skipn_app, skipn_all, Nat.sub_diag.
  Qed.

  Lemma splice_first old rest part : len part = len old -> splice (old ++ rest) 0 part =
    part ++ rest.
  Proof. now apply (splice_middle []). Qed.

  Lemma splice_all a part : len part = len a -> splice a 0 part = part.
  Proof. intros same. rewrite <- (app_nil_r a), splice_first; auto using app_nil_r. Qed.

  Lemma splice_none a start : splice a start [] = a.
  Proof. unfold splice. cbn. now rewrite Nat.add_0_r, firstn_skipn. Qed.

  Lemma cut_twice a start n : 0 <= start -> 0 <= n -> start + n <= len a ->
    exists first old rest, a = first ++ old ++ rest /\ len first = start /\ len old = n.
  Proof.
    intros placed some fits. destruct (cut a start) as (first & later & -> & size); [lia |].
    rewrite len_app in fits. destruct (cut later n) as (old & rest & -> & size'); [lia | eauto 6].
  Qed.

  Lemma splice_more a start part next more :
    0 <= start -> next = start + len part -> next + len more <= len a ->
    splice (splice a start part) next more = splice a start (part ++ more).
  Proof.
    intros placed -> fits. pose proof (len_nonnegative part). pose proof (len_nonnegative more).
    destruct (cut_twice a start (len part + len more)) as (first & old & rest & -> & size & size');
      [lia .. |].
    rewrite (splice_middle first old rest start (part ++ more)) by (rewrite ?len_app; lia).
    destruct (cut old (len part)) as (early & late & -> & size''); [lia |].
    rewrite len_app in size'. rewrite <- !app_assoc, splice_middle, !(app_assoc first) by lia.
    apply splice_middle; rewrite ?len_app; lia.
  Qed.

  (** A write at the start of a part that is passed to a function. *)
  Lemma splice_within a start n part : 0 <= start -> len part <= n -> start + n <= len a ->
    splice a start (splice (slice a start n) 0 part) = splice a start part.
  Proof.
    intros placed short fits. pose proof (len_nonnegative part).
    destruct (cut_twice a start n) as (first & old & rest & -> & size & size'); [lia .. |].
    rewrite slice_middle by assumption.
    destruct (cut old (len part)) as (early & late & -> & size''); [lia |].
    rewrite splice_first, splice_middle, <- !app_assoc, splice_middle by (rewrite ?len_app; lia).
    reflexivity.
  Qed.

  Lemma update_as_splice a i x : 0 <= i < len a -> update a i x = splice a i [x].
  Proof.
    unfold len, update, splice. intros inside. assert (below : (Z.to_nat i < length a)%nat) by lia.
    clear inside. revert a below. induction (Z.to_nat i) as [| n IH]; intros [| y a] below;
      cbn in *; [lia | easy | lia | rewrite IH; [easy | lia]].
  Qed.

  Lemma Forall_slice (P : A -> Prop) a start n : Forall P a -> Forall P (slice a start n).
  Proof.
    rewrite <- (firstn_skipn (Z.to_nat start) a) at 1. intros [_ later]%Forall_app.
    rewrite <- (firstn_skipn (Z.to_nat n) (skipn _ a)) in later. now apply Forall_app in later.
  Qed.

  Lemma Forall_filled (P : A -> Prop) n x : P x -> Forall P (filled n x).
  Proof. intros holds. apply Forall_forall. now intros y ->%repeat_spec. Qed.
End Parts.

Lemma slice_one a i : 0 <= i < len a -> slice a i 1 = [item a i].
Proof. intros inside. apply (same_items 1); [apply len_slice; lia | easy |].
  intros j single. replace j with 0 by lia. now rewrite item_slice, Z.add_0_r by lia.
Qed.

(** * Bytes *)

Definition byte (x : Z) : Prop := 0 <= x < 256.
Definition bytes : list Z -> Prop := Forall byte.

Lemma bytes_app a b : bytes a -> bytes b -> bytes (a ++ b).
Proof. intros first second. now apply Forall_app. Qed.

Lemma bytes_cons x a : byte x -> bytes a -> bytes (x :: a).
Proof. now constructor. Qed.

Lemma bytes_nil : bytes [].
Proof. constructor. Qed.

Lemma bytes_zeros n : bytes (filled n 0).
Proof. now apply Forall_filled. Qed.

Lemma bytes_slice a start n : bytes a -> bytes (slice a start n).
Proof. apply Forall_slice. Qed.

Lemma bytes_digits n x : bytes (digits 8 n x).
Proof. now apply (array_digits 8). Qed.

Lemma byte_low_bits x : byte (low_bits 8 x).
Proof. now apply (low_bits_range 8). Qed.

Lemma byte_item a i : bytes a -> byte (item a i).
Proof.
  intros all. with_strategy transparent [item] unfold item.
  destruct (nth_in_or_default (Z.to_nat i) a 0) as [listed | ->]; [| easy].
  exact (proj1 (Forall_forall _ _) all _ listed).
Qed.

Lemma bytes_by_test a : forallb (fun x => (0 <=? x) && (x <? 256)) a = true -> bytes a.
Proof. rewrite forallb_forall. intros all. apply Forall_forall. intros x fits%all. red. lia. Qed.

Lemma bytes_of n a : is_bytes n a -> bytes a.
Proof. now intros [_ all]. Qed.

Lemma is_bytes_len a : bytes a -> is_bytes (len a) a.
Proof. now split. Qed.

Lemma bytes_return k a : len a = Z.of_nat k -> bytes a -> digits 8 k (from_digits 8 a) = a.
Proof. intros size all. now apply digits_from_digits. Qed.

(** * Arrays of [n] bytes that start with [first] *)

Definition opens (n : Z) (first a : list Z) : Prop :=
  is_bytes n a /\ exists rest, a = first ++ rest.

Lemma opens_len n first a : opens n first a -> len a = n /\ len first <= n.
Proof.
  intros ([<- _] & rest & ->). rewrite len_app. pose proof (len_nonnegative rest). lia.
Qed.

Lemma opens_bytes n first a : opens n first a -> bytes first.
Proof. intros ([_ all] & rest & ->). now apply Forall_app in all. Qed.

Lemma opens_array n first a : opens n first a -> is_bytes n a.
Proof. now intros [array _]. Qed.

Lemma opens_nil n a : is_bytes n a -> opens n [] a.
Proof. split; [| exists a]; easy. Qed.

Lemma opens_less n first more a : opens n (first ++ more) a -> opens n first a.
Proof. intros (array & rest & ->). split; [assumption |]. rewrite <- app_assoc. eauto. Qed.

Lemma opens_any n a k : is_bytes n a -> 0 <= k <= n -> exists first, len first = k /\
  opens n first a.
Proof.
  intros array inside. destruct (cut a k) as (first & rest & -> & size); [destruct array; lia |].
  exists first. unfold opens. eauto.
Qed.

Lemma opens_over n first old more a start part :
  opens n (first ++ old ++ more) a -> len first = start -> is_bytes (len old) part ->
  opens n (first ++ part ++ more) (splice a start part).
Proof.
  intros ([size all] & rest & ->) placed [same small]. rewrite <- !app_assoc in *.
  rewrite splice_middle by assumption. split; [split | exists rest; now rewrite <- !app_assoc].
  - now rewrite !len_app, same in *.
  - rewrite !Forall_app in *. tauto.
Qed.

Lemma opens_splice n first a start part :
  opens n first a -> bytes part -> len first = start -> start + len part <= n ->
  opens n (first ++ part) (splice a start part).
Proof.
  intros (array & rest & ->) small placed fits. pose proof (proj1 array) as size.
  rewrite len_app in size. pose proof (len_nonnegative part).
  destruct (cut rest (len part)) as (old & later & -> & same); [lia |].
  apply (opens_less _ _ []). rewrite <- app_assoc. apply (opens_over _ _ old); [| easy | easy].
  split; [assumption |]. exists later. now rewrite <- !app_assoc.
Qed.

Lemma opens_splice_part n first a start k part new :
  opens n first a -> opens k part new -> len first = start -> start + k <= n ->
  opens n (first ++ part) (splice a start new).
Proof.
  intros so_far ([size small] & rest & ->) placed fits. apply (opens_less _ _ rest).
  rewrite <- app_assoc. apply opens_splice; [assumption .. | lia].
Qed.

Lemma opens_update n first a i x :
  opens n first a -> byte x -> len first = i -> i < n -> opens n (first ++ [x]) (update a i x).
Proof.
  intros so_far small placed fits. pose proof (opens_len _ _ _ so_far).
  pose proof (len_nonnegative first). rewrite update_as_splice by lia.
  apply opens_splice; [| exact (bytes_cons _ _ small bytes_nil) | | change (len [x]) with 1; lia];
    assumption.
Qed.

Lemma opens_slice n first part a start k :
  opens n (first ++ part) a -> len first = start -> len part = k -> slice a start k = part.
Proof. intros (_ & rest & ->). rewrite <- app_assoc. apply slice_middle. Qed.

Lemma opens_first n part a k : opens n part a -> len part = k -> slice a 0 k = part.
Proof. intros so_far. now apply (opens_slice n []). Qed.

Lemma opens_all n first a : opens n first a -> len first = n -> a = first.
Proof.
  intros so_far size. rewrite <- (opens_first _ _ _ _ so_far size), slice_whole;
    [easy | apply so_far].
Qed.

(** * Bounds *)

Section Sizes.
  Context {S : setting}.

  (** Each size is linear in one number, which is 4 or 8. So [lia] can treat both hashes at once. *)
  Lemma sizes :
    2 <= DIGEST_VECTORS <= 3 /\ BLOCK_VECTORS = 4 * DIGEST_VECTORS - 4 /\
    DIGEST = 16 * DIGEST_VECTORS /\ BLOCK = 16 * BLOCK_VECTORS /\
    LENGTH = 2 * BLOCK_VECTORS /\ FITTING = BLOCK - LENGTH - 1.
  Proof. now destruct S as [[] ? ?]. Qed.

  (** Loops whose round [k] keeps [P]. *)
  Lemma while_ends {T} (P : Z -> T -> Prop) test body state : P 0 state ->
    (forall k s, 0 <= k -> P k s -> test s = true -> k < 2 ^ 63 /\ P (k + 1) (body s)) ->
    exists k last, while fuel test body state = last /\ 0 <= k /\ P k last /\ test last = false.
  Proof.
    intros first round. pose proof ample as enough. change (2 ^ 64) with (2 ^ 64 - 0) in enough.
    assert (inside : 0 <= 0 <= 2 ^ 63) by easy. revert state first enough inside.
    generalize 0 at 1 2 4 5. with_strategy transparent [while]
      (induction fuel as [| left IH]; intros k s holds enough inside; [lia | cbn [while]]).
    destruct (test s) eqn:goes_on; [| now exists k, s].
    destruct (round k s) as [early next]; [easy .. |]. apply (IH (k + 1)); [easy | lia ..].
  Qed.
End Sizes.

Lemma len_of_filled {A} n (x : A) : len (filled n x) = Z.max 0 n.
Proof. with_strategy transparent [filled] unfold len, filled. rewrite repeat_length. lia. Qed.

Lemma len_map {A B} (f : A -> B) a : len (map f a) = len a.
Proof. unfold len. now rewrite map_length. Qed.

(** Later files add the lengths of their own arrays. *)
Create HintDb lengths discriminated.
#[export] Hint Constants Opaque : lengths.

(** Works out each length in the goal that its array's form gives. *)
Ltac lengths :=
  repeat match goal with
  | |- context [len ?a] =>
      lazymatch a with
      | ?x ++ ?y => rewrite (len_app x y)
      | ?x :: ?y => rewrite (len_cons x y)
      | [] => change (len a) with 0
      | slice ?x ?start ?n =>
          lazymatch goal with
          | known : len a = _ |- _ => rewrite known
          | _ => rewrite (len_of_slice x start n)
          end
      | filled ?n ?x => rewrite (len_of_filled n x)
      | update ?x ?i ?y => rewrite (len_update x i y)
      | digits ?bits ?n ?x => rewrite (len_digits bits n x)
      | _ _ => let known := fresh in
               eassert (known : len a = _) by (solve [typeclasses eauto 1 with lengths]);
               rewrite known; clear known
      end
  end.

Ltac arith :=
  repeat match goal with
  | array : is_bytes _ _ |- _ => apply proj1 in array
  | array : opens _ _ _ |- _ => apply opens_len in array; apply proj1 in array
  end;
  lengths; pose proof sizes; unfold byte, len in *; lia.

(** Removes each reduction modulo 2^64 that changes nothing. *)
Ltac unwrap :=
  repeat match goal with
  | |- context [low_bits 64 ?x] =>
      lazymatch x with context [low_bits] => fail | _ => idtac end;
      rewrite (low_bits_small 64 x) by (discriminate || arith)
  end.

Create HintDb bytes discriminated.
#[export] Hint Constants Opaque : bytes.
#[export] Hint Resolve bytes_app bytes_cons bytes_nil bytes_zeros bytes_slice bytes_digits
  byte_low_bits byte_item : bytes.
#[export] Hint Extern 1 (bytes ?a) =>
  match goal with
  | array : is_bytes _ a |- _ => exact (bytes_of _ _ array)
  | array : opens _ a _ |- _ => exact (opens_bytes _ _ _ array)
  | array : opens _ _ a |- _ => exact (bytes_of _ _ (opens_array _ _ _ array))
  end : bytes.
#[export] Hint Extern 2 (byte _) => arith : bytes.

(** Proves that something is bytes, or a bound. *)
Ltac side :=
  cbv beta;
  lazymatch goal with |- ?claim =>
  lazymatch goal with
  | known : claim |- _ => exact known
  | |- ?x = ?x => reflexivity
  | |- bytes _ => solve [auto 9 with bytes nocore]
  | |- byte _ => solve [auto with bytes nocore]
  | |- is_bytes ?n ?a => refine (conj (_ : len a = n) (_ : bytes a)); side
  | _ => arith
  end end.

(** Proves a closed equation by running it for each hash. *)
Ltac for_each_hash :=
  lazymatch goal with S : setting |- _ => generalize S; clear; intros [[] ? ?] end.

Ltac computed := for_each_hash; vm_compute; reflexivity.

(** Leaves three goals: the start, a round, and the rest. *)
Tactic Notation "loop_with" uconstr(invariant) :=
  lazymatch goal with |- context [@while ?T fuel ?test ?body ?state] =>
    let k := fresh in let last := fresh in let ran := fresh in let rest := fresh in
    destruct (@while_ends _ T invariant test body state) as (k & last & ran & rest);
    [| | rewrite ran; clear ran; revert k last rest]; cbv beta iota
  end.
