#include "formats/records/fields.h"

#include <math.h>

#include "base/error.h"

/* Returns the end of the array at `cursor`, or NULL unless it has only finite numbers. */
static const char *parse_numbers(const char *cursor, double **output) {
    if (*cursor != '[')
        return NULL;
    for (cursor = be_json_skip_space(cursor + 1); *cursor != ']'; ++*output) {
        const bool is_quoted = *cursor == '"';
        if (!(cursor = be_json_parse_number(cursor + is_quoted, *output)) || !isfinite(**output) ||
            (is_quoted && *cursor++ != '"'))
            return NULL;
        cursor = be_json_skip_space(cursor);
        cursor = be_json_skip_space(cursor + (*cursor == ','));
    }
    return cursor + 1;
}

static bool parse_rows(const char *cursor, size_t row_length, double **output) {
    if (*cursor != '[')
        return false;
    for (cursor = be_json_skip_space(cursor + 1); *cursor != ']';) {
        const double *row = *output;
        if (!(cursor = parse_numbers(cursor, output)) || (size_t)(*output - row) != row_length)
            return false;
        cursor = be_json_skip_space(cursor);
        cursor = be_json_skip_space(cursor + (*cursor == ','));
    }
    return true;
}

/* The excerpt omits the indentation of pretty-printed files. */
static bool fail_numbers(be_record_reader *reader, const char *key, be_json_value value, size_t row_length) {
    char excerpt[61] = "";
    size_t length = 0;
    for (size_t i = 0; i < value.length && length + 1 < sizeof excerpt; i++) {
        if ((unsigned char)value.bytes[i] < ' ')
            i = (size_t)(be_json_skip_space(value.bytes + i) - value.bytes);
        excerpt[length++] = value.bytes[i];
    }
    return row_length ? be_fail(reader->error, "\"%s\" is %s; write a list of lists of %zu finite numbers",
                                key, excerpt, row_length)
                      : be_fail(reader->error, "\"%s\" is %s; write a list of finite numbers", key, excerpt);
}

bool be_append_numbers(be_record_reader *reader, const char *key, be_json_value value, size_t row_length) {
    if (!value.length)
        return be_fail(reader->error, "\"%s\" is missing; add it, or remove the record", key);
    if (!BE_RESERVE(reader->numbers, reader->number_capacity, reader->number_count + value.length / 2 + 1))
        return be_fail_memory(reader->error);
    double *end = reader->numbers + reader->number_count;
    if (row_length ? !parse_rows(value.bytes, row_length, &end) : !parse_numbers(value.bytes, &end))
        return fail_numbers(reader, key, value, row_length);
    reader->number_count = (size_t)(end - reader->numbers);
    return true;
}

bool be_get_box_fields(be_record_reader *reader, const be_json_schema *schema, const be_json_record *record,
                       unsigned first_field, be_box *box) {
    double numbers[4];
    for (unsigned i = 0; i < 4; i++)
        if (!be_json_get_number(record, first_field + i, &numbers[i]) || !isfinite(numbers[i]))
            return be_fail(reader->error, "\"%s\" is missing or not a finite number; fix or remove the box",
                           schema->fields[first_field + i].key);
    *box = (be_box){numbers[0], numbers[1], numbers[2], numbers[3]};
    return true;
}

bool be_get_box_array(be_record_reader *reader, const be_json_schema *schema, const be_json_record *record,
                      unsigned field, be_box *box) {
    const char *key = schema->fields[field].key;
    const bool is_converted = be_json_is_converted(record, field);
    reader->number_count = 0;
    if (!is_converted && !be_append_numbers(reader, key, be_json_get_field(record, field), 0))
        return false;
    const double *numbers = is_converted ? record->numbers[field] : reader->numbers;
    if ((!is_converted && reader->number_count != 4) ||
        !isfinite(numbers[0] + numbers[1] + numbers[2] + numbers[3]))
        return be_fail(reader->error, "\"%s\" does not have 4 finite numbers; fix or remove the box", key);
    *box = (be_box){numbers[0], numbers[1], numbers[2], numbers[3]};
    return true;
}

