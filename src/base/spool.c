#include "base/spool.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/os.h"

#define MIN_READ_BYTES ((size_t)16 << 10)
#define MAX_READ_BYTES ((size_t)1 << 20)

struct be_spool {
    be_monitor monitor;
    be_decoder *decoder;
    char *bytes;
    size_t capacity;
    size_t buffer_start, start, end; /* offsets: of `bytes`, and of the part that is not released */
    be_line_position line;           /* at `start` */
    bool is_complete;
    boxeval_error error; /* kept, since a thread that reads ahead ignores it */
};

void be_advance_lines(be_line_position *line, const char *text, size_t offset, size_t length) {
    for (const char *next = text; (next = memchr(next, '\n', length - (size_t)(next - text))); line->number++)
        line->offset = offset + (size_t)(++next - text);
}

be_spool *be_spool_new(be_raw_input input, boxeval_error *error) {
    be_decoder *decoder = be_decoder_new(input, error);
    be_spool *spool = decoder ? malloc(sizeof *spool) : NULL;
    if (!spool) {
        (void)(decoder && be_fail_memory(error));
        free(decoder);
        return NULL;
    }
    *spool = (be_spool){.decoder = decoder, .line.number = 1};
    be_os_init_monitor(&spool->monitor);
    return spool;
}

char *be_spool_take_content(be_spool *spool) {
    char *bytes = spool->bytes;
    be_os_destroy_monitor(&spool->monitor);
    free(spool->decoder);
    free(spool);
    return bytes;
}

void be_spool_free(be_spool *spool) {
    if (spool)
        free(be_spool_take_content(spool));
}

static void decode_more(be_spool *spool, size_t end) {
    const size_t kept_length = spool->end - spool->start;
    if (spool->start - spool->buffer_start > kept_length) {
        memcpy(spool->bytes, spool->bytes + (spool->start - spool->buffer_start), kept_length);
        spool->buffer_start = spool->start;
    }
    /* A short input gets a small buffer. */
    const size_t used = spool->end - spool->buffer_start,
                 count = BE_MAX(BE_MIN(BE_MIN(end - spool->end, spool->end), MAX_READ_BYTES), MIN_READ_BYTES);
    size_t length;
    if (!BE_RESERVE(spool->bytes, spool->capacity, used + count)) {
        be_error_set(&spool->error, BOXEVAL_ERROR_MEMORY,
                     "out of memory for gzipped or piped input; give a plain file");
    } else if (be_decoder_read(spool->decoder, spool->bytes + used, count, &length, &spool->error)) {
        spool->end += length;
        spool->is_complete = length < count;
    }
}

bool be_spool_fill(be_spool *spool, size_t end, size_t *size, boxeval_error *error) {
    be_os_lock_monitor(&spool->monitor);
    /* One byte more tells whether the input ends exactly at `end`. */
    while (spool->end <= end && !spool->is_complete && spool->error.status == BOXEVAL_OK)
        decode_more(spool, end);
    const bool ok = spool->end > end || spool->is_complete;
    *size = spool->end > end ? BE_UNKNOWN_SIZE : spool->end;
    if (!ok)
        *error = spool->error;
    be_os_unlock_monitor(&spool->monitor);
    return ok;
}

void be_spool_copy(be_spool *spool, size_t offset, char *destination, size_t length) {
    be_os_lock_monitor(&spool->monitor);
    memcpy(destination, spool->bytes + (offset - spool->buffer_start), length);
    be_os_unlock_monitor(&spool->monitor);
}

void be_spool_release(be_spool *spool, size_t end) {
    be_os_lock_monitor(&spool->monitor);
    end = BE_MAX(BE_MIN(end, spool->end), spool->start);
    be_advance_lines(&spool->line, spool->bytes + (spool->start - spool->buffer_start), spool->start,
                     end - spool->start);
    spool->start = end;
    be_os_unlock_monitor(&spool->monitor);
}

size_t be_spool_get_start(be_spool *spool, be_line_position *line) {
    be_os_lock_monitor(&spool->monitor);
    const size_t start = spool->start;
    *line = spool->line;
    be_os_unlock_monitor(&spool->monitor);
    return start;
}

size_t be_spool_estimate_size(be_spool *spool) {
    be_os_lock_monitor(&spool->monitor);
    const size_t size = be_estimate_decoded_size(spool->decoder);
    be_os_unlock_monitor(&spool->monitor);
    return size;
}

bool be_spool_verify(be_spool *spool, boxeval_error *error) {
    for (size_t size = BE_UNKNOWN_SIZE; size == BE_UNKNOWN_SIZE && be_is_decompressing(spool->decoder);) {
        spool->start = spool->end;
        if (!be_spool_fill(spool, spool->end + MAX_READ_BYTES, &size, error))
            return false;
    }
    return true;
}
