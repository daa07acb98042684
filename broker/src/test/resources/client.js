// Does one step of a scenario with kafkajs, in its default settings. It reads and prints messages as RealClient describes.
const {Kafka, CompressionTypes, logLevel} = require('kafkajs');
const [address, step, topic, argument] = process.argv.slice(2);
const kafka = new Kafka({brokers: [address], logLevel: logLevel.NOTHING});

const steps = {
  async produce() {
    const messages = require('fs').readFileSync(0, 'utf8').trim().split('\n').map(line => line.split('|'))
        .map(([key, value]) => ({key, value: value === 'NULL' ? null : value, headers: {colour: 'blå'}}));
    const producer = kafka.producer();
    await producer.connect();
    await producer.send({topic, messages, compression: argument === 'gzip' ? CompressionTypes.GZIP : CompressionTypes.None});
    await producer.disconnect();
  },
  async consume() {
    const consumer = kafka.consumer({groupId: argument});
    process.on('SIGTERM', () => consumer.disconnect().then(() => process.exit(0)));
    await consumer.subscribe({topic, fromBeginning: true});
    await consumer.run({
      eachMessage: async ({message}) => console.log(`${message.key}|${message.value ?? 'NULL'}|colour=${message.headers.colour}`),
    });
  },
  async seek() {
    const admin = kafka.admin();
    await admin.connect();
    console.log((await admin.fetchTopicOffsetsByTimestamp(topic, Number(argument)))[0].offset);
    await admin.disconnect();
  },
};

steps[step]().catch(error => {
  console.error(error);
  process.exit(1);
});
