#include "formats/tables/box_rows.h"

#include "base/ascii.h"
#include "base/error.h"
#include "base/path.h"
#include "detect/column_names.h"

bool be_open_prescan(be_table *prescan, const be_table *table, boxeval_error *error) {
    const bool ok = table->files ? be_table_open_files(prescan, table->files, be_box_column_names, error)
                                 : be_table_open(prescan, table->rows.source, be_box_column_names, error);
    prescan->skips_malformed_rows = true;
    return ok;
}

bool be_close_prescan(be_table *prescan, bool ok) {
    ok = ok && !prescan->failed;
    be_table_close(prescan);
    return ok;
}

static bool is_video_path(const char *path) {
    static const char *const extensions[] = {".mp4", ".avi",  ".mov", ".mkv", ".webm",
                                             ".mpg", ".mpeg", ".m4v", ".wmv"};
    const char *extension = be_get_extension(path);
    for (size_t i = 0; i < BE_COUNT(extensions); i++)
        if (be_casecmp(extension, extensions[i]) == 0)
            return true;
    return false;
}

be_cell be_get_row_video(const be_box_columns *columns, const be_table *table) {
    const size_t *indices = columns->indices;
    if (columns->image_column == indices[BE_COLUMN_FRAME] && columns->image_column != BE_NO_COLUMN)
        return be_table_get_cell(table, indices[BE_COLUMN_VIDEO]);
    const bool is_video = indices[BE_COLUMN_FRAME] != BE_NO_COLUMN &&
                          is_video_path(be_table_get_cell(table, columns->image_column).text);
    return be_table_get_cell(table, is_video ? columns->image_column : BE_NO_COLUMN);
}

bool be_get_image_key(const be_box_columns *columns, const be_table *table, be_string_buffer *buffer,
                      be_cell *key, boxeval_error *error) {
    if (columns->image_column == BE_NO_COLUMN) {
        *key = (be_cell){be_string_get(&table->file_stem), table->file_stem.length};
        return true;
    }
    const be_cell video = be_get_row_video(columns, table);
    *key = be_table_get_cell(table, video.length ? columns->indices[BE_COLUMN_FRAME] : columns->image_column);
    if (!key->length)
        return be_fail(error, "the %s is missing; complete or remove the row",
                       video.length ? "frame" : "image");
    if (!video.length)
        return true;
    int64_t frame;
    buffer->length = 0;
    if (be_parse_integer(key->text, 0, INT64_MAX, &frame))
        be_string_appendf(buffer, "%s#%lld", video.text, (long long)frame);
    else
        be_string_appendf(buffer, "%s#%s", video.text, key->text);
    *key = (be_cell){be_string_get(buffer), buffer->length};
    return !buffer->failed || be_fail_memory(error);
}

bool be_check_not_video(const char *image_name, boxeval_error *error) {
    return !is_video_path(image_name) ||
           be_fail(error, "\"%.80s\" is a video; name the column of its frame numbers `frame`", image_name);
}

bool be_is_row_in_split(const be_box_columns *columns, const be_table *table, const char *split) {
    return !split || be_casecmp(be_table_get_cell(table, columns->indices[BE_COLUMN_SPLIT]).text, split) == 0;
}

bool be_is_background_row(const be_box_columns *columns, const be_table *table) {
    size_t length = be_table_get_cell(table, columns->indices[BE_COLUMN_SCORE]).length;
    for (size_t i = 0; i < 4; i++)
        length += be_table_get_cell(table, columns->box_indices[i]).length;
    return !length && !be_table_get_cell(table, columns->corner_indices[0]).length;
}
