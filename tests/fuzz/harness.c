#include "fuzz/harness.h"

#include <ctype.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/unicode.h"
#include "formats/formats.h"
#include "formats/shards.h"

static char temp_directory[4096];

void fuzz_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static void remove_temp_directory(void) {
    fuzz_remove_tree(temp_directory);
}

/* Enters a directory two levels deep, since readers search the parent directories of their input. */
static void enter_temp_directory(void) {
    const char *parent = getenv("TMPDIR");
    be_format(temp_directory, sizeof temp_directory, "%s/boxeval-fuzz-XXXXXX",
              parent && *parent == '/' ? parent : "/tmp");
    FUZZ_REQUIRE(mkdtemp(temp_directory) && chdir(temp_directory) == 0 && atexit(remove_temp_directory) == 0);
    for (int level = 0; level < 2; level++)
        FUZZ_REQUIRE(mkdir("inner", 0700) == 0 && chdir("inner") == 0);
}

void fuzz_remove_tree(const char *path) {
    if (*temp_directory) /* otherwise the working directory is still the caller's */
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

bool fuzz_has_only_local_paths(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (data[i] == '\\' || data[i] == 0x1f || (data[i] == '/' && (i == 0 || !isalnum(data[i - 1]))) ||
            (data[i] == '.' && i && data[i - 1] == '.'))
            return false;
    return true;
}

bool fuzz_try_write_file(const char *path, const void *data, size_t size) {
    if (!*temp_directory)
        enter_temp_directory();
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char directory[256];
        be_format(directory, sizeof directory, "%.*s", (int)(slash - path), path);
        mkdir(directory, 0700);
    }
    const int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    if (descriptor < 0)
        return false;
    FUZZ_REQUIRE(write(descriptor, data, size) == (ssize_t)size);
    FUZZ_REQUIRE(ftruncate(descriptor, (off_t)size) == 0 && close(descriptor) == 0);
    return true;
}

const char *fuzz_write_file(const char *path, const void *data, size_t size) {
    FUZZ_REQUIRE(fuzz_try_write_file(path, data, size));
    return path;
}

const char *fuzz_write_text(const char *path, const char *text) {
    return fuzz_write_file(path, text, strlen(text));
}

void fuzz_check_error(const boxeval_error *error) {
    FUZZ_REQUIRE(error->status != BOXEVAL_OK && error->status != BOXEVAL_ERROR_MEMORY && *error->message);
    FUZZ_REQUIRE(be_is_utf8(error->message, strlen(error->message)) && !strchr(error->message, '\x1b'));
}

static void check_label(const char *label) {
    FUZZ_REQUIRE(label && be_is_utf8(label, strlen(label)));
}

static void check_dataset(const be_dataset *dataset) {
    const be_instances *boxes = &dataset->instances;
    for (size_t row = 0; row < boxes->count; row++) {
        FUZZ_REQUIRE(boxes->image[row] < dataset->image_count &&
                     boxes->class_index[row] < dataset->class_count);
        FUZZ_REQUIRE(boxes->is_ground_truth || isfinite(boxes->score[row]));
        const be_box *box = &boxes->box[row];
        FUZZ_REQUIRE(!isnan(box->x) && !isnan(box->y) && !isnan(box->w) && !isnan(box->h));
    }
    for (size_t i = 0; i < dataset->image_count; i++)
        check_label(be_get_image_label(&dataset->images[i]));
    for (size_t i = 0; i < dataset->class_count; i++)
        check_label(be_get_class_label(&dataset->classes[i]));
}

/* Returns the box count, or SIZE_MAX if the input is rejected. */
static size_t read_and_count_boxes(const char *path, bool is_ground_truth, const be_options *options) {
    be_dataset dataset = {};
    boxeval_error error = {};
    const bool ok = is_ground_truth ? be_read_ground_truth(&dataset, path, options, &error)
                                    : be_read_predictions(&dataset, &path, 1, options, &error);
    if (ok)
        check_dataset(&dataset);
    else
        fuzz_check_error(&error);
    const size_t count = ok ? dataset.instances.count : SIZE_MAX;
    be_dataset_free(&dataset);
    return count;
}

void fuzz_read_dataset(const char *path, bool is_ground_truth, be_options options) {
    options.runtime.threads = 1;
    const size_t strict_count = read_and_count_boxes(path, is_ground_truth, &options);
    be_error_list error_list = {};
    options.error_list = &error_list;
    const size_t lint_count = read_and_count_boxes(path, is_ground_truth, &options);
    FUZZ_REQUIRE(strict_count == SIZE_MAX ? lint_count == SIZE_MAX || error_list.count
                                          : lint_count == strict_count);
    be_error_list_free(&error_list);
}
