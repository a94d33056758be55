#include "formats/tables/size_list.h"

#include "base/error.h"
#include "base/path.h"
#include "base/unicode.h"
#include "detect/column_names.h"
#include "formats/coco/coco.h"
#include "formats/reader.h"
#include "formats/tables/table.h"

static const char *const column_names[] = {BE_IMAGE_COLUMN "|name|stem|" BE_IMAGE_ID_COLUMN "|id",
                                           BE_IMAGE_WIDTH_COLUMN "|width|w",
                                           BE_IMAGE_HEIGHT_COLUMN "|height|h", NULL};

static bool read_row(be_dataset *list, const be_table *table, const size_t column_indices[3],
                     boxeval_error *error) {
    const be_cell name = be_table_get_cell(table, column_indices[0]);
    double width, height;
    if (!be_table_parse_dimension(table, column_indices[1], &width, error) ||
        !be_table_parse_dimension(table, column_indices[2], &height, error))
        return false;
    if (!name.length || !(width > 0 && height > 0) || BE_MAX(width, height) > INT32_MAX)
        return be_fail(error,
                       "a row needs a name, and a width and height in pixels above 0; fix or remove it") ||
               be_table_fail(table, error);
    const uint32_t index = be_add_image(list, name.text, name.length, error);
    if (index == BE_NONE)
        return be_table_fail(table, error);
    be_image *image = &list->images[index];
    if (image->width > 0 && (image->width != width || image->height != height))
        return be_fail(error, "\"%s\" has a different size in an earlier row; keep one row", name.text) ||
               be_table_fail(table, error);
    image->width = width;
    image->height = height;
    return true;
}

static bool read_table(be_dataset *list, const be_source *source, boxeval_error *error) {
    be_table table;
    bool ok = be_table_open(&table, source, column_names, error);
    size_t column_indices[3];
    for (size_t i = 0; i < BE_COUNT(column_indices); i++) {
        column_indices[i] = table.header ? be_table_find_column(&table, column_names[i]) : i;
        if (i == 0 && column_indices[i] == BE_NO_COLUMN && table.width == 3)
            column_indices[i] = 0;
        ok = ok &&
             (column_indices[i] < table.width ||
              be_fail(error, "%s: image sizes need the columns file_name, width and height", source->name));
    }
    while (ok && be_table_next(&table, error))
        ok = read_row(list, &table, column_indices, error);
    ok = ok && !table.failed;
    be_table_close(&table);
    return ok;
}

static bool read_list(be_dataset *list, const be_options *options, boxeval_error *error) {
    be_source source;
    if (!be_open_cached(&source, options->streams, options->image_sizes, error))
        return false;
    be_window head = {};
    const be_options list_options = {.runtime = options->runtime};
    const bool ok =
        be_window_load(&head, &source, 0, 256, error) &&
        (head.bytes[strspn(head.bytes, " \t\r\n")] == '{' ? be_read_coco(list, &source, &list_options, error)
                                                          : read_table(list, &source, error));
    be_window_free(&head);
    be_source_close(&source);
    return ok;
}

/* Each image has four keys, the most specific first: with or without directories, and with or without the
 * extension. */
#define KEY_VARIANT_COUNT 4

typedef struct size_index {
    const be_dataset *list;
    be_intern keys[KEY_VARIANT_COUNT];
    uint32_t *rows[KEY_VARIANT_COUNT]; /* BE_NONE where images of different sizes share the key */
    be_arena arena;
} size_index;

/* The key's index, which is added if `should_insert`; BE_NONE if it is absent or memory ran out. */
static uint32_t look_up_key(size_index *index, const be_image *image, unsigned variant, bool should_insert) {
    char *folded = be_casefold(be_get_image_label(image));
    uint32_t key = BE_NONE;
    if (folded) {
        for (char *cursor = folded; (cursor = strchr(cursor, '\\'));)
            *cursor = '/';
        const char *start = variant & 2 ? be_get_basename(folded) : folded;
        const size_t length = variant & 1 && be_path_is_image(start)
                                  ? (size_t)(be_get_extension(start) - start)
                                  : strlen(start);
        key = should_insert ? be_intern_add(&index->keys[variant], start, length)
                            : be_intern_find(&index->keys[variant], start, length);
    }
    index->arena.failed |= !folded || (should_insert && key == BE_NONE);
    free(folded);
    return key;
}

