/* A hash of the ground truth's content. Saved baselines contain it, so it must never change. Records are
 * hashed one by one and added up, so their order has no effect. Nor does what differs between two copies of
 * one dataset: directories, the source of image sizes, and whether an area of w*h is stated. */
#include "join/fingerprint.h"

#include "base/parallel.h"
#include "geometry/iou_type.h"
#include "geometry/mask/summary.h"
#include "join/image_finder.h"

static uint64_t chain_hash(uint64_t hash, uint64_t value) {
    return be_mix_bits(hash + UINT64_C(0x9e3779b97f4a7c15)) ^ value;
}

static uint64_t get_bits(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Two values for one multiplication. `salt` distinguishes the pairs of a record. */
static uint64_t hash_pair(uint64_t a, uint64_t b, uint64_t salt) {
    const unsigned __int128 product =
        (unsigned __int128)(a ^ be_mix_bits(2 * salt + 1)) * (b ^ be_mix_bits(2 * salt + 2));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t hash_text(const char *text) {
    return text ? be_hash(text, strlen(text)) : 0;
}

static uint64_t hash_class(const be_class *category) {
    return hash_text(category->id ? category->id : category->name);
}

bool be_hash_image(const be_image *image, uint64_t *key) {
    char *name = image->id ? NULL : be_make_short_name(image);
    const bool ok = image->id || name;
    *key = hash_text(image->id ? image->id : name);
    free(name);
    return ok;
}

static uint64_t sum_classes(const be_dataset *gt, uint64_t *keys) {
    uint64_t sum = 0;
    for (size_t i = 0; i < gt->class_count; i++) {
        const be_class *category = &gt->classes[i];
        keys[i] = hash_class(category);
        if (category->is_declared)
            sum += be_mix_bits(
                chain_hash(chain_hash(keys[i], hash_text(category->name)), (uint64_t)category->frequency));
    }
    return sum;
}

static uint64_t sum_class_list(const be_dataset *gt, be_span list, const uint64_t *class_keys) {
    uint64_t sum = 0;
    for (size_t i = 0; i < list.count; i++)
        sum += class_keys[gt->class_lists[list.first + i]];
    return sum;
}

static bool sum_images(const be_dataset *gt, uint64_t *keys, const uint64_t *class_keys, uint64_t *sum) {
    for (size_t i = 0; i < gt->image_count; i++) {
        const be_image *image = &gt->images[i];
        if (!be_hash_image(image, &keys[i]))
            return false;
        if (image->is_declared)
            *sum += be_mix_bits(
                chain_hash(chain_hash(keys[i], sum_class_list(gt, image->negative_classes, class_keys)),
                           sum_class_list(gt, image->not_exhaustive_classes, class_keys)));
    }
    return true;
}

void be_add_objects_to_fingerprint(be_fingerprint_state *state, const be_dataset *gt, size_t first,
                                   size_t end) {
    const be_instances copy = gt->instances, *objects = &copy;
    const uint64_t *image_keys = state->keys, *class_keys = image_keys + gt->image_count;
    uint64_t sum = 0;
    for (size_t row = first; row < end; row++) {
        const be_box box = be_get_box(objects, row);
        const double area = be_is_usable_area(objects->area[row]) ? objects->area[row] : box.w * box.h;
        const uint64_t flags = objects->flags[row] & (BE_CROWD | BE_IGNORE | BE_DIFFICULT);
        sum +=
            be_mix_bits(hash_pair(image_keys[objects->image[row]], class_keys[objects->class_index[row]], 0) +
                        hash_pair(get_bits(box.x), get_bits(box.y), 1) +
                        hash_pair(get_bits(box.w), get_bits(box.h), 2) + hash_pair(get_bits(area), flags, 3));
    }
    state->object_sum += sum;
}

bool be_start_fingerprint(be_fingerprint_state *state, const be_dataset *gt, be_arena *arena) {
    state->keys = be_arena_alloc(arena, gt->image_count + gt->class_count, sizeof *state->keys);
    if (!state->keys)
        return false;
    uint64_t *class_keys = state->keys + gt->image_count, images = 0;
    const uint64_t classes = sum_classes(gt, class_keys);
    const bool ok = sum_images(gt, state->keys, class_keys, &images);
    state->catalog_hash = chain_hash(images, classes);
    return ok;
}

uint64_t be_finish_fingerprint(const be_fingerprint_state *state) {
    return be_mix_bits(chain_hash(state->catalog_hash, state->object_sum));
}

/* Of a record's header, only what changes the meaning of its values counts. An RLE is hashed by its runs,
 * which depend neither on the file's compression nor on the record's. */
bool be_hash_shape_content(const be_shape *shape, be_shape_kind kind, be_runs *runs, uint64_t *hash) {
    if (be_get_mask_summary(shape)) {
        *hash = be_get_mask_summary(shape)->hash;
        return true;
    }
    const uint64_t type =
        (uint64_t)kind << 16 | (uint64_t)shape->encoding << 8 | ((shape->flags & BE_SHAPE_NORMALIZED) != 0);
    if (kind != BE_SHAPE_MASK || !be_get_rle(shape)) {
        *hash = chain_hash(type, be_hash(shape + 1, shape->size - sizeof *shape));
        return true;
    }
    if (!be_decode_mask(runs, shape, (be_mask_size){}, &(boxeval_error){}))
        return false;
    *hash = chain_hash(chain_hash(type, (uint64_t)runs->size.height << 32 | runs->size.width),
                       runs->count ? be_hash(runs->transitions, runs->count * sizeof *runs->transitions) : 0);
    return true;
}

/* `kinds` has a bit for each be_shape_kind. */
static bool sum_image_shapes(const be_eval_set *eval_set, size_t image, unsigned kinds, be_runs *runs,
                             uint64_t *sum) {
    const be_instances *objects = &eval_set->objects;
    const be_span rows = be_get_object_rows(eval_set, image);
    uint64_t image_key, hash;
    if (rows.count && !be_hash_image(&eval_set->images[image], &image_key))
        return false;
    for (size_t row = rows.first; row < (size_t)rows.first + rows.count; row++)
        for (be_shape_kind kind = 0; kind < BE_SHAPE_KIND_COUNT; kind++) {
            const be_shape *shape = kinds >> kind & 1 ? be_get_shape(objects, kind, row) : NULL;
            if (!shape)
                continue;
            be_prefetch_shape(objects, kind, row + 2 * BE_SHAPE_PREFETCH_ROWS,
                              kind == BE_SHAPE_QUAD ? sizeof(be_quad) : BE_TYPICAL_SHAPE_SIZE);
            if (!be_hash_shape_content(shape, kind, runs, &hash))
                return false;
            *sum += be_mix_bits(
                hash_pair(image_key, hash_class(&eval_set->classes[objects->class_index[row]]), 0) +
                hash_pair(hash, (objects->flags[row] & BE_CROWD) != 0, 1));
        }
    return true;
}

constexpr size_t TASKS_PER_THREAD = 8;

typedef struct shape_hasher {
    const be_eval_set *eval_set;
    unsigned kinds;
    size_t task_count;
    be_isa isa;
    _Atomic uint64_t sum;
} shape_hasher;

static bool sum_shapes_task(void *context, size_t task, unsigned) {
    shape_hasher *hasher = context;
    const size_t image_count = hasher->eval_set->image_count,
                 end = be_get_chunk_start(image_count, hasher->task_count, task + 1);
    be_runs runs = {.isa = hasher->isa};
    uint64_t sum = 0;
    bool ok = true;
    for (size_t image = be_get_chunk_start(image_count, hasher->task_count, task); ok && image < end; image++)
        ok = sum_image_shapes(hasher->eval_set, image, hasher->kinds, &runs, &sum);
    be_runs_free(&runs);
    hasher->sum += sum;
    return ok;
}

bool be_compute_shape_fingerprint(const be_eval_set *eval_set, const be_iou_types *types,
                                  const be_runtime *runtime, uint64_t *fingerprint) {
    shape_hasher hasher = {eval_set, .task_count = runtime->threads * TASKS_PER_THREAD, .isa = runtime->isa};
    for (size_t i = 0; i < types->count; i++)
        hasher.kinds |= 1U << types->items[i]->shape_kind;
    const bool ok = be_parallel_for(runtime->threads, hasher.task_count, sum_shapes_task, &hasher);
    *fingerprint = be_mix_bits(chain_hash(0, hasher.sum));
    return ok;
}
