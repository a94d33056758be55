/* The segm IoU type: the pixels in both masks over the pixels in either. */
#include "geometry/mask/pairs.h"

static bool add_image_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                            void *worker) {
    return be_add_mask_pairs(table, request, image, worker, NULL, NULL);
}

static void free_worker(void *worker) {
    be_mask_worker_free(worker);
}

const be_iou_type be_segm_iou_type = {.name = "segm",
                                      .title = "Mask",
                                      .similarity = "mask IoU",
                                      .shape_kind = BE_SHAPE_MASK,
                                      .prepare = be_prepare_mask_view,
                                      .add_image_pairs = add_image_pairs,
                                      .worker_size = sizeof(be_mask_worker),
                                      .free_worker = free_worker};
