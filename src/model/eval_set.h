/* Ground truth and predictions, joined: one list of images, one of classes, boxes in pixels. The join makes
 * it, and everything after only reads it. Strings and unchanged arrays are borrowed from its inputs. */
#ifndef BE_MODEL_EVAL_SET_H
#define BE_MODEL_EVAL_SET_H

#include "model/dataset.h"

/* The default for an unknown width or height. A power of two, so that scaling changes no overlap. */
#define BE_NOMINAL_IMAGE_SIZE 1024

constexpr size_t BE_MAX_IOU_TYPES = 5;

/* The first is the primary type. */
typedef struct be_iou_types {
    const struct be_iou_type *items[BE_MAX_IOU_TYPES];
    size_t count;
} be_iou_types;

typedef struct be_eval_set {
    /* In the order that breaks ties between images: by id, or by name where there are no ids; then the
     * background images that only predictions name. */
    be_image *images;
    /* By id, or by name where there are no ids; then the names that only predictions have. */
    be_class *classes;
    size_t image_count, class_count;
    uint32_t *class_lists; /* what the images' spans point into, as indices of `classes` */

    be_instances objects; /* by image, then class, then file order; every area is set */
    /* An image's rows are contiguous, by descending score, then file order. The images come in any order. */
    be_instances predictions;
    be_span *object_rows, *prediction_rows; /* of each image */
    /* Set by the join, whose objects are in an arena and may be shared with other evaluation sets. */
    const struct be_object_source *object_source;

    /* Both are optional and borrowed, and index the final rows. Read them through match/pairs.h. */
    const double *prediction_areas;     /* replaces the areas of the predictions' boxes */
    const struct be_overlaps *overlaps; /* replaces the overlaps of the boxes */

    /* If set, this evaluation set itself, which is evaluated only once: see model/disposal.h. */
    struct be_eval_set *disposable;
    bool is_metrics_only; /* so the columns that only matching needs may be gone */

    double nms_iou; /* 0 unless NMS has removed `suppressed_count` predictions from this copy */
    size_t suppressed_count;

    /* Optional, set by a protocol's preprocessing: what max_dets applies to. BE_NONE excludes a prediction.
     */
    const uint32_t *prediction_ranks;

    /* The dropped predictions of classes with `is_unscored`, by image and file order: `box`, `image` and
     * `source_index` alone. */
    be_instances unscored;

    bool sizes_known;     /* false where boxes are on a nominal scale, so that areas mean nothing */
    uint64_t fingerprint; /* of the ground truth's content, independent of record order */

    /* For the locations in error messages, and for what the files declare. */
    const be_dataset *gt_dataset, *prediction_dataset;

    /* How the files were interpreted, whether explicit or detected. */
    const char *gt_format, *prediction_format;
    be_layout gt_layout, pred_layout;
    be_iou_types iou_types;
    const char *class_map; /* a numbering's name; "names"; or "file:" and a hash of the file's mapping */
    /* The classes that --classes selected, even if merged since, each in the syntax of that option. */
    const char **selected_classes;
    size_t selected_class_count;
    const char **merges; /* what --merge resolved to, each in its syntax, in the order of the classes */
    size_t merge_count;

    be_notes notes; /* the readers' and the join's */
    be_arena arena; /* owns the arrays above that are not borrowed, except the predictions */
} be_eval_set;

static inline be_span be_get_object_rows(const be_eval_set *eval_set, size_t image) {
    return eval_set->object_rows[image];
}

static inline be_span be_get_prediction_rows(const be_eval_set *eval_set, size_t image) {
    return eval_set->prediction_rows[image];
}

/* Those of an image's predictions whose score is `min_score` or more. */
static inline be_span be_get_prediction_rows_above(const be_eval_set *eval_set, size_t image,
                                                   double min_score) {
    be_span rows = be_get_prediction_rows(eval_set, image);
    const double *scores = eval_set->predictions.score;
    if (rows.count && scores[rows.first + rows.count - 1] < min_score)
        for (rows.count = 0; scores[rows.first + rows.count] >= min_score;)
            rows.count++;
    return rows;
}

/* Moves `rows`, which start as {}, to the image's rows of `unscored`. Call it for each image in order. */
static inline void be_advance_unscored_rows(const be_eval_set *eval_set, size_t image, be_span *rows) {
    *rows = (be_span){rows->first + rows->count, 0};
    while (rows->first + rows->count < eval_set->unscored.count &&
           eval_set->unscored.image[rows->first + rows->count] == image)
        rows->count++;
}

/* A shallow copy that owns only its notes and arena, which start empty. */
static inline be_eval_set be_borrow_eval_set(const be_eval_set *eval_set) {
    be_eval_set copy = *eval_set;
    copy.disposable = NULL;
    copy.notes = (be_notes){};
    copy.arena = (be_arena){};
    return copy;
}

static inline void be_eval_set_free(be_eval_set *eval_set) {
    if (!eval_set->object_source)
        be_instances_free(&eval_set->objects);
    be_instances_free(&eval_set->predictions);
    be_notes_free(&eval_set->notes);
    be_arena_free(&eval_set->arena);
    *eval_set = (be_eval_set){};
}

#endif
