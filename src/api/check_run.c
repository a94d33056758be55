#include "api/check_run.h"

#include "analysis/compare/slice_bootstrap.h"
#include "analysis/gate/comparable.h"
#include "analysis/gate/evaluated_baseline.h"
#include "api/check_types.h"
#include "api/inheritance.h"
#include "base/error.h"

static bool check_comparable(const be_baseline *baseline, const boxeval_evaluation *evaluation,
                             boxeval_error *error) {
    return be_check_comparable(baseline, &evaluation->core, &evaluation->options->core, error);
}

bool be_fail_inherited(const be_model_run *run, boxeval_error *error) {
    if (run->inherited.length && error->status == BOXEVAL_ERROR_USAGE)
        be_error_prefix(error, "with the baseline's%.200s", run->inherited.bytes);
    return false;
}

bool be_resolve_run_options(be_model_run *run, const boxeval_options *options, const be_gate_config *config,
                            boxeval_error *error) {
    run->options = be_merge_options(options, run->data ? run->data->options : NULL, error);
    if (!run->options)
        return false;
    run->has_explicit_types = run->options->core.iou_types.count;
    const be_baseline *saved = &config->baseline;
    be_iou_types rule_types = {};
    be_add_rule_types(&rule_types, &config->rules, false);
    const bool needs_slices = be_get_gate_requirements(&config->rules).slices;
    if (saved->name &&
        !((run->data || be_inherit_iou_types(run->options, saved, &rule_types, &run->inherited, error)) &&
          be_inherit_options(run->options, saved, run->data, &run->inherited, error) &&
          (run->data || !needs_slices || be_inherit_slice(run->options, saved, &run->inherited, error))))
        return false;
    return !needs_slices || run->options->core.slice ||
           be_fail_usage(error, "the --slice-* rules need slices; %s",
                         run->data ? "set the option slice when you load each model's predictions"
                                   : "pass --slice with a field, the word folder or a .csv file");
}

/* `baseline` may be NULL. */
static bool choose_types(be_type_request *request, const boxeval_check *check, const be_model_run *run,
                         const be_baseline *baseline, boxeval_error *error) {
    const be_eval_set *eval_set = &run->data->eval_set;
    const be_type_sources sources = {.eval_set = eval_set,
                                     .run_types = run->evaluation ? be_list_iou_types(&run->evaluation->core)
                                                                  : eval_set->iou_types,
                                     .is_explicit = run->has_explicit_types,
                                     .is_baseline_run = run == &check->baseline_run,
                                     .baseline = baseline,
                                     .rules = &check->config->rules};
    return be_choose_check_types(request, &sources, error);
}

static bool can_reuse_evaluation(const be_model_run *run, const be_type_request *request) {
    if (!run->evaluation || run->inherited.length || request->sets_confidences)
        return false;
    /* `inherited` omits the default protocol. */
    const char *protocol = run->options->core.protocol;
    const be_iou_types types = be_list_iou_types(&run->evaluation->core);
    return (!protocol || strcmp(protocol, run->evaluation->core.params.name) == 0) &&
           strcmp(be_format_iou_types(&types).text, be_format_iou_types(&request->types).text) == 0;
}

static bool evaluate_run(be_model_run *run, const be_type_request *request, boxeval_error *error) {
    if (run->inherited.failed)
        return be_fail_memory(error);
    if (can_reuse_evaluation(run, request))
        return true;
    if (run->owned_data && run->options->core.is_metrics_only &&
        !be_prepare_for_disposal(run->owned_data, &request->types, error))
        return false;
    run->evaluation = run->owned_evaluation = be_evaluate_types(run->data, run->options, request, error);
    return run->evaluation || be_fail_inherited(run, error);
}

