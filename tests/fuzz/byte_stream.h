/* Choices and numbers from a fuzz target's input bytes. */
#ifndef BE_TESTS_FUZZ_BYTE_STREAM_H
#define BE_TESTS_FUZZ_BYTE_STREAM_H

#include "fuzz/harness.h"

typedef struct byte_stream {
    const uint8_t *next, *end;
} byte_stream;

/* Returns a value below `bound`, or 0 once the input is exhausted. */
static inline unsigned consume_index(byte_stream *bytes, size_t bound) {
    return bytes->next < bytes->end ? (unsigned)(*bytes->next++ % bound) : 0;
}

#define CONSUME_CHOICE(bytes, choices) (choices)[consume_index(bytes, BE_COUNT(choices))]

static inline double consume_coordinate(byte_stream *bytes) {
    static const double extremes[] = {0, -0.0, 5e-324, 1e-300, 1e-20, 1e-7,     0.25, 0.5,
                                      1, 32,   96,     1e5,    1e10,  16777217, 1e15, 999999999999999.9};
    const unsigned byte = consume_index(bytes, 256);
    return byte < 256 - BE_COUNT(extremes) ? 8.0 * (byte % 16) + 8 : extremes[byte % BE_COUNT(extremes)];
}

static inline double consume_score(byte_stream *bytes) {
    static const double extremes[] = {0,    -0.0, 1,     5e-324, 1e-9, 1 - 1e-16, 1 + 1e-15, -1,
                                      -3.5, 100,  1e300, -1e300, 1e39, 1.7e308,   -1.7e308,  1e15};
    const unsigned byte = consume_index(bytes, 256);
    return byte < 256 - BE_COUNT(extremes) ? (byte + 1) / 241.0 : extremes[byte % BE_COUNT(extremes)];
}

#endif
