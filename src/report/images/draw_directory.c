#include "report/images/draw_directory.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "report/images/draw_image.h"
#include "report/images/image_directory.h"
#include "report/images/overlay.h"

constexpr size_t MAX_STEM_BYTES = 180;
constexpr size_t BATCH_SIZE = 4 * BE_MAX_DECODERS; /* images whose files are in memory at once */
constexpr size_t HEADER_SIZE = 64;                 /* a file's bytes that contain its comment */

typedef struct drawn_image {
    be_string_buffer files[BE_MAX_IOU_TYPES];
    bool is_blank;
    be_size_warning size_warning;
    be_character_set missing_characters;
    boxeval_error error;
} drawn_image;

typedef struct directory_writer {
    const be_draw_request *request;
    const be_eval_set *eval_set;
    const char *directory; /* its real path, if it exists */
    be_image_directory sources;
    const char **stems; /* of the files of each image of the evaluation set */
    /* Of the images to draw. */
    uint32_t *images;
    const char **source_paths;
    size_t count, batch_start;
    drawn_image batch[BATCH_SIZE];
    /* For the notes. */
    size_t blank_count, distorted_count;
    char distorted_example[256];
    be_character_set missing_characters;
    be_intern written_names;
    be_arena arena;
} directory_writer;

/* One path component that is valid on any system and is not hidden. Dots are replaced too, since Windows
 * reads "nul.1" as a device. */
static void make_safe_stem(char stem[static MAX_STEM_BYTES + 1], const be_image *image) {
    const char *name = be_get_display_name(image);
    size_t length = be_path_is_image(name) ? (size_t)(be_get_extension(name) - name) : strlen(name);
    const size_t start = length > MAX_STEM_BYTES ? length - MAX_STEM_BYTES : 0;
    memcpy(stem, name + start, length - start);
    stem[length - start] = '\0';
    be_make_printable(stem);
    for (char *cursor = stem; (cursor = strpbrk(cursor, "./\\:*?\"<>|"));)
        *cursor = '_';
}

/* Every image is named, so that a name does not depend on which are drawn. A stem that is taken, in any case
 * or Unicode form, gets the image's number after a dot, which no other stem contains. */
static bool name_files(directory_writer *writer) {
    be_intern keys = {};
    bool ok = true;
    for (size_t i = 0; ok && i < writer->eval_set->image_count; i++) {
        char stem[MAX_STEM_BYTES + 1];
        make_safe_stem(stem, &writer->eval_set->images[i]);
        char *key = be_casefold(stem);
        const size_t key_count = keys.count;
        ok = key && be_intern_add(&keys, key, strlen(key)) != BE_NONE;
        free(key);
        writer->stems[i] = keys.count > key_count
                               ? be_make_path(&writer->arena, "%s_errors", stem)
                               : be_make_path(&writer->arena, "%s_errors.%zu", stem, i + 1);
    }
    be_intern_free(&keys);
    return ok;
}

static bool list_images(directory_writer *writer) {
    const be_label_issues *issues = &writer->request->analyses->label_issues;
    const size_t max_images = writer->request->max_images, image_count = writer->eval_set->image_count;
    writer->count = max_images == SIZE_MAX ? image_count : BE_MIN(max_images, issues->worst_image_count);
    writer->images = be_arena_alloc(&writer->arena, writer->count, sizeof *writer->images);
    writer->source_paths = be_arena_alloc(&writer->arena, writer->count, sizeof *writer->source_paths);
    writer->stems = be_arena_alloc(&writer->arena, image_count, sizeof *writer->stems);
    for (uint32_t i = 0; !writer->arena.failed && i < writer->count; i++) {
        writer->images[i] = max_images == SIZE_MAX ? i : issues->worst_images[i].image;
        writer->source_paths[i] =
            be_find_image_in_directory(&writer->sources, writer->eval_set, writer->images[i]);
    }
    return !writer->arena.failed && name_files(writer) && !writer->arena.failed &&
           !writer->sources.files.failed;
}

