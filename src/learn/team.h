/* Any number of settings that learn from the same steps. */
#ifndef TD_LEARN_TEAM_H
#define TD_LEARN_TEAM_H

#include "learn/member.h"

/* The longest episode that a team will hold, and that a run will wait for. */
enum { TD_LONGEST_EPISODE = 50000000 };

typedef struct {
    const td_setting *settings;
    size_t count;
    double gamma;
    size_t keys;                 /* with key 0 */
    const td_features *features; /* optional */
    const td_truth *truth;       /* optional */
} td_team_plan;

typedef struct {
    td_arena *arena;
    td_team_plan plan;
    td_member *members;
    size_t member_count;
    size_t weight_room;

    td_path path;
    size_t step_room;
    bool needs_tails, needs_lookahead, keeps_episode;
    VECTOR(double) discount;
    VECTOR(uint32_t) marks;

    /* The keys updated since the last measurement, unless they are too many to be worth it. */
    uint32_t *changed;
    size_t changed_count, changed_room;
    bool measured, was_between_episodes;

    double weight;  /* see td_team_weigh */
    size_t endless; /* see td_batch_solve */
} td_team;

/* How many of the settings, from the first on, one member takes. */
size_t td_member_span(const td_setting *settings, size_t count, bool has_features);

td_status td_team_create(td_arena *arena, td_team_plan plan, td_team *team, td_error *error);
/* Begins a run with these weights, [keys] for a table. */
void td_team_reset(td_team *team, const double *weights);
/* Adds a key to a table, whose number is the old count of keys. */
td_status td_team_add_key(td_team *team, double value, td_error *error);

/* Steps are written at td_team_next_step, after making room, and then taken in by td_team_learn. */
td_status td_team_grow_path(td_team *team, size_t steps, td_error *error);

static inline td_status td_team_make_room(td_team *team, size_t steps, td_error *error) {
    return team->path.count + steps < team->step_room ? TD_OK
                                                      : td_team_grow_path(team, steps, error);
}

static inline td_step *td_team_next_step(const td_team *team) {
    return team->path.steps + team->path.count;
}

/* With no steps and `ended`, cuts the episode where it stands. */
void td_team_learn(td_team *team, size_t steps, bool ended);

/* The three above, for one step. */
td_status td_team_step(td_team *team, size_t from, double reward, size_t to, bool ended,
                       td_error *error);

/* Makes the targets from now on count this many times in a batch fixed point. */
void td_team_weigh(td_team *team, double weight);

/* Brings batch members up to date. Call it before reading or measuring. */
td_status td_team_solve(td_team *team, td_error *error);
/* Writes setting i's value of a key, or its RMS error, to out[i * stride]. */
void td_team_read(const td_team *team, size_t key, double *out, size_t stride);
void td_team_measure(td_team *team, double *out, size_t stride);

#endif
