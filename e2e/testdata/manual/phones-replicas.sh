need psql
starter
printf 'user,phone\n42,(202) 555-0143\n' >sellers.csv
evenkeel phones import sellers.csv
postgres_up
echo 'postgres: {url: "${DATABASE_URL}"}' >>evenkeel.yaml
run 'phones move'

secrets SHOP_TOKEN
cat >evenkeel.yaml <<'END'
tokens: [{name: shop, secret: "${SHOP_TOKEN}", scopes: ["phones:reveal"]}]
postgres: {url: "${DATABASE_URL}"}
phones: {store: postgres, key_file: ./phones.key, region: US}
END
serve
curl -H "Authorization: Bearer $SHOP_TOKEN" http://127.0.0.1:8080/v1/phones/reveal -d '{"viewer":"v1","items":[{"item":"7","user":"42","category":"books"}]}' >"$printed"
expect '\+12025550143'
stop
take 'phones_audit_entries'
psql "$DATABASE_URL" -Atf "$block" >"$printed"
expect 'shop\|v1\|7\|real'
