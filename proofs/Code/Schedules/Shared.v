(** The two Jasmin programs share jasmin/schedules/. This file names each function and table once
    for both, and defines [unfold_code], which shows the one body that a function has in both. *)

From Tacit Require Export Code.Exports.Hashes Code.Link.Words.
From Tacit Require Import Generated.Sha384Avx2Gallina.
From Tacit Require Generated.Sha256ShaniGallina.
From Ltac2 Require Ltac2.

Module Ni := Sha256ShaniGallina.

(** A hash, and fuel for any loop that counts in 64 bits. *)
Class setting := { chosen : sha2; fuel : nat; ample : 2 ^ 64 <= Z.of_nat fuel }.

Notation either := (by_hash chosen).

Section Names.
  Context {S : setting}.

  (** The vectors of a block and of a digest, the bytes of a word, and the words of a vector. *)
  Definition BLOCK_VECTORS := either 4 8.
  Definition DIGEST_VECTORS := either 2 3.
  Definition WORD := either 4 8.
  Definition VECTOR_WORDS := either 4 2.

  Definition DIGEST := either Ni.DIGEST sha384_DIGEST.
  Definition BLOCK := either Ni.BLOCK sha384_BLOCK.
  Definition LENGTH := either Ni.LENGTH sha384_LENGTH.
  Definition FITTING := either Ni.FITTING sha384_FITTING.
  Definition LABEL_AT := either Ni.LABEL_AT sha384_LABEL_AT.
  Definition SHORT_LABEL := either Ni.SHORT_LABEL sha384_SHORT_LABEL.
  Definition SWAP_WORDS := either Ni.SWAP_WORDS sha384_SWAP_WORDS.
  Definition DIGEST_PADDING := either Ni.DIGEST_PADDING sha384_DIGEST_PADDING.
  Definition INITIAL := either Ni.INITIAL sha384_INITIAL.
  Definition EMPTY_HASH := either Ni.EMPTY_HASH sha384_EMPTY_HASH.
  Definition ZERO_SALT := either Ni.ZERO_SALT sha384_ZERO_SALT.
  Definition SALT_WITHOUT_PSK := either Ni.SALT_WITHOUT_PSK sha384_SALT_WITHOUT_PSK.
  Definition digest_words := either Ni.digest_words sha384_digest_words.
  Definition clear_block := either Ni.clear_block sha384_clear_block.
  Definition copy_digest := either Ni.copy_digest sha384_copy_digest.
  Definition read_span := either Ni.read_span sha384_read_span.
  Definition write_span := either Ni.write_span sha384_write_span.
  Definition big_endian := either Ni.big_endian sha384_big_endian.
  Definition copy_chain := either Ni.copy_chain sha384_copy_chain.
  Definition store_digest := either Ni.store_digest sha384_store_digest.
  Definition outer_block := either Ni.outer_block sha384_outer_block.
  Definition x1_rounds := either Ni.x1_rounds (sha384_x1_rounds fuel).
  Definition x1_add_blocks := either Ni.x1_add_blocks (sha384_x1_add_blocks fuel).
  Definition x1_compress := either Ni.x1_compress (sha384_x1_compress fuel).
  Definition x1_finish := either Ni.x1_finish (sha384_x1_finish fuel).
  Definition x2_rounds := either Ni.x2_rounds (sha384_x2_rounds fuel).
  Definition x2_add_blocks := either Ni.x2_add_blocks (sha384_x2_add_blocks fuel).
  Definition x2_compress := either Ni.x2_compress (sha384_x2_compress fuel).
  Definition x2_finish := either Ni.x2_finish (sha384_x2_finish fuel).
  Definition x2_begin := either Ni.x2_begin sha384_x2_begin.
  Definition x2_mac_blocks := either Ni.x2_mac_blocks (sha384_x2_mac_blocks fuel).
  Definition x3_rounds := either Ni.x3_rounds (sha384_x3_rounds fuel).
  Definition x3_add_blocks := either Ni.x3_add_blocks (sha384_x3_add_blocks fuel).
  Definition x3_finish := either Ni.x3_finish (sha384_x3_finish fuel).
  Definition x3_begin := either Ni.x3_begin sha384_x3_begin.
  Definition x3_mac_blocks := either Ni.x3_mac_blocks (sha384_x3_mac_blocks fuel).
  Definition pad := either Ni.pad sha384_pad.
  Definition absorb := either (Ni.absorb fuel) (sha384_absorb fuel).
  Definition close := either Ni.close (sha384_close fuel).
  Definition end_hash := either Ni.end_hash (sha384_end_hash fuel).
  Definition extend := either (Ni.extend fuel) (sha384_extend fuel).
  Definition hash := either (Ni.hash fuel) (sha384_hash fuel).
  Definition prepare_block := either Ni.prepare_block (sha384_prepare_block fuel).
  Definition prepare := either Ni.prepare (sha384_prepare fuel).
  Definition prepare_span := either (Ni.prepare_span fuel) (sha384_prepare_span fuel).
  Definition mac_block := either Ni.mac_block (sha384_mac_block fuel).
  Definition mac_digest := either Ni.mac_digest (sha384_mac_digest fuel).
  Definition end_mac := either Ni.end_mac (sha384_end_mac fuel).
  Definition mac := either (Ni.mac fuel) (sha384_mac fuel).
  Definition expand := either (Ni.expand fuel) (sha384_expand fuel).
  Definition put_label := either Ni.put_label sha384_put_label.
  Definition put_counted_label := either Ni.put_counted_label sha384_put_counted_label.
  Definition put_context := either (Ni.put_context fuel) (sha384_put_context fuel).
  Definition put_digest := either Ni.put_digest sha384_put_digest.
  Definition next_block := either (Ni.next_block fuel) (sha384_next_block fuel).
  Definition expand_text := either (Ni.expand_text fuel) (sha384_expand_text fuel).
  Definition put_bits := either Ni.put_bits sha384_put_bits.
  Definition template := either Ni.template sha384_template.
  Definition secret_block := either Ni.secret_block sha384_secret_block.
  Definition derive_key := either Ni.derive_key (sha384_derive_key fuel).
  Definition derive_secret := either Ni.derive_secret (sha384_derive_secret fuel).
  Definition mac_three := either Ni.mac_three (sha384_mac_three fuel).
  Definition split := either Ni.split sha384_split.
  Definition verify_data := either Ni.verify_data (sha384_verify_data fuel).
  Definition finished_under := either Ni.finished_under (sha384_finished_under fuel).
  Definition binder := either Ni.binder (sha384_binder fuel).
  Definition enter_stage := either Ni.enter_stage (sha384_enter_stage fuel).
  Definition short_traffic_keys := either Ni.short_traffic_keys (sha384_short_traffic_keys fuel).
  Definition expand_key := either (Ni.expand_key fuel) (sha384_expand_key fuel).
  Definition long_traffic_keys :=
    either (Ni.long_traffic_keys fuel) (sha384_long_traffic_keys fuel).
  Definition transcript_start := either Ni.transcript_start sha384_transcript_start.
  Definition transcript_update :=
    either (Ni.transcript_update fuel) (sha384_transcript_update fuel).
  Definition transcript_digest := either Ni.transcript_digest (sha384_transcript_digest fuel).
  Definition hash_digest := either (Ni.hash_digest fuel) (sha384_hash_digest fuel).
  Definition hmac_mac := either (Ni.hmac_mac fuel) (sha384_hmac_mac fuel).
  Definition hkdf_expand := either (Ni.hkdf_expand fuel) (sha384_hkdf_expand fuel).
  Definition hkdf_expand_label :=
    either (Ni.hkdf_expand_label fuel) (sha384_hkdf_expand_label fuel).
  Definition tls13_early_secret :=
    either (Ni.tls13_early_secret fuel) (sha384_tls13_early_secret fuel).
  Definition tls13_master_secret := either Ni.tls13_master_secret (sha384_tls13_master_secret fuel).
  Definition tls13_resumption_master_secret :=
    either Ni.tls13_resumption_master_secret (sha384_tls13_resumption_master_secret fuel).
  Definition tls13_finished := either Ni.tls13_finished (sha384_tls13_finished fuel).
  Definition tls13_next_traffic_secret :=
    either Ni.tls13_next_traffic_secret (sha384_tls13_next_traffic_secret fuel).
  Definition tls13_resumption_psk :=
    either (Ni.tls13_resumption_psk fuel) (sha384_tls13_resumption_psk fuel).
  Definition tls13_exporter := either (Ni.tls13_exporter fuel) (sha384_tls13_exporter fuel).
  Definition kemtls_mutual_master_secret :=
    either (Ni.kemtls_mutual_master_secret fuel) (sha384_kemtls_mutual_master_secret fuel).
  Definition kemtls_client_finished :=
    either Ni.kemtls_client_finished (sha384_kemtls_client_finished fuel).
  Definition kemtls_server_finished :=
    either Ni.kemtls_server_finished (sha384_kemtls_server_finished fuel).
  Definition kemtls_client_application_traffic_secret :=
    either Ni.kemtls_client_application_traffic_secret
           (sha384_kemtls_client_application_traffic_secret fuel).
  Definition kemtls_server_application_traffic_secret :=
    either Ni.kemtls_server_application_traffic_secret
           (sha384_kemtls_server_application_traffic_secret fuel).
  Definition pdk_early_traffic_secret :=
    either Ni.pdk_early_traffic_secret (sha384_pdk_early_traffic_secret fuel).
  Definition steps_external_binder :=
    either Ni.steps_external_binder (sha384_steps_external_binder fuel).
  Definition steps_resumption_binder :=
    either Ni.steps_resumption_binder (sha384_steps_resumption_binder fuel).
  Definition steps_early := either Ni.steps_early (sha384_steps_early fuel).
  Definition steps_handshake := either (Ni.steps_handshake fuel) (sha384_steps_handshake fuel).
  Definition steps_kemtls_handshake :=
    either (Ni.steps_kemtls_handshake fuel) (sha384_steps_kemtls_handshake fuel).
  Definition steps_kemtls_authenticate :=
    either (Ni.steps_kemtls_authenticate fuel) (sha384_steps_kemtls_authenticate fuel).
  Definition steps_application := either Ni.steps_application (sha384_steps_application fuel).
  Definition steps_traffic_keys :=
    either (Ni.steps_traffic_keys fuel) (sha384_steps_traffic_keys fuel).
  Definition steps_semistatic_verify :=
    either (Ni.steps_semistatic_verify fuel) (sha384_steps_semistatic_verify fuel).
