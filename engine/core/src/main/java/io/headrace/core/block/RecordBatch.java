package io.headrace.core.block;

import io.headrace.core.memory.BufferPool;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.record.Route;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.BufferUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Records laid end to end off-heap, and a cursor over them. For one thread at a time. It is never stored.
 *
 * <p>An entry is the fields below, then its shared header map unless that repeats the one before, its part, its own
 * header map and its payload.
 */
public final class RecordBatch implements AutoCloseable {
    private static final int SEQ = 8;
    private static final int MICROS = 16;
    private static final int PASSED = 24;
    private static final int STREAM = 32;
    private static final int SOURCE = 36;
    private static final int SHARED_OFFSET = 40;
    private static final int SHARED_LENGTH = 44;
    private static final int PART_OFFSET = 48;
    private static final int OWN_OFFSET = 52;
    private static final int PAYLOAD_OFFSET = 56;
    private static final int END = 60;
    private static final int SHARED_STAMP = 64;
    private static final int LANES = 72;
    private static final int KIND = 80;
    private static final int HEADER_BYTES = 81;

    /** A buffer that a huge record has grown past this size is freed when the batch is cleared. */
    private static final int MAX_KEPT_BYTES = 2 << 20;

    private static final byte[] NO_BYTES = {};

    private final UnsafeBuffer bytes = new UnsafeBuffer(NO_BYTES);

    private final List<String> names = new ArrayList<>();

    /** By entry, for the few records whose fields a stage has moved. */
    private final Map<Integer, Consumer<FlowRecord>> renamings = new HashMap<>();

    private final HeaderMap shared = new HeaderMap();
    private final HeaderMap own = new HeaderMap();
    private final @Nullable BufferPool pool;

    /** The batch's own memory, which {@link #bytes} shows unless the batch mirrors another. */
    private @Nullable UnsafeBuffer memory;

    private int length;
    private int count;
    private int last;
    private int current;
    private int next;

    /** A batch that keeps its memory until it is closed. */
    public RecordBatch() {
        this.pool = null;
    }

    /** A batch that borrows its memory, and gives it back whenever it is cleared. */
    public RecordBatch(BufferPool pool) {
        this.pool = pool;
    }

    /** No entry for this record is larger. */
    public static int mostBytesOf(FlowRecord record) {
        return mostBytesOf(record, record.ownHeaders());
    }

    private static int mostBytesOf(FlowRecord record, HeaderMap own) {
        return Math.toIntExact((long) HEADER_BYTES
                + record.sharedHeaders().length()
                + record.part().length()
                + own.length()
                + record.payloadLength());
    }

    public void add(FlowRecord record) {
        HeaderMap ownMap = record.ownHeaders();
        HeaderMap sharedMap = record.sharedHeaders();
        int entry = length;
        reserve(mostBytesOf(record, ownMap));
        length += HEADER_BYTES;
        boolean repeats = entry > 0 && sharedOf(last).hasSameBytes(sharedMap);
        bytes.putInt(
                entry + SHARED_OFFSET,
                repeats ? shared.offset() : put(sharedMap.bytes(), sharedMap.offset(), sharedMap.length()));
        bytes.putInt(entry + SHARED_LENGTH, sharedMap.length());
        bytes.putLong(entry + SHARED_STAMP, sharedMap.stamp());
        bytes.putInt(entry + PART_OFFSET, length);
        length += bytes.putStringWithoutLengthAscii(length, record.part());
        bytes.putInt(entry + OWN_OFFSET, put(ownMap.bytes(), ownMap.offset(), ownMap.length()));
        bytes.putInt(entry + PAYLOAD_OFFSET, put(record.bytes(), record.payloadOffset(), record.payloadLength()));
        bytes.putInt(entry + END, length);
        bytes.putLong(entry, record.position());
        bytes.putLong(entry + SEQ, record.seq());
        bytes.putLong(entry + MICROS, record.receivedAt().micros());
        bytes.putLong(entry + PASSED, record.passed());
        bytes.putLong(entry + LANES, record.lanes());
        bytes.putInt(entry + STREAM, name(record.stream(), entry == 0 ? -1 : bytes.getInt(last + STREAM)));
        bytes.putInt(entry + SOURCE, name(record.source(), entry == 0 ? -1 : bytes.getInt(last + SOURCE)));
        bytes.putByte(entry + KIND, (byte) record.kind().code());
        Consumer<FlowRecord> moves = record.renamings();
        if (moves != null) {
            renamings.put(entry, moves);
        }
        last = entry;
        count++;
    }

    /** Shows another batch's records, with a cursor of its own, until this batch is cleared. Neither may be added to meanwhile. */
    public void mirror(RecordBatch other) {
        clear();
        bytes.wrap(other.bytes);
        names.addAll(other.names);
        length = other.length;
        count = other.count;
    }

    public int count() {
        return count;
    }

    public int length() {
        return length;
    }

    /** The bytes of memory that the batch has. */
    public int capacity() {
        return memory == null ? 0 : memory.capacity();
    }

    /** Drops the records made from the input at this position. They must be the last in the batch. */
    public void dropLast(long position) {
        count = 0;
        for (rewind(); hasNext() && nextPosition() != position; count++) {
            advance();
            last = current;
        }
        length = next;
        renamings.keySet().removeIf(entry -> entry >= length);
    }

