#include <cJSON.h>
#include <criterion/criterion.h>
#include <math.h>

#include "support/results.h"
#include "support/test_utils.h"

static result_set results;
static boxeval_error error;

static void set_up(void) {
    enter_test_directory();
    cr_assert(compute_results(&results, &array_inputs, &error), "%s", error.message);
}

static void tear_down(void) {
    free_results(&results);
    remove_test_directory();
}

TestSuite(tables, .init = set_up, .fini = tear_down);

static boxeval_table *require_table(result_kind kind, const char *name) {
    boxeval_table *table = get_table(&results, kind, name, &error);
    cr_assert(table, "%s", error.message);
    return table;
}

/* Frees the table. */
static void expect_text(boxeval_table *table, const char *expected) {
    char *text = format_table(table, &error);
    cr_assert(text, "%s", error.message);
    cr_expect_str_eq(text, expected);
    boxeval_text_free(text);
}

static cJSON *export_json(result_kind kind) {
    const boxeval_format format = BOXEVAL_FORMAT_JSON;
    char *text = kind == RESULT_EVALUATION   ? boxeval_render(results.evaluations[0], format, &error)
                 : kind == RESULT_PROTOCOLS  ? boxeval_render(results.protocols, format, &error)
                 : kind == RESULT_DIAGNOSIS  ? boxeval_diagnosis_render(results.diagnosis, format, 0, &error)
                 : kind == RESULT_THRESHOLDS ? boxeval_thresholds_render(results.thresholds, format, &error)
                 : kind == RESULT_COMPARISON ? boxeval_comparison_render(results.comparison, format, &error)
                 : kind == RESULT_CHECK      ? boxeval_check_render(results.check, format, &error)
                 : kind == RESULT_LINT
                     ? boxeval_lint_render(results.lint, format, &error)
                     : boxeval_classification_render(results.classification, format, &error);
    cJSON *json = cJSON_Parse(text);
    cr_assert(json);
    boxeval_text_free(text);
    return json;
}

/* An array is indexed by a number, or by the "name" of a record. */
static const cJSON *find_child(const cJSON *parent, const char *key) {
    if (!cJSON_IsArray(parent))
        return cJSON_GetObjectItemCaseSensitive(parent, key);
    if (*key >= '0' && *key <= '9')
        return cJSON_GetArrayItem(parent, (int)strtol(key, NULL, 10));
    for (const cJSON *record = parent->child; record; record = record->next)
        if (strcmp(cJSON_GetObjectItem(record, "name")->valuestring, key) == 0)
            return record;
    return NULL;
}

/* In `path`, "#" is the row's index, "*" the column's name, and "$name" the row's value in that column. */
static const cJSON *find_value(const cJSON *node, const char *path, const boxeval_table *table,
                               const char *column, size_t row) {
    char segments[128], *state;
    be_format(segments, sizeof segments, "%s", path);
    for (const char *key = strtok_r(segments, ".", &state); node && key; key = strtok_r(NULL, ".", &state)) {
        be_decimal buffer = be_format_double((double)row);
        node = find_child(node, *key == '#'   ? buffer.text
                                : *key == '*' ? column
                                : *key == '$'
                                    ? format_cell(boxeval_table_find_column(table, key + 1), row, &buffer)
                                    : key);
    }
    return node;
}

static bool is_equal(const cJSON *expected, const boxeval_column *column, size_t row) {
    be_decimal buffer;
    const char *text = format_cell(column, row, &buffer);
    if (cJSON_IsNull(expected) || column->is_null[row])
        return cJSON_IsNull(expected) && column->is_null[row];
    if (cJSON_IsNumber(expected))
        return strtod(text, NULL) == expected->valuedouble;
    return strcmp(text, cJSON_IsBool(expected) ? cJSON_IsTrue(expected) ? "true" : "false"
                                               : expected->valuestring) == 0;
}

static bool has_word(const char *words, const char *word) {
    char padded_words[256], padded_word[64];
    be_format(padded_words, sizeof padded_words, " %s ", words);
    be_format(padded_word, sizeof padded_word, " %s ", word);
    return strstr(padded_words, padded_word);
}

static constexpr size_t ANY_ROW_COUNT = SIZE_MAX;

