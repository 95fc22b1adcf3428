#include "methods/setting.h"

#include "base/number.h"

#include <stdio.h>

const char *const td_trace_names[] = {"accumulating", "replacing", "true-online", NULL};
const char *const td_update_names[] = {"online", "episode", "batch", "expected", NULL};

#define NAME_ROW(name, list, ...) [list] = #name,
const char *const td_list_names[] = {[TD_LAMBDA_LIST] = "lambda",   [TD_N_LIST] = "n",
                                     [TD_EPSILON_LIST] = "epsilon", [TD_PLANNING_LIST] = "planning",
                                     [TD_GAMMA_LIST] = "gamma",     [TD_GROUPS_LIST] = "groups",
                                     [TD_BASIS_LIST] = "basis",     TD_TUNED_PARAMETERS(NAME_ROW)};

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
#define RANGE_ROW(name, list, what, most, ...) {#name, s->name, most},
    const struct {
        const char *option;
        double number, most;
    } others[] = {
        {"lambda", s->lambda, 1}, {"epsilon", s->epsilon, 1}, TD_TUNED_PARAMETERS(RANGE_ROW)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        REFUSE_IF(!(others[i].number >= 0 && others[i].number <= others[i].most),
                  "--%s %g is out of range; use 0 to " TD_NUMBER, others[i].option,
                  others[i].number, others[i].most);
    return TD_OK;
}

bool td_takes(td_method name, td_method_parameter parameter) {
    const td_method_type *method = td_named_method(name);
#define TAKES_CASE(name, list, ...)                                                                \
    case list: return method->takes_##name;
    switch (parameter) {
        TD_TUNED_PARAMETERS(TAKES_CASE)
    case TD_LAMBDA_LIST:
        return method->looks_further || method->has_traces || method->target == TD_LAMBDA_WEIGHTED;
    case TD_N_LIST:
    case TD_TRACE_CHOICE: return method->looks_further;
    case TD_PLANNING_LIST: return method->plans;
    case TD_SAMPLING_CHOICE: return td_takes_sampling(method);
    default: return true;
    }
}

td_status td_refuse_parameter(td_method method, td_method_parameter parameter, td_error *error) {
#define WORDS_ROW(name, list, what, ...) [list] = {what, #name},
    static const struct {
        const char *what, *option;
    } words[TD_PARAMETER_COUNT] = {[TD_LAMBDA_LIST] = {"lambda", "lambda"},
                                   [TD_N_LIST] = {"n", "n-step"},
                                   [TD_PLANNING_LIST] = {"model to plan with", "planning"},
                                   [TD_TRACE_CHOICE] = {"choice of traces", "trace"},
                                   [TD_SAMPLING_CHOICE] = {"choice of sampling", "sampling"},
                                   TD_TUNED_PARAMETERS(WORDS_ROW)};
    const char *names[TD_NAMED_METHOD_COUNT + 1] = {0};
    for (td_method m = 0; td_method_names[m]; m++)
        names[m] = td_takes(m, parameter) ? td_method_names[m] : "";
    td_set_message(error, "%s has no %s; use --%s with", td_method_names[method],
                   words[parameter].what, words[parameter].option);
    return td_offer(names, error);
}

td_status td_check_setting(const td_setting *s, td_error *error) {
    TRY(check_ranges(s, error));
    const td_method_type *method = td_method_of(s);
    const char *flaw = td_flaw_in(method);
    if (flaw) return td_fail(error, "%s is wrongly declared: %s", method->name, flaw);
#define GIVEN_ROW(name, list, what, most, given, ...) [list] = s->given != 0,
    const bool is_given[TD_PARAMETER_COUNT] = {[TD_LAMBDA_LIST] = s->lambda > 0,
                                               [TD_N_LIST] = s->n_step > 1,
                                               [TD_TRACE_CHOICE] = s->trace != TD_ACCUMULATING,
                                               [TD_SAMPLING_CHOICE] = s->sampling,
                                               TD_TUNED_PARAMETERS(GIVEN_ROW)};
    for (td_method_parameter p = 0; p < TD_PARAMETER_COUNT; p++)
        if (is_given[p] && !td_takes(s->method, p)) return td_refuse_parameter(s->method, p, error);
    REFUSE_IF(s->lambda > 0 && s->n_step > 1,
              "--lambda and --n-step are two ways to look further ahead; use one");
    REFUSE_IF(s->update == TD_EXPECTED && (method->target > TD_NEXT_ACTIONS || s->lambda > 0 ||
                                           s->alpha.averages || method->batch == TD_ALWAYS_BATCH),
              "--update expected is for one-step methods with a step size that is given; use td, "
              "or a gradient or emphatic method, with no --lambda");
    const td_vector_kind second = method->own[1].kind;
    REFUSE_IF(
        s->update == TD_EXPECTED && (method->needs_coin || (second && second != TD_SECOND_TRACE)),
        "%s tosses a coin or keeps two vectors, so it has no expected update; use --update online",
        method->name);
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

bool td_differs_only_in_alpha(const td_setting *a, const td_setting *b) {
#define IS_SAME(name, list, what, most, given, ...) a->name == b->name && a->given == b->given &&
    return TD_TUNED_PARAMETERS(IS_SAME) a->method == b->method && a->lambda == b->lambda &&
           a->trace == b->trace && a->n_step == b->n_step && a->epsilon == b->epsilon;
}

td_parameters td_parameters_of(const td_setting *s, double gamma, td_range xi) {
#define VALUE_ROW(name, list, what, most, given, fallback)                                         \
    .name = s->given != 0 ? s->name : (fallback),
    return (td_parameters){s->lambda,   gamma, s->trace,
                           s->sampling, xi,    TD_TUNED_PARAMETERS(VALUE_ROW)};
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
