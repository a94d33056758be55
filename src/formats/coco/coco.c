/* The top level of a COCO file: detects its form and locates its lists. */
#include "formats/coco/coco.h"

#include "base/error.h"
#include "base/thread_pool.h"
#include "formats/coco/file.h"
#include "formats/coco/masks.h"
#include "formats/reader.h"

/* Ground truth uses only the first. */
static const char *const box_keys[] = {"annotations", "results", "predictions", "detections"};
static const char *const record_keys[] = {"image_id", "category_id", "bbox", "score"};

typedef struct object_reader {
    be_coco_file *file;
    bool has_record_key; /* so the object may be the first of JSON Lines */
} object_reader;

static const char *find_key(const char *key, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, keys[i]) == 0)
            return keys[i];
    return NULL;
}

static bool fail_second_list(const be_coco_file *file, const char *first, const char *second,
                             boxeval_error *error) {
    (void)be_fail(error, "\"%s\" comes after another list, \"%s\"; keep one of the two", second, first);
    return be_source_fail_at(file->reader.source, file->reader.offset, error);
}

static bool mark_list_seen(const be_coco_file *file, bool *seen, const char *key, boxeval_error *error) {
    if (*seen)
        return fail_second_list(file, key, key, error);
    *seen = true;
    return true;
}

static bool read_member(void *context, const char *key, char first, boxeval_error *error) {
    object_reader *object = context;
    be_coco_file *file = object->file;
    const char *box_key =
        find_key(key, box_keys, file->dataset->instances.is_ground_truth ? 1 : BE_COUNT(box_keys));
    object->has_record_key |= find_key(key, record_keys, BE_COUNT(record_keys)) != NULL;
    if (first != '[')
        return be_json_skip_value(&file->reader, error);
    if (strcmp(key, "images") == 0)
        return mark_list_seen(file, &file->has_images, key, error) && be_coco_read_images(file, error);
    if (strcmp(key, "categories") == 0)
        return mark_list_seen(file, &file->has_categories, key, error) &&
               be_coco_read_categories(file, error);
    if (!box_key)
        return be_json_skip_value(&file->reader, error);
    if (file->box_key)
        return fail_second_list(file, file->box_key, box_key, error);
    file->box_key = box_key;
    return be_coco_read_boxes(file, error);
}

static bool fail_not_dataset(const be_coco_file *file, bool has_scores, boxeval_error *error) {
    const char *missing = !file->has_images ? "images" : !file->box_key ? "annotations" : "categories";
    return be_fail(error, "%s: the ground truth has no \"%s\" list%s", file->reader.source->name, missing,
                   has_scores && !file->has_images
                       ? " but has scores, so the two arguments look swapped; give the ground truth first"
                       : "; a COCO dataset is an object with \"images\", \"annotations\" and \"categories\"");
}

static bool read_ground_truth(be_coco_file *file, char first, boxeval_error *error) {
    file->dataset->classes_declared = true;
    file->dataset->counts_scores = file->options->needs_score_count;
    /* The reader's own window would make the message depend on `chunk_bytes`. */
    be_window head = {};
    const bool is_loaded = be_window_load(&head, file->reader.source, 0, BE_HEAD_BYTES, error);
    const bool has_scores = is_loaded && strstr(head.bytes, "\"score\"");
    be_window_free(&head);
    if (!is_loaded)
        return false;
    if (first == '{' &&
        !be_json_read_object(&file->reader, read_member, &(object_reader){.file = file}, error))
        return false;
    return file->has_images && file->has_categories &&
                   (file->box_key || file->options->allows_missing_annotations)
               ? be_json_read_end(&file->reader, error)
               : fail_not_dataset(file, has_scores, error);
}

/* An object is either a wrapper around the results, or the first of JSON Lines. */
static bool read_prediction_object(be_coco_file *file, boxeval_error *error) {
    const size_t start = file->reader.offset;
    be_dataset catalog = {};
    object_reader object = {.file = file};
    file->catalog = &catalog;
    const bool ok = be_json_read_object(&file->reader, read_member, &object, error) &&
                    (!file->box_key || be_coco_merge_catalog(file, error));
    file->catalog = file->dataset;
    be_dataset_free(&catalog);
    if (!ok || file->box_key)
        return ok;
    if (!object.has_record_key)
        return be_fail(error,
                       "%s: there is no list of predictions; write an array of results, or put it under "
                       "\"annotations\", \"results\", \"predictions\" or \"detections\"",
                       file->reader.source->name);
    file->reader.offset = start;
    file->dataset->is_line_based = true;
    return be_coco_read_boxes(file, error);
}

static bool read_document(be_coco_file *file, boxeval_error *error) {
    be_json_reader *reader = &file->reader;
    char first;
    if (!be_json_peek(reader, &first, error))
        return false;
    if (be_json_is_at_end(reader))
        return be_fail(error, "%s: the file is empty, so it may be truncated; write it again%s",
                       reader->source->name,
                       file->dataset->instances.is_ground_truth ? "" : ", as [] if there are no predictions");
    if (first != '[' && first != '{')
        return be_json_fail_expecting(reader, "an array or an object", error);
    if (file->dataset->instances.is_ground_truth)
        return read_ground_truth(file, first, error);
    return (first == '[' ? be_coco_read_boxes(file, error) : read_prediction_object(file, error)) &&
           be_json_read_end(reader, error);
}

bool be_read_coco_in_chunks(be_dataset *dataset, const be_source *source, const be_options *options,
                            size_t chunk_bytes, boxeval_error *error) {
    be_coco_file file = {
        .reader = {.source = source, .runtime = &options->runtime, .chunk_bytes = chunk_bytes},
        .options = options,
        .dataset = dataset,
        .catalog = dataset,
        .first_row = dataset->instances.count,
    };
    be_start_workers(be_json_choose_thread_count(&file.reader));
    dataset->is_line_based = false;
    dataset->layout = BE_LAYOUT_XYWH;
    dataset->class_id_kind = BE_CLASS_ID_COCO;
    const bool ok = be_dataset_begin_source_file(dataset, source->name, error) &&
                    read_document(&file, error) &&
                    be_instances_reserve(&dataset->instances, dataset->instances.count, error) &&
                    (!dataset->notes.arena.failed || be_fail_memory(error));
    if (ok && !dataset->instances.is_ground_truth)
        be_coco_copy_mask_sizes(dataset, file.first_row);
    if (!ok)
        be_source_check_corruption(source, error);
    be_window_free(&file.reader.window);
    return ok;
}

bool be_read_coco(be_dataset *dataset, const be_source *source, const be_options *options,
                  boxeval_error *error) {
    return be_read_coco_in_chunks(dataset, source, options, BE_JSON_CHUNK_BYTES, error);
}
