/* The analyses give the same results from an overlap table as from the boxes that filled it. The evaluation
 * set with the table has no usable boxes, so code that bypasses the pair interface fails. */
#include <criterion/criterion.h>

#include "analysis/errors/error_analysis.h"
#include "analysis/lint/lint.h"
#include "support/eval_sets.h"

static void assert_equal_labels(const be_error_label_column *actual, const be_error_label_column *expected,
                                size_t count) {
    cr_assert_arr_eq(actual->type, expected->type, count);
    cr_assert_arr_eq(actual->paired_row, expected->paired_row, count * sizeof(uint32_t));
}

static void assert_equal_rows(be_row_list actual, be_row_list expected) {
    cr_assert_eq(actual.count, expected.count);
    cr_assert_arr_eq(actual.rows, expected.rows, expected.count * sizeof(uint32_t));
}

static void assert_equal_analyses(const be_error_analysis *actual, const be_error_analysis *expected) {
    const be_eval_set *eval_set = expected->evaluation->eval_set;
    for (size_t type = 0; type < BE_ERROR_TYPE_COUNT; type++)
        cr_assert_gt(expected->tide.overall.count[type], 0);
    cr_assert_arr_eq(&actual->tide.overall, &expected->tide.overall, sizeof(be_error_delta_ap));
    cr_assert_arr_eq(actual->tide.classes, expected->tide.classes,
                     TEST_CLASS_COUNT * sizeof(be_error_delta_ap));

    cr_assert_gt(expected->confusion.pair_count, 0);
    cr_assert_eq(actual->confusion.cell_count, expected->confusion.cell_count);
    cr_assert_arr_eq(actual->confusion.cells, expected->confusion.cells,
                     expected->confusion.cell_count * sizeof(be_confusion_cell));

    assert_equal_labels(&actual->labels.predictions, &expected->labels.predictions,
                        eval_set->predictions.count);
    assert_equal_labels(&actual->labels.objects, &expected->labels.objects, eval_set->objects.count);
    assert_equal_rows(actual->label_issues.hard_negatives, expected->label_issues.hard_negatives);
    assert_equal_rows(actual->label_issues.missing_labels, expected->label_issues.missing_labels);
    assert_equal_rows(actual->label_issues.wrong_labels, expected->label_issues.wrong_labels);

    for (uint32_t row = 0; row < eval_set->predictions.count; row++) {
        const be_span objects = be_get_object_rows(eval_set, eval_set->predictions.image[row]);
        for (uint32_t object = objects.first; object < objects.first + objects.count; object++)
            if (be_get_matched_overlap(actual->evaluation, row, object) !=
                be_get_matched_overlap(expected->evaluation, row, object))
                cr_assert_fail("the overlap of prediction %u and object %u differs", row, object);
    }
}

Test(pair_sources, error_analyses_are_equal) {
    for (uint64_t seed = 0; seed < 2 * TEST_PROTOCOL_COUNT; seed++) {
        be_eval_set eval_sets[2] = {generate_eval_set(seed, 80, 4)};
        be_iou_view *view = make_iou_view(&be_bbox_iou_type, &eval_sets[0]);
        eval_sets[1] = view->eval_set;
        eval_sets[1].objects.box = NULL;
        const be_eval_params params = get_test_params(seed / 2);
        const be_runtime runtime = {.threads = 1,
                                    .isa = seed % 2 ? be_get_default_runtime().isa : BE_ISA_BASELINE};
        be_evaluation evaluations[2];
        be_error_analysis analyses[2];
        for (size_t i = 0; i < 2; i++) {
            boxeval_error error;
            cr_assert(be_evaluate(&evaluations[i], &eval_sets[i], &params, &runtime, &error));
            cr_assert(be_analyze_errors(&analyses[i], &evaluations[i], &error));
        }
        assert_equal_analyses(&analyses[1], &analyses[0]);
        for (size_t i = 0; i < 2; i++) {
            be_error_analysis_free(&analyses[i]);
            be_evaluation_free(&evaluations[i]);
        }
        be_iou_view_free(view);
        be_eval_set_free(&eval_sets[0]);
    }
}

