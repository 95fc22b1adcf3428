#include "methods/setting.h"

#include "base/number.h"

#include <stdio.h>

const char *const td_trace_names[] = {"accumulating", "replacing", "true-online", NULL};
const char *const td_update_names[] = {"online", "episode", "batch", "expected", NULL};
const char *const td_list_names[] = {"lambda",   "n",     "epsilon", "eta",  "followon",
                                     "planning", "gamma", "groups",  "basis"};

bool td_waits_for_ending(const td_setting *setting) {
    return td_method_of(setting)->target >= TD_RETURN || setting->update == TD_PER_EPISODE;
}

static td_status check_ranges(const td_setting *s, td_error *error) {
    if ((size_t)s->method >= TD_NAMED_METHOD_COUNT || (size_t)s->trace > TD_TRUE_ONLINE ||
        (size_t)s->update > TD_EXPECTED || (size_t)s->sampling > TD_ORDINARY)
        return td_misuse(error,
                         "the method, trace, update or sampling is not one of those in learner.h");
    const double alpha = s->alpha.averages ? s->alpha.prior : s->alpha.size;
    if (!(alpha >= 0 && alpha <= TD_MAX_ALPHA))
        return td_misuse(error, "--alpha %g is out of range; use 0 to " TD_NUMBER, alpha,
                         TD_MAX_ALPHA);
    const td_alpha whole = td_whole_alpha(s->alpha);
    REFUSE_IF(
        s->alpha.averages && !(whole.numerator > 0 && whole.numerator <= TD_MAX_ALPHA &&
                               whole.power > 0 && whole.power <= 10),
        "--alpha %s is out of range; use a numerator above 0, and a power above 0 and up to 10",
        td_alpha_label(s->alpha).text);
    const struct {
        const char *option;
        double number, most;
    } others[] = {{"lambda", s->lambda, 1},
                  {"epsilon", s->epsilon, 1},
                  {"eta", s->eta, TD_MAX_ALPHA},
                  {"followon", s->followon, 1}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        REFUSE_IF(!(others[i].number >= 0 && others[i].number <= others[i].most),
                  "--%s %g is out of range; use 0 to " TD_NUMBER, others[i].option,
                  others[i].number, others[i].most);
    return TD_OK;
}

static bool looks_further(const td_method_type *method) { return method->looks_further; }
static bool takes_eta(const td_method_type *method) { return method->takes_eta; }
static bool takes_followon(const td_method_type *method) { return method->takes_followon; }
static bool plans(const td_method_type *method) { return method->plans; }

const td_method_parameter td_method_parameters[] = {
    {"lambda", "lambda", td_takes_lambda},
    {"n", "n-step", looks_further},
    {"choice of traces", "trace", looks_further},
    {"second step size", "eta", takes_eta},
    {"follow-on trace", "followon", takes_followon},
    {"model to plan with", "planning", plans},
    {"choice of sampling", "sampling", td_takes_sampling}};

td_status td_refuse_parameter(td_method method, size_t parameter, td_error *error) {
    const td_method_parameter *p = &td_method_parameters[parameter];
    const char *names[TD_NAMED_METHOD_COUNT + 1] = {0};
    for (td_method m = 0; td_method_names[m]; m++)
        names[m] = p->is_taken(td_named_method(m)) ? td_method_names[m] : "";
    td_set_message(error, "%s has no %s; use --%s with", td_method_names[method], p->what,
                   p->option);
    return td_offer(names, error);
}

td_status td_check_setting(const td_setting *s, td_error *error) {
    TRY(check_ranges(s, error));
    const td_method_type *method = td_method_of(s);
    const bool is_given[] = {[TD_LAMBDA_PARAMETER] = s->lambda > 0,
                             [TD_N_PARAMETER] = s->n_step > 1,
                             [TD_TRACE_PARAMETER] = s->trace != TD_ACCUMULATING,
                             [TD_ETA_PARAMETER] = s->eta > 0,
                             [TD_FOLLOWON_PARAMETER] = s->has_followon,
                             [TD_SAMPLING_PARAMETER] = s->sampling};
    for (size_t i = 0; i < TD_METHOD_PARAMETERS; i++)
        if (is_given[i] && !td_method_parameters[i].is_taken(td_named_method(s->method)))
            return td_refuse_parameter(s->method, i, error);
    REFUSE_IF(s->lambda > 0 && s->n_step > 1,
              "--lambda and --n-step are two ways to look further ahead; use one");
    REFUSE_IF(s->update == TD_EXPECTED && (method->target > TD_NEXT_ACTIONS || s->lambda > 0 ||
                                           s->alpha.averages || method->batch == TD_ALWAYS_BATCH),
              "--update expected is for one-step methods with a step size that is given; use td, "
              "or a gradient or emphatic method, with no --lambda");
    REFUSE_IF(!method->averages_and_waits && (s->update == TD_PER_EPISODE || s->alpha.averages),
              "%s needs online updates and a step size other than 1/n; use one such as --alpha 0.1",
              method->name);
    REFUSE_IF(s->update == TD_BATCH && !method->batch,
              "%s has no batch fixed point; update online, with a step such as --alpha 0.1",
              method->name);
    REFUSE_IF(s->alpha.averages && s->update == TD_PER_EPISODE,
              "steps of 1/n summed over an episode overshoot the average; use --update online");
    return TD_OK;
}

td_status td_check_off_policy(const td_setting *s, td_error *error) {
    REFUSE_IF(!td_method_of(s)->off_policy,
              "%s learns only the policy that acts; off-policy, use td with accumulating or "
              "replacing traces",
              td_method_of(s)->name);
    REFUSE_IF(s->update == TD_BATCH && s->sampling == TD_ORDINARY,
              "a batch fixed point weighs its returns; for ordinary sampling use --alpha 1/n");
    return TD_OK;
}

td_parameters td_parameters_of(const td_setting *s, double gamma, td_range xi) {
    return (td_parameters){s->lambda,
                           gamma,
                           s->trace,
                           s->sampling,
                           s->eta > 0 ? s->eta : 1,
                           s->has_followon ? s->followon : gamma,
                           xi};
}

td_alpha td_whole_alpha(td_alpha alpha) {
    if (alpha.numerator == 0) alpha.numerator = 1;
    if (alpha.power == 0) alpha.power = 1;
    return alpha;
}

td_status td_check_gamma(double gamma, td_error *error) {
    if (gamma >= 0 && gamma <= 1) return TD_OK;
    return td_misuse(error, "--gamma %g is out of range; use 0 to 1", gamma);
}

td_label td_alpha_label(td_alpha alpha) {
    td_label label;
    char count[40] = "n", power[40] = "";
    alpha = td_whole_alpha(alpha);
    if (alpha.prior > 0) snprintf(count, sizeof count, "(n+" TD_NUMBER ")", alpha.prior);
    if (alpha.power != 1) snprintf(power, sizeof power, "^" TD_NUMBER, alpha.power);
    if (alpha.averages)
        snprintf(label.text, sizeof label.text, TD_NUMBER "/%s%s", alpha.numerator, count, power);
    else
        snprintf(label.text, sizeof label.text, TD_NUMBER, alpha.size);
    return label;
}
