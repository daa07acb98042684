package io.headrace.broker.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headrace.broker.Clients;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends requests that no client would. */
class WireTest {
    private static final String CONFIG =
            "sources: {kafka: {type: kafka-server, listen: 0, joinDelay: 0s}}\nlimits: {requestBytes: 2MiB, bodyTimeout: 1s}";
    private static final int CASES = Integer.getInteger("headrace.fuzz", 3000);
    private static final short PRODUCE_VERSION = 8;

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aRetryStoresNothingEvenAfterARestart() throws IOException {
        server.start(CONFIG);
        long offset = produce(batch(CompressionType.NONE, 0, "1", "2")).baseOffset();
        produce(batch(CompressionType.NONE, 2, "3"));
        server.start(CONFIG);

        assertThat(produce(batch(CompressionType.GZIP, 0, "1", "2")).baseOffset())
                .isEqualTo(offset);
        produce(batch(CompressionType.NONE, 3, "3"));

        assertThat(server.values("s")).containsExactly("1", "2", "3", "3");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aBatchThatGrowsPastTheLimitIsRefused(CompressionType type) throws IOException {
        server.start(CONFIG);

        var answer = produce(batch(type, 0, "0".repeat(3 << 20)));

        assertThat(Errors.forCode(answer.errorCode())).isEqualTo(Errors.RECORD_LIST_TOO_LARGE);
        assertThat(answer.errorMessage()).contains("limits.requestBytes");
        assertNothingIsHeld();
    }

    @Test
    void aDamagedBatchIsRefused() throws IOException {
        server.start(CONFIG);
        ByteBuffer batch = batch(CompressionType.NONE, 0, "1234");
        batch.put(batch.limit() - 20, (byte) 99);

        assertThat(Errors.forCode(produce(batch).errorCode())).isEqualTo(Errors.CORRUPT_MESSAGE);
        assertThat(server.values("s")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 3 << 20, 1 << 20})
    void aFrameThatIsTooLargeOrNeverEndsIsCutOff(int size) throws IOException {
        server.start(CONFIG);
        try (Socket socket = connect()) {
            socket.getOutputStream().write(ByteBuffer.allocate(100).putInt(size).array());

            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
        assertNothingIsHeld();
    }

    @Test
    void noMutationOfARequestMakesTheServerFailOrKeepMemory() throws IOException {
        server.start(CONFIG);
        Random random = new Random(20);
        List<ApiMessage> samples = samples();
        int answered = 0;
        for (int i = 0; i < CASES; i++) {
            ApiMessage sample = samples.get(random.nextInt(samples.size()));
            var offered = Calls.versions().apiKeys().find(sample.apiKey());
            short version = (short) random.nextInt(
                    Math.max(offered.minVersion(), sample.lowestSupportedVersion()), offered.maxVersion() + 1);
            byte[] frame;
            if (i % 2 == 0) { // The checksum is mended, so that the damage reaches the records.
                ByteBuffer batch = batch(CompressionType.forId(random.nextInt(5)), i, "{\"a\":[1,2]}", "text");
                frame = frame(request(withChecksum(mutate(Utils.toArray(batch), 21, random))), PRODUCE_VERSION);
            } else {
                frame = mutate(frame(sample, version), Integer.BYTES, random);
            }
            answered += exchange(frame).length > 0 ? 1 : 0;
        }

        assertThat(answered).isBetween(CASES / 2, CASES - 1);
        assertThat(server.metric("headrace_source_refusals_total{source=\"kafka\",code=\"INTERNAL_ERROR\"}"))
                .isZero();
        assertThat(new Clients(server.address("kafka").toString()).values("s"))
                .hasSameSizeAs(server.values("s"))
                .isNotEmpty();
        assertNothingIsHeld();
    }

    private static List<ApiMessage> samples() {
        JoinGroupRequestData join = new JoinGroupRequestData()
                .setGroupId("g")
                .setProtocolType("consumer")
                .setSessionTimeoutMs(1000)
                .setRebalanceTimeoutMs(1);
        join.protocols()
                .add(new JoinGroupRequestData.JoinGroupRequestProtocol()
                        .setName("range")
                        .setMetadata(new byte[4]));
        CreateTopicsRequestData create = new CreateTopicsRequestData();
        create.topics()
                .add(new CreateTopicsRequestData.CreatableTopic()
                        .setName("new")
                        .setNumPartitions(2)
                        .setReplicationFactor((short) 1));
        return List.of(
                request(batch(CompressionType.NONE, 0, "1")),
                new FetchRequestData()
                        .setMaxBytes(1000)
                        .setTopics(List.of(new FetchRequestData.FetchTopic()
                                .setTopic("s")
                                .setPartitions(List.of(new FetchRequestData.FetchPartition()
                                        .setFetchOffset(1)
                                        .setPartitionMaxBytes(1000))))),
                new ListOffsetsRequestData()
                        .setTopics(List.of(new ListOffsetsRequestData.ListOffsetsTopic()
                                .setName("s")
                                .setPartitions(
                                        List.of(new ListOffsetsRequestData.ListOffsetsPartition().setTimestamp(5))))),
                new MetadataRequestData()
                        .setTopics(List.of(new MetadataRequestData.MetadataRequestTopic().setName("s"))),
                new OffsetCommitRequestData()
                        .setGroupId("c")
                        .setTopics(List.of(new OffsetCommitRequestData.OffsetCommitRequestTopic()
                                .setName("s")
                                .setPartitions(List.of(new OffsetCommitRequestData.OffsetCommitRequestPartition())))),
                new OffsetFetchRequestData()
                        .setGroupId("c")
                        .setTopics(List.of(new OffsetFetchRequestData.OffsetFetchRequestTopic()
                                .setName("s")
                                .setPartitionIndexes(List.of(0)))),
                new FindCoordinatorRequestData().setKey("g"),
                join,
                new SyncGroupRequestData().setGroupId("g").setMemberId("m"),
                new HeartbeatRequestData().setGroupId("g").setMemberId("m"),
                new LeaveGroupRequestData().setGroupId("g").setMemberId("m"),
                new DescribeGroupsRequestData().setGroups(List.of("g", "c")),
                new ListGroupsRequestData(),
                new DeleteGroupsRequestData().setGroupsNames(List.of("c")),
                create,
                new DescribeConfigsRequestData()
                        .setResources(List.of(new DescribeConfigsRequestData.DescribeConfigsResource()
                                .setResourceType((byte) 2)
                                .setResourceName("s"))),
                new InitProducerIdRequestData().setTransactionalId(null),
                new ApiVersionsRequestData(),
                new SaslHandshakeRequestData().setMechanism("PLAIN"),
                new SaslAuthenticateRequestData().setAuthBytes("\0u\0p".getBytes(UTF_8)));
    }

    private static byte[] mutate(byte[] bytes, int from, Random random) {
        for (int changes = random.nextInt(4); changes > 0; changes--) {
            int at = random.nextInt(from, bytes.length);
            Arrays.fill(bytes, at, Math.min(bytes.length, at + random.nextInt(1, 4)), (byte)
                    (random.nextBoolean() ? random.nextInt() : new int[] {0, 1, -1, 127, -128}[random.nextInt(5)]));
        }
        return bytes;
    }

    private static ByteBuffer withChecksum(byte[] batch) {
        CRC32C crc = new CRC32C();
        crc.update(batch, 21, batch.length - 21);
        return ByteBuffer.wrap(batch).putInt(17, (int) crc.getValue());
    }

    private void assertNothingIsHeld() {
        await().untilAsserted(() ->
                assertThat(server.metric("headrace_in_flight_bytes")).isZero());
    }

    private static ByteBuffer batch(CompressionType type, int sequence, String... values) {
        Header[] headers = {new RecordHeader("colour", "red".getBytes(UTF_8))};
        return MemoryRecords.withIdempotentRecords(
                        Compression.of(type).build(),
                        7,
                        (short) 0,
                        sequence,
                        Stream.of(values)
                                .map(value ->
                                        new SimpleRecord(1000, "k".getBytes(UTF_8), value.getBytes(UTF_8), headers))
                                .toArray(SimpleRecord[]::new))
                .buffer();
    }

    private static ProduceRequestData request(ByteBuffer batch) {
        ProduceRequestData request = new ProduceRequestData().setAcks((short) -1);
        request.topicData()
                .add(new ProduceRequestData.TopicProduceData()
                        .setName("s")
                        .setPartitionData(List.of(new ProduceRequestData.PartitionProduceData()
                                .setRecords(MemoryRecords.readableRecords(batch)))));
        return request;
    }

    private ProduceResponseData.PartitionProduceResponse produce(ByteBuffer batch) throws IOException {
        ByteBuffer answer = ByteBuffer.wrap(exchange(frame(request(batch), PRODUCE_VERSION)))
                .position(2 * Integer.BYTES);
        return new ProduceResponseData(new ByteBufferAccessor(answer), PRODUCE_VERSION)
                .responses()
                .iterator()
                .next()
                .partitionResponses()
                .get(0);
    }

    private static byte[] frame(ApiMessage request, short version) {
        RequestHeaderData header = new RequestHeaderData()
                .setRequestApiKey(request.apiKey())
                .setRequestApiVersion(version)
                .setClientId("test");
        ByteBuffer head = MessageUtil.toByteBufferAccessor(
                        header, ApiKeys.forId(request.apiKey()).requestHeaderVersion(version))
                .buffer();
        ByteBuffer body = MessageUtil.toByteBufferAccessor(request, version).buffer();
        int size = head.remaining() + body.remaining();
        return ByteBuffer.allocate(Integer.BYTES + size)
                .putInt(size)
                .put(head)
                .put(body)
                .array();
    }

    /** The first answer, with its size. It is empty if the server closes the connection, or takes its time as it may over a join. */
    private byte[] exchange(byte[] frame) throws IOException {
        try (Socket socket = connect()) {
            socket.setSoLinger(true, 0);
            socket.getOutputStream().write(frame);
            socket.getOutputStream()
                    .write(new byte[Integer.BYTES]); // An empty request ends the connection after the answer.
            socket.setSoTimeout(frame[4] == 0 && frame[5] == 0 ? 30_000 : 100);
            return socket.getInputStream().readAllBytes();
        } catch (SocketTimeoutException waiting) {
            return new byte[0];
        }
    }

    private Socket connect() throws IOException {
        Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), server.address("kafka").port());
        socket.setSoTimeout(30_000);
        socket.setTcpNoDelay(true);
        return socket;
    }
}
