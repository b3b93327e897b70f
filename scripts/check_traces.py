"""Derives a published trace again from its inputs, with no code of Tacit's.

    python scripts/check_traces.py traces/*.json

ML-KEM is kyber-py's, the hashes and HMAC are Python's, and the rest is `cryptography`'s. A trace
is believed for its keys, certificates and random values, and for what its hellos, extensions and
CertificateRequest negotiate. A signature is verified. Every other byte is computed and compared.
"""

import hashlib
import hmac
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ed25519, mldsa
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305
from kyber_py import ml_kem

VERSION = 1
CLIENT, SERVER = "client", "server"
Json = dict[str, Any]

# Each suite's code, hash, cipher and size of key.
SUITES: dict[str, tuple[int, str, Any, int]] = {
    "TLS_AES_128_GCM_SHA256": (0x1301, "sha256", AESGCM, 16),
    "TLS_AES_256_GCM_SHA384": (0x1302, "sha384", AESGCM, 32),
    "TLS_CHACHA20_POLY1305_SHA256": (0x1303, "sha256", ChaCha20Poly1305, 32),
}
EARLY_SUITE = "TLS_AES_128_GCM_SHA256"
KEMS = {"mlkem512": ml_kem.ML_KEM_512, "mlkem768": ml_kem.ML_KEM_768}
KEMS["mlkem1024"] = ml_kem.ML_KEM_1024
GROUPS = {"x25519": 0x001D, "x25519mlkem768": 0x11EC}
GROUPS |= {"mlkem512": 0x0200, "mlkem768": 0x0201, "mlkem1024": 0x0202}
SIGNERS: dict[str, tuple[int, Any]] = {
    "ed25519": (0x0807, ed25519.Ed25519PrivateKey.from_private_bytes),
    "mldsa44": (0x0904, mldsa.MLDSA44PrivateKey.from_seed_bytes),
    "mldsa65": (0x0905, mldsa.MLDSA65PrivateKey.from_seed_bytes),
}
TYPES = {
    "ClientHello": 1,
    "ServerHello": 2,
    "HelloRetryRequest": 2,
    "EncryptedExtensions": 8,
    "Certificate": 11,
    "CertificateRequest": 13,
    "CertificateVerify": 15,
    "Finished": 20,
    "KEMEncapsulation": 30,
}
CONTENTS = {"Alert": 21, "EarlyData": 23, "ApplicationData": 23}
HANDSHAKE, IV = 22, 12
KEY_SHARE, STORED_AUTH_KEY, KNOWN_CONFIGURATION = 51, 0xFF10, 0xFF12


class WrongTraceError(Exception):
    pass


def require(condition: object, problem: str) -> None:
    if not condition:
        raise WrongTraceError(problem)


def vector(width: int, body: bytes) -> bytes:
    return len(body).to_bytes(width) + body


def extension(code: int, body: bytes) -> bytes:
    """Also the layout of a key share."""
    return code.to_bytes(2) + vector(2, body)


