"""ProVerif, one process for each query declaration.

ProVerif has neither names for queries nor includes, so two kinds of comment supply them:
`(* lemma NAME *)` or `(* lemma NAME: exists-trace *)`, and `(* library: FILE.pvl *)`.
A third gives queries their own hints: `(* search: FILE.pvl for NAME ... *)` is one more library
for those lemmas, and `(* search: FILE.pvl *)` for those that no such comment names.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tacit.cache import Entry, remembered
from tacit.engines.base import SET_UP_SECONDS, Engine, Outcome, Verdict, cached_outcome
from tacit.errors import Position, TacitError
from tacit.files import read_text
from tacit.process import Finished

_COMMENT_EDGE = re.compile(r"\(\*|\*\)")
_LIBRARY = re.compile(r"^\(\* library: (.+?) \*\)[ \t]*$", re.MULTILINE)
_SEARCH = re.compile(r"^\(\* search: (\S+)(?:\s+for\s([^*]+))?\s*\*\)", re.MULTILINE)
# What a search file may declare: nothing that changes the model or the attacker. ProVerif
# checks a `not` and proves a `lemma`, and under a restriction only a trace is believed.
_SEARCH_DECLARATION = re.compile(
    r"(?:noselect|nounif|select|not|lemma|restriction"
    r"|set\s+(?:selFun|redundancyElim|redundantHypElim|nounifIgnoreNtimes|nounifIgnoreAFewTimes"
    r"|maxDepth|maxHyp|preciseActions|reconstructTrace|traceBacktracking|verbose\w+))(?![\w'])"
)
_RESTRICTION = re.compile(r"(?<![\w'])restriction(?![\w'])")
_NAME = re.compile(r"\(\*\s*lemma (\w+)(: exists-trace)?\s*\*\)\s*$")
_DECLARATION = re.compile(r"(?<![\w'])(?:query|noninterf|weaksecret)(?![\w'])[^.]*\.")
_MAIN = re.compile(r"(?<![\w'])(?:process|equivalence)(?![\w'])")
_TWO_SIDED = re.compile(r"(?<![\w'])(?:equivalence(?![\w'])|(?:choice|diff)\s*\[)")
_ANSWER = re.compile(r"(is true|is false|cannot be proved)\.$", re.MULTILINE)


@dataclass(frozen=True)
class _Query:
    file: Path
    start: int
    end: int
    exists_trace: bool


def _blank(text: str) -> str:
    """Keeps the lines and columns, for ProVerif's messages."""
    return re.sub(r"\S", " ", text)


def _without_comments(text: str) -> str:
    pieces, depth, start = [], 0, 0
    for edge in _COMMENT_EDGE.finditer(text):
        if edge[0] == "(*":
            if depth == 0:
                pieces.append(text[start : edge.start()])
                start = edge.start()
            depth += 1
        elif depth and (depth := depth - 1) == 0:
            pieces.append(_blank(text[start : edge.end()]))
            start = edge.end()
    return "".join(pieces) + text[start:]


def _search_file(path: Path, wanted_at: Position) -> str:
    code = _without_comments(read_text(path, wanted_at))
    for found in re.finditer(r"[^.\s][^.]*", code):
        if not _SEARCH_DECLARATION.match(found[0]):
            words = " ".join(found[0].split()[:2])
            position = Position(path, code.count("\n", 0, found.start()) + 1)
            raise TacitError(f"a search file holds only hints, and `{words}` is not one", position)
    return code


