#include "detect/contours.h"

#include <math.h>

#include "detect/statistics.h"
#include "detect/thresholds.h"

typedef struct contour_detector {
    be_eval_set *eval_set;
    double tolerance; /* of a normalized coordinate */
    be_intern object_keys;
    be_contour_statistics statistics;
    size_t index_count; /* the informative polygons whose vertices are pixel indices */
} contour_detector;

/* The vertices of a polygon, rounded to pixel indices. */
typedef struct rounded_vertices {
    uint64_t hash;      /* independent of their order */
    double max_error;   /* as a fraction of the image's side */
    double probability; /* that random vertices are all within the tolerance */
} rounded_vertices;

/* NULL unless `shape` is a polygon with one part. */
static const be_polygons *get_single_polygon(const be_shape *shape) {
    if (!shape || (shape->flags & BE_SHAPE_INVALID) || shape->encoding == BE_MASK_RLE ||
        shape->size == sizeof(be_polygons))
        return NULL;
    const be_polygons *polygon = (const be_polygons *)shape;
    return shape->size == sizeof *polygon + (1 + 2 * (size_t)polygon->values[0]) * sizeof(double) ? polygon
                                                                                                  : NULL;
}

/* NULL unless the row has a normalized polygon. The evaluation set owns the predictions' records. */
static be_polygons *get_predicted_polygon(be_eval_set *eval_set, size_t row) {
    const be_polygons *polygon = get_single_polygon(be_get_shape(&eval_set->predictions, BE_SHAPE_MASK, row));
    return polygon && (polygon->shape.flags & BE_SHAPE_NORMALIZED) ? (be_polygons *)polygon : NULL;
}

/* The rounding error of the decimals that the coordinates have. Those below 0.1 are skipped, since a fixed
 * number of significant digits gives them more decimals. */
static double find_tolerance(be_eval_set *eval_set) {
    double scale = BE_MIN_COORDINATE_SCALE;
    for (size_t row = 0; row < eval_set->predictions.count; row++) {
        const be_polygons *polygon = get_predicted_polygon(eval_set, row);
        for (size_t i = 1; polygon && i <= 2 * (size_t)polygon->values[0]; i++) {
            const double value = polygon->values[i];
            while (value >= 0.1 && floor(value * scale + 0.5) / scale != value)
                if (0.5 / (scale *= 10) < BE_PIXEL_INDEX_TOLERANCE)
                    return BE_PIXEL_INDEX_TOLERANCE;
        }
    }
    return 0.5 / scale + BE_PIXEL_INDEX_TOLERANCE;
}

/* False if a vertex is outside the image. */
static bool round_vertices(const be_polygons *polygon, const be_image *image, double tolerance,
                           rounded_vertices *result) {
    const double sizes[] = {image->width, image->height};
    const bool is_normalized = polygon->shape.flags & BE_SHAPE_NORMALIZED;
    *result = (rounded_vertices){.probability = 1};
    for (size_t i = 0; i < (size_t)polygon->values[0]; i++) {
        double vertex[2];
        for (size_t axis = 0; axis < 2; axis++) {
            const double value = polygon->values[1 + 2 * i + axis] * (is_normalized ? sizes[axis] : 1);
            vertex[axis] = floor(value + 0.5);
            if (!(vertex[axis] >= 0 && vertex[axis] <= sizes[axis]))
                return false;
            result->max_error = BE_MAX(result->max_error, fabs(value - vertex[axis]) / sizes[axis]);
            if (result->probability > BE_MAX_CHANCE_INDEX_PROBABILITY)
                result->probability *= BE_MIN(1, 2 * tolerance * sizes[axis]);
        }
        result->hash += be_hash(vertex, sizeof vertex);
    }
    result->hash += result->max_error <= tolerance;
    return true;
}

static bool mark_image(contour_detector *detector, size_t image) {
    be_eval_set *eval_set = detector->eval_set;
    const be_image *record = &eval_set->images[image];
    const be_span objects = be_get_object_rows(eval_set, image),
                  predictions = be_get_prediction_rows(eval_set, image);
    rounded_vertices vertices;
    for (size_t row = objects.first; predictions.count && row < objects.first + objects.count; row++) {
        const be_polygons *polygon = get_single_polygon(be_get_shape(&eval_set->objects, BE_SHAPE_MASK, row));
        if (!polygon || !round_vertices(polygon, record, detector->tolerance, &vertices))
            continue;
        const uint64_t key[] = {image, vertices.hash};
        if (be_intern_add(&detector->object_keys, (const char *)key, sizeof key) == BE_NONE)
            return false;
    }
    for (size_t row = predictions.first; row < predictions.first + predictions.count; row++) {
        be_polygons *polygon = get_predicted_polygon(eval_set, row);
        detector->statistics.polygon_count += polygon != NULL;
        if (!polygon || !round_vertices(polygon, record, detector->tolerance, &vertices))
            continue;
        const uint64_t key[] = {image, vertices.hash};
        if (be_intern_find(&detector->object_keys, (const char *)key, sizeof key) != BE_NONE)
            continue;
        polygon->shape.encoding = BE_MASK_CONTOUR;
        detector->statistics.contour_count++;
        if (vertices.probability <= BE_MAX_CHANCE_INDEX_PROBABILITY ||
            vertices.max_error <= BE_PIXEL_INDEX_TOLERANCE) {
            detector->statistics.informative_count++;
            detector->index_count += vertices.max_error <= detector->tolerance;
        }
    }
    return true;
}

bool be_mark_contours(be_eval_set *eval_set, be_contour_statistics *statistics) {
    *statistics = (be_contour_statistics){};
    if (!eval_set->predictions.shapes)
        return true;
    contour_detector detector = {.eval_set = eval_set, .tolerance = find_tolerance(eval_set)};
    bool ok = true;
    for (size_t image = 0; ok && image < eval_set->image_count; image++)
        ok = !be_has_image_size(&eval_set->images[image]) || mark_image(&detector, image);
    be_intern_free(&detector.object_keys);
    *statistics = detector.statistics;
    if (be_is_majority(detector.index_count, statistics->informative_count))
        return ok;
    for (size_t row = 0; row < eval_set->predictions.count; row++) {
        be_polygons *polygon = get_predicted_polygon(eval_set, row);
        if (polygon)
            polygon->shape.encoding = BE_MASK_POLYGONS;
    }
    statistics->contour_count = 0;
    return ok;
}
