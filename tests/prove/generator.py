"""Seeded small theories: roles that pass messages or agree on a key, with flaws by chance."""

import random
import re

PRELUDE = """
builtins: hashing, symmetric-encryption, asymmetric-encryption, signing
functions: kempk/1, encaps/2, decaps/2, vault/1 [private]
equations: decaps(encaps(kempk(sk), m), sk) = m
restriction equal: "All a b #i. Eq(a, b) @ i ==> a = b"
rule Keys: [ Fr(~sk), Fr(~psk) ] --[ Made($A) ]->
  [ !Keys($A, ~sk, ~psk), Out(<pk(~sk), kempk(~sk)>) ]
"""

OPTIONS = [
    "rule LeakSk: [ !Keys($A, ~sk, ~psk) ] --[ Leak($A) ]-> [ Out(~sk) ]",
    "rule LeakPsk: [ !Keys($A, ~sk, ~psk) ] --[ Leak($A) ]-> [ Out(~psk) ]",
    'restriction once: "All A #i #j. Made(A) @ i & Made(A) @ j ==> #i = #j"',
]

DH_PRELUDE = """
builtins: diffie-hellman
restriction different: "All a #i. Ne(a, a) @ i ==> F"
"""

DH_OPTIONS = [
    "rule LeakExponent: [ !Exponent($A, ~x) ] --[ Leak($A) ]-> [ Out(~x) ]",
    "rule Square: [ !Exponent($A, ~x) ] --> [ Out('g'^~x^~x) ]",
    "rule Mask: [ !Keys($A, ~sk, ~psk), St($A, ~sk, ~psk, ~x) ] --> [ Out(~psk^~x) ]",
]

# How to protect a message: as sent, as received, and what the receiver then computes.
WRAPPERS = [
    ("{m}", "{m}", None),
    ("senc({m}, ~psk)", "senc({m}, ~psk)", None),
    ("senc({m}, h(<'k', ~psk>))", "{c}", "sdec({c}, h(<'k', ~psk>))"),
    ("aenc({m}, pk(~sk))", "aenc({m}, pk(~sk))", None),
    ("encaps(kempk(~sk), {m})", "{c}", "decaps({c}, ~sk)"),
    ("<{m}, sign({m}, ~sk)>", "<{m}, sign({m}, ~sk)>", None),
    ("<{m}, h(<{m}, ~psk>)>", "<{m}, h(<{m}, ~psk>)>", None),
    ("senc({m}, vault($A))", "senc({m}, vault($A))", None),
    ("senc({m}, h($A))", "senc({m}, h($A))", None),
]

LEMMAS = [
    'all-traces "All A x #i. {a}(A, x) @ i ==> not(Ex #k. K(x) @ k)"',
    'all-traces "All A x #i #k. {a}(A, x) @ i & K(x) @ k ==> Ex #l. Leak(A) @ l"',
    'all-traces "All A x #i #k. {a}(A, x) @ i & K(x) @ k ==> Ex #l. Leak(A) @ l & l < i"',
    'all-traces "All A x #i. {b}(A, x) @ i ==> Ex #j. {a}(A, x) @ j & j < i"',
    'all-traces "All A x #i. {b}(A, x) @ i ==> (Ex #j. {a}(A, x) @ j) | (Ex #l. Leak(A) @ l)"',
    'all-traces "All A B x #i #j. {a}(A, x) @ i & {a}(B, x) @ j ==> #i = #j"',
    'all-traces "All A B x #i #j. {a}(A, x) @ i & {b}(B, x) @ j ==> A = B | j < i"',
    'exists-trace "Ex A x #i #j. {a}(A, x) @ i & {b}(A, x) @ j & not(Ex #l. Leak(A) @ l)"',
    'exists-trace "Ex A x #i. {b}(A, x) @ i & (All #j. {a}(A, x) @ j ==> i < j)"',
    'exists-trace "Ex A x #i #k. {a}(A, x) @ i & K(h(x)) @ k & k < i"',
]


