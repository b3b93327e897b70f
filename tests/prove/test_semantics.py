"""Small theories with known verdicts: one for each construct, and one for each kind of trap.

A lemma's name ends in its verdict. Where Tamarin is installed it is asked too, which checks
our reading of its language against the real thing.
"""

import pytest

SECRET = 'lemma secret_{}: "All k #i. Secret(k) @ i ==> not(Ex #j. K(k) @ j)"'

THEORIES = {
    "linear_and_persistent_facts": """
        rule Make: [ Fr(~k) ] --> [ Once(~k), !Often(~k) ]
        rule Spend: [ Once(k) ] --[ Spent(k) ]-> [ ]
        rule Read: [ !Often(k) ] --[ Read(k) ]-> [ ]
        rule Double: [ Once(k), Once(k) ] --[ Doubled() ]-> [ ]
        lemma spent_once_true: "All k #i #j. Spent(k) @ i & Spent(k) @ j ==> #i = #j"
        lemma read_once_false: "All k #i #j. Read(k) @ i & Read(k) @ j ==> #i = #j"
        lemma doubled_false: exists-trace "Ex #i. Doubled() @ i"
    """,
    "sorts": """
        builtins: hashing
        rule Nonce: [ In(~x) ] --[ TookFresh(~x) ]-> [ ]
        rule Name: [ In(x:pub) ] --[ TookPublic(x:pub) ]-> [ ]
        rule Draw: [ Fr(~k) ] --[ Drew(~k) ]-> [ Out(h(~k)) ]
        lemma attacker_has_nonces_true: exists-trace "Ex x #i. TookFresh(x) @ i"
        lemma constant_is_public_true: exists-trace "Ex #i. TookPublic('a') @ i"
        lemma constant_is_fresh_false: exists-trace "Ex #i. TookFresh('a') @ i"
        lemma hash_is_public_false: exists-trace "Ex x #i. TookPublic(h(x)) @ i"
        lemma guessed_false: exists-trace "Ex x #i #j. Drew(x) @ i & TookFresh(x) @ j"
    """,
    "let_and_macros": """
        builtins: hashing
        macros: twice(x) = h(h(x)), tagged(x) = <$T, x>, both(x, $T) = <tagged(x), $T>
        rule A:
          let a = 'one'  b = <a, 'two'>  a = twice(b) in
          [ ] --[ Named(a, b), Tag($T), Both(both('x', 'y')), Tuple(h('a', 'b')) ]-> [ ]
        lemma later_let_wins_true:
          "All a b #i. Named(a, b) @ i ==> b = <'one', 'two'> & a = h(h(b))"
        lemma free_variable_is_the_rules_true:
          "All t x #i. Tag(t) @ i & Both(x) @ i ==> x = <<t, 'x'>, 'y'>"
        lemma one_argument_is_a_tuple_true: "All x #i. Tuple(x) @ i ==> x = h(<'a', 'b'>)"
        lemma tuples_nest_right_true: "<'a', 'b', 'c'> = <'a', <'b', 'c'>>"
        lemma tuples_nest_left_false: "<'a', 'b', 'c'> = <<'a', 'b'>, 'c'>"
    """,
    "exponents_commute": """
        builtins: diffie-hellman, hashing
        rule Draw: [ Fr(~x), Fr(~y), Fr(~z) ]
          --[ Ordered('g'^~x^~y^~z, ('g'^~z^~x)^~y), Other('g'^~x^~x, 'g'^~x^~y),
              Secret(h('g'^~x^~y)) ]-> [ Out(<'g'^~x, 'g'^~y>) ]
        lemma any_order_true: "All a b #i. Ordered(a, b) @ i ==> a = b"
        lemma counts_differ_false: exists-trace "Ex a #i. Other(a, a) @ i"
    """
    + SECRET.format("true"),
    "the_attacker_takes_roots": """
        builtins: diffie-hellman, symmetric-encryption
        rule Hide: [ Fr(~k), Fr(~m), Fr(~x) ] --[ Secret(~m) ]->
          [ Out(<senc(~m, ~k), 'tag'>^~x), Out(~k), !Exponent(~x) ]
        rule Leak: [ !Exponent(~x) ] --[ Leak() ]-> [ Out(~x) ]
        lemma needs_the_exponent_true:
          "All m #i #j. Secret(m) @ i & K(m) @ j ==> Ex #l. Leak() @ l"
    """
    + SECRET.format("false"),
    "an_oracle_is_asked_blindly": """
        builtins: diffie-hellman
        rule Ask: [ Fr(~d), Fr(~m) ] --[ Secret(~m^~d) ]-> [ Signer(~d, ~m), Out(~m) ]
        rule Sign: [ Signer(~d, ~m), In(request) ] --[ _restrict(not(request = ~m)) ]->
          [ Out(request^~d) ]
        restriction one_key: "All a b #i #j. Secret(a) @ i & Secret(b) @ j ==> #i = #j"
    """
    + SECRET.format("false"),
    "both_shares_are_raised": """
        builtins: diffie-hellman, hashing
        rule Offer: [ Fr(~a) ] --> [ Waiting(~a), Out('g'^~a) ]
        rule Accept: [ Waiting(~a), In(B) ] --[ Key(~a, B, B^~a, h(<B^~a, 'g'^~a, B>)) ]-> [ ]
        rule Answer: [ Fr(~b), In(A) ] --[ Sent('g'^~b, A^~b, h(<A^~b, A, 'g'^~b>)) ]->
          [ Out('g'^~b) ]
        lemma raw_key_binds_false:
          "All a B C k l m #i #j. Key(a, B, k, l) @ i & Sent(C, k, m) @ j ==> B = C"
        lemma hashed_key_binds_true:
          "All a B C k l m #i #j. Key(a, B, k, m) @ i & Sent(C, l, m) @ j ==> B = C"
    """,
    "the_neutral_element_ignores_exponents": """
        builtins: diffie-hellman, symmetric-encryption
        rule Answer: [ Fr(~y), In(X) ] --[ Key(X, X^~y) ]-> [ ]
        rule Open: [ Fr(~y), In(<c, k>) ] --[ Opened(sdec(c, k)^~y) ]-> [ ]
        rule Refuse: [ Fr(~y), In(X) ] --[ Refused(X^~y), _restrict(X = 'g') ]-> [ ]
        lemma keys_differ_false: "All X k #i #j. Key(X, k) @ i & Key(X, k) @ j ==> #i = #j"
        lemma opened_differ_false: "All k #i #j. Opened(k) @ i & Opened(k) @ j ==> #i = #j"
        lemma others_differ_true: "All k #i #j. Refused(k) @ i & Refused(k) @ j ==> #i = #j"
        lemma for_every_exponent_true:
          "All X k #i #j. Key(X, X) @ i & Key(X, k) @ j ==> k = X"
    """,
    "precedence_and_scope": """
        rule A: [ ] --[ A('a') ]-> [ ]
        lemma and_before_or_true: "T | T & F"
        lemma or_before_implies_false: "T | F ==> F"
        lemma implies_nests_right_true: "F ==> F ==> F"
        lemma not_before_and_false: "not F & F"
        lemma implies_before_iff_false: "F ==> T <=> F"
        lemma quantifier_spans_implies_true: "All x #i. A(x) @ i ==> x = 'a'"
        lemma quantifier_spans_or_true: "All x #i. A(x) @ i ==> F | x = 'a'"
        lemma not_spans_quantifier_false: exists-trace "not All x #i. A(x) @ i ==> x = 'a'"
        lemma inner_binder_wins_true:
          exists-trace "Ex x #i. A(x) @ i & (Ex x. x = 'b' & not(x = 'a'))"
        lemma unicode_true: "∀ x #i. A(x) @ i ⇒ ¬(x = 'b') ∧ (⊥ ∨ ⊤)"
    """,  # noqa: RUF001
    "predicates_and_restrictions": """
        predicates: Before(x, #t) <=> Ex #i. Set(x) @ i & i < t, Small(x) <=> x = '0' | x = '1'
        restriction once: "All x #i #j. Set(x) @ i & Set(x) @ j ==> #i = #j"
        rule Set: [ In(x) ] --[ Set(x), _restrict(Small(x)) ]-> [ ]
        rule Get: [ In(x) ] --[ Get(x), _restrict(not(x = '2')) ]-> [ ]
        restriction set_first: "All y #j. Get(y) @ j ==> Before(y, #j)"
        lemma no_capture_true: "All x #i. Get(x) @ i ==> Before(x, #i)"
        lemma small_true: "All x #i. Get(x) @ i ==> Small(x)"
        lemma only_zero_false: "All x #i. Get(x) @ i ==> x = '0'"
        lemma twice_false: exists-trace "Ex x #i #j. Set(x) @ i & Set(x) @ j & i < j"
    """,
    "order_of_time_points": """
        rule A: [ ] --[ A(), Also() ]-> [ ]
        rule B: [ ] --[ B() ]-> [ ]
        lemma total_true: "All #i #j. A() @ i & B() @ j ==> i < j | j < i"
        lemma same_step_false: "All #i #j. A() @ i & Also() @ j ==> i < j | j < i"
        lemma no_cycle_true: "All #i #j. A() @ i & B() @ j & i < j ==> not(j < i)"
    """,
    "private_functions": """
        functions: vault/1 [private], open/1 [private], box/1
        equations: open(box(x)) = x
        rule A: [ Fr(~k) ] --[ Secret(~k), Secret(vault('a')) ]-> [ Out(box(~k)) ]
    """
    + SECRET.format("true"),
    "public_destructor": """
        functions: open/1, box/1
        equations: open(box(x)) = x
        rule A: [ Fr(~k) ] --[ Secret(~k) ]-> [ Out(box(~k)) ]
    """
    + SECRET.format("false"),
    "attacker_wraps_before_it_opens": """
        functions: open/1, outer/2, inner/1
        equations: open(outer(inner(x), y)) = x
        rule A: [ Fr(~k) ] --[ Secret(~k) ]-> [ Out(inner(~k)) ]
    """
    + SECRET.format("false"),
    "private_wrapper": """
        functions: open/1, outer/2 [private], inner/1
        equations: open(outer(inner(x), y)) = x
        rule A: [ Fr(~k) ] --[ Secret(~k) ]-> [ Out(inner(~k)) ]
    """
    + SECRET.format("true"),
    "equation_gives_a_private_constant": """
        functions: ask/1, token/1, master/0 [private]
        equations: ask(token(x)) = master
        rule A: [ ] --[ Secret(master) ]-> [ ]
    """
    + SECRET.format("false"),
    "functions_that_undo_each_other": """
        functions: enc/2, dec/2
        equations: dec(enc(m, k), k) = m, enc(dec(m, k), k) = m
        rule A: [ Fr(~k), Fr(~key) ] --[ Secret(~k) ]-> [ Out(dec(~k, ~key)), Out(~key) ]
    """
    + SECRET.format("false"),
    "builtins": """
        builtins: signing, symmetric-encryption, asymmetric-encryption
        restriction eq: "All a b #i. Eq(a, b) @ i ==> a = b"
        rule Key: [ Fr(~sk) ] --> [ !Key(~sk), Out(pk(~sk)) ]
        rule Send: [ !Key(sk), Fr(~k), Fr(~m) ] --[ Signed(~m), Secret(~m) ]->
          [ Out(aenc(~k, pk(sk))), Out(senc{~m, sign(~m, sk)}~k), Out(sign('hello', sk)) ]
        rule Check: [ !Key(sk), In(<m, s>) ] --[ Eq(verify(s, m, pk(sk)), true), Valid(m) ]-> [ ]
        lemma unforgeable_true: "All m #i. Valid(m) @ i ==> m = 'hello'"
        lemma replayable_true: exists-trace "Ex m #i #j. Valid(m) @ i & Valid(m) @ j & i < j"
    """
    + SECRET.format("true"),
    "a_kem_secret_can_be_passed_on": """
        builtins: hashing
        functions: kempk/1, encaps/2, decaps/2
        equations: decaps(encaps(kempk(sk), m), sk) = m
        rule Key: [ Fr(~sk) ] --> [ !Key(~sk), Out(kempk(~sk)) ]
        rule Leak: [ !Key(sk) ] --> [ Out(sk) ]
        rule To: [ !Key(sk), Fr(~m) ] --[ To(sk, ~m, h(~m, kempk(sk))) ]->
          [ Out(encaps(kempk(sk), ~m)) ]
        rule At: let m = decaps(c, sk) in [ !Key(sk), In(c) ] --[ At(sk, m, h(m, kempk(sk))) ]-> [ ]
        lemma bare_false: "All a b m x y #i #j. To(a, m, x) @ i & At(b, m, y) @ j ==> a = b"
        lemma bound_true: "All a b m n x #i #j. To(a, m, x) @ i & At(b, n, x) @ j ==> a = b"
        lemma junk_is_accepted_true:
          exists-trace "Ex a m x #i. At(a, m, x) @ i & not(Ex #j. KU(m) @ j)"
    """,
    "attacker_actions": """
        builtins: hashing
        rule A: [ In(<x, h(y)>) ] --[ Got(x, y) ]-> [ ]
        lemma input_was_sent_true: "All x y #i. Got(x, y) @ i ==> Ex #j. K(<x, h(y)>) @ j & j < i"
        lemma part_was_sent_false: "All x y #i. Got(x, y) @ i ==> Ex #j. K(x) @ j"
        lemma parts_true [sources]: "All x y #i. Got(x, y) @ i ==> Ex #j. KU(y) @ j & j < i"
    """,
    "hints_change_nothing": """
        heuristic: S
        tactic: mine
        presort: s
        prio: {smallest}
          regex ".*'//.*" | regex "/\\\\*"
        deprio:
          not isFactName "St"
        section{* A formal comment, with an apostrophe: it's ignored. *}
        rule A [color=#ffcc00]: [ Fr(~k) ] --[ Secret(~k) ]-> [ St(~k)[+] ]
        lemma helper_true [reuse, use_induction]:
          "All k #i #j. Secret(k)@i & Secret(k)@j ==> #i = #j"
        lemma hinted_true [hide_lemma=helper_true, heuristic={mine}]:
          "All k #i. Secret(k) @ i ==> not(Ex #j. K(k) @ j)"
    """,
    "conditionals": """
        #define LEAK
        #ifdef LEAK & not OTHER
        rule A: [ Fr(~k) ] --[ Secret(~k) ]-> [ Out(~k) ]
        #else
        rule A: [ Fr(~k) ] --[ Secret(~k) ]-> [ ]
        #endif
        #ifdef OTHER
        restriction nothing: "All k #i. Secret(k) @ i ==> F"
        #endif
        /* a /* nested */ comment: restriction nothing: "F" */
    """
    + SECRET.format("false"),
    "induction": """
        rule Start: [ Fr(~k) ] --[ Start(~k) ]-> [ St(~k) ]
        rule Step: [ St(k) ] --[ Step(k) ]-> [ St(k) ]
        lemma started_true [use_induction]: "All k #j. Step(k) @ j ==> Ex #i. Start(k) @ i & i < j"
        lemma stepped_false: "All k #j. Step(k) @ j ==> Ex #i. Step(k) @ i & i < j"
    """,
    "an_echo_with_a_sources_lemma": """
        builtins: symmetric-encryption
        rule Key: [ Fr(~k) ] --> [ !Key(~k) ]
        rule Ask: [ !Key(k), Fr(~n) ] --[ Asked(~n), Secret(~n) ]-> [ Out(senc(<'ask', ~n>, k)) ]
        rule Echo: [ !Key(k), In(senc(<'ask', n>, k)) ] --[ Echo(n) ]->
          [ Out(senc(<'echo', n>, k)) ]
        lemma origin_true [sources]:
          "All n #i. Echo(n) @ i ==> (Ex #j. KU(n) @ j & j < i) | (Ex #j. Asked(n) @ j)"
    """
    + SECRET.format("true"),
    "a_loop_does_not_hide_an_attack": """
        rule Start: [ Fr(~k) ] --[ Secret(~k) ]-> [ St(~k, 'zero') ]
        rule Step: [ St(k, n) ] --> [ St(k, <'s', n>) ]
        rule Leak: [ St(k, <'s', 's', 's', 's', 's', 's', 's', 'zero'>) ] --> [ Out(k) ]
    """
    + SECRET.format("false"),
}