End Names.

(** Conversion looks through these names before it looks into the code. *)
Global Strategy expand [by_hash chosen fuel BLOCK_VECTORS DIGEST_VECTORS WORD VECTOR_WORDS DIGEST
  BLOCK LENGTH FITTING LABEL_AT SHORT_LABEL SWAP_WORDS DIGEST_PADDING INITIAL EMPTY_HASH ZERO_SALT
  SALT_WITHOUT_PSK digest_words clear_block copy_digest read_span write_span big_endian copy_chain
  store_digest outer_block x1_rounds x1_add_blocks x1_compress x1_finish x2_rounds x2_add_blocks
  x2_compress x2_finish x2_begin x2_mac_blocks x3_rounds x3_add_blocks x3_finish x3_begin
  x3_mac_blocks pad absorb close end_hash extend hash prepare_block prepare prepare_span mac_block
  mac_digest end_mac mac expand put_label put_counted_label put_context put_digest next_block
  expand_text put_bits template secret_block derive_key derive_secret mac_three split verify_data
  finished_under binder enter_stage short_traffic_keys expand_key long_traffic_keys transcript_start
  transcript_update transcript_digest hash_digest hmac_mac hkdf_expand hkdf_expand_label
  tls13_early_secret tls13_master_secret tls13_resumption_master_secret tls13_finished
  tls13_next_traffic_secret tls13_resumption_psk tls13_exporter kemtls_mutual_master_secret
  kemtls_client_finished kemtls_server_finished kemtls_client_application_traffic_secret
  kemtls_server_application_traffic_secret pdk_early_traffic_secret steps_external_binder
  steps_resumption_binder steps_early steps_handshake steps_kemtls_handshake
  steps_kemtls_authenticate steps_application steps_traffic_keys steps_semistatic_verify].

