"""The public-key objects in a handshake, as Table 3 of the KEMTLS paper counts them."""

from collections.abc import Iterable, Iterator

from cryptography import x509

from tacit.tls.certificates import public_key
from tacit.tls.events import Event, Sent
from tacit.tls.extensions import Extension, extension, read_entry, read_shares, read_stored_auth_key
from tacit.tls.messages import (
    KINDS,
    RETRY_RANDOM,
    Certificate,
    CertificateVerify,
    ClientHello,
    KEMEncapsulation,
    ServerHello,
    decode,
)
from tacit.tls.modes import Mode

_MESSAGES = {kind.__name__ for kind in KINDS.values()}


def public_key_objects(sent: Sent) -> Iterator[tuple[str, int]]:
    """The name and size of each public key, ciphertext and signature in a message."""
    match decode(sent.data) if sent.name in _MESSAGES else None:
        case ClientHello(extensions=found):
            if Extension.KEY_SHARE in found:
                for share in extension(found, Extension.KEY_SHARE, read_shares).values():
                    yield "key share", len(share)
            if Extension.STORED_AUTH_KEY in found:
                _, ciphertext = extension(found, Extension.STORED_AUTH_KEY, read_stored_auth_key)
                yield "ciphertext", len(ciphertext)
        case ServerHello(extensions=found) as hello:
            if hello.random != RETRY_RANDOM and Extension.KEY_SHARE in found:
                yield "key share", len(extension(found, Extension.KEY_SHARE, read_entry)[1])
        case Certificate(chain):
            for certificate in map(x509.load_der_x509_certificate, chain):
                yield "certified key", len(public_key(certificate).raw)
                yield "CA signature", len(certificate.signature)
        case KEMEncapsulation(ciphertext):
            yield "ciphertext", len(ciphertext)
        case CertificateVerify(scheme, proof) if scheme in Mode.HYBRID_TLS13.schemes.values():
            yield "signature", len(proof)


def public_key_bytes(events: Iterable[Event]) -> int:
    sent = (event for event in events if isinstance(event, Sent))
    return sum(size for each in sent for _, size in public_key_objects(each))
