#include "unit.h"

#include "base/mem.h"

#include <ftw.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

extern const struct unit_case *const first_case[] __asm__("__start_unit_cases");
extern const struct unit_case *const end_of_cases[] __asm__("__stop_unit_cases");

static char scratch[] = "/tmp/unseen-unit-XXXXXX";

void unit_assert_span(struct span actual, const char *expected, const char *file, int line)
{
    ck_assert_msg(span_is(actual, expected), "%s:%d: got \"%.*s\", expected \"%s\"", file, line,
                  SPAN_ARG(actual), expected);
}

char *unit_folder(void)
{
    char *path = mem_printf("%s/XXXXXX", scratch);
    ck_assert_ptr_nonnull(mkdtemp(path));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    if (sodium_init() < 0 || !mkdtemp(scratch))
        return EXIT_FAILURE;
    Suite *suite = suite_create("unseen");
    for (const struct unit_case *const *entry = first_case; entry != end_of_cases; entry++) {
        TCase *tests = tcase_create((*entry)->name);
        tcase_set_timeout(tests, 120);
        (*entry)->add_tests(tests);
        suite_add_tcase(suite, tests);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
