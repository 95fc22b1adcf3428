/* The one list of methods. Each row has a file in this folder, and its name in td_method. */
#ifndef TD_METHODS_LIST_H
#define TD_METHODS_LIST_H

#include "methods/method.h"

/* Those that --method names, in the order of td_method. */
#define TD_NAMED_METHODS(ROW)                                                                      \
    ROW(td0, TD_TD)                                                                                \
    ROW(mc, TD_MC)                                                                                 \
    ROW(first_visit_mc, TD_FIRST_VISIT_MC)                                                         \
    ROW(lambda_return, TD_LAMBDA_RETURN)                                                           \
    ROW(sarsa, TD_SARSA)                                                                           \
    ROW(expected_sarsa, TD_EXPECTED_SARSA)                                                         \
    ROW(q_learning, TD_Q_LEARNING)                                                                 \
    ROW(double_q, TD_DOUBLE_Q)                                                                     \
    ROW(lstd, TD_LSTD)                                                                             \
    ROW(tdc, TD_TDC)                                                                               \
    ROW(gtd2, TD_GTD2)                                                                             \
    ROW(proximal_gtd2, TD_PROXIMAL_GTD2)                                                           \
    ROW(tdrc, TD_TDRC)                                                                             \
    ROW(htd, TD_HTD)                                                                               \
    ROW(emphatic, TD_EMPHATIC)                                                                     \
    ROW(tree_backup, TD_TREE_BACKUP)                                                               \
    ROW(vtrace, TD_VTRACE)                                                                         \
    ROW(abtd, TD_ABTD)                                                                             \
    ROW(dyna_q, TD_DYNA_Q)

/* Those that --n-step, --lambda and --trace choose. */
#define TD_METHODS(ROW)                                                                            \
    TD_NAMED_METHODS(ROW) ROW(n_step, TD_TD) ROW(td_lambda, TD_TD) ROW(true_online, TD_TD)

#define TD_METHOD_NUMBER(id, public_name) id##_number,
enum { TD_METHODS(TD_METHOD_NUMBER) TD_METHOD_COUNT };
enum { TD_NAMED_METHOD_COUNT = n_step_number };

/* Indexed by td_method, and ended by NULL. */
extern const char *const td_method_names[];

/* The method of that name. */
const td_method_type *td_named_method(td_method method);
/* The method whose update a setting runs, which also depends on its lambda, n and trace. */
const td_method_type *td_method_of(const td_setting *setting);

/* What a method declares that the drivers cannot give it, or NULL. No setting of it is accepted. */
const char *td_flaw_in(const td_method_type *method);

#endif
