# Data as analysts have it: bins, dates, no rewards, journeys, matrices, features. Answers are worked by hand.
. "$(dirname "$0")/lib.sh"

# Bins are named by their lower edges, and names sort by their parts.
put plays.csv 'game,drive,play,down,yards,points 1,1,2,2,9,7 1,1,1,1,15,0 2,1,1,1,10,3 2,2,1,1,-1,1 2,3,1,,0.3,2'
plays=(--column reward=points --column episode=game,drive --column step=play --column ignore=others)
equal "$(tdpredict fit plays.csv --column state=down,yards:10 "${plays[@]}" | tr -d '"' | xargs)" \
    'state,value,visits 1,-10,1,1 1,10,5,2 2,0,7,1 NA,0,2,1'
equal "$(tdpredict fit plays.csv --column state=yards:0.1 "${plays[@]}" | column 1 | xargs)" '-1 0.3 9 10 15'
put next.csv 'x,x2,reward,done 11,25,1,0 29,3,2,1'
gives '3 2' fit next.csv --column state=x:10 --column next_state=x2
refused 2 'one width' fit next.csv --column state=x:10 --column next_state=x2:5
put semicolons.csv 'x;y;reward;done 1;0;0,5;1'
equal "$(tdpredict fit semicolons.csv --column state=x,y | tail -1)" '"1,0",0.5,1'
put colon.csv 'at:5,reward,done 7,1,1'
equal "$(tdpredict fit colon.csv --column state=at:5 | column 1)" 7

# Measurements get a question.
awk 'BEGIN { print "x,reward,done"; for (i = 0; i < 40; i++) print i / 40 + 0.001 "," (i >= 20) ",1" }' >sensor.csv
refused 1 'state=x:WIDTH' fit sensor.csv --column state=x
gives '0 1' fit sensor.csv --column state=x:0.5
equal "$(tdpredict fit sensor.csv --column state=x:0 | wc -l)" 41

# In each pair the later time is written first, and so B comes before A in the file.
while IFS='|' read -r later earlier; do
    printf 'episode,when,state,reward\n1,"%s",B,1\n1,"%s",A,1\n' "$later" "$earlier" >times.csv
    gives '1 2' fit times.csv --column step=when
done <<'END'
2026-03-02|2026-03-01
2026-03-01T10:05:30.5Z|2026-03-01T11:05:30+01:00
02/03/2026|13/02/2026
03/02/2026|02/13/2026
2.3.2026 9:00|28.2.2026 10:00
3/13/2026 1:05 PM|3/13/2026 11:05 AM
1 Apr 2026|2-Mar-2026
Apr 1, 2026|March 2, 2026
2026-10|2026-09
10:05|9:30:10
01/2026|12/2025
3/15/26|2/15/26
17-Jan-25|18-Dec-24
Jan-25|Sep-24
END
put times.csv 'episode,when,state,reward 1,01/04/2026,A,1 1,03/02/2026,B,1'
refused 1 'cannot be told apart' fit times.csv --column step=when
put times.csv 'episode,when,state,reward 1,01.03.2026,C,4 1,01.01.2026,A,1 1,01.02.2026,B,2'
gives '4 7 6' fit times.csv --column step=when
put times.csv 'episode,when,state,reward 1,13/02/2026,A,1 1,02/14/2026,B,1'
refused 1 'line 3' fit times.csv --column step=when
put times.csv 'episode,when,state,reward 1,14/01/26,A,1 1,13/02/26,B,1'
refused 1 'like 2026-03-01' fit times.csv --column step=when
for doubtful in 31012026,01022026 11.2025,01.2026 30/1,1/2 23:59,00:01; do
    put times.csv "episode,step,state,reward 1,${doubtful%,*},A,1 1,${doubtful#*,},B,1"
    refused 1 'like 2026-03-01' fit times.csv
