# The rules for reading logs and tables. Each answer is worked by hand.
. "$(dirname "$0")/lib.sh"

# asks OPTION VALUES ARGUMENTS...: the question offers that option, which then gives the values.
asks() {
    refused 1 "$1" "${@:3}"
    # shellcheck disable=SC2086
    gives "$2" "${@:3}" $1
}

# Rule 1: what the user names wins.
put plays.csv 'Game,Drive,Play,Down,Zone,pts,sp,timeout,state 1,1,2,2,far,7,1,0,x 1,1,1,1,far,0,0,1,x 1,2,3,1,far,3,1,0,x'
plays=(fit plays.csv --column state=down,zone --column reward=pts --column episode=game,drive --column step=play)
equal "$(tdpredict "${plays[@]}" --column ignore=others | xargs)" 'state,value,visits 1,far,5,2 2,far,7,1'
refused 1 "found no single heading 'points' among 'Game', 'Drive'" fit plays.csv --column reward=points
refused 1 "line 1: found no header, only 'Game', 'Drive', 'Play'" fit <(cut -d, -f1-6 plays.csv)
refused 1 '--column reward=HEADING' fit plays.csv
refused 2 'state, action, reward, next_state' fit plays.csv --column colour=pts
refused 2 'is not ROLE=HEADING' fit plays.csv --column pts
refused 2 'named twice' fit plays.csv --column reward=pts --column reward=sp
refused 2 'at most 1' fit plays.csv --column reward=pts,sp
refused 2 'no effect on a log' fit plays.csv --column probability=sp
refused 2 'no effect on cliff' solve cliff --column state=x
put flags.csv 'state,reward,won,lost A,0,0,0 B,1,1,0 A,0,0,1'
gives '0.5 1' fit flags.csv --column terminated=won,lost
put twice.csv 'state,reward,done,Reward A,1,1,5'
asks '--column reward=4' 5 fit twice.csv
put first.csv 'state,reward,is_first A,0,1 B,1,0 A,3,1'
gives '2 1' fit first.csv --column start=is_first

# Rule 2: only listed headings are used, and an everyday one must fit its column.
put plural.csv 'observations,actions,rewards,next_observations,terminals 0,1,0,1,0 1,1,3,2,1'
gives '3 3' fit plural.csv
put unlisted.csv 'st,rew,done A,1,1'
refused 1 "only 'st', 'rew', 'done'" fit unlisted.csv
put scoring.csv 'state,reward,done,sp A,0,0,0 B,7,1,1'
refused 1 '--column ignore=sp' fit scoring.csv
gives '7 7' fit scoring.csv --column ignore=sp
put downs.csv 'episode,state,reward,sp 1,0,0,0 1,1,0,0 1,2,0,0 1,3,7,1'
asks '--column ignore=sp' '7 7 7 7' fit downs.csv
put short.csv 'state,reward,done,sp A,0,0,B B,7,1,T A,1,1,T'
gives '4 7' fit short.csv
put timeouts.csv 'state,reward,done,timeout A,0,0,1 B,0,0,0 C,7,1,0'
asks '--column ignore=timeout' '7 7 7' fit timeouts.csv
put limit.csv 'state,reward,next_state,terminal,timeout A,0,B,0,0 B,0,A,0,1 B,1,T,1,0'
gives '1 1' fit limit.csv
put seconds.csv 'state,reward,done,timeout,step A,0,0,30,cart B,1,1,45,pay'
gives '1 1' fit seconds.csv
put patients.csv 'state,reward,done,weight A,1,1,61.5 A,0,1,184.5'
asks '--column ignore=weight' 0.5 fit patients.csv
asks '--column weight=weight' 0.25 fit patients.csv
put rushes.csv 'state,reward,done,run A,0,0,1 B,0,0,0 C,7,1,1'
asks '--column ignore=run' '7 7 7' fit rushes.csv

