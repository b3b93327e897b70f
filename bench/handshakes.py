"""Compares the reference handshakes as the KEMTLS paper does. See docs/handshake-costs.md."""

import asyncio
import platform
import selectors
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from statistics import median
from time import perf_counter
from typing import TYPE_CHECKING

import cryptography

from bench import pages
from tacit import tls
from tacit.tls import Algorithm, Group, Mode, Side
from tacit.tls.tcp import LOOPBACK

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REQUEST, RESPONSE = b"GET / HTTP/1.0\r\n\r\n", b"HTTP/1.0 204 No Content\r\n\r\n"
ROUNDS, RUNS_IN_A_ROUND = 10, 20


@dataclass(frozen=True)
class Link:
    round_trip: float  # seconds
    bits_per_second: float
    runs: int

    def __str__(self) -> str:
        return f"{self.round_trip * 1000:g} ms"


LINKS = Link(0.031, 1000e6, 5), Link(0.196, 10e6, 3)


@dataclass(frozen=True)
class Case:
    name: str
    mode: Mode
    group: Group
    leaf: Algorithm
    issuer: Algorithm
    intermediate: bool = False
    waits: bool = False  # The client sends nothing before explicit authentication.

    def configs(self) -> tuple[tls.ClientConfig, tls.ServerConfig]:
        client, server = tls.matching_configs(
            self.mode,
            self.group,
            leaf=self.leaf,
            issuer=self.issuer,
            intermediate=self.intermediate,
        )
        early = self.mode is Mode.OPTLS_0RTT
        return (
            replace(client, send_before_explicit=not self.waits),
            replace(server, send_before_explicit=early, accept_early_data=early),
        )


def _level_1(name: str, mode: Mode, **options: bool) -> Case:
    leaf = Algorithm.MLDSA44 if mode is Mode.HYBRID_TLS13 else Algorithm.MLKEM512
    return Case(name, mode, Group.MLKEM512, leaf, Algorithm.MLDSA44, **options)


def _level_3(name: str, mode: Mode, leaf: Algorithm) -> Case:
    return Case(name, mode, Group.X25519MLKEM768, leaf, Algorithm.MLDSA65)


def _classical(name: str, mode: Mode, leaf: Algorithm = Algorithm.X25519) -> Case:
    return Case(name, mode, Group.X25519, leaf, Algorithm.P256)


SECTIONS = {
    "ML-KEM-512 and ML-DSA-44": [
        _level_1("Signed TLS 1.3", Mode.HYBRID_TLS13),
        _level_1("KEMTLS", Mode.KEMTLS),
        _level_1("KEMTLS, client waits", Mode.KEMTLS, waits=True),
        _level_1("KEMTLS-PDK", Mode.KEMTLS_PDK),
    ],
    "The same, with an intermediate CA": [
        _level_1("Signed TLS 1.3", Mode.HYBRID_TLS13, intermediate=True),
        _level_1("KEMTLS", Mode.KEMTLS, intermediate=True),
    ],
    "X25519MLKEM768, ML-KEM-768, ML-DSA-65": [
        _level_3("Signed TLS 1.3", Mode.HYBRID_TLS13, Algorithm.MLDSA65),
        _level_3("KEMTLS", Mode.KEMTLS, Algorithm.MLKEM768),
    ],
    "X25519, with a CA on P-256": [
        _classical("TLS 1.3 with Ed25519", Mode.HYBRID_TLS13, Algorithm.ED25519),
        _classical("Semi-static DH", Mode.SEMISTATIC_DH),
        _classical("OPTLS", Mode.OPTLS),
        _classical("OPTLS, 0-RTT", Mode.OPTLS_0RTT),
    ],
}


@dataclass(frozen=True)
class Costs:
    public_key_bytes: int
    wire_bytes: int
    work: dict[Side, float]  # seconds in asymmetric cryptography
    response: dict[Link, float]  # seconds


Results = dict[str, dict[str, Costs]]
"""By section, and then by case."""


# Measuring


def in_memory(client: tls.ClientConfig, server: tls.ServerConfig) -> Costs:
    """Of one handshake, without the time to a response."""
    events: list[tls.Event] = []
    ends = (
        tls.Client(replace(client, observer=events.append)),
        tls.Server(replace(server, observer=events.append)),
    )
    wire_bytes = sum(len(flight) for _, flight in tls.exchange(*ends))
    if not all(end.established for end in ends):
        raise RuntimeError(f"{client.mode} failed: {ends[0].error}")
    timed = [event for event in events if isinstance(event, tls.Work)]
    work = {side: sum(each.seconds for each in timed if each.side is side) for side in Side}
    return Costs(tls.public_key_bytes(events), wire_bytes, work, {})


async def _carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, link: Link) -> None:
    """One direction. Bytes queue for the link, and then spend half a round trip on it."""
    loop = asyncio.get_running_loop()
    free_at = 0.0
    while data := await reader.read(2**16):
        free_at = max(free_at, loop.time()) + 8 * len(data) / link.bits_per_second
        loop.call_at(free_at + link.round_trip / 2, writer.write, data)
    await asyncio.sleep(max(free_at - loop.time(), 0) + link.round_trip / 2 + 0.001)
    writer.write_eof()


