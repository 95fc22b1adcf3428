/* Runs a preset's commands, with the user's options laid over each. */
#include "base/number.h"
#include "cli/cli.h"
#include "cli/presets.h"
#include "io/records.h"
#include "io/table.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PRESETS = 100, MOST_WORDS = 64 };

typedef struct {
    const request *user;
    td_arena *arena;
    const char *scratch_file;
    bool *used; /* whether each of the user's options has had an effect */
    td_table *last_piece;
    VECTOR(const td_table *) pieces, tables;
    VECTOR(const char *) labels, titles;
} run;

static char *fill_in(td_arena *arena, const char *pattern, const char *word) {
    const char *gap = strstr(pattern, "{}");
    return gap ? td_format(arena, "%.*s%s%s", (int)(gap - pattern), pattern, word, gap + 2)
               : td_format(arena, "%s", pattern);
}

static void print_quoted(const char *word) {
    const bool plain =
        *word &&
        !word[strspn(word,
                     "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.,:=/+-@")];
    if (!plain) putchar('\'');
    for (; *word; word++) fputs(*word == '\'' ? "'\\''" : (char[]){*word, '\0'}, stdout);
    if (!plain) putchar('\'');
}

/* The length of the NAME= that starts the text of an option such as --set; 0 for other options. */
static size_t key_length(given_option given) {
    const td_option_kind kind = given.option->kind;
    const char *equals =
        kind == TD_TAKES_TEXTS || kind == TD_TAKES_SCHEDULE ? strchr(given.text, '=') : NULL;
    return equals ? (size_t)(equals + 1 - given.text) : 0;
}

static bool is_overridden(const request *r, size_t index) {
    const given_option *given = r->given.items;
    const size_t key = key_length(given[index]);
    for (size_t later = index + 1; later < r->given.count; later++)
        if (given[later].option == given[index].option &&
            (!key || strncmp(given[later].text, given[index].text, key) == 0))
            return true;
    return false;
}

static td_status explain(const request *r, const char *input, td_error *error) {
    char *lines = input ? td_format(r->arena, "%s", input) : NULL;
    NEED(lines || !input);
    if (input) fputs("printf '%s\\n'", stdout);
    while (lines) {
        putchar(' ');
        print_quoted(strsep(&lines, "\n"));
    }
    if (input) fputs(" | ", stdout);
    printf("tdpredict %s %s", COMMANDS[r->command].name, r->operand);
    for (size_t i = 0; i < r->given.count; i++) {
        const given_option given = r->given.items[i];
        if (is_overridden(r, i) || td_applies(given.option, REPRODUCE)) continue;
        printf(" --%s%s", given.option->name, given.text ? " " : "");
        if (given.text) print_quoted(given.text);
    }
    putchar('\n');
    return TD_OK;
}

static void remove_file(void *path) { remove(path); }

static td_status use_scratch_file(run *x, const char **path, td_error *error) {
    if (!*path || x->user->explain) return TD_OK;
    if (!x->scratch_file) {
        char *name = td_format(x->arena, P_tmpdir "/tdpredict-XXXXXX");
        NEED(name);
        const int file = mkstemp(name);
        if (file < 0)
            return td_fail(error, "cannot make a scratch file in " P_tmpdir ": %s",
                           strerror(errno));
        close(file);
        TRY(td_on_clear(x->arena, remove_file, name, error));
        x->scratch_file = name;
    }
    *path = x->scratch_file;
    return TD_OK;
}

/* Whether a preset's command keeps an option as it is. One that saves has one run, and its file is
 * for later commands to load. One that loads keeps its episodes, as the user's are for training. */
static bool is_fixed(const td_options *o, const char *name) {
    if (o->save) return strcmp(name, "runs") == 0 || strcmp(name, "save") == 0;
    return o->load && strcmp(name, "episodes") == 0;
}

static td_status build_request(run *x, char *line, request *r, td_error *error) {
    char *words[MOST_WORDS] = {line};
    int count = 1;
    NEED(line);
    while (line && count < MOST_WORDS) words[count++] = strsep(&line, " ");
    *r = (request){.arena = x->arena};
    TRY(read_command_line(count, words, r, error));
    TRY(use_scratch_file(x, &r->options.save, error));
    TRY(use_scratch_file(x, &r->options.load, error));
    const td_options preset_options = r->options;
    for (size_t i = 0; i < x->user->given.count; i++) {
        const given_option given = x->user->given.items[i];
        const bool is_ours = td_applies(given.option, REPRODUCE);
        if (!is_ours && (!td_applies(given.option, r->command) ||
                         is_fixed(&preset_options, given.option->name)))
            continue;
        if (!is_ours) TRY(apply_option(r, given, error));
        x->used[i] = true;
    }
    if (x->user->y_range.count) r->y_range = x->user->y_range;
    if (x->user->logscale) r->logscale = x->user->logscale;
    if (draws(x->user)) r->format = GNUPLOT;
    return TD_OK;
}

typedef enum { CHECK, EXPLAIN, EXECUTE } pass;

static td_status start_shares(run *x, const preset_command *c, td_table **curve, td_error *error) {
    TRY(td_new_table(x->arena, curve, error));
    (*curve)->chart = (td_chart){TD_VALUES_CHART, .y_label = c->y_label, .label_columns = 1,
                                 .low = -0.03, .high = 1.03};
    return td_add_columns(*curve, (const char *[]){c->x_label, "share", NULL}, error);
}

