/* Joins video frames by sequence and frame number, since each tool names them differently: MOT17-02/000012,
 * MOT17-02/img1/000012.jpg, MOT17-02_12 and clip.mp4#12. */
#include "base/ascii.h"
#include "base/path.h"
#include "detect/column_names.h"
#include "detect/frame_offset.h"
#include "join/context.h"
#include "join/lookup.h"

#define SEPARATORS "_-#. /\\"

constexpr size_t MAX_FRAME_DIGITS = 18;

typedef struct frame_key {
    int64_t sequence, frame; /* the sequence is an index of a frame_list, or BE_NONE without a frame number */
} frame_key;

/* The images of one input. */
typedef struct frame_list {
    frame_key *keys;
    be_intern sequences; /* what precedes the frame numbers in the images' names */
} frame_list;

typedef struct frame_mapper {
    be_join_context *join;
    frame_list objects, predictions;
    be_intern frames;         /* the ground truth's keys */
    uint32_t *image_by_frame; /* for each of `frames` */
    uint32_t *first_images;   /* of each sequence of the ground truth */
    uint32_t *sequence_map;   /* from the predictions' sequences to the ground truth's */
} frame_mapper;

static size_t trim_separators(const char *text, size_t length) {
    while (length && strchr(SEPARATORS, text[length - 1]))
        length--;
    return length;
}

static bool parse_frame(frame_list *list, size_t index, const be_image *image, bool uses_id) {
    const char *label = uses_id && image->id ? image->id : be_get_image_label(image);
    const size_t end =
        image->name && label == image->name ? (size_t)(be_get_extension(label) - label) : strlen(label);
    size_t start = end;
    while (start && be_is_digit(label[start - 1]))
        start--;
    frame_key *key = &list->keys[index];
    *key = (frame_key){BE_NONE, 0};
    if (start == end || end - start > MAX_FRAME_DIGITS)
        return true;
    for (size_t i = start; i < end; i++)
        key->frame = 10 * key->frame + (label[i] - '0');
    key->sequence = be_intern_add(&list->sequences, label, trim_separators(label, start));
    return key->sequence != BE_NONE;
}

static bool parse_frames(frame_mapper *mapper) {
    be_join_context *join = mapper->join;
    const be_dataset *predictions = join->predictions;
    mapper->objects.keys = be_arena_alloc(&join->scratch, join->gt->image_count, sizeof(frame_key));
    mapper->predictions.keys = be_arena_alloc(&join->scratch, predictions->image_count, sizeof(frame_key));
    bool ok = !join->scratch.failed, uses_ids = true;
    for (size_t i = 0; ok && i < predictions->image_count; i++) {
        uses_ids &= !predictions->images[i].name && !predictions->images[i].stem;
        mapper->predictions.keys[i] = (frame_key){BE_NONE, 0};
        ok = !be_has_predictions(join, i) ||
             parse_frame(&mapper->predictions, i, &predictions->images[i], false);
    }
    for (size_t i = 0; ok && i < join->gt->image_count; i++)
        ok = parse_frame(&mapper->objects, i, &join->gt->images[i], uses_ids);
    return ok;
}

static bool index_frames(frame_mapper *mapper) {
    be_join_context *join = mapper->join;
    mapper->image_by_frame = be_new_index_map(&join->scratch, join->gt->image_count);
    mapper->first_images = be_new_index_map(&join->scratch, mapper->objects.sequences.count);
    for (uint32_t i = 0; !join->scratch.failed && i < join->gt->image_count; i++) {
        const frame_key *key = &mapper->objects.keys[i];
        if (key->sequence == BE_NONE)
            continue;
        const uint32_t frame = be_intern_add(&mapper->frames, (const char *)key, sizeof *key);
        if (frame == BE_NONE)
            return false;
        mapper->image_by_frame[frame] = mapper->image_by_frame[frame] == BE_NONE ? i : BE_AMBIGUOUS;
        mapper->first_images[key->sequence] = BE_MIN(mapper->first_images[key->sequence], i);
    }
    return !join->scratch.failed;
}

/* The last component of "train/MOT17-02/img1" or "clip.mp4_frame" that can name a sequence. Modifies `text`.
 */
static const char *find_sequence_name(char *text) {
    for (size_t length = strlen(text);; text[length] = '\0') {
        size_t start = length;
        while (start && !strchr(SEPARATORS, text[start - 1]))
            start--;
        const char *word = text + start;
        const bool is_whole_name = !start || be_get_basename(text) == word;
        if (!length || !(be_is_column_name(word, "frame|frames|mp4|avi|mov|mkv|webm") ||
                         (is_whole_name && be_is_column_name(word, "img|img1|image|images|labels"))))
            return be_get_basename(text);
        length = trim_separators(text, start);
    }
}

static const char *get_sequence_name(be_arena *arena, be_interned sequence) {
    char *copy = be_arena_copy_string(arena, sequence.bytes, sequence.length);
    return copy ? find_sequence_name(copy) : NULL;
}

