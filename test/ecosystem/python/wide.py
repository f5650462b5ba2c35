"""The same app as wide.ts. It passes our objects, and those of cdk8s-plus, back and forth across jsii."""
import cdk8s
import cdk8s_plus_28 as plus
import cdk8s_scrape as scrape

app = cdk8s.App()
chart = cdk8s.Chart(app, "wide", namespace="shop")
collectors = [scrape.Collector.kube_prometheus(), scrape.Collector.victoria_metrics(release="vm", namespace="vm")]
operator = collectors[:1]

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

scrape.ScrapeCheck.of(app).configure(fail_on=scrape.FailOn.UNKNOWN)
app.synth()
