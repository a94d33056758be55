/* Images that several prediction arguments cover. */
#include "base/error.h"
#include "base/unicode.h"
#include "detect/runs/runs.h"

typedef struct entity_key {
    const char *id, *name;
} entity_key;

typedef entity_key key_getter(const be_dataset *dataset, size_t index);

static entity_key get_image_key(const be_dataset *dataset, size_t index) {
    const be_image *image = &dataset->images[index];
    return (entity_key){image->id, image->name ? image->name : image->stem};
}

static entity_key get_class_key(const be_dataset *dataset, size_t index) {
    return (entity_key){dataset->classes[index].id, dataset->classes[index].name};
}

/* The first name that each id comes with. */
typedef struct name_table {
    be_intern ids;
    const char **names;
    size_t capacity;
} name_table;

static bool add_names(name_table *table, const be_dataset *dataset, size_t count, key_getter *get_key) {
    for (size_t i = 0; i < count; i++) {
        const entity_key key = get_key(dataset, i);
        const size_t known_count = table->ids.count;
        if (!key.id || !key.name)
            continue;
        if (!BE_RESERVE(table->names, table->capacity, known_count + 1) ||
            be_intern_add(&table->ids, key.id, strlen(key.id)) == BE_NONE)
            return false;
        table->names[known_count] = key.name;
    }
    return true;
}

/* Numbers the images or classes so that equal names share a number, since one shard may use an id, another a
 * name, and a third both. NULL if memory runs out. */
static uint32_t *unify_keys(be_arena *arena, const be_dataset *predictions, size_t count,
                            const be_dataset *ground_truth, size_t ground_truth_count, key_getter *get_key,
                            bool is_folded) {
    name_table table = {};
    be_intern labels = {};
    uint32_t *numbers = be_arena_alloc(arena, count, sizeof *numbers);
    bool ok = numbers && add_names(&table, ground_truth, ground_truth_count, get_key) &&
              add_names(&table, predictions, count, get_key);
    for (size_t i = 0; ok && i < count; i++) {
        const entity_key key = get_key(predictions, i);
        const uint32_t entry = key.name || !key.id || !table.names
                                   ? BE_NONE
                                   : be_intern_find(&table.ids, key.id, strlen(key.id));
        const char *label = key.name ? key.name : entry != BE_NONE ? table.names[entry] : key.id;
        char *folded = is_folded && label ? be_fold_class_name(label) : NULL;
        label = is_folded ? folded : label;
        ok = label && (numbers[i] = be_intern_add(&labels, label, strlen(label))) != BE_NONE;
        free(folded);
    }
    be_intern_free(&table.ids);
    free(table.names);
    be_intern_free(&labels);
    return ok ? numbers : NULL;
}

/* As in the join, case and separators matter only if they distinguish classes of the ground truth. */
static uint32_t *unify_classes(be_arena *arena, const be_dataset *predictions,
                               const be_dataset *ground_truth) {
    const size_t count = ground_truth ? ground_truth->class_count : 0;
    const uint32_t *numbers =
        count ? unify_keys(arena, ground_truth, count, NULL, 0, get_class_key, true) : NULL;
    if (count && !numbers)
        return NULL;
    return unify_keys(arena, predictions, predictions->class_count, ground_truth, count, get_class_key,
                      !count || numbers[count - 1] == count - 1);
}

/* The rows that one shard has for one image. */
typedef struct visit {
    be_span rows; /* the first block of them */
    uint32_t shard;
    uint32_t earlier; /* the image's visit by an earlier shard, or BE_NONE */
    bool is_copy;
} visit;

/* The cached comparison of one shard with a later shard. */
typedef struct shard_relation {
    uint32_t later_shard;    /* 0 before any comparison */
    uint32_t boundary_image; /* the image number that ends one and starts the other, or BE_NONE */
    bool is_overlapping;     /* in any other image */
} shard_relation;

typedef struct overlap_finder {
    be_dataset *dataset;
    const size_t *ends;
    size_t shard_count;
    uint32_t *image_number, *class_number; /* from unify_keys */
    uint32_t *last_visit;                  /* by image number */
    uint32_t *class_shard;                 /* by class number: the latest shard with it, plus one */
    size_t *class_stamp, *image_stamp;     /* by number: the last comparison whose earlier shard had it */
    size_t comparison_count;
    be_row_view view;
    bool has_one_image;        /* then every shard ends with the image that starts the next */
    shard_relation *relations; /* by shard */
    visit *visits;
    size_t visit_count, visit_capacity, image_count;
    be_shard_overlap *result;
} overlap_finder;

static size_t get_shard_start(const overlap_finder *finder, size_t shard) {
    return shard ? finder->ends[shard - 1] : 0;
}

static uint32_t get_image_number(const overlap_finder *finder, size_t row) {
    return finder->image_number[finder->dataset->instances.image[row]];
}

/* The order of the rows that were added to it. Initialize with {}. */
typedef struct row_order {
    size_t row_count, first_row, last_row;
    bool has_score_increase, has_score_decrease, has_image_decrease;
} row_order;