/* Each cell has to equal the JSON value at the first of `paths` that exists, unless its column is skipped. */
static const struct export_case {
    result_kind kind;
    const char *name;
    size_t row_count;
    const char *skipped_columns, *paths[4];
} export_cases[] = {
    {RESULT_EVALUATION, "metrics", 16, "name", {"metrics.$name"}},
    {RESULT_EVALUATION, "classes", 3, "", {"classes.#.*"}},
    {RESULT_EVALUATION, "notes", ANY_ROW_COUNT, "", {"notes.#.*"}},
    {RESULT_EVALUATION, "slices", 2, "", {"slices.#.*"}},
    {RESULT_EVALUATION, "slice_summary", 6, "metric", {"slice_summary.$metric.*"}},
    {RESULT_EVALUATION,
     "intervals",
     16 + 2 * 6,
     "id class metric",
     {"intervals.classes.$class.$metric.*", "classes.$class.$metric", "intervals.metrics.$metric.*",
      "metrics.$metric"}},
    {RESULT_PROTOCOLS, "protocols", ANY_ROW_COUNT, "", {"protocols.#.*"}},
    {RESULT_PROTOCOLS, "protocol_steps", 5, "", {"walk.#.*"}},
    {RESULT_DIAGNOSIS,
     "summary",
     1,
     "confusion_confidence confusion_iou calibration_iou",
     {"tide.*", "calibration.*"}},
    {RESULT_DIAGNOSIS, "costs", 6, "meaning", {"errors.$error.*", "ranking.#"}},
    {RESULT_DIAGNOSIS,
     "confusion_matrix",
     5,
     "true predicted true_index predicted_index",
     {"confusion.matrix.$predicted_index.$true_index"}},
    {RESULT_DIAGNOSIS, "confused_pairs", 1, "", {"confusion.pairs.#.*"}},
    {RESULT_DIAGNOSIS, "calibration", 10, "", {"calibration.bins.#.*"}},
    {RESULT_DIAGNOSIS, "worst_images", 2, "", {"worst_images.#.*"}},
    {RESULT_DIAGNOSIS, "wrong_labels", 1, "", {"wrong_labels.#.*"}},
    {RESULT_DIAGNOSIS, "missing_labels", 1, "", {"missing_labels.#.*"}},
    {RESULT_DIAGNOSIS, "hard_negatives", 1, "", {"hard_negatives.#.*"}},
    /* A macro average exports no counts, so those cells have to be null, as "bound" is. */
    {RESULT_THRESHOLDS, "averages", 4, "name confidence remark", {"$name.*", "goal.bound"}},
    {RESULT_THRESHOLDS, "classes", 3, "remark", {"classes.#.*"}},
    {RESULT_THRESHOLDS, "classes_at_overall", 3, "remark", {"classes_at_overall.#.*"}},
    {RESULT_THRESHOLDS, "notes", ANY_ROW_COUNT, "", {"notes.#.*"}},
    {RESULT_THRESHOLDS, "lrp", 3, "", {"lrp.#.*"}},
    {RESULT_COMPARISON,
     "models",
     2,
     "mAP_low mAP_high gained lost better_images worse_images",
     {"models.#.*", "models.#.metrics.*", "models.#.inputs.*"}},
    {RESULT_COMPARISON, "classes", 2, "", {"comparisons.0.classes.#.*", "comparisons.0.*"}},
    {RESULT_COMPARISON, "gained", 2, "", {"comparisons.0.gained.#.*", "comparisons.0.*"}},
    {RESULT_COMPARISON, "lost", 1, "", {"comparisons.0.lost.#.*", "comparisons.0.*"}},
    {RESULT_COMPARISON, "worse_images", 1, "", {"comparisons.0.worse_images.#.*", "comparisons.0.*"}},
    {RESULT_COMPARISON, "notes", ANY_ROW_COUNT, "", {"notes.#.*"}},
    {RESULT_CHECK, "results", 1, "", {"results.#.*"}},
    {RESULT_CHECK, "metrics", 16, "name", {"metrics.$name"}},
    {RESULT_CHECK, "notes", ANY_ROW_COUNT, "", {"notes.#.*"}},
    {RESULT_LINT, "findings", ANY_ROW_COUNT, "", {"findings.#.*"}},
    {RESULT_LINT, "splits", 1, "name", {"inputs.*"}},
    {RESULT_LINT, "classes", 3, "split", {"classes.#.*"}},
    {RESULT_CLASSIFICATION, "summary", 1, "reached", {"*"}},
    {RESULT_CLASSIFICATION, "metrics", ANY_ROW_COUNT, "name", {"metrics.$name"}},
    {RESULT_CLASSIFICATION, "classes", 2, "", {"classes.#.*"}},
    {RESULT_CLASSIFICATION, "averages", 3, "name tp fp fn tn", {"$name.*", "*"}},
    {RESULT_CLASSIFICATION, "confusion_matrix", 4, "", {"confusion.#.*"}},
    {RESULT_CLASSIFICATION, "notes", ANY_ROW_COUNT, "", {"notes.#.*"}},
};

