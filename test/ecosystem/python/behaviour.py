"""What could differ under jsii. Run with unittest."""
import tempfile
import unittest

import cdk8s
import cdk8s_plus_28 as plus
import jsii
from cdk8s_scrape import (
    Collector,
    ControllerDeployment,
    MetricsFlags,
    MetricsOptions,
    MetricsTarget,
    Scrape,
    ScrapeCheck,
    ScrapeDefaults,
    ServiceMonitor,
)

COLLECTORS = [Collector.kube_prometheus()]
ARGS = "/spec/template/spec/containers/0/args"
LOOPBACK = "--metrics-bind-address=127.0.0.1:8443"


def scraped_controller(chart):
    controller = ControllerDeployment(chart, "controller", container=plus.ContainerProps(image="example/a:v1"))
    Scrape(chart, "scrape", target=controller, collectors=COLLECTORS)
    return controller


def bind_to_loopback(controller):
    cdk8s.ApiObject.of(controller).add_json_patch(cdk8s.JsonPatch.replace(f"{ARGS}/0", LOOPBACK))


def deployment(chart, name, port_name):
    container = plus.ContainerProps(image="example/a:v1", ports=[plus.ContainerPort(name=port_name, number=8080)])
    return plus.Deployment(chart, name, metadata={"name": name}, containers=[container])


@jsii.implements(cdk8s.IAnyProducer)
class RenderCounter:
    count = 0

    def produce(self):
        self.count += 1
        return 1


