# Each job is named after its Service, which is what the alerts and dashboards expect.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: conceptmine
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: conceptmine}
  endpoints:
    - {port: http, path: /metrics, interval: 15s}
