/* ISA-L streams as fast as libdeflate decompresses a whole buffer, and zlib takes 2.5 times as long. */
#include "base/decoder.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/os.h"

/* Half of it holds any member's header, which ISA-L needs in one piece. */
#define BUFFER_BYTES ((size_t)160 << 10)

struct be_decoder {
    be_raw_input input;
    size_t read_count, output_count; /* in bytes */
    bool has_input_end, is_gzip, is_in_member;
    struct inflate_state inflater; /* its `next_in` and `avail_in` are the unused part of `buffer` */
    char buffer[BUFFER_BYTES];
};

bool be_read_raw_input(const be_raw_input *input, size_t offset, char *destination, size_t length,
                       boxeval_error *error) {
    if (input->descriptor < 0) {
        memcpy(destination, input->memory + offset, length);
        return true;
    }
    for (size_t done = 0; done < length;) {
        const ptrdiff_t byte_count =
            be_os_read_at(input->descriptor, destination + done, length - done, offset + done);
        if (byte_count == 0) { /* not an input error, so that no caller skips it */
            be_error_set(error, BOXEVAL_ERROR_SYSTEM,
                         "%s: the file shrank while being read; wait until it is written", input->name);
            return false;
        }
        if (byte_count < 0)
            return be_fail_system(error, "read", input->name);
        done += (size_t)byte_count;
    }
    return true;
}

/* Adds the number of bytes read to `*length`, which stays below `capacity` only at the end. */
static bool read_input(be_decoder *decoder, char *destination, size_t capacity, size_t *length,
                       boxeval_error *error) {
    const be_raw_input *input = &decoder->input;
    while (*length < capacity && !decoder->has_input_end) {
        ptrdiff_t count = (ptrdiff_t)BE_MIN(capacity - *length, input->size - decoder->read_count);
        if (input->size != BE_UNKNOWN_SIZE) {
            if (!be_read_raw_input(input, decoder->read_count, destination + *length, (size_t)count, error))
                return false;
        } else if ((count = be_os_read(input->descriptor, destination + *length, (size_t)count)) < 0) {
            return be_fail_system(error, "read", input->name);
        }
        *length += (size_t)count;
        decoder->read_count += (size_t)count;
        decoder->has_input_end = !count;
    }
    return true;
}

static bool refill_buffer(be_decoder *decoder, boxeval_error *error) {
    struct inflate_state *inflater = &decoder->inflater;
    size_t length = inflater->avail_in;
    if (length >= BUFFER_BYTES / 2 || decoder->has_input_end)
        return true;
    inflater->next_in = memmove(decoder->buffer, inflater->next_in, length);
    const bool ok = read_input(decoder, decoder->buffer, BUFFER_BYTES, &length, error);
    inflater->avail_in = (uint32_t)length;
    return ok;
}

be_decoder *be_decoder_new(be_raw_input input, boxeval_error *error) {
    be_decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) {
        (void)be_fail_memory(error);
        return NULL;
    }
    memset(decoder, 0, offsetof(be_decoder, inflater));
    decoder->input = input;
    isal_inflate_init(&decoder->inflater);
    decoder->inflater.next_in = (uint8_t *)decoder->buffer;
    if (!refill_buffer(decoder, error)) {
        free(decoder);
        return NULL;
    }
    decoder->is_gzip = be_is_gzip(decoder->buffer, decoder->inflater.avail_in);
    return decoder;
}

static size_t count_consumed_bytes(const be_decoder *decoder) {
    return decoder->read_count - decoder->inflater.avail_in;
}

/* `cat a.gz b.gz` makes several members, and zeros may pad one to a block size. */
static void find_next_member(be_decoder *decoder) {
    struct inflate_state *inflater = &decoder->inflater;
    if (!*inflater->next_in) {
        inflater->next_in++;
        inflater->avail_in--;
        return;
    }
    isal_inflate_reset(inflater);
    inflater->crc_flag = ISAL_GZIP;
    decoder->is_in_member = true;
}

static bool inflate_member(be_decoder *decoder, char *destination, size_t capacity, size_t *length,
                           boxeval_error *error) {
    struct inflate_state *inflater = &decoder->inflater;
    const size_t consumed_count = count_consumed_bytes(decoder);
    inflater->next_out = (uint8_t *)destination + *length;
    inflater->avail_out = (uint32_t)BE_MIN(capacity - *length, BE_COMPRESSION_ALLOWANCE);
    const int status = isal_inflate(inflater);
    const size_t count = (size_t)((char *)inflater->next_out - destination) - *length;
    *length += count;
    decoder->output_count += count;
    decoder->is_in_member = inflater->block_state != ISAL_BLOCK_FINISH;
    if (status != ISAL_DECOMP_OK ||
        (decoder->is_in_member && !count && consumed_count == count_consumed_bytes(decoder)))
        return be_fail(error, "%s: the gzip data is corrupt or truncated; copy or compress the file again",
                       decoder->input.name);
    return decoder->output_count <=
               BE_MAX(count_consumed_bytes(decoder) * BE_MAX_COMPRESSION_RATIO, BE_COMPRESSION_ALLOWANCE) ||
           be_fail(error, "%s: the gzip data expands over %d times, which is the limit; decompress it first",
                   decoder->input.name, BE_MAX_COMPRESSION_RATIO);
}

bool be_decoder_read(be_decoder *decoder, char *destination, size_t capacity, size_t *length,
                     boxeval_error *error) {
    struct inflate_state *inflater = &decoder->inflater;
    *length = decoder->is_gzip ? 0 : BE_MIN(capacity, inflater->avail_in);
    if (!decoder->is_gzip) {
        memcpy(destination, inflater->next_in, *length);
        inflater->next_in += *length;
        inflater->avail_in -= (uint32_t)*length;
        return read_input(decoder, destination, capacity, length, error);
    }
    while (*length < capacity) {
        if (!refill_buffer(decoder, error) ||
            (decoder->is_in_member && !inflate_member(decoder, destination, capacity, length, error)))
            return false;
        if (decoder->is_in_member || (inflater->avail_in < BUFFER_BYTES / 2 && !decoder->has_input_end))
            continue;
        if (!inflater->avail_in)
            break;
        find_next_member(decoder);
    }
    return true;
}

bool be_is_decompressing(const be_decoder *decoder) {
    return decoder->is_gzip;
}

size_t be_estimate_decoded_size(const be_decoder *decoder) {
    return decoder->input.size == BE_UNKNOWN_SIZE
               ? 0
               : (size_t)((double)decoder->output_count * (double)decoder->input.size /
                          (double)BE_MAX(count_consumed_bytes(decoder), 1));
}
