(** Defines the model of each AVX-512 export, with the parameter set as a variable. Proves that an
    export which is linked to one of them meets its claim in Exports/KemAvx512.v. *)

From Tacit Require Export Code.Composed.Rules Code.Avx512.Expanded Code.Exports.KemAvx512.
From Tacit Require Import Code.Link.Specified.
From Tacit Require Code.Avx512.Pke Code.Avx512.Checks.

(** * Tables in place of lists of polynomials *)

Lemma flat_table table : flat (Planes table) = flat (Rows (concat table)).
Proof.
  cbn [flat]. induction table as [| row rest IH]; [reflexivity |].
  cbn [map concat]. now rewrite concat_app, IH.
Qed.

Lemma stores_flat s data other : stores s data -> map flat data = map flat other -> stores s other.
Proof.
  intros stored same x d found%(map_nth_error flat). rewrite <- same, nth_error_map in found.
  destruct (nth_error data x) as [own |] eqn:there; [| discriminate].
  injection found as <-. now apply stored.
Qed.

Lemma ends_with_flat m e arguments other last : map flat arguments = map flat other ->
  ends_with m e other last -> ends_with m e arguments last.
Proof. intros same [enough ends]. exists enough. eauto using stores_flat. Qed.

Lemma len_polynomials count a : polynomials_of count a -> len (concat a) = 256 * count.
Proof.
  intros [<- sizes]. induction sizes as [| f a size _ IH]; [reflexivity |].
  cbn [concat]. rewrite len_app. unfold len in *. cbn [length]. lia.
Qed.

Definition table_kind (k n : Z) :=
  Kind (Signed 17) (ArraysOf (256 * k) (RowsOf 256)) (Some (256 * (k * n))).

Lemma as_table k n all : 0 <= k -> 0 <= n -> is_polynomials (k * n) all ->
  exists table,
    concat table = all /\ is_table k n table /\ has_kind (table_kind k n) (Planes table).
Proof.
  intros some many [count [sizes small]%Forall_and_inv].
  destruct (table_exists k n all some many (conj count sizes)) as (table & shape & <-).
  exists table. do 2 (split; [trivial |]). split; rewrite ?flat_table.
  - apply Forall_concat. revert small. apply Forall_impl, Forall_impl. cbn. lia.
  - apply table_rows in shape as [_ rows]. revert rows. apply Forall_impl. intros row shape.
    split; [now apply len_polynomials | apply shape].
  - intros ? [= <-]. now apply len_polynomials.
Qed.

(** * The models *)

