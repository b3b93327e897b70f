"""X25519MLKEM768 and the TLS 1.3 key schedule. The curve comes from the `cryptography` package."""

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from tacit.crypto import SHA256, Group, Tls13, finished, verify_mac

GROUP = Group.X25519MLKEM768


def server_finished(shared: bytes, hellos: bytes) -> bytes:
    transcript = SHA256.digest(hellos)
    with Tls13(SHA256) as schedule:
        _, server_traffic = schedule.handshake(shared, transcript)
    return finished(SHA256, server_traffic, transcript)


# The client
x = X25519PrivateKey.generate()
client_share, key = GROUP.client_share(x.public_key().public_bytes_raw())

# The server
y = X25519PrivateKey.generate()
ecdh = y.exchange(X25519PublicKey.from_public_bytes(GROUP.client_point(client_share)))
server_share, shared = GROUP.server_share(client_share, y.public_key().public_bytes_raw(), ecdh)
sent = server_finished(shared, client_share + server_share)

# The client
ecdh = x.exchange(X25519PublicKey.from_public_bytes(GROUP.server_point(server_share)))
with key:
    shared = key.client_secret(server_share, ecdh)
verify_mac(server_finished(shared, client_share + server_share), sent)
print("agreed")
