#include "learn/team.h"

#include "base/simd.h"
#include "values/batch.h"

/* Up to this many keys, summing all the errors afresh is as fast as tracking changes. */
enum { FEW_KEYS = 64 };

static bool is_plain(const td_setting *s) { return s->update == TD_ONLINE && !s->alpha.averages; }

static bool differs_only_in_alpha(const td_setting *a, const td_setting *b) {
    return a->method == b->method && a->lambda == b->lambda && a->trace == b->trace &&
           a->n_step == b->n_step && a->epsilon == b->epsilon;
}

size_t td_member_span(const td_setting *settings, size_t count, bool has_features) {
    size_t span = 0;
    while (!has_features && span < td_least(count, TD_WIDE) && is_plain(&settings[span]) &&
           differs_only_in_alpha(settings, &settings[span]))
        span++;
    return span > 1 ? span : 1;
}

static size_t weight_count(const td_team *team) {
    return team->plan.features ? team->plan.features->columns : team->plan.keys;
}

static td_status resize(td_team *team, void *array_address, size_t room, size_t size,
                        td_error *error) {
    void *old = NULL, *fresh = td_allocate(team->arena, room, size);
    NEED(fresh);
    memcpy(&old, array_address, sizeof old);
    if (old) memcpy(fresh, old, team->weight_room * size);
    td_release(team->arena, old);
    memcpy(array_address, &fresh, sizeof fresh);
    return TD_OK;
}

static td_status make_weight_room(td_team *team, size_t room, td_error *error) {
    const size_t keys = team->plan.features ? team->plan.keys : room;
    for (td_member *m = team->members; m < team->members + team->member_count; m++) {
        const size_t row = m->kernels->lanes * sizeof(double);
        TRY(resize(team, &m->weights, room, row, error));
        if (m->batch) {
            TRY(td_batch_reserve(m->batch, keys, error));
            continue;
        }
        if (m->setting.update == TD_PER_EPISODE) TRY(resize(team, &m->pending, room, row, error));
        if (m->setting.alpha.averages)
            TRY(resize(team, &m->visits, room, sizeof *m->visits, error));
        if (m->truth && !m->features && !m->measures_each_step && m->truth->count > FEW_KEYS)
            TRY(resize(team, &m->counted, room, row, error));
        if (m->rule != TD_RULE_TRACES) continue;
        TRY(resize(team, &m->traces, room, row, error));
        TRY(resize(team, &m->freshness, room, sizeof *m->freshness, error));
        TRY(resize(team, &m->active, room, sizeof *m->active, error));
    }
    RESERVE(team->arena, team->marks, keys);
    team->path.marks = team->marks.items;
    team->weight_room = room;
    return TD_OK;
}

static td_status add_member(td_team *team, const td_setting *settings, size_t span,
                            td_error *error) {
    td_member *m = &team->members[team->member_count++];
    *m = (td_member){.setting = *settings,
                     .rule = td_rule_of(settings),
                     .settings = span,
                     .kernels = span > 1 ? FASTEST(&td_kernels) : &td_kernels_narrow,
                     .gamma = team->plan.gamma,
                     .features = team->plan.features,
                     .truth = team->plan.truth};
    for (size_t lane = 0; lane < span; lane++) m->alpha[lane] = settings[lane].alpha.size;
    m->measures_each_step = m->truth && m->truth->complete && m->rule == TD_RULE_TD0 &&
                            !m->features && settings->update == TD_ONLINE;
    if (settings->update == TD_BATCH) {
        TRY(td_batch_create(team->arena, &m->batch, error));
        if (m->rule == TD_RULE_LAMBDA_RETURN) m->rule = TD_RULE_TRACES; /* the same fixed point */
    }
    team->needs_tails |=
        m->rule == TD_RULE_N_STEP || m->rule == TD_RULE_MC || m->rule == TD_RULE_FIRST_VISIT_MC;
    team->needs_lookahead |= m->rule == TD_RULE_LAMBDA_RETURN;
    team->keeps_episode |= td_waits_for_ending(settings);
    return TD_OK;
}