static void index_rows(size_index *index, unsigned variant) {
    const be_image *images = index->list->images;
    uint32_t *rows = index->rows[variant] =
        be_arena_alloc(&index->arena, index->list->image_count, sizeof *rows);
    for (uint32_t row = 0; rows && images && row < index->list->image_count; row++) {
        const size_t previous_count = index->keys[variant].count;
        const uint32_t key = look_up_key(index, &images[row], variant, true);
        if (key == previous_count)
            rows[key] = row;
        else if (key != BE_NONE && rows[key] != BE_NONE &&
                 (images[rows[key]].width != images[row].width ||
                  images[rows[key]].height != images[row].height))
            rows[key] = BE_NONE;
    }
}

static bool set_image_size(size_index *index, be_image *image) {
    for (unsigned variant = 0; variant < KEY_VARIANT_COUNT; variant++) {
        const uint32_t key = look_up_key(index, image, variant, false);
        const uint32_t row = key == BE_NONE ? BE_NONE : index->rows[variant][key];
        if (row < index->list->image_count && index->list->images[row].width > 0) {
            image->width = index->list->images[row].width;
            image->height = index->list->images[row].height;
            return true;
        }
    }
    return false;
}

/* Adds the rows whose stem matches no image of the ground truth as background images. */
static bool add_backgrounds(be_dataset *ground_truth, size_index *index, boxeval_error *error) {
    const unsigned stem_variant = KEY_VARIANT_COUNT - 1;
    bool *is_matched =
        be_arena_alloc_zero(&index->arena, index->keys[stem_variant].count, sizeof *is_matched);
    if (!is_matched)
        return be_fail_memory(error);
    const size_t labeled_count = ground_truth->image_count;
    for (size_t i = 0; i < labeled_count; i++) {
        const uint32_t key = look_up_key(index, &ground_truth->images[i], stem_variant, false);
        if (key != BE_NONE)
            is_matched[key] = true;
    }
    for (const be_image *row = index->list->images; row < index->list->images + index->list->image_count;
         row++) {
        const uint32_t key = look_up_key(index, row, stem_variant, false);
        if (key == BE_NONE || is_matched[key])
            continue;
        const uint32_t image =
            be_add_image(ground_truth, be_get_image_label(row), strlen(be_get_image_label(row)), error);
        if (image == BE_NONE)
            return false;
        ground_truth->images[image].width = row->width;
        ground_truth->images[image].height = row->height;
    }
    const size_t added_count = ground_truth->image_count - labeled_count;
    be_add_note(&ground_truth->notes, BE_CODE_BACKGROUNDS_FROM_SIZES, added_count,
                "the list of sizes has %zu image%s without labels; counted as background", added_count,
                be_pluralize(added_count));
    return true;
}

static bool apply_sizes(be_dataset *ground_truth, size_index *index, const char *path, boxeval_error *error) {
    for (unsigned variant = 0; variant < KEY_VARIANT_COUNT; variant++)
        index_rows(index, variant);
    size_t sized_count = 0;
    for (size_t i = 0; i < ground_truth->image_count && !index->arena.failed; i++)
        sized_count += set_image_size(index, &ground_truth->images[i]);
    if (index->arena.failed)
        return be_fail_memory(error);
    if (ground_truth->image_count && !sized_count)
        return be_fail(error, "%s: names none of the ground truth's images, such as \"%s\"; list those", path,
                       be_get_image_label(ground_truth->images));
    return !ground_truth->omits_backgrounds ||
           (add_backgrounds(ground_truth, index, error) && (!index->arena.failed || be_fail_memory(error)));
}

bool be_apply_size_list(be_dataset *ground_truth, const be_options *options, boxeval_error *error) {
    be_dataset list = {.path = options->image_sizes, .instances.is_ground_truth = true};
    size_index index = {.list = &list};
    const bool ok =
        read_list(&list, options, error) && apply_sizes(ground_truth, &index, options->image_sizes, error);
    for (unsigned variant = 0; variant < KEY_VARIANT_COUNT; variant++)
        be_intern_free(&index.keys[variant]);
    be_arena_free(&index.arena);
    be_dataset_free(&list);
    return ok;
}
