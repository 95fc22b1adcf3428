# Errors, scores, new policies, reports and saved fits. Answers are worked by hand.
. "$(dirname "$0")/lib.sh"

# One step an episode: the mean's usual error, s / sqrt(n). A weight is as many repeats.
put means.csv 'state,reward,done A,1,1 A,2,1 A,6,1 B,4,1'
equal "$(tdpredict fit means.csv --se | column 3 | xargs printf '%.6f ')" '1.527525 nan '
put counts.csv 'state,reward,done,weight A,0,1,99 A,1,1,1'
near "$(tdpredict fit counts.csv --se | column 3)" 0.01
# The episode is the unit: its two visits are one draw, of returns (1, 1) or (3, 3).
put twice.csv 'state,reward,done A,0,0 A,1,1 A,0,0 A,3,1'
near "$(tdpredict fit twice.csv --method mc,td --se | cut -d, -f3,5 | tail -1 | tr , ' ')" '1 1'
near "$(tdpredict fit twice.csv --lambda 0.5 --se | column 3)" 1
refused 2 'would mislead' fit means.csv --se --alpha 0.1
holds grep -q '95% intervals' <(tdpredict fit means.csv --se --format gnuplot)

# Returns of 5 and 3 against values of 2 and 1; C is new, so it counts at their mean, 1.5.
put day1.csv 'state,reward,done A,1,0 B,1,1'
put day2.csv 'state,reward,done A,2,0 B,3,1 C,0.5,1'
tdpredict fit day1.csv --save day1.td >/dev/null
near "$(tdpredict fit day2.csv --load day1.td --holdout 1 | last)" 2.160247
# Every episode has a state of its own, which a table can only get wrong if it has not seen it.
awk 'BEGIN { print "state,reward,done"; for (i = 1; i <= 100; i++) print i "," i ",1" }' >line.csv
near "$(tdpredict fit line.csv --holdout 0.2 --basis table,polynomial:1 | last)" '29 0' 4
equal "$(tdpredict fit line.csv --holdout 0.2 --basis polynomial:1 --alpha 0,0.5 --best | last 1)" 0.5
put samples.csv 'state,reward,next_state,done A,1,A,0 B,1,B,0 A,1,A,1 B,1,B,0 A,0,A,0'
refused 1 'independent samples' fit samples.csv --holdout 0.5
refused 2 'nothing to learn' fit line.csv --holdout 1

# A new policy. The ratios are 0, 4 and 0, so one episode carries the sampling estimates.
put log.csv 'state,action,propensity,reward,next_state,done A,x,0.5,1,B,0 B,x,0.5,1,end,1 A,x,0.5,0,B,0 B,y,0.5,5,end,1 A,y,0.5,2,end,1'
put new.csv 'state,action A,x B,y'
gives '5.5 5' fit log.csv --policy new.csv
gives '5.5 6.666667 5 7.333333 5.5' fit log.csv --policy new.csv --report summary
near "$(tdpredict fit log.csv --policy new.csv --report summary | last)" '3 1 1 1 1'
gives '2.75 3' fit log.csv --policy uniform
near "$(tdpredict fit log.csv --policy new.csv --values action --gamma 0.5 | column 3)" '3 2 1 5'
put gap.csv 'state,action,probability A,x,1 B,y,0.5 B,z,0.5'
equal "$(tdpredict fit log.csv --policy gap.csv --report summary 2>note | column 2 | xargs)" 'nan nan nan nan nan'
holds grep -q "action 'z' in state 'B'" note
gives '8 7.5' fit log.csv --policy gap.csv --init 10
put short.csv 'state,action A,y'
equal "$(tdpredict fit log.csv --policy short.csv 2>/dev/null | column 2 | xargs)" '2 nan'
put strange.csv 'state,action Q,x'
refused 1 'in common' fit log.csv --policy strange.csv
sed '3s/0.5/0/' log.csv >zero.csv
refused 1 'line 3' fit zero.csv --policy new.csv --report summary

equal "$(tdpredict fit log.csv --report policy | tail -2 | xargs)" 'A,5.5,x,2 B,5,y,1'
tdpredict fit log.csv --report model --gamma 0.5 >model.csv
gives '3 5' solve model.csv --optimal
near "$(tdpredict solve model.csv --optimal --report summary | last)" 3

