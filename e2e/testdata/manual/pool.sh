postgres_up
run_faulty 'pool check'
expect '24 against 20' 'pool of at most 6'
save 'select relname' query.sql
printf 'id\n1259\n1247\n' >ids.csv
run 'pool tune' 's/1\.\.16/1,2 --duration 200ms --timeout 30s/'
expect 'smallest that comes within'
test -s pool.html
