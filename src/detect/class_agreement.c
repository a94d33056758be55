#include "detect/class_agreement.h"

void be_add_class_pair(be_class_pairs *pairs, be_class_pair pair) {
    pairs->match_count += pair.match_count;
    for (be_class_pair *item = pairs->items; item < pairs->items + pairs->count; item++)
        if (item->predicted == pair.predicted && item->gt == pair.gt) {
            item->match_count += pair.match_count;
            return;
        }
    pairs->items[pairs->count++] = pair;
}

be_map_comparison be_compare_maps(const be_class_pairs *pairs, const be_class_map *map,
                                  const be_class_map *alternative) {
    size_t agreeing_count = 0, wins = 0, losses = 0, winning_class_count = 0;
    bool is_unmapped_by_alternative = false;
    for (const be_class_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const bool agrees = map->targets[pair->predicted] == pair->gt;
        const bool alternative_agrees = alternative->targets[pair->predicted] == pair->gt;
        agreeing_count += agrees ? pair->match_count : 0;
        losses += alternative_agrees && !agrees ? pair->match_count : 0;
        if (agrees && !alternative_agrees) {
            wins += pair->match_count;
            winning_class_count++;
            is_unmapped_by_alternative |= alternative->targets[pair->predicted] >= BE_CLASS_DROPPED;
        }
    }
    const bool is_decisive = wins >= BE_DECISIVE_FACTOR * losses;
    const bool has_multiple_classes = winning_class_count >= BE_MIN_MISMAPPED_CLASSES;
    be_map_comparison result = {.is_worse = wins < losses};
    result.is_favored = is_decisive &&
                        (wins >= BE_MIN_FAVORING_WINS || (wins && agreeing_count >= pairs->findable_count)) &&
                        be_reaches_fraction(agreeing_count, pairs->match_count, BE_MIN_AGREEMENT);
    result.is_supported = result.is_favored && (has_multiple_classes ||
                                                (is_unmapped_by_alternative && wins >= BE_MIN_UNMAPPED_WINS));
    result.overturns_any = is_decisive && wins >= BE_MIN_OVERTURNING_WINS &&
                           be_exceeds_fraction(agreeing_count, pairs->match_count, BE_OVERTURNING_AGREEMENT);
    result.overturns_multiple = result.overturns_any && has_multiple_classes;
    result.leads_multiple =
        has_multiple_classes && wins >= BE_MIN_REFUTING_MATCHES && wins >= BE_LEADING_FACTOR * losses;
    return result;
}

/* Whether the pair has at least `min_count` matches, and most of the matches of both its classes. */
static bool is_dominant(const be_class_pairs *pairs, const be_class_pair *pair, size_t min_count) {
    if (pair->match_count < min_count)
        return false;
    size_t predicted_count = 0, gt_count = 0;
    for (const be_class_pair *other = pairs->items; other < pairs->items + pairs->count; other++) {
        predicted_count += other->predicted == pair->predicted ? other->match_count : 0;
        gt_count += other->gt == pair->gt ? other->match_count : 0;
    }
    return be_reaches_fraction(pair->match_count, BE_MAX(predicted_count, gt_count),
                               BE_DOMINANT_PAIR_FRACTION);
}

static bool is_contradiction(const be_class_pairs *pairs, const be_class_pair *pair, uint32_t target) {
    if (target >= BE_CLASS_DROPPED ||
        pair->match_count < BE_MIN(BE_MIN_CONSISTENT_MATCHES, pairs->match_count))
        return false;
    for (const be_class_pair *other = pairs->items; other < pairs->items + pairs->count; other++)
        if (other->predicted == pair->predicted && other->gt == target)
            return pair->match_count > BE_CONTRADICTION_FACTOR * other->match_count;
    return true;
}

be_map_agreement be_measure_agreement(const be_class_pairs *pairs, const be_class_map *map) {
    be_map_agreement result = {};
    size_t agreeing_count = 0, reordered_match_count = 0;
    bool has_multiple_classes = false;
    for (const be_class_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const uint32_t target = map->targets[pair->predicted];
        has_multiple_classes |= pair->predicted != pairs->items[0].predicted;
        if (target == pair->gt) {
            agreeing_count += pair->match_count;
            continue;
        }
        result.mismapped_count += is_dominant(pairs, pair, BE_MIN_MISMAPPED_MATCHES);
        if (is_dominant(pairs, pair, BE_MIN_CONSISTENT_MATCHES)) {
            result.reordered_count++;
            result.reordered_example = pair;
            reordered_match_count += pair->match_count;
        }
        if ((!result.contradiction || pair->match_count > result.contradiction->match_count) &&
            is_contradiction(pairs, pair, target))
            result.contradiction = pair;
    }
    if (result.reordered_count < BE_MIN_MISMAPPED_CLASSES ||
        reordered_match_count < BE_MIN_REFUTING_MATCHES ||
        !be_reaches_fraction(reordered_match_count, pairs->match_count, BE_REORDERED_FRACTION))
        result.reordered_count = 0;
    result.is_confirmed = be_exceeds_fraction(agreeing_count, pairs->match_count, BE_CONFIRMING_AGREEMENT);
    result.is_refuted = result.mismapped_count >= BE_MIN_MISMAPPED_CLASSES ||
                        (has_multiple_classes && pairs->match_count >= BE_MIN_REFUTING_MATCHES &&
                         !be_reaches_fraction(agreeing_count, pairs->match_count, BE_MIN_AGREEMENT));
    return result;
}

