/** What a port's number and name, and its container's image, show about the protocol on it. */

import { byImage } from './images';

/** A protocol other than HTTP, and the servers that speak it on their main port. */
export interface Protocol {
  /** The words that follow "seems to be for" in a message. */
  readonly name: string;
  readonly images?: readonly string[];
  readonly defaultPorts: readonly number[];
  /** The words, other than the images' names, that stand for the protocol in a port's name or `appProtocol`. */
  readonly words?: readonly string[];
  /** The exporter that usually turns such a server's state into metrics. */
  readonly exporter?: string;
}

const protocol = (name: string, images: string, ports: number[], exporter?: string, words = ''): Protocol => ({
  name,
  images: images.split(' ').filter(Boolean),
  defaultPorts: ports,
  exporter,
  words: words.split(' '),
});

export const GRPC = protocol('gRPC', '', [4317, 50051], undefined, 'grpc grpcs h2c');

const POSTGRES_IMAGES = 'postgres postgresql postgis pgvector timescaledb';

const PROTOCOLS: readonly Protocol[] = [
  protocol('PostgreSQL', POSTGRES_IMAGES, [5432], 'postgres_exporter', 'pg pgsql psql'),
  protocol('PgBouncer', 'pgbouncer', [6432], 'pgbouncer_exporter'),
  protocol('MySQL', 'mysql mysql-server mariadb percona percona-server', [3306, 33060], 'mysqld_exporter', 'mysqlx'),
  protocol('SQL Server', 'mssql mssql/server', [1433], 'sql_exporter', 'sqlserver'),
  protocol('Oracle Database', '', [1521], 'oracledb_exporter', 'oracle'),
  protocol('MongoDB', 'mongo mongodb mongodb-community-server', [27017, 27018, 27019], 'mongodb_exporter'),
  protocol(
    'Redis',
    'redis redis-stack-server redis-sentinel valkey keydb',
    [6379, 26379],
    'redis_exporter',
    'sentinel',
  ),
  protocol('Memcached', 'memcached', [11211], 'memcached_exporter', 'memcache'),
  protocol('Cassandra', 'cassandra', [9042], 'jmx_exporter', 'cql'),
  protocol('Kafka', 'kafka cp-kafka', [9092], 'kafka_exporter'),
  protocol('ZooKeeper', 'zookeeper cp-zookeeper', [2181], 'jmx_exporter', 'zk'),
  protocol('AMQP', 'rabbitmq', [5671, 5672], "RabbitMQ's plugin rabbitmq_prometheus", 'amqp amqps'),
  protocol('ActiveMQ', 'activemq activemq-artemis activemq-classic', [61613, 61616], 'jmx_exporter', 'openwire stomp'),
  protocol('NATS', 'nats nats-streaming', [4222], 'prometheus-nats-exporter'),
  protocol('MQTT', 'eclipse-mosquitto mosquitto', [1883, 8883], 'mosquitto-exporter', 'mqtt mqtts'),
  protocol('Pulsar', '', [6650], undefined, 'pulsar'),
  protocol('Neo4j', '', [7687], undefined, 'bolt'),
  protocol('DNS', '', [53], undefined, 'dns'),
  protocol('LDAP', 'openldap', [389, 636], undefined, 'ldap ldaps'),
  protocol('mail', '', [25, 465, 587], undefined, 'smtp smtps imap imaps'),
  protocol('SSH', '', [22], undefined, 'ssh sftp'),
  GRPC,
  protocol('a database or a broker', '', [], undefined, 'db database sql broker'),
  protocol('another protocol', '', [], undefined, 'tcp rpc thrift gossip raft'),
];

const wordsOf = (name = '') =>
  name
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean);

export const protocolOfImage = byImage(PROTOCOLS);

export function protocolOnPort(port: number): Protocol | undefined {
  return PROTOCOLS.find(({ defaultPorts }) => defaultPorts.includes(port));
}

/** The protocol that a port's name, or its `appProtocol`, stands for. */
export function protocolNamed(name?: string): Protocol | undefined {
  const given = wordsOf(name);
  return PROTOCOLS.find(({ images, words }) => given.some((word) => images?.includes(word) || words?.includes(word)));
}

export function namesHttp(name?: string): boolean {
  return wordsOf(name).some((word) => /^(https?|web|www|wss?)$/.test(word));
}

export function namesHttps(name?: string): boolean {
  return wordsOf(name).includes('https');
}
