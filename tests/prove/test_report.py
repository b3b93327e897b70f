"""`tacit report` writes a site whose links lead somewhere and whose text stays text."""

import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tacit.site.folder import Slugs

ATTACK = "</pre><script>document.title=`run`</script><img src=x onerror=alert(1)>{{7*7}}]]>&lt;"
HOSTILE = f"""theory hostile begin
builtins: symmetric-encryption
/* {ATTACK} */
rule Tell: let 秘密 = senc(~m, '{ATTACK}') in [ Fr(~m) ] --[ Secret(~m) ]-> [ Out(秘密) ]
// "{ATTACK}\u202e
lemma index: "All m #i. Secret(m) @ i ==> not(Ex #j. K(m) @ j)"
lemma Index: exists-trace "Ex m #i. Secret(m) @ i"
lemma 引理: "All m #i #j. Secret(m) @ i & Secret(m) @ j ==> #i = #j"
end
"""


def report(*args, cwd=None, path=None):
    command = [Path(sys.executable).with_name("tacit"), "report", *args]
    environment = {**os.environ, "PATH": path or os.environ["PATH"]}
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment)


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    path = tmp_path_factory.mktemp("theory") / '"><svg onload=alert(1)> #?%.spthy'
    path.write_text(HOSTILE, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def site(hostile, tmp_path_factory):
    out = tmp_path_factory.mktemp("site") / "a report"
    done = report("kemtls", hostile.name, "--engine", "coq", "--out", out, cwd=hostile.parent)
    assert done.returncode == 0, done.stderr
    assert "See why index fails" in done.stdout
    assert (out / "index.html").as_uri() in done.stdout
    return out


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.pieces = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.pieces.append(data)


def test_every_link_leads_to_a_place_in_the_site(site):
    pages = {path: Page(path) for path in site.rglob("*.html")}
    reached = set()
    for path, page in pages.items():
        for link in (value for name, value in page.attributes if name in ("href", "src", "srcset")):
            file, _, anchor = link.partition("#")
            reached.add(target := (path.parent / file).resolve() if file else path)
            assert target.is_file(), (path, link)
            assert not anchor or ("id", anchor) in pages[target].attributes, (path, link)
    assert reached == {path for path in site.rglob("*.*") if not path.name.startswith(".")}


def test_a_claim_has_its_verdicts_source_lines_and_chart(site):
    page = Page(site / "kemtls/stage5_fs_early.html")
    for part in (
        "Limit: Client: stage 5 is fs before ServerFinished",
        "falsified",
        "Tamarin not run",
        "ProVerif not run",
        "FsOnAcceptance(stage) <=>",
        "For ProVerif",
    ):
        assert part in page.text
    assert "opens" in (site / "kemtls/stage5_fs_early.svg").read_text()
    link = next(value for _, value in page.attributes if "#L" in value)
    file, line = link.split("#L")
    assert f'id="L{line}">lemma stage5_fs_early' in (site / "kemtls" / file).read_text()
    deniability = Page(site / "kemtls-deniability/offline_deniability.html").text
    assert all(part in deniability for part in ("Coq", "n/a", "ProVerif not run", "from Coq"))
    assert "Flights in the honest run 4 1 " in Page(site / "compare.html").text


def test_a_theorys_text_stays_text(site):
    (folder,) = site.glob("svg-onload*")
    assert len(list(folder.glob("*.html"))) == 4
    for path in (*site.rglob("*.html"), *site.rglob("*.svg")):
        page = Page(path)
        assert "script" not in page.tags
        assert not any(name.startswith("on") for name, _ in page.attributes)
        assert "\u202e" not in page.text
    assert f'"{ATTACK}?' in Page(folder / "index-2.html").text


def test_an_absent_prover_is_not_run_and_old_pages_go(hostile, site, tmp_path):
    for program in ("coqc", "coqtop"):
        (tmp_path / program).symlink_to(shutil.which(program))
    out = shutil.copytree(site, tmp_path / "report")
    (out / "notes.txt").write_text("mine")
    assert report(hostile, "--out", out, path=str(tmp_path)).returncode == 0
    assert "Tamarin not run: tamarin-prover is not on PATH" in Page(out / "index.html").text
    assert ((out / "kemtls").exists(), (out / "notes.txt").exists()) == (False, True)


def test_another_folder_is_not_written_into(hostile):
    done = report(hostile, "--out", hostile.parent)
    assert (done.returncode, list(hostile.parent.iterdir())) == (2, [hostile])
    assert "neither empty nor an earlier report" in done.stderr


def test_a_comparison_puts_each_protocols_stages_in_its_cell(tmp_path):
    (tmp_path / "a.spthy").write_text(HOSTILE, encoding="utf-8")
    sentences = ["Stages 1 to 6 are fine", "Stages 1 and 2 are fine", "Something else"]
    (tmp_path / "claims.toml").write_text(
        "".join(
            f'[m{n}]\ntitle = "M"\ntamarin = "a.spthy"\n'
            f'claims.Index = {{ sentence = "{sentence}", expected = "verified" }}\n'
            for n, sentence in enumerate(sentences)
        )
    )
    report("--claims", "claims.toml", "--engine", "coq", cwd=tmp_path)
    text = Page(tmp_path / "build/report/compare.html").text
    assert "Stages … are fine Index holds 1 to 6 holds 1 and 2 holds worded otherwise" in text
    assert "index undecided undecided undecided" in text  # the claims file does not list it


def test_file_names_are_safe_and_distinct():
    slugs = Slugs("index")
    names = [slugs.new(text) for text in ("../..", "引理", "Index", "a" * 500, "b" + "a" * 500)]
    assert names == ["unnamed", "unnamed-2", "index-2", "a" * 60, "a" * 60 + "-2"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.mark.slow
@pytest.mark.needs("chromium")
@pytest.mark.parametrize("width", [360, 1280])
def test_browser_shows_the_site_offline(browser, site, width):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    trouble = []
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda what: trouble.append(what))
    # The browser may start on one width of a chart, and drop it for the other.
    page.on("requestfailed", lambda r: "ABORTED" in r.failure or trouble.append(r.failure))
    page.on("request", lambda r: r.url.startswith(site.as_uri()) or trouble.append(r.url))

    page.goto((site / "index.html").as_uri())
    page.locator("tr", has_text="stage5_fs_early").get_by_role("link", name="falsified").click()
    page.wait_for_load_state()
    shown = page.locator("img").evaluate("image => image.currentSrc")
    assert shown.endswith("stage5_fs_early.narrow.svg" if width < 720 else "stage5_fs_early.svg")
    page.locator("figcaption a").first.click()
    assert page.locator(":target").inner_text().startswith("lemma stage5_fs_early")

    sample = ["*.html", "*/index.html", "svg-onload*/*.html", "source/*onload*", "*/stage5*.html"]
    for path in {path for pattern in sample for path in site.glob(pattern)}:
        page.goto(path.as_uri())
        assert page.title().endswith("Tacit")
        assert page.evaluate("getComputedStyle(document.body).margin") == "0px", "no style sheet"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), path
    assert trouble == []


@pytest.mark.slow
@pytest.mark.needs("chromium")
def test_browser_keeps_text_inside_each_chart(browser, site):
    page = browser.new_page(offline=True)
    outside = """[...document.querySelectorAll('text')].filter(text => {
        const box = text.getBBox(), sheet = document.documentElement.viewBox.baseVal;
        return box.x < 0 || box.x + box.width > sheet.width || box.y + box.height > sheet.height;
    }).map(text => text.textContent)"""
    for path in site.rglob("*.svg"):
        page.goto(path.as_uri())
        assert page.evaluate(outside) == [], path
        assert page.evaluate("document.title") != "run"
