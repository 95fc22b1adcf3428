/* The one list of methods. Each row names a file in this folder. */
#ifndef TD_METHODS_LIST_H
#define TD_METHODS_LIST_H

#include "methods/method.h"

/* Those that --method names, in the order of td_method. */
#define TD_NAMED_METHODS(ROW)                                                                      \
    ROW(td0)                                                                                       \
    ROW(mc)                                                                                        \
    ROW(first_visit_mc)                                                                            \
    ROW(lambda_return)                                                                             \
    ROW(sarsa)                                                                                     \
    ROW(expected_sarsa)                                                                            \
    ROW(q_learning)                                                                                \
    ROW(double_q)                                                                                  \
    ROW(lstd)                                                                                      \
    ROW(tdc)                                                                                       \
    ROW(gtd2)                                                                                      \
    ROW(proximal_gtd2)                                                                             \
    ROW(tdrc)                                                                                      \
    ROW(htd)                                                                                       \
    ROW(emphatic)                                                                                  \
    ROW(tree_backup)                                                                               \
    ROW(vtrace)                                                                                    \
    ROW(abtd)                                                                                      \
    ROW(dyna_q)

/* Those that --n-step, --lambda and --trace choose. */
#define TD_METHODS(ROW) TD_NAMED_METHODS(ROW) ROW(n_step) ROW(td_lambda) ROW(true_online)

#define TD_METHOD_NUMBER(id) id##_number,
enum { TD_METHODS(TD_METHOD_NUMBER) TD_METHOD_COUNT };
enum { TD_NAMED_METHOD_COUNT = n_step_number };

/* Indexed by td_method, and ended by NULL. */
extern const char *const td_method_names[];

/* The method of that name. */
const td_method_type *td_named_method(td_method method);
/* The method whose update a setting runs, which also depends on its lambda, n and trace. */
const td_method_type *td_method_of(const td_setting *setting);

#endif
