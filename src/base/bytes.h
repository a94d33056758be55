/* SWAR helpers: eight bytes of text in one little-endian integer. */
#ifndef BE_BASE_BYTES_H
#define BE_BASE_BYTES_H

#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "boxeval needs a little-endian processor"
#endif

/* "Padded" text ends in a NUL byte and has this many readable bytes from there on. */
#define BE_PADDING 64

#define BE_INLINE static inline __attribute__((always_inline))
#define BE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BE_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define BE_BROADCAST_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* Runs its body with `index` at each set bit of `mask`, lowest first. */
#define BE_FOR_EACH_BIT(index, mask)                                                                         \
    for (uint64_t index##_bits = (mask), index;                                                              \
         index##_bits && ((index) = (uint64_t)__builtin_ctzll(index##_bits), true);                          \
         index##_bits &= index##_bits - 1)

BE_INLINE uint64_t be_load_word(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* The lowest `count` bits, for a count up to 64. */
BE_INLINE uint64_t be_mask_low_bits(size_t count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

BE_INLINE bool be_is_digit(char byte) {
    return (unsigned char)(byte - '0') < 10;
}

/* The top bit of each byte that is not a digit. A non-ASCII byte may also mark the next byte. */
BE_INLINE uint64_t be_mark_non_digits(uint64_t word) {
    const uint64_t values = word ^ BE_BROADCAST_BYTE('0');
    return ((values + BE_BROADCAST_BYTE(0x76)) | values) & BE_BROADCAST_BYTE(0x80);
}

/* The position of the first byte with a bit set; 8 if there is none. */
BE_INLINE size_t be_find_first_marked(uint64_t marks) {
#ifdef __BMI__
    return __builtin_ia32_tzcnt_u64(marks) / 8;
#else
    return (size_t)(marks ? __builtin_ctzll(marks) : 64) / 8;
#endif
}

/* The number of consecutive digits at the start of `word`. */
BE_INLINE unsigned be_count_leading_digits(uint64_t word) {
    return (unsigned)be_find_first_marked(be_mark_non_digits(word));
}

/* The value of eight digits, each a byte from 0 to 9. */
BE_INLINE uint32_t be_combine_digits(uint64_t digits) {
    digits = (digits * (10 * 0x100 + 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * (100 * 0x10000 + 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(digits * (10000 * UINT64_C(0x100000000) + 1) >> 32);
}

/* The value of the first `count` digits, for a count from 1 to 8. */
BE_INLINE uint64_t be_parse_digits(uint64_t word, unsigned count) {
    return be_combine_digits((word ^ BE_BROADCAST_BYTE('0')) << (64 - 8 * count));
}

#endif
