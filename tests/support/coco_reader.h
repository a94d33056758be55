/* Reads COCO text with a given configuration, and formats the result as text for comparison. */
#ifndef BE_TESTS_SUPPORT_COCO_READER_H
#define BE_TESTS_SUPPORT_COCO_READER_H

#include "formats/coco/coco.h"

/* Zero-initialized: predictions, one thread, the baseline instruction set and the default chunk size. */
typedef struct coco_read_config {
    bool is_ground_truth, lint;
    unsigned threads;
    be_isa isa;
    size_t chunk_bytes;
    const char *image_field;
} coco_read_config;

/* Adds to `dataset` as if from a file named "x.json". */
bool coco_read_text(be_dataset *dataset, const char *text, size_t length, coco_read_config config,
                    be_error_list *error_list, boxeval_error *error);

/* Appends a line for each image, class, box and note. */
void coco_format_dataset(const be_dataset *dataset, be_string_buffer *text);

/* Returns the formatted dataset and any recorded input errors, or "error: " and the message. The caller frees
 * the string. */
char *coco_read_to_string(const char *text, size_t length, coco_read_config config);

#endif
