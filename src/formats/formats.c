#include "formats/formats.h"

#include "base/error.h"
#include "base/number.h"
#include "base/path.h"
#include "detect/splits.h"
#include "formats/class_name_variants.h"
#include "formats/class_names.h"
#include "formats/coco/coco.h"
#include "formats/images.h"
#include "formats/locate.h"
#include "formats/open_images.h"
#include "formats/records/record_formats.h"
#include "formats/tables/box_table.h"
#include "formats/tables/image_tables.h"
#include "formats/tables/prediction_string.h"
#include "formats/text/darknet_log.h"
#include "formats/text/kitti.h"
#include "formats/text/label_files.h"
#include "formats/text/lines.h"
#include "formats/text/mot.h"
#include "formats/text/text.h"
#include "formats/text/visdrone.h"
#include "formats/text/voc_results.h"
#include "formats/text/wider_face.h"
#include "formats/unread_formats.h"
#include "formats/xml/cvat.h"
#include "formats/xml/voc.h"
#include "formats/yolo/yolo.h"

static bool is_json(const be_input *input) {
    if (!input->source || be_path_has_extension(input->path, ".xml") || be_is_yaml_path(input->path))
        return false;
    /* Also an empty file, and a comment or a Markdown fence, which the JSON reader rejects with a specific
     * message. */
    const bool has_json_extension =
        be_path_has_extension(input->path, ".json") || be_path_has_extension(input->path, ".jsonl");
    return strchr(has_json_extension ? "{[/`" : "{[", input->head[0]) != NULL;
}

static be_options defer_shapes(be_dataset *dataset, const be_input *input, const be_options *options) {
    be_options reader_options = *options;
    if (options->deferred_shapes && strcmp(input->path, "-") != 0 && be_path_is_file(input->path))
        reader_options.skipped_shapes |= dataset->deferred_shapes = options->deferred_shapes;
    return reader_options;
}

static bool read_json(be_dataset *dataset, const be_input *input, const be_options *options,
                      boxeval_error *error) {
    const be_options reader_options = defer_shapes(dataset, input, options);
    return be_read_coco(dataset, input->source, &reader_options, error);
}

static bool read_cvat(be_dataset *dataset, const be_input *input, const be_options *options,
                      boxeval_error *error) {
    const be_options reader_options = defer_shapes(dataset, input, options);
    return be_read_cvat(dataset, input, &reader_options, error);
}

/* The first format whose probe matches reads the input. */
static const struct format {
    const char *name, *title;
    be_probe *probe;
    be_reader *read;
} formats[] = {
    {"records",
     "JSON of LabelMe, Label Studio, Create ML, Hugging Face, Ultralytics, Roboflow, Darknet or CrowdHuman",
     be_is_record_file_format, be_read_record_format},
    {"coco", "COCO or LVIS JSON", is_json, read_json},
    {"cvat", "CVAT XML", be_is_cvat, read_cvat},
    {"voc", "Pascal VOC XML", be_is_voc, be_read_voc},
    {"yolo", "data.yaml or obj.data", be_is_yolo_config, be_read_yolo},
    {"dota-results", "DOTA Task1 files", be_is_dota_results, be_read_dota_results},
    {"voc-results", "VOC result files", be_is_voc_results, be_read_voc_results},
    {"darknet-log", "a Darknet log", be_is_darknet_log, be_read_darknet_log},
    {"visdrone", "VisDrone text files", be_is_visdrone, be_read_visdrone},
    {"mot", "MOTChallenge", be_is_mot, be_read_mot},
    {"kitti", "KITTI", be_is_kitti, be_read_kitti},
    {"wider-face", "WIDER FACE", be_is_wider_face, be_read_wider_face},
    {"kaggle", "a Kaggle submission", be_is_prediction_string, be_read_prediction_string},
    {"csv", "CSV files, one per image", be_is_image_tables, be_read_image_tables},
    {"csv", "CSV with named columns", be_is_box_table, be_read_box_table},
    {"text", "a directory of text files, one per image", be_is_text, be_read_text},
    {"records", "a directory of JSON files, one per image", be_is_record_directory, be_read_record_format},
};

