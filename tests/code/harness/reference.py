"""A second reading of the definitions, over kyber-py, hashlib and hmac.

It shares no code with Tacit, and takes only calls that are in order and have the right lengths.
"""

import hashlib
import hmac
import io
import re
from dataclasses import dataclass

from kyber_py import kyber, ml_kem

from tests.code.harness.backends import Backend
from tests.code.harness.header import Status

HASHES = (256, 384)


@dataclass(frozen=True)
class Sizes:
    pk: int
    sk: int
    ct: int


SIZES = {512: Sizes(800, 1632, 768), 768: Sizes(1184, 2400, 1088), 1024: Sizes(1568, 3168, 1568)}


@dataclass(frozen=True)
class Group:
    code: int
    n: int
    point: int = 0
    ecdh: int = 0
    curve_first: bool = False

    def join(self, kem, curve):
        return curve + kem if self.curve_first else kem + curve

    def split(self, share):
        """ML-KEM's part, and the point."""
        if self.curve_first:
            return share[self.point :], share[: self.point]
        return share[: len(share) - self.point], share[len(share) - self.point :]

    @property
    def lengths(self):
        """Of the client's share, the server's share and the secret."""
        return SIZES[self.n].pk + self.point, SIZES[self.n].ct + self.point, 32 + self.ecdh


GROUPS = {
    "MLKEM512": Group(0x0200, 512),
    "MLKEM768": Group(0x0201, 768),
    "MLKEM1024": Group(0x0202, 1024),
    "SecP256r1MLKEM768": Group(0x11EB, 768, 65, 32, curve_first=True),
    "X25519MLKEM768": Group(0x11EC, 768, 32, 32),
    "SecP384r1MLKEM1024": Group(0x11ED, 1024, 97, 48, curve_first=True),
}


class _Kem:
    def __init__(self, family, n):
        self.is_kyber = family == "kyber"
        if self.is_kyber:
            self.scheme = kyber.kyber.Kyber(
                kyber.default_parameters.DEFAULT_PARAMETERS[f"kyber_{n}"]
            )
        else:
            self.scheme = ml_kem.ml_kem.ML_KEM(
                ml_kem.default_parameters.DEFAULT_PARAMETERS[f"ML{n}"]
            )

    def keypair(self, coins):
        self.scheme.random_bytes = io.BytesIO(coins).read
        return self.scheme.keygen()

    def enc(self, pk, coins):
        self.scheme.random_bytes = io.BytesIO(coins).read
        return self.scheme.encaps(pk)[::-1]

    def dec(self, ct, sk):
        return self.scheme.decaps(sk, ct)


