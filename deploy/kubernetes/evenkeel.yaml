listen: ":8080"
admin: {listen: ":3366"}
data_dir: /var/lib/evenkeel
drain: {delay: 10s, timeout: 25s} # the delay lets the Service take the pod out first
tokens:
  - {name: shop, secret: "${SHOP_TOKEN}", scopes: ["phones:reveal", "phones:manage", "phones:route"]}
  - {name: operator, secret: "${ADMIN_TOKEN}", scopes: ["admin", "delivery:manage"]}

postgres: {url: "${DATABASE_URL}", pool_size: 6}
delivery: {store: postgres}
phones:
  store: postgres
  key_file: ./keys/phones.key
  region: US
  audit: {max_size: 4GiB}
collector:
  trusted_proxies: [127.0.0.1] # the gateway. Add your ingress's range, here and below
  spool: {max_size: 10GiB}     # with the audit trail, within the volume
  sinks:
    - kafka: {brokers: ["${KAFKA_BROKER}"], topic: events}
gateway:
  listen: ":8000"
  trusted_proxies: []
  routes:
    - {path: /v1/delivery/, to: ["http://127.0.0.1:8080"], cache: 1s}
    - {path: /, to: ["http://127.0.0.1:8080"]}
