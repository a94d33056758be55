/* A ranking as one self-contained HTML file. */
#include "charts/ranking.h"
#include "report/html/sections.h"
#include "report/rank/ranking.h"

static const char page_head[] = {
#embed "page_head.html" suffix(, 0)
};
static const char page_css[] = {
#embed "../html/assets/page.css" suffix(, 0)
};
static const char page_js[] = {
#embed "../html/assets/page.js" suffix(, 0)
};
static const char tables_js[] = {
#embed "../html/assets/tables.js" suffix(, 0)
};

static const boxeval_plot_options plot_options = {BOXEVAL_PLOT_SVG, 1120, 560, .font_size = 9};

static void write_plots(be_html *html, const be_leaderboard *board) {
    be_plot plots[BE_MAX_RANKING_PLOTS];
    const size_t count = be_build_ranking_plots(plots, board, &html->arena, html->error);
    html->failed |= !count;
    for (size_t i = 0; !html->failed && i < count; i++) {
        be_html_append(html, "<section id=\"%s\" class=\"plot\">\n", i ? "curves" : "runs");
        html->failed = !be_render_plot(&plots[i], &plot_options, &html->page.text, html->error);
        be_html_append(html, "</section>\n");
    }
}

static void write_settings(be_html *html, const be_leaderboard *board) {
    const be_saved_options *options = &board->ranked_runs[0]->options;
    for (size_t i = 0; i < be_option_count; i++) {
        const be_option *option = &be_option_table[i];
        const char *text = options->values[i].text;
        /* The excluded options describe how one run's file was read. */
        if (!text || option->inheritance != BE_INHERIT_EXPLICIT || !option->compare_conditions)
            continue;
        be_html_append(html, "<div><dt>--%s</dt><dd>", option->info.name);
        if (options->values[i].count > BE_MAX_THRESHOLDS)
            be_html_append(html, "%zu values", options->values[i].count);
        else if (option->type == BE_VALUE_NUMBERS) /* COCO's exact 0.9 is 0.8999999999999999 */
            for (size_t n = 0; n < options->values[i].count; n++)
                be_html_append(html, "%s%.6g", n ? "," : "", options->values[i].numbers[n]);
        else
            be_html_append_text(html, text);
        be_html_append(html, "</dd></div>\n");
    }
}

char *be_render_ranking_page(const be_ranking_report *report, boxeval_error *error) {
    const be_leaderboard *board = report->board;
    be_html html = {.page.format = BOXEVAL_FORMAT_HTML, .notes = &board->notes, .error = error};
    const char *title = report->title && *report->title ? report->title : "Ranking";
    be_html_append(&html, "%s<style>\n%s</style>\n", page_head, page_css);
    be_html_append_element(&html, "title", title);
    be_html_append(&html, "\n</head>\n<body>\n<header>");
    be_html_append_element(&html, "h1", title);
    be_html_append(&html, "<ul class=\"input-counts\">");
    be_html_append_element(&html, "li", be_format_ranking_heading(board).text);
    be_html_append(&html,
                   "</ul></header>\n<nav></nav>\n<main>\n<section id=\"summary\"><div class=\"verdict\">");
    be_write_best_run(&html.page, board);
    be_html_append(&html, "</div>");
    be_write_run_table(&html.page, report);
    be_html_write_notes(&html);
    be_html_append(&html, "</section>\n");
    write_plots(&html, board);
    be_html_append(&html, "</main>\n<footer><dl>");
    write_settings(&html, board);
    be_html_append(&html, "</dl><p>Made by boxeval %s</p></footer>\n", BOXEVAL_VERSION);
    be_html_append(&html, "<script type=\"module\">\n%s\n%s</script>\n</body>\n</html>\n", page_js,
                   tables_js);
    be_arena_free(&html.arena);
    if (!html.failed)
        return be_string_release(&html.page.text, error);
    be_string_free(&html.page.text);
    return NULL;
}
