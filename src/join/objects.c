/* The evaluation set's objects: filtered, and in pixels. Each column is the ground truth's own if the join
 * does not change it, and else the first model's if that one changed it in the same way. */
#include "base/parallel.h"
#include "base/prefault.h"
#include "base/sort.h"
#include "join/context.h"
#include "join/lookup.h"

constexpr size_t IMAGES_PER_TASK = 128;

/* Among the selected rows of one original object. */
typedef enum row_state : uint8_t {
    ROW_FIRST,
    ROW_COPY,      /* in another class than the earlier rows */
    ROW_REDUNDANT, /* merged into the class of an earlier row */
} row_state;

typedef struct object_builder {
    const be_join_context *join;
    bool is_filtered;
    const be_sort_item
        *order;              /* with --merge: the ground truth's rows by image, merged class and file order */
    const row_state *states; /* of the ground truth's rows; NULL if it has no copies */
    be_object_counts *counts; /* of each worker */
} object_builder;

static uint32_t map_index(be_selection selection, uint32_t index) {
    return selection.map && index != BE_NONE ? selection.map[index] : index;
}

/* BE_NONE if the ground truth's row is not selected. */
static uint32_t select_class(const object_builder *build, size_t row) {
    return build->states && build->states[row] == ROW_REDUNDANT
               ? BE_NONE
               : map_index(build->join->class_selection, build->join->gt->rows.class_index[row]);
}

/* `area` is NaN if the file states none. */
static double convert_area(double area, be_box box, be_layout layout, const be_image *image) {
    if (!be_is_usable_area(area))
        return box.w * box.h;
    if (!be_layouts[layout].is_normalized || area > 1)
        return area;
    const be_box extent = be_convert_to_pixels((be_box){0, 0, 1, 1}, BE_LAYOUT_XYWHN, image);
    return area * extent.w * extent.h; /* normalized, like the box */
}

static void convert_image(const object_builder *build, be_span span, uint32_t image_index,
                          be_object_counts *counts) {
    const be_join_context *join = build->join;
    const be_instances source = join->gt->rows, objects = join->eval_set->objects;
    const be_image *image = &join->eval_set->images[image_index];
    const be_layout layout = join->eval_set->gt_layout;
    size_t row = join->eval_set->object_rows[image_index].first;
    for (size_t i = span.first; i < span.first + span.count; i++) {
        const size_t from = build->order ? build->order[i].index : i;
        if (build->is_filtered) {
            const uint32_t class_index = select_class(build, from);
            if (class_index == BE_NONE)
                continue;
            objects.image[row] = image_index;
            objects.class_index[row] = class_index;
            objects.flags[row] = source.flags[from];
            if (build->states && source.flags[from] & BE_IGNORE_REGION)
                objects.flags[row] = (uint8_t)(source.flags[from] & ~BE_REGION_COPY) |
                                     (build->states[from] == ROW_COPY ? BE_REGION_COPY : 0);
            objects.source_index[row] = source.source_index[from];
        }
        be_box box = be_convert_to_pixels(be_get_box(&source, from), layout, image);
        if (source.shapes && layout != BE_LAYOUT_XYWH)
            be_get_boxless_mask_bounds(&join->gt->rows, from, &box);
        const double area = source.flags[from] & BE_COMPUTED_AREA ? NAN : source.area[from];
        be_update_object_counts(counts, box, area, objects.flags[row]);
        objects.box[row] = box;
        objects.area[row++] = convert_area(area, box, layout, image);
    }
}

static bool convert_images_task(void *context, size_t task, unsigned worker_index) {
    const object_builder *build = context;
    const be_ground_truth *gt = build->join->gt;
    be_object_counts counts = {};
    for (size_t i = task * IMAGES_PER_TASK; i < BE_MIN((task + 1) * IMAGES_PER_TASK, gt->image_count); i++) {
        const uint32_t image_index = map_index(build->join->image_selection, (uint32_t)i);
        if (image_index != BE_NONE)
            convert_image(build, gt->spans[i], image_index, &counts);
    }
    be_add_object_counts(&build->counts[worker_index], counts);
    return true;
}

/* Sets the spans and the count of the selected rows, and allocates the columns that are not converted. */
static bool select_rows(const object_builder *build, size_t image_count) {
    const be_join_context *join = build->join;
    const be_ground_truth *gt = join->gt;
    be_eval_set *eval_set = join->eval_set;
    be_instances *objects = &eval_set->objects;
    eval_set->object_rows = be_arena_alloc(&eval_set->arena, image_count, sizeof *eval_set->object_rows);
    objects->count = 0;
    for (uint32_t i = 0; eval_set->object_rows && i < gt->image_count; i++) {
        const uint32_t image_index = map_index(join->image_selection, i), first = (uint32_t)objects->count;
        if (image_index == BE_NONE)
            continue;
        for (size_t row = gt->spans[i].first; row < gt->spans[i].first + gt->spans[i].count; row++)
            objects->count += select_class(build, row) != BE_NONE;
        eval_set->object_rows[image_index] = (be_span){first, (uint32_t)objects->count - first};
    }
    objects->image = be_arena_alloc(&eval_set->arena, objects->count, sizeof *objects->image);
    objects->class_index = be_arena_alloc(&eval_set->arena, objects->count, sizeof *objects->class_index);
    objects->flags = be_arena_alloc(&eval_set->arena, objects->count, sizeof *objects->flags);
    objects->source_index = be_arena_alloc(&eval_set->arena, objects->count, sizeof *objects->source_index);
    return !eval_set->arena.failed;
}

