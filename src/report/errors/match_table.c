/* The table with a row for each box. It is large, so its columns are filled directly, and each distinct
 * string is interned once. */
#include "model/ignore_regions.h"
#include "report/errors/errors.h"
#include "report/errors/reported_box.h"

enum {
    KIND,
    INDEX,
    IMAGE_ID,
    IMAGE,
    CLASS,
    BOX_X,
    BOX_Y,
    BOX_W,
    BOX_H,
    SCORE,
    VERDICT,
    COUNTED_AS,
    PARTNER,
    PARTNER_CLASS,
    IOU,
};

static const be_column columns[] = {[KIND] = {NULL, "kind", BE_COLUMN_TEXT},
                                    [INDEX] = {NULL, "index", BE_COLUMN_INTEGER},
                                    [IMAGE_ID] = {NULL, "image_id", BE_COLUMN_ID},
                                    [IMAGE] = {NULL, "image", BE_COLUMN_TEXT},
                                    [CLASS] = {NULL, "class", BE_COLUMN_TEXT},
                                    [BOX_X] = {.key = "x"},
                                    [BOX_Y] = {.key = "y"},
                                    [BOX_W] = {.key = "w"},
                                    [BOX_H] = {.key = "h"},
                                    [SCORE] = {.key = "score"},
                                    [VERDICT] = {NULL, "verdict", BE_COLUMN_TEXT},
                                    [COUNTED_AS] = {NULL, "counted_as", BE_COLUMN_TEXT},
                                    [PARTNER] = {NULL, "partner", BE_COLUMN_INTEGER},
                                    [PARTNER_CLASS] = {NULL, "partner_class", BE_COLUMN_TEXT},
                                    [IOU] = {.key = "iou"}};

typedef enum count_kind {
    COUNT_NONE,
    COUNT_TP,
    COUNT_FP,
    COUNT_FN,
    COUNT_KIND_COUNT,
} count_kind;

typedef struct match_table_builder {
    be_report_table table;
    const be_evaluation *evaluation;
    double confidence;
    /* The index plus one of each string in its column; 0 until it is interned. */
    uint32_t kinds[2], image_id, image_name, verdicts[BE_LABEL_COUNT], counts[COUNT_KIND_COUNT];
    uint32_t *classes, *matched_classes;
} match_table_builder;

BE_INLINE void set_text(be_report_table *table, size_t column_index, const char *text, uint32_t *cache) {
    be_column_data *column = &table->columns[column_index];
    if (BE_UNLIKELY(text && !*cache)) {
        *cache = be_intern_add(&column->strings, text, strlen(text)) + 1;
        table->arena.failed |= *cache - 1 > INT32_MAX;
    }
    ((int32_t *)column->values)[table->row_count] = text ? (int32_t)(*cache - 1) : -1;
    column->is_null[table->row_count] = !text;
}

BE_INLINE void set_number(const be_report_table *table, size_t column, double number) {
    ((double *)table->columns[column].values)[table->row_count] = number;
    table->columns[column].is_null[table->row_count] = isnan(number);
}

/* An ignore region has a row in `instances` for each class, but one index and no class. */
BE_INLINE void set_instance(be_report_table *table, const be_eval_set *eval_set,
                            const be_instances *instances, uint32_t row, size_t index_column,
                            size_t class_column, uint32_t *class_cache) {
    const bool is_region = row != BE_NONE && instances->flags &&
                           (instances->flags[row] & BE_IGNORE_REGION_FLAGS) == BE_IGNORE_REGION_FLAGS;
    const size_t index = row == BE_NONE ? 0 : be_get_source_index(instances, row);
    ((int64_t *)table->columns[index_column].values)[table->row_count] =
        (int64_t)(is_region ? be_get_original_row(eval_set->gt_dataset, index) : index);
    table->columns[index_column].is_null[table->row_count] = row == BE_NONE;
    if (row == BE_NONE || is_region)
        set_text(table, class_column, NULL, class_cache);
    else
        set_text(table, class_column, be_get_class_label(&eval_set->classes[instances->class_index[row]]),
                 &class_cache[instances->class_index[row]]);
}