static bool fail_unknown_format(const be_dataset *dataset, const be_input *input, boxeval_error *error) {
    for (size_t i = 0; input->files && i < input->files->count; i++)
        if (!be_check_format_is_read(input->files->paths[i], NULL, error))
            return false;
    if (!input->source && !dataset->instances.is_ground_truth)
        return be_fail(error,
                       "%s: the directory contains neither one predictions file nor text dumps; name the "
                       "file, or run YOLO with save_json=True, or save_txt=True save_conf=True",
                       input->path);
    be_string_buffer titles = {};
    for (size_t i = 0; i < BE_COUNT(formats); i++)
        be_string_appendf(&titles, "%s%s", i ? "; " : "", formats[i].title);
    (void)be_fail(error, "%s: %s; give one of: %s", input->source ? input->source->name : input->path,
                  input->source ? "the format is not recognized"
                                : "the directory contains no labels, nor one annotation file",
                  be_string_get(&titles));
    be_string_free(&titles);
    return false;
}

static bool read_input(be_dataset *dataset, const be_input *input, const be_options *options,
                       boxeval_error *error) {
    const struct format *format = formats;
    boxeval_error probe_error = {};
    be_input probed = *input;
    probed.probe_error = &probe_error;
    while (!format->probe(&probed) && probe_error.status != BOXEVAL_ERROR_MEMORY)
        if (++format == formats + BE_COUNT(formats))
            return fail_unknown_format(dataset, input, error);
    if (probe_error.status == BOXEVAL_ERROR_MEMORY)
        return be_fail_memory(error);
    dataset->format = format->name;
    if (input->source && !be_dataset_add_input_file(dataset, input->path, error))
        return false;
    return (format->read == read_json || be_ensure_unpacked(&dataset->instances, error)) &&
           format->read(dataset, input, options, error);
}

/* An input and the resources that own its content. Initialize with {}. */
typedef struct input_handle {
    be_location location;
    be_source source;
    be_window head;
    be_input input;
} input_handle;

static bool load_head(be_input *input, be_window *head, boxeval_error *error) {
    if (!be_window_load(head, input->source, 0, BE_HEAD_BYTES, error))
        return false;
    input->head = input->first_text = head->bytes + strspn(head->bytes, " \t\r\n");
    input->first_text_path = input->path;
    input->first_text = be_skip_separator_line(input->first_text);
    return true;
}

/* A file that cannot be read is reported later by the reader. */
static bool load_first_text(be_input *input, be_window *head, boxeval_error *error) {
    input->first_text = input->first_text_path = "";
    for (size_t i = 0; !*input->first_text && i < input->files->count; i++) {
        be_source source;
        be_input file = {.path = input->files->paths[i], .source = &source};
        if (!be_is_label_file(file.path) || !be_path_is_file(file.path))
            continue;
        if (!be_source_open(&source, file.path, error))
            return be_is_rejection(error);
        const bool is_loaded = load_head(&file, head, error);
        be_source_close(&source);
        input->first_text = is_loaded ? file.first_text : "";
        input->first_text_path = file.path;
        if (!is_loaded)
            return be_is_rejection(error);
    }
    return true;
}

static bool is_coco(const be_input *input) {
    return is_json(input) && !be_is_record_file_format(input);
}

/* Close it even after a failure. */
static bool open_input(input_handle *handle, const char *path, be_dataset *dataset, const be_options *options,
                       boxeval_error *error) {
    handle->location = (be_location){.path = path};
    if (!be_locate_input(&handle->location, dataset, options, error))
        return false;
    handle->input = (be_input){.path = handle->location.path, .head = ""};
    if (handle->location.is_directory) {
        handle->input.files = &handle->location.files;
        return load_first_text(&handle->input, &handle->head, error);
    }
    /* By name first, so that an archive is not opened. */
    if ((be_path_is_file(handle->input.path) && !be_check_format_is_read(handle->input.path, NULL, error)) ||
        !be_source_open_streaming(&handle->source, handle->input.path, error))
        return false;
    handle->input.source = &handle->source;
    return load_head(&handle->input, &handle->head, error) &&
           be_check_format_is_read(handle->source.name, &handle->head, error) &&
           (is_coco(&handle->input) || be_source_stop_streaming(&handle->source, error));
}

