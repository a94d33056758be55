#include "formats/open_images.h"

#include "base/error.h"
#include "base/path.h"
#include "base/sort.h"
#include "formats/hierarchy.h"
#include "formats/reader.h"
#include "formats/tables/ids.h"
#include "formats/tables/table.h"

/* Objects that are searched for copies in their ancestors. */
constexpr size_t EXPANSION_SAMPLE_SIZE = 20;

/* Finds the ground truth's records by name or id. */
typedef struct record_finder {
    be_intern keys;
    uint32_t *indices;
    size_t capacity;
} record_finder;

typedef struct supplement {
    be_dataset *gt;
    be_hierarchy hierarchy;
    record_finder classes, images;
    uint32_t *node_classes; /* of each node of the hierarchy, or BE_NONE */
    be_sort_item *labels;   /* `key` is the image and the class */
    size_t label_count, label_capacity, row_count, unused_row_count;
    boxeval_error *error;
    be_arena arena;
} supplement;

/* The first record with a key keeps it. `key` may be NULL. */
static bool add_key(record_finder *finder, const char *key, size_t length, uint32_t index) {
    const size_t count = finder->keys.count;
    if (!key)
        return true;
    if (!BE_RESERVE(finder->indices, finder->capacity, count + 1))
        return false;
    finder->indices[count] = index;
    return be_intern_add(&finder->keys, key, length) != BE_NONE;
}

static bool add_text_key(record_finder *finder, const char *key, uint32_t index) {
    return add_key(finder, key, key ? strlen(key) : 0, index);
}

static uint32_t find_record(const record_finder *finder, const char *key, size_t length) {
    const uint32_t slot = be_intern_find(&finder->keys, key, length);
    return slot == BE_NONE ? BE_NONE : finder->indices[slot];
}

static bool index_classes(supplement *state) {
    const be_dataset *gt = state->gt;
    const be_intern *names = &state->hierarchy.names;
    bool ok = true;
    for (uint32_t c = 0; ok && c < gt->class_count; c++)
        ok = add_text_key(&state->classes, gt->classes[c].name, c) &&
             add_text_key(&state->classes, gt->classes[c].id, c);
    state->node_classes = be_arena_alloc(&state->arena, names->count, sizeof *state->node_classes);
    for (size_t i = 0; ok && state->node_classes && i < names->count; i++)
        state->node_classes[i] = find_record(&state->classes, names->items[i].bytes, names->items[i].length);
    return (ok && state->node_classes) || be_fail_memory(state->error);
}

/* Whether the row's box is also an object of `class_index`. */
static bool has_copy(const be_instances *objects, size_t row, uint32_t class_index) {
    const be_box box = be_get_box(objects, row);
    for (size_t other = 0; other < objects->count; other++) {
        if (objects->image[other] != objects->image[row] || objects->class_index[other] != class_index)
            continue;
        if (be_are_boxes_equal(be_get_box(objects, other), box))
            return true;
    }
    return false;
}

static bool is_expanded(const supplement *state, const uint32_t *class_nodes) {
    const be_instances *objects = &state->gt->instances;
    size_t sample_count = 0;
    for (size_t row = 0; row < objects->count && sample_count < EXPANSION_SAMPLE_SIZE; row++) {
        const uint32_t node = class_nodes[objects->class_index[row]];
        if (node == BE_NONE || !state->hierarchy.nodes[node].ancestors.count)
            continue;
        if (!has_copy(objects, row, state->node_classes[state->hierarchy.nodes[node].ancestors.nodes[0]]))
            return false;
        sample_count++;
    }
    return sample_count;
}

/* Adds the class if the ground truth lacks it. */
static bool resolve_node_class(supplement *state, uint32_t node, const char *path) {
    be_dataset *gt = state->gt;
    const char *name = state->hierarchy.names.items[node].bytes;
    if (state->node_classes[node] != BE_NONE)
        return true;
    if (gt->classes_declared || gt->class_id_kind != BE_CLASS_ID_NONE)
        return be_fail(
            state->error,
            "%s: the ground truth's classes lack \"%.60s\", an ancestor of one of them; declare it "
            "there, or remove it from the hierarchy",
            path, name);
    if (!BE_RESERVE(gt->classes, gt->class_capacity, gt->class_count + 1) ||
        !add_text_key(&state->classes, name, (uint32_t)gt->class_count))
        return be_fail_memory(state->error);
    const char *copy = be_dataset_copy_name(gt, name, strlen(name), state->error);
    if (!copy)
        return false;
    state->node_classes[node] = (uint32_t)gt->class_count;
    gt->classes[gt->class_count++] = (be_class){.name = copy, .is_declared = true};
    be_intern_free(&gt->class_keys); /* it no longer parallels the classes */
    return true;
}

