#include "every_method.h"

#define TYPE_ROW(id) &id##_type,
static const td_method_type *const TYPES[] = {TD_METHODS(TYPE_ROW)};

#define NAME_ROW(id) id##_name,
const char *const td_method_names[] = {TD_NAMED_METHODS(NAME_ROW) NULL};

const td_method_type *td_named_method(td_method method) { return TYPES[method]; }

const td_method_type *td_method_of(const td_setting *s) {
    const td_method_type *named = TYPES[s->method];
    if (!named->looks_further) return named;
    if (s->lambda > 0) return s->trace == TD_TRUE_ONLINE ? &true_online_type : &td_lambda_type;
    return s->n_step > 1 ? &n_step_type : named;
}