@asynccontextmanager
async def delayed(port: int, link: Link) -> AsyncIterator[int]:
    """Gives a port on loopback that leads to `port` over `link`."""

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        handshake = asyncio.create_task(asyncio.sleep(link.round_trip))  # TCP's own
        far_reader, far_writer = await asyncio.open_connection(LOOPBACK, port)
        with closing(writer), closing(far_writer):
            await handshake
            await asyncio.gather(_carry(reader, far_writer, link), _carry(far_reader, writer, link))

    async with asyncio.TaskGroup() as relays:

        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            relays.create_task(relay(reader, writer))

        with closing(await asyncio.start_server(accept, LOOPBACK, 0)) as listener:
            yield listener.sockets[0].getsockname()[1]


async def first_response(client: tls.ClientConfig, server: tls.ServerConfig, link: Link) -> float:
    """The least seconds from before a client's first step until it has read the response."""
    early = server.accept_early_data

    async def respond(stream: tls.Stream[tls.Server]) -> None:
        if await (stream.read_early() if early else stream.read()) == REQUEST:
            await stream.write(RESPONSE)

    async def fetch(port: int, answered: asyncio.Future[float]) -> None:
        start = perf_counter()
        async with tls.connect(client, port, early_data=REQUEST * early) as stream:
            await stream.write(REQUEST * (not early))
            if await stream.read() != RESPONSE:
                raise RuntimeError(f"{client.mode} gave no response")
            answered.set_result(perf_counter() - start)

    times: list[float] = []
    async with (
        tls.listen(server, respond) as port,
        delayed(port, link) as entrance,
        asyncio.TaskGroup() as clients,
    ):
        for _ in range(link.runs):  # The next need not wait while this one closes.
            answered = asyncio.get_running_loop().create_future()
            clients.create_task(fetch(entrance, answered))
            times.append(await answered)
    return min(times)


def measure() -> Results:
    configs = {case: case.configs() for cases in SECTIONS.values() for case in cases}
    runs: dict[Case, list[Costs]] = {case: [] for case in configs}
    for _ in range(ROUNDS):  # The cases take turns, so that a busy moment slows all alike.
        for case, pair in configs.items():
            runs[case] += [in_memory(*pair) for _ in range(RUNS_IN_A_ROUND)]

    def costs(case: Case) -> Costs:
        work = {side: median(run.work[side] for run in runs[case]) for side in Side}
        response = {link: runner.run(first_response(*configs[case], link)) for link in LINKS}
        return replace(runs[case][0], work=work, response=response)

    # epoll would round each delay up to a whole millisecond.
    loop = asyncio.SelectorEventLoop(selectors.SelectSelector())
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return {name: {case.name: costs(case) for case in SECTIONS[name]} for name in SECTIONS}


# Reporting


def table(results: Results) -> str:
    heading = ["Handshake", "Key bytes", "All bytes", "Client, µs", "Server, µs"]
    heading += [f"Response at {link}" for link in LINKS]
    rows = []
    for section, cases in results.items():
        rows.append([f"**{section}**", *[""] * (len(heading) - 1)])
        for name, costs in cases.items():
            sizes = [f"{costs.public_key_bytes:,}", f"{costs.wire_bytes:,}"]
            work = [f"{costs.work[side] * 1e6:,.0f}" for side in Side]
            rows.append(
                [name, *sizes, *work, *(f"{costs.response[x] * 1e3:.1f} ms" for x in LINKS)]
            )
    return pages.table(heading, rows)


def draw(results: Results) -> "Figure":
    labels: list[str] = []
    rows: dict[int, Costs] = {}
    for section, cases in results.items():
        rows |= dict(enumerate(cases.values(), len(labels) + 1))
        labels += [section, *cases]
    each = rows.values()
    panels: dict[str, dict[str, list[float]]] = {
        "Bytes in the handshake": {
            "Keys, ciphertexts, signatures": [costs.public_key_bytes for costs in each],
            "All": [costs.wire_bytes for costs in each],
        },
        "Asymmetric crypto, µs": {
            side.title(): [costs.work[side] * 1e6 for costs in each] for side in Side
        },
        "First response, ms": {
            f"{link} round trip": [costs.response[link] * 1e3 for costs in each] for link in LINKS
        },
    }
    figure = pages.new_chart(11, 6)
    all_axes = figure.subplots(1, 3, sharey=True)
    for axes, (title, series) in zip(all_axes, panels.items(), strict=True):
        styles = (-0.2, pages.DARK), (0.2, pages.LIGHT)
        for (shift, colour), (name, values) in zip(styles, series.items(), strict=True):
            bars = axes.barh([row + shift for row in rows], values, 0.38, color=colour, label=name)
            axes.bar_label(bars, fmt="{:,.0f}", padding=2, fontsize=7.5)
        axes.set_title(title, loc="left", fontweight="bold", pad=30)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 0.99), frameon=False, borderpad=0)
        axes.margins(x=0.17)
        axes.tick_params(left=False, bottom=False, labelbottom=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    all_axes[0].set_yticks(range(len(labels)), labels)
    all_axes[0].set_ylim(len(labels) - 0.4, -0.6)
    for row, label in enumerate(all_axes[0].get_yticklabels()):
        label.set_fontweight("normal" if row in rows else "bold")
    return figure


def run(records: bool) -> None:
    software = f"Python {platform.python_version()}, cryptography {cryptography.__version__}"
    results = measure()
    text = f"{pages.processor()}, {software}.\n\n{table(results)}"
    print(f"\n{text}")
    if records:
        pages.record("handshake-costs", text, draw(results))
