/* Chooses the browser's images by greedy set cover. A goal is something that a filter can select, and each
 * further image that has it adds less. */
#include "report/html/browser.h"

/* What the first image with a goal adds. Bars come before cells and slices, and those before all else. */
constexpr double BAR_PRIORITY = 1e12;
constexpr double CELL_PRIORITY = 1e6;
/* The n-th image with a goal adds its weight over n. */
constexpr double BAR_WEIGHT = 4;
constexpr double SLICE_WEIGHT = 4;
constexpr double CELL_WEIGHT = 1;
constexpr double GROUP_WEIGHT = 1;
/* What heading the list of worst images, wrong labels or missing labels adds, and the rank that adds half. */
constexpr double LIST_WEIGHT = 30;
constexpr double LIST_HALF_RANK = 10;
constexpr double MIN_GAIN = 1e-3;
/* A pass takes every image within this factor of the best, which bounds the number of passes. */
constexpr double PASS_FACTOR = 0.9;

/* The goals of one IoU type. Those of its groups follow. */
enum {
    FIRST_BAR_GOAL,
    FIRST_CONFIDENT_BAR_GOAL = FIRST_BAR_GOAL + BE_ERROR_TYPE_COUNT,
    FIRST_CELL_GOAL = FIRST_CONFIDENT_BAR_GOAL + BE_ERROR_TYPE_COUNT,
    FIRST_GROUP_GOAL = FIRST_CELL_GOAL + BE_HTML_MAX_MATRIX_SIZE * BE_HTML_MAX_MATRIX_SIZE,
};

typedef struct cover_goal {
    double priority, weight;
    uint32_t selected_count;
    uint32_t last_image_plus_one; /* so that an image lists it once */
} cover_goal;

typedef struct candidate_image {
    double bonus;
    double max_gain; /* an upper bound, since gains only fall; 0 once it is selected */
    size_t first_member, member_count;
} candidate_image;

typedef struct set_cover {
    cover_goal *goals;
    candidate_image *candidates;
    be_sort_item *members; /* the key is an image, and the index one of its goals */
    size_t member_count, member_capacity;
    bool failed;
} set_cover;

static void add_goal(set_cover *cover, uint32_t image, size_t index, double priority, double weight) {
    if (cover->goals[index].last_image_plus_one == image + 1)
        return;
    cover->goals[index] = (cover_goal){priority, weight, .last_image_plus_one = image + 1};
    if (BE_RESERVE(cover->members, cover->member_capacity, 2 * (cover->member_count + 1)))
        cover->members[cover->member_count++] = (be_sort_item){.key = image, .index = (uint32_t)index};
    else
        cover->failed = true;
}

static void add_example_goals(set_cover *cover, const be_error_examples *examples,
                              const uint8_t *matrix_indices, size_t first_goal, uint32_t image,
                              uint32_t group) {
    if (group == BE_NONE)
        return;
    const be_example_key *key = &examples->groups[group].key;
    if (be_is_typed_error(key))
        add_goal(cover, image, first_goal + FIRST_BAR_GOAL + key->label, BAR_PRIORITY, 0);
    if (be_is_typed_error(key) && !key->is_below_confidence)
        add_goal(cover, image, first_goal + FIRST_CONFIDENT_BAR_GOAL + key->label, CELL_PRIORITY, BAR_WEIGHT);
    if (key->true_class != BE_NONE)
        add_goal(cover, image,
                 first_goal + FIRST_CELL_GOAL + matrix_indices[key->true_class] * BE_HTML_MAX_MATRIX_SIZE +
                     matrix_indices[key->predicted_class],
                 CELL_PRIORITY, key->true_class == key->predicted_class ? 0 : CELL_WEIGHT);
    if (be_is_operating_error(key))
        add_goal(cover, image, first_goal + FIRST_GROUP_GOAL + group, 0, GROUP_WEIGHT);
}

static void add_list_bonus(set_cover *cover, uint32_t image, size_t rank) {
    cover->candidates[image].bonus += LIST_WEIGHT / (1 + (double)rank / LIST_HALF_RANK);
}

