"""The bounds on what a peer can make this side hold or do. docs/handshakes.md lists them."""

MAX_PLAINTEXT = 2**14
MAX_CIPHERTEXT = MAX_PLAINTEXT + 256
MAX_MESSAGE = 2**16  # the body of a handshake message
MAX_CHAIN = 8  # certificates in one message
MAX_EARLY_DATA = 2**14
MAX_SKIPPED = 2**17  # bytes of early records that a server drops unread
MAX_IDLE_RECORDS = 32  # records in a row that bring neither data nor the handshake's end nearer
MAX_RECORDS_PER_KEY = 2**24  # under AES-GCM's bound of 2^24.5 (RFC 8446, 5.5)

HANDSHAKE_SECONDS = 10.0
IDLE_SECONDS = 60.0
MAX_CONNECTIONS = 256
