(** The key schedules' primitives on terms, and which call of hacspec/spec each name in the models
    stands for. Trusted: this file holds definitions only. *)

From Coq Require Import Ascii ZArith.
From Tacit Require Export Code.Models.Terms.
From Tacit Require Import Generated.ScheduleGeneric.

(** * The symbolic instance *)

Definition tuple2 (a b : term) : term := Call "pair" [a; b].

(** A string of bytes is a list of terms, which the models join as a tuple. *)
Fixpoint joined (parts : list term) : term :=
  match parts with
  | [] => Constant "empty"
  | [last] => last
  | first :: rest => tuple2 first (joined rest)
  end.

(** The models spell one label with RFC 8446's prefix. The two spellings trade places, so that no
    two labels become one constant. *)
Definition label (bytes : list Z) : term :=
  let text := string_of_list_ascii (map (fun byte => ascii_of_N (Z.to_N byte)) bytes) in
  Constant (if text =? "finished" then "tls13 finished"
            else if text =? "tls13 finished" then "finished" else text).

Definition h (message : term) : term := Call "h" [message].
Definition expand secret bytes context : term := Call "expand" [secret; label bytes; context].

(** A term has no length, so the buffer that an expansion fills plays no part. *)
Definition terms : primitives := {|
  Byte := term;
  Value := term;
  as_ref value := [value];
  zero := Constant "0";
  hash message := h (joined message);
  hmac key text := Call "hmac" [key; text];
  extract salt ikm := Call "extract" [salt; joined ikm];
  expand_label secret bytes context := expand secret bytes (joined context);
  expand_label_into _ secret bytes context := [expand secret bytes (joined context)];
  hash_both first second := h (tuple2 first second);
  labelled_hmac key bytes digest := Call "hmac" [key; tuple2 (label bytes) digest];
  expand_secret := expand;
  expand_block _ secret bytes digest := [expand secret bytes digest] |}.

(** * The words of the tables *)

Definition is (name : string) (form : term) : value := Build_value (Some name) [form].

(** The step, on an input that has several forms. *)
Definition from (name : string) (step : list term -> term) (input : list (list term)) : value :=
  Build_value (Some name) (map step input).

(** The step, on a named secret and the hash of a named transcript. *)
Definition over (step : term -> term -> term) (secret transcript : string) : term :=
  step (Var secret) (h (Var transcript)).

Definition finished (mac : term) : term := tuple2 (Constant "Finished") mac.

(** The key of the records under each of these traffic secrets. *)
Definition write_keys : list string -> schedule :=
  map (fun traffic => Build_value None (tls13_write_key terms [] (Var traffic))).

(** A KEM's secret, by name or as it is decapsulated, and each role's Diffie-Hellman value. *)
Definition kem_secret (owner : string) : list (list term) :=
  [[Var ("ss_" ++ owner)]; [Call "decaps" [Var ("ct_" ++ owner); Var ("sk_" ++ owner)]]].
Definition g_xy := [[Call "^" [Var "X"; Var "y"]]; [Call "^" [Var "Y"; Var "x"]]].

(** * TLS 1.3, with a hybrid key share or with semi-static Diffie-Hellman *)

Definition tls13_handshake : list (list term) -> value :=
  from "HS" (tls13_handshake_secret terms (tls13_early_secret_without_psk terms)).

Definition tls13_from_HS (MS : term) : schedule :=
  [ is "CHTS" (over (tls13_client_handshake_traffic_secret terms) "HS" "CH_SH");
    is "SHTS" (over (tls13_server_handshake_traffic_secret terms) "HS" "CH_SH");
    is "SF" (finished (over (tls13_finished terms) "SHTS" "CH_CV"));
    is "CF" (finished (over (tls13_finished terms) "CHTS" "CH_SF"));
    is "MS" MS;
    is "CATS" (over (tls13_client_application_traffic_secret terms) "MS" "CH_SF");
    is "SATS" (over (tls13_server_application_traffic_secret terms) "MS" "CH_SF") ]
  ++ write_keys ["CHTS"; "SHTS"].

Definition tls13 (shared : list (list term)) : schedule :=
  tls13_handshake shared :: tls13_from_HS (tls13_master_secret terms (Var "HS")).

Definition hybrid : schedule :=
  tls13_handshake (flat_map (fun ss_e => map (app ss_e) g_xy) (kem_secret "e")) :: tls13 g_xy.

Definition semistatic (MS : term) : schedule :=
  is "CV" (tuple2 (Constant "CertificateVerify")
                  (steps_semistatic_verify terms [Var "SS"] (h (Var "CH_CERT"))))
  :: tls13_handshake g_xy :: tls13_from_HS MS.

(** * KEMTLS and KEMTLS-PDK *)

Definition handshake_traffic : schedule :=
  [ is "CHTS" (over (kemtls_client_handshake_traffic_secret terms) "HS" "CH_SH");
    is "SHTS" (over (kemtls_server_handshake_traffic_secret terms) "HS" "CH_SH") ]
  ++ write_keys ["CHTS"; "SHTS"].

(** All that comes of MS, given the transcripts before CF and before SF. *)
Definition confirmation (before_CF before_SF : string) : schedule :=
  [ is "CF" (finished (over (kemtls_client_finished terms) "MS" before_CF));
    is "SF" (finished (over (kemtls_server_finished terms) "MS" before_SF));
    is "CATS" (over (kemtls_client_application_traffic_secret terms) "MS" "CH_CF");
    is "SATS" (over (kemtls_server_application_traffic_secret terms) "MS" "CH_SF") ].

