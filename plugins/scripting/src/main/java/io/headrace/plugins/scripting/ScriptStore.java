package io.headrace.plugins.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.TypedJson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * As {@code sdc.store}: a script's keyed state and timers. Times are milliseconds since 1970. What a run of the script changes is
 * gathered, and reaches the state only if the run succeeds.
 */
public final class ScriptStore {
    /** As {@code sdc.timer}. */
    public static final class ScriptTimer {
        public final String key;
        public final long time;

        ScriptTimer(String key, long time) {
            this.key = key;
            this.time = time;
        }
    }

    private final Sdc sdc;
    private final Map<String, Optional<TypedJson>> written = new LinkedHashMap<>();
    private final List<Consumer<KeyedState>> changes = new ArrayList<>();

    /** The state while a run is under way. A script that has been given up must not reach it any more. */
    private @Nullable KeyedState state;

    /** A failure of the state, which neither the script nor the record is to blame for. */
    private @Nullable Outage outage;

    ScriptStore(Sdc sdc) {
        this.sdc = sdc;
    }

    public synchronized long now() {
        return Math.floorDiv(state().now(), 1000);
    }

    /** A copy of the key's value, or null. */
    public synchronized @Nullable Object get(Object key) {
        Optional<TypedJson> value = written.get(textOf(key));
        return (value != null ? value : read(textOf(key)))
                .map(json -> sdc.interpreter.toScript(
                        Original.of(json.loadInto(new Fields())).copy()))
                .orElse(null);
    }

    public void put(Object key, @Nullable Object value) {
        put(key, value, Long.MAX_VALUE);
    }

    public synchronized void put(Object key, @Nullable Object value, long expiryMillis) {
        ScriptRecord holder = sdc.createRecord("");
        holder.value = value;
        WrittenRecord copy = sdc.snapshot(holder, null);
        String notes = copy.notes.isEmpty() ? "" : Documents.write(copy.notes);
        TextBuffer stored = new TextBuffer().append(copy.json).append('\n').append(notes);
        TextBuffer storedKey = bytesOf(key);
        written.put(
                storedKey.toString(),
                expiryMillis > now() ? Optional.of(new TypedJson(copy.json, notes)) : Optional.empty());
        changes.add(
                expiryMillis == Long.MAX_VALUE
                        ? to -> to.put(storedKey, stored)
                        : to -> to.put(storedKey, stored, micros(expiryMillis)));
    }

    public synchronized void remove(Object key) {
        TextBuffer storedKey = bytesOf(key);
        written.put(storedKey.toString(), Optional.empty());
        changes.add(to -> to.remove(storedKey));
    }

    public synchronized void setTimer(Object key, long millis) {
        TextBuffer storedKey = bytesOf(key);
        changes.add(to -> to.setTimer(storedKey, micros(millis)));
    }

    public synchronized void cancelTimer(Object key, long millis) {
        TextBuffer storedKey = bytesOf(key);
        changes.add(to -> to.cancelTimer(storedKey, micros(millis)));
    }

    /** An erase removes an entry by its key, or if its condition is true of the entry's value and not of every value. */
    static boolean isErased(TextBuffer key, TextBuffer value, StateSpec.Sought sought) {
        FlowRecord record = new FlowRecord(Route.NONE).loadJson(0, 0, "", "", "{}".getBytes(UTF_8));
        boolean matchesAnything = sought.matches(record);
        parse(value).loadInto(record.fields());
        return sought.isValue(key.toString()) || (!matchesAnything && sought.matches(record));
    }

    synchronized void begin(@Nullable KeyedState stageState) {
        state = stageState;
    }

    synchronized void end(boolean hasSucceeded) {
        try {
            if (outage != null) {
                throw outage;
            }
            if (hasSucceeded) {
                changes.forEach(change -> change.accept(state()));
            }
        } finally {
            changes.clear();
            written.clear();
            state = null;
        }
    }

    private KeyedState state() {
        if (state == null) {
            throw new IllegalStateException(
                    "sdc.store works only in the script and the timer script of a stage that has storeVersion. Add storeVersion: 1.");
        }
        return state;
    }

    private Optional<TypedJson> read(String key) {
        TextBuffer stored = new TextBuffer();
        try {
            return state().get(new TextBuffer().append(key), stored) ? Optional.of(parse(stored)) : Optional.empty();
        } catch (Outage e) {
            outage = e;
            throw e;
        }
    }

    /** A stored value is its JSON on one line, a line feed, and its notes. */
    private static TypedJson parse(TextBuffer stored) {
        String[] lines = stored.toString().split("\n", 2);
        return new TypedJson(new TextBuffer().append(lines[0]), lines[1]);
    }

    private TextBuffer bytesOf(Object key) {
        state();
        return new TextBuffer().append(textOf(key));
    }

    private static String textOf(@Nullable Object key) {
        if (key == null) {
            throw new IllegalArgumentException("A key in sdc.store cannot be null.");
        }
        return Trees.text(WrittenRecord.narrow(key));
    }

    private static long micros(long millis) {
        return TimeUnit.MILLISECONDS.toMicros(millis);
    }
}
