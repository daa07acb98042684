package io.headrace.broker.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.core.consumer.Partitioner;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.RecordView;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.plugins.kafka.HeaderWriter;
import io.headrace.plugins.kafka.Outgoing;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Shows a stored record as the message that a consumer gets. It is valid as long as the record. For one thread. */
public final class Message {

    final TextBuffer key = new TextBuffer();

    /** The encoded headers, with their count. */
    final TextBuffer headers = new TextBuffer();

    long offset;
    long timestamp;
    boolean hasKey;
    DirectBuffer value = new UnsafeBuffer();
    int valueOffset;

    /** It is -1 for a null value. */
    int valueLength;

    private final TextBuffer padded = new TextBuffer();
    private final TextBuffer headerCount = new TextBuffer();
    private final FlowRecord view = new FlowRecord(Route.NONE);
    private final Value scratch = new Value();
    private final HeaderWriter ownHeaders;
    private long batchStamp;
    private long batchTimestamp;

    public Message(String journalId) {
        ownHeaders = new HeaderWriter(
                journalId, name -> !name.equals(MessageAttributes.KEY) && !name.equals(MessageAttributes.KEY_ENCODING));
    }

    /** The timestamp of the record that the partitioner has just placed. */
    public static long timestampOf(RecordView record, Partitioner placed) {
        if (!placed.wasProduced()) {
            return record.receivedAt().micros() / 1000;
        }
        String own = record.ownHeaders().get(MessageAttributes.TIMESTAMP);
        return Long.parseLong(
                own != null ? own : requireNonNull(record.sharedHeaders().get(MessageAttributes.TIMESTAMP)));
    }

    /** Shows the record that the partitioner has just placed. */
    public Message load(RecordView record, Partitioner placed) {
        offset = record.seq();
        value = record.bytes();
        valueOffset = record.payloadOffset();
        valueLength = record.payloadLength();
        hasKey = false;
        key.clear();
        headers.clear();
        if (placed.wasProduced()) {
            loadProduced(record);
        } else {
            timestamp = timestampOf(record, placed);
            loadOther(view.load(record), placed.key());
        }
        return this;
    }

    private void loadProduced(RecordView record) {
        HeaderMap shared = record.sharedHeaders();
        if (shared.stamp() == 0 || shared.stamp() != batchStamp) {
            batchStamp = shared.stamp();
            batchTimestamp = Long.parseLong(requireNonNull(shared.get(MessageAttributes.TIMESTAMP)));
        }
        timestamp = batchTimestamp;
        HeaderMap own = record.ownHeaders();
        String exactHeaders = null;
        int count = 0;
        for (own.rewind(); own.next(); ) {
            if (isNamed(own, MessageAttributes.TIMESTAMP)) {
                timestamp = own.bytes().parseLongAscii(own.valueOffset(), own.valueLength());
            } else if (isNamed(own, MessageAttributes.KEY)) {
                hasKey = true;
                key.append(own.bytes(), own.valueOffset(), own.valueLength());
            } else if (isNamed(own, MessageAttributes.KEY_ENCODING)) {
                setDecoded(key, key.toString());
            } else if (isNamed(own, MessageAttributes.VALUE)) {
                restoreValue(text(own));
            } else if (isNamed(own, MessageAttributes.HEADERS)) {
                exactHeaders = text(own);
            } else {
                count++;
                headers.appendVarint(BatchLayout.zigzag(own.nameLength()))
                        .append(own.bytes(), own.nameOffset(), own.nameLength())
                        .appendVarint(BatchLayout.zigzag(own.valueLength()))
                        .append(own.bytes(), own.valueOffset(), own.valueLength());
            }
        }
        if (exactHeaders != null) {
            setDecoded(headers, exactHeaders);
        } else if (count == 0) {
            headers.write(0);
        } else {
            headers.replace(0, 0, headerCount.clear().appendVarint(BatchLayout.zigzag(count)));
        }
    }

    private void restoreValue(String form) {
        if (form.equals(MessageAttributes.NULL)) {
            valueLength = -1;
            return;
        }
        int place = form.indexOf(MessageAttributes.VALUE_PLACE);
        value = padded.clear()
                .append(form.substring(0, place))
                .append(value, valueOffset, valueLength)
                .append(form.substring(place + 1))
                .view();
        valueOffset = 0;
        valueLength = padded.length();
    }

    private void loadOther(FlowRecord record, @Nullable TextBuffer partitionKey) {
        if (partitionKey != null) {
            hasKey = true;
            key.append(partitionKey);
        } else {
            byte[] carried = Outgoing.keyOf(record, scratch);
            hasKey = carried != null;
            Optional.ofNullable(carried).ifPresent(bytes -> key.append(bytes, 0, bytes.length));
        }
        List<Header> all = ownHeaders.write(record);
        headers.appendVarint(BatchLayout.zigzag(all.size()));
        for (Header header : all) {
            appendSized(header.key().getBytes(UTF_8));
            appendSized(header.value());
        }
    }

    private void appendSized(byte[] bytes) {
        headers.appendVarint(BatchLayout.zigzag(bytes.length)).append(bytes, 0, bytes.length);
    }

    private static void setDecoded(TextBuffer out, String base64) {
        byte[] bytes = Base64.getDecoder().decode(base64);
        out.clear().append(bytes, 0, bytes.length);
    }

    private static String text(HeaderMap entry) {
        return entry.bytes().getStringWithoutLengthUtf8(entry.valueOffset(), entry.valueLength());
    }

    private static boolean isNamed(HeaderMap entry, String ascii) {
        boolean isSame = entry.nameLength() == ascii.length();
        for (int i = 0; isSame && i < ascii.length(); i++) {
            isSame = entry.bytes().getByte(entry.nameOffset() + i) == ascii.charAt(i);
        }
        return isSame;
    }
}