static void close_input(input_handle *handle) {
    if (handle->input.source)
        be_source_close(&handle->source);
    be_window_free(&handle->head);
    be_location_free(&handle->location);
}

/* Whether every class id is a name in `list`, and some id is not that name's index. */
static bool are_ids_in_name_list(const be_dataset *dataset, const be_class_list *list) {
    size_t found_count = 0;
    bool differs = false;
    for (size_t i = 0; dataset->may_have_names_as_ids && i < list->count; i++) {
        const char *name = list->names[i];
        int64_t number;
        if (name && be_intern_find(&dataset->class_keys, name, strlen(name)) != BE_NONE) {
            found_count++;
            differs |= !be_parse_integer(name, (int64_t)i, (int64_t)i, &number);
        }
    }
    return differs && found_count >= dataset->class_count;
}

/* The ground truth is read before any predictions, so no boxes can decide. */
static bool check_names_not_indices(const be_dataset *dataset, const be_class_list *list,
                                    const char *list_path, boxeval_error *error) {
    bool are_indices = dataset->instances.is_ground_truth && !dataset->has_class_name_header;
    int64_t index;
    for (size_t i = 0; are_indices && i < dataset->class_count; i++)
        are_indices = be_parse_integer(dataset->classes[i].id, 0, (int64_t)list->count - 1, &index);
    return !are_indices || be_fail(error,
                                   "%s: the classes may be names in %s or indices into it; call the column "
                                   "`class_name` or `class_id`",
                                   dataset->path, list_path);
}

static void add_own_names_note(be_dataset *dataset) {
    be_add_note(
        &dataset->notes, BE_CODE_OWN_NAMES, dataset->instances.is_ground_truth,
        "the ground truth has its own class names, so the names given apply to the predictions alone");
}

bool be_apply_class_names(be_dataset *dataset, const be_options *options, boxeval_error *error) {
    if (!options->names || dataset->class_id_kind != BE_CLASS_ID_INDEX)
        return true;
    for (size_t i = 0; i < dataset->class_count; i++)
        if (dataset->classes[i].name) {
            add_own_names_note(dataset);
            return true;
        }
    be_class_list list;
    if (!be_dataset_add_input_file(dataset, options->names, error) ||
        !be_read_class_names(options->names, options->streams, &dataset->arena, &list.names, &list.count,
                             error))
        return false;
    if (are_ids_in_name_list(dataset, &list)) {
        add_own_names_note(dataset);
        return check_names_not_indices(dataset, &list, options->names, error);
    }
    if (!be_declare_classes(dataset, &list, error))
        return false;
    for (size_t row = 0; dataset->instances.is_ground_truth && row < dataset->instances.count; row++) {
        const be_class *category = &dataset->classes[dataset->instances.class_index[row]];
        if (category->name)
            continue;
        (void)be_fail(error, "class %s has no name among the %zu in %s; fix the row or the names",
                      category->id, list.count, options->names);
        (void)be_dataset_fail_at(dataset, row, error);
        if (!be_record_error(options->error_list, BE_CODE_UNNAMED_CLASS, error))
            return false;
    }
    return true;
}

/* A split's directory takes precedence over splits that the files in it declare. */
static bool copy_splits(be_dataset *dataset, const be_dataset *source, boxeval_error *error) {
    if (!source->split && !source->split_name_count)
        return true;
    dataset->split_name_count = 0;
    dataset->missing_splits = source->missing_splits;
    for (size_t i = 0; i < source->split_name_count; i++)
        if (!be_dataset_add_split_name(dataset, source->split_names[i], error))
            return false;
    return !source->split ||
           (dataset->split = be_dataset_copy_name(dataset, source->split, strlen(source->split), error));
}

/* Data without splits satisfies --split only if its own name is the split's, as in `valid/labels` or
 * instances_val2017.json. With a baseline, the ground truth's fingerprint decides instead. */
