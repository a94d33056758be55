/* Creates a check from files, data or evaluations. */
#include "api/check_run.h"
#include "api/gate.h"
#include "base/error.h"
#include "base/thread_pool.h"

constexpr unsigned CHECK_STAGES = BE_STAGE_SCORING | BE_STAGE_RESAMPLING | BE_STAGE_RUNNING;

static bool validate_gate(const boxeval_gate *gate, bool has_baseline_run, boxeval_error *error) {
    const be_gate_rules *rules = &gate->config.rules;
    const be_gate_requirements needs = be_get_gate_requirements(rules);
    if (gate->is_invalid)
        return be_fail_usage(error, "the gate is invalid, because boxeval_gate_set failed on it");
    if (!rules->count)
        return be_fail_usage(
            error, "there is no rule, so nothing could fail; specify one, such as --min mAP50=0.6, or "
                   "--baseline FILE --max-drop 0.005");
    for (size_t i = 0; i < rules->allowed_count; i++)
        if (be_has_note_rule(rules, rules->allowed_codes[i]))
            return be_fail_usage(error, "--allow and --fail-on both name %s; remove one",
                                 rules->allowed_codes[i]);
    if (rules->significant && !has_baseline_run)
        return be_fail_usage(error,
                             "--significant resamples the images, so it needs the baseline's predictions; "
                             "pass --baseline-predictions FILE");
    if (rules->significant && !needs.baseline)
        return be_fail_usage(error,
                             "--significant applies only to drop rules; add a rule such as --max-drop 0");
    return !needs.baseline || gate->config.baseline.name || has_baseline_run ||
           be_fail_usage(error,
                         "a drop needs a baseline; save one with `boxeval eval GT PRED --json FILE` and "
                         "pass --baseline FILE");
}

static boxeval_check *create_check(const boxeval_gate *gate, bool has_baseline_run, boxeval_error *error) {
    if (!validate_gate(gate, has_baseline_run, error))
        return NULL;
    boxeval_check *check = calloc(1, sizeof *check);
    if (!check) {
        (void)be_fail_memory(error);
        return NULL;
    }
    check->config = &gate->config;
    check->core.rules = &gate->config.rules;
    check->core.notes = &check->notes;
    check->core.baseline = gate->config.baseline.name ? &gate->config.baseline : NULL;
    return check;
}

/* Runs the check if `is_prepared`. Returns it, or frees it and returns NULL. */
static boxeval_check *finish_check(boxeval_check *check, bool is_prepared, boxeval_error *error) {
    if (is_prepared && be_run_check(check, error))
        return check;
    boxeval_check_free(check);
    return NULL;
}

/* The baseline's predictions are joined first, so that the candidate follows their class mapping. */
static bool load_runs(boxeval_check *check, const char *ground_truth, const char *const *predictions,
                      size_t count, const boxeval_options *options, boxeval_error *error) {
    const be_gate_config *config = check->config;
    be_model_run *candidate = &check->candidate_run, *baseline = &check->baseline_run;
    if (options && options->core.group_by && !config->rules.significant)
        return be_fail_usage(
            error,
            "--group-by sets the unit that --significant resamples; add --significant or omit --group-by");
    if (options && options->core.slice && !be_get_gate_requirements(&config->rules).slices)
        return be_fail_usage(error, "no rule checks the slices of --slice; add one, such as --slice-max-drop "
                                    "0.02 or --slice-min mAP=0.4, or omit --slice");
    if (!be_resolve_run_options(candidate, options, config, error) ||
        (config->shard_count && !be_resolve_run_options(baseline, options, config, error)))
        return false;
    if (!config->shard_count) {
        if (!be_get_gate_requirements(&config->rules).full_metrics)
            be_request_metrics_only(candidate->options);
        candidate->owned_data = boxeval_load(ground_truth, predictions, count, candidate->options, error);
    } else {
        baseline->data = baseline->owned_data =
            boxeval_load(ground_truth, config->shards, config->shard_count, baseline->options, error);
        if (baseline->data)
            candidate->owned_data = boxeval_load_beside(baseline->data, predictions, count, error);
    }
    candidate->data = candidate->owned_data;
    return candidate->data || be_fail_inherited(candidate, error);
}

