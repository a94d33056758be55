/* Computes weighted AP for a batch of resamples at once: every innermost loop runs over the batch and is
 * vectorized. The first pass computes the totals. The second scans the ranking in reverse and subtracts each
 * prediction, so that no curve is stored. */
#include <float.h>

#include "analysis/compare/ranked_matches.h"
#include "base/simd.h"

#define MAX_UINT16_TERMS 256 /* the sum of this many weights fits in 16 bits */

typedef uint16_t uint16_vector __attribute__((vector_size(BE_VECTOR_BYTES)));

typedef struct batch_counts {
    int32_t values[BE_RESAMPLE_BATCH_SIZE];
} batch_counts;

/* One threshold's curves, at the current rank. */
typedef struct curve_state {
    batch_counts tp, fp;                          /* cumulative, up to the current rank */
    double max_precision[BE_RESAMPLE_BATCH_SIZE]; /* from the current rank on */
} curve_state;

typedef struct ap_state {
    _Alignas(64) curve_state curves[BE_MAX_THRESHOLDS];
    double (*areas)[BE_RESAMPLE_BATCH_SIZE]; /* of the result */
    batch_counts unmatched_fp;
    double object_counts[BE_RESAMPLE_BATCH_SIZE]; /* 1 instead of 0 */
    uint64_t thresholds;                          /* the only ones whose curves are computed */
    uint64_t recall_rows;                         /* a bit for each that is computed */
    size_t fp_count;           /* the entries of fp_images in `unmatched_fp` after the first pass */
    uint64_t stale_thresholds; /* thresholds with a false positive since the last envelope update */
} ap_state;

BE_INLINE void add_counts(batch_counts *restrict sums, const batch_counts *restrict addend, int32_t sign) {
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
        sums->values[i] += sign * addend->values[i];
}

BE_INLINE void add_image_weights(batch_counts *restrict sums, const be_image_list *list, size_t first,
                                 size_t end, const be_sample_weights *restrict weights, int32_t sign) {
    while (first < end) {
        uint16_vector vectors[sizeof(be_sample_weights) / sizeof(uint16_vector)] = {{}};
        for (const size_t stop = BE_MIN(end, first + MAX_UINT16_TERMS); first < stop; first++)
            for (size_t index = 0; index < BE_COUNT(vectors); index++) {
                uint16_vector multiplicity;
                memcpy(&multiplicity,
                       (const char *)&weights[list->images[first]] + index * sizeof multiplicity,
                       sizeof multiplicity);
                vectors[index] += multiplicity;
            }
        be_sample_weights total;
        memcpy(&total, vectors, sizeof total);
        BE_FOR_EACH_RESAMPLE(i) {
            sums->values[i] += sign * total.counts[i];
        }
    }
}

BE_INLINE batch_counts load_weights(const be_sample_weights *weights) {
    batch_counts multiplicity;
    BE_FOR_EACH_RESAMPLE(i) {
        multiplicity.values[i] = weights->counts[i];
    }
    return multiplicity;
}

BE_INLINE void add_match(ap_state *state, const be_ranked_match *match, const batch_counts *multiplicity,
                         int32_t sign) {
    BE_FOR_EACH_BIT (t, match->tp & state->thresholds) {
        add_counts(&state->curves[t].tp, multiplicity, sign);
    }
    BE_FOR_EACH_BIT (t, match->fp & state->thresholds) {
        add_counts(&state->curves[t].fp, multiplicity, sign);
    }
}

/* Also stores in `recall` the true positive count at each of extra_max_dets and at max_dets. */
static void accumulate_totals(ap_state *state, be_resampled_metrics *restrict result,
                              const be_ranked_matches *matches, const be_eval_params *params,
                              const be_sample_weights *weights) {
    add_image_weights(&state->unmatched_fp, &matches->fp_images, 0, state->fp_count, weights, 1);
    for (size_t index = 0; index < matches->count; index++) {
        const be_ranked_match *match = &matches->items[index];
        const batch_counts multiplicity = load_weights(&weights[match->image]);
        add_match(state, match, &multiplicity, 1);
        BE_FOR_EACH_BIT (limit, match->tp ? state->recall_rows : 0) {
            if (limit < params->extra_max_dets_count && match->rank >= params->extra_max_dets[limit])
                continue;
            const double tp_count = __builtin_popcountll(match->tp);
            BE_FOR_EACH_RESAMPLE(i) {
                result->recall[limit][i] += tp_count * multiplicity.values[i];
            }
        }
    }
}