static td_status add_share(td_table *curve, const preset_command *c, const char *word,
                           const td_table *routes, td_error *error) {
    const size_t last = td_table_columns(routes) - 1;
    double at = 0, share = 0;
    REFUSE_IF(strcmp(td_table_heading(routes, 0), "route") != 0 || !td_read_typed_number(word, &at),
              "this part sums the routes of one setting; give single values, and no --report");
    for (size_t row = 0; row < td_table_rows(routes); row++)
        if (strncmp(td_table_text(routes, row, 0), c->share_of, strlen(c->share_of)) == 0)
            share += td_table_number(routes, row, last);
    TRY(td_put_number(curve, at, error));
    return td_put_number(curve, share, error);
}

static td_status run_command(run *x, const preset_command *c, pass what, td_error *error) {
    const char *each = c->each ? c->each : "";
    /* If the user gives the option that the command varies, only the user's value is run. */
    for (size_t i = 0; i < x->user->given.count; i++) {
        const given_option given = x->user->given.items[i];
        if (!given.text) continue;
        const size_t key = key_length(given);
        const char *varied =
            td_format(x->arena, "--%s %.*s{}", given.option->name, (int)key, given.text);
        NEED(varied);
        if (strstr(c->command, varied) && !strchr(given.text, ' ')) each = given.text + key;
    }
    char *words = td_format(x->arena, "%s", each);
    td_table *curve = NULL;
    NEED(words);
    if (c->share_of) TRY(start_shares(x, c, &curve, error));
    while (words) {
        const char *word = strsep(&words, " ");
        request r;
        char *line = fill_in(x->arena, c->command, word);
        if (line && c->when_drawn && draws(x->user))
            line = td_format(x->arena, "%s %s", line, c->when_drawn);
        TRY(build_request(x, line, &r, error));
        if (what == EXPLAIN) TRY(explain(&r, c->input, error));
        if (what != EXECUTE) continue;

        FILE *input = NULL;
        TRY(td_open_text(x->arena, td_format(x->arena, "%s\n", c->input ? c->input : ""), &input,
                         error));
        TRY(execute(&r, input, &x->last_piece, error));
        if (curve) TRY(add_share(curve, c, word, x->last_piece, error));
        if (curve && words) continue;
        if (curve) x->last_piece = curve;
        PUSH(x->arena, x->pieces, x->last_piece);
        PUSH(x->arena, x->labels, c->label ? fill_in(x->arena, c->label, word) : NULL);
    }
    return TD_OK;
}

static td_status finish_part(run *x, const char *title, td_error *error) {
    td_table *table = x->last_piece;
    /* The title lists the user's options, which might otherwise make it untrue. */
    for (size_t i = 0, shown = 0; i < x->user->given.count; i++) {
        const given_option given = x->user->given.items[i];
        const char *name = given.option->name;
        if (td_applies(given.option, REPRODUCE) || strcmp(name, "threads") == 0 ||
            strcmp(name, "save") == 0 || strcmp(name, "seed") == 0)
            continue;
        NEED(title = td_format(x->arena, "%s%s --%s %s", title, shown++ ? "" : ", but with", name,
                               given.text ? given.text : ""));
    }
    if (x->pieces.count > 1) {
        TRY(td_table_join(x->pieces.items, x->labels.items, x->pieces.count, &table, error));
        TRY(td_own_table(x->arena, table, error));
    }
    TRY(td_table_set_title(table, title, error));
    PUSH(x->arena, x->tables, table);
    PUSH(x->arena, x->titles, title);
    return TD_OK;
}

static td_status run_pass(run *x, const preset *p, pass what, td_error *error) {
    uint64_t part = 0;
    const char *title = NULL;
    for (const preset_command *c = p->commands; c->command; c++) {
        if (c->part) {
            part++;
            title = c->part;
            x->pieces.count = x->labels.count = 0;
        }
        if (part && x->user->part && part != x->user->part) continue;
        if (what == EXPLAIN && c->part) printf("\n# %s\n", c->part);
        TRY(run_command(x, c, what, error));
        if (what == EXECUTE && part && (!c[1].command || c[1].part))
            TRY(finish_part(x, title, error));
    }
    return x->user->part > part ? td_misuse(error, "--part: %s has only %d; use a smaller number",
                                            p->name, (int)part)
                                : TD_OK;
}

td_status reproduce(const request *user, td_error *error) {
    const char *names[MOST_PRESETS] = {0};
    const char *likely = NULL;
    for (size_t i = 0; PRESETS[i].name; i++) {
        names[i] = PRESETS[i].name;
        if (!likely && strstr(names[i], user->operand)) likely = names[i];
    }
    size_t index = 0;
    REFUSE_IF(td_look_up("preset", user->operand, names, &index, error) != TD_OK,
              "unknown preset '%.60s'; use one that 'tdpredict list presets' shows, such as %s",
              user->operand, likely ? likely : "example-6.2");
    const preset *p = &PRESETS[index];

    run x = {.user = user, .arena = user->arena};
    ALLOCATE(x.arena, x.used, user->given.count);
    TRY(run_pass(&x, p, CHECK, error));
    for (size_t i = 0; i < user->given.count; i++)
        if (!x.used[i])
            return td_misuse(error, "--%s has no effect on %s; see its commands with --explain",
                             user->given.items[i].option->name, p->name);
    if (user->explain) {
        printf("# %s\n# From %s\n", p->title, p->source);
        return run_pass(&x, p, EXPLAIN, error);
    }
    TRY(run_pass(&x, p, EXECUTE, error));
    return write_output(user, x.tables.items, x.titles.items, x.tables.count, error);
}
