package io.headrace.compare;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.kit.config.Address;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;

/** One Kafka broker that is its own controller. It syncs every write unless a topic says otherwise. */
final class KafkaBroker implements Closeable {
    /** The flags of Kafka's own start script. */
    static final List<String> JVM = List.of(
            "-Xms1g",
            "-Xmx1g",
            "-XX:+UseG1GC",
            "-XX:MaxGCPauseMillis=20",
            "-XX:InitiatingHeapOccupancyPercent=35",
            "-XX:+ExplicitGCInvokesConcurrent",
            "-XX:MaxInlineLevel=15");

    /** The last group only has checked records leave the disk soon. */
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%s,CONTROLLER://%s
            controller.quorum.voters=1@%2$s
            controller.listener.names=CONTROLLER
            log.dirs=logs
            log.flush.interval.messages=1
            socket.send.buffer.bytes=-1
            socket.receive.buffer.bytes=-1
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0

            log.initial.task.delay.ms=0
            log.retention.check.interval.ms=%d
            log.segment.delete.delay.ms=0
            """;

    final Address address = ServerProcess.freeAddress();
    final ServerProcess program;
    final double startSeconds;
    final Admin admin;
    private final Path folder;

    KafkaBroker(Path folder, Duration sweepInterval) throws IOException {
        this.folder = Files.createDirectories(folder);
        Files.writeString(
                folder.resolve("server.properties"),
                SETTINGS.formatted(address, ServerProcess.freeAddress(), sweepInterval.toMillis()));
        try (ServerProcess format = ServerProcess.java(
                folder,
                List.of("-XX:TieredStopAtLevel=1"),
                "kafka.tools.StorageTool",
                "format",
                "-c",
                "server.properties",
                "--cluster-id=" + Uuid.randomUuid())) {
            format.awaitEnd();
        }
        List<String> flags = new ArrayList<>(JVM);
        flags.add("-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info");
        program = ServerProcess.java(folder, flags, "kafka.Kafka", "server.properties");
        startSeconds = program.await("Kafka Server started");
        admin = Admin.create(Map.of("bootstrap.servers", address.toString()));
    }

    static <T> T await(Future<T> answer) throws IOException {
        try {
            return answer.get();
        } catch (ExecutionException | InterruptedException e) {
            throw new IOException("Kafka failed: " + e.getMessage(), e);
        }
    }

    List<TopicPartition> create(String topic, int partitions, boolean syncs) throws IOException {
        await(admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)
                        .configs(Map.of("flush.messages", Long.toString(syncs ? 1 : Long.MAX_VALUE)))))
                .all());
        List<TopicPartition> made = IntStream.range(0, partitions)
                .mapToObj(i -> new TopicPartition(topic, i))
                .toList();
        for (int tries = 1; ; tries++) {
            try {
                ends(made);
                return made;
            } catch (IOException notYetLed) {
                if (tries == 100) {
                    throw notYetLed;
                }
                LockSupport.parkNanos(MILLISECONDS.toNanos(100));
            }
        }
    }

    Map<TopicPartition, Long> ends(List<TopicPartition> partitions) throws IOException {
        Map<TopicPartition, Long> ends = new HashMap<>();
        await(admin.listOffsets(partitions.stream()
                                .collect(Collectors.toMap(each -> each, each -> OffsetSpec.latest())))
                        .all())
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** Whether a consumer group has committed at least these offsets. */
    boolean hasCommitted(String group, Map<TopicPartition, Long> offsets) throws IOException {
        Map<TopicPartition, OffsetAndMetadata> done =
                await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        return offsets.entrySet().stream().allMatch(wanted -> {
            OffsetAndMetadata committed = done.get(wanted.getKey());
            return (committed == null ? 0 : committed.offset()) >= wanted.getValue();
        });
    }

    /** Deletes their records, and waits for the files to go, so that this does not fall into another's round. */
    void empty(List<TopicPartition> partitions) throws IOException {
        retain(partitions, "1");
        for (int tries = 0; tries < 500 && partitions.stream().anyMatch(this::hasRecordFiles); tries++) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(20));
        }
        retain(partitions, "-1");
    }

    /** Only retention by age removes the open segment too. */
    private void retain(List<TopicPartition> partitions, String millis) throws IOException {
        List<AlterConfigOp> change =
                List.of(new AlterConfigOp(new ConfigEntry("retention.ms", millis), AlterConfigOp.OpType.SET));
        await(admin.incrementalAlterConfigs(partitions.stream()
                        .map(TopicPartition::topic)
                        .distinct()
                        .collect(Collectors.toMap(
                                topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic), topic -> change)))
                .all());
        LockSupport.parkNanos(MILLISECONDS.toNanos(100)); // The broker hears of it a moment after the controller.
    }

    /** The length of a partition's record files. Its indexes are left out, since Kafka makes them far longer than they need to be. */
    long recordBytes(TopicPartition partition) {
        return recordFiles(partition).mapToLong(File::length).sum();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        program.close();
    }

    private boolean hasRecordFiles(TopicPartition partition) {
        return recordBytes(partition) > 0;
    }

    private Stream<File> recordFiles(TopicPartition partition) {
        return Stream.of(requireNonNull(
                        folder.resolve("logs/" + partition).toFile().listFiles()))
                .filter(file -> file.getName().contains(".log"));
    }
}
