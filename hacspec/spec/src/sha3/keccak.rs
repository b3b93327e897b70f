//! FIPS 202, section 3: the permutation Keccak-p\[1600, 24\].

use libcrux_secrets::U64;

/// The state array (3.1). `a[x][y]` is a lane, and its bit z is A\[x, y, z\].
pub type State = [[U64; 5]; 5];

/// The number of rounds.
pub const ROUNDS: usize = 24;

/// Algorithm 1.
fn theta(a: &State) -> State {
    let mut c = [U64(0); 5];
    for x in 0..5 {
        c[x] = a[x][0] ^ a[x][1] ^ a[x][2] ^ a[x][3] ^ a[x][4];
    }
    let mut b = *a;
    for x in 0..5 {
        let d = c[(x + 4) % 5] ^ c[(x + 1) % 5].rotate_left(1);
        for y in 0..5 {
            b[x][y] ^= d;
        }
    }
    b
}

/// How far ρ rotates the lane (x, y), at index x + 5y (Table 2).
pub const RHO_OFFSETS: [u8; 25] = rho_offsets();

/// Algorithm 2, steps 2 and 3.
const fn rho_offsets() -> [u8; 25] {
    let mut offsets = [0u8; 25];
    let mut x: usize = 1;
    let mut y: usize = 0;
    let mut t: u32 = 0;
    while t < 24 {
        offsets[x + 5 * y] = ((t + 1) * (t + 2) / 2 % 64) as u8;
        let next_y = (2 * x + 3 * y) % 5;
        x = y;
        y = next_y;
        t += 1;
    }
    offsets
}

/// Algorithm 2.
fn rho(a: &State) -> State {
    let mut b = *a;
    for x in 0..5 {
        for y in 0..5 {
            b[x][y] = a[x][y].rotate_left(RHO_OFFSETS[x + 5 * y] as u32);
        }
    }
    b
}

/// Algorithm 3.
fn pi(a: &State) -> State {
    let mut b = *a;
    for x in 0..5 {
        for y in 0..5 {
            b[x][y] = a[(x + 3 * y) % 5][x];
        }
    }
    b
}

/// Algorithm 4.
fn chi(a: &State) -> State {
    let mut b = *a;
    for x in 0..5 {
        for y in 0..5 {
            b[x][y] = a[x][y] ^ (!a[(x + 1) % 5][y] & a[(x + 2) % 5][y]);
        }
    }
    b
}

/// Algorithm 5. Bit i of `r` is R\[i\].
const fn rc(t: usize) -> u64 {
    let mut r: u64 = 1;
    let mut i: usize = 0;
    while i < t % 255 {
        r <<= 1;
        let r8 = r >> 8;
        r = (r ^ r8 ^ (r8 << 4) ^ (r8 << 5) ^ (r8 << 6)) & 0xff;
        i += 1;
    }
    r & 1
}

/// What ι adds to the lane (0, 0) in each round.
pub const ROUND_CONSTANTS: [u64; ROUNDS] = round_constants();

/// Algorithm 6, steps 2 and 3.
const fn round_constants() -> [u64; ROUNDS] {
    let mut constants = [0u64; ROUNDS];
    let mut round: usize = 0;
    while round < ROUNDS {
        let mut j: usize = 0;
        while j <= 6 {
            constants[round] |= rc(j + 7 * round) << ((1u32 << j) - 1);
            j += 1;
        }
        round += 1;
    }
    constants
}

/// Algorithm 6.
#[hax_lib::requires(round < ROUNDS)]
fn iota(a: &State, round: usize) -> State {
    let mut b = *a;
    b[0][0] ^= ROUND_CONSTANTS[round];
    b
}

/// Algorithm 7.
pub fn keccak_p(state: &State) -> State {
    let mut a = *state;
    for round in 0..ROUNDS {
        a = iota(&chi(&pi(&rho(&theta(&a)))), round);
    }
    a
}