def _rules(rng):
    """The roles take turns. Each message carries a new nonce, and may be bound to an old one."""
    count = rng.randint(1, 3)
    state = {0: [], 1: []}
    incoming = None
    for step in range(count + 1):
        role = step % 2
        kept = state[role]
        premises = [f"St{step}($A, ~sk, ~psk, <{', '.join(kept)}, 'x'>)"]
        if step < 2:
            premises = ["!Keys($A, ~sk, ~psk)"]
        actions, conclusions = [], []
        if incoming:
            (_, received, computed), tag, echo = incoming
            value = f"n{step - 1}"
            body = f"<{tag}, {value}>" if tag else value
            if computed:
                opened = computed.format(c=f"c{step}")
                value = f"snd({opened})" if tag else opened
                if tag and rng.random() < 0.7:
                    actions.append(f"Eq(fst({opened}), {tag})")
            else:
                kept.append(value)
            message = received.format(m=body, c=f"c{step}")
            premises.append(f"In(<{message}, h({echo})>)" if echo in kept else f"In({message})")
            actions.append(f"Got{step - 1}($A, {value})")
        if step < count:
            wrapper, tag = rng.choice(WRAPPERS), rng.choice([None, f"'{step}'", f"'{step}'", "'t'"])
            echo = rng.choice([None, f"n{step - 1}"])
            message = wrapper[0].format(m=f"<{tag}, ~n{step}>" if tag else f"~n{step}")
            premises.append(f"Fr(~n{step})")
            actions.append(f"Sent{step}($A, ~n{step})")
            conclusions.append(
                f"Out(<{message}, h({echo})>)" if echo in kept else f"Out({message})"
            )
            kept.append(f"~n{step}")
            incoming = wrapper, tag, echo and f"~{echo}"
        if step + 2 <= count:
            conclusions.append(f"St{step + 2}($A, ~sk, ~psk, <{', '.join(kept)}, 'x'>)")
        yield (
            f"rule Step{step} [no_derivcheck]: [ {', '.join(premises)} ]"
            f" --[ {', '.join(actions)} ]-> [ {', '.join(conclusions)} ]"
        )


def _exchange(rng):
    """A Diffie-Hellman exchange. Its actions have the names of those of `_rules`."""
    tag = rng.choice(["'none'", "h(<{0}, ~psk>)", "h(<{0}, {1}, ~psk>)", "sign(<{0}, {1}>, ~sk)"])
    first = rng.choice(["'none'", "h(<'first', {0}, ~psk>)"])
    key = rng.choice(["{0}", "h({0})", "h(<{0}, {1}, {2}>)", "h(<{0}, ~psk>)"])
    share, shared = rng.choice([("'g'^~y", "X^~y"), ("'g'^~y", "X^~y"), ("'g'^~sk", "X^~sk")])
    refusal = rng.choice(["", ", Ne(X, 'g')"])
    x = "'g'^~x"
    yield (
        f"rule Offer [no_derivcheck]: [ !Keys($A, ~sk, ~psk), Fr(~x) ] -->"
        f" [ St($A, ~sk, ~psk, ~x), !Exponent($A, ~x), Out(<{x}, {first.format(x)}>) ]"
    )
    yield (
        "rule Answer [no_derivcheck]:"
        f" [ !Keys($A, ~sk, ~psk), Fr(~y), In(<X, {first.format('X')}>) ]"
        f" --[ Sent0($A, {key.format(shared, 'X', share)}){refusal} ]->"
        f" [ Out(<{share}, {tag.format(share, 'X')}>) ]"
    )
    yield (
        f"rule Finish [no_derivcheck]: [ St($A, ~sk, ~psk, ~x), In(<Y, {tag.format('Y', x)}>) ]"
        f" --[ Got0($A, {key.format('Y^~x', x, 'Y')}) ]-> [ ]"
    )
    yield from (option for option in DH_OPTIONS if rng.random() < 0.3)


def prelude(seed):
    return PRELUDE + DH_PRELUDE * _is_exchange(seed)


def _is_exchange(seed):
    return seed % 5 == 4


def generate(seed):
    """The items of a theory. Its lemmas come last, and are named l0, l1 and so on."""
    rng = random.Random(seed)
    rules = _exchange(rng) if _is_exchange(seed) else _rules(rng)
    items = [*rules, *(option for option in OPTIONS if rng.random() < 0.5)]
    steps = len(re.findall(r"Sent\d", " ".join(items)))
    for number, lemma in enumerate(rng.sample(LEMMAS, 4)):
        step = rng.randrange(steps)
        a, b = f"Sent{step}", f"Got{step}"
        a, b = (b, a) if rng.random() < 0.2 else (a, b)
        items.append(f"lemma l{number}: {lemma.format(a=a, b=b)}")
    return items