td_status td_team_create(td_arena *arena, td_team_plan plan, td_team *team, td_error *error) {
    *team = (td_team){.arena = arena, .plan = plan, .endless = SIZE_MAX};
    ALLOCATE(arena, team->members, plan.count);
    for (size_t first = 0, span = 0; first < plan.count; first += span) {
        span = td_member_span(plan.settings + first, plan.count - first, plan.features);
        TRY(add_member(team, plan.settings + first, span, error));
    }
    if (plan.truth) {
        team->changed_room = plan.truth->count > FEW_KEYS ? plan.truth->count / 4 : 0;
        ALLOCATE(arena, team->changed, team->changed_room);
    }
    TRY(td_team_grow_path(team, 1, error));
    return make_weight_room(team, weight_count(team) + 1, error); /* `active` needs one to spare */
}

static void set_weight(td_member *m, size_t index, double value) {
    const size_t lanes = m->kernels->lanes;
    for (size_t lane = 0; lane < lanes; lane++) m->weights[index * lanes + lane] = value;
    if (m->pending) m->pending[index] = value;
}

void td_team_reset(td_team *team, const double *weights) {
    const size_t count = weight_count(team);
    for (td_member *m = team->members; m < team->members + team->member_count; m++) {
        for (size_t i = 0; i < count; i++) set_weight(m, i, weights[i]);
        if (m->visits) memset(m->visits, 0, count * sizeof *m->visits);
        if (m->traces) {
            memset(m->traces, 0, count * m->kernels->lanes * sizeof *m->traces);
            memset(m->freshness, 0, count * sizeof *m->freshness);
            memset(m->owed, 0, sizeof m->owed);
            memset(m->old_value, 0, sizeof m->old_value);
        }
        if (m->batch) td_batch_forget(m->batch);
        m->cursor = m->offset = m->active_count = 0;
        m->fade = 1;
    }
    team->path.count = 0;
    team->path.ended = true;
    team->measured = false;
    td_team_weigh(team, 1);
}

td_status td_team_add_key(td_team *team, double value, td_error *error) {
    if (team->plan.keys + 1 == team->weight_room)
        TRY(make_weight_room(team, 2 * team->weight_room, error));
    for (size_t i = 0; i < team->member_count; i++)
        set_weight(&team->members[i], team->plan.keys, value);
    team->plan.keys++;
    return TD_OK;
}

td_status td_team_grow_path(td_team *team, size_t steps, td_error *error) {
    td_path *path = &team->path;
    const size_t needed = path->count + steps + 1;
    if (path->count > TD_LONGEST_EPISODE)
        return td_fail(
            error,
            "an episode has more than %d steps, and this method must hold it all; use --method td",
            TD_LONGEST_EPISODE);
    size_t room = team->step_room;
    path->steps = td_enlarge(team->arena, path->steps, &room, needed, sizeof *path->steps);
    NEED(room >= needed);
    if (team->needs_lookahead) {
        td_release(team->arena, path->lookahead);
        ALLOCATE(team->arena, path->lookahead, room);
    }
    for (td_member *m = team->members; m < team->members + team->member_count; m++)
        if (m->rule == TD_RULE_N_STEP)
            RESERVE(team->arena, m->suffixes, td_least(m->setting.n_step, room));
    while (team->needs_tails && team->discount.count < room) {
        const double power = team->discount.count
                                 ? team->discount.items[team->discount.count - 1] * team->plan.gamma
                                 : 1;
        PUSH(team->arena, team->discount, power > 1e-290 ? power : 0); /* subnormals are slow */
    }
    path->discount = team->discount.items;
    team->step_room = room;
    return TD_OK;
}

/* The first step that some member has still to take in. */
static size_t first_needed(const td_team *team) {
    size_t first = team->path.count;
    for (const td_member *m = team->members; m < team->members + team->member_count; m++)
        first = td_least(first, m->cursor);
    return first;
}