static const char *make_output_path(directory_writer *writer, size_t index, size_t type) {
    const char *name =
        be_make_path(&writer->arena, "%s%s%s.jpg", writer->stems[writer->images[index]], type ? "_" : "",
                     type ? writer->request->analyses[type].evaluation->params.iou_type->name : "");
    return be_make_child_path(&writer->arena, writer->directory, name);
}

static bool is_drawn_image(const char *path) {
    be_source source;
    be_window header = {};
    boxeval_error ignored;
    if (!be_source_open(&source, path, &ignored))
        return false;
    const bool is_drawn = be_window_load(&header, &source, 0, HEADER_SIZE, &ignored) &&
                          be_find_substring(header.bytes, header.length, BE_DRAWN_IMAGE_COMMENT);
    be_window_free(&header);
    be_source_close(&source);
    return is_drawn;
}

static bool list_real_sources(directory_writer *writer, be_intern *paths) {
    for (uint32_t i = 0; i < writer->eval_set->image_count; i++) {
        const char *path = be_find_image_in_directory(&writer->sources, writer->eval_set, i);
        path = path ? be_get_real_path(&writer->arena, path) : "";
        if (be_intern_add(paths, path, strlen(path)) == BE_NONE)
            return false;
    }
    return !writer->sources.files.failed;
}

/* Before anything is written. A link is rejected, since a write would follow it out of the directory. */
static bool check_outputs(directory_writer *writer, boxeval_error *error) {
    be_intern sources = {};
    bool ok = true;
    for (size_t i = 0; ok && i < writer->count * writer->request->type_count; i++) {
        const char *path = make_output_path(writer, i % writer->count, i / writer->count);
        const bool is_link = strcmp(be_get_real_path(&writer->arena, path), path) != 0;
        if (!is_link && !be_path_is_file(path))
            continue;
        if (writer->arena.failed || (!sources.count && !list_real_sources(writer, &sources)))
            ok = be_fail_memory(error);
        else if (is_link || be_intern_find(&sources, path, strlen(path)) != BE_NONE || !is_drawn_image(path))
            ok = be_fail_usage(error, "--draw would overwrite %s, which is %s; name another directory", path,
                               is_link ? "a symbolic link" : "a source image or another program's file");
    }
    be_intern_free(&sources);
    return ok && (!writer->arena.failed || be_fail_memory(error));
}

static bool draw_image_task(void *context, size_t task, unsigned) {
    directory_writer *writer = context;
    drawn_image *result = &writer->batch[task];
    const size_t index = writer->batch_start + task;
    const uint32_t image = writer->images[index];
    const be_loaded_image source =
        be_load_image(writer->source_paths[index], &writer->eval_set->images[image], BE_MAX_DRAWN_SIDE);
    result->is_blank = source.failure_reason;
    result->size_warning = source.size_warning;
    bool ok = source.bitmap.pixels || source.failure_reason || be_fail_memory(&result->error);
    for (size_t type = 0; ok && type < writer->request->type_count; type++)
        ok = be_draw_image(&result->files[type], &writer->request->analyses[type], image, &source,
                           &result->missing_characters, &result->error);
    free(source.bitmap.pixels);
    return ok;
}

static void record_warnings(directory_writer *writer, size_t task) {
    const drawn_image *result = &writer->batch[task];
    writer->blank_count += result->is_blank;
    be_character_set_merge(&writer->missing_characters, &result->missing_characters);
    if (*result->size_warning.text && !writer->distorted_count++)
        be_format(writer->distorted_example, sizeof writer->distorted_example, "%.120s: %s",
                  be_get_display_name(&writer->eval_set->images[writer->images[writer->batch_start + task]]),
                  result->size_warning.text);
}

