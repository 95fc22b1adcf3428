# Small cases with exact answers, each a mistake that is easy to make.
. "$(dirname "$0")/lib.sh"

fit() { tr ' ' '\n' <<<"$1" | tdpredict fit - "${@:2}" | column 2; }
once() { tdpredict "$@" --runs 1 --report values; }

# RMS leaves out terminal states, and is a mean over runs.
near "$(tdpredict randomwalk | column 2 '$1 == 0')" 0.235702
near "$(tdpredict randomwalk --set states=19 --set left=-1 | column 2 '$1 == 0')" 0.547723
near "$(tdpredict randomwalk --alpha 0 --runs 3 --episodes 10 | column 2 | uniq -c)" '11 0.235702'

near "$(fit 4,0,3,0,2,0,1 --alpha 0.1 --init 0.5)" '0.45 0.5 0.5'
near "$(fit 4,0,3,0,2,0,1 --alpha 0.1 --init 0.5 --method mc)" '0.45 0.45 0.45'
near "$(fit 4,0,3,0,2,0,1 --alpha '1/(n+1)' --init 0.5 --method mc)" '0.25 0.25 0.25'
near "$(fit E,1,end --alpha 0.1 --init 0.5 --gamma 0.3)" 0.55
near "$(fit A,1,A,1 --alpha 1/n --method first-visit-mc) $(fit A,1,A,1 --alpha 1/n --method mc)" '2 1.5'
near "$(printf 's,a,r,done\nA,x,1,0\nA,y,2,1\n' | tdpredict fit - --method first-visit-mc --values action | column 3)" '3 2'
for case in accumulating:0.3 replacing:0.1 true-online:0.271; do
    near "$(fit A,0,A,0,A,1 --alpha 0.1 --lambda 1 --trace "${case%:*}")" "${case#*:}"
done

# A vast reward, later or earlier, does not round the n-step returns that leave it out.
near "$(fit A,1,B,1,C,1,D,1e17 --alpha 1 --n-step 2 | head -2)" '2 2'
near "$(fit A,1e17,B,1,C,1,D,1,E,1 --alpha 1 --n-step 3 | tail -4)" '3 3 2 1'
near "$(fit A,1,B,2,C,4,D,8,E,1e300 --alpha 1 --n-step 3 --gamma 0.5 | head -2)" '3 6'

# A cut is not an ending, and an ending on the last allowed step is not a cut.
table loop.csv A,x,A,1,1
table end.csv A,x,end,1,1
short=(--gamma 0.9 --init 20 --alpha 0.5 --max-steps 1 --episodes 1)
for method in td mc; do
    near "$(once loop.csv "${short[@]}" --method $method | column 3)" 19.5
    near "$(once end.csv "${short[@]}" --method $method | column 3)" 10.5
done
near "$(once loop.csv "${short[@]}" --method sarsa | column 4)" 19.5
equal "$(tdpredict end.csv "${short[@]}" --report steps | column 6)" terminated
equal "$(tdpredict loop.csv "${short[@]}" --report steps | column 6)" cut

# No hidden cap: 6,453 steps on average, with a standard deviation about as large.
near "$(tdpredict cliff --measure length --runs 4 --report summary | column 3)" 6453 1300
near "$(tdpredict solve cliff --report summary | column 1)" -65375.13 0.005
printf 'state,action\n36,right\n' >jump.csv
equal "$(tdpredict cliff --policy jump.csv --gamma 0.9 --steps 1 --report steps | cut -d, -f2-6 | tail -1)" 36,right,-100,36,running

table costly.csv A,x,A,1,-1
table free.csv A,x,A,1,0
refused 1 "state 'A'" solve costly.csv
refused 1 "state 'A'" predict costly.csv
refused 1 "state 'A'" control costly.csv
refused 1 "state 'A'" predict free.csv
refused 1 "state 'A'" predict costly.csv --gamma 0.9 --episodes 5
near "$(tdpredict solve costly.csv --gamma 0.9 | column 2) $(tdpredict solve free.csv | column 2)" '-10 0'
near "$(tdpredict costly.csv --gamma 0.9 | column 2 '$1 == 100')" 3.660323 # 10 * 0.99^100

