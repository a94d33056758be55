/* Elements and number formats that the sections share. */
#include "base/decimal.h"
#include "report/html/sections.h"

void be_html_append_element(be_html *html, const char *tag, const char *string) {
    be_html_append(html, "<%s>", tag);
    be_html_append_text(html, string);
    be_html_append(html, "</%s>", tag);
}

void be_html_append_model_name(be_html *html, size_t model) {
    if (!html->comparison)
        return;
    be_html_append(html, "<span class=\"model color-%zu\">", model % BE_HTML_COLOR_COUNT);
    be_html_append_text(html, html->models[model].label);
    be_html_append(html, "</span>");
}

be_decimal be_html_format_metric(double value) {
    be_decimal result = {"n/a"};
    if (!isnan(value))
        *be_write_fixed(result.text, value, 3) = '\0';
    return result;
}

be_decimal be_html_format_count(size_t count) {
    if (count < 1000)
        return be_format_double((double)count);
    be_decimal grouped;
    be_format(grouped.text, sizeof grouped.text, "%s,%03zu", be_html_format_count(count / 1000).text,
              count % 1000);
    return grouped;
}
