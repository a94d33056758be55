#include "analysis/compare/ranked_matches.h"

typedef struct match_builder {
    be_ranked_matches *matches;
    be_sweep sweep;
    uint64_t threshold_mask; /* a bit for each */
    const uint32_t *row_images, *common_image;
} match_builder;

static be_ranked_match make_ranked_match(const match_builder *builder, const be_sort_item *item) {
    const be_match_result *result = &builder->sweep.results[item->payload];
    return (be_ranked_match){.tp = result->tp >> builder->sweep.lane & builder->threshold_mask,
                             .fp = ~(result->tp | result->ignored) >> builder->sweep.lane &
                                   builder->threshold_mask,
                             .image = builder->common_image[builder->row_images[item->index]],
                             .rank = result->rank,
                             .cumulative_fp = (uint32_t)builder->matches->fp_images.count};
}

/* Adds predictions with the same score and image. Their order matters only if one is a true positive. */
static bool add_tied_run(const match_builder *builder, const be_sort_item *first, const be_sort_item *end) {
    be_ranked_matches *matches = builder->matches;
    bool is_ordered = false;
    for (const be_sort_item *item = first; end - first > 1 && item < end; item++)
        is_ordered |= make_ranked_match(builder, item).tp != 0;
    uint32_t tie_index = 0;
    for (const be_sort_item *item = first; item < end; item++) {
        be_ranked_match match = make_ranked_match(builder, item);
        if (!is_ordered && match.fp == builder->threshold_mask) {
            if (!be_image_list_add(&matches->fp_images, match.image))
                return false;
        } else if (match.tp | match.fp) {
            if (!BE_RESERVE(matches->items, matches->capacity, matches->count + 1))
                return false;
            match.tie_index = is_ordered ? tie_index++ : 0;
            matches->items[matches->count++] = match;
        }
    }
    return true;
}

bool be_build_ranked_matches(be_ranked_matches *matches, const be_evaluation *evaluation, size_t class_index,
                             size_t range, const uint32_t *common_image) {
    const be_match_params *params = &evaluation->params.match;
    const size_t per_pass = evaluation->ranges_per_pass;
    const uint32_t *row_images = evaluation->passes[0].matches.image;
    const match_builder builder = {matches,
                                   be_sweep_start(&evaluation->passes[range / per_pass], class_index,
                                                  be_get_lane(params, 0, range % per_pass)),
                                   be_mask_low_bits(params->threshold_count), row_images, common_image};
    for (const be_sort_item *first = builder.sweep.first, *end = first; first < builder.sweep.end;
         first = end) {
        while (++end < builder.sweep.end && end->key == first->key &&
               row_images[end->index] == row_images[first->index]) {
        }
        if (!add_tied_run(&builder, first, end))
            return false;
    }
    uint64_t changed_thresholds = 0;
    for (size_t i = 0; i < matches->count; i++) {
        const be_ranked_match *match = &matches->items[i];
        matches->max_tp_rank = BE_MAX(matches->max_tp_rank, match->tp ? match->rank : 0);
        matches->tp_thresholds |= match->tp;
        changed_thresholds |= (match->tp ^ match->tp << 1) | (match->fp ^ match->fp << 1);
    }
    matches->distinct_thresholds = changed_thresholds & matches->tp_thresholds;
    return true;
}

static bool are_equal(const void *a, size_t a_count, const void *b, size_t b_count, size_t size) {
    return a_count == b_count && (!a_count || memcmp(a, b, a_count * size) == 0);
}

bool be_are_matches_equivalent(const be_ranked_matches *a, const be_ranked_matches *b,
                               be_ap_method ap_method) {
    return are_equal(a->object_images.images, a->object_images.count, b->object_images.images,
                     b->object_images.count, sizeof(uint32_t)) &&
           are_equal(a->items, a->count, b->items, b->count, sizeof *a->items) &&
           are_equal(a->fp_images.images, be_count_effective_fp(a, ap_method), b->fp_images.images,
                     be_count_effective_fp(b, ap_method), sizeof(uint32_t));
}

void be_ranked_matches_free(be_ranked_matches *matches) {
    free(matches->object_images.images);
    free(matches->fp_images.images);
    free(matches->items);
    *matches = (be_ranked_matches){};
}
