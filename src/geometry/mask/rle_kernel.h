/* The vector decoder of RLE strings. */
#ifndef BE_GEOMETRY_MASK_RLE_KERNEL_H
#define BE_GEOMETRY_MASK_RLE_KERNEL_H

#include "base/bytes.h"
#include "geometry/mask/runs.h"

/* A string stores each run length, from the fourth on, as its difference from the length two before. A value
 * is two's complement in groups of 5 bits, least significant first. A character is '0' plus a group, plus 32
 * if another group follows. */
constexpr unsigned BE_RLE_GROUP_BITS = 5;
constexpr unsigned BE_RLE_CONTINUATION_BIT = 32;

/* The value of `length` characters, from 1 to 12. */
static inline int64_t be_parse_rle_value(const char *string, size_t length) {
    /* The last group is signed. */
    int64_t value = (((string[length - 1] - '0') & 31) ^ 16) - 16;
    for (size_t i = length - 1; i > 0; i--)
        value = value * (1 << BE_RLE_GROUP_BITS) + ((string[i - 1] - '0') & 31);
    return value;
}

/* Decodes a valid string of canonical runs into `runs`, whose size is set. It is false for any other, and may
 * be for an unusual one, without vectors or without memory; the general decoder then decides. It overwrites
 * the BE_PADDING bytes after `text`. */
typedef bool be_rle_kernel(be_runs *runs, char *text, size_t length);
BE_DECLARE_KERNEL(be_rle_kernel, be_try_decode_rle);

#endif
