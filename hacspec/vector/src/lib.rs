//! A 512-bit vector, and a model of each AVX-512 instruction that `tacit_impl::avx512` uses.
//!
//! A function has the name of its intrinsic, without `_mm512_`, and the same order of operands. The
//! extractor does not translate this crate: it puts the instruction in the place of each call.
//!
//! Every vector counts as secret. The models look inside, as the processor does, and take no care
//! over their own timing.

#![no_std]

use core::array::from_fn;

use libcrux_secrets::{Classify, Declassify, I16, U8, U32, U64};

/// 64 bytes. Lane 0 comes first, and each lane is little-endian.
#[derive(Clone, Copy)]
pub struct Vector([u8; 64]);

/// A number that a vector can be divided into.
pub trait Lane: Copy {
    /// Lane i of the vector.
    fn of(vector: &Vector, i: usize) -> Self;
    /// Writes its bytes.
    fn write(self, bytes: &mut [u8]);
}

macro_rules! lanes {
    ($($type:ty),*) => {$(
        impl Lane for $type {
            #[inline]
            fn of(vector: &Vector, i: usize) -> Self {
                Self::from_le_bytes(vector.0.as_chunks().0[i])
            }

            #[inline]
            fn write(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}
lanes!(u8, i16, u16, i32, u32, u64);

/// The vector whose lane i is `lane(i)`.
#[inline]
fn build<T: Lane>(lane: impl Fn(usize) -> T) -> Vector {
    let mut bytes = [0; 64];
    for (i, place) in bytes.chunks_exact_mut(size_of::<T>()).enumerate() {
        lane(i).write(place);
    }
    Vector(bytes)
}

#[inline]
fn lanewise<T: Lane>(a: Vector, b: Vector, f: impl Fn(T, T) -> T) -> Vector {
    build(|i| f(T::of(&a, i), T::of(&b, i)))
}

// Memory

/// A secret number, of which an array can be loaded and stored.
pub trait Element: Copy + Declassify<Declassified: Lane + Classify<Classified = Self>> {}
impl Element for U8 {}
impl Element for I16 {}

/// Reads 64 bytes.
#[inline]
pub fn load<T: Element>(from: &[T]) -> Vector {
    assert_eq!(size_of_val(from), 64);
    build(|i| from[i].declassify())
}

/// Reads a table of 64 bytes.
#[inline]
pub fn constant<T: Lane>(table: &[T]) -> Vector {
    assert_eq!(size_of_val(table), 64);
    build(|i| table[i])
}

/// Writes 64 bytes.
#[inline]
pub fn store<T: Element>(to: &mut [T], a: Vector) {
    assert_eq!(size_of_val(to), 64);
    for (i, element) in to.iter_mut().enumerate() {
        *element = T::Declassified::of(&a, i).classify();
    }
}

// Whole vectors and 64-bit lanes

/// All zeros.
#[inline]
pub fn setzero_si512() -> Vector {
    Vector([0; 64])
}

/// VPBROADCASTQ.
#[inline]
pub fn set1_epi64(a: U64) -> Vector {
    build(|_| a.declassify())
}

/// VPANDQ.
#[inline]
pub fn and_si512(a: Vector, b: Vector) -> Vector {
    lanewise::<u64>(a, b, |x, y| x & y)
}

/// VPXORQ.
#[inline]
pub fn xor_si512(a: Vector, b: Vector) -> Vector {
    lanewise::<u64>(a, b, |x, y| x ^ y)
}

/// VPTERNLOGQ: bits x, y and z of the operands give bit 4x + 2y + z of `TABLE`.
#[inline]
pub fn ternarylogic_epi64<const TABLE: u8>(a: Vector, b: Vector, c: Vector) -> Vector {
    let row = |number: u8| u64::from(TABLE >> number & 1).wrapping_neg();
    let choose = |bits: u64, clear: u64, set: u64| !bits & clear | bits & set;
    build(|i| {
        let (x, y, z) = (u64::of(&a, i), u64::of(&b, i), u64::of(&c, i));
        let by_z = |first: u8| choose(z, row(first), row(first + 1));
        choose(x, choose(y, by_z(0), by_z(2)), choose(y, by_z(4), by_z(6)))
    })
}

/// VPROLQ.
#[inline]
pub fn rol_epi64<const COUNT: u8>(a: Vector) -> Vector {
    build(|i| u64::of(&a, i).rotate_left(COUNT.into()))
}

/// VPBLENDMQ: lane i of b if bit i of the mask is set, and otherwise of a.
#[inline]
pub fn mask_blend_epi64(mask: u8, a: Vector, b: Vector) -> Vector {
    build(|i| u64::of(if mask >> i & 1 == 1 { &b } else { &a }, i))
}

// 16-bit lanes

/// VPBROADCASTW.
#[inline]
pub fn set1_epi16(a: i16) -> Vector {
    build(|_| a)
}

/// VPADDW, which wraps.
#[inline]
pub fn add_epi16(a: Vector, b: Vector) -> Vector {
    lanewise(a, b, i16::wrapping_add)
}

/// VPSUBW, which wraps.
#[inline]
pub fn sub_epi16(a: Vector, b: Vector) -> Vector {
    lanewise(a, b, i16::wrapping_sub)
}

/// VPMULLW: the low half of each product.
#[inline]
pub fn mullo_epi16(a: Vector, b: Vector) -> Vector {
    lanewise(a, b, i16::wrapping_mul)
}

#[inline]
fn product(x: i16, y: i16) -> i32 {
    i32::from(x) * i32::from(y)
}

/// VPMULHW: the high half of each signed product.
#[inline]
pub fn mulhi_epi16(a: Vector, b: Vector) -> Vector {
    lanewise(a, b, |x, y| (product(x, y) >> 16) as i16)
}

/// VPMULHRSW: each signed product over 2¹⁵, rounded.
#[inline]
pub fn mulhrs_epi16(a: Vector, b: Vector) -> Vector {
    lanewise(a, b, |x, y| ((product(x, y) + (1 << 14)) >> 15) as i16)
}

/// VPMINUW.
#[inline]
pub fn min_epu16(a: Vector, b: Vector) -> Vector {
    lanewise(a, b, u16::min)
}

/// VPCMPUW: bit i is set if lane i of a is below that of b, both unsigned.
#[inline]
pub fn cmplt_epu16_mask(a: Vector, b: Vector) -> U32 {
    let bits = (0..32).map(|i| u32::from(u16::of(&a, i) < u16::of(&b, i)) << i);
    bits.sum::<u32>().classify()
}

/// VPCOMPRESSW: the lanes whose bits of the mask are set, in order, and then zeros.
#[inline]
pub fn maskz_compress_epi16(mask: u32, a: Vector) -> Vector {
    let mut chosen = (0..32).filter(|i| mask >> i & 1 == 1);
    let lanes: [u16; 32] = from_fn(|_| chosen.next().map_or(0, |i| u16::of(&a, i)));
    constant(&lanes)
}

/// POPCNT, the one instruction here that is not for vectors.
#[inline]
pub fn popcnt_u64(a: u64) -> u64 {
    a.count_ones().into()
}

// 32-bit lanes

/// VPDPWSSD: adds to each lane of `sum` the two signed 16-bit products within it, and wraps.
#[inline]
pub fn dpwssd_epi32(sum: Vector, a: Vector, b: Vector) -> Vector {
    let term = |i| product(i16::of(&a, i), i16::of(&b, i));
    build(|i| i32::of(&sum, i).wrapping_add(term(2 * i).wrapping_add(term(2 * i + 1))))
}

/// VPSLLVD: a count of 32 or more gives zero.
#[inline]
pub fn sllv_epi32(a: Vector, counts: Vector) -> Vector {
    lanewise(a, counts, u32::unbounded_shl)
}

// Permutations. Each uses as many low bits of an index as it needs.

/// VPERMB.
#[inline]
pub fn permutexvar_epi8(indices: Vector, a: Vector) -> Vector {
    build(|i| a.0[usize::from(indices.0[i] % 64)])
}

/// VPERMT2W: an index counts through the lanes of a, and then of b.
#[inline]
pub fn permutex2var_epi16(a: Vector, indices: Vector, b: Vector) -> Vector {
    build(|i| lane_of_two::<u16>(&a, &b, u16::of(&indices, i).into()))
}

/// VPERMT2D: the same for 32-bit lanes.
#[inline]
pub fn permutex2var_epi32(a: Vector, indices: Vector, b: Vector) -> Vector {
    build(|i| lane_of_two::<u32>(&a, &b, u32::of(&indices, i) as usize))
}

#[inline]
fn lane_of_two<T: Lane>(a: &Vector, b: &Vector, index: usize) -> T {
    let lanes = 64 / size_of::<T>();
    T::of(if index & lanes == 0 { a } else { b }, index % lanes)
}

/// VPMULTISHIFTQB: each byte is the eight bits from its offset on, within its own 64-bit lane of a
/// and around the end of that.
#[inline]
pub fn multishift_epi64_epi8(offsets: Vector, a: Vector) -> Vector {
    build(|i| u64::of(&a, i / 8).rotate_right(offsets.0[i].into()) as u8)
}
