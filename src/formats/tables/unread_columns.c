/* A column's name determines its possible role, and so which values would make it redundant: a zero rotation,
 * a count of 1, one frame for each image. The first other value is an error. */
#include "formats/tables/unread_columns.h"

#include "base/error.h"
#include "detect/unread_columns.h"
#include "formats/reader.h"

static const char *const causes[] = {
    [BE_ROLE_ROTATION] = ("a rotation of unknown unit or pivot; give the box as `cx`, `cy`, `w`, `h` with "
                          "one clockwise `angle_deg` or `angle_rad`"),
    [BE_ROLE_VERTEX] =
        "a vertex of a polygon; give a rotated box as the eight columns `x1`, `y1` to `x4`, `y4`",
    [BE_ROLE_COUNT] = "a count or weight, and each row is scored once; write one row for each box",
    [BE_ROLE_EXCLUSION_FLAG] = "a flag that excludes the box; name it `iscrowd`, `difficult` or `ignore`",
    [BE_ROLE_INCLUSION_FLAG] = "a flag that excludes the box; remove such rows",
    [BE_ROLE_COORDINATE] = "a coordinate of a second box; keep one box's columns",
    [BE_ROLE_SCORE] = "a second score; keep one score column, named `score`",
    [BE_ROLE_OTHER_INPUT] =
        "this file's class, score or box; give it a plain name such as `class`, in place of any such column",
    [BE_ROLE_IMAGE] = ("what distinguishes images, since it differs within one; make the image column "
                       "unique, or give `video` and `frame` columns in its place"),
    [BE_ROLE_SECOND_CLASS] = "the class, and disagrees with the class column; keep one class column",
    [BE_ROLE_CLASS] = "the class; name it `class`",
};

typedef struct unread_column {
    size_t column;
    be_column_role role;
    be_intern values;
} unread_column;

typedef struct validator {
    be_box_columns *columns;
    be_table table;
    unread_column *candidates;
    size_t candidate_count;
    be_intern images, classes;
    uint32_t image_index, class_index; /* of the current row */
    be_string_buffer image_key, pair;
    bool has_class_names;             /* the class column has a value that is not an integer */
    bool may_be_box_size, has_offset; /* `width` and `height` equal the box's size; a box is off the origin */
} validator;

static bool is_integer(const char *text) {
    int64_t number;
    return be_parse_integer(text, INT64_MIN, INT64_MAX, &number);
}

static bool equals_column(const validator *state, const char *text, size_t column) {
    return strcmp(text, be_table_get_cell(&state->table, column).text) == 0;
}

static bool equals_coordinate(const validator *state, const char *text) {
    for (size_t i = 0; i < 4; i++)
        if (equals_column(state, text, state->columns->box_indices[i]))
            return true;
    return false;
}

/* Whether each image so far has one value. It is so if pairs of image and value are numbered as the images
 * are. */
static bool is_constant_in_image(validator *state, unread_column *unread, be_cell value) {
    state->pair.length = 0;
    be_string_append_bytes(&state->pair, &state->image_index, sizeof state->image_index);
    be_string_append_bytes(&state->pair, value.text, value.length);
    const uint32_t index =
        state->pair.failed ? BE_NONE : be_intern_add(&unread->values, state->pair.bytes, state->pair.length);
    state->pair.failed |= index == BE_NONE;
    return index == state->image_index;
}

/* Whether the values so far map one-to-one to the classes, and no name denotes another class. */
static bool is_class_alias(validator *state, unread_column *unread, be_cell value) {
    if (state->has_class_names && be_is_column_name(state->table.header[unread->column], "name"))
        return true; /* of the object or the image */
    const uint32_t index = be_intern_add(&unread->values, value.text, value.length);
    const uint32_t named_class =
        is_integer(value.text) ? BE_NONE : be_intern_find(&state->classes, value.text, value.length);
    state->pair.failed |= index == BE_NONE;
    return index == state->class_index && (named_class == BE_NONE || named_class == index);
}

/* Whether the current row's value cannot change the result. Sets `pair.failed` if memory runs out. */
static bool is_redundant(validator *state, unread_column *unread) {
    const be_cell value = be_table_get_cell(&state->table, unread->column);
    const be_box_columns *columns = state->columns;
    boxeval_error unused;
    double number;
    bool flag;
    if (unread->role == BE_ROLE_IMAGE)
        return is_constant_in_image(state, unread, value);
    if (unread->role == BE_ROLE_SECOND_CLASS)
        return is_class_alias(state, unread, value);
    if (!value.length)
        return true;
    const bool is_number = be_table_parse_number(&state->table, unread->column, &number, &unused);
    switch (unread->role) {
    case BE_ROLE_ROTATION:
        return is_number ? fmod(number, 180) == 0 : !strpbrk(value.text, "123456789");
    case BE_ROLE_COUNT:
        return is_number && number == 1;
    case BE_ROLE_EXCLUSION_FLAG:
    case BE_ROLE_INCLUSION_FLAG:
        return be_parse_flag(value.text, &flag, &unused) && flag == (unread->role == BE_ROLE_INCLUSION_FLAG);
    case BE_ROLE_COORDINATE:
        return equals_coordinate(state, value.text);
    case BE_ROLE_SCORE:
        return equals_column(state, value.text, columns->indices[BE_COLUMN_SCORE]);
    case BE_ROLE_OTHER_INPUT:
        return equals_column(state, value.text, columns->class_column) ||
               equals_coordinate(state, value.text);
    case BE_ROLE_CLASS:
        return is_number && number != floor(number);
    default:
        return false;
    }
}

