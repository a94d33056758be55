#include <criterion/criterion.h>
#include <string.h>

#include "base/memory.h"
#include "base/prefault.h"

Test(prefault, populating_changes_no_content) {
    const size_t size = 2 * BE_HUGE_PAGE + 1000;
    char *block = be_alloc(size, 1);
    cr_assert(block);
    memset(block, 'x', size);
    be_prefault_block(block, size, 3);
    be_prefault request = {};
    be_request_prefault(&request, block + BE_HUGE_PAGE + 7, BE_HUGE_PAGE);
    cr_expect_eq(request.pending_byte, block + 2 * BE_HUGE_PAGE - 1);
    be_serve_prefault(&request);
    cr_expect(block[0] == 'x' && memcmp(block, block + 1, size - 1) == 0);

    be_request_prefault(&request, block + BE_HUGE_PAGE + 8, BE_HUGE_PAGE);
    cr_expect_null(request.pending_byte, "a page is requested only once");
    free(block);
}
