package io.headrace.core.state;

import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.ObjLongConsumer;

/** One stage's timers. Each is a key in the store, made of a prefix, the time and the stage's key, so they sort by time. */
final class StageTimers {
    static final int KEY_OFFSET = StageState.PREFIX_BYTES + Long.BYTES;

    private final StateStore store;
    private final byte[] prefix;
    private final byte[] end;
    private final TextBuffer stored = new TextBuffer();
    private final TextBuffer nothing = new TextBuffer();
    private final TextBuffer firedKey = new TextBuffer();

    /** No timer is earlier than this key and this time. A search starts there, and so does not wade through the fired ones. */
    private byte[] floor;

    private long nextMicros = Long.MIN_VALUE;
    private boolean hasCancelled;

    StageTimers(StateStore store, byte[] prefix) {
        this.store = store;
        this.prefix = prefix;
        this.end = StageState.after(prefix);
        this.floor = prefix;
        take(Long.MIN_VALUE, 0);
    }

    /** No timer is due before this time. It is the largest number if there is none. */
    long nextMicros() {
        return nextMicros;
    }

    void set(TextBuffer key, long micros) {
        store.put(stored(key, micros), nothing.clear());
        if (micros <= nextMicros
                && Arrays.compareUnsigned(stored.array(), 0, stored.length(), floor, 0, floor.length) < 0) {
            floor = StateStore.copy(stored);
            nextMicros = micros;
        }
    }

    void cancel(TextBuffer key, long micros) {
        store.remove(stored(key, micros));
        hasCancelled = true;
    }

    int fire(long throughMicros, int most, ObjLongConsumer<TextBuffer> onTimer) {
        List<byte[]> due = take(throughMicros, most);
        hasCancelled = false;
        for (byte[] timer : due) {
            stored.clear().append(timer, 0, timer.length);
            if (!hasCancelled || store.get(stored, nothing)) {
                store.remove(stored);
                onTimer.accept(
                        firedKey.clear().append(timer, KEY_OFFSET, timer.length),
                        OrderedBytes.getLong(stored, prefix.length));
            }
        }
        return due.size();
    }

    /** The count and the range of the timers' times. It reads them all. */
    LongSummaryStatistics summary() {
        LongSummaryStatistics times = new LongSummaryStatistics();
        store.scan(floor, end, (key, value) -> {
            times.accept(OrderedBytes.getLong(key, prefix.length));
            return true;
        });
        return times;
    }

    long lastMicros() {
        return summary().getMax();
    }

    /** Returns the first timers through a time, and moves the floor to the one after them. */
    private List<byte[]> take(long throughMicros, int most) {
        List<byte[]> due = new ArrayList<>();
        byte[] from = floor;
        floor = end;
        nextMicros = Long.MAX_VALUE;
        store.scan(from, end, (key, value) -> {
            long micros = OrderedBytes.getLong(key, prefix.length);
            if (micros <= throughMicros && due.size() < most) {
                return due.add(StateStore.copy(key));
            }
            floor = StateStore.copy(key);
            nextMicros = micros;
            return false;
        });
        return due;
    }

    private TextBuffer stored(TextBuffer key, long micros) {
        return OrderedBytes.appendLong(stored.clear().append(prefix, 0, prefix.length), micros)
                .append(key);
    }
}