/* NULL if memory runs out. */
static const be_sort_item *sort_by_merged_class(be_join_context *join) {
    const be_ground_truth *gt = join->gt;
    be_sort_item *order = be_arena_alloc(&join->scratch, 2 * gt->rows.count, sizeof *order);
    for (uint32_t row = 0; order && row < gt->rows.count; row++) {
        const uint64_t class_index = map_index(join->class_selection, gt->rows.class_index[row]);
        order[row] = (be_sort_item){class_index << 32 | gt->rows.source_index[row], row, 0};
    }
    for (size_t i = 0; order && i < gt->image_count; i++)
        be_sort(order + gt->spans[i].first, order + gt->rows.count, gt->spans[i].count);
    return order;
}

/* In `order`, an image's rows of one final class are adjacent. NULL if memory runs out. */
static const row_state *classify_copies(be_join_context *join, const be_sort_item *order) {
    const be_instances *rows = &join->gt->rows;
    row_state *states = be_arena_alloc_zero(&join->scratch, rows->count, sizeof *states);
    uint32_t *last_classes = be_new_index_map(&join->scratch, join->gt->dataset->instances.count);
    for (size_t i = 0; states && last_classes && i < rows->count; i++) {
        const size_t row = order ? order[i].index : i;
        const uint32_t selected = map_index(join->class_selection, rows->class_index[row]),
                       class_index = join->options->class_agnostic ? 0 : selected;
        if (selected == BE_NONE)
            continue;
        uint32_t *last_class = &last_classes[be_get_original_row(join->gt->dataset, rows->source_index[row])];
        states[row] = *last_class == BE_NONE       ? ROW_FIRST
                      : *last_class == class_index ? ROW_REDUNDANT
                                                   : ROW_COPY;
        *last_class = class_index;
    }
    return states;
}

static bool convert_rows(be_join_context *join, bool is_filtered, be_object_source *source) {
    be_instances *objects = &join->eval_set->objects;
    const unsigned threads = join->options->runtime.threads;
    const be_sort_item *order = join->options->merge ? sort_by_merged_class(join) : NULL;
    object_builder build = {join, is_filtered, order,
                            is_filtered && join->gt->dataset->copy_count ? classify_copies(join, order)
                                                                         : NULL,
                            be_arena_alloc_zero(&join->scratch, threads, sizeof *build.counts)};
    if (is_filtered && !select_rows(&build, source->image_count))
        return false;
    objects->packing = BE_PACKING_NONE;
    objects->packed_box = NULL;
    objects->box = be_arena_alloc(&join->eval_set->arena, objects->count, sizeof *objects->box);
    objects->area = be_arena_alloc(&join->eval_set->arena, objects->count, sizeof *objects->area);
    if (join->scratch.failed || !objects->box || !objects->area)
        return false;
    be_prefault_block(objects->box, objects->count * sizeof *objects->box, threads);
    be_prefault_block(objects->area, objects->count * sizeof *objects->area, threads);
    const bool ok = be_parallel_for(threads, (join->gt->image_count + IMAGES_PER_TASK - 1) / IMAGES_PER_TASK,
                                    convert_images_task, &build);
    source->counts = (be_object_counts){};
    for (unsigned i = 0; i < threads; i++)
        be_add_object_counts(&source->counts, build.counts[i]);
    return ok;
}

/* Lint continues with the corners of such a box swapped. */
static bool reject_negative_sizes(be_join_context *join) {
    const be_instances *objects = &join->eval_set->objects;
    for (size_t row = 0; row < objects->count; row++) {
        const be_box box = objects->box[row];
        if (!(box.w < 0 || box.h < 0))
            continue;
        (void)be_fail(
            join->error,
            "an object on image \"%s\" has a negative size (%g by %g, read as %s); correct the label",
            be_get_image_label(&join->eval_set->images[objects->image[row]]), box.w, box.h,
            be_layouts[join->eval_set->gt_layout].description);
        if (!(objects->flags[row] & BE_REGION_COPY) &&
            !be_record_or_fail_at(join, join->gt->dataset, objects->source_index[row], BE_CODE_NEGATIVE_SIZE))
            return false;
        objects->box[row] =
            (be_box){box.x + fmin(box.w, 0), box.y + fmin(box.h, 0), fabs(box.w), fabs(box.h)};
        objects->area[row] = fabs(objects->area[row]);
    }
    return true;
}