static void set_tail_areas(double *areas, const curve_state *curve, const ap_state *state) {
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++) {
        const be_tp_curve tp_curve = {.count = (size_t)curve->tp.values[i],
                                      .fp_count =
                                          (size_t)curve->fp.values[i] + (size_t)state->unmatched_fp.values[i],
                                      .object_count = (size_t)state->object_counts[i]};
        areas[i] = be_compute_tail_area(&tp_curve, BE_AP_TRAPEZOID_RAMP);
    }
}

static void apply_totals(ap_state *restrict state, be_resampled_metrics *restrict result,
                         const be_eval_params *params) {
    const double threshold_count = (double)params->match.threshold_count;
    BE_FOR_EACH_RESAMPLE(i) {
        state->object_counts[i] = BE_MAX(result->object_counts[i], 1);
    }
    BE_FOR_EACH_BIT (limit, state->recall_rows) {
        BE_FOR_EACH_RESAMPLE(i) {
            result->recall[limit][i] /= state->object_counts[i] * threshold_count;
        }
    }
    BE_FOR_EACH_BIT (t, params->ap_method == BE_AP_TRAPEZOID_RAMP ? state->thresholds : 0) {
        set_tail_areas(state->areas[t], &state->curves[t], state);
    }
}

/* If the true positive's image has weight 0, this evaluates a point between two true positives, which has no
 * effect. */
BE_INLINE void update_precision_envelope(curve_state *restrict curve, double *restrict areas,
                                         const batch_counts *restrict unmatched_fp,
                                         const double *restrict object_counts, be_ap_method ap_method) {
    BE_FOR_EACH_RESAMPLE(i) {
        const double tp_count = curve->tp.values[i];
        const double precision =
            tp_count / (curve->tp.values[i] + curve->fp.values[i] + unmatched_fp->values[i] + DBL_MIN);
        const double max_precision = BE_MAX(precision, curve->max_precision[i]);
        areas[i] += (max_precision - curve->max_precision[i]) *
                    be_get_sample_fraction(ap_method, tp_count / object_counts[i]);
        curve->max_precision[i] = max_precision;
    }
}

BE_INLINE void subtract_match(ap_state *state, const be_ranked_match *match, const batch_counts *multiplicity,
                              be_ap_method ap_method) {
    BE_FOR_EACH_BIT (t, match->tp & state->thresholds & state->stale_thresholds) {
        update_precision_envelope(&state->curves[t], state->areas[t], &state->unmatched_fp,
                                  state->object_counts, ap_method);
    }
    state->stale_thresholds = (state->stale_thresholds & ~match->tp) | match->fp;
    add_match(state, match, multiplicity, -1);
}

/* Subtracts a run of tied matches, one copy of their image at a time. */
BE_INLINE void subtract_tied_run(ap_state *state, const be_ranked_match *last,
                                 const batch_counts *multiplicity, be_ap_method ap_method) {
    int32_t max_multiplicity = 0;
    BE_FOR_EACH_RESAMPLE(i) {
        max_multiplicity = BE_MAX(max_multiplicity, multiplicity->values[i]);
    }
    for (int32_t copy = 0; copy < max_multiplicity; copy++) {
        batch_counts present;
        BE_FOR_EACH_RESAMPLE(i) {
            present.values[i] = copy < multiplicity->values[i];
        }
        for (size_t offset = 0; offset <= last->tie_index; offset++)
            subtract_match(state, last - offset, &present, ap_method);
    }
}

