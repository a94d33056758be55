#include "base/escape.h"

#include <string.h>

#include "base/number.h"
#include "base/unicode.h"

#define FORMULA_STARTS "=+-@\t\r"

void be_string_append_printable(be_string_buffer *text, const char *string) {
    const size_t start = text->length;
    be_string_append(text, string);
    if (text->failed)
        return;
    be_make_printable(text->bytes + start);
    text->length = start + strlen(text->bytes + start);
}

static void append_escaped(be_string_buffer *text, const char *string, const char *special,
                           void (*escape)(be_string_buffer *text, char byte)) {
    be_string_buffer printable = {};
    be_string_append_printable(&printable, string);
    text->failed |= printable.failed;
    for (const char *cursor = be_string_get(&printable); *cursor;) {
        const size_t literal_length = strcspn(cursor, special);
        be_string_append_bytes(text, cursor, literal_length);
        cursor += literal_length;
        if (*cursor)
            escape(text, *cursor++);
    }
    be_string_free(&printable);
}

static void escape_xml(be_string_buffer *text, char byte) {
    be_string_append(text, byte == '&'   ? "&amp;"
                           : byte == '<' ? "&lt;"
                           : byte == '>' ? "&gt;"
                           : byte == '"' ? "&quot;"
                                         : "&#39;");
}

void be_string_append_xml(be_string_buffer *text, const char *string) {
    append_escaped(text, string, "&<>\"'", escape_xml);
}

static void escape_markdown(be_string_buffer *text, char byte) {
    if (strchr("&<>", byte))
        escape_xml(text, byte);
    else
        be_string_append_bytes(text, (const char[]){'\\', byte}, 2);
}

void be_string_append_markdown(be_string_buffer *text, const char *string) {
    append_escaped(text, string, "&<>\\`*_[]|~#$@!", escape_markdown);
}

static void escape_latex(be_string_buffer *text, char byte) {
    static const char *const commands[] = {['\\'] = "textbackslash", ['^'] = "textasciicircum",
                                           ['~'] = "textasciitilde", ['<'] = "textless",
                                           ['>'] = "textgreater",    ['|'] = "textbar",
                                           ['`'] = "textasciigrave", ['\''] = "textquotesingle"};
    if (strchr("{}$&#_%", byte))
        be_string_appendf(text, "\\%c", byte);
    else if (strchr("[*", byte)) /* at the start of a row, it would be an argument of \\ or \midrule */
        be_string_appendf(text, "{%c}", byte);
    else if (byte == '"') /* the default encoding, OT1, has it only in the typewriter font */
        be_string_append(text, "\\texttt{\\char34}");
    else if (byte == '-' || byte == ',') /* two in a row would form a ligature */
        be_string_appendf(text, "%s%c", text->length && text->bytes[text->length - 1] == byte ? "{}" : "",
                          byte);
    else
        be_string_appendf(text, "\\%s{}", commands[(unsigned char)byte]);
}

/* Characters that pdflatex lacks in text, as math that needs no package. */
// clang-format off
static const struct {
    const char *character, *math;
} latex_symbols[] = {
    {"≥", "\\geq"}, {"≤", "\\leq"}, {"⩾", "\\geq"}, {"⩽", "\\leq"}, {"≧", "\\geq"}, {"≦", "\\leq"},
    {"≠", "\\neq"}, {"≈", "\\approx"}, {"≡", "\\equiv"}, {"∼", "\\sim"}, {"≪", "\\ll"}, {"≫", "\\gg"},
    {"−", "-"}, {"∓", "\\mp"}, {"⋅", "\\cdot"}, {"∗", "\\ast"}, {"∞", "\\infty"}, {"√", "\\surd"},
    {"∑", "\\Sigma"}, {"∆", "\\Delta"}, {"∂", "\\partial"}, {"∇", "\\nabla"}, {"∈", "\\in"},
    {"∩", "\\cap"}, {"∪", "\\cup"}, {"∅", "\\emptyset"}, {"⌀", "\\oslash"}, {"∠", "\\angle"},
    {"⊥", "\\perp"}, {"∥", "\\parallel"}, {"′", "{}'"}, {"″", "{}''"}, {"↔", "\\leftrightarrow"},
    {"⇒", "\\Rightarrow"}, {"⇔", "\\Leftrightarrow"}, {"★", "\\star"}, {"✓", "\\surd"}, {"✗", "\\times"},
    {"⁰", "^0"}, {"⁴", "^4"}, {"⁵", "^5"}, {"⁶", "^6"}, {"⁷", "^7"}, {"⁸", "^8"}, {"⁹", "^9"}, {"⁺", "^+"},
    {"⁻", "^-"}, {"₀", "_0"}, {"₁", "_1"}, {"₂", "_2"}, {"₃", "_3"}, {"₄", "_4"}, {"₅", "_5"}, {"₆", "_6"},
    {"₇", "_7"}, {"₈", "_8"}, {"₉", "_9"},
    {"α", "\\alpha"}, {"β", "\\beta"}, {"γ", "\\gamma"}, {"δ", "\\delta"}, {"ε", "\\varepsilon"},
    {"ζ", "\\zeta"}, {"η", "\\eta"}, {"θ", "\\theta"}, {"ι", "\\iota"}, {"κ", "\\kappa"}, {"λ", "\\lambda"},
    {"μ", "\\mu"}, {"ν", "\\nu"}, {"ξ", "\\xi"}, {"ο", "o"}, {"π", "\\pi"}, {"ρ", "\\rho"},
    {"ς", "\\varsigma"}, {"σ", "\\sigma"}, {"τ", "\\tau"}, {"υ", "\\upsilon"}, {"φ", "\\varphi"},
    {"ϕ", "\\phi"}, {"χ", "\\chi"}, {"ψ", "\\psi"}, {"ω", "\\omega"},
    {"Α", "\\mathrm A"}, {"Β", "\\mathrm B"}, {"Γ", "\\Gamma"}, {"Δ", "\\Delta"}, {"Ε", "\\mathrm E"},
    {"Ζ", "\\mathrm Z"}, {"Η", "\\mathrm H"}, {"Θ", "\\Theta"}, {"Ι", "\\mathrm I"}, {"Κ", "\\mathrm K"},
    {"Λ", "\\Lambda"}, {"Μ", "\\mathrm M"}, {"Ν", "\\mathrm N"}, {"Ξ", "\\Xi"}, {"Ο", "\\mathrm O"},
    {"Π", "\\Pi"}, {"Ρ", "\\mathrm P"}, {"Σ", "\\Sigma"}, {"Τ", "\\mathrm T"}, {"Υ", "\\Upsilon"},
    {"Φ", "\\Phi"}, {"Χ", "\\mathrm X"}, {"Ψ", "\\Psi"}, {"Ω", "\\Omega"},
};
// clang-format on

/* Greek words, unlike symbols, have accents. They stay text, for an engine that has a font for them. */
static bool has_greek_accent(const char *string) {
    static const char *const vowels[] = {"ά", "έ", "ή", "ί", "ό", "ύ", "ώ",
                                         "Ά", "Έ", "Ή", "Ί", "Ό", "Ύ", "Ώ"};
    for (size_t i = 0; i < sizeof vowels / sizeof *vowels; i++)
        if (strstr(string, vowels[i]))
            return true;
    return false;
}

/* Appends the symbol that `string` starts with, or else its first byte. Returns the bytes that it read. */
static size_t append_latex_symbol(be_string_buffer *text, const char *string) {
    for (size_t i = 0; (unsigned char)*string >= 0xc0 && i < sizeof latex_symbols / sizeof *latex_symbols;
         i++) {
        const size_t length = strlen(latex_symbols[i].character);
        if (strncmp(string, latex_symbols[i].character, length) == 0) {
            be_string_appendf(text, "\\ensuremath{%s}", latex_symbols[i].math);
            return length;
        }
    }
    be_string_append_bytes(text, string, 1);
    return 1;
}

void be_string_append_latex(be_string_buffer *text, const char *string) {
    be_string_buffer escaped = {};
    append_escaped(&escaped, string, "\\^~<>|\"`'{}$&#_%[*-,", escape_latex);
    text->failed |= escaped.failed;
    const char *cursor = be_string_get(&escaped);
    if (has_greek_accent(cursor))
        be_string_append(text, cursor);
    else
        while (*cursor)
            cursor += append_latex_symbol(text, cursor);
    be_string_free(&escaped);
}

bool be_has_formula_guard(const char *cell, size_t length) {
    size_t count = 0;
    while (count < length && cell[count] == '\'')
        count++;
    return count && count < length && strchr(FORMULA_STARTS, cell[count]);
}

void be_string_append_csv(be_string_buffer *text, const char *string) {
    double number;
    /* Readers drop one apostrophe, so text that seems to have a guard gets another. */
    const bool is_formula = *string == '\'' ? be_has_formula_guard(string, strlen(string))
                                            : *string && strchr(FORMULA_STARTS, *string) &&
                                                  !be_parse_double(string, strlen(string), &number);
    const bool is_quoted = is_formula || string[strcspn(string, ",;\"\r\n")];
    be_string_append(text, is_formula ? "\"'" : is_quoted ? "\"" : "");
    for (const char *quote; (quote = strchr(string, '"')); string = quote + 1) {
        be_string_append_bytes(text, string, (size_t)(quote - string));
        be_string_append(text, "\"\"");
    }
    be_string_append(text, string);
    be_string_append(text, is_quoted ? "\"" : "");
}
