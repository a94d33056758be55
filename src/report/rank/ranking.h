/* A ranking as tables and documents. */
#ifndef BE_REPORT_RANK_RANKING_H
#define BE_REPORT_RANK_RANKING_H

#include "analysis/rank/leaderboard.h"
#include "report/writers/document.h"

typedef struct be_ranking_report {
    const be_leaderboard *board;
    const char *title; /* of the HTML page; NULL for the default */
    bool shows_classes;
} be_ranking_report;

/* A row for each run, best first. `with_classes` appends a column for each class. */
be_report_table be_make_run_table(const be_leaderboard *board, bool with_classes);
/* A row for each run and class with objects. */
be_report_table be_make_run_class_table(const be_leaderboard *board);

/* The sentence that names the best run, and the table with its explanation. */
void be_write_best_run(be_document_writer *document, const be_leaderboard *board);
void be_write_run_table(be_document_writer *document, const be_ranking_report *report);
/* "20 runs; 5000 images, 36781 objects; coco protocol" */
typedef struct be_ranking_heading {
    char text[192];
} be_ranking_heading;
be_ranking_heading be_format_ranking_heading(const be_leaderboard *board);

/* The caller frees each text. NULL after an error. */
char *be_render_ranking_page(const be_ranking_report *report, boxeval_error *error);
char *be_render_ranking(const be_ranking_report *report, boxeval_format format, boxeval_error *error);

#endif
