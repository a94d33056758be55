#include "analysis/compare/groups.h"

#include "analysis/subsets.h"
#include "base/error.h"

static const char *get_source_name(const be_options *options, be_arena *arena) {
    const char *value = options->group_by;
    if (!value)
        return "sequence";
    return be_get_slice_kind(value) == BE_SLICE_TABLE ? "table"
                                                      : be_arena_copy_string(arena, value, strlen(value));
}

/* Sets each image's subset, or BE_NONE. */
static bool assign_subsets(uint32_t *subset_indices, const be_subsets *subsets, const be_image *images,
                           size_t image_count, boxeval_error *error) {
    memset(subset_indices, UINT8_MAX, image_count * sizeof *subset_indices);
    for (const be_sort_item *member = subsets->members; member < subsets->members + subsets->member_count;
         member++) {
        const uint32_t previous = subset_indices[member->index];
        if (previous != BE_NONE)
            return be_fail(error,
                           "--group-by: image \"%.100s\" is in the groups \"%.60s\" and \"%.60s\"; list each "
                           "image in one group",
                           be_get_image_label(&images[member->index]), subsets->names.items[previous].bytes,
                           subsets->names.items[member->payload].bytes);
        subset_indices[member->index] = member->payload;
    }
    return true;
}

/* Frames that a table omits would be resampled as independent. */
static bool check_ungrouped_images(const uint32_t *subset_indices, const be_image *images, size_t image_count,
                                   const be_options *options, be_notes *notes, boxeval_error *error) {
    be_examples names = {};
    for (size_t i = 0; i < image_count; i++)
        if (subset_indices[i] == BE_NONE && images[i].is_declared)
            be_examples_add(&names, be_get_image_label(&images[i]));
    if (names.count && options->group_by && be_get_slice_kind(options->group_by) == BE_SLICE_TABLE)
        return be_fail(
            error,
            "%s: gives no group to %zu image%s (%s); --group-by needs a row for every image, so give an "
            "independent image a group of its own",
            options->group_by, names.count, be_pluralize(names.count), names.text);
    be_add_note(notes, BE_CODE_UNGROUPED_IMAGES, names.count,
                "%zu of the %zu images have no group, and are resampled as independent images: %s",
                names.count, image_count, names.text);
    return true;
}

/* Replaces subset indices with group indices. The result does not depend on the group names. */
static bool number_groups(be_image_groups *groups, size_t image_count, size_t subset_count) {
    uint32_t *subset_groups = be_alloc(subset_count, sizeof *subset_groups);
    if (!subset_groups)
        return false;
    memset(subset_groups, UINT8_MAX, subset_count * sizeof *subset_groups);
    for (uint32_t *index = groups->group_indices; index < groups->group_indices + image_count; index++) {
        uint32_t *group_index = *index == BE_NONE ? index : &subset_groups[*index];
        if (*group_index == BE_NONE)
            *group_index = (uint32_t)groups->count++;
        *index = *group_index;
    }
    free(subset_groups);
    return true;
}

bool be_group_images(be_image_groups *groups, const be_image *images, size_t image_count,
                     const be_options *options, be_notes *notes, be_arena *arena, boxeval_error *error) {
    *groups = (be_image_groups){};
    bool is_grouped = options->group_by != NULL;
    for (size_t i = 0; !is_grouped && i < image_count; i++)
        is_grouped = images[i].sequence != NULL;
    if (!is_grouped)
        return true;
    groups->source = get_source_name(options, arena);
    groups->group_indices = be_arena_alloc(arena, image_count, sizeof *groups->group_indices);
    if (arena->failed)
        return be_fail_memory(error);
    be_subsets subsets;
    const bool ok =
        be_find_group_subsets(&subsets, images, image_count, options, notes, error) &&
        assign_subsets(groups->group_indices, &subsets, images, image_count, error) &&
        check_ungrouped_images(groups->group_indices, images, image_count, options, notes, error) &&
        (number_groups(groups, image_count, subsets.names.count) || be_fail_memory(error));
    be_subsets_free(&subsets);
    if (groups->count == image_count)
        *groups = (be_image_groups){};
    return ok;
}
