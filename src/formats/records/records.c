#include "formats/records/records.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "formats/coco/file.h"
#include "formats/images.h"
#include "formats/json/list.h"
#include "formats/split_directories.h"
#include "formats/text/unread_files.h"

#define SPLIT_KEY "split"
constexpr size_t ESTIMATE_AFTER_ROWS = 4096;
constexpr size_t MAX_ESTIMATED_ROWS = (size_t)4 << 20;

bool be_is_record_file(const char *path) {
    return be_has_content_extension(path, ".json");
}

bool be_is_listed_key(const char *key, const char *keys) {
    const size_t length = strlen(key);
    for (const char *cursor = keys; cursor; cursor = (cursor = strchr(cursor, '|')) ? cursor + 1 : NULL)
        if (strncmp(cursor, key, length) == 0 && (!cursor[length] || cursor[length] == '|'))
            return true;
    return false;
}

void be_discard_rows(be_record_reader *reader, size_t first_row) {
    reader->dataset->has_removed_records |= reader->dataset->instances.count > first_row;
    reader->dataset->instances.count = first_row;
    be_truncate_shapes(&reader->dataset->instances, first_row);
}

bool be_reject_record(be_record_reader *reader, size_t offset) {
    be_error_list *error_list = reader->options->error_list;
    /* Finding a line number reads the file again, so only a message that will be shown gets one. */
    if (reader->error->status == BOXEVAL_ERROR_INPUT &&
        be_is_error_shown(error_list, BE_CODE_MALFORMED_RECORD))
        (void)be_source_fail_at(reader->json.source, offset, reader->error);
    return be_record_error(error_list, BE_CODE_MALFORMED_RECORD, reader->error);
}

bool be_read_image_side(be_record_reader *reader, double *side) {
    be_json_value value;
    if (!be_json_read_value(&reader->json, &value, reader->error))
        return false;
    if (!be_json_to_double(value, side) || *side < 0)
        *side = 0;
    return true;
}

static void set_text(be_string_buffer *buffer, const be_json_text *text) {
    buffer->length = 0;
    be_string_append_bytes(buffer, text->bytes, text->length);
}

bool be_read_other_member(be_record_reader *reader, const char *key) {
    be_image_record *record = &reader->record;
    const be_options *options = reader->options;
    if (strcmp(key, "width") == 0 || strcmp(key, "height") == 0)
        return be_read_image_side(reader, *key == 'w' ? &record->width : &record->height);
    be_json_value value;
    if (!be_json_read_value(&reader->json, &value, reader->error))
        return false;
    if (strchr("[{n", *value.bytes))
        return true;
    be_json_text text;
    be_json_to_text(value, &text);
    if (be_is_listed_key(key, reader->format->name_keys))
        set_text(&record->name, &text);
    if (reader->format->id_key && strcmp(key, reader->format->id_key) == 0) {
        set_text(&record->id, &text);
        record->is_id_text = be_json_is_string(value);
    }
    if (options->image_field && be_casecmp(key, options->image_field) == 0)
        set_text(&record->group, &text);
    if (be_is_sequence_field(key, options))
        set_text(&record->sequence, &text);
    if (reader->split && text.length && strcmp(key, SPLIT_KEY) == 0) {
        record->has_split = true;
        record->is_excluded |= be_casecmp(text.bytes, reader->split) != 0;
    }
    return true;
}

typedef struct member_context {
    be_record_reader *reader;
    bool (*read_member)(be_record_reader *reader, const char *key, char first);
} member_context;

static bool visit_member(void *context, const char *key, char first, boxeval_error *) {
    const member_context *member = context;
    return member->read_member(member->reader, key, first);
}

bool be_read_nested_object(be_record_reader *reader, char first,
                           bool (*read_member)(be_record_reader *, const char *, char)) {
    return first == '{' ? be_json_read_object(&reader->json, visit_member,
                                              &(member_context){reader, read_member}, reader->error)
                        : be_json_skip_value(&reader->json, reader->error);
}

typedef struct box_context {
    be_record_reader *reader;
    be_box_reader *read_box;
} box_context;

static bool visit_box(void *context, const be_json_record *box) {
    be_record_reader *reader = ((box_context *)context)->reader;
    if (BE_LIKELY(((box_context *)context)->read_box(reader, box)))
        return true;
    be_discard_rows(reader, reader->dataset->instances.count);
    return be_reject_record(reader, be_window_get_offset(&reader->json.window, box->start));
}