ENGINES = ["coq", pytest.param("tamarin", marks=pytest.mark.needs("tamarin-prover"))]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", THEORIES)
def test_verdicts(name, engine, theory, prove):
    results = prove(theory(THEORIES[name]), "--engine", engine).of(engine)
    assert len(results) == THEORIES[name].count("lemma ")
    for lemma, result in results.items():
        expected = "verified" if lemma.endswith("_true") else "falsified"
        assert result["verdict"] == expected, (lemma, result["reason"])


def test_a_search_that_reaches_its_bound_proves_nothing(theory, prove):
    """The only attack is longer than any trace that the search looks at."""
    steps = "\n".join(f"rule S{n}: [ St{n}(k) ] --> [ St{n + 1}(k) ]" for n in range(60))
    path = theory(f"""
        rule Start: [ Fr(~k) ] --[ Secret(~k) ]-> [ St0(~k) ]
        {steps}
        rule Leak: [ St60(k) ] --> [ Out(k) ]
        {SECRET.format("false")}
    """)
    proved = prove(path, "--engine", "coq")
    assert proved.verdicts("coq") == {"secret_false": "undecided"}
    assert proved.status == 1


FALSE_HELPER = """
    rule Publish: [ Fr(~k) ] --[ Secret(~k) ]-> [ Out(~k) ]
    lemma nothing_happens [{}]: "All k #i. Secret(k) @ i ==> F"
""" + SECRET.format("false")


