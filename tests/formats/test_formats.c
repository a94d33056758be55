#include <criterion/criterion.h>

#include "formats/formats.h"
#include "support/test_utils.h"

TestSuite(formats, .init = enter_test_directory, .fini = remove_test_directory);

static const char voc[] = "<annotation><directory>night</directory><object><name>cat</name><bndbox><xmin>1</"
                          "xmin><ymin>2</ymin><xmax>3</xmax><ymax>4</ymax></bndbox></object></annotation>";
static const char cvat[] = "<annotations><image name='a.jpg' subset='night'>"
                           "<box label='cat' xtl='1' ytl='2' xbr='3' ybr='4'/></image></annotations>";

/* The count of objects, or -1 if the input is rejected. */
static int count_objects(const char *path, be_error_list *error_list) {
    be_dataset ground_truth = {};
    boxeval_error error;
    const be_options options = {.runtime = be_get_default_runtime(), .error_list = error_list};
    const int count =
        be_read_ground_truth(&ground_truth, path, &options, &error) ? (int)ground_truth.instances.count : -1;
    be_dataset_free(&ground_truth);
    return count;
}

Test(formats, truncated_xml_is_rejected) {
    write_text_file("voc/whole.xml", voc);
    for (size_t size = 0; size < sizeof voc; size++) {
        write_binary_file("voc/a.xml", voc, size);
        cr_assert_eq(count_objects("voc", NULL), size == strlen(voc) ? 2 : -1, "at %zu", size);
    }
    for (size_t size = 0; size < sizeof cvat; size++)
        cr_assert_eq(count_objects(write_binary_file("a.xml", cvat, size), NULL),
                     size == strlen(cvat) ? 1 : -1);
}

static void expect_group(const char *path, const char *field) {
    be_dataset ground_truth = {};
    boxeval_error error;
    const be_options options = {.runtime = be_get_default_runtime(), .image_field = field};
    cr_assert(be_read_ground_truth(&ground_truth, path, &options, &error), "%s", error.message);
    cr_expect_str_eq(ground_truth.images->group, "night");
    be_dataset_free(&ground_truth);
}

Test(formats, image_fields_become_groups) {
    expect_group(write_text_file("voc.xml", voc), "directory");
    expect_group(write_text_file("cvat.xml", cvat), "subset");
    expect_group(write_text_file("t.csv", "image,x,y,w,h,Time of day\na.jpg,1,2,3,4,night\n"), "time_of_day");
}

Test(formats, errors_are_collected_in_file_order) {
    write_text_file("labels/b.txt", "0 .5 .5 .1 .1\n0 .5\n");
    write_text_file("labels/a.txt", "0 x\n1 .5 .5 .1 .1\n");
    be_error_list error_list = {};
    cr_assert_eq(count_objects("labels", &error_list), 2);
    cr_assert(error_list.count == 1 && error_list.items->count == 2);
    cr_expect(strstr(error_list.items->examples[0], "a.txt:1:") &&
              strstr(error_list.items->examples[1], "b.txt:2:"));
    cr_expect_eq(count_objects(write_text_file("t.csv", "image,x,y,w,h\n\xff,1,2,3,4\na,1,2\na,1,2,3,4\n"),
                               &error_list),
                 1);
    cr_expect_eq(error_list.items->count, 4);
    write_text_file("voc/a.xml", "<annotation><object><bndbox><xmin>x</xmin></bndbox></object></annotation>");
    write_text_file("voc/b.xml", "<annotation>");
    write_text_file("voc/c.xml", voc);
    cr_expect_eq(count_objects("voc", &error_list), 1);
    cr_expect(error_list.count == 3 && error_list.items[1].count == 1 && error_list.items[2].count == 1);
    be_error_list_free(&error_list);
}
