// HMAC, HKDF, labels and the transcript.
// Input: the hash, two output lengths, then a secret, a label and a context.

#include "fuzz.h"

static int same(buffer a, buffer b) {
  return a.len == b.len && (a.len == 0 || memcmp(a.bytes, b.bytes, a.len) == 0);
}

// HKDF-Expand-Label is HKDF-Expand of an HkdfLabel (RFC 8446, 7.1).
static void expand_label(tacit_hash hash, size_t n, size_t len, buffer secret, buffer label,
                         buffer context) {
  buffer out = {output(len), len};
  int status = settle(tacit_hkdf_expand_label(hash, IN(out), IN(secret), IN(label), IN(context)));
  if (label.len < 1 || label.len > 249 || context.len > 255 || len > 255 * n) {
    REQUIRE(status != TACIT_OK);
    return;
  }
  uint8_t info[514] = {(uint8_t)(len >> 8), (uint8_t)len, (uint8_t)(6 + label.len)};
  memcpy(info + 3, "tls13 ", 6);
  memcpy(info + 9, IN(label));
  info[9 + label.len] = (uint8_t)context.len;
  if (context.len > 0)
    memcpy(info + 10 + label.len, IN(context));
  buffer plain = {output(len), len};
  int plain_status =
      settle(tacit_hkdf_expand(hash, IN(plain), IN(secret), info, 10 + label.len + context.len));
  REQUIRE(status != TACIT_OK || (plain_status == TACIT_OK && same(out, plain)));
}

// The running hash of two parts is the digest of the whole.
static void transcript(tacit_hash hash, size_t len, buffer message, size_t cut) {
  buffer whole = {output(len), len};
  settle(tacit_digest(hash, IN(whole), IN(message)));
  tacit_transcript running = {0};
  settle(tacit_transcript_start(&running, hash));
  if (cut < message.len) {
    settle(tacit_transcript_update(&running, message.bytes, cut));
    message = (buffer){message.bytes + cut, message.len - cut};
  }
  settle(tacit_transcript_update(&running, IN(message)));
  buffer parts = {output(len), len};
  settle(tacit_transcript_digest(&running, IN(parts)));
  REQUIRE(same(whole, parts));
  settle(tacit_transcript_retry(&running));
  settle(tacit_transcript_digest(&running, OUT(len)));
}

TARGET {
  size_t n;
  tacit_hash hash = take_hash(&n);
  size_t fixed = take_length(n), chosen = take_length(16);
  buffer secret = take(n), label = take(8), context = take(n);

  expand_label(hash, n, chosen, secret, label, context);
  transcript(hash, fixed, context, label.len);
  settle(tacit_hmac(hash, OUT(fixed), IN(label), IN(context)));
  settle(tacit_hkdf_extract(hash, OUT(fixed), IN(context), IN(secret)));
  settle(tacit_hkdf_expand(hash, OUT(chosen), IN(secret), IN(context)));
  settle(tacit_tls13_traffic_keys(hash, OUT(chosen), OUT(fixed), IN(secret)));
  settle(tacit_tls13_finished(hash, OUT(fixed), IN(secret), IN(context)));
  settle(tacit_tls13_resumption_psk(hash, OUT(fixed), IN(secret), IN(context)));
  settle(tacit_tls13_export(hash, OUT(chosen), IN(secret), IN(label), IN(context)));
  settle(tacit_optls_handshake_hash(hash, OUT(fixed), IN(context), IN(label)));

  int verdict = settle(tacit_verify_mac(IN(secret), IN(context)));
  REQUIRE((verdict == TACIT_OK) == (secret.len > 0 && same(secret, context)));

  // An update in place gives the same as one into a new buffer.
  buffer next = {output(secret.len), secret.len};
  int status = settle(tacit_tls13_traffic_update(hash, IN(next), IN(secret)));
  REQUIRE(tacit_tls13_traffic_update(hash, IN(secret), IN(secret)) == status);
  REQUIRE(same(secret, next));
}
