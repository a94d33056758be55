/* The XML scanner, against expat. */
#include "fuzz/harness.h"
#include "support/xml_events.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const be_source source = fuzz_make_source(data, size);
    FUZZ_REQUIRE(scanner_matches_expat(&source, false));
    FUZZ_REQUIRE(scanner_matches_expat(&source, true));
    return 0;
}
