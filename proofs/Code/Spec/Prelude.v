(** The arrays and loops of the functions that are extracted from hacspec/spec.
    Trusted: this file holds definitions only. *)

From Tacit Require Export Code.Semantics.Integers.

Definition rotate_right (bits z count : Z) : Z := rotate_left bits z (bits - count).

Definition len {A} (a : list A) : Z := Z.of_nat (length a).
Definition filled {A} (count : Z) (x : A) : list A := repeat x (Z.to_nat count).

(** [a[i]], in an array of numbers and in an array of arrays. *)
Definition item (a : list Z) (i : Z) : Z := nth (Z.to_nat i) a 0.
Definition inner_array {A} (a : list (list A)) (i : Z) : list A := nth (Z.to_nat i) a [].

Fixpoint update_nth {A} (a : list A) (i : nat) (x : A) : list A :=
  match a, i with
  | [], _ => []
  | _ :: rest, O => x :: rest
  | first :: rest, S i => first :: update_nth rest i x
  end.

(** The array after [a[i] = x]. *)
Definition update {A} (a : list A) (i : Z) (x : A) : list A := update_nth a (Z.to_nat i) x.

(** [a[start..start + count]], and the array after [part] is written from [start]. *)
Definition slice {A} (a : list A) (start count : Z) : list A :=
  firstn (Z.to_nat count) (skipn (Z.to_nat start) a).
Definition splice {A} (a : list A) (start : Z) (part : list A) : list A :=
  firstn (Z.to_nat start) a ++ part ++ skipn (Z.to_nat start + length part) a.

Fixpoint count_from (start : Z) (count : nat) : list Z :=
  match count with O => [] | S rest => start :: count_from (start + 1) rest end.

(** [start..stop]. *)
Definition range (start stop : Z) : list Z := count_from start (Z.to_nat (stop - start)).

Definition for_each {T} (start stop : Z) (body : Z -> T -> T) (state : T) : T :=
  fold_left (fun state i => body i state) (range start stop) state.

(** A loop that writes nothing, and may return. *)
Definition first_result {R} (start stop : Z) (body : Z -> option R) : option R :=
  fold_right (fun i later => match body i with None => later | found => found end) None
    (range start stop).

(** The loop is cut short after [fuel] rounds. So what holds with every large enough [fuel] holds of
    the source whenever that ends, and says nothing of whether it does. *)
Fixpoint while {T} (fuel : nat) (test : T -> bool) (body : T -> T) (state : T) : T :=
  match fuel with
  | O => state
  | S rest => if test state then while rest test body (body state) else state
  end.
