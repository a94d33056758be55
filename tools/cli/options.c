/* The list of options that each subcommand accepts. */
#include <string.h>

#include "cli.h"

static const cli_option plot_options[] = {
    {.name = "plots",
     .value_name = "DIR",
     .help = "write plots, and their points as CSV, into this directory",
     .role = CLI_ROLE_DIRECTORY},
    {.name = "plot-format",
     .value_name = "FORMAT",
     .help = "png (default), svg or pdf",
     .choices = "png svg pdf"},
    {.name = "plot-size", .value_name = "WxH", .help = "the plot size in pixels (default 2250x1500)"},
    {.name = "plot-title", .value_name = "TEXT", .help = "replaces each plot's default title; \"\" for none"},
    {.name = "plot-font-size",
     .value_name = "POINTS",
     .help = "the font size, for a plot 9 inches wide (default 11)"},
    {.name = "plot-legend",
     .value_name = "POSITION",
     .help = "outside (default) or inside the axes, where it hides the least",
     .choices = "outside inside"},
    {.name = "plot-theme", .value_name = "THEME", .help = "light (default) or dark", .choices = "light dark"},
    {.name = "plot-label",
     .value_name = "KEY=TEXT",
     .help = "replace fixed text, as in Recall=Rappel; may be repeated"},
    {.name = "plot-labels",
     .value_name = "FILE",
     .help = "the same from a file; start from `boxeval --generate plot-labels`",
     .role = CLI_ROLE_INPUT},
};

static const cli_option plot_by_option = {
    .name = "plot-by",
    .value_name = "LIST",
    .help = "add PR curves for each IoU threshold or area range: iou, size or iou,size",
    .choices = "iou size iou,size"};

static size_t append_options(cli_option *options, size_t count, const cli_option *source, size_t source_count,
                             const char *group) {
    for (size_t i = 0; i < source_count && count < CLI_MAX_OPTIONS; i++) {
        options[count] = source[i];
        options[count++].group = source[i].group ? source[i].group : group;
    }
    return count;
}

static cli_option convert_option(const boxeval_option_info *info, bool is_library_option) {
    return (cli_option){.name = info->name,
                        .value_name = info->value,
                        .help = info->help,
                        .role = info->may_name_file ? CLI_ROLE_INPUT : CLI_ROLE_NONE,
                        .choices = info->choices,
                        .is_library_option = is_library_option};
}

size_t cli_list_options(const cli_command *command, cli_option options[CLI_MAX_OPTIONS]) {
    size_t count = 0;
    const boxeval_option_info *info;
    for (size_t i = 0; (command->option_sets & CLI_GATE) && (info = boxeval_get_gate_option(i)); i++) {
        const cli_option option = convert_option(info, false);
        count = append_options(options, count, &option, 1,
                               info->stage == BOXEVAL_OPTION_GATE_RULES ? "Rules" : "Baseline");
    }
    count = append_options(options, count, command->options, command->option_count, "Options");
    if (command->option_sets & CLI_PLOTS)
        count = append_options(options, count, plot_options, CLI_COUNT(plot_options), "Plots");
    if (command->option_sets & CLI_PLOT_BY)
        count = append_options(options, count, &plot_by_option, 1, "Plots");
    const char *const groups[] = {
        [BOXEVAL_OPTION_LOADING] = command->option_sets & CLI_LOADING ? "Input" : NULL,
        [BOXEVAL_OPTION_SCORING] = command->option_sets & CLI_SCORING ? "Scoring" : NULL,
        [BOXEVAL_OPTION_RESAMPLING] = command->option_sets & CLI_RESAMPLING ? "Intervals" : NULL,
        [BOXEVAL_OPTION_HTML] = command->option_sets & CLI_HTML ? "HTML report" : NULL,
        [BOXEVAL_OPTION_RUNNING] = "Running",
    };
    for (size_t i = 0; (info = boxeval_option_at(i)); i++) {
        const cli_option option = convert_option(info, true);
        if (groups[info->stage] && ((command->option_sets & CLI_SLICES) || strcmp(info->name, "slice") != 0))
            count = append_options(options, count, &option, 1, groups[info->stage]);
    }
    return count;
}
