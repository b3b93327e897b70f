(** Proves that the shipped HMAC and HKDF-Expand agree with the specification's. *)

From Tacit Require Export Code.Equal.Sha2.

Lemma expansion_advances (okm t : list Z) size done count :
  0 < size -> 0 <= done -> (done <? len okm) = true ->
  count = (if size <? len okm - done then size else len okm - done) ->
  0 <= done + count /\
  0 <= len (splice okm done (slice t 0 count)) - (done + count) < len okm - done.
Proof.
  intros positive started more%Z.ltb_lt amount.
  assert (fits : 0 < count <= len okm - done) by (destruct (Z.ltb_spec size (len okm - done)); lia).
  pose proof (len_slice_at_most t 0 count). rewrite len_splice; lia.
Qed.

(** The loops run in step, and each round writes at least one more byte. *)
Ltac compare_expansion size :=
  do 3 lockstep_once;
  lazymatch goal with
  | |- agree _ (fun n => let (x, y) := @?a n in @?f n x y)
               (fun m => let (u, v) := @?b m in @?g m u v) =>
      refine (agree_let_pair eq _ a b f g _ _); [| intros ? ? ? ? [= <- <-]; now apply agree_value]
  end;
  apply (agree_while (fun s => 0 <= snd s) (fun s => len (snd (fst s)) - snd s));
    [cbn [snd]; lia |];
  intros [[[? ?] ?] ?] ? ?; cbv beta iota;
  repeat lazymatch goal with
  | |- agree _ (fun _ => (_, _, _, _)) _ => fail
  | _ => lockstep_once
  end;
  apply agree_value; split; [reflexivity |]; subst; cbn [fst snd] in *;
  now apply (expansion_advances _ _ size).

Lemma expand_sha256 okm prk info info' : info = info' ->
  agree eq (fun fuel => Shipped.hkdf_expand_sha256 fuel okm prk info)
    (fun fuel => Specified.hkdf_expand_sha256 fuel okm prk info').
Proof.
  intros <-. cbv beta delta [Shipped.hkdf_expand_sha256 Specified.hkdf_expand_sha256].
  compare_expansion Shipped.SHA256_DIGEST_SIZE.
Qed.

#[export] Hint Extern 1 (agree _ (fun _ => Shipped.hkdf_expand_sha256 _ _ _ _) _) =>
  apply expand_sha256; related : agree.

Lemma expand_label_sha256 output secret label context :
  agree eq (fun fuel => Shipped.hkdf_expand_label_sha256 fuel output secret label context)
    (fun fuel => Specified.hkdf_expand_label_sha256 fuel output secret label context).
Proof. lockstep. Qed.

Lemma mac_sha256 key text :
  agree eq (fun fuel => Shipped.hmac_mac_sha256 fuel key text)
    (fun _ => Specified.hmac_mac_sha256 key text).
Proof. lockstep. Qed.

#[export] Hint Extern 1 (agree _ (fun _ => Shipped.hkdf_expand_label_sha256 _ _ _ _ _) _) =>
  apply expand_label_sha256 : agree.
#[export] Hint Extern 1 (agree _ (fun _ => Shipped.hmac_mac_sha256 _ _ _) _) =>
  apply mac_sha256 : agree.

Lemma expand_sha384 okm prk info info' : info = info' ->
  agree eq (fun fuel => Shipped.hkdf_expand_sha384 fuel okm prk info)
    (fun fuel => Specified.hkdf_expand_sha384 fuel okm prk info').
Proof.
  intros <-. cbv beta delta [Shipped.hkdf_expand_sha384 Specified.hkdf_expand_sha384].
  compare_expansion Shipped.SHA384_DIGEST_SIZE.
Qed.

#[export] Hint Extern 1 (agree _ (fun _ => Shipped.hkdf_expand_sha384 _ _ _ _) _) =>
  apply expand_sha384; related : agree.

Lemma expand_label_sha384 output secret label context :
  agree eq (fun fuel => Shipped.hkdf_expand_label_sha384 fuel output secret label context)
    (fun fuel => Specified.hkdf_expand_label_sha384 fuel output secret label context).
Proof. lockstep. Qed.

Lemma mac_sha384 key text :
  agree eq (fun fuel => Shipped.hmac_mac_sha384 fuel key text)
    (fun _ => Specified.hmac_mac_sha384 key text).
Proof. lockstep. Qed.

#[export] Hint Extern 1 (agree _ (fun _ => Shipped.hkdf_expand_label_sha384 _ _ _ _ _) _) =>
  apply expand_label_sha384 : agree.
#[export] Hint Extern 1 (agree _ (fun _ => Shipped.hmac_mac_sha384 _ _ _) _) =>
  apply mac_sha384 : agree.