Section Models.
  Variable p : parameter_set.
  Notation k := (rank p).
  Notation octets count := (Kind (Unsigned 8) Flat (Some count)).
  Notation status := (Kind (Unsigned 32) Flat (Some 1)).
  Notation ek_kind := (octets (384 * k + 32)).
  Notation dk_kind := (octets (768 * k + 96)).
  Notation c_kind := (octets (ciphertext_size p)).

  Definition keypair_model tag := Build_model [ek_kind; dk_kind; octets 64]
    (fun fuel given next => match given with
     | [Row pk; Row sk; Row coins] =>
         let (pk, sk) := wide_keypair p fuel tag pk sk coins in next [Row pk; Row sk; Row coins]
     | _ => False end).

  Definition enc_model (enc : nat -> _ -> _ -> _ -> _ -> _ * _ * Z) :=
    Build_model [status; c_kind; octets 32; ek_kind; octets 32]
    (fun fuel given next => match given with
     | [Row _; Row ct; Row ss; Row pk; Row coins] =>
         let '(ct, ss, result) := enc fuel ct ss pk coins in
         next [Row [result]; Row ct; Row ss; Row pk; Row coins]
     | _ => False end).

  Definition dec_model (dec : nat -> _ -> _ -> _ -> _ * Z) :=
    Build_model [status; octets 32; c_kind; dk_kind]
    (fun fuel given next => match given with
     | [Row _; Row ss; Row ct; Row sk] =>
         let (ss, result) := dec fuel ss ct sk in next [Row [result]; Row ss; Row ct; Row sk]
     | _ => False end).

  Definition public_key_model := Build_model [ek_kind; octets 64]
    (fun fuel given next => match given with
     | [Row pk; Row seed] => next [Row (wide_public_key p fuel pk seed); Row seed]
     | _ => False end).

  Definition dec_seed_model := Build_model [octets 32; c_kind; octets 64]
    (fun fuel given next => match given with
     | [Row ss; Row ct; Row seed] => next [Row (wide_dec_seed p fuel ss ct seed); Row ct; Row seed]
     | _ => False end).

  Definition expand_model all (expand : nat -> _ -> _ -> _ -> _ * _ * Z) := Build_model all
    (fun fuel given next => match given with
     | [Row _; Planes table; Row digests; Row key] =>
         let '(table, digests, result) := expand fuel table digests key in
         next [Row [result]; Planes table; Row digests; Row key]
     | _ => False end).

  Definition expand_public_model :=
    expand_model [status; table_kind k (k + 1); octets 32; ek_kind] (wide_expand_public p).
  Definition expand_secret_model :=
    expand_model [status; table_kind k (k + 2); octets 64; dk_kind] (wide_expand_secret p).

  Definition keypair_expanded_model :=
    Build_model [ek_kind; table_kind k (k + 2); octets 64; octets 64]
    (fun fuel given next => match given with
     | [Row pk; Planes table; Row digests; Row coins] =>
         let '(pk, table, digests) := wide_keypair_expanded p fuel pk table digests coins in
         next [Row pk; Planes table; Row digests; Row coins]
     | _ => False end).

  Definition enc_expanded_model :=
    Build_model [c_kind; octets 32; table_kind k (k + 1); octets 32; octets 32]
    (fun fuel given next => match given with
     | [Row ct; Row ss; Planes table; Row digests; Row coins] =>
         let (ct, ss) := wide_enc_expanded p fuel ct ss table digests coins in
         next [Row ct; Row ss; Planes table; Row digests; Row coins]
     | _ => False end).

  Definition dec_expanded_model := Build_model [octets 32; c_kind; table_kind k (k + 2); octets 64]
    (fun fuel given next => match given with
     | [Row ss; Row ct; Planes table; Row digests] =>
         let ss := wide_dec_expanded p fuel ss ct table digests in
         next [Row ss; Row ct; Planes table; Row digests]
     | _ => False end).

  (** In the order of the claims. *)
  Definition set_models :=
    [ keypair_model [k]; enc_model (wide_enc p); dec_model (wide_dec p); public_key_model;
      dec_seed_model; expand_public_model; expand_secret_model; keypair_expanded_model;
      enc_expanded_model; dec_expanded_model;
      keypair_model []; enc_model (wide_kyber_enc p); dec_model (wide_kyber_dec p) ].

  (** * Enough fuel *)

  Context {kernels : hashing} (listed : In p parameter_sets).

  Let ranks := small_rank p listed.

  Lemma ultimately_ciphers : ultimately (ciphers p).
  Proof.
    exists 65%nat. intros fuel enough. split; [assumption | assumption | ..].
    - now apply Avx512.Pke.keys_are_made.
    - now apply Avx512.Pke.messages_are_encrypted.
    - now apply Avx512.Pke.messages_are_decrypted.
    - now apply Avx512.Checks.vector_decodes.
    - now apply Avx512.Checks.modulus_checks.
    - now apply Avx512.Checks.key_selects.
  Qed.

  (** The matrix of [rho] is sampled if a key [passes] its check. *)
  Definition ready (passes : bool) rho fuel :=
    ciphers p fuel /\ (passes = true -> sampled k fuel rho).

  Lemma ultimately_ready passes rho : array_of 32 256 rho ->
    (passes = true -> matrix_exists k rho) -> ultimately (ready passes rho).
  Proof.
    intros seed ends. destruct passes; [| now apply (ultimately_so _ _ ultimately_ciphers)].
    apply (ultimately_both _ _ _ ultimately_ciphers
      (ultimately_sampled k rho ltac:(lia) seed (ends eq_refl))). now split.
  Qed.

  Lemma coins_ready tag coins : coins_sample p tag coins ->
    ultimately (ready true (slice (functions_g (slice coins 0 32) tag) 0 32)).
  Proof.
    intros ends.
    apply ultimately_ready; [apply (array_slice _ _ _ _ _ (g_bytes _ _)); lia | trivial].
  Qed.

  Lemma ek_ready ek : array_of (384 * k + 32) 256 ek -> ek_samples p ek ->
    ultimately (ready (modulus_check k ek) (slice ek (384 * k) 32)).
  Proof.
    intros whole ends. apply ultimately_ready; [apply (array_slice _ _ _ _ _ whole); lia |].
    now rewrite modulus_check_iff.
  Qed.

  Lemma dk_ready dk : array_of (768 * k + 96) 256 dk -> dk_samples p dk ->
    ultimately (ready (hash_check k dk) (slice dk (768 * k) 32)).
  Proof.
    intros whole ends. apply ultimately_ready; [apply (array_slice _ _ _ _ _ whole); lia |].
    now rewrite (hash_check_iff p listed _ (proj1 whole)).
  Qed.

  (** * The claims *)

  Variables (m : module) (models : list model) (linked : is_linked m models) (e : export).
  Notation runs shipped := (nth_error models (number e) = Some shipped).

  Lemma by_model all body arguments (enough : nat -> Prop) (last : nat -> store -> Prop) :
    runs (Build_model all body) -> ultimately enough -> typed all arguments ->
    (forall fuel, enough fuel -> body fuel arguments (fun results =>
       forall final, typed all results -> stores final results -> last fuel final)) ->
    ends_with m e arguments last.
  Proof.
    intros found later valid holds. apply (ends_by_link _ _ _ _ _ _ linked found valid).
    exact (ultimately_so _ _ later holds).
  Qed.

  Ltac from_model found later :=
    apply (by_model _ _ _ _ _ found later);
    [ repeat apply Forall2_cons; try apply Forall2_nil;
      lazymatch goal with
      | |- has_kind _ (Row [0]) => now apply unwritten_kind
      | |- has_kind _ (Row _) => now apply bytes_kind
      | |- _ => assumption
      end
    | cbv beta iota ].

  (** [same] says what the call gives. The results are the specification's. *)
  Ltac outright same :=
    let stored := fresh "stored" in let result := fresh "result" in
    lazymatch type of same with gives ?call _ =>
      generalize same; generalize call; intros result; unfold gives, keys;
      repeat match goal with pair : prod _ _ |- _ => destruct pair end;
      intros -> ? _ stored; first_of stored
    end.

  Ltac flatten := cbn [map]; now rewrite flat_table.

  Lemma keypair_meets : runs (keypair_model [k]) -> generates p [k] (key_gen p) m e.
  Proof.
    intros found pk sk coins pk_fits sk_fits whole ends. from_model found (coins_ready _ _ ends).
    intros fuel [contracts settled].
    outright (keypair_is p fuel coins whole (settled eq_refl) pk sk (proj1 pk_fits)
      (proj1 sk_fits)).
  Qed.

  Lemma kyber_keypair_meets : runs (keypair_model []) -> generates p [] (kyber_key_gen p) m e.
  Proof.
    intros found pk sk coins pk_fits sk_fits whole ends. from_model found (coins_ready _ _ ends).
    intros fuel [contracts settled]. outright
      (kyber_keypair_is p fuel coins whole pk sk (proj1 pk_fits) (proj1 sk_fits) (settled eq_refl)).
  Qed.

  Lemma public_key_meets : runs public_key_model -> generates_public p m e.
  Proof.
    intros found pk coins pk_fits whole ends. from_model found (coins_ready _ _ ends).
    intros fuel [contracts settled].
    outright (public_key_is p fuel coins whole (settled eq_refl) pk (proj1 pk_fits)).
  Qed.

  Lemma dec_seed_meets : runs dec_seed_model -> decapsulates_by_seed p m e.
  Proof.
    intros found ss c coins ss_fits c_fits whole ends. from_model found (coins_ready _ _ ends).
    intros fuel [contracts settled].
    outright (dec_seed_is p fuel coins whole (settled eq_refl) ss c (proj1 ss_fits) c_fits).
  Qed.

  Lemma enc_meets : runs (enc_model (wide_enc p)) -> encapsulates p (encaps p) m e.
  Proof.
    intros found ct ss ek coins ct_fits ss_fits whole coins_fit ends.
    from_model found (ek_ready _ whole ends). intros fuel [contracts settled].
    outright (enc_is p fuel ct ss ek coins (proj1 ct_fits) whole coins_fit settled).
  Qed.

  Lemma kyber_enc_meets : runs (enc_model (wide_kyber_enc p)) ->
    encapsulates p (kyber_encaps p) m e.
  Proof.
    intros found ct ss ek coins ct_fits ss_fits whole coins_fit ends.
    from_model found (ek_ready _ whole ends). intros fuel [contracts settled].
    outright (kyber_enc_is p fuel ct ss ek coins (proj1 ct_fits) whole coins_fit settled).
  Qed.

  Lemma dec_meets : runs (dec_model (wide_dec p)) -> decapsulates p (decaps p) m e.
  Proof.
    intros found ss c dk ss_fits c_fits whole ends. from_model found (dk_ready _ whole ends).
    intros fuel [contracts settled].
    outright (dec_is p fuel dk whole c c_fits ss (proj1 ss_fits) settled).
  Qed.

  Lemma kyber_dec_meets : runs (dec_model (wide_kyber_dec p)) ->
    decapsulates p (kyber_decaps p) m e.
  Proof.
    intros found ss c dk ss_fits c_fits whole ends. from_model found (dk_ready _ whole ends).
    intros fuel [contracts settled].
    outright (kyber_dec_is p fuel dk whole c c_fits ss (proj1 ss_fits) settled).
  Qed.

  Lemma by_verdict (passes : bool) (verdict : Prop) table digests result key all right no final :
    (passes = true <-> verdict) ->
    (if passes then concat table = all /\ digests = right /\ result = OK else result = no) ->
    stores final [Row [result]; Planes table; Row digests; Row key] ->
    (verdict -> stores final [Row [OK]; Rows all; Row right]) /\
    (~ verdict -> stores final [Row [no]]).
  Proof.
    intros <- outcome stored. destruct passes; split; try easy; intros _.
    - destruct outcome as (<- & <- & <-). apply (stores_flat _ _ _ (stores_first 3 _ _ stored)).
      cbn [firstn]. flatten.
    - subst result. first_of stored.
  Qed.

  Lemma expand_public_meets : runs expand_public_model -> expands_public_in_place p m e.
  Proof.
    intros found old digests ek (table & <- & shape & kind)%as_table room whole ends; [| lia ..].
    apply (ends_with_flat _ _ _ [Row [0]; Planes table; Row digests; Row ek]); [flatten |].
    from_model found (ek_ready _ whole ends). intros fuel [contracts settled].
    pose proof (expand_public_gives p fuel table digests ek shape whole settled) as outcome.
    destruct wide_expand_public as [[new hash] result]. intros final _.
    cbv beta iota delta [gives] in outcome.
    exact (by_verdict _ _ _ _ _ _ _ _ _ _ (modulus_check_iff p ek whole) outcome).
  Qed.

  Lemma expand_secret_meets : runs expand_secret_model -> expands_secret_in_place p m e.
  Proof.
    intros found old digests dk (table & <- & shape & kind)%as_table room whole ends; [| lia ..].
    apply (ends_with_flat _ _ _ [Row [0]; Planes table; Row digests; Row dk]); [flatten |].
    from_model found (dk_ready _ whole ends). intros fuel [contracts settled].
    pose proof (expand_secret_gives p fuel table digests dk shape whole settled) as outcome.
    destruct wide_expand_secret as [[new hash] result]. intros final _.
    cbv beta iota delta [gives] in outcome.
    exact (by_verdict _ _ _ _ _ _ _ _ _ _ (hash_check_iff p listed dk (proj1 whole)) outcome).
  Qed.

  Lemma keypair_expanded_meets : runs keypair_expanded_model -> generates_expanded p m e.
  Proof.
    intros found pk old digests coins pk_fits (table & <- & shape & kind)%as_table room whole ends;
      [| lia ..].
    apply (ends_with_flat _ _ _ [Row pk; Planes table; Row digests; Row coins]); [flatten |].
    from_model found (coins_ready _ _ ends). intros fuel [contracts settled]. unfold keys.
    pose proof (keypair_expanded_gives p fuel pk table digests coins (proj1 pk_fits) shape whole
      (settled eq_refl)) as outcome.
    destruct wide_keypair_expanded as [[ek new] hashes], key_gen as [? dk].
    destruct outcome as (-> & same & ->).
    cbn [fst snd] in *. rewrite <- same. intros final _ stored.
    apply (stores_flat _ _ _ (stores_first 3 _ _ stored)). cbn [firstn]. flatten.
  Qed.

  Lemma enc_expanded_meets : runs enc_expanded_model -> encapsulates_expanded p m e.
  Proof.
    intros found ct ss all digests coins ct_fits ss_fits (table & <- & shape & kind)%as_table
      digests_fit whole; [| lia ..].
    apply (ends_with_flat _ _ _ [Row ct; Row ss; Planes table; Row digests; Row coins]);
      [flatten |].
    from_model found ultimately_ciphers. intros fuel contracts.
    destruct wide_enc_expanded as [c key] eqn:call.
    intros final _ stored ek ek_fits passes%(modulus_check_iff p ek ek_fits) same ->.
    rewrite (enc_expanded_is p fuel ct ss table ek coins (proj1 ct_fits) shape whole passes same).
    rewrite call. first_of stored.
  Qed.

  Lemma dec_expanded_meets : runs dec_expanded_model -> decapsulates_expanded p m e.
  Proof.
    intros found ss c all digests ss_fits c_fits (table & <- & shape & kind)%as_table digests_fit;
      [| lia ..].
    apply (ends_with_flat _ _ _ [Row ss; Row c; Planes table; Row digests]); [flatten |].
    from_model found ultimately_ciphers.
    cbv zeta. intros fuel contracts final _ stored dk whole passes same ->.
    apply (hash_check_iff p listed dk (proj1 whole)) in passes.
    rewrite (dec_expanded_is p fuel ss c table dk (proj1 ss_fits) c_fits shape whole passes same).
    first_of stored.
  Qed.
End Models.

(** A set's claims are upheld if the exports that they name are linked to its models. *)
Theorem set_upheld {kernels : hashing} p suffix m models :
  In p parameter_sets -> is_linked m models ->
  map (fun named => nth_error models (number (export_named m (fst named))))
    (avx512_set_claims p suffix) = map Some (set_models p) ->
  upheld (avx512_set_claims p suffix) m.
Proof.
  intros listed linked. unfold upheld, avx512_set_claims, set_models. cbn [map fst snd].
  intros same. repeat (apply Forall_cons;
    [ apply (f_equal (hd None)) in same as found; cbn [hd] in found
    | apply (f_equal (@tl _)) in same; cbn [tl] in same ]);
    [.. | constructor]; cbn [fst snd]; revert found.
  - now apply keypair_meets.
  - now apply enc_meets.
  - now apply dec_meets.
  - now apply public_key_meets.
  - now apply dec_seed_meets.
  - now apply expand_public_meets.
  - now apply expand_secret_meets.
  - now apply keypair_expanded_meets.
  - now apply enc_expanded_meets.
  - now apply dec_expanded_meets.
  - now apply kyber_keypair_meets.
  - now apply kyber_enc_meets.
  - now apply kyber_dec_meets.
Qed.
