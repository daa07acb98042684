package io.headrace.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.testkit.Needs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeader;

/**
 * Three Kafka clients, with their default settings. A message to produce is a line of {@code key|value}, and gets the header {@code
 * colour: blå}. A consumed one is {@code key|value|colour=blå}. The value NULL stands for null.
 */
enum RealClient {
    JAVA {
        @Override
        void produce(String address, String topic, String compression, List<String> lines) throws Exception {
            try (KafkaProducer<byte[], byte[]> producer =
                    new Clients(address).producer("compression.type", compression)) {
                for (Future<?> sent : lines.stream()
                        .map(line -> line.split("\\|", -1))
                        .map(parts -> producer.send(new ProducerRecord<>(
                                topic,
                                null,
                                Clients.bytes(parts[0]),
                                Clients.bytes(parts[1]),
                                List.of(new RecordHeader("colour", Clients.bytes("blå"))))))
                        .toList()) {
                    sent.get();
                }
            }
        }

        @Override
        AutoCloseable consume(String address, String topic, String group, Consumer<String> lines) {
            AtomicBoolean isClosed = new AtomicBoolean();
            FutureTask<Void> task = new FutureTask<>(() -> {
                try (KafkaConsumer<byte[], byte[]> consumer =
                        new Clients(address).consumer("group.id", group, "fetch.max.wait.ms", 500)) {
                    consumer.subscribe(List.of(topic));
                    while (!isClosed.get()) {
                        consumer.poll(Duration.ofMillis(50))
                                .forEach(message -> lines.accept(
                                        Clients.text(message.key()) + "|" + Clients.text(message.value()) + "|colour="
                                                + Clients.text(message.headers()
                                                        .lastHeader("colour")
                                                        .value())));
                    }
                }
                return null;
            });
            new Thread(task).start();
            return () -> {
                isClosed.set(true);
                task.get();
            };
        }

        @Override
        long seek(String address, String topic, long millis) {
            TopicPartition first = new TopicPartition(topic, 0);
            try (KafkaConsumer<byte[], byte[]> consumer = new Clients(address).consumer()) {
                return consumer.offsetsForTimes(Map.of(first, millis))
                        .get(first)
                        .offset();
            }
        }
    },
    KCAT {
        @Override
        void produce(String address, String topic, String compression, List<String> lines) throws Exception {
            run(
                    kcat(address, "-P -Z -K | -H colour=blå -z " + compression + " -t " + topic),
                    String.join("\n", lines).replace("|NULL", "|") + "\n");
        }

        @Override
        AutoCloseable consume(String address, String topic, String group, Consumer<String> lines) throws IOException {
            return follow(
                    kcat(address, "-q -u -Z -f %k|%s|%h\\n -X auto.offset.reset=earliest -G " + group + " " + topic),
                    lines);
        }

        @Override
        long seek(String address, String topic, long millis) throws Exception {
            return Long.parseLong(
                    run(kcat(address, "-Q -t " + topic + ":0:" + millis), "").replaceFirst(".* ", ""));
        }

        /** The shell makes the header's bytes, since Java would encode an argument by the machine's locale. */
        private List<String> kcat(String address, String arguments) {
            return List.of(
                    "sh",
                    "-c",
                    "set -f; exec $(printf \"$0\")",
                    (Needs.program("kcat") + " -b " + address + " " + arguments)
                            .replace("\\", "\\\\")
                            .replace("%", "%%")
                            .replace("å", "\\303\\245"));
        }
    },
    KAFKAJS {
        @Override
        void produce(String address, String topic, String compression, List<String> lines) throws Exception {
            run(node(address, "produce", topic, compression), String.join("\n", lines));
        }

        @Override
        AutoCloseable consume(String address, String topic, String group, Consumer<String> lines) throws Exception {
            return follow(node(address, "consume", topic, group), lines);
        }

        @Override
        long seek(String address, String topic, long millis) throws Exception {
            return Long.parseLong(run(node(address, "seek", topic, Long.toString(millis)), ""));
        }

        private List<String> node(String address, String step, String topic, String argument) throws Exception {
            String node = Needs.program("node").toString();
            Needs.that(
                    new ProcessBuilder(node, "-e", "require.resolve('kafkajs')")
                                    .start()
                                    .waitFor()
                            == 0,
                    "kafkajs",
                    "npm's kafkajs, and name its node_modules in NODE_PATH");
            return List.of(
                    node,
                    Path.of(RealClient.class.getResource("/client.js").toURI()).toString(),
                    address,
                    step,
                    topic,
                    argument);
        }
    };

    abstract void produce(String address, String topic, String compression, List<String> lines) throws Exception;

    /** Consumes in a group until it is closed, and then commits and leaves. */
    abstract AutoCloseable consume(String address, String topic, String group, Consumer<String> lines) throws Exception;

    /** The offset of partition 0's first message at or after a time. */
    abstract long seek(String address, String topic, long millis) throws Exception;

    /** Runs a program that prints little, and returns its output. */
    static String run(List<String> command, String input) throws Exception {
        Process process = new ProcessBuilder(command).start();
        try {
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            assertThat(process.waitFor(60, SECONDS)).as("%s ends", command).isTrue();
            assertThat(process.exitValue())
                    .as(new String(process.getErrorStream().readAllBytes(), UTF_8))
                    .isZero();
            return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        } finally {
            process.destroyForcibly();
        }
    }

    private static AutoCloseable follow(List<String> command, Consumer<String> lines) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        Thread reader = new Thread(() -> process.inputReader(UTF_8).lines().forEach(lines));
        reader.start();
        return () -> {
            process.toHandle().destroy();
            boolean hasEnded = process.waitFor(60, SECONDS);
            process.toHandle().destroyForcibly();
            reader.join();
            assertThat(hasEnded).as("%s ends", command).isTrue();
        };
    }
}