static void compare_size_with_box(validator *state) {
    for (size_t axis = 0; axis < 2 && state->may_be_box_size; axis++) {
        const be_box_columns *columns = state->columns;
        boxeval_error unused;
        double low, high, size;
        state->may_be_box_size =
            be_table_parse_number(&state->table, columns->box_indices[axis], &low, &unused) &&
            be_table_parse_number(&state->table, columns->box_indices[axis + 2], &high, &unused) &&
            be_table_parse_number(&state->table, columns->indices[BE_COLUMN_IMAGE_WIDTH + axis], &size,
                                  &unused) &&
            be_is_box_size(size, low, high);
        state->has_offset |= state->may_be_box_size && high > size;
    }
}

/* A row that lacks its image or class is left for the reader to report. */
static bool check_row(validator *state, boxeval_error *error) {
    const be_table *table = &state->table;
    const be_cell class_name = be_table_get_cell(table, state->columns->class_column);
    be_cell key;
    if (be_is_background_row(state->columns, table) ||
        (!class_name.length && state->columns->class_column != BE_NO_COLUMN))
        return true;
    if (!be_get_image_key(state->columns, table, &state->image_key, &key, error))
        return error->status == BOXEVAL_ERROR_INPUT;
    state->image_index = be_intern_add(&state->images, key.text, key.length);
    state->class_index = be_intern_add(&state->classes, class_name.text, class_name.length);
    if (state->image_index == BE_NONE || state->class_index == BE_NONE)
        return be_fail_memory(error);
    state->has_class_names = state->has_class_names || !is_integer(class_name.text);
    compare_size_with_box(state);
    for (unread_column *unread = state->candidates; unread < state->candidates + state->candidate_count;
         unread++) {
        if (is_redundant(state, unread))
            continue;
        if (state->pair.failed)
            return be_fail_memory(error);
        const char *name = table->header[unread->column];
        (void)be_fail(error,
                      "column \"%.60s\" (here \"%.60s\") may be %s, or rename it to \"unused_%.60s\" if it "
                      "is unrelated",
                      name, be_table_get_cell(table, unread->column).text, causes[unread->role], name);
        return be_table_fail(table, error);
    }
    return true;
}

static void update_columns(const validator *state) {
    be_box_columns *columns = state->columns;
    if (state->may_be_box_size && state->has_offset)
        columns->indices[BE_COLUMN_IMAGE_WIDTH] = columns->indices[BE_COLUMN_IMAGE_HEIGHT] = BE_NO_COLUMN;
    for (size_t i = 0; !state->has_class_names && i < state->candidate_count; i++) {
        const unread_column *unread = &state->candidates[i];
        const char *first_value = unread->values.count ? unread->values.items[0].bytes : "";
        if (unread->role == BE_ROLE_SECOND_CLASS && *first_value && !is_integer(first_value)) {
            columns->class_id_column =
                columns->class_id_column != BE_NO_COLUMN ? columns->class_id_column : columns->class_column;
            columns->class_column = unread->column;
            return;
        }
    }
}

static bool check_rows(validator *state, const be_table *table, const char *split, boxeval_error *error) {
    bool ok = be_open_prescan(&state->table, table, error);
    while (ok && (state->candidate_count || state->may_be_box_size) && be_table_next(&state->table, error))
        ok = !be_is_row_in_split(state->columns, &state->table, split) || check_row(state, error);
    return be_close_prescan(&state->table, ok);
}

bool be_check_unread_columns(be_box_columns *columns, const be_table *table, const char *split,
                             bool is_ground_truth, const be_options *options, boxeval_error *error) {
    const size_t width_column = columns->indices[BE_COLUMN_IMAGE_WIDTH];
    validator state = {.columns = columns,
                       .candidates = be_alloc(table->width, sizeof *state.candidates),
                       .may_be_box_size = width_column != BE_NO_COLUMN &&
                                          width_column == be_table_find_column(table, "width")};
    if (!state.candidates)
        return be_fail_memory(error);
    for (size_t column = 0; column < table->width; column++) {
        const be_column_role role =
            be_classify_box_column(columns, be_get_header(table), column, is_ground_truth, options);
        if (role != BE_ROLE_NONE)
            state.candidates[state.candidate_count++] = (unread_column){.column = column, .role = role};
    }
    const bool ok =
        !(state.candidate_count || state.may_be_box_size) || check_rows(&state, table, split, error);
    if (ok)
        update_columns(&state);
    for (size_t i = 0; i < state.candidate_count; i++)
        be_intern_free(&state.candidates[i].values);
    free(state.candidates);
    be_intern_free(&state.images);
    be_intern_free(&state.classes);
    be_string_free(&state.image_key);
    be_string_free(&state.pair);
    return ok;
}
