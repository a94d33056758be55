#include "options/parsers.h"

#include <math.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/unicode.h"
#include "geometry/skeleton.h"
#include "options/slicing.h"
#include "protocols/protocols.h"

#define COCO_ANY_AREA 1e10 /* what pycocotools writes for no upper bound */

typedef bool item_reader(const char *text, size_t length, double *value);

/* Returns the number of items in `text`, or 0 if one is invalid or they exceed `capacity`.
 */
static size_t read_list(const char *text, const char *separators, item_reader *read, double *values,
                        size_t capacity) {
    for (size_t count = 0; count < capacity; text++) {
        const size_t length = strcspn(text, separators);
        if (!read(text, length, &values[count++]))
            break;
        text += length;
        if (!*text)
            return count;
    }
    return 0;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static size_t sort_unique(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    size_t distinct_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!distinct_count || values[i] != values[distinct_count - 1])
            values[distinct_count++] = values[i];
    return distinct_count;
}

static bool is_word(const char *text, size_t length, const char *word) {
    return length == strlen(word) && memcmp(text, word, length) == 0;
}

bool be_parse_text(be_options *, void *field, const char *text, boxeval_error *error) {
    *(const char **)field = text;
    return *text || be_fail_usage(error, "the value is empty");
}

bool be_parse_slice(be_options *options, void *field, const char *text, boxeval_error *error) {
    options->image_field = be_get_slice_kind(text) == BE_SLICE_FIELD ? text : NULL;
    return be_parse_text(options, field, text, error);
}

bool be_parse_group_by(be_options *options, void *field, const char *text, boxeval_error *error) {
    options->group_field = be_get_slice_kind(text) == BE_SLICE_FIELD ? text : NULL;
    return be_parse_text(options, field, text, error);
}

bool be_parse_flag_option(be_options *, void *field, const char *text, boxeval_error *error) {
    const bool is_set = *(bool *)field = strcmp(text, "true") == 0;
    return is_set || strcmp(text, "false") == 0 || be_fail_usage(error, "expected true or false");
}

bool be_parse_score(be_options *, void *field, const char *text, boxeval_error *error) {
    return be_parse_double(text, strlen(text), field) ||
           be_fail_usage(error, "expected a number, such as 0.25");
}

bool be_parse_layout(be_options *, void *field, const char *text, boxeval_error *error) {
    char choices[128];
    size_t length = 0;
    for (be_layout layout = BE_LAYOUT_AUTO; layout < BE_LAYOUT_COUNT; layout++) {
        *(be_layout *)field = layout;
        if (strcmp(text, be_layouts[layout].name) == 0)
            return true;
        length += be_format(choices + length, sizeof choices - length, "%s%s", length ? ", " : "",
                            be_layouts[layout].name);
    }
    return be_fail_usage(error, "choose from %s", choices);
}

bool be_parse_score_column(be_options *options, void *, const char *text, boxeval_error *error) {
    const bool first = strcmp(text, "first") == 0;
    options->score_column = first ? BE_SCORE_FIRST : BE_SCORE_LAST;
    return first || strcmp(text, "last") == 0 || be_fail_usage(error, "expected first or last");
}

bool be_parse_protocol(be_options *options, void *field, const char *text, boxeval_error *error) {
    be_eval_params params;
    return be_parse_text(options, field, text, error) &&
           be_get_protocol_params(&params, text, &be_bbox_iou_type, error);
}

static bool read_iou_type(const char *text, size_t length, double *index) {
    const be_iou_type *type;
    for (size_t i = 0; (type = be_get_iou_type_at(i)); i++)
        if (is_word(text, length, type->name)) {
            *index = (double)i;
            return true;
        }
    return false;
}

bool be_parse_iou_types(be_options *options, void *, const char *text, boxeval_error *error) {
    double indices[BE_MAX_IOU_TYPES];
    const size_t count = read_list(text, ",", read_iou_type, indices, BE_COUNT(indices));
    options->iou_types = (be_iou_types){.count = count};
    /* Quads are always read, since the bbox type uses their bounds. */
    options->skipped_shapes = 1U << BE_SHAPE_MASK | 1U << BE_SHAPE_KEYPOINTS;
    for (size_t i = 0; i < count; i++) {
        const be_iou_type *type = options->iou_types.items[i] = be_get_iou_type_at((size_t)indices[i]);
        options->skipped_shapes &= ~(1U << type->shape_kind);
    }
    return (count && sort_unique(indices, count) == count) ||
           be_fail_usage(error, "expected one or more of bbox, segm, boundary, keypoints and obb, each once, "
                                "as in segm or bbox,segm");
}

