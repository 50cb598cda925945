/* What every unit test file includes. */
#ifndef UNSEEN_TESTS_UNIT_H
#define UNSEEN_TESTS_UNIT_H

#include "base/span.h"

#include <check.h>

struct unit_case {
    const char *name;
    void (*add_tests)(TCase *tests);
};

/* Starts the function that adds a file's tests to `tests`.  The linker gathers these, so a new
 * file needs no entry in a list.  CK_RUN_CASE=name runs one file. */
#define UNIT_CASE(name)                                                                            \
    static void add_##name(TCase *tests);                                                          \
    static const struct unit_case case_##name = {#name, add_##name};                               \
    static const struct unit_case *const entry_##name                                              \
        __attribute__((used, section("unit_cases"))) = &case_##name;                               \
    static void add_##name(TCase *tests)

#define assert_span(actual, expected) unit_assert_span(actual, expected, __FILE__, __LINE__)
void unit_assert_span(struct span actual, const char *expected, const char *file, int line);

/* An empty folder that is removed when the run ends.  Free the name. */
char *unit_folder(void);

#endif
