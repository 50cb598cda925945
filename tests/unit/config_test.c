#include "unit.h"

#include "config/options.h"

#include <string.h>

#define ONION "abcdefghijklmnopqrstuvwxyz234567abcdefghijklmnopqrstuvwx.onion"
#define KEY "ed25519:det5dxevwbk36eds2indrzlazyri3fq3bgdzw6kx4ems3o267sya"

static bool parse(struct config *config, const char *text, struct error *error)
{
    const struct log quiet = {"test", LOG_LEVEL_ERROR};
    config_init(config);
    config->path = "/etc/news/unseen.conf";
    return config_parse(config, span_of(text), &quiet, error);
}

static const char *const same_files[] = {
    "[leaf]\ngroups = dk.*,!dk.x@*\nname = Søren\nmin_pow = 3\n[peer a]\naddress = " ONION "\n",
    "\xef\xbb\xbf[LEAF]\r\nGroups=DK.* , ! dk.x@*,\r\nNAME\t=\t\"Søren\"\r\nMin_Pow=3;bits\r\n"
    "[Peer \"a\"] # first\r\nAddress = onion:" ONION ":119",
    "  # caf\xe9\r  [ peer a ]\r    address = " ONION " ; mine\r  [leaf]\r    groups = dk.*\r"
    "    groups = !dk.x@* # not that\r    name\u00a0= Søren\u00a0; me\r    min_pow = 03\r",
    "groups = 'dk.*' '!dk.x@*'\nname = 'Søren' ; me\nmin_pow = 3\n\n\n[peer a]\naddress = " ONION,
};

START_TEST(files_as_people_save_them_mean_the_same)
{
    struct config config;
    struct error error;
    ck_assert_msg(parse(&config, same_files[_i], &error), "%s", error.text);
    ck_assert_str_eq(config.name, "Søren");
    ck_assert_int_eq(config.min_pow, 3);
    ck_assert_uint_eq(config.peer_count, 1);
    ck_assert_str_eq(config.peers[0].name, "a");
    ck_assert_str_eq(config.peers[0].groups, "dk.*,!dk.x@*");
    ck_assert_str_eq(config.peers[0].address.at.host, ONION);
    config_free(&config);
}
END_TEST

START_TEST(peers_inherit_what_they_do_not_set)
{
    struct config config;
    struct error error;
    ck_assert(parse(&config,
                    "[peer a]\naddress = tls:a\nproxy = none\ngroups = dk.*\nca_file = ca.pem\n"
                    "push = stream\nkey = " KEY "\n[peer b]\naddress = tls:b\n"
                    "[leaf]\nproxy = socks5h://tor:9150\ntimeout = 7\nmin_ripe = -\n",
                    &error));
    const struct config_peer *a = &config.peers[0], *b = &config.peers[1];
    ck_assert(a->has_key && !b->has_key);
    ck_assert(a->push == CONFIG_PUSH_STREAM && b->push == CONFIG_PUSH_UNSET);
    ck_assert_str_eq(a->route.proxy.host, "");
    ck_assert_str_eq(a->route.ca_file, "/etc/news/ca.pem");
    ck_assert_int_eq(a->route.timeout, 7);
    ck_assert_int_eq(b->route.proxy.port, 9150);
    ck_assert_str_eq(b->groups, CONFIG_DEFAULT_GROUPS);
    ck_assert_int_eq(config.min_ripe, CONFIG_UNRIPE);
    config_free(&config);
}
END_TEST

START_TEST(free_text_keeps_its_marks)
{
    setenv("HOME", "/home/a", 1);
    struct config config;
    struct error error;
    ck_assert(parse(&config,
                    "name = O'Brien of C# ; it's me\npassphrase_file = ~/my secret\n"
                    "passphrase_command = cd x; grep ' #' 'a=b' # why\n",
                    &error));
    ck_assert_str_eq(config.name, "O'Brien of C#");
    ck_assert_str_eq(config.passphrase_file, "/home/a/my secret");
    ck_assert_str_eq(config.passphrase_command, "cd x; grep ' #' 'a=b'");
    config_free(&config);
}
END_TEST