done
put times.csv 'episode,step,state,reward 1,2026-03-01,A,0 1,2026-03-02,B,0 1,2026-03-01,C,1'
refused 1 'step is the same' fit times.csv
put times.csv 'episode,year,month,state,reward 1,2026,1,B,1 1,2025,12,A,1'
gives '1 2' fit times.csv --column step=year,month
put times.csv 'episode,when,state,reward 1,2026-03-01,A,1 1,2026-03-01,B,1'
gives '2 1' fit times.csv --column step=when

# No rewards. History 3 stops in a state that others leave, so it is cut: had it ended, A would be 1/3.
put loans.csv 'episode,state 1,A 1,paid 2,A 2,B 2,D 3,A 3,B 4,B'
gives '0.666667 1' fit loans.csv --reward D=1
gives '1.666667 1' fit loans.csv --reward 1
put prices.csv 'state,reward D,-4 paid,1 unheard,9'
gives '-2.333333 -4' fit loans.csv --reward prices.csv
put repeats.csv 'episode,state 1,A 1,D 1,D 1,D 2,A 2,paid 2,paid'
gives 0.5 fit repeats.csv --reward D=1 2>note
holds grep -q "'D' only ever leads to itself" note
put recovers.csv 'episode,state 1,A 1,D 1,A 1,paid 2,A 2,rare'
gives '0.333333' fit recovers.csv --reward D=1 --terminal D,paid,rare
equal "$(tdpredict fit recovers.csv --reward D=1 --terminal D,paid | tail -1)" rare,nan,0
refused 2 "no state 'X'" fit recovers.csv --reward D=1 --terminal D,X
put flags.csv 'state,done A,0 B,1 A,1'
gives '1.5 1' fit flags.csv --reward 1
put steps.csv 'state,next_state A,B B,end A,end'
gives '0.5 0' fit steps.csv --reward B=1
refused 2 "no state 'd'" fit loans.csv --reward d=1
refused 1 'give --reward' fit loans.csv
refused 2 'rewards of its own' fit next.csv --column state=x --reward 1
put cycles.csv 'episode,state 1,A 1,B 2,B 2,A'
refused 1 'others leave' fit cycles.csv --reward 1

# Journeys.
put journeys.txt 'home,cart,exit home,home,exit'
gives '2 1' fit journeys.txt --reward 1
printf 'home > cart > buy\nhome -> exit\ncart\n' >arrows.txt
gives '0.5 1' fit arrows.txt --reward buy=1
printf 'path,weight\n"a > b",3\na,1\n' >paths.csv
gives 1 fit paths.csv --reward b=1 --stops cut
gives 0.75 fit paths.csv --reward b=1 --stops end
printf 'path,reward,count\na > b,8,3\na,4,1\n' >paths.csv
refused 1 'weight=count' fit paths.csv
gives '7 8' fit paths.csv --column weight=count
put urls.csv 'path,reward /home,0 /cart,1'
refused 1 'state=path' fit urls.csv
for unknown in 'user,page 1,home 1,cart' 'home,away,winner A,B,home B,C,away' 'u1,home u1,cart u2,home' \
    'source,target a,b source,target b,c' '1,2,3 1,3,2' 'a,b,3 b,c,1 a,d,3' 'a,b,c'; do
    put unknown.csv "$unknown"
    refused 1 '--layout journeys' fit unknown.csv --reward 1
done
gives '2 1' fit unknown.csv --reward 1 --layout journeys
refused 2 'add --reward' fit unknown.csv --layout journeys

# Matrices: one chain, as it is written in many ways.
for matrix in ',a,b,c,d a,.5,.25,0,.25 b,0,0,.5,.5' 'from,a,b,c,d b,0,0,.5,.5 a,.5,.25,,.25 d,0,0,0,1 c,0,0,1,0' \
    'a,b,c,d .5,.25,0,.25 0,0,.5,.5 0,0,0,0' '"a";"b";"c";"d" "a";0,5;0,25;0;0,25 "b";0;0;0,5;0,5' \
    'Title rating,a,b,c,d a,50,25,0,25 b,0,0,50,50' ',a,b,c,d 0,50%,25%,0%,25% 1,0,0,.4996,.4996'; do
    put matrix.csv "$matrix"
    gives '0.25 0.5' solve matrix.csv --reward c=1
    gives '2.5 1' solve matrix.csv --reward 1
