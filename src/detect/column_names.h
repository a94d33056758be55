/* The names that tables of images and boxes give their columns, in the syntax of be_find_header_column. */
#ifndef BE_DETECT_COLUMN_NAMES_H
#define BE_DETECT_COLUMN_NAMES_H

#include <stddef.h>
#include <stdint.h>

#define BE_NO_COLUMN SIZE_MAX

typedef struct be_header {
    const char *const *names; /* NULL if the table has no header */
    size_t width;
    const char *source_name; /* for error messages */
} be_header;

/* The column with the earliest of these names ("file_name|image"), or BE_NO_COLUMN. Case, spaces and
 * punctuation are ignored. */
size_t be_find_header_column(be_header header, const char *names);
/* Whether a column's name is one of `names`, compared as in be_find_header_column. */
bool be_is_column_name(const char *name, const char *names);
/* The same for any word of the name: "pred_class" and "PredClass" have the word "class". */
bool be_has_column_word(const char *name, const char *words);

#define BE_IMAGE_COLUMN                                                                                      \
    "file_name|image_name|image_path|image_file|file_path|image|img|img_name|img_path|file|path"
#define BE_IMAGE_ID_COLUMN "image_id|img_id|frame|frame_id"
#define BE_IMAGE_WIDTH_COLUMN "image_width|img_width|img_w"
#define BE_IMAGE_HEIGHT_COLUMN "image_height|img_height|img_h"
#define BE_SPLIT_COLUMN "split|subset|data_split|dataset_split|split_name|partition|set"
#define BE_COUNT_COLUMN "count|counts|n|freq|frequency|quantity|qty"
#define BE_WEIGHT_COLUMN "weight|weights|sample_weight"

/* Words in the names of columns, in the syntax of be_has_column_word. */
#define BE_CLASS_WORDS "class|classes|classname|cls|label|labels|category|species"
#define BE_SCORE_WORDS "score|scores|confidence|conf|probability|prob|proba|logit|objectness"
#define BE_TRUTH_WORDS "truth|true|gt|actual|gold"
#define BE_PREDICTION_WORDS "pred|preds|predicted|prediction|predictions"
/* A column with one of these is never read. Error messages suggest the first as the way to skip a column. */
#define BE_UNRELATED_WORDS "unused|note|notes|comment|comments|timestamp|time|date|url"

#endif