static void expect_exported_column(const struct export_case *test, const cJSON *json,
                                   const boxeval_table *table, const boxeval_column *column) {
    for (size_t row = 0; row < boxeval_table_get_row_count(table); row++) {
        const cJSON *expected = NULL;
        for (size_t i = 0; !expected && i < BE_COUNT(test->paths) && test->paths[i]; i++)
            expected = find_value(json, test->paths[i], table, column->name, row);
        cr_expect(expected && is_equal(expected, column, row), "result %d, table %s, column %s, row %zu",
                  test->kind, test->name, column->name, row);
    }
}

Test(tables, equal_the_json_export) {
    for (const struct export_case *test = export_cases; test < export_cases + BE_COUNT(export_cases);
         test++) {
        cJSON *json = export_json(test->kind);
        if (test->kind == RESULT_THRESHOLDS) /* the micro average is exported as "metrics" */
            cJSON_AddItemReferenceToObject(json, "micro", cJSON_GetObjectItem(json, "metrics"));
        boxeval_table *table = require_table(test->kind, test->name);
        const size_t row_count = boxeval_table_get_row_count(table);
        cr_expect(test->row_count == ANY_ROW_COUNT || test->row_count == row_count, "%s has %zu rows",
                  test->name, row_count);
        const boxeval_column *column;
        for (size_t i = 0; (column = boxeval_table_get_column(table, i)); i++)
            if (!has_word(test->skipped_columns, column->name))
                expect_exported_column(test, json, table, column);
        boxeval_table_free(table);
        cJSON_Delete(json);
    }
}

/* Removes the last column, `slice`, and the rows after the header that have a value in it. */
static void remove_slices(char *csv) {
    char *output = csv;
    for (char *line = csv, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *comma = memrchr(line, ',', (size_t)(end - line));
        if (line != csv && comma + 1 != end)
            continue;
        memmove(output, line, (size_t)(comma - line));
        output += comma - line;
        *output++ = '\n';
    }
    *output = '\0';
}

Test(tables, equal_the_csv_export) {
    char *matches = boxeval_diagnosis_render(results.diagnosis, BOXEVAL_FORMAT_CSV, 0, &error);
    char *changes = boxeval_comparison_render(results.comparison, BOXEVAL_FORMAT_CSV, &error);
    char *classes = boxeval_diagnosis_classes(results.diagnosis, &error);
    cr_assert(matches && changes && classes);
    char *total = strstr(classes, "\n,all,"), *rest = strchr(total + 1, '\n');
    memmove(total, rest, strlen(rest) + 1);
    expect_text(require_table(RESULT_EVALUATION, "matches"), matches);
    remove_slices(changes);
    expect_text(require_table(RESULT_COMPARISON, "changes"), changes);
    expect_text(require_table(RESULT_DIAGNOSIS, "classes"), classes);
    boxeval_text_free(matches);
    boxeval_text_free(changes);
    boxeval_text_free(classes);
}

Test(tables, lint_examples_equal_the_json_export) {
    cJSON *json = export_json(RESULT_LINT);
    be_string_buffer expected = {};
    be_string_append(&expected, "finding,code,example\n");
    size_t index = 0;
    for (const cJSON *finding = find_child(json, "findings")->child; finding;
         finding = finding->next, index++)
        for (const cJSON *example = find_child(finding, "examples")->child; example; example = example->next)
            be_string_appendf(&expected, "%zu,%s,%s\n", index, find_child(finding, "code")->valuestring,
                              example->valuestring);
    cr_expect(strstr(be_string_get(&expected), "bird"));
    expect_text(require_table(RESULT_LINT, "examples"), be_string_get(&expected));
    be_string_free(&expected);
    cJSON_Delete(json);
}

