"""The ways to get the C library into a program: make, pkg-config, CMake and a vendored copy."""

import os
import platform
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest

from tests.code.harness.build import LIBRARY, ROOT, compiled, need, run

EXAMPLES = ROOT / "examples"
PROGRAMS = sorted(path.stem for path in EXAMPLES.glob("*.c"))
HEADER = (LIBRARY / "tacit.h").read_text()
[VERSION] = re.findall(r'#define TACIT_VERSION "(.*)"', HEADER)
FUNCTIONS = set(re.findall(r"^(?:TACIT_STATUS |void |const char \*)(tacit_\w+)\(", HEADER, re.M))
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
# The build that compiles fastest.
SMALL = "-DTACIT_MLKEM_SET=768 -DTACIT_FORCE_PORTABLE"

on_linux = pytest.mark.skipif(platform.system() != "Linux", reason="reads ELF files")


def make(build, *arguments, folder=ROOT, path=os.environ["PATH"]):
    """Runs make, with none of the settings of a make that runs the tests."""
    command = [shutil.which("make"), "-C", folder, f"BUILD={build}", "CFLAGS=-O0", *arguments]
    return subprocess.run(command, env={"PATH": path}, capture_output=True, text=True)


def made(*arguments, **options):
    done = make(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def exports(path, *flags):
    listing = run("nm", "--format=just-symbols", "--extern-only", "--defined-only", *flags, path)
    return set(listing.decode().split())


def cmake(source, build, *definitions):
    run(need("cmake"), "-S", source, "-B", build, *(f"-D{each}" for each in definitions))
    run("cmake", "--build", build)


def check_examples_with_cmake(build, *definitions):
    cmake(EXAMPLES, build, *definitions)
    assert [run(build / name) for name in PROGRAMS] == [b"agreed\n"] * 3


def pkg_config(prefix, *options):
    search = f"PKG_CONFIG_LIBDIR={prefix}/lib/pkgconfig"
    return shlex.split(run("env", search, need("pkg-config"), *options, "tacit").decode())


def check_examples_with_pkg_config(prefix, folder):
    flags = [*pkg_config(prefix, "--cflags", "--libs"), f"-Wl,-rpath,{prefix}/lib"]
    for name in PROGRAMS:
        run("cc", "-std=c99", *WARNINGS, EXAMPLES / f"{name}.c", *flags, "-o", folder / name)
        assert run(folder / name) == b"agreed\n"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return tmp_path_factory.mktemp("build")


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "with space"
    made(build, "install", f"PREFIX={folder}")
    return folder


def test_there_is_one_version(prefix):
    def toml(name):
        return tomllib.loads((ROOT / name).read_text())

    assert toml("pyproject.toml")["project"]["version"] == VERSION
    assert toml("Cargo.toml")["workspace"]["package"]["version"] == VERSION
    assert pkg_config(prefix, "--modversion") == [VERSION]
    assert f"TACIT_VERSION_NUMBER 0x{bytes(map(int, VERSION.split('.'))).hex()} " in HEADER


@on_linux
def test_destdir_stages_an_install_that_may_be_moved(build, tmp_path):
    stage = tmp_path / "stage"
    made(build, "install", f"DESTDIR={stage}", "PREFIX=/opt/t", "LIBDIR=/opt/t/lib/arch")
    files = {str(path.relative_to(stage / "opt/t")) for path in stage.rglob("*.*")}
    assert files == {
        "include/tacit.h",
        "include/tacit-prefix.h",
        "lib/arch/libtacit.a",
        "lib/arch/libtacit.so",
        "lib/arch/libtacit.so.0.1",
        "lib/arch/pkgconfig/tacit.pc",
        "lib/arch/cmake/Tacit/TacitConfig.cmake",
        "lib/arch/cmake/Tacit/TacitConfigVersion.cmake",
    }
    assert "libdir=/opt/t/lib/arch\n" in (stage / "opt/t/lib/arch/pkgconfig/tacit.pc").read_text()
    check_examples_with_cmake(tmp_path / "user", f"Tacit_DIR={stage}/opt/t/lib/arch/cmake/Tacit")


@on_linux
def test_the_shared_library_has_a_soname_and_exports_the_header(prefix):
    assert b"soname: [libtacit.so.0.1]" in run("readelf", "-d", prefix / "lib/libtacit.so")
    assert exports(prefix / "lib/libtacit.so", "--dynamic") == FUNCTIONS


def test_pkg_config(prefix, tmp_path):
    check_examples_with_pkg_config(prefix, tmp_path)


@on_linux
@pytest.mark.parametrize("static", [False, True])
def test_find_package(static, prefix, tmp_path):
    choice = f"Tacit_USE_STATIC_LIBS={static}"
    check_examples_with_cmake(tmp_path, f"CMAKE_PREFIX_PATH={prefix}", choice)
    assert (b"libtacit.so" in run("readelf", "-d", tmp_path / "mlkem")) != static


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("", 1), (f"{VERSION} EXACT", 1), ("0.0.9", 0), ("0.1.99", 0), ("0.2", 0), ("1", 0)],
)
def test_find_package_compares_versions(wanted, found, prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(User NONE)\n"
        f'find_package(Tacit {wanted} QUIET)\nmessage(STATUS "found ${{Tacit_FOUND}}")\n'
    )
    log = run(need("cmake"), "-S", tmp_path, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"found {found}\n" in log.decode()


@on_linux
def test_add_subdirectory_of_a_vendored_copy(tmp_path):
    copy = shutil.copytree(LIBRARY, tmp_path / "vendored")
    macros = "TACIT_DEFINITIONS=TACIT_PREFIX=my_;TACIT_MLKEM_SET=768;TACIT_FORCE_PORTABLE"
    check_examples_with_cmake(tmp_path / "user", f"VENDORED={copy}", macros)
    assert "my_mlkem768_dec" in exports(tmp_path / "user" / "mlkem")


@on_linux
def test_cmake_installs_a_package_too(tmp_path):
    settings = ["CMAKE_BUILD_TYPE=None", f"CMAKE_C_FLAGS={SMALL}", "BUILD_SHARED_LIBS=ON"]
    cmake(LIBRARY, tmp_path / "build", *settings, "TACIT_DEFINITIONS=TACIT_PREFIX=my_")
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "prefix")
    check_examples_with_cmake(tmp_path / "user", f"CMAKE_PREFIX_PATH={tmp_path}/prefix")
    assert b"[libtacit.so.0.1]" in run("readelf", "-d", tmp_path / "user" / "mlkem")


