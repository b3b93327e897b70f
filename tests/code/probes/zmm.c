// Prints how many bytes of the AVX-512 registers are not zero: once they are filled, and then after
// each operation of ML-KEM.

#include <stdio.h>

#include "tacit.h"

#define EACH_VECTOR                                                                                \
  ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, " \
  "24, 25, 26, 27, 28, 29, 30, 31\n"
#define EACH_MASK ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"

static unsigned char saved[32 * 64 + 8 * 8];

static void fill(void) {
  __asm__ volatile(EACH_VECTOR "vpternlogd $255, %zmm\\n, %zmm\\n, %zmm\\n\n.endr\n" EACH_MASK
                               "kxnorq %k\\n, %k\\n, %k\\n\n.endr");
}

static void report(int status) {
  __asm__ volatile(EACH_VECTOR "vmovdqu64 %%zmm\\n, 64 * \\n(%0)\n.endr\n" EACH_MASK
                               "kmovq %%k\\n, 2048 + 8 * \\n(%0)\n.endr"
                   :
                   : "r"(saved)
                   : "memory");
  int count = 0;
  for (size_t i = 0; i < sizeof saved; i++) {
    count += saved[i] != 0;
  }
  printf("%d %d\n", status, count);
  fill();
}

int main(void) {
  static uint8_t pk[TACIT_MLKEM768_PUBLIC_KEY_BYTES], sk[TACIT_MLKEM768_SECRET_KEY_BYTES];
  static uint8_t ct[TACIT_MLKEM768_CIPHERTEXT_BYTES], ss[32], coins[64];
  fill();
  report(TACIT_OK);
  report(tacit_mlkem768_keypair_derand(pk, sk, coins));
  report(tacit_mlkem768_enc_derand(ct, ss, pk, coins));
  report(tacit_mlkem768_dec(ss, ct, sk));
  return 0;
}
