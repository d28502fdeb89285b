# For `promtool test rules`. Each alert must fire for the sick instance, and for no other.
rule_files: [../../packaging/alerts.yml]
evaluation_interval: 10s
tests:
  # One node that stops is no stopped chain; both are, until blocks come again.
  - interval: 10s
    input_series:
      - {series: 'crosscheck_block_timestamp_seconds{job="crosscheck", instance="a"}', values: 0+10x5 50x30}
      - {series: 'crosscheck_block_timestamp_seconds{job="crosscheck", instance="b"}', values: 0+10x20 200x8 300+10x6}
      - {series: 'crosscheck_target_block_interval_seconds{job="crosscheck", instance="a"}', values: 1x36}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="ChainStopped", alertstate="firing"})
        eval_time: 220s
        exp_samples: []
      - expr: count by (job) (ALERTS{alertname="ChainStopped", alertstate="firing"})
        eval_time: 250s
        exp_samples: [{labels: '{job="crosscheck"}', value: 1}]
      - expr: count by (job) (ALERTS{alertname="ChainStopped", alertstate="firing"})
        eval_time: 310s
        exp_samples: []

  # Old blocks are to be expected while a node catches up.
  - interval: 1m
    input_series:
      - {series: 'crosscheck_block_timestamp_seconds{job="crosscheck", instance="a"}', values: 0x5}
      - {series: 'crosscheck_target_block_interval_seconds{job="crosscheck", instance="a"}', values: 1x5}
      - {series: 'crosscheck_catching_up{job="crosscheck", instance="a"}', values: 1x5}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="ChainStopped", alertstate="firing"})
        eval_time: 5m
        exp_samples: []

  - interval: 1m
    input_series:
      - {series: 'up{job="crosscheck", instance="a"}', values: 0x5}
      - {series: 'up{job="crosscheck", instance="b"}', values: 1x5}
      - {series: 'up{job="other", instance="c"}', values: 0x5}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="NodeDown", alertstate="firing"})
        eval_time: 2m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'crosscheck_height{job="crosscheck", instance="a"}', values: 0x15}
      - {series: 'crosscheck_height{job="crosscheck", instance="b"}', values: 0+60x15}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="NodeBehind", alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (instance) (ALERTS{alertname="NodeBehind", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  # A chain's only producer needs no peers.
  - interval: 1m
    input_series:
      - {series: 'crosscheck_peers{job="crosscheck", instance="a", direction="inbound"}', values: 0x5}
      - {series: 'crosscheck_peers{job="crosscheck", instance="b", direction="inbound"}', values: 0x5}
      - {series: 'crosscheck_producers{job="crosscheck", instance="a"}', values: 1x5}
      - {series: 'crosscheck_producers{job="crosscheck", instance="b"}', values: 1x5}
      - {series: 'crosscheck_is_producer{job="crosscheck", instance="a"}', values: 0x5}
      - {series: 'crosscheck_is_producer{job="crosscheck", instance="b"}', values: 1x5}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="NoPeers", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'crosscheck_unsigned_blocks{job="crosscheck", instance="a"}', values: 0+60x5}
      - {series: 'crosscheck_unsigned_blocks{job="crosscheck", instance="b"}', values: 0+60x5}
      - {series: 'crosscheck_catching_up{job="crosscheck", instance="b"}', values: 1x5}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="ProducerNotSigning", alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (instance) (ALERTS{alertname="ProducerNotSigning", alertstate="firing"})
        eval_time: 4m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'crosscheck_signer_halted{job="crosscheck", instance="a"}', values: 1x5}
      - {series: 'crosscheck_signer_halted{job="crosscheck", instance="b"}', values: 0x5}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="ProducerNotSigning", alertstate="firing"})
        eval_time: 2m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'crosscheck_blocks_total{job="crosscheck", instance="a"}', values: 0+60x20}
      - {series: 'crosscheck_blocks_total{job="crosscheck", instance="b"}', values: 0+60x20}
      - {series: 'crosscheck_late_blocks_total{job="crosscheck", instance="a"}', values: 0+15x20}
      - {series: 'crosscheck_late_blocks_total{job="crosscheck", instance="b"}', values: 0+3x20}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="BlocksLate", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'crosscheck_mempool_max_transactions{job="crosscheck", instance="a"}', values: 100x10}
      - {series: 'crosscheck_mempool_max_transactions{job="crosscheck", instance="b"}', values: 100x10}
      - {series: 'crosscheck_mempool_transactions{job="crosscheck", instance="a"}', values: 95x10}
      - {series: 'crosscheck_mempool_transactions{job="crosscheck", instance="b"}', values: 50x10}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="MempoolFull", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'crosscheck_disk_free_bytes{job="crosscheck", instance="a"}', values: 50000000000-100000000x20}
      - {series: 'crosscheck_disk_free_bytes{job="crosscheck", instance="b"}', values: 50000000000-1000000x20}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="DiskFilling", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'process_max_fds{job="crosscheck", instance="a"}', values: 1024x10}
      - {series: 'process_max_fds{job="crosscheck", instance="b"}', values: 1024x10}
      - {series: 'process_open_fds{job="crosscheck", instance="a"}', values: 900x10}
      - {series: 'process_open_fds{job="crosscheck", instance="b"}', values: 400x10}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="DescriptorsRunningOut", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'crosscheck_upgrade_height{job="crosscheck", instance="a"}', values: 0 0 5000 5000}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="UpgradeDue", alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (instance) (ALERTS{alertname="UpgradeDue", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  # A cycle with no voters has nobody to pay.
  - interval: 1m
    input_series:
      - {series: 'crosscheck_ended_cycle_voters{job="crosscheck", instance="a"}', values: 0 40 40 40}
      - {series: 'crosscheck_ended_cycle_settled{job="crosscheck", instance="a"}', values: 0 1 0 0}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="CycleUnpaid", alertstate="firing"})
        eval_time: 0m
        exp_samples: []
      - expr: count by (job) (ALERTS{alertname="CycleUnpaid", alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (job) (ALERTS{alertname="CycleUnpaid", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{job="crosscheck"}', value: 1}]

  - interval: 1m
    input_series:
      - {series: 'crosscheck_penalties_total{job="crosscheck", instance="a", reason="false_claim"}', values: 0 0 1x20}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="BondLost", alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (reason) (ALERTS{alertname="BondLost", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{reason="false_claim"}', value: 1}]
      - expr: count by (job) (ALERTS{alertname="BondLost", alertstate="firing"})
        eval_time: 20m
        exp_samples: []

  - interval: 1m
    input_series:
      - {series: 'crosscheck_services_step_timestamp_seconds{job="crosscheck", instance="a"}', values: 0x5}
      - {series: 'crosscheck_services_step_timestamp_seconds{job="crosscheck", instance="b"}', values: 0+60x5}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="ServicesStalled", alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (instance) (ALERTS{alertname="ServicesStalled", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{instance="a"}', value: 1}]

  # One trouble passes.
  - interval: 1m
    input_series:
      - {series: 'crosscheck_services_troubles_total{job="crosscheck", instance="a"}', values: 0+5x10}
      - {series: 'crosscheck_services_troubles_total{job="crosscheck", instance="b"}', values: 0 1x10}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="ServicesInTrouble", alertstate="firing"})
        eval_time: 8m
        exp_samples: [{labels: '{instance="a"}', value: 1}]
