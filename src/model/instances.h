/* Objects or predictions as columns. */
#ifndef BE_MODEL_INSTANCES_H
#define BE_MODEL_INSTANCES_H

#include <boxeval/common.h>
#include <math.h>

#include "model/packed_box.h"

enum be_object_flag : uint8_t {
    BE_CROWD = 1,          /* COCO's iscrowd, Open Images' IsGroupOf */
    BE_IGNORE = 2,         /* ignore: 1 */
    BE_DIFFICULT = 4,      /* Pascal VOC's difficult */
    BE_NO_AREA = 8,        /* the file stated an area of 0 or less */
    BE_COMPUTED_AREA = 16, /* the file stated no area */
    BE_UNLABELED = 32,     /* in the view of the keypoints IoU type: the object has no labeled keypoint */
    BE_IGNORE_REGION = 64, /* a crowd that stands for a region of every class: see model/ignore_regions.h */
    BE_REGION_COPY = 128,  /* every row of an ignore region but one, so that counts include it once */
};

typedef struct be_shapes be_shapes;

#define BE_DEFERRED_BOX ((be_box){.x = NAN})

/* Initialize with {}, or with {.is_ground_truth = true}. */
typedef struct be_instances {
    bool is_ground_truth;
    /* Only the inputs of boxeval_load_and_evaluate are ever packed. Code that
     * may see them calls be_get_box, or else be_ensure_unpacked. */
    be_box_packing packing;
    bool has_empty_packed_box; /* false only if every packed box has a positive size */
    size_t count, capacity;
    be_box *box;               /* NULL if there is a `packing` */
    be_packed_box *packed_box; /* NULL otherwise, and with BE_PACKING_QUAD_BOUNDS */
    union {
        double *score; /* of predictions */
        double *area;  /* of objects; NaN if the file has none, until the join */
    };
    uint32_t *image, *class_index;
    uint8_t *flags;         /* objects only */
    uint32_t *source_index; /* each row's position as read; NULL while no row has moved */
    be_shapes *shapes;      /* by source index; NULL if no row has any */
} be_instances;

/* Reserves capacity for `count` rows in total. */
[[nodiscard]] bool be_instances_reserve(be_instances *instances, size_t count, boxeval_error *error);
/* Adds one row. `value` is the score or the area. */
[[nodiscard]] bool be_instances_add(be_instances *instances, uint32_t image, uint32_t class_index, be_box box,
                                    double value, uint8_t flags, boxeval_error *error);
/* Sets the boxes of the reserved rows after the last. Unpacks all rows if these boxes, or shapes, need that.
 * BE_DEFERRED_BOX stands for the bounds of the row's quad, which are computed only if they must be stored. */
[[nodiscard]] bool be_append_boxes(be_instances *instances, const be_box *boxes, size_t count, be_isa isa,
                                   boxeval_error *error);
[[nodiscard]] bool be_ensure_unpacked(be_instances *instances, boxeval_error *error);
/* Returns a new block with the boxes of packed `instances`, or NULL if memory runs out. */
[[nodiscard]] be_box *be_copy_unpacked_boxes(const be_instances *instances);
void be_instances_free(be_instances *instances);

/* How many of the `count` rows from `first` have any of `flags`. */
size_t be_count_flagged_rows(const be_instances *objects, size_t first, size_t count, uint8_t flags);
/* The rows without BE_REGION_COPY. */
size_t be_count_distinct_objects(const be_instances *objects);

/* In xywh. The row has a valid quad. */
be_box be_compute_quad_bounds(const be_instances *instances, size_t row);

static inline be_box be_get_box(const be_instances *instances, size_t row) {
    if (!instances->packing)
        return instances->box[row];
    if (instances->packing == BE_PACKING_QUAD_BOUNDS)
        return be_compute_quad_bounds(instances, row);
    be_box box;
    be_unpack_boxes(&box, &instances->packed_box[row], 1, instances->packing);
    return box;
}

static inline bool be_has_positive_size(const be_instances *instances, size_t row) {
    if (instances->packing && instances->packing != BE_PACKING_QUAD_BOUNDS)
        return instances->packed_box[row].units[2] > 0 && instances->packed_box[row].units[3] > 0;
    const be_box box = be_get_box(instances, row);
    return box.w > 0 && box.h > 0;
}

static inline void be_move_box(const be_instances *instances, size_t to_row, size_t from_row) {
    if (instances->packed_box)
        instances->packed_box[to_row] = instances->packed_box[from_row];
    else if (!instances->packing)
        instances->box[to_row] = instances->box[from_row];
}

static inline bool be_has_flag(const be_instances *instances, size_t row, uint8_t flag) {
    return instances->flags && (instances->flags[row] & flag);
}

static inline uint32_t be_get_source_index(const be_instances *instances, size_t row) {
    return instances->source_index ? instances->source_index[row] : (uint32_t)row;
}

#endif