def test_an_install_passes_its_symbol_prefix_on(tmp_path):
    flags = f"CPPFLAGS={SMALL} -DTACIT_PREFIX=my_"
    made(tmp_path / "build", "install", f"PREFIX={tmp_path}", flags)
    check_examples_with_pkg_config(tmp_path, tmp_path)
    check_examples_with_cmake(tmp_path / "user", f"CMAKE_PREFIX_PATH={tmp_path}")


@pytest.mark.parametrize("change", ["CFLAGS=-O0 -g", "CPPFLAGS=-DX='a b'", "LDFLAGS=-s"])
def test_only_a_changed_setting_builds_again(change, tmp_path):
    copy = shutil.copytree(LIBRARY, tmp_path / "copy")
    (copy / "tacit.c").write_text("int stand_in;\n")

    def compiles(*settings):
        return "tacit.c" in made(tmp_path / "build", "lib", f"LIBRARY={copy}", *settings)

    sequence = [compiles(), compiles(), compiles(change), compiles(change), compiles()]
    assert sequence == [True, False, True, False, True]


def test_c_plus_plus(prefix, tmp_path):
    source = ["-x", "c++", EXAMPLES / "kemtls.c", "-x", "none", prefix / "lib/libtacit.a"]
    flags = ["-std=c++11", *WARNINGS, f"-I{prefix}/include"]
    run(need("c++"), *flags, *source, "-o", tmp_path / "user")
    assert run(tmp_path / "user") == b"agreed\n"


@on_linux
def test_two_copies_with_prefix_macros_share_a_program(tmp_path):
    objects = []
    for name, example in (("a_", "mlkem.c"), ("b_", "kemtls.c")):
        command = f"cc -O0 -c -DTACIT_PREFIX={name}"
        library = compiled(command, LIBRARY / "tacit.c")
        assert exports(library) == {f.replace("tacit_", name) for f in FUNCTIONS}
        user = tmp_path / f"{name}.o"
        run(*command.split(), f"-Dmain={name}main", f"-I{LIBRARY}", EXAMPLES / example, "-o", user)
        objects += [library, user]
    main = "int a_main(void), b_main(void); int main(void) { return a_main() || b_main(); }"
    run("cc", *objects, "-x", "c", "-", "-o", tmp_path / "both", stdin=main.encode())
    assert run(tmp_path / "both") == b"agreed\n" * 2


BOTH_HEADERS = """
#include <string.h>
#include "tacit.h"
#include "renamed/tacit.h"
int main(void) {
  static my_mlkem768_secret_key key;
  uint8_t pk[MY_MLKEM768_PUBLIC_KEY_BYTES], ct[TACIT_MLKEM768_CIPHERTEXT_BYTES], a[32], b[32];
  return my_mlkem768_keypair_expanded(pk, &key, my_system_random, NULL) != MY_OK ||
         tacit_mlkem768_enc(ct, a, pk) != TACIT_OK ||
         my_mlkem768_dec_expanded(b, ct, sizeof ct, &key) != MY_OK || memcmp(a, b, sizeof a);
}
"""


@on_linux
def test_a_copy_renamed_as_text_shares_a_file_with_the_original(prefix, tmp_path):
    copy = tmp_path / "renamed"
    copy.mkdir()
    for path in LIBRARY.iterdir():
        text = path.read_text().replace("tacit_", "my_").replace("TACIT_", "MY_")
        (copy / path.name).write_text(text)
    cmake(copy, tmp_path / "build", "CMAKE_BUILD_TYPE=None")
    renamed = tmp_path / "build" / "libtacit.a"
    assert exports(renamed) == {f.replace("tacit_", "my_") for f in FUNCTIONS}
    (tmp_path / "both.c").write_text(BOTH_HEADERS)
    inputs = [tmp_path / "both.c", renamed, prefix / "lib/libtacit.a"]
    run("cc", "-std=c99", *WARNINGS, f"-I{prefix}/include", *inputs, "-o", tmp_path / "both")
    run(tmp_path / "both")


