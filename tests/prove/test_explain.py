"""`tacit explain` tells a checked trace in the model's own names."""


def in_order(text, *parts):
    text = " ".join(text.split())
    for part in parts:
        assert part in text
        text = text.partition(part)[2]


def test_the_attack_on_early_data(tacit):
    done = tacit("explain", "kemtls", "stage5_fs_early")
    assert done.returncode == 0
    in_order(
        done.stdout,
        "Falsified",
        "Client_sends_hello",
        "builds SH = ",
        "Accept(~client, 'client', '5', sid5, CATS)",
        "Corrupt($S)",
        "opens ~ss_S by decaps(ct_S, ~sk_S)",
        "knows CATS",
    )
    assert "Server_" not in done.stdout
    assert "extract(" not in done.stdout


def test_a_users_theory_and_its_text_stay_text(theory, tacit):
    path = theory("""
        builtins: symmetric-encryption
        rule Tell: let box = senc(~m, '[bold]\x1b[2J') in [ Fr(~m) ] --[ Secret(~m) ]-> [ Out(box) ]
        lemma secret: "All m #i. Secret(m) @ i ==> not(Ex #j. K(m) @ j)"
    """)
    done = tacit("explain", path, "secret")
    in_order(done.stdout, "sends box = senc(~m, '[bold]?[2J')", "opens ~m by sdec(box,", "knows ~m")


def test_an_attack_on_diffie_hellman(theory, tacit):
    path = theory("""
        builtins: diffie-hellman
        rule Agree: let key = 'g'^~y^~x in [ Fr(~x), Fr(~y) ] --[ Secret(key) ]->
          [ Out(<'g'^~x^~x, ~x, ~y>) ]
        rule Mask: [ Fr(~m), Fr(~r) ] --[ Masked(~m) ]-> [ Out(<~m^~r, ~r>) ]
        lemma secret: "All k #i. Secret(k) @ i ==> not(Ex #j. K(k) @ j)"
        lemma masked: "All m #i. Masked(m) @ i ==> not(Ex #j. K(m) @ j)"
    """)
    in_order(
        tacit("explain", path, "secret").stdout, "Secret(key)", "raises key = 'g'^", "knows key"
    )
    in_order(tacit("explain", path, "masked").stdout, "raises ~m = ~m^~r^inv(~r)", "knows ~m")


def test_a_true_claim_has_no_attack(tacit):
    done = tacit("explain", "kemtls", "certified_key")
    assert done.returncode == 0
    in_order(done.stdout, "Verified", "no attack")


def test_the_lemmas_are_listed(tacit):
    assert "stage5_fs_early" in tacit("explain", "kemtls").stdout
    unknown = tacit("explain", "kemtls", "nonsense")
    assert (unknown.returncode, "stage5_fs_early" in unknown.stderr) == (2, True)