bool be_read_boxes(be_record_reader *reader, const char *key, char first, const be_json_schema *schema,
                   be_box_reader *read_box) {
    be_json_reader *json = &reader->json;
    const size_t offset = json->offset;
    if (first == '[' && !reader->record.is_excluded)
        return be_json_scan_array(json, schema, visit_box, &(box_context){reader, read_box}, reader->error);
    if (!be_json_skip_value(json, reader->error))
        return false;
    return first == 'n' || first == '[' ||
           be_fail(reader->error, "\"%s\" is not a list; write a list of boxes, or [] for none", key) ||
           be_reject_record(reader, offset);
}

/* A name in the record goes stale when files are renamed, so it then supplies only the extension. */
static bool name_image_by_file(be_record_reader *reader) {
    be_string_buffer *name = &reader->record.name;
    const char *declared = name->length ? name->bytes : "";
    const size_t stem_length = be_get_stem_length(reader->file_name);
    const size_t directory_length = (size_t)(be_get_basename(reader->file_name) - reader->file_name);
    const char *base = be_get_basename(declared), *extension = be_get_extension(declared);
    char suffix[16] = "";
    if (be_path_is_image(base) && (size_t)(extension - base) == stem_length - directory_length &&
        be_ncasecmp(base, reader->file_name + directory_length, stem_length - directory_length) == 0)
        be_format(suffix, sizeof suffix, "%s", extension);
    name->length = 0;
    be_string_append_bytes(name, reader->file_name, stem_length);
    be_string_append(name, suffix);
    return !name->failed || be_fail_memory(reader->error);
}

static bool copy_field(be_record_reader *reader, const be_string_buffer *text, const char **field) {
    return !text->length ||
           (*field = be_dataset_copy_name(reader->dataset, text->bytes, text->length, reader->error));
}

/* In ground truth, either every image has a distinct id, or none has one. */
static bool check_image_id(be_record_reader *reader) {
    const be_string_buffer *id = &reader->record.id;
    const char *key = reader->format->id_key;
    const size_t id_count = reader->image_ids.count;
    if (reader->dataset->image_count && !id->length != !id_count)
        return be_fail(reader->error,
                       "the record has %s \"%s\", unlike earlier ones; give one to every record, or to none",
                       id->length ? "an" : "no", key);
    if (!id->length)
        return true;
    const uint32_t index = be_intern_add(&reader->image_ids, id->bytes, id->length);
    return index == BE_NONE
               ? be_fail_memory(reader->error)
               : index == id_count ||
                     be_fail(reader->error, "a second record has the \"%s\" %.200s; give each image its own",
                             key, id->bytes);
}

static uint32_t intern_image(be_record_reader *reader) {
    const be_image_record *record = &reader->record;
    be_dataset *dataset = reader->dataset;
    if (record->name.length)
        return be_add_image(dataset, record->name.bytes, record->name.length, reader->error);
    return be_dataset_intern_image(dataset, record->id.bytes, record->id.length, reader->error);
}

static bool add_image(be_record_reader *reader) {
    be_image_record *record = &reader->record;
    be_dataset *dataset = reader->dataset;
    boxeval_error *error = reader->error;
    if (record->name.failed || record->id.failed || record->group.failed || record->sequence.failed)
        return be_fail_memory(error);
    if (reader->split && !record->has_split)
        return be_fail(error,
                       "the record has no \"" SPLIT_KEY "\", unlike others; add it, or remove the record");
    const bool prefers_file = reader->format->is_named_by_file && reader->input->files;
    const bool is_identified = record->name.length || record->id.length;
    if (reader->file_name && (prefers_file || !is_identified) && !name_image_by_file(reader))
        return false;
    if (!record->name.length && !record->id.length) {
        const char *keys = reader->format->name_keys ? reader->format->name_keys : "data";
        return be_fail(error, "the record does not name its image; add the image's file name as \"%.*s\"",
                       (int)strcspn(keys, "|"), keys);
    }
    /* Lint continues after an error, so an image is added only when its labels are known to be valid. */
    be_image labels = {};
    if (!copy_field(reader, &record->id, &labels.id) || !copy_field(reader, &record->group, &labels.group) ||
        !copy_field(reader, &record->sequence, &labels.sequence) ||
        (dataset->instances.is_ground_truth && !check_image_id(reader)))
        return false;
    const size_t previous_count = dataset->image_count;
    const uint32_t index = intern_image(reader);
    if (index == BE_NONE)
        return false;
    if (index < previous_count && dataset->instances.is_ground_truth)
        return be_fail(error, "a second record has the labels of the image \"%s\"; keep one for each image",
                       record->name.length ? record->name.bytes : record->id.bytes);
    be_image *image = &dataset->images[index];
    image->position = index;
    image->is_declared = dataset->instances.is_ground_truth;
    image->id_is_text = record->is_id_text;
    image->id = labels.id ? labels.id : image->id;
    image->group = labels.group ? labels.group : image->group;
    image->sequence = labels.sequence ? labels.sequence : image->sequence;
    if (record->width > 0 && record->height > 0) {
        image->width = record->width;
        image->height = record->height;
    }
    for (size_t row = record->first_row; row < dataset->instances.count; row++)
        dataset->instances.image[row] = index;
    return !reader->format->end_image || reader->format->end_image(reader, index);
}

