#include <criterion/criterion.h>

#include "base/path.h"
#include "detect/paths/label_paths.h"
#include "detect/paths/roots.h"
#include "formats/text/label_files.h"
#include "formats/yolo/splits.h"
#include "support/test_utils.h"

static be_arena arena;

static void tear_down_test(void) {
    be_arena_free(&arena);
    remove_test_directory();
}

TestSuite(detect_paths, .init = enter_test_directory, .fini = tear_down_test);

Test(detect_paths, search_depth) {
    write_text_file("a/b/c/d/e/1.jpg", "");
    cr_expect(be_contains_file(&arena, "a/b", be_path_is_image));
    cr_expect_not(be_contains_file(&arena, "a", be_path_is_image));
}

Test(detect_paths, dataset_file_levels) {
    cr_expect_eq(be_count_dataset_levels(&arena, "set/boxes"), 2);
    cr_expect_eq(be_count_dataset_levels(&arena, "set/labels/val"), 3);
}

static bool resolves_below_root(const char *declared_path) {
    const be_root root = {
        .directory = "root", .real_directory = be_get_real_path(&arena, "root"), .mode = BE_DROP_ABSOLUTE};
    return be_match_root(&arena, &root, declared_path).path;
}

Test(detect_paths, split_name_in_the_last_two_components_is_kept) {
    write_text_file("root/frames/1.jpg", "");
    cr_expect(resolves_below_root("Z:/val/camera/frames"));
    cr_expect_not(resolves_below_root("Z:/camera/val/frames"));
}

/* /proc and /proc/self exist on every Linux machine. */
Test(detect_paths, only_a_top_level_prefix_may_exist) {
    write_text_file("root/frames/1.jpg", "");
    cr_expect(resolves_below_root("/proc/frames"));
    cr_expect_not(resolves_below_root("/proc/self/frames"));
}

/* Whether a list is a split with data if its first label follows `background_count` images without one. */
static bool has_list_data(size_t background_count) {
    be_string_buffer list = {};
    for (size_t i = 0; i < background_count; i++)
        be_string_appendf(&list, "%s\n", write_text_file(be_make_path(&arena, "images/%zu.jpg", i), ""));
    be_string_appendf(&list, "%s\n", write_text_file("images/last.jpg", ""));
    write_text_file("labels/last.txt", "0 .5 .5 .2 .2\n");
    const char *entry = write_text_file("test.txt", be_string_get(&list));
    be_string_free(&list);
    const be_yolo_config config = {.splits = &(be_split){"test", &entry, 1, true}, .split_count = 1};
    be_resolver resolver = {.arena = &arena,
                            .config = &config,
                            .file = "data.yaml",
                            .directory = ".",
                            .has_labels = be_has_labels};
    be_find_roots(&resolver);
    be_dataset dataset = {};
    boxeval_error error;
    cr_assert(be_choose_split(&dataset, &resolver, "test", &error));
    const bool has_data = dataset.split_name_count;
    be_dataset_free(&dataset);
    return has_data;
}

Test(detect_paths, image_list_sample) {
    cr_expect(has_list_data(99));
    cr_expect_not(has_list_data(100));
}
