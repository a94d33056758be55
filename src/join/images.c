/* Maps each predicted image to one of the ground truth's. */
#include "base/number.h"
#include "base/path.h"
#include "detect/image_keys.h"
#include "join/context.h"
#include "join/image_finder.h"
#include "join/record_indices.h"
#include "join/sizes.h"

typedef struct image_mapper {
    be_join_context *join;
    be_image_finder finder;
    bool gt_has_ids, gt_has_files;
    uint32_t *suffix_lengths; /* for each predicted image: see be_image_match; BE_AMBIGUOUS once rejected */
} image_mapper;

static const char *get_file_name(const be_image *image) {
    return image->name ? image->name : image->stem;
}

/* A table's id is also its stem, which choose_image_key handles. */
static bool is_keyed_by_id(const image_mapper *mapper, const be_image *query) {
    return query->id && mapper->gt_has_ids && !(query->name && mapper->gt_has_files);
}

static be_image_match find_image(image_mapper *mapper, const be_image *query) {
    if (is_keyed_by_id(mapper, query))
        return be_find_image_id(&mapper->finder, query->id);
    be_image_match match = be_find_image_file(&mapper->finder, query);
    if (match.image == BE_AMBIGUOUS && query->id && query->name) {
        const uint32_t by_id = be_find_image_id(&mapper->finder, query->id).image;
        const char *name = be_is_valid_index(by_id) ? mapper->finder.images[by_id].name : NULL;
        if (name && be_is_same_file_name(&mapper->finder, name, query->name))
            match.image = by_id;
    }
    return match;
}

static void find_images(image_mapper *mapper) {
    be_join_context *join = mapper->join;
    join->is_joined_by_id = true;
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        const be_image *query = &join->predictions->images[i];
        const be_image_match match = find_image(mapper, query);
        join->is_joined_by_id &= !be_has_predictions(join, i) || is_keyed_by_id(mapper, query);
        join->image_map[i] = match.image;
        mapper->suffix_lengths[i] = match.suffix_length;
    }
}

/* `stem_map` may receive BE_AMBIGUOUS. */
static be_image_key_statistics map_by_stem(image_mapper *mapper, uint32_t *stem_map) {
    const be_join_context *join = mapper->join;
    be_image_key_statistics keys = {};
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        if (!be_has_predictions(join, i))
            continue;
        const uint32_t by_id = join->image_map[i];
        const uint32_t by_stem = stem_map[i] =
            be_is_valid_index(by_id) && be_is_named_by_id(&mapper->finder.images[by_id])
                ? by_id
                : be_find_image_file(&mapper->finder, &join->predictions->images[i]).image;
        keys.known_id_count += by_id != BE_NONE;
        keys.known_stem_count += by_stem != BE_NONE;
        keys.differing_count +=
            be_is_valid_index(by_stem) ? by_stem != by_id : by_stem != BE_NONE && by_id == BE_NONE;
    }
    return keys;
}

static bool choose_image_key(image_mapper *mapper) {
    be_join_context *join = mapper->join;
    uint32_t *stem_map = be_new_index_map(&join->scratch, join->predictions->image_count);
    if (!stem_map)
        return be_fail_memory(join->error);
    const be_image_key_statistics keys = map_by_stem(mapper, stem_map);
    if (!be_may_ids_be_stems(keys))
        return true;
    const be_overlap_sample *id_sample = be_sample_predictions(join, join->image_map),
                            *stem_sample = be_sample_predictions(join, stem_map);
    if (!id_sample || !stem_sample)
        return false;
    const be_overlap_statistics by_id = be_compute_overlap_statistics(id_sample, join->formats);
    const be_overlap_statistics by_stem = be_compute_overlap_statistics(stem_sample, join->formats);
    const be_image_key key = be_choose_image_key(keys, be_compare_overlap(&by_stem, &by_id));
    if (key == BE_IMAGE_KEY_STEM) {
        join->image_map = stem_map;
        join->is_joined_by_id = false;
        be_add_note(&join->eval_set->notes, BE_CODE_IMAGE_IDS_ARE_STEMS, keys.known_stem_count,
                    "the predictions' image ids were read as file names without their extensions: they match "
                    "those, and not the ground truth's ids");
    } else if (key == BE_IMAGE_KEY_UNCONFIRMED_ID) {
        be_add_note(&join->eval_set->notes, BE_CODE_IMAGE_IDS_MAY_BE_STEMS, keys.differing_count,
                    "images were joined by id, but the ids also match other images' file names; if the "
                    "predictions use file names as ids, add \"file_name\" to each");
    }
    return key != BE_IMAGE_KEY_AMBIGUOUS ||
           be_reject_input(
               join, BE_CODE_AMBIGUOUS_IMAGE,
               "%s: the image ids match both the ground truth's ids and its file names, which denote "
               "different images, and the boxes do not decide; add \"file_name\" to each prediction",
               join->predictions->path);
}