Definition kemtls_to_AHS : schedule :=
  [ from "HS" (kemtls_handshake_secret terms) (kem_secret "e");
    from "AHS" (kemtls_authenticated_secret terms (Var "HS")) (kem_secret "S");
    is "CAHTS" (over (kemtls_client_authenticated_traffic_secret terms) "AHS" "CH_CKC");
    is "SAHTS" (over (kemtls_server_authenticated_traffic_secret terms) "AHS" "CH_CKC") ]
  ++ handshake_traffic ++ write_keys ["CAHTS"; "SAHTS"].

Definition kemtls : schedule :=
  is "MS" (kemtls_master_secret terms (Var "AHS"))
  :: kemtls_to_AHS ++ confirmation "CH_CKC" "CH_CF".

Definition kemtls_mutual : schedule :=
  from "MS" (kemtls_mutual_master_secret terms (Var "AHS")) (kem_secret "C")
  :: kemtls_to_AHS ++ confirmation "CH_SKC" "CH_CF".

Definition pdk_early : schedule :=
  [ from "ES" (pdk_early_secret terms) (kem_secret "S");
    is "ETS" (over (pdk_early_traffic_secret terms) "ES" "CH") ].

Definition pdk_to_HS : schedule :=
  from "HS" (pdk_handshake_secret terms (Var "ES")) (kem_secret "e")
  :: pdk_early ++ handshake_traffic.

Definition pdk : schedule :=
  is "MS" (pdk_master_secret terms (Var "HS")) :: pdk_to_HS ++ confirmation "CH_SF" "CH_EE".

Definition pdk_mutual : schedule :=
  from "MS" (pdk_mutual_master_secret terms (Var "HS")) (kem_secret "C")
  :: pdk_to_HS ++ write_keys ["ETS"] ++ confirmation "CH_SF" "CH_SKC".

(** The models without an ephemeral key go from ES straight to KEMTLS-PDK's mutual MS. *)
Definition uake_master (ES : list term) : value :=
  Build_value (Some "MS")
    (flat_map (fun es => map (pdk_mutual_master_secret terms es) (kem_secret "C")) ES).

(** * OPTLS *)

Definition optls_hash (transcript : term) : list term -> term :=
  optls_handshake_hash terms (h transcript).

Definition optls (ES : list (list term)) : schedule :=
  let xSS := Var "xSS" in let xES := Var "xES" in let hh := Var "hh" in
  let handshake_keys configuration :=
    joined (optls_handshake_key_block terms [] xES (optls_hash (Var "CH_SH") configuration)) in
  [ is "xSS" (optls_extracted_static_secret terms [Var "SS"]);
    from "xES" (optls_extracted_ephemeral_secret terms) ES;
    from "HTK" handshake_keys [[Var "configuration"]; []];
    is "hh" (optls_hash (tuple2 (Var "CH_SH") (Var "flight")) [Var "configuration"]);
    is "SF" (finished (optls_server_finished terms (optls_finished_secret terms xSS hh) hh));
    is "CF" (finished (optls_client_finished terms (optls_finished_secret terms xSS hh) hh));
    is "master" (optls_master_secret terms xSS xES hh);
    is "ATK" (joined (optls_application_key_block terms [] (Var "master") hh)) ].

Definition optls_early : value :=
  is "ETK" (joined (optls_early_key_block terms [] (Var "xSS")
                      (optls_hash (Var "CH") [Var "CERT"]))).

(** * The models, by their names in models/claims.toml *)

(** Where two protocols run together, a rule may take a value from either one's schedule. *)
Definition schedules : list (string * schedule) :=
  [ ("hybrid-tls13", hybrid);
    ("hybrid-tls13-key-shares", hybrid);
    ("semistatic-dh", semistatic (semistatic_master_secret terms (Var "HS")));
    ("semistatic-dh-mixed",
     semistatic (semistatic_mixed_master_secret terms (Var "HS") [Var "SS"]));
    ("kemtls", kemtls);
    ("kemtls-mutual", kemtls_mutual);
    ("kemtls-or-tls13", kemtls ++ tls13 (kem_secret "e"));
    ("kemtls-pdk", pdk);
    ("kemtls-pdk-fallback", pdk ++ kemtls);
    ("kemtls-pdk-mutual", pdk_mutual);
    ("kemtls-pdk-mutual-fallback", pdk_mutual ++ kemtls_mutual);
    ("kem-uake",
     uake_master (map (pdk_early_secret terms) (kem_secret "S")) :: confirmation "CH_CKC" "CH_CF");
    ("kem-uake-predistributed",
     uake_master [Var "ES"] :: pdk_early ++ confirmation "CH_SF" "CH_SH");
    ("optls", optls g_xy);
    ("optls-leak", optls g_xy);
    ("optls-period", optls g_xy);
    ("optls-nonce", optls g_xy);
    ("optls-0rtt", optls_early :: optls g_xy);
    ("optls-psk", optls [[Var "SS"]; [Var "held"]]);
    ("optls-psk-dhe", optls g_xy) ].

(** Any other model has the empty schedule, so it may call neither HKDF nor HMAC. *)
Definition schedule_of (name : string) : schedule :=
  match find (fun listed => fst listed =? name) schedules with Some (_, s) => s | None => [] end.

Definition follow_their_schedules (models : list (string * model)) : Prop :=
  incl (map fst schedules) (map fst models) /\
  forall name m, In (name, m) models -> follows (schedule_of name) m.