/* If each input has one sequence, they are the same under any names. */
static bool map_sequences(frame_mapper *mapper) {
    be_arena *scratch = &mapper->join->scratch;
    const be_intern *known = &mapper->objects.sequences, *predicted = &mapper->predictions.sequences;
    be_lookup names = {};
    for (uint32_t i = 0; i < known->count; i++)
        be_lookup_add(&names, get_sequence_name(scratch, known->items[i]), i);
    uint32_t *map = mapper->sequence_map = be_new_index_map(scratch, predicted->count);
    for (size_t i = 0; map && i < predicted->count; i++) {
        map[i] = known->count == 1 && predicted->count == 1
                     ? 0
                     : be_intern_find(known, predicted->items[i].bytes, predicted->items[i].length);
        if (map[i] == BE_NONE)
            map[i] = be_lookup_find(&names, get_sequence_name(scratch, predicted->items[i]));
    }
    const bool ok = !names.failed && !scratch->failed;
    be_lookup_free(&names);
    return ok;
}

static uint32_t get_sequence(const frame_mapper *mapper, size_t predicted_image) {
    const int64_t sequence = mapper->predictions.keys[predicted_image].sequence;
    return sequence == BE_NONE ? BE_NONE : mapper->sequence_map[sequence];
}

static uint32_t find_frame(const frame_mapper *mapper, size_t predicted_image, int offset) {
    const uint32_t sequence = get_sequence(mapper, predicted_image);
    if (!be_is_valid_index(sequence))
        return sequence;
    const frame_key key = {sequence, mapper->predictions.keys[predicted_image].frame + offset};
    const uint32_t frame = be_intern_find(&mapper->frames, (const char *)&key, sizeof key);
    return frame == BE_NONE ? BE_NONE : mapper->image_by_frame[frame];
}

/* The whole offset of shifted_image_maps[index]. */
static int get_alternative_offset(const be_join_context *join, size_t index) {
    return index < BE_COUNT(be_alternative_frame_offsets)
               ? join->options->frame_offset + be_alternative_frame_offsets[index]
               : 0;
}

static void extend_range(be_frame_range *range, int64_t frame) {
    *range = (be_frame_range){BE_MIN(range->first, frame), BE_MAX(range->last, frame)};
}

static be_frame_statistics fill_maps(const frame_mapper *mapper) {
    be_join_context *join = mapper->join;
    constexpr int64_t no_frame = INT64_MAX / 2; /* above any frame, and an offset can be added */
    be_frame_statistics frames = {.first_frame = no_frame,
                                  .labeled = {no_frame, -1},
                                  .predicted = {no_frame, -2},
                                  .lists_all_frames = !join->gt->dataset->omits_backgrounds,
                                  .offset = join->options->frame_offset,
                                  .is_offset_explicit = join->options->has_frame_offset};
    for (size_t i = 0; i < join->gt->image_count; i++) {
        const frame_key key = mapper->objects.keys[i];
        if (key.sequence != BE_NONE)
            frames.first_frame = BE_MIN(frames.first_frame, key.frame);
        if (key.sequence != BE_NONE && join->gt->spans[i].count)
            extend_range(&frames.labeled, key.frame);
    }
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        const uint32_t sequence = get_sequence(mapper, i);
        join->image_map[i] = find_frame(mapper, i, frames.offset);
        if (!be_is_valid_index(sequence))
            continue;
        join->sequence_images[i] = mapper->first_images[sequence];
        extend_range(&frames.predicted, mapper->predictions.keys[i].frame);
        frames.unknown_count += join->image_map[i] == BE_NONE;
        for (size_t k = 0; k < BE_COUNT(join->shifted_image_maps); k++)
            join->shifted_image_maps[k][i] = find_frame(mapper, i, get_alternative_offset(join, k));
        for (size_t k = 0; k < BE_COUNT(be_alternative_frame_offsets); k++)
            frames.shifted_unknown_counts[k] += join->shifted_image_maps[k][i] == BE_NONE;
    }
    return frames;
}

/* `offset` fits the input better than the current one. An explicit offset gets only a warning if it is 0, or
 * if `may_lag`: the boxes of a tracker can fit an adjacent frame better. */
static bool reject_offset(be_join_context *join, int offset, const char *evidence, bool may_lag) {
    const be_options *options = join->options;
    if (!options->has_frame_offset)
        return be_reject_input(join, BE_CODE_AMBIGUOUS_IMAGE,
                               "%s: the frame numbers seem to be 1 %s than the ground truth's: %s. Pass "
                               "--frame-offset %d to correct them, or --frame-offset 0 if they are right",
                               join->predictions->path, offset > 0 ? "lower" : "higher", evidence, offset);
    if (options->frame_offset && !may_lag)
        return be_reject_input(
            join, BE_CODE_AMBIGUOUS_IMAGE,
            "%s: the frame numbers fit an offset of %d, not --frame-offset %d: %s. The option applies "
            "to every run; if runs are numbered differently, renumber one, or save a report of each "
            "with `eval --json` for `check --baseline` or `rank`",
            join->predictions->path, offset, options->frame_offset, evidence);
    be_add_note(&join->eval_set->notes, BE_CODE_NO_OVERLAP, 1,
                "the frame numbers fit --frame-offset %d better than %d: %s", offset, options->frame_offset,
                evidence);
    return true;
}

