package io.headrace.plugins.aws.kinesis;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.queue.MessageFeed;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.ExpiredIteratorException;
import software.amazon.awssdk.services.kinesis.model.GetRecordsResponse;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorRequest;
import software.amazon.awssdk.services.kinesis.model.HashKeyRange;
import software.amazon.awssdk.services.kinesis.model.ProvisionedThroughputExceededException;
import software.amazon.awssdk.services.kinesis.model.Shard;
import software.amazon.awssdk.services.kinesis.model.ShardIteratorType;
import software.amazon.awssdk.utils.DateUtils;

/** Reads one shard from its stored position. */
final class ShardReader {
    /** A shard answers five times a second. */
    private static final Duration LEAST_GAP = Duration.ofMillis(200);

    /** A quiet shard's position is stored this often, which is well within the least retention of 24 hours. */
    private static final long QUIET_COMMIT_MILLIS = Duration.ofHours(1).toMillis();

    private static final String READ_THROUGH = "readThrough";

    /**
     * What a stream's shards share.
     *
     * @param sinceMillis the time to start at, or 0
     */
    record StreamFacts(long sinceMillis, Duration retention) {}

    private final KinesisType.Config config;
    private final String id;
    private final HashKeyRange range;
    private final StreamFacts stream;
    private final KinesisClient client;
    private final Remote remote;
    private final Inlet inlet;
    private final MessageFeed feed;
    private final LongAdder throttled;
    private final LongAdder outOfRange;
    private String last;

    /** By Kinesis's clock, every record that arrived before this time has been read. It is 0 while that is unknown. */
    private long readThroughMillis;

    private long storedThroughMillis;

    /** Where the stretch ends that was trimmed unread and is yet to be reported, or 0. */
    private long trimmedToMillis;

    /** Members that the next commit passes without storing them. */
    private int dropped;

    private @Nullable String iterator;
    private long dueNanos = System.nanoTime();
    private boolean isBehind = true;
    private boolean hasEnded;

    ShardReader(
            KinesisType.Config config,
            Shard shard,
            StreamFacts stream,
            KinesisClient client,
            Remote remote,
            Inlet inlet,
            MessageFeed feed) {
        StoredDocument stored = inlet.position(shard.shardId());
        this.config = config;
        this.id = shard.shardId();
        this.range = shard.hashKeyRange();
        this.stream = stream;
        this.client = client;
        this.remote = remote;
        this.inlet = inlet;
        this.feed = feed;
        this.last = stored == null ? "" : stored.text("sequence");
        this.readThroughMillis = readThrough(stored);
        this.storedThroughMillis = readThroughMillis;
        this.throttled = inlet.counter(
                "headrace_source_throttled_total",
                "Requests that Kinesis put off, since a shard's readers ask too much of it.");
        this.outOfRange = inlet.counter(
                "headrace_source_out_of_range_total",
                "Members of aggregates that were dropped for lying outside their shard's hash range.");
    }

    /** Reports a shard that is gone before its end was read, and stores that it has ended. */
    static void expire(String stream, String id, StoredDocument position, Inlet inlet) throws IOException {
        new ShardGap(stream, id, position.text("sequence"), "", readThrough(position), 0).report(inlet);
        inlet.commit(id, Documents.object("sequence", position.text("sequence"), "ended", true));
    }

    /** An earlier release stored no time. */
    private static long readThrough(@Nullable StoredDocument position) {
        return position != null && position.members().containsKey(READ_THROUGH) ? position.whole(READ_THROUGH) : 0;
    }

    static boolean hasEnded(@Nullable StoredDocument position) {
        return position != null && position.flag("ended");
    }

    boolean hasEnded() {
        return hasEnded;
    }

    boolean isBehind() {
        return isBehind;
    }

    void poll() throws IOException {
        if (System.nanoTime() - dueNanos < 0) {
            return;
        }
        GetRecordsResponse page = remote.call(this::fetch);
        if (page != null) {
            for (software.amazon.awssdk.services.kinesis.model.Record record : page.records()) {
                add(record);
            }
            iterator = page.nextShardIterator();
            hasEnded = iterator == null;
            // An empty page is no end: it may only cover a stretch without records.
            isBehind = !page.records().isEmpty() || requireNonNullElse(page.millisBehindLatest(), 0L) > 0;
            if (hasEnded || !isBehind) {
                reportGap("", timeOf(page));
                readThroughMillis = timeOf(page);
            }
            if (hasEnded
                    || !page.records().isEmpty()
                    || readThroughMillis - storedThroughMillis >= QUIET_COMMIT_MILLIS) {
                commit();
            }
        }
        dueNanos = System.nanoTime() + (isBehind && page != null ? LEAST_GAP : config.interval()).toNanos();
    }

