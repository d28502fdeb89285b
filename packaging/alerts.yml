# Alert rules for Prometheus. Scrape each chain's nodes and services as one job, with a name that starts "crosscheck".
groups:
  - name: crosscheck
    rules:
      - alert: ChainStopped
        expr: >
          time() - max by (job) (crosscheck_block_timestamp_seconds)
            > 20 + 10 * max by (job) (crosscheck_target_block_interval_seconds)
          unless max by (job) (crosscheck_catching_up) == 1
        for: 10s
        labels: {severity: critical}
        annotations:
          summary: No node of {{ $labels.job }} has a new block. A third of the producers may be down or cut off.

      - alert: NodeDown
        expr: up{job=~"crosscheck.*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Read its log, and run crosscheck doctor."

      - alert: NodeBehind
        expr: >
          crosscheck_height + 100 < on (job) group_left max by (job) (crosscheck_height)
          or crosscheck_catching_up == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is behind the chain."

      - alert: NoPeers
        expr: sum without (direction) (crosscheck_peers) == 0 and crosscheck_producers > crosscheck_is_producer
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no peers. Check its seeds and the firewall."

      - alert: ProducerNotSigning
        expr: crosscheck_signer_halted == 1 or (crosscheck_unsigned_blocks > 100 unless crosscheck_catching_up == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} signs no blocks, and will be suspended. Its log says why."

      - alert: BlocksLate
        expr: rate(crosscheck_late_blocks_total[10m]) > 0.2 * rate(crosscheck_blocks_total[10m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of the blocks need a second round. A producer is down or slow.

      - alert: MempoolFull
        expr: crosscheck_mempool_transactions > 0.9 * crosscheck_mempool_max_transactions
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has little room for transactions."

      - alert: DiskFilling
        expr: crosscheck_disk_free_bytes < 2 * 1024 ^ 3 or predict_linear(crosscheck_disk_free_bytes[6h], 86400) < 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} stops when its disk is full. Add space, or set store.keep_blocks."

      - alert: DescriptorsRunningOut
        expr: process_open_fds{job=~"crosscheck.*"} > 0.8 * process_max_fds
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near its limit of open files."

      - alert: UpgradeDue
        expr: crosscheck_upgrade_height > 0
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} must be upgraded before block {{ printf "%.0f" $value }}.'

      - alert: CycleUnpaid
        expr: max by (job) (crosscheck_ended_cycle_voters > 0 and crosscheck_ended_cycle_settled == 0)
        labels: {severity: warning}
        annotations:
          summary: The latest cycle had voters and paid nobody. crosscheck cycle says why.

      - alert: BondLost
        expr: max by (job, reason) (increase(crosscheck_penalties_total[15m])) > 0
        labels: {severity: info}
        annotations:
          summary: Someone lost a bond for {{ $labels.reason }}. crosscheck cycle says who.

      - alert: ServicesStalled
        expr: time() - crosscheck_services_step_timestamp_seconds > 120
        labels: {severity: critical}
        annotations:
          summary: "The services at {{ $labels.instance }} see no new blocks, and may miss a deadline."

      - alert: ServicesInTrouble
        expr: increase(crosscheck_services_troubles_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The services at {{ $labels.instance }} keep failing, or have spent their budget. Read their log."
