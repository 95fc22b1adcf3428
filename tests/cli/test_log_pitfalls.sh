# Logs that invite a wrong reading. Each answer is worked by hand.
. "$(dirname "$0")/lib.sh"

# Numbered episodes with no flags end in the states that are never left, even if one is unfinished.
put walk.csv 'episode,state,reward,next_state 1,4,0,5 1,5,0,6 1,6,1,7 2,4,0,3 2,3,0,2 2,2,0,1 3,4,0,5'
near "$(tdpredict fit walk.csv --gamma 0.9 --exact randomwalk --report values | column 2)" '0 0 0.54 0.9 1'
near "$(tdpredict fit walk.csv --init 0.5 --alpha 0.1 | column 2)" '0.45 0.5 0.5 0.5 0.55'

put mixed.csv 'episode,state,reward 1,A,0 2,A,0 1,B,1 2,B,1'
refused 1 "line 4: the episode comes back" fit mixed.csv
put joined.csv 'episode,state,reward,done 1,A,0,1 2,A,3,1 1,A,3,1'
near "$(tdpredict fit joined.csv | column 2)" 2

put none.csv 'state,reward,next_state mild,1,none none,5,mild'
refused 1 'rename the state' fit none.csv --gamma 0.9
put hash.csv 'state,reward,next_state,done A,1,#,0 #,5,B,0 B,1,T,1'
refused 1 'a comment or a row' fit hash.csv
put previous.csv 'r_t,s_t,s_t-1,done 1,B,A,0 1,C,B,1'
near "$(tdpredict fit previous.csv --column state=s_t --column reward=r_t --column ignore=s_t-1 | column 2)" '2 1'

# States named like headings, and a title made of them.
put letters.txt 'S,1,R,0 R,2'
near "$(tdpredict fit letters.txt | column 2)" '2 1'
printf 'Reward by state\nstate,reward,done\nA,4,1\n' >titled.csv
near "$(tdpredict fit titled.csv | column 2)" 4

# A comment is the header only if the rows fit it.
printf '# state, reward, ...\nA,2,B,1\n' >commented.txt
near "$(tdpredict fit commented.txt | column 2)" '3 1'
printf '# state action reward\n2\n2\n0.5\n0 0 1\n1 0 2\n0\n' >commented.txt
near "$(tdpredict fit commented.txt | column 2)" '2.6666667 3.3333333'

# Only Q-learning can use the last row, wherever it stands in the list.
put actions.csv 'state,action,reward,next_state,done A,x,0,B,0 B,x,1,end,1 A,y,0,B,0'
near "$(tdpredict fit actions.csv --method sarsa,q-learning --alpha 0.5 | column 4)" '0 0.25 0.5'
# When A is learnt, B has shown only y, which is worth 4. SARSA already knows of z.
put later.csv 'state,action,reward,next_state,done B,y,0,end,1 A,x,0,B,0 B,z,0,end,1'
near "$(tdpredict fit later.csv --method sarsa,q-learning --alpha 0.5 --init 8 | column 4)" '4 4 6'
refused 2 'run it apart' fit actions.csv --method sarsa,q-learning --alpha 0.5 --exact cliff

# A table reads endings as a log does.
put cut.csv 'state,next_state,reward,done,truncated A,B,1,0,0 B,C,1,1,1 C,T,5,1,0'
near "$(tdpredict solve cut.csv | column 2)" '7 6 5'

# Of four visits to home two reach the cart, and one of those buys.
put funnel.csv 'episode,state 1,home 1,cart 1,buy 2,home 3,home 3,cart 4,home'
refused 1 'give --stops end' fit funnel.csv --reward buy=1
gives '0.25 0.5' fit funnel.csv --reward buy=1 --stops end
gives '0.25 0.5' fit funnel.csv --reward buy=1 --stops end --terminal buy --method mc
near "$(tdpredict fit funnel.csv --reward buy=1 --stops cut --save funnel.td | column 2)" '1 1'
gives '1 1' fit funnel.csv --load funnel.td
holds grep -q '3 of 4 episodes stop short' <(tdpredict fit funnel.csv --reward 1 2>&1)
put loop.txt 'A,1,A'
gives 2 fit loop.txt --stops cut --gamma 0.5
put loop.csv 'state,reward,next_state A,1,A'
gives 1 fit loop.csv --stops end
put flagged.csv 'state,reward,done A,1,1'
refused 2 'a cut already' fit flagged.csv --stops cut