@pytest.mark.parametrize("attribute", ["reuse", "sources"])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_false_helper_proves_nothing(engine, attribute, theory, prove):
    path = theory(FALSE_HELPER.format(attribute))
    proved = prove(path, "--engine", engine, "--lemma", "secret_false")
    assert proved.verdicts(engine)["secret_false"] in ("falsified", "undecided")
    assert proved.status == 1


@pytest.mark.parametrize(
    "lemma",
    [
        "All k #i. Secret(k) @ i ==> not(Ex #j. K(k) @ j)",
        "All k #i #j. Secret(k) @ i & K(k) @ j ==> F",
        "not(Ex k #i #j. Secret(k) @ i & K(k) @ j & i < j)",
    ],
)
@pytest.mark.parametrize(("tag", "vacuous"), [("go", False), ("og", True)])
def test_a_premise_that_never_holds_is_reported(lemma, tag, vacuous, theory, prove):
    path = theory(f"""
        rule Begin: [ Fr(~k) ] --> [ St('go', ~k) ]
        rule End: [ St('{tag}', k) ] --[ Secret(k) ]-> [ ]
        lemma secret: "{lemma}"
    """)
    result = prove(path, "--engine", "coq").of("coq")["secret"]
    assert result["verdict"] == "verified"
    assert result["warnings"] == ["its premise never holds, so it says nothing"] * vacuous


def test_an_embedded_restriction_can_name_its_own_time(theory, prove):
    path = theory("""
        rule Set: [ In(x) ] --[ Set(x) ]-> [ ]
        rule Get: [ In(x) ] --[ Get(x), _restrict(Ex #s. Set(x) @ s & s < #NOW) ]-> [ ]
        lemma after: "All x #i. Get(x) @ i ==> Ex #j. Set(x) @ j & j < i"
    """)
    result = prove(path, "--engine", "coq").of("coq")["after"]
    assert (result["verdict"], result["warnings"]) == ("verified", [])
