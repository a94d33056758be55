/* What formats.c needs from each format, a probe and a reader, and the steps that readers share. */
#ifndef BE_FORMATS_READER_H
#define BE_FORMATS_READER_H

#include "base/directory.h"
#include "model/options.h"

/* The length of the head of a file that is passed to the probes. */
#define BE_HEAD_BYTES 16384

/* A file that is already open, since a pipe can be read only once, or a directory. */
typedef struct be_input {
    const char *path;
    const be_source *source; /* NULL for a directory */
    const char *head;        /* the file's first few lines, without leading whitespace; "" for a directory */
    const be_listing *files; /* the recursive listing of a directory; NULL for a file */
    const be_dataset *ground_truth; /* of predictions; may be NULL */
    /* `head` and `path`; for a directory, those of its first label file that is not blank, or "". */
    const char *first_text, *first_text_path;
    boxeval_error *probe_error; /* for the calls of a probe; a memory error there stops the run */
} be_input;

typedef bool be_probe(const be_input *input);
/* Adds objects or predictions, according to dataset->instances.is_ground_truth. */
typedef bool be_reader(be_dataset *dataset, const be_input *input, const be_options *options,
                       boxeval_error *error);

/* The names under which datasets declare the video that a frame belongs to. */
#define BE_SEQUENCE_FIELDS "video_id", "sequence_id", "seq_id", "sequence"

/* These return an index, or BE_NONE after an error. */

/* The image with this file name; without an image's extension, the name is a stem. */
uint32_t be_add_image(be_dataset *dataset, const char *name, size_t length, boxeval_error *error);
/* The image that a label file annotates, given the file's path below its directory. */
uint32_t be_add_image_for_label_file(be_dataset *dataset, const char *file, boxeval_error *error);
uint32_t be_add_named_class(be_dataset *dataset, const char *name, size_t length, boxeval_error *error);
uint32_t be_add_numbered_class(be_dataset *dataset, size_t number, boxeval_error *error);

/* Whether the field contains an image's sequence: that of --group-by, or else a usual name for a video. */
bool be_is_sequence_field(const char *field, const be_options *options);
/* Whether be_apply_image_field reads `field`. */
bool be_is_image_field(const char *field, const be_options *options);
/* Sets the image's group or sequence if `field` is the one that `options` requests. */
[[nodiscard]] bool be_apply_image_field(be_dataset *dataset, uint32_t image, const char *field,
                                        const char *value, const be_options *options, boxeval_error *error);

/* Sets dataset->split to the one of dataset->split_names that `requested` selects. NULL selects the
 * validation split, or the only one. `path` is for the error message. */
[[nodiscard]] bool be_select_split(be_dataset *dataset, const char *requested, const char *path,
                                   boxeval_error *error);

/* Records a declared split without data, if it is train or val. A test split often has no labels. */
void be_add_missing_split(be_dataset *dataset, const char *name);

/* The split to read, or NULL for the default. Predictions take the ground truth's. */
const char *be_get_requested_split(const be_input *input, const be_options *options);
/* Adds the split that a record names. Names that differ only in case are one split; compare with be_casecmp.
 */
[[nodiscard]] bool be_add_record_split(be_dataset *dataset, const char *name, boxeval_error *error);
/* be_select_split for a file whose records name their split in `field`. `*split` is NULL if every record is
 * to be read. */
[[nodiscard]] bool be_select_record_split(be_dataset *dataset, const be_input *input, const char *field,
                                          const be_options *options, const char **split,
                                          boxeval_error *error);

/* 1, true or yes; 0, -1, false, no or unset. */
[[nodiscard]] bool be_parse_flag(const char *text, bool *flag, boxeval_error *error);

/* The xyxy bounding box of `count` coordinates, which alternate between x and y. */
be_box be_compute_bounding_corners(const double *points, size_t count);

#endif
