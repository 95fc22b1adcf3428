#include "drive/log/network.h"

#include "drive/inputs.h"
#include "drive/net_saving.h"

static const double DIVERGED = 1e6; /* a TD error of this many units */

/* Discounted sums of past rewards are of the size of the returns, and need no row held. */
typedef struct {
    double sum, largest; /* in the episode at hand */
    double norm;         /* of the episodes' largest sums */
} return_size;

typedef struct {
    const td_fitting *fitting;
    td_log_progress place;
    return_size *sizes; /* [settings] */
    double episodes;
} return_survey;

static td_status add_reward(void *data, const td_logged *step, td_error *error) {
    return_survey *survey = data;
    const td_fitting *r = survey->fitting;
    if (step->is_last_state || td_held_weight(&r->holdout, &survey->place, step) == step->weight)
        return TD_OK;
    survey->episodes += step->ending != TD_RUNNING;
    for (size_t i = 0; i < r->settings.count; i++) {
        return_size *s = &survey->sizes[i];
        s->sum = td_gamma_of(&r->settings, i, r->gamma) * s->sum + step->reward;
        s->largest = fmax(s->largest, fabs(s->sum));
        if (step->ending != TD_RUNNING) *s = (return_size){.norm = hypot(s->norm, s->largest)};
    }
    return TD_OK;
}

/* The size of a typical return. A saved network keeps it as the top of its last range. */
static double unit_of(const return_survey *survey, size_t setting) {
    const td_saved *saved = survey->fitting->saved;
    if (saved)
        return saved->of_log[TD_SAVED_RANGES].items[saved->of_log[TD_SAVED_RANGES].count - 1];
    /* The part of a stream that is learnt from does not end. */
    const return_size s = survey->sizes[setting];
    const double norm = hypot(s.norm, s.largest);
    return norm > 0 ? norm / sqrt(survey->episodes + (s.largest > 0)) : 1;
}

static td_status start_network(td_fitting *r, const td_shape *shape, size_t setting, double unit,
                               td_log_network *n, td_error *error) {
    const size_t dimensions = r->log->feature_names.count, actions = shape->inputs - dimensions;
    *n = (td_log_network){.setting = &r->settings.items[setting],
                          .gamma = td_gamma_of(&r->settings, setting, r->gamma),
                          .dimensions = dimensions,
                          .ranges = r->ranges,
                          .unit = unit,
                          .step_share = 1};
    n->update = td_output_kernels[td_method_of(n->setting)->number];
    n->parameters = td_parameters_of(n->setting, n->gamma, (td_range){0});
    n->start = (td_net_start){td_size_of_coordinates(dimensions), actions,
                              r->initial_value / n->unit, r->settings.has_own_steps};
    ALLOCATE(r->arena, n->next_values, actions);
    td_feature *inputs = NULL;
    ALLOCATE(r->arena, inputs, dimensions + 1);
    n->inputs = (td_list){inputs, .room = dimensions + 1};
    TRY(td_net_create(r->arena, shape, n->gamma, n->setting->lambda,
                      n->setting->update == TD_PER_EPISODE, &n->net, error));
    return td_start_net(n->net, r->saved, n->start, (td_rng){0}, error);
}

td_status td_start_log_networks(td_fitting *r, const td_shape *shape, td_error *error) {
    return_survey survey = {.fitting = r};
    ALLOCATE(r->arena, survey.sizes, r->settings.count);
    if (!r->saved) TRY(td_visit_steps(r, add_reward, &survey, error));
    td_restore_ranges(r, r->ranges, r->log->feature_names.count);
    for (size_t i = 0; i < r->settings.count; i++) {
        ALLOCATE(r->arena, r->fitted[i].network, 1);
        TRY(start_network(r, shape, i, unit_of(&survey, i), r->fitted[i].network, error));
    }
    return TD_OK;
}

static double output_at(td_log_network *n, const double *point, size_t action) {
    double output = 0;
    n->inputs.count = 0;
    td_add_coordinates(&n->inputs, n->ranges, point, n->dimensions);
    if (n->start.actions) td_add_feature(&n->inputs, n->dimensions + action, 1);
    n->net->kernels->load(n->net, n->inputs.items, &n->inputs.count, 1, false);
    n->net->kernels->propagate(n->net, 1, 0, &output);
    return output;
}

double td_log_network_value(td_log_network *n, td_location at) {
    if (n->has_diverged) return INFINITY;
    if (!n->start.actions || at.action < n->start.actions)
        return n->unit * output_at(n, at.point, at.action);
    double best = NAN;
    for (size_t a = 0;
         at.action == TD_NOT_FOUND && td_lists_next_actions(n->setting) && a < n->start.actions;
         a++)
        best = fmax(best, output_at(n, at.point, a));
    return n->unit * best;
}

static void end_episode(td_log_network *n) {
    td_net_end_episode(n->net, true, n->step_share * n->setting->alpha.size);
}

bool td_learn_row_by_network(td_log_network *n, const td_logged *row, bool coin) {
    const bool lists_actions = td_lists_next_actions(n->setting);
    if (!td_shows_next(row, n->start.actions && !lists_actions)) {
        end_episode(n);
        return false;
    }
    const bool goes_on = row->ending != TD_TERMINATED;
    td_successors actions = {.values = n->next_values, .coin = coin};
    for (; goes_on && lists_actions && actions.count < n->start.actions; actions.count++)
        n->next_values[actions.count] = output_at(n, row->next_point, actions.count);
    const double next = goes_on && !actions.count ? output_at(n, row->next_point, row->next_action)
                                                  : 0,
                 here = output_at(n, row->point, row->action);
    n->net->kernels->trace(n->net, n->inputs.items, n->inputs.count, 0);
    const double delta =
        n->update(here, next, row->reward / n->unit, n->gamma, &actions, &n->parameters);
    n->has_diverged |= !(fabs(delta) < DIVERGED);
    const double alpha =
        n->start.has_own_steps ? td_net_own_step(n->net, n->start) : n->setting->alpha.size;
    td_net_learn(n->net, &delta, n->step_share * alpha);
    if (row->ending != TD_RUNNING) end_episode(n);
    return true;
}
