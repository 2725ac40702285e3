# A pod of conceptmine takes and makes no connection but these.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: conceptmine-search
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: conceptmine}
  policyTypes: [Ingress, Egress]
  egress:
    # The search server, on its own port or a hosted service's. Add `to` to name its addresses.
    - ports:
        - {port: 9200}
        - {port: 9243}
        - {port: 443}
    # DNS
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: conceptmine-kafka
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [conceptmine]}
      - {key: app.kubernetes.io/component, operator: In, values: [miner, doctor, shell]}
  policyTypes: [Egress]
  egress:
    - ports:
        - {port: 9092}
        - {port: 9093}
        - {port: 9094}
        - {port: 9096}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: conceptmine-clients
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: api}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {conceptmine/client: "true"}
      ports:
        - {port: 8000}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: conceptmine-prometheus
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: conceptmine}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {conceptmine/monitor: "true"}
      ports:
        - {port: 8000}
        - {port: 9464}