static void add_to_order(const overlap_finder *finder, row_order *order, size_t row) {
    if (order->row_count++) {
        const double change =
            be_get_row_score(&finder->view, row) - be_get_row_score(&finder->view, order->last_row);
        order->has_score_increase |= change > 0;
        order->has_score_decrease |= change < 0;
        order->has_image_decrease |=
            get_image_number(finder, row) < get_image_number(finder, order->last_row);
    } else
        order->first_row = row;
    order->last_row = row;
}

/* Whether `head` and then `tail` are one list that is sorted by score, and not by image as two runs are. */
static bool is_sorted_list(const overlap_finder *finder, row_order head, const row_order *tail) {
    const bool has_image_decrease = head.has_image_decrease || tail->has_image_decrease;
    add_to_order(finder, &head, tail->first_row);
    return has_image_decrease && (head.has_score_increase || tail->has_score_increase) !=
                                     (head.has_score_decrease || tail->has_score_decrease);
}

static uint32_t find_boundary_image(const overlap_finder *finder, uint32_t head_shard, uint32_t tail_shard) {
    const uint32_t image = get_image_number(finder, finder->ends[head_shard] - 1);
    return image == get_image_number(finder, get_shard_start(finder, tail_shard)) ? image : BE_NONE;
}

/* `shard` is the current one. Only the classes that both have can overlap. */
static const shard_relation *compare_shards(overlap_finder *finder, uint32_t earlier_shard, uint32_t shard) {
    shard_relation *relation = &finder->relations[earlier_shard];
    if (relation->later_shard == shard)
        return relation;
    *relation = (shard_relation){shard, find_boundary_image(finder, earlier_shard, shard), false};
    if (relation->boundary_image == BE_NONE)
        relation->boundary_image = find_boundary_image(finder, shard, earlier_shard);
    const uint32_t *classes = finder->dataset->instances.class_index;
    const size_t stamp = ++finder->comparison_count;
    row_order earlier = {}, later = {};
    for (size_t row = get_shard_start(finder, earlier_shard); row < finder->ends[earlier_shard]; row++) {
        const uint32_t class_number = finder->class_number[classes[row]];
        if (finder->class_shard[class_number] == shard + 1) {
            finder->class_stamp[class_number] = finder->image_stamp[get_image_number(finder, row)] = stamp;
            add_to_order(finder, &earlier, row);
        }
    }
    for (size_t row = get_shard_start(finder, shard); row < finder->ends[shard]; row++)
        if (finder->class_stamp[finder->class_number[classes[row]]] == stamp) {
            const uint32_t image = get_image_number(finder, row);
            relation->is_overlapping |= finder->image_stamp[image] == stamp &&
                                        (image != relation->boundary_image || finder->has_one_image);
            add_to_order(finder, &later, row);
        }
    if (relation->is_overlapping &&
        (is_sorted_list(finder, earlier, &later) || is_sorted_list(finder, later, &earlier)))
        *relation = (shard_relation){shard, BE_NONE, false};
    return relation;
}

static void add_repeated_image(overlap_finder *finder, const visit *earlier, const visit *current) {
    if (!finder->result->conflicts.count) {
        finder->result->shards[0] = earlier->shard;
        finder->result->shards[1] = current->shard;
    }
    const be_image *image = &finder->dataset->images[finder->dataset->instances.image[current->rows.first]];
    be_examples_add(current->is_copy ? &finder->result->copies : &finder->result->conflicts,
                    be_get_image_label(image));
}

static void classify_visit(overlap_finder *finder, visit *current) {
    for (uint32_t i = current->earlier; i != BE_NONE; i = finder->visits[i].earlier) {
        const visit *earlier = &finder->visits[i];
        const shard_relation *relation = compare_shards(finder, earlier->shard, current->shard);
        if (!relation->is_overlapping &&
            relation->boundary_image != get_image_number(finder, current->rows.first))
            continue;
        /* Where a list was cut inside an image, the rows on both sides can be neighboring detections. */
        const bool may_be_neighbors =
            !relation->is_overlapping &&
            BE_MIN(earlier->rows.count, current->rows.count) < BE_MIN_DECISIVE_COPY_ROWS;
        current->is_copy = be_is_near_copy(&finder->view, earlier->rows, current->rows,
                                           may_be_neighbors ? BE_COPY_TOLERANCE : BE_SHARD_COPY_TOLERANCE);
        if (current->is_copy || relation->is_overlapping) {
            add_repeated_image(finder, earlier, current);
            return;
        }
    }
}

/* Whether a visit detects the best box of the image's previous visit again. */
static bool has_redetection(const overlap_finder *finder, const visit *current) {
    return current->earlier != BE_NONE &&
           be_has_best_row_counterpart(&finder->view, finder->visits[current->earlier].rows, current->rows,
                                       be_is_redetection);
}

/* Different classes do not prove a split by class where the join may merge them, so the boxes are
 * compared. */
