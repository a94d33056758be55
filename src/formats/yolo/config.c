#include "formats/yolo/config.h"

#include "formats/yolo/darknet.h"

const char *const be_config_names[BE_CONFIG_NAME_COUNT] = {"data.yaml", "dataset.yaml", "obj.data"};

static bool is_yaml(const be_input *input) {
    return be_is_yaml_path(input->path) || be_looks_like_data_yaml(input->head);
}

bool be_is_yolo_config(const be_input *input) {
    return input->source && (is_yaml(input) || be_looks_like_darknet_data(input->head));
}

bool be_read_config(const be_input *input, be_arena *arena, be_yolo_config *config, boxeval_error *error) {
    return is_yaml(input) ? be_read_data_yaml(input->source, arena, config, error)
                          : be_read_darknet_data(input->source, arena, config, error);
}

bool be_read_config_file(const char *path, be_arena *arena, be_yolo_config *config, boxeval_error *error) {
    be_source source;
    if (!be_source_open(&source, path, error))
        return false;
    const bool ok =
        be_read_config(&(be_input){.path = path, .source = &source, .head = ""}, arena, config, error);
    be_source_close(&source);
    return ok;
}
