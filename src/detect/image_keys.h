/* What the predictions' image ids refer to, and what their unknown images are. */
#ifndef BE_DETECT_IMAGE_KEYS_H
#define BE_DETECT_IMAGE_KEYS_H

#include "detect/sample.h"

/* Counts of predicted images. Ultralytics writes a file's stem as its id, so an id that the ground truth has
 * can still mean another image. */
typedef struct be_image_key_statistics {
    size_t known_id_count, known_stem_count, differing_count;
} be_image_key_statistics;

typedef enum be_image_key : uint8_t {
    BE_IMAGE_KEY_ID,
    BE_IMAGE_KEY_UNCONFIRMED_ID,
    BE_IMAGE_KEY_STEM,
    BE_IMAGE_KEY_AMBIGUOUS,
} be_image_key;

static inline bool be_may_ids_be_stems(be_image_key_statistics keys) {
    return keys.differing_count &&
           be_reaches_fraction(keys.known_stem_count, keys.known_id_count, BE_KNOWN_STEM_FRACTION);
}

/* `stems` compares the overlap of a join by stem with that of a join by id. */
static inline be_image_key be_choose_image_key(be_image_key_statistics keys, be_overlap_comparison stems) {
    if (stems.losses > BE_DECISIVE_FACTOR * stems.wins)
        return BE_IMAGE_KEY_ID;
    if (keys.known_stem_count > keys.known_id_count)
        return BE_IMAGE_KEY_STEM;
    const bool has_fewer_stems = keys.known_stem_count < keys.known_id_count;
    if (stems.wins < BE_STEM_WIN_FACTOR * stems.losses + (has_fewer_stems ? BE_DECISIVE_FACTOR : 1) ||
        !be_reaches_fraction(stems.wins, stems.findable_count, BE_STEM_WIN_FRACTION))
        return has_fewer_stems ? BE_IMAGE_KEY_ID : BE_IMAGE_KEY_UNCONFIRMED_ID;
    return stems.wins >= BE_DECISIVE_FACTOR * stems.losses + BE_MIN_STEM_WINS ? BE_IMAGE_KEY_STEM
                                                                              : BE_IMAGE_KEY_AMBIGUOUS;
}

/* `positions` compares the overlap of a join by position from 1 with that of one from 0. Stems need as much.
 */
static inline bool be_are_ids_positions(be_overlap_comparison positions) {
    return be_choose_image_key((be_image_key_statistics){}, positions) == BE_IMAGE_KEY_STEM;
}

/* The first two count images with objects. If the model did not run on a superset, the unknown images are
 * probably the ground truth's under other names, and dropping their predictions gives wrong metrics. */
static inline bool be_is_image_superset(size_t predicted_count, size_t unpredicted_count,
                                        size_t unknown_count) {
    return !be_reaches_fraction(unpredicted_count, unknown_count, BE_RENAMED_IMAGE_FRACTION) &&
           !be_exceeds_fraction(unpredicted_count, predicted_count, BE_MAX_UNPREDICTED_RATIO);
}

/* Both count predicted images. */
static inline bool be_are_background_images(size_t known_count, size_t unknown_count) {
    return be_reaches_fraction(known_count, unknown_count, BE_MIN_LABELED_RATIO);
}

#endif
