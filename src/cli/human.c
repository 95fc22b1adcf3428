/* A person as the opponent. The dialogue is on stderr, so that stdout keeps the result. */
#include "base/sort.h"
#include "cli/cli.h"
#include "model/model.h"

#include <strings.h>

enum { HINTS = 5, MOST_LISTED = 40, MOST_TRIES = 100 };

typedef struct {
    const td_world *world;
    void *data;
} human;

static const void *candidate(const human *h, const td_choice *choice, size_t index) {
    return (const char *)choice->next_states + index * h->world->state_size;
}

static td_label move_name(const human *h, const td_choice *choice, size_t index) {
    td_label label;
    snprintf(label.text, sizeof label.text, "%zu", index + 1);
    if (h->world->name_move)
        h->world->name_move(h->data, choice->state, candidate(h, choice, index), label.text);
    return label;
}

static void list_moves(const human *h, const td_choice *choice) {
    for (size_t i = 0; i < td_least(choice->count, MOST_LISTED); i++)
        fprintf(stderr, "%s%s", i ? ", " : "Legal moves: ", move_name(h, choice, i).text);
    fputs(choice->count > MOST_LISTED ? " ...\n" : "\n", stderr);
}

static td_status give_hint(const human *h, const td_choice *choice, td_error *error) {
    SCOPED_ARENA(scratch);
    if (!choice->values) {
        fputs("Hints come from a learner; play with --load.\n", stderr);
        return TD_OK;
    }
    uint32_t *order = NULL;
    ALLOCATE(&scratch, order, choice->count);
    td_rank_by_value(choice->values, choice->count, order);
    for (const uint32_t *i = order; i < order + td_least(choice->count, HINTS); i++)
        fprintf(stderr, "  %+.3f  %s\n", choice->values[*i] + 0.0, move_name(h, choice, *i).text);
    return TD_OK;
}

static bool find_move(const human *h, const td_choice *choice, const char *text, size_t *chosen) {
    for (*chosen = 0; *chosen < choice->count; ++*chosen)
        if (h->world->means
                ? h->world->means(h->data, choice->state, candidate(h, choice, *chosen), text)
                : strcasecmp(text, move_name(h, choice, *chosen).text) == 0)
            return true;
    return false;
}

static td_status choose(void *data, const td_choice *choice, size_t *chosen, td_error *error) {
    const human *h = data;
    char drawing[TD_DRAWING_SIZE] = "", line[TD_NAME_SIZE];
    if (h->world->draw) h->world->draw(h->data, choice->state, drawing);
    fprintf(stderr, "\n%s", drawing);
    *chosen = 0;
    if (choice->count == 1) {
        fprintf(stderr, "Your only move: %s\n", move_name(h, choice, 0).text);
        return TD_OK;
    }
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        fprintf(stderr,
                "Your move (such as %s; or hint, moves, quit): ", move_name(h, choice, 0).text);
        if (!fgets(line, sizeof line, stdin)) break;
        char *text = line + strspn(line, " \t");
        for (size_t length = strlen(text); length && strchr(" \t\r\n", text[length - 1]);)
            text[--length] = '\0';
        if (strcasecmp(text, "quit") == 0) break;
        if (strcasecmp(text, "hint") == 0)
            TRY(give_hint(h, choice, error));
        else if (!*text || strcasecmp(text, "moves") == 0 || strcasecmp(text, "help") == 0)
            list_moves(h, choice);
        else if (find_move(h, choice, text, chosen))
            return TD_OK;
        else
            fprintf(stderr, "'%s' is not a legal move here.\n", text);
    }
    fputc('\n', stderr);
    return td_fail(error, "the game was left unfinished");
}

static void hear(void *data, const char *news) { fprintf(stderr, "%s\n", news); }

td_player human_player(const td_env *env, td_arena *arena) {
    human *h = td_allocate(arena, 1, sizeof *h);
    if (h) *h = (human){&env->world, env->data};
    return (td_player){.data = h, .choose = choose, .hear = hear};
}