# Rule 3: a spare column that could fill an open role is asked about.
put customers.csv 'user_id,state,reward 1,A,0 1,B,1 2,A,0 2,B,1'
asks '--column episode=user_id' '0.9 1' fit customers.csv --gamma 0.9
printf 'Who is it,state,reward\nAnn X,A,0\nAnn X,B,1\nBo Y,A,0\nBo Y,B,1\n' >people.csv
asks '--column episode=Who_is_it' '0.9 1' fit people.csv --gamma 0.9
put environments.csv 'env_id,state,reward,done 0,A,0,0 1,X,0,0 0,B,1,1 1,Y,-1,1'
asks '--column episode=env_id' '1 -1 1 -1' fit environments.csv
put seeds.csv 'k,episode,state,reward 5,1,A,0 5,1,B,1 8,1,A,0 8,1,B,1'
asks '--column episode=k,episode' '1 1' fit seeds.csv
put after.csv 'state,reward,then,done A,0,B,0 C,5,T,1 B,1,T,1'
asks '--column next_state=then' '1 1 5' fit after.csv
put resets.csv 'state,reward,next_state,x A,0,B,0 B,1,A,1 A,0,B,0 B,1,A,1'
asks '--column terminated=x' '0.9 1' fit resets.csv --gamma 0.9
put truncations.csv 'state,reward,next_state,done,x A,0,B,1,1 B,1,T,1,0'
asks '--column truncated=x' '0.9 1' fit truncations.csv --gamma 0.9
put offline.csv 'observation,action,reward,terminals,episode_terminals 0,1,0,0,0 1,0,0,0,1 0,1,0,0,0 1,1,3,1,1'
asks '--column truncated=episode_terminals' '2.7 3' fit offline.csv --gamma 0.9
put counts.csv 'state,reward,done,count A,1,1,1 A,0,1,99'
asks '--column weight=count' 0.01 fit counts.csv
sed s/count/people/ counts.csv >people.csv
asks '--column weight=people' 0.01 fit people.csv
put backwards.csv 'episode,k,state,reward 1,2,C,1 1,1,B,0 1,0,A,0'
asks '--column step=k' '1 1 1' fit backwards.csv
put newest.csv 'episode,timestamp,state,reward 1,2026-03-01T10:05:00,B,1 1,2026-02-28T23:59:59.5,A,0'
asks '--column step=timestamp' '1 1' fit newest.csv
put discount.csv 'state,reward,done,discount A,0,0,0.5 B,1,1,0.5'
asks '--column gamma=discount' '0.5 1' fit discount.csv
put table.csv 'state,next_state,reward,is_end A,B,0,0 B,A,1,1'
asks '--column terminated=is_end' '0.9 1' solve table.csv --gamma 0.9
put table.csv 'state,next_state,reward,discount A,A,1,0.5'
asks '--column gamma=discount' 2 solve table.csv

put zones.csv 'episode,step,state,reward 1,2026-03-01T10:05:00+01:00,B,1 1,2026-03-01T11:00:00+02:00,A,0'
gives '1 1' fit zones.csv
put dates.csv 'episode,when,state,reward 1,03/05/2026,B,1 1,03/01/2026,A,0'
refused 1 '--column step=when' fit dates.csv
echo 1,02/04/2026,C,0 >>dates.csv
refused 1 'day and month cannot be told apart' fit dates.csv --column step=when
put unfinished.csv 'episode,state,reward,new_state 1,A,0,B 1,B,1,end 2,A,0,B'
asks '--column next_state=new_state' '1 1' fit unfinished.csv
put rushes.csv 'episode,run,state,reward 1,1,A,0 1,0,B,7 2,1,A,0 2,0,B,7'
asks '--column ignore=run' '7 7' fit rushes.csv
put shares.csv 'state,reward,done,part A,1,1,0.9 A,0,1,0.1'
asks '--column weight=part' 0.9 fit shares.csv
put shares.csv 'state,reward,done,share A,1,1,90% A,0,1,10%'
asks '--column weight=share' 0.9 fit shares.csv
put counts.csv 'state,reward,done,n A,0,1,1 A,3,1,2 A,6,1,3'
asks '--column weight=n' 4 fit counts.csv
put patients.csv 'episode,state,reward,weight 1,A,1,90 2,A,0,60'
asks '--column ignore=weight' 0.5 fit patients.csv
put moves.csv 'state,move,next_state,reward,weight A,l,x,1,9 A,l,y,0,1 A,r,x,1,2 A,r,y,0,8'
asks '--column action=move' 0.9 solve moves.csv --optimal
put ticks.csv 'state,reward,end A,0, B,1,x A,0, B,1,x'
asks '--column terminated=end' '0.9 1' fit ticks.csv --gamma 0.9
put merged.csv 'who,state,reward ann,A,0 ,B,1 bob,A,0 ,B,3'
asks '--column episode=who' '1.8 2' fit merged.csv --gamma 0.9
put starts.csv 'obs,reward,episode_starts A,0,1 B,1,0 A,0,1 B,1,0'
asks '--column start=episode_starts' '0.9 1' fit starts.csv --gamma 0.9
put users.csv 'user,episode,state,reward ann,1,A,0 ann,1,B,1 ann,2,A,0 ann,2,B,1 bob,1,A,0 bob,1,B,1'
asks '--column episode=user,episode' '1 1' fit users.csv
put visits.csv 'episode,k,state,reward 1,2,B,1 2,1,A,0 1,1,A,0 2,2,B,1'
asks '--column step=k' '1 1' fit visits.csv --column episode=episode

