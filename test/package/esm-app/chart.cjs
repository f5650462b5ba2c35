/** Takes its modules as arguments, so that one app serves for `require` and for `import`. */
exports.define = ({ Chart }, { Collector, ControllerDeployment, Scrape }, app) => {
  const chart = new Chart(app, 'app', { namespace: 'web' });
  const target = new ControllerDeployment(chart, 'controller', {
    metadata: { name: 'controller' },
    container: { image: 'example.com/controller:v1' },
  });
  const collectors = [Collector.kubePrometheusStack({ release: 'kps', namespace: 'monitoring' })];
  new Scrape(chart, 'scrape', { target, collectors });
};
