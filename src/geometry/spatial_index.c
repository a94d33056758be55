#include "geometry/spatial_index.h"

#define MAX_VECTOR_WIDTH 8

static size_t pad_count(size_t count) {
    return (count + MAX_VECTOR_WIDTH - 1) / MAX_VECTOR_WIDTH * MAX_VECTOR_WIDTH;
}

static bool reserve_buffers(be_spatial_index *spatial_index, size_t count) {
    if (count + BE_SPATIAL_BLOCK_SIZE <= spatial_index->capacity)
        return true;
    be_spatial_index_free(spatial_index);
    const size_t capacity = pad_count(count + count / 2 + BE_SPATIAL_BLOCK_SIZE);
    /* All levels together have fewer than twice the entries of the first. */
    spatial_index->levels[0].left = be_alloc(2 * capacity, 4 * sizeof(float));
    spatial_index->class_index = be_alloc_zero(capacity, 3 * sizeof(uint32_t));
    spatial_index->order = be_alloc(2 * capacity, sizeof(be_sort_item));
    if (!spatial_index->levels[0].left || !spatial_index->class_index || !spatial_index->order)
        return false;
    spatial_index->object = spatial_index->class_index + capacity;
    spatial_index->result_rows = spatial_index->object + capacity;
    spatial_index->capacity = capacity;
    return true;
}

/* Assigns the arrays of `level` from `buffer`. Padding entries are NaN, so they match no query. */
static void init_level(be_spatial_level *level, float *buffer, size_t count) {
    const size_t length = pad_count(count);
    level->left = buffer;
    level->top = buffer + length;
    level->right = buffer + 2 * length;
    level->bottom = buffer + 3 * length;
    level->count = count;
    for (size_t i = count; i < length; i++)
        level->left[i] = level->top[i] = level->right[i] = level->bottom[i] = NAN;
}

static uint64_t spread_bits(uint64_t value) {
    value = (value | value << 16) & UINT64_C(0x0000ffff0000ffff);
    value = (value | value << 8) & UINT64_C(0x00ff00ff00ff00ff);
    value = (value | value << 4) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    value = (value | value << 2) & UINT64_C(0x3333333333333333);
    return (value | value << 1) & UINT64_C(0x5555555555555555);
}

/* The Morton code uses the ranks of the centers, so that an outlier does not reduce the resolution for the
 * other boxes. */
