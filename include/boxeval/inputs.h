/* Loading from memory: the ground truth, the predictions or both, as arrays or as JSON text. The rules and
 * the messages are those of a COCO file. Everything is copied, so the caller may free its memory once loading
 * returns. */
#ifndef BOXEVAL_INPUTS_H
#define BOXEVAL_INPUTS_H

#include <boxeval/data.h>

/* A column of image ids or class ids. The numbers are the ids themselves, unless there are `texts`: then each
 * number is the index of its id among those. */
typedef struct boxeval_ids {
    const int64_t *numbers;
    const char *const *texts; /* UTF-8 */
    size_t text_count;
} boxeval_ids;

/* The images or the classes of one input. Of a repeated id, the last entry counts. */
typedef struct boxeval_list {
    size_t count;
    boxeval_ids ids;
    const char *const *names; /* file names or class names; the array or any entry may be NULL */
    const double *sizes;      /* of images: a width and a height each, 0 where unknown; may be NULL */
} boxeval_list;

/* Objects or predictions, a row each and in any order. Between equal scores, the lower image id and then the
 * earlier row comes first. Initialize with {0}. */
typedef struct boxeval_arrays {
    size_t count;
    boxeval_ids image_ids, class_ids;
    const double *boxes; /* four numbers per row */
    const char *layout;  /* a value of the option "pred-layout"; NULL for "xywh" */

    const double *scores; /* of predictions */

    /* Of objects; each may be NULL. An area of NaN means width times height. */
    const double *areas;
    const bool *crowd, *ignore, *difficult;

    /* Ground truth has to list its images, those without objects too. If it lists no classes, they are those
     * of the rows. Predictions need neither list; with names in one, they join by name. */
    boxeval_list images, classes;
} boxeval_arrays;

/* The source of the ground truth or of the predictions. Initialize with {0}, and set one of `paths`, `json`
 * and `arrays`. */
typedef struct boxeval_input {
    const char *const *paths; /* one for ground truth; several for predictions are shards of one run */
    size_t path_count;
    const char *json; /* the content of a COCO file or of a CSV table, gzipped or not */
    size_t json_size;
    const boxeval_arrays *arrays;
    const char *name; /* the name of the JSON or the arrays in messages; may be NULL */
} boxeval_input;

BOXEVAL_API boxeval_data *boxeval_load_inputs(const boxeval_input *ground_truth,
                                              const boxeval_input *predictions,
                                              const boxeval_options *options, boxeval_error *error);

/* boxeval_load_beside for any input: other predictions for the ground truth of `first`. */
BOXEVAL_API boxeval_data *boxeval_load_input_beside(const boxeval_data *first,
                                                    const boxeval_input *predictions, boxeval_error *error);

/* The text of one member of an input's `json` object, for boxeval_text_free; "" if it has no such key. A
 * program can thus read "images" or "categories" without parsing the annotations. */
BOXEVAL_API char *boxeval_json_member(const boxeval_input *input, const char *key, boxeval_error *error);

#endif
