#include "serve/login.h"

#include "base/clock.h"
#include "base/limits.h"
#include "identity/passphrase.h"
#include "serve/commands.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

enum { WRONG_PAUSE_MILLISECONDS = 250 };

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
    if (!path)
        return true;
    if (!passphrase_for_readers(&password, path, error))
        return false;
    service->has_password = true;
    service->password = digest(&password);
    return true;
}

bool login_is_offered(const struct client *client)
{
    return (client->service->has_password && !client->admitted) ||
           (!client->reading_key && reading_key_exists(client->service->config->state_dir));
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

/* One at a time: each try takes 32 MiB, and anybody who reaches the port can ask for one. */
static bool unlock(struct client *client, struct span given, struct error *error)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    const char *state_dir = client->service->config->state_dir;
    if (!reading_key_exists(state_dir) || given.len > LIMIT_PASSPHRASE_OCTETS)
        return error_set(error, EX_NOPERM, "wrong password");
    pthread_mutex_lock(&turn);
    client->reading_key = reading_key_unlock(state_dir, given, error);
    pthread_mutex_unlock(&turn);
    return client->reading_key != NULL;
}

void command_pass(struct client *client, const struct request *request)
{
    struct error error;
    if (!may_log_in(client))
        return;
    if (!client->named) {
        client_reply(client, "482 send AUTHINFO USER first");
    } else if (unlock(client, request->args[0], &error) ||
               is_right(client->service, request->args[0])) {
        client->admitted = true;
        client->login_deadline = 0;
        client_reply(client, "281 logged in");
    } else if (error.status != EX_NOPERM) {
        client_fail(client, &error);
    } else {
        log_notice(client->service->log, "a reader gave a wrong password");
        clock_sleep(WRONG_PAUSE_MILLISECONDS);
        client->named = false;
        client->done = ++client->wrong_passwords == LIMIT_LOGIN_TRIES;
        client_reply(client, "481 wrong password");
    }
}

void command_sasl(struct client *client, const struct request *request)
{
    (void)request;
    if (may_log_in(client))
        client_reply(client, "503 no SASL mechanism is offered; use AUTHINFO USER");
}
