/* Unit test helpers: a temporary directory and seeded random numbers. */
#ifndef BE_TESTS_SUPPORT_TEST_UTILS_H
#define BE_TESTS_SUPPORT_TEST_UTILS_H

#include "base/intern.h"

/* For a suite's .init and .fini: the test runs inside a new, empty directory. */
void enter_test_directory(void);
void remove_test_directory(void);

/* Each writes a file, creating its parent directories, and returns `path`. */
const char *write_text_file(const char *path, const char *text);
const char *write_binary_file(const char *path, const void *bytes, size_t size);

static inline uint64_t generate_random_bits(uint64_t *state) {
    return be_mix_bits(*state += UINT64_C(0x9e3779b97f4a7c15));
}

static inline size_t generate_random_index(uint64_t *state, size_t bound) {
    return generate_random_bits(state) % bound;
}

static inline double generate_random_fraction(uint64_t *state) {
    return (double)(generate_random_bits(state) >> 11) * 0x1p-53;
}

#endif