/* Lint prints boxes, so they cannot be NULL. This IoU type keeps its shapes elsewhere instead. */
static const be_eval_set *shape_source;

static const be_instances *get_shapes(const be_instances *instances) {
    return instances->is_ground_truth ? &shape_source->objects : &shape_source->predictions;
}

static bool add_shape_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                            void *worker) {
    const be_overlap_request redirected = {shape_source, get_shapes(request->queries), request->query_rows,
                                           request->rule};
    return be_bbox_iou_type.add_image_pairs(table, &redirected, image, worker);
}

static void add_quads(be_instances *instances) {
    for (size_t row = 0; row < instances->count; row++) {
        const be_box box = instances->box[row];
        be_quad *quad = be_add_shape(instances, BE_SHAPE_QUAD, row, sizeof *quad, 0);
        cr_assert(quad);
        *quad = (be_quad){
            quad->shape,
            {{box.x, box.y}, {box.x + box.w, box.y}, {box.x + box.w, box.y + box.h}, {box.x, box.y + box.h}}};
    }
}

/* Gives each row a box that overlaps no other and is empty only if the original is. */
static be_box *make_disjoint_boxes(const be_instances *instances, double y, be_arena *arena) {
    be_box *boxes = be_arena_alloc(arena, instances->count, sizeof *boxes);
    cr_assert(boxes);
    for (size_t row = 0; row < instances->count; row++)
        boxes[row] = (be_box){2 * (double)row, y, instances->box[row].w > 0, 1};
    return boxes;
}

static be_findings run_lint(const be_eval_set *eval_set) {
    static const be_dataset dataset = {.path = "memory"};
    be_lint lint = {.ground_truth = &dataset, .predictions = &dataset, .eval_set = eval_set};
    be_lint_boxes(&lint);
    cr_assert(be_lint_duplicates(&lint, eval_set) &&
              be_lint_copies(&lint, eval_set, &(be_runtime){.threads = 1}));
    return lint.findings;
}

Test(pair_sources, lint_findings_are_equal) {
    be_eval_set eval_set = generate_eval_set(1, 80, 4);
    /* Enough exact copies of the objects for the copied-labels check. */
    for (size_t row = 0; row < eval_set.predictions.count; row++) {
        const be_span objects = be_get_object_rows(&eval_set, eval_set.predictions.image[row]);
        if (!objects.count)
            continue;
        eval_set.predictions.box[row] = eval_set.objects.box[objects.first + row % objects.count];
        eval_set.predictions.class_index[row] =
            eval_set.objects.class_index[objects.first + row % objects.count];
    }
    for (size_t row = 1; row < eval_set.predictions.count; row += 8) {
        eval_set.predictions.box[row] = eval_set.predictions.box[row - 1];
        eval_set.predictions.class_index[row] = eval_set.predictions.class_index[row - 1];
    }
    shape_source = &eval_set;
    add_quads(&eval_set.objects);
    add_quads(&eval_set.predictions);
    be_iou_type iou_type = be_bbox_iou_type;
    iou_type.shape_kind = BE_SHAPE_QUAD;
    iou_type.add_image_pairs = add_shape_pairs;
    be_iou_view *view = make_iou_view(&iou_type, &eval_set);
    view->eval_set.objects.box = make_disjoint_boxes(&eval_set.objects, 0, &eval_set.arena);
    view->eval_set.predictions.box = make_disjoint_boxes(&eval_set.predictions, 2, &eval_set.arena);

    be_findings expected = run_lint(&eval_set), actual = run_lint(&view->eval_set);
    /* Empty and duplicate objects and predictions, alike and conflicting objects, and copied labels. */
    cr_assert_eq(expected.count, 7);
    cr_assert_eq(actual.count, expected.count);
    for (size_t i = 0; i < expected.count; i++) {
        cr_assert_str_eq(actual.items[i].code, expected.items[i].code);
        cr_assert_eq(actual.items[i].count, expected.items[i].count, "%s", expected.items[i].code);
    }
    be_findings_free(&actual);
    be_findings_free(&expected);
    be_iou_view_free(view);
    be_eval_set_free(&eval_set);
}
