package io.headrace.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Committed offsets, the counts of waiting records, and retention. */
class GroupsTest {
    private static final String SOURCES =
            "sources: {kafka: {type: kafka-server, listen: 0, joinDelay: 0s}, http: {type: http}}";
    private static final String SMALL_JOURNAL =
            "journal: {segmentBytes: 16KiB, retain: {bytes: 64KiB}, compression: none}";
    private static final TopicPartition FIRST = new TopicPartition("s", 0);

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void commitsOutliveARestartAndOnlyTheGroupsOwnRecordsCountAsWaiting() throws IOException {
        String partitions = "streams: {s: {partitions: 2}}";
        server.start(SOURCES, partitions).post("s", "1\n2\n3\n4");
        server.post("other", "0\n".repeat(1000));
        server.post("s", "5\n6");
        try (var consumer = clients().consumer("group.id", "a/b c")) {
            consumer.commitSync(Map.of(
                    FIRST, new OffsetAndMetadata(5, "note"), new TopicPartition("s", 1), new OffsetAndMetadata(2)));
        }

        server.start(SOURCES, partitions);

        try (var consumer = clients().consumer("group.id", "a/b c")) {
            assertThat(consumer.committed(Set.of(FIRST))).containsEntry(FIRST, new OffsetAndMetadata(5, "note"));
        }
        assertThat(group("a/b c").get("waitingRecords").asLong()).isEqualTo(3);
        assertThat(server.metric("headrace_group_waiting_records{group=\"a/b c\"}"))
                .isEqualTo(3);
        assertThat(server.get("/v1/status")
                        .json()
                        .at("/groups/a~1b c/waitingRecords")
                        .asLong())
                .isEqualTo(3);
    }

    @Test
    void aGroupIsResetOnlyWithoutMembers() throws IOException {
        server.start(SOURCES).post("s", "1\n2\n3");
        try (var consumer = clients().consumer("group.id", "g")) {
            consumer.subscribe(List.of("s"));
            assertThat(next(consumer)).containsExactly("1", "2", "3");
            consumer.commitSync();
            assertThat(group("g").get("members").asInt()).isOne();
            assertThat(server.call("admin", "POST", "/v1/groups/g/reset?to=2", new byte[0])
                            .outcome())
                    .isEqualTo("409 GROUP_CONFLICT");
        }

        assertThat(server.call("admin", "POST", "/v1/groups/g/reset?to=2", new byte[0])
                        .status())
                .isEqualTo(200);

        try (var consumer = clients().consumer("group.id", "g")) {
            consumer.subscribe(List.of("s"));
            assertThat(next(consumer)).containsExactly("2", "3");
        }
    }

    @Test
    void aStaticMemberFencesTheOneWithItsName() throws IOException {
        server.start(SOURCES).post("s", "1");
        try (var old = clients().consumer("group.id", "g", "group.instance.id", "a", "enable.auto.commit", false);
                var successor = clients().consumer("group.id", "g", "group.instance.id", "a")) {
            old.subscribe(List.of("s"));
            successor.subscribe(List.of("s"));
            assertThat(next(old)).containsExactly("1");
            assertThat(next(successor)).containsExactly("1");
            assertThatThrownBy(old::commitSync).isInstanceOf(FencedInstanceIdException.class);
        }
    }

    @Test
    void aRemovedOffsetIsOutOfRangeButTheEndOfAQuietStreamIsNot() throws IOException {
        server.start(SOURCES, SMALL_JOURNAL).post("s", "1\n2");
        fill();
        await().until(() -> server.get("/v1/records?from=1").status() == 410);
        server.start(SOURCES, SMALL_JOURNAL).post("s", "3");

        try (var consumer = clients().consumer("auto.offset.reset", "none")) {
            consumer.assign(List.of(FIRST));
            assertThat(consumer.beginningOffsets(List.of(FIRST))).containsEntry(FIRST, 3L);
            consumer.seek(FIRST, 3);
            assertThat(next(consumer)).containsExactly("3");
            consumer.seek(FIRST, 2);
            assertThatThrownBy(() -> next(consumer)).isInstanceOf(OffsetOutOfRangeException.class);
        }
    }

    @Test
    void aGroupThatHoldsRetentionLosesNothing() throws IOException {
        server.start(SOURCES, SMALL_JOURNAL).post("s", "1\n2");
        server.call("admin", "POST", "/v1/groups/g/reset?to=earliest&stream=s", new byte[0]);
        server.call("admin", "POST", "/v1/groups/g/hold", new byte[0]);
        fill();

        await().untilAsserted(() -> assertThat(server.get("/v1/status").body()).contains("group g"));
        assertThat(clients().values("s")).containsExactly("1", "2");

        server.call("admin", "POST", "/v1/groups/g/reset?to=latest", new byte[0]);
        await().until(() -> server.get("/v1/records?from=1").status() == 410);
    }

    @Test
    void aWaitingFetchIsAnsweredByTheNextRecord() throws IOException {
        server.start(SOURCES).post("s", "0");
        try (var consumer = clients().consumer("fetch.max.wait.ms", 100_000, "request.timeout.ms", 120_000)) {
            consumer.assign(List.of(FIRST));
            for (int n = 1; n <= 50; n++) {
                assertThat(next(consumer)).containsExactly(Integer.toString(n - 1));
                server.post("other", "0\n".repeat(n));
                server.post("s", Integer.toString(n));
            }
            server.stop(); // A client that closes waits for its fetch.
        }
    }

    @Test
    void aQuietStreamLosesNoRecordOnEitherSideOfItsLongGaps() throws IOException {
        server.start(SOURCES);
        for (int n = 1; n <= 3; n++) {
            server.post("other", "0\n".repeat(20_000));
            server.post("s", Integer.toString(n));
        }

        try (var consumer = clients().consumer()) {
            consumer.assign(List.of(FIRST));
            Map.of(0L, "123", 20_001L, "123", 20_002L, "23", 40_002L, "23", 40_003L, "3", 60_003L, "3")
                    .forEach((offset, values) -> {
                        consumer.seek(FIRST, offset);
                        assertThat(String.join("", next(consumer)))
                                .as("from %d", offset)
                                .isEqualTo(values);
                    });
        }
    }

    private void fill() throws IOException {
        for (int i = 0; i < 40; i++) {
            server.post("other", "\"" + "x".repeat(10_000) + "\"");
        }
    }

    private static List<String> next(KafkaConsumer<byte[], byte[]> consumer) {
        List<String> values = new ArrayList<>();
        consumer.poll(Duration.ofSeconds(20)).forEach(message -> values.add(Clients.text(message.value())));
        return values;
    }

    private JsonNode group(String name) throws IOException {
        return server.get("/v1/groups").json().get("groups").get(name);
    }

    private Clients clients() {
        return new Clients(server.address("kafka").toString());
    }
}
