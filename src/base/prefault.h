/* Populating a block's pages before it is written. Page faults take a large fraction of a short run,
 * especially in a virtual machine, and should neither block other threads nor be handled by two at once. */
#ifndef BE_BASE_PREFAULT_H
#define BE_BASE_PREFAULT_H

#include <stdatomic.h>
#include <stddef.h>

/* For a block from be_alloc that several threads are about to fill. */
void be_prefault_block(void *block, size_t bytes, unsigned threads);

/* For a block that is filled from its start: the writing thread requests a page, and any idle thread
 * populates it. Initialize with {}. */
typedef struct be_prefault {
    char *last_requested_page;
    _Atomic(char *) pending_byte; /* the last to populate, from the start of its page */
} be_prefault;

/* Requests the huge page that contains `byte`, up to `size` bytes after that. */
void be_request_prefault(be_prefault *prefault, void *byte, size_t size);
/* Populates the pending page. Changes no content, and is safe if the block has since been reallocated. */
void be_serve_prefault(be_prefault *prefault);

#endif
