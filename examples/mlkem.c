// A key exchange with ML-KEM-768.

#include <stdio.h>
#include <string.h>

#include <tacit.h>

int main(void) {
  uint8_t pk[TACIT_MLKEM768_PUBLIC_KEY_BYTES], sk[TACIT_MLKEM768_SECRET_KEY_BYTES];
  uint8_t ct[TACIT_MLKEM768_CIPHERTEXT_BYTES];
  uint8_t sent[TACIT_MLKEM_SHARED_SECRET_BYTES], received[TACIT_MLKEM_SHARED_SECRET_BYTES];

  int status = tacit_mlkem768_keypair(pk, sk);
  if (status == TACIT_OK)
    status = tacit_mlkem768_enc(ct, sent, pk);
  if (status == TACIT_OK)
    status = tacit_mlkem768_dec(received, ct, sk);

  if (status == TACIT_OK)
    puts(memcmp(sent, received, sizeof sent) == 0 ? "agreed" : "disagreed");
  else
    fprintf(stderr, "error %d\n", status);

  tacit_wipe(sk, sizeof sk);
  tacit_wipe(sent, sizeof sent);
  tacit_wipe(received, sizeof received);
  return status;
}
