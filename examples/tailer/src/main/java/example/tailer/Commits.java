package example.tailer;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.function.Consumer;

/**
 * Decodes the commits in a block's body. Little-endian:
 *
 * <pre>
 * commit    length (4), record count (4), time (8), sections
 * section   type (1), length of the rest (4), then by type:
 *  batch    record count (4), stream and source (each 1 + n), shared attributes (4 + n), records
 *  removed  record count (4), cause (1), stream (1 + n)
 * record    kind (1; top bit: has attributes), [varint, attributes], varint, body
 * </pre>
 */
final class Commits {
    private static final int COMMIT_HEADER_BYTES = 16;
    private static final int BATCH_SECTION = 1;
    private static final int REMOVED_SECTION = 4;
    private static final int HAS_ATTRIBUTES_FLAG = 0x80;
    private static final int MULTILINE_JSON_KIND = 1;
    private static final int BYTES_KIND = 3;

    private Commits() {}

    /** Removed records keep their sequences. The other types of section hold no records. */
    static void decode(byte[] commits, long firstSeq, Consumer<JournalRecord> records) {
        ByteBuffer rest = ByteBuffer.wrap(commits).order(LITTLE_ENDIAN);
        long seq = firstSeq;
        while (rest.hasRemaining()) {
            ByteBuffer commit = take(rest, rest.getInt(rest.position())).position(COMMIT_HEADER_BYTES);
            while (commit.hasRemaining()) {
                int type = commit.get();
                ByteBuffer section = take(commit, commit.getInt());
                if (type == BATCH_SECTION) {
                    seq += decodeBatch(section, seq, records);
                } else if (type == REMOVED_SECTION) {
                    seq += section.getInt();
                }
            }
        }
    }

    /** Returns the number of records. */
    private static int decodeBatch(ByteBuffer batch, long firstSeq, Consumer<JournalRecord> records) {
        int count = batch.getInt();
        String stream = UTF_8.decode(take(batch, batch.get() & 0xFF)).toString();
        skip(batch, batch.get() & 0xFF); // The source.
        skip(batch, batch.getInt()); // The shared attributes.
        for (int i = 0; i < count; i++) {
            int tag = batch.get() & 0xFF;
            if ((tag & HAS_ATTRIBUTES_FLAG) != 0) {
                skip(batch, varint(batch));
            }
            byte[] body = new byte[varint(batch)];
            batch.get(body);
            records.accept(new JournalRecord(firstSeq + i, stream, oneLine(tag & ~HAS_ATTRIBUTES_FLAG, body)));
        }
        return count;
    }

    private static String oneLine(int kind, byte[] body) {
        return switch (kind) {
            case BYTES_KIND -> Base64.getEncoder().encodeToString(body);
            case MULTILINE_JSON_KIND -> new String(body, UTF_8).replaceAll("[\r\n]+", " ");
            default -> new String(body, UTF_8);
        };
    }

    /** Seven bits a byte, lowest first. The top bit means that more follow. */
    private static int varint(ByteBuffer from) {
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = from.get();
            value |= (part & 0x7F) << shift;
            if (part >= 0) {
                return value;
            }
        }
    }

    private static ByteBuffer take(ByteBuffer from, int length) {
        ByteBuffer taken = from.slice(from.position(), length).order(LITTLE_ENDIAN);
        skip(from, length);
        return taken;
    }

    private static void skip(ByteBuffer from, int length) {
        from.position(from.position() + length);
    }
}