static void find_relabeled_run(overlap_finder *finder, size_t first_visit) {
    size_t shared_count = 0, redetected_count = 0;
    for (size_t i = first_visit; i < finder->visit_count; i++)
        if (finder->visits[i].earlier != BE_NONE && !finder->visits[i].is_copy) {
            shared_count++;
            redetected_count += has_redetection(finder, &finder->visits[i]);
        }
    if (!be_is_relabeled_run(redetected_count, shared_count))
        return;
    for (size_t i = first_visit; i < finder->visit_count; i++)
        if (has_redetection(finder, &finder->visits[i]) && !finder->visits[i].is_copy)
            add_repeated_image(finder, &finder->visits[finder->visits[i].earlier], &finder->visits[i]);
}

static bool scan_shard(overlap_finder *finder, uint32_t shard) {
    be_instances *instances = &finder->dataset->instances;
    const size_t start = get_shard_start(finder, shard), end = finder->ends[shard],
                 first_visit = finder->visit_count;
    bool has_earlier_class = false;
    for (size_t row = start; row < end; row++) {
        uint32_t *latest = &finder->class_shard[finder->class_number[instances->class_index[row]]];
        has_earlier_class |= *latest && *latest != shard + 1;
        *latest = shard + 1;
    }
    for (size_t first = start, next; first < end; first = next) {
        next = be_find_block_end(instances, first, end);
        const be_span rows = {(uint32_t)first, (uint32_t)(next - first)};
        uint32_t *last = &finder->last_visit[get_image_number(finder, first)];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): *last is an index of `visits`
        if (*last == BE_NONE || finder->visits[*last].shard != shard) {
            if (!BE_RESERVE(finder->visits, finder->visit_capacity, finder->visit_count + 1))
                return false;
            finder->image_count += *last == BE_NONE;
            finder->visits[finder->visit_count] = (visit){rows, shard, *last, false};
            *last = (uint32_t)finder->visit_count++;
            if (has_earlier_class)
                classify_visit(finder, &finder->visits[*last]);
        }
    }
    if (finder->view.may_merge_classes && !finder->result->conflicts.count)
        find_relabeled_run(finder, first_visit);
    return true;
}

/* Iterates from the last shard to the first, as each image's visits are linked. */
static void mark_copies(overlap_finder *finder) {
    for (size_t shard = finder->shard_count; shard--;)
        for (size_t row = get_shard_start(finder, shard); row < finder->ends[shard]; row++) {
            uint32_t *last = &finder->last_visit[get_image_number(finder, row)];
            while (finder->visits[*last].shard > shard)
                *last = finder->visits[*last].earlier;
            if (finder->visits[*last].is_copy)
                be_mark_rows(&finder->dataset->instances, (be_span){(uint32_t)row, 1});
        }
}

static bool scan_shards(overlap_finder *finder, be_arena *arena, const be_dataset *ground_truth) {
    const be_dataset *dataset = finder->dataset;
    finder->image_number = unify_keys(arena, dataset, dataset->image_count, ground_truth,
                                      ground_truth ? ground_truth->image_count : 0, get_image_key, false);
    finder->class_number = unify_classes(arena, dataset, ground_truth);
    finder->last_visit = be_arena_alloc(arena, dataset->image_count, sizeof *finder->last_visit);
    finder->image_stamp = be_arena_alloc_zero(arena, dataset->image_count, sizeof *finder->image_stamp);
    finder->class_stamp = be_arena_alloc_zero(arena, dataset->class_count, sizeof *finder->class_stamp);
    finder->class_shard = be_arena_alloc_zero(arena, dataset->class_count, sizeof *finder->class_shard);
    finder->relations = be_arena_alloc_zero(arena, finder->shard_count, sizeof *finder->relations);
    if (arena->failed || !finder->image_number || !finder->class_number)
        return false;
    memset(finder->last_visit, 0xff, dataset->image_count * sizeof *finder->last_visit);
    finder->has_one_image = true;
    for (size_t row = 1; row < dataset->instances.count && finder->has_one_image; row++)
        finder->has_one_image = get_image_number(finder, row) == get_image_number(finder, 0);
    for (uint32_t shard = 0; shard < finder->shard_count; shard++)
        if (!scan_shard(finder, shard))
            return false;
    if (finder->result->copies.count)
        mark_copies(finder);
    return true;
}

bool be_find_shard_overlap(be_shard_overlap *overlap, be_dataset *predictions, const size_t *ends,
                           size_t shard_count, const be_options *options, boxeval_error *error) {
    *overlap = (be_shard_overlap){};
    be_arena arena = {};
    be_shape_comparer comparer = {};
    overlap_finder finder = {.dataset = predictions,
                             .ends = ends,
                             .shard_count = shard_count,
                             .view = be_make_row_view(predictions, 0, options, &comparer),
                             .result = overlap};
    const bool ok = scan_shards(&finder, &arena, options->ground_truth);
    free(finder.visits);
    be_arena_free(&arena);
    overlap->is_one_run = !overlap->conflicts.count &&
                          be_may_be_padded_shards(overlap->copies.count, finder.image_count, shard_count);
    return be_finish_shape_comparer(&comparer, error) && (ok || be_fail_memory(error));
}
