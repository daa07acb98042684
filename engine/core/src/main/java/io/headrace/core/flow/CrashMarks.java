package io.headrace.core.flow;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.headrace.kit.IoErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a record that ends the process, as by exhausting the heap. Each thread of a flow marks the record that it is
 * working on in a memory-mapped file, which outlives the process and is never synced. A record that is still marked at the
 * next start is a suspect. A suspect that is marked again is held against the flow until an operator resumes or rewinds it.
 *
 * <p>Layout, little-endian: a row of 64 bytes whose first 8 are the format version, then one such row for each thread.
 * In a thread's row, bytes 0-7 are the position in hand, 8-15 are 1 while the thread is waiting rather than computing,
 * 16-23 are a suspect, and 24-31 are 1 if the flow is held at that suspect.
 */
final class CrashMarks {
    private static final String FOLDER = "in-hand";

    private static final long VERSION = 1;
    private static final int ROW_BYTES = 64;
    private static final int IN_HAND = 0;
    private static final int WAITING = 8;
    private static final int SUSPECT = 16;
    private static final int HELD = 24;

    /** Enough for the built-in stages' highest concurrency, in three pages. A flow's threads beyond these make no marks. */
    private static final int THREADS = 191;

    /** Flows take their suspects one at a time, so that the crash of one flow is not blamed on another as well. */
    private static final ReentrantLock TRIAL = new ReentrantLock();

    /** After this wait a flow goes ahead anyway, since the flow before it may be stuck. */
    private static final long TRIAL_PATIENCE_SECONDS = 10;

    private static final Logger LOG = LoggerFactory.getLogger(CrashMarks.class);

    private final UnsafeBuffer rows;
    private final long[] suspects;

    /** Reads what the last process left. No thread of the flow may be running. */
    CrashMarks(Path dataFolder, String flowKey) {
        rows = new UnsafeBuffer(map(dataFolder.resolve(FOLDER).resolve(flowKey)));
        if (rows.getLong(0, LITTLE_ENDIAN) != VERSION) { // The marks are only evidence, so a new start is safe.
            rows.setMemory(0, rows.capacity(), (byte) 0);
            rows.putLong(0, VERSION, LITTLE_ENDIAN);
        }
        long[] earlier = column(SUSPECT).filter(position -> position != 0).toArray();
        boolean hasCrashed = IntStream.range(0, THREADS).anyMatch(thread -> inHand(thread) != 0);
        for (int thread = 0; thread < THREADS; thread++) {
            long position = inHand(thread);
            if (hasCrashed && heldAt(thread) == 0) {
                put(thread, SUSPECT, position);
                put(thread, HELD, Arrays.stream(earlier).anyMatch(each -> each == position) ? 1 : 0);
            }
            put(thread, IN_HAND, 0);
            put(thread, WAITING, 0);
        }
        suspects = column(SUSPECT).filter(position -> position != 0).toArray();
    }

    static void forget(Path dataFolder, String flowKey) throws IOException {
        Files.deleteIfExists(dataFolder.resolve(FOLDER).resolve(flowKey));
    }

    /** The positions of the records that were being processed at two crashes, lowest first. */
    List<Long> held() {
        return IntStream.range(0, THREADS)
                .mapToObj(this::heldAt)
                .filter(position -> position != 0)
                .distinct()
                .sorted()
                .toList();
    }

    /** Lets the flow try again. The records stay suspects, so one more crash holds the flow again. */
    void release() {
        IntStream.range(0, THREADS).forEach(thread -> put(thread, HELD, 0));
    }

    /** Call it when an attempt ends, so that a thread that never returned does not look like a crash later. */
    void clearInHand() {
        IntStream.range(0, THREADS).forEach(thread -> put(thread, IN_HAND, 0));
    }

    Mark of(int thread) {
        return new Mark(
                thread < THREADS
                        ? new UnsafeBuffer(rows, offset(thread), ROW_BYTES)
                        : new UnsafeBuffer(new byte[ROW_BYTES]));
    }

    /** One thread's row. */
    final class Mark {
        private final UnsafeBuffer row;
        private boolean isOnTrial;

        private Mark(UnsafeBuffer row) {
            this.row = row;
        }

        void set(long position) {
            for (long suspect : suspects) {
                if (suspect == position && !isOnTrial) {
                    awaitTrial();
                }
            }
            row.putLong(WAITING, 0);
            row.putLong(IN_HAND, position, LITTLE_ENDIAN);
        }

        void clear() {
            row.putLong(IN_HAND, 0);
            if (isOnTrial) {
                isOnTrial = false;
                TRIAL.unlock();
            }
        }

        /** A process that is killed while the thread waits for a server says nothing about the record. Any thread may call it. */
        void setWaiting(boolean isWaiting) {
            row.putLong(WAITING, isWaiting ? 1 : 0, LITTLE_ENDIAN);
        }

        private void awaitTrial() {
            try {
                isOnTrial = TRIAL.tryLock(TRIAL_PATIENCE_SECONDS, SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private long inHand(int thread) {
        return get(thread, WAITING) == 0 ? get(thread, IN_HAND) : 0;
    }

    private long heldAt(int thread) {
        return get(thread, HELD) == 0 ? 0 : get(thread, SUSPECT);
    }

    private LongStream column(int field) {
        return IntStream.range(0, THREADS).mapToLong(thread -> get(thread, field));
    }

    private long get(int thread, int field) {
        return rows.getLong(offset(thread) + field, LITTLE_ENDIAN);
    }

    private void put(int thread, int field, long value) {
        rows.putLong(offset(thread) + field, value, LITTLE_ENDIAN);
    }

    private static int offset(int thread) {
        return (thread + 1) * ROW_BYTES;
    }

    private static FileAttribute<?> ownerOnly(String rights) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(rights));
    }

    /** A flow must also start on a full disk, where it then runs without the file. */
    private static ByteBuffer map(Path file) {
        int size = offset(THREADS);
        try {
            Files.createDirectories(file.getParent(), ownerOnly("rwx------"));
            try (FileChannel channel = FileChannel.open(file, Set.of(CREATE, READ, WRITE), ownerOnly("rw-------"))) {
                while (channel.size() < size) { // Written, since a store to a hole in a full file system is fatal.
                    channel.write(ByteBuffer.allocate(size - (int) channel.size()), channel.size());
                }
                return channel.map(FileChannel.MapMode.READ_WRITE, 0, size);
            }
        } catch (IOException e) {
            LOG.warn("A record that ends the process cannot be identified: {}", IoErrors.describe(e));
            return ByteBuffer.allocate(size);
        }
    }
}
