/* The plots of a ranking: the metric over the runs, and their precision-recall curves. */
#ifndef BE_CHARTS_RANKING_H
#define BE_CHARTS_RANKING_H

#include "analysis/rank/leaderboard.h"
#include "draw/plots.h"

constexpr size_t BE_MAX_RANKING_PLOTS = 2;

/* Returns the plot count, which is 1 if no run has a curve, and 0 after an error. `arena` owns the specs. */
size_t be_build_ranking_plots(be_plot plots[BE_MAX_RANKING_PLOTS], const be_leaderboard *board,
                              be_arena *arena, boxeval_error *error);

#endif