# Ordinary spare columns change nothing, and ask nothing.
clean=(A,0,0 B,1,1 A,0,0 B,0,1)
while IFS='|' read -r heading cells; do
    IFS='|' read -ra cells <<<"$cells"
    { echo "$heading,state,reward,done" && for i in 0 1 2 3; do echo "${cells[i]:-},${clean[i]}"; done; } >spare.csv
    gives '0.5 0.5' fit spare.csv
done <<'END'
notes|slow start|||gave up
Notes|ok|slow|ok|ok
why|slow start|||gave up
|0|1|2|3
Unnamed: 0|7|2|9|4
row|1|2|3|4
id|101|102|103|104
t|0|1|0|1
timestamp|2026-03-01 10:00|2026-03-01 10:00|2026-03-01 10:07|2026-03-01 10:09
when|2026-03-01|2026-03-02|2026-03-02|2026-03-03
ts|1772359200|1772359260|1772359320|1772359500
temperature|20.5|19.25|20.5|21.5
user_id|1042|1042|77|77
source|lab|lab|lab|lab
valid|1|1|1|1
won|0|1|0|0
END
put spare.csv 'episode,state,reward,age 1,A,1,54 2,A,0,37 3,B,1,61'
gives '0.5 1' fit spare.csv
put spare.csv 'episode,state,reward,previous 1,A,0,google 1,B,0,A 1,C,1,B 2,A,0,google 2,C,1,A'
gives '1 1 1' fit spare.csv
put spare.csv 'state,reward,terminated,discount A,0,0,1 B,1,1,0'
gives '0.9 1' fit spare.csv --gamma 0.9
put spare.csv 'episode,state,reward,mobile 1,A,0,1 1,B,1,1 2,A,0,0 2,B,0,0'
gives '0.5 0.5' fit spare.csv
put spare.csv 'state,next_state,reward,last A,B,0,0 B,T,1,1'
gives '1 1' solve spare.csv

# Rule 4: rows that contradict the reading are an error, and no data is skipped as a title.
put limit.csv 'state,reward,next_state,done A,0,B,0 B,0,A,0 A,0,B,1 A,0,B,0 B,1,goal,1 A,0,B,0 B,0,A,0 A,0,B,1'
refused 1 'at step 3, like a time limit' fit limit.csv
near "$(tdpredict fit limit.csv --column truncated=done | column 2 '$3')" '1 1'
gives '0.333333 0.555556' fit limit.csv --column terminated=done
put trials.csv 'trial,state,reward,next_state,done 1,A,0,B,0 2,B,1,T,1 3,C,0,B,0 4,B,0,T,1'
gives '1 0.5 0' fit trials.csv --method mc
sed -i s/trial/episode/ trials.csv
asks '--column ignore=episode' '1 0.5 0' fit trials.csv --method mc
put reversed.csv 'episode,state,reward,done 1,B,1,1 1,A,0,0 2,B,1,1 2,A,0,0'
refused 1 'line 2: the episode begins with its ending' fit reversed.csv
put above.csv 'A,1 state,reward B,1'
refused 1 'line 1: a row stands above the header' fit above.csv --gamma 0.5
printf 'A 0 B 5\nA,0,B,1\n' >above.txt
refused 1 'line 1: the line could be an episode' fit above.txt
put gammas.csv 'state,reward,done,gamma A,0,0,0.5 B,1,1,0.5'
gives '0.5 1' fit gammas.csv
gives '0.25 1' fit gammas.csv --gamma 0.25
echo B,1,1,0.9 >>gammas.csv
refused 1 'line 4: gamma is 0.9' fit gammas.csv

