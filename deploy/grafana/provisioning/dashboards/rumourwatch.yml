apiVersion: 1
providers:
  - name: Rumourwatch
    folder: Rumourwatch
    type: file
    options: {path: /etc/grafana/dashboards}
