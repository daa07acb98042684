package io.headrace.engine.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;
import org.agrona.DirectBuffer;
import org.agrona.UnsafeApi;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * View of an encoded header map, for one thread, valid as long as the bytes it wraps.
 *
 * <p>Layout: entries back to back, each a varint name length, the name, a varint value length and
 * the value, in UTF-8. A name occurs once. Maps are small, so a lookup is a scan.
 */
public final class HeaderMap {
    /** Names that start with this hold internal attributes. No sender can set one. */
    public static final String INTERNAL_PREFIX = "_.";

    private DirectBuffer bytes = new UnsafeBuffer();
    private int start;
    private int end;
    private int next;
    private long stamp;
    private int entryOffset;
    private int nameOffset;
    private int nameLength;
    private int valueOffset;
    private int valueLength;

    public HeaderMap wrap(DirectBuffer bytes, int offset, int length) {
        this.bytes = bytes;
        this.start = offset;
        this.end = offset + length;
        this.next = offset;
        this.stamp = 0;
        return this;
    }

    /** Shows the same map as another view. */
    public HeaderMap wrap(HeaderMap other) {
        return wrap(other.bytes, other.start, other.length()).stamp(other.stamp);
    }

    /** Says that it has the bytes of every other map with this stamp, unless that is 0, which saves comparing them. */
    public HeaderMap stamp(long newStamp) {
        stamp = newStamp;
        return this;
    }

    public long stamp() {
        return stamp;
    }

    /** Moves to before the first entry. */
    public void rewind() {
        next = start;
    }

    /** Moves to the next entry, if there is one. */
    public boolean next() {
        if (next >= end) {
            return false;
        }
        entryOffset = next;
        nameLength = Varint.get(bytes, next);
        nameOffset = next + Varint.size(nameLength);
        valueLength = Varint.get(bytes, nameOffset + nameLength);
        valueOffset = nameOffset + nameLength + Varint.size(valueLength);
        next = valueOffset + valueLength;
        return true;
    }

    /** Moves to the entry with this UTF-8 name, if there is one. */
    public boolean find(DirectBuffer name, int offset, int length) {
        for (int at = start; at < end; ) {
            int size = bytes.getByte(at);
            int valueSize = size < 0 || size == length ? -1 : bytes.getByte(at + 1 + size);
            if (valueSize >= 0) { // Most entries are short, and have a name of another length.
                at += 2 + size + valueSize;
                continue;
            }
            next = at;
            if (next() && nameLength == length && nameStartsWith(name, offset, length)) {
                return true;
            }
            at = next;
        }
        next = end;
        return false;
    }

    public @Nullable String get(String name) {
        if (start == end) {
            return null;
        }
        UnsafeBuffer wanted = new UnsafeBuffer(name.getBytes(UTF_8));
        return find(wanted, 0, wanted.capacity()) ? bytes.getStringWithoutLengthUtf8(valueOffset, valueLength) : null;
    }

    /** Whether the current entry is an internal attribute. */
    public boolean isInternal() {
        return nameLength >= 2 && bytes.getByte(nameOffset) == '_' && bytes.getByte(nameOffset + 1) == '.';
    }

    /** Whether it takes more than this. A change's old row does not count. */
    public boolean isOver(long limit) {
        if (length() <= limit) {
            return false;
        }
        UnsafeBuffer before = new UnsafeBuffer(ChangeHeader.BEFORE.getBytes(UTF_8));
        return !find(before, 0, before.capacity()) || length() - valueLength > limit;
    }

    public boolean hasInternal() {
        for (rewind(); next(); ) {
            if (isInternal()) {
                return true;
            }
        }
        return false;
    }

    public Map<String, String> toMap() {
        Map<String, String> entries = new LinkedHashMap<>();
        for (rewind(); next(); ) {
            entries.put(
                    bytes.getStringWithoutLengthUtf8(nameOffset, nameLength),
                    bytes.getStringWithoutLengthUtf8(valueOffset, valueLength));
        }
        return entries;
    }

    public boolean hasSameBytes(HeaderMap other) {
        int length = length();
        if (length != other.length() || (stamp != 0 && stamp == other.stamp)) {
            return length == other.length();
        }
        bytes.boundsCheck(start, length);
        other.bytes.boundsCheck(other.start, length);
        byte[] array = bytes.byteArray();
        byte[] otherArray = other.bytes.byteArray();
        long address = bytes.addressOffset() + start;
        long otherAddress = other.bytes.addressOffset() + other.start;
        int at = 0;
        while (at <= length - Long.BYTES
                && UnsafeApi.getLong(array, address + at) == UnsafeApi.getLong(otherArray, otherAddress + at)) {
            at += Long.BYTES;
        }
        while (at < length && bytes.getByte(start + at) == other.bytes.getByte(other.start + at)) {
            at++;
        }
        return at == length;
    }

    /** Where the whole map starts. */
    public int offset() {
        return start;
    }

    public int length() {
        return end - start;
    }

    int entryOffset() {
        return entryOffset;
    }

    int entryEnd() {
        return next;
    }

    public DirectBuffer bytes() {
        return bytes;
    }

    public int nameOffset() {
        return nameOffset;
    }

    public int nameLength() {
        return nameLength;
    }

    public int valueOffset() {
        return valueOffset;
    }

    public int valueLength() {
        return valueLength;
    }

    boolean nameStartsWith(DirectBuffer name, int offset, int length) {
        int i = 0;
        while (i <= length - Long.BYTES && bytes.getLong(nameOffset + i) == name.getLong(offset + i)) {
            i += Long.BYTES;
        }
        for (; i < length; i++) {
            if (bytes.getByte(nameOffset + i) != name.getByte(offset + i)) {
                return false;
            }
        }
        return true;
    }
}
