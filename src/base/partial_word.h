/* Loading the bytes of unpadded text as one word. */
#ifndef BE_BASE_PARTIAL_WORD_H
#define BE_BASE_PARTIAL_WORD_H

#include "base/bytes.h"

/* From 1 to 8 bytes, zero-extended, without reading past them. */
BE_INLINE uint64_t be_load_partial_word(const char *bytes, size_t length) {
    const unsigned char *values = (const unsigned char *)bytes;
    if (length < 4)
        return values[0] | (uint64_t)values[length / 2] << length / 2 * 8 |
               (uint64_t)values[length - 1] << (length - 1) * 8;
    uint32_t low, high;
    memcpy(&low, bytes, sizeof low);
    memcpy(&high, bytes + length - 4, sizeof high);
    return low | (uint64_t)high << (length - 4) * 8;
}

#endif
