need openssl
save 'jwt: {secret' evenkeel.yaml
run 'export JWT_SECRET'
expect '^HTTP/1.1 401'
stop
config 'compress: true' 'gateway:\n  routes: [{path: /, to: ["http://127.0.0.1:8080"]}]' '  '
