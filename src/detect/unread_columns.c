#include "detect/unread_columns.h"

#include "detect/thresholds.h"

#define UNRELATED_NAMES                                                                                      \
    "id|index|idx|row|unnamed0|uuid|box_id|bbox_id|object_id|ann_id|annotation_id|track_id|instance_id|"     \
    "source|"                                                                                                \
    "annotator|author|model|version|created_at|updated_at|depth|channels|supercategory|segmentation"
#define BOX_PROPERTY_WORDS "area|occluded|truncated|depiction|inside"
#define IMAGE_WORDS "frame|video|clip|sequence|seq|page|slice|tile|camera"
#define TOTAL_NAMES "total|totals|cases|support|occurrences|num_cases|n_cases|num_samples|n_samples"
#define CORRECTNESS_WORDS "correct|match|error|wrong|hit|tp|fp|fn|tn"

/* The first row that matches a column's name applies. */
static const struct pattern {
    be_column_role role;
    const char *names, *words;
} role_patterns[] = {
    {BE_ROLE_NONE, UNRELATED_NAMES, BE_UNRELATED_WORDS "|" BOX_PROPERTY_WORDS},
    {BE_ROLE_ROTATION, "r|deg|degrees|rad|radians", "angle|rotation|rotated|rot|theta|yaw|orientation"},
    {BE_ROLE_VERTEX, NULL, "x3|y3|x4|y4|x5|y5"},
    {BE_ROLE_COUNT, BE_COUNT_COLUMN "|" BE_WEIGHT_COLUMN, NULL},
    {BE_ROLE_EXCLUSION_FLAG, "dont_care|hard",
     "crowd|iscrowd|difficult|ignore|ignored|exclude|excluded|skip|deleted|invalid"},
    {BE_ROLE_INCLUSION_FLAG, "valid|is_valid|keep|include|included", NULL},
    {BE_ROLE_COORDINATE, "left|top|right|bottom", "xmin|ymin|xmax|ymax|x1|y1|x2|y2"},
    {BE_ROLE_SCORE, NULL, BE_SCORE_WORDS},
    {BE_ROLE_OTHER_INPUT, NULL, BE_TRUTH_WORDS "|" BE_PREDICTION_WORDS},
    {BE_ROLE_SECOND_CLASS, "category_name|label_name|class_name", BE_CLASS_WORDS},
    {BE_ROLE_IMAGE,
     BE_IMAGE_COLUMN "|" BE_IMAGE_ID_COLUMN "|folder|directory|dir|scene|scene_id|z|set|subset|partition",
     IMAGE_WORDS},
};

/* Whether the column is read, or is a standard companion of those that are, such as `cx` beside corners. */
static bool is_known_column(const be_box_columns *columns, size_t column) {
    const size_t *indices = columns->indices;
    if (column == columns->image_column || column == columns->class_column || column == columns->group_column)
        return true;
    if (column == indices[BE_COLUMN_IMAGE_ID] || column == indices[BE_COLUMN_FRAME] ||
        column == indices[BE_COLUMN_VIDEO])
        return false;
    return be_is_box_column(columns, column);
}

static be_column_role match_role_pattern(const char *name, be_column_role fallback) {
    for (const struct pattern *pattern = role_patterns; pattern < role_patterns + BE_COUNT(role_patterns);
         pattern++)
        if (be_is_column_name(name, pattern->names) || be_has_column_word(name, pattern->words))
            return pattern->role;
    return fallback;
}

be_column_role be_classify_box_column(const be_box_columns *columns, be_header header, size_t column,
                                      bool is_ground_truth, const be_options *options) {
    /* In RSNA's labels, `Target` is 1 in every row that has a box. */
    if (be_is_column_name(header.names[column], "Target") &&
        be_find_header_column(header, "patientId") != BE_NO_COLUMN)
        return BE_ROLE_INCLUSION_FLAG;
    const char *name = header.names[column];
    if (is_known_column(columns, column) || (!column && !*name)) /* the index that pandas and R write */
        return BE_ROLE_NONE;
    for (size_t i = 0; i < 4; i++)
        if (be_is_column_name(name, header.names[columns->box_indices[i]]))
            return BE_ROLE_COORDINATE;
    const bool has_class = columns->class_column != BE_NO_COLUMN;
    const be_column_role fallback = !has_class                        ? BE_ROLE_CLASS
                                    : be_is_column_name(name, "name") ? BE_ROLE_SECOND_CLASS
                                                                      : BE_ROLE_NONE;
    const be_column_role role = match_role_pattern(name, fallback);
    if (role == BE_ROLE_SCORE)
        return is_ground_truth ? BE_ROLE_NONE : role;
    if (role != BE_ROLE_CLASS && role != BE_ROLE_SECOND_CLASS)
        return role;
    return options->class_agnostic || column == columns->sequence_column ? BE_ROLE_NONE
           : has_class                                                   ? role
                                                                         : BE_ROLE_CLASS;
}

be_column_role be_classify_label_column(const be_label_context *context, const char *name) {
    const be_column_choice *choice = context->choice;
    const be_classification_data *data = context->data;
    const bool predictions_are_chosen = choice->predicted || choice->score;
    if (be_has_column_word(name, BE_UNRELATED_WORDS) || be_is_column_name(name, "fold"))
        return BE_ROLE_NONE;
    if (be_is_column_name(name, BE_COUNT_COLUMN "|" BE_WEIGHT_COLUMN))
        return choice->count ? BE_ROLE_NONE : BE_ROLE_COUNT;
    if (be_is_column_name(name, BE_SPLIT_COLUMN))
        return BE_ROLE_SPLIT;
    if (be_has_column_word(name, BE_SCORE_WORDS))
        return !choice->score && data->score_count == 1 ? BE_ROLE_SCORE : BE_ROLE_NONE;
    if (be_has_column_word(name, BE_PREDICTION_WORDS))
        return predictions_are_chosen ? BE_ROLE_NONE : BE_ROLE_NAMED_LABELS;
    if (!choice->truth && be_has_column_word(name, BE_TRUTH_WORDS "|" BE_CLASS_WORDS "|target"))
        return BE_ROLE_NAMED_LABELS;
    if (data->predicted && be_has_column_word(name, CORRECTNESS_WORDS))
        return BE_ROLE_NONE;
    return context->columns->truth_is_ambiguous || !(data->predicted || predictions_are_chosen)
               ? BE_ROLE_UNNAMED_LABELS
               : BE_ROLE_NONE;
}

bool be_may_be_count_column(const char *name, bool has_distinct_pairs) {
    return be_is_column_name(name, TOTAL_NAMES) ||
           (has_distinct_pairs && *name && !be_is_column_name(name, UNRELATED_NAMES "|fold") &&
            !be_has_column_word(name, BE_UNRELATED_WORDS "|id|index|" CORRECTNESS_WORDS));
}

/* Counts repeat, or have about one row for each pair of labels. */
bool be_is_id_column(size_t distinct_count, size_t row_count, size_t label_count, bool has_gap) {
    return distinct_count == row_count && row_count > (uint64_t)label_count * label_count &&
           (!has_gap || row_count >= BE_MIN_ID_ROWS_WITH_REPEATED_PAIRS);
}