/* False unless every predicted image is unknown, and has only an id that is a position from 1. */
static bool map_by_position(image_mapper *mapper, uint32_t *one_based_map, uint32_t *zero_based_map) {
    const be_join_context *join = mapper->join;
    const be_dataset *gt = join->gt->dataset;
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        const be_image *query = &join->predictions->images[i];
        int64_t position;
        if (!be_has_predictions(join, i))
            continue;
        if (join->image_map[i] != BE_NONE || query->name || !query->id ||
            !be_parse_integer(query->id, 1, (int64_t)gt->image_count, &position))
            return false;
        one_based_map[i] = be_find_image_file(&mapper->finder, &gt->images[position - 1]).image;
        if ((size_t)position < gt->image_count)
            zero_based_map[i] = be_find_image_file(&mapper->finder, &gt->images[position]).image;
    }
    return true;
}

/* CVAT's COCO export numbers the images of its XML from 1, while the XML's own `id` counts from 0. */
static bool try_cvat_positions(image_mapper *mapper) {
    be_join_context *join = mapper->join;
    if (!join->gt->dataset->format || strcmp(join->gt->dataset->format, "cvat") != 0)
        return true;
    uint32_t *one_based_map = be_new_index_map(&join->scratch, join->predictions->image_count),
             *zero_based_map = be_new_index_map(&join->scratch, join->predictions->image_count);
    if (!one_based_map || !zero_based_map)
        return be_fail_memory(join->error);
    if (!map_by_position(mapper, one_based_map, zero_based_map))
        return true;
    const be_overlap_sample *sample = be_sample_predictions(join, one_based_map),
                            *alternative_sample = be_sample_predictions(join, zero_based_map);
    if (!sample || !alternative_sample)
        return false;
    const be_overlap_statistics overlap = be_compute_overlap_statistics(sample, join->formats);
    const be_overlap_statistics alternative =
        be_compute_overlap_statistics(alternative_sample, join->formats);
    if (!be_are_ids_positions(be_compare_overlap(&overlap, &alternative)))
        return true;
    join->image_map = one_based_map;
    be_add_note(
        &join->eval_set->notes, BE_CODE_IMAGE_IDS_ARE_POSITIONS, 1,
        "the boxes show that the predictions' image ids are positions in the CVAT file, counted from 1 as "
        "in CVAT's COCO export");
    return true;
}

static bool record_ambiguous_image(const be_join_context *join, size_t predicted_image) {
    const uint32_t row = be_get_grouped_row(&join->groups, join->groups.spans[predicted_image].first);
    return be_record_or_fail_at(join, join->predictions, row, BE_CODE_AMBIGUOUS_IMAGE);
}

static bool reject_ambiguous(image_mapper *mapper) {
    be_join_context *join = mapper->join;
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        if (join->image_map[i] != BE_AMBIGUOUS)
            continue;
        join->image_map[i] = BE_NONE;
        mapper->suffix_lengths[i] = BE_AMBIGUOUS;
        if (!be_has_predictions(join, i))
            continue;
        (void)be_fail(
            join->error,
            "image \"%s\" is ambiguous: several images of the ground truth have that name, apart "
            "from directories, extensions or leading zeros; give each prediction a \"file_name\" with "
            "its directories, or rename the images",
            be_get_image_label(&join->predictions->images[i]));
        if (!record_ambiguous_image(join, i))
            return false;
    }
    return true;
}

/* Of two differently named images that map to one, keeps that with the longer matching suffix. */
static bool resolve_collisions(image_mapper *mapper) {
    be_join_context *join = mapper->join;
    const be_dataset *predictions = join->predictions;
    uint32_t *map = join->image_map, *lengths = mapper->suffix_lengths,
             *best = be_new_index_map(&join->scratch, join->eval_set->image_count);
    if (!best)
        return be_fail_memory(join->error);
    for (uint32_t i = 0; i < predictions->image_count; i++)
        if (map[i] != BE_NONE && be_has_predictions(join, i) && get_file_name(&predictions->images[i]) &&
            (best[map[i]] == BE_NONE || lengths[i] > lengths[best[map[i]]]))
            best[map[i]] = i;
    for (uint32_t i = 0; i < predictions->image_count; i++) {
        const char *name = get_file_name(&predictions->images[i]);
        if (map[i] == BE_NONE || !be_has_predictions(join, i) || !name || best[map[i]] == i)
            continue;
        const char *best_name = get_file_name(&predictions->images[best[map[i]]]);
        if (be_is_same_file_name(&mapper->finder, name, best_name))
            continue;
        if (lengths[i] == lengths[best[map[i]]]) {
            (void)be_fail(join->error,
                          "images \"%s\" and \"%s\" both match the ground truth's \"%s\"; use the same image "
                          "names in both inputs, or remove one",
                          best_name, name, be_get_image_label(&join->eval_set->images[map[i]]));
            if (!record_ambiguous_image(join, i))
                return false;
            lengths[i] = BE_AMBIGUOUS;
        }
        map[i] = BE_NONE;
    }
    return true;
}

