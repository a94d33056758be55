#include "analysis/subsets.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "detect/column_names.h"
#include "formats/tables/table.h"
#include "join/image_finder.h"

#define IMAGE_COLUMN BE_IMAGE_COLUMN "|" BE_IMAGE_ID_COLUMN "|id|name|stem"
#define GROUP_COLUMN "group|slice|subset"

static bool add_member(be_subsets *subsets, uint32_t image, uint32_t subset, boxeval_error *error) {
    /* The second half is scratch for sorting. */
    if (!BE_RESERVE(subsets->members, subsets->capacity, 2 * (subsets->member_count + 1)))
        return be_fail_memory(error);
    subsets->members[subsets->member_count++] = (be_sort_item){.index = image, .payload = subset};
    return true;
}

/* An empty name adds nothing. */
static bool add_named_member(be_subsets *subsets, uint32_t image, const char *name, size_t length,
                             boxeval_error *error) {
    if (!length)
        return true;
    const uint32_t subset = be_intern_add(&subsets->names, name, length);
    if (subset == BE_NONE)
        return be_fail_memory(error);
    return subset < subsets->max_count
               ? add_member(subsets, image, subset, error)
               : be_fail(error,
                         "--slice produces more than %d subsets, which is the limit; choose fewer groups",
                         BE_MAX_SLICES);
}

typedef struct subset_query {
    const char *option, *value; /* a NULL value selects the declared sequences */
    bool is_for_resampling;
    const be_image *images;
    size_t image_count;
    const be_stream *streams;
    be_notes *notes;
} subset_query;

static bool add_directory(be_subsets *subsets, const subset_query *query, uint32_t image,
                          boxeval_error *error) {
    const char *name = be_get_image_label(&query->images[image]);
    while (name[0] == '.' && (name[1] == '/' || name[1] == '\\'))
        name += 2;
    const size_t length = (size_t)(be_get_basename(name) - name);
    if (!length) /* for resampling, the top directory is also a group */
        return !query->is_for_resampling || add_named_member(subsets, image, ".", 1, error);
    char directory[BE_MAX_NAME_BYTES];
    for (size_t i = 0; i < length && i < sizeof directory; i++)
        directory[i] = (char)(name[i] == '\\' ? '/' : name[i]);
    return add_named_member(subsets, image, directory, BE_MIN(length - 1, sizeof directory), error);
}

static bool group_by_directory(be_subsets *subsets, const subset_query *query, boxeval_error *error) {
    for (uint32_t image = 0; image < query->image_count; image++)
        if (!add_directory(subsets, query, image, error))
            return false;
    return subsets->names.count > (query->is_for_resampling ? 1 : 0) ||
           be_fail_usage(
               error,
               "%s folder: the images are not in different directories (the first is \"%s\"); give a "
               "CSV file of images and their groups instead",
               query->option, be_get_image_label(query->images));
}

static bool group_by_field(be_subsets *subsets, const subset_query *query, boxeval_error *error) {
    for (uint32_t image = 0; image < query->image_count; image++) {
        const be_image *record = &query->images[image];
        const char *group = query->is_for_resampling ? record->sequence : record->group;
        if (group && !add_named_member(subsets, image, group, strlen(group), error))
            return false;
    }
    return subsets->member_count || !query->value ||
           be_fail_usage(error,
                         "%s %.80s: no image record of the ground truth has that field; give a field of "
                         "COCO's \"images\", the word folder, or a .csv file of images and their groups",
                         query->option, query->value);
}

typedef struct group_table {
    be_table table;
    size_t image_column, group_column;
    be_image_finder finder;
    be_examples unknown_images;
    be_intern folded_names; /* indexed like the subsets */
} group_table;

/* In a two-column table, a column without a recognized name takes the remaining role. */
static bool find_columns(group_table *groups, const char *path, const char *option, boxeval_error *error) {
    size_t image = be_table_find_column(&groups->table, IMAGE_COLUMN);
    size_t group = be_table_find_column(&groups->table, GROUP_COLUMN);
    if (groups->table.width == 2 && image == BE_NO_COLUMN)
        image = group == 0;
    if (groups->table.width == 2 && group == BE_NO_COLUMN)
        group = image == 0;
    groups->image_column = image;
    groups->group_column = group;
    return (image != BE_NO_COLUMN && group != BE_NO_COLUMN) ||
           be_fail(error,
                   "%s: %s needs two columns, an image and its group; with more columns, name those two "
                   "\"image\" and \"group\"",
                   path, option);
}

/* Tables are handwritten, so names that differ only in case or Unicode normal form are one group, with the
 * first spelling. */
static bool add_casefolded_member(be_subsets *subsets, be_intern *folded_names, uint32_t image, be_cell group,
                                  boxeval_error *error) {
    char *folded = be_casefold(group.text);
    const uint32_t subset = folded ? be_intern_add(folded_names, folded, strlen(folded)) : BE_NONE;
    free(folded);
    if (subset == BE_NONE)
        return be_fail_memory(error);
    return subset < subsets->names.count ? add_member(subsets, image, subset, error)
                                         : add_named_member(subsets, image, group.text, group.length, error);
}