# Rows keep the file's order and cells, even where episodes had to be sorted.
printf 'Title\nepisode,step,state,reward,value\n2,0,B,0,"a, b"\n1,1,B,4,=1+1\n\n1,0,A,1,\n' >rows.csv
expected=$'"episode","step","state","reward","value","fitted_value","td_error"\n2,0,B,0,"a, b",2,-2\n1,1,B,4,"\'=1+1",2,2\n1,0,A,1,,3,0'
equal "$(tdpredict fit rows.csv --report rows)" "$expected"
# shellcheck disable=SC2002
equal "$(cat rows.csv | tdpredict fit - --report rows)" "$expected"
equal "$(tdpredict fit day2.csv --load day1.td --report rows | cut -d, -f4,5 | tail -3 | xargs)" '2,1 1,2 nan,nan'
put loans.csv 'episode,state 1,A 1,paid 2,A 2,D'
tdpredict fit loans.csv --reward D=1 --save loans.td >/dev/null
near "$(printf 'episode,state\n7,A\n' | tdpredict fit - --load loans.td --report rows | last 1)" 0.5
put recovers.csv 'episode,state 3,A 3,D 3,paid'
refused 1 "'D' for an ending" fit recovers.csv --load loans.td

# Today and then tomorrow is the same as both at once.
tdpredict cliff --policy optimal --epsilon 0.3 --episodes 6 --report steps | cut -d, -f1-6 >both.csv
awk -F, '$1 <= 3 || NR == 1' both.csv >today.csv
awk -F, '$1 > 3 || NR == 1' both.csv >tomorrow.csv
for setting in '' '--method mc' '--lambda 0.5' '--method sarsa' '--method q-learning' '--alpha 1/n' \
    '--method q-learning --alpha 0.5' '--method tdc --alpha 0.1' '--basis polynomial:2'; do
    rm -f fit.td
    tdpredict fit today.csv --gamma 0.9 $setting --save fit.td >/dev/null
    near "$(tdpredict fit tomorrow.csv $setting --load fit.td --save fit.td | last 1)" "$(tdpredict fit both.csv --gamma 0.9 $setting | last 1 | xargs)" 1e-5
done
printf 'state,reward,done\n" 50%%41 ",3,1\n' >odd.csv
tdpredict fit odd.csv --save odd.td >/dev/null
equal "$(tdpredict fit odd.csv --load odd.td | tail -n +2)" '" 50%41 ",3,2'
refused 2 'another setting' fit day2.csv --load day1.td --lambda 0.5
refused 2 'all the episodes' fit day2.csv --load day1.td --se
refused 1 'would be lost' fit day2.csv --save day1.td
tdpredict fit line.csv --column state=state:10 --save bins.td >/dev/null
refused 2 'other columns or bins' fit line.csv --load bins.td --column state=state:20
refused 1 'not on a log' fit day2.csv --load "$ROOT/tests/cli/saved/table-1.td"
refused 1 'day1.td' play randomwalk --load day1.td
gives '3.5 2 0.5' fit day2.csv --load "$ROOT/tests/cli/saved/fit-2.td"

# Transitions that SQL has counted give the whole log's values.
tdpredict randomwalk --set left=-1 --episodes 300 --report steps |
    awk -F, 'NR == 1 { print "state,next_state,reward,done" } NR > 1 { print $2 "," $5 "," $4 + NR % 3 "," ($6 == "terminated") }' >raw.csv
sqlite3 -csv -header -cmd '.import raw.csv log' <"$ROOT/examples/count_steps.sql" >counted.csv
equal "$(wc -l <counted.csv)" 11
near "$(tdpredict fit counted.csv --gamma 0.9 | cut -d, -f2,3 | tail -n +2 | tr , ' ')" "$(tdpredict fit raw.csv --gamma 0.9 | cut -d, -f2,3 | tail -n +2 | tr , ' ' | xargs)" 1e-8

# Counts do not show where episodes start, or what follows a step.
put counts.csv 'state,action,next_state,terminated,reward,weight A,x,B,0,10,3 A,y,end,1,2,1 B,x,end,1,1,1 B,y,end,1,5,2'
put choice.csv 'state,action A,x B,y'
gives '15 5' fit counts.csv --policy choice.csv
refused 1 'independent samples' fit counts.csv --policy choice.csv --report summary
refused 1 'independent samples' fit counts.csv --lambda 0.5
equal "$(tdpredict fit counts.csv --report model | grep -c start)" 0