static void add_up_tails(td_path *path, size_t first, double gamma) {
    double tail = 0;
    for (size_t t = path->count; t-- > first;)
        path->steps[t].tail = tail = path->steps[t].reward + gamma * tail;
}

static void note_changes(td_team *team, size_t steps) {
    const td_step *fresh = td_team_next_step(team);
    if (team->changed_count + steps <= team->changed_room)
        for (size_t t = 0; t < steps; t++) team->changed[team->changed_count + t] = fresh[t].from;
    team->changed_count += steps;
}

void td_team_learn(td_team *team, size_t steps, bool ended) {
    td_path *path = &team->path;
    if (!steps && path->ended) return;
    note_changes(team, steps);
    path->count += steps;
    path->ended = ended;
    if (ended && team->needs_tails) add_up_tails(path, first_needed(team), team->plan.gamma);

    for (td_member *m = team->members; m < team->members + team->member_count; m++) {
        if (m->batch && m->rule == TD_RULE_TRACES)
            td_batch_traces(m, path);
        else
            m->kernels->rules[m->rule](m, path);
        if (ended && m->pending) m->kernels->apply_episode(m, path);
    }
    if (!ended && team->keeps_episode) return;

    const size_t used = ended ? path->count : first_needed(team);
    if (2 * used < path->count) return;
    path->count -= used;
    if (path->count) memmove(path->steps, path->steps + used, path->count * sizeof *path->steps);
    for (size_t i = 0; i < team->member_count; i++) team->members[i].cursor -= used;
}

td_status td_team_step(td_team *team, size_t from, double reward, size_t to, bool ended,
                       td_error *error) {
    TRY(td_team_make_room(team, 1, error));
    *td_team_next_step(team) =
        (td_step){.from = (uint32_t)from, .to = (uint32_t)to, .reward = reward};
    td_team_learn(team, 1, ended);
    return TD_OK;
}

void td_team_weigh(td_team *team, double weight) {
    team->weight = weight;
    for (td_member *m = team->members; m < team->members + team->member_count; m++)
        if (m->batch) td_batch_weigh(m->batch, weight);
}

td_status td_team_solve(td_team *team, td_error *error) {
    for (td_member *m = team->members; m < team->members + team->member_count; m++) {
        const td_status status =
            m->batch ? td_batch_solve(m, team->plan.keys, &team->endless, error) : TD_OK;
        if (team->endless != SIZE_MAX)
            return td_fail(error, "the episodes so far hold a loop that pays for ever, so at gamma "
                                  "1 there is no batch fixed point; use a --gamma below 1");
        TRY(status);
    }
    return TD_OK;
}

static double *spread(const td_member *m, const double *lanes, double *out, size_t stride) {
    for (size_t lane = 0; lane < m->settings; lane++) out[lane * stride] = lanes[lane];
    return out + m->settings * stride;
}

void td_team_read(const td_team *team, size_t key, double *out, size_t stride) {
    for (const td_member *m = team->members; m < team->members + team->member_count; m++) {
        double lanes[TD_WIDE];
        m->kernels->read(m, key, 1, lanes);
        out = spread(m, lanes, out, stride);
    }
}

void td_team_measure(td_team *team, double *out, size_t stride) {
    /* In mid-episode, traces and waiting returns go on changing keys from before. */
    const bool changes_known =
        team->measured && team->was_between_episodes && team->changed_count <= team->changed_room;
    for (td_member *m = team->members; m < team->members + team->member_count; m++) {
        double lanes[TD_WIDE];
        const bool can_track = m->measures_each_step ? team->measured : changes_known;
        m->kernels->measure(m, can_track ? team->changed : NULL, team->changed_count, lanes);
        out = spread(m, lanes, out, stride);
    }
    team->measured = true;
    team->was_between_episodes = team->path.ended;
    team->changed_count = 0;
}
