#include <string.h>

#include "base/os.h"
#include "cli.h"

static const cli_option options[] = {
    {.name = "to",
     .value_name = "FORMAT",
     .help = "coco or csv, which write a file; yolo or voc, which write a directory",
     .choices = "coco yolo voc csv"},
    {.name = "ground-truth",
     .value_name = "GT",
     .help = "write predictions with this dataset's image ids, class ids and image sizes",
     .role = CLI_ROLE_INPUT},
    {.name = "as",
     .value_name = "CONTENT",
     .help = "whether INPUT contains labels or predictions (default: detected)",
     .choices = "labels predictions"},
    {.name = "image-dir",
     .value_name = "DIR",
     .help = "the image directory, for sizes and a YOLO dataset's links (default: near the labels)",
     .role = CLI_ROLE_INPUT,
     .is_library_option = true},
    {.name = "overwrite", .help = "replace an OUTPUT file that has the extension of INPUT"},
};

static bool parse_content(const char *text, boxeval_content *content, boxeval_error *error) {
    *content = !text                         ? BOXEVAL_CONTENT_AUTO
               : strcmp(text, "labels") == 0 ? BOXEVAL_CONTENT_LABELS
                                             : BOXEVAL_CONTENT_PREDICTIONS;
    return *content != BOXEVAL_CONTENT_PREDICTIONS || strcmp(text, "predictions") == 0 ||
           cli_fail(error, "--as %.80s: choose labels or predictions", text);
}

/* A shell wildcard that matches two inputs makes the second the output. */
static bool check_not_wildcard_match(const char *input, const char *output, boxeval_error *error) {
    const char *input_extension = strrchr(input, '.'), *output_extension = strrchr(output, '.');
    be_file_status status;
    return !input_extension || !output_extension || !be_os_is_same_name(input_extension, output_extension) ||
           !be_os_stat(output, &status) || status.type != BE_FILE_REGULAR || !status.size ||
           cli_fail(
               error,
               "%s exists and has the extension of %s, so it may be a second input from a shell wildcard; "
               "choose another OUTPUT, or pass --overwrite to replace it",
               output, input);
}

static enum cli_status run_convert(const cli_invocation *invocation, boxeval_error *error) {
    const char *format = cli_get_value(invocation, "to"),
               *ground_truth = cli_get_value(invocation, "ground-truth");
    const size_t input_count = invocation->argument_count - 1;
    const char *output = invocation->arguments[input_count];
    boxeval_content content;
    if (!(format || cli_fail(error, "convert needs --to coco, yolo, voc or csv")) ||
        !(strcmp(output, "-") != 0 || cli_fail(error, "OUTPUT must name a file or a directory")) ||
        !(input_count == 1 ||
          cli_fail(error, "convert takes one INPUT and one OUTPUT, not %zu paths", input_count + 1)) ||
        !parse_content(cli_get_value(invocation, "as"), &content, error))
        return CLI_ERROR;
    const boxeval_shape_input input = {.input = {.paths = invocation->arguments, .path_count = 1}},
                              dataset = {.input = {.paths = &ground_truth, .path_count = 1}};
    boxeval_conversion *conversion =
        boxeval_conversion_new(&input, ground_truth ? &dataset : NULL, content, invocation->options, error);
    const bool ok = conversion && cli_check_not_input(output, error) &&
                    (cli_get_value(invocation, "overwrite") ||
                     check_not_wildcard_match(*invocation->arguments, output, error)) &&
                    boxeval_conversion_write(conversion, format, output, error);
    if (ok) {
        size_t note_count;
        const boxeval_note *notes = boxeval_conversion_notes(conversion, &note_count);
        cli_print_notes(notes, note_count);
    }
    boxeval_conversion_free(conversion);
    return ok ? CLI_SUCCESS : CLI_ERROR;
}

const cli_command cli_convert_command = {
    .name = "convert",
    .arguments = "INPUT OUTPUT",
    .summary = "write labels or predictions in another format",
    .description =
        "Reads labels or predictions in any supported format, and writes them as COCO JSON, a YOLO "
        "directory, Pascal VOC XML or CSV. Warnings name what that format cannot store. OUTPUT is "
        "written whole or not at all, and a directory must be absent or empty.",
    .examples =
        "boxeval convert data.yaml instances_val.json --to coco\n"
        "boxeval convert instances_val2017.json dataset --to yolo --image-dir val2017\n"
        "boxeval convert runs/detect/val results.json --to coco --ground-truth instances_val2017.json\n",
    .options = options,
    .option_count = CLI_COUNT(options),
    .option_sets = CLI_LOADING,
    .min_argument_count = 2,
    .has_output_argument = true,
    .run = run_convert,
};