class ProVerif(Engine):
    name = "proverif"
    title = "ProVerif"
    suffix = ".pv"
    program = "proverif"
    install_page = "https://bblanche.gitlabpages.inria.fr/proverif/"
    version_option = "-help"
    oldest_version = (2, 5)

    def _read(self) -> None:
        text = read_text(self.path)
        libraries = [self.path.parent / name for name in _LIBRARY.findall(text)]
        texts = {path: read_text(path) for path in libraries} | {self.path: text}
        self.code = {path: _without_comments(text) for path, text in texts.items()}
        self.queries: dict[str, _Query] = {}
        for path, code in self.code.items():
            previous, line = 0, 1
            declarations = list(_DECLARATION.finditer(code))
            if path == self.path and any(map(_TWO_SIDED.search, self.code.values())):
                declarations += _MAIN.finditer(code)  # an equivalence, which is a lemma too
            for found in declarations:
                line += code.count("\n", previous, found.start())
                comment = _NAME.search(texts[path], previous, found.start())
                previous = found.start()
                name = comment[1] if comment else f"query_{len(self.queries) + 1}"
                if name in self.queries:
                    raise TacitError(f"there is already a lemma {name}", Position(path, line))
                self.queries[name] = _Query(path, *found.span(), bool(comment and comment[2]))
        self._read_searches(text)

    def _read_searches(self, text: str) -> None:
        """The search files by lemma, and the default ones under None."""
        self.searches: dict[str | None, dict[Path, str]] = {None: {}}
        for found in _SEARCH.finditer(text):
            position = Position(self.path, text.count("\n", 0, found.start()) + 1)
            path = self.path.parent / found[1]
            code = _search_file(path, position)
            for name in (found[2] or "").split() or [None]:
                if name is not None and name not in self.queries:
                    raise TacitError(f"there is no lemma {name}", position)
                self.searches.setdefault(name, {})[path] = code

    def _search(self, lemma: str) -> dict[Path, str]:
        return self.searches.get(lemma, self.searches[None])

    def _only(self, lemma: str) -> dict[Path, str]:
        """The files, with every other query blanked out, and the lemma's search files."""
        code = dict(self.code)
        for name, query in self.queries.items():
            text = code[query.file]
            if name != lemma and not _MAIN.match(text, query.start):
                blank = _blank(text[query.start : query.end])
                code[query.file] = text[: query.start] + blank + text[query.end :]
        main = code.pop(self.path)
        return code | self._search(lemma) | {self.path: main}

    async def _run(
        self, files: Mapping[Path, str], *options: str, timeout: float | None = None
    ) -> Finished:
        with TemporaryDirectory(prefix="tacit-") as root:
            *libraries, main = names = [
                f"{n}-{path.stem}{path.suffix.lower()}" for n, path in enumerate(files)
            ]
            for name, text in zip(names, files.values(), strict=True):
                Path(root, name).write_text(text, encoding="utf-8")
            flags = [word for name in libraries for word in ("-lib", name)]
            command = [self.program, *options, *flags, main]
            return await self.pool.run(command, timeout=timeout, directory=Path(root))

    async def load(self) -> Sequence[str]:
        self._read()

        async def inspect() -> Entry:
            run = await self._run(self.code, "-parse-only", timeout=SET_UP_SECONDS)
            if run.status:
                message = re.sub(r'File "(?:\./)?\d+-', 'File "', run.failure())
                raise TacitError(f"ProVerif cannot read this model: {message}", self.path)
            return {}

        await remembered(self.cache_file(*self.code.values()), inspect, lambda _: True)
        return list(self.queries)

    async def _decide(self, lemma: str) -> Outcome:
        files, exists = self._only(lemma), self.queries[lemma].exists_trace
        texts = list(files.values())
        # A search that leaves traces out can find one, but cannot show that there is none.
        narrowed = any(map(_RESTRICTION.search, self._search(lemma).values()))

        async def prove() -> Outcome:
            run = await self._run(files)
            _, found, summary = run.output.rpartition("Verification summary:")
            answers = _ANSWER.findall(summary) if found and run.status == 0 else []
            if narrowed:
                answers = [answer.replace("is true", "cannot be proved") for answer in answers]
            warnings = tuple(dict.fromkeys(re.findall(r"^Warning: (.*)", run.output, re.MULTILINE)))
            if any(re.search(r"(?<![\w'])axiom(?![\w'])", text) for text in texts):
                warnings += ("the model assumes an axiom",)
            # An exists-trace query says that a run is unreachable, so the trace is its attack.
            if answers and (all if exists else any)(answer == "is false" for answer in answers):
                verdict = Verdict.VERIFIED if exists else Verdict.FALSIFIED
            elif answers and (any if exists else all)(answer == "is true" for answer in answers):
                verdict = Verdict.without_trace(exists_trace=exists)
            else:
                reason = (
                    "ProVerif can neither prove it nor find a trace" if answers else run.failure()
                )
                return Outcome(Verdict.UNDECIDED, reason, warnings, run.seconds)
            return Outcome(verdict, "", warnings, run.seconds)

        question = f"exists-trace: {exists}, narrowed: {narrowed}"
        return await cached_outcome(self.cache_file(*texts, question), prove)
