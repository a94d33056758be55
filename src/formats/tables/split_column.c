#include "formats/tables/split_column.h"

#include "base/ascii.h"
#include "base/error.h"
#include "detect/column_names.h"
#include "detect/splits.h"

static bool find_column(be_box_columns *columns, const be_table *table, const char *requested,
                        boxeval_error *error) {
    size_t *split_column = &columns->indices[BE_COLUMN_SPLIT];
    if ((*split_column = be_table_find_column(table, BE_DECLARED_SPLIT_COLUMN)) != BE_NO_COLUMN)
        return true;
    be_split_column *candidates = be_alloc(table->width, sizeof *candidates);
    if (!candidates)
        return be_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < table->width; i++)
        if (!be_is_box_column(columns, i) && !be_has_column_word(table->header[i], BE_UNRELATED_WORDS))
            candidates[count++] = (be_split_column){
                .column = i,
                .has_suggestive_name = be_has_column_word(table->header[i], BE_SPLIT_COLUMN_WORDS)};
    be_table prescan = {};
    const bool is_open = !count || be_open_prescan(&prescan, table, error);
    while (is_open && count && be_table_next(&prescan, error))
        for (size_t i = count; i-- > 0;)
            if (!be_add_split_value(&candidates[i], be_table_get_cell(&prescan, candidates[i].column).text,
                                    requested))
                candidates[i] = candidates[--count];
    const be_split_column_choice choice = be_choose_split_column(candidates, count);
    free(candidates);
    *split_column = choice.column;
    return be_close_prescan(&prescan, is_open) &&
           (choice.conflicting_column == BE_NO_COLUMN ||
            be_fail(
                error,
                "%s: the columns \"%.60s\" and \"%.60s\" both name splits; rename the one to use to `split`",
                table->rows.source->name, table->header[choice.column],
                table->header[choice.conflicting_column]));
}

static bool collect_splits(be_dataset *dataset, size_t column, const be_table *table, boxeval_error *error) {
    be_table prescan;
    size_t unset_line = 0;
    dataset->split_name_count = 0;
    bool ok = be_open_prescan(&prescan, table, error);
    while (ok && be_table_next(&prescan, error)) {
        const char *name = be_table_get_cell(&prescan, column).text;
        unset_line = *name || unset_line ? unset_line : prescan.rows.line;
        ok = !*name || be_add_record_split(dataset, name, error) || be_table_fail(&prescan, error);
    }
    return be_close_prescan(&prescan, ok) &&
           (!unset_line || !dataset->split_name_count ||
            be_fail(error, "%s:%zu: column \"%.60s\": the split is missing; complete or remove the row",
                    table->rows.source->name, unset_line, table->header[column]));
}

typedef struct image_splits {
    const be_box_columns *columns;
    be_table prescan;
    be_intern images;
    const char **splits; /* the first of each image; NULL once the image is reported */
    size_t capacity;
    be_string_buffer key;
} image_splits;

static const char *get_row_split(const image_splits *state, const be_dataset *dataset) {
    size_t index = 0;
    while (index + 1 < dataset->split_name_count &&
           !be_is_row_in_split(state->columns, &state->prescan, dataset->split_names[index]))
        index++;
    return dataset->split_names[index];
}

/* A row that lacks its image is left for the reader to report. */
static bool check_row(image_splits *state, const be_dataset *dataset, be_error_list *error_list,
                      boxeval_error *error) {
    be_cell key;
    if (!be_get_image_key(state->columns, &state->prescan, &state->key, &key, error))
        return error->status == BOXEVAL_ERROR_INPUT;
    const size_t image_count = state->images.count;
    const uint32_t index = be_intern_add(&state->images, key.text, key.length);
    if (index == BE_NONE || !BE_RESERVE(state->splits, state->capacity, state->images.count))
        return be_fail_memory(error);
    const char *split = get_row_split(state, dataset);
    if (index == image_count)
        state->splits[index] = split;
    const char *first = state->splits[index];
    if (!first || first == split || (dataset->split && dataset->split != first && dataset->split != split))
        return true;
    state->splits[index] = NULL;
    (void)be_fail(error,
                  "\"%.80s\" has rows in the splits \"%.60s\" and \"%.60s\"; assign all rows of an image to "
                  "one split, or give different images different names",
                  key.text, first, split);
    return be_table_fail(&state->prescan, error) ||
           be_record_error(error_list, BE_CODE_IMAGES_IN_TWO_SPLITS, error);
}

/* A split by rows leaves an image with only some of its objects. */
static bool check_disjoint(const be_dataset *dataset, const be_box_columns *columns, const be_table *table,
                           be_error_list *error_list, boxeval_error *error) {
    image_splits state = {.columns = columns};
    bool ok = be_open_prescan(&state.prescan, table, error);
    while (ok && be_table_next(&state.prescan, error))
        ok = check_row(&state, dataset, error_list, error);
    be_intern_free(&state.images);
    be_string_free(&state.key);
    free(state.splits);
    return be_close_prescan(&state.prescan, ok);
}

bool be_select_table_split(be_dataset *dataset, be_box_columns *columns, const be_table *table,
                           const be_input *input, const be_options *options, const char **split,
                           boxeval_error *error) {
    *split = NULL;
    if (!find_column(columns, table, be_get_requested_split(input, options), error))
        return false;
    const size_t column = columns->indices[BE_COLUMN_SPLIT];
    if (column == BE_NO_COLUMN)
        return true;
    return collect_splits(dataset, column, table, error) &&
           be_select_record_split(dataset, input, table->header[column], options, split, error) &&
           (!dataset->instances.is_ground_truth || dataset->split_name_count < 2 ||
            check_disjoint(dataset, columns, table, options->error_list, error));
}
