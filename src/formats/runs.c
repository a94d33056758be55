#include "formats/runs.h"

#include "base/error.h"
#include "detect/runs/runs.h"

/* Removes the marked rows, if any images were added to `removed` since it had `earlier_count`. */
static bool remove_copies(be_block_index *index, be_removed_copies *removed, size_t earlier_count,
                          boxeval_error *error) {
    if (removed->images.count == earlier_count)
        return true;
    removed->row_count += be_remove_marked_records(index->dataset, index->first_row);
    return be_index_blocks(index, error);
}

static bool check_appended_run(const be_block_index *index, const char *path, be_error_list *error_list,
                               boxeval_error *error) {
    be_examples images = {};
    if (!be_find_appended_run(index, &images, error))
        return false;

    if (!images.count)
        return true;
    const bool is_per_image = be_has_file_per_image(index->dataset);
    (void)be_fail(
        error,
        "%s: the predictions start again for at least %zu image%s (%s), so a second run was appended to the "
        "first; %s and predict again. If this is one run, %s",
        path, images.count, be_pluralize(images.count), images.text,
        is_per_image ? "empty the directory" : "delete the old predictions",
        is_per_image ? "sort each file by score" : "sort the records by image, then by score");
    return be_record_error(error_list, BE_CODE_APPENDED_PREDICTIONS, error);
}

static bool deduplicate_and_check(be_block_index *index, const char *path, be_error_list *error_list,
                                  be_removed_copies *removed, boxeval_error *error) {
    size_t earlier_count = removed->images.count;
    if (!be_index_blocks(index, error) || !be_mark_exact_copies(index, &removed->images, error) ||
        !remove_copies(index, removed, earlier_count, error))
        return false;
    earlier_count = removed->images.count;
    return be_mark_repeated_images(index, &removed->images, error) &&
           remove_copies(index, removed, earlier_count, error) &&
           check_appended_run(index, path, error_list, error);
}

bool be_check_single_run(be_dataset *predictions, const char *path, size_t first_row,
                         const be_options *options, be_removed_copies *removed, boxeval_error *error) {
    if (first_row == predictions->instances.count || predictions->is_ordered_by_track)
        return true;
    be_shape_comparer comparer = {};
    be_block_index index = {
        .dataset = predictions,
        .first_row = first_row,
        .view = be_make_row_view(predictions, first_row, options, &comparer),
        .threads = be_choose_thread_count(&options->runtime, (predictions->instances.count - first_row) / 8)};
    const bool ok = deduplicate_and_check(&index, path, options->error_list, removed, error);
    be_free_block_index(&index);
    return be_finish_shape_comparer(&comparer, error) && ok;
}

bool be_check_shards(be_dataset *predictions, const char *const *paths, const size_t *ends,
                     size_t shard_count, const be_options *options, be_removed_copies *removed,
                     boxeval_error *error) {
    be_shard_overlap overlap;
    if (!be_find_shard_overlap(&overlap, predictions, ends, shard_count, options, error))
        return false;
    if (overlap.copies.count) {
        removed->row_count += be_remove_marked_records(predictions, 0);
        if (removed->images.count)
            removed->images.count += overlap.copies.count;
        else
            removed->images = overlap.copies;
    }
    if (overlap.is_one_run)
        return true;
    (void)be_fail(error,
                  "%s and %s have predictions for the same images (%s), so they are not "
                  "shards of one run; evaluate one run at a time, or give several to boxeval compare",
                  paths[overlap.shards[0]], paths[overlap.shards[1]],
                  overlap.conflicts.count ? overlap.conflicts.text : overlap.copies.text);
    return be_record_error(options->error_list, BE_CODE_OVERLAPPING_SHARDS, error);
}

void be_add_removed_copies_note(be_dataset *predictions, const be_removed_copies *removed) {
    be_add_note(
        &predictions->notes, BE_CODE_DOUBLED_PREDICTIONS, removed->row_count,
        "%zu image%s predictions more than once (%s), as after a rerun or with a distributed sampler; "
        "the first counts, and %zu repeated row%s dropped",
        removed->images.count, removed->images.count == 1 ? " has its" : "s have their", removed->images.text,
        removed->row_count, removed->row_count == 1 ? " is" : "s are");
}

bool be_check_run_in_memory(be_dataset *predictions, const be_options *options, boxeval_error *error) {
    be_removed_copies removed = {};
    if (!be_check_single_run(predictions, predictions->path, 0, options, &removed, error))
        return false;
    be_add_removed_copies_note(predictions, &removed);
    return true;
}
