tdpredict-learner 1
problem moves.csv
fingerprint 8c2716d641dedf54
values action
gamma 1
trained 9
groups 1
weights 3
0
1.5137366700000001
0.972993
checksum ac2d91201540034b
