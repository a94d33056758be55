/* Whether two predictions with nearly equal boxes also agree in their shapes. Crossing objects do not. */
#ifndef BE_DETECT_RUNS_SIMILAR_SHAPES_H
#define BE_DETECT_RUNS_SIMILAR_SHAPES_H

#include "geometry/mask/runs.h"
#include "model/instances.h"

/* Initialize with {}. */
typedef struct be_shape_comparer {
    be_runs masks[2];
    bool is_out_of_memory;
} be_shape_comparer;

/* A shape that only one row has, or that cannot be decoded, is not compared. */
bool be_have_similar_shapes(be_shape_comparer *comparer, const be_instances *predictions, size_t a, size_t b);

/* Frees `comparer`, and fails if any comparison ran out of memory. */
[[nodiscard]] bool be_finish_shape_comparer(be_shape_comparer *comparer, boxeval_error *error);

#endif
