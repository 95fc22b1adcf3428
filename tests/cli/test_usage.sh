# The command line: its columns, its repeatability, and one clear line for each mistake.
. "$(dirname "$0")/lib.sh"

header() { tdpredict "$@" | sed -n 1p | tr -d '"'; }
equal "$(header randomwalk --method td,mc --se)" 'episode,td alpha=0.1,td alpha=0.1 se,mc alpha=0.1,mc alpha=0.1 se'
equal "$(header randomwalk --method sarsa --at 1,2)" 'state,action,exact,sarsa alpha=0.1 episode=1,sarsa alpha=0.1 episode=2'
equal "$(header randomwalk --lambda 0.5 --report summary)" method,alpha,lambda,mean,final
equal "$(header solve cliff --optimal)" state,value,action
equal "$(header control bandit --steps 10)" 'step,sarsa alpha=0.1'
equal "$(tdpredict randomwalk --alpha 0:1:0.1 --report summary | column 2 | xargs)" '0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1'
near "$(tdpredict randomwalk --report summary | column 3)" "$(tdpredict randomwalk | awk -F, 'NR > 2 { sum += $2 } END { print sum / 100 }')"
near "$(tdpredict solve randomwalk --init 0 --at 1,2 | column 4)" '0 0 0 0.25 0.5'
near "$(tdpredict solve randomwalk --values action | column 3 '$1 == 6')" '0.666667 1'
near "$(tdpredict solve randomwalk --set states=1 --policy optimal --epsilon 0.2 | column 2)" 0.9
near "$(tdpredict solve windy --optimal --report routes | column 2)" 15
near "$(tdpredict solve windy --set kings=1 --optimal --report routes | column 2)" 7
# Below the goal the wind does the work, so staying put is worth one move.
near "$(tdpredict solve windy --set kings=2 --optimal --values action | column 3 '$1 == 57 && $2 == "stay"')" -1
near "$(tdpredict solve trashgrid --optimal --set decay=0.5 --gamma 1 --report summary | column 1)" 7.5
near "$(tdpredict solve trashgrid --set scatter=1 --optimal --report routes | awk -F, '$2 == 3 { sum += $4 } END { print sum }')" 0.571429 # 4 cells of 7 lie on a direct route
equal "$(header control cliff --method sarsa,q-learning --report routes --runs 2)" setting,route,moves,return,share
equal "$(tdpredict reproduce sutton88-3 --episodes 20 | column 1 | uniq | wc -l)" 1
# A mean of n tosses of a fair coin has a standard error of 0.5 / sqrt(n).
near "$(tdpredict randomwalk --set states=1 --measure return --episodes 1 --runs 10000 --se | column 3)" 0.005 0.0001
holds grep -qx 'tdpredict [0-9.]*' <(tdpredict --version)

for job in 'randomwalk --runs 3000 --method td,mc --se' 'randomwalk --lambda 0.5,1 --alpha 0:0.2:0.05 --runs 200 --report summary' \
    'control cliff --method sarsa,q-learning --runs 70' 'control trashgrid --hidden 6 --runs 9' 'play backgammon --opponent novice --episodes 200'; do
    # shellcheck disable=SC2086
    for threads in 2 7; do equal "$(tdpredict $job --threads $threads)" "$(tdpredict $job --threads 1)"; done
done
equal "$(tdpredict randomwalk --method mc,td --alpha 0.3,0.1 | column 5)" "$(tdpredict randomwalk | column 2)"
holds test "$(tdpredict randomwalk --seed 1)" != "$(tdpredict randomwalk)"