static bool expand_objects(supplement *state, const char *path) {
    be_instances *objects = &state->gt->instances;
    if (objects->shapes)
        return be_fail_usage(state->error, "--hierarchy applies to boxes alone; add --iou-type bbox");
    uint32_t *class_nodes = be_arena_alloc(&state->arena, state->gt->class_count, sizeof *class_nodes);
    if (!class_nodes)
        return be_fail_memory(state->error);
    memset(class_nodes, UINT8_MAX, state->gt->class_count * sizeof *class_nodes);
    for (uint32_t node = 0; node < state->hierarchy.names.count; node++)
        if (state->node_classes[node] != BE_NONE)
            class_nodes[state->node_classes[node]] = node;
    if (is_expanded(state, class_nodes))
        return be_fail_usage(state->error,
                             "%s: the objects already have copies in their ancestor classes; remove "
                             "--hierarchy, or give the files as they were before the expansion",
                             state->gt->path);
    for (size_t row = 0, row_count = objects->count; row < row_count; row++) {
        const uint32_t class_index = objects->class_index[row], node = class_nodes[class_index];
        if (node == BE_NONE)
            return be_fail(
                state->error,
                "%s: the hierarchy lacks the ground truth's class \"%.60s\"; give the hierarchy of "
                "the same release as the boxes",
                path, be_get_class_label(&state->gt->classes[class_index]));
        const be_class_relatives *ancestors = &state->hierarchy.nodes[node].ancestors;
        for (const uint32_t *ancestor = ancestors->nodes; ancestor != ancestors->nodes + ancestors->count;
             ancestor++)
            if (!resolve_node_class(state, *ancestor, path) ||
                !be_dataset_copy_object(state->gt, row, state->node_classes[*ancestor], state->error))
                return false;
    }
    return true;
}

static bool index_images(supplement *state) {
    for (uint32_t i = 0; i < state->gt->image_count; i++) {
        const be_image *image = &state->gt->images[i];
        const char *name = image->name ? be_get_basename(image->name) : NULL;
        if (!add_text_key(&state->images, image->stem, i) || !add_text_key(&state->images, image->name, i) ||
            !add_key(&state->images, name, name ? be_get_stem_length(name) : 0, i) ||
            !add_text_key(&state->images, image->id, i))
            return be_fail_memory(state->error);
    }
    return true;
}

/* `*image` is BE_NONE if the ground truth lists its images, and this is not one of them. */
static bool resolve_image(supplement *state, be_cell key, uint32_t *image) {
    be_dataset *gt = state->gt;
    *image = find_record(&state->images, key.text, key.length);
    state->row_count++;
    if (*image != BE_NONE || !gt->omits_backgrounds)
        return true;
    if ((*image = be_add_image(gt, key.text, key.length, state->error)) == BE_NONE)
        return false;
    be_image *record = &gt->images[*image];
    if (gt->images->id && record->stem &&
        !(record->id = be_normalize_id(gt, record->stem, &record->id_is_text, state->error)))
        return false;
    return add_key(&state->images, key.text, key.length, *image) || be_fail_memory(state->error);
}

/* Does nothing for a class that the ground truth lacks, which has no AP. */
static bool add_label(supplement *state, uint32_t image, uint32_t class_index) {
    if (class_index == BE_NONE)
        return true;
    if (state->label_count == BE_MAX_BOXES)
        return be_fail(state->error, "too many image-level labels; evaluate fewer images");
    if (!BE_RESERVE(state->labels, state->label_capacity, state->label_count + 1))
        return be_fail_memory(state->error);
    state->labels[state->label_count++] = (be_sort_item){.key = (uint64_t)image << 32 | class_index};
    return true;
}

enum {
    IMAGE_COLUMN,
    CLASS_COLUMN,
    CONFIDENCE_COLUMN,
    COLUMN_COUNT
};
static const char *const column_names[] = {"ImageID", "LabelName", "Confidence", NULL};

static bool read_label(supplement *state, const be_table *table, const size_t *columns) {
    const be_cell key = be_table_get_cell(table, columns[IMAGE_COLUMN]),
                  name = be_table_get_cell(table, columns[CLASS_COLUMN]);
    double confidence;
    if (!be_table_parse_number(table, columns[CONFIDENCE_COLUMN], &confidence, state->error))
        return false;
    uint32_t image = BE_NONE;
    bool ok = (key.length && name.length) ||
              be_fail(state->error, "`ImageID` or `LabelName` is empty; complete or remove the row");
    ok = ok && (confidence == 0 || confidence == 1 ||
                be_fail(state->error, "`Confidence` is %g, not 0 or 1; give the human-verified labels",
                        confidence));
    ok = ok && resolve_image(state, key, &image);
    const size_t previous_count = state->label_count;
    const uint32_t node = be_intern_find(&state->hierarchy.names, name.text, name.length);
    if (ok && image != BE_NONE) {
        ok = add_label(state, image, find_record(&state->classes, name.text, name.length));
        /* A present class implies its ancestors, and an absent one rules out its descendants. */
        const be_class_relatives relatives = node == BE_NONE   ? (be_class_relatives){}
                                             : confidence == 1 ? state->hierarchy.nodes[node].ancestors
                                                               : state->hierarchy.nodes[node].descendants;
        for (size_t i = 0; ok && i < relatives.count; i++)
            ok = add_label(state, image, state->node_classes[relatives.nodes[i]]);
    }
    state->unused_row_count += state->label_count == previous_count;
    return ok || be_table_fail(table, state->error);
}

