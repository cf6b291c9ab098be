# Two nodes on PostgreSQL and Redis, at http://127.0.0.1:8080 and :8081.
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up --build

x-node: &node
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    MARQUEE_DATABASE_URL: postgres://marquee:${POSTGRES_PASSWORD:?put one in .env}@postgres/marquee
    MARQUEE_REDIS_URL: redis://redis
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  node1:
    <<: *node
    ports: ["127.0.0.1:8080:8080"]
  node2:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: marquee
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "marquee"]
      interval: 2s
      retries: 30
  redis:
    image: redis:8
    restart: unless-stopped
    command: ["redis-server", "--save", "", "--maxmemory", "512mb", "--maxmemory-policy", "volatile-lru"]

volumes:
  postgres:
