/** What a port's number and name, and its container's image, show about the protocol on it. */

import { byImage } from './images';

/** A server whose main port speaks no HTTP. */
export interface OtherServer {
  /** As it follows "seems to be for". */
  readonly name: string;
  readonly images?: readonly string[];
  /** Its default ports. */
  readonly ports: readonly number[];
  /** The words by which ports and `appProtocol` name it, beside its images' names. */
  readonly words?: readonly string[];
  /** What usually turns its state into metrics. */
  readonly exporter?: string;
}

const server = (name: string, images: string, ports: number[], exporter?: string, words = ''): OtherServer => ({
  name,
  images: images.split(' ').filter(Boolean),
  ports,
  exporter,
  words: words.split(' '),
});

export const GRPC = server('gRPC', '', [4317, 50051], undefined, 'grpc grpcs h2c');

const SERVERS: readonly OtherServer[] = [
  server(
    'PostgreSQL',
    'postgres postgresql postgis pgvector timescaledb',
    [5432],
    'postgres_exporter',
    'pg pgsql psql',
  ),
  server('PgBouncer', 'pgbouncer', [6432], 'pgbouncer_exporter'),
  server('MySQL', 'mysql mysql-server mariadb percona percona-server', [3306, 33060], 'mysqld_exporter', 'mysqlx'),
  server('SQL Server', 'mssql mssql/server', [1433], 'sql_exporter', 'sqlserver'),
  server('Oracle Database', '', [1521], 'oracledb_exporter', 'oracle'),
  server('MongoDB', 'mongo mongodb mongodb-community-server', [27017, 27018, 27019], 'mongodb_exporter'),
  server('Redis', 'redis redis-stack-server redis-sentinel valkey keydb', [6379, 26379], 'redis_exporter', 'sentinel'),
  server('Memcached', 'memcached', [11211], 'memcached_exporter', 'memcache'),
  server('Cassandra', 'cassandra', [9042], 'jmx_exporter', 'cql'),
  server('Kafka', 'kafka cp-kafka', [9092], 'kafka_exporter'),
  server('ZooKeeper', 'zookeeper cp-zookeeper', [2181], 'jmx_exporter', 'zk'),
  server('AMQP', 'rabbitmq', [5671, 5672], "RabbitMQ's plugin rabbitmq_prometheus", 'amqp amqps'),
  server('ActiveMQ', 'activemq activemq-artemis activemq-classic', [61613, 61616], 'jmx_exporter', 'openwire stomp'),
  server('NATS', 'nats nats-streaming', [4222], 'prometheus-nats-exporter'),
  server('MQTT', 'eclipse-mosquitto mosquitto', [1883, 8883], 'mosquitto-exporter', 'mqtt mqtts'),
  server('Pulsar', '', [6650], undefined, 'pulsar'),
  server('Neo4j', '', [7687], undefined, 'bolt'),
  server('DNS', '', [53], undefined, 'dns'),
  server('LDAP', 'openldap', [389, 636], undefined, 'ldap ldaps'),
  server('mail', '', [25, 465, 587], undefined, 'smtp smtps imap imaps'),
  server('SSH', '', [22], undefined, 'ssh sftp'),
  GRPC,
  server('a database or a broker', '', [], undefined, 'db database sql broker'),
  server('another protocol', '', [], undefined, 'tcp rpc thrift gossip raft'),
];

const wordsOf = (name = '') =>
  name
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean);

export const serverOfImage = byImage(SERVERS);

export function serverOnPort(port: number): OtherServer | undefined {
  return SERVERS.find(({ ports }) => ports.includes(port));
}

/** For a port's name or its `appProtocol`. */
export function serverNamed(name?: string): OtherServer | undefined {
  const given = wordsOf(name);
  return SERVERS.find(({ images, words }) => given.some((word) => images?.includes(word) || words?.includes(word)));
}

export function namesHttp(name?: string): boolean {
  return wordsOf(name).some((word) => /^(https?|web|www|wss?)$/.test(word));
}

export function namesHttps(name?: string): boolean {
  return wordsOf(name).includes('https');
}
