/* A rank's libraries have chosen their functions, and the size in which they save registers, for
 * the CPU on which it started. So one with more features will not do either. */
#include "comm/vrun/store/parts.h"

#include "common/text.h"

#include <stdlib.h>
#include <sys/platform/x86.h>

#define FEATURE(name)                                                                              \
    {                                                                                              \
#name, x86_cpu_##name                                                                      \
    }

static const struct feature {
    const char *name;
    unsigned index;
} features[] = {
    FEATURE(SSE3),
    FEATURE(SSSE3),
    FEATURE(SSE4_1),
    FEATURE(SSE4_2),
    FEATURE(SSE4A),
    FEATURE(POPCNT),
    FEATURE(LZCNT),
    FEATURE(MOVBE),
    FEATURE(BMI1),
    FEATURE(BMI2),
    FEATURE(ADX),
    FEATURE(AES),
    FEATURE(PCLMULQDQ),
    FEATURE(SHA),
    FEATURE(GFNI),
    FEATURE(VAES),
    FEATURE(VPCLMULQDQ),
    FEATURE(RDRAND),
    FEATURE(RDSEED),
    FEATURE(RTM),
    FEATURE(XSAVE),
    FEATURE(XSAVEC),
    FEATURE(AVX),
    FEATURE(AVX2),
    FEATURE(F16C),
    FEATURE(FMA),
    FEATURE(FMA4),
    FEATURE(XOP),
    FEATURE(AVX_VNNI),
    FEATURE(AVX512F),
    FEATURE(AVX512CD),
    FEATURE(AVX512BW),
    FEATURE(AVX512DQ),
    FEATURE(AVX512VL),
    FEATURE(AVX512ER),
    FEATURE(AVX512_IFMA),
    FEATURE(AVX512_VBMI),
    FEATURE(AVX512_VBMI2),
    FEATURE(AVX512_VNNI),
    FEATURE(AVX512_BITALG),
    FEATURE(AVX512_VPOPCNTDQ),
    FEATURE(AVX512_BF16),
    FEATURE(AVX512_FP16),
    FEATURE(AMX_TILE),
    FEATURE(AMX_INT8),
    FEATURE(AMX_BF16),
};

/* A bit for each, so a new one goes last. Their count comes first. */
void archive_cpu(struct archive *archive)
{
    uint64_t here = 0;

    _Static_assert(ARRAY_LENGTH(features) <= 64, "they fit a number");
    for (size_t i = 0; i < ARRAY_LENGTH(features); i++)
        here |= (uint64_t)x86_cpu_active(features[i].index) << i;

    uint64_t count = archive_number(archive, ARRAY_LENGTH(features));
    uint64_t differences = archive_number(archive, here) ^ here;
    for (size_t i = 0; i < count && i < ARRAY_LENGTH(features); i++)
        if (differences >> i & 1)
            archive_fail(archive, "it started on a CPU %s %s, and this one %s",
                         here >> i & 1 ? "without" : "with", features[i].name,
                         here >> i & 1 ? "has it" : "lacks it");
}
