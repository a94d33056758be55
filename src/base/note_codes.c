#include "base/note_codes.h"

#include <string.h>

#define DEFINE_INFO(identifier, name, level, source)                                                         \
    [BE_CODE_##identifier] = {name, BE_NOTE_##level, BE_NOTE_OF_##source},

const be_note_info be_note_infos[BE_CODE_COUNT] = {
    [BE_CODE_NONE] = {"", BE_NOTE_WARNING, BE_NOTE_OF_ANALYSIS}, BE_NOTE_CODES(DEFINE_INFO)};

be_note_code be_find_note_code(const char *name) {
    be_note_code code = BE_CODE_COUNT - 1;
    while (code != BE_CODE_NONE && strcmp(be_note_infos[code].name, name) != 0)
        code--;
    return code;
}

bool be_is_note_code(const char *name) {
    return be_note_infos[be_find_note_code(name)].source == BE_NOTE_OF_EVALUATION;
}

boxeval_severity boxeval_get_note_severity(const char *code) {
    return be_note_infos[be_find_note_code(code)].level == BE_NOTE_INFO ? BOXEVAL_SEVERITY_NOTE
                                                                        : BOXEVAL_SEVERITY_WARNING;
}

const char *be_get_severity_name(const char *name) {
    return boxeval_get_note_severity(name) == BOXEVAL_SEVERITY_NOTE ? "info" : "warning";
}
