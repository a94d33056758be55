/* The class table, and the elements that explorer.js writes into. */
#include "report/html/sections.h"

void be_html_write_class_table(be_html *html) {
    const be_evaluation *evaluation = html->models->evaluation;
    const be_match_params *params = &evaluation->params.match;
    const be_title map = be_format_map_title(params);
    const be_column columns[] = {
        {"Class", "name", BE_COLUMN_TEXT},
        {"Images", "images", BE_COLUMN_EXACT},
        {"Objects", "objects", BE_COLUMN_EXACT},
        {map.text, "mAP", BE_COLUMN_METRIC},
        {be_get_map50_title(params), "mAP50", BE_COLUMN_METRIC},
        {"Precision", "precision", BE_COLUMN_METRIC},
        {"Recall", "recall", BE_COLUMN_METRIC},
        {"F1", "f1", BE_COLUMN_METRIC},
        {"TP", "tp", BE_COLUMN_EXACT},
        {"FP", "fp", BE_COLUMN_EXACT},
        {"FN", "fn", BE_COLUMN_EXACT},
    };
    be_report_table classes = be_make_class_table(evaluation, true), table = BE_REPORT_TABLE(columns);
    BE_FOR_EACH_ROW (row, &classes) {
        if (row.index && !be_html_is_class_listed(html, row.index - 1))
            continue;
        table.style = !row.index                               ? BE_STYLE_BOLD
                      : be_get_cell_number(row, "objects") > 0 ? BE_STYLE_PLAIN
                                                               : BE_STYLE_DIM;
        for (size_t i = 0; i < BE_COUNT(columns); i++)
            BE_COPY_CELLS(&table, row, columns[i].key);
    }
    be_report_table_close(&classes, &html->page.text.failed);
    be_write_table(&html->page, &table);
}

void be_html_write_class_options(be_html *html) {
    const be_eval_set *eval_set = html->models->evaluation->eval_set;
    for (size_t c = 0; c < eval_set->class_count; c++)
        if (be_html_is_class_listed(html, c))
            be_html_append_element(html, "option", be_get_class_label(&eval_set->classes[c]));
}

void be_html_write_readouts(be_html *html) {
    static const char *const fields[][2] = {{"confidence", "Confidence"},
                                            {"precision", "Precision"},
                                            {"recall", "Recall"},
                                            {"f1", "F1"},
                                            {"tp", "TP"},
                                            {"fp", "FP"},
                                            {"fn", "FN"}};
    for (size_t model = 0; model < html->model_count; model++) {
        be_html_append(html, "<div class=\"readout\">");
        be_html_append_model_name(html, model);
        be_html_append(html, "<dl>");
        for (size_t i = 0; i < BE_COUNT(fields); i++)
            be_html_append(html, "<div><dt>%s</dt><dd data-key=\"%s\"></dd></div>", fields[i][1],
                           fields[i][0]);
        be_html_append(html, "</dl></div>\n");
    }
}
