"""ML-KEM (FIPS 203) and round-3 Kyber."""

from tacit.crypto._calls import (
    SYSTEM,
    ZERO,
    BytesLike,
    Function,
    RandomSource,
    Source,
    call,
    exactly,
    text,
)
from tacit.crypto._native import lib
from tacit.crypto._structs import Kind, Struct

_SECRET: int = lib.TACIT_MLKEM_SHARED_SECRET_BYTES
_SEED: int = lib.TACIT_MLKEM_SEED_BYTES
_COINS: int = lib.TACIT_MLKEM_ENC_COINS_BYTES


def mlkem_path() -> str:
    """The code that ML-KEM runs on this machine: "avx512", "avx2" or "portable"."""
    return text(lib.tacit_mlkem_path())


class Kem:
    """A parameter set. Keys are checked on each use; `random` is the system's unless given."""

    shared_secret_size = _SECRET
    seed_size = _SEED
    coins_size = _COINS

    def __init__(self, name: str, prefix: str, level: int) -> None:
        self.name = name
        self.public_key_size: int = getattr(lib, f"TACIT_MLKEM{level}_PUBLIC_KEY_BYTES")
        self.secret_key_size: int = getattr(lib, f"TACIT_MLKEM{level}_SECRET_KEY_BYTES")
        self.ciphertext_size: int = getattr(lib, f"TACIT_MLKEM{level}_CIPHERTEXT_BYTES")
        self._prefix = f"{prefix}{level}_"
        self._c: dict[str, Function] = {
            symbol.removeprefix(self._prefix): getattr(lib, symbol)
            for symbol in dir(lib)
            if symbol.startswith(self._prefix)
        }

    def __repr__(self) -> str:
        return f"<{self.name}>"

    def keypair(self, random: RandomSource | None = None) -> tuple[bytes, bytes]:
        """A new public key and its secret key."""
        pk, sk = ZERO * self.public_key_size, ZERO * self.secret_key_size
        function, source = self._c["keypair_rng"], SYSTEM if random is None else Source(random)
        if status := function(pk, sk, source.rng, source.state):
            source.fail(status, function)
        return pk, sk

    def keypair_derand(self, seed: BytesLike) -> tuple[bytes, bytes]:
        """The public key and the secret key of a seed, which is d || z."""
        pk, sk = ZERO * self.public_key_size, ZERO * self.secret_key_size
        call(self._c["keypair_derand"], pk, sk, exactly("seed", seed, _SEED))
        return pk, sk

    def encapsulate(
        self, public_key: BytesLike, random: RandomSource | None = None
    ) -> tuple[bytes, bytes]:
        """A ciphertext and its shared secret."""
        pk = exactly("public_key", public_key, self.public_key_size)
        ct, ss = ZERO * self.ciphertext_size, ZERO * _SECRET
        function, source = self._c["enc_rng"], SYSTEM if random is None else Source(random)
        if status := function(ct, ss, pk, source.rng, source.state):
            source.fail(status, function)
        return ct, ss

    def encapsulate_derand(self, public_key: BytesLike, coins: BytesLike) -> tuple[bytes, bytes]:
        """The same from coins, which must be fresh and secret."""
        pk = exactly("public_key", public_key, self.public_key_size)
        ct, ss = ZERO * self.ciphertext_size, ZERO * _SECRET
        call(self._c["enc_derand"], ct, ss, pk, exactly("coins", coins, _COINS))
        return ct, ss

    def decapsulate(self, secret_key: BytesLike, ciphertext: BytesLike) -> bytes:
        """The shared secret. A bad ciphertext of the right length gives an unrelated one."""
        sk = exactly("secret_key", secret_key, self.secret_key_size)
        ss = ZERO * _SECRET
        call(self._c["dec"], ss, exactly("ciphertext", ciphertext, self.ciphertext_size), sk)
        return ss


class _ExpandedKey(Struct):
    __slots__ = ()
    _owner: "MlKem"

    def __init__(self, kem: "MlKem", kind: Kind) -> None:
        self._owner, self._kind, self._struct = kem, kind, kind.new()