static const char *const mistakes[][2] = {
    {"\r\n\r\nretension_days = 3",
     ":3: unknown setting \"retension_days\"; did you mean \"retention_days\"?"},
    {"retention = 3", "did you mean \"retention_days\"?"},
    {"pusch = x", "did you mean \"push\" under [peer NAME]?"},
    {"address = tls:example.org", "a node's address belongs under [peer NAME]"},
    {"group_names = dots", "\"dots\" is not at or dotted"},
    {"[peer a]\ntimeout = 3", ":2: \"timeout\" belongs under [leaf]"},
    {"[laef]", "did you mean [leaf]?"},
    {"[peers a]", "did you mean [peer NAME]?"},
    {"[peer]", "needs a name"},
    {"[leaf", "on a line of its own"},
    {"groups = a*,\n  b*", ":2: \"b*\" is not of the form NAME = VALUE; to go on"},
    {"timeout = 0", "from 1 to 86400"},
    {"min_ripe = 5", "from 0 to 4, or -"},
    {"keep = ; nothing", "keep: the value is missing"},
    {"name = S\xf8ren", "not UTF-8"},
    {"timeout = 1\ntimeout = 2", ":2: timeout is already set on line 1"},
    {"proxy = socks5://tor:9050", "write socks5h://"},
    {"bootstrap = file:///list", "not builtin or an http"},
    {"\n[peer a]\nkey = " KEY, ":2: peer \"a\" needs a line"},
    {"[peer a]\nkey = ed25519:abc", "not a node key"},
    {"[peer a]\n[peer A]", "already a peer \"a\" on line 1"},
    {"proxy = none\n[peer a]\naddress = " ONION, ":3: an onion service can only be reached"},
    {"[peer a]\nproxy = none\naddress = tls:X.Onion.", ":3: an onion service can only be reached"},
    {"[peer a]\naddress=tls:a\npush=yes\n[peer b]\naddress=tls:b\npush=yes", ":6: posts go to one"},
};

START_TEST(mistakes_name_the_line_and_the_cause)
{
    struct config config;
    struct error error;
    ck_assert(!parse(&config, mistakes[_i][0], &error));
    ck_assert_int_eq(error.status, EX_CONFIG);
    ck_assert(span_starts(span_of(error.text), "/etc/news/unseen.conf:"));
    ck_assert_msg(strstr(error.text, mistakes[_i][1]), "%s", error.text);
    config_free(&config);
}
END_TEST

struct given_options {
    const char *folder;
    int64_t limit;
};

static bool check_options(struct invocation *run, struct error *error)
{
    (void)error;
    const struct given_options *given = run->context;
    ck_assert(run->json && given->limit == 4 && run->log.level == LOG_LEVEL_ERROR);
    ck_assert_str_eq(run->config.state_dir, given->folder);
    ck_assert_uint_eq(run->arg_count, 2);
    ck_assert_str_eq(run->args[1], "-b");
    run->status = EX_TEMPFAIL;
    return true;
}

START_TEST(options_stand_on_either_side_of_a_subcommand)
{
    char *folder = unit_folder();
    char *argv[] = {"x",         "--json", "-qd",       folder, "list", "a",
                    "--limit=4", "-c",     "/dev/null", "--",   "-b",   NULL};
    int argc = (int)COUNT_OF(argv) - 1;
    ck_assert_str_eq(options_command(argc, argv), "list");

    struct given_options given = {.folder = folder};
    const struct option_row rows[] = {{"limit", .number = &given.limit}, {0}};
    const struct program program = {"x",           "list",           .options = rows,
                                    .max_args = 2, .has_json = true, .run = check_options};
    ck_assert_int_eq(options_run(&program, argc, argv, &given), EX_TEMPFAIL);
    free(folder);
}
END_TEST

UNIT_CASE(config)
{
    tcase_add_loop_test(tests, files_as_people_save_them_mean_the_same, 0, COUNT_OF(same_files));
    tcase_add_test(tests, peers_inherit_what_they_do_not_set);
    tcase_add_test(tests, free_text_keeps_its_marks);
    tcase_add_loop_test(tests, mistakes_name_the_line_and_the_cause, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, options_stand_on_either_side_of_a_subcommand);
}
