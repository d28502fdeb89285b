# A devnet to try out: docker compose -f docker/compose.yaml up
# The reader is at http://localhost:7602, and Prometheus at http://localhost:9090.
x-crosscheck: &crosscheck
  image: crosscheck:local
  volumes: ["homes:/var/lib/crosscheck"]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: {nofile: 65536}
  restart: unless-stopped
  stop_grace_period: 30s
  logging: {driver: local}
  depends_on:
    ceremony: {condition: service_completed_successfully}

services:
  ceremony:
    <<: *crosscheck
    build: {context: .., dockerfile: docker/Dockerfile}
    volumes: ["homes:/var/lib/crosscheck", "./ceremony.sh:/ceremony.sh:ro"]
    entrypoint: [bash, /ceremony.sh]
    healthcheck: {disable: true}
    restart: "no"
    depends_on: {}

  producer1:
    <<: *crosscheck
    environment: {CROSSCHECK_HOME: producer1}
    ports: ["127.0.0.1:7601:7601", "127.0.0.1:7602:7602"]
  producer2:
    <<: *crosscheck
    environment: {CROSSCHECK_HOME: producer2}
  producer3:
    <<: *crosscheck
    environment: {CROSSCHECK_HOME: producer3}
  producer4:
    <<: *crosscheck
    environment: {CROSSCHECK_HOME: producer4}

  solver:
    <<: *crosscheck
    command: [solver, --metrics, "0.0.0.0:7603"]
    environment: {CROSSCHECK_HOME: solver, CROSSCHECK_NODE: "producer2:7601"}
  validator:
    <<: *crosscheck
    command: [validator, --metrics, "0.0.0.0:7603"]
    environment: {CROSSCHECK_HOME: validator, CROSSCHECK_NODE: "producer3:7601"}
  attester:
    <<: *crosscheck
    command: [attester, --metrics, "0.0.0.0:7603"]
    environment: {CROSSCHECK_HOME: attester, CROSSCHECK_NODE: "producer4:7601"}

  prometheus:
    image: prom/prometheus:v2.53.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../packaging/alerts.yml:/etc/prometheus/alerts.yml:ro
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

volumes:
  homes: {}
