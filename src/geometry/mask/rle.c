#include "geometry/mask/rle.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "geometry/mask/rle_kernel.h"

constexpr unsigned GROUP_MASK = BE_RLE_CONTINUATION_BIT - 1;
constexpr unsigned SIGN_BIT = BE_RLE_CONTINUATION_BIT / 2;

be_run_decoder be_begin_runs(be_runs *runs, be_mask_size size) {
    runs->size = size;
    runs->count = 0;
    return (be_run_decoder){.runs = runs};
}

bool be_append_run(be_run_decoder *decoder, int64_t length, boxeval_error *error) {
    be_runs *runs = decoder->runs;
    if (length < 0 || length > BE_MAX_MASK_PIXELS)
        return be_fail(
            error, "RLE \"counts\" has a run of length %" PRId64 ", outside 0 to %u; encode the mask again",
            length, BE_MAX_MASK_PIXELS);
    if (decoder->run_count == BE_MAX_MASK_RUNS)
        return be_fail(error,
                       "the mask has more than %d runs, which is the limit; evaluate the image in tiles",
                       BE_MAX_MASK_RUNS);
    if (!BE_RESERVE(runs->transitions, runs->capacity, runs->count + 1))
        return be_fail_memory(error);
    decoder->run_count++;
    decoder->pixel_count += (uint64_t)length;
    be_append_transition(runs, (uint32_t)decoder->pixel_count);
    return true;
}

bool be_end_runs(be_run_decoder *decoder, boxeval_error *error) {
    be_runs *runs = decoder->runs;
    const uint32_t expected = be_count_mask_pixels(runs->size);
    if (decoder->pixel_count != expected)
        return be_fail(error,
                       "the runs of RLE \"counts\" sum to %" PRIu64 " pixels, but \"size\" [%u, %u] has %u; "
                       "encode the mask again, and write the size that it was encoded at",
                       decoder->pixel_count, runs->size.height, runs->size.width, expected);
    /* An odd count has a surplus transition at the mask's end, or lacks one that a run of 0 canceled. */
    if (runs->count % 2)
        be_append_transition(runs, expected);
    return true;
}

size_t be_count_run_lengths(const be_runs *runs) {
    return runs->count +
           !(runs->count && runs->transitions[runs->count - 1] == be_count_mask_pixels(runs->size));
}

uint32_t be_get_run_length(const be_runs *runs, size_t index) {
    return (index < runs->count ? runs->transitions[index] : be_count_mask_pixels(runs->size)) -
           (index ? runs->transitions[index - 1] : 0);
}

static bool decode_string(be_runs *runs, be_mask_size size, const char *string, size_t length,
                          boxeval_error *error) {
    be_run_decoder decoder = be_begin_runs(runs, size);
    int64_t previous_lengths[2] = {};
    size_t start = 0;
    for (size_t offset = 0; offset < length; offset++) {
        const unsigned code = (unsigned char)string[offset] - (unsigned)'0';
        if (code >= 2 * BE_RLE_CONTINUATION_BIT)
            return be_fail(
                error,
                "RLE \"counts\" has the byte 0x%02x at offset %zu, and compressed RLE has only '0' to "
                "'o'; encode the mask with pycocotools.mask.encode",
                (unsigned char)string[offset], offset);
        if (offset - start == BE_RLE_MAX_GROUPS)
            return be_fail(
                error, "RLE \"counts\" has a value of more than %u bits at offset %zu; encode the mask again",
                BE_RLE_MAX_GROUPS * BE_RLE_GROUP_BITS, offset);
        if (code & BE_RLE_CONTINUATION_BIT)
            continue;
        const int64_t value = be_parse_rle_value(string + start, offset + 1 - start);
        int64_t *run_length = &previous_lengths[decoder.run_count % 2];
        *run_length = value + (decoder.run_count > 2 ? *run_length : 0);
        if (!be_append_run(&decoder, *run_length, error))
            return false;
        start = offset + 1;
    }
    if (start < length)
        return be_fail(error,
                       "RLE \"counts\" ends inside a value, so it may be truncated; encode the mask again");
    return be_end_runs(&decoder, error);
}

static bool has_only(const char *string, size_t length, const char *alphabet) {
    for (size_t i = 0; i < length; i++)
        if (!string[i] || !strchr(alphabet, string[i]))
            return false;
    return true;
}

/* For a string that does not decode: what it is instead, or NULL. */
static const char *describe_other_format(const char *string, size_t length) {
    if (!length)
        return "empty; even an empty mask has one run, so encode it with pycocotools.mask.encode";
    if (length > 2 && string[0] == 'b' && (string[1] == '\'' || string[1] == '"'))
        return "the repr of Python bytes, b'...'; write counts.decode() instead of str(counts)";
    if (has_only(string, length, "0123456789 ,[]") && !has_only(string, length, "0123456789["))
        return "a string of space-separated or comma-separated numbers; write run lengths as a JSON array, "
               "after converting any (start, length) pairs";
    if (length % 4 == 0 && !has_only(string, length, "0123456789") &&
        has_only(string, length, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="))
        return "not valid compressed RLE for its \"size\", and looks like base64; write counts.decode() "
               "without further encoding";
    return NULL;
}

char *be_reserve_rle_string(be_runs *runs, size_t length) {
    return be_reserve_scratch(runs, length + BE_PADDING);
}

bool be_decode_rle_string(be_runs *runs, be_mask_size size, const char *string, size_t length,
                          boxeval_error *error) {
    char *text = be_reserve_rle_string(runs, length);
    if (!text)
        return be_fail_memory(error);
    if (text != string && length)
        memcpy(text, string, length);
    runs->size = size;
    if (BE_CHOOSE_KERNEL(be_try_decode_rle, runs->isa)(runs, text, length) ||
        decode_string(runs, size, string, length, error))
        return true;
    const char *description =
        error->status == BOXEVAL_ERROR_INPUT ? describe_other_format(string, length) : NULL;
    return description && be_fail(error, "RLE \"counts\" is %s", description);
}

size_t be_encode_rle_string(const be_runs *runs, char *string) {
    const size_t run_count = be_count_run_lengths(runs);
    size_t length = 0;
    for (size_t i = 0; i < run_count; i++) {
        int64_t value = (int64_t)be_get_run_length(runs, i) - (i > 2 ? be_get_run_length(runs, i - 2) : 0);
        for (bool has_next = true; has_next; length++) {
            const unsigned group = (unsigned)(value & GROUP_MASK);
            value >>= BE_RLE_GROUP_BITS;
            has_next = value != (group & SIGN_BIT ? -1 : 0);
            if (string)
                string[length] = (char)('0' + group + (has_next ? BE_RLE_CONTINUATION_BIT : 0));
        }
    }
    return length;
}
