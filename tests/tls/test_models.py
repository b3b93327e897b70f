"""Each mode follows the honest run that Coq checked for its model.

The run's terms are evaluated on a real handshake: its messages stand for the model's, in order,
and its shared secrets for the model's. Each record must then be the very bytes that the model's
key gives, and each Finished and stage key the value of the model's term.
"""

import asyncio
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from random import Random

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from scripts.check_traces import HANDSHAKE, IV, TYPES, Kdf, Keys, vector
from tacit import tls
from tacit.charts.search import checked_script
from tacit.charts.stages import stage_keys
from tacit.charts.tidying import tidied
from tacit.charts.trace import Trace, is_pair
from tacit.claims import BUNDLED, read_claims
from tacit.engines.coq import Coq
from tacit.process import Pool
from tacit.spthy.syntax import App, Constant, Var, subterms
from tacit.tls import Group, Mode
from tacit.tls.certificates import encode

pytestmark = pytest.mark.needs("coqc")

KEY = 16  # of the suite that both sides prefer
RENAMED = {"Extensions": "EncryptedExtensions", "KemCiphertext": "KEMEncapsulation"}
BODILESS = Constant("Extensions"), Constant("CertificateRequest")


@cache
def checked_run(mode, lemma):
    async def search(pool):
        path = read_claims(BUNDLED)[mode].files[".spthy"]
        coq = Coq(path, pool, await Coq.installed_version(pool), {})
        await coq.load()
        wanted = coq.theory.lemmas[lemma]
        return tidied(Trace(coq.theory, await checked_script(coq, wanted)), wanted.formula)

    with closing(Pool(300, 4096, 1)) as pool:
        return asyncio.run(search(pool))


def tag(term):
    """The name of the message that a term is, if it is one."""
    first = term.args[0] if is_pair(term) and term.args[0] not in BODILESS else term
    name = RENAMED.get(first.text, first.text) if isinstance(first, Constant) else None
    return name if name in TYPES else None


def messages(term):
    if tag(term):
        return [term]
    return [found for half in term.args for found in messages(half)] if is_pair(term) else []


@dataclass(frozen=True)
class Output:
    side: str
    message: object
    key: object  # None in the clear


def outputs(run):
    """A HelloRetryRequest has nothing fresh, so a run may deliver it before the server sends it."""

    def due(step):
        read = (other.time - 0.5 for other in run.steps if set(other.inputs) & set(step.outputs))
        return min([step.time, *read])

    for step in sorted(run.steps, key=due):
        side = step.rule.name.partition("_")[0].lower()
        for output in step.outputs if side in ("client", "server") else ():
            # A record is senc(messages, <suite, key>).
            sealed = output.symbol.name == "senc"
            plain, key = (output.args[0], output.args[1].args[1]) if sealed else (output, None)
            yield from (Output(side, message, key) for message in messages(plain))


class Meaning:
    """The bytes that a term of the run stands for in a real handshake."""

    def __init__(self, run, real):
        self.kdf = Kdf("sha256", draft_09=real.config.mode.startswith("optls"))
        self.real = real
        self.sent = {o.message: s.data for o, s in zip(outputs(run), real.sent, strict=True)}
        self.names = {value: var.name for s in run.steps for var, value in s.drawn().items()}

    def shared(self, term):
        """A secret that enters the schedule, by the fresh values that it is made of."""
        made_of = {self.names[each] for each in subterms(term) if isinstance(each, Var)}
        if made_of == {"psk"}:
            return self.real.config.psk.key
        if made_of == {"x", "sk_S"}:
            return self.real.secrets["SS"]
        if made_of in ({"x", "y"}, {"ss_e", "x", "y"}):
            return self.real.secrets["ES" if self.kdf.draft_09 else "shared"]
        (name,) = made_of
        return self.real.secrets[name]

    def expand(self, secret, label, context, length=None):
        label = label.removeprefix("tls13 ")
        usual = 2 * (KEY + IV) if label.endswith("key expansion") else self.kdf.size
        return self.kdf.expand(self(secret), self.kdf.info(label, self(context), length or usual))

    def __call__(self, term):
        if term in self.sent:
            return self.sent[term]
        if tag(term) == "Certificate":  # the configuration of 0-RTT, which is never sent
            return encode(self.real.config.server_chain[0])
        match term.symbol.name if isinstance(term, App) else term, getattr(term, "args", ()):
            case Constant("0"), _:
                return bytes(self.kdf.size)
            case Constant("empty"), _:
                return b""
            case "pair", (Constant("message_hash"), digest):
                return b"\xfe" + vector(3, self(digest))
            case "pair", (Constant("client finished" | "server finished" as label), digest):
                return f"{label}\0".encode() + self(digest)
            case "pair", (left, right):
                return self(left) + self(right)
            case "h", (data,):
                return self.kdf.digest(self(data))
            case "extract", (salt, halves) if is_pair(halves):  # of a hybrid group
                return self.kdf.mac(self(salt), self.shared(halves))
            case "hmac" | "extract", (key, data):
                return self.kdf.mac(self(key), self(data))
            case "expand", (secret, Constant(label), context):
                return self.expand(secret, label, context)
        return self.shared(term)

    def keys(self, term):
        match term.symbol.name, term.args:
            case "expand", (secret, Constant("key"), empty):
                key, iv = (self.expand(secret, n, empty, s) for n, s in [("key", KEY), ("iv", IV)])
                return Keys(AESGCM, key, iv)
            case "client_write" | "server_write" as part, (block,):
                at, block = int(part == "server_write"), self(block)
                return Keys(AESGCM, block[at * KEY :][:KEY], block[2 * KEY + at * IV :][:IV])
        raise AssertionError(f"{term.symbol.name} gives no key")


