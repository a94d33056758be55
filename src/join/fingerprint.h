#ifndef BE_JOIN_FINGERPRINT_H
#define BE_JOIN_FINGERPRINT_H

#include "geometry/mask/runs.h"
#include "model/eval_set.h"
#include "model/shapes.h"

/* Initialize with {}. */
typedef struct be_fingerprint_state {
    uint64_t *keys; /* of the images, then of the classes */
    uint64_t catalog_hash;
    _Atomic uint64_t object_sum;
} be_fingerprint_state;

/* False if memory runs out. */
[[nodiscard]] bool be_start_fingerprint(be_fingerprint_state *state, const be_dataset *gt, be_arena *arena);
/* Every row must be added once, in any order and from any thread. */
void be_add_objects_to_fingerprint(be_fingerprint_state *state, const be_dataset *gt, size_t first,
                                   size_t end);
uint64_t be_finish_fingerprint(const be_fingerprint_state *state);

/* What identifies an image in a fingerprint. False if memory runs out. */
[[nodiscard]] bool be_hash_image(const be_image *image, uint64_t *key);

/* Whether a stated area is in COCO's range "all". Any other is replaced by that of the box. */
static inline bool be_is_usable_area(double area) {
    return area > 0 && area <= 1e10;
}

/* One shape's part of the shape fingerprint. `runs` is scratch memory. False if memory runs out. */
[[nodiscard]] bool be_hash_shape_content(const be_shape *shape, be_shape_kind kind, be_runs *runs,
                                         uint64_t *hash);

/* A hash of the shapes of an evaluation set's objects that `types` read. False if memory runs out. */
[[nodiscard]] bool be_compute_shape_fingerprint(const be_eval_set *eval_set, const be_iou_types *types,
                                                const be_runtime *runtime, uint64_t *fingerprint);

#endif
