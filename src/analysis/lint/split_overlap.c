/* Detects images that occur in two splits. Equal names are insufficient, because many datasets number each
 * split from 1. Two images are the same if their files have equal bytes, or if they have the same name and
 * objects. */

#include "analysis/lint/lint.h"
#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/source.h"
#include "detect/splits.h"

/* In a be_sort_item, `payload` is the split and `index` the image. */
typedef struct overlap_search {
    be_lint_result *result;
    be_sort_item *items; /* twice the count of all images: the second half is scratch for sorting */
    size_t item_count;
    be_intern reported; /* of pairs {payload, index} */
} overlap_search;

/* 0 where the image has no key of this kind. */
typedef uint64_t key_function(const be_eval_set *eval_set, uint32_t image);

static uint64_t hash_name_and_objects(const be_eval_set *eval_set, uint32_t image) {
    const be_span rows = be_get_object_rows(eval_set, image);
    const char *name = be_get_basename(be_get_image_label(&eval_set->images[image]));
    return rows.count ? be_mix_bits(be_hash(name, strlen(name)) +
                                    be_hash(&eval_set->objects.box[rows.first], rows.count * sizeof(be_box)))
                      : 0;
}

static uint64_t get_file_size(const be_eval_set *eval_set, uint32_t image) {
    be_file_status status;
    const char *path = eval_set->images[image].path;
    return path && be_os_stat(path, &status) && status.type == BE_FILE_REGULAR ? status.size : 0;
}

static void sort_items(overlap_search *search) {
    be_sort(search->items, search->items + search->item_count, search->item_count);
}

static void collect_keys(overlap_search *search, key_function *compute_key) {
    search->item_count = 0;
    for (uint32_t index = 0; index < search->result->split_count; index++) {
        const be_lint *split = &search->result->splits[index];
        for (uint32_t image = 0; split->eval_set && image < split->eval_set->image_count; image++) {
            const uint64_t key = compute_key(split->eval_set, image);
            if (key)
                search->items[search->item_count++] =
                    (be_sort_item){.key = key, .index = image, .payload = index};
        }
    }
    sort_items(search);
}

static const be_image *get_image(const overlap_search *search, const be_sort_item *item) {
    return &search->result->splits[item->payload].eval_set->images[item->index];
}

static size_t find_run_end(const overlap_search *search, size_t start) {
    size_t end = start;
    while (end < search->item_count && search->items[end].key == search->items[start].key)
        end++;
    return end;
}

/* Keeps the files whose size occurs in two splits, with the hash of their bytes as the key. */
static bool hash_files_of_equal_size(overlap_search *search, boxeval_error *error) {
    be_window content = {};
    size_t hashed_count = 0;
    bool ok = true;
    for (size_t start = 0, end; ok && start < search->item_count; start = end) {
        end = find_run_end(search, start);
        const bool spans_splits = search->items[start].payload != search->items[end - 1].payload;
        for (size_t i = start; ok && spans_splits && i < end; i++) {
            be_sort_item item = search->items[i];
            if (be_read_file(&content, get_image(search, &item)->path, error)) {
                item.key = be_hash(content.bytes, content.length);
                search->items[hashed_count++] = item;
            } else { /* an unreadable image has a separate finding */
                ok = error->status != BOXEVAL_ERROR_MEMORY;
            }
        }
    }
    be_window_free(&content);
    search->item_count = hashed_count;
    sort_items(search);
    return ok;
}

/* Pascal VOC's trainval contains train and val by definition, so an image in one of those is dropped from it.
 */
static void drop_trainval_copies(overlap_search *search) {
    const be_lint *splits = search->result->splits;
    size_t kept_count = 0;
    for (size_t start = 0, end; start < search->item_count; start = end) {
        end = find_run_end(search, start);
        bool is_in_train_or_val = false;
        for (size_t i = start; i < end && !is_in_train_or_val; i++)
            is_in_train_or_val = splits[search->items[i].payload].split &&
                                 be_is_train_or_val(splits[search->items[i].payload].split);
        for (size_t i = start; i < end; i++) {
            const char *name = splits[search->items[i].payload].split;
            if (!is_in_train_or_val || !name || !be_is_requested_split(name, "trainval"))
                search->items[kept_count++] = search->items[i];
        }
    }
    search->item_count = kept_count;
}

static bool report_equal_keys(overlap_search *search, boxeval_error *error) {
    const be_lint *splits = search->result->splits;
    const be_sort_item *first = search->items;
    drop_trainval_copies(search);
    for (const be_sort_item *item = first; item < search->items + search->item_count; item++) {
        if (item->key != first->key)
            first = item;
        if (item->payload == first->payload)
            continue;
        const size_t reported_count = search->reported.count;
        const uint32_t pair[] = {item->payload, item->index};
        const uint32_t index = be_intern_add(&search->reported, (const char *)pair, sizeof pair);
        if (index == BE_NONE)
            return be_fail_memory(error);
        if (index == reported_count)
            be_add_finding(&search->result->findings, BE_CHECK_IMAGES_IN_TWO_SPLITS,
                           splits[item->payload].ground_truth, BE_NONE, "\"%s\" in %s is \"%s\" in %s",
                           be_get_image_label(get_image(search, item)), splits[item->payload].split,
                           be_get_image_label(get_image(search, first)), splits[first->payload].split);
    }
    return true;
}

bool be_lint_split_overlap(be_lint_result *result, boxeval_error *error) {
    if (result->split_count < 2)
        return true;
    size_t image_count = 0;
    for (size_t i = 0; i < result->split_count; i++)
        image_count += result->splits[i].total.image_count;
    overlap_search search = {.result = result, .items = be_alloc(2 * image_count, sizeof *search.items)};
    if (!search.items)
        return be_fail_memory(error);
    collect_keys(&search, hash_name_and_objects);
    bool ok = report_equal_keys(&search, error);
    collect_keys(&search, get_file_size);
    ok = ok && hash_files_of_equal_size(&search, error) && report_equal_keys(&search, error);
    be_intern_free(&search.reported);
    free(search.items);
    return ok;
}
