/* The IoU types: each measures overlaps by one kind of shape. */
#ifndef BE_GEOMETRY_IOU_TYPE_H
#define BE_GEOMETRY_IOU_TYPE_H

#include "geometry/box_overlap.h"
#include "geometry/overlap_table.h"
#include "geometry/spatial_index.h"
#include "model/eval_set.h"
#include "model/options.h"

/* How a protocol measures the overlap of shapes. */
typedef struct be_geometry_params {
    const char *similarity; /* its name in reports, such as "IoU" or "OKS" */
    double min_overlap;     /* a table may omit the pairs whose `iou` and `iof` are both lower */
    /* Of obb */
    bool use_rectangles;  /* each quad is replaced by its minimum-area rectangle */
    bool use_probiou;     /* ProbIoU of those rectangles; the protocol also sets `similarity` */
    double union_epsilon; /* added to the union of a polygon IoU */
    /* Of keypoints */
    bool use_yolo_defaults; /* Ultralytics' area and default sigmas; "area" and "num_keypoints" are unread */
    bool skip_dataset_sigmas; /* kpt_oks_sigmas is unread */
    /* An object without labeled keypoints is a false negative, and a 0, 0 without a visibility is labeled. */
    bool count_unlabeled;
    bool is_same_class_only; /* a table may omit the pairs of different classes */
} be_geometry_params;

/* Whether both give the same view and overlaps for one IoU type. */
static inline bool be_is_same_geometry(const be_geometry_params *a, const be_geometry_params *b) {
    return a->min_overlap == b->min_overlap && a->is_same_class_only == b->is_same_class_only &&
           a->use_rectangles == b->use_rectangles && a->use_probiou == b->use_probiou &&
           a->union_epsilon == b->union_epsilon && a->use_yolo_defaults == b->use_yolo_defaults &&
           a->skip_dataset_sigmas == b->skip_dataset_sigmas && a->count_unlabeled == b->count_unlabeled;
}

/* Selects the pairs of a table: each of `queries` with the objects of its image. */
typedef struct be_overlap_request {
    const be_eval_set *eval_set; /* its `overlaps` has the IoU type, the parameters and the prepared state */
    const be_instances *queries; /* the predictions of `eval_set`, or its objects */
    const be_span *query_rows;   /* of each image */
    be_overlap_rule rule;
} be_overlap_request;

typedef struct be_iou_type be_iou_type;

/* What `be_eval_set.overlaps` points to. */
typedef struct be_overlaps {
    const be_iou_type *iou_type;
    be_geometry_params params;
    be_runtime runtime;
    const void *state; /* set by `prepare`, for `add_image_pairs` */
    /* Rows are predictions. One run can need two rules: TIDE and lint always use BE_OVERLAP_PLAIN. */
    be_overlap_table tables[BE_OVERLAP_RULE_COUNT];
} be_overlaps;

/* An evaluation set as one IoU type sees it. `eval_set` is a shallow copy that owns only its notes and arena.
 */
typedef struct be_iou_view {
    be_eval_set eval_set;
    be_overlaps overlaps;
    const be_eval_set *original;
} be_iou_view;

struct be_iou_type {
    const char *name;       /* as --iou-type takes it */
    const char *title;      /* of its columns, and the prefix of its plot files */
    const char *similarity; /* the default of be_geometry_params.similarity */
    be_shape_kind shape_kind;
    /* Validates the shapes, none of which is BE_SHAPE_INVALID, and adds notes to the view. It may set
     * `overlaps.state` and `prediction_areas`, and replace columns of the objects, all in the view's arena.
     */
    bool (*prepare)(be_iou_view *view, const be_options *options, boxeval_error *error);
    /* Adds the overlapping pairs of one image. `worker` is `worker_size` bytes that
     * one thread reuses, at first zeroed. Returns false if memory runs out or `table` is full. */
    bool (*add_image_pairs)(be_overlap_table *table, const be_overlap_request *request, size_t image,
                            void *worker);
    size_t worker_size;
    void (*free_worker)(void *worker); /* may be NULL */
    bool depends_on_rule; /* otherwise the table of BE_OVERLAP_PLAIN serves every be_overlap_rule */
};

extern const be_iou_type be_bbox_iou_type;
extern const be_iou_type be_segm_iou_type;
extern const be_iou_type be_boundary_iou_type;
extern const be_iou_type be_keypoints_iou_type;

/* NULL if `index` is out of range. */
const be_iou_type *be_get_iou_type_at(size_t index);
/* NULL if no IoU type has this `name`. */
const be_iou_type *be_find_iou_type(const char *name);

/* Equal for rows whose shapes, as `iou_type` reads them, are identical. */
uint64_t be_hash_shape(const be_iou_type *iou_type, const be_instances *instances, uint32_t row);

static inline const be_iou_type *be_get_iou_type(const be_eval_set *eval_set) {
    return eval_set->overlaps ? eval_set->overlaps->iou_type : &be_bbox_iou_type;
}

static inline const be_overlap_table *be_get_overlap_table(const be_overlaps *overlaps,
                                                           be_overlap_rule rule) {
    return &overlaps->tables[overlaps->iou_type->depends_on_rule ? rule : BE_OVERLAP_PLAIN];
}

/* The class of the objects that a query needs pairs with, as the spatial index takes it. */
static inline uint32_t be_get_searched_class(const be_overlap_request *request, uint32_t row) {
    return request->eval_set->overlaps->params.is_same_class_only ? request->queries->class_index[row]
                                                                  : BE_ANY_CLASS;
}

/* `iof` is read only against a crowd or another ignored object. */
static inline bool be_needs_iof(const be_instances *objects, size_t row) {
    return objects->flags[row] & ~BE_COMPUTED_AREA;
}

/* Fails if the overlap table lacks the pairs that an error analysis reads. */
[[nodiscard]] bool be_check_all_overlaps(const be_eval_set *eval_set, boxeval_error *error);
/* The part of that check for analyses that need no overlaps. */
[[nodiscard]] bool be_check_boxes_kept(const be_eval_set *eval_set, boxeval_error *error);

/* Prefixes the error's message with the file and record of a row of `instances`, which are the objects or the
 * predictions of `eval_set`. Returns false. */
[[nodiscard]] static inline bool be_fail_at_row(const be_eval_set *eval_set, const be_instances *instances,
                                                size_t row, boxeval_error *error) {
    return be_dataset_fail_at(instances->is_ground_truth ? eval_set->gt_dataset
                                                         : eval_set->prediction_dataset,
                              be_get_source_index(instances, row), error);
}

static inline bool be_is_bbox_alone(const be_iou_types *types) {
    return types->count == 1 && *types->items == &be_bbox_iou_type;
}

#endif