Test(tables, have_the_values_computed_by_hand) {
    expect_text(require_table(RESULT_EVALUATION, "matches"),
                "kind,index,image_id,image,class,x,y,w,h,score,verdict,counted_as,partner,partner_class,iou\n"
                "object,0,1,day/1.jpg,cat,10,10,100,100,,correct,,0,cat,1\n"
                "object,1,1,day/1.jpg,dog,200,200,100,100,,classification,fn,1,cat,1\n"
                "prediction,1,1,day/1.jpg,cat,200,200,100,100,0.95,classification,fp,1,dog,1\n"
                "prediction,0,1,day/1.jpg,cat,10,10,100,100,0.85,correct,tp,0,cat,1\n"
                "object,2,2,day/2.jpg,cat,50,50,100,100,,missed,fn,,,\n"
                "prediction,2,2,day/2.jpg,cat,400,300,50,50,0.92,background,fp,,,\n"
                "object,3,3,night/3.jpg,dog,20,20,80,80,,correct,,3,dog,0.75\n"
                "prediction,3,3,night/3.jpg,dog,20,20,80,60,0.75,correct,tp,3,dog,0.75\n");
    const char *confusion =
        "true,predicted,count,true_index,predicted_index\n"
        "dog,cat,1,1,0\ncat,cat,1,0,0\ncat,background,1,0,3\nbackground,cat,1,3,0\ndog,dog,1,1,1\n";
    expect_text(require_table(RESULT_EVALUATION, "confusion_matrix"), confusion);
    expect_text(require_table(RESULT_DIAGNOSIS, "confusion_matrix"), confusion);
    expect_text(require_table(RESULT_COMPARISON, "classes"),
                "model,id,name,images,objects,gained,lost\nnew,1,cat,2,2,1,0\nnew,2,dog,2,2,1,1\n");
    expect_text(require_table(RESULT_COMPARISON, "lost"),
                "model,image_id,image,class,x,y,w,h,score\nnew,3,night/3.jpg,dog,20,20,80,80,0.75\n");
    expect_text(require_table(RESULT_LINT, "splits"),
                "name,images,background_images,objects,predictions\n,3,0,4,4\n");
    expect_text(require_table(RESULT_CLASSIFICATION, "confusion_matrix"),
                "truth,predicted,count\n1,1,2\n1,0,1\n0,1,1\n0,0,1\n");
    cr_expect_float_eq(boxeval_classification_metric(results.classification, "roc_auc"), 5.0 / 6, 1e-15);
}

static const void *get_values(const boxeval_table *table, const char *name, boxeval_column_type type) {
    const boxeval_column *column = boxeval_table_find_column(table, name);
    cr_assert(column && column->type == type, "%s", name);
    return column->values;
}

Test(tables, have_contiguous_typed_columns_that_outlive_the_result) {
    boxeval_table *matches = require_table(RESULT_EVALUATION, "matches"),
                  *rules = require_table(RESULT_CHECK, "results");
    free_results(&results);
    cr_expect_arr_eq(get_values(matches, "partner", BOXEVAL_COLUMN_INT64),
                     ((int64_t[]){0, 1, 1, 0, 0, 0, 3, 3}), 8 * sizeof(int64_t));
    cr_expect_arr_eq(boxeval_table_find_column(matches, "partner")->is_null,
                     ((bool[]){0, 0, 0, 0, 1, 1, 0, 0}), 8 * sizeof(bool));
    cr_expect_arr_eq(get_values(matches, "counted_as", BOXEVAL_COLUMN_STRING),
                     ((int32_t[]){-1, 0, 1, 2, 0, 1, -1, 2}), 8 * sizeof(int32_t));
    const boxeval_column *counted_as = boxeval_table_find_column(matches, "counted_as");
    cr_assert_eq(counted_as->string_count, 3);
    cr_expect_str_eq(counted_as->strings[2], "tp");
    const double *scores = get_values(matches, "score", BOXEVAL_COLUMN_FLOAT64);
    cr_expect(isnan(scores[0]) && scores[2] == 0.95);
    cr_expect_not(*(const bool *)get_values(rules, "every_class", BOXEVAL_COLUMN_BOOL));
    cr_expect_eq(*(const double *)get_values(rules, "value", BOXEVAL_COLUMN_FLOAT64), 0.5);
    cr_expect_null(boxeval_table_find_column(matches, "Score"));
    cr_expect_null(boxeval_table_get_column(matches, 15));
    boxeval_table_free(matches);
    boxeval_table_free(rules);
    boxeval_table_free(NULL);
}

