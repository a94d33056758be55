#include "options/table.h"

#include <string.h>

#define LAYOUTS "xywh xyxy cxcywh xywhn xyxyn cxcywhn"
#define FIELD(name) .field = offsetof(be_options, name)
#define SAVED(json_key, value_type, getter) .key = (json_key), .type = (value_type), .get = (getter)

// clang-format off
const be_option be_option_table[] = {
    {.info = {"protocol", "NAME", "the evaluation protocol: coco (default; lvis for LVIS ground truth), ultralytics, ultralytics@VERSION, yolov5, voc, "
              "voc07, lvis, lvis-fixed, dota, visdrone, crowdhuman, open-images, or all of them side by side",
              "coco ultralytics yolov5 voc voc07 lvis lvis-fixed dota visdrone crowdhuman open-images all",
              BOXEVAL_OPTION_SCORING, false},
     .parse = be_parse_protocol, FIELD(protocol),
     SAVED("protocol", BE_VALUE_PROTOCOL, be_get_protocol_value),
     .inheritance = BE_INHERIT_EXPLICIT},
    {.info = {"iou", "LIST", "IoU thresholds: 0.5, or 0.5,0.75, or 0.5:0.95:0.05", NULL,
              BOXEVAL_OPTION_SCORING, false},
     .parse = be_parse_thresholds,
     SAVED("iou", BE_VALUE_NUMBERS, be_get_iou_value), .has_default = true,
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_IF_SAME_RULE_SET},
    {.info = {"max-dets", "LIST", "the maximum detections per image and class: 300, or 1,10,300, or none", NULL,
              BOXEVAL_OPTION_SCORING, false},
     .parse = be_parse_max_dets,
     SAVED("max_dets", BE_VALUE_MAX_DETS, be_get_max_dets_value), .has_default = true,
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_IF_SAME_RULE_SET},
    {.info = {"area-ranges", "LIST", "the area boundaries between small, medium and large (default 32^2,96^2), or named "
              "ranges: tiny=0:16^2,other=16^2:inf", NULL,
              BOXEVAL_OPTION_SCORING, false},
     .parse = be_parse_area_ranges,
     SAVED("area_ranges", BE_VALUE_RANGES, be_get_area_ranges_value), .has_default = true, .needs_sizes = true,
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_IF_SAME_RULE_SET},
    {.info = {"pred-area", "AREA", "the area of a predicted mask in the area ranges: bbox or mask (default: bbox if the first "
              "prediction has a box, as in pycocotools)", "bbox mask", BOXEVAL_OPTION_SCORING, false},
     .parse = be_parse_pred_area,
     SAVED("pred_area", BE_VALUE_STRING, be_get_pred_area_value), .has_default = true, .is_optional = true,
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_IF_BOTH_SET},
    {.info = {"sigmas", "LIST", "the OKS sigma of each keypoint: numbers, a file of them, coco or crowdpose (default: the dataset's, "
              "or COCO's for 17 keypoints)", "coco crowdpose", BOXEVAL_OPTION_SCORING, true},
     .parse = be_parse_sigmas, FIELD(sigmas),
     SAVED("sigmas", BE_VALUE_NUMBERS, be_get_sigmas_value), .has_default = true, .is_optional = true,
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_IF_BOTH_SET},
    {.info = {"nms", "IOU", "first apply non-maximum suppression to each image and class; `thresholds` also takes a list, "
              "such as 0.4:0.8:0.05, and finds the best", NULL, BOXEVAL_OPTION_SCORING, false},
     .parse = be_parse_nms,
     SAVED("nms", BE_VALUE_NUMBER, be_get_nms_value), .is_optional = true,
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_ALWAYS},
    {.info = {"conf", "SCORE", "the operating point (default: the confidence with the best F1); never changes mAP", NULL,
              BOXEVAL_OPTION_SCORING, false},
     .parse = be_parse_score, FIELD(confidence),
     SAVED("conf", BE_VALUE_NUMBER, be_get_number_value),
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_IF_EXPLICIT},

    {.info = {"iou-type", "LIST", "the shapes to match by: bbox, segm, boundary, keypoints or obb (default: those that both inputs have)",
              "bbox segm boundary keypoints obb", BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_iou_types,
     SAVED("iou_types", BE_VALUE_NAMES, be_get_iou_types_value), .has_default = true, .is_optional = true,
     .inheritance = BE_INHERIT_EXPLICIT},
    {.info = {"min-score", "SCORE", "discard predictions below this score before evaluating", NULL,
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_score, FIELD(min_score),
     SAVED("min_score", BE_VALUE_NUMBER, be_get_number_value),
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_ALWAYS},
    {.info = {"merge", "NAME=LIST", "merge classes in both inputs, as in vehicle=car,truck; repeatable", NULL,
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_merge, FIELD(merge), .is_repeatable = true,
     SAVED("merge", BE_VALUE_STRINGS, be_get_merge_value), .is_optional = true,
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_ALWAYS},
    {.info = {"classes", "LIST", "evaluate only these classes: comma-separated names or ids, or a file of them", NULL,
              BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_text, FIELD(classes),
     SAVED("classes", BE_VALUE_STRINGS, be_get_classes_value),
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_ALWAYS},
    {.info = {"images", "LIST", "evaluate only these images: comma-separated names or ids, or a file of them", NULL,
              BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_text, FIELD(images),
     SAVED("images", BE_VALUE_STRINGS, be_get_images_value),
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_ALWAYS},
    {.info = {"slice", "BY", "also evaluate subsets of the images: by directory (BY is `folder`), by a field of COCO's image records, or by a "
              ".csv file of images and their groups", "folder", BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_slice, FIELD(slice),
     .is_report_only = true},
    {.info = {"class-agnostic", NULL, "treat all classes as one", NULL,
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_flag_option, FIELD(class_agnostic),
     SAVED("class_agnostic", BE_VALUE_FLAG, be_get_flag_value),
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_ALWAYS},
    {.info = {"ignore-unknown", NULL, "drop predictions on images or classes that the ground truth lacks", NULL,
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_flag_option, FIELD(ignore_unknown),
     SAVED("ignore_unknown", BE_VALUE_FLAG, be_get_flag_value),
     .inheritance = BE_INHERIT_EXPLICIT},
    {.info = {"frame-offset", "N", "add N to the predictions' video frame numbers, and join images by sequence and frame", NULL,
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_frame_offset,
     SAVED("frame_offset", BE_VALUE_NUMBER, be_get_frame_offset_value), .is_optional = true},
    {.info = {"split", "NAME", "the dataset's split: any key of a data.yaml, a VOC image set or a CVAT subset (default val)", "train val test",
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_text, FIELD(split),
     .path_inputs = BE_ROLE_GT | BE_ROLE_PREDICTIONS,
     SAVED("split", BE_VALUE_STRING, be_get_string_value),
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_IF_OTHER_GT},
    {.info = {"root", "DIR", "the directory that a dataset file's relative paths start from", NULL,
              BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_text, FIELD(root),
     .path_inputs = BE_ROLE_GT},
    {.info = {"image-size", "WxH", "the size of the images, where the files do not specify it", NULL,
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_image_size,
     SAVED("image_size", BE_VALUE_SIZE, be_get_image_size_value),
     .inheritance = BE_INHERIT_EXPLICIT},
    {.info = {"image-sizes", "FILE", "a CSV file of image names, widths and heights", NULL,
              BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_text, FIELD(image_sizes),
     SAVED("image_sizes_file", BE_VALUE_FILE, be_get_file_value)},
    {.info = {"names", "FILE", "class names for numbered classes: a data.yaml, or one name per line", NULL,
              BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_text, FIELD(names),
     SAVED("names_file", BE_VALUE_FILE, be_get_file_value),
     .compare_conditions = BE_COMPARE_IF_OTHER_GT | BE_COMPARE_IF_CLASS_IDS_SAME_GT},
    {.info = {"image-labels", "FILE", "Open Images' CSV file of the classes verified as present or absent in each image", NULL,
              BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_text, FIELD(image_labels),
     SAVED("image_labels_file", BE_VALUE_FILE, be_get_file_value), .is_optional = true,
     .compare_conditions = BE_COMPARE_IF_OTHER_GT},
    {.info = {"hierarchy", "FILE", "Open Images' JSON file of the class hierarchy; objects also count for their ancestors", NULL,
              BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_text, FIELD(hierarchy),
     SAVED("hierarchy_file", BE_VALUE_FILE, be_get_file_value), .is_optional = true,
     .compare_conditions = BE_COMPARE_IF_OTHER_GT},
    {.info = {"class-map", "MAP", "what the predictions' class ids mean: id, index0, index1, id+1, id-1, coco91, names, "
              "or a file of pairs", "id index0 index1 id+1 id-1 coco91 names",
              BOXEVAL_OPTION_LOADING, true},
     .parse = be_parse_text, FIELD(class_map),
     SAVED("class_map", BE_VALUE_STRING, be_get_class_map_value), .has_default = true,
     .inheritance = BE_INHERIT_SAME_FORMAT, .compare_conditions = BE_COMPARE_IF_CLASS_IDS},
    {.info = {"gt-layout", "LAYOUT", "the ground truth's box format: xywh, xyxy or cxcywh in pixels; xywhn, xyxyn or cxcywhn "
              "in 0..1", LAYOUTS, BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_layout, FIELD(gt_layout),
     SAVED("gt_layout", BE_VALUE_STRING, be_get_gt_layout_value), .has_default = true,
     .inheritance = BE_INHERIT_EXPLICIT, .compare_conditions = BE_COMPARE_IF_SAME_GT},
    {.info = {"pred-layout", "LAYOUT", "the predictions' box format; takes the same values as --gt-layout", LAYOUTS,
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_layout, FIELD(pred_layout),
     SAVED("pred_layout", BE_VALUE_STRING, be_get_pred_layout_value), .has_default = true,
     .inheritance = BE_INHERIT_SAME_FORMAT},
    {.info = {"score-column", "POSITION", "whether a text row has its score first or last of the five numbers", "first last",
              BOXEVAL_OPTION_LOADING, false},
     .parse = be_parse_score_column,
     .path_inputs = BE_ROLE_PREDICTIONS,
     SAVED("score_column", BE_VALUE_STRING, be_get_score_column_value),
     .inheritance = BE_INHERIT_SAME_FORMAT},

    {.info = {"resamples", "N", "the number of bootstrap resamples (default 1000)", NULL,
              BOXEVAL_OPTION_RESAMPLING, false},
     .parse = be_parse_resamples},
    {.info = {"group-by", "BY", "resample whole groups of images: by directory (BY is `folder`), by a field of COCO's image records, or by a "
              ".csv file of images and their groups (default: the videos or sequences that the data declares)", "folder",
              BOXEVAL_OPTION_RESAMPLING, true},
     .parse = be_parse_group_by, FIELD(group_by)},
    {.info = {"seed", "N", "the random seed of the bootstrap (default 0)", NULL,
              BOXEVAL_OPTION_RESAMPLING, false},
     .parse = be_parse_seed},

    {.info = {"image-dir", "DIR", "the image directory, for thumbnails and drawn images (default: near the ground truth)", NULL,
              BOXEVAL_OPTION_HTML, true},
     .parse = be_parse_text, FIELD(image_directory)},
    {.info = {"title", "TEXT", "the title of the HTML page", NULL,
              BOXEVAL_OPTION_HTML, false},
     .parse = be_parse_text, FIELD(title)},

    {.info = {"quiet", NULL, "print warnings and errors, but no info notes", NULL,
              BOXEVAL_OPTION_RUNNING, false},
     .parse = be_parse_flag_option, FIELD(quiet)},
    {.info = {"threads", "N", "threads to use (default: one for each core)", NULL,
              BOXEVAL_OPTION_RUNNING, false},
     .parse = be_parse_threads},
    {.info = {"cpu", "SET", "vector instructions to use: best (default) or baseline", "best baseline",
              BOXEVAL_OPTION_RUNNING, false},
     .parse = be_parse_cpu},
};
// clang-format on
const size_t be_option_count = BE_COUNT(be_option_table);
static_assert(BE_COUNT(be_option_table) <= BE_MAX_OPTIONS);

size_t be_find_option(const char *name) {
    size_t index = 0;
    while (index < be_option_count && strcmp(be_option_table[index].info.name, name) != 0)
        index++;
    return index;
}

bool be_parse_option(be_options *options, const be_option *option, const char *text, boxeval_error *error) {
    be_options parsed;
    memcpy(&parsed, options, sizeof parsed); /* with its padding, for callers that use memcmp */
    if (!option->parse(&parsed, (char *)&parsed + option->field, text, error))
        return false;
    memcpy(options, &parsed, sizeof parsed);
    return true;
}