class Real:
    def __init__(self, mode, group=None, first=None):
        events = []
        client, server = tls.matching_configs(mode, group, random=Random(1).randbytes)
        self.config = replace(client, groups=(first, group)) if first else client
        ends = (
            tls.Client(replace(self.config, observer=events.append, random=Random(2).randbytes)),
            tls.Server(replace(server, observer=events.append, random=Random(3).randbytes)),
        )
        tls.exchange(*ends)
        assert all(end.established for end in ends)
        self.sent = [event for event in events if isinstance(event, tls.Sent)]
        self.shown = [event for event in events if isinstance(event, tls.Secret)]
        self.secrets = {event.name: event.value for event in self.shown}


def check_follows(run, real):
    expected = list(outputs(run))
    order = [(output.side, tag(output.message)) for output in expected]
    assert [(sent.side, sent.name) for sent in real.sent] == order, "order"
    meaning, keys = Meaning(run, real), {}
    for output, sent in zip(expected, real.sent, strict=True):
        record = bytes([HANDSHAKE, 3, 3]) + vector(2, sent.data)
        if output.key:
            record = keys.setdefault(output.key, meaning.keys(output.key)).seal(
                HANDSHAKE, sent.data
            )
        assert sent.records == record, f"key of {sent.name}"
        match output.message:
            case App(args=(Constant(), App() as mac)) if mac.symbol.name == "hmac":
                assert sent.data.endswith(meaning(mac)), f"MAC in {sent.name}"
    stages = stage_keys(run)
    assert {stage.role for stage in stages} == {"client", "server"}
    for stage, key in stages.items():
        held = [event.value for event in real.shown if event.side == stage.role]
        if key.symbol.name.endswith("_write"):
            (key,) = key.args
        assert meaning(key) in held, f"key of {stage}"


def honest_runs():
    for mode in Mode:
        marks = [pytest.mark.slow] * (mode is not Mode.KEMTLS)
        yield pytest.param(mode, "honest_run", (), id=mode, marks=marks)
    others = {"classical": (Group.X25519,), "retry": (Group.X25519MLKEM768, Group.X25519)}
    for name, groups in others.items():
        yield pytest.param(
            Mode.HYBRID_TLS13, f"honest_{name}", groups, id=name, marks=pytest.mark.slow
        )


@pytest.mark.parametrize(("mode", "lemma", "groups"), list(honest_runs()))
def test_a_mode_follows_its_model(mode, lemma, groups):
    check_follows(checked_run(mode, lemma), Real(mode, *groups))


@pytest.mark.parametrize(
    ("model", "mode", "difference"),
    [
        (Mode.KEMTLS, Mode.KEMTLS_MUTUAL, "order"),
        pytest.param(Mode.OPTLS_PSK, Mode.OPTLS_PSK_DHE, "key of Enc", marks=pytest.mark.slow),
        pytest.param(
            Mode.SEMISTATIC_DH, Mode.SEMISTATIC_DH_MIXED, "key of Stage", marks=pytest.mark.slow
        ),
    ],
)
def test_a_mode_does_not_follow_the_model_of_its_neighbour(model, mode, difference):
    with pytest.raises(AssertionError, match=f"^{difference}"):
        check_follows(checked_run(model, "honest_run"), Real(mode))