for number in abc 0.1x '' nan inf 1e999 0x10; do refused 2 "--alpha: '$number' is not a finite number" randomwalk --alpha "$number"; done
refused 2 'out of range' randomwalk --alpha -1
refused 2 'out of range' randomwalk --episodes 99999999999999999999
refused 2 'not a whole number' randomwalk --runs 2.5
refused 2 'FROM:TO:STEP' randomwalk --alpha 0:1:0
refused 2 'more than 100000 numbers' randomwalk --alpha 0:1:1e-12
refused 2 'more than 100000 settings' randomwalk --alpha 0:1:0.001 --lambda 0:1:0.01
refused 2 'would take years' randomwalk --runs 1e10 --episodes 1e12
refused 2 'larger --every' randomwalk --episodes 1e9 --every 1 --runs 1
refused 2 'randomwalk, trashgrid, cliff' walk
refused 2 'predict, solve' solv cliff
refused 2 'td, mc, first-visit-mc' randomwalk --method dt
refused 2 'states, left, right, jump' randomwalk --set size=3
refused 2 '--set states:' randomwalk --set states=1e9
refused 2 'figure-7.2' reproduce figure-7
refused 2 'is not an option' randomwalk --alfa 1
refused 2 'needs a value' randomwalk --alpha
refused 2 'no problem given'
refused 2 'no effect on solve' solve cliff --alpha 0.1
refused 2 'no effect on the uniform policy' randomwalk --epsilon 0.1
refused 2 'use --policy softmax' control cliff --policy egreedy --temperature 2
refused 2 'mc has no lambda' randomwalk --method mc --lambda 0.5
refused 2 'use one' randomwalk --lambda 0.5 --n-step 2
refused 2 'add --lambda' randomwalk --trace replacing
refused 2 'does not depend on alpha' randomwalk --update batch --alpha 0.1
refused 2 'use it with control' randomwalk --method q-learning
refused 2 'no single next state' control windy --set gusts=1 --method td
refused 2 'needs a network' control backgammon
refused 2 'not a position ID' play backgammon --set position=4HPwATDgc
refused 2 'more than 15 checkers' play backgammon --set position=//////////////
refused 2 'for one run' randomwalk --report steps --runs 2
refused 2 'no effect on example-6.4' reproduce example-6.4 --runs 2
refused 1 "'td alpha=0.1' has an episode of more than" randomwalk --set states=99999 --runs 1 --episodes 9

# A message names the fix that works.
for alpha in '60/(59*n)' '0/n' '1/(n+k)' '1/n^' '1/(n' '1/n^-1'; do refused 2 '1/n, A/(B+n) or 1/n^P' randomwalk --alpha "$alpha"; done
refused 2 'takes one number' randomwalk --episodes 10,100
refused 2 'takes one number' randomwalk --set states=5:9:2
echo SFHG >lake.txt
for value in 0.2 2 true; do refused 2 'use 0 or 1' solve lake.txt --set slippery=$value; done
refused 2 'write --plot=out.png' --plot out.png randomwalk
refused 2 'write --plot=out.svg' solve --plot out.svg
refused 2 'with --plot=FILE' --plot out.jpg randomwalk
refused 2 'one of: curve, values, policy, routes' solve cliff --report summary --plot
refused 2 'one of: values, summary, policy, routes' play cliff --report steps --plot
refused 2 'ambiguous; write --epsilon or --episodes' randomwalk --ep 5
refused 2 '--epsilon or --episodes' randomwalk --ep=5
for slip in --lamda --lmabda --lambdaa --lambde -lambda; do refused 2 'write --lambda' randomwalk $slip 0.9; done
refused 2 'write --update batch' randomwalk --batch
refused 2 'write --set states=' randomwalk --states 19
refused 2 'see --gamma' randomwalk --discount 0.9
refused 2 'two hyphens' randomwalk alpha=0.1
refused 2 'two hyphens' randomwalk —alpha 0.1
refused 2 '--set before each' randomwalk --set states=19 left=-1
refused 2 '--set before each' randomwalk --set states=19,left=-1
refused 2 '--method td,mc' randomwalk --method td --method mc
refused 2 'list them in --at' randomwalk --episodes 0,1,10
refused 2 'give --lambda' randomwalk --method td-lambda
refused 2 'one of: curve, values, summary, steps' --report all fit -
refused 2 '--hidden: size:' randomwalk --hidden 2.5
refused 2 '--seed has no effect on solve' solve cliff --seed 0

offered() { tdpredict "$1" --help | tr -s ' \n' ' ' | sed -n "s/.* --$2 [A-Z]* \([a-z0-9, -]*\);.*/\1/p" | tr -d ,; }
equal "$(offered fit report)" 'curve values summary steps policy weights rows model'
holds grep -q '^td mc first-visit-mc lambda-return sarsa q-learning double-q lstd .* emphatic vtrace' <(offered fit method)
equal "$(offered fit values)" 'state action'
equal "$(offered solve policy)" 'uniform optimal greedy egreedy'
equal "$(offered control update)" 'online episode'
equal "$(offered play report)" 'values summary steps choices policy routes weights'
equal "$(tdpredict control --help | grep -c 'human\|--policy FILE') $(tdpredict play --help | grep -c 'human\|--policy FILE')" '0 2'

# The first help fits a screen, and no help is wider than one, but for its examples.
holds awk 'length > 80 || NR > 23 { exit 1 } END { if (!NR) exit 1 }' <(tdpredict --help)
for command in predict solve fit control play reproduce list; do
    holds awk '/^Examples:/ { exit 0 } length > 80 { exit 1 }' <(tdpredict $command --help)
done
equal "$(tdpredict help control)" "$(tdpredict control cliff --help)"
