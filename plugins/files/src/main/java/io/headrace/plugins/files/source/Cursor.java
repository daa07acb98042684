package io.headrace.plugins.files.source;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.value.Trees;
import io.headrace.kit.Io;
import io.headrace.kit.json.Lines;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * How far one log has been read. It knows the log by its bytes, since rotation changes a file's name, inode or both.
 * Offsets count the log as text: decompressed, and in UTF-8 if it is UTF-16.
 */
final class Cursor {
    /** Enough to reach past a banner to the first time stamp. */
    static final int HEAD_BYTES = 512;

    static final int TAIL_BYTES = 64;

    final String key;
    String name = "";
    long inode;
    long offset;
    long line = 1;

    /** When its file had last been written as of the last read, in milliseconds since 1970, or 0 if that is unknown. */
    long modified;

    /** The log's first bytes, and those just before the offset. */
    byte[] head = {};

    byte[] tail = {};

    /** Whether the offset is within a line that was too long, whose rest is to be passed over. */
    boolean skipping;

    boolean renamed;
    boolean ended;

    /** Whether its file was emptied, so that a copy of it may be shorter than what was read. */
    boolean truncated;

    /** The file as it was when there was last nothing more to read. This and the fields below are not stored. */
    @Nullable
    Found caughtUp;

    /** Since when no file has been found for it, on the clock of {@link System#nanoTime}. */
    @Nullable
    Long missingSince;

    /** When a second listing in a row lacked its file, in milliseconds since 1970, or 0. One listing can miss a rename. */
    long goneAt;

    /** Stores the event that is held back from memory, if there is one. */
    Io.@Nullable Task storeHeldEvent;

    /** The offset of the first event that was held back since the source started, or -1. */
    long firstHeldOffset = -1;

    /** Whether the source has seen its file since it started. */
    boolean isWatched;

    Cursor(String key) {
        this.key = key;
    }

    static Cursor from(String key, StoredDocument stored) {
        Cursor cursor = new Cursor(key);
        cursor.name = stored.text("name");
        cursor.inode = stored.whole("inode");
        cursor.offset = stored.whole("offset");
        cursor.modified = stored.members().containsKey("modified") ? stored.whole("modified") : 0;
        cursor.line = stored.whole("line");
        cursor.head = Base64.getDecoder().decode(stored.text("head"));
        cursor.tail = Base64.getDecoder().decode(stored.text("tail"));
        cursor.skipping = stored.flag("skipping");
        cursor.renamed = stored.flag("renamed");
        cursor.ended = stored.flag("ended");
        cursor.truncated = stored.flag("truncated");
        return cursor;
    }

    Map<String, Object> document() {
        return Documents.object(
                "name",
                name,
                "inode",
                inode,
                "offset",
                offset,
                "modified",
                modified,
                "line",
                line,
                "head",
                Trees.text(head),
                "tail",
                Trees.text(tail),
                "skipping",
                skipping,
                "renamed",
                renamed,
                "ended",
                ended,
                "truncated",
                truncated);
    }

    /**
     * Whether a file that starts with this log's bytes is this log, and not a new log with the same lines. An equal inode
     * proves nothing, since a new file often gets the inode of one that was just deleted. In doubt the file is a new log,
     * because reading a line twice is better than losing it.
     */
    boolean mayBe(Found file) {
        boolean keptItsTime = file.modified() == modified || file.modified() == modified / 1000 * 1000;
        if (modified == 0 || keptItsTime) {
            return true;
        }
        if (goneAt != 0 && file.modified() > goneAt) {
            return false;
        }
        RotatedName now = RotatedName.of(file.name());
        RotatedName was = RotatedName.of(name);
        boolean isItsRotation = now.isRotated()
                && now.log().equals(was.log())
                && (!was.isRotated() || (now.isCompressed() && !was.isCompressed()) || now.number() > was.number());
        boolean hasGrown = file.inode() == inode && file.size() > offset && (isWatched || offset >= HEAD_BYTES);
        return file.name().equals(name) || file.name().startsWith(name) || isItsRotation || hasGrown;
    }

    /** Moves past these bytes. */
    void advance(byte[] bytes, int length) {
        if (head.length < HEAD_BYTES) {
            head = joined(head, bytes, 0, Math.min(length, HEAD_BYTES - head.length));
        }
        byte[] both = joined(tail, bytes, Math.max(0, length - TAIL_BYTES), length);
        tail = Arrays.copyOfRange(both, Math.max(0, both.length - TAIL_BYTES), both.length);
        line += Lines.count(new UnsafeBuffer(bytes), 0, length);
        offset += length;
    }

    /** Reads up to the offset, and returns whether the stream is of this log. */
    boolean seekIn(InputStream log) throws IOException {
        if (!Arrays.equals(log.readNBytes(head.length), head)) {
            return false;
        }
        int unseen = (int) Math.min(tail.length, offset - head.length);
        try {
            log.skipNBytes(offset - head.length - unseen);
        } catch (EOFException shorter) {
            return false;
        }
        byte[] found = log.readNBytes(unseen);
        return Arrays.equals(found, 0, found.length, tail, tail.length - unseen, tail.length);
    }

    private static byte[] joined(byte[] first, byte[] second, int start, int end) {
        byte[] both = Arrays.copyOf(first, first.length + end - start);
        System.arraycopy(second, start, both, first.length, end - start);
        return both;
    }
}
