# An overlay names the namespace, the image and the servers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - miner.yaml
  - tagger.yaml
  - api.yaml
  - training.yaml
  - backup.yaml
  - tools.yaml
  - network.yaml

labels:
  - pairs: {app.kubernetes.io/name: conceptmine}
    includeSelectors: true

patches:
  - path: every-deployment.yaml
    target: {kind: Deployment}
  - path: every-job.yaml
    target: {kind: CronJob}

# Its name ends in a hash, so a changed setting restarts the pods.
configMapGenerator:
  - name: conceptmine-settings
    literals:
      - CONCEPTMINE_STORE=http://elasticsearch:9200/conceptmine
      - CONCEPTMINE_KAFKA_SERVERS=kafka:9092
      - CONCEPTMINE_KAFKA_TOPICS=clicks
      - CONCEPTMINE_KAFKA_GROUP=conceptmine
      - ARTICLES_INDEX=articles
      # As in the benchmarks. Else each library starts a thread, with its memory, for every core of the node.
      - POLARS_MAX_THREADS=2
      - OMP_NUM_THREADS=2
