starter
secrets SUPPORT_TOKEN
config 'default_size_cm' 'tokens: [{name: support, secret: "${SUPPORT_TOKEN}", scopes: ["delivery:manage"]}]'
serve
run '/quotes?'
expect '"id":"903"'
run '/clusters?'
expect '"count":'
run '/cheapest'
expect '"id":"7".*"price_minor".*"id":"8".*"error":"not_served"'
run '/points/kite/903'
expect '"offers":\[\{'
run '/explain'
expect '"route_closed"'
stop

postgres_up
config 'keep_versions'
cp -r tariffs tariffs-next
sed -i s/3.29/3.19/ tariffs-next/rates.csv
run 'delivery rollback'
expect 'Published version 2' '2 +live' 'the live one is version 1'
save 'create role' rights.sql
save 'Pickup points' questions.sql
psql "$DATABASE_URL" -At -v ON_ERROR_STOP=1 -1 -f rights.sql -c 'set local role tariff_reader' -f questions.sql >"$printed" 2>&1
expect '^kite\|South\|2$' '^kite\|standard\|North\|1\|10\|5.50$' '^2\|kite\|locker\|A\|2\|3.29\|3.19$'
