#include "support/test_utils.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include <boxeval/common.h>

static char directory[] = "/tmp/boxeval-test-XXXXXX";

void enter_test_directory(void) {
    cr_assert(mkdtemp(directory) && chdir(directory) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void remove_test_directory(void) {
    nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *write_binary_file(const char *path, const void *bytes, size_t size) {
    boxeval_error error;
    cr_assert(boxeval_write_file(path, bytes, size, &error), "%s", error.message);
    return path;
}

const char *write_text_file(const char *path, const char *text) {
    return write_binary_file(path, text, strlen(text));
}
