package io.headrace.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.HeapShare;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Supplier;
import org.agrona.AsciiEncoding;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A growing, reusable buffer of bytes, which are usually UTF-8. {@link #toString} decodes them. */
public final class TextBuffer extends OutputStream {
    /** A buffer that one huge record has stretched past this is let go when it is cleared. Each flow has a dozen buffers. */
    private static final int MAX_KEPT_BYTES = Math.max(1 << 20, Math.min(4 << 20, HeapShare.part(512)));

    private static final byte[] EMPTY = {};

    private byte[] array = EMPTY;
    private int length;
    private @Nullable UnsafeBuffer view;
    private @Nullable Bound bound;

    /** The most bytes that a buffer may grow to, and what is thrown in place of growing further. */
    public record Bound(int bytes, Supplier<RuntimeException> refusal) {}

    public TextBuffer limitTo(Bound newBound) {
        bound = newBound;
        return this;
    }

    /** The backing array, of which the first {@link #length} bytes count. It is valid until the buffer grows. */
    public byte[] array() {
        return array;
    }

    public int length() {
        return length;
    }

    /** The same bytes for code that reads Agrona buffers. Valid until the buffer grows. */
    public UnsafeBuffer view() {
        if (view == null) {
            view = new UnsafeBuffer(array);
        }
        return view;
    }

    static boolean isHuge(int bytes) {
        return bytes > MAX_KEPT_BYTES;
    }

    /** Whether a huge record has made it so large that {@link #clear} lets its memory go. */
    boolean isStretched() {
        return isHuge(array.length);
    }

    public TextBuffer clear() {
        if (isStretched()) {
            release();
        }
        return truncate(0);
    }

    /** Empties the buffer and lets its memory go. */
    public void release() {
        array = EMPTY;
        view = null;
        length = 0;
    }

    /** Empties the buffer and has it use this array. */
    void use(byte[] memory) {
        release();
        array = memory;
    }

    /** Swaps contents with another buffer, without copying either. */
    void exchange(TextBuffer other) {
        byte[] ownArray = array;
        int ownLength = length;
        UnsafeBuffer ownView = view;
        array = other.array;
        length = other.length;
        view = other.view;
        other.array = ownArray;
        other.length = ownLength;
        other.view = ownView;
    }

    public TextBuffer truncate(int newLength) {
        length = newLength;
        return this;
    }

    @Override
    public void write(int b) {
        reserve(1);
        array[length++] = (byte) b;
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
        append(bytes, offset, offset + count);
    }

    public TextBuffer append(char ascii) {
        write(ascii);
        return this;
    }

    public TextBuffer append(byte[] bytes, int start, int end) {
        reserve(end - start);
        System.arraycopy(bytes, start, array, length, end - start);
        length += end - start;
        return this;
    }

    public TextBuffer append(TextBuffer other) {
        return append(other.array, 0, other.length);
    }

    public TextBuffer append(DirectBuffer bytes, int offset, int count) {
        reserve(count);
        bytes.getBytes(offset, array, length, count);
        length += count;
        return this;
    }

    public TextBuffer append(CharSequence text) {
        reserve(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= 0x80) {
                byte[] encoded = text.toString().getBytes(UTF_8);
                return append(encoded, 0, encoded.length);
            }
            array[length + i] = (byte) c;
        }
        length += text.length();
        return this;
    }

    /** Appends a number, with zeros before it up to {@code digits}, which is 0 for a number that may be negative. */
    public TextBuffer appendWhole(long number, int digits) {
        reserve(digits + 20);
        for (int zeros = digits == 0 ? 0 : digits - AsciiEncoding.digitCount(number); zeros > 0; zeros--) {
            array[length++] = '0';
        }
        length += view().putLongAscii(length, number);
        return this;
    }

    /** Appends a finite number in the shortest form that reads back as the same double. */
    public TextBuffer appendFraction(double number) {
        Digits.append(number, this);
        return this;
    }

    /** Appends a time as {@link Instant#toString} writes it. */
    public TextBuffer appendMoment(Instant moment) {
        return Digits.append(moment, this);
    }

    /** Appends seven bits a byte, as {@code Varint} does. */
    public TextBuffer appendVarint(long number) {
        long rest = number;
        for (; rest > 0x7F; rest >>>= 7) {
            write((int) rest | 0x80);
        }
        write((int) rest);
        return this;
    }

    /** Replaces a range with the content of another buffer. */
    public void replace(int start, int end, TextBuffer content) {
        int growth = content.length - (end - start);
        reserve(growth);
        System.arraycopy(array, end, array, end + growth, length - end);
        System.arraycopy(content.array, 0, array, start, content.length);
        length += growth;
    }

    public void delete(int start, int end) {
        System.arraycopy(array, end, array, start, length - end);
        length -= end - start;
    }

    @Override
    public String toString() {
        return new String(array, 0, length, UTF_8);
    }

    private void reserve(int extra) {
        if (extra > array.length - length) {
            int needed = Math.addExact(length, extra);
            if (bound != null && needed > bound.bytes()) {
                throw bound.refusal().get();
            }
            // A small buffer doubles. A large one grows by an eighth, which wastes little and keeps the copying linear.
            int spare = Math.min(needed, Math.max(MAX_KEPT_BYTES, needed / 8));
            array = Arrays.copyOf(array, Math.addExact(needed, spare));
            view = null;
        }
    }
}
