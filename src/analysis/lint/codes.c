#include "analysis/lint/codes.h"

static const be_check checks[BE_CHECK_COUNT] = {
    [BE_CHECK_EMPTY_OBJECTS] = {BE_CODE_ZERO_SIZE_OBJECTS, BOXEVAL_SEVERITY_ERROR,
                                "objects with zero width or height can never be matched"},
    [BE_CHECK_OUTSIDE_OBJECTS] =
        {BE_CODE_OBJECTS_OUTSIDE_IMAGE, BOXEVAL_SEVERITY_ERROR,
         "objects extend beyond their image; check the box, and the image's size and rotation"},
    [BE_CHECK_DUPLICATE_OBJECTS] = {BE_CODE_DUPLICATE_OBJECTS, BOXEVAL_SEVERITY_ERROR,
                                    "objects are labeled twice, so one of each pair counts as missed"},
    [BE_CHECK_NEAR_DUPLICATE_OBJECTS] = {BE_CODE_NEAR_DUPLICATE_OBJECTS, BOXEVAL_SEVERITY_WARNING,
                                         "objects of one class have nearly the same box or shape"},
    [BE_CHECK_CONFLICTING_OBJECTS] = {BE_CODE_CONFLICTING_LABELS, BOXEVAL_SEVERITY_WARNING,
                                      "objects of different classes have nearly the same box or shape"},
    [BE_CHECK_EMPTY_PREDICTIONS] = {BE_CODE_ZERO_SIZE_PREDICTIONS, BOXEVAL_SEVERITY_WARNING,
                                    "predictions with zero width or height cannot be matched"},
    [BE_CHECK_NEGATIVE_PREDICTIONS] = {BE_CODE_NEGATIVE_SIZE_PREDICTIONS, BOXEVAL_SEVERITY_WARNING,
                                       "predictions with a negative width or height cannot be matched"},
    [BE_CHECK_OUTSIDE_PREDICTIONS] =
        {BE_CODE_PREDICTIONS_OUTSIDE_IMAGE, BOXEVAL_SEVERITY_WARNING,
         "predictions lie entirely outside their image; check that they were scaled back to it"},
    [BE_CHECK_DUPLICATE_PREDICTIONS] =
        {BE_CODE_DUPLICATE_PREDICTIONS, BOXEVAL_SEVERITY_WARNING,
         "predictions have the same box or shape, class and score; check for overlapping shards"},
    [BE_CHECK_COPIED_LABELS] = {BE_CODE_PREDICTIONS_COPY_LABELS, BOXEVAL_SEVERITY_ERROR,
                                "predictions have exactly the boxes or shapes of the labels; check that "
                                "neither input was generated from the other"},
    [BE_CHECK_BAD_SHAPES] = {BE_CODE_BAD_SHAPE, BOXEVAL_SEVERITY_ERROR,
                             "masks, keypoints or rotated boxes cannot be evaluated"},
    [BE_CHECK_UNUSABLE_SHAPES] = {BE_CODE_IOU_TYPE_SKIPPED, BOXEVAL_SEVERITY_WARNING,
                                  "masks or keypoints cannot be evaluated, which does not affect boxes"},
    [BE_CHECK_REPEATED_FILE_NAMES] = {BE_CODE_REPEATED_FILE_NAMES, BOXEVAL_SEVERITY_ERROR,
                                      "several images have the same file name"},
    [BE_CHECK_REPEATED_CLASS_NAMES] = {BE_CODE_REPEATED_CLASS_NAMES, BOXEVAL_SEVERITY_WARNING,
                                       "several classes have the same name"},
    [BE_CHECK_UNUSED_CLASSES] = {BE_CODE_UNUSED_CLASSES, BOXEVAL_SEVERITY_WARNING,
                                 "classes without objects are excluded from every mean"},
    [BE_CHECK_RARE_CLASSES] = {BE_CODE_RARE_CLASSES, BOXEVAL_SEVERITY_WARNING,
                               "classes with very few objects make the means noisy"},
    [BE_CHECK_UNDECLARED_IMAGES] = {BE_CODE_OBJECTS_ON_UNLISTED_IMAGES, BOXEVAL_SEVERITY_ERROR,
                                    "objects on images that the ground truth does not list are excluded"},
    [BE_CHECK_UNDECLARED_CLASSES] = {BE_CODE_OBJECTS_OF_UNLISTED_CLASSES, BOXEVAL_SEVERITY_ERROR,
                                     "objects of classes that the ground truth does not list are excluded"},
    [BE_CHECK_IMAGES_IN_TWO_SPLITS] =
        {BE_CODE_IMAGES_IN_TWO_SPLITS, BOXEVAL_SEVERITY_ERROR,
         "images are in two splits, so a score on one is not independent of the other"},
    [BE_CHECK_MISSING_SPLITS] =
        {BE_CODE_MISSING_SPLITS, BOXEVAL_SEVERITY_WARNING,
         "declared splits have no labels, so they are not checked; correct their paths, or restore the data"},
};

const be_check *be_get_check(be_check_id id) {
    return &checks[id];
}

boxeval_severity be_get_lint_severity(be_note_code code) {
    switch (code) {
    case BE_CODE_ANNOTATION_IDS_REPEATED:
    case BE_CODE_CATEGORY_IDS_REPEATED:
    case BE_CODE_IMAGE_IDS_REPEATED:
    case BE_CODE_LABELS_WITHOUT_IMAGES:
    case BE_CODE_REPEATED_IMAGES:
    case BE_CODE_REPEATED_LABELS:
    case BE_CODE_DOUBLED_PREDICTIONS:
        return BOXEVAL_SEVERITY_ERROR;
    default:
        return boxeval_get_note_severity(be_note_infos[code].name);
    }
}

bool boxeval_is_lint_code(const char *code) {
    return be_note_infos[be_find_note_code(code)].source != BE_NOTE_OF_ANALYSIS;
}
