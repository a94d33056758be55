/* Helpers for the fuzz targets, which run in a temporary directory and abort if an invariant fails. */
#ifndef BE_TESTS_FUZZ_HARNESS_H
#define BE_TESTS_FUZZ_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#include "base/source.h"
#include "model/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* Borrows `data`; the source does not need to be closed. */
static inline be_source fuzz_make_source(const uint8_t *data, size_t size) {
    return (be_source){.name = "t", .size = size, .descriptor = -1, .memory = size ? (char *)data : ""};
}

/* Writes a file in the temporary directory, creating its parents, and returns `path`. */
const char *fuzz_write_file(const char *path, const void *data, size_t size);
const char *fuzz_write_text(const char *path, const char *text);
/* Returns false if `path` cannot be created. */
bool fuzz_try_write_file(const char *path, const void *data, size_t size);
/* Removes a file or a directory tree. For ".", it empties the temporary directory. */
void fuzz_remove_tree(const char *path);

/* No absolute path, no "..", and no escape that could encode either, so that the readers stay in the
 * temporary directory. */
bool fuzz_has_only_local_paths(const uint8_t *data, size_t size);

/* Requires an error other than out of memory, with a printable message. */
void fuzz_check_error(const boxeval_error *error);

/* Reads `path` as ground truth or predictions, in strict and in lint mode, and checks the results. */
void fuzz_read_dataset(const char *path, bool is_ground_truth, be_options options);

#endif
