//! Prints each key schedule with terms in place of bytes, under the models' names. A line is
//! `SCHEDULE NAME = TERM`. A test compares the models with them.

mod symbolic;

use symbolic::{Symbolic as S, Term, name};
use tacit_spec::primitives::Primitives;
use tacit_spec::{kemtls, optls, pdk, semistatic, tls13};

fn show(schedule: &str, value: &str, [term]: Term) {
    println!("{schedule} {value} = {term}");
}

/// A step from a named secret and the hash of a named transcript.
fn over(step: fn(&Term, &Term) -> Term, secret: &str, messages: &str) -> Term {
    step(&name(secret), &S::hash(&name(messages)))
}

fn block(fill: impl Fn(&mut [String])) -> Term {
    let mut block = name("");
    fill(&mut block);
    block
}

fn show_record() {
    let [key] = block(|key| tls13::write_key::<S>(key, &name("traffic")));
    show(
        "record",
        "RECORD",
        [format!("senc(message, <suite, {key}>)")],
    );
}

fn show_tls13() {
    use tls13::*;
    let (early, hs) = (early_secret_without_psk::<S>(), name("HS"));
    let both = ["ss_e", "g_xy"].map(String::from);
    show("hybrid", "HS", handshake_secret::<S>(&early, &both));
    show("unmixed", "MS", master_secret::<S>(&hs));
    let show = |value, term| show("tls13", value, term);
    show("HS", handshake_secret::<S>(&early, &name("g_xy")));
    show(
        "CHTS",
        over(client_handshake_traffic_secret::<S>, "HS", "CH_SH"),
    );
    show(
        "SHTS",
        over(server_handshake_traffic_secret::<S>, "HS", "CH_SH"),
    );
    show("SF", over(finished::<S>, "SHTS", "CH_CV"));
    show("CF", over(finished::<S>, "CHTS", "CH_SF"));
    show(
        "CATS",
        over(client_application_traffic_secret::<S>, "MS", "CH_SF"),
    );
    show(
        "SATS",
        over(server_application_traffic_secret::<S>, "MS", "CH_SF"),
    );
}

fn show_semistatic() {
    use semistatic::*;
    let [hs, ss] = ["HS", "SS"].map(name);
    let transcript = S::hash(&name("CH_CERT"));
    show(
        "semistatic",
        "CV",
        certificate_verify::<S>(&base_key::<S>(&ss), &transcript),
    );
    show("semistatic_unmixed", "MS", master_secret::<S>(&hs));
    show("semistatic_mixed", "MS", mixed_master_secret::<S>(&hs, &ss));
}

fn show_kemtls() {
    use kemtls::*;
    let ahs = name("AHS");
    show("kemtls_server", "MS", master_secret::<S>(&ahs));
    show(
        "kemtls_mutual",
        "MS",
        mutual_master_secret::<S>(&ahs, &name("ss_C")),
    );
    let show = |value, term| show("kemtls", value, term);
    show("HS", handshake_secret::<S>(&name("ss_e")));
    show(
        "CHTS",
        over(client_handshake_traffic_secret::<S>, "HS", "CH_SH"),
    );
    show(
        "SHTS",
        over(server_handshake_traffic_secret::<S>, "HS", "CH_SH"),
    );
    show("AHS", authenticated_secret::<S>(&name("HS"), &name("ss_S")));
    show(
        "CAHTS",
        over(client_authenticated_traffic_secret::<S>, "AHS", "CH_CKC"),
    );
    show(
        "SAHTS",
        over(server_authenticated_traffic_secret::<S>, "AHS", "CH_CKC"),
    );
    show("CF", over(client_finished::<S>, "MS", "preceding"));
    show(
        "CATS",
        over(client_application_traffic_secret::<S>, "MS", "CH_CF"),
    );
    show("SF", over(server_finished::<S>, "MS", "CH_CF"));
    show(
        "SATS",
        over(server_application_traffic_secret::<S>, "MS", "CH_SF"),
    );
}

fn show_pdk() {
    use pdk::*;
    let hs = name("HS");
    show("pdk_server", "MS", master_secret::<S>(&hs));
    show(
        "pdk_mutual",
        "MS",
        mutual_master_secret::<S>(&hs, &name("ss_C")),
    );
    let show = |value, term| show("pdk", value, term);
    show("ES", early_secret::<S>(&name("ss_S")));
    show("ETS", over(early_traffic_secret::<S>, "ES", "CH"));
    show("HS", handshake_secret::<S>(&name("ES"), &name("ss_e")));
    show(
        "CHTS",
        over(client_handshake_traffic_secret::<S>, "HS", "CH_SH"),
    );
    show(
        "SHTS",
        over(server_handshake_traffic_secret::<S>, "HS", "CH_SH"),
    );
    show("SF", over(server_finished::<S>, "MS", "preceding"));
    show(
        "SATS",
        over(server_application_traffic_secret::<S>, "MS", "CH_SF"),
    );
    show("CF", over(client_finished::<S>, "MS", "CH_SF"));
    show(
        "CATS",
        over(client_application_traffic_secret::<S>, "MS", "CH_CF"),
    );
}

fn show_optls() {
    use optls::*;
    let [xss, xes, hh, master] = ["xSS", "xES", "hh", "master"].map(name);
    let hash = |messages| handshake_hash::<S>(&S::hash(&name(messages)), &name("configuration"));
    let finished = finished_secret::<S>(&xss, &hh);
    show(
        "optls_0rtt",
        "ETK",
        block(|keys| early_key_block::<S>(keys, &xss, &hash("CH"))),
    );
    let show = |value, term| show("optls", value, term);
    show("xSS", extracted_static_secret::<S>(&name("SS")));
    show("xES", extracted_ephemeral_secret::<S>(&name("g_xy")));
    show("hh", hash("preceding"));
    show(
        "HTK",
        block(|keys| handshake_key_block::<S>(keys, &xes, &hash("CH_SH"))),
    );
    show("master", master_secret::<S>(&xss, &xes, &hh));
    show(
        "ATK",
        block(|keys| application_key_block::<S>(keys, &master, &hh)),
    );
    show("SF", server_finished::<S>(&finished, &hh));
    show("CF", client_finished::<S>(&finished, &hh));
}

fn main() {
    show_record();
    show_tls13();
    show_semistatic();
    show_kemtls();
    show_pdk();
    show_optls();
}