class Behaviour(unittest.TestCase):
    def new_chart(self, chart_class=cdk8s.Chart, **options):
        app = cdk8s.App(outdir=self.enterContext(tempfile.TemporaryDirectory()), **options)
        return app, chart_class(app, "first", namespace="first")

    def test_the_check_renders_many_charts_no_more_often_than_cdk8s_does(self):
        def renders(method, enabled):
            app, _ = self.new_chart()
            counter = RenderCounter()
            for i in range(5):
                controller = scraped_controller(cdk8s.Chart(app, f"chart-{i}", namespace=f"n{i}"))
                controller.metadata.add("generation", cdk8s.Lazy.any(counter))
            ScrapeCheck.of(app).configure(enabled=enabled)
            getattr(app, method)()
            return counter.count

        for method in ["synth", "synth_yaml"]:
            self.assertGreaterEqual(renders(method, False), 5)
            self.assertEqual(renders(method, True), renders(method, False))

    def test_every_way_to_synthesize_is_checked(self):
        for output in cdk8s.YamlOutputType:
            app, chart = self.new_chart(yaml_output_type=output)
            bind_to_loopback(scraped_controller(chart))
            for synthesize in [app.synth, app.synth_yaml, chart.to_json, lambda: cdk8s.Testing.synth(chart)]:
                self.assertRaisesRegex(Exception, "error loopback-bind", synthesize)

    def test_the_check_sees_what_an_override_in_python_writes(self):
        class Editing(cdk8s.Chart):
            def to_json(self):
                manifests = super().to_json()
                for one in manifests:
                    if one["kind"] == "Deployment":
                        one["spec"]["template"]["spec"]["containers"][0]["args"][0] = LOOPBACK
                return manifests

        app, chart = self.new_chart(Editing)
        scraped_controller(chart)
        self.assertRaisesRegex(Exception, "error loopback-bind", app.synth)

    def test_overrides_that_break_nothing_are_written(self):
        class Adding(cdk8s.Chart):
            def to_json(self):
                return [*super().to_json(), {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "first"}}]

        class Logging(cdk8s.App):
            def synth_yaml(self):
                return f"# start\n{super().synth_yaml()}"

        for app in [cdk8s.App(), Logging()]:
            scraped_controller(Adding(app, "first", namespace="first"))
            scraped_controller(cdk8s.Chart(app, "second", namespace="second"))
            text = app.synth_yaml()
            self.assertEqual([text.count(f"\nkind: {kind}\n") for kind in ["Namespace", "ServiceMonitor"]], [1, 2])

    def test_an_adopted_object_shows_its_wiring(self):
        _, chart = self.new_chart()
        account = plus.ServiceAccount(chart, "account")
        workload = plus.Deployment(chart, "old", containers=[plus.ContainerProps(image="a")], service_account=account)
        MetricsTarget.adopt(chart, "target", workload=workload, metrics=MetricsOptions(flags=MetricsFlags.kubebuilder()))
        container = cdk8s.ApiObject.of(workload).to_json()["spec"]["template"]["spec"]["containers"][0]
        self.assertIn("--metrics-bind-address=:8443", container["args"])

    def test_check_manifests_returns_the_report(self):
        app, chart = self.new_chart()
        bind_to_loopback(scraped_controller(chart))
        ScrapeCheck.of(app).configure(enabled=False)
        report = ScrapeCheck.check_manifests(cdk8s.Testing.synth(chart), collectors=COLLECTORS)
        [result], [finding] = report.scrapes, report.findings
        self.assertEqual((result.verdict, result.hops["listen"], result.targets[0].port), ("down", "fail", 8443))
        self.assertEqual((finding.rule, finding.file), ("loopback-bind", None))
        self.assertEqual(finding.patches[0].operations[0].value, "--metrics-bind-address=:8443")

    def test_assert_scrapes_takes_what_the_matcher_does(self):
        app, chart = self.new_chart()
        controller = scraped_controller(chart)
        for subject in [app, controller, cdk8s.Testing.synth(chart), app.synth_yaml()]:
            ScrapeCheck.assert_scrapes(subject)
        bind_to_loopback(controller)
        self.assertRaisesRegex(Exception, "expected every scrape to be up", ScrapeCheck.assert_scrapes, chart)

    def test_a_suppression_lets_synthesis_pass(self):
        app, chart = self.new_chart()
        controller = scraped_controller(chart)
        bind_to_loopback(controller)
        ScrapeCheck.of(app).suppress(controller, "loopback-bind", "a proxy is injected")
        self.assertIn(LOOPBACK, app.synth_yaml())
        self.assertTrue(ScrapeCheck.of(app).report().findings[0].suppressed)

    def test_scrape_all_returns_the_scrapes_that_it_made(self):
        app, chart = self.new_chart()
        ScrapeDefaults.of(app).configure(collectors=COLLECTORS)
        deployment(chart, "api", "metrics")
        deployment(chart, "web", "http")
        [made] = Scrape.all(chart)
        self.assertIsInstance(made, Scrape)
        self.assertIsInstance(made.monitor, ServiceMonitor)
        self.assertEqual(made.monitor.job, "api-metrics")
        self.assertEqual(Scrape.all(chart), [])
        ScrapeCheck.assert_scrapes(app)

    def test_the_nearest_defaults_win_on_a_chart_of_your_own_class(self):
        class Team(cdk8s.Chart):
            def __init__(self, scope, id, **props):
                super().__init__(scope, id, **props)
                ScrapeDefaults.of(self).configure(interval=cdk8s.Duration.seconds(15))

        app, team = self.new_chart(Team)
        ScrapeDefaults.of(app).configure(collectors=COLLECTORS, interval=cdk8s.Duration.seconds(45))
        for chart, interval in [(team, "15s"), (cdk8s.Chart(app, "second", namespace="second"), "45s")]:
            Scrape(chart, "scrape", workload=deployment(chart, "api", "metrics"))
            [monitor] = [one for one in cdk8s.Testing.synth(chart) if one["kind"] == "ServiceMonitor"]
            self.assertEqual(monitor["spec"]["endpoints"][0]["interval"], interval)

    def test_the_check_holds_a_hand_written_monitor_to_the_default_collectors(self):
        app, chart = self.new_chart()
        stack = Collector.kube_prometheus_stack(release="kps", namespace="monitoring")
        ScrapeDefaults.of(app).configure(collectors=[stack])
        deployment(chart, "api", "metrics").pod_metadata.add_label("app", "api")
        monitor = cdk8s.ApiObject(chart, "monitor", api_version="monitoring.coreos.com/v1", kind="PodMonitor")
        spec = {"selector": {"matchLabels": {"app": "api"}}, "podMetricsEndpoints": [{"port": "metrics"}]}
        monitor.add_json_patch(cdk8s.JsonPatch.add("/spec", spec))
        self.assertEqual([one.rule for one in ScrapeCheck.of(app).report().findings], ["monitor-not-selected"])
        monitor.metadata.add_label("release", "kps")
        self.assertEqual(ScrapeCheck.of(app).report().findings, [])