static bool check_same_model(const be_baseline *saved, const boxeval_evaluation *evaluation, const char *name,
                             boxeval_error *error) {
    const be_metric_spec *map = &be_class_metric_specs[BE_CLASS_MAP];
    bool ok = check_comparable(saved, evaluation, error);
    for (size_t i = 0; ok && i < saved->types.count; i++) {
        const be_iou_type *iou_type = saved->types.items[i];
        const double value = be_get_metric_value(be_find_type_evaluation(&evaluation->core, iou_type),
                                                 be_get_metric_name(map));
        double saved_value;
        ok = be_read_baseline_metric(be_find_type_baseline(saved, iou_type), map, BE_OVERALL,
                                     evaluation->core.eval_set->image_count, &saved_value, error) &&
             (fabs(saved_value - value) < 1e-9 ||
              be_fail(error,
                      "%s: these are not the predictions that %s was computed from (%s%smAP %.6f, not %.6f); "
                      "regenerate one of the two, or omit --baseline",
                      name, saved->name, i ? iou_type->name : "", i ? "." : "", value, saved_value));
    }
    return ok;
}

/* A drop rule without an IoU type covers every type of the baseline's predictions, so none may be skipped. */
static bool check_no_skipped_type(const be_baseline_source *source, const be_gate_rules *rules,
                                  boxeval_error *error) {
    const boxeval_note *note = be_find_note(source->notes, be_note_infos[BE_CODE_IOU_TYPE_SKIPPED].name);
    for (size_t i = 0; note && i < rules->count; i++) {
        if (rules->rules[i].kind != BE_RULE_DROP || rules->rules[i].iou_type)
            continue;
        const be_iou_types types = be_list_iou_types(source->evaluation);
        return be_fail(
            error,
            "%s: a drop rule covers every IoU type of the baseline; fix these predictions, or pass "
            "--iou-type %s to check only that. %s",
            source->name, be_format_iou_types(&types).text, note->message);
    }
    return true;
}

static const be_slices *get_slices(const be_model_run *run, const be_iou_type *iou_type) {
    return boxeval_find_iou_type(run->evaluation, iou_type->name)->report.slices;
}

static void list_slices(const be_slices *slices[BE_MAX_IOU_TYPES], const be_model_run *run) {
    for (size_t i = 0; i <= run->evaluation->core.further_type_count; i++)
        slices[i] = be_get_type_report(&run->evaluation->report, i)->slices;
}

static bool compute_baseline(boxeval_check *check, boxeval_error *error) {
    const be_gate_config *config = check->config;
    be_type_request request;
    if (!choose_types(&request, check, &check->baseline_run, check->core.baseline, error) ||
        !evaluate_run(&check->baseline_run, &request, error))
        return false;
    const boxeval_evaluation *evaluation = check->baseline_run.evaluation;
    be_baseline_source source = {.name = config->shard_count ? config->shards[0] : "baseline data",
                                 .evaluation = &evaluation->core,
                                 .options = &evaluation->options->core,
                                 .notes = &evaluation->notes,
                                 .is_full = be_get_gate_requirements(&config->rules).full_baseline};
    list_slices(source.slices, &check->baseline_run);
    check->core.baseline = &check->computed_baseline;
    return (config->baseline.name ? check_same_model(&config->baseline, evaluation, source.name, error)
                                  : check_no_skipped_type(&source, &config->rules, error)) &&
           be_make_baseline(&check->computed_baseline, &source, error);
}

/* Each IoU type keeps the baseline's operating point of that type. */
static bool inherit_confidences(be_model_run *run, be_type_request *request, const be_baseline *baseline,
                                boxeval_error *error) {
    request->sets_confidences = true;
    for (size_t i = 0; i < request->types.count; i++) {
        const be_baseline *type = be_find_type_baseline(baseline, request->types.items[i]);
        request->confidences[i] = type ? type->confidence : NAN;
    }
    if (request->types.count == 1)
        return be_inherit_confidence(run->options, baseline, &run->inherited, error);
    be_string_append(&run->inherited, " --conf for each IoU type");
    return true;
}

static bool evaluate_candidate(boxeval_check *check, boxeval_error *error) {
    const be_baseline *baseline = check->core.baseline;
    be_model_run *run = &check->candidate_run;
    const bool inherits_confidence = baseline && isnan(run->options->core.confidence) &&
                                     be_get_gate_requirements(&check->config->rules).confidence;
    be_type_request request;
    return choose_types(&request, check, run, baseline, error) &&
           (!inherits_confidence || inherit_confidences(run, &request, baseline, error)) &&
           evaluate_run(run, &request, error) &&
           (!baseline || check_comparable(baseline, run->evaluation, error));
}

