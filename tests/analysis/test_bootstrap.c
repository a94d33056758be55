/* The oracle is the ordinary evaluation of a dataset that contains a copy of each sampled image. */
#include <criterion/criterion.h>

#include "analysis/compare/bootstrap.h"
#include "analysis/compare/resample.h"
#include "protocols/resolve_params.h"
#include "support/eval_sets.h"
#include "support/keypoint_metrics.h"
#include "support/test_utils.h"

#define IMAGE_COUNT 24
#define CLASS_COUNT TEST_CLASS_COUNT /* the last is in one image only, so resamples often lack it */
#define RESAMPLE_COUNT 128

typedef struct test_case {
    const char *protocol;
    size_t threshold_count; /* 0 for the protocol's own */
    uint32_t max_dets;
    unsigned score_levels;
} test_case;

static const test_case test_cases[] = {
    {"coco", 0, 100, 1000000},
    {"coco", 0, 100, 4},
    {"coco", 0, 3, 10},
    {"coco", 40, 100, 10},
    {"lvis", 0, 12, 10},
    {"voc", 0, 0, 10},
    {"voc07", 0, 0, 10},
    {"ultralytics", 0, 0, 1000000},
    {"ultralytics", 0, 0, 6},
    {"yolov5", 0, 0, 1000000},
    {"yolov5", 0, 0, 6},
    {"ultralytics@8.4.190", 0, 0, 1000000},
    {"ultralytics@8.4.190", 0, 0, 6},
    {"voc07@exact", 0, 0, 10},
};

static be_box generate_box(uint64_t *random) {
    const double model = 16 * pow(12, generate_random_fraction(random));
    return (be_box){200 * generate_random_fraction(random), 200 * generate_random_fraction(random), model,
                    model};
}

static void add_predictions(be_eval_set *eval_set, uint32_t image, unsigned levels, uint64_t *random) {
    const be_span objects = be_get_object_rows(eval_set, image);
    size_t level = levels;
    for (size_t remaining_count = generate_random_index(random, 16); remaining_count; remaining_count--) {
        be_box box = generate_box(random);
        uint32_t c = (uint32_t)generate_random_index(random, CLASS_COUNT);
        if (objects.count && generate_random_index(random, 3)) {
            const size_t row = objects.first + generate_random_index(random, objects.count);
            box = eval_set->objects.box[row];
            box.w *= 1 + 1.2 * generate_random_fraction(random) * generate_random_fraction(random);
            c = eval_set->objects.class_index[row];
        }
        if (generate_random_index(random, 2) || levels > 100)
            level -= generate_random_index(random, level / 3 + 2) % (level + 1);
        add_instance(&eval_set->predictions, eval_set->prediction_rows, image, c, box, (double)level / levels,
                     0);
    }
}

static be_eval_set generate_model_data(uint64_t gt_seed, uint64_t model, unsigned score_levels) {
    be_eval_set eval_set = make_empty_eval_set(IMAGE_COUNT);
    for (uint32_t image = 0; image < IMAGE_COUNT; image++) {
        eval_set.images[image].negative_classes =
            (be_span){0, (uint32_t)generate_random_index(&gt_seed, CLASS_COUNT + 1)};
        eval_set.images[image].not_exhaustive_classes = (be_span){1, !generate_random_index(&gt_seed, 4)};
        for (uint32_t c = 0; c < CLASS_COUNT; c++)
            for (size_t remaining_count = c + 1 < CLASS_COUNT ? generate_random_index(&gt_seed, 4)
                                                              : image == 5;
                 remaining_count; remaining_count--) {
                const be_box box = generate_box(&gt_seed);
                const uint8_t flags = c + 1 < CLASS_COUNT && !generate_random_index(&gt_seed, 8)
                                          ? 1 << generate_random_index(&gt_seed, 3)
                                          : 0;
                add_instance(&eval_set.objects, eval_set.object_rows, image, c, box, box.w * box.h, flags);
            }
        add_predictions(&eval_set, image, score_levels, &model);
    }
    return eval_set;
}

typedef struct evaluated_model {
    be_eval_set eval_set;
    be_evaluation evaluation;
} evaluated_model;

