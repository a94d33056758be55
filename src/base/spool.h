/* Random access to a decoder's output, from the offset that was last released. Threads may share one. */
#ifndef BE_BASE_SPOOL_H
#define BE_BASE_SPOOL_H

#include "base/decoder.h"

typedef struct be_spool be_spool;

/* Where a line starts. The first is number 1. */
typedef struct be_line_position {
    size_t number, offset;
} be_line_position;

/* Moves `line` past the line feeds in the `length` bytes of `text`, which are at `offset`. */
void be_advance_lines(be_line_position *line, const char *text, size_t offset, size_t length);

/* NULL after an error. */
be_spool *be_spool_new(be_raw_input input, boxeval_error *error);
void be_spool_free(be_spool *spool);

/* Decodes up to the offset `end`. Sets `*size` to the total size if that is at most `end`, and else to
 * BE_UNKNOWN_SIZE. */
[[nodiscard]] bool be_spool_fill(be_spool *spool, size_t end, size_t *size, boxeval_error *error);
/* For bytes that are filled and not released. */
void be_spool_copy(be_spool *spool, size_t offset, char *destination, size_t length);
/* Frees a spool that is filled to its end, with nothing released, except for its content. */
char *be_spool_take_content(be_spool *spool);

void be_spool_release(be_spool *spool, size_t end);
/* Returns the first offset that can still be read, and sets `*line` to its line. */
size_t be_spool_get_start(be_spool *spool, be_line_position *line);
size_t be_spool_estimate_size(be_spool *spool);

/* Decompresses and discards the rest, in order to verify the checksum. */
[[nodiscard]] bool be_spool_verify(be_spool *spool, boxeval_error *error);

#endif
