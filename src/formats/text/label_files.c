#include "formats/text/label_files.h"

#include <string.h>

#include "base/ascii.h"
#include "base/directory.h"
#include "base/path.h"
#include "detect/paths/label_paths.h"
#include "formats/text/row.h"

#define SUMMARY_SUFFIX "_summary.txt" /* TrackEval writes one for each class beside the results */

static bool has_reserved_name(const char *path) {
    static const char *const prefixes[] = {
        "classes.",  "labels.", "names.", "label_list.", "labelmap.", "train.", "val.",     "valid.",
        "trainval.", "test.",   "readme", "licen",       "notes.",    "table.", "results.", "autosplit_"};
    const char *base = be_get_basename(path);
    constexpr size_t suffix_length = sizeof SUMMARY_SUFFIX - 1;
    const size_t length = strlen(base);
    if (length > suffix_length && strcmp(base + length - suffix_length, SUMMARY_SUFFIX) == 0)
        return true;
    for (size_t i = 0; i < BE_COUNT(prefixes); i++)
        if ((*base | 0x20) == *prefixes[i] && be_ncasecmp(base, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

bool be_starts_with_box(const char *path, bool *is_box, boxeval_error *error) {
    be_window text = {};
    be_text_row row = {};
    bool ok = be_load_small_file(&text, path, error);
    char *rest = ok ? text.bytes + strspn(text.bytes, " \t\r\n") : "";
    *is_box = !*rest;
    if (*rest && be_parse_text_row(&row, &rest, error))
        *is_box = row.count >= 4;
    else if (!*is_box)
        ok = error->status != BOXEVAL_ERROR_MEMORY;
    be_window_free(&text);
    be_text_row_free(&row);
    return ok;
}

/* An image may be called train.jpg, so the content decides. A file that cannot be read is reported later by
 * the reader. */
bool be_is_label_file(const char *path) {
    bool is_box;
    boxeval_error unused;
    return be_has_content_extension(path, ".txt") &&
           (!has_reserved_name(path) || !be_starts_with_box(path, &is_box, &unused) || is_box);
}

bool be_has_labels(be_arena *arena, const char *path) {
    if (be_path_is_image(path) && !be_path_is_directory(path))
        return be_find_label_file(arena, path);
    const char *labels = be_find_label_directory(arena, path);
    return be_contains_file(arena, labels ? labels : path, be_is_label_file);
}
