#include <criterion/criterion.h>

#include "formats/shape_probe.h"
#include "model/shapes.h"
#include "support/test_utils.h"

TestSuite(shape_probe, .init = enter_test_directory, .fini = remove_test_directory);

constexpr unsigned MASKS = 1U << BE_SHAPE_MASK;
constexpr unsigned KEYPOINTS = 1U << BE_SHAPE_KEYPOINTS;

static unsigned probe_input(boxeval_input input) {
    unsigned kinds;
    boxeval_error error;
    cr_assert(be_probe_shape_kinds(&(boxeval_shape_input){.input = input}, &kinds, &error));
    return kinds;
}

static unsigned probe_path(const char *path) {
    return probe_input((boxeval_input){.paths = &path, .path_count = 1});
}

Test(shape_probe, finds_only_nonempty_shapes_in_json) {
    static const struct {
        const char *json;
        unsigned kinds;
    } cases[] = {
        {"[{\"bbox\": [1, 2, 3, 4]}]", 0},
        {"[{\"segmentation\": [], \"keypoints\": null}]", 0},
        {"[{\"segmentation\": [[]], \"num_keypoints\": 0}]", 0},
        {"[{\"segmentation\":{\"size\":[5,6]", MASKS},
        {"[{\"segmentation\" : [\n [\n 1, 2", MASKS},
        {"[{\"keypoints\": [-1, 2, 1]}]", KEYPOINTS},
        {"[{\"keypoints\": [1, 2, 1], \"segmentation\": {", MASKS | KEYPOINTS},
    };
    for (size_t i = 0; i < BE_COUNT(cases); i++) {
        const char *json = cases[i].json;
        cr_expect_eq(probe_path(write_text_file("a.json", json)), cases[i].kinds, "%s", json);
        cr_expect_eq(probe_input((boxeval_input){.json = json, .json_size = strlen(json)}), cases[i].kinds);
    }
}

Test(shape_probe, reads_the_start_of_gzip) {
    /* A header, one stored block of 17 bytes, and their CRC-32 and length. */
    static const char gzip[] = "\x1f\x8b\x08\0\0\0\0\0\0\x03"
                               "\x01\x11\0\xee\xff[{\"keypoints\":[1]"
                               "\x4d\xe4\x51\x13\x11\0\0\0";
    cr_expect_eq(probe_path(write_binary_file("a.json.gz", gzip, sizeof gzip - 1)), KEYPOINTS);
}

Test(shape_probe, finds_the_task_of_a_run_directory) {
    write_text_file("json/predictions.json", "[{\"keypoints\": [1, 2, 1]}]");
    write_text_file("runs/segment/val/labels/a.txt", "");
    write_text_file("runs/detect/val/labels/a.txt", "");
    cr_expect_eq(probe_path("json"), KEYPOINTS);
    cr_expect_eq(probe_path("runs/segment/val"), MASKS);
    cr_expect_eq(probe_path("runs/detect/val"), 0);
    cr_expect_eq(probe_path("missing"), 0);
}
