#include "formats/tables/prediction_string.h"

#include "base/error.h"
#include "detect/box_columns.h"
#include "detect/field_order.h"
#include "formats/tables/ids.h"
#include "formats/tables/table.h"
#include "formats/text/lines.h"

static const char *const column_names[] = {"PredictionString",
                                           BE_IMAGE_COLUMN "|" BE_IMAGE_ID_COLUMN "|id|patientId", NULL};

typedef struct submission_reader {
    be_dataset *dataset;
    const be_options *options;
    be_table table;
    size_t image_column, string_column;
    be_field *fields; /* of the current row */
    size_t field_count, field_capacity;
    const be_field_order *order;
} submission_reader;

bool be_is_prediction_string(const be_input *input) {
    if (!strstr(input->head, "rediction") && !strstr(input->head, "REDICTION"))
        return false;
    be_table table = {};
    const bool is_match = be_table_open(&table, input->source, column_names, input->probe_error) &&
                          be_table_find_column(&table, column_names[0]) != BE_NO_COLUMN &&
                          !be_is_box_header(be_get_header(&table));
    be_table_close(&table);
    return is_match;
}

/* Competitions name the image column freely, so one without a usual name must be the only other column. */
static bool find_columns(submission_reader *reader, boxeval_error *error) {
    const be_header header = be_get_header(&reader->table);
    reader->string_column = be_find_header_column(header, column_names[0]);
    reader->image_column = be_find_header_column(header, column_names[1]);
    const bool is_image_named = reader->image_column != BE_NO_COLUMN;
    for (size_t i = 0; i < header.width; i++) {
        const char *name = header.names[i];
        if (i == reader->string_column || i == reader->image_column || (!i && !*name) ||
            be_has_column_word(name, BE_UNRELATED_WORDS) ||
            (is_image_named &&
             !be_has_column_word(name, BE_CLASS_WORDS "|" BE_SCORE_WORDS "|" BE_PREDICTION_WORDS
                                                      "|split|frame|video")))
            continue;
        if (reader->image_column != BE_NO_COLUMN)
            return be_fail(
                error,
                "%s: a submission has an image column and PredictionString, and \"%.60s\" is a third; "
                "remove it, or rename it to \"unused_%.60s\" if it is unrelated",
                header.source_name, name, name);
        reader->image_column = i;
    }
    return reader->image_column != BE_NO_COLUMN ||
           be_fail(error, "%s: there is no image column beside PredictionString; add `image_id`",
                   header.source_name);
}

static bool split_fields(submission_reader *reader, boxeval_error *error) {
    const char *cursor = be_table_get_cell(&reader->table, reader->string_column).text;
    for (reader->field_count = 0;;) {
        while (*cursor && (unsigned char)*cursor <= ' ')
            cursor++;
        if (!*cursor)
            return true;
        if (!BE_RESERVE(reader->fields, reader->field_capacity, reader->field_count + 1))
            return be_fail_memory(error);
        be_field *field = &reader->fields[reader->field_count++];
        const char *end = be_scan_double(field->text = cursor, &field->number);
        if (BE_UNLIKELY(!end || (unsigned char)*end > ' ' || !isfinite(field->number))) {
            field->number = NAN;
            for (end = cursor; (unsigned char)*end > ' ';)
                end++;
        }
        field->length = (size_t)(end - cursor);
        cursor = end;
    }
}

static bool fail_field_order(const char *path, unsigned candidates, boxeval_error *error) {
    be_string_buffer orders = {};
    for (size_t i = 0; i < BE_FIELD_ORDER_COUNT; i++)
        if (!candidates || candidates >> i & 1)
            be_string_appendf(&orders, "%s%s", orders.length ? "; " : "", be_field_orders[i].description);
    (void)be_fail(
        error,
        candidates ? "%s: PredictionString fits several field orders (%s); write each score with a decimal "
                     "point and each class without one, or give a CSV with named columns"
                   : "%s: PredictionString fits no field order (%s) with scores in 0..1; check that each "
                     "row repeats one order, and pass --score-column if scores have another range",
        path, be_string_get(&orders));
    if (orders.failed)
        (void)be_fail_memory(error);
    be_string_free(&orders);
    return false;
}

