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