static void evaluate_model(evaluated_model *model, const be_eval_params *params, be_isa isa) {
    boxeval_error error;
    cr_assert(be_evaluate(&model->evaluation, &model->eval_set, params,
                          &(be_runtime){.threads = 1, .isa = isa}, &error));
}

static void evaluate_random_model(evaluated_model *model, const test_case *config, uint64_t gt_seed,
                                  uint64_t seed, be_isa isa) {
    model->eval_set = generate_model_data(gt_seed, seed, config->score_levels);
    be_options options = {.confidence = NAN,
                          .threshold_count = config->threshold_count,
                          .max_dets = {config->max_dets},
                          .max_dets_count = config->max_dets != 0};
    for (size_t t = 0; t < config->threshold_count; t++)
        options.thresholds[t] = 0.5 + (double)t / 80;
    options.runtime = (be_runtime){.threads = 1, .isa = isa};
    boxeval_error error;
    cr_assert(be_evaluate_protocol(&model->evaluation, &model->eval_set, &be_bbox_iou_type, config->protocol,
                                   &options, &error));
}

static void evaluate_resample(evaluated_model *repeated, const evaluated_model *model,
                              const be_sample_weights *weights, size_t resample) {
    const be_eval_set *source = &model->eval_set;
    be_eval_set *target = &repeated->eval_set;
    *target = make_empty_eval_set(IMAGE_COUNT);
    uint32_t copy = 0;
    for (size_t image = 0; image < IMAGE_COUNT; image++)
        for (size_t remaining_count = weights[image].counts[resample]; remaining_count;
             remaining_count--, copy++) {
            cr_assert_lt(copy, IMAGE_COUNT);
            copy_image(target, copy, source, image);
        }
    cr_assert_eq(copy, IMAGE_COUNT);
    be_eval_params params = model->evaluation.params;
    params.confidence = model->evaluation.confidence;
    evaluate_model(repeated, &params, BE_ISA_BASELINE);
}

static void free_model(evaluated_model *model) {
    be_evaluation_free(&model->evaluation);
    be_eval_set_free(&model->eval_set);
}

static bool are_close(double a, double b) {
    return fabs(a - b) < 1e-12 || (isnan(a) && isnan(b));
}

static double get_expected_value(const be_evaluation *evaluation, size_t c, size_t index) {
    const be_summary_metric *metric = &evaluation->metrics[index];
    const bool is_resampled = be_get_object_count(evaluation, c) && metric->spec.id != BE_METRIC_CONFIDENCE;
    return is_resampled ? be_get_class_metric(evaluation, c, metric) : NAN;
}

static void resample_classes(double (*values)[BE_MAX_METRICS][BE_RESAMPLE_BATCH_SIZE],
                             const evaluated_model *model, const be_sample_weights *weights) {
    uint32_t identity_map[IMAGE_COUNT];
    for (uint32_t i = 0; i < IMAGE_COUNT; i++)
        identity_map[i] = i;
    be_arena arena = {};
    be_resampler resampler;
    cr_assert(be_prepare_resampler(&resampler, &model->evaluation, identity_map, &arena));
    for (size_t c = 0; c < CLASS_COUNT; c++) {
        be_class_matches matches;
        cr_assert(be_build_class_matches(&matches, &resampler, c));
        be_resample_class(values[c], &matches, weights);
        be_class_matches_free(&matches);
    }
    be_arena_free(&arena);
}

/* Returns the count of resamples that lack the last class. */
static size_t check_batch(const evaluated_model *model, uint32_t seed) {
    be_sample_weights weights[IMAGE_COUNT];
    be_sample_images(weights, IMAGE_COUNT, seed, 0);
    double values[CLASS_COUNT][BE_MAX_METRICS][BE_RESAMPLE_BATCH_SIZE];
    resample_classes(values, model, weights);
    size_t missing_class_count = 0;
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++) {
        evaluated_model repeated;
        evaluate_resample(&repeated, model, weights, i);
        missing_class_count += !be_get_object_count(&repeated.evaluation, CLASS_COUNT - 1);
        for (size_t c = 0; c < CLASS_COUNT; c++)
            for (size_t m = 0; m < model->evaluation.metric_count; m++)
                if (!are_close(values[c][m][i], get_expected_value(&repeated.evaluation, c, m)))
                    cr_assert_fail("%s, seed %u, resample %zu, class %zu, %s: %.17g, not %.17g",
                                   model->evaluation.params.name, seed, i, c,
                                   model->evaluation.metrics[m].name, values[c][m][i],
                                   get_expected_value(&repeated.evaluation, c, m));
        free_model(&repeated);
    }
    return missing_class_count;
}