/* A baseline whose metrics are too low because of its inputs can hide a real drop. */
static void add_weak_baseline_note(be_notes *notes, const be_baseline *baseline, const be_gate_rules *rules) {
    static const be_note_code causes[] = {BE_CODE_SCORE_FLOOR, BE_CODE_FEW_IMAGES_PREDICTED};
    for (size_t i = 0; i < BE_COUNT(causes); i++)
        be_add_note(notes, BE_CODE_WEAK_BASELINE, baseline->has_note[causes[i]],
                    "the baseline was saved with the note %s, so its metrics may be too low to show a drop",
                    be_note_infos[causes[i]].name);
    be_add_note(notes, BE_CODE_WEAK_BASELINE, baseline->has_note[BE_CODE_IOU_TYPE_SKIPPED],
                "the baseline has the note iou-type-skipped, so drops are checked only for %s",
                be_format_iou_types(&baseline->types).text);
    be_add_note(
        notes, BE_CODE_WEAK_BASELINE,
        be_get_gate_requirements(rules).baseline_slices && baseline->slices.count &&
            !baseline->slices.items->fingerprint,
        "the baseline's slices have no fingerprint, so only their image and object counts are compared; "
        "regenerate it");
}

/* A --min rule that passes on a small subset of the test set does not validate the rest. */
static void add_unlisted_images_note(be_notes *notes, const boxeval_data *data) {
    const boxeval_note *unlisted =
        be_find_note(notes, be_note_infos[BE_CODE_OBJECTS_ON_UNLISTED_IMAGES].name);
    const size_t object_count = data->ground_truth->instances.count;
    if (unlisted && unlisted->count > object_count / 2)
        be_add_note(
            notes, BE_CODE_MOST_IMAGES_UNLISTED, unlisted->count,
            "%zu of the %zu objects are on images that the ground truth does not list, so most of the "
            "test set is not scored; restore its list of images",
            unlisted->count, object_count);
}

static bool run_bootstraps(boxeval_check *check, boxeval_error *error) {
    const boxeval_options *options = check->candidate_run.options;
    be_gate *gate = &check->core;
    gate->bootstraps = check->bootstraps;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): --significant requires a baseline run
    bool ok = be_check_group_field(options, check->baseline_run.data->options, error) &&
              be_check_same_resampling(check->baseline_run.options, options, error);
    gate->baseline_evaluation = &check->baseline_run.evaluation->core;
    for (size_t i = 0; ok && i <= gate->evaluation->further_type_count; i++) {
        const be_evaluation *candidate = be_get_type_evaluation(gate->evaluation, i);
        const be_evaluation *const pair[] = {
            be_find_type_evaluation(gate->baseline_evaluation, candidate->params.iou_type), candidate};
        const be_gate_requirements needs = be_get_type_requirements(gate->rules, candidate->params.iou_type);
        if (!pair[0] || !needs.baseline)
            continue;
        gate->bootstrap = &check->bootstraps[i];
        const be_slices *const slices[] = {get_slices(&check->baseline_run, candidate->params.iou_type),
                                           gate->slices[i]};
        ok = be_run_bootstrap(&check->bootstraps[i], pair, BE_COUNT(pair), &options->core, error) &&
             (!needs.baseline_slices ||
              be_resample_slices(&check->bootstraps[i], pair, slices, &options->core.runtime, error));
    }
    return ok;
}

bool be_run_check(boxeval_check *check, boxeval_error *error) {
    if ((check->baseline_run.data && !compute_baseline(check, error)) || !evaluate_candidate(check, error))
        return false;
    const boxeval_evaluation *evaluation = check->candidate_run.evaluation;
    check->core.evaluation = &evaluation->core;
    list_slices(check->core.slices, &check->candidate_run);
    if (check->config->rules.significant && !run_bootstraps(check, error))
        return false;
    be_notes_append(&check->notes, &evaluation->notes);
    if (check->core.baseline)
        add_weak_baseline_note(&check->notes, check->core.baseline, &check->config->rules);
    add_unlisted_images_note(&check->notes, evaluation->data);
    for (size_t i = 0; i < BE_COUNT(check->bootstraps); i++)
        be_notes_merge(&check->notes, &check->bootstraps[i].notes, NULL);
    return check->notes.arena.failed ? be_fail_memory(error) : be_apply_gate(&check->core, error);
}