static bool is_target(const be_class_map *map, uint32_t class_index) {
    for (size_t i = 0; i < map->class_count; i++)
        if (map->targets[i] == class_index)
            return true;
    return false;
}

/* Whether most matches of the predicted class are with classes that are no target. Several may be, and
 * several predicted classes may share one, where the inputs differ in granularity: "vehicle" against "car",
 * "truck". */
static bool overlaps_unpredicted_classes(const be_class_pairs *pairs, const be_class_map *map,
                                         uint32_t predicted) {
    size_t match_count = 0, unpredicted_count = 0;
    for (const be_class_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if (pair->predicted == predicted) {
            match_count += pair->match_count;
            unpredicted_count += is_target(map, pair->gt) ? 0 : pair->match_count;
        }
    return unpredicted_count >= BE_MIN_CONSISTENT_MATCHES &&
           be_reaches_fraction(unpredicted_count, match_count, BE_DOMINANT_PAIR_FRACTION);
}

const be_class_pair *be_find_unmapped_pair(const be_class_pairs *pairs, const be_class_map *map,
                                           uint32_t target) {
    for (const be_class_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if (map->targets[pair->predicted] == target && !is_target(map, pair->gt) &&
            (target != BE_NEW_CLASS || overlaps_unpredicted_classes(pairs, map, pair->predicted)))
            return pair;
    return NULL;
}

bool be_overlaps_multiple_classes(const be_class_pairs *pairs) {
    size_t max_count = 0;
    for (size_t i = 0; i < pairs->count; i++)
        max_count = BE_MAX(max_count, pairs->items[i].match_count);
    const size_t other_count = pairs->match_count - max_count;
    return other_count >= BE_MIN_CONSISTENT_MATCHES &&
           be_reaches_fraction(other_count, pairs->match_count, BE_OTHER_CLASS_FRACTION);
}

/* The matches of consecutive images. A win agrees with the alternative and not with the map. */
typedef struct match_range {
    size_t match_count, wins, losses, winning_image_count;
    uint32_t winning_class;
    bool has_multiple_classes;
} match_range;

static void add_wins(match_range *range, match_range other) {
    range->has_multiple_classes |= other.has_multiple_classes ||
                                   (range->wins && other.wins && range->winning_class != other.winning_class);
    range->winning_class = other.wins ? other.winning_class : range->winning_class;
    range->match_count += other.match_count;
    range->wins += other.wins;
    range->losses += other.losses;
    range->winning_image_count += other.winning_image_count;
}

size_t be_count_renumbered_images(const be_positioned_match *matches, size_t count, const be_class_map *map,
                                  const be_class_map *alternative) {
    match_range range = {}, longest = {};
    size_t winning_count = 0, losing_count = 0; /* images */
    for (size_t i = 0; i < count;) {
        match_range image = {};
        for (const uint32_t position = matches[i].position; i < count && matches[i].position == position;
             i++) {
            const bool agrees = map->targets[matches[i].predicted] == matches[i].gt,
                       alternative_agrees = alternative->targets[matches[i].predicted] == matches[i].gt;
            add_wins(&image, (match_range){1, alternative_agrees && !agrees, agrees && !alternative_agrees,
                                           .winning_class = matches[i].predicted});
        }
        image.winning_image_count = image.wins > image.losses;
        winning_count += image.winning_image_count;
        losing_count += image.losses > image.wins;
        if (image.losses > image.wins)
            range = (match_range){};
        else if (range.wins || image.winning_image_count)
            add_wins(&range, image);
        longest = range.winning_image_count > longest.winning_image_count ? range : longest;
    }
    if (!losing_count || !longest.has_multiple_classes || longest.wins < BE_MIN_REFUTING_MATCHES ||
        longest.wins < BE_DECISIVE_FACTOR * longest.losses ||
        !be_exceeds_fraction(longest.wins, longest.match_count, BE_OVERTURNING_AGREEMENT))
        return 0;
    /* A bound on the probability of so long a range, if the winning images were in random positions. */
    double probability = (double)(losing_count + 1);
    for (size_t i = 0; i < longest.winning_image_count; i++)
        probability *= (double)(winning_count - i) / (double)(winning_count + losing_count - i);
    return probability <= BE_MAX_CHANCE_RANGE_PROBABILITY ? longest.winning_image_count : 0;
}
