/* The records of BE_SHAPE_MASK: how readers add them, and how any of them is decoded. */
#ifndef BE_GEOMETRY_MASK_MASK_H
#define BE_GEOMETRY_MASK_MASK_H

#include "geometry/mask/polygon.h"
#include "geometry/mask/rle.h"
#include "model/shapes.h"

/* A record of BE_MASK_RLE. It stores the compressed string at 6 bits per character, in a quarter of the
 * memory of its runs. */
typedef struct be_rle {
    be_shape shape;
    be_mask_size size;
    be_mask_extent extent;
    uint32_t length; /* of the string */
    char data[];     /* to the record's end; read it with be_decode_mask */
} be_rle;

/* NULL unless `mask` is a valid RLE. */
static inline const be_rle *be_get_rle(const be_shape *mask) {
    return mask && mask->encoding == BE_MASK_RLE ? (const be_rle *)mask : NULL;
}

/* The parts of a valid mask that is not an RLE, scaled to `size` if they are BE_SHAPE_NORMALIZED. */
be_polygon_list be_get_polygons(const be_shape *mask, be_mask_size size);

/* Whether a valid mask is polygons, of which the first has fewer than 3 vertices. */
bool be_has_short_first_part(const be_shape *mask);

/* Decodes a valid mask, and fails on a summary. `size` is that of its image; an RLE keeps its own. */
[[nodiscard]] bool be_decode_mask(be_runs *runs, const be_shape *mask, be_mask_size size,
                                  boxeval_error *error);

/* The tight box of an RLE, or the bounds of the vertices in the file's coordinates. */
be_box be_compute_mask_bounds(const be_shape *mask);

/* For readers, as be_add_shape. Each returns the row's new record, which is a be_invalid_shape if the input
 * is malformed, or NULL if memory runs out. */

const be_shape *be_add_rle(be_instances *instances, size_t row, const be_runs *runs, uint8_t flags);
/* `scratch` receives the runs. */
const be_shape *be_add_rle_string(be_instances *instances, size_t row, be_mask_size size, const char *string,
                                  size_t length, uint8_t flags, be_runs *scratch);
/* `values` is as in be_polygons, and `encoding` is BE_MASK_POLYGONS or BE_MASK_CONTOUR. */
const be_shape *be_add_polygons(be_instances *instances, size_t row, be_mask_encoding encoding,
                                const double *values, size_t value_count, uint8_t flags);
/* Stores the message of `error`. Returns NULL if that is a memory error. */
const be_shape *be_add_invalid_mask(be_instances *instances, size_t row, const boxeval_error *error);

#endif
