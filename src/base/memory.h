/* Allocation with overflow checks. Blocks are released with free(); large ones request huge pages, since
 * page faults are a large fraction of a short run. */
#ifndef BE_BASE_MEMORY_H
#define BE_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define BE_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define BE_HUGE_PAGE ((size_t)2 << 20)
#define BE_NONE UINT32_MAX /* the invalid index */

/* Both return a valid pointer for a count of 0, and NULL on failure. */
[[nodiscard]] void *be_alloc(size_t count, size_t size); /* uninitialized */
[[nodiscard]] void *be_alloc_zero(size_t count, size_t size);

/* Resizes the block at `*pointer_to_block`, which may be NULL. A failure leaves it unchanged. */
[[nodiscard]] bool be_resize(void *pointer_to_block, size_t count, size_t size);
[[nodiscard]] bool be_reserve_more(void *pointer_to_block, size_t *capacity, size_t min_capacity,
                                   size_t size);

/* Ensures that a dynamic array has capacity for `min_capacity` elements. */
#define BE_RESERVE(array, capacity, min_capacity)                                                            \
    ((min_capacity) <= (capacity) || be_reserve_more(&(array), &(capacity), min_capacity, sizeof *(array)))

/* Blocks that are freed together. Initialize with {}. A failure returns NULL and sets `failed`, so a sequence
 * of allocations needs one check. Not thread-safe. */
typedef struct be_arena {
    void **blocks;
    size_t count, capacity;
    char *string_space; /* the unused end of the block that strings share */
    size_t string_space_size;
    bool failed;
} be_arena;

[[nodiscard]] void *be_arena_alloc(be_arena *arena, size_t count, size_t size); /* uninitialized */
[[nodiscard]] void *be_arena_alloc_zero(be_arena *arena, size_t count, size_t size);
/* A NUL-terminated copy of `length` bytes. */
[[nodiscard]] char *be_arena_copy_string(be_arena *arena, const char *bytes, size_t length);
/* Makes `arena` the owner of the blocks of `source`. */
[[nodiscard]] bool be_arena_take_blocks(be_arena *arena, be_arena *source);
/* Makes `arena` the owner of `block`, or frees it on failure. Returns `block`, or NULL. */
[[nodiscard]] void *be_arena_adopt(be_arena *arena, void *block);
/* Frees one of the arena's blocks early. Does nothing for NULL. */
void be_arena_free_block(be_arena *arena, const void *block);
void be_arena_free(be_arena *arena);

/* Starts loading `size` bytes, or as many as let the processor detect the stream. */
static inline void be_prefetch_bytes(const void *start, size_t size) {
    for (size_t offset = 0; offset < BE_MIN(size, 4096); offset += 64)
        __builtin_prefetch((const char *)start + offset);
}

#endif
