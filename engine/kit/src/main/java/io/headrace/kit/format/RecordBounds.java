package io.headrace.kit.format;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeapShare;
import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.TextBuffer;

/** How much of the heap one record may take in a format. A format can make a record many times larger than it arrived. */
public final class RecordBounds {
    /**
     * The most bytes of one record that a format writes. A record is held about six times between its flow and its
     * finished file, and other flows need room too. A larger record becomes an error record.
     */
    public static final int WRITTEN_BYTES = HeapShare.part(16);

    public static final TextBuffer.Bound WRITTEN = new TextBuffer.Bound(WRITTEN_BYTES, RecordBounds::tooLargeToWrite);

    /** Below this, a record that is over its limit is read to its end, so that the records after it can be read too. */
    private static final int LEAST_READ_BYTES = 8 << 20;

    /** What a control character takes in a JSON string. */
    private static final int ESCAPE_BYTES = 6;

    private RecordBounds() {}

    public static RecordFault tooLargeToWrite() {
        return new RecordFault(
                ErrorCode.RECORD_TOO_LARGE.name(),
                "In this format the record takes over a sixteenth of the heap (" + (WRITTEN_BYTES >> 20)
                        + "MiB). Split it, write it as json, or raise -Xmx.");
    }

    /** Whether a record's value takes more than this as JSON. It tells without making that JSON. */
    public static boolean isOver(FlowRecord record, int mostBytes) {
        long bytes = record.payloadLength();
        if (bytes * ESCAPE_BYTES > mostBytes && record.kind() == PayloadKind.TEXT) {
            for (int i = 0; i < record.payloadLength(); i++) {
                byte c = record.bytes().getByte(record.payloadOffset() + i);
                bytes += c >= 0 && c < ' ' && c != '\t' && c != '\n' && c != '\r' ? ESCAPE_BYTES - 1 : 0;
            }
        }
        return bytes > mostBytes;
    }

    /** An encoder that refuses a record over {@link #WRITTEN_BYTES}, before it has taken more memory than that. */
    static Encoder bounding(Encoder encoder) {
        return (record, out) -> {
            if (isOver(record, WRITTEN_BYTES)) {
                throw tooLargeToWrite();
            }
            try {
                Encoder.Layout layout = encoder.encode(record, out.limitTo(WRITTEN));
                if (out.length() > WRITTEN_BYTES) { // The buffer has spare room, and is only checked as it grows.
                    throw tooLargeToWrite();
                }
                return layout;
            } catch (RecordFault fault) {
                out.clear();
                throw fault;
            }
        };
    }

    /** Where a decoder gives up on a record that outgrows {@code limits.requestBytes}. */
    public static TextBuffer.Bound read(Limits limits) {
        long most = Math.max(limits.maxRequestBytes(), LEAST_READ_BYTES);
        return new TextBuffer.Bound(
                (int) Math.max(most + (most >> 4), Math.min(2 * most, HeapShare.part(8))),
                () -> Records.tooLarge("A record", limits));
    }
}