Test(bootstrap, weighted_resample_equals_duplicated_images) {
    size_t missing_class_count = 0;
    for (uint32_t seed = 0; seed < 4 * BE_COUNT(test_cases); seed++) {
        evaluated_model model;
        evaluate_random_model(&model, &test_cases[seed / 4], seed, 1000 + seed,
                              seed % 2 ? be_get_default_runtime().isa : BE_ISA_BASELINE);
        missing_class_count += check_batch(&model, seed);
        free_model(&model);
    }
    cr_assert_gt(missing_class_count, 100);
}

Test(bootstrap, recall_at_one_iou_threshold_equals_that_of_repeated_images) {
    static const be_metric_spec limited_recall[] = {{"AR75_1", BE_METRIC_AR, .iou = 0.75, .max_dets = 1}};
    for (uint32_t seed = 0; seed < 4; seed++) {
        evaluated_model model;
        evaluate_random_model(&model, &test_cases[1], seed, 1000 + seed, BE_ISA_BASELINE);
        be_eval_params params = model.evaluation.params;
        if (seed % 2)
            BE_SET_METRICS(&params, limited_recall);
        else
            set_keypoint_metrics(&params);
        be_evaluation_free(&model.evaluation);
        evaluate_model(&model, &params, BE_ISA_BASELINE);
        check_batch(&model, seed);
        free_model(&model);
    }
}

static be_bootstrap run_bootstrap(const evaluated_model *models, size_t count, uint32_t resample_count,
                                  unsigned thread_count) {
    const be_evaluation *evaluations[BE_MAX_MODELS];
    for (size_t i = 0; i < count; i++)
        evaluations[i] = &models[i != 0].evaluation;
    be_bootstrap bootstrap;
    boxeval_error error;
    const be_options options = {.runtime.threads = thread_count, .resamples = resample_count, .seed = 7};
    cr_assert(be_run_bootstrap(&bootstrap, evaluations, count, &options, &error), "%s", error.message);
    return bootstrap;
}

/* Of 128 values, three lie at or beyond each end: 129 / 40, rounded down. */
static void check_interval(const double *values, const double *baseline_values, double low, double high) {
    size_t under = 0, at_or_under = 0, over = 0, at_or_over = 0;
    for (size_t i = 0; i < RESAMPLE_COUNT; i++) {
        const double value = values[i] - (baseline_values ? baseline_values[i] : 0);
        under += value < low - 1e-12;
        at_or_under += value < low + 1e-12;
        over += value > high + 1e-12;
        at_or_over += value > high - 1e-12;
    }
    cr_assert(under < 3 && at_or_under >= 3 && over < 3 && at_or_over >= 3, "%g to %g", low, high);
}

Test(bootstrap, intervals_are_percentiles_over_materialized_resamples) {
    static double overall[BE_MAX_METRICS][2][RESAMPLE_COUNT], class_values[2][RESAMPLE_COUNT];
    evaluated_model models[2];
    for (size_t model = 0; model < 2; model++) {
        evaluate_random_model(&models[model], &test_cases[1], 1, 2 + model, be_get_default_runtime().isa);
        for (size_t i = 0; i < RESAMPLE_COUNT; i++) {
            be_sample_weights weights[IMAGE_COUNT];
            be_sample_images(weights, IMAGE_COUNT, 7, i / BE_RESAMPLE_BATCH_SIZE);
            evaluated_model repeated;
            evaluate_resample(&repeated, &models[model], weights, i % BE_RESAMPLE_BATCH_SIZE);
            for (size_t m = 0; m < repeated.evaluation.metric_count; m++)
                overall[m][model][i] = repeated.evaluation.metrics[m].value;
            class_values[model][i] = repeated.evaluation.classes[1].ap75;
            free_model(&repeated);
        }
    }
    be_bootstrap bootstrap = run_bootstrap(models, 2, RESAMPLE_COUNT, 3);
    for (size_t m = 0; m < models[0].evaluation.metric_count; m++) {
        const be_change *change = &bootstrap.models[1].metrics[m].change;
        cr_assert(are_close(change->delta,
                            models[1].evaluation.metrics[m].value - models[0].evaluation.metrics[m].value));
        if (models[0].evaluation.metrics[m].spec.id != BE_METRIC_CONFIDENCE)
            check_interval(overall[m][1], overall[m][0], change->low, change->high);
    }
    const be_change *change = &bootstrap.models[1].classes[1][BE_CLASS_MAP75].change;
    check_interval(class_values[1], class_values[0], change->low, change->high);
    change = &bootstrap.models[1].classes[CLASS_COUNT - 1][BE_CLASS_MAP].change;
    cr_assert(!isnan(change->p_value) && change->status != BE_CHANGE_BETTER &&
              change->status != BE_CHANGE_WORSE);
    be_bootstrap_free(&bootstrap);
    free_model(&models[0]);
    free_model(&models[1]);
}

/* With BE_MAX_MODELS models, a chunk contains only one class. */
Test(bootstrap, additional_models_do_not_affect_a_pair) {
    evaluated_model models[2];
    for (size_t model = 0; model < 2; model++)
        evaluate_random_model(&models[model], &test_cases[5], 1, 2 + model, be_get_default_runtime().isa);
    be_bootstrap pair = run_bootstrap(models, 2, 1000, 1),
                 many = run_bootstrap(models, BE_MAX_MODELS, 1000, 2);
    const be_estimates *expected = &pair.models[1], *last = &many.models[BE_MAX_MODELS - 1];
    cr_assert(last->metrics[0].change.low == expected->metrics[0].change.low);
    cr_assert(last->metrics[0].high == expected->metrics[0].high);
    for (size_t c = 0; c + 1 < CLASS_COUNT; c++)
        cr_assert(last->classes[c][BE_CLASS_F1].change.high == expected->classes[c][BE_CLASS_F1].change.high);
    be_bootstrap_free(&pair);
    be_bootstrap_free(&many);
    free_model(&models[0]);
    free_model(&models[1]);
}

Test(bootstrap, unpaired_evaluations_are_rejected) {
    const struct {
        size_t case_index;
        uint64_t gt_seed;
        const char *expected_message;
    } others[] = {{0, 2, "different objects"}, {2, 1, "different settings"}, {5, 1, "different settings"}};
    evaluated_model first, other;
    evaluate_random_model(&first, &test_cases[0], 1, 1, BE_ISA_BASELINE);
    for (size_t i = 0; i < BE_COUNT(others); i++) {
        evaluate_random_model(&other, &test_cases[others[i].case_index], others[i].gt_seed, 1,
                              BE_ISA_BASELINE);
        be_bootstrap bootstrap;
        boxeval_error error;
        cr_assert_not(be_run_bootstrap(&bootstrap,
                                       (const be_evaluation *[]){&first.evaluation, &other.evaluation}, 2,
                                       &(be_options){.runtime.threads = 1, .resamples = 100}, &error));
        cr_assert(strstr(error.message, others[i].expected_message), "%s", error.message);
        be_bootstrap_free(&bootstrap);
        free_model(&other);
    }
    free_model(&first);
}

/* An image has weight 0 with probability 1/e, and weight 1 with the same probability. */
Test(bootstrap, images_are_sampled_uniformly_with_replacement) {
    static be_sample_weights weights[1000];
    be_sample_images(weights, BE_COUNT(weights), 0, 3);
    double never = 0, once = 0, first_half = 0;
    for (size_t image = 0; image < BE_COUNT(weights); image++)
        for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++) {
            never += weights[image].counts[i] == 0;
            once += weights[image].counts[i] == 1;
            first_half += image < 500 ? weights[image].counts[i] : 0;
        }
    cr_assert_float_eq(never / 32000, exp(-1), 0.01);
    cr_assert_float_eq(once / 32000, exp(-1), 0.01);
    cr_assert_float_eq(first_half / 32000, 0.5, 0.01);
}
