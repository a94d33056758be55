#include "formats/tables/ids.h"

#include "base/error.h"
#include "base/number.h"
#include "formats/reader.h"

const char *be_normalize_id(be_dataset *dataset, const char *text, bool *is_text, boxeval_error *error) {
    const size_t digit_count = strspn(text, "0123456789");
    *is_text = !digit_count || (text[digit_count] && strcmp(text + digit_count, ".0") != 0);
    const size_t zero_count = *is_text ? 0 : BE_MIN(strspn(text, "0"), digit_count - 1);
    return be_dataset_copy_name(dataset, text + zero_count,
                                *is_text ? strlen(text) : digit_count - zero_count, error);
}

bool be_has_integer_classes(const be_dataset *dataset) {
    int64_t number;
    for (size_t i = 0; i < dataset->class_count; i++)
        if (!be_parse_integer(be_get_class_label(&dataset->classes[i]), 0, INT64_MAX, &number))
            return false;
    return true;
}

bool be_has_distinct_class_ids(const be_class *classes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (classes[i].id && classes[i].name && strcmp(classes[i].id, classes[i].name) != 0)
            return true;
    return false;
}

bool be_convert_classes_to_ids(be_dataset *dataset, boxeval_error *error) {
    int64_t number;
    /* "1" and "1.0" are one class, so the list is rebuilt, in place. */
    be_intern old_keys = dataset->class_keys;
    uint32_t *new_indices = be_alloc(old_keys.count, sizeof *new_indices);
    dataset->class_keys = (be_intern){};
    dataset->class_count = 0;
    bool ok = new_indices || be_fail_memory(error);
    for (size_t i = 0; ok && i < old_keys.count; i++)
        ok = be_parse_integer(be_get_class_label(&dataset->classes[i]), 0, INT64_MAX, &number) &&
             (new_indices[i] = be_add_numbered_class(dataset, (size_t)number, error)) != BE_NONE;
    for (size_t row = 0; ok && row < dataset->instances.count; row++)
        dataset->instances.class_index[row] = new_indices[dataset->instances.class_index[row]];
    free(new_indices);
    be_intern_free(&old_keys);
    return ok;
}
