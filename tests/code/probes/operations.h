// One operation of the library on fixed buffers, chosen by number. harness/probes.py mirrors this.

#include <stdlib.h>
#include <unistd.h>

struct inputs {
  uint8_t secret[160], sk[2400]; // secret
  uint8_t pk[1184], ct[1088];    // public
};

struct outputs {
  uint8_t status, bytes[1184 + 2400];
};

static void operate(int operation, struct outputs *out, const struct inputs *in) {
  uint8_t *bytes = out->bytes;
  const uint8_t *secret = in->secret;
  int status;
  switch (operation) {
  case 0:
    status = tacit_mlkem768_keypair_derand(bytes, bytes + 1184, secret);
    break;
  case 1:
    status = tacit_mlkem768_enc_derand(bytes, bytes + 1088, in->pk, secret);
    break;
  case 2:
    status = tacit_mlkem768_dec(bytes, in->ct, in->sk);
    break;
  case 3:
    status = tacit_hmac_sha256(bytes, secret, 160, secret, 100);
    break;
  case 4:
    status = tacit_hkdf_sha256_expand_label(bytes, 100, secret, in->pk, 249, secret, 160);
    break;
  case 5:
    status = tacit_kemtls_sha256_handshake_secret(bytes, secret, 160);
    break;
  case 6:
    status = tacit_kemtls_sha256_client_finished(bytes, secret, secret + 32);
    break;
  default:
    abort();
  }
  out->status = (uint8_t)status;
}

static void receive(void *buffer, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = read(0, (char *)buffer + done, size - done);
    if (count <= 0) {
      abort();
    }
    done += (size_t)count;
  }
}