/* Reserving the estimated total at once keeps the columns on huge pages, and saves copying them. */
static bool reserve_rows(be_record_reader *reader, size_t done, size_t total) {
    be_instances *instances = &reader->dataset->instances;
    const double estimate = (double)instances->count * (double)total / (double)done * 1.25;
    return instances->count < ESTIMATE_AFTER_ROWS || instances->capacity > 4 * ESTIMATE_AFTER_ROWS ||
           be_instances_reserve(instances, (size_t)BE_MIN(estimate, (double)MAX_ESTIMATED_ROWS),
                                reader->error);
}

static bool report_progress(be_record_reader *reader, size_t done, size_t total) {
    be_report_progress(&reader->options->runtime, "Reading", done, total);
    return reserve_rows(reader, done, total) &&
           be_check_not_canceled(&reader->options->runtime, reader->error);
}

static const char *get_box_keys(const be_record_reader *reader) {
    return reader->dataset->instances.is_ground_truth ? reader->format->ground_truth_keys
                                                      : reader->format->prediction_keys;
}

static bool read_record_member(be_record_reader *reader, const char *key, char first) {
    const be_record_format *format = reader->format;
    if (*key && be_is_listed_key(key, get_box_keys(reader))) {
        if (reader->record.has_boxes) {
            (void)be_fail(reader->error, "\"%s\" is the record's second list of boxes; keep one", key);
            return be_source_fail_at(reader->json.source, reader->json.offset, reader->error);
        }
        reader->record.has_boxes = true;
        if (format->read_box)
            return be_read_boxes(reader, key, first, format->schema, format->read_box);
    }
    return format->read_member ? format->read_member(reader, key, first) : be_read_other_member(reader, key);
}

static bool end_record(be_record_reader *reader) {
    const char *keys = get_box_keys(reader);
    if (*keys && !reader->record.has_boxes)
        return be_fail(reader->error, "the record has no \"%.*s\", so it is not %s in %s; %s",
                       (int)strcspn(keys, "|"), keys,
                       reader->dataset->instances.is_ground_truth ? "labels" : "predictions",
                       reader->format->title,
                       reader->input->files ? "move the file out of the directory"
                                            : "add the list, and check that the ground truth comes first");
    return (!reader->format->end_record || reader->format->end_record(reader)) &&
           (reader->record.is_excluded || add_image(reader));
}

static bool read_record(void *context, const char *, char first, boxeval_error *error) {
    be_record_reader *reader = context;
    be_image_record *record = &reader->record;
    if (first != '{')
        return be_json_fail_expecting(&reader->json, "an image's record in braces", error);
    *record = (be_image_record){reader->json.offset,    reader->dataset->instances.count,
                                .name = record->name,   .id = record->id,
                                .group = record->group, .sequence = record->sequence};
    record->name.length = record->id.length = record->group.length = record->sequence.length = 0;
    if (reader->format->begin_record)
        reader->format->begin_record(reader);
    char next;
    if (!be_read_nested_object(reader, first, read_record_member) ||
        !be_json_peek(&reader->json, &next, error))
        return false;
    if (next == '{' || next == ',') /* one of several records */
        reader->file_name = NULL;
    /* A row's number in its file is then not a record's. */
    reader->dataset->has_removed_records |= ++reader->record_count > 1;
    const bool ok = end_record(reader);
    if (!ok || record->is_excluded)
        be_discard_rows(reader, record->first_row);
    return (ok || be_reject_record(reader, record->offset)) &&
           (reader->input->files || report_progress(reader, reader->json.offset, reader->json.source->size));
}

static bool read_source(be_record_reader *reader, const be_source *source, const char *file_name) {
    be_json_reader *json = &reader->json;
    boxeval_error *error = reader->error;
    json->source = source;
    json->offset = json->depth = 0;
    json->window.offset = json->window.length = 0;
    reader->file_name = file_name;
    reader->record_count = 0;
    char next;
    if (!be_dataset_begin_source_file(reader->dataset, source->name, error) ||
        !be_json_peek(json, &next, error))
        return false;
    if (next == '[')
        return be_json_read_array(json, read_record, reader, error) && be_json_read_end(json, error);
    do {
        if (!read_record(reader, "", next, error) || !be_json_peek(json, &next, error))
            return false;
    } while (next == '{');
    reader->dataset->is_line_based = reader->record_count > 1;
    return be_json_read_end(json, error);
}

