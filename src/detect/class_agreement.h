/* How well a class map agrees with the classes of overlapping objects and predictions. */
#ifndef BE_DETECT_CLASS_AGREEMENT_H
#define BE_DETECT_CLASS_AGREEMENT_H

#include "detect/statistics.h"
#include "detect/thresholds.h"
#include "model/dataset.h"

/* Targets of a predicted class, in addition to a class index, BE_NONE and BE_AMBIGUOUS (BE_NONE - 1). */
constexpr uint32_t BE_NEW_CLASS = BE_NONE - 2; /* absent from a ground truth that declares no class list */
constexpr uint32_t BE_CLASS_DROPPED = BE_NONE - 3; /* by the user's class map */

typedef struct be_class_map {
    const char *name, *description; /* the value of --class-map, and what the ids then are */
    uint32_t *targets;              /* for each predicted class */
    be_class *new_classes;          /* for each predicted class whose target is BE_NEW_CLASS */
    size_t class_count;             /* the length of both arrays */
    size_t unknown_count;           /* used classes whose target is BE_NONE */
    bool targets_supercategory;     /* a target is a supercategory without objects */
    bool is_conventional;           /* the predictions' file format normally uses this mapping */
} be_class_map;

typedef struct be_class_pair {
    uint32_t predicted, gt; /* indices of the predictions' own classes, and of the evaluation set's */
    uint32_t match_count;
} be_class_pair;

/* A sparse confusion matrix of the sampled matches, in order of first occurrence. Start from {}. */
typedef struct be_class_pairs {
    be_class_pair items[BE_OVERLAP_SAMPLE_SIZE];
    size_t count, match_count, findable_count;
} be_class_pairs;

void be_add_class_pair(be_class_pairs *pairs, be_class_pair pair);

/* A win is a match that agrees with the map and not with the alternative. */
typedef struct be_map_comparison {
    bool is_worse;           /* fewer wins than losses */
    bool is_favored;         /* decisively more wins */
    bool is_supported;       /* favored, and not explained by a model that confuses one class with another */
    bool overturns_any;      /* enough wins to reject an alternative that the file formats define */
    bool overturns_multiple; /* the same, with wins in multiple classes */
    bool leads_multiple;     /* enough wins in multiple classes to doubt the alternative */
} be_map_comparison;

be_map_comparison be_compare_maps(const be_class_pairs *pairs, const be_class_map *map,
                                  const be_class_map *alternative);

typedef struct be_map_agreement {
    bool is_confirmed;      /* most matches agree */
    bool is_refuted;        /* multiple classes, or nearly all matches, disagree */
    size_t mismapped_count; /* predicted classes that repeatedly overlap one class that is not their target */
    size_t reordered_count; /* the same; 0 unless they show that the class lists have different orders */
    const be_class_pair *reordered_example;
    const be_class_pair *contradiction; /* the largest pair that far exceeds its target's, or NULL */
} be_map_agreement;

be_map_agreement be_measure_agreement(const be_class_pairs *pairs, const be_class_map *map);

/* A pair of a predicted class with `target` (BE_NONE or BE_NEW_CLASS) and a class that is not any target, or
 * NULL. For BE_NEW_CLASS most matches of the predicted class must be such. */
const be_class_pair *be_find_unmapped_pair(const be_class_pairs *pairs, const be_class_map *map,
                                           uint32_t target);
/* A match, and the position of its image's predictions in their input. */
typedef struct be_positioned_match {
    uint32_t predicted, gt, position;
} be_positioned_match;

/* The number of images in a contiguous range of `matches`, which are sorted by position, that agrees with
 * `alternative` and not with `map`, as a concatenated shard does. 0 if there is none beyond chance. */
size_t be_count_renumbered_images(const be_positioned_match *matches, size_t count, const be_class_map *map,
                                  const be_class_map *alternative);

/* For predictions of one class. */
bool be_overlaps_multiple_classes(const be_class_pairs *pairs);

#endif
