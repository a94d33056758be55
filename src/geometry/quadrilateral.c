#include "geometry/quadrilateral.h"

#include "base/exponential.h"

constexpr double TIE_TOLERANCE = 1e-10; /* relative */
constexpr double PROBIOU_EPSILON = 1e-7;

static double compute_dot(be_point a, be_point b) {
    return a.x * b.x + a.y * b.y;
}

bool be_is_self_intersecting(const be_point corners[static 4]) {
    const double tolerance = be_compute_cross_tolerance(corners);
    size_t right_turn_count = 0, left_turn_count = 0;
    for (size_t i = 0; i < 4; i++) {
        const double turn = be_compute_cross(be_subtract_points(corners[i], corners[(i + 3) % 4]),
                                             be_subtract_points(corners[(i + 1) % 4], corners[i]));
        right_turn_count += turn > tolerance;
        left_turn_count += turn < -tolerance;
    }
    return right_turn_count == 2 && left_turn_count == 2;
}

/* One side of the minimum lies on a side of the convex hull, which joins two of the corners. Adjacent sides
 * often tie; the longer one wins, so that the order of the corners does not matter. */
be_quadrilateral be_compute_min_area_rectangle(const be_point corners[static 4]) {
    static const uint8_t pairs[][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 2}, {1, 3}};
    be_point rectangle[4] = {corners[0], corners[0], corners[0], corners[0]};
    double min_area = INFINITY, best_square = 0;
    for (size_t i = 0; i < BE_COUNT(pairs); i++) {
        const be_point origin = corners[pairs[i][0]], axis = be_subtract_points(corners[pairs[i][1]], origin);
        const double square = compute_dot(axis, axis);
        be_point projected[4]; /* along and across `axis`, times its length */
        for (size_t j = 0; j < 4; j++)
            projected[j] = (be_point){compute_dot(axis, be_subtract_points(corners[j], origin)),
                                      be_compute_cross(axis, be_subtract_points(corners[j], origin))};
        const be_box extremes = be_compute_corner_bounds(projected, BE_LAYOUT_XYXY);
        const double area = (extremes.w - extremes.x) * (extremes.h - extremes.y) / square;
        if (!(square >= DBL_MIN &&
              area < min_area * (square > best_square ? 1 + TIE_TOLERANCE : 1 - TIE_TOLERANCE)))
            continue;
        min_area = area;
        best_square = square;
        for (size_t j = 0; j < 4; j++) {
            const double u = j == 1 || j == 2 ? extremes.w : extremes.x, v = j < 2 ? extremes.y : extremes.h;
            rectangle[j] = (be_point){origin.x + (u * axis.x - v * axis.y) / square,
                                      origin.y + (u * axis.y + v * axis.x) / square};
        }
    }
    return be_make_quadrilateral(rectangle);
}

/* A rectangle with the sides u and v is a Gaussian with the covariance (u u' + v v') / 12, whose determinant
 * is (area / 12)^2. With S the sum of both covariances and d the difference of the centers, the Bhattacharyya
 * coefficient is exp(-d' S^-1 d / 4) * sqrt(4 sqrt(det C1 det C2) / det S). */
double be_compute_probiou(const be_quadrilateral *a, const be_quadrilateral *b) {
    const be_point sides[] = {
        be_subtract_points(a->corners[1], a->corners[0]), be_subtract_points(a->corners[3], a->corners[0]),
        be_subtract_points(b->corners[1], b->corners[0]), be_subtract_points(b->corners[3], b->corners[0])};
    const be_point first = be_subtract_points(a->corners[0], b->corners[0]),
                   third = be_subtract_points(a->corners[2], b->corners[2]),
                   offset = {(first.x + third.x) / 2, (first.y + third.y) / 2};
    /* Sums of squares (Cauchy-Binet) do not cancel for thin rectangles. */
    double determinant = 0, quadratic_form = 0; /* 144 det S, and 12 d' adj(S) d */
    for (size_t i = 0; i < 4; i++) {
        quadratic_form += be_compute_cross(sides[i], offset) * be_compute_cross(sides[i], offset);
        for (size_t j = 0; j < i; j++)
            determinant += be_compute_cross(sides[i], sides[j]) * be_compute_cross(sides[i], sides[j]);
    }
    if (!(determinant > 0))
        return 0;
    const double coefficient =
        be_compute_exp(-3 * quadratic_form / determinant) * sqrt(4 * a->area * b->area / determinant);
    return 1 - sqrt(1 - fmin(coefficient, be_compute_exp(-PROBIOU_EPSILON)) + PROBIOU_EPSILON);
}

/* A Bhattacharyya distance of at most B needs centers within 2 sqrt(B) times the sum of the standard
 * deviations along each axis, and one is at most half the extent of the bounds over sqrt(3). */
double be_get_probiou_bounds_scale(double min_probiou) {
    const double min_coefficient = fmax(min_probiou * (2 - min_probiou), 0) + PROBIOU_EPSILON;
    double max_distance = 1;
    while (be_compute_exp(-max_distance) >= min_coefficient)
        max_distance++;
    return 2 * sqrt(max_distance / 3);
}