static bool handle_unknown(const image_mapper *mapper) {
    be_join_context *join = mapper->join;
    bool *is_unknown = be_arena_alloc(&join->scratch, join->predictions->image_count, sizeof *is_unknown);
    if (!is_unknown)
        return be_fail_memory(join->error);
    for (size_t i = 0; i < join->predictions->image_count; i++)
        is_unknown[i] = join->image_map[i] == BE_NONE && mapper->suffix_lengths[i] != BE_AMBIGUOUS &&
                        be_has_predictions(join, i);
    return be_handle_unknown_images(join, is_unknown);
}

static bool has_rle_size(const be_join_context *join, size_t predicted_image) {
    const be_image *image = &join->predictions->images[predicted_image];
    if (image->is_declared || !join->predictions->instances.shapes ||
        !be_has_predictions(join, predicted_image))
        return false;
    const uint32_t row = be_get_grouped_row(&join->groups, join->groups.spans[predicted_image].first);
    const be_shape *mask = be_get_shape(&join->predictions->instances, BE_SHAPE_MASK, row);
    return mask && mask->encoding == BE_MASK_RLE;
}

/* Takes from the predictions the image sizes that the ground truth lacks. */
static bool copy_sizes(be_join_context *join) {
    const be_image *first_rle_image = NULL;
    size_t rle_count = 0;
    bool has_one_size = true;
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        const be_image *predicted = &join->predictions->images[i];
        const uint32_t image = join->image_map[i];
        if (!be_has_image_size(predicted) || !be_is_valid_index(image) ||
            be_has_image_size(&join->eval_set->images[image]))
            continue;
        if (!be_unshare_images(join, 0))
            return false;
        join->eval_set->images[image].width = predicted->width;
        join->eval_set->images[image].height = predicted->height;
        if (!has_rle_size(join, i))
            continue;
        if (!rle_count++)
            first_rle_image = predicted;
        has_one_size &=
            predicted->width == first_rle_image->width && predicted->height == first_rle_image->height;
    }
    join->has_sizes_from_masks = first_rle_image;
    if (first_rle_image)
        be_add_note(&join->eval_set->notes, BE_CODE_SIZES_FROM_MASKS, rle_count,
                    "the size of %zu image%s was taken from the predicted RLE masks (%s %.15gx%.15g), which "
                    "is wrong for "
                    "letterboxed masks; pass --image-size or --image-sizes to check it",
                    rle_count, be_pluralize(rle_count), has_one_size ? "all" : "such as",
                    first_rle_image->width, first_rle_image->height);
    return true;
}

static bool has_unknown_images(const be_join_context *join) {
    for (size_t i = 0; i < join->predictions->image_count; i++)
        if (join->image_map[i] == BE_NONE && be_has_predictions(join, i))
            return true;
    return false;
}

static bool fill_image_map(image_mapper *mapper) {
    be_join_context *join = mapper->join;
    if (!join->gt->dataset->has_frames && !join->predictions->has_frames && !join->options->frame_offset) {
        find_images(mapper);
        /* An explicit offset of 0 changes nothing if the names already match. */
        if (!join->options->has_frame_offset || !has_unknown_images(join))
            return (!join->is_joined_by_id || !mapper->gt_has_files || choose_image_key(mapper)) &&
                   try_cvat_positions(mapper) && be_try_record_indices(join);
    }
    join->is_joined_by_id = false;
    memset(mapper->suffix_lengths, 0, join->predictions->image_count * sizeof *mapper->suffix_lengths);
    return be_map_frames(join);
}

bool be_map_images(be_join_context *join) {
    const be_ground_truth *gt = join->gt;
    image_mapper mapper = {.join = join, .finder = {.images = gt->images, .count = gt->image_count}};
    for (size_t i = 0; i < gt->image_count; i++) {
        mapper.gt_has_ids |= gt->images[i].id != NULL;
        mapper.gt_has_files |= get_file_name(&gt->images[i]) != NULL;
    }
    for (size_t i = 0; i < join->predictions->image_count; i++) {
        const char *label = be_get_image_label(&join->predictions->images[i]);
        mapper.finder.directories_given |= be_get_basename(label) != label;
    }
    mapper.suffix_lengths = be_new_index_map(&join->scratch, join->predictions->image_count);
    join->image_map = be_new_index_map(&join->scratch, join->predictions->image_count);
    if (!mapper.suffix_lengths || !join->image_map)
        return be_fail_memory(join->error);
    const bool ok = fill_image_map(&mapper) && reject_ambiguous(&mapper) &&
                    (join->is_joined_by_id || resolve_collisions(&mapper)) && handle_unknown(&mapper) &&
                    be_check_declared_sizes(join) && copy_sizes(join);
    be_image_finder_free(&mapper.finder);
    return mapper.finder.failed ? be_fail_memory(join->error) : ok;
}
