#include "formats/text/unread_files.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "formats/text/label_files.h"

be_interned be_get_image_stem(const be_image *image) {
    const char *name = be_get_basename(be_get_image_label(image));
    return (be_interned){name, image->name ? (size_t)(be_get_extension(name) - name) : strlen(name)};
}

/* The length of a file name without the extensions of data formats and archives, as in "a.json.zst". */
static size_t strip_data_extensions(const char *name) {
    static const char *const extensions[] = {".txt", ".json", ".jsonl", ".csv", ".tsv", ".xml", ".parquet",
                                             ".pkl", ".npy",  ".npz",   ".gz",  ".bz2", ".xz",  ".zst",
                                             ".lz4", ".zip",  ".7z",    ".tar", ".tgz"};
    size_t length = strlen(name);
    for (size_t i = 0; i < BE_COUNT(extensions);) {
        const size_t suffix_length = strlen(extensions[i]);
        const bool matches = length > suffix_length &&
                             be_ncasecmp(name + length - suffix_length, extensions[i], suffix_length) == 0;
        length -= matches ? suffix_length : 0;
        i = matches ? 0 : i + 1;
    }
    return length;
}

/* Text files that are not label files are lists of names or images. */
static bool may_contain_predictions(const char *path) {
    const char *name = be_get_basename(path);
    return be_has_content_extension(name, ".txt") ? be_is_label_file(path)
                                                  : strip_data_extensions(name) < strlen(name);
}

typedef struct stem_sets {
    be_intern read, expected; /* of the files that are read; of the ground truth's images and classes */
} stem_sets;

static bool collect_stems(stem_sets *stems, const be_input *input, be_read_predicate *is_read) {
    const be_dataset *ground_truth = input->ground_truth;
    bool ok = true;
    for (size_t i = 0; ok && i < input->files->count; i++) {
        const char *name = be_get_basename(input->files->paths[i]);
        ok = !is_read(input->files->paths[i]) ||
             be_intern_add(&stems->read, name, be_get_stem_length(name)) != BE_NONE;
    }
    for (size_t i = 0; ok && ground_truth && i < ground_truth->image_count; i++) {
        const be_interned stem = be_get_image_stem(&ground_truth->images[i]);
        ok = be_intern_add(&stems->expected, stem.bytes, stem.length) != BE_NONE;
    }
    for (size_t i = 0; ok && ground_truth && i < ground_truth->class_count; i++) {
        const char *name = ground_truth->classes[i].name;
        ok = !name || be_intern_add(&stems->expected, name, strlen(name)) != BE_NONE;
    }
    return ok;
}

static bool check_unread_file(const stem_sets *stems, const char *path, boxeval_error *error) {
    const char *name = be_get_basename(path);
    const size_t length = strip_data_extensions(name);
    return be_intern_find(&stems->expected, name, length) == BE_NONE ||
           be_intern_find(&stems->read, name, length) != BE_NONE ||
           be_fail(error,
                   "%s: the file may contain the predictions for \"%.*s\", but is not in the format of the "
                   "text files beside it; convert or decompress it, or move it out of the directory",
                   path, (int)length, name);
}

bool be_check_unread_files(be_dataset *predictions, const be_input *input, be_read_predicate *is_read,
                           boxeval_error *error) {
    stem_sets stems = {};
    be_examples unread = {};
    bool ok = true;
    for (size_t i = 0; ok && i < input->files->count; i++) {
        const char *path = input->files->paths[i];
        if (is_read(path) || !may_contain_predictions(path))
            continue;
        ok = (unread.count || collect_stems(&stems, input, is_read) || be_fail_memory(error)) &&
             check_unread_file(&stems, path, error);
        be_examples_add(&unread, be_get_basename(path));
    }
    be_intern_free(&stems.read);
    be_intern_free(&stems.expected);
    be_add_note(&predictions->notes, BE_CODE_UNREAD_FILES, unread.count,
                "%zu data file%s among the predictions' text files %s not read (%s)", unread.count,
                be_pluralize(unread.count), unread.count == 1 ? "is" : "are", unread.text);
    return ok;
}
