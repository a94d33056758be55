#include <malloc.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os.h"

bool be_os_is_same_name(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

unsigned be_os_count_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
    const long online_count = sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)BE_MAX(online_count, 1);
}

void *be_os_allocate_huge(size_t size) {
    void *block = aligned_alloc(BE_HUGE_PAGE, (size + BE_HUGE_PAGE - 1) & ~(BE_HUGE_PAGE - 1));
    if (block) /* except for a last page that would be more than half empty */
        madvise(block, (size + BE_HUGE_PAGE / 2) & ~(BE_HUGE_PAGE - 1), MADV_HUGEPAGE);
    return block;
}

void be_os_populate_pages([[maybe_unused]] void *start, [[maybe_unused]] size_t size) {
#ifdef MADV_POPULATE_WRITE
    madvise(start, size, MADV_POPULATE_WRITE); /* on failure, the pages fault in when written */
#endif
}

void be_os_trim_heap(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void be_os_configure_heap(void) {
#ifdef __GLIBC__
    constexpr size_t heap_step = 4 * BE_HUGE_PAGE;
    /* By default the threshold rises to the largest block freed so far, and smaller ones are retained. */
    mallopt(M_MMAP_THRESHOLD, BE_HUGE_PAGE / 2);
    /* Workers seldom allocate, and what one arena frees another cannot reuse. */
    mallopt(M_ARENA_MAX, (int)(1 + be_os_count_cores() / 4));
    /* Extends the heap, and gives it huge pages from the next boundary on. The break is moved first, so that
     * this boundary is near the start, but after the block's end: a range that is written keeps small pages.
     */
    constexpr size_t block_size = 160 << 10; /* more than an initial heap */
    sbrk((intptr_t)(-((uintptr_t)sbrk(0) + block_size + 4096) % BE_HUGE_PAGE));
    mallopt(M_TOP_PAD, heap_step);
    void *volatile block = malloc(block_size);
    free(block);
    char *end = sbrk(0);
    madvise(end - heap_step, heap_step, MADV_HUGEPAGE);
#endif
}
