/* Writing labels or predictions in another format. docs/convert.md describes each format. */
#ifndef BOXEVAL_CONVERT_H
#define BOXEVAL_CONVERT_H

#include <boxeval/shapes.h>

typedef struct boxeval_conversion boxeval_conversion;

typedef enum boxeval_content {
    BOXEVAL_CONTENT_AUTO, /* predictions if there is a ground truth; otherwise what the files hold */
    BOXEVAL_CONTENT_LABELS,
    BOXEVAL_CONTENT_PREDICTIONS,
} boxeval_content;

/* Reads `input`. `ground_truth` is NULL, or the dataset whose image and class ids predictions get. */
BOXEVAL_API boxeval_conversion *boxeval_conversion_new(const boxeval_shape_input *input,
                                                       const boxeval_shape_input *ground_truth,
                                                       boxeval_content content,
                                                       const boxeval_options *options, boxeval_error *error);
BOXEVAL_API void boxeval_conversion_free(boxeval_conversion *conversion);

/* Writes whole or not at all, and never over an input. `format` is "coco" or "csv" for a file, and "yolo" or
 * "voc" for a directory, which must be absent or empty. */
BOXEVAL_API bool boxeval_conversion_write(boxeval_conversion *conversion, const char *format,
                                          const char *path, boxeval_error *error);

/* The notes on the input, then on what the last format could not hold. They are valid until the next write.
 */
BOXEVAL_API const boxeval_note *boxeval_conversion_notes(const boxeval_conversion *conversion, size_t *count);

#endif
