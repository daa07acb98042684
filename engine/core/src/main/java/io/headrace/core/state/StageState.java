package io.headrace.core.state;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One stage's part of a store. For one thread at a time.
 *
 * <p>A stored key is the stage's space in two bytes, a letter for its kind, and the rest. An entry's rest is the stage's key, and
 * its value is a byte that says whether an expiry follows, that expiry, and the stage's value.
 */
public final class StageState implements KeyedState {
    static final int PREFIX_BYTES = 3;
    static final char ENTRY = 'e';
    static final char TIMER = 't';

    /** A sweep looks at this many entries in each step, and at four more for each that was added, so that it keeps up. */
    private static final int SWEEP_ENTRIES = 1000;

    private static final int SWEPT_PER_PUT = 4;

    final int space;
    final StateSpec spec;
    private final StateStore store;
    private final StageTimers timers;
    private final TextBuffer storedKey = new TextBuffer();
    private final TextBuffer storedValue = new TextBuffer();
    private long clock = Long.MIN_VALUE;
    private long journalMicros = Long.MIN_VALUE;

    /** For a clock of the stage's own: where the stage last put it, and the journal's time then. */
    private long setMicros = Long.MIN_VALUE;

    private long heardMicros = Long.MIN_VALUE;

    /** The range of the stored expiries. */
    private long firstExpiry = Long.MAX_VALUE;

    private long lastExpiry = Long.MIN_VALUE;
    private long unswept;
    private byte @Nullable [] sweptKey;

    StageState(StateStore store, int space, StateSpec spec, @Nullable StoredDocument saved) {
        this.store = store;
        this.space = space;
        this.spec = spec;
        this.timers = new StageTimers(store.uncached(), prefix(space, TIMER));
        storedKey.append(prefix(space, ENTRY), 0, PREFIX_BYTES);
        if (saved != null) {
            clock = saved.whole("clock");
            journalMicros = saved.whole("journalMicros");
            setMicros = saved.whole("setMicros");
            heardMicros = saved.whole("heardMicros");
            firstExpiry = saved.whole("firstExpiry");
            lastExpiry = saved.whole("lastExpiry");
        }
    }

    /** What a snapshot keeps beside the store. */
    Map<String, Object> document() {
        return Documents.object(
                "clock",
                clock,
                "journalMicros",
                journalMicros,
                "setMicros",
                setMicros,
                "heardMicros",
                heardMicros,
                "firstExpiry",
                sweptKey == null ? firstExpiry : Math.min(firstExpiry, clock),
                "lastExpiry",
                lastExpiry);
    }

    static byte[] prefix(int space, char kind) {
        return new byte[] {(byte) (space >> Byte.SIZE), (byte) space, (byte) kind};
    }

    /** The first key after all that start with these bytes. */
    static byte[] after(byte[] prefix) {
        int length = prefix.length;
        while (prefix[length - 1] == (byte) 0xFF) {
            length--;
        }
        byte[] next = Arrays.copyOf(prefix, length);
        next[length - 1]++;
        return next;
    }

    /** Where the stage's value starts in a stored one. */
    static int valueStart(TextBuffer stored) {
        return stored.array()[0] == 0 ? 1 : 1 + Long.BYTES;
    }

    @Override
    public long now() {
        return clock;
    }

    @Override
    public boolean get(TextBuffer key, TextBuffer value) {
        value.clear();
        boolean exists = store.get(stored(key), storedValue.clear()) && expiryOf(storedValue) > clock;
        if (exists) {
            value.append(storedValue.array(), valueStart(storedValue), storedValue.length());
        }
        return exists;
    }

    @Override
    public void put(TextBuffer key, TextBuffer value) {
        store.put(stored(key), storedValue.clear().append('\0').append(value));
    }

    @Override
    public void put(TextBuffer key, TextBuffer value, long expiryMicros) {
        store.put(
                stored(key),
                OrderedBytes.appendLong(storedValue.clear().append('\1'), expiryMicros)
                        .append(value));
        firstExpiry = Math.min(firstExpiry, expiryMicros);
        lastExpiry = Math.max(lastExpiry, expiryMicros);
        unswept++;
    }

