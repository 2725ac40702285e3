# The whole system on one machine, fed with the bundled sample. See docs/operations.md.
#   make secrets
#   cd deploy && docker compose up --build --detach
name: conceptmine

x-settings: &settings
  CONCEPTMINE_STORE: http://elasticsearch:9200/${STORE_NAME:-conceptmine}
  CONCEPTMINE_STORE_USERNAME: elastic
  CONCEPTMINE_STORE_PASSWORD: ${ELASTIC_PASSWORD:?run make secrets first}
  CONCEPTMINE_KAFKA_SERVERS: kafka:9092

x-tokens: &tokens
  CONCEPTMINE_READ_TOKEN: ${CONCEPTMINE_READ_TOKEN:?run make secrets first}
  CONCEPTMINE_INGEST_TOKEN: ${CONCEPTMINE_INGEST_TOKEN:?run make secrets first}
  CONCEPTMINE_CURATOR_TOKEN: ${CONCEPTMINE_CURATOR_TOKEN:?run make secrets first}

x-conceptmine: &conceptmine
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      EXTRAS: ${EXTRAS:-opensearch}
  environment: *settings
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    setup: {condition: service_completed_successfully}

x-patience: &patience
  interval: 5s
  timeout: 20s
  start_period: 5m

x-worker-is-ready: &worker-is-ready
  <<: *patience
  test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:9464/readyz')"]

x-sample-files: &sample-files
  - ../conceptmine/sample:/sample:ro
  - ./sample:/scripts:ro

services:
  # It asks for no password, so it has no port outside this network.
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      CLUSTER_ID: Y29uY2VwdG1pbmUtZGVtbw
      KAFKA_HEAP_OPTS: -Xms256m -Xmx512m
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *patience
      # Each check starts a JVM.
      interval: 15s
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]

  elasticsearch:
    image: elasticsearch:9.2.0
    restart: unless-stopped
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?run make secrets first}
      ES_JAVA_OPTS: -Xms768m -Xmx768m
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      # A laptop's disk is often fuller than a server would put up with.
      cluster.routing.allocation.disk.threshold_enabled: "false"
    ports: ["127.0.0.1:${ELASTICSEARCH_PORT:-9200}:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      <<: *patience
      test:
        - CMD-SHELL
        - >-
          curl --silent --fail --user "elastic:$$ELASTIC_PASSWORD"
          'http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=1s'

  # Makes the topic and the index that a real deployment already has.
  setup:
    <<: *conceptmine
    entrypoint: [python, /scripts/set_up.py, /sample/articles.jsonl, articles]
    volumes: *sample-files
    depends_on:
      kafka: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}

  miner:
    <<: *conceptmine
    command: [stream, run, --index, articles, --metrics-host, 0.0.0.0, --metrics-port, "9464"]
    restart: unless-stopped
    deploy: {replicas: 2}
    # Time to store and commit a full batch.
    stop_grace_period: 2m
    healthcheck: *worker-is-ready

  tagger:
    <<: *conceptmine
    command: [tag, --index, articles, --watch, --interval, "5", --metrics-host, 0.0.0.0, --metrics-port, "9464"]
    restart: unless-stopped
    healthcheck: *worker-is-ready

  api:
    <<: *conceptmine
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: [*settings, *tokens]
    restart: unless-stopped
    stop_grace_period: 30s
    ports: ["127.0.0.1:${API_PORT:-8000}:8000"]
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]

  # Once the sample is in, and then daily.
  trainer:
    <<: *conceptmine
    entrypoint: [sh, -c, "sleep 600; while true; do conceptmine train; sleep 86400; done"]
    restart: unless-stopped

  # The sample's clicks as today's traffic, for about 7 minutes. Each `up` sends them again.
  replay:
    <<: *conceptmine
    command: [stream, replay, /sample/clicks.jsonl, --now, --rate, "${REPLAY_RATE:-10}"]
    volumes: *sample-files
    depends_on:
      miner: {condition: service_healthy}

  # Meanwhile, the requests that a search site would send.
  visitor:
    <<: *conceptmine
    entrypoint: [python, /scripts/visit.py, /sample/clicks.jsonl, "http://api:8000"]
    environment:
      CONCEPTMINE_READ_TOKEN: ${CONCEPTMINE_READ_TOKEN:?run make secrets first}
    volumes: *sample-files
    depends_on:
      api: {condition: service_healthy}

  # Any other command, as in: docker compose run --rm cli concepts list
  cli:
    <<: *conceptmine
    profiles: [tools]
    # `up --build` passes it over, so it would stay at the release before an upgrade.
    pull_policy: build
    environment:
      <<: [*settings, *tokens]
    depends_on: {}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
    # So that no alert is raised for a process that is still to start.
    depends_on:
      setup: {condition: service_completed_successfully}

  grafana:
    image: grafana/grafana:12.3.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make secrets first}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/health.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./grafana/provisioning/datasource.yaml:/etc/grafana/provisioning/datasources/conceptmine.yaml:ro
      - ./grafana/provisioning/dashboards.yaml:/etc/grafana/provisioning/dashboards/conceptmine.yaml:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
    depends_on:
      prometheus: {condition: service_healthy}

volumes:
  kafka:
  elasticsearch:
  prometheus:
  grafana:
