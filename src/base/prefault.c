#include "base/prefault.h"

#include "base/memory.h"
#include "base/os.h"
#include "base/parallel.h"

static bool populate_page_task(void *block, size_t page, unsigned) {
    be_os_populate_pages((char *)block + page * BE_HUGE_PAGE, BE_HUGE_PAGE);
    return true;
}

void be_prefault_block(void *block, size_t bytes, unsigned threads) {
    if (threads > 1)
        be_parallel_for(threads, bytes / BE_HUGE_PAGE, populate_page_task, block);
}

static char *get_page(char *byte) {
    return byte - (uintptr_t)byte % BE_HUGE_PAGE;
}

void be_request_prefault(be_prefault *prefault, void *byte, size_t size) {
    char *page = get_page(byte);
    if (page != prefault->last_requested_page) {
        prefault->last_requested_page = page;
        prefault->pending_byte = page + BE_MIN((size_t)((char *)byte - page) + size, BE_HUGE_PAGE - 1);
    }
}

void be_serve_prefault(be_prefault *prefault) {
    char *last = prefault->pending_byte ? atomic_exchange(&prefault->pending_byte, NULL) : NULL;
    if (last)
        be_os_populate_pages(get_page(last), (size_t)(last - get_page(last)) + 1);
}