Test(tables, reject_a_name_that_the_result_lacks) {
    cr_expect_null(boxeval_evaluation_get_table(results.evaluations[1], "intervals", &error));
    cr_expect_eq(error.status, BOXEVAL_ERROR_USAGE);
    cr_expect_str_eq(error.message, "this result has no table named \"intervals\"; its tables are metrics, "
                                    "classes, notes, confusion_matrix, matches, slices, slice_summary");
    cr_expect_null(boxeval_lint_get_table(results.lint, NULL, &error));
}

static void append_records(be_string_buffer *json, const boxeval_arrays *arrays) {
    for (size_t i = 0; i < arrays->count; i++) {
        const double *box = arrays->boxes + 4 * i;
        be_string_appendf(json, "%s{\"image_id\":%d,\"category_id\":%d,\"bbox\":[%g,%g,%g,%g],",
                          i ? "," : "[", (int)arrays->image_ids.numbers[i], (int)arrays->class_ids.numbers[i],
                          box[0], box[1], box[2], box[3]);
        if (arrays->scores)
            be_string_appendf(json, "\"score\":%g}", arrays->scores[i]);
        else
            be_string_appendf(json, "\"id\":%zu,\"area\":%g,\"iscrowd\":0}", i + 1, box[2] * box[3]);
    }
    be_string_append(json, "]");
}

static void expect_same_tables(const result_inputs *inputs) {
    result_set other;
    cr_assert(compute_results(&other, inputs, &error), "%s", error.message);
    for (result_kind kind = 0; kind < RESULT_KIND_COUNT; kind++) {
        const char *name;
        for (size_t index = 0; (name = get_table_name(&results, kind, index)); index++) {
            char *expected = format_table(require_table(kind, name), &error);
            expect_text(get_table(&other, kind, name, &error), expected);
            boxeval_text_free(expected);
        }
    }
    free_results(&other);
}

Test(tables, are_the_same_from_arrays_text_and_files) {
    /* Lint's examples name the input, so the files have the default names of inputs in memory. */
    static const char *const paths[] = {"ground truth", "predictions", "second"};
    static const char csv[] = "truth,score\n1,0.9\n1,0.8\n1,0.4\n0,0.6\n0,0.1\n";
    be_string_buffer json[3] = {};
    be_string_append(&json[0],
                     "{\"images\":[{\"id\":1,\"file_name\":\"day/1.jpg\"},{\"id\":2,\"file_name\":\"day/"
                     "2.jpg\"},{\"id\":3,\"file_name\":\"night/3.jpg\"}],"
                     "\"categories\":[{\"id\":1,\"name\":\"cat\"},{\"id\":2,\"name\":\"dog\"},{\"id\":3,"
                     "\"name\":\"bird\"}],\"annotations\":");
    append_records(&json[0], array_inputs.ground_truth.arrays);
    be_string_append(&json[0], "}");
    append_records(&json[1], array_inputs.predictions[0].arrays);
    append_records(&json[2], array_inputs.predictions[1].arrays);
    boxeval_input texts[3], files[3];
    for (size_t i = 0; i < BE_COUNT(paths); i++) {
        write_text_file(paths[i], be_string_get(&json[i]));
        files[i] = (boxeval_input){.paths = &paths[i], .path_count = 1};
        texts[i] = (boxeval_input){.json = json[i].bytes, .json_size = json[i].length};
    }
    expect_same_tables(
        &(result_inputs){files[0], {files[1], files[2]}, NULL, write_text_file("scores.csv", csv)});
    expect_same_tables(&(result_inputs){texts[0],
                                        {texts[1], texts[2]},
                                        &(boxeval_classifier_input){.text = csv, .text_size = sizeof csv - 1},
                                        NULL});
    for (size_t i = 0; i < BE_COUNT(json); i++)
        be_string_free(&json[i]);
}

