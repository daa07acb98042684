package io.headrace.core.state;

import io.headrace.core.config.FlowConfig;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.io.Documents;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/** A running flow's state: a working copy of a snapshot, behind a cache. For one thread at a time. */
public final class WorkingState implements AutoCloseable {
    public final StageStates stages;
    private final StateFolder folder;
    private final Path copy;
    private final RocksStore store;
    private final CachedStore cache;

    /** Starts from a snapshot, or else empty. What the snapshot has of other stages is dropped. */
    public WorkingState(StateFolder folder, FlowConfig flow, @Nullable StateSnapshot from) throws IOException {
        this.folder = folder;
        this.copy = folder.checkOut(from);
        this.store = folder.open(copy);
        this.cache = new CachedStore(store, (int) flow.state().cacheBytes().bytes());
        try {
            this.stages = new StageStates(flow, cache, from);
            for (int space : from == null ? List.<Integer>of() : from.spaces()) {
                if (!stages.spaces().contains(space)) {
                    store.removeRange(StageState.prefix(space, '\0'), StageState.prefix(space + 1, '\0'));
                }
            }
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Saves the state, which holds the inputs through {@code place}. The flow has no other through {@code throughSeq}. */
    public StateSnapshot save(Progress place, long throughSeq, String feed, Instant now) throws IOException {
        stages.storeTimers();
        cache.flush();
        Map<String, Object> members = Documents.object(
                "place", place.document(), "throughSeq", throughSeq, "takenMillis", now.toEpochMilli(), "feed", feed);
        members.putAll(stages.document());
        return folder.save(store, members);
    }

    /** The size of the store's files, which lack what is still in memory. */
    public long fileBytes() throws IOException {
        return store.fileBytes();
    }

    public long estimatedEntries() throws IOException {
        return store.estimatedEntries();
    }

    @Override
    public void close() {
        cache.close();
        store.close();
        IoUtil.delete(copy.toFile(), true);
    }
}
