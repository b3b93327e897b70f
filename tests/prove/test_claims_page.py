"""docs/claims.md shows today's claims, each decided by every prover that can express it."""

from tacit.claims import BUNDLED, read_claims
from tacit.engines import ENGINES
from tacit.engines.base import Outcome, Verdict
from tacit.files import MODELS
from tacit.reports import as_markdown
from tacit.results import Row
from tacit.runner import Run


def outcomes(claim):
    return {
        name: Outcome(Verdict.NOT_APPLICABLE if name in claim.not_applicable else claim.expected)
        for name in ENGINES
    }


def test_the_page_is_up_to_date():
    models = list(read_claims(BUNDLED).values())
    rows = [Row(m, claim, outcomes(claim)) for m in models for claim in m.claims.values()]
    wanted = as_markdown(Run(None, models, [], [], rows=rows))
    page = (MODELS.parent / "docs/claims.md").read_text()
    # The third line names the provers' versions.
    assert page.splitlines()[3:] == wanted.splitlines()[3:], "run `make claims`"


def test_every_model_file_is_listed():
    listed = {path for model in read_claims(BUNDLED).values() for path in model.files.values()}
    assert listed == {*MODELS.glob("tamarin/*.spthy"), *MODELS.glob("proverif/*.pv")}