static void add_type_goals(set_cover *cover, const be_error_examples *examples, size_t first_goal) {
    const be_eval_set *eval_set = examples->analysis->evaluation->eval_set;
    uint8_t *matrix_indices = be_html_list_matrix_indices(examples->analysis);
    cover->failed |= !matrix_indices;
    for (uint32_t image = 0; !cover->failed && image < eval_set->image_count; image++) {
        const be_span objects = be_get_object_rows(eval_set, image),
                      predictions = be_get_prediction_rows(eval_set, image);
        for (uint32_t row = objects.first; row < objects.first + objects.count; row++)
            add_example_goals(cover, examples, matrix_indices, first_goal, image,
                              examples->object_groups[row]);
        for (uint32_t row = predictions.first; row < predictions.first + predictions.count; row++)
            add_example_goals(cover, examples, matrix_indices, first_goal, image,
                              examples->prediction_groups[row]);
    }
    free(matrix_indices);
    const be_label_issues *issues = &examples->analysis->label_issues;
    for (size_t rank = 0; rank < issues->worst_image_count; rank++)
        add_list_bonus(cover, issues->worst_images[rank].image, rank);
    for (size_t rank = 0; rank < issues->wrong_labels.count; rank++)
        add_list_bonus(cover, eval_set->predictions.image[issues->wrong_labels.rows[rank]], rank);
    for (size_t rank = 0; rank < issues->missing_labels.count; rank++)
        add_list_bonus(cover, eval_set->predictions.image[issues->missing_labels.rows[rank]], rank);
}

/* An image has a bonus if it has an error. */
static void add_slice_goals(set_cover *cover, const be_slices *slices, size_t first_goal) {
    for (size_t index = 0; slices && index < slices->count; index++)
        for (size_t i = 0; i < slices->items[index].image_count; i++) {
            const uint32_t image = slices->items[index].images[i];
            if (cover->candidates[image].bonus)
                add_goal(cover, image, first_goal + index, CELL_PRIORITY, SLICE_WEIGHT);
        }
}

static double compute_gain(const set_cover *cover, const candidate_image *candidate) {
    double gain = MIN_GAIN + candidate->bonus;
    for (size_t i = 0; cover->members && i < candidate->member_count; i++) {
        const cover_goal *goal = &cover->goals[cover->members[candidate->first_member + i].index];
        gain +=
            goal->selected_count ? goal->weight / (1 + goal->selected_count) : goal->priority + goal->weight;
    }
    return gain;
}

static void index_candidates(set_cover *cover) {
    if (cover->member_count)
        be_sort(cover->members, cover->members + cover->member_count, cover->member_count);
    for (size_t i = cover->member_count; i--;) {
        candidate_image *candidate = &cover->candidates[cover->members[i].key];
        candidate->first_member = i;
        candidate->member_count++;
        candidate->max_gain = INFINITY;
    }
}

static void select_images(be_browser *browser, set_cover *cover, size_t image_count, size_t max_images) {
    for (double min_gain = INFINITY; min_gain > 0 && browser->image_count < max_images;) {
        double best_gain = 0;
        for (uint32_t image = 0; image < image_count && browser->image_count < max_images; image++) {
            candidate_image *candidate = &cover->candidates[image];
            if (candidate->max_gain >= min_gain)
                candidate->max_gain = compute_gain(cover, candidate);
            if (candidate->max_gain >= min_gain) {
                browser->images[browser->image_count++].index = image;
                candidate->max_gain = 0;
                for (size_t i = 0; cover->members && i < candidate->member_count; i++)
                    cover->goals[cover->members[candidate->first_member + i].index].selected_count++;
            }
            best_gain = fmax(best_gain, candidate->max_gain);
        }
        min_gain = PASS_FACTOR * best_gain;
    }
}

bool be_select_browser_images(be_browser *browser, size_t max_images) {
    const size_t image_count = browser->examples->analysis->evaluation->eval_set->image_count;
    size_t first_goals[BE_MAX_IOU_TYPES + 1] = {};
    for (size_t type = 0; type < browser->type_count; type++)
        first_goals[type + 1] = first_goals[type] + FIRST_GROUP_GOAL + browser->examples[type].group_count;
    const size_t first_slice_goal = first_goals[browser->type_count];
    set_cover cover = {.goals =
                           be_alloc_zero(first_slice_goal + (browser->slices ? browser->slices->count : 0),
                                         sizeof *cover.goals),
                       .candidates = be_alloc_zero(image_count, sizeof *cover.candidates)};
    browser->images = be_alloc_zero(BE_MIN(max_images, image_count), sizeof *browser->images);
    if (cover.goals && cover.candidates && browser->images) {
        for (size_t type = 0; type < browser->type_count; type++)
            add_type_goals(&cover, &browser->examples[type], first_goals[type]);
        add_slice_goals(&cover, browser->slices, first_slice_goal);
        index_candidates(&cover);
        select_images(browser, &cover, image_count, max_images);
    } else {
        cover.failed = true;
    }
    free(cover.goals);
    free(cover.candidates);
    free(cover.members);
    return !cover.failed;
}