static bool read_member(be_subsets *subsets, group_table *groups, boxeval_error *error) {
    const be_cell name = be_table_get_cell(&groups->table, groups->image_column);
    const be_cell group = be_table_get_cell(&groups->table, groups->group_column);
    if (!be_is_utf8(group.text, group.length) || !be_is_utf8(name.text, name.length))
        return be_fail(error, "this row is not UTF-8; save the file as UTF-8");
    const uint32_t image = be_find_typed_image(&groups->finder, name.text);
    if (groups->finder.failed)
        return be_fail_memory(error);
    if (image == BE_AMBIGUOUS)
        return be_fail(error, "more than one image is named \"%s\"; include its directory", name.text);
    if (image == BE_NONE)
        be_examples_add(&groups->unknown_images, name.text);
    return image == BE_NONE || !group.length ||
           add_casefolded_member(subsets, &groups->folded_names, image, group, error);
}

static bool group_by_table(be_subsets *subsets, const subset_query *query, boxeval_error *error) {
    static const char *const columns[] = {IMAGE_COLUMN, GROUP_COLUMN, NULL};
    be_source source;
    if (!be_open_cached(&source, query->streams, query->value, error))
        return false;
    group_table groups = {.finder = {.images = query->images, .count = query->image_count}};
    bool ok = be_table_open(&groups.table, &source, columns, error) &&
              find_columns(&groups, source.name, query->option, error);
    while (ok && be_table_next(&groups.table, error))
        ok = read_member(subsets, &groups, error) || be_table_fail(&groups.table, error);
    ok = ok && !groups.table.failed &&
         (subsets->member_count ||
          be_fail(error, "%s: gives a group to none of the ground truth's images, such as \"%s\"; list those",
                  source.name, be_get_image_label(query->images)));
    be_add_note(query->notes, BE_CODE_SLICE_UNKNOWN_IMAGES, groups.unknown_images.count,
                "the table of groups names %zu image%s not being evaluated: %s", groups.unknown_images.count,
                be_pluralize(groups.unknown_images.count), groups.unknown_images.text);
    be_intern_free(&groups.folded_names);
    be_image_finder_free(&groups.finder);
    be_table_close(&groups.table);
    be_source_close(&source);
    return ok;
}

static bool add_unassigned_images(be_subsets *subsets, size_t image_count, boxeval_error *error) {
    bool *is_assigned = be_alloc_zero(image_count, sizeof *is_assigned);
    bool ok = is_assigned || be_fail_memory(error);
    for (size_t i = 0; ok && i < subsets->member_count; i++)
        is_assigned[subsets->members[i].index] = true;
    for (uint32_t image = 0; ok && image < image_count; image++)
        ok = is_assigned[image] || add_member(subsets, image, BE_NONE, error);
    free(is_assigned);
    return ok;
}

typedef struct named_subset {
    const char *name;
    uint32_t subset;
} named_subset;

/* Runs of digits compare numerically, so that camera 2 precedes camera 10. */
static int compare_names(const void *a, const void *b) {
    return be_compare_versions(((const named_subset *)a)->name, ((const named_subset *)b)->name);
}

static bool sort_members(be_subsets *subsets, boxeval_error *error) {
    const size_t count = subsets->names.count;
    named_subset *names = be_alloc(count, sizeof *names);
    uint32_t *sorted_index = be_alloc(count, sizeof *sorted_index);
    const bool ok = names && sorted_index;
    if (ok) {
        for (uint32_t i = 0; i < count; i++)
            names[i] = (named_subset){subsets->names.items[i].bytes, i};
        qsort(names, count, sizeof *names, compare_names);
        for (uint32_t i = 0; i < count; i++)
            sorted_index[names[i].subset] = i;
        for (be_sort_item *member = subsets->members; member < subsets->members + subsets->member_count;
             member++)
            member->key = (uint64_t)(member->payload == BE_NONE ? count : sorted_index[member->payload])
                              << 32 |
                          member->index;
        be_sort(subsets->members, subsets->members + subsets->member_count, subsets->member_count);
    }
    free(names);
    free(sorted_index);
    return ok || be_fail_memory(error);
}

static void remove_duplicates(be_subsets *subsets) {
    size_t kept_count = 0;
    for (size_t i = 0; i < subsets->member_count; i++)
        if (!kept_count || subsets->members[i].key != subsets->members[kept_count - 1].key)
            subsets->members[kept_count++] = subsets->members[i];
    subsets->member_count = kept_count;
}

static bool find_subsets(be_subsets *subsets, const subset_query *query, boxeval_error *error) {
    *subsets = (be_subsets){.max_count = query->is_for_resampling ? SIZE_MAX : BE_MAX_SLICES};
    const be_slice_kind slicing = query->value ? be_get_slice_kind(query->value) : BE_SLICE_FIELD;
    const bool is_grouped = slicing == BE_SLICE_DIRECTORY ? group_by_directory(subsets, query, error)
                            : slicing == BE_SLICE_FIELD   ? group_by_field(subsets, query, error)
                                                          : group_by_table(subsets, query, error);
    if (!is_grouped || !add_unassigned_images(subsets, query->image_count, error) ||
        !sort_members(subsets, error))
        return false;
    remove_duplicates(subsets);
    return true;
}

bool be_find_subsets(be_subsets *subsets, const be_eval_set *eval_set, const be_options *options,
                     be_notes *notes, boxeval_error *error) {
    const subset_query query = {
        "--slice", options->slice, false, eval_set->images, eval_set->image_count, options->streams, notes};
    return find_subsets(subsets, &query, error);
}

bool be_find_group_subsets(be_subsets *subsets, const be_image *images, size_t image_count,
                           const be_options *options, be_notes *notes, boxeval_error *error) {
    const subset_query query = {"--group-by", options->group_by, true, images,
                                image_count,  options->streams,  notes};
    return find_subsets(subsets, &query, error);
}

void be_subsets_free(be_subsets *subsets) {
    be_intern_free(&subsets->names);
    free(subsets->members);
}
