/* The overlapping masks of one image, for the IoU types that be_prepare_mask_view prepares. */
#ifndef BE_GEOMETRY_MASK_PAIRS_H
#define BE_GEOMETRY_MASK_PAIRS_H

#include "geometry/mask/view.h"
#include "geometry/spatial_index.h"

/* Starts zeroed. Only pairs.c reads the members. */
typedef struct be_mask_worker {
    be_spatial_index spatial_index;
    struct be_decoded_object *objects; /* of one image, indexed from 0 */
    be_box *tight_boxes;
    uint32_t *cached_transitions;
    size_t object_capacity, box_capacity, transition_capacity;
    be_runs query, uncached_object;
} be_mask_worker;

typedef struct be_mask_pair {
    const be_overlap_request *request;
    uint32_t query_row; /* the pairs of one query are consecutive */
    const be_runs *query, *object;
    be_overlap_entry entry; /* of the two masks */
} be_mask_pair;

/* May lower the overlaps of `pair->entry` before it is stored. False if memory runs out. */
typedef bool be_mask_pair_refiner(void *context, be_mask_pair *pair);

/* As be_iou_type.add_image_pairs. `refine` may be NULL. */
[[nodiscard]] bool be_add_mask_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                                     be_mask_worker *worker, be_mask_pair_refiner *refine, void *context);
void be_mask_worker_free(be_mask_worker *worker);

#endif
