package io.headrace.core.flow;

import io.headrace.core.block.RecordBatch;
import io.headrace.core.stage.Events;
import io.headrace.core.state.TargetStore;
import io.headrace.core.targets.EngineTargetContext;
import io.headrace.core.targets.Replies;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives one target its position, notes and events in the journal. */
record FlowTargetContext(FlowPlan plan, String id) implements EngineTargetContext {
    static final String POSITION_PREFIX = "target/";
    static final String EVENTS_PREFIX = "events/";
    static final String NOTE_PREFIX = "note/";

    /** A commit of events stays well within the smallest byte budget. */
    private static final int EVENTS_PER_COMMIT = 500;

    @Override
    public List<String> flowIds() {
        return plan.state().ids();
    }

    @Override
    public String journalId() {
        return plan.history().id();
    }

    @Override
    public Disk disk() {
        return plan.services().disk();
    }

    @Override
    public Path dataFolder() {
        return plan.services().dataFolder();
    }

    @Override
    public Path cacheFolder() {
        return TargetStore.folderOf(dataFolder(), plan.state().key()).resolve(id);
    }

    @Override
    public Store openStore() throws IOException {
        return TargetStore.open(dataFolder(), cacheFolder(), disk());
    }

    @Override
    public boolean holds(Progress position) throws IOException {
        return plan.history().holds(position);
    }

    @Override
    public long firstKeptSeq() {
        return plan.history().firstSeq();
    }

    @Override
    public @Nullable Progress committed() {
        StoredDocument stored = plan.journal().document(name(POSITION_PREFIX));
        return stored == null ? null : Progress.from(stored);
    }

    @Override
    public void commit(RecordBatch records, Progress through) throws IOException {
        plan.journal().append(records, name(POSITION_PREFIX), through.document());
    }

    @Override
    public void publish(String token, List<Event> events) throws IOException {
        StoredDocument stored = plan.journal().document(name(EVENTS_PREFIX));
        int done = stored != null && stored.text("token").equals(token) ? (int) stored.whole("count") : 0;
        FlowRecord record = new FlowRecord(plan.route());
        try (RecordBatch batch = new RecordBatch()) {
            while (done < events.size()) {
                batch.add(asRecord(events.get(done++), record));
                if (batch.count() == EVENTS_PER_COMMIT || done == events.size()) {
                    plan.journal().append(batch, name(EVENTS_PREFIX), Documents.object("token", token, "count", done));
                    batch.clear();
                }
            }
        }
    }

    @Override
    public @Nullable StoredDocument noted() {
        return plan.journal().document(name(NOTE_PREFIX));
    }

    @Override
    public void note(Map<String, Object> document) throws IOException {
        plan.journal().append(new RecordBatch(), name(NOTE_PREFIX), document);
    }

    @Override
    public RecordBatch newBatch() {
        return plan.resources().newBatch();
    }

    @Override
    public boolean reads(String stream) {
        return plan.reads(stream);
    }

    @Override
    public Replies replies() {
        return plan.services().replies();
    }

    @Override
    public void requestFinish() {
        plan.services()
                .finishRequest()
                .complete("target '" + id + "' of flow '" + plan.state().id() + "'");
    }

    @Override
    public void waitToRetry(Duration pause, String why) throws IOException {
        plan.report().enterUnlessStopped(FlowReport.FlowPhase.RETRYING, "target '" + id + "': " + why);
        if (Threads.await(plan.stop(), pause)) {
            throw new IOException(why);
        }
    }

    @Override
    public void warn(String message) {
        plan.report().warn("target '" + id + "': " + message);
    }

    @Override
    public boolean isCapturing(String source) {
        return !plan.config().isStateful() && plan.services().tables().isCapturing(source);
    }

    @Override
    public void report(List<TableStatus> tables) {
        plan.services().tables().report(plan.state().id(), id, tables);
    }

    @Override
    public void requestReload(String source, String table) throws IOException {
        plan.services().tables().request(source, Map.of(table, TableStatus.Reload.AUTOMATIC));
    }

    FlowRecord asRecord(Event event, FlowRecord record) {
        return Events.load(record, event, plan.state().id(), id, plan.services().clock());
    }

    private String name(String prefix) {
        return prefix + plan.state().key() + "/" + id;
    }
}
