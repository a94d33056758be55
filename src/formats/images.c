#include "formats/images.h"

#include "base/directory.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "formats/image_header.h"
#include "formats/reader.h"
#include "formats/tables/size_list.h"

#define MAX_PROBED_IMAGES 3
#define IMAGES_PER_TASK 64

/* How to build an image's path from its record. */
typedef struct path_pattern {
    const char *directory;
    bool uses_basename;    /* without the directories in the name */
    const char *extension; /* for a record that has only a stem */
} path_pattern;

static const char *make_image_path(be_arena *arena, const path_pattern *pattern, const be_image *image) {
    const char *name = image->name ? image->name : image->stem;
    return name ? be_make_path(arena, "%s/%s%s", pattern->directory,
                               pattern->uses_basename ? be_get_basename(name) : name,
                               image->name ? "" : pattern->extension)
                : NULL;
}

static bool has_matching_images(be_arena *arena, const path_pattern *pattern,
                                const be_dataset *ground_truth) {
    for (size_t i = 0; i < BE_MIN(ground_truth->image_count, MAX_PROBED_IMAGES); i++) {
        const char *path = make_image_path(arena, pattern, &ground_truth->images[i]);
        if (path && be_path_is_image(path) && be_path_is_file(path))
            return true;
    }
    return false;
}

static bool find_path_pattern(path_pattern *pattern, be_arena *arena, const char *directory,
                              const be_dataset *ground_truth) {
    static const char *const relative_directories[] = {".",          "images",        "Images",
                                                       "JPEGImages", "../JPEGImages", "../images",
                                                       "../Images",  "../image_2",    "../WIDER_val/images"};
    static const char *const split_parents[] = {"..", "../images"};
    const size_t count = BE_COUNT(relative_directories);
    for (size_t i = 0; i < count + (ground_truth->split ? BE_COUNT(split_parents) : 0); i++) {
        const char *candidate = i >= count ? be_make_path(arena, "%s/%s/%s", directory,
                                                          split_parents[i - count], ground_truth->split)
                                : i        ? be_make_child_path(arena, directory, relative_directories[i])
                                           : directory;
        for (unsigned variant = 0; variant < 3 && be_path_is_directory(candidate); variant++) {
            *pattern = (path_pattern){candidate, variant == 1, variant == 2 ? ".png" : ".jpg"};
            if (has_matching_images(arena, pattern, ground_truth))
                return true;
        }
    }
    return false;
}

bool be_find_images(be_dataset *ground_truth, const char *directory, boxeval_error *error) {
    path_pattern pattern;
    if (find_path_pattern(&pattern, &ground_truth->arena, directory, ground_truth))
        for (be_image *image = ground_truth->images; image < ground_truth->images + ground_truth->image_count;
             image++) {
            const char *path =
                image->path ? image->path : make_image_path(&ground_truth->arena, &pattern, image);
            image->path = path && be_path_is_image(path) ? path : NULL;
        }
    return !ground_truth->arena.failed || be_fail_memory(error);
}

bool be_find_background_images(be_background_images *backgrounds, const be_listing *files, be_intern *stems,
                               boxeval_error *error) {
    *backgrounds =
        (be_background_images){be_alloc(files->count, sizeof *backgrounds->paths), 0, files->prefix_length};
    if (!backgrounds->paths)
        return be_fail_memory(error);
    const size_t annotation_count = stems->count;
    size_t annotated_count = 0;
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->paths[i] + files->prefix_length;
        if (!be_path_is_image(name))
            continue;
        const size_t stem_count = stems->count;
        const uint32_t index = be_intern_add(stems, name, (size_t)(be_get_extension(name) - name));
        if (index == BE_NONE)
            return be_fail_memory(error);
        if (index == stem_count)
            backgrounds->paths[backgrounds->count++] = files->paths[i];
        annotated_count += index < annotation_count;
    }
    /* If most images have no annotation file, the annotations are a subset, and the other images are not
     * known to be empty. An annotation file without its image may belong to an image under another name. */
    if (backgrounds->count >= annotated_count || annotated_count < annotation_count)
        backgrounds->count = 0;
    return true;
}

bool be_add_background_images(be_dataset *ground_truth, const be_background_images *backgrounds,
                              const char *description, boxeval_error *error) {
    be_examples names = {};
    for (size_t i = 0; i < backgrounds->count; i++) {
        const char *path = backgrounds->paths[i], *name = path + backgrounds->prefix_length;
        const uint32_t index = be_add_image(ground_truth, name, strlen(name), error);
        if (index == BE_NONE)
            return be_fail_at(error, "%s", path);
        if (!(ground_truth->images[index].path = be_copy_path(&ground_truth->arena, path)))
            return be_fail_memory(error);
        be_examples_add(&names, name);
    }
    be_add_note(&ground_truth->notes, BE_CODE_IMAGES_WITHOUT_ANNOTATIONS, names.count,
                "%zu image%s %s (%s); counted as background", names.count, be_pluralize(names.count),
                description, names.text);
    return true;
}

static bool lacks_size(const be_image *image) {
    return image->is_declared && !be_has_image_size(image);
}

static bool read_headers(void *context, size_t task, unsigned) {
    be_dataset *ground_truth = context;
    for (size_t i = task * IMAGES_PER_TASK;
         i < BE_MIN(ground_truth->image_count, (task + 1) * IMAGES_PER_TASK); i++) {
        be_image *image = &ground_truth->images[i];
        uint32_t width, height;
        if (image->path && lacks_size(image) && be_read_image_size(image->path, &width, &height)) {
            image->width = width;
            image->height = height;
        }
    }
    return true;
}

bool be_resolve_image_sizes(be_dataset *ground_truth, const be_options *options, boxeval_error *error) {
    if (options->find_images && !options->find_images(ground_truth, options->image_directory, error))
        return false;
    if (options->image_sizes && !(be_dataset_add_input_file(ground_truth, options->image_sizes, error) &&
                                  be_apply_size_list(ground_truth, options, error)))
        return false;
    size_t first_unsized = 0;
    while (first_unsized < ground_truth->image_count &&
           !(ground_truth->images[first_unsized].path && lacks_size(&ground_truth->images[first_unsized])))
        first_unsized++;
    if (first_unsized < ground_truth->image_count)
        be_parallel_for(options->runtime.threads,
                        (ground_truth->image_count + IMAGES_PER_TASK - 1) / IMAGES_PER_TASK, read_headers,
                        ground_truth);
    be_examples unreadable = {};
    for (size_t i = 0; i < ground_truth->image_count; i++) {
        be_image *image = &ground_truth->images[i];
        if (!lacks_size(image))
            continue;
        if (image->path)
            be_examples_add(&unreadable, be_get_image_label(image));
        if (options->image_width > 0) {
            image->width = options->image_width;
            image->height = options->image_height;
        }
    }
    be_add_note(&ground_truth->notes, BE_CODE_UNREADABLE_IMAGES, unreadable.count,
                "no size can be read from %zu image%s (%s): damaged, or not JPEG, PNG, BMP, WebP, TIFF, "
                "AVIF, HEIC or JPEG 2000; %s",
                unreadable.count, be_pluralize(unreadable.count), unreadable.text,
                options->image_width > 0 ? "the size given is used" : "--image-sizes can give it");
    return true;
}
