#include "draw/cairo_loader.h"

#include "base/error.h"
#include "base/os.h"

#ifdef BE_LINKS_CAIRO
#define FIND_FUNCTION(name) cairo->name = cairo_##name;

bool be_load_cairo(be_cairo *cairo, boxeval_error *) {
    BE_CAIRO_FUNCTIONS(FIND_FUNCTION)
    return true;
}
#else
#define FIND_FUNCTION(name)                                                                                  \
    ok = ok && (cairo->name = (typeof(cairo->name))be_os_find_function(library, "cairo_" #name));

bool be_load_cairo(be_cairo *cairo, boxeval_error *error) {
    void *library = be_os_load_library("libcairo-boxeval.so.2"); /* the wheel's own copy */
    library = library ? library : be_os_load_library("libcairo.so.2");
    bool ok = library;
    BE_CAIRO_FUNCTIONS(FIND_FUNCTION)
    return ok ||
           be_fail_usage(error, "--plot-format pdf needs cairo 1.16 or later; install libcairo2, or use "
                                "--plot-format svg");
}
#endif
