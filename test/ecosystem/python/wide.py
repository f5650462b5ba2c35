"""The same app as wide.ts. It passes our objects, and those of cdk8s-plus, back and forth across jsii."""
import cdk8s
import cdk8s_plus_28 as plus
import cdk8s_scrape as scrape
from constructs import Construct

app = cdk8s.App()
chart = cdk8s.Chart(app, "wide", namespace="shop")
collectors = [scrape.Collector.kube_prometheus(), scrape.Collector.victoria_metrics(release="vm", namespace="vm")]
operator = collectors[:1]
scrape.ScrapeDefaults.of(app).configure(collectors=operator, interval=cdk8s.Duration.minutes(1))

controller = scrape.ControllerDeployment(
    chart,
    "controller",
    container=plus.ContainerProps(image="example/controller:v1"),
    metrics=scrape.MetricsOptions(tls=scrape.MetricsTls.cert_manager()),
)
controller.container.mount("/cache", plus.Volume.from_empty_dir(chart, "cache", "cache"))
main = scrape.Scrape(chart, "scrape", target=controller, collectors=operator, interval=cdk8s.Duration.seconds(20))
scrape.ScrapeAlerts(chart, "alerts", monitor=main.monitor)
scrape.MetricsRules(chart, "rules", monitor=main.monitor, rules=[scrape.MetricsRule(record="job:up", expr="sum(up)")])
scrape.ControllerAlerts(chart, "on-call", monitor=main.monitor, panics=scrape.ControllerAlertOptions(threshold=2))
grafana = scrape.Grafana.operator(namespace="grafana", instance_labels={"dashboards": "grafana"})
scrape.ControllerDashboard(chart, "dashboard", monitor=main.monitor, grafana=grafana)
board = {"panels": [{"datasource": "${DS_PROMETHEUS}", "id": 1}], "title": "Shop"}
scrape.MetricsDashboard(chart, "board", json=board, grafana=scrape.Grafana.sidecar(namespace="grafana"))
scrape.MetricsNetworkPolicy(chart, "policy", target=controller, collectors=operator, other_ports=scrape.OtherPorts.OPEN)
main.reader.bind(plus.ServiceAccount(chart, "debugger"))

secret = plus.Secret(chart, "login", string_data={"username": "a", "password": "b"})
web = plus.Deployment(chart, "web", containers=[plus.ContainerProps(image="example/web:v1", port_number=8080)])
scrape.Scrape(
    chart,
    "web-scrape",
    workload=web,
    collectors=collectors,
    via=scrape.ScrapeVia.POD,
    credentials=scrape.ScrapeCredentials.basic_auth(secret, allow_plain_http=True),
    metric_relabelings=[scrape.Relabeling(action=scrape.RelabelAction.LABEL_DROP, regex="id")],
    accept_unknown="the app checks the password",
)

ca = plus.ConfigMap.from_config_map_name(chart, "ca", "company-ca")
certificate = scrape.NamedObject(name="old-tls")
old = plus.Deployment(
    chart,
    "old",
    containers=[plus.ContainerProps(image="example/old:v1")],
    service_account=plus.ServiceAccount(chart, "account"),
)
tls = scrape.MetricsTls.from_secret(certificate, ca=scrape.MetricsCa.from_config_map(ca), server_name="old.shop.svc")
adopted = scrape.MetricsTarget.adopt(
    chart, "adopted", workload=old, metrics=scrape.MetricsOptions(flags=scrape.MetricsFlags.kubebuilder(), tls=tls)
)
service = scrape.MetricsService(chart, "service", target=adopted)
scrape.ServiceMonitor(chart, "monitor", service=service, collectors=operator, accept_unknown="the CA is outside")
scrape.MetricsReaderRBAC(chart, "reader", target=adopted, collectors=operator)

platform = cdk8s.Chart(app, "platform", namespace="platform")
on_victoria = Construct(platform, "victoria")
scrape.ScrapeDefaults.of(on_victoria).configure(collectors=collectors[1:])

blackbox = plus.Deployment(
    platform, "blackbox", containers=[plus.ContainerProps(image="prom/blackbox-exporter:v0.27.0", port_number=9115)]
)
prober = blackbox.expose_via_service()
plus.Deployment(platform, "quiet", containers=[plus.ContainerProps(image="example/quiet:v1", port_number=8080)])
[found] = scrape.Scrape.all(platform, timeout=cdk8s.Duration.seconds(5))
scrape.ScrapeAlerts(platform, "found-alerts", monitor=found.monitor)

expressions = [scrape.SelectorExpression(key="tier", operator=scrape.SelectorOperator.IN, values=["a", "b"])]
pods = scrape.ScrapeSelector(labels={"cnpg.io/cluster": "pg"}, expressions=expressions, any_namespace=True)
scrape.Scrape(platform, "pg", pods=pods, port=9187, job="pg", grant_discovery=True)
services = scrape.ScrapeSelector(expressions=expressions, namespaces=["a", "b"])
scrape.Scrape(on_victoria, "nginx", services=services, port_name="metrics")
nas = scrape.Scrape(on_victoria, "nas", addresses=["nas.example.com:9100"], job="nas")

targets = ["https://example.com"]
sites = scrape.MetricsProbe(platform, "sites", prober=prober, targets=targets, module="http_2xx", job="sites")
scrape.ScrapeAlerts(platform, "sites-alerts", monitor=sites)
scrape.MetricsProbe(on_victoria, "sites", prober=cdk8s.ApiObject.of(prober), targets=targets)

down = scrape.MetricsRule(
    alert="NasDown", expr=f"up{{{nas.monitor.series_selector}}} == 0", duration=cdk8s.Duration.minutes(15)
)
groups = [
    scrape.MetricsRuleGroup(name="nas", rules=[down], interval=cdk8s.Duration.minutes(2)),
    scrape.MetricsRuleGroup(name="metricsql", rules=[scrape.MetricsRule(record="job:up", expr="sum(up) default 0")]),
]
scrape.MetricsRules(on_victoria, "rules", groups=groups)

scrape.ScrapeCheck.of(app).configure(fail_on=scrape.FailOn.UNKNOWN)
app.synth()
