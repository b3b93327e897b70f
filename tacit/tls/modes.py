"""The modes, under the names of their models, and what each offers in a ClientHello."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto

from tacit.tls.extensions import Extension
from tacit.tls.groups import Group
from tacit.tls.keys import Algorithm
from tacit.tls.records import EARLY_SUITE, Suite


class Family(Enum):
    """The modes that share a key schedule and a module."""

    TLS13 = auto()
    KEMTLS = auto()
    PDK = auto()
    OPTLS = auto()


# For signature_algorithms. Those from 0xFE00 on are private: docs/wire-profile.md.
_KEMS = {Algorithm.MLKEM512: 0xFE01, Algorithm.MLKEM768: 0xFE02, Algorithm.MLKEM1024: 0xFE03}
_ISSUERS = {
    Algorithm.MLDSA44: 0x0904,
    Algorithm.MLDSA65: 0x0905,
    Algorithm.MLDSA87: 0x0906,
    Algorithm.P256: 0x0403,
    Algorithm.P384: 0x0503,
    Algorithm.RSA: 0x0804,
}
_SIGNATURES = {**_ISSUERS, Algorithm.ED25519: 0x0807}
# For signature_algorithms_cert. The rest are P-521, and RSA with other hashes and with PKCS #1.
CERTIFICATE_SCHEMES = (*_ISSUERS.values(), 0x0603, 0x0805, 0x0806, 0x0401, 0x0501, 0x0601)


class Mode(StrEnum):
    KEMTLS = "kemtls"
    KEMTLS_MUTUAL = "kemtls-mutual"
    KEMTLS_PDK = "kemtls-pdk"
    KEMTLS_PDK_MUTUAL = "kemtls-pdk-mutual"
    HYBRID_TLS13 = "hybrid-tls13"
    SEMISTATIC_DH = "semistatic-dh"
    SEMISTATIC_DH_MIXED = "semistatic-dh-mixed"
    OPTLS = "optls"
    OPTLS_0RTT = "optls-0rtt"
    OPTLS_PSK = "optls-psk"
    OPTLS_PSK_DHE = "optls-psk-dhe"

    @property
    def family(self) -> Family:
        match self:
            case Mode.KEMTLS | Mode.KEMTLS_MUTUAL:
                return Family.KEMTLS
            case Mode.KEMTLS_PDK | Mode.KEMTLS_PDK_MUTUAL:
                return Family.PDK
            case Mode.HYBRID_TLS13 | Mode.SEMISTATIC_DH | Mode.SEMISTATIC_DH_MIXED:
                return Family.TLS13
        return Family.OPTLS

    @property
    def mutual(self) -> bool:
        """Whether the client has a certificate."""
        return self in (Mode.KEMTLS_MUTUAL, Mode.KEMTLS_PDK_MUTUAL)

    @property
    def cached(self) -> bool:
        """Whether the client has the server's certificate beforehand."""
        return self.family is Family.PDK or self is Mode.OPTLS_0RTT

    @property
    def uses_psk(self) -> bool:
        return self in (Mode.OPTLS_PSK, Mode.OPTLS_PSK_DHE)

    @property
    def schemes(self) -> Mapping[Algorithm, int]:
        """The keys that a certificate may hold, each with the code point for this use of it."""
        match self:
            case Mode.HYBRID_TLS13:
                return _SIGNATURES
            case Mode.SEMISTATIC_DH:
                return {Algorithm.X25519: 0xFE10}
            case Mode.SEMISTATIC_DH_MIXED:
                return {Algorithm.X25519: 0xFE11}
            case Mode.OPTLS | Mode.OPTLS_0RTT:
                return {Algorithm.X25519: 0xFE12}
        return {} if self.uses_psk else _KEMS

    @property
    def marks(self) -> frozenset[Extension]:
        """The private extensions that tell this mode's ClientHello from the others'."""
        match self:
            case Mode.KEMTLS_PDK:
                return frozenset({Extension.STORED_AUTH_KEY})
            case Mode.KEMTLS_PDK_MUTUAL:
                return frozenset({Extension.STORED_AUTH_KEY, Extension.EARLY_AUTH})
            case Mode.OPTLS_0RTT:
                return frozenset({Extension.KNOWN_CONFIGURATION})
        return frozenset({Extension.PSK_IDENTITY} if self.uses_psk else ())

    @property
    def suites(self) -> tuple[Suite, ...]:
        """Those allowed, best first. A secret that is there before negotiation fixes the hash."""
        return tuple(suite for suite in Suite if not self.marks or suite.hash is EARLY_SUITE.hash)

    @property
    def groups(self) -> tuple[Group, ...]:
        """Those allowed, best first. A static Diffie-Hellman key fixes the group."""
        if self is Mode.OPTLS_PSK:
            return ()
        if Algorithm.X25519 in self.schemes:
            return (Group.X25519,)
        if self is Mode.HYBRID_TLS13:
            return tuple(Group)
        if self is Mode.OPTLS_PSK_DHE:
            return Group.X25519, Group.SECP256R1, Group.SECP384R1
        pure = Group.MLKEM768, Group.MLKEM1024, Group.MLKEM512
        return *pure, *(group for group in Group if group.has_kem and group not in pure)