bool be_get_score(be_record_reader *reader, const be_json_schema *schema, const be_json_record *record,
                  unsigned field, double *score) {
    *score = NAN;
    return be_is_ground_truth(reader) || (be_json_get_number(record, field, score) && isfinite(*score)) ||
           be_fail(reader->error,
                   "the prediction has no finite \"%s\", so it cannot be ranked; add scores, and check that "
                   "the ground truth comes first",
                   schema->fields[field].key);
}

bool be_get_flag(be_record_reader *reader, const char *key, be_json_value value, uint8_t flag,
                 uint8_t *flags) {
    if (!value.length || be_json_equals(value, "0") || be_json_equals(value, "false"))
        return true;
    be_json_text text;
    be_json_to_text(value, &text);
    bool is_set;
    if (!be_parse_flag(text.bytes, &is_set, reader->error))
        return be_fail_at(reader->error, "\"%s\"", key);
    *flags |= is_set ? flag : 0;
    return true;
}

uint32_t be_get_named_class(be_record_reader *reader, const char *key, be_json_value name) {
    if (be_json_is_string(name) && name.length > 2 && !memchr(name.bytes, '\\', name.length))
        return be_add_named_class(reader->dataset, name.bytes + 1, name.length - 2, reader->error);
    be_json_text text;
    be_json_to_text(name, &text);
    if (text.length && (be_json_is_string(name) || be_json_is_number(name)))
        return be_add_named_class(reader->dataset, text.bytes, text.length, reader->error);
    (void)be_fail(reader->error, "\"%s\" is missing or not a class name; add the name, or remove the box",
                  key);
    return BE_NONE;
}

/* The key has both the number and the name, since two models may give one number different names. */
static uint32_t add_numbered_class(be_record_reader *reader, size_t number, be_json_value name) {
    be_dataset *dataset = reader->dataset;
    be_json_text text;
    be_json_to_text(name, &text);
    if (!text.length)
        return be_add_numbered_class(dataset, number, reader->error);
    char key[sizeof text.bytes + 24];
    const size_t id_length = be_format(key, sizeof key, "%zu", number);
    memcpy(key + id_length + 1, text.bytes, text.length);
    uint32_t index = be_intern_find(&dataset->class_keys, key, id_length + 1 + text.length);
    if (index < dataset->class_count)
        return index;
    const char *copy = be_dataset_copy_name(dataset, text.bytes, text.length, reader->error);
    if (!copy || (index = be_dataset_intern_class(dataset, key, id_length + 1 + text.length,
                                                  reader->error)) == BE_NONE)
        return BE_NONE;
    dataset->classes[index] =
        (be_class){.id = dataset->class_keys.items[index].bytes, .name = copy, .is_declared = true};
    return index;
}

static bool has_name(const be_class *category, be_json_value name) {
    return !name.length || (category->name && be_json_is_string(name) &&
                            be_json_equals((be_json_value){name.bytes + 1, name.length - 2}, category->name));
}

uint32_t be_get_numbered_class(be_record_reader *reader, const char *key, double number, be_json_value name) {
    if (!(number >= 0 && number < BE_MAX_CLASSES && number == (double)(int64_t)number)) {
        (void)be_fail(reader->error,
                      "\"%s\" is missing or not an integer from 0 to %d; fix or remove the box", key,
                      BE_MAX_CLASSES - 1);
        return BE_NONE;
    }
    if (!reader->class_by_number &&
        !(reader->class_by_number = calloc(BE_MAX_CLASSES, sizeof *reader->class_by_number))) {
        (void)be_fail_memory(reader->error);
        return BE_NONE;
    }
    uint32_t *cached = &reader->class_by_number[(size_t)number];
    if (!*cached || !has_name(&reader->dataset->classes[*cached - 1], name))
        *cached = add_numbered_class(reader, (size_t)number, name) + 1;
    return *cached - 1;
}
