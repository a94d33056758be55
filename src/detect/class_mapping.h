/* Which mapping the predicted class ids use: the one that the file formats define, a baseline's, or the one
 * that the sampled matches support. */
#ifndef BE_DETECT_CLASS_MAPPING_H
#define BE_DETECT_CLASS_MAPPING_H

#include "detect/class_agreement.h"

constexpr int BE_COCO_CLASS_COUNT = 80;
constexpr int BE_FIRST_COCO_GAP = 12; /* the lowest id that COCO does not use */

typedef enum be_class_mapping_kind : uint8_t {
    BE_MAPPING_ID,
    BE_MAPPING_INDEX0,
    BE_MAPPING_INDEX1,
    BE_MAPPING_ID_PLUS_1,
    BE_MAPPING_ID_MINUS_1,
    BE_MAPPING_COCO91,
    BE_MAPPING_NAMES, /* the kinds above it map ids */
    BE_MAPPING_NONE,
} be_class_mapping_kind;

typedef struct be_class_evidence {
    be_class_id_kind gt_kind, pred_kind;
    be_class_mapping_kind baseline_kind;
    size_t list_length; /* of --names, or else of the ground truth's classes */
    int64_t max_gt_id, max_pred_id;
    uint32_t zero_class; /* the class with the id 0, or BE_NONE */
    bool is_zero_used, gt_declares_classes, has_name_list, is_joined_by_id, is_ultralytics_json,
        ignore_unknown;
    bool is_yolo_dump;
    bool has_numeric_names; /* as in YOLO labels that were converted to XML without their names */
    bool has_coco_ids;      /* the ground truth's ids fit COCO's 1..90 */
    bool has_single_class;  /* the predictions use one class */
    bool uses_id_1;         /* and its id is 1 */

    be_class_map maps[BE_MAPPING_NAMES];
    const be_class_pairs *pairs; /* of all predictions, followed by those of each shard */
    size_t shard_count;
    /* Those of pairs[0], by position. None if the rows of an image are not contiguous. */
    const be_positioned_match *matches;
    size_t match_count;
} be_class_evidence;

/* No two of the maps have the same targets. */
typedef struct be_map_list {
    be_class_map items[BE_MAPPING_NAMES];
    size_t count;
} be_map_list;

typedef enum be_mapping_reason : uint8_t {
    BE_MAPPING_SHARED_IDS,
    BE_MAPPING_ULTRALYTICS,
    BE_MAPPING_BASELINE,
    BE_MAPPING_INFERRED,
    BE_MAPPING_UNDECIDED,  /* an error */
    BE_MAPPING_SINGLE_CLS, /* an error: Ultralytics' single_cls=True writes the first class for every box */
} be_mapping_reason;

typedef struct be_mapping_decision {
    be_mapping_reason reason;
    bool is_contradicted; /* an error: the formats define candidates.items[0], and the data supports `map` */
    be_class_map map;
    be_map_list candidates;
} be_mapping_decision;

be_mapping_decision be_choose_class_mapping(const be_class_evidence *evidence);

/* Two shards that support different mappings. */
typedef struct be_shard_conflict {
    size_t shards[2]; /* indices of be_class_evidence.pairs; 0 if there is no conflict */
    const char *descriptions[2];
} be_shard_conflict;

be_shard_conflict be_find_shard_conflict(const be_class_evidence *evidence);

/* A contiguous part of one input that supports another mapping than the rest. */
typedef struct be_renumbered_range {
    size_t image_count; /* of the sample; 0 if there is no such part */
    const char *description;
} be_renumbered_range;

be_renumbered_range be_find_renumbered_range(const be_class_evidence *evidence,
                                             const be_mapping_decision *decision);

/* The mappings that an error can suggest. */
typedef struct be_mapping_advice {
    be_map_list maps;
    bool is_confirmed;                  /* there is one, and the matches confirm it */
    const be_class_pair *contradiction; /* may be set if there is none */
} be_mapping_advice;

be_mapping_advice be_suggest_mappings(const be_class_evidence *evidence, const be_mapping_decision *decision);

typedef struct be_unknown_class_advice {
    be_class_map complete_map; /* a confirmed mapping without unknown classes; its name is NULL if none */
    bool may_drop;             /* no match contradicts the current map */
} be_unknown_class_advice;

be_unknown_class_advice be_advise_on_unknown_classes(const be_class_evidence *evidence,
                                                     const be_class_map *map);

/* An exporter with a stale name list writes correct ids with wrong names. */
typedef struct be_name_conflict {
    be_class_pair example; /* its match_count is 0 if there is no conflict */
    const char *map_name;  /* of a confirmed mapping, or NULL */
} be_name_conflict;

be_name_conflict be_find_name_conflict(const be_class_evidence *evidence, const be_class_map *names);

bool be_have_same_targets(const be_class_map *a, const be_class_map *b);

/* Both inputs use the same ids by definition: COCO joined by image id, or two sets of YOLO text files. */
static inline bool be_are_ids_shared(const be_class_evidence *evidence) {
    return !evidence->has_name_list && evidence->pred_kind == evidence->gt_kind &&
           (evidence->gt_kind == BE_CLASS_ID_INDEX ||
            (evidence->gt_kind == BE_CLASS_ID_COCO && evidence->is_joined_by_id));
}

/* The ground truth has only names, so nothing but the matches can support an index mapping. */
static inline bool be_is_order_guessed(const be_class_evidence *evidence) {
    return evidence->gt_kind == BE_CLASS_ID_NONE && !evidence->has_name_list;
}

static inline bool be_is_single_class_model(const be_class_evidence *evidence) {
    return evidence->has_single_class && be_overlaps_multiple_classes(evidence->pairs);
}

#endif