    /** The next page, or null if Kinesis must be asked again later. */
    private @Nullable GetRecordsResponse fetch() {
        try {
            String from = iterator != null
                    ? iterator
                    : client.getShardIterator(start()).shardIterator();
            GetRecordsResponse page = client.getRecords(ask -> ask.shardIterator(from));
            long horizonMillis = timeOf(page) - stream.retention().toMillis();
            if (readThroughMillis > 0 && readThroughMillis < horizonMillis && (trimmedToMillis > 0 || !keepsLast())) {
                trimmedToMillis = horizonMillis;
            }
            return page;
        } catch (ExpiredIteratorException e) {
            iterator = null;
        } catch (ProvisionedThroughputExceededException e) {
            throttled.increment();
        }
        isBehind = true;
        return null;
    }

    /** Kinesis trims from the oldest on, and not at once. While it has the last record read, it has all that follow. */
    private boolean keepsLast() {
        if (last.isEmpty()) {
            return false;
        }
        String at = client.getShardIterator(start().toBuilder()
                        .shardIteratorType(ShardIteratorType.AT_SEQUENCE_NUMBER)
                        .build())
                .shardIterator();
        return client.getRecords(ask -> ask.shardIterator(at).limit(1)).records().stream()
                .anyMatch(record -> record.sequenceNumber().equals(last));
    }

    /** Kinesis's own clock decides what it trims. */
    private static long timeOf(GetRecordsResponse page) {
        return page.sdkHttpResponse()
                .firstMatchingHeader("Date")
                .map(date -> DateUtils.parseRfc1123Date(date).toEpochMilli())
                .orElseGet(System::currentTimeMillis);
    }

    private void reportGap(String beforeSequence, long beforeMillis) {
        if (trimmedToMillis > 0) {
            new ShardGap(
                            config.dataStream(),
                            id,
                            last,
                            beforeSequence,
                            readThroughMillis,
                            Math.min(trimmedToMillis, beforeMillis))
                    .report(inlet);
            trimmedToMillis = 0;
            readThroughMillis = beforeMillis;
        }
    }

    private GetShardIteratorRequest start() {
        GetShardIteratorRequest.Builder request = GetShardIteratorRequest.builder()
                .streamName(config.dataStream())
                .shardId(id);
        return (!last.isEmpty()
                        ? request.shardIteratorType(ShardIteratorType.AFTER_SEQUENCE_NUMBER)
                                .startingSequenceNumber(last)
                        : stream.sinceMillis() > 0
                                ? request.shardIteratorType(ShardIteratorType.AT_TIMESTAMP)
                                        .timestamp(Instant.ofEpochMilli(stream.sinceMillis()))
                                : request.shardIteratorType(ShardIteratorType.TRIM_HORIZON))
                .build();
    }

    private void add(software.amazon.awssdk.services.kinesis.model.Record record) throws IOException {
        String place = "Stream " + config.dataStream() + ", " + id + ", sequence number " + record.sequenceNumber();
        long arrivalMillis = record.approximateArrivalTimestamp().toEpochMilli();
        BrokerMessage whole = new BrokerMessage(record.data().asByteArrayUnsafe(), Map.of(), place);
        if (!feed.fits(whole)) {
            commit();
            throw feed.tooLarge(whole);
        }
        reportGap(record.sequenceNumber(), arrivalMillis);
        TextBuffer columns = !config.landingColumns()
                ? null
                : new TextBuffer()
                        .append(Documents.write(Documents.object(
                                        "hdr__kinesis_stream",
                                        config.dataStream(),
                                        "hdr__kinesis_shard",
                                        id,
                                        "hdr__kinesis_offset",
                                        record.sequenceNumber()))
                                .replaceAll("^\\{|}$", ""));
        for (Aggregate.UserRecord member : Aggregate.unpack(record.partitionKey(), whole.body())) {
            if (config.dropOutOfRange() && member.isOutside(range)) {
                dropped++;
                continue;
            }
            feed.add(
                    new BrokerMessage(
                            member.data(),
                            BrokerMessage.attributes(
                                    "kinesis.stream",
                                    config.dataStream(),
                                    "kinesis.shard",
                                    id,
                                    "kinesis.sequenceNumber",
                                    record.sequenceNumber(),
                                    "kinesis.partitionKey",
                                    member.key(),
                                    "kinesis.arrivalTime",
                                    arrivalMillis),
                            place),
                    columns);
        }
        last = record.sequenceNumber();
        readThroughMillis = arrivalMillis;
        if (inlet.isFull()) {
            commit();
        }
    }

    private void commit() throws IOException {
        inlet.commit(id, Documents.object("sequence", last, "ended", hasEnded, READ_THROUGH, readThroughMillis));
        storedThroughMillis = readThroughMillis;
        outOfRange.add(dropped);
        dropped = 0;
    }
}