static bool check_frame_range(be_join_context *join, const be_frame_statistics *frames) {
    join->are_first_frames_aligned = frames->predicted.first + frames->offset == frames->first_frame;
    const int offset = be_detect_offset_from_range(frames);
    if (offset == frames->offset)
        return true;
    char evidence[200];
    be_format(evidence, sizeof evidence,
              "the predictions are on frames %lld to %lld, and the objects on %lld to %lld",
              (long long)frames->predicted.first, (long long)frames->predicted.last,
              (long long)frames->labeled.first, (long long)frames->labeled.last);
    return reject_offset(join, offset, evidence, false);
}

bool be_map_frames(be_join_context *join) {
    const size_t count = join->predictions->image_count;
    frame_mapper mapper = {.join = join};
    join->sequence_images = be_new_index_map(&join->scratch, count);
    for (size_t k = 0; k < BE_COUNT(join->shifted_image_maps); k++)
        join->shifted_image_maps[k] = be_new_index_map(&join->scratch, count);
    const bool ok = parse_frames(&mapper) && index_frames(&mapper) && map_sequences(&mapper);
    const be_frame_statistics frames = ok ? fill_maps(&mapper) : (be_frame_statistics){};
    be_intern_free(&mapper.objects.sequences);
    be_intern_free(&mapper.predictions.sequences);
    be_intern_free(&mapper.frames);
    return ok ? check_frame_range(join, &frames) : be_fail_memory(join->error);
}

static size_t count_objects(const be_join_context *join, uint32_t image) {
    return image < join->gt->image_count ? join->gt->spans[image].count : 0;
}

static double compute_best_iou(const be_join_context *join, uint32_t row, uint32_t image) {
    const be_image *record = &join->eval_set->images[image];
    const be_box_format format = join->formats[BE_INPUT_PRED];
    const be_box box = be_convert_to_pixels(
        be_get_row_values(&join->predictions->instances, row, format.score_first), format.layout, record);
    const be_span objects = join->gt->spans[image];
    double best_iou = 0;
    for (size_t i = objects.first; i < objects.first + objects.count; i++) {
        if (be_has_flag(&join->gt->rows, i, BE_IGNORE_REGION))
            continue;
        const be_box object =
            be_convert_to_pixels(be_get_box(&join->gt->rows, i), join->formats[BE_INPUT_GT].layout, record);
        const double iou = be_compute_iou(&box, &object);
        best_iou = BE_MAX(best_iou, iou);
    }
    return best_iou;
}

/* A win is a sampled prediction that fits an object of the shifted frame better than any of its own frame. */
static be_overlap_comparison compare_frames(const be_join_context *join, const uint32_t *shifted_map) {
    const size_t count = join->predictions->image_count, stride = be_get_sampling_stride(count);
    be_overlap_comparison result = {};
    size_t pair_count = 0;
    for (size_t step = 0; step < count && pair_count < BE_FRAME_PAIR_BUDGET; step++) {
        const size_t index = step * stride % count;
        const uint32_t image = join->image_map[index], shifted = shifted_map[index];
        const be_span rows = join->groups.spans[index];
        if (!count_objects(join, image) || !count_objects(join, shifted))
            continue;
        for (size_t i = 0; i < rows.count && pair_count < BE_FRAME_PAIR_BUDGET; i++) {
            const uint32_t row = be_get_grouped_row(&join->groups, rows.first + i);
            be_compare_frame_overlap(&result, compute_best_iou(join, row, shifted),
                                     compute_best_iou(join, row, image));
            pair_count += count_objects(join, image) + count_objects(join, shifted);
        }
    }
    return result;
}

bool be_check_frame_overlap(be_join_context *join) {
    if (!join->sequence_images || !join->predictions->instances.count)
        return true;
    /* The map without an offset comes first, and is an alternative only where no other map equals it. */
    for (size_t k = BE_COUNT(be_alternative_frame_offsets) + (abs(join->options->frame_offset) > 1); k--;) {
        const be_overlap_comparison result = compare_frames(join, join->shifted_image_maps[k]);
        if (!be_is_frame_shift_better(result))
            continue;
        char evidence[160];
        be_format(evidence, sizeof evidence,
                  "%zu of %zu predictions checked fit the objects of the %s frame better", result.wins,
                  result.wins + result.losses,
                  k == BE_COUNT(be_alternative_frame_offsets) ? "unshifted"
                  : be_alternative_frame_offsets[k] > 0       ? "next"
                                                              : "previous");
        return reject_offset(join, get_alternative_offset(join, k), evidence, join->are_first_frames_aligned);
    }
    return true;
}
