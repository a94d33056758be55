#include "analysis/thresholds/lrp.h"

#include "base/parallel.h"
#include "match/pairs.h"
#include "metrics/mean.h"

const char *const be_lrp_names[] = {"olrp", "olrp_localization", "olrp_fp", "olrp_fn", "olrp_confidence"};

/* The results, and then the boxes, of a word's true positives are cache misses. */
static void prefetch_true_positives(const be_sweep *sweep, size_t word, const be_eval_set *eval_set) {
    const size_t word_count = be_count_words((size_t)(sweep->end - sweep->first));
    BE_FOR_EACH_BIT (bit, word + 2 < word_count ? sweep->bitmap[word + 2].tp : 0) {
        __builtin_prefetch(
            &sweep->results[sweep->first[(word + 2) * BE_WORD_BITS + bit].payload].matched_object);
    }
    BE_FOR_EACH_BIT (bit, word + 1 < word_count && !eval_set->overlaps ? sweep->bitmap[word + 1].tp : 0) {
        const be_sort_item *item = &sweep->first[(word + 1) * BE_WORD_BITS + bit];
        __builtin_prefetch(&eval_set->predictions.box[item->index]);
        __builtin_prefetch(&eval_set->objects.box[sweep->results[item->payload].matched_object]);
    }
}

/* The order of operations is that of the authors' fork of pycocotools. */
static be_lrp compute_class_lrp(const be_evaluation *evaluation, size_t class_index) {
    const double object_count = be_get_object_count(evaluation, class_index),
                 max_error = 1 - be_get_operating_iou(&evaluation->params);
    if (!object_count)
        return (be_lrp){{NAN, NAN, NAN, NAN, NAN}};
    be_lrp best = {{INFINITY}};
    const be_sweep sweep = be_start_operating_sweep(evaluation, class_index);
    double iou_sum = 0, tp = 0, previous_fp = 0;
    for (size_t word = 0; word < be_count_words((size_t)(sweep.end - sweep.first)); word++) {
        const be_match_bits bits = sweep.bitmap[word];
        prefetch_true_positives(&sweep, word, evaluation->eval_set);
        /* After the first prediction, only a true positive lowers LRP. */
        BE_FOR_EACH_BIT (bit, bits.tp | !word) {
            const be_sort_item *item = &sweep.first[word * BE_WORD_BITS + bit];
            if (bits.tp >> bit & 1) {
                iou_sum +=
                    be_look_up_overlap(evaluation->eval_set, evaluation->params.match.overlap_rule,
                                       item->index, sweep.results[item->payload].matched_object, false);
                tp++;
            }
            const double fp = previous_fp + __builtin_popcountll(bits.fp & be_mask_low_bits(bit + 1)),
                         fn = object_count - tp;
            const double error = tp - iou_sum;
            const double lrp = ((max_error > 0 ? error / max_error : 0) + fp + fn) / (tp + fp + fn);
            if (lrp < best.values[BE_LRP_TOTAL])
                best = (be_lrp){{lrp, be_divide_or_nan(error, tp), be_divide_or_nan(fp, tp + fp),
                                 fn / object_count, be_get_key_value(item->key)}};
        }
        previous_fp += __builtin_popcountll(bits.fp);
    }
    return tp ? best : (be_lrp){{1, NAN, NAN, 1, NAN}};
}

typedef struct lrp_context {
    be_lrp *classes;
    const be_evaluation *evaluation;
} lrp_context;

static bool store_class_lrp(void *argument, size_t class_index, unsigned) {
    const lrp_context *context = argument;
    context->classes[class_index] = compute_class_lrp(context->evaluation, class_index);
    return true;
}

bool be_compute_lrp(be_lrp *mean, be_lrp *classes, const be_evaluation *evaluation) {
    const size_t class_count = evaluation->eval_set->class_count;
    double *values = be_alloc(class_count, sizeof *values);
    if (!values)
        return false;
    be_parallel_for(evaluation->runtime.threads, class_count, store_class_lrp,
                    &(lrp_context){classes, evaluation});
    for (size_t index = 0; index < BE_LRP_CONFIDENCE; index++) {
        size_t count = 0;
        for (size_t c = 0; c < class_count; c++)
            count += !isnan(values[count] = classes[c].values[index]);
        mean->values[index] = be_compute_mean(values, count);
    }
    mean->values[BE_LRP_CONFIDENCE] = NAN;
    free(values);
    return true;
}
