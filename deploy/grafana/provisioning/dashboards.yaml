apiVersion: 1
providers:
  - name: conceptmine
    folder: conceptmine
    type: file
    options:
      path: /etc/grafana/dashboards
