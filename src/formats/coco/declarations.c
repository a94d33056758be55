/* The `images` and `categories` of a COCO file. For a duplicate id the last record wins, as in
 * pycocotools. */
#include "base/error.h"
#include "formats/coco/file.h"
#include "formats/coco/keypoints.h"
#include "formats/coco/redefinition.h"
#include "formats/coco/row.h"
#include "formats/reader.h"

enum image_field {
    IMAGE_ID,
    IMAGE_NAME,
    IMAGE_URL,
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    IMAGE_NEGATIVE_CLASSES,
    IMAGE_NOT_EXHAUSTIVE_CLASSES,
    IMAGE_FIXED_FIELD_COUNT,
};

enum category_field {
    CATEGORY_ID,
    CATEGORY_NAME,
    CATEGORY_FREQUENCY,
    CATEGORY_PARENT,
    CATEGORY_KEYPOINTS,
    CATEGORY_SKELETON,
};

static const be_json_schema image_schema = {{
    [IMAGE_ID] = {"id", 0},
    [IMAGE_NAME] = {"file_name", 0},
    [IMAGE_URL] = {"coco_url", 0},
    [IMAGE_WIDTH] = {"width", 1},
    [IMAGE_HEIGHT] = {"height", 1},
    [IMAGE_NEGATIVE_CLASSES] = {"neg_category_ids", 0},
    [IMAGE_NOT_EXHAUSTIVE_CLASSES] = {"not_exhaustive_category_ids", 0},
}};

static const be_json_schema category_schema = {{
    [CATEGORY_ID] = {"id", 0},
    [CATEGORY_NAME] = {"name", 0},
    [CATEGORY_FREQUENCY] = {"frequency", 0},
    [CATEGORY_PARENT] = {"supercategory", 0},
    [CATEGORY_KEYPOINTS] = {"keypoints", 0},
    [CATEGORY_SKELETON] = {"skeleton", 0},
}};

static const char *const sequence_keys[] = {BE_SEQUENCE_FIELDS};
static_assert(IMAGE_FIXED_FIELD_COUNT + 1 + BE_COUNT(sequence_keys) <= BE_JSON_MAX_FIELDS,
              "the image schema has a field for each key");

typedef struct declaration_list {
    be_coco_file *file;
    /* Indices into the image schema: that of --slice, if any, and those that may contain the sequence. */
    unsigned group_field, group_field_count, sequence_fields[BE_COUNT(sequence_keys)], sequence_field_count;
    be_examples duplicates;
    uint32_t record_count, first_index;
} declaration_list;

static bool copy_text(be_dataset *dataset, be_json_value value, const char **copy, boxeval_error *error) {
    if (!value.length)
        return true;
    be_json_text text;
    be_json_to_text(value, &text);
    return !text.length || (*copy = be_dataset_copy_name(dataset, text.bytes, text.length, error));
}

/* LVIS names an image only by its URL, which ends in the split's directory and the file name. */
static const char *get_url_basename(const char *url) {
    const char *slash = url ? strrchr(url, '/') : NULL;
    return !slash ? url : slash[1] ? slash + 1 : NULL;
}

static double read_dimension(const be_json_record *record, unsigned field, bool *is_zero) {
    double dimension;
    if (!be_json_get_number(record, field, &dimension))
        return 0;
    *is_zero |= dimension == 0;
    return be_coco_sanitize_dimension(dimension);
}

static bool read_class_list(be_coco_file *file, be_json_value ids, be_span *span, boxeval_error *error) {
    be_dataset *dataset = file->catalog;
    if (!ids.length || !file->dataset->instances.is_ground_truth)
        return true;
    if (ids.bytes[0] != '[')
        return be_fail(error, "a list of category ids is %.*s; write an array", BE_JSON_FORMAT_ARGS(ids));
    span->first = (uint32_t)dataset->class_list_count;
    for (be_json_value id = {}; be_json_next_element(ids, &id); span->count++) {
        const uint32_t index = be_coco_intern_class(file, id, (be_json_value){}, error);
        if (index == BE_NONE)
            return false;
        if (dataset->class_list_count == UINT32_MAX ||
            !BE_RESERVE(dataset->class_lists, dataset->class_list_capacity, dataset->class_list_count + 1))
            return be_fail_memory(error);
        dataset->class_lists[dataset->class_list_count++] = index;
    }
    return true;
}

static bool read_image_fields(const declaration_list *images, const be_json_record *record, be_image *image,
                              boxeval_error *error) {
    be_coco_file *file = images->file;
    if (!copy_text(file->catalog, be_json_get_field(record, IMAGE_NAME), &image->name, error))
        return false;
    if (!image->name) {
        if (!copy_text(file->catalog, be_json_get_field(record, IMAGE_URL), &image->name, error))
            return false;
        image->name = get_url_basename(image->name);
    }
    image->has_class_lists = be_json_get_field(record, IMAGE_NEGATIVE_CLASSES).length != 0;
    image->width = read_dimension(record, IMAGE_WIDTH, &image->has_zero_size);
    image->height = read_dimension(record, IMAGE_HEIGHT, &image->has_zero_size);
    for (unsigned i = 0; i < images->sequence_field_count && !image->sequence; i++)
        if (!copy_text(file->catalog, be_json_get_field(record, images->sequence_fields[i]), &image->sequence,
                       error))
            return false;
    return (!images->group_field_count ||
            copy_text(file->catalog, be_json_get_field(record, images->group_field), &image->group, error)) &&
           read_class_list(file, be_json_get_field(record, IMAGE_NEGATIVE_CLASSES), &image->negative_classes,
                           error) &&
           read_class_list(file, be_json_get_field(record, IMAGE_NOT_EXHAUSTIVE_CLASSES),
                           &image->not_exhaustive_classes, error);
}