# SARSA takes the action that it learned from.
table stay.csv A,x,A,1,-1 A,y,end,1,0
printf 'state,action,value\nA,x,0\nA,y,-0.05\n' >q.csv
greedy=(control stay.csv --policy greedy --init q.csv --episodes 1)
equal "$(tdpredict "${greedy[@]}" --report steps | column 3 | xargs)" 'x x y'
near "$(once "${greedy[@]}" | column 3)" '-0.195 -0.045'

table chain.csv A,x,B,1,0 B,x,end,1,1
printf 'range 0\ninput i auto\noutput o 1 logistic\nproject i o\n' >unit.net
tdpredict chain.csv --set start=A --net unit.net --lambda 0.5 --alpha 1 --episodes 1 --save unit.td >/dev/null
near "$(sed -n '/^weights/,$p' unit.td | sed -n 2,3p)" '0.0625 0.125'
refused 1 'make the output pool linear' cliff --net unit.net

# Divergence is reported once, and the other curve is as it would be alone.
for command in predict control; do
    tdpredict $command end.csv --alpha 3,0.1 --measure rms >both.csv 2>note
    equal "$(grep -c "alpha=3' diverged" note) $(column 2 <both.csv | tail -1)" '1 inf'
    equal "$(column 3 <both.csv)" "$(tdpredict $command end.csv --measure rms | column 2)"
done
equal "$(tdpredict control end.csv --alpha 3,0.1 2>/dev/null | tail -1)" 100,nan,1
table ten.csv A,x,end,0.1,{0..9}
table thirds.csv A,x,end,1/3,{1..3}
table too-much.csv B,x,A,1,0 A,x,A,0.45,0 A,x,B,0.9,0 A,x,end,0.45,0
near "$(tdpredict solve ten.csv | column 2) $(tdpredict solve thirds.csv | column 2)" '4.5 2'
refused 1 "line 3: the probabilities of state 'A', action 'x' sum to 1.8" solve too-much.csv
table twice.csv A,x,end,0.5,0 A,x,end,0.5,2
near "$(tdpredict solve twice.csv | column 2)" 1
near "$(tdpredict twice.csv --report steps | column 4 | sort -u)" '0 2'

# A schedule reaches every setting: at alpha 1, each learns a reward of 1 at once.
table once.csv A,x,end,1,1
near "$(tdpredict once.csv --method td,td --anneal alpha=0:1 --episodes 1 --runs 1 --report values | column 4)" 1

# A curve at chosen times is those rows of the whole curve, whichever driver runs it.
for how in randomwalk 'randomwalk --method mc' 'randomwalk --n-step 2' 'control cliff --max-steps 50'; do
    for length in '--episodes 40' '--steps 40'; do
        for runs in 1 16; do
            read -ra curve <<<"$how $length --runs $runs --measure rms --report curve"
            near "$(tdpredict "${curve[@]}" --at 1,2,9,33 | column 2)" \
                "$(tdpredict "${curve[@]}" --every 1 | column 2 '$1 ~ /^(1|2|9|33)$/' | xargs)" 1e-4
        done
    done
done

refused 2 'use the control command' windy --method sarsa --epsilon 0.1
put small.txt 'S..# .#.. ...G'
refused 2 '--set step=-1' solve small.txt --optimal --reward -1
refused 2 'is a map' solve small.txt --terminal 3

# An epsilon that falls with visits needs another driver than its neighbour in the list.
equal "$(tdpredict control cliff --epsilon 0.1,1/n --runs 8 --episodes 3 | column 3)" \
    "$(tdpredict control cliff --epsilon 1/n --runs 8 --episodes 3 | column 2)"

# Two steps of TD(1) on a loop that pays 1, at gamma 1/2. The trace is 1 and then 3/2, so
# V = a1 + a2 (3/2) (1 - a1 / 2).
table loop.csv A,x,A,1,1
near "$(tdpredict loop.csv --lambda 1 --gamma 0.5 --alpha 1/n,0.5/n,1/n^2 --max-steps 2 --episodes 1 --report values |
    cut -d, -f3- | tail -n 1 | tr , ' ')" '1.375 0.78125 1.1875'

# After any episode x is the better action, so its chance is 1 - epsilon / 2.
table two.csv A,x,end,1,1 A,y,end,1,-1
near "$(tdpredict control two.csv --measure action:A:x --anneal epsilon=0:1,2:0 --episodes 2 | column 2)" '0.5 0.75 1'
