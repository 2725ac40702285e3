global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# The alerts and dashboards rely on these three job names.
# Docker's DNS answers a service's name with the address of each of its containers.
scrape_configs:
  - job_name: conceptmine-miner
    dns_sd_configs: [{names: [miner], type: A, port: 9464, refresh_interval: 5s}]
  - job_name: conceptmine-tagger
    dns_sd_configs: [{names: [tagger], type: A, port: 9464, refresh_interval: 5s}]
  - job_name: conceptmine-api
    dns_sd_configs: [{names: [api], type: A, port: 8000, refresh_interval: 5s}]
