# Off-policy prediction, against exact values.
. "$(dirname "$0")/lib.sh"

# Baird's counterexample after 1,000 sweeps.
sweep() { tdpredict baird --update expected --steps 1000 "$@"; }
near "$(sweep --alpha 0.01 --report weights | column 2 'NR > 6')" '114.433716 6.850030 335.001209'
near "$(sweep --method tdc --alpha 0.005 --eta 10 --report weights | column 2 'NR > 6')" '2.135314 6.628051 -2.337956'
near "$(sweep --method emphatic --alpha 0.03 --report weights | column 2 'NR > 6')" '1.692308 6.769231 -3.384615'
near "$(for measure in rmsve rmspbe; do sweep --method tdc --alpha 0.005 --eta 10 --measure $measure --every 1000 | column 2; done)" '5.318432 1.935465 8.221408 0.007379'
# TDRC, against its equations.
near "$(sweep --method tdrc --alpha 0.02 --steps 50 --report weights | column 2 'NR > 6')" "$(awk 'function x(s, i) { return i == s ? 2 - (s == 7) : i == 8 ? 1 + (s == 7) : 0 }
    BEGIN { split("1 1 1 1 1 1 10 1", w)
        for (t = 0; t < 50; t++) { split("", dw); split("", dh)
            for (s = 1; s <= 7; s++) { delta = xh = 0
                for (i = 1; i <= 8; i++) { delta += w[i] * (0.99 * x(7, i) - x(s, i)); xh += h[i] * x(s, i) }
                for (i = 1; i <= 8; i++) { dw[i] += delta * x(s, i) - 0.99 * xh * x(7, i); dh[i] += (delta - xh) * x(s, i) - h[i] } }
            for (i = 1; i <= 8; i++) { w[i] += 0.02 / 7 * dw[i]; h[i] += 0.02 / 7 * dh[i] } }
        print w[6], w[7], w[8] }')" 1e-4

# One setting diverges, and the one beside it goes on as it would alone.
tdpredict baird --method td,tdc --alpha 0.01 --eta 5 --steps 20000 --runs 4 --measure rmsve >curves.csv 2>note
equal "$(tail -1 curves.csv | cut -d, -f2)" inf
holds grep -q "'td alpha=0.01' diverged" note
equal "$(column 3 <curves.csv)" "$(tdpredict baird --method tdc --alpha 0.01 --eta 5 --steps 20000 --runs 4 --measure rmsve | column 2)"

near "$(tdpredict solve collision | column 2)" '0.4782969 0.531441 0.59049 0.6561 0.729 0.81 0.9 1'
near "$(tdpredict collision --measure rmsve --at 0 | column 2)" 0.689078
# Three of six features are on, and they change from run to run.
near "$(tdpredict collision --init 1 --at 0 | column 3)" '3 3 3 3 3 3 3 3'
near "$(tdpredict collision --init 1,0,0,0,0,0 --at 0 --runs 4000 | column 3)" '.5 .5 .5 .5 .5 .5 .5 .5' 0.035
equal "$(tdpredict collision --method gtd2 --alpha 0.01,0.02 --steps 9000 --threads 1)" "$(tdpredict collision --method gtd2 --alpha 0.01,0.02 --steps 9000 --threads 3)"

state() { grep -F "\"$1\"" | cut -d, -f"$2"; }
tdpredict solve blackjack >stick.csv
near "$(for s in 20,10,none 21,1,none 19,10,none 13,2,ace; do state $s 4 <stick.csv; done)" '0.434958 0.638442 -0.744344 -0.2772042'
lowest_sticks() { tr -d '"' | awk -F, -v ace="$1" '$3 == ace && $5 == "stick" && !($2 in sum) { sum[$2] = $1 } END { for (card = 1; card <= 10; card++) print sum[card] }'; }
near "$(tdpredict solve blackjack --optimal | lowest_sticks ace)" '19 18 18 18 18 18 18 18 19 19'
near "$(tdpredict solve blackjack --optimal | lowest_sticks none)" '17 13 13 12 12 12 17 17 17 17'
# Ordinary sampling has a mean squared error of 10.1562 / n.
near "$(tdpredict blackjack --set start=13,2,ace --behavior uniform --method mc --sampling ordinary --measure mse:13,2,ace --at 100 --runs 20000 | column 2)" 0.101562 0.008

# Every method finds the target's values from another policy's episodes.
table fork.csv A,left,B,1,1 A,right,end,1,0 B,left,A,0.5,0 B,left,end,0.5,2 B,right,end,1,-1
printf '%s\n' state,action,probability A,left,0.8 A,right,0.2 B,left,0.9 B,right,0.1 >target.csv
learn() { tdpredict fork.csv --gamma 0.9 --policy target.csv --behavior uniform --episodes 6000 --runs 30 --report values "$@"; }
for values in state action; do
    exact=$(tdpredict solve fork.csv --gamma 0.9 --policy target.csv --values $values | awk -F, 'NR > 1 { print $NF }' | xargs)
    for how in '--method mc' '--method first-visit-mc --sampling ordinary' '--method lstd --lambda 0.5' '--update batch --n-step 2' '--alpha 0.005 --n-step 3' \
        '--method '{td,tdc,gtd2,proximal-gtd2,tdrc,htd,emphatic,tree-backup,vtrace,abtd}' --lambda 0.7 --anneal alpha=0:0.1,3000:0.005'; do
        near "$(learn --values $values $how | awk -F, 'NR > 1 { print $NF }')" "$exact" 0.07
    done
done
near "$(learn --method expected-sarsa --alpha 0.005 | column 4)" "$exact" 0.05
# A step at a time, as the steps report needs, it learns the same.
equal "$(tdpredict collision --lambda 0.5 --episodes 50 --runs 1 --report weights)" "$(tdpredict collision --lambda 0.5 --episodes 50 --report steps --save c.td >/dev/null; tdpredict play collision --load c.td --report weights | sed 's/"weight"/"td lambda=0.5 alpha=0.03333333333"/')"
# A behavior that is the target changes nothing.
equal "$(tdpredict randomwalk --behavior uniform --method td,mc)" "$(tdpredict randomwalk --method td,mc)"
equal "$(tdpredict baird --behavior target --lambda 0.5 --method htd --steps 200 | column 2)" "$(tdpredict baird --behavior target --lambda 0.5 --steps 200 | column 2)"

refused 2 "in state '1' the target takes action 'turn' and the behavior never does" collision --policy uniform
refused 2 "in state '4' the target takes action 'left'" randomwalk --behavior optimal
refused 1 "has no action for state 'B'" fork.csv --policy <(head -3 target.csv) --behavior uniform
refused 2 'only the policy that acts' collision --lambda 0.5 --trace true-online
refused 2 'only the policy that acts' collision --hidden 4
refused 2 'add a --behavior' randomwalk --method mc --sampling ordinary
refused 2 'no effect on control' control cliff --behavior uniform
refused 2 'one-step methods' baird --update expected --lambda 0.5
refused 2 'with --steps' baird --update expected --episodes 5
refused 2 "no state '22,1,ace'" blackjack --set start=22,1,ace
