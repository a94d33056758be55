#include "model/shapes.h"

#include <string.h>

constexpr size_t MIN_BLOCK_BYTES = 16 << 10;

static size_t align_size(size_t size) {
    return (size + alignof(double) - 1) & ~(alignof(double) - 1);
}

/* Extends the column to `row_count` rows. */
static be_shape_column *extend_column(be_instances *instances, be_shape_kind kind, size_t row_count) {
    if (!instances->shapes && !(instances->shapes = calloc(1, sizeof *instances->shapes)))
        return NULL;
    be_shape_column *column = &instances->shapes->columns[kind];
    /* The boxes' capacity is the reader's estimate of the total, and untouched pages use no memory. */
    if (row_count > column->capacity &&
        !be_reserve_more(&column->records, &column->capacity, BE_MAX(row_count, instances->capacity),
                         sizeof *column->records))
        return NULL;
    while (column->count < row_count)
        column->records[column->count++] = NULL;
    return column;
}

static bool add_block(be_shapes *shapes, size_t min_size) {
    if (shapes->spare_size >= min_size) {
        shapes->free_space = shapes->spare_block;
        shapes->free_size = shapes->spare_size;
        shapes->spare_size = 0;
        return true;
    }
    shapes->block_size = BE_MIN(BE_MAX(2 * shapes->block_size, MIN_BLOCK_BYTES), BE_HUGE_PAGE);
    const size_t size = BE_MAX(shapes->block_size, min_size);
    shapes->free_space = be_arena_alloc(&shapes->arena, size, 1);
    shapes->free_size = shapes->free_space ? size : 0;
    return shapes->free_space;
}

void *be_add_shape(be_instances *instances, be_shape_kind kind, size_t row, size_t size, uint8_t flags) {
    be_shape_column *column = size <= UINT32_MAX ? extend_column(instances, kind, row + 1) : NULL;
    be_shapes *shapes = instances->shapes;
    const size_t aligned_size = align_size(size);
    if (!column || (aligned_size > shapes->free_size && !add_block(shapes, aligned_size)))
        return NULL;
    be_shape *shape = (be_shape *)shapes->free_space;
    shapes->free_space += aligned_size;
    shapes->free_size -= aligned_size;
    *shape = (be_shape){.size = (uint32_t)size, .flags = flags};
    shapes->added_size += aligned_size;
    column->present_flags |= flags;
    column->absent_flags |= (uint8_t)~flags;
    column->records[row] = shape;
    return shape;
}

bool be_add_invalid_shape(be_instances *instances, be_shape_kind kind, size_t row, const char *message) {
    const size_t size = strlen(message) + 1;
    be_invalid_shape *record = be_add_shape(instances, kind, row, sizeof *record + size, BE_SHAPE_INVALID);
    if (record)
        memcpy(record->message, message, size);
    return record;
}

void be_truncate_shapes(be_instances *instances, size_t row_count) {
    for (size_t kind = 0; instances->shapes && kind < BE_SHAPE_KIND_COUNT; kind++)
        instances->shapes->columns[kind].count = BE_MIN(instances->shapes->columns[kind].count, row_count);
}

void be_move_row_shapes(be_instances *instances, size_t to, size_t from) {
    for (be_shape_kind kind = 0; instances->shapes && kind < BE_SHAPE_KIND_COUNT; kind++)
        if (to < instances->shapes->columns[kind].count)
            instances->shapes->columns[kind].records[to] = be_get_shape(instances, kind, from);
}

/* A buffer that allocated all of its blocks would fault in 2 MiB of small pages before its first huge page,
 * and leave its last one half empty. So all buffers take theirs from the blocks of `target`. */
static bool refill_spare_block(be_shapes *target, be_shapes *source) {
    const size_t size = BE_MIN(2 * source->added_size, BE_HUGE_PAGE / 4);
    source->added_size = 0;
    if (source->spare_size || source->free_size >= size)
        return true;
    if (target->free_size < size / 2) {
        target->block_size = BE_MAX(target->block_size, 2 * size);
        if (!add_block(target, size))
            return false;
        *target->free_space = 0; /* threads that fault on one huge page would each clear a copy */
        if (target->block_size == BE_HUGE_PAGE) {
            if (!(target->spare_block = be_arena_alloc(&target->arena, BE_HUGE_PAGE, 1)))
                return false;
            target->spare_size = BE_HUGE_PAGE;
        }
    }
    source->spare_block = target->free_space;
    source->spare_size = BE_MIN(size, target->free_size);
    target->free_space += source->spare_size;
    target->free_size -= source->spare_size;
    return true;
}

bool be_transfer_shapes(be_instances *target, size_t target_row, be_instances *source, size_t source_row,
                        size_t row_count) {
    for (be_shape_kind kind = 0; source->shapes && kind < BE_SHAPE_KIND_COUNT; kind++) {
        const be_shape_column *from = &source->shapes->columns[kind];
        if (from->count <= source_row)
            continue;
        const size_t count = BE_MIN(row_count, from->count - source_row);
        be_shape_column *to = extend_column(target, kind, target_row + count);
        if (!to || !be_arena_take_blocks(&target->shapes->arena, &source->shapes->arena) ||
            !refill_spare_block(target->shapes, source->shapes))
            return false;
        to->present_flags |= from->present_flags;
        to->absent_flags |= from->absent_flags;
        for (size_t i = 0; i < count; i++)
            to->records[target_row + i] = from->records[source_row + i];
    }
    return true;
}

bool be_have_same_shapes(const be_instances *instances, size_t row, size_t other_row) {
    for (be_shape_kind kind = 0; instances->shapes && kind < BE_SHAPE_KIND_COUNT; kind++) {
        const be_shape *a = be_get_shape(instances, kind, row), *b = be_get_shape(instances, kind, other_row);
        if (a != b && !(a && b && a->size == b->size && memcmp(a, b, a->size) == 0))
            return false;
    }
    return true;
}

void be_shapes_free(be_shapes *shapes) {
    if (!shapes)
        return;
    for (size_t kind = 0; kind < BE_SHAPE_KIND_COUNT; kind++)
        free(shapes->columns[kind].records);
    be_arena_free(&shapes->arena);
    free(shapes);
}

uint32_t be_find_first_shape(const be_instances *instances, be_shape_kind kind) {
    for (uint32_t index = 0; instances->shapes && index < instances->shapes->columns[kind].count; index++)
        if (instances->shapes->columns[kind].records[index])
            return index;
    return BE_NONE;
}

bool be_replaces_first_box(const be_instances *instances, be_shape_kind kind) {
    const be_shape *first = be_get_shape(&(be_instances){.shapes = instances->shapes}, kind, 0);
    return first && (first->flags & BE_SHAPE_REPLACES_BOX);
}

bool be_has_shape_boxes(const be_instances *instances, be_shape_kind kind) {
    const be_shape_column *column = instances->shapes ? &instances->shapes->columns[kind] : NULL;
    if (!column || !column->count)
        return false;
    const be_shape *first = column->records[0], *last = column->records[column->count - 1];
    return ((first ? first->flags : 0) | (last ? last->flags : 0)) & BE_SHAPE_REPLACES_BOX;
}
