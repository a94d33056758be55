/* Parsing the geometry of CVAT's shape elements. */
#ifndef BE_FORMATS_XML_CVAT_SHAPES_H
#define BE_FORMATS_XML_CVAT_SHAPES_H

#include "formats/xml/object.h"

typedef enum be_cvat_shape_type : uint8_t {
    BE_CVAT_BOX,
    BE_CVAT_SKELETON,
    BE_CVAT_POLYGON, /* from here on, the parts of a mask */
    BE_CVAT_ELLIPSE,
    BE_CVAT_MASK,
    BE_CVAT_TYPE_COUNT,
} be_cvat_shape_type;

typedef struct be_cvat_shape {
    be_xml_object object;
    be_cvat_shape_type type;
    uint8_t quad_flags; /* be_shape_flag values, for a polygon of four vertices */
    double group_id;    /* 0 if it has none */
    /* In `values`: the vertices of a polygon or ellipse, a skeleton's triples, or a mask's run lengths, with
     * NaN for a malformed one. */
    size_t first_value, value_count;
    size_t position, object_position; /* in the image: of this shape, and of its object's first */
    uint32_t label; /* equal for the shapes of a group whose classes are equal, or will be merged */
} be_cvat_shape;

/* Initialize with {}. */
typedef struct be_cvat_image {
    be_cvat_shape *shapes;
    double *values;
    size_t shape_count, shape_capacity, value_count, value_capacity;
    unsigned skipped_shapes; /* as in be_options */
    const char *mask_error;  /* if not NULL, every BE_CVAT_MASK is an invalid shape with this message */
    size_t merged_count;     /* of all images: the objects that have several shapes */
} be_cvat_image;

/* Sets the corners and angle of `shape`, which has its type, from its element's `attributes`, and appends its
 * values to those of `image`. A skeleton's values follow in child elements. */
[[nodiscard]] bool be_read_cvat_geometry(be_cvat_image *image, be_cvat_shape *shape, const char **attributes,
                                         boxeval_error *error);
/* Appends the coordinates in the attribute `points` to the values of `image`. */
[[nodiscard]] bool be_read_cvat_points(be_cvat_image *image, const char **attributes, boxeval_error *error);
/* Appends the vertices of an ellipse, whose `numbers` are its center and radii, and sets its bounds. */
[[nodiscard]] bool be_append_cvat_ellipse(be_cvat_image *image, const double numbers[4], double degrees,
                                          double corners[4], boxeval_error *error);
[[nodiscard]] bool be_append_cvat_values(be_cvat_image *image, const double *values, size_t count,
                                         boxeval_error *error);

#endif
