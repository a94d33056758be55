#include "analysis/errors/label_issues.h"

#include "base/error.h"

typedef struct issue_search {
    const be_evaluation *evaluation;
    const be_error_labels *labels;
    double *median_scores; /* of each class */
    be_sort_item *items;   /* to sort */
    size_t count, capacity;
    be_arena *arena;
} issue_search;

static bool add_item(issue_search *search, be_sort_item item) {
    if (!BE_RESERVE(search->items, search->capacity, 2 * (search->count + 1)))
        return false;
    search->items[search->count++] = item;
    return true;
}

static void sort_items(const issue_search *search) {
    if (search->count)
        be_sort(search->items, search->items + search->count, search->count);
}

static be_image_errors count_image(const issue_search *search, uint32_t image) {
    const be_eval_set *eval_set = search->evaluation->eval_set;
    const be_span objects = be_get_object_rows(eval_set, image),
                  predictions = be_get_prediction_rows(eval_set, image);
    be_image_errors counts = {.image = image};
    for (uint32_t row = predictions.first; row < predictions.first + predictions.count; row++)
        counts.fp += search->labels->predictions.type[row] < BE_ERROR_TYPE_COUNT;
    for (uint32_t row = objects.first; row < objects.first + objects.count; row++) {
        counts.tp += search->labels->objects.type[row] == BE_LABEL_CORRECT;
        counts.fn += search->labels->objects.type[row] < BE_ERROR_TYPE_COUNT;
    }
    return counts;
}

static bool list_worst_images(be_label_issues *issues, issue_search *search) {
    const size_t image_count = search->evaluation->eval_set->image_count;
    be_image_errors *image_errors = be_alloc(image_count, sizeof *image_errors);
    bool ok = image_errors != NULL;
    for (uint32_t image = 0; ok && image < image_count; image++) {
        image_errors[image] = count_image(search, image);
        const uint64_t error_count = (uint64_t)image_errors[image].fp + image_errors[image].fn;
        ok =
            !error_count || add_item(search, (be_sort_item){.key = UINT32_MAX - error_count, .index = image});
    }
    sort_items(search);
    ok = ok && (issues->worst_images = be_arena_alloc(search->arena, search->count, sizeof *image_errors));
    for (size_t i = 0; ok && i < search->count; i++)
        issues->worst_images[issues->worst_image_count++] = image_errors[search->items[i].index];
    free(image_errors);
    return ok;
}

/* The median score of a class's true positives; NaN without any. */
static double compute_median_tp_score(const be_evaluation *evaluation, size_t class_index) {
    const uint32_t tp_count = evaluation->classes[class_index].tp;
    be_sweep sweep = be_start_operating_sweep(evaluation, class_index);
    while (tp_count && sweep.tp_count <= tp_count / 2)
        be_sweep_step(&sweep);
    return tp_count ? be_get_key_value(sweep.next[-1].key) : NAN;
}

/* A class without true positives, as when all its labels are missing, uses the mean over the other classes.
 */
static void compute_median_scores(const issue_search *search) {
    const size_t class_count = search->evaluation->eval_set->class_count;
    be_average mean = {};
    for (size_t c = 0; c < class_count; c++) {
        search->median_scores[c] = compute_median_tp_score(search->evaluation, c);
        be_average_add(&mean, search->median_scores[c]);
    }
    for (size_t c = 0; c < class_count; c++)
        if (isnan(search->median_scores[c]))
            search->median_scores[c] = be_get_average(mean);
}

static bool is_confident(const issue_search *search, uint32_t row) {
    const be_instances *predictions = &search->evaluation->eval_set->predictions;
    return predictions->score[row] >= search->median_scores[predictions->class_index[row]];
}

static bool is_wrong_label(const issue_search *search, uint32_t row) {
    return is_confident(search, row) &&
           search->labels->objects.paired_row[search->labels->predictions.paired_row[row]] == row;
}

/* Stores the predictions of this `type` in `items`, by descending score. */
static bool collect_predictions(issue_search *search, be_error_type type) {
    const be_eval_set *eval_set = search->evaluation->eval_set;
    search->count = 0;
    for (size_t image = 0; image < eval_set->image_count; image++) {
        const be_span rows = be_get_prediction_rows(eval_set, image);
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
            if (search->labels->predictions.type[row] == type &&
                !add_item(search,
                          (be_sort_item){be_make_descending_key(eval_set->predictions.score[row]), row, 0}))
                return false;
    }
    sort_items(search);
    return true;
}

/* Lists the items that satisfy `predicate`, or all if it is NULL. */
static bool list_rows(be_row_list *list, const issue_search *search,
                      bool (*predicate)(const issue_search *, uint32_t)) {
    list->rows = be_arena_alloc(search->arena, search->count, sizeof *list->rows);
    for (size_t i = 0; list->rows && i < search->count; i++)
        if (!predicate || predicate(search, search->items[i].index))
            list->rows[list->count++] = search->items[i].index;
    return list->rows != NULL;
}

bool be_find_label_issues(be_label_issues *issues, const be_evaluation *evaluation,
                          const be_error_labels *labels, be_arena *arena, boxeval_error *error) {
    *issues = (be_label_issues){};
    issue_search search = {.evaluation = evaluation,
                           .labels = labels,
                           .median_scores =
                               be_arena_alloc(arena, evaluation->eval_set->class_count, sizeof(double)),
                           .arena = arena};
    if (!search.median_scores)
        return be_fail_memory(error);
    compute_median_scores(&search);
    const bool ok = list_worst_images(issues, &search) && collect_predictions(&search, BE_LABEL_BACKGROUND) &&
                    list_rows(&issues->hard_negatives, &search, NULL) &&
                    list_rows(&issues->missing_labels, &search, is_confident) &&
                    collect_predictions(&search, BE_LABEL_CLASSIFICATION) &&
                    list_rows(&issues->wrong_labels, &search, is_wrong_label);
    free(search.items);
    return ok || be_fail_memory(error);
}
