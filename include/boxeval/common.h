/* What every part of the boxeval API shares: errors, notes, rendered text and plot options.
 *
 * A function that can fail takes a caller-owned boxeval_error last, and returns false or NULL after setting
 * it. The library never prints or exits, and keeps all state in its handles. An undefined metric is NaN. */
#ifndef BOXEVAL_COMMON_H
#define BOXEVAL_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define BOXEVAL_API extern "C" __attribute__((visibility("default")))
#else
#define BOXEVAL_API __attribute__((visibility("default")))
#endif

typedef enum boxeval_status {
    BOXEVAL_OK,
    BOXEVAL_ERROR_USAGE,  /* an option or argument is wrong */
    BOXEVAL_ERROR_INPUT,  /* the data is malformed, or the inputs are inconsistent */
    BOXEVAL_ERROR_SYSTEM, /* a file could not be read or written */
    BOXEVAL_ERROR_MEMORY,
    BOXEVAL_ERROR_CANCELED, /* see boxeval_options_set_cancel_flag */
} boxeval_status;

typedef struct boxeval_error {
    boxeval_status status;
    char message[1024]; /* the file, the location, the cause and the fix; UTF-8, safe to print */
} boxeval_error;

/* A warning or information about usable data. The code is stable; the wording is not. */
typedef struct boxeval_note {
    const char *code;
    size_t count;
    const char *message;
} boxeval_note;

typedef enum boxeval_severity {
    BOXEVAL_SEVERITY_ERROR,   /* the data is wrong */
    BOXEVAL_SEVERITY_WARNING, /* the data may be wrong */
    BOXEVAL_SEVERITY_NOTE,    /* how the data was interpreted */
} boxeval_severity;

typedef enum boxeval_format {
    BOXEVAL_FORMAT_TEXT,        /* for a terminal */
    BOXEVAL_FORMAT_COLOUR_TEXT, /* the same with ANSI styles */
    BOXEVAL_FORMAT_JSON,
    BOXEVAL_FORMAT_CSV,
    BOXEVAL_FORMAT_MARKDOWN,
    BOXEVAL_FORMAT_COCO_SUMMARY, /* the twelve lines that pycocotools prints */
    BOXEVAL_FORMAT_FULL_JSON,    /* an evaluation's report, with every metric that a gate can compare */
    BOXEVAL_FORMAT_JUNIT,
    BOXEVAL_FORMAT_HTML,  /* of an evaluation or a comparison: one page that needs no other file */
    BOXEVAL_FORMAT_LATEX, /* wherever Markdown is offered: its tables, for \input with the booktabs package */
    BOXEVAL_FORMAT_SLICE_CSV, /* of an evaluation: its slices, then their mean and standard deviation */
} boxeval_format;

typedef enum boxeval_plot_format {
    BOXEVAL_PLOT_PNG,
    BOXEVAL_PLOT_SVG,
    BOXEVAL_PLOT_PDF,
    BOXEVAL_PLOT_FROM_SETTINGS = 0x5e771465, /* only from boxeval_plot_settings_get_options */
} boxeval_plot_format;

/* Zero in any field means its default, so `{0}` or a NULL pointer gives 2250x1500 PNG files.
 * plot_settings.h has further options. */
typedef struct boxeval_plot_options {
    boxeval_plot_format format;
    int width, height; /* pixels */
    double font_size;  /* points, on a figure nine inches wide; 11 by default */
    const char *title; /* replaces each chart's own title; "" omits it */
} boxeval_plot_options;

/* The release, such as "1.2.0". */
BOXEVAL_API const char *boxeval_version(void);

/* BOXEVAL_SEVERITY_NOTE for the code of an `info` note, otherwise BOXEVAL_SEVERITY_WARNING. */
BOXEVAL_API boxeval_severity boxeval_get_note_severity(const char *code);

/* Frees text that a render function returned. */
BOXEVAL_API void boxeval_text_free(char *text);

/* Makes text safe to print, in place: each control character and each byte that is not UTF-8 becomes "?". */
BOXEVAL_API void boxeval_make_printable(char *text);

/* Fails if boxeval_write_file could not write `path`. Modifies nothing, so it can run before slow work.
 */
BOXEVAL_API bool boxeval_check_writable(const char *path, boxeval_error *error);

/* Writes under a temporary name and renames, so a failure leaves an existing file intact. Creates missing
 * directories. */
BOXEVAL_API bool boxeval_write_file(const char *path, const void *bytes, size_t size, boxeval_error *error);

#endif
