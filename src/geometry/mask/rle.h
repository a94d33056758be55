/* COCO's run lengths, which alternate between background and foreground, and their compressed string. */
#ifndef BE_GEOMETRY_MASK_RLE_H
#define BE_GEOMETRY_MASK_RLE_H

#include "geometry/mask/runs.h"

/* The characters of one value in a string: a signed difference of two 32-bit lengths. */
constexpr unsigned BE_RLE_MAX_GROUPS = 7;

/* To decode run lengths: call be_begin_runs, be_append_run for each, then be_end_runs. Lengths of 0 are
 * accepted anywhere. */
typedef struct be_run_decoder {
    be_runs *runs;
    uint64_t pixel_count;
    size_t run_count;
} be_run_decoder;

be_run_decoder be_begin_runs(be_runs *runs, be_mask_size size);
[[nodiscard]] bool be_append_run(be_run_decoder *decoder, int64_t length, boxeval_error *error);
/* Fails unless the lengths sum to the mask's pixel count. */
[[nodiscard]] bool be_end_runs(be_run_decoder *decoder, boxeval_error *error);

/* The canonical run lengths: only the first can be 0. */
size_t be_count_run_lengths(const be_runs *runs);
uint32_t be_get_run_length(const be_runs *runs, size_t index);

/* A buffer for a string of up to `length` bytes, which be_decode_rle_string then need not copy. NULL if
 * memory runs out. */
char *be_reserve_rle_string(be_runs *runs, size_t length);
/* `string` has no JSON escapes, and needs no NUL byte. */
[[nodiscard]] bool be_decode_rle_string(be_runs *runs, be_mask_size size, const char *string, size_t length,
                                        boxeval_error *error);
/* Returns the string's length, and writes it, without a NUL byte, unless `string` is NULL. */
size_t be_encode_rle_string(const be_runs *runs, char *string);

#endif
