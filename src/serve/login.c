#include "serve/login.h"

#include "base/clock.h"
#include "base/commands.h"
#include "base/limits.h"
#include "identity/passphrase.h"
#include "identity/password.h"
#include "serve/commands.h"
#include "serve/login_turn.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum { WRONG_PAUSE_MILLISECONDS = 500 };

/* Wipes the password. */
static struct hash digest(struct secret *password)
{
    passphrase_normalise(password);
    struct hash hash = hash_of(secret_span(password));
    secret_free(password);
    return hash;
}

bool login_load(struct service *service, struct error *error)
{
    const char *path = service->config->reader_password_file;
    struct secret password = {0};
    visitor_check_readers(service->config, service->log);
    if (!path)
        return !service->tls || password_exists(service->config->state_dir) ||
               error_set(error, EX_CONFIG,
                         "--tls needs a password for readers; run: %s private password",
                         commands_ctl());
    if (!passphrase_for_readers(&password, path, error))
        return false;
    service->has_password = true;
    service->password = digest(&password);
    return true;
}

bool login_is_owed(const struct client *client)
{
    return (client->service->has_password || client->visitor.is_stranger) && !client->admitted;
}

/* Another account on this machine is most likely the user's own, beside the leaf's. */
static void refuse_stranger(struct client *client, int code, const char *reason)
{
    const struct service *service = client->service;
    const char *account = client->visitor.account;
    if (!*account || service->has_password) {
        client_reply(client, "%d %s", code, reason);
        return;
    }
    char *advice =
        mem_printf("the account %s is not let in; add \"readers = %s\" under [leaf] in %s", account,
                   account, service->config->readers_path);
    client_reply(client, "%d %s%s", code, advice,
                 password_exists(service->config->state_dir) ? ", or log in" : "");
    /* Many readers ask for a password without showing the reply. */
    if (!client->was_advised)
        log_notice(service->log, "%s", advice);
    client->was_advised = true;
    free(advice);
}

void login_demand(struct client *client)
{
    refuse_stranger(client, 480, "log in with AUTHINFO first");
}

bool login_take_place(struct client *client)
{
    if (places_admit(&client->place))
        return true;
    log_notice(client->service->log, "turned a reader away: at most %d are served at once",
               LIMIT_READERS);
    client_reply(client, "400 at most %d readers are served at once; try again later",
                 LIMIT_READERS);
    client->done = true;
    return false;
}

/* A reader that is set up for the password may give it where it is not needed. */
bool login_is_offered(const struct client *client)
{
    const char *state_dir = client->service->config->state_dir;
    return login_is_owed(client) || (!client->reading_key && reading_key_exists(state_dir)) ||
           (!client->admitted && password_exists(state_dir));
}

static bool may_log_in(struct client *client)
{
    bool offered = login_is_offered(client);
    if (!offered)
        client_reply(client, client->admitted ? "502 you are logged in already"
                                              : "502 no login is needed here");
    return offered;
}

void command_user(struct client *client, const struct request *request)
{
    (void)request;
    if (!may_log_in(client))
        return;
    client->named = true;
    client_reply(client, "381 send the password");
}

static bool is_right(const struct service *service, struct span given)
{
    struct secret password = {0};
    if (!service->has_password || given.len > LIMIT_PASSPHRASE_OCTETS)
        return false;
    secret_add(&password, given);
    return sodium_memcmp(digest(&password).octets, service->password.octets, HASH_SIZE) == 0;
}

static bool unlock(struct client *client, struct span given, struct error *error)
{
    const char *state_dir = client->service->config->state_dir;
    if (given.len > LIMIT_PASSPHRASE_OCTETS)
        return error_set(error, EX_NOPERM, "wrong password");
    if (reading_key_exists(state_dir))
        return (client->reading_key = reading_key_unlock(state_dir, given, error)) != NULL;
    struct secret seed = {0};
    bool opened = password_unlock(state_dir, given, &seed, error);
    secret_free(&seed);
    return opened;
}

/* One at a time, even without the lock file: each try takes 32 MiB, and anybody who reaches the
 * port can ask for one. */
static bool try_password(struct client *client, struct span given, struct error *error)
{
    static pthread_mutex_t only_one = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&only_one);
    bool right = unlock(client, given, error) || is_right(client->service, given);
    if (!right && error->status == EX_NOPERM)
        clock_sleep(WRONG_PAUSE_MILLISECONDS);
    pthread_mutex_unlock(&only_one);
    return right;
}

/* Without TLS, a script may shut its half of the connection and still wait for the answers. */
static bool try_in_turn(struct client *client, struct span given, struct error *error)
{
    struct pollfd hangup = {client->out_fd, client->tls ? POLLRDHUP : 0, 0};
    int turn = login_turn_take(client->service->config->state_dir,
                               client->visitor.is_stranger ? client->place.source : 0, hangup,
                               clock_ticks() + LIMIT_LOGIN_SECONDS * INT64_C(1000), error);
    if (turn < 0 && error->status == EX_TEMPFAIL)
        return false;
    /* A full or read-only disk must not shut the user out. */
    if (turn < 0)
        log_failure(client->service->log, error);
    bool right = try_password(client, given, error);
    if (turn >= 0)
        close(turn);
    return right;
}

void command_pass(struct client *client, const struct request *request)
{
    struct error error;
    if (!may_log_in(client))
        return;
    if (!client->named) {
        client_reply(client, "482 send AUTHINFO USER first");
    } else if (try_in_turn(client, request->args[0], &error)) {
        client->admitted = true;
        client->login_deadline = 0;
        if (login_take_place(client))
            client_reply(client, "281 logged in");
    } else if (error.status != EX_NOPERM) {
        /* The cause may name paths, and is for the log. */
        log_failure(client->service->log, &error);
        client_reply(client, "403 %s",
                     login_is_owed(client) ? "the password cannot be checked now; the log says why"
                                           : error.text);
    } else {
        log_notice(client->service->log, "a reader gave a wrong password");
        client->named = false;
        client->done = ++client->wrong_passwords == LIMIT_LOGIN_TRIES;
        if (password_exists(client->service->config->state_dir))
            client_reply(client, "481 wrong password");
        else
            refuse_stranger(client, 481, "wrong password");
    }
}

void command_sasl(struct client *client, const struct request *request)
{
    (void)request;
    if (may_log_in(client))
        client_reply(client, "503 no SASL mechanism is offered; use AUTHINFO USER");
}
