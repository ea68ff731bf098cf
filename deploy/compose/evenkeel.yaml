listen: 127.0.0.1:8080 # only the gateway reaches the services
admin: {listen: ":3366"}
data_dir: /var/lib/evenkeel
tokens:
  - {name: shop, secret: "${SHOP_TOKEN}", scopes: ["phones:reveal", "phones:manage", "phones:route"]}
  - {name: operator, secret: "${ADMIN_TOKEN}", scopes: ["admin", "delivery:manage"]}

postgres: {url: "${DATABASE_URL}", pool_size: 8}
delivery: {store: postgres}
phones: {store: postgres, key_file: ./keys/phones.key, region: US}
collector:
  trusted_proxies: [127.0.0.1]
  sinks:
    - kafka: {brokers: ["${KAFKA_BROKER}"], topic: events}
gateway:
  listen: ":8000"
  routes:
    - {path: /v1/delivery/, to: ["http://127.0.0.1:8080"], cache: 1s}
    - {path: /, to: ["http://127.0.0.1:8080"]}
