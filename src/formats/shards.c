#include "formats/shards.h"

#include "base/error.h"
#include "formats/formats.h"
#include "formats/runs.h"
#include "formats/tables/ids.h"

/* Whether two shards have the same format, layout and kind of class id. */
static bool has_same_format(const be_dataset *a, const be_dataset *b) {
    return strcmp(a->format, b->format) == 0 && a->layout == b->layout &&
           a->class_id_kind == b->class_id_kind;
}

static bool read_shard(be_dataset *predictions, const char *path, const be_options *options,
                       boxeval_error *error) {
    const be_dataset previous = *predictions;
    const bool ok = be_read_prediction_path(predictions, path, options, error);
    if (!ok || !previous.instances.count)
        return ok;
    if (predictions->instances.count > previous.instances.count)
        return has_same_format(&previous, predictions) ||
               be_fail(error, "%s: the format or layout is not that of %s; shards of one run must agree",
                       path, predictions->path);
    predictions->format = previous.format;
    predictions->layout = previous.layout;
    predictions->class_id_kind = previous.class_id_kind;
    predictions->score_may_be_first = previous.score_may_be_first;
    predictions->score_column = previous.score_column;
    return true;
}

/* Predictions that have only names hold an unnamed class by its number. */
static bool restore_class_ids(be_dataset *predictions, const be_options *options, boxeval_error *error) {
    const be_dataset *ground_truth = options->ground_truth;
    if (!predictions->class_count || !ground_truth || !ground_truth->class_count || options->class_agnostic ||
        options->class_map || !be_has_integer_classes(predictions))
        return true;
    for (size_t i = 0; i < ground_truth->class_count; i++)
        if (ground_truth->classes[i].name)
            return true;
    for (size_t i = 0; i < predictions->class_count; i++)
        if (predictions->classes[i].id)
            return true;
    predictions->class_id_kind = ground_truth->class_id_kind;
    return be_convert_classes_to_ids(predictions, error);
}

bool be_read_predictions(be_dataset *predictions, const char *const *paths, size_t count,
                         const be_options *options, boxeval_error *error) {
    /* Later errors name the path, when the caller may have freed it. */
    predictions->path = count ? be_arena_copy_string(&predictions->arena, paths[0], strlen(paths[0])) : NULL;
    if (count && !predictions->path)
        return be_fail_memory(error);
    be_removed_copies removed = {};
    size_t *ends = be_alloc(count, sizeof *ends);
    bool ok = ends || be_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        const size_t first_row = predictions->instances.count;
        ok = read_shard(predictions, i ? paths[i] : predictions->path, options, error) &&
             be_check_single_run(predictions, paths[i], first_row, options, &removed, error);
        ends[i] = predictions->instances.count;
    }
    ok = ok && (count < 2 || be_check_shards(predictions, paths, ends, count, options, &removed, error));
    free(ends);
    be_add_removed_copies_note(predictions, &removed);
    return ok && restore_class_ids(predictions, options, error) &&
           be_apply_class_names(predictions, options, error);
}