Module Merging.
  Import Ltac2.Ltac2.
  Import Constr.Unsafe.

  (** What the source says where the programs have these two numbers. *)
  Ltac2 size (s : constr) (a : constr) (b : constr) : constr :=
    lazy_match! constr:(($a, $b)) with
    | (4, 8) => constr:(@BLOCK_VECTORS $s)
    | (2, 3) => constr:(@DIGEST_VECTORS $s)
    | (4, 2) => constr:(@VECTOR_WORDS $s)
    | (2, 5) => constr:(@BLOCK_VECTORS $s - @DIGEST_VECTORS $s)
    | (5, 9) => constr:(@BLOCK_VECTORS $s + 1)
    | (8, 16) => constr:(2 * @BLOCK_VECTORS $s)
    | (12, 24) => constr:(3 * @BLOCK_VECTORS $s)
    | (32, 48) => constr:(@DIGEST $s)
    | (64, 96) => constr:(2 * @DIGEST $s)
    | (96, 144) => constr:(3 * @DIGEST $s)
    | (64, 128) => constr:(@BLOCK $s)
    | (128, 256) => constr:(2 * @BLOCK $s)
    | (192, 384) => constr:(3 * @BLOCK $s)
    | (32, 80) => constr:(@BLOCK $s - @DIGEST $s)
    | (80, 144) => constr:(@BLOCK $s + 16)
    | (144, 272) => constr:(2 * @BLOCK $s + 16)
    | (633, 713) => constr:(@DIGEST $s + @BLOCK $s + 537)
    end.

  (** The head of a term, and its arguments but the fuel. *)
  Ltac2 spine (s : constr) (t : constr) : constr * constr list :=
    match kind t with
    | App f all =>
        let all := Array.to_list all in
        (f, if Constr.equal (List.hd all) constr:(@fuel $s) then List.tl all else all)
    | _ => (t, [])
    end.

  (** The name above for a constant of the first program. Others are the same in both. *)
  Ltac2 namesake (s : constr) (c : constant) (t : constr) : constr :=
    match Env.get [ident:(Tacit); ident:(Code); ident:(Schedules); ident:(Shared);
                   List.last (Env.path (Std.ConstRef c))] with
    | Some found => make (App (Env.instantiate found) (Array.of_list [s]))
    | None => t
    end.

  Ltac2 rec merge (s : constr) (a : constr) (b : constr) : constr :=
    let differ () := Control.throw (Tactic_failure (Some (Message.of_string "two bodies"))) in
    if Constr.equal a b then a else
    match kind a with
    | Lambda x t =>
        match kind b with Lambda _ u => make (Lambda x (merge s t u)) | _ => differ () end
    | LetIn x v t =>
        match kind b with
        | LetIn _ w u => make (LetIn x (merge s v w) (merge s t u))
        | _ => differ ()
        end
    | Case info type invert v ts =>
        match kind b with
        | Case _ _ _ w us => make (Case info type invert (merge s v w) (Array.map2 (merge s) ts us))
        | _ => differ ()
        end
    | _ =>
        let (f, xs) := spine s a in
        let (g, ys) := spine s b in
        if Constr.equal f constr:(Zpos) then size s a b else
        let head := if Constr.equal f g then f
                    else match kind f with Constant c _ => namesake s c f | _ => differ () end in
        make (App head (Array.of_list (List.map2 (merge s) xs ys)))
    end.

  Ltac2 body (s : constr) (t : constr) : constr :=
    match kind (let (f, _) := spine s t in f) with
    | Constant c _ => let r := Std.ConstRef c in eval cbv beta delta [$r] in $t
    | _ => t
    end.

  Ltac2 merged (name : constr) : constr :=
    lazy_match! name with _ ?s =>
    lazy_match! body s name with by_hash _ ?a ?b => merge s (body s a) (body s b) end end.
End Merging.

(** Replaces a function of this file by its body. Coq checks that for each hash. *)
Ltac unfold_code name :=
  let merged := ltac2:(name |- Control.refine (fun () =>
                  Merging.merged (Option.get (Ltac1.to_constr name)))) in
  let name := constr:(name) in
  let body := constr:(ltac:(merged name)) in
  let same := fresh in
  lazymatch name with _ ?s =>
    assert (same : name = body) by (generalize s; clear; intros [[] ? ?]; exact eq_refl)
  end;
  rewrite same; clear same; cbv beta.
