/* GNU Backgammon as an opponent, at 0-ply, over its external interface on a private socket. */
#include "base/arena.h"
#include "games/backgammon/opponents.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 20000, RETRY_MS = 10, NOT_FOUND = 127 };

static const char SET_UP[] = "set threads 1\n"
                             "set cube use off\n"
                             "set jacoby off\n"
                             "set evaluation chequerplay evaluation plies 0\n"
                             "set evaluation chequerplay evaluation cubeful off\n"
                             "set evaluation cubedecision evaluation plies 0\n"
                             "external socket\n";

typedef struct {
    pid_t child;
    int socket;
    int lifeline; /* a pipe's writing end, which closes when we stop or die */
} gnubg;

static void stop(void *data) {
    gnubg *g = data;
    if (g->socket >= 0) close(g->socket);
    if (g->lifeline >= 0) close(g->lifeline);
    if (g->child > 0 && kill(g->child, SIGKILL) == 0)
        while (waitpid(g->child, NULL, 0) < 0 && errno == EINTR) continue;
    free(g);
}

/* gnubg listens for ever, so it must die with us even if we are killed. A shell beside it waits for
 * the lifeline to close, and then kills their process group. Ctrl-C is ours alone. */
static _Noreturn void become_gnubg(const char *program, const char *folder, int lifeline) {
    const int nowhere = open("/dev/null", O_RDWR);
    dup2(lifeline, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    if (setsid() < 0) _exit(EXIT_FAILURE);
    if (fork() == 0) {
        execl("/bin/sh", "sh", "-c", "read line; kill -s KILL 0", NULL);
        _exit(EXIT_FAILURE);
    }
    dup2(nowhere, STDIN_FILENO);
    const char *const places[] = {*program ? program : "gnubg",
                                  *program ? program : "/usr/games/gnubg"};
    if (chdir(folder) == 0)
        for (size_t i = 0; i < COUNT_OF(places); i++)
            execlp(places[i], "gnubg", "-t", "-q", "-r", "-s", ".", "-c", "commands", NULL);
    _exit(NOT_FOUND);
}

/* Whether gnubg was started. No program that we run may inherit the socket or the lifeline. */
static bool spawn(gnubg *g, const char *program, const char *folder) {
    int ends[2];
    g->socket = socket(AF_UNIX, SOCK_STREAM, 0);
    if (g->socket < 0 || pipe(ends) != 0) return false;
    g->lifeline = ends[1];
    fcntl(g->socket, F_SETFD, FD_CLOEXEC);
    fcntl(g->lifeline, F_SETFD, FD_CLOEXEC);
    g->child = fork();
    if (g->child == 0) become_gnubg(program, folder, ends[0]);
    close(ends[0]);
    return g->child > 0;
}

static td_status start(gnubg *g, const char *program, const char *folder, td_error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/commands", folder);
    FILE *commands = fopen(address.sun_path, "we");
    const bool written = commands && fputs(SET_UP, commands) >= 0;
    if (!commands || fclose(commands) != 0 || !written)
        return td_fail(error, "cannot write in %s to start gnubg: %s", folder, strerror(errno));
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", folder);

    bool is_started = false;
#pragma omp critical /* so that no other thread forks before FD_CLOEXEC is set */
    is_started = spawn(g, program, folder);
    if (!is_started) return td_fail(error, "cannot start gnubg: %s", strerror(errno));
    for (int waited = 0; waited < PATIENCE_MS; waited += RETRY_MS) {
        int status = 0;
        if (connect(g->socket, (const struct sockaddr *)&address, sizeof address) == 0)
            return TD_OK;
        if (waitpid(g->child, &status, WNOHANG) == g->child) {
            g->child = 0;
            if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
                return td_fail(
                    error,
                    "gnubg is not installed; on Debian or Ubuntu, run: sudo apt install gnubg");
            return td_fail(error, "gnubg died as it started; check that 'gnubg -t' runs");
        }
        poll(NULL, 0, RETRY_MS);
    }
    return td_fail(error, "gnubg did not start within %d seconds; check that 'gnubg -t' runs",
                   PATIENCE_MS / 1000);
}

/* A board in the format of FIBS, from the mover's side. */
static size_t write_request(const td_board *board, char *text) {
    const uint8_t *own = board->sides[td_on_roll(board)].cells,
                  *other = board->sides[!td_on_roll(board)].cells;
    char *end = text + sprintf(text, "board:me:op:0:0:0:%d", -other[TD_BAR]);
    for (int point = 0; point < TD_POINTS; point++)
        end += sprintf(end, ":%d", own[point] - other[TD_POINTS - 1 - point]);
    end += sprintf(end, ":%d:1:%d:%d:0:0:1:1:1:0:1:-1:0:25:%d:%d:%d:%d:0:0:0:0\n", own[TD_BAR],
                   td_die(board, 0), td_die(board, 1), own[TD_OFF], other[TD_OFF], own[TD_BAR],
                   other[TD_BAR]);
    return (size_t)(end - text);
}

static td_status ask(const gnubg *g, const td_board *board, char *reply, size_t room,
                     td_error *error) {
    char request[256];
    const size_t length = write_request(board, request);
    ssize_t got = send(g->socket, request, length, MSG_NOSIGNAL);
    for (size_t filled = 0; got > 0 && filled + 1 < room;) {
        struct pollfd wait = {.fd = g->socket, .events = POLLIN};
        const int ready = poll(&wait, 1, PATIENCE_MS);
        if (ready == 0)
            return td_fail(
                error,
                "gnubg has not answered for %d seconds, and was stopped; try the match again",
                PATIENCE_MS / 1000);
        if (ready < 0 && errno == EINTR) continue;
        got = recv(g->socket, reply + filled, room - 1 - filled, 0);
        reply[filled += got > 0 ? (size_t)got : 0] = '\0';
        if (!strchr(reply, '\n')) continue;
        reply[strcspn(reply, "\r\n")] = '\0';
        return TD_OK;
    }
    return td_fail(error, "gnubg died in the middle of the match; try it again");
}

static td_status choose(void *data, const td_choice *choice, size_t *chosen, td_error *error) {
    char reply[256];
    *chosen = 0;
    if (choice->count == 1) return TD_OK;
    TRY(ask(data, choice->state, reply, sizeof reply, error));
    for (; *chosen < choice->count; ++*chosen)
        if (td_play_means(choice->state, (const td_board *)choice->next_states + *chosen, reply))
            return TD_OK;
    return td_fail(
        error,
        "gnubg answered '%.60s', which is not a legal play; use GNU Backgammon 1.07 or later",
        reply);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    remove(path); /* gnubg may have removed its socket already */
    return 0;
}

td_status td_open_gnubg(const char *program, td_player *player, td_error *error) {
    if (*program && *program != '/')
        return td_misuse(
            error, "'%.100s' is not a full path; write --opponent gnubg:/path/to/gnubg", program);
    gnubg *g = malloc(sizeof *g);
    NEED(g);
    *g = (gnubg){.socket = -1, .lifeline = -1};
    char folder[] = P_tmpdir "/tdpredict-XXXXXX"; /* short, as a socket's path must be */
    td_status status = TD_FAILED;
    if (mkdtemp(folder))
        status = start(g, program, folder, error);
    else
        td_set_message(error, "cannot make a folder in " P_tmpdir " for gnubg: %s",
                       strerror(errno));
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS); /* the connection outlives its name */
    if (status == TD_OK)
        *player = (td_player){.data = g, .choose = choose, .close = stop};
    else
        stop(g);
    return status;
}
