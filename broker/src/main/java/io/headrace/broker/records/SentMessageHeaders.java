package io.headrace.broker.records;

import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Utf8;
import io.headrace.kit.record.HeaderMapWriter;
import io.headrace.kit.record.SentHeaders;
import io.headrace.plugins.kafka.Incoming;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.agrona.concurrent.UnsafeBuffer;
import org.apache.kafka.common.InvalidRecordException;

/** Stores a produced message's headers, without its credentials, so that flows see attributes and consumers get the same headers back. For one thread. */
final class SentMessageHeaders {
    private static final NameRule CREDENTIAL = new NameRule(SentHeaders::isCredential);

    private final Map<String, Value> sent = new LinkedHashMap<>();
    private final TextBuffer kept = new TextBuffer();
    private final Predicate<String> isAdmitted;

    private record Value(int start, int length) {}

    SentMessageHeaders(Predicate<String> isAdmitted) {
        this.isAdmitted = isAdmitted;
    }

    /** Reads the rest of a record. */
    void read(WireInput record, HeaderMapWriter attributes) {
        int count = record.length();
        if (count > 0) {
            read(count, record, attributes);
        }
        if (count < 0 || record.remaining() > 0) {
            throw new InvalidRecordException("A record does not end with its headers. Check the client that wrote it.");
        }
    }

    private void read(int count, WireInput record, HeaderMapWriter attributes) {
        UnsafeBuffer bytes = record.bytes();
        boolean isExact = true;
        int keptCount = 0;
        sent.clear();
        kept.clear();
        for (int i = 0; i < count; i++) {
            int start = record.position();
            int nameLength = record.length();
            int nameStart = record.skip(nameLength);
            int length = record.length();
            Value value = new Value(record.skip(Math.max(0, length)), Math.max(0, length));
            String name = bytes.getStringWithoutLengthUtf8(nameStart, nameLength);
            if (CREDENTIAL.test(name)) {
                continue;
            }
            keptCount++;
            kept.append(bytes, start, record.position() - start);
            String attribute = MessageAttributes.TAKEN.contains(name) ? Incoming.DISPLACED + name : name;
            isExact &= isAdmitted.test(name)
                    && sent.put(attribute, value) == null
                    && attribute.equals(name)
                    && length >= 0
                    && Utf8.isValid(bytes, nameStart, nameStart + nameLength);
        }
        for (Map.Entry<String, Value> each : sent.entrySet()) {
            isExact &= putText(
                    attributes,
                    each.getKey(),
                    bytes,
                    each.getValue().start(),
                    each.getValue().length());
        }
        if (!isExact) {
            kept.replace(0, 0, new TextBuffer().appendVarint(BatchLayout.zigzag(keptCount)));
            attributes.put(MessageAttributes.HEADERS, base64(kept.view(), 0, kept.length()));
        }
    }

    /** Sets an attribute to these bytes if they are text. Otherwise it sets it to their Base64, and returns false. */
    static boolean putText(HeaderMapWriter attributes, String name, UnsafeBuffer bytes, int start, int length) {
        boolean isText = (length == 0 || bytes.getByte(start) != 0) && Utf8.isValid(bytes, start, start + length);
        if (isText) {
            attributes.put(name, bytes, start, length);
        } else {
            attributes.put(name, base64(bytes, start, length));
        }
        return isText;
    }

    private static String base64(UnsafeBuffer bytes, int start, int length) {
        byte[] copy = new byte[length];
        bytes.getBytes(start, copy);
        return Base64.getEncoder().encodeToString(copy);
    }
}