/* Only the calling thread writes, since only it can block SIGINT until a file is complete. */
static bool write_batch(directory_writer *writer, boxeval_error *error) {
    const be_runtime *runtime = &writer->request->analyses->evaluation->runtime;
    const size_t count = BE_MIN(BATCH_SIZE, writer->count - writer->batch_start);
    be_report_progress(runtime, "Drawing images", writer->batch_start, writer->count);
    bool ok = be_check_not_canceled(runtime, error) &&
              be_parallel_for(BE_MIN(runtime->threads, BE_MAX_DECODERS), count, draw_image_task, writer);
    for (size_t task = 0; task < count; task++) {
        drawn_image *result = &writer->batch[task];
        if (result->error.status != BOXEVAL_OK)
            *error = result->error;
        record_warnings(writer, task);
        for (size_t type = 0; type < writer->request->type_count; type++) {
            const char *path = make_output_path(writer, writer->batch_start + task, type);
            const char *name = be_get_basename(path);
            writer->arena.failed |= be_intern_add(&writer->written_names, name, strlen(name)) == BE_NONE;
            ok = ok && (!writer->arena.failed || be_fail_memory(error)) &&
                 boxeval_write_file(path, result->files[type].bytes, result->files[type].length, error);
            be_string_free(&result->files[type]);
        }
    }
    return ok;
}

/* They are not deleted, since several runs may share a directory on purpose. */
static bool add_stale_note(const directory_writer *writer, be_notes *notes, boxeval_error *error) {
    be_listing listing = {};
    be_examples names = {};
    const bool ok = !be_path_is_directory(writer->directory) ||
                    be_list_directory(&listing, writer->directory, false, error);
    for (size_t i = 0; ok && i < listing.count; i++) {
        const char *name = be_get_basename(listing.paths[i]);
        if (strstr(name, "_errors") && be_path_has_extension(name, ".jpg") &&
            be_intern_find(&writer->written_names, name, strlen(name)) == BE_NONE &&
            is_drawn_image(listing.paths[i]))
            be_examples_add(&names, name);
    }
    be_add_note(
        notes, BE_CODE_STALE_IMAGES, names.count,
        "%.200s also has %zu image%s that an earlier run drew (%s); delete them, or name a new directory",
        writer->request->output_directory, names.count, be_pluralize(names.count), names.text);
    be_listing_free(&listing);
    return ok;
}

static bool add_notes(const directory_writer *writer, be_notes *notes, boxeval_error *error) {
    be_add_note(
        notes, BE_CODE_BLANK_IMAGES, writer->blank_count,
        "some images are missing or cannot be decoded, so they were drawn as blank frames whose legend "
        "gives the cause; --image-dir DIR names the directory of the images");
    be_add_note(
        notes, BE_CODE_DISTORTED_IMAGES, writer->distorted_count,
        "the aspect ratio of %zu image file%s contradicts the ground truth (%s), so the boxes were stretched "
        "to fit; check whether the files were rotated, cropped or resized after labeling",
        writer->distorted_count, be_pluralize(writer->distorted_count), writer->distorted_example);
    be_add_note(notes, BE_CODE_MISSING_GLYPHS, writer->missing_characters.count, "the drawn images show %s",
                be_describe_missing_characters(&writer->missing_characters).text);
    return add_stale_note(writer, notes, error) && (!notes->arena.failed || be_fail_memory(error));
}

bool be_write_drawn_images(const be_draw_request *request, be_notes *notes, boxeval_error *error) {
    if (!*request->output_directory)
        return be_fail_usage(error, "--draw needs the name of a directory");
    directory_writer *writer = be_alloc_zero(1, sizeof *writer);
    if (!writer)
        return be_fail_memory(error);
    writer->request = request;
    writer->eval_set = request->analyses->evaluation->eval_set;
    writer->directory = be_get_real_path(&writer->arena, request->output_directory);
    bool ok = be_open_image_directory(&writer->sources, request->image_directory, error) &&
              (list_images(writer) || be_fail_memory(error)) && check_outputs(writer, error);
    for (; ok && writer->batch_start < writer->count; writer->batch_start += BATCH_SIZE)
        ok = write_batch(writer, error);
    ok = ok && add_notes(writer, notes, error);
    be_intern_free(&writer->written_names);
    be_image_directory_free(&writer->sources);
    be_arena_free(&writer->arena);
    free(writer);
    return ok;
}