# Order.
put steps.csv 'episode,step,state,reward 1,2,C,1 1,1,B,0 1,0,A,0'
gives '1 1 1' fit steps.csv
equal "$(tdpredict fit - --alpha 1 --report steps < <(cat steps.csv) | column 2 | xargs)" 'A B C'
put runs.csv 'run,episode,state,reward 1,1,A,0 1,1,B,1 2,1,A,0 2,1,B,1'
gives '1 1' fit runs.csv
put interleaved.csv 'episode,state,reward,done 0,A,0,0 1,X,0,0 0,B,1,1 1,Y,-1,1'
gives '1 -1 1 -1' fit interleaved.csv
cut -d, -f1-3 interleaved.csv >bare.csv
asks '--column episode=episode' '1 -1 1 -1' fit bare.csv
put anew.csv 'step,state,reward 0,A,0 1,B,1 0,A,0 1,B,3'
gives '2 2' fit anew.csv
put anew.csv 'episode,step,state,reward 1,1,A,0 1,2,B,1 1,1,A,0 1,2,B,3'
gives '2 2' fit anew.csv
put same.csv 'episode,step,state,reward 1,0,A,0 1,1,B,1 1,1,C,1'
refused 1 'line 4: the step is the same as on line 3' fit same.csv
# Shuffled rows, more than one buffer of them, teach just what the ordered ones do.
tdpredict randomwalk --episodes 1500 --report steps | awk -F, -v OFS=, 'NR == 1 { print "episode,step,state,reward"; next } { print $1, n[$1]++, $2, $4 }' >walk.csv
{ head -1 walk.csv && tail -n +2 walk.csv | awk '{ print NR * 7919 % 100003, $0 }' | sort -n | cut -d' ' -f2; } >shuffled.csv
gives "$(tdpredict fit walk.csv --alpha 0.1 --lambda 0.5 | column 2 | xargs)" fit shuffled.csv --alpha 0.1 --lambda 0.5

# A weight is that many repeats.
put weighed.csv 'state,action,reward,next_state,done,weight A,x,0,B,0,3 B,x,1,T,1,3 B,y,9,T,1,0 A,y,2,B,0,2 B,x,5,T,1,2 B,y,4,T,1,1'
{ echo state,action,reward,next_state,done && printf 'A,x,0,B,0\nB,x,1,T,1\n%.0s' 1 2 3 && printf 'A,y,2,B,0\nB,x,5,T,1\n%.0s' 1 2 && echo B,y,4,T,1; } >repeated.csv
for options in '' '--method mc' '--lambda 0.5' '--n-step 2' '--method sarsa' '--method q-learning' '--alpha 0.3 --lambda 0.5' '--alpha 1/n --method mc'; do
    # shellcheck disable=SC2086
    equal "$(tdpredict fit weighed.csv $options)" "$(tdpredict fit repeated.csv $options)"
done
put grouped.csv 'state,reward,next_state,done,weight A,0,B,0,4 B,1,T,1,3 B,5,T,1,1'
gives '2 2' fit grouped.csv
refused 1 'line 3: the weight changes within an episode' fit grouped.csv --method mc
put counted.csv 'state,next_state,reward,weight A,T,1,1 A,U,5,3'
gives 4 solve counted.csv

# Layouts, and names as R and NumPy write them.
put numbers.csv '0,1,0,1,0 1,0,2,2,1 0,1,0,1,0 1,1,6,2,1'
refused 1 '--layout book or --layout columns' fit numbers.csv
refused 1 '--column state=NUMBER --column reward=NUMBER' fit numbers.csv --layout columns
gives '4 4' fit numbers.csv --layout columns --column state=1 --column action=2 --column reward=3 --column next_state=4 --column done=5
put equal.txt '4,0,3,1 4,0,5,3'
asks '--layout book' '1 2 3' fit equal.txt
put unequal.txt '4,0,3,1 4,3'
gives '1 2' fit unequal.txt
put pandas.csv ',0,1,2 0,A,2,True 1,A,4,True'
gives 3 fit pandas.csv --column state=0 --column reward=1 --column done=2
printf '"state"\t"reward"\t"done"\t"note"\n"1"\t4\t0\t0\t\n"2"\t5\t1\t1\t\n' >r.txt
equal "$(tdpredict fit r.txt | xargs)" 'state,value,visits 4,1,1 5,1,1'
tr -d '"' <r.txt >unquoted.txt
asks '--column ignore=row.names' '1 1' fit unquoted.txt
printf '"state" "reward" "done" "my note" "temp"\n"1" "A" 0 FALSE "a b" 1.5\n"2" "B" 1 TRUE NA 2.5\n' >r.txt
gives '1 1' fit r.txt
put exponents.csv 'state,reward,next_state,done 99999,1,1e+05,FALSE 100000,2,1.0e+00,FALSE 1,4,1e5,FALSE 1e5,8,T,TRUE'
equal "$(tdpredict fit exponents.csv | xargs)" 'state,value,visits 99999,15,1 100000,14,1 1,12,1 1e5,8,1'
printf '{\n  "transitions": [\n    {\n      "state": "A",\n      "reward": 2\n    }\n  ]\n}\n' >model.json
refused 1 'is JSON, which is not read; save it as text with columns such as' solve model.json