static bool read_image(void *context, const be_json_record *record, be_note_code *code,
                       boxeval_error *error) {
    declaration_list *images = context;
    const be_json_value id = be_json_get_field(record, IMAGE_ID);
    be_image image = {.position = images->record_count++, .is_declared = true};
    const uint32_t index = read_image_fields(images, record, &image, error)
                               ? be_coco_intern_image(images->file, id, (be_json_value){}, error)
                               : BE_NONE;
    if (index == BE_NONE) {
        *code = be_coco_get_id_error_code(images->file);
        return false;
    }
    be_image *entry = &images->file->catalog->images[index];
    if (!be_coco_check_image_redefinition(entry, &image, error)) {
        *code = BE_CODE_CONFLICTING_IDS;
        return false;
    }
    if (entry->is_declared)
        be_examples_add(&images->duplicates, entry->id);
    image.id = entry->id;
    image.id_is_text = be_json_is_string(id);
    *entry = image;
    return true;
}

static void mark_supercategory(be_class *first, be_json_value parent) {
    be_json_text name;
    be_json_to_text(parent, &name);
    first->is_supercategory |= first->name && strcmp(first->name, name.bytes) == 0;
}

static bool read_category(void *context, const be_json_record *record, be_note_code *code,
                          boxeval_error *error) {
    declaration_list *categories = context;
    be_coco_file *file = categories->file;
    const be_json_value id = be_json_get_field(record, CATEGORY_ID);
    const char *name = NULL;
    const uint32_t index = copy_text(file->catalog, be_json_get_field(record, CATEGORY_NAME), &name, error)
                               ? be_coco_intern_class(file, id, (be_json_value){}, error)
                               : BE_NONE;
    if (index == BE_NONE) {
        *code = be_coco_get_id_error_code(file);
        return false;
    }
    be_class *entry = &file->catalog->classes[index];
    if (!be_coco_check_class_redefinition(entry, name, error)) {
        *code = BE_CODE_CONFLICTING_IDS;
        return false;
    }
    if (entry->is_declared)
        be_examples_add(&categories->duplicates, entry->id);
    *entry =
        (be_class){.id = entry->id, .name = name, .id_is_text = be_json_is_string(id), .is_declared = true};
    if (categories->record_count++)
        mark_supercategory(&file->catalog->classes[categories->first_index],
                           be_json_get_field(record, CATEGORY_PARENT));
    else
        categories->first_index = index;
    be_json_text frequency;
    be_json_to_text(be_json_get_field(record, CATEGORY_FREQUENCY), &frequency);
    if (frequency.length == 1 && strchr("rcf", frequency.bytes[0]))
        entry->frequency = frequency.bytes[0];
    return be_coco_read_skeleton(file->dataset, entry, be_json_get_field(record, CATEGORY_KEYPOINTS),
                                 be_json_get_field(record, CATEGORY_SKELETON)) ||
           be_fail_memory(error);
}

static bool read_declarations(declaration_list *entries, be_json_list list, be_note_code code,
                              boxeval_error *error) {
    be_coco_file *file = entries->file;
    list.context = entries;
    list.error_list = file->options->error_list;
    if (!be_json_read_list(&file->reader, &list, error))
        return false;
    const size_t count = entries->duplicates.count;
    be_add_note(
        &file->dataset->notes, code, count,
        "%zu %s record%s in the %s repeat%s an earlier id (%s); each id counts once, with its last record",
        count, list.record_name, be_pluralize(count),
        file->dataset->instances.is_ground_truth ? "ground truth" : "predictions", count == 1 ? "s" : "",
        entries->duplicates.text);
    return true;
}

/* Returns the index of the key's field, which is added if it is new. */
static unsigned add_text_field(be_json_schema *schema, const char *key) {
    unsigned field = 0;
    while (schema->fields[field].key && strcmp(schema->fields[field].key, key) != 0)
        field++;
    schema->fields[field] = (be_json_field){key, 0};
    return field;
}

static void add_group_fields(declaration_list *images, be_json_schema *schema, const be_options *options) {
    images->group_field_count = options->image_field != NULL;
    if (options->image_field)
        images->group_field = add_text_field(schema, options->image_field);
    if (options->group_field)
        images->sequence_fields[images->sequence_field_count++] =
            add_text_field(schema, options->group_field);
    for (size_t i = 0; !options->group_by && !options->group_field && i < BE_COUNT(sequence_keys); i++)
        images->sequence_fields[images->sequence_field_count++] = add_text_field(schema, sequence_keys[i]);
}

bool be_coco_read_images(be_coco_file *file, boxeval_error *error) {
    be_json_schema schema = image_schema;
    declaration_list images = {.file = file};
    if (file->dataset->instances.is_ground_truth)
        add_group_fields(&images, &schema, file->options);
    return read_declarations(
        &images, (be_json_list){.record_name = "image", .schema = &schema, .read_record = read_image},
        BE_CODE_IMAGE_IDS_REPEATED, error);
}

bool be_coco_read_categories(be_coco_file *file, boxeval_error *error) {
    return read_declarations(
        &(declaration_list){.file = file},
        (be_json_list){.record_name = "category", .schema = &category_schema, .read_record = read_category},
        BE_CODE_CATEGORY_IDS_REPEATED, error);
}