static bool choose_field_order(submission_reader *reader, const be_source *source, boxeval_error *error) {
    be_field_statistics statistics = be_start_field_statistics(reader->options);
    bool ok = be_table_open(&reader->table, source, column_names, error) && find_columns(reader, error);
    reader->table.skips_malformed_rows = true;
    while (ok && !be_is_field_order_decided(&statistics) && be_table_next(&reader->table, error))
        if ((ok = split_fields(reader, error)))
            be_add_field_row(&statistics, reader->fields, reader->field_count);
    ok = ok && !reader->table.failed;
    be_table_close(&reader->table);
    const unsigned candidates = be_get_field_orders(&statistics);
    reader->order = &be_field_orders[candidates ? __builtin_ctz(candidates) : 0];
    return ok && (!statistics.row_count || __builtin_popcount(candidates) == 1 ||
                  fail_field_order(source->name, candidates, error));
}

static bool add_prediction(submission_reader *reader, uint32_t image, const be_field *fields,
                           boxeval_error *error) {
    double numbers[BE_FIELD_NUMBER_COUNT + 1] = {};
    uint32_t class_index = 0;
    for (size_t i = 0, count = 0; i < reader->order->field_count; i++)
        if (i == reader->order->class_index)
            class_index = be_add_named_class(reader->dataset, fields[i].text, fields[i].length, error);
        else if (isnan(numbers[count++] = fields[i].number))
            return be_fail(error, "\"%.*s\" is not a finite number, in the order %s; fix or remove the box",
                           (int)BE_MIN(fields[i].length, 60), fields[i].text, reader->order->description);
    return class_index != BE_NONE &&
           be_instances_add(&reader->dataset->instances, image, class_index,
                            (be_box){numbers[0], numbers[1], numbers[2], numbers[3]}, numbers[4], 0, error);
}

static bool read_row(submission_reader *reader, boxeval_error *error) {
    be_dataset *dataset = reader->dataset;
    const be_cell key = be_table_get_cell(&reader->table, reader->image_column);
    if (!key.length)
        return be_fail(error, "the image is missing; complete or remove the row");
    const uint32_t index = be_add_image(dataset, key.text, key.length, error);
    if (index == BE_NONE || !split_fields(reader, error))
        return false;
    be_image *image = &dataset->images[index];
    if (image->stem && !image->id &&
        !(image->id = be_normalize_id(dataset, image->stem, &image->id_is_text, error)))
        return false;
    const size_t group_size = reader->order->field_count;
    if (reader->field_count % group_size)
        return be_fail(error, "%zu values are not groups of %zu (%s); fix or remove the row",
                       reader->field_count, group_size, reader->order->description);
    for (size_t i = 0; i < reader->field_count; i += group_size)
        if (!add_prediction(reader, index, reader->fields + i, error))
            return false;
    return true;
}

static bool resolve_classes(const submission_reader *reader, boxeval_error *error) {
    be_dataset *dataset = reader->dataset;
    dataset->may_have_names_as_ids = be_has_integer_classes(dataset);
    dataset->class_id_kind = dataset->may_have_names_as_ids ? BE_CLASS_ID_INDEX : BE_CLASS_ID_NONE;
    return dataset->class_id_kind == BE_CLASS_ID_NONE || be_convert_classes_to_ids(dataset, error);
}

bool be_read_prediction_string(be_dataset *dataset, const be_input *input, const be_options *options,
                               boxeval_error *error) {
    if (dataset->instances.is_ground_truth)
        return be_fail(error, "%s: PredictionString is read only as predictions; give the ground truth first",
                       input->path);
    submission_reader reader = {.dataset = dataset, .options = options};
    bool ok = choose_field_order(&reader, input->source, error) &&
              be_dataset_begin_source_file(dataset, input->source->name, error) &&
              be_table_open(&reader.table, input->source, column_names, error);
    const bool has_classes = ok && reader.order->class_index < reader.order->field_count;
    ok = ok && (has_classes || be_add_implicit_class(dataset, "object", error) != BE_NONE);
    reader.table.error_list = options->error_list;
    while (ok && be_table_next(&reader.table, error))
        ok = read_row(&reader, error) || be_table_fail(&reader.table, error) ||
             be_record_error(options->error_list, BE_CODE_MALFORMED_ROW, error);
    ok = ok && !reader.table.failed && resolve_classes(&reader, error);
    /* The join detects the layout, and the position of the score. A row is not a record. */
    dataset->layout = BE_LAYOUT_AUTO;
    dataset->score_may_be_first = dataset->is_line_based = dataset->has_removed_records = true;
    dataset->score_column = ok ? reader.order->score_column : BE_SCORE_AUTO;
    be_table_close(&reader.table);
    free(reader.fields);
    return ok;
}
