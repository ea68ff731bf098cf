# Evenkeel with PostgreSQL, pgbouncer and Kafka, on one machine. See docs/deploy.md.
name: evenkeel

x-evenkeel: &evenkeel
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  environment:
    DATABASE_URL: postgres://evenkeel:${POSTGRES_PASSWORD:?set it in .env}@pgbouncer:6432/evenkeel
    KAFKA_BROKER: kafka:9092
    SHOP_TOKEN: ${SHOP_TOKEN:?set it in .env}
    ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in .env}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    pgbouncer: {condition: service_healthy}

services:
  evenkeel:
    <<: *evenkeel
    restart: unless-stopped
    stop_grace_period: 45s
    ports: ["127.0.0.1:8000:8000", "127.0.0.1:3366:3366"]
    volumes:
      - ./evenkeel.yaml:/etc/evenkeel/evenkeel.yaml:ro
      - keys:/etc/evenkeel/keys:ro
      - data:/var/lib/evenkeel

  # For commands, as in: docker compose run --rm cli delivery versions
  cli:
    <<: *evenkeel
    profiles: [cli]
    volumes:
      - ./evenkeel.yaml:/etc/evenkeel/evenkeel.yaml:ro
      - keys:/etc/evenkeel/keys
      - data:/var/lib/evenkeel
      - ${TARIFFS:-../../internal/starter/tariffs}:/tariffs:ro

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: evenkeel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, evenkeel], interval: 2s, retries: 60}

  pgbouncer:
    build:
      dockerfile_inline: |
        FROM debian:bookworm-slim
        RUN apt-get update && apt-get install -y --no-install-recommends pgbouncer && rm -rf /var/lib/apt/lists/*
        USER nobody
    restart: unless-stopped
    environment:
      PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    command:
      - sh
      - -ec
      - |
        umask 077
        echo "\"evenkeel\" \"$$PASSWORD\"" > /tmp/users.txt
        exec /usr/sbin/pgbouncer /etc/pgbouncer/pgbouncer.ini
    volumes: ["./pgbouncer.ini:/etc/pgbouncer/pgbouncer.ini:ro"]
    healthcheck: {test: [CMD, bash, -c, ": <>/dev/tcp/127.0.0.1/6432"], interval: 2s, retries: 30}
    depends_on:
      postgres: {condition: service_healthy}

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck: {test: [CMD, bash, -c, ": <>/dev/tcp/127.0.0.1/9092"], interval: 2s, retries: 60}

  # Evenkeel makes no topics. Until this has run, events wait in the spool.
  topic:
    image: apache/kafka:4.1.0
    restart: on-failure
    command: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --create --if-not-exists --topic events --partitions 3
    depends_on:
      kafka: {condition: service_healthy}

volumes: {keys: {}, data: {}, postgres: {}, kafka: {}}