@dataclass(frozen=True)
class Kdf:
    """RFC 8446, section 7.1, or with `draft_09` that of the draft on which OPTLS runs."""

    hash: str
    draft_09: bool = False

    @property
    def size(self) -> int:
        return hashlib.new(self.hash).digest_size

    def digest(self, data: bytes) -> bytes:
        return hashlib.new(self.hash, data).digest()

    def mac(self, key: bytes, data: bytes) -> bytes:
        """HKDF-Extract too, with the salt as the key."""
        return hmac.digest(key, data, self.hash)

    def info(self, label: str, context: bytes, length: int) -> bytes:
        if self.draft_09:
            return length.to_bytes(2) + vector(1, context) + vector(1, f"TLS 1.3, {label}".encode())
        return length.to_bytes(2) + vector(1, f"tls13 {label}".encode()) + vector(1, context)

    def expand(self, secret: bytes, info: bytes) -> bytes:
        length, output, block = int.from_bytes(info[:2]), b"", b""
        while len(output) < length:
            block = self.mac(secret, block + info + bytes([len(output) // self.size + 1]))
            output += block
        return output[:length]


@dataclass
class Keys:
    cipher: Any
    key: bytes
    iv: bytes
    sequence: int = 0

    def seal(self, content: int, payload: bytes) -> bytes:
        header = b"\x17\3\3" + (len(payload) + 17).to_bytes(2)
        nonce = (int.from_bytes(self.iv) ^ self.sequence).to_bytes(IV)
        self.sequence += 1
        return header + bytes(
            self.cipher(self.key).encrypt(nonce, payload + bytes([content]), header)
        )


def x25519(private: bytes, public: bytes | None = None) -> bytes:
    key = X25519PrivateKey.from_private_bytes(private)
    if public is None:
        return key.public_key().public_bytes_raw()
    return key.exchange(X25519PublicKey.from_public_bytes(public))


class Derivation:
    """One pass through a handshake, for both sides at once."""

    def __init__(self, trace: Json) -> None:
        require(trace["version"] == VERSION, f"the version is not {VERSION}")
        self.trace, self.mode, self.suite = trace, trace["mode"], trace["suite"]
        self.kdf = Kdf(SUITES[self.suite][1], self.mode.startswith("optls"))
        self.sends, self.draws = self._steps("send"), self._steps("draw")
        self.messages: list[bytes] = []
        self.secrets = {"0": bytes(self.kdf.size)}
        self.workings: dict[str, Json] = {}
        self.keys: dict[tuple[str, str], Keys] = {}

    def _steps(self, kind: str) -> list[Json]:
        return [step for step in self.trace["steps"] if step["step"] == kind]

    # Inputs

    def draw(self, name: str) -> bytes:
        require(self.draws and self.draws[0]["name"] == name, f"{name} is not drawn next")
        return bytes.fromhex(self.draws.pop(0)["value"])

    def chain(self, side: str) -> list[bytes]:
        return [bytes.fromhex(der) for der in self.trace[side]["chain"]]

    def private_key(self, side: str) -> bytes:
        return bytes.fromhex(self.trace[side]["private_key"])

    def certified(self, side: str, public: bytes) -> bytes:
        require(public in self.chain(side)[0], f"the {side}'s certificate has another key")
        return public

    def kem_to(self, side: str, letter: str) -> tuple[bytes, bytes]:
        """Encapsulates to that side's certified key. Gives the key and the ciphertext."""
        kem = KEMS[self.trace[side]["algorithm"]]
        ek, dk = kem.key_derive(self.private_key(side))
        secret, ct = kem._encaps_internal(self.certified(side, ek), self.draw(f"m_{letter}"))
        require(kem.decaps(dk, ct) == secret, f"ct_{letter} does not decapsulate")
        self.secrets[f"ss_{letter}"] = secret
        return ek, ct

    def static_secret(self) -> bytes:
        """Derives SS, and gives the server's certified key."""
        public = self.certified(SERVER, x25519(self.private_key(SERVER)))
        self.secrets["SS"] = x25519(self.x, public)
        return public

    # The key schedule

    def transcript(self) -> bytes:
        return self.kdf.digest(b"".join(self.messages))

    def extract(self, name: str, salt: str, ikm: str) -> None:
        self.secrets[name] = self.kdf.mac(self.secrets[salt], self.secrets[ikm])
        self.workings[name] = {"function": "extract", "salt": salt, "ikm": ikm}

    def expand(self, name: str, prk: str, label: str, context: bytes, length: int = 0) -> None:
        info = self.kdf.info(label, context, length or self.kdf.size)
        self.secrets[name] = self.kdf.expand(self.secrets[prk], info)
        inputs = {"prk": prk, "label": label, "context": context.hex(), "info": info.hex()}
        self.workings[name] = {"function": "expand", **inputs}

    def advance(self, name: str, previous: str, ikm: str) -> None:
        self.expand(f"salt of {name}", previous, "derived", self.kdf.digest(b""))
        self.extract(name, f"salt of {name}", ikm)

    def traffic(self, sender: str, name: str, prk: str, label: str, suite: str = "") -> None:
        _, _, cipher, size = SUITES[suite or self.suite]
        self.expand(name, prk, label, self.transcript())
        key = self.kdf.expand(self.secrets[name], self.kdf.info("key", b"", size))
        iv = self.kdf.expand(self.secrets[name], self.kdf.info("iv", b"", IV))
        self.keys[sender, name] = Keys(cipher, key, iv)

    def handshake_secrets(self, ikm: str) -> None:
        self.advance("HS", "ES", ikm)
        self.traffic(CLIENT, "CHTS", "HS", "c hs traffic")
        self.traffic(SERVER, "SHTS", "HS", "s hs traffic")

    # Messages

    def payload(self, sender: str, name: str) -> bytes:
        """What the trace says is sent next."""
        upcoming = [(step["side"], step["name"]) for step in self.sends[:1]]
        require(upcoming == [(sender, name)], f"the {sender}'s {name} does not come next")
        return bytes.fromhex(self.sends[0]["payload"])

    def send(self, sender: str, name: str, key: str | None, body: bytes | None = None) -> bytes:
        """Checks the next record. Without `body`, the trace is believed for the message's."""
        payload, content = self.payload(sender, name), CONTENTS.get(name, HANDSHAKE)
        if content == HANDSHAKE:
            built = bytes([TYPES[name]]) + vector(3, payload[4:] if body is None else body)
            require(payload == built, f"the {sender}'s {name} is wrong")
            self.messages.append(payload)
        step, record = self.sends.pop(0), bytes([content, 3, 3]) + vector(2, payload)
        if key:
            record = self.keys[sender, key].seal(content, payload)
        sound = (step["key"], step["record"]) == (key, record.hex())
        require(sound, f"the record of the {sender}'s {name} is wrong")
        return payload

    def certificate(self, sender: str, key: str) -> None:
        entries = b"".join(vector(3, der) + b"\0\0" for der in self.chain(sender))
        self.send(sender, "Certificate", key, b"\0" + vector(3, entries))

    def ciphertext(self, sender: str, key: str, ct: bytes) -> None:
        self.send(sender, "KEMEncapsulation", key, b"\0" + vector(2, ct))

    def finished(self, sender: str, key: str) -> None:
        mac = self.kdf.mac(self.secrets[f"fk_{sender[0]}"], self.transcript())
        self.send(sender, "Finished", key, mac)

    def client_hello(self, random: bytes, group: str | None) -> bytes:
        hello, share = self.send(CLIENT, "ClientHello", None), b""
        require(hello[6:38] == random, "ClientHello has another random value")
        if group is None:
            return hello
        if "x25519" in group:
            self.x = self.draw("x")
            share = x25519(self.x)
        if kem := KEMS.get(group.removeprefix("x25519")):
            self.ek, self.dk = kem.key_derive(self.draw("seed_e"))
            share = self.ek + share
        wanted = extension(KEY_SHARE, vector(2, extension(GROUPS[group], share)))
        require(wanted in hello, "ClientHello has another key share")
        return hello

    def client_hellos(self, random: bytes) -> bytes:
        """The last ClientHello, after a retry if there is one."""
        group, first = self.trace["group"], self.trace["retried_from"]
        if first:
            digest = self.kdf.digest(self.client_hello(random, first))
            self.messages = [b"\xfe" + vector(3, digest)]
            retry = self.send(SERVER, "HelloRetryRequest", None)
            marked = retry[6:38] == hashlib.sha256(b"HelloRetryRequest").digest()
            asks = extension(KEY_SHARE, GROUPS[group].to_bytes(2)) in retry
            require(marked and asks, "HelloRetryRequest is wrong")
        return self.client_hello(random, group)

    def server_hello(self) -> bytes:
        """Gives the ephemeral secret, which is empty with a PSK alone."""
        hello, group = self.send(SERVER, "ServerHello", None), self.trace["group"]
        start = self.draw("r_s") + b"\0" + SUITES[self.suite][0].to_bytes(2)
        require(hello[6:41] == start, "ServerHello has another random value or suite")
        share = secret = b""
        if group is None:
            return secret
        if "x25519" in group:
            share = x25519(self.draw("y"))
            secret = x25519(self.x, share)
        if kem := KEMS.get(group.removeprefix("x25519")):
            ss, ct = kem._encaps_internal(self.ek, self.draw("m_e"))
            require(kem.decaps(self.dk, ct) == ss, "ct_e does not decapsulate")
            share, secret = ct + share, ss + secret
        wanted = extension(KEY_SHARE, extension(GROUPS[group], share))
        require(wanted in hello, "ServerHello has another key share")
        return secret

    # The modes

    def kem_main_secret(self, previous: str) -> None:
        self.advance("MS", previous, "ss_C" if self.mode.endswith("mutual") else "0")
        self.expand("fk_c", "MS", "c finished", b"")
        self.expand("fk_s", "MS", "s finished", b"")

    def kemtls(self, random: bytes) -> None:
        mutual = self.mode.endswith("mutual")
        self.client_hellos(random)
        self.secrets["ss_e"] = self.server_hello()
        self.extract("ES", "0", "0")
        self.handshake_secrets("ss_e")
        self.send(SERVER, "EncryptedExtensions", "SHTS")
        if mutual:
            self.send(SERVER, "CertificateRequest", "SHTS")
        self.certificate(SERVER, "SHTS")
        self.ciphertext(CLIENT, "CHTS", self.kem_to(SERVER, "S")[1])
        self.advance("AHS", "HS", "ss_S")
        self.traffic(CLIENT, "CAHTS", "AHS", "c ahs traffic")
        self.traffic(SERVER, "SAHTS", "AHS", "s ahs traffic")
        if mutual:
            self.certificate(CLIENT, "CAHTS")
            self.ciphertext(SERVER, "SAHTS", self.kem_to(CLIENT, "C")[1])
        self.kem_main_secret("AHS")
        self.finished(CLIENT, "CAHTS")
        self.traffic(CLIENT, "CATS", "MS", "c ap traffic")
        self.finished(SERVER, "SAHTS")
        self.traffic(SERVER, "SATS", "MS", "s ap traffic")

    def pdk(self, random: bytes) -> None:
        mutual = self.mode.endswith("mutual")
        ek, ct = self.kem_to(SERVER, "S")
        offer = extension(STORED_AUTH_KEY, vector(1, hashlib.sha256(ek).digest()) + vector(2, ct))
        require(offer in self.client_hellos(random), "ClientHello has another ct_S or key hash")
        self.extract("ES", "0", "ss_S")
        self.traffic(CLIENT, "ETS", "ES", "early data", EARLY_SUITE)
        if mutual:
            self.certificate(CLIENT, "ETS")
        self.secrets["ss_e"] = self.server_hello()
        self.handshake_secrets("ss_e")
        self.send(SERVER, "EncryptedExtensions", "SHTS")
        if mutual:
            self.ciphertext(SERVER, "SHTS", self.kem_to(CLIENT, "C")[1])
        self.kem_main_secret("HS")
        self.finished(SERVER, "SHTS")
        self.traffic(SERVER, "SATS", "MS", "s ap traffic")
        self.finished(CLIENT, "CHTS")
        self.traffic(CLIENT, "CATS", "MS", "c ap traffic")

    def signature(self) -> bytes:
        scheme, load = SIGNERS[self.trace[SERVER]["algorithm"]]
        key = load(self.private_key(SERVER)).public_key()
        self.certified(SERVER, key.public_bytes_raw())
        signature = self.payload(SERVER, "CertificateVerify")[8:]
        content = b" " * 64 + b"TLS 1.3, server CertificateVerify\0" + self.transcript()
        try:
            key.verify(signature, content)
        except InvalidSignature:
            raise WrongTraceError("the signature in CertificateVerify is wrong") from None
        return extension(scheme, signature)

    def static_mac(self) -> bytes:
        kdf = self.kdf
        self.static_secret()
        extracted = kdf.mac(self.secrets["0"], self.secrets["SS"])
        key = kdf.expand(extracted, kdf.info("finished", b"", kdf.size))
        scheme = 0xFE11 if self.mode.endswith("mixed") else 0xFE10
        return extension(scheme, kdf.mac(key, self.transcript()))

    def tls13(self, random: bytes) -> None:
        self.client_hellos(random)
        self.secrets["shared"] = self.server_hello()
        self.extract("ES", "0", "0")
        self.handshake_secrets("shared")
        self.expand("fk_c", "CHTS", "finished", b"")
        self.expand("fk_s", "SHTS", "finished", b"")
        self.send(SERVER, "EncryptedExtensions", "SHTS")
        self.certificate(SERVER, "SHTS")
        proof = self.signature() if self.mode == "hybrid-tls13" else self.static_mac()
        self.send(SERVER, "CertificateVerify", "SHTS", proof)
        self.advance("MS", "HS", "SS" if self.mode.endswith("mixed") else "0")
        self.finished(SERVER, "SHTS")
        self.traffic(CLIENT, "CATS", "MS", "c ap traffic")
        self.traffic(SERVER, "SATS", "MS", "s ap traffic")
        self.expand("EMS", "MS", "exp master", self.transcript())
        self.finished(CLIENT, "CHTS")

    def handshake_hash(self) -> bytes:
        configuration = self.chain(SERVER)[0] if self.mode == "optls-0rtt" else b""
        return self.kdf.digest(self.transcript() + self.kdf.digest(configuration))

    def key_block(self, name: str, prk: str, purpose: str, suite: str = "") -> None:
        _, _, cipher, n = SUITES[suite or self.suite]
        self.expand(name, prk, f"{purpose} key expansion", self.handshake_hash(), 2 * (n + IV))
        block = self.secrets[name]
        self.keys[CLIENT, name] = Keys(cipher, block[:n], block[2 * n : 2 * n + IV])
        self.keys[SERVER, name] = Keys(cipher, block[n : 2 * n], block[2 * n + IV :])

    def optls(self, random: bytes) -> None:
        hello = self.client_hellos(random)
        if psk := self.trace["psk"]:
            require(vector(1, bytes.fromhex(psk["identity"])) in hello, "the PSK is not named")
            self.secrets["SS"] = bytes.fromhex(psk["key"])
        else:
            key_hash = hashlib.sha256(self.static_secret()).digest()
        self.extract("xSS", "0", "SS")
        if self.mode == "optls-0rtt":
            named = extension(KNOWN_CONFIGURATION, vector(1, key_hash)) in hello
            require(named, "ClientHello names another configuration")
            self.key_block("ETK", "xSS", "early data", EARLY_SUITE)
            self.send(CLIENT, "EarlyData", "ETK")
        self.secrets["ES"] = self.server_hello() or self.secrets["SS"]
        self.extract("xES", "0", "ES")
        self.key_block("HTK", "xES", "handshake")
        self.send(SERVER, "EncryptedExtensions", "HTK")
        if self.mode == "optls":
            self.certificate(SERVER, "HTK")
        hh = self.handshake_hash()
        self.expand("mSS", "xSS", "expanded static secret", hh)
        self.expand("mES", "xES", "expanded ephemeral secret", hh)
        self.extract("master", "mSS", "mES")
        self.expand("finished_secret", "xSS", "finished secret", hh)
        self.key_block("ATK", "master", "application data")
        for side in SERVER, CLIENT:
            mac = self.kdf.mac(self.secrets["finished_secret"], f"{side} finished\0".encode() + hh)
            self.send(side, "Finished", "HTK", mac)

    def run(self) -> None:
        families = {"kemtls-pdk": self.pdk, "kemtls": self.kemtls, "optls": self.optls}
        handshake = next((f for n, f in families.items() if self.mode.startswith(n)), self.tls13)
        handshake(self.draw("r_c"))
        for name in "ApplicationData", "Alert":
            for side, key in (CLIENT, "CATS"), (SERVER, "SATS"):
                self.send(side, name, "ATK" if self.kdf.draft_09 else key)
        require(not self.sends and not self.draws, "some steps are left over")

    def compare(self) -> None:
        """The trace has just the secrets that were derived, and only keys that were."""
        shown = self._steps("secret")
        names = sorted(step["name"] for step in shown)
        require(names == sorted(self.secrets.keys() - {"0"}), "a secret is missing or left over")
        for step in shown:
            name = step["name"]
            require(step["value"] == self.secrets[name].hex(), f"{name} is wrong")
            require(step["from"] == self.workings.get(name), f"the inputs of {name} are wrong")
        for step in self._steps("keys"):
            keys = self.keys[step["sender"], step["name"]]
            sound = (step["key"], step["iv"]) == (keys.key.hex(), keys.iv.hex())
            require(sound, f"the {step['sender']}'s keys from {step['name']} are wrong")


def check(trace: Json) -> None:
    derivation = Derivation(trace)
    derivation.run()
    derivation.compare()


def main(paths: list[str]) -> int:
    if not paths:
        print("usage: check_traces.py TRACE.json...", file=sys.stderr)
        return 2
    status = 0
    for path in paths:
        try:
            check(json.loads(Path(path).read_bytes()))
            print(f"{path}: ok")
        except WrongTraceError as error:
            print(f"{path}: {error}")
            status = 1
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            print(f"{path}: cannot be read as a trace: {error!r}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
