package io.headrace.broker.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.IdempotencyKey;
import io.headrace.core.consumer.Partitioner;
import io.headrace.engine.Limits;
import io.headrace.engine.config.ByteSize;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.json.JsonScanner;
import io.headrace.kit.json.SyntaxFault;
import io.headrace.kit.record.HeaderMapWriter;
import java.time.Duration;
import java.util.function.Predicate;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;

/** Turns a produced batch into a commit. For one thread. */
public final class BatchReader {
    /** Kafka's default limit. It also tells a seek by time how early in the journal it must start. */
    public static final Duration MAX_CLOCK_LEAD = Duration.ofHours(1);

    private static final UnsafeBuffer JSON_NULL = new UnsafeBuffer("null".getBytes(UTF_8));

    private final HeaderMapWriter attributes = new HeaderMapWriter();
    private final WireInput record = new WireInput();
    private final TextBuffer timestamp = new TextBuffer();
    private final SentMessageHeaders headers;
    private final JsonScanner json;
    private final String source;
    private final ByteSize attributeLimit;

    /** {@code isAdmitted} says whether a header of that name may become an attribute. */
    public BatchReader(String source, Limits limits, Predicate<String> isAdmitted) {
        this.source = source;
        this.attributeLimit = limits.attributeBytes();
        this.json = new JsonScanner(limits.nesting());
        this.headers = new SentMessageHeaders(isAdmitted);
    }

    /** Throws an {@link ApiException} for a batch that cannot be stored, after which the caller clears the commit. */
    public void read(ProducedBatch batch, WireInput records, CommitBuilder commit) {
        long latest = System.currentTimeMillis() + MAX_CLOCK_LEAD.toMillis();
        long base = batch.baseTimestamp();
        commit.reserve(records.remaining());
        commit.beginBatch(
                batch.stream,
                source,
                attributes
                        .clear()
                        .put(Partitioner.PRODUCED, batch.stream)
                        .put(Partitioner.PARTITION, Integer.toString(batch.partition))
                        .put(MessageAttributes.TIMESTAMP, Long.toString(base)));
        IdempotencyKey key = null;
        for (int index = 0, count = batch.count(); index < count; index++) {
            int length = records.length();
            int start = records.skip(length);
            key = index == 0 ? batch.key(records.bytes(), start, start + length) : key;
            record.wrap(records.bytes(), start, start + length).int8();
            long millis = base + record.varlong();
            if (millis > latest) {
                throw new InvalidTimestampException(
                        "Record " + index
                                + " has a timestamp over an hour ahead of the server's clock. Give it in milliseconds, and check both clocks.");
            }
            attributes.clear();
            if (millis != base) {
                attributes.put(
                        MessageAttributes.TIMESTAMP,
                        timestamp.clear().appendWhole(millis, 0).view(),
                        0,
                        timestamp.length());
            }
            record.varlong(); // The record's place in the batch.
            readRecord(index, commit);
        }
        if (records.remaining() > 0) {
            throw new InvalidRecordException(
                    "The batch has more records than its header says. Check the client that wrote it.");
        }
        if (key != null) {
            commit.key(key);
        }
    }

    private void readRecord(int index, CommitBuilder commit) {
        UnsafeBuffer bytes = record.bytes();
        int keyLength = record.length();
        int keyStart = record.skip(Math.max(0, keyLength));
        int valueLength = record.length();
        int valueStart = record.skip(Math.max(0, valueLength));
        requireRoom(index, keyLength + record.remaining());
        if (keyLength >= 0
                && !SentMessageHeaders.putText(attributes, MessageAttributes.KEY, bytes, keyStart, keyLength)) {
            attributes.put(MessageAttributes.KEY_ENCODING, "base64");
        }
        headers.read(record, attributes);
        if (valueLength < 0) {
            attributes.put(MessageAttributes.VALUE, MessageAttributes.NULL);
            commit.add(PayloadKind.JSON, attributes.map(), JSON_NULL, 0, JSON_NULL.capacity());
        } else {
            addValue(bytes, valueStart, valueStart + valueLength, commit);
        }
        requireRoom(index, attributes.length());
    }

    private void addValue(UnsafeBuffer bytes, int start, int end, CommitBuilder commit) {
        int first = JsonScanner.skipSpace(bytes, start, end);
        int last = end;
        while (last > first && JsonScanner.isSpace(bytes.getByte(last - 1))) {
            last--;
        }
        int padding = first - start + end - last;
        if (padding > attributeLimit.bytes() / 2 || !isJson(bytes, first, last)) {
            commit.add(PayloadKind.BYTES, attributes.map(), bytes, start, end - start);
            return;
        }
        if (padding > 0) {
            attributes.put(
                    MessageAttributes.VALUE,
                    bytes.getStringWithoutLengthAscii(start, first - start)
                            + MessageAttributes.VALUE_PLACE
                            + bytes.getStringWithoutLengthAscii(last, end - last));
        }
        commit.add(
                json.wasMultiline() ? PayloadKind.JSON_MULTILINE : PayloadKind.JSON,
                attributes.map(),
                bytes,
                first,
                last - first);
    }

    private boolean isJson(UnsafeBuffer bytes, int start, int end) {
        // The first and last bytes rule out most other values, which saves an exception for each.
        if (start == end
                || "{[\"-0123456789tfn".indexOf(bytes.getByte(start)) < 0
                || "}]\"0123456789el".indexOf(bytes.getByte(end - 1)) < 0) {
            return false;
        }
        try {
            return json.scan(bytes, start, end) == end;
        } catch (SyntaxFault notJson) {
            return false;
        }
    }

    private void requireRoom(int index, int attributeBytes) {
        if (attributeBytes > attributeLimit.bytes()) {
            throw new InvalidRecordException("The key and headers of record " + index
                    + " take over limits.attributeBytes (" + attributeLimit + "). Send less, or raise the limit.");
        }
    }
}
