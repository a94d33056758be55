#include "analysis/rank/leaderboard.h"

#include "analysis/gate/comparable.h"
#include "analysis/gate/metric_values.h"
#include "analysis/rank/labels.h"
#include "analysis/rank/run_notes.h"
#include "base/error.h"
#include "base/unicode.h"

const char *be_reserve_label(be_leaderboard *board, const char *label) {
    const size_t count = board->labels.count;
    be_string_buffer text = {};
    be_string_append(&text, label);
    if (text.length) {
        be_make_printable(text.bytes);
        text.length = strlen(text.bytes);
    }
    uint32_t first = BE_NONE;
    if (!text.failed && BE_RESERVE(board->label_uses, board->label_capacity, count + 1)) {
        board->label_uses[count] = 1;
        first = be_intern_add(&board->labels, be_string_get(&text), text.length);
    }
    uint32_t index = first;
    for (const size_t length = text.length; index < count;) {
        text.length = length;
        be_string_appendf(&text, " (%zu)", ++board->label_uses[first]);
        index = text.failed ? BE_NONE : be_intern_add(&board->labels, text.bytes, text.length);
    }
    be_string_free(&text);
    return index == BE_NONE ? NULL : board->labels.items[index].bytes;
}

/* The hash of the ground truth's shapes covers all of a run's IoU types, so it needs equal lists. */
static bool check_comparable_types(const be_run *reference, const be_run *run, boxeval_error *error) {
    const be_iou_types shared = be_intersect_iou_types(&reference->types, &run->types);
    return be_is_bbox_alone(&shared) || (reference->shares_ground_truth && run->shares_ground_truth) ||
           be_fail(
               error,
               "its IoU types are %s, but those of %.100s are %s, so their ground truth cannot be compared; "
               "use the same --iou-type for all",
               be_format_iou_types(&run->types).text, reference->label,
               be_format_iou_types(&reference->types).text);
}

bool be_check_comparable_run(const be_leaderboard *board, const be_run *run, boxeval_error *error) {
    const be_run *reference = &board->runs[board->reference_index];
    be_saved_options expected = reference->options, actual = run->options;
    if (strcmp(be_format_iou_types(&reference->types).text, be_format_iou_types(&run->types).text) != 0) {
        if (!check_comparable_types(reference, run, error))
            return false;
        actual.shape_fingerprint = expected.shape_fingerprint;
    }
    /* Unlike a gate's baseline, no run's best confidence applies to the others. */
    expected.values[be_find_option("conf")].is_explicit = true;
    if (!expected.prediction_count || !actual.prediction_count)
        actual.values[be_find_option("pred-area")].count = 0;
    be_string_buffer differences = be_list_differences(&expected, &actual, &board->metric.params, false);
    const bool ok =
        differences.failed
            ? be_fail_memory(error)
            : !differences.length || be_fail(error,
                                             "not comparable with %.100s: %.600s. Use the same ground "
                                             "truth and settings for every run and report",
                                             reference->label, differences.bytes);
    be_string_free(&differences);
    return ok && (!be_metric_infos[board->metric.id].counts_backgrounds ||
                  expected.image_count == actual.image_count ||
                  be_fail(error,
                          "%s depends on the background images, and %.100s has other ones; list them all in "
                          "the ground truth",
                          board->metric.name, reference->label));
}

static be_run *append_run(be_leaderboard *board, const char *label, boxeval_error *error) {
    if (board->run_count == BE_MAX_RANKED_RUNS) {
        (void)be_fail_usage(error, "a ranking takes up to %d runs", BE_MAX_RANKED_RUNS);
        return NULL;
    }
    if (!BE_RESERVE(board->runs, board->capacity, board->run_count + 1)) {
        (void)be_fail_memory(error);
        return NULL;
    }
    board->runs[board->run_count] = (be_run){.label = label};
    return &board->runs[board->run_count++];
}

static bool accept_last_run(be_leaderboard *board, boxeval_error *error) {
    const be_run *run = &board->runs[board->run_count - 1];
    if (!be_check_comparable_run(board, run, error))
        return false;
    if (run->classes.count != board->runs->classes.count)
        return be_fail(error,
                       "it has %zu classes with objects, but %.100s has %zu; use the same ground truth",
                       run->classes.count, board->runs->label, board->runs->classes.count);
    board->types = run == board->runs ? run->types : be_intersect_iou_types(&board->types, &run->types);
    if (!board->runs[board->reference_index].options.prediction_count)
        board->reference_index = board->run_count - 1;
    return true;
}

