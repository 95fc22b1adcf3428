#include "cli/presets.h"

#include <stddef.h>

#define COMMANDS(...) ((const preset_command[]){__VA_ARGS__, {0}})

#define BOOK "Sutton and Barto, Reinforcement Learning: An Introduction, second edition (2018)"
#define PAPER "Sutton, Learning to predict by the methods of temporal differences (1988)"
#define HANDBOOK                                                                                   \
    "McClelland, Explorations in Parallel Distributed Processing, second edition, chapter 9"

#define WALK_19 "predict randomwalk --set states=19 --set left=-1 --episodes 10 --report summary "
#define ALPHAS "--alpha 0:0.1:0.005,0.12:1:0.02 --yrange 0.25:0.55"
#define POWERS_OF_TWO "--n-step 1,2,4,8,16,32,64,128,256,512 "
#define LAMBDAS "--lambda 0,0.4,0.8,0.9,0.95,0.975,0.99,1 "
#define WALK_1000 "predict randomwalk --set states=1000 --set jump=100 --set left=-1 "
#define CLIFF_SWEEP                                                                                \
    "control cliff --method sarsa,expected-sarsa,q-learning --alpha 0.1:1:0.05 --report summary "  \
    "--yrange -160:0 "
#define BLACKJACK "predict blackjack --method first-visit-mc "
#define BLACKJACK_ES                                                                               \
    "control blackjack --method first-visit-mc --alpha 1/n --exploring-starts --episodes 1e7 "
#define GRADIENT_MC WALK_1000 "--method mc --episodes 5000 --every 25 --runs 30 --measure rmsve "
#define CAR "control mountaincar --policy greedy --max-steps 10000 "
#define CAR_CURVE CAR "--episodes 500 --measure length --logscale y --yrange 100:1000 "
#define CAR_SWEEP CAR "--report summary "
#define BAIRD "predict baird --steps 1000 --every 10 --runs 1 "
#define BAIRD_CURVES(title, options)                                                               \
    {title, .command = BAIRD options " --report weights"}, {                                       \
        .command = BAIRD options " --measure {}", .each = "rmsve rmspbe", .label = "{}"            \
    }
#define ONE_PASS "predict randomwalk --update episode --alpha 0:0.6:0.05 --score final "
#define SMALL_GRID "G...\n....\n....\n...G"
#define MAZE ".......#G\n..#....#.\nS.#....#.\n..#......\n.....#...\n........."
#define ROBOT_TASK "trashgrid --set goal=15 --set trash=5 --set decay=1 "
#define ROBOT "control " ROBOT_TASK "--hidden 6 --policy softmax --temperature 1 "
#define DETOURS(title, x, values, options)                                                         \
    {title, "solve " ROBOT_TASK "--optimal --report routes " options, values, "exact",             \
     FETCHED(x)},                                                                                  \
    {                                                                                              \
        NULL,                                                                                      \
            ROBOT "--alpha 0.03 --lambda 0.3 --episodes 3000 --runs 20 --report routes " options,  \
            values, "network", FETCHED(x)                                                          \
    }
#define FETCHED(x)                                                                                 \
    .share_of = "down*2", .x_label = (x), .y_label = "greedy routes that fetch the trash"