static void sort_in_morton_order(be_spatial_index *spatial_index, const be_box *boxes, be_span rows) {
    be_sort_item *order = spatial_index->order, *scratch = order + rows.count;
    for (uint32_t i = 0; i < rows.count; i++)
        order[i] = (be_sort_item){be_make_descending_key(boxes[i].x + boxes[i].w / 2), i, 0};
    be_sort(order, scratch, rows.count);
    for (uint32_t i = 0; i < rows.count; i++) {
        const be_box *box = &boxes[order[i].index];
        order[i] =
            (be_sort_item){be_make_descending_key(box->y + box->h / 2), rows.first + order[i].index, i};
    }
    be_sort(order, scratch, rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        order[i].key = spread_bits(i) << 1 | spread_bits(order[i].payload);
    be_sort(order, scratch, rows.count);
}

static void compute_block_bounds(be_spatial_level *level, const be_spatial_level *child_level) {
    init_level(level, child_level->bottom + pad_count(child_level->count),
               (child_level->count + BE_SPATIAL_BLOCK_SIZE - 1) / BE_SPATIAL_BLOCK_SIZE);
    for (size_t i = 0; i < child_level->count; i++) {
        const size_t block = i / BE_SPATIAL_BLOCK_SIZE;
        const bool is_first = i % BE_SPATIAL_BLOCK_SIZE == 0;
        level->left[block] =
            is_first ? child_level->left[i] : fminf(level->left[block], child_level->left[i]);
        level->top[block] = is_first ? child_level->top[i] : fminf(level->top[block], child_level->top[i]);
        level->right[block] =
            is_first ? child_level->right[i] : fmaxf(level->right[block], child_level->right[i]);
        level->bottom[block] =
            is_first ? child_level->bottom[i] : fmaxf(level->bottom[block], child_level->bottom[i]);
    }
}

static void set_bounds(float *restrict left, float *restrict top, float *restrict right,
                       float *restrict bottom, const be_box *boxes, size_t count, double pixel_offset) {
    for (size_t i = 0; i < count; i++) {
        const be_box box = boxes[i];
        const double x_padding = BE_SPATIAL_PADDING * (fabs(box.x) + box.w),
                     y_padding = BE_SPATIAL_PADDING * (fabs(box.y) + box.h);
        left[i] = (float)(box.x - x_padding);
        top[i] = (float)(box.y - y_padding);
        right[i] = (float)(box.x + box.w + pixel_offset + x_padding);
        bottom[i] = (float)(box.y + box.h + pixel_offset + y_padding);
    }
}

static bool select_boxes(be_spatial_index *spatial_index, const be_instances *objects, be_span rows) {
    spatial_index->first_row = rows.first;
    if (!objects->packing) {
        spatial_index->boxes = rows.count ? objects->box + rows.first : NULL;
        return true;
    }
    if (!BE_RESERVE(spatial_index->unpacked_boxes, spatial_index->unpacked_capacity, rows.count))
        return false;
    be_unpack_boxes(spatial_index->unpacked_boxes, objects->packed_box + rows.first, rows.count,
                    objects->packing);
    spatial_index->boxes = spatial_index->unpacked_boxes;
    return true;
}

bool be_spatial_index_fill(be_spatial_index *spatial_index, const be_instances *objects, be_span rows,
                           double pixel_offset) {
    if (!reserve_buffers(spatial_index, rows.count) || !select_boxes(spatial_index, objects, rows))
        return false;
    const bool is_hierarchical = rows.count > BE_MAX_LINEAR_SCAN_COUNT;
    if (is_hierarchical)
        sort_in_morton_order(spatial_index, spatial_index->boxes, rows);
    be_spatial_level *level = spatial_index->levels;
    init_level(level, level->left, rows.count);
    uint32_t *restrict object_rows = spatial_index->object;
    if (is_hierarchical) {
        for (uint32_t i = 0; i < rows.count; i++) {
            const uint32_t row = object_rows[i] = spatial_index->order[i].index;
            set_bounds(level->left + i, level->top + i, level->right + i, level->bottom + i,
                       be_get_indexed_box(spatial_index, row), 1, pixel_offset);
            spatial_index->class_index[i] = objects->class_index[row];
        }
    } else if (rows.count) {
        set_bounds(level->left, level->top, level->right, level->bottom, spatial_index->boxes, rows.count,
                   pixel_offset);
        memcpy(spatial_index->class_index, objects->class_index + rows.first, rows.count * sizeof(uint32_t));
        for (uint32_t i = 0; i < rows.count; i++)
            object_rows[i] = rows.first + i;
    }
    for (; is_hierarchical && level->count > BE_SPATIAL_BLOCK_SIZE; level++)
        compute_block_bounds(level + 1, level);
    spatial_index->level_count = (size_t)(level - spatial_index->levels) + 1;
    return true;
}

size_t be_spatial_index_search_levels(const be_spatial_index *spatial_index, size_t level, size_t first,
                                      be_query_bounds bounds, uint32_t *rows) {
    const uint64_t mask = be_spatial_index_test_block(
        &spatial_index->levels[level], level ? NULL : spatial_index->class_index, first, bounds);
    if (!level && mask == UINT64_MAX) {
        memcpy(rows, spatial_index->object + first, BE_SPATIAL_BLOCK_SIZE * sizeof *rows);
        return BE_SPATIAL_BLOCK_SIZE;
    }
    size_t result_count = 0;
    BE_FOR_EACH_BIT (bit, mask) {
        if (level)
            result_count += be_spatial_index_search_levels(
                spatial_index, level - 1, (first + bit) * BE_SPATIAL_BLOCK_SIZE, bounds, rows + result_count);
        else
            rows[result_count++] = spatial_index->object[first + bit];
    }
    return result_count;
}

void be_spatial_index_free(be_spatial_index *spatial_index) {
    free(spatial_index->levels[0].left);
    free(spatial_index->class_index);
    free(spatial_index->order);
    free(spatial_index->unpacked_boxes);
    *spatial_index = (be_spatial_index){};
}