@dataclass(frozen=True)
class Kdf:
    bits: int

    @property
    def zero(self):
        return bytes(self.bits // 8)

    def hash(self, message):
        return hashlib.new(f"sha{self.bits}", message).digest()

    def mac(self, key, text):
        return hmac.digest(key, text, f"sha{self.bits}")

    def expand(self, prk, info, length):
        block = output = b""
        while len(output) < length:
            block = self.mac(prk, block + info + bytes([len(output) // len(self.zero) + 1]))
            output += block
        return output[:length]

    def _labelled(self, secret, fields, length):
        length = len(self.zero) if length is None else length
        info = length.to_bytes(2) + b"".join(bytes([len(field)]) + field for field in fields)
        return self.expand(secret, info, length)

    def label(self, secret, label, context=b"", length=None):
        return self._labelled(secret, [b"tls13 " + label, context], length)

    def draft09(self, secret, label, hh, length=None):
        return self._labelled(secret, [hh, b"TLS 1.3, " + label], length)

    def derive(self, secret, label):
        """Derive-Secret of no messages."""
        return self.label(secret, label, self.hash(b""))

    def finished(self, secret, transcript, label=b"finished"):
        return self.mac(self.label(secret, label), transcript)


class Reference(Backend):
    """`secrets` has, by name, all that its schedule may hold at the present stage."""

    def __init__(self):
        self.keys, self.secrets = {}, {}

    def answer(self, call):
        if match := re.fullmatch(r"(mlkem|kyber)(\d+)_(\w+)", call.name):
            outputs = self._kem(_Kem(match[1], match[2]), match[3], call.inputs)
        elif call.name.startswith("group_"):
            outputs = self._group(call.name.removeprefix("group_"), *call.inputs)
        elif call.function.struct is None:
            outputs = self._stateless(call.name, call.lengths, Kdf(call.inputs[0]), call.inputs[1:])
        elif call.name.startswith("transcript_"):
            outputs = self._transcript(call.name.removeprefix("transcript_"), *call.inputs)
        elif call.name.startswith("optls_"):
            outputs = self._optls(call.name.removeprefix("optls_"), call.lengths, call.inputs)
        else:
            outputs = self._schedule(call.name, call.inputs)
        return Status.OK, *(outputs or ())

    def _kem(self, kem, operation, inputs):
        match operation, *inputs:
            case "keypair_derand" | "keypair_rng", coins:
                return kem.keypair(coins)
            case "keypair_seed", seed:
                return kem.keypair(seed)[0], seed
            case "expand_seed" | "keypair_expanded", seed:
                pk, self.keys["sk"] = kem.keypair(seed)
                return [pk]
            case "expand_public", pk:
                self.keys["pk"] = pk
            case "expand_secret", sk:
                self.keys["sk"] = sk
            case "enc_derand" | "enc_rng", pk, coins:
                return kem.enc(pk, coins)
            case "enc_expanded" | "enc_expanded_derand", coins:
                return kem.enc(self.keys["pk"], coins)
            case "dec", ct, sk:
                return [kem.dec(ct, sk)]
            case "dec_seed", ct, seed:
                return [kem.dec(ct, kem.keypair(seed)[1])]
            case "dec_expanded", ct:
                return [kem.dec(ct, self.keys["sk"])]
        return None

    def _group(self, operation, code, *inputs):
        [group] = [group for group in GROUPS.values() if group.code == code]
        kem = _Kem("mlkem", group.n)
        match operation, *inputs:
            case "client_share", point, coins:
                pk, self.keys["group"] = kem.keypair(coins)
                return [group.join(pk, point)]
            case "client_point" | "server_point", share:
                return [group.split(share)[1]]
            case "server_share", share, point, ecdh, coins:
                ct, ss = kem.enc(group.split(share)[0], coins)
                return group.join(ct, point), group.join(ss, ecdh)
            case "client_secret", share, ecdh:
                return [group.join(kem.dec(group.split(share)[0], self.keys["group"]), ecdh)]
        return None

    def _stateless(self, name, lengths, kdf, inputs):
        match name, *inputs:
            case "digest", message:
                return [kdf.hash(message)]
            case "hmac" | "hkdf_extract", key, text:
                return [kdf.mac(key, text)]
            case "hkdf_expand", prk, info:
                return [kdf.expand(prk, info, *lengths)]
            case "hkdf_expand_label", secret, label, context:
                return [kdf.label(secret, label, context, *lengths)]
            case "tls13_traffic_keys", traffic:
                key, iv = lengths
                return kdf.label(traffic, b"key", length=key), kdf.label(traffic, b"iv", length=iv)
            case "tls13_traffic_update", traffic:
                return [kdf.label(traffic, b"traffic upd")]
            case "tls13_finished", traffic, transcript:
                return [kdf.finished(traffic, transcript)]
            case "tls13_resumption_psk", resumption, nonce:
                return [kdf.label(resumption, b"resumption", nonce)]
            case "tls13_export", exporter, label, context:
                secret = kdf.derive(exporter, label)
                return [kdf.label(secret, b"exporter", kdf.hash(context), *lengths)]
            case "optls_handshake_hash", transcript, configuration:
                return [kdf.hash(transcript + kdf.hash(configuration))]
        raise NotImplementedError(name)

    def _transcript(self, operation, value=None):
        match operation:
            case "start":
                self.hash, self.messages = Kdf(value).hash, b""
            case "update":
                self.messages += value
            case "retry":
                digest = self.hash(self.messages)
                self.messages = bytes([254, 0, 0, len(digest)]) + digest
            case "digest":
                return [self.hash(self.messages)]
        return None

    def _schedule(self, name, inputs):
        protocol, step = name.split("_", 1)
        if step.startswith("start"):
            self.kdf = kdf = Kdf(inputs[0])
            self.secrets = {"stage": kdf.mac(kdf.zero, inputs[1] if inputs[1:] else kdf.zero)}
            return None
        kdf, secret = self.kdf, self.secrets["stage"]

        def advance(ikm=kdf.zero):
            self.secrets["stage"] = kdf.mac(kdf.derive(secret, b"derived"), ikm)

        def derived(*labels, last=False):
            outputs = [kdf.label(self.secrets["stage"], label, inputs[-1]) for label in labels]
            self.secrets = {} if last else self.secrets
            return outputs

        match step:
            case "external_binder" | "resumption_binder":
                label = b"ext binder" if step == "external_binder" else b"res binder"
                return [kdf.finished(kdf.derive(secret, label), *inputs)]
            case "early" if protocol == "pdk":
                return derived(b"early data")
            case "early":
                return derived(b"c e traffic", b"e exp master")
            case "handshake" | "psk_handshake":
                advance(*inputs[:-1])
                return derived(b"c hs traffic", b"s hs traffic")
            case "authenticate":
                advance(inputs[0])
                return derived(b"c ahs traffic", b"s ahs traffic")
            case "master" | "mutual_master" | "mixed_master":
                return advance(*inputs)
            case "verify":
                return [kdf.finished(kdf.mac(kdf.zero, inputs[0]), inputs[1])]
            case "application":
                return derived(b"c ap traffic", b"s ap traffic", b"exp master")
            case "resumption":
                return derived(b"res master", last=True)
            case "client_finished" | "server_finished":
                return [kdf.finished(secret, *inputs, f"{step[0]} finished".encode())]
            case "client_application":
                return derived(b"c ap traffic", last=protocol == "pdk")
            case "server_application":
                return derived(b"s ap traffic", last=protocol == "kemtls")
        raise NotImplementedError(name)

    def _optls(self, step, lengths, inputs):
        if step == "start":
            self.kdf, self.secrets = Kdf(*inputs), {}
            return None
        kdf, held = self.kdf, self.secrets
        match step, *inputs:
            case "static", ss:
                held["xSS"] = kdf.mac(kdf.zero, ss)
            case "early", hh:
                return [kdf.draft09(held["xSS"], b"early data key expansion", hh, *lengths)]
            case "handshake", es, hh:
                held["xES"] = kdf.mac(kdf.zero, es)
                return [kdf.draft09(held["xES"], b"handshake key expansion", hh, *lengths)]
            case "master", hh:
                mss = kdf.draft09(held["xSS"], b"expanded static secret", hh)
                mes = kdf.draft09(held["xES"], b"expanded ephemeral secret", hh)
                finished = kdf.draft09(held["xSS"], b"finished secret", hh)
                self.secrets = {"master": kdf.mac(mss, mes), "finished": finished}
            case "server_finished" | "client_finished", hh:
                return [kdf.mac(held["finished"], step.replace("_", " ").encode() + b"\0" + hh)]
            case "application", hh:
                self.secrets = {}
                return (
                    kdf.draft09(held["master"], b"application data key expansion", hh, lengths[0]),
                    kdf.draft09(held["master"], b"resumption master secret", hh),
                    kdf.draft09(held["master"], b"exporter master secret", hh),
                )
        return None