boxeval_check *boxeval_check_new(const boxeval_gate *gate, const char *ground_truth,
                                 const char *const *predictions, size_t prediction_count,
                                 const boxeval_options *options, boxeval_error *error) {
    BE_REUSE_THREADS();
    boxeval_check *check = create_check(gate, gate->config.shard_count, error);
    const bool is_prepared =
        check &&
        be_check_applied_options(options, BE_STAGE_LOADING | BE_STAGE_SLICING | CHECK_STAGES, "check",
                                 error) &&
        load_runs(check, ground_truth, predictions, prediction_count, options, error);
    return finish_check(check, is_prepared, error);
}

/* Loaded after the candidate, the baseline's predictions would follow its class mapping, even a wrong one. */
static bool check_no_shards(const boxeval_gate *gate, boxeval_error *error) {
    return !gate->config.shard_count ||
           be_fail_usage(error,
                         "--baseline-predictions does not apply to loaded data; load those predictions, "
                         "and pass them as the baseline's data or evaluation");
}

static bool use_data(be_model_run *run, const boxeval_data *data, const boxeval_options *options,
                     const be_gate_config *config, boxeval_error *error) {
    run->data = data;
    return be_check_fixed_options(options, CHECK_STAGES, data->options, error) &&
           be_resolve_run_options(run, options, config, error);
}

boxeval_check *boxeval_check_data(const boxeval_gate *gate, const boxeval_data *data,
                                  const boxeval_data *baseline_data, const boxeval_options *options,
                                  boxeval_error *error) {
    const be_gate_config *config = &gate->config;
    boxeval_check *check = check_no_shards(gate, error) ? create_check(gate, baseline_data, error) : NULL;
    const bool is_prepared =
        check && use_data(&check->candidate_run, data, options, config, error) &&
        (!baseline_data || use_data(&check->baseline_run, baseline_data, options, config, error));
    return finish_check(check, is_prepared, error);
}

static bool use_evaluation(be_model_run *run, const boxeval_evaluation *evaluation,
                           const be_gate_config *config, boxeval_error *error) {
    run->data = evaluation->data;
    run->evaluation = evaluation;
    return be_resolve_run_options(run, evaluation->options, config, error);
}

boxeval_check *boxeval_check_evaluation(const boxeval_gate *gate, const boxeval_evaluation *evaluation,
                                        const boxeval_evaluation *baseline_evaluation, boxeval_error *error) {
    const be_gate_config *config = &gate->config;
    boxeval_check *check =
        check_no_shards(gate, error) ? create_check(gate, baseline_evaluation, error) : NULL;
    const bool is_prepared =
        check && use_evaluation(&check->candidate_run, evaluation, config, error) &&
        (!baseline_evaluation || use_evaluation(&check->baseline_run, baseline_evaluation, config, error));
    return finish_check(check, is_prepared, error);
}

static void free_run(be_model_run *run) {
    boxeval_evaluation_free(run->owned_evaluation);
    boxeval_data_free(run->owned_data);
    boxeval_options_free(run->options);
    be_string_free(&run->inherited);
}

void boxeval_check_free(boxeval_check *check) {
    if (!check)
        return;
    be_gate_free(&check->core);
    for (size_t i = 0; i < BE_COUNT(check->bootstraps); i++)
        be_bootstrap_free(&check->bootstraps[i]);
    be_notes_free(&check->notes);
    be_baseline_free(&check->computed_baseline);
    free_run(&check->candidate_run); /* first, as it may borrow the other's ground truth */
    free_run(&check->baseline_run);
    free(check);
}