# Endings.
put mixed.csv 'episode,state,action,reward,next_state 1,A,x,0,B 1,B,x,1,T 2,A,x,0,B 2,B,x,1,'
gives '1 1' fit mixed.csv --init 5
near "$(sed '$s/,1,$/,0,/' mixed.csv | tdpredict fit - --method sarsa | column 3)" '0.5 0.5'
put timeouts.csv 'episode,state,reward,timeouts 1,A,0,0 1,B,7,0 2,A,0,0 2,B,3,0'
gives '5 5' fit timeouts.csv
put late.csv 'episode,state,reward,next_state 1,A,1,B 2,B,2,T'
gives '3 2' fit late.csv --init 5
put cuts.csv 'state,reward,next_state,truncated B,-2,C,false C,-2,D,true'
near "$(tdpredict fit cuts.csv --alpha 0.5 --init D=8 | column 2 '$1 == "C"')" 3
refused 1 'needs a --gamma below 1' fit <(cut -d, -f1-3 cuts.csv) --alpha 0.5 --init D=8
echo B,-2,C,-2,D | refused 2 "state 'D' is terminal" fit - --alpha 0.5 --init D=8
refused 2 "state '7' is terminal" randomwalk --init 7=1

# Starts. A goal with rows of its own stays terminal where it is like Gymnasium's.
put reset.csv 'state,next_state,reward,done start,mid,5,false mid,start,1,true'
gives '6 1' solve reset.csv
tdpredict reset.csv --alpha 1 --episodes 2 --save reset.td >/dev/null
gives '6 1' play reset.csv --load reset.td --report values
put unsure.csv 'state,next_state,reward,done mid,start,1,true start,mid,5,false'
refused 1 '--set start=STATE' solve unsure.csv
gives '1 6' solve unsure.csv --set start=start
put goal.csv 'state,action,next_state,reward,done A,on,B,-1,0 B,on,G,-1,1 G,back,B,-1,0 G,on,G,-1,1'
gives '-2 -1' solve goal.csv
put starts.csv 'state,next_state,reward,start A,T,1,0.25 B,T,5,0.75 C,T,100,0'
near "$(tdpredict solve starts.csv --report summary | column 1)" 4
near "$(tdpredict solve starts.csv --set start=C --report summary | column 1)" 100
near "$(tdpredict play starts.csv --episodes 10000 | column 2)" 4 0.08 # four standard errors and a half
put starts.csv 'state,next_state,reward,probability,start A,T,1,0.5,1 A,U,1,0.5,2'
refused 1 'line 3: the start is 2' solve starts.csv
# Learners that release 1.0.0 saved on tables that are now read otherwise.
near "$(tdpredict play reset.csv --load "$ROOT/tests/cli/saved/reset-1.td" --report values | column 2)" 0.5
put large.csv 'state,next_state,reward 1e+05,2e+05,1'
near "$(tdpredict play large.csv --load "$ROOT/tests/cli/saved/exponents-1.td" --report values | column 2)" 0.5

# What the log does not show is unknown, and given values add nothing to it.
put leak.csv 'state,action,reward,next_state,done B,x,-1,T,1 A,x,0,B,0'
put exact.csv 'state,action,value A,x,-1 B,x,-1 B,y,-5'
near "$(tdpredict fit leak.csv --method q-learning --alpha 1 --exact exact.csv --report values | column 3)" '-1 -1'
put unseen.csv 'state,action,reward,next_state,done A,x,-5,T,1 A,y,-1,C,0'
equal "$(tdpredict fit unseen.csv --method q-learning | tail -1)" C,,nan,0
put ab.txt A,0,B,1
refused 2 "has no state 'a'" fit ab.txt --alpha 1 --init a=3
put exact.csv 'state,value a,1 B,1'
refused 1 'another letter case' fit ab.txt --exact exact.csv
put exact.csv 'state,value A,1 B,1 Z,3'
near "$(tdpredict fit ab.txt --exact exact.csv | column 2)" '1.914854 1.732051'
gives '0 0.1' fit ab.txt --update online
gives '0 0.1' fit ab.txt --update episode

# A step's row shows the value once its update is made.
put abc.txt A,0,B,0,C,1
equal "$(tdpredict fit abc.txt --method mc --alpha 0.1 --gamma 0.5 --report steps | cut -d, -f8- | xargs)" 'value,return 0.025,0.25 0.05,0.5 0.1,1'
equal "$(tdpredict fit abc.txt --n-step 2 --alpha 0.1 --report steps | cut -d, -f8- | xargs)" 'value 0 0.1 0.1'
table chain.csv A,x,B,1,0 B,x,end,1,1
equal "$(tdpredict chain.csv --set start=A --method mc --episodes 2 --report steps | cut -d, -f8- | xargs)" 'value,return 0.1,1 0.1,1 0.19,1 0.19,1'
