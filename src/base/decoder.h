/* Sequential reading of a file, a pipe or memory, with decompression if it starts as gzip does. */
#ifndef BE_BASE_DECODER_H
#define BE_BASE_DECODER_H

#include <boxeval/common.h>
#include <stdint.h>

#define BE_UNKNOWN_SIZE SIZE_MAX

/* Borrows everything. */
typedef struct be_raw_input {
    const char *name;
    int descriptor; /* -1 if the content is in `memory` */
    const char *memory;
    size_t size; /* BE_UNKNOWN_SIZE for a pipe */
} be_raw_input;

/* Reads bytes that an input of known size has. */
[[nodiscard]] bool be_read_raw_input(const be_raw_input *input, size_t offset, char *destination,
                                     size_t length, boxeval_error *error);

static inline bool be_is_gzip(const char *head, size_t length) {
    return length >= 4 && head[0] == '\x1f' && head[1] == '\x8b';
}

typedef struct be_decoder be_decoder;

/* NULL after an error. Release it with free(). */
be_decoder *be_decoder_new(be_raw_input input, boxeval_error *error);

/* Sets `*length` to the number of bytes written, which is below `capacity` only at the end. */
[[nodiscard]] bool be_decoder_read(be_decoder *decoder, char *destination, size_t capacity, size_t *length,
                                   boxeval_error *error);

bool be_is_decompressing(const be_decoder *decoder);

/* The total output, extrapolated from the input so far. 0 for a pipe. */
size_t be_estimate_decoded_size(const be_decoder *decoder);

#endif
