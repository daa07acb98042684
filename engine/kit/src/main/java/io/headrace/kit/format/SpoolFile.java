package io.headrace.kit.format;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.format.Content;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.Spool;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.value.TextBuffer;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * An unfinished file of a format that can only be written whole. It can be cut back to any entry, and so to any commit.
 *
 * <p>An entry is a kind (1 byte: L for a layout, R for a record), a length (4, big-endian) and that many bytes. It opens
 * with a layout, whose version covers the rest.
 *
 * @param beforeEntry told the length of each entry before the entry is read into memory
 */
public record SpoolFile(Content content, IntConsumer beforeEntry) implements Spool {
    private static final int HEADER_BYTES = 5;
    private static final int BUFFER_BYTES = 256 << 10;

    /** Layouts that take turns are each prepared once, until those that are remembered take this much. */
    private static final int MAX_REMEMBERED_BYTES = 1 << 20;

    public SpoolFile(Content content) {
        this(content, length -> {});
    }

    public static void putLayout(Encoder.Layout layout, TextBuffer out) {
        put('L', new TextBuffer().append(layout.document()), out);
    }

    public static void putRecord(TextBuffer entry, TextBuffer out) {
        put('R', entry, out);
    }

    @Override
    public StoredDocument layout() throws IOException {
        try (DataInputStream in = new DataInputStream(content.stream())) {
            in.readByte();
            return StoredDocument.decode(content.toString(), in.readNBytes(in.readInt()));
        }
    }

    @Override
    public void read(Visitor visitor) throws IOException {
        try (InputStream in = content.stream()) {
            InputWindow window = new InputWindow(in, BUFFER_BYTES);
            Map<ByteBuffer, Entries> known = new HashMap<>();
            Entries entries = null;
            long knownBytes = 0;
            while (window.holds(HEADER_BYTES)) {
                int length = window.bytes().getInt(window.start() + 1, ByteOrder.BIG_ENDIAN);
                boolean isLayout = window.array()[window.start()] == 'L';
                beforeEntry.accept(length);
                if (length < 0 || (entries == null && !isLayout) || !window.holds(HEADER_BYTES + length)) {
                    throw new IOException(
                            content + " is damaged. Remove it, and rewind the flow to write its records again.");
                }
                int start = window.start() + HEADER_BYTES;
                if (isLayout) {
                    byte[] layout = Arrays.copyOfRange(window.array(), start, start + length);
                    entries = known.get(ByteBuffer.wrap(layout));
                    if (entries == null) {
                        entries = visitor.under(StoredDocument.decode(content.toString(), layout));
                        if (knownBytes > MAX_REMEMBERED_BYTES) {
                            known.clear();
                            knownBytes = 0;
                        }
                        knownBytes += length;
                        known.put(ByteBuffer.wrap(layout), entries);
                    }
                } else {
                    requireNonNull(entries).take(window.array(), start, start + length);
                }
                window.skipTo(start + length);
            }
        }
    }

    private static void put(char kind, TextBuffer entry, TextBuffer out) {
        out.append(kind);
        for (int shift = 24; shift >= 0; shift -= 8) {
            out.write(entry.length() >>> shift);
        }
        out.append(entry);
    }
}
