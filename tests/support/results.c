#include "support/results.h"

/* Images 1 and 2 are in the directory "day", and 3 in "night". No object is a bird. */
static const boxeval_arrays ground_truth = {
    .images = {3,
               {.numbers = (const int64_t[]){1, 2, 3}},
               (const char *const[]){"day/1.jpg", "day/2.jpg", "night/3.jpg"},
               NULL},
    .classes = {3,
                {.numbers = (const int64_t[]){1, 2, 3}},
                (const char *const[]){"cat", "dog", "bird"},
                NULL},
    .count = 4,
    .image_ids.numbers = (const int64_t[]){1, 1, 2, 3},
    .class_ids.numbers = (const int64_t[]){1, 2, 1, 2},
    .boxes = (const double[]){10, 10, 100, 100, 200, 200, 100, 100, 50, 50, 100, 100, 20, 20, 80, 80},
};

/* Object 0; a cat on object 1, which is a dog; a cat on background; object 3 at IoU 0.75. */
static const boxeval_arrays first_model = {
    .count = 4,
    .image_ids.numbers = (const int64_t[]){1, 1, 2, 3},
    .class_ids.numbers = (const int64_t[]){1, 1, 1, 2},
    .boxes = (const double[]){10, 10, 100, 100, 200, 200, 100, 100, 400, 300, 50, 50, 20, 20, 80, 60},
    .scores = (const double[]){0.85, 0.95, 0.92, 0.75},
};

/* Objects 0, 1 and 2. */
static const boxeval_arrays second_model = {
    .count = 3,
    .image_ids.numbers = (const int64_t[]){1, 1, 2},
    .class_ids.numbers = (const int64_t[]){1, 2, 1},
    .boxes = (const double[]){10, 10, 100, 100, 200, 200, 100, 100, 50, 50, 100, 100},
    .scores = (const double[]){0.9, 0.8, 0.7},
};

/* At the threshold 0.5: TP 2, FN 1, FP 1, TN 1. Of the 6 pairs of a positive and a negative, 5 are in order.
 */
static const boxeval_classifier_arrays classifier = {
    .count = 5,
    .true_labels.numbers = (const int64_t[]){1, 1, 1, 0, 0},
    .scores = (const double[]){0.9, 0.8, 0.4, 0.6, 0.1},
    .score_count = 1,
};

const result_inputs array_inputs = {
    .ground_truth.arrays = &ground_truth,
    .predictions = {{.arrays = &first_model}, {.arrays = &second_model}},
    .classifier = &(const boxeval_classifier_input){.arrays = &classifier},
};

static bool evaluate_models(result_set *results, const result_inputs *inputs, boxeval_error *error) {
    return (results->data[0] = boxeval_load_inputs(&inputs->ground_truth, &inputs->predictions[0],
                                                   results->options, error)) &&
           (results->data[1] = boxeval_load_input_beside(results->data[0], &inputs->predictions[1], error)) &&
           (results->evaluations[0] = boxeval_evaluate(results->data[0], results->options, error)) &&
           (results->evaluations[1] = boxeval_evaluate(results->data[1], results->options, error)) &&
           boxeval_add_intervals(results->evaluations[0], error);
}

bool compute_results(result_set *results, const result_inputs *inputs, boxeval_error *error) {
    *results = (result_set){.options = boxeval_options_new(error)};
    boxeval_options *options = results->options;
    const boxeval_classify_request request = {.path = inputs->classifier_path};
    if (!options || !boxeval_options_set(options, "threads", "1", error) ||
        !(results->classification = inputs->classifier
                                        ? boxeval_classify_input(inputs->classifier, &request, options, error)
                                        : boxeval_classify(&request, options, error)) ||
        !(results->lint =
              boxeval_lint_inputs(&inputs->ground_truth, &inputs->predictions[0], options, error)) ||
        !boxeval_options_set(options, "conf", "0.5", error) ||
        !boxeval_options_set(options, "slice", "folder", error) || !evaluate_models(results, inputs, error))
        return false;
    const boxeval_evaluation *const evaluations[] = {results->evaluations[0], results->evaluations[1]};
    return (results->diagnosis = boxeval_diagnose(evaluations[0], error)) &&
           (results->thresholds = boxeval_find_thresholds(evaluations[0], NULL, NULL, error)) &&
           (results->comparison =
                boxeval_compare(evaluations, (const char *const[]){"old", "new"}, 2, options, error)) &&
           (results->gate = boxeval_gate_new(error)) &&
           boxeval_gate_set(results->gate, "min", "recall=0.75", error) &&
           (results->check = boxeval_check_evaluation(results->gate, evaluations[0], NULL, error)) &&
           boxeval_options_set(options, "protocol", "all", error) &&
           (results->protocols = boxeval_evaluate(results->data[0], options, error));
}