BE_INLINE void scan_in_reverse(ap_state *state, const be_ranked_matches *matches,
                               const be_sample_weights *weights, be_ap_method ap_method) {
    size_t fp_end = state->fp_count;
    state->stale_thresholds = UINT64_MAX;
    for (size_t remaining_count = matches->count; remaining_count;) {
        const be_ranked_match *match = &matches->items[remaining_count - 1];
        if (match->cumulative_fp < fp_end) {
            add_image_weights(&state->unmatched_fp, &matches->fp_images, match->cumulative_fp, fp_end,
                              weights, -1);
            fp_end = match->cumulative_fp;
            state->stale_thresholds = UINT64_MAX;
        }
        const batch_counts multiplicity = load_weights(&weights[match->image]);
        if (match->tie_index)
            subtract_tied_run(state, match, &multiplicity, ap_method);
        else
            subtract_match(state, match, &multiplicity, ap_method);
        remaining_count -= (size_t)match->tie_index + 1;
    }
}

/* A constant `ap_method` removes its branches from the innermost loop. */
static void accumulate_ap(ap_state *state, const be_ranked_matches *matches, const be_sample_weights *weights,
                          be_ap_method ap_method) {
    switch (ap_method) {
    case BE_AP_COCO:
    case BE_AP_STEPS:
        scan_in_reverse(state, matches, weights, BE_AP_COCO);
        break;
    case BE_AP_RAW_TRAPEZOID: /* see be_compute_raw_curve */
        break;
    case BE_AP_TENTHS:
        scan_in_reverse(state, matches, weights, BE_AP_TENTHS);
        break;
    case BE_AP_ALL_POINTS:
        scan_in_reverse(state, matches, weights, BE_AP_ALL_POINTS);
        break;
    case BE_AP_TRAPEZOID_RAMP:
    case BE_AP_TRAPEZOID_DROP:
        scan_in_reverse(state, matches, weights, BE_AP_TRAPEZOID_DROP);
        break;
    default:
        scan_in_reverse(state, matches, weights, ap_method);
    }
}

void BE_KERNEL(be_sum_weights)(int32_t output[BE_RESAMPLE_BATCH_SIZE], const be_image_list *list,
                               const be_sample_weights *weights) {
    batch_counts sums = {{}};
    add_image_weights(&sums, list, 0, list->count, weights, 1);
    memcpy(output, sums.values, sizeof sums.values);
}

void BE_KERNEL(be_compute_weighted_ap)(be_resampled_metrics *result, const be_ranked_matches *matches,
                                       const be_eval_params *params, const be_sample_weights *weights) {
    ap_state state;
    state.areas = result->areas;
    state.thresholds = matches->distinct_thresholds;
    BE_FOR_EACH_BIT (t, state.thresholds) {
        memset(&state.curves[t], 0, sizeof *state.curves);
        memset(result->areas[t], 0, sizeof *result->areas);
    }
    state.unmatched_fp = (batch_counts){{}};
    state.fp_count = be_count_effective_fp(matches, params->ap_method);
    state.recall_rows = 0;
    for (size_t limit = 0; limit <= params->extra_max_dets_count; limit++)
        state.recall_rows |= UINT64_C(1) << be_get_recall_row(matches, params, limit);
    BE_FOR_EACH_BIT (limit, state.recall_rows) {
        memset(result->recall[limit], 0, sizeof *result->recall);
    }
    BE_KERNEL(be_sum_weights)(result->object_counts, &matches->object_images, weights);
    if (state.thresholds) {
        accumulate_totals(&state, result, matches, params, weights);
        apply_totals(&state, result, params);
        accumulate_ap(&state, matches, weights, params->ap_method);
    }
    alignas(64) static const double zeros[BE_RESAMPLE_BATCH_SIZE] = {};
    const double *ap = zeros;
    for (size_t t = 0; t < params->match.threshold_count; t++)
        result->ap[t] = ap = state.thresholds >> t & 1         ? state.areas[t]
                             : matches->tp_thresholds >> t & 1 ? ap
                                                               : zeros;
}