# The guess at a lone pair's spread does not depend on the order of the episodes.
episodes=('A,x,0,B,0 B,y,5,end,1' 'A,x,4,B,0 B,x,1,end,1' 'A,x,9,B,0 B,x,2,end,1' 'A,y,1,end,1' 'A,x,3,end,1')
put forth.csv "state,action,reward,next_state,done ${episodes[*]}"
put back.csv "state,action,reward,next_state,done $(printf '%s\n' "${episodes[@]}" | tac | xargs)"
equal "$(tdpredict fit back.csv --policy choice.csv --se)" "$(tdpredict fit forth.csv --policy choice.csv --se)"

# One episode of many states: the first is worth the number of steps.
seq 20000 | awk 'BEGIN { print "state,reward,done" } { print $1 ",1," ($1 == 20000) }' >chain.csv
equal "$(tdpredict fit chain.csv --lambda 1 | sed -n 2p)" 1,20000,1

# Rows out of order give the sorted file's values, and a step count that begins again numbers episodes.
put late.csv 'episode,step,state,reward,done 1,0,A,0,0 1,2,C,1,1 2,0,A,0,0 2,1,C,1,1 1,1,B,10,0'
equal "$(tdpredict fit late.csv | grep ^A)" A,6,2
put late.csv 'step,state,reward,next_state 1,A,0,B 3,C,1,end 2,B,0,C 4,A,0,C 5,C,1,end'
equal "$(tdpredict fit late.csv --gamma 0.9 --init 5 | grep ^A)" A,0.855,2
put loans.csv 'step,state 0,new 1,paid 2,paid 0,new 1,default 2,default 0,new 1,lost 0,new 1,lost'
equal "$(tdpredict fit loans.csv --reward default=1 --gamma 0.9 2>/dev/null | grep ^new)" new,0.25,4

# The first episode alone has no fixed point, and the two together have A = 2.
put loop.csv 'episode,state,reward,next_state,terminated,truncated 1,A,1,A,0,1 2,A,1,end,1,0'
put truth.csv 'state,value A,2'
equal "$(tdpredict fit loop.csv --exact truth.csv | tail -n 2 | xargs)" '1,nan 2,0'

# A pays 1 for ever, so it is worth 2 at gamma 0.5. A learner that stays at 0 is wrong by all of that,
# though each episode is cut after a step.
put cut.csv "episode,state,reward,next_state,truncated $(printf '%s,A,1,A,1 ' {1..10})"
near "$(tdpredict fit cut.csv --gamma 0.5 --holdout 0.2 --alpha 0 | last)" 2
put cut.csv "episode,x,reward,done $(printf '%s,1,1,0 ' {1..10}{,})"
near "$(tdpredict fit cut.csv --column features=x --gamma 0.5 --holdout 0.2 --alpha 0 | last)" 2
refused 1 'beyond cuts' fit cut.csv --column features=x --gamma 0.5 --holdout 0.2 --hidden 2 --alpha 0,0.1

# One setting does not change another.
put turns.csv "x,reward,done $(printf '0,0,0 1,%s,1 ' {1..5})"
network=(fit turns.csv --column features=x --hidden 2 --holdout 0.2)
equal "$(tdpredict "${network[@]}" --lambda 0,1 | last | head -1)" "$(tdpredict "${network[@]}" --lambda 0 | last)"

# A fit is saved even if its reader has gone.
{ echo state,reward,done && yes A,1,1 | head -50000; } >long.csv
for report in rows steps; do
    tdpredict fit long.csv --alpha 0.1 --report $report --save $report.td | head -1 >/dev/null
    holds test -s $report.td
done

# The mean of 1 and 3 has a standard error of 1, also where a pipe must be read twice.
near "$(printf 'A,1\nA,3\n' | tdpredict fit - --method td,mc --se | tail -1 | cut -d, -f2-5 | tr , ' ')" '2 1 2 1'

# A network of action values is saved as a fit, and gives the same rows when it is loaded.
put acts.csv 'x,action,reward,done 0,l,1,1 1,r,3,1'
rows=$(tdpredict fit acts.csv --column features=x --hidden 2 --optimizer sgd --method sarsa --save acts.td)
equal "$(head -1 acts.td)" 'tdpredict-learner 2'
equal "$(tdpredict fit acts.csv --load acts.td)" "$rows"