/* Labeling tools write no file for an image without objects. */
static bool add_background_images(be_record_reader *reader) {
    const be_listing *files = reader->input->files;
    be_intern stems = {};
    be_background_images backgrounds = {};
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        const char *name = files->paths[i] + files->prefix_length;
        ok = !be_is_record_file(name) || be_intern_add(&stems, name, be_get_stem_length(name)) != BE_NONE ||
             be_fail_memory(reader->error);
    }
    ok = ok && be_find_background_images(&backgrounds, files, &stems, reader->error) &&
         be_add_background_images(reader->dataset, &backgrounds, "without a JSON file", reader->error);
    free(backgrounds.paths);
    be_intern_free(&stems);
    return ok;
}

static bool read_directory(be_record_reader *reader) {
    const be_listing *files = reader->input->files;
    be_dataset *dataset = reader->dataset;
    boxeval_error *error = reader->error;
    be_window text = {};
    bool ok = dataset->instances.is_ground_truth
                  ? be_check_single_split(reader->input->path, files, be_is_record_file, error)
                  : be_check_unread_files(dataset, reader->input, be_is_record_file, error);
    for (size_t i = 0; ok && i < files->count; i++) {
        const char *path = files->paths[i];
        if (!be_is_record_file(path))
            continue;
        reader->record.first_row = dataset->instances.count;
        if (!be_load_small_file(&text, path, error) ||
            !read_source(
                reader,
                &(be_source){.name = path, .size = text.length, .descriptor = -1, .memory = text.bytes},
                path + files->prefix_length)) {
            be_discard_rows(reader, reader->record.first_row);
            ok = be_record_error(reader->options->error_list, BE_CODE_MALFORMED_FILE, error);
        }
        ok = ok && report_progress(reader, i + 1, files->count);
    }
    reader->json.source = NULL;
    be_window_free(&text);
    return ok && (!dataset->instances.is_ground_truth || add_background_images(reader));
}

static bool collect_split(void *context, const be_json_record *record, be_note_code *, boxeval_error *error) {
    be_json_text text;
    be_json_to_text(be_json_get_field(record, 0), &text);
    return !text.length || be_add_record_split(context, text.bytes, error);
}

/* The default depends on all the splits, so a first pass lists them. */
static bool select_split(be_record_reader *reader) {
    static const be_json_schema schema = {{{SPLIT_KEY, 0}}};
    const be_json_list list = {"record", &schema, collect_split, .context = reader->dataset};
    reader->json.source = reader->input->source;
    reader->dataset->split_name_count = 0;
    return be_json_read_list(&reader->json, &list, reader->error) &&
           be_select_record_split(reader->dataset, reader->input, SPLIT_KEY, reader->options, &reader->split,
                                  reader->error);
}

bool be_read_records(be_dataset *dataset, const be_input *input, const be_record_format *format,
                     bool has_splits, const be_options *options, boxeval_error *error) {
    dataset->format = format->name;
    dataset->layout = format->layout;
    dataset->class_id_kind = format->class_id_kind;
    dataset->is_line_based = false;
    be_record_reader reader = {
        .json = {.runtime = &options->runtime, .chunk_bytes = BE_JSON_CHUNK_BYTES, .is_sequential = true},
        .format = format,
        .input = input,
        .options = options,
        .dataset = dataset,
        .error = error,
        .state = be_alloc_zero(1, format->state_size),
    };
    const bool ok =
        (reader.state || be_fail_memory(error)) && be_instances_reserve(&dataset->instances, 0, error) &&
        (input->files
             ? read_directory(&reader)
             : (!has_splits || select_split(&reader)) &&
                   read_source(&reader, input->source,
                               be_is_record_file(input->path) ? be_get_basename(input->path) : NULL)) &&
        (!format->finish || format->finish(&reader)) &&
        (!dataset->notes.arena.failed || be_fail_memory(error));
    if (reader.state && format->release)
        format->release(reader.state);
    free(reader.state);
    free(reader.class_by_number);
    free(reader.numbers);
    be_intern_free(&reader.image_ids);
    be_string_free(&reader.record.name);
    be_string_free(&reader.record.id);
    be_string_free(&reader.record.group);
    be_string_free(&reader.record.sequence);
    be_window_free(&reader.json.window);
    return ok;
}
