apiVersion: apps/v1
kind: Deployment
metadata:
  name: conceptmine-tagger
spec:
  # An index has one watcher, also during an upgrade. It may be stopped at any moment, so it has no budget.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: tagger}
  template:
    metadata:
      labels: {app.kubernetes.io/component: tagger}
    spec:
      containers:
        - name: conceptmine
          args: [tag, --index, $(ARTICLES_INDEX), --watch, --metrics-host, 0.0.0.0, --metrics-port, "9464"]
          ports:
            - {name: http, containerPort: 9464}
          # Sized for 220,000 concepts, with room to learn them anew: see Tagging in docs/figures.md.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 4Gi}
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
# For Prometheus to find the pod.
apiVersion: v1
kind: Service
metadata:
  name: conceptmine-tagger
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: tagger}
  ports:
    - {name: http, port: 9464, targetPort: http}
