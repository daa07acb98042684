package io.headrace.core.state;

import static java.util.Objects.requireNonNull;

import io.headrace.core.config.FlowConfig;
import io.headrace.core.config.StageConfig;
import io.headrace.engine.flow.KeyedState;
import io.headrace.engine.flow.Outage;
import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.value.TextBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.agrona.IoUtil;

/**
 * Takes what an erase is looking for out of a flow's snapshots. Each is written anew from the entries that stay, because a
 * database's files also hold values that were replaced or removed. The state of a stage that has left the config goes whole.
 */
public record StatePurge(StateFolder folder, FlowConfig flow, StateSpec.Sought sought) {
    /** How many entries of the newest snapshot would go, by stage. It changes nothing, and the flow may be running. */
    public Map<String, Long> count() throws IOException {
        while (true) {
            List<StateSnapshot> snapshots = folder.snapshots();
            try {
                return snapshots.isEmpty() ? Map.of() : sift(snapshots.get(0), (key, value) -> true);
            } catch (IOException e) {
                if (Files.exists(snapshots.get(0).folder().resolve(StateSnapshot.FILE))) {
                    throw e; // Otherwise the flow has replaced the snapshot meanwhile.
                }
            }
        }
    }

    /** Purges every snapshot, and returns what {@link #count} would have. The flow must be stopped. */
    public Map<String, Long> run() throws IOException {
        List<Map<String, Long>> counts = new ArrayList<>();
        for (StateSnapshot snapshot : folder.snapshots()) {
            try (RocksStore kept = folder.open(folder.checkOut(null))) {
                counts.add(sift(snapshot, (key, value) -> {
                    kept.put(key, value);
                    return true;
                }));
                Map<String, Object> members = snapshot.members();
                List<Map<?, ?>> fitting = fitting(snapshot).values().stream()
                        .<Map<?, ?>>map(
                                stage -> requireNonNull(snapshot.stateOf(stage)).members())
                        .toList();
                members.put("stages", fitting);
                members.put("feed", fitting.size() == snapshot.spaces().size() ? snapshot.feed() : "");
                if (!fitting.isEmpty()) {
                    folder.save(kept, members);
                }
            }
            folder.delete(snapshot);
        }
        folder.deleteUnfinished();
        return counts.isEmpty() ? Map.of() : counts.get(0);
    }

    /** The stages whose state the snapshot has, by space. */
    private Map<Integer, StageConfig> fitting(StateSnapshot snapshot) {
        Map<Integer, StageConfig> stages = new TreeMap<>();
        for (int index : flow.statefulStages()) {
            StageConfig stage = flow.stages().get(index);
            Optional.ofNullable(snapshot.stateOf(stage))
                    .ifPresent(saved -> stages.put((int) saved.whole("space"), stage));
        }
        return stages;
    }

    private Map<String, Long> sift(StateSnapshot snapshot, KeyedState.EntryVisitor keep) throws IOException {
        Map<String, Long> counts = new TreeMap<>();
        Path copy = folder.checkOut(snapshot);
        try (RocksStore store = folder.open(copy)) {
            fitting(snapshot).forEach((space, stage) -> {
                long removed = sift(store, space, stage.state().orElseThrow().erasure(), keep);
                if (removed > 0) {
                    counts.put(stage.name(), removed);
                }
            });
        } catch (Outage failure) {
            failure.remedy().run();
        } finally {
            IoUtil.delete(copy.toFile(), true);
        }
        return counts;
    }

    private long sift(RocksStore store, int space, StateSpec.EntryTest test, KeyedState.EntryVisitor keep) {
        Set<ByteBuffer> erased = new HashSet<>();
        TextBuffer key = new TextBuffer();
        TextBuffer value = new TextBuffer();
        byte[] entries = StageState.prefix(space, StageState.ENTRY);
        store.scan(entries, StageState.after(entries), (storedKey, stored) -> {
            key.clear().append(storedKey.array(), StageState.PREFIX_BYTES, storedKey.length());
            value.clear().append(stored.array(), StageState.valueStart(stored), stored.length());
            return test.isErased(key, value, sought)
                    ? erased.add(ByteBuffer.wrap(StateStore.copy(key)))
                    : keep.visit(storedKey, stored);
        });
        byte[] timers = StageState.prefix(space, StageState.TIMER);
        store.scan(timers, StageState.after(timers), (timer, nothing) -> {
            key.clear().append(timer.array(), StageTimers.KEY_OFFSET, timer.length());
            return erased.contains(ByteBuffer.wrap(key.array(), 0, key.length()))
                    || sought.isValue(key.toString())
                    || keep.visit(timer, nothing);
        });
        return erased.size();
    }
}
