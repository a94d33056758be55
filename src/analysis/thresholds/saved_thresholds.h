/* The confidences in a file that `boxeval thresholds --json` wrote. */
#ifndef BE_ANALYSIS_THRESHOLDS_SAVED_THRESHOLDS_H
#define BE_ANALYSIS_THRESHOLDS_SAVED_THRESHOLDS_H

#include "base/intern.h"
#include "base/source.h"
#include "metrics/type_lists.h"

#define BE_THRESHOLDS_FORMAT "boxeval-thresholds"
/* Version 1 is written if the primary IoU type is bbox without --nms or --merge, as release 0.1.0 assumes. */
constexpr int BE_THRESHOLDS_VERSION = 2;

typedef struct be_saved_class {
    const char *id;
    double confidence;           /* NaN if it used the global threshold */
    uint32_t previous_duplicate; /* an earlier class of the same name, or BE_NONE */
} be_saved_class;

/* Those of one IoU type. Members that the file omits are NULL or NaN. */
typedef struct be_saved_thresholds {
    const char *path;
    double confidence; /* for all classes; always present */
    const char *protocol, *rule_set, *fingerprint, *objective_name;
    double iou, bound, beta, fp_cost, fn_cost;
    double nms_iou; /* 0 without NMS */
    const char **merges;
    size_t merge_count;

    be_saved_class *classes;
    be_intern names;
    uint32_t *last_class_by_name; /* for each name, the last class that has it */
    be_arena arena;
} be_saved_thresholds;

typedef struct be_thresholds_file {
    be_iou_types types;
    be_saved_thresholds sections[BE_MAX_IOU_TYPES]; /* parallel to `types` */
} be_thresholds_file;

/* The caller frees `file` also on failure. */
[[nodiscard]] bool be_read_thresholds_file(be_thresholds_file *file, const be_source *source,
                                           boxeval_error *error);
void be_thresholds_file_free(be_thresholds_file *file);

/* By name, since splits may number their classes differently; `id`, which may be NULL, distinguishes
 * duplicate names. */
const be_saved_class *be_find_saved_class(const be_saved_thresholds *saved, const char *name, const char *id);

#endif
