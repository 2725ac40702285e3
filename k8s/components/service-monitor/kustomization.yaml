# Scraping, alerts and dashboards. It needs the Prometheus operator.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - service-monitor.yaml
  - rules.yaml
  - ../../../deploy/grafana

patches:
  # The label that your Prometheus selects by. With kube-prometheus-stack, it is the name of the Helm release.
  - target: {group: monitoring.coreos.com}
    patch: |
      - {op: add, path: /metadata/labels, value: {release: kube-prometheus-stack}}
