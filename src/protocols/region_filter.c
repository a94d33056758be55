/* The toolkit numbers pixels from 1, so pixel i is the interval from i - 1 to i here. */
#include "protocols/region_filter.h"

#include <math.h>

#include "base/error.h"
#include "base/limits.h"
#include "geometry/region_mask.h"

static be_box round_box(be_box box) {
    return (be_box){fmax(1, round(box.x)), fmax(1, round(box.y)), fmax(1, round(box.w)),
                    fmax(1, round(box.h))};
}

/* The pixels from `x` to `x + w` inclusive, within the image if its size is known. */
static be_pixel_bounds make_region(be_box box, const be_image *image) {
    const double width = be_has_image_size(image) ? image->width : INFINITY,
                 height = be_has_image_size(image) ? image->height : INFINITY;
    box = round_box(box);
    return (be_pixel_bounds){fmin(box.x - 1, width), fmin(box.y - 1, height), fmin(box.x + box.w, width),
                             fmin(box.y + box.h, height)};
}

/* Of a box, the pixels from `x + 1` to `x + w` count. */
static bool is_covered(const be_region_mask *mask, be_box box) {
    box = round_box(box);
    return 2 * be_measure_covered_area(mask, (be_pixel_bounds){box.x, box.y, box.x + box.w, box.y + box.h}) >=
           box.w * box.h;
}

static int compare_regions(const void *left, const void *right) {
    return memcmp(left, right, sizeof(be_pixel_bounds));
}

/* Every class has a copy of each region. Returns the count of distinct ones. */
static size_t list_regions(be_pixel_bounds *regions, const be_eval_set *eval_set, size_t image) {
    const be_span rows = be_get_object_rows(eval_set, image);
    size_t count = 0, distinct_count = 0;
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
        if (eval_set->objects.flags[row] & BE_IGNORE_REGION)
            regions[count++] = make_region(eval_set->objects.box[row], &eval_set->images[image]);
    qsort(regions, count, sizeof *regions, compare_regions);
    for (size_t i = 0; i < count; i++)
        if (!i || compare_regions(&regions[i], &regions[distinct_count - 1]) != 0)
            regions[distinct_count++] = regions[i];
    return distinct_count;
}

typedef struct region_filter {
    be_region_mask mask;
    be_pixel_bounds *regions;
    be_span unscored_rows; /* of the current image */
    uint32_t *unscored_ranks;
    size_t region_capacity, object_count, prediction_count;
} region_filter;

static bool filter_image(region_filter *filter, be_eval_set *eval_set, uint32_t *ranks, size_t image,
                         boxeval_error *error) {
    const be_span objects = be_get_object_rows(eval_set, image),
                  predictions = be_get_prediction_rows(eval_set, image);
    if (!BE_RESERVE(filter->regions, filter->region_capacity, (size_t)objects.count + 1))
        return be_fail_memory(error);
    const size_t count = list_regions(filter->regions, eval_set, image);
    if (!count)
        return true;
    if (count > BE_MAX_IMAGE_REGIONS)
        return be_fail(error, "image \"%s\" has more than %d ignore regions, which is the limit; merge them",
                       be_get_image_label(&eval_set->images[image]), BE_MAX_IMAGE_REGIONS);
    if (!be_fill_region_mask(&filter->mask, filter->regions, count))
        return be_fail_memory(error);
    for (uint32_t row = objects.first; row < objects.first + objects.count; row++)
        if (!(eval_set->objects.flags[row] & BE_IGNORE_REGION) &&
            is_covered(&filter->mask, eval_set->objects.box[row])) {
            eval_set->objects.flags[row] |= BE_IGNORE_REGION;
            filter->object_count++;
        }
    for (uint32_t row = predictions.first; row < predictions.first + predictions.count; row++)
        if (is_covered(&filter->mask, eval_set->predictions.box[row])) {
            ranks[row] = BE_NONE;
            filter->prediction_count++;
        }
    for (uint32_t i = 0, row = filter->unscored_rows.first; i < filter->unscored_rows.count; i++, row++)
        if (is_covered(&filter->mask, eval_set->unscored.box[row]))
            filter->unscored_ranks[row] = BE_NONE;
    return true;
}

bool be_exclude_in_regions(be_eval_set *eval_set, uint32_t *ranks, const char *protocol,
                           boxeval_error *error) {
    uint8_t *flags = be_arena_alloc(&eval_set->arena, eval_set->objects.count, sizeof *flags);
    if (!flags)
        return be_fail_memory(error);
    eval_set->objects.flags = memcpy(flags, eval_set->objects.flags, eval_set->objects.count);
    region_filter filter = {.unscored_ranks = ranks + eval_set->predictions.count};
    bool ok = true;
    for (size_t image = 0; ok && image < eval_set->image_count; image++) {
        be_advance_unscored_rows(eval_set, image, &filter.unscored_rows);
        ok = filter_image(&filter, eval_set, ranks, image, error);
    }
    be_add_note(&eval_set->notes, BE_CODE_EXCLUDED_BY_PROTOCOL, filter.object_count + filter.prediction_count,
                "the %s protocol excludes %zu object%s and %zu prediction%s that lie at least half in ignore "
                "regions",
                protocol, filter.object_count, be_pluralize(filter.object_count), filter.prediction_count,
                be_pluralize(filter.prediction_count));
    be_region_mask_free(&filter.mask);
    free(filter.regions);
    return ok;
}
