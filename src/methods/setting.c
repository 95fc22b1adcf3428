#include "methods/setting.h"

#include "base/number.h"

#include <stdio.h>

const char *const td_method_names[] = {
    "td", "mc", "first-visit-mc", "lambda-return", "sarsa", "expected-sarsa", "q-learning", NULL};
const char *const td_trace_names[] = {"accumulating", "replacing", "true-online", NULL};
const char *const td_update_names[] = {"online", "episode", "batch", NULL};

const td_method_facts td_methods[] = {
    [TD_TD] = {TD_RULE_TD0, .takes_lambda = true, .takes_n = true,
               .summary = "TD(0); TD(lambda) with --lambda; n-step TD with --n-step"},
    [TD_MC] = {TD_RULE_MC, .summary = "Monte Carlo, every visit"},
    [TD_FIRST_VISIT_MC] = {TD_RULE_FIRST_VISIT_MC, .summary = "Monte Carlo, first visit"},
    [TD_LAMBDA_RETURN] = {TD_RULE_LAMBDA_RETURN, .takes_lambda = true,
                          .summary = "the off-line lambda-return algorithm"},
    [TD_SARSA] = {TD_RULE_TD0, .takes_lambda = true, .takes_n = true, .learns_actions = true,
                  .summary = "TD on action values; takes --lambda and --n-step"},
    [TD_EXPECTED_SARSA] = {TD_RULE_TD0, .learns_actions = true, .looks_at_all_actions = true,
                           .summary = "one step to the policy's mean next action value"},
    [TD_Q_LEARNING] = {TD_RULE_TD0, .learns_actions = true, .looks_at_all_actions = true,
                       .summary = "one step to the best next action value"},
};

td_rule td_rule_of(const td_setting *setting) {
    const td_rule rule = td_methods[setting->method].rule;
    if (rule != TD_RULE_TD0) return rule;
    if (setting->lambda > 0) return TD_RULE_TRACES;
    return setting->n_step > 1 ? TD_RULE_N_STEP : TD_RULE_TD0;
}

bool td_waits_for_ending(const td_setting *setting) {
    return td_methods[setting->method].rule != TD_RULE_TD0 || setting->update == TD_PER_EPISODE;
}

static td_status check_ranges(const td_setting *s, td_error *error) {
    if ((size_t)s->method >= COUNT_OF(td_methods) || (size_t)s->trace > TD_TRUE_ONLINE ||
        (size_t)s->update > TD_BATCH)
        return td_misuse(error, "the method, trace or update is not one of those in learner.h");
    const double alpha = s->alpha.averages ? s->alpha.prior : s->alpha.size;
    if (!(alpha >= 0 && alpha <= TD_MAX_ALPHA))
        return td_misuse(error, "--alpha %g is out of range; use 0 to " TD_NUMBER, alpha,
                         TD_MAX_ALPHA);
    if (!(s->lambda >= 0 && s->lambda <= 1))
        return td_misuse(error, "--lambda %g is out of range; use 0 to 1", s->lambda);
    if (!(s->epsilon >= 0 && s->epsilon <= 1))
        return td_misuse(error, "--epsilon %g is out of range; use 0 to 1", s->epsilon);
    return TD_OK;
}

td_status td_check_setting(const td_setting *s, td_error *error) {
    TRY(check_ranges(s, error));
    const td_method_facts *method = &td_methods[s->method];
    const char *name = td_method_names[s->method];
    if (s->lambda > 0 && !method->takes_lambda)
        return td_misuse(error, "%s has no lambda; use --lambda with td, sarsa or lambda-return",
                         name);
    if (s->n_step > 1 && !method->takes_n)
        return td_misuse(error, "%s has no n; use --n-step with td or sarsa", name);
    if (s->lambda > 0 && s->n_step > 1)
        return td_misuse(error,
                         "--lambda and --n-step are two ways to look further ahead; use one");
    if (s->trace != TD_ACCUMULATING && !(method->takes_lambda && method->rule == TD_RULE_TD0))
        return td_misuse(error, "%s keeps no traces; use --trace with td or sarsa", name);
    if (s->trace == TD_TRUE_ONLINE && (s->update != TD_ONLINE || s->alpha.averages))
        return td_misuse(error, "true-online traces are defined for online updates with a constant "
                                "alpha; use another --trace");
    if (s->alpha.averages && s->update == TD_PER_EPISODE)
        return td_misuse(
            error,
            "steps of 1/n summed over an episode overshoot the average; use --update online");
    return TD_OK;
}

td_status td_check_gamma(double gamma, td_error *error) {
    if (gamma >= 0 && gamma <= 1) return TD_OK;
    return td_misuse(error, "--gamma %g is out of range; use 0 to 1", gamma);
}

td_label td_alpha_label(td_alpha alpha) {
    td_label label = {"1/n"};
    if (!alpha.averages)
        snprintf(label.text, sizeof label.text, TD_NUMBER, alpha.size);
    else if (alpha.prior > 0)
        snprintf(label.text, sizeof label.text, "1/(n+" TD_NUMBER ")", alpha.prior);
    return label;
}
