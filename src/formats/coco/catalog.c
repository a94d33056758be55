/* Maps the ids in a COCO file to the images and classes of a dataset. */
#include "base/error.h"
#include "formats/coco/file.h"

static void join_key(be_coco_key *key, const char *id, size_t id_length, const char *name,
                     size_t name_length) {
    memcpy(key->bytes, id, id_length);
    key->bytes[id_length] = '\0';
    memcpy(key->bytes + id_length + 1, name, name_length);
    key->id_length = id_length;
    key->length = id_length + (name_length ? 1 + name_length : 0);
}

static bool read_key_component(be_json_value value, be_json_text *text) {
    text->length = 0;
    if (!value.length)
        return true;
    be_json_to_text(value, text);
    return be_json_is_string(value) ? strlen(text->bytes) == text->length : be_json_is_number(value);
}

void be_coco_make_key(be_json_value id, be_json_value name, be_coco_key *key) {
    be_json_text id_text, name_text;
    key->length = 0;
    if (read_key_component(id, &id_text) && read_key_component(name, &name_text))
        join_key(key, id_text.bytes, id_text.length, name_text.bytes, name_text.length);
}

static bool check_key_component(be_json_value value, const char *field_name, boxeval_error *error) {
    be_json_text text;
    return read_key_component(value, &text) ||
           be_fail(error, "the %s is %.*s; write a number or a string%s", field_name,
                   BE_JSON_FORMAT_ARGS(value), be_json_is_string(value) ? " without \\u0000" : "");
}

static bool read_key(be_json_value id, be_json_value name, const char *id_field_name,
                     const char *name_field_name, be_coco_key *key, boxeval_error *error) {
    be_coco_make_key(id, name, key);
    return key->length ||
           (check_key_component(id, id_field_name, error) &&
            check_key_component(name, name_field_name, error) &&
            be_fail(error, "the %s is missing or empty; give every record one", id_field_name));
}

/* Leaves `*copy` unchanged for empty text. */
static bool copy_name(be_dataset *dataset, const char *bytes, size_t length, const char **copy,
                      boxeval_error *error) {
    return !length || (*copy = be_dataset_copy_name(dataset, bytes, length, error));
}

static bool copy_id_and_name(be_dataset *dataset, const be_coco_key *key, const char **id, const char **name,
                             boxeval_error *error) {
    const size_t name_start = BE_MIN(key->id_length + 1, key->length);
    return copy_name(dataset, key->bytes, key->id_length, id, error) &&
           copy_name(dataset, key->bytes + name_start, key->length - name_start, name, error);
}

uint32_t be_coco_intern_image(be_coco_file *file, be_json_value id, be_json_value name,
                              boxeval_error *error) {
    be_dataset *catalog = file->catalog;
    be_coco_key key;
    if (!read_key(id, name, "image id", "file name", &key, error))
        return BE_NONE;
    uint32_t index = be_intern_find(&catalog->image_keys, key.bytes, key.length);
    if (index != BE_NONE)
        return index;
    be_image image = {.id_is_text = be_json_is_string(id)};
    if (copy_id_and_name(catalog, &key, &image.id, &image.name, error) &&
        (index = be_dataset_intern_image(catalog, key.bytes, key.length, error)) != BE_NONE)
        catalog->images[index] = image;
    return index;
}

uint32_t be_coco_intern_class(be_coco_file *file, be_json_value id, be_json_value name,
                              boxeval_error *error) {
    be_dataset *catalog = file->catalog;
    be_coco_key key;
    if (!read_key(id, name, "category id", "category name", &key, error))
        return BE_NONE;
    uint32_t index = be_intern_find(&catalog->class_keys, key.bytes, key.length);
    if (index < catalog->class_count) /* the key that exceeded the class limit has no class */
        return index;
    be_class category = {.id_is_text = be_json_is_string(id)};
    if (!copy_id_and_name(catalog, &key, &category.id, &category.name, error))
        return BE_NONE;
    if ((index = be_dataset_intern_class(catalog, key.bytes, key.length, error)) != BE_NONE)
        catalog->classes[index] = category;
    return index;
}

be_note_code be_coco_get_id_error_code(const be_coco_file *file) {
    return file->catalog->class_keys.count > BE_MAX_CLASSES ? BE_CODE_NONE : BE_CODE_BAD_ID;
}

/* Copies an entry's id and name to the dataset, and makes its key there. */
static bool copy_entry_names(be_dataset *dataset, const char **id, const char **name, be_coco_key *key,
                             boxeval_error *error) {
    const size_t id_length = *id ? strlen(*id) : 0, name_length = *name ? strlen(*name) : 0;
    join_key(key, *id ? *id : "", id_length, *name ? *name : "", name_length);
    return copy_name(dataset, *id, id_length, id, error) &&
           copy_name(dataset, *name, name_length, name, error);
}

static bool merge_image(be_dataset *dataset, be_image image, uint32_t *index, boxeval_error *error) {
    be_coco_key key;
    if (!copy_entry_names(dataset, &image.id, &image.name, &key, error) ||
        (*index = be_dataset_intern_image(dataset, key.bytes, key.length, error)) == BE_NONE)
        return false;
    if (!dataset->images[*index].is_declared)
        dataset->images[*index] = image;
    return true;
}

static bool merge_class(be_dataset *dataset, be_class category, uint32_t *index, boxeval_error *error) {
    be_coco_key key;
    if (!copy_entry_names(dataset, &category.id, &category.name, &key, error) ||
        (*index = be_dataset_intern_class(dataset, key.bytes, key.length, error)) == BE_NONE)
        return false;
    if (!dataset->classes[*index].is_declared)
        dataset->classes[*index] = category;
    return true;
}

bool be_coco_merge_catalog(be_coco_file *file, boxeval_error *error) {
    const be_dataset *catalog = file->catalog;
    be_dataset *dataset = file->dataset;
    uint32_t *images = be_alloc(catalog->image_count + catalog->class_count, sizeof *images);
    if (!images)
        return be_fail_memory(error);
    uint32_t *classes = images + catalog->image_count;
    bool ok = true;
    for (size_t i = 0; ok && i < catalog->image_count; i++)
        ok = merge_image(dataset, catalog->images[i], &images[i], error);
    for (size_t i = 0; ok && i < catalog->class_count; i++)
        ok = merge_class(dataset, catalog->classes[i], &classes[i], error);
    for (size_t row = file->first_row; ok && row < dataset->instances.count; row++) {
        dataset->instances.image[row] = images[dataset->instances.image[row]];
        dataset->instances.class_index[row] = classes[dataset->instances.class_index[row]];
    }
    free(images);
    return ok || be_fail_at(error, "%s", file->reader.source->name);
}
