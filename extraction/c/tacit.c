// The whole library: `cc -O2 -c tacit.c`.
// SPDX-License-Identifier: Apache-2.0 OR MIT
//
// All cryptography is in the generated .inc files. The api_*.h files give it its public names: they
// check the arguments, choose a code path, and wipe.

#include "tacit.h"

#include "compiler.h"
#include "primitives.inc"

#include "mlkem_portable.inc"
#ifndef TACIT_MLKEM_ONLY
#include "groups.inc"
#include "key_schedules.inc"
#endif

#if TACIT_WITH_X86
#include "cpu.h"
#ifdef TACIT_JASMIN
#include "assembly.inc"
#else
#include "mlkem_avx2.inc"
#include "sha256_shani.inc"
#include "sha384_avx2.inc"
#endif
#endif

#if TACIT_WITH_AVX512
#include "mlkem_avx512.inc"
#endif

#include "wipe.h"

#include "status.h"

#include "random.h"

#include "api_sets.h"
#ifndef TACIT_MLKEM_ONLY
#include "call.h"

#include "api_groups.h"
#include "api_hashes.h"
#include "api_schedules.h"
#include "api_transcript.h"
#endif
