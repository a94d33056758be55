#include <stdlib.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/os.h"

bool be_os_is_same_name(const char *a, const char *b) {
    return be_casecmp(a, b) == 0;
}

unsigned be_os_count_cores(void) {
    const long online_count = sysconf(_SC_NPROCESSORS_ONLN);
    return online_count < 1 ? 1 : (unsigned)online_count;
}

void *be_os_allocate_huge(size_t size) {
    return malloc(size);
}

void be_os_populate_pages(void *, size_t) {
}

void be_os_configure_heap(void) {
}

void be_os_trim_heap(void) {
}
