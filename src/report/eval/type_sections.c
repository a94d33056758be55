#include "report/eval/type_sections.h"

#include "analysis/gate/baseline.h"

be_json be_json_start_for_type(const char *format, const be_evaluation *primary) {
    const bool is_plain = !primary->view && !primary->eval_set->nms_iou && !primary->eval_set->merge_count;
    return be_json_start(format, is_plain ? BE_BBOX_REPORT_VERSION : BE_REPORT_VERSION);
}

be_json be_json_add_type_section(be_json *json, const be_evaluation *evaluation, size_t index) {
    const char *name = evaluation->params.iou_type->name;
    cJSON *root = json->root;
    if (index) {
        cJSON *types = cJSON_GetObjectItem(root, "iou_types");
        root = be_json_add_object(json, types ? types : be_json_add_object(json, root, "iou_types"), name);
    }
    be_json_add_string(json, root, "iou_type", name);
    be_json_add_string(json, root, "similarity", evaluation->params.geometry.similarity);
    return (be_json){root, json->failed};
}

void be_write_type_heading(be_document_writer *document, const be_evaluation *evaluation, size_t type_count) {
    if (type_count == 1)
        return;
    be_format(document->latex_caption, sizeof document->latex_caption, "IoU type %s",
              evaluation->params.iou_type->name);
    be_write_heading(document, "%s", document->latex_caption);
}

be_report_table be_join_type_tables(be_report_table *tables, const be_iou_types *types,
                                    const char *first_key) {
    if (types->count == 1)
        return *tables;
    be_report_table joined = {.row_count = tables->row_count, .row_capacity = tables->row_count};
    for (size_t i = 0; i < types->count; i++) {
        joined.arena.failed |= tables[i].row_count != joined.row_count;
        for (size_t column = i ? be_find_column(&tables[i], first_key) : 0; column < tables[i].column_count;
             column++) {
            be_column_data *source = &tables[i].columns[column];
            char key[64];
            be_format(key, sizeof key, "%s.%s", types->items[i]->name, source->definition.key);
            be_report_table_add_column(
                &joined, (be_column){NULL, i ? key : source->definition.key, source->definition.kind});
            if (joined.arena.failed)
                break;
            /* The cells are moved. */
            be_column_data *target = &joined.columns[joined.column_count - 1];
            source->definition = target->definition;
            *target = *source;
            *source = (be_column_data){};
        }
    }
    for (size_t i = 0; i < types->count; i++)
        be_report_table_close(&tables[i], &joined.arena.failed);
    return joined;
}