done
refused 2 'add --reward' solve matrix.csv
put matrix.csv '0,1 0.9,0.1 0,1'
near "$(tdpredict solve matrix.csv --reward 1=1 --at 2 | last)" 0.19
put matrix.csv '0.9,0.1 0,1'
refused 1 '--layout matrix' solve matrix.csv --reward 1
gives 10 solve matrix.csv --reward 1 --layout matrix
put matrix.csv ',a,b a,0.9,0.098'
refused 1 'sums to 0.998' solve matrix.csv --reward 1
put matrix.csv ',a,b a,0.5,0.5 c,0.5,0.5'
refused 1 "line 3: state 'c'" solve matrix.csv --reward 1
put matrix.csv ',a,b,c a,0.5,n/a,0.5 b,0.1,0.2,0.7'
refused 1 "line 2: the probability 'n/a'" solve matrix.csv --reward 1
put split.csv 'state,next_state,probability a,b,0.5 a,end,0.5 b,end,1 end,end,1'
gives '2 0' solve split.csv --reward a=-1,b=4

# A column for each action.
table choice.csv A,a,end,1,1 A,b,end,1,5
for wide in 'state,a,b A,0.25,0.75' ',b,a A,0.75,0.25' ',state,a,b 0,A,0.25,0.75'; do
    put wide.csv "$wide"
    gives 4 solve choice.csv --policy wide.csv
    near "$(tdpredict choice.csv --method sarsa --init wide.csv --at 0 | last)" '0.25 0.75'
done
refused 1 "no 'value' column" choice.csv --init wide.csv

# Features. Each step pays 1 and x counts down, so the value is x.
put count.csv 'x,one,reward,done 2,1,1,0 1,1,1,1 3,1,1,0 2,1,1,0 1,1,1,1'
gives '1 0' fit count.csv --column features=x,one
gives '1 2' fit count.csv --column features=x --column ignore=one --basis polynomial:1 --method mc
near "$(tdpredict fit count.csv --column state=x --column ignore=one --basis fourier:2 --lambda 0.5 | column 2)" '1 2 3'
put basis.csv 'state,size 1,1 2,2 3,3 9,9'
gives 1 fit count.csv --column state=x --column ignore=one --basis basis.csv --report weights
# (9.8) by hand: w = 1 + 0.1 * (1 + 0.5 - 2) * 2, and then 0.9 + 0.1 * (1 - 0.9).
head -3 count.csv >one.csv
gives 0.91 fit one.csv --column features=x --column ignore=one --alpha 0.1 --init 1 --gamma 0.5
printf 'observation,reward,next_observation,terminated\n[ 1. 0.],2,[0. 1.],False\n"[1, 0]",4,"[0, 1]",False\n[0 1],5,[0 0],True\n' >gym.csv
gives '8 5' fit gym.csv --column features=observation
put gym.csv 'obs_0,obs_1,reward,next_obs_0,next_obs_1,terminated 0,1,5,0,0,1 1,0,3,0,1,0 1,0,3,0,1,0'
refused 1 'next_state=next_obs_0' fit gym.csv --column 'features=obs_*'
gives '8 5' fit gym.csv --column 'features=obs_*' --column 'next_state=next_obs_*'
refused 2 'name no states' fit count.csv --column features=x --report values
put debts.csv 'x,reward,done (0.5),1,1'
refused 1 'not a finite number' fit debts.csv --column features=x
put swapped.csv 'x,y,next_y,next_x,reward,done 1,0,1,0,0,0 0,1,0,0,1,1'
refused 2 "state's order" fit swapped.csv --column features=x,y --column 'next_state=next*'
put offset.csv 'one,x,reward,done 1,1000000,0,1 1,1000001,1,1 1,1000002,2,1'
refused 2 'polynomial:1' fit offset.csv --column features=one,x
gives '0 2' fit offset.csv --column features=one,x --basis polynomial:1