# Half leave each month, so a customer is worth 20. The last month shows only those who leave.
put months.csv 'episode,month,state,reward,done 1,1,A,10,1 2,1,A,10,0 2,2,A,10,1 3,1,A,10,1 4,1,A,10,0
4,2,A,10,0 5,2,A,10,0 6,2,A,10,1 7,2,A,10,0'
gives 20 fit months.csv --column step=month
refused 1 '--column step=month' fit months.csv
holds grep -q 'lean toward the endings' <(tdpredict fit months.csv --column ignore=month 2>&1)
put limit.csv 'state,reward,done,truncated A,10,1,0 A,10,1,0 A,10,1,0 A,10,0,0 A,10,1,0 A,10,0,0 A,10,1,1 A,10,0,0 A,10,1,1'
gives 20 fit limit.csv
# An ending that is left out still has a TD error, 10 - 20. A step that is cut has none.
equal "$(tdpredict fit months.csv --column step=month --report rows | last | xargs)" '-10 10 -10 -10 10 nan nan -10 nan'
# The file's end may cut other episodes short of the time limit.
put limits.csv "episode,state,reward,done 1,A,10,1 2,A,10,1 3,A,10,1 4,A,10,1 5,A,10,0 5,A,10,1
$(printf '%s,A,10,0 ' {6..8}{,} 9 10)"
gives 20 fit limits.csv
put cuts.csv 'episode,state,reward,truncated 1,A,10,0 2,A,10,0 3,A,10,0 4,A,10,0 4,A,10,0 5,A,10,0 5,A,10,1 6,A,10,0 6,A,10,1'
gives 20 fit cuts.csv
put counted.csv 'episode,state,reward,done,n 1,A,10,1,4 2,A,10,0,2 2,A,10,1,2 3,A,10,0,2 3,A,10,0,2'
gives 20 fit counted.csv --column weight=n
# B always ends, so its ending at the time limit hides nothing. Half of A's steps lead there.
put goal.csv 'episode,state,reward,done 1,A,1,0 1,B,7,1 2,A,1,0 2,A,1,0 3,A,1,0 3,A,1,0 4,A,1,0 4,B,7,1'
gives '9 7' fit goal.csv
# SARSA loses the steps at the limit for want of an action. Q-learning, beside it, loses none.
put sarsa.csv 'state,action,reward,next_state,terminated,truncated A,x,10,T,1,0 A,x,10,T,1,0 A,x,10,T,1,0
A,x,10,A,0,0 A,x,10,T,1,1 A,x,10,A,0,0 A,x,10,A,0,1 A,x,10,A,0,0 A,x,10,A,0,1'
near "$(tdpredict fit - --method sarsa < <(cat sarsa.csv) | column 3)" 20
near "$(tdpredict fit sarsa.csv --method sarsa,q-learning --alpha 0.5 | column 4)" \
    "$(tdpredict fit sarsa.csv --method q-learning --alpha 0.5 | column 3)"