const preset PRESETS[] = {
    {"course-10.6.1", "A random walk: all seven questions",
     "Aarhus BSS, Reinforcement Learning for Business, Exercise 10.6.1",
     COMMANDS({"Question 1: the Bellman equations v(s) = [v(s-1) + v(s+1)] / 2, solved",
               .command = "solve randomwalk"},
              {"Question 2: iterative policy evaluation",
               .command = "solve randomwalk --init 0 --at 1,10,100"},
              {"Question 3: TD(0) on one episode", "fit - --alpha 0.1 --init 0.5",
               .input = "4,0,3,0,2,0,1"},
              {"Question 4: TD(0) after 1, 10 and 100 episodes",
               .command = "predict randomwalk --at 1,10,100 --runs 1"},
              {"Question 5: MC after 1, 10 and 100 episodes",
               .command = "predict randomwalk --method mc --alpha 1/(n+1) --at 1,10,100 --runs 1"},
              {"Question 6: the RMS error of both", .command = "predict randomwalk"},
              {.command = "predict randomwalk --method mc --alpha 1/(n+1)"},
              {"Question 7: TD(0) with three step sizes",
               .command = "predict randomwalk --alpha 0.1,0.2,0.5 --runs 20"})},
    {"figure-4.1", "Iterative policy evaluation on a small grid", BOOK,
     COMMANDS({"The uniform policy's values, and the greedy actions", "solve - --at 0,1,2,3,10",
               .input = SMALL_GRID})},
    {"figure-4.2", "Policy iteration on car rental", BOOK,
     COMMANDS({"Cars moved to the second lot",
               .command = "solve carrental --optimal --iterations 10 --report policy"},
              {"The optimal values", .command = "solve carrental --optimal"})},
    {"figure-4.3", "Value iteration on the gambler's problem", BOOK,
     COMMANDS(
         {"Values after each sweep", .command = "solve gambler --optimal --in-place --at 1,2,3,32"},
         {"Every optimal stake", .command = "solve gambler --optimal --report policy"})},
    {"figure-5.1", "Blackjack: the values of sticking on 20, by Monte Carlo", BOOK,
     COMMANDS({"After 10,000 and 500,000 episodes",
               .command = BLACKJACK "--alpha 1/n --at 10000,500000 --runs 1"})},
    {"figure-5.2", "Blackjack: Monte Carlo control with exploring starts", BOOK,
     COMMANDS({"The learned policy", .command = BLACKJACK_ES "--report policy"},
              {"The optimal policy", .command = "solve blackjack --optimal --report policy"},
              {"The optimal values", .command = "solve blackjack --optimal"})},
    {"figure-5.3", "Blackjack: ordinary and weighted importance sampling", BOOK,
     COMMANDS({"Off-policy estimates of one state",
               BLACKJACK "--set start=13,2,ace --behavior uniform --sampling {} --measure "
                         "mse:13,2,ace --at 1:10000:x1.1,10000 --logscale x --yrange 0:5",
               "ordinary weighted", .label = "{}"})},
    {"figure-5.4", "Ordinary importance sampling with infinite variance (about a minute)", BOOK,
     COMMANDS(
         {"Ten runs of ordinary importance sampling",
          "predict - --policy optimal --behavior uniform --method first-visit-mc --sampling "
          "ordinary --measure value:s --at 1:1e8:x1.05,1e8 --runs 1 --seed {} --logscale x "
          "--yrange 0:3",
          "0 1 2 3 4 5 6 7 8 9", "seed {}",
          .input =
              "state,action,next_state,probability,reward\ns,left,s,0.9,0\ns,left,end,0.1,1\ns,"
              "right,end,1,0"})},
    {"example-6.1", "Driving home: TD and MC after one journey", BOOK,
     COMMANDS(
         {"Predicted minutes to go",
          "fit - --method td,mc --alpha 1 --init office=30,car=35,highway=15,truck=10,street=3",
          .input = "office,5,car,15,highway,10,truck,10,street,3,home"})},
    {"example-6.2", "The random walk: TD(0) against constant-alpha MC", BOOK,
     COMMANDS(
         {"Values in one run of TD(0)", .command = "predict randomwalk --at 0,1,10,100 --runs 1"},
         {"RMS error over 100 runs", .command = "predict randomwalk --alpha 0.05,0.1,0.15"},
         {.command = "predict randomwalk --method mc --alpha 0.01:0.04:0.01"})},
    {"exercise-6.4", "The random walk over a wider range of step sizes", BOOK,
     COMMANDS({"RMS error after 100 episodes",
               .command = "predict randomwalk --method td,mc --alpha "
                          "0.005:0.05:0.005,0.06:0.3:0.02 --score final"})},
    {"exercise-6.5", "Why TD's error falls and rises again: other initial values", BOOK,
     COMMANDS({"TD(0) from four starts",
               "predict randomwalk --alpha 0.15 --init {} --yrange 0:0.25", "0 0.5 1 exact",
               .label = "init={}"})},
    {"figure-6.2", "Batch TD(0) and batch MC on the random walk", BOOK,
     COMMANDS({"Batch training", .command = "predict randomwalk --method td,mc --update batch"})},
    {"example-6.4", "You are the predictor: batch values of eight episodes", BOOK,
     COMMANDS({"Batch values", "fit - --method td,mc",
               .input = "A,0,B,0\nB,1\nB,1\nB,1\nB,1\nB,1\nB,1\nB,0"})},
    {"example-6.5", "The windy gridworld", BOOK,
     COMMANDS({"SARSA's episodes against steps",
               .command = "control windy --alpha 0.5 --steps 8000 --measure episodes"},
              {"The optimal policy", .command = "solve windy --optimal --report policy"})},
    {"example-6.6", "Cliff walking: SARSA and Q-learning", BOOK,
     COMMANDS({"Cliff walking", .command = "control cliff --method sarsa,q-learning --alpha 0.5 "
                                           "--episodes 500 --runs 1000 --yrange -100:0"})},
    {"figure-6.3", "Cliff walking: three methods against step size (under a minute)", BOOK,
     COMMANDS({"Interim and asymptotic performance", CLIFF_SWEEP "--episodes 100 --runs 50000",
               .label = "interim"},
              {.command = CLIFF_SWEEP "--episodes 100000 --runs 10", .label = "asymptotic"})},
    {"figure-6.5", "Maximization bias: Q-learning and Double Q-learning", BOOK,
     COMMANDS({"Going left from A",
               .command =
                   "control maxbias --method q-learning,double-q --episodes 300 --runs 10000 "
                   "--measure action:A:left --yrange 0:1"})},
    {"figure-7.2", "n-step TD on the 19-state walk", BOOK,
     COMMANDS({"n-step TD, first 10 episodes", .command = WALK_19 POWERS_OF_TWO ALPHAS})},
    {"figure-8.2", "Dyna-Q in a maze", BOOK,
     COMMANDS({"Dyna-Q with 0, 5 and 50 planning steps",
               "control - --set step=0 --set goal=1 --gamma 0.95 --method dyna-q --planning 0,5,50 "
               "--episodes 50 --runs 30 --measure length --yrange 0:800",
               .input = MAZE})},
    {"figure-9.1", "State aggregation by gradient MC on the 1,000-state walk", BOOK,
     COMMANDS({"Gradient MC",
               .command = WALK_1000
               "--groups 10 --method mc --alpha 2e-5 --episodes 100000 --runs 1 --report values"})},
    {"figure-9.2", "State aggregation by semi-gradient TD on the 1,000-state walk", BOOK,
     COMMANDS({"Semi-gradient TD(0)",
               .command =
                   WALK_1000 "--groups 10 --alpha 2e-4 --episodes 100000 --runs 1 --report values"},
              {"n-step TD with 20 groups, first 10 episodes",
               .command = WALK_1000 "--groups 20 --episodes 10 --report summary " POWERS_OF_TWO
                                    "--alpha 0,0.02,0.05,0.1:1:0.1 --yrange 0.25:0.55"})},
    {"figure-9.5", "Fourier and polynomial bases on the 1,000-state walk", BOOK,
     COMMANDS({"Gradient MC", .command = GRADIENT_MC
                              "--basis polynomial:5,polynomial:10,polynomial:20 --alpha 1e-4"},
              {.command = GRADIENT_MC "--basis fourier:5,fourier:10,fourier:20 --alpha 5e-5"})},
    {"figure-9.10", "One tiling against fifty on the 1,000-state walk", BOOK,
     COMMANDS(
         {"Gradient MC", GRADIENT_MC "--basis tiles:1x5 --alpha 1e-4", .label = "one tiling"},
         {.command = GRADIENT_MC "--basis tiles:50x5 --alpha 1e-4/50", .label = "50 tilings"})},
    {"figure-10.2", "The mountain car: SARSA with three step sizes", BOOK,
     COMMANDS({"Semi-gradient SARSA", .command = CAR_CURVE "--alpha 0.1/8,0.2/8,0.5/8"})},
    {"figure-10.3", "The mountain car: one-step and 8-step SARSA", BOOK,
     COMMANDS({"n-step SARSA", .command = CAR_CURVE "--n-step 1 --alpha 0.5/8"},
              {.command = CAR_CURVE "--n-step 8 --alpha 0.3/8"})},
    {"figure-10.4", "The mountain car: n-step SARSA against step size", BOOK,
     COMMANDS({"n-step SARSA, first 50 episodes",
               .command = CAR_SWEEP "--episodes 50 --measure length --n-step 1:16:x2 --alpha "
                                    "0.1/8:1.7/8:0.1/8 --yrange 210:300"})},
    {"figure-10.5", "Access control: differential SARSA", BOOK,
     COMMANDS({"Differential SARSA",
               .command = "control accesscontrol --average --alpha 0.01 --beta 0.01 --steps 2e6 "
                          "--report policy"},
              {"The optimal policy",
               .command = "solve accesscontrol --average --optimal --report policy"},
              {"Its estimate of the average reward",
               .command = "control accesscontrol --average --alpha 0.01 --beta 0.01 --steps 2e6 "
                          "--runs 1 --measure average-reward"},
              {"The optimal differential values",
               .command = "solve accesscontrol --average --optimal"})},
    {"figure-11.2", "Baird's counterexample: off-policy TD diverges", BOOK,
     COMMANDS(
         {"Semi-gradient off-policy TD", .command = BAIRD "--alpha 0.01 --report weights"},
         {"Semi-gradient DP", .command = BAIRD "--alpha 0.01 --update expected --report weights"})},
    {"figure-11.5", "Baird's counterexample: TDC", BOOK,
     COMMANDS(
         BAIRD_CURVES("TDC", "--method tdc --alpha 0.005 --eta 10"),
         BAIRD_CURVES("Expected TDC", "--method tdc --alpha 0.005 --eta 10 --update expected"))},
    {"figure-11.6", "Baird's counterexample: emphatic TD", BOOK,
     COMMANDS(
         BAIRD_CURVES("Expected emphatic TD", "--method emphatic --alpha 0.03 --update expected"))},
    {"figure-12.3", "The off-line lambda-return on the 19-state walk", BOOK,
     COMMANDS({"Off-line lambda-return, first 10 episodes",
               .command = WALK_19 "--method lambda-return " LAMBDAS ALPHAS})},
    {"figure-12.6", "TD(lambda) on the 19-state walk", BOOK,
     COMMANDS({"TD(lambda), first 10 episodes", .command = WALK_19 LAMBDAS ALPHAS})},
    {"figure-12.8", "True online TD(lambda) on the 19-state walk", BOOK,
     COMMANDS({"True online TD(lambda), first 10 episodes",
               .command = WALK_19 "--trace true-online " LAMBDAS ALPHAS})},
    {"figure-12.10", "The mountain car: SARSA(lambda) against step size", BOOK,
     COMMANDS({"SARSA(lambda) with replacing traces, first 50 episodes",
               .command = CAR_SWEEP "--episodes 50 --measure length --trace replacing --lambda "
                                    "0,0.68,0.84,0.92,0.96,0.98,0.99 --alpha 0.2/8:1.8/8:0.2/8 "
                                    "--yrange 170:300"})},
    {"figure-12.11", "The mountain car: three kinds of trace", BOOK,
     COMMANDS({"SARSA(0.9), first 20 episodes",
               CAR_SWEEP "--episodes 20 --lambda 0.9 --trace {} --alpha 0.2/8:2/8:0.2/8 "
                         "--yrange -550:-150",
               "true-online replacing accumulating", .label = "{}"})},
    {"collision", "Ten off-policy methods at 10,032 settings (under a minute)",
     "Ghiassian and Sutton, An empirical comparison of off-policy prediction learning algorithms "
     "on the Collision task (2021)",
     COMMANDS({"The Collision task",
               "predict collision --method "
               "td,tdc,gtd2,proximal-gtd2,htd,tdrc,emphatic,tree-backup,vtrace,abtd "
               "--lambda 0,0.1,0.2,0.3,0.5,0.75,0.875,0.9,0.9375,0.96875,0.984375,1 --alpha "
               "2^-18:1:x2 --eta 2^-6:2^8:x4 "
               "--followon 0:1:0.2,0.9 --steps 20000 --every 10 --runs 50 --measure rmsve --report "
               "summary",
               .when_drawn = "--best --yrange 0:0.35"})},
    {"sutton88-3", "Repeated presentations: error against lambda", PAPER,
     COMMANDS(
         {"Repeated presentations",
          "predict randomwalk --update batch --lambda 0,0.1:0.9:0.2,1 --score final --episodes {}",
          "10 5", .label = "{} sequences"})},
    {"sutton88-4", "One presentation: error against alpha", PAPER,
     COMMANDS({"One presentation of 10 sequences",
               .command = ONE_PASS "--lambda 0,0.3,0.8,1 --episodes 10 --yrange 0:0.7"},
              {"One presentation of 5 sequences",
               .command = ONE_PASS "--lambda 0,0.3,0.8,1 --episodes 5 --yrange 0:0.7"})},
    {"sutton88-5", "One presentation: error at the best alpha", PAPER,
     COMMANDS({"One presentation, best alpha", ONE_PASS "--lambda 0:1:0.1 --best --episodes {}",
               "10 5", .label = "{} sequences"})},
    {"pdp-9.1", "The trash robot: all six questions", HANDBOOK,
     COMMANDS({.command = ROBOT "--episodes 350 --save robot.td"},
              {"Question 1: the routes and their rewards",
               "solve " ROBOT_TASK "--optimal --report routes --gamma {}", "0.5 0.9",
               .label = "gamma={}"},
              {"Training", .command = ROBOT "--episodes 350 --every 10"},
              {"Question 2: greedy routes after 100 trainings",
               .command = ROBOT "--episodes 350 --report routes"},
              {"Question 3: softmax tests of one robot",
               "play trashgrid --load robot.td --policy softmax --episodes 50 --seed {}",
               "1 2 3 4 5", .label = "test {}"},
              /* The network cannot see the count of moves, so one layer shows them all. */
              {"Question 4: its action values",
               .command = "play trashgrid --load robot.td --set decay=0 --report values"},
              DETOURS("Question 5: reward", "reward for the trash", "0 2 4 4.8 4.9 6 8 10 12 16",
                      "--set trash={}"),
              DETOURS("Question 6: gamma, with 12 for the trash", "gamma",
                      "0.5 0.6 0.7 0.73 0.74 0.8 0.85 0.9 0.95", "--set trash=12 --gamma {}"))},
    {"td-gammon", "TD-Gammon 0.0 by self-play (under a minute)",
     "Tesauro's recipe, as told in " HANDBOOK,
     COMMANDS(
         {"TD-Gammon",
          .command = "control backgammon --hidden 40 --lambda 0.7 --alpha 0.1 --episodes 200000"})},
    {"td-gammon-best", "Our strongest backgammon recipe (under half an hour)", "this project",
     COMMANDS(
         {"TD-Gammon with a master's inputs",
          .command =
              "control backgammon --set inputs=master --hidden 160 --activation relu --lambda 0.6 "
              "--anneal alpha=0:0.02,900000:0.007,1800000:0.0005 --episodes 1800000"})},
    {0},
};
