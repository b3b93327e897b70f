//! Safe forms of the functions in tacit.h. All the crate's unsafe code is here.
//!
//! The C checks each length that it is given, and keeps no pointer. So a call is sound whenever
//! each pointer and length come from one slice, and borrowing keeps outputs apart from inputs.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::slice;

use rustls::crypto::SecureRandom;

/// One of the header's `TACIT_ERROR_` codes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status(c_int);

impl Status {
    pub const PUBLIC_KEY: Self = Self(1);
    pub const LENGTH: Self = Self(3);
    pub const RANDOM: Self = Self(6);
    pub const CURVE: Self = Self(9);
}

fn check(code: c_int) -> Result<(), Status> {
    if code == 0 { Ok(()) } else { Err(Status(code)) }
}

pub const MAX_POINT_BYTES: usize = 97;
pub const MAX_HASH_BYTES: usize = 48;

/// `tacit_group_sizes`
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Sizes {
    pub client_share: usize,
    pub server_share: usize,
    pub secret: usize,
    pub point: usize,
    pub ecdh: usize,
}

type Random = unsafe extern "C" fn(*mut c_void, *mut u8, usize) -> c_int;

#[rustfmt::skip] // A buffer and its length share a line.
unsafe extern "C" {
    safe static tacit_rustls_key_words: usize;
    fn tacit_rustls_wipe(memory: *mut c_void, size: usize);
    fn tacit_rustls_group_get_sizes(group: u16, sizes: *mut Sizes) -> c_int;
    fn tacit_rustls_group_client_share(
        group: u16,
        client_share: *mut u8, _: usize,
        key: *mut c_void,
        point: *const u8, _: usize,
        rng: Random, source: *mut c_void,
    ) -> c_int;
    fn tacit_rustls_group_client_point(
        group: u16,
        point: *mut u8, _: usize,
        client_share: *const u8, _: usize,
    ) -> c_int;
    fn tacit_rustls_group_server_share(
        group: u16,
        server_share: *mut u8, _: usize,
        secret: *mut u8, _: usize,
        client_share: *const u8, _: usize,
        point: *const u8, _: usize,
        ecdh: *const u8, _: usize,
        rng: Random, source: *mut c_void,
    ) -> c_int;
    fn tacit_rustls_group_server_point(
        group: u16,
        point: *mut u8, _: usize,
        server_share: *const u8, _: usize,
    ) -> c_int;
    fn tacit_rustls_group_client_secret(
        group: u16,
        secret: *mut u8, _: usize,
        key: *const c_void,
        server_share: *const u8, _: usize,
        ecdh: *const u8, _: usize,
    ) -> c_int;
    fn tacit_rustls_hmac(
        hash: c_int,
        mac: *mut u8, _: usize,
        key: *const u8, _: usize,
        text: *const u8, _: usize,
    ) -> c_int;
    fn tacit_rustls_hkdf_extract(
        hash: c_int,
        prk: *mut u8, _: usize,
        salt: *const u8, _: usize,
        ikm: *const u8, _: usize,
    ) -> c_int;
    fn tacit_rustls_hkdf_expand(
        hash: c_int,
        okm: *mut u8, _: usize,
        prk: *const u8, _: usize,
        info: *const u8, _: usize,
    ) -> c_int;
}

pub fn wipe(bytes: &mut [u8]) {
    // SAFETY: the pointer and the length are those of the slice.
    unsafe { tacit_rustls_wipe(bytes.as_mut_ptr().cast(), bytes.len()) }
}

/// A `tacit_random` whose source points to a `&dyn SecureRandom`.
unsafe extern "C" fn draw(source: *mut c_void, out: *mut u8, len: usize) -> c_int {
    // SAFETY: the C passes on the source that it was given, and a buffer of `len` bytes. That may
    // be uninitialised, so it is zeroed before it becomes a slice.
    let (random, out) = unsafe {
        out.write_bytes(0, len);
        (
            *source.cast::<&dyn SecureRandom>(),
            slice::from_raw_parts_mut(out, len),
        )
    };
    random.fill(out).is_err().into()
}

