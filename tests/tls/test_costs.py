"""The benchmark of the handshakes runs, and counts what it says that it counts."""

from bench import handshakes
from bench.handshakes import Link, measure, table


def test_each_case_gets_a_response_and_the_table_has_the_papers_sizes(monkeypatch):
    monkeypatch.setattr(handshakes, "ROUNDS", 1)
    monkeypatch.setattr(handshakes, "RUNS_IN_A_ROUND", 1)
    monkeypatch.setattr(handshakes, "LINKS", [Link(0, 1e9, 2)])
    results = measure()
    rows = [[cell.strip() for cell in line.split("|")[1:3]] for line in table(results).splitlines()]
    assert [size for name, size in rows if name == "Signed TLS 1.3"][:2] == ["7,720", "11,452"]
    assert [size for name, size in rows if name == "KEMTLS"][:2] == ["5,556", "9,288"]
    assert ["KEMTLS-PDK", "2,336"] in rows
    for cases in results.values():
        assert all(costs.wire_bytes > costs.public_key_bytes for costs in cases.values())
