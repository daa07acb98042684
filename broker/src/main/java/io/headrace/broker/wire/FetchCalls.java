package io.headrace.broker.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.broker.fetch.Fetch;
import io.headrace.broker.fetch.PartitionRead;
import io.headrace.broker.fetch.ReadAhead;
import io.headrace.broker.fetch.StreamRead;
import io.headrace.ingest.access.Token;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;

/** One connection's fetches, of which there is one at a time. The answer is written by hand, so that its records are not copied again. */
final class FetchCalls {
    /** More partitions than this wait for the next fetch, in which a client puts them first. */
    private static final int MAX_PARTITIONS = 10_000;

    private final Broker broker;
    private final ReadAhead readAhead;

    FetchCalls(Broker broker) {
        this.broker = broker;
        this.readAhead = new ReadAhead(broker.readers);
    }

    Fetch start(FetchRequestData request, Caller caller) {
        Map<String, Map<Integer, PartitionRead>> wanted = new LinkedHashMap<>();
        int count = 0;
        for (FetchTopic topic : request.topics()) {
            for (FetchPartition each : topic.partitions()) {
                if (count++ < MAX_PARTITIONS) {
                    PartitionRead read = new PartitionRead(
                            each.partition(), each.fetchOffset(), each.partitionMaxBytes(), broker.source.pool());
                    Optional.ofNullable(caller.refusal(
                                    Token.Right.READ, topic.topic(), each.partition(), broker.consumers.partitions))
                            .ifPresent(read::refuse);
                    wanted.computeIfAbsent(topic.topic(), unused -> new LinkedHashMap<>())
                            .put(each.partition(), read);
                }
            }
        }
        List<StreamRead> streams = new ArrayList<>();
        wanted.forEach(
                (stream, reads) -> streams.add(new StreamRead(stream, List.copyOf(reads.values()), broker.readers)));
        return readAhead.start(new Fetch(streams, request.minBytes(), request.maxBytes(), broker.readers));
    }

    Answer answer(int correlationId, Fetch fetch, short version) {
        readAhead.follow(fetch);
        List<ByteBuf> pieces = new ArrayList<>();
        ByteBuf head = Unpooled.buffer()
                .writeInt(0)
                .writeInt(correlationId)
                .writeInt(0); // The size comes last, and nothing is throttled.
        if (version >= 7) {
            head.writeShort(0).writeInt(0); // No error and no session, so the client names every partition each time.
        }
        ByteBuf out = head.writeInt(fetch.streams.size());
        for (StreamRead stream : fetch.streams) {

            byte[] name = stream.stream.getBytes(UTF_8);
            out.writeShort(name.length).writeBytes(name).writeInt(stream.partitions.size());
            for (PartitionRead read : stream.partitions) {
                writePartition(stream, read, version, out);
                ByteBuffer batches = read.batches.finish();
                out.writeInt(batches.remaining());
                if (batches.hasRemaining()) {
                    pieces.add(out);
                    pieces.add(Unpooled.wrappedBuffer(batches));
                    out = Unpooled.buffer(64);
                }
            }
        }
        pieces.add(out);
        head.setInt(0, pieces.stream().mapToInt(ByteBuf::readableBytes).sum() - Integer.BYTES);
        return new Answer(pieces, fetch::release, false);
    }

    private static void writePartition(StreamRead stream, PartitionRead read, short version, ByteBuf out) {
        long end = read.error() == null ? stream.highWatermark(read) : -1;
        out.writeInt(read.partition)
                .writeShort(Codes.of(read.error()))
                .writeLong(end)
                .writeLong(end); // Without transactions, all is stable.
        if (version >= 5) {
            out.writeLong(read.error() == null ? stream.start() : -1);
        }
        out.writeInt(0); // Aborted transactions.
        if (version >= 11) {
            out.writeInt(-1); // No other replica to read from.
        }
    }
}