void free_results(result_set *results) {
    boxeval_classification_free(results->classification);
    boxeval_lint_free(results->lint);
    boxeval_check_free(results->check);
    boxeval_gate_free(results->gate);
    boxeval_comparison_free(results->comparison);
    boxeval_thresholds_free(results->thresholds);
    boxeval_diagnosis_free(results->diagnosis);
    boxeval_evaluation_free(results->protocols);
    for (size_t model = 2; model--;) {
        boxeval_evaluation_free(results->evaluations[model]);
        boxeval_data_free(results->data[model]);
    }
    boxeval_options_free(results->options);
    *results = (result_set){};
}

#define RETURN_FOR_KIND(function, ...)                                                                       \
    switch (kind) {                                                                                          \
    case RESULT_EVALUATION:                                                                                  \
        return boxeval_evaluation_##function(results->evaluations[0], __VA_ARGS__);                          \
    case RESULT_PROTOCOLS:                                                                                   \
        return boxeval_evaluation_##function(results->protocols, __VA_ARGS__);                               \
    case RESULT_DIAGNOSIS:                                                                                   \
        return boxeval_diagnosis_##function(results->diagnosis, __VA_ARGS__);                                \
    case RESULT_THRESHOLDS:                                                                                  \
        return boxeval_thresholds_##function(results->thresholds, __VA_ARGS__);                              \
    case RESULT_COMPARISON:                                                                                  \
        return boxeval_comparison_##function(results->comparison, __VA_ARGS__);                              \
    case RESULT_CHECK:                                                                                       \
        return boxeval_check_##function(results->check, __VA_ARGS__);                                        \
    case RESULT_LINT:                                                                                        \
        return boxeval_lint_##function(results->lint, __VA_ARGS__);                                          \
    default:                                                                                                 \
        return boxeval_classification_##function(results->classification, __VA_ARGS__);                      \
    }

const char *get_table_name(const result_set *results, result_kind kind,
                           size_t index){RETURN_FOR_KIND(get_table_name, index)}

boxeval_table *get_table(const result_set *results, result_kind kind, const char *name,
                         boxeval_error *error) {
    RETURN_FOR_KIND(get_table, name, error)
}

const char *format_cell(const boxeval_column *column, size_t row, be_decimal *buffer) {
    if (column->is_null[row])
        return "";
    if (column->type == BOXEVAL_COLUMN_STRING)
        return column->strings[((const int32_t *)column->values)[row]];
    if (column->type == BOXEVAL_COLUMN_BOOL)
        return ((const bool *)column->values)[row] ? "true" : "false";
    *buffer =
        be_format_double(column->type == BOXEVAL_COLUMN_INT64 ? (double)((const int64_t *)column->values)[row]
                                                              : ((const double *)column->values)[row]);
    return buffer->text;
}

char *format_table(boxeval_table *table, boxeval_error *error) {
    if (!table)
        return NULL;
    be_string_buffer text = {};
    const size_t column_count = boxeval_table_get_column_count(table);
    for (size_t line = 0; line <= boxeval_table_get_row_count(table); line++)
        for (size_t i = 0; i < column_count; i++) {
            const boxeval_column *column = boxeval_table_get_column(table, i);
            be_decimal buffer;
            be_string_append(&text, line ? format_cell(column, line - 1, &buffer) : column->name);
            be_string_append(&text, i + 1 < column_count ? "," : "\n");
        }
    boxeval_table_free(table);
    return be_string_release(&text, error);
}
