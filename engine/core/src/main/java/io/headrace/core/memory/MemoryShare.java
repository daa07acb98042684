package io.headrace.core.memory;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * A number of bytes that many users take from and give back. It only counts, and never blocks. While nothing is held, one
 * request may be for more than there is, so that every request can be met in the end. Safe for any thread.
 */
public final class MemoryShare {
    /** The bytes of a lease that has stood still for this long keep nobody waiting, since its target may never return. */
    public static final long STALLED_NANOS = SECONDS.toNanos(10);

    private final Set<Lease> holders = new HashSet<>();
    private final Set<Lease> waiting = new LinkedHashSet<>();
    private final long capacityBytes;
    private final LongSupplier nanoTime;
    private long usedBytes;

    public MemoryShare(long capacityBytes, LongSupplier nanoTime) {
        this.capacityBytes = capacityBytes;
        this.nanoTime = nanoTime;
    }

    /** {@code onTurn} is told when a waiting lease should ask again. It must not block. */
    public Lease lease(Runnable onTurn) {
        return new Lease(onTurn);
    }

    public synchronized long usedBytes() {
        return usedBytes;
    }

    public synchronized boolean isWanted() {
        return !waiting.isEmpty();
    }

    private void callNext() {
        if (!waiting.isEmpty()) {
            waiting.iterator().next().onTurn.run();
        }
    }

    /** One user's bytes. */
    public final class Lease implements AutoCloseable {
        private final Runnable onTurn;
        private long heldBytes;
        private volatile long movedNanos;
        private boolean isClosed;

        private Lease(Runnable onTurn) {
            this.onTurn = onTurn;
        }

        /** Takes the bytes if there is room and nobody is waiting. */
        public boolean tryTake(long bytes) {
            synchronized (MemoryShare.this) {
                boolean hasRoom = fits(bytes, usedBytes - heldBytes) || fits(bytes, movingBytesOfOthers());
                return takeIf(waiting.isEmpty() && hasRoom, bytes);
            }
        }

        /** Takes bytes that the user could do without, if that leaves half of the share free. */
        public boolean tryTakeSpare(long bytes) {
            synchronized (MemoryShare.this) {
                return takeIf(waiting.isEmpty() && usedBytes + bytes <= capacityBytes / 2, bytes);
            }
        }

        /** Takes the bytes, or else keeps the user's place in line. Ask again when told to, and every second or so. */
        public boolean takeInTurn(long bytes) {
            synchronized (MemoryShare.this) {
                waiting.add(this);
                if (!waiting.iterator().next().equals(this) || !fits(bytes, movingBytesOfOthers())) {
                    return false;
                }
                waiting.remove(this);
                take(bytes);
                callNext();
                return true;
            }
        }

        /** Counts bytes that are in use already, or that another lease has made room for. */
        public void take(long bytes) {
            synchronized (MemoryShare.this) {
                if (!isClosed) {
                    holders.add(this);
                    heldBytes += bytes;
                    usedBytes += bytes;
                    noteProgress();
                }
            }
        }

        public void giveBack(long bytes) {
            synchronized (MemoryShare.this) {
                if (!isClosed && bytes > 0) {
                    heldBytes -= bytes;
                    usedBytes -= bytes;
                    noteProgress();
                    if (heldBytes == 0) {
                        holders.remove(this);
                    }
                    callNext();
                }
            }
        }

        public void giveAllBack() {
            synchronized (MemoryShare.this) {
                giveBack(heldBytes);
            }
        }

        public boolean holdsAny() {
            synchronized (MemoryShare.this) {
                return heldBytes > 0;
            }
        }

        public void noteProgress() {
            movedNanos = nanoTime.getAsLong();
        }

        /** Gives back everything, and leaves the line. */
        @Override
        public void close() {
            synchronized (MemoryShare.this) {
                waiting.remove(this);
                giveAllBack();
                isClosed = true;
                callNext();
            }
        }

        private boolean fits(long bytes, long ofOthers) {
            return ofOthers + heldBytes == 0 || ofOthers + heldBytes + bytes <= capacityBytes;
        }

        private boolean takeIf(boolean isAllowed, long bytes) {
            if (isAllowed) {
                take(bytes);
            }
            return isAllowed;
        }

        private long movingBytesOfOthers() {
            long now = nanoTime.getAsLong();
            return holders.stream()
                    .filter(other -> !other.equals(this) && now - other.movedNanos < STALLED_NANOS)
                    .mapToLong(other -> other.heldBytes)
                    .sum();
        }
    }
}
