package io.headrace.plugins.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.headrace.testkit.SourceSuite;
import io.headrace.testkit.Subject;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.SdkBytes;

class KinesisTest extends SourceSuite<KinesisStream> {
    @Override
    protected KinesisStream newOrigin() throws Exception {
        return new KinesisStream();
    }

    /** The key k lies in the upper half of the hash space, just past its middle. */
    @Test
    void aKeyKeepsItsOrderThroughMergesAndSplits() throws Exception {
        origin.send(Subject.numbered(1, 10));
        origin.client.mergeShards(
                merge -> merge.streamName(origin.name).shardToMerge(shard(0)).adjacentShardToMerge(shard(1)));
        sendOnceResharded(11, 20);
        start(", landingColumns: true");
        awaitNumbers(20, false);
        origin.client.splitShard(split -> split.streamName(origin.name)
                .shardToSplit(shard(2))
                .newStartingHashKey(BigInteger.TWO.pow(127).toString()));
        sendOnceResharded(21, 30);
        awaitNumbers(30, false);
        start(", landingColumns: true");
        origin.send(Subject.numbered(31, 31));
        awaitNumbers(31, false);

        assertThat(server.records("s").stream()
                        .map(record -> record.at("/value/hdr__kinesis_shard").asText())
                        .distinct())
                .containsExactly(shard(1), shard(2), shard(4));
        assertThat(server.values("s").get(0))
                .matches("\\{\"n\":1,\"hdr__kinesis_stream\":\"" + origin.name
                        + "\",\"hdr__kinesis_shard\":\"[^\"]+\",\"hdr__kinesis_offset\":\"\\d+\"}");
    }

    /** Kinesalite leaves a request by time unanswered unless the shard has a later record. */
    @Test
    void latestIsTheFirstStartAndNotEach() throws Exception {
        origin.send(List.of("0"));
        start(", start: latest");
        await().atMost(Duration.ofMinutes(1)).until(() -> origin.wasAskedByTime);
        origin.cut();
        server.stop();
        origin.mend();
        origin.client.putRecord(put -> put.streamName(origin.name)
                .partitionKey("k")
                .explicitHashKey("0")
                .data(SdkBytes.fromUtf8String("1")));
        origin.send(List.of("2"));
        start(", start: latest").awaitValues("s", "1", "2");
    }

    /** Kinesalite keeps records for 24 hours. */
    @Test
    void aStretchThatWasTrimmedUnreadIsNamedOnce() throws Exception {
        origin.close();
        origin = KinesisStream.withOwnClock();
        origin.send(List.of("1"));
        start("").awaitValues("s", "1");
        server.stop();
        origin.setClock(20);
        origin.send(List.of("2"));
        start("").awaitValues("s", "1", "2");
        assertThat(server.values("events.s")).isEmpty();

        server.stop();
        origin.send(List.of("3"));
        origin.setClock(50);
        origin.send(List.of("4"));
        start("").awaitValues("s", "1", "2", "4");
        assertThat(server.get("/v1/status").json().at("/sources/s/warning").asText())
                .contains("was trimmed", "Raise the stream's retention");
        start("");
        origin.send(List.of("5"));
        server.awaitValues("s", "1", "2", "4", "5");

        List<JsonNode> sequences = server.records("s").stream()
                .map(record -> record.at("/attributes/kinesis.sequenceNumber"))
                .toList();
        assertThat(server.records("events.s"))
                .filteredOn(event -> event.at("/value/shard").asText().equals(shard(1)))
                .singleElement()
                .satisfies(event -> {
                    assertThat(event.at("/attributes/sdc.event.type").asText()).isEqualTo("records-trimmed");
                    assertThat(event.at("/value/after-sequence")).isEqualTo(sequences.get(1));
                    assertThat(event.at("/value/before-sequence")).isEqualTo(sequences.get(2));
                    assertThat(Duration.between(
                                    Instant.parse(event.at("/value/from").asText()),
                                    Instant.parse(event.at("/value/to").asText())))
                            .isCloseTo(Duration.ofHours(6), Duration.ofMinutes(10));
                });
    }

    /** The aggregate lands in the upper shard. By its MD5 the key a belongs to the lower one, and k to the upper. */
    @Test
    void aggregatesAreUnpackedAndMembersOfAnotherShardAreDroppedOnRequest() throws Exception {
        byte[] packed = UnknownFieldSet.newBuilder()
                .mergeLengthDelimitedField(1, ByteString.copyFromUtf8("k"))
                .mergeLengthDelimitedField(1, ByteString.copyFromUtf8("a"))
                .mergeLengthDelimitedField(2, ByteString.copyFromUtf8("0"))
                .mergeLengthDelimitedField(
                        2, ByteString.copyFromUtf8(BigInteger.TWO.pow(127).toString()))
                .mergeLengthDelimitedField(3, member("1", 0).build().toByteString())
                .mergeLengthDelimitedField(3, member("2", 1).build().toByteString())
                .mergeLengthDelimitedField(
                        3, member("3", 0).mergeVarintField(2, 0).build().toByteString())
                .mergeLengthDelimitedField(
                        3, member("4", 1).mergeVarintField(2, 1).build().toByteString())
                .build()
                .toByteArray();
        byte[] data = ByteBuffer.allocate(packed.length + 20)
                .putInt(0xF3899AC2)
                .put(packed)
                .put(MessageDigest.getInstance("MD5").digest(packed))
                .array();
        origin.client.putRecord(
                put -> put.streamName(origin.name).partitionKey("k").data(SdkBytes.fromByteArray(data)));
        origin.client.putRecord(put -> put.streamName(origin.name)
                .partitionKey("a")
                .explicitHashKey(BigInteger.TWO.pow(127).toString())
                .data(SdkBytes.fromUtf8String("5")));

        server.start("sources: {s: {%s}, strict: {%1$s, dropOutOfRange: true}}".formatted(origin.keys()));
        server.awaitValues("s", "1", "2", "3", "4", "5");
        server.awaitValues("strict", "1", "4", "5");
        assertThat(server.records("s")
                        .get(1)
                        .at("/attributes/kinesis.partitionKey")
                        .asText())
                .isEqualTo("a");
        Subject.eventually(() -> assertThat(server.metric("headrace_source_out_of_range_total{source=\"strict\"}"))
                .isEqualTo(2));
    }

    private static UnknownFieldSet.Builder member(String data, int key) {
        return UnknownFieldSet.newBuilder()
                .mergeVarintField(1, key)
                .mergeLengthDelimitedField(3, ByteString.copyFromUtf8(data));
    }

    private void sendOnceResharded(int first, int last) {
        origin.awaitActive();
        origin.send(Subject.numbered(first, last));
    }

    private static String shard(int number) {
        return "shardId-%012d".formatted(number);
    }
}