/* The count that the row adds to at the operating point. A matched object is counted by its prediction. */
static count_kind get_count_kind(const be_instances *instances, uint32_t row, be_error_type type,
                                 double confidence) {
    if (instances->is_ground_truth)
        return type < BE_ERROR_TYPE_COUNT || type == BE_LABEL_LOW_SCORE ? COUNT_FN : COUNT_NONE;
    if (instances->score[row] < confidence)
        return COUNT_NONE;
    return type == BE_LABEL_CORRECT ? COUNT_TP : type < BE_ERROR_TYPE_COUNT ? COUNT_FP : COUNT_NONE;
}

static void add_rows(match_table_builder *builder, const be_image *image, const be_instances *instances,
                     const be_error_label_column *labels, be_span rows) {
    static const char *const count_names[] = {[COUNT_TP] = "tp", [COUNT_FP] = "fp", [COUNT_FN] = "fn"};
    be_report_table *table = &builder->table;
    const be_eval_set *eval_set = builder->evaluation->eval_set;
    const bool is_object = instances->is_ground_truth;
    const be_instances *others = is_object ? &eval_set->predictions : &eval_set->objects;
    const char *image_name = be_get_image_label(image);
    for (uint32_t row = rows.first; row < rows.first + rows.count && !table->arena.failed; row++) {
        if (is_object && be_has_flag(instances, row, BE_REGION_COPY))
            continue;
        const uint32_t match = labels->paired_row[row];
        const be_error_type type = labels->type[row];
        const count_kind count = get_count_kind(instances, row, type, builder->confidence);
        const be_box box = be_get_reported_box(eval_set, instances, row);
        set_text(table, KIND, is_object ? "object" : "prediction", &builder->kinds[is_object]);
        set_instance(table, eval_set, instances, row, INDEX, CLASS, builder->classes);
        set_text(table, IMAGE_ID, image->id, &builder->image_id);
        table->columns[IMAGE_ID].is_bare_id[table->row_count] = !image->id_is_text;
        set_text(table, IMAGE, image_name, &builder->image_name);
        set_number(table, BOX_X, box.x);
        set_number(table, BOX_Y, box.y);
        set_number(table, BOX_W, box.w);
        set_number(table, BOX_H, box.h);
        set_number(table, SCORE, is_object ? NAN : instances->score[row]);
        set_text(table, VERDICT, be_error_type_infos[type].name, &builder->verdicts[type]);
        set_text(table, COUNTED_AS, count_names[count], &builder->counts[count]);
        set_instance(table, eval_set, others, match, PARTNER, PARTNER_CLASS, builder->matched_classes);
        set_number(
            table, IOU,
            be_get_matched_overlap(builder->evaluation, is_object ? match : row, is_object ? row : match));
        table->row_count += !table->arena.failed;
    }
}

be_report_table be_make_match_table(const be_evaluation *evaluation, const be_error_labels *labels,
                                    size_t first_image, size_t end_image) {
    const be_eval_set *eval_set = evaluation->eval_set;
    match_table_builder builder = {.table = BE_REPORT_TABLE(columns),
                                   .evaluation = evaluation,
                                   .confidence = be_get_operating_confidence(evaluation),
                                   .classes = be_alloc_zero(eval_set->class_count, sizeof(uint32_t)),
                                   .matched_classes = be_alloc_zero(eval_set->class_count, sizeof(uint32_t))};
    builder.table.arena.failed |= !builder.classes || !builder.matched_classes;
    size_t row_count = 0;
    for (size_t image = first_image; image < end_image; image++)
        row_count +=
            (size_t)be_get_object_rows(eval_set, image).count + be_get_prediction_rows(eval_set, image).count;
    be_report_table_reserve(&builder.table, row_count);
    for (size_t image = first_image; image < end_image; image++) {
        builder.image_id = builder.image_name = 0;
        add_rows(&builder, &eval_set->images[image], &eval_set->objects, &labels->objects,
                 be_get_object_rows(eval_set, image));
        add_rows(&builder, &eval_set->images[image], &eval_set->predictions, &labels->predictions,
                 be_get_prediction_rows(eval_set, image));
    }
    free(builder.classes);
    free(builder.matched_classes);
    return builder.table;
}
