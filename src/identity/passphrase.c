#include "identity/passphrase.h"

#include "base/caller.h"
#include "base/commands.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "identity/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>
#include <utf8proc.h>

enum { INPUT_OCTETS = 4 * LIMIT_PASSPHRASE_OCTETS }; /* leaves room for blank lines before it */

static bool take_line(struct secret *passphrase, const struct secret *input, struct error *error)
{
    struct span rest = secret_span(input), line;
    span_eat(&rest, "\uFEFF");
    do {
        if (!span_next_line(&rest, &line))
            return error_set(error, EX_CONFIG, "it is empty");
    } while (!text_trim(line).len);
    if (line.len > LIMIT_PASSPHRASE_OCTETS || (!rest.len && input->len == INPUT_OCTETS))
        return error_set(error, EX_CONFIG, "it is longer than %d octets", LIMIT_PASSPHRASE_OCTETS);
    if (!text_is_utf8(line) || span_has(line, '\0'))
        return error_set(error, EX_CONFIG, "it is not UTF-8 text");
    secret_add(passphrase, line);
    return true;
}

/* Closes fd, which is -1 with errno set if the file could not be opened.  The units put an empty
 * credential in the place of a missing file. */
static bool from_open_file(struct secret *passphrase, int fd, const char *name, bool is_credential,
                           struct error *error)
{
    struct secret input = {0};
    bool read = fd >= 0 && secret_read_all(&input, fd, INPUT_OCTETS)
                    ? take_line(passphrase, &input, error)
                    : error_set(error, EX_CONFIG, "%s", strerror(errno));
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && is_credential && !text_trim(secret_span(&input)).len)
        error_set(error, EX_CONFIG, "it is missing or empty");
    secret_free(&input);
    return read || error_wrap(error, "cannot read the passphrase in %s", name);
}

/* Messages do not quote the command, which may hold the passphrase. */
static bool from_command(struct secret *passphrase, struct passphrase_source source,
                         struct error *error)
{
    struct secret input = {0};
    bool read = command_output(source.command, source.timeout, INPUT_OCTETS, &input, error) &&
                take_line(passphrase, &input, error);
    secret_free(&input);
    return read || error_wrap(error, "cannot get the passphrase from passphrase_command");
}

/* The interrupt key ends the line instead of the program, so that echo is always put back. */
static bool read_unseen(int terminal, const char *prompt, struct secret *input)
{
    struct termios usual, quiet;
    if (tcgetattr(terminal, &usual) != 0)
        return false;
    quiet = usual;
    quiet.c_lflag = (usual.c_lflag | ICANON) & ~(tcflag_t)(ECHO | ISIG);
    quiet.c_cc[VEOL] = usual.c_cc[VINTR];
    if (tcsetattr(terminal, TCSANOW, &quiet) != 0)
        return false;
    ssize_t got =
        file_write_fd(terminal, span_of(prompt)) ? secret_read(input, terminal, INPUT_OCTETS) : -1;
    tcsetattr(terminal, TCSANOW, &usual);
    if (got < 0)
        return false;
    bool shown = file_write_fd(terminal, SPAN("\n"));
    if (got && (cc_t)input->data[got - 1] == usual.c_cc[VINTR]) {
        input->len = 0;
        raise(SIGINT);
    }
    return shown;
}

bool passphrase_ask(struct secret *passphrase, const char *prompt, struct error *error)
{
    secret_free(passphrase);
    secret_forbid_core_dumps();
    int terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0)
        return error_set(error, EX_CONFIG,
                         "cannot ask for the passphrase without a terminal; "
                         "set passphrase_file or passphrase_command");
    struct secret input = {0};
    bool taken = read_unseen(terminal, prompt, &input)
                     ? take_line(passphrase, &input, error)
                     : error_set(error, EX_IOERR, "%s", strerror(errno));
    secret_free(&input);
    close(terminal);
    return taken || error_wrap(error, "cannot take the passphrase from the terminal");
}

