/* The plot options that boxeval_plot_options, whose layout is fixed, has no field for. */
#ifndef BE_DRAW_SETTINGS_H
#define BE_DRAW_SETTINGS_H

#include <boxeval/plot_settings.h>

#include "draw/font.h"
#include "draw/translation.h"

typedef struct be_plot_style {
    bool is_dark, is_legend_inside;
    bool plots_by_iou, plots_by_size;
    be_translations translations;
} be_plot_style;

struct boxeval_plot_settings {
    /* Its format is BOXEVAL_PLOT_FROM_SETTINGS, and its title is the address of these settings. */
    boxeval_plot_options reference;
    boxeval_plot_options options;
    be_plot_style style;
    be_character_set missing_characters;
    boxeval_note warning;
    char warning_message[512];
    be_arena arena;
};

/* The settings that `options` refers to, or NULL. Here and below, `options` may be NULL. */
static inline boxeval_plot_settings *be_get_plot_settings(const boxeval_plot_options *options) {
    return options && options->format == BOXEVAL_PLOT_FROM_SETTINGS ? (void *)options->title : NULL;
}

static inline const be_plot_style *be_get_plot_style(const boxeval_plot_options *options) {
    static const be_plot_style default_style = {};
    const boxeval_plot_settings *settings = be_get_plot_settings(options);
    return settings ? &settings->style : &default_style;
}

#endif