/* FIRST:LAST, with a step after or between them. Each value is the double nearest its decimal. */
static size_t read_threshold_range(const char *text, double *thresholds) {
    double parts[3] = {0, 0, 0.05};
    const size_t part_count = read_list(text, ":", be_parse_double, parts, 3);
    const double first = parts[0], last = part_count == 3 ? fmax(parts[1], parts[2]) : parts[1];
    const double step = part_count == 3 ? fmin(parts[1], parts[2]) : parts[2];
    if (first == 0.5 && last == 0.95 && step == 0.05)
        return be_get_coco_thresholds(thresholds);
    const double steps = floor((last - first) / step + 1e-6);
    if (part_count < 2 || !(step >= 1e-6 && steps >= 0 && steps < BE_MAX_THRESHOLDS))
        return 0;
    for (size_t i = 0; i <= (size_t)steps; i++)
        thresholds[i] = round((first + (double)i * step) * 1e9) / 1e9;
    return (size_t)steps + 1;
}

static bool parse_iou_list(double *thresholds, size_t *threshold_count, const char *text,
                           boxeval_error *error) {
    const size_t count = *threshold_count = sort_unique(
        thresholds, strchr(text, ':') ? read_threshold_range(text, thresholds)
                                      : read_list(text, ",", be_parse_double, thresholds, BE_MAX_THRESHOLDS));
    return (count && thresholds[0] > 0 && thresholds[count - 1] <= 1) ||
           be_fail_usage(
               error,
               "expected up to %d thresholds above 0 and up to 1, as in 0.5 or 0.5,0.75 or 0.5:0.95:0.05",
               BE_MAX_THRESHOLDS);
}

bool be_parse_thresholds(be_options *options, void *, const char *text, boxeval_error *error) {
    return parse_iou_list(options->thresholds, &options->threshold_count, text, error);
}

bool be_parse_nms(be_options *options, void *, const char *text, boxeval_error *error) {
    const bool ok = parse_iou_list(options->nms_ious, &options->nms_count, text, error);
    if (ok && strchr(text, ':')) /* COCO's own range has 0.8999999999999999 */
        for (size_t i = 0; i < options->nms_count; i++)
            options->nms_ious[i] = round(options->nms_ious[i] * 1e9) / 1e9;
    return ok;
}

bool be_parse_merge(be_options *options, void *field, const char *text, boxeval_error *error) {
    size_t group_count = 0;
    for (const char *line = text; *(line += strspn(line, "\r\n"));
         line += strcspn(line, "\n"), group_count++) {
        const size_t name_length = strcspn(line, "=\n");
        if (line[name_length] != '=' || strspn(line, " \t") == name_length ||
            name_length > BE_MAX_NAME_BYTES || !strcspn(line + name_length + 1, "\r\n")) {
            group_count = 0;
            break;
        }
        if (!be_is_utf8(line, name_length))
            return be_fail_usage(error, "the name of a merged class must be UTF-8 text");
    }
    return group_count ? be_parse_text(options, field, text, error)
                       : be_fail_usage(error, "expected a name and its classes, as in vehicle=car,truck");
}

static bool read_max_dets(const char *text, size_t length, double *limit) {
    *limit = BE_UNLIMITED_DETS;
    return is_word(text, length, "none") || is_word(text, length, "all") ||
           (be_parse_double(text, length, limit) && *limit == floor(*limit) && *limit >= 1);
}

bool be_parse_max_dets(be_options *options, void *, const char *text, boxeval_error *error) {
    double limits[BE_MAX_DETS_VALUES];
    options->max_dets_count =
        sort_unique(limits, read_list(text, ",", read_max_dets, limits, BE_MAX_DETS_VALUES));
    for (size_t i = 0; i < options->max_dets_count; i++)
        options->max_dets[i] = (uint32_t)fmin(limits[i], BE_UNLIMITED_DETS);
    return options->max_dets_count ||
           be_fail_usage(error, "expected up to %d positive integers, as in 300 or 1,10,300, or none",
                         BE_MAX_DETS_VALUES);
}

static bool read_area(const char *text, size_t length, double *area) {
    const bool squared = length > 2 && is_word(text + length - 2, 2, "^2");
    *area = INFINITY;
    if (!is_word(text, length, "inf") &&
        !(be_parse_double(text, length - (squared ? 2 : 0), area) && *area >= 0))
        return false;
    *area = squared ? *area * *area : *area;
    return true;
}

static bool is_initial(const char *letter, const char *name) {
    return !letter[1] && be_ncasecmp(letter, name, 1) == 0 &&
           (be_casecmp(name, "small") == 0 || be_casecmp(name, "medium") == 0 ||
            be_casecmp(name, "large") == 0);
}

/* The name becomes part of metric names, which rules match without case. */
static bool read_range_name(be_options *options, size_t index, const char *text, size_t length,
                            boxeval_error *error) {
    char *name = options->range_names[index];
    if (!length || length >= sizeof(be_range_name) ||
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != length)
        return be_fail_usage(error, "the name of a range has 1 to %d ASCII letters, digits or underscores",
                             BE_MAX_RANGE_NAME_BYTES);
    memcpy(name, text, length);
    for (size_t i = 1; i < index; i++)
        if (be_casecmp(name, options->range_names[i]) == 0)
            return be_fail_usage(error, "two ranges are named %s", name);
    /* mAP_50, AR_10 and, beside mAP_small, mAP_s are spellings of other metrics. */
    bool is_ambiguous = strspn(name, "0123456789_") == length;
    for (size_t i = 1; i < index; i++)
        is_ambiguous |=
            is_initial(name, options->range_names[i]) || is_initial(options->range_names[i], name);
    if (is_ambiguous)
        return be_fail_usage(error, "mAP_%s would also be a spelling of another metric; rename the range",
                             name);
    static const char *const reserved_names[] = {"all", "rare", "common", "frequent"};
    for (size_t i = 0; i < BE_COUNT(reserved_names); i++)
        if (be_casecmp(name, reserved_names[i]) == 0)
            return be_fail_usage(error, "the name %s is reserved for %s", name,
                                 i ? "a class frequency of LVIS" : "the first range");
    return true;
}

/* NAME=LOW:HIGH,... A first range named "all" replaces the range of mAP itself. */
static bool parse_named_ranges(be_options *options, const char *text, boxeval_error *error) {
    options->area_ranges[0] = BE_ALL_AREAS;
    size_t count = strncmp(text, "all=", 4) != 0;
    for (bool has_more = true; has_more; count++) {
        if (count == BE_MAX_AREA_RANGES)
            return be_fail_usage(error, "there can be at most %d ranges besides all", BE_MAX_AREA_RANGES - 1);
        text += strspn(text, " ");
        const size_t length = strcspn(text, ",");
        const char *end = text + length, *equals = memchr(text, '=', length),
                   *colon = equals ? memchr(equals, ':', (size_t)(end - equals)) : NULL;
        double low, high;
        if (!colon || !read_area(equals + 1, (size_t)(colon - equals - 1), &low) ||
            !read_area(colon + 1, (size_t)(end - colon - 1), &high) || low > high || isinf(low))
            return be_fail_usage(
                error, "expected NAME=LOW:HIGH with LOW at most HIGH, as in tiny=8^2:16^2, not \"%.*s\"",
                (int)BE_MIN(length, 60), text);
        if (count && !read_range_name(options, count, text, (size_t)(equals - text), error))
            return false;
        options->area_ranges[count] =
            (be_area_range){low, high < COCO_ANY_AREA ? high : INFINITY, count ? NULL : "all"};
        has_more = *end;
        text = end + has_more;
    }
    options->area_range_count = count;
    return count > 1 || be_fail_usage(error, "expected at least one range besides all");
}

bool be_parse_area_ranges(be_options *options, void *, const char *text, boxeval_error *error) {
    memset(options->range_names, 0, sizeof options->range_names);
    if (strchr(text, '='))
        return parse_named_ranges(options, text, error);
    double bounds[2 * BE_MAX_AREA_RANGES] = {};
    const size_t count = read_list(text, ",:", read_area, bounds, BE_COUNT(bounds));
    options->area_range_count = be_make_area_ranges(options->area_ranges, bounds[0], bounds[1]);
    bool ok = count == 2 && !strchr(text, ':') && bounds[0] < bounds[1];
    if (count >= 6 && count % 2 == 0) {
        const size_t first = count == 6 ? 1 : 0; /* three ranges leave "all" as it is */
        options->area_range_count = first + count / 2;
        ok = true;
        for (size_t i = 0; i < count / 2; i++) {
            const double low = bounds[2 * i], high = bounds[2 * i + 1];
            options->area_ranges[first + i].low = low;
            options->area_ranges[first + i].high = high < COCO_ANY_AREA ? high : INFINITY;
            ok &= low <= high;
        }
    }
    return ok ||
           be_fail_usage(error, "expected the two areas between small, medium and large, as in 32^2,96^2, or "
                                "named ranges, as in tiny=0:16^2,other=16^2:inf");
}

bool be_parse_pred_area(be_options *options, void *, const char *text, boxeval_error *error) {
    options->pred_area = strcmp(text, "mask") == 0 ? BE_PRED_AREA_MASK : BE_PRED_AREA_BOX;
    return strcmp(text, be_get_pred_area_name(options->pred_area)) == 0 ||
           be_fail_usage(error, "expected bbox or mask");
}

bool be_parse_sigmas(be_options *options, void *field, const char *text, boxeval_error *error) {
    return be_parse_text(options, field, text, error) && be_check_sigmas_option(text, error);
}

bool be_parse_image_size(be_options *options, void *, const char *text, boxeval_error *error) {
    double sides[2];
    if (read_list(text, "xX,", be_parse_double, sides, 2) != 2 || fmin(sides[0], sides[1]) < 1 ||
        fmax(sides[0], sides[1]) > INT32_MAX)
        return be_fail_usage(error, "expected the width and height in pixels, as in 640x480");
    options->image_width = sides[0];
    options->image_height = sides[1];
    return true;
}

bool be_parse_threads(be_options *options, void *, const char *text, boxeval_error *error) {
    int64_t threads;
    if (!be_parse_integer(text, 0, BE_MAX_THREADS, &threads))
        return be_fail_usage(error, "expected an integer up to %d, or 0 for every core", BE_MAX_THREADS);
    options->runtime.threads =
        threads ? be_limit_threads_by_rlimit((unsigned)threads) : be_get_default_runtime().threads;
    return true;
}

bool be_parse_cpu(be_options *options, void *, const char *text, boxeval_error *error) {
    const bool best = strcmp(text, "best") == 0;
    options->runtime.isa = best ? be_get_default_runtime().isa : BE_ISA_BASELINE;
    return best || strcmp(text, "baseline") == 0 || be_fail_usage(error, "expected best or baseline");
}

bool be_parse_resamples(be_options *options, void *, const char *text, boxeval_error *error) {
    int64_t resamples;
    if (!be_parse_integer(text, 0, BE_MAX_RESAMPLES, &resamples) ||
        (resamples && resamples < BE_MIN_RESAMPLES))
        return be_fail_usage(error, "expected an integer from %d to %d, or for `rank` 0", BE_MIN_RESAMPLES,
                             BE_MAX_RESAMPLES);
    options->resamples = (uint32_t)resamples;
    return true;
}

bool be_parse_frame_offset(be_options *options, void *, const char *text, boxeval_error *error) {
    int64_t offset;
    if (!be_parse_integer(text, -BE_MAX_FRAMES, BE_MAX_FRAMES, &offset))
        return be_fail_usage(error, "expected an integer from %d to %d", -BE_MAX_FRAMES, BE_MAX_FRAMES);
    options->frame_offset = (int)offset;
    options->has_frame_offset = true;
    return true;
}

bool be_parse_seed(be_options *options, void *, const char *text, boxeval_error *error) {
    int64_t seed;
    if (!be_parse_integer(text, 0, UINT32_MAX, &seed))
        return be_fail_usage(error, "expected an integer from 0 to %u", UINT32_MAX);
    options->seed = (uint32_t)seed;
    return true;
}
