#include "geometry/mask/findings.h"

#include "base/error.h"

/* Normalized vertices may lie somewhat outside their image. */
constexpr double MAX_NORMALIZED_COORDINATE = 1.5;
/* An image or a box with a shorter side could really have a polygon of one pixel at the origin. */
constexpr double MIN_DECISIVE_SIDE = 8;

static void merge_rows(be_mask_rows *total, be_mask_rows rows) {
    if (rows.count && (!total->count || rows.first_source_index < total->first_source_index))
        total->first_source_index = rows.first_source_index;
    total->count += rows.count;
}

void be_count_mask_row(be_mask_rows *rows, const be_instances *instances, size_t row) {
    merge_rows(rows, (be_mask_rows){1, be_get_source_index(instances, row)});
}

void be_inspect_parts(be_mask_findings *findings, const be_instances *instances, size_t row,
                      const be_shape *mask) {
    if (mask->flags & BE_SHAPE_HAS_ODD_PART)
        be_count_mask_row(&findings->odd_part, instances, row);
    if (be_has_short_first_part(mask))
        be_count_mask_row(&findings->short_first_part, instances, row);
}

void be_inspect_polygons(be_mask_findings *findings, const be_instances *instances, size_t row,
                         be_mask_size size, const be_box *bounds) {
    const be_shape *mask = be_get_shape(instances, BE_SHAPE_MASK, row);
    be_inspect_parts(findings, instances, row, mask);
    if ((mask->flags & BE_SHAPE_NORMALIZED) || !(bounds->w > 0 && bounds->h > 0))
        return;
    const double distance =
        BE_MAX(BE_MAX(-bounds->x, bounds->x + bounds->w), BE_MAX(-bounds->y, bounds->y + bounds->h));
    if (distance > MAX_NORMALIZED_COORDINATE || BE_MAX(size.height, size.width) < MIN_DECISIVE_SIDE) {
        findings->pixel_polygon_count++;
        return;
    }
    be_count_mask_row(&findings->unit_polygons, instances, row);
    if (BE_MAX(instances->box[row].w, instances->box[row].h) >= MIN_DECISIVE_SIDE)
        be_count_mask_row(&findings->unit_polygons_in_large_boxes, instances, row);
}

void be_merge_mask_findings(be_mask_findings *total, const be_mask_findings *findings) {
    merge_rows(&total->missing, findings->missing);
    merge_rows(&total->empty, findings->empty);
    merge_rows(&total->odd_part, findings->odd_part);
    merge_rows(&total->short_first_part, findings->short_first_part);
    merge_rows(&total->unit_polygons, findings->unit_polygons);
    merge_rows(&total->unit_polygons_in_large_boxes, findings->unit_polygons_in_large_boxes);
    total->pixel_polygon_count += findings->pixel_polygon_count;
}

static void add_row_notes(be_notes *notes, be_note_code code, const be_dataset *dataset, be_mask_rows rows,
                          const char *message) {
    if (!rows.count)
        return;
    boxeval_error finding;
    (void)be_fail(&finding, "%s (%zu %s%s in all)", message, rows.count,
                  dataset->instances.is_ground_truth ? "object" : "prediction", be_pluralize(rows.count));
    (void)be_dataset_fail_at(dataset, rows.first_source_index, &finding);
    be_remove_error_path(dataset, &finding);
    be_add_note(notes, code, rows.count, "%s", finding.message);
}

bool be_report_mask_findings(be_eval_set *eval_set, const be_instances *instances,
                             const be_mask_findings *findings, boxeval_error *error) {
    const bool is_gt = instances->is_ground_truth;
    const be_dataset *dataset = is_gt ? eval_set->gt_dataset : eval_set->prediction_dataset;
    const char *noun = is_gt ? "object" : "prediction";
    if (findings->missing.count) {
        (void)be_fail(error,
                      "%zu of %zu %s%s, starting with this one, lack a mask (\"segmentation\" or a polygon); "
                      "give each a mask, or "
                      "pass --iou-type bbox to evaluate boxes",
                      findings->missing.count, instances->count, noun, be_pluralize(instances->count));
        return be_dataset_fail_at(dataset, findings->missing.first_source_index, error);
    }
    const be_mask_rows normalized =
        findings->pixel_polygon_count ? findings->unit_polygons_in_large_boxes : findings->unit_polygons;
    if (normalized.count) {
        (void)be_fail(error,
                      "the polygon's coordinates all lie in 0..1, so they look normalized (%zu %s%s in all); "
                      "multiply them by the "
                      "image's width and height",
                      normalized.count, noun, be_pluralize(normalized.count));
        return be_dataset_fail_at(dataset, normalized.first_source_index, error);
    }
    be_notes *notes = &eval_set->notes;
    add_row_notes(notes, is_gt ? BE_CODE_EMPTY_OBJECT_MASKS : BE_CODE_EMPTY_PREDICTED_MASKS, dataset,
                  findings->empty, "the mask is empty and can never be matched");
    add_row_notes(notes, BE_CODE_INCOMPLETE_POLYGONS, dataset, findings->odd_part,
                  "a polygon has an odd number of coordinates; the last is dropped, as in pycocotools");
    add_row_notes(
        notes, BE_CODE_INCOMPLETE_POLYGONS, dataset, findings->short_first_part,
        "the first polygon has fewer than 3 vertices, so it covers no pixel; it is not read as a box");
    return true;
}
