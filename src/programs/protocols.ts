/** What a port's number and name, and its container's image, show about the protocol on it. */

import { byImage } from './images';

/**
 * A protocol other than HTTP. `name` follows "seems to be for" in a message, `ports` are its defaults, and `exporter`
 * is its usual exporter. A port's name suggests the protocol if it contains one of `words` or `images`.
 */
function row(name: string, images: string, ports: number[], exporter?: string, words = '') {
  return { name, images: images.split(' ').filter(Boolean), ports, exporter, words: words.split(' ') };
}

type Protocol = ReturnType<typeof row>;

export const GRPC = row('gRPC', '', [4317, 50051], undefined, 'grpc grpcs h2c');

const PROTOCOLS: readonly Protocol[] = [
  row('PostgreSQL', 'postgres postgresql postgis pgvector timescaledb', [5432], 'postgres_exporter', 'pg pgsql psql'),
  row('PgBouncer', 'pgbouncer', [6432], 'pgbouncer_exporter'),
  row('MySQL', 'mysql mysql-server mariadb percona percona-server', [3306, 33060], 'mysqld_exporter', 'mysqlx'),
  row('SQL Server', 'mssql mssql/server', [1433], 'sql_exporter', 'sqlserver'),
  row('Oracle Database', '', [1521], 'oracledb_exporter', 'oracle'),
  row('MongoDB', 'mongo mongodb mongodb-community-server', [27017, 27018, 27019], 'mongodb_exporter'),
  row('Redis', 'redis redis-stack-server redis-sentinel valkey keydb', [6379, 26379], 'redis_exporter', 'sentinel'),
  row('Memcached', 'memcached', [11211], 'memcached_exporter', 'memcache'),
  row('Cassandra', 'cassandra', [9042], 'jmx_exporter', 'cql'),
  row('Kafka', 'kafka cp-kafka', [9092], 'kafka_exporter'),
  row('ZooKeeper', 'zookeeper cp-zookeeper', [2181], 'jmx_exporter', 'zk'),
  row('AMQP', 'rabbitmq', [5671, 5672], "RabbitMQ's plugin rabbitmq_prometheus", 'amqp amqps'),
  row('ActiveMQ', 'activemq activemq-artemis activemq-classic', [61613, 61616], 'jmx_exporter', 'openwire stomp'),
  row('NATS', 'nats nats-streaming', [4222], 'prometheus-nats-exporter'),
  row('MQTT', 'eclipse-mosquitto mosquitto', [1883, 8883], 'mosquitto-exporter', 'mqtt mqtts'),
  row('Pulsar', '', [6650], undefined, 'pulsar'),
  row('Neo4j', '', [7687], undefined, 'bolt'),
  row('DNS', '', [53], undefined, 'dns'),
  row('LDAP', 'openldap', [389, 636], undefined, 'ldap ldaps'),
  row('mail', '', [25, 465, 587], undefined, 'smtp smtps imap imaps'),
  row('SSH', '', [22], undefined, 'ssh sftp'),
  GRPC,
  row('a database or a broker', '', [], undefined, 'db database sql broker'),
  row('another protocol', '', [], undefined, 'tcp rpc thrift gossip raft'),
];

const wordsOf = (name = ''): string[] => name.toLowerCase().match(/[a-z0-9]+/g) ?? [];

export const protocolOfImage = byImage(() => PROTOCOLS);

export function protocolOnPort(port: number): Protocol | undefined {
  return PROTOCOLS.find(({ ports }) => ports.includes(port));
}

/** The protocol of a database or a broker, if the image is that server's and the number is that server's default. */
export function protocolOfImageAndPort(image: string | undefined, port: number): Protocol | undefined {
  const protocol = protocolOfImage(image);
  return protocol?.ports.includes(port) ? protocol : undefined;
}

/** The protocol that a port's name, or its `appProtocol`, suggests. */
export function protocolNamed(name?: string): Protocol | undefined {
  const given = wordsOf(name);
  return PROTOCOLS.find(({ images, words }) => given.some((word) => images.includes(word) || words.includes(word)));
}

export function namesHttp(name?: string): boolean {
  return wordsOf(name).some((word) => /^(https?|web|www|wss?)$/.test(word));
}

export function namesHttps(name?: string): boolean {
  return wordsOf(name).includes('https');
}