@on_linux
@pytest.mark.parametrize("only", ["", "-DTACIT_MLKEM_ONLY"])
@pytest.mark.parametrize("level", ["512", "768", "1024"])
def test_a_build_of_one_set(level, only, tmp_path):
    flags = f"-O0 -std=c99 {' '.join(WARNINGS)} -DTACIT_MLKEM_SET={level} {only}"
    library = compiled(f"cc {flags} -c", LIBRARY / "tacit.c")
    kept = {f for f in FUNCTIONS if not re.match(rf"tacit_(mlkem|kyber)(?!{level})\d", f)}
    if only:
        kept = {f for f in kept if re.match("tacit_(mlkem|wipe|system_random)", f)}
    assert exports(library) == kept

    def run_example(name):
        source = (EXAMPLES / name).read_text()
        # The group of tls13.c stays ML-KEM-768's.
        source = source if name == "tls13.c" else source.replace("768", level)
        (tmp_path / name).write_text(source)
        run("cc", f"-I{LIBRARY}", f"-I{EXAMPLES}", tmp_path / name, library, "-o", tmp_path / "a")
        return subprocess.run(tmp_path / "a", capture_output=True)

    assert run_example("mlkem.c").stdout == b"agreed\n"
    if not only:
        assert run_example("kemtls.c").stdout == b"agreed\n"
        assert run_example("tls13.c").stdout == (b"agreed\n" if level == "768" else b"")


def need_jasmin():
    need("jasminc")
    need("jasmin-ct")
    if platform.machine() != "x86_64":
        pytest.skip("the assembly is for x86-64")


@on_linux
@pytest.mark.slow
def test_the_jasmin_build(tmp_path):
    need_jasmin()
    build = tmp_path / "build"
    log = made(build, "install", "JASMIN=1", f"PREFIX={tmp_path}")
    for source in (ROOT / "jasmin").glob("*.jazz"):
        assert f"jasmin-ct --sct jasmin/{source.name}" in log
    called = run("nm", "--format=just-symbols", "--undefined-only", build / "wrappers.o").decode()
    assert re.search("mlkem768", called)
    assert exports(tmp_path / "lib/libtacit.a") == FUNCTIONS
    assert exports(tmp_path / "lib/libtacit.so", "--dynamic") == FUNCTIONS
    assert re.search(rb"GNU_STACK.* RW +0x", run("readelf", "-lW", tmp_path / "lib/libtacit.so"))
    check_examples_with_pkg_config(tmp_path, tmp_path)

    made(build, "lib", "JASMIN=1", "CPPFLAGS=-DTACIT_MLKEM_SET=512 -DTACIT_PREFIX=my_")
    assert {name[:3] for name in exports(build / "libtacit.a")} == {"my_"}


# Constant-time, but a mispredicted bounds check lets what lies beyond the table pick an address.
SPECTRE = """
#[sct = "{ptr: transient, val: transient} * transient -> secret"]
export fn lookup(reg ptr u64[4] table, reg u64 i) -> reg u64 {
  reg u64 x;
  _ = #init_msf();
  x = 0;
  if (i < 4) { x = table[i]; x = table[x]; }
  return x;
}
"""


def test_the_jasmin_build_stops_at_a_speculative_leak(tmp_path):
    need_jasmin()
    for name in ("Makefile", "scripts", "extraction", "integrations"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "jasmin").mkdir()
    source = tmp_path / "jasmin" / "leak.jazz"
    source.write_text(SPECTRE.replace("x = table[x];", ""))
    made("harmless", "JASMIN=1", "harmless/jasmin/leak.s", folder=tmp_path)
    source.write_text(SPECTRE)
    done = make("build", "lib", "JASMIN=1", folder=tmp_path)
    assert done.returncode != 0
    assert "speculative constant type checker" in done.stderr
    assert not (tmp_path / "build" / "libtacit.a").exists()


def test_the_assembly_depends_on_each_jasmin_file():
    rules = (ROOT / "scripts" / "library.mk").read_text()
    [patterns] = re.findall(r"^\$\(BUILD\)/jasmin/%\.s: .*\$\(wildcard (.*)\)$", rules, re.M)
    covered = {path for pattern in patterns.split() for path in ROOT.glob(pattern)}
    assert covered == set((ROOT / "jasmin").rglob("*.jinc"))


def test_the_jasmin_build_says_what_it_lacks(tmp_path):
    for tool in ("sed", "uname"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = make(tmp_path / "build", "lib", "JASMIN=1", path=str(tmp_path))
    assert done.returncode != 0
    assert "JASMIN=1 needs jasminc and jasmin-ct on PATH" in done.stderr


def test_a_misspelt_jasmin_setting_is_not_taken_for_no(tmp_path):
    assert "JASMIN is 0 or 1, not yes" in make(tmp_path, "lib", "JASMIN=yes").stderr
