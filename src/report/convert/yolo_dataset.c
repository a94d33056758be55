#include "report/convert/yolo_dataset.h"

#include "base/directory.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/path.h"
#include "detect/splits.h"
#include "report/writers/json.h"

const char *be_get_yolo_split(const be_export *export) {
    const char *split = export->eval_set->gt_dataset->split;
    if (split && be_refers_to_split(split, "train"))
        return "train";
    return split && be_refers_to_split(split, "test") ? "test" : "val";
}

/* A JSON string of printable characters is also a YAML string. */
static void append_yaml_string(be_string_buffer *text, const char *value) {
    be_string_buffer printable = {};
    be_string_append_printable(&printable, value);
    be_string_append_json_id(text, be_string_get(&printable), true);
    text->failed |= printable.failed;
    be_string_free(&printable);
}

static void append_skeleton(be_string_buffer *text, const be_export *export) {
    const be_skeleton *skeleton = &export->eval_set->gt_dataset->skeleton;
    be_string_appendf(text, "kpt_shape: [%u, 3]\n", export->keypoint_count);
    for (size_t i = 0; skeleton->mirror_indices && i < skeleton->keypoint_count; i++)
        be_string_appendf(text, "%s%u%s", i ? ", " : "flip_idx: [", skeleton->mirror_indices[i],
                          i + 1 == skeleton->keypoint_count ? "]\n" : "");
    for (size_t i = 0; skeleton->sigmas && i < skeleton->keypoint_count; i++)
        be_string_appendf(text, "%s%s%s", i ? ", " : "kpt_oks_sigmas: [",
                          be_format_double(skeleton->sigmas[i]).text,
                          i + 1 == skeleton->keypoint_count ? "]\n" : "");
    for (size_t index = 0, class_index = 0; skeleton->names && index < export->catalog->class_index_count;
         index++) {
        const be_skeleton *own = export->catalog->class_indices[class_index] == index
                                     ? export->eval_set->classes[class_index++].skeleton
                                     : NULL;
        const be_skeleton *named =
            own && own->names && own->keypoint_count == skeleton->keypoint_count ? own : skeleton;
        be_string_appendf(text, "%s  %zu: [", index ? "" : "kpt_names:\n", index);
        for (size_t i = 0; i < skeleton->keypoint_count; i++) {
            append_yaml_string(text, named->names[i]);
            be_string_append(text, i + 1 == skeleton->keypoint_count ? "]\n" : ", ");
        }
    }
}

static void append_config(be_string_buffer *text, const be_export *export) {
    static const char *const splits[] = {"train", "val", "test"};
    const be_catalog *catalog = export->catalog;
    /* Ultralytics requires the first two keys. An empty one stops training on the validation images. */
    for (size_t i = 0; i < BE_COUNT(splits); i++)
        if (strcmp(splits[i], be_get_yolo_split(export)) == 0)
            be_string_appendf(text, "%s: images/%s\n", splits[i], splits[i]);
        else if (i < 2)
            be_string_appendf(text, "%s:\n", splits[i]);
    be_string_append(text, "names:\n");
    for (size_t index = 0, i = 0; index < catalog->class_index_count; index++) {
        be_string_appendf(text, "  %zu: ", index);
        append_yaml_string(text, catalog->class_indices[i] == index
                                     ? be_get_class_label(&export->eval_set->classes[i++])
                                     : be_format_double((double)index).text);
        be_string_append(text, "\n");
    }
    if (export->keypoint_count)
        append_skeleton(text, export);
}

static void append_sizes(be_string_buffer *text, const be_export *export) {
    be_string_append(text, "file_name,width,height\n");
    for (size_t i = 0; i < export->eval_set->image_count; i++) {
        const be_image *image = &export->eval_set->images[i];
        if (!be_has_image_size(image))
            continue;
        const char *name = export->catalog->file_names[i];
        be_string_append_csv(text, be_make_path(&export->catalog->arena, "%s%s", export->catalog->stems[i],
                                                be_path_is_image(name) ? be_get_extension(name) : ".jpg"));
        be_string_appendf(text, ",%s,%s\n", be_format_double(image->width).text,
                          be_format_double(image->height).text);
    }
    text->failed |= export->catalog->arena.failed;
}

static bool add_file(const be_export *export, const be_output_directory *directory, const char *name,
                     void (*append)(be_string_buffer *, const be_export *), boxeval_error *error) {
    be_string_buffer text = {};
    append(&text, export);
    const bool ok = (!text.failed || be_fail_memory(error)) &&
                    be_add_output_file(directory, name, text.bytes, text.length, error);
    be_string_free(&text);
    return ok;
}

static bool link_images(be_export *export, const be_output_directory *directory, boxeval_error *error) {
    for (size_t i = 0; i < export->eval_set->image_count; i++) {
        const char *path = export->eval_set->images[i].path;
        const char *name = be_make_path(&export->arena, "images/%s/%s%s", be_get_yolo_split(export),
                                        export->catalog->stems[i], be_get_extension(path));
        if (export->arena.failed)
            return be_fail_memory(error);
        if (!be_add_output_link(directory, name, path, error))
            return false;
    }
    return true;
}

/* With only some images, readers would exclude the labels of the others. */
bool be_add_yolo_dataset_files(be_export *export, const be_output_directory *directory,
                               boxeval_error *error) {
    const be_eval_set *eval_set = export->eval_set;
    if (!export->rows->is_ground_truth)
        return true;
    be_examples missing = {};
    bool has_sizes = false;
    for (const be_image *image = eval_set->images; image < eval_set->images + eval_set->image_count;
         image++) {
        if (!image->path || !be_path_is_file(image->path))
            be_examples_add(&missing, be_get_image_label(image));
        has_sizes |= be_has_image_size(image);
    }
    be_add_note(export->notes, BE_CODE_IMAGES_NOT_LINKED, missing.count,
                "%zu of %zu images were not found (%s), so none is linked; pass --image-dir, or put them in "
                "images/%s%s",
                missing.count, eval_set->image_count, missing.text, be_get_yolo_split(export),
                has_sizes ? ". Their sizes are in image_sizes.csv, for --image-sizes" : "");
    return add_file(export, directory, "data.yaml", append_config, error) &&
           (missing.count ? !has_sizes || add_file(export, directory, "image_sizes.csv", append_sizes, error)
                          : link_images(export, directory, error));
}
