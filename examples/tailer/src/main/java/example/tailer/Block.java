package example.tailer;

import com.github.luben.zstd.Zstd;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** One block of the journal, in little-endian bytes. Headrace's class {@code Block} draws the whole header. */
record Block(ByteBuffer bytes) {
    static final int HEADER_BYTES = 64;
    static final int MAX_BYTES = 1 << 20;
    static final int MAGIC = 0x0A425248;
    static final int LENGTH_OFFSET = 12;

    private static final int CHECKSUM_OFFSET = 4;
    private static final int VERSION_OFFSET = 8;
    private static final int FLAGS_OFFSET = 10;
    private static final int FIRST_SEQ_OFFSET = 24;
    private static final int COUNT_OFFSET = 56;
    private static final int FRAGMENT_OFFSET = 60;
    private static final int PLAIN_VERSION = 1;
    private static final int COMPRESSED_VERSION = 2;
    private static final int ENDS_COMMIT_FLAG = 1;

    boolean holdsCommits() {
        return version() == PLAIN_VERSION || version() == COMPRESSED_VERSION;
    }

    boolean matchesChecksum() {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.array(), VERSION_OFFSET, bytes.limit() - VERSION_OFFSET);
        return (int) checksum.getValue() == bytes.getInt(CHECKSUM_OFFSET);
    }

    long firstSeq() {
        return bytes.getLong(FIRST_SEQ_OFFSET);
    }

    /** The sequence after the records that this block completes. */
    long nextSeq() {
        return firstSeq() + bytes.getInt(COUNT_OFFSET);
    }

    /** 0 if the block starts a commit, and otherwise which piece of a large commit it is. */
    int fragment() {
        return bytes.getInt(FRAGMENT_OFFSET);
    }

    boolean endsCommit() {
        return (bytes.getShort(FLAGS_OFFSET) & ENDS_COMMIT_FLAG) != 0;
    }

    /** The commits, or the piece of one, decompressed. */
    byte[] body() {
        byte[] stored = Arrays.copyOfRange(bytes.array(), HEADER_BYTES, bytes.limit());
        return version() == PLAIN_VERSION ? stored : Zstd.decompress(stored, (int) Zstd.getFrameContentSize(stored));
    }

    private int version() {
        return bytes.getShort(VERSION_OFFSET);
    }
}
