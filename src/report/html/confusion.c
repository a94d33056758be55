/* The confusion matrix as a table, with the most confused pairs beside it. */
#include "charts/confidence.h"
#include "report/errors/errors.h"
#include "report/html/sections.h"

#define MAX_SIZE BE_HTML_MAX_MATRIX_SIZE
#define MAX_CLASSES (MAX_SIZE - 2)
#define MAX_PAIRS 10
#define MIN_DARK_FRACTION 0.55 /* from which a cell has white text */

/* The selected classes, then the others as one row and column if there are any, then background. */
typedef struct confusion_matrix {
    const char *names[MAX_SIZE];
    size_t size, selected_count, used_count;
    size_t counts[MAX_SIZE][MAX_SIZE]; /* [predicted][true] */
    size_t totals[MAX_SIZE];           /* of each column */
} confusion_matrix;

enum {
    UNUSED,
    USED,
    SELECTED
};

/* The cells are sorted with the most confused pair first. */
static void select_classes(confusion_matrix *matrix, uint8_t *states, const be_confusion *confusion,
                           size_t class_count) {
    for (const be_confusion_cell *cell = confusion->cells; cell < confusion->cells + confusion->cell_count;
         cell++) {
        const uint32_t class_pair[] = {cell->true_class, cell->predicted_class};
        for (size_t i = 0; i < 2; i++)
            if (class_pair[i] < class_count && states[class_pair[i]] == UNUSED) {
                states[class_pair[i]] = matrix->used_count++ < MAX_CLASSES ? SELECTED : USED;
                matrix->selected_count += states[class_pair[i]] == SELECTED;
            }
    }
}

/* Names the rows, and returns what be_html_list_matrix_indices does. */
static uint8_t *index_classes(confusion_matrix *matrix, const be_error_analysis *analysis) {
    const be_eval_set *eval_set = analysis->evaluation->eval_set;
    const be_confusion *confusion = &analysis->confusion;
    uint8_t *indices =
        be_alloc_zero(eval_set->class_count + 1, 1); /* first each class's state, then its index */
    if (!indices)
        return NULL;
    select_classes(matrix, indices, confusion, eval_set->class_count);
    for (size_t c = 0; c < eval_set->class_count; c++) {
        const bool is_selected = indices[c] == SELECTED;
        indices[c] = (uint8_t)(is_selected ? matrix->size : matrix->selected_count);
        if (is_selected)
            matrix->names[matrix->size++] = be_get_confusion_label(eval_set, c);
    }
    if (matrix->used_count > matrix->selected_count)
        matrix->names[matrix->size++] = "other classes";
    indices[eval_set->class_count] = (uint8_t)matrix->size;
    matrix->names[matrix->size++] = be_get_confusion_label(eval_set, eval_set->class_count);
    return indices;
}

uint8_t *be_html_list_matrix_indices(const be_error_analysis *analysis) {
    return index_classes(&(confusion_matrix){}, analysis);
}

static bool fill_matrix(confusion_matrix *matrix, const be_error_analysis *analysis) {
    const be_confusion *confusion = &analysis->confusion;
    uint8_t *indices = index_classes(matrix, analysis);
    if (!indices)
        return false;
    for (const be_confusion_cell *cell = confusion->cells; cell < confusion->cells + confusion->cell_count;
         cell++) {
        matrix->counts[indices[cell->predicted_class]][indices[cell->true_class]] += cell->count;
        matrix->totals[indices[cell->true_class]] += cell->count;
    }
    free(indices);
    return true;
}

static void add_cell(be_html *html, const confusion_matrix *matrix, size_t predicted_index,
                     size_t true_index) {
    const size_t count = matrix->counts[predicted_index][true_index];
    if (!count) {
        be_html_append(html, "<td></td>");
        return;
    }
    const double fraction = (double)count / (double)matrix->totals[true_index];
    be_html_append(html, "<td class=\"%s%s\" style=\"--fraction:%.2f\" title=\"True: ",
                   predicted_index == true_index && true_index < matrix->selected_count ? "diagonal"
                   : true_index == predicted_index                                      ? "mixed"
                                                                                        : "off-diagonal",
                   fraction >= MIN_DARK_FRACTION ? " dark" : "", fraction);
    be_html_append_text(html, matrix->names[true_index]);
    be_html_append(html, "&#10;Predicted: ");
    be_html_append_text(html, matrix->names[predicted_index]);
    be_html_append(html, "&#10;%zu of %zu\"><span>%zu</span><span>%s%.0f%%</span></td>", count,
                   matrix->totals[true_index], count, fraction < 0.01 ? "&lt;" : "", fmax(100 * fraction, 1));
}

static void add_heading(be_html *html, const confusion_matrix *matrix, size_t index, const char *scope) {
    be_html_append(html, "<th scope=\"%s\"%s>", scope,
                   index < matrix->selected_count ? "" : " class=\"rest\"");
    be_html_append_element(html, "span", matrix->names[index]);
    be_html_append(html, "</th>");
}

static void add_matrix(be_html *html, const confusion_matrix *matrix) {
    be_html_append(
        html,
        "<div class=\"matrix%s\"><table><thead><tr><td></td><td class=\"axis\" colspan=\"%zu\">True class"
        "</td></tr><tr><td class=\"axis\">Predicted</td>",
        matrix->size > MAX_SIZE / 2 ? " large" : "", matrix->size);
    for (size_t true_index = 0; true_index < matrix->size; true_index++)
        add_heading(html, matrix, true_index, "col");
    be_html_append(html, "</tr></thead><tbody>\n");
    for (size_t predicted_index = 0; predicted_index < matrix->size; predicted_index++) {
        be_html_append(html, "<tr>");
        add_heading(html, matrix, predicted_index, "row");
        for (size_t true_index = 0; true_index < matrix->size; true_index++)
            add_cell(html, matrix, predicted_index, true_index);
        be_html_append(html, "</tr>\n");
    }
    be_html_append(html, "</tbody></table></div>\n");
}

static void add_caption(be_html *html, size_t model, const confusion_matrix *matrix) {
    const be_confusion *confusion = &html->models[model].analysis->confusion;
    be_html_append(html, "<p class=\"caption\">");
    be_html_append_model_name(html, model);
    if (!isnan(confusion->confidence))
        be_html_append(html, " %s confidence %s and %s %.4g.", html->comparison ? "at" : "At",
                       be_format_caption_confidence(confusion->confidence).text, be_html_get_similarity(html),
                       confusion->iou);
    if (matrix->used_count > matrix->selected_count)
        be_html_append(html, " The %zu most confused of %s classes.", matrix->selected_count,
                       be_html_format_count(matrix->used_count).text);
    be_html_append(html, "</p>");
}

void be_html_write_confusion(be_html *html) {
    for (size_t model = 0; model < html->model_count; model++) {
        const be_error_analysis *analysis = html->models[model].analysis;
        confusion_matrix matrix = {};
        html->page.text.failed |= !fill_matrix(&matrix, analysis);
        be_html_append(html, "<div>");
        add_caption(html, model, &matrix);
        add_matrix(html, &matrix);
        be_html_append(html, "</div>");
        if (html->comparison || !analysis->confusion.pair_count)
            continue;
        be_report_table pairs = be_make_confused_pair_table(analysis, MAX_PAIRS);
        be_html_append(html, "<div class=\"pairs\"><p class=\"caption\">The most confused pairs.</p>");
        be_write_table(&html->page, &pairs);
        be_html_append(html, "</div>");
    }
}
