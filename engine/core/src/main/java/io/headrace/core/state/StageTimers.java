package io.headrace.core.state;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ObjLongConsumer;

/**
 * One stage's timers. Each is a key made of a prefix, the time and the stage's key, so they sort by time. New timers wait on the
 * heap, and one that fires before the next snapshot never reaches the store.
 */
final class StageTimers {
    static final int KEY_OFFSET = StageState.PREFIX_BYTES + Long.BYTES;

    /** The timers on the heap move to the store once they take about this much. */
    private static final int MOST_RECENT_BYTES = 4 << 20;

    private static final int BYTES_PER_TIMER = 64;

    private final StateStore store;
    private final byte[] prefix;
    private final byte[] end;
    private final NavigableSet<byte[]> recent = new TreeSet<>(Arrays::compareUnsigned);

    /** The timers that were cancelled during a call to {@link #fire}, which may have taken them already. */
    private final NavigableSet<byte[]> cancelled = new TreeSet<>(Arrays::compareUnsigned);

    private final TextBuffer timer = new TextBuffer();
    private final TextBuffer nothing = new TextBuffer();
    private final TextBuffer firedKey = new TextBuffer();

    /** The store has no timer before this key and this time. A search starts there, and so does not wade through the fired ones. */
    private byte[] floor;

    private long storedMicros;
    private long recentMicros = Long.MAX_VALUE;
    private int recentBytes;
    private boolean isFiring;

    StageTimers(StateStore store, byte[] prefix) {
        this.store = store;
        this.prefix = prefix;
        this.end = StageState.after(prefix);
        this.floor = prefix;
        takeStored(Long.MIN_VALUE, 0);
    }

    /** No timer is due before this time. It is the largest number if there is none. */
    long nextMicros() {
        return Math.min(storedMicros, recentMicros);
    }

    void set(TextBuffer key, long micros) {
        if (recent.add(StateStore.copy(timerOf(key, micros)))) {
            recentBytes += BYTES_PER_TIMER + key.length();
        }
        recentMicros = Math.min(recentMicros, micros);
        if (recentBytes > MOST_RECENT_BYTES) {
            storeThrough(Long.MAX_VALUE);
        }
    }

    void cancel(TextBuffer key, long micros) {
        byte[] bytes = StateStore.copy(timerOf(key, micros));
        if (recent.remove(bytes)) {
            recentBytes -= BYTES_PER_TIMER + key.length();
        }
        if (micros >= storedMicros) {
            store.remove(timer);
        }
        if (isFiring) {
            cancelled.add(bytes);
        }
    }

    /** Which timers fire, and in which order, does not depend on where each of them is kept. */
    int fire(long throughMicros, int most, ObjLongConsumer<TextBuffer> onTimer) {
        List<byte[]> due;
        if (storedMicros <= throughMicros) {
            storeThrough(throughMicros);
            due = takeStored(throughMicros, most);
        } else {
            due = takeRecent(throughMicros, most);
        }
        isFiring = true;
        for (byte[] each : due) {
            if (!cancelled.contains(each)) {
                onTimer.accept(firedKey.clear().append(each, KEY_OFFSET, each.length), microsOf(each));
            }
        }
        isFiring = false;
        cancelled.clear();
        return due.size();
    }

    /** Moves the timers through a time from the heap to the store. */
    void storeThrough(long throughMicros) {
        for (byte[] each : takeRecent(throughMicros, Integer.MAX_VALUE)) {
            store.put(timer.clear().append(each, 0, each.length), nothing);
            if (Arrays.compareUnsigned(each, floor) < 0) {
                floor = each;
                storedMicros = microsOf(each);
            }
        }
    }

    /** The count and the range of the timers' times. It reads them all. */
    LongSummaryStatistics summary() {
        storeThrough(Long.MAX_VALUE);
        LongSummaryStatistics times = new LongSummaryStatistics();
        store.scan(floor, end, (key, value) -> {
            times.accept(OrderedBytes.getLong(key, prefix.length));
            return true;
        });
        return times;
    }

    private List<byte[]> takeRecent(long throughMicros, int most) {
        List<byte[]> taken = new ArrayList<>();
        while (taken.size() < most && !recent.isEmpty() && microsOf(recent.first()) <= throughMicros) {
            byte[] first = requireNonNull(recent.pollFirst());
            recentBytes -= BYTES_PER_TIMER + first.length - KEY_OFFSET;
            taken.add(first);
        }
        recentMicros = recent.isEmpty() ? Long.MAX_VALUE : microsOf(recent.first());
        return taken;
    }

    /** Removes the store's first timers through a time, and moves the floor to the one after them. */
    private List<byte[]> takeStored(long throughMicros, int most) {
        List<byte[]> taken = new ArrayList<>();
        byte[] from = floor;
        floor = end;
        storedMicros = Long.MAX_VALUE;
        store.scan(from, end, (key, value) -> {
            long micros = OrderedBytes.getLong(key, prefix.length);
            if (micros <= throughMicros && taken.size() < most) {
                store.remove(key);
                return taken.add(StateStore.copy(key));
            }
            floor = StateStore.copy(key);
            storedMicros = micros;
            return false;
        });
        return taken;
    }

    private long microsOf(byte[] bytes) {
        return OrderedBytes.getLong(timer.clear().append(bytes, 0, KEY_OFFSET), prefix.length);
    }

    private TextBuffer timerOf(TextBuffer key, long micros) {
        return OrderedBytes.appendLong(timer.clear().append(prefix, 0, prefix.length), micros)
                .append(key);
    }
}
