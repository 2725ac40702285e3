apiVersion: apps/v1
kind: Deployment
metadata:
  name: conceptmine-miner
spec:
  replicas: 2
  # Clicks wait in Kafka meanwhile, and a group never mixes two releases or two stores.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: miner}
  template:
    metadata:
      labels: {app.kubernetes.io/component: miner}
    spec:
      # Time to store and commit a full batch.
      terminationGracePeriodSeconds: 120
      containers:
        - name: conceptmine
          args: [stream, run, --index, $(ARTICLES_INDEX), --metrics-host, 0.0.0.0, --metrics-port, "9464"]
          ports:
            - {name: http, containerPort: 9464}
          # Sized for a worker that catches up in full batches: see Kafka in docs/figures.md.
          resources:
            requests: {cpu: "1", memory: 1280Mi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 20
---
# For Prometheus to find the pods.
apiVersion: v1
kind: Service
metadata:
  name: conceptmine-miner
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: miner}
  ports:
    - {name: http, port: 9464, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: conceptmine-miner
spec:
  maxUnavailable: 1
  # While a server is down no pod is ready, which must not hold up the drain of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: miner}
