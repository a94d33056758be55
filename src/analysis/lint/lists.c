#include "analysis/lint/lint.h"
#include "protocols/protocols.h"

#define RARE_OBJECT_COUNT 10 /* below this, one object changes a class's AP by over 0.1 */
#define RARE_FRACTION 0.01   /* of the largest class, so no class in a tiny dataset is rare */

size_t be_get_lint_area_ranges(be_area_range ranges[BE_MAX_AREA_RANGES]) {
    be_eval_params params;
    boxeval_error unused;
    if (!be_get_protocol_params(&params, NULL, &be_bbox_iou_type, &unused))
        return 0;
    memcpy(ranges, params.match.area_ranges, sizeof params.match.area_ranges);
    return params.match.area_range_count;
}

static void count_object(be_class_statistics *statistics, const be_instances *objects, size_t row,
                         const be_area_range *ranges, size_t range_count) {
    if (objects->flags[row] & BE_CROWD) {
        statistics->crowd_count++;
        return;
    }

    statistics->object_count++;
    for (size_t range = BE_AREA_ALL + 1; range < range_count; range++)
        if (objects->area[row] <= ranges[range].high) {
            statistics->area_range_counts[range]++;
            return;
        }
}

static void compute_statistics(be_lint *lint) {
    be_area_range ranges[BE_MAX_AREA_RANGES];
    const size_t range_count = be_get_lint_area_ranges(ranges);
    const be_eval_set *eval_set = lint->eval_set;
    const uint32_t *class_index = eval_set->objects.class_index;
    for (size_t image = 0; image < eval_set->image_count; image++) {
        const be_span rows = be_get_object_rows(eval_set, image);
        lint->background_image_count += !rows.count;
        uint32_t previous_class = BE_NONE;
        for (size_t row = rows.first; row < rows.first + rows.count; row++) {
            if (be_has_flag(&eval_set->objects, row, BE_IGNORE_REGION)) { /* which belongs to no class */
                lint->total.crowd_count += !be_has_flag(&eval_set->objects, row, BE_REGION_COPY);
                continue;
            }
            be_class_statistics *statistics = &lint->classes[class_index[row]];
            statistics->image_count += class_index[row] != previous_class;
            previous_class = class_index[row];
            count_object(statistics, &eval_set->objects, row, ranges, range_count);
            count_object(&lint->total, &eval_set->objects, row, ranges, range_count);
        }
    }
    for (size_t row = 0; row < eval_set->predictions.count; row++)
        lint->classes[eval_set->predictions.class_index[row]].prediction_count++;
    lint->total.image_count = eval_set->image_count;
    lint->total.prediction_count = eval_set->predictions.count;
}

static void check_class_sizes(be_lint *lint) {
    size_t max_object_count = 0;
    for (size_t c = 0; c < lint->eval_set->class_count; c++)
        max_object_count = BE_MAX(max_object_count, lint->classes[c].object_count);
    for (size_t c = 0; c < lint->eval_set->class_count; c++) {
        const be_class *category = &lint->eval_set->classes[c];
        const size_t object_count = lint->classes[c].object_count;
        if (!object_count && category->is_declared)
            be_add_finding(&lint->findings, BE_CHECK_UNUSED_CLASSES, lint->ground_truth, BE_NONE,
                           "class \"%s\"", be_get_class_label(category));
        else if (object_count && object_count < RARE_OBJECT_COUNT &&
                 (double)object_count <= RARE_FRACTION * (double)max_object_count)
            be_add_finding(&lint->findings, BE_CHECK_RARE_CLASSES, lint->ground_truth, BE_NONE,
                           "class \"%s\" has %zu object%s", be_get_class_label(category), object_count,
                           be_pluralize(object_count));
    }
}

/* False if allocation fails. */
static bool check_name(be_lint *lint, be_intern *seen, be_check_id check, const char *name, const char *id) {
    if (!name)
        return true;
    const size_t previous_count = seen->count;
    const uint32_t index = be_intern_add(seen, name, strlen(name));
    if (index < previous_count)
        be_add_finding(&lint->findings, check, lint->ground_truth, BE_NONE, "\"%s\" is repeated%s%s", name,
                       id ? ", with the id " : "", id ? id : "");
    return index != BE_NONE;
}

static bool check_names(be_lint *lint) {
    const be_eval_set *eval_set = lint->eval_set;
    be_intern files = {}, classes = {};
    bool ok = true;
    for (size_t i = 0; ok && i < eval_set->image_count; i++)
        ok = check_name(lint, &files, BE_CHECK_REPEATED_FILE_NAMES, eval_set->images[i].name,
                        eval_set->images[i].id);
    for (size_t c = 0; ok && c < eval_set->class_count; c++)
        ok = check_name(lint, &classes, BE_CHECK_REPEATED_CLASS_NAMES, eval_set->classes[c].name,
                        eval_set->classes[c].id);
    be_intern_free(&files);
    be_intern_free(&classes);
    return ok;
}

static void check_declarations(be_lint *lint) {
    const be_dataset *ground_truth = lint->ground_truth;
    for (uint32_t row = 0; row < ground_truth->instances.count; row++) {
        const be_image *image = &ground_truth->images[ground_truth->instances.image[row]];
        const be_class *category = &ground_truth->classes[ground_truth->instances.class_index[row]];
        if (!image->is_declared)
            be_add_finding(&lint->findings, BE_CHECK_UNDECLARED_IMAGES, ground_truth, row, "image \"%s\"",
                           be_get_image_label(image));
        if (!category->is_declared)
            be_add_finding(&lint->findings, BE_CHECK_UNDECLARED_CLASSES, ground_truth, row, "class \"%s\"",
                           be_get_class_label(category));
    }
}

bool be_lint_lists(be_lint *lint) {

    lint->classes =
        be_arena_alloc_zero(&lint->findings.arena, lint->eval_set->class_count, sizeof *lint->classes);
    if (!lint->classes)
        return false;
    compute_statistics(lint);
    check_declarations(lint);
    check_class_sizes(lint);
    return check_names(lint);
}
