/* The file that `thresholds --apply` reads. */
#include <math.h>

#include "analysis/thresholds/saved_thresholds.h"
#include "fuzz/harness.h"

static void check_section(const be_saved_thresholds *saved) {
    FUZZ_REQUIRE(isfinite(saved->confidence));
    for (size_t i = 0; i < saved->names.count; i++) {
        const be_saved_class *last = &saved->classes[saved->last_class_by_name[i]];
        const be_saved_class *actual = be_find_saved_class(saved, saved->names.items[i].bytes, last->id);
        FUZZ_REQUIRE(actual == last || (!actual && !last->id));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const be_source source = fuzz_make_source(data, size);
    be_thresholds_file file;
    boxeval_error error;
    if (be_read_thresholds_file(&file, &source, &error))
        for (size_t i = 0; i < file.types.count; i++)
            check_section(&file.sections[i]);
    be_thresholds_file_free(&file);
    return 0;
}