    public void clear() {
        if (memory == null || pool != null || capacity() > MAX_KEPT_BYTES) {
            close();
        } else {
            bytes.wrap(memory);
        }
        names.clear();
        renamings.clear();
        length = 0;
        count = 0;
        next = 0;
    }

    public void rewind() {
        next = 0;
    }

    public boolean hasNext() {
        return next < length;
    }

    public long nextPosition() {
        return bytes.getLong(next);
    }

    public void advance() {
        current = next;
        next = bytes.getInt(current + END);
    }

    /** Moves to the next entry with this position, past any with lower ones. Returns false if there is none. */
    public boolean advanceTo(long position) {
        while (hasNext() && nextPosition() <= position) {
            advance();
            if (bytes.getLong(current) == position) {
                return true;
            }
        }
        return false;
    }

    public boolean has(long position) {
        int entry = 0;
        while (entry < length && bytes.getLong(entry) != position) {
            entry = bytes.getInt(entry + END);
        }
        return entry < length;
    }

    /** Points {@code record} at the entry with this position, which is the current entry or an earlier one. */
    public FlowRecord loadAt(long position, FlowRecord record) {
        int kept = current;
        current = bytes.getLong(current) == position ? current : 0;
        while (bytes.getLong(current) != position) {
            current = bytes.getInt(current + END);
        }
        load(record);
        current = kept;
        return record;
    }

    /** Names the current entry, for {@link #moveTo}. */
    public int entry() {
        return current;
    }

    public void moveTo(int entry) {
        next = entry;
        advance();
    }

    /** Points {@code record} at the current entry, discarding any edits made to that record. */
    public FlowRecord load(FlowRecord record) {
        int part = bytes.getInt(current + PART_OFFSET);
        int ownOffset = bytes.getInt(current + OWN_OFFSET);
        int payload = bytes.getInt(current + PAYLOAD_OFFSET);
        record.attributes().wrap(sharedOf(current), own.wrap(bytes, ownOffset, payload - ownOffset));
        record.identify(
                        bytes.getLong(current + SEQ),
                        bytes.getLong(current + MICROS),
                        names.get(bytes.getInt(current + STREAM)),
                        names.get(bytes.getInt(current + SOURCE)))
                .trace(
                        bytes.getLong(current),
                        part == ownOffset ? "" : bytes.getStringWithoutLengthAscii(part, ownOffset - part),
                        bytes.getLong(current + PASSED))
                .inLanes(bytes.getLong(current + LANES))
                .wrapPayload(
                        PayloadKind.of(bytes.getByte(current + KIND)),
                        bytes,
                        payload,
                        bytes.getInt(current + END) - payload);
        Consumer<FlowRecord> moves = renamings.isEmpty() ? null : renamings.get(current);
        if (moves != null) {
            moves.accept(record);
        }
        return record;
    }

    /** Adds all its records to a commit, in as few batches as they allow. */
    public void addTo(CommitBuilder commit) {
        FlowRecord record = new FlowRecord(Route.NONE);
        String stream = "";
        int sharedOffset = -1;
        for (rewind(); hasNext(); ) {
            advance();
            load(record);
            if (record.sharedHeaders().offset() != sharedOffset
                    || !record.stream().equals(stream)) {
                stream = record.stream();
                sharedOffset = record.sharedHeaders().offset();
                commit.beginBatch(stream, record.source(), record.sharedHeaders());
            }
            commit.add(
                    record.kind(), record.ownHeaders(), record.bytes(), record.payloadOffset(), record.payloadLength());
        }
    }

    /** Frees its memory. */
    @Override
    public void close() {
        bytes.wrap(NO_BYTES);
        if (memory != null && pool != null) {
            pool.giveBack(memory);
        } else if (memory != null) {
            BufferUtil.free(memory);
        }
        memory = null;
    }

    /** Makes room for this many more bytes. */
    public void reserve(int extra) {
        if (extra > capacity() - length) {
            grow((long) length + extra);
        }
    }

    private void grow(long needed) {
        // The pool rounds a small size up by itself, and one large record in an empty batch needs nothing to spare.
        long spare = pool != null && needed <= Block.MAX_BYTES ? 0 : Math.min(length, 16 << 20);
        int size = Math.toIntExact(needed + spare);
        UnsafeBuffer larger = pool != null ? pool.borrow(size) : new UnsafeBuffer(ByteBuffer.allocateDirect(size));
        larger.putBytes(0, bytes, 0, length);
        close();
        memory = larger;
        bytes.wrap(larger);
    }

    private HeaderMap sharedOf(int entry) {
        return shared.wrap(bytes, bytes.getInt(entry + SHARED_OFFSET), bytes.getInt(entry + SHARED_LENGTH))
                .stamp(bytes.getLong(entry + SHARED_STAMP));
    }

    private int name(String name, int previous) {
        if (previous >= 0 && names.get(previous).equals(name)) {
            return previous;
        }
        names.add(name);
        return names.size() - 1;
    }

    private int put(DirectBuffer source, int offset, int size) {
        bytes.putBytes(length, source, offset, size);
        length += size;
        return length - size;
    }
}
