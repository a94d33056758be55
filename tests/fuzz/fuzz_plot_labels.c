/* A file of plot labels, their substitution, and the values of the other plot options. */
#include <boxeval/boxeval.h>

#include "base/unicode.h"
#include "draw/translation.h"
#include "fuzz/harness.h"

static void translate_text(const be_translations *translations, const char *text, be_arena *arena) {
    const char *translated = be_translate(translations, text, arena);
    FUZZ_REQUIRE(be_is_utf8(translated, strlen(translated)) || !be_is_utf8(text, strlen(text)));
}

static void set_plot_options(const char *value) {
    static const char *const names[] = {"format", "size",  "font-size", "title",
                                        "legend", "theme", "by",        "label"};
    boxeval_error error;
    boxeval_plot_settings *settings = boxeval_plot_settings_new(&error);
    FUZZ_REQUIRE(settings);
    for (size_t i = 0; i < BE_COUNT(names); i++)
        if (!boxeval_plot_settings_set(settings, names[i], value, &error))
            fuzz_check_error(&error);
    boxeval_plot_settings_free(settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char text[256] = "";
    if (size)
        memcpy(text, data, BE_MIN(size, sizeof text - 1));
    set_plot_options(text);
    be_translations translations = {};
    be_arena arena = {};
    boxeval_error error;
    if (be_read_translations(&translations, fuzz_write_file("labels.txt", data, size), &arena, &error)) {
        translate_text(&translations, text + (*text == '#'), &arena);
        const char *key;
        for (size_t i = size % 8; (key = boxeval_get_plot_label_key(i)); i += 8)
            translate_text(&translations, key, &arena);
    } else
        fuzz_check_error(&error);
    be_arena_free(&arena);
    return 0;
}