# Nothing tells when these are cut. Of the 24 steps that show what follows, 16 end: 10 / (16/24).
put untimed.csv "episode,state,action,reward,done $(printf '%s ' {1..8},A,x,10,{0,1} {11..18},A,x,10,1 {21..28},A,x,10,0)"
refused 1 'accept that with --stops cut' fit untimed.csv
gives 15 fit untimed.csv --stops cut
sed '1s/$/,next_state/; s/,0$/&,A/; s/,1$/&,T/' untimed.csv >shown.csv
gives 20 fit shown.csv
refused 1 '8 steps are cut before their next action' fit shown.csv --method sarsa
near "$(tdpredict fit shown.csv --method sarsa --stops cut | column 3)" 15
put month.csv 'episode,state,reward,done 1,A,10,1 2,A,10,0 3,A,10,0'
refused 1 'join it to the rows that follow' fit month.csv --column episode=episode
put lead.csv 'episode,state,reward,done,next_state 1,A,10,0,A 1,A,10,0, 2,A,10,1,'
gives 20 fit lead.csv
put lead.csv 'episode,state,reward,done,next_state 1,A,10,0, 1,A,10,1,'
refused 1 'line 2: the next state is missing' fit lead.csv
put ever.csv 'episode,step,state,reward,done 1,1,A,10,1 1,2,A,10,1'
refused 1 'flag is on all their rows' fit ever.csv
put twice.csv 'episode,step,state,reward,done 1,2024-01,A,1,0 1,2024-01,A,1,0 1,2024-02,a,1,1'
holds grep -q 'differ only in case.*as on line 3' <(tdpredict fit twice.csv 2>&1)

# With no flags, episodes are whole unless the file casts doubt on that.
put status.csv 'episode,month,state,reward 1,2024-01,A,10 1,2024-02,A,10 1,2024-03,gone,0 2,2024-01,A,10 2,2024-02,A,10 2,2024-03,A,10'
refused 1 'stop on the last date' fit status.csv
gives 40 fit status.csv --terminal gone
gives '25 0' fit status.csv --stops end
refused 1 "line 2: state 'A' is terminal" fit status.csv --terminal A
put weeks.csv "episode,state,reward $(printf '%s,A,1 ' {1..30}{,})"
refused 1 'have one length' fit weeks.csv --gamma 0.5
gives 2 fit weeks.csv --gamma 0.5 --stops cut

put drives.csv 'game,drive,state,reward 1,1,A,0 1,1,B,7 1,2,A,0 2,1,A,0 2,1,B,7 2,2,A,0'
refused 1 'episode=game,drive' fit drives.csv --column episode=drive
gives '3.5 7' fit drives.csv --column episode=game,drive

# A table's slips.
table slip.csv high,go,lwo,1,1 low,go,end,1,2
refused 1 "could be a slip for 'low'" solve slip.csv
gives '1 2' solve slip.csv --terminal lwo
table words.csv win,go,won,1,1 s10,go,s1,1,2
holds tdpredict solve words.csv >/dev/null
# A fair coin takes 14 tosses on average to show three heads running.
table coin.csv T,go,{T,H},0.5,1 H,go,{T,HH},0.5,1 HH,go,{T,HHH},0.5,1
near "$(tdpredict solve coin.csv | column 2 '$1 == "T"')" 14
put acton.csv 'state,acton,next_state,probability,reward A,x,T,1,1 A,y,T,1,2 B,x,T,1,0'
refused 1 '--column action=acton' solve acton.csv
put turned.csv ',a,b a,0.5,0 b,0.5,1'
refused 1 'transpose it' solve turned.csv --reward 1
put matrix.csv ',a,b a,0.5,0.5 b,0,1'
refused 1 'use solve' fit matrix.csv --reward 1

# Cells and headings.
put costs.csv 'state,next_state,cost,done A,T,3,1'
gives -3 fit costs.csv --column reward=-cost
gives -3 solve costs.csv --column reward=-cost
put thousands.csv 'state;reward;done A;10;1 B;1.249;1'
refused 1 'line 3: the point' fit thousands.csv
echo 'C;0.125;1' >>thousands.csv
gives '10 1.249 0.125' fit thousands.csv
put null.csv 'state,reward,done A,1,0 NULL,1,1'
refused 1 'stands for an empty cell' fit null.csv
refused 2 'write step=month' fit months.csv --column time=month
put line.csv 'x,reward,done 1,5,1 2,7,1'
gives '2 3' fit line.csv --column features=x,constant
