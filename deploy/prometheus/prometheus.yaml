# The alerts and the dashboard expect the job to be named evenkeel.
global: {scrape_interval: 15s, evaluation_interval: 15s}
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: evenkeel
    # The secret of a token with the scope "admin". On loopback, leave this out.
    authorization: {credentials_file: admin-token}
    static_configs:
      - targets: ["127.0.0.1:3366"]
    # In Kubernetes, in place of static_configs:
    # dns_sd_configs:
    #   - names: [_admin._tcp.evenkeel-pods.NAMESPACE.svc.cluster.local]
