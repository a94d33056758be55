/* The samples that detection reads: one of all predictions, and one of each shard. */
#include "base/path.h"
#include "base/sort.h"
#include "join/context.h"
#include "join/lookup.h"
#include "model/ignore_regions.h"

/* One file of predictions, or one directory of per-image files. */
typedef struct shard {
    const char *path;
    size_t first_row, row_count;
} shard;

/* Fills prediction_rows[score_first] with the top-scoring rows of each sampled image. */
static bool rank_predictions(be_arena *arena, be_overlap_sample *sample, const be_groups *groups,
                             const be_span *spans, bool score_first) {
    uint32_t *output = sample->prediction_rows[score_first] =
        be_arena_alloc(arena, sample->prediction_count, sizeof *output);
    size_t max_count = 0;
    for (size_t i = 0; i < sample->sampled_image_count; i++)
        max_count = BE_MAX(max_count, spans[sample->sampled_images[i].image].count);
    be_sort_item *keys = output ? be_alloc(2 * max_count, sizeof *keys) : NULL;
    if (!keys)
        return false;
    for (size_t index = 0; index < sample->sampled_image_count; index++) {
        const be_span span = spans[sample->sampled_images[index].image];
        bool is_sorted = true;
        for (size_t i = 0; i < span.count; i++) {
            const uint32_t row = be_get_grouped_row(groups, span.first + i);
            keys[i] = (be_sort_item){
                be_make_descending_key(be_get_row_score(&sample->rows[BE_INPUT_PRED], row, score_first)), row,
                0};
            is_sorted &= !i || keys[i - 1].key <= keys[i].key;
        }
        if (!is_sorted)
            be_sort(keys, keys + span.count, span.count);
        for (size_t i = 0; i < sample->sampled_images[index].prediction_count; i++)
            *output++ = keys[i].index;
    }
    free(keys);
    return true;
}

/* Selects `count` of the image's `plain_count` plain objects, evenly spread in file order. False if memory
 * runs out. */
static bool select_objects(uint32_t *selected, size_t count, const be_instances *objects, be_span rows,
                           size_t plain_count) {
    be_sort_item *keys = be_alloc(2 * plain_count, sizeof *keys), *next = keys;
    if (!keys)
        return false;
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
        if (!be_has_flag(objects, row, BE_IGNORE_REGION))
            *next++ = (be_sort_item){.key = objects->source_index[row], .index = row};
    be_sort(keys, next, plain_count);
    for (size_t i = 0; i < count; i++)
        selected[i] = keys[i * plain_count / count].index;
    free(keys);
    return true;
}

/* `groups` are those of `predictions`. False if memory runs out. */
static bool fill_sample(be_join_context *join, be_overlap_sample *sample, be_instances predictions,
                        const be_groups *groups, const uint32_t *image_map) {
    const be_ground_truth *gt = join->gt;
    const size_t image_count = join->eval_set->image_count;
    *sample = (be_overlap_sample){.images = join->eval_set->images,
                                  .image_count = image_count,
                                  .rows = {gt->sampled_rows, predictions},
                                  .image_map = image_map,
                                  .objects = &gt->rows};
    be_span *spans = be_alloc_zero(image_count, sizeof *spans);
    if (!spans)
        return false;
    for (size_t i = 0; i < join->predictions->image_count; i++)
        if (be_is_valid_index(image_map[i]) && groups->spans[i].count)
            spans[image_map[i]] = groups->spans[i];
    const uint64_t stride = be_get_sampling_stride(image_count);
    bool ok = true;
    for (size_t step = 0; ok && step < image_count; step++) {
        const size_t image = step * stride % image_count, first = sample->object_count;
        const be_span objects = image < gt->image_count ? gt->spans[image] : (be_span){};
        const size_t object_count = spans[image].count ? be_count_plain_objects(&gt->rows, objects) : 0;
        if (object_count && !be_add_sampled_image(sample, (uint32_t)image, object_count, spans[image].count))
            break;
        ok = !object_count || select_objects(sample->object_rows + first, sample->object_count - first,
                                             &gt->rows, objects, object_count);
    }
    ok = ok && rank_predictions(&join->scratch, sample, groups, spans, false) &&
         (!join->predictions->score_may_be_first ||
          rank_predictions(&join->scratch, sample, groups, spans, true));
    free(spans);
    return ok;
}

const be_overlap_sample *be_sample_predictions(be_join_context *join, const uint32_t *image_map) {
    be_overlap_sample *sample = be_arena_alloc(&join->scratch, 1, sizeof *sample);
    if (sample && fill_sample(join, sample, join->predictions->instances, &join->groups, image_map))
        return sample;
    (void)be_fail_memory(join->error);
    return NULL;
}

static size_t get_directory_length(const char *path) {
    return (size_t)(be_get_basename(path) - path);
}

/* Fills `shards`, which has capacity for every source file, and returns their count. */
static size_t list_shards(be_join_context *join, shard *shards) {
    const be_dataset *dataset = join->predictions;
    const char *image_file = NULL; /* the previous file's path, if it has one image */
    size_t count = 0;
    for (size_t i = 0; i < dataset->source_file_count; i++) {
        const be_source_file file = dataset->source_files[i];
        const size_t end = i + 1 < dataset->source_file_count ? dataset->source_files[i + 1].first_row
                                                              : dataset->instances.count;
        if (end <= file.first_row)
            continue;
        const size_t row_count = end - file.first_row, length = get_directory_length(file.path);
        const uint32_t image = dataset->instances.image[file.first_row];
        const bool has_one_image =
            join->groups.spans[image].count >= row_count && image == dataset->instances.image[end - 1];
        if (has_one_image && image_file && length == get_directory_length(image_file) &&
            memcmp(image_file, file.path, length) == 0) {
            shard *last = &shards[count - 1];
            if (last->path == image_file)
                last->path = length ? be_arena_copy_string(&join->scratch, file.path, length) : "./";
            last->row_count += row_count;
        } else {
            shards[count++] = (shard){file.path, file.first_row, row_count};
        }
        image_file = has_one_image ? file.path : NULL;
    }
    return count;
}

bool be_sample_shards(be_join_context *join) {
    const be_instances *rows = &join->predictions->instances;
    shard *shards = be_arena_alloc(&join->scratch, join->predictions->source_file_count, sizeof *shards);
    const size_t count = shards ? list_shards(join, shards) : 0;
    join->shard_count = be_count_checked_shards(count);
    join->samples = be_arena_alloc(&join->scratch, 1 + join->shard_count, sizeof *join->samples);
    bool ok = shards && !join->scratch.failed &&
              fill_sample(join, join->samples, *rows, &join->groups, join->image_map);
    be_groups groups = {};
    for (size_t i = 0; ok && i < join->shard_count; i++) {
        const shard item = shards[i * count / join->shard_count];
        const be_instances view = {.packing = rows->packing,
                                   .box = rows->packing ? NULL : rows->box + item.first_row,
                                   .packed_box = rows->packing ? rows->packed_box + item.first_row : NULL,
                                   .score = rows->score + item.first_row,
                                   .image = rows->image + item.first_row,
                                   .class_index = rows->class_index + item.first_row,
                                   .count = item.row_count};
        be_row_blocks blocks = {};
        ok = be_group_rows(&groups, &view, &blocks, join->predictions->image_count) &&
             fill_sample(join, &join->samples[1 + i], view, &groups, join->image_map);
        join->samples[1 + i].path = item.path;
        be_row_blocks_free(&blocks);
    }
    be_groups_free(&groups);
    return ok || be_fail_memory(join->error);
}
