/* The code of every note and lint finding, declared once. */
#ifndef BE_BASE_NOTE_CODES_H
#define BE_BASE_NOTE_CODES_H

#include <boxeval/common.h>

typedef enum be_note_level : uint8_t {
    BE_NOTE_INFO,         /* how the input was understood */
    BE_NOTE_WARNING,      /* the result may not mean what it seems */
    BE_NOTE_INVALIDATING, /* a warning that fails `check` by default */
} be_note_level;

typedef enum be_note_source : uint8_t {
    BE_NOTE_OF_EVALUATION, /* `check` and `lint` can raise it */
    BE_NOTE_OF_ANALYSIS,   /* only another subcommand can */
    BE_NOTE_OF_LINT,       /* only `lint` reports it, with a severity of its own */
} be_note_source;

/* X(identifier, public code, level, source) */
// clang-format off
#define BE_NOTE_CODES(X) \
    X(AMBIGUOUS_CLASS, "ambiguous-class", WARNING, LINT) \
    X(AMBIGUOUS_IMAGE, "ambiguous-image", WARNING, LINT) \
    X(ANNOTATION_ID_ZERO, "annotation-id-zero", INFO, EVALUATION) \
    X(ANNOTATION_IDS_REPEATED, "annotation-ids-repeated", INFO, EVALUATION) \
    X(APPENDED_PREDICTIONS, "appended-predictions", WARNING, EVALUATION) \
    X(AREA_NAN, "area-nan", WARNING, EVALUATION) \
    X(BACKGROUND_IMAGES, "background-images", INFO, EVALUATION) \
    X(BACKGROUNDS_FROM_SIZES, "backgrounds-from-sizes", INFO, EVALUATION) \
    X(BAD_BOX, "bad-box", WARNING, LINT) \
    X(BAD_FIELD, "bad-field", WARNING, LINT) \
    X(BAD_ID, "bad-id", WARNING, LINT) \
    X(BAD_SCORE, "bad-score", WARNING, LINT) \
    X(BAD_SHAPE, "bad-shape", WARNING, LINT) \
    X(BLANK_IMAGES, "blank-images", WARNING, ANALYSIS) \
    X(BOX_LAYOUT, "box-layout", WARNING, LINT) \
    X(CAP_LIFTED, "cap-lifted", INFO, EVALUATION) \
    X(CAP_REACHED, "cap-reached", INFO, EVALUATION) \
    X(CATEGORY_IDS_REPEATED, "category-ids-repeated", INFO, EVALUATION) \
    X(CLASS_NUMBERING, "class-numbering", INFO, EVALUATION) \
    X(CLASS_ORDER, "class-order", WARNING, EVALUATION) \
    X(CLASS_SPELLINGS, "class-spellings", INFO, EVALUATION) \
    X(CLASSES_MAPPED_OUT, "classes-mapped-out", INFO, EVALUATION) \
    X(CLASSES_WITHOUT_OBJECTS, "classes-without-objects", INFO, EVALUATION) \
    X(COLUMNS_GUESSED, "columns-guessed", WARNING, ANALYSIS) \
    X(CONFIDENCE_SCORES, "confidence-scores", INFO, ANALYSIS) \
    X(CONFLICTING_IDS, "conflicting-ids", WARNING, LINT) \
    X(CONFLICTING_LABELS, "conflicting-labels", WARNING, LINT) \
    X(DEFAULT_SIGMAS, "default-sigmas", WARNING, EVALUATION) \
    X(DIFFICULT_COUNTED, "difficult-counted", INFO, EVALUATION) \
    X(BENCHMARK_PROTOCOL, "benchmark-protocol", INFO, EVALUATION) \
    X(CROWDS_COUNTED, "crowds-counted", WARNING, EVALUATION) \
    X(DISTORTED_IMAGES, "distorted-images", WARNING, ANALYSIS) \
    X(DOTA_PROTOCOL, "dota-protocol", INFO, EVALUATION) \
    X(DOUBLED_PREDICTIONS, "doubled-predictions", INFO, EVALUATION) \
    X(DUPLICATE_OBJECTS, "duplicate-objects", WARNING, LINT) \
    X(DUPLICATE_PREDICTIONS, "duplicate-predictions", WARNING, LINT) \
    X(EMPTY_CLASSES_SCORED, "empty-classes-scored", WARNING, EVALUATION) \
    X(EMPTY_OBJECT_MASKS, "empty-object-masks", WARNING, EVALUATION) \
    X(EMPTY_PREDICTED_MASKS, "empty-predicted-masks", WARNING, EVALUATION) \
    X(EXTENSIONS_ASSUMED, "extensions-assumed", INFO, ANALYSIS) \
    X(EXCLUDED_BY_PROTOCOL, "excluded-by-protocol", INFO, EVALUATION) \
    X(FEDERATED_DATA, "federated-data", WARNING, EVALUATION) \
    X(FEW_GROUPS, "few-groups", WARNING, EVALUATION) \
    X(FEW_IMAGES_PREDICTED, "few-images-predicted", WARNING, EVALUATION) \
    X(FIELDS_NOT_WRITTEN, "fields-not-written", WARNING, ANALYSIS) \
    X(FLAGS_NOT_WRITTEN, "flags-not-written", WARNING, ANALYSIS) \
    X(FLIP_INDICES_IGNORED, "flip-indices-ignored", WARNING, EVALUATION) \
    X(GROUPED_SHAPES, "grouped-shapes", INFO, EVALUATION) \
    X(GT_LAYOUT, "gt-layout", INFO, EVALUATION) \
    X(GT_LAYOUT_DOUBTFUL, "gt-layout-doubtful", WARNING, EVALUATION) \
    X(HEADER_GUESSED, "header-guessed", INFO, ANALYSIS) \
    X(IDS_CHANGED, "ids-changed", WARNING, ANALYSIS) \
    X(IGNORED_OBJECTS, "ignored-objects", INFO, EVALUATION) \
    X(IMAGES_NOT_LINKED, "images-not-linked", WARNING, ANALYSIS) \
    X(IMAGE_IDS_ARE_POSITIONS, "image-ids-are-positions", INFO, EVALUATION) \
    X(IMAGE_IDS_ARE_STEMS, "image-ids-are-stems", INFO, EVALUATION) \
    X(IMAGE_IDS_MAY_BE_STEMS, "image-ids-may-be-stems", WARNING, EVALUATION) \
    X(IMAGE_IDS_REPEATED, "image-ids-repeated", INFO, EVALUATION) \
    X(IMAGES_IN_TWO_SPLITS, "images-in-two-splits", WARNING, LINT) \
    X(IMAGES_REPEATED, "images-repeated", INFO, EVALUATION) \
    X(IMAGES_WITHOUT_ANNOTATIONS, "images-without-annotations", WARNING, EVALUATION) \
    X(INCOMPLETE_POLYGONS, "incomplete-polygons", WARNING, EVALUATION) \
    X(INVERTED_SCORES, "inverted-scores", INFO, ANALYSIS) \
    X(IOU_TYPE_SKIPPED, "iou-type-skipped", WARNING, EVALUATION) \
    X(LABELS_COPIED, "labels-copied", INVALIDATING, EVALUATION) \
    X(LABELS_WITHOUT_IMAGES, "labels-without-images", WARNING, EVALUATION) \
    X(LARGE_SIGMAS, "large-sigmas", WARNING, EVALUATION) \
    X(LOGIT_SCORES, "logit-scores", INFO, ANALYSIS) \
    X(IMAGE_LABELS, "image-labels", INFO, EVALUATION) \
    X(LVIS_PROTOCOL, "lvis-protocol", INFO, EVALUATION) \
    X(MALFORMED_FILE, "malformed-file", WARNING, LINT) \
    X(MALFORMED_RECORD, "malformed-record", WARNING, LINT) \
    X(MALFORMED_ROW, "malformed-row", WARNING, LINT) \
    X(MASK_SIZE_DIFFERS, "mask-size-differs", WARNING, EVALUATION) \
    X(MASKS_OUTSIDE_BOXES, "masks-outside-boxes", WARNING, EVALUATION) \
    X(MISSING_CLASS_FILES, "missing-class-files", WARNING, EVALUATION) \
    X(MISSING_GLYPHS, "missing-glyphs", WARNING, ANALYSIS) \
    X(MISSING_IMAGES, "missing-images", WARNING, EVALUATION) \
    X(MISSING_SPLITS, "missing-splits", WARNING, LINT) \
    X(MIXED_KEYPOINT_BOXES, "mixed-keypoint-boxes", WARNING, EVALUATION) \
    X(MIXED_LABEL_SHAPES, "mixed-label-shapes", WARNING, EVALUATION) \
    X(MOST_IMAGES_UNLISTED, "most-images-unlisted", INVALIDATING, EVALUATION) \
    X(MOT_ROWS_EXCLUDED, "mot-labels-excluded", INFO, EVALUATION) \
    X(NEAR_DUPLICATE_OBJECTS, "near-duplicate-objects", WARNING, LINT) \
    X(NEGATIVE_SIZE, "negative-size", WARNING, LINT) \
    X(NEGATIVE_SIZE_PREDICTIONS, "negative-size-predictions", WARNING, EVALUATION) \
    X(NO_IMAGE_SIZES, "no-image-sizes", INFO, EVALUATION) \
    X(NO_OBJECTS, "no-objects", WARNING, LINT) \
    X(NO_OVERLAP, "no-overlap", INVALIDATING, EVALUATION) \
    X(NO_PREDICTIONS, "no-predictions", WARNING, EVALUATION) \
    X(NORMALIZED_BOXES, "normalised-boxes", INFO, EVALUATION) \
    X(UNCLIPPED_BOXES, "unclipped-boxes", WARNING, EVALUATION) \
    X(UNSCORED_ROWS, "unscored-rows", INFO, EVALUATION) \
    X(NOT_FEDERATED, "not-federated", WARNING, EVALUATION) \
    X(NUM_KEYPOINTS, "num-keypoints", WARNING, EVALUATION) \
    X(OBJECTS_OF_UNLISTED_CLASSES, "objects-of-unlisted-classes", WARNING, EVALUATION) \
    X(OBJECTS_ON_UNLISTED_IMAGES, "objects-on-unlisted-images", WARNING, EVALUATION) \
    X(OBJECTS_OUTSIDE_IMAGE, "objects-outside-image", WARNING, LINT) \
    X(OBJECTS_OUTSIDE_PROTOCOL, "objects-outside-protocol", WARNING, EVALUATION) \
    X(OKS_AREA, "oks-area", INFO, EVALUATION) \
    X(OKS_AREA_ESTIMATED, "oks-area-estimated", WARNING, EVALUATION) \
    X(ONE_BASED_RESULTS, "one-based-results", INFO, EVALUATION) \
    X(OTHER_RULES, "other-rules", WARNING, ANALYSIS) \
    X(OVERLAPPING_SHARDS, "overlapping-shards", WARNING, EVALUATION) \
    X(OWN_NAMES, "own-names", INFO, EVALUATION) \
    X(OWN_RECALL_POINTS, "own-recall-points", INFO, EVALUATION) \
    X(PATH_NOT_FOUND, "path-not-found", WARNING, EVALUATION) \
    X(POLYGON_FILL, "polygon-fill", INFO, EVALUATION) \
    X(PRED_AREA, "pred-area", INFO, EVALUATION) \
    X(PRED_LAYOUT, "pred-layout", INFO, EVALUATION) \
    X(PREDICTED_ONLY_CLASSES, "predicted-only-classes", WARNING, EVALUATION) \
    X(PREDICTIONS_COPY_LABELS, "predictions-copy-labels", WARNING, LINT) \
    X(PREDICTIONS_OUTSIDE_IMAGE, "predictions-outside-image", WARNING, LINT) \
    X(RARE_CLASSES, "rare-classes", WARNING, LINT) \
    X(REPEATED_CLASS_NAMES, "repeated-class-names", WARNING, LINT) \
    X(REPEATED_FILE_NAMES, "repeated-file-names", WARNING, LINT) \
    X(REPEATED_IMAGES, "repeated-images", INFO, EVALUATION) \
    X(REPEATED_LABELS, "repeated-labels", INFO, EVALUATION) \
    X(SAME_SPLIT, "same-split", WARNING, ANALYSIS) \
    X(SCORE_FLOOR, "score-floor", WARNING, EVALUATION) \
    X(SCORES_UNUSED, "scores-unused", WARNING, ANALYSIS) \
    X(SELF_INTERSECTING_QUADS, "self-intersecting-quads", WARNING, EVALUATION) \
    X(SHAPES_CHANGED, "shapes-changed", WARNING, ANALYSIS) \
    X(SHAPES_NOT_WRITTEN, "shapes-not-written", WARNING, ANALYSIS) \
    X(SHAPES_WITHOUT_BOXES, "shapes-without-boxes", WARNING, EVALUATION) \
    X(SIGMAS, "sigmas", INFO, EVALUATION) \
    X(SIMILAR_LABELS, "similar-labels", INFO, ANALYSIS) \
    X(SIZES_FROM_MASKS, "sizes-from-masks", INFO, EVALUATION) \
    X(SKIPPED_LIST_LINES, "skipped-list-lines", WARNING, EVALUATION) \
    X(SLICE_UNKNOWN_IMAGES, "slice-unknown-images", WARNING, EVALUATION) \
    X(SMALL_ANGLES, "small-angles", WARNING, EVALUATION) \
    X(SPLITS_NOT_WRITTEN, "splits-not-written", WARNING, ANALYSIS) \
    X(SPLIT_NOT_FOUND, "split-not-found", WARNING, EVALUATION) \
    X(SPLIT_UNUSED, "split-unused", WARNING, EVALUATION) \
    X(STALE_IMAGES, "stale-images", WARNING, ANALYSIS) \
    X(TARGET_MISSED, "target-missed", WARNING, ANALYSIS) \
    X(THRESHOLD_CHOSEN, "threshold-chosen", INFO, ANALYSIS) \
    X(TIED_SCORES, "tied-scores", WARNING, EVALUATION) \
    X(TIES_UNTESTED, "ties-untested", INFO, ANALYSIS) \
    X(UNGROUPED_IMAGES, "ungrouped-images", WARNING, EVALUATION) \
    X(UNKNOWN_CLASSES, "unknown-classes", WARNING, EVALUATION) \
    X(UNKNOWN_IMAGES, "unknown-images", WARNING, EVALUATION) \
    X(UNLABELED_OBJECTS, "unlabeled-objects", INFO, EVALUATION) \
    X(UNNAMED_CLASS, "unnamed-class", WARNING, LINT) \
    X(UNREAD_FILES, "unread-files", WARNING, EVALUATION) \
    X(UNREADABLE_IMAGES, "unreadable-images", WARNING, EVALUATION) \
    X(UNSAVED_CLASSES, "unsaved-classes", WARNING, ANALYSIS) \
    X(UNUSABLE_AREAS, "unusable-areas", WARNING, EVALUATION) \
    X(UNUSABLE_INPUT, "unusable-input", WARNING, LINT) \
    X(UNUSED_CLASSES, "unused-classes", WARNING, LINT) \
    X(UNVERIFIED_RELEASE, "unverified-release", WARNING, EVALUATION) \
    X(WEAK_BASELINE, "weak-baseline", WARNING, EVALUATION) \
    X(ZERO_KEYPOINTS, "zero-keypoints", WARNING, EVALUATION) \
    X(ZERO_SIZE_OBJECTS, "zero-size-objects", WARNING, EVALUATION) \
    X(ZERO_SIZE_PREDICTIONS, "zero-size-predictions", WARNING, EVALUATION)

typedef enum be_note_code : uint8_t {
    BE_CODE_NONE,
#define BE_DECLARE_CODE(identifier, ...) BE_CODE_##identifier,
    BE_NOTE_CODES(BE_DECLARE_CODE)
    BE_CODE_COUNT
} be_note_code;
// clang-format on

typedef struct be_note_info {
    const char *name; /* the public code */
    be_note_level level;
    be_note_source source;
} be_note_info;

extern const be_note_info be_note_infos[BE_CODE_COUNT];

/* BE_CODE_NONE for an unknown name. */
be_note_code be_find_note_code(const char *name);
/* Whether an evaluation can raise the code, so that a misspelled one cannot make a rule that never fails. */
bool be_is_note_code(const char *name);
/* "info" or "warning". */
const char *be_get_severity_name(const char *name);

#endif
