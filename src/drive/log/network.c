#include "drive/log/network.h"

#include "drive/inputs.h"
#include "drive/kernel.h"
#include "drive/net_saving.h"

static const double DIVERGED = 1e6; /* a TD error of this many units */

/* The discounted sums of past rewards are of the size of the returns, and need no row held. */
typedef struct {
    double gamma, sum, largest; /* in the episode at hand */
    double length, episodes;    /* of the vector of each episode's largest */
} return_sizes;

static td_status add_reward(void *data, const td_logged *step, td_error *error) {
    return_sizes *s = data;
    if (step->is_last_state) return TD_OK;
    s->sum = s->gamma * s->sum + step->reward;
    s->largest = fmax(s->largest, fabs(s->sum));
    if (step->ending == TD_RUNNING) return TD_OK;
    s->length = hypot(s->length, s->largest);
    s->episodes++;
    s->sum = s->largest = 0;
    return TD_OK;
}

/* A saved network has a range for each feature, and then one from 0 to its unit. */
static td_status find_scales(td_fitting *r, td_log_network *n, td_error *error) {
    return_sizes sizes = {.gamma = n->gamma};
    const double *saved = r->saved ? r->saved->of_log[TD_SAVED_RANGES].items : NULL;
    for (size_t d = 0; saved && d < n->dimensions; d++)
        r->ranges[d] = (td_range){saved[2 * d], saved[2 * d + 1]};
    if (!saved) TRY(td_visit_steps(r, add_reward, &sizes, error));
    n->unit = saved              ? saved[2 * n->dimensions + 1]
              : sizes.length > 0 ? sizes.length / sqrt(sizes.episodes)
                                 : 1;
    return TD_OK;
}

static td_status start_network(td_fitting *r, const td_shape *shape, size_t setting,
                               td_log_network *n, td_error *error) {
    const size_t dimensions = r->log->feature_names.count, actions = shape->inputs - dimensions;
    const td_log_network *before = setting ? r->fitted[setting - 1].network : NULL;
    *n = (td_log_network){.setting = &r->settings.items[setting],
                          .gamma = td_gamma_of(&r->settings, setting, r->gamma),
                          .dimensions = dimensions,
                          .ranges = r->ranges};
    if (before && before->gamma == n->gamma)
        n->unit = before->unit;
    else
        TRY(find_scales(r, n, error));
    n->start = (td_net_start){td_size_of_coordinates(dimensions), actions,
                              r->initial_value / n->unit, r->settings.has_own_steps};
    ALLOCATE(r->arena, n->next_values, actions);
    td_feature *inputs = NULL;
    ALLOCATE(r->arena, inputs, dimensions + 1);
    n->inputs = (td_list){inputs, .room = dimensions + 1};
    TRY(td_net_create(r->arena, shape, n->gamma, n->setting->lambda,
                      n->setting->update == TD_PER_EPISODE, &n->net, error));
    if (r->saved) {
        td_net_reset(n->net, r->saved->weights.items);
        td_restore_moments(n->net, r->saved);
        return TD_OK;
    }
    double *weights = NULL;
    ALLOCATE(r->arena, weights, td_net_weight_count(shape));
    td_net_draw_weights(shape, n->start, &(td_rng){0}, weights);
    td_net_reset(n->net, weights);
    return TD_OK;
}

td_status td_start_log_networks(td_fitting *r, const td_shape *shape, td_error *error) {
    for (size_t i = 0; i < r->settings.count; i++) {
        ALLOCATE(r->arena, r->fitted[i].network, 1);
        TRY(start_network(r, shape, i, r->fitted[i].network, error));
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

static bool lists_actions(const td_log_network *n) {
    return td_method_of(n->setting)->target == TD_NEXT_ACTIONS;
}

double td_log_network_value(td_log_network *n, td_whereabouts at) {
    if (n->has_diverged) return INFINITY;
    if (!n->start.actions || at.action < n->start.actions)
        return n->unit * output_at(n, at.point, at.action);
    double best = NAN;
    for (size_t a = 0; at.action == TD_NOT_FOUND && lists_actions(n) && a < n->start.actions; a++)
        best = fmax(best, output_at(n, at.point, a));
    return n->unit * best;
}

static double step_size(const td_fitting *r, td_log_network *n) {
    return r->step_share *
           (r->settings.has_own_steps ? td_net_own_step(n->net, n->start) : n->setting->alpha.size);
}

void td_learn_row_by_network(const td_fitting *r, td_log_network *n, const td_logged *row,
                             bool coin) {
    const bool goes_on = row->ending != TD_TERMINATED;
    td_successors actions = {.values = n->next_values, .coin = coin};
    for (; goes_on && lists_actions(n) && actions.count < n->start.actions; actions.count++)
        n->next_values[actions.count] = output_at(n, row->next_point, actions.count);
    const double next = goes_on && !actions.count ? output_at(n, row->next_point, row->next_action)
                                                  : 0,
                 here = output_at(n, row->point, row->action);
    n->net->kernels->trace(n->net, n->inputs.items, n->inputs.count, 0);
    const double delta = td_output_kernels[td_method_of(n->setting)->number](
        here, next, row->reward / n->unit, n->gamma, &actions,
        &(td_parameters){.lambda = n->setting->lambda});
    n->has_diverged |= !(fabs(delta) < DIVERGED);
    td_net_learn(n->net, &delta, step_size(r, n));
    if (row->ending != TD_RUNNING) td_end_network_episode(r, n);
}

void td_end_network_episode(const td_fitting *r, td_log_network *n) {
    td_net_end_episode(n->net, true, r->step_share * n->setting->alpha.size);
}