/// A `tacit_group_key`. It never moves, and is wiped when it is dropped.
pub struct Key(Box<[MaybeUninit<u64>]>);

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: the pointer and the size are those of the allocation.
        unsafe { tacit_rustls_wipe(self.0.as_mut_ptr().cast(), size_of_val(&*self.0)) }
    }
}

pub fn sizes(group: u16) -> Result<Sizes, Status> {
    let mut sizes = Sizes::default();
    // SAFETY: `Sizes` has the layout of the C struct.
    check(unsafe { tacit_rustls_group_get_sizes(group, &mut sizes) })?;
    Ok(sizes)
}

pub fn client_share(
    group: u16,
    share: &mut [u8],
    point: &[u8],
    mut random: &dyn SecureRandom,
) -> Result<Key, Status> {
    let mut key = Key(Box::new_uninit_slice(tacit_rustls_key_words));
    // SAFETY: see the module's comment. The C only writes the key, and `random` outlives the call.
    check(unsafe {
        tacit_rustls_group_client_share(
            group,
            share.as_mut_ptr(),
            share.len(),
            key.0.as_mut_ptr().cast(),
            point.as_ptr(),
            point.len(),
            draw,
            (&raw mut random).cast(),
        )
    })?;
    Ok(key)
}

pub fn client_point(group: u16, point: &mut [u8], share: &[u8]) -> Result<(), Status> {
    // SAFETY: see the module's comment.
    check(unsafe {
        tacit_rustls_group_client_point(
            group,
            point.as_mut_ptr(),
            point.len(),
            share.as_ptr(),
            share.len(),
        )
    })
}

pub fn server_share(
    group: u16,
    share: &mut [u8],
    secret: &mut [u8],
    client_share: &[u8],
    point: &[u8],
    ecdh: &[u8],
    mut random: &dyn SecureRandom,
) -> Result<(), Status> {
    // SAFETY: see the module's comment. `random` outlives the call.
    check(unsafe {
        tacit_rustls_group_server_share(
            group,
            share.as_mut_ptr(),
            share.len(),
            secret.as_mut_ptr(),
            secret.len(),
            client_share.as_ptr(),
            client_share.len(),
            point.as_ptr(),
            point.len(),
            ecdh.as_ptr(),
            ecdh.len(),
            draw,
            (&raw mut random).cast(),
        )
    })
}

pub fn server_point(group: u16, point: &mut [u8], share: &[u8]) -> Result<(), Status> {
    // SAFETY: see the module's comment.
    check(unsafe {
        tacit_rustls_group_server_point(
            group,
            point.as_mut_ptr(),
            point.len(),
            share.as_ptr(),
            share.len(),
        )
    })
}

pub fn client_secret(
    group: u16,
    secret: &mut [u8],
    key: &Key,
    server_share: &[u8],
    ecdh: &[u8],
) -> Result<(), Status> {
    // SAFETY: see the module's comment. Only a `client_share` that succeeds gives out a `Key`.
    check(unsafe {
        tacit_rustls_group_client_secret(
            group,
            secret.as_mut_ptr(),
            secret.len(),
            key.0.as_ptr().cast(),
            server_share.as_ptr(),
            server_share.len(),
            ecdh.as_ptr(),
            ecdh.len(),
        )
    })
}

/// `tacit_hash`
#[derive(Clone, Copy, Debug)]
pub enum Hash {
    Sha256 = 256,
    Sha384 = 384,
}

/// The functions of a hash, each of which makes one output from two inputs.
#[derive(Clone, Copy)]
pub enum Function {
    Hmac,
    Extract,
    Expand,
}

impl Hash {
    pub fn bytes(self) -> usize {
        self as usize / 8
    }

    pub fn run(
        self,
        function: Function,
        out: &mut [u8],
        first: &[u8],
        second: &[u8],
    ) -> Result<(), Status> {
        let function = match function {
            Function::Hmac => tacit_rustls_hmac,
            Function::Extract => tacit_rustls_hkdf_extract,
            Function::Expand => tacit_rustls_hkdf_expand,
        };
        // SAFETY: see the module's comment.
        check(unsafe {
            function(
                self as c_int,
                out.as_mut_ptr(),
                out.len(),
                first.as_ptr(),
                first.len(),
                second.as_ptr(),
                second.len(),
            )
        })
    }
}