class ExpandedPublicKey(_ExpandedKey):
    """A public key that `MlKem.expand_public` has checked and unpacked."""

    __slots__ = ()

    def encapsulate(self, random: RandomSource | None = None) -> tuple[bytes, bytes]:
        """A ciphertext and its shared secret."""
        ct, ss = ZERO * self._owner.ciphertext_size, ZERO * _SECRET
        function = self._owner._c["enc_expanded"]
        source = SYSTEM if random is None else Source(random)
        if status := function(ct, ss, self._struct, source.rng, source.state):
            source.fail(status, function)
        return ct, ss

    def encapsulate_derand(self, coins: BytesLike) -> tuple[bytes, bytes]:
        """The same from coins, which must be fresh and secret."""
        m = exactly("coins", coins, _COINS)
        ct, ss = ZERO * self._owner.ciphertext_size, ZERO * _SECRET
        call(self._owner._c["enc_expanded_derand"], ct, ss, self._struct, m)
        return ct, ss


class ExpandedSecretKey(_ExpandedKey):
    """A secret key that an `MlKem` has checked and unpacked."""

    __slots__ = ()

    def decapsulate(self, ciphertext: BytesLike) -> bytes:
        """The shared secret. A bad ciphertext of the right length gives an unrelated one."""
        ct = exactly("ciphertext", ciphertext, self._owner.ciphertext_size)
        ss = ZERO * _SECRET
        call(self._owner._c["dec_expanded"], ss, ct, len(ct), self._struct)
        return ss


class MlKem(Kem):
    """A parameter set of ML-KEM, which also has keys in seed form and expanded keys."""

    def __init__(self, name: str, prefix: str, level: int) -> None:
        super().__init__(name, prefix, level)
        self._public = Kind(f"{self._prefix}public_key")
        self._secret = Kind(f"{self._prefix}secret_key")

    def keypair_seed(self, random: RandomSource | None = None) -> tuple[bytes, bytes]:
        """A new public key and its secret key in seed form, which is the one to store."""
        pk, seed = ZERO * self.public_key_size, ZERO * _SEED
        function, source = self._c["keypair_seed"], SYSTEM if random is None else Source(random)
        if status := function(pk, seed, source.rng, source.state):
            source.fail(status, function)
        return pk, seed

    def decapsulate_seed(self, seed: BytesLike, ciphertext: BytesLike) -> bytes:
        """`decapsulate`, with a secret key in seed form."""
        ct = exactly("ciphertext", ciphertext, self.ciphertext_size)
        ss = ZERO * _SECRET
        call(self._c["dec_seed"], ss, ct, len(ct), exactly("seed", seed, _SEED), _SEED)
        return ss

    def expand_public(self, public_key: BytesLike) -> ExpandedPublicKey:
        """Checks and unpacks a public key once, so that each use of it is faster."""
        pk = exactly("public_key", public_key, self.public_key_size)
        key = ExpandedPublicKey(self, self._public)
        call(self._c["expand_public"], key._struct, pk, len(pk))
        return key

    def expand_secret(self, secret_key: BytesLike) -> ExpandedSecretKey:
        """Checks and unpacks a secret key once, so that each use of it is faster."""
        sk = exactly("secret_key", secret_key, self.secret_key_size)
        key = ExpandedSecretKey(self, self._secret)
        call(self._c["expand_secret"], key._struct, sk, len(sk))
        return key

    def expand_seed(self, seed: BytesLike) -> tuple[bytes, ExpandedSecretKey]:
        """The public key and the expanded secret key of a seed."""
        pk, key = ZERO * self.public_key_size, ExpandedSecretKey(self, self._secret)
        call(self._c["expand_seed"], pk, key._struct, exactly("seed", seed, _SEED), _SEED)
        return pk, key

    def keypair_expanded(
        self, random: RandomSource | None = None
    ) -> tuple[bytes, ExpandedSecretKey]:
        """A new public key, and a secret key that is never stored, such as an ephemeral one."""
        pk, key = ZERO * self.public_key_size, ExpandedSecretKey(self, self._secret)
        function, source = self._c["keypair_expanded"], SYSTEM if random is None else Source(random)
        if status := function(pk, key._struct, source.rng, source.state):
            source.fail(status, function)
        return pk, key


MLKEM512 = MlKem("ML-KEM-512", "tacit_mlkem", 512)
MLKEM768 = MlKem("ML-KEM-768", "tacit_mlkem", 768)
MLKEM1024 = MlKem("ML-KEM-1024", "tacit_mlkem", 1024)
KYBER512 = Kem("Kyber512", "tacit_kyber", 512)
KYBER768 = Kem("Kyber768", "tacit_kyber", 768)
KYBER1024 = Kem("Kyber1024", "tacit_kyber", 1024)
