package io.headrace.plugins.stages.aggregate;

import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.value.OrderedBytes;
import io.headrace.engine.value.TextBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Windows that last until their group has had no record for a gap. The state lists each group's open sessions. A session's timer
 * is not moved for each record, but set again when it fires too early.
 */
final class SessionWindowing implements Windowing {
    private record OpenSession(long id, long start, long end, long timerMicros) {}

    private static final int SESSION_BYTES = 4 * Long.BYTES;

    private final long gap;
    private final Windows windows;
    private final GroupKey group;
    private final KeyedState state;
    private final List<OpenSession> sessions = new ArrayList<>();
    private final TextBuffer key = new TextBuffer();
    private final TextBuffer stored = new TextBuffer();

    SessionWindowing(long gap, Windows windows, GroupKey group, KeyedState state) {
        this.gap = gap;
        this.windows = windows;
        this.group = group;
        this.state = state;
    }

    /** An earlier time than the clock's may belong to a session that has closed, unless it lies inside an open one. */
    @Override
    public boolean add(long micros) {
        load();
        List<OpenSession> near = sessions.stream()
                .filter(each -> each.start - gap < micros && micros < each.end && each.end > state.now())
                .toList();
        if (micros < state.now() && near.stream().noneMatch(each -> each.start <= micros)) {
            return false;
        }
        OpenSession kept = near.isEmpty() ? new OpenSession(micros, micros, micros + gap, micros + gap) : near.get(0);
        long start = micros;
        long end = micros + gap;
        for (OpenSession each : near) {
            start = Math.min(start, each.start);
            end = Math.max(end, each.end);
            if (each.id != kept.id) {
                windows.merge(each.id, kept.id);
                state.cancelTimer(windows.key(each.id), each.timerMicros);
            }
        }
        if (windows.add(kept.id)) {
            state.setTimer(windows.key(kept.id), kept.timerMicros);
        }
        sessions.removeAll(near);
        sessions.add(new OpenSession(kept.id, start, end, kept.timerMicros));
        save();
        return true;
    }

    @Override
    public @Nullable Span end(long id, long timerMicros) {
        load();
        OpenSession due =
                sessions.stream().filter(each -> each.id == id).findFirst().orElseThrow();
        sessions.remove(due);
        boolean isOver = due.end <= timerMicros;
        if (!isOver) {
            sessions.add(new OpenSession(id, due.start, due.end, due.end));
            state.setTimer(windows.key(id), due.end);
        }
        save();
        return isOver ? new Span(due.start, due.end) : null;
    }

    private void load() {
        sessions.clear();
        state.get(group.key(GroupKey.SESSIONS, key), stored);
        for (int at = 0; at < stored.length(); at += SESSION_BYTES) {
            sessions.add(new OpenSession(longAt(at, 0), longAt(at, 1), longAt(at, 2), longAt(at, 3)));
        }
    }

    private long longAt(int session, int index) {
        return OrderedBytes.getLong(stored, session + index * Long.BYTES);
    }

    private void save() {
        stored.clear();
        for (OpenSession each : sessions) {
            for (long number : new long[] {each.id, each.start, each.end, each.timerMicros}) {
                OrderedBytes.appendLong(stored, number);
            }
        }
        if (sessions.isEmpty()) {
            state.remove(key);
        } else {
            state.put(key, stored);
        }
    }
}
