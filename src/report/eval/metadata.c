/* The options and inputs of an evaluation. Saved baselines have these keys forever (docs/baselines.md): add
 * to them, but never change one. analysis/gate/saved_report.c reads them. */
#include "options/saved.h"
#include "report/eval/report.h"

static void add_item(be_json *json, cJSON *parent, const char *key, const be_option_value *value,
                     size_t index) {
    if (value->numbers)
        be_json_add_number(json, parent, key, value->numbers[index]);
    else
        be_json_add_string(json, parent, key, value->strings ? value->strings[index] : NULL);
}

static void add_option(be_json *json, cJSON *parent, const be_option *option, const be_option_value *value) {
    const be_value_format *format = &be_value_formats[option->type];
    if (format->item_type == BE_ITEM_BOOL) {
        be_json_add_bool(json, parent, option->key, value->count);
    } else if (!format->separator || !(value->numbers || value->strings)) {
        add_item(json, parent, option->key, value, 0);
    } else {
        cJSON *list = be_json_add_array(json, parent, option->key), *items = list;
        for (size_t i = 0; i < value->count; i++) {
            if (format->has_pairs && i % 2 == 0)
                items = be_json_add_array(json, list, NULL);
            add_item(json, items, NULL, value, i);
            if (format->has_pairs && i % 2 && value->strings)
                be_json_add_string(json, items, NULL, value->strings[i / 2]);
        }
    }
}

static void add_options(be_json *json, const be_saved_options *saved, const be_eval_params *params) {
    const size_t protocol_index = be_find_option("protocol"), iou_index = be_find_option("iou");
    add_option(json, json->root, &be_option_table[protocol_index], &saved->values[protocol_index]);
    be_json_add_string(json, json->root, "rule_set", saved->rule_set);
    cJSON *settings = be_json_add_object(json, json->root, "settings");
    for (size_t i = 0; i < be_option_count; i++) {
        if (be_option_table[i].key && i != protocol_index)
            add_option(json, settings, &be_option_table[i], &saved->values[i]);
        if (i == iou_index)
            be_json_add_number(json, settings, "operating_iou", be_get_operating_iou(params));
    }
    cJSON *explicit_keys = be_json_add_array(json, settings, "chosen");
    for (size_t i = 0; i < be_option_count; i++)
        if (be_option_table[i].has_default && saved->values[i].is_explicit)
            be_json_add_string(json, explicit_keys, NULL, be_option_table[i].key);
}

static void add_inputs(be_json *json, const be_saved_options *saved, const be_eval_set *eval_set) {
    cJSON *inputs = be_json_add_object(json, json->root, "inputs");
    be_json_add_number(json, inputs, "images", saved->image_count);
    be_json_add_number(json, inputs, "objects", saved->object_count);
    be_json_add_number(json, inputs, "predictions", saved->prediction_count);
    be_json_add_number(json, inputs, "classes", (double)eval_set->class_count);
    be_json_add_string(json, inputs, "fingerprint", saved->fingerprint);
    be_json_add_string(json, inputs, "shape_fingerprint", saved->shape_fingerprint);
    be_json_add_bool(json, inputs, "sizes_known", saved->sizes_known);
    be_json_add_string(json, inputs, "size_fingerprint", saved->size_fingerprint);
    be_json_add_string(json, inputs, "ground_truth_format", saved->gt_format);
    be_json_add_string(json, inputs, "prediction_format", saved->prediction_format);
}

void be_json_add_metadata(be_json *json, const be_report *report) {
    be_arena arena = {};
    be_saved_options saved;
    if (be_save_options(&saved, report->evaluation, report->scoring, &arena)) {
        add_options(json, &saved, &report->evaluation->params);
        add_inputs(json, &saved, report->evaluation->eval_set);
    } else {
        json->failed = true;
    }
    be_arena_free(&arena);
}

be_metadata_line be_format_metadata_line(const be_evaluation *evaluation) {
    const be_eval_set *eval_set = evaluation->eval_set;
    const size_t object_count = be_count_distinct_objects(&eval_set->objects);
    be_metadata_line line;
    size_t length = be_format(
        line.text, sizeof line.text, "%zu image%s, %zu object%s, %zu prediction%s; %s protocol",
        eval_set->image_count, be_pluralize(eval_set->image_count), object_count, be_pluralize(object_count),
        eval_set->predictions.count, be_pluralize(eval_set->predictions.count), evaluation->params.name);
    if (evaluation->view && !evaluation->further_type_count)
        length += be_format(line.text + length, sizeof line.text - length, ", %s",
                            evaluation->params.geometry.similarity);
    if (eval_set->nms_iou)
        be_format(line.text + length, sizeof line.text - length, "; NMS at %g removed %zu more",
                  eval_set->nms_iou, eval_set->suppressed_count);
    return line;
}

void be_write_metadata(be_document_writer *document, const be_evaluation *evaluation) {
    be_write_heading(document, "%s", be_format_metadata_line(evaluation).text);
}