static bool derive_objects(be_join_context *join, be_object_source *source) {
    const be_ground_truth *gt = join->gt;
    be_eval_set *eval_set = join->eval_set;
    be_instances *objects = &eval_set->objects;
    *objects = gt->rows;
    eval_set->object_rows = gt->spans;
    source->counts = gt->counts;
    const bool is_filtered = source->images.map || source->classes.map || gt->has_undeclared_classes ||
                             (join->options->class_agnostic && gt->dataset->copy_count);
    const bool is_converted = is_filtered || eval_set->gt_layout != BE_LAYOUT_XYWH ||
                              gt->counts.invalid_area || gt->counts.negative_size;
    if (is_converted && !convert_rows(join, is_filtered, source))
        return false;
    if (join->options->class_agnostic)
        objects->class_index = is_filtered
                                   ? memset(objects->class_index, 0, objects->count * sizeof(uint32_t))
                                   : be_arena_alloc_zero(&eval_set->arena, objects->count, sizeof(uint32_t));
    return objects->class_index;
}

/* Compares the ground truth's `count` records; those that the predictions add come after them. */
static bool is_same_selection(be_selection a, be_selection b, size_t count) {
    return a.map == b.map || (a.map && b.map && memcmp(a.map, b.map, count * sizeof *a.map) == 0);
}

static bool can_share_objects(const be_join_context *join, const be_object_source *source) {
    const be_eval_set *eval_set = join->eval_set, *first = join->first;
    if (!first || first->gt_dataset != eval_set->gt_dataset || first->gt_layout != eval_set->gt_layout ||
        !is_same_selection(first->object_source->images, source->images, join->gt->image_count) ||
        !is_same_selection(first->object_source->classes, source->classes, join->gt->class_count))
        return false;
    for (size_t i = 0; be_layouts[first->gt_layout].is_normalized && i < source->image_count; i++)
        if (first->images[i].width != eval_set->images[i].width ||
            first->images[i].height != eval_set->images[i].height)
            return false;
    return true;
}

/* Gives an empty span to each background image that the predictions added after the first `image_count`. */
static bool extend_spans(be_eval_set *eval_set, size_t image_count) {
    if (eval_set->image_count == image_count)
        return true;
    be_span *spans = be_arena_alloc(&eval_set->arena, eval_set->image_count, sizeof *spans);
    for (size_t i = 0; spans && i < eval_set->image_count; i++)
        spans[i] =
            i < image_count ? eval_set->object_rows[i] : (be_span){(uint32_t)eval_set->objects.count, 0};
    eval_set->object_rows = spans;
    return spans;
}

static void add_count_notes(be_notes *notes, be_object_counts counts) {
    be_add_note(
        notes, BE_CODE_IGNORED_OBJECTS, counts.ignored,
        "%zu object%s marked \"ignore\" count%s as neither found nor missed; pycocotools disregards the mark",
        counts.ignored, be_pluralize(counts.ignored), counts.ignored == 1 ? "s" : "");
    be_add_note(notes, BE_CODE_ZERO_SIZE_OBJECTS, counts.zero_size,
                "%zu object%s zero width or height and can never be matched", counts.zero_size,
                counts.zero_size == 1 ? " has" : "s have");
    be_add_note(notes, BE_CODE_UNUSABLE_AREAS, counts.invalid_area,
                "%zu object%s an area that is 0, negative or above 1e10; width times height was used "
                "instead, or for masks that state 0 or less, the pixel count",
                counts.invalid_area, counts.invalid_area == 1 ? " states" : "s state");
}

bool be_build_objects(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    be_object_source *source = be_arena_alloc(&eval_set->arena, 1, sizeof *source);
    if (!source)
        return be_fail_memory(join->error);
    *source = (be_object_source){join->image_selection, join->class_selection,
                                 .image_count = join->gt->image_count};
    for (size_t i = 0; source->images.map && i < join->gt->image_count; i++)
        source->image_count -= source->images.map[i] == BE_NONE;
    eval_set->object_source = source;
    const bool is_shared = can_share_objects(join, source);
    if (is_shared) {
        eval_set->objects = join->first->objects;
        eval_set->object_rows = join->first->object_rows;
        source->counts = join->first->object_source->counts;
    }
    if ((!is_shared && !derive_objects(join, source)) || !extend_spans(eval_set, source->image_count))
        return be_fail_memory(join->error);
    be_notes_append(&eval_set->notes, &join->gt->notes);
    be_object_counts counts = source->counts;
    if (be_has_keypoint_boxes(&eval_set->objects))
        counts.zero_size = 0; /* OKS can match keypoints that lie on a line */
    add_count_notes(&eval_set->notes, counts);
    return is_shared || !source->counts.negative_size || reject_negative_sizes(join);
}
