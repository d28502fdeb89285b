global: {scrape_interval: 5s, evaluation_interval: 5s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: crosscheck
    static_configs:
      - targets: ["producer1:7602", "producer2:7602", "producer3:7602", "producer4:7602"]
      - targets: ["solver:7603", "validator:7603", "attester:7603"]