static bool check_split_applied(be_dataset *dataset, const char *path, const be_options *options,
                                boxeval_error *error) {
    if (!options->split || dataset->split)
        return true;
    const char *real_path = be_get_real_path(&dataset->arena, path), *name = be_get_basename(real_path);
    const char *parent = be_get_basename(be_get_parent_path(&dataset->arena, real_path));
    if (dataset->arena.failed)
        return be_fail_memory(error);
    if (be_refers_to_split(name, options->split) ||
        (!be_find_split_kind(name, strlen(name)) && be_is_requested_split(parent, options->split)))
        return true;
    be_add_note(&dataset->notes, BE_CODE_SPLIT_UNUSED, 1,
                "the ground truth has no splits, so all of it is used");
    return options->baseline_defaults.format ||
           be_fail_usage(
               error,
               "%s: the ground truth has no split \"%.60s\"; give that split's own file or directory, or "
               "remove --split to score all of this one",
               path, options->split);
}

static bool record_resolved_path(be_dataset *dataset, const char *path, boxeval_error *error) {
    return dataset->resolved_path || strcmp(path, dataset->path) == 0 ||
           (dataset->resolved_path = be_copy_path(&dataset->arena, path)) || be_fail_memory(error);
}

bool be_read_ground_truth(be_dataset *ground_truth, const char *path, const be_options *options,
                          boxeval_error *error) {
    ground_truth->instances.is_ground_truth = true;
    ground_truth->path = path;
    if (options->root && !be_path_is_directory(options->root))
        return be_fail_usage(error, "--root %s: not a directory", options->root);
    input_handle handle = {};
    be_dataset directory_splits = {.instances.is_ground_truth = true};
    bool ok = open_input(&handle, path, &directory_splits, options, error);
    be_options reader_options = *options;
    reader_options.split = directory_splits.split ? NULL : options->split;
    if (ok && options->root && !be_is_yolo_config(&handle.input))
        ok = be_fail_usage(error,
                           "--root applies to the paths in a data.yaml or obj.data, and %s is read without "
                           "one; remove --root, or give the dataset file",
                           path);
    ok = ok && read_input(ground_truth, &handle.input, &reader_options, error);
    ok = copy_splits(ground_truth, &directory_splits, error) && ok &&
         check_split_applied(ground_truth, handle.input.path, options, error) &&
         record_resolved_path(ground_truth, handle.input.path, error) &&
         (!ground_truth->image_count || ground_truth->images->path ||
          be_find_images(ground_truth,
                         handle.input.source ? be_get_parent_path(&ground_truth->arena, handle.input.path)
                                             : handle.input.path,
                         error));
    be_dataset_free(&directory_splits);
    close_input(&handle);
    return ok && be_apply_class_names(ground_truth, options, error) &&
           be_merge_case_variants(ground_truth, error) &&
           be_apply_open_images_files(ground_truth, options, error) &&
           be_resolve_image_sizes(ground_truth, options, error);
}

bool be_read_prediction_path(be_dataset *predictions, const char *path, const be_options *options,
                             boxeval_error *error) {
    input_handle handle = {};
    bool ok = open_input(&handle, path, predictions, options, error);
    handle.input.ground_truth = options->ground_truth;
    ok = ok && read_input(predictions, &handle.input, options, error) &&
         (path != predictions->path || record_resolved_path(predictions, handle.input.path, error));
    close_input(&handle);
    return ok;
}

static bool apply_names(be_dataset *dataset, const be_options *options, boxeval_error *error) {
    return be_apply_class_names(dataset, options, error) &&
           (!dataset->instances.is_ground_truth || be_merge_case_variants(dataset, error));
}

bool be_read_content(be_dataset *dataset, const be_source *source, const be_options *options,
                     boxeval_error *error) {
    be_input input = {.path = source->name, .source = source};
    be_window head = {};
    bool ok = load_head(&input, &head, error);
    if (ok && !is_json(&input) && be_is_box_table(&input)) {
        dataset->format = "csv";
        ok = be_read_box_table(dataset, &input, options, error) && apply_names(dataset, options, error);
    } else if (ok && be_is_record_file_format(&input)) {
        ok = be_read_record_format(dataset, &input, options, error) && apply_names(dataset, options, error);
    } else if (ok) {
        dataset->format = "coco";
        ok = be_read_coco(dataset, source, options, error);
    }
    be_window_free(&head);
    return ok;
}
