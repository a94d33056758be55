#include "match/pairs.h"

#include "geometry/iou_view.h"

void be_pair_finder_init(be_pair_finder *finder, const be_eval_set *eval_set, be_overlap_rule rule) {
    *finder = (be_pair_finder){.objects = &eval_set->objects,
                               .query_boxes = eval_set->predictions.box,
                               .packed_queries = eval_set->predictions.packed_box,
                               .packing = eval_set->predictions.packing,
                               .object_boxes = eval_set->objects.box,
                               .query_areas = eval_set->prediction_areas,
                               .rule = rule,
                               .pixel_offset = be_get_pixel_offset(rule)};
    if (eval_set->overlaps)
        finder->table = *be_get_overlap_table(eval_set->overlaps, rule);
}

bool be_pair_finder_init_for_objects(be_pair_finder *finder, const be_eval_set *eval_set,
                                     boxeval_error *error) {
    const be_instances *objects = &eval_set->objects;
    *finder = (be_pair_finder){.objects = objects,
                               .query_boxes = objects->box,
                               .object_boxes = objects->box,
                               .query_areas = objects->area,
                               .rule = BE_OVERLAP_PLAIN,
                               .owns_table = true};
    const be_overlap_request request = {eval_set, objects, eval_set->object_rows, finder->rule};
    return !eval_set->overlaps || be_compute_overlap_table(&finder->table, &request, error);
}

void be_pair_finder_free(be_pair_finder *finder) {
    if (finder->owns_table)
        be_overlap_table_free(&finder->table);
    be_spatial_index_free(&finder->spatial_index);
}

double be_look_up_overlap(const be_eval_set *eval_set, be_overlap_rule rule, uint32_t prediction,
                          uint32_t object, bool is_crowd) {
    if (!eval_set->overlaps)
        return be_compute_overlap(rule, &eval_set->predictions.box[prediction],
                                  &eval_set->objects.box[object], is_crowd);
    const be_overlap_entry entry =
        be_overlap_table_find(be_get_overlap_table(eval_set->overlaps, rule), prediction, object);
    return is_crowd ? entry.iof : be_round_overlap(rule, entry.iou);
}