    @Override
    public void remove(TextBuffer key) {
        store.remove(stored(key));
    }

    @Override
    public void scan(TextBuffer prefix, EntryVisitor visitor) {
        byte[] from = StateStore.copy(stored(prefix));
        store.scan(from, after(from), (key, value) -> {
            if (expiryOf(value) <= clock) {
                return true;
            }
            key.delete(0, PREFIX_BYTES);
            value.delete(0, valueStart(value));
            return visitor.visit(key, value);
        });
    }

    @Override
    public void setTimer(TextBuffer key, long micros) {
        timers.set(key, micros);
    }

    @Override
    public void cancelTimer(TextBuffer key, long micros) {
        timers.cancel(key, micros);
    }

    @Override
    public void advanceTo(long micros) {
        if (!spec.hasOwnClock()) {
            throw new IllegalStateException("The stage's StateSpec does not give it a clock of its own.");
        }
        clock = Math.max(clock, micros);
        setMicros = clock;
        heardMicros = journalMicros;
    }

    /** Notes the journal's time at the flow's next input. */
    public void onInput(long micros) {
        journalMicros = Math.max(journalMicros, micros);
        clock = spec.hasOwnClock() ? clock : journalMicros;
    }

    /** The time through which a tick fires timers. A clock of the stage's own has run on since the stage last set it. */
    public long reachOf(Tick tick) {
        if (!spec.hasOwnClock() || heardMicros == Long.MIN_VALUE) {
            return clock;
        }
        clock = tick.closesAll() ? Math.max(clock, timers.summary().getMax()) : clock;
        return Math.max(clock, setMicros + (journalMicros - Math.max(heardMicros, tick.sinceMicros())));
    }

    /** The journal's time from which a tick with this {@link Tick#sinceMicros} would fire a timer. */
    long tickMicros(long sinceMicros) {
        long next = timers.nextMicros();
        if (next <= clock) {
            return Long.MIN_VALUE;
        }
        return next == Long.MAX_VALUE || !spec.hasOwnClock()
                ? next
                : heardMicros == Long.MIN_VALUE
                        ? Long.MAX_VALUE
                        : Math.max(heardMicros, sinceMicros) + (next - setMicros);
    }

    public boolean hasTimerBy(long micros) {
        return timers.nextMicros() <= micros;
    }

    /** Fires at most {@code most} of the timers through a time, and returns how many that was. */
    public int fire(long throughMicros, int most, ObjLongConsumer<TextBuffer> onTimer) {
        return timers.fire(throughMicros, most, (key, micros) -> {
            clock = Math.max(clock, micros);
            onTimer.accept(key, micros);
        });
    }

    StageTimers timers() {
        return timers;
    }

    /**
     * Removes some expired entries, which no read shows any more. A pass over all entries starts when the clock is halfway
     * through their expiries, so that it removes about as many as it keeps.
     */
    void sweep() {
        long[] left = {SWEEP_ENTRIES + SWEPT_PER_PUT * unswept};
        unswept = 0;
        if (sweptKey == null && (firstExpiry > lastExpiry || clock < firstExpiry / 2 + lastExpiry / 2)) {
            return;
        }
        byte[] all = prefix(space, ENTRY);
        byte[] from = requireNonNullElse(sweptKey, all);
        firstExpiry = sweptKey == null ? Long.MAX_VALUE : firstExpiry;
        sweptKey = null;
        store.uncached().scan(from, after(all), (key, value) -> {
            if (left[0]-- == 0) {
                sweptKey = StateStore.copy(key);
                return false;
            }
            long expiry = expiryOf(value);
            if (expiry > clock) {
                firstExpiry = Math.min(firstExpiry, expiry);
            } else if (!store.isCached(key)) {
                store.uncached().remove(key);
            } else if (store.get(key, value.clear()) && expiryOf(value) <= clock) {
                store.remove(key);
            }
            return true;
        });
    }

    private TextBuffer stored(TextBuffer key) {
        return storedKey.truncate(PREFIX_BYTES).append(key);
    }

    private static long expiryOf(TextBuffer stored) {
        return stored.array()[0] == 0 ? Long.MAX_VALUE : OrderedBytes.getLong(stored, 1);
    }
}
