/* The user's options for reading and scoring. Zero or NULL means unset; for the two scores, NaN does. */
#ifndef BE_MODEL_OPTIONS_H
#define BE_MODEL_OPTIONS_H

#include "base/error_list.h"
#include "base/limits.h"
#include "base/runtime.h"
#include "base/streams.h"
#include "model/eval_set.h"

#define BE_UNLIMITED_DETS UINT32_MAX

typedef struct be_interval {
    double low, high; /* inclusive */
} be_interval;

typedef struct be_area_range {
    double low, high; /* inclusive */
    const char *name; /* NULL if no metric refers to it */
} be_area_range;

typedef char be_range_name[BE_MAX_RANGE_NAME_BYTES + 1];

/* The first range of every list. */
#define BE_ALL_AREAS ((be_area_range){0, INFINITY, "all"})

/* Which area a prediction has when masks are evaluated. */
typedef enum be_pred_area : uint8_t {
    BE_PRED_AREA_AUTO,
    BE_PRED_AREA_BOX,
    BE_PRED_AREA_MASK,
} be_pred_area;

static inline const char *be_get_pred_area_name(be_pred_area area) {
    return area == BE_PRED_AREA_MASK ? "mask" : "bbox";
}

/* How a baseline's predictions were read: the defaults for others in the same format. */
typedef struct be_baseline_defaults {
    const char *format, *class_map;
    bool is_class_map_explicit; /* given with --class-map, so the join does not check it */
    be_layout layout;
    be_score_column score_column;
} be_baseline_defaults;

typedef struct be_options {
    be_runtime runtime;
    bool quiet;               /* for the command and the Python package: the library never prints */
    const be_stream *streams; /* open the files named below with be_open_cached */

    /* Reading */
    const char *split;
    const char *root;         /* the directory that a dataset file's relative paths start from */
    const char *names;        /* a file of class names */
    const char *image_sizes;  /* a file of image sizes */
    const char *image_labels; /* a table of the classes verified as present or absent in each image */
    const char *hierarchy;    /* a JSON file of classes and their subcategories */
    double image_width, image_height;
    const char *slice; /* how to partition the images into subsets */
    /* May be NULL. Sets the paths of a ground truth's images, before their sizes are read. */
    bool (*find_images)(be_dataset *ground_truth, const char *image_directory, boxeval_error *error);
    const char *image_field;        /* a field of the image records to keep, as each image's group */
    const char *group_field;        /* the same for --group-by, kept as each image's sequence */
    const be_dataset *ground_truth; /* while predictions are read: for what it declares; may be NULL */
    be_error_list *error_list; /* if set, errors in single records are collected, and reading continues */

    bool allows_missing_annotations; /* a ground truth needs only images and classes */
    bool needs_score_count;          /* be_dataset.scored_row_count, even where counting takes time */

    be_iou_types iou_types;
    unsigned skipped_shapes; /* a bit for each be_shape_kind that readers need not store */

    /* The same for a JSON ground truth that can be read again, once predictions turn out to have them. */
    unsigned deferred_shapes;

    /* Joining */
    be_layout gt_layout, pred_layout;
    be_score_column score_column;
    const char *class_map; /* a numbering's name, or a file */
    const char *classes;   /* names or ids with commas between, or a file of them */
    const char *images;    /* the same for images */
    const char *merge;     /* lines of NAME=CLASS,CLASS */
    double min_score;
    int frame_offset; /* added to the predictions' frame numbers */
    bool has_frame_offset;
    bool ignore_unknown, class_agnostic;
    bool allow_no_objects; /* a background-only test set can still count false positives */
    be_baseline_defaults baseline_defaults;

    /* Scoring */
    const char *protocol;
    double thresholds[BE_MAX_THRESHOLDS];  /* ascending */
    uint32_t max_dets[BE_MAX_DETS_VALUES]; /* ascending; the last is the effective limit */
    be_area_range area_ranges[BE_MAX_AREA_RANGES];
    be_range_name range_names[BE_MAX_AREA_RANGES]; /* if the user named the ranges; the first is unused */
    size_t threshold_count, max_dets_count, area_range_count;
    double nms_ious[BE_MAX_THRESHOLDS]; /* ascending; an evaluation takes one, and a sweep several */
    size_t nms_count;
    double confidence;
    be_pred_area pred_area;
    const char *sigmas;        /* of OKS: a list, a file of one, or a skeleton's name */
    bool skips_error_analysis; /* so that shapes need only the overlaps that can match */
    bool is_metrics_only;      /* of boxeval_load_and_evaluate: boxes may be packed, and freed once matched */
    const double *recalls;     /* ascending; in place of the protocol's recall points */
    size_t recall_count;

    /* Resampling */
    uint32_t resamples, seed;
    const char *group_by; /* the unit that the bootstrap resamples; values as for `slice` */

    /* The HTML report */
    const char *image_directory;
    const char *title;
} be_options;

#endif
