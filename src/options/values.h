/* The value that an option had in an evaluation, in the form that a report saves. */
#ifndef BE_OPTIONS_VALUES_H
#define BE_OPTIONS_VALUES_H

#include "metrics/evaluation.h"
#include "model/eval_set.h"
#include "model/options.h"

typedef enum be_value_type : uint8_t {
    BE_VALUE_FLAG,
    BE_VALUE_FILE, /* a flag for whether a file was given: reports have no paths */
    BE_VALUE_NUMBER,
    BE_VALUE_STRING,
    BE_VALUE_PROTOCOL, /* saved at the report's top level, and compared by its rule set */
    BE_VALUE_NUMBERS,
    BE_VALUE_MAX_DETS, /* ascending; only the last changes mAP */
    BE_VALUE_RANGES,
    BE_VALUE_SIZE,
    BE_VALUE_STRINGS,
    BE_VALUE_NAMES, /* strings without commas */
    BE_VALUE_TYPE_COUNT
} be_value_type;

typedef enum be_item_type : uint8_t {
    BE_ITEM_BOOL,
    BE_ITEM_NUMBER,
    BE_ITEM_STRING
} be_item_type;

typedef struct be_value_format {
    be_item_type item_type;
    const char *separator;     /* between the items of a list; NULL for a scalar */
    const char *infinity_text; /* null in JSON; NULL if every number is finite */
    bool has_pairs; /* [low, high] in JSON, LOW:HIGH in text; with `strings`, each has a name too */
} be_value_format;

extern const be_value_format be_value_formats[BE_VALUE_TYPE_COUNT];

typedef struct be_option_value {
    size_t count; /* of numbers or strings; 1 for a true flag; 0 if the option is not set */
    const double *numbers;
    const char *const *strings;
    bool is_explicit; /* set by the user, not by the protocol or the data */
    const char *text; /* as be_format_option_value gives it */
} be_option_value;

/* The value as its option takes it, in `arena`. NULL if it is not set, or if `arena->failed`. */
const char *be_format_option_value(be_value_type type, const be_option_value *value, be_arena *arena);

typedef struct be_option_source {
    const be_options *options;
    const be_evaluation *evaluation; /* of the primary IoU type, as are the next two */
    const be_eval_params *params;
    const be_eval_set *eval_set;
    be_arena *arena; /* owns the items; the caller checks `failed` */
} be_option_source;

/* `field` is the member of `source->options` that the option's row names. Leaves `text` NULL. */
typedef be_option_value be_option_getter(const be_option_source *source, const void *field);

be_option_getter be_get_flag_value, be_get_file_value, be_get_number_value, be_get_frame_offset_value,
    be_get_string_value, be_get_protocol_value, be_get_iou_types_value, be_get_iou_value,
    be_get_max_dets_value, be_get_area_ranges_value, be_get_classes_value, be_get_images_value,
    be_get_image_size_value, be_get_class_map_value, be_get_gt_layout_value, be_get_pred_layout_value,
    be_get_score_column_value, be_get_pred_area_value, be_get_sigmas_value, be_get_nms_value,
    be_get_merge_value;

#endif
