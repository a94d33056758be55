/* A short, seeded run of a fuzz target, for compilers without libFuzzer: mutate TARGET RUNS SEED_FILE... */
#include <stdio.h>

#include "base/source.h"
#include "fuzz/harness.h"
#include "support/test_utils.h"

#define MAX_BYTES 8192
#define MAX_SEEDS 64

/* The build gives each target's entry point a unique name, and lists them in FUZZ_TARGETS. */
#define TARGET(name) int fuzz_##name(const uint8_t *data, size_t size);
FUZZ_TARGETS
#undef TARGET
#define TARGET(name) {#name, fuzz_##name},
static const struct target {
    const char *name;
    int (*run)(const uint8_t *data, size_t size);
} targets[] = {FUZZ_TARGETS};

/* Replaces `removed_count` bytes at `offset` with `bytes`, up to MAX_BYTES. Returns the new size. */
static size_t splice_bytes(uint8_t *data, size_t size, size_t offset, size_t removed_count, const char *bytes,
                           size_t count) {
    removed_count = BE_MIN(removed_count, size - offset);
    count = BE_MIN(count, MAX_BYTES - (size - removed_count));
    memmove(data + offset + count, data + offset + removed_count, size - offset - removed_count);
    memcpy(data + offset, bytes, count);
    return size - removed_count + count;
}

static size_t mutate_input(uint8_t *data, size_t size, const be_window *other_seed, uint64_t *state) {
    static const char *const tokens[] = {"\n", "\r",    " ",   ",",    ";", "\"",      "<",
                                         "-",  "1e999", "nan", "\xff", "0", "99999999"};
    const size_t offset = generate_random_index(state, size + 1), span = generate_random_index(state, 12);
    const size_t source_offset = generate_random_index(state, other_seed->length + 1);
    const char *token = tokens[generate_random_index(state, BE_COUNT(tokens))];
    const char byte = (char)generate_random_bits(state);
    switch (generate_random_index(state, 8)) {
    case 0:
        return offset;
    case 1:
    case 2:
        return splice_bytes(data, size, offset, 1, &byte, 1);
    case 3:
        return splice_bytes(data, size, offset, span, "", 0);
    case 4:
        return splice_bytes(data, size, offset, span, other_seed->bytes + source_offset,
                            BE_MIN(8 * span, other_seed->length - source_offset));
    default:
        return splice_bytes(data, size, offset, span % 2, token, strlen(token));
    }
}

/* Runs the unmodified seeds first. Each input is allocated at its exact size, so that the sanitizers detect
 * overreads. */
static void run_target(const struct target *target, size_t run_count, const be_window *seeds,
                       size_t seed_count) {
    uint64_t state = 1;
    for (size_t i = 0; i < run_count; i++) {
        uint8_t data[MAX_BYTES];
        size_t size = splice_bytes(data, 0, 0, 0, seeds[i % seed_count].bytes, seeds[i % seed_count].length);
        for (size_t remaining = i < seed_count ? 0 : 1 + generate_random_index(&state, 3); remaining;
             remaining--)
            size = mutate_input(data, size, &seeds[generate_random_index(&state, seed_count)], &state);
        uint8_t *exact_size_copy = be_alloc(size, 1);
        FUZZ_REQUIRE(exact_size_copy);
        target->run(memcpy(exact_size_copy, data, size), size);
        free(exact_size_copy);
    }
}

int main(int argc, char **argv) {
    FUZZ_REQUIRE(argc > 3 && argc - 3 <= MAX_SEEDS);
    const struct target *target = targets;
    while (strcmp(target->name, argv[1]) != 0)
        FUZZ_REQUIRE(++target < targets + BE_COUNT(targets));
    be_window seeds[MAX_SEEDS] = {};
    const size_t seed_count = (size_t)argc - 3, run_count = strtoul(argv[2], NULL, 10);
    boxeval_error error;
    for (size_t i = 0; i < seed_count; i++)
        FUZZ_REQUIRE(be_read_file(&seeds[i], argv[3 + i], &error));
    run_target(target, run_count, seeds, seed_count);
    for (size_t i = 0; i < seed_count; i++)
        be_window_free(&seeds[i]);
    printf("%zu runs\n", run_count);
    return 0;
}