static bool resample_run(be_leaderboard *board, be_run *run, const be_evaluated_run *source,
                         boxeval_error *error) {
    const be_evaluation *evaluation = be_find_type_evaluation(source->evaluation, board->metric.iou_type);
    const be_metric_spec *spec = be_find_gate_metric(evaluation, board->metric.name);
    if (!source->options->resamples || !be_can_resample(spec) || isnan(run->value))
        return true;
    be_bootstrap resampling;
    const bool ok =
        be_resample_run(&run->samples, &resampling, evaluation, spec, source->options, &run->arena, error);
    be_notes_append(&run->notes, &resampling.notes);
    if (ok && !board->resampling.resample_count) {
        board->resampling = resampling;
        board->pairing_key = run->samples.pairing_key;
        return true;
    }
    be_bootstrap_free(&resampling);
    return ok && (run->samples.pairing_key == board->pairing_key ||
                  be_fail_usage(error, "its resamples cannot be paired with those of the runs before it; use "
                                       "one ground truth, and the same --group-by, --resamples and --seed"));
}

bool be_add_evaluated_run(be_leaderboard *board, const char *label, const be_evaluated_run *source,
                          boxeval_error *error) {
    be_run *run = append_run(board, label, error);
    if (!run)
        return false;
    run->shares_ground_truth = source->shares_ground_truth;
    be_notes_append(&run->notes, source->notes);
    return be_summarize_evaluation(run, &board->metric, source->evaluation, source->options,
                                   source->keeps_curve, error) &&
           accept_last_run(board, error) && resample_run(board, run, source, error);
}

bool be_add_saved_run(be_leaderboard *board, const char *label, be_baseline *report, boxeval_error *error) {
    be_run *run = append_run(board, label, error);
    return run && be_summarize_report(run, &board->metric, report, error) && accept_last_run(board, error);
}

static void scale_values(double *values, size_t count, double factor) {
    for (size_t i = 0; values && i < count; i++)
        values[i] *= factor;
}

/* Where only predictions name the background images, more false positives could otherwise lower the rate. */
static void rescale_fppi(be_leaderboard *board) {
    for (be_run *run = board->runs; run < board->runs + board->run_count; run++) {
        const double factor = run->options.image_count / (double)board->image_count;
        const be_saved_metrics *metrics = be_get_run_metrics(run, board->metric.iou_type);
        metrics->items[metrics->count - 1].value = run->value *= factor;
        for (size_t c = 0; c < run->classes.count; c++)
            run->classes.items[c].value *= factor;
        scale_values(run->samples.values, board->resampling.resample_count, factor);
    }
}

static int compare_labels(const void *a, const void *b) {
    return be_compare_naturally(((const be_run *)a)->label, ((const be_run *)b)->label);
}

static void assign_ranks(be_leaderboard *board, be_sort_item *order) {
    const double sign = be_metric_infos[board->metric.id].higher_is_better ? 1 : -1;
    for (uint32_t i = 0; i < board->run_count; i++) {
        const be_run *run = &board->runs[i];
        /* A run without predictions has no false positives, but must not win by that. */
        const uint64_t key = isnan(run->value)      ? UINT64_MAX
                             : be_is_empty_run(run) ? UINT64_MAX - 1
                                                    : be_make_descending_key(sign * run->value);
        order[i] = (be_sort_item){.key = key, .index = i};
    }
    be_sort(order, order + board->run_count, board->run_count);
    for (size_t i = 0, rank = 0; i < board->run_count; i++) {
        be_run *run = &board->runs[order[i].index];
        rank = i && order[i].key == order[i - 1].key ? rank : i + 1;
        run->rank = isnan(run->value) ? 0 : rank;
        board->ranked_runs[i] = run;
    }
}

/* be_compute_estimate expects fractions, so counts are scaled by a power of two, which is exact. */
static void compare_with_best(be_leaderboard *board, be_sort_item *scratch) {
    const be_run *best = board->ranked_runs[0];
    const size_t count = board->resampling.resample_count;
    double scale = 1;
    for (size_t i = 0; !be_metric_infos[board->metric.id].is_fraction && i < board->run_count; i++)
        while (scale < 4 * board->runs[i].value)
            scale *= 2;
    for (size_t i = 0; i < board->run_count; i++)
        scale_values(board->runs[i].samples.values, count, 1 / scale);
    for (be_run *run = board->runs; run < board->runs + board->run_count; run++) {
        const bool is_paired = run != best && run->samples.values && best->samples.values;
        if (!be_metric_infos[board->metric.id].is_fraction)
            run->samples.correction.object_count = be_metric_infos[board->metric.id].is_count ? scale : 0;
        const be_metric_samples samples = {.value = run->value / scale,
                                           .baseline_value = best->value / scale,
                                           .values = run->samples.values,
                                           .baseline_values = is_paired ? best->samples.values : NULL,
                                           .count = is_paired ? count : 0,
                                           .too_few_images = run->samples.too_few_images,
                                           .correction = run->samples.correction,
                                           .terms = run->samples.terms,
                                           .baseline_terms = best->samples.terms};
        run->change = be_compute_estimate(&samples, scratch).change;
        run->change.delta *= scale;
        run->change.low *= scale;
        run->change.high *= scale;
    }
}

