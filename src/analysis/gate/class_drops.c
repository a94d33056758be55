#include "analysis/gate/class_drops.h"

#include "analysis/gate/vanished_classes.h"

/* Among independent objects such a loss is significant anyway, so this rule only affects correlated ones. */
#define MIN_SEVERE_DROP_FRACTION 0.2
#define MIN_SEVERE_DROP_OBJECTS 20

/* One object decides a rare class, so small losses count only if this many classes have them. */
#define MIN_SMALL_LOSS_CLASSES 10

/* The objects that a class's drop amounts to; negative for a gain. Exact for recall. */
static double count_lost_objects(const be_evaluation *baseline, const be_summary_metric *metric,
                                 uint32_t class_index, double drop) {
    if (metric->spec.id == BE_METRIC_PRECISION)
        return round(drop * baseline->classes[class_index].tp);
    /* AP is sampled at recall points, so one object can cost a whole point in a class of any size. */
    if (metric->spec.id == BE_METRIC_AP && drop > 0)
        drop = fmax(0, drop - be_get_sample_fraction(baseline->params.ap_method, 0));
    return round(drop * be_count_metric_objects(baseline, metric, class_index));
}

be_class_drops be_compute_class_drops(const be_evaluation_pair *pair, const be_summary_metric *metric,
                                      uint32_t class_index) {
    const be_summary_metric *baseline_metric = &pair->baseline->metrics[metric - pair->candidate->metrics];
    const be_span classes = be_get_class_span(class_index, pair->candidate->eval_set->class_count);
    be_class_drops drops = {};
    be_average vanished_drop = {}, bulk_drop = {}, total_drop = {};
    double total_lost_count = 0;
    size_t small_loss_class_count = 0;
    for (uint32_t c = classes.first; c < classes.first + classes.count; c++) {
        const double term = be_get_mean_term(pair->candidate, metric, c);
        if (isnan(term))
            continue;
        const uint32_t baseline_index = pair->baseline_class_indices[c];
        const double drop = (be_get_mean_term(pair->baseline, baseline_metric, baseline_index) - term) *
                            (be_metric_infos[metric->spec.id].higher_is_better ? 1 : -1);
        const double weight = be_get_class_weight(pair->candidate, c, metric->spec.id);
        const double lost_count = count_lost_objects(pair->baseline, baseline_metric, baseline_index, drop);
        const bool is_bulk = drop < 0 || lost_count >= BE_VANISHED_MIN_TP;
        if (pair->has_vanished[c])
            be_examples_add(&drops.vanished_names,
                            be_get_class_label(&pair->candidate->eval_set->classes[c]));
        be_average_add_weighted(&vanished_drop, pair->has_vanished[c] ? drop : 0, weight);
        be_average_add_weighted(&bulk_drop, is_bulk ? drop : 0, weight);
        drops.lost_object_count += is_bulk ? lost_count : 0;
        be_average_add_weighted(&total_drop, drop, weight);
        total_lost_count += lost_count;
        small_loss_class_count += !is_bulk && lost_count > 0;
    }
    drops.vanished_drop = be_get_average(vanished_drop);
    const bool counts_small_losses = small_loss_class_count >= MIN_SMALL_LOSS_CLASSES;
    drops.bulk_drop = be_get_average(counts_small_losses ? total_drop : bulk_drop);
    drops.lost_object_count = counts_small_losses ? total_lost_count : drops.lost_object_count;
    return drops;
}

bool be_is_one_sided_drop(const be_class_drops *drops, const be_change *change, double limit) {
    return drops->bulk_drop > limit &&
           be_is_one_sided(drops->bulk_drop, drops->lost_object_count, change->max_gain);
}

bool be_is_severe_drop(const be_class_drops *drops, const be_metric_info *metric, double baseline_value,
                       double limit) {
    const double max_drop = metric->higher_is_better ? baseline_value : 1 - baseline_value;
    return drops->bulk_drop > fmax(limit, MIN_SEVERE_DROP_FRACTION * max_drop) &&
           drops->lost_object_count >= MIN_SEVERE_DROP_OBJECTS;
}
