"""An HMAC key as the code from Jasmin keeps it: the hash's state after each padded block."""

import math

_PRIMES = [n for n in range(2, 410) if all(n % d for d in range(2, n))]

# FIPS 180-4, 4.1: the rotations of the big sigmas, and the rotations and the shift of the small.
_AMOUNTS = {
    32: ((2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10)),
    64: ((28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6)),
}


def _cube_root(n):
    root = 0
    for bit in reversed(range(n.bit_length() // 3 + 1)):
        root |= ((root | 1 << bit) ** 3 <= n) << bit
    return root


def _after_one_block(block, width):
    size, mask = width // 8, 2**width - 1

    def mix(x, which):
        *turns, last = _AMOUNTS[width][which]
        twice = x << width | x
        return (twice >> turns[0] ^ twice >> turns[1] ^ (twice if which < 2 else x) >> last) & mask

    first = _PRIMES[:8] if width == 32 else _PRIMES[8:16]
    a, b, c, d, e, f, g, h = start = [math.isqrt(p << 2 * width) & mask for p in first]
    w = [int.from_bytes(block[i : i + size]) for i in range(0, len(block), size)]
    for t, prime in enumerate(_PRIMES[: 64 if width == 32 else 80]):
        w.append((w[t] + mix(w[t + 1], 2) + w[t + 9] + mix(w[t + 14], 3)) & mask)
        t1 = h + mix(e, 1) + (e & f ^ ~e & g) + _cube_root(prime << 3 * width) + w[t]
        t2 = mix(a, 0) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = (t1 + t2) & mask, a, b, c, (d + t1) & mask, e, f, g
    chain = [(x + y) & mask for x, y in zip(start, (a, b, c, d, e, f, g, h), strict=True)]
    order = (5, 4, 1, 0, 7, 6, 3, 2) if width == 32 else range(8)
    return b"".join(chain[i].to_bytes(size, "little") for i in order)


def prepared(key, bits):
    width = 32 if bits == 256 else 64
    blocks = (bytes(byte ^ pad for byte in key.ljust(2 * width, b"\0")) for pad in (0x36, 0x5C))
    return b"".join(_after_one_block(block, width) for block in blocks)
