#include "base/memory.h"

#include <stdckdint.h>
#include <string.h>

#include "base/os.h"

#define STRING_BLOCK_BYTES ((size_t)16 << 10)

static bool compute_byte_count(size_t count, size_t size, size_t *bytes) {
    if (ckd_mul(bytes, count, size) || *bytes > PTRDIFF_MAX - BE_HUGE_PAGE)
        return false;
    *bytes = BE_MAX(*bytes, 1);
    return true;
}

void *be_alloc(size_t count, size_t size) {
    size_t bytes;
    if (!compute_byte_count(count, size, &bytes))
        return NULL;
    return bytes < BE_HUGE_PAGE / 2 ? malloc(bytes) : be_os_allocate_huge(bytes);
}

void *be_alloc_zero(size_t count, size_t size) {
    void *block = be_alloc(count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

bool be_resize(void *pointer_to_block, size_t count, size_t size) {
    void *block;
    size_t bytes;
    memcpy(&block, pointer_to_block, sizeof block);
    if (!compute_byte_count(count, size, &bytes))
        return false;
    block = block ? realloc(block, bytes) : be_alloc(count, size);
    if (!block)
        return false;
    memcpy(pointer_to_block, &block, sizeof block);
    return true; // NOLINT(clang-analyzer-unix.Malloc): the copy above passes the block to the caller
}

bool be_reserve_more(void *pointer_to_block, size_t *capacity, size_t min_capacity, size_t size) {
    const size_t new_capacity = BE_MAX(min_capacity, *capacity + *capacity / 2 + 16);
    if (!be_resize(pointer_to_block, new_capacity, size))
        return false;
    *capacity = new_capacity;
    return true;
}

void *be_arena_adopt(be_arena *arena, void *block) {
    if (block && BE_RESERVE(arena->blocks, arena->capacity, arena->count + 1))
        return arena->blocks[arena->count++] = block;
    free(block);
    arena->failed = true;
    return NULL;
}

void *be_arena_alloc(be_arena *arena, size_t count, size_t size) {
    return be_arena_adopt(arena, be_alloc(count, size));
}

void *be_arena_alloc_zero(be_arena *arena, size_t count, size_t size) {
    void *block = be_arena_alloc(arena, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

char *be_arena_copy_string(be_arena *arena, const char *bytes, size_t length) {
    if (length >= arena->string_space_size) {
        const size_t size = BE_MAX(length + 1, STRING_BLOCK_BYTES);
        char *block = be_arena_alloc(arena, size, 1);
        if (!block)
            return NULL;
        arena->string_space = block;
        arena->string_space_size = size;
    }
    char *copy = memcpy(arena->string_space, bytes, length);
    copy[length] = '\0';
    arena->string_space += length + 1;
    arena->string_space_size -= length + 1;
    return copy;
}

bool be_arena_take_blocks(be_arena *arena, be_arena *source) {
    if (!BE_RESERVE(arena->blocks, arena->capacity, arena->count + source->count))
        return false;
    while (source->count)
        arena->blocks[arena->count++] = source->blocks[--source->count];
    return true;
}

void be_arena_free_block(be_arena *arena, const void *block) {
    for (size_t i = 0; i < arena->count; i++)
        if (arena->blocks[i] == block) {
            free(arena->blocks[i]);
            arena->blocks[i] = NULL;
        }
}

void be_arena_free(be_arena *arena) {
    for (size_t i = 0; i < arena->count; i++)
        free(arena->blocks[i]);
    free(arena->blocks);
    *arena = (be_arena){};
}
