/* Converting the fields of a box. Each function sets `reader->error`, without a location, if it fails. */
#ifndef BE_FORMATS_RECORDS_FIELDS_H
#define BE_FORMATS_RECORDS_FIELDS_H

#include "formats/records/records.h"

/* Appends to `reader->numbers` an array of finite numbers or, unless `row_length` is 0, of arrays with that
 * many. `value` is the padded text of the member `key`, or empty. */
[[nodiscard]] bool be_append_numbers(be_record_reader *reader, const char *key, be_json_value value,
                                     size_t row_length);

/* From the four number fields that start at `first_field`. */
[[nodiscard]] bool be_get_box_fields(be_record_reader *reader, const be_json_schema *schema,
                                     const be_json_record *record, unsigned first_field, be_box *box);
/* From a field that is an array of four numbers. */
[[nodiscard]] bool be_get_box_array(be_record_reader *reader, const be_json_schema *schema,
                                    const be_json_record *record, unsigned field, be_box *box);
/* NaN for ground truth. */
[[nodiscard]] bool be_get_score(be_record_reader *reader, const be_json_schema *schema,
                                const be_json_record *record, unsigned field, double *score);
/* Adds `flag` to `*flags` if `value` is true or 1. */
[[nodiscard]] bool be_get_flag(be_record_reader *reader, const char *key, be_json_value value, uint8_t flag,
                               uint8_t *flags);

/* These return a class index, or BE_NONE after an error. */

uint32_t be_get_named_class(be_record_reader *reader, const char *key, be_json_value name);
/* `number` is a position in the model's list of classes. `name` may be empty. */
uint32_t be_get_numbered_class(be_record_reader *reader, const char *key, double number, be_json_value name);

/* Adds a row, whose image is 0 until the record ends. Fails if `class_index` is BE_NONE. */
[[nodiscard]] static inline bool be_add_record_row(be_record_reader *reader, uint32_t class_index, be_box box,
                                                   double value, uint8_t flags) {
    return class_index != BE_NONE &&
           be_instances_add(&reader->dataset->instances, 0, class_index, box, value, flags, reader->error);
}

static inline bool be_is_ground_truth(const be_record_reader *reader) {
    return reader->dataset->instances.is_ground_truth;
}

static inline bool be_stores_shape(const be_record_reader *reader, be_shape_kind kind) {
    return !(reader->options->skipped_shapes & 1U << kind);
}

#endif