static bool ask_twice(struct secret *passphrase, struct error *error)
{
    struct secret again = {0};
    bool agreed = passphrase_ask(passphrase, "New passphrase: ", error) &&
                  passphrase_ask(&again, "The same again: ", error) &&
                  (span_equal(secret_span(passphrase), secret_span(&again)) ||
                   error_set(error, EX_NOPERM, "the two passphrases differ"));
    secret_free(&again);
    return agreed;
}

/* Opens what a unit or unseen-admin has handed over.  Returns -1 with errno ENOENT if nothing. */
static int open_credential(void)
{
    int handed = caller_passphrase_file();
    if (handed >= 0)
        return lseek(handed, 0, SEEK_SET) == 0 ? fcntl(handed, F_DUPFD_CLOEXEC, 0) : -1;
    const char *folder = getenv("CREDENTIALS_DIRECTORY");
    errno = ENOENT;
    if (!folder || !*folder)
        return -1;
    struct path path = path_make("%s/passphrase", folder);
    return open(path.text, O_RDONLY | O_CLOEXEC);
}

static bool has_credential(void)
{
    int fd = open_credential();
    if (fd < 0)
        return errno != ENOENT;
    close(fd);
    return true;
}

const char *passphrase_origin(struct passphrase_source source)
{
    if (source.file || source.command)
        return source.file ? source.file : "passphrase_command";
    if (!has_credential())
        return NULL;
    /* The user must mend the file that the units load, not systemd's copy of it. */
    return commands_are_for_system() ? SYSCONFDIR "/unseen.passphrase"
                                     : "~/.config/unseen/passphrase";
}

bool passphrase_is_unattended(struct passphrase_source source)
{
    return passphrase_origin(source) != NULL;
}

bool passphrase_get(struct secret *passphrase, struct passphrase_source source, bool is_new,
                    struct error *error)
{
    secret_free(passphrase);
    secret_forbid_core_dumps();
    const char *origin = passphrase_origin(source);
    bool got;
    if (source.file)
        got = from_open_file(passphrase, open(source.file, O_RDONLY | O_CLOEXEC), origin, false,
                             error);
    else if (source.command)
        got = from_command(passphrase, source, error);
    else if (origin)
        got = from_open_file(passphrase, open_credential(), origin, true, error);
    else
        got = is_new ? ask_twice(passphrase, error)
                     : passphrase_ask(passphrase, "Passphrase: ", error);
    if (!got)
        secret_free(passphrase);
    return got;
}

bool passphrase_get_new(struct secret *passphrase, const char *path, struct error *error)
{
    secret_free(passphrase);
    if (path)
        return from_open_file(passphrase, caller_open(path), path, false, error);
    if (ask_twice(passphrase, error))
        return true;
    secret_free(passphrase);
    return false;
}

bool passphrase_for_readers(struct secret *password, const char *path, struct error *error)
{
    if (passphrase_get(password, (struct passphrase_source){.file = path}, false, error))
        return true;
    struct error cause = *error;
    bool denied = commands_are_for_system() && access(path, R_OK) != 0 && errno == EACCES;
    return error_set(error, cause.status, "cannot use reader_password_file: %s%s", cause.text,
                     denied ? "; give it the group \"unseen\" and the mode 640" : "");
}

/* utf8proc_map would do this in one call, but leaves copies in memory that it frees. */
void passphrase_normalise(struct secret *passphrase)
{
    enum { MOST_PER_OCTET = 2 }; /* code points that a canonical decomposition gives */
    const utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    struct span text = text_trim(secret_span(passphrase));
    struct secret work = {0};
    size_t room = MOST_PER_OCTET * text.len;
    utf8proc_int32_t *codes = secret_extend(&work, (room + 1) * sizeof *codes);
    utf8proc_ssize_t len =
        utf8proc_decompose((const uint8_t *)text.data, (utf8proc_ssize_t)text.len, codes,
                           (utf8proc_ssize_t)room, options);
    if (len >= 0 && (size_t)len <= room && (len = utf8proc_reencode(codes, len, options)) >= 0) {
        /* Composing lengthens a few rare letters.  Stored keys depend on this very cut. */
        secret_free(passphrase);
        secret_add(passphrase, span_head(span_make(codes, (size_t)len), LIMIT_PASSPHRASE_OCTETS));
    }
    secret_free(&work);
}
