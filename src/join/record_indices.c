/* Ultralytics renames the image of an NDJSON file's record N to N.jpg, or to HASH_N.jpg, and its predictions
 * have those names. */
#include "join/record_indices.h"

#include "base/number.h"
#include "base/path.h"
#include "detect/image_keys.h"
#include "join/lookup.h"

constexpr size_t HASH_DIGITS = 32;

/* 0 unless the image has such a name, with N at most `max_index`. */
static size_t parse_record_index(const be_image *image, size_t max_index) {
    const char *name = be_get_basename(be_get_image_label(image));
    if (strspn(name, "0123456789abcdef") == HASH_DIGITS && name[HASH_DIGITS] == '_')
        name += HASH_DIGITS + 1;
    char digits[16];
    be_format(digits, sizeof digits, "%.*s", (int)(image->name ? be_get_stem_length(name) : strlen(name)),
              name);
    int64_t index;
    return *digits != '0' && be_parse_integer(digits, 1, (int64_t)max_index, &index) ? (size_t)index : 0;
}

/* NULL if memory runs out. */
static uint32_t *map_by_record_index(be_join_context *join) {
    const be_ground_truth *gt = join->gt;
    size_t max_index = 0;
    for (size_t i = 0; i < gt->image_count; i++)
        max_index = BE_MAX(max_index, gt->images[i].position);
    uint32_t *images = be_new_index_map(&join->scratch, max_index + 1),
             *map = be_new_index_map(&join->scratch, join->predictions->image_count);
    if (!images || !map)
        return NULL;
    for (uint32_t i = 0; i < gt->image_count; i++)
        images[gt->images[i].position] = gt->images[i].position ? i : BE_NONE;
    for (size_t i = 0; i < join->predictions->image_count; i++)
        map[i] = images[parse_record_index(&join->predictions->images[i], max_index)];
    return map;
}

bool be_try_record_indices(be_join_context *join) {
    const be_dataset *predictions = join->predictions;
    if (!join->gt->dataset->format || strcmp(join->gt->dataset->format, "ndjson") != 0)
        return true;
    uint32_t *map = map_by_record_index(join);
    if (!map)
        return be_fail_memory(join->error);
    /* The names are to the indices what the ids are to the stems in be_choose_image_key. */
    be_image_key_statistics keys = {};
    bool has_file_names = true;
    for (size_t i = 0; i < predictions->image_count; i++) {
        if (!be_has_predictions(join, i))
            continue;
        if (map[i] == BE_NONE || join->image_map[i] == BE_AMBIGUOUS)
            return true;
        keys.known_id_count += join->image_map[i] != BE_NONE;
        keys.known_stem_count++;
        keys.differing_count += join->image_map[i] != map[i];
        has_file_names &= predictions->images[i].name || !predictions->images[i].id;
    }
    if (!keys.differing_count)
        return true;
    const be_overlap_sample *name_sample = be_sample_predictions(join, join->image_map),
                            *index_sample = be_sample_predictions(join, map);
    if (!name_sample || !index_sample)
        return false;
    const be_overlap_statistics by_name = be_compute_overlap_statistics(name_sample, join->formats);
    const be_overlap_statistics by_index = be_compute_overlap_statistics(index_sample, join->formats);
    /* Any tool may number its images, so for bare ids only the overlap is evidence. */
    const be_image_key key = be_choose_image_key(has_file_names ? keys : (be_image_key_statistics){},
                                                 be_compare_overlap(&by_index, &by_name));
    if (key == BE_IMAGE_KEY_STEM) {
        join->image_map = map;
        be_add_note(&join->eval_set->notes, BE_CODE_IMAGE_IDS_ARE_POSITIONS, 1,
                    "the predictions' image names were read as indices of the NDJSON records, by which "
                    "Ultralytics renames the images");
    } else if (key == BE_IMAGE_KEY_UNCONFIRMED_ID) {
        be_add_note(
            &join->eval_set->notes, BE_CODE_IMAGE_IDS_MAY_BE_STEMS, keys.differing_count,
            "images were joined by name, but the names are also indices of other NDJSON records; if the "
            "predictions are from `yolo val`, give the data.yaml that it wrote as the ground truth");
    }
    return key != BE_IMAGE_KEY_AMBIGUOUS ||
           be_reject_input(join, BE_CODE_AMBIGUOUS_IMAGE,
                           "%s: the image names may be the indices of the NDJSON records, by which "
                           "Ultralytics renames the "
                           "images, and the boxes do not decide; give the data.yaml that `yolo val` wrote as "
                           "the ground truth",
                           predictions->path);
}
