apiVersion: apps/v1
kind: Deployment
metadata:
  name: conceptmine-api
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/component: api}
  template:
    metadata:
      labels: {app.kubernetes.io/component: api}
    spec:
      # The pause below, and 20 seconds for the requests in hand.
      terminationGracePeriodSeconds: 30
      containers:
        - name: conceptmine
          args: [serve, --host, 0.0.0.0, --port, "8000"]
          env:
            - name: CONCEPTMINE_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: conceptmine-tokens, key: CONCEPTMINE_READ_TOKEN}
            - name: CONCEPTMINE_INGEST_TOKEN
              valueFrom:
                secretKeyRef: {name: conceptmine-tokens, key: CONCEPTMINE_INGEST_TOKEN}
            - name: CONCEPTMINE_CURATOR_TOKEN
              valueFrom:
                secretKeyRef: {name: conceptmine-tokens, key: CONCEPTMINE_CURATOR_TOKEN}
          ports:
            - {name: http, containerPort: 8000}
          # It holds the tagger's library, and learns the next one in a second process.
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 4Gi}
          # Requests keep coming until every node has heard that the pod is leaving.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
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
apiVersion: v1
kind: Service
metadata:
  name: conceptmine-api
spec:
  selector: {app.kubernetes.io/component: api}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: conceptmine-api
spec:
  maxUnavailable: 1
  # While a server is down no pod is ready, which must not hold up the drain of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: api}