Test(tables, lint_takes_ground_truth_arrays_alone) {
    boxeval_lint *lint = boxeval_lint_inputs(&array_inputs.ground_truth, NULL, NULL, &error);
    cr_assert(lint, "%s", error.message);
    expect_text(boxeval_lint_get_table(lint, "splits", &error),
                "name,images,background_images,objects,predictions\n,3,0,4,\n");
    boxeval_lint_free(lint);
    cr_expect_null(boxeval_lint_inputs(&(boxeval_input){}, NULL, NULL, &error));
    cr_expect_eq(error.status, BOXEVAL_ERROR_USAGE);
}

static const char *const class_names[] = {"cat", "dog", "bird"};

/* The score columns are those of bird, cat and dog, so the highest are cat, dog, dog and bird. */
static const boxeval_classifier_arrays multiclass = {
    .count = 4,
    .true_labels = {(const int64_t[]){0, 0, 1, 2}, class_names, 3},
    .scores = (const double[]){0.1, 0.7, 0.2, 0.1, 0.3, 0.6, 0.2, 0.2, 0.6, 0.8, 0.1, 0.1},
    .score_count = 3,
    .score_labels = {(const int64_t[]){2, 0, 1}, class_names, 3},
};

static boxeval_classification *classify_arrays(const boxeval_classifier_arrays *arrays) {
    return boxeval_classify_input(&(boxeval_classifier_input){.arrays = arrays}, NULL, NULL, &error);
}

Test(tables, classify_takes_class_scores_or_predicted_labels) {
    const boxeval_classifier_arrays labels = {
        .count = 4,
        .true_labels = multiclass.true_labels,
        .predicted_labels = {(const int64_t[]){0, 1, 1, 2}, class_names, 3}};
    const boxeval_classifier_arrays *inputs[] = {&multiclass, &labels};
    for (size_t i = 0; i < BE_COUNT(inputs); i++) {
        boxeval_classification *result = classify_arrays(inputs[i]);
        cr_assert(result, "%s", error.message);
        expect_text(boxeval_classification_get_table(result, "confusion_matrix", &error),
                    "truth,predicted,count\nbird,bird,1\ncat,cat,1\ncat,dog,1\ndog,dog,1\n");
        boxeval_classification_free(result);
    }
}

#define EXPECT_REJECTED(field, value, expected)                                                              \
    do {                                                                                                     \
        boxeval_classifier_arrays arrays = multiclass;                                                       \
        arrays.field = value;                                                                                \
        cr_assert_null(classify_arrays(&arrays));                                                            \
        cr_expect(strstr(error.message, expected), "%s", error.message);                                     \
    } while (false)

Test(tables, classify_rejects_invalid_arrays) {
    EXPECT_REJECTED(count, 0, "`count` is 0");
    EXPECT_REJECTED(count, SIZE_MAX, "the limit");
    EXPECT_REJECTED(score_count, 0, "both `scores` and `score_count`");
    EXPECT_REJECTED(score_labels.numbers, NULL, "each of the 3 scores");
    EXPECT_REJECTED(score_labels.numbers, ((const int64_t[]){2, 0, 0}), "\"cat\" twice");
    EXPECT_REJECTED(score_count, 2, "lacks the true label \"dog\"");
    EXPECT_REJECTED(true_labels.text_count, 2, "true_labels[3]: 2 is not an index of the 2 texts");
    EXPECT_REJECTED(true_labels.texts, ((const char *const[]){"cat", "", "bird"}),
                    "true_labels[2]: a label has to be");
    EXPECT_REJECTED(scores, ((const double[12]){[4] = NAN}), "scores[4] is not a finite number");
    const boxeval_classifier_input input = {.arrays = &multiclass};
    cr_expect_null(
        boxeval_classify_input(&input, &(boxeval_classify_request){.truth = "label"}, NULL, &error));
    cr_expect_null(
        boxeval_classify_input(&input, &(boxeval_classify_request){.path = "x.csv"}, NULL, &error));
    cr_expect_null(boxeval_classify_input(&(boxeval_classifier_input){}, NULL, NULL, &error));
    cr_expect_eq(error.status, BOXEVAL_ERROR_USAGE);
}
