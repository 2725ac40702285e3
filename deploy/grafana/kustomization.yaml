# The dashboards for Kubernetes, under the label that the sidecar of Grafana's Helm chart looks for.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: conceptmine-dashboards
    files:
      - conceptmine-health.json=dashboards/health.json
      - conceptmine-findings.json=dashboards/findings.json
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
