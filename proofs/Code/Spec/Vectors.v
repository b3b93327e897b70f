(** The extracted specification gives the published answers. Each theorem is one computation. *)

From Tacit Require Import Code.Spec.Meaning Generated.ScheduleSpec Generated.Published.

Definition fuel : nat := 1000.

(** Leaves the whole computation to [Qed], so that it runs once. *)
Ltac by_running :=
  repeat match goal with |- _ /\ _ => split end;
  match goal with |- _ = ?answer => vm_cast_no_check (eq_refl answer) end.

(** Key generation, encapsulation, decapsulation, and the rejection of [ct_n]. *)
Definition known_answer p d z pk sk msg ct ss ct_n ss_n : Prop :=
  key_gen p fuel d z = (pk, sk) /\ encaps p fuel pk msg = (ct, ss, OK) /\
  decaps p fuel sk ct = (ss, OK) /\ decaps p fuel sk ct_n = (ss_n, OK).

Section MlKem512.
  Import mlkem512.
  Theorem ml_kem_512_vector : known_answer ml_kem_512 d z pk sk msg ct ss ct_n ss_n.
  Proof. unfold known_answer. by_running. Qed.
End MlKem512.

Section MlKem768.
  Import mlkem768.
  Theorem ml_kem_768_vector : known_answer ml_kem_768 d z pk sk msg ct ss ct_n ss_n.
  Proof. unfold known_answer. by_running. Qed.
End MlKem768.

Section MlKem1024.
  Import mlkem1024.
  Theorem ml_kem_1024_vector : known_answer ml_kem_1024 d z pk sk msg ct ss ct_n ss_n.
  Proof. unfold known_answer. by_running. Qed.
End MlKem1024.

Theorem sha3_vectors :
  functions_h sha3_256.Msg = sha3_256.MD /\ functions_g sha3_512.Msg [] = sha3_512.MD /\
  sha3_shake128 (blank 16) shake128.Msg = shake128.Output /\
  sha3_shake256 (blank 32) shake256.Msg = shake256.Output.
Proof. by_running. Qed.

Theorem sha2_vectors :
  hash_digest_sha256 sha256.Msg = sha256.MD /\ hash_digest_sha384 sha384.Msg = sha384.MD.
Proof. by_running. Qed.

Theorem hmac_vectors :
  hmac_mac_sha256 hmac_sha256.Key hmac_sha256.Msg = hmac_sha256.MD /\
  hmac_mac_sha384 hmac_sha384.Key hmac_sha384.Msg = hmac_sha384.MD.
Proof. by_running. Qed.

Theorem hkdf_vector :
  hkdf_extract_sha256 hkdf.salt hkdf.IKM = hkdf.PRK /\
  hkdf_expand_sha256 fuel (blank (len hkdf.OKM)) hkdf.PRK hkdf.info = hkdf.OKM.
Proof. by_running. Qed.

(** The simple 1-RTT handshake. *)
Section Rfc8448.
  Import rfc8448.
  Let traffic_keys := steps_traffic_keys_sha256 fuel (blank 16) (blank 12).

  Theorem rfc8448_trace :
    tls13_early_secret_without_psk_sha256 = early /\
    steps_handshake_sha256 fuel (blank 32) (blank 32) early shared hash_to_ServerHello
      = (c_hs_traffic, s_hs_traffic, handshake) /\
    traffic_keys c_hs_traffic = (c_hs_traffic_key, c_hs_traffic_iv) /\
    traffic_keys s_hs_traffic = (s_hs_traffic_key, s_hs_traffic_iv) /\
    tls13_finished_sha256 fuel s_hs_traffic hash_before_server_Finished = server_finished /\
    tls13_finished_sha256 fuel c_hs_traffic hash_before_client_Finished = client_finished /\
    tls13_master_secret_sha256 fuel handshake = master /\
    steps_application_sha256 fuel (blank 32) (blank 32) (blank 32) master hash_to_server_Finished
      = (c_ap_traffic, s_ap_traffic, exp_master) /\
    traffic_keys c_ap_traffic = (c_ap_traffic_key, c_ap_traffic_iv) /\
    traffic_keys s_ap_traffic = (s_ap_traffic_key, s_ap_traffic_iv) /\
    tls13_resumption_master_secret_sha256 fuel master hash_to_client_Finished = res_master /\
    tls13_resumption_psk_sha256 fuel res_master ticket_nonce = resumption.
  Proof. by_running. Qed.
End Rfc8448.
