need python3
mkdir -p site/listings site/users operations
echo '{"id":7,"title":"Lamp","seller_id":3}' >site/listings/7
echo '{"name":"Seller 3"}' >site/users/3
for port in 9001 9002; do
	python3 -m http.server -b 127.0.0.1 -d site $port 2>/dev/null >&2 &
	await_port $port
done
save '# evenkeel.yaml' evenkeel.yaml
save '# schema.graphql' schema.graphql
run 'graphql explain'
expect '\{"data":\{"listing":\{"title":"Lamp","seller":\{"name":"Seller 3"\}\}\}\}'
echo '{ listing(id: 7) { title } }' >operations/title.graphql
config 'known: ./operations' "$(grep -v /graphql evenkeel.yaml)" '    '
