#include "identity/passphrase.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <termios.h>
#include <unistd.h>
#include <utf8proc.h>

/* What a source gave.  Not a buf, which would leave copies behind as it grew. */
struct input {
    char data[4 * LIMIT_PASSPHRASE_OCTETS];
    size_t len;
};

static bool take_line(struct passphrase *passphrase, const struct input *input, struct error *error)
{
    struct span rest = span_make(input->data, input->len), line;
    span_eat(&rest, "\uFEFF");
    do {
        if (!span_next_line(&rest, &line))
            return error_set(error, EX_CONFIG, "it is empty");
    } while (!text_trim(line).len);
    if (line.len > LIMIT_PASSPHRASE_OCTETS || (!rest.len && input->len == sizeof input->data))
        return error_set(error, EX_CONFIG, "it is longer than %d octets", LIMIT_PASSPHRASE_OCTETS);
    if (!text_is_utf8(line) || span_has(line, '\0'))
        return error_set(error, EX_CONFIG, "it is not UTF-8 text");
    memcpy(passphrase->text, line.data, line.len);
    passphrase->len = line.len;
    return true;
}

static bool read_stream(struct passphrase *passphrase, FILE *stream, struct error *error)
{
    struct input input;
    setvbuf(stream, NULL, _IONBF, 0);
    input.len = fread(input.data, 1, sizeof input.data, stream);
    bool taken = ferror(stream) ? error_set(error, EX_CONFIG, "%s", strerror(errno))
                                : take_line(passphrase, &input, error);
    sodium_memzero(&input, sizeof input);
    return taken;
}

static bool from_file(struct passphrase *passphrase, const char *path, struct error *error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return error_system(error, EX_CONFIG, "cannot read the passphrase in %s", path);
    bool read = read_stream(passphrase, stream, error);
    fclose(stream);
    return read || error_wrap(error, "cannot read the passphrase in %s", path);
}

/* Messages do not quote the command, which may hold the passphrase. */
static bool from_command(struct passphrase *passphrase, const char *command, struct error *error)
{
    FILE *stream = popen(command, "re"); /* NOLINT(cert-env33-c): the user's own shell command */
    if (!stream)
        return error_system(error, EX_TEMPFAIL, "cannot run passphrase_command");
    bool read = read_stream(passphrase, stream, error);
    if (pclose(stream) != 0)
        read = error_set(error, EX_CONFIG, "the command failed");
    return read || error_wrap(error, "cannot get the passphrase from passphrase_command");
}

/* The interrupt key ends the line instead of the program, so that echo is always put back. */
static bool read_unseen(int terminal, const char *prompt, struct input *input)
{
    struct termios usual, quiet;
    if (tcgetattr(terminal, &usual) != 0)
        return false;
    quiet = usual;
    quiet.c_lflag = (usual.c_lflag | ICANON) & ~(tcflag_t)(ECHO | ISIG);
    quiet.c_cc[VEOL] = usual.c_cc[VINTR];
    if (tcsetattr(terminal, TCSANOW, &quiet) != 0)
        return false;
    ssize_t got = file_write_fd(terminal, span_of(prompt))
                      ? read(terminal, input->data, sizeof input->data)
                      : -1;
    tcsetattr(terminal, TCSANOW, &usual);
    if (got < 0)
        return false;
    input->len = (size_t)got;
    file_write_fd(terminal, SPAN("\n"));
    if (got && (cc_t)input->data[got - 1] == usual.c_cc[VINTR]) {
        input->len = 0;
        raise(SIGINT);
    }
    return true;
}

bool passphrase_ask(struct passphrase *passphrase, const char *prompt, struct error *error)
{
    int terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0)
        return error_set(error, EX_CONFIG,
                         "cannot ask for the passphrase without a terminal; "
                         "set passphrase_file or passphrase_command");
    struct input input;
    bool taken = read_unseen(terminal, prompt, &input)
                     ? take_line(passphrase, &input, error)
                     : error_set(error, EX_IOERR, "%s", strerror(errno));
    sodium_memzero(&input, sizeof input);
    close(terminal);
    return taken || error_wrap(error, "cannot take the passphrase from the terminal");
}

static bool ask_twice(struct passphrase *passphrase, struct error *error)
{
    struct passphrase again = {0};
    bool agreed = passphrase_ask(passphrase, "New passphrase: ", error) &&
                  passphrase_ask(&again, "The same again: ", error) &&
                  (span_equal(passphrase_span(passphrase), passphrase_span(&again)) ||
                   error_set(error, EX_NOPERM, "the two passphrases differ"));
    passphrase_wipe(&again);
    return agreed;
}

/* The path of the systemd credential, to be freed, or NULL. */
static char *find_credential(void)
{
    const char *folder = getenv("CREDENTIALS_DIRECTORY");
    char *path = folder && *folder ? mem_printf("%s/passphrase", folder) : NULL;
    if (path && access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

bool passphrase_is_unattended(struct passphrase_source source)
{
    char *credential = find_credential();
    bool unattended = source.file || source.command || credential;
    free(credential);
    return unattended;
}

bool passphrase_get(struct passphrase *passphrase, struct passphrase_source source, bool is_new,
                    struct error *error)
{
    /* From here on the process holds secrets, which a crash must not write to disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    char *credential = find_credential();
    bool got = source.file      ? from_file(passphrase, source.file, error)
               : source.command ? from_command(passphrase, source.command, error)
               : credential     ? from_file(passphrase, credential, error)
               : is_new         ? ask_twice(passphrase, error)
                                : passphrase_ask(passphrase, "Passphrase: ", error);
    free(credential);
    if (!got)
        passphrase_wipe(passphrase);
    return got;
}

void passphrase_normalise(struct passphrase *passphrase)
{
    struct span text = text_trim(passphrase_span(passphrase));
    uint8_t *composed;
    utf8proc_ssize_t len = utf8proc_map((const uint8_t *)text.data, (utf8proc_ssize_t)text.len,
                                        &composed, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    mem_checked(composed);
    /* Composing lengthens a few rare letters, and always alike. */
    passphrase->len = len < LIMIT_PASSPHRASE_OCTETS ? (size_t)len : LIMIT_PASSPHRASE_OCTETS;
    memcpy(passphrase->text, composed, passphrase->len);
    sodium_memzero(composed, (size_t)len);
    free(composed);
}

struct span passphrase_span(const struct passphrase *passphrase)
{
    return span_make(passphrase->text, passphrase->len);
}

void passphrase_wipe(struct passphrase *passphrase)
{
    sodium_memzero(passphrase, sizeof *passphrase);
}
