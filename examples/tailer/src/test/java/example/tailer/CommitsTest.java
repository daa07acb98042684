package example.tailer;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class CommitsTest {
    private static final byte JSON = 0;
    private static final byte BYTES = 3;

    private final ByteBuffer commit =
            ByteBuffer.allocate(256).order(LITTLE_ENDIAN).position(16);

    @Test
    void removedRecordsKeepTheirSequences() {
        batch(JSON, "1");
        section(4, content().putInt(300).put((byte) 1).put((byte) 1).put((byte) 's'));
        batch(JSON, "2");

        assertThat(decode(302)).containsExactly(new JournalRecord(10, "s", "1"), new JournalRecord(311, "s", "2"));
    }

    @Test
    void otherSectionsTakeNoSequenceAndBytesPrintInBase64() {
        section(2, content().putLong(1).putLong(2).putLong(3));
        batch(BYTES, "\n\0");

        assertThat(decode(1)).containsExactly(new JournalRecord(10, "s", "CgA="));
    }

    private void batch(byte kind, String body) {
        byte[] streamAndSource = {1, 's', 1, 'h'};
        section(
                1,
                content()
                        .putInt(1)
                        .put(streamAndSource)
                        .putInt(0)
                        .put(kind)
                        .put((byte) body.length())
                        .put(body.getBytes(UTF_8)));
    }

    private void section(int type, ByteBuffer content) {
        commit.put((byte) type).putInt(content.position()).put(content.flip());
    }

    private List<JournalRecord> decode(int count) {
        commit.putInt(0, commit.position()).putInt(4, count);
        List<JournalRecord> records = new ArrayList<>();
        Commits.decode(Arrays.copyOf(commit.array(), commit.position()), 10, records::add);
        return records;
    }

    private static ByteBuffer content() {
        return ByteBuffer.allocate(64).order(LITTLE_ENDIAN);
    }
}
