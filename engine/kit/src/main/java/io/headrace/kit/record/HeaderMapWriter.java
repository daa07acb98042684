package io.headrace.kit.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Varint;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableDirectByteBuffer;

/** Encodes a {@link HeaderMap} off-heap, reusing its memory. For one thread, which keeps the names distinct. */
public final class HeaderMapWriter {
    private final ExpandableDirectByteBuffer bytes = new ExpandableDirectByteBuffer();
    private final HeaderMap map = new HeaderMap();
    private int length;

    public HeaderMapWriter clear() {
        length = 0;
        return this;
    }

    public HeaderMapWriter put(CharSequence name, CharSequence value) {
        putText(name);
        putText(value);
        return this;
    }

    /** Adds an entry whose value is UTF-8 already. */
    public HeaderMapWriter put(CharSequence name, DirectBuffer value, int offset, int count) {
        putText(name);
        length = Varint.put(bytes, length, count);
        bytes.putBytes(length, value, offset, count);
        length += count;
        return this;
    }

    /** The map as it stands, valid until this writer next changes. */
    public HeaderMap map() {
        return map.wrap(bytes, 0, length);
    }

    public DirectBuffer bytes() {
        return bytes;
    }

    public int length() {
        return length;
    }

    private void putText(CharSequence text) {
        if (isAscii(text)) {
            length = Varint.put(bytes, length, text.length());
            length += bytes.putStringWithoutLengthAscii(length, text);
        } else {
            byte[] encoded = text.toString().getBytes(UTF_8);
            length = Varint.put(bytes, length, encoded.length);
            bytes.putBytes(length, encoded);
            length += encoded.length;
        }
    }

    public static boolean isAscii(CharSequence text) {
        int bits = 0;
        for (int i = 0; i < text.length(); i++) {
            bits |= text.charAt(i);
        }
        return bits < 0x80;
    }
}