static bool read_label_table(supplement *state, const be_source *source) {
    be_table table;
    bool ok = be_table_open(&table, source, column_names, state->error);
    size_t columns[COLUMN_COUNT] = {};
    for (size_t i = 0; ok && i < COLUMN_COUNT; i++)
        ok = (columns[i] = be_table_find_column(&table, column_names[i])) != BE_NO_COLUMN ||
             be_fail(state->error,
                     "%s: there is no column `%s`; image-level labels have `ImageID`, `LabelName` and "
                     "`Confidence`",
                     source->name, column_names[i]);
    ok = ok && (be_table_find_column(&table, "XMin") == BE_NO_COLUMN ||
                be_fail(state->error,
                        "%s: this table has boxes (`XMin`); give --image-labels the image-level labels",
                        source->name));
    while (ok && be_table_next(&table, state->error))
        ok = read_label(state, &table, columns);
    ok = ok && !table.failed;
    be_table_close(&table);
    return ok;
}

/* Fails unless a label refers to one of the first `image_count` images, which the boxes name. */
static bool store_labels(supplement *state, size_t image_count, const char *path) {
    be_dataset *gt = state->gt;
    const size_t count = state->label_count;
    if (!BE_RESERVE(state->labels, state->label_capacity, 2 * count + 1) ||
        !BE_RESERVE(gt->class_lists, gt->class_list_capacity, count + 1))
        return be_fail_memory(state->error);
    be_sort(state->labels, state->labels + count, count);
    if (!count || state->labels->key >> 32 >= image_count)
        return be_fail(
            state->error,
            "%s: no label has an image and a class of the ground truth's boxes; give the image-level "
            "labels of the same split",
            path);
    for (size_t i = 0; i < count; i++) {
        if (i && state->labels[i].key == state->labels[i - 1].key)
            continue;
        be_span *list = &gt->images[state->labels[i].key >> 32].negative_classes;
        if (!list->count++)
            list->first = (uint32_t)gt->class_list_count;
        gt->class_lists[gt->class_list_count++] = (uint32_t)state->labels[i].key;
    }
    gt->has_image_labels = true;
    be_add_note(&gt->notes, BE_CODE_IMAGE_LABELS, state->unused_row_count,
                "%zu of %zu image-level labels are unused, since the ground truth lacks their class or image",
                state->unused_row_count, state->row_count);
    return true;
}

static bool apply_image_labels(supplement *state, const be_options *options) {
    if (state->gt->class_list_count)
        return be_fail_usage(state->error, "%s has per-image class lists of its own; remove --image-labels",
                             state->gt->path);
    const size_t image_count = state->gt->image_count;
    be_source source;
    if (!be_dataset_add_input_file(state->gt, options->image_labels, state->error) || !index_images(state) ||
        !be_open_cached(&source, options->streams, options->image_labels, state->error))
        return false;
    const bool ok = read_label_table(state, &source) && store_labels(state, image_count, source.name);
    be_source_close(&source);
    return ok;
}

bool be_apply_open_images_files(be_dataset *ground_truth, const be_options *options, boxeval_error *error) {
    if (!options->hierarchy && !options->image_labels)
        return true;
    if (options->class_agnostic)
        return be_fail_usage(error,
                             "--%s describes classes, which --class-agnostic merges; remove one option",
                             options->hierarchy ? "hierarchy" : "image-labels");
    supplement state = {.gt = ground_truth, .error = error};
    const bool ok = (!options->hierarchy ||
                     (be_dataset_add_input_file(ground_truth, options->hierarchy, error) &&
                      be_read_hierarchy(&state.hierarchy, options->hierarchy, options->streams, error))) &&
                    index_classes(&state) &&
                    (!options->hierarchy || expand_objects(&state, options->hierarchy)) &&
                    (!options->image_labels || apply_image_labels(&state, options));
    be_hierarchy_free(&state.hierarchy);
    be_intern_free(&state.classes.keys);
    be_intern_free(&state.images.keys);
    free(state.classes.indices);
    free(state.images.indices);
    free(state.labels);
    be_arena_free(&state.arena);
    return ok;
}
