/* Reads a caller's boxeval_mask. */
#ifndef BE_GEOMETRY_MASK_MEMORY_MASK_H
#define BE_GEOMETRY_MASK_MEMORY_MASK_H

#include <boxeval/shapes.h>

#include "geometry/mask/runs.h"

/* Reusable. Initialize as be_runs. */
typedef struct be_mask_reader {
    be_runs runs, scratch;
    double *polygons; /* as in be_polygon_list */
    size_t polygon_value_count, polygon_capacity;
    bool has_odd_part; /* an unpaired last number was dropped from `polygons` */
} be_mask_reader;

/* The functions below need a mask that this accepted. */
[[nodiscard]] bool be_check_mask_fields(const boxeval_mask *mask, boxeval_error *error);
/* Fills `reader->polygons` from BOXEVAL_MASK_POLYGONS. False if memory runs out. */
[[nodiscard]] bool be_copy_mask_polygons(be_mask_reader *reader, const boxeval_mask *mask);
/* Fills `reader->runs` from any format. */
[[nodiscard]] bool be_read_mask_runs(be_mask_reader *reader, const boxeval_mask *mask, boxeval_error *error);
void be_mask_reader_free(be_mask_reader *reader);

#endif
