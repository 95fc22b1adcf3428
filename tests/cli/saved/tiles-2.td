tdpredict-learner 2
problem mountaincar
fingerprint 999cc3746864fc6e
values action
gamma 1
trained 1
by-steps
basis tiles:2x1
weights 25
0
1
2
3
4
5
6
7
8
9
10
11
12
13
14
15
16
17
18
19
20
21
22
23
24
checksum c1444d4c1c001367