static void add_untested_note(be_leaderboard *board) {
    be_examples reports = {};
    for (size_t i = 0; i < board->run_count; i++)
        if (board->runs[i].is_report)
            be_examples_add(&reports, board->runs[i].label);
    const be_run *best = board->ranked_runs[0];
    if (!be_has_ties_tested(board) && !best->is_report)
        be_add_note(&board->notes, BE_CODE_TIES_UNTESTED, board->run_count,
                    "the bootstrap does not cover %s, so no run is tested for a tie with the best",
                    board->metric.name);
    else
        be_add_note(
            &board->notes, BE_CODE_TIES_UNTESTED, reports.count,
            "saved reports (%s) have no predictions to resample, so %s tested for a tie with the best%s",
            reports.text, best->is_report ? "no run is" : "they are not",
            best->is_report ? ", which is one of them" : "");
}

static void add_notes(be_leaderboard *board, bool expects_bootstrap) {
    be_merge_run_notes(&board->notes, board->runs, board->run_count);
    be_examples labels = {};
    for (size_t i = 0; i < board->run_count; i++)
        if (board->runs[i].types.count > board->types.count)
            be_examples_add(&labels, board->runs[i].label);
    be_add_note(&board->notes, BE_CODE_IOU_TYPE_SKIPPED, labels.count,
                "the runs share only %s, so the other IoU types of %s are not shown",
                be_format_iou_types(&board->types).text, labels.text);
    if (expects_bootstrap && board->run_count > 1)
        add_untested_note(board);
}

bool be_order_runs(be_leaderboard *board, bool expects_bootstrap, boxeval_error *error) {
    if (!board->run_count)
        return be_fail_usage(error, "there is no run to rank; give predictions or saved reports");
    qsort(board->runs, board->run_count, sizeof *board->runs, compare_labels);
    for (size_t i = 0; i < board->run_count; i++)
        board->image_count = BE_MAX(board->image_count, (size_t)board->runs[i].options.image_count);
    if (board->metric.id == BE_METRIC_FPPI)
        rescale_fppi(board);
    be_sort_item *scratch =
        be_alloc(2 * BE_MAX(board->run_count, board->resampling.resample_count), sizeof *scratch);
    board->ranked_runs = be_alloc(board->run_count, sizeof(const be_run *));
    const bool is_allocated = scratch && board->ranked_runs;
    if (is_allocated) {
        assign_ranks(board, scratch);
        compare_with_best(board, scratch);
        add_notes(board, expects_bootstrap);
    }
    free(scratch);
    if (!is_allocated || board->notes.arena.failed)
        return be_fail_memory(error);
    return board->ranked_runs[0]->rank ||
           be_fail_usage(error, "--by %.80s: %s is undefined for every run; choose another metric",
                         board->metric.request, board->metric.name);
}

void be_leaderboard_free(be_leaderboard *board) {
    for (size_t i = 0; i < board->run_count; i++)
        be_run_free(&board->runs[i]);
    free(board->runs);
    free((void *)board->ranked_runs);
    be_bootstrap_free(&board->resampling);
    be_intern_free(&board->labels);
    free(board->label_uses);
    be_notes_free(&board->notes);
}

be_standing be_get_standing(const be_leaderboard *board, const be_run *run) {
    if (run == board->ranked_runs[0])
        return BE_STANDING_BEST;
    if (be_is_empty_run(run) && !be_is_empty_run(board->ranked_runs[0]))
        return BE_STANDING_WORSE;
    const be_change_status status = run->change.status;
    if (be_has_one_sided_status(status))
        return BE_STANDING_WORSE;
    return status == BE_CHANGE_UNDEFINED                             ? BE_STANDING_UNTESTED
           : status == BE_CHANGE_WORSE || status == BE_CHANGE_BETTER ? BE_STANDING_WORSE
                                                                     : BE_STANDING_TIED;
}

be_metric_key be_format_metric_key(const be_leaderboard *board, const be_iou_type *iou_type,
                                   const char *name) {
    const bool is_first = iou_type == board->types.items[0];
    be_metric_key key;
    be_format(key.text, sizeof key.text, "%s%s%s", is_first ? "" : iou_type->name, is_first ? "" : ".", name);
    return key;
}
