#include "formats/tables/image_tables.h"

#include "base/error.h"
#include "base/path.h"
#include "detect/box_columns.h"
#include "formats/tables/box_table.h"
#include "formats/text/label_files.h"
#include "formats/text/unread_files.h"

/* results.csv is a training run's log. */
static bool is_table_file(const char *path) {
    return (be_has_content_extension(path, ".csv") || be_has_content_extension(path, ".tsv")) &&
           strcmp(be_get_basename(path), "results.csv") != 0;
}

/* One file of predictions must be named after an image, since it may only lack its image column. */
static bool is_named_after_image(const be_input *input) {
    const char *name = be_get_basename(input->path);
    const size_t length = be_get_stem_length(name);
    for (size_t i = 0; input->ground_truth && i < input->ground_truth->image_count; i++) {
        const be_interned stem = be_get_image_stem(&input->ground_truth->images[i]);
        if (stem.length == length && memcmp(stem.bytes, name, length) == 0)
            return true;
    }
    return false;
}

static bool lacks_image_column(const be_input *input) {
    be_table table = {};
    const bool is_match =
        be_table_open(&table, input->source, be_box_column_names, input->probe_error) &&
        be_table_find_column(&table, BE_IMAGE_COLUMN "|" BE_IMAGE_ID_COLUMN) == BE_NO_COLUMN &&
        be_table_find_column(&table, be_box_column_names[BE_COLUMN_FRAME]) == BE_NO_COLUMN;
    be_table_close(&table);
    return is_match;
}

bool be_is_image_tables(const be_input *input) {
    if (input->source)
        return is_table_file(input->path) && be_path_is_file(input->path) && is_named_after_image(input) &&
               lacks_image_column(input);
    size_t table_count = 0;
    for (size_t i = 0; i < input->files->count; i++) {
        if (be_is_label_file(input->files->paths[i]))
            return false;
        table_count += is_table_file(input->files->paths[i]);
    }
    return table_count > 1;
}

bool be_read_image_tables(be_dataset *dataset, const be_input *input, const be_options *options,
                          boxeval_error *error) {
    if (input->source)
        return be_read_box_table_files(
            dataset, input,
            &(be_table_files){&input->path, 1, (size_t)(be_get_basename(input->path) - input->path)}, options,
            error);
    const char **paths = be_alloc(input->files->count, sizeof *paths);
    be_table_files files = {paths, 0, input->files->prefix_length};
    bool ok = paths || be_fail_memory(error);
    for (size_t i = 0; ok && i < input->files->count; i++) {
        const char *path = input->files->paths[i];
        if (!is_table_file(path))
            continue;
        paths[files.count++] = path;
        ok = be_path_is_file(path) ||
             be_fail(error, "%s: not a regular file; remove it from the directory", path);
    }
    ok =
        ok &&
        (dataset->instances.is_ground_truth || be_check_unread_files(dataset, input, is_table_file, error)) &&
        be_read_box_table_files(dataset, input, &files, options, error);
    free(paths);
    return ok;
}
