#include "dispatch.h"

int main(int argc, char **argv) {
    return cli_run_main(argc, argv);
}
