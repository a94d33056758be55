/* Standard error: progress, notes and errors. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "cli.h"

#define PROGRESS_DELAY_SECONDS 1.0
#define PROGRESS_INTERVAL_SECONDS 0.1

#define INFO_COLOR "\x1b[36m"
#define WARNING_COLOR "\x1b[33m"

static bool is_quiet;

static struct {
    double next_update_time;
    bool is_visible;
} progress;

bool cli_uses_color(FILE *stream) {
    const char *no_color = getenv("NO_COLOR");
    return be_os_is_ansi_terminal(stream) && !(no_color && *no_color);
}

[[gnu::format(printf, 1, 2)]] static void print_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fflush(stderr);
}

static void draw_progress(void *, const char *activity, double fraction) {
    const double now = be_os_get_monotonic_seconds();
    if (now < progress.next_update_time)
        return;
    progress.next_update_time = now + PROGRESS_INTERVAL_SECONDS;
    progress.is_visible = true;
    print_message("\r%s %3.0f%%\x1b[K", activity, 100 * fraction);
}

void cli_enable_progress(boxeval_options *options) {
    progress.next_update_time = be_os_get_monotonic_seconds() + PROGRESS_DELAY_SECONDS;
    if (be_os_is_ansi_terminal(stderr))
        boxeval_options_on_progress(options, draw_progress, NULL);
}

void cli_clear_progress(void) {
    if (progress.is_visible)
        print_message("\r\x1b[K");
    progress.is_visible = false;
}

static void print_label(const char *label, const char *color) {
    cli_clear_progress();
    const bool use_color = cli_uses_color(stderr);
    print_message("%s%s%s ", use_color ? color : "", label, use_color ? "\x1b[0m" : "");
}

void cli_set_quiet(bool quiet) {
    is_quiet = quiet;
}

void cli_print_input(const boxeval_input_summary *input) {
    if (is_quiet)
        return;
    char line[BE_PATH_CAPACITY + 512];
    snprintf(line, sizeof line, "%s %.*s (%s%s%.200s): %zu %s%s on %zu image%s",
             input->is_ground_truth ? "ground truth" : "predictions", BE_PATH_CAPACITY, input->path,
             input->format, input->split ? ", split " : "", input->split ? input->split : "",
             input->box_count, input->is_ground_truth ? "object" : "prediction",
             input->box_count == 1 ? "" : "s", input->image_count, input->image_count == 1 ? "" : "s");
    boxeval_make_printable(line);
    print_label("info:", INFO_COLOR);
    print_message("%s\n", line);
}

void cli_print_notes(const boxeval_note *notes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const bool is_info = boxeval_get_note_severity(notes[i].code) == BOXEVAL_SEVERITY_NOTE;
        if (is_info && is_quiet)
            continue;
        print_label(is_info ? "info:" : "warning:", is_info ? INFO_COLOR : WARNING_COLOR);
        print_message("%s [%s]\n", notes[i].message, notes[i].code);
    }
}

void cli_print_error(const boxeval_error *error) {
    print_label("boxeval: error:", "\x1b[1;31m");
    print_message("%s\n", error->message);
}

bool cli_fail(boxeval_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    boxeval_make_printable(error->message);
    error->status = BOXEVAL_ERROR_USAGE;
    return false;
}
