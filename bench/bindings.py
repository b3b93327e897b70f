"""Times calls through tacit.crypto beside the same calls from C. See docs/python.md."""

import os
import subprocess
import tempfile
import timeit
from pathlib import Path

from tacit import crypto

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "bench" / "default"
CALLS, ROUNDS = 200, 300

PYTHON_SETUP = """
seed, coins, secret = bytes(64), bytes(32), bytes(32)
pk, sk = MLKEM768.keypair_derand(seed)
ct, _ = MLKEM768.encapsulate_derand(pk, coins)
key, schedule = MLKEM768.expand_secret(sk), Tls13(SHA256, secret)
"""

C_PROGRAM = """
#include <stdio.h>
#include <time.h>
#include "tacit.h"
static uint8_t seed[64], coins[32], secret[32], pk[1184], sk[2400], ct[1088], a[32], b[32];
static tacit_mlkem768_secret_key key;
static tacit_schedule schedule;
static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}
int main(void) {
  int status = tacit_mlkem768_keypair_derand(pk, sk, seed);
  status |= tacit_mlkem768_enc_derand(ct, a, pk, coins);
  status |= tacit_mlkem768_expand_secret(&key, sk, sizeof sk);
  status |= tacit_tls13_start_psk(&schedule, TACIT_SHA256, secret, 32);
  for (int round = 0; round < ROUNDS; round++) {
    double start = now();
    for (int i = 0; i < CALLS; i++)
      status |= CALL;
    printf("%.9f\\n", now() - start);
  }
  return status;
}
"""

PAIRS = {
    "MLKEM768.keypair_derand(seed)": "mlkem768_keypair_derand(pk, sk, seed)",
    "MLKEM768.encapsulate_derand(pk, coins)": "mlkem768_enc_derand(ct, a, pk, coins)",
    "MLKEM768.decapsulate(sk, ct)": "mlkem768_dec(a, ct, sk)",
    "key.decapsulate(ct)": "mlkem768_dec_expanded(a, ct, sizeof ct, &key)",
    "MLKEM768.expand_seed(seed)": "mlkem768_expand_seed(pk, &key, seed, 64)",
    "SHA256.hmac(secret, coins)": "hmac(TACIT_SHA256, a, 32, secret, 32, coins, 32)",
    "SHA256.expand_label(secret, b'key', b'', 16)": (
        'hkdf_expand_label(TACIT_SHA256, a, 16, secret, 32, (const uint8_t *)"key", 3, NULL, 0)'
    ),
    "schedule.early(coins)": "tls13_early(&schedule, a, 32, b, 32, coins, 32)",
    "Tls13(SHA256)": "tls13_start(&schedule, TACIT_SHA256)",
}


def times_in_c(call: str, folder: Path) -> list[float]:
    (folder / "main.c").write_text(C_PROGRAM)
    flags = ["-O2", f"-DCALL=tacit_{call}", f"-DCALLS={CALLS}", f"-DROUNDS={ROUNDS}"]
    inputs = [f"-I{ROOT}/extraction/c", "main.c", str(BUILD / "libtacit.a")]
    subprocess.run([os.environ.get("CC", "cc"), *flags, *inputs], cwd=folder, check=True)
    return [float(line) for line in subprocess.check_output(folder / "a.out").split()]


def main() -> None:
    subprocess.run(["make", "--silent", "lib", f"BUILD={BUILD}"], cwd=ROOT, check=True)
    print(f"{'Microseconds':46}{'Python':>8}{'C':>8}{'Extra':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for statement, call in PAIRS.items():
            timer = timeit.Timer(statement, PYTHON_SETUP, globals=vars(crypto))
            rounds = timer.repeat(ROUNDS, CALLS), times_in_c(call, Path(folder))
            python, c = (min(times) / CALLS * 1e6 for times in rounds)
            print(f"{statement:46}{python:8.2f}{c:8.2f}{python - c:8.2f}")


if __name__ == "__main__":
    main()
